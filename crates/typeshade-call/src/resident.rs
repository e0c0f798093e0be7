//! Arrays and textures that stay where they were last used.

use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;

use crate::aligned::Aligned;
use crate::device::{Coming, Home};
use crate::host::Host;
use crate::memory::Memory;
use crate::{CallError, Texture};

/// An array that stays on the GPU between calls. It is uploaded when a call first needs it there,
/// and read back only on request or when the CPU needs it.
///
/// A call that returns nothing, logs nothing and writes only resident arrays is queued, and does not
/// wait for the GPU. If it traps, the next read of what it wrote says so. Calls, reads and writes
/// take effect in the order in which they are made.
#[derive(Debug)]
pub struct Resident<T> {
    shared: Arc<Shared>,
    element: PhantomData<T>,
}

/// A texture that stays on the GPU between calls, as a [`Resident`] array does. It keeps its format,
/// so a call that writes it must declare that one.
#[derive(Debug)]
pub struct ResidentTexture(pub(crate) Shared);

/// Elements of a [`Resident`] that are on their way to the host.
#[derive(Debug)]
#[must_use = "the elements are only had by `wait`"]
pub struct Readback<T>(Elements<T>);

#[derive(Debug)]
enum Elements<T> {
    Here(Vec<T>),
    Coming(Coming),
}

#[derive(Debug)]
pub(crate) struct Shared {
    /// The size of an array in bytes.
    pub size: usize,
    kept: Mutex<Kept>,
}

#[derive(Debug)]
pub(crate) struct Kept {
    pub memory: Memory<'static>,
    pub home: Home,
}

impl Shared {
    pub fn of(memory: Memory<'static>) -> Shared {
        Shared { size: memory.size(), kept: Mutex::new(Kept { memory, home: Home::default() }) }
    }

    pub fn lock(&self) -> MutexGuard<'_, Kept> {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let Kept { memory, home } = &mut *kept;
        home.enter(memory);
        kept
    }

    fn read<R>(&self, look: impl FnOnce(&Host<'_>) -> R) -> Result<R, CallError> {
        let memory = &mut self.lock().memory;
        memory.mirror.wait()?;
        Ok(look(memory.on_host(false)?))
    }
}

