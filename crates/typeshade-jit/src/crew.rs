//! Lends work to rayon's threads without depending on them.
//!
//! A rayon scope would wait for helpers that have not even woken, and would run other tasks on the
//! caller's thread meanwhile, which deadlocks if one of them wants a lock that the caller holds.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

/// How long the caller spins for helpers to finish before it sleeps.
const SPIN: Duration = Duration::from_micros(100);

type Work<'a> = &'a (dyn Fn() + Sync);

/// Helpers hold the lock for reading while they work.
pub(crate) struct Crew(Arc<RwLock<Option<Work<'static>>>>);

impl Crew {
    /// Runs `lead`, which may call in helpers to do `work`. Those that have started are waited for,
    /// and the others will find nothing to do.
    pub(crate) fn with(work: Work<'_>, lead: impl FnOnce(&Crew)) {
        // SAFETY: the crew is dropped before this returns or unwinds, and takes the reference back.
        let work = unsafe { std::mem::transmute::<Work<'_>, Work<'static>>(work) };
        lead(&Crew(Arc::new(RwLock::new(Some(work)))));
    }

    pub(crate) fn call_in(&self, helpers: u64) {
        for _ in 0..helpers {
            let offer = self.0.clone();
            rayon::spawn(move || {
                offer.read().unwrap_or_else(PoisonError::into_inner).iter().for_each(|work| work())
            });
        }
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        let started = Instant::now();
        while self.0.try_write().is_err() && started.elapsed() < SPIN {
            std::hint::spin_loop();
        }
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
}
