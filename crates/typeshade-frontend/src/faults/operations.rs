//! Operands that do not suit an operator, a constructor or a builtin (Rules 5.3, 7.1 and 9.2).

use typeshade_diagnostics::Code;
use typeshade_ir::{BinaryOp, Builtin, Name, Scalar, Shape, TextureType, Type};

use super::suggestion::Suggestion;
use super::table::faults;

/// What a builtin needed instead of an argument.
#[derive(Clone, Debug, PartialEq)]
pub enum WantedArgument {
    Exactly(Type),
    /// The same shape with other lanes.
    Converted(Type),
    /// The type of the other arguments.
    Alike(Type),
    Lanes,
    Vector,
    Vec3,
    Choice,
    Words(Type),
    Matrix,
    Mask,
    UnsizedArray,
    WorkgroupVariable,
    Atomic,
}

impl WantedArgument {
    fn remedy(&self) -> String {
        match self {
            Self::Exactly(ty) => format!("pass a `{ty}`"),
            Self::Converted(ty) => format!("convert it with `{ty}(...)`"),
            Self::Alike(ty) => format!("make it a `{ty}`, as with `{ty}(...)`"),
            Self::Lanes => "pass a scalar or a vector".into(),
            Self::Vector => "pass a vector".into(),
            Self::Vec3 => "pass a `vec3`".into(),
            Self::Choice => "choose with `?:`".into(),
            Self::Words(to) => {
                format!(
                    "only 32-bit lanes of equal number can be reinterpreted; to convert, write `{to}(x)`"
                )
            }
            Self::Matrix => "pass a matrix, which is square unless it is transposed".into(),
            Self::Mask => "pass a vector of `bool`, or an array and a test".into(),
            Self::UnsizedArray => "pass an unsized array; a sized one has `.length`".into(),
            Self::WorkgroupVariable => "pass a variable in workgroup memory".into(),
            Self::Atomic => {
                "pass an `atomic<u32>` or `atomic<i32>` in storage or workgroup memory".into()
            }
        }
    }
}

/// The mathematical builtins have a code of their own.
fn argument_code(builtin: Builtin) -> Code {
    use Shape::*;
    match builtin.shape() {
        Lanewise(..) | Derivative | BitField(_) | Ldexp | Measure(..) | Geometric(..) | Refract
        | Matrix | OuterProduct | Split | Subgroup(_) => Code::BuiltinArgument,
        _ => Code::TypeMismatch,
    }
}

const BEFORE_DIVIDING: &str = "convert the operands, as in `f32(a) / f32(b)`; the integer result has lost its fraction or its sign";

fn conversion(found: &Type, wanted: &Type, divides: bool) -> String {
    match (found, wanted) {
        _ if divides && wanted.scalar().is_some_and(Scalar::is_float) => BEFORE_DIVIDING.into(),
        (Type::Scalar(from), Type::Scalar(to)) if from.is_float() && to.is_integer() => {
            "round it with `Math.trunc(...)` or `Math.floor(...)`".into()
        }
        (Type::Vector(_, Scalar::Bool), &Type::BOOL) => {
            "reduce it with `any(...)` or `all(...)`".into()
        }
        (Type::Scalar(_), &Type::BOOL) => "compare it, as in `x !== 0`".into(),
        (Type::Scalar(_), Type::Scalar(_) | Type::Vector(..)) => {
            format!("convert it with `{wanted}(...)`")
        }
        (Type::Vector(from, _), Type::Vector(to, _)) if from == to => {
            format!("convert it with `{wanted}(...)`")
        }
        _ => format!("give it a value of type `{wanted}`"),
    }
}

