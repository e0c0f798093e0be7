//! Divides the work of one iteration among several lanes, so that their loads are adjacent.
//!
//! The lanes take the trips of its loops in turn, as far as those do not depend on each other. What
//! a trip adds to a sum is staged in workgroup memory, and then every lane adds up all the trips in
//! their order. So each has the iteration's variables as one lane alone would have them.

use rustc_hash::FxHashSet;
use typeshade_ir::*;

use super::cost::element_of;
use super::facts::{Along, Facts, Varies};
use super::faults::may_fault;
use super::specialise::{jumps_out, mentions_of_one_element};
use crate::kernel::{Access, Counted, Survey, Use, Variable};

/// A loop with fewer trips than this is left to every lane.
const FEWEST_TRIPS: u32 = 8;

/// How a statement at the top of an iteration is run.
pub(super) enum Step<'f> {
    /// By every lane.
    Everywhere(&'f Stmt),
    /// By the first lane, since it writes memory. It may have to wait for the others to read that.
    Once {
        stmt: &'f Stmt,
        waits: bool,
    },
    Shared(SharedLoop<'f>),
}

pub(super) struct SharedLoop<'f> {
    pub repeat: &'f Loop,
    pub counted: Counted,
    pub parts: Vec<Part<'f>>,
}

/// A statement of a shared loop.
pub(super) struct Part<'f> {
    pub stmt: &'f Stmt,
    /// If it depends on earlier trips, what it needs of the trip's own lane.
    pub staged: Option<Vec<ExprId>>,
    /// Whether it depends on earlier trips, and stores a [`Stripe`]'s element.
    pub hands_back: bool,
}

/// An array of which each trip uses one element of its own, the same in all the shared loops.
pub(super) struct Stripe {
    pub array: GlobalId,
    pub mentions: Vec<ExprId>,
    pub is_written: bool,
}

pub(super) struct Division<'f> {
    pub steps: Vec<Step<'f>>,
    pub stripes: Vec<Stripe>,
}

impl<'f> Division<'f> {
    /// Only the spelling of the function counts, and not the numbers of a call.
    pub fn of(facts: &Facts<'f>, in_range: &[(GlobalId, Origin)]) -> Option<Division<'f>> {
        let function = facts.function;
        let survey = Survey::of_block(function, &function.body);
        let effects = &function.signature.effects;
        if survey.exit.is_some() || effects.flags.contains(Effect::LOGS) {
            return None;
        }
        let is_memory = |variable: &Variable| match variable {
            Variable::Global(id) => !is_private(function, *id),
            Variable::Local(_) => false,
        };
        let mut touched_once = FxHashSet::default();
        let mut steps = Vec::new();
        let [mut read, mut written] = [FxHashSet::default(), FxHashSet::default()];
        for stmt in &function.body {
            if let Some(shared) = SharedLoop::of(facts, stmt, in_range) {
                steps.push(Step::Shared(shared));
                continue;
            }
            let own = Survey::of_block(function, std::slice::from_ref(stmt));
            let touched = own.accesses.iter().filter(|access| access.kind != Use::Measure);
            let touched = touched.map(|access| access.variable).filter(is_memory);
            if !own.written.iter().any(is_memory) {
                if touched.clone().any(|memory| written.contains(&memory)) {
                    return None;
                }
                read.extend(touched);
                steps.push(Step::Everywhere(stmt));
                continue;
            }
            let stays_within = |variable: &Variable| {
                is_memory(variable) || own.declares(*variable) || is_reduction(function, *variable)
            };
            if matches!(stmt.kind, StmtKind::Let(..)) || !own.written.iter().all(stays_within) {
                return None;
            }
            steps.push(Step::Once { stmt, waits: !own.written.is_disjoint(&read) });
            touched_once.extend(touched.clone());
            read.extend(touched.filter(|memory| !survey.written.contains(memory)));
            written.extend(own.written.into_iter().filter(is_memory));
        }
        let mut division = Division { steps, stripes: Vec::new() };
        let bodies = Vec::from_iter(division.loops().flat_map(|it| &it.repeat.body).cloned());
        let inside = Survey::of_block(function, &bodies);
        for array in Effects::of_block(function, &bodies).uses.iter() {
            let variable = Variable::Global(array);
            let is_written = survey.written.contains(&variable) && is_memory(&variable);
            let is_used = |it: &&Access| it.kind != Use::Measure;
            let mentions = mentions_of_one_element(facts, &inside, array)
                .filter(|all| all.iter().all(|mention| is_each_trips_own(facts, *mention)));
            let is_elsewhere = read.contains(&variable) || touched_once.contains(&variable);
            match mentions {
                Some(mentions) if !is_written => {
                    division.stripes.push(Stripe { array, mentions, is_written })
                }
                Some(mentions) if !is_elsewhere && division.always_stores(&mentions) => {
                    division.stripes.push(Stripe { array, mentions, is_written })
                }
                _ if is_written
                    && inside.accesses.iter().filter(is_used).any(|it| it.variable == variable) =>
                {
                    return None;
                }
                _ => {}
            }
        }
        let has_loop = division.loops().next().is_some();
        has_loop.then_some(division)
    }

    pub fn loops(&self) -> impl Iterator<Item = &SharedLoop<'f>> {
        self.steps.iter().filter_map(|step| match step {
            Step::Shared(shared) => Some(shared),
            _ => None,
        })
    }

