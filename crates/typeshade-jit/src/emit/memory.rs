//! Loads, stores, atomics and checks.
//!
//! A lane that is running has checked indices. One that is not may hold anything, so an access
//! either skips it, clamps it, or first tests that the whole batch lies inside the buffer.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, MemFlagsData, Value, types};
use typeshade_ir::layout::Rules;
use typeshade_ir::{Builtin, Scalar};
use typeshade_runtime::{encode, stage};

use super::emitter::{Emitter, PLAIN};
use super::transpose::Addresses;
use super::value::{Line, Vectors, scalar_type, vector_type};
use crate::buffer::Buffer;
use crate::context::Context;
use crate::mode::Mode;
use crate::shape::Shape;
use crate::ssa::{Access, Check, Def, Input, Memory, SiteId, Slot, Val};

impl Emitter<'_, '_> {
    fn start(&mut self, memory: Memory) -> Value {
        match memory {
            Memory::Private => self.frame,
            Memory::Buffer(slot) => {
                self.buffer_field(slot, offset_of!(Buffer, start), self.pointer)
            }
        }
    }

    /// The distance between one invocation's consecutive words.
    fn spacing(&self, memory: Memory) -> u32 {
        if memory == Memory::Private { self.width } else { 1 }
    }

    /// The address of an offset; in private memory, that of the first lane.
    fn address(&mut self, memory: Memory, offset: Value) -> Value {
        let start = self.start(memory);
        let offset = self.builder.ins().uextend(self.pointer, offset);
        let shift = (4 * self.spacing(memory)).ilog2();
        let bytes = self.builder.ins().ishl_imm_u(offset, i64::from(shift));
        self.builder.ins().iadd(start, bytes)
    }

    /// The address of an offset of an access.
    fn address_in(&mut self, access: &Access, offset: Value) -> Value {
        if access.narrow.is_none() {
            return self.address(access.memory, offset);
        }
        let start = self.start(access.memory);
        let offset = self.builder.ins().uextend(self.pointer, offset);
        self.builder.ins().iadd(start, offset)
    }

    /// What an access gives for every lane.
    fn read_all(&mut self, access: &Access, addresses: &Addresses) -> Vec<Value> {
        match access.narrow {
            Some(size) => self.read_narrow_lanes(addresses, size),
            None => self.read_lanes(addresses, &access.words, self.spacing(access.memory)),
        }
    }

    /// Does a store for every lane.
    fn write_all(&mut self, access: &Access, addresses: &Addresses) -> Vec<Value> {
        match access.narrow {
            Some(size) => self.write_narrow_lanes(addresses, size, access.words[0].1),
            None => self.write_lanes(addresses, &access.words, self.spacing(access.memory)),
        }
    }

    fn word_at(&mut self, memory: Memory, address: Value, word: u32) -> (Value, i32) {
        self.displaced(address, i64::from(word) * i64::from(self.spacing(memory)))
    }

    /// The tests that every lane of a line, and so many words after it, lie below a limit.
    fn within(
        &mut self,
        line: Line,
        beyond: u32,
        limit: Value,
    ) -> impl Iterator<Item = Value> + use<> {
        let low = if line.step < 0 { self.last_lane(line) } else { line.first };
        let [low, limit] = [low, limit].map(|word| self.builder.ins().uextend(types::I64, word));
        let reach = i64::from(line.step.unsigned_abs() * (self.width - 1)) + i64::from(beyond);
        // The limit seldom changes, so this subtraction leaves the loop.
        let room = self.builder.ins().iadd_imm_s(limit, -reach);
        line.holds.into_iter().chain([self.builder.ins().icmp(IntCC::SignedLessThan, low, room)])
    }

    pub(super) fn check(&mut self, check: Check) {
        if matches!(self.shape(check.index), Shape::Linear(_) | Shape::Likely(_)) {
            return self.pending.push(check);
        }
        self.settle_checks();
        self.check_lanes(check);
    }

