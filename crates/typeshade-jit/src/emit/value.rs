//! How values are held, and how they change form.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    self, ConstantData, Endianness, InstBuilder, MemFlagsData, Value, types,
};
use smallvec::{SmallVec, smallvec};
use typeshade_ir::eval::Primitive;
use typeshade_ir::{Literal, Scalar, with_stack};

use super::emitter::{Emitter, FIXED, Held, PLAIN};
use crate::buffer::Buffer;
use crate::context::Context;
use crate::shape::Shape;
use crate::ssa::{Def, Input, SlotId, Val};

/// The vectors of a varying value, lowest lanes first.
pub(super) type Vectors = SmallVec<[Value; 4]>;

/// A value seen as a first lane and a step.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub(super) first: Value,
    pub(super) step: i32,
    /// Whether the lanes are as this says, unless that is certain.
    pub(super) holds: Option<Value>,
}

pub(super) fn scalar_type(scalar: Scalar) -> ir::Type {
    match scalar {
        Scalar::Bool => types::I8,
        Scalar::I32 | Scalar::U32 => types::I32,
        Scalar::F32 => types::F32,
        Scalar::F64 => types::F64,
        Scalar::Narrow(narrow) => scalar_type(narrow.wide()),
    }
}

/// A `bool` lane has all its bits set or none.
pub(super) fn vector_type(scalar: Scalar) -> ir::Type {
    match scalar {
        Scalar::F32 => types::F32X4,
        Scalar::F64 => types::F64X2,
        _ => types::I32X4,
    }
}

impl Emitter<'_, '_> {
    pub(super) fn scalar_of(&self, val: Val) -> Scalar {
        self.unit.lanes[val].scalar
    }

    pub(super) fn shape(&self, val: Val) -> Shape {
        self.analysis.shape(self.unit.unaliased(val))
    }

    pub(super) fn vector_count(&self, scalar: Scalar) -> usize {
        (self.width / vector_type(scalar).lane_count()) as usize
    }

    pub(super) fn held_types(&self, val: Val) -> SmallVec<[ir::Type; 6]> {
        let scalar = self.scalar_of(val);
        let vectors = std::iter::repeat_n(vector_type(scalar), self.vector_count(scalar));
        match self.shape(val) {
            Shape::Uniform | Shape::Linear(_) => smallvec![scalar_type(scalar)],
            Shape::Likely(_) => {
                [scalar_type(scalar), types::I8].into_iter().chain(vectors).collect()
            }
            Shape::Varying => vectors.collect(),
        }
    }

    pub(super) fn define(&mut self, val: Val, held: &[Value]) {
        match self.saved.get(&val) {
            Some(&start) => (start..).step_by(16).zip(held).for_each(|(at, value)| {
                _ = self.builder.ins().store(PLAIN, *value, self.frame, at)
            }),
            None => _ = self.values.insert(val, held.into()),
        }
    }

    fn held(&mut self, val: Val) -> Held {
        let val = self.unit.unaliased(val);
        match (&self.unit.lanes[val].def, self.saved.get(&val)) {
            (Def::Constant(literal), _) => smallvec![self.literal(*literal)],
            (Def::Input(input), _) => smallvec![self.input(*input, self.scalar_of(val))],
            (_, Some(&start)) => {
                let parts = (start..).step_by(16).zip(self.held_types(val));
                parts.map(|(at, ty)| self.builder.ins().load(ty, PLAIN, self.frame, at)).collect()
            }
            _ => self.values[val].clone(),
        }
    }

    /// A value as the parameter that it is passed to holds it.
    pub(super) fn held_as(&mut self, val: Val, param: Val) -> Held {
        match self.shape(param) {
            shape if shape == self.shape(val) => self.held(val),
            Shape::Varying => self.vectors(val).into_iter().collect(),
            _ => {
                let certain = [self.first_lane(val), self.builder.ins().iconst(types::I8, 1)];
                certain.into_iter().chain(self.vectors(val)).collect()
            }
        }
    }

    pub(super) fn literal(&mut self, literal: Literal) -> Value {
        match literal {
            Literal::F32(value) => self.builder.ins().f32const(value),
            Literal::F64(value) => self.builder.ins().f64const(value),
            _ => self.builder.ins().iconst(scalar_type(literal.scalar()), literal.bits() as i64),
        }
    }

