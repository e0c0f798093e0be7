//! Arrays that are random, but the same in every run.

use std::ops::Range;

use fastrand::Rng;

pub struct Random(Rng);

impl Random {
    pub fn seeded() -> Random {
        Random(Rng::with_seed(1))
    }

    pub fn array<T>(&mut self, count: usize, mut element: impl FnMut(&mut Rng) -> T) -> Vec<T> {
        (0..count).map(|_| element(&mut self.0)).collect()
    }

    pub fn floats(&mut self, count: usize, range: Range<f32>) -> Vec<f32> {
        self.array(count, |rng| range.start + rng.f32() * (range.end - range.start))
    }

    pub fn ints(&mut self, count: usize, range: Range<i32>) -> Vec<i32> {
        self.array(count, |rng| rng.i32(range.clone()))
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count];
        self.0.fill(&mut bytes);
        bytes
    }

    /// A point in each cell of a square lattice, row by row, whose coordinates span a range.
    pub fn lattice(&mut self, side: usize, range: Range<f32>) -> Vec<[f32; 2]> {
        let spacing = (range.end - range.start) / side as f32;
        let mut within = |cell: usize| range.start + (cell as f32 + self.0.f32()) * spacing;
        (0..side * side).map(|at| [at % side, at / side].map(&mut within)).collect()
    }
}

pub fn zeros(count: usize) -> Vec<f32> {
    vec![0.0; count]
}
