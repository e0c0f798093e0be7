//! Chooses how many invocations run side by side.

use typeshade_ir::eval::Primitive;
use typeshade_ir::with_stack;

use crate::mode::Mode;
use crate::shape::{Analysis, Shape};
use crate::ssa::{Access, Def, Memory, Node, Unit};

/// The most lanes: four vectors, which is enough to hide the latency of arithmetic.
pub(crate) const WIDEST: u32 = 16;
/// The private words of a batch beyond which it no longer fits a cache.
const CACHED_WORDS: u64 = 1 << 18;

// Register allocation slows down sharply on a long function of vectors, which sets these bulks.

/// Up to here, a root unit also gets hopeful code.
pub(crate) const HOPEFUL_BULK: usize = 3_000;
/// Up to here, a unit may have more than one vector for each value.
const WIDE_BULK: usize = 6_000;
/// Up to here, a unit may have vectors at all, unless its job needs them.
pub(crate) const VECTOR_BULK: usize = 20_000;
/// A whole job may have so many times the bulk of one unit.
const UNITS_PER_JOB: usize = 4;

/// Roughly how much code one vector's worth of some nodes makes.
pub(crate) fn bulk(analysis: &Analysis, nodes: &[Node], depth: usize) -> usize {
    let own = |node: &Node| match node {
        Node::Load(access) | Node::Store(access) | Node::Atomic(access, ..)
            if analysis.shape(access.offset) != Shape::Uniform =>
        {
            24 + access.words.len()
        }
        // What is kept for each enclosing branch stays live throughout.
        Node::If(..) => 4 + depth / 4,
        _ => 1,
    };
    let whole = |node: &Node| own(node) + with_stack(|| bulk(analysis, node.inner(), depth + 1));
    nodes.iter().filter(|node| analysis.is_needed(node)).map(whole).sum()
}

/// Rough machine operations for [`WIDEST`] invocations, one at a time and side by side.
#[derive(Clone, Copy, Default)]
struct Cost {
    alone: f64,
    together: f64,
    /// The part of `together` that lies in loops which lanes leave at different times.
    straggling: f64,
}

/// The width for a program that has been lowered for the widest batch.
pub(crate) fn choose(units: &[(Unit, Analysis)], private_words: u64, mode: &Mode) -> u32 {
    let mut cost = Cost::default();
    let mut largest = 0;
    let mut total = 0;
    for (unit, analysis) in units {
        add_cost(unit, analysis, &unit.body, 1.0, &mut cost);
        let bulk = bulk(analysis, &unit.body, 0);
        largest = bulk.max(largest);
        total += bulk;
    }
    let alone = cost.alone < cost.together
        || largest > VECTOR_BULK
        || total > UNITS_PER_JOB * VECTOR_BULK
        || private_words * 4 > CACHED_WORDS;
    match mode {
        Mode::Quads if alone => 4,
        _ if alone => 1,
        _ if largest > WIDE_BULK
            || total > UNITS_PER_JOB * WIDE_BULK
            || private_words * u64::from(WIDEST) > CACHED_WORDS =>
        {
            4
        }
        Mode::Workgroups([across, down, deep])
            if across * down * deep <= 8 || across % WIDEST == 8 && down * deep > 1 =>
        {
            8
        }
        // A narrower batch waits less for its slowest lane.
        _ if cost.straggling > 0.9 * cost.together => 8,
        _ => WIDEST,
    }
}

fn add_cost(unit: &Unit, analysis: &Analysis, nodes: &[Node], weight: f64, cost: &mut Cost) {
    for node in nodes.iter().filter(|node| analysis.is_needed(node)) {
        let by_shape =
            |val, varying: f64| if analysis.shape(val) == Shape::Varying { varying } else { 1.5 };
        let moved = |access: &Access| {
            let words = access.words.len() as f64;
            let together = match analysis.shape(access.offset).step() {
                Some(0) if access.memory != Memory::Private => 1.0 + words,
                Some(0 | 1) => 3.0 + 4.0 * words,
                Some(_) => 12.0 + 10.0 * words,
                None => 40.0 + 16.0 * words,
            };
            (1.0 + words, together)
        };
        let (alone, together) = match node {
            Node::Pure(val) => match unit.lanes[*val].def {
                Def::Op(Primitive::Routine(_), _) => (30.0, by_shape(*val, 80.0)),
                Def::Op(Primitive::Divide | Primitive::Sqrt, _) => (8.0, by_shape(*val, 32.0)),
                _ => (1.0, by_shape(*val, 5.0)),
            },
            Node::Load(access) | Node::Store(access) => moved(access),
            Node::Check(check) => (1.0, by_shape(check.index, 12.0)),
            Node::If(condition, _) => (3.0, by_shape(*condition, 16.0)),
            Node::Atomic(..) => (3.0, 140.0),
            Node::Barrier(_) | Node::Call(..) | Node::Host(..) => (40.0, 60.0),
            _ => (0.0, 0.0),
        };
        cost.alone += weight * alone * f64::from(WIDEST);
        cost.together += weight * together;
        let trips = if matches!(node, Node::Loop(..)) { 8.0 } else { 1.0 };
        let before = *cost;
        with_stack(|| add_cost(unit, analysis, node.inner(), (weight * trips).min(1e12), cost));
        if let Node::Block(label, body) = node
            && analysis.divergent.contains(label)
            && matches!(body[..], [Node::Loop(..)])
        {
            cost.straggling = before.straggling + cost.together - before.together;
        }
    }
}
