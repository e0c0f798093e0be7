//! Captures and callbacks, which become slots (Rules 8.17 and 8.18).

use std::rc::Rc;

use typeshade_diagnostics::Origin;
use typeshade_ir::{ExprId, ExprKind, LocalId, Passing};

use super::lowering::{Binding, Lowering};
use super::unit::{
    Callback, Capture, Code, Environment, GlobalKey, Route, RouteRoot, Slot, Step, Unit,
};
use crate::typed::{Callable, FunctionId, FunctionKind, Instance, VariableId};

/// A callee's key under construction, with the caller's variable for each slot.
pub struct Target<'db> {
    pub code: Code<'db>,
    pub environment: Environment<'db>,
    pub slots: Vec<LocalId>,
}

impl<'db> Target<'db> {
    pub fn new(code: Code<'db>) -> Self {
        Target { code, environment: Environment::default(), slots: Vec::new() }
    }

    pub fn of_instance(instance: Instance<'db>) -> Self {
        Target::new(Code::Typed(instance, FunctionId::MAIN))
    }
}

/// A function that the body can call.
pub type BoundCallback<'db> = Callback<'db, LocalId>;

impl<'db> Lowering<'db, '_> {
    fn slot(&mut self, target: &mut Target<'db>, local: LocalId) -> u16 {
        let position = target.slots.iter().position(|known| *known == local).unwrap_or_else(|| {
            target.environment.slots.push(Slot {
                name: self.output[local].name.clone(),
                ty: self.output[local].ty.clone(),
                may_change: self.state(local).may_change,
                is_receiver: self.notes.receivers.contains(&local),
            });
            target.slots.push(local);
            target.slots.len() - 1
        });
        position as u16
    }

    /// Spells a stabilised place with slots.
    pub fn route(&mut self, target: &mut Target<'db>, place: ExprId) -> Option<Route> {
        let (base, step) = match self.output[place].kind {
            ExprKind::Local(local) => {
                return Some(Route {
                    root: RouteRoot::Slot(self.slot(target, local)),
                    steps: Vec::new(),
                });
            }
            ExprKind::Global(ref global) => {
                return Some(Route {
                    root: RouteRoot::Global(GlobalKey(global.clone())),
                    steps: Vec::new(),
                });
            }
            ExprKind::Field(base, position) => (self.route(target, base)?, Step::Fixed(position)),
            ExprKind::Swizzle(base, [lane, ..]) => {
                (self.route(target, base)?, Step::Fixed(lane.into()))
            }
            ExprKind::Index(base, index) => {
                let base = self.route(target, base)?;
                match self.output[index].kind {
                    ExprKind::Local(local) => (base, Step::Slot(self.slot(target, local))),
                    _ => (base, Step::Fixed(self.output.as_literal(index)?.as_integer()? as u32)),
                }
            }
            _ => return None,
        };
        Some(Route { steps: [base.steps, vec![step]].concat(), root: base.root })
    }

    fn follow_route(&mut self, route: &Route) -> ExprId {
        let at = self.output.origin;
        let slot = |this: &mut Self, slot: u16| {
            this.output.local(this.output.params[usize::from(slot)], at)
        };
        let root = match &route.root {
            RouteRoot::Slot(root) => slot(self, *root),
            RouteRoot::Global(global) => self.mention(&global.0, at),
        };
        route.steps.iter().fold(root, |base, step| match *step {
            Step::Fixed(position) => self.output.part(base, position),
            Step::Slot(index) => {
                let index = slot(self, index);
                self.output.element(base, index, at)
            }
        })
    }

    /// A callback as the target will know it.
    pub fn hand_over(
        &mut self,
        target: &mut Target<'db>,
        callback: &BoundCallback<'db>,
    ) -> Callback<'db, u16> {
        let slots = callback.slots.iter().map(|local| self.slot(target, *local)).collect();
        Callback { unit: callback.unit, slots, depth: callback.depth }
    }

    /// A callback that this unit was handed.
    pub fn receive(&self, callback: &Callback<'db, u16>) -> BoundCallback<'db> {
        let slots =
            callback.slots.iter().map(|slot| self.output.params[usize::from(*slot)]).collect();
        Callback { unit: callback.unit, slots, depth: callback.depth }
    }

    /// Declares a unit's slots as its first parameters, and binds what it captures.
    pub fn bind_slots(&mut self, environment: &Environment<'db>) {
        for slot in &environment.slots {
            let local = self.output.add_param(slot.name.clone(), slot.ty.clone(), Passing::Value);
            let state = self.state_mut(local);
            state.may_change = slot.may_change;
            state.is_reference = true;
            self.notes.receivers.extend(slot.is_receiver.then_some(local));
        }
        self.this = environment.this.as_ref().map(|route| self.follow_route(route));
        for capture in &environment.captures {
            match capture {
                Capture::Place(variable, Route { root: RouteRoot::Slot(slot), steps })
                    if steps.is_empty() =>
                {
                    self.bind(*variable, Binding::Local(self.output.params[usize::from(*slot)]));
                }
                Capture::Place(variable, route) => {
                    let place = self.follow_route(route);
                    self.bind(*variable, Binding::Place(place));
                }
                Capture::Callback(variable, callback) => {
                    self.bind(*variable, Binding::Callback(Rc::new(self.receive(callback))))
                }
            }
        }
    }

    /// A function of this tree as something to call, with what it uses of this one.
    pub fn closure_target(&mut self, function: FunctionId) -> Option<Target<'db>> {
        let closure = &self.tree[function];
        let mut target = Target::new(Code::Typed(self.instance?, function));
        for &variable in &closure.captures {
            let capture = match self.binding(variable).clone() {
                Binding::Callback(callback) => {
                    Capture::Callback(variable, self.hand_over(&mut target, &callback))
                }
                Binding::Local(local) => Capture::Place(
                    variable,
                    Route {
                        root: RouteRoot::Slot(self.slot(&mut target, local)),
                        steps: Vec::new(),
                    },
                ),
                Binding::Place(value) => {
                    let place = self.placed(&self.tree[variable].name, value);
                    Capture::Place(variable, self.route(&mut target, place)?)
                }
                Binding::Unset | Binding::Once(_) => return None,
            };
            target.environment.captures.push(capture);
        }
        if let Some(receiver) = closure.receiver {
            let this = self.read(receiver, closure.origin);
            target.environment.this = Some(self.route(&mut target, this)?);
        }
        let is_named = matches!(closure.kind, FunctionKind::Local { .. });
        target.environment.prefix =
            if is_named { &self.prefix } else { &self.output.signature.name }.clone();
        Some(target)
    }

    fn bound(&self, target: Target<'db>) -> BoundCallback<'db> {
        let unit = Unit::new(self.db, &target.code, &target.environment);
        Callback { unit, slots: target.slots, depth: unit.depth(self.db) }
    }

    pub fn closure(&mut self, function: FunctionId) -> Option<BoundCallback<'db>> {
        self.closure_target(function).map(|target| self.bound(target))
    }

    pub fn passed_callback(&self, parameter: VariableId) -> Option<Rc<BoundCallback<'db>>> {
        match self.binding(parameter) {
            Binding::Callback(callback) => Some(callback.clone()),
            _ => None,
        }
    }

    pub fn bound_to(&mut self, callable: Callable) -> Option<Rc<BoundCallback<'db>>> {
        match callable {
            Callable::Parameter(parameter) => self.passed_callback(parameter),
            _ => self.target_of(callable).map(|target| Rc::new(self.bound(target))),
        }
    }

    /// The function that an argument stands for. It is emitted even if nothing calls it in the end.
    pub fn callback(&mut self, callable: Callable, at: Origin) -> Option<Rc<BoundCallback<'db>>> {
        let callback = self.bound_to(callable)?;
        self.callee(callback.unit, at).map(|_| callback)
    }
}
