//! What a warm typed call costs, beside a native call through a pointer. `cargo xtask bench call`
//! runs this.

use std::hint::black_box;
use std::time::Instant;

use typeshade::runtime::{Runtime, Tier};
use typeshade_examples::signal;

const ROUNDS: usize = 15;

fn native_lerp(from: f32, to: f32, t: f32) -> f32 {
    from + (to - from) * t
}

/// The best time of one call, in nanoseconds. No call waits for the result of another.
fn nanoseconds(calls: u32, mut call: impl FnMut(f32) -> f32) -> f64 {
    let round = |_| {
        let start = Instant::now();
        (0..calls).for_each(|_| _ = black_box(call(black_box(0.25))));
        start.elapsed().as_secs_f64() * 1e9 / f64::from(calls)
    };
    (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
}

fn main() -> anyhow::Result<()> {
    let runtime = Runtime::new(Tier::Cpu);
    anyhow::ensure!(signal::lerp(&runtime, 1.0, 5.0, 0.25)? == native_lerp(1.0, 5.0, 0.25));
    let pointer: fn(f32, f32, f32) -> f32 = black_box(native_lerp);
    let by_name = |t: f32| {
        let call =
            runtime.call(signal::program(), "lerp").arg("from", 1f32).arg("to", 5f32).arg("t", t);
        call.run().ok()?.result()
    };
    let native = nanoseconds(1 << 20, |t| pointer(1.0, 5.0, t));
    let rows = [
        ("Native, through a pointer", native),
        ("Typed", nanoseconds(1 << 20, |t| signal::lerp(&runtime, 1.0, 5.0, t).unwrap_or(0.0))),
        ("By name", nanoseconds(1 << 14, |t| by_name(t).unwrap_or(0.0))),
        (
            "Typed kernel function, 16 elements",
            nanoseconds(1 << 12, |t| signal::energy(&runtime, &[t; 16]).unwrap_or(0.0)),
        ),
    ];
    println!("| Call | ns | Against native |\n|---|---|---|");
    for (name, time) in rows {
        println!("| {name} | {time:.1} | {:.1}x |", time / native);
    }
    Ok(())
}
