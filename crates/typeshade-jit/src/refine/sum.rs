//! Integers as sums of multiples, which shows when two differ by a constant.

use la_arena::ArenaMap;
use smallvec::{SmallVec, smallvec};
use typeshade_ir::eval::Primitive;
use typeshade_ir::with_stack;

use crate::ssa::{Def, Unit, Val};

/// A longer sum counts as one term, so that the work stays linear.
const MOST_TERMS: usize = 8;

/// Values in their order, each with a factor that is not zero.
pub(super) type Terms = SmallVec<[(Val, i32); 4]>;

/// It wraps, as integers do.
#[derive(Clone, Default)]
pub(super) struct Sum {
    pub terms: Terms,
    pub constant: i32,
}

impl Sum {
    pub fn plus(mut self, other: &Sum, times: i32) -> Sum {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(times));
        for &(val, factor) in &other.terms {
            let more = factor.wrapping_mul(times);
            match self.terms.binary_search_by_key(&val, |term| term.0) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(more),
                Err(at) => self.terms.insert(at, (val, more)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

#[derive(Default)]
pub(super) struct Sums(ArenaMap<Val, Sum>);

impl Sums {
    pub fn of(&mut self, unit: &Unit, val: Val) -> Sum {
        let val = unit.unaliased(val);
        if let Some(sum) = self.0.get(val) {
            return sum.clone();
        }
        let sum = with_stack(|| self.expand(unit, val)).filter(|sum| sum.terms.len() <= MOST_TERMS);
        let sum = sum.unwrap_or(Sum { terms: smallvec![(val, 1)], constant: 0 });
        self.0.insert(val, sum.clone());
        sum
    }

    fn expand(&mut self, unit: &Unit, val: Val) -> Option<Sum> {
        let is_integer = |val: Val| unit.lanes[val].scalar.is_integer();
        let (op, operands) = match &unit.lanes[val].def {
            _ if !is_integer(val) => return None,
            Def::Constant(literal) => {
                return Some(Sum { terms: Terms::new(), constant: literal.bits() as i32 });
            }
            Def::Op(op, operands) if is_integer(operands[0]) => (*op, operands),
            _ => return None,
        };
        let constant = || unit.bits(operands[1]);
        let factors: &[i32] = match op {
            Primitive::Add => &[1, 1],
            Primitive::Subtract => &[1, -1],
            Primitive::Negate => &[-1],
            Primitive::Bitcast(_) => &[1],
            Primitive::Multiply => &[constant()? as i32],
            Primitive::ShiftLeft => &[1i32.wrapping_shl(constant()?)],
            _ => return None,
        };
        let add = |sum: Sum, (val, factor): (&Val, &i32)| sum.plus(&self.of(unit, *val), *factor);
        Some(operands.iter().zip(factors).fold(Sum::default(), add))
    }
}
