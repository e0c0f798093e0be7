//! After any edits, each product that a program makes on request equals that of a new compiler.

use typeshade::runtime::{Runtime, Tier};
use typeshade::{Compiler, Console, Options, Program};

/// Statements for a function's body that give work to every stage, and change what it reaches.
const STATEMENTS: [&str; 16] = [
    "",
    "\n\n",
    "s += 0.25;",
    "x *= 2.; s += x;",
    "s = f32(f64(s) * 1.25);",
    "console.log('at', s);",
    "tally += s;",
    "s += tally;",
    "s += weights[u32(x) % 4];",
    "s += f32(u32(s) / (u32(x) + 1));",
    "let pair: array<f32, 2> = [x, s]; bump(pair[u32(x) % 2]); s += pair[0];",
    "let row: array<f32, 9> = [x, s, x, s, x, s, x, s, x]; s += row[u32(abs(s)) % 11];",
    "const filter = (s > 1. ? mat2(s, 0., 0., x) : mat2(x, 0., 0., s))[0]; s += filter.x;",
    "a: for (let i = 0; i < 2; i++) { while (s > 9.) { s -= 9.; continue a; } }",
    "if (x > 2.) return s;",
    "s += TABLE[u32(x) % 5];",
];

const FUNCTIONS: usize = 5;

/// Each function is large and is called twice, so that machine code gives it a unit of its own.
fn source(bodies: &[[usize; 2]; FUNCTIONS], first_in_table: usize) -> String {
    let mut text = format!(
        "'use typeshade';
        declare const weights: uniform<array<f32, 4>>;
        const TABLE: array<f32, 5> = [{first_in_table}., 2., 3., 4., 5.];
        let tally = 0.;
        function bump(@inout v: f32) {{ v += 1.; }}
        function f{FUNCTIONS}(x: f32): f32 {{ return x + weights[0] + tally; }}\n"
    );
    for (number, body) in bodies.iter().enumerate() {
        let [first, second] = body.map(|statement| STATEMENTS[statement]);
        let next = number + 1;
        let calls =
            format!("if (x < 0.) s += f{next}(x);").repeat(if number % 2 == 0 { 80 } else { 0 });
        text += &format!(
            "function f{number}(x: f32): f32 {{
              let s = f{next}(x * 0.5) + x * x * (x + 1.) - x * (x + 2.) * 0.125;
              {{ {first} }} {{ {second} }} {calls} return s % 100.; }}\n"
        );
    }
    text + "export function call(x: f32): f32 { return f0(x); }
        export function each(v: array<f32>) { for (let i: u32 = 0; i < v.length; i++) v[i] = f3(v[i]); }
        @fragment export function paint(@builtin('position') at: vec4): vec4 {
          return vec4(dpdx(f0(at.x)));
        }"
}

fn runs(program: &Program, tier: Tier) -> String {
    let runtime = Runtime::new(tier);
    let weights = [0.5f32; 4];
    let called = runtime.call(program, "call").arg("x", 3.0f32).arg("weights", weights).run();
    let mut values = [1.0f32, 2.0, 3.0, 4.0, 5.0];
    let looped =
        runtime.call(program, "each").arg("v", &mut values[..]).arg("weights", weights).run();
    let looped = looped.map(|output| (values, output.events)).map_err(|error| error.to_string());
    let called = called.map(|output| (output.result::<f32>(), output.events));
    format!("{:?} {looped:?}", called.map_err(|error| error.to_string()))
}

fn texts(program: &Program) -> [String; 5] {
    [
        program.wgsl().to_owned(),
        format!("{:?}", program.warnings()),
        format!("{:?}", program.glsl("paint").map(|shader| shader.text)),
        format!("{:?}", program.reflect()),
        program.ir_text(),
    ]
}

#[test]
fn random_edits_give_the_products_of_a_new_compiler() {
    let edits = std::env::var("TYPESHADE_EDITS").map_or(30, |count| count.parse().unwrap());
    let options = Options { console: Console::Gpu, ..Options::default() };
    let tier = if cfg!(feature = "jit") { Tier::Cpu } else { Tier::Oracle };
    let mut random = fastrand::Rng::with_seed(11);
    let mut compiler = Compiler::new(options.clone());
    let mut bodies = [[0; 2]; FUNCTIONS];
    let mut finished = 0;
    for edit in 0..edits {
        bodies[random.usize(..FUNCTIONS)][random.usize(..2)] = random.usize(..STATEMENTS.len());
        let source = source(&bodies, edit / 8);
        compiler.set_file("main.shade.ts", source.as_str());
        let warm = compiler.compile("main.shade.ts").unwrap_or_else(|error| panic!("{error}"));
        let cold = typeshade::compile(&source, &options).unwrap();
        assert_eq!(texts(&warm), texts(&cold), "after edit {edit}");
        let expected = runs(&cold, Tier::Oracle);
        assert_eq!(runs(&warm, tier), expected, "after edit {edit}");
        finished += usize::from(expected.starts_with("Ok"));
    }
    assert!(finished > 0, "no version ran to its end");
}
