//! Moves words between the records of several lanes and the vectors that hold one field each.

use cranelift_codegen::ir::{InstBuilder, Value, types};

use super::emitter::{Emitter, PLAIN};
use super::value::{Vectors, scalar_type, vector_type};
use crate::ssa::Val;

/// Where each lane's record lies.
pub(super) enum Addresses {
    /// The first, and the words from each to the next; for a narrow access, the bytes.
    Spaced(Value, i32),
    /// For each lane, an address and some words more.
    Each(Vec<(Value, i64)>),
}

/// Cuts rising words into runs of four, two or one that lie side by side.
fn runs(mut words: &[(u32, Val)], spacing: u32) -> impl Iterator<Item = &[(u32, Val)]> {
    std::iter::from_fn(move || {
        let adjacent = |count: &usize| {
            spacing == 1
                && words.get(count - 1).is_some_and(|last| last.0 - words[0].0 == *count as u32 - 1)
        };
        let count = [4, 2].into_iter().find(adjacent).unwrap_or(1);
        words.split_off(..count)
    })
}

impl Emitter<'_, '_> {
    fn lane_address(&mut self, addresses: &Addresses, lane: u32, word: u32) -> (Value, i32) {
        let (address, words) = match addresses {
            Addresses::Spaced(first, step) => (*first, i64::from(*step) * i64::from(lane)),
            Addresses::Each(each) => each[lane as usize],
        };
        self.displaced(address, words + i64::from(word))
    }

    fn transposed(&mut self, rows: [Value; 4]) -> [Value; 4] {
        let [low, high] = [[0, 4, 1, 5], [2, 6, 3, 7]].map(|order| {
            [[rows[0], rows[1]], [rows[2], rows[3]]]
                .map(|pair| self.shuffle(pair, order, types::I32X4))
        });
        [(low, 0), (low, 2), (high, 0), (high, 2)]
            .map(|(pair, at)| self.shuffle(pair, [at, at + 1, at + 4, at + 5], types::I32X4))
    }

    /// The vectors of each word that is needed, one word after another.
    pub(super) fn read_lanes(
        &mut self,
        addresses: &Addresses,
        words: &[(u32, Val)],
        spacing: u32,
    ) -> Vec<Value> {
        let mut values = Vec::new();
        for run in runs(words, spacing) {
            let live: Vec<_> =
                run.iter().enumerate().filter(|(_, word)| self.analysis.is_live(word.1)).collect();
            let dense = matches!(addresses, Addresses::Spaced(_, 0));
            if live.len() < 2 || dense {
                for (_, (word, val)) in live {
                    values.extend(
                        (0..self.width)
                            .step_by(4)
                            .map(|first| self.read_word(addresses, first, word * spacing, *val)),
                    );
                }
                continue;
            }
            let groups: Vec<_> = (0..self.width)
                .step_by(4)
                .map(|first| self.read_run(addresses, first, run))
                .collect();
            for (at, (_, val)) in live {
                values.extend(
                    groups
                        .iter()
                        .map(|fields| self.cast(fields[at], vector_type(self.scalar_of(*val)))),
                );
            }
        }
        values
    }

    fn read(&mut self, addresses: &Addresses, lane: u32, word: u32, ty: types::Type) -> Value {
        let (address, at) = self.lane_address(addresses, lane, word);
        self.builder.ins().load(ty, PLAIN, address, at)
    }

    /// One word of four lanes.
    fn read_word(&mut self, addresses: &Addresses, first: u32, word: u32, val: Val) -> Value {
        let scalar = self.scalar_of(val);
        let lane_ty = scalar_type(scalar);
        let ty = vector_type(scalar);
        match addresses {
            Addresses::Spaced(_, 1) => self.read(addresses, first, word, ty),
            Addresses::Spaced(_, 0) => {
                let lane = self.read(addresses, 0, word, lane_ty);
                self.builder.ins().splat(ty, lane)
            }
            _ => self.read_each(addresses, first..first + 4, word, ty),
        }
    }

    fn read_each(
        &mut self,
        addresses: &Addresses,
        lanes: std::ops::Range<u32>,
        word: u32,
        ty: types::Type,
    ) -> Value {
        let lowest = self.read(addresses, lanes.start, word, ty.lane_type());
        let mut vector = self.builder.ins().scalar_to_vector(ty, lowest);
        for (position, lane) in (0..).zip(lanes).skip(1) {
            let value = self.read(addresses, lane, word, ty.lane_type());
            vector = self.builder.ins().insertlane(vector, value, position);
        }
        vector
    }

    /// Two or four adjacent words of four lanes.
    fn read_run(&mut self, addresses: &Addresses, first: u32, run: &[(u32, Val)]) -> Vectors {
        let word = run[0].0;
        if run.len() == 4 {
            let rows =
                [0, 1, 2, 3].map(|lane| self.read(addresses, first + lane, word, types::I32X4));
            return self.transposed(rows).into();
        }
        let pairs = [first, first + 2].map(|lane| match addresses {
            Addresses::Spaced(_, 2) => self.read(addresses, lane, word, types::I32X4),
            _ => self.read_each(addresses, lane..lane + 2, word, types::F64X2),
        });
        [[0, 2, 4, 6], [1, 3, 5, 7]]
            .into_iter()
            .map(|order| self.shuffle(pairs, order, types::I32X4))
            .collect()
    }

    fn write(&mut self, addresses: &Addresses, lane: u32, word: u32, value: Value) {
        let (address, at) = self.lane_address(addresses, lane, word);
        self.builder.ins().store(PLAIN, value, address, at);
    }

    /// Stores the words of every lane.
    pub(super) fn write_lanes(
        &mut self,
        addresses: &Addresses,
        words: &[(u32, Val)],
        spacing: u32,
    ) -> Vec<Value> {
        let step = if let Addresses::Spaced(_, step) = addresses { *step } else { 0 };
        for run in runs(words, spacing) {
            let fields: Vec<_> = run.iter().map(|word| self.vectors(word.1)).collect();
            for (group, first) in (0..self.width).step_by(4).enumerate() {
                let fields: Vectors = fields.iter().map(|vectors| vectors[group]).collect();
                // Each vector then holds whole runs, of consecutive lanes.
                let (vectors, lanes_each): (Vectors, u32) = match fields[..] {
                    [a, b, c, d] => (self.transposed([a, b, c, d]).into(), 1),
                    [a, b] => (
                        [[0, 4, 1, 5], [2, 6, 3, 7]]
                            .into_iter()
                            .map(|order| self.shuffle([a, b], order, types::I64X2))
                            .collect(),
                        2,
                    ),
                    _ => (fields, 4),
                };
                for (lane, vector) in (first..).step_by(lanes_each as usize).zip(vectors) {
                    if lanes_each == 1 || step == run.len() as i32 {
                        self.write(addresses, lane, run[0].0 * spacing, vector);
                        continue;
                    }
                    for position in 0..lanes_each {
                        let value = self.builder.ins().extractlane(vector, position as u8);
                        self.write(addresses, lane + position, run[0].0 * spacing, value);
                    }
                }
            }
        }
        Vec::new()
    }
}
