//! Takes a gradient back through a loop, trip by trip, and chooses where each trip finds its state.

use typeshade_ir::*;

use super::checkpoints::{KEPT_LANES, Segments};
use super::copies::{Saved, is_unsized};
use super::last_loop::Twin;
use super::mentions::{Locals, Mentions};
use super::range::{Range, Repeat, product, repeat_while};
use super::sweep::{Level, Sweep};
use super::tapes::Taped;
use super::trip::Trip;
use crate::compose::Term;
use crate::kernel::Counted;

/// A variable with more lanes is too large to keep whole for each trip.
const SMALL_LANES: usize = 16;

/// A loop that has run forwards.
pub(super) struct Ran<'a> {
    repeat: Repeat<'a>,
    mentions: Mentions,
    /// What it read, as it was before.
    saved: Saved<'a>,
    kept: Kept<'a>,
    /// If it does nothing but add up sums: each, with what stands for it and its value before.
    sums: Vec<(LocalId, Term<'a>, Term<'a>)>,
    /// Whether it is the last loop of a kernel function.
    pub is_last: bool,
}

enum Kept<'a> {
    /// Only the number of its trips, which was not known before.
    Trips(Level),
    /// Only the lengths that its tapes need.
    Lengths(Taped<'a>, Vec<Term<'a>>),
    /// Its loads, and each trip's state unless there is no room for that.
    Tapes {
        taped: Taped<'a>,
        states: Option<Vec<(LocalId, Term<'a>)>>,
    },
    Segments(Segments<'a>),
}

impl<'a> Sweep<'a, '_, '_> {
    pub fn run_loop(
        &mut self,
        written: &Loop,
        mentions: Mentions,
        origin: Origin,
        level: Level,
    ) -> Ran<'a> {
        let code = self.code;
        let Some(Counted { counter, start, bound, stepping }) =
            code.edit(|it| Counted::of(it, written))
        else {
            return self.count_trips(written, mentions, origin, level);
        };
        let [start, bound] = [("start", start), ("end", bound)]
            .map(|(name, it)| code.steady(name, self.copier.term(it)));
        let range = Range { code, start, bound, stepping };
        let trips = code.steady("trips", range.trips());
        let repeat = Repeat {
            counter,
            range,
            trips,
            body: written.body.clone(),
            origin,
            is_unordered: false,
        };
        self.run_counted(repeat, level)
    }

    /// Runs a loop of unknown length. From then on it is a counted one, whose flag is true on each trip.
    fn count_trips(
        &mut self,
        written: &Loop,
        mentions: Mentions,
        origin: Origin,
        level: Level,
    ) -> Ran<'a> {
        let code = self.code;
        let goes_on = written
            .condition
            .and_then(|flag| code.term(flag).as_local())
            .expect("a flat loop has a flag");
        let saved = self.copier.save(&mentions);
        let count = code.variable("trips", code.uint(0));
        repeat_while(code, self.copier.variable(goes_on), origin, || {
            count.update(BinaryOp::Add, 1);
            self.copier.statements(&written.body);
        });
        let trips = code.bind("trips", count);
        let raised = StmtKind::Let(goes_on, Some(code.boolean(true).copy())).at(origin);
        let repeat = Repeat {
            counter: code.edit(|function| function.temporary("trip", Type::U32, true)),
            range: Range::below(code, trips),
            trips,
            body: [&[raised], &written.body[..]].concat(),
            origin,
            is_unordered: false,
        };
        Ran { repeat, mentions, saved, kept: Kept::Trips(level), sums: Vec::new(), is_last: false }
    }

    fn run_counted(&mut self, mut repeat: Repeat<'a>, level: Level) -> Ran<'a> {
        let code = self.code;
        let mentions = self.mentions_in(&repeat, &repeat.body);
        let saved = self.copier.save(&mentions);
        let ty = |local: &LocalId| code.local(*local).ty();
        let large: Locals = mentions
            .carried()
            .filter(|it| !ty(it).is_value() || ty(it).lane_count() > SMALL_LANES)
            .collect();
        let (overwritten, makes_array);
        (repeat.is_unordered, overwritten, makes_array) = code.edit(|function| {
            let trip = Trip::new(function, repeat.counter, &repeat.body, &mentions);
            let mut active = mentions.written.iter().filter(|it| self.activity.is_active(**it));
            let makes_array = mentions.declared.iter().any(|it| is_unsized(&function[*it].ty));
            (
                active
                    .all(|it| trip.keeps_apart(*it, &self.activity.taped, self.pass.out_of_range)),
                trip.overwritten(),
                makes_array,
            )
        });
        let only_sums = self.copier.is_first_run
            && repeat.is_unordered
            && !mentions.shows
            && mentions
                .written
                .iter()
                .all(|it| ty(it).lanes().is_some() && !mentions.read.contains(it));
        let sums = mentions
            .written
            .iter()
            .filter(|_| only_sums)
            .map(|it| (*it, self.copier.variable(*it)));
        let sums: Vec<_> = sums.map(|(sum, own)| (sum, own, code.bind("before", own))).collect();
        let mut stepped = large.intersection(&overwritten);
        if level == Level::Host && (makes_array || stepped.clone().any(|it| is_unsized(&ty(it)))) {
            let kept = Kept::Segments(self.run_in_segments(&repeat, mentions.carried().collect()));
            return Ran { repeat, mentions, saved, kept, sums, is_last: false };
        }
        let is_over_memory = large.iter().any(|it| is_unsized(&ty(it)))
            || stepped.next().is_none() && mentions.used().any(|it| is_unsized(&ty(&it)));
        let level = if is_over_memory { level } else { Level::Shader };
        let mut taped = self.tape(&repeat.body, repeat.counter, &large, repeat.trips, level);
        let kept = if level == Level::Shader {
            let lanes = taped.tapes.iter().map(|(tape, visits)| {
                let length = visits.factor.as_count().filter(|_| visits.counter.is_none())?;
                ty(tape).element()?.lane_count().checked_mul(length as usize)
            });
            let whole = large.iter().map(|it| ty(it).lane_count()).sum::<usize>();
            if lanes.sum::<Option<usize>>().is_none_or(|lanes| lanes > KEPT_LANES.max(4 * whole)) {
                taped = self.tape(
                    &repeat.body,
                    repeat.counter,
                    &Locals::default(),
                    repeat.trips,
                    level,
                );
            }
            self.record(&repeat, taped, &[], Level::Shader)
        } else if taped.counters.is_empty() {
            self.record(&repeat, taped, &[], Level::Host)
        } else {
            // Nothing reads these tapes, so that pruning leaves only the counting.
            let none = vec![code.uint(0); taped.counters.len()];
            self.start_tapes(&taped, &none, Level::Host);
            self.run_trips(&repeat, &taped, &[]);
            let lengths = taped
                .counters
                .iter()
                .map(|it| code.bind("length", self.copier.variable(*it)))
                .collect();
            Kept::Lengths(taped, lengths)
        };
        Ran { repeat, mentions, saved, kept, sums, is_last: false }
    }

    /// What a body names outside its loop.
    fn mentions_in(&self, repeat: &Repeat<'a>, body: &[Stmt]) -> Mentions {
        let mut mentions = self.code.edit(|function| self.activity.mentions(function, body));
        mentions.read.shift_remove(&repeat.counter);
        mentions.declared.insert(repeat.counter);
        mentions
    }

    fn start_tapes(&mut self, taped: &Taped<'a>, counts: &[Term<'a>], level: Level) {
        let code = self.code;
        taped
            .counters
            .iter()
            .for_each(|counter| _ = self.copier.declare(*counter, Some(code.uint(0))));
        for (tape, visits) in &taped.tapes {
            let count =
                taped.counters.iter().zip(counts).find(|(it, _)| Some(**it) == visits.counter);
            let length =
                count.map_or(visits.factor, |(_, count)| product(code, *count, visits.factor));
            self.copier.declare_tape(*tape, length, level == Level::Shader);
        }
    }

    /// A loop that runs the author's trips. Only the first run, if it keeps nothing, has their counter.
    pub fn each_trip(
        &mut self,
        repeat: &Repeat<'a>,
        keeps_states: bool,
        body: impl FnOnce(&mut Self, Term<'a>),
    ) {
        if keeps_states || !self.copier.is_first_run {
            return repeat.range.each(repeat.origin, |counter| body(self, counter));
        }
        let own =
            self.code.edit(|function| function.locals.alloc(function[repeat.counter].clone()));
        repeat.range.each_with(own, repeat.origin, |counter| body(self, counter));
    }

    /// Runs the recording form of a loop, and keeps the state of each trip.
    fn run_trips(
        &mut self,
        repeat: &Repeat<'a>,
        taped: &Taped<'a>,
        states: &[(LocalId, Term<'a>)],
    ) {
        self.each_trip(repeat, !states.is_empty(), |this, counter| {
            this.begin_trip(repeat, Some(taped.trip), counter);
            let trip = this.copier.variable(taped.trip);
            states.iter().for_each(|(local, each)| each.at(trip).set(this.copier.variable(*local)));
            this.copier.statements(&taped.recording);
        });
    }

    pub fn begin_trip(&mut self, repeat: &Repeat<'a>, trip: Option<LocalId>, counter: Term<'a>) {
        self.copier.declare_constant(repeat.counter, counter);
        if let Some(trip) = trip {
            self.copier
                .declare_constant(trip, repeat.range.trip_of(self.copier.variable(repeat.counter)));
        }
    }

    fn record(
        &mut self,
        repeat: &Repeat<'a>,
        taped: Taped<'a>,
        counts: &[Term<'a>],
        level: Level,
    ) -> Kept<'a> {
        let code = self.code;
        self.start_tapes(&taped, counts, level);
        let carried: Vec<_> = self.mentions_in(repeat, &taped.replaying).carried().collect();
        let lanes: usize = carried.iter().map(|it| code.local(*it).ty().lane_count()).sum();
        let fits = |trips: u32| lanes.saturating_mul(trips as usize) <= KEPT_LANES;
        let has_room =
            level == Level::Host || lanes == 0 || repeat.trips.as_count().is_some_and(fits);
        let keeper = |local: LocalId| {
            let (name, ty) = (self.copier.name_after(local, "each"), code.local(local).ty());
            (local, self.copier.keeper(&name, ty, repeat.trips, level == Level::Shader))
        };
        let states: Option<Vec<_>> = has_room.then(|| carried.into_iter().map(keeper).collect());
        self.run_trips(repeat, &taped, states.as_deref().unwrap_or_default());
        Kept::Tapes { taped, states }
    }

    pub fn loop_backwards(
        &mut self,
        Ran { repeat, mentions, saved, kept, sums, is_last }: Ran<'a>,
    ) {
        if !self.has_effect(&mentions) {
            return;
        }
        self.copier.restore(&saved);
        self.enter(&mentions);
        match kept {
            Kept::Trips(level) => {
                let ran = self.run_counted(repeat, level);
                self.loop_backwards(ran);
            }
            Kept::Lengths(taped, lengths) => {
                let kept = self.record(&repeat, taped, &lengths, Level::Host);
                self.loop_backwards(Ran { repeat, mentions, saved, kept, sums, is_last: false });
            }
            Kept::Segments(segments) => self.segments_backwards(&repeat, &segments),
            Kept::Tapes { taped, states } => {
                let replayed = self.mentions_in(&repeat, &taped.replaying);
                replayed.written.difference(&replayed.read).for_each(|it| self.copier.forget(*it));
                let Some(states) = states else {
                    return self.backwards_from_stack(
                        &repeat,
                        &taped,
                        replayed.carried().collect(),
                    );
                };
                let sums_again = is_last && taped.tapes.is_empty() && !sums.is_empty();
                for (sum, own, before) in sums.into_iter().filter(|_| sums_again) {
                    let again = self.copier.declare(sum, Some(before));
                    self.twins.push(Twin { before, sum: own, again });
                }
                let trip = |counter| {
                    self.begin_trip(&repeat, Some(taped.trip), counter);
                    let seen = self.copier.variable(repeat.counter).as_local();
                    self.adjoints.made.mirrors.extend(seen.filter(|_| !repeat.is_unordered));
                    let trip = self.copier.variable(taped.trip);
                    states.iter().for_each(|(local, each)| {
                        _ = self.copier.declare(*local, Some(each.at(trip)))
                    });
                    self.run_and_back(&taped.replaying, Level::Shader, sums_again);
                };
                match repeat.is_unordered {
                    true => repeat.range.each(repeat.origin, trip),
                    false => repeat.range.each_reversed(repeat.origin, trip),
                }
            }
        }
    }
}
