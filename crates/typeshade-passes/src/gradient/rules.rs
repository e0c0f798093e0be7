//! The derivative of each operator and builtin. At a kink it is the mean of the two sides.

use std::f64::consts::{LN_2, LN_10, PI};

use typeshade_ir::*;

use super::builtins::{is_tame, only_passes};
use crate::compose::{Composer, Term};

/// An operation that was evaluated, and the gradient with respect to its result.
pub(super) struct Operation<'a, 't> {
    pub code: &'a Composer,
    pub operands: &'t [Term<'a>],
    /// For each, whether it may be infinite or NaN where the seed is zero.
    pub wild: &'t [bool],
    pub result: Term<'a>,
    pub seed: Term<'a>,
    pub is_read_again: bool,
}

/// A scalar or a vector with one number in each lane.
pub(super) fn number<'a>(code: &'a Composer, ty: &Type, value: f64) -> Term<'a> {
    let lane = code.literal(Literal::from_f64(ty.scalar().unwrap_or(Scalar::F32), value));
    spread(code, lane, ty)
}

/// A builtin, with the type that its operands give it.
pub(super) fn apply<'a, const N: usize>(
    code: &'a Composer,
    builtin: Builtin,
    operands: [Term<'a>; N],
) -> Term<'a> {
    let result = builtin.result(&operands.map(Term::ty).each_ref());
    code.builtin(builtin, result.expect("a rule suits its builtin's operands"), operands)
}

/// A scalar in each lane of a vector type. Anything else stays as it is.
fn spread<'a>(code: &'a Composer, value: Term<'a>, like: &Type) -> Term<'a> {
    match (value.ty(), like) {
        (Type::Scalar(lane), Type::Vector(..)) => code.construct(like.with_scalar(lane), [value]),
        _ => value,
    }
}

/// A scalar in the lane type of another.
pub(super) fn in_lanes_of<'a>(value: Term<'a>, wanted: &Type) -> Term<'a> {
    match (value.ty(), wanted) {
        (Type::Scalar(own), Type::Scalar(lane)) if own != Scalar::Bool => value.convert(*lane),
        _ => value,
    }
}

/// The share of an operand, which is a sum over the lanes if a scalar stood beside a vector.
pub(super) fn gathered<'a>(code: &'a Composer, share: Term<'a>, operand: &Type) -> Term<'a> {
    match (share.ty(), operand) {
        (Type::Vector(lanes, _), Type::Scalar(_)) => {
            let share = code.steady("d", share);
            (1..lanes.into()).fold(share.part(0), |sum, lane| sum + share.part(lane))
        }
        _ => share,
    }
}

pub(super) fn negated<'a>(code: &'a Composer, value: Term<'a>) -> Term<'a> {
    match value.ty() {
        Type::Matrix(.., lane) => value * number(code, &Type::Scalar(lane), -1.0),
        _ => -value,
    }
}

/// A share that is zero where its seed is, even if the derivative there is infinite or NaN.
///
/// A seed that is zero may still have a gradient of its own. So in code that is differentiated
/// again, a product that came out as zero is left to carry that.
pub(super) fn zero_where<'a>(
    code: &'a Composer,
    share: Term<'a>,
    is_unused: Term<'a>,
    is_read_again: bool,
) -> Term<'a> {
    let ty = share.ty();
    let share = code.steady("d", share);
    if ty.lanes().is_none() {
        let part = |(at, part): (u32, Type)| match part.has_floats() {
            true => with_stack(|| zero_where(code, share.part(at), is_unused, is_read_again)),
            false => share.part(at),
        };
        return code.construct(ty.clone(), (0..).zip(ty.parts()).map(part).collect::<Vec<_>>());
    }
    let zero = number(code, &ty, 0.0);
    let is_unused = spread(code, is_unused, &ty);
    let is_spoilt = is_read_again.then(|| is_unused.binary(BinaryOp::And, !share.equals(zero)));
    is_spoilt.unwrap_or(is_unused).pick(zero, share)
}

