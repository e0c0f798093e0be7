//! Works out the type arguments of a call (Rule 8.9).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Name, Type};

use super::inference::Inference;
use super::target::{Operand, Target, TargetCode};
use crate::faults::{CallFault, Checked};
use crate::infer::type_scope::TypeScope;
use crate::resolve::{Space, Symbol};
use crate::syntax::{Decl, Param, TypeKind, TypeParam, TypeRef};
use crate::typed::{Lane, Unknown, Uses, class_of};

/// Whether a written type names one of some type parameters.
fn mentions(written: &TypeRef, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    let any = |parts: &[TypeRef]| parts.iter().any(|part| mentions(part, is_wanted));
    match &written.kind {
        TypeKind::Named(path, name, args) => path.is_empty() && is_wanted(name) || any(args),
        TypeKind::Unsized(inner) | TypeKind::Readonly(inner) => mentions(inner, is_wanted),
        TypeKind::Tuple(parts) | TypeKind::Union(parts) | TypeKind::Intersection(parts) => {
            any(parts)
        }
        TypeKind::Function(params, result) => any(params) || mentions(result, is_wanted),
        TypeKind::Object(fields) => fields.iter().any(|(_, field)| mentions(field, is_wanted)),
        _ => false,
    }
}

/// The type parameters of a call that have no argument yet. The others are in its scope.
#[derive(Default)]
pub struct Pending<'db>(pub Vec<&'db TypeParam>);

impl<'db> Pending<'db> {
    pub fn holds_up(&self, written: Option<&TypeRef>) -> bool {
        !self.0.is_empty()
            && written.is_some_and(|written| {
                mentions(written, &|name| self.0.iter().any(|param| param.name == name))
            })
    }

    fn bind(&mut self, scope: &mut TypeScope<'db>, name: &str, ty: &Type) {
        if let Some(position) = self.0.iter().position(|param| param.name == name) {
            scope.args.push((self.0.remove(position).name.clone(), ty.clone()));
        }
    }
}

/// The type parameters that stand for unknowns. Until those are solved, they are bound to `f32`.
#[derive(Default)]
pub struct OpenTypeArgs(pub Vec<(Name, Unknown)>);

impl OpenTypeArgs {
    pub fn unknown_for(&self, written: &TypeRef) -> Option<Unknown> {
        self.0
            .iter()
            .find(|(name, _)| Some(name) == written.bare_name())
            .map(|(_, unknown)| *unknown)
    }
}

/// The arguments that decide type parameters, in the order in which they get their turn.
#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    Typed,
    Open,
    WrittenNumbers,
}

/// Whether a call can be typed before a type parameter is known: the signature is written out, and
/// only ever names the parameter alone.
fn can_wait_for(target: &Target<'_>, name: &Name) -> bool {
    let signature = target.signature;
    let is_simple = |written: &TypeRef| {
        written.bare_name().is_some() || !mentions(written, &|other| other == name)
    };
    let is_simple_param = |param: &Param| {
        param.default.is_none()
            && param.decorators.is_empty()
            && param.ty.as_ref().is_some_and(is_simple)
    };
    matches!(target.code, TargetCode::Declared(_))
        && signature.result.as_ref().is_some_and(is_simple)
        && signature.params.iter().all(is_simple_param)
}

impl<'db> Inference<'db> {
    /// Binds the type parameters in a written type by comparing it with an argument's.
    pub fn match_type(
        &mut self,
        pending: &mut Pending<'db>,
        scope: &mut TypeScope<'db>,
        written: &'db TypeRef,
        actual: &Type,
    ) {
        let db = self.db;
        match (&written.kind, actual) {
            (TypeKind::Named(_, name, args), _) if args.is_empty() => {
                pending.bind(scope, name, actual)
            }
            (TypeKind::Readonly(inner), _) => self.match_type(pending, scope, inner, actual),
            (TypeKind::Unsized(element), _) if let Some(given) = actual.element() => {
                self.match_type(pending, scope, element, &super::narrow::read_type(given.clone()))
            }
            (TypeKind::Tuple(parts) | TypeKind::Named(_, _, parts), Type::Array(array)) => {
                parts
                    .iter()
                    .take(1)
                    .for_each(|part| self.match_type(pending, scope, part, &array.element));
            }
            (TypeKind::Named(_, _, args), Type::Vector(_, lane) | Type::Matrix(_, _, lane)) => {
                self.match_type(pending, scope, &args[0], &Type::Scalar(*lane));
            }
            (TypeKind::Named(path, name, args), Type::Struct(_)) => {
                let named = self.cx.lookup_path(scope, path, name, Space::Type);
                let class = class_of(actual)
                    .filter(|class| named == Some(Ok(Symbol::Decl(class.decl(db)))));
                for (arg, ty) in args.iter().zip(class.into_iter().flat_map(|class| class.args(db)))
                {
                    self.match_type(pending, scope, arg, ty);
                }
            }
            _ => {}
        }
    }