fn agreement(op: BinaryOp, left: &Type, right: &Type, divides: bool) -> String {
    match (left.scalar(), right.scalar()) {
        _ if matches!((left, right), (Type::Matrix(4, ..), Type::Vector(3, _))) => {
            "write `vec4(p, 1)` for a point, or `vec4(d, 0)` for a direction".into()
        }
        (Some(first), Some(second))
            if first.is_float() != second.is_float()
                && first != Scalar::Bool
                && second != Scalar::Bool =>
        {
            let (integer, float) = if first.is_float() { (right, first) } else { (left, second) };
            if divides {
                BEFORE_DIVIDING.into()
            } else {
                format!("make the integer a float, with `{}(...)`", integer.with_scalar(float))
            }
        }
        (Some(Scalar::Bool), Some(Scalar::Bool)) => {
            "combine masks with `&`, `|`, `!==`, `any`, `all` or `select`".into()
        }
        _ if op.short_circuits() => "compare numbers to get a `bool`, as in `x !== 0`".into(),
        (Some(first), Some(second)) if first != second => {
            format!(
                "convert one side, with `{}(...)` or `{}(...)`",
                right.with_scalar(first),
                left.with_scalar(second)
            )
        }
        (Some(lane), _) if lane.is_float() && !op.is_arithmetic() && !op.is_comparison() => {
            "convert them to integers".into()
        }
        (Some(_), Some(_)) => "give both sides shapes that fit".into(),
        _ => "apply it to their fields or elements".into(),
    }
}

fn builtins_for(texture: TextureType) -> String {
    let usable = Builtin::ALL.iter().filter(|builtin| texture.signature(**builtin).is_some());
    usable.map(|builtin| builtin.name()).collect::<Vec<_>>().join(", ")
}

