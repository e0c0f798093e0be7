//! Rule 9.20 in the browser: the sweep of the builtins, drawn by WebGPU and by WebGL2.

use std::rc::Rc;

use anyhow::Result;
use serde_json::json;
use typeshade::TargetError;
use typeshade::runtime::{Runtime, Tier};

use super::{Check, Reply, picture};
use crate::sweep::{Machine, QUICK, answers, cases, early};

pub(super) fn checks(exact: bool) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for case in cases().into_iter().map(Rc::new) {
        let program = case.compile(exact)?;
        let operands = Rc::new(case.operands(0, QUICK));
        let on_cpu = Rc::new(answers(&Runtime::new(Tier::Cpu), &program, &operands)?);
        let reflection = program.reflect();
        let bindings = [("shown", "uniform", bytemuck::cast_slice(&operands)), picture::GUARD]
            .into_iter()
            .filter_map(|(name, kind, bytes)| {
                Some(picture::binding(reflection.binding(name)?, kind, bytes))
            });
        let bindings: Vec<_> = bindings.collect();
        let wgsl = json!({ "kind": "drawWgsl", "text": program.wgsl(), "entry": "draw" });
        let mut requests = vec![("WebGPU keeps a builtin's bound", wgsl)];
        match program.glsl("draw") {
            Ok(shader) => requests.push((
                "WebGL2 keeps a builtin's bound",
                json!({ "kind": "drawGlsl", "shader": shader }),
            )),
            Err(TargetError::Unsupported(why)) => {
                println!("no GLSL for {}: {}", case.text, why.message)
            }
            Err(error) => return Err(error.into()),
        }
        for (kind, mut request) in requests {
            request["size"] = (2 * QUICK).isqrt().into();
            request["bindings"] = bindings.clone().into();
            let name = format!("{}{}", case.text, if exact { " with --exact" } else { "" });
            let case = case.clone();
            let (operands, on_cpu) = (operands.clone(), on_cpu.clone());
            let judge = move |reply: Reply| {
                let answers = bytemuck::pod_collect_to_vec(&reply.picture()?);
                if exact {
                    case.compare_exactly(&operands, &on_cpu, &answers)?;
                }
                case.judge(Machine::Gpu, &operands, &answers).map(drop)
            };
            checks.push(Check { kind, name, request, judge: Box::new(judge) });
        }
    }
    for (name, program) in early::programs()? {
        let request = json!({ "kind": "pipeline", "text": program.wgsl() });
        checks.push(Check::accepts("Tint makes a pipeline with guarded operations", name, request));
    }
    Ok(checks)
}
