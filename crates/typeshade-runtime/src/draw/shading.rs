//! What surrounds a fragment entry, on any [`Machine`]: its inputs, and what becomes of its outputs.

use typeshade_ir::eval::Primitive::*;
use typeshade_ir::eval::{Lanes, Machine, Operators};
use typeshade_ir::{
    BuiltinValue, Channel, Effect, Entry, Function, Interpolation, Io, Literal, Module, Scalar,
    StageValue, VertexLayout,
};

use super::triangle::{SIDE, TILE_PIXELS};
use super::{Canvas, DepthTest, Pass, Target};
use crate::Codec;

/// The words of a tile's list. At worst each pixel has a quad of its own.
pub(super) const LIST_WORDS: usize = 4 * TILE_PIXELS;
/// The triangles whose fragments may wait at once.
pub(super) const RECORDS: usize = 1024;
/// A word of the list holds a pixel of the tile, this flag, and from that bit on a record.
pub(super) const HELPER: u32 = TILE_PIXELS as u32;
pub(super) const RECORD_SHIFT: u32 = 16;

/// The words of a triangle's record. A plane is a value at the origin and its steps across and down.
pub(super) mod record {
    pub const ORIGIN: usize = 0;
    pub const INVERSE_W: usize = 2;
    /// Two planes: the shares of the second and third vertex, divided by w.
    pub const WEIGHTS: usize = 5;
    pub const DEPTH: usize = 11;
    pub const IS_FRONT: usize = 14;
    pub const PRIMITIVE: usize = 15;
    /// Of the second and third vertex.
    pub const W: usize = 16;
    /// For each lane, its value at the first vertex and its steps to the other two.
    pub const VARYINGS: usize = 18;
}

/// A machine with the memory of some [`Fragments`](super::Fragments), or else with the one target
/// of a draw that has no tiles. Each offset is a `u32`, to which a constant number of words is added.
///
/// Whatever that memory holds, no word is asked for beyond [`Shading::input_words`] and
/// [`Shading::tile_words`].
pub trait DrawMachine: Machine {
    /// So many `u32` words of the input.
    fn input(&mut self, offset: Self::Lane, first: usize, count: usize) -> Lanes<Self::Lane>;

    /// So many `u32` words of the pixels.
    fn load(&mut self, offset: Self::Lane, first: usize, count: usize) -> Lanes<Self::Lane>;

    /// Writes `u32` words of the pixels, if a condition holds.
    fn store_if(
        &mut self,
        condition: Self::Lane,
        offset: Self::Lane,
        first: usize,
        words: &[Self::Lane],
    );
}

/// All of a draw that its code depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shading {
    /// Whether fragments come from the lists of tiles, and not one for each pixel.
    pub is_tiled: bool,
    /// Whether they run four at a time, for the sake of derivatives.
    pub in_quads: bool,
    pub(super) targets: Vec<Target>,
    /// The depth test, if it must follow the entry.
    pub(super) late_test: Option<DepthTest>,
    /// Whether a fragment that another follows need not run.
    pub(super) overwrites: bool,
    pub(super) record_words: usize,
}

/// One invocation of a fragment entry.
#[derive(Clone, Copy, Debug)]
pub struct Fragment<L> {
    /// Its column and row in the picture.
    pub pixel: [L; 2],
    /// Whether it only fills its quad.
    pub is_helper: L,
    /// The number of its pixel among those that it can store to.
    index: L,
    /// The offset of its triangle's record, and its column and row in the tile.
    listed: Option<(L, [L; 2])>,
}

fn as_floats<M: Machine>(m: &mut M, words: Lanes<M::Lane>) -> Lanes<M::Lane> {
    words.into_iter().map(|word| m.apply(Bitcast(Scalar::F32), &[word])).collect()
}

fn to_float<M: Machine>(m: &mut M, whole: M::Lane) -> M::Lane {
    let signed = m.convert_lane(whole, Scalar::I32);
    m.convert_lane(signed, Scalar::F32)
}

