//! Module constants, variables, overrides and resources (Rules 6.1 to 6.5, 6.8 and 8.13).

use std::sync::Arc;

use rustc_hash::FxHashMap;
use salsa::plumbing::{AsId, FromId};
use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{
    Contents, Global, GlobalId, GlobalKind, Literal, Name, Scalar, Type, Value, with_stack,
};

use crate::Db;
use crate::context::{Answer, Checked, Context, Reported};
use crate::facts::Demands;
use crate::infer::{self, Written};
use crate::scope::{Space, Symbol, qualified_name};
use crate::syntax::{Decl, DeclKind, ExprId, ExprKind, TypeKind, TypeRef, members};
use crate::types::{Applied, TypeScope, circular};

/// What a module-level value is.
#[derive(PartialEq)]
pub struct Defined {
    pub global: Arc<Global>,
    /// Set for a constant that takes its type from each use (Rule 5.1).
    pub untyped: Option<Written>,
    /// Whether its uses may yet decide its type.
    pub open: bool,
    /// Whether only its uses made it an integer.
    pub inferred: bool,
    /// Whether a storage buffer may be written, if its declaration says.
    pub writable: Option<bool>,
    /// The group and binding that the call form asks for.
    pub slot: (Option<u32>, Option<u32>),
}

impl Defined {
    /// Its value, if it is a constant number.
    pub fn number(&self) -> Option<f64> {
        self.untyped
            .map(Written::value)
            .or_else(|| Some(self.global.constant()?.literal()?.to_f64()))
    }
}

/// The declaration of a global that the front end made.
pub fn declaration_of<'db>(id: GlobalId) -> Decl<'db> {
    Decl::from_id(salsa::Id::from_bits(id.0))
}

/// A query, so that a constant is folded once. A cycle through it is a value defined by itself.
#[salsa::tracked(cycle_result = circular_global)]
fn global<'db>(db: &'db dyn Db, value: Applied<'db>) -> Answer<Defined> {
    let mut cx = Context::new(db, value.world(db));
    let defined = with_stack(|| cx.define(value.decl(db)));
    cx.answer(defined)
}

fn circular_global<'db>(db: &'db dyn Db, _: salsa::Id, value: Applied<'db>) -> Answer<Defined> {
    Answer::circular(circular(db, Code::UnknownName, value.decl(db)))
}

/// The member that a constant such as `const { sqrt } = Math` stands for.
pub fn math_alias<'db>(db: &'db dyn Db, decl: Decl<'db>) -> Option<&'db Name> {
    let body = decl.body(db);
    let ExprKind::Member(object, name, _) = &body.exprs[body.initializer()?].kind else {
        return None;
    };
    let is_math = matches!(&body.exprs[*object].kind, ExprKind::Name(object) if object == "Math");
    (is_math
        && decl.kind(db) == DeclKind::Constant
        && crate::predeclared::MATH.contains(&name.as_str()))
    .then_some(name)
}

/// The nearest earlier member with a value of its own, and the distance from it or from zero.
#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
struct Counted<'db>(Option<Decl<'db>>, u32);

/// Where each member of an enum counts from.
#[salsa::tracked]
fn counted_members<'db>(db: &'db dyn Db, parent: Decl<'db>) -> FxHashMap<Decl<'db>, Counted<'db>> {
    let mut next = Counted(None, 0);
    let count = |&member: &Decl<'db>| {
        let own =
            if member.body(db).initializer().is_some() { Counted(Some(member), 0) } else { next };
        next = Counted(own.0, own.1 + 1);
        (member, own)
    };
    members(db, parent).iter().map(count).collect()
}

