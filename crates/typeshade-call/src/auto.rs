//! [`crate::Tier::Auto`]: guesses whether a job is faster on a GPU.
//!
//! The GPU's figures are those of a data-centre card. The CPU's are only a start: each function's
//! are corrected by the times that it takes.

use std::time::Duration;

/// Nanoseconds for one operation of one iteration, on one core with its SIMD lanes.
const CPU_OPERATION: f64 = 0.08;
/// The same in the interpreter.
const ORACLE_OPERATION: f64 = 20.0;
/// The same for each invocation that fills a GPU.
const GPU_OPERATION: f64 = 2.0;
/// Nanoseconds to stream one byte through the CPU's cores, and through a GPU.
const CPU_BYTE: f64 = 0.02;
const GPU_BYTE: f64 = 0.001;
/// Nanoseconds to move one byte between host and device.
const TRANSFER_BYTE: f64 = 0.15;
/// Nanoseconds to start a transfer.
const BUFFER: f64 = 7e4;
/// Nanoseconds to queue a job, and to hear back from the device.
const QUEUEING: f64 = 1.5e4;
const ROUND_TRIP: f64 = 6e4;
/// Nanoseconds to compile a pipeline.
const COMPILE: f64 = 2e7;
/// Nanoseconds to open a device.
const OPEN: f64 = 3e8;

/// A job, and where its data is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub iterations: f64,
    /// The operations of one iteration.
    pub operations: f64,
    /// The invocations that share an iteration, if more than one.
    pub spread: f64,
    /// The bytes of all its buffers.
    pub bytes: f64,
    /// The bytes that the CPU would first have to fetch.
    pub on_device: f64,
    /// The time of the transfers that it needs for this call alone, and of those that no earlier job needed.
    pub streaming: f64,
    pub new_streaming: f64,
    /// The bytes that would go up once and stay.
    pub settling: f64,
    /// Whether it has results, which take further dispatches or a wait.
    pub reduces: bool,
    /// The invocations that fill the GPU.
    pub lanes: f64,
    pub is_compiled: bool,
    pub is_open: bool,
}

/// What running all of one call on the GPU would save.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Savings {
    jobs: u32,
    /// The iterations of the first job, by which a like call is known.
    first: f64,
    so_far: f64,
    /// A bit for each memory whose transfers have been counted.
    counted: u128,
}

impl Savings {
    /// Whether a memory's transfers have yet to be counted. From now on they have.
    pub fn counts(&mut self, memory: usize) -> bool {
        let bit = 1 << (memory % 128);
        let is_new = self.counted & bit == 0;
        self.counted |= bit;
        is_new
    }

    /// Adds a job's own saving, and guesses that of the rest of the call from this job on.
    fn add(&mut self, saving: f64, iterations: f64, last_call: Savings) -> f64 {
        if self.jobs == 0 {
            self.first = iterations;
        }
        let rest = last_call.so_far - self.so_far;
        self.so_far += saving;
        self.jobs += 1;
        // With no like call to go by, this one is taken to be half done.
        if self.first == last_call.first && self.jobs <= last_call.jobs {
            rest
        } else {
            self.so_far
        }
    }
}

/// Nanoseconds to move so many bytes through a buffer of their own.
pub(crate) fn transfer(bytes: f64) -> f64 {
    if bytes > 0.0 { BUFFER + bytes * TRANSFER_BYTE } else { 0.0 }
}

/// What is known of the jobs of one function on the CPU.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Record {
    /// What they have lost so far by staying there.
    regret: f64,
    /// The guess at the last one's time, and the real time of such guesses.
    guess: f64,
    correction: Option<f64>,
    has_run: bool,
}

impl Record {
    /// Takes in the time of the job that was last left to the CPU. The first includes compiling.
    pub fn note(&mut self, time: Duration) {
        let guess = std::mem::take(&mut self.guess);
        if guess > 0.0 && std::mem::replace(&mut self.has_run, true) {
            let seen = time.as_nanos() as f64 / guess;
            // One slow run is more likely noise than news.
            self.correction = Some(seen.min(1.25 * self.correction.unwrap_or(seen)));
        }
    }

