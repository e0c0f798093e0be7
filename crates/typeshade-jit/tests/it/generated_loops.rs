//! Rule 11.22 on random iterations that lean on strides, counted loops, merged accesses and floats.

use fastrand::Rng;
use typeshade_jit::Lanes;
use typeshade_runtime::OutOfRange;

use crate::support::{Case, for_each_seed};

/// Each iteration owns `stride` elements from `row` on, in every array that is written.
struct Writer {
    rng: Rng,
    stride: u32,
    /// The counters in scope, which stay below the stride.
    counters: Vec<String>,
}

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].to_owned()
    }

    fn column(&mut self) -> String {
        match self.counters.last() {
            Some(counter) if self.rng.u32(..4) > 0 => counter.clone(),
            _ => self.rng.u32(..self.stride).to_string(),
        }
    }

    fn index(&mut self) -> String {
        let [column, other] = [self.column(), self.column()];
        match self.rng.u32(..14) {
            0..5 => format!("row + {column}"),
            5 => format!("i + {column}"),
            6 => format!("{column} * n.z + i"),
            7 => format!("{column} + 2 * {other}"),
            8 => format!("u32(clamp(i32(i + {column}) - 3, 0, i32(n.z) - 1))"),
            9 => format!("(i + {column}) % n.z"),
            10 => format!("keys[i] + {column}"),
            11 => format!("n.z + 40 - i - {column}"),
            12 => format!("i / {} * 2 + {column}", self.pick(&["3", "7", "32", "n.x"])),
            _ => format!("keys[row + {column}]"),
        }
    }

    fn integer(&mut self) -> String {
        let [index, value] = [self.index(), self.value(0)];
        let divisor = self.pick(&["3", "7", "641", "n.z", "keys[i]"]);
        match self.rng.u32(..7) {
            0 => format!("u32(bytes[{index}])"),
            1 => format!("u32(shorts[{index}])"),
            2 => format!("u32({value} * 5e8)"),
            3 => format!("u32(i32({value} * 5e8) / i32({divisor}))"),
            4 => format!("(keys[{index}] * 2654435761) % {divisor}"),
            5 => format!("u32(i32(doubles[{index}] * 4e8))"),
            _ => format!("countLeadingZeros(keys[{index}] << i)"),
        }
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            let [index, column] = [self.index(), self.column()];
            return self.pick(&[
                "a",
                "b",
                &format!("xs[{index}]"),
                &format!("xs[{index}]"),
                &format!("io[row + {column}]"),
            ]);
        }
        let [a, b] = [depth - 1, self.rng.u32(..depth)].map(|depth| self.value(depth));
        match self.rng.u32(..12) {
            0..5 => format!("({a} {} {b})", self.pick(&["+", "+", "-", "*", "/", "%"])),
            5 => format!(
                "{}({a})",
                self.pick(&["sin", "cos", "exp", "log", "tanh", "floor", "sqrt", "asin"])
            ),
            6 => format!("{}({a}, {b})", self.pick(&["pow", "atan2"])),
            7 => format!("({a} < {b} ? {a} : 0.5)"),
            8 | 9 => format!("f32({})", self.integer()),
            _ => format!("f32(doubles[{}] * f64({a}) + d)", self.index()),
        }
    }

    fn header(&mut self, j: &str) -> String {
        let end =
            self.pick(&["n.x", "n.y", "n.y", &self.stride.to_string(), "keys[i] % (n.x + 1)"]);
        match self.rng.u32(..8) {
            0 => format!(
                "for (let {j}: u32 = {}; {j} < {end}; {j} += {}) {{",
                self.rng.u32(..3),
                self.rng.u32(2..4)
            ),
            1 => format!(
                "for (let k{j}: i32 = i32({end}) - 1; k{j} >= 0; k{j}--) {{ const {j} = u32(k{j});"
            ),
            2 => format!(
                "for (let k{j}: u32 = row; k{j} < row + {end}; k{j}++) {{ const {j} = k{j} - row;"
            ),
            3 => format!("for (let {j}: u32 = 0; {j} + 1 <= {end} && a !== 7; {j}++) {{"),
            _ => format!("for (let {j}: u32 = 0; {j} < {end}; {j}++) {{"),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.rng.u32(1..5)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let size = self.rng.u32(..3);
        let [value, column] = [self.value(size), self.column()];
        match self.rng.u32(..if depth == 0 { 12 } else { 17 }) {
            0..3 => format!("{} {} {value};", self.pick(&["a", "b"]), self.pick(&["=", "+="])),
            3 | 4 => format!("out[row + {column}] = {value};"),
            5 => format!("io[row + {column}] {} {value};", self.pick(&["=", "+="])),
            6 => (0..self.stride.min(5))
                .map(|at| format!("out[row + {at}] = {};", self.value(0)))
                .collect(),
            7 => format!("d += doubles[{}];", self.index()),
            8 => format!("wide[row + {column}] = d - f64({value});"),
            9 => format!("small[row + {column}] = {};", self.integer()),
            10 if !self.counters.is_empty() => {
                format!("if ({value} > 8) {};", self.pick(&["break", "continue"]))
            }
            10 | 11 => format!("b += xs[{}];", self.index()),
            12 => format!("if ({value} > 0) {{ {} }}", self.block(depth - 1)),
            _ => {
                let counter = format!("j{depth}");
                let header = self.header(&counter);
                self.counters.push(counter);
                let body = self.block(depth - 1);
                self.counters.pop();
                format!("{header}\n{body}}}")
            }
        }
    }
}

