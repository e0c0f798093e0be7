//! Lends work to rayon's threads without depending on them.
//!
//! A rayon scope would wait for helpers that have not even woken, and would run other tasks on the
//! caller's thread meanwhile, which deadlocks if one of them wants a lock that the caller holds.
//! Waking a thread also takes longer than many a loop, so a helper lingers for its caller's next.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};

use crate::thread::{lock, threads};

/// How long a helper waits for more work, and a caller for its helpers, before it sleeps.
const SPIN: Duration = Duration::from_micros(150);
/// How long a helper stays with one caller before the pool's other tasks have a turn.
const STAY: Duration = Duration::from_millis(2);
/// The bytes that one thread clears at a time.
const CLEARED_BYTES: usize = 1 << 18;

/// It takes the number of the helper, from 0.
type Work<'a> = &'a (dyn Fn(usize) + Sync);

/// Where one helper finds its work.
#[derive(Default)]
#[repr(align(128))]
struct Seat {
    /// The helper holds the lock for reading while it works.
    work: RwLock<Option<Work<'static>>>,
    /// How many offers there have been.
    offers: AtomicU64,
    /// Whether a helper is there, or has been sent for.
    is_taken: AtomicBool,
    /// What the helper panicked with, for the caller to go on with.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

thread_local! {
    static SEATS: Cell<Vec<Arc<Seat>>> = const { Cell::new(Vec::new()) };
}

/// Waits a little for something, and gives whether it came.
fn spin_until(mut has_come: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while started.elapsed() < SPIN {
        for _ in 0..64 {
            if has_come() {
                return true;
            }
            std::hint::spin_loop();
        }
        std::thread::yield_now();
    }
    false
}

impl Seat {
    fn serve(&self, number: usize) {
        let arrived = Instant::now();
        loop {
            let seen = self.offers.load(Ordering::SeqCst);
            if let Some(work) = &*self.work.read().unwrap_or_else(PoisonError::into_inner)
                && let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(number)))
            {
                *lock(&self.panic) = Some(panic);
            }
            let has_offer = || self.offers.load(Ordering::SeqCst) != seen;
            let is_late = arrived.elapsed() > STAY;
            if is_late || !spin_until(has_offer) {
                self.is_taken.store(false, Ordering::SeqCst);
                // An offer may have counted on this helper just before.
                if is_late || !has_offer() || self.is_taken.swap(true, Ordering::SeqCst) {
                    return;
                }
            }
        }
    }

    fn put(&self, work: Option<Work<'static>>) {
        *self.work.write().unwrap_or_else(PoisonError::into_inner) = work;
    }
}

/// Each helper that wakes sends for half of the rest.
fn send_for(mut seats: Vec<(usize, Arc<Seat>)>) {
    let Some((number, own)) = seats.pop() else { return };
    rayon::spawn(move || {
        send_for(seats.split_off(seats.len() / 2));
        send_for(seats);
        own.serve(number);
    });
}

/// Takes the work back when it is dropped.
struct Offer {
    seats: Vec<Arc<Seat>>,
    helpers: usize,
}

impl Drop for Offer {
    fn drop(&mut self) {
        let mut panic = None;
        for seat in &self.seats[..self.helpers] {
            spin_until(|| seat.work.try_write().is_ok());
            seat.put(None);
            panic = panic.or(lock(&seat.panic).take());
        }
        // A thread that is ending has nowhere to keep them.
        _ = SEATS.try_with(|seats| seats.set(std::mem::take(&mut self.seats)));
        if let Some(panic) = panic.filter(|_| !std::thread::panicking()) {
            resume_unwind(panic);
        }
    }
}

/// Runs `lead`, while some helpers may do `work`. Those that have started are waited for, and the
/// others will find nothing to do.
pub(crate) fn with_helpers(helpers: usize, work: Work<'_>, lead: impl FnOnce()) {
    // SAFETY: the offer is dropped before this returns or unwinds, and takes the reference back.
    let work = unsafe { std::mem::transmute::<Work<'_>, Work<'static>>(work) };
    let mut seats = SEATS.try_with(Cell::take).unwrap_or_default();
    seats.resize_with(helpers.max(seats.len()), Arc::default);
    let offer = Offer { seats, helpers };
    let mut empty = Vec::new();
    for (number, seat) in offer.seats[..helpers].iter().enumerate() {
        seat.put(Some(work));
        seat.offers.fetch_add(1, Ordering::SeqCst);
        if !seat.is_taken.swap(true, Ordering::SeqCst) {
            empty.push((number, seat.clone()));
        }
    }
    send_for(empty);
    lead();
}

/// Sets bytes to zero, on as many threads as that pays for.
pub fn clear(bytes: &mut [u8]) {
    let helpers = (bytes.len() / CLEARED_BYTES).min(threads()).saturating_sub(1);
    let chunks = Mutex::new(bytes.chunks_mut(CLEARED_BYTES));
    let work = |_| std::iter::from_fn(|| lock(&chunks).next()).for_each(|chunk| chunk.fill(0));
    with_helpers(helpers, &work, || work(0));
}

#[cfg(test)]
mod tests {
    use rayon::ThreadPoolBuilder;

    use super::*;

    #[test]
    fn a_helpers_panic_reaches_the_caller() {
        let pool = ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        let has_started = AtomicBool::new(false);
        let work = |_| {
            has_started.store(true, Ordering::SeqCst);
            panic!("clumsy");
        };
        let lead = || while !spin_until(|| has_started.load(Ordering::SeqCst)) {};
        let run = AssertUnwindSafe(|| pool.install(|| with_helpers(1, &work, lead)));
        assert_eq!(catch_unwind(run).unwrap_err().downcast_ref(), Some(&"clumsy"));
    }

    #[test]
    fn a_stream_of_offers_leaves_the_pools_other_tasks_a_turn() {
        let pool = ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        let (helped, other_task) = (AtomicBool::new(false), Arc::new(AtomicBool::new(false)));
        let offer_until = |flag: &AtomicBool| {
            let started = Instant::now();
            while !flag.load(Ordering::SeqCst) {
                assert!(started.elapsed() < Duration::from_secs(60), "the task never ran");
                with_helpers(1, &|_| helped.store(true, Ordering::SeqCst), std::thread::yield_now);
            }
        };
        pool.install(|| {
            offer_until(&helped);
            let flag = other_task.clone();
            rayon::spawn(move || flag.store(true, Ordering::SeqCst));
            offer_until(&other_task);
        });
    }
}
