//! Chooses how many lanes share an iteration, by guessing the time that each number takes.

use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use super::cost::{Costs, WARP, traffic};
use super::division::{Division, SharedLoop, Step};
use super::facts::{Along, Facts};
use super::occasion::{Machine, Occasion};
use super::request::{Team, WORKGROUP_BYTES};

/// The lanes that may share an iteration.
const WIDTHS: [u32; 4] = [4, 8, 16, 32];
/// The invocations in a workgroup of teams. With few, a barrier holds up few.
const LANES: u32 = 64;
/// The trips that a lane loads at once, and the most that it can keep from one loop to the next.
const UNROLLED: u32 = 16;
const KEPT: u32 = 32;
/// The operations of the trips that a lane writes out, past which they take a driver too long.
const WRITTEN_OUT: f64 = 2000.0;
/// What the two barriers of a slab cost.
const BARRIERS: f64 = 20.0;
/// The guesses are rough, so a team must promise this share of the time.
const MARGIN: f64 = 0.75;

/// The best team, if any is better than one lane that takes `alone` over an iteration.
pub(super) fn best_team(
    facts: &Facts<'_>,
    costs: &Costs,
    occasion: &Occasion,
    machine: Machine,
    alone: f64,
) -> Option<Team> {
    if !machine.has_warps || occasion.lanes.is_some() {
        return None;
    }
    let spelling = Facts::new(facts.function, &[]);
    let division = Division::of(&spelling, &occasion.in_range)?;
    let trips = division.loops().map(|shared| facts.trips(shared.repeat));
    let most_trips = trips.collect::<Option<Vec<_>>>()?.into_iter().max()?;
    if !division.keeps_trips_apart(facts) {
        return None;
    }
    let slabs = division.slabs(facts.function);
    let bytes: u32 =
        slabs.iter().map(|ty| Type::array(ty.clone(), None).stride(Rules::Storage)).sum();
    // The fold of any reductions needs the other half.
    let room = WORKGROUP_BYTES / if occasion.combines.is_empty() { 1 } else { 2 };
    let one_trip = division.loops().map(|shared| costs.of_block(facts, &shared.repeat.body));
    let most_unrolled = (WRITTEN_OUT / one_trip.sum::<f64>()).max(1.0) as u32;
    let has_literal_trips = division.loops().all(|shared| spelling.trips(shared.repeat).is_some());
    let can_keep = has_literal_trips && division.loops().count() > 1;

    let team_of = |width: u32| {
        let turns = most_trips.div_ceil(width);
        let wanted = if can_keep && turns <= KEPT.min(most_unrolled) {
            turns
        } else {
            turns.next_power_of_two().min(UNROLLED).min(1 << most_unrolled.ilog2())
        };
        let halves = std::iter::successors(Some(wanted), |unrolled| Some(unrolled / 2));
        let mut teams = halves
            .take_while(|unrolled| *unrolled > 0)
            .flat_map(|unrolled| [LANES, LANES / 2].map(|lanes| Team { lanes, width, unrolled }));
        teams.find(|team| {
            team.lanes / width * team.pitch() * bytes + 16 * slabs.len() as u32 <= room
        })
    };
    let full = f64::from(machine.lanes);
    let time = |lane: f64, width: u32| {
        let rounds = occasion.count() as f64 * f64::from(width) / full;
        // A launch takes its time too, which is longer on a larger machine.
        lane * rounds.max(1.0) + full / 64.0
    };
    let guess = |team: Team| {
        let is_kept = can_keep && team.depth() >= most_trips;
        let guesser = Guesser { facts, costs, occasion, team, is_kept };
        (team, time(guesser.iteration(&division), team.width))
    };
    let guesses = WIDTHS.into_iter().filter_map(team_of).map(guess);
    let (team, least) = guesses.min_by(|(_, one), (_, other)| one.total_cmp(other))?;
    (least < MARGIN * time(alone, 1)).then_some(team)
}

struct Guesser<'a> {
    facts: &'a Facts<'a>,
    costs: &'a Costs,
    occasion: &'a Occasion,
    team: Team,
    /// Whether later loops find their elements in registers.
    is_kept: bool,
}

impl Guesser<'_> {
    /// The operations of one lane of the team.
    fn iteration(&self, division: &Division<'_>) -> f64 {
        let warp = self.occasion.warp(WARP / self.team.width);
        let mut loops = 0;
        let step = |step: &Step<'_>| match step {
            Step::Everywhere(stmt) | Step::Once { stmt, .. } => {
                let alone = std::slice::from_ref(*stmt);
                self.costs.of_block(self.facts, alone) + traffic(self.facts, alone, warp)
            }
            Step::Shared(shared) => {
                loops += 1;
                self.shared_loop(shared, !self.is_kept || loops == 1)
            }
        };
        division.steps.iter().map(step).sum()
    }

    fn shared_loop(&self, shared: &SharedLoop<'_>, loads: bool) -> f64 {
        let Guesser { facts, costs, team, .. } = *self;
        let [mut own, mut ordered] = [0.0; 2];
        for part in &shared.parts {
            let whole = costs.of_block(facts, std::slice::from_ref(part.stmt));
            let Some(staged) = &part.staged else {
                own += whole;
                continue;
            };
            let ahead: f64 = staged.iter().map(|id| costs.of_expr(facts.function, *id)).sum();
            let words =
                staged.iter().map(|id| facts.function[*id].ty.layout(Rules::Storage).size / 4);
            let words = f64::from(words.sum::<u32>());
            own += ahead + 4.0 * words;
            ordered += whole - ahead + words;
        }
        if loads {
            let warp = [(Along::Trip, team.width), (Along::Column, WARP / team.width)];
            own += traffic(facts, &shared.repeat.body, warp);
        }
        let trips = facts.trips(shared.repeat).unwrap_or(0);
        let barriers = if shared.is_ordered() { BARRIERS } else { 0.0 };
        f64::from(trips.div_ceil(team.width)) * own
            + f64::from(trips) * ordered
            + f64::from(trips.div_ceil(team.depth())) * barriers
    }
}
