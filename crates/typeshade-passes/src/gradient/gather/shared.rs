//! Sums whose index leaves out an outer counter, as a weight's does in a product of matrices.
//!
//! Each gets a nest of its own, in which the loops that it leaves out are the innermost. That nest
//! works out the terms again, from what the first one stored of its outer levels.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::nest::{Anchor, Coordinate, Nest, Site, SteadyLoop};
use crate::compose::Term;
use crate::gradient::mentions::root_local;
use crate::gradient::range::{Range, product};
use crate::kernel::{Polynomial, Symbol};

/// The most lanes that are stored of one variable.
const MOST_LANES: u32 = 1 << 27;
/// The same in the innermost loop, whose trips may be as many as all pairs of elements.
const MOST_INNER_LANES: u32 = 1 << 24;

/// Sums that one nest can work out together.
struct Group {
    sites: Vec<Site>,
    indices: Vec<Polynomial>,
    /// The coordinates that the indices have, and then the others. Both go from the outermost.
    axes: [Vec<Coordinate>; 2],
}

/// The state of writing one group's terms.
struct Recall<'a, 'g> {
    site: &'g Site,
    axes: Vec<(Coordinate, Term<'a>)>,
    known: FxHashMap<LocalId, Term<'a>>,
}

impl<'a> Nest<'a> {
    pub fn share_out(&mut self) {
        let mut groups: Vec<Group> = Vec::new();
        for site in self.sites.clone() {
            self.indices.assumed.clear();
            let Some(group) = self.group_of(site) else { continue };
            self.assumed.append(&mut self.indices.assumed);
            let (own, site) = (&group.indices, &group.sites[0]);
            let is_alike = |it: &&mut Group| {
                it.indices == *own
                    && (&it.sites[0].levels, &it.sites[0].guards) == (&site.levels, &site.guards)
            };
            match groups.iter_mut().find(is_alike) {
                Some(alike) => alike.sites.extend(group.sites),
                None => groups.push(group),
            }
        }
        for group in groups {
            self.code.locate(self.levels[0].origin);
            match group.axes[0].is_empty() {
                true => self.reduce(&group),
                false => self.turn_inside_out(&group),
            }
            self.assumed.append(&mut self.indices.assumed);
        }
        self.sites.retain(|site| !self.replaced.contains_key(&site.place));
    }

    fn group_of(&mut self, site: Site) -> Option<Group> {
        let code = self.code;
        let written = code.edit(|function| function.indices(site.place));
        let indices: Vec<_> =
            written.into_iter().map(|index| self.exactly(index)).collect::<Option<_>>()?;
        let named =
            indices.iter().flat_map(Polynomial::symbols).filter_map(|symbol| match symbol {
                Symbol::Counter(number) => Some(self.indices.coordinates[number].clone()),
                Symbol::Invariant(_) => None,
            });
        let named: Vec<_> = named.collect();
        let mut all = Vec::new();
        for &level in &site.levels {
            let width = named.iter().find_map(|it| match it {
                Coordinate::Row(own, width) | Coordinate::Column(own, width) if *own == level => {
                    Some(width.clone())
                }
                _ => None,
            });
            let Some(width) = width else {
                all.push(Coordinate::Counter(level));
                continue;
            };
            let range = self.levels[level].range;
            let ([first, last], each) = (range.ends(), self.spell_invariant(&width));
            let [zero, one] = [0, 1].map(|number| code.literal(Literal::I32(number)));
            self.indices.assumed.push(
                first.equals(zero) & ((last + one) % each).equals(zero) & last.at_least(zero),
            );
            all.extend([Coordinate::Row(level, width.clone()), Coordinate::Column(level, width)]);
            (range.stepping.step.abs() == 1).then_some(())?;
        }
        let first_left_out = all.iter().position(|it| !named.contains(it))?;
        let is_shared =
            named.is_empty() || all[first_left_out..].iter().any(|it| named.contains(it));
        let is_whole = named.iter().all(|it| all.contains(it));
        let (mut used, unused): (Vec<_>, _) = all.into_iter().partition(|it| named.contains(it));
        // Neighbouring iterations should have neighbouring elements.
        used.sort_by_key(|axis| {
            let is_axis = |symbol: &Symbol| matches!(*symbol, Symbol::Counter(it) if self.indices.coordinates[it] == *axis);
            indices.last().is_some_and(|index| index.terms().any(|term| matches!(term, ([only], 1) if is_axis(only))))
        });
        (is_shared && is_whole && !indices.is_empty()).then_some(Group {
            sites: vec![site],
            indices,
            axes: [used, unused],
        })
    }

