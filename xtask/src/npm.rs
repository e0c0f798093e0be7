//! Builds, tests and packs the npm package.

mod modules;
pub mod toolchain;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use self::modules::Module;
use self::toolchain::Toolchain;
use crate::{fuzz, tree};

/// The npm workspace that holds the package and the playground.
pub const WORKSPACE: &str = "crates/typeshade-web";
const GENERATED_PROGRAMS: u64 = 48;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write the tarball to. Without it, the package is only built in place.
    #[arg(short, long, value_name = "DIR", conflicts_with_all = ["dev", "only"])]
    output: Option<PathBuf>,
    /// Check the TypeScript, and run the tests of the package and the playground.
    #[arg(long)]
    test: bool,
    #[command(flatten)]
    build: Build,
}

#[derive(clap::Args, Default)]
pub struct Build {
    /// Do not optimise: the modules build quickly, and are large and slow.
    #[arg(long)]
    dev: bool,
    /// Build only this module, and keep the last build of the other.
    #[arg(long, value_enum, value_name = "MODULE")]
    only: Option<Module>,
}

impl Build {
    /// Builds the package in place, and gives the workspace's folder.
    pub fn run(&self) -> Result<PathBuf> {
        let toolchain = Toolchain::find()?;
        let workspace = tree::with_packages(WORKSPACE)?;
        let wanted = self.only.as_ref().map_or(&Module::ALL[..], std::slice::from_ref);
        modules::build(wanted, &toolchain, self.dev, &workspace.join("package/wasm"))?;
        // `tsc` would leave the output of sources that are gone.
        _ = std::fs::remove_dir_all(workspace.join("package/dist"));
        npm(&workspace, &["run", "--silent", "build"])?;
        Ok(workspace)
    }
}

pub fn npm(folder: &Path, args: &[&str]) -> Result<()> {
    npm_with(folder, args, &[])
}

fn npm_with(folder: &Path, args: &[&str], variables: &[(&str, &Path)]) -> Result<()> {
    let status =
        Command::new("npm").args(args).envs(variables.iter().copied()).current_dir(folder).status();
    let status = status.context("cannot run npm; install Node.js")?;
    ensure!(status.success(), "`npm {}` failed", args.join(" "));
    Ok(())
}

/// Writes the tarball, and gives its path.
fn pack(workspace: &Path, folder: &Path) -> Result<PathBuf> {
    let cannot = || format!("cannot make the folder `{}`", folder.display());
    std::fs::create_dir_all(folder).with_context(cannot)?;
    let package = workspace.join("package");
    std::fs::copy(tree::root().join("LICENSE"), package.join("LICENSE"))?;
    let packed = Command::new("npm")
        .args(["pack", "--loglevel=error", "--pack-destination"])
        .arg(std::path::absolute(folder)?)
        .current_dir(package)
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(packed.status.success(), "`npm pack` failed");
    Ok(folder.join(String::from_utf8(packed.stdout)?.trim()))
}

/// Runs the tests, with the tarball and the generated programs that they take.
fn test(workspace: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let tarball = pack(workspace, scratch.path())?;
    let cases = (0..GENERATED_PROGRAMS).map(fuzz::case_of).map(|case| {
        json!({ "source": case.source, "input": case.input, "workgroups": case.workgroups() })
    });
    let programs = scratch.path().join("programs.json");
    std::fs::write(&programs, json!(Vec::from_iter(cases)).to_string())?;
    let variables = [("TYPESHADE_TARBALL", &*tarball), ("TYPESHADE_PROGRAMS", &*programs)];
    npm_with(workspace, &["run", "--silent", "test"], &variables)
}

pub fn run(args: Args) -> Result<()> {
    let may_skip = args.test && args.output.is_none() && std::env::var_os("CI").is_none();
    if may_skip && let Err(lack) = Toolchain::find() {
        eprintln!("skipped the web tests: {lack}");
        return Ok(());
    }
    let workspace = args.build.run()?;
    if args.test {
        npm(&workspace, &["run", "--silent", "check"])?;
        test(&workspace)?;
    }
    if let Some(folder) = &args.output {
        println!("{}", pack(&workspace, folder)?.display());
    }
    Ok(())
}
