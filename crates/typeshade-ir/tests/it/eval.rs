//! Rule 11.5: the meaning of operators, conversions and builtins.

use std::f32::consts::{FRAC_PI_2, PI};

use typeshade_ir::Literal::{F32, F64, I32, U32};
use typeshade_ir::{BinaryOp, Builtin, Literal, Type, Value, eval};

fn call(builtin: Builtin, operands: &[f32]) -> f32 {
    let operands: Vec<Value> = operands.iter().map(|operand| F32(*operand).into()).collect();
    eval::builtin(builtin, &operands, &Type::F32).literal().unwrap().to_f64() as f32
}

fn binary(op: BinaryOp, left: Literal, right: Literal) -> Literal {
    eval::binary(op, &left.into(), &right.into()).literal().unwrap()
}

fn vector(lanes: &[f32]) -> Value {
    Value::Composite(lanes.iter().map(|lane| F32(*lane).into()).collect())
}

/// Special values, then any bits, then ordinary magnitudes.
fn arguments(seed: u64, count: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let special =
        [0.0, 1.0, 0.5, 2.0, 3.0, 1e-45, 1e-4, 88.8, 1e30, f32::MAX, f32::INFINITY, f32::NAN];
    let mut all: Vec<_> = special.into_iter().flat_map(|x| [x, -x]).collect();
    for _ in 0..count {
        all.extend([
            f32::from_bits(rng.u32(..)),
            rng.f32() * 2.0 - 1.0,
            (rng.f32() - 0.5) * 200.0,
            rng.f32() * 7e4,
        ]);
    }
    all
}

#[track_caller]
fn assert_close(got: f32, exact: f64, what: impl std::fmt::Debug) {
    let nearest = exact as f32;
    let close = got.to_bits().abs_diff(nearest.to_bits()) <= 2;
    assert!(close || (got.is_nan() && nearest.is_nan()), "{what:?} gave {got:e}, not {nearest:e}");
}

type Reference = fn(f64) -> f64;

