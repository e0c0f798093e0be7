//! Kernel functions that are whole algorithms, beside PyTorch and CUDA, or plain Rust on the CPU.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use typeshade::Program;
use typeshade::runtime::{Resident, Runtime, Tier};

use super::timing::{best_in_turns, milliseconds};

const STEPS: usize = 100;

/// Times a stencil, a scan, sorts and float scatters.
#[derive(clap::Args)]
pub struct Args {
    /// Runs on the CPU tier beside plain Rust. Otherwise `python3` needs PyTorch and CuPy.
    #[arg(long)]
    cpu: bool,
    /// Only the jobs whose names contain this.
    #[arg(default_value = "")]
    filter: String,
}

struct Race {
    runtime: Runtime,
    program: Program,
    /// The script that times the peers on a GPU.
    peer: Option<Child>,
    random: fastrand::Rng,
}

pub fn run(args: Args) -> Result<()> {
    let runtime = Runtime::new(if args.cpu { Tier::Cpu } else { Tier::Gpu });
    let mut python = Command::new("python3");
    python.args(["-c", include_str!("../../peers/algorithms.py")]);
    let peer = (!args.cpu).then(|| python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn());
    let device = if args.cpu { "The CPU" } else { runtime.gpu()?.name() };
    println!("{device}; wall-clock ms for one call on resident arrays.\n");
    println!("| Job | Sizes | Kernel function | Peer | Speed against it |\n|---|---|---|---|---|");
    let source = include_str!("../../kernels/algorithms.shade.ts");
    let program = typeshade::compile(source, &Default::default())?;
    let mut race =
        Race { runtime, program, peer: peer.transpose()?, random: fastrand::Rng::with_seed(1) };
    let shrink = if args.cpu { 4 } else { 0 };
    let wanted = |name: &str| name.contains(&args.filter);
    for side in [1024, 4096].into_iter().filter(|_| wanted("stencil")) {
        race.stencil(side >> (shrink / 2))?;
    }
    for log2 in [22, 26].into_iter().filter(|_| wanted("scan")) {
        race.scan(1 << (log2 - shrink))?;
    }
    for name in ["sort", "mergeSort"].into_iter().filter(|name| wanted(name)) {
        [20, 24].into_iter().try_for_each(|log2| race.sort(name, 1 << (log2 - shrink)))?;
    }
    for cells in [16, 4096, 1 << 20].into_iter().filter(|_| wanted("scatter")) {
        race.scatter(1 << (24 - shrink), cells)?;
    }
    Ok(())
}

impl Race {
    fn floats(&mut self, count: usize) -> Vec<f32> {
        (0..count).map(|_| self.random.f32()).collect()
    }

    fn integers(&mut self, count: usize, end: usize) -> Vec<i32> {
        (0..count).map(|_| self.random.i32(0..end as i32)).collect()
    }

    /// Times a job that has been checked, and prints its row.
    fn report(
        peer: &mut Option<Child>,
        name: &str,
        sizes: &[usize],
        ours: impl FnMut() -> Result<()>,
        mut plain: impl FnMut(),
    ) -> Result<()> {
        let sizes = Vec::from_iter(sizes.iter().map(usize::to_string)).join(" ");
        let mut contenders: Vec<Box<dyn FnMut() -> Result<()>>> = vec![Box::new(ours)];
        if peer.is_none() {
            contenders.push(Box::new(|| {
                plain();
                Ok(())
            }));
        }
        let mut times = best_in_turns(&mut contenders)?;
        if let Some(Child { stdin: Some(questions), stdout: Some(answers), .. }) = peer {
            writeln!(questions, "{name} {sizes}")?;
            let answer = BufReader::new(answers).lines().next().context("the peer has ended")??;
            for seconds in answer.split_whitespace() {
                times.push(Duration::from_secs_f64(seconds.parse()?));
            }
        }
        let column = |show: &dyn Fn(&Duration) -> String| {
            Vec::from_iter(times[1..].iter().map(show)).join(", ")
        };
        let peers = column(&|time| milliseconds(*time));
        let speeds = column(&|time| format!("{:.2}x", time.div_duration_f64(times[0])));
        println!("| {name} | {sizes} | {} | {peers} | {speeds} |", milliseconds(times[0]));
        Ok(())
    }

