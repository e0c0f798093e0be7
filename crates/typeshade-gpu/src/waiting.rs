//! How a thread waits for a native device. `waiting_in_browser.rs` takes its place on the web.

use std::time::{Duration, Instant};

/// How long a wait polls before it sleeps. Waking up takes longer than a small dispatch.
const SPIN: Duration = Duration::from_millis(2);
/// How long a wait sleeps before it looks at the cancel flag.
const NAP: Duration = Duration::from_millis(20);

#[derive(Debug)]
pub(crate) struct Waiter(wgpu::Device);

impl Waiter {
    pub fn new(device: &wgpu::Device, _: &wgpu::Queue) -> Waiter {
        Waiter(device.clone())
    }

    /// Lets the callbacks of finished work run, and says whether the device still answers.
    pub fn glance(&self) -> bool {
        self.poll(wgpu::PollType::Poll)
    }

    /// Gives what does the same for each round of one wait.
    pub fn rounds(&self, spins: bool) -> impl Fn() -> bool {
        let spin_until = Instant::now() + if spins { SPIN } else { Duration::ZERO };
        move || {
            let nap = wgpu::PollType::Wait { submission_index: None, timeout: Some(NAP) };
            self.poll(if Instant::now() < spin_until { wgpu::PollType::Poll } else { nap })
        }
    }

    fn poll(&self, poll: wgpu::PollType) -> bool {
        // wgpu panics when a poll finds the device lost.
        let polled = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.0.poll(poll)));
        matches!(polled, Ok(Ok(_) | Err(wgpu::PollError::Timeout)))
    }

    /// Closes a scope and gives its error, which a native device knows at once.
    pub fn close(&self, scope: wgpu::ErrorScopeGuard, _: bool) -> Option<wgpu::Error> {
        pollster::block_on(scope.pop())
    }

    /// No error comes after its scope is closed.
    pub fn late_error(&self, _: bool) -> Option<wgpu::Error> {
        None
    }
}

/// Unmaps a buffer and says whether it can be used again.
pub(crate) fn unmap(device: &wgpu::Device, buffer: &wgpu::Buffer) -> bool {
    // On a lost device this is an error, which would panic outside a scope.
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    buffer.unmap();
    pollster::block_on(scope.pop()).is_none()
}
