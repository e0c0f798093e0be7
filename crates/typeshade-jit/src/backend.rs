//! What makes runnable code of the vector builder's functions, on this target.

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use crate::code_memory::CodeMemory;
#[cfg(target_arch = "wasm32")]
pub(crate) use crate::folds::BlockFold;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use crate::machine::{Assembler, MachineCode};
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use crate::routines::BlockFold;
#[cfg(target_arch = "wasm32")]
pub(crate) use crate::wasm::{Assembler, CodeMemory, MachineCode};

#[cfg(test)]
mod tests {
    use super::Assembler;
    use crate::emit::odd_sum::odd_sum;
    use crate::ssa::ROOT;
    use crate::target::{Allocator, InstructionSet};
    use crate::vector::{Builder, Form, Op, Stability, Ty};

    /// A few scattered bits, so that sums often fall at or near a tie.
    fn sparse_float(rng: &mut fastrand::Rng) -> f32 {
        let mantissa = (0..rng.u32(..4)).fold(0, |bits, _| bits | 1 << rng.u32(..23));
        f32::from_bits(rng.u32(..2) << 31 | rng.u32(127 - 40..127 + 40) << 23 | mantissa)
    }

    #[test]
    fn a_sum_that_is_rounded_to_odd_gives_the_fused_float() {
        for ty in [Ty::F64, Ty::Doubles] {
            let (mut code, [terms, result]) = Builder::new(InstructionSet::Portable);
            let load = |at| Op::Load(Form::Whole, at, Stability::Mutable);
            let terms = [0, 16].map(|at| code.typed(load(at), ty, &[terms]));
            let sum = odd_sum(&mut code, terms);
            code.op(Op::Store(Form::Whole, 0), &[result, sum]);
            let status = code.constant(Ty::I32, 0);
            code.leave(status);
            let mut assembler =
                Assembler::new(InstructionSet::Portable, Allocator::Backtracking, 1).unwrap();
            assembler.unit(ROOT, &code.finish()).unwrap();
            let (code, _memory) = assembler.finish().unwrap();

            let rng = &mut fastrand::Rng::with_seed(1);
            let random = (0..200_000).map(|_| [(); 3].map(|()| sparse_float(rng)));
            let mut mended = 0;
            for [a, b, c] in random.chain([[2.0, -0.0, -0.0], [2.0, 3.0, f32::NEG_INFINITY]]) {
                let (product, addend) = (f64::from(a) * f64::from(b), f64::from(c));
                let (mut terms, mut sum) = ([product, product, addend, addend], [0f64; 2]);
                // SAFETY: the code reads two vectors and writes one.
                unsafe { code(terms.as_mut_ptr().cast(), sum.as_mut_ptr().cast()) };
                let fused = a.mul_add(b, c);
                assert_eq!((sum[0] as f32).to_bits(), fused.to_bits(), "{a:e} * {b:e} + {c:e}");
                mended += usize::from((product + addend) as f32 != fused);
            }
            assert!(mended > 100, "rounding twice was wrong only {mended} times");
        }
    }
}
