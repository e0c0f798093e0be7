//! The entries that a tier runs for a draw (Rule 11.27).
//!
//! The vertex stage is a dispatch, so that it logs and traps on a GPU too, where a vertex shader
//! can write no buffer. It leaves the words of a [`VertexLayout`] for each vertex.

use std::sync::Arc;

use typeshade_ir::*;

use crate::compose::{Composer, PRIMITIVE, Term, struct_type};
use crate::texel_ranges::fitted;

/// The invocations in a workgroup of a vertex stage.
pub const VERTEX_WORKGROUP: u32 = 64;

/// The compute entry that runs a vertex entry.
///
/// Its invocation `[x, y, 0]` is number `y * row + x`, and the numbers run through one instance
/// after another.
#[derive(Clone, Debug)]
pub struct VertexStage {
    /// The entry.
    pub entry: FuncId,
    /// A uniform `vec4u`: the vertices of one instance, those of all, and `row`.
    pub counts: Arc<Global>,
    /// An array for each input with a location, named after that, and whether it steps with the
    /// instance. Its lanes lie without padding.
    pub attributes: Vec<(Arc<Global>, bool)>,
    /// The words of each vertex.
    pub output: Arc<Global>,
    /// What they are.
    pub layout: VertexLayout,
}

/// The arguments of an entry, from the value of each input.
fn arguments<'a>(
    code: &'a Composer,
    function: &Function,
    mut value: impl FnMut(&StageValue) -> Term<'a>,
) -> Vec<Term<'a>> {
    let inputs = function.entry().map_or(&[][..], |entry| &entry.inputs);
    let argument = |(position, param): (u32, &Param)| {
        let own =
            Vec::from_iter(inputs.iter().filter(|input| input.param == position).map(&mut value));
        if matches!(param.ty, Type::Struct(_)) {
            code.construct(param.ty.clone(), own)
        } else {
            own[0]
        }
    };
    (0..).zip(&function.signature.params).map(argument).collect()
}

fn output_of<'a>(result: Term<'a>, output: &StageValue) -> Term<'a> {
    output.field.map_or(result, |field| result.part(field))
}

