//! Runs the code generator's own tests as WebAssembly, in Node.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

use crate::npm::toolchain::{TARGET, Toolchain};
use crate::tree;

/// A failed test ends the run. The harness cannot print, so the modules that the tests generate show
/// that they ran.
const RUNNER: &str = r#"
let modules = 0;
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct: (Instance, args) => (modules++, new Instance(...args)),
});
Error.stackTraceLimit = 40;
require(process.argv[1]);
if (modules < 100) throw new Error(`the tests generated only ${modules} modules`);
console.log(`passed, with ${modules} generated modules`);
"#;

#[derive(clap::Args)]
pub struct Args {
    /// Optimise the tests, which pays for a large `TYPESHADE_SEEDS`.
    #[arg(long)]
    release: bool,
    /// Options for Node, such as `--no-liftoff` or `--experimental-wasm-relaxed-simd`.
    #[arg(last = true)]
    node: Vec<String>,
}

fn build(toolchain: &Toolchain, profile: &str) -> Result<PathBuf> {
    let output = toolchain
        .cargo()?
        .args(["build", "--package", "typeshade-jit", "--test", "it", "--target", TARGET])
        .args(["--profile", profile, "--message-format", "json-render-diagnostics"])
        .env("CARGO_TARGET_DIR", tree::root().join("target/wasm"))
        .current_dir(tree::root())
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    ensure!(output.status.success(), "cannot build the tests");
    let executable = |line: &str| {
        Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.into())
    };
    String::from_utf8(output.stdout)?.lines().find_map(executable).context("cargo built no test")
}

pub fn run(args: Args) -> Result<()> {
    let toolchain = match Toolchain::find() {
        Err(lack) if std::env::var_os("CI").is_none() => {
            eprintln!("skipped the tests in WebAssembly: {lack}");
            return Ok(());
        }
        found => found?,
    };
    let tests = build(&toolchain, if args.release { "release" } else { "dev" })?;
    let folder = tree::root().join("target/wasm/tests");
    Bindgen::new().input_path(tests).out_name("tests").nodejs(true)?.generate(&folder)?;
    let status = Command::new("node")
        // Unoptimised code has large frames, and some tests nest deeply.
        .arg("--stack-size=4000")
        .args(&args.node)
        .args(["--eval", RUNNER])
        .arg(folder.join("tests.js"))
        .status();
    ensure!(status.context("cannot run node; install Node.js")?.success(), "a test failed");
    Ok(())
}
