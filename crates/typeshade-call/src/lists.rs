//! The lengths of a kernel function's arrays, and the room for its pushes (Rule 8.23).

use typeshade_ir::layout::Rules;
use typeshade_ir::{Literal, Value};
use typeshade_passes::kernel::{Push, Register, Routine, STATUS, Source, Status};
use typeshade_runtime::{Outcome, Trap, encode};

use crate::CallError;
use crate::driver::{Copies, Driver, Overflow};
use crate::host::Host;
use crate::memory::Memory;

/// The most bytes in an array that a kernel function makes or grows.
const SIZE_LIMIT: usize = 1 << 31;
/// The least room that a step is given for its pushes.
const LEAST_ROOM: usize = 256;
/// How far a call that has overflowed goes on counting, unless its inputs are longer still.
const COUNTED_ELEMENTS: usize = 1 << 22;
/// The pushes that it counts for each element of its longest array. An endless loop must not go on.
const COUNTED_PER_ELEMENT: usize = 16;
/// The multiple of its capacity that a full list gains. Its step then starts again, so it grows fast.
const GROWTH: usize = 3;

impl Driver<'_, '_, '_, '_> {
    /// Starts each array at its length. That of a list is 0, unless the host continues it.
    pub fn open_lists(&mut self) {
        for (position, described) in self.kernel.memories.iter().enumerate() {
            let memory = &self.run.memories[position];
            let size = if described.is_list() { memory.in_use.unwrap_or(0) } else { memory.size() };
            self.set_length(position, self.elements(position, size));
        }
    }

    /// Reports the lengths of the lists and any overflow, and cuts each `Vec` to its length.
    pub fn close_lists(&mut self, outcome: Result<(), CallError>) -> Result<(), CallError> {
        let outcome = match self.overflow.take() {
            Some(overflow) => Err(self.trap_of(overflow, outcome.is_ok()).into()),
            // Whatever went wrong may follow from a queued loop's trap.
            None => {
                outcome.or_else(|error| self.run.session.settle(&self.run.options).and(Err(error)))
            }
        };
        let lists = self.kernel.memories.iter().enumerate().filter(|(_, memory)| memory.is_list());
        let mut cut = Ok(());
        for (position, described) in lists {
            let length = self.length(position);
            self.run.output.pushed.push((described.name.to_string(), length));
            if matches!(self.run.memories[position].host, Host::Growable(_)) {
                let settled = self.run.session.settle(&self.run.options);
                cut = cut.and(settled).and(self.resize(position, length as usize));
            }
        }
        outcome.and(cut)
    }

    fn elements(&self, memory: usize, size: usize) -> u32 {
        let tail = encode::unsized_tail(&self.kernel.memories[memory].ty, Rules::Storage);
        tail.map_or(0, |(start, stride)| (size.saturating_sub(start) / stride) as u32)
    }

    fn stride(&self, memory: usize) -> usize {
        self.kernel.memories[memory].ty.stride(Rules::Storage) as usize
    }

    pub fn capacity(&self, memory: usize) -> u32 {
        self.elements(memory, self.run.memories[memory].capacity())
    }

    pub fn length(&self, memory: usize) -> u32 {
        self.kernel.memories[memory].length.map_or(0, |register| self.bits(register))
    }

    pub fn set_length(&mut self, memory: usize, length: u32) {
        let described = &self.kernel.memories[memory];
        if let Some(register) = described.length {
            self.registers[register] = Some(Literal::U32(length).into());
        }
        if described.is_list() {
            self.run.memories[memory].in_use = Some(length as usize * self.stride(memory));
        }
    }

    pub fn can_grow(&self, memory: usize) -> bool {
        self.kernel.memories[memory].source == Source::Made
            || matches!(self.run.memories[memory].host, Host::Growable(_))
            || self.overflow.is_some()
    }

    fn most_elements(&self, memory: usize) -> usize {
        let counted = self.overflow.as_ref().map_or(usize::MAX, |overflow| overflow.limit);
        counted.min(SIZE_LIMIT / self.stride(memory))
    }

    /// Gives an array that can grow a capacity of so many elements.
    pub fn resize(&mut self, memory: usize, capacity: usize) -> Result<(), CallError> {
        let size = self.size_for(memory, capacity)?;
        self.run.memories[memory].resize(size)
    }

    fn size_for(&self, memory: usize, capacity: usize) -> Result<usize, CallError> {
        if capacity > self.most_elements(memory).max(self.capacity(memory) as usize) {
            let name = &self.kernel.memories[memory].name;
            return Err(CallError::Unsupported(format!(
                "`{name}` would have {capacity} elements, but an array that a kernel function makes \
                 or grows takes at most 2 GiB; check its length, and that its pushes come to an end"
            )));
        }
        Ok(capacity * self.stride(memory))
    }

    /// Whether an array of the length in a register can be made.
    pub fn fits(&self, memory: usize, length: Option<Register>) -> bool {
        length.is_none_or(|register| self.bits(register) as usize <= self.most_elements(memory))
    }

