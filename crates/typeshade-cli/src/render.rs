//! `typeshade render`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use typeshade::runtime::{CallableKind, Cancel, Runtime, Tier};

use crate::common::{self, CompileArgs};
use crate::execute::{self, Subject};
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
    let mut inputs = args.subject.inputs(std::slice::from_ref(&callable))?;
    let cancel = Cancel::default();
    let runtime = Runtime::new(args.tier).with_cancel(cancel.clone());
    let call = inputs.call(&callable, &runtime);
    let outcome =
        execute::with_progress(name, Some(args.size[1].into()), &cancel, || call.draw(args.size));
    if let Ok((image, _)) = &outcome {
        common::write_file(&args.output, &picture::encode(image)?, &program)?;
    }
    execute::report(
        args.compile.format,
        &program,
        name,
        &inputs,
        &outcome.map(|(_, output)| output),
    )
}
