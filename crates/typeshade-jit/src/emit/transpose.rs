//! Moves words between the records of several lanes and the vectors that hold one field each.
//!
//! Shuffles are cheapest within a quad, so a vector is read and written a quad at a time, and each
//! quad serves four neighbouring lanes.

use super::emitter::Emitter;
use super::value::Vectors;
use crate::vector::{Form, Op, Stability, Ty, Value};

/// Where each lane's record lies.
pub(super) enum Addresses {
    /// The first, and the bytes from each to the next.
    Spaced(Value, i32),
    /// For each lane, an address and some bytes more.
    Each(Vec<(Value, i32)>),
}

pub(super) struct Records {
    pub addresses: Addresses,
    /// The words from one of a record's words to its next.
    pub spacing: u32,
    pub stability: Stability,
    /// Whether they are dense and aligned to a quad, and are to be stored past the caches.
    pub streams: bool,
}

impl Records {
    fn step(&self) -> Option<i32> {
        if let Addresses::Spaced(_, step) = self.addresses { Some(step) } else { None }
    }
}

impl Emitter<'_, '_> {
    fn lane_address(&mut self, records: &Records, lane: u32, word: i64) -> (Value, i32) {
        let (address, bytes) = match &records.addresses {
            Addresses::Spaced(first, step) => (*first, i64::from(*step) * i64::from(lane)),
            Addresses::Each(each) => (each[lane as usize].0, each[lane as usize].1.into()),
        };
        self.displaced(address, bytes + 4 * word * i64::from(records.spacing))
    }

    fn read_at(
        &mut self,
        records: &Records,
        [lane, word]: [u32; 2],
        form: Form,
        ty: Ty,
        rest: &[Value],
    ) -> Value {
        let (address, at) = self.lane_address(records, lane, word.into());
        self.code.typed(Op::Load(form, at, records.stability), ty, &[&[address], rest].concat())
    }

    fn write_at(&mut self, records: &Records, [lane, word]: [u32; 2], form: Form, value: Value) {
        let (address, at) = self.lane_address(records, lane, word.into());
        if !records.streams {
            self.code.op(Op::Store(form, at), &[address, value]);
            return;
        }
        for number in 0..if self.code.ty(value) == Ty::Quad { 1 } else { self.lanes / 4 } {
            let quad = self.code.typed(Op::QuadOf(number as u8), Ty::Quad, &[value]);
            self.code.op(Op::Store(Form::Streamed, at + 16 * number as i32), &[address, quad]);
        }
    }

    /// The vector of the lanes from `start` on, whose quads are made from the first lane of each.
    fn of_quads(&mut self, start: u32, mut quad: impl FnMut(&mut Self, u32) -> Value) -> Value {
        let first = quad(self, start);
        let first = self.code.cast(first, Ty::Words);
        (1..self.lanes / 4).fold(first, |vector, number| {
            let quad = quad(self, start + 4 * number);
            self.code.op(Op::WithQuad(number as u8), &[vector, quad])
        })
    }

    fn transposed(&mut self, rows: [Value; 4]) -> [Value; 4] {
        let [low, high] = [0, 1]
            .map(|half| [0, 2].map(|row| self.code.op(Op::Unpack(half), &rows[row..row + 2])));
        [(low, 0), (low, 2), (high, 0), (high, 2)]
            .map(|(pair, at)| self.code.op(Op::Shuffle([at, at + 1, at, at + 1]), &pair))
    }

    /// The vectors of some rising words, one word after another. All within `span` may be read.
    pub(super) fn read_records(
        &mut self,
        records: &Records,
        mut words: &[u32],
        span: [u32; 2],
    ) -> Vec<Value> {
        let mut values = Vec::new();
        let is_rising = records.step().is_some_and(|step| step > 4);
        while let [first, ..] = *words {
            let neighbours = words.iter().take_while(|word| **word < first + 4).count();
            let has_next = words.get(1) == Some(&(first + 1));
            let (start, fields) = match records.step() {
                _ if records.spacing > 1 => (first, vec![self.read_word(records, first)]),
                Some(0 | 4) => (first, vec![self.read_word(records, first)]),
                Some(8) if first < span[1] => (first, self.read_alternating(records, first)),
                _ if is_rising => (first, self.read_quads(records, first, span[1])),
                _ if neighbours > 1 && span[1] - span[0] >= 3 => {
                    let start = first.min(span[1] - 3);
                    (start, self.read_quads(records, start, span[1]))
                }
                _ if has_next => (first, self.read_pairs(records, first)),
                _ => (first, vec![self.read_word(records, first)]),
            };
            while let Some(field) =
                words.first().and_then(|word| fields.get((word - start) as usize))
            {
                values.extend(field);
                words = &words[1..];
            }
        }
        values
    }

