//! Compares the gradients that a run takes with finite differences in doubles (Rule 8.25).

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use typeshade_call::{CallError, JsonInputs, Runnable, Runtime, Tier};
use typeshade_console::Position;
use typeshade_passes::Sample;

/// The share of a slope by which it may be off, which leaves room for `f32`.
const OF_ITSELF: f64 = 1e-3;
/// The same, of the size of the gradient around it.
const OF_THE_REST: f64 = 1e-4;
/// The share of a function's value that rounding in doubles may have changed.
const ROUNDING: f64 = 1e-14;

/// A program whose gradients check themselves. `Compiler::gradient_check` makes one.
pub struct GradientCheck(pub(crate) Runnable);

/// How one gradient compares, over the calls and the floats that were tried.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GradientVerdict {
    /// Its function's declaration.
    #[serde(flatten)]
    pub position: Position,
    /// Its name, as in `grad(loss)`.
    pub gradient: String,
    /// How many slopes were compared. None are if the function uses `stopGradient`.
    pub compared: usize,
    /// The first that does not agree.
    pub mismatch: Option<Mismatch>,
}

/// A slope that finite differences do not bear out.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mismatch {
    /// The parameter.
    pub parameter: String,
    /// Which of its floats, in the order of memory; `None` for a direction that moves them all.
    pub float: Option<u32>,
    /// What the gradient gave.
    pub given: f64,
    /// The central difference.
    pub expected: f64,
}

impl fmt::Display for GradientVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let GradientVerdict { position: Position { file, line, .. }, gradient, compared, .. } =
            self;
        write!(f, "{file}:{line}: `{gradient}` ")?;
        let Some(Mismatch { parameter, float, given, expected }) = &self.mismatch else {
            return match compared {
                0 => {
                    f.write_str("was not compared, since `stopGradient` makes it differ on purpose")
                }
                1 => f.write_str("agrees with finite differences"),
                _ => write!(f, "agrees with finite differences in {compared} slopes"),
            };
        };
        write!(f, "gives {:?} for ", *given as f32)?;
        match float {
            Some(float) => write!(f, "float {float} of `{parameter}`")?,
            None => write!(f, "a move of all of `{parameter}`")?,
        }
        write!(f, ", but finite differences give {:?}", *expected as f32)
    }
}

/// At a kink any slope between the two sides' is right, and where the value jumps any is.
fn mismatch(sample: &Sample, value: f64) -> Option<Mismatch> {
    let Sample { slope, scale, sides, .. } = sample;
    let [coarse, fine, ..] = &sides[..] else { return None };
    let noise = |&[step, before, after]: &[f64; 3]| ROUNDING * before.abs().max(after.abs()) / step;
    let slopes =
        |&[step, before, after]: &[f64; 3]| [(value - before) / step, (after - value) / step];
    let jumps = [0, 1].map(|side| {
        let [far, near] = [coarse, fine].map(|it| slopes(it)[side].abs());
        near > 100.0 * far.max(noise(fine))
    });
    let room = OF_ITSELF * slope.abs() + OF_THE_REST * scale;
    let agrees = |side: &[f64; 3]| {
        let [left, right] = slopes(side);
        // Near a zero of the slope, what a longer step changes is all that there is to go by.
        let bend = if side == fine { 0.01 * (slopes(coarse)[1] - right).abs() } else { 0.0 };
        let room = room + noise(side) + bend;
        (left.min(right) - room..=left.max(right) + room).contains(slope)
    };
    let clearest = sides.iter().min_by(|one, other| noise(one).total_cmp(&noise(other)))?;
    let is_clear = |side: &&[f64; 3]| {
        *side == clearest || noise(side) <= room.max(OF_ITSELF * slopes(coarse)[1].abs())
    };
    let mut clear = sides.iter().filter(is_clear);
    let [step, before, after] = clearest;
    (jumps == [false; 2] && !clear.any(agrees)).then(|| Mismatch {
        parameter: sample.parameter.clone(),
        float: sample.float,
        given: *slope,
        expected: (after - before) / (2.0 * step),
    })
}

impl GradientCheck {
    /// Runs an export on the CPU, and judges each gradient that it takes, by its first few calls.
    pub fn call(
        &self,
        name: &str,
        workgroups: Option<[u32; 3]>,
        inputs: &mut JsonInputs,
    ) -> Result<Vec<GradientVerdict>, CallError> {
        let verdicts = Arc::new(Mutex::new(Vec::<GradientVerdict>::new()));
        let heard = verdicts.clone();
        let runtime = Runtime::new(if cfg!(feature = "jit") { Tier::Cpu } else { Tier::Oracle })
            .with_sink(move |event| {
                let Some(sample) = Sample::of(&event.args) else { return };
                let mut verdicts = heard.lock().unwrap_or_else(PoisonError::into_inner);
                let is_own = |it: &GradientVerdict| {
                    it.position == event.span && it.gradient == sample.gradient
                };
                let own = verdicts.iter().position(is_own).unwrap_or_else(|| {
                    let (position, gradient) = (event.span.clone(), sample.gradient.clone());
                    verdicts.push(GradientVerdict {
                        position,
                        gradient,
                        compared: 0,
                        mismatch: None,
                    });
                    verdicts.len() - 1
                });
                if let Some(value) = sample.value {
                    let own = &mut verdicts[own];
                    own.compared += 1;
                    own.mismatch = own.mismatch.take().or_else(|| mismatch(&sample, value));
                }
            });
        let output = inputs.call(&self.0.callable(name)?, &runtime).workgroups(workgroups).run()?;
        inputs.keep_lengths(&output);
        Ok(std::mem::take(&mut verdicts.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}