    /// Binds type parameters by one kind of argument, and keeps the arguments that it had to read.
    fn match_values(
        &mut self,
        pending: &mut Pending<'db>,
        scope: &mut TypeScope<'db>,
        params: &'db [Param],
        args: &mut [Operand],
        evidence: Evidence,
    ) -> Checked<()> {
        for (param, arg) in params.iter().zip(args) {
            let Some(written) = param.ty.as_ref().filter(|ty| pending.holds_up(Some(ty))) else {
                continue;
            };
            if self.cx.function_type(scope, param).is_some() {
                continue;
            }
            let value = self.operand(*arg, None)?;
            *arg = Operand::Typed(value);
            let actual = match (evidence, self.tree[value].lane, self.unplaced(value)) {
                (Evidence::Typed, Lane::Fixed, _) => self.ty(value).clone(),
                (Evidence::Open, Lane::Open(_) | Lane::Choice(_), _) => {
                    self.declare_as_is(value).map(|value| self.ty(value).clone())?
                }
                (Evidence::WrittenNumbers, _, Some(number)) => Type::Scalar(number.default_type()),
                _ => continue,
            };
            self.match_type(pending, scope, written, &actual);
        }
        Ok(())
    }

    /// Binds what the written type arguments and the values of a call decide.
    pub fn type_arguments(
        &mut self,
        pending: &mut Pending<'db>,
        target: &mut Target<'db>,
        written: &[TypeRef],
        args: &mut [Operand],
        at: Origin,
    ) -> Checked<OpenTypeArgs> {
        let signature = target.signature;
        if written.len() > signature.type_params.len() {
            return self
                .fail(at, CallFault::TooManyTypeArguments { wanted: signature.type_params.len() });
        }
        for (param, ty) in signature.type_params.iter().zip(written) {
            pending.bind(&mut target.scope, &param.name, &self.resolve_type(ty)?);
        }
        if let (Some(owner), Some(param)) =
            (target.owner.filter(|_| signature.types_this), signature.type_params.first())
        {
            pending.bind(&mut target.scope, &param.name, &self.cx.shape(owner.class)?.ty);
        }
        self.match_values(pending, &mut target.scope, &signature.params, args, Evidence::Typed)?;
        let mut open = OpenTypeArgs::default();
        for (param, arg) in signature.params.iter().zip(&*args) {
            if let Operand::Typed(value) = *arg
                && self.open_number(value).is_some()
                && pending.holds_up(param.ty.as_ref())
                && let Some(name) = param
                    .ty
                    .as_ref()
                    .and_then(TypeRef::bare_name)
                    .filter(|name| can_wait_for(target, name))
            {
                pending.bind(&mut target.scope, name, &Type::F32);
                let unknown = self.unknowns.stored();
                self.unknowns.class(unknown).uses |= Uses::EXACT;
                open.0.push((name.clone(), unknown));
            }
        }
        for evidence in [Evidence::Open, Evidence::WrittenNumbers] {
            self.match_values(pending, &mut target.scope, &signature.params, args, evidence)?;
        }
        Ok(open)
    }

    /// The type arguments of a generic class, as some kinds of its constructor's arguments give them.
    pub fn class_arguments(
        &mut self,
        class: Decl<'db>,
        constructor: Decl<'db>,
        args: &mut [Operand],
        evidence: &[Evidence],
    ) -> Checked<Option<Vec<Type>>> {
        let type_params = &class.header(self.db).signature.type_params;
        let mut pending = Pending(type_params.iter().collect());
        let mut scope = TypeScope::of(self.db, constructor, Vec::new());
        let params = &constructor.header(self.db).signature.params;
        for evidence in evidence {
            self.match_values(&mut pending, &mut scope, params, args, *evidence)?;
        }
        Ok(type_params.iter().map(|param| scope.arg(&param.name).cloned()).collect())
    }

    /// Gives the remaining type parameters their defaults.
    pub fn default_type_args(
        &mut self,
        pending: &mut Pending<'db>,
        scope: &mut TypeScope<'db>,
        at: Origin,
    ) -> Checked<()> {
        while let Some(param) = pending.0.first() {
            let Some(default) = &param.default else {
                return self
                    .fail(at, CallFault::UndecidedTypeArgument { name: param.name.clone() });
            };
            let ty = self.cx.resolve_value_type(scope, default)?;
            pending.bind(scope, &param.name, &ty);
        }
        Ok(())
    }
}
