//! How the indices in a loop's body follow its counter.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::mentions::{Locals, Mentions, for_each_operand, root_local};
use crate::kernel::{Counted, same};

/// An inner loop with no more constant trips costs as little as a few statements.
pub(super) const FEW_TRIPS: u32 = 32;
/// The greatest modulus that picks one of a few buffers, and is no length.
const FEW_BUFFERS: i64 = 8;

pub(super) struct Trip<'f> {
    function: &'f Function,
    counter: LocalId,
    body: &'f [Stmt],
    mentions: &'f Mentions,
    /// By how much each constant in the body grows with the counter, if that is fixed.
    slopes: FxHashMap<LocalId, i64>,
    /// The integers that take a new value on each trip.
    moving: Locals,
}

impl<'f> Trip<'f> {
    pub fn new(
        function: &'f Function,
        counter: LocalId,
        body: &'f [Stmt],
        mentions: &'f Mentions,
    ) -> Trip<'f> {
        let slopes = FxHashMap::from_iter([(counter, 1)]);
        let mut trip =
            Trip { function, counter, body, mentions, slopes, moving: Locals::default() };
        trip.moving.extend(mentions.written.iter().filter(|it| function[**it].ty.is_value()));
        // One that is assigned, as in `side = 1 - side`, may well come round again.
        walk_statements(body, &mut |stmt| {
            if let StmtKind::Assign(place, None, _) = stmt.kind {
                root_local(function, place).inspect(|local| _ = trip.moving.shift_remove(local));
            }
        });
        walk_statements(body, &mut |stmt| {
            if let StmtKind::Let(local, Some(value)) = stmt.kind {
                trip.slopes.extend(
                    trip.slope(value).filter(|_| !function[local].mutable).map(|it| (local, it)),
                );
                trip.moving.extend(trip.moves(value).then_some(local));
            }
        });
        trip
    }

    fn slope(&self, id: ExprId) -> Option<i64> {
        let function = self.function;
        let of = |operand: ExprId| with_stack(|| self.slope(operand));
        let number = |operand: ExprId| function.as_literal(operand)?.as_integer();
        match function[id].kind {
            ExprKind::Local(local) if self.mentions.declared.contains(&local) => {
                self.slopes.get(&local).copied()
            }
            ExprKind::Local(local) => (!self.mentions.written.contains(&local)).then_some(0),
            ExprKind::Builtin(Builtin::ArrayLength, _) => Some(0),
            _ if !matches!(function[id].ty, Type::I32 | Type::U32) => None,
            ExprKind::Convert(operand) if function[operand].ty.scalar()?.is_integer() => {
                of(operand)
            }
            ExprKind::Binary(BinaryOp::Add, left, right) => of(left)?.checked_add(of(right)?),
            ExprKind::Binary(BinaryOp::Subtract, left, right) => of(left)?.checked_sub(of(right)?),
            ExprKind::Binary(BinaryOp::Multiply, left, right) if let Some(by) = number(right) => {
                of(left)?.checked_mul(by)
            }
            ExprKind::Binary(BinaryOp::Multiply, left, right) if let Some(by) = number(left) => {
                of(right)?.checked_mul(by)
            }
            ref kind => {
                let mut is_steady = true;
                kind.for_each_operand(|operand| is_steady &= of(*operand) == Some(0));
                is_steady.then_some(0)
            }
        }
    }

    /// Whether an index goes on to new places with the counter. One under `% 2` comes round again.
    fn moves(&self, id: ExprId) -> bool {
        match &self.function[id].kind {
            ExprKind::Local(local) => *local == self.counter || self.moving.contains(local),
            ExprKind::Binary(BinaryOp::Remainder | BinaryOp::And, _, modulus)
                if let Some(..=FEW_BUFFERS) =
                    self.function.as_literal(*modulus).and_then(Literal::as_integer) =>
            {
                false
            }
            ExprKind::Builtin(Builtin::ArrayLength, _) => false,
            kind => {
                let mut moves = false;
                with_stack(|| {
                    kind.for_each_operand(|operand| moves = moves || self.moves(*operand))
                });
                moves
            }
        }
    }

    /// The variables that each trip sweeps over anew, as a time step does.
    pub fn overwritten(&self) -> Locals {
        let mut overwritten = Locals::default();
        let mut inner = Vec::new();
        let mut blocks = vec![self.body];
        while let Some(block) = blocks.pop() {
            for stmt in block {
                match &stmt.kind {
                    StmtKind::If(_, then, otherwise) => blocks.extend([&then[..], otherwise]),
                    StmtKind::Loop(repeat) => inner.push(repeat),
                    &StmtKind::Assign(place, ..) if self.function.base(place).is_none() => {
                        overwritten.extend(root_local(self.function, place))
                    }
                    _ => {}
                }
            }
        }
        let function = self.function;
        for repeat in inner {
            let trips = Counted::of(function, repeat).and_then(|counted| counted.trips(function));
            let mut is_short = trips.is_some_and(|trips| trips.count <= FEW_TRIPS);
            walk_statements(&repeat.body, &mut |stmt| {
                is_short &= !matches!(stmt.kind, StmtKind::Loop(_))
            });
            walk_statements(&repeat.body, &mut |stmt| {
                if let StmtKind::Assign(place, ..) = stmt.kind
                    && !function.indices(place).iter().any(|index| self.moves(*index))
                {
                    overwritten.extend(
                        root_local(function, place)
                            .filter(|it| !is_short || function[*it].ty.is_value()),
                    );
                }
            });
        }
        overwritten
    }

    /// Whether no trip's gradient for a variable depends on another's: each only adds to it, or has
    /// an element to itself.
    pub fn keeps_apart(
        &self,
        variable: LocalId,
        taped: &FxHashMap<ExprId, ExprId>,
        out_of_range: OutOfRange,
    ) -> bool {
        let function = self.function;
        let mut places = Vec::new();
        let mut only_adds = true;
        walk_statements(self.body, &mut |stmt| {
            if let StmtKind::Assign(place, op, _) = stmt.kind
                && root_local(function, place) == Some(variable)
            {
                only_adds &= op.is_some();
                places.push(place);
            }
            let mut waiting = Vec::new();
            for_each_operand(function, stmt, |id| waiting.push(id));
            while let Some(id) = waiting.pop() {
                let id = taped.get(&id).copied().unwrap_or(id);
                match &function[id].kind {
                    _ if root_local(function, id) == Some(variable) => {
                        only_adds = false;
                        places.push(id);
                    }
                    ExprKind::Builtin(Builtin::ArrayLength, _) => {}
                    kind => kind.for_each_operand(|operand| waiting.push(*operand)),
                }
            }
        });
        let index = |place: &ExprId| function.indices(*place).first().copied();
        let own = places
            .first()
            .and_then(index)
            .filter(|it| self.slope(*it).is_some_and(|slope| slope != 0));
        // Indices that differ may be clamped to one element.
        let own = own.filter(|_| out_of_range == OutOfRange::Trap);
        only_adds
            || own.is_some_and(|own| {
                places.iter().all(|it| index(it).is_some_and(|it| same(function, it, own)))
            })
    }
}
