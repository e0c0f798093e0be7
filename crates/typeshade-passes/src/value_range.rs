//! The values that the form of an expression allows, worked out on demand.
//!
//! Unlike core type inference this knows floats, and nothing of control flow, so asking about one
//! operand costs a few steps and no walk of the function.

use std::cell::{Cell, OnceCell};

use la_arena::ArenaMap;
use typeshade_ir::*;

/// The nodes that one question may visit.
const STEPS: u32 = 24;

/// What holds of every lane of a value that is not NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Range {
    pub least: f64,
    pub greatest: f64,
    /// Whether it has no fraction.
    pub whole: bool,
}

impl Range {
    const ANY: Range = Range::between(f64::NEG_INFINITY, f64::INFINITY);

    const fn between(least: f64, greatest: f64) -> Range {
        Range { least, greatest, whole: false }
    }

    const fn whole(least: f64, greatest: f64) -> Range {
        Range { least, greatest, whole: true }
    }

    fn of_type(ty: &Type) -> Range {
        match ty.scalar() {
            Some(Scalar::Bool) => Range::whole(0.0, 1.0),
            Some(Scalar::I32) => Range::whole(i32::MIN.into(), i32::MAX.into()),
            Some(Scalar::U32) => Range::whole(0.0, u32::MAX.into()),
            Some(Scalar::Narrow(narrow)) if let Some((least, greatest)) = narrow.range() => {
                Range::whole(least.into(), greatest.into())
            }
            _ => Range::ANY,
        }
    }

    fn of_lane(lane: Literal) -> Range {
        match lane.to_f64() {
            number if number.is_nan() => Range::ANY,
            number => Range { least: number, greatest: number, whole: number.fract() == 0.0 },
        }
    }

    fn join(self, other: Range) -> Range {
        self.paired(other, f64::min, f64::max)
    }

    fn paired(
        self,
        other: Range,
        least: fn(f64, f64) -> f64,
        greatest: fn(f64, f64) -> f64,
    ) -> Range {
        Range {
            least: least(self.least, other.least),
            greatest: greatest(self.greatest, other.greatest),
            whole: self.whole && other.whole,
        }
    }

    fn negated(self) -> Range {
        Range { least: -self.greatest, greatest: -self.least, ..self }
    }

    fn product(self, other: Range) -> Range {
        let times = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
        let corners = [self.least, self.greatest]
            .map(|end| [times(end, other.least), times(end, other.greatest)]);
        let corners = corners.as_flattened().iter().copied();
        Range {
            least: corners.clone().fold(f64::INFINITY, f64::min),
            greatest: corners.fold(f64::NEG_INFINITY, f64::max),
            whole: self.whole && other.whole,
        }
    }

    /// The range once a type holds it: an integer may wrap, and a float is rounded either way.
    fn held_by(self, ty: &Type) -> Range {
        let all = Range::of_type(ty);
        if all.whole {
            return if self.is_within(all.least, all.greatest) { self } else { all };
        }
        let down = |end: f64| match end as f32 {
            near if f64::from(near) <= end => f64::from(near),
            near => near.next_down().into(),
        };
        Range { least: down(self.least), greatest: -down(-self.greatest), ..self }
    }

    /// The range of its absolute value.
    pub fn magnitude(self) -> Range {
        let least = self.least.max(-self.greatest).max(0.0);
        Range { least, greatest: self.greatest.max(-self.least), ..self }
    }

    pub fn is_within(self, least: f64, greatest: f64) -> bool {
        self.least >= least && self.greatest <= greatest
    }

    /// Whether it is a whole number so small that an `f32` holds it exactly.
    pub fn is_small_whole(self) -> bool {
        self.whole && self.magnitude().greatest <= f64::from(1 << f32::MANTISSA_DIGITS)
    }

    /// The one number in it, if there is only one.
    pub fn single(self) -> Option<f64> {
        (self.least == self.greatest).then_some(self.least)
    }

    /// Whether it is one power of two, from 2^`least` to 2^`greatest`.
    pub fn is_power_of_two(self, least: i32, greatest: i32) -> bool {
        self.single().is_some_and(|number| number.to_bits() << 12 == 0)
            && self.is_within(2f64.powi(least), 2f64.powi(greatest))
    }

    /// The exact result of an operator, if this knows it.
    pub fn binary(self, op: BinaryOp, right: Range, scalar: Scalar) -> Option<Range> {
        let sum = |a: f64, b: f64| a + b;
        let natural = self.least >= 0.0;
        let result = match op {
            BinaryOp::Add => self.paired(right, sum, sum),
            BinaryOp::Subtract => self.paired(right.negated(), sum, sum),
            BinaryOp::Multiply => self.product(right),
            BinaryOp::Remainder if scalar.is_integer() => {
                let most = (right.magnitude().greatest - 1.0).max(0.0);
                Range::whole(if natural { 0.0 } else { -most }, most)
            }
            BinaryOp::And if right.least >= 0.0 => Range::whole(0.0, right.greatest),
            BinaryOp::ShiftLeft if right.greatest < 32.0 => {
                self.product(Range::whole(right.least.exp2(), right.greatest.exp2()))
            }
            BinaryOp::ShiftRight if natural && right.greatest < 32.0 => {
                Range::whole(0.0, (self.greatest / right.least.exp2()).floor())
            }
            _ => return None,
        };
        (result.least <= result.greatest).then_some(result)
    }
}

