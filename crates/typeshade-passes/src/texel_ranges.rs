//! Rule 11.23: texel addresses and stored texels are brought into range by the shader itself.
//!
//! WGSL and GLSL let a load out of range give any of several results. Drivers also wrap or round
//! what is stored in ways of their own, so they only get values that the format holds.

use std::sync::Arc;

use typeshade_ir::*;

use crate::compose::{Composer, Term, insert_first};

pub(crate) const GREATEST_HALF: i64 = 65504;

/// How a shader learns how many mip levels a texture has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LevelCount {
    /// It asks the device.
    Queried,
    /// A host says so. If it does not, the count is 0, and stands for a whole chain of levels.
    Given,
}

/// A generated function.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Helper {
    /// A load or a size query with operands of these types. Without a level, it is of level 0.
    Clamped(Builtin, TextureType, Vec<(TextureOperand, Type)>),
    /// Gives the nearest texel that a format holds.
    Fitted(TexelFormat),
}

/// Sends each texture builtin that needs it through a helper.
pub(crate) fn keep_in_range(module: &mut Module, levels: LevelCount) {
    let mut helpers = OrderedMap::<Helper, Function>::default();
    for function in module.functions.values_mut().filter(|function| names_texture(function)) {
        let mut calls = Vec::new();
        function.walk_exprs(&function.body, &mut |id, expr| {
            calls.extend(helper_for(function, expr).map(|(helper, args)| (id, helper, args)));
        });
        for (id, helper, args) in calls {
            let made = helpers.entry(helper.clone()).or_insert_with(|| helper.generate(levels));
            let function = Arc::make_mut(function);
            let replaced = match helper {
                Helper::Clamped(..) => id,
                Helper::Fitted(_) => wrap_last_operand(function, id),
            };
            function[replaced].kind = ExprKind::Call(made.signature.clone(), args);
        }
    }
    helpers.into_values().rev().for_each(|helper| insert_first(module, helper));
}

fn names_texture(function: &Function) -> bool {
    function.exprs.values().any(|expr| matches!(expr.ty, Type::Texture(_)))
}

/// Puts a new node in the place of a call's last operand, and gives it.
fn wrap_last_operand(function: &mut Function, call: ExprId) -> ExprId {
    let ExprKind::Builtin(builtin, mut args) = function[call].kind.clone() else { return call };
    let last = args.len() - 1;
    let Expr { ty, origin, .. } = function[args[last]].clone();
    let wrapper = function.add(ExprKind::Construct(Args::new()), ty, origin);
    args[last] = wrapper;
    function[call].kind = ExprKind::Builtin(builtin, args);
    wrapper
}

/// The helper that an expression needs, if any, and its arguments.
fn helper_for(function: &Function, expr: &Expr) -> Option<(Helper, Args)> {
    let ExprKind::Builtin(builtin, args) = &expr.kind else { return None };
    let Type::Texture(texture) = function[*args.first()?].ty else { return None };
    if *builtin == Builtin::TextureStore {
        let format = texture.format()?;
        let is_narrow = format.channel().bits() < 32;
        return is_narrow.then(|| (Helper::Fitted(format), args[args.len() - 1..].into()));
    }
    let is_zero = |arg: ExprId| function.as_literal(arg).is_some_and(|level| level.bits() == 0);
    let (roles, _) = texture.signature(*builtin)?;
    let operands = roles.into_iter().zip(args.iter().copied());
    let (operands, args): (Vec<_>, Args) = operands
        .filter(|(role, arg)| !(*role == TextureOperand::Mip && is_zero(*arg)))
        .map(|(role, arg)| ((role, function[arg].ty.clone()), arg))
        .unzip();
    let is_addressed = matches!(builtin, Builtin::TextureLoad | Builtin::TextureDimensions);
    (is_addressed && args.len() > 1).then_some((Helper::Clamped(*builtin, texture, operands), args))
}

impl Helper {
    fn generate(&self, levels: LevelCount) -> Function {
        let mut function = match self {
            Helper::Clamped(builtin, texture, operands) => {
                clamped(*builtin, *texture, operands, levels)
            }
            Helper::Fitted(format) => fitted(*format),
        };
        function.signature_mut().id = FuncId::generated(self);
        function
    }
}

