//! An entry's inputs and outputs, and the `main` that hands them over.

use typeshade_emit::Names;
use typeshade_ir::*;

use crate::spelling::plain_name;

/// The uniform that lets a fragment count rows from the top, as WGSL does.
pub(crate) const TARGET_HEIGHT: &str = "_target_height";

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    In,
    Out,
}

pub(crate) struct Interface<'a> {
    pub function: &'a Function,
    pub entry: &'a Entry,
    pub names: &'a Names,
}

impl Interface<'_> {
    /// Stages are linked by name, so a varying is named for its location.
    fn variable(&self, value: &StageValue, direction: Direction) -> String {
        match (&value.io, self.entry.stage, direction) {
            (Io::Location { location, .. }, Stage::Vertex, Direction::In) => {
                format!("_attribute{location}")
            }
            (Io::Location { location, .. }, Stage::Fragment, Direction::Out) => {
                format!("_target{location}")
            }
            (Io::Location { location, .. }, ..) => format!("_varying{location}"),
            (Io::Builtin { value, .. }, ..) => match value {
                BuiltinValue::VertexIndex => "uint(gl_VertexID)",
                BuiltinValue::InstanceIndex => "uint(gl_InstanceID)",
                BuiltinValue::FrontFacing => "gl_FrontFacing",
                BuiltinValue::SubgroupSize => "1u",
                BuiltinValue::SubgroupInvocationId => "0u",
                BuiltinValue::FragDepth => "gl_FragDepth",
                _ if direction == Direction::Out => "gl_Position",
                _ => "_position",
            }
            .into(),
        }
    }

    /// Whether the shader has [`TARGET_HEIGHT`].
    pub fn reads_position(&self) -> bool {
        let mut inputs = self.entry.inputs.iter();
        inputs.any(|input| matches!(input.io, Io::Builtin { value: BuiltinValue::Position, .. }))
    }

    /// One line for each declaration, with its source.
    pub fn declarations(&self) -> Vec<(String, Origin)> {
        let inputs = self.entry.inputs.iter().map(|value| (value, Direction::In));
        let values = inputs.chain(self.entry.outputs.iter().map(|value| (value, Direction::Out)));
        let declare = |(value, direction): (&StageValue, Direction)| {
            let is_output = direction == Direction::Out;
            let is_varying = (self.entry.stage == Stage::Vertex) == is_output;
            let qualifier = match &value.io {
                Io::Builtin { value: BuiltinValue::Position, .. } if !is_output => {
                    return Some((format!("uniform float {TARGET_HEIGHT};"), value.origin));
                }
                Io::Builtin { invariant, .. } => {
                    return invariant.then(|| ("invariant gl_Position;".into(), value.origin));
                }
                Io::Location { location, .. } if !is_varying => {
                    format!("layout(location = {location}) ")
                }
                Io::Location { interpolate, .. } => {
                    let known =
                        interpolate.iter().find(|word| *word == "flat" || *word == "centroid");
                    known.map_or_else(String::new, |word| format!("{word} "))
                }
            };
            let ty = plain_name(&value.ty);
            let name = self.variable(value, direction);
            let keyword = if is_output { "out" } else { "in" };
            // An identifier holds no line break, so it cannot leave the comment.
            let about = match value.name.as_str() {
                own if own.is_empty() || !own.is_ascii() => String::new(),
                own => format!(" // {own}"),
            };
            Some((format!("{qualifier}{keyword} {ty} {name};{about}"), value.origin))
        };
        values.filter_map(declare).collect()
    }

    pub fn main(&self) -> String {
        let Interface { function, entry, names } = self;
        let mut lines = Vec::new();
        if self.reads_position() {
            lines.push("vec4 _position = gl_FragCoord;".to_owned());
            lines.push(format!(
                "if ({TARGET_HEIGHT} > 0.0) _position.y = {TARGET_HEIGHT} - _position.y;"
            ));
        }
        let args = (0..).zip(&function.signature.params).map(|(position, param)| {
            let parts = entry.inputs.iter().filter(|input| input.param == position);
            let parts = parts
                .map(|input| self.variable(input, Direction::In))
                .collect::<Vec<_>>()
                .join(", ");
            match &param.ty {
                Type::Struct(def) if def.fields.is_empty() => {
                    format!("{}(0u)", names.struct_type(def))
                }
                Type::Struct(def) => format!("{}({parts})", names.struct_type(def)),
                _ => parts,
            }
        });
        let args = args.collect::<Vec<_>>().join(", ");
        let call = format!("{}({args})", names.function(&function.signature));
        match (&function.signature.result, &entry.outputs[..]) {
            (Type::Struct(def), outputs) => {
                lines.push(format!("{} _result = {call};", names.struct_type(def)));
                lines.extend(outputs.iter().map(|output| {
                    let field = names.field(def, output.field.unwrap_or(0));
                    format!("{} = _result.{field};", self.variable(output, Direction::Out))
                }));
            }
            (_, [output]) => {
                lines.push(format!("{} = {call};", self.variable(output, Direction::Out)))
            }
            _ => lines.push(format!("{call};")),
        }
        if entry.stage == Stage::Vertex {
            // Clip space has depths from 0 to w in WGSL, and from -w to w in GLSL.
            lines.push("gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;".into());
        }
        format!("void main() {{\n  {}\n}}", lines.join("\n  "))
    }
}
