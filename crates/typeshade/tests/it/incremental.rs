//! A long-lived compiler gives what a fresh one gives, after any edits.

use typeshade::{CompileError, Compiler, Options, Program};

const FILES: [(&str, &str); 3] = [
    (
        "main.shade.ts",
        r#""use typeshade";
import { Body, LIMIT, apply } from "./body.shade";
import * as noise from "./noise.shade";
declare const out: storage<array<f32>>;
let calls = 0;
function step(body: Body, k: u32): f32 {
  calls += k;
  return apply((x) => x * body.mass + noise.hash(k), LIMIT);
}
@compute([8])
export function main(@builtin("global_invocation_id") id: vec3u) {
  const body = new Body(2.);
  body.push(noise.smooth(1.));
  out[id.x] = step(body, id.x) + f32(Body.made);
}
"#,
    ),
    (
        "body.shade.ts",
        r#""use typeshade";
import { smooth } from "./noise.shade";
export const LIMIT = 4;
export class Body {
  static made: u32 = 0;
  speed = 0.;
  constructor(public mass: f32) {
    Body.made++;
  }
  push(force: f32) {
    this.speed += smooth(force) / this.mass;
  }
}
export function apply(f: (x: f32) => f32, times: i32): f32 {
  let total = 0.;
  for (let i = 0; i < times; i++) total += f(total);
  return total;
}
"#,
    ),
    (
        "noise.shade.ts",
        r#""use typeshade";
import { Body, LIMIT } from "./body.shade";
const SCALE = LIMIT * 2;
export function hash(k: u32) {
  return f32(k % SCALE) + smooth(2.);
}
export function smooth(x: f32) {
  return x * x;
}
"#,
    ),
];

/// Swaps that change names, types, effects and the call graph, and that open and close cycles.
const SWAPS: [[&str; 2]; 12] = [
    ["return x * x;", "return x * hash(1);"],
    ["return x * x;", "return new Body(x).mass;"],
    ["LIMIT = 4;", "LIMIT = 6;"],
    ["LIMIT = 4;", "LIMIT = LIMIT + 1;"],
    ["SCALE = LIMIT * 2", "SCALE = hash(2)"],
    ["speed = 0.;", "speed = 0.; inner: Body;"],
    ["speed = 0.;", "speed = 0.; fn = vec2(1.);"],
    ["Body.made++;", "mass += 1.;"],
    ["calls += k;", "calls += 1.5;"],
    ["function step(", "function hash(): void {}\nfunction step("],
    ["total += f(total);", "total += apply(f, 1);"],
    ["export class Body {", "export class Body extends Body {"],
];

fn outcome(
    compiled: Result<Program, CompileError>,
) -> (Option<String>, Vec<typeshade::Diagnostic>) {
    match compiled {
        Ok(program) => (Some(program.wgsl().to_owned()), program.warnings().to_vec()),
        Err(error) => (None, error.diagnostics().to_vec()),
    }
}

fn edited(text: &str, original: &str, random: &mut fastrand::Rng) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    let (line, other) = (random.usize(..lines.len().max(1)), random.usize(..lines.len().max(1)));
    match random.u8(..12) {
        _ if lines.is_empty() => return original.to_owned(),
        0 => _ = lines.remove(line),
        1 => lines.insert(line, lines[other]),
        2 => lines.insert(line, "// a comment"),
        3 => return text[..random.usize(..text.len())].to_owned(),
        4..=7 => return original.to_owned(),
        _ => {
            let fitting: Vec<_> = SWAPS
                .iter()
                .flat_map(|&[a, b]| [[a, b], [b, a]])
                .filter(|[from, _]| text.contains(from))
                .collect();
            return random
                .choice(fitting)
                .map_or(original.to_owned(), |[from, to]| text.replacen(from, to, 1));
        }
    }
    lines.join("\n")
}

