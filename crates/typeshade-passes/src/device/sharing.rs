//! Writes an iteration that several lanes run together, as its [`Division`] says.

use std::ops::Range;
use std::sync::Arc;

use typeshade_ir::*;

use super::cost::{WARP, element_of};
use super::division::{Division, SharedLoop, Step, Stripe};
use super::entries::{Generator, workgroup_number};
use super::facts::Facts;
use super::request::{Team, slab};
use super::tree::Tree;
use crate::compose::{Composer, Term, past};
use crate::kernel::{Extractor, Survey, Use, Variable, overwrites};

impl Team {
    /// The trips that are staged at once.
    pub(super) fn depth(self) -> u32 {
        self.width * self.unrolled
    }

    /// The values from one iteration's part of a slab to the next. Those of a warp miss each
    /// other's banks.
    pub(super) fn pitch(self) -> u32 {
        self.depth().next_multiple_of(WARP) + self.width % WARP
    }
}

/// Rewrites the function of an iteration to take two more parameters: the lane within its workgroup,
/// and whether its writes count.
pub(super) fn share(module: &mut Module, id: FuncId, team: Team, in_range: &[(GlobalId, Origin)]) {
    let function = module.function(id).clone();
    let facts = Facts::new(&function, &[]);
    let division = Division::of(&facts, in_range).expect("a team is chosen for its division");
    let slab = |(number, ty)| slab(number, ty, team.lanes / team.width * team.pitch());
    let slabs = Vec::from_iter(division.slabs(&function).into_iter().enumerate().map(slab));
    let (code, _) = Composer::reopen(&function);
    let slot = code.param("slot", Type::U32);
    let is_live = code.param("live", Type::BOOL);
    let lane = code.bind("lane", slot % team.width);
    let mut sharer = Sharer {
        code: &code,
        facts: &facts,
        division: &division,
        team,
        slabs: &slabs,
        lane,
        row: code.bind("row", slot / team.width * team.pitch()),
        is_live,
        kept: vec![None; division.stripes.len()],
    };
    for step in &division.steps {
        match step {
            Step::Everywhere(stmt) => code.extend([Stmt::clone(stmt)]),
            Step::Once { stmt, waits } => {
                if *waits {
                    code.builtin(Builtin::StorageBarrier, Type::Void, []).run();
                }
                code.when(is_live & lane.equals(0), || code.extend([Stmt::clone(stmt)]));
            }
            Step::Shared(shared) => sharer.shared_loop(shared),
        }
    }
    drop(sharer);
    module.insert(code.finish());
    slabs.into_iter().for_each(|slab| module.declare(slab, None, false));
}

impl Generator<'_> {
    /// Lanes past the last iteration repeat it without writing, since they must reach its barriers.
    pub(super) fn teams(&self, team: Team, launch: &Arc<Global>, tree: Option<&Tree>) -> Function {
        let code = self.start_entry(&self.name, [team.lanes, 1, 1]);
        let slot = code.input("slot", BuiltinValue::LocalInvocationIndex);
        let [width, height, depth] = [0, 1, 2].map(|axis| code.global(launch).part(0).part(axis));
        let last = code.bind("last", width * height * depth - 1);
        let wanted = workgroup_number(&code) * (team.lanes / team.width) + slot / team.width;
        let wanted = code.bind("wanted", wanted);
        let number = code.bind("number", wanted.apply(Builtin::Min, [last]));
        let shares = tree.map(|tree| tree.shares(&code)).unwrap_or_default();
        let mut args = match self.callee.params.len() - shares.len() - 2 {
            1 => vec![number],
            2 => vec![number / width, number % width],
            _ => vec![number / width / height, number / width % height, number % width],
        };
        args.extend(&shares);
        args.extend([slot, wanted.equals(number)]);
        self.announce(&code, number);
        code.call(&self.callee, args).run();
        code.when(wanted.equals(number) & (slot % team.width).equals(0), || {
            tree.inspect(|tree| tree.store_leaf(&code, number, shares));
            self.faults.report(&code);
        });
        code.finish()
    }
}

struct Sharer<'c> {
    code: &'c Composer,
    facts: &'c Facts<'c>,
    division: &'c Division<'c>,
    team: Team,
    slabs: &'c [Arc<Global>],
    /// This lane among those of its iteration, and where that iteration's part of each slab starts.
    lane: Term<'c>,
    row: Term<'c>,
    is_live: Term<'c>,
    /// For each stripe, the variables that hold this lane's elements.
    kept: Vec<Option<Vec<Term<'c>>>>,
}

/// The trips of a loop that are staged at once.
#[derive(Clone)]
struct Slab<'c> {
    first: Term<'c>,
    /// How many there are.
    count: Term<'c>,
    /// The turns in which all lanes are sure to have a trip, and those in which some may.
    whole_turns: u32,
    turns: Range<u32>,
    /// Whether it is all of its loop, so that a later loop can use the elements that it keeps.
    is_only: bool,
}

