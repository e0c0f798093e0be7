//! Rule 8.22: the proof that the iterations of a kernel loop are independent.

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::*;

use super::apart::{Apart, form, keep_apart};
use super::counted::{Counted, counts_time};
use super::geometry::Geometry;
use super::indices::{Indices, Invariant};
use super::polynomial::{Linear, Polynomial};
use super::scope::Scope;
use super::separation::{Separation, separate, texels_apart};
use super::skipping::{Hazards, Search};
use super::survey::{Access, Part, Survey, Use, Variable};
use crate::findings::kernels::{Reason, Refusal};

/// An inner loop with no more trips than this is not worth handing out.
const SHORT_ROW: i32 = 32;

/// Why a loop may run in parallel, and how.
pub(super) struct Proof {
    pub counted: Counted,
    pub survey: Survey,
    pub reductions: Vec<(Variable, Combine)>,
    /// The integers that updates reach at colliding indices, which become atomics.
    pub scatters: Vec<(Variable, Vec<Part>)>,
    pub pushed: Vec<Variable>,
    /// The integers that it both combines into and reads.
    pub totals: Vec<(Variable, Combine)>,
    pub claims: Vec<Claim>,
    /// What may show of the operands that TypeScript would skip.
    pub hazards: Hazards,
    /// The inner loops that run as one grid with this one, outermost first.
    pub nest: Vec<Counted>,
    pub geometry: Geometry,
    pub invariants: Vec<Invariant>,
    /// The index of each element of a whole array that the loop names, where it is linear; or
    /// the largest that it can be.
    pub elements: OrderedMap<(Variable, Origin), Vec<Option<Linear>>>,
}

/// The parts of a variable that iterations write wherever their data says.
#[derive(Clone)]
pub(super) struct Claim {
    pub variable: Variable,
    pub path: Vec<Part>,
    /// One of the places.
    pub place: ExprId,
    /// How floats are folded into them, unless they are stored.
    pub combine: Option<Combine>,
}

impl Claim {
    pub fn covers(&self, access: &Access) -> bool {
        access.variable == self.variable && access.path == self.path && access.kind.writes()
    }
}

/// What a proof may call on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Powers {
    AsWritten,
    /// Also rehearsals, for running totals and for writes at shared indices.
    Staged,
}

impl Proof {
    /// The float sums and products that the loop takes in another order than TypeScript.
    pub fn reordered(&self, scope: Scope<'_>) -> Vec<(Combine, Scalar)> {
        let reduced = self
            .reductions
            .iter()
            .filter_map(|(variable, combine)| Some((*combine, scope.ty(*variable).scalar()?)));
        let scattered = self.claims.iter().filter_map(|claim| Some((claim.combine?, Scalar::F32)));
        let is_reordered = |(combine, scalar): &(Combine, Scalar)| {
            scalar.is_float() && matches!(combine, Combine::Add | Combine::Multiply)
        };
        reduced.chain(scattered).filter(is_reordered).collect()
    }

    /// Takes in a body that has gained its rehearsals. It runs row by row.
    pub fn restage(&mut self, survey: Survey) {
        self.survey = survey;
        self.nest.clear();
        self.geometry.nest.clear();
        self.geometry.cells.clear();
    }
}

/// Whether a local is a constant whose initialiser would give the same value at any later time.
pub(super) fn is_settled(function: &Function, local: LocalId, value: ExprId, pushes: bool) -> bool {
    let unsettled = |expr: &Expr| match &expr.kind {
        // Without indexing or calls, only the length of such an array can be meant.
        ExprKind::Local(_) | ExprKind::Global(_)
            if expr.ty.contents().contains(Contents::UNSIZED) =>
        {
            pushes || !matches!(expr.ty, Type::Array(_))
        }
        ExprKind::Local(other) => function[*other].mutable || !expr.ty.is_value(),
        ExprKind::Global(global) => !matches!(
            global.kind,
            GlobalKind::Constant(_) | GlobalKind::Override(_) | GlobalKind::Uniform
        ),
        kind => matches!(kind, ExprKind::Call(..) | ExprKind::Index(..)) || kind.is_writing(),
    };
    !function[local].mutable
        && function[local].ty.is_value()
        && !function.any_expr(value, unsettled)
}

