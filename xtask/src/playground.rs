//! Builds the playground, and serves it.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::{npm, tree};

#[derive(clap::Args)]
pub struct Args {
    /// Write the static page to this folder, and do not serve it.
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The port to serve on, or the next free one.
    #[arg(long, default_value_t = 4173, conflicts_with = "output")]
    port: u16,
    #[command(flatten)]
    build: npm::Build,
}

pub fn run(args: Args) -> Result<()> {
    let workspace = args.build.run()?;
    let folder = args.output.clone().unwrap_or_else(|| tree::root().join("target/playground"));
    let folder = std::path::absolute(folder)?;
    let folder = folder.to_str().context("Vite takes only paths in UTF-8")?;
    let vite = |command: &str, options: &[&str]| {
        let common = ["exec", "--", "vite", command, "playground", "--outDir", folder];
        npm::npm(&workspace, &[&common, options].concat())
    };
    // A user's folder may hold other things.
    vite("build", &[if args.output.is_some() { "--no-emptyOutDir" } else { "--emptyOutDir" }])?;
    if args.output.is_none() {
        vite("preview", &["--port", &args.port.to_string()])?;
    }
    Ok(())
}
