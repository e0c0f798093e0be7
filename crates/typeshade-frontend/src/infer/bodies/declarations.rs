//! Local variables.

use typeshade_diagnostics::Origin;
use typeshade_ir::{Scalar, Type, with_stack};

use super::coercion::{hint_for, is_numeric};
use super::frame::Binding;
use super::inference::Inference;
use crate::constants;
use crate::faults::{Checked, Reported, StatementFault};
use crate::infer::unknowns::Role;
use crate::resolve::predeclared::{Expansion, Predeclared};
use crate::syntax::{self, ExprKind as Syntax, LocalId, Pattern, TypeRef};
use crate::typed::{
    Access, Constancy, ExprId, ExprKind, Lane, Number, StmtKind, Traits, VariableId, VariableKind,
};

const COPYING_METHODS: [&str; 6] = ["concat", "filter", "map", "slice", "toReversed", "toSorted"];

/// Whether anything else can share a value that a `const` starts with (Rule 6.10).
#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    Fresh,
    MayBeShared,
}

impl<'db> Inference<'db> {
    /// Keeps the names of a failed declaration, with their written type if there is one.
    pub fn poison(&mut self, pattern: &Pattern, written: Option<&TypeRef>) {
        pattern.for_each_local(&mut |local| self.frame.bind(local, Binding::Poisoned));
        if let (Pattern::Declare(local), Some(Ok((ty, lane)))) =
            (pattern, written.map(|written| self.written_type(written)))
            && ty.is_value()
        {
            let variable = self.bind_variable(*local, ty, VariableKind::Local, Access::Variable);
            self.tree[variable].lane = lane;
        }
    }

    pub fn bind_variable(
        &mut self,
        local: LocalId,
        ty: Type,
        kind: VariableKind,
        access: Access,
    ) -> VariableId {
        let source = &self.frame.body.locals[local];
        let variable =
            self.add_variable(source.name.clone(), ty, kind, access, self.at(source.node));
        self.frame.bind(local, Binding::Variable(variable));
        variable
    }

    fn builds_its_value(&mut self, expr: syntax::ExprId) -> bool {
        with_stack(|| match self.syntax(expr) {
            Syntax::New(_)
            | Syntax::Object(_)
            | Syntax::Array(_)
            | Syntax::Binary(..)
            | Syntax::Unary(..) => true,
            Syntax::Claim(inner, _) => self.builds_its_value(*inner),
            Syntax::Conditional(_, yes, no) => {
                self.builds_its_value(*yes) && self.builds_its_value(*no)
            }
            Syntax::Call(call) => match self.syntax(call.callee) {
                Syntax::Member(object, name, _) => {
                    COPYING_METHODS.contains(&name.as_str())
                        || matches!(self.predeclared(*object), Some(Predeclared::List(_)))
                        || self.builds_its_value(*object)
                }
                _ => matches!(
                    self.predeclared(call.callee),
                    Some(
                        Predeclared::Numeric(_)
                            | Predeclared::List(_)
                            | Predeclared::Expansion(
                                Expansion::Array | Expansion::Fill | Expansion::Zip
                            )
                    )
                ),
            },
            _ => false,
        })
    }

