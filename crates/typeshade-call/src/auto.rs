//! [`crate::Tier::Auto`]: guesses whether a job is faster on a GPU.
//!
//! The figures are rough on purpose. Near the break-even point a wrong guess costs little, and far
//! from it they need only be right to an order of magnitude.

/// Nanoseconds for one operation of one iteration, on one core with its SIMD lanes.
const CPU_OPERATION: f64 = 0.08;
/// The same in the interpreter.
const ORACLE_OPERATION: f64 = 20.0;
/// The same on a whole GPU that has enough iterations to fill it.
const GPU_OPERATION: f64 = 0.001;
/// The iterations that fill a GPU.
const GPU_LANES: f64 = 16384.0;
/// Nanoseconds to stream one byte through the CPU's cores.
const CPU_BYTE: f64 = 0.02;
/// Nanoseconds to move one byte between host and device.
const TRANSFER_BYTE: f64 = 0.3;
/// Nanoseconds to submit a job and hear back.
const ROUND_TRIP: f64 = 1e5;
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
    /// The bytes of all its buffers.
    pub bytes: f64,
    /// The bytes that the CPU would first have to fetch.
    pub on_device: f64,
    /// The bytes that every such job on the GPU would move, up or down.
    pub streamed: f64,
    /// The bytes that would go up once and stay.
    pub settling: f64,
    pub is_compiled: bool,
    pub is_open: bool,
}

/// What the jobs of one function have lost so far by staying on the CPU.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Regret(f64);

impl Regret {
    /// Whether to run a job on the GPU. Costs that are paid only once are paid as soon as the GPU
    /// would have saved that much, so a single small call never opens a device, and a long run of
    /// them loses at most twice the best choice's time.
    pub fn prefers_gpu(&mut self, work: Work, cores: usize) -> bool {
        let operation =
            if cfg!(feature = "jit") { CPU_OPERATION / cores as f64 } else { ORACLE_OPERATION };
        let computing = work.iterations * work.operations * operation;
        let cpu = computing.max(work.bytes * CPU_BYTE)
            + work.on_device * TRANSFER_BYTE
            + if work.on_device > 0.0 { ROUND_TRIP } else { 0.0 };
        let gpu = ROUND_TRIP
            + work.iterations.max(GPU_LANES) * work.operations * GPU_OPERATION
            + work.streamed * TRANSFER_BYTE;
        let once = work.settling * TRANSFER_BYTE
            + if work.is_compiled { 0.0 } else { COMPILE }
            + if work.is_open { 0.0 } else { OPEN };
        self.0 += (cpu - gpu).max(0.0);
        let prefers = cpu > gpu && self.0 >= once;
        if prefers {
            self.0 = 0.0;
        }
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
            is_compiled: true,
            is_open: true,
            ..Work::default()
        }
    }

    #[test]
    fn light_work_on_host_slices_stays_on_the_cpu() {
        let work = Work { streamed: 12.0 * 1e8, ..saxpy(1e8) };
        let mut regret = Regret::default();
        assert!((0..1000).all(|_| !regret.prefers_gpu(work, 8)));
    }

    #[test]
    fn work_follows_its_data_onto_the_device() {
        assert!(Regret::default().prefers_gpu(Work { on_device: 4e5, ..saxpy(1e5) }, 8));
        assert!(!Regret::default().prefers_gpu(saxpy(1e3), 8));
    }

    #[test]
    fn heavy_work_pays_for_opening_a_device() {
        let work = Work {
            operations: 1e5,
            streamed: 1.2e7,
            is_open: false,
            is_compiled: false,
            ..saxpy(1e6)
        };
        assert!(Regret::default().prefers_gpu(work, 8));
    }

    #[test]
    fn resident_arrays_move_up_once_repeated_calls_have_paid_for_it() {
        let work = Work { settling: 8e7, ..saxpy(1e7) };
        let mut regret = Regret::default();
        let calls = (1..100).find(|_| regret.prefers_gpu(work, 8));
        assert!(calls.is_some_and(|calls| calls > 1), "{calls:?}");
    }
}
