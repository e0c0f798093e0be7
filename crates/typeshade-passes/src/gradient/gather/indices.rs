//! Reads an index as a few polynomials, one of which is its value on any trip.
//!
//! An edge that is clamped or wrapped adds one. Their unknowns are *coordinates*, which move in the
//! nest, and integers that do not.

use typeshade_ir::*;

use super::nest::{Coordinate, Nest};
use crate::compose::Term;
use crate::kernel::{Polynomial, Symbol, same};

/// The most polynomials of one index.
const MOST_PIECES: usize = 96;
/// The farthest that a neighbour may be, at an edge.
const REACH: i32 = 4;

/// What a coordinate must be for an arm to be taken, if it never passes that value.
#[derive(Clone)]
pub(super) struct Pin {
    pub coordinate: usize,
    pub value: Polynomial,
    /// How the coordinate compares with the value in that arm.
    pub side: BinaryOp,
}

#[derive(Clone)]
pub(super) struct Piece {
    pub value: Polynomial,
    pub pins: Vec<Pin>,
}

fn only(value: Polynomial) -> Vec<Piece> {
    vec![Piece { value, pins: Vec::new() }]
}

/// The coordinate and the number in `coordinate + number`.
fn near(value: &Polynomial) -> Option<(usize, i32)> {
    let Some(Symbol::Counter(coordinate)) = value.symbols().next() else { return None };
    let shift =
        value.clone().plus(&Polynomial::symbol(Symbol::Counter(coordinate)), -1).as_constant()?;
    (shift.abs() <= REACH).then_some((coordinate, shift))
}

impl<'a> Nest<'a> {
    pub fn coordinate(&mut self, coordinate: Coordinate) -> Polynomial {
        let known = &mut self.indices.coordinates;
        let number = known.iter().position(|it| *it == coordinate).unwrap_or_else(|| {
            known.push(coordinate);
            known.len() - 1
        });
        Polynomial::symbol(Symbol::Counter(number))
    }

    /// As an `i32`, with a term for each coordinate.
    pub fn spell(&self, value: &Polynomial, coordinate: &dyn Fn(usize) -> Term<'a>) -> Term<'a> {
        let whole = |number: i32| self.code.literal(Literal::I32(number));
        let terms = value.terms().map(|(symbols, factor)| {
            let symbols = symbols.iter().map(|symbol| match *symbol {
                Symbol::Counter(number) => coordinate(number),
                Symbol::Invariant(number) => self.indices.invariants[number],
            });
            let factor = (factor != 1).then(|| whole(factor));
            symbols
                .map(|it| it.convert(Scalar::I32))
                .chain(factor)
                .reduce(|one, other| one * other)
                .unwrap_or(whole(1))
        });
        terms.reduce(|one, other| one + other).unwrap_or(whole(0))
    }

    pub fn spell_invariant(&self, value: &Polynomial) -> Term<'a> {
        self.spell(value, &|_| unreachable!("it has no coordinate"))
    }

    /// Bounds on a coordinate's values, as `i32`.
    pub fn ends(&self, coordinate: &Coordinate) -> [Term<'a>; 2] {
        let whole = |number: i32| self.code.literal(Literal::I32(number));
        match coordinate {
            Coordinate::Counter(level) => self.levels[*level].range.ends(),
            Coordinate::Row(level, width) => {
                self.levels[*level].range.ends().map(|end| end / self.spell_invariant(width))
            }
            Coordinate::Column(_, width) => [whole(0), self.spell_invariant(width) - whole(1)],
        }
    }

    /// Assumes that a coordinate never goes below a value, or never above it.
    pub fn assume(&mut self, coordinate: usize, side: BinaryOp, value: &Polynomial) {
        let [least, greatest] = self.ends(&self.indices.coordinates[coordinate]);
        let end = if side == BinaryOp::GreaterEqual { least } else { greatest };
        self.indices.assumed.push(end.binary(side, self.spell_invariant(value)));
    }

    /// The one polynomial of an index.
    pub fn exactly(&mut self, id: ExprId) -> Option<Polynomial> {
        match &self.pieces(id)?[..] {
            [only] => Some(only.value.clone()),
            _ => None,
        }
    }

    fn fixed(&mut self, id: ExprId) -> Option<Polynomial> {
        self.exactly(id).filter(Polynomial::is_invariant)
    }

