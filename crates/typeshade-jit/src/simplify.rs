//! Folding and identities. None changes the bits of a result that is not NaN.

use smallvec::SmallVec;
use typeshade_ir::eval::{Machine, Operators, Primitive, Routine};
use typeshade_ir::{Literal, Scalar};

use crate::graph::Graph;
use crate::ssa::{Def, Label, Node, Val, any_node};

/// A loop of so few trips ends long before anyone could want to cancel it.
const BRIEF_TRIPS: i64 = 1024;

impl Graph {
    /// Something cheaper that equals an operation, if there is any.
    pub(crate) fn simplify(&mut self, op: Primitive, operands: &[Val]) -> Option<Val> {
        let constants: Option<SmallVec<[_; 3]>> =
            operands.iter().map(|val| self.unit.constant(*val)).collect();
        if let Some(constants) = constants {
            return Some(self.constant(op.apply(&constants)));
        }
        match (op, operands) {
            (Primitive::Select, &[condition, then, otherwise]) => {
                self.simplify_select(condition, then, otherwise)
            }
            (Primitive::Bitcast(to), &[val]) if self.scalar(val) == to => Some(val),
            (Primitive::Bitcast(_), &[val]) => match self.operation(val)? {
                (Primitive::Bitcast(_), inner) => Some(self.apply(op, &inner)),
                _ => None,
            },
            (Primitive::Not, &[val]) => {
                let (inner, operands) = self.operation(val)?;
                let opposite = match inner {
                    Primitive::Not => return Some(operands[0]),
                    Primitive::NotEqual => Primitive::Equal,
                    Primitive::Equal => Primitive::NotEqual,
                    Primitive::Less if self.scalar(operands[0]).is_integer() => {
                        Primitive::LessEqual
                    }
                    Primitive::LessEqual if self.scalar(operands[0]).is_integer() => {
                        Primitive::Less
                    }
                    _ => return None,
                };
                Some(self.apply(opposite, &[operands[1], operands[0]]))
            }
            (
                Primitive::Add
                | Primitive::Multiply
                | Primitive::And
                | Primitive::Or
                | Primitive::Xor,
                &[left, right],
            ) if self.unit.constant(left).is_some() => Some(self.apply(op, &[right, left])),
            (_, &[left, right]) => match self.unit.constant(right) {
                Some(constant) => self.simplify_with_constant(op, left, right, constant),
                None if op == Primitive::Subtract => self.low_bits(left, right),
                None => None,
            },
            _ => None,
        }
    }

    /// Whether a loop holds no other, and counts by ones over a short, fixed range.
    pub(crate) fn is_brief(&self, label: Label, body: &[Node]) -> Option<bool> {
        let unit = &self.unit;
        let target = &self.unit.labels[label];
        let Node::If(exit, arm) = body.iter().find(|node| !matches!(node, Node::Pure(_)))? else {
            return None;
        };
        let (op, operands) = self.operation(*exit)?;
        let number = |val: Val| unit.constant(val)?.as_integer();
        let at = target.params.iter().position(|param| operands.get(1) == Some(param))?;
        let first = unit.edges[target.jumps[0]].args[at];
        let (step, next) = self.operation(unit.edges[*target.jumps.get(1)?].args[at])?;
        let counts = step == Primitive::Add && next[0] == operands[1] && number(next[1])? == 1;
        let leaves = op == Primitive::LessEqual && matches!(arm[..], [Node::Jump(_)]);
        Some(
            counts
                && leaves
                && number(operands[0])? - number(first)? <= BRIEF_TRIPS
                && !any_node(body, |node| matches!(node, Node::Loop(..))),
        )
    }

    fn operation(&self, val: Val) -> Option<(Primitive, SmallVec<[Val; 3]>)> {
        match &self.unit.lanes[val].def {
            Def::Op(op, operands) => Some((*op, operands.clone())),
            _ => None,
        }
    }

    fn simplify_select(&mut self, condition: Val, then: Val, otherwise: Val) -> Option<Val> {
        if let Some(bits) = self.unit.bits(condition) {
            return Some(if bits != 0 { then } else { otherwise });
        }
        if then == otherwise {
            return Some(then);
        }
        if let Some((Primitive::Not, inner)) = self.operation(condition) {
            return Some(self.apply(Primitive::Select, &[inner[0], otherwise, then]));
        }
        let (inverted, op, other) = match [then, otherwise].map(|arm| self.unit.constant(arm)) {
            [Some(Literal::Bool(true)), _] => (false, Primitive::Or, otherwise),
            [_, Some(Literal::Bool(false))] => (false, Primitive::And, then),
            [Some(Literal::Bool(false)), _] => (true, Primitive::And, otherwise),
            [_, Some(Literal::Bool(true))] => (true, Primitive::Or, then),
            _ => return None,
        };
        let condition = if inverted { self.apply(Primitive::Not, &[condition]) } else { condition };
        Some(self.apply(op, &[condition, other]))
    }

