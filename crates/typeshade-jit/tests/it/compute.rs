//! Rule 1.3 and Rule 11.22: dispatches give the oracle's results at every width and level.

use typeshade_ir::Literal;

use crate::support::{Case, Input, LENGTH, compute};

const OUT: &str = "declare const out: storage<array<u32>, \"read_write\">;";

#[test]
fn every_invocation_gets_its_ids() {
    for barrier in ["", "workgroupBarrier();"] {
        for (size, [across, down, deep]) in [
            ("[5, 3, 2]", [5, 3, 2]),
            ("[16, 2]", [16, 2, 1]),
            ("[8, 4]", [8, 4, 1]),
            ("[40]", [40, 1, 1]),
        ] {
            let seen = compute("", size, &format!("{barrier} console.log(local, lane, group);"))
                .dispatch([2, 2, 1]);
            let (events, last) = (seen.events(), [across - 1, down - 1, deep - 1]);
            assert_eq!(events.len(), 4 * across * down * deep);
            let id = [2 * across - 1, 2 * down - 1, deep - 1];
            assert_eq!(
                events[events.len() - 1],
                format!("{id:?} {last:?} {} [1, 1, 0]", across * down * deep - 1)
            );
        }
    }
}

#[test]
fn lanes_leave_loops_at_their_own_times() {
    let body = "
        let n: u32 = id.x + 1; let steps: u32 = 0;
        while (n !== 1) {
          steps++;
          if (n % 2 === 0) { n /= 2; continue; }
          if (steps > 100) { return; }
          n = 3 * n + 1;
        }
        out[id.x] = steps;";
    let seen = compute(OUT, "[10]", body).bind("out", &[999u32; 30]).dispatch([3, 1, 1]);
    assert_eq!(seen.buffer::<u32>("out")[..7], [0, 1, 7, 2, 5, 8, 16]);
    assert_eq!(seen.buffer::<u32>("out")[26], 999);
}

#[test]
fn barriers_order_workgroup_memory() {
    let declarations =
        format!("{OUT} let sums: workgroup<array<u32, 64>>; let total: workgroup<atomic<u32>>;");
    let body = "
        sums[lane] += id.x; atomicAdd(total, 1);
        for (let half: u32 = 32; half > 0; half /= 2) {
          workgroupBarrier();
          if (lane < half) { sums[lane] += sums[lane + half]; }
        }
        const sum = workgroupUniformLoad(sums[0]);
        if (lane === 63) { out[group.x] = sum + atomicLoad(total); }";
    let seen = compute(&declarations, "[64]", body).dispatch([3, 1, 1]);
    assert_eq!(seen.buffer::<u32>("out")[..3], [2080, 2080 + 4096, 2080 + 8192]);
}

#[test]
fn values_of_every_type_live_across_barriers_and_divergent_loops() {
    let body = "
        let exact = f64(lane) / 3; let odd = lane % 2 === 1; let at = id.x + 7;
        for (let round: u32 = 0; round < 3; round++) {
          for (let k: u32 = 0; k < lane % 5; k++) { exact = odd ? exact * 1.5 : -exact; if (exact > 9) { odd = !odd; break; } }
          workgroupBarrier();
          at = min(at + round, 30);
        }
        console.log(exact, odd, at);";
    assert_eq!(
        compute("", "[20]", body).dispatch([2, 1, 1]).events()[3],
        "[3, 0, 0] 11.390625 true 13"
    );
}

#[test]
fn overrides_size_workgroups_and_their_memory() {
    let declarations = format!(
        "{OUT} const SIDE: override<u32> = 4; let cells: workgroup<array<u32, typeof SIDE>>;"
    );
    let body = "cells[lane] = id.x; workgroupBarrier(); out[id.x] = cells[SIDE - 1 - lane];";
    let seen = compute(&declarations, "[SIDE]", body)
        .with("SIDE", Input::Override(Literal::U32(3)))
        .dispatch([2, 1, 1]);
    assert_eq!(seen.buffer::<u32>("out")[..6], [2, 1, 0, 5, 4, 3]);
}

