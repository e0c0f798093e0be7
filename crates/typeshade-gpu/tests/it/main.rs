//! Buffers and jobs on a device, from IR text.

use std::sync::LazyLock;

use typeshade_gpu::{Adapter, Answer, Buffer, Gpu, GpuError, Resource, Shaders};
use typeshade_ir::*;
use typeshade_runtime::{Cancel, RunOptions};

/// The device that all the tests share, or `None` if there is no adapter.
fn gpu() -> Option<&'static Gpu> {
    static GPU: LazyLock<Result<Gpu, GpuError>> = LazyLock::new(|| Gpu::open(Adapter::Best));
    match &*GPU {
        Err(error) if std::env::var_os("CI").is_some() => panic!("{error}"),
        opened => opened.as_ref().inspect_err(|error| eprintln!("skipped: {error}")).ok(),
    }
}

fn upload(gpu: &Gpu, words: &[u32]) -> Buffer {
    gpu.upload("words", bytemuck::cast_slice(words), &Type::array(Type::U32, None)).unwrap()
}

fn download(buffer: &Buffer, length: usize) -> Vec<u32> {
    let mut words = vec![0; length];
    buffer.download(bytemuck::cast_slice_mut(&mut words)).unwrap();
    words
}

#[test]
fn a_scan_of_several_tiles_sums_all_before_each_count_and_spares_a_copy() {
    let Some(gpu) = gpu() else { return };
    let counts: Vec<u32> = (0..3000).map(|position| position % 5).collect();
    let buffer = upload(gpu, &counts);
    let copy = buffer.duplicate().unwrap();
    assert_eq!(
        buffer.scan(Literal::U32(7), Combine::Add, &Cancel::default()),
        Ok(7 + counts.iter().sum::<u32>())
    );
    let expected: Vec<u32> =
        (0..counts.len()).map(|end| 7 + counts[..end].iter().sum::<u32>()).collect();
    assert_eq!(download(&buffer, counts.len()), expected);
    assert_eq!(download(&copy, counts.len()), counts);
}

#[test]
fn a_call_gives_its_result_and_its_events() {
    let Some(gpu) = gpu() else { return };
    let text =
        "fn f(n.0: u32) -> vec2u {\n console.warn(\"got\", n.0)\n return vec2u(n.0, n.0 * 2u)\n}";
    let module = Module::parse("f.ir", text).unwrap();
    let function = module.functions[0].id();
    let shaders = Shaders::new(gpu, module, OutOfRange::Trap);
    let Answer { outcome, .. } =
        shaders.call(function, &[Literal::U32(21).into()], &[], &RunOptions::default()).unwrap();
    assert_eq!(outcome.values[0].to_string(), "[21u, 42u]");
    assert!(outcome.events.iter().map(ToString::to_string).eq(["f.ir:2 warn: got 21"]));
}

#[test]
fn a_queued_dispatch_writes_its_buffer_and_reports_its_first_trap_once() {
    let Some(gpu) = gpu() else { return };
    let text = "\
storage read_write xs: array<u32> at(0, 0)
input(0) id: vec3u builtin(global_invocation_id)
compute(4, 1, 1) fn double(id.0: vec3u) {
  xs[id.0.x] *= 2u
}";
    let module = Module::parse("double.ir", text).unwrap();
    let entry = module.functions[0].id();
    let buffer = upload(gpu, &[1, 2, 3, 4, 5]);
    let bindings = [(module.globals[0].global.id, Resource::Buffer(buffer.clone()))];
    let shaders = Shaders::new(gpu, module, OutOfRange::Trap);
    let dispatch =
        |groups| shaders.dispatch(entry, [groups, 1, 1], &bindings, &RunOptions::default());
    let cancel = Cancel::default();

    assert_eq!(dispatch(1).unwrap().pending.remove(0).wait(&cancel), Ok(None));
    assert_eq!(download(&buffer, 5), [2, 4, 6, 8, 5]);
    let pending = dispatch(2).unwrap().pending.remove(0);
    let trap = pending.wait(&cancel).unwrap().unwrap();
    assert_eq!(
        trap.to_string(),
        "double.ir:4:3: index 5 is out of range for length 5, in invocation [5, 0, 0]"
    );
    assert_eq!(pending.wait(&cancel), Ok(None));
}

#[test]
fn a_buffer_past_the_limit_is_refused_by_name() {
    let Some(gpu) = gpu() else { return };
    let refused = gpu.zeroed("huge", usize::MAX / 2, &Type::array(Type::U32, None));
    assert!(matches!(refused, Err(GpuError::Limit { what, .. }) if what.contains("`huge`")));
}