pub(super) fn prove(
    scope: Scope<'_>,
    repeat: &Loop,
    origin: Origin,
    above: &FxHashMap<LocalId, ExprId>,
    powers: Powers,
) -> Result<Proof, Refusal> {
    let function = scope.function;
    let counted = Counted::of(function, repeat).ok_or(Reason::Uncounted.at(origin))?;
    let search = Search::of(function, repeat, counted);
    let survey = match &search {
        Some(search) => Survey::of_expr(function, search.test),
        None => Survey::of_block(function, &repeat.body),
    };
    check_header(scope, counted, &survey)?;
    check_control(scope, &survey, origin)?;

    let mut prover = Prover {
        scope,
        indices: Indices::new(function, &survey, above, counted),
        found: Found::default(),
        stored: &survey.stored,
        powers,
        repeats_inner_loops: counts_time(function, repeat) && survey.may_spin,
    };
    let mut hazards = Hazards::default();
    if let Some(Search { test, answer, combine }) = search {
        hazards.include(scope, test)?;
        prover.found.reductions.push((Variable::Local(answer), combine));
    }
    let mut by_variable: OrderedMap<Variable, Vec<&Access>> = OrderedMap::default();
    for access in survey.accesses.iter().filter(|access| survey.written.contains(&access.variable))
    {
        by_variable.entry(access.variable).or_default().push(access);
    }
    for (variable, accesses) in by_variable {
        prover.variable(variable, accesses)?;
    }
    for (variable, operand) in &survey.skippable {
        if prover.found.reductions.iter().any(|(reduced, _)| reduced == variable) {
            hazards.include(scope, *operand)?;
        }
    }
    let (nest, counters, cells) = prover.nest(repeat, &survey);
    prover.indices.reads_floats = false;
    let mut elements: OrderedMap<_, Vec<_>> = OrderedMap::default();
    function.walk_exprs(&repeat.body, &mut |id, expr| {
        if let ExprKind::Index(array, index) = expr.kind
            && function.base(array).is_none()
            && let Some(variable) = Variable::at_root(function, array)
            && !function[array].ty.is_value()
        {
            let ceiling = prover.indices.ceiling(index).map(Polynomial::constant);
            let form = ceiling
                .and_then(|ceiling| ceiling.linear())
                .or_else(|| form(function, &mut prover.indices, id));
            elements.entry((variable, expr.origin)).or_default().push(form);
        }
    });

    let Prover { indices: Indices { ranges, invariants, non_negative, exact, .. }, found, .. } =
        prover;
    let Found {
        reductions,
        scatters,
        pushed,
        totals,
        claims,
        apart: Apart { rows, disjoint, .. },
        ..
    } = found;
    let non_negative = non_negative.iter().filter_map(Polynomial::linear).collect();
    let geometry = Geometry {
        ranges,
        rows,
        disjoint,
        non_negative,
        exact,
        nest: counters,
        cells,
        reads: Vec::new(),
    };
    Ok(Proof {
        counted,
        survey,
        reductions,
        scatters,
        pushed,
        totals,
        claims,
        hazards,
        nest,
        geometry,
        invariants,
        elements,
    })
}

/// R1: the body changes neither the counter nor the bound.
pub(super) fn check_header(
    scope: Scope<'_>,
    counted: Counted,
    survey: &Survey,
) -> Result<(), Refusal> {
    let bound = Survey::of_expr(scope.function, counted.bound);
    for write in survey.accesses.iter().filter(|access| access.kind.writes()) {
        let moves = |read: &Access| match read.kind {
            Use::Measure => read.variable == write.variable && write.kind == Use::Push,
            _ => read.variable == write.variable && read.overlaps(write),
        };
        if write.variable == Variable::Local(counted.counter) {
            return Err(Reason::MovingCounter(scope.name(write.variable)).at(write.origin));
        }
        if bound.accesses.iter().any(moves) {
            return Err(Reason::MovingBound(scope.name(write.variable)).at(write.origin));
        }
    }
    Ok(())
}

