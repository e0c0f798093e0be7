//! Rule 8.22: the iterations of a kernel loop, and the order of its reductions.

use typeshade_ir::{Literal, Value};
use typeshade_jit::Lanes;
use typeshade_runtime::{Combine, Reduction};

use crate::support::Case;

fn reduction(combine: Combine, identity: Literal) -> Reduction {
    Reduction { combine, identity: identity.into() }
}

fn tree_sum(values: &[f32]) -> f32 {
    let fold = |block: &[f32]| {
        let mut block = block.to_vec();
        block.resize(256, -0.0);
        while block.len() > 1 {
            let high = block.split_off(block.len() / 2);
            block.iter_mut().zip(high).for_each(|(low, high)| *low += high);
        }
        block[0]
    };
    match values.chunks(256).map(fold).collect::<Vec<_>>()[..] {
        [root] => root,
        ref partials => tree_sum(partials),
    }
}

#[test]
fn sums_follow_the_tree_at_any_length() {
    let mut rng = fastrand::Rng::with_seed(3);
    let values: Vec<f32> = (0..66_000).map(|_| (rng.f32() - 0.5) * 1e6).collect();
    let mut case = Case::new(
        "declare const xs: storage<array<f32>>;
         export function iteration(i: u32, @inout total: f32): void { total += xs[i]; }",
    )
    .bind("xs", &values);
    case.widths = vec![None, Some(Lanes::One)];
    let sum = [reduction(Combine::Add, Literal::F32(-0.0))];
    assert_eq!(case.iterate(0, &sum).outcome.values, [sum[0].identity.clone()]);
    for count in [1, 5, 256, 257, 3000, 65_536, 66_000] {
        let expected = Literal::F32(tree_sum(&values[..count]));
        assert_eq!(case.iterate(count as u32, &sum).outcome.values, [expected.into()], "{count}");
    }
}

#[test]
fn several_reductions_fold_apart() {
    let case = Case::new(
        "export function iteration(i: u32, @inout least: vec2i, @inout any: bool, @inout exact: f64): void {
           if (i % 7 === 0) { return; }
           least = min(least, vec2i(i32(i), -i32(i))); any = any || i === 500; exact += f64(i);
         }",
    );
    let pair =
        |lanes: [i32; 2]| Value::Composite(lanes.map(|lane| Literal::I32(lane).into()).into());
    let reductions = [
        Reduction { combine: Combine::Min, identity: pair([i32::MAX; 2]) },
        reduction(Combine::Or, Literal::Bool(false)),
        reduction(Combine::Add, Literal::F64(-0.0)),
    ];
    let exact = Literal::F64((0..700).filter(|i| i % 7 != 0).sum::<i32>().into());
    assert_eq!(
        case.iterate(700, &reductions).outcome.values,
        [pair([1, -699]), Literal::Bool(true).into(), exact.into()]
    );
}

#[test]
fn events_and_traps_come_in_iteration_order() {
    let case = Case::new(
        "declare const xs: storage<array<f32>, \"read_write\">;
         export function iteration(i: u32): void { if (i % 100 === 0) { console.log(i); } xs[i] = 1; }",
    );
    let seen = case.iterate(5000, &[]);
    assert_eq!(seen.events(), ["0", "100", "200"]);
    assert_eq!(seen.trap(), (2, "index 200 is out of range for length 200"));
}