    pub fn declaration(
        &mut self,
        pattern: &'db Pattern,
        written: Option<&TypeRef>,
        value: Option<syntax::ExprId>,
        at: Origin,
    ) -> Checked<()> {
        let annotation = written.filter(|written| !written.is_nested_list());
        let ty = annotation.map(|written| self.written_type(written)).transpose()?;
        let Some(value) = value else { return self.declare_without_value(pattern, ty, at) };
        if let Pattern::Declare(local) = *pattern
            && (self.frame.body.locals[local].grows
                || *self.syntax(value) == Syntax::Array(Box::default()))
            && matches!(self.syntax(value), Syntax::Array(_) | Syntax::Call(_) | Syntax::New(_))
            && let Some(()) = self.declare_growing(local, ty.clone(), value, at)?
        {
            return Ok(());
        }
        match (self.syntax(value), pattern) {
            (_, Pattern::Object(fields)) if self.is_predeclared(value, Predeclared::Math) => {
                return self.destructure_math(fields);
            }
            (Syntax::Call(_), Pattern::Declare(local))
                if self.frame.body.locals[*local].constant && self.gradient(value)?.is_some() =>
            {
                self.frame.bind(*local, Binding::Gradient(value));
                return Ok(());
            }
            (Syntax::Member(..), Pattern::Declare(local))
                if let Some(Predeclared::MathFunction(function)) = self.predeclared(value) =>
            {
                self.frame.bind(*local, Binding::Math(function));
                return Ok(());
            }
            (Syntax::Array(values), Pattern::Array(targets, _))
                if ty.is_none()
                    && values.len() == targets.len()
                    && !matches!(targets.last(), Some(Pattern::Rest(_)))
                    && !values
                        .iter()
                        .any(|value| matches!(self.syntax(*value), Syntax::Spread(_))) =>
            {
                return self.pair_off(targets, values, at);
            }
            _ => {}
        }
        let first_variable = self.tree.variables.len();
        let typed = self.any_expr(value, ty.as_ref().and_then(|(ty, lane)| hint_for(ty, *lane)))?;
        let Pattern::Declare(local) = pattern else {
            let whole = ty.map_or(Ok(typed), |(ty, lane)| self.coerce_to(typed, &ty, lane))?;
            return self.destructure(pattern, whole, at);
        };
        // An array that this statement made goes under the author's name.
        if let ExprKind::Variable(made) = self.tree[typed].kind
            && made.position() >= first_variable
            && self.tree[made].kind == VariableKind::Local
            && !self.ty(typed).is_value()
            && ty.as_ref().is_none_or(|(list, lane)| self.is_list_for(typed, list, *lane))
        {
            self.adopt(made, *local);
            return Ok(());
        }
        let is_fresh = !matches!(self.ty(typed), Type::Scalar(_))
            && self.frame.body.locals[*local].constant
            && !written.is_some_and(TypeRef::is_readonly)
            && self.builds_its_value(value);
        self.declare(
            *local,
            typed,
            ty,
            if is_fresh { Freshness::Fresh } else { Freshness::MayBeShared },
            at,
        )
    }

    fn declare_without_value(
        &mut self,
        pattern: &Pattern,
        written: Option<(Type, Lane)>,
        at: Origin,
    ) -> Checked<()> {
        let Pattern::Declare(local) = *pattern else { return Err(Reported) };
        let source = &self.frame.body.locals[local];
        if written.as_ref().map_or(source.may_be_absent, |(ty, _)| ty.payload().is_some()) {
            let absent = self.absent(at);
            return self.declare(local, absent, written, Freshness::MayBeShared, at);
        }
        if written.is_none() && !source.assigned {
            return self.fail(at, StatementFault::NeitherTypeNorValue);
        }
        let is_open = written.as_ref().is_none_or(|(ty, lane)| hint_for(ty, *lane).is_none());
        let (ty, lane) = written.clone().unwrap_or((Type::F32, Lane::Fixed));
        if !ty.is_value() {
            return self.fail(at, StatementFault::CannotCopy { ty });
        }
        let variable = self.bind_variable(local, ty, VariableKind::Local, Access::Variable);
        self.tree[variable].lane = if is_open && !matches!(lane, Lane::Choice(_)) {
            Lane::Open(self.unknowns.stored())
        } else {
            lane
        };
        if written.is_none() {
            self.wait_for_type(variable);
        }
        self.push(StmtKind::Declare { variable, asserted: source.asserted }, at);
        Ok(())
    }