    fn simplify_with_constant(
        &mut self,
        op: Primitive,
        left: Val,
        right: Val,
        constant: Literal,
    ) -> Option<Val> {
        let number = constant.to_f64();
        let bits = constant.bits() as u32;
        match (op, constant) {
            (Primitive::And, Literal::Bool(holds)) => Some(if holds { left } else { right }),
            (Primitive::Or, Literal::Bool(holds)) => Some(if holds { right } else { left }),
            (Primitive::Multiply | Primitive::Divide, _) if number == 1.0 => Some(left),
            (Primitive::Add, Literal::F32(_) | Literal::F64(_)) => {
                (number == 0.0 && number.is_sign_negative()).then_some(left)
            }
            (Primitive::Subtract, _) if constant.bits() == 0 => Some(left),
            (Primitive::Multiply, Literal::F32(2.0)) => {
                Some(self.apply(Primitive::Add, &[left, left]))
            }
            (Primitive::Divide, Literal::F32(divisor))
                if bits << 9 == 0 && divisor.recip().is_normal() =>
            {
                let reciprocal = self.constant(Literal::F32(divisor.recip()));
                Some(self.apply(Primitive::Multiply, &[left, reciprocal]))
            }
            (Primitive::Routine(Routine::Remainder), Literal::F32(1.0..=f32::MAX))
                if bits << 9 == 0 =>
            {
                Some(self.remainder_by_power_of_two(left, right))
            }
            (_, Literal::F32(_) | Literal::F64(_) | Literal::Bool(_)) => None,
            (
                Primitive::Add
                | Primitive::Or
                | Primitive::Xor
                | Primitive::ShiftLeft
                | Primitive::ShiftRight,
                _,
            ) if bits == 0 => Some(left),
            (Primitive::Multiply | Primitive::And, _) if bits == 0 => Some(right),
            (Primitive::Subtract, _) => {
                let opposite = self.apply(Primitive::Negate, &[right]);
                Some(self.apply(Primitive::Add, &[left, opposite]))
            }
            (Primitive::Add, _)
                if let Some((Primitive::Add, inner)) = self.operation(left)
                    && self.unit.constant(inner[1]).is_some() =>
            {
                let both = self.apply(Primitive::Add, &[inner[1], right]);
                Some(self.apply(Primitive::Add, &[inner[0], both]))
            }
            (Primitive::Multiply, _) | (Primitive::Divide, Literal::U32(_))
                if bits.is_power_of_two() =>
            {
                let count = self.word(bits.ilog2());
                Some(self.apply(
                    if op == Primitive::Multiply {
                        Primitive::ShiftLeft
                    } else {
                        Primitive::ShiftRight
                    },
                    &[left, count],
                ))
            }
            _ => None,
        }
    }

    /// No step of the usual formula rounds for such a divisor, but a zero loses its sign.
    fn remainder_by_power_of_two(&mut self, dividend: Val, divisor: Val) -> Val {
        let quotient = self.apply(Primitive::Divide, &[dividend, divisor]);
        let count = self.apply(Primitive::Trunc, &[quotient]);
        let whole = self.apply(Primitive::Multiply, &[count, divisor]);
        let rest = self.apply(Primitive::Subtract, &[dividend, whole]);
        let [rest, dividend] =
            [rest, dividend].map(|val| self.apply(Primitive::Bitcast(Scalar::U32), &[val]));
        let sign = self.with_number(Primitive::And, dividend, (1u32 << 31).into());
        let signed = self.apply(Primitive::Or, &[rest, sign]);
        self.apply(Primitive::Bitcast(Scalar::F32), &[signed])
    }

    /// `a - (a >> n << n)`, which is how a remainder by a power of two arrives.
    fn low_bits(&mut self, left: Val, right: Val) -> Option<Val> {
        if left == right && self.scalar(left) == Scalar::U32 {
            return Some(self.word(0));
        }
        let (Primitive::ShiftLeft, raised) = self.operation(right)? else { return None };
        let (Primitive::ShiftRight, lowered) = self.operation(raised[0])? else { return None };
        let count = self.unit.bits(raised[1]).filter(|_| lowered[..] == [left, raised[1]])?;
        let mask = self.constant(Literal::from_bits(self.scalar(left), (1 << (count % 32)) - 1));
        Some(self.apply(Primitive::And, &[left, mask]))
    }
}