    /// One word, or one narrow lane, from records that are no more than that.
    pub(super) fn read_side_by_side(
        &mut self,
        records: &Records,
        word: u32,
        form: Form,
    ) -> Vec<Value> {
        self.vector_starts()
            .map(|start| self.read_at(records, [start, word], form, Ty::Words, &[]))
            .collect()
    }

    pub(super) fn read_word(&mut self, records: &Records, word: u32) -> Vec<Value> {
        match records.step() {
            Some(4) => self.read_side_by_side(records, word, Form::Whole),
            Some(0) => {
                let lane = self.read_at(records, [0, word], Form::Whole, Ty::I32, &[]);
                let all = self.code.typed(Op::Splat, Ty::Words, &[lane]);
                self.vector_starts().map(|_| all).collect()
            }
            _ => {
                let quad = |this: &mut Self, lane| this.read_parts(records, [lane, word], 1);
                self.vector_starts().map(|start| self.of_quads(start, quad)).collect()
            }
        }
    }

    /// A quad of so many words from each of the lanes that fill it.
    fn read_parts(&mut self, records: &Records, [lane, word]: [u32; 2], words: u8) -> Value {
        let mut quad = None;
        for index in 0..4 / words {
            let place = [lane + u32::from(index), word];
            quad = Some(self.read_at(
                records,
                place,
                Form::Part { words, index },
                Ty::Quad,
                quad.as_slice(),
            ));
        }
        quad.expect("a quad has parts")
    }

    /// Both words of records that are pairs.
    fn read_alternating(&mut self, records: &Records, word: u32) -> Vec<Vec<Value>> {
        let mut fields = vec![Vec::new(); 2];
        for start in self.vector_starts() {
            let lanes = [start, start + self.lanes / 2];
            let both =
                lanes.map(|lane| self.read_at(records, [lane, word], Form::Whole, Ty::Words, &[]));
            (0..)
                .zip(&mut fields)
                .for_each(|(odd, field)| field.push(self.code.op(Op::Deinterleave(odd), &both)));
        }
        fields
    }

    fn read_pairs(&mut self, records: &Records, word: u32) -> Vec<Vec<Value>> {
        let mut fields = vec![Vec::new(); 2];
        for start in self.vector_starts() {
            let quad = |this: &mut Self, lane| this.read_parts(records, [lane, word], 2);
            let both = [start, start + 2].map(|start| self.of_quads(start, quad));
            for (at, field) in (0..).zip(&mut fields) {
                field.push(self.code.op(Op::Shuffle([at, at + 2, at, at + 2]), &both));
            }
        }
        fields
    }

    /// Four adjacent words. Among rising records a quad may reach into the next, but never beyond
    /// the `last` word of the last.
    fn read_quads(&mut self, records: &Records, word: u32, last: u32) -> Vec<Vec<Value>> {
        let quad = |this: &mut Self, lane: u32| {
            let later =
                records.step().map_or(0, |step| step.max(0) / 4) as u32 * (this.width - 1 - lane);
            let excess = (word + 3).saturating_sub(last + later) as u8;
            let (address, at) =
                this.lane_address(records, lane, i64::from(word) - i64::from(excess));
            let quad =
                this.code.typed(Op::Load(Form::Whole, at, records.stability), Ty::Quad, &[address]);
            match excess {
                0 => quad,
                _ => {
                    this.code.op(Op::Shuffle([0, 1, 2, 3].map(|at| (at + excess) % 4)), &[quad; 2])
                }
            }
        };
        let mut fields = vec![Vec::new(); 4];
        for start in self.vector_starts() {
            let rows = [0, 1, 2, 3].map(|lane| self.of_quads(start + lane, quad));
            fields
                .iter_mut()
                .zip(self.transposed(rows))
                .for_each(|(field, vector)| field.push(vector));
        }
        fields
    }

