//! Where no instruction fuses, some routines round each fused operation twice: to a double, and then to
//! a float. That changes none of their results, which only trying every operand can show.

use typeshade_ir::eval::{Machine, Primitive, Routine};
use typeshade_ir::{Literal, Scalar};

use crate::support::count_from;

/// Each with the [`Fingerprint`] that it had when every operand was tried.
const SWEPT: [(Routine, u32); 7] = [
    (Routine::Sin, 35_536_134),
    (Routine::Cos, 1_599_268_748),
    (Routine::Exp, 1_276_694_335),
    (Routine::Exp2, 3_642_241_601),
    (Routine::Log, 2_245_261_384),
    (Routine::Log2, 1_629_743_009),
    (Routine::Tanh, 1_783_809_801),
];

struct Rounder<const TWICE: bool>;

impl<const TWICE: bool> Machine for Rounder<TWICE> {
    type Lane = Literal;

    fn constant(&mut self, literal: Literal) -> Literal {
        literal
    }

    fn scalar(&self, lane: Literal) -> Scalar {
        lane.scalar()
    }

    #[inline(always)]
    fn apply(&mut self, op: Primitive, operands: &[Literal]) -> Literal {
        match operands {
            [a, b, c] if TWICE && op == Primitive::MultiplyAdd => {
                Literal::F32((a.to_f64() * b.to_f64() + c.to_f64()) as f32)
            }
            _ => op.apply(operands),
        }
    }
}

/// A lane is a hash of all that it is computed from.
struct Fingerprint;

impl Machine for Fingerprint {
    type Lane = (u32, Scalar);

    fn constant(&mut self, literal: Literal) -> Self::Lane {
        (hash(&format!("{literal:?}")), literal.scalar())
    }

    fn scalar(&self, lane: Self::Lane) -> Scalar {
        lane.1
    }

    fn apply(&mut self, op: Primitive, operands: &[Self::Lane]) -> Self::Lane {
        let typical = operands[usize::from(op == Primitive::Select)].1;
        (hash(&format!("{op:?}{operands:?}")), op.result(typical))
    }
}

/// FNV-1a, which no release of Rust changes.
fn hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

#[test]
fn rounding_twice_changes_no_result() {
    let stride = count_from("TYPESHADE_STRIDE", 1_000_003) as usize;
    for (routine, _) in SWEPT {
        for x in (0..=u32::MAX).step_by(stride).map(|bits| Literal::F32(f32::from_bits(bits))) {
            let once = routine.inline(&mut Rounder::<false>, x, x).unwrap();
            if once.is_rare.is_none_or(|is_rare| is_rare.bits() == 0) && !x.to_f64().is_nan() {
                let twice = routine.inline(&mut Rounder::<true>, x, x).unwrap();
                assert_eq!(twice.usual.bits(), once.usual.bits(), "{routine:?} of {x:?}");
            }
        }
    }
}

#[test]
fn the_routines_are_those_that_were_tried_on_every_operand() {
    let x = (0, Scalar::F32);
    let now = SWEPT.map(|(routine, _)| {
        let inlined = routine.inline(&mut Fingerprint, x, x).unwrap();
        (routine, hash(&format!("{:?}", (inlined.usual, inlined.is_rare))))
    });
    assert_eq!(
        now, SWEPT,
        "run `TYPESHADE_STRIDE=1 cargo test --release -p typeshade-jit rounding_twice`. If a routine \
         fails, take it from this list and from `may_round_twice`; else give it its new fingerprint"
    );
}
