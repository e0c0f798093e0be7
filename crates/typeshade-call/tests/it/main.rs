//! Calls of a program that is given as IR text, on the tiers of the host.

use typeshade_call::*;
use typeshade_ir::{Module, OutOfRange};

const PROGRAM: &str = "\
override GAIN: f32 = 2.0f

fn amplify(x.0: f32) -> f32 {
  console.log(\"amplifying\", x.0)
  return x.0 * GAIN
}

kernel fn gather(ref picks.0: array<u32>, ref from.1: array<f32>, inout kept.2: array<f32>) -> f32 {
  var sum.3: f32 = 0.0f
  loop from { var i.4: u32 = 0u } while i.4 < arrayLength(picks.0) {
    let picked.5: f32 = from.1[picks.0[i.4]]
    sum.3 += picked.5
    if picked.5 > 0.0f { push(kept.2, picked.5) }
  } update { i.4 += 1u }
  return sum.3
}

fn bump(inout n.0: u32) { n.0 += 1u }

export amplify = amplify
export gather = gather
export bump = bump
";

fn program() -> Runnable {
    let module = Module::parse("test.ir", PROGRAM).unwrap();
    let desugared = typeshade_passes::desugar(&module);
    Runnable::new(
        module,
        desugared,
        Settings { core_type_inference: true, out_of_range: OutOfRange::Trap, exact: false },
    )
}

/// `auto` is the `cpu` tier for work so small, if that is built in.
fn runtimes() -> [Runtime; 2] {
    [Tier::Oracle, Tier::Auto].map(Runtime::new)
}

#[test]
fn a_function_takes_its_overrides_and_gives_its_events() {
    let program = program();
    for runtime in runtimes() {
        let call = || runtime.call(&program, "amplify").arg("x", 1.5f32);
        assert_eq!(call().arg("GAIN", 4.0f32).run().unwrap().result(), Some(6.0f32));
        let output = call().run().unwrap();
        assert_eq!(output.result(), Some(3.0f32));
        assert!(output.events.iter().map(|event| event.span.line).eq([4]));
    }
}

#[test]
fn a_kernel_loop_reduces_and_pushes_in_parallel_on_slices_and_resident_arrays() {
    let program = program();
    for runtime in runtimes() {
        let from = Resident::new(&[1.0f32, -2.0, 4.0]);
        let mut kept: Vec<f32> = Vec::new();
        let call =
            runtime.call(&program, "gather").arg("picks", &[2u32, 1, 0, 2][..]).arg("from", &from);
        let output = call.arg("kept", &mut kept).run().unwrap();
        assert_eq!((output.result(), kept), (Some(7.0f32), vec![4.0, 1.0, 4.0]));
        assert!(output.loops.iter().map(|report| report.parallel).eq([true]));
    }
}

#[test]
fn a_bad_index_and_a_full_list_trap_where_they_happen() {
    let program = program();
    for runtime in runtimes() {
        let trap = |picks: &[u32]| {
            let call =
                runtime.call(&program, "gather").arg("picks", picks).arg("from", &[1.0f32][..]);
            call.arg("kept", &mut [0.0f32; 1][..]).run().unwrap_err().to_string()
        };
        assert_eq!(trap(&[3]), "test.ir:11:25: index 3 is out of range for length 1 of `from`");
        assert_eq!(
            trap(&[0; 3]),
            "test.ir:13:26: `kept` has a capacity of 1, but this call needs a capacity of 3"
        );
    }
}

#[test]
fn each_mistake_in_a_call_is_named() {
    let program = program();
    let runtime = Runtime::new(Tier::Oracle);
    let call = |name| runtime.call(&program, name);
    let offer = "choose one of `amplify`, `gather`";
    for (call, expected) in [
        (call("absent"), format!("`absent` is not exported; {offer}")),
        (
            call("bump"),
            format!(
                "`bump` takes a reference or a handle, so only shader code can call it; {offer}"
            ),
        ),
        (call("amplify"), "input `x`: it is missing; expected f32".into()),
        (call("amplify").arg("x", 1u32), "input `x`: expected f32, but this is u32".into()),
        (call("amplify").arg("x", 1f32).arg("x", 1f32), "input `x`: it is given twice".into()),
    ] {
        assert_eq!(call.run().unwrap_err().to_string(), expected);
    }
    assert_eq!(program.sole_callable(&CallableKind::ALL).unwrap().name(), "gather");
}
