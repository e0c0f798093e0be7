//! Four whole algorithms run in parallel, and agree with plain Rust on every tier (Rule 8.22).

use std::array::from_fn;

use typeshade::runtime::{Runtime, Tier};
use typeshade_examples::{contrast, droplets, fluid, solver};

fn runtimes() -> Vec<Runtime> {
    let mut runtimes = Vec::from([Tier::Oracle, Tier::Cpu, Tier::Gpu].map(Runtime::new));
    if let Err(error) = runtimes[2].gpu() {
        assert!(std::env::var_os("CI").is_none(), "{error}");
        eprintln!("skipped the gpu tier: {error}");
        runtimes.pop();
    }
    runtimes
}

fn assert_close(ours: &[f32], expected: &[f64], tolerance: f64) {
    assert_eq!(ours.len(), expected.len());
    for (at, (ours, expected)) in ours.iter().zip(expected).enumerate() {
        assert!((f64::from(*ours) - expected).abs() <= tolerance, "{ours} for {expected} at {at}");
    }
}

/// Points that are scattered over a square.
fn cloud(count: usize, corner: f32, side: f32) -> Vec<[f32; 2]> {
    let point =
        |at| [0.754_877_7, 0.569_840_3].map(|step: f32| corner + side * (step * at as f32).fract());
    (0..count).map(point).collect()
}

#[test]
fn no_loop_of_the_examples_is_refused() {
    for name in ["contrast", "droplets", "fluid", "ripples", "solver", "spirals"] {
        let path = format!("{}/shaders/{name}.shade.ts", env!("CARGO_MANIFEST_DIR"));
        let source = std::fs::read_to_string(path).unwrap();
        let program = typeshade::compile(&source, &Default::default()).unwrap();
        assert_eq!(program.warnings(), [], "{name}");
    }
}

#[derive(Clone, Copy, Default)]
struct MaterialPoint {
    position: [f64; 2],
    velocity: [f64; 2],
    /// By columns.
    affine: [[f64; 2]; 2],
    compression: f64,
}

/// The cell, the weight and the offset of each of the nine neighbours.
fn neighbours(position: [f64; 2], size: usize) -> [(usize, f64, [f64; 2]); 9] {
    let scaled = position.map(|at| at * size as f64);
    from_fn(|at| {
        let cell: [usize; 2] =
            from_fn(|axis| (scaled[axis] - 0.5) as usize + [at % 3, at / 3][axis]);
        let away: [f64; 2] = from_fn(|axis| cell[axis] as f64 - scaled[axis]);
        let spline =
            |x: f64| if x.abs() < 0.5 { 0.75 - x * x } else { 0.5 * (1.5 - x.abs()).powi(2) };
        (cell[1] * size + cell[0], spline(away[0]) * spline(away[1]), away.map(|x| x / size as f64))
    })
}

fn step_fluid(points: &mut [MaterialPoint], size: usize, dt: f64) {
    let scale = 4.0 * (size * size) as f64;
    let mut grid = vec![([0.0; 2], 0.0); size * size];
    for point in &*points {
        for (cell, weight, offset) in neighbours(point.position, size) {
            grid[cell].1 += weight;
            for axis in 0..2 {
                let affine = point.affine[0][axis] * offset[0] + point.affine[1][axis] * offset[1];
                let stress = dt * 400.0 * point.compression * scale * offset[axis];
                grid[cell].0[axis] += weight * (point.velocity[axis] + affine + stress);
            }
        }
    }
    let velocity_at = |cell: usize, axis: usize| {
        let (momentum, mass) = grid[cell];
        let speed = if mass > 0.0 { momentum[axis] / mass - [0.0, dt * 9.8][axis] } else { 0.0 };
        let at = [cell % size, cell / size][axis];
        if at < 3 && speed < 0.0 || at > size - 3 && speed > 0.0 { 0.0 } else { speed }
    };
    for point in points {
        let near = neighbours(point.position, size);
        let gather = |axis, factor: &dyn Fn([f64; 2]) -> f64| {
            near.iter()
                .map(|(cell, weight, offset)| weight * velocity_at(*cell, axis) * factor(*offset))
                .sum::<f64>()
        };
        point.velocity = from_fn(|axis| gather(axis, &|_| 1.0));
        point.affine =
            from_fn(|column| from_fn(|axis| gather(axis, &|offset| scale * offset[column])));
        point.position = from_fn(|axis| point.position[axis] + dt * point.velocity[axis]);
        let growth = 1.0 + dt * (point.affine[0][0] + point.affine[1][1]);
        point.compression = 1.0 - (1.0 - point.compression) * growth;
    }
}