/// R2, R5 and R6: every iteration runs, on its own, and callees write only their arguments.
fn check_control(scope: Scope<'_>, survey: &Survey, origin: Origin) -> Result<(), Refusal> {
    if let Some(exit) = &survey.exit {
        let returns = matches!(exit.kind, StmtKind::Return(_));
        return Err(if returns { Reason::Returns } else { Reason::Breaks }.at(exit.origin));
    }
    if survey.continues_outer {
        return Err(Reason::Breaks.at(origin));
    }
    if let Some((origin, callee)) = &survey.writing_call {
        let written = scope.module.globals.keys().find(|id| callee.effects.writes.contains(**id));
        let variable = written.map(|id| scope.name(Variable::Global(*id))).unwrap_or_default();
        return Err(
            Reason::CalleeWrites { callee: callee.source_name.clone(), variable }.at(*origin)
        );
    }
    let in_workgroup = |access: &&Access| {
        matches!(access.variable, Variable::Global(id)
            if matches!(scope.global(id).kind, GlobalKind::Workgroup { .. }))
    };
    let shared = survey.accesses.iter().find(in_workgroup).map(|access| access.origin);
    survey.barrier.or(shared).map_or(Ok(()), |origin| Err(Reason::Cooperates.at(origin)))
}

#[derive(Default)]
struct Found {
    reductions: Vec<(Variable, Combine)>,
    scatters: Vec<(Variable, Vec<Part>)>,
    pushed: Vec<Variable>,
    totals: Vec<(Variable, Combine)>,
    claims: Vec<Claim>,
    apart: Apart,
    /// The coordinates used on each written texture.
    texels: Vec<Vec<ExprId>>,
}

struct Prover<'a> {
    scope: Scope<'a>,
    indices: Indices<'a>,
    found: Found,
    /// The places that a plain `=` writes.
    stored: &'a FxHashSet<ExprId>,
    powers: Powers,
    repeats_inner_loops: bool,
}

