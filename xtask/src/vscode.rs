//! Packages the extension for VS Code.

use std::path::{self, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::tree;

#[derive(clap::Args)]
pub struct Args {
    /// The package to write.
    #[arg(short, long, default_value = "target/typeshade.vsix")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let folder = tree::with_packages("crates/typeshade-lsp/vscode")?;
    let output = path::absolute(&args.output)?;
    output.parent().map(std::fs::create_dir_all).transpose()?;
    let npm = || {
        let mut npm = Command::new("npm");
        npm.current_dir(&folder).args(["run", "--silent"]);
        npm
    };
    ensure!(npm().arg("check").status()?.success(), "the extension has errors");
    let packaged = npm().args(["package", "--", "--out"]).arg(&output).status();
    ensure!(packaged.context("cannot run npm")?.success(), "`vsce package` failed");
    println!("Install it with: code --install-extension {}", output.display());
    Ok(())
}