const REFERENCES: &[(Builtin, Reference)] = {
    use Builtin::*;
    &[
        (Sin, libm::sin),
        (Cos, libm::cos),
        (Tan, libm::tan),
        (Asin, libm::asin),
        (Acos, libm::acos),
        (Atan, libm::atan),
        (Sinh, libm::sinh),
        (Cosh, libm::cosh),
        (Tanh, libm::tanh),
        (Asinh, libm::asinh),
        (Atanh, libm::atanh),
        (Acosh, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
        (Exp, libm::exp),
        (Exp2, libm::exp2),
        (Log, libm::log),
        (Log2, libm::log2),
        (Log10, libm::log10),
        (Log1p, libm::log1p),
        (Expm1, libm::expm1),
        (Cbrt, libm::cbrt),
    ]
};

#[test]
fn transcendentals_are_within_two_ulp_everywhere() {
    use Builtin::{Atan2, Pow};
    for &(builtin, reference) in REFERENCES {
        for x in arguments(1, 3000) {
            assert_close(call(builtin, &[x]), reference(x.into()), (builtin, x));
        }
    }
    for x in arguments(2, 40) {
        for y in arguments(3, 40) {
            assert_close(call(Pow, &[x, y]), libm::pow(x.into(), y.into()), (Pow, x, y));
            assert_close(call(Atan2, &[x, y]), libm::atan2(x.into(), y.into()), (Atan2, x, y));
        }
    }
}

/// `TYPESHADE_STRIDE=1` tries every `f32`.
#[test]
fn the_routines_in_single_precision_keep_their_bound_at_evenly_spaced_bits() {
    use Builtin::*;
    let stride = std::env::var("TYPESHADE_STRIDE").map_or(200_003, |text| text.parse().unwrap());
    let single = [Sin, Cos, Tanh, Atan, Exp, Exp2, Log, Log2];
    let sweep = |builtin, reference: Reference, sign: u32| {
        for magnitude in (0..=i32::MAX as u32).step_by(stride) {
            let x = f32::from_bits(sign | magnitude);
            let got = call(builtin, &[x]);
            assert_close(got, reference(x.into()), (builtin, x));
            let is_bounded = matches!(builtin, Sin | Cos | Tanh) && !got.is_nan();
            assert!(!is_bounded || got.abs() <= 1.0, "{builtin:?} of {x:e} is {got}");
        }
    };
    std::thread::scope(|scope| {
        for &(builtin, reference) in REFERENCES.iter().filter(|it| single.contains(&it.0)) {
            for sign in [0, 1 << 31] {
                scope.spawn(move || sweep(builtin, reference, sign));
            }
        }
    });
}

#[test]
fn results_that_are_floats_come_out_exactly() {
    for exponent in -149..128 {
        let power = libm::ldexpf(1.0, exponent);
        assert_eq!(call(Builtin::Exp2, &[exponent as f32]), power);
        assert_eq!(call(Builtin::Log2, &[power]), exponent as f32);
    }
    for base in 1..=60u32 {
        for exponent in 0..=4 {
            assert_eq!(
                call(Builtin::Pow, &[base as f32, exponent as f32]),
                base.pow(exponent) as f32
            );
        }
        assert_eq!(call(Builtin::Pow, &[(base * base) as f32, 0.5]), base as f32);
    }
    for base in arguments(4, 200).into_iter().filter(|base| !base.is_nan()) {
        let cubes = [base, -base].map(|base| call(Builtin::Pow, &[base, 3.0]));
        assert_eq!(cubes[0].to_bits(), (-cubes[1]).to_bits(), "{base:e}");
    }
    assert_eq!([call(Builtin::Cos, &[0.0]), call(Builtin::Exp, &[0.0])], [1.0; 2]);
    assert_eq!([call(Builtin::Sin, &[FRAC_PI_2]), -call(Builtin::Cos, &[PI])], [1.0; 2]);
    assert_eq!(call(Builtin::Sin, &[-0.0]).to_bits(), (-0f32).to_bits());
}

#[test]
fn integer_division_and_shifts_have_a_result_for_all_operands() {
    assert_eq!(binary(BinaryOp::Divide, I32(-7), I32(0)), I32(-7));
    assert_eq!(binary(BinaryOp::Remainder, U32(7), U32(0)), U32(0));
    assert_eq!(binary(BinaryOp::Divide, I32(i32::MIN), I32(-1)), I32(i32::MIN));
    assert_eq!(binary(BinaryOp::Remainder, I32(i32::MIN), I32(-1)), I32(0));
    assert_eq!(binary(BinaryOp::Remainder, I32(-7), I32(2)), I32(-1));
    assert_eq!(binary(BinaryOp::ShiftRight, I32(-8), U32(33)), I32(-4));
}

#[test]
fn floats_saturate_to_integers() {
    let cast = |x: f32, to: Type| eval::convert(&F32(x).into(), &to).literal().unwrap();
    assert_eq!(cast(1e20, Type::I32), I32(2_147_483_520));
    assert_eq!(cast(1e20, Type::U32), U32(4_294_967_040));
    assert_eq!([cast(-1.5, Type::U32), cast(f32::NAN, Type::U32)], [U32(0); 2]);
}

#[test]
fn min_and_max_ignore_one_nan_and_round_ties_to_even() {
    assert_eq!(
        [call(Builtin::Min, &[f32::NAN, 2.0]), call(Builtin::Max, &[2.0, f32::NAN])],
        [2.0; 2]
    );
    assert_eq!([call(Builtin::Round, &[2.5]), call(Builtin::Round, &[1.5])], [2.0; 2]);
}

#[test]
fn math_round_takes_halves_up_and_keeps_the_sign_of_zero() {
    let operands = [2.5, -2.5, 0.499_999_97, -0.5, -0.0, -0.500_000_06, 8_388_609.0];
    let rounded = operands.map(|x| F32(call(Builtin::RoundHalfUp, &[x])));
    assert_eq!(rounded, [3.0, -2.0, 0.0, -0.0, -0.0, -1.0, 8_388_609.0].map(F32));
}

#[test]
fn a_float_remainder_is_exact_and_has_the_sign_of_its_dividend() {
    let remainder = |a, b| binary(BinaryOp::Remainder, a, b);
    assert_eq!(remainder(F32(1e9), F32(7.0)), F32(6.0));
    assert_eq!(remainder(F32(-4.0), F32(2.0)), F32(-0.0));
    assert_eq!(remainder(F32(3.0), F32(f32::INFINITY)), F32(3.0));
    // 2^3 leaves 1 by 7, and so does 2^999.
    assert_eq!(remainder(F64(libm::ldexp(-1.0, 1000)), F64(7.0)), F64(-2.0));
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..10_000 {
        // Next to a multiple of the divisor, where the quotient is rounded across a whole number.
        let divisor = libm::ldexp(1.0 + rng.f64(), rng.i32(-1070..960));
        let multiple = divisor * (rng.u64(..) >> rng.u32(4..64)) as f64;
        for dividend in [multiple, multiple.next_down(), -multiple.next_up()] {
            assert_eq!(remainder(F64(dividend), F64(divisor)), F64(dividend % divisor));
        }
    }
    assert_eq!([[-1e9, 7.0], [1e9, -7.0]].map(|pair| call(Builtin::Mod, &pair)), [1.0, -1.0]);
}

#[test]
fn a_length_holds_at_both_ends_of_the_range() {
    let length = |lanes: [Literal; 2]| {
        let vector = Value::Composite(lanes.map(Into::into).into());
        eval::builtin(Builtin::Length, &[vector], &Type::Scalar(lanes[0].scalar())).literal()
    };
    for exponent in -149..125 {
        let [a, b, c] = [3.0, -4.0, 5.0].map(|side| F32(libm::ldexpf(side, exponent)));
        assert_eq!(length([a, b]), Some(c));
    }
    for exponent in -1074..1021 {
        let [a, b, c] = [3.0, -4.0, 5.0].map(|side| F64(libm::ldexp(side, exponent)));
        assert_eq!(length([a, b]), Some(c));
    }
}

#[test]
fn matrices_are_column_major() {
    let matrix =
        Value::Composite(vec![vector(&[1.0, 2.0]), vector(&[3.0, 4.0]), vector(&[5.0, 6.0])]);
    let times = |a: &Value, b: &Value| eval::binary(BinaryOp::Multiply, a, b);
    assert_eq!(times(&matrix, &vector(&[1.0, 10.0, 100.0])), vector(&[531.0, 642.0]));
    assert_eq!(times(&vector(&[1.0, 10.0]), &matrix), vector(&[21.0, 43.0, 65.0]));
    let square = [[2.0, 0.0, 1.0], [1.0, 3.0, 2.0], [1.0, 1.0, 4.0]].map(|column| vector(&column));
    assert_eq!(
        eval::builtin(Builtin::Determinant, &[Value::Composite(square.into())], &Type::F32),
        F32(18.0).into()
    );
}

#[test]
fn bit_fields_are_cut_to_the_word() {
    let call = |builtin, operands: &[Literal]| {
        let ty = Type::Scalar(operands[0].scalar());
        eval::builtin(builtin, &operands.iter().map(|lane| (*lane).into()).collect::<Vec<_>>(), &ty)
            .literal()
            .unwrap()
    };
    assert_eq!(call(Builtin::ExtractBits, &[I32(0xf0), U32(4), U32(4)]), I32(-1));
    assert_eq!(call(Builtin::ExtractBits, &[U32(0xf000_0000), U32(28), U32(99)]), U32(15));
    assert_eq!(call(Builtin::ExtractBits, &[U32(!0), U32(40), U32(4)]), U32(0));
    assert_eq!(call(Builtin::InsertBits, &[U32(0xffff), U32(0x12), U32(4), U32(8)]), U32(0xf12f));
    assert_eq!(call(Builtin::InsertBits, &[U32(1), U32(7), U32(0), U32(32)]), U32(7));
    assert_eq!(
        [I32(-1), I32(-9), I32(0)].map(|x| call(Builtin::FirstLeadingBit, &[x])),
        [I32(-1), I32(3), I32(-1)]
    );
}

#[test]
fn packs_round_to_nearest() {
    let pack = |builtin, lanes: &[f32]| eval::builtin(builtin, &[vector(lanes)], &Type::U32);
    assert_eq!(pack(Builtin::Pack4x8unorm, &[0.0, 0.5, 1.0, 9.0]), U32(0xffff_8000).into());
    assert_eq!(pack(Builtin::Pack4x8snorm, &[-1.0, 0.0, 1.0, -9.0]), U32(0x817f_0081).into());
    assert_eq!(pack(Builtin::Pack2x16float, &[1.0, -2.0]), U32(0xc000_3c00).into());
}
