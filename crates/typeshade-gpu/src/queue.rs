//! When batches reach the queue, and how the host waits for them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use typeshade_runtime::Cancel;

use crate::batch::{Batch, MOST_JOBS, Submitted};
use crate::{Gpu, GpuError};

/// How long a job waits for others to share its submission.
const PATIENCE: Duration = Duration::from_micros(50);
/// The bytes of short-lived buffers past which a submission does not wait for more jobs.
const DEFERRED_BYTES: u64 = 16 << 20;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gpu {
    /// The wgpu queue. Once the host has it, each call is submitted before it returns, so the
    /// host's own work comes after it.
    pub fn queue(&self) -> &wgpu::Queue {
        self.0.shares_queue.store(true, Relaxed);
        // A failure loses the device, which the next call reports.
        _ = self.flush();
        &self.0.queue
    }

    /// Queues a write of any number of bytes. The rest of their last word becomes zero.
    pub(crate) fn write_bytes(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        let (whole, rest) = bytes.split_at(bytes.len() & !3);
        self.0.queue.write_buffer(buffer, offset, whole);
        if !rest.is_empty() {
            let mut last = [0; 4];
            last[..rest.len()].copy_from_slice(rest);
            self.0.queue.write_buffer(buffer, offset + whole.len() as u64, &last);
        }
    }

    /// Records and submits one batch.
    pub(crate) fn batch<T>(
        &self,
        record: impl FnOnce(&mut Batch<'_>) -> Result<T, GpuError>,
    ) -> Result<(T, Submitted), GpuError> {
        if self.is_recording() {
            return Ok((self.record_job(record)?, Submitted::default()));
        }
        self.flush()?;
        self.guarded(|| {
            let mut batch = Batch::new(self);
            let recorded = record(&mut batch)?;
            self.0.is_idle.store(false, Relaxed);
            Ok((recorded, batch.submit(&mut lock(&self.0.submitting))))
        })
    }

    /// Records a job that starts no batch of its own, and may leave it for [`Gpu::flush`] to submit.
    pub(crate) fn defer<T>(
        &self,
        record: impl FnOnce(&mut Batch<'_>) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        if self.is_recording() {
            return self.record_job(record);
        }
        let mut deferred = lock(&self.0.deferred);
        while deferred.as_ref().is_some_and(|commands| commands.jobs == MOST_JOBS) {
            drop(deferred);
            self.flush()?;
            deferred = lock(&self.0.deferred);
        }
        let has_earlier = deferred.is_some();
        let recorded = self.guarded(|| {
            let mut batch = deferred
                .take()
                .map_or_else(|| Batch::new(self), |commands| Batch { gpu: self, commands });
            let recorded = record(&mut batch);
            batch.commands.jobs += 1;
            let held: u64 = batch.commands.held.iter().map(|held| held.buffer.size()).sum();
            *deferred = Some(batch.commands);
            Ok((recorded, held))
        });
        let (recorded, held) = recorded.map_err(|error| {
            *deferred = None;
            if has_earlier { self.abandon(&error) } else { error }
        })?;
        drop(deferred);
        if held >= DEFERRED_BYTES {
            self.flush()?;
        }
        recorded
    }

    /// Submits the jobs that are waiting for others to share a submission.
    pub fn flush(&self) -> Result<(), GpuError> {
        let mut uniforms = lock(&self.0.submitting);
        let Some(commands) = lock(&self.0.deferred).take() else { return Ok(()) };
        self.0.is_idle.store(false, Relaxed);
        self.guarded(|| Ok(Batch { gpu: self, commands }.submit(&mut uniforms)))
            .map(drop)
            .map_err(|error| self.abandon(&error))
    }

    /// Lets the callbacks of finished work run.
    pub(crate) fn poll(&self) -> Result<(), GpuError> {
        self.survived(self.0.waiter.glance())
    }

    fn survived(&self, answers: bool) -> Result<(), GpuError> {
        (answers && !self.is_lost()).then_some(()).ok_or_else(|| self.lost())
    }

    pub(crate) fn wait_until(
        &self,
        cancel: &Cancel,
        done: impl Fn() -> bool,
    ) -> Result<(), GpuError> {
        if done() {
            return self.check_late_errors(false);
        }
        if self.is_recording() {
            return Err(GpuError::Unsubmitted);
        }
        self.flush()?;
        let round = self.0.waiter.rounds(self.is_hardware());
        while !done() {
            if cancel.flag().load(Relaxed) {
                return Err(GpuError::Cancelled);
            }
            self.survived(round())?;
        }
        self.0.is_idle.store(true, Relaxed);
        self.check_late_errors(true)
    }

    /// Waits until all work so far is done.
    pub fn wait(&self, cancel: &Cancel) -> Result<(), GpuError> {
        self.flush()?;
        let done = Arc::new(OnceLock::new());
        let flag = done.clone();
        self.0.queue.on_submitted_work_done(move || _ = flag.set(()));
        self.wait_until(cancel, || done.get().is_some())?;
        self.0.is_idle.store(true, Relaxed);
        self.guarded(|| Ok(()))
    }
}

/// Submits one device's jobs from a thread of its own, since that costs more than recording them.
/// Dropping it submits the rest and ends the thread.
#[derive(Debug, Default)]
pub struct Submitter(OnceLock<Option<(SyncSender<()>, JoinHandle<()>)>>);

impl Submitter {
    /// Sees to it that the jobs so far are submitted soon. If they are `long` and the device has
    /// nothing else to do, that is now.
    pub fn nudge(&self, gpu: &Gpu, long: bool) -> Result<(), GpuError> {
        // A browser has no other thread, and there each call ends with a submission.
        if cfg!(target_family = "wasm") || lock(&gpu.0.deferred).is_none() {
            return Ok(());
        }
        if long && gpu.0.is_idle.load(Relaxed) {
            return gpu.flush();
        }
        let thread = self.0.get_or_init(|| {
            let (sender, nudges) = sync_channel(1);
            let gpu = gpu.clone();
            let submit = move || {
                for () in nudges {
                    std::thread::sleep(PATIENCE);
                    // A failure loses the device, which the next call reports.
                    _ = gpu.flush();
                }
            };
            let builder = std::thread::Builder::new().name("typeshade-submit".to_owned());
            Some((sender, builder.spawn(submit).ok()?))
        });
        let Some((sender, _)) = thread else { return gpu.flush() };
        // If the channel is full, the thread will come round again anyway.
        _ = sender.try_send(());
        Ok(())
    }

    /// The same at the end of a call, after which the host may submit work of its own.
    pub fn end_call(&self, gpu: &Gpu) -> Result<(), GpuError> {
        if gpu.0.shares_queue.load(Relaxed) { gpu.flush() } else { self.nudge(gpu, true) }
    }
}

impl Drop for Submitter {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take().flatten() {
            drop(sender);
            _ = thread.join();
        }
    }
}
