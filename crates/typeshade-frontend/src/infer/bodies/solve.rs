//! Solves the unknowns, and writes the solutions into the tree (Rule 5.1).

use rustc_hash::FxHashSet;
use typeshade_ir::{Scalar, Type};

use super::conversion_notes::{Conversion, Side};
use super::inference::Inference;
use crate::constants;
use crate::faults::{Checked, NumberFault, OperationFault};
use crate::infer::unknowns::{Class, Role};
use crate::typed::{
    Constancy, ExprId, ExprKind, FunctionId, Lane, Learned, Number, NumberKind, NumberResult,
    Traits, Unknown, Uses,
};

/// Whether it is an integer only because of what it first held.
fn is_settled_as_integer(kind: NumberKind) -> bool {
    matches!(kind, NumberKind::SignedBits | NumberKind::UnsignedBits)
}

impl<'db> Inference<'db> {
    /// Notes that the code was typed by what an unknown is now.
    pub fn rely_on(&mut self, unknown: Unknown) {
        if self.unknowns.is_external(unknown) {
            self.answer.learned.push(Learned::Unreliable);
        }
    }

    /// Ends inference. Afterwards every node has its final type. If the instance gives an open
    /// number, this is what its callers know of that.
    pub fn solve(&mut self) -> Option<NumberResult> {
        if self.unknowns.is_empty() {
            return None;
        }
        let links = self.unknowns.solve();
        let main = self.tree.functions.get(FunctionId::MAIN.position());
        let summary = match main.map(|main| (&main.result, main.result_lane)) {
            Some((Type::Scalar(_), Lane::Open(result))) => {
                let params: Vec<_> =
                    self.number_parameters.iter().map(|(_, passed)| *passed).collect();
                Some(self.unknowns.summary(&links, result, &params))
            }
            _ => None,
        };
        self.unknowns.teach(&links, &mut self.answer.learned);
        while let Some(deferred) = self.deferred.pop() {
            self.pick_copy(deferred);
        }
        self.write_variables();
        self.write_nodes();
        summary
    }

    fn write_variables(&mut self) {
        for position in 0..self.tree.variables.len() {
            let variable = &self.tree.variables[position];
            if let lane @ Lane::Open(_) = variable.lane {
                self.tree.variables[position].ty = self.shown(&variable.ty.clone(), lane);
            }
        }
        for (param, passed) in std::mem::take(&mut self.number_parameters) {
            let passed = self.unknowns.lane(passed);
            self.tree[param].passed_as =
                Some(passed).filter(|lane| self.tree[param].ty != Type::Scalar(*lane));
        }
        for position in 0..self.tree.functions.len() {
            let function = &self.tree.functions[position];
            self.tree.functions[position].result =
                self.shown(&function.result.clone(), function.result_lane);
        }
    }

    fn write_nodes(&mut self) {
        let mut conversions = std::mem::take(&mut self.conversions);
        conversions.sort_by_key(|conversion| conversion.node);
        let mut conversions = conversions.into_iter().peekable();
        let mut refused = FxHashSet::default();
        for id in self.tree.expr_ids() {
            match conversions.peek().filter(|first| first.node == id).map(|first| first.from) {
                Some(Side::Like(unknown)) => self.tree[id].lane = Lane::Open(unknown),
                Some(Side::Declared(lane)) => {
                    self.tree[id].lane = Lane::Fixed;
                    self.tree[id].ty = Type::Scalar(lane);
                }
                _ => {}
            }
            let mut outcome = self.write_node(id);
            while let Some(conversion) = conversions.next_if(|next| next.node == id) {
                outcome = outcome.and(self.apply(conversion, &mut refused));
            }
            if outcome.is_err() {
                self.tree[id].constancy = Constancy::Varying;
            }
        }
    }

    /// Gives a node its own type, and the code that this type needs.
    fn write_node(&mut self, id: ExprId) -> Checked<()> {
        let class = self.unknown_of(id).map(|unknown| *self.unknowns.class(unknown));
        if class.is_some() {
            self.tree[id].ty = self.shown(&self.ty(id).clone(), self.tree[id].lane);
            self.tree[id].lane = Lane::Fixed;
        }
        if self.tree[id].constancy == Constancy::Unsolved {
            let mut constancy = match self.tree[id].kind {
                ExprKind::Variable(variable) => self.tree[variable]
                    .initial
                    .map_or(Constancy::Varying, |value| self.tree[value].constancy),
                _ => Constancy::Constant,
            };
            self.tree.for_each_constant_operand(id, |operand| {
                constancy = constancy.max(self.tree[operand].constancy)
            });
            self.tree[id].constancy = constancy;
        }
        let is_global = matches!(self.tree[id].kind, ExprKind::Global(_));
        match (class, self.tree.number(id)) {
            (Some(class), Some(number)) => return self.write_number(id, number, class),
            (Some(_), _) if is_global => self.retype_table(id),
            (Some(class), _) if let Some(exact) = self.exact_form(id, class)? => {
                self.replace(id, exact)
            }
            _ => {}
        }
        let is_new =
            self.tree[id].constancy == Constancy::Constant && !self.tree.values.contains_key(&id);
        if is_new && self.tree[id].kind.computes() {
            constants::evaluate(&mut self.tree, id);
        }
        Ok(())
    }

