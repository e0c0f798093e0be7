//! Instructions that work lane by lane in the vector and mask registers. Scalar floats live there too.

use iced_x86::Code;
use iced_x86::Mnemonic::{self, *};

use super::listing::*;
use super::select::Selector;
use crate::vector::{Op, Order, Sign, Ty, Value};

/// Picks among the forms for a float, a double, and a vector of each.
fn form(ty: Ty, [single, double, singles, doubles]: [Mnemonic; 4]) -> Mnemonic {
    match ty {
        Ty::F32 => single,
        Ty::F64 => double,
        Ty::Floats => singles,
        _ => doubles,
    }
}

/// The immediate operand of a comparison.
fn predicate(order: Order) -> Arg {
    Arg::Immediate(match order {
        Order::Equal => 0,
        Order::Less(_) => 1,
        Order::LessEqual(_) => 2,
        Order::NotEqual => 4,
    })
}

/// The one instruction for an operation of two operands.
fn binary(op: Op, ty: Ty) -> Mnemonic {
    match (op, ty) {
        (Op::And, _) => Vandps,
        (Op::Or, _) => Vorps,
        (Op::Xor, _) => Vxorps,
        (Op::Add, Ty::Words) => Vpaddd,
        (Op::Subtract, Ty::Words) => Vpsubd,
        (Op::Multiply, Ty::Words) => Vpmulld,
        (Op::ShiftLeft, _) => Vpsllvd,
        (Op::ShiftRight(Sign::Signed), _) => Vpsravd,
        (Op::ShiftRight(Sign::Unsigned), _) => Vpsrlvd,
        (Op::Least(Sign::Signed), Ty::Words) => Vpminsd,
        (Op::Least(Sign::Unsigned), Ty::Words) => Vpminud,
        (Op::Greatest(Sign::Signed), Ty::Words) => Vpmaxsd,
        (Op::Greatest(Sign::Unsigned), Ty::Words) => Vpmaxud,
        (Op::Add, _) => form(ty, [Vaddss, Vaddsd, Vaddps, Vaddpd]),
        (Op::Subtract, _) => form(ty, [Vsubss, Vsubsd, Vsubps, Vsubpd]),
        (Op::Multiply, _) => form(ty, [Vmulss, Vmulsd, Vmulps, Vmulpd]),
        (Op::Divide, _) => form(ty, [Vdivss, Vdivsd, Vdivps, Vdivpd]),
        (Op::Least(_), _) => form(ty, [Vminss, Vminsd, Vminps, Vminpd]),
        (Op::Greatest(_), _) => form(ty, [Vmaxss, Vmaxsd, Vmaxps, Vmaxpd]),
        _ => unreachable!("{op:?} is not for {ty:?}"),
    }
}