fn lanes_of(value: Term<'_>) -> Vec<Term<'_>> {
    value
        .ty()
        .part_count()
        .map_or(vec![value], |count| (0..count).map(|at| value.part(at)).collect())
}

/// The name that a host gives an attribute by. A field whose own is taken is `parameter.field`.
pub fn attribute_name(module: &Module, vertex: &Function, attribute: &StageValue) -> Name {
    let mut others =
        vertex.entry().into_iter().flat_map(Entry::varyings).filter(|other| *other != attribute);
    let is_taken = others.any(|other| other.name == attribute.name)
        || module
            .globals
            .values()
            .any(|it| it.global.is_resource() && it.global.source_name == attribute.name);
    match attribute.field.filter(|_| is_taken) {
        Some(_) => {
            format!("{}.{}", vertex.signature.params[attribute.param as usize].name, attribute.name)
                .into()
        }
        None => attribute.name.clone(),
    }
}

/// Says why a vertex entry cannot feed a fragment entry, if it cannot.
pub fn check_pair(vertex: &Function, fragment: &Function) -> Result<(), String> {
    let [from, to] = [vertex, fragment].map(|function| &function.signature.source_name);
    let (Some(vertex), Some(fragment)) = (vertex.entry(), fragment.entry()) else { return Ok(()) };
    for varying @ StageValue { name, ty, .. } in fragment.varyings() {
        let location = varying.location().unwrap_or_default();
        match vertex.colour(location) {
            Some(given) if given.ty == *ty => {}
            given => {
                let given =
                    given.map_or("nothing".to_owned(), |it| format!("`{}: {}`", it.name, it.ty));
                return Err(format!(
                    "`{to}` takes `{name}: {ty}` at location {location}, where `{from}` gives {given}; let both use one struct"
                ));
            }
        }
    }
    match vertex.varyings().chain(fragment.varyings()).find(|value| !value.is_words()) {
        Some(StageValue { name, ty, .. }) => {
            Err(format!("`{name}` is a {ty}, which no draw passes; use `f32`, `i32` or `u32`"))
        }
        None => Ok(()),
    }
}

/// Adds the stage of a vertex entry that passes [`check_pair`], and makes that entry a plain function.
/// The attributes that are named, or whose parameter is, step with the instance.
pub fn add_vertex_stage(
    module: &mut Module,
    vertex: FuncId,
    fragment: &Entry,
    per_instance: &[Name],
) -> VertexStage {
    let function = module.function(vertex).clone();
    let entry = function.entry().expect("it is a vertex entry");
    let builtin = |wanted| entry.outputs.iter().find(|output| output.builtin() == Some(wanted));
    let distances = builtin(BuiltinValue::ClipDistances);
    let layout = VertexLayout::new(fragment, distances.map_or(0, |it| it.ty.lane_count()));
    let rows = |lane: Type, lanes: usize| Type::array(Type::array(lane, Some(lanes as u32)), None);
    let counts = Global::generated("_counts", Type::Vector(4, Scalar::U32), GlobalKind::Uniform);
    let output =
        Global::generated("_vertices", rows(Type::U32, layout.words()), GlobalKind::Storage);
    let mut attributes = Vec::new();

    let code = Composer::new(format!("{}_stage", function.signature.name), Type::Void);
    code.make_compute_entry([VERTEX_WORKGROUP, 1, 1]);
    let id = code.input("id", BuiltinValue::GlobalInvocationId);
    let [each, all, row] = [0, 1, 2].map(|lane| code.global(&counts).part(lane));
    let number = code.bind("number", id.part(1) * row + id.part(0));
    code.when(id.part(0).at_least(row) | number.at_least(all), || code.leave(None));
    let instance = code.bind("instance", number / each);
    let own = code.bind("vertex", number - instance * each);
    let args = arguments(&code, &function, |input| match (input.builtin(), &input.ty) {
        (Some(BuiltinValue::InstanceIndex), _) => instance,
        (Some(_), _) => own,
        (None, ty) => {
            let held = match *ty {
                Type::Vector(lanes, scalar) => rows(Type::Scalar(scalar), lanes.into()),
                _ => Type::array(ty.clone(), None),
            };
            let array = Global::generated(
                format!("_attribute{}", attributes.len()),
                held,
                GlobalKind::Storage,
            );
            let name = attribute_name(module, &function, input);
            let steps = per_instance.contains(&name)
                || per_instance.contains(&function.signature.params[input.param as usize].name);
            let array = Arc::new(Global { source_name: name, ..Arc::unwrap_or_clone(array) });
            let element = code.global(&array).at(if steps { instance } else { own });
            attributes.push((array, steps));
            let element = code.bind("attribute", element);
            if element.ty() == *ty {
                element
            } else {
                code.construct(ty.clone(), lanes_of(element))
            }
        }
    });
    let result = code.bind("result", code.call(&function.signature, args));
    let varyings = fragment.varyings().map(|varying| entry.colour(varying.location()?));
    let passed =
        [builtin(BuiltinValue::Position)].into_iter().chain(varyings).chain([distances]).flatten();
    let words =
        passed.flat_map(|value| lanes_of(output_of(result, value))).map(|lane| match lane.ty() {
            Type::U32 => lane,
            _ => code.builtin(Builtin::Bitcast, Type::U32, [lane]),
        });
    let ty = Type::array(Type::U32, Some(layout.words() as u32));
    code.global(&output).at(number).set(code.construct(ty, Vec::from_iter(words)));

    for global in attributes.iter().map(|(array, _)| array).chain([&counts, &output]) {
        module.declare(global.clone(), Some(module.next_slot()), global.id == output.id);
    }
    Arc::make_mut(&mut module.functions[&vertex]).role = Role::Plain;
    let stage = code.finish();
    let entry = stage.id();
    module.insert(stage);
    VertexStage { entry, counts, attributes, output, layout }
}

/// What a device draws a fragment entry on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attachments {
    /// The location of each target, and the format to round to. A blend rounds after its own work.
    pub targets: Vec<(u32, Option<TexelFormat>)>,
    /// Whether there is a depth test.
    pub has_depth: bool,
}

