//! What can be known of a value, and how each operation passes it on.

use smallvec::SmallVec;
use typeshade_ir::*;

/// Names a value. Two expressions with one symbol are equal, as numbers if they are integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Symbol(pub(super) u32);

/// How a value differs between the invocations on one trip of the enclosing loops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Spread {
    Uniform,
    /// It is the same along x.
    Row,
    /// It rises by one along x.
    Consecutive,
    #[default]
    Varying,
}

impl Spread {
    /// The spread of any function of two values.
    pub(super) fn mixed(self, other: Spread) -> Spread {
        Some(self.max(other)).filter(|spread| *spread <= Spread::Row).unwrap_or_default()
    }
}

/// The least and greatest value of an integer.
pub(super) type Range = (i64, i64);

/// More ceilings than this are forgotten, so that a step costs a bounded time.
const CEILING_LIMIT: usize = 8;

/// What holds of every lane of a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Fact {
    /// `None` is the whole range of the type.
    pub(super) range: Option<Range>,
    pub(super) non_zero: bool,
    pub(super) finite: bool,
    pub(super) spread: Spread,
    /// For a scalar integer: it is at most each of these values plus its offset.
    pub(super) ceilings: SmallVec<[(Symbol, i64); 2]>,
}

pub(super) fn whole_range(scalar: Scalar) -> Range {
    match scalar {
        Scalar::I32 => (i32::MIN.into(), i32::MAX.into()),
        _ => (0, u32::MAX.into()),
    }
}

impl Fact {
    pub(super) fn spread(spread: Spread) -> Fact {
        Fact { spread, ..Fact::default() }
    }

    pub(super) fn of_literal(literal: Literal) -> Fact {
        Fact {
            range: literal.as_integer().map(|value| (value, value)),
            finite: literal.scalar().is_float() && literal.to_f64().is_finite(),
            ..Fact::spread(Spread::Uniform)
        }
    }

    pub(super) fn range_as(&self, scalar: Scalar) -> Range {
        self.range.unwrap_or(whole_range(scalar))
    }

    pub(super) fn is_non_zero(&self) -> bool {
        self.non_zero || self.range.is_some_and(|(least, greatest)| least > 0 || greatest < 0)
    }

    pub(super) fn is_below(&self, symbol: Symbol) -> bool {
        self.ceilings.iter().any(|&(ceiling, offset)| ceiling == symbol && offset < 0)
    }

    /// Adds that the value lies in a range. Only code that cannot run has an empty one.
    pub(super) fn narrow(&mut self, (least, greatest): Range) {
        let (old_least, old_greatest) = self.range.unwrap_or((least, greatest));
        let narrowed = (least.max(old_least), greatest.min(old_greatest));
        if narrowed.0 <= narrowed.1 {
            self.range = Some(narrowed);
        }
    }

    /// Adds that the value is at most another plus an offset.
    pub(super) fn cap(&mut self, other: &Fact, offset: i64) {
        for &(symbol, own) in &other.ceilings {
            match self.ceilings.iter().position(|(known, _)| *known == symbol) {
                Some(at) => self.ceilings[at].1 = self.ceilings[at].1.min(own + offset),
                None => self.ceilings.push((symbol, own + offset)),
            }
        }
        let excess = self.ceilings.len().saturating_sub(CEILING_LIMIT);
        self.ceilings.drain(..excess);
    }

    /// Adds all that another fact says of the same value.
    pub(super) fn include(&mut self, other: &Fact) {
        other.range.into_iter().for_each(|range| self.narrow(range));
        self.non_zero |= other.non_zero;
        self.finite |= other.finite;
        self.spread = self.spread.min(other.spread);
        self.cap(other, 0);
    }

    /// What holds of a value that is one of two.
    pub(super) fn join(&self, other: &Fact) -> Fact {
        let shared = |&(symbol, offset): &(Symbol, i64)| {
            let (_, others) = other.ceilings.iter().find(|(known, _)| *known == symbol)?;
            Some((symbol, offset.max(*others)))
        };
        Fact {
            range: self.range.zip(other.range).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
            non_zero: self.is_non_zero() && other.is_non_zero(),
            finite: self.finite && other.finite,
            spread: Spread::Varying,
            ceilings: self.ceilings.iter().filter_map(shared).collect(),
        }
    }

    /// The result of an operator on lanes of a type.
    pub(super) fn binary(op: BinaryOp, scalar: Scalar, left: &Fact, right: &Fact) -> Fact {
        use BinaryOp::*;
        let mut fact = Fact::spread(left.spread.mixed(right.spread));
        if !scalar.is_integer() || op.is_comparison() {
            return fact;
        }
        let steps = |a: &Fact, b: &Fact| a.spread == Spread::Consecutive && b.spread <= Spread::Row;
        if (matches!(op, Add | Subtract) && steps(left, right)) || (op == Add && steps(right, left))
        {
            fact.spread = Spread::Consecutive;
        }
        let a = left.range_as(scalar);
        let b = right.range_as(if op.is_shift() { Scalar::U32 } else { scalar });
        let (least, greatest) = whole_range(scalar);
        // A result that may wrap round can be anything.
        let fits = |range: &Range| range.0 >= least && range.1 <= greatest;
        fact.range = unwrapped_range(op, a, b).filter(fits);
        match op {
            _ if fact.range.is_none() => {}
            Add => {
                fact.cap(left, b.1);
                fact.cap(right, a.1);
            }
            Subtract => fact.cap(left, -b.0),
            Remainder if b.0 > 0 => fact.cap(right, -1),
            Divide | ShiftRight | And if a.0 >= 0 => fact.cap(left, 0),
            _ => {}
        }
        if op == And && b.0 >= 0 {
            fact.cap(right, 0);
        }
        fact
    }

