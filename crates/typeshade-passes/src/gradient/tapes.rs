//! Records what a nest of loops loads from arrays that it also writes, so that any trip can run
//! again on its own.
//!
//! Each load has a tape, with an element for each time that the body around it runs.

use typeshade_ir::*;

use super::invariants::Invariants;
use super::mentions::{Locals, Mentions, root_local, target};
use super::range::{Range, product};
use super::sweep::{Level, Sweep};
use super::trip::FEW_TRIPS;
use crate::compose::Term;

/// How often a body runs: a factor, times the last value of a counter if only a run can tell.
#[derive(Clone, Copy)]
pub(super) struct Visits<'a> {
    pub counter: Option<LocalId>,
    pub factor: Term<'a>,
}

/// Two forms of a loop's body, in the locals of the flat code.
pub(super) struct Taped<'a> {
    pub recording: Block,
    pub replaying: Block,
    /// The local that is to hold the number of the trip.
    pub trip: LocalId,
    pub tapes: Vec<(LocalId, Visits<'a>)>,
    /// The `u32` variables that count the trips of inner loops, from 0.
    pub counters: Vec<LocalId>,
}

/// A body: the local that numbers its runs, and how many there are.
#[derive(Clone, Copy)]
struct Body<'a> {
    position: LocalId,
    visits: Visits<'a>,
    /// Whether the statements are in a branch, which few of those runs may take.
    is_in_arm: bool,
}

struct Taper<'a, 's, 'p, 'm> {
    sweep: &'s mut Sweep<'a, 'p, 'm>,
    arrays: &'s Locals,
    level: Level,
    invariants: Invariants<'a>,
    /// What is to be computed before the nest.
    before: Block,
    tapes: Vec<(LocalId, Visits<'a>)>,
    counters: Vec<LocalId>,
}

impl<'a> Sweep<'a, '_, '_> {
    pub fn tape(
        &mut self,
        body: &[Stmt],
        counter: LocalId,
        arrays: &Locals,
        trips: Term<'a>,
        level: Level,
    ) -> Taped<'a> {
        let code = self.code;
        let trip = code.edit(|function| function.temporary("trip", Type::U32, false));
        if arrays.is_empty() && level == Level::Shader {
            let (recording, replaying) = (body.to_vec(), body.to_vec());
            return Taped { recording, replaying, trip, tapes: Vec::new(), counters: Vec::new() };
        }
        let mut taper = Taper {
            sweep: self,
            arrays,
            level,
            invariants: Invariants::of(code, body, Some(counter)),
            before: Block::new(),
            tapes: Vec::new(),
            counters: Vec::new(),
        };
        let within = Body {
            position: trip,
            visits: Visits { counter: None, factor: trips },
            is_in_arm: false,
        };
        let [recording, replaying] = taper.block(body, within);
        code.extend(taper.before);
        Taped { recording, replaying, trip, tapes: taper.tapes, counters: taper.counters }
    }
}

