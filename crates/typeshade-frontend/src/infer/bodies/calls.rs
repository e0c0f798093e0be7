//! Calls of the author's functions, methods and callbacks (Rules 8.6, 8.10 and 8.18).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Contents, Name, Scalar, Type};

use super::frame::Binding;
use super::inference::Inference;
use super::members::{Holder, Receiver};
use super::names::Named;
use super::query::inferred_result;
use super::target::{
    Deferred, ExprIds, Instantiated, Offer, Operand, Target, TargetCode, arguments_of, plain_mode,
};
use crate::faults::{CallFault, Checked, ClassFault, DeclarationFault, OperationFault, Reported};
use crate::infer::facts::Assumptions;
use crate::infer::type_scope::TypeScope;
use crate::infer::unknowns::Role;
use crate::limits;
use crate::resolve::Symbol;
use crate::resolve::predeclared::Predeclared;
use crate::resolve::predeclared::typed_array;
use crate::syntax::{self, Call, Decl, DeclKind, ExprKind as Syntax, TypeKind, TypeRef};
use crate::typed::{
    Access, Callable, Caller, Def, ExprId, ExprKind, FailedCall, Instance, Lane, Leaf, Member,
    NumberKind, Outcome, ResultChoice, Specialisation, Traits, Unknown, Uses, VariableId,
    VariableKind, class_of,
};