const DECLARATIONS: &str = r#"
    declare const n: uniform<vec3u>; declare const keys: storage<array<u32>>;
    declare const xs: storage<array<f32>>; declare const doubles: storage<array<f64>>;
    declare const bytes: storage<array<u8>>; declare const shorts: storage<array<u16>>;
    declare const out: storage<array<f32>, "read_write">; declare const io: storage<array<f32>, "read_write">;
    declare const wide: storage<array<f64>, "read_write">; declare const small: storage<array<u8>, "read_write">;"#;

/// Gives whether it ran to its end.
fn agree_on(seed: u64) -> bool {
    let mut rng = Rng::with_seed(seed);
    let stride = [1, 1, 2, 3, 4, 5, 8, 19, 37][rng.usize(..9)];
    let count = rng.u32(60..if stride > 8 { 90 } else { 160 });
    let mut writer = Writer { rng: rng.fork(), stride, counters: Vec::new() };
    let (factor, body) = (writer.pick(&["n.x", &stride.to_string()]), writer.block(2));
    let source = format!(
        "{DECLARATIONS} export function iteration(i: u32): void {{
           const row = i * {factor}; let a: f32 = 1; let b: f32 = xs[i]; let d: f64 = 0;\n{body}
           out[row] = a - b + f32(d); }}"
    );
    let own = (count * stride).next_multiple_of(4) as usize;
    // Now and then the arrays are a little too short.
    let shared = if seed.is_multiple_of(7) { own - 4 } else { own + 200 };
    let floats = Vec::from_iter((0..shared).map(|_| rng.f32() * 20.0 - 10.0));
    let keys = Vec::from_iter((0..shared).map(|_| rng.u32(..count)));
    let noise = Vec::from_iter((0..shared).map(|_| rng.u16(..)));
    let mut case = Case::new(&source)
        .bind("n", &[stride, rng.u32(..=stride), count, 0])
        .bind("keys", &keys)
        .bind("xs", &floats)
        .bind("doubles", &Vec::from_iter(floats.iter().rev().map(|x| f64::from(*x) / 3.0)))
        .bind("bytes", &noise[..shared / 2])
        .bind("shorts", &noise)
        .bind("out", &vec![0f32; own])
        .bind("io", &Vec::from_iter((0..own).map(|at| at as f32 / 7.0)))
        .bind("wide", &vec![0f64; own])
        .bind("small", &vec![0u8; own]);
    case.out_of_range = if seed.is_multiple_of(11) { OutOfRange::Clamp } else { OutOfRange::Trap };
    let widths = [Lanes::One, Lanes::Eight, Lanes::Sixteen, Lanes::FortyEight];
    case.widths = [rng.usize(..2), rng.usize(2..4)].map(|at| Some(widths[at])).into();
    case.iterate(count, &[]).outcome.trap.is_none()
}

#[test]
fn random_iterations_agree() {
    for_each_seed(16, agree_on);
}