impl<'db> Context<'db> {
    pub fn global(&mut self, decl: Decl<'db>) -> Checked<&'db Defined> {
        self.recall(|cx| &mut cx.globals, decl, |cx| global(cx.db, cx.apply(decl, Vec::new())))
    }

    fn defined(&self, decl: Decl<'db>, ty: Type, kind: GlobalKind) -> Defined {
        let (name, source_name) =
            (qualified_name(self.db, decl, '_'), qualified_name(self.db, decl, '.'));
        let global = Global {
            id: GlobalId(decl.as_id().as_bits()),
            name,
            source_name,
            ty,
            kind,
            origin: decl.origin(),
        };
        Defined {
            global: Arc::new(global),
            untyped: None,
            open: false,
            inferred: false,
            writable: None,
            slot: (None, None),
        }
    }

    fn define(&mut self, decl: Decl<'db>) -> Checked<Defined> {
        let (db, kind) = (self.db, decl.kind(self.db));
        if kind == DeclKind::EnumMember {
            return self.enum_member(decl);
        }
        let (header, body) = (decl.header(db), decl.body(db));
        let scope = TypeScope::of(db, decl, Vec::new());
        if let Some(decorator) = header.decorators.first() {
            self.report(
                Code::Decorator,
                decl.at(decorator.node),
                "a static field takes no decorator",
                "remove it",
            );
        }
        let written = header.signature.result.as_ref();
        let unaliased = written.map(|ty| self.unalias(&scope, ty).unwrap_or((scope.clone(), ty)));
        if let Some((inner, TypeRef { kind: TypeKind::Named(path, wrapper, args), .. })) =
            &unaliased
            && self.lookup_path(inner, path, wrapper, Space::Type).is_none()
            && let "uniform" | "storage" | "workgroup" | "override" | "perInvocation" =
                wrapper.as_str()
        {
            return self.wrapped(decl, inner, wrapper, args, None);
        }
        if let Some(ExprKind::Call(call)) = body.initializer().map(|value| &body.exprs[value].kind)
            && let ExprKind::Name(wrapper) = &body.exprs[call.callee].kind
            && (wrapper == "uniform" || wrapper == "storage")
            && (kind == DeclKind::Constant && !call.type_args.is_empty())
        {
            return self.wrapped(decl, &scope, wrapper, &call.type_args, Some(&call.args));
        }
        let ty = written.map(|ty| self.resolve_value_type(&scope, ty)).transpose()?;
        match ty {
            Some(ty) if ty.contents().contains(Contents::HANDLE) => {
                self.check_resource_form(decl, &ty.to_string())?;
                Ok(self.defined(decl, ty, GlobalKind::Handle))
            }
            _ if header.declared => {
                let remedy = "wrap its type in `uniform<...>` or `storage<...>`, or remove `declare` and give it a value";
                self.fail(
                    Code::Unsupported,
                    decl.origin(),
                    format!("`{}` is declared but is no resource", decl.name(db)),
                    remedy,
                )
            }
            _ => self.plain_value(decl, scope, ty),
        }
    }

    fn enum_member(&mut self, decl: Decl<'db>) -> Checked<Defined> {
        let db = self.db;
        let value = match decl.body(db).initializer() {
            Some(value) => {
                let initial = infer::initial_value(
                    self,
                    TypeScope::of(db, decl, Vec::new()),
                    value,
                    Some(&Type::I32),
                    true,
                )?;
                initial.value.ok_or_else(|| self.not_constant(decl, Code::TypeMismatch))?
            }
            None => {
                let counted = counted_members(db, decl.parent(db).ok_or(Reported)?);
                let &Counted(from, steps) = counted.get(&decl).ok_or(Reported)?;
                let start = match from {
                    Some(member) => self.global(member)?.number().ok_or(Reported)?,
                    None => 0.0,
                };
                let steps = f64::from(steps);
                if start + steps > f64::from(i32::MAX) {
                    return self.fail(
                        Code::TypeMismatch,
                        decl.origin(),
                        "the member's value is too large for `i32`",
                        "give it a value",
                    );
                }
                Literal::I32((start + steps) as i32).into()
            }
        };
        Ok(self.defined(decl, Type::I32, GlobalKind::Constant(value)))
    }

    fn not_constant(&mut self, decl: Decl<'db>, code: Code) -> Reported {
        let message = format!("the value of `{}` is not known at compile time", decl.name(self.db));
        self.report(
            code,
            decl.origin(),
            message,
            "use literals, constants and builtins, or build it in the function that reads it",
        )
    }

    /// A constant, a private variable, or a static field, which is whichever its uses make it.
    fn plain_value(
        &mut self,
        decl: Decl<'db>,
        scope: TypeScope<'db>,
        ty: Option<Type>,
    ) -> Checked<Defined> {
        let (db, name) = (self.db, decl.name(self.db));
        let fact = self.world.fact(db, decl);
        let variable = decl.kind(db) == DeclKind::Variable || fact.contains(Demands::WRITTEN);
        let takes_length = |ty: &Type| {
            matches!(ty, Type::Array(list) if list.length.is_none() && list.element.is_value())
                && decl.body(db).initializer().is_some()
        };
        if let Some(ty) = ty.as_ref().filter(|ty| !takes_length(ty)) {
            if !ty.is_value() {
                let remedy =
                    format!("declare it as `declare const {name}: storage<{ty}, \"read_write\">`");
                return self.fail(
                    Code::ModuleVariable,
                    decl.origin(),
                    format!("a module variable cannot hold `{ty}`"),
                    remedy,
                );
            }
            self.check_value_size(ty, decl.origin())?;
        }
        let Some(value) = decl.body(db).initializer() else {
            return match ty {
                _ if decl.kind(db) == DeclKind::Constant => self.fail(
                    Code::Syntax,
                    decl.origin(),
                    "the constant has no value",
                    "give it one",
                ),
                Some(ty) if variable => Ok(self.defined(decl, ty, GlobalKind::Private(None))),
                Some(ty) => {
                    Ok(self.defined(decl, ty.clone(), GlobalKind::Constant(Value::zero(&ty))))
                }
                None => self.fail(
                    Code::ModuleVariable,
                    decl.origin(),
                    format!("`{name}` has neither a type nor a value"),
                    "annotate it",
                ),
            };
        };
        let code = if decl.kind(db) == DeclKind::Variable {
            Code::ModuleVariable
        } else {
            Code::TypeMismatch
        };
        let mark = self.findings.len();
        let initial = infer::initial_value(self, scope.clone(), value, ty.as_ref(), true);
        self.recode(mark, Code::TypeMismatch, code);
        let mut initial = initial?;
        let (open, decided) = (variable && initial.is_open(), fact.decision());
        if let Some(scalar) = decided.filter(|_| open) {
            initial = infer::initial_value(self, scope, value, Some(&Type::Scalar(scalar)), true)?;
        }
        self.check_value_size(&initial.ty, decl.origin())?;
        let value = initial.value.ok_or_else(|| self.not_constant(decl, code))?;
        let kind =
            if variable { GlobalKind::Private(Some(value)) } else { GlobalKind::Constant(value) };
        Ok(Defined {
            untyped: initial.written.filter(|_| !variable),
            open: open && decided.is_none(),
            inferred: open && decided.is_some(),
            ..self.defined(decl, initial.ty, kind)
        })
    }

    pub fn check_value_size(&mut self, ty: &Type, at: Origin) -> Checked<()> {
        if crate::limits::fits(ty) {
            return Ok(());
        }
        let message = format!(
            "`{ty}` is larger than the limit of {} MiB for a value",
            crate::limits::VALUE_BYTES >> 20
        );
        self.fail(Code::LimitExceeded, at, message, "keep it in storage")
    }

    /// Rule 6.1. A `declare let` is reported but still counts.
    fn check_resource_form(&mut self, decl: Decl<'db>, ty: &str) -> Checked<()> {
        let (db, name) = (self.db, decl.name(self.db));
        let remedy = format!("write `declare const {name}: {ty}`");
        if !decl.header(db).declared || decl.body(db).initializer().is_some() {
            return self.fail(
                Code::ModuleVariable,
                decl.origin(),
                format!("the host supplies the resource `{name}`"),
                remedy,
            );
        }
        if decl.kind(db) == DeclKind::Variable {
            self.report(
                Code::Unsupported,
                decl.origin(),
                "a resource cannot be declared with `let`",
                remedy,
            );
        }
        Ok(())
    }

    /// A value whose type names its memory; `call` holds the arguments of the call form.
    fn wrapped(
        &mut self,
        decl: Decl<'db>,
        scope: &TypeScope<'db>,
        wrapper: &str,
        args: &'db [TypeRef],
        call: Option<&[ExprId]>,
    ) -> Checked<Defined> {
        let at = decl.origin();
        let Some(content) = args.first().filter(|_| wrapper != "perInvocation") else {
            let code = if args.is_empty() { Code::UnknownType } else { Code::ModuleVariable };
            return self.fail(
                code,
                at,
                format!("`{wrapper}` cannot be used like this"),
                "write `uniform<T>`, `storage<T>` or just `T`",
            );
        };
        match wrapper {
            "workgroup" => return self.workgroup(decl, scope, content),
            "override" => return self.overridable(decl, scope, content),
            _ => {}
        }
        let ty = self.resolve_value_type(scope, content)?;
        let uniform = wrapper == "uniform";

        let writable = match args.get(1).map(|mode| &mode.kind) {
            None => content.is_readonly().then_some(false),
            Some(TypeKind::Text(mode)) if !uniform && (mode == "read" || mode == "read_write") => {
                Some(mode != "read")
            }
            Some(_) => {
                let remedy = "only `storage` takes a mode, which is `\"read\"` or `\"read_write\"`";
                self.report(
                    Code::UnknownType,
                    scope.decl.at(args[1].node),
                    "this is no access mode",
                    remedy,
                );
                Some(true)
            }
        };
        let slot = match call {
            Some(call) => self.chosen_slot(decl, call)?,
            None => {
                self.check_resource_form(
                    decl,
                    &format!("{wrapper}<{ty}{}>", if uniform { "" } else { ", \"read_write\"" }),
                )?;
                (None, None)
            }
        };
        self.check_layout(decl, &ty, uniform)?;
        let kind = if uniform { GlobalKind::Uniform } else { GlobalKind::Storage };
        Ok(Defined { writable, slot, ..self.defined(decl, ty, kind) })
    }

    fn chosen_slot(
        &mut self,
        decl: Decl<'db>,
        args: &[ExprId],
    ) -> Checked<(Option<u32>, Option<u32>)> {
        let (db, body) = (self.db, decl.body(self.db));
        let mut chosen = [None, None];
        match (args, args.first().map(|first| &body.exprs[*first].kind)) {
            ([_], Some(ExprKind::Object(options))) => {
                for option in options {
                    let Some(at) = ["group", "binding"]
                        .iter()
                        .position(|name| option.name.as_deref() == Some(name))
                    else {
                        let remedy = "give `group` and `binding` here, and the access mode as a second type argument";
                        return self.fail(
                            Code::Unsupported,
                            decl.at(option.node),
                            "a resource has no such option",
                            remedy,
                        );
                    };
                    chosen[at] = Some(option.value);
                }
            }
            ([], _) => {}
            ([binding], _) => chosen[1] = Some(*binding),
            ([group, binding], _) => chosen = [Some(*group), Some(*binding)],
            _ => {
                return self.fail(
                    Code::Arity,
                    decl.origin(),
                    "a resource takes at most two numbers",
                    "pass a group and a binding",
                );
            }
        }
        let [group, binding] = chosen.map(|value| {
            let number = |value| {
                let initial = infer::initial_value(
                    self,
                    TypeScope::of(db, decl, Vec::new()),
                    value,
                    Some(&Type::U32),
                    true,
                )?;
                match initial.value.and_then(|value| value.literal()?.as_integer()) {
                    Some(number @ 0..=65_535) => Ok(number as u32),
                    _ => self.fail(
                        Code::TypeMismatch,
                        decl.origin(),
                        "a slot must be a constant below 65536",
                        "write a small number",
                    ),
                }
            };
            value.map(number).transpose()
        });
        Ok((group?, binding?))
    }

    /// Rules 4.8 and 6.8.
    fn check_layout(&mut self, decl: Decl<'db>, ty: &Type, uniform: bool) -> Checked<()> {
        let refusals = [
            (Contents::BOOL, true, Code::Layout, "a `bool`, which has no layout", "use `u32`"),
            (
                Contents::HANDLE,
                true,
                Code::ModuleVariable,
                "a texture or sampler",
                "declare that without a wrapper",
            ),
            (
                Contents::UNSIZED,
                uniform,
                Code::Layout,
                "an unsized array",
                "give it a length, or use `storage`",
            ),
            (Contents::ATOMIC, uniform, Code::Unsupported, "an atomic", "use `storage`"),
            (
                Contents::TWO_ROW_MATRIX,
                uniform,
                Code::Layout,
                "a two-row matrix, which targets lay out differently",
                "use four rows, or `vec2` fields",
            ),
        ];
        let Some((part, _, code, what, remedy)) = refusals
            .into_iter()
            .find(|(part, applies, ..)| *applies && ty.contents().contains(*part))
        else {
            return Ok(());
        };
        let (mut path, mut inner) = (decl.name(self.db).to_string(), ty);
        loop {
            match inner {
                Type::Array(array) if array.element.contents().contains(part) => {
                    (path, inner) = (path + "[]", &array.element)
                }
                Type::Struct(def) => {
                    let Some(field) =
                        def.fields.iter().find(|field| field.ty.contents().contains(part))
                    else {
                        break;
                    };
                    (path, inner) = (format!("{path}.{}", field.name), &field.ty);
                }
                _ => break,
            }
        }
        let space = if uniform { "a uniform" } else { "storage" };
        self.fail(code, decl.origin(), format!("`{path}` is in {space} and is {what}"), remedy)
    }

    fn workgroup(
        &mut self,
        decl: Decl<'db>,
        scope: &TypeScope<'db>,
        content: &TypeRef,
    ) -> Checked<Defined> {
        let (db, name) = (self.db, decl.name(self.db));
        if decl.kind(db) != DeclKind::Variable
            || decl.header(db).declared
            || decl.body(db).initializer().is_some()
        {
            let remedy = format!("write `let {name}: workgroup<...>;`, which starts as zeros");
            return self.fail(
                Code::ModuleVariable,
                decl.origin(),
                "workgroup memory is a `let` without a value",
                remedy,
            );
        }
        if let TypeKind::Named(_, array, args) = &content.kind
            && let ("array", [element, TypeRef { kind: TypeKind::Named(path, length, _), .. }]) =
                (array.as_str(), &args[..])
            && let Some(Ok(Symbol::Decl(length))) =
                self.lookup_path(scope, path, length, Space::Value)
            && length.kind(db) == DeclKind::Constant
            && let length = &self.global(length)?.global
            && matches!(length.kind, GlobalKind::Override(Literal::U32(_)))
        {
            let element = self.resolve_value_type(scope, element)?;
            let ty = self.array_type(element, None, decl.origin())?;
            return Ok(self.defined(
                decl,
                ty,
                GlobalKind::Workgroup { length: Some(length.clone()) },
            ));
        }
        let ty = self.resolve_value_type(scope, content)?;
        if ty.contents().intersects(Contents::UNSIZED | Contents::HANDLE) {
            return self.fail(
                Code::ModuleVariable,
                decl.origin(),
                format!("workgroup memory cannot hold `{ty}`"),
                "give it a fixed size",
            );
        }
        self.check_value_size(&ty, decl.origin())?;
        Ok(self.defined(decl, ty, GlobalKind::Workgroup { length: None }))
    }

    fn overridable(
        &mut self,
        decl: Decl<'db>,
        scope: &TypeScope<'db>,
        content: &TypeRef,
    ) -> Checked<Defined> {
        let db = self.db;
        if decl.kind(db) != DeclKind::Constant {
            return self.fail(
                Code::TopLevel,
                decl.origin(),
                "an override cannot be a variable",
                "declare it with `const`",
            );
        }
        let ty = self.resolve_value_type(scope, content)?;
        let Type::Scalar(scalar @ (Scalar::F32 | Scalar::I32 | Scalar::U32 | Scalar::Bool)) = ty
        else {
            return self.fail(
                Code::UnknownType,
                decl.origin(),
                format!("an override cannot be `{ty}`"),
                "use `f32`, `i32`, `u32` or `bool`",
            );
        };
        let default = match decl.body(db).initializer() {
            Some(value)
                if scalar == Scalar::Bool
                    && matches!(decl.body(db).exprs[value].kind, ExprKind::Number(_)) =>
            {
                return self.fail(
                    Code::TypeMismatch,
                    decl.origin(),
                    "expected `bool`, found a number",
                    "write `true` or `false`",
                );
            }
            Some(value) => {
                let initial = infer::initial_value(
                    self,
                    TypeScope::of(db, decl, Vec::new()),
                    value,
                    Some(&ty),
                    true,
                )?;
                initial
                    .value
                    .and_then(|value| value.literal())
                    .ok_or_else(|| self.not_constant(decl, Code::TypeMismatch))?
            }
            None => Literal::from_bits(scalar, 0),
        };
        Ok(self.defined(decl, ty, GlobalKind::Override(default)))
    }
}
