//! The kernels that the compiler may be tuned to, and their data.

use std::f32::consts::PI;

use super::argument::Argument;
use super::case::Case;
use super::data::{Random, zeros};
use super::kernel::{Kernel, Origin};

pub static KERNELS: [Kernel; 18] = [
    Kernel {
        name: "black-scholes",
        origin: Origin::Seen,
        entry: "priceCalls",
        sizes: [20_000, 2_500_000],
        gpu_size: 1 << 25,
        tolerance: 1e-5,
        make_case: |count, random| {
            Case::default()
                .with("spots", random.floats(count, 50.0..150.0))
                .with("strikes", random.floats(count, 50.0..150.0))
                .with("years", random.floats(count, 0.25..5.0))
                .with("prices", zeros(count))
                .with("rate", 0.03f32)
                .with("volatility", 0.3f32)
                .with("count", count)
        },
    },
    Kernel {
        name: "hash",
        origin: Origin::Seen,
        entry: "hashKeys",
        sizes: [40_000, 6_000_000],
        gpu_size: 1 << 25,
        tolerance: 0.0,
        make_case: |count, random| {
            Case::default()
                .with("keys", random.array(count, |rng| rng.u32(..)))
                .with("hashes", vec![0u32; count])
                .with("seed", 2027)
                .with("count", count)
        },
    },
    Kernel {
        name: "mandelbrot",
        origin: Origin::Seen,
        entry: "mandelbrot",
        sizes: [200, 800],
        gpu_size: 4096,
        // Fused arithmetic sends a few orbits near the boundary another way.
        tolerance: 2e-2,
        make_case: |side, _| {
            Case::default()
                .with("counts", vec![0i32; side * side])
                .with("width", side)
                .with("height", side)
                .with("limit", 200)
        },
    },
    Kernel {
        name: "heat",
        origin: Origin::Seen,
        entry: "conduct",
        sizes: [150, 2500],
        gpu_size: 4096,
        tolerance: 1e-5,
        make_case: |side, random| {
            let plate = random.floats(side * side, 0.0..1.0);
            Case::default()
                .with_state("plate", plate.clone())
                .with("spare", plate)
                .with("width", side)
                .with("height", side)
                .with("rate", 0.2f32)
                .with("steps", if side < 4096 { 15_000 / side } else { 20 })
        },
    },
    Kernel {
        name: "matmul",
        origin: Origin::Seen,
        entry: "multiply",
        sizes: [160, 600],
        gpu_size: 4096,
        tolerance: 1e-5,
        make_case: |n, random| {
            Case::default()
                .with("a", random.floats(n * n, -1.0..1.0))
                .with("b", random.floats(n * n, -1.0..1.0))
                .with("product", zeros(n * n))
                .with("n", n)
        },
    },
    Kernel {
        name: "matvec",
        origin: Origin::Seen,
        entry: "multiply",
        sizes: [300, 3600],
        gpu_size: 8192,
        tolerance: 1e-5,
        make_case: |n, random| {
            Case::default()
                .with("matrix", random.floats(n * n, -1.0..1.0))
                .with("x", random.floats(n, -1.0..1.0))
                .with("y", zeros(n))
                .with("rows", n)
                .with("columns", n)
        },
    },
    Kernel {
        name: "softmax",
        origin: Origin::Seen,
        entry: "softmax",
        sizes: [160, 20_000],
        gpu_size: 1 << 17,
        tolerance: 1e-5,
        make_case: |rows, random| {
            let columns = 256;
            Case::default()
                .with("scores", random.floats(rows * columns, -5.0..5.0))
                .with("out", zeros(rows * columns))
                .with("rows", rows)
                .with("columns", columns)
        },
    },
    Kernel {
        name: "transform",
        origin: Origin::Seen,
        entry: "transform",
        sizes: [10_000, 1_500_000],
        gpu_size: 1 << 23,
        tolerance: 1e-6,
        make_case: |count, random| {
            let stride = 5;
            Case::default()
                .with("vertices", random.floats(count * stride, -1.0..1.0))
                .with("matrix", random.floats(12, -1.0..1.0))
                .with("positions", zeros(3 * count))
                .with("count", count)
                .with("stride", stride)
        },
    },
    Kernel {
        name: "standardise",
        origin: Origin::Seen,
        entry: "standardise",
        sizes: [40_000, 6_000_000],
        gpu_size: 1 << 24,
        // The twin adds long runs of floats in order, and loses bits.
        tolerance: 2e-3,
        make_case: |count, random| {
            Case::default()
                .with("values", random.floats(count, -1.0..2.0))
                .with("scores", zeros(count))
                .with("count", count)
        },
    },
    Kernel {
        name: "deposit",
        origin: Origin::Seen,
        entry: "deposit",
        sizes: [40_000, 5_000_000],
        // Positions are then scaled by a power of two, which is exact whether fused or not.
        gpu_size: 40 * ((1 << 19) + 1),
        tolerance: 1e-5,
        make_case: |count, random| {
            let cells = count / 40;
            Case::default()
                .with("positions", random.floats(count, 0.0..0.999))
                .with("masses", random.floats(count, 0.5..2.0))
                .with("grid", zeros(cells))
                .with("count", count)
                .with("cells", cells)
        },
    },
    Kernel {
        name: "running-total",
        origin: Origin::Seen,
        entry: "findOffsets",
        sizes: [40_000, 6_000_000],
        gpu_size: 1 << 25,
        tolerance: 0.0,
        make_case: |count, random| {
            Case::default()
                .with("lengths", random.ints(count, 0..100))
                .with("offsets", vec![0i32; count])
                .with("count", count)
        },
    },
    Kernel {
        name: "n-body",
        origin: Origin::Seen,
        entry: "accelerate",
        sizes: [512, 3000],
        gpu_size: 32_768,
        tolerance: 1e-12,
        make_case: |count, random| {
            Case::default()
                .with("bodies", random.array(4 * count, |rng| rng.f64()))
                .with("accelerations", vec![0f64; 3 * count])
                .with("softening", 1e-3f64)
                .with("count", count)
        },
    },
    Kernel {
        name: "fft",
        origin: Origin::Seen,
        entry: "main",
        sizes: [96, 9000],
        gpu_size: 64_000,
        tolerance: 1e-5,
        make_case: |count, random| {
            let turns = (0..128).map(|at| -PI * at as f32 / 128.0);
            Case::default()
                .with("signals", random.floats(512 * count, -1.0..1.0))
                .with("turns", Vec::from_iter(turns.flat_map(|angle| [angle.cos(), angle.sin()])))
                .with("spectra", zeros(512 * count))
                .with("count", count)
                .with_workgroups(count)
        },
    },
    Kernel {
        name: "blur",
        origin: Origin::Seen,
        entry: "blur",
        sizes: [200, 2100],
        gpu_size: 4096,
        tolerance: 1e-4,
        make_case: |side, random| {
            Case::default()
                .with("photo", Argument::picture(side, &random.bytes(4 * side * side)))
                .with("blurred", Argument::picture(side, &vec![0; 4 * side * side]))
                .with("width", side)
                .with("height", side)
        },
    },
    Kernel {
        name: "fluid",
        origin: Origin::Example,
        entry: "advance",
        sizes: [64, 850],
        gpu_size: 1536,
        tolerance: 1e-3,
        make_case: fluid,
    },
    Kernel {
        name: "droplets",
        origin: Origin::Example,
        entry: "advance",
        sizes: [64, 400],
        gpu_size: 2048,
        tolerance: 1e-3,
        make_case: droplets,
    },
    Kernel {
        name: "solver",
        origin: Origin::Example,
        entry: "solve",
        sizes: [4000, 600_000],
        gpu_size: 1 << 22,
        tolerance: 2e-3,
        make_case: solver,
    },
    Kernel {
        name: "contrast",
        origin: Origin::Example,
        entry: "enhance",
        sizes: [160, 1800],
        gpu_size: 4096,
        tolerance: 1e-3,
        make_case: |side, random| {
            Case::default()
                .with("rgba", random.bytes(4 * side * side))
                .with("out", vec![0u8; side * side])
                .with("width", side)
                .with("height", side)
        },
    },
];