impl Kept {
    /// Forgets all that it held, with any traps on the way to that.
    fn replace(&mut self, host: Host<'static>) -> Result<(), CallError> {
        self.memory = Memory::new(host);
        self.home.leave(&mut self.memory)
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

    pub(crate) fn of(memory: Memory<'static>) -> Resident<T> {
        const { assert!(size_of::<T>() > 0, "an element has a size") };
        Resident { shared: Arc::new(Shared::of(memory)), element: PhantomData }
    }

    /// The same array, as elements of another type.
    pub(crate) fn cast<U: Pod>(&self) -> Resident<U> {
        Resident { shared: self.shared.clone(), element: PhantomData }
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

    /// Whether a GPU may hold newer contents than the host.
    pub fn is_on_gpu(&self) -> bool {
        self.shared.lock().memory.mirror.is_ahead()
    }

    /// Waits for the queued calls that write it, and reports a trap among them. Nothing is read back.
    pub fn wait(&self) -> Result<(), CallError> {
        self.shared.lock().memory.mirror.wait()
    }

    /// Its elements, after all calls so far.
    pub fn read(&self) -> Result<Vec<T>, CallError> {
        self.shared.read(|host| bytemuck::pod_collect_to_vec(host.bytes().unwrap_or_default()))
    }

    /// Some of its elements, after all calls so far. Only those leave the GPU.
    pub fn read_range(&self, range: impl RangeBounds<usize>) -> Result<Vec<T>, CallError> {
        self.read_later(range)?.wait()
    }

    /// Asks for some of its elements as they are after all calls so far, and does not wait for them.
    pub fn read_later(&self, range: impl RangeBounds<usize>) -> Result<Readback<T>, CallError> {
        let bytes = self.bytes_of(range)?;
        let Kept { memory, home } = &mut *self.shared.lock();
        let _at_once = home.at_once_if_none();
        Ok(Readback(match memory.mirror.fetch_later(bytes.clone())? {
            Some(coming) => Elements::Coming(coming),
            None => Elements::Here(bytemuck::pod_collect_to_vec(
                &memory.host.bytes().unwrap_or_default()[bytes],
            )),
        }))
    }

    pub(crate) fn bytes_of(
        &self,
        range: impl RangeBounds<usize>,
    ) -> Result<Range<usize>, CallError> {
        let start = match range.start_bound() {
            Bound::Included(start) => *start,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(end) => *end,
            Bound::Unbounded => self.len(),
        };
        if start > end || end > self.len() {
            return Err(CallError::input(
                "range",
                format!("{start}..{end} is not within the array's {} elements", self.len()),
            ));
        }
        Ok(start * size_of::<T>()..end * size_of::<T>())
    }

    /// Replaces all its elements. If that loses the device, the next call says so.
    ///
    /// # Panics
    ///
    /// If the lengths differ.
    pub fn write(&self, elements: &[T]) {
        assert_eq!(elements.len(), self.len(), "a resident array keeps its length");
        _ = self
            .shared
            .lock()
            .replace(Host::Owned(Aligned::copy_of(bytemuck::cast_slice(elements))));
    }

    /// Replaces the elements from one on. Only those go to the GPU.
    pub fn write_at(&self, first: usize, elements: &[T]) -> Result<(), CallError> {
        let range = self.bytes_of(first..first.saturating_add(elements.len()))?;
        let Kept { memory, home } = &mut *self.shared.lock();
        let (bytes, _at_once) = (bytemuck::cast_slice(elements), home.at_once_if_none());
        if !memory.mirror.write_at(range.start, bytes)? {
            memory.on_host(true)?;
        }
        if let Host::Owned(own) = &mut memory.host {
            own[range].copy_from_slice(bytes);
        }
        home.leave(memory)
    }
}

impl<T: Pod> Readback<T> {
    /// Whether they have come, so that [`Readback::wait`] would return at once. It does not wait.
    pub fn is_ready(&self) -> bool {
        !matches!(&self.0, Elements::Coming(coming) if !coming.has_arrived())
    }

    /// The elements, or the trap of a call that they depend on.
    pub fn wait(self) -> Result<Vec<T>, CallError> {
        match self.0 {
            Elements::Here(elements) => Ok(elements),
            Elements::Coming(coming) => coming.wait(bytemuck::pod_collect_to_vec),
        }
    }
}

impl ResidentTexture {
    /// Keeps a texture.
    pub fn new(texture: Texture) -> ResidentTexture {
        ResidentTexture(Shared::of(Memory::new(Host::OwnedTexture(Box::new(texture)))))
    }

    /// Its texels, after all calls so far.
    pub fn read(&self) -> Result<Texture, CallError> {
        self.0.read(|host| host.texture().cloned().expect("it is a texture"))
    }

    /// Replaces its texels by those of a texture of the same format, size and levels.
    pub fn write(&self, texture: Texture) -> Result<(), CallError> {
        let mut kept = self.0.lock();
        let shape = |it: &Texture| {
            (
                it.format(),
                it.size(),
                it.samples(),
                Vec::from_iter((0..it.level_count()).map(|level| it.level(level).len())),
            )
        };
        if kept.memory.host.texture().map(shape) != Some(shape(&texture)) {
            return Err(CallError::input(
                "texture",
                "a resident texture keeps its format, size and levels",
            ));
        }
        kept.replace(Host::OwnedTexture(Box::new(texture)))
    }
}

/// The contents of a resident, on loan to one call.
pub(crate) struct Loan<'a> {
    kept: MutexGuard<'a, Kept>,
    /// Its position among the call's memories.
    pub position: usize,
}

impl<'a> Loan<'a> {
    pub fn take(
        mut kept: MutexGuard<'a, Kept>,
        position: usize,
        memories: &mut [Memory<'a>],
    ) -> Loan<'a> {
        memories[position] = Memory { resident: true, ..std::mem::take(&mut kept.memory) };
        Loan { kept, position }
    }

    pub fn give_back(mut self, memories: &mut [Memory<'a>]) -> Result<(), CallError> {
        let Kept { memory, home } = &mut *self.kept;
        if let Some(lent) = std::mem::take(&mut memories[self.position]).into_owned() {
            *memory = lent;
        }
        home.leave(memory)
    }
}
