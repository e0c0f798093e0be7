//! `a * b + c` rounded once, where no instruction does that.
//!
//! Both forms rest on *rounding to odd*: an inexact sum takes whichever neighbour has its last bit
//! set, so that rounding it again to fewer bits is as good as rounding once (Boldo and Melquiond).

use crate::vector::{Builder, Op, Order, Sign, Ty, Value};

const LESS: Op = Op::Compare(Order::Less(Sign::Signed));
/// Veltkamp's factor, which splits a double into two of 26 bits.
const SPLITTER: f64 = ((1 << 27) + 1) as f64;

/// For floats, whose product is exact in a double. This takes them as doubles, and its result is
/// still to be rounded to a float.
pub(super) fn of_widened_floats(code: &mut Builder, [a, b, c]: [Value; 3]) -> Value {
    let product = code.op(Op::Multiply, &[a, b]);
    if is_zero(code, c) { code.op(Op::Add, &[product, c]) } else { odd_sum(code, [product, c]) }
}

/// For doubles whose product is far from overflow and underflow, as in all our routines.
pub(super) fn of_doubles(code: &mut Builder, [a, b, c]: [Value; 3]) -> Value {
    let [product, product_error] = exact_product(code, [a, b]);
    let [sum, sum_error] = exact_sum(code, [product, c]);
    let error = odd_sum(code, [sum_error, product_error]);
    // An infinite sum has NaN as its error, and an exact zero keeps its sign.
    let size = code.with(Op::And, error, u64::MAX >> 1);
    let zero = code.constant(code.ty(sum), 0);
    let is_inexact = code.op(LESS, &[zero, size]);
    let mended = code.op(Op::Add, &[sum, error]);
    code.op(Op::Select, &[is_inexact, mended, sum])
}

fn is_zero(code: &Builder, double: Value) -> bool {
    code.bits(double) == Some(0)
}

/// A rounded sum and its error, by Knuth's two-sum.
fn exact_sum(code: &mut Builder, [a, b]: [Value; 2]) -> [Value; 2] {
    let sum = code.op(Op::Add, &[a, b]);
    let from_b = code.op(Op::Subtract, &[sum, a]);
    let from_a = code.op(Op::Subtract, &[sum, from_b]);
    let errors = [[a, from_a], [b, from_b]].map(|pair| code.op(Op::Subtract, &pair));
    [sum, code.op(Op::Add, &errors)]
}

/// A rounded product and its error, by Dekker's method.
fn exact_product(code: &mut Builder, factors: [Value; 2]) -> [Value; 2] {
    let [[a_high, a_low], [b_high, b_low]] = factors.map(|factor| {
        let raised = code.with(Op::Multiply, factor, SPLITTER.to_bits());
        let excess = code.op(Op::Subtract, &[raised, factor]);
        let high = code.op(Op::Subtract, &[raised, excess]);
        [high, code.op(Op::Subtract, &[factor, high])]
    });
    let product = code.op(Op::Multiply, &factors);
    let most = code.op(Op::Multiply, &[a_high, b_high]);
    let mut error = code.op(Op::Subtract, &[most, product]);
    for pair in [[a_high, b_low], [a_low, b_high], [a_low, b_low]] {
        let term = code.op(Op::Multiply, &pair);
        error = code.op(Op::Add, &[error, term]);
    }
    [product, error]
}

/// A sum that is rounded to odd.
fn odd_sum(code: &mut Builder, terms: [Value; 2]) -> Value {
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
