//! Decorators, what entries take and give, and what each stage may do (Rules 6.6, 6.7, 7.7 and 8.1 to 8.7).

use typeshade_diagnostics::Code;
use typeshade_ir::{Builtin, BuiltinValue, Effect, Name, Stage, Type};

use super::table::faults;

/// Something that not every stage may use.
#[derive(Clone, Debug, PartialEq)]
pub enum Forbidden {
    Discard,
    Builtin(Builtin),
    WorkgroupMemory(Name),
    WritableResource(Name),
}

impl Forbidden {
    fn words(&self) -> (Code, String, &'static str) {
        match self {
            Forbidden::Discard => {
                (Code::Unsupported, "`discard`".into(), "only a fragment can be discarded")
            }
            Forbidden::Builtin(builtin) => {
                let (code, remedy) = match builtin.effect() {
                    Effect::BARRIER => (Code::BarrierPlacement, "call it from a compute entry"),
                    Effect::DERIVATIVES => (
                        Code::Unsupported,
                        "call it from a fragment entry, or sample with `textureSampleLevel`",
                    ),
                    _ => (Code::Unsupported, "call it from a fragment or compute entry"),
                };
                (code, format!("`{}`", builtin.name()), remedy)
            }
            Forbidden::WorkgroupMemory(name) => (
                Code::ModuleVariable,
                format!("the workgroup memory `{name}`"),
                "use it from a compute entry",
            ),
            Forbidden::WritableResource(name) => (
                Code::Unsupported,
                format!("the writable resource `{name}`"),
                "bind the data again as `storage<T, \"read\">`",
            ),
        }
    }
}

faults! {
    /// A fault in an entry or a kernel function.
    EntryFault {
        RepeatedDecorator { name: Name } => Decorator, "`@{name}` repeats or contradicts an earlier decorator", "remove it";
        NeedlessBrackets { name: Name } => Decorator, "`@{name}` takes no brackets", "remove them";
        NestedDiagnostic => Decorator, "`@diagnostic` applies to the whole module", "move it to a top-level function";
        BadDiagnostic => Decorator,
            "`@diagnostic` can only filter derivatives", "write `@diagnostic(\"off\", \"derivative_uniformity\")`";
        SizeOfNoKernel => Decorator, "`@workgroup_size` is only for kernel functions", "size an entry with `@compute([...])`";
        ForeignDecorator { name: Name } => Decorator,
            "`@{name}` does not apply to a function", "an entry takes `@vertex`, `@fragment` or `@compute`";

        KernelExtents => WorkgroupArgument, "a kernel function has one constant extent", "write `@workgroup_size([128])`";
        BadWorkgroupSize => WorkgroupArgument,
            "the workgroup size is not a list of one to three whole numbers", "write it as `[64]` or `[8, 8]`";
        WorkgroupTooWide { limit: u32, axis: char } => WorkgroupLimit,
            "the workgroup passes WebGPU's default limit of {limit} along {axis}",
            "make it smaller, or request a higher device limit";
        WorkgroupTooLarge { limit: u64 } => WorkgroupLimit,
            "the workgroup passes WebGPU's default limit of {limit} invocations",
            "make it smaller, or request a higher device limit";

        BadAttribute { name: Name, sets_layout: bool } => if *sets_layout { StructShape } else { Decorator },
            "`@{name}` does not apply here, or has the wrong arguments",
            "use `@builtin(\"name\")`, `@location(0)`, `@interpolate(\"flat\")`, `@invariant` or `@blend_src(0)`";
        NoSuchOption { name: Name } => Decorator, "`{name}` is no option here", "use `interpolate`, `invariant` or `blend_src`";
        BuiltinOfOtherStage { value: BuiltinValue, stage: Stage, is_output: bool } => BuiltinStage,
            "`{}` is not an {} of a {} entry" (value.name(), if *is_output { "output" } else { "input" }, stage.name()),
            "use a builtin value of this stage";
        BuiltinType { value: BuiltinValue, ty: Type } => TypeMismatch,
            "`{}` cannot be a `{ty}`" (value.name()), "declare it as `{}`" (value.ty());
        ClipDistancesType { ty: Type } => TypeMismatch,
            "`clip_distances` cannot be a `{ty}`", "declare it as `array<f32, N>`, with N at most `8`";
        BuiltinWithAttribute { value: BuiltinValue } => Decorator,
            "`{}` takes no further attribute" (value.name()), "remove the others";
        ComputeInput => MissingAttribute,
            "a compute entry takes only builtin values", "add `@builtin(\"...\")`, or pass the data in a binding";
        DoubleBetweenStages { ty: Type } => DoubleStageValue,
            "`{ty}` cannot pass between stages", "narrow it with `f32(x)`, or read it from a binding";
        HalfBetweenStages { ty: Type } => TypeMismatch,
            "`{ty}` cannot pass between stages", "pass it as `{}`, and convert it on either side" (ty.with_scalar(typeshade_ir::Scalar::F32));
        LocationType { ty: Type } => TypeMismatch,
            "`{ty}` cannot be passed at a location", "pass numbers or vectors; use `u32` for a `bool`";
        UnsuitedAttributes { ty: Type } => Decorator,
            "these attributes do not suit this `{ty}`",
            "integers are `flat`, `@invariant` is for the position, and `@blend_src` for a fragment's outputs";
        ComputeResult => ReturnShape, "a compute entry returns nothing", "write its results to storage";
        NoPosition => ReturnShape,
            "a vertex entry must return a position", "return a `vec4`, or a struct with a `@builtin(\"position\")` field";

        NoSuchVarying { name: Name } => StructShape,
            "no one vertex result is called `{name}`", "give it a `@location`, or the name of a vertex result";
        SamePlace { name: Name, other: Name } => StructShape,
            "`{name}` is passed in the same place as `{other}`", "give each its own location or builtin value";
        PassedDifferently { name: Name } => StructShape,
            "the entries that use `{name}` pass it differently", "use a separate struct for each role";
        UnpairedBlendSource => StructShape,
            "dual-source blending needs exactly two outputs", "put `@blend_src(0)` and `@blend_src(1)` at `@location(0)`";
        StagesDisagree { name: Name, taken: Type, given: Option<Type> } => StructShape,
            "the fragment entry takes `{name}` as `{taken}`, but the vertex entry gives {} at its location"
                (match given {
                    None => "nothing".to_owned(),
                    Some(given) if given == taken => "one with another interpolation".to_owned(),
                    Some(given) => format!("`{given}`"),
                }),
            "use one struct for both entries";
        NotInStage { stage: Option<Stage>, root: Name, what: Forbidden, through: Option<Name> } => what.words().0,
            "the {} `{root}` cannot use {}{}" (
                stage.map_or("kernel function".into(), |stage| format!("{} entry", stage.name())),
                what.words().1,
                through.as_ref().map_or(String::new(), |callee| format!(", through `{callee}`"))
            ),
            "{}" (what.words().2);
    }
}
