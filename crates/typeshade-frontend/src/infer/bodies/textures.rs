//! Calls of the texture builtins (Rule 9.2).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Builtin, Scalar, TextureOperand, TextureType, Type};

use super::inference::Inference;
use super::target::ExprIds;
use crate::faults::{Checked, NumberFault, OperationFault};
use crate::infer::unknowns::Accepts;
use crate::syntax;
use crate::typed::{ExprId, ExprKind, Lane, Number};

impl Inference<'_> {
    pub fn texture_call(
        &mut self,
        builtin: Builtin,
        args: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<ExprId> {
        let mut operands: ExprIds =
            args.iter().map(|arg| self.expr(*arg, None)).collect::<Checked<_>>()?;
        // `textureGather` takes its channel first.
        let texture = operands.iter().take(2).find_map(|operand| match self.ty(*operand) {
            Type::Texture(texture) => Some(*texture),
            _ => None,
        });
        let Some(texture) = texture else {
            return self.fail(at, OperationFault::NoTexture { builtin });
        };
        let Some((mut roles, result)) = texture.signature(builtin) else {
            return self.fail(at, OperationFault::WrongTexture { builtin, texture });
        };
        if builtin == Builtin::TextureDimensions && args.len() == 1 {
            roles.truncate(1);
        }
        self.check_arity(builtin.name(), roles.len(), args.len(), at)?;
        let compares = roles.contains(&TextureOperand::Reference);
        for (role, operand) in roles.iter().zip(&mut operands) {
            *operand = self.texture_operand(texture, *role, *operand, compares)?;
        }
        Ok(self.apply_builtin(builtin, &operands, result, Lane::Fixed, at))
    }

    fn texture_operand(
        &mut self,
        texture: TextureType,
        role: TextureOperand,
        operand: ExprId,
        compares: bool,
    ) -> Checked<ExprId> {
        use TextureOperand::*;
        let at = self.tree[operand].origin;
        let width = texture.dimension.coordinates();
        let wanted = match role {
            Texture => return self.coerce(operand, &Type::Texture(texture)),
            Sampler => return self.coerce(operand, &Type::Sampler { comparison: compares }),
            Value => return self.coerce(operand, &Type::Vector(4, texture.scalar())),
            Coordinates | GradientX | GradientY => Type::with_lanes(width, Scalar::F32),
            Level | Bias | Reference => Type::F32,
            Texel => Type::with_lanes(width, Scalar::I32),
            Component | Layer | Mip | Sample => Type::I32,
        };
        let counts = wanted.scalar() == Some(Scalar::I32);
        self.require(
            operand,
            if counts { Accepts::Integer } else { Accepts::Exactly(Scalar::F32) },
        );
        if let Some(number) = self.unplaced(operand).filter(|_| wanted == Type::I32) {
            let Some(whole) =
                number.whole().filter(|whole| (0..=i64::from(i32::MAX)).contains(whole))
            else {
                return self.fail(at, NumberFault::NegativeTextureIndex);
            };
            self.tree[operand].kind = ExprKind::Number(Number::new(whole as f64, false));
            return self.place_number(operand, Scalar::I32);
        }
        let found = self.concrete(operand).map(|operand| self.ty(operand).clone())?;
        if found != wanted && !(counts && found == wanted.with_scalar(Scalar::U32)) {
            return self.fail(at, OperationFault::TextureOperand { texture, wanted, found });
        }
        self.evaluate_now(operand);
        // The targets take the channel only as a literal.
        match self.tree.integer(operand).filter(|_| role == Component) {
            Some(channel) => {
                let literal = self.add_number(Number::new(channel as f64, false), at);
                self.place_number(literal, Scalar::I32)
            }
            None => Ok(operand),
        }
    }
}
