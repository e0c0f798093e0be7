//! Decides the type of every unknown. Each step visits a link a bounded number of times.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use typeshade_ir::Scalar;

use super::graph::{Class, Unknowns};
use super::roles::{Role, Verdict};
use crate::typed::{Learned, NumberKind, NumberResult, Traits, Unknown, Uses};

const NO_LINK: u32 = u32::MAX;

type PerClass<T> = SmallVec<[T; 16]>;

/// For each class, a list of those at the other end of its links.
pub struct Neighbours {
    first: PerClass<u32>,
    /// The other end of each link, and the next link of the same list.
    rest: PerClass<[u32; 2]>,
}

impl Neighbours {
    fn new(count: usize, links: impl Iterator<Item = [Unknown; 2]>) -> Neighbours {
        let mut lists = Neighbours { first: smallvec![NO_LINK; count], rest: SmallVec::new() };
        for [from, to] in links {
            let next =
                std::mem::replace(&mut lists.first[from.position()], lists.rest.len() as u32);
            lists.rest.push([to.position() as u32, next]);
        }
        lists
    }

    fn of(&self, class: usize) -> impl Iterator<Item = usize> {
        let link = |position: u32| self.rest.get(position as usize);
        std::iter::successors(link(self.first[class]), move |[_, next]| link(*next))
            .map(|[other, _]| *other as usize)
    }

    /// Applies `step` along links until it changes nothing more. It tells whether it changed the far end.
    fn spread(
        &self,
        starts: impl Iterator<Item = usize>,
        mut step: impl FnMut(usize, usize) -> bool,
    ) {
        let mut waiting: PerClass<usize> = starts.collect();
        while let Some(near) = waiting.pop() {
            waiting.extend(self.of(near).filter(|far| step(near, *far)));
        }
    }
}

impl Class {
    fn verdict(&self) -> Verdict {
        match self.kind {
            Some(kind) if kind.lane().is_integer() => Verdict::Integer,
            Some(_) => Verdict::Float,
            None if self.is_cast
                && !self.traits.intersects(Traits::FLOATS)
                && !self.uses.contains(Uses::INTEGER) =>
            {
                Verdict::ByWholeness
            }
            None => self.role.verdict(self.traits, self.uses, self.is_float_source),
        }
    }

    fn asks(&self) -> Uses {
        match self.kind {
            None if self.is_cast => {
                self.role.asks(self.traits, self.uses - Uses::FLOAT) | Uses::EXACT
            }
            None => self.role.asks(self.traits, self.uses),
            Some(NumberKind::Declared(lane)) => Uses::declared(lane),
            Some(NumberKind::SignedBits | NumberKind::UnsignedBits) => {
                Uses::BITS | Uses::HASH | Uses::EXACT
            }
            Some(NumberKind::Word(_)) => Uses::BITS | Uses::EXACT,
            Some(kind) if kind.lane().is_integer() => Uses::WHOLE | Uses::EXACT,
            Some(kind) => Uses::declared(kind.lane()),
        }
    }

    /// Whether it is a quotient that one use wants truncated and another does not.
    pub fn is_used_both_ways(&self) -> bool {
        self.role == Role::Quotient
            && !self.is_cast
            && !self.traits.intersects(Traits::FLOATS)
            && self.uses.contains(Uses::INTEGER)
            && self.uses.intersects(Uses::FLOAT | Uses::DIVIDED)
    }

    /// Whether a float that is linked to it makes it one.
    fn follows_operands(&self) -> bool {
        self.kind.is_none() && self.verdict() != Verdict::Integer
    }
}

/// Which classes are whole values: made from counters, and not from themselves.
fn wholeness(classes: &[Class], results: &Neighbours) -> PerClass<bool> {
    let is_decided = |class: &Class| class.verdict() != Verdict::ByWholeness;
    let mut awaited: PerClass<u32> = smallvec![0; classes.len()];
    for &[result, _] in
        results.rest.iter().filter(|[result, _]| !is_decided(&classes[*result as usize]))
    {
        awaited[result as usize] += 1;
    }
    let starts: PerClass<_> = (0..classes.len()).filter(|class| awaited[*class] == 0).collect();
    results.spread(starts.into_iter(), |_, result| {
        let is_last = awaited[result] == 1;
        awaited[result] = awaited[result].saturating_sub(1);
        is_last
    });
    let is_whole = |(class, awaited): (&Class, u32)| {
        awaited == 0
            && class.traits.contains(Traits::COUNTED)
            && !class.traits.contains(Traits::GROWS)
    };
    classes.iter().zip(awaited).map(is_whole).collect()
}

