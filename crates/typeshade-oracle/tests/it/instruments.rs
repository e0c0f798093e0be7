//! The modes that test other parts of the compiler: Rule 11.20's tags and Rule 8.22's proof.

use typeshade_ir::{BinaryOp, ExprKind, Function, Known};
use typeshade_oracle::{Oracle, conflict};
use typeshade_runtime::{Executor, Job, OutOfRange, Resource, RunOptions};

use crate::compile;

#[test]
fn a_false_tag_traps() {
    let holds = |known: Known| {
        let mut module = compile(
            "@compute([4]) export function main(@builtin(\"global_invocation_id\") id: vec3u) { console.log(id.x * 2); }",
        );
        let entry = module.exports["main"];
        let mut function = Function::clone(module.function(entry));
        let operand = function.exprs.values().find_map(|expr| match expr.kind {
            ExprKind::Binary(BinaryOp::Multiply, left, _) => Some(left),
            _ => None,
        });
        let operand = operand.unwrap();
        let bare = function.duplicate(operand);
        function[operand].kind = ExprKind::Known(bare, known.into());
        module.insert(function);
        let oracle = Oracle::new(module, OutOfRange::Trap).checking_known();
        oracle
            .run(
                Job::Dispatch { entry, workgroups: [2, 2, 1] },
                &mut Vec::new(),
                &RunOptions::default(),
            )
            .unwrap()
            .trap
            .is_none()
    };
    assert!(holds(Known { range: Some((0, 7)), consecutive: true, ..Known::default() }));
    assert!(!holds(Known { range: Some((0, 6)), ..Known::default() }));
    assert!(!holds(Known { non_zero: true, ..Known::default() }));
    assert!(!holds(Known { uniform: true, ..Known::default() }));
}

#[test]
fn a_trace_shows_which_iterations_clash() {
    let clash = |body: &str| {
        let module = compile(&format!(
            "declare const xs: storage<array<f32>, \"read_write\">; export function step(i: u32): void {{ {body} }}"
        ));
        let job = Job::Loop { iteration: module.exports["step"], count: 4, reductions: &[] };
        let xs = *module.globals.keys().next().unwrap();
        let mut data = [0f32; 8];
        let mut bindings = vec![(xs, Resource::BytesMut(bytemuck::cast_slice_mut(&mut data)))];
        let (_, accesses) = Oracle::new(module, OutOfRange::Trap)
            .trace(job, &mut bindings, &RunOptions::default())
            .unwrap();
        conflict(&accesses).map(|(first, second)| [first.invocation[0], second.invocation[0]])
    };
    assert_eq!(clash("xs[i] += xs[7];"), None);
    assert_eq!(clash("xs[i] = xs[i + 2];"), Some([0, 2]));
}
