//! Files as people save them, damaged files, and the limits of Rule 12.8.

use typeshade::{Code, Options, compile, limits};

const PROGRAM: &str = "\"use typeshade\";
declare const größe: storage<array<f32>>;
@compute([4])
export function main(@builtin(\"global_invocation_id\") id: vec3u) {
  const 数 = f32(id.x);
  größe[id.x] = 数;
}
";

/// Compiles on a thread with the smallest stack that hosts commonly have.
fn on_small_stack(source: String) -> Result<String, Vec<Code>> {
    let work = move || match compile(&format!("'use typeshade';\n{source}"), &Options::default()) {
        Ok(program) => Ok(program.wgsl().to_owned()),
        Err(error) => Err(error.diagnostics().iter().map(|found| found.code).collect()),
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap()
}

fn returning(value: String) -> String {
    format!("export function f(x: f32, c: bool): f32 {{ return {value}; }}")
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_output_and_columns() {
    let forms: [fn(&str) -> String; 7] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replace('"', "'"),
        |text| text.replace(';', ""),
        |text| {
            format!("/* © it's `licensed` (freely */ /// <reference types=\"x\" />\u{2028}{text}")
        },
        |text| text.replace("@compute([4])\nexport", "export /* @vertex */\n@compute( [4] )"),
    ];
    let clean = compile(PROGRAM, &Options::default()).unwrap();
    for form in forms {
        assert_eq!(compile(&form(PROGRAM), &Options::default()).unwrap().wgsl(), clean.wgsl());
        let error =
            compile(&form(&PROGRAM.replace("= 数;", "= 數;")), &Options::default()).unwrap_err();
        let location = &error.diagnostics()[0].location;
        assert_eq!((location.line, location.column), (6, 17));
    }
    let error = compile("\u{feff}'use typeshade'; oops", &Options::default()).unwrap_err();
    assert_eq!(error.diagnostics()[0].location.column, 18);
}

#[test]
fn large_but_ordinary_programs_compile() {
    let programs = [
        returning(vec!["x"; 2000].join(" + ")),
        returning(format!("{}x{}", "(".repeat(200), ")".repeat(200))),
        returning(format!("{}0.", numbered(300, |arm| format!("x < {arm}. ? {arm}.5 : ")))),
        format!(
            "export function f(k: i32): i32 {{ {} return -1; }}",
            numbered(900, |arm| format!("if (k === {arm}) return {arm}; else "))
        ),
        format!(
            "function f1500(): f32 {{ return 1.; }}\n{}",
            numbered(1500, |n| format!("function f{n}() {{ return f{}() + 1.; }}\n", n + 1))
        ),
        format!(
            "export function f() {{ return C1500; }}\nconst C0: u32 = 1;\n{}",
            numbered(1500, |n| format!("const C{} = C{n} + 1;\n", n + 1))
        ),
        format!(
            "const T = [{}];\nexport function f(i: i32): f32 {{ return T[i]; }}",
            numbered(5000, |n| format!("{n}.5, "))
        ),
        format!(
            "export function f(): f32 {{\nlet x = 0.\n{}return x }}",
            "x = x * 2.\n".repeat(5000)
        ),
    ];
    for (position, program) in programs.into_iter().enumerate() {
        assert!(on_small_stack(program).is_ok_and(|wgsl| !wgsl.is_empty()), "program {position}");
    }
}

#[test]
fn input_past_a_limit_is_refused_once() {
    let deep = 100_000;
    let programs = [
        returning(format!("{}x{}", "(".repeat(deep), ")".repeat(deep))),
        returning(format!("{}x", "- ".repeat(deep))),
        returning(format!("{}x", "- ".repeat(30_000))),
        returning(vec!["x"; deep].join(" + ")),
        returning(vec!["x"; deep].join(" ** ")),
        returning(vec!["x"; deep].join(" = ")),
        returning(format!("{}x", "c ? x : ".repeat(deep))),
        returning(format!("{}x", "x => ".repeat(deep))),
        returning(format!("{}x", "new ".repeat(deep))),
        returning(format!("vec2(x){}.x", ".xy".repeat(deep))),
        returning(format!("{}x{}", "`${".repeat(deep), "}`".repeat(deep))),
        format!("function f(c: bool): void {{ {} return; }}", "if (c) ".repeat(deep)),
        format!("function f(c: bool): void {{ {} return; }}", "if (c) ".repeat(1000)),
        format!("function f(c: bool): void {{ {} return; }}", "if (c) return; else ".repeat(5000)),
        format!("function f(): void {{ {} return; }}", "a: ".repeat(deep)),
        format!("let a: {}f32{};", "array<".repeat(deep), ", 1>".repeat(deep)),
        format!("namespace {}a {{}}", "a.".repeat(deep)),
        "let a: array<vec4, 100000000>;".to_owned(),
        "const c0 = [1., 2.];".to_owned()
            + &numbered(60, |n| format!("const c{} = [c{n}, c{n}];", n + 1)),
        "function f(): void { const a = array<vec4, 1000000>(); }".to_owned(),
        format!(
            "type T0 = f32;\n{}let a: T30;",
            numbered(30, |n| format!("type T{} = [T{n}, T{n}];\n", n + 1))
        ),
        format!(
            "function g0<T>(x: T): void {{}}\n{}function f(): void {{ g24(1.); }}",
            numbered(24, |n| format!(
                "function g{}<T>(x: T): void {{ g{n}(new A(x)); g{n}(new B(x)); }}\n",
                n + 1
            ))
        ) + "class A<T> { constructor(public x: T) {} } class B<T> { constructor(public x: T) {} }",
        format!("/*{}*/", " ".repeat(limits::FILE_BYTES)),
    ];
    for (position, program) in programs.into_iter().enumerate() {
        assert_eq!(
            on_small_stack(program).map(drop),
            Err(vec![Code::LimitExceeded]),
            "program {position}"
        );
    }
}

/// Splices tokens of the language pages into each other. Whatever is accepted must be valid.
#[test]
fn damaged_sources_never_panic() {
    let rounds = std::env::var("TYPESHADE_MUTATIONS").map_or(1500, |count| count.parse().unwrap());
    let blocks: Vec<Vec<_>> = crate::language::blocks()
        .map(|block| {
            block
                .split_inclusive(|letter: char| !letter.is_alphanumeric())
                .flat_map(|piece| {
                    let (word, mark) = piece.split_at(
                        piece.trim_end_matches(|letter: char| !letter.is_alphanumeric()).len(),
                    );
                    [word, mark].into_iter().filter(|token| !token.is_empty())
                })
                .collect()
        })
        .collect();
    let (mut accepted, mut faults) = (0, Vec::new());
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut tokens = blocks[random.usize(..blocks.len())].clone();
        for _ in 0..random.usize(1..3) {
            let (at, other) = (random.usize(..tokens.len()), tokens[random.usize(..tokens.len())]);
            let is_word = |token: &&str| token.starts_with(char::is_alphanumeric);
            match (random.u8(..10), tokens[at..].iter().position(is_word)) {
                (0, _) => tokens.truncate(at + 1),
                (1, _) => tokens[at] = "",
                (2, _) => tokens.insert(at, other),
                (3, Some(word)) => {
                    tokens[at + word] = random
                        .choice(["f32", "u32", "f64", "vec3", "bool", "0", "this", "void", "array"])
                        .unwrap()
                }
                (_, Some(word)) => {
                    tokens[at + word] = tokens[random.usize(..tokens.len())..]
                        .iter()
                        .copied()
                        .find(is_word)
                        .unwrap_or(other)
                }
                _ => {}
            }
        }
        // Without most of the lines that are meant to be refused, a mutant gets further.
        let text = tokens.concat();
        let lines: Vec<_> =
            text.lines().filter(|line| !line.contains("// TS") || random.u8(..8) == 0).collect();
        let source = format!("'use typeshade';\n{}", lines.join("\n"));
        let fault = std::panic::catch_unwind(|| match compile(&source, &Options::default()) {
            Ok(program) => crate::fault_in(&program).map_or(Ok(true), Err),
            Err(error) if error.to_string().contains("report it") => Err(error.to_string()),
            Err(_) => Ok(false),
        });
        match fault.unwrap_or(Err("panic".to_owned())) {
            Ok(compiled) => accepted += u64::from(compiled),
            Err(fault) => faults.push(format!("seed {seed}: {fault}\n{source}")),
        }
    }
    assert!(
        faults.is_empty(),
        "{} faults; the first:\n{}",
        faults.len(),
        faults[..faults.len().min(8)].join("\n")
    );
    assert!(accepted > rounds / 100, "only {accepted} mutants compiled");
}
