//! Puts a version without checks before a counted loop. It runs if every trip would pass them, and
//! leaves the rest of the trips, and any trap, to the loop as it is written.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use typeshade_ir::eval::{Machine, Operators, Primitive};
use typeshade_ir::{Literal, Scalar, with_stack};

use super::Unrolling;
use super::copier::Copier;
use super::counted::{Counted, Motion};
use crate::graph::Structure;
use crate::ssa::*;

/// The copies of a loop's values as they are on one trip.
struct Trip {
    number: Val,
    values: FxHashMap<Val, Val>,
}

impl<'a> Copier<'a> {
    fn trip_numbered(&mut self, number: Val) -> Trip {
        Trip { number, values: FxHashMap::default() }
    }

    fn nth_trip(&mut self, number: u32) -> Trip {
        let number = self.graph.word(number);
        self.trip_numbered(number)
    }

    /// A value that is still or moves steadily. The parameters' copies must be as the loop starts.
    fn on_trip(&mut self, counted: &Counted<'_>, trip: &mut Trip, val: Val) -> Val {
        let val = self.from.unaliased(val);
        if let Some(copy) = trip.values.get(&val) {
            return *copy;
        }
        let Lane { def, scalar } = &self.from.lanes[val];
        let copy = match (counted.steps.get(&val), def) {
            (Some(step), _) => {
                let mut sum = self.graph.word(step.constant as u32);
                for &(term, factor) in &step.terms {
                    let term = self.on_trip(counted, trip, term);
                    let factors = [
                        self.graph.convert_lane(term, Scalar::U32),
                        self.graph.word(factor as u32),
                    ];
                    let multiple = self.graph.apply(Primitive::Multiply, &factors);
                    sum = self.graph.apply(Primitive::Add, &[sum, multiple]);
                }
                let distance = self.graph.apply(Primitive::Multiply, &[trip.number, sum]);
                let addends = [self.val(val), self.graph.convert_lane(distance, *scalar)];
                self.graph.apply(Primitive::Add, &addends)
            }
            _ if !counted.defines(val) || *def == Def::Output => self.val(val),
            _ => {
                let on_trip = |operand: &Val| with_stack(|| self.on_trip(counted, trip, *operand));
                let operands: SmallVec<[_; 3]> = def.operands().iter().map(on_trip).collect();
                self.compute(val, &operands)
            }
        };
        trip.values.insert(val, copy);
        copy
    }

    /// Whether a loop makes a first trip, and how many it then makes before its counter could wrap.
    /// That is 0 for 2^32.
    pub(super) fn count(&mut self, counted: &Counted<'_>) -> (Val, Val) {
        let mut first = self.nth_trip(0);
        let ends = counted.ends.map(|end| self.on_trip(counted, &mut first, end));
        let graph = &mut self.graph;
        let is_entered = graph
            .apply(if counted.is_strict { Primitive::Less } else { Primitive::LessEqual }, &ends);
        let [low, high] = ends.map(|end| graph.convert_lane(end, Scalar::U32));
        let distance = graph.apply(Primitive::Subtract, &[high, low]);
        let room = graph.with_number(Primitive::Subtract, distance, counted.is_strict.into());
        let later = graph.with_number(Primitive::Divide, room, counted.stride.into());
        (is_entered, graph.with_number(Primitive::Add, later, 1.0))
    }

    /// Whether it is plain to see that a loop's test ends it after so many trips.
    pub(super) fn ends_after(&mut self, counted: &Counted<'_>, trips: u32) -> bool {
        let mut last = self.nth_trip(trips);
        let leaves = self.on_trip(counted, &mut last, counted.exit.1);
        self.graph.unit.bits(leaves) == Some(1)
    }

    pub(super) fn fast_loop(&mut self, counted: &Counted<'a>, unrolling: Unrolling) {
        let at_once = match counted.walks_rows(self.from, self.analysis, &mut self.sums) {
            true => unrolling.along_rows,
            false if counted.is_slight() => unrolling.slight,
            false => 1,
        };
        let growth = at_once as usize * counted.size;
        if at_once == 1 && counted.hoisted.is_empty() && counted.prefix.is_empty()
            || growth > self.room
        {
            return;
        }
        self.room -= growth;
        let mut first = self.nth_trip(0);
        for node in &counted.prefix {
            match node {
                Node::Load(access) => {
                    let offset = self.on_trip(counted, &mut first, access.offset);
                    self.load(access, offset);
                }
                Node::Check(check) => {
                    let [index, length] =
                        [check.index, check.length].map(|it| self.on_trip(counted, &mut first, it));
                    self.graph.check(Check { index, length, ..*check });
                }
                _ => unreachable!("only these are still"),
            }
        }
        let addresses =
            |nodes: &[&Node]| Vec::from_iter(nodes.iter().map(|node| std::ptr::from_ref(*node)));
        if unrolling != Unrolling::NONE {
            self.omitted
                .extend(addresses(&counted.hoisted).into_iter().chain(addresses(&counted.prefix)));
            self.omitted.insert(counted.exit.0);
            self.block(|this, rest| this.unchecked_trips(counted, at_once, rest));
        }
        self.omitted = addresses(&counted.prefix).into_iter().collect();
    }

