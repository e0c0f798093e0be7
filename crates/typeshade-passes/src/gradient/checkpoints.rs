//! Finds the state of each trip of a loop from a few that were kept, by running the trips between.

use typeshade_ir::*;

use super::copies::is_unsized;
use super::mentions::Mentions;
use super::range::{Repeat, count_down, product, repeat_while};
use super::sweep::{Level, Sweep};
use super::tapes::Taped;
use crate::compose::{Composer, Term};

/// The most lanes that shader code keeps for one loop without checkpoints.
pub(super) const KEPT_LANES: usize = 1024;
/// The least and the most states that shader code keeps at a time.
const SLOTS: std::ops::RangeInclusive<usize> = 4..=48;
/// The most in code that is differentiated again, where the whole stack is a state in turn.
const SLOTS_READ_AGAIN: usize = 6;

/// For each variable, an array with room for its value in several states.
type States<'a> = Vec<(LocalId, Term<'a>)>;

/// A segment may hold this many lanes of states, even if that is more than the square root asks for.
const FREE_LANES: u32 = 1 << 24;
/// Shorter loops keep to the square root, so that small tests run the code that large jobs do.
const FEW_TRIPS: u32 = 16;

/// A loop on the host that was cut into segments, of which there are no more than each has trips.
pub(super) struct Segments<'a> {
    span: Term<'a>,
    count: Term<'a>,
    /// The state at the start of each but the last.
    starts: States<'a>,
    /// The state on each trip of one segment, which at first is the last.
    each: States<'a>,
}

