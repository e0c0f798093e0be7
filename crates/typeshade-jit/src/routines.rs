//! Compiled Rust that generated code calls for what it does not spell out.
//!
//! Each routine is built for several instruction sets, so it may use wider vectors than its caller.

use typeshade_ir::Scalar;
use typeshade_ir::eval::Routine;

use crate::target::InstructionSet;

/// The fewest lanes, above one, that a routine takes, and the most.
pub(crate) const NARROWEST: u32 = 8;
pub(crate) const WIDEST: u32 = 16;

/// Works in place on so many batches or blocks, which lie one after another.
pub(crate) type InPlace = unsafe extern "C" fn(*mut u32, usize);

trait Work {
    /// # Safety
    ///
    /// The memory holds the operands, and has room for the results.
    unsafe fn run(memory: *mut u32, count: usize);
}

/// The best build of some work for this processor.
fn widest<W: Work>() -> InPlace {
    macro_rules! build {
        ($($features:literal)?) => {{
            $(#[cfg_attr(target_arch = "x86_64", target_feature(enable = $features))])?
            unsafe extern "C" fn run<W: Work>(memory: *mut u32, count: usize) {
                // SAFETY: the caller has the same duty.
                unsafe { W::run(memory, count) }
            }
            run::<W>
        }};
    }
    match InstructionSet::widest() {
        InstructionSet::Avx512 => build!("avx512f,avx512vl,avx512dq,avx512bw"),
        InstructionSet::Avx2 => build!("avx2,fma"),
        InstructionSet::Portable => build!(),
    }
}

#[inline(always)]
fn pairwise<T: Copy, const N: usize>([a, b]: [[T; N]; 2], each: impl Fn(T, T) -> T) -> [T; N] {
    std::array::from_fn(|lane| each(a[lane], b[lane]))
}

#[inline(always)]
fn on_batch<const N: usize>(routine: Routine, rows: [[u32; N]; 2]) -> [u32; N] {
    // WebAssembly is built for its size, so a copy for each routine and width would not be vector code.
    if cfg!(target_arch = "wasm32") {
        return pairwise(rows, |x, y| routine.apply_to_bits(x, y));
    }
    routine.apply_to_batch(rows[0], rows[1])
}

/// What applies a routine to so many lanes of a type.
pub(crate) fn address(routine: Routine, scalar: Scalar, lanes: u32) -> InPlace {
    /// The body sees the routine as `ROUTINE`, and gives the results.
    macro_rules! batch {
        ($name:ident, $lane:ty, |$operands:ident| $body:expr) => {{
            const ROUTINE: Routine = Routine::$name;
            struct Batch<const N: usize>;
            impl<const N: usize> Work for Batch<N> {
                #[inline(always)]
                unsafe fn run(memory: *mut u32, count: usize) {
                    for number in 0..count {
                        // SAFETY: each batch has room for two operands, and its results go over the first.
                        unsafe {
                            let rows = memory.cast::<[$lane; N]>().add(2 * number);
                            let $operands = [rows.read(), rows.add(ROUTINE.is_binary().into()).read()];
                            rows.write($body);
                        }
                    }
                }
            }
            match lanes {
                1 => widest::<Batch<1>>(),
                WIDEST => widest::<Batch<{ WIDEST as usize }>>(),
                _ => widest::<Batch<{ NARROWEST as usize }>>(),
            }
        }};
    }
    macro_rules! on_words {
        ($($name:ident)*) => {
            match routine {
                $(Routine::$name => batch!($name, u32, |rows| on_batch(ROUTINE, rows)),)*
            }
        };
    }
    macro_rules! on_doubles {
        ($($name:ident $function:ident $operands:tt)*) => {
            match routine {
                $(Routine::$name => batch!($name, f64, |rows| {
                    pairwise(rows, |x, y| ROUTINE.apply_to_doubles(x, y))
                }),)*
                _ => unreachable!("{routine:?} does not take an `f64`"),
            }
        };
    }
    match scalar {
        Scalar::F64 => typeshade_ir::with_double_routines!(on_doubles),
        _ => typeshade_ir::with_routines!(on_words),
    }
}

/// Folds blocks of lanes in tree order, and leaves the results at the start.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) struct BlockFold(InPlace);

#[cfg(not(target_arch = "wasm32"))]
impl BlockFold {
    pub fn new(
        combine: typeshade_ir::Combine,
        scalar: Scalar,
    ) -> Result<BlockFold, typeshade_runtime::RunError> {
        Ok(BlockFold(block_fold(combine, scalar)))
    }

    /// # Safety
    ///
    /// The memory holds so many blocks of its lanes, is aligned for them, and nothing else refers to it.
    pub unsafe fn run(&self, memory: *mut u32, blocks: usize) {
        // SAFETY: the caller has the same duty.
        unsafe { self.0(memory, blocks) }
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn block_fold(combine: typeshade_ir::Combine, scalar: Scalar) -> InPlace {
    use typeshade_ir::{Combine, Literal};
    use typeshade_runtime::tree::{BLOCK, fold_block};

    macro_rules! fold {
        ($bits:ty, $scalar:ident: $($combine:ident)*) => {
            match combine {
                $(Combine::$combine => {
                    struct Blocks;
                    impl Work for Blocks {
                        #[inline(always)]
                        unsafe fn run(memory: *mut u32, count: usize) {
                            let lane = |bits: $bits| Literal::from_bits(Scalar::$scalar, bits.into());
                            for number in 0..count {
                                // SAFETY: the memory holds that many blocks of such lanes.
                                unsafe {
                                    let block = &*memory.cast::<[$bits; BLOCK]>().add(number);
                                    let folded = fold_block(block, #[inline(always)] |a, b| Combine::$combine.apply(lane(a), lane(b)).bits() as $bits);
                                    memory.cast::<$bits>().add(number).write(folded);
                                }
                            }
                        }
                    }
                    widest::<Blocks>()
                })*
                #[allow(unreachable_patterns, reason = "integers have every operator")]
                _ => unreachable!("a job is refused if an operator does not suit its reduction"),
            }
        };
    }
    match scalar {
        Scalar::F32 => fold!(u32, F32: Add Multiply Min Max),
        Scalar::F64 => fold!(u64, F64: Add Multiply Min Max),
        Scalar::I32 => fold!(u32, I32: Add Multiply Min Max And Or Xor),
        Scalar::U32 | Scalar::Bool => fold!(u32, U32: Add Multiply Min Max And Or Xor),
        Scalar::Narrow(_) => unreachable!("no operator suits a narrow lane"),
    }
}
