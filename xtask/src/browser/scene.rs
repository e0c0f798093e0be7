//! Draws a golden scene on all three tiers, and holds each picture against Chromium's WebGPU.
//!
//! `NAME.draws.json` lists the ways to draw `NAME.shade.ts`, whose inputs are in `NAME.json`.

use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use typeshade::Program;
use typeshade::runtime::{
    Blend, CallableKind, Canvas, Cull, Draw, InputKind, JsonInputs, Runtime, TextureFormat, Tier,
    Topology,
};
use typeshade_ir::Type;
use typeshade_ir::layout::Rules;
use typeshade_runtime::encode;

use super::Check;
use super::picture::{SIZE, binding, compare, hex, save};

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Way {
    instances: Option<u32>,
    per_instance: Vec<String>,
    topology: Option<String>,
    cull: Option<String>,
    blends: bool,
}

impl Way {
    fn draw(&self) -> Result<Draw> {
        let named = Topology::NAMED
            .into_iter()
            .find(|(name, _)| self.topology.as_deref().unwrap_or("triangle-list") == *name);
        let mut draw = Draw {
            instances: self.instances,
            topology: named.context("no such topology")?.1,
            cull: self
                .cull
                .as_ref()
                .map(|side| if side == "front" { Cull::Front } else { Cull::Back }),
            ..Draw::default()
        };
        draw.blends[0] = self.blends.then_some(Blend::ALPHA);
        Ok(draw)
    }
}

/// Nothing, unless the file is a scene.
pub(super) fn checks(
    program: &Program,
    file: &Path,
    name: &str,
    folder: &Path,
) -> Result<Vec<Check>> {
    let read =
        |ending: &str| std::fs::read_to_string(file.with_file_name(format!("{name}.{ending}")));
    let Ok(ways) = read("draws.json") else { return Ok(Vec::new()) };
    let input: Json = serde_json::from_str(&read("json")?)?;
    let ways: Vec<Way> = serde_json::from_str(&ways)?;
    ways.iter()
        .enumerate()
        .map(|(number, way)| check(program, way, &input, format!("{name}{number}"), folder))
        .collect()
}

fn check(program: &Program, way: &Way, input: &Json, name: String, folder: &Path) -> Result<Check> {
    let fragment = program.sole_name(&[CallableKind::Fragment])?;
    let callable = program.pipeline(
        None,
        &fragment,
        &Vec::from_iter(way.per_instance.iter().map(String::as_str)),
    )?;
    let mut inputs = JsonInputs::parse(std::slice::from_ref(&callable), input)?;
    let mut pictures = Vec::new();
    for tier in [Tier::Oracle, Tier::Cpu, Tier::Gpu] {
        let mut canvas = Canvas::new([SIZE; 2]).with_target(0, TextureFormat::Rgba8Unorm, [0.0; 4]);
        inputs.call(&callable, &Runtime::new(tier)).draw_on(&mut canvas, &way.draw()?)?;
        let pixels = canvas.target(0).context("it has a target")?.bytes().to_vec();
        let path = folder.join(format!("{name}.{tier}.png"));
        save(&pixels, &path)?;
        pictures.push((pixels, path));
    }

    let reflection = program.reflect();
    let vertex = reflection
        .entries
        .iter()
        .find(|entry| entry.stage == "vertex")
        .context("no vertex entry")?;
    let (mut bindings, mut attributes, mut indices) = (Vec::new(), Vec::new(), None);
    let (mut vertices, mut instances) = (3, way.instances.unwrap_or(1) as usize);
    for own in callable.inputs() {
        let texels =
            inputs.texture(&own.name).map(|texture| texture.to_format(TextureFormat::Rgba8Unorm));
        let bytes = &*inputs.bytes_mut(&own.name).unwrap_or_default();
        let count = input[own.name.as_str()].as_array().map(Vec::len);
        match (own.kind, reflection.binding(&own.name)) {
            (InputKind::Indices, _) => {
                (indices, vertices) = (count.map(|_| hex(bytes)), count.unwrap_or(vertices))
            }
            (InputKind::Binding, Some(slot)) => bindings.push(match (&own.ty, texels) {
                (_, Some(texture)) => binding(slot, "texture", texture.bytes()),
                (Type::Sampler { .. }, _) => binding(slot, "sampler", &[]),
                (ty, _) if !ty.is_value() => binding(slot, "storage", bytes),
                (ty, _) => {
                    let words = encode::to_words(
                        &encode::read(bytes, ty, Rules::Storage),
                        ty,
                        Rules::Uniform,
                    );
                    binding(slot, "uniform", bytemuck::cast_slice(&words))
                }
            }),
            (kind, _) => {
                let location =
                    vertex.inputs.iter().find(|it| own.name == it.name).and_then(|it| it.location);
                let (steps, counted) = if kind == InputKind::Attribute {
                    ("vertex", &mut vertices)
                } else {
                    ("instance", &mut instances)
                };
                *counted = count.context("an attribute is a list")?;
                attributes.push(json!({ "location": location, "stride": bytes.len() / *counted, "steps": steps, "bytes": hex(bytes) }));
            }
        }
    }
    let scene = json!({ "way": way, "attributes": attributes, "indices": indices, "vertices": vertices, "instances": instances });
    let request = json!({ "kind": "drawWgsl", "text": program.wgsl(), "size": SIZE, "bindings": bindings, "scene": scene });
    let path = folder.join(format!("{name}.webgpu.png"));
    let judge = Box::new(move |reply: super::Reply| {
        let found = reply.picture()?;
        save(&found, &path)?;
        pictures.iter().try_for_each(|(ours, path)| compare(ours, &found, path))
    });
    Ok(Check { kind: "all three tiers draw WebGPU's scene", name, request, judge })
}
