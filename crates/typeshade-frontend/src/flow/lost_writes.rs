//! Refuses a write to a copy that nothing reads, where TypeScript would have written the original
//! (Rule 7.2, row 27).

use rustc_hash::FxHashSet;
use typeshade_diagnostics::Origin;
use typeshade_ir::{
    Builtin, ExprId, ExprKind, Function, LocalId, Root, Stmt, StmtKind, Type, walk_statements,
    with_stack,
};

use super::forward::{self, Forward};
use super::paths::Paths;
use crate::faults::{CopyFault, Found};
use crate::lower::Notes;

/// The most writes that one function has judged, one for each bit of a state.
const MOST_WRITES: usize = u128::BITS as usize;
/// The most statements that are run a second time. Past that, no write is called lost.
const REPEATED_STEPS: u32 = 20_000;

/// A statement whose only effect is a write inside a copy.
pub struct CopyWrite {
    /// The written place, which tells the statement from all others.
    pub place: ExprId,
    /// The statement that made the copy.
    pub copy: Origin,
    /// The same place in the original.
    pub original: String,
}

/// The writes to lanes of a vector or matrix that was copied out of an array or a struct.
pub fn writes_to_copied_lanes(function: &Function, notes: &Notes) -> Vec<CopyWrite> {
    let has_lanes = |ty: &Type| matches!(ty, Type::Vector(..) | Type::Matrix(..));
    let mut writes = Vec::new();
    if !notes.copies_lanes {
        return writes;
    }
    let mut copies: Vec<(LocalId, ExprId, Origin)> = Vec::new();
    walk_statements(&function.body, &mut |stmt| match stmt.kind {
        StmtKind::Let(local, Some(value))
            if function[local].mutable && has_lanes(&function[local].ty) =>
        {
            let is_part = function.base(value).is_some() && copies.len() < MOST_WRITES;
            copies.extend(is_part.then_some((local, value, stmt.origin)));
        }
        StmtKind::Assign(place, ..) if let Some(Root::Local(local)) = function.root(place) => {
            let Some(position) = copies.iter().position(|(copy, ..)| *copy == local) else {
                return;
            };
            let (_, value, copy) = copies[position];
            if function.base(place).is_none() {
                copies.swap_remove(position);
            } else if let Some(original) = Paths::new(function).spell_in(notes, value, place) {
                writes.push(CopyWrite { place, copy, original });
            }
        }
        _ => {}
    });
    writes
}

/// The state has a bit for each write that the next read of its copy would see.
struct Reads<'a> {
    function: &'a Function,
    writes: &'a [CopyWrite],
    /// The copy of each write.
    copies: Vec<Option<LocalId>>,
    seen: u128,
    /// Those that a read sees which does more than feed another write to the same copy.
    used: u128,
    /// The writes to the copy that the present statement writes.
    feeding: u128,
    steps: u32,
}

impl Reads<'_> {
    fn writes_to(&self, local: LocalId) -> u128 {
        let own = self.copies.iter().enumerate().filter(|(_, copy)| **copy == Some(local));
        own.fold(0, |all, (bit, _)| all | 1 << bit)
    }

    /// The copy that a statement writes, if it does nothing else.
    fn fed_by(&self, stmt: &Stmt) -> Option<LocalId> {
        let StmtKind::Assign(place, _, value) = stmt.kind else { return None };
        let position = self.writes.iter().position(|write| write.place == place)?;
        let is_quiet = !self.function.any_expr(value, |expr| expr.kind.is_writing());
        self.copies[position].filter(|_| is_quiet)
    }

    fn indices(&mut self, state: &mut u128, place: ExprId) {
        self.function.indices(place).into_iter().for_each(|index| self.evaluate(state, index));
    }
}

impl Forward for Reads<'_> {
    type State = u128;

    fn join(into: &mut u128, other: u128) {
        *into |= other;
    }

    fn evaluate(&mut self, state: &mut u128, id: ExprId) {
        with_stack(|| match &self.function[id].kind {
            ExprKind::Local(local) if *state != 0 => {
                let read = *state & self.writes_to(*local);
                self.seen |= read;
                self.used |= read & !self.feeding;
            }
            ExprKind::Builtin(Builtin::ArrayLength, args) => self.indices(state, args[0]),
            ExprKind::Sequence(block, value) => {
                *state = forward::run(self, block, *state).unwrap_or_default();
                self.evaluate(state, *value);
            }
            kind => kind.for_each_operand(|operand| self.evaluate(state, *operand)),
        });
    }

    fn step(&mut self, state: &mut u128, stmt: &Stmt) {
        let function = self.function;
        self.steps += 1;
        self.feeding = self.fed_by(stmt).map_or(0, |copy| self.writes_to(copy));
        match stmt.kind {
            StmtKind::Assign(place, None, value) => {
                self.indices(state, place);
                self.evaluate(state, value);
            }
            _ => stmt.kind.for_each_expr(|id| self.evaluate(state, *id)),
        }
        self.feeding = 0;
        let mut write = |place: ExprId| {
            let bit = self.writes.iter().position(|write| write.place == place);
            *state |= bit.map_or(0, |bit| 1 << bit);
        };
        match stmt.kind {
            StmtKind::Let(local, _) => *state &= !self.writes_to(local),
            StmtKind::Assign(place, ..) => match function[place].kind {
                ExprKind::Local(local) => *state &= !self.writes_to(local),
                _ => write(place),
            },
            StmtKind::Eval(call) => function.for_each_written_place(&function[call], write),
            _ => {}
        }
    }

    fn repeats(&mut self, state: &u128) -> bool {
        self.steps += 1;
        if self.steps >= REPEATED_STEPS {
            (self.seen, self.used) = (u128::MAX, u128::MAX);
        }
        *state & !self.used != 0
    }
}

/// An error for the first lost write to each copy, or a warning if only other such writes read it.
/// `valued` are the assignments whose value is used.
pub fn check(function: &Function, mut writes: Vec<CopyWrite>, valued: &[ExprId]) -> Vec<Found> {
    writes.retain(|write| !valued.contains(&write.place));
    writes.truncate(MOST_WRITES);
    if writes.is_empty() {
        return Vec::new();
    }
    let copy = |write: &CopyWrite| match function.root(write.place)? {
        Root::Local(local) => Some(local),
        Root::Global(_) => None,
    };
    let copies = writes.iter().map(copy).collect();
    let mut reads =
        Reads { function, writes: &writes, copies, seen: 0, used: 0, feeding: 0, steps: 0 };
    forward::run(&mut reads, &function.body, 0);
    let mut reported = FxHashSet::default();
    let mut unused: Vec<_> = (0..writes.len()).filter(|bit| reads.used >> bit & 1 == 0).collect();
    let is_read = |bit: usize| reads.seen >> bit & 1 == 1;
    unused.sort_by_key(|bit| is_read(*bit));
    let finding = |bit: usize| {
        let CopyWrite { place, copy, original } = &writes[bit];
        let name = &function[reads.copies[bit].filter(|copy| reported.insert(*copy))?].name;
        let name = name.clone();
        let original = original.clone();
        let fault = if is_read(bit) {
            CopyFault::OnlyFeedsItself { name, original }
        } else {
            CopyFault::NeverRead { name, original }
        };
        Some(Found::new(function[*place].origin, fault).caused_by(*copy))
    };
    unused.into_iter().filter_map(finding).collect()
}
