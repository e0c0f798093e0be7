//! Each subgroup builtin has its value at whatever size a tier's subgroups have (Rule 9.21).

use serde_json::json;
use typeshade::runtime::{Runtime, Tier};

use super::device::own_device;
use super::{compile, report, tiers};

const WORKGROUP: usize = 128;

/// What an invocation should get, from its subgroup's values and its position among them.
type Model = fn(&[u32], usize) -> u32;

fn product(values: &[u32]) -> u32 {
    values.iter().fold(1, |product, value| product.wrapping_mul(*value))
}

const CALLS: [(&str, Model); 22] = [
    ("subgroupAdd(x)", |all, _| all.iter().sum()),
    ("u32(subgroupAdd(vec2(1, f32(x))).y)", |all, _| all.iter().sum()),
    ("subgroupExclusiveAdd(x)", |all, me| all[..me].iter().sum()),
    ("subgroupInclusiveAdd(x)", |all, me| all[..=me].iter().sum()),
    ("subgroupMul(x)", |all, _| product(all)),
    ("subgroupExclusiveMul(vec2u(x)).y", |all, me| product(&all[..me])),
    ("subgroupInclusiveMul(x)", |all, me| product(&all[..=me])),
    ("u32(-subgroupMin(-i32(x)))", |all, _| *all.iter().max().unwrap()),
    ("subgroupMax(x)", |all, _| *all.iter().max().unwrap()),
    ("subgroupAnd(x)", |all, _| all.iter().fold(!0, |bits, value| bits & value)),
    ("subgroupOr(x)", |all, _| all.iter().fold(0, |bits, value| bits | value)),
    ("subgroupXor(x)", |all, _| all.iter().fold(0, |bits, value| bits ^ value)),
    ("u32(subgroupAll(x > 9))", |all, _| all.iter().all(|value| *value > 9).into()),
    ("u32(subgroupAny(x > 90))", |all, _| all.iter().any(|value| *value > 90).into()),
    ("subgroupBallot(x > 50).x", |all, _| {
        all.iter().take(32).rev().fold(0, |bits, value| bits << 1 | u32::from(*value > 50))
    }),
    ("u32(subgroupElect())", |_, me| (me == 0).into()),
    ("subgroupBroadcast(x, first)", |all, _| all[0]),
    ("subgroupBroadcastFirst(x)", |all, _| all[0]),
    ("subgroupShuffle(x, i32(size - 1 - me))", |all, me| all[all.len() - 1 - me]),
    ("subgroupShuffleXor(x, size / 2)", |all, me| all[me ^ (all.len() / 2)]),
    ("select(0, subgroupShuffleUp(x, 1), me > 0)", |all, me| if me > 0 { all[me - 1] } else { 0 }),
    ("select(0, subgroupShuffleDown(x, 1), me + 1 < size)", |all, me| {
        *all.get(me + 1).unwrap_or(&0)
    }),
];

#[test]
fn every_builtin_agrees_with_a_model_of_its_subgroup() {
    let calls = CALLS.map(|(call, _)| call).join(", ");
    let program = compile(&format!(
        r#"declare const rows: storage<array<array<u32, {}>>, "read_write">;
        @compute([{WORKGROUP}]) export function main(
          @builtin("local_invocation_index") index: u32, @builtin("subgroup_size") size: u32,
          @builtin("subgroup_invocation_id") me: u32, @builtin("subgroup_id") group: u32,
          @builtin("num_subgroups") groups: u32,
        ) {{
          const x = (index * 37 + 11) % 101;
          const first = 0;
          rows[group * size + me] = [x, size, groups, {calls}];
        }}"#,
        3 + CALLS.len()
    ));
    assert_eq!(crate::fault_in(&program), None);
    assert!(program.wgsl().starts_with("enable subgroups;"));
    let reflection = json!(program.reflect());
    assert_eq!(reflection["deviceFeatures"], json!(["subgroups"]));
    assert_eq!(reflection["requiredLanguageFeatures"], json!(["subgroup_id"]));
    for runtime in tiers() {
        let input = json!({ "rows": { "zeros": WORKGROUP } });
        let found = report(&runtime, &program, "main", &input, Some([1; 3])).unwrap();
        let rows: Vec<Vec<u32>> = serde_json::from_value(found["outputs"]["rows"].clone()).unwrap();
        let size = rows[0][1] as usize;
        assert_eq!(size == 1, runtime.tier() != Tier::Gpu);
        for subgroup in rows.chunks(size) {
            let values: Vec<_> = subgroup.iter().map(|row| row[0]).collect();
            for (me, row) in subgroup.iter().enumerate() {
                assert_eq!(row[1..3], [size as u32, (WORKGROUP / size) as u32]);
                for ((call, model), found) in CALLS.iter().zip(&row[3..]) {
                    assert_eq!(*found, model(&values, me), "{call} on {}", runtime.tier());
                }
            }
        }
    }
}

/// Adds up a workgroup, whatever the size of its subgroups.
const TOTAL: &str = r#"
    declare const totals: storage<array<u32>, "read_write">;
    let parts: workgroup<array<u32, 64>>;
    @compute([64]) export function main(
      @builtin("global_invocation_id") id: vec3u, @builtin("subgroup_id") group: u32,
      @builtin("num_subgroups") groups: u32, @builtin("subgroup_size") size: u32,
    ) {
      let part = id.x;
      for (let step: u32 = 1; step < size; step *= 2) part += subgroupShuffleXor(part, step);
      if (subgroupElect()) parts[group] = part;
      workgroupBarrier();
      if (id.x % 64 === 0) for (let i: u32 = 0; i < groups; i++) totals[id.x / 64] += parts[i];
    }"#;

#[test]
fn a_portable_sum_is_the_same_on_every_tier() {
    let program = compile(TOTAL);
    for runtime in tiers() {
        let found =
            report(&runtime, &program, "main", &json!({ "totals": [0, 0] }), Some([2, 1, 1]));
        assert_eq!(found.unwrap()["outputs"]["totals"], json!([2016, 6112]), "{}", runtime.tier());
    }
}

#[test]
fn a_device_says_what_it_lacks() {
    let refusal = |runtime: &Runtime, source: &str| {
        let found =
            report(runtime, &compile(source), "main", &json!({ "totals": [0] }), Some([1; 3]));
        found.unwrap_err().to_string()
    };
    let Some(runtime) = super::gpu() else { return };
    let message = refusal(&runtime, &TOTAL.replace("[64]", "[8, 8]"));
    assert!(message.contains("`subgroup_id` only to a workgroup of one row"), "{message}");
    let (_, plain) = own_device(Default::default()).unwrap();
    let message = refusal(&plain, TOTAL);
    assert!(message.contains("`main` uses subgroups"), "{message}");
}
