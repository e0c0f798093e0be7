//! Loads and stores.
//!
//! A lane that is running has checked indices. One that is not may hold anything, so an access
//! either skips it, clamps it, or first tests that the whole batch lies inside the buffer.

use std::mem::offset_of;

use typeshade_ir::Scalar;

use super::calculator::{Piece, type_of};
use super::emitter::Emitter;
use super::transpose::{Addresses, Records};
use super::value::{Line, Vectors};
use crate::buffer::Buffer;
use crate::shape::Shape;
use crate::ssa::{Access, Def, Memory, Val};
use crate::vector::{Form, Op, Order, Sign, Stability, Ty, Value};

/// In bytes: a cache line, and how far ahead memory is asked for.
const LINE: i64 = 64;
const AHEAD: i64 = 2048;

/// How far past its offset an access reaches, in the units of that.
fn reach_of(access: &Access) -> u32 {
    access.narrow.map_or_else(|| access.words.last().map_or(0, |word| word.0), |size| size - 1)
}

fn form_of(access: &Access) -> Form {
    access.narrow.map_or(Form::Whole, |size| Form::Narrow(size as u8))
}

impl Emitter<'_, '_> {
    fn start(&mut self, memory: Memory) -> Value {
        match memory {
            Memory::Private => self.frame,
            Memory::Buffer(slot) => self.buffer_field(slot, offset_of!(Buffer, start), Ty::ADDRESS),
        }
    }

    /// The bytes in a unit of an access's offset.
    fn unit_of(&self, access: &Access) -> u32 {
        match access.memory {
            _ if access.narrow.is_some() => 1,
            Memory::Private => 4 * self.width,
            Memory::Buffer(_) => 4,
        }
    }

    /// The address of an offset; in private memory, that of the first lane.
    pub(super) fn address(&mut self, access: &Access, offset: Value) -> Value {
        let start = self.start(access.memory);
        let offset = self.code.typed(Op::Resize, Ty::ADDRESS, &[offset]);
        let bytes = self.code.with(Op::Multiply, offset, self.unit_of(access).into());
        self.code.op(Op::Add, &[start, bytes])
    }

    fn word_at(&mut self, access: &Access, address: Value, word: u32) -> (Value, i32) {
        self.displaced(address, i64::from(word) * i64::from(self.unit_of(access)))
    }

    /// The size of an access's memory for one invocation, in the units of its offset.
    fn size(&mut self, access: &Access) -> Value {
        match access.memory {
            Memory::Buffer(slot) if access.narrow.is_some() => {
                self.buffer_field(slot, offset_of!(Buffer, bytes), Ty::I32)
            }
            Memory::Private => self.word(self.layout.private_words as u32),
            Memory::Buffer(slot) => self.buffer_field(slot, offset_of!(Buffer, words), Ty::I32),
        }
    }

    fn stability(&self, memory: Memory) -> Stability {
        match memory {
            Memory::Buffer(slot) if !self.layout.written.contains(&slot) => Stability::ReadOnly,
            _ => Stability::Mutable,
        }
    }

    fn records(&self, access: &Access, addresses: Addresses) -> Records {
        let spacing = if access.memory == Memory::Private { self.width } else { 1 };
        Records { addresses, spacing, stability: self.stability(access.memory), streams: false }
    }

    fn spaced(&mut self, access: &Access, line: Line) -> Records {
        let first = self.address(access, line.first);
        self.records(access, Addresses::Spaced(first, line.step * self.unit_of(access) as i32))
    }

