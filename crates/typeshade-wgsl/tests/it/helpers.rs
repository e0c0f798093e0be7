//! Rule 9.20: a helper stands in for a builtin only where the target's own could miss the bound.

use crate::{shows, wgsl};

#[test]
fn operands_of_unknown_range_get_a_helper() {
    shows(
        "export function f(x: f32, v: vec3, n: i32): vec3 {
           v %= x;
           const sum = sin(x) + x ** x + length(v) + smoothstep(1, 0, x) + ldexp(x, n) + x % 4;
           return tanh(v) * mix(v, v, sum) + f32(clamp(n, 0, n - 1));
         }",
        &[
            "v_1 = _rem_vec3_f32(v_1, x);",
            "_sin(x) + _pow(x, x) + _length_vec3(v_1) + _smoothstep(1.0, 0.0, x) + _ldexp(x, n) + _rem_pow2(x, 4.0)",
            "_tanh_vec3(v_1) * _mix_vec3_f32(v_1, v_1, sum) + f32(min(max(n, 0), n - 1))",
            "return vec3f(_tanh(x.x), _tanh(x.y), _tanh(x.z));",
        ],
    );
}

#[test]
fn known_ranges_pay_for_none() {
    let text = wgsl(
        "export function f(x: f32, cell: vec2i, n: u32): f32 {
           const angle = fract(x) * 3;
           const falloff = 1 + saturate(x);
           return sin(angle) + cos(-angle) + x ** 2.2 + falloff ** 0.5 + length(vec2(cell)) + tanh(2.)
             + smoothstep(0, falloff, x) + clamp(x, -falloff, 1) + mix(0, x, x) + ldexp(x, i32(n & 63))
             + f32(clamp(n, 0, n));
         }",
    );
    assert!(!text.contains('_') && !text.contains("min("), "{text}");
}

#[test]
fn a_variable_that_is_written_again_has_no_known_range() {
    shows(
        "export function f(x: f32): f32 { let angle = 1.; angle += x; return sin(angle); }",
        &["return _sin(angle);"],
    );
}

#[test]
fn a_helper_is_declared_once_and_its_name_is_kept_free() {
    let text = wgsl(
        "function _sin(x: f32): f32 { return sin(x); }
         export function f(x: f32): f32 { const _cos = cos(x); return _sin(_cos) + sin(x); }",
    );
    assert!(text.contains("return _sin_(_cos_) + _sin(x);"), "{text}");
    assert_eq!(text.matches("fn _half_turn(").count(), 1);
}

/// Rule 6.4.
#[test]
fn an_override_is_delayed_only_where_evaluating_it_early_could_fail() {
    shows(
        "const N: override<u32> = 0; const GAIN: override<f32> = 1.;
         export function f(n: u32, x: f32, xs: array<f32, 4>): f32 {
           const count = n / N + N * 2 + (1 << N) + (n << N);
           return xs[N] + xs[N & 3] + x * GAIN + GAIN * GAIN + f32(count);
         }",
        &[
            "n / _at_run_time(N) + N * 2u + (1u << (_at_run_time(N) & 31u)) + (n << (N & 31u))",
            "xs[_at_run_time(N)] + xs[N & 3u] + x * GAIN + _at_run_time_f32(GAIN) * GAIN",
        ],
    );
}