#[test]
fn the_fluid_hits_its_wall_as_in_plain_rust() {
    let start = cloud(60, 0.16, 0.2);
    let point = |at: &[f32; 2]| MaterialPoint {
        position: at.map(f64::from),
        velocity: [0.5, -2.0],
        ..Default::default()
    };
    let mut points = Vec::from_iter(start.iter().map(point));
    (0..8).for_each(|_| step_fluid(&mut points, 16, 1e-3));
    let expected =
        Vec::from_iter(points.iter().flat_map(|point| [point.position, point.velocity]).flatten());
    for runtime in &runtimes() {
        let particle = |at: &[f32; 2]| fluid::Particle::new(*at, [0.5, -2.0], [[0.0; 2]; 2], 1.0);
        let mut particles = Vec::from_iter(start.iter().map(particle));
        fluid::advance(runtime, &mut particles, 16, 1e-3, 8).unwrap();
        let ours = particles.iter().flat_map(|particle| [particle.position, particle.velocity]);
        assert_close(&Vec::from_iter(ours.flatten()), &expected, 1e-4);
    }
}

/// Tries every pair, with no grid.
fn step_droplets(positions: &mut [[f64; 2]], velocities: &mut [[f64; 2]], size: f64, dt: f64) {
    let before = positions.to_vec();
    let pair = |i: usize, j: usize| {
        let away: [f64; 2] = from_fn(|axis| (before[i][axis] - before[j][axis]) * size);
        (away, (1.0 - away[0] * away[0] - away[1] * away[1]).max(0.0))
    };
    let all = || 0..before.len();
    let density = |i| all().map(|j| pair(i, j).1.powi(3)).sum::<f64>();
    let pressures = Vec::from_iter(all().map(|i| 20.0 * (density(i) - 2.0).max(0.0)));
    for (i, axis) in all().flat_map(|i| [(i, 0), (i, 1)]) {
        let push =
            |j: usize| (pressures[i] + pressures[j]) * pair(i, j).1.powi(2) * pair(i, j).0[axis];
        let force = all().map(push).sum::<f64>() - [0.0, 9.8][axis];
        positions[i][axis] =
            (before[i][axis] + dt * (velocities[i][axis] + dt * force)).clamp(0.0, 1.0);
        velocities[i][axis] = (positions[i][axis] - before[i][axis]) / dt;
    }
}

#[test]
fn droplets_find_the_neighbours_that_all_pairs_do() {
    let start = cloud(90, 0.0, 0.5);
    let mut expected = Vec::from_iter(start.iter().map(|at| at.map(f64::from)));
    let mut velocities = vec![[0.0; 2]; start.len()];
    (0..4).for_each(|_| step_droplets(&mut expected, &mut velocities, 8.0, 0.01));
    for runtime in &runtimes() {
        let (mut positions, mut velocities) = (start.clone(), vec![[0.0; 2]; start.len()]);
        droplets::advance(runtime, &mut positions, &mut velocities, 8, 0.01, 4).unwrap();
        assert_close(positions.as_flattened(), expected.as_flattened(), 1e-5);
    }
}

#[test]
fn conjugate_gradients_solve_a_laplacian() {
    const SIDE: i32 = 12;
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..SIDE * SIDE {
        let is_beside = |other: &i32| {
            (row / SIDE - other / SIDE).abs() + (row % SIDE - other % SIDE).abs() <= 1
        };
        for column in (0..SIDE * SIDE).filter(is_beside) {
            columns.push(column);
            values.push(if column == row { 4.0f32 } else { -1.0 });
        }
        starts.push(columns.len() as i32);
    }
    let expected = Vec::from_iter((0..SIDE * SIDE).map(|at| f64::from(at).sin()));
    let term = |at: i32| f64::from(values[at as usize]) * expected[columns[at as usize] as usize];
    let b = Vec::from_iter(
        starts.array_windows().map(|[start, end]| (*start..*end).map(term).sum::<f64>() as f32),
    );
    for runtime in &runtimes() {
        let mut x = vec![9.0; b.len()];
        let iterations =
            solver::solve(runtime, &starts, &columns, &values, &b, &mut x, 1e-6).unwrap();
        assert!((10..60).contains(&iterations), "{iterations}");
        assert_close(&x, &expected, 1e-4);
    }
}

#[test]
fn equalising_spreads_the_levels_of_a_dull_picture() {
    let (width, height) = (37, 21);
    let rgba =
        Vec::from_iter((0..4 * width * height).map(|at| (90 + at * at % 61 + at / 200) as u8));
    let grey = |x: i32, y: i32| {
        let pixel = &rgba[4 * (y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize..];
        pixel.iter().zip([77, 150, 29]).map(|(byte, weight)| i32::from(*byte) * weight).sum::<i32>()
            / 256
    };
    let smooth = |(x, y)| {
        (4 * grey(x, y) + grey(x - 1, y) + grey(x + 1, y) + grey(x, y - 1) + grey(x, y + 1)) / 8
    };
    let levels = Vec::from_iter((0..width * height).map(|at| smooth((at % width, at / width))));
    let at_most = |level: &i32| levels.iter().filter(|other| *other <= level).count();
    let expected = Vec::from_iter(
        levels.iter().map(|level| (511 * at_most(level) / (2 * levels.len())) as u8),
    );
    for runtime in &runtimes() {
        let mut out = vec![0; levels.len()];
        contrast::enhance(runtime, &rgba, &mut out, width, height).unwrap();
        assert_eq!(out, expected);
    }
}