/// Puts an entry of the same id around a fragment entry, which suits any device.
///
/// It takes its varyings at locations from 0 in their order, and then [`PRIMITIVE`]. It returns four
/// channels for each target, rounded as on the CPU.
pub(crate) fn fit_fragment(module: &mut Module, id: FuncId, attachments: &Attachments) {
    let written = module.function(id).clone();
    let Some(entry) = written.entry() else { return };
    let mut body = Function { role: Role::Plain, ..(*written).clone() };
    let signature = body.signature_mut();
    signature.id = FuncId::generated(("fragment", id));
    signature.name = format!("{}_fragment", signature.name).into();

    let located = |location, interpolation: Interpolation| Io::Location {
        location,
        interpolate: interpolation.words(),
        blend_src: None,
    };
    let value = |name: &str, ty: Type, io: Io| StageValue {
        param: 0,
        field: None,
        name: name.into(),
        ty,
        io,
        origin: Origin::GENERATED,
    };
    let is_kept = |output: &&StageValue| match output.builtin() {
        Some(BuiltinValue::FragDepth) => attachments.has_depth,
        other => other.is_some(),
    };
    let colours = attachments
        .targets
        .iter()
        .filter_map(|(location, format)| Some((entry.colour(*location)?, *format)));
    let kept =
        Vec::from_iter(colours.chain(entry.outputs.iter().filter(is_kept).map(|it| (it, None))));
    let output = |(field, (own, _)): (u32, &(&StageValue, _))| {
        let (ty, io) = match (own.location(), own.ty.scalar()) {
            (Some(location), Some(scalar)) => {
                (Type::Vector(4, scalar), located(location, Interpolation::Perspective))
            }
            _ => (own.ty.clone(), own.io.clone()),
        };
        StageValue { field: Some(field), ..value(&format!("output{field}"), ty, io) }
    };
    let outputs = Vec::from_iter((0..).zip(&kept).map(output));
    let fields = Vec::from_iter(
        outputs.iter().map(|output| Field::new(output.name.clone(), output.ty.clone())),
    );
    let ty = if fields.is_empty() { Type::Void } else { struct_type("_Targets", fields) };

    let mut shell =
        Function::new(id, written.signature.name.clone(), ty.clone(), Origin::GENERATED);
    shell.signature_mut().source_name = written.signature.source_name.clone();
    shell.role = Role::Entry(Box::new(Entry {
        inputs: Vec::new(),
        outputs: outputs.clone(),
        ..entry.clone()
    }));
    let code = Composer::over(shell);
    let last = located(entry.varyings().count() as u32, Interpolation::Flat);
    let primitive = code.add_input(value(PRIMITIVE, Type::Vector(2, Scalar::U32), last));
    let mut locations = 0..;
    let args = arguments(&code, &written, |input| match input.builtin() {
        Some(BuiltinValue::PrimitiveIndex) => primitive.part(1),
        Some(BuiltinValue::SampleIndex) => code.uint(0),
        Some(builtin) => code.input(builtin.name(), builtin),
        None => {
            let io = located(locations.next().unwrap_or_default(), input.interpolation());
            code.add_input(value("varying", input.ty.clone(), io))
        }
    });
    let call = code.call(&body.signature, args);
    if outputs.is_empty() {
        call.run();
    } else {
        let result = code.bind("result", call);
        let widened = kept.iter().zip(&outputs).map(|((own, format), output)| {
            let value = output_of(result, own);
            let Type::Vector(_, scalar) = output.ty else { return value };
            let missing = (own.ty.lane_count()..4)
                .map(|lane| code.literal(Literal::from_f64(scalar, f64::from(lane == 3))));
            let colour = code.bind(
                "colour",
                code.construct(output.ty.clone(), lanes_of(value).into_iter().chain(missing)),
            );
            format.map_or(colour, |format| fitted(&code, format, colour))
        });
        code.leave(Some(code.construct(ty, Vec::from_iter(widened))));
    }
    module.functions.shift_remove(&id);
    module.insert(body);
    module.insert(code.finish());
}
