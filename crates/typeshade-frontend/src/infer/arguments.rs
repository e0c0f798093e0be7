//! Matches arguments to parameters: type arguments, callbacks and defaults (Rules 8.9 and 8.18).

use smallvec::SmallVec;
use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{ExprId, Type};

use super::calls::Target;
use super::{Binding, Frame, Infer, Operand};
use crate::classes::Owner;
use crate::context::{Checked, Context, Reported};
use crate::instance::{Def, Instance};
use crate::scope::{Space, Symbol};
use crate::syntax::{self, DeclKind, ExprKind, Param, Signature, TypeKind, TypeParam, TypeRef};
use crate::types::TypeScope;

/// The most IR nodes that expanding defaults may bring one function to.
const EXPANSION_LIMIT: usize = 1 << 21;

#[derive(Clone, Copy)]
pub enum Argument {
    Syntax(syntax::ExprId),
    Ready(Operand),
}

/// The value for one parameter.
#[derive(Clone, Copy)]
pub struct Passed<'db> {
    pub value: ExprId,
    /// `None` for a callback's parameter.
    pub param: Option<&'db Param>,
    /// Whether it is a sized array for a parameter without a length, and so used in place.
    pub is_list: bool,
}

pub type PassedList<'db> = SmallVec<[Passed<'db>; 4]>;

/// A function type, with the scope that it is written in if that is an alias's.
pub struct FunctionType<'db> {
    alias: Option<TypeScope<'db>>,
    params: &'db [TypeRef],
    result: &'db TypeRef,
    /// The result as the parameter writes it, if an alias takes it as a type argument.
    argued_result: Option<&'db TypeRef>,
}

impl<'db> Context<'db> {
    fn function_type(
        &mut self,
        scope: &TypeScope<'db>,
        param: &'db Param,
    ) -> Option<FunctionType<'db>> {
        let own = param.ty.as_ref()?;
        let (alias, written) =
            self.unalias(scope, own).map_or((None, own), |(alias, target)| (Some(alias), target));
        if let TypeKind::Function(params, result) = &written.kind {
            let argued_result = match (&alias, &own.kind, &result.kind) {
                (Some(alias), TypeKind::Named(_, named, args), TypeKind::Named(_, name, _))
                    if alias.decl.name(self.db) == named =>
                {
                    let type_params = &alias.decl.header(self.db).signature.type_params;
                    type_params
                        .iter()
                        .zip(args)
                        .find(|(param, _)| param.name == *name)
                        .map(|(_, arg)| arg)
                }
                _ => None,
            };
            Some(FunctionType { alias, params, result, argued_result })
        } else {
            None
        }
    }

    /// Whether a function can be compiled without a call that supplies types or callbacks.
    pub fn stands_alone(&mut self, scope: &TypeScope<'db>, signature: &'db Signature) -> bool {
        signature.type_params.is_empty()
            && signature.params.iter().all(|param| self.function_type(scope, param).is_none())
    }
}

/// Whether a written type names a type parameter that has no argument yet.
fn is_pending(written: &TypeRef, pending: &dyn Fn(&str) -> bool) -> bool {
    let any = |parts: &[TypeRef]| parts.iter().any(|part| is_pending(part, pending));
    match &written.kind {
        TypeKind::Named(path, name, args) => path.is_empty() && pending(name) || any(args),
        TypeKind::Unsized(inner) | TypeKind::Readonly(inner) => is_pending(inner, pending),
        TypeKind::Tuple(parts) | TypeKind::Union(parts) | TypeKind::Intersection(parts) => {
            any(parts)
        }
        _ => false,
    }
}

/// The type arguments of a call, as far as they are known.
struct Generics<'db> {
    scope: TypeScope<'db>,
    pending: Vec<&'db TypeParam>,
}

