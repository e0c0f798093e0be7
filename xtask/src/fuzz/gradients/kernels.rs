//! Kernel functions with maps, stencils, gathers, scatters, recurrences, nests and time steps.

use serde_json::json;

use super::Generated;
use super::text::Text;

/// A loop, and what its floats may name. It writes `X`, and `Y` is another array.
const PHASES: &[(&str, &[&str])] = &[
    ("for (let i = 0; i < n; i++) X[i] = @;", &["X[i]", "Y[i]"]),
    ("for (let i = 0; i < n; i++) { X[i] += 0.3 * @; Y[i] = @; }", &["X[i]", "Y[i]"]),
    ("for (let i = n - 1; i >= 0; i -= 2) X[i] *= @;", &["X[i]", "Y[n - 1 - i]"]),
    ("for (let i = 0; i < n; i++) { if (@ > 0.113) continue; X[i] = @; }", &["X[i]", "Y[i]"]),
    (
        "for (let i = 1; i < n - 1; i++) X[i] = @ + 0.2 * Y[i - 1] * Y[i + 1];",
        &["Y[i - 1]", "Y[i]", "Y[i + 1]", "X[i]"],
    ),
    (
        "for (let i = 0; i < n; i++) X[i] = @ + 0.2 * Y[i];",
        &["Y[Math.max(i - 1, 0)]", "Y[Math.min(i + 2, n - 1)]"],
    ),
    (
        "for (let i = 0; i < n; i++) X[i] = @ + 0.2 * Y[i];",
        &["Y[(i + 1) % n]", "Y[(i + n - 1) % n]", "Y[(3 * i + 1) % n]"],
    ),
    (
        "for (let i = 0; i < n; i++) X[i] = @ + 0.2 * Y[i];",
        &["(i > 0 ? Y[i - 1] : k)", "Y[i === n - 1 ? 0 : i + 1]"],
    ),
    ("for (let i = 0; i < n; i++) X[i] = @;", &["Y[pick[i]]", "Y[i]", "Y[0]"]),
    ("for (let i = 0; i < n; i++) X[pick[i]] += 0.3 * @;", &["Y[i]"]),
    ("for (let i = 0; i < n; i++) X[pick[i]] = @;", &["Y[i]"]),
    ("for (let i = 0; i < n; i++) X[pick[i]] = @;", &["Y[i]", "X[i]"]),
    ("for (let i = 1; i < n; i++) X[i] = @;", &["X[i - 1]", "X[i]", "Y[i]"]),
    ("for (let i = 0; i < n; i++) { s = @; X[i] += 0.2 * s; }", &["Y[i]", "s"]),
    ("for (let i = 0; i < n; i++) { if (X[i] > 0.713) break; X[i] = @; }", &["X[i]", "Y[i]"]),
    ("{ let t: $F = 0; for (let i = 0; i < n; i++) t += @; s = sin(t); }", &["X[i]", "Y[i]"]),
    ("{ let t: $F = -9; for (let i = 0; i < n; i++) t = max(t, @); s = t; }", &["X[i]", "Y[i]"]),
    (
        "{ let t: $F = 1; for (let i = 0; i < n; i++) t *= 1 + 0.2 * @; s = sin(t); }",
        &["X[i]", "Y[i]"],
    ),
    ("s = sin(X.reduce((t, e) => t + e * e, s));", &[]),
    (
        "{ let t = s, at: i32 = 0; for (let i = 1; i < n; i++) { const e = @; if (e < t) { t = e; at = i; } } s = t * X[at]; }",
        &["X[i]", "Y[i]"],
    ),
    (
        "for (let y = 0; y < rows; y++) for (let x = 0; x < wide; x++) { let t: $F = 0; for (let a = -1; a <= 1; a++) for (let b = -1; b <= 1; b++) t += @; X[y * wide + x] = sin(t); }",
        &["Y[((y + a + rows) % rows) * wide + clamp(x + b, 0, wide - 1)]", "Y[a * 3 + b + 4]"],
    ),
    (
        "for (let i = 0; i < n; i++) { const y = Math.floor(i / wide), x = i % wide; let t: $F = 0; for (let j = 0; j < 2; j++) t += Y[j * wide + x] * @; X[i] = sin(t); }",
        &["Y[y * wide + j]", "Y[x]"],
    ),
    ("X[1] = @;", &["X[0]", "X[1]", "Y[2]"]),
    ("X.set(Y);", &[]),
    ("X.fill(#);", &[]),
    (
        "{ const made = Y.map((e) => @); for (let i = 0; i < n; i++) X[i] = sin(X[i] + made[n - 1 - i]); }",
        &["e"],
    ),
    ("smooth(Y, X, #);", &[]),
    (
        "for (let y = 1; y < rows - 1; y++) for (let x = 1; x < 3; x++) X[y * 4 + x] = @ + 0.1 * Y[y * 4 + x];",
        &["Y[y * 4 + x - 1]", "Y[(y + 1) * 4 + x]", "Y[y * 4 + x - 4]"],
    ),
    (
        "for (let y = 0; y < rows; y++) for (let x = 0; x < wide; x++) { const at = y * wide + x; X[at] = @; }",
        &["Y[y * wide + Math.max(x - 1, 0)]", "Y[((y + 1) % rows) * wide + x]", "Y[at]", "X[at]"],
    ),
    (
        "for (let i = 0; i < n; i++) { const x = i % wide, y = Math.floor(i / wide); X[i] = @; }",
        &["Y[y * wide + ((x + 1) % wide)]", "Y[Math.max(y - 1, 0) * wide + x]", "Y[i]"],
    ),
    (
        "for (let y = 0; y < rows; y++) { let t: $F = 0; for (let x = 0; x < wide; x++) t += Y[y * wide + x] * @; X[y] = sin(t); }",
        &["Y[x]", "Y[y]"],
    ),
    (
        "for (let y = 0; y < rows; y++) for (let x = 0; x < rows; x++) { let t: $F = 0; for (let j = 0; j < wide; j++) t += Y[y * wide + j] * Y[x * wide + j]; X[(y * rows + x) % n] = sin(t); }",
        &[],
    ),
    (
        "for (let i = 0; i < n; i++) { let t: $F = 0; for (let j = 0; j < n; j++) if (j !== i) t += @; X[i] = sin(0.2 * t); }",
        &["(Y[j] - Y[i])", "Y[j]"],
    ),
    (
        "for (let y = 0; y < rows; y++) { let t: $F = 1; for (let x = 0; x < wide; x++) { X[y * wide + x] = exp(@); t += X[y * wide + x]; } for (let x = 0; x < wide; x++) X[y * wide + x] /= t; }",
        &["X[y * wide + x]", "Y[x]"],
    ),
    (
        "for (let y = 0; y < rows; y++) { const h = new $A(4); for (let x = 0; x < 4; x++) h[x] = @; let t: $F = 0; for (let x = 0; x < 4; x++) t += h[x] * Y[x + 2]; X[y] = sin(t); }",
        &["Y[y * 4 + x]", "Y[x]"],
    ),
    (
        "for (let i = 1; i < n; i++) for (let j = 0; j < i; j += 3) X[i] -= 0.1 * @;",
        &["X[j]", "Y[j]", "X[i]"],
    ),
    (
        "for (let i = 0; i < n; i++) { let j: i32 = 0; while (j < pick[i] && X[i] < 0.513) { X[i] += 0.2 * @; j++; } }",
        &["X[i]", "Y[j]"],
    ),
    (
        "for (let y = 1; y < rows; y++) for (let x = 0; x < wide; x++) X[y * wide + x] = @;",
        &["X[(y - 1) * wide + x]", "X[(y - 1) * wide + 1]"],
    ),
];