impl Prover<'_> {
    /// R3 and R4, for all accesses to one written variable.
    fn variable(&mut self, variable: Variable, mut accesses: Vec<&Access>) -> Result<(), Refusal> {
        let name = self.scope.name(variable);
        if accesses.iter().any(|access| access.kind == Use::Push) {
            if let Some(other) = accesses.iter().find(|access| access.kind != Use::Push) {
                return Err(Reason::MixesPush(name).at(other.origin));
            }
            self.found.pushed.push(variable);
            return Ok(());
        }
        if let Some(exchange) = accesses.iter().find(|access| access.kind == Use::Exchange) {
            return Err(Reason::UsesAtomicResult(name).at(exchange.origin));
        }
        accesses.retain(|access| access.kind != Use::Measure);
        let ty = self.scope.ty(variable);
        if matches!(ty, Type::Texture(_)) {
            return self.texture(name, &accesses);
        }
        let first_write =
            accesses.iter().find(|access| access.kind.writes()).unwrap_or(&accesses[0]);
        if let (Some((lanes, scalar)), Use::Combine(combine)) = (ty.lanes(), first_write.kind) {
            let folds = |access: &&Access| {
                access.kind == Use::Combine(combine) && !(access.in_lane && scalar.is_float())
            };
            if self.scope.is_own(variable) && accesses.iter().all(folds) {
                self.found.reductions.push((variable, combine));
                return Ok(());
            }
            let is_total = lanes == 1
                && matches!(variable, Variable::Local(_))
                && self.scope.is_own(variable)
                && accesses.iter().all(|access| folds(access) || access.kind == Use::Read);
            if is_total && scalar.is_float() && combine == Combine::Add {
                return Err(Reason::RunningTotal(name).at(first_write.origin));
            }
            if is_total
                && scalar.is_integer()
                && self.powers == Powers::Staged
                && !self.repeats_inner_loops
            {
                self.found.totals.push((variable, combine));
                return Ok(());
            }
        }
        let mut judged: Vec<&[Part]> = Vec::new();
        for write in accesses.iter().filter(|access| access.kind.writes()) {
            if !judged.contains(&&write.path[..]) {
                judged.push(&write.path);
                let rivals: Vec<_> =
                    accesses.iter().copied().filter(|a| a.overlaps(write)).collect();
                self.part(&name, write, &rivals)?;
            }
        }
        Ok(())
    }

    /// Judges one written part of a variable against all the accesses that may touch it.
    fn part(&mut self, name: &Name, write: &Access, rivals: &[&Access]) -> Result<(), Refusal> {
        let function = self.scope.function;
        if let Some(apart) = keep_apart(function, &mut self.indices, rivals) {
            self.found.apart.extend(apart);
            return Ok(());
        }
        let like = |other: &&Access| other.kind == write.kind && other.path == write.path;
        let integer = |access: &&Access| {
            let ty = access.place.map(|place| &function[place].ty);
            !access.in_lane && matches!(ty, Some(&Type::I32 | &Type::U32))
        };
        // On a GPU, memory with narrow lanes is an array of words, and has no atomics of its own.
        let has_atomics = !self.scope.ty(write.variable).has_narrow();
        match write.kind {
            Use::Atomic(_) if rivals.iter().all(like) => return Ok(()),
            Use::Combine(_)
                if has_atomics && rivals.iter().all(|rival| like(rival) && integer(rival)) =>
            {
                self.found.scatters.push((write.variable, write.path.clone()));
                return Ok(());
            }
            _ => {}
        }
        if let Some(claim) = self.claim(write, rivals) {
            self.found.claims.push(claim);
            return Ok(());
        }
        let name = name.clone();
        let writes: Vec<_> = rivals.iter().copied().filter(|rival| rival.kind.writes()).collect();
        if write.element.is_none() && !matches!(write.kind, Use::Atomic(_)) {
            let is_array =
                write.place.is_some_and(|place| matches!(function[place].ty, Type::Array(_)));
            let reason = if is_array { Reason::WritesWhole(name) } else { Reason::Carried(name) };
            return Err(reason.at(write.origin));
        }
        let mut accepted = Vec::new();
        for next in writes.iter().chain(rivals.iter().filter(|rival| !rival.kind.writes())) {
            accepted.push(*next);
            if keep_apart(function, &mut self.indices, &accepted).is_none() {
                let reason = match next.kind {
                    Use::Read => Reason::ReadsOthers(name),
                    _ => match rivals.iter().find(|rival| !like(rival)) {
                        Some(read) if writes.iter().all(like) => {
                            return Err(Reason::ReadsOthers(name).at(read.origin));
                        }
                        _ if writes.iter().any(|write| write.kind != Use::Write) => {
                            Reason::OddScatter(name)
                        }
                        _ => Reason::SharedElement(name),
                    },
                };
                return Err(reason.at(next.origin));
            }
        }
        Err(Reason::SharedElement(name).at(write.origin))
    }

    /// Plain stores, or updates of floats, that a rehearsal can settle.
    fn claim(&mut self, write: &Access, rivals: &[&Access]) -> Option<Claim> {
        let function = self.scope.function;
        let place =
            write.place.filter(|_| self.powers == Powers::Staged && !self.repeats_inner_loops)?;
        let scalar = function[place].ty.scalar();
        let stores = |access: &&Access| {
            !access.in_lane && access.place.is_some_and(|place| self.stored.contains(&place))
        };
        let combine = match write.kind {
            _ if !rivals.iter().all(|rival| rival.path == write.path && rival.place.is_some()) => {
                return None;
            }
            Use::Combine(combine @ (Combine::Add | Combine::Min | Combine::Max))
                if scalar == Some(Scalar::F32)
                    && rivals.iter().all(|rival| rival.kind == write.kind) =>
            {
                Some(combine)
            }
            _ if write.element.is_some()
                && function[place].ty.is_value()
                && rivals.iter().all(stores) =>
            {
                None
            }
            _ => return None,
        };
        // An inner loop that has these elements to itself is the better one to run in parallel.
        let own = write.element.and_then(|element| form(function, &mut self.indices, element));
        let is_long = |counter: &usize| {
            self.indices.ranges[*counter]
                .reach
                .as_ref()
                .and_then(Polynomial::as_constant)
                .is_none_or(|reach| reach >= SHORT_ROW)
        };
        let is_for_inner =
            own.is_some_and(|own| !own.factors.contains_key(&0) && own.factors.keys().any(is_long));
        (!is_for_inner).then(|| Claim {
            variable: write.variable,
            path: write.path.clone(),
            place,
            combine,
        })
    }

    fn texture(&mut self, name: Name, accesses: &[&Access]) -> Result<(), Refusal> {
        let texel = |access: &&Access| match access.kind {
            Use::Load(texel) | Use::Store(texel) => Some(texel),
            _ => None,
        };
        let texels: Option<Vec<_>> = accesses.iter().map(texel).collect();
        let function = self.scope.function;
        let texels =
            texels.filter(|texels| texels_apart(function, &mut self.indices, texels, &[0]));
        let store = accesses.iter().find(|access| access.kind.writes()).unwrap_or(&accesses[0]);
        self.found.texels.push(texels.ok_or(Reason::SharedTexel(name).at(store.origin))?);
        Ok(())
    }

    /// The deepest perfect nest whose cells are independent: its inner loops, all its counters, and
    /// what keeps its cells apart. A reduction keeps its rows, because they are its tree's leaves.
    fn nest(
        &mut self,
        repeat: &Loop,
        survey: &Survey,
    ) -> (Vec<Counted>, Vec<usize>, Vec<Separation>) {
        let mut best = Default::default();
        if !self.found.reductions.is_empty() || !self.found.pushed.is_empty() {
            return best;
        }
        let function = self.scope.function;
        let mut loops = Vec::new();
        let mut counters = vec![0];
        let mut body = &repeat.body;
        while counters.len() < 3
            && let Some((inner, counted)) = sole_inner_loop(function, body, survey)
            && let Some(counter) = self.indices.counter_number(counted.counter)
            && self.indices.ranges[counter].ends.is_some()
        {
            loops.push(counted);
            counters.push(counter);
            body = &inner.body;
            let Found { apart: Apart { families, .. }, texels, .. } = &self.found;
            let ranges = &self.indices.ranges;
            let cells = families.iter().map(|forms| separate(forms, &counters, ranges));
            let Some(cells) = cells.collect::<Option<Vec<_>>>() else { break };
            if !texels.iter().all(|used| texels_apart(function, &mut self.indices, used, &counters))
            {
                break;
            }
            best = (loops.clone(), counters.clone(), cells);
        }
        best
    }
}