impl Generics<'_> {
    fn waits_for(&self, written: Option<&TypeRef>) -> bool {
        !self.pending.is_empty()
            && written.is_some_and(|written| {
                is_pending(written, &|name| self.pending.iter().any(|param| param.name == name))
            })
    }

    fn bind(&mut self, name: &str, ty: &Type) {
        if let Some(position) = self.pending.iter().position(|param| param.name == name) {
            self.scope.args.push((self.pending.remove(position).name.clone(), ty.clone()));
        }
    }
}

impl<'db> Infer<'db> {
    pub(super) fn function_type(
        &mut self,
        scope: &TypeScope<'db>,
        param: &'db Param,
    ) -> Option<FunctionType<'db>> {
        self.cx.function_type(scope, param)
    }

    /// A parameter's type: written, offered by the call, or that of its default or its getter.
    /// `earlier` holds the arguments before it, unless the function itself is being read.
    pub(super) fn param_type(
        &mut self,
        scope: &TypeScope<'db>,
        owner: Option<Owner<'db>>,
        param: &'db Param,
        offered: Option<&Type>,
        earlier: Option<&[Passed<'db>]>,
    ) -> Checked<Type> {
        let (db, at) = (self.db, scope.decl.at(param.node));
        if let Some(written) = &param.ty {
            return self.cx.resolve_value_type(scope, written);
        }
        if let Some(ty) = offered {
            return Ok(ty.clone());
        }
        if let Some(default) = param.default {
            let mut frame = match scope.decl == self.frame.types.decl {
                true => Frame { types: scope.clone(), ..self.frame.clone() },
                false => Frame::new(db, scope.clone(), owner),
            };
            if let (None, Some(class)) = (frame.this, scope.this.clone()) {
                let object =
                    self.f.add(typeshade_ir::ExprKind::Construct(Default::default()), class, at);
                frame.this = Some(object);
            }
            for passed in earlier.unwrap_or_default() {
                if let Some(local) = passed.param.and_then(|param| param.local) {
                    frame.bind(local, Binding::Place(passed.value));
                }
            }
            return self.in_default(frame, default, |this| {
                this.typed(default).map(|value| this.ty(value.id).clone())
            });
        }
        if let Some(owner) = owner.filter(|_| scope.decl.kind(db) == DeclKind::Setter) {
            let mut halves = self.cx.lineage(owner.class.decl(db))?.find(
                scope.decl.name(db),
                scope.decl.header(db).is_static,
                owner.level,
            );
            if let Some(getter) =
                halves.find(|half| half.kind == DeclKind::Getter && half.level == owner.level)
            {
                return Ok(self
                    .callee(
                        Instance::new(
                            db,
                            self.cx.world,
                            Def::Function(getter.decl),
                            Some(owner),
                            None,
                        ),
                        at,
                    )?
                    .signature
                    .result
                    .clone());
            }
        }
        param.local.ok_or(Reported)?;
        self.fail(
            Code::UnknownType,
            at,
            format!("the parameter `{}` has no type", param.name),
            format!("annotate it, as in `{}: f32`", param.name),
        )
    }

    fn in_default<R>(
        &mut self,
        frame: Frame<'db>,
        default: syntax::ExprId,
        read: impl FnOnce(&mut Self) -> Checked<R>,
    ) -> Checked<R> {
        let at = frame.types.decl.at(frame.body.exprs[default].node);
        if self.defaults.contains(&at) {
            return self.fail(
                Code::Recursion,
                at,
                "the default needs itself",
                "pass this argument in the call inside it",
            );
        }
        if self.f.exprs.len() > EXPANSION_LIMIT {
            return self.fail(
                Code::LimitExceeded,
                at,
                "the defaults expand to too much code",
                "compute the value in the body",
            );
        }
        self.defaults.push(at);
        let outcome = self.conditionally(|this| this.in_frame(frame, read));
        self.defaults.pop();
        outcome
    }

    /// Binds the type parameters in a written type by comparing it with an argument's.
    fn unify(&mut self, generics: &mut Generics<'db>, written: &'db TypeRef, actual: &Type) {
        let (db, lane) = (self.db, actual.scalar().map(Type::Scalar));
        match (&written.kind, actual) {
            (TypeKind::Named(_, name, args), _) if args.is_empty() => generics.bind(name, actual),
            (TypeKind::Readonly(inner), _) => self.unify(generics, inner, actual),
            (TypeKind::Unsized(element), Type::Array(array)) => {
                self.unify(generics, element, &array.element)
            }
            (TypeKind::Tuple(parts) | TypeKind::Named(_, _, parts), Type::Array(array)) => {
                parts.iter().take(1).for_each(|part| self.unify(generics, part, &array.element))
            }
            (TypeKind::Named(_, _, args), Type::Vector(..) | Type::Matrix(..)) => {
                lane.iter().for_each(|lane| self.unify(generics, &args[0], lane))
            }
            (TypeKind::Named(path, name, args), Type::Struct(_)) => {
                let named = self.cx.lookup_path(&generics.scope, path, name, Space::Type);
                if let Some(class) = self
                    .cx
                    .class_of(actual)
                    .filter(|class| named == Some(Ok(Symbol::Decl(class.decl(db)))))
                {
                    args.iter()
                        .zip(class.args(db))
                        .for_each(|(arg, ty)| self.unify(generics, arg, ty));
                }
            }
            _ => {}
        }
    }

    /// Replaces each spread by the elements of its array.
    fn spread_out(&mut self, args: &[Argument]) -> Checked<SmallVec<[Argument; 4]>> {
        let mut plain = SmallVec::new();
        for &arg in args {
            if let Argument::Syntax(spread) = arg
                && let ExprKind::Spread(list) = self.syntax(spread)
            {
                plain.extend(
                    self.spread(*list)?.into_iter().map(|part| Argument::Ready(part.into())),
                );
            } else {
                plain.push(arg);
            }
        }
        Ok(plain)
    }

    fn operand_of(&mut self, arg: Argument, hint: Option<&Type>) -> Checked<Operand> {
        match arg {
            Argument::Syntax(expr) => self.expr(expr, hint),
            Argument::Ready(operand) => Ok(operand),
        }
    }

    /// Infers type arguments from the arguments that are values, and keeps those it had to read.
    fn infer_from_values(
        &mut self,
        generics: &mut Generics<'db>,
        params: &'db [Param],
        args: &mut [Argument],
        by_numbers: bool,
    ) -> Checked<()> {
        // A written number only decides what no typed argument has.
        for numbers in [false, by_numbers] {
            for (param, arg) in params.iter().zip(&mut *args) {
                let Some(written) = param.ty.as_ref().filter(|ty| generics.waits_for(Some(ty)))
                else {
                    continue;
                };
                if self.function_type(&generics.scope, param).is_some() {
                    continue;
                }
                let operand = self.operand_of(*arg, None)?;
                *arg = Argument::Ready(operand);
                match operand {
                    Operand::Typed(typed) if numbers || typed.open.is_none() => {
                        self.unify(generics, written, &self.ty(typed.id).clone())
                    }
                    Operand::Number(number) if numbers => {
                        self.unify(
                            generics,
                            written,
                            &if number.written.bitwise {
                                Type::Scalar(number.written.integer_type())
                            } else {
                                Type::F32
                            },
                        );
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// The type arguments of a generic class, as its constructor's arguments give them.
    pub(super) fn class_arguments(
        &mut self,
        class: syntax::Decl<'db>,
        constructor: syntax::Decl<'db>,
        args: &mut [Argument],
        by_numbers: bool,
    ) -> Checked<Option<Vec<Type>>> {
        let params = &class.header(self.db).signature.type_params;
        let mut generics = Generics {
            scope: TypeScope::of(self.db, constructor, Vec::new()),
            pending: params.iter().collect(),
        };
        self.infer_from_values(
            &mut generics,
            &constructor.header(self.db).signature.params,
            args,
            by_numbers,
        )?;
        Ok(params.iter().map(|param| generics.scope.arg(&param.name).cloned()).collect())
    }

    /// Types a call's arguments, and fills in the target's type arguments and callbacks.
    pub(super) fn arguments(
        &mut self,
        target: &mut Target<'db>,
        type_args: &[TypeRef],
        args: &[Argument],
        at: Origin,
    ) -> Checked<PassedList<'db>> {
        let signature = target.signature;
        if signature.params.iter().any(|param| param.local.is_none()) {
            return Err(Reported);
        }
        let mut generics = Generics {
            scope: self.target_scope(target)?,
            pending: signature.type_params.iter().collect(),
        };
        let required = signature
            .params
            .iter()
            .rposition(|param| param.default.is_none())
            .map_or(0, |last| last + 1);
        let mut args = self.spread_out(args)?;
        if !(required..=signature.params.len()).contains(&args.len()) {
            let range = if required == signature.params.len() {
                required.to_string()
            } else {
                format!("{required} to {}", signature.params.len())
            };
            let names: Vec<_> = signature.params.iter().map(|param| param.name.as_str()).collect();
            let remedy = if names.is_empty() {
                "pass none".to_owned()
            } else {
                format!("pass `{}`", names.join(", "))
            };
            return self.fail(
                Code::Arity,
                at,
                format!("the call has {} arguments, but the function takes {range}", args.len()),
                remedy,
            );
        }

        if !generics.pending.is_empty() || !type_args.is_empty() {
            self.written_type_args(&mut generics, target, type_args, at)?;
            self.infer_from_values(&mut generics, &signature.params, &mut args, true)?;
        }
        let mut passed = PassedList::new();
        for (position, param) in signature.params.iter().enumerate() {
            let arg = args.get(position).copied();
            if let Some(wanted) = self.function_type(&generics.scope, param) {
                self.callback_argument(target, &mut generics, param, wanted, arg, at)?;
                continue;
            }
            if generics.waits_for(param.ty.as_ref()) {
                self.default_type_args(&mut generics, at)?;
            }
            let ty = self.param_type(&generics.scope, target.owner, param, None, Some(&passed))?;
            let value = match (arg, param.default) {
                (Some(arg), _) => self
                    .operand_of(arg, Some(&ty))
                    .and_then(|operand| self.argument_as(target, position, operand, &ty))?,
                (None, default) => self.default_value(
                    target,
                    &generics.scope,
                    default.ok_or(Reported)?,
                    &ty,
                    &mut passed,
                )?,
            };
            let is_list = !ty.is_value() && self.ty(value).is_value();
            passed.push(Passed { value, param: Some(param), is_list });
        }
        self.default_type_args(&mut generics, at)?;
        let own = signature.type_params.iter().filter_map(|param| {
            Some((param.name.clone(), generics.scope.arg(&param.name)?.clone()))
        });
        target.env.special.type_args.extend(own);
        Ok(passed)
    }

    /// A parameter without a length also takes a sized array, in a copy of the callee for that size.
    fn argument_as(
        &mut self,
        target: &mut Target<'db>,
        position: usize,
        operand: Operand,
        ty: &Type,
    ) -> Checked<ExprId> {
        if let (Operand::Typed(typed), Type::Array(wanted)) = (operand, ty)
            && wanted.length.is_none()
            && let given @ Type::Array(array) = self.ty(typed.id)
            && array.length.is_some()
            && array.element == wanted.element
        {
            target.env.special.sized_lists.push((position as u32, given.clone()));
            return Ok(typed.id);
        }
        Ok(self.coerce(operand, ty)?.id)
    }

    fn written_type_args(
        &mut self,
        generics: &mut Generics<'db>,
        target: &Target<'db>,
        written: &[TypeRef],
        at: Origin,
    ) -> Checked<()> {
        let params = &target.signature.type_params;
        if written.len() > params.len() {
            return self.fail(
                Code::Arity,
                at,
                format!("the function takes {} type arguments", params.len()),
                "remove the rest",
            );
        }
        for (param, ty) in params.iter().zip(written) {
            generics.bind(&param.name, &self.resolve(ty)?);
        }
        if let Some(owner) = target.owner.filter(|_| target.signature.types_this) {
            let class = self.cx.shape(owner.class)?.ty.clone();
            params.iter().take(1).for_each(|param| generics.bind(&param.name, &class));
        }
        Ok(())
    }

    fn default_type_args(&mut self, generics: &mut Generics<'db>, at: Origin) -> Checked<()> {
        while let Some(param) = generics.pending.first() {
            let Some(default) = &param.default else {
                return self.fail(
                    Code::UnknownType,
                    at,
                    format!("nothing in the call decides the type `{}`", param.name),
                    "write it, as in `f<f32>(...)`",
                );
            };
            let ty = self.cx.resolve_value_type(&generics.scope, default)?;
            generics.bind(&param.name, &ty);
        }
        Ok(())
    }

    fn callback_argument(
        &mut self,
        target: &mut Target<'db>,
        generics: &mut Generics<'db>,
        param: &'db Param,
        wanted: FunctionType<'db>,
        arg: Option<Argument>,
        at: Origin,
    ) -> Checked<()> {
        let Some(Argument::Syntax(arg)) = arg else {
            return self.fail(
                Code::FunctionShape,
                at,
                format!("`{}` needs a function in the call", param.name),
                "pass a function's name or an arrow",
            );
        };
        if let ExprKind::Closure(closure) = self.syntax(arg) {
            for (own, written) in
                self.frame.body.closures[*closure].signature.params.iter().zip(wanted.params)
            {
                if let Some(own) = own
                    .ty
                    .as_ref()
                    .filter(|_| wanted.alias.is_none() && generics.waits_for(Some(written)))
                {
                    let ty = self.resolve(own)?;
                    self.unify(generics, written, &ty);
                }
            }
        }
        if wanted.alias.is_none()
            && wanted.params.iter().any(|written| generics.waits_for(Some(written)))
        {
            self.default_type_args(generics, at)?;
        }
        let scope = wanted.alias.as_ref().unwrap_or(&generics.scope);
        let offered: Vec<_> = wanted
            .params
            .iter()
            .map(|written| self.cx.resolve_value_type(scope, written))
            .collect::<Checked<_>>()?;
        let awaited =
            if wanted.alias.is_some() { wanted.argued_result } else { Some(wanted.result) };
        let is_known = !generics.waits_for(awaited);
        let result = is_known.then(|| self.cx.resolve_type(scope, wanted.result)).transpose()?;
        let bound = self.callback(arg, &param.name, &offered, result.as_ref())?;
        if let Some(callee) = self.summary_of(bound.instance).filter(|_| !is_known) {
            self.unify(generics, awaited.unwrap_or(wanted.result), &callee.signature.result);
        }
        let callback = self.pass_callback(&mut target.env, &bound);
        target.env.special.callbacks.push(callback);
        Ok(())
    }

    /// Reads a default where it is written. If it may name earlier parameters, those are kept first.
    fn default_value(
        &mut self,
        target: &mut Target<'db>,
        scope: &TypeScope<'db>,
        default: syntax::ExprId,
        ty: &Type,
        earlier: &mut PassedList<'db>,
    ) -> Checked<ExprId> {
        let mut frame = match target.def {
            Def::Closure(..) => Frame { types: scope.clone(), ..self.frame.clone() },
            _ => Frame::new(self.db, scope.clone(), target.owner),
        };
        let before = frame.body.exprs.values().take(default.into_raw().into_u32() as usize + 1);
        if before.into_iter().any(|expr| matches!(expr.kind, ExprKind::Local(_) | ExprKind::This)) {
            if let Some(receiver) = &mut target.receiver {
                *receiver = self.placed("_object", *receiver, self.temporary_access(*receiver));
                frame.this = Some(*receiver);
            }
            for passed in earlier.iter_mut() {
                passed.value = self.hold(*passed);
                if let Some(local) = passed.param.and_then(|param| param.local) {
                    frame.bind(local, Binding::Place(passed.value));
                }
            }
        }
        self.in_default(frame, default, |this| Ok(this.expr_as(default, ty)?.id))
    }
}
