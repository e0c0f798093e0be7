//! Five of the kernels as hand-vectorised Rust: 16 invocations at a time, on all cores. They round
//! as the shaders do, so the answers must match exactly.

use std::array::from_fn;

use rayon::prelude::*;
use wide::f32x16;

/// Takes the inputs, the output and the size.
pub type Kernel = fn(&[Vec<f32>], &mut [f32], usize);

const LANES: usize = 16;
/// The elements that a thread takes at once.
const CHUNK: usize = 1 << 14;

#[inline(always)]
fn load(from: &[f32]) -> f32x16 {
    f32x16::from_array(from[..LANES].try_into().expect("a slice of that length"))
}

pub fn saxpy(inputs: &[Vec<f32>], out: &mut [f32], _: usize) {
    out.par_chunks_mut(CHUNK).zip(inputs[0].par_chunks(CHUNK)).for_each(|(out, x)| {
        for (out, x) in out.as_chunks_mut().0.iter_mut().zip(x.as_chunks::<LANES>().0) {
            *out = (0.5 * load(x) + f32x16::from_array(*out)).to_array();
        }
    });
}

pub fn stencil(inputs: &[Vec<f32>], out: &mut [f32], n: usize) {
    out[n..n * (n - 1)].par_chunks_mut(n).with_min_len(16).enumerate().for_each(|(row, out)| {
        let [above, level, below] = from_fn(|k| &inputs[0][(row + k) * n..][..n]);
        // The last step overlaps the one before.
        for at in (1..n - 1).step_by(LANES).map(|at| at.min(n - 1 - LANES)) {
            let across = load(&level[at..]) + load(&level[at - 1..]) + load(&level[at + 1..]);
            let sum = across + load(&above[at..]) + load(&below[at..]);
            out[at..at + LANES].copy_from_slice((0.2 * sum).as_array());
        }
    });
}

pub fn matmul(inputs: &[Vec<f32>], out: &mut [f32], n: usize) {
    out.par_chunks_mut(n).zip(inputs[0].par_chunks(n)).for_each(|(out, row)| {
        for (column, out) in (0..).step_by(LANES).zip(out.as_chunks_mut().0) {
            let products =
                row.iter().zip(inputs[1].chunks_exact(n)).map(|(x, y)| *x * load(&y[column..]));
            *out = products.fold(f32x16::ZERO, |sum, product| sum + product).to_array();
        }
    });
}

pub fn mandelbrot(_: &[Vec<f32>], out: &mut [f32], n: usize) {
    let scale = 3.0 / n as f32;
    out.par_chunks_mut(n).enumerate().for_each(|(row, out)| {
        for (column, out) in (0..).step_by(LANES).zip(out.as_chunks_mut().0) {
            let cx = f32x16::from_array(from_fn(|lane| (column + lane) as f32)) * scale - 2.0;
            let cy = f32x16::splat(row as f32 * scale - 1.5);
            let [mut x, mut y, mut steps] = [f32x16::ZERO; 3];
            for _ in 0..256 {
                // An orbit that has escaped never comes back.
                let inside = (x * x + y * y).simd_le(f32x16::splat(4.0));
                if !inside.any() {
                    break;
                }
                steps += inside & f32x16::ONE;
                (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
            }
            *out = steps.to_array();
        }
    });
}

pub fn n_body(inputs: &[Vec<f32>], out: &mut [f32], _: usize) {
    let bodies: &[[f32; 4]] = inputs[0].as_chunks().0;
    out.as_chunks_mut::<4>().0.par_chunks_mut(LANES).zip(bodies.par_chunks(LANES)).for_each(
        |(out, own)| {
            let at: [f32x16; 3] =
                from_fn(|axis| f32x16::from_array(from_fn(|lane| own[lane][axis])));
            let mut force = [f32x16::ZERO; 3];
            for other in bodies {
                let [x, y, z] = from_fn(|axis| other[axis] - at[axis]);
                let closeness = 1.0 / (x * x + y * y + z * z + 0.01).sqrt();
                let pull = other[3] * closeness * closeness * closeness;
                force = [force[0] + x * pull, force[1] + y * pull, force[2] + z * pull];
            }
            for (lane, out) in out.iter_mut().enumerate() {
                *out = from_fn(|axis| force.get(axis).map_or(0.0, |force| force.as_array()[lane]));
            }
        },
    );
}

pub fn sum(x: &[f32]) -> f32 {
    let chunk = |chunk: &[f32]| {
        chunk.chunks_exact(LANES).fold(f32x16::ZERO, |sum, next| sum + load(next)).reduce_add()
    };
    x.par_chunks(CHUNK).map(chunk).sum()
}
