//! Builtins that make a struct or a matrix of floats: `frexp`, `modf` and `outerProduct` (Rule 9.2).

use typeshade_ir::{Builtin, Domain, Scalar, Type};

use super::inference::Inference;
use crate::faults::{Checked, WantedArgument};
use crate::typed::{ExprId, Lane};

impl Inference<'_> {
    /// The type of the result. It has no open lane, so those of the operands are decided here.
    pub fn composite_result(&mut self, builtin: Builtin, operands: &mut [ExprId]) -> Checked<Type> {
        let mut types = Vec::new();
        for operand in operands.chunks_mut(1) {
            let (ty, lane) = self.alike(builtin, operand, Domain::Float, None)?;
            if builtin == Builtin::OuterProduct {
                self.check_vector(builtin, operand[0])?;
            }
            types.push(match lane {
                Lane::Open(_) => {
                    self.declare_as_is(operand[0]).map(|value| self.ty(value).clone())?
                }
                _ => ty,
            });
        }
        builtin.result(&types.iter().collect::<Vec<_>>()).ok_or_else(|| {
            // Only a row can still be wrong. Doubles have no matrix that is not square.
            let wanted = match types[0].scalar() {
                Some(lane) if lane != Scalar::F64 => types[1].with_scalar(lane),
                _ => types[0].clone(),
            };
            self.bad_argument(builtin, operands[1], WantedArgument::Alike(wanted))
        })
    }
}
