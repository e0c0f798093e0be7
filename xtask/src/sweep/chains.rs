//! Rule 11.24: generated programs that feed float operations to one another, through branches and loops.

use anyhow::{Result, ensure};
use fastrand::Rng;
use typeshade::Program;
use typeshade::ir::Scalar;
use typeshade::runtime::{Runtime, Tier};

use super::operands::{Lanes, Operands};
use super::{Answer, QUICK, answers, cases, harness};

/// What a driver likes to fuse, reorder or simplify. The sweep's cases bring the builtins.
const ARITHMETIC: &[&str] = &[
    "a * b + c",
    "c - a * b",
    "a * b - c * d",
    "a + b + c + d",
    "a * b * c",
    "a / b",
    "a / b / c",
    "1 / a + b",
    "a / 3 + b * 0.1",
    "a + b - a",
    "a * b / b",
    "a * c + b * c",
    "(a + 0.1) + 0.2",
    "(a * 0.1) * 10",
    "a * 0 + b",
    "-a + 0",
    "a - a + b",
    "-(a - b)",
    "a / sqrt(abs(b))",
    "sqrt(a * a + b * b)",
    "a < b ? a : b",
    "!(a >= b) ? c : d",
    "f32(i32(a * 1000)) / 1000",
    "f32(u32(a * 1e6) * 2654435761)",
    "(vec3(a, b, c) * d + vec3(c, a, b) / a).y",
    "(mat2(a, b, c, d) * vec2(d, a)).y",
    "(vec2(c, b) * (mat2(a, b, c, d) * mat2(d, c, a, b))).x",
];

/// Each result is folded into the first word. The second is set by a number so small or so large that
/// the next step may pass through a subnormal one, which the rule leaves open.
const NOTE: &str = "
    let noted = vec2u(0);
    const note = (x: f32): f32 => {
      const size = bitcast<u32>(x) & 0x7fffffff;
      noted.x = noted.x * 31 + (size > 0x7f800000 ? 1 : bitcast<u32>(x));
      noted.y |= u32(size - 1 < 0x30000000) | u32(size - 0x4f000000 < 0x30800000);
      return x;
    };";

/// A generated program, with the oracle's answers.
pub struct Chain {
    pub source: String,
    pub program: Program,
    pub operands: Vec<Operands>,
    expected: Vec<Answer>,
}

fn statements(random: &mut Rng, builtins: &[&str], count: usize, depth: u32) -> String {
    let statement = |_| {
        let mut names = ["p", "q", "r", "s"];
        random.shuffle(&mut names);
        let [a, b, c, d] = names;
        let choice = random.u32(..if depth < 2 { 14 } else { 12 });
        let mut block = || statements(random, builtins, 1, depth + 1);
        let forms = match choice {
            0..8 => ARITHMETIC,
            8..12 => builtins,
            12 => {
                return format!("if ({a} * {b} < {c}) {{\n{}}} else {{\n{}}}\n", block(), block());
            }
            _ => {
                return format!("for (let i = 0; i < 2 + i32({a} < {b}); i++) {{\n{}}}\n", block());
            }
        };
        let form = forms[random.usize(..forms.len())];
        let target = names[random.usize(..names.len())];
        let assign = ["=", "=", "=", "+=", "*="][random.usize(..5)];
        format!(
            "{{ const a = {a}, b = {b}, c = {c}, d = {d}; const x = {form}; \
             {target} {assign} x; note(x); note({target}); }}\n"
        )
    };
    (0..count).map(statement).collect()
}

impl Chain {
    pub fn new(seed: u64) -> Result<Chain> {
        let mut random = Rng::with_seed(seed);
        let on_floats = cases()
            .into_iter()
            .filter(|case| [case.lanes.scalar(), case.result] == [Scalar::F32; 2]);
        let builtins = Vec::from_iter(on_floats.map(|case| case.text));
        let lanes = Lanes::Within(6);
        let source = format!(
            "{}{NOTE}\nlet p = a, q = b, r = c, s = d;\n{}return noted;",
            lanes.source(Scalar::F32).0,
            statements(&mut random, &builtins, 6, 0)
        );
        let program = harness(&source, true)?;
        let operands = Vec::from_iter((0..QUICK).map(|at| lanes.operands(at, &mut random)));
        let expected = answers(&Runtime::new(Tier::Oracle), &program, &operands)?;
        Ok(Chain { source, program, operands, expected })
    }

    /// Gives the number of answers that were held to the oracle's.
    pub fn judge(&self, found: &[Answer]) -> Result<usize> {
        let rows = self.operands.iter().zip(&self.expected).zip(found);
        let rows = Vec::from_iter(rows.filter(|((_, expected), _)| expected[1] == 0));
        for ((operands, expected), found) in &rows {
            let operands = operands.map(f32::from_bits);
            ensure!(
                expected == found,
                "{operands:?} gives other bits than on the oracle in\n{}",
                self.source
            );
        }
        Ok(rows.len())
    }
}

/// Runs the programs of some seeds on a tier.
pub(super) fn run(runtime: &Runtime, seeds: std::ops::Range<u64>) -> Result<()> {
    let count = seeds.end - seeds.start;
    let (mut compared, mut failures) = (0, 0);
    for seed in seeds {
        let verdict =
            Chain::new(seed).and_then(|it| it.judge(&answers(runtime, &it.program, &it.operands)?));
        match verdict {
            Ok(rows) => compared += rows,
            Err(error) => {
                failures += 1;
                println!("seed {seed}: {error:#}");
            }
        }
    }
    ensure!(failures == 0, "{failures} of {count} programs disagree");
    ensure!(compared > 0, "every answer was left open");
    println!("{count} programs have the oracle's bits, in {compared} answers");
    Ok(())
}
