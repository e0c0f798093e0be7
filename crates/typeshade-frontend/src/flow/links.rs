//! The places that TypeScript would leave linked to one object, and the parts that a write has made stale.

use typeshade_diagnostics::Origin;

use super::paths::{Path, Step, Variable};

/// The most links, stale parts or writes that are followed at once, which keeps the check linear.
pub const TRACKED: usize = 64;

/// Each entry has the origin of the copy that led to it. The first side of a link is the copy.
#[derive(Clone, Default)]
pub struct State {
    pub links: Vec<([Path; 2], Origin)>,
    pub stale: Vec<(Path, Origin)>,
    /// What the function has written that its caller can see, if a parameter of it is a copy.
    pub written: Vec<Path>,
}

pub fn note<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < TRACKED && !list.contains(&item) {
        list.push(item);
    }
}

impl State {
    pub fn sides(&self) -> impl Iterator<Item = (&Path, &Path, Origin)> {
        self.links.iter().flat_map(|([a, b], copy)| [(a, b, *copy), (b, a, *copy)])
    }

    /// The links that a copy from `source` to `target` makes, through those that exist.
    pub fn links_from(&self, target: &Path, source: &Path, at: Origin) -> Vec<([Path; 2], Origin)> {
        let others = self.sides().filter(|(near, ..)| near.0 != Variable::Filler);
        let inherited = others.filter_map(|(near, far, copy)| {
            let is_repeated = copy == at && near == source && source.0 != target.0;
            if let Some(all) = is_repeated.then(|| target.in_every_trip(far)).flatten() {
                return Some([all.clone(), all]);
            }
            match (near.rest_of(source), source.rest_of(near)) {
                (Some(rest), _) => Some([target.clone(), far.then(rest)]),
                (_, rest) => rest.map(|rest| [target.then(rest), far.clone()]),
            }
        });
        // Two elements of one array at unknown indices are taken to be moved, as in a sort.
        let is_kept = |[a, b]: &[Path; 2]| a == b && a.1.contains(&Step::Every) || !a.overlaps(b);
        let links = inherited.chain([[target.clone(), source.clone()]]);
        links.filter(is_kept).map(|link| (link, at)).collect()
    }

    /// The links between two parts of `source`, as they are in a copy of it at `target`.
    pub fn links_inside(
        &self,
        target: &Path,
        source: &Path,
    ) -> impl Iterator<Item = ([Path; 2], Origin)> {
        self.links.iter().filter_map(move |([a, b], copy)| {
            let moved = |side| {
                source.rest_of(side).filter(|rest| !rest.is_empty()).map(|rest| target.then(rest))
            };
            Some(([moved(a)?, moved(b)?], *copy))
        })
    }

    pub fn mutate(&mut self, place: &Path) {
        if self.links.is_empty() || place.1.is_empty() {
            return;
        }
        // Once one element of a filled array is replaced, the others are taken to be as well.
        self.links.retain(|([a, b], _)| b.0 != Variable::Filler || place.rest_of(a).is_none());
        for ([a, b], copy) in &self.links {
            let filled = b.0 == Variable::Filler;
            if filled && a.1.last() != Some(&Step::Every) {
                continue;
            }
            for (near, far) in [(a, if filled { a } else { b }), (b, a)] {
                if let Some(rest @ [_, ..]) = near.rest_of(place) {
                    note(&mut self.stale, (far.then(rest), *copy));
                }
            }
        }
    }

    pub fn replace(&mut self, place: &Path) {
        self.links.retain(|(sides, _)| sides.iter().all(|side| place.rest_of(side).is_none()));
        self.stale.retain(|(stale, _)| {
            place.rest_of(stale).is_none() || stale.1[..place.1.len()].contains(&Step::Every)
        });
        if let (Variable::Local(local), true) = (place.0, place.1.is_empty()) {
            let paths = self
                .links
                .iter_mut()
                .flat_map(|(sides, _)| sides)
                .chain(self.stale.iter_mut().map(|(stale, _)| stale));
            for step in paths.flat_map(|path| &mut path.1) {
                if let Step::Current(index) = *step
                    && index.local == local
                {
                    *step = Step::Earlier(index);
                }
            }
        }
    }
}