    /// Adds a sum to a site's place. That may be out of range only if no term was meant for it.
    fn deliver(&self, site: &Site, indices: &[Term<'a>], sum: Term<'a>) {
        let code = self.code;
        let place = code.term(site.place).copy();
        let parts = code.edit(|function| function.steps(place));
        let indexed = parts.into_iter().filter_map(|part| {
            match code.edit(|function| function[part].kind.clone()) {
                ExprKind::Index(whole, index) => Some((code.term(whole), index)),
                _ => None,
            }
        });
        let inside =
            indexed.collect::<Vec<_>>().into_iter().zip(indices).map(|((whole, old), new)| {
                new.replace(old);
                let length = whole
                    .ty()
                    .part_count()
                    .map_or_else(|| whole.length(), |count| code.uint(count));
                new.convert(Scalar::U32).less(length)
            });
        let inside = inside.reduce(|one, other| one & other).unwrap_or(code.boolean(true));
        code.when(inside, || code.term(place).update(BinaryOp::Add, sum));
    }

    /// For one element that every iteration adds to.
    fn reduce(&mut self, group: &Group) {
        let code = self.code;
        for site in &group.sites {
            let sum = self.ahead(|| code.zeroed("sum", code.term(site.place).ty()));
            self.replaced.insert(
                site.place,
                code.block(|| sum.update(BinaryOp::Add, code.term(site.value))),
            );
            let indices: Vec<_> =
                group.indices.iter().map(|index| self.spell_invariant(index)).collect();
            let after = code.block(|| self.deliver(site, &indices, sum));
            self.after.extend(after);
        }
    }

    fn turn_inside_out(&mut self, group: &Group) {
        let code = self.code;
        let mut recall =
            Recall { site: &group.sites[0], axes: Vec::new(), known: FxHashMap::default() };
        let mut is_done = false;
        let after = code.block(|| {
            self.along(&group.axes[0], &mut recall, &mut |this, recall| {
                let sums: Vec<_> = group
                    .sites
                    .iter()
                    .map(|it| code.zeroed("sum", code.term(it.place).ty()))
                    .collect();
                this.along(&group.axes[1], recall, &mut |this, recall| {
                    is_done = this.add_terms(group, &sums, recall, 0).is_some()
                });
                let indices: Vec<_> =
                    group.indices.iter().filter_map(|it| this.on_axes(it, recall)).collect();
                group
                    .sites
                    .iter()
                    .zip(sums)
                    .for_each(|(site, sum)| this.deliver(site, &indices, sum));
            })
        });
        if is_done {
            self.after.extend(after);
            self.replaced.extend(group.sites.iter().map(|site| (site.place, Block::new())));
        }
    }

    /// Writes a loop for each axis.
    fn along(
        &mut self,
        axes: &[Coordinate],
        recall: &mut Recall<'a, '_>,
        body: &mut dyn FnMut(&mut Self, &mut Recall<'a, '_>),
    ) {
        let [axis, inner @ ..] = axes else { return body(self, recall) };
        let (Coordinate::Counter(level) | Coordinate::Row(level, _) | Coordinate::Column(level, _)) =
            *axis;
        let range = match axis {
            Coordinate::Counter(_) => self.levels[level].range,
            _ => {
                let (code, [_, last]) = (self.code, self.ends(axis));
                Range::below(
                    code,
                    self.ahead(|| code.bind("count", last + code.literal(Literal::I32(1)))),
                )
            }
        };
        range.each(self.levels[level].origin, |counter| {
            recall.axes.push((axis.clone(), counter));
            self.along(inner, recall, body);
        });
    }

    /// A polynomial in the counters of the new nest, if those give all its coordinates.
    fn on_axes(&self, value: &Polynomial, recall: &Recall<'a, '_>) -> Option<Term<'a>> {
        let of = |number: usize| self.axis(&self.indices.coordinates[number], recall);
        let is_given = |symbol| !matches!(symbol, Symbol::Counter(number) if of(number).is_none());
        value
            .symbols()
            .all(is_given)
            .then(|| self.spell(value, &|number| of(number).expect("each is given")))
    }

    fn axis(&self, wanted: &Coordinate, recall: &Recall<'a, '_>) -> Option<Term<'a>> {
        let own = |wanted: &Coordinate| {
            recall.axes.iter().find(|(it, _)| it == wanted).map(|(_, term)| *term)
        };
        own(wanted).or_else(|| {
            recall.axes.iter().find_map(|(axis, row)| match axis {
                Coordinate::Row(level, width) if *wanted == Coordinate::Counter(*level) => {
                    let counter = *row * self.spell_invariant(width)
                        + own(&Coordinate::Column(*level, width.clone()))?;
                    Some(counter.convert(self.levels[*level].range.start.ty().scalar()?))
                }
                _ => None,
            })
        })
    }

