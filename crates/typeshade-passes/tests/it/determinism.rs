//! Rule 11.2: the report of what may differ between tiers.

use typeshade_passes::Variation::{self, *};
use typeshade_passes::determinism;

use crate::lowering::compile;

const ANY: &str = "any operation";

/// The operations that have a row of one kind.
fn listed(kind: Variation, source: &str) -> Vec<&'static str> {
    let rows = determinism(&compile(source));
    rows.iter().filter(|row| row.kind == kind).map(|row| row.op).collect()
}

#[test]
fn rows_come_by_first_appearance_with_their_counts_and_lines() {
    let rows = determinism(&compile(
        "export function wave(x: f32, m: mat2, n: u32): f32 {
           x /= 2;
           return sin((m * vec2(sin(x))).x);
         }
         export function total(xs: array<f32>): f32 {
           let s = 0.; let most = 0.; let serial = 0.;
           for (const x of xs) { s += x / 3.; most = max(most, x); }
           for (const x of xs) { serial += x; if (x > 1.) break; }
           return s;
         }",
    ));
    let summary = rows
        .iter()
        .map(|row| (row.op, row.elem, row.kind, row.sites.iter().map(|site| site.line).collect()));
    let expected: [(_, _, _, Vec<u32>); _] = [
        ("/", "f32", Ulp, vec![2, 7]),
        ("sin", "f32", Absolute, vec![3, 3]),
        ("mat * vec", "f32", Inherited, vec![3]),
        ("+", "f32", Rounding, vec![7, 8]),
        ("+=", "f32", Order, vec![7]),
        (ANY, "f32", Subnormal, vec![2, 7]),
        (ANY, "f32", Domain, vec![2, 7]),
    ];
    assert_eq!(summary.collect::<Vec<_>>(), expected);
    assert_eq!((rows[0].count, rows[0].functions.join(" ")), (2, "wave total".into()));
}

#[test]
fn integers_and_floats_that_cannot_round_have_no_row() {
    let source = "export function f(n: u32, x: f32, pick: bool): vec2 {
        const unit = f32(n >> 8) * (1 / 16777216);
        return vec2(pick ? x : unit, f32(n % 100) * 3 - f32(n & 7) + f32(n / 3 > 2));
      }";
    assert_eq!(determinism(&compile(source)), []);
}

#[test]
fn arithmetic_may_be_rounded_either_way_fused_or_reordered() {
    let source = "export function f(a: f32, b: f32): f32 { a -= b; return a * b + a; }";
    assert_eq!(listed(Rounding, source), ["-", "+", "*"]);
}

#[test]
fn even_exact_operations_may_flush_subnormals_and_lose_infinities() {
    for expression in ["f32(a < b)", "min(a, b)", "-a", "a % b", "f32(bitcast<u32>(a) & 1)"] {
        let source = format!("export function f(a: f32, b: f32): f32 {{ return {expression}; }}");
        assert_eq!(listed(Subnormal, &source), [ANY], "{expression}");
        assert_eq!(listed(Domain, &source).last(), Some(&ANY), "{expression}");
    }
}

#[test]
fn a_domain_error_is_listed_unless_the_range_rules_it_out() {
    let source = "export function f(x: f32, v: vec2): vec4 {
        const safe = sqrt(abs(x)) + log(1 + abs(x)) + acos(clamp(x, -1, 1)) + x / 3 + smoothstep(0, 1, x);
        return vec4(log2(x), x ** x, x % x, safe + normalize(v).x + f32(pack2x16float(v) & 1));
      }";
    assert_eq!(listed(Domain, source), ["log2", "pow", "%", "normalize", "pack2x16float", ANY]);
}

#[test]
fn narrowing_is_left_to_the_target() {
    let source = r#"declare const half: texture_storage_2d<"rgba16float", "write">;
        declare const full: texture_storage_2d<"r32float", "write">;
        declare const bytes: texture_storage_2d<"rgba8uint", "write">;
        declare const photo: texture_2d<f32>;
        @compute([1]) export function f(@builtin("global_invocation_id") id: vec3u) {
          const texel = textureLoad(photo, id.xy, 0);
          textureStore(half, id.xy, texel);
          textureStore(full, id.xy, vec4(f32(id.x)));
          textureStore(bytes, id.xy, vec4u(pack2x16float(texel.xy)));
        }"#;
    assert_eq!(listed(Target, source), ["textureLoad", "textureStore", "f32()", "pack2x16float"]);
    assert_eq!(listed(Domain, source), ["pack2x16float", ANY]);
}

