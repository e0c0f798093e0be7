//! Loops that are rehearsed before they run, so that each iteration knows what the others do.
//!
//! One function serves every [`Phase`], since a driver may round two copies of an expression in two
//! ways. A rehearsal skips the stores that the iteration does not read back; the rest go to copies.

use rustc_hash::FxHashSet;
use typeshade_ir::*;

use super::plan::Phase;
use super::proof::Proof;
use super::rewrite::{Rewrite, Ticket};
use super::scope::Scope;
use super::skipping::Hazards;
use super::survey::{Access, Survey, Use, Variable, jumps};
use super::update::Update;
use crate::compose::Term;
use crate::findings::kernels::{Reason, Refusal};

pub(super) struct Staging {
    pub phase: LocalId,
    /// What a rehearsal writes as the run itself does.
    pub copied: FxHashSet<Variable>,
    /// Each running total, with the array of its values before each iteration.
    pub scans: Vec<(Variable, Variable, Combine)>,
    /// The arrays of each [`Ticket`]'s ranks.
    pub tickets: Vec<Variable>,
    /// For a loop that may leave early, the variable of the first iteration to do so.
    pub stop: Option<LocalId>,
}

/// What a statement does apart from its blocks. An update counts as one.
fn own_accesses(function: &Function, stmt: &Stmt) -> Vec<Access> {
    let mut bare = stmt.clone();
    if Update::of(function, stmt).is_none() {
        bare.kind.for_each_block_mut(Vec::clear);
    }
    Survey::of_block(function, &[bare]).accesses
}

/// Finds the variables that an iteration may read after it has written them.
fn read_back(
    function: &Function,
    block: &[Stmt],
    writes: &mut Vec<Access>,
    found: &mut FxHashSet<Variable>,
) {
    for stmt in block {
        if matches!(stmt.kind, StmtKind::Loop(_)) {
            let inside = Survey::of_block(function, std::slice::from_ref(stmt)).accesses;
            writes.extend(inside.into_iter().filter(|access| access.kind.writes()));
        }
        let (written, read): (Vec<_>, Vec<_>) =
            own_accesses(function, stmt).into_iter().partition(|access| access.kind.writes());
        let follows = |read: &&Access| {
            writes.iter().any(|write| write.variable == read.variable && write.overlaps(read))
        };
        found.extend(
            read.iter()
                .filter(|read| read.kind != Use::Measure)
                .filter(follows)
                .map(|read| read.variable),
        );
        writes.extend(written);
        if Update::of(function, stmt).is_none() {
            stmt.kind
                .for_each_block(|inner| with_stack(|| read_back(function, inner, writes, found)));
        }
    }
}

/// What depends on a running total, and so is unknown while the totals are being counted.
struct Taint<'t> {
    /// What the count must get right: the totals, and the keys of tickets.
    counted: &'t [Variable],
    /// Whether an iteration may read what it has written to a variable.
    is_read_back: &'t dyn Fn(&Variable) -> bool,
    variables: FxHashSet<Variable>,
}

impl Taint<'_> {
    fn touches(&self, function: &Function, stmt: &Stmt) -> bool {
        let header = match &stmt.kind {
            StmtKind::Loop(repeat) => repeat.init.iter().chain(&repeat.update).collect(),
            _ => Vec::new(),
        };
        let mut accesses =
            header.into_iter().chain([stmt]).flat_map(|part| own_accesses(function, part));
        accesses.any(|access| {
            !access.kind.writes()
                && access.kind != Use::Measure
                && self.variables.contains(&access.variable)
        })
    }

    /// Adds all that tainted statements write. It fails at one on which a total depends.
    fn spread(&mut self, function: &Function, block: &[Stmt]) -> Result<(), Origin> {
        for stmt in block {
            if self.touches(function, stmt) {
                let inside = Survey::of_block(function, std::slice::from_ref(stmt));
                let written: Vec<_> = inside
                    .declared
                    .into_iter()
                    .map(Variable::Local)
                    .chain(inside.written)
                    .collect();
                if jumps(stmt) || self.counted.iter().any(|counted| written.contains(counted)) {
                    return Err(stmt.origin);
                }
                self.variables.extend(written.into_iter().filter(self.is_read_back));
            } else {
                let mut outcome = Ok(());
                stmt.kind.for_each_block(|inner| {
                    outcome = outcome.and_then(|()| with_stack(|| self.spread(function, inner)))
                });
                outcome?;
            }
        }
        Ok(())
    }
}