impl<'a> Taper<'a, '_, '_, '_> {
    /// The block as it records, and as it replays.
    fn block(&mut self, block: &[Stmt], within: Body<'a>) -> [Block; 2] {
        let code = self.sweep.code;
        let stored = |stmt| code.edit(|function| target(function, stmt));
        // Then a tape of results is no longer than what the nest stores anyway.
        let keeps_results = self.level == Level::Host
            && block.iter().filter_map(stored).any(|it| !code.local(it).ty().is_value());
        let mut replaying = Block::new();
        let recording = code.block(|| {
            for (at, stmt) in block.iter().enumerate() {
                replaying.extend(with_stack(|| self.statement(stmt, within)));
                if keeps_results && matches!(stmt.kind, StmtKind::Loop(_)) {
                    let written =
                        code.edit(|it| Mentions::of_block(it, std::slice::from_ref(stmt))).written;
                    let declared = block[..at]
                        .iter()
                        .filter(|it| matches!(it.kind, StmtKind::Let(..)))
                        .filter_map(stored);
                    for result in declared
                        .filter(|it| written.contains(it) && code.local(*it).ty().lanes().is_some())
                    {
                        let (tape, element) = self.record(result, code.local(result), within);
                        self.sweep.activity.results.insert(tape);
                        replaying.extend(code.block(|| code.local(result).set(element)));
                    }
                }
            }
        });
        [recording, replaying]
    }

    /// Stores a value of a variable on a new tape. Gives the tape, and its element.
    fn record(
        &mut self,
        variable: LocalId,
        value: Term<'a>,
        within: Body<'a>,
    ) -> (LocalId, Term<'a>) {
        let (code, ty) = (self.sweep.code, Type::array(value.ty(), None));
        let name = self.sweep.copier.name_after(variable, "was");
        let tape = code.edit(|function| function.temporary(name, ty, true));
        self.tapes.push((tape, within.visits));
        let element = code.local(tape).at(code.local(within.position));
        element.set(value);
        (tape, element)
    }

    /// Writes the statement as it records, and gives it as it replays.
    fn statement(&mut self, stmt: &Stmt, within: Body<'a>) -> Option<Stmt> {
        let code = self.sweep.code;
        code.locate(stmt.origin);
        let [recording, replaying] = match &stmt.kind {
            StmtKind::Log(..) | StmtKind::Eval(_) => {
                code.extend([stmt.clone()]);
                return None;
            }
            &StmtKind::Assign(place, op, value) => {
                let [place, value] = [self.place(place, within), self.value(value, within)];
                [stmt.kind.clone(), StmtKind::Assign(place, op, value)]
            }
            StmtKind::If(test, then, otherwise) => {
                let replayed = self.value(*test, within);
                let [[then, then_again], [otherwise, otherwise_again]] = [then, otherwise]
                    .map(|arm| self.block(arm, Body { is_in_arm: true, ..within }));
                [
                    StmtKind::If(*test, then, otherwise),
                    StmtKind::If(replayed, then_again, otherwise_again),
                ]
            }
            StmtKind::Loop(repeat) => {
                self.repeat(repeat, within).map(|it| StmtKind::Loop(Box::new(it)))
            }
            kind => {
                let mut replaying = kind.clone();
                replaying.for_each_expr_mut(|id| *id = self.value(*id, within));
                [kind.clone(), replaying]
            }
        };
        code.extend([recording.at(stmt.origin)]);
        Some(replaying.at(stmt.origin))
    }

    fn repeat(&mut self, repeat: &Loop, outer: Body<'a>) -> [Loop; 2] {
        let code = self.sweep.code;
        let mut replaying = Loop { body: Block::new(), ..repeat.clone() };
        // The body changes nothing that the header reads.
        replaying
            .init
            .iter_mut()
            .for_each(|it| it.kind.for_each_expr_mut(|id| *id = self.value(*id, outer)));
        replaying.condition = repeat.condition.map(|test| self.value(test, outer));
        let position = code.edit(|function| function.temporary("position", Type::U32, false));
        let mut visits = outer.visits;
        let is_short =
            |range: &Range<'a>| range.trips().as_count().is_some_and(|trips| trips <= FEW_TRIPS);
        let steady =
            self.invariants.range(repeat).filter(|(_, range)| !outer.is_in_arm || is_short(range));
        let mut start = code.block(|| match steady {
            Some((counter, range)) => {
                let [start, bound] =
                    [range.start, range.bound].map(|it| self.sweep.copier.term(it.id()));
                let mut trips = Range { start, bound, ..range }.trips();
                self.before.extend(code.block(|| {
                    trips = code.steady("trips", trips);
                    visits.factor = code.steady("length", product(code, visits.factor, trips));
                }));
                let number =
                    code.local(outer.position) * trips + range.trip_of(code.local(counter));
                code.push(StmtKind::Let(position, Some(number.copy())));
            }
            None => {
                let counter = code.edit(|function| function.temporary("visits", Type::U32, true));
                self.counters.push(counter);
                visits = Visits { counter: Some(counter), factor: code.uint(1) };
                code.push(StmtKind::Let(position, Some(code.local(counter).copy())));
                code.local(counter).update(BinaryOp::Add, 1);
            }
        });
        let known = self.tapes.len();
        let bodies = self.block(&repeat.body, Body { position, visits, is_in_arm: false });
        if self.tapes.len() == known {
            self.counters.retain(|counter| {
                Some(*counter) != visits.counter || visits.counter == outer.visits.counter
            });
            start.clear();
        }
        let [records, replays] = bodies.map(|body| [start.clone(), body].concat());
        [Loop { body: records, ..repeat.clone() }, Loop { body: replays, ..replaying }]
    }

    /// A place as it replays: only its indices are read.
    fn place(&mut self, id: ExprId, within: Body<'a>) -> ExprId {
        let code = self.sweep.code;
        let Expr { mut kind, ty, origin } = code.edit(|function| function[id].clone());
        match &mut kind {
            ExprKind::Index(base, index) => {
                (*base, *index) = (self.place(*base, within), self.value(*index, within))
            }
            kind => kind.for_each_operand_mut(|base| *base = self.place(*base, within)),
        }
        code.edit(|function| function.add(kind, ty, origin))
    }

    /// Records the loads of an expression, and gives it as it replays.
    fn value(&mut self, id: ExprId, within: Body<'a>) -> ExprId {
        let code = self.sweep.code;
        let Expr { mut kind, ty, origin } = code.edit(|function| function[id].clone());
        if let Some(array) =
            code.edit(|it| root_local(it, id)).filter(|it| self.arrays.contains(it))
        {
            let place = self.place(id, within);
            let read = self.record(array, code.term(id), within).1.copy();
            self.sweep.activity.taped.insert(read, place);
            return read;
        }
        if self.sweep.activity.taped.contains_key(&id) {
            let place = self.place(self.sweep.activity.taped[&id], within);
            let read = code.term(id).copy();
            self.sweep.activity.taped.insert(read, place);
            return read;
        }
        let guarded = |this: &mut Self, test: Term<'a>, operand: &mut ExprId| {
            let records = code.block(|| *operand = with_stack(|| this.value(*operand, within)));
            code.extend(
                (!records.is_empty())
                    .then(|| StmtKind::If(test.copy(), records, Block::new()).at(origin)),
            );
        };
        match &mut kind {
            ExprKind::Builtin(Builtin::ArrayLength, _) => {
                return code.term(id).as_literal().map_or(id, |length| code.literal(length).id());
            }
            ExprKind::Conditional(test, then, otherwise) => {
                let holds = code.term(*test);
                *test = with_stack(|| self.value(*test, within));
                guarded(self, holds, then);
                guarded(self, !holds, otherwise);
            }
            ExprKind::Binary(op, left, right) if op.short_circuits() => {
                let holds = code.term(*left);
                *left = with_stack(|| self.value(*left, within));
                guarded(self, if *op == BinaryOp::LogicalAnd { holds } else { !holds }, right);
            }
            kind => with_stack(|| kind.for_each_operand_mut(|it| *it = self.value(*it, within))),
        }
        code.edit(|function| function.add(kind, ty, origin))
    }
}
