//! Checks the tags of core type inference against the values that occur (Rule 11.20).

use rustc_hash::FxHashMap;
use typeshade_ir::{Known, Literal};

use crate::code::{Claim, stride_of};
use crate::invocation::Invocation;
use crate::memory::Memory;
use crate::program::Program;

/// The invocations that must agree: those at one claim, on one trip and perhaps in one row.
#[derive(PartialEq, Eq, Hash)]
struct Company {
    claim: *const Claim,
    trips: Vec<Literal>,
    row: Option<[u32; 2]>,
}

/// What the first invocation of each company saw.
#[derive(Default)]
pub(crate) struct Claims(FxHashMap<Company, Vec<Literal>>);

impl Claims {
    /// Says what is wrong with the tags of the value on top of the stack, if anything.
    pub(crate) fn refute(
        &mut self,
        claim: &Claim,
        invocation: &Invocation<'_>,
        program: &Program,
        memory: &Memory<'_, '_>,
    ) -> Option<String> {
        let Known { range, non_zero, within, finite, uniform, consecutive, .. } = &claim.known;
        let value = &invocation.stack[invocation.stack.len() - claim.lanes..];
        let lengths = within.iter().filter_map(|array| {
            let place = memory.place_of(program.module.globals.get_index_of(&array.id)?);
            Some((0, i64::from(memory.length(place, stride_of(&array.ty))) - 1))
        });
        let ranges: Vec<_> = lengths.chain(*range).collect();
        let lane_holds = |lane: &Literal| {
            let number = lane.to_f64();
            ranges
                .iter()
                .all(|(least, greatest)| (*least as f64..=*greatest as f64).contains(&number))
                && !(*non_zero && number == 0.0)
                && (!finite || number.is_finite())
        };
        let [x, y, z] = invocation.id;
        let mut agrees = |row, seen: Vec<Literal>| {
            let start = invocation.frame().start;
            let trips = claim.trips.iter().map(|lane| invocation.lanes[start + lane]).collect();
            *self.0.entry(Company { claim, trips, row }).or_insert_with(|| seen.clone()) == seen
        };
        let row_start = || vec![Literal::U32((value[0].bits() as u32).wrapping_sub(x))];
        let holds = value.iter().all(lane_holds)
            && (!uniform || agrees(None, value.to_vec()))
            && (!consecutive || agrees(Some([y, z]), row_start()));
        (!holds).then(|| format!("`{}` is false of {value:?}", claim.known))
    }
}
