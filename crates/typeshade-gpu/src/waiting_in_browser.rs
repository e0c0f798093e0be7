//! How a call waits for a browser's device, which answers only through the event loop.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::{Context, Poll, Waker};

static PAUSE: OnceLock<fn(&wgpu::Queue)> = OnceLock::new();

/// Says how to set the running call aside until a queue has done its work so far. Until then,
/// whatever has to wait fails.
pub fn pause_with(pause: fn(&wgpu::Queue)) {
    PAUSE.get_or_init(|| pause);
}

type Verdict = Pin<Box<dyn Future<Output = Option<wgpu::Error>> + Send>>;

pub(crate) struct Waiter {
    queue: wgpu::Queue,
    /// The scopes that were closed without waiting for their errors, oldest first.
    unheard: Mutex<VecDeque<Verdict>>,
}

impl Waiter {
    pub fn new(_: &wgpu::Device, queue: &wgpu::Queue) -> Waiter {
        Waiter { queue: queue.clone(), unheard: Mutex::default() }
    }

    /// The browser runs callbacks by itself.
    pub fn glance(&self) -> bool {
        true
    }

    /// Gives what pauses for each round of one wait, and says whether it could.
    pub fn rounds(&self, _: bool) -> impl Fn() -> bool {
        || self.pause()
    }

    fn pause(&self) -> bool {
        PAUSE.get().map(|pause| pause(&self.queue)).is_some()
    }

    fn hear(&self, verdict: &mut Verdict, waits: bool) -> Poll<Option<wgpu::Error>> {
        loop {
            let heard = verdict.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            if heard.is_ready() || !waits || !self.pause() {
                return heard;
            }
        }
    }

    fn unheard(&self) -> MutexGuard<'_, VecDeque<Verdict>> {
        self.unheard.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Closes a scope. Its error takes a trip to the browser's GPU process, so unless this `waits`,
    /// that is left for [`Waiter::late_error`].
    pub fn close(&self, scope: wgpu::ErrorScopeGuard, waits: bool) -> Option<wgpu::Error> {
        let mut verdict: Verdict = Box::pin(scope.pop());
        let Poll::Ready(error) = self.hear(&mut verdict, waits) else {
            self.unheard().push_back(verdict);
            return None;
        };
        error
    }

    /// The first error of the scopes so far, or of those that have answered unless this `waits`.
    pub fn late_error(&self, waits: bool) -> Option<wgpu::Error> {
        loop {
            let mut verdict = self.unheard().pop_front()?;
            match self.hear(&mut verdict, waits) {
                Poll::Ready(None) => {}
                Poll::Ready(error) => return error,
                Poll::Pending => {
                    self.unheard().push_front(verdict);
                    return None;
                }
            }
        }
    }
}

impl std::fmt::Debug for Waiter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Waiter").finish_non_exhaustive()
    }
}

/// Unmaps a buffer and says whether it can be used again, as in a browser it always can.
pub(crate) fn unmap(_: &wgpu::Device, buffer: &wgpu::Buffer) -> bool {
    buffer.unmap();
    true
}
