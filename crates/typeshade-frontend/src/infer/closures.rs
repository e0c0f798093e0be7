//! Captures and callbacks, which become slots (Rules 8.17 and 8.18).

use std::rc::Rc;

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{self as ir, ExprId, ExprKind, Name, Passing, Scalar, Type};

use super::calls::Target;
use super::expressions::Meaning;
use super::open::OpenKey;
use super::{Binding, Infer, Variable};
use crate::context::{Checked, Reported};
use crate::instance::{
    Callback, Capture, Captured, Def, GlobalKey, Instance, Route, RouteRoot, Slot, Special, Step,
};
use crate::scope::Symbol;
use crate::syntax::{self, ClosureId, DeclKind};

/// A callee's key under construction, with the caller's variable for each slot.
#[derive(Clone, Default)]
pub struct Environment<'db> {
    pub special: Special<'db>,
    pub slots: Vec<ir::LocalId>,
}

/// A function that the body can call.
pub type Bound<'db> = Callback<'db, ir::LocalId>;

impl<'db> Infer<'db> {
    fn slot(&mut self, env: &mut Environment<'db>, local: ir::LocalId) -> u16 {
        let position = env.slots.iter().position(|known| *known == local).unwrap_or_else(|| {
            let Variable { access, open, inferred, .. } = *self.variable(local);
            let ir::Local { name, ty, .. } = self.f[local].clone();
            env.special.slots.push(Slot { name, ty, access, open: open.is_some(), inferred });
            env.slots.push(local);
            env.slots.len() - 1
        });
        position as u16
    }

    /// Spells a stabilised place with slots.
    pub(super) fn route(&mut self, env: &mut Environment<'db>, place: ExprId) -> Checked<Route> {
        let mut route = match (self.f[place].kind.clone(), self.f.base(place)) {
            (ExprKind::Local(local), _) => {
                return Ok(Route {
                    root: RouteRoot::Slot(self.slot(env, local)),
                    steps: Vec::new(),
                });
            }
            (ExprKind::Global(global), _) => {
                return Ok(Route { root: RouteRoot::Global(GlobalKey(global)), steps: Vec::new() });
            }
            (_, base) => self.route(env, base.ok_or(Reported)?)?,
        };
        route.steps.push(match self.f[place].kind {
            ExprKind::Field(_, position) => Step::Fixed(position),
            ExprKind::Swizzle(_, [lane, ..]) => Step::Fixed(lane.into()),
            ExprKind::Index(_, index) => match self.f[index].kind {
                ExprKind::Local(local) => Step::Slot(self.slot(env, local)),
                _ => Step::Fixed(self.constant_integer(index).ok_or(Reported)? as u32),
            },
            _ => return Err(Reported),
        });
        Ok(route)
    }

    fn follow_route(&mut self, route: &Route) -> ExprId {
        let at = self.f.origin;
        let slot = |this: &mut Self, slot: u16| this.f.local(this.f.params[usize::from(slot)], at);
        let root = match &route.root {
            RouteRoot::Slot(root) => slot(self, *root),
            RouteRoot::Global(global) => self.mention(&global.0, at),
        };
        route.steps.iter().fold(root, |base, step| match *step {
            Step::Fixed(position) => self.f.part(base, position),
            Step::Slot(index) => {
                let index = slot(self, index);
                self.f.element(base, index, at)
            }
        })
    }

