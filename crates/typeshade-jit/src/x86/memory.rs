//! Addresses, memory operands, and the instructions that load and store.

use iced_x86::Code;
use iced_x86::Mnemonic::*;
use regalloc2::Operand;

use super::listing::*;
use super::select::Selector;
use crate::vector::{Atomic, Form, Op, Stability, Ty, Value, number};

impl Selector<'_> {
    /// A constant that fits an instruction of its type.
    pub fn immediate(&self, value: Value) -> Option<i32> {
        let bits = self.function.constant(value)?;
        match self.function[value].ty {
            Ty::I64 => i32::try_from(bits as i64).ok(),
            _ => Some(bits as i32),
        }
    }

    /// The address that a value and some bytes add up to.
    pub fn address(&mut self, value: Value, at: i32) -> Address {
        let inst = &self.function[value];
        match inst.op {
            Op::Stack(area) => Address { base: Base::Stack(area), index: None, at },
            Op::Add if self.is_near(value) => self.sum([inst.args[0], inst.args[1]], at),
            _ => Address { base: Base::Reg(self.reg(value).0), index: None, at },
        }
    }

    pub fn sum(&mut self, [a, b]: [Value; 2], at: i32) -> Address {
        if let Some(at) = self.immediate(b).and_then(|more| more.checked_add(at)) {
            return match self.function[a].ty {
                Ty::I64 if self.function[a].op != Op::Add || self.is_used_once(a) => {
                    self.address(a, at)
                }
                _ => Address { base: Base::Reg(self.reg(a).0), index: None, at },
            };
        }
        let scaled = |value: Value| {
            let inst = &self.function[value];
            let count = self.function.constant(*inst.args.get(1)?).filter(|count| *count <= 3)?;
            (inst.op == Op::ShiftLeft && self.is_near(value)).then_some((inst.args[0], 1 << count))
        };
        let (base, (index, scale)) = match [a, b].map(scaled) {
            [_, Some(index)] => (a, index),
            [Some(index), _] => (b, index),
            _ => (a, (b, 1)),
        };
        let base = match self.function[base].op {
            Op::Stack(area) => Base::Stack(area),
            _ => Base::Reg(self.reg(base).0),
        };
        Address { base, index: Some((Reg(self.reg(index).0, 8), scale)), at }
    }

    /// The operand and displacement of a load that its one user can do for itself.
    pub fn foldable(&self, value: Value) -> Option<(Value, i32)> {
        let inst = &self.function[value];
        if !self.is_used_once(value) {
            return None;
        }
        if let Some(operand) = self.same_bits(value) {
            let is_as_large = self.bytes(self.function[operand].ty) == self.bytes(inst.ty);
            return self.foldable(operand).filter(|_| is_as_large);
        }
        let Op::Load(Form::Whole, at, stability) = inst.op else { return None };
        let there = self.spots[number(value)];
        let is_unchanged = stability != Stability::Mutable || there.writes == self.here.writes;
        (there.block == self.here.block && is_unchanged).then_some((inst.args[0], at))
    }

    pub fn folded(&mut self, value: Value) -> Option<Arg> {
        self.foldable(value).map(|(address, at)| Arg::Memory(self.address(address, at)))
    }

    /// A value as the operand that may lie in memory.
    pub fn source(&mut self, value: Value) -> Arg {
        match self.function.constant_words(value) {
            Some(words) if self.bytes(self.function[value].ty) >= 16 => self.pooled(words),
            Some(_) => self.used(value),
            None => self.folded(value).unwrap_or_else(|| Arg::Any(self.reg(value))),
        }
    }

    pub fn load(&mut self, value: Value, form: Form, at: i32) {
        let inst = &self.function[value];
        let to = self.result(value);
        if form == Form::Gathered {
            let base = Base::Reg(self.reg(inst.args[0]).0);
            let address = Address { base, index: Some((self.reg(inst.args[1]), 4)), at };
            let spent = Arg::EarlyDef(self.temporary(Ty::Mask));
            let args = [Arg::EarlyDef(to), spent, self.used(inst.args[2]), Arg::Memory(address)];
            return self.push(Kind::Gather, args);
        }
        let from = Arg::Memory(self.address(inst.args[0], at));
        if inst.ty.is_integer_scalar() {
            let code = match (form, inst.ty) {
                (Form::Narrow(1), _) | (_, Ty::Bool) => Code::Movzx_r32_rm8,
                (Form::Narrow(_), _) => Code::Movzx_r32_rm16,
                (_, Ty::I64) => Code::Mov_r64_rm64,
                _ => Code::Mov_r32_rm32,
            };
            return self.exact(code, [Arg::Def(to), from]);
        }
        let other = inst.args.get(1).map(|other| self.reg(*other));
        match (form, other) {
            (Form::Masked, Some(mask)) if self.is_avx512 => {
                self.named(Vmovups, to, [from, Arg::Under(mask.0, true)])
            }
            (Form::Masked, Some(mask)) => self.named(Vmaskmovps, to, [Arg::Use(mask), from]),
            (Form::Part { words: 1, index }, Some(quad)) => self.named(
                Vinsertps,
                to,
                [Arg::Use(quad), from, Arg::Immediate((index << 4).into())],
            ),
            (_, Some(quad)) => self.named(Vmovhps, to, [Arg::Use(quad), from]),
            (Form::Narrow(1), _) => self.named(Vpmovzxbd, to, [from]),
            (Form::Narrow(_), _) => self.named(Vpmovzxwd, to, [from]),
            _ => self.named(self.plain_move(form, inst.ty), to, [from]),
        };
    }

    /// What moves all of a value, or its first part, to or from memory.
    fn plain_move(&self, form: Form, ty: Ty) -> iced_x86::Mnemonic {
        match (form, ty) {
            (Form::Streamed, _) => Vmovntps,
            (Form::Part { words: 1, .. }, _) | (_, Ty::F32) => Vmovss,
            (Form::Part { .. }, _) | (_, Ty::F64) => Vmovsd,
            _ if ty.is_mask() && self.is_avx512 => Kmovw,
            _ => Vmovups,
        }
    }

    pub fn store(&mut self, store: Value, form: Form, at: i32) {
        let inst = &self.function[store];
        let to = Arg::Memory(self.address(inst.args[0], at));
        let stored = &self.function[inst.args[1]];
        if let (Form::Whole, Op::QuadOf(quad)) = (form, stored.op) {
            let args = [to, self.used(stored.args[0]), Arg::Immediate(quad.into())];
            return self.push(Kind::Named(self.quad_extraction()), args);
        }
        let from = self.reg(inst.args[1]);
        if inst.ty.is_integer_scalar() {
            let (code, bytes) = match (form, inst.ty) {
                (Form::Narrow(1), _) | (_, Ty::Bool) => (Code::Mov_rm8_r8, 1),
                (Form::Narrow(_), _) => (Code::Mov_rm16_r16, 2),
                (_, Ty::I64) => (Code::Mov_rm64_r64, 8),
                _ => (Code::Mov_rm32_r32, 4),
            };
            return self.exact(code, [to, Arg::Use(Reg(from.0, bytes))]);
        }
        let mask = inst.args.get(2).map(|mask| self.reg(*mask));
        let whole = Arg::Use(from);
        match (form, mask) {
            (_, Some(mask)) if self.is_avx512 => {
                self.push(Kind::Named(Vmovups), [to, whole, Arg::Under(mask.0, false)])
            }
            (_, Some(mask)) => self.push(Kind::Named(Vmaskmovps), [to, Arg::Use(mask), whole]),
            (Form::Narrow(size), _) if self.is_avx512 => {
                self.push(Kind::Named(if size == 1 { Vpmovdb } else { Vpmovdw }), [to, whole])
            }
            (Form::Narrow(size), _) => {
                let packed = Arg::Use(self.packed(from, size));
                self.push(Kind::Named(if size == 1 { Vmovsd } else { Vmovups }), [to, packed]);
            }
            (Form::Part { words: 1, index: index @ 1.. }, _) => {
                self.push(Kind::Named(Vextractps), [to, whole, Arg::Immediate(index.into())])
            }
            (Form::Part { index: 1.., .. }, _) => self.push(Kind::Named(Vmovhps), [to, whole]),
            _ => self.push(Kind::Named(self.plain_move(form, inst.ty)), [to, whole]),
        }
    }

    /// The low bytes of eight words, side by side in a quad.
    fn packed(&mut self, words: Reg, size: u8) -> Reg {
        let byte = |at: u8| at / size % 4 * 4 + at % size;
        let word = |word: u8| u32::from_le_bytes([0, 1, 2, 3].map(|at| byte(word % 4 * 4 + at)));
        let order = self.pooled((0..8).map(word).collect());
        let [both, high, packed] = [Ty::Words, Ty::Quad, Ty::Quad].map(|ty| self.temporary(ty));
        self.named(Vpshufb, both, [Arg::Use(words), order]);
        self.named(Vextractf128, high, [Arg::Use(both), Arg::Immediate(1)]);
        let halves = [Reg(both.0, 16), high].map(Arg::Use);
        self.named(if size == 1 { Vunpcklps } else { Vunpcklpd }, packed, halves)
    }

    pub fn atomic(&mut self, value: Value, atomic: Atomic) {
        let args = &self.function[value].args;
        let place = Arg::Memory(self.address(args[0], 0));
        let (old, given) = (self.result(value), self.reg(args[1]).0);
        match atomic {
            Atomic::Add => {
                self.push(Kind::Locked(Code::Xadd_rm32_r32), [place, Arg::Reuse(old, given)])
            }
            Atomic::Swap => self.exact(Code::Xchg_rm32_r32, [place, Arg::Reuse(old, given)]),
            Atomic::CompareSwap => {
                let implied =
                    [Operand::reg_fixed_use(given, RAX), Operand::reg_fixed_def(old.0, RAX)];
                let args = [place, self.used(args[2])].into_iter().chain(implied.map(Arg::Implied));
                self.push(Kind::Locked(Code::Cmpxchg_rm32_r32), args);
            }
        }
    }
}
