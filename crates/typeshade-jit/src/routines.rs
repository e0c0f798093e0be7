//! Compiled Rust that generated code calls for what Cranelift's vectors do badly or not at all.
//!
//! Each routine is built for several instruction sets, so it may use wider vectors than its caller.

use typeshade_ir::eval::{Primitive, Routine};
use typeshade_ir::{Literal, Scalar};
use typeshade_runtime::Combine;
use typeshade_runtime::tree::{BLOCK, fold_block};

/// The fewest lanes, above one, that a routine takes.
pub(crate) const NARROWEST: u32 = 8;

/// Works in place on the memory at an address.
pub(crate) type InPlace = unsafe extern "C" fn(*mut u32);

trait Work {
    /// # Safety
    ///
    /// The memory holds the operands, and has room for the results.
    unsafe fn run(memory: *mut u32);
}

/// The best build of some work for this processor.
fn widest<W: Work>() -> InPlace {
    macro_rules! build {
        ($(#[$features:meta])?) => {{
            $(#[$features])?
            unsafe extern "C" fn run<W: Work>(memory: *mut u32) {
                // SAFETY: the caller has the same duty.
                unsafe { W::run(memory) }
            }
            run::<W>
        }};
    }
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        if has!("avx512f")
            && has!("avx512vl")
            && has!("avx512dq")
            && has!("avx512bw")
            && has!("avx512cd")
        {
            return build!(#[target_feature(enable = "avx512f,avx512vl,avx512dq,avx512bw,avx512cd")]);
        }
        if has!("avx2") && has!("fma") {
            return build!(#[target_feature(enable = "avx2,fma")]);
        }
    }
    build!()
}

/// Reads lanes that were just written 16 bytes at a time. One wider load would have to wait for
/// those stores to reach the cache.
///
/// # Safety
///
/// The lanes are there, aligned to 16.
#[inline(always)]
unsafe fn read_fresh<T: Copy + Default, const N: usize>(memory: *const T) -> [T; N] {
    #[cfg(target_arch = "x86_64")]
    if size_of::<[T; N]>() >= 16 {
        let mut lanes = [T::default(); N];
        let from = memory.cast::<std::arch::x86_64::__m128i>();
        let to = lanes.as_mut_ptr().cast::<std::arch::x86_64::__m128i>();
        for part in 0..size_of::<[T; N]>() / 16 {
            // SAFETY: both sides have that many parts.
            unsafe { to.add(part).write_unaligned(from.add(part).read_volatile()) };
        }
        return lanes;
    }
    // SAFETY: the caller promises it.
    unsafe { memory.cast::<[T; N]>().read() }
}

/// Reads the operands of a routine, which lie one after the other.
///
/// # Safety
///
/// As for [`read_fresh`].
#[inline(always)]
unsafe fn operands<T: Copy + Default, const N: usize>(
    memory: *mut u32,
    binary: bool,
) -> [[T; N]; 2] {
    let lanes = memory.cast::<T>();
    // SAFETY: the caller promises it.
    unsafe {
        let first = read_fresh(lanes);
        [first, if binary { read_fresh(lanes.add(N)) } else { first }]
    }
}

/// The routine for `width` lanes whose body is given. It sees the number of lanes as `N`.
macro_rules! batch {
    ($width:expr, |$memory:ident| $body:expr) => {{
        struct Batch<const N: usize>;
        impl<const N: usize> Work for Batch<N> {
            #[inline(always)]
            unsafe fn run($memory: *mut u32) {
                // SAFETY: the memory holds the operands, and the results go over them.
                unsafe { $body }
            }
        }
        Some(match $width {
            1 => widest::<Batch<1>>(),
            16 => widest::<Batch<16>>(),
            _ => widest::<Batch<8>>(),
        })
    }};
}

#[inline(always)]
fn pairwise<A: Copy, B: Copy + Default, const N: usize>(
    [a, b]: [[A; N]; 2],
    each: impl Fn(A, A) -> B,
) -> [B; N] {
    let mut results = [B::default(); N];
    for lane in 0..N {
        results[lane] = each(a[lane], b[lane]);
    }
    results
}

/// Applies a routine to a batch with a rare case in it.
///
/// # Safety
///
/// As for [`Work::run`].
#[cold]
#[inline(never)]
unsafe fn lane_by_lane<const N: usize>(routine: Routine, memory: *mut u32) {
    let each = |first, second| routine.apply_to_bits(first, second);
    // SAFETY: the caller promises it.
    unsafe {
        memory.cast::<[u32; N]>().write(pairwise(operands(memory, routine.is_binary()), each))
    }
}

/// The routine that applies a primitive to so many lanes of a type, if that is how it is done.
pub(crate) fn address(op: Primitive, scalar: Scalar, width: u32) -> Option<InPlace> {
    use Primitive::*;
    use Scalar::*;
    macro_rules! lanewise {
        ($lane:ty, $binary:expr, $each:expr) => {
            batch!(width, |memory| memory
                .cast::<[_; N]>()
                .write(pairwise(operands::<$lane, N>(memory, $binary), $each)))
        };
    }
    macro_rules! named {
        ($($name:ident)*) => {
            match op {
                $(Routine(self::Routine::$name) => {
                    const ROUTINE: self::Routine = self::Routine::$name;
                    batch!(width, |memory| {
                        let [first, second] = operands::<u32, N>(memory, ROUTINE.is_binary());
                        match ROUTINE.apply_to_batch(first, second) {
                            Some(results) => memory.cast::<[u32; N]>().write(results),
                            None => lane_by_lane::<N>(ROUTINE, memory),
                        }
                    })
                })*
                _ => None,
            }
        };
    }
    macro_rules! on_doubles {
        ($($name:ident $function:ident $operands:tt)*) => {
            match op {
                $(Routine(self::Routine::$name) => {
                    const ROUTINE: self::Routine = self::Routine::$name;
                    lanewise!(f64, ROUTINE.is_binary(), |x, y| ROUTINE.apply_to_doubles(x, y))
                })*
                _ => None,
            }
        };
    }
    match (op, scalar) {
        (Routine(_), F64) => typeshade_ir::with_double_routines!(on_doubles),
        (ShiftLeft, _) => lanewise!(u32, true, u32::wrapping_shl),
        (ShiftRight, U32) => lanewise!(u32, true, u32::wrapping_shr),
        (ShiftRight, _) => lanewise!(i32, true, |a, count| a.wrapping_shr(count as u32)),
        (Divide, U32) => lanewise!(u32, true, |a, b| whole_part(f64::from(a) / f64::from(b))),
        (Divide, I32) => lanewise!(i32, true, |a, b| whole_part(f64::from(a) / f64::from(b))),
        (Convert(I32), F64) => lanewise!(f64, false, |x, _| x as i32),
        (Convert(U32), F64) => lanewise!(f64, false, |x, _| x as u32),
        (Convert(F64), I32) => lanewise!(i32, false, |x, _| f64::from(x)),
        (Convert(F64), U32) => lanewise!(u32, false, |x, _| f64::from(x)),
        _ => typeshade_ir::with_routines!(named),
    }
}

/// The low word of a quotient's whole part. A double is never rounded across a whole number when
/// it divides two 32-bit integers.
#[inline(always)]
fn whole_part(quotient: f64) -> u32 {
    (quotient.trunc() + (3u64 << 51) as f64).to_bits() as u32
}

/// The routine that folds a block of lanes in tree order, and leaves the result in the first.
pub(crate) fn block_fold(combine: Combine, scalar: Scalar) -> InPlace {
    macro_rules! fold {
        ($bits:ty, $scalar:ident: $($combine:ident)*) => {
            match combine {
                $(Combine::$combine => {
                    struct Fold;
                    impl Work for Fold {
                        #[inline(always)]
                        unsafe fn run(memory: *mut u32) {
                            let lane = |bits: $bits| Literal::from_bits(Scalar::$scalar, bits.into());
                            // SAFETY: the memory holds a block of such lanes.
                            let block = unsafe { &mut *memory.cast::<[$bits; BLOCK]>() };
                            block[0] = fold_block(block, #[inline(always)] |a, b| Combine::$combine.apply(lane(a), lane(b)).bits() as $bits);
                        }
                    }
                    widest::<Fold>()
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
