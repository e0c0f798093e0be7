//! Folding and identities. None changes the bits of a result that is not NaN.

use smallvec::SmallVec;
use typeshade_ir::eval::{Machine, Operators, Primitive as P, Routine};
use typeshade_ir::{Literal, Scalar};

use crate::graph::Graph;
use crate::ssa::{Def, Label, Node, Val, any_node};

impl Graph {
    /// Something cheaper that equals an operation, if there is any.
    pub(crate) fn simplify(&mut self, op: P, operands: &[Val]) -> Option<Val> {
        let constants: Option<SmallVec<[_; 3]>> =
            operands.iter().map(|val| self.unit.constant(*val)).collect();
        if let Some(constants) = constants {
            return Some(self.constant(op.apply(&constants)));
        }
        match (op, operands) {
            (P::Select, &[condition, then, otherwise]) => {
                self.simplify_select(condition, then, otherwise)
            }
            (P::Bitcast(to), &[val]) if self.scalar(val) == to => Some(val),
            (P::Bitcast(_), &[val]) => match self.operation(val)? {
                (P::Bitcast(_), inner) => Some(self.apply(op, &inner)),
                _ => None,
            },
            (P::Not, &[val]) => {
                let (inner, operands) = self.operation(val)?;
                let opposite = match inner {
                    P::Not => return Some(operands[0]),
                    P::NotEqual => P::Equal,
                    P::Equal => P::NotEqual,
                    P::Less if self.scalar(operands[0]).is_integer() => P::LessEqual,
                    P::LessEqual if self.scalar(operands[0]).is_integer() => P::Less,
                    _ => return None,
                };
                Some(self.apply(opposite, &[operands[1], operands[0]]))
            }
            (P::Add | P::Multiply | P::And | P::Or | P::Xor, &[left, right])
                if self.unit.constant(left).is_some() =>
            {
                Some(self.apply(op, &[right, left]))
            }
            (_, &[left, right]) => match self.unit.constant(right) {
                Some(constant) => self.simplify_with_constant(op, left, right, constant),
                None if op == P::Subtract => self.low_bits(left, right),
                None => None,
            },
            _ => None,
        }
    }

    /// Whether a loop holds no other, and counts by ones over a short, fixed range.
    pub(crate) fn is_brief(&self, label: Label, body: &[Node]) -> Option<bool> {
        let (unit, target) = (&self.unit, &self.unit.labels[label]);
        let Node::If(exit, arm) = body.iter().find(|node| !matches!(node, Node::Pure(_)))? else {
            return None;
        };
        let (op, operands) = self.operation(*exit)?;
        let number = |val: Val| unit.constant(val)?.as_integer();
        let at = target.params.iter().position(|param| operands.get(1) == Some(param))?;
        let (first, (step, next)) = (
            unit.edges[target.jumps[0]].args[at],
            self.operation(unit.edges[*target.jumps.get(1)?].args[at])?,
        );
        let counts = step == P::Add && next[0] == operands[1] && number(next[1])? == 1;
        let leaves = op == P::LessEqual && matches!(arm[..], [Node::Jump(_)]);
        Some(
            counts
                && leaves
                && number(operands[0])? - number(first)? <= 1024
                && !any_node(body, |node| matches!(node, Node::Loop(..))),
        )
    }

    fn operation(&self, val: Val) -> Option<(P, SmallVec<[Val; 3]>)> {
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
        if let Some((P::Not, inner)) = self.operation(condition) {
            return Some(self.apply(P::Select, &[inner[0], otherwise, then]));
        }
        let (inverted, op, other) = match [then, otherwise].map(|arm| self.unit.constant(arm)) {
            [Some(Literal::Bool(true)), _] => (false, P::Or, otherwise),
            [_, Some(Literal::Bool(false))] => (false, P::And, then),
            [Some(Literal::Bool(false)), _] => (true, P::And, otherwise),
            [_, Some(Literal::Bool(true))] => (true, P::Or, then),
            _ => return None,
        };
        let condition = if inverted { self.apply(P::Not, &[condition]) } else { condition };
        Some(self.apply(op, &[condition, other]))
    }

    fn simplify_with_constant(
        &mut self,
        op: P,
        left: Val,
        right: Val,
        constant: Literal,
    ) -> Option<Val> {
        let (number, bits) = (constant.to_f64(), constant.bits() as u32);
        match (op, constant) {
            (P::And, Literal::Bool(holds)) => Some(if holds { left } else { right }),
            (P::Or, Literal::Bool(holds)) => Some(if holds { right } else { left }),
            (P::Multiply | P::Divide, _) if number == 1.0 => Some(left),
            (P::Add, Literal::F32(_) | Literal::F64(_)) => {
                (number == 0.0 && number.is_sign_negative()).then_some(left)
            }
            (P::Subtract, _) if constant.bits() == 0 => Some(left),
            (P::Multiply, Literal::F32(2.0)) => Some(self.apply(P::Add, &[left, left])),
            (P::Divide, Literal::F32(divisor)) if bits << 9 == 0 && divisor.recip().is_normal() => {
                let reciprocal = self.constant(Literal::F32(divisor.recip()));
                Some(self.apply(P::Multiply, &[left, reciprocal]))
            }
            (P::Routine(Routine::Remainder), Literal::F32(1.0..=f32::MAX)) if bits << 9 == 0 => {
                Some(self.remainder_by_power_of_two(left, right))
            }
            (_, Literal::F32(_) | Literal::F64(_) | Literal::Bool(_)) => None,
            (P::Add | P::Or | P::Xor | P::ShiftLeft | P::ShiftRight, _) if bits == 0 => Some(left),
            (P::Multiply | P::And, _) if bits == 0 => Some(right),
            (P::Multiply, _) | (P::Divide, Literal::U32(_)) if bits.is_power_of_two() => {
                let count = self.word(bits.ilog2());
                Some(self.apply(
                    if op == P::Multiply { P::ShiftLeft } else { P::ShiftRight },
                    &[left, count],
                ))
            }
            _ => None,
        }
    }

    /// No step of the usual formula rounds for such a divisor, but a zero loses its sign.
    fn remainder_by_power_of_two(&mut self, dividend: Val, divisor: Val) -> Val {
        let quotient = self.apply(P::Divide, &[dividend, divisor]);
        let count = self.apply(P::Trunc, &[quotient]);
        let whole = self.apply(P::Multiply, &[count, divisor]);
        let rest = self.apply(P::Subtract, &[dividend, whole]);
        let [rest, dividend] =
            [rest, dividend].map(|val| self.apply(P::Bitcast(Scalar::U32), &[val]));
        let sign = self.with_number(P::And, dividend, (1u32 << 31).into());
        let signed = self.apply(P::Or, &[rest, sign]);
        self.apply(P::Bitcast(Scalar::F32), &[signed])
    }

    /// `a - (a >> n << n)`, which is how a remainder by a power of two arrives.
    fn low_bits(&mut self, left: Val, right: Val) -> Option<Val> {
        if left == right && self.scalar(left) == Scalar::U32 {
            return Some(self.word(0));
        }
        let (P::ShiftLeft, raised) = self.operation(right)? else { return None };
        let (P::ShiftRight, lowered) = self.operation(raised[0])? else { return None };
        let count = self.unit.bits(raised[1]).filter(|_| lowered[..] == [left, raised[1]])?;
        let mask = self.constant(Literal::from_bits(self.scalar(left), (1 << (count % 32)) - 1));
        Some(self.apply(P::And, &[left, mask]))
    }
}
