//! Rule 11.23: texel addresses and stored texels are brought into range by the shader itself.
//!
//! WGSL and GLSL let a load out of range give any of several results. Drivers also wrap the
//! address of a store and round its value in ways of their own, so they only get those that fit.

use std::sync::Arc;

use typeshade_ir::*;

use crate::compose::{Composer, Term};
use crate::draft::Draft;
use crate::stage::{Ask, Rewritten, Stage};
use crate::summary::Work;

/// The greatest finite 16-bit float.
pub(crate) const GREATEST_HALF: i64 = 65504;

/// How a shader learns how many mip levels a texture has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LevelCount {
    /// It asks the device.
    Queried,
    /// A host says so. If it does not, the count is 0, and stands for a whole chain of levels.
    Given,
}

/// A generated function that stands in for a load, a store or a size query with operands of these
/// types. Without a level, it is of level 0.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Helper {
    builtin: Builtin,
    texture: TextureType,
    operands: Vec<(TextureOperand, Type)>,
}

/// Sends each texture builtin of a function that needs it through a helper (Rule 11.23).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TexelRanges {
    levels: LevelCount,
}

impl Stage for TexelRanges {
    type Output = Arc<Rewritten>;

    fn run(&self, original: &Arc<Function>) -> Arc<Rewritten> {
        let mut function = original.clone();
        let mut helpers = OrderedMap::default();
        original.walk_exprs(&original.body, &mut |id, expr| {
            let Some((helper, args)) = helper_for(original, expr) else { return };
            let made = helpers.entry(helper).or_insert_with_key(|it| it.generate(self.levels));
            Arc::make_mut(&mut function)[id].kind = ExprKind::Call(made.signature.clone(), args);
        });
        Arc::new(Rewritten { function, helpers: helpers.into_values().map(Arc::new).collect() })
    }
}

pub(crate) fn run(draft: &mut Draft<'_>, levels: LevelCount, stages: &mut impl Ask<TexelRanges>) {
    if !draft.start.work().contains(Work::HANDLES) {
        return;
    }
    let mut helpers = Vec::new();
    for function in draft.functions_with(Work::HANDLES) {
        let rewritten = stages.ask(&TexelRanges { levels }, &function);
        draft.replace(&rewritten.function);
        helpers.extend_from_slice(&rewritten.helpers);
    }
    draft.prepend(helpers);
}

/// The helper that an expression needs, if any, and its arguments.
fn helper_for(function: &Function, expr: &Expr) -> Option<(Helper, Args)> {
    let ExprKind::Builtin(builtin, args) = &expr.kind else { return None };
    let Type::Texture(texture) = function[*args.first()?].ty else { return None };
    let is_zero = |arg: ExprId| function.as_literal(arg).is_some_and(|level| level.bits() == 0);
    let (roles, _) = texture.signature(*builtin)?;
    let operands = roles.into_iter().zip(args.iter().copied());
    let (operands, args): (Vec<_>, Args) = operands
        .filter(|(role, arg)| !(*role == TextureOperand::Mip && is_zero(*arg)))
        .map(|(role, arg)| ((role, function[arg].ty.clone()), arg))
        .unzip();
    let is_addressed = matches!(
        builtin,
        Builtin::TextureLoad | Builtin::TextureStore | Builtin::TextureDimensions
    );
    (is_addressed && args.len() > 1)
        .then_some((Helper { builtin: *builtin, texture, operands }, args))
}

impl Helper {
    fn generate(&self, levels: LevelCount) -> Function {
        let mut function = match self.texture.format() {
            Some(format) if self.builtin == Builtin::TextureStore => self.store(format),
            _ => self.clamped(levels),
        };
        function.signature_mut().id = FuncId::generated(self);
        function
    }

    fn result(&self, builtin: Builtin) -> Type {
        self.texture.signature(builtin).map_or(Type::Void, |(_, result)| result)
    }

