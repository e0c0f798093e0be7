//! Applies the edit of each kind of remedy, and compares the result with Node's (Rule 12.1).

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use typeshade::runtime::{Runtime, Tier};
use typeshade::{Insertion, Level};

use self::Answer::{AsEdited, AsWritten, WorkedOut};
use crate::fuzz::{Case, Node, Start};

/// Where the right result of a mended program comes from.
#[derive(Clone, Copy)]
enum Answer {
    /// Node runs the faulty program.
    AsWritten,
    /// The edit chooses a meaning, so Node runs the mended program.
    AsEdited,
    /// Node has no vectors.
    WorkedOut(f64),
}

/// Every body can read these, which [`input`] gives.
const PARAMETERS: &str = "i: i32, j: i32, u: u32, w: u32, x: f32";

fn input() -> Value {
    json!({ "i": -7, "j": 2, "u": 3, "w": 4, "x": 2.5 })
}

/// The result type and the body of a function with one fault.
#[rustfmt::skip]
const FAULTS: &[(&str, &str, Answer)] = &[
    // An integer where a float is wanted.
    ("f32", "return i;", AsWritten),
    ("f32", "return i / j;", AsWritten),
    ("f32", "return u - w;", AsWritten),
    ("f32", "return (i + 1) / 4 * j + i;", AsWritten),
    ("f32", "return i % j / 4;", AsWritten),
    ("f32", "return i / j % 2;", AsWritten),
    ("f32", "return -(i / j);", AsWritten),
    ("f64", "return i / j;", AsWritten),
    ("f32", "const half = (y: f32): f32 => y / 2; return half(i / j);", AsWritten),
    ("f32", "const share = u / w; return Math.sqrt(share * 3);", AsWritten),
    // A float where an integer is wanted.
    ("i32", "return x;", AsEdited),
    ("i32", "let n = 0; n += 2.5; return n;", AsEdited),
    // The other integer.
    ("i32", "return u;", AsWritten),
    ("u32", "return j;", AsWritten),
    ("i32", "return -u;", AsWritten),
    // Operands that disagree.
    ("f32", "return x * i;", AsWritten),
    ("f32", "return i / j + x;", AsWritten),
    ("f32", "return x * (u - w);", AsWritten),
    ("f32", "let sum: f32 = x; sum += i / j; return sum;", AsWritten),
    ("i32", "return u + i;", AsWritten),
    ("i32", "return i * u;", AsWritten),
    ("bool", "return i < u;", AsWritten),
    ("bool", "return u - w < j;", AsWritten),
    ("u32", "let sum: u32 = u; sum += j; return sum;", AsWritten),
    // A fraction beside an integer.
    ("f32", "return i * 0.25;", AsWritten),
    ("f32", "return 0.5 + i / j;", AsWritten),
    // An argument of a builtin.
    ("f32", "return Math.max(x, i);", AsWritten),
    ("f32", "return Math.min(x, i / j);", AsWritten),
    ("f32", "return Math.sqrt(w);", AsWritten),
    // A double where a float is wanted.
    ("f32", "const d: f64 = 0.75; return d;", AsWritten),
    ("f32", "const d: f64 = 0.75; let sum = 0; sum += d; return sum;", AsWritten),
    // Quotients of whole numbers.
    ("f32", "let s = 0; for (let k = 0; k < 4; k++) s += f32(k / 4); return s;", AsWritten),
    // An order that TypeScript takes from the digits.
    ("i32", "const t = [10, 9, i]; t.sort(); return t[2];", AsEdited),
    // Vectors.
    ("f32", "const v: vec2 = vec2i(i, j); return v.x;", WorkedOut(-7.0)),
    ("f32", "return (vec2(x) * vec2i(i, j)).y;", WorkedOut(5.0)),
    ("f32", "const shift = mat4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 8, 0, 0, 1); return (shift * vec3(x)).x;", WorkedOut(10.5)),
];

/// An ASCII source with insertions, which are in source order.
fn with_insertions(source: &str, insertions: &[Insertion]) -> String {
    let mut lines: Vec<_> = source.lines().map(String::from).collect();
    for Insertion { line, column, text } in insertions.iter().rev() {
        lines[*line as usize - 1].insert_str(*column as usize - 1, text);
    }
    lines.join("\n")
}

/// The program after the edits of its only diagnostic.
fn mend(faulty: &Case) -> Result<Case> {
    let compiled = faulty.compile(Level::O1, None);
    let found = compiled.as_ref().map_or_else(|error| error.diagnostics(), |it| it.warnings());
    let [diagnostic] = found else { anyhow::bail!("{} diagnostics, not one", found.len()) };
    ensure!(!diagnostic.edits.is_empty(), "no edit: {diagnostic}");
    Ok(Case { source: with_insertions(&faulty.source, &diagnostic.edits), ..faulty.clone() })
}

fn check(faulty: &Case, mended: &Case, answer: Answer, node: Option<&mut Node>) -> Result<()> {
    let program = mended.compile(Level::O1, None)?;
    ensure!(program.warnings().is_empty(), "{}", program.warnings()[0]);
    let seen = mended.observe(&program, &Runtime::new(Tier::Oracle))?;
    match (answer, node) {
        (WorkedOut(result), _) => ensure!(seen["result"] == result, "{seen}, not {result}"),
        (AsWritten, Some(node)) => node.agrees(faulty, &seen)?,
        (AsEdited, Some(node)) => node.agrees(mended, &seen)?,
        (_, None) => {}
    }
    Ok(())
}

#[test]
fn every_edit_leads_to_the_answer_of_typescript() {
    let mut node = Node::for_a_test();
    let mut failures = Vec::new();
    for &(result, body, answer) in FAULTS {
        let source = format!(
            "\"use typeshade\";\nexport function main({PARAMETERS}): {result} {{\n{body}\n}}"
        );
        let faulty = Case { source, start: Start::Function, portable: true, input: input() };
        let checked = mend(&faulty).and_then(|mended| {
            check(&faulty, &mended, answer, node.as_mut()).context(mended.source)
        });
        failures.extend(checked.err().map(|error| format!("`{body}`: {error:#}")));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
