//! What a call works out from a loop's sizes before it starts the iterations.

use typeshade_ir::Origin;

use super::indices::Range;
use super::polynomial::{Linear, Polynomial, Symbol};
use super::separation::Separation;

type Span = std::ops::RangeInclusive<i128>;

/// The ranges and indices of a parallel loop, in terms of its invariants.
#[derive(Clone, Debug, Default)]
pub struct Geometry {
    pub(super) ranges: Vec<Range>,
    /// What keeps the iterations apart.
    pub(super) rows: Vec<Separation>,
    pub(super) disjoint: Vec<[Linear; 2]>,
    pub(super) non_negative: Vec<Linear>,
    /// What is computed in floats, and must not round.
    pub(super) exact: Vec<Linear>,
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

/// The elements of one array that each iteration of a loop, or each cell of a nest, may touch.
#[derive(Clone, Debug)]
pub struct Footprint {
    /// For each loop, its trips and how far one of them moves the elements.
    axes: Vec<(u32, i128)>,
    /// The elements of the first.
    span: Span,
}

impl Footprint {
    /// What the two touch together, if they move in step.
    pub fn joined(self, other: Footprint) -> Option<Footprint> {
        let span =
            *self.span.start().min(other.span.start())..=*self.span.end().max(other.span.end());
        (self.axes == other.axes).then_some(Footprint { span, ..self })
    }

    /// Whether no element is touched by two iterations.
    pub fn is_apart(&self) -> bool {
        let mut axes = Vec::from_iter(self.axes.iter().filter(|(trips, _)| *trips > 1));
        axes.sort_by_key(|(_, stride)| stride.abs());
        let mut covered = self.span.end() - self.span.start();
        axes.into_iter().all(|(trips, stride)| {
            let is_apart = stride.abs() > covered;
            covered += stride.abs() * i128::from(trips - 1);
            is_apart
        })
    }

    /// Whether an iteration touches only one element.
    pub fn is_single(&self) -> bool {
        self.span.start() == self.span.end()
    }
}

impl Geometry {
    /// The places where the loop indexes an array by its counters and invariants alone.
    pub fn index_sites(&self) -> &[IndexSite] {
        &self.reads
    }

    /// The invariants on which the independence of the iterations rests.
    pub(super) fn decisive(&self) -> Vec<Symbol> {
        let digits = || self.rows.iter().chain(&self.cells).flat_map(|apart| &apart.digits);
        let forms = || self.disjoint.iter().flatten().chain(&self.non_negative).chain(&self.exact);
        let counters = digits().map(|digit| digit.counter).chain(self.nest.iter().copied());
        let counters = counters.chain(forms().flat_map(|form| form.factors.keys().copied()));
        let ranges = counters.filter(|counter| *counter != 0).map(|counter| &self.ranges[counter]);
        let polynomials = ranges.flat_map(Range::polynomials).chain(digits().map(|d| &d.factor));
        let polynomials = polynomials.chain(forms().flat_map(Linear::polynomials));
        polynomials.flat_map(Polynomial::symbols).collect()
    }

    /// The invariants in the inner ranges and at the index sites.
    pub(super) fn useful(&self) -> Vec<Symbol> {
        let forms = self.reads.iter().flat_map(|site| &site.forms);
        let indices = forms.flat_map(Linear::polynomials);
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
        let Geometry { rows, disjoint, non_negative, exact, .. } = self.geometry;
        let is_exact = |span: Span| {
            span.is_empty() || span.start().abs().max(span.end().abs()) <= 1 << f32::MANTISSA_DIGITS
        };
        let fits =
            |span: &Span| span.is_empty() || *span.start() >= 0 && *span.end() <= i32::MAX.into();
        let are_disjoint = |forms: &[Linear; 2]| {
            let [one, other] = [self.span(&forms[0])?, self.span(&forms[1])?];
            let is_apart = one.is_empty()
                || other.is_empty()
                || one.end() < other.start()
                || other.end() < one.start();
            Some(is_apart && fits(&one) && fits(&other))
        };
        rows.iter().all(|separation| self.apart(separation) == Some(true))
            && disjoint.iter().all(|forms| are_disjoint(forms) == Some(true))
            && exact.iter().all(|form| self.span(form).is_some_and(is_exact))
            && non_negative.iter().all(|form| self.span(form).is_some_and(|span| fits(&span)))
    }

