//! `typeshade render`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use typeshade::runtime::{CallableKind, Tier};

use crate::common::CompileArgs;
use crate::destination::Destination;
use crate::execute::{self, Subject};
use crate::live::{Live, Unheard};
use crate::picture;

/// Draws a full-screen fragment entry into a PNG file.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  typeshade render sky.shade.ts --size 800x600 -o sky.png
  typeshade render blur.shade.ts --texture photo=cat.png --input radius.json --size 512x512 -o out.png")]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// The picture's width and height.
    #[arg(long, value_name = "WxH", value_parser = execute::size)]
    size: [u32; 2],
    /// The PNG file to write.
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Where it runs: oracle, cpu, gpu or auto.
    #[arg(long, default_value = "auto")]
    tier: Tier,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    execute::offer_swiftshader(args.tier);
    let Some(program) = args.subject.compile(&args.compile, args.tier)? else {
        return Ok(ExitCode::FAILURE);
    };
    let callable = args.subject.callable(&program, &[CallableKind::Fragment])?;
    let name = callable.name();
    ensure!(
        callable.kind() == CallableKind::Fragment,
        "`{name}` is not a fragment entry; use `typeshade run`"
    );
    let destination = Destination::new(&args.output, args.subject.files(&program))?;
    let mut inputs = args.subject.inputs(std::slice::from_ref(&callable))?;
    let live = Live::new(args.tier, args.compile.format, Unheard::GoesOn);
    let call = inputs.call(&callable, &live.runtime);
    let outcome = live.attend(name, Some(args.size[1].into()), || call.draw(args.size));
    let (image, outcome) = match outcome {
        Ok((image, output)) => (Some(image), Ok(output)),
        Err(error) => (None, Err(error)),
    };
    let status = live.reporter.finish(&program, name, &inputs, &outcome)?;
    match image.as_ref().map(picture::encode) {
        Some(Ok(file)) => destination.write(&file)?,
        Some(Err(error)) => {
            eprintln!("error: {error}");
            return Ok(ExitCode::FAILURE);
        }
        None => {}
    }
    Ok(status)
}