/// Answers questions about the values of one function's expressions.
pub struct Ranges<'a> {
    pub(crate) function: &'a Function,
    /// The value of each local that is never written again.
    values: OnceCell<ArenaMap<LocalId, ExprId>>,
    steps_left: Cell<u32>,
}

impl<'a> Ranges<'a> {
    /// Does no work until it is asked.
    pub fn new(function: &'a Function) -> Self {
        Ranges { function, values: OnceCell::new(), steps_left: Cell::new(0) }
    }

    /// The expression that a local stands for, if nothing writes it again.
    pub fn value_of(&self, local: LocalId) -> Option<ExprId> {
        let function = self.function;
        if function[local].mutable || function.params.contains(&local) {
            return None;
        }
        let values = self.values.get_or_init(|| {
            let mut values = ArenaMap::with_capacity(function.locals.len());
            walk_statements(&function.body, &mut |stmt| {
                if let StmtKind::Let(local, Some(value)) = stmt.kind {
                    values.insert(local, value);
                }
            });
            values
        });
        values.get(local).copied()
    }

    /// The least and greatest value of any lane of an expression.
    pub fn bounds(&self, id: ExprId) -> (f64, f64) {
        let range = self.of(id);
        (range.least, range.greatest)
    }

    /// Whether an operation is known neither to wrap nor to overflow.
    pub fn fits(&self, id: ExprId) -> bool {
        let all = Range::of_type(&self.function[id].ty);
        let least = all.least.max(f32::MIN.into());
        let greatest = all.greatest.min(f32::MAX.into());
        self.steps_left.set(STEPS);
        self.unrounded(id).is_some_and(|range| range.is_within(least, greatest))
    }

    pub(crate) fn of(&self, id: ExprId) -> Range {
        self.steps_left.set(STEPS);
        self.operand(id)
    }

    fn operand(&self, id: ExprId) -> Range {
        let known = self.steps_left.get().checked_sub(1).and_then(|left| {
            self.steps_left.set(left);
            self.unrounded(id)
        });
        let ty = &self.function[id].ty;
        known.map_or_else(|| Range::of_type(ty), |range| range.held_by(ty))
    }

    /// The range that an expression would have if its type held every number.
    fn unrounded(&self, id: ExprId) -> Option<Range> {
        let function = self.function;
        let Expr { kind, ty, .. } = &function[id];
        let (_, scalar) = ty.lanes()?;
        Some(match *kind {
            ExprKind::Literal(lane) => Range::of_lane(lane),
            ExprKind::Global(ref global) => {
                let value = global.constant()?;
                let lanes = value.parts().iter().chain([value]).filter_map(Value::literal);
                lanes.map(Range::of_lane).reduce(Range::join)?
            }
            ExprKind::Local(local) => self.operand(self.value_of(local)?),
            ExprKind::Swizzle(inner, _) | ExprKind::Known(inner, _) => self.operand(inner),
            ExprKind::Construct(ref args) => {
                args.iter().map(|arg| self.operand(*arg)).reduce(Range::join)?
            }
            ExprKind::Conditional(_, then, otherwise) => {
                self.operand(then).join(self.operand(otherwise))
            }
            ExprKind::Convert(inner) if scalar != Scalar::Bool && scalar.narrow().is_none() => {
                Some(self.operand(inner)).filter(|range| range.whole || scalar.is_float())?
            }
            ExprKind::Unary(UnaryOp::Negate, inner) => self.operand(inner).negated(),
            ExprKind::Binary(op, left, right) => {
                function[left].ty.lanes().and(function[right].ty.lanes())?;
                self.operand(left).binary(op, self.operand(right), scalar)?
            }
            ExprKind::Builtin(builtin, ref args) => self.builtin(builtin, args)?,
            _ => return None,
        })
    }

    fn builtin(&self, builtin: Builtin, args: &[ExprId]) -> Option<Range> {
        use Builtin::*;
        let arg = |position: usize| self.operand(args[position]);
        let least = |a: Range, b: Range| a.paired(b, f64::min, f64::min);
        let greatest = |a: Range, b: Range| a.paired(b, f64::max, f64::max);
        Some(match builtin {
            Abs => arg(0).magnitude(),
            Min => least(arg(0), arg(1)),
            Max => greatest(arg(0), arg(1)),
            Clamp => {
                // The bounds say most, so they get the steps first.
                let [low, high, value] = [1, 2, 0].map(arg);
                least(greatest(value, low), high)
            }
            Floor | Ceil | Trunc | Round | RoundHalfUp => {
                let value = arg(0);
                Range::whole(value.least.floor(), value.greatest.ceil())
            }
            Step => Range::whole(0.0, 1.0),
            Sign => Range::whole(-1.0, 1.0),
            Saturate | Fract => Range::between(0.0, 1.0),
            // A device's error can carry these past 1.
            Sin | Cos | Tanh | Normalize => Range::between(-1.001, 1.001),
            Sqrt | Length | Distance | Exp | Exp2 => Range::between(0.0, f64::INFINITY),
            _ => return None,
        })
    }
}
