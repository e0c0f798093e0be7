//! What a call works out from a loop's sizes before it starts the iterations.

use typeshade_ir::Origin;

use super::indices::Range;
use super::polynomial::{Linear, Polynomial, Symbol};
use super::separation::Separation;

/// The ranges and indices of a parallel loop, in terms of its invariants.
#[derive(Clone, Debug, Default)]
pub struct Geometry {
    pub(super) ranges: Vec<Range>,
    /// What keeps the iterations apart.
    pub(super) rows: Vec<Separation>,
    /// The counters of a perfect nest, outermost first, and what keeps its cells apart.
    pub(super) nest: Vec<usize>,
    pub(super) cells: Vec<Separation>,
    pub(super) reads: Vec<IndexSite>,
}

/// The indexing of one of a kernel function's arrays at one place in the source.
#[derive(Clone, Debug)]
pub struct IndexSite {
    /// The array, as a position in [`super::Kernel::memories`].
    pub memory: usize,
    /// The indexing expression.
    pub origin: Origin,
    /// The index of each expression with that origin.
    pub(super) forms: Vec<Linear>,
}

/// A loop's geometry with the numbers of one call.
pub struct Sizes<'a> {
    geometry: &'a Geometry,
    invariants: &'a [Option<u32>],
    /// The trips of each counter, where they are known.
    trips: Vec<Option<u32>>,
}

impl Geometry {
    /// The places where the loop indexes an array by its counters and invariants alone.
    pub fn index_sites(&self) -> &[IndexSite] {
        &self.reads
    }

    /// The invariants on which the independence of the iterations rests.
    pub(super) fn decisive(&self) -> Vec<Symbol> {
        let digits = || self.rows.iter().chain(&self.cells).flat_map(|apart| &apart.digits);
        let counters = digits().map(|digit| digit.counter).chain(self.nest.iter().copied());
        let ranges = counters.filter(|counter| *counter != 0).map(|counter| &self.ranges[counter]);
        let polynomials = ranges.flat_map(Range::polynomials).chain(digits().map(|d| &d.factor));
        polynomials.flat_map(Polynomial::symbols).collect()
    }

    /// The invariants in the inner ranges and at the index sites.
    pub(super) fn useful(&self) -> Vec<Symbol> {
        let forms = self.reads.iter().flat_map(|site| &site.forms);
        let indices = forms.flat_map(|form| form.factors.values().chain([&form.offset]));
        let ranges = self.ranges.iter().skip(1).flat_map(Range::polynomials);
        indices.chain(ranges).flat_map(Polynomial::symbols).collect()
    }

    /// Puts in the number of iterations and the values of the invariants, as far as they are known.
    pub fn sizes<'a>(&'a self, count: u32, invariants: &'a [Option<u32>]) -> Sizes<'a> {
        let inner = self.ranges.iter().skip(1).map(|range| match (&range.ends, &range.reach) {
            (Some([start, bound]), _) => {
                let trips =
                    range.stepping.trips(start.evaluate(invariants)?, bound.evaluate(invariants)?);
                (!trips.wraps).then_some(trips.count)
            }
            (None, reach) => Some(reach.as_ref()?.evaluate(invariants)?.wrapping_add(1)),
        });
        Sizes {
            geometry: self,
            invariants,
            trips: [Some(count)].into_iter().chain(inner).collect(),
        }
    }
}

impl Sizes<'_> {
    /// Whether the iterations touch different elements. If not, they must run in order.
    pub fn independent(&self) -> bool {
        self.geometry.rows.iter().all(|separation| self.apart(separation, &[0]) == Some(true))
    }

    /// The trips of each loop of a perfect nest, outermost first, if it can run as one grid.
    pub fn grid(&self) -> Option<Vec<u32>> {
        let Geometry { nest, cells, .. } = self.geometry;
        let trips: Vec<u32> =
            nest.iter().map(|counter| self.trips[*counter]).collect::<Option<_>>()?;
        trips.iter().try_fold(1u32, |all, trips| all.checked_mul(*trips))?;
        let apart = cells.iter().all(|separation| self.apart(separation, nest) == Some(true));
        (apart && !nest.is_empty()).then_some(trips)
    }

    /// The step of a counter and how far it gets, or `None` for the latter if it never runs.
    fn motion(&self, counter: usize) -> Option<(i128, Option<i128>)> {
        let step = i128::from(self.geometry.ranges[counter].stepping.step.abs());
        Some((step, self.trips[counter]?.checked_sub(1).map(|last| i128::from(last) * step)))
    }

    fn apart(&self, separation: &Separation, parallel: &[usize]) -> Option<bool> {
        let mut covered = i128::from(separation.spread);
        let mut strict = false;
        let mut apart = true;
        for digit in &separation.digits {
            let (step, Some(reach)) = self.motion(digit.counter)? else { return Some(true) };
            let factor = i128::from(digit.factor.evaluate(self.invariants)? as i32).abs();
            strict |= parallel.contains(&digit.counter);
            apart &= !strict || reach == 0 || factor * step > covered;
            covered += factor * reach;
        }
        Some(apart && covered < 1 << 32)
    }

    /// Whether every index at a site is sure to be below `length`.
    pub fn in_range(&self, site: &IndexSite, length: u32) -> bool {
        let end = i128::from(length.min(i32::MAX as u32));
        let within = |form: &Linear| {
            let offset = i128::from(form.offset.evaluate(self.invariants)? as i32);
            let mut least = offset;
            let mut most = offset;
            for (counter, factor) in &form.factors {
                let (_, Some(reach)) = self.motion(*counter)? else { return Some(true) };
                let span = i128::from(factor.evaluate(self.invariants)? as i32) * reach;
                least += span.min(0);
                most += span.max(0);
            }
            Some(least >= 0 && most < end)
        };
        site.forms.iter().all(|form| within(form) == Some(true))
    }
}