fn clamped(
    builtin: Builtin,
    ty: TextureType,
    operands: &[(TextureOperand, Type)],
    levels: LevelCount,
) -> Function {
    use TextureOperand as Role;
    let result = |builtin| ty.signature(builtin).map_or(Type::Void, |(_, result)| result);
    let verb = if builtin == Builtin::TextureLoad { "load" } else { "size" };
    let code = Composer::new(format!("{verb}_clamped"), result(builtin));
    let param = |wanted: Role, name: &str| {
        let (_, ty) = operands.iter().find(|(role, _)| *role == wanted)?;
        Some(code.param(name, ty.clone()))
    };
    let image = code.param("source", Type::Texture(ty));
    let texel = param(Role::Texel, "at");
    let layer = param(Role::Layer, "layer");
    let level = param(Role::Mip, "level");
    let sample = param(Role::Sample, "index");
    let query = |builtin, level: Option<_>| {
        code.builtin(builtin, result(builtin), [image].into_iter().chain(level))
    };

    let level = level.map(|level| {
        let mut level = below(&code, level, query(Builtin::TextureNumLevels, None));
        if levels == LevelCount::Given {
            let size = code.bind("size", query(Builtin::TextureDimensions, None));
            let sides = (0..size.ty().lane_count() as u32).map(|axis| size.part(axis));
            let longest = sides.reduce(|a, b| a.apply(Builtin::Max, [b]));
            let last = longest.unwrap_or(size).apply(Builtin::FirstLeadingBit, []);
            level = level.apply(Builtin::Min, [last]);
        }
        code.bind("nearest", level)
    });
    let address = [
        texel.map(|texel| below(&code, texel, query(Builtin::TextureDimensions, level))),
        layer.map(|layer| below(&code, layer, query(Builtin::TextureNumLayers, None))),
        sample.map(|sample| below(&code, sample, query(Builtin::TextureNumSamples, None))),
        level.or_else(|| ty.has_levels().then(|| code.literal(Literal::I32(0)))),
    ];
    let args = [image].into_iter().chain(address.into_iter().flatten());
    code.leave(Some(code.builtin(builtin, result(builtin), args)));
    code.finish()
}

/// The nearest unsigned number to `index` that is less than `count`, lane by lane.
fn below<'a>(code: &'a Composer, mut index: Term<'a>, count: Term<'a>) -> Term<'a> {
    if index.ty().scalar() == Some(Scalar::I32) {
        index = index.apply(Builtin::Max, [code.construct(index.ty(), [])]).convert(Scalar::U32);
    }
    index.apply(Builtin::Min, [count - 1])
}

fn fitted(format: TexelFormat) -> Function {
    let ty = Type::Vector(4, format.scalar());
    let code = Composer::new(format!("fit_{}", format.name()), ty.clone());
    let number = |value: f64| code.literal(Literal::from_f64(format.scalar(), value));
    let splat = |value: i64| code.construct(ty.clone(), [number(value as f64)]);
    let mut texel = code.param("texel", ty.clone());
    if let Some((least, greatest)) = format.channel().range() {
        texel = texel.apply(Builtin::Clamp, [splat(least), splat(greatest)]);
    }
    // Every driver clamps a normalised number, but they round it differently.
    if let Some(steps) = format.channel().steps().map(|steps| number(steps.into())) {
        texel = (texel * steps).apply(Builtin::Round, []) / steps;
    }
    if format.channel() == Channel::Float16 {
        let held = texel.apply(Builtin::Clamp, [splat(-GREATEST_HALF), splat(GREATEST_HALF)]);
        texel = nearest_half(&code, code.bind("held", held));
    }
    code.leave(Some(texel));
    code.finish()
}

/// Rounds to a multiple of the step between 16-bit floats there. Scaling by a power of two is exact.
fn nearest_half<'a>(code: &'a Composer, texel: Term<'a>) -> Term<'a> {
    let words = Type::Vector(4, Scalar::U32);
    // The bits of 2 to a power.
    let power =
        |exponent: i32| code.construct(words.clone(), [code.uint(((127 + exponent) as u32) << 23)]);
    let float = |bits| code.builtin(Builtin::Bitcast, texel.ty(), [bits]);
    let bits = code.builtin(Builtin::Bitcast, words.clone(), [texel]);
    let binade = bits.binary(BinaryOp::And, power(128)).apply(Builtin::Max, [power(-14)]);
    let step = code.bind("spacing", binade - (10 << 23));
    (texel * float(power(127) - step)).apply(Builtin::Round, []) * float(step)
}
