//! The data and the descent of the examples that take gradients.

use std::f32::consts::PI;

use typeshade::runtime::{CallError, Runtime};

use crate::{ripples, spirals};

/// Numbers from -1 to 1 that follow no pattern, and are the same on every run.
fn scattered(number: usize) -> f32 {
    let mixed = (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as f32 / (1 << 23) as f32
        - 1.0
}

/// Points near two spirals of one turn, with 1 or -1 for which.
fn spiral_points(numbers: std::ops::Range<usize>) -> (Vec<[f32; 2]>, Vec<f32>) {
    let point = |number: usize| {
        let label = if number.is_multiple_of(2) { 1.0 } else { -1.0 };
        let along = 0.55 + 0.45 * scattered(3 * number);
        let (sine, cosine) = (2.0 * PI * along).sin_cos();
        let noise = |axis| 0.05 * scattered(3 * number + axis);
        ([label * along * cosine + noise(1), label * along * sine + noise(2)], label)
    };
    numbers.map(point).unzip()
}

/// Trains the network on 512 points, and gives its last loss and its accuracy on 2,048 others.
pub fn learn_spirals(runtime: &Runtime, steps: i32) -> Result<[f32; 2], CallError> {
    let mut weights = Vec::from_iter((0..128).map(|number| scattered(usize::MAX / 2 + number)));
    let (points, labels) = spiral_points(0..512);
    let loss = spirals::train(runtime, &mut weights[..], &points[..], &labels[..], steps)?;
    let (points, labels) = spiral_points(512..2560);
    Ok([loss, spirals::accuracy(runtime, &weights[..], &points[..], &labels[..])?])
}

/// A ring, as the heights of a square pond.
pub fn ring(side: usize) -> Vec<f32> {
    let height = |at: usize| {
        let [x, y] = [at % side, at / side].map(|step| step as f32 / side as f32 - 0.5);
        (-((x.hypot(y) - 0.25) * 20.0).powi(2)).exp()
    };
    (0..side * side).map(height).collect()
}

/// Descends from a flat pond. Gives the start that it found, and the miss before each round.
pub fn fit_ripples(
    runtime: &Runtime,
    side: usize,
    steps: i32,
    rounds: usize,
) -> Result<(Vec<f32>, Vec<f32>), CallError> {
    let target = ring(side);
    let [mut start, mut slope, mut drift] = [(); 3].map(|()| vec![0.0; target.len()]);
    let mut misses = Vec::new();
    for _ in 0..rounds {
        misses.push(ripples::miss_and_slope(
            runtime,
            &start[..],
            &target[..],
            side as i32,
            steps,
            &mut slope[..],
        )?);
        for ((height, drift), slope) in start.iter_mut().zip(&mut drift).zip(&slope) {
            *drift = 0.6 * *drift - 0.25 * slope;
            *height += *drift;
        }
    }
    Ok((start, misses))
}
