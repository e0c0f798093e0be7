//! Dispatches whose workgroups an array counts.

use std::ops::Range;

use typeshade_gpu::Remote;
use typeshade_ir::{Type, Value};
use typeshade_runtime::Job;

use crate::mirror::Queued;
use crate::resident::Kept;
use crate::run::Run;
use crate::{CallError, Runtime};

/// The workgroups of a dispatch along each axis.
pub(crate) enum Counts {
    Known([u32; 3]),
    /// With the jobs that they depend on.
    Remote(Remote, Vec<Queued>),
}

impl Kept {
    /// The counts in some of its bytes.
    pub fn counts(&mut self, runtime: &Runtime, bytes: Range<usize>) -> Result<Counts, CallError> {
        self.prepare(runtime, &Type::array(Type::U32, None))?;
        let mirror = &self.memory.mirror;
        Ok(match mirror.buffer().filter(|_| mirror.is_ahead()) {
            Some(buffer) => Counts::Remote(buffer.counts_at(bytes.start)?, mirror.pending.clone()),
            None => Counts::Known(self.memory.counts_at(bytes)),
        })
    }
}

impl Run<'_, '_, '_> {
    /// Dispatches the callable. Counts leave their device only if it does not run there.
    pub fn dispatch(&mut self, counts: Counts) -> Result<(), CallError> {
        let entry = self.prepared.function.id();
        let workgroups = match counts {
            Counts::Known(workgroups) => workgroups,
            Counts::Remote(remote, pending) => {
                self.session.inherit(&pending);
                self.session.counts = Some(remote.clone());
                if self.try_on_device(&mut Job::Dispatch { entry, workgroups: [1; 3] })? {
                    return Ok(());
                }
                self.session.counts = None;
                self.session.settle(&self.options)?;
                let fetched = Remote::fetch(&[&remote], &self.options.cancel)?;
                let [Value::Composite(lanes)] = &fetched[..] else {
                    unreachable!("it is a vector")
                };
                std::array::from_fn(|axis| {
                    lanes[axis].literal().map_or(0, |lane| lane.bits() as u32)
                })
            }
        };
        self.whole(Job::Dispatch { entry, workgroups })
    }
}