impl<'c> Sharer<'c> {
    fn function(&self) -> &'c Function {
        self.facts.function
    }

    fn shared_loop(&mut self, shared: &'c SharedLoop<'c>) {
        let code = self.code;
        let Team { width, unrolled, .. } = self.team;
        let depth = self.team.depth();
        let is_counter = |stmt: &&Stmt| matches!(stmt.kind, StmtKind::Let(local, _) if local == shared.counted.counter);
        code.extend(shared.repeat.init.iter().filter(|stmt| !is_counter(stmt)).cloned());
        let known = self.facts.trips(shared.repeat);
        let slab_of = |first, count: u32| Slab {
            first,
            count: code.uint(count),
            whole_turns: count / width,
            turns: 0..count.div_ceil(width),
            is_only: false,
        };
        if let Some(trips) = known.filter(|trips| *trips <= depth) {
            return self.slab(shared, &Slab { is_only: true, ..slab_of(code.uint(0), trips) });
        }
        let trips = known.map_or_else(|| self.count_trips(shared), |trips| code.uint(trips));
        code.repeat("slab", (0, trips / depth, 1), |slab| {
            self.slab(shared, &slab_of(code.bind("first", slab * depth), depth));
        });
        match known {
            Some(trips) if trips % depth == 0 => {}
            Some(trips) => {
                self.slab(shared, &slab_of(code.uint(trips - trips % depth), trips % depth))
            }
            None => {
                let count = code.bind("left", trips % depth);
                let first = code.bind("first", trips - count);
                let rest =
                    Slab { first, count, whole_turns: 0, turns: 0..unrolled, is_only: false };
                code.when(count.above(0), || self.slab(shared, &rest));
            }
        }
    }

    /// The host has seen to it that the counter does not wrap.
    fn count_trips(&self, shared: &SharedLoop<'_>) -> Term<'c> {
        let code = self.code;
        let stepping = shared.counted.stepping;
        let ends = [shared.counted.start, shared.counted.bound].map(|end| code.term(end));
        let [low, high] = if stepping.step > 0 { ends } else { [ends[1], ends[0]] };
        let trips = code.variable("trips", code.uint(0));
        code.when(if stepping.inclusive { high.at_least(low) } else { high.above(low) }, || {
            let last = (high - low).convert(Scalar::U32) - u32::from(!stepping.inclusive);
            trips.set(last / stepping.step.unsigned_abs() as u32 + 1);
        });
        code.bind("trips", trips)
    }

    /// Copies statements of a loop for one of its trips.
    fn at_trip(&self, shared: &SharedLoop<'_>, trip: Term<'c>) -> Extractor<'c> {
        let mut extractor = Extractor::new(self.function(), self.code);
        extractor.declare_counter(shared.counted, self.code.term(shared.counted.start), trip);
        extractor
    }

    /// Writes something for each turn in which this lane has a trip, with the turn and the trip.
    fn each_turn(&self, slab: &Slab<'c>, mut write: impl FnMut(usize, Term<'c>)) {
        for turn in slab.turns.clone() {
            let own = past(self.lane, turn * self.team.width);
            let mut write = || write(turn as usize, slab.first + own);
            if turn < slab.whole_turns {
                write()
            } else {
                self.code.when(own.less(slab.count), write)
            }
        }
    }

    /// A stripe's element in a trip.
    fn element(&self, shared: &SharedLoop<'_>, mention: ExprId, trip: Term<'c>) -> Term<'c> {
        let mut extractor = self.at_trip(shared, trip);
        let inside = Survey::of_block(self.function(), &shared.repeat.body);
        let index = element_of(self.function(), mention).map(|(_, index)| index);
        extractor.statements(&inside.definitions_for(self.function(), index.as_slice()));
        extractor.term(mention)
    }

    /// The first mention of a stripe in a loop, and whether that replaces the whole element.
    fn first_mention(&self, shared: &SharedLoop<'_>, stripe: &Stripe) -> Option<(ExprId, bool)> {
        shared.parts.iter().find_map(|part| {
            let own = Survey::of_block(self.function(), std::slice::from_ref(part.stmt));
            let mut accesses = own.accesses.iter().filter(|access| {
                access.variable == Variable::Global(stripe.array) && access.kind != Use::Measure
            });
            let mention = accesses.next()?.element?;
            Some((mention, overwrites(self.function(), part.stmt, stripe.array, mention)))
        })
    }

    fn slab(&mut self, shared: &'c SharedLoop<'c>, slab: &Slab<'c>) {
        let (code, function) = (self.code, self.function());
        let variables = |name: &str, ty: &Type| {
            Vec::from_iter(slab.turns.clone().map(|_| code.zeroed(name, ty.clone())))
        };
        let stripes = self.division.stripes.iter().enumerate();
        let stripes =
            stripes.filter_map(|(at, it)| Some((at, it, self.first_mention(shared, it)?)));
        let stripes = Vec::from_iter(stripes);
        for &(at, _, (mention, is_replaced)) in &stripes {
            if self.kept[at].is_none() {
                let kept = variables("element", &function[mention].ty);
                if !is_replaced {
                    self.each_turn(slab, |turn, trip| {
                        kept[turn].set(self.element(shared, mention, trip))
                    });
                }
                self.kept[at] = Some(kept);
            }
        }

        let staged =
            Vec::from_iter(shared.staged().map(|id| variables("staged", &function[id].ty)));
        self.each_turn(slab, |turn, trip| {
            let mut extractor = self.at_trip(shared, trip);
            extractor.replaced.extend(self.elements(turn));
            let mut staged = staged.iter();
            for part in &shared.parts {
                let Some(values) = &part.staged else {
                    extractor.statements(std::slice::from_ref(part.stmt));
                    continue;
                };
                values
                    .iter()
                    .zip(&mut staged)
                    .for_each(|(id, to)| to[turn].set(extractor.term(*id)));
            }
        });
        if shared.is_ordered() {
            self.in_order(shared, slab, &staged);
        }

        let later = self.division.loops().skip_while(|it| !std::ptr::eq(*it, shared)).skip(1);
        let later = Vec::from_iter(later);
        for (at, stripe, (mention, _)) in stripes {
            if slab.is_only && later.iter().any(|it| self.first_mention(it, stripe).is_some()) {
                continue;
            }
            let Some(kept) = self.kept[at].take().filter(|_| stripe.is_written) else { continue };
            let writes = |it: &SharedLoop<'_>| {
                Effects::of_block(function, &it.repeat.body).writes.contains(stripe.array)
            };
            if slab.is_only || writes(shared) {
                code.when(self.is_live, || {
                    self.each_turn(slab, |turn, trip| {
                        self.element(shared, mention, trip).set(kept[turn])
                    })
                });
            }
        }
    }

    /// The variable for each mention of a kept element, in one turn.
    fn elements(&self, turn: usize) -> impl Iterator<Item = (ExprId, Term<'c>)> {
        let kept = self.division.stripes.iter().zip(&self.kept);
        let kept =
            kept.filter_map(move |(stripe, kept)| Some((stripe, *kept.as_ref()?.get(turn)?)));
        kept.flat_map(|(stripe, variable)| stripe.mentions.iter().map(move |id| (*id, variable)))
    }

    /// Has every lane run the ordered statements of all the trips of a slab.
    fn in_order(&self, shared: &SharedLoop<'_>, slab: &Slab<'c>, staged: &[Vec<Term<'c>>]) {
        let code = self.code;
        let width = self.team.width;
        let mut unused = self.slabs.to_vec();
        let slab_for = |id: ExprId| {
            let ty = Some(self.function()[id].ty.clone());
            let at = unused.iter().position(|slab| slab.ty.part(0) == ty);
            code.global(&unused.remove(at.expect("the division has counted it")))
        };
        let slabs = Vec::from_iter(shared.staged().map(slab_for));
        code.barrier();
        for (memory, values) in slabs.iter().zip(staged) {
            for (turn, value) in slab.turns.clone().zip(values) {
                memory.at(past(self.row + self.lane, turn * width)).set(*value);
            }
        }
        code.barrier();
        let run = |turn: usize, at: Term<'c>| {
            let mut extractor = self.at_trip(shared, slab.first + at);
            let loads = slabs.iter().map(|memory| code.bind("value", memory.at(self.row + at)));
            extractor.replaced.extend(shared.staged().zip(Vec::from_iter(loads)));
            for part in shared.parts.iter().filter(|part| part.staged.is_some()) {
                let StmtKind::Assign(place, _, value) = part.stmt.kind else {
                    extractor.statements(std::slice::from_ref(part.stmt));
                    continue;
                };
                match self.elements(turn).find(|(id, _)| part.hands_back && *id == place) {
                    Some((_, kept)) => {
                        let value = code.bind("value", extractor.term(value));
                        code.when((at % width).equals(self.lane), || kept.set(value));
                    }
                    None => extractor.statements(std::slice::from_ref(part.stmt)),
                }
            }
        };
        if !shared.parts.iter().any(|part| part.hands_back) {
            return code.repeat("at", (0, slab.count, 1), |at| run(0, at));
        }
        for turn in slab.turns.clone() {
            let end = code.uint((turn + 1) * width);
            let end =
                if turn < slab.whole_turns { end } else { end.apply(Builtin::Min, [slab.count]) };
            code.repeat("at", (turn * width, end, 1), |at| run(turn as usize, at));
        }
    }
}
