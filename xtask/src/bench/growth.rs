//! Each feature at its usual size and at ten times that, to find what grows faster than its job.

use std::time::{Duration, Instant};

use anyhow::Result;
use typeshade::Options;
use typeshade::runtime::{Runtime, Tier};

use super::timing::milliseconds;

#[derive(clap::Args)]
pub struct Args {
    /// Only the features whose name holds this.
    #[arg(long, default_value = "")]
    only: String,
}

/// A feature, its usual size, and its program. In the text `«...»` repeats, with `#` counting from
/// 0 and `%` from 1, and `¶` is the size. The part after the last `==` is the body of `main(x: f32)`.
const FEATURES: &[(&str, usize, &str)] = &[
    ("terms of a sum", 200, "== return x« + x * %.5»;"),
    ("else-if arms", 90, "== if (x < 0.) return 0.;« else if (x < %.) return x * #.;» return 1.;"),
    ("switch cases", 200, "== switch (i32(x)) {«case #: return x * %.;»} return 1.;"),
    ("locals", 500, "== const v0 = x;«const v% = v# * 0.5 + x;» return v¶;"),
    ("shadowed names", 500, "== let s = x;«{ const v = s * 0.5; s = v + #.; }» return s;"),
    ("branches", 200, "== let s = x;«if (s > #.) s *= 0.5; else s += x;» return s;"),
    ("branches that call", 500, "== let s = x;«if (s > #.) s = s * 0.5 + sin(x);» return s;"),
    ("early returns", 500, "== let s = x;«if (x < -%.) return s; s += x;» return s;"),
    (
        "loop exits",
        200,
        "== let s = x; for (let i = 0; i < 3; i++) {«if (x < -%.) break; s += x;»} return s;",
    ),
    (
        "branches with locals",
        500,
        "== let s = x;«if (s > #.) { const v = s * 0.5; s = v + x; }» return s;",
    ),
    ("loops", 100, "== let s = x;«for (let i = 0; i < i32(x); i++) s = s * 0.5 + #.;» return s;"),
    (
        "writing calls",
        200,
        "let n = 0.; function next(): f32 { n += 1.; return n; } == return n« + n * next()»;",
    ),
    (
        "call chain",
        200,
        "function f0(x: f32) { return x; }«function f%(x: f32) { return f#(x) * 0.5 + x; }» == return f¶(x);",
    ),
    ("constant chain", 500, "const c0 = 1.;«const c% = c# + 1.;» == return x * c¶;"),
    ("constant table", 2000, "const table: array<f32, ¶> = [«#.5, »]; == return table[u32(x)];"),
    ("module variables", 200, "«let g# = #.;» == «g# += x;» return g0;"),
    ("enum members", 500, "enum E {«M#, »} == return x * f32(E.M9);"),
    (
        "struct fields",
        100,
        "interface S {«f#: f32;»} == const s: S = {«f#: x,»}; return s.f0« + s.f#»;",
    ),
    (
        "methods",
        200,
        "class C { n = 0.;«m#(x: f32) { this.n += x; }»} == const c = new C();«c.m#(x);» return c.n;",
    ),
    (
        "ancestors",
        20,
        "class C0 { m(x: f32): f32 { return x; } }«class C% extends C# { f# = #.; m(x: f32): f32 { return super.m(x) + this.f#; } }» == return new C¶().m(x);",
    ),
    (
        "generic instances",
        100,
        "function id<T>(v: T): T { return v; }«class C# { n = #.; }» == return x« + id(new C#()).n»;",
    ),
    ("closures", 100, "== let s = x;«const f# = (y: f32) => { s += y; }; f#(x);» return s;"),
    (
        "closure chain",
        30,
        "== let s = x; const f0 = () => { s += x; };«const f% = () => { f#(); s *= 0.5; };» f¶(); return s;",
    ),
    (
        "array methods",
        50,
        "== let a: array<f32, 4> = [x, 1., 2., 3.];«a = a.map((v) => v * 0.5 + #.);» return a[0];",
    ),
    (
        "copies",
        100,
        "interface S { n: f32 } == let s0: S = { n: x };«let s% = { ...s# }; s%.n += x;» return s¶.n;",
    ),
    ("console calls", 200, "== «console.log('step #', x);» return x;"),
    ("doubles", 100, "== let s: f64 = f64(x);«s = s * 0.5 + f64(x);» return f32(s);"),
];

/// Its derivative brings every function under the uniformity analysis.
const ENTRY: &str = "@fragment export function paint(@builtin('position') at: vec4): vec4 { return vec4(dpdx(main(at.x))); }";

fn source(form: &str, size: usize) -> String {
    let mut text = String::new();
    for (position, piece) in form.replace('¶', &size.to_string()).split(['«', '»']).enumerate() {
        for n in 0..if position % 2 == 1 { size } else { 1 } {
            text += &piece.replace('#', &n.to_string()).replace('%', &(n + 1).to_string());
            text.push('\n');
        }
    }
    let (head, body) = text.rsplit_once("==").unwrap_or_default();
    format!("'use typeshade';\n{head}\nexport function main(x: f32): f32 {{{body}}}\n{ENTRY}")
}

/// What is timed, in the order of the columns.
#[derive(Clone, Copy)]
enum Product {
    Wgsl,
    Glsl,
    FirstResult(Tier),
}

const PRODUCTS: [Product; 4] = [
    Product::Wgsl,
    Product::Glsl,
    Product::FirstResult(Tier::Oracle),
    Product::FirstResult(Tier::Cpu),
];

/// The best of three times for each product; `None` for GLSL that is past a limit of WebGL2.
fn times(source: &str) -> Result<[Option<Duration>; 4]> {
    let mut best = [None::<Duration>; 4];
    for _ in 0..3 {
        let mut clock = Instant::now();
        let program = typeshade::compile(source, &Options::default())?;
        for (product, best) in PRODUCTS.into_iter().zip(&mut best) {
            let is_made = match product {
                Product::Wgsl => true,
                Product::Glsl => program.glsl("paint").is_ok(),
                Product::FirstResult(tier) => {
                    Runtime::new(tier).call(&program, "main").arg("x", 3.0f32).run()?;
                    true
                }
            };
            let time = std::mem::replace(&mut clock, Instant::now()).elapsed();
            *best = is_made.then(|| best.map_or(time, |best| best.min(time)));
        }
    }
    Ok(best)
}

pub fn run(args: Args) -> Result<()> {
    println!("ms at ten times the size, and the growth from the usual size");
    println!(
        "{:<22}{:>6}{:>17}{:>17}{:>17}{:>17}",
        "feature", "size", "WGSL", "GLSL", "oracle", "cpu"
    );
    for (name, size, form) in FEATURES.iter().filter(|(name, ..)| name.contains(&args.only)) {
        let usual = times(&source(form, *size))?;
        let large = times(&source(form, size * 10))?;
        let cell = |times| match times {
            (Some(usual), Some(large)) => {
                format!("{:>10} {:>5.0}x", milliseconds(large), large.div_duration_f64(usual))
            }
            _ => format!("{:>17}", "refused"),
        };
        let cells: String = usual.into_iter().zip(large).map(cell).collect();
        println!("{name:<22}{:>6}{cells}", size * 10);
    }
    Ok(())
}