    /// Asks for the lines that an access with a step will need in later batches.
    fn prefetch(&mut self, access: &Access, records: &Records) {
        let (Addresses::Spaced(first, step @ 1..), true) =
            (&records.addresses, self.layout.habits.prefetches)
        else {
            return;
        };
        let (step, batch) = (i64::from(*step), i64::from(*step) * i64::from(self.width));
        let last = i64::from(reach_of(access) * self.unit_of(access));
        let is_row = self.loop_depth > 0 && step >= LINE && last >= LINE - 4;
        let (start, spacing) = match self.loop_depth {
            0 if step <= 4 * LINE => (last + AHEAD.max(batch), LINE),
            // The next batch's rows, unless they would crowd out this one's.
            _ if is_row => (if batch <= 32 * AHEAD { batch } else { 4 * LINE }, step),
            _ => return,
        };
        for bytes in (0..batch).step_by(spacing as usize) {
            let (address, at) = self.displaced(*first, start + bytes);
            self.code.typed(Op::Prefetch(at), Ty::ADDRESS, &[address]);
        }
    }

    /// The address of each lane.
    fn scattered(&mut self, access: &Access, offsets: &[Value]) -> Records {
        // Going through memory takes fewer operations than extracting each lane.
        let scratch = self.scratch(4 * self.width);
        self.write_row(scratch, 0, offsets);
        let each = (0..4 * self.width as i32).step_by(4);
        let address = |at: i32| {
            let offset = self.read(scratch, at, Ty::I32);
            (self.address(access, offset), if access.memory == Memory::Private { at } else { 0 })
        };
        let addresses = Addresses::Each(each.map(address).collect());
        self.records(access, addresses)
    }

    /// The offsets, none so great that so much after it lies outside. The memory is larger than that.
    fn clamped_offsets(&mut self, access: &Access, beyond: u32) -> Vectors {
        let size = self.size(access);
        let last = self.code.with(Op::Subtract, size, u64::from(beyond) + 1);
        let last = self.code.typed(Op::Splat, Ty::Words, &[last]);
        let offsets = self.vectors(access.offset).into_iter();
        offsets.map(|offsets| self.code.op(Op::Least(Sign::Unsigned), &[offsets, last])).collect()
    }

    /// The line of an access that may be done for the whole batch at once.
    fn line_of(&mut self, access: &Access) -> Option<Line> {
        if access.memory == Memory::Private || self.shape(access.offset) == Shape::Uniform {
            return None;
        }
        self.line(access.offset)
    }

    /// The address of the first lane and the vectors of the mask, if the access can go under that.
    fn masked(&mut self, access: &Access, lanes: Value) -> Option<(Value, Vectors)> {
        let line = self.line_of(access).filter(|line| line.step == 1 && line.holds.is_none())?;
        if access.narrow.is_some() || !self.layout.set.masks_memory() {
            return None;
        }
        // The first lanes may be idle, and lie before the buffer.
        let after = self.code.with(Op::Add, line.first, self.width.into());
        let address = self.address(access, after);
        Some((self.code.with(Op::Subtract, address, (4 * self.width).into()), self.expand(lanes)))
    }

    pub(super) fn load(&mut self, access: &Access) {
        let is_live = |word: &&(u32, Val)| self.analysis.is_live(word.1);
        let live = Vec::from_iter(access.words.iter().filter(is_live).copied());
        if self.shape(access.offset) == Shape::Uniform {
            return self.load_uniform(access, &live);
        }
        let words = Vec::from_iter(live.iter().map(|word| word.0));
        let values = match (self.line_of(access), access.narrow) {
            (Some(line), _) => self.load_line(access, line, &words),
            (None, Some(size)) => self.gather_narrow(access, size),
            (None, None) => self.gather(access, &words),
        };
        for ((_, val), vectors) in live.iter().zip(values.chunks(values.len() / live.len())) {
            let ty = type_of(self.scalar_of(*val), true);
            let held: Vectors = vectors.iter().map(|vector| self.code.cast(*vector, ty)).collect();
            self.define(*val, &held);
        }
    }

