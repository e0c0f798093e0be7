//! Local functions and callbacks (Rules 8.17 and 8.18).
//!
//! They are read as part of the function around them, once for each set of types that they are
//! called with. So a variable has one unknown, however many functions use it.

use typeshade_diagnostics::Origin;
use typeshade_ir::{Name, Type};

use super::frame::{Binding, Frame, OpenFunction};
use super::inference::Inference;
use super::names::Named;
use super::target::{Closure, ClosureCopy, Instantiated, Offer, Target, TargetCode, mode_of};
use crate::faults::{CallFault, Checked, NameFault, Reported};
use crate::infer::unknowns::Accepts;
use crate::limits;
use crate::resolve::Symbol;
use crate::syntax::{self, ClosureId, Code, DeclKind, ExprKind as Syntax, LocalId};
use crate::typed::{
    Callable, Constancy, FunctionKind, Lane, Specialisation, StmtKind, Unknown, VariableId,
    VariableKind,
};

impl<'db> Inference<'db> {
    /// Gathers what a closure, and every local function that it calls, uses of this body.
    fn capture(&mut self, id: ClosureId, role: &str, at: Origin) -> Checked<Closure> {
        let body = self.frame.body;
        let mut captures: Vec<(LocalId, Binding)> = Vec::new();
        let mut reached = smallvec::SmallVec::<[ClosureId; 4]>::from_elem(id, 1);
        let mut uses_this = false;
        let mut next = 0;
        while let Some(current) = reached.get(next).map(|current| &body.closures[*current]) {
            next += 1;
            uses_this |= current.uses_this;
            for &local in &current.captures {
                match (body.locals[local].function, self.frame.binding(local)) {
                    (Some(function), _) => reached
                        .extend(Some(function).filter(|function| !reached.contains(function))),
                    (None, Binding::Poisoned) => return Err(Reported),
                    (None, Binding::Unset) => {
                        return self.fail(
                            at,
                            NameFault::CapturedTooEarly { name: body.locals[local].name.clone() },
                        );
                    }
                    (None, binding) if next == 1 || !captures.contains(&(local, binding)) => {
                        captures.push((local, binding))
                    }
                    (None, _) => {}
                }
            }
        }
        let decl = self.frame.types.decl;
        let named = reached.into_iter().filter(|id| !body.closures[*id].name.is_empty());
        self.called.extend(named.map(|id| (decl, id)));
        let role = if body.closures[id].name.is_empty() { role.into() } else { Name::default() };
        Ok(Closure {
            id,
            role,
            captures,
            this: self.frame.this.filter(|_| uses_this),
            accumulator: None,
        })
    }

