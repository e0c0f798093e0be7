//! The inputs and outputs of entries (Rules 6.6, 6.7 and 8.2).

use typeshade_diagnostics::Origin;
use typeshade_ir::{BuiltinValue, Entry, Extent, Io, Name, Role, Scalar, Stage, StageValue, Type};

use super::decorators::{attribute, extents, small_number};
use crate::faults::{Checked, EntryFault};
use crate::infer::{Context, TypeScope};
use crate::syntax::{Decl, DeclKind, Decorator, ExprId, ExprKind, TypeKind, TypeRef};
use crate::typed::{FunctionId, Tree, class_of};

/// The location of a value that has none written, until the linker numbers it.
pub const UNASSIGNED_LOCATION: u32 = u32::MAX;
/// WGSL's limit on `clip_distances`.
const CLIP_DISTANCES: u32 = 8;

/// What is written about how one value is passed.
#[derive(Default)]
struct Attributes {
    builtin: Option<BuiltinValue>,
    location: Option<u32>,
    interpolate: Vec<Name>,
    invariant: bool,
    blend_src: Option<u32>,
}

/// The inputs or the outputs of an entry.
#[derive(Clone, Copy)]
struct Side {
    stage: Stage,
    is_output: bool,
}

/// The role of an entry; `None` for any other function, or if it has a fault.
pub fn role<'db>(cx: &mut Context<'db>, decl: Decl<'db>, tree: &Tree) -> Option<Role> {
    let header = decl.header(cx.db);
    let (stage, decorator) = (decl.kind(cx.db) == DeclKind::Function).then(|| header.stage())??;
    let workgroup_size = match stage {
        Stage::Compute => extents(cx, decl, decorator).ok()?,
        Stage::Vertex | Stage::Fragment => [1, 1, 1].map(Extent::Fixed),
    };
    let main = &tree[FunctionId::MAIN];
    let mut inputs = Vec::new();
    let mut whole = Ok(());
    for ((param, variable), position) in header.signature.params.iter().zip(&main.params).zip(0..) {
        let value = unattributed(position, &param.name, &tree[*variable].ty, decl.at(param.node));
        let found = attributes(cx, decl, &param.decorators, param.ty.as_ref());
        let values = found
            .and_then(|found| stage_values(cx, value, found, Side { stage, is_output: false }));
        whole = whole.and(values.map(|values| inputs.extend(values)));
    }
    let outputs = outputs(cx, decl, &main.result, stage).ok()?;
    whole.ok().map(|()| Role::Entry(Box::new(Entry { stage, workgroup_size, inputs, outputs })))
}

fn unattributed(param: u32, name: &Name, ty: &Type, origin: Origin) -> StageValue {
    let io = Io::Builtin { value: BuiltinValue::Position, invariant: false };
    StageValue { param, field: None, name: name.clone(), ty: ty.clone(), io, origin }
}

fn outputs<'db>(
    cx: &mut Context<'db>,
    decl: Decl<'db>,
    result: &Type,
    stage: Stage,
) -> Checked<Vec<StageValue>> {
    let at = decl.origin();
    let mut found = attributes(cx, decl, &[], decl.header(cx.db).signature.result.as_ref())?;
    if stage == Stage::Vertex && *result == BuiltinValue::Position.ty() && found.location.is_none()
    {
        found.builtin.get_or_insert(BuiltinValue::Position);
    }
    let outputs = match (result, stage) {
        (Type::Void, _) => Vec::new(),
        (_, Stage::Compute) => return cx.fail(at, EntryFault::ComputeResult),
        _ => stage_values(
            cx,
            unattributed(0, &Name::default(), result, at),
            found,
            Side { stage, is_output: true },
        )?,
    };
    let is_position = |output: &StageValue| {
        matches!(output.io, Io::Builtin { value: BuiltinValue::Position, .. })
    };
    if stage == Stage::Vertex && !outputs.iter().any(is_position) {
        return cx.fail(at, EntryFault::NoPosition);
    }
    Ok(outputs)
}