#[test]
fn every_use_of_a_double_is_emulated() {
    let compares =
        "export function f(a: f64, b: f64): i32 { return a < b ? i32(a) : i32(f32(b)); }";
    assert_eq!(listed(Emulated, compares), ["<", "i32()", "f32()", ANY]);
    assert_eq!(listed(Emulated, "export function f(a: f64): f64 { return a; }"), [ANY]);
}

#[test]
fn only_interpolated_inputs_depend_on_the_rasteriser() {
    let entry =
        |input: &str| format!("@fragment export function f({input}): vec4 {{ return vec4(1.); }}");
    assert_eq!(listed(Filtered, &entry("@location(0) uv: vec2")), ["interpolation"]);
    assert!(listed(Filtered, &entry("@location(0) material: u32")).is_empty());
}

fn scheduled(size: &str, body: &str) -> Vec<&'static str> {
    let source = format!(
        r#"declare const total: storage<atomic<u32>>;
        declare const xs: storage<array<u32>, "read_write">;
        function peek(at: u32): u32 {{ return xs[at]; }}
        @compute({size}) export function f(@builtin("global_invocation_id") id: vec3u) {{ {body} }}"#
    );
    listed(Schedule, &source)
}

#[test]
fn atomics_depend_on_the_schedule_unless_they_commute_and_are_not_read() {
    let expected: [(_, &[&str]); _] = [
        ("atomicAdd(total, 2); atomicSub(total, 1);", &[]),
        ("xs[id.x] = atomicAdd(total, 1);", &["atomicAdd"]),
        ("atomicMax(total, 1); xs[id.x] = atomicLoad(total);", &["atomicLoad"]),
        ("atomicAdd(total, 1); atomicMax(total, 5);", &["atomicAdd", "atomicMax"]),
        ("atomicStore(total, id.x);", &["atomicStore"]),
        ("atomicCompareExchangeWeak(total, 0, 1);", &["atomicCompareExchangeWeak"]),
    ];
    for (body, ops) in expected {
        assert_eq!(scheduled("[64]", body), ops, "{body}");
    }
}

#[test]
fn a_write_depends_on_the_schedule_unless_each_invocation_keeps_to_its_own_element() {
    let own = "const i = id.x; if (i < xs.length) xs[i] += xs[i32(id.x)];";
    assert!(scheduled("[64]", own).is_empty());
    assert_eq!(scheduled("[8, 8]", own), ["write"]);
    for body in
        ["xs[0] = id.x;", "xs[id.x] = xs[id.x + 1];", "xs[id.x] = peek(0);", "xs[id.y] = 1;"]
    {
        assert_eq!(scheduled("[64]", body), ["write"], "{body}");
    }
}

#[test]
fn a_zero_that_may_be_negative_has_a_row() {
    for zero in ["-f32(n & 255)", "f32(n & 255) * -2"] {
        let source = format!("export function f(n: u32): f32 {{ return {zero}; }}");
        assert_eq!(listed(Subnormal, &source), [ANY], "{zero}");
    }
}

#[test]
fn a_race_through_a_texture_parameter_or_along_a_second_axis_has_a_row() {
    let image = "texture_storage_2d<'r32uint', 'write'>";
    for statement in ["put(image, id.x);", "data[id.x] += id.y;"] {
        let source = format!(
            "declare const image: {image};
             declare const data: storage<array<u32>, 'read_write'>;
             function put(target: {image}, n: u32) {{ textureStore(target, vec2u(0), vec4u(n)); }}
             @compute([64]) export function main(@builtin('global_invocation_id') id: vec3u) {{
               {statement}
             }}"
        );
        assert_eq!(listed(Schedule, &source), ["write"], "{statement}");
    }
}

#[test]
fn each_use_of_a_subgroup_is_a_row() {
    let source = r#"@fragment export function main(@builtin("subgroup_size") size: u32): vec4 {
        return vec4(subgroupAdd(subgroupShuffle(0.5, size - 1)));
    }"#;
    assert_eq!(listed(Subgroup, source), ["subgroup_size", "subgroupAdd", "subgroupShuffle"]);
    assert_eq!(listed(Rounding, source), ["subgroupAdd"]);
    assert!(listed(Domain, source).contains(&"subgroupShuffle"));
}
