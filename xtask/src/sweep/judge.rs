//! Compares answers with the reference, by the bound that the compiler states.

use std::fmt;

use anyhow::{Result, ensure};
use typeshade::ir::Scalar;
use typeshade::stages::passes::Bound;

use super::operands::number;
use super::{Answer, Case, Operands};

const LEAST_NORMAL: f64 = f32::MIN_POSITIVE as f64;
/// Below this a GPU may give zero, because the result or a step before it is subnormal.
const FLUSHED: f64 = 2.0 * LEAST_NORMAL;
/// What an infinity counts as, so that overflowing a little early is a small error.
const PAST_GREATEST: f64 = (1u128 << 127) as f64 * 2.0;
/// The error of a formula, in ULP of its largest term.
const FORMULA_ULP: f64 = 8.0;

/// What computed the answers.
#[derive(Clone, Copy, PartialEq)]
pub enum Machine {
    /// It keeps subnormals, gives NaN outside a domain, and is within a few ULP of everything.
    Cpu,
    /// It owes a result only where that is finite and no operand is subnormal or NaN.
    Gpu,
}

/// The largest error of a sweep.
pub struct Worst {
    error: f64,
    in_ulp: bool,
}

impl fmt::Display for Worst {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Worst { error: 0.0, .. } => f.write_str("exact"),
            Worst { error, in_ulp: true } => write!(f, "{error:.1} ULP"),
            Worst { error, in_ulp: false } => write!(f, "{error:.1e}"),
        }
    }
}

/// The gap between the floats near a number. A double is held to a pair's 48 bits.
fn ulp(scalar: Scalar, near: f64) -> f64 {
    let binade = near.abs().clamp(LEAST_NORMAL, f32::MAX.into()).log2().floor();
    match scalar {
        Scalar::F32 => (binade - 23.0).exp2(),
        Scalar::F64 => (binade - 47.0).exp2(),
        _ => 1.0,
    }
}

impl Case {
    /// The error that is allowed, and whether it is a count of ULP.
    fn allowance(&self, machine: Machine, x: f64, truth: f64) -> (f64, bool) {
        let is_precise = machine == Machine::Cpu && self.result == Scalar::F32;
        let count = match self.bound {
            Bound::Exact => 0.0,
            Bound::Rounded => 1.0,
            Bound::Formula(_) | Bound::Unbounded | Bound::Filtered => FORMULA_ULP,
            _ if is_precise => self.cpu_ulp,
            Bound::Absolute(error) => return (error, false),
            Bound::Logarithm(error, _) if (0.5..=2.0).contains(&x) => return (error, false),
            Bound::Ulp(count) | Bound::Logarithm(_, count) => count.into(),
            // Further out, the result is 0 or infinite, and must be that.
            Bound::Growing(base, slope) => f64::from(base) + f64::from(slope) * x.abs().min(150.0),
            Bound::Power(base, slope) => {
                f64::from(base) + f64::from(slope) * truth.abs().log2().abs().min(150.0)
            }
        };
        (count, true)
    }

    fn is_owed_by_a_gpu(&self, operands: &[f64], truth: f64) -> bool {
        let is_taken = |x: &f64| {
            *x == 0.0 || x.abs() >= LEAST_NORMAL && (x.is_finite() || self.takes_infinities)
        };
        truth.abs() <= f32::MAX.into() && operands.iter().all(is_taken)
    }

