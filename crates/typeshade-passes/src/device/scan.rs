//! A loop with one running total as two entries, which read its data twice and store no shares.

use typeshade_ir::*;

use super::entries::{Generator, workgroup_number};
use super::request::{Purpose, SCAN_TILE as TILE};
use crate::compose::{Term, past};
use crate::kernel::Phase;

const LANES: u32 = 256;
/// The iterations of one lane.
const UNROLLED: u32 = TILE / LANES;
/// The lanes' totals are scanned in so many rows of this length.
const ROW: u32 = 16;

impl Generator<'_> {
    /// The entry that totals each tile, and the one that runs the iterations.
    pub(super) fn scan(&mut self, combine: Combine) -> [Function; 2] {
        let name = self.name.clone();
        let callee = self.callee.clone();
        let ty = callee.params[2].ty.clone();
        let launch = self.launch(Vec::new());
        let partials =
            Global::generated("_partials", Type::array(ty.clone(), None), GlobalKind::Storage);
        let partials = self.declare(partials, Purpose::Partials);
        // A spare value after each row keeps lanes out of each other's banks.
        let shares = self.workgroup_array(format!("{name}_shares"), ty.clone(), TILE + TILE / 32);
        let totals = self.workgroup_array(format!("{name}_totals"), ty.clone(), LANES + ROW);

        [Phase::Count, Phase::Run].map(|stage| {
            let code = self.start_entry(&format!("{name}_{}", stage as u32), [LANES, 1, 1]);
            let neutral = code.literal(combine.neutral(ty.scalar().unwrap_or(Scalar::U32)));
            let lane = code.input("lane", BuiltinValue::LocalInvocationIndex);
            let group = workgroup_number(&code);
            let count = code.bind("count", code.global(&launch).part(0).part(0));
            let first = code.bind("first", group * TILE + lane);
            let padded = |array, at: Term<'_>, row: u32| {
                code.global(array).at(code.term((at + at / row).copy()))
            };
            let share_at = |at| padded(&shares, at, 32);
            let total_at = |at| padded(&totals, at, ROW);
            let row_total =
                |row: Term<'_>| code.global(&totals).at(code.term(row.copy()) * (ROW + 1) + ROW);
            let for_each_trip = |phase: Phase, values: &[Term<'_>]| {
                let run = |is_whole: bool| {
                    for (at, value) in (0..).zip(values) {
                        let trip = past(first, at * LANES);
                        let call = || {
                            code.call(
                                &callee,
                                [trip, code.uint(phase as u32), code.term(value.copy())],
                            )
                            .run()
                        };
                        if is_whole { call() } else { code.when(trip.less(count), call) }
                    }
                };
                // Without a test between them, the loads of several iterations can be in flight at once.
                code.either(count.at_least((group + 1) * TILE), || run(true), || run(false));
            };
            // Replaces each value by `start` and those before it, and gives the end.
            let scan = |start: Term<'_>, places: &[Term<'_>]| {
                places.iter().fold(code.term(start.copy()), |before, place| {
                    let place = code.term(place.copy());
                    let after = code.bind("after", before.combined(combine, place));
                    place.set(before);
                    after
                })
            };

            let values = Vec::from_iter((0..UNROLLED).map(|_| code.variable("share", neutral)));
            for_each_trip(Phase::Count, &values);
            let own = if stage == Phase::Count {
                values.iter().fold(neutral, |total, value| total.combined(combine, *value))
            } else {
                (0..)
                    .zip(&values)
                    .for_each(|(at, value)| share_at(past(lane, at * LANES)).set(*value));
                code.barrier();
                scan(
                    neutral,
                    &Vec::from_iter((0..UNROLLED).map(|at| share_at(past(lane * UNROLLED, at)))),
                )
            };
            total_at(lane).set(own);
            code.barrier();
            code.when(lane.less(LANES / ROW), || {
                let row = Vec::from_iter((0..ROW).map(|at| total_at(past(lane * ROW, at))));
                row_total(lane).set(scan(neutral, &row));
            });
            code.barrier();
            code.when(lane.equals(0) & (group * TILE).less(count), || {
                let partial = code.global(&partials).at(group);
                let rows = Vec::from_iter((0..LANES / ROW).map(|row| row_total(code.uint(row))));
                match stage {
                    Phase::Count => partial.set(scan(neutral, &rows)),
                    _ => _ = scan(code.bind("start", partial), &rows),
                }
            });
            if stage == Phase::Run {
                code.barrier();
                for (at, value) in (0..).zip(&values) {
                    let position = past(lane, at * LANES);
                    let owner = code.bind("owner", position / UNROLLED);
                    let row = row_total(owner / ROW);
                    value.set(
                        row.combined(combine, total_at(owner))
                            .combined(combine, share_at(position)),
                    );
                }
                for_each_trip(Phase::Run, &values);
            }
            self.faults.report(&code);
            code.finish()
        })
    }
}