impl Selector<'_> {
    /// As [`Selector::source`], for an instruction that reads a whole register's worth.
    fn whole_source(&mut self, value: Value) -> Arg {
        let inst = &self.function[value];
        if inst.ty.is_vector() || inst.op.floats() { self.source(value) } else { self.used(value) }
    }

    /// The operands of an `And`, if one is the opposite of something, which then comes first.
    fn and_not(&self, [a, b]: [Value; 2]) -> Option<[Value; 2]> {
        let opposite = |[a, b]: [Value; 2]| {
            (self.function[a].op == Op::Not).then(|| [self.function[a].args[0], b])
        };
        opposite([a, b]).or_else(|| opposite([b, a]))
    }

    pub fn on_masks(&mut self, value: Value) {
        let inst = &self.function[value];
        let (name, operands) = match (inst.op, &inst.args[..]) {
            (Op::And, &[a, b]) if let Some(pair) = self.and_not([a, b]) => (Kandnw, pair.to_vec()),
            (Op::And, args) => (Kandw, args.to_vec()),
            (Op::Or, args) => (Korw, args.to_vec()),
            (Op::Xor, args) => (Kxorw, args.to_vec()),
            (_, args) => (Knotw, args.to_vec()),
        };
        let args = Vec::from_iter(operands.into_iter().map(|operand| self.used(operand)));
        self.named(name, self.result(value), args);
    }

    pub fn on_lanes(&mut self, value: Value) {
        let (inst, to) = (&self.function[value], self.result(value));
        let (ty, a, b) = (inst.ty, inst.args[0], inst.args[inst.args.len() - 1]);
        // A scalar instruction takes its other lanes from one more operand.
        let operands = if ty.is_vector() { 1 } else { 2 };
        match inst.op {
            Op::Select => self.select(value, [a, inst.args[1], b]),
            Op::Compare(order) => _ = self.compare_lanes(to, order, [a, b]),
            Op::MultiplyAdd => self.multiply_add(value, [a, inst.args[1], b]),
            Op::MultiplyHigh => self.multiply_high(to, [a, b]),
            Op::Not => {
                let ones = self.pooled(vec![!0; self.function.set.lanes() as usize]);
                let args = [self.used(a), ones];
                self.named(Vxorps, to, args);
            }
            Op::And if let Some([a, b]) = self.and_not([a, b]) => {
                let args = [self.used(a), self.source(b)];
                self.named(Vandnps, to, args);
            }
            Op::Sqrt => {
                let args = [self.used(a), Arg::Again].into_iter().take(operands);
                self.named(form(ty, [Vsqrtss, Vsqrtsd, Vsqrtps, Vsqrtpd]), to, args);
            }
            Op::Round(rounding) => {
                let names = match self.is_avx512 {
                    true => [Vrndscaless, Vrndscalesd, Vrndscaleps, Vrndscalepd],
                    false => [Vroundss, Vroundsd, Vroundps, Vroundpd],
                };
                let args = [self.used(a), Arg::Again].into_iter().take(operands);
                self.named(form(ty, names), to, args.chain([Arg::Immediate(8 + rounding as i64)]));
            }
            Op::ShiftLeft | Op::ShiftRight(_) if let Some(count) = self.immediate(b) => {
                let name = match inst.op {
                    Op::ShiftLeft => Vpslld,
                    Op::ShiftRight(Sign::Signed) => Vpsrad,
                    _ => Vpsrld,
                };
                let args = [self.used(a), Arg::Immediate(count.into())];
                self.named(name, to, args);
            }
            op => {
                let [a, b] = if op.commutes() { self.memory_last([a, b]) } else { [a, b] };
                let is_bitwise = matches!(op, Op::And | Op::Or | Op::Xor);
                let args =
                    [self.used(a), if is_bitwise { self.whole_source(b) } else { self.source(b) }];
                self.named(binary(op, ty), to, args);
            }
        }
    }

    /// Puts last the operand that is likelier to be in memory.
    fn memory_last(&self, [a, b]: [Value; 2]) -> [Value; 2] {
        let likelihood = |value: Value| {
            let is_there = self.function[value].op.floats() || self.foldable(value).is_some();
            if is_there { 2 } else { u8::from(!self.is_near(value)) }
        };
        if likelihood(a) > likelihood(b) { [b, a] } else { [a, b] }
    }

    fn compare_lanes(&mut self, to: Reg, order: Order, [a, b]: [Value; 2]) -> Reg {
        let ty = self.function[a].ty;
        let (name, [a, b]) = match order {
            _ if ty.is_float() => (form(ty, [Vcmpss, Vcmpsd, Vcmpps, Vcmppd]), [a, b]),
            Order::Equal => (Vpcmpeqd, [a, b]),
            Order::Less(Sign::Signed) => (Vpcmpgtd, [b, a]),
            Order::LessEqual(Sign::Unsigned) if self.is_avx512 => (Vpcmpud, [a, b]),
            Order::LessEqual(Sign::Unsigned) => {
                let is_turned = self.function[a].op.floats();
                let (name, kept, other) = if is_turned { (Vpmaxud, b, a) } else { (Vpminud, a, b) };
                let (extreme, kept) = (self.temporary(ty), self.used(kept));
                let other = self.source(other);
                self.named(name, extreme, [kept, other]);
                return self.named(Vpcmpeqd, to, [Arg::Use(extreme), kept]);
            }
            _ => unreachable!("the builder turns {order:?} round"),
        };
        let takes_predicate = !matches!(name, Vpcmpeqd | Vpcmpgtd);
        let args =
            [self.used(a), if ty.is_vector() { self.source(b) } else { self.whole_source(b) }];
        self.named(name, to, args.into_iter().chain(takes_predicate.then(|| predicate(order))))
    }

    fn select(&mut self, value: Value, [test, then, otherwise]: [Value; 3]) {
        let (ty, to) = (self.function[value].ty, self.result(value));
        let picks = if ty.is_vector() { self.reg(test) } else { self.scalar_mask(test, ty) };
        let [then_is_zero, otherwise_is_zero] =
            [then, otherwise].map(|arm| self.function.constant(arm) == Some(0));
        if self.is_avx512 {
            let args = [self.used(otherwise), self.whole_source(then), Arg::Under(picks.0, false)];
            let is_double = matches!(ty, Ty::F64 | Ty::Doubles);
            self.named(if is_double { Vblendmpd } else { Vblendmps }, to, args);
        } else if then_is_zero || otherwise_is_zero {
            let (name, kept) = if then_is_zero { (Vandnps, otherwise) } else { (Vandps, then) };
            let args = [Arg::Use(picks), self.whole_source(kept)];
            self.named(name, to, args);
        } else {
            let args = [self.used(otherwise), self.whole_source(then), Arg::Use(picks)];
            self.named(Vblendvps, to, args);
        }
    }

    /// A `Bool` as the mask of the first lane of a type.
    fn scalar_mask(&mut self, test: Value, ty: Ty) -> Reg {
        let inst = &self.function[test];
        let mask = self.temporary(if self.is_avx512 { Ty::Mask } else { ty });
        if let Op::Compare(order) = inst.op
            && self.function[inst.args[0]].ty == ty
        {
            return self.compare_lanes(mask, order, [inst.args[0], inst.args[1]]);
        }
        let truth = self.reg(test);
        if self.is_avx512 {
            return self.named(Kmovw, mask, [Arg::Use(truth)]);
        }
        let ones = self.temporary(Ty::I64);
        self.exact(Code::Neg_rm64, [Arg::Reuse(ones, truth.0)]);
        self.named(Vmovq, mask, [Arg::Use(ones)])
    }

    /// One of the operands is overwritten, so it should be one that is not needed again.
    fn multiply_add(&mut self, value: Value, [a, b, addend]: [Value; 3]) {
        let (ty, to) = (self.function[value].ty, self.result(value));
        let is_spare = |value: Value| self.function[value].op.floats() || self.is_used_once(value);
        let [a, b] = self.memory_last([a, b]);
        let keeps_factors = self.function[b].op.floats()
            || !self.function[addend].op.floats() && is_spare(addend)
            || !is_spare(a) && !is_spare(b);
        let (names, [overwritten, second, third]) = match keeps_factors {
            true => ([Vfmadd231ss, Vfmadd231sd, Vfmadd231ps, Vfmadd231pd], [addend, a, b]),
            false => {
                let [a, b] = if is_spare(a) { [a, b] } else { [b, a] };
                ([Vfmadd213ss, Vfmadd213sd, Vfmadd213ps, Vfmadd213pd], [a, b, addend])
            }
        };
        let args = [Arg::Reuse(to, self.reg(overwritten).0), self.used(second), self.source(third)];
        self.push(Kind::Named(form(ty, names)), args);
    }

    /// The instruction multiplies the even lanes, so the odd ones are moved there.
    fn multiply_high(&mut self, to: Reg, pair: [Value; 2]) {
        let [even, odd, high] = [(); 3].map(|()| self.temporary(Ty::Words));
        let factors = pair.map(|factor| self.reg(factor));
        let lowered = [0, 1].map(|at| match self.function.constant(pair[at]) {
            Some(_) => factors[at],
            None => {
                let lowered = self.temporary(Ty::Words);
                self.named(Vpsrlq, lowered, [Arg::Use(factors[at]), Arg::Immediate(32)])
            }
        });
        self.named(Vpmuludq, even, factors.map(Arg::Use));
        self.named(Vpmuludq, odd, lowered.map(Arg::Use));
        self.named(Vshufps, high, [Arg::Use(even), Arg::Use(odd), Arg::Immediate(0b11_01_11_01)]);
        self.named(Vpshufd, to, [Arg::Use(high), Arg::Immediate(0b11_01_10_00)]);
    }
}