fn saturate<M: Machine>(m: &mut M, lane: M::Lane) -> M::Lane {
    let [zero, one] = [0.0, 1.0].map(|limit| m.number(lane, limit));
    let is_positive = m.apply(Less, &[zero, lane]);
    let raised = m.apply(Select, &[is_positive, lane, zero]);
    m.apply(Least, &[one, raised])
}

/// Adds two products to a start, one after the other.
fn step<M: Machine>(m: &mut M, start: M::Lane, terms: [[M::Lane; 2]; 2]) -> M::Lane {
    terms.into_iter().fold(start, |sum, term| {
        let product = m.apply(Multiply, &term);
        m.apply(Add, &[sum, product])
    })
}

impl Shading {
    /// For a validated pass of a fragment entry.
    pub fn new(pass: &Pass<'_>, module: &Module, function: &Function, in_quads: bool) -> Shading {
        let entry = function.entry().expect("a pass is validated");
        let effects = &function.signature.effects;
        let seen = Effect::LOGS
            | Effect::DISCARDS
            | Effect::ATOMICS
            | Effect::MAY_TRAP
            | Effect::STORES_TEXEL;
        // In WebGPU the test follows the entry, so a hidden fragment still logs, traps and writes.
        let is_pure = !effects.flags.intersects(seen)
            && !module
                .globals_reached(function)
                .iter()
                .any(|it| it.global.is_resource() && effects.may_write(&it.global))
            && entry.outputs.iter().all(|output| matches!(output.io, Io::Location { .. }));
        let targets = pass.targets(function);
        Shading {
            is_tiled: pass.is_tiled(function),
            in_quads,
            late_test: pass.depth_test().filter(|_| !is_pure),
            overwrites: is_pure && targets.iter().all(|target| target.blend.is_none()),
            targets,
            record_words: record::VARYINGS + 3 * VertexLayout::new(entry, 0).varyings,
        }
    }

