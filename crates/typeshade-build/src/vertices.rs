//! The structs of vertex buffers, with their layouts.

use std::collections::HashMap;

use typeshade::ir::layout::Rules;
use typeshade::ir::{Function, Scalar, StageValue, Type};

use crate::code::Code;
use crate::names::quoted;
use crate::types::Types;

/// One buffer that a vertex entry reads.
pub(crate) struct VertexBuffer {
    /// The source name of its parameter.
    pub name: String,
    /// The Rust struct of its elements.
    pub ty: String,
}

/// Declares the struct of each vertex buffer when it is first needed.
#[derive(Default)]
pub(crate) struct Vertices {
    declared: HashMap<Type, String>,
    /// The layouts, in terms of wgpu.
    pub code: Code,
}

fn format_of(ty: &Type) -> Option<String> {
    let (lanes, scalar) = ty.lanes()?;
    let lane = match scalar {
        Scalar::F32 => "Float32",
        Scalar::I32 => "Sint32",
        Scalar::U32 => "Uint32",
        _ => return None,
    };
    Some(if lanes == 1 { lane.to_owned() } else { format!("{lane}x{lanes}") })
}

impl Vertices {
    /// A buffer for each struct parameter with attributes, and one for all other attributes. There
    /// are none to give if some attribute has no format.
    pub fn of(
        &mut self,
        function: &Function,
        types: &mut Types,
        wgpu: &str,
    ) -> Option<Vec<VertexBuffer>> {
        let attributes = Vec::from_iter(function.entry()?.varyings());
        attributes.iter().try_for_each(|attribute| format_of(&attribute.ty).map(drop))?;
        let (fields, bare): (Vec<&StageValue>, Vec<_>) =
            attributes.into_iter().partition(|it| it.field.is_some());
        let mut buffers = Vec::new();
        for own in fields.chunk_by(|a, b| a.param == b.param) {
            let param = &function.signature.params[own[0].param as usize];
            if !self.declared.contains_key(&param.ty) {
                // A struct that a kernel writes is drawn from the same buffer.
                let (name, offsets) = match types.declared(&param.ty) {
                    Some(name) => (
                        name,
                        own.iter()
                            .map(|it| param.ty.offset(it.field.unwrap_or(0), Rules::Storage))
                            .collect(),
                    ),
                    None => types.attributes(&param.ty.to_string(), own),
                };
                self.write_layouts(&name, own, &offsets, wgpu);
                self.declared.insert(param.ty.clone(), name);
            }
            buffers.push(VertexBuffer {
                name: param.name.to_string(),
                ty: self.declared[&param.ty].clone(),
            });
        }
        if !bare.is_empty() {
            let (ty, offsets) =
                types.attributes(&format!("{}_attributes", function.signature.source_name), &bare);
            self.write_layouts(&ty, &bare, &offsets, wgpu);
            buffers.push(VertexBuffer { name: "attributes".to_owned(), ty });
        }
        Some(buffers)
    }

    fn write_layouts(
        &mut self,
        name: &str,
        attributes: &[&StageValue],
        offsets: &[u32],
        wgpu: &str,
    ) {
        let layout = format!("{wgpu}::VertexBufferLayout");
        self.code.block(format!("impl {name}"), |code| {
            code.line("/// A buffer with one of these for each vertex.");
            code.line(format!("pub const LAYOUT: {layout}<'static> = {layout} {{"));
            code.line("    array_stride: ::core::mem::size_of::<Self>() as u64,");
            code.line(format!("    step_mode: {wgpu}::VertexStepMode::Vertex,"));
            code.line("    attributes: &[");
            for (attribute, offset) in attributes.iter().zip(offsets) {
                let (format, location) = (format_of(&attribute.ty).unwrap_or_default(), attribute.location().unwrap_or(0));
                code.line(format!(
                    "        {wgpu}::VertexAttribute {{ format: {wgpu}::VertexFormat::{format}, offset: {offset}, shader_location: {location} }}, // {}",
                    quoted(&attribute.name)
                ));
            }
            code.line("    ],");
            code.line("};");
            code.line("/// A buffer with one of these for each instance.");
            code.line(format!("pub const INSTANCE_LAYOUT: {layout}<'static> = {layout} {{ step_mode: {wgpu}::VertexStepMode::Instance, ..Self::LAYOUT }};"));
        });
    }
}