    /// A number past its integer type keeps its order where that is seen, and else its bits.
    fn write_number(&mut self, id: ExprId, number: Number, class: Class) -> Checked<()> {
        let lane = self.ty(id).scalar().unwrap_or(Scalar::F32);
        let is_declared = matches!(class.kind, Some(NumberKind::Declared(_)));
        if class.kind == Some(NumberKind::UnsignedBits) && number.value() < 0.0 && !number.bitwise {
            return self.fail(self.tree[id].origin, NumberFault::BeyondSettledList);
        }
        if matches!(class.kind, Some(NumberKind::Word(_))) && number.value().is_finite() {
            let whole = Number::new(number.value().trunc(), false);
            let number = if whole.literal(lane).is_ok() { whole } else { whole.wrapped() };
            self.tree[id].kind = ExprKind::Number(number);
        } else if lane.is_integer()
            && !is_declared
            && !number.traits().intersects(Traits::FLOATS)
            && number.literal(lane).is_err()
        {
            let holds_bits = class.traits.contains(Traits::BITS) || class.uses.contains(Uses::BITS);
            let is_bound = class.role.sees_order() || class.role == Role::Stored && !holds_bits;
            let fitted = if is_bound && lane == Scalar::I32 {
                Number::new(i32::MAX.into(), false)
            } else {
                number.wrapped()
            };
            self.tree[id].kind = ExprKind::Number(fitted);
        }
        self.check_number(id).map(drop)
    }

    /// Moves a node to a new place, so that another can take its own.
    pub fn moved(&mut self, id: ExprId) -> ExprId {
        let moved = self.add_node(self.tree[id].clone());
        if let Some(value) = self.tree.values.remove(&id) {
            self.tree.values.insert(moved, value);
        }
        moved
    }

    /// Puts a node that was just built in the place of another.
    fn replace(&mut self, id: ExprId, built: ExprId) {
        let origin = self.tree[id].origin;
        self.tree[id] = crate::typed::Expr { origin, ..self.tree[built].clone() };
        self.tree.values.remove(&id);
        if let Some(value) = self.tree.values.get(&built).cloned() {
            self.tree.values.insert(id, value);
        }
        if built.position() + 1 == self.tree.exprs.len() {
            self.tree.exprs.pop();
            self.tree.values.remove(&built);
        }
    }

    /// `refused` holds the unknowns that have had an error, of which each gets one.
    fn apply(
        &mut self,
        Conversion { node, from, to, .. }: Conversion,
        refused: &mut FxHashSet<Unknown>,
    ) -> Checked<()> {
        let found = self.ty(node).scalar().unwrap_or(Scalar::F32);
        let (wanted, target) = match to {
            Side::Like(unknown) => {
                (self.unknowns.lane(unknown), Some(*self.unknowns.class(unknown)))
            }
            Side::Declared(lane) => (lane, None),
            Side::Integer => (if found.is_integer() { found } else { Scalar::I32 }, None),
        };
        if found == wanted {
            return Ok(());
        }
        let (traits, source) = match from {
            Side::Like(unknown) => {
                (self.unknowns.class(unknown).gives(), Some(self.unknowns.leader(unknown)))
            }
            _ => (Traits::declared(found), None),
        };
        let role = target.filter(|target| target.kind.is_none()).map(|target| target.role);
        let truncates = found.is_float() && wanted.is_integer();
        let wraps = role.is_some_and(Role::works_on_bits)
            || target.is_some_and(|target| target.uses.contains(Uses::BITS));
        let is_word = target.is_some_and(|target| matches!(target.kind, Some(NumberKind::Word(_))));
        let is_settled = target.and_then(|target| target.kind).is_some_and(is_settled_as_integer);
        if is_settled
            && truncates
            && traits & (Traits::QUOTIENT | Traits::FRACTION) == Traits::QUOTIENT
        {
            return self.fail(self.tree[node].origin, NumberFault::BeyondSettledList);
        }
        let loses_fraction = truncates
            && !is_word
            && traits.contains(Traits::FRACTION)
            && !role.is_some_and(|role| role.works_on_bits() || role == Role::Rounded);
        let loses_digits = target.is_none()
            && wanted == Scalar::F32
            && traits & (Traits::DOUBLE | Traits::LOOSE) == Traits::DOUBLE;
        if (loses_fraction || loses_digits) && source.is_none_or(|source| refused.insert(source)) {
            let at = self.tree[node].origin;
            match loses_fraction {
                true => self.cx.report(at, NumberFault::FractionAsInteger),
                false => self.cx.report(
                    at,
                    OperationFault::Mismatch {
                        wanted: Type::F32,
                        found: Type::F64,
                        divides: false,
                    },
                ),
            };
            self.offer_around(node, if loses_fraction { "Math.floor(" } else { "f32(" }, ")");
        }
        let mut value = self.moved(node);
        if truncates && wraps && (role != Some(Role::Rounded) || !self.tree.is_constant(value)) {
            value = self.low_bits(value)?;
        } else if found == Scalar::U32
            && wanted == Scalar::I32
            && traits.contains(Traits::TOP_BIT)
            && role.is_some_and(Role::sees_order)
        {
            value = self.at_most_signed(value)?;
        }
        let converted = self.derive(
            ExprKind::Convert(value),
            Type::Scalar(wanted),
            Lane::Fixed,
            self.tree[node].origin,
        );
        self.replace(node, converted);
        Ok(())
    }
}