    /// The words of the one target of a draw that is not tiled; none if it has none.
    pub fn pixels<'c>(&self, canvas: &'c mut Canvas) -> &'c mut [u32] {
        canvas.planes(&self.targets, false).pop().unwrap_or_default()
    }

    /// The size of a tile's list and records.
    pub fn input_words(&self) -> usize {
        LIST_WORDS + RECORDS * self.record_words
    }

    /// The size of a tile's pixels: those of one target after another, and then the depths.
    pub fn tile_words(&self) -> usize {
        self.depth_plane() + TILE_PIXELS
    }

    pub(super) fn depth_plane(&self) -> usize {
        self.targets.iter().map(|target| TILE_PIXELS * Codec::of(target.format).words()).sum()
    }

    /// The fragment at a position in the list of the tile at a corner. No list is longer than
    /// four times [`TILE_PIXELS`].
    pub fn listed<M: DrawMachine>(
        &self,
        m: &mut M,
        position: M::Lane,
        corner: [M::Lane; 2],
    ) -> Fragment<M::Lane> {
        let entry = m.input(position, 0, 1)[0];
        let mut field = |shift: u32, count: usize| {
            let lowered = m.with_number(ShiftRight, entry, shift.into());
            m.with_number(And, lowered, (count - 1) as f64)
        };
        let (index, helps, record) =
            (field(0, TILE_PIXELS), field(HELPER.ilog2(), 2), field(RECORD_SHIFT, RECORDS));
        let place = [field(0, SIDE), field(SIDE.ilog2(), SIDE)];
        Fragment {
            pixel: [0, 1].map(|axis| m.apply(Add, &[corner[axis], place[axis]])),
            is_helper: m.with_number(NotEqual, helps, 0.0),
            index,
            listed: Some((m.with_number(Multiply, record, self.record_words as f64), place)),
        }
    }

    /// Tests a fragment's depth, and blends and stores its colours. `lanes` gives those of an output.
    pub fn merge<M: DrawMachine>(
        &self,
        m: &mut M,
        entry: &Entry,
        fragment: &Fragment<M::Lane>,
        lanes: impl Fn(&StageValue) -> Lanes<M::Lane>,
    ) {
        let builtin = |wanted| {
            entry.outputs.iter().find(|it| it.builtin() == Some(wanted)).map(|it| lanes(it)[0])
        };
        let mut is_kept = m.constant(Literal::Bool(true));
        if let Some(mask) = builtin(BuiltinValue::SampleMask) {
            let sample = m.with_number(And, mask, 1.0);
            is_kept = m.with_number(NotEqual, sample, 0.0);
        }
        if let Some(DepthTest { compare, writes }) = self.late_test {
            let depth = builtin(BuiltinValue::FragDepth)
                .unwrap_or_else(|| fragment.plane(m, record::DEPTH, 0.0));
            let depth = saturate(m, depth);
            let there = m.load(fragment.index, self.depth_plane(), 1);
            let there = as_floats(m, there)[0];
            let passes = compare.passes(m, depth, there);
            is_kept = m.apply(And, &[is_kept, passes]);
            if writes {
                let bits = m.apply(Bitcast(Scalar::U32), &[depth]);
                m.store_if(is_kept, fragment.index, self.depth_plane(), &[bits]);
            }
        }
        let mut plane = 0;
        for Target { location, format, blend } in &self.targets {
            let codec = Codec::of(*format);
            let given = entry.colour(*location).map(&lanes).unwrap_or_default();
            let mut colour: [M::Lane; 4] =
                std::array::from_fn(|channel| match given.get(channel) {
                    Some(lane) => *lane,
                    None => m.constant(Literal::from_f64(
                        format.layout().scalar(),
                        f64::from(channel == 3),
                    )),
                });
            let offset = m.with_number(Multiply, fragment.index, codec.words() as f64);
            if let Some(blend) = blend {
                if format.layout().channel() == Channel::Unorm8 {
                    colour = colour.map(|lane| saturate(m, lane));
                }
                let there = m.load(offset, plane, codec.words());
                let there = codec.unpack(m, &there);
                colour = blend.apply(m, colour, there);
            }
            let words = codec.pack(m, &colour);
            m.store_if(is_kept, offset, plane, &words);
            plane += TILE_PIXELS * codec.words();
        }
    }
}

impl<L: Copy> Fragment<L> {
    /// The one fragment of a pixel, in a draw without tiles. Beyond the picture it is a helper.
    pub fn covering<M: Machine<Lane = L>>(m: &mut M, pixel: [L; 2], size: [L; 2]) -> Fragment<L> {
        let beyond = [0, 1].map(|axis| m.apply(LessEqual, &[size[axis], pixel[axis]]));
        let row = m.apply(Multiply, &[pixel[1], size[0]]);
        Fragment {
            pixel,
            is_helper: m.apply(Or, &beyond),
            index: m.apply(Add, &[row, pixel[0]]),
            listed: None,
        }
    }

    /// The same fragment, but beyond the picture it has pixel 0 to load from. It stores nothing.
    #[must_use]
    pub fn inside<M: Machine<Lane = L>>(self, m: &mut M) -> Fragment<L> {
        if self.listed.is_some() {
            return self;
        }
        let first = m.constant(Literal::U32(0));
        Fragment { index: m.apply(Select, &[self.is_helper, first, self.index]), ..self }
    }

    /// Some words of its triangle's record.
    fn words<M: DrawMachine<Lane = L>>(
        &self,
        m: &mut M,
        first: usize,
        count: usize,
    ) -> Option<Lanes<L>> {
        Some(m.input(self.listed?.0, LIST_WORDS + first, count))
    }

