//! Seeded operands: the awkward values in every pairing, then all magnitudes.

use std::f32::consts::{FRAC_PI_2, PI};

use fastrand::Rng;
use typeshade::console::{join_double, split_double};
use typeshade::ir::Scalar;

use super::Case;

/// The bits of `a`, `b`, `c` and `d`, or of the pairs `a` and `b`.
pub type Operands = [u32; 4];

/// What a case's operands are.
#[derive(Clone, Copy)]
pub enum Lanes {
    /// Any `f32`.
    Floats,
    /// `f32` from 2^-n to 2^n in magnitude, or zero.
    Within(i32),
    /// Any `u32`.
    Unsigned,
    /// Any `i32`.
    Signed,
    /// Two `f64` of 48 bits, from 2^-n to 2^n in magnitude.
    Doubles(i32),
}

/// Each is also taken negated.
const AWKWARD_FLOATS: [f32; 15] = [
    0.0,
    1.0,
    0.5,
    0.499_999_97,
    2.0,
    2.5,
    3.0,
    10.0,
    FRAC_PI_2,
    89.0,
    1e-8,
    1e9,
    f32::MIN_POSITIVE,
    f32::MAX,
    f32::INFINITY,
];
/// Each is also taken with its bits flipped.
const AWKWARD_WORDS: [u32; 10] = [0, 1, 2, 7, 31, 32, 33, 255, 1 << 24 | 1, 1 << 31];

fn sign(random: &mut Rng) -> f32 {
    if random.bool() { 1.0 } else { -1.0 }
}

fn with_magnitude(random: &mut Rng, exponents: i32) -> f32 {
    sign(random) * (1.0 + random.f32()) * 2f32.powi(random.i32(-exponents..exponents))
}

fn float(random: &mut Rng) -> f32 {
    match random.u32(..10) {
        0..=2 => f32::from_bits(random.u32(..)),
        3 => with_magnitude(random, 24),
        4 => random.f32() * 2.0 - 1.0,
        5 => (random.f32() - 0.5) * 200.0,
        6 => random.i32(-40..40) as f32 * 0.5,
        7 => sign(random) * (1.0 + with_magnitude(random, 12) / 8192.0),
        8 => (random.i32(-99_999..99_999) >> random.u32(..16)) as f32 * PI * 0.5,
        _ => sign(random) * AWKWARD_FLOATS[random.usize(..AWKWARD_FLOATS.len())],
    }
}

/// The pair at a position in the table of all pairs, if the table is so long.
fn pair_at<T: Copy>(values: &[T], position: usize) -> Option<[T; 2]> {
    Some([values[position % values.len()], *values.get(position / values.len())?])
}

impl Lanes {
    pub(super) fn scalar(self) -> Scalar {
        match self {
            Lanes::Floats | Lanes::Within(_) => Scalar::F32,
            Lanes::Unsigned => Scalar::U32,
            Lanes::Signed => Scalar::I32,
            Lanes::Doubles(_) => Scalar::F64,
        }
    }

    pub(super) fn operands(self, position: usize, random: &mut Rng) -> Operands {
        match self {
            Lanes::Floats => {
                let mut lanes = [(); 4].map(|()| float(random));
                let awkward = AWKWARD_FLOATS.map(|lane| [lane, -lane]);
                if let Some(pair) = pair_at(awkward.as_flattened(), position) {
                    lanes[..2].copy_from_slice(&pair);
                } else if random.u32(..4) == 0 {
                    lanes = lanes.map(|_| lanes[0] * with_magnitude(random, 3));
                }
                lanes.map(f32::to_bits)
            }
            Lanes::Within(exponents) => [(); 4].map(|()| match random.u32(..4) {
                0 => (random.i32(-4..=4) as f32 * 0.5).to_bits(),
                1 => with_magnitude(random, 2).to_bits(),
                _ => with_magnitude(random, exponents).to_bits(),
            }),
            Lanes::Unsigned | Lanes::Signed => {
                let mut words = [(); 4].map(|()| random.u32(..) >> random.u32(..32));
                let awkward = AWKWARD_WORDS.map(|word| [word, !word]);
                match pair_at(awkward.as_flattened(), position) {
                    Some(pair) => words[..2].copy_from_slice(&pair),
                    None => words = words.map(|word| if random.bool() { word } else { !word }),
                }
                words
            }
            Lanes::Doubles(exponents) => bytemuck::cast([(); 2].map(|()| {
                let whole = (random.i64(..) >> 16) as f64;
                split_double(match random.u32(..4) {
                    0 => f64::from(random.i32(-40..40)) * 0.5,
                    1 => (whole / 2f64.powi(random.i32(0..40))).round(),
                    _ => whole * 2f64.powi(random.i32(-exponents..exponents) - 47),
                })
            })),
        }
    }

    /// The operands as numbers.
    pub(super) fn numbers(self, operands: Operands) -> [f64; 4] {
        let [a, b, c, d] = operands;
        match self.scalar() {
            // As the source adds them, which can lose the sign of a zero.
            Scalar::F64 => [[a, b], [c, d], [0; 2], [0; 2]].map(|pair| {
                let [high, low] = pair.map(|word| f64::from(f32::from_bits(word)));
                high + low
            }),
            scalar => operands.map(|word| number(scalar, [word, 0])),
        }
    }

    /// The statements that declare the operands from `words`, and the words of `result`.
    pub(super) fn source(self, result: Scalar) -> (String, &'static str) {
        let declare = |(name, lane)| match self.scalar() {
            Scalar::F64 => format!(
                "const {name} = f64(bitcast<f32>(words[{}])) + f64(bitcast<f32>(words[{}]));",
                2 * lane,
                2 * lane + 1
            ),
            scalar => format!("const {name} = bitcast<{}>(words[{lane}]);", scalar.name()),
        };
        let words = match result {
            Scalar::F64 => "bitcast<vec2u>(vec2(f32(result), f32(result - f64(f32(result)))))",
            _ => "vec2u(bitcast<u32>(result), 0)",
        };
        let count = if self.scalar() == Scalar::F64 { 2 } else { 4 };
        ("abcd".chars().zip(0..count).map(declare).collect(), words)
    }
}

/// The number in one word, or in the two of a double.
pub(super) fn number(scalar: Scalar, words: [u32; 2]) -> f64 {
    match scalar {
        Scalar::F64 => join_double(words.map(f32::from_bits)),
        _ => typeshade::ir::Literal::from_bits(scalar, words[0].into()).to_f64(),
    }
}

impl Case {
    /// So many sets of operands.
    pub fn operands(&self, seed: u64, count: usize) -> Vec<Operands> {
        let mut random = Rng::with_seed(seed);
        (0..count).map(|position| self.lanes.operands(position, &mut random)).collect()
    }
}
