//! Loads and stores.

use wasm_encoder::MemArg;

use super::locals::STACK;
use super::writer::{Writer, offset};
use crate::vector::{Form, Op, Ty, Value};

impl Writer<'_> {
    /// Pushes the base of an access, and gives the rest of its address, which cannot be negative.
    fn address(&mut self, base: Value, displacement: i32) -> MemArg {
        match (self.function[base].op, usize::try_from(displacement)) {
            (Op::Stack(area), Ok(bytes)) => {
                self.out().local_get(STACK);
                offset(self.areas[area] as usize + bytes)
            }
            (_, Ok(bytes)) => {
                self.push(&[base]);
                offset(bytes)
            }
            (_, Err(_)) => {
                self.push(&[base]).i32_const(displacement).i32_add();
                offset(0)
            }
        }
    }

    pub(super) fn load(&mut self, form: Form, ty: Ty, displacement: i32, args: &[Value]) {
        let at = self.address(args[0], displacement);
        let mut out = self.push(&args[1..]);
        match (form, ty) {
            (Form::Whole, Ty::Bool) | (Form::Narrow(1), Ty::I32) => out.i32_load8_u(at),
            (Form::Narrow(_), Ty::I32) => out.i32_load16_u(at),
            (Form::Whole, Ty::I32) => out.i32_load(at),
            (Form::Whole, Ty::I64) => out.i64_load(at),
            (Form::Whole, Ty::F32) => out.f32_load(at),
            (Form::Whole, Ty::F64) => out.f64_load(at),
            (Form::Whole | Form::Streamed, _) => out.v128_load(at),
            (Form::Narrow(1), _) => {
                out.v128_load32_zero(at).i16x8_extend_low_i8x16_u().i32x4_extend_low_i16x8_u()
            }
            (Form::Narrow(_), _) => out.v128_load16x4_u(at),
            (Form::Part { words: 1, index: 0 }, _) => out.v128_load32_zero(at),
            (Form::Part { index: 0, .. }, _) => out.v128_load64_zero(at),
            (Form::Part { words: 1, index }, _) => out.v128_load32_lane(at, index),
            (Form::Part { index, .. }, _) => out.v128_load64_lane(at, index),
            (Form::Masked | Form::Gathered, _) => unreachable!("WebAssembly does not mask memory"),
        };
    }

    pub(super) fn store(&mut self, form: Form, displacement: i32, [base, value]: [Value; 2]) {
        let (at, ty) = (self.address(base, displacement), self.function[value].ty);
        if let (Form::Narrow(size), true) = (form, ty.is_vector()) {
            let order = std::array::from_fn(|at| at as u8 / size % 4 * 4 + at as u8 % size);
            let mut out = self.push(&[value; 2]);
            out.i8x16_shuffle(order);
            _ = if size == 1 { out.v128_store32_lane(at, 0) } else { out.v128_store64_lane(at, 0) };
            return;
        }
        let mut out = self.push(&[value]);
        match (form, ty) {
            (Form::Whole, Ty::Bool) | (Form::Narrow(1), _) => out.i32_store8(at),
            (Form::Narrow(_), _) => out.i32_store16(at),
            (Form::Whole, Ty::I32) => out.i32_store(at),
            (Form::Whole, Ty::I64) => out.i64_store(at),
            (Form::Whole, Ty::F32) => out.f32_store(at),
            (Form::Whole, Ty::F64) => out.f64_store(at),
            (Form::Whole | Form::Streamed, _) => out.v128_store(at),
            (Form::Part { words: 1, index }, _) => out.v128_store32_lane(at, index),
            (Form::Part { index, .. }, _) => out.v128_store64_lane(at, index),
            (Form::Masked | Form::Gathered, _) => unreachable!("WebAssembly does not mask memory"),
        };
    }
}