    /// Adds one trip's terms, inside the guards from one on.
    fn add_terms(
        &mut self,
        group: &Group,
        sums: &[Term<'a>],
        recall: &mut Recall<'a, '_>,
        guard: usize,
    ) -> Option<()> {
        let code = self.code;
        if let Some(&(test, holds)) = recall.site.guards.get(guard) {
            let test = self.recall(test, recall, false)?;
            let mut done = None;
            code.when(if holds { test } else { !test }, || {
                done = with_stack(|| self.add_terms(group, sums, recall, guard + 1))
            });
            return done;
        }
        for (site, sum) in group.sites.iter().zip(sums) {
            let term = self.recall(site.value, recall, true);
            let term = term.or_else(|| {
                self.stored(
                    code.term(site.value),
                    Anchor::At(site.place),
                    site.levels.len(),
                    recall,
                )
            })?;
            sum.update(BinaryOp::Add, term);
        }
        Some(())
    }

    /// The value that an expression had. It may read variables only if it stands in the innermost loop.
    fn recall(
        &mut self,
        id: ExprId,
        recall: &mut Recall<'a, '_>,
        is_innermost: bool,
    ) -> Option<Term<'a>> {
        let code = self.code;
        let Expr { mut kind, ty, origin } = code.edit(|function| function[id].clone());
        let known = self.indices.assumed.len();
        if let Some(index) = self.exactly(id).and_then(|value| self.on_axes(&value, recall)) {
            return Some(index.convert(ty.scalar()?));
        }
        self.indices.assumed.truncate(known);
        if let ExprKind::Local(local) = kind {
            return self.recall_local(local, recall, is_innermost);
        }
        let mut is_whole = true;
        kind.for_each_operand_mut(|operand| {
            match with_stack(|| self.recall(*operand, recall, is_innermost)) {
                Some(own) => *operand = own.id(),
                None => is_whole = false,
            }
        });
        is_whole.then(|| code.term(code.edit(|function| function.add(kind, ty, origin))))
    }

    fn recall_local(
        &mut self,
        local: LocalId,
        recall: &mut Recall<'a, '_>,
        is_innermost: bool,
    ) -> Option<Term<'a>> {
        let (code, levels) = (self.code, &recall.site.levels);
        let own = code.local(local);
        let Some(changes) = self.changes.get(&local) else {
            return (!self.invariants.whole.declared.contains(&local)).then_some(own);
        };
        // How many of the site's loops it changes in.
        let depth = changes
            .iter()
            .map(|around| around.iter().zip(levels).take_while(|(a, b)| a == b).count())
            .max()?;
        let Some(&value) = self.invariants.constants.get(&local) else {
            let inner =
                self.levels[*levels.get(depth).filter(|_| is_innermost && own.ty().is_value())?];
            return self.stored(own, Anchor::Before(inner.counter), depth, recall);
        };
        if let Some(known) = recall.known.get(&local) {
            return Some(*known);
        }
        let is_load =
            code.edit(|it| root_local(it, value)).is_some_and(|it| !self.changes.contains_key(&it));
        let is_innermost = depth == levels.len();
        let again =
            (is_innermost || is_load).then(|| self.recall(value, recall, is_innermost)).flatten();
        let term = code
            .bind("t", again.or_else(|| self.stored(own, Anchor::After(local), depth, recall))?);
        Some(*recall.known.entry(local).or_insert(term))
    }

    /// Has the first nest store a value on each trip of its outer loops, and gives that of this trip.
    fn stored(
        &mut self,
        value: Term<'a>,
        anchor: Anchor,
        depth: usize,
        recall: &Recall<'a, '_>,
    ) -> Option<Term<'a>> {
        let code = self.code;
        let mut positions: [Option<Term<'a>>; 2] = [None; 2];
        let mut size = None;
        for &level in &recall.site.levels[..depth] {
            let SteadyLoop { range, seen_as, .. } = self.levels[level];
            let trips = self.ahead(|| code.steady("trips", range.trips()));
            let counters = [code.local(seen_as), self.axis(&Coordinate::Counter(level), recall)?];
            for (position, counter) in positions.iter_mut().zip(counters) {
                let trip = range.trip_of(counter);
                *position = Some(position.map_or(trip, |outer| outer * trips + trip));
            }
            size = Some(size.map_or(range.trips(), |outer| product(code, outer, range.trips())));
        }
        let [written, read] = [positions[0]?, positions[1]?];
        if let Some(array) = self.stored.get(&(anchor, value.as_local())) {
            return Some(array.at(read));
        }
        let size = size?;
        let most = if depth == recall.site.levels.len() { MOST_INNER_LANES } else { MOST_LANES };
        self.indices
            .assumed
            .push(code.uint(most / value.ty().lane_count().max(1) as u32).at_least(size));
        let array = self.make("each", value.ty(), size);
        self.added.entry(anchor).or_default().extend(code.block(|| array.at(written).set(value)));
        self.stored.insert((anchor, value.as_local()), array);
        Some(array.at(read))
    }
}
