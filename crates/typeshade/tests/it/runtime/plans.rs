//! The plans of kernel loops, for hosts with their own runtime.

use serde_json::json;

use super::compile;

#[test]
fn a_plan_has_valid_wgsl_and_says_what_to_bind() {
    let program = compile(
        "export function main(xs: array<f32>, big: array<f32>, k: f32, n: u32): f32 {
           let s = 0.;
           for (let i: u32 = 1; i <= n - 1; i += 2) s += xs[i] * k;
           for (const x of xs) if (x > s) big.push(x);
           while (s > 1.) s /= 2.;
           return s;
         }",
    );
    let [plan] = &program.kernel_plans()[..] else { panic!("there is one kernel function") };
    let parallel = plan.loops.iter().filter_map(|one| one.parallel.as_ref());
    for shader in parallel.flat_map(|parallel| parallel.count.iter().chain([&parallel.shader])) {
        let module = naga::front::wgsl::parse_str(&shader.wgsl).unwrap();
        naga::valid::Validator::new(Default::default(), Default::default())
            .validate(&module)
            .unwrap();
        assert!(module.entry_points.iter().any(|entry| entry.name == shader.entry.name));
    }
    let loops = &json!(plan)["loops"];
    let sum = &loops[0]["parallel"];
    assert_eq!(
        [&sum["start"], &sum["bound"], &sum["step"], &sum["reductions"]],
        [&json!("1"), &json!("n - 1"), &json!(2), &json!([["s", "+"]])]
    );
    let purposes = |shader: &serde_json::Value| {
        shader["bindings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|binding| binding["purpose"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(purposes(&sum["shader"]), ["resource", "arguments", "launch", "partials"]);
    assert_eq!(sum["shader"]["bindings"][1]["layout"]["fields"][0]["name"], "k");
    assert_eq!(
        purposes(&loops[1]["parallel"]["count"]),
        ["resource", "offsets", "arguments", "launch"]
    );
    assert!(loops[2]["parallel"].is_null());
}

#[test]
fn a_plan_describes_control_flow_rehearsals_and_sorts() {
    let program = compile(
        "export function main(keys: u32[], cells: f32[], steps: i32): void {
           for (let t = 0; t < steps; t++) {
             for (let i = 1; i < keys.length; i++) cells[keys[i]] += 0.5;
             cells.sort((a, b) => a - b);
           }
         }",
    );
    let plan = json!(program.kernel_plans()[0]);
    let scatter = &plan["loops"][1]["parallel"];
    assert_eq!([&scatter["start"], &scatter["bound"]], ["1", "keys.length"]);
    assert_eq!(scatter["rehearsal"]["phases"], json!([1, 2]));
    assert_eq!(plan["loops"][2]["generated"], true);
    assert_eq!(plan["scratch"], json!(["cells_claims", "keys#1"]));
    let steps = plan["steps"].as_array().unwrap();
    assert!(steps.contains(&json!({ "do": "sort", "array": "cells", "keys": "keys#1" })));
    assert_eq!(steps.last(), Some(&json!({ "do": "jump", "to": 1, "conditional": false })));
}
