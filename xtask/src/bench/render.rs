//! Full-screen draws on the `cpu` tier beside lavapipe.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use typeshade::Options;
use typeshade::runtime::{CallableKind, Runtime, Tier};

use super::timing::{best_in_turns, lavapipe, milliseconds};

const SIZE: [u32; 2] = [1024; 2];

/// Times each full-screen example against lavapipe.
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
    println!("Milliseconds for {}x{} pixels, best of several draws\n", SIZE[0], SIZE[1]);
    println!("| Example | cpu | lavapipe | lavapipe / cpu |\n|---|---|---|---|");
    for path in paths {
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".shade.ts"));
        let Some(name) =
            name.filter(|name| args.only.as_deref().is_none_or(|only| name.contains(only)))
        else {
            continue;
        };
        let program = typeshade::compile(&std::fs::read_to_string(&path)?, &Options::default())
            .context(name.to_owned())?;
        let entry = program
            .sole_callable(&[CallableKind::Fragment])
            .ok()
            .filter(|entry| entry.inputs().iter().all(|input| input.name == "frame"));
        let Some(entry) = entry else { continue };
        let draw = |runtime| {
            let call = entry
                .inputs()
                .iter()
                .fold(entry.call(runtime), |call, _| call.arg("frame", SIZE[0] as f32));
            Ok::<_, anyhow::Error>(call.draw(SIZE)?.0)
        };
        let ours = draw(&runtimes[0])?.to_rgba8();
        let theirs = draw(&runtimes[1])?.to_rgba8();
        let close = ours.iter().zip(&theirs).filter(|(a, b)| a.abs_diff(**b) <= 3).count();
        ensure!(close * 100 >= ours.len() * 97, "the two pictures of {name} differ");
        let times = best_in_turns(
            &mut runtimes
                .each_ref()
                .map(|runtime| Box::new(move || draw(runtime).map(drop)) as Box<_>),
        )?;
        let ratio = times[1].div_duration_f64(times[0]);
        println!(
            "| {name} | {} | {} | {ratio:.1}x |",
            milliseconds(times[0]),
            milliseconds(times[1])
        );
    }
    Ok(())
}
