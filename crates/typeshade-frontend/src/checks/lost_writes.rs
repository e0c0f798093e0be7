//! Refuses a write to a copy that nothing reads, where TypeScript would have written the original
//! (Rule 7.2, row 27).

use rustc_hash::FxHashSet;
use typeshade_diagnostics::{Code, Finding, Origin};
use typeshade_ir::{
    Builtin, ExprId, ExprKind, Function, LocalId, Root, Stmt, StmtKind, Type, walk_statements,
    with_stack,
};

use super::flow::{self, Forward};
use super::paths::Paths;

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
pub fn writes_to_copied_lanes(function: &Function) -> Vec<CopyWrite> {
    let has_lanes = |ty: &Type| matches!(ty, Type::Vector(..) | Type::Matrix(..));
    let mut writes = Vec::new();
    if !function.locals.values().any(|local| local.mutable && has_lanes(&local.ty)) {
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
            } else if let Some(original) = Paths::new(function).spell_in(value, place) {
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
    steps: u32,
}

impl Reads<'_> {
    fn writes_to(&self, local: LocalId) -> u128 {
        let own = self.copies.iter().enumerate().filter(|(_, copy)| **copy == Some(local));
        own.fold(0, |all, (bit, _)| all | 1 << bit)
    }

    fn indices(&mut self, state: &mut u128, mut place: ExprId) {
        while let Some(base) = self.function.base(place) {
            if let ExprKind::Index(_, index) = self.function[place].kind {
                self.evaluate(state, index);
            }
            place = base;
        }
    }
}

impl Forward for Reads<'_> {
    type State = u128;

    fn join(into: &mut u128, other: u128) {
        *into |= other;
    }

    fn evaluate(&mut self, state: &mut u128, id: ExprId) {
        with_stack(|| match &self.function[id].kind {
            ExprKind::Local(local) if *state != 0 => self.seen |= *state & self.writes_to(*local),
            ExprKind::Builtin(Builtin::ArrayLength, args) => self.indices(state, args[0]),
            ExprKind::Sequence(block, value) => {
                *state = flow::run(self, block, *state).unwrap_or_default();
                self.evaluate(state, *value);
            }
            kind => kind.for_each_operand(|operand| self.evaluate(state, *operand)),
        });
    }

    fn step(&mut self, state: &mut u128, stmt: &Stmt) {
        let function = self.function;
        self.steps += 1;
        match stmt.kind {
            StmtKind::Assign(place, None, value) => {
                self.indices(state, place);
                self.evaluate(state, value);
            }
            _ => stmt.kind.for_each_expr(|id| self.evaluate(state, *id)),
        }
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
            self.seen = u128::MAX;
        }
        *state & !self.seen != 0
    }
}

/// An error for the first lost write to each copy. `valued` are the assignments whose value is used.
pub fn check(function: &Function, mut writes: Vec<CopyWrite>, valued: &[ExprId]) -> Vec<Finding> {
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
    let mut reads = Reads { function, writes: &writes, copies, seen: 0, steps: 0 };
    flow::run(&mut reads, &function.body, 0);
    let mut reported = FxHashSet::default();
    let lost =
        writes.iter().zip(&reads.copies).enumerate().filter(|(bit, _)| reads.seen >> bit & 1 == 0);
    lost.filter_map(|(_, (write, copy))| {
        let name = &function[copy.filter(|copy| reported.insert(*copy))?].name;
        let message = format!(
            "this write is lost: `{name}` is a copy, made on line {}, and nothing reads it afterwards",
            Finding::CAUSE_LINE
        );
        let origin = function[write.place].origin;
        let remedy = format!("write the original, as in `{}`", write.original);
        Some(Finding::error(Code::LostWrite, origin, message, remedy).caused_by(write.copy))
    })
    .collect()
}
