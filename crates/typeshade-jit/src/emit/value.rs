//! How values are held, and how they change form.

use std::mem::offset_of;

use smallvec::{SmallVec, smallvec};
use typeshade_ir::Scalar;
use typeshade_ir::eval::Machine;

use super::calculator::{Calculator, Piece, type_of};
use super::emitter::{Emitter, Held};
use crate::buffer::Buffer;
use crate::context::Context;
use crate::shape::Shape;
use crate::ssa::{Def, Input, SlotId, Val};
use crate::vector::{Op, Ty, Value};

/// The vectors of a varying value, lowest lanes first.
pub(super) type Vectors = Held;

/// A value seen as a first lane and a step.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub first: Value,
    pub step: i32,
    /// Whether the lanes are as this says, unless that is certain.
    pub holds: Option<Value>,
}

impl Emitter<'_, '_> {
    pub(super) fn on_scalars(&mut self) -> Calculator<'_> {
        Calculator { code: &mut self.code, is_vector: false }
    }

    pub(super) fn scalar_of(&self, val: Val) -> Scalar {
        self.unit.lanes[val].scalar
    }

    pub(super) fn shape(&self, val: Val) -> Shape {
        self.analysis.shape(self.unit.unaliased(val))
    }

    /// The first lane of each vector of words.
    pub(super) fn vector_starts(&self) -> impl Iterator<Item = u32> + use<> {
        (0..self.width).step_by(self.lanes as usize)
    }

    /// The types of the vectors of a varying value; in a batch of one, that of its scalar.
    pub(super) fn row_types(&self, scalar: Scalar) -> SmallVec<[Ty; 6]> {
        let count = self.width / self.lanes * if scalar == Scalar::F64 { 2 } else { 1 };
        smallvec![type_of(scalar, self.width > 1); count.max(1) as usize]
    }

    pub(super) fn held_types(&self, val: Val) -> SmallVec<[Ty; 6]> {
        let scalar = self.scalar_of(val);
        let first = type_of(scalar, false);
        match self.shape(val) {
            Shape::Uniform | Shape::Linear(_) => smallvec![first],
            Shape::Likely(_) => {
                [first, Ty::Bool].into_iter().chain(self.row_types(scalar)).collect()
            }
            Shape::Varying => self.row_types(scalar),
        }
    }

    pub(super) fn define(&mut self, val: Val, held: &[Value]) {
        match self.saved.get(&val) {
            Some(&start) => self.write_row(self.frame, start, held),
            None => _ = self.values.insert(val, held.into()),
        }
    }

    fn held(&mut self, val: Val) -> Held {
        let val = self.unit.unaliased(val);
        match (&self.unit.lanes[val].def, self.saved.get(&val)) {
            (Def::Constant(literal), _) => smallvec![self.on_scalars().constant(*literal).value()],
            (Def::Input(input), _) => smallvec![self.input(*input, self.scalar_of(val))],
            (_, Some(&start)) => self.read_row(self.frame, start, &self.held_types(val)),
            _ => self.values[val].clone(),
        }
    }

    /// A value as the parameter that it is passed to holds it.
    pub(super) fn held_as(&mut self, val: Val, param: Val) -> Held {
        match self.shape(param) {
            shape if shape == self.shape(val) => self.held(val),
            Shape::Varying => self.vectors(val),
            _ => {
                let certain = [self.first_lane(val), self.code.constant(Ty::Bool, 1)];
                certain.into_iter().chain(self.vectors(val)).collect()
            }
        }
    }

    fn input(&mut self, input: Input, scalar: Scalar) -> Value {
        match input {
            Input::First => self.first,
            Input::Lane => self.word(0),
            Input::Place(1) => self.row,
            Input::Place(at) => {
                self.fixed_field(offset_of!(Context, place) + 4 * at as usize, Ty::I32)
            }
            Input::Length(slot) => self.buffer_field(slot, offset_of!(Buffer, length), Ty::I32),
            Input::Size(slot) => self.buffer_field(slot, offset_of!(Buffer, words), Ty::I32),
            Input::Word(slot, word) => {
                let start = self.buffer_field(slot, offset_of!(Buffer, start), Ty::ADDRESS);
                let (address, at) = self.displaced(start, 4 * i64::from(word));
                self.read_fixed(address, at, type_of(scalar, false))
            }
        }
    }

    pub(super) fn buffer_field(&mut self, slot: SlotId, field: usize, ty: Ty) -> Value {
        let table = self.fixed_field(offset_of!(Context, buffers), Ty::ADDRESS);
        self.read_fixed(table, (slot as usize * size_of::<Buffer>() + field) as i32, ty)
    }

    /// An address plus some bytes, as a base and a displacement that leaves room for a batch more.
    pub(super) fn displaced(&mut self, address: Value, bytes: i64) -> (Value, i32) {
        match bytes.abs() < 1 << 30 {
            true => (address, bytes as i32),
            false => (self.code.with(Op::Add, address, bytes as u64), 0),
        }
    }

    /// The first lane of a value that has a step.
    pub(super) fn first_lane(&mut self, val: Val) -> Value {
        self.held(val)[0]
    }

    pub(super) fn line(&mut self, val: Val) -> Option<Line> {
        let shape = self.shape(val);
        let step = shape.step()?;
        let held = self.held(val);
        Some(Line {
            first: held[0],
            step,
            holds: matches!(shape, Shape::Likely(_)).then(|| held[1]),
        })
    }

    pub(super) fn last_lane(&mut self, line: Line) -> Value {
        self.code.with(Op::Add, line.first, (line.step * (self.width as i32 - 1)) as u64)
    }

    /// The lanes of a line that would be lowest and highest if it did not wrap.
    pub(super) fn ends(&mut self, line: Line) -> [Value; 2] {
        let last = self.last_lane(line);
        if line.step < 0 { [last, line.first] } else { [line.first, last] }
    }

    /// How far apart those are.
    pub(super) fn span(&self, line: Line) -> u32 {
        line.step.unsigned_abs() * (self.width - 1)
    }

    pub(super) fn vectors(&mut self, val: Val) -> Vectors {
        let types = self.row_types(self.scalar_of(val));
        let held = self.held(val);
        match self.shape(val) {
            _ if self.width == 1 => held,
            Shape::Uniform => smallvec![self.code.typed(Op::Splat, types[0], &held); types.len()],
            Shape::Linear(step) => {
                let first = self.code.typed(Op::Splat, Ty::Words, &held);
                let steps = self.lane_numbers(step);
                steps.into_iter().map(|steps| self.code.op(Op::Add, &[first, steps])).collect()
            }
            Shape::Likely(_) => held[2..].into(),
            Shape::Varying => held,
        }
    }

    /// Vectors, a piece for each vector of words.
    pub(super) fn pieces(vectors: &[Value], scalar: Scalar) -> SmallVec<[Piece; 4]> {
        let each = vectors.chunks(if scalar == Scalar::F64 { 2 } else { 1 });
        each.map(|halves| Piece { halves: [halves[0], halves[halves.len() - 1]], scalar }).collect()
    }

    /// The reverse of [`Emitter::pieces`].
    pub(super) fn joined(&self, pieces: &[Piece]) -> Vectors {
        let is_split = self.code.ty(pieces[0].value()) == Ty::Doubles;
        pieces
            .iter()
            .flat_map(|piece| &piece.halves[..1 + usize::from(is_split)])
            .copied()
            .collect()
    }

    /// The number of each lane, times a step.
    pub(super) fn lane_numbers(&mut self, step: i32) -> Vectors {
        let lanes = self.lanes;
        let words = |start| (start..start + lanes).map(|lane: u32| lane.wrapping_mul(step as u32));
        self.vector_starts().map(|start| self.code.pattern(words(start).collect())).collect()
    }

    /// Takes lanes from `then` where a mask is set, and from `otherwise` elsewhere.
    pub(super) fn blend(
        &mut self,
        picks: &[Value],
        then: &[Value],
        otherwise: &[Value],
    ) -> Vectors {
        let vector = |at: usize| {
            let pick = match then.len() > picks.len() {
                true => self.code.typed(Op::Widen(at as u8 % 2), Ty::HalfMask, &[picks[at / 2]]),
                false => picks[at],
            };
            self.code.op(Op::Select, &[pick, then[at], otherwise[at]])
        };
        (0..then.len()).map(vector).collect()
    }

    /// The vectors of a batch's mask.
    pub(super) fn expand(&mut self, mask: Value) -> Vectors {
        let starts = self.vector_starts();
        starts.map(|start| self.code.typed(Op::BitsMask(start as u8), Ty::Mask, &[mask])).collect()
    }

    /// The reverse of [`Emitter::expand`].
    pub(super) fn pack(&mut self, vectors: &[Value]) -> Value {
        let opposites: Option<Vectors> =
            vectors.iter().map(|it| Some(self.code.operands_of(Op::Not, *it)?[0])).collect();
        if let Some(opposites) = opposites {
            let args = [self.pack(&opposites), self.full_mask()];
            return self.code.op(Op::Xor, &args);
        }
        let none = self.code.constant(Ty::I64, 0);
        self.vector_starts().zip(vectors).fold(none, |lower, (start, vector)| {
            let bits = self.code.typed(Op::MaskBits, Ty::I64, &[*vector]);
            let bits = self.code.with(Op::ShiftLeft, bits, start.into());
            self.code.op(Op::Or, &[bits, lower])
        })
    }

    /// The running lanes in which a `bool` that is not uniform holds.
    pub(super) fn mask_of(&mut self, condition: Val) -> Value {
        let mask = self.mask();
        let exactly = |this: &mut Self| {
            let vectors = this.vectors(condition);
            let chosen = this.pack(&vectors);
            vec![this.code.op(Op::And, &[chosen, mask])]
        };
        let Some(Line { first, holds: Some(holds), .. }) = self.line(condition) else {
            return exactly(self)[0];
        };
        let at_once = |this: &mut Self| {
            let none = this.code.constant(Ty::I64, 0);
            vec![this.code.op(Op::Select, &[first, mask, none])]
        };
        self.usually(&[holds], at_once, exactly)[0]
    }

    /// Whether any running lane is set in some vectors.
    pub(super) fn any_lane(&mut self, vectors: &[Value]) -> Value {
        let bits = if self.is_whole() {
            let either = |any, vector: &Value| self.code.op(Op::Or, &[any, *vector]);
            let any = vectors[1..].iter().fold(vectors[0], either);
            self.code.typed(Op::MaskBits, Ty::I64, &[any])
        } else {
            let args = [self.pack(vectors), self.mask()];
            self.code.op(Op::And, &args)
        };
        self.is_not_zero(bits)
    }
}