    /// Stores some rising words of every lane, each with its vectors.
    pub(super) fn write_records(&mut self, records: &Records, mut fields: &[(u32, Vectors)]) {
        let dense_words = records.step().filter(|step| *step > 0).map(|step| step as usize / 4);
        while let [(word, _), ..] = *fields {
            let are_adjacent = |count: &usize| {
                let last = fields.get(count - 1).map(|field| field.0);
                (records.spacing == 1 || *count == 1) && last == Some(word + *count as u32 - 1)
            };
            let counts = dense_words.filter(|count| *count < 4).into_iter().chain([4, 2, 1]);
            let run = fields.split_off(..counts.into_iter().find(are_adjacent).unwrap_or(1));
            let run = run.expect("the run is among the fields");
            for (at, start) in self.vector_starts().enumerate() {
                let vectors: Vectors = run.iter().map(|field| field.1[at]).collect();
                self.write_run(records, [start, word], &vectors, dense_words == Some(run.len()));
            }
        }
    }

    /// Stores adjacent words of one vector's lanes. They are dense if the records hold nothing else.
    fn write_run(
        &mut self,
        records: &Records,
        [start, word]: [u32; 2],
        fields: &[Value],
        are_dense: bool,
    ) {
        let rows: Vectors = match (fields, are_dense) {
            (&[only], true) => return self.write_at(records, [start, word], Form::Whole, only),
            (&[_, _], true) => {
                for half in 0..2 {
                    let both = self.code.op(Op::Interleave(half), fields);
                    let lane = start + u32::from(half) * self.lanes / 2;
                    self.write_at(records, [lane, word], Form::Whole, both);
                }
                return;
            }
            (&[_, _], _) => [0, 1].map(|half| self.code.op(Op::Unpack(half), fields))[..].into(),
            (&[x, y, z], _) => self.packed_triples([x, y, z])[..].into(),
            (&[x, y, z, w], _) => self.transposed([x, y, z, w])[..].into(),
            _ => fields.into(),
        };
        for number in 0..self.lanes / 4 {
            let first = start + 4 * number;
            for (row, vector) in (0..).zip(&rows) {
                let quad = self.code.typed(Op::QuadOf(number as u8), Ty::Quad, &[*vector]);
                match fields.len() as u8 {
                    4 => self.write_at(records, [first + row, word], Form::Whole, quad),
                    3 => self.write_at(records, [first, word + 4 * row], Form::Whole, quad),
                    words => (0..4 / words).for_each(|index| {
                        let lane = first + 2 * row + u32::from(index);
                        self.write_at(records, [lane, word], Form::Part { words, index }, quad);
                    }),
                }
            }
        }
    }

    /// The three quads that four triples fill.
    fn packed_triples(&mut self, [x, y, z]: [Value; 3]) -> [Value; 3] {
        let [low, high] = [0, 1].map(|half| self.code.op(Op::Unpack(half), &[x, y]));
        let mut shuffle = |pair: [Value; 2], words| self.code.op(Op::Shuffle(words), &pair);
        let first_rest = shuffle([z, x], [0, 0, 1, 1]);
        let second_start = shuffle([y, z], [1; 4]);
        let third = shuffle([z, high], [2, 3, 2, 3]);
        [
            shuffle([low, first_rest], [0, 1, 0, 2]),
            shuffle([second_start, high], [0, 2, 0, 1]),
            shuffle([third; 2], [0, 2, 3, 1]),
        ]
    }

    /// Stores the low bytes of every lane.
    pub(super) fn write_narrow(&mut self, records: &Records, size: u32, vectors: &[Value]) {
        let form = Form::Narrow(size as u8);
        if records.step() == Some(size as i32) {
            let starts = self.vector_starts().zip(vectors);
            return starts
                .for_each(|(start, vector)| self.write_at(records, [start, 0], form, *vector));
        }
        let scratch = self.scratch(4 * self.width);
        self.write_row(scratch, 0, vectors);
        for lane in 0..self.width {
            let word = self.read(scratch, 4 * lane as i32, Ty::I32);
            self.write_at(records, [lane, 0], form, word);
        }
    }
}