    /// Whether to run a job on the GPU. Costs that are paid only once are paid as soon as the GPU
    /// would have saved that much, so a single small call never opens a device, and a long run of
    /// them loses at most twice the best choice's time.
    pub fn prefers_gpu(
        &mut self,
        work: Work,
        cores: usize,
        call: &mut Savings,
        last_call: Savings,
    ) -> bool {
        let operation =
            if cfg!(feature = "jit") { CPU_OPERATION / cores as f64 } else { ORACLE_OPERATION };
        let guess = (work.iterations * work.operations * operation).max(work.bytes * CPU_BYTE);
        let cpu = guess * self.correction.unwrap_or(1.0);
        let computing = (work.iterations / work.lanes).max(1.0 / work.spread.max(1.0))
            * work.operations
            * GPU_OPERATION;
        let gpu = QUEUEING
            + computing.max(work.bytes * GPU_BYTE)
            + if work.reduces { ROUND_TRIP } else { 0.0 };
        let rest = call.add(cpu - gpu - work.new_streaming, work.iterations, last_call);
        let with_the_rest = rest + work.new_streaming;
        let there_and_back = cpu - gpu - ROUND_TRIP - transfer(work.bytes);
        let gain = with_the_rest.max(there_and_back) - work.streaming + transfer(work.on_device);
        let once = work.settling * TRANSFER_BYTE
            + if work.is_compiled { 0.0 } else { COMPILE }
            + if work.is_open { 0.0 } else { OPEN };
        // Data that is there already would go back and forth while each function waited its turn.
        let once = if work.on_device > 0.0 && gain > 0.0 { 0.0 } else { once };
        self.regret += gain.max(0.0);
        let prefers = gain > 0.0 && self.regret >= once;
        (self.regret, self.guess) = if prefers { (0.0, 0.0) } else { (self.regret, guess) };
        // A time that includes a fetch says little of the CPU.
        self.guess *= f64::from(work.on_device == 0.0);
        prefers
    }
}

#[cfg(all(test, feature = "jit"))]
mod tests {
    use super::*;

    fn saxpy(elements: f64) -> Work {
        let bytes = 8.0 * elements;
        Work {
            iterations: elements,
            operations: 5.0,
            bytes,
            lanes: 65536.0,
            is_compiled: true,
            is_open: true,
            ..Work::default()
        }
    }

    fn streamed(work: Work) -> Work {
        let streaming = transfer(1.5 * work.bytes);
        Work { streaming, new_streaming: streaming, ..work }
    }

    /// For a call with one job.
    fn alone(record: &mut Record, work: Work) -> bool {
        record.prefers_gpu(work, 8, &mut Savings::default(), Savings::default())
    }

    #[test]
    fn a_job_that_proves_slow_on_the_cpu_moves() {
        let mut record = Record::default();
        for _ in 0..2 {
            assert!(!alone(&mut record, saxpy(1e4)));
            record.note(Duration::from_millis(1));
        }
        assert!(alone(&mut record, saxpy(1e4)));
    }

    #[test]
    fn the_steps_of_a_long_call_share_its_transfers() {
        let first = streamed(saxpy(1e6));
        let step = |at| if at == 0 { first } else { Work { new_streaming: 0.0, ..first } };
        let (mut record, mut call) = (Record::default(), Savings::default());
        let on_cpu = (0..100)
            .take_while(|at| !record.prefers_gpu(step(*at), 8, &mut call, Savings::default()));
        assert!((2..50).contains(&on_cpu.count()));
        assert!(record.prefers_gpu(first, 8, &mut Savings::default(), call));
    }

    #[test]
    fn light_work_on_host_slices_stays_on_the_cpu() {
        let work = streamed(saxpy(1e8));
        let mut record = Record::default();
        assert!((0..1000).all(|_| !alone(&mut record, work)));
    }

    #[test]
    fn work_follows_its_data_onto_the_device() {
        assert!(alone(&mut Record::default(), Work { on_device: 4e5, ..saxpy(1e5) }));
        assert!(!alone(&mut Record::default(), saxpy(1e3)));
    }

    #[test]
    fn heavy_work_pays_for_opening_a_device() {
        let work =
            Work { operations: 1e5, is_open: false, is_compiled: false, ..streamed(saxpy(1e6)) };
        assert!(alone(&mut Record::default(), work));
    }

    #[test]
    fn resident_arrays_move_up_once_repeated_calls_have_paid_for_it() {
        let work = Work { settling: 8e7, ..saxpy(1e7) };
        let mut record = Record::default();
        let calls = (1..100).find(|_| alone(&mut record, work));
        assert!(calls.is_some_and(|calls| calls > 1), "{calls:?}");
    }
}
