//! Draws on the `cpu` tier beside lavapipe.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use typeshade::Options;
use typeshade::runtime::{
    Address, Call, CallableKind, Runtime, Sampler, Texture, TextureFormat, Tier,
};

use super::timing::{best_in_turns, lavapipe, milliseconds};

const SIZE: [u32; 2] = [1024; 2];

/// The side of the picture that textured draws sample.
const TEXTURE_SIDE: u32 = 1024;

/// Each textured draw: its name, whether the picture has mip levels, and the coordinates of a pixel.
const TEXTURED: [(&str, bool, &str); 2] = [
    // A turned picture, a little larger than it is.
    ("texture-bilinear", false, "vec2(0.8 * p.x + 0.3 * p.y, 0.8 * p.y - 0.3 * p.x)"),
    // A floor that recedes, so nearly every pixel lies between two levels.
    ("texture-mip-levels", true, "vec2(p.x - 0.5, 1) * 2 / (p.y + 0.25)"),
];

/// Times each full-screen example, and some meshes, against lavapipe.
#[derive(clap::Args)]
pub struct Args {
    /// Draws only the examples whose names contain this.
    only: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let runtimes = [Runtime::new(Tier::Cpu), lavapipe()?];
    let goldens = Path::new(env!("CARGO_MANIFEST_DIR")).join("../goldens");
    let mut paths = Vec::new();
    for folder in ["examples", "graphics"] {
        paths.extend(
            std::fs::read_dir(goldens.join(folder))?
                .collect::<Result<Vec<_>, _>>()?
                .iter()
                .map(|entry| entry.path()),
        );
    }
    paths.sort();
    println!(
        "Milliseconds for {}x{} pixels unless the name says otherwise, best of several draws\n",
        SIZE[0], SIZE[1]
    );
    println!("| Example | cpu | lavapipe | lavapipe / cpu |\n|---|---|---|---|");
    let is_wanted = |name: &str| args.only.as_deref().is_none_or(|only| name.contains(only));
    for path in paths {
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".shade.ts"));
        let Some(name) = name.filter(|name| is_wanted(name)) else {
            continue;
        };
        let program = typeshade::compile(&std::fs::read_to_string(&path)?, &Options::default())
            .context(name.to_owned())?;
        let entry = program
            .sole_callable(&[CallableKind::Fragment])
            .ok()
            .filter(|entry| entry.inputs().iter().all(|input| input.name == "frame"));
        let Some(entry) = entry else { continue };
        race(name, &runtimes, |runtime| {
            entry
                .inputs()
                .iter()
                .fold(entry.call(runtime), |call, _| call.arg("frame", SIZE[0] as f32))
        })?;
    }
    for (name, has_mips, coordinates) in TEXTURED.into_iter().filter(|(name, ..)| is_wanted(name)) {
        let source = format!(
            r#""use typeshade";
            declare const picture: texture_2d<f32>;
            declare const soft: sampler;
            @fragment export function main(@builtin("position") at: vec4): vec4 {{
              const p = at.xy / {};
              return textureSample(picture, soft, {coordinates});
            }}"#,
            SIZE[0]
        );
        let program = typeshade::compile(&source, &Options::default()).context(name)?;
        let picture = waves(if has_mips { TEXTURE_SIDE.ilog2() + 1 } else { 1 });
        let sampler = Sampler { address: Address::Repeat, ..Sampler::default() };
        race(name, &runtimes, |runtime| {
            runtime.call(&program, "main").arg("picture", &picture).arg("soft", sampler)
        })?;
    }
    super::mesh::race(runtimes[1].gpu()?, is_wanted)
}

/// An 8-bit picture that is smooth enough for a driver's own weights and levels to hardly show.
pub fn waves(levels: u32) -> Texture {
    let level = |level: u32| -> Vec<[u8; 4]> {
        let side = TEXTURE_SIDE >> level;
        let wave = |at: u32, periods: f32| {
            let angle = (at as f32 + 0.5) / side as f32 * periods * std::f32::consts::TAU;
            (127.5 + 127.0 * angle.sin()) as u8
        };
        let texel = |x, y| [wave(x, 3.0), wave(y, 2.0), wave(x + y, 1.0), 255];
        (0..side * side).map(|at| texel(at % side, at / side)).collect()
    };
    let first = Texture::new(TextureFormat::Rgba8Unorm, [TEXTURE_SIDE, TEXTURE_SIDE, 1], &level(0));
    (1..levels).fold(first, |texture, number| texture.with_level(&level(number)))
}

/// Checks that both runtimes draw the same picture, and prints their times.
fn race<'a>(
    name: &str,
    runtimes: &'a [Runtime; 2],
    call: impl Fn(&'a Runtime) -> Call<'a>,
) -> Result<()> {
    let draw = &|runtime| anyhow::Ok(call(runtime).draw(SIZE)?.0);
    let ours = draw(&runtimes[0])?.to_rgba8();
    let theirs = draw(&runtimes[1])?.to_rgba8();
    let close = ours.iter().zip(&theirs).filter(|(a, b)| a.abs_diff(**b) <= 3).count();
    ensure!(close * 100 >= ours.len() * 97, "the two pictures of {name} differ");
    let times = best_in_turns(
        &mut runtimes.each_ref().map(|runtime| Box::new(move || draw(runtime).map(drop)) as Box<_>),
    )?;
    print_race(name, &times);
    Ok(())
}

/// Prints our time, and lavapipe's.
pub fn print_race(name: &str, times: &[std::time::Duration]) {
    let ratio = times[1].div_duration_f64(times[0]);
    println!("| {name} | {} | {} | {ratio:.1}x |", milliseconds(times[0]), milliseconds(times[1]));
}