    fn load_uniform(&mut self, access: &Access, mut live: &[(u32, Val)]) {
        let offset = self.first_lane(access.offset);
        let address = self.address(access, offset);
        let stability = self.stability(access.memory);
        while let Some(&(word, val)) = live.split_off_first() {
            let (address, start) = self.word_at(access, address, word);
            if let [(next, high), ..] = *live
                && next == word + 1
                && self.shape(val) == Shape::Uniform
                && self.analysis.doubles.contains(&[val, high])
            {
                let double =
                    self.code.typed(Op::Load(Form::Whole, start, stability), Ty::F64, &[address]);
                for (half, val) in [(0, val), (1, high)] {
                    let word = self.on_scalars().half(Piece::of(double, Scalar::F64), half);
                    self.define(val, &[word.value()]);
                }
                live = &live[1..];
                continue;
            }
            let places = (start..).step_by(self.vector_bytes()).zip(self.held_types(val));
            let load = |(at, ty)| {
                self.code.typed(Op::Load(form_of(access), at, stability), ty, &[address])
            };
            let held: Vectors = places.map(load).collect();
            self.define(val, &held);
        }
    }

    fn load_line(&mut self, access: &Access, line: Line, words: &[u32]) -> Vec<Value> {
        // Narrow lanes that are not side by side are cut from whole words.
        let cut = access.narrow.filter(|size| line.step != *size as i32);
        let mut tests = Vec::from_iter(line.holds);
        if !self.is_whole() || cut.is_some() {
            let size = self.size(access);
            tests.push(self.within(line, cut.map_or(reach_of(access), |_| 3), size));
        }
        let at_once = |this: &mut Self| {
            let records = this.spaced(access, line);
            this.prefetch(access, &records);
            match (access.narrow, cut) {
                (None, _) => {
                    this.read_records(&records, words, [access.words[0].0, reach_of(access)])
                }
                (_, None) => this.read_side_by_side(&records, 0, form_of(access)),
                (_, Some(size)) => {
                    let words = this.read_word(&records, 0).into_iter();
                    words
                        .map(|words| this.code.with(Op::And, words, (1 << (8 * size)) - 1))
                        .collect()
                }
            }
        };
        self.usually(&tests, at_once, |this| match access.narrow {
            Some(size) => this.gather_narrow(access, size),
            None => this.load_running(access, words),
        })
    }

    fn load_running(&mut self, access: &Access, words: &[u32]) -> Vec<Value> {
        let mask = self.mask();
        let Some((address, picks)) = self.masked(access, mask) else {
            return self.gather(access, words);
        };
        let stability = self.stability(access.memory);
        let mut values = Vec::new();
        for word in words {
            let (address, start) = self.word_at(access, address, *word);
            for (at, picks) in (start..).step_by(self.vector_bytes()).zip(&picks) {
                let load = Op::Load(Form::Masked, at, stability);
                values.push(self.code.typed(load, Ty::Words, &[address, *picks]));
            }
        }
        values
    }

    fn gather(&mut self, access: &Access, words: &[u32]) -> Vec<Value> {
        let has_neighbours =
            access.memory != Memory::Private && words.windows(2).any(|pair| pair[1] - pair[0] < 4);
        if has_neighbours || self.layout.habits.gathers_by_lane || !self.layout.set.masks_memory() {
            let offsets = match self.is_whole() {
                true => self.vectors(access.offset),
                // Some lane is running, so the memory is large enough.
                false => self.clamped_offsets(access, reach_of(access)),
            };
            let records = self.scattered(access, &offsets);
            return self.read_records(&records, words, [access.words[0].0, reach_of(access)]);
        }
        let mut offsets = self.vectors(access.offset);
        if access.memory == Memory::Private {
            for (offsets, lanes) in offsets.iter_mut().zip(self.lane_numbers(1)) {
                let rows = self.code.with(Op::Multiply, *offsets, self.width.into());
                *offsets = self.code.op(Op::Add, &[rows, lanes]);
            }
        }
        let (start, mask) = (self.start(access.memory), self.mask());
        let picks = self.expand(mask);
        let stability = self.stability(access.memory);
        let mut values = Vec::new();
        for word in words {
            let (start, at) = self.word_at(access, start, *word);
            for (offsets, picks) in offsets.iter().zip(&picks) {
                let load = Op::Load(Form::Gathered, at, stability);
                values.push(self.code.typed(load, Ty::Words, &[start, *offsets, *picks]));
            }
        }
        values
    }