#[test]
fn random_edits_give_the_output_of_a_fresh_compile() {
    let edits = std::env::var("TYPESHADE_EDITS").map_or(600, |count| count.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(7);
    let mut texts = FILES.map(|(_, text)| text.to_owned());
    let holding = |texts: &[String]| {
        let mut compiler = Compiler::new(Options::default());
        FILES
            .iter()
            .zip(texts)
            .for_each(|((path, _), text)| compiler.set_file(path, text.as_str()));
        compiler
    };
    let (mut warm, mut accepted) = (holding(&texts), 0);
    for edit in 0..edits {
        // Another root enters the same cycles by another member.
        let root = FILES[if edit % 7 == 6 { random.usize(..3) } else { 0 }].0;
        let (incremental, fresh) =
            (outcome(warm.compile(root)), outcome(holding(&texts).compile(root)));
        assert_eq!(
            incremental,
            fresh,
            "after edit {edit}, from {root}:\n{}",
            texts.join("\n----\n")
        );
        assert!(
            fresh.1.iter().all(|found| !found.remedy.contains("report it")),
            "{}",
            texts.join("\n----\n")
        );
        accepted += usize::from(fresh.0.is_some());
        let file = random.usize(..FILES.len());
        texts[file] = edited(&texts[file], FILES[file].1, &mut random);
        warm.set_file(FILES[file].0, texts[file].as_str());
    }
    assert!(
        (edits / 10..edits * 9 / 10).contains(&accepted),
        "{accepted} of {edits} states were programs"
    );
}

#[test]
fn compilers_on_several_threads_agree() {
    let compile = || {
        let mut compiler = Compiler::new(Options::default());
        FILES.iter().for_each(|(path, text)| compiler.set_file(path, *text));
        std::thread::spawn(move || compiler.compile(FILES[0].0).unwrap())
    };
    let programs: Vec<_> =
        [(); 4].map(|()| compile()).into_iter().map(|thread| thread.join().unwrap()).collect();
    assert!(programs.iter().all(|program| program.wgsl() == programs[0].wgsl()));
    assert_eq!(programs[0].files(), FILES.map(|(path, _)| std::path::PathBuf::from(path)));
}

#[test]
fn a_host_is_asked_again_at_each_compile() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), format!("'use typeshade'\n{text}")).unwrap()
    };
    write("a b.ts", "import { K } from './k'\nexport function f(): u32 { return K }");
    let (mut compiler, root) =
        (Compiler::with_host(Options::default(), typeshade::Disk), folder.path().join("a b.ts"));
    assert!(compiler.compile(&root).unwrap_err().files().contains(&folder.path().join("k.ts")));
    for value in ["7", "8"] {
        write("k.ts", &format!("export const K = {value}"));
        assert!(compiler.compile(&root).unwrap().wgsl().contains(&format!("return {value}u;")));
    }
    assert!(matches!(
        compiler.compile(folder.path().join("none.ts")),
        Err(CompileError::Unreadable { .. })
    ));
}

#[test]
fn a_pass_of_the_host_reaches_the_output_and_keeps_its_lines() {
    use typeshade::ir::{ExprKind, Literal};
    let mut compiler = Compiler::new(Options::default());
    compiler.set_file("a.ts", "'use typeshade';\nexport function f(): i32 {\n  return 41;\n}");
    compiler.add_pass(|module| {
        for expr in module
            .functions
            .values_mut()
            .flat_map(|function| std::sync::Arc::make_mut(function).exprs.values_mut())
        {
            if let ExprKind::Literal(Literal::I32(value)) = &mut expr.kind {
                *value += 1;
            }
        }
    });
    let program = compiler.compile("a.ts").unwrap();
    let line =
        program.wgsl().lines().position(|line| line.contains("return 42")).unwrap() as u32 + 1;
    assert_eq!(program.wgsl_source(line).unwrap().to_string(), "a.ts:3:3");
}

#[test]
fn a_large_file_is_read_the_same_in_parts() {
    let functions = (0..1500)
        .map(|n| format!("export function f{n}(x: f32): f32 {{\n  return x * {n}.5;\n}}\n"));
    let source = format!("'use typeshade';\n{}", functions.collect::<String>());
    let mut compiler = Compiler::new(Options::default());
    let mut compile = |text: String| {
        compiler.set_file("a.ts", text);
        outcome(compiler.compile("a.ts"))
    };
    let whole = compile(source.replace("\n}", " }")).0;
    assert_eq!(compile(source.clone()).0, whole);
    let commented = source
        .replace("export function f100(", "/* export function f100(")
        .replace("export function f900(", "*/ function f900(");
    assert_eq!(compile(commented).0.unwrap().matches("fn ").count(), 700);
    let (_, diagnostics) = compile(source.replace("x * 1400.5", "y * 1400.5"));
    assert_eq!(diagnostics[0].location.to_string(), "a.ts:4203:10");
}

#[test]
fn what_a_pass_breaks_is_an_error_and_what_it_claims_is_not_believed() {
    use typeshade::ir::{Expr, ExprKind, Known, Type};
    let compile_with = |change: fn(&mut typeshade::ir::Function, typeshade::ir::ExprId)| {
        let mut compiler = Compiler::new(Options::default());
        let source = "export function f(xs: array<f32, 8>, i: u32): f32 { return xs[i]; }";
        compiler.set_file("a.ts", format!("'use typeshade'; {source}"));
        compiler.add_pass(move |module| {
            let function = std::sync::Arc::make_mut(&mut module.functions[0]);
            let is_index = |(_, expr): &(_, &Expr)| expr.ty == Type::U32;
            let (index, _) = function.exprs.iter().find(is_index).unwrap();
            change(function, index);
        });
        compiler.compile("a.ts")
    };
    let error = compile_with(|function, index| function[index].ty = Type::F32).unwrap_err();
    assert_eq!(error.diagnostics()[0].code.to_string(), "TS8121");

    let forged = compile_with(|function, index| {
        let operand = function.duplicate(index);
        let tags = Known { in_bounds: true, ..Known::default() };
        function[index].kind = ExprKind::Known(operand, tags.into());
    });
    let program = forged.unwrap();
    for runtime in crate::runtimes() {
        let call = runtime.call(&program, "f").arg("xs", [0f32; 8]).arg("i", 1u32 << 29);
        assert!(call.run().unwrap_err().to_string().contains("out of range"));
    }
}