/// The stage values of one parameter or of the result: itself, or each field of its struct.
fn stage_values(
    cx: &mut Context<'_>,
    whole: StageValue,
    found: Attributes,
    side: Side,
) -> Checked<Vec<StageValue>> {
    let (Type::Struct(def), None, None) = (&whole.ty, found.builtin, found.location) else {
        return Ok(vec![StageValue { io: io(cx, found, &whole.ty, side, whole.origin)?, ..whole }]);
    };
    let shape = class_of(&whole.ty).map(|class| cx.shape(class)).transpose()?;
    let values = def.fields.iter().zip(0..).map(|(field, position)| {
        let (found, origin) = match shape.map(|shape| shape.fields[position as usize].decl) {
            Some(decl) => {
                let header = decl.header(cx.db);
                (
                    attributes(cx, decl, &header.decorators, header.signature.result.as_ref())?,
                    decl.origin(),
                )
            }
            None => (Attributes::default(), whole.origin),
        };
        let io = io(cx, found, &field.ty, side, origin)?;
        Ok(StageValue {
            field: Some(position),
            io,
            ..unattributed(whole.param, &field.name, &field.ty, origin)
        })
    });
    // Every field is checked, even after one has failed.
    values.collect::<Vec<_>>().into_iter().collect()
}

/// Reads the attributes of a parameter, field or result from its decorators and its type.
fn attributes<'db>(
    cx: &mut Context<'db>,
    decl: Decl<'db>,
    decorators: &[Decorator],
    written: Option<&'db TypeRef>,
) -> Checked<Attributes> {
    let mut found = Attributes::default();
    decorators.iter().try_for_each(|decorator| read_decorator(cx, decl, decorator, &mut found))?;
    if let Some(written) = written {
        let scope = TypeScope::of(cx.db, decl, Vec::new());
        let (scope, written) = cx.unalias(&scope, written).unwrap_or((scope, written));
        read_wrapper(cx, &scope, written, &mut found)?;
    }
    Ok(found)
}

fn read_decorator<'db>(
    cx: &mut Context<'db>,
    decl: Decl<'db>,
    decorator: &Decorator,
    found: &mut Attributes,
) -> Checked<()> {
    let db = cx.db;
    let at = decl.at(decorator.node);
    let args = decorator.args.as_deref().unwrap_or_default();
    let text = |arg: &ExprId| {
        if let ExprKind::Text(text) = &decl.body(db).exprs[*arg].kind {
            Some(Name::new(text))
        } else {
            None
        }
    };
    let texts: Option<Vec<Name>> = args.iter().map(text).collect();
    let number = match (args, &texts) {
        ([only], None) => small_number(&attribute(cx, decl, *only)?),
        _ => None,
    };
    match (decorator.name.as_str(), texts.as_deref(), number) {
        ("builtin", Some([name]), _) => found.builtin = Some(cx.builtin_value(name, at)?),
        ("location", _, Some(_)) => found.location = number,
        ("blend_src", _, Some(0 | 1)) => found.blend_src = number,
        ("interpolate", Some(words @ [_, ..]), _) => found.interpolate = words.to_vec(),
        ("invariant", Some([]), _) => found.invariant = true,
        (name, ..) => {
            let sets_layout = name == "align" && decl.kind(db) == DeclKind::Field;
            return cx.fail(at, EntryFault::BadAttribute { name: name.into(), sets_layout });
        }
    }
    Ok(())
}

