//! Rule 11.21: an index out of range traps or is clamped, the same way on both tiers.

use typeshade_ir::Literal;
use typeshade_runtime::OutOfRange;

use crate::support::{Case, compute};

const XS: &str = "declare const xs: storage<array<u32>, \"read_write\">;";

#[test]
fn the_first_invocation_to_trap_is_reported_however_late_it_does() {
    let body = "
        console.log(\"start\");
        if (id.y === 1 || id.x === 4) { xs[500] = 1; }
        for (let k: u32 = 0; k < 4; k++) { if (id.x === 3) { xs[198 + k] = 1; } }
        console.log(\"end\");";
    let seen = compute(XS, "[2, 2]", body).dispatch([3, 1, 1]);
    assert_eq!(
        seen.trap(),
        (4, "index 200 is out of range for length 200, in invocation [3, 0, 0]")
    );
    assert_eq!(seen.events()[5..], ["[2, 0, 0] end", "[3, 0, 0] start"]);
}

#[test]
fn a_trap_stops_its_workgroup_at_the_next_barrier() {
    let body = "
        console.log(1); if (id.x === 3 && id.y === 1) { xs[900] = 0; }
        workgroupBarrier(); console.log(2);";
    let seen = compute(XS, "[2, 2]", body).dispatch([3, 1, 1]);
    let events = seen.events();
    assert!(
        events.contains(&"[4, 0, 0] 2".to_owned()) && !events.contains(&"[2, 0, 0] 2".to_owned())
    );
    assert_eq!(events.last().unwrap(), "[3, 1, 0] 1");
}

#[test]
fn invocations_after_a_trap_cannot_hang_the_run() {
    let body = "if (id.x === 2) { xs[id.x + 1000] = 0; } let k: u32 = id.x; while (k > 2) { k |= 4; } xs[id.x] = k;";
    assert!(compute(XS, "[64]", body).dispatch([50, 1, 1]).trap().1.ends_with("[2, 0, 0]"));
}

#[test]
fn lanes_that_are_not_running_neither_trap_nor_touch_memory() {
    let body = "const far = id.x * 0x4000000; if (id.x === 0) { xs[far] = xs[far + 1]; } if (id.x < 3) { xs[id.x + 2] = 7; }";
    let seen = compute(XS, "[64]", body).bind("xs", &[0u32, 9, 0, 0, 0]).dispatch([1, 1, 1]);
    assert_eq!(seen.buffer::<u32>("xs"), [9, 9, 7, 7, 7]);
}

#[test]
fn a_barrier_that_some_invocations_miss_traps() {
    for (condition, first) in [("lane >= 21", 21), ("lane < 16", 0)] {
        let seen = compute("", "[32]", &format!("if ({condition}) {{\n workgroupBarrier(); }}"))
            .dispatch([1, 1, 1]);
        let message = format!(
            "not every invocation of the workgroup reaches this barrier, in invocation [{first}, 0, 0]"
        );
        assert_eq!(seen.trap(), (2, message.as_str()));
    }
}

#[test]
fn clamping_takes_the_nearest_element_unless_there_is_none() {
    let source = format!(
        "{XS} export function pick(at: i32): u32 {{ const few = array<u32, 3>(10, 20, 30); return few[at] + xs[at]; }}"
    );
    let mut case = Case::new(&source).bind("xs", &[1u32, 2]);
    assert_eq!(
        case.call("pick", &[Literal::I32(-4)]).trap().1,
        "index -4 is out of range for length 3"
    );
    case.out_of_range = OutOfRange::Clamp;
    assert_eq!(case.call("pick", &[Literal::I32(-4)]).outcome.values, [Literal::U32(11).into()]);
    assert_eq!(case.call("pick", &[Literal::I32(9)]).outcome.values, [Literal::U32(32).into()]);
    let empty = case.bind::<u32>("xs", &[]);
    assert_eq!(
        empty.call("pick", &[Literal::I32(-4)]).trap().1,
        "index -4 is out of range for length 0"
    );
}

#[test]
fn an_index_is_checked_against_a_length_that_its_loop_shortens() {
    let body = "const stack: u32[] = [];
        for (let i: u32 = 0; i < 100; i++) stack.push(i + id.x);
        let sum: u32 = 0;
        for (let i: u32 = 0; i < out.length; i++) { sum += stack[i]; stack.pop(); }
        out[id.x] = sum;";
    let case = compute("declare const out: storage<array<u32>, \"read_write\">;", "[64]", body);
    let seen = case.bind("out", &[0u32; 64]).dispatch([1, 1, 1]);
    assert_eq!(seen.trap().1, "the index is past the end of the list, in invocation [0, 0, 0]");
}