    /// The worst error, or the first answers that are out of bounds.
    pub fn judge(
        &self,
        machine: Machine,
        operands: &[Operands],
        answers: &[Answer],
    ) -> Result<Worst> {
        let mut worst = [0f64; 2];
        let mut wrong = Vec::new();
        let mut judged = 0;
        let arity = self.arity();
        for (operands, answer) in operands.iter().zip(answers) {
            let numbers = self.lanes.numbers(*operands);
            let Some(truth) = (self.reference)(numbers) else { continue };
            let pair_overflows = self.result == Scalar::F64 && truth.value.is_infinite();
            if pair_overflows
                || machine == Machine::Gpu && !self.is_owed_by_a_gpu(&numbers[..arity], truth.value)
            {
                continue;
            }
            judged += 1;
            let found = number(self.result, *answer);
            let flushed = machine == Machine::Gpu && truth.value.abs() < FLUSHED;
            if found.is_nan() && truth.value.is_nan() || flushed && found.abs() < FLUSHED {
                continue;
            }
            let [capped, wanted] =
                [found, truth.value].map(|x| x.clamp(-PAST_GREATEST, PAST_GREATEST));
            let (allowed, in_ulp) = self.allowance(machine, numbers[0], truth.value);
            let error =
                (capped - wanted).abs() / if in_ulp { ulp(self.result, truth.scale) } else { 1.0 };
            worst[usize::from(in_ulp)] = error.max(worst[usize::from(in_ulp)]);
            if error.is_nan() || error > allowed {
                wrong.push(format!(
                    "{:?} gives {found:e}, not {:e}",
                    &numbers[..arity],
                    truth.value
                ));
            }
        }
        ensure!(judged > answers.len() / 10, "only {judged} answers could be judged");
        ensure!(
            wrong.is_empty(),
            "{} of {judged}, as {}",
            wrong.len(),
            wrong[..wrong.len().min(3)].join("; ")
        );
        let in_ulp = worst[1] > 0.0;
        Ok(Worst { error: worst[usize::from(in_ulp)], in_ulp })
    }

    /// Rule 11.5: generated code has the oracle's bits, but for the payload of a NaN.
    pub(super) fn compare_bits(
        &self,
        operands: &[Operands],
        oracle: &[Answer],
        cpu: &[Answer],
    ) -> Result<()> {
        for ((operands, oracle), cpu) in operands.iter().zip(oracle).zip(cpu) {
            let both_nan =
                [oracle, cpu].iter().all(|answer| number(self.result, **answer).is_nan());
            ensure!(
                oracle == cpu || both_nan,
                "{operands:x?} gives {cpu:x?}, but {oracle:x?} on the oracle"
            );
        }
        Ok(())
    }

    /// Rule 11.24: the same for a GPU, but for doubles and for what a subnormal number has a part in.
    pub fn compare_exactly(
        &self,
        operands: &[Operands],
        cpu: &[Answer],
        gpu: &[Answer],
    ) -> Result<()> {
        let is_subnormal = |bits: &u32| f32::from_bits(*bits).is_subnormal();
        // Such a result may have been one on its way.
        let is_nearly_subnormal = |bits: u32| (1..0x0280_0000).contains(&(bits & 0x7fff_ffff));
        // As in `distance`, which starts from the differences.
        let differ_subnormally = |operands: &[u32]| {
            let gap = |a: &u32, b: &u32| f32::from_bits(*a) - f32::from_bits(*b);
            operands.iter().any(|a| operands.iter().any(|b| gap(a, b).is_subnormal()))
        };
        for ((operands, cpu), gpu) in operands.iter().zip(cpu).zip(gpu) {
            let is_left_open = [self.lanes.scalar(), self.result].contains(&Scalar::F64)
                || self.lanes.scalar() == Scalar::F32
                    && operands[..self.arity()].iter().any(is_subnormal)
                || self.result == Scalar::F32 && is_nearly_subnormal(cpu[0])
                || self.text.starts_with("distance(")
                    && differ_subnormally(&operands[..self.arity()]);
            if !is_left_open {
                self.compare_bits(&[*operands], &[*cpu], &[*gpu])?;
            }
        }
        Ok(())
    }

    /// How many of the operands the text names.
    fn arity(&self) -> usize {
        let words: Vec<_> = self.text.split(|letter: char| !letter.is_alphanumeric()).collect();
        ["a", "b", "c", "d"]
            .iter()
            .rposition(|name| words.contains(name))
            .map_or(0, |last| last + 1)
    }
}
