//! Draws a full-screen entry on the CPU, and compares the browser's pictures with that one.

use std::fs::File;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, ensure};
use serde_json::{Value as Json, json};
use typeshade::reflect::{Binding, Entry};
use typeshade::{GlslShader, Program};
use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_jit::{Jit, JitOptions};
use typeshade_runtime::draw::{Canvas, Draw, Pass};
use typeshade_runtime::{
    Address, Executor, Job, Resource, RunOptions, Sampler, Texture, TextureFormat, encode,
};

use super::{Check, Reply};

pub(super) const SIZE: u32 = 256;
const TEXTURE_SIDE: u32 = 8;

/// Pictures agree if 99% of their pixels differ by no more than this in any channel.
const TOLERANCE: u8 = 3;

/// The name, kind and contents of the texture that emulated doubles need.
pub(super) const GUARD: (&str, &str, &[u8]) = ("_fp64", "guard", &[255; 4]);

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A resource as the page takes it.
pub(super) fn binding(slot: &Binding, kind: &str, bytes: &[u8]) -> Json {
    json!({ "kind": kind, "name": slot.name, "group": slot.group, "binding": slot.binding, "bytes": hex(bytes) })
}

/// Seeded contents for a resource: the CPU's, and the browser's bytes.
enum Input {
    Uniform(Vec<u32>),
    Texture(Texture),
    Sampler,
}

fn sample(ty: &Type, random: &mut fastrand::Rng) -> Value {
    match ty {
        Type::Scalar(lane) if lane.is_float() => Literal::from_f64(*lane, random.f64()).into(),
        Type::Scalar(lane) => Literal::from_bits(*lane, random.u64(..4)).into(),
        _ => Value::Composite(ty.parts().map(|part| sample(&part, random)).collect()),
    }
}

/// The page binds plain 2D textures, samplers and uniforms without doubles.
fn input(ty: &Type, random: &mut fastrand::Rng) -> Option<(Input, &'static str, Vec<u8>)> {
    let plain = TextureType {
        dimension: Dimension::D2,
        class: TextureClass::Sampled(Scalar::F32),
        multisampled: false,
    };
    match ty {
        Type::Sampler { comparison: false } => Some((Input::Sampler, "sampler", Vec::new())),
        Type::Texture(texture) if *texture == plain => {
            let texels: Vec<_> =
                (0..TEXTURE_SIDE.pow(2)).map(|_| random.u32(..).to_le_bytes()).collect();
            let size = [TEXTURE_SIDE, TEXTURE_SIDE, 1];
            let texture = Texture::new(TextureFormat::Rgba8Unorm, size, &texels);
            Some((Input::Texture(texture), "texture", texels.concat()))
        }
        _ if ty.is_value() && !ty.contents().contains(Contents::F64) => {
            let value = sample(ty, random);
            let bytes =
                bytemuck::cast_slice(&encode::to_words(&value, ty, Rules::Uniform)).to_vec();
            Some((Input::Uniform(encode::to_words(&value, ty, Rules::Storage)), "uniform", bytes))
        }
        _ => None,
    }
}

/// The two drawings of an entry; none unless it is full-screen and its resources can be made up.
pub(super) fn checks(
    program: &Program,
    entry: &Entry,
    shader: &GlslShader,
    name: &str,
    folder: &Path,
) -> Result<Vec<Check>> {
    let is_full_screen = entry.stage == "fragment"
        && entry.inputs.iter().all(|input| input.builtin == Some("position"))
        && matches!(&entry.outputs[..], [colour] if colour.location == Some(0) && colour.ty == "vec4");
    if !is_full_screen {
        return Ok(Vec::new());
    }
    let module = program.desugared();
    let reflection = program.reflect();
    let id = module.exports[entry.name.as_str()];
    let mut random = fastrand::Rng::with_seed(7);
    let mut inputs = Vec::new();
    let mut described = Vec::new();
    let mut describe = |(name, kind, bytes): (&str, &str, &[u8])| {
        if let Some(slot) =
            reflection.binding(name).filter(|_| entry.bindings.iter().any(|b| b == name))
        {
            described.push(binding(slot, kind, bytes));
        }
    };
    describe(GUARD);
    for Declared { global, .. } in module.globals_reached(module.function(id)) {
        if global.is_resource() {
            let Some((input, kind, bytes)) = input(&global.ty, &mut random) else {
                return Ok(Vec::new());
            };
            describe((&global.source_name, kind, &bytes));
            inputs.push((global.id, input));
        }
    }
    let expected = Rc::new(draw(module, id, &inputs)?);
    save(&expected, &folder.join(format!("{name}.cpu.png")))?;

    let check = |kind, tier: &str, mut request: Json| {
        request["size"] = SIZE.into();
        request["bindings"] = described.clone().into();
        let expected = expected.clone();
        let path = folder.join(format!("{name}.{tier}.png"));
        let judge = Box::new(move |reply: Reply| {
            let found = reply.picture()?;
            save(&found, &path)?;
            compare(&found, &expected, &path)
        });
        Check { kind, name: name.to_owned(), request, judge }
    };
    let wgsl = json!({ "kind": "drawWgsl", "text": program.wgsl(), "entry": entry.wgsl_name });
    Ok(vec![
        check("WebGPU draws the CPU's picture", "webgpu", wgsl),
        check(
            "WebGL2 draws the CPU's picture",
            "webgl2",
            json!({ "kind": "drawGlsl", "shader": shader }),
        ),
    ])
}

fn draw(module: &Module, entry: FuncId, inputs: &[(GlobalId, Input)]) -> Result<Vec<u8>> {
    fn lend(input: &Input) -> Resource<'_> {
        match input {
            Input::Uniform(words) => Resource::Bytes(bytemuck::cast_slice(words)),
            Input::Texture(texture) => Resource::Texture(texture),
            Input::Sampler => {
                Resource::Sampler(Sampler { address: Address::Repeat, ..Sampler::default() })
            }
        }
    }
    let mut bindings = inputs.iter().map(|(id, input)| (*id, lend(input))).collect();
    let canvas = &mut Canvas::new([SIZE; 2]).with_target(0, TextureFormat::Rgba8Unorm, [0.0; 4]);
    let job = Job::Draw { entry, pass: Pass { mesh: None, draw: &Draw::default(), canvas } };
    let options = RunOptions { event_limit: 0, ..RunOptions::default() };
    let outcome =
        Jit::new(module.clone(), JitOptions::default()).run(job, &mut bindings, &options)?;
    outcome.trap.map_or(Ok(()), Err)?;
    Ok(canvas.target(0).map_or(Vec::new(), |target| target.bytes().to_vec()))
}

/// `path` is where the picture that was found is saved.
pub(super) fn compare(found: &[u8], expected: &[u8], path: &Path) -> Result<()> {
    let is_close =
        |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).all(|(a, b)| a.abs_diff(*b) <= TOLERANCE);
    let close = found.chunks(4).zip(expected.chunks(4)).filter(is_close).count();
    let share = 100.0 * close as f64 / f64::from(SIZE.pow(2));
    println!("{share:6.2}% of pixels agree in {}", path.display());
    ensure!(share >= 99.0, "fewer than 99% of pixels agree");
    Ok(())
}

pub(super) fn save(pixels: &[u8], path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let mut encoder = png::Encoder::new(File::create(path)?, SIZE, SIZE);
    encoder.set_color(png::ColorType::Rgba);
    Ok(encoder.write_header()?.write_image_data(pixels)?)
}