    fn check_lanes(&mut self, check: Check) {
        let length = self.first_lane(check.length);
        let mask = self.mask();
        let (passes, failing) = if self.shape(check.index) == Shape::Uniform {
            let index = self.first_lane(check.index);
            (self.builder.ins().icmp(IntCC::UnsignedLessThan, index, length), mask)
        } else {
            let indices = self.vectors(check.index);
            let lengths = self.splat(length, Scalar::U32);
            let beyond: Vectors = indices
                .iter()
                .map(|index| {
                    self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, *index, lengths)
                })
                .collect();
            let beyond = self.pack(&beyond);
            let failing = self.builder.ins().band(mask, beyond);
            (self.builder.ins().icmp_imm_u(IntCC::Equal, failing, 0), failing)
        };
        if self.retreat.is_some() {
            return self.hope_for(&[passes]);
        }
        let cold = self.builder.create_block();
        let next = self.builder.create_block();
        self.builder.set_cold_block(cold);
        self.builder.ins().brif(passes, next, &[], cold, &[]);
        self.enter(cold);
        let scratch = self.spill(&[check.index], 1);
        self.builder.ins().store(PLAIN, length, scratch, 4 * self.width as i32);
        self.call_host(check.site, failing);
        if failing == mask {
            self.abandon();
        } else {
            let survivors = self.builder.ins().bxor(mask, failing);
            let wait = self.waits[self.waits.len() - 1];
            self.builder.def_var(self.mask, survivors);
            self.builder.ins().brif(survivors, next, &[], wait, &[]);
        }
        self.enter(next);
    }

    fn tests_of(&mut self, checks: &[Check]) -> Vec<Value> {
        let mut tests = Vec::new();
        for check in checks {
            let line = self.line(check.index).expect("a check waits only if it has a step");
            let length = self.first_lane(check.length);
            tests.extend(self.within(line, 0, length));
        }
        tests
    }

    pub(super) fn settle_checks(&mut self) {
        let checks = std::mem::take(&mut self.pending);
        if !checks.is_empty() {
            let tests = self.tests_of(&checks);
            self.usually(
                &tests,
                |_| Vec::new(),
                |this| {
                    checks.iter().for_each(|check| this.check_lanes(*check));
                    Vec::new()
                },
            );
        }
    }

    /// Whether an access that lies inside its buffer is sure to pass a check.
    fn implies(&self, access: &Access, check: &Check) -> bool {
        let Def::Input(Input::Length(slot)) = self.unit.lanes[check.length].def else {
            return false;
        };
        let Slot::Global(global) = &self.layout.slots[slot as usize] else { return false };
        (access.memory, access.offset) == (Memory::Buffer(slot), check.index)
            && encode::unsized_tail(&global.ty, Rules::Storage)
                == Some((0, access.narrow.map_or(4, |_| 1)))
    }

    /// Does an access whose offsets have a step: at once if the whole batch passes the waiting
    /// checks, lies inside the buffer and passes `test`, and otherwise lane by lane.
    fn along_line(
        &mut self,
        access: &Access,
        line: Line,
        test: Option<Value>,
        at_once: impl FnOnce(&mut Self, Addresses) -> Vec<Value>,
        by_lane: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let checks = std::mem::take(&mut self.pending);
        let separate: Vec<_> =
            checks.iter().copied().filter(|check| !self.implies(access, check)).collect();
        let mut tests = self.tests_of(&separate);
        let words = self.size(access);
        tests.extend(self.within(line, reach_of(access), words).chain(test));
        let usual = |this: &mut Self| {
            let first = this.address_in(access, line.first);
            at_once(this, Addresses::Spaced(first, line.step))
        };
        self.usually(&tests, usual, |this| {
            checks.iter().for_each(|check| this.check_lanes(*check));
            by_lane(this)
        })
    }

    /// The size of an access's memory for one invocation, in the units of its offset.
    fn size(&mut self, access: &Access) -> Value {
        match access.memory {
            Memory::Buffer(slot) if access.narrow.is_some() => {
                self.buffer_field(slot, offset_of!(Buffer, bytes), types::I32)
            }
            Memory::Private => self.word(self.layout.private_words as u32),
            Memory::Buffer(slot) => self.buffer_field(slot, offset_of!(Buffer, words), types::I32),
        }
    }

    /// The line of an access that may be done for the whole batch at once.
    fn line_of(&mut self, access: &Access) -> Option<Line> {
        if access.memory == Memory::Private || self.shape(access.offset) == Shape::Uniform {
            return None;
        }
        self.line(access.offset)
    }

    pub(super) fn load(&mut self, access: &Access) {
        let live: Vec<_> =
            access.words.iter().copied().filter(|word| self.analysis.is_live(word.1)).collect();
        let values = if let Some(line) = self.line_of(access) {
            let at_once = |this: &mut Self, addresses| this.read_all(access, &addresses);
            self.along_line(access, line, None, at_once, |this| this.gather(access))
        } else {
            self.settle_checks();
            if self.shape(access.offset) == Shape::Uniform {
                self.load_uniform(access, &live)
            } else {
                self.gather(access)
            }
        };
        for ((_, val), held) in live.iter().zip(values.chunks(values.len() / live.len())) {
            self.define(*val, held);
        }
    }

    fn load_uniform(&mut self, access: &Access, live: &[(u32, Val)]) -> Vec<Value> {
        let offset = self.first_lane(access.offset);
        let address = self.address_in(access, offset);
        if let Some(size) = access.narrow {
            return vec![self.read_narrow(address, size)];
        }
        let mut values = Vec::new();
        for (word, val) in live {
            let (address, start) = self.word_at(access.memory, address, *word);
            let parts = (start..).step_by(16).zip(self.held_types(*val));
            values.extend(parts.map(|(at, ty)| self.builder.ins().load(ty, PLAIN, address, at)));
        }
        values
    }

    /// The address of each lane. Those of idle lanes are junk, unless they are clamped.
    fn addresses(&mut self, access: &Access, clamped: bool) -> Vec<(Value, i64)> {
        // Some lane is running, so the memory is large enough for this not to wrap.
        let words = self.size(access);
        let last = self.builder.ins().iadd_imm_s(words, -1 - i64::from(reach_of(access)));
        let last = self.splat(last, Scalar::U32);
        let mut offsets = self.vectors(access.offset);
        if clamped {
            offsets
                .iter_mut()
                .for_each(|offsets| *offsets = self.builder.ins().umin(*offsets, last));
        }
        // Going through memory takes fewer operations than extracting each lane.
        let scratch = self.scratch(4 * self.width);
        self.store_vectors(scratch, 0, &offsets);
        let address = |lane: i32| {
            let offset = self.builder.ins().load(types::I32, PLAIN, scratch, 4 * lane);
            (
                self.address_in(access, offset),
                if access.memory == Memory::Private { lane.into() } else { 0 },
            )
        };
        (0..offsets.len() as i32 * 4).map(address).collect()
    }

    fn store_vectors(&mut self, address: Value, start: i32, vectors: &[Value]) {
        for (at, vector) in (start..).step_by(16).zip(vectors) {
            self.builder.ins().store(PLAIN, *vector, address, at);
        }
    }

    fn gather(&mut self, access: &Access) -> Vec<Value> {
        let addresses = Addresses::Each(self.addresses(access, true));
        self.read_all(access, &addresses)
    }

    fn scatter(&mut self, access: &Access) -> Vec<Value> {
        if self.width == 1 || self.shape(access.offset) == Shape::Uniform {
            return self.store_by_lane(access);
        }
        let all = self.all_real(access.memory);
        let at_once = |this: &mut Self| {
            let addresses = Addresses::Each(this.addresses(access, false));
            this.write_all(access, &addresses)
        };
        // Lanes often part, so this is nothing to hope for.
        let retreat = self.retreat.take();
        self.usually(all.as_slice(), at_once, |this| this.store_by_lane(access));
        self.retreat = retreat;
        Vec::new()
    }

    /// The test that every lane is running and counts, unless that is certain.
    fn all_real(&mut self, memory: Memory) -> Option<Value> {
        let lanes = self.real_lanes(Some(memory));
        let full = self.full_mask();
        (!self.is_whole(lanes)).then(|| self.builder.ins().icmp(IntCC::Equal, lanes, full))
    }

    /// The running lanes whose effects count.
    fn real_lanes(&mut self, memory: Option<Memory>) -> Value {
        let mask = self.mask();
        if *self.layout.mode != Mode::Quads || memory == Some(Memory::Private) {
            return mask;
        }
        let real = self.field(offset_of!(Context, real));
        self.builder.ins().band(mask, real)
    }

    /// With `commits`, it is the first effect of hopeful code.
    pub(super) fn store(&mut self, access: &Access, commits: bool) {
        if let Some(line) = self.line_of(access) {
            let at_once = |this: &mut Self, addresses| this.write_all(access, &addresses);
            if commits {
                let any_mask = |this: &mut Self, addresses| {
                    this.retreat = None;
                    let all = this.all_real(access.memory);
                    this.usually(
                        all.as_slice(),
                        |this| at_once(this, addresses),
                        |this| this.store_by_lane(access),
                    )
                };
                self.along_line(access, line, None, any_mask, |_| Vec::new());
                return;
            }
            let all = self.all_real(access.memory);
            let otherwise = |this: &mut Self| match this.shape(access.offset) {
                Shape::Linear(_) => this.store_by_lane(access),
                _ => this.scatter(access),
            };
            self.along_line(access, line, all, at_once, otherwise);
            return;
        }
        self.settle_checks();
        self.retreat.take_if(|_| commits);
        let uniform = |val: Val| self.shape(val) == Shape::Uniform;
        let interleaved = access.memory == Memory::Private && self.width > 1;
        let one_value =
            access.words.iter().all(|word| uniform(word.1)) && *self.layout.mode != Mode::Quads;
        if access.narrow.is_some() || !(uniform(access.offset) && (interleaved || one_value)) {
            self.scatter(access);
            return;
        }
        let offset = self.first_lane(access.offset);
        let address = self.address(access.memory, offset);
        let mask = self.mask();
        let others_wait = !self.in_root || self.waits.len() > 1;
        let picks = (interleaved && others_wait).then(|| self.expand(mask));
        for (word, val) in &access.words {
            let (address, start) = self.word_at(access.memory, address, *word);
            let mut values = if interleaved {
                self.vectors(*val)
            } else {
                Vectors::from_elem(self.first_lane(*val), 1)
            };
            let places = || (start..).step_by(16).take(self.width.div_ceil(4) as usize);
            let places: Vec<_> = places().collect();
            if let Some(picks) = &picks {
                let ty = vector_type(self.scalar_of(*val));
                let old: Vectors = places
                    .iter()
                    .map(|at| self.builder.ins().load(ty, PLAIN, address, *at))
                    .collect();
                values = self.blend(picks, &values, &old);
            }
            places
                .into_iter()
                .zip(values)
                .for_each(|(at, value)| _ = self.builder.ins().store(PLAIN, value, address, at));
        }
    }

    fn store_by_lane(&mut self, access: &Access) -> Vec<Value> {
        let operands: Vec<_> =
            [access.offset].into_iter().chain(access.words.iter().map(|word| word.1)).collect();
        let scratch = self.spill(&operands, 0);
        let lanes = self.real_lanes(Some(access.memory));
        let row = 4 * self.width as i32;
        self.for_each_lane(lanes, access, scratch, |this, address, cell| {
            for (number, (word, _)) in (1..).zip(&access.words) {
                let value = this.builder.ins().load(types::I32, PLAIN, cell, number * row);
                let (address, at) = this.word_at(access.memory, address, *word);
                match access.narrow {
                    Some(size) => this.write_narrow(address, size, value),
                    None => _ = this.builder.ins().store(PLAIN, value, address, at),
                }
            }
        });
        Vec::new()
    }

    pub(super) fn atomic(&mut self, access: &Access, builtin: Builtin, operands: &[Val]) {
        let (word, result) = access.words[0];
        let scalar = self.scalar_of(result);
        if self.width == 1 {
            let values: Vectors = operands.iter().map(|val| self.first_lane(*val)).collect();
            let offset = self.first_lane(access.offset);
            let address = self.address(access.memory, offset);
            let old = self.update(access.memory, (address, word), builtin, scalar, &values);
            return self.define(result, &[old]);
        }
        let by_lane = |this: &mut Self| this.update_by_lane(access, builtin, operands);
        let uniform = operands.iter().all(|val| self.shape(*val) == Shape::Uniform);
        if !(uniform && self.is_unshared(access.memory) && !self.analysis.is_live(result)) {
            by_lane(self);
            return;
        }
        // Counting is common enough to be spelled out for each lane.
        let all = self.all_real(access.memory);
        let at_once = |this: &mut Self| {
            let values: Vectors = operands.iter().map(|val| this.first_lane(*val)).collect();
            for (address, _) in this.addresses(access, false) {
                this.update(access.memory, (address, word), builtin, scalar, &values);
            }
            Vec::new()
        };
        self.usually(all.as_slice(), at_once, by_lane);
    }

    fn is_unshared(&self, memory: Memory) -> bool {
        matches!(memory, Memory::Buffer(slot) if self.layout.unshared.contains(&slot))
    }

    fn update_by_lane(
        &mut self,
        access: &Access,
        builtin: Builtin,
        operands: &[Val],
    ) -> Vec<Value> {
        let (word, result) = access.words[0];
        let scalar = self.scalar_of(result);
        let spilled: Vec<_> = [access.offset].into_iter().chain(operands.iter().copied()).collect();
        let scratch = self.spill(&spilled, 1);
        let lanes = self.real_lanes(None);
        let row = 4 * self.width as i32;
        let last = spilled.len() as i32;
        let live = self.analysis.is_live(result);
        if live && *self.layout.mode == Mode::Quads {
            let zeros = self.lane_numbers(0);
            (last * row..)
                .step_by(16)
                .zip(zeros)
                .for_each(|(at, zero)| _ = self.builder.ins().store(PLAIN, zero, scratch, at));
        }
        self.for_each_lane(lanes, access, scratch, |this, address, cell| {
            let values: Vectors = (1..last)
                .map(|number| this.builder.ins().load(types::I32, PLAIN, cell, number * row))
                .collect();
            let old = this.update(access.memory, (address, word), builtin, scalar, &values);
            if live {
                this.builder.ins().store(PLAIN, old, cell, last * row);
            }
        });
        if live {
            let held = self.unspill(scratch, last, result);
            self.define(result, &held);
        }
        Vec::new()
    }

    /// Does one atomic operation, and gives the old value.
    fn update(
        &mut self,
        memory: Memory,
        (address, word): (Value, u32),
        builtin: Builtin,
        scalar: Scalar,
        operands: &[Value],
    ) -> Value {
        let address = self.builder.ins().iadd_imm_u(address, 4 * i64::from(word));
        let flags = MemFlagsData::trusted();
        if self.is_unshared(memory) {
            let old = self.builder.ins().load(types::I32, flags, address, 0);
            let operands: Vec<_> = operands.iter().map(|value| (*value, scalar)).collect();
            let (new, _) = stage::atomic_update(self, builtin, (old, scalar), &operands);
            self.builder.ins().store(flags, new, address, 0);
            return old;
        }
        let signed = scalar == Scalar::I32;
        let op = match builtin {
            Builtin::AtomicLoad => {
                return self.builder.ins().atomic_load(types::I32, flags, address);
            }
            Builtin::AtomicCompareExchangeWeak => {
                return self.builder.ins().atomic_cas(flags, address, operands[0], operands[1]);
            }
            Builtin::AtomicAdd => AtomicRmwOp::Add,
            Builtin::AtomicSub => AtomicRmwOp::Sub,
            Builtin::AtomicAnd => AtomicRmwOp::And,
            Builtin::AtomicOr => AtomicRmwOp::Or,
            Builtin::AtomicXor => AtomicRmwOp::Xor,
            Builtin::AtomicMin if signed => AtomicRmwOp::Smin,
            Builtin::AtomicMax if signed => AtomicRmwOp::Smax,
            Builtin::AtomicMin => AtomicRmwOp::Umin,
            Builtin::AtomicMax => AtomicRmwOp::Umax,
            _ => AtomicRmwOp::Xchg,
        };
        self.builder.ins().atomic_rmw(types::I32, flags, op, address, operands[0])
    }

    pub(super) fn host(&mut self, site: SiteId, operands: &[Val], results: &[Val]) {
        let scratch = self.spill(operands, results.len());
        let lanes = if results.is_empty() { self.real_lanes(None) } else { self.mask() };
        self.call_host(site, lanes);
        for (number, val) in (operands.len() as i32..).zip(results) {
            let held = self.unspill(scratch, number, *val);
            self.define(*val, &held);
        }
    }

    /// Writes one row of the scratch memory for each value, and leaves room for some more.
    fn spill(&mut self, vals: &[Val], more: usize) -> Value {
        let row = 4 * self.width;
        let scratch = self.scratch((vals.len() + more) as u32 * row);
        for (start, val) in (0..).step_by(row as usize).zip(vals) {
            let values = if self.width == 1 {
                Vectors::from_elem(self.first_lane(*val), 1)
            } else {
                self.vectors(*val)
            };
            (start..)
                .step_by(16)
                .zip(values)
                .for_each(|(at, value)| _ = self.builder.ins().store(PLAIN, value, scratch, at));
        }
        scratch
    }

    fn unspill(&mut self, scratch: Value, row: i32, val: Val) -> Vectors {
        let ty = if self.width == 1 { scalar_type } else { vector_type }(self.scalar_of(val));
        let start = row * 4 * self.width as i32;
        (0..self.width.div_ceil(4) as i32)
            .map(|part| self.builder.ins().load(ty, PLAIN, scratch, start + 16 * part))
            .collect()
    }

    /// Loops over the lanes of a mask, lowest first. The first row of the scratch memory holds their
    /// offsets. The body gets a lane's address, and its cell in that row.
    fn for_each_lane(
        &mut self,
        lanes: Value,
        access: &Access,
        scratch: Value,
        body: impl FnOnce(&mut Self, Value, Value),
    ) {
        let header = self.builder.create_block();
        let done = self.builder.create_block();
        let left = self.builder.append_block_param(header, types::I32);
        self.builder.ins().brif(lanes, header, &[lanes.into()], done, &[]);
        self.builder.switch_to_block(header);
        let lane = self.builder.ins().ctz(left);
        let lane = self.builder.ins().uextend(self.pointer, lane);
        let own = self.builder.ins().ishl_imm_u(lane, 2);
        let cell = self.builder.ins().iadd(scratch, own);
        let offset = self.builder.ins().load(types::I32, PLAIN, cell, 0);
        let address = self.address_in(access, offset);
        let address = if access.memory == Memory::Private {
            self.builder.ins().iadd(address, own)
        } else {
            address
        };
        body(self, address, cell);
        let below = self.builder.ins().iadd_imm_s(left, -1);
        let left = self.builder.ins().band(left, below);
        self.builder.ins().brif(left, header, &[left.into()], done, &[]);
        self.builder.seal_block(header);
        self.enter(done);
    }
}

/// How far past its offset an access reaches, in the units of that.
fn reach_of(access: &Access) -> u32 {
    access.narrow.map_or_else(|| access.words.last().map_or(0, |word| word.0), |size| size - 1)
}
