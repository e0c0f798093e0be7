//! Gradients of kernel functions, and their check against finite differences (Rule 8.25).

use serde_json::{Value as Json, json};
use typeshade::runtime::{GradientVerdict, JsonInputs, Runtime, Tier};
use typeshade::stages::passes::kernel::{Step, split};
use typeshade::{Compiler, Options, OutOfRange};

use super::{agreed, compile, compile_with, report};

/// Runs `grad(f)` on every tier. No loop of it may draw a warning.
fn slope(f: &str, input: Json) -> Json {
    let program = compile(&format!("{f} export const main = grad(f);"));
    assert_eq!(program.warnings(), []);
    agreed(&program, input)
}

/// How many loops of `grad(f)` need a rehearsal, as a float scatter does.
fn scatters(f: &str) -> usize {
    let program = compile(&format!("{f} export const main = grad(f);"));
    let module = program.module();
    let kernel = split(module, module.function(module.exports["main"]));
    let is_scatter = |step: &&_| matches!(step, Step::Parallel(it) if it.rehearsal.is_some());
    kernel.steps.iter().filter(is_scatter).count()
}

fn verdicts(source: &str, input: Json) -> Vec<GradientVerdict> {
    let mut compiler = Compiler::new(Options::default());
    compiler.set_file("a.shade.ts", format!("\"use typeshade\";{source}"));
    let callable = compiler.compile("a.shade.ts").unwrap().callable("main").unwrap();
    let mut inputs = JsonInputs::parse(&[callable], &input).unwrap();
    compiler.gradient_check("a.shade.ts").unwrap().call("main", None, &mut inputs).unwrap()
}

#[test]
fn a_gather_scatters_and_the_rest_of_a_longer_array_is_cleared() {
    let f = "function f(w: f32[], pick: i32[]): f32 {
      let total = 0.0;
      for (let i = 0; i < pick.length; i++) total += w[pick[i]] ** 2;
      return total;
    }";
    let report = slope(f, json!({ "w": [1, 2, 3], "pick": [2, 0, 2], "d_w": [9, 9, 9, 9] }));
    assert_eq!(
        (&report["result"], &report["outputs"]["d_w"]),
        (&json!(19.0), &json!([2.0, 0.0, 12.0, 0.0]))
    );
    assert_eq!(scatters(f), 1);
    assert!(slope(f, json!({ "w": [1, 2, 3], "pick": [0], "d_w": [0] }))["trap"].is_object());
}

#[test]
fn a_stencil_and_a_matrix_product_need_no_scatter() {
    let stencil = "function f(u: f32[]): f32 {
      let total = 0.0;
      for (let i = 1; i < u.length - 1; i++) total += (u[i - 1] + u[i + 1]) * u[i];
      return total;
    }";
    let report = slope(stencil, json!({ "u": [1, 2, 3, 4], "d_u": { "zeros": 4 } }));
    assert_eq!(report["outputs"]["d_u"], json!([2.0, 7.0, 8.0, 3.0]));
    let product = "function f(x: f32[], m: f32[], rows: i32): f32 {
      let total = 0.0;
      for (let row = 0; row < rows; row++) for (let k = 0; k < 2; k++) total += (m[row * 2 + k] * x[k]) ** 2;
      return total;
    }";
    let report =
        slope(product, json!({ "x": [1, 2], "m": [1, 2, 3, 4], "rows": 2, "d_x": [9, 9] }));
    assert_eq!(report["outputs"]["d_x"], json!([20.0, 80.0]));
    assert_eq!([stencil, product].map(scatters), [0, 0]);
}

#[test]
fn an_edge_that_is_not_where_it_seems_still_gets_its_terms() {
    let f = "function f(u: f32[], edge: i32): f32 {
      let total = 0.0;
      for (let i = 0; i < u.length; i++) total += u[Math.min(i + 1, edge)] * u[i];
      return total;
    }";
    let of = |edge| {
        slope(f, json!({ "u": [1, 2, 3, 4], "edge": edge, "d_u": { "zeros": 4 } }))["outputs"]["d_u"].take()
    };
    assert_eq!([of(3), of(1)], [json!([2.0, 4.0, 6.0, 11.0]), json!([2.0, 12.0, 2.0, 2.0])]);
}

#[test]
fn time_steps_write_and_log_once_and_the_gradient_is_for_the_start() {
    let f = "function f(u: f32[], steps: i32): f32 {
      for (let step = 0; step < steps; step++) {
        console.log(step);
        for (let i = 0; i < u.length; i++) u[i] = step % 4 === 0 ? u[i] * u[i] : -u[i];
      }
      let top = u[0];
      for (let i = 0; i < u.length; i++) top = max(top, u[i]);
      return top;
    }";
    let report = slope(f, json!({ "u": [1, 2], "steps": 9, "d_u": [9, 9] }));
    assert_eq!(report["outputs"], json!({ "u": [1.0, 256.0], "d_u": [0.0, 1024.0] }));
    assert_eq!(report["console"].as_array().map(Vec::len), Some(9));
}

#[test]
fn a_helper_fills_an_array_of_its_own_and_an_entry_fills_a_binding() {
    let f = "function f(x: f32[]): f32 { let total = 0.0; for (const e of x) total += e * e; return total; }";
    let helper = "function descend(x: f32[]) { const d = x.slice(); grad(f)(x, d); x.set(d); }
      export function main(x: f32[]) { descend(x); }";
    let entry = "declare const given: storage<array<f32>>; declare const x: storage<array<f32>>;
      @compute([1]) export function main() { grad(f)(given, x); }";
    for (caller, input) in
        [(helper, json!({ "x": [1, 2] })), (entry, json!({ "given": [1, 2], "x": [9, 9] }))]
    {
        assert_eq!(
            agreed(&compile(&format!("{f}{caller}")), input)["outputs"]["x"],
            json!([2.0, 4.0])
        );
    }
}