    /// The value of one of the record's planes here, or else a constant.
    fn plane<M: DrawMachine<Lane = L>>(&self, m: &mut M, first: usize, otherwise: f32) -> L {
        let (Some((_, place)), Some(header)) = (self.listed, self.words(m, 0, record::IS_FRONT))
        else {
            return m.constant(Literal::F32(otherwise));
        };
        let header = as_floats(m, header);
        let [across, down] = [0, 1].map(|axis| {
            let place = to_float(m, place[axis]);
            m.apply(Subtract, &[place, header[record::ORIGIN + axis]])
        });
        step(m, header[first], [[header[first + 2], down], [header[first + 1], across]])
    }

    /// The lanes of each input of the entry.
    pub fn inputs<M: DrawMachine<Lane = L>>(&self, m: &mut M, entry: &Entry) -> Vec<Lanes<L>> {
        let mut next = record::VARYINGS;
        let mut input = |input: &StageValue| match input.io {
            Io::Builtin { value, .. } => self.builtin(m, value),
            Io::Location { .. } => {
                let first = next;
                next += 3 * input.ty.lane_count();
                self.varying(m, input, first)
            }
        };
        entry.inputs.iter().map(&mut input).collect()
    }

    fn builtin<M: DrawMachine<Lane = L>>(&self, m: &mut M, value: BuiltinValue) -> Lanes<L> {
        let word = |m: &mut M, at, otherwise| match self.words(m, at, 1) {
            Some(words) => words[0],
            None => m.constant(Literal::U32(otherwise)),
        };
        let lane = match value {
            BuiltinValue::Position => {
                let [x, y] = self.pixel.map(|pixel| {
                    let corner = to_float(m, pixel);
                    m.with_number(Add, corner, 0.5)
                });
                let depth = self.plane(m, record::DEPTH, 0.0);
                return [x, y, saturate(m, depth), self.plane(m, record::INVERSE_W, 1.0)].into();
            }
            BuiltinValue::FrontFacing => {
                let flag = word(m, record::IS_FRONT, 1);
                m.with_number(NotEqual, flag, 0.0)
            }
            BuiltinValue::PrimitiveIndex => word(m, record::PRIMITIVE, 0),
            // Rule 9.21: each invocation is a subgroup of its own.
            BuiltinValue::SampleMask | BuiltinValue::SubgroupSize => m.constant(Literal::U32(1)),
            _ => m.constant(Literal::U32(0)),
        };
        Lanes::from_elem(lane, 1)
    }

    /// A varying that is the same at all three vertices keeps that value exactly.
    fn varying<M: DrawMachine<Lane = L>>(
        &self,
        m: &mut M,
        input: &StageValue,
        first: usize,
    ) -> Lanes<L> {
        let words = self.words(m, first, 3 * input.ty.lane_count()).expect("a varying has a mesh");
        let factors = match input.interpolation() {
            Interpolation::Flat => {
                let scalar = input.ty.scalar().unwrap_or(Scalar::U32);
                return words
                    .iter()
                    .step_by(3)
                    .map(|word| m.apply(Bitcast(scalar), &[*word]))
                    .collect();
            }
            Interpolation::Linear => {
                let own = self.words(m, record::W, 2).unwrap_or_default();
                as_floats(m, own)
            }
            Interpolation::Perspective => {
                let (one, inverse) =
                    (m.constant(Literal::F32(1.0)), self.plane(m, record::INVERSE_W, 1.0));
                Lanes::from_elem(m.apply(Divide, &[one, inverse]), 2)
            }
        };
        let [second, third] = [0, 1].map(|vertex| {
            let share = self.plane(m, record::WEIGHTS + 3 * vertex, 0.0);
            m.apply(Multiply, &[share, factors[vertex]])
        });
        let lanes = as_floats(m, words);
        lanes
            .chunks(3)
            .map(|lane| step(m, lane[0], [[lane[1], second], [lane[2], third]]))
            .collect()
    }
}