fn is_all_zero<'a>(code: &'a Composer, value: Term<'a>) -> Term<'a> {
    match value.ty() {
        ty @ Type::Scalar(_) => value.equals(number(code, &ty, 0.0)),
        ty @ Type::Vector(..) => {
            code.builtin(Builtin::All, Type::BOOL, [value.equals(number(code, &ty, 0.0))])
        }
        ty => {
            let parts = (0..).zip(ty.parts()).filter(|(_, part)| part.has_floats());
            let tests = parts.map(|(at, _)| is_all_zero(code, value.part(at)));
            tests.reduce(|one, other| one & other).unwrap_or(code.boolean(true))
        }
    }
}

impl<'a> Operation<'a, '_> {
    /// Where the seed is zero, if an operand's share might not be zero there too.
    pub fn where_unused(&self, kind: &ExprKind, position: usize) -> Option<Term<'a>> {
        let Operation { code, operands, seed, .. } = *self;
        let may_spoil = match *kind {
            ExprKind::Binary(BinaryOp::Multiply, ..) => self.is_wild(1 - position),
            ExprKind::Binary(BinaryOp::Divide, ..) => operands[1].as_literal().is_none(),
            ExprKind::Binary(BinaryOp::Remainder, ..) => position == 1,
            ExprKind::Builtin(builtin, _) if only_passes(builtin) => false,
            ExprKind::Builtin(builtin, _) if is_tame(builtin) => self.wild.contains(&true),
            ExprKind::Builtin(..) | ExprKind::Call(..) => true,
            _ => false,
        };
        let is_lanewise = match kind {
            ExprKind::Builtin(builtin, _) => matches!(builtin.shape(), Shape::Lanewise(..)),
            ExprKind::Binary(..) => operands.iter().all(|it| it.ty().lanes().is_some()),
            _ => false,
        };
        (may_spoil && seed.as_literal().is_none()).then(|| match is_lanewise {
            true => seed.equals(number(code, &seed.ty(), 0.0)),
            false => code.steady("is_unused", is_all_zero(code, seed)),
        })
    }

    fn is_wild(&self, position: usize) -> bool {
        self.wild[position] && self.operands[position].as_literal().is_none()
    }

    /// The gradient for the vector in a product with a matrix, to which no unused lane adds anything.
    fn through_matrix(&self, matrix: Term<'a>, is_on_left: bool) -> Term<'a> {
        let Operation { code, seed, .. } = *self;
        if !self.is_wild(usize::from(!is_on_left)) {
            return if is_on_left { seed * matrix } else { matrix * seed };
        }
        let along = code.bind(
            "along",
            if is_on_left { matrix } else { apply(code, Builtin::Transpose, [matrix]) },
        );
        let is_unused = code.bind("is_unused", seed.equals(number(code, &seed.ty(), 0.0)));
        let lane = seed.part(0).ty();
        let share = |at| {
            gathered(
                code,
                zero_where(code, seed * along.part(at), is_unused, self.is_read_again),
                &lane,
            )
        };
        let shares: Vec<_> = (0..along.ty().part_count().unwrap_or(0)).map(share).collect();
        code.construct(
            Type::Vector(shares.len() as u8, lane.scalar().unwrap_or(Scalar::F32)),
            shares,
        )
    }

    /// The gradient with respect to one operand, still to be [`gathered`]. `None` if there is none.
    pub fn share(&self, kind: &ExprKind, position: usize) -> Option<Term<'a>> {
        let Operation { code, operands, seed, .. } = *self;
        let ty = operands[position].ty();
        Some(match kind {
            ExprKind::Unary(..) => -seed,
            ExprKind::Convert(_) => seed.convert(ty.scalar()?),
            ExprKind::Binary(op, ..) => self.binary(*op, position),
            ExprKind::Builtin(builtin, _) => self.builtin(*builtin, position)?,
            ExprKind::Swizzle(_, lanes) => {
                let whole = code.zeroed("d", ty);
                for (at, lane) in (0..seed.ty().lane_count() as u32).zip(lanes) {
                    whole.part((*lane).into()).update(BinaryOp::Add, seed.part(at));
                }
                code.bind("d", whole)
            }
            ExprKind::Construct(_) if matches!(seed.ty(), Type::Vector(..)) => {
                let first: usize = operands[..position].iter().map(|it| it.ty().lane_count()).sum();
                let lanes = (first..first + ty.lane_count()).map(|lane| seed.part(lane as u32));
                match ty {
                    _ if operands.len() == 1 => seed,
                    Type::Scalar(_) => seed.part(first as u32),
                    _ => code.construct(ty, lanes.collect::<Vec<_>>()),
                }
            }
            ExprKind::Construct(_) => seed.part(position as u32),
            _ => return None,
        })
    }

    fn dot(&self, one: Term<'a>, other: Term<'a>) -> Term<'a> {
        match one.ty() {
            Type::Scalar(_) => one * other,
            Type::Matrix(columns, ..) => {
                let column = |at: u32| self.dot(one.part(at), other.part(at));
                (1..columns.into()).fold(column(0), |sum, at| sum + column(at))
            }
            _ => apply(self.code, Builtin::Dot, [one, other]),
        }
    }

    /// The seed times a derivative.
    fn times(&self, slope: Term<'a>) -> Term<'a> {
        let is_one = self.seed.as_literal().is_some_and(|seed| seed.to_f64() == 1.0);
        if is_one { slope } else { self.seed * slope }
    }

    fn binary(&self, op: BinaryOp, position: usize) -> Term<'a> {
        use Type::{Matrix, Scalar, Vector};
        let Operation { code, operands, result, seed, .. } = *self;
        let (left, right, is_left) = (operands[0], operands[1], position == 0);
        let (own, other) = (operands[position], operands[1 - position]);
        let transposed = |matrix| apply(self.code, Builtin::Transpose, [matrix]);
        match (op, own.ty(), other.ty()) {
            (BinaryOp::Subtract, ..) if !is_left => negated(code, seed),
            (BinaryOp::Multiply, Scalar(_), Matrix(..)) => self.dot(seed, other),
            (BinaryOp::Multiply, Matrix(..), Vector(..)) => apply(
                self.code,
                Builtin::OuterProduct,
                if is_left { [seed, other] } else { [other, seed] },
            ),
            (BinaryOp::Multiply, Vector(..), Matrix(..)) => self.through_matrix(other, !is_left),
            (BinaryOp::Multiply, Matrix(..), Matrix(..)) if is_left => seed * transposed(other),
            (BinaryOp::Multiply, Matrix(..), Matrix(..)) => transposed(other) * seed,
            (BinaryOp::Multiply, ..) => self.times(other),
            (BinaryOp::Divide, ..) if is_left => seed / right,
            (BinaryOp::Divide, _, Matrix(..)) => -self.dot(seed, result) / right,
            (BinaryOp::Divide, ..) => -self.times(result) / right,
            (BinaryOp::Remainder, ..) if !is_left => self.of_divisor(left, right),
            _ => seed,
        }
    }

    /// A remainder is the dividend less a whole number of divisors.
    fn of_divisor(&self, dividend: Term<'a>, divisor: Term<'a>) -> Term<'a> {
        -self.times(apply(self.code, Builtin::Round, [(dividend - self.result) / divisor]))
    }

    /// What one operand of `min` or `max` gets of a seed: all if only it is the result, and half of a tie.
    fn if_chosen(&self, [own, other]: [Term<'a>; 2], result: Term<'a>, seed: Term<'a>) -> Term<'a> {
        let ty = result.ty();
        let [own, other] = [own, other].map(|it| spread(self.code, it, &ty).equals(result));
        let [zero, half] = [0.0, 0.5].map(|value| number(self.code, &ty, value));
        own.pick(other.pick(seed * half, seed), zero)
    }

    /// `clamp` is `min(max(x, low), high)`.
    fn clamp(&self, operands: [Term<'a>; 3], position: usize) -> Term<'a> {
        let Operation { code, result, seed, .. } = *self;
        let [x, low, high] = operands.map(|operand| spread(code, operand, &result.ty()));
        let raised = code.bind("raised", apply(self.code, Builtin::Max, [x, low]));
        if position == 2 {
            return self.if_chosen([high, raised], result, seed);
        }
        let inner = code.bind("d", self.if_chosen([raised, high], result, seed));
        self.if_chosen(if position == 0 { [x, low] } else { [low, x] }, raised, inner)
    }

    fn builtin(&self, builtin: Builtin, position: usize) -> Option<Term<'a>> {
        use Builtin::*;
        let Operation { code, operands, result: y, seed, .. } = *self;
        let x = operands[0];
        let n = |value: f64| number(code, &x.ty(), value);
        let of = |builtin: Builtin, operand: Term<'a>| apply(self.code, builtin, [operand]);
        let one_less_square = || (n(1.0) - x) * (n(1.0) + x);
        Some(match (builtin, position) {
            (Acos, _) => -seed / of(Sqrt, one_less_square()),
            (Asin, _) => seed / of(Sqrt, one_less_square()),
            (Atanh, _) => seed / one_less_square(),
            (Acosh, _) => seed / of(Sinh, y),
            (Asinh, _) => seed / of(Cosh, y),
            (Atan, _) => seed / (n(1.0) + x * x),
            (Cbrt, _) => seed / (n(3.0) * y * y),
            (Sqrt, _) => seed / (y + y),
            (InverseSqrt, _) => self.times(n(-0.5) * y * y * y),
            (Sin, _) => self.times(of(Cos, x)),
            (Cos, _) => -self.times(of(Sin, x)),
            (Tan, _) => self.times(n(1.0) + y * y),
            (Sinh, _) => self.times(of(Cosh, x)),
            (Cosh, _) => self.times(of(Sinh, x)),
            (Tanh, _) => self.times(n(1.0) - y * y),
            (Exp, _) => self.times(y),
            (Exp2, _) => self.times(y * n(LN_2)),
            (Expm1, _) => self.times(of(Exp, x)),
            (Log, _) => seed / x,
            (Log2, _) => seed / (x * n(LN_2)),
            (Log10, _) => seed / (x * n(LN_10)),
            (Log1p, _) => seed / (n(1.0) + x),
            (Degrees, _) => self.times(n(180.0 / PI)),
            (Radians, _) => self.times(n(PI / 180.0)),
            (Abs, _) => self.times(of(Sign, x)),
            (Fract | QuantizeToF16, _) | (Mod, 0) | (Fma, 2) => seed,
            (Mod, _) => self.of_divisor(x, operands[1]),
            (Fma, _) => self.times(operands[1 - position]),
            (Atan2, _) => {
                let square = code.bind("square", x * x + operands[1] * operands[1]);
                let across = if position == 0 { operands[1] } else { -x };
                square.equals(n(0.0)).pick(n(0.0), self.times(across / square))
            }
            (Pow, 0) => {
                let power = operands[1];
                let slope = power * apply(self.code, Pow, [x, power - n(1.0)]);
                let is_constant = power.equals(n(0.0)).binary(BinaryOp::And, x.equals(n(0.0)));
                self.times(is_constant.pick(n(0.0), slope))
            }
            (Pow, _) => self.times(y * of(Log, x.equals(n(0.0)).pick(n(1.0), x))),
            (Min | Max, _) => self.if_chosen([operands[position], operands[1 - position]], y, seed),
            (Clamp, _) => self.clamp([x, operands[1], operands[2]], position),
            (Saturate, _) => self.clamp([x, n(0.0), n(1.0)], 0),
            (Mix, 0) => self.times(number(code, &operands[2].ty(), 1.0) - operands[2]),
            (Mix, 1) => self.times(operands[2]),
            (Mix, _) => self.times(operands[1] - x),
            (Smoothstep, _) => {
                let width = code.bind("width", operands[1] - x);
                let t = code.bind("t", of(Saturate, (operands[2] - x) / width));
                let along = self.times(n(6.0) * t * (n(1.0) - t) / width);
                [along * (t - n(1.0)), -along * t, along][position]
            }
            (Select, _) => {
                let zero = code.construct(seed.ty(), []);
                if position == 0 {
                    operands[2].pick(zero, seed)
                } else {
                    operands[2].pick(seed, zero)
                }
            }
            (Ldexp, 0) => apply(self.code, Ldexp, [seed, operands[1]]),
            (Frexp, _) => apply(self.code, Ldexp, [seed.part(0), -y.part(1)]),
            (Modf, _) => seed.part(0),
            _ => return self.geometry(builtin, position),
        })
    }

    /// The builtins over whole vectors and matrices.
    fn geometry(&self, builtin: Builtin, position: usize) -> Option<Term<'a>> {
        use Builtin::*;
        let Operation { code, operands, result: y, seed, .. } = *self;
        let x = operands[0];
        let n =
            |value: f64| number(code, &Type::Scalar(x.ty().scalar().unwrap_or(Scalar::F32)), value);
        // Dividing a zero vector by 1 gives the middle of the cone.
        let along = |vector: Term<'a>| self.times(vector / y.equals(n(0.0)).pick(n(1.0), y));
        Some(match (builtin, position) {
            (Length, _) => along(x),
            (Distance, _) => along(operands[position] - operands[1 - position]),
            (Dot, _) => self.times(operands[1 - position]),
            (Normalize, _) => (seed - y * self.dot(y, seed)) / apply(self.code, Length, [x]),
            (Cross, 0) => apply(self.code, Cross, [operands[1], seed]),
            (Cross, _) => apply(self.code, Cross, [seed, x]),
            (Reflect, 0) => apply(self.code, Reflect, [seed, operands[1]]),
            (Reflect, _) => {
                n(-2.0) * (self.dot(operands[1], x) * seed + self.dot(operands[1], seed) * x)
            }
            (FaceForward, 0) => apply(self.code, FaceForward, [seed, operands[1], operands[2]]),
            (FaceForward, _) => code.construct(x.ty(), []),
            (Refract, _) => {
                let (normal, ratio) = (operands[1], operands[2]);
                let cosine = code.bind("cosine", self.dot(normal, x));
                let sine_squared = code.bind("sine_squared", n(1.0) - cosine * cosine);
                let k = code.bind("k", n(1.0) - ratio * ratio * sine_squared);
                let root = code.bind("root", apply(self.code, Sqrt, [k]));
                let across = code.bind("across", self.dot(seed, normal));
                let d_cosine =
                    code.bind("d_cosine", -across * ratio * (n(1.0) + ratio * cosine / root));
                let share = match position {
                    0 => ratio * seed + d_cosine * normal,
                    1 => d_cosine * x - (ratio * cosine + root) * seed,
                    _ => self.dot(seed, x) + across * (ratio * sine_squared / root - cosine),
                };
                k.less(n(0.0)).pick(code.construct(share.ty(), []), share)
            }
            (Transpose, _) => apply(self.code, Transpose, [seed]),
            (OuterProduct, 0) => seed * operands[1],
            (OuterProduct, _) => x * seed,
            (Inverse, _) => {
                let turned = code.bind("turned", apply(self.code, Transpose, [y]));
                negated(code, turned * seed * turned)
            }
            // By cofactors, which a singular matrix has too.
            (Determinant, _) => {
                let (size, column) = (x.ty().part_count()?, x.ty().part(0)?);
                let cofactor = |at: u32, row: u32| {
                    let unit =
                        code.construct(column.clone(), (0..size).map(|it| n(f64::from(it == row))));
                    let columns = (0..size).map(|it| if it == at { unit } else { x.part(it) });
                    apply(self.code, Determinant, [code.construct(x.ty(), columns)])
                };
                let cofactors =
                    |at| code.construct(column.clone(), (0..size).map(|row| cofactor(at, row)));
                code.construct(x.ty(), (0..size).map(cofactors)) * seed
            }
            _ => return None,
        })
    }
}
