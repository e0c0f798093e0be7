//! Estimates how many invocations are best run side by side.

use typeshade_ir::eval::Primitive;
use typeshade_ir::with_stack;

use crate::mode::Mode;
use crate::shape::{Analysis, Shape, Version};
use crate::ssa::{Access, Def, Memory, Node, Unit};
use crate::target::InstructionSet;

/// The most lanes, which are the bits of a mask.
pub(crate) const WIDEST: u32 = 64;
/// The most vectors for each value.
const MOST_VECTORS: u32 = 8;
/// The private words of a batch beyond which it no longer fits the nearest cache, and any cache.
const NEAR_WORDS: u64 = 1 << 13;
const CACHED_WORDS: u64 = 1 << 18;

// Register allocation slows down sharply on a long function of vectors, which sets these bulks.

/// Up to here, a unit is refined, and a job of one unit is tuned.
pub(crate) const REFINED_BULK: usize = 4_000;
/// The most for all of a batch's vectors together, if there are several.
const WIDE_BULK: usize = 8_000;
/// Up to here, a unit may have vectors at all, unless its job needs them.
pub(crate) const VECTOR_BULK: usize = 20_000;
/// That of a routine whose fused operations are spelled out.
const UNFUSED_BULK: usize = 200;
/// A whole job may have so many times the bulk of one unit.
const UNITS_PER_JOB: usize = 4;

/// Roughly how much code one vector's worth of some nodes makes.
pub(crate) fn bulk(analysis: &Analysis, nodes: &[Node], depth: usize) -> usize {
    let own = |node: &Node| match node {
        Node::Load(access) | Node::Store(access) | Node::Atomic(access, ..)
            if analysis.shape(access.offset) != Shape::Uniform =>
        {
            12 + access.words.len()
        }
        // What is kept for each enclosing branch stays live throughout.
        Node::If(..) => 4 + depth / 4,
        _ => 1,
    };
    let whole = |node: &Node| own(node) + with_stack(|| bulk(analysis, node.inner(), depth + 1));
    nodes.iter().filter(|node| analysis.is_needed(node)).map(whole).sum()
}

/// What is expected of some units, from an analysis for one vector.
#[derive(Clone, Copy, Default)]
pub(crate) struct Estimate {
    lanes: u32,
    private_words: u64,
    /// Rough machine operations for one vector's invocations, one at a time and side by side.
    alone: f64,
    together: f64,
    /// The part of `together` that goes to accesses whose lanes lie apart.
    apart: f64,
    /// Whether the lanes of some access may lie anywhere.
    pub gathers: bool,
    /// The bulk that routines add, if no instruction fuses their operations.
    unfused: usize,
    largest: usize,
    total: usize,
}

impl Estimate {
    pub fn new(lanes: u32, private_words: u64) -> Estimate {
        Estimate { lanes, private_words, ..Estimate::default() }
    }

    pub fn of(unit: &Unit, lanes: u32, private_words: u64) -> Estimate {
        Estimate::new(lanes, private_words)
            .with(unit, &Analysis::new(unit, lanes, Version::Thorough))
    }

    pub fn with(mut self, unit: &Unit, analysis: &Analysis) -> Estimate {
        self.add(unit, analysis, &unit.body, 1.0);
        let bulk = bulk(analysis, &unit.body, 0);
        Estimate { largest: self.largest.max(bulk), total: self.total + bulk, ..self }
    }

    /// Whether vectors would take too long to compile, or too much memory.
    pub fn forbids_vectors(&self) -> bool {
        self.largest > VECTOR_BULK
            || self.total > UNITS_PER_JOB * VECTOR_BULK
            || self.private_words * u64::from(self.lanes) > CACHED_WORDS
    }

    /// Whether single lanes may turn out faster.
    pub fn may_be_better_alone(&self) -> bool {
        self.alone < 3.0 * self.together
    }

    /// Whether a width is quick enough to compile, and its private memory near enough.
    pub fn allows(&self, width: u32) -> bool {
        let vectors = width / self.lanes;
        let bulk = self.largest.max(self.total / UNITS_PER_JOB) + self.unfused;
        vectors <= 1
            || vectors <= MOST_VECTORS
                && width <= WIDEST
                && bulk * vectors as usize <= WIDE_BULK
                && self.private_words * u64::from(width) <= NEAR_WORDS
    }

    /// The width that is likely to be best, if it may be no more than `limit`.
    pub fn best_width(&self, mode: &Mode, limit: u32) -> u32 {
        if !mode.in_quads()
            && (self.alone < self.together || self.forbids_vectors() || limit < self.lanes)
        {
            return 1;
        }
        // Several vectors hide the latency of arithmetic, until their values no longer fit the registers.
        let is_light = self.largest + self.unfused < 120;
        let vectors = if is_light && self.apart < 0.2 * self.together { 4 } else { 2 };
        let fits = |width: &u32| {
            let is_straddled = matches!(mode, Mode::Workgroups([across, down, deep]) if across % width != 0 && down * deep > 1);
            *width <= limit && self.allows(*width) && !is_straddled
        };
        [vectors, 2]
            .map(|vectors| vectors * self.lanes)
            .into_iter()
            .find(fits)
            .unwrap_or(self.lanes)
    }

    fn add(&mut self, unit: &Unit, analysis: &Analysis, nodes: &[Node], weight: f64) {
        let lanes = f64::from(self.lanes);
        for node in nodes.iter().filter(|node| analysis.is_needed(node)) {
            let by_shape = |val, varying: f64| {
                if analysis.shape(val) == Shape::Varying { varying } else { 0.7 }
            };
            let mut moved = |access: &Access| {
                let words = access.words.len() as f64;
                self.gathers |= analysis.shape(access.offset) == Shape::Varying;
                let apart = match analysis.shape(access.offset).step() {
                    Some(0 | 1) => return (words, 1.0 + words),
                    Some(_) => lanes * (0.5 + 0.25 * words),
                    None => lanes * (2.0 + 0.5 * words),
                };
                self.apart += if access.memory == Memory::Private { 0.0 } else { weight * apart };
                (words, apart)
            };
            let (alone, together) = match node {
                Node::Pure(val) => match unit.lanes[*val].def {
                    Def::Op(Primitive::Routine(_), _) => {
                        self.unfused +=
                            if InstructionSet::Portable.fuses() { 0 } else { UNFUSED_BULK };
                        (20.0, by_shape(*val, 25.0))
                    }
                    Def::Op(Primitive::Divide | Primitive::Sqrt, _) => (6.0, by_shape(*val, 10.0)),
                    Def::Op(Primitive::Bitcast(_), _) => (0.0, 0.0),
                    _ => (0.7, by_shape(*val, 1.0)),
                },
                Node::Load(access) | Node::Store(access) => moved(access),
                Node::Check(check) => (0.7, by_shape(check.index, 4.0)),
                Node::If(condition, _) => (2.0, by_shape(*condition, 8.0)),
                Node::Atomic(..) => (3.0, 4.0 * lanes),
                Node::Barrier(_) | Node::Call(..) | Node::Host(..) => (40.0, 50.0),
                _ => (0.0, 0.0),
            };
            self.alone += weight * alone * lanes;
            self.together += weight * together;
            let trips = if matches!(node, Node::Loop(..)) { 8.0 } else { 1.0 };
            with_stack(|| self.add(unit, analysis, node.inner(), (weight * trips).min(1e12)));
        }
    }
}
