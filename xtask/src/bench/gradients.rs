//! A loss with its gradient, beside the loss alone and beside PyTorch and JAX.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};
use typeshade::Program;
use typeshade::runtime::{Resident, Runtime, Tier};

use super::timing::{best_in_turns, milliseconds};

/// Times gradients. `python3` needs PyTorch, and for the CPU also JAX.
#[derive(clap::Args)]
pub struct Args {
    /// Runs on the GPU tier, beside PyTorch with CUDA.
    #[arg(long)]
    gpu: bool,
    /// Leaves out the peers.
    #[arg(long)]
    alone: bool,
    /// Only the losses whose names contain this.
    #[arg(default_value = "")]
    filter: String,
}

#[derive(Clone, Copy)]
enum Given {
    /// So many, each up to this far from 0.
    Floats(usize, f32),
    /// So many, each below this.
    Indices(usize, usize),
    Whole(usize),
}

struct Loss {
    name: &'static str,
    size: String,
    /// How many of the first arguments vary.
    varied: usize,
    arguments: Vec<(&'static str, Given)>,
}

enum Argument {
    Floats(Resident<f32>),
    Indices(Resident<i32>),
    Whole(i32),
}

fn losses(is_gpu: bool) -> Vec<Loss> {
    use Given::*;
    let mut losses = Vec::new();
    let mut add = |name, size, varied, arguments: &[_]| {
        losses.push(Loss { name, size, varied, arguments: arguments.to_vec() })
    };
    let larger = if is_gpu { 4 } else { 1 };
    for side in [128, 512 * larger] {
        let (field, steps) = (Floats(side * side, 0.5), ("steps", Whole(500)));
        add(
            "simulation",
            format!("{side}², 500 steps"),
            1,
            &[("start", field), ("target", field), ("side", Whole(side)), steps],
        );
    }
    let count = 65_536 * larger;
    let field = Floats(count, 0.05);
    add(
        "ring",
        format!("{count}, 500 steps"),
        1,
        &[("start", field), ("target", field), ("steps", Whole(500))],
    );
    for count in [1 << 16, (1 << 22) * larger] {
        add(
            "elements",
            count.to_string(),
            1,
            &["w", "xs", "ys"].map(|name| (name, Floats(count, 1.0))),
        );
    }
    let count = (1 << 20) * larger;
    add(
        "table",
        format!("{count} of 4096"),
        1,
        &[("w", Floats(4096, 1.0)), ("pick", Indices(count, 4096)), ("ys", Floats(count, 1.0))],
    );
    let (rows, width) = (4096 * larger, 64 * larger);
    let (weights, data) = (Floats(width * width, 0.1), Floats(rows * width, 1.0));
    let arguments = [
        ("first", weights),
        ("second", weights),
        ("xs", data),
        ("ys", data),
        ("width", Whole(width)),
    ];
    add("network", format!("{rows} rows of {width}"), 2, &arguments);
    losses
}

pub fn run(args: Args) -> Result<()> {
    let runtime = Runtime::new(if args.gpu { Tier::Gpu } else { Tier::Cpu });
    let mut python = Command::new("python3");
    python.args(["-B", "xtask/peers/gradients.py"]).current_dir(crate::tree::root());
    let peer = (!args.alone).then(|| python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn());
    let mut peer = peer.transpose()?;
    let program =
        typeshade::compile(include_str!("../../kernels/gradients.shade.ts"), &Default::default())?;
    let device = if args.gpu { runtime.gpu()?.name() } else { "The CPU" };
    println!("{device}; wall-clock ms for one call on resident arrays.\n");
    println!(
        "| Loss | Size | Value | With gradient | Cost | Peers | Speed against the best |\n|---|---|---|---|---|---|---|"
    );
    let wanted = losses(args.gpu).into_iter().filter(|loss| loss.name.contains(&args.filter));
    { wanted }.try_for_each(|loss| loss.race(&program, &runtime, peer.as_mut()))
}

impl Loss {
    fn race(&self, program: &Program, runtime: &Runtime, peer: Option<&mut Child>) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let mut random = fastrand::Rng::with_seed(1);
        let (mut arguments, mut for_peer, mut gradients) = (Vec::new(), Vec::new(), Vec::new());
        for &(name, given) in &self.arguments {
            let path = folder.path().join(name);
            let (argument, described) = match given {
                Given::Floats(count, most) => {
                    let floats =
                        Vec::from_iter((0..count).map(|_| most * (2.0 * random.f32() - 1.0)));
                    std::fs::write(&path, bytemuck::cast_slice(&floats))?;
                    gradients.push((format!("d_{name}"), Resident::<f32>::zeroed(count)));
                    (Argument::Floats(Resident::new(&floats)), json!([path, "f4"]))
                }
                Given::Indices(count, end) => {
                    let indices = Vec::from_iter((0..count).map(|_| random.i32(0..end as i32)));
                    std::fs::write(&path, bytemuck::cast_slice(&indices))?;
                    (Argument::Indices(Resident::new(&indices)), json!([path, "i4"]))
                }
                Given::Whole(number) => (Argument::Whole(number as i32), json!(number)),
            };
            arguments.push((name, argument));
            for_peer.push(described);
        }
        gradients.truncate(self.varied);
        let call = |name: &str, gradients: &[(String, Resident<f32>)]| {
            let call =
                arguments.iter().fold(runtime.call(program, name), |call, (name, argument)| {
                    match argument {
                        Argument::Floats(floats) => call.arg(name, floats),
                        Argument::Indices(indices) => call.arg(name, indices),
                        Argument::Whole(number) => call.arg(name, *number),
                    }
                });
            gradients.iter().fold(call, |call, (name, gradient)| call.arg(name, gradient)).run()?;
            gradients.iter().try_for_each(|(_, gradient)| Ok(gradient.wait()?))
        };
        let with_gradient = format!("{}Gradient", self.name);
        let times = best_in_turns(&mut [
            Box::new(|| call(self.name, &[])),
            Box::new(|| call(&with_gradient, &gradients)),
        ])?;