/// A square block that swirls, with four particles to a cell.
fn fluid(side: usize, random: &mut Random) -> Case {
    let particle = |[x, y]: [f32; 2]| [x, y, 0.5 - y, x - 0.5, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let particles = random.lattice(side, 0.125..0.875).into_iter().flat_map(particle);
    Case::default()
        .with_state("particles", Vec::from_iter(particles))
        .with("size", 2 * side / 3)
        .with("dt", 0.01 / side as f32)
        .with("steps", (256 / side).max(1))
        .with("count", side * side)
}

/// The whole square is full, with four particles to a cell.
fn droplets(side: usize, random: &mut Random) -> Case {
    Case::default()
        .with_state("droplets.positions", random.lattice(side, 0.0..1.0).into_flattened())
        .with_state("droplets.velocities", random.floats(2 * side * side, -0.1..0.1))
        .with("size", side / 2)
        .with("dt", 2e-3f32)
        .with("steps", (128 / side).max(1))
        .with("count", side * side)
}

/// The Laplacian of a grid. A large one gets a heavier diagonal, so that a few iterations solve it.
fn solver(count: usize, random: &mut Random) -> Case {
    let width = count.isqrt();
    let diagonal = if count > 100_000 { 12f32 } else { 4.0 };
    let mut starts = vec![0];
    let mut columns = Vec::new();
    let mut values = Vec::new();
    for row in 0..count {
        let left = (row % width > 0).then(|| row - 1);
        let right = (row % width < width - 1).then_some(row + 1);
        let entries = [row.checked_sub(width), left, Some(row), right, Some(row + width)];
        for column in entries.into_iter().flatten().filter(|column| *column < count) {
            columns.push(column as i32);
            values.push(if column == row { diagonal } else { -1.0 });
        }
        starts.push(columns.len() as i32);
    }
    Case::default()
        .with("matrix.starts", starts)
        .with("matrix.columns", columns)
        .with("matrix.values", values)
        .with("b", random.floats(count, -1.0..1.0))
        .with("x", zeros(count))
        .with("tolerance", 1e-4f32)
        .with("count", count)
}
