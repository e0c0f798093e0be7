//! The values of builtins on matrices and doubles, and of those that give a struct (Rule 9.2).

use serde_json::{Value as Json, json};
use typeshade::runtime::Tier;

use super::{agreed, compile, report, tiers};

fn result(source: &str, input: Json) -> Json {
    let program = compile(source);
    assert_eq!(crate::fault_in(&program), None);
    agreed(&program, input)["result"].clone()
}

/// All the numbers in a value, in order.
fn numbers(value: &Json) -> Vec<f64> {
    match value {
        Json::Array(parts) => parts.iter().flat_map(numbers).collect(),
        Json::Object(fields) => fields.values().flat_map(numbers).collect(),
        _ => vec![value.as_f64().unwrap()],
    }
}

#[test]
fn a_matrix_times_its_inverse_is_the_identity() {
    // Each determinant is a power of two, so nothing is rounded.
    let matrices = [
        json!([[3, 1], [4, 2]]),
        json!([[1, 0, 5], [2, 1, 6], [3, 4, 0]]),
        json!([[2, 4, -2, 6], [1, 3, 2, 1], [-3, -4, 10, -9], [2, 3, -3, 0]]),
    ];
    for (side, matrix) in (2..).zip(matrices) {
        for lane in ["f32", "f64"] {
            let source =
                format!("export function main(m: mat{side}<{lane}>) {{ return inverse(m); }}");
            let cells = numbers(&matrix);
            let inverse = numbers(&result(&source, json!({ "m": cells })));
            for at in 0..side * side {
                let [column, row] = [at / side, at % side];
                let terms = (0..side).map(|k| cells[k * side + row] * inverse[column * side + k]);
                assert_eq!(terms.sum::<f64>(), f64::from(column == row), "{source}: {inverse:?}");
            }
        }
    }
}

#[test]
fn an_outer_product_has_a_column_for_each_lane_of_its_row_and_can_be_divided() {
    let source = "export function main(column: vec2, row: vec3, by: f32): mat3x2 {
        let all = [outerProduct(column, row) / 2];
        all[i32(by) - 4] /= by;
        return all[0];
    }";
    let found = result(source, json!({ "column": [8, 16], "row": [1, 3, -5], "by": 4 }));
    assert_eq!(numbers(&found), [1.0, 2.0, 3.0, 6.0, -5.0, -10.0]);
    let source = "export function main(v: vec2f64) { return determinant(outerProduct(v, v.yx) / v.x + mat2<f64>(1, 0, 0, 1)); }";
    assert_eq!(result(source, json!({ "v": [4, 1e6 + 1.0] })), 2e6 + 3.0);
}

#[test]
fn the_parts_of_a_float_are_ordinary_structs() {
    let source = "interface frexp_result_f32 { taken: f32 }
        const EIGHT = frexp(8);
        function parts<T>(value: T) { return modf(value); }
        export function main(x: f32, v: vec3, wide: f64) {
            const { fract, exp } = frexp(x);
            const own: frexp_result_f32 = { taken: fract };
            let lanes = frexp(v);
            lanes = x > 0 ? frexp(v * 2) : lanes;
            const split = parts(wide);
            return [
                f64(own.taken), f64(exp), f64(lanes.fract.y), f64(lanes.exp.x), f64(lanes.exp.z),
                f64(parts(v).fract.y), f64(parts(v).whole.y), f64(EIGHT.exp), split.whole, split.fract,
                frexp(wide).fract, f64(frexp(wide).exp),
            ];
        }";
    let wide = 2f64.powi(40) - 0.25;
    let found = result(source, json!({ "x": -48, "v": [0, -2.5, 0.125], "wide": wide }));
    let expected = [
        -0.75,
        6.0,
        -0.625,
        0.0,
        -2.0,
        -0.5,
        -2.0,
        4.0,
        wide.trunc(),
        0.75,
        wide / 2f64.powi(40),
        40.0,
    ];
    assert_eq!(numbers(&found), expected);
}

#[test]
fn functions_of_doubles_have_the_digits_that_node_gives() {
    let source = "export function main(x: f64): array<f64, 5> {
        return [x ** 1.5, Math.atan2(x, 2), Math.log(x) + Math.exp(1), x * Math.pow(2, 0.5), Math.hypot(1, 0.1)];
    }";
    let expected = [
        1003.7523427743519,
        1.5508488482409888,
        7.325948894645723,
        141.7749096279028,
        1.004987562112089,
    ];
    for runtime in tiers() {
        let found =
            report(&runtime, &compile(source), "main", &json!({ "x": 100.25 }), None).unwrap();
        let tolerance =
            if runtime.tier() == Tier::Gpu { 2f64.powi(-45) } else { 2.0 * f64::EPSILON };
        for (found, expected) in numbers(&found["result"]).into_iter().zip(expected) {
            assert!((found / expected - 1.0).abs() < tolerance, "{found} on {}", runtime.tier());
        }
    }
}