    fn input(&mut self, input: Input, scalar: Scalar) -> Value {
        match input {
            Input::First => self.first,
            Input::Lane => self.word(0),
            Input::Place(at) => self.builder.ins().load(
                types::I32,
                FIXED,
                self.context,
                (offset_of!(Context, place) + 4 * at as usize) as i32,
            ),
            Input::Length(slot) => self.buffer_field(slot, offset_of!(Buffer, length), types::I32),
            Input::Word(slot, word) => {
                let start = self.buffer_field(slot, offset_of!(Buffer, start), self.pointer);
                let (address, at) = self.displaced(start, word.into());
                self.builder.ins().load(scalar_type(scalar), FIXED, address, at)
            }
        }
    }

    pub(super) fn buffer_field(&mut self, slot: SlotId, field: usize, ty: ir::Type) -> Value {
        let table = self.builder.ins().load(
            self.pointer,
            FIXED,
            self.context,
            offset_of!(Context, buffers) as i32,
        );
        self.builder.ins().load(
            ty,
            FIXED,
            table,
            (slot as usize * size_of::<Buffer>() + field) as i32,
        )
    }

    /// An address plus some words, as a base and a displacement.
    pub(super) fn displaced(&mut self, address: Value, words: i64) -> (Value, i32) {
        match i32::try_from(4 * words) {
            Ok(bytes) => (address, bytes),
            Err(_) => (self.builder.ins().iadd_imm_s(address, 4 * words), 0),
        }
    }

    /// The first lane of a value that has a step.
    pub(super) fn first_lane(&mut self, val: Val) -> Value {
        self.held(val)[0]
    }

    pub(super) fn line(&mut self, val: Val) -> Option<Line> {
        let shape = self.shape(val);
        let step = self.shape(val).step()?;
        let held = self.held(val);
        Some(Line {
            first: held[0],
            step,
            holds: matches!(shape, Shape::Likely(_)).then(|| held[1]),
        })
    }

    pub(super) fn last_lane(&mut self, line: Line) -> Value {
        self.builder.ins().iadd_imm_s(line.first, i64::from(line.step * (self.width as i32 - 1)))
    }

    pub(super) fn vectors(&mut self, val: Val) -> Vectors {
        let scalar = self.scalar_of(val);
        let count = self.vector_count(scalar);
        if let Some(literal) = self.unit.constant(self.unit.unaliased(val)) {
            let low = literal.bits() as u32;
            let high = (literal.bits() >> 32) as u32;
            let words = match scalar {
                Scalar::F64 => [low, high, low, high],
                Scalar::Bool => [low.wrapping_neg(); 4],
                _ => [low; 4],
            };
            return smallvec![self.vector_constant(vector_type(scalar), words); count];
        }
        let held = self.held(val);
        match self.shape(val) {
            Shape::Uniform => smallvec![self.splat(held[0], scalar); count],
            Shape::Linear(step) => {
                let first = self.splat(held[0], scalar);
                self.lane_numbers(step)
                    .into_iter()
                    .map(|steps| self.builder.ins().iadd(first, steps))
                    .collect()
            }
            Shape::Likely(_) => held[2..].into(),
            Shape::Varying => held[..].into(),
        }
    }

    pub(super) fn splat(&mut self, lane: Value, scalar: Scalar) -> Value {
        let lane =
            if scalar == Scalar::Bool { self.builder.ins().bmask(types::I32, lane) } else { lane };
        self.builder.ins().splat(vector_type(scalar), lane)
    }

    pub(super) fn vector_constant(&mut self, ty: ir::Type, words: [u32; 4]) -> Value {
        let bytes: ConstantData = words.into_iter().flat_map(u32::to_le_bytes).collect();
        let constant = self.builder.func.dfg.constants.insert(bytes);
        self.builder.ins().vconst(ty, constant)
    }

    fn lane_constants(&mut self, word: impl Fn(u32) -> u32) -> Vectors {
        let vectors =
            (0..self.width).step_by(4).map(|first| [0, 1, 2, 3].map(|lane| word(first + lane)));
        vectors.map(|words| self.vector_constant(types::I32X4, words)).collect()
    }

    /// The number of each lane, times a step.
    pub(super) fn lane_numbers(&mut self, step: i32) -> Vectors {
        self.lane_constants(|lane| lane.wrapping_mul(step as u32))
    }

