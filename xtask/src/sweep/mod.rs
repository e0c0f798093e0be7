//! Rule 9.20: every builtin over its whole range, against a reference in doubles.

mod cases;
mod chains;
pub mod early;
mod judge;
mod operands;

use anyhow::{Context, Result, ensure};
use typeshade::runtime::{Adapter, Gpu, Runtime, Tier};
use typeshade::{Options, Program};

pub use self::cases::{Case, cases};
pub use self::chains::Chain;
pub use self::judge::Machine;
pub use self::operands::Operands;

/// The operands of each case in a test, and the most that one picture holds.
pub const QUICK: usize = 2048;

/// The two words that a case gives.
pub type Answer = [u32; 2];

#[derive(clap::Args)]
pub struct Args {
    /// Only the cases whose text contains this.
    #[arg(default_value = "")]
    filter: String,
    /// The sets of operands for each case. The oracle takes only the first few thousand.
    #[arg(long, default_value_t = 200_000)]
    count: usize,
    /// The seed of the operands.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Compiles with `--exact`, and holds the GPU to the CPU's bits.
    #[arg(long)]
    exact: bool,
    /// Instead, holds so many generated float programs to the oracle's bits, from the seed on.
    #[arg(long, requires = "exact")]
    programs: Option<u64>,
}

impl Case {
    pub fn compile(&self, exact: bool) -> Result<Program> {
        let (declarations, words) = self.lanes.source(self.result);
        let body = format!("{declarations} const result = {}; return {words};", self.text);
        harness(&body, exact).context(self.text)
    }
}

/// A function of `words` as a kernel function, and as a fragment entry that draws each word as a pixel.
fn harness(body: &str, exact: bool) -> Result<Program> {
    let side = (2 * QUICK).isqrt();
    let source = format!(
        r#""use typeshade";
        declare const shown: uniform<array<vec4u, {QUICK}>>;
        function apply(words: vec4u): vec2u {{
          {body}
        }}
        export function sweep(operands: array<vec4u>, answers: array<vec2u>) {{
          for (let i: u32 = 0; i < operands.length; i++) answers[i] = apply(operands[i]);
        }}
        @fragment export function draw(@builtin("position") at: vec4): vec4 {{
          const pixel = u32(at.y) * {side} + u32(at.x);
          return unpack4x8unorm(apply(shown[pixel >> 1])[pixel & 1]);
        }}"#
    );
    Ok(typeshade::compile(&source, &Options { exact, ..Options::default() })?)
}

pub fn answers(runtime: &Runtime, program: &Program, operands: &[Operands]) -> Result<Vec<Answer>> {
    let mut answers = vec![Answer::default(); operands.len()];
    runtime.call(program, "sweep").arg("operands", operands).arg("answers", &mut answers).run()?;
    Ok(answers)
}

/// The `gpu` tier. Without an adapter it is skipped, except in CI.
fn open_gpu() -> Result<Option<Runtime>> {
    match Gpu::open(Adapter::Best) {
        Ok(gpu) => Ok(Some(Runtime::new(Tier::Gpu).with_gpu(gpu))),
        Err(error) => {
            ensure!(std::env::var_os("CI").is_none(), "{error}");
            println!("skipped the gpu tier: {error}");
            Ok(None)
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    let gpu = open_gpu()?;
    if let Some(count) = args.programs {
        return gpu.map_or(Ok(()), |gpu| chains::run(&gpu, args.seed..args.seed + count));
    }
    let device = gpu.as_ref().map(Runtime::gpu).transpose()?;
    let device = device.as_ref().map_or("no GPU", |device| device.name());
    println!("| Case | Bound on a GPU | Worst on the CPU | On {device} |\n|---|---|---|---|");
    let [oracle, cpu] = [Tier::Oracle, Tier::Cpu].map(Runtime::new);
    let mut failures = 0;
    for case in cases().iter().filter(|case| case.text.contains(&args.filter)) {
        let program = case.compile(args.exact)?;
        let operands = case.operands(args.seed, args.count);
        let on_cpu = || {
            let found = answers(&cpu, &program, &operands)?;
            let expected = answers(&oracle, &program, &operands[..operands.len().min(QUICK)])?;
            case.compare_bits(&operands, &expected, &found)?;
            case.judge(Machine::Cpu, &operands, &found)
        };
        let on_gpu = |gpu| {
            let found = answers(gpu, &program, &operands)?;
            if args.exact {
                case.compare_exactly(&operands, &answers(&cpu, &program, &operands)?, &found)?;
            }
            case.judge(Machine::Gpu, &operands, &found)
        };
        let verdicts = [Some(on_cpu()), gpu.as_ref().map(on_gpu)].into_iter().flatten();
        let cells = verdicts.map(|verdict| {
            verdict.map(|worst| worst.to_string()).unwrap_or_else(|error| {
                failures += 1;
                format!("FAILED: {error:#}")
            })
        });
        println!(
            "| `{}` | {} | {} |",
            case.text,
            case.bound,
            cells.collect::<Vec<_>>().join(" | ")
        );
    }
    ensure!(failures == 0, "{failures} sweeps left their bounds");
    Ok(())
}

#[cfg(test)]
mod tests {
    use typeshade::ir::Builtin;
    use typeshade::stages::passes::Bound;

    use super::*;

    #[test]
    fn every_builtin_keeps_its_bound_on_every_tier() -> Result<()> {
        run(Args { filter: String::new(), count: QUICK, seed: 0, exact: false, programs: None })
    }

    #[test]
    fn exact_builtins_have_the_oracles_bits_on_the_gpu() -> Result<()> {
        run(Args { filter: String::new(), count: QUICK, seed: 0, exact: true, programs: None })
    }

    #[test]
    fn exact_programs_have_the_oracles_bits_on_the_gpu() -> Result<()> {
        run(Args { filter: String::new(), count: QUICK, seed: 0, exact: true, programs: Some(20) })
    }

    #[test]
    fn every_pure_builtin_has_a_case() {
        let texts: Vec<_> = cases().iter().map(|case| case.text).collect();
        for builtin in Builtin::ALL.iter().filter(|builtin| builtin.is_pure()) {
            let call = regex::Regex::new(&format!(r"\b{}[(<]", builtin.name())).unwrap();
            assert!(texts.iter().any(|text| call.is_match(text)), "no case for {builtin:?}");
        }
    }

    #[test]
    fn the_manual_states_each_bound() -> Result<()> {
        let page = crate::tree::read("docs/builtins.md")?;
        for &builtin in Builtin::ALL.iter().filter(|builtin| builtin.is_pure()) {
            let name = format!("`{}`", builtin.name());
            let bound = format!("| {} |", Bound::of(builtin));
            let is_stated = page.lines().any(|row| row.contains(&name) && row.contains(&bound));
            ensure!(is_stated || Bound::of(builtin) == Bound::Exact, "no row has {name} {bound}");
        }
        Ok(())
    }
}
