//! Pure builtins, in terms of primitives.

use super::groups::{by_lanes, by_operands, by_tiers};
use super::length::{length, normalize};
use super::operator::{clamp_to, spread};
use super::{Lanes, Machine, Operand, Operators, Primitive, Routine, bits};
use crate::Builtin::{self, *};
use crate::{BinaryOp, Literal, Scalar, Type, by_subgroups};

/// Applies a pure builtin on any machine, or that of a subgroup of one invocation (Rule 9.21).
pub fn apply_builtin<M: Machine>(
    machine: &mut M,
    builtin: Builtin,
    operands: &[Operand<'_, M::Lane>],
    result: &Type,
) -> Lanes<M::Lane> {
    let result_lane = result.scalar().unwrap_or(Scalar::U32);
    if let Some(number) = builtin.number_when_alone() {
        let lane = machine.constant(Literal::from_f64(result_lane, number));
        return Lanes::from_elem(lane, result.lane_count());
    }
    let (first_ty, a) = operands[0];
    let [b, c] = [1, 2].map(|at| operands.get(at).map_or(a, |operand| operand.1));
    let one = |lane| Lanes::from_elem(lane, 1);
    match builtin {
        Dot => one(dot(machine, a, b)),
        Length => one(length(machine, a)),
        Distance => {
            let apart = zip(machine, Primitive::Subtract, a, b);
            let apart: Lanes<_> = apart.iter().map(|lane| machine.named("apart", *lane)).collect();
            one(length(machine, &apart))
        }
        Normalize => normalize(machine, a),
        Cross => [(1, 2), (2, 0), (0, 1)]
            .iter()
            .map(|&(i, j)| minor(machine, a[i], b[j], a[j], b[i]))
            .collect(),
        Reflect => {
            let along = dot(machine, b, a);
            let twice = machine.with_number(Primitive::Multiply, along, 2.0);
            let turn = zip(machine, Primitive::Multiply, &[twice], b);
            zip(machine, Primitive::Subtract, a, &turn)
        }
        FaceForward => {
            let along = dot(machine, b, c);
            let facing = machine.with_number(Primitive::Less, along, 0.0);
            let turn = |lane: &M::Lane| {
                let negated = machine.apply(Primitive::Negate, &[*lane]);
                machine.apply(Primitive::Select, &[facing, *lane, negated])
            };
            a.iter().map(turn).collect()
        }
        Refract => refract(machine, a, b, c[0]),
        Transpose => {
            let rows = a.len() / first_ty.part_count().unwrap_or(1) as usize;
            (0..rows).flat_map(|row| a[row..].iter().step_by(rows).copied()).collect()
        }
        Determinant => one(determinant(machine, a, a.len().isqrt())),
        Inverse => inverse(machine, a, a.len().isqrt()),
        OuterProduct => {
            b.iter().flat_map(|factor| zip(machine, Primitive::Multiply, a, &[*factor])).collect()
        }
        Frexp => {
            let fraction =
                |lane: &M::Lane| machine.apply(Primitive::Routine(Routine::Fraction), &[*lane]);
            let mut lanes: Lanes<_> = a.iter().map(fraction).collect();
            for lane in a {
                let exponent = machine.apply(Primitive::Routine(Routine::Exponent), &[*lane]);
                lanes.push(machine.convert_lane(exponent, Scalar::I32));
            }
            lanes
        }
        Modf => {
            let whole = |lane: &M::Lane| {
                let whole = machine.apply(Primitive::Trunc, &[*lane]);
                machine.named("whole", whole)
            };
            let wholes: Lanes<_> = a.iter().map(whole).collect();
            zip(machine, Primitive::Subtract, a, &wholes).into_iter().chain(wholes).collect()
        }
        All | Any => {
            let op = if builtin == All { Primitive::And } else { Primitive::Or };
            one(a[1..].iter().fold(a[0], |all, lane| machine.apply(op, &[all, *lane])))
        }
        Bitcast => {
            a.iter().map(|lane| machine.apply(Primitive::Bitcast(result_lane), &[*lane])).collect()
        }
        Pack4x8snorm | Pack4x8unorm | Pack2x16float | Pack2x16snorm | Pack2x16unorm | Pack4xI8
        | Pack4xI8Clamp | Pack4xU8 | Pack4xU8Clamp => one(bits::pack(machine, builtin, a)),
        Unpack4x8snorm | Unpack4x8unorm | Unpack2x16float | Unpack2x16snorm | Unpack2x16unorm
        | Unpack4xI8 | Unpack4xU8 => {
            bits::unpack(machine, builtin, a[0], result.lane_count() as u8, result_lane)
        }
        Dot4I8Packed | Dot4U8Packed => {
            let [a, b] = [a, b].map(|word| bits::unpack(machine, builtin, word[0], 4, result_lane));
            one(dot(machine, &a, &b))
        }
        ExtractBits => a.iter().map(|a| bits::extract(machine, *a, b[0], c[0])).collect(),
        InsertBits => {
            let count = operands[3].1[0];
            a.iter().zip(b).map(|(a, b)| bits::insert(machine, *a, *b, c[0], count)).collect()
        }
        by_subgroups!() if builtin == SubgroupBallot => {
            let none = machine.constant(Literal::U32(0));
            [machine.convert_lane(a[0], Scalar::U32), none, none, none].into()
        }
        by_subgroups!() => a.into(),
        by_tiers!() => unreachable!("`{}` is not pure", builtin.name()),
        by_lanes!() => (0..a.len().max(b.len()))
            .map(|at| lanewise(machine, builtin, [a, b, c].map(|lanes| spread(lanes, at))))
            .collect(),
    }
}

/// Applies a builtin that works lane by lane. Operands that it does not take are ignored.
pub fn lanewise<M: Machine>(machine: &mut M, builtin: Builtin, [a, b, c]: [M::Lane; 3]) -> M::Lane {
    match builtin {
        Sqrt => machine.apply(Primitive::Sqrt, &[a]),
        Floor => machine.apply(Primitive::Floor, &[a]),
        Ceil => machine.apply(Primitive::Ceil, &[a]),
        Trunc => machine.apply(Primitive::Trunc, &[a]),
        Round => machine.apply(Primitive::Round, &[a]),
        RoundHalfUp => {
            // Adding a half would round, and would lose the sign of a zero.
            let below = machine.apply(Primitive::Floor, &[a]);
            let below = machine.named("below", below);
            let fraction = machine.apply(Primitive::Subtract, &[a, below]);
            let half = machine.number(a, 0.5);
            let goes_up = machine.apply(Primitive::LessEqual, &[half, fraction]);
            let above = machine.apply(Primitive::Ceil, &[a]);
            machine.apply(Primitive::Select, &[goes_up, above, below])
        }
        Abs if machine.scalar(a) == Scalar::U32 => a,
        Abs => machine.apply(Primitive::Abs, &[a]),
        Select => machine.apply(Primitive::Select, &[c, b, a]),
        Min => extreme(machine, Primitive::Least, a, b),
        Max => extreme(machine, Primitive::Greatest, a, b),
        Clamp => {
            let raised = extreme(machine, Primitive::Greatest, a, b);
            let raised = machine.named("raised", raised);
            extreme(machine, Primitive::Least, raised, c)
        }
        Saturate => clamp_to(machine, a, 0.0, 1.0),
        Degrees => machine.with_number(Primitive::Multiply, a, 1f64.to_degrees()),
        Radians => machine.with_number(Primitive::Multiply, a, 1f64.to_radians()),
        InverseSqrt => {
            let one = machine.number(a, 1.0);
            let root = machine.apply(Primitive::Sqrt, &[a]);
            machine.apply(Primitive::Divide, &[one, root])
        }
        Atan => machine.with_number(Primitive::Routine(Routine::Atan2), a, 1.0),
        QuantizeToF16 => {
            let half = machine.apply(Primitive::Routine(Routine::ToHalf), &[a]);
            machine.apply(Primitive::Routine(Routine::FromHalf), &[half])
        }
        Fract => {
            let whole = machine.apply(Primitive::Floor, &[a]);
            machine.apply(Primitive::Subtract, &[a, whole])
        }
        Sign => {
            let [zero, one, minus_one] = [0.0, 1.0, -1.0].map(|number| machine.number(a, number));
            let below = machine.apply(Primitive::Less, &[a, zero]);
            let above = machine.apply(Primitive::Less, &[zero, a]);
            let not_above = machine.apply(Primitive::Select, &[below, minus_one, a]);
            machine.apply(Primitive::Select, &[above, one, not_above])
        }
        Step => {
            let reached = machine.apply(Primitive::LessEqual, &[a, b]);
            machine.convert_lane(reached, machine.scalar(a))
        }
        Fma => {
            let product = machine.apply(Primitive::Multiply, &[a, b]);
            machine.apply(Primitive::Add, &[product, c])
        }
        Mix => {
            let rest = one_minus(machine, c);
            machine.sum_of_products([(a, rest), (b, c)].into_iter())
        }
        Smoothstep => {
            let risen = machine.apply(Primitive::Subtract, &[c, a]);
            let span = machine.apply(Primitive::Subtract, &[b, a]);
            let ratio = machine.apply(Primitive::Divide, &[risen, span]);
            let t = clamp_to(machine, ratio, 0.0, 1.0);
            let three = machine.number(t, 3.0);
            let twice = machine.with_number(Primitive::Multiply, t, 2.0);
            let square = machine.apply(Primitive::Multiply, &[t, t]);
            let rest = machine.apply(Primitive::Subtract, &[three, twice]);
            machine.apply(Primitive::Multiply, &[square, rest])
        }
        Mod => floored_remainder(machine, a, b),
        FirstLeadingBit => bits::first_leading(machine, a),
        FirstTrailingBit => bits::first_trailing(machine, a),
        Sin => machine.apply(Primitive::Routine(Routine::Sin), &[a]),
        Cos => machine.apply(Primitive::Routine(Routine::Cos), &[a]),
        Tan => machine.apply(Primitive::Routine(Routine::Tan), &[a]),
        Asin => machine.apply(Primitive::Routine(Routine::Asin), &[a]),
        Acos => machine.apply(Primitive::Routine(Routine::Acos), &[a]),
        Atan2 => machine.apply(Primitive::Routine(Routine::Atan2), &[a, b]),
        Sinh => machine.apply(Primitive::Routine(Routine::Sinh), &[a]),
        Cosh => machine.apply(Primitive::Routine(Routine::Cosh), &[a]),
        Tanh => machine.apply(Primitive::Routine(Routine::Tanh), &[a]),
        Asinh => machine.apply(Primitive::Routine(Routine::Asinh), &[a]),
        Acosh => machine.apply(Primitive::Routine(Routine::Acosh), &[a]),
        Atanh => machine.apply(Primitive::Routine(Routine::Atanh), &[a]),
        Exp => machine.apply(Primitive::Routine(Routine::Exp), &[a]),
        Exp2 => machine.apply(Primitive::Routine(Routine::Exp2), &[a]),
        Log => machine.apply(Primitive::Routine(Routine::Log), &[a]),
        Log2 => machine.apply(Primitive::Routine(Routine::Log2), &[a]),
        Pow => machine.apply(Primitive::Routine(Routine::Pow), &[a, b]),
        Ldexp => machine.apply(Primitive::Routine(Routine::Ldexp), &[a, b]),
        Expm1 => machine.apply(Primitive::Routine(Routine::Expm1), &[a]),
        Log1p => machine.apply(Primitive::Routine(Routine::Log1p), &[a]),
        Log10 => machine.apply(Primitive::Routine(Routine::Log10), &[a]),
        Cbrt => machine.apply(Primitive::Routine(Routine::Cbrt), &[a]),
        CountLeadingZeros => machine.apply(Primitive::Routine(Routine::CountLeadingZeros), &[a]),
        CountTrailingZeros => machine.apply(Primitive::Routine(Routine::CountTrailingZeros), &[a]),
        CountOneBits => machine.apply(Primitive::Routine(Routine::CountOneBits), &[a]),
        ReverseBits => machine.apply(Primitive::Routine(Routine::ReverseBits), &[a]),
        by_operands!() | by_tiers!() | by_subgroups!() => {
            unreachable!("`{}` does not work lane by lane", builtin.name())
        }
    }
}

/// The exact remainder, plus the divisor if their signs differ.
fn floored_remainder<M: Machine>(machine: &mut M, dividend: M::Lane, divisor: M::Lane) -> M::Lane {
    let rest = machine.divide(BinaryOp::Remainder, dividend, divisor);
    let rest = machine.named("rest", rest);
    let zero = machine.number(rest, 0.0);
    let falls = machine.apply(Primitive::Less, &[divisor, zero]);
    let signs = [[zero, rest], [rest, zero]].map(|pair| machine.apply(Primitive::Less, &pair));
    let differs = machine.apply(Primitive::Select, &[falls, signs[0], signs[1]]);
    let step = machine.apply(Primitive::Select, &[differs, divisor, zero]);
    machine.apply(Primitive::Add, &[rest, step])
}

/// `min` or `max`, which ignore one NaN (Rule 11.5).
fn extreme<M: Machine>(machine: &mut M, op: Primitive, a: M::Lane, b: M::Lane) -> M::Lane {
    let picked = machine.apply(op, &[a, b]);
    if !machine.scalar(a).is_float() {
        return picked;
    }
    let is_nan = machine.apply(Primitive::NotEqual, &[b, b]);
    machine.apply(Primitive::Select, &[is_nan, a, picked])
}

fn one_minus<M: Machine>(machine: &mut M, lane: M::Lane) -> M::Lane {
    let one = machine.number(lane, 1.0);
    machine.apply(Primitive::Subtract, &[one, lane])
}

fn zip<M: Machine>(machine: &mut M, op: Primitive, a: &[M::Lane], b: &[M::Lane]) -> Lanes<M::Lane> {
    (0..a.len().max(b.len())).map(|at| machine.apply(op, &[spread(a, at), spread(b, at)])).collect()
}

fn dot<M: Machine>(machine: &mut M, a: &[M::Lane], b: &[M::Lane]) -> M::Lane {
    machine.sum_of_products(a.iter().copied().zip(b.iter().copied()))
}

/// `a * b - c * d`.
fn minor<M: Machine>(machine: &mut M, a: M::Lane, b: M::Lane, c: M::Lane, d: M::Lane) -> M::Lane {
    let products =
        [machine.apply(Primitive::Multiply, &[a, b]), machine.apply(Primitive::Multiply, &[c, d])];
    machine.apply(Primitive::Subtract, &products)
}

/// Expands along the first column.
fn determinant<M: Machine>(machine: &mut M, cells: &[M::Lane], size: usize) -> M::Lane {
    match *cells {
        [only] => return only,
        [a, b, c, d] => return minor(machine, a, d, b, c),
        _ => {}
    }
    let mut total = None;
    for row in 0..size {
        let cofactor = determinant(machine, &without(cells, size, [0, row]), size - 1);
        let term = machine.apply(Primitive::Multiply, &[cells[row], cofactor]);
        let op = if row % 2 == 0 { BinaryOp::Add } else { BinaryOp::Subtract };
        total = Some(total.map_or(term, |total| machine.binary_lane(op, total, term)));
    }
    total.expect("every matrix has a row")
}

/// The cells of a square matrix, less one column and one row.
fn without<L: Copy>(cells: &[L], size: usize, [column, row]: [usize; 2]) -> Lanes<L> {
    let kept = (0..cells.len()).filter(|at| at / size != column && at % size != row);
    kept.map(|at| cells[at]).collect()
}

/// The transposed cofactors, each divided by the determinant.
fn inverse<M: Machine>(machine: &mut M, cells: &[M::Lane], size: usize) -> Lanes<M::Lane> {
    let cofactor = |at: usize| {
        let place @ [column, row] = [at % size, at / size];
        let mut cofactor = determinant(machine, &without(cells, size, place), size - 1);
        if (column + row) % 2 == 1 {
            cofactor = machine.apply(Primitive::Negate, &[cofactor]);
        }
        machine.named("cofactor", cofactor)
    };
    let adjugate: Lanes<_> = (0..cells.len()).map(cofactor).collect();
    let first_row = adjugate.iter().step_by(size).copied();
    let divisor = machine.sum_of_products(cells.iter().copied().zip(first_row));
    let divisor = machine.named("divisor", divisor);
    zip(machine, Primitive::Divide, &adjugate, &[divisor])
}

fn refract<M: Machine>(
    machine: &mut M,
    incident: &[M::Lane],
    normal: &[M::Lane],
    eta: M::Lane,
) -> Lanes<M::Lane> {
    let cosine = dot(machine, normal, incident);
    let cosine_squared = machine.apply(Primitive::Multiply, &[cosine, cosine]);
    let sine_squared = one_minus(machine, cosine_squared);
    let eta_squared = machine.apply(Primitive::Multiply, &[eta, eta]);
    let bent = machine.apply(Primitive::Multiply, &[eta_squared, sine_squared]);
    let k = one_minus(machine, bent);
    let terms =
        [machine.apply(Primitive::Multiply, &[eta, cosine]), machine.apply(Primitive::Sqrt, &[k])];
    let along = machine.apply(Primitive::Add, &terms);
    let reflects = machine.with_number(Primitive::Less, k, 0.0);
    let zero = machine.number(k, 0.0);
    let bend = |(incident, normal): (&M::Lane, &M::Lane)| {
        let lane = minor(machine, eta, *incident, along, *normal);
        machine.apply(Primitive::Select, &[reflects, zero, lane])
    };
    incident.iter().zip(normal).map(bend).collect()
}
