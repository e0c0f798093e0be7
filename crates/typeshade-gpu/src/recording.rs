//! Puts one thread's jobs into the host's own command encoder.
//!
//! The host may submit that at any time, or never. So such jobs share no buffer with any others,
//! and nothing can wait for them.

use std::cell::Cell;

use crate::batch::Batch;
use crate::pool::Deferred;
use crate::{Gpu, GpuError};

thread_local! {
    static RECORDING: Cell<Option<Box<(Gpu, Deferred)>>> = const { Cell::new(None) };
}

/// While it lives, this thread's jobs go to the queue as usual.
#[derive(Debug)]
pub struct Unrecorded(Option<Box<(Gpu, Deferred)>>);

impl Unrecorded {
    /// Sets any recording aside.
    #[must_use]
    pub fn begin() -> Unrecorded {
        Unrecorded(RECORDING.try_with(Cell::take).ok().flatten())
    }
}

impl Drop for Unrecorded {
    fn drop(&mut self) {
        if self.0.is_some() {
            RECORDING.set(self.0.take());
        }
    }
}

/// Gives the host its encoder back, also after a panic.
struct Lent<'e> {
    encoder: &'e mut wgpu::CommandEncoder,
    _outer: Unrecorded,
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        if let Some(recording) = RECORDING.take() {
            let (_, Deferred { pass, encoder, .. }) = *recording;
            drop(pass);
            *self.encoder = encoder;
        }
    }
}

impl Gpu {
    /// Does some work, whose jobs on this device and thread go into an encoder.
    pub fn record<T>(&self, encoder: &mut wgpu::CommandEncoder, work: impl FnOnce() -> T) -> T {
        let (outer, mut commands) = (Unrecorded::begin(), Batch::new(self).commands);
        commands.is_hosts = true;
        std::mem::swap(encoder, &mut commands.encoder);
        let _lent = Lent { encoder, _outer: outer };
        RECORDING.set(Some(Box::new((self.clone(), commands))));
        work()
    }

    /// Whether this thread is inside [`Gpu::record`].
    pub fn is_recording(&self) -> bool {
        Unrecorded::begin().0.as_ref().is_some_and(|recording| recording.0 == *self)
    }

    /// Records one job while [`Gpu::is_recording`]. A batch that the job starts goes to the queue.
    pub(crate) fn record_job<T>(
        &self,
        record: impl FnOnce(&mut Batch<'_>) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        let mut aside = Unrecorded::begin();
        let Some((_, commands)) = aside.0.as_deref_mut() else { unreachable!("it is recording") };
        let mut batch = Batch::new(self);
        std::mem::swap(commands, &mut batch.commands);
        let recorded = self.guarded(|| record(&mut batch).inspect(|_| batch.read_faults()));
        batch.commands.held.clear();
        *commands = batch.commands;
        recorded
    }
}