/// Reads `builtin<"name">` or `location<0, T>`, with its options.
fn read_wrapper<'db>(
    cx: &mut Context<'db>,
    scope: &TypeScope<'db>,
    written: &TypeRef,
    found: &mut Attributes,
) -> Checked<()> {
    let TypeKind::Named(_, wrapper, args) = &written.kind else { return Ok(()) };
    match (wrapper.as_str(), args.first().map(|first| &first.kind)) {
        ("builtin", Some(TypeKind::Text(name))) => {
            found.builtin = Some(cx.builtin_value(name, scope.decl.at(written.node))?)
        }
        ("location", Some(TypeKind::Number(number))) => {
            found.location = Some(number.value() as u32)
        }
        ("location", Some(_)) => found.location = Some(cx.array_length(scope, &args[0])?),
        _ => return Ok(()),
    }
    let Some(TypeKind::Object(options)) = args.last().map(|last| &last.kind) else { return Ok(()) };
    for (name, value) in options {
        let word = |ty: &TypeRef| {
            if let TypeKind::Text(word) = &ty.kind { word.clone() } else { Name::default() }
        };
        match (name.as_str(), &value.kind) {
            ("interpolate", TypeKind::Tuple(words)) => {
                found.interpolate = words.iter().map(word).collect()
            }
            ("interpolate", _) => found.interpolate = vec![word(value)],
            ("invariant", TypeKind::Bool(invariant)) => found.invariant = *invariant,
            ("blend_src", TypeKind::Number(half)) if half.value() <= 1.0 => {
                found.blend_src = Some(half.value() as u32)
            }
            _ => {
                return cx.fail(
                    scope.decl.at(value.node),
                    EntryFault::NoSuchOption { name: name.clone() },
                );
            }
        }
    }
    Ok(())
}

fn builtin_io(
    value: BuiltinValue,
    found: &Attributes,
    ty: &Type,
    Side { stage, is_output }: Side,
) -> Result<Io, EntryFault> {
    let holds_distances = matches!(ty, Type::Array(array) if array.element == Type::F32 && matches!(array.length, Some(1..=CLIP_DISTANCES)));
    let has_more = found.location.is_some()
        || !found.interpolate.is_empty()
        || found.blend_src.is_some()
        || found.invariant && value != BuiltinValue::Position;
    match value {
        _ if !value.stages(is_output).contains(&stage) => {
            Err(EntryFault::BuiltinOfOtherStage { value, stage, is_output })
        }
        BuiltinValue::ClipDistances if !holds_distances => {
            Err(EntryFault::ClipDistancesType { ty: ty.clone() })
        }
        _ if value != BuiltinValue::ClipDistances && *ty != value.ty() => {
            Err(EntryFault::BuiltinType { value, ty: ty.clone() })
        }
        _ if has_more => Err(EntryFault::BuiltinWithAttribute { value }),
        _ => Ok(Io::Builtin { value, invariant: found.invariant }),
    }
}

fn location_io(
    mut found: Attributes,
    ty: &Type,
    Side { stage, is_output }: Side,
) -> Result<Io, EntryFault> {
    let lane = match ty.lanes() {
        _ if stage == Stage::Compute => return Err(EntryFault::ComputeInput),
        Some((lanes, Scalar::F64)) if lanes > 1 || stage != Stage::Vertex || is_output => {
            return Err(EntryFault::DoubleBetweenStages { ty: ty.clone() });
        }
        Some((_, Scalar::F16)) => return Err(EntryFault::HalfBetweenStages { ty: ty.clone() }),
        Some((_, lane)) if lane != Scalar::Bool => lane,
        _ => return Err(EntryFault::LocationType { ty: ty.clone() }),
    };
    let is_varying = (stage == Stage::Vertex) == is_output;
    if is_varying && lane.is_integer() && found.interpolate.is_empty() {
        found.interpolate.push("flat".into());
    }
    let interpolates = match found.interpolate.iter().map(Name::as_str).collect::<Vec<_>>()[..] {
        [] | ["flat"] | ["flat", "first" | "either"] => true,
        ["perspective" | "linear"]
        | ["perspective" | "linear", "center" | "centroid" | "sample"] => !lane.is_integer(),
        _ => false,
    };
    if !interpolates
        || found.invariant
        || found.blend_src.is_some() && (stage != Stage::Fragment || !is_output)
    {
        return Err(EntryFault::UnsuitedAttributes { ty: ty.clone() });
    }
    let location = found.location.unwrap_or(UNASSIGNED_LOCATION);
    Ok(Io::Location { location, interpolate: found.interpolate, blend_src: found.blend_src })
}

fn io(cx: &mut Context<'_>, found: Attributes, ty: &Type, side: Side, at: Origin) -> Checked<Io> {
    let io = match found.builtin {
        Some(value) => builtin_io(value, &found, ty, side),
        None => location_io(found, ty, side),
    };
    io.map_err(|fault| cx.report(at, fault))
}