impl<'db> Inference<'db> {
    pub fn call_expr(
        &mut self,
        call: &'db Call,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        if let Some(gradient) = self.gradient(call.callee)? {
            return self.gradient_call(gradient, &call.type_args, &arguments_of(&call.args), at);
        }
        let target = match *self.syntax(call.callee) {
            Syntax::Member(object, ref name, node) if self.meaning(call.callee).is_none() => {
                return self.method_call(call, object, name, self.at(node), hint, at);
            }
            Syntax::Super => return self.super_call(call, at),
            Syntax::Closure(closure) => self.closure_target(closure, "inline", at)?,
            Syntax::Local(local) if let Some(closure) = self.frame.body.locals[local].function => {
                self.closure_target(closure, "", at)?
            }
            Syntax::Local(local) if let Some(parameter) = self.callback_parameter(local) => {
                return self.callback_call(parameter, &call.args, at);
            }
            _ => match self.named(call.callee)? {
                Named::Predeclared(predeclared) => {
                    return self.predeclared_call(predeclared, call, hint, at);
                }
                named => self.named_target(named, call.callee, at)?,
            },
        };
        self.call(target, &call.type_args, &arguments_of(&call.args), at)
    }

    fn named_target(
        &mut self,
        named: Named<'db>,
        callee: syntax::ExprId,
        at: Origin,
    ) -> Checked<Target<'db>> {
        let decl = if let Named::Symbol(Symbol::Decl(decl)) = named { Some(decl) } else { None };
        let fault = match decl.map(|decl| (decl, decl.kind(self.db))) {
            Some((decl, DeclKind::Function)) => return self.function_target(decl, at),
            Some((decl, DeclKind::Class)) => {
                CallFault::ClassCalled { name: decl.name(self.db).clone() }
            }
            Some((_, DeclKind::Mixin)) => CallFault::MixinCalled,
            _ => CallFault::NotAFunction,
        };
        self.fail(self.origin(callee), fault)
    }

    pub fn callback_parameter(&self, local: syntax::LocalId) -> Option<VariableId> {
        let Binding::Variable(variable) = self.frame.binding(local) else { return None };
        (self.tree[variable].kind == VariableKind::Callback).then_some(variable)
    }

    pub fn function_target(&mut self, decl: Decl<'db>, at: Origin) -> Checked<Target<'db>> {
        let db = self.db;
        let header = decl.header(db);
        if !header.decorators.is_empty() && header.stage().is_some() {
            return self.fail(at, CallFault::EntryCalled { name: decl.name(db).clone() });
        }
        let here = &self.frame.types;
        let scope = match decl.file(db) == here.decl.file(db) {
            true => TypeScope::within(decl, here.names),
            false => TypeScope::of(db, decl, Vec::new()),
        };
        let code = TargetCode::Declared(Def::Function(decl));
        let specialisation = Specialisation::default();
        Ok(Target {
            code,
            signature: &header.signature,
            scope,
            owner: None,
            receiver: None,
            specialisation,
        })
    }

    pub fn member_target(
        &mut self,
        holder: &Holder<'db>,
        member: Member<'db>,
    ) -> Checked<Target<'db>> {
        let owner = holder.owner(member);
        Ok(Target {
            code: TargetCode::Declared(Def::Function(member.decl)),
            signature: &member.decl.header(self.db).signature,
            scope: self.cx.member_scope(member.decl, owner)?,
            owner: Some(owner),
            receiver: holder.object,
            specialisation: Specialisation::default(),
        })
    }

    fn method_call(
        &mut self,
        call: &'db Call,
        object: syntax::ExprId,
        name: &'db Name,
        name_at: Origin,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        if let Syntax::New(list) | Syntax::Call(list) = self.syntax(object)
            && name == "fill"
            && self.is_list_constructor(list)
        {
            return self.new_list(list, Some(call), hint, at);
        }
        let receiver = self.receiver(object)?;
        if let Some(holder) = self.holder(receiver, at)? {
            let member = self.find_member(&holder, name, true, name_at)?;
            return match member.kind {
                DeclKind::Method if member.is_abstract => {
                    self.fail(name_at, ClassFault::AbstractCalled { name: name.clone() })
                }
                DeclKind::Method => {
                    let target = self.member_target(&holder, member)?;
                    self.call(target, &call.type_args, &arguments_of(&call.args), at)
                }
                _ => self.fail(name_at, ClassFault::NotAMethod { name: name.clone() }),
            };
        }
        match receiver {
            Receiver::Named(Named::Predeclared(Predeclared::Console)) => {
                self.console_call(name, &call.args, name_at, at)
            }
            Receiver::Named(Named::Predeclared(Predeclared::List(lane))) if name == "from" => {
                self.array_from(call, lane, hint, at)
            }
            Receiver::Named(Named::Value(_)) if *self.syntax(object) == Syntax::This => {
                self.fail(at, ClassFault::FieldTypedByMethod)
            }
            Receiver::Named(Named::Value(value)) => {
                let array = self.concrete(value)?;
                self.array_call(array, name, call, hint, name_at, at)
            }
            _ => self
                .member(receiver, name, name_at, at)
                .and_then(|_| self.fail(name_at, CallFault::NotAFunction)),
        }
    }

    /// The copy of a target that its specialisation picks.
    pub fn instantiate(&mut self, target: &Target<'db>, at: Origin) -> Checked<Instantiated> {
        if self.wants_constant() {
            return self.fail(at, DeclarationFault::CallAtCompileTime);
        }
        let def = match &target.code {
            TargetCode::Declared(def) => *def,
            TargetCode::Closure(closure) => return self.closure_copy(target, closure, at),
            TargetCode::Enclosing => return Err(Reported),
        };
        let db = self.db;
        let is_plain = target.specialisation == Specialisation::default();
        let instance = Instance::new(
            db,
            def,
            target.owner,
            (!is_plain).then(|| Box::new(target.specialisation.clone())),
        );
        let is_generic = !target.scope.args.is_empty();
        let depth = if is_generic { instance.depth(db) } else { 0 };
        if depth >= limits::TYPE_DEPTH {
            self.answer.budget.is_endless = true;
            return self.fail(at, CallFault::EndlessSpecialisation);
        }
        let is_deeper = depth > self.depth && !self.answer.callees.contains(&instance);
        let position = self.answer.callees.len() as u32;
        let callable = if def == Def::New {
            Callable::Constructor(position)
        } else {
            Callable::Instance(position)
        };
        self.answer.callees.push(instance);
        if let Some((result, lane)) = self.written_result(def, target)? {
            return Ok(Instantiated::new(callable, result, lane));
        }
        let offered = inferred_result(db, instance);
        self.answer.budget.include(offered.budget, is_deeper);
        match (&offered.outcome, def) {
            (Outcome::Known(result, leaf), _) if !offered.budget.is_endless => {
                let lane = self.lane_for(leaf, result);
                Ok(Instantiated {
                    is_inferred: true,
                    ..Instantiated::new(callable, result.clone(), lane)
                })
            }
            (Outcome::Number(number), _) => {
                let lane = self.lane_of_kind(NumberKind::kept_in(number.lane));
                Ok(Instantiated {
                    number: Some(*number),
                    ..Instantiated::new(callable, Type::Scalar(number.lane), lane)
                })
            }
            _ => {
                self.answer.failed_calls.push(FailedCall { callee: instance, origin: at });
                Err(Reported)
            }
        }
    }

    /// The result of a call, if the callee's header tells it. Then the caller never waits for the body.
    fn written_result(
        &mut self,
        def: Def<'db>,
        target: &Target<'db>,
    ) -> Checked<Option<(Type, Lane)>> {
        let mut leaf = Leaf::Declared;
        let result = match (def, &target.signature.result, target.owner) {
            (Def::Initialise, ..) => Type::Void,
            (Def::New, _, owner) => self.cx.shape(owner.ok_or(Reported)?.class)?.ty.clone(),
            (Def::Function(_), None, _) => return Ok(None),
            (Def::Function(_), Some(written), _) if written.is_nested_list() => return Ok(None),
            (Def::Function(_), Some(written), _) => {
                leaf = self.cx.leaf(&target.scope, written);
                self.cx.resolve_type(&target.scope, written)?
            }
        };
        if leaf == Leaf::Number && matches!(result, Type::Scalar(_)) {
            return Ok(None);
        }
        let lane = self.lane_for(&leaf, &result);
        let may_be_heir = matches!(def, Def::Function(_))
            && class_of(&result).is_some()
            && target.owner.is_some_and(|owner| owner.level > 0);
        Ok((result == Type::Void || result.is_value() && !may_be_heir).then_some((result, lane)))
    }

    pub fn is_in_prelude(&self, decl: Decl<'db>) -> bool {
        decl.file(self.db) == Assumptions::get(self.db).prelude(self.db)
    }

    pub fn call(
        &mut self,
        mut target: Target<'db>,
        type_args: &[TypeRef],
        args: &[Operand],
        at: Origin,
    ) -> Checked<ExprId> {
        let first_node = target.receiver.map_or(self.tree.exprs.len(), ExprId::position);
        let mut operands = ExprIds::from_iter(target.receiver);
        let open_type_args = self.arguments(&mut target, type_args, args, &mut operands, at)?;
        target.specialisation.caller = self.caller_of(&target, &operands);
        let first = usize::from(target.receiver.is_some());
        let numbers: ExprIds = target
            .specialisation
            .numbers
            .iter()
            .map(|(position, _)| operands[first + *position as usize])
            .collect();
        let mut deferred = Deferred {
            call: ExprId::at(0),
            target,
            type_args: Vec::new(),
            numbers: Vec::new(),
            result: None,
        };
        let copy = match deferred.target.code {
            TargetCode::Declared(_) => self.declared_copy(&mut deferred, &numbers, at)?,
            _ => {
                let copy = self.instantiate(&deferred.target, at)?;
                for (value, (position, _)) in
                    numbers.iter().zip(&deferred.target.specialisation.numbers)
                {
                    self.coerce_to(*value, &Type::F32, copy.params[*position as usize])?;
                }
                copy
            }
        };
        let follows = deferred
            .target
            .signature
            .result
            .as_ref()
            .and_then(|result| open_type_args.unknown_for(result));
        let lane = deferred.result.or(follows).map_or(copy.lane, Lane::Open);
        let operands = self.tree.add_operands(&operands);
        let kind = ExprKind::Call { callee: copy.callable, has_receiver: first == 1, operands };
        let ty = self.shown(&copy.result, lane);
        let call = self.add_open(kind, ty, lane, at);
        if deferred.result.is_some() || !deferred.numbers.is_empty() || !open_type_args.0.is_empty()
        {
            self.deferred.push(Deferred { call, type_args: open_type_args.0, ..deferred });
        }
        if !matches!(self.ty(call), Type::Array(array) if array.length.is_none()) {
            return Ok(call);
        }
        if !self.function.at_kernel_top {
            return self.fail(at, OperationFault::LengthAtRunTime);
        }
        self.hold_waiting_operands_before(first_node);
        let made = self.scratch("made", call);
        self.tree[made].access = Access::Fresh;
        Ok(self.read(made, at))
    }

    pub fn caller_of(&self, target: &Target<'db>, operands: &[ExprId]) -> Caller {
        let TargetCode::Declared(Def::Function(decl)) = target.code else { return Caller::Any };
        let mut unsized_types = operands
            .iter()
            .map(|operand| self.ty(*operand))
            .filter(|ty| ty.contents().contains(Contents::UNSIZED));
        let is_exported =
            || target.owner.is_none() && target.scope.names.is_exported(self.db, decl);
        let gives_typed_array = || matches!(&target.signature.result, Some(TypeRef { kind: TypeKind::Named(_, name, _), .. }) if typed_array(name).is_some());
        match unsized_types.next() {
            Some(_) if self.function.at_kernel_top => Caller::Host,
            None if self.function.at_kernel_top && gives_typed_array() => Caller::Host,
            Some(ty @ Type::Struct(_))
                if !ty.is_bundle() && unsized_types.next().is_none() && is_exported() =>
            {
                Caller::Shader
            }
            _ => Caller::Any,
        }
    }

    /// A first copy of a declared function, in which every `number` parameter is whole. It tells how
    /// the result follows from the arguments, so that the real copy can wait for their types.
    fn declared_copy(
        &mut self,
        call: &mut Deferred<'db>,
        numbers: &[ExprId],
        at: Origin,
    ) -> Checked<Instantiated> {
        let target = &mut call.target;
        let is_exported = target.owner.is_none()
            && target
                .signature
                .result
                .as_ref()
                .is_some_and(|written| self.cx.leaf(&target.scope, written) == Leaf::Number)
            && target.scope.names.is_exported(self.db, target.scope.decl);
        target.specialisation.number_result =
            if is_exported { ResultChoice::Own } else { ResultChoice::ForHost };
        let copy = self.instantiate(target, at)?;
        target.specialisation.number_result = ResultChoice::ForHost;
        if copy.is_inferred
            && !numbers.is_empty()
            && !matches!(copy.result, Type::Void | Type::BOOL)
        {
            for (value, (_, kind)) in numbers.iter().zip(&mut target.specialisation.numbers) {
                let unknown = self.flow_into_new(*value, Role::Stored, Traits::empty())?;
                *kind = self.unknowns.settle(unknown);
            }
            return self.instantiate(target, at);
        }
        call.result = copy.number.map(|number| {
            let result = self.unknowns.fresh(Role::Call, number.traits);
            self.unknowns.class(result).is_float_source = number.traits.contains(Traits::LOOSE);
            result
        });
        for &value in numbers {
            let is_written_whole = self.unplaced(value).is_some();
            let argument = self.flow_into_new(
                value,
                Role::Stored,
                if is_written_whole { Traits::COUNTED } else { Traits::empty() },
            )?;
            self.unknowns.class(argument).uses |= Uses::EXACT | Uses::FLOAT;
            if let Some(result) =
                call.result.filter(|_| copy.number.is_some_and(|number| number.follows_arguments))
            {
                self.unknowns.link(argument, result);
            }
            call.numbers.push(argument);
        }
        Ok(copy)
    }

    /// The copy of a declared function whose result is a number in a lane.
    pub fn copy_giving(
        &mut self,
        target: &mut Target<'db>,
        lane: Option<Scalar>,
        at: Origin,
    ) -> Checked<Instantiated> {
        let copy = self.instantiate(target, at)?;
        let Some(lane) = lane.filter(|lane| copy.number.is_some_and(|number| number.lane != *lane))
        else {
            return Ok(copy);
        };
        target.specialisation.number_result = ResultChoice::As(lane);
        self.instantiate(target, at)
    }

    pub fn give_type_arg(&mut self, target: &mut Target<'db>, name: &Name, solved: Unknown) {
        let own = target.specialisation.type_args.iter_mut().chain(&mut target.scope.args);
        for (_, ty) in own.filter(|(param, _)| param == name) {
            *ty = Type::Scalar(self.unknowns.lane(solved));
        }
    }

    pub fn pick_copy(
        &mut self,
        Deferred { call, mut target, type_args, numbers, result }: Deferred<'db>,
    ) {
        for (name, unknown) in type_args {
            self.give_type_arg(&mut target, &name, unknown);
        }
        for (argument, (_, kind)) in numbers.into_iter().zip(&mut target.specialisation.numbers) {
            *kind = self.unknowns.kind(argument);
            // It would be one more copy for a length than for a counter.
            if *kind == NumberKind::Count {
                *kind = NumberKind::Whole;
                self.unknowns.class(argument).kind = Some(NumberKind::Whole);
            }
        }
        target.specialisation.numbers.retain(|(_, kind)| *kind != NumberKind::Loose);
        let lane = result.map(|unknown| self.unknowns.lane(unknown));
        let picked = self.copy_giving(&mut target, lane, self.tree[call].origin);
        match (picked, &mut self.tree[call].kind) {
            (Ok(picked), ExprKind::Call { callee, .. }) => *callee = picked.callable,
            (_, kind) => {
                *kind = ExprKind::Broken;
                self.tree.functions.iter_mut().take(1).for_each(|main| main.is_broken = true);
            }
        }
    }

    /// The operands for a call of the function that the caller passes for a parameter.
    pub fn offered(
        &mut self,
        parameter: VariableId,
        args: &[Operand],
        at: Origin,
    ) -> Checked<(ExprIds, Offer)> {
        let offer = self.offers.get(&parameter).ok_or(Reported)?.clone();
        if args.len() != offer.params.len() {
            return self.fail(
                at,
                CallFault::CallbackArgumentCount { given: args.len(), wanted: offer.params.len() },
            );
        }
        let pass = |(arg, (ty, lane)): (&Operand, &(Type, Lane))| {
            let value = match *arg {
                Operand::Syntax(arg) => self.expr_for(arg, ty, *lane)?,
                Operand::Typed(value) => self.coerce_to(value, ty, *lane)?,
            };
            Ok(self.passed(value, plain_mode(ty)))
        };
        let operands = args.iter().zip(&offer.params).map(pass).collect::<Checked<_>>()?;
        Ok((operands, offer))
    }

    fn callback_call(
        &mut self,
        parameter: VariableId,
        args: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<ExprId> {
        let (operands, offer) = self.offered(parameter, &arguments_of(args), at)?;
        let operands = self.tree.add_operands(&operands);
        let kind = ExprKind::Call {
            callee: Callable::Parameter(parameter),
            has_receiver: false,
            operands,
        };
        let (ty, lane) = offer.result.unwrap_or((Type::Void, Lane::Fixed));
        Ok(self.add_open(kind, ty, lane, at))
    }
}
