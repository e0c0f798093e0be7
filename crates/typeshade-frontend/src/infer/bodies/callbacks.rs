//! Functions that are passed as arguments (Rule 8.18).

use typeshade_diagnostics::Origin;
use typeshade_ir::Type;

use super::inference::Inference;
use super::names::Named;
use super::target::{Instantiated, Offer, Target, TargetCode, mode_of};
use crate::faults::{CallFault, Checked, Reported};
use crate::resolve::Symbol;
use crate::syntax::{self, DeclKind, ExprKind as Syntax};
use crate::typed::{Callable, Lane, Leaf, NumberKind, VariableId};

impl<'db> Inference<'db> {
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
    /// Its `params` have one entry for each value that it takes.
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
            return self.handed_on(parameter, offer, at);
        }
        if let Some(gradient) = self.gradient(arg)? {
            return self.gradient_callback(gradient, offer, at);
        }
        let mut target = self.callback_target(arg, role)?;
        self.fit_parameters(&mut target, offer, at)?;
        let is_inline = matches!(self.syntax(arg), Syntax::Closure(_));
        let is_local = matches!(target.code, TargetCode::Closure(_));
        let wants_number = matches!(offer.result, Some((_, Lane::Open(_))));
        if (is_inline || is_local && wants_number) && target.signature.result.is_none() {
            target.specialisation.result = offer.result.as_ref().map(|(ty, _)| ty.clone());
        }
        // A declared function's numbers are floats, unless they are bits or something else is wanted.
        let wanted = match &offer.result {
            _ if is_local => None,
            Some((Type::Scalar(_), Lane::Open(unknown))) => {
                Some(self.unknowns.settle(*unknown).lane())
            }
            Some((ty, _)) => ty.scalar(),
            None => self
                .instantiate(&target, at)?
                .number
                .filter(|number| number.lane.is_integer())
                .and_then(|number| {
                    (!number.traits.contains(crate::typed::Traits::BITS))
                        .then_some(typeshade_ir::Scalar::F32)
                }),
        };
        let mut copy = self.copy_giving(
            &mut target,
            wanted.filter(|lane| *lane != typeshade_ir::Scalar::Bool),
            at,
        )?;
        copy.params.resize(target.signature.params.len(), Lane::Fixed);
        self.fit_result(copy, offer, at)
    }

    /// A function that this one was passed, as the argument of another.
    pub fn handed_on(
        &mut self,
        parameter: VariableId,
        offer: &Offer,
        at: Origin,
    ) -> Checked<Instantiated> {
        let own = self.offers.get(&parameter).ok_or(Reported)?.clone();
        let mut pairs = own.params.iter().zip(&offer.params);
        if own.params.len() > offer.params.len()
            || !pairs.all(|(own, given)| self.agree((&given.0, given.1), (&own.0, own.1)))
        {
            return self.wrong_callback(offer, at);
        }
        let (result, lane) = own.result.unwrap_or((Type::Void, Lane::Fixed));
        let params = own.params.iter().map(|(_, lane)| *lane).collect();
        self.fit_result(
            Instantiated {
                params,
                ..Instantiated::new(Callable::Parameter(parameter), result, lane)
            },
            offer,
            at,
        )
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
        let is_local = matches!(target.code, TargetCode::Closure(_));
        let mut lanes = smallvec::SmallVec::new();
        for ((param, (offered, lane)), position) in
            signature.params.iter().zip(&offer.params).zip(0..)
        {
            let written = self.param_type(target, param, Some(offered), &[])?;
            let leaf = self.cx.param_leaf(&target.scope, param);
            let own = self.lane_for(&leaf, &written);
            let takes_number = leaf == Leaf::Number
                && matches!((&written, offered), (Type::Scalar(_), Type::Scalar(lane)) if *lane != typeshade_ir::Scalar::Bool);
            let takes_list = !written.is_value()
                && offered.is_value()
                && offered
                    .element()
                    .zip(written.element())
                    .is_some_and(|(given, wanted)| self.agree((given, *lane), (wanted, own)));
            let lane = match lane {
                Lane::Fixed if takes_number => self.lane_for(&leaf, offered),
                _ if takes_number || param.ty.is_none() && is_local => *lane,
                _ if takes_list => {
                    let list = self.shown(offered, *lane);
                    target.specialisation.sized_lists.push((position, list));
                    own
                }
                _ if self.agree((offered, *lane), (&written, own))
                    && !mode_of(param, offered).is_marked() =>
                {
                    own
                }
                _ => return self.wrong_callback(offer, at),
            };
            if let (Lane::Open(unknown), true, false) = (lane, takes_number, is_local) {
                let kind = self.unknowns.settle(unknown);
                target
                    .specialisation
                    .numbers
                    .extend((kind != NumberKind::Loose).then_some((position, kind)));
            }
            lanes.push(lane);
        }
        if signature.params.iter().any(|param| param.ty.is_none()) {
            target.specialisation.param_types =
                offer.params[..signature.params.len()].iter().map(|(ty, _)| ty.clone()).collect();
        }
        if let TargetCode::Closure(closure) = &mut target.code {
            closure.offered = lanes;
            closure.result_lane = offer.result.as_ref().map_or(Lane::Fixed, |(_, lane)| *lane);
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
        match &offer.result {
            None | Some((Type::Void, _)) => Ok(copy),
            Some((wanted, lane)) if self.agree((&copy.result, copy.lane), (wanted, *lane)) => {
                Ok(copy)
            }
            _ => self.wrong_callback(offer, at),
        }
    }

    /// The result of a function, for a use that cannot wait for an unknown.
    pub fn settled_result(&mut self, copy: &Instantiated) -> Type {
        if let Lane::Open(unknown) = copy.lane {
            self.unknowns.settle(unknown);
        }
        self.shown(&copy.result, copy.lane)
    }

    fn wrong_callback<T>(&mut self, offer: &Offer, at: Origin) -> Checked<T> {
        let offered = offer.params.iter().map(|(ty, _)| ty.clone()).collect();
        self.fail(
            at,
            CallFault::WrongCallback { offered, result: offer.result.clone().map(|(ty, _)| ty) },
        )
    }
}