    fn unchecked_trips(&mut self, counted: &Counted<'a>, at_once: u32, rest: Label) {
        let mut tested = FxHashSet::default();
        let mut require = |this: &mut Self, condition: Val| {
            if tested.insert(condition) {
                let fails = this.leave_unless(condition, rest);
                this.graph.unit.rare.insert(fails);
            }
        };
        let (is_entered, trips) = self.count(counted);
        require(self, is_entered);
        let rounds = self.graph.with_number(Primitive::Divide, trips, at_once.into());
        let has_round = self.graph.with_number(Primitive::NotEqual, rounds, 0.0);
        // A strict test leaves room for the counter to pass its bound.
        if at_once > 1 || !counted.is_strict {
            require(self, has_round);
        }
        let trips = self.graph.with_number(Primitive::Multiply, rounds, at_once.into());
        let last = self.graph.with_number(Primitive::Subtract, trips, 1.0);
        let mut marks = [self.nth_trip(0), self.nth_trip(1), self.trip_numbered(last)];
        // An array is then as long as the loop, so that it ends soon enough.
        let mut is_bounded = false;
        for node in &counted.hoisted {
            match node {
                Node::Check(check) => {
                    let slope = counted.slope(self.from, &mut self.sums, check.index);
                    is_bounded |= slope.is_some_and(|slope| slope != 0);
                    let tests = self.range_tests(counted, check, slope, &mut marks);
                    tests.into_iter().for_each(|test| require(self, test));
                }
                Node::Load(access) => {
                    let offset = self.on_trip(counted, &mut marks[0], access.offset);
                    self.load(access, offset);
                }
                _ => unreachable!("only these are hoisted"),
            }
        }
        if is_bounded {
            self.graph.push(Node::Spend(trips));
        }
        let mut end = self.trip_numbered(trips);
        let end = self.on_trip(counted, &mut end, counted.counter);
        let label = self.repeat(&self.vars(counted.label), |this| {
            (0..at_once).for_each(|_| this.trip(counted.label, counted.body));
            if !this.graph.reachable {
                return;
            }
            this.take_params(counted.label);
            let mut next = this.nth_trip(0);
            let next = this.on_trip(counted, &mut next, counted.counter);
            let goes_on = this.graph.apply(Primitive::NotEqual, &[next, end]);
            this.leave_unless(goes_on, rest);
        });
        label.into_iter().for_each(|label| self.graph.unit.labels[label].is_brief = is_bounded);
    }

    /// Takes all running lanes to a label, unless a condition holds in each. Gives what that tests.
    fn leave_unless(&mut self, condition: Val, label: Label) -> Val {
        let all = match self.graph.unit.constant(condition) {
            Some(_) => condition,
            None => self.graph.pure(Def::All(condition), Scalar::Bool),
        };
        let fails = self.graph.apply(Primitive::Not, &[all]);
        self.exit_if(fails, label, |_| {});
        fails
    }

    /// The tests that an index is in range on the first and last trips, and does not wrap between.
    fn range_tests(
        &mut self,
        counted: &Counted<'_>,
        check: &Check,
        slope: Option<i32>,
        marks: &mut [Trip; 3],
    ) -> Vec<Val> {
        let [first, second, last] =
            marks.each_mut().map(|trip| self.on_trip(counted, trip, check.index));
        let length = self.on_trip(counted, &mut marks[0], check.length);
        let (graph, later) = (&mut self.graph, marks[2].number);
        if counted.motion(self.from, check.index) == Motion::Still {
            return vec![graph.apply(Primitive::Less, &[first, length])];
        }
        let Some(slope) = slope else {
            let slope = graph.apply(Primitive::Subtract, &[second, first]);
            let slope = graph.convert_lane(slope, Scalar::I32);
            let factors = [slope, later].map(|factor| graph.convert_lane(factor, Scalar::F32));
            let distance = graph.apply(Primitive::Multiply, &factors);
            let distance = graph.apply(Primitive::Abs, &[distance]);
            let is_near = graph.with_number(Primitive::Less, distance, 2e9);
            let [first, last] =
                [first, last].map(|index| graph.apply(Primitive::Less, &[index, length]));
            return vec![is_near, first, last];
        };
        let [low, high] = if slope < 0 { [last, first] } else { [first, last] };
        let mut tests = vec![
            graph.apply(Primitive::LessEqual, &[low, high]),
            graph.apply(Primitive::Less, &[high, length]),
        ];
        if slope.unsigned_abs() > 1 {
            let most = graph.constant(Literal::U32(u32::MAX / slope.unsigned_abs()));
            tests.push(graph.apply(Primitive::LessEqual, &[later, most]));
        }
        tests
    }
}