    /// Declares the next parameter, if there is an operand in that role.
    fn param<'a>(
        &self,
        code: &'a Composer,
        wanted: TextureOperand,
        name: &str,
    ) -> Option<Term<'a>> {
        let (_, ty) = self.operands.iter().find(|(role, _)| *role == wanted)?;
        Some(code.param(name, ty.clone()))
    }

    fn store(&self, format: TexelFormat) -> Function {
        let code = Composer::new("store", Type::Void);
        let image = code.param("image", Type::Texture(self.texture));
        let at = self.param(&code, TextureOperand::Texel, "at");
        let layer = self.param(&code, TextureOperand::Layer, "layer");
        let texel = fitted(&code, format, code.param("texel", Type::Vector(4, format.scalar())));
        let limits = [(at, Builtin::TextureDimensions), (layer, Builtin::TextureNumLayers)];
        let tests = limits.into_iter().filter_map(|(index, query)| {
            let count = code.builtin(query, self.result(query), [image]);
            let is_below = index?.convert(Scalar::U32).less(count);
            Some(match is_below.ty() {
                Type::Vector(..) => code.builtin(Builtin::All, Type::BOOL, [is_below]),
                _ => is_below,
            })
        });
        code.when(tests.reduce(|a, b| a & b).expect("a store has coordinates"), || {
            let args = [Some(image), at, layer, Some(texel)].into_iter().flatten();
            code.builtin(Builtin::TextureStore, Type::Void, args).run();
        });
        code.finish()
    }

    fn clamped(&self, levels: LevelCount) -> Function {
        let &Helper { builtin, texture, .. } = self;
        let verb = if builtin == Builtin::TextureLoad { "load" } else { "size" };
        let code = Composer::new(format!("{verb}_clamped"), self.result(builtin));
        let image = code.param("source", Type::Texture(texture));
        let texel = self.param(&code, TextureOperand::Texel, "at");
        let layer = self.param(&code, TextureOperand::Layer, "layer");
        let level = self.param(&code, TextureOperand::Mip, "level");
        let sample = self.param(&code, TextureOperand::Sample, "index");
        let query = |builtin, level: Option<_>| {
            code.builtin(builtin, self.result(builtin), [image].into_iter().chain(level))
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
            level.or_else(|| texture.has_levels().then(|| code.literal(Literal::I32(0)))),
        ];
        let args = [image].into_iter().chain(address.into_iter().flatten());
        code.leave(Some(code.builtin(builtin, self.result(builtin), args)));
        code.finish()
    }
}

/// The nearest unsigned number to `index` that is less than `count`, lane by lane.
fn below<'a>(code: &'a Composer, mut index: Term<'a>, count: Term<'a>) -> Term<'a> {
    if index.ty().scalar() == Some(Scalar::I32) {
        index = index.apply(Builtin::Max, [code.construct(index.ty(), [])]).convert(Scalar::U32);
    }
    index.apply(Builtin::Min, [count - 1])
}

/// The nearest texel that a format holds.
pub(crate) fn fitted<'a>(code: &'a Composer, format: TexelFormat, mut texel: Term<'a>) -> Term<'a> {
    let ty = texel.ty();
    let number = |value: f64| code.literal(Literal::from_f64(format.scalar(), value));
    let splat = |value: i64| code.construct(ty.clone(), [number(value as f64)]);
    if let Some((least, greatest)) =
        format.channel().range().filter(|_| format.channel().bits() < 32)
    {
        texel = texel.apply(Builtin::Clamp, [splat(least), splat(greatest)]);
    }
    // Every driver clamps a normalised number, but they round it differently.
    if let Some(steps) = format.channel().steps().map(|steps| number(steps.into())) {
        texel = (texel * steps).apply(Builtin::Round, []) / steps;
    }
    if format.channel() == Channel::Float16 {
        let held = texel.apply(Builtin::Clamp, [splat(-GREATEST_HALF), splat(GREATEST_HALF)]);
        texel = nearest_half(code, code.bind("held", held));
    }
    texel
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
