//! A program of many files, and the keystrokes that edit it. TypeScript finds no error in it either.

use std::fmt::Write;

/// The statements that are typed, one character at a time. Most of their prefixes are errors.
const STATEMENTS: [&str; 4] = [
    "const pull = Math.min(body.speed() * 0.25, limit);",
    "if (pull > 2 && body.bounces < 3) { body.vy -= pull / body.mass; }",
    "for (let k = 0; k < 4; k++) total += ease(k / 4) * body.x;",
    "console.log(\"after\", total, body.vy);",
];

/// Marks the line on which they are typed.
const TYPING_PLACE: &str = "  // Typed here.\n";

pub fn file_name(file: usize) -> String {
    format!("part{file}.shade.ts")
}

/// Forty lines: a class whose fields have inferred types, helpers of `number`s and a kernel function.
fn unit(name: &str, seed: usize, callee: Option<&str>, is_edited: bool) -> String {
    let ahead = callee.map_or("0".to_owned(), |callee| format!("settle{callee}(x * 0.5, limit)"));
    let place = if is_edited { TYPING_PLACE } else { "  // It has come to rest.\n" };
    format!(
        "class Body{name} {{
  vx = 0.{seed}5;
  vy = -1.5;
  bounces = 0;
  constructor(public x: number, public y: number, public mass: f32) {{}}

  speed(): number {{
    return Math.sqrt(this.vx * this.vx + this.vy * this.vy);
  }}

  advance(dt: number): void {{
    this.vy -= 9.81 * dt;
    this.x += this.vx * dt;
    this.y += this.vy * dt;
    if (this.y < 0) {{
      this.vy *= -0.8;
      this.bounces++;
    }}
  }}
}}

export function settle{name}(x: f32, limit: f32): f32 {{
  const ease = (t: number) => t * t * (3 - 2 * t);
  const body = new Body{name}(x, {seed}.5, 2);
  let total = {ahead};
  for (let step = 0; step < 16; step++) {{
    body.advance(0.01);
    total += ease(clamp(body.speed() / limit, 0, 1));
  }}
{place}  return total + body.bounces;
}}

export function spread{name}(heights: f32[], out: f32[], limit: f32): void {{
  for (let i = 1; i < heights.length - 1; i++) {{
    const mean = (heights[i - 1] + heights[i + 1]) / 2;
    out[i] = Math.min(limit, mix(heights[i], mean, 0.{seed}1));
  }}
}}

"
    )
}

/// The text of each file. Each imports the next, so the first is the root and the last reaches all.
pub fn sources(files: usize, lines: usize) -> Vec<String> {
    let units = (lines / files).div_ceil(40);
    let source = |file: usize| {
        let mut text = "\"use typeshade\";\n".to_owned();
        let next = Some(file + 1).filter(|next| *next < files);
        if let Some(next) = next {
            let names: Vec<_> = (0..units).map(|at| format!("settle{next}_{at}")).collect();
            _ = writeln!(text, "import {{ {} }} from \"./{}\";", names.join(", "), file_name(next));
        }
        for at in 0..units {
            let callee = next.map(|next| format!("{next}_{at}"));
            text += &unit(&format!("{file}_{at}"), file + at, callee.as_deref(), at == units / 2);
        }
        text
    };
    (0..files).map(source).collect()
}

/// Replaces so many characters of a line, from a column on. Both count from 0.
pub struct Keystroke {
    pub line: usize,
    pub column: usize,
    pub deleted: usize,
    pub text: String,
}

/// Types the statements, deletes them, and starts again with other names and numbers, without end.
pub fn keystrokes(source: &str) -> impl Iterator<Item = Keystroke> + use<> {
    let line = source[..source.find(TYPING_PLACE).expect("each file has one")].lines().count();
    (0..).flat_map(move |round: usize| {
        let text = STATEMENTS.join(" ").replace("pull", &format!("pull{round}"));
        let text = text.replace("0.25", &format!("0.25{round}"));
        let typed = text.chars().enumerate().map(|(at, letter)| Keystroke {
            line,
            column: 2 + at,
            deleted: 0,
            text: letter.into(),
        });
        let undone = Keystroke { line, column: 2, deleted: text.len(), text: String::new() };
        typed.chain([undone]).collect::<Vec<_>>()
    })
}
