//! The function that folds one block of a reduction, in the order of its tree (Rule 8.22).

use typeshade_ir::{Combine, Scalar};
use typeshade_runtime::tree::BLOCK;

use super::calculator::{Calculator, Piece, type_of};
use crate::target::InstructionSet;
use crate::vector::{Builder, Form, Op, Stability, Ty, Value};

/// The bytes of a vector.
const QUAD: i32 = 16;

struct Folder<'a> {
    calculator: Calculator<'a>,
    combine: Combine,
    scalar: Scalar,
    block: Value,
}

/// It takes the address of the block, which it overwrites, and that for the result.
pub(crate) fn block_fold(combine: Combine, scalar: Scalar) -> crate::vector::Function {
    let (mut code, [block, result]) = Builder::new(InstructionSet::Portable);
    let calculator = Calculator { code: &mut code, is_vector: true };
    let mut folder = Folder { calculator, combine, scalar, block };
    let last_four = folder.fold(0, 4, BLOCK);
    for (at, half) in [0, QUAD].into_iter().zip(last_four.halves).take(folder.vectors()) {
        folder.calculator.code.op(Op::Store(Form::Whole, at), &[block, half]);
    }
    folder.calculator.is_vector = false;
    let root = folder.fold(0, 1, 4);
    code.op(Op::Store(Form::Whole, 0), &[result, root.value()]);
    let status = code.constant(Ty::I32, 0);
    code.leave(status);
    code.finish()
}

impl Folder<'_> {
    /// How many four lanes take, which is also the words of one lane.
    fn vectors(&self) -> usize {
        if self.scalar == Scalar::F64 { 2 } else { 1 }
    }

    /// What is at a position once so many lanes have been halved down to `left`.
    fn fold(&mut self, at: usize, left: usize, lanes: usize) -> Piece {
        if left < lanes {
            let [low, high] = [at, at + left].map(|at| self.fold(at, 2 * left, lanes));
            return self.combine.on(&mut self.calculator, low, high);
        }
        let ty = type_of(self.scalar, self.calculator.is_vector);
        let start = (4 * self.vectors() * at) as i32;
        let mut load = |at| {
            let load = Op::Load(Form::Whole, at, Stability::Mutable);
            self.calculator.code.typed(load, ty, &[self.block])
        };
        let low = load(start);
        let high = if ty == Ty::Doubles { load(start + QUAD) } else { low };
        Piece { halves: [low, high], scalar: self.scalar }
    }
}
