//! Rule 12.6: a program past a browser's limits is rewritten or gets a warning, and still runs.

use typeshade::{Code, Options, Program};

fn compile(source: &str) -> Program {
    let compiled = typeshade::compile(&format!("'use typeshade'; {source}"), &Options::default());
    compiled.unwrap_or_else(|error| panic!("{error}"))
}

/// So many copies of a text, with their numbers in place of `#`.
fn repeated(count: usize, text: &str) -> String {
    (0..count).map(|number| text.replace('#', &number.to_string())).collect()
}

/// The line and message of each warning. The declarations are on line 1, and the body on line 3.
fn warnings(declarations: &str, body: &str) -> Vec<(u32, String)> {
    let program = compile(&format!(
        "{declarations}
         @compute([1]) export function main(@builtin('local_invocation_index') i: u32) {{
           {body}
         }}"
    ));
    assert!(program.warnings().iter().all(|warning| warning.code == Code::BrowserLimit));
    let summary = |it: &typeshade::Diagnostic| (it.location.line, it.message.clone());
    program.warnings().iter().map(summary).collect()
}

#[test]
fn each_limit_warns_from_just_past_it_and_at_the_authors_line() {
    type Source = fn(usize) -> [String; 2];
    let limits: [(usize, u32, &str, Source); _] = [
        (2048, 3, "variables of `main` take 8196 bytes", |n| {
            [String::new(), format!("const xs = array<u32, {n}>(); xs[i] = 1;")]
        }),
        (2048, 1, "module variables of `main` take 8196 bytes", |n| {
            [format!("let xs: array<u32, {n}>;"), "xs[i] = 1;".into()]
        }),
        (4096, 1, "workgroup variables of `main` take 16388 bytes", |n| {
            [format!("let xs: workgroup<array<u32, {n}>>;"), "xs[i] = 1;".into()]
        }),
        (16384, 3, "`copy` takes 65540 bytes", |n| {
            [format!("declare const xs: storage<array<u32, {n}>>;"), "const copy = xs;".into()]
        }),
        (1023, 1, "`Wide` has 1024 fields", |n| {
            let fields = repeated(n, "f#: u32;");
            [
                format!("interface Wide {{ {fields} }} declare const it: storage<Wide>;"),
                String::new(),
            ]
        }),
        (14, 1, "has 16 levels", |n| {
            let ty = format!("{}vec2{}", "array<".repeat(n), ", 1>".repeat(n));
            [format!("declare const it: storage<{ty}>;"), String::new()]
        }),
        (1022, 3, "1024 labels", |n| {
            [String::new(), format!("switch (i) {{ {} break; }}", repeated(n, "case #:"))]
        }),
        (255, 3, "captures 256 variables", |n| {
            let [declared, written] =
                ["let v#: u32 = 0;", "v# += 1;"].map(|text| repeated(n, text));
            [String::new(), format!("{declared} const bump = () => {{ {written} }}; bump();")]
        }),
    ];
    for (greatest, line, fault, source) in limits {
        let [within, past] = [greatest, greatest + 1].map(source).map(|[a, b]| warnings(&a, &b));
        assert_eq!(within, [], "{fault}");
        assert!(matches!(&past[..], [(at, it)] if *at == line && it.contains(fault)), "{past:?}");
    }
}

#[test]
fn a_module_without_an_entry_may_have_large_variables() {
    let source = "export function f(i: u32): u32 { const xs = array<u32, 50000>(); xs[i] = 1; return xs[1]; }";
    assert_eq!(compile(source).warnings(), []);
}

#[test]
fn captures_that_are_only_read_travel_in_structs() {
    let [declared, summed] = ["const c# = n + #;", "total += c#;"].map(|text| repeated(600, text));
    let program = compile(&format!(
        "export function f(n: u32): u32 {{
           let total: u32 = 0; {declared}
           const add = (times: u32) => {{ {summed} total *= times; }};
           add(2);
           return total;
         }}"
    ));
    assert_eq!((crate::fault_in(&program), program.warnings()), (None, &[][..]));
    assert!(program.lowered().functions.values().all(|function| function.params.len() <= 3));
    for runtime in crate::runtimes() {
        let total = runtime.call(&program, "f").arg("n", 1u32).run().unwrap().result();
        assert_eq!(total, Some(600u32 * 601), "{}", runtime.tier());
    }
}