    fn always_stores(&self, mentions: &[ExprId]) -> bool {
        self.loops().flat_map(|shared| &shared.parts).any(|part| {
            matches!(part.stmt.kind, StmtKind::Assign(place, ..) if mentions.contains(&place))
        })
    }

    /// Whether the numbers of a call keep the trips from each other's elements.
    pub fn keeps_trips_apart(&self, facts: &Facts<'_>) -> bool {
        self.stripes.iter().filter(|stripe| stripe.is_written).all(|stripe| {
            element_of(facts.function, stripe.mentions[0]).is_some_and(|(_, index)| {
                let fact = facts.of(index);
                !fact.is_rough && fact.stride(Along::Trip).is_some_and(|stride| stride != 0)
            })
        })
    }

    /// The types that must be staged at once, at most.
    pub fn slabs(&self, function: &Function) -> Vec<Type> {
        let mut slabs = Vec::new();
        for shared in self.loops() {
            let mut unused = slabs.clone();
            for ty in shared.staged().map(|id| &function[id].ty) {
                match unused.iter().position(|slab| slab == ty) {
                    Some(at) => _ = unused.remove(at),
                    None => slabs.push(ty.clone()),
                }
            }
        }
        slabs
    }
}

fn is_private(function: &Function, id: GlobalId) -> bool {
    function.exprs.values().any(|expr| {
        matches!(&expr.kind, ExprKind::Global(global)
            if global.id == id && matches!(global.kind, GlobalKind::Private(_)))
    })
}

fn is_reduction(function: &Function, variable: Variable) -> bool {
    matches!(variable, Variable::Local(local) if function.params.contains(&local))
}

/// Whether an element's index can be worked out from the trip alone.
fn is_each_trips_own(facts: &Facts<'_>, element: ExprId) -> bool {
    element_of(facts.function, element)
        .is_some_and(|(_, index)| facts.of(index).varies.difference(Varies::CELL) == Varies::TRIP)
}