    /// Cuts each lane from a word that lies inside the buffer, if that holds any.
    fn gather_narrow(&mut self, access: &Access, size: u32) -> Vec<Value> {
        let args = [self.word(3), self.size(access)];
        let has_word = self.code.op(Op::Compare(Order::Less(Sign::Unsigned)), &args);
        let from_words = |this: &mut Self| {
            let starts = this.clamped_offsets(access, 3);
            let records = this.scattered(access, &starts);
            let words = this.read_word(&records, 0);
            let offsets = this.vectors(access.offset);
            let cut = |at: usize| {
                let bytes = this.code.op(Op::Subtract, &[offsets[at], starts[at]]);
                let bits = this.code.with(Op::ShiftLeft, bytes, 3);
                let bits = this.code.with(Op::And, bits, 31);
                let lowered = this.code.op(Op::ShiftRight(Sign::Unsigned), &[words[at], bits]);
                this.code.with(Op::And, lowered, (1 << (8 * size)) - 1)
            };
            (0..words.len()).map(cut).collect()
        };
        self.usually(&[has_word], from_words, |this| {
            let (scratch, mask) = (this.spill(&[access.offset], 0), this.mask());
            this.for_each_lane(mask, access, |this, address, cell| {
                let load = Op::Load(form_of(access), 0, Stability::Mutable);
                let lane = this.code.typed(load, Ty::I32, &[address]);
                this.write(cell, 0, lane);
            });
            this.read_row(scratch, 0, &this.row_types(Scalar::U32)).into_vec()
        })
    }

    /// With `commits`, it is the first effect of hopeful code.
    pub(super) fn store(&mut self, access: &Access, commits: bool) {
        let line = self.line_of(access);
        let mut tests = Vec::from_iter(line.and_then(|line| line.holds));
        if self.may_retreat {
            self.hope_for(&std::mem::take(&mut tests));
        }
        self.may_retreat &= !commits;
        if self.shape(access.offset) == Shape::Uniform {
            return self.store_uniform(access);
        }
        // Lanes often part, so this is nothing to hope for.
        let all = self.all_real(access.memory);
        let at_once = |this: &mut Self, line: Option<Line>| {
            let records = match line {
                Some(line) => this.destination(access, line),
                None => {
                    let offsets = this.vectors(access.offset);
                    this.scattered(access, &offsets)
                }
            };
            this.store_all(access, &records);
            Vec::new()
        };
        let by_lane = |this: &mut Self| {
            this.store_running(access);
            Vec::new()
        };
        let may_bend = !tests.is_empty();
        tests.push(all);
        self.either(
            &tests,
            |this| at_once(this, line),
            |this| match may_bend {
                true => this.either(&[all], |this| at_once(this, None), by_lane),
                false => by_lane(this),
            },
        );
    }

    /// Where a whole batch stores, and how.
    fn destination(&mut self, access: &Access, line: Line) -> Records {
        let mut records = self.spaced(access, line);
        let words = access.words.len() as i32;
        let is_dense = access.narrow.is_none()
            && line.step == words
            && reach_of(access) + 1 == access.words[0].0 + words as u32;
        // The code can still give up, so nothing reads the buffer.
        records.streams = self.layout.habits.streams && self.may_retreat && is_dense && words <= 4;
        if let (true, &Addresses::Spaced(first, _)) = (records.streams, &records.addresses) {
            let start = self.code.with(Op::Add, first, 4 * u64::from(access.words[0].0));
            let excess = self.code.with(Op::And, start, 15);
            let is_aligned = self.code.with(Op::Compare(Order::Equal), excess, 0);
            self.hope_for(&[is_aligned]);
        } else {
            self.prefetch(access, &records);
        }
        records
    }

    fn store_all(&mut self, access: &Access, records: &Records) {
        let field = |(word, val): &(u32, Val)| {
            let vectors = self.vectors(*val).into_iter();
            (*word, vectors.map(|vector| self.code.cast(vector, Ty::Words)).collect())
        };
        let fields: Vec<(u32, Vectors)> = access.words.iter().map(field).collect();
        match access.narrow {
            Some(size) => self.write_narrow(records, size, &fields[0].1),
            None => self.write_records(records, &fields),
        }
    }

