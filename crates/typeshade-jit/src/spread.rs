//! Spreads the pieces of a job over threads, in claims that are sized by how long they take.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::clock::{Instant, TICK};
use crate::crew::with_helpers;
use crate::fast::{Fast, Trouble};
use crate::thread::HAS_THREADS;
use crate::tuning::{Advice, Sample, Session};

/// In nanoseconds, how long a claim should take.
const CLAIM: f64 = f64::max(40e3, 4.0 * TICK);
/// A claim is not cut below this part of that, merely so that threads can take work from each other.
const CLAIM_PARTS: u64 = 8;
/// The least work that is worth waking a thread, and that is worth one which is still awake.
const SHARES: [f64; 2] = [15e3, 4e3];
/// A job that starts so soon after the last is one of a stream, for which helpers stay awake.
const STREAM: Duration = Duration::from_micros(50);
/// Work whose pace may change with its data starts with no more than this part of itself.
const WARY_PARTS: u64 = 8;

thread_local! {
    /// When this thread last ended a job.
    static LAST_END: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// A job, as numbered pieces of equal size.
pub(crate) trait Work: Sync {
    /// What one thread needs for it.
    type Hands;

    fn start(&self) -> Self::Hands;

    /// Runs some pieces. It gives nothing if no later piece is needed.
    fn run(
        &self,
        hands: &mut Self::Hands,
        fast: Option<&Fast>,
        pieces: Range<u64>,
    ) -> Option<Trouble>;

    /// The positions that the last run had, if its pieces do not tell.
    fn positions(&self, hands: &Self::Hands) -> Option<u64>;

    fn finish(&self, hands: Self::Hands);
}

pub(crate) struct Spread<'a> {
    pub session: Session<'a>,
    pub pieces: u64,
    pub positions_each: u64,
    pub threads: u64,
    /// Whether the pieces must start in their order, as those that log do.
    pub is_ordered: bool,
    /// Whether a position may take much longer than it did before.
    pub has_loops: bool,
}

/// The pieces that one thread takes first. It gets the same ones each time, so they stay in its cache.
#[repr(align(128))]
struct Region {
    next: AtomicU64,
    end: u64,
}

impl Spread<'_> {
    /// How many pieces should take a claim's time.
    fn claim(&self, advice: &Advice, most: u64) -> u64 {
        let pieces = |pace: f64| (CLAIM / (pace * self.positions_each as f64)).ceil() as u64;
        advice.pace.map_or(1, pieces).clamp(1, most.max(1))
    }

    /// Runs a claim, and tells the tuner how it went. Gives whether to go on.
    fn lead<W: Work>(
        &self,
        work: &W,
        hands: &mut W::Hands,
        advice: &mut Advice,
        claim: Range<u64>,
        remaining: u64,
    ) -> bool {
        let positions = (claim.end - claim.start) * self.positions_each;
        let started = Instant::now();
        let Some(trouble) = work.run(hands, advice.fast.as_deref(), claim) else { return false };
        let nanoseconds = started.elapsed().as_nanos().max(1) as f64;
        let positions = work.positions(hands).unwrap_or(positions);
        let remaining = remaining * self.positions_each;
        *advice = self.session.report(Sample { nanoseconds, positions, remaining, trouble });
        true
    }

    pub fn run<W: Work>(&self, work: &W) {
        self.start_alone(work);
        LAST_END.set((self.threads > 1).then(Instant::now));
    }

    /// Works on this thread until the rest is seen to be worth more.
    fn start_alone<W: Work>(&self, work: &W) {
        let mut hands = work.start();
        let mut advice = self.session.advice(true).unwrap_or_default();
        let mut next = 0;
        let is_stream =
            self.threads > 1 && LAST_END.get().is_some_and(|end| end.elapsed() < STREAM);
        while next < self.pieces {
            let left = self.pieces - next;
            let time = advice.pace.map_or(0.0, |pace| pace * (left * self.positions_each) as f64);
            let threads =
                self.threads.min(left).min((time / SHARES[usize::from(is_stream)]) as u64);
            if HAS_THREADS && threads > 1 {
                return self.together(work, hands, advice, next..self.pieces, threads);
            }
            let is_wary = self.has_loops && self.threads > 1 && next == 0;
            let claim =
                next..next + self.claim(&advice, if is_wary { left / WARY_PARTS } else { left });
            next = claim.end;
            if !self.lead(work, &mut hands, &mut advice, claim, self.pieces - next) {
                break;
            }
        }
        work.finish(hands);
    }

    fn together<W: Work>(
        &self,
        work: &W,
        mut hands: W::Hands,
        mut advice: Advice,
        pieces: Range<u64>,
        threads: u64,
    ) {
        let count = pieces.end - pieces.start;
        let parts = if self.is_ordered { 1 } else { threads };
        let border = |part: u64| {
            pieces.start + (u128::from(count) * u128::from(part) / u128::from(parts)) as u64
        };
        let region = |part| Region { next: border(part).into(), end: border(part + 1) };
        let regions = Vec::from_iter((0..parts).map(region));
        let take = |region: &Region, advice: &Advice| {
            let least = self.claim(advice, count) / CLAIM_PARTS;
            let size =
                self.claim(advice, (count / (4 * threads)).max(least.min(count.div_ceil(threads))));
            // Looking first leaves a finished region's line in every cache.
            let is_open = region.next.load(Ordering::Relaxed) < region.end;
            let start =
                if is_open { region.next.fetch_add(size, Ordering::Relaxed) } else { region.end };
            (start < region.end).then(|| start..region.end.min(start + size))
        };
        let first_advice = advice.clone();
        let help = |helper: usize| {
            let home = (helper + 1) % regions.len();
            // A thread that logs must be known to the others before it takes any work (Rule 11.9).
            let mut hands = self.is_ordered.then(|| work.start());
            let mut advice = first_advice.clone();
            for region in regions[home..].iter().chain(&regions[..home]) {
                while let Some(claim) = take(region, &advice)
                    && work
                        .run(
                            hands.get_or_insert_with(|| work.start()),
                            advice.fast.as_deref(),
                            claim,
                        )
                        .is_some()
                {
                    if let Some(later) =
                        (!advice.is_settled).then(|| self.session.advice(false)).flatten()
                    {
                        advice = later;
                    }
                }
            }
            hands.into_iter().for_each(|hands| work.finish(hands));
        };
        with_helpers(threads as usize - 1, &help, || {
            // The caller always has the earliest piece that is left, so it finds the first trap.
            'lead: for (part, region) in (1..).zip(&regions) {
                while let Some(claim) = take(region, &advice) {
                    let remaining = (region.end - claim.end) * if part == 1 { parts } else { 1 };
                    if !self.lead(work, &mut hands, &mut advice, claim, remaining) {
                        break 'lead;
                    }
                }
            }
            // Until then, the events of a helper that is further on would be held back.
            work.finish(hands);
        });
    }
}