    /// Makes an array of zeros, in the storage that it had on the last trip or in the last call.
    pub fn make(&mut self, memory: usize, length: Option<Register>) -> Result<(), CallError> {
        let length = length.map_or(0, |register| self.bits(register));
        let size = self.size_for(memory, length as usize)?;
        let made = self.run.scratch(memory);
        // An empty list keeps the room that it has gained.
        if size > 0 || !self.kernel.memories[memory].is_list() || made.capacity() == 0 {
            made.renew(size);
        }
        self.set_length(memory, length);
        Ok(())
    }

    fn longest(&self) -> usize {
        let lengths = (0..self.kernel.memories.len()).map(|memory| self.length(memory));
        lengths.max().unwrap_or(0) as usize
    }

    /// Makes room for more elements than a list has, and for `wanted` more if it can.
    fn grow(&mut self, memory: usize, wanted: usize) -> Result<(), CallError> {
        let capacity = self.capacity(memory) as usize;
        let roomy = (capacity + wanted).min(self.most_elements(memory));
        self.resize(memory, roomy.max(capacity + 1))
    }

    /// Runs a step that pushes, again from its start with more room until everything fits.
    pub fn call_with_room(&mut self, routine: &Routine) -> Result<Outcome, CallError> {
        let uses = &self.run.prepared.uses[&routine.function];
        if uses.iter().any(|used| self.run.memories[used.memory].mirror.is_ahead()) {
            self.run.session.settle(&self.run.options)?;
        }
        let snapshot = |memory: &usize| Ok((*memory, self.run.memories[*memory].snapshot()?));
        let saved: Vec<_> =
            routine.changes.iter().map(snapshot).collect::<Result<_, CallError>>()?;
        let room = self.longest().max(LEAST_ROOM);
        for &Push { memory, .. } in &routine.pushes {
            let spare = (self.capacity(memory) - self.length(memory)) as usize;
            let wanted = (self.length(memory) as usize + room).min(self.most_elements(memory));
            if self.can_grow(memory) && spare < room / 2 && wanted > self.capacity(memory) as usize
            {
                self.resize(memory, wanted)?;
            }
        }
        loop {
            for &Push { memory, .. } in &routine.pushes {
                let capacity = Literal::U32(self.capacity(memory)).into();
                let register = self.kernel.memories[memory].capacity.expect("a list has one");
                self.registers[register] = Some(capacity);
                self.run.memories[memory].in_use = None;
            }
            let outcome = self.call(routine)?;
            let status = outcome.values.first().and_then(|all| all.parts()[STATUS].literal());
            let Some(Status::Full(push)) = status.map(|word| Status::from_word(word.bits() as u32))
            else {
                return Ok(outcome);
            };
            let push = routine.pushes[push];
            if !self.can_grow(push.memory) {
                // A queued loop may have trapped before this push.
                self.run.session.settle(&self.run.options)?;
                let values = self.run.accept(outcome)?;
                self.displace(push, routine, values)?;
            }
            self.grow(push.memory, room.max(GROWTH * self.capacity(push.memory) as usize))?;
            saved.iter().for_each(|(memory, before)| self.run.memories[*memory].restore(before));
        }
    }

    /// Sets the state at a push to a full list aside. `values` are what its routine returned there.
    fn displace(
        &mut self,
        push: Push,
        routine: &Routine,
        values: Vec<Value>,
    ) -> Result<(), CallError> {
        let limit = COUNTED_ELEMENTS
            .max(COUNTED_PER_ELEMENT * self.longest().max(self.capacity(push.memory) as usize));
        let before = self.registers.clone();
        self.store(routine, values.into_iter().next_back());
        let registers = std::mem::replace(&mut self.registers, before);
        let uses = || self.run.prepared.uses.values().flatten();
        let written: Vec<_> = (0..self.kernel.memories.len())
            .filter(|memory| uses().any(|used| used.memory == *memory && used.written))
            .collect();
        let mut displaced = Copies::new();
        for position in written {
            let memory = &mut self.run.memories[position];
            let in_use = memory.in_use.take();
            let copy = memory.snapshot();
            memory.in_use = in_use;
            displaced.push((position, Memory { in_use, ..copy? }));
        }
        self.exchange(&mut displaced);
        let audience = self.run.silence();
        self.overflow = Some(Overflow { push, displaced, registers, audience, limit });
        Ok(())
    }
}

impl<'a, 's> Driver<'_, '_, 'a, 's> {
    fn trap_of(&mut self, overflow: Overflow<'a, 's>, is_counted: bool) -> Trap {
        let Overflow { push, mut displaced, registers, audience, .. } = overflow;
        // A trap of the steps that only counted must not be reported later.
        let is_counted = self.run.session.settle(&self.run.options).is_ok() && is_counted;
        let needed = is_counted.then(|| self.length(push.memory));
        self.run.resume(audience);
        self.exchange(&mut displaced);
        self.registers = registers;
        let location = self.kernel.module.sources.locate(push.origin).unwrap_or_default();
        let name = &self.kernel.memories[push.memory].name;
        Trap::list_full(name, self.capacity(push.memory), needed, location)
    }
}
