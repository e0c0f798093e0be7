//! The pure operations. Each leaves its result on the operand stack.

use super::constants::LANE_BITS;
use super::instructions::{change, operate, shuffle};
use super::writer::Writer;
use crate::vector::{Inst, Op, Order, Ty, Value};

impl Writer<'_> {
    pub(super) fn calculate(&mut self, inst: &Inst) {
        let Inst { op, ty, ref args } = *inst;
        let (a, b) = (args[0], args[args.len() - 1]);
        let from = self.function[a].ty;
        match op {
            Op::Cast | Op::Resize | Op::Convert | Op::Splat | Op::MaskBits => {
                change(&mut self.push(args), op, from, ty)
            }
            Op::Select if ty.is_vector() => _ = self.push(&[args[1], b, a]).v128_bitselect(),
            Op::Select => _ = self.push(&[args[1], b, a]).select(),
            Op::Unpack(half) | Op::Interleave(half) => {
                shuffle(&mut self.push(args), [0, 4, 1, 5].map(|word| word + 2 * half))
            }
            Op::Deinterleave(odd) => {
                shuffle(&mut self.push(args), [0, 2, 4, 6].map(|word| word + odd))
            }
            Op::Shuffle([p, q, r, s]) => shuffle(&mut self.push(args), [p, q, r + 4, s + 4]),
            Op::Widen(half) => self.widen(a, half),
            Op::Narrow if ty == Ty::Mask => shuffle(&mut self.push(args), [0, 2, 4, 6]),
            Op::Narrow => {
                args.iter().for_each(|half| _ = self.push(&[*half]).f32x4_demote_f64x2_zero());
                shuffle(&mut self.out(), [0, 1, 4, 5]);
            }
            Op::BitsMask(start) => {
                self.push(args).i64_const(start.into()).i64_shr_u().i32_wrap_i64().i32x4_splat();
                self.push_vector(LANE_BITS).v128_and();
                self.push_vector(LANE_BITS).i32x4_eq();
            }
            Op::ShiftLeft | Op::ShiftRight(_) if ty.is_vector() => self.shift(op, a, b),
            Op::MultiplyHigh => self.multiply_high(ty, [a, b]),
            // WebAssembly's `pmin` and `pmax` take the first operand unless the second beats it.
            Op::Least(_) | Op::Greatest(_) if ty.is_float() => {
                self.on_vectors(ty, &[b, a], |this| {
                    let mut out = this.out();
                    match (op, ty) {
                        (Op::Least(_), Ty::F32 | Ty::Floats) => out.f32x4_pmin(),
                        (Op::Least(_), _) => out.f64x2_pmin(),
                        (_, Ty::F32 | Ty::Floats) => out.f32x4_pmax(),
                        _ => out.f64x2_pmax(),
                    };
                })
            }
            Op::Least(sign) | Op::Greatest(sign) if !ty.is_vector() => {
                let [low, high] = if op == Op::Least(sign) { [a, b] } else { [b, a] };
                let mut out = self.push(&[a, b, low, high]);
                operate(&mut out, Op::Compare(Order::Less(sign)), ty);
                out.select();
            }
            Op::MultiplyAdd if !ty.is_vector() => {
                let vector = if ty == Ty::F32 { Ty::Floats } else { Ty::Doubles };
                self.on_vectors(ty, args, |this| operate(&mut this.out(), op, vector));
            }
            Op::And | Op::Or | Op::Xor if matches!(ty, Ty::F32 | Ty::F64) => {
                self.on_float_bits(op, ty, [a, b])
            }
            _ => operate(&mut self.push(args), op, from),
        }
    }

    /// Does on floats, scalars too, what only vectors have an instruction for.
    fn on_vectors(&mut self, ty: Ty, args: &[Value], instruction: impl FnOnce(&mut Self)) {
        for arg in args {
            let mut out = self.push(&[*arg]);
            match ty {
                Ty::F32 => _ = out.f32x4_splat(),
                Ty::F64 => _ = out.f64x2_splat(),
                _ => {}
            }
        }
        instruction(self);
        match ty {
            Ty::F32 => _ = self.out().f32x4_extract_lane(0),
            Ty::F64 => _ = self.out().f64x2_extract_lane(0),
            _ => {}
        }
    }

    fn on_float_bits(&mut self, op: Op, ty: Ty, [a, b]: [Value; 2]) {
        let magnitude = ty.ones() >> 1;
        match (op, ty, self.function.constant(b)) {
            (Op::And, Ty::F32, Some(bits)) if bits == magnitude => _ = self.push(&[a]).f32_abs(),
            (Op::And, Ty::F64, Some(bits)) if bits == magnitude => _ = self.push(&[a]).f64_abs(),
            (Op::Xor, Ty::F32, Some(bits)) if bits == magnitude + 1 => {
                _ = self.push(&[a]).f32_neg()
            }
            (Op::Xor, Ty::F64, Some(bits)) if bits == magnitude + 1 => {
                _ = self.push(&[a]).f64_neg()
            }
            _ => self.on_vectors(ty, &[a, b], |this| operate(&mut this.out(), op, Ty::Quad)),
        }
    }

    fn widen(&mut self, vector: Value, half: u8) {
        let from = self.function[vector].ty;
        if from == Ty::Mask {
            return shuffle(&mut self.push(&[vector; 2]), [0, 0, 1, 1].map(|at| at + 2 * half));
        }
        self.push(&[vector]);
        if half == 1 {
            shuffle(&mut self.push(&[vector]), [2, 3, 2, 3]);
        }
        match from {
            Ty::Floats => self.out().f64x2_promote_low_f32x4(),
            _ => self.out().f64x2_convert_low_i32x4_s(),
        };
    }

    /// WebAssembly shifts all of a vector's lanes by one count.
    fn shift(&mut self, op: Op, vector: Value, counts: Value) {
        self.push(&[vector]);
        match self.function[counts].op {
            Op::Constant(count) => operate(self.out().i32_const(count as i32), op, Ty::Words),
            Op::Splat => operate(self.push(&[counts]).i32x4_extract_lane(0), op, Ty::Words),
            _ => (0..4).for_each(|lane| {
                self.push(&[vector]).i32x4_extract_lane(lane);
                operate(self.push(&[counts]).i32x4_extract_lane(lane), op, Ty::I32);
                self.out().i32x4_replace_lane(lane);
            }),
        }
    }

    fn multiply_high(&mut self, ty: Ty, pair: [Value; 2]) {
        if ty.is_vector() {
            self.push(&pair).i64x2_extmul_low_i32x4_u();
            return shuffle(self.push(&pair).i64x2_extmul_high_i32x4_u(), [1, 3, 5, 7]);
        }
        pair.iter().for_each(|word| _ = self.push(&[*word]).i64_extend_i32_u());
        self.out().i64_mul().i64_const(32).i64_shr_u().i32_wrap_i64();
    }
}