        let mut peers = Vec::new();
        if let Some(Child { stdin: Some(orders), stdout: Some(answers), .. }) = peer {
            let device = if runtime.tier() == Tier::Gpu { "cuda" } else { "cpu" };
            let order = json!({ "loss": self.name, "arguments": for_peer, "varied": self.varied, "device": device, "folder": folder.path() });
            writeln!(orders, "{order}")?;
            let answer = BufReader::new(answers)
                .lines()
                .next()
                .context("the peer has ended; see --alone")??;
            let ours = gradients[0].1.read()?;
            let largest = ours.iter().fold(0.0, |largest, slope| slope.abs().max(largest));
            for (label, seconds) in serde_json::from_str::<Map<String, Value>>(&answer)? {
                let theirs: Vec<f32> =
                    bytemuck::pod_collect_to_vec(&std::fs::read(folder.path().join(&label))?);
                let agrees = ours.len() == theirs.len()
                    && ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() <= 2e-3 * largest);
                ensure!(agrees, "the gradient of `{}` differs from that of {label}", self.name);
                peers.push((label, Duration::from_secs_f64(seconds.as_f64().context("no time")?)));
            }
        }
        let fastest = peers.iter().map(|(_, time)| *time).min();
        println!(
            "| {} | {} | {} | {} | {:.1}x | {} | {} |",
            self.name,
            self.size,
            milliseconds(times[0]),
            milliseconds(times[1]),
            times[1].div_duration_f64(times[0]),
            Vec::from_iter(
                peers.iter().map(|(label, time)| format!("{label} {}", milliseconds(*time)))
            )
            .join(", "),
            fastest
                .map(|time| format!("{:.2}x", time.div_duration_f64(times[1])))
                .unwrap_or_default(),
        );
        Ok(())
    }
}
