//! Values whose type names their memory: resources, overrides and workgroup variables (Rules 6.1,
//! 6.2, 6.4 and 6.8).

use typeshade_ir::{Contents, GlobalKind, Literal, Scalar, Type};

use crate::faults::{Checked, DeclarationFault, Unshareable};
use crate::infer::context::{Context, Purpose};
use crate::infer::type_scope::TypeScope;
use crate::resolve::{Space, Symbol};
use crate::syntax::{Decl, DeclKind, ExprId, ExprKind, TypeKind, TypeRef};
use crate::typed::Defined;

/// A wrapper type such as `uniform<T>`.
#[derive(Clone, Copy, PartialEq)]
pub enum Memory {
    Uniform,
    Storage,
    Workgroup,
    Override,
    /// Only known so that it can be refused by name.
    PerInvocation,
}

impl Memory {
    pub fn named(name: &str) -> Option<Memory> {
        let all = [
            Memory::Uniform,
            Memory::Storage,
            Memory::Workgroup,
            Memory::Override,
            Memory::PerInvocation,
        ];
        all.into_iter().find(|memory| memory.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Memory::Uniform => "uniform",
            Memory::Storage => "storage",
            Memory::Workgroup => "workgroup",
            Memory::Override => "override",
            Memory::PerInvocation => "perInvocation",
        }
    }
}

impl<'db> Context<'db> {
    /// Rule 6.1. A `declare let` is reported but still counts.
    pub(super) fn check_resource_form(&mut self, decl: Decl<'db>, ty: &str) -> Checked<()> {
        let db = self.db;
        let name = decl.name(self.db);
        if !decl.header(db).declared || decl.body(db).initializer().is_some() {
            return self.fail(
                decl.origin(),
                DeclarationFault::ResourceWithValue { name: name.clone(), ty: ty.to_owned() },
            );
        }
        if decl.kind(db) == DeclKind::Variable {
            self.report(
                decl.origin(),
                DeclarationFault::ResourceWithLet { name: name.clone(), ty: ty.to_owned() },
            );
        }
        Ok(())
    }

    /// A value whose type names its memory; `call` holds the arguments of the call form.
    pub(super) fn wrapped(
        &mut self,
        decl: Decl<'db>,
        scope: &TypeScope<'db>,
        memory: Memory,
        args: &'db [TypeRef],
        call: Option<&[ExprId]>,
    ) -> Checked<Defined> {
        let at = decl.origin();
        let Some(content) = args.first().filter(|_| memory != Memory::PerInvocation) else {
            return self.fail(
                at,
                DeclarationFault::MisusedWrapper {
                    name: memory.name().into(),
                    bare: args.is_empty(),
                },
            );
        };
        match memory {
            Memory::Workgroup => return self.workgroup(decl, scope, content),
            Memory::Override => return self.overridable(decl, scope, content),
            _ => {}
        }
        let ty = self.resolve_value_type(scope, content)?;
        let uniform = memory == Memory::Uniform;

        let writable = match args.get(1).map(|mode| &mode.kind) {
            None => content.is_readonly().then_some(false),
            Some(TypeKind::Text(mode)) if !uniform && (mode == "read" || mode == "read_write") => {
                Some(mode != "read")
            }
            Some(_) => {
                self.report(scope.decl.at(args[1].node), DeclarationFault::NoSuchAccessMode);
                Some(true)
            }
        };
        let [group, binding] = match call {
            Some(call) => self.chosen_slot(decl, call)?,
            None => {
                self.check_resource_form(
                    decl,
                    &format!(
                        "{}<{ty}{}>",
                        memory.name(),
                        if uniform { "" } else { ", \"read_write\"" }
                    ),
                )?;
                [None, None]
            }
        };
        self.check_layout(decl, &ty, uniform)?;
        let kind = if uniform { GlobalKind::Uniform } else { GlobalKind::Storage };
        Ok(Defined { writable, group, binding, ..Defined::new(self.db, decl, ty, kind) })
    }

