//! What remains to be seen of a job that was queued.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use typeshade_passes::device::Fault;
use typeshade_runtime::{Cancel, Trap};

use crate::GpuError;
use crate::batch::Reading;
use crate::pipeline::Pipeline;

/// A queued job that may yet turn out to have trapped.
#[derive(Clone, Debug)]
pub struct Pending(Arc<Mutex<Option<Unread>>>);

/// A buffer of faults with the pipeline that can read it, or else the counts of an indirect dispatch.
type Unread = (Reading, Option<Arc<Pipeline>>);

fn outcome_of((reading, pipeline): &Unread, cancel: &Cancel) -> Result<Option<Trap>, GpuError> {
    match pipeline {
        _ if reading.is_discarded() => Ok(None),
        Some(pipeline) => {
            Ok(trap_of(fault_of(reading, pipeline, cancel)?, pipeline)?.map(|(trap, _)| trap))
        }
        None => reading.gpu.check_workgroups(&reading.words(cancel)?).map(|()| None),
    }
}

impl Pending {
    pub(crate) fn new(reading: Reading, pipeline: Option<Arc<Pipeline>>) -> Pending {
        Pending(Arc::new(Mutex::new(Some((reading, pipeline)))))
    }

    fn lock(&self) -> MutexGuard<'_, Option<Unread>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for the job. Its trap is given once, to whichever clone asks first.
    pub fn wait(&self, cancel: &Cancel) -> Result<Option<Trap>, GpuError> {
        let mut job = self.lock();
        let outcome = job.as_ref().map_or(Ok(None), |unread| outcome_of(unread, cancel));
        job.take_if(|_| {
            matches!(outcome, Ok(_) | Err(GpuError::Limit { .. } | GpuError::LoopCutShort))
        });
        outcome
    }

    /// Whether [`Pending::wait`] would return at once.
    pub fn has_arrived(&self) -> bool {
        self.lock().as_ref().is_none_or(|(reading, _)| reading.has_arrived())
    }

    /// Whether it is known, without waiting, that there is nothing to report.
    pub fn is_settled(&self) -> bool {
        let mut job = self.lock();
        job.take_if(|unread| {
            unread.0.has_arrived() && outcome_of(unread, &Cancel::default()) == Ok(None)
        });
        job.is_none()
    }
}

impl PartialEq for Pending {
    fn eq(&self, other: &Pending) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

pub(crate) fn fault_of(
    reading: &Reading,
    pipeline: &Pipeline,
    cancel: &Cancel,
) -> Result<Option<Fault>, GpuError> {
    reading.wait(cancel, |bytes| pipeline.faults.read(bytemuck::cast_slice(bytes)))
}

/// A trap, with the id that the shader gave its invocation.
pub(crate) fn trap_of(
    fault: Option<Fault>,
    pipeline: &Pipeline,
) -> Result<Option<(Trap, [u32; 3])>, GpuError> {
    match fault {
        Some(Fault::LoopCutShort) => Err(GpuError::LoopCutShort),
        Some(Fault::OutOfRange { index, length, location, calls, invocation, iteration }) => {
            let id = invocation.unwrap_or([iteration, 0, 0]);
            let trap = Trap::out_of_range(
                index,
                length,
                invocation.map(|id| pipeline.shown(id)),
                location,
            );
            Ok(Some((trap.called_from(calls).met_by(pipeline.shown(id)), id)))
        }
        None => Ok(None),
    }
}