    fn store_uniform(&mut self, access: &Access) {
        let is_interleaved = access.memory == Memory::Private && self.width > 1;
        let is_one_value = access.words.iter().all(|word| self.shape(word.1) == Shape::Uniform);
        if !is_interleaved && (!is_one_value || self.layout.mode.in_quads()) {
            return self.store_running(access);
        }
        let offset = self.first_lane(access.offset);
        let address = self.address(access, offset);
        let others_wait = !self.in_root || self.waits.len() > 1;
        let mask = if others_wait { self.mask() } else { self.full_mask() };
        let mut words = &access.words[..];
        while let Some(&(word, val)) = words.split_off_first() {
            let (address, start) = self.word_at(access, address, word);
            if is_interleaved {
                let (picks, values) = (self.expand(mask), self.vectors(val));
                let old = self.read_row(address, start, &self.row_types(self.scalar_of(val)));
                let values = self.blend(&picks, &values, &old);
                self.write_row(address, start, &values);
                continue;
            }
            let mut stored = val;
            if let (&Def::Half(double, 0), [(next, high), ..]) = (&self.unit.lanes[val].def, words)
                && (*next, &self.unit.lanes[*high].def) == (word + 1, &Def::Half(double, 1))
                && self.resumption.is_none()
            {
                (stored, words) = (double, &words[1..]);
            }
            let value = self.first_lane(stored);
            self.code.op(Op::Store(form_of(access), start), &[address, value]);
        }
    }

    /// Stores for the lanes that count, whichever they are.
    fn store_running(&mut self, access: &Access) {
        let lanes = self.real_lanes(Some(access.memory));
        if let Some((address, picks)) = self.masked(access, lanes) {
            for (word, val) in &access.words {
                let (address, start) = self.word_at(access, address, *word);
                let places = (start..).step_by(self.vector_bytes()).zip(&picks);
                for ((at, picks), value) in places.zip(self.vectors(*val)) {
                    self.code.op(Op::Store(Form::Masked, at), &[address, value, *picks]);
                }
            }
            return;
        }
        let may_rewrite = access.narrow.is_none() && self.is_unshared(access.memory);
        let Some(line) = self.line_of(access).filter(|line| may_rewrite && line.step == 1) else {
            return self.store_by_lane(access, lanes);
        };
        let size = self.size(access);
        let within = self.within(line, reach_of(access), size);
        let tests = Vec::from_iter(line.holds.into_iter().chain([within]));
        let blended = |this: &mut Self| {
            this.store_blended(access, line, lanes);
            Vec::new()
        };
        self.either(&tests, blended, |this| {
            this.store_by_lane(access, lanes);
            Vec::new()
        });
    }

    /// Stores whole vectors, in which the other lanes have the words that were there.
    fn store_blended(&mut self, access: &Access, line: Line, lanes: Value) {
        let (address, picks) = (self.address(access, line.first), self.expand(lanes));
        for (word, val) in &access.words {
            let (address, start) = self.word_at(access, address, *word);
            let old = self.read_row(address, start, &self.row_types(self.scalar_of(*val)));
            let new = self.vectors(*val);
            let values = self.blend(&picks, &new, &old);
            self.write_row(address, start, &values);
        }
    }

    fn store_by_lane(&mut self, access: &Access, lanes: Value) {
        let values = access.words.iter().map(|word| word.1);
        self.spill(&Vec::from_iter([access.offset].into_iter().chain(values)), 0);
        self.for_each_lane(lanes, access, |this, address, cell| {
            for (row, (word, _)) in (1..).zip(&access.words) {
                let value = this.read(cell, this.row_at(row), Ty::I32);
                let (address, at) = this.word_at(access, address, *word);
                this.code.op(Op::Store(form_of(access), at), &[address, value]);
            }
        });
    }
}
