//! Where WGSL's grammar, constants and limits differ from the IR's.

use crate::{shows, wgsl};

#[test]
fn brackets_appear_only_where_the_grammar_needs_them() {
    shows(
        "export function f(a: i32, b: i32, c: i32, p: bool): vec2b {
           const sum = (a * b) + (c - (a - b)) * -(-a);
           const bits = a & b & c | (a + 1) << 2;
           const logic = p && a < b || !(p && p);
           return vec2b(sum < bits, c > a === logic);
         }",
        &[
            "a * b + (c - (a - b)) * -(-a);",
            "(a & b & c) | ((a + 1) << 2u);",
            "(p && a < b) || !(p && p);",
            "vec2<bool>((sum < bits), (c > a) == logic)",
        ],
    );
}

#[test]
fn the_extreme_floats_read_back_exactly() {
    shows(
        "export function f(x: f32): vec3 { return x * vec3(3.4028234663852886e38, 1e-45, 0.1); }",
        &["vec3f(3.4028234663852886e+38, 1e-45, 0.1)"],
    );
}

#[test]
fn an_infinity_is_made_at_run_time() {
    shows(
        "const FAR: f32 = bitcast<f32>(0x7f800000);
         let nearest: vec2 = vec2(FAR, 1.0);
         @compute([1]) export function main() { nearest.y = min(nearest.x, -FAR); }",
        &[
            "var<private> nearest: vec2f;",
            "nearest = vec2f(bitcast<f32>(_at_run_time(0x7f800000u)), 1.0);",
        ],
    );
}

#[test]
fn a_variable_that_holds_a_refused_constant_is_still_a_run_time_value() {
    shows(
        "export function f(n: i32, xs: array<i32, 2>): i32 {
           let zero: i32 = 0; let far: u32 = 40; let outside: i32 = 5; let same = outside; let two: i32 = 2;
           return n / zero + (n << far) + xs[same] + (vec2i(n) % vec2i(n, 0)).x + n / two;
         }",
        &["n / _at_run_time_i32(zero)", "xs[_at_run_time_i32(same)]", "n / two"],
    );
}

#[test]
fn an_array_too_long_for_a_constructor_is_filled_by_statements() {
    let table: Vec<_> = (0..2100).map(|k| k.to_string()).collect();
    let source = format!(
        "const TABLE: array<u32, 2100> = [{}];
         export function f(i: u32): u32 {{ return TABLE[i]; }}",
        table.join(", ")
    );
    shows(&source, &["elements[2099] = 2099u;", "return TABLE()[i];"]);
}

#[test]
fn a_shift_count_is_masked_unless_its_form_bounds_it() {
    shows(
        "export function f(n: u32, k: i32, v: vec2u): vec2u {
           n >>= k;
           return (v << v) + (n << 3) + (n >> (k & 7)) + (n << (n % 32));
         }",
        &[">>= u32(k) & 31u;", "v << (v & vec2u(31u))", "<< 3u", ">> u32(k & 7))", "% 32u))"],
    );
}

#[test]
fn an_empty_struct_gets_a_filler() {
    shows(
        "class Unit { one(): f32 { return 1.0; } }
         export function f(): f32 { return new Unit().one(); }",
        &["struct Unit {\n  _empty: u32,\n}"],
    );
}

#[test]
fn loops_take_their_plainest_form() {
    shows(
        "export function f(n: i32): i32 {
           let k: i32 = 0;
           while (k < n) { k += 2; }
           do { k--; if (k === 3) continue; } while (k > 0);
           for (let i: i32 = 0, j: i32 = n; i < j; i++, j--) { k += i; }
           while (true) { if (k > n) return k; k++; }
         }",
        &[
            "while k < n {",
            "break if !(k > 0);",
            "if !(i < j) { break; }",
            "  loop {\n    if k > n",
        ],
    );
}

#[test]
fn code_after_a_jump_is_left_out() {
    let text =
        wgsl("export function f(n: i32): i32 { if (n > 0) return 1; else return 2; return 3; }");
    assert!(!text.contains("return 3") && !text.contains("return 0"), "{text}");
}

#[test]
fn long_sums_and_chains_stay_within_the_limits_of_shader_compilers() {
    let arms: String =
        (0..300).map(|k| format!("if (n === {k}) return x + {k}.0; else ")).collect();
    let sum = vec!["x"; 2000].join(" + ");
    let text = wgsl(&format!("export function f(n: i32, x: f32): f32 {{ {arms} return {sum}; }}"));
    assert!(text.lines().all(|line| line.matches(" + ").count() < 50));
    assert!(text.split("\n  if ").all(|chain| chain.matches("else if").count() < 40), "{text}");
}