impl<'a> Rewrite<'a> {
    /// Adds the rehearsals that a proof asks for, if any. `stop` is that of [`Self::cut_exits`].
    pub fn stage(
        &mut self,
        module: &Module,
        proof: &mut Proof,
        stop: Option<LocalId>,
    ) -> Result<Option<Staging>, Refusal> {
        if stop.is_none()
            && proof.totals.is_empty()
            && proof.claims.is_empty()
            && self.tickets.is_empty()
        {
            return Ok(None);
        }
        let code = self.code;
        if proof.hazards != Hazards::default() || stop.is_none() && !proof.pushed.is_empty() {
            return Err(Reason::TooMuchAtOnce.at(self.origin));
        }
        let mut copied = FxHashSet::default();
        code.edit(|function| read_back(function, &self.repeat.body, &mut Vec::new(), &mut copied));
        let phase = self.add_before(|| code.variable("phase", code.uint(Phase::Run as u32)));
        let [is_counting, is_running] =
            [Phase::Count, Phase::Run].map(|wanted| phase.equals(wanted as u32));

        let totals: Vec<_> = proof.totals.iter().map(|(total, _)| *total).collect();
        let is_own = |variable: &Variable| proof.survey.declares(*variable);
        self.skip_tainted(
            module,
            &totals,
            &|variable| is_own(variable) || copied.contains(variable),
            is_counting,
        )?;
        let kept = proof.reductions.iter().chain(&proof.totals).map(|(variable, _)| *variable);
        let kept: FxHashSet<_> = kept.chain(copied.iter().copied()).collect();
        self.map_body(|stmt| {
            let is_skipped = |access: &Access| {
                access.kind.writes()
                    && !kept.contains(&access.variable)
                    && !proof.claims.iter().any(|claim| claim.covers(access))
                    && !is_own(&access.variable)
            };
            let skips = code.edit(|function| own_accesses(function, stmt)).iter().any(is_skipped);
            if skips {
                code.when(is_running, || code.extend([stmt.clone()]));
            }
            skips
        });
        for claim in &proof.claims {
            self.claim(claim, phase);
        }
        let tickets = self.leave_keys(is_counting);
        let scans = proof
            .totals
            .iter()
            .filter_map(|&(total, combine)| self.scan(total, combine, is_counting));
        let scans = scans.collect();
        proof.restage(code.edit(|function| Survey::of_block(function, &self.repeat.body)));
        if stop.is_some() {
            proof.hazards = code
                .edit(|function| Hazards::of_body(Scope { module, function }, &self.repeat.body));
        }
        Ok(phase.as_local().map(|phase| Staging { phase, copied, scans, tickets, stop }))
    }

    fn skip_tainted(
        &mut self,
        module: &Module,
        totals: &[Variable],
        is_read_back: &dyn Fn(&Variable) -> bool,
        is_counting: Term<'a>,
    ) -> Result<(), Refusal> {
        let code = self.code;
        let keys = self.tickets.iter().map(|ticket| Variable::Local(ticket.key));
        let counted: Vec<_> = totals.iter().copied().chain(keys).collect();
        let variables = totals
            .iter()
            .copied()
            .chain(self.tickets.iter().filter_map(Ticket::variable))
            .collect();
        let mut taint = Taint { counted: &counted, is_read_back, variables };
        let mut known = 0;
        while std::mem::replace(&mut known, taint.variables.len()) < known {
            code.edit(|function| {
                taint.spread(function, &self.repeat.body).map_err(|at| match totals.first() {
                    Some(total) => Reason::Carried(Scope { module, function }.name(*total)).at(at),
                    None => Reason::DecidesByTicket.at(at),
                })
            })?;
        }
        self.map_body(|stmt| {
            let is_tainted = code.edit(|function| taint.touches(function, stmt));
            match stmt.kind {
                _ if !is_tainted => {}
                StmtKind::Let(local, Some(value)) => {
                    code.edit(|function| function[local].mutable = true);
                    code.push(StmtKind::Let(local, None));
                    code.when(!is_counting, || code.local(local).set(code.term(value)));
                }
                _ => code.when(!is_counting, || code.extend([stmt.clone()])),
            }
            is_tainted
        });
        Ok(())
    }

    /// Gives each iteration a total of its own, which starts from an array and is counted into it.
    fn scan(
        &mut self,
        total: Variable,
        combine: Combine,
        is_counting: Term<'a>,
    ) -> Option<(Variable, Variable, Combine)> {
        let code = self.code;
        let Variable::Local(local) = total else { return None };
        let trips = self.trips();
        let ty = code.local(local).ty();
        let shares = self.scratch("totals", ty.clone(), trips.count);
        let share = shares.at(trips.number);
        let own = code.edit(|function| function.locals.alloc(function[local].clone()));
        self.substitute(&self.repeat.body, local, code.local(own));
        self.map_body(|stmt| {
            let update = code.edit(|function| {
                Update::of(function, stmt)
                    .filter(|update| function[update.place].kind == ExprKind::Local(own))
            });
            update
                .inspect(|_| {
                    code.extend([stmt.clone()]);
                    code.when(is_counting, || share.set(code.local(own)));
                })
                .is_some()
        });
        let neutral = code.literal(combine.neutral(ty.scalar()?));
        self.add_first(|| {
            code.push(StmtKind::Let(own, Some(neutral.copy())));
            code.either(is_counting, || share.set(neutral), || code.local(own).set(share));
        });
        Some((total, Variable::Local(shares.as_local()?), combine))
    }
}
