//! Gradients of generated programs, beside finite differences of the same programs in doubles.
//!
//! The differences come from calls of the function as it is written, which no gradient pass touches.

mod functions;
mod kernels;
mod text;

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, anyhow, bail, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use typeshade::Program;
use typeshade::ir::{Sugar, verify};
use typeshade::runtime::{JsonInputs, Runtime, Tier};

const STEP: f64 = 1e-6;
const DIRECTIONS: usize = 2;
/// A software driver takes minutes to compile more WGSL than this.
const MOST_LINES: usize = 1200;

/// A program that exports `f` and `slope = grad(f)`, with `$F` for its float type.
struct Generated {
    source: String,
    input: Value,
    /// The inputs that vary. The gradient of an array goes to `d_` and its name.
    varied: &'static [&'static str],
}

fn generated(seed: u64) -> Generated {
    let random = Rng::with_seed(seed);
    if seed.is_multiple_of(2) { functions::program(random) } else { kernels::program(random) }
}

pub fn source(seed: u64, is_double: bool) -> String {
    let names = [
        ("$F", ["f32", "f64"]),
        ("$V", ["vec3", "vec3f64"]),
        ("$M", ["mat3", "mat3<f64>"]),
        ("$A", ["Float32Array", "Float64Array"]),
    ];
    names.iter().fold(generated(seed).source, |text, (name, types)| {
        text.replace(name, types[usize::from(is_double)])
    })
}

fn floats(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(floats).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(floats).collect(),
        number => vec![number],
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

impl Generated {
    /// The result of a call and the arrays that it wrote.
    fn call(
        program: &Program,
        name: &str,
        input: &Value,
        runtime: &Runtime,
    ) -> Result<(Value, Value)> {
        let callable = program.callable(name)?;
        let mut inputs = JsonInputs::parse(std::slice::from_ref(&callable), input)?;
        let output = inputs.call(&callable, runtime).run()?;
        Ok((json!(output.value()), json!(inputs)))
    }

    /// The function's value with the inputs moved so far in a direction.
    fn value(&self, program: &Program, direction: &[f64], step: f64) -> Result<f64> {
        let mut input = self.input.clone();
        let mut direction = direction.iter();
        for name in self.varied {
            for (float, weight) in floats(&mut input[name]).into_iter().zip(&mut direction) {
                *float = json!(number(float) + step * weight);
            }
        }
        Ok(number(&Self::call(program, "f", &input, &Runtime::new(Tier::Oracle))?.0))
    }

    /// The gradient's floats, and for a kernel function all else that the call leaves.
    fn gradient(&self, program: &Program, runtime: &Runtime) -> Result<(Vec<f64>, Value)> {
        let mut input = self.input.clone();
        let arrays: Vec<_> = self.varied.iter().filter(|name| input[name].is_array()).collect();
        for name in &arrays {
            input[format!("d_{name}")] = input[name].clone();
        }
        let (mut result, mut outputs) = Self::call(program, "slope", &input, runtime)?;
        let take = |name| outputs.as_object_mut().and_then(|all| all.remove(&format!("d_{name}")));
        let mut gradient = match arrays.is_empty() {
            true => result.take(),
            false => arrays.into_iter().map(take).collect::<Option<_>>().context("no gradient")?,
        };
        Ok((
            floats(&mut gradient).into_iter().map(|it| number(it)).collect(),
            json!([result, outputs]),
        ))
    }
}

fn are_close(ours: &[f64], theirs: &[f64], share: f64) -> bool {
    let largest = theirs.iter().fold(1e-3, |largest, it| it.abs().max(largest));
    ours.len() == theirs.len()
        && ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() <= share * largest)
}

fn compile(seed: u64, is_double: bool) -> Result<Program> {
    let program = typeshade::compile(&source(seed, is_double), &Default::default())?;
    verify(program.module(), Sugar::Allowed)?;
    Ok(program)
}