    /// The trips of each loop of a perfect nest, outermost first, if it can run as one grid.
    pub fn grid(&self) -> Option<Vec<u32>> {
        let Geometry { nest, cells, .. } = self.geometry;
        let trips: Vec<u32> =
            nest.iter().map(|counter| self.trips[*counter]).collect::<Option<_>>()?;
        trips.iter().try_fold(1u32, |all, trips| all.checked_mul(*trips))?;
        let apart = cells.iter().all(|separation| self.apart(separation) == Some(true));
        (apart && !nest.is_empty()).then_some(trips)
    }

    /// The step of a counter and how far it gets, or `None` for the latter if it never runs.
    fn motion(&self, counter: usize) -> Option<(i128, Option<i128>)> {
        let step = i128::from(self.geometry.ranges[counter].stepping.step.abs());
        Some((step, self.trips[counter]?.checked_sub(1).map(|last| i128::from(last) * step)))
    }

    fn apart(&self, separation: &Separation) -> Option<bool> {
        let mut covered = i128::from(separation.spread);
        let mut apart = true;
        for digit in &separation.digits {
            let (step, Some(reach)) = self.motion(digit.counter)? else { return Some(true) };
            let factor = i128::from(digit.factor.evaluate(self.invariants)? as i32).abs();
            apart &= !digit.is_strict
                || reach == 0 && !separation.overreaches
                || factor * step > covered;
            covered += factor * reach;
        }
        Some(apart && covered < 1 << 32)
    }

    /// The least and the greatest value of an index, which is empty if one of its loops never runs.
    fn span(&self, form: &Linear) -> Option<Span> {
        self.span_without(form, &[])
    }

    /// The same, with some counters at their starts.
    fn span_without(&self, form: &Linear, still: &[usize]) -> Option<Span> {
        let mut least = i128::from(form.offset.evaluate(self.invariants)? as i32);
        let mut most = least;
        for (counter, factor) in form.factors.iter().filter(|(it, _)| !still.contains(it)) {
            let (_, Some(reach)) = self.motion(*counter)? else { return Some(Span::new(1, 0)) };
            let moved = i128::from(factor.evaluate(self.invariants)? as i32) * reach;
            least += moved.min(0);
            most += moved.max(0);
        }
        Some(least..=most)
    }

    /// What the index sites of a memory touch, by cell if the loop is a nest.
    pub fn footprint(&self, memory: usize) -> Option<Footprint> {
        let Geometry { nest, reads, .. } = self.geometry;
        let counters = if nest.is_empty() { &[0] } else { &nest[..] };
        let of_form = |form: &Linear| {
            let axis = |counter: &usize| {
                let factor =
                    form.factors.get(counter).map_or(Some(0), |it| it.evaluate(self.invariants))?;
                Some((self.trips[*counter]?, i128::from(factor as i32) * self.motion(*counter)?.0))
            };
            let span = self.span_without(form, counters).filter(|span| !span.is_empty())?;
            Some(Footprint { axes: counters.iter().map(axis).collect::<Option<_>>()?, span })
        };
        let forms = reads.iter().filter(|site| site.memory == memory).flat_map(|site| &site.forms);
        forms.map(of_form).reduce(|all, one| all?.joined(one?))?
    }

    /// Whether every index at a site is sure to be below `length`.
    pub fn in_range(&self, site: &IndexSite, length: u32) -> bool {
        let end = i128::from(length.min(i32::MAX as u32));
        let within = |span: Span| span.is_empty() || *span.start() >= 0 && *span.end() < end;
        site.forms.iter().all(|form| self.span(form).is_some_and(within))
    }
}