impl<'f> SharedLoop<'f> {
    fn of(facts: &Facts<'f>, stmt: &'f Stmt, in_range: &[(GlobalId, Origin)]) -> Option<Self> {
        let function = facts.function;
        let StmtKind::Loop(repeat) = &stmt.kind else { return None };
        let counted = facts.uniform(repeat)?;
        let alone = std::slice::from_ref(stmt);
        let survey = Survey::of_block(function, &repeat.body);
        let is_global = |variable: &Variable| matches!(variable, Variable::Global(_));
        let writes_private =
            |it: &Variable| matches!(it, Variable::Global(id) if is_private(function, *id));
        if counted.trips(function).is_some_and(|trips| trips.count < FEWEST_TRIPS)
            || jumps_out(function, repeat)
            || may_fault(function, alone, in_range)
            || !Effect::MAY_TRAP.contains(Effects::of_block(function, alone).flags)
            || survey.writing_call.is_some()
            || survey.written.iter().any(writes_private)
        {
            return None;
        }

        let surveys = repeat.body.iter().map(std::slice::from_ref);
        let surveys = Vec::from_iter(surveys.map(|stmt| Survey::of_block(function, stmt)));
        let carried = survey.written.iter().filter(|it| !is_global(it) && !survey.declares(**it));
        let mut ordered: FxHashSet<Variable> = carried.copied().collect();
        let is_ordered = |own: &Survey, ordered: &FxHashSet<Variable>| {
            own.accesses.iter().any(|access| ordered.contains(&access.variable))
                || own.declared.iter().any(|local| ordered.contains(&Variable::Local(*local)))
        };
        loop {
            let before = ordered.len();
            for own in &surveys {
                if is_ordered(own, &ordered) {
                    ordered.extend(own.written.iter().filter(|it| !is_global(it)));
                    ordered.extend(own.declared.iter().map(|local| Variable::Local(*local)));
                }
            }
            if ordered.len() == before {
                break;
            }
        }

        let mut parts = Vec::new();
        let mut handed_back = FxHashSet::default();
        for (stmt, own) in repeat.body.iter().zip(&surveys) {
            if own.accesses.iter().any(|access| handed_back.contains(&access.variable)) {
                return None;
            }
            if !is_ordered(own, &ordered) {
                parts.push(Part { stmt, staged: None, hands_back: false });
                continue;
            }
            let mut stager = Stager { facts, survey: &survey, ordered: &ordered, staged: vec![] };
            let hands_back = own.written.iter().any(is_global);
            match stmt.kind {
                StmtKind::Assign(place, None, value) if hands_back => {
                    element_of(function, place)?;
                    handed_back.extend(own.written.iter().copied());
                    stager.expr(value)?;
                }
                _ if hands_back => return None,
                _ => {
                    let mut is_possible = true;
                    walk_statements(std::slice::from_ref(stmt), &mut |inner| {
                        inner.kind.for_each_expr(|id| is_possible &= stager.expr(*id).is_some())
                    });
                    is_possible.then_some(())?;
                }
            }
            parts.push(Part { stmt, staged: Some(stager.staged), hands_back });
        }
        Some(SharedLoop { repeat, counted, parts })
    }

    pub fn staged(&self) -> impl Iterator<Item = ExprId> {
        self.parts.iter().filter_map(|part| part.staged.as_ref()).flatten().copied()
    }

    pub fn is_ordered(&self) -> bool {
        self.parts.iter().any(|part| part.staged.is_some())
    }
}

/// Finds the largest expressions that a trip's own lane can work out.
struct Stager<'a> {
    facts: &'a Facts<'a>,
    survey: &'a Survey,
    ordered: &'a FxHashSet<Variable>,
    staged: Vec<ExprId>,
}

impl Stager<'_> {
    fn expr(&mut self, id: ExprId) -> Option<()> {
        let function = self.facts.function;
        let names = |test: &dyn Fn(Variable) -> bool| {
            function.any_expr(id, |expr| match &expr.kind {
                ExprKind::Local(local) => test(Variable::Local(*local)),
                ExprKind::Global(global) => test(Variable::Global(global.id)),
                _ => false,
            })
        };
        if names(&|variable| self.ordered.contains(&variable)) {
            let mut is_possible = true;
            with_stack(|| {
                function[id].kind.for_each_operand(|it| is_possible &= self.expr(*it).is_some())
            });
            return is_possible.then_some(());
        }
        let is_the_trips =
            names(&|it| self.survey.declares(it) || self.survey.written.contains(&it));
        let loads = function.any_expr(id, |expr| {
            matches!(expr.kind, ExprKind::Index(..) | ExprKind::Call(..) | ExprKind::Builtin(..))
        });
        if is_the_trips || loads && self.facts.of(id).varies.intersects(!Varies::CELL) {
            let ty = &function[id].ty;
            (ty.is_value() && !ty.has_narrow()).then_some(())?;
            self.staged.push(id);
        }
        Some(())
    }
}
