//! Calls of builtins: each is spelled alike, renamed, or given a helper.

use typeshade_emit::{Binding, Dialect};
use typeshade_ir::*;

use crate::helpers;
use crate::printer::Printer;

impl Printer<'_> {
    pub fn builtin(&mut self, builtin: Builtin, args: &[ExprId], ty: &Type, least: Binding) {
        use Builtin::*;
        // Rule 9.21: a subgroup is one invocation.
        if let Some(number) = builtin.number_when_alone() {
            let lane = Literal::from_f64(ty.scalar().unwrap_or(Scalar::Bool), number);
            return self.spell().value(&eval::construct(ty, &[lane.into()]), ty);
        }
        let operand = &self.body.function[args[0]].ty;
        let from = operand.scalar();
        let to = ty.scalar();
        let helper = match builtin {
            Saturate => Some(&helpers::SATURATE),
            Fma => Some(&helpers::FMA),
            Dot if from != Some(Scalar::F32) => Some(&helpers::DOT),
            QuantizeToF16 => Some(&helpers::QUANTIZE),
            // An exponent that a normal float may lack has a stand-in already.
            Ldexp => Some(&helpers::SCALE),
            CountOneBits => Some(&helpers::COUNT_ONES),
            CountLeadingZeros => Some(&helpers::LEADING_ZEROS),
            CountTrailingZeros => Some(&helpers::TRAILING_ZEROS),
            FirstLeadingBit => Some(&helpers::FIRST_LEADING),
            FirstTrailingBit => Some(&helpers::FIRST_TRAILING),
            ReverseBits => Some(&helpers::REVERSE),
            ExtractBits => Some(&helpers::EXTRACT),
            InsertBits => Some(&helpers::INSERT),
            Pack4x8unorm => Some(&helpers::PACK_UNORM),
            Pack4x8snorm => Some(&helpers::PACK_SNORM),
            Unpack4x8unorm => Some(&helpers::UNPACK_UNORM),
            Unpack4x8snorm => Some(&helpers::UNPACK_SNORM),
            _ => None,
        };
        if let Some(helper) = helper {
            return self.helper(helper, args, ty);
        }
        #[rustfmt::skip]
        let name = match builtin {
            Select => return self.select([args[0], args[1], args[2]], ty, least),
            Abs if from == Some(Scalar::U32) => return self.operand(args[0], least),
            All | Any | Bitcast if operand == ty => return self.operand(args[0], least),
            by_subgroups!() if builtin == SubgroupBallot => {
                self.call("uvec4(uint", args);
                return self.put(", 0u, 0u, 0u)");
            }
            by_subgroups!() => return self.operand(args[0], least),
            Bitcast => match (from, to) {
                (Some(Scalar::F32), Some(Scalar::I32)) => "floatBitsToInt",
                (Some(Scalar::F32), _) => "floatBitsToUint",
                (Some(Scalar::I32), Some(Scalar::F32)) => "intBitsToFloat",
                (_, Some(Scalar::F32)) => "uintBitsToFloat",
                _ => return self.construct(ty, args),
            },
            // A window's y points up in GLSL and down in WGSL.
            Dpdy | DpdyCoarse | DpdyFine => {
                return self.bracketed(least > Binding::Prefix, |this| this.call("-dFdy", args));
            }
            Dpdx | DpdxCoarse | DpdxFine => "dFdx",
            FwidthCoarse | FwidthFine => "fwidth",
            Atan2 => "atan",
            InverseSqrt => "inversesqrt",
            FaceForward => "faceforward",
            Round => "roundEven",
            Pack2x16float => "packHalf2x16",
            Pack2x16snorm => "packSnorm2x16",
            Pack2x16unorm => "packUnorm2x16",
            Unpack2x16float => "unpackHalf2x16",
            Unpack2x16snorm => "unpackSnorm2x16",
            Unpack2x16unorm => "unpackUnorm2x16",
            TextureSample | TextureSampleBias | TextureSampleCompare | TextureSampleCompareLevel
            | TextureSampleGrad | TextureSampleLevel | TextureLoad | TextureDimensions
            | TextureNumLayers | TextureNumLevels => {
                let Type::Texture(texture) = operand else { return };
                return self.texture(builtin, *texture, args, ty);
            }
            Atan | Cosh | Degrees | Exp | Exp2 | Log | Radians | Sinh | Ceil | Cos | Floor
            | Fract | Sin | Sqrt | Trunc | Abs | Sign | Pow | Step | Min | Max | Clamp
            | Smoothstep | Mix | Fwidth | Length | Distance | Dot | Normalize | Cross | Reflect
            | Refract | Transpose | Determinant | All | Any => builtin.name(),
            // A helper above, or one that both targets share, has stood in for these.
            Saturate | Fma | QuantizeToF16 | Ldexp | CountOneBits | CountLeadingZeros
            | CountTrailingZeros | FirstLeadingBit | FirstTrailingBit | ReverseBits
            | ExtractBits | InsertBits | Pack4x8unorm | Pack4x8snorm | Unpack4x8unorm
            | Unpack4x8snorm | Acos | Acosh | Asin | Asinh | Atanh | Cbrt | Expm1 | Log10
            | Log1p | Log2 | Tan | Tanh | RoundHalfUp | Mod | Frexp | Modf | Inverse
            | OuterProduct => builtin.name(),
            // An entry that needs one of these is refused, unless it folds (Rule 10.3).
            AtomicLoad | AtomicStore | AtomicAdd | AtomicSub | AtomicMin | AtomicMax | AtomicAnd
            | AtomicOr | AtomicXor | AtomicExchange | AtomicCompareExchangeWeak
            | WorkgroupBarrier | StorageBarrier | TextureBarrier | WorkgroupUniformLoad
            | Pack4xI8 | Pack4xI8Clamp | Pack4xU8 | Pack4xU8Clamp | Unpack4xI8 | Unpack4xU8
            | Dot4I8Packed | Dot4U8Packed | TextureGather | TextureGatherCompare | TextureStore
            | TextureNumSamples | ArrayLength => builtin.name(),
        };
        self.call(name, args);
    }

    fn texture(&mut self, builtin: Builtin, texture: TextureType, args: &[ExprId], result: &Type) {
        use {Builtin::*, TextureOperand as Role};
        let function = self.body.function;
        let samplers = self.samplers;
        let (Some(number), Some((roles, _))) =
            (samplers.of_call(function, builtin, args), texture.signature(builtin))
        else {
            return;
        };
        self.needs.samplers.insert(number);
        let merged = samplers.get(number);
        if builtin == TextureNumLevels {
            self.needs.level_counts.insert(number);
            return self.body.page.put_all(["uint(", &merged.level_count(), ")"]);
        }
        let given = |wanted: &[Role]| -> Args {
            let operands = roles.iter().zip(args).filter(|(role, _)| wanted.contains(role));
            operands.map(|(_, arg)| *arg).collect()
        };
        let mip = given(&[Role::Mip]).first().copied();
        if matches!(builtin, TextureDimensions | TextureNumLayers) {
            self.spell().ty(result);
            self.body.page.put_all(["(textureSize(", &merged.name, ", "]);
            match mip {
                Some(mip) => self.as_type(&Type::I32, &[mip]),
                None => self.put("0"),
            }
            return self.put(if builtin == TextureNumLayers { ").z)" } else { "))" });
        }

        // Only a 2D shadow sampler has `textureLod`. Zero gradients choose the same level.
        let offset = given(&[Role::Offset]).first().copied();
        // A layered shadow sampler takes an offset only with gradients.
        let derives = offset.is_some()
            && (builtin, texture.dimension) == (TextureSampleCompare, Dimension::D2Array);
        let (name, fixed) = match (builtin, texture.dimension) {
            _ if derives => ("textureGrad", ""),
            (TextureLoad, _) => ("texelFetch", ""),
            (TextureSampleLevel, _) => ("textureLod", ""),
            (TextureSampleGrad, _) => ("textureGrad", ""),
            (TextureSampleCompareLevel, Dimension::D2) => ("textureLod", ", 0.0"),
            (TextureSampleCompareLevel, Dimension::Cube) => {
                ("textureGrad", ", vec3(0.0), vec3(0.0)")
            }
            (TextureSampleCompareLevel, _) => ("textureGrad", ", vec2(0.0), vec2(0.0)"),
            _ => ("texture", ""),
        };
        let lane = if builtin == TextureLoad { Scalar::I32 } else { Scalar::F32 };
        let place = given(&[Role::Coordinates, Role::Texel, Role::Layer, Role::Reference]);
        let width = texture.dimension.coordinates() + place.len() as u8 - 1;
        let opening = if offset.is_some() { "Offset(" } else { "(" };
        self.body.page.put_all([name, opening, &merged.name, ", "]);
        self.as_type(&Type::Vector(width, lane), &place);
        if let Some(mip) = mip {
            self.put(", ");
            self.as_type(&Type::Scalar(lane), &[mip]);
        }
        if derives {
            self.call(", dFdx", &place[..1]);
            self.call(", dFdy", &place[..1]);
        }
        self.put(fixed);
        for role in [Role::Level, Role::GradientX, Role::GradientY, Role::Offset, Role::Bias] {
            for arg in given(&[role]) {
                self.put(", ");
                self.expression(arg);
            }
        }
        let is_plain_depth = texture.class == TextureClass::Depth && !merged.compares();
        self.body.page.put_all([")", if is_plain_depth { ".x" } else { "" }]);
    }

    /// Operands as one value of a type, through its constructor unless they are that already.
    fn as_type(&mut self, ty: &Type, args: &[ExprId]) {
        match args {
            [only] if self.body.function[*only].ty == *ty => self.expression(*only),
            _ => self.construct(ty, args),
        }
    }
}
