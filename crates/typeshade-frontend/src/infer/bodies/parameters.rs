//! The parameters of the function that is being read (Rule 8.8).

use typeshade_ir::Type;

use super::frame::Binding;
use super::inference::Inference;
use super::target::{Offer, Target, TargetCode, mode_of};
use crate::faults::{CallFault, Checked, Reported};
use crate::infer::items::FunctionType;
use crate::infer::type_scope::TypeScope;
use crate::infer::unknowns::Role;
use crate::syntax::{self, DeclKind, ExprKind as Syntax, Param, Signature, TypeRef};
use crate::typed::{
    Access, FunctionId, Lane, Leaf, Mode, NumberKind, Specialisation, Traits, Unknown, VariableId,
    VariableKind,
};

impl<'db> Inference<'db> {
    /// Declares the parameters. One that has an error is poisoned, so that the body is still read.
    /// `offered` has the lanes that a callback is given.
    pub fn parameters(
        &mut self,
        signature: &'db Signature,
        specialisation: &Specialisation,
        offered: &[Lane],
    ) -> Checked<()> {
        let mut whole = Ok(());
        for (position, param) in signature.params.iter().enumerate() {
            let local = param.local.ok_or(Reported)?;
            self.function.passed.push(Lane::Fixed);
            match self.parameter(
                signature,
                position,
                local,
                specialisation,
                offered.get(position).copied().filter(|lane| *lane != Lane::Unplaced),
            ) {
                Ok(variable) => self.function.params.push(variable),
                Err(reported) => {
                    self.frame.bind(local, Binding::Poisoned);
                    whole = Err(reported);
                }
            }
        }
        whole
    }

    /// A type in a callback's signature, with its lane.
    pub fn offered_type(
        &mut self,
        scope: &TypeScope<'db>,
        written: &TypeRef,
    ) -> Checked<(Type, Lane)> {
        let ty = self.cx.resolve_type(scope, written)?;
        // A comparator takes elements as numbers, so that `a - b` cannot wrap.
        let is_element = matches!(ty, Type::Scalar(_)) && self.is_in_prelude(scope.decl);
        let leaf = if is_element { Leaf::Number } else { self.cx.leaf(scope, written) };
        let lane = self.lane_for(&leaf, &ty);
        Ok((ty, lane))
    }

    pub fn offered_params(
        &mut self,
        scope: &TypeScope<'db>,
        wanted: &FunctionType<'db>,
    ) -> Checked<Vec<(Type, Lane)>> {
        let scope = wanted.alias.as_ref().unwrap_or(scope);
        let offered = |written: &TypeRef| {
            self.cx
                .resolve_value_type(scope, written)
                .and_then(|_| self.offered_type(scope, written))
        };
        wanted.params.iter().map(offered).collect()
    }

    fn function_parameter(
        &mut self,
        param: &Param,
        local: syntax::LocalId,
        written: FunctionType<'db>,
    ) -> Checked<VariableId> {
        // Neither the host nor an assignment can pass a function.
        let is_setter = self.function.id == FunctionId::MAIN
            && self.frame.types.decl.kind(self.db) == DeclKind::Setter;
        if self.function.is_entry || is_setter {
            return self.fail(self.at(param.node), CallFault::EntryTakesFunction);
        }
        let scope = self.frame.types.clone();
        let params = self.offered_params(&scope, &written)?;
        let result =
            Some(self.offered_type(written.alias.as_ref().unwrap_or(&scope), written.result)?);
        let variable =
            self.bind_variable(local, Type::Void, VariableKind::Callback, Access::Parameter);
        self.offers.insert(variable, Offer { params, result });
        Ok(variable)
    }

