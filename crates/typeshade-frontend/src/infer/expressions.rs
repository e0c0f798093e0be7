//! The dispatch over expressions, and what names mean.

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{self as ir, Builtin, Literal, Name, Scalar, Type};

use super::open::OpenKey;
use super::{Binding, Infer, Number, Operand, Typed, Written};
use crate::context::{Checked, Reported};
use crate::scope::{Space, Symbol};
use crate::syntax::{self, Decl, DeclKind, ExprKind};
use crate::types::TypeScope;
use crate::{globals, predeclared, suggest};

/// What a name or dotted name stands for.
#[derive(Clone)]
pub enum Meaning<'db> {
    Value(Operand),
    Symbol(Symbol<'db>),
    /// A name that nothing declares, which may be predeclared.
    Free(&'db Name),
    Math(Name),
}

impl<'db> Infer<'db> {
    /// Types an expression that must give a value. `hint` is the type that its position expects.
    pub(super) fn expr(&mut self, expr: syntax::ExprId, hint: Option<&Type>) -> Checked<Operand> {
        let operand = self.expr_or_nothing(expr, hint)?;
        match operand {
            Operand::Typed(typed) if *self.ty(typed.id) == Type::Void => {
                Err(self.no_value(expr, typed))
            }
            _ => Ok(operand),
        }
    }

    fn no_value(&mut self, expr: syntax::ExprId, typed: Typed) -> Reported {
        let code = match (&self.f[typed.id].kind, self.syntax(expr)) {
            (ir::ExprKind::Builtin(builtin, _), _) if builtin.shape() == ir::Shape::Barrier => {
                Code::BarrierPlacement
            }
            (ir::ExprKind::Call(callee, _), _)
                if callee.params.iter().any(|param| param.name == "self_") =>
            {
                Code::ClassMember
            }
            _ => Code::TypeMismatch,
        };
        self.cx.report(
            code,
            self.origin(expr),
            "this gives no value",
            "make it a statement of its own",
        )
    }

    pub(super) fn expr_as(&mut self, expr: syntax::ExprId, ty: &Type) -> Checked<Typed> {
        let operand = self.expr(expr, Some(ty))?;
        self.coerce(operand, ty)
    }

    /// Types an expression with no expectation.
    pub(super) fn typed(&mut self, expr: syntax::ExprId) -> Checked<Typed> {
        let operand = self.expr(expr, None)?;
        self.concrete(operand)
    }

    pub(super) fn expr_or_nothing(
        &mut self,
        expr: syntax::ExprId,
        hint: Option<&Type>,
    ) -> Checked<Operand> {
        let at = self.origin(expr);
        match self.syntax(expr) {
            ExprKind::Number(number) => Ok(Operand::Number(Number {
                literal: true,
                ..Number::new(Written::new(number.value(), number.float), at)
            })),
            ExprKind::Local(local) => self.local(*local, at),
            ExprKind::Bool(value) => Ok(self.literal(Literal::Bool(*value), at).into()),
            kind => {
                ir::with_stack(|| self.sequence(at, |this| this.compound(expr, kind, hint, at)))
            }
        }
    }

    /// Makes the statements that `build` pushes part of its value.
    pub(super) fn sequence(
        &mut self,
        at: Origin,
        build: impl FnOnce(&mut Self) -> Checked<Operand>,
    ) -> Checked<Operand> {
        let mark = self.block.len();
        let operand = build(self);
        if self.block.len() == mark {
            return operand;
        }
        let statements = self.block.split_off(mark);
        let typed = self.concrete(operand?)?;
        self.gathered.writes += 1;
        let id =
            self.f.add(ir::ExprKind::Sequence(statements, typed.id), self.ty(typed.id).clone(), at);
        Ok(Typed { id, constant: false, ..typed }.into())
    }

    fn compound(
        &mut self,
        expr: syntax::ExprId,
        kind: &'db ExprKind,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Operand> {
        match kind {
            ExprKind::Binary(op, left, right) => self.binary_expr(*op, *left, *right, hint, at),
            ExprKind::Call(call) => self.call_expr(expr, call, hint),
            ExprKind::Name(_) | ExprKind::Member(..) | ExprKind::This => {
                let meaning = self.meaning(expr)?;
                self.value_of(meaning, at)
            }
            ExprKind::Index(base, index) => self.index(*base, *index, at).map(Into::into),
            ExprKind::Unary(op, operand) => {
                let operand = self.expr(*operand, hint)?;
                self.prefix(*op, operand, at)
            }
            ExprKind::Conditional(test, yes, no) => self.conditional([*test, *yes, *no], hint, at),
            ExprKind::New(call) => self.new_expr(call, hint, at),
            ExprKind::Array(elements) => self.array_literal(elements, hint, at).map(Into::into),
            ExprKind::Object(properties) => {
                self.object_literal(properties, hint, at).map(Into::into)
            }
            ExprKind::Claim(operand, ty) => {
                let ty = self.resolve(ty)?;
                Ok(Typed { inferred: false, ..self.expr_as(*operand, &ty)? }.into())
            }
            ExprKind::Assign(..) | ExprKind::Update { .. } => self.assignment(expr, true),
            ExprKind::Destructure(..) => {
                self.effect(expr)?;
                Ok(self.nothing(at))
            }
            ExprKind::Comma(parts) => {
                let (last, first) = parts.split_last().ok_or(Reported)?;
                self.conditionally(|this| {
                    first
                        .iter()
                        .try_for_each(|part| this.effect(*part))
                        .and_then(|()| this.expr_or_nothing(*last, hint))
                })
            }
            ExprKind::Closure(_) => Err(self.function_as_value(at)),
            ExprKind::Text(_) => self.fail(
                Code::Unsupported,
                at,
                "a shader has no strings",
                "use an enum, or pass the text straight to `console`",
            ),
            ExprKind::Template(_) => self.fail(
                Code::HostStatement,
                at,
                "a shader has no strings",
                "pass the template straight to `console`",
            ),
            ExprKind::Spread(_) => self.fail(
                Code::HostStatement,
                at,
                "these arguments cannot be spread",
                "list them one by one",
            ),
            ExprKind::Super => self.fail(
                Code::ClassMember,
                at,
                "`super` is not a value",
                "call it, or name one of its methods",
            ),
            ExprKind::Missing | ExprKind::Number(_) | ExprKind::Local(_) | ExprKind::Bool(_) => {
                Err(Reported)
            }
        }
    }

    pub(super) fn function_as_value(&mut self, at: Origin) -> Reported {
        let remedy = "call it, or pass it straight to a parameter that takes a function";
        self.cx.report(
            Code::Unsupported,
            at,
            "a function cannot be stored, returned or chosen at run time",
            remedy,
        )
    }

    pub(super) fn read_variable(&mut self, local: ir::LocalId, at: Origin) -> Typed {
        let id = self.f.local(local, at);
        let variable = self.variable(local);
        Typed {
            id,
            constant: variable.value.is_some(),
            open: variable.open,
            inferred: variable.inferred,
        }
    }

    /// A copy of a place that stands at another origin.
    pub(super) fn again(&mut self, place: ir::ExprId, at: Origin) -> ir::ExprId {
        let copy = self.f.duplicate(place);
        self.f[copy].origin = at;
        copy
    }

    fn local(&mut self, local: syntax::LocalId, at: Origin) -> Checked<Operand> {
        match *self.frame.binding(local) {
            Binding::Variable(variable) => Ok(self.read_variable(variable, at).into()),
            Binding::Place(place) => Ok(self.again(place, at).into()),
            Binding::Number(written, name) => Ok(Operand::Number(Number {
                name: name.map(|name| self.f.local(name, at)),
                constant: Some(self.at(self.frame.body.locals[local].node)),
                ..Number::new(written, at)
            })),
            Binding::Constant(literal) => Ok(self.literal(literal, at).into()),
            Binding::Poisoned => Err(Reported),
            Binding::Unset if self.frame.body.locals[local].function.is_none() => {
                let message = format!(
                    "`{}` is used before its declaration",
                    self.frame.body.locals[local].name
                );
                self.fail(Code::UnknownName, at, message, "declare it first")
            }
            Binding::Unset | Binding::Callback(_) | Binding::Math(_) => {
                Err(self.function_as_value(at))
            }
        }
    }

    pub(super) fn meaning(&mut self, expr: syntax::ExprId) -> Checked<Meaning<'db>> {
        let at = self.origin(expr);
        match self.syntax(expr) {
            ExprKind::Name(name) => {
                let types = &self.frame.types;
                Ok(
                    match types.names.lookup(self.db, types.decl, name, Space::Value).transpose()? {
                        Some(symbol) => self.symbol(symbol),
                        None => Meaning::Free(name),
                    },
                )
            }
            ExprKind::Member(object, name, node) => ir::with_stack(|| {
                let object = self.receiver(*object)?;
                self.member(object, name, self.at(*node), at)
            }),
            ExprKind::This => match (self.frame.this, self.frame.owner) {
                (Some(this), _) => Ok(Meaning::Value(self.again(this, at).into())),
                (None, Some(owner)) => Ok(Meaning::Symbol(Symbol::Decl(owner.class.decl(self.db)))),

                (None, None) => self.fail(
                    Code::ClassMember,
                    at,
                    "`this` is only available in a class member",
                    "pass the value as a parameter",
                ),
            },
            ExprKind::Local(local) => match self.frame.binding(*local) {
                Binding::Math(name) => Ok(Meaning::Math(name.clone())),
                _ => self.local(*local, at).map(Meaning::Value),
            },
            _ => self.expr(expr, None).map(Meaning::Value),
        }
    }

    pub(super) fn symbol(&self, symbol: Symbol<'db>) -> Meaning<'db> {
        let constant = if let Symbol::Decl(decl) = symbol {
            Some(decl).filter(|decl| decl.kind(self.db) == DeclKind::Constant)
        } else {
            None
        };
        constant
            .and_then(|decl| globals::math_alias(self.db, decl))
            .map_or(Meaning::Symbol(symbol), |name| Meaning::Math(name.clone()))
    }

    pub(super) fn value_of(&mut self, meaning: Meaning<'db>, at: Origin) -> Checked<Operand> {
        let decl = match meaning {
            Meaning::Value(operand) => return Ok(operand),
            Meaning::Math(_) => return Err(self.function_as_value(at)),
            Meaning::Free(name) => return self.free_value(name, at),
            Meaning::Symbol(Symbol::Module(_)) => {
                return self.fail(
                    Code::Import,
                    at,
                    "a module is not a value",
                    "name one of its exports, as in `m.name`",
                );
            }
            Meaning::Symbol(Symbol::Decl(decl)) => decl,
        };
        let (code, what, remedy) = match decl.kind(self.db) {
            DeclKind::Constant if crate::classes::applies_mixin(self.db, decl) => {
                (Code::UnknownName, "class", "extend it")
            }
            DeclKind::Constant | DeclKind::Variable | DeclKind::EnumMember | DeclKind::Field => {
                return self.global_value(decl, at);
            }
            DeclKind::Class
                if self.frame.this.is_none()
                    && self.frame.owner.is_some_and(|owner| owner.class.decl(self.db) == decl) =>
            {
                (
                    Code::ClassMember,
                    "class",
                    "name one of its statics, or build an object with `new`",
                )
            }
            DeclKind::Class => (Code::UnknownName, "class", "build an object with `new`"),
            DeclKind::Enum => (Code::UnknownName, "enum", "name one of its members"),
            DeclKind::Namespace => (Code::UnknownName, "namespace", "name one of its members"),
            _ => return Err(self.function_as_value(at)),
        };
        self.fail(code, at, format!("the {what} `{}` is not a value", decl.name(self.db)), remedy)
    }

    fn global_value(&mut self, decl: Decl<'db>, at: Origin) -> Checked<Operand> {
        let TypeScope { decl: reader, names, .. } = self.frame.types;
        if self.constant_only && names.precedes(self.db, reader, decl) {
            let message = format!("`{}` is used before its declaration", decl.name(self.db));
            return self.fail(Code::UnknownName, at, message, "declare it first");
        }
        let defined = self.cx.global(decl)?;
        if let Some(written) = defined.untyped {
            let name = Some(self.f.global(&defined.global, at));
            return Ok(Operand::Number(Number {
                name,
                constant: Some(decl.origin()),
                ..Number::new(written, at)
            }));
        }
        if let ir::GlobalKind::Workgroup { length: Some(length) } = &defined.global.kind {
            self.mention(length, at);
        }
        let id = self.mention(&defined.global, at);
        let open = defined.open.then(|| self.open.get(OpenKey::Decl(decl)).ok()).flatten();
        let inferred =
            defined.inferred && defined.global.ty.scalar().is_some_and(Scalar::is_integer);
        Ok(Typed { id, constant: defined.global.constant().is_some(), open, inferred }.into())
    }

    fn free_value(&mut self, name: &str, at: Origin) -> Checked<Operand> {
        if let Some(value) = predeclared::constant(name, false) {
            return Ok(Operand::Number(Number::new(Written::new(value, true), at)));
        }
        if Builtin::named(name).is_some() {
            return Err(self.function_as_value(at));
        }
        if predeclared::is_value(name) || predeclared::numeric_type(name).is_some() {
            return self.fail(
                Code::UnknownName,
                at,
                format!("`{name}` is not a value"),
                "call it, or name one of its members",
            );
        }
        Err(self.unknown(Code::UnknownName, name, at))
    }

    /// Reports a name that nothing declares.
    pub(super) fn unknown(&mut self, code: Code, name: &str, at: Origin) -> Reported {
        let (db, types) = (self.db, &self.frame.types);
        if types.names.lookup(db, types.decl, name, Space::Type).is_some()
            || types.arg(name).is_some()
        {
            return self.cx.report(
                code,
                at,
                format!("`{name}` is a type, not a value"),
                "build a value of it with a literal",
            );
        }
        let locals = self.frame.body.locals.values().map(|local| local.name.as_str());
        let builtins = Builtin::ALL
            .iter()
            .map(|builtin| builtin.name())
            .chain(predeclared::TYPE_NAMES)
            .filter(|_| code == Code::UnknownFunction);
        let known = builtins
            .chain(locals.take(200))
            .chain(types.names.decls.iter().map(|decl| decl.name(db).as_str()));
        let remedy = suggest::remedy(name, known, "declare or import it");
        let code = if name == "require" { Code::Import } else { code };
        self.cx.report(code, at, format!("`{name}` is not declared"), remedy)
    }
}
