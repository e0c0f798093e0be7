//! Rounding to odd: an inexact sum takes whichever neighbour has its last bit set, so that rounding it
//! again to fewer bits is as good as rounding once (Boldo and Melquiond).

use crate::vector::{Builder, Op, Order, Sign, Ty, Value};

const LESS: Op = Op::Compare(Order::Less(Sign::Signed));

/// A rounded sum and its error, by Knuth's two-sum.
fn exact_sum(code: &mut Builder, [a, b]: [Value; 2]) -> [Value; 2] {
    let sum = code.op(Op::Add, &[a, b]);
    let from_b = code.op(Op::Subtract, &[sum, a]);
    let from_a = code.op(Op::Subtract, &[sum, from_b]);
    let errors = [[a, from_a], [b, from_b]].map(|pair| code.op(Op::Subtract, &pair));
    [sum, code.op(Op::Add, &errors)]
}

/// The sum of two doubles that come from floats, and so are far from overflow and underflow.
pub(crate) fn odd_sum(code: &mut Builder, terms: [Value; 2]) -> Value {
    let [sum, error] = exact_sum(code, terms);
    let ty = code.ty(sum);
    let bits_ty = if ty.is_vector() { Ty::HalfMask } else { Ty::I64 };
    let zero = code.constant(ty, 0);
    let side = code.op(Op::Multiply, &[error, sum]);
    // Each is -1 where it holds. Neither does for NaN.
    let [is_too_far, is_too_near] = [[side, zero], [zero, side]].map(|pair| {
        let holds = code.op(LESS, &pair);
        if ty.is_vector() {
            return holds;
        }
        let [all, none] = [!0, 0].map(|bits| code.constant(bits_ty, bits));
        code.op(Op::Select, &[holds, all, none])
    });
    let bits = code.cast(sum, bits_ty);
    let toward_zero = code.op(Op::Add, &[bits, is_too_far]);
    let is_inexact = code.op(Op::Or, &[is_too_far, is_too_near]);
    let last_bit = code.with(Op::And, is_inexact, 1);
    let odd = code.op(Op::Or, &[toward_zero, last_bit]);
    code.cast(odd, ty)
}
