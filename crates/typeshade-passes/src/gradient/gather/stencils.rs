//! Sums onto an iteration's neighbours. Those at one distance go into an array of their own, where
//! no two iterations meet, and a second loop adds the arrays up.

use std::collections::BTreeMap;

use typeshade_ir::*;

use super::indices::Piece;
use super::nest::{Coordinate, Nest, Site};
use crate::compose::{Composer, Term};
use crate::gradient::adjoints::add_to;
use crate::gradient::copies::is_unsized;
use crate::gradient::range::Range;
use crate::kernel::{Polynomial, Symbol, same};

/// The most distances of one stencil.
const MOST_DISTANCES: usize = 32;

/// A sum, the index of its element, and how far that may be from the iteration's own.
struct Neighbour {
    site: Site,
    index: ExprId,
    distances: Vec<Polynomial>,
}

impl<'a> Nest<'a> {
    pub fn collect_neighbours(&mut self) {
        let mut by_array: OrderedMap<LocalId, Vec<Site>> = OrderedMap::default();
        let sites = self.sites.iter().filter(|site| is_unsized(&self.code.local(site.array).ty()));
        sites.for_each(|site| by_array.entry(site.array).or_default().push(site.clone()));
        self.indices.unrolls = true;
        for (array, sites) in by_array {
            self.indices.assumed.clear();
            if let Some((own, neighbours)) = self.stencil(sites) {
                self.assumed.append(&mut self.indices.assumed);
                self.collect(self.code.local(array), &own, &neighbours);
            }
        }
    }

    /// The iteration's own index, in counters, and the sums around that.
    fn stencil(&mut self, sites: Vec<Site>) -> Option<(Polynomial, Vec<Neighbour>)> {
        let mut read = Vec::new();
        for site in sites {
            let index = self.code.edit(|function| function.indices(site.place)[0]);
            read.extend(self.pieces(index).map(|pieces| (site, index, pieces)));
        }
        let mut grids: Vec<(usize, Polynomial)> = Vec::new();
        for coordinate in &self.indices.coordinates {
            if let Coordinate::Row(level, width) | Coordinate::Column(level, width) = coordinate
                && grids.iter().all(|(known, _)| known != level)
            {
                grids.push((*level, width.clone()));
            }
        }
        let [mut to_cells, mut to_counters] = [Vec::new(), Vec::new()];
        for (level, width) in grids {
            let rows = self.coordinate(Coordinate::Row(level, width.clone())).times(&width)?;
            let [counter, column] = [Coordinate::Counter(level), Coordinate::Column(level, width)]
                .map(|it| self.coordinate(it));
            to_cells.push((counter.symbols().next()?, rows.clone().plus(&column, 1)));
            to_counters.push((column.symbols().next()?, counter.plus(&rows, -1)));
        }
        let changed = |value: &Polynomial, changes: &[(Symbol, Polynomial)]| {
            changes.iter().try_fold(value.clone(), |value, (symbol, by)| value.with(*symbol, by))
        };
        for piece in read.iter_mut().flat_map(|(.., pieces)| pieces) {
            piece.value = changed(&piece.value, &to_cells)?;
        }
        let moving =
            read.iter().flat_map(|(.., pieces)| pieces).map(|piece| piece.value.moving_part());
        let own = moving.rev().max_by_key(|part| part.terms().count())?;
        let mut neighbours = Vec::new();
        for (site, index, pieces) in read {
            let distances: Option<Vec<_>> =
                pieces.into_iter().map(|piece| self.distance(piece, &own)).collect();
            let Some(mut distances) = distances else { continue };
            distances.sort();
            distances.dedup();
            neighbours.push(Neighbour { site, index, distances });
        }
        let own = changed(&own, &to_counters)?;
        let in_scope = |symbol, site: &Site| match symbol {
            Symbol::Counter(number) => {
                matches!(self.indices.coordinates[number], Coordinate::Counter(level) if site.levels.contains(&level))
            }
            Symbol::Invariant(_) => true,
        };
        neighbours.retain(|it| own.symbols().all(|symbol| in_scope(symbol, &it.site)));
        let count = tally(&neighbours).len();
        (!own.is_invariant() && (2..=MOST_DISTANCES).contains(&count)).then_some((own, neighbours))
    }

    fn distance(&mut self, Piece { value, pins }: Piece, own: &Polynomial) -> Option<Polynomial> {
        let mut distance = value.plus(own, -1);
        for pin in pins {
            let symbol = Symbol::Counter(pin.coordinate);
            if distance.symbols().any(|it| it == symbol) {
                distance = distance.with(symbol, &pin.value)?;
                if pin.side != BinaryOp::Equal {
                    self.assume(pin.coordinate, pin.side.mirrored(), &pin.value);
                }
            }
        }
        distance.is_invariant().then_some(distance)
    }

