//! Calls of the texture builtins (Rule 9.2).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Builtin, Scalar, TextureOperand, TextureType, Type};

use super::inference::Inference;
use super::target::ExprIds;
use crate::faults::{Checked, NumberFault, OperationFault};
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
        if args.len() < roles.len() && roles[roles.len() - 1].is_optional(builtin) {
            roles.pop();
        } else if args.len() == roles.len() + 1
            && roles.contains(&TextureOperand::Sampler)
            && !roles.contains(&TextureOperand::Offset)
        {
            return self.fail(at, OperationFault::NoOffset { texture });
        }
        self.check_arity(builtin.name(), roles.len(), args.len(), at)?;
        let compares = roles.contains(&TextureOperand::Reference);
        for (role, operand) in roles.iter().zip(&mut operands) {
            *operand = self.texture_operand(texture, *role, *operand, compares)?;
        }
        Ok(self.apply_builtin(builtin, &operands, result, Lane::Fixed, at))
    }

    /// The targets take an offset only as a constructor of literals.
    fn texel_offset(&mut self, texture: TextureType, operand: ExprId) -> Checked<ExprId> {
        let at = self.tree[operand].origin;
        let wanted = Type::Vector(texture.dimension.coordinates(), Scalar::I32);
        let found = self.concrete(operand).map(|operand| self.ty(operand).clone())?;
        if found != wanted {
            return self.fail(at, OperationFault::TextureOperand { texture, wanted, found });
        }
        let Some(value) = self.tree.value(operand).filter(|_| self.tree.is_plain_constant(operand))
        else {
            return self.fail(at, NumberFault::VaryingOffset);
        };
        let lanes: Vec<_> =
            value.parts().iter().filter_map(|lane| lane.literal()?.as_integer()).collect();
        if !lanes.iter().all(|lane| TextureOperand::OFFSETS.contains(lane)) {
            return self.fail(at, NumberFault::DistantOffset);
        }
        let literal = |lane| self.integer_literal(lane, Scalar::I32, at);
        let literals: ExprIds = lanes.into_iter().map(literal).collect::<Checked<_>>()?;
        Ok(self.construct(wanted, &literals, at))
    }

    /// A whole number of a type, for an operand that the targets need as a literal.
    pub fn integer_literal(&mut self, value: i64, lane: Scalar, at: Origin) -> Checked<ExprId> {
        let literal = self.add_number(Number::new(value as f64, false), at);
        self.place_number(literal, lane)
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
            Offset => return self.texel_offset(texture, operand),
            Coordinates | GradientX | GradientY => Type::with_lanes(width, Scalar::F32),
            Level | Bias | Reference => Type::F32,
            Texel => Type::with_lanes(width, Scalar::I32),
            Component | Layer | Mip | Sample => Type::I32,
        };
        let counts = wanted.scalar() == Some(Scalar::I32);
        match self.open_number(operand) {
            Some(_) if counts => _ = self.integer(operand)?,
            _ => self.require(operand, Scalar::F32),
        }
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
        // The targets take the channel only as a literal.
        match self.tree.integer(operand).filter(|_| role == Component) {
            Some(channel) => self.integer_literal(channel, Scalar::I32, at),
            None => Ok(operand),
        }
    }
}
