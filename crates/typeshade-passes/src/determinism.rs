//! Rule 11.2: the operations whose results the targets leave open.

use serde::Serialize;
use typeshade_diagnostics::Location;
use typeshade_ir::*;
use typeshade_runtime::Combine;

use crate::kernel;

/// In what way a result may differ between tiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Variation {
    /// By a bounded number of units in the last place.
    Ulp,
    /// By a bounded absolute error.
    Absolute,
    /// As much as the formula that WGSL defines it by.
    Inherited,
    /// Without a bound.
    Unbounded,
    /// With the precision of the device's texture filter.
    Filtered,
    /// With the target's rounding of ties.
    Target,
    /// A double is a pair of `f32` on the GPU (Rule 4.4).
    Emulated,
    /// Not between tiers, but from TypeScript's left-to-right order (Rule 8.22).
    Order,
}

/// One operation on one float type, and where the program uses it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DeterminismRow {
    /// The builtin or operator.
    pub op: &'static str,
    /// `f32` or `f64`.
    pub elem: &'static str,
    /// In what way it may differ.
    pub kind: Variation,
    /// The bound, in words.
    pub accuracy: &'static str,
    /// The number of occurrences.
    pub count: usize,
    /// The functions that hold one, by their source names.
    #[serde(rename = "where")]
    pub functions: Vec<String>,
    /// The occurrences in the source.
    pub sites: Vec<Location>,
    /// How GLSL spells it, where that matters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