/// The counted loop that is all of a body but for constants that cost nothing to repeat or omit.
fn sole_inner_loop<'a>(
    function: &Function,
    body: &'a [Stmt],
    survey: &Survey,
) -> Option<(&'a Loop, Counted)> {
    let (Stmt { kind: StmtKind::Loop(inner), .. }, before) = body.split_last()? else {
        return None;
    };
    let counted = *survey.counted.get(&Counted::of(function, inner)?.counter)?;
    let harmless = |id: ExprId| {
        let reads = Survey::of_expr(function, id).accesses;
        Effects::of_expr(function, id).flags.is_empty()
            && !function.any_expr(id, |expr| expr.kind.is_writing())
            && reads.iter().all(|r| r.kind == Use::Measure || !survey.written.contains(&r.variable))
    };
    let constant = |stmt: &Stmt| match stmt.kind {
        StmtKind::Let(local, Some(value)) => {
            (local == counted.counter || !function[local].mutable) && harmless(value)
        }
        _ => false,
    };
    let inside = Survey::of_block(function, &inner.body);
    // Each cell checks the row whose length is its bound, and there is always a cell to do so.
    let is_row_length = function.as_literal(counted.bound).is_some() && counted.runs(function);
    let perfect = before.iter().chain(&inner.init).all(constant)
        && (harmless(counted.bound) || is_row_length);
    (perfect && inside.exit.is_none() && !inside.continues_outer).then_some((inner, counted))
}
