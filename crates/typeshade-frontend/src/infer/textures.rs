//! Checks calls of the texture builtins (Rule 9.2).

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{Builtin, Literal, Scalar, TextureOperand, TextureType, Type};

use super::places::Write;
use super::{Infer, Operand, Typed};
use crate::context::Checked;
use crate::syntax;

impl Infer<'_> {
    pub(super) fn texture_call(
        &mut self,
        builtin: Builtin,
        args: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<Typed> {
        let operands: Vec<_> =
            args.iter().map(|arg| self.expr(*arg, None)).collect::<Checked<_>>()?;
        let texture = operands.iter().take(2).find_map(|operand| match operand {
            Operand::Typed(typed) => {
                if let Type::Texture(texture) = self.ty(typed.id) {
                    Some(*texture)
                } else {
                    None
                }
            }
            Operand::Number(_) => None,
        });
        let name = builtin.name();
        let Some(texture) = texture else {
            return self.fail(
                Code::TypeMismatch,
                at,
                format!("`{name}` needs a texture"),
                "pass the texture first",
            );
        };
        let Some((mut roles, result)) = texture.signature(builtin) else {
            let usable: Vec<_> = Builtin::ALL
                .iter()
                .filter(|other| texture.signature(**other).is_some())
                .map(|other| other.name())
                .collect();
            return self.fail(
                Code::TypeMismatch,
                at,
                format!("`{name}` does not apply to `{texture}`"),
                format!("use one of {}", usable.join(", ")),
            );
        };
        if builtin == Builtin::TextureDimensions && args.len() == 1 {
            roles.truncate(1);
        }
        self.check_arity(name, roles.len(), args.len(), at)?;
        let compares = roles.contains(&TextureOperand::Reference);
        let typed = roles
            .iter()
            .zip(&operands)
            .map(|(role, operand)| self.texture_operand(texture, *role, *operand, compares));
        let typed: Vec<_> = typed.collect::<Checked<_>>()?;
        if builtin == Builtin::TextureStore {
            self.write(typed[0].id, Write::Contents)?;
        }
        Ok(Typed::plain(self.apply_builtin(builtin, &typed, &[], result, at)?.id))
    }

    fn texture_operand(
        &mut self,
        texture: TextureType,
        role: TextureOperand,
        operand: Operand,
        compares: bool,
    ) -> Checked<Typed> {
        use TextureOperand::*;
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
        let typed = match operand {
            Operand::Number(number) if wanted == Type::I32 => match number.written.whole() {
                Some(whole @ 0..=0x7fff_ffff) => {
                    self.literal(Literal::I32(whole as i32), number.origin)
                }
                _ => {
                    return self.fail(
                        Code::TextureArgument,
                        number.origin,
                        "expected a whole number that is not negative",
                        "count from 0",
                    );
                }
            },
            Operand::Typed(_) if wanted.scalar() == Some(Scalar::I32) => self.integer(operand)?,
            Operand::Typed(typed) => self.settle(typed, Scalar::F32),
            Operand::Number(_) => self.concrete(operand)?,
        };
        let (given, at) = (self.ty(typed.id), self.f[typed.id].origin);
        if *given != wanted
            && !(wanted.scalar() == Some(Scalar::I32) && *given == wanted.with_scalar(Scalar::U32))
        {
            return self.fail(
                Code::TextureArgument,
                at,
                format!("`{texture}` needs a `{wanted}` here, not `{given}`"),
                format!("convert it with `{wanted}(...)`"),
            );
        }
        match self.constant_integer(typed.id).filter(|_| typed.constant) {
            Some(channel @ 0..=3) if role == Component => {
                Ok(self.literal(Literal::I32(channel as i32), at))
            }
            Some(..0) if role != Texel => self.fail(
                Code::TextureArgument,
                at,
                "expected a whole number that is not negative",
                "count from 0",
            ),
            _ if role == Component => self.fail(
                Code::TextureArgument,
                at,
                "the channel must be a constant",
                "write 0, 1, 2 or 3 for red, green, blue or alpha",
            ),
            _ => Ok(typed),
        }
    }
}
