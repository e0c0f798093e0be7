//! Rule 11.2: the report of what may differ between tiers.

use typeshade_passes::Variation::*;
use typeshade_passes::determinism;

use crate::lowering::compile;

#[test]
fn rows_come_by_first_appearance_with_their_counts_and_lines() {
    let rows = determinism(&compile(
        "export function wave(x: f32, m: mat2, d: f64, n: u32): f32 {
           x /= sin(x) + abs(x) * f32(n / 2);
           return (m * vec2(sin(x))).x + f32(d + d);
         }
         export function total(xs: array<f32>): f32 {
           let s = 0.; let most = 0.; let serial = 0.;
           for (const x of xs) { s += x / 3.; most = max(most, x); }
           for (const x of xs) { serial += x; if (x > 1.) break; }
           return s + most + serial;
         }",
    ));
    let summary = rows
        .iter()
        .map(|row| (row.op, row.elem, row.kind, row.sites.iter().map(|site| site.line).collect()));
    let expected: [(_, _, _, Vec<u32>); 5] = [
        ("/", "f32", Ulp, vec![2, 7]),
        ("sin", "f32", Absolute, vec![2, 3]),
        ("mat * vec", "f32", Inherited, vec![3]),
        ("+", "f64", Emulated, vec![3]),
        ("+=", "f32", Order, vec![7]),
    ];
    assert_eq!(summary.collect::<Vec<_>>(), expected);
    assert_eq!((rows[0].count, rows[0].functions.join(" ")), (2, "wave total".into()));
}