    fn parameter(
        &mut self,
        signature: &'db Signature,
        position: usize,
        local: syntax::LocalId,
        specialisation: &Specialisation,
        offered: Option<Lane>,
    ) -> Checked<VariableId> {
        let param = &signature.params[position];
        if let Some(written) = self.cx.function_type(&self.frame.types, param) {
            return self.function_parameter(param, local, written);
        }
        let given = specialisation
            .sized_lists
            .iter()
            .find(|(at, _)| *at as usize == position)
            .map(|(_, list)| list);
        let kind = specialisation
            .numbers
            .iter()
            .find(|(at, _)| *at as usize == position)
            .map(|(_, kind)| *kind);
        let written = match (&param.ty, given) {
            (Some(written), Some(list)) if written.is_nested_list() => {
                Type::array(list.element().ok_or(Reported)?.clone(), None)
            }
            (Some(written), _) => self.resolve_type(written)?,
            (None, _) if kind.is_some() => Type::F32,
            (None, _) => self.param_type(
                &self.own_target(signature),
                param,
                specialisation.param_types.get(position),
                &[],
            )?,
        };
        let mode = mode_of(param, &written);
        let access = match written.is_value() {
            false if param.ty.as_ref().is_some_and(TypeRef::is_readonly) => Access::Readonly,
            false if given.is_some_and(Type::is_value) => Access::List,
            false => Access::Fresh,
            true if mode != Mode::Copy || self.frame.body.locals[local].assigned => {
                Access::Variable
            }
            true => Access::Parameter,
        };
        let ty = given.unwrap_or(&written).clone();
        let leaf = match (offered, kind) {
            (Some(_), _) => Leaf::Declared,
            (_, Some(_)) => Leaf::Number,
            _ => self.cx.param_leaf(&self.frame.types, param),
        };
        let is_copied_number =
            matches!(ty, Type::Scalar(_)) && mode == Mode::Copy && !self.function.is_entry;
        let passed = match offered {
            Some(lane) => lane,
            None if leaf == Leaf::Number && is_copied_number => {
                Lane::Open(self.passed_number(kind))
            }
            None => self.lane_for(&leaf, &ty),
        };
        self.function.passed[position] = passed;
        self.read_plain_default(param, &written, passed == Lane::Fixed);
        let variable = self.bind_variable(local, ty, VariableKind::Parameter(mode), access);
        self.tree[variable].lane = match passed {
            Lane::Open(passed) if is_copied_number => {
                Lane::Open(self.number_parameter(variable, passed, offered.is_some()))
            }
            lane => lane,
        };
        Ok(variable)
    }

    /// The unknown of the arguments for a `number`. A local function shares one among its calls.
    fn passed_number(&mut self, kind: Option<NumberKind>) -> Unknown {
        match kind {
            Some(kind) if self.function.id != FunctionId::MAIN => {
                self.unknowns.fresh(Role::Stored, kind.traits() & Traits::FLOATS)
            }
            _ => self.unknowns.of_kind(kind.unwrap_or(NumberKind::Loose)),
        }
    }

    /// The unknown of a `number` parameter, which may be kept in another type than it is passed in.
    fn number_parameter(
        &mut self,
        variable: VariableId,
        passed: Unknown,
        is_offered: bool,
    ) -> Unknown {
        self.number_parameters.push((variable, passed));
        if !is_offered && self.unknowns.class(passed).kind == Some(NumberKind::Loose) {
            return self.unknowns.fresh(Role::Parameter, Traits::LOOSE);
        }
        if self.tree[variable].access != Access::Variable {
            return passed;
        }
        let own = self.unknowns.stored();
        self.unknowns.link(passed, own);
        own
    }

    /// The function that is being read, as the target of a call from its own text.
    fn own_target(&self, signature: &'db Signature) -> Target<'db> {
        Target {
            code: TargetCode::Enclosing,
            signature,
            scope: self.frame.types.clone(),
            owner: self.frame.owner,
            receiver: None,
            specialisation: Specialisation::default(),
        }
    }

    /// Each call reads a default anew; a plain one is checked even if none does.
    fn read_plain_default(&mut self, param: &Param, ty: &Type, is_declared: bool) {
        let is_plain = |default: &_| {
            matches!(self.syntax(*default), Syntax::Number(_) | Syntax::Bool(_) | Syntax::Name(_))
        };
        if let Some(default) =
            param.default.filter(is_plain).filter(|_| is_declared && ty.is_value())
        {
            self.function.failures += u32::from(self.expr_as(default, ty).is_err());
        }
    }
}
