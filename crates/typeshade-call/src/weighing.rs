//! Describes a call's jobs to [`crate::auto`], and tells it how long they take on the host.

use std::sync::LazyLock;
use std::time::Instant;

use typeshade_gpu::Gpu;
use typeshade_ir::{FuncId, GlobalKind};
use typeshade_passes::kernel;

use crate::Tier;
use crate::auto::{Work, transfer};
use crate::device::{Session, Subject};
use crate::memory::Memory;

/// The invocations that are taken to fill a device before it is open.
const UNKNOWN_LANES: u32 = 1 << 14;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

impl<'r> Session<'r> {
    /// Whether `auto` runs a job on the device.
    pub fn pays(&mut self, subject: Subject<'_>, work: Work, memories: &[Memory<'_>]) -> bool {
        let opened = self.runtime.device.get();
        if opened.is_some_and(|gpu| !gpu.as_ref().is_ok_and(Gpu::is_hardware)) {
            return false;
        }
        let gpu = opened.and_then(|gpu| gpu.as_ref().ok());
        let lanes = gpu.map_or(UNKNOWN_LANES, Gpu::lanes).into();
        let mut work = Work { lanes, is_open: gpu.is_some(), ..work };
        for used in subject.uses {
            let memory = &memories[used.memory];
            let bytes = memory.size() as f64;
            let upload = if memory.mirror.needs_upload() { bytes } else { 0.0 };
            work.bytes += bytes;
            work.on_device +=
                if memory.mirror.is_ahead() && !memory.is_borrowed() { bytes } else { 0.0 };
            let source = self.prepared.kernel.as_ref().map(|it| &it.memories[used.memory].source);
            let download = if used.written && !memory.mirror.is_ahead() { bytes } else { 0.0 };
            let streaming = match source {
                Some(kernel::Source::Arguments(_)) => 0.0,
                Some(kernel::Source::Made) => transfer(upload),
                _ if used.global.kind == GlobalKind::Uniform => 0.0,
                _ if memory.resident => {
                    work.settling += upload;
                    0.0
                }
                _ => transfer(upload) + transfer(download),
            };
            work.streaming += streaming;
            work.new_streaming += if self.savings.counts(used.memory) { streaming } else { 0.0 };
        }
        let last_call = self.prepared.compiled.lock().last_call;
        let mut savings = self.savings;
        let prefers = self.know(subject, |known| {
            work.operations =
                known.operations(subject.module, known.numbers(subject.uses, memories));
            work.is_compiled = known.is_compiled;
            let prefers = known.is_faithful_on(gpu)
                && known.record.prefers_gpu(work, *CORES, &mut savings, last_call);
            known.is_compiled |= prefers;
            prefers
        });
        self.savings = savings;
        prefers
    }

    /// Starts to time a job that was left to the host. Calling the result lets `auto` learn from it.
    pub fn timing(&self, function: FuncId) -> impl FnOnce() + use<'r> {
        let (prepared, start) = (self.prepared, (self.tier == Tier::Auto).then(Instant::now));
        move || {
            let Some(time) = start.map(|start| start.elapsed()) else { return };
            prepared
                .compiled
                .lock()
                .functions
                .entry(function)
                .and_modify(|it| it.record.note(time));
        }
    }

    /// Keeps what the GPU would have saved in this call, for the next to go by.
    pub fn remember_savings(&self) {
        if self.tier == Tier::Auto {
            self.prepared.compiled.lock().last_call = self.savings;
        }
    }
}