fn choose_lanes(classes: &mut [Class], results: &Neighbours) {
    let is_whole = wholeness(classes, results);
    for (class, is_whole) in classes.iter_mut().zip(is_whole) {
        let verdict = class.verdict();
        let is_wide = class.traits.contains(Traits::DOUBLE) || class.uses.contains(Uses::F64);
        let is_only_rounded = matches!(class.role, Role::Product | Role::Sum)
            || class.role == Role::Call && !class.is_float_source;
        class.must_be_float = verdict == Verdict::Float
            && !is_only_rounded
            && class.kind != Some(NumberKind::Undecided);
        class.lane = match (class.kind, verdict) {
            (Some(kind), _) => kind.lane(),
            (_, Verdict::Integer | Verdict::LikeOperands) => {
                class.role.sign(class.traits, class.uses)
            }
            (_, Verdict::ByWholeness) if is_whole => class.role.sign(class.traits, class.uses),
            _ if is_wide => Scalar::F64,
            _ => Scalar::F32,
        };
    }
    results.spread((0..classes.len()).rev(), |operand, result| {
        let operand = classes[operand];
        let result = &mut classes[result];
        if !operand.lane.is_float() || !result.follows_operands() {
            return false;
        }
        let before = (result.lane, result.must_be_float);
        let is_wide = result.traits.contains(Traits::DOUBLE) || result.uses.contains(Uses::F64);
        result.lane = if is_wide || [operand.lane, result.lane].contains(&Scalar::F64) {
            Scalar::F64
        } else {
            Scalar::F32
        };
        result.must_be_float |= operand.must_be_float;
        before != (result.lane, result.must_be_float)
    });
}

impl<'db> Unknowns<'db> {
    /// Gives every unknown its lane, and returns the links from each to its results.
    pub fn solve(&mut self) -> Neighbours {
        for position in 0..self.links.len() {
            self.links[position] = self.links[position].map(|end| self.leader(end));
        }
        let count = self.classes.len();
        let results = Neighbours::new(count, self.links.iter().copied());
        let operands = Neighbours::new(count, self.links.iter().map(|[from, to]| [*to, *from]));
        let classes = &mut self.classes[..];
        results.spread((0..count).rev(), |operand, result| {
            let gained =
                classes[result].role.admits(classes[operand].gives()) - classes[result].traits;
            classes[result].traits |= gained;
            !gained.is_empty()
        });
        operands.spread(0..count, |result, operand| {
            let gained = classes[result].asks() - classes[operand].uses;
            classes[operand].uses |= gained;
            !gained.is_empty()
        });
        choose_lanes(classes, &results);
        results
    }

    /// The classes that would be floats if one of `starts` were, with the settled ones that they are stored in.
    fn reached(&mut self, results: &Neighbours, starts: &[Unknown]) -> FxHashSet<usize> {
        let starts: PerClass<_> =
            starts.iter().map(|start| self.leader(*start).position()).collect();
        let mut reached = FxHashSet::default();
        results.spread(starts.into_iter(), |_, result| {
            let class = &self.classes[result];
            let follows = class.follows_operands();
            let is_new = (follows || class.kind.is_some()) && reached.insert(result);
            is_new && follows
        });
        reached
    }

    /// What callers know of a solved result, given the unknowns of the `number` parameters.
    pub fn summary(
        &mut self,
        results: &Neighbours,
        result: Unknown,
        params: &[Unknown],
    ) -> NumberResult {
        let class = *self.class(result);
        let lane = self.lane(result);
        let traits = class.gives() - Traits::QUOTIENT;
        NumberResult {
            lane,
            traits: match lane.is_float() {
                true if traits.contains(Traits::FRACTION) => traits,
                true if class.must_be_float => traits | Traits::LOOSE,
                true => (traits - Traits::LOOSE) | Traits::GROWS,
                false => (traits - Traits::LOOSE - Traits::GROWS) | Traits::COUNTED,
            },
            follows_arguments: !params.is_empty()
                && self.reached(results, params).contains(&self.leader(result).position()),
        }
    }

    /// Adds what the body says of fields and module variables.
    pub fn teach(&mut self, results: &Neighbours, learned: &mut Vec<Learned<'db>>) {
        let externals = self.externals();
        if externals.is_empty() {
            return;
        }
        let by_class: FxHashMap<_, _> = externals
            .iter()
            .map(|(decl, unknown)| (self.leader(*unknown).position(), *decl))
            .collect();
        for &[operand, result] in &self.links {
            if by_class.contains_key(&result.position())
                && self.classes[operand.position()].lane.is_float()
            {
                self.classes[result.position()].traits |= Traits::GROWS;
            }
        }
        for (decl, unknown) in externals {
            let class = *self.class(unknown);
            learned.push(Learned::Number(decl, class.traits, class.uses));
            let mut reached: Vec<_> = self.reached(results, &[unknown]).into_iter().collect();
            reached.sort_unstable();
            learned.extend(
                reached
                    .iter()
                    .filter_map(|class| Some(Learned::Flows(decl, *by_class.get(class)?))),
            );
        }
    }
}
