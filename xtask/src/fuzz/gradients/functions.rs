//! Plain functions with branches, loops, jumps, overwritten arrays, methods and closures.

use serde_json::json;

use super::Generated;
use super::text::Text;

const STORES: &[&str] = &[
    "x = #;",
    "y = #;",
    "x += 0.3 * #;",
    "y -= 0.3 * #;",
    "y *= #;",
    "x = x + 0.2 * # - 0.2 * #;",
    "[x, y] = [y, x];",
    "v.y = #;",
    "v[n % 3] += 0.3 * #;",
    "a[n % 4] = #;",
    "a[(n + 1) % 4] *= #;",
    "a = a.map((e) => 0.7 * sin(e + x));",
    "h[(n * 7) % 20] = #;",
    "h[n % 20] += 0.3 * #;",
    "for (let j = 1; j < 20; j++) h[j] = 0.6 * sin(h[j - 1] + h[j]) + 0.2 * y;",
    "n += 1;",
    "body.push(#);",
    "y = sin(body.push(#));",
    "nudge(#);",
    "x = sin(nudge(#) * x);",
    "y = sin(helper(#, #));",
    "y = sin(large(#, x) - large(y, 0.5));",
    "total = sin(total + #);",
    "halve(x);",
    "a.forEach((e) => { y = sin(y + e); });",
    "x = sin(a.reduce((s, e) => s * e + y, x));",
    "for (const e of a) x = tanh(x * e + 0.3);",
    "x = max(x, #);",
    "for (let j = 0; j < 4; j++) if (j !== n) x = min(x, a[j] * #);",
    "y = sin((1.2 + sin(x)) ** (n % 4));",
];
const NAMES: &[&str] = &[
    "x",
    "y",
    "x",
    "y",
    "p.x",
    "k",
    "a[1]",
    "a[n % 4]",
    "h[n % 20]",
    "h[19]",
    "v.z",
    "body.place",
    "body.speed",
    "total",
];

struct Writer {
    text: Text,
    /// The counters of the loops around, each of which has a label too.
    loops: Vec<String>,
    names: u32,
}

impl Writer {
    fn block(&mut self, depth: u32) -> String {
        (0..self.text.random.u32(1..4)).map(|_| self.statement(depth)).collect()
    }

    fn test(&mut self) -> String {
        match self.text.random.u32(..4) {
            0 => "n % 2 === 0".into(),
            1 => format!("{} > 0.013 && n % 3 !== 1", self.text.tame(&[])),
            _ => format!("{} > 0.113", self.text.tame(&[])),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.text.random.u32(..if depth == 0 { 6 } else { 13 }) {
            0..4 => {
                let pattern = self.text.pick(STORES);
                self.text.statement(pattern, &[])
            }
            4 => format!("v = sin({});\n", self.text.vector(2)),
            5 if self.loops.is_empty() => {
                format!("if ({} > 0.6) return {};\n", self.text.tame(&[]), self.text.tame(&[]))
            }
            5 => {
                let label = self.loops[self.text.random.usize(..self.loops.len())].clone();
                format!(
                    "if ({}) {} at_{label};\n",
                    self.test(),
                    self.text.pick(&["break", "continue"])
                )
            }
            6 => format!("if ({}) {{\n{}}}\n", self.test(), self.block(depth - 1)),
            7 => format!(
                "if ({}) {{\n{}}} else {{\n{}}}\n",
                self.test(),
                self.block(depth - 1),
                self.block(depth - 1)
            ),
            8 => {
                let [one, other] = [(); 2].map(|()| self.block(depth - 1));
                format!(
                    "switch (n % 3) {{\ncase 0: {{\n{one}break;\n}}\ncase 2: break;\ndefault: {{\n{other}}}\n}}\n"
                )
            }
            _ => self.repeat(depth),
        }
    }

    fn repeat(&mut self, depth: u32) -> String {
        self.names += 1;
        let i = format!("i{}", self.names);
        // Only a loop on its own is long, or the function would be chaotic.
        let is_long = self.loops.is_empty() && self.text.random.u32(..6) == 0;
        self.loops.push(i.clone());
        self.text.floats.push(format!("($F({i}) * 0.1)"));
        let body = if is_long { self.statement(0) } else { self.block(depth - 1) };
        self.text.floats.pop();
        self.loops.pop();
        let count = self.text.pick(if is_long {
            &["70", "times * 23"]
        } else {
            &["3", "times", "0", "n % 4"]
        });
        let header = self.text.pick(&[
            "at_I: for (let I: i32 = 0; I < C; I++) {\nBn++;\n}",
            "at_I: for (let I: i32 = 0; I < C; I++) {\nB}",
            "at_I: for (let I: i32 = C; I > 0; I--) {\nB}",
            "at_I: for (let I: i32 = 1; I <= C; I += 2) {\nB}",
            "let I: i32 = 0;\nat_I: while (I < C && x < 0.71) {\nI++;\nB}",
            "let I: i32 = 0;\nat_I: do {\nI++;\nB} while (I < C);",
        ]);
        header.replace('I', &i).replace('C', count).replace('B', &body) + "\n"
    }
}

pub fn program(random: fastrand::Rng) -> Generated {
    let mut text = Text::new(random);
    text.floats = vec!["s".into(), "t".into()];
    let large = "t = #;\nif (s > t + 0.013) s = #;\n".repeat(9);
    let helpers = text.statement(
        &format!(
            "interface P {{ x: $F; v: $V; a: array<$F, 4> }}
let total: $F = 0.25;
class Body {{
  place: $F = 0.5;
  speed: $F = -0.25;
  push(s: $F): $F {{ const t = this.place; this.speed = #; this.place = sin(t + this.speed); return t * s; }}
}}
function halve(&inout s: $F): void {{ s = 0.5 * s * cos(s); }}
function helper(s: $F, t: $F): $F {{ if (s > t + 0.013) return #; t = #; return #; }}
function large(s: $F, t: $F): $F {{\n{large}return s * t;\n}}"
        ),
        &[],
    );
    text.floats = NAMES.iter().map(|name| name.to_string()).collect();
    text.vectors = vec!["v".into(), "p.v".into()];
    let is_second_order = text.random.u32(..4) == 0;
    let mut writer = Writer { text, loops: Vec::new(), names: 0 };
    let body = if is_second_order { writer.block(2) } else { writer.block(3) + &writer.block(2) };
    let name = if is_second_order { "function first" } else { "export function f" };
    let second = "export function f(p: P, k: $F, times: i32): $F {
  const g = grad(first)(p, k, times);
  return g.x * p.x + sin(g.v.y) + g.a[1] * g.a[2] + grad(first, \"k\")(p, k, times);
}\n";
    let source = format!(
        "\"use typeshade\";
{}
{name}(p: P, k: $F, times: i32): $F {{
let x = p.x, y = k, v = p.v * 0.9, a = [p.a[0], p.a[1], p.a[2], p.a[3]], n: i32 = 1;
const h = new $A(20);
const body = new Body();
const nudge = (by: $F): $F => {{ y = sin(y + by * x); return y; }};
{body}return x * y + dot(v, p.v) + a[0] * a[3] + a[1] + a[2] + h[7] * h[19] + h[1] + body.place + total;
}}
{}export const slope = grad(f);
",
        helpers.replace("&inout", "@inout"),
        if is_second_order { second } else { "" }
    );
    let text = &mut writer.text;
    let p = json!({ "x": text.number(), "v": text.numbers(3), "a": text.numbers(4) });
    let input = json!({ "p": p, "k": text.number(), "times": text.random.u32(1..5) });
    Generated { source, input, varied: &["p"] }
}
