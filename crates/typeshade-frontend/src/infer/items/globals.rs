//! Module constants, variables, enum members and static fields (Rules 6.3, 6.5 and 8.13).

use rustc_hash::FxHashMap;
use typeshade_diagnostics::Code;
use typeshade_ir::{Contents, GlobalKind, Literal, Scalar, Type, Value, with_stack};

use super::resources::Memory;
use crate::Db;
use crate::faults::{Checked, DeclarationFault, Reported};
use crate::infer::context::{Answer, Context, Purpose, circular};
use crate::infer::facts::fact;
use crate::infer::type_scope::TypeScope;
use crate::resolve::Space;
use crate::syntax::{Decl, DeclKind, ExprKind, TypeKind, TypeRef, members};
use crate::typed::{Defined, Leaf, Number, Table, Traits, is_numeric, with_lane};

/// A query, so that a constant is folded once. A cycle through it is a value defined by itself.
#[salsa::tracked(cycle_result = circular_global)]
fn global<'db>(db: &'db dyn Db, decl: Decl<'db>) -> Answer<Defined> {
    let mut cx = Context::new(db);
    let mut defined = with_stack(|| cx.define(decl));
    if let (Ok(defined), Some(written)) = (&mut defined, &decl.header(db).signature.result) {
        defined.leaf = cx.leaf(&TypeScope::of(db, decl, Vec::new()), written);
    }
    if decl.kind(db) == DeclKind::Variable && defined.is_err() {
        cx.recode_own(decl, Code::TypeMismatch, Code::ModuleVariable);
    }
    cx.answer(defined)
}

