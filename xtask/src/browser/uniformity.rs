//! Rule 8.5: on generated programs, our uniformity analysis and Tint's give the same verdict.

use anyhow::{Result, anyhow, ensure};
use serde_json::json;
use typeshade::stages::passes::{LowerOptions, desugar, lower_for_wgsl, uniformity};
use typeshade::stages::{front_end, wgsl};

use super::{Check, Reply};

struct Generator {
    random: fastrand::Rng,
    /// The labels of the enclosing loops.
    loops: Vec<String>,
    /// What the function being written may call.
    may_call: bool,
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn value(&mut self) -> String {
        match self.random.u8(..14) {
            0 => format!("({} + {})", self.value(), self.value()),
            1 => format!("({} ? {} : {})", self.condition(), self.value(), self.value()),
            2 if self.may_call => {
                format!("helper({}, {}, {})", self.value(), self.value(), self.place())
            }
            3 => self.pick(&["me", "me", "cells[0]", "workgroupUniformLoad(cells[a % 2])"]).into(),
            _ => self.pick(&["a", "b", "v.x", "list[1]", "limit", "shared", "u32(1)"]).into(),
        }
    }

    fn place(&mut self) -> &'static str {
        self.pick(&["a", "a", "b", "list[0]", "list[b % 2]"])
    }

    fn condition(&mut self) -> String {
        match self.random.u8(..6) {
            0 => {
                format!("({} {} {})", self.condition(), self.pick(&["&&", "||"]), self.condition())
            }
            _ => format!("{} > limit", self.value()),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.random.u8(1..4)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.random.u8(..if depth == 0 { 7 } else { 12 }) {
            0 | 1 => format!("{} = {};\n", self.place(), self.value()),
            2 => format!("v.y += {};\n", self.value()),
            3 => "workgroupBarrier();\n".into(),
            4 => format!("if ({}) return {};\n", self.condition(), self.value()),
            5 | 6 => {
                let label = self.random.choice(&self.loops).cloned();
                let jump =
                    label.map(|label| format!("{} {label};", self.pick(&["break", "continue"])));
                format!("if ({}) {{ {} }}\n", self.condition(), jump.unwrap_or_default())
            }
            7 | 8 => {
                format!(
                    "if ({}) {{\n{}}} else {{\n{}}}\n",
                    self.condition(),
                    self.block(inner),
                    self.block(inner)
                )
            }
            9 => {
                let selector = self.value();
                let first = self.block(inner);
                let second = self.block(inner);
                format!(
                    "switch ({selector}) {{ case 1: {{\n{first}break; }} default: {{\n{second}}} }}\n"
                )
            }
            _ => {
                let label = format!("loop{}", self.loops.len());
                self.loops.push(label.clone());
                let body = self.block(inner);
                let condition = self.condition();
                self.loops.pop();
                match self.random.u8(..3) {
                    0 => format!("{label}: do {{\n{body}}} while ({condition});\n"),
                    1 => {
                        format!("{label}: for (; {condition}; b = {}) {{\n{body}}}\n", self.value())
                    }
                    _ => format!("{label}: while (true) {{\n{body}if ({condition}) break; }}\n"),
                }
            }
        }
    }

    fn program(&mut self) -> String {
        let locals = "let b = shared; let v = vec2u(0); let list: array<u32, 2> = [0, 0];";
        let helper = self.block(1);
        self.may_call = true;
        format!(
            "\"use typeshade\";
declare const limit: uniform<u32>;
let cells: workgroup<array<u32, 2>>;
function helper(me: u32, shared: u32, @inout a: u32): u32 {{\n{locals}\n{helper}return b;\n}}
function work(me: u32, shared: u32): u32 {{\nlet a = shared; {locals}\n{}return a;\n}}
@compute([2])
export function main(@builtin(\"local_invocation_index\") me: u32, @builtin(\"workgroup_id\") id: vec3u) {{
if (work(me, id.x) > 0) {{ {} }}
}}",
            self.block(2),
            self.pick(&["", "", "workgroupBarrier();"]),
        )
    }
}

pub(super) fn check(seed: u64) -> Result<Check> {
    let random = fastrand::Rng::with_seed(seed);
    let source = Generator { random, loops: Vec::new(), may_call: false }.program();
    let compiled = front_end(&source);
    let module = desugar(&compiled.map_err(|errors| anyhow!("{}\n{source}", errors[0]))?);
    let refused = !uniformity(&module).is_empty();
    let text = wgsl::module(&lower_for_wgsl(&module, &LowerOptions::default()).module).text;
    let request = json!({ "kind": "wgsl", "text": text });
    let judge = Box::new(move |reply: Reply| {
        let errors = reply.errors.join("\n");
        ensure!(
            if refused { errors.contains("uniform") } else { errors.is_empty() },
            "{errors}\n{text}"
        );
        Ok(())
    });
    let kind = match refused {
        true => "Tint refuses the control flow that we refuse",
        false => "Tint accepts the control flow that we accept",
    };
    Ok(Check { kind, name: format!("seed {seed}"), request, judge })
}