    fn stencil(&mut self, side: usize) -> Result<()> {
        let mut arrays = [(); 2].map(|()| self.floats(side * side));
        let [a, b] = [0, 1].map(|at| Resident::new(&arrays[at]));
        let ours = || -> Result<()> {
            let call = self.runtime.call(&self.program, "stencil").arg("a", &a).arg("b", &b);
            call.arg("side", side as i32).arg("steps", STEPS as i32).run()?;
            Ok(a.wait()?)
        };
        let plain = |[from, to]: &mut [Vec<f32>; 2]| {
            for _ in 0..STEPS {
                for (y, row) in to.chunks_mut(side).enumerate().take(side - 1).skip(1) {
                    let [up, here, down] = [y - 1, y, y + 1].map(|y| &from[y * side..][..side]);
                    for x in 1..side - 1 {
                        row[x] = 0.25 * (here[x - 1] + here[x + 1] + up[x] + down[x]);
                    }
                }
                std::mem::swap(from, to);
            }
        };
        ours()?;
        plain(&mut arrays);
        ensure!(is_close(&a.read()?, &arrays[0]), "the stencil is wrong");
        Race::report(&mut self.peer, "stencil", &[side, STEPS], ours, || plain(&mut arrays))
    }

    fn scan(&mut self, count: usize) -> Result<()> {
        let counts = self.integers(count, 8);
        let (given, sums) = (Resident::new(&counts), Resident::<i32>::zeroed(count));
        let ours = || -> Result<()> {
            self.runtime
                .call(&self.program, "scan")
                .arg("counts", &given)
                .arg("sums", &sums)
                .run()?;
            Ok(sums.wait()?)
        };
        let plain = |sums: &mut [i32]| {
            sums.iter_mut().zip(&counts).fold(0, |total, (sum, count)| {
                *sum = total + count;
                *sum
            });
        };
        let mut expected = vec![0; count];
        ours()?;
        plain(&mut expected);
        ensure!(sums.read()? == expected, "the scan is wrong");
        Race::report(&mut self.peer, "scan", &[count], ours, || plain(&mut expected))
    }

    fn sort(&mut self, name: &str, count: usize) -> Result<()> {
        let values = self.floats(count);
        let (given, sorted) = (Resident::new(&values), Resident::<f32>::zeroed(count));
        let ours = || -> Result<()> {
            self.runtime
                .call(&self.program, name)
                .arg("values", &given)
                .arg("sorted", &sorted)
                .run()?;
            Ok(sorted.wait()?)
        };
        let plain = |sorted: &mut [f32]| {
            sorted.copy_from_slice(&values);
            sorted.sort_by(f32::total_cmp);
        };
        let mut expected = vec![0.0; count];
        ours()?;
        plain(&mut expected);
        ensure!(sorted.read()? == expected, "the sort is wrong");
        Race::report(&mut self.peer, name, &[count], ours, || plain(&mut expected))
    }

    fn scatter(&mut self, count: usize, length: usize) -> Result<()> {
        let (keys, values) = (self.integers(count, length), self.floats(count));
        let (given_keys, given_values) = (Resident::new(&keys), Resident::new(&values));
        let cells = Resident::<f32>::zeroed(length);
        let ours = || -> Result<()> {
            let call = self.runtime.call(&self.program, "scatter").arg("keys", &given_keys);
            call.arg("values", &given_values).arg("cells", &cells).run()?;
            Ok(cells.wait()?)
        };
        let mut exact = vec![0.0; length];
        keys.iter().zip(&values).for_each(|(key, value)| exact[*key as usize] += f64::from(*value));
        let mut expected = Vec::from_iter(exact.iter().map(|sum| *sum as f32));
        ours()?;
        ensure!(is_close(&cells.read()?, &expected), "the scatter is wrong");
        let plain =
            || keys.iter().zip(&values).for_each(|(key, value)| expected[*key as usize] += value);
        Race::report(&mut self.peer, "scatter", &[count, length], ours, plain)
    }
}

fn is_close(ours: &[f32], expected: &[f32]) -> bool {
    ours.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-5 * b.abs().max(1.0))
}