    pub fn pieces(&mut self, id: ExprId) -> Option<Vec<Piece>> {
        let code = self.code;
        let Expr { kind, ty, .. } = code.edit(|function| function[id].clone());
        if !matches!(ty, Type::I32 | Type::U32) {
            return None;
        }
        let pieces = with_stack(|| match kind {
            _ if let Some(literal) = code.term(id).as_literal() => {
                Some(only(Polynomial::constant(literal.bits() as i32)))
            }
            ExprKind::Local(local) => self.of_local(local),
            ExprKind::Convert(operand) => self.pieces(operand),
            ExprKind::Binary(BinaryOp::Subtract, quotient, _)
                if code.edit(|it| is_floored(it, id)) =>
            {
                self.pieces(quotient)
                    .filter(|pieces| pieces.iter().all(|it| !it.value.is_invariant()))
            }
            ExprKind::Binary(
                op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply),
                left,
                right,
            ) => self.combined(op, left, right),
            ExprKind::Binary(BinaryOp::Divide, left, right) => {
                self.split(left, right, Coordinate::Row)
            }
            ExprKind::Binary(BinaryOp::Remainder, left, right) => {
                self.split(left, right, Coordinate::Column).or_else(|| self.wrapped(left, right))
            }
            ExprKind::Builtin(Builtin::Select, args) => self.chosen(args[2], args[1], args[0]),
            ExprKind::Conditional(test, then, otherwise) => self.chosen(test, then, otherwise),
            ExprKind::Builtin(builtin @ (Builtin::Min | Builtin::Max), args) => {
                let [moving, edge] = if self.invariants.before(args[0]).is_some() {
                    [args[1], args[0]]
                } else {
                    [args[0], args[1]]
                };
                self.pieces(moving).and_then(|pieces| self.clamped(builtin, pieces, edge))
            }
            ExprKind::Builtin(Builtin::Clamp, args) => {
                let raised = self
                    .pieces(args[0])
                    .and_then(|pieces| self.clamped(Builtin::Max, pieces, args[1]));
                raised.and_then(|pieces| self.clamped(Builtin::Min, pieces, args[2]))
            }
            _ => None,
        });
        // A choice between values that do not move is one such value.
        let moves = |pieces: &Vec<Piece>| {
            pieces.len() == 1 || pieces.iter().any(|it| !it.value.is_invariant())
        };
        match pieces {
            Some(pieces) if moves(&pieces) => (pieces.len() <= MOST_PIECES).then_some(pieces),
            pieces => self.unknown(id).or(pieces),
        }
    }

    fn unknown(&mut self, id: ExprId) -> Option<Vec<Piece>> {
        let term = self.invariants.before(id)?;
        let known = &mut self.indices.invariants;
        let number = known
            .iter()
            .position(|it| self.code.edit(|function| same(function, it.id(), term.id())));
        let number = number.unwrap_or_else(|| {
            known.push(term);
            known.len() - 1
        });
        Some(only(Polynomial::symbol(Symbol::Invariant(number))))
    }

    fn of_local(&mut self, local: LocalId) -> Option<Vec<Piece>> {
        let Some(level) = self.levels.iter().position(|level| level.seen_as == local) else {
            return self.pieces(*self.invariants.constants.get(&local)?);
        };
        let range = self.levels[level].range;
        let few = range.trips().as_count().filter(|trips| *trips <= 2 * REACH as u32 + 1);
        let start = range.start.as_literal().map(|start| start.bits() as i32);
        let Some((trips, start)) = few.zip(start).filter(|_| self.indices.unrolls && level > 0)
        else {
            return Some(only(self.coordinate(Coordinate::Counter(level))));
        };
        Some(
            (0..trips as i32)
                .flat_map(|trip| {
                    only(Polynomial::constant(start + trip * range.stepping.step as i32))
                })
                .collect(),
        )
    }

    fn combined(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Vec<Piece>> {
        let (lefts, rights) = (self.pieces(left)?, self.pieces(right)?);
        let pairs = lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right)));
        let combine = |(left, right): (&Piece, &Piece)| {
            let value = match op {
                BinaryOp::Multiply => left.value.times(&right.value)?,
                _ => {
                    left.value.clone().plus(&right.value, if op == BinaryOp::Add { 1 } else { -1 })
                }
            };
            Some(Piece { value, pins: [&left.pins[..], &right.pins].concat() })
        };
        pairs.map(combine).collect()
    }

    /// `i / width` or `i % width`.
    fn split(
        &mut self,
        counter: ExprId,
        width: ExprId,
        part: fn(usize, Polynomial) -> Coordinate,
    ) -> Option<Vec<Piece>> {
        let (coordinate, 0) = near(&self.exactly(counter)?)? else { return None };
        let Coordinate::Counter(level) = self.indices.coordinates[coordinate] else { return None };
        let width = self.fixed(width)?;
        self.assume(coordinate, BinaryOp::GreaterEqual, &Polynomial::default());
        self.indices
            .assumed
            .push(self.spell_invariant(&width).above(self.code.literal(Literal::I32(0))));
        Some(only(self.coordinate(part(level, width))))
    }

    /// `(x + 1) % width`, with or without some widths added first.
    fn wrapped(&mut self, moving: ExprId, width: ExprId) -> Option<Vec<Piece>> {
        let is_unsigned = self.code.term(moving).ty() == Type::U32;
        let width = self.fixed(width)?;
        let mut pieces = Vec::new();
        for Piece { value, .. } in self.pieces(moving)? {
            let less = |turns: i32| Some((turns, near(&value.clone().plus(&width, -turns))?));
            let (turns, (coordinate, shift)) = (0..=2).find_map(less)?;
            if is_unsigned && turns == 0 && shift < 0 {
                return None;
            }
            self.assume(coordinate, BinaryOp::GreaterEqual, &Polynomial::default());
            self.assume(coordinate, BinaryOp::Less, &width);
            self.indices.assumed.push(
                self.spell_invariant(&width).at_least(self.code.literal(Literal::I32(shift.abs()))),
            );
            let plain = value.plus(&width, -turns);
            pieces.extend(only(plain.clone()));
            pieces.extend(
                only(plain.plus(&width, -shift.signum())).into_iter().filter(|_| shift != 0),
            );
        }
        Some(pieces)
    }

    /// `max(x - 1, edge)` is `x - 1` or `x`, if `x` itself is never past the edge.
    fn clamped(
        &mut self,
        builtin: Builtin,
        pieces: Vec<Piece>,
        edge: ExprId,
    ) -> Option<Vec<Piece>> {
        let is_unsigned = self.code.term(edge).ty() == Type::U32;
        let edge = self.fixed(edge)?;
        let mut clamped = Vec::new();
        for Piece { value, .. } in pieces {
            let (coordinate, shift) =
                near(&value).filter(|(_, shift)| !is_unsigned || *shift >= 0)?;
            let (side, shifts) = match builtin {
                Builtin::Max => (BinaryOp::GreaterEqual, shift..=shift.max(0)),
                _ => (BinaryOp::LessEqual, shift.min(0)..=shift),
            };
            self.assume(coordinate, side, &edge);
            clamped.extend(shifts.flat_map(|own| only(value.clone().plus_constant(own - shift))));
        }
        Some(clamped)
    }

    fn chosen(&mut self, test: ExprId, then: ExprId, otherwise: ExprId) -> Option<Vec<Piece>> {
        let pins = self.pins(test).unwrap_or_default();
        let mut pieces = Vec::new();
        for (arm, pin) in [then, otherwise].into_iter().zip(pins) {
            let pinned = |piece: Piece| Piece {
                pins: piece.pins.into_iter().chain(pin.clone()).collect(),
                ..piece
            };
            pieces.extend(self.pieces(arm)?.into_iter().map(pinned));
        }
        Some(pieces)
    }

    /// What a test says of a coordinate where it holds, and where it does not.
    fn pins(&mut self, test: ExprId) -> Option<[Option<Pin>; 2]> {
        use BinaryOp::*;
        let (op, left, right) = match self.code.edit(|function| function[test].kind.clone()) {
            ExprKind::Local(local) => return self.pins(*self.invariants.constants.get(&local)?),
            ExprKind::Binary(op, left, right) if self.invariants.before(left).is_some() => {
                (op.mirrored(), right, left)
            }
            ExprKind::Binary(op, left, right) => (op, left, right),
            _ => return None,
        };
        let (coordinate, shift) = near(&self.exactly(left)?)?;
        let edge =
            self.fixed(right).filter(|_| shift >= 0 || self.code.term(left).ty() == Type::I32)?;
        let pin = |side, by: i32| {
            Some(Pin { coordinate, value: edge.clone().plus_constant(by - shift), side })
        };
        Some(match op {
            Equal => [pin(Equal, 0), None],
            NotEqual => [None, pin(Equal, 0)],
            Less => [pin(LessEqual, -1), pin(GreaterEqual, 0)],
            LessEqual => [pin(LessEqual, 0), pin(GreaterEqual, 1)],
            Greater => [pin(GreaterEqual, 1), pin(LessEqual, 0)],
            GreaterEqual => [pin(GreaterEqual, 0), pin(LessEqual, -1)],
            _ => return None,
        })
    }
}

/// Whether it is `a / b` less the 1 that `Math.floor` takes off when `(a ^ b) < 0`.
fn is_floored(function: &Function, id: ExprId) -> bool {
    use BinaryOp::{Divide, Less, LogicalAnd, Xor};
    let kind = |id: ExprId| &function[id].kind;
    if let ExprKind::Binary(_, quotient, less) = *kind(id)
        && let ExprKind::Binary(Divide, a, b) = *kind(quotient)
        && let ExprKind::Convert(test) = *kind(less)
        && let ExprKind::Binary(LogicalAnd, _, differ) = *kind(test)
        && let ExprKind::Binary(Less, signs, zero) = *kind(differ)
        && let ExprKind::Binary(Xor, c, d) = *kind(signs)
    {
        return function.as_literal(zero) == Some(Literal::I32(0))
            && same(function, a, c)
            && same(function, b, d);
    }
    false
}