    fn collect(&mut self, array: Term<'a>, own: &Polynomial, neighbours: &[Neighbour]) {
        let code = self.code;
        let origin = self.levels[0].origin;
        code.locate(origin);
        let counts = tally(neighbours);
        let element = array.at(0).ty();
        let counter = |number: usize| match self.indices.coordinates[number] {
            Coordinate::Counter(level) => code.local(self.levels[level].seen_as),
            _ => unreachable!("the own index is in counters"),
        };
        let indices: BTreeMap<_, _> =
            counts.keys().map(|it| (*it, self.spell(&own.clone().plus(it, 1), &counter))).collect();
        // One distance needs no array of its own. The busiest is spared most.
        let direct = counts
            .iter()
            .max_by_key(|(distance, count)| (**count, **distance == &Polynomial::default()))
            .map(|(it, _)| *it);
        let mut arrays: BTreeMap<&Polynomial, Term<'a>> =
            direct.map(|it| (it, array)).into_iter().collect();
        // Each array, and how far from where it was stored a term belongs.
        let mut parts: Vec<(Term<'a>, Polynomial)> = Vec::new();
        let mut stored: Vec<(&Neighbour, Term<'a>)> = Vec::new();
        for neighbour @ Neighbour { site, index, distances } in neighbours {
            let is_alone =
                matches!(&distances[..], [only] if counts[only] == 1 && direct != Some(only));
            let is_twin = |(other, _): &&(&Neighbour, _)| {
                is_alone && code.edit(|it| are_twins(it, site, &other.site))
            };
            if let Some((twin, part)) = stored.iter().find(is_twin) {
                parts.push((*part, distances[0].clone().plus(&twin.distances[0], -1)));
                self.replaced.insert(site.place, Block::new());
                continue;
            }
            for distance in distances {
                if !arrays.contains_key(distance) {
                    let part = code.local(code.edit(|it| {
                        it.temporary("d_beside", Type::array(element.clone(), None), true)
                    }));
                    arrays.insert(distance, part);
                    parts.push((part, Polynomial::default()));
                }
            }
            stored.extend(is_alone.then(|| (neighbour, arrays[&distances[0]])));
            let add = |distance: &Polynomial| {
                let place = moved(code, site.place, arrays[distance].at(indices[distance]));
                place.update(BinaryOp::Add, code.term(site.value))
            };
            let [others @ .., last] = &distances[..] else { continue };
            let index = code.term(*index).convert(Scalar::I32);
            let chain = others.iter().fold(code.block(|| add(last)), |otherwise, distance| {
                code.block(|| {
                    code.either(
                        index.equals(indices[distance]),
                        || add(distance),
                        || code.extend(otherwise),
                    )
                })
            });
            self.replaced.insert(site.place, chain);
        }
        // An array that only its own element reads is cleared there, and so serves every time step.
        let is_cleared = |part: Term<'a>| {
            parts.iter().filter(|(it, _)| it.as_local() == part.as_local()).count() == 1
        };
        for (part, _) in parts.iter().filter(|(_, by)| *by == Polynomial::default()) {
            let made = code.block(|| {
                part.as_local().into_iter().for_each(|it| code.make_array(it, array.length(), None))
            });
            match array.as_local().filter(|_| is_cleared(*part)) {
                Some(array) => self.lasting.push((array, made)),
                None => self.before.extend(made),
            }
        }
        let after = code.block(|| {
            let shift = |it: &Polynomial| {
                (*it != Polynomial::default()).then(|| code.bind("shift", self.spell_invariant(it)))
            };
            let shifted: Vec<_> = parts.iter().map(|(part, by)| (*part, shift(by))).collect();
            let length = code.bind("length", array.length().convert(Scalar::I32));
            let zero = code.literal(Literal::I32(0));
            Range::below(code, length).each(origin, |at| {
                let sum = code.variable("sum", array.at(at));
                for (part, shift) in shifted {
                    let Some(shift) = shift else {
                        add_to(code, sum, part.at(at));
                        if is_cleared(part) {
                            part.at(at).set(code.construct(element.clone(), []));
                        }
                        continue;
                    };
                    let from = code.bind("from", at - shift);
                    code.when(from.at_least(zero) & from.less(length), || {
                        add_to(code, sum, part.at(from))
                    });
                }
                array.at(at).set(sum);
            });
        });
        self.after.extend(after);
    }
}

/// How many sums may go to each distance.
fn tally(neighbours: &[Neighbour]) -> BTreeMap<&Polynomial, usize> {
    let mut counts = BTreeMap::new();
    neighbours
        .iter()
        .flat_map(|it| &it.distances)
        .for_each(|it| *counts.entry(it).or_default() += 1);
    counts
}

/// Whether two sums add the same constant to whole elements, on the same trips.
fn are_twins(function: &Function, one: &Site, other: &Site) -> bool {
    let is_whole =
        |site: &Site| function.base(site.place).is_some_and(|base| function.base(base).is_none());
    one.levels == other.levels
        && one.guards == other.guards
        && is_whole(one)
        && is_whole(other)
        && same(function, one.value, other.value)
        && !function.any_expr(
            one.value,
            |expr| matches!(expr.kind, ExprKind::Local(local) if function[local].mutable),
        )
}

/// The same part of another element.
fn moved<'a>(code: &'a Composer, place: ExprId, element: Term<'a>) -> Term<'a> {
    let copy = code.term(place).copy();
    element.replace(code.edit(|function| function.steps(copy))[1]);
    code.term(copy)
}