#[test]
fn hundreds_of_early_returns_stay_within_the_nesting_limit() {
    let exit = |n| format!("const a{n} = x * {n}; if (a{n} > 200) return a{n};");
    let f = format!(
        "function f(x: f32): f32 {{ {} return x; }}",
        String::from_iter((0..300).map(exit))
    );
    assert_eq!(slope(&f, json!({ "x": 1 }))["result"], 201.0);
}

#[test]
fn the_builtins_that_take_no_doubles_agree_with_finite_differences_to_the_second_order() {
    let floats = [
        "degrees(v.x) * radians(v.y) * inverseSqrt(v.z)",
        "saturate(v.x) * smoothstep(v.x - 1, v.z, v.y) * step(v.x, v.z) * fma(v.x, v.y, v.z)",
        "ldexp(v.x, 3) * frexp(v.z * 5).fract * modf(v.z * 3).fract * mod(v.z * 4, v.y)",
        "dot(cross(v, v.yzx * v), reflect(v, v.zxy)) * faceForward(v, v.yzx, v).y",
        "dot(refract(normalize(v), normalize(v.zxy), v.x), v)",
        "(inverse(m) * v).x * determinant(m) + (outerProduct(v, v.yx) * v.xz).z",
        "(v * (m * transpose(m) / v.z - m * v.x)).y",
    ];
    for float in floats {
        let source = format!(
            "function f(v: vec3): f32 {{ const m = mat3(v, v.zxy * v, v.yyx + 1); return {float}; }}
             export function main(v: vec3): vec3 {{ return grad(f)(v) + grad((w: vec3): f32 => dot(grad(f)(w), w))(v); }}"
        );
        let verdicts = verdicts(&source, json!({ "v": [0.3, 0.7, 1.1] }));
        assert!(
            verdicts.len() == 2
                && verdicts.iter().all(|it| it.compared == 3 && it.mismatch.is_none()),
            "{float}: {verdicts:?}"
        );
    }
}

#[test]
fn the_check_finds_one_wrong_element_and_passes_minima_kinks_and_jumps() {
    let source = "@derivative((x: f32, d: f32): f32 => (x === 7 ? 1.1 : 1) * d)
      function same(x: f32): f32 { return x; }
      export const main = grad((xs: f32[]): f32 => xs.reduce((total, x) => total + same(x), 0));";
    let xs = Vec::from_iter(0..100);
    let verdict = verdicts(source, json!({ "xs": xs, "d_xs": xs })).remove(0);
    assert!(verdict.mismatch.is_some_and(|it| it.parameter == "xs"));
    for float in
        ["x * x * x", "(x - 0.1) ** 2 + 0.2 * x", "abs(x) + max(x, 0)", "floor(x) + sign(x) + x"]
    {
        let verdicts = verdicts(
            &format!("export const main = grad((x: f32): f32 => {float});"),
            json!({ "x": 0 }),
        );
        assert_eq!(verdicts[0].mismatch, None, "{float}");
    }
}

#[test]
fn the_last_loop_keeps_its_traps_and_the_loops_after_it() {
    let f = "function f(x: f32[], other: f32[]): f32 {
      let total = 0.0, count: i32 = 0;
      for (let i = 0; i < x.length; i++) { const unused = other[i]; total += x[i] * x[i]; count++; }
      for (let i = 0; i < x.length; i++) count += 100;
      return total + f32(count);
    }";
    let with = |other: Json| slope(f, json!({ "x": [1, 2], "other": other, "d_x": [0, 0] }));
    assert_eq!(with(json!([0, 0]))["result"], 207.0);
    assert!(with(json!([0]))["trap"].is_object());
}

#[test]
fn a_best_value_that_is_stored_twice_is_no_search() {
    let f = "function f(x: f32[]): f32 {
      let best = 0.0;
      // typeshade: serial
      for (let i = 0; i < x.length; i++) if (x[i] > best) { best = x[i]; best = 0.5 * x[i]; }
      return best;
    }";
    let plain = compile(&format!("export {}", f.replace(" f(", " main(")));
    assert_eq!(agreed(&plain, json!({ "x": [3, 2, 1] }))["result"], 1.0);
    let report = slope(f, json!({ "x": [3, 2, 1], "d_x": [9, 9, 9] }));
    assert_eq!(report["outputs"]["d_x"], json!([0.0, 0.5, 0.0]));
}

#[test]
fn indices_that_are_clamped_to_one_element_all_add_to_its_gradient() {
    let source = "function f(x: f32[], n: i32): f32 {
      let total = 0.0;
      for (let i = 0; i < n; i++) total += x[i] * x[i];
      return total;
    }
    export const main = grad(f);";
    let options = Options { out_of_range: OutOfRange::Clamp, ..Options::default() };
    let input = json!({ "x": [1, 3], "n": 4, "d_x": [9, 9] });
    let report =
        report(&Runtime::new(Tier::Oracle), &compile_with(source, &options), "main", &input, None);
    assert_eq!(report.unwrap()["outputs"]["d_x"], json!([2.0, 18.0]));
}
