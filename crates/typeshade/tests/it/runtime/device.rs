//! Resident arrays, and what only a device can do wrong.

use serde_json::json;
use typeshade::Program;
use typeshade::runtime::{
    Adapter, CallError, Gpu, GpuError, Resident, Runtime, Texture, TextureFormat, Tier, wgpu,
};

use super::{agreed, compile, gpu, report, tiers};

const STEPS: &str = "
    export function add(to: array<u32>, from: array<u32>): void { for (let i: u32 = 0; i < to.length; i++) to[i] += from[i]; }
    export function total(xs: array<u32>): u32 { let s: u32 = 0; for (const x of xs) s += x; return s; }";

/// A device of the host's own, with the least limits that WebGPU promises.
pub(super) fn own_device(limits: wgpu::Limits) -> Option<(wgpu::Device, Runtime)> {
    gpu()?;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    Some(open(&adapter, &wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() }))
}

fn open(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor<'_>,
) -> (wgpu::Device, Runtime) {
    let (device, queue) = pollster::block_on(adapter.request_device(descriptor)).unwrap();
    (device.clone(), Runtime::new(Tier::Gpu).with_gpu(Gpu::posing_as_hardware(device, queue)))
}

/// A device that has doubles of its own, as lavapipe does.
pub(super) fn device_with_doubles() -> Option<Runtime> {
    let required_features = wgpu::Features::SHADER_F64;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let Some(adapter) = adapters.iter().find(|it| it.features().contains(required_features)) else {
        assert!(std::env::var_os("CI").is_none(), "no adapter has doubles");
        eprintln!("skipped: no adapter has doubles");
        return None;
    };
    Some(open(adapter, &wgpu::DeviceDescriptor { required_features, ..Default::default() }).1)
}

#[test]
fn a_chain_of_calls_leaves_its_arrays_on_the_device_until_the_cpu_needs_them() {
    let Some(gpu) = gpu() else { return };
    let program = compile(STEPS);
    let (ones, sums) = (Resident::new(&[1u32; 300]), Resident::<u32>::zeroed(300));
    let add = |runtime: &Runtime| {
        runtime.call(&program, "add").arg("to", &sums).arg("from", &ones).run().unwrap()
    };
    (0..3).for_each(|_| _ = add(&gpu));
    assert_eq!(gpu.call(&program, "total").arg("xs", &sums).run().unwrap().result(), Some(900u32));
    assert!(sums.is_on_gpu() && !ones.is_on_gpu());

    add(&Runtime::new(Tier::Cpu));
    assert!(!sums.is_on_gpu());
    ones.write(&[10; 300]);
    add(&gpu);
    assert_eq!(sums.read().unwrap(), [14; 300]);
}

#[test]
fn a_queued_trap_is_reported_once_by_the_next_read_of_what_depends_on_it() {
    let Some(gpu) = gpu() else { return };
    let program = compile(STEPS);
    let [short, first, second] = [2, 3, 3].map(Resident::<u32>::zeroed);
    gpu.call(&program, "add").arg("to", &first).arg("from", &short).run().unwrap();
    gpu.call(&program, "add").arg("to", &second).arg("from", &first).run().unwrap();
    let error = second.read().unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with("length 2 of `from`, in iteration 2 of the loop on line 2, where i = 2"),
        "{error}"
    );
    assert!(second.read().is_ok());
}

#[test]
fn one_resident_array_cannot_be_two_arguments() {
    let (program, array) = (compile(STEPS), Resident::new(&[1u32]));
    for runtime in tiers() {
        let error =
            runtime.call(&program, "add").arg("to", &array).arg("from", &array).run().unwrap_err();
        assert!(error.to_string().contains("the same array"), "{error}");
    }
    assert_eq!(array.read().unwrap(), [1]);
}

#[test]
fn threads_share_a_runtime_and_resident_arrays() {
    let program = compile(STEPS);
    for runtime in tiers() {
        let (ones, sums) = (Resident::new(&[1u32; 64]), Resident::<u32>::zeroed(64));
        let add = || {
            (0..10).for_each(|_| {
                _ = runtime.call(&program, "add").arg("to", &sums).arg("from", &ones).run().unwrap()
            })
        };
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(add)));
        assert_eq!(sums.read().unwrap(), [40; 64]);
    }
}