const ENDINGS: &[&str] = &[
    "return loss;",
    "return 8 * loss / $F(count);",
    "return sin(0.2 * loss);",
    "for (let i = 0; i < n; i++) { count++; u[i] = 0.5; }\nreturn loss + $F(count);",
];

fn block(text: &mut Text, depth: u32) -> String {
    (0..text.random.u32(1..4)).map(|_| statement(text, depth)).collect()
}

fn statement(text: &mut Text, depth: u32) -> String {
    match text.random.u32(..if depth == 0 { 5 } else { 9 }) {
        0..5 => {
            let mut arrays = ["u", "w", "other"];
            text.random.shuffle(&mut arrays);
            let (pattern, names) = PHASES[text.random.usize(..PHASES.len())];
            text.statement(pattern, names).replace('X', arrays[0]).replace('Y', arrays[1])
        }
        5 => format!(
            "if ({} > 0.013) {{\n{}}} else {{\n{}}}\n",
            text.tame(&["u[0]"]),
            block(text, depth - 1),
            block(text, 0)
        ),
        6 => format!(
            "{{\nlet turns = 0;\nwhile (turns < steps && u[1] < 0.613) {{\nturns++;\n{}}}\n}}\n",
            block(text, depth - 1)
        ),
        _ => format!("for (let step = 0; step < steps; step++) {{\n{}}}\n", block(text, depth - 1)),
    }
}

pub fn program(random: fastrand::Rng) -> Generated {
    let mut text = Text::new(random);
    text.floats = vec!["s".into(), "k".into()];
    let is_second_order = text.random.u32(..8) == 0;
    let body = block(&mut text, if is_second_order { 1 } else { 2 });
    let params = "(u: $F[], w: $F[], pick: i32[], k: $F, steps: i32, wide: i32): $F";
    let name = if is_second_order { "function first" } else { "export function f" };
    let second = format!(
        "export function f{params} {{
  const du = new $A(u.length);
  const value = grad(first)(u, w, pick, k, steps, wide, du);
  return du.reduce((t, e, i) => t + sin(e) * $F(i % 3), value);
}}\n"
    );
    let source = format!(
        "\"use typeshade\";
function smooth(from: $F[], to: $F[], by: $F): void {{
  for (let i = 1; i < to.length - 1; i++) to[i] = from[i] + 0.2 * by * (from[i - 1] - 2 * from[i] + from[i + 1]);
}}
{name}{params} {{
const n = i32(u.length), rows = i32(Math.floor(n / wide));
const other = new $A(n);
let s = k;
{body}let loss = s;
let count: i32 = 0;
for (let i = 0; i < n; i++) {{ count++; loss += sin(u[i] + 0.3 * w[i]) + other[i] * other[i]; }}
{}
}}
{}export const slope = grad(f, \"u\", \"w\");
",
        text.pick(ENDINGS),
        if is_second_order { &second } else { "" }
    );
    let count = 4 * text.random.usize(3..6);
    let pick: Vec<_> = (0..count).map(|_| text.random.usize(..count)).collect();
    let (u, w, k, steps) =
        (text.numbers(count), text.numbers(count), text.number(), text.random.u32(..6));
    let input = json!({ "u": u, "w": w, "pick": pick, "k": k, "steps": steps, "wide": 4 });
    Generated { source, input, varied: &["u", "w"] }
}
