//! Instructions on the general registers and the flags.

use iced_x86::Code::{self, *};
use iced_x86::Mnemonic;
use regalloc2::Operand;

use super::listing::*;
use super::select::Selector;
use crate::vector::{Op, Order, Sign, Ty, Value, number};

/// The forms of an instruction for 32 and 64 bits.
type Sizes = [Code; 2];

fn sized(codes: Sizes, reg: Reg) -> Code {
    codes[usize::from(reg.1 == 8)]
}

fn less(sign: Sign) -> Condition {
    if sign == Sign::Signed { Condition::LESS } else { Condition::BELOW }
}

impl Selector<'_> {
    /// Sets the flags, and gives the condition that then means that a `Bool` holds.
    pub fn flags(&mut self, test: Value) -> Condition {
        let inst = &self.function[test];
        let is_local = self.spots[number(test)].block == self.here.block;
        match inst.op {
            Op::Not => return self.flags(inst.args[0]).opposite(),
            Op::Compare(order) if is_local => {
                // A load that each user did for itself might give each another answer.
                let may_load = self.is_used_once(test);
                if let Some(condition) = self.compare(order, [inst.args[0], inst.args[1]], may_load)
                {
                    return condition;
                }
            }
            _ => {}
        }
        let truth = self.used(test);
        self.exact(Test_rm32_r32, [truth, Arg::Again]);
        Condition::EQUAL.opposite()
    }

    /// As [`Selector::flags`]. No one condition tells whether floats are equal.
    fn compare(&mut self, order: Order, [a, b]: [Value; 2], may_load: bool) -> Option<Condition> {
        let ty = self.function[a].ty;
        let condition = match order {
            Order::Equal | Order::NotEqual if ty.is_float() => return None,
            Order::Less(_) | Order::LessEqual(_) if ty.is_float() => {
                self.compare_floats([b, a]);
                let is_strict = matches!(order, Order::Less(_));
                return Some(
                    if is_strict { Condition::BELOW_EQUAL } else { Condition::BELOW }.opposite(),
                );
            }
            Order::Equal => Condition::EQUAL,
            Order::NotEqual => Condition::EQUAL.opposite(),
            Order::Less(sign) => less(sign),
            Order::LessEqual(Sign::Signed) => Condition::LESS_EQUAL,
            Order::LessEqual(Sign::Unsigned) => Condition::BELOW_EQUAL,
        };
        if let (Some(_), None) = (self.immediate(a), self.immediate(b)) {
            let turned = match order {
                Order::Less(sign) => Order::LessEqual(sign),
                Order::LessEqual(sign) => Order::Less(sign),
                _ => return self.compare(order, [b, a], may_load),
            };
            return self.compare(turned, [b, a], may_load).map(Condition::opposite);
        }
        let left = self.reg(a);
        let (codes, right) = match self.immediate(b) {
            Some(0) => ([Test_rm32_r32, Test_rm64_r64], Arg::Again),
            Some(bits) => ([Cmp_rm32_imm32, Cmp_rm64_imm32], Arg::Immediate(bits.into())),
            None if may_load => ([Cmp_r32_rm32, Cmp_r64_rm64], self.source(b)),
            None => ([Cmp_r32_rm32, Cmp_r64_rm64], self.used(b)),
        };
        self.exact(sized(codes, left), [Arg::Use(left), right]);
        Some(condition)
    }

    fn compare_floats(&mut self, pair: [Value; 2]) {
        let is_double = self.function[pair[0]].ty == Ty::F64;
        let left = self.used(pair[0]);
        let right = if self.function[pair[1]].op.floats() {
            self.source(pair[1])
        } else {
            self.used(pair[1])
        };
        let name = if is_double { Mnemonic::Vucomisd } else { Mnemonic::Vucomiss };
        self.push(Kind::Named(name), [left, right]);
    }

    fn truth_of(&mut self, condition: Condition, to: Reg) -> Reg {
        let byte = Reg(self.temporary(Ty::Bool).0, 1);
        self.exact(condition.of([Seto_rm8, Setno_rm8]), [Arg::Def(byte)]);
        self.exact(Movzx_r32_rm8, [Arg::Def(to), Arg::Use(byte)]);
        to
    }

    fn pick(&mut self, to: Reg, condition: Condition, then: Reg, otherwise: Reg) {
        let codes = [[Cmovo_r32_rm32, Cmovno_r32_rm32], [Cmovo_r64_rm64, Cmovno_r64_rm64]];
        let code = sized(codes.map(|family| condition.of(family)), to);
        self.exact(code, [Arg::Reuse(to, otherwise.0), Arg::Any(then)]);
    }

    /// An instruction that overwrites its first operand.
    fn in_place(&mut self, value: Value, with_source: Sizes, with_immediate: Sizes) {
        let (inst, to) = (&self.function[value], self.result(value));
        let [mut a, mut b] = [inst.args[0], inst.args[1]];
        let is_spare = |it: Value| self.is_used_once(it) || self.function[it].op == Op::Param;
        let is_better = self.foldable(b).is_none()
            && (self.foldable(a).is_some() || is_spare(b) && !is_spare(a));
        if inst.op.commutes() && is_better && !self.function[b].op.floats() {
            [a, b] = [b, a];
        }
        let (codes, right) = match self.immediate(b) {
            Some(bits) => (with_immediate, Arg::Immediate(bits.into())),
            None => (with_source, self.source(b)),
        };
        let left = self.reg(a).0;
        self.exact(sized(codes, to), [Arg::Reuse(to, left), right]);
    }

    pub fn on_integers(&mut self, value: Value) {
        let (inst, to) = (&self.function[value], self.result(value));
        let (a, b) = (inst.args[0], inst.args[inst.args.len() - 1]);
        match inst.op {
            Op::Add if [a, b].iter().all(|it| self.foldable(*it).is_none()) => {
                let sum = Arg::Memory(self.sum([a, b], 0));
                self.exact(sized([Lea_r32_m, Lea_r64_m], to), [Arg::Def(to), sum]);
            }
            Op::Add => {
                self.in_place(value, [Add_r32_rm32, Add_r64_rm64], [Add_rm32_imm32, Add_rm64_imm32])
            }
            Op::Subtract => {
                self.in_place(value, [Sub_r32_rm32, Sub_r64_rm64], [Sub_rm32_imm32, Sub_rm64_imm32])
            }
            Op::And => {
                self.in_place(value, [And_r32_rm32, And_r64_rm64], [And_rm32_imm32, And_rm64_imm32])
            }
            Op::Or => {
                self.in_place(value, [Or_r32_rm32, Or_r64_rm64], [Or_rm32_imm32, Or_rm64_imm32])
            }
            Op::Xor => {
                self.in_place(value, [Xor_r32_rm32, Xor_r64_rm64], [Xor_rm32_imm32, Xor_rm64_imm32])
            }
            Op::Not => {
                let truth = self.reg(a).0;
                self.exact(Xor_rm32_imm32, [Arg::Reuse(to, truth), Arg::Immediate(1)]);
            }
            Op::Multiply => match self.immediate(b) {
                Some(bits) => {
                    let args = [Arg::Def(to), self.source(a), Arg::Immediate(bits.into())];
                    self.exact(sized([Imul_r32_rm32_imm32, Imul_r64_rm64_imm32], to), args);
                }
                None => {
                    let args = [Arg::Reuse(to, self.reg(a).0), self.source(b)];
                    self.exact(sized([Imul_r32_rm32, Imul_r64_rm64], to), args);
                }
            },
            Op::MultiplyHigh => {
                let (product, [a, b]) = (self.temporary(Ty::I64), [a, b].map(|it| self.reg(it).0));
                self.exact(Imul_r64_rm64, [Arg::Reuse(product, a), Arg::Use(Reg(b, 8))]);
                self.exact(
                    Shr_rm64_imm8,
                    [Arg::Reuse(Reg(to.0, 8), product.0), Arg::Immediate(32)],
                );
            }
            Op::Divide => {
                let (high, rest) = (self.constant(Ty::I32, 0), self.temporary(Ty::I32));
                let implied = [
                    Operand::reg_fixed_use(self.reg(a).0, RAX),
                    Operand::reg_fixed_use(high.0, RDX),
                    Operand::reg_fixed_def(to.0, RAX),
                    Operand::reg_fixed_def(rest.0, RDX),
                ];
                let args = [self.used(b)].into_iter().chain(implied.map(Arg::Implied));
                self.exact(sized([Div_rm32, Div_rm64], to), args);
            }
            Op::ShiftLeft | Op::ShiftRight(_) => self.shift(inst.op, to, a, b),
            Op::Least(sign) | Op::Greatest(sign) => {
                let [a, b] = [a, b].map(|it| self.reg(it));
                let ordered = if matches!(inst.op, Op::Least(_)) { [a, b] } else { [b, a] };
                self.exact(sized([Cmp_r32_rm32, Cmp_r64_rm64], to), ordered.map(Arg::Use));
                self.pick(to, less(sign), a, b);
            }
            Op::Select => {
                let [then, otherwise] = [inst.args[1], b].map(|it| self.reg(it));
                let condition = self.flags(a);
                self.pick(to, condition, then, otherwise);
            }
            Op::Compare(order) => match self.compare(order, [a, b], false) {
                Some(condition) => _ = self.truth_of(condition, to),
                None => {
                    self.compare_floats([a, b]);
                    let (code, conditions) = match order {
                        Order::Equal => {
                            (And_r32_rm32, [Condition::EQUAL, Condition::PARITY.opposite()])
                        }
                        _ => (Or_r32_rm32, [Condition::EQUAL.opposite(), Condition::PARITY]),
                    };
                    let [first, second] = conditions.map(|condition| {
                        let truth = self.temporary(Ty::Bool);
                        self.truth_of(condition, truth)
                    });
                    self.exact(code, [Arg::Reuse(to, first.0), Arg::Use(second)]);
                }
            },
            Op::TrailingZeros => {
                let args = [Arg::Def(to), self.used(a)];
                self.exact(Tzcnt_r64_rm64, args);
            }
            Op::Resize => {
                let low = Reg(self.reg(a).0, 4);
                self.exact(Mov_r32_rm32, [Arg::Def(to), Arg::Use(low)]);
            }
            op => unreachable!("{op:?} is not for integer scalars"),
        }
    }

    fn shift(&mut self, op: Op, to: Reg, value: Value, count: Value) {
        let (fixed, free) = match op {
            Op::ShiftLeft => ([Shl_rm32_imm8, Shl_rm64_imm8], Mnemonic::Shlx),
            Op::ShiftRight(Sign::Signed) => ([Sar_rm32_imm8, Sar_rm64_imm8], Mnemonic::Sarx),
            _ => ([Shr_rm32_imm8, Shr_rm64_imm8], Mnemonic::Shrx),
        };
        let value = self.reg(value);
        match self.immediate(count) {
            Some(count) => self
                .exact(sized(fixed, to), [Arg::Reuse(to, value.0), Arg::Immediate(count.into())]),
            None => {
                let count = self.used(count);
                self.named(free, to, [Arg::Use(value), count]);
            }
        }
    }
}
