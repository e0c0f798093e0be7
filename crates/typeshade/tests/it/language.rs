//! Runs the pages in `tests/language`; the first of them, `source.md`, gives their form.

use typeshade::runtime::{JsonInputs, Runtime};
use typeshade::{Compiler, Options, Program};

const ROOT: &str = "main.shade.ts";

/// The files of a block, the root first.
fn files(block: &str) -> Vec<(&str, String)> {
    let mut files = vec![(ROOT, String::new())];
    for line in block.lines() {
        match line.strip_prefix("// file: ") {
            Some(path) => files.push((path, String::new())),
            None => files.last_mut().unwrap().1.extend([line, "\n"]),
        }
    }
    for (_, text) in files
        .iter_mut()
        .filter(|(path, text)| path.ends_with(".ts") && !text.contains("use typeshade"))
    {
        text.insert_str(0, "\"use typeshade\";\n");
    }
    files
}

/// Numbers are compared as `f32`, whatever their spelling.
fn same(a: &serde_json::Value, b: &serde_json::Value) -> bool {
    use serde_json::Value::*;
    match (a, b) {
        (Number(a), Number(b)) => {
            a == b
                || (a.is_f64() || b.is_f64())
                    && a.as_f64().map(|a| a as f32) == b.as_f64().map(|b| b as f32)
        }
        (Array(a), Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Object(a), Object(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && same(a.1, b.1))
        }
        _ => a == b,
    }
}

fn run(
    program: &Program,
    runtime: &Runtime,
    call: &str,
    expected: &str,
) -> Result<(), Box<dyn std::error::Error>> {
    let (name, input) = call.split_once('(').ok_or("no call")?;
    let callable = program.callable(name)?;
    let input = serde_json::from_str(if input.is_empty() { "{}" } else { input })?;
    let mut inputs = JsonInputs::parse(std::slice::from_ref(&callable), &input)?;
    let result = serde_json::to_value(inputs.call(&callable, runtime).run()?.value())?;
    if same(&result, &serde_json::from_str(expected)?) {
        Ok(())
    } else {
        Err(format!("{result}, not {expected}").into())
    }
}

fn faults(block: &str, runtimes: &[Runtime]) -> Vec<String> {
    let (mut compiler, mut expected, mut faults) =
        (Compiler::new(Options::default()), Vec::new(), Vec::new());
    for (path, text) in files(block) {
        let marked = text.lines().zip(1..).filter_map(|(line, number)| {
            Some(format!("{path}:{number} TS{}", line.rsplit_once("// TS")?.1))
        });
        expected.extend(marked);
        compiler.set_file(path, text);
    }
    let compiled = compiler.compile(ROOT);
    let diagnostics = compiled.as_ref().map_or_else(|error| error.diagnostics(), Program::warnings);
    for diagnostic in diagnostics {
        let found = format!(
            "{}:{} {}",
            diagnostic.location.file, diagnostic.location.line, diagnostic.code
        );
        match expected.iter().position(|mark| *mark == found) {
            Some(mark) if !diagnostic.remedy.is_empty() => _ = expected.remove(mark),
            _ => faults.push(format!("unexpected {diagnostic}")),
        }
    }
    faults.extend(expected.into_iter().map(|mark| format!("missing {mark}")));
    let Ok(program) = &compiled else {
        let calls = block.lines().filter(|line| line.starts_with("// ") && line.contains(") is "));
        faults.extend(calls.map(|call| format!("`{call}` cannot run, since the block is refused")));
        return faults;
    };
    faults.extend(crate::fault_in(program));
    for comment in block.lines().filter_map(|line| line.strip_prefix("// ")) {
        if let Some(text) =
            comment.strip_prefix("wgsl: ").filter(|text| !program.wgsl().contains(text))
        {
            faults.push(format!("no `{text}` in\n{}", program.wgsl()));
        }
        for (runtime, (call, expected)) in
            runtimes.iter().filter_map(|runtime| Some((runtime, comment.split_once(") is ")?)))
        {
            faults.extend(
                run(program, runtime, call, expected)
                    .err()
                    .map(|error| format!("{call}) on {}: {error}", runtime.tier().name())),
            );
        }
    }
    faults
}

fn blocks_of(text: &str) -> impl Iterator<Item = &str> {
    text.split("```ts\n").skip(1).filter_map(|rest| rest.split("```").next())
}

fn check_page(page: &str) {
    let (runtimes, mut report) = (crate::runtimes(), String::new());
    for section in page.split("\n## ") {
        for block in blocks_of(section) {
            for fault in faults(block, runtimes) {
                report += &format!("{}: {fault}\n", section.lines().next().unwrap_or_default());
            }
        }
    }
    assert!(report.is_empty(), "{report}");
}

macro_rules! pages {
    ($($page:ident)*) => {
        /// The programs of all pages.
        pub fn blocks() -> impl Iterator<Item = &'static str> {
            [$(include_str!(concat!("../language/", stringify!($page), ".md"))),*].into_iter().flat_map(blocks_of)
        }

        $(#[test]
        fn $page() {
            check_page(include_str!(concat!("../language/", stringify!($page), ".md")));
        })*
    };
}

#[test]
fn the_manual() {
    check_page(
        &std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/language.md"))
            .unwrap(),
    );
}

pages!(source types declarations statements functions classes everyday gradients);