faults! {
    /// A fault in an expression.
    OperationFault {
        Mismatch { wanted: Type, found: Type, divides: bool } => TypeMismatch,
            "expected `{wanted}`, found `{found}`", "{}" (conversion(found, wanted, *divides));
        NoValue => TypeMismatch, "this gives no value", "make it a statement of its own";
        NoValueFromMethod => ClassMember, "this gives no value", "make it a statement of its own";
        NoValueFromBarrier => BarrierPlacement, "this gives no value", "make it a statement of its own";
        Text => Unsupported, "a shader cannot compute with strings",
            "type it as a union such as `\"up\" | \"down\"` and compare it, or pass the text straight to `console`";
        NotInUnion { texts: std::sync::Arc<[Name]> } => TypeMismatch,
            "expected one of {}" (texts.iter().map(|text| format!("{:?}", text.as_str())).collect::<Vec<_>>().join(", ")),
            "write one of them, or add this to the union";
        Undefined => TypeMismatch, "this is `undefined`, but a value is needed", "give it one, or add `| undefined` to the type";
        TupleIndex { ty: Type } => IndexOutOfRange, "`{ty}` has no such element", "write its position as a number";
        TooManyLogForms => LimitExceeded, "the call shows too many strings and optional values", "split it into several calls";
        Template => HostStatement, "a shader has no strings", "pass the template straight to `console`";
        StraySpread => HostStatement, "these arguments cannot be spread", "list them one by one";

        NegatedUnsigned { ty: Type } => TypeMismatch,
            "the operator does not apply to `{ty}`", "subtract it from zero, or convert it to a signed type";
        SignOfNoNumber { ty: Type } => TypeMismatch, "the operator does not apply to `{ty}`", "use a number";
        NotOfNoBool { ty: Type } => TypeMismatch, "the operator does not apply to `{ty}`", "compare it, as in `x === 0`";
        ComplementOfNoInteger { ty: Type } => TypeMismatch, "the operator does not apply to `{ty}`", "use an integer";
        Operands { op: BinaryOp, left: Type, right: Type, divides: bool } => TypeMismatch,
            "`{}` does not apply to `{left}` and `{right}`" (op.symbol()), "{}" (agreement(*op, left, right, *divides));
        ShiftOperands { value: Type, count: Type } => TypeMismatch,
            "`{value}` cannot be shifted by `{count}`", "shift an integer by an integer, and a vector by a vector as wide";
        CannotStep { ty: Type } => AssignTarget, "`{ty}` cannot be stepped by one", "write the assignment out";
        CannotChoose { ty: Type } => Unsupported, "`?:` cannot choose a `{ty}`", "use an `if` around each use";
        CannotIndex { ty: Type } => TypeMismatch, "`{ty}` cannot be indexed", "index an array, a vector or a matrix";

        CastArity { ty: Type } => Arity, "`{ty}` converts exactly one value", "write `{ty}(x)`";
        CastOfNoScalar { to: Scalar, found: Type } => TypeMismatch,
            "`{}` converts a scalar, not `{found}`" (to.name()),
            "{}" (found.lanes().map_or("convert its parts".into(), |_| format!("write `{}(v)`", found.with_scalar(*to))));
        LaneCount { ty: Type, given: u32 } => Arity,
            "`{ty}` has {} lanes, but the arguments have {given}" (ty.lane_count()),
            "give one value to repeat, or one for each lane";
        MatrixArguments { ty: Type, columns: u8, column: Type } => Arity,
            "these arguments do not make a `{ty}`",
            "give {columns} columns of `{column}`, {} numbers, or a larger matrix" (ty.lane_count());

        SpreadOfNoArray => HostStatement, "only a sized array can be spread here", "list the elements";
        ListLength { given: usize, wanted: u32 } => Arity,
            "the list has {given} elements, but its type has {wanted}", "make the two agree";
        EmptyList => Arity, "an array needs at least one element", "write `array<T, N>()` for zeros";
        ListOfNoValues { element: Type } => Unsupported, "a list cannot hold `{element}`", "use each one by its name";
        ArrayWithoutSize => Unsupported, "the array has no size", "write `array<T, N>()`";
        FillWithoutType => UnknownType, "the array has no type", "write `fill<f32, 4>(value)`";
        LengthAtRunTime => Unsupported,
            "the length of the array is not known at compile time",
            "give it a constant length; only a kernel function can make such an array, outside its loops and branches";
        ListWithoutLength => Arity, "the list needs one length", "write `new Array(4).fill(0.)`";
        ListWithoutValue => Unsupported, "the list's elements have no value", "write `new Array(n).fill(value)`";
        ArrayFromForm => Unsupported,
            "`Array.from` needs a list, or a length and a callback", "write `Array.from({{ length: 4 }}, (_, i) => ...)`";
        ArrayFromLength => Unsupported, "the list has no length", "write `{{ length: 4 }}`";

        TwoFittingStructs { first: Type, second: Type } => UnknownName,
            "both `{first}` and `{second}` have these fields", "annotate the value";
        SpreadOfNoStruct { ty: Type } => TypeMismatch, "`{ty}` has no fields to spread", "spread a struct";
        HiddenFields { ty: Type } => StructShape, "a literal cannot set every field of `{ty}`", "build it with `new`";
        MissingFields { ty: Type, names: Vec<Name> } => Arity,
            "the literal lacks `{}` of `{ty}`" (names.join("`, `")), "give every field a value";
        ExtraField { ty: Type, name: Name, suggestion: Suggestion } => UnknownName,
            "`{ty}` has no field `{name}`", "{}" (suggestion.or("remove it"));

        BuiltinArity { name: &'static str, wanted: usize, given: usize } => Arity,
            "`{name}` takes {wanted} arguments, not {given}", "pass exactly that many";
        Argument { builtin: Builtin, found: Type, wanted: WantedArgument } => argument_code(*builtin),
            "`{}` cannot take `{found}` here" (builtin.name()), "{}" (wanted.remedy());
        BitcastWithoutType => TypeMismatch, "`bitcast` needs the type to give", "write `bitcast<u32>(x)`";
        MathRandom => Arity,
            "`Math.random()` has no seed, and a shader keeps no state",
            "use `random(seed)`, or import \"typeshade/random\"";
        BadSeed { ty: Type } => TypeMismatch, "`{ty}` is no seed for `random`", "pass an `f32`, a `vec2` or a `vec3`";
        NoTexture { builtin: Builtin } => TypeMismatch, "`{}` needs a texture" (builtin.name()), "pass the texture first";
        WrongTexture { builtin: Builtin, texture: TextureType } => TypeMismatch,
            "`{}` does not apply to `{texture}`" (builtin.name()), "use one of {}" (builtins_for(*texture));
        NoOffset { texture: TextureType } => Arity,
            "`{texture}` cannot be sampled with an offset", "remove the last argument, and move the coordinates instead";
        TextureOperand { texture: TextureType, wanted: Type, found: Type } => TextureArgument,
            "`{texture}` needs a `{wanted}` here, not `{found}`", "convert it with `{wanted}(...)`";

        NoSuchConsoleMethod { name: Name } => Unsupported,
            "a shader has no `console.{name}`", "use log, info, debug, warn, error, assert or table";
        TableArguments => Unsupported,
            "`console.table` takes exactly one value", "put text and further values in a `console.log` beside it";
    }
}