#[test]
fn limits_are_errors_in_the_authors_terms_and_auto_stays_on_the_cpu() {
    let limits = wgpu::Limits {
        max_storage_buffer_binding_size: 8192,
        max_compute_workgroups_per_dimension: 3,
        ..Default::default()
    };
    let Some((_, runtime)) = own_device(limits) else { return };
    let program = compile(STEPS);
    let total = |runtime: &Runtime, xs: &[u32]| runtime.call(&program, "total").arg("xs", xs).run();
    assert_eq!(total(&runtime, &[2; 2048]).unwrap().result(), Some(4096u32));
    let error = total(&runtime, &[2; 2049]).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("the size of `xs` in bytes is 8196, but this GPU allows 8192"),
        "{error}"
    );
    assert_eq!(total(&runtime.clone().with_tier(Tier::Auto), &[2; 2049]).unwrap().tier, Tier::Cpu);

    let nest = compile(
        "export function main(out: array<u32>): void { for (let y: u32 = 0; y < 50; y++) for (let x: u32 = 0; x < 40; x++) out[y * 40 + x] = y * 40 + x; }",
    );
    let mut out = vec![0u32; 2000];
    runtime.call(&nest, "main").arg("out", &mut out).run().unwrap();
    assert!(out.into_iter().eq(0..2000));
}

#[test]
fn what_the_device_refuses_is_no_lost_device_and_auto_runs_it_on_the_cpu() {
    let limits = wgpu::Limits { max_sampled_textures_per_shader_stage: 1, ..Default::default() };
    let Some((_, gpu)) = own_device(limits) else { return };
    let source = "declare const first: texture_2d<u32>;
         declare const second: texture_2d<u32>;
         function load(from: texture_2d<u32>): u32 { return textureLoad(from, vec2i(0), 0).x; }
         function busy(x: u32, trips: u32): u32 {
           for (let k: u32 = 0; k < trips; k++) for (let j = 0; j < 4000; j++) for (let m = 0; m < 4000; m++) x = x * 3 + 1;
           return x;
         }
         export function one(out: array<u32>, trips: u32) { for (let i: u32 = 0; i < out.length; i++) out[i] += busy(load(first), trips); }
         export function two(out: array<u32>, trips: u32) { for (let i: u32 = 0; i < out.length; i++) out[i] += busy(load(first) + load(second), trips); }";
    let texture = |levels| {
        let first = Texture::new(TextureFormat::R32Uint, [1; 3], &[5u32]);
        (1..levels).fold(first, |texture, _| texture.with_level(&[5u32]))
    };
    let run = |runtime: &Runtime, program: &Program, entry: &str, first: &Texture| {
        let mut out = vec![1u32; 1 << 16];
        let call = runtime.call(program, entry).arg("out", &mut out).arg("trips", 0u32);
        let output = call.arg("first", first).arg("second", first).run();
        output.map(|output| (output.tier, out[9]))
    };
    let auto = gpu.clone().with_tier(Tier::Auto);
    // wgpu refuses the pipeline of the first, and the texture of the second.
    for (entry, levels, sum) in [("two", 1, 11), ("one", 2, 6)] {
        let program = compile(source);
        let error = run(&gpu, &program, entry, &texture(levels)).unwrap_err();
        assert!(matches!(error, CallError::Gpu(GpuError::Refused(_))), "{error}");
        for _ in 0..2 {
            assert_eq!(run(&auto, &program, entry, &texture(levels)).unwrap(), (Tier::Cpu, sum));
        }
    }
    assert_eq!(run(&auto, &compile(source), "one", &texture(1)).unwrap(), (Tier::Gpu, 6));
}

#[test]
fn a_lost_device_is_a_typed_error() {
    let Some((device, runtime)) = own_device(Default::default()) else { return };
    let program = compile(STEPS);
    let (ones, sums) = (Resident::new(&[1u32]), Resident::<u32>::zeroed(1));
    runtime.call(&program, "add").arg("to", &sums).arg("from", &ones).run().unwrap();
    sums.wait().unwrap();
    device.destroy();
    for error in [
        runtime.call(&program, "total").arg("xs", &sums).run().unwrap_err(),
        sums.read().unwrap_err(),
    ] {
        assert!(matches!(error, CallError::Gpu(GpuError::Lost(_))), "{error}");
    }
}