impl<'a> Sweep<'a, '_, '_> {
    fn states(
        &mut self,
        name: &str,
        carried: &[LocalId],
        count: Term<'a>,
        level: Level,
    ) -> States<'a> {
        let keeper = |&local: &LocalId| {
            let (name, ty) = (self.copier.name_after(local, name), self.code.local(local).ty());
            let (element, length) = match ty.element().filter(|_| is_unsized(&ty)) {
                Some(element) => {
                    (element.clone(), product(self.code, count, self.copier.length(local)))
                }
                None => (ty, count),
            };
            (local, self.copier.keeper(&name, element, length, level == Level::Shader))
        };
        carried.iter().map(keeper).collect()
    }

    fn store(&mut self, states: &States<'a>, slot: Term<'a>) {
        let code = self.code;
        for &(local, kept) in states {
            let own = self.copier.variable(local);
            if is_unsized(&own.ty()) {
                let length = self.copier.length(local);
                let first = code.bind("first", slot * length);
                code.repeat("i", (0, length, 1), |at| kept.at(first + at).set(own.at(at)));
            } else {
                kept.at(slot).set(own);
            }
        }
    }

    /// Lets copies of a kept state stand for the variables.
    fn load(&mut self, states: &States<'a>, slot: Term<'a>) {
        for &(local, kept) in states {
            if is_unsized(&self.code.local(local).ty()) {
                let length = self.copier.length(local);
                let first = self.code.bind("first", slot * length);
                self.copier.copy_array(local, kept, Some(first), length);
            } else {
                self.copier.declare(local, Some(kept.at(slot)));
            }
        }
    }

    pub fn run_in_segments(&mut self, repeat: &Repeat<'a>, carried: Vec<LocalId>) -> Segments<'a> {
        let code = self.code;
        let root = repeat.trips.convert(Scalar::F32).apply(Builtin::Sqrt, []).convert(Scalar::U32);
        let one = code.uint(1);
        let lanes = |local: &LocalId| match code.local(*local).ty() {
            ty if ty.is_value() => code.uint(ty.lane_count() as u32),
            ty => product(
                code,
                self.copier.length(*local),
                code.uint(ty.part(0).map_or(1, |it| it.lane_count() as u32)),
            ),
        };
        let lanes = carried
            .iter()
            .map(|it| lanes(it).apply(Builtin::Min, [code.uint(FREE_LANES)]))
            .fold(one, |sum, it| sum + it);
        let free = repeat.trips.above(FEW_TRIPS).pick(code.uint(FREE_LANES) / lanes, one);
        let longest = code.bind("longest", (root + 1).apply(Builtin::Max, [free]));
        let parts = |by: Term<'a>| (repeat.trips.apply(Builtin::Max, [one]) - 1) / by + 1;
        // Equal segments leave the most trips to the last, which does not run again.
        let span = code.bind("span", parts(parts(longest)));
        let count = code.bind("segments", parts(span));
        let last = code.bind("last", (count - 1) * span);
        let starts = self.states("start", &carried, count - 1, Level::Host);
        let each = self.states("each", &carried, span, Level::Host);
        self.each_trip(repeat, false, |this, counter| {
            this.begin_trip(repeat, None, counter);
            let trip = code.bind("trip", repeat.range.trip_of(counter));
            code.when(trip.less(last) & (trip % span).equals(0), || {
                this.store(&starts, trip / span)
            });
            code.when(trip.at_least(last), || this.store(&each, trip - last));
            this.copier.statements(&repeat.body);
        });
        Segments { span, count, starts, each }
    }

    pub fn segments_backwards(
        &mut self,
        repeat: &Repeat<'a>,
        Segments { span, count, starts, each }: &Segments<'a>,
    ) {
        let code = self.code;
        let outer = self.copier.current(&code.edit(|it| Mentions::of_block(it, &repeat.body)));
        count_down(code, *count, repeat.origin, |segment| {
            let first = code.bind("first", segment * *span);
            let trips = code.bind("trips", (repeat.trips - first).apply(Builtin::Min, [*span]));
            code.when((segment + 1).less(*count), || {
                self.load(starts, segment);
                let done = code.variable("done", code.uint(0));
                repeat_while(code, done.less(trips), repeat.origin, || {
                    self.store(each, done);
                    self.begin_trip(repeat, None, repeat.range.counter_on(first + done));
                    done.update(BinaryOp::Add, 1);
                    code.when(done.less(trips), || self.copier.statements(&repeat.body));
                });
            });
            count_down(code, trips, repeat.origin, |trip| {
                self.copier.restore(&outer);
                self.load(each, trip);
                self.begin_trip(repeat, None, repeat.range.counter_on(first + trip));
                self.again_and_back(&repeat.body, Level::Host);
            });
        });
    }

    /// The way back in a fixed amount of memory, with a stack of states.
    pub fn backwards_from_stack(
        &mut self,
        repeat: &Repeat<'a>,
        taped: &Taped<'a>,
        carried: Vec<LocalId>,
    ) {
        let code = self.code;
        let lanes: usize = carried.iter().map(|it| code.local(*it).ty().lane_count()).sum();
        let most = if self.is_read_again { SLOTS_READ_AGAIN } else { *SLOTS.end() };
        let slots = (KEPT_LANES / lanes).clamp(*SLOTS.start(), most) as u32;
        let slots = slots.min(repeat.trips.as_count().unwrap_or(slots).max(1));
        let states = self.states("kept", &carried, code.uint(slots), Level::Shader);
        let kept_trips = self.copier.keeper("kept_trip", Type::U32, code.uint(slots), true);
        self.store(&states, code.uint(0));
        let top = code.variable("top", code.uint(0));
        let begin = |this: &mut Self, trip| {
            this.begin_trip(repeat, Some(taped.trip), repeat.range.counter_on(trip))
        };
        count_down(code, repeat.trips, repeat.origin, |trip| {
            self.load(&states, top);
            let done = code.variable("done", kept_trips.at(top));
            repeat_while(code, done.less(trip), repeat.origin, || {
                let left = code.bind("left", trip - done);
                let free = code.bind("free", code.uint(slots - 1) - top);
                let stride = free.equals(0).pick(
                    left,
                    stride(code, left, free, repeat.origin).apply(Builtin::Min, [left]),
                );
                let end = code.bind("end", done + stride);
                repeat_while(code, done.less(end), repeat.origin, || {
                    begin(self, done);
                    self.copier.statements(&taped.replaying);
                    done.update(BinaryOp::Add, 1);
                });
                code.when(free.above(0), || {
                    top.update(BinaryOp::Add, 1);
                    self.store(&states, top);
                    kept_trips.at(top).set(done);
                });
            });
            code.when(top.above(0) & kept_trips.at(top).equals(trip), || {
                top.update(BinaryOp::Subtract, 1)
            });
            begin(self, trip);
            self.again_and_back(&taped.replaying, Level::Shader);
        });
    }
}

/// How many trips to run before the next state is kept, by Griewank's binomial rule: `free` slots
/// serve `(free + t)! / (free! t!)` trips if each may run `t` times.
fn stride<'a>(code: &'a Composer, left: Term<'a>, free: Term<'a>, origin: Origin) -> Term<'a> {
    let one = code.literal(Literal::from_f64(Scalar::F32, 1.0));
    let [left, free] = [left, free].map(|count| count.convert(Scalar::F32));
    let [served, runs] =
        [("served", free + one), ("runs", one)].map(|(name, it)| code.variable(name, it));
    repeat_while(code, left.at_least(served) & free.at_least(one), origin, || {
        runs.update(BinaryOp::Add, one);
        served.set(served * (free + runs) / runs);
    });
    (left * runs / (free + runs)).apply(Builtin::Max, [one]).convert(Scalar::U32)
}
