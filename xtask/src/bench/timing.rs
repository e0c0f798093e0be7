//! Timing that holds up on a busy machine.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use typeshade::runtime::{Adapter, Gpu, Runtime, Tier};

const ROUNDS: usize = 5;
/// How long a contender repeats itself in one round.
pub const TURN: Duration = Duration::from_millis(30);

/// The best time of each contender. They take turns, so that a busy spell hits them all alike.
pub fn best_in_turns(
    contenders: &mut [Box<dyn FnMut() -> Result<()> + '_>],
) -> Result<Vec<Duration>> {
    let count = contenders.len();
    let mut take_turn = |at: usize| best_within(TURN, || timed(&mut contenders[at]));
    // The first round only warms up.
    best_of_rounds(1, count, &mut take_turn)?;
    best_of_rounds(ROUNDS, count, take_turn)
}

/// The same for contenders that time their own turns.
pub fn best_of_rounds(
    rounds: usize,
    contenders: usize,
    mut take_turn: impl FnMut(usize) -> Result<Duration>,
) -> Result<Vec<Duration>> {
    let mut best = vec![Duration::MAX; contenders];
    for _ in 0..rounds {
        for (at, best) in best.iter_mut().enumerate() {
            *best = take_turn(at)?.min(*best);
        }
    }
    Ok(best)
}

/// Repeats a measurement for a turn, and at least once.
pub fn best_within(
    turn: Duration,
    mut measure: impl FnMut() -> Result<Duration>,
) -> Result<Duration> {
    let start = Instant::now();
    let mut best = measure()?;
    while start.elapsed() < turn {
        best = measure()?.min(best);
    }
    Ok(best)
}

pub fn timed(run: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    run()?;
    Ok(start.elapsed())
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// With three significant digits.
pub fn milliseconds(time: Duration) -> String {
    let milliseconds = time.as_secs_f64() * 1e3;
    format!("{milliseconds:.*}", (2.0 - milliseconds.log10().floor()).clamp(0.0, 6.0) as usize)
}

/// A runtime on lavapipe, with its shader cache off. Only the environment can say so, and this
/// process starts itself again if that has to change.
pub fn lavapipe() -> Result<Runtime> {
    const NO_CACHE: &str = "MESA_SHADER_CACHE_DISABLE";
    if std::env::var_os(NO_CACHE).is_none() {
        let again = Command::new(std::env::current_exe()?)
            .args(std::env::args_os().skip(1))
            .env(NO_CACHE, "true")
            .status()?;
        std::process::exit(again.code().unwrap_or(1));
    }
    Ok(Runtime::new(Tier::Gpu).with_gpu(Gpu::open(Adapter::UnguardedLavapipe)?))
}
