//! Each product after one body has changed, beside the same product from a cold compile.

use std::hint::black_box;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use typeshade::Program;
use typeshade::runtime::{Runtime, Tier};

use super::compile::memory_kib;
use super::programs::{ROOT, Sources, Style};
use super::timing::{best_in_turns, milliseconds};

#[derive(clap::Args)]
pub struct Args {
    /// The number of functions.
    #[arg(long, default_value_t = 1000)]
    size: usize,
    /// The number of further edits over which memory is watched.
    #[arg(long, default_value_t = 10_000)]
    edits: usize,
    /// The products to time; all by default.
    #[arg(long, value_enum, value_delimiter = ',')]
    products: Vec<Product>,
}

/// What is asked of a program. Each needs every function of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Product {
    Wgsl,
    Glsl,
    /// The result of a first dispatch on the `cpu` tier.
    Cpu,
}

const FRAGMENT_ENTRY: &str = "@fragment
export function paint(@builtin(\"position\") at: vec4): vec4 {
  return vec4(unit0(at.xyz, 0.5));
}
";

/// Machine code takes far longer than text, so its memory is watched over fewer edits.
const EDITS_PER_CPU_EDIT: usize = 20;

impl Product {
    fn make(self, program: &Program) -> Result<()> {
        match self {
            Product::Wgsl => _ = black_box(program.wgsl()),
            Product::Glsl => _ = black_box(program.glsl("paint")?),
            Product::Cpu => {
                let mut out = [0f32; 64];
                Runtime::new(Tier::Cpu).call(program, "main").arg("out", &mut out[..]).run()?;
            }
        }
        Ok(())
    }
}

/// The path and the text of an edited file. The edit is to a leaf of the call tree, which is the
/// worst place for one.
fn edited(sources: &Sources, number: usize) -> (&str, Arc<str>) {
    let (path, text) = &sources.0[sources.0.len() - 1];
    (path, text.replacen("s * 0.5", &format!("s * 0.{number}1"), 1).into())
}

fn compare(sources: &Sources, product: Product) -> Result<()> {
    let versions: Vec<_> = (0..8).map(|number| edited(sources, number)).collect();
    let mut turns = versions.iter().cycle();
    let mut compiler = sources.compiler();
    let before = compiler.compile(ROOT)?;
    product.make(&before)?;
    let times = best_in_turns(&mut [
        Box::new(|| product.make(&sources.compile()?)),
        Box::new(|| {
            turns.next().into_iter().for_each(|(path, text)| compiler.set_file(path, text.clone()));
            let program = compiler.compile(ROOT)?;
            ensure!(program.wgsl().len() != before.wgsl().len(), "the edit changed nothing");
            product.make(&program)
        }),
    ])?;
    println!(
        "{:<8} {:>6} {:>10} {:>14} {:>6.1}x",
        format!("{product:?}").to_lowercase(),
        sources.0.len(),
        milliseconds(times[0]),
        milliseconds(times[1]),
        times[0].div_duration_f64(times[1])
    );
    Ok(())
}

fn watch_memory(sources: &Sources, product: Product, edits: usize) -> Result<()> {
    let mut compiler = sources.compiler();
    let mut resident = Vec::new();
    for edit in 1..=edits {
        let (path, text) = edited(sources, edit);
        compiler.set_file(path, text);
        product.make(&compiler.compile(ROOT)?)?;
        if edit % edits.div_ceil(5) == 0 {
            resident.extend(memory_kib("VmRSS"));
        }
    }
    println!("{product:?}: resident KiB over {edits} edits: {resident:?}");
    Ok(())
}

pub fn run(args: Args) -> Result<()> {
    let products = match &args.products[..] {
        [] => Product::value_variants(),
        chosen => chosen,
    };
    let programs = [Style::Imports, Style::Arithmetic].map(|style| {
        let mut sources = style.sources(args.size);
        sources.0[0].1 += FRAGMENT_ENTRY;
        sources
    });
    println!(
        "{:<8} {:>6} {:>10} {:>14} {:>7}",
        "product", "files", "cold, ms", "one edit, ms", "ratio"
    );
    for &product in products {
        programs.iter().try_for_each(|sources| compare(sources, product))?;
    }
    for &product in products.iter().filter(|_| args.edits > 0) {
        let share = if product == Product::Cpu { EDITS_PER_CPU_EDIT } else { 1 };
        watch_memory(&programs[0], product, args.edits.div_ceil(share))?;
    }
    Ok(())
}