    /// A closure as something to call. `role` names it if it has no name of its own.
    pub fn closure_target(
        &mut self,
        id: ClosureId,
        role: &str,
        at: Origin,
    ) -> Checked<Target<'db>> {
        Ok(Target {
            code: TargetCode::Closure(Box::new(self.capture(id, role, at)?)),
            signature: &self.frame.body.closures[id].signature,
            scope: self.frame.types.clone(),
            owner: self.frame.owner,
            receiver: None,
            specialisation: Specialisation::default(),
        })
    }

    /// The copy of a closure for a target's types, which is read if it is new.
    pub fn closure_copy(
        &mut self,
        target: &Target<'db>,
        closure: &Closure,
        at: Origin,
    ) -> Checked<Instantiated> {
        let decl = target.scope.decl;
        let closures = &decl.body(self.db).closures;
        let text = &closures[closure.id];
        // An inline closure has only the one use.
        let key = (!text.name.is_empty()).then(|| ClosureCopy {
            decl,
            closure: closure.clone(),
            type_args: target.scope.args.clone(),
            specialisation: target.specialisation.clone(),
        });
        if let Some(known) = key.as_ref().and_then(|key| self.closures.get(key)) {
            return known.clone().ok_or(Reported);
        }
        if let Some(start) = self.entered.iter().position(|entered| *entered == (decl, closure.id))
        {
            let cycle = self.entered[start..].iter().chain(&self.entered[start..=start]);
            let names =
                cycle.map(|(decl, id)| decl.body(self.db).closures[*id].spelling()).collect();
            return self.fail(at, CallFault::Cycle { names });
        }
        if self.tree.functions.len() > closures.len() + limits::SPECIALISATIONS as usize {
            self.answer.budget.is_endless = true;
            return self.fail(at, CallFault::TooManySpecialisations);
        }
        let type_args = target.specialisation.type_args.iter().map(|(_, ty)| ty.clone()).collect();
        let kind = match key {
            Some(_) => FunctionKind::Local { name: text.name.clone(), type_args },
            None => FunctionKind::Inline { role: closure.role.clone(), type_args },
        };
        let copy = self.read_nested(target, kind, &text.code, decl.at(text.node));
        self.closures.extend(key.map(|key| (key, copy.clone().ok())));
        copy
    }

    /// Reads the code of a target as a function of this tree.
    pub fn read_nested(
        &mut self,
        target: &Target<'db>,
        kind: FunctionKind,
        code: &'db Code,
        origin: Origin,
    ) -> Checked<Instantiated> {
        let mut frame = Frame::new(self.db, target.scope.clone(), target.owner);
        let is_loop_body = kind == FunctionKind::LoopBody;
        let id = self.begin_function(kind, origin);
        let mut function = OpenFunction::new(id);
        if is_loop_body {
            function.home = self.function.home;
            function.is_kernel = true;
        }
        let mut accumulator = None;
        let outer_entries = self.entered.len();
        if let TargetCode::Closure(closure) = &target.code {
            closure.captures.iter().for_each(|(local, binding)| frame.bind(*local, *binding));
            frame.this = closure.this;
            accumulator = closure.accumulator;
            self.tree[id].captures = closure
                .captures
                .iter()
                .filter_map(|(_, binding)| self.run_time_variable(*binding))
                .collect();
            self.entered.push((target.scope.decl, closure.id));
        }
        let first_own = self.unknowns.next();
        let has_signature = self.in_frame(frame, |this| {
            this.nested_function(function, |this| {
                let (body, signature) =
                    this.block(|this| this.nested_code(target, code, accumulator, origin));
                this.function.failures += u32::from(signature.is_err());
                this.end_function(body) && signature.is_ok()
            })
        });
        self.entered.truncate(outer_entries);
        let lane = self.tree[id].result_lane;
        let is_chosen = matches!(lane, Lane::Open(unknown) if self.is_free(unknown, first_own));
        let result = self.tree[id].result.clone();
        let lane = if is_chosen { Lane::Fixed } else { lane };
        has_signature
            .then_some(Instantiated { callable: Callable::Local(id), result, lane, is_chosen })
            .ok_or(Reported)
    }

    fn nested_code(
        &mut self,
        target: &Target<'db>,
        code: &'db Code,
        accumulator: Option<Unknown>,
        at: Origin,
    ) -> Checked<()> {
        let params = self.parameters(
            target.signature,
            &target.specialisation,
            accumulator.map_or(Lane::Fixed, Lane::Open),
        );
        let result = self
            .result_type(target.signature, &target.specialisation)
            .and_then(|()| self.check_result_type(at));
        if let (Some(unknown), None) = (accumulator, &target.signature.result) {
            self.function.result_lane = Lane::Open(unknown);
        }
        self.code(code, result);
        params.and(result)
    }

    /// Whether nothing sways an unknown, and it has met none from before `first_own`.
    fn is_free(&mut self, unknown: Unknown, first_own: Unknown) -> bool {
        self.unknowns.leader(unknown) >= first_own
            && self.unknowns.demands(unknown).is_empty()
            && self.unknowns.follows(unknown).is_none()
    }

    /// The variable that a function must be handed, unless it knows the value.
    fn run_time_variable(&self, binding: Binding) -> Option<VariableId> {
        let Binding::Variable(id) = binding else { return None };
        let variable = &self.tree[id];
        let is_known =
            variable.constancy != Constancy::Varying && matches!(variable.ty, Type::Scalar(_));
        (!is_known && variable.kind != VariableKind::Number).then_some(id)
    }

    /// Reads a local function that nothing calls, if it needs no call to be typed.
    pub fn read_if_uncalled(&mut self, local: LocalId, at: Origin) {
        let decl = self.frame.types.decl;
        let Some(id) =
            self.frame.body.locals[local].function.filter(|id| !self.called.contains(&(decl, *id)))
        else {
            return;
        };
        if let Ok(target) = self.silently(|this| this.closure_target(id, "", at))
            && self.cx.stands_alone(&target.scope, target.signature)
            && let Ok(Instantiated { callable: Callable::Local(function), .. }) =
                self.instantiate(&target, at)
        {
            self.push(StmtKind::Uncalled(function), at);
        }
    }

    /// The function that an argument names or spells, unless it is a parameter.
    pub fn callback_target(&mut self, arg: syntax::ExprId, role: &str) -> Checked<Target<'db>> {
        let at = self.origin(arg);
        let named = match *self.syntax(arg) {
            Syntax::Closure(closure) => return self.closure_target(closure, role, at),
            Syntax::Local(local) if let Some(closure) = self.frame.body.locals[local].function => {
                return self.closure_target(closure, role, at);
            }
            Syntax::Member(object, ref name, node) if self.meaning(arg).is_none() => {
                let receiver = self.receiver(object)?;
                if let Some(holder) =
                    self.holder(receiver, at)?.filter(|holder| holder.object.is_none())
                {
                    let member = self.find_member(&holder, name, true, self.at(node))?;
                    if member.kind == DeclKind::Method {
                        return self.member_target(&holder, member);
                    }
                }
                self.member(receiver, name, self.at(node), at)?
            }
            _ => self.named(arg)?,
        };
        match named {
            Named::Symbol(Symbol::Decl(decl)) if decl.kind(self.db) == DeclKind::Function => {
                self.function_target(decl, at)
            }
            Named::Predeclared(_) => self.fail(at, CallFault::BuiltinCallback),
            _ => self.fail(at, CallFault::NotACallback),
        }
    }

    /// The copy of the function that an argument names or spells, for a parameter called `role`.
    pub fn callback(
        &mut self,
        arg: syntax::ExprId,
        role: &str,
        offer: &Offer,
    ) -> Checked<Instantiated> {
        let at = self.origin(arg);
        if let Syntax::Local(local) = *self.syntax(arg)
            && let Some(parameter) = self.callback_parameter(local)
        {
            let own = self.offers.get(&parameter).ok_or(Reported)?;
            if !offer.params.starts_with(&own.params) {
                return self.wrong_callback(offer, at);
            }
            let result = own.result.clone().unwrap_or(Type::Void);
            let copy = Instantiated {
                callable: Callable::Parameter(parameter),
                result,
                lane: Lane::Fixed,
                is_chosen: false,
            };
            return self.fit_result(copy, offer, at);
        }
        let mut target = self.callback_target(arg, role)?;
        self.fit_parameters(&mut target, offer, at)?;
        let is_inline = matches!(self.syntax(arg), Syntax::Closure(_));
        if (is_inline || offer.accumulator.is_some()) && target.signature.result.is_none() {
            target.specialisation.result = offer.result.clone();
        }
        let mut copy = self.instantiate(&target, at)?;
        if copy.is_chosen && matches!(offer.result, Some(Type::I32 | Type::U32 | Type::F64)) {
            target.specialisation.result = offer.result.clone();
            copy = self.instantiate(&target, at)?;
        }
        self.fit_result(copy, offer, at)
    }

    /// Checks that a function takes what it will be offered, and gives it the types that it lacks.
    pub fn fit_parameters(
        &mut self,
        target: &mut Target<'db>,
        offer: &Offer,
        at: Origin,
    ) -> Checked<()> {
        let signature = target.signature;
        if !self.cx.stands_alone(&target.scope, signature) {
            return self.fail(at, CallFault::GenericCallback);
        }
        if signature.params.len() > offer.params.len() {
            return self.wrong_callback(offer, at);
        }
        for (param, offered) in signature.params.iter().zip(&offer.params) {
            if self.param_type(target, param, Some(offered), &[])? != *offered
                || mode_of(param, offered).is_marked()
            {
                return self.wrong_callback(offer, at);
            }
        }
        if signature.params.iter().any(|param| param.ty.is_none()) {
            target.specialisation.param_types = offer.params[..signature.params.len()].to_vec();
        }
        if let TargetCode::Closure(closure) = &mut target.code {
            closure.accumulator = offer.accumulator;
        }
        Ok(())
    }

    /// Checks that a function gives what is wanted.
    pub fn fit_result(
        &mut self,
        copy: Instantiated,
        offer: &Offer,
        at: Origin,
    ) -> Checked<Instantiated> {
        match (&offer.result, copy.lane, offer.accumulator, &copy.result) {
            (None | Some(Type::Void), ..) | (_, Lane::Open(_), Some(_), _) => {}
            (Some(Type::Scalar(wanted)), Lane::Open(unknown), None, _) => {
                self.unknowns.require(unknown, Accepts::Exactly(*wanted), at);
            }
            (_, _, Some(accumulator), Type::Scalar(given)) => {
                self.unknowns.require(accumulator, Accepts::Exactly(*given), at)
            }
            (Some(wanted), _, _, given) if wanted == given => {}
            _ => return self.wrong_callback(offer, at),
        }
        Ok(copy)
    }

    /// The result of a function, for a use that cannot wait for an unknown.
    pub fn closed_result(&mut self, copy: &Instantiated, at: Origin) -> Type {
        match copy.lane {
            Lane::Open(unknown) => Type::Scalar(self.force(unknown, at)),
            _ => copy.result.clone(),
        }
    }

    fn wrong_callback<T>(&mut self, offer: &Offer, at: Origin) -> Checked<T> {
        self.fail(
            at,
            CallFault::WrongCallback {
                offered: offer.params.clone(),
                result: offer.result.clone(),
            },
        )
    }
}