type Accuracy = (Variation, &'static str);

const EMULATED: Accuracy =
    (Variation::Emulated, "about 48 significant bits and the range of f32 on the GPU");
const TREE: Accuracy =
    (Variation::Order, "folded as a 256-wide tree on every tier, not from left to right");

/// The operations of a module whose results may vary, by first appearance. Constants are folded once
/// for all tiers, so they never count.
pub fn determinism(module: &Module) -> Vec<DeterminismRow> {
    let mut rows = OrderedMap::default();
    let place = |origin| module.sources.locate(origin);
    let mut functions: Vec<_> = module.functions.values().collect();
    functions.sort_by_cached_key(|function| place(function.origin));
    for function in functions {
        let mut found = Vec::new();
        survey(function, &function.body, &mut found);
        found.sort_by_key(|(origin, ..)| module.sources.span(*origin).map(|(_, span)| span.start));
        if function.is_kernel() {
            for (origin, combine, scalar) in kernel::ordered_reductions(module, function) {
                found.push((
                    origin,
                    if combine == Combine::Add { "+=" } else { "*=" },
                    scalar,
                    TREE,
                ));
            }
        }
        for (origin, op, scalar, (kind, accuracy)) in found {
            let row = rows.entry((op, scalar)).or_insert_with(|| DeterminismRow {
                op,
                elem: scalar.name(),
                kind,
                accuracy,
                count: 0,
                functions: Vec::new(),
                sites: Vec::new(),
                note: glsl_note(op),
            });
            row.count += 1;
            row.sites.extend(place(origin));
            let name = function.signature.source_name.as_str();
            if row.functions.last().is_none_or(|last| last != name) {
                row.functions.push(name.to_owned());
            }
        }
    }
    // The copies of a generic function share their source.
    rows.values_mut().for_each(|row| {
        row.sites.sort();
        row.sites.dedup();
    });
    rows.into_values().collect()
}

type Occurrence = (Origin, &'static str, Scalar, Accuracy);

fn survey(function: &Function, block: &[Stmt], found: &mut Vec<Occurrence>) {
    let assignments = |block: &[Stmt], found: &mut Vec<Occurrence>| {
        walk_statements(block, &mut |stmt| {
            if let StmtKind::Assign(place, Some(op), value) = stmt.kind {
                found.extend(operator(stmt.origin, op, &function[place].ty, &function[value].ty));
            }
        });
    };
    assignments(block, found);
    function.walk_exprs(block, &mut |_, expr| match &expr.kind {
        ExprKind::Sequence(block, _) => assignments(block, found),
        ExprKind::Binary(op, left, right) => {
            found.extend(operator(expr.origin, *op, &function[*left].ty, &function[*right].ty));
        }
        ExprKind::Builtin(builtin, args) => {
            let lanes = args.iter().map(|arg| &function[*arg].ty).chain([&expr.ty]);
            let float = lanes.filter_map(Type::scalar).filter(|scalar| scalar.is_float()).max();
            let Some(scalar) = float else { return };
            let accuracy = match (scalar, accuracy_of(*builtin)) {
                (Scalar::F64, bound) if bound.is_some() || *builtin == Builtin::Floor => {
                    Some(EMULATED)
                }
                (_, bound) => bound,
            };
            found.extend(accuracy.map(|accuracy| (expr.origin, builtin.name(), scalar, accuracy)));
        }
        _ => {}
    });
}

fn operator(origin: Origin, op: BinaryOp, left: &Type, right: &Type) -> Option<Occurrence> {
    let scalar = left.scalar().filter(|scalar| scalar.is_float() && op.is_arithmetic())?;
    let (name, accuracy) = match (op, left, right) {
        (BinaryOp::Multiply, Type::Matrix(..), Type::Matrix(..)) => ("mat * mat", None),
        (BinaryOp::Multiply, Type::Matrix(..), Type::Vector(..)) => ("mat * vec", None),
        (BinaryOp::Multiply, Type::Vector(..), Type::Matrix(..)) => ("vec * mat", None),
        (BinaryOp::Divide, ..) => ("/", Some((Variation::Ulp, "2.5 ULP"))),
        (BinaryOp::Remainder, ..) => {
            ("%", Some((Variation::Inherited, "that of x - y * trunc(x / y)")))
        }
        _ => return (scalar == Scalar::F64).then_some((origin, op.symbol(), scalar, EMULATED)),
    };
    let accuracy =
        accuracy.unwrap_or((Variation::Inherited, "that of a dot product for each lane"));
    Some((origin, name, scalar, if scalar == Scalar::F64 { EMULATED } else { accuracy }))
}

/// WGSL's bound for a builtin on `f32`, or `None` if its result is exact.
pub fn accuracy_of(builtin: Builtin) -> Option<(Variation, &'static str)> {
    use Builtin::*;
    use Variation::*;
    Some(match builtin {
        Exp | Exp2 => (Ulp, "3 + 2 * |x| ULP"),
        Atan | Atan2 => (Ulp, "4096 ULP"),
        InverseSqrt => (Ulp, "2 ULP"),
        Unpack4x8snorm | Unpack4x8unorm | Unpack2x16snorm | Unpack2x16unorm => (Ulp, "3 ULP"),
        Sin | Cos => (Absolute, "2^-11 on [-pi, pi], and no bound outside"),
        Log | Log2 => (Absolute, "2^-21 on [0.5, 2], and 3 ULP outside"),
        Asin | Acos => (Absolute, "about 7e-5, or that of the form in atan2 if larger"),
        Tanh => (Absolute, "1e-5, or that of sinh(x) / cosh(x) if larger"),
        Pow => (Inherited, "that of exp2(y * log2(x))"),
        Sqrt => (Inherited, "that of 1 / inverseSqrt(x)"),
        Tan => (Inherited, "that of sin(x) / cos(x)"),
        Sinh | Cosh => (Inherited, "that of its form in exp"),
        Asinh | Acosh | Atanh => (Inherited, "that of its form in log"),
        Fma => (Inherited, "that of x * y + z, fused or not"),
        Fract => (Inherited, "that of x - floor(x)"),
        Mod => (Inherited, "that of x - y * floor(x / y)"),
        Mix => (Inherited, "that of x * (1 - t) + y * t"),
        Dot => (Inherited, "that of a sum of products in any order"),
        Length | Distance | Normalize => (Inherited, "that of its form in sqrt and dot"),
        Smoothstep | Degrees | Radians | Cross | Reflect | Refract | FaceForward => {
            (Inherited, "that of the formula that defines it")
        }
        Determinant => (Unbounded, "no bound"),
        _ if builtin.shape() == Shape::Derivative => (Unbounded, "no bound"),
        TextureSample
        | TextureSampleBias
        | TextureSampleCompare
        | TextureSampleCompareLevel
        | TextureSampleGrad
        | TextureSampleLevel
        | TextureGather
        | TextureGatherCompare => {
            (Filtered, "the precision of the device's coordinates and filter weights")
        }
        Pack4x8snorm | Pack4x8unorm | Pack2x16snorm | Pack2x16unorm | QuantizeToF16 => {
            (Target, "targets may round an exact tie either way")
        }
        _ => return None,
    })
}

fn glsl_note(op: &str) -> Option<&'static str> {
    match op {
        "fma" => Some("GLSL computes a * b + c"),
        "mod" => Some("GLSL uses its own mod(x, y)"),
        _ => None,
    }
}

/// A heading with the operation and its bound, then a line for each occurrence.
impl std::fmt::Display for DeterminismRow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = format!("{:?}", self.kind).to_lowercase();
        write!(f, "{} on {} ({kind}): {}", self.op, self.elem, self.accuracy)?;
        write!(f, "\n  in {}", self.functions.join(", "))?;
        self.sites.iter().try_for_each(|site| write!(f, "\n  at {site}"))
    }
}