    fn chosen_slot(&mut self, decl: Decl<'db>, args: &[ExprId]) -> Checked<[Option<u32>; 2]> {
        let db = self.db;
        let body = decl.body(self.db);
        let mut chosen = [None, None];
        match (args, args.first().map(|first| &body.exprs[*first].kind)) {
            ([_], Some(ExprKind::Object(options))) => {
                for option in options {
                    let Some(at) = ["group", "binding"]
                        .iter()
                        .position(|name| option.name.as_deref() == Some(name))
                    else {
                        return self
                            .fail(decl.at(option.node), DeclarationFault::NoSuchResourceOption);
                    };
                    chosen[at] = Some(option.value);
                }
            }
            ([], _) => {}
            ([binding], _) => chosen[1] = Some(*binding),
            ([group, binding], _) => chosen = [Some(*group), Some(*binding)],
            _ => {
                return self.fail(decl.origin(), DeclarationFault::TooManySlotNumbers);
            }
        }
        let [group, binding] = chosen.map(|value| {
            let number = |value| {
                let initial = self.initial_value(
                    TypeScope::of(db, decl, Vec::new()),
                    value,
                    Some(&Type::U32),
                    Purpose::Constant,
                )?;
                match initial.value.and_then(|value| value.literal()?.as_integer()) {
                    Some(number @ 0..=65_535) => Ok(number as u32),
                    _ => self.fail(decl.origin(), DeclarationFault::BadSlot),
                }
            };
            value.map(number).transpose()
        });
        Ok([group?, binding?])
    }

    /// Rules 4.8 and 6.8.
    fn check_layout(&mut self, decl: Decl<'db>, ty: &Type, uniform: bool) -> Checked<()> {
        if let Type::Struct(def) = ty
            && ty.is_bundle()
            && let Some(field) =
                def.fields.iter().find(|field| field.ty.contents().contains(Contents::UNSIZED))
        {
            return self.fail(
                decl.origin(),
                crate::faults::ClassFault::UnsizedNotLast { name: field.name.clone() },
            );
        }
        let refusals = [
            (Contents::BOOL, true, Unshareable::Bool),
            (Contents::HANDLE, true, Unshareable::Handle),
            (Contents::UNSIZED, uniform, Unshareable::Unsized),
            (Contents::ATOMIC, uniform, Unshareable::Atomic),
            (Contents::TWO_ROW_MATRIX, uniform, Unshareable::TwoRowMatrix),
        ];
        let refused = refusals
            .into_iter()
            .find(|(part, applies, _)| *applies && ty.contents().contains(*part));
        let Some((part, _, unshareable)) = refused else { return Ok(()) };
        let mut path = decl.name(self.db).to_string();
        let mut inner = ty;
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
        self.fail(decl.origin(), DeclarationFault::NoLayout { path, uniform, part: unshareable })
    }

    fn workgroup(
        &mut self,
        decl: Decl<'db>,
        scope: &TypeScope<'db>,
        content: &TypeRef,
    ) -> Checked<Defined> {
        let db = self.db;
        let name = decl.name(self.db);
        if decl.kind(db) != DeclKind::Variable
            || decl.header(db).declared
            || decl.body(db).initializer().is_some()
        {
            return self
                .fail(decl.origin(), DeclarationFault::WorkgroupForm { name: name.clone() });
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
            return Ok(Defined::new(
                self.db,
                decl,
                ty,
                GlobalKind::Workgroup { length: Some(length.clone()) },
            ));
        }
        let ty = self.resolve_value_type(scope, content)?;
        if ty.contents().intersects(Contents::UNSIZED | Contents::HANDLE) {
            return self.fail(decl.origin(), DeclarationFault::WorkgroupType { ty });
        }
        self.check_value_size(&ty, decl.origin())?;
        Ok(Defined::new(self.db, decl, ty, GlobalKind::Workgroup { length: None }))
    }

    fn overridable(
        &mut self,
        decl: Decl<'db>,
        scope: &TypeScope<'db>,
        content: &TypeRef,
    ) -> Checked<Defined> {
        let db = self.db;
        if decl.kind(db) != DeclKind::Constant {
            return self.fail(decl.origin(), DeclarationFault::OverrideVariable);
        }
        let ty = self.resolve_value_type(scope, content)?;
        let Type::Scalar(scalar @ (Scalar::F32 | Scalar::I32 | Scalar::U32 | Scalar::Bool)) = ty
        else {
            return self.fail(decl.origin(), DeclarationFault::OverrideType { ty });
        };
        let default = match decl.body(db).initializer() {
            Some(value)
                if scalar == Scalar::Bool
                    && matches!(decl.body(db).exprs[value].kind, ExprKind::Number(_)) =>
            {
                return self.fail(decl.origin(), DeclarationFault::OverrideNumberForBool);
            }
            Some(value) => {
                let initial = self.initial_value(
                    TypeScope::of(db, decl, Vec::new()),
                    value,
                    Some(&ty),
                    Purpose::Constant,
                )?;
                initial
                    .value
                    .and_then(|value| value.literal())
                    .ok_or_else(|| self.not_constant(decl))?
            }
            None => Literal::from_bits(scalar, 0),
        };
        Ok(Defined::new(self.db, decl, ty, GlobalKind::Override(default)))
    }
}
