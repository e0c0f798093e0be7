//! Rules 9.20 and 11.24 in the browser: the sweep of the builtins, drawn by WebGPU and by WebGL2.

use std::rc::Rc;

use anyhow::Result;
use serde_json::json;
use typeshade::runtime::{Runtime, Tier};
use typeshade::{Program, TargetError};

use super::{Check, Reply, picture};
use crate::sweep::{Answer, Chain, Machine, Operands, QUICK, answers, cases, early};

const BOUNDS: [&str; 2] = ["WebGPU keeps a builtin's bound", "WebGL2 keeps a builtin's bound"];
const BITS: [&str; 2] =
    ["WebGPU gives an exact builtin's bits", "WebGL2 gives an exact builtin's bits"];
const CHAINS: [&str; 2] =
    ["WebGPU gives an exact program's bits", "WebGL2 gives an exact program's bits"];

/// Has each API draw the answers of a program.
fn drawn(
    [webgpu, webgl]: [&'static str; 2],
    name: &str,
    program: &Program,
    operands: &[Operands],
    judge: impl Fn(&[Answer]) -> Result<()> + 'static,
) -> Result<Vec<Check>> {
    let reflection = program.reflect();
    let bindings = [("shown", "uniform", bytemuck::cast_slice(operands)), picture::GUARD]
        .into_iter()
        .filter_map(|(name, kind, bytes)| {
            Some(picture::binding(reflection.binding(name)?, kind, bytes))
        });
    let bindings: Vec<_> = bindings.collect();
    let mut requests =
        vec![(webgpu, json!({ "kind": "drawWgsl", "text": program.wgsl(), "entry": "draw" }))];
    match program.glsl("draw") {
        Ok(shader) => requests.push((webgl, json!({ "kind": "drawGlsl", "shader": shader }))),
        Err(TargetError::Unsupported(why)) => println!("no GLSL for {name}: {}", why.message),
        Err(error) => return Err(error.into()),
    }
    let judge = Rc::new(judge);
    let checks = requests.into_iter().map(|(kind, mut request)| {
        request["size"] = (2 * QUICK).isqrt().into();
        request["bindings"] = bindings.clone().into();
        let judge = judge.clone();
        let judge = move |reply: Reply| judge(&bytemuck::pod_collect_to_vec(&reply.picture()?));
        Check { kind, name: name.to_owned(), request, judge: Box::new(judge) }
    });
    Ok(checks.collect())
}

pub(super) fn checks() -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for case in cases().into_iter().map(Rc::new) {
        let operands = case.operands(0, QUICK);
        let (judged, given) = (case.clone(), operands.clone());
        checks.extend(drawn(BOUNDS, case.text, &case.compile(false)?, &operands, move |found| {
            judged.judge(Machine::Gpu, &given, found).map(drop)
        })?);
        let program = case.compile(true)?;
        let expected = answers(&Runtime::new(Tier::Oracle), &program, &operands)?;
        checks.extend(drawn(BITS, case.text, &program, &operands.clone(), move |found| {
            case.compare_exactly(&operands, &expected, found)
        })?);
    }
    for (name, program) in early::programs()? {
        let request = json!({ "kind": "pipeline", "text": program.wgsl() });
        checks.push(Check::accepts("Tint makes a pipeline with guarded operations", name, request));
    }
    Ok(checks)
}

pub(super) fn chain(seed: u64) -> Result<Vec<Check>> {
    let chain = Chain::new(seed)?;
    let (program, operands) = (chain.program.clone(), chain.operands.clone());
    drawn(CHAINS, &format!("seed {seed}"), &program, &operands, move |found| {
        chain.judge(found).map(drop)
    })
}