fn circular_global<'db>(db: &'db dyn Db, _: salsa::Id, decl: Decl<'db>) -> Answer<Defined> {
    Answer::circular(circular(db, Code::UnknownName, decl))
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
        self.recall(|cx| &mut cx.globals, decl, |cx| global(cx.db, decl))
    }

    fn define(&mut self, decl: Decl<'db>) -> Checked<Defined> {
        let db = self.db;
        let kind = decl.kind(self.db);
        if kind == DeclKind::EnumMember {
            return self.enum_member(decl);
        }
        let header = decl.header(db);
        let body = decl.body(db);
        let scope = TypeScope::of(db, decl, Vec::new());
        if let Some(decorator) = header.decorators.first() {
            self.report(decl.at(decorator.node), DeclarationFault::DecoratedStatic);
        }
        let written = header.signature.result.as_ref();
        let unaliased = written.map(|ty| self.unalias(&scope, ty).unwrap_or((scope.clone(), ty)));
        if let Some((inner, TypeRef { kind: TypeKind::Named(path, wrapper, args), .. })) =
            &unaliased
            && self.lookup_path(inner, path, wrapper, Space::Type).is_none()
            && let Some(memory) = Memory::named(wrapper)
        {
            return self.wrapped(decl, inner, memory, args, None);
        }
        if let Some(ExprKind::Call(call)) = body.initializer().map(|value| &body.exprs[value].kind)
            && let ExprKind::Name(wrapper) = &body.exprs[call.callee].kind
            && let Some(memory @ (Memory::Uniform | Memory::Storage)) = Memory::named(wrapper)
            && (kind == DeclKind::Constant && !call.type_args.is_empty())
        {
            return self.wrapped(decl, &scope, memory, &call.type_args, Some(&call.args));
        }
        let has_value = body.initializer().is_some();
        let ty = written
            .filter(|ty| !has_value || !ty.is_nested_list())
            .map(|ty| self.resolve_value_type(&scope, ty))
            .transpose()?;
        // `number` says no more than the value does.
        let says_nothing =
            has_value && written.is_some_and(|ty| self.leaf(&scope, ty) == Leaf::Number);
        let ty = ty.filter(|ty| !says_nothing || !is_numeric(ty));
        match ty {
            Some(ty) if ty.contents().contains(Contents::HANDLE) => {
                self.check_resource_form(decl, &ty.to_string())?;
                Ok(Defined::new(self.db, decl, ty, GlobalKind::Handle))
            }
            _ if header.declared => self.fail(
                decl.origin(),
                DeclarationFault::DeclaredButNoResource { name: decl.name(db).clone() },
            ),
            _ => self.plain_value(decl, scope, ty),
        }
    }

    fn enum_member(&mut self, decl: Decl<'db>) -> Checked<Defined> {
        let db = self.db;
        let value = match decl.body(db).initializer() {
            Some(value) => {
                let initial = self.initial_value(
                    TypeScope::of(db, decl, Vec::new()),
                    value,
                    Some(&Type::I32),
                    Purpose::Constant,
                )?;
                initial.value.ok_or_else(|| self.not_constant(decl))?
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
                    return self.fail(decl.origin(), DeclarationFault::EnumMemberTooLarge);
                }
                Literal::I32((start + steps) as i32).into()
            }
        };
        Ok(Defined::new(self.db, decl, Type::I32, GlobalKind::Constant(value)))
    }

    pub(super) fn not_constant(&mut self, decl: Decl<'db>) -> Reported {
        self.report(
            decl.origin(),
            DeclarationFault::NotConstant { name: decl.name(self.db).clone() },
        )
    }

    /// A constant, a private variable, or a static field, which is whichever its uses make it.
    fn plain_value(
        &mut self,
        decl: Decl<'db>,
        scope: TypeScope<'db>,
        ty: Option<Type>,
    ) -> Checked<Defined> {
        let db = self.db;
        let name = decl.name(self.db);
        let is_variable = match decl.kind(db) {
            DeclKind::Field => fact(db, decl).is_written,
            kind => kind == DeclKind::Variable,
        };
        let takes_length = |ty: &Type| {
            matches!(ty, Type::Array(list) if list.length.is_none() && list.element.is_value())
                && decl.body(db).initializer().is_some()
        };
        if let Some(ty) = ty.as_ref().filter(|ty| !takes_length(ty)) {
            if !ty.is_value() {
                return self.fail(
                    decl.origin(),
                    DeclarationFault::NoValueType { name: name.clone(), ty: ty.clone() },
                );
            }
            self.check_value_size(ty, decl.origin())?;
        }
        let Some(value) = decl.body(db).initializer() else {
            return match ty {
                _ if decl.kind(db) == DeclKind::Constant => {
                    self.fail(decl.origin(), DeclarationFault::ConstantWithoutValue)
                }
                Some(ty) if is_variable => {
                    Ok(Defined::new(self.db, decl, ty, GlobalKind::Private(None)))
                }
                Some(ty) => Ok(Defined::new(
                    self.db,
                    decl,
                    ty.clone(),
                    GlobalKind::Constant(Value::zero(&ty)),
                )),
                None => self.fail(
                    decl.origin(),
                    DeclarationFault::NeitherTypeNorValue { name: name.clone() },
                ),
            };
        };
        let mut initial =
            self.initial_value(scope.clone(), value, ty.as_ref(), Purpose::Constant)?;
        let open = initial.number.filter(|_| is_variable).map(Number::traits);
        let traits = initial.traits.filter(|_| !is_variable);
        let leaf = initial.leaf.clone();
        let mut table = None;
        if open.is_some() {
            let decided = Type::Scalar(fact(db, decl).kind.lane());
            initial = self.initial_value(scope, value, Some(&decided), Purpose::Constant)?;
        } else if let (Some(traits), Type::Array(_)) = (traits, &initial.ty) {
            let doubles = with_lane(&initial.ty, Scalar::F64);
            let exact = self
                .silently(|cx| cx.initial_value(scope, value, Some(&doubles), Purpose::Constant));
            table = exact.ok().and_then(|exact| Some(Table { traits, exact: exact.value? }));
        }
        self.check_value_size(&initial.ty, decl.origin())?;
        let value = initial.value.ok_or_else(|| self.not_constant(decl))?;
        let computed = traits
            .zip(value.literal())
            .map(|(traits, value)| Number::new(value.to_f64(), traits.contains(Traits::FRACTION)));
        let kind = if is_variable {
            GlobalKind::Private(Some(value))
        } else {
            GlobalKind::Constant(value)
        };
        let untyped = initial.number.filter(|_| !is_variable).map(Number::stored).or(computed);
        Ok(Defined { untyped, table, leaf, open, ..Defined::new(db, decl, initial.ty, kind) })
    }
}