    pub(super) fn pass_callback(
        &mut self,
        env: &mut Environment<'db>,
        bound: &Bound<'db>,
    ) -> Callback<'db, u16> {
        let slots = bound.slots.iter().map(|local| self.slot(env, *local)).collect();
        Callback {
            instance: bound.instance,
            slots,
            offered: bound.offered.clone(),
            depth: bound.depth,
        }
    }

    /// Declares an instance's slots as its first parameters, and binds what it captures.
    pub(super) fn bind_slots(&mut self, special: &Special<'db>) {
        for (slot, position) in special.slots.iter().zip(0..) {
            let state = slot.open.then(|| self.open.get(OpenKey::Slot(position)));
            let decided = state.and_then(Result::err);
            let local = self.f.add_param(
                slot.name.clone(),
                decided.map_or(slot.ty.clone(), Type::Scalar),
                Passing::Value,
            );
            let inferred = slot.inferred || decided.is_some_and(Scalar::is_integer);
            *self.variable(local) = Variable {
                access: slot.access,
                open: state.and_then(Result::ok),
                inferred,
                ..Variable::default()
            };
            self.gathered.roles.references.push(local);
        }
        self.frame.this = special.this.as_ref().map(|route| self.follow_route(route));
        for Capture(local, captured) in &special.captures {
            let binding = match captured {
                Captured::Variable(slot) => Binding::Variable(self.f.params[usize::from(*slot)]),
                Captured::Place(route) => Binding::Place(self.follow_route(route)),
                Captured::Number(written) => Binding::Number(*written, None),
                Captured::Constant(literal) => Binding::Constant(*literal),
                Captured::Callback(callback) => {
                    Binding::Callback(Rc::new(callback.bound(&self.f.params)))
                }
                Captured::Math(name) => Binding::Math(name.clone()),
            };
            self.frame.bind(*local, binding);
        }
    }

    /// Gathers what a closure, and every local function that it calls, uses of this body.
    pub(super) fn capture(&mut self, closure: ClosureId, at: Origin) -> Checked<Environment<'db>> {
        let body = self.frame.body;
        let mut env = Environment::default();
        let (mut closures, mut next, mut uses_this) = (vec![closure], 0, false);
        while let Some(current) = closures.get(next).map(|current| &body.closures[*current]) {
            next += 1;
            uses_this |= current.uses_this;
            for &local in &current.captures {
                if let Some(function) = body.locals[local].function {
                    closures.extend(Some(function).filter(|function| !closures.contains(function)));
                    continue;
                }
                if env.special.captures.iter().any(|known| known.0 == local) {
                    continue;
                }
                let captured = match self.frame.binding(local).clone() {
                    Binding::Variable(variable) => {
                        match self.variable(variable).value.as_ref().and_then(ir::Value::literal) {
                            Some(literal) => Captured::Constant(literal),
                            None => Captured::Variable(self.slot(&mut env, variable)),
                        }
                    }
                    Binding::Place(place) => Captured::Place(self.route(&mut env, place)?),
                    Binding::Number(written, _) => Captured::Number(written),
                    Binding::Constant(literal) => Captured::Constant(literal),
                    Binding::Callback(bound) => {
                        Captured::Callback(self.pass_callback(&mut env, &bound))
                    }
                    Binding::Math(name) => Captured::Math(name),
                    Binding::Poisoned => return Err(Reported),
                    Binding::Unset => {
                        let message = format!(
                            "the function uses `{}`, which is not declared yet",
                            body.locals[local].name
                        );
                        return self.fail(
                            Code::UnknownName,
                            at,
                            message,
                            "move the call below the declaration",
                        );
                    }
                };
                env.special.captures.push(Capture(local, captured));
            }
        }
        self.gathered.called_closures.extend(closures);
        env.special.this = self
            .frame
            .this
            .filter(|_| uses_this)
            .map(|this| self.route(&mut env, this))
            .transpose()?;
        env.special.type_args = self.frame.types.args.clone();
        Ok(env)
    }

    /// A closure as something to call. `role` names it if it has no name of its own.
    pub(super) fn closure_target(
        &mut self,
        closure: ClosureId,
        role: &str,
        at: Origin,
    ) -> Checked<Target<'db>> {
        let text = &self.frame.body.closures[closure];
        let mut env = self.capture(closure, at)?;
        let (prefix, name) = if text.name.is_empty() {
            (&self.f.signature.name, role)
        } else {
            (&self.prefix, text.name.as_str())
        };
        env.special.name = crate::types::shortened(&format!("{prefix}_{name}"));
        let decl = self.frame.types.decl;
        Ok(Target {
            def: Def::Closure(decl, closure),
            decl,
            signature: &text.signature,
            owner: self.frame.owner,
            receiver: None,
            env,
        })
    }

    /// Has the linker check a local function that nothing calls, if it needs no call to be typed.
    pub(super) fn check_if_uncalled(&mut self, local: syntax::LocalId) {
        let Some(closure) = self.frame.body.locals[local]
            .function
            .filter(|closure| !self.gathered.called_closures.contains(closure))
        else {
            return;
        };
        let (mark, scope) = (self.cx.findings.len(), self.frame.types.clone());
        if let Ok(target) = self.closure_target(closure, "", self.f.origin)
            && self.cx.stands_alone(&scope, target.signature)
        {
            self.gathered.uncalled.push(Instance::new(
                self.db,
                self.cx.world,
                target.def,
                target.owner,
                Some(Box::new(target.env.special)),
            ));
        }
        self.cx.findings.truncate(mark);
    }

    /// The function that an argument names or spells, for a parameter called `role`.
    pub(super) fn callback(
        &mut self,
        arg: syntax::ExprId,
        role: &str,
        offered: &[Type],
        result: Option<&Type>,
    ) -> Checked<Bound<'db>> {
        let (db, at) = (self.db, self.origin(arg));
        let mut target = match self.syntax(arg) {
            syntax::ExprKind::Closure(closure) => self.closure_target(*closure, role, at)?,
            syntax::ExprKind::Local(local) if self.frame.body.locals[*local].function.is_some() => {
                self.closure_target(
                    self.frame.body.locals[*local].function.ok_or(Reported)?,
                    role,
                    at,
                )?
            }
            syntax::ExprKind::Local(local)
                if matches!(self.frame.binding(*local), Binding::Callback(_)) =>
            {
                let Binding::Callback(bound) = self.frame.binding(*local).clone() else {
                    return Err(Reported);
                };
                return self.fitted(
                    Bound { offered: offered.to_vec(), ..(*bound).clone() },
                    result,
                    at,
                );
            }
            _ => self.named_callback(arg, at)?,
        };
        let scope = self.target_scope(&target)?;
        let signature = target.signature;
        if !signature.type_params.is_empty()
            || signature.params.iter().any(|param| self.function_type(&scope, param).is_some())
        {
            return self.fail(
                Code::TypeMismatch,
                at,
                "a generic or higher-order function cannot be passed by name",
                "wrap the call in an arrow",
            );
        }
        if signature.params.iter().any(|param| param.ty.is_none()) {
            target.env.special.param_types =
                offered[..offered.len().min(signature.params.len())].to_vec();
        }
        if signature.params.len() > offered.len() {
            return Err(self.wrong_callback(offered, result, at));
        }
        let is_inline = matches!(self.syntax(arg), syntax::ExprKind::Closure(_));
        target.env.special.result =
            result.filter(|_| is_inline && signature.result.is_none()).cloned();
        let mut instance = self.instance_of(&target);
        if self.callee(instance, at)?.open_result
            && result.is_some_and(|ty| matches!(*ty, Type::I32 | Type::U32 | Type::F64))
        {
            self.gathered.calls.pop();
            target.env.special.result = result.cloned();
            instance = self.instance_of(&target);
        }
        self.fitted(
            Bound {
                instance,
                slots: target.env.slots,
                offered: offered.to_vec(),
                depth: instance.depth(db),
            },
            result,
            at,
        )
    }

    pub(super) fn named_callback(
        &mut self,
        arg: syntax::ExprId,
        at: Origin,
    ) -> Checked<Target<'db>> {
        let meaning = match self.syntax(arg) {
            syntax::ExprKind::Member(object, name, node) => {
                let receiver = self.receiver(*object)?;
                if let Some(holder) =
                    self.holder(&receiver, at)?.filter(|holder| holder.object.is_none())
                {
                    let member = self.visible_member(&holder, name, true, self.at(*node))?;
                    if member.kind == DeclKind::Method {
                        return Ok(Target::member(self.db, &holder, member));
                    }
                }
                self.member(receiver, name, self.at(*node), at)?
            }
            _ => self.meaning(arg)?,
        };
        match meaning {
            Meaning::Symbol(Symbol::Decl(decl)) if decl.kind(self.db) == DeclKind::Function => {
                self.function_target(decl, at)
            }
            Meaning::Free(name) if !crate::predeclared::is_value(name) => {
                Err(self.unknown(Code::UnknownName, name, at))
            }
            Meaning::Free(_) | Meaning::Math(_) => self.fail(
                Code::TypeMismatch,
                at,
                "a builtin cannot be passed by name",
                "wrap the call in an arrow",
            ),
            _ => self.fail(
                Code::TypeMismatch,
                at,
                "expected a function",
                "pass a function's name or an arrow",
            ),
        }
    }

    /// Checks that a function takes what it will be offered, and gives what is wanted.
    fn fitted(
        &mut self,
        bound: Bound<'db>,
        result: Option<&Type>,
        at: Origin,
    ) -> Checked<Bound<'db>> {
        let signature = &self.callee(bound.instance, at)?.signature;
        let taken = &signature.params[bound.slots.len()..];
        let takes = taken.len() <= bound.offered.len()
            && taken
                .iter()
                .zip(&bound.offered)
                .all(|(param, ty)| param.ty == *ty && param.passing != Passing::Write);
        if takes && result.is_none_or(|ty| *ty == Type::Void || *ty == signature.result) {
            Ok(bound)
        } else {
            Err(self.wrong_callback(&bound.offered, result, at))
        }
    }

    fn wrong_callback(&mut self, offered: &[Type], result: Option<&Type>, at: Origin) -> Reported {
        let params: Vec<_> = offered.iter().map(Type::to_string).collect();
        let remedy = format!(
            "pass one of type `({}) => {}`",
            params.join(", "),
            result.map_or(Name::new("...").to_string(), Type::to_string)
        );
        self.cx.report(Code::TypeMismatch, at, "the function does not fit this parameter", remedy)
    }
}
