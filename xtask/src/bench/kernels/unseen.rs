//! The kernels that the compiler is never tuned to, and their data.
//!
//! Whoever works on the generated code should read neither this file nor the kernels. They are
//! numbered so that neither a table nor a list of files says what they do.

use super::case::Case;
use super::data::zeros;
use super::kernel::{Kernel, Origin};

pub static KERNELS: [Kernel; 9] = [
    Kernel {
        name: "unseen-1",
        origin: Origin::Unseen,
        entry: "crossFade",
        sizes: [20_000, 3_000_000],
        gpu_size: 1 << 25,
        tolerance: 1e-6,
        make_case: |count, random| {
            Case::default()
                .with("from", random.floats(count, -1.0..1.0))
                .with("to", random.floats(count, -1.0..1.0))
                .with("progress", random.floats(count, 0.0..1.0))
                .with("out", zeros(count))
                .with("low", 0.2f32)
                .with("high", 0.8f32)
                .with("count", count)
        },
    },
    Kernel {
        name: "unseen-2",
        origin: Origin::Unseen,
        entry: "distances",
        sizes: [20_000, 2_800_000],
        gpu_size: 1 << 25,
        tolerance: 1e-4,
        make_case: |count, random| {
            Case::default()
                .with("latitudes", random.floats(count, -60.0..70.0))
                .with("longitudes", random.floats(count, -120.0..120.0))
                .with("out", zeros(count))
                .with("latitude", 37.5f32)
                .with("longitude", 12.0f32)
                .with("count", count)
        },
    },
    Kernel {
        name: "unseen-3",
        origin: Origin::Unseen,
        entry: "countSteps",
        sizes: [10_000, 300_000],
        gpu_size: 1 << 24,
        tolerance: 0.0,
        make_case: |count, random| {
            // No orbit from below 100,000 leaves 31 bits.
            Case::default()
                .with("starts", random.ints(count, 1..100_000))
                .with("steps", vec![0i32; count])
                .with("count", count)
        },
    },
    Kernel {
        name: "unseen-4",
        origin: Origin::Unseen,
        entry: "findEdges",
        sizes: [200, 2400],
        gpu_size: 5120,
        tolerance: 1e-5,
        make_case: |side, random| {
            Case::default()
                .with("image", random.floats(side * side, 0.0..1.0))
                .with("edges", zeros(side * side))
                .with("width", side)
                .with("height", side)
        },
    },
    Kernel {
        name: "unseen-5",
        origin: Origin::Unseen,
        entry: "normalise",
        sizes: [100, 14_000],
        // An index must be exact in an `f32`.
        gpu_size: 43_000,
        tolerance: 1e-5,
        make_case: |rows, random| {
            let width = 384;
            Case::default()
                .with("x", random.floats(rows * width, -1.0..3.0))
                .with("gain", random.floats(width, 0.5..1.5))
                .with("bias", random.floats(width, -0.5..0.5))
                .with("out", zeros(rows * width))
                .with("rows", rows)
                .with("width", width)
        },
    },
    Kernel {
        name: "unseen-6",
        origin: Origin::Unseen,
        entry: "compose",
        sizes: [7000, 1_000_000],
        gpu_size: 1 << 23,
        tolerance: 1e-6,
        make_case: |count, random| {
            Case::default()
                .with("a", random.floats(4 * count, -1.0..1.0))
                .with("b", random.floats(4 * count, -1.0..1.0))
                .with("out", zeros(4 * count))
                .with("count", count)
        },
    },
    Kernel {
        name: "unseen-7",
        origin: Origin::Unseen,
        entry: "pool",
        sizes: [500, 40_000],
        gpu_size: 340_000,
        tolerance: 1e-5,
        make_case: |bags, random| {
            let width = 48;
            let words = 4 * bags;
            let mut starts = vec![0];
            for length in random.ints(bags, 1..16) {
                starts.push(starts[starts.len() - 1] + length);
            }
            let tokens = random.ints(starts[bags] as usize, 0..words as i32);
            Case::default()
                .with("table", random.floats(words * width, -1.0..1.0))
                .with("tokens", tokens)
                .with("starts", starts)
                .with("out", zeros(bags * width))
                .with("bags", bags)
                .with("width", width)
        },
    },
    Kernel {
        name: "unseen-8",
        origin: Origin::Unseen,
        entry: "fitLine",
        sizes: [20_000, 3_000_000],
        gpu_size: 1 << 24,
        tolerance: 1e-9,
        make_case: |count, random| {
            let xs = random.array(count, |rng| 10.0 * rng.f64());
            let noise = random.array(count, |rng| rng.f64());
            let ys = Vec::from_iter(xs.iter().zip(noise).map(|(x, noise)| 2.0 * x + noise));
            Case::default()
                .with("xs", xs)
                .with("ys", ys)
                .with("fit", vec![0f64; 3])
                .with("count", count)
        },
    },
    Kernel {
        name: "unseen-9",
        origin: Origin::Unseen,
        entry: "vibrate",
        sizes: [4000, 5_000_000],
        gpu_size: 1 << 24,
        tolerance: 1e-3,
        make_case: |count, random| {
            Case::default()
                .with_state("heights", random.floats(count, -1.0..1.0))
                .with_state("speeds", zeros(count))
                .with("tension", 0.25f32)
                .with("steps", (800_000 / count).max(3))
                .with("count", count)
        },
    },
];
