//! Calls, and the order in which their operands are read (Rules 7.9, 8.8, 8.10 and 8.18).

use smallvec::SmallVec;
use typeshade_diagnostics::Origin;
use typeshade_ir::{self as ir, ExprId, LocalId, Passing, Root, StmtKind, with_stack};

use super::captures::{BoundCallback, Target};
use super::lowered::{CallSite, Callee, Overrun, ReferenceCall, Summary};
use super::lowering::{Binding, Lowering, Receiver};
use super::query::summary;
use super::unit::Unit;
use crate::faults::Write;
use crate::limits;
use crate::typed::{self, Callable, DefaultArgument, ExprKind, Mode, Operands};

/// The value or the place for one parameter.
#[derive(Clone, Copy)]
pub struct Passed {
    pub value: ExprId,
    pub mode: Mode,
    /// What the author wrote for a place.
    pub source: Option<typed::ExprId>,
}

impl Passed {
    pub fn copy(value: ExprId) -> Passed {
        Passed { value, mode: Mode::Copy, source: None }
    }
}

/// A call whose operands are lowered.
pub struct PendingCall<'db> {
    pub target: Target<'db>,
    pub receiver: Option<Receiver>,
    pub passed: SmallVec<[Passed; 4]>,
    /// Whether it is a whole statement, or a link of a chain that is.
    pub in_chain: bool,
    /// Whether an argument has a writing call.
    pub has_writing_argument: bool,
    pub origin: Origin,
}

/// Whether a place lies in a global that a callee names too, and one of the two writes it.
pub fn shares_global(
    function: &ir::Function,
    callee: &ir::Signature,
    place: ExprId,
    passing: Passing,
) -> bool {
    let Some(Root::Global(global)) = function.root(place) else { return false };
    callee.effects.writes.contains(global.id)
        || passing == Passing::Write && callee.effects.uses.contains(global.id)
}

