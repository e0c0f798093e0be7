//! A warm call through generated bindings, beside a native call through a pointer.

use std::process::Command;

use anyhow::{Result, ensure};

/// Times a typed call of a tiny function.
#[derive(clap::Args)]
pub struct Args {}

/// The bindings come from a build script, so the timing lives in the crate that has one.
pub fn run(_: Args) -> Result<()> {
    let cargo = std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let args = "run --quiet --release --package typeshade-examples --example call_cost";
    ensure!(Command::new(cargo).args(args.split(' ')).status()?.success(), "the benchmark failed");
    Ok(())
}
