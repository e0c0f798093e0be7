//! Hands our output to a real browser: WGSL to Tint, GLSL to WebGL2, and pictures to both.

mod picture;
mod scene;
mod sweep;
mod uniformity;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use typeshade::reflect::Entry;
use typeshade::{Compiler, Console, Disk, Options, Program, TargetError};

#[derive(clap::Args)]
pub struct Args {
    /// More `.shade.ts` files, or folders of them.
    extra: Vec<PathBuf>,
    /// Check only the files given.
    #[arg(long)]
    only: bool,
    /// The browser's executable.
    #[arg(long, default_value = "/usr/bin/chromium")]
    chromium: PathBuf,
    /// Where each tier's pictures are written.
    #[arg(long, default_value = "target/pictures")]
    pictures: PathBuf,
    /// How many generated programs compare our uniformity analysis with Tint's.
    #[arg(long, default_value_t = 400)]
    generated: u64,
    /// How many generated float programs must have the oracle's bits [default: 20, or none with `--only`].
    #[arg(long)]
    floats: Option<u64>,
}

/// What the page answers.
#[derive(Deserialize)]
struct Reply {
    errors: Vec<String>,
    pixels: Option<String>,
}

impl Reply {
    fn accepted(&self) -> Result<()> {
        ensure!(self.errors.is_empty(), "{}", self.errors.join("\n"));
        Ok(())
    }

    /// The bytes of what was drawn.
    fn picture(&self) -> Result<Vec<u8>> {
        self.accepted()?;
        let digits = self.pixels.as_deref().context("the page drew nothing")?;
        let bytes =
            (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16));
        Ok(bytes.collect::<Result<_, _>>()?)
    }
}

/// One question for the page, and the judge of its answer.
struct Check {
    /// The line of the summary that counts it.
    kind: &'static str,
    name: String,
    request: Value,
    judge: Box<dyn FnOnce(Reply) -> Result<()>>,
}

impl Check {
    fn accepts(kind: &'static str, name: String, request: Value) -> Check {
        Check { kind, name, request, judge: Box::new(|reply| reply.accepted()) }
    }
}

pub fn run(args: Args) -> Result<()> {
    if !args.chromium.exists() {
        let missing = format!("there is no browser at {}", args.chromium.display());
        ensure!(std::env::var_os("CI").is_none(), "{missing}");
        println!("skipped: {missing}; install Chromium or pass --chromium");
        return Ok(());
    }
    let goldens = (!args.only).then(|| crate::tree::root().join("goldens"));
    let mut files = Vec::new();
    for path in goldens.iter().chain(&args.extra) {
        for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
            files.push(entry?.into_path());
        }
    }
    files.retain(|path| path.to_string_lossy().ends_with(".shade.ts"));
    let mut checks = Vec::new();
    for file in &files {
        check_file(file, &args.pictures, &mut checks)
            .with_context(|| file.display().to_string())?;
    }
    if !args.only {
        for seed in 0..args.generated {
            checks.push(uniformity::check(seed)?);
        }
        checks.extend(sweep::checks()?);
    }
    for seed in 0..args.floats.unwrap_or(if args.only { 0 } else { 20 }) {
        checks.extend(sweep::chain(seed)?);
    }

    let replies = ask(&args.chromium, checks.iter().map(|check| &check.request))?;
    let mut totals = std::collections::BTreeMap::<_, (u32, u32)>::new();
    for (check, reply) in checks.into_iter().zip(replies) {
        let (passed, all) = totals.entry(check.kind).or_default();
        *all += 1;
        match (check.judge)(reply) {
            Ok(()) => *passed += 1,
            Err(error) => println!("FAILED {}: {}: {error:#}", check.name, check.kind),
        }
    }
    totals.iter().for_each(|(kind, (passed, all))| println!("{passed} of {all}: {kind}"));
    ensure!(totals.values().all(|(passed, all)| passed == all), "the browser disagrees");
    Ok(())
}

fn check_file(file: &Path, pictures: &Path, checks: &mut Vec<Check>) -> Result<()> {
    let name = file.file_name().unwrap_or_default().to_string_lossy().replace(".shade.ts", "");
    let compile = |console| {
        Compiler::with_host(Options { console, ..Options::default() }, Disk).compile(file).ok()
    };
    // A refused program has no output. `cargo xtask goldens` judges the refusal.
    let (Some(plain), Some(recording)) = (compile(Console::Cpu), compile(Console::Gpu)) else {
        return Ok(());
    };
    let wgsl = |program: &Program| json!({ "kind": "wgsl", "text": program.wgsl() });
    checks.push(Check::accepts("Tint accepts the WGSL", name.clone(), wgsl(&plain)));
    if recording.wgsl() != plain.wgsl() {
        checks.push(Check::accepts(
            "Tint accepts it with the console",
            name.clone(),
            wgsl(&recording),
        ));
    }

    checks.extend(scene::checks(&plain, file, &name, pictures)?);
    let reflection = plain.reflect();
    let mut shaders = Vec::new();
    for entry in reflection.entries.iter().filter(|entry| entry.stage != "compute") {
        match plain.glsl(&entry.name) {
            Ok(shader) => shaders.push((entry, shader)),
            Err(TargetError::Unsupported(why)) => println!("no GLSL for {name}: {}", why.message),
            Err(error) => bail!(error),
        }
    }
    for (entry, shader) in &shaders {
        let name = format!("{name}.{}", entry.name);
        let partner = shaders.iter().find(|(other, _)| supplies(other, entry));
        let (vertex, fragment) = match entry.stage {
            "vertex" => (Some(&shader.text), None),
            _ => (partner.map(|(_, vertex)| &vertex.text), Some(&shader.text)),
        };
        let request = json!({ "kind": "link", "vertex": vertex, "fragment": fragment });
        checks.push(Check::accepts("WebGL2 links the GLSL", name.clone(), request));
        checks.extend(picture::checks(&plain, entry, shader, &name, pictures)?);
    }
    Ok(())
}

/// Whether a vertex entry gives a fragment entry all its varyings.
fn supplies(vertex: &Entry, fragment: &Entry) -> bool {
    let mut varyings = fragment.inputs.iter().filter(|input| input.location.is_some());
    vertex.stage == "vertex"
        && varyings.all(|input| {
            vertex
                .outputs
                .iter()
                .any(|output| (output.location, &output.ty) == (input.location, &input.ty))
        })
}

fn ask<'a>(chromium: &Path, requests: impl Iterator<Item = &'a Value>) -> Result<Vec<Reply>> {
    let folder = crate::tree::with_packages("xtask/browser")?;
    let mut node = Command::new("node");
    node.arg(folder.join("driver.mjs")).arg(chromium).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut driver = node.spawn().context("cannot run node; install Node.js")?;
    let requests = serde_json::to_vec(&requests.collect::<Vec<_>>())?;
    driver.stdin.take().context("the driver has no input")?.write_all(&requests)?;
    let output = driver.wait_with_output()?;
    ensure!(output.status.success(), "the browser's driver failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}