    /// Gives the first value of a local its type, and tells what kind of variable that makes.
    fn first_value(
        &mut self,
        value: ExprId,
        written: Option<(Type, Lane)>,
        is_const: bool,
    ) -> Checked<(ExprId, VariableKind)> {
        let is_word = written.as_ref().is_some_and(|(_, lane)| self.is_word(*lane));
        let is_number =
            |(ty, lane): &(Type, Lane)| matches!(lane, Lane::Open(_)) && is_numeric(ty) && !is_word;
        let value = match (&written, self.unplaced(value)) {
            (Some((ty, lane)), _) if !is_number(&(ty.clone(), *lane)) => {
                self.coerce_declared(value, ty, *lane)?
            }
            (_, Some(number)) if is_const => {
                let fits = (number.value() as f32).is_finite() || !number.value().is_finite();
                self.place_number(value, if fits { number.default_type() } else { Scalar::F64 })?;
                return Ok((value, VariableKind::Number));
            }
            (Some((ty, _)), _) => {
                let lane = Lane::Open(self.unknowns.stored());
                self.coerce_declared(value, ty, lane)?
            }
            (None, _) if is_const => value,
            (None, _) if self.is_untyped(value) => {
                self.flow_into_new(value, Role::Stored, Traits::empty()).map(|_| value)?
            }
            (None, _) => self.widened_choice(value)?,
        };
        Ok((value, VariableKind::Local))
    }

    pub fn declare(
        &mut self,
        local: LocalId,
        value: ExprId,
        written: Option<(Type, Lane)>,
        freshness: Freshness,
        at: Origin,
    ) -> Checked<()> {
        let source = &self.frame.body.locals[local];
        let has_no_type = written.is_none() && self.tree[value].kind == ExprKind::Absent;
        let (value, mut kind) = self.first_value(value, written, source.constant)?;
        let ty = self.ty(value).clone();
        if !ty.is_value() {
            match ty {
                Type::Atomic(_) => return self.fail(at, StatementFault::AtomicRead),
                _ if (source.constant || !source.assigned) && self.tree.is_place(value) => {
                    kind = VariableKind::Alias
                }
                _ if source.constant && self.tree[value].kind.makes_array() => {}
                _ => return self.fail(at, StatementFault::CannotCopy { ty }),
            }
        }
        let access = match (source.constant, freshness) {
            (false, _) => Access::Variable,
            (true, Freshness::Fresh) => Access::Fresh,
            (true, Freshness::MayBeShared) => Access::Shared,
        };
        let variable = self.bind_variable(local, ty, kind, access);
        self.tree[variable].initial = Some(value);
        self.tree[variable].lane = self.tree[value].lane;
        if has_no_type {
            self.wait_for_type(variable);
        }
        if access == Access::Shared && self.tree.is_constant(value) {
            self.remember_constant(variable, value);
        }
        self.push(
            if kind == VariableKind::Alias {
                StmtKind::Hold(variable)
            } else {
                StmtKind::Let(variable)
            },
            at,
        );
        Ok(())
    }

    /// Makes a variable a constant, which a type may then name as a length.
    fn remember_constant(&mut self, variable: VariableId, value: ExprId) {
        let constancy = self.tree[value].constancy;
        self.tree[variable].constancy = constancy;
        let untyped =
            self.tree.number(value).filter(|_| self.tree[variable].kind == VariableKind::Number);
        if constancy == Constancy::Constant
            && untyped.is_none()
            && !self.tree[value].kind.computes()
        {
            constants::evaluate(&mut self.tree, value);
        }
        let length =
            untyped.map(Number::value).or_else(|| Some(self.tree.literal(value)?.to_f64()));
        self.frame
            .types
            .lengths
            .extend(length.map(|length| (self.tree[variable].name.clone(), length)));
    }

    /// Evaluates a value now, and gives a way to read it later.
    pub fn hold(&mut self, value: ExprId, kind: VariableKind) -> VariableId {
        let held = self.name_value("_d", value, kind);
        self.push(StmtKind::Hold(held), self.tree[value].origin);
        held
    }
}