    /// The result of a conversion that may change the number.
    pub(super) fn converted(&self, from: Scalar, to: Scalar) -> Fact {
        let keeps_bits = from.is_integer() && to.is_integer();
        let spread = if keeps_bits { self.spread } else { self.spread.mixed(Spread::Uniform) };
        let range = match from {
            Scalar::Bool => Some((0, 1)),
            Scalar::Narrow(narrow) => {
                narrow.range().map(|(least, greatest)| (least.into(), greatest.into()))
            }
            _ => None,
        };
        Fact {
            range: range.filter(|_| to.is_integer()),
            non_zero: keeps_bits && self.is_non_zero(),
            finite: to.is_float() && (!from.is_float() || (self.finite && to == Scalar::F64)),
            ..Fact::spread(spread)
        }
    }

    /// The result of a pure builtin, whose lanes have a type.
    pub(super) fn builtin(builtin: Builtin, scalar: Scalar, operands: &[&Fact]) -> Fact {
        use Builtin::*;
        let finite = |at: usize| operands[at].finite;
        let mut fact = match (builtin, operands) {
            (Min | Max, [a, b]) => Fact::extreme(builtin, scalar, a, b),
            (Clamp, [value, low, high]) => Fact {
                finite: finite(1) && finite(2),
                ..Fact::extreme(Min, scalar, &Fact::extreme(Max, scalar, value, low), high)
            },
            (Select, [otherwise, then, _]) => otherwise.join(then),
            (CountOneBits | CountLeadingZeros | CountTrailingZeros, _) => {
                Fact { range: Some((0, 32)), ..Fact::default() }
            }
            (Abs, [value]) if scalar == Scalar::I32 => {
                let (least, greatest) = value.range_as(scalar);
                let range = (least > i32::MIN.into()).then(|| (0, greatest.max(-least)));
                Fact { range, ..Fact::default() }
            }
            (Abs | Sin | Cos | Fract | Sign | Atan | Tanh, _)
            | (Floor | Ceil | Round | RoundHalfUp | Trunc, _) => {
                Fact { finite: finite(0), ..Fact::default() }
            }
            _ => {
                Fact { finite: matches!(builtin, Saturate | Step | Smoothstep), ..Fact::default() }
            }
        };
        fact.spread = operands.iter().fold(Spread::Uniform, |all, next| all.mixed(next.spread));
        fact
    }

    fn extreme(builtin: Builtin, scalar: Scalar, a: &Fact, b: &Fact) -> Fact {
        let mut fact = a.join(b);
        if scalar.is_integer() {
            let pick = if builtin == Builtin::Min { i64::min } else { i64::max };
            let left = a.range_as(scalar);
            let right = b.range_as(scalar);
            fact.range = Some((pick(left.0, right.0), pick(left.1, right.1)));
        }
        if builtin == Builtin::Min {
            fact.cap(a, 0);
            fact.cap(b, 0);
        }
        fact
    }
}

/// The range that a result would have if integers had no bounds.
fn unwrapped_range(op: BinaryOp, a: Range, b: Range) -> Option<Range> {
    let corners = |combine: fn(i64, i64) -> i64, b: Range| {
        let all = [combine(a.0, b.0), combine(a.0, b.1), combine(a.1, b.0), combine(a.1, b.1)];
        all.into_iter().min().zip(all.into_iter().max())
    };
    let count = if b.1 < 32 { b } else { (0, 31) };
    match op {
        BinaryOp::Add => Some((a.0 + b.0, a.1 + b.1)),
        BinaryOp::Subtract => Some((a.0 - b.1, a.1 - b.0)),
        BinaryOp::Multiply => corners(i64::saturating_mul, b),
        // A zero divisor counts as one (Rule 11.5).
        BinaryOp::Divide if b.0 >= 0 => corners(|a, b| a / b.max(1), b),
        BinaryOp::Remainder => {
            let magnitude = (b.1.max(-b.0) - 1).max(0);
            Some((a.0.clamp(-magnitude, 0), a.1.clamp(0, magnitude)))
        }
        BinaryOp::ShiftLeft => corners(|a, count| a << count, count),
        BinaryOp::ShiftRight => corners(|a, count| a >> count, count),
        BinaryOp::And => [a, b].iter().filter(|range| range.0 >= 0).map(|range| (0, range.1)).min(),
        BinaryOp::Or | BinaryOp::Xor if a.0 >= 0 && b.0 >= 0 => {
            Some((0, (a.1.max(b.1) as u64 + 1).next_power_of_two() as i64 - 1))
        }
        _ => None,
    }
}