#[test]
fn a_long_loop_is_counted_right_or_refused() {
    let program = compile(
        "declare const out: storage<array<u32>, \"read_write\">;
         export function main(n: u32): u32 { let x: u32 = 1; for (let i: u32 = 0; i < n; i++) x = x * 3 + i; return x; }
         @compute([1]) export function entry() { out[0] = main(out[0]); }",
    );
    let mut runtimes = Vec::from_iter(gpu());
    if let Ok(lavapipe) = Gpu::open(Adapter::UnguardedLavapipe) {
        runtimes.push(
            Runtime::new(Tier::Gpu)
                .with_gpu(Gpu::new(lavapipe.device().clone(), lavapipe.queue().clone())),
        );
    }
    for (runtime, n) in runtimes
        .iter()
        .flat_map(|runtime| [60_000u32, 65_535, 65_536, 100_000].map(|n| (runtime, n)))
    {
        let right = json!((0..n).fold(1u32, |x, i| x.wrapping_mul(3).wrapping_add(i)));
        let called = report(runtime, &program, "main", &json!({ "n": n }), None)
            .map(|report| report["result"].clone());
        let dispatched = report(runtime, &program, "entry", &json!({ "out": [n] }), None)
            .map(|report| report["outputs"]["out"][0].clone());
        for outcome in [called, dispatched] {
            match outcome {
                Ok(result) => assert_eq!(result, right),
                Err(error) => assert!(
                    n > 60_000 && matches!(error, CallError::Gpu(GpuError::LoopCutShort)),
                    "{error}"
                ),
            }
        }
    }
}

#[test]
fn uniforms_overrides_and_short_buffers_reach_the_device() {
    let program = compile(
        "interface Inner { a: f32 }
         interface Settings { first: f32; inner: Inner; bands: array<u32, 2>; wide: vec2f64; last: f32 }
         interface Tailed { head: vec4; items: array<f32> }
         declare const settings: uniform<Settings>;
         declare const tailed: storage<Tailed>;
         const gain: override<f32> = 2.;
         const negate: override<bool> = false;
         export function main(flags: array<vec2b, 2>): array<f32, 6> {
           const s = settings;
           const signed = negate && flags[1].y ? -gain : gain;
           return [s.inner.a, f32(s.bands[1]), f32(s.wide.y), s.last, f32(tailed.items.length), signed];
         }",
    );
    let settings =
        json!({ "first": 1, "inner": { "a": 2 }, "bands": [3, 4], "wide": [5, 6], "last": 7 });
    let mut input = json!({ "settings": settings, "tailed": { "head": [0, 0, 0, 0], "items": [9] }, "flags": [[false, false], [false, true]] });
    assert_eq!(agreed(&program, input.clone())["result"], json!([2.0, 4.0, 6.0, 7.0, 1.0, 2.0]));
    (input["gain"], input["negate"]) = (json!(0.5), json!(true));
    assert_eq!(agreed(&program, input)["result"][5], json!(-0.5));
}

#[test]
fn exact_auto_keeps_on_the_cpu_what_a_gpu_would_compute_otherwise() {
    let Some((_, gpu)) = own_device(Default::default()) else { return };
    let auto = gpu.with_tier(Tier::Auto);
    let tier = |exact, term: &str| {
        let source = format!(
            "declare const picture: texture_2d<f32>; declare const smooth: sampler;
             function busy(x: f32, trips: u32): f32 {{
               for (let k: u32 = 0; k < trips; k++) for (let j = 0; j < 4000; j++) for (let m = 0; m < 4000; m++) x = x * 3 + 1;
               return x;
             }}
             export function main(out: array<f32>, trips: u32) {{ for (let i = 0; i < out.length; i++) out[i] = busy({term}, trips); }}"
        );
        let program =
            super::compile_with(&source, &typeshade::Options { exact, ..Default::default() });
        let (mut out, picture) =
            (vec![0f32; 1 << 16], Texture::new(TextureFormat::Rgba8Unorm, [1; 3], &[0u32]));
        let call = auto.call(&program, "main").arg("out", &mut out).arg("trips", 0u32);
        call.arg("picture", &picture).run().unwrap().tier
    };
    let filtered = "textureSampleLevel(picture, smooth, vec2(out[i]), 0).x";
    assert_eq!(
        [tier(true, "sin(out[i])"), tier(false, filtered), tier(true, filtered)],
        [Tier::Gpu, Tier::Gpu, Tier::Cpu]
    );
}
