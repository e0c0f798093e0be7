//! Rule 11.20: which checks and guards core type inference removes, and which it must not.

use typeshade_runtime::Job;

use crate::support::compute;

/// The range checks and divisor guards that are left in a body. Its tags are checked as it runs.
fn left_in(body: &str) -> (usize, usize) {
    let declarations = "
        declare const xs: storage<array<u32>>; declare const ys: storage<array<u32>>; declare const n: uniform<u32>;
        const TABLE: array<u32, 8> = [1, 2, 3, 4, 5, 6, 7, 8];
        function x(at: u32): u32 { return xs[at]; }";
    let case = compute(
        declarations,
        "[8]",
        &format!("let i: u32 = id.x; let sum: u32 = 0; {body} console.log(sum);"),
    );
    case.dispatch([30, 1, 1]);
    let job = Job::Dispatch { entry: case.function("main"), workgroups: [1; 3] };
    let statistics = case.lend(|bindings| case.jit(true, None).compile(&job, bindings).unwrap()).0;
    (statistics.checks, statistics.guards)
}

#[test]
fn guards_loops_and_masks_prove_indices() {
    for body in [
        "if (i >= xs.length) { return; } sum = xs[i] + xs[i / 2] + x(i);",
        "for (let k: u32 = 0; k < min(xs.length, ys.length); k++) { sum += xs[k] * ys[k]; }",
        "for (let k: i32 = i32(xs.length) - 1; k >= 0; k--) { sum += xs[k]; }",
        "if (i > 0 && i < 1000 && i + 1 < xs.length) { sum = xs[i - 1] + xs[i + 1]; }",
        "sum = TABLE[i & 7] + TABLE[i % 8] + TABLE[min(i, 7)] + TABLE[lane] + TABLE[i >> 29] + TABLE[clamp(i32(i), 0, 7)];",
        "if (n !== 0) { sum = i / n + i % (n | 1) / (lane + 1); }",
    ] {
        assert_eq!(left_in(body).0, 0, "{body}");
    }
}

#[test]
fn a_passed_check_serves_later_uses_of_the_same_index_and_array() {
    assert_eq!(left_in("sum = xs[i + n] + xs[i + n]; sum += xs[i + n];"), (1, 0));
    assert_eq!(left_in("sum = xs[i] + ys[i];"), (2, 0));
    assert_eq!(left_in("sum = xs[i]; i += 100; sum += xs[i];"), (2, 0));
    assert_eq!(left_in("sum = i < 5 ? xs[i] : 0; sum += xs[i];"), (2, 0));
    assert_eq!(left_in("if (i < 5 && xs[i] > 3) { sum = 1; } sum += xs[i];"), (2, 0));
}

#[test]
fn what_may_wrap_or_be_zero_keeps_its_validation() {
    assert_eq!(left_in("if (i < 8) { sum = TABLE[i - 1]; }"), (1, 0));
    assert_eq!(
        left_in("for (let k: u32 = i; k < xs.length; k++) { k += 50; sum += xs[k]; }"),
        (1, 0)
    );
    assert_eq!(left_in("sum = n / i; if (i !== 0) { sum += n % i; }"), (0, 1));
    assert_eq!(left_in("const d = i32(i) - 3; if (d !== 0) { sum = u32(i32(n) / d); }"), (0, 1));
}
