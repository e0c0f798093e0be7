//! Matches arguments to parameters: values, callbacks and defaults (Rules 8.8 and 8.18).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Scalar, Type};

use super::coercion::{hint_for, is_numeric};
use super::frame::{Binding, Frame};
use super::generics::{OpenTypeArgs, Pending};
use super::inference::Inference;
use super::target::{Arguments, ExprIds, Offer, Operand, Target, TargetCode, mode_of, plain_mode};
use crate::faults::{CallFault, Checked, Reported};
use crate::infer::items::FunctionType;
use crate::syntax::{self, DeclKind, ExprKind as Syntax, Param, TypeRef};
use crate::typed::{
    Access, Constancy, Def, DefaultArgument, ExprId, ExprKind, Lane, Leaf, Mode, NumberKind,
    Traits, VariableId, VariableKind,
};

/// The most nodes that copies of defaults may bring one tree to.
const EXPANSION_LIMIT: usize = 1 << 21;

impl<'db> Inference<'db> {
    /// A parameter's type: written, offered by the call, or that of its default or its getter.
    /// `earlier` holds the arguments before it.
    pub fn param_type(
        &mut self,
        target: &Target<'db>,
        param: &'db Param,
        offered: Option<&Type>,
        earlier: &[ExprId],
    ) -> Checked<Type> {
        if let Some(written) = &param.ty {
            return self.cx.resolve_value_type(&target.scope, written);
        }
        if let Some(ty) = offered {
            return Ok(ty.clone());
        }
        let at = target.scope.decl.at(param.node);
        if self.cx.param_leaf(&target.scope, param) == Leaf::Number {
            return Ok(Type::F32);
        }
        if let Some(default) = param.default {
            let mut frame = self.default_frame(target);
            self.bind_earlier(&mut frame, target, earlier);
            if let (None, Some(class)) = (frame.this, target.scope.this.clone()) {
                frame.this = Some(self.add_variable(
                    "this".into(),
                    class,
                    VariableKind::Held,
                    Access::Shared,
                    at,
                ));
            }
            let value = self.in_default(frame, default, |this| this.typed(default))?;
            self.declare_as_is(value)?;
            return Ok(self.ty(value).clone());
        }
        if let Some(getter) = self.getter_beside(target)? {
            let result = self.instantiate(&getter, at)?;
            return Ok(result.result);
        }
        param.local.ok_or(Reported)?;
        self.fail(at, CallFault::UntypedParameter { name: param.name.clone() })
    }

