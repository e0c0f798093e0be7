//! Compiling in Node, beside TypeGPU.
//!
//! Both start from the text of the same program and end with WGSL, each in a process of its own.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use regex::Regex;
use serde::Deserialize;
use serde_json::json;

use super::programs::Style;
use crate::{npm, tree};

const GOAL: f64 = 30.0;
/// Processes of each contender. They take turns, so that a busy spell hits both alike.
const ROUNDS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// The sizes of the program, in functions.
    #[arg(long, value_delimiter = ',', default_value = "10,100,1000")]
    functions: Vec<usize>,
    #[command(flatten)]
    build: npm::Build,
}

/// Milliseconds, from one process.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    load: f64,
    whole: Vec<f64>,
    /// Without the work of TypeGPU's bundler plugin.
    after_transform: Vec<f64>,
    wgsl: String,
}

/// The same functions as TypeGPU's manual has them written.
fn for_typegpu(source: &str) -> Result<String> {
    let functions = source.split_once("declare const").context("the program has no buffer")?.0;
    let rewrites = [
        (r#""use typeshade";"#, r#"import { tgpu, d, std } from "typegpu";"#),
        (
            r"function (\w+)\(p: vec3, t: f32\): f32 \{",
            r#"const $1 = tgpu.fn([d.vec3f, d.f32], d.f32)((p, t) => { "use gpu";"#,
        ),
        (r"(?m)^\}$", "});"),
        (r"let q = p;", "let q = vec3(p);"),
        (r"\bvec3\(", "d.vec3f("),
        (r"\b(abs|dot|sin|max|length|clamp)\(", "std.$1("),
    ];
    let mut twin = functions.to_owned();
    for (pattern, replacement) in rewrites {
        twin = Regex::new(pattern)?.replace_all(&twin, replacement).into_owned();
    }
    Ok(twin
        + r#"const layout = tgpu.bindGroupLayout({ out: { storage: d.arrayOf(d.f32), access: "mutable" } });
const main = tgpu.computeFn({ in: { id: d.builtin.globalInvocationId }, workgroupSize: [64] })((input) => {
  "use gpu";
  layout.$.out[input.id.x] = unit0(d.vec3f(d.f32(input.id.x)), 0.5);
});
"#)
}

fn race(folder: &Path, request: &serde_json::Value, functions: usize) -> Result<Reply> {
    let mut node = Command::new("node")
        .arg(folder.join("race.mjs"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot run node")?;
    node.stdin.take().context("no pipe to node")?.write_all(request.to_string().as_bytes())?;
    let output = node.wait_with_output()?;
    ensure!(output.status.success(), "a contender failed");
    let reply: Reply = serde_json::from_slice(&output.stdout)?;

    let module = naga::front::wgsl::parse_str(&reply.wgsl)
        .map_err(|error| anyhow!(error.emit_to_string(&reply.wgsl)))?;
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module)?;
    let is_unit = |name: &String| name.starts_with("unit");
    let units = module.functions.iter().filter(|(_, it)| it.name.as_ref().is_some_and(is_unit));
    ensure!(units.count() == functions, "a contender's WGSL lacks functions");
    Ok(reply)
}

/// The median of the later half, by which the engine has optimised the compiler.
fn warm(times: &[f64]) -> f64 {
    let mut later = times[times.len() / 2..].to_vec();
    later.sort_by(f64::total_cmp);
    later[later.len() / 2]
}

fn best(replies: &[Reply], measure: impl Fn(&Reply) -> f64) -> f64 {
    replies.iter().map(measure).fold(f64::INFINITY, f64::min)
}

pub fn run(args: Args) -> Result<()> {
    let entry = args.build.run()?.join("package/dist/index.js");
    let folder = tree::with_packages("xtask/typegpu")?;
    println!("Milliseconds from source to WGSL. The goal is {GOAL}x.\n");
    println!("| Functions | Measure | TypeShade | TypeGPU | Speed |\n|---|---|---|---|---|");
    for &functions in &args.functions {
        ensure!(functions > 0, "a program needs at least one function");
        let (_, source) = &Style::Arithmetic.sources(functions).0[0];
        let requests =
            [json!({ "ours": entry, "source": source }), json!({ "source": for_typegpu(source)? })];
        let mut replies = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for (request, replies) in requests.iter().zip(&mut replies) {
                replies.push(race(&folder, request, functions)?);
            }
        }
        let row = |name: &str, measure: fn(&Reply) -> f64| {
            let [ours, theirs] = replies.each_ref().map(|replies| best(replies, measure));
            println!("| {functions} | {name} | {ours:.2} | {theirs:.2} | {:.1}x |", theirs / ours);
        };
        row("warm", |reply| warm(&reply.whole));
        row("warm, without TypeGPU's build step", |reply| warm(&reply.after_transform));
        row("loading and the first compile", |reply| reply.load + reply.whole[0]);
    }
    Ok(())
}