impl<'db> Lowering<'db, '_> {
    /// Looks up what a unit offers, and records the call.
    pub fn callee(&mut self, unit: Unit<'db>, at: Origin) -> Option<&'db Callee> {
        let depth = unit.depth(self.db);
        if self.budget.is_endless {
            return None;
        }
        if depth >= limits::TYPE_DEPTH {
            self.budget.is_endless = true;
            self.overrun = Some(Overrun::TooDeep(at));
            return None;
        }
        let is_deeper = depth > self.depth && !self.calls.iter().any(|known| known.callee == unit);
        self.calls.push(CallSite { callee: unit, origin: at });
        match summary(self.db, unit) {
            Summary::Ready(callee) => {
                self.budget.include(callee.budget, is_deeper);
                if callee.may_share
                    && self.notes.sharing_callees.last() != Some(&callee.signature.id)
                {
                    self.notes.sharing_callees.push(callee.signature.id);
                }
                Some(callee)
            }
            other => {
                self.budget.is_endless |= *other == Summary::Endless;
                None
            }
        }
    }

    pub fn call(
        &mut self,
        id: typed::ExprId,
        callee: Callable,
        has_receiver: bool,
        operands: Operands,
    ) -> ExprId {
        let typed::Expr { ty, origin, .. } = &self.tree[id];
        self.try_call(id, callee, has_receiver, operands)
            .unwrap_or_else(|| self.hole(ty.clone(), *origin))
    }

    fn try_call(
        &mut self,
        id: typed::ExprId,
        callee: Callable,
        has_receiver: bool,
        operands: Operands,
    ) -> Option<ExprId> {
        let origin = self.tree[id].origin;
        let in_chain = self.chain.whole == Some(id);
        let (object, args) = self.tree[operands].split_at(usize::from(has_receiver));
        let receiver = object.first().map(|object| self.receiver(*object, in_chain));
        if self.tree.is_passed_in(callee) {
            let callback = self.bound_to(callee)?;
            return self.callback_call(&callback, args, origin);
        }
        let target = self.target_of(callee)?;
        let mut call = PendingCall {
            target,
            receiver,
            passed: SmallVec::new(),
            in_chain,
            has_writing_argument: false,
            origin,
        };
        let writes = self.writes;
        for &arg in args {
            let passed = match &self.tree[arg].kind {
                ExprKind::Callback(callable) => {
                    let callback = self.callback(*callable, self.tree[arg].origin)?;
                    let handed = self.hand_over(&mut call.target, &callback);
                    call.target.environment.callbacks.push(handed);
                    continue;
                }
                ExprKind::Default(default) => self.default_argument(&mut call, default),
                _ => self.argument(arg),
            };
            call.passed.push(passed);
        }
        call.has_writing_argument = self.writes != writes;
        self.finish_call(call)
    }

    fn argument(&mut self, arg: typed::ExprId) -> Passed {
        match self.tree[arg].kind {
            ExprKind::Reference(place, mode) => {
                Passed { value: self.expr(place), mode, source: Some(place) }
            }
            _ => Passed::copy(self.expr(arg)),
        }
    }

    /// A call before the dot of another that returns `this` becomes a statement, and the chain goes
    /// on with its receiver (Rule 7.2, row 15).
    fn receiver(&mut self, object: typed::ExprId, in_chain: bool) -> Receiver {
        if !in_chain || !matches!(self.tree[object].kind, ExprKind::Call { has_receiver: true, .. })
        {
            return Receiver { value: self.expr(object), source: Some(object) };
        }
        self.chain.whole = Some(object);
        let value = with_stack(|| self.compound(object));
        match self.chain.last.filter(|(call, _)| *call == value) {
            Some((_, receiver)) => {
                self.push(StmtKind::Eval(value), self.tree[object].origin);
                Receiver { value: self.output.duplicate(receiver.value), ..receiver }
            }
            None => Receiver { value, source: Some(object) },
        }
    }

    /// A default that may name the receiver and the earlier arguments, which are kept first.
    fn default_argument(
        &mut self,
        call: &mut PendingCall<'db>,
        default: &DefaultArgument,
    ) -> Passed {
        if let (Some(receiver), Some(name)) = (&mut call.receiver, default.receiver) {
            receiver.value = self.placed_object("_object", receiver.value);
            self.bind(name, Binding::Place(receiver.value));
        }
        self.hold_all(&mut call.passed);
        for (passed, name) in call.passed.iter().zip(&default.earlier) {
            self.bind(*name, Binding::Place(passed.value));
        }
        Passed::copy(self.expr(default.value))
    }

    fn is_in_place(&self, passed: Passed) -> bool {
        passed.mode.is_marked()
            || passed.mode == Mode::InPlace && self.output.root(passed.value).is_some()
    }

    /// Evaluates arguments now: the value of a copy, or the indices of a reference.
    fn hold_all(&mut self, arguments: &mut [Passed]) {
        for passed in arguments {
            if self.is_in_place(*passed) || !self.ty(passed.value).is_value() {
                self.stabilise(passed.value);
            } else {
                passed.value = self.fixed("_arg", passed.value);
            }
        }
    }

    /// Makes the call; `None` if the callee has no signature.
    pub fn finish_call(&mut self, call: PendingCall<'db>) -> Option<ExprId> {
        let PendingCall {
            mut target,
            mut receiver,
            mut passed,
            in_chain,
            has_writing_argument,
            origin,
        } = call;
        let mut callee =
            self.callee(Unit::new(self.db, &target.code, &target.environment), origin)?;
        let mut is_routed = target.environment.this.is_some();
        let mut is_written = false;
        if let Some(object) = receiver {
            let passing = callee.signature.params.get(target.slots.len())?.passing;
            is_written = passing == Passing::Write;
            self.notes
                .written_by_calls
                .extend(object.source.filter(|_| is_written).map(|source| (source, Write::Method)));
            // A callee that also reaches the receiver's variable works on that variable itself.
            is_routed = matches!(self.output.root(object.value), Some(Root::Local(root)) if target.slots.contains(&root))
                || shares_global(&self.output, &callee.signature, object.value, passing);
            if is_routed {
                self.calls.pop();
                self.stabilise(object.value);
                target.environment.this = Some(self.route(&mut target, object.value)?);
                callee =
                    self.callee(Unit::new(self.db, &target.code, &target.environment), origin)?;
            }
        }
        let chains = in_chain && callee.is_chainable;
        let own_receiver = receiver.as_mut().filter(|_| !is_routed);
        // A receiver or a capture is read during the call, so after all that the operands write.
        let must_order = has_writing_argument
            || !target.slots.is_empty()
                && own_receiver.as_ref().is_some_and(|object| self.is_writing(object.value));
        let object = own_receiver.map(|object| {
            if chains || must_order || is_written && self.output.root(object.value).is_none() {
                object.value = self.placed_object("_chain", object.value);
            }
            object.value
        });
        if must_order && (receiver.is_some() || !target.slots.is_empty()) {
            self.hold_all(&mut passed);
        }
        let call = self.assemble(callee, &target.slots, object, &passed, origin);
        self.chain.last = receiver.filter(|_| chains).map(|receiver| (call, receiver));
        Some(call)
    }

    /// Puts the operands in order, and notes those that the callee writes.
    fn assemble(
        &mut self,
        callee: &Callee,
        slots: &[LocalId],
        receiver: Option<ExprId>,
        passed: &[Passed],
        at: Origin,
    ) -> ExprId {
        let signature = &callee.signature;
        let mut args: ir::Args = slots.iter().map(|slot| self.output.local(*slot, at)).collect();
        if !self.notes.unassigned.is_empty() || !self.notes.outputs.is_empty() {
            self.notes.captured.extend_from_slice(&args);
        }
        args.extend(receiver);
        let implicit = args.len();
        let mut places = SmallVec::new();
        for (argument, param) in passed.iter().zip(signature.params.iter().skip(implicit)) {
            let is_assigned = argument.mode.is_marked() && param.ty.is_value();
            if is_assigned {
                self.mark_written(argument.value);
            } else if param.passing == Passing::Write {
                self.notes
                    .written_by_calls
                    .extend(argument.source.map(|source| (source, Write::Contents)));
            }
            self.notes.assigned.extend((argument.mode == Mode::Out).then_some(argument.value));
            places.extend(self.is_in_place(*argument).then_some(args.len()));
            args.push(argument.value);
        }
        for (place, _) in
            args.iter().zip(&signature.params).filter(|(_, param)| param.passing == Passing::Write)
        {
            self.mark_written(*place);
        }
        self.writes += u32::from(signature.is_writing());
        let call = self.output.call(signature, args, at);
        self.notes.reference_calls.extend((!places.is_empty()).then_some(ReferenceCall {
            call,
            implicit,
            places,
        }));
        call
    }

    /// A call of a parameter. The function may take fewer values than it is offered, but those that
    /// it drops are still evaluated if they can write or trap.
    fn callback_call(
        &mut self,
        callback: &BoundCallback<'db>,
        args: &[typed::ExprId],
        at: Origin,
    ) -> Option<ExprId> {
        let writes = self.writes;
        let mut passed: SmallVec<[Passed; 4]> =
            args.iter().map(|arg| self.argument(*arg)).collect();
        let callee = self.callee(callback.unit, at)?;
        let mut dropped = passed.iter().skip(callee.signature.params.len() - callback.slots.len());
        if self.writes != writes || dropped.any(|passed| self.may_trap(passed.value)) {
            self.hold_all(&mut passed);
        }
        Some(self.assemble(callee, &callback.slots, None, &passed, at))
    }

    /// Calls a callback with as many of some plain values as it takes.
    pub fn invoke(
        &mut self,
        callback: &BoundCallback<'db>,
        values: &[ExprId],
        at: Origin,
    ) -> Option<ExprId> {
        let callee = self.callee(callback.unit, at)?;
        let passed: SmallVec<[Passed; 4]> =
            values.iter().map(|value| Passed::copy(*value)).collect();
        Some(self.assemble(callee, &callback.slots, None, &passed, at))
    }
}