    pub(super) fn cast(&mut self, value: Value, ty: ir::Type) -> Value {
        if self.builder.func.dfg.value_type(value) == ty {
            return value;
        }
        self.builder.ins().bitcast(
            ty,
            MemFlagsData::new().with_endianness(Endianness::Little),
            value,
        )
    }

    /// Picks four of the eight words of two vectors.
    pub(super) fn shuffle(
        &mut self,
        [low, high]: [Value; 2],
        words: [u8; 4],
        ty: ir::Type,
    ) -> Value {
        let bytes: ConstantData =
            words.into_iter().flat_map(|word| 4 * word..4 * word + 4).collect();
        let order = self.builder.func.dfg.immediates.push(bytes);
        let [low, high] = [low, high].map(|vector| self.cast(vector, types::I8X16));
        let picked = self.builder.ins().shuffle(low, high, order);
        self.cast(picked, ty)
    }

    /// Takes lanes from `then` where a `bool` is set, and from `otherwise` elsewhere.
    pub(super) fn blend(
        &mut self,
        picks: &[Value],
        then: &[Value],
        otherwise: &[Value],
    ) -> Vectors {
        let ty = self.builder.func.dfg.value_type(then[0]);
        let vector = |at: usize| {
            let pick = match ty {
                types::F64X2 => {
                    self.shuffle([picks[at / 2]; 2], [[0, 0, 1, 1], [2, 2, 3, 3]][at % 2], ty)
                }
                _ => self.cast(picks[at], ty),
            };
            self.builder.ins().bitselect(pick, then[at], otherwise[at])
        };
        (0..then.len()).map(vector).collect()
    }

    /// The `bool` lanes of a mask.
    pub(super) fn expand(&mut self, mask: Value) -> Vectors {
        let all = self.splat(mask, Scalar::U32);
        let vector = |this: &mut Self, own| {
            let kept = this.builder.ins().band(all, own);
            this.builder.ins().icmp(IntCC::Equal, kept, own)
        };
        self.lane_constants(|lane| 1 << lane).into_iter().map(|own| vector(self, own)).collect()
    }

    /// The mask of some `bool` lanes. Bits beyond the batch are junk.
    pub(super) fn pack(&mut self, vectors: &[Value]) -> Value {
        let narrowed = match *vectors {
            [only] => only,
            [a, b] => {
                let halves = self.builder.ins().snarrow(a, b);
                self.builder.ins().snarrow(halves, halves)
            }
            _ => {
                let [low, high] =
                    [0, 2].map(|at| self.builder.ins().snarrow(vectors[at], vectors[at + 1]));
                self.builder.ins().snarrow(low, high)
            }
        };
        self.builder.ins().vhigh_bits(types::I32, narrowed)
    }

    /// The mask of a `bool` that is not uniform.
    pub(super) fn mask_of(&mut self, condition: Val) -> Value {
        // An operand may be of an earlier phase, and then it has not been kept.
        if let (Def::Op(op, operands), None) = (&self.unit.lanes[condition].def, &self.resumption) {
            let uniform =
                operands.iter().position(|operand| self.shape(*operand) == Shape::Uniform);
            match (op, uniform) {
                (Primitive::Not, None) => {
                    let opposite = with_stack(|| self.mask_of(operands[0]));
                    return self.builder.ins().bnot(opposite);
                }
                (Primitive::And | Primitive::Or, Some(at))
                    if self.shape(operands[1 - at]) == Shape::Varying =>
                {
                    let all = self.first_lane(operands[at]);
                    let some = with_stack(|| self.mask_of(operands[1 - at]));
                    let all = self.builder.ins().bmask(types::I32, all);
                    return if *op == Primitive::And {
                        self.builder.ins().band(all, some)
                    } else {
                        self.builder.ins().bor(all, some)
                    };
                }
                _ => {}
            }
        }
        let exactly = |this: &mut Self| {
            let vectors = this.vectors(condition);
            vec![this.pack(&vectors)]
        };
        match self.line(condition) {
            Some(Line { first, holds: Some(holds), .. }) => self.usually(
                &[holds],
                |this| vec![this.builder.ins().bmask(types::I32, first)],
                exactly,
            )[0],
            _ => exactly(self)[0],
        }
    }
}