/// `false` if the inputs lie so near a kink or a jump, or the program is so chaotic, that
/// differences say nothing.
fn agrees(seed: u64, gpu: Option<&Runtime>) -> Result<bool> {
    let case = generated(seed);
    let [oracle, cpu] = [Tier::Oracle, Tier::Cpu].map(Runtime::new);
    let double = compile(seed, true)?;
    let (gradient, left) = case.gradient(&double, &oracle)?;
    if !left[0].is_null() {
        let mut written = json!(Generated::call(&double, "f", &case.input, &oracle)?);
        let [ours, theirs] = [&mut left.clone(), &mut written]
            .map(|all| Vec::from_iter(floats(all).into_iter().map(|it| number(it))));
        ensure!(
            are_close(&ours, &theirs, 1e-12),
            "the gradient leaves {left}, and the function {written}"
        );
    }
    let mut random = Rng::with_seed(!seed);
    let value = case.value(&double, &[], 0.0)?;
    let scale = gradient.iter().map(|it| it.abs()).sum::<f64>() + 1e-3 * (1.0 + value.abs());
    for _ in 0..DIRECTIONS {
        let direction: Vec<_> = gradient.iter().map(|_| 2.0 * random.f64() - 1.0).collect();
        let [before, after] =
            [case.value(&double, &direction, -STEP)?, case.value(&double, &direction, STEP)?];
        if (after + before - 2.0 * value).abs() / STEP > 1e-3 * scale.min(1e3) {
            return Ok(false);
        }
        let expected = (after - before) / (2.0 * STEP);
        let given: f64 =
            gradient.iter().zip(&direction).map(|(slope, weight)| slope * weight).sum();
        ensure!(
            (given - expected).abs() <= 1e-5 * scale,
            "the gradient gives {given}, and differences {expected}"
        );
    }
    let single = compile(seed, false)?;
    let rounded = case.gradient(&single, &oracle)?;
    ensure!(case.gradient(&single, &cpu)? == rounded, "the CPU tier differs from the oracle");
    // Rounding may lead another way, where the gradient is another too.
    let is_same_path = || {
        let near = |sign: f64| {
            case.value(&double, &Vec::from_iter(gradient.iter().map(|it| it.signum())), sign * 1e-4)
        };
        let is_smooth = (near(1.0)? + near(-1.0)? - 2.0 * value).abs() < 1e-7 * scale;
        anyhow::Ok(is_smooth && are_close(&[case.value(&single, &[], 0.0)?], &[value], 1e-4))
    };
    let gpu = gpu.filter(|_| single.wgsl().lines().count() <= MOST_LINES);
    let on_gpu = gpu.map(|gpu| case.gradient(&single, gpu)).transpose()?;
    for (name, (floats, _)) in
        [("f32", rounded)].into_iter().chain(on_gpu.map(|it| ("the GPU", it)))
    {
        if !are_close(&floats, &gradient, 2e-2) {
            ensure!(!is_same_path()?, "{name} gives {floats:?}, and doubles {gradient:?}");
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn run(seeds: impl Iterator<Item = u64>, gpu: Option<&Runtime>) -> Result<()> {
    let (mut agreeing, mut left_out, mut failures) = (0, 0, 0);
    for seed in seeds {
        match catch_unwind(AssertUnwindSafe(|| agrees(seed, gpu)))
            .unwrap_or_else(|_| Err(anyhow!("a panic")))
        {
            Ok(true) => agreeing += 1,
            Ok(false) => left_out += 1,
            Err(error) => {
                failures += 1;
                println!("seed {seed}: {:.500}", format!("{error:#}"));
            }
        }
    }
    println!(
        "{agreeing} gradients agree with finite differences; {left_out} are left out, too near a kink"
    );
    if failures > 0 {
        bail!("{failures} gradients disagree; `--write` shows their programs");
    }
    Ok(())
}
