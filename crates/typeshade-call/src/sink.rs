//! Hands one call's events to the runtime's sink while its jobs run.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use typeshade_ir::FuncId;

use crate::{Event, Tier};

/// Takes each event, with the tier that it was logged on.
pub(crate) type Sink = Arc<dyn Fn(Tier, &Event) + Send + Sync>;

/// How the invocations of a vertex stage are laid out in its dispatch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numbering {
    /// The invocations in a row.
    pub row: u32,
    /// The vertices of one instance.
    pub each: u32,
}

impl Numbering {
    /// The vertex and the instance of an invocation.
    pub fn shown(self, [x, y, _]: [u32; 3]) -> [u32; 3] {
        let number = y * self.row + x;
        [number % self.each, number / self.each, 0]
    }
}

/// The events that the sink has had from a job whose outcome is not yet accepted. A step that runs
/// again with more room logs them all again.
#[derive(Default)]
pub(crate) struct Heard(Option<(FuncId, usize)>);

impl Heard {
    /// What a job on the host reports to. The events of a kernel function name no invocation.
    pub fn sink_for(
        &self,
        job: FuncId,
        sink: &Sink,
        tier: Tier,
        is_kernel: bool,
        numbering: Option<Numbering>,
    ) -> typeshade_runtime::Sink {
        let repeated = self.0.filter(|(earlier, _)| *earlier == job).map_or(0, |(_, count)| count);
        let sink = sink.clone();
        let seen = AtomicUsize::new(0);
        typeshade_runtime::Sink(Arc::new(move |mut event| {
            event.invocation.take_if(|_| is_kernel);
            event.invocation = event.invocation.map(|id| numbering.map_or(id, |it| it.shown(id)));
            if seen.fetch_add(1, Ordering::Relaxed) >= repeated {
                sink(tier, &event);
            }
        }))
    }

    pub fn note(&mut self, job: FuncId, delivered: usize) {
        if delivered > 0 {
            self.0 = Some((job, delivered));
        }
    }
}