    /// The other half of a setter.
    fn getter_beside(&mut self, setter: &Target<'db>) -> Checked<Option<Target<'db>>> {
        let db = self.db;
        let decl = setter.scope.decl;
        let Some(owner) = setter.owner.filter(|_| decl.kind(db) == DeclKind::Setter) else {
            return Ok(None);
        };
        let mut halves = self.cx.lineage(owner.class.decl(db))?.find(
            decl.name(db),
            decl.header(db).is_static,
            owner.level,
        );
        let Some(getter) =
            halves.find(|half| half.kind == DeclKind::Getter && half.level == owner.level)
        else {
            return Ok(None);
        };
        Ok(Some(Target {
            code: TargetCode::Declared(Def::Function(getter.decl)),
            signature: &getter.decl.header(db).signature,
            scope: self.cx.member_scope(getter.decl, owner)?,
            ..setter.clone()
        }))
    }

    /// The frame that a target's defaults are written in.
    fn default_frame(&self, target: &Target<'db>) -> Frame<'db> {
        match target.code {
            TargetCode::Declared(_) => Frame::new(self.db, target.scope.clone(), target.owner),
            TargetCode::Closure(_) | TargetCode::Enclosing => {
                self.frame.with_types(target.scope.clone())
            }
        }
    }

    /// Lets a default name the arguments before it.
    fn bind_earlier(
        &mut self,
        frame: &mut Frame<'db>,
        target: &Target<'db>,
        earlier: &[ExprId],
    ) -> Vec<VariableId> {
        let mut held = Vec::new();
        for (param, &value) in target.signature.params.iter().zip(earlier) {
            if let (Some(local), false) =
                (param.local, matches!(self.tree[value].kind, ExprKind::Callback(_)))
            {
                let variable = self.name_value(&param.name, value, VariableKind::Held);
                self.tree[variable].constancy = Constancy::Varying;
                frame.bind(local, Binding::Variable(variable));
                held.push(variable);
            }
        }
        held
    }

    fn in_default<R>(
        &mut self,
        frame: Frame<'db>,
        default: syntax::ExprId,
        read: impl FnOnce(&mut Self) -> Checked<R>,
    ) -> Checked<R> {
        let at = frame.types.decl.at(frame.body.exprs[default].node);
        if self.defaults.contains(&at) {
            return self.fail(at, CallFault::DefaultNeedsItself);
        }
        if self.tree.exprs.len() > EXPANSION_LIMIT {
            return self.fail(at, CallFault::DefaultsTooLarge);
        }
        self.defaults.push(at);
        let outcome = self.conditionally(|this| this.in_frame(frame, read));
        self.defaults.pop();
        outcome
    }

    /// Reads a default where it is written, as the argument of one call.
    fn default_value(
        &mut self,
        target: &Target<'db>,
        default: syntax::ExprId,
        (ty, lane): (&Type, Lane),
        earlier: &[ExprId],
    ) -> Checked<ExprId> {
        let mut frame = self.default_frame(target);
        // A number stays open, for the call to pass as it passes any other.
        let read = |this: &mut Self| match (ty, lane) {
            (Type::Scalar(_), Lane::Open(_)) => this.expr(default, None),
            _ => this.expr_for(default, ty, lane),
        };
        let mut so_far = frame.body.exprs.values().take(default.into_raw().into_u32() as usize + 1);
        if !so_far.any(|expr| matches!(expr.kind, Syntax::Local(_) | Syntax::This)) {
            return self.in_default(frame, default, read);
        }
        let receiver =
            target.receiver.map(|object| self.name_value("_object", object, VariableKind::Alias));
        frame.this = receiver.or(frame.this);
        let earlier = self.bind_earlier(&mut frame, target, earlier);
        let value = self.in_default(frame, default, |this| {
            read(this).and_then(|value| this.coerce_to(value, ty, lane))
        })?;
        let kind = ExprKind::Default(Box::new(DefaultArgument { value, receiver, earlier }));
        Ok(self.add_open(kind, ty.clone(), lane, self.tree[value].origin))
    }

    /// Replaces each spread by the elements of its array.
    fn spread_out(&mut self, args: &[Operand]) -> Checked<Arguments> {
        let mut plain = Arguments::new();
        for &arg in args {
            match arg {
                Operand::Syntax(spread) if let Syntax::Spread(list) = self.syntax(spread) => {
                    plain.extend(self.spread(*list)?.into_iter().map(Operand::Typed));
                }
                _ => plain.push(arg),
            }
        }
        Ok(plain)
    }

    /// Appends an operand for each parameter, and fills in the target's specialisation.
    pub fn arguments(
        &mut self,
        target: &mut Target<'db>,
        type_args: &[TypeRef],
        args: &[Operand],
        operands: &mut ExprIds,
        at: Origin,
    ) -> Checked<OpenTypeArgs> {
        let params = &target.signature.params;
        if params.iter().any(|param| param.local.is_none()) {
            return Err(Reported);
        }
        let required =
            params.iter().rposition(|param| param.default.is_none()).map_or(0, |last| last + 1);
        let mut args = self.spread_out(args)?;
        if params.last().is_some_and(|last| last.is_rest) && args.len() + 1 >= params.len() {
            let rest: Arguments = args.drain(params.len() - 1..).collect();
            args.push(Operand::Typed(self.rest_list(&rest, at)?));
        }
        if !(required..=params.len()).contains(&args.len()) {
            let names = params.iter().map(|param| param.name.clone()).collect();
            return self.fail(at, CallFault::ArgumentCount { given: args.len(), required, names });
        }
        let mut pending = Pending(target.signature.type_params.iter().collect());
        let open = match pending.0.is_empty() && type_args.is_empty() {
            true => OpenTypeArgs::default(),
            false => self.type_arguments(&mut pending, target, type_args, &mut args, at)?,
        };
        let first = operands.len();
        for (position, param) in params.iter().enumerate() {
            let arg = args.get(position).copied();
            let operand = if let Some(wanted) = self.cx.function_type(&target.scope, param) {
                self.callback_argument(target, &mut pending, param, wanted, arg, at)?
            } else if let (Some(arg), Some(unknown)) =
                (arg, param.ty.as_ref().and_then(|ty| open.unknown_for(ty)))
            {
                self.operand(arg, None).and_then(|value| self.flow(value, unknown))?
            } else {
                if pending.holds_up(param.ty.as_ref()) {
                    self.default_type_args(&mut pending, &mut target.scope, at)?;
                }
                self.value_argument(target, position, arg, &operands[first..])?
            };
            operands.push(operand);
        }
        self.default_type_args(&mut pending, &mut target.scope, at)?;
        let own = target.signature.type_params.iter();
        let own = own
            .filter_map(|param| Some((param.name.clone(), target.scope.arg(&param.name)?.clone())));
        target.specialisation.type_args.extend(own);
        Ok(open)
    }

    fn value_argument(
        &mut self,
        target: &mut Target<'db>,
        position: usize,
        arg: Option<Operand>,
        earlier: &[ExprId],
    ) -> Checked<ExprId> {
        let param = &target.signature.params[position];
        let is_local = matches!(target.code, TargetCode::Closure(_));
        if let (None, None, Some(arg), true) = (&param.ty, param.default, arg, is_local) {
            return self.untyped_argument(target, position, arg);
        }
        let is_nested = param.ty.as_ref().is_some_and(TypeRef::is_nested_list);
        let ty = if is_nested {
            Type::array(Type::F32, None)
        } else {
            self.param_type(target, param, None, earlier)?
        };
        let leaf = self.cx.param_leaf(&target.scope, param);
        let lane = self.lane_for(&leaf, &ty);
        let mode = mode_of(param, &ty);
        let value = match arg {
            Some(Operand::Syntax(expr)) => {
                self.any_expr(expr, hint_for(&ty, lane).filter(|_| !is_nested))?
            }
            Some(Operand::Typed(value)) => value,
            None => {
                self.default_value(target, param.default.ok_or(Reported)?, (&ty, lane), earlier)?
            }
        };
        if leaf == Leaf::Number && mode == Mode::Copy && matches!(ty, Type::Scalar(_)) {
            return self.present(value).map(|value| self.number_argument(target, position, value));
        }
        let takes_any = is_nested
            || leaf == Leaf::Number
                && ty == Type::array(Type::F32, None)
                && self.ty(value).element().is_some_and(|element| {
                    matches!(element, Type::Scalar(_)) && is_numeric(element)
                });
        if takes_any && self.ty(value).element().is_some() {
            self.settle(value)?;
        }
        // A parameter without a length takes any list, in a copy of the callee for its type.
        let value = if takes_any && self.ty(value).element().is_some()
            || self.is_list_for(value, &ty, lane)
        {
            let given = self.ty(value).clone();
            target
                .specialisation
                .sized_lists
                .extend((given != ty).then_some((position as u32, given)));
            value
        } else if mode == Mode::Copy || self.unplaced(value).is_some() {
            self.coerce_to(value, &ty, lane)?
        } else if self.shares_type(value, &ty, lane) {
            value
        } else {
            self.upcast(value, &ty).unwrap_or_else(|| Err(self.mismatch(value, &ty)))?
        };
        Ok(self.passed(value, mode))
    }

    /// Notes that a parameter takes a `number`. A local function gets one copy for fractions and one for the rest.
    fn number_argument(
        &mut self,
        target: &mut Target<'db>,
        position: usize,
        value: ExprId,
    ) -> ExprId {
        let kind = match self.traits(value) {
            _ if matches!(target.code, TargetCode::Declared(_)) => NumberKind::Whole,
            traits if traits.contains(Traits::FRACTION) => NumberKind::Declared(Scalar::F32),
            traits if traits.intersects(Traits::FLOATS) => NumberKind::Loose,
            _ => NumberKind::Whole,
        };
        target.specialisation.numbers.push((position as u32, kind));
        value
    }

    /// A local function's parameter without a type takes that of its argument.
    fn untyped_argument(
        &mut self,
        target: &mut Target<'db>,
        position: usize,
        arg: Operand,
    ) -> Checked<ExprId> {
        let value = self.operand(arg, None)?;
        if self.is_untyped(value) {
            return Ok(self.number_argument(target, position, value));
        }
        let value = self.settle(value)?;
        let ty = self.ty(value).clone();
        target.specialisation.param_types.resize(position, Type::F32);
        target.specialisation.param_types.push(ty.clone());
        if let TargetCode::Closure(closure) = &mut target.code {
            closure.offered.resize(position, Lane::Unplaced);
            closure.offered.push(self.tree[value].lane);
        }
        Ok(self.passed(value, plain_mode(&ty)))
    }

    /// The operand for a value that a parameter takes in some way.
    pub fn passed(&mut self, value: ExprId, mode: Mode) -> ExprId {
        if mode == Mode::Copy {
            return value;
        }
        self.add(ExprKind::Reference(value, mode), self.ty(value).clone(), self.tree[value].origin)
    }

    fn callback_argument(
        &mut self,
        target: &mut Target<'db>,
        pending: &mut Pending<'db>,
        param: &'db Param,
        wanted: FunctionType<'db>,
        arg: Option<Operand>,
        at: Origin,
    ) -> Checked<ExprId> {
        let Some(Operand::Syntax(arg)) = arg else {
            return self.fail(at, CallFault::MissingCallback { name: param.name.clone() });
        };
        if let (Syntax::Closure(closure), None) = (self.syntax(arg), &wanted.alias) {
            for (own, written) in
                self.frame.body.closures[*closure].signature.params.iter().zip(wanted.params)
            {
                if let Some(own) = own.ty.as_ref().filter(|_| pending.holds_up(Some(written))) {
                    let ty = self.resolve_type(own)?;
                    self.match_type(pending, &mut target.scope, written, &ty);
                }
            }
        }
        if wanted.alias.is_none()
            && wanted.params.iter().any(|written| pending.holds_up(Some(written)))
        {
            self.default_type_args(pending, &mut target.scope, at)?;
        }
        let params = self.offered_params(&target.scope, &wanted)?;
        let scope = wanted.alias.as_ref().unwrap_or(&target.scope);
        let awaited =
            if wanted.alias.is_some() { wanted.argued_result } else { Some(wanted.result) };
        let is_known = !pending.holds_up(awaited);
        let result = is_known.then(|| self.offered_type(scope, wanted.result)).transpose()?;
        let copy = self.callback(arg, &param.name, &Offer { params, result })?;
        if !is_known {
            let result = self.settled_result(&copy);
            self.match_type(pending, &mut target.scope, awaited.unwrap_or(wanted.result), &result);
        }
        Ok(self.add(ExprKind::Callback(copy.callable), Type::Void, self.origin(arg)))
    }
}
