//! Arrays that stay where they were last used.

use std::marker::PhantomData;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;

use crate::CallError;
use crate::aligned::Aligned;
use crate::host::Host;
use crate::memory::Memory;

/// An array that stays on the GPU between calls. It is uploaded when a call first needs it there,
/// and read back only on request or when the CPU needs it.
///
/// A call that returns nothing, logs nothing and writes only resident arrays is queued, and does not
/// wait for the GPU. If it traps, the next read of what it wrote says so. Calls, reads and writes
/// take effect in the order in which they are made.
#[derive(Debug)]
pub struct Resident<T> {
    shared: Shared,
    element: PhantomData<T>,
}

#[derive(Debug)]
pub(crate) struct Shared {
    /// The size in bytes.
    pub size: usize,
    memory: Mutex<Memory<'static>>,
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Memory<'static>> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Pod> Resident<T> {
    /// An array with a copy of these elements.
    pub fn new(elements: &[T]) -> Resident<T> {
        Resident::of(Memory::new(Host::Owned(Aligned::copy_of(bytemuck::cast_slice(elements)))))
    }

    /// An array of zeros, which needs no upload.
    pub fn zeroed(length: usize) -> Resident<T> {
        Resident::of(Memory::zeroed(length.saturating_mul(size_of::<T>())))
    }

    fn of(memory: Memory<'static>) -> Resident<T> {
        const { assert!(size_of::<T>() > 0, "an element has a size") };
        Resident {
            shared: Shared { size: memory.size(), memory: Mutex::new(memory) },
            element: PhantomData,
        }
    }

    pub(crate) fn shared(&self) -> &Shared {
        &self.shared
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.shared.size / size_of::<T>()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.shared.size == 0
    }

    /// Whether a GPU holds newer contents than the host.
    pub fn is_on_gpu(&self) -> bool {
        self.shared.lock().mirror.is_ahead()
    }

    /// Waits for the queued calls that write it, and reports a trap among them. Nothing is read back.
    pub fn wait(&self) -> Result<(), CallError> {
        self.shared.lock().mirror.wait()
    }

    /// Its elements, after all calls so far.
    pub fn read(&self) -> Result<Vec<T>, CallError> {
        let mut memory = self.shared.lock();
        memory.mirror.wait()?;
        Ok(bytemuck::pod_collect_to_vec(memory.on_host(false)?.bytes().unwrap_or_default()))
    }

    /// Replaces all its elements.
    ///
    /// # Panics
    ///
    /// If the lengths differ.
    pub fn write(&self, elements: &[T]) {
        assert_eq!(elements.len(), self.len(), "a resident array keeps its length");
        *self.shared.lock() =
            Memory::new(Host::Owned(Aligned::copy_of(bytemuck::cast_slice(elements))));
    }
}

/// The contents of a resident array, on loan to one call.
pub(crate) struct Loan<'a> {
    home: MutexGuard<'a, Memory<'static>>,
    /// Its position among the call's memories.
    position: usize,
}

impl<'a> Loan<'a> {
    pub fn take(shared: &'a Shared, position: usize, memories: &mut [Memory<'a>]) -> Loan<'a> {
        let mut home = shared.lock();
        memories[position] = Memory { resident: true, ..std::mem::take(&mut *home) };
        Loan { home, position }
    }

    pub fn give_back(mut self, memories: &mut [Memory<'a>]) {
        if let Some(memory) = std::mem::take(&mut memories[self.position]).into_owned() {
            *self.home = memory;
        }
    }
}
