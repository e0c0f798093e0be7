//! Instructions that change a value's type, or move words between lanes.

use iced_x86::Code;
use iced_x86::Mnemonic::{self, *};

use super::listing::*;
use super::select::Selector;
use crate::vector::{Op, Ty, Value};

/// Exchanges the middle two of four pairs of words.
const MIDDLE_PAIRS: Arg = Arg::Immediate(0b11_01_10_00);

fn half_of(reg: Reg) -> Reg {
    Reg(reg.0, reg.1 / 2)
}

impl Selector<'_> {
    pub fn quad_extraction(&self) -> Mnemonic {
        if self.is_avx512 { Vextractf32x4 } else { Vextractf128 }
    }

    pub fn change(&mut self, value: Value) {
        let (inst, to) = (&self.function[value], self.result(value));
        let operand = inst.args[0];
        let from = self.function[operand].ty;
        let name = match (inst.op, from, inst.ty) {
            (Op::Splat, ..) => return self.splat(to, operand),
            (Op::BitsMask(start), ..) => return self.bits_mask(to, operand, start),
            (Op::MaskBits, ..) => {
                let args = [self.used(operand)];
                self.named(if self.is_avx512 { Kmovw } else { Vmovmskps }, Reg(to.0, 4), args);
                return;
            }
            (Op::Cast, Ty::I64 | Ty::F64, _) => Vmovq,
            (Op::Cast, ..) => Vmovd,
            (_, Ty::Words, _) => Vcvtdq2ps,
            (_, Ty::Floats, _) => Vcvttps2dq,
            (_, Ty::F32, Ty::F64) => Vcvtss2sd,
            (_, Ty::F64, Ty::F32) => Vcvtsd2ss,
            (_, Ty::F32, _) => Vcvttss2si,
            (_, Ty::F64, _) => Vcvttsd2si,
            (_, _, Ty::F32) => Vcvtsi2ss,
            _ => Vcvtsi2sd,
        };
        let operand = self.used(operand);
        // These keep the other lanes of one more operand, and would wait for whatever last wrote it.
        let rest = match name {
            Vcvtss2sd | Vcvtsd2ss => Some(operand),
            Vcvtsi2ss | Vcvtsi2sd => Some(Arg::Use(self.constant(Ty::F32, 0))),
            _ => None,
        };
        self.named(name, to, rest.into_iter().chain([operand]));
    }

    fn splat(&mut self, to: Reg, scalar: Value) {
        let name = if self.function[scalar].ty == Ty::F64 { Vbroadcastsd } else { Vbroadcastss };
        if let Some(memory) = self.folded(scalar) {
            self.named(name, to, [memory]);
        } else if self.function[scalar].ty == Ty::I32 {
            let word = self.reg(scalar);
            self.splat_word(to, word);
        } else {
            let args = [self.used(scalar)];
            self.named(name, to, args);
        }
    }

    fn splat_word(&mut self, to: Reg, mut word: Reg) -> Reg {
        if !self.is_avx512 {
            let lane = self.temporary(Ty::Quad);
            word = self.named(Vmovd, lane, [Arg::Use(word)]);
        }
        self.named(Vpbroadcastd, to, [Arg::Use(word)])
    }

    fn bits_mask(&mut self, to: Reg, bits: Value, start: u8) {
        let mut bits = self.reg(bits);
        if start > 0 {
            let lowered = self.temporary(Ty::I64);
            let args = [Arg::Def(lowered), Arg::Use(bits), Arg::Immediate(start.into())];
            self.exact(Code::VEX_Rorx_r64_rm64_imm8, args);
            bits = lowered;
        }
        if self.is_avx512 {
            self.named(Kmovw, to, [Arg::Use(Reg(bits.0, 4))]);
            return;
        }
        let own = self.pooled((0..8).map(|lane| 1 << lane).collect());
        let [all, kept] = [(); 2].map(|()| self.temporary(Ty::Words));
        self.splat_word(all, Reg(bits.0, 4));
        self.named(Vpand, kept, [Arg::Use(all), own]);
        self.named(Vpcmpeqd, to, [Arg::Use(kept), own]);
    }

    /// The operations that move words from one quad to another.
    pub fn cross(&mut self, value: Value) {
        let (inst, to) = (&self.function[value], self.result(value));
        let (a, b) = (inst.args[0], inst.args[inst.args.len() - 1]);
        match (inst.op, self.function[a].ty) {
            (Op::Widen(half), Ty::Mask) if self.is_avx512 => {
                let args = [self.used(a), Arg::Immediate(8 * i64::from(half))];
                self.named(Kshiftrw, to, args)
            }
            (Op::Widen(half), from) => self.widen(to, from, a, half),
            (Op::Narrow, Ty::HalfMask) if self.is_avx512 => {
                let args = [self.used(b), self.used(a)];
                self.named(Kunpckbw, to, args)
            }
            (Op::Narrow, Ty::HalfMask) => self.deinterleave(to, [a, b], 0),
            (Op::Narrow, _) => {
                let [low, high] = [a, b].map(|doubles| {
                    let (floats, doubles) = (self.temporary(Ty::Floats), self.used(doubles));
                    self.named(Vcvtpd2ps, half_of(floats), [doubles])
                });
                let args = [Arg::Use(Reg(low.0, to.1)), Arg::Use(high), Arg::Immediate(1)];
                self.named(if self.is_avx512 { Vinsertf64x4 } else { Vinsertf128 }, to, args)
            }
            (Op::Deinterleave(odd), _) => self.deinterleave(to, [a, b], odd),
            (Op::Interleave(half), _) if self.is_avx512 => {
                self.permute(to, [a, b], |lane| lane % 2 * 16 + lane / 2 + 8 * u32::from(half))
            }
            (Op::Interleave(half), _) => {
                let args = [a, b].map(|vector| {
                    let (turned, vector) = (self.temporary(Ty::Words), self.source(vector));
                    Arg::Use(self.named(Vpermpd, turned, [vector, MIDDLE_PAIRS]))
                });
                self.named([Vunpcklps, Vunpckhps][usize::from(half)], to, args)
            }
            (op, _) => unreachable!("{op:?} stays within quads"),
        };
    }

    fn widen(&mut self, to: Reg, from: Ty, vector: Value, half: u8) -> Reg {
        let name = match from {
            Ty::Floats => Vcvtps2pd,
            Ty::Words => Vcvtdq2pd,
            _ => Vpmovsxdq,
        };
        let whole = self.reg(vector);
        let mut part = half_of(whole);
        if half == 1 {
            part = half_of(self.temporary(from));
            let extraction = if self.is_avx512 { Vextractf64x4 } else { Vextractf128 };
            self.named(extraction, part, [Arg::Use(whole), Arg::Immediate(1)]);
        }
        self.named(name, to, [Arg::Use(part)])
    }

    fn deinterleave(&mut self, to: Reg, [a, b]: [Value; 2], odd: u8) -> Reg {
        if self.is_avx512 {
            return self.permute(to, [a, b], |lane| 2 * lane + u32::from(odd));
        }
        let picks = Arg::Immediate([0b10_00_10_00, 0b11_01_11_01][usize::from(odd)]);
        let (picked, args) = (self.temporary(Ty::Words), [self.used(a), self.source(b), picks]);
        self.named(Vshufps, picked, args);
        self.named(Vpermpd, to, [Arg::Use(picked), MIDDLE_PAIRS])
    }

    /// Any sixteen of the words of two vectors.
    fn permute(&mut self, to: Reg, [a, b]: [Value; 2], word: impl Fn(u32) -> u32) -> Reg {
        let (order, words) = (self.temporary(Ty::Words), self.pooled((0..16).map(word).collect()));
        self.named(Vmovups, order, [words]);
        let args = [Arg::Reuse(to, order.0), self.used(a), self.source(b)];
        self.push(Kind::Named(Vpermi2ps), args);
        to
    }

    pub fn shuffle(&mut self, value: Value) {
        let (inst, to) = (&self.function[value], self.result(value));
        let (name, immediate) = match inst.op {
            Op::Unpack(half) => ([Vunpcklps, Vunpckhps][usize::from(half)], None),
            Op::Shuffle([p, q, r, s]) => (Vshufps, Some(p | q << 2 | r << 4 | s << 6)),
            Op::QuadOf(quad) => (self.quad_extraction(), Some(quad)),
            Op::WithQuad(quad) if self.is_avx512 => (Vinsertf32x4, Some(quad)),
            Op::WithQuad(quad) => (Vinsertf128, Some(quad)),
            op => unreachable!("{op:?} is no shuffle"),
        };
        let first = self.used(inst.args[0]);
        let second = inst.args.get(1).map(|second| self.source(*second));
        let immediate = immediate.map(|bits| Arg::Immediate(bits.into()));
        self.named(name, to, [first].into_iter().chain(second).chain(immediate));
    }
}
