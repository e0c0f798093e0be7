//! Pure builtins, in terms of primitives.

use super::length::{length, normalize};
use super::operator::spread;
use super::{Lanes, Machine, Operand, Operators, Primitive as P, Routine, bits};
use crate::{BinaryOp, Builtin, Scalar, Shape, Type};

/// Applies a pure builtin on any machine.
pub fn apply_builtin<M: Machine>(
    m: &mut M,
    builtin: Builtin,
    operands: &[Operand<'_, M::Lane>],
    result: &Type,
) -> Lanes<M::Lane> {
    let (first_ty, a) = operands[0];
    let [b, c] = [1, 2].map(|at| operands.get(at).map_or(a, |operand| operand.1));
    let one = |lane| Lanes::from_elem(lane, 1);
    match (builtin, builtin.shape()) {
        (Builtin::Dot, _) => one(dot(m, a, b)),
        (Builtin::Length, _) => one(length(m, a)),
        (Builtin::Distance, _) => {
            let apart = zip(m, P::Subtract, a, b);
            let apart: Lanes<_> = apart.iter().map(|lane| m.named("apart", *lane)).collect();
            one(length(m, &apart))
        }
        (Builtin::Normalize, _) => normalize(m, a),
        (Builtin::Cross, _) => [(1, 2), (2, 0), (0, 1)]
            .iter()
            .map(|&(i, j)| minor(m, a[i], b[j], a[j], b[i]))
            .collect(),
        (Builtin::Reflect, _) => {
            let along = dot(m, b, a);
            let twice = m.with_number(P::Multiply, along, 2.0);
            let turn = zip(m, P::Multiply, &[twice], b);
            zip(m, P::Subtract, a, &turn)
        }
        (Builtin::FaceForward, _) => {
            let along = dot(m, b, c);
            let facing = m.with_number(P::Less, along, 0.0);
            let turn = |lane: &M::Lane| {
                let negated = m.apply(P::Negate, &[*lane]);
                m.apply(P::Select, &[facing, *lane, negated])
            };
            a.iter().map(turn).collect()
        }
        (Builtin::Refract, _) => refract(m, a, b, c[0]),
        (Builtin::Transpose, _) => {
            let rows = a.len() / first_ty.part_count().unwrap_or(1) as usize;
            (0..rows).flat_map(|row| a[row..].iter().step_by(rows).copied()).collect()
        }
        (Builtin::Determinant, _) => one(determinant(m, a, a.len().isqrt())),
        (_, Shape::Mask) => {
            let op = if builtin == Builtin::All { P::And } else { P::Or };
            one(a[1..].iter().fold(a[0], |all, lane| m.apply(op, &[all, *lane])))
        }
        (_, Shape::Bitcast) => {
            let to = result.scalar().unwrap_or(Scalar::U32);
            a.iter().map(|lane| m.apply(P::Bitcast(to), &[*lane])).collect()
        }
        (_, Shape::Pack(..)) => one(bits::pack(m, builtin, a)),
        (_, Shape::Unpack(count, scalar)) => bits::unpack(m, builtin, a[0], count, scalar),
        (_, Shape::PackedDot(scalar)) => {
            let [a, b] = [a, b].map(|word| bits::unpack(m, builtin, word[0], 4, scalar));
            one(dot(m, &a, &b))
        }
        (Builtin::ExtractBits, _) => a.iter().map(|a| bits::extract(m, *a, b[0], c[0])).collect(),
        (Builtin::InsertBits, _) => {
            let count = operands[3].1[0];
            a.iter().zip(b).map(|(a, b)| bits::insert(m, *a, *b, c[0], count)).collect()
        }
        _ => (0..a.len().max(b.len()))
            .map(|at| lanewise(m, builtin, [a, b, c].map(|lanes| spread(lanes, at))))
            .collect(),
    }
}

fn routine(builtin: Builtin) -> Option<Routine> {
    macro_rules! same_names {
        ($($name:ident)*) => {
            match builtin {
                $(Builtin::$name => Some(Routine::$name),)*
                _ => None,
            }
        };
    }
    same_names! {
        Sin Cos Tan Asin Acos Atan2 Sinh Cosh Tanh Asinh Acosh Atanh Exp Exp2 Log Log2 Pow Ldexp
        Expm1 Log1p Log10 Cbrt CountLeadingZeros CountTrailingZeros CountOneBits ReverseBits
    }
}

/// Applies a builtin that works lane by lane. Operands that it does not take are ignored.
pub fn lanewise<M: Machine>(m: &mut M, builtin: Builtin, [a, b, c]: [M::Lane; 3]) -> M::Lane {
    match builtin {
        Builtin::Sqrt => m.apply(P::Sqrt, &[a]),
        Builtin::Floor => m.apply(P::Floor, &[a]),
        Builtin::Ceil => m.apply(P::Ceil, &[a]),
        Builtin::Trunc => m.apply(P::Trunc, &[a]),
        Builtin::Round => m.apply(P::Round, &[a]),
        Builtin::RoundHalfUp => {
            // Adding a half would round, and would lose the sign of a zero.
            let below = m.apply(P::Floor, &[a]);
            let below = m.named("below", below);
            let fraction = m.apply(P::Subtract, &[a, below]);
            let half = m.number(a, 0.5);
            let goes_up = m.apply(P::LessEqual, &[half, fraction]);
            let above = m.apply(P::Ceil, &[a]);
            m.apply(P::Select, &[goes_up, above, below])
        }
        Builtin::Abs if m.scalar(a) == Scalar::U32 => a,
        Builtin::Abs => m.apply(P::Abs, &[a]),
        Builtin::Select => m.apply(P::Select, &[c, b, a]),
        Builtin::Min => extreme(m, P::Least, a, b),
        Builtin::Max => extreme(m, P::Greatest, a, b),
        Builtin::Clamp => {
            let raised = extreme(m, P::Greatest, a, b);
            let raised = m.named("raised", raised);
            extreme(m, P::Least, raised, c)
        }
        Builtin::Saturate => clamp_to(m, a, 0.0, 1.0),
        Builtin::Degrees => m.with_number(P::Multiply, a, 1f64.to_degrees()),
        Builtin::Radians => m.with_number(P::Multiply, a, 1f64.to_radians()),
        Builtin::InverseSqrt => {
            let (one, root) = (m.number(a, 1.0), m.apply(P::Sqrt, &[a]));
            m.apply(P::Divide, &[one, root])
        }
        Builtin::Atan => m.with_number(P::Routine(Routine::Atan2), a, 1.0),
        Builtin::QuantizeToF16 => {
            let half = m.apply(P::Routine(Routine::ToHalf), &[a]);
            m.apply(P::Routine(Routine::FromHalf), &[half])
        }
        Builtin::Fract => {
            let whole = m.apply(P::Floor, &[a]);
            m.apply(P::Subtract, &[a, whole])
        }
        Builtin::Sign => {
            let [zero, one, minus_one] = [0.0, 1.0, -1.0].map(|number| m.number(a, number));
            let (below, above) = (m.apply(P::Less, &[a, zero]), m.apply(P::Less, &[zero, a]));
            let not_above = m.apply(P::Select, &[below, minus_one, a]);
            m.apply(P::Select, &[above, one, not_above])
        }
        Builtin::Step => {
            let reached = m.apply(P::LessEqual, &[a, b]);
            m.convert_lane(reached, m.scalar(a))
        }
        Builtin::Fma => {
            let product = m.apply(P::Multiply, &[a, b]);
            m.apply(P::Add, &[product, c])
        }
        Builtin::Mix => {
            let rest = one_minus(m, c);
            m.sum_of_products([(a, rest), (b, c)].into_iter())
        }
        Builtin::Smoothstep => {
            let (risen, span) = (m.apply(P::Subtract, &[c, a]), m.apply(P::Subtract, &[b, a]));
            let ratio = m.apply(P::Divide, &[risen, span]);
            let t = clamp_to(m, ratio, 0.0, 1.0);
            let (three, twice) = (m.number(t, 3.0), m.with_number(P::Multiply, t, 2.0));
            let (square, rest) =
                (m.apply(P::Multiply, &[t, t]), m.apply(P::Subtract, &[three, twice]));
            m.apply(P::Multiply, &[square, rest])
        }
        Builtin::Mod => floored_remainder(m, a, b),
        Builtin::FirstLeadingBit => bits::first_leading(m, a),
        Builtin::FirstTrailingBit => bits::first_trailing(m, a),
        _ => match routine(builtin) {
            Some(routine) if routine.is_binary() => m.apply(P::Routine(routine), &[a, b]),
            Some(routine) => m.apply(P::Routine(routine), &[a]),
            None => unreachable!("`{}` does not work lane by lane", builtin.name()),
        },
    }
}

/// The exact remainder, plus the divisor if their signs differ.
fn floored_remainder<M: Machine>(m: &mut M, dividend: M::Lane, divisor: M::Lane) -> M::Lane {
    let rest = m.divide(BinaryOp::Remainder, dividend, divisor);
    let rest = m.named("rest", rest);
    let zero = m.number(rest, 0.0);
    let falls = m.apply(P::Less, &[divisor, zero]);
    let signs = [[zero, rest], [rest, zero]].map(|pair| m.apply(P::Less, &pair));
    let differs = m.apply(P::Select, &[falls, signs[0], signs[1]]);
    let step = m.apply(P::Select, &[differs, divisor, zero]);
    m.apply(P::Add, &[rest, step])
}

/// `min` or `max`, which ignore one NaN (Rule 11.5).
fn extreme<M: Machine>(m: &mut M, op: P, a: M::Lane, b: M::Lane) -> M::Lane {
    let picked = m.apply(op, &[a, b]);
    if !m.scalar(a).is_float() {
        return picked;
    }
    let is_nan = m.apply(P::NotEqual, &[b, b]);
    m.apply(P::Select, &[is_nan, a, picked])
}

pub(super) fn clamp_to<M: Machine>(m: &mut M, lane: M::Lane, low: f64, high: f64) -> M::Lane {
    let raised = m.with_number(P::Greatest, lane, low);
    m.with_number(P::Least, raised, high)
}

fn one_minus<M: Machine>(m: &mut M, lane: M::Lane) -> M::Lane {
    let one = m.number(lane, 1.0);
    m.apply(P::Subtract, &[one, lane])
}

fn zip<M: Machine>(m: &mut M, op: P, a: &[M::Lane], b: &[M::Lane]) -> Lanes<M::Lane> {
    (0..a.len().max(b.len())).map(|at| m.apply(op, &[spread(a, at), spread(b, at)])).collect()
}

fn dot<M: Machine>(m: &mut M, a: &[M::Lane], b: &[M::Lane]) -> M::Lane {
    m.sum_of_products(a.iter().copied().zip(b.iter().copied()))
}

/// `a * b - c * d`.
fn minor<M: Machine>(m: &mut M, a: M::Lane, b: M::Lane, c: M::Lane, d: M::Lane) -> M::Lane {
    let products = [m.apply(P::Multiply, &[a, b]), m.apply(P::Multiply, &[c, d])];
    m.apply(P::Subtract, &products)
}

/// Expands along the first column.
fn determinant<M: Machine>(m: &mut M, cells: &[M::Lane], size: usize) -> M::Lane {
    if size == 2 {
        return minor(m, cells[0], cells[3], cells[1], cells[2]);
    }
    let mut total = None;
    for row in 0..size {
        let rest: Lanes<_> =
            (size..cells.len()).filter(|at| at % size != row).map(|at| cells[at]).collect();
        let cofactor = determinant(m, &rest, size - 1);
        let term = m.apply(P::Multiply, &[cells[row], cofactor]);
        let op = if row % 2 == 0 { BinaryOp::Add } else { BinaryOp::Subtract };
        total = Some(total.map_or(term, |total| m.binary_lane(op, total, term)));
    }
    total.expect("every matrix has a row")
}

fn refract<M: Machine>(
    m: &mut M,
    incident: &[M::Lane],
    normal: &[M::Lane],
    eta: M::Lane,
) -> Lanes<M::Lane> {
    let cosine = dot(m, normal, incident);
    let cosine_squared = m.apply(P::Multiply, &[cosine, cosine]);
    let sine_squared = one_minus(m, cosine_squared);
    let eta_squared = m.apply(P::Multiply, &[eta, eta]);
    let bent = m.apply(P::Multiply, &[eta_squared, sine_squared]);
    let k = one_minus(m, bent);
    let terms = [m.apply(P::Multiply, &[eta, cosine]), m.apply(P::Sqrt, &[k])];
    let along = m.apply(P::Add, &terms);
    let (reflects, zero) = (m.with_number(P::Less, k, 0.0), m.number(k, 0.0));
    let bend = |(incident, normal): (&M::Lane, &M::Lane)| {
        let lane = minor(m, eta, *incident, along, *normal);
        m.apply(P::Select, &[reflects, zero, lane])
    };
    incident.iter().zip(normal).map(bend).collect()
}
