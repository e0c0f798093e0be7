//! Local functions and callbacks (Rules 8.17 and 8.18).
//!
//! They are read as part of the function around them, once for each set of types that they are
//! called with. So a variable has one unknown, however many functions use it.

use smallvec::SmallVec;
use typeshade_diagnostics::Origin;
use typeshade_ir::{Name, Type};

use super::frame::{Binding, Frame, OpenFunction};
use super::inference::Inference;
use super::target::{Closure, ClosureCopy, Instantiated, Target, TargetCode};
use crate::faults::{CallFault, Checked, NameFault, Reported};
use crate::limits;
use crate::syntax::{ClosureId, Code, ExprKind as Syntax, LocalId};
use crate::typed::{
    Callable, Constancy, FunctionKind, Lane, Specialisation, StmtKind, VariableId, VariableKind,
};

impl<'db> Inference<'db> {
    /// Gathers what a closure, and every local function that it calls, uses of this body.
    fn capture(&mut self, id: ClosureId, role: &str, at: Origin) -> Checked<Closure> {
        let body = self.frame.body;
        let mut captures: Vec<(LocalId, Binding)> = Vec::new();
        let mut reached = SmallVec::<[ClosureId; 4]>::from_elem(id, 1);
        let mut uses_this = false;
        let mut next = 0;
        while let Some(current) = reached.get(next).map(|current| &body.closures[*current]) {
            next += 1;
            uses_this |= current.uses_this;
            let mut may_repeat = next > 1;
            let mut named: SmallVec<[_; 8]> = current.captures.iter().rev().copied().collect();
            while let Some(local) = named.pop() {
                let binding = self.frame.binding(local);
                let mut function = body.locals[local].function;
                match (function, binding) {
                    (Some(_), _) => {}
                    (None, Binding::Poisoned) => return Err(Reported),
                    (None, Binding::Unset) => {
                        return self.fail(
                            at,
                            NameFault::CapturedTooEarly { name: body.locals[local].name.clone() },
                        );
                    }
                    (None, _) if may_repeat && captures.contains(&(local, binding)) => {}
                    (None, _) => captures.push((local, binding)),
                }
                // A gradient uses what its function does.
                if let Binding::Gradient(mut value) = binding {
                    may_repeat = true;
                    while let Some(call) = self.grad_call(value) {
                        value = call.args[0];
                    }
                    match *self.syntax(value) {
                        Syntax::Closure(inline) => function = Some(inline),
                        Syntax::Local(other) => named.push(other),
                        _ => {}
                    }
                }
                reached.extend(function.filter(|function| !reached.contains(function)));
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
            offered: Default::default(),
            result_lane: Lane::Fixed,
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
        let outer_entries = self.entered.len();
        if let TargetCode::Closure(closure) = &target.code {
            closure.captures.iter().for_each(|(local, binding)| frame.bind(*local, *binding));
            frame.this = closure.this;
            self.tree[id].captures = closure
                .captures
                .iter()
                .filter_map(|(_, binding)| self.run_time_variable(*binding))
                .collect();
            self.entered.push((target.scope.decl, closure.id));
        }
        let (params, has_signature) = self.in_frame(frame, |this| {
            this.nested_function(function, |this| {
                let (body, signature) = this.block(|this| this.nested_code(target, code, origin));
                this.function.failures += u32::from(signature.is_err());
                (
                    std::mem::take(&mut this.function.passed),
                    this.end_function(body) && signature.is_ok(),
                )
            })
        });
        self.entered.truncate(outer_entries);
        let copy = Instantiated::new(
            Callable::Local(id),
            self.tree[id].result.clone(),
            self.tree[id].result_lane,
        );
        has_signature.then_some(Instantiated { params, ..copy }).ok_or(Reported)
    }

    fn nested_code(&mut self, target: &Target<'db>, code: &'db Code, at: Origin) -> Checked<()> {
        let (offered, result_lane) = match &target.code {
            TargetCode::Closure(closure) => (&closure.offered[..], closure.result_lane),
            _ => (&[][..], Lane::Fixed),
        };
        let params = self.parameters(target.signature, &target.specialisation, offered);
        let result = self
            .result_type(target.signature, &target.specialisation)
            .and_then(|()| self.check_result_type(at));
        if result_lane != Lane::Fixed
            && (target.signature.result.is_none() || self.function.result_lane != Lane::Fixed)
        {
            self.function.result_lane = result_lane;
        }
        self.code(code, result);
        params.and(result)
    }

    /// The variable that a function must be handed, unless it knows the value.
    fn run_time_variable(&self, binding: Binding) -> Option<VariableId> {
        let Binding::Variable(id) = binding else { return None };
        let variable = &self.tree[id];
        let is_known =
            variable.constancy == Constancy::Constant && matches!(variable.ty, Type::Scalar(_));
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
            && target
                .signature
                .params
                .iter()
                .all(|param| param.ty.is_some() || param.default.is_some())
            && let Ok(Instantiated { callable: Callable::Local(function), .. }) =
                self.instantiate(&target, at)
        {
            self.push(StmtKind::Uncalled(function), at);
        }
    }
}
