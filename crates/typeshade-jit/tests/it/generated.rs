//! Rule 11.22 on random entries that lean on masks, steps across lanes and barriers.

use fastrand::Rng;
use typeshade_jit::Lanes;
use typeshade_runtime::OutOfRange;

use crate::support::{compute, for_each_seed};

struct Writer {
    rng: Rng,
    /// The `u32` values in scope. The first three can be assigned.
    names: Vec<String>,
    loops: usize,
}

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].to_owned()
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            let name = self.names[self.rng.usize(..self.names.len())].clone();
            return self.pick(&[
                &name,
                &name,
                &name,
                "id.x",
                "id.x",
                "id.y",
                "lane",
                "n.x",
                "n.y",
                "xs.length",
            ]);
        }
        let [a, b] = [depth - 1, self.rng.u32(..depth)].map(|depth| self.value(depth));
        let constant =
            self.pick(&["1", "2", "3", "7", "31", "63", "64", "100", "199", "4294967290"]);
        let either = self.pick(&[&b, &constant]);
        match self.rng.u32(..16) {
            0..7 => format!("({a} {} {either})", self.pick(&["+", "+", "-", "-", "*", "&", "^"])),
            7 => format!("({either} - {a})"),
            8 | 9 => format!(
                "({a} {} {})",
                self.pick(&["/", "%"]),
                self.pick(&[&constant, "n.x", "xs.length"])
            ),
            10 => format!(
                "({a} {} {})",
                self.pick(&["<<", ">>"]),
                self.pick(&["1", "6", "lane", "n.y"])
            ),
            11 => format!("{}({a}, {either})", self.pick(&["min", "max"])),
            12 => format!("({} ? {a} : {either})", self.condition(depth - 1)),
            13 => format!(
                "u32({}(i32({a}) - 40, i32({b})) {} i32(n.x))",
                self.pick(&["min", "max"]),
                self.pick(&["/", "%", "-"])
            ),
            14 => format!("own[{a} % 6]"),
            _ => format!("xs[{}]", self.index(&a)),
        }
    }

    fn index(&mut self, value: &str) -> String {
        match self.rng.u32(..12) {
            0 => value.to_owned(),
            1..5 => format!("{value} % xs.length"),
            5..8 => format!("{value} & 127"),
            _ => format!("min({value}, xs.length - 1)"),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let [a, b] = [depth, 0].map(|depth| self.value(depth));
        let comparison = self.pick(&["<", "<=", ">", ">=", "===", "!=="]);
        match self.rng.u32(..8) {
            0 if depth > 0 => format!(
                "({} {} {})",
                self.condition(depth - 1),
                self.pick(&["&&", "||"]),
                self.condition(depth - 1)
            ),
            1 => format!("i32({a}) - 20 {comparison} i32({b})"),
            2 => format!("{a} % 3 {comparison} 1"),
            _ => format!("{a} {comparison} {b}"),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        let outer = self.names.len();
        let statements: String =
            (0..self.rng.u32(1..4)).map(|_| self.statement(depth) + "\n").collect();
        self.names.truncate(outer);
        format!("{{\n{statements}}}")
    }

    fn statement(&mut self, depth: u32) -> String {
        let (value, variable) = (self.value(2), self.pick(&["a", "b", "c"]));
        match self.rng.u32(..if depth == 0 { 8 } else { 14 }) {
            0..3 => format!("{variable} {} {value};", self.pick(&["=", "+=", "^="])),
            3 => {
                self.names.push(format!("v{}", self.names.len()));
                format!("const v{}: u32 = {value};", self.names.len() - 1)
            }
            4 => format!("if ({variable} < xs.length) {{ own[{value} % 6] += xs[{variable}]; }}"),
            5 => format!("out[id.y * 96 + id.x] += {value};"),
            6 => format!("console.log({value});"),
            7 if self.loops > 0 => format!(
                "if ({}) {{ {}; }}",
                self.condition(1),
                self.pick(&["break", "continue", "break", "return"])
            ),
            7 => format!("{variable}++;"),
            8 | 9 => format!("if ({}) {}", self.condition(2), self.block(depth - 1)),
            10 => format!(
                "if ({}) {} else {}",
                self.condition(2),
                self.block(depth - 1),
                self.block(depth - 1)
            ),
            11 => format!(
                "switch ({value} % 3) {{ case 0: {} break; default: {} }}",
                self.block(depth - 1),
                self.block(depth - 1)
            ),
            _ => {
                let (counter, start) =
                    (format!("v{}", self.names.len()), self.pick(&["0", "id.x", "n.x", "lane"]));
                let trips = self.pick(&["3", &format!("{variable}0 % 5")]);
                self.names.push(counter.clone());
                self.loops += 1;
                let body = self.block(depth - 1);
                self.loops -= 1;
                self.names.pop();
                format!(
                    "for (let {counter}: u32 = {start}; {counter} < {start} + {trips}; {counter}++) {body}"
                )
            }
        }
    }

    /// Some phases, and the invocation's own result. A `return` ends only the phase.
    fn entry(&mut self, barriers: bool) -> String {
        let mut phase = || format!("const phase = (): void => {};\nphase();", self.block(3));
        let [first, second] = [phase(), phase()];
        let exchange =
            "ring[lane] = a; workgroupBarrier(); b += ring[(lane + 5) % 32]; workgroupBarrier();";
        format!(
            "const a0 = id.x; const b0 = n.y; const c0 = xs[lane];
             let a: u32 = a0; let b: u32 = b0; let c: u32 = c0; let own = array<u32, 6>();
             for (let round: u32 = 0; round < 2; round++) {{ {first} {} }} {{ {second} }}
             out[id.y * 96 + id.x] ^= a + b * 3 + c * 5 + own[1];",
            if barriers { exchange } else { "" }
        )
    }
}

#[test]
fn random_entries_agree() {
    for_each_seed(24, |seed| {
        let mut writer = Writer {
            rng: Rng::with_seed(seed),
            names: ["a", "b", "c"].map(String::from).into(),
            loops: 0,
        };
        let declarations = "declare const xs: storage<array<u32>>; declare const n: uniform<vec2u>;
            declare const out: storage<array<u32>, \"read_write\">; let ring: workgroup<array<u32, 32>>;";
        let (size, across) = [("[32]", 3), ("[16, 2]", 6)][seed as usize % 2];
        let n = [writer.rng.u32(..80), writer.rng.u32(..40)];
        let mut case = compute(declarations, size, &writer.entry(seed % 3 == 0)).bind("n", &n);
        case.out_of_range = if seed % 5 == 0 { OutOfRange::Clamp } else { OutOfRange::Trap };
        case.widths = vec![
            Some(if seed % 7 < 4 { Lanes::Sixteen } else { Lanes::ThirtyTwo }),
            Some(if seed % 4 < 2 { Lanes::One } else { Lanes::Eight }),
        ];
        case.dispatch([across, 1, 1]).outcome.trap.is_none()
    });
}