#[test]
fn atomics_lose_no_update() {
    let declarations = "declare const bins: storage<array<atomic<u32>>, \"read_write\">; declare const marks: storage<array<atomic<i32>>, \"read_write\">;";
    let body = "
        atomicAdd(bins[id.x % 3], 2); atomicSub(bins[0], 1);
        atomicMin(marks[0], -i32(id.x)); atomicMax(marks[1], i32(id.x)); atomicXor(marks[2], i32(id.x));
        if (atomicCompareExchangeWeak(marks[3], 0, 1).exchanged) { atomicAdd(marks[4], 1); }";
    let seen = compute(declarations, "[60]", body)
        .bind("bins", &[5u32; 3])
        .bind("marks", &[0i32; 5])
        .dispatch([200, 1, 1]);
    assert_eq!(seen.buffer::<i32>("bins"), [-3995, 8005, 8005]);
    assert_eq!(seen.buffer::<i32>("marks"), [-11999, 11999, 0, 1, 1]);
}

#[test]
fn records_move_between_buffers_at_any_stride() {
    let declarations = "
        class Body { at: vec3; mass: f32; spin: vec2; tags: array<u32, 6>; exact: f64; }
        declare const bodies: storage<array<Body>>; declare const copies: storage<array<Body>, \"read_write\">;
        declare const pairs: storage<array<vec2>, \"read_write\">; declare const quads: storage<array<vec4>, \"read_write\">;";
    let body = "
        if (id.x >= bodies.length) { return; }
        const mirrored = bodies.length - 1 - id.x;
        copies[mirrored] = bodies[id.x * 7 % bodies.length];
        copies[mirrored].tags[id.x % 6] += 1;
        pairs[id.x] = pairs[id.x].yx + bodies[mirrored].spin + bodies[id.x / 50].at.xz;
        quads[id.x] = quads[id.x].wzyx * vec4(bodies[id.x].at, bodies[id.x].mass);";
    assert_eq!(
        compute(declarations, "[64]", body)
            .dispatch([LENGTH.div_ceil(64) as u32, 1, 1])
            .outcome
            .trap,
        None
    );
}

#[test]
fn each_invocation_has_its_own_arrays_and_variables() {
    let declarations = format!(
        "{OUT} const PRIMES: array<u32, 6> = [2, 3, 5, 7, 11, 13]; let calls: u32 = 10; let marks: array<u32, 9>;
         function bump(@inout cell: u32): void {{ cell += calls; calls++; }}
         function reversed(xs: array<u32, 20>): array<u32, 20> {{
           let ys = array<u32, 20>();
           for (let k: u32 = 0; k < 20; k++) {{ ys[19 - k] = xs[k]; }}
           return ys;
         }}"
    );
    let body = "
        let xs = array<u32, 20>(); let few = array<vec2u, 3>();
        for (let k: u32 = 0; k <= id.x; k++) { xs[k * 3 % 20] += PRIMES[k % 6]; bump(marks[k % 9]); few[k % 3][k % 2] += k; }
        if (id.x % 3 === 0) { xs = reversed(xs); }
        console.log(xs, few, marks);
        out[id.x] = xs[19] + calls;";
    assert_eq!(
        compute(&declarations, "[20]", body).dispatch([2, 1, 1]).buffer::<u32>("out")[..2],
        [13, 12]
    );
}

#[test]
fn events_come_by_invocation_and_are_cut_at_the_limit() {
    let mut case =
        compute("", "[2, 2]", "console.log(\"a\"); workgroupBarrier(); console.log(`b${lane}`);");
    case.options.event_limit = 5;
    let seen = case.dispatch([2, 1, 1]);
    assert_eq!(
        seen.events(),
        ["[0, 0, 0] a", "[0, 0, 0] b0", "[1, 0, 0] a", "[1, 0, 0] b1", "[2, 0, 0] a"]
    );
    assert_eq!(seen.outcome.dropped, 11);
}

#[test]
fn a_prepared_call_says_when_it_has_more_to_tell() {
    let case = Case::new(
        "const TABLE: array<f32, 5> = [1, 2, 3, 4, 5];
         export function scaled(x: f32, at: u32): f32 { if (x < 0) { console.log(x); } return x * TABLE[at]; }",
    );
    let prepared = case.jit(true, None).prepare(case.function("scaled")).unwrap();
    let call = |x: f32, at: u32| {
        let mut result = [0; 4];
        prepared
            .call(bytemuck::cast_slice(&[x.to_bits(), at]), &mut result)
            .then(|| f32::from_ne_bytes(result))
    };
    assert_eq!([call(1.5, 3), call(1.5, 5), call(-1.0, 0)], [Some(6.0), None, None]);
    assert!(!prepared.call(&[0; 7], &mut [0; 4]));
}
