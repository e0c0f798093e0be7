//! Makes a [`Unit`] into one that does the same with less work.

mod coalesce;
mod copier;
mod counted;
mod facts;
mod fast_loop;
mod sum;
mod unrolling;

use self::copier::{Copier, Loops};
use self::counted::Counted;
pub(crate) use self::facts::{Facts, Telling};
use self::sum::Sums;
pub(crate) use self::unrolling::Unrolling;
use crate::shape::{Analysis, Version};
use crate::ssa::{Input, Node, Unit, any_node};

/// How deep a nest of short loops is spelled out.
const SPELLED_DEPTH: usize = 3;

/// Takes some inputs as constants, and spells out the loops whose trips are then few and known.
pub(crate) fn specialise(unit: &Unit, known: &[(Input, u32)]) -> Unit {
    let copy = |unit: &Unit| {
        let analysis = Analysis::new(unit, 1, Version::Thorough);
        Copier::copy(unit, &analysis, known, Loops::SpellOut)
    };
    let (mut unit, mut has_changed) = copy(unit);
    for _ in 1..SPELLED_DEPTH {
        if has_changed && has_loop(&unit.body) {
            (unit, has_changed) = copy(&unit);
        }
    }
    unit
}

/// Gives counted loops a version without checks, and merges neighbouring accesses.
pub(crate) fn tighten(unit: &Unit, width: u32, version: Version, unrolling: Unrolling) -> Unit {
    let analysis = Analysis::new(unit, width, version);
    let (mut unit, _) = Copier::copy(unit, &analysis, &[], Loops::Tighten(unrolling));
    if width > 1 {
        coalesce::coalesce(&mut unit, version);
    }
    unit
}

pub(crate) fn has_loop(nodes: &[Node]) -> bool {
    any_node(nodes, |node| matches!(node, Node::Loop(..)))
}

/// Whether it has a loop that [`Unrolling`] bears on.
pub(crate) fn can_unroll(unit: &Unit, width: u32) -> bool {
    let analysis = Analysis::new(unit, width, Version::Thorough);
    any_node(&unit.body, |node| {
        let Node::Loop(entry, body) = node else { return false };
        let sums = &mut Sums::default();
        let counted = Counted::find(unit, &analysis, sums, unit.edges[*entry].label, body);
        counted
            .is_some_and(|counted| counted.is_slight() || counted.walks_rows(unit, &analysis, sums))
    })
}
