//! Residents inside a host's own wgpu.

use std::sync::LazyLock;

use typeshade::Program;
use typeshade::runtime::wgpu::{self, BufferUsages as Usage};
use typeshade::runtime::*;

use super::{compile, gpu, tiers};

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    compile(
        r#"export function add(xs: array<u32>, k: u32): void { for (let i = 0; i < xs.length; i++) xs[i] += k; }
        export function poke(xs: array<u32>, at: u32): void { xs[at] = 99; }
        export function pinned(xs: array<u32>, k: u32): void {
          const last = xs.length - 1;
          xs[last] = xs[0] + k;
          for (let i = 0; i < last; i++) xs[i] += k;
          xs[0] = 0;
        }
        export function chain(xs: array<u32>): void { for (let i = 1; i < xs.length; i++) xs[i] = xs[i] * 2 + xs[i - 1]; }
        export function total(xs: array<u32>): u32 { let sum: u32 = 0; for (const x of xs) sum += x; return sum; }
        export function gather(xs: array<u32>, from: array<u32>): void { for (let i = 0; i < xs.length; i++) xs[i] = from[xs[i]]; }
        export function halve(xs: array<f64>): void { for (let i = 0; i < xs.length; i++) xs[i] /= 2; }
        export function bump(xs: Uint8Array): void { for (let i = 0; i < xs.length; i++) xs[i] += 1; }
        declare const step: uniform<vec2u>;
        export function stepped(xs: array<u32>): void { for (let i = 0; i < xs.length; i++) xs[i] += step.y; }
        export function front(xs: array<u32>): void { const end = step.x + 1; xs[0] = 5; for (let i: u32 = 0; i < end; i++) xs[i] += 1; }
        export function kept(xs: array<u32>, out: array<u32>): void { let sum: u32 = 0; for (const x of xs) sum += x; out[1] = sum + 1; }
        declare const marks: storage<array<u32>, "read_write">;
        @compute([1]) export function mark(@builtin("workgroup_id") id: vec3u, @builtin("num_workgroups") all: vec3u) { marks[id.x] = all.x; }
        declare const before: texture_2d<f32>;
        declare const after: texture_storage_2d<"rgba8unorm", "write">;
        declare const hard: sampler;
        @compute([2]) export function fade(@builtin("global_invocation_id") id: vec3u) {
          textureStore(after, id.xy, textureSampleLevel(before, hard, vec2(f32(id.x) * 0.5 + 0.25, 0.5), 0) * 0.5);
        }"#,
    )
});

fn add(runtime: &Runtime, xs: &Resident<u32>, k: u32) -> Result<(), CallError> {
    runtime.call(&PROGRAM, "add").arg("xs", xs).arg("k", k).run().map(drop)
}

/// A runtime on a device of its own that is shared as a host's is, for each tier.
fn hosts() -> Vec<Runtime> {
    let Some(gpu) = gpu().and_then(|it| it.gpu().ok().cloned()) else { return Vec::new() };
    let shared = Gpu::new(gpu.device().clone(), gpu.queue().clone());
    [Tier::Gpu, Tier::Cpu, Tier::Auto]
        .map(|tier| Runtime::new(tier).with_gpu(shared.clone()))
        .into()
}

fn buffer(gpu: &Gpu, size: u64, usage: Usage) -> wgpu::Buffer {
    gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

/// What the host's own commands see in a buffer.
fn seen(gpu: &Gpu, from: &wgpu::Buffer) -> Vec<u32> {
    let copy = buffer(gpu, from.size(), Usage::MAP_READ | Usage::COPY_DST);
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(from, 0, &copy, 0, None);
    let (sender, mapped) = std::sync::mpsc::channel();
    encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |done| {
        sender.send(done).unwrap()
    });
    gpu.queue().submit([encoder.finish()]);
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    mapped.recv().unwrap().unwrap();
    bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..).unwrap())
}

#[test]
fn one_buffer_sees_every_write_and_call_on_any_tier() {
    for runtime in hosts() {
        let (gpu, xs) =
            (runtime.gpu().unwrap(), Resident::new(&[1u32, 2, 3]).with_usages(Usage::INDIRECT));
        let held = xs.buffer(&runtime).unwrap();
        assert!(held.usage().contains(Usage::INDIRECT | Usage::VERTEX));
        add(&runtime, &xs, 10).unwrap();
        assert_eq!(seen(gpu, &held), [11, 12, 13]);
        xs.write(&[4, 5, 6]);
        runtime.call(&PROGRAM, "poke").arg("xs", &xs).arg("at", 1u32).run().unwrap();
        assert_eq!(seen(gpu, &held), [4, 99, 6]);
        xs.write_at(1, &[1]).unwrap();
        runtime.call(&PROGRAM, "chain").arg("xs", &xs).run().unwrap();
        assert_eq!(seen(gpu, &held), [4, 6, 18]);
        gpu.queue().write_buffer(&held, 0, bytemuck::bytes_of(&100u32));
        assert_eq!(
            runtime.call(&PROGRAM, "total").arg("xs", &xs).run().unwrap().result(),
            Some(124u32)
        );
        assert_eq!((xs.read().unwrap(), xs.gpu_buffer()), (vec![100, 6, 18], Some(held)));
    }
}

#[test]
fn a_part_of_the_hosts_buffer_is_used_in_place() {
    for runtime in hosts() {
        let gpu = runtime.gpu().unwrap();
        let own = buffer(gpu, 272, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        let xs = Resident::<u32>::wrap_slice(&runtime, own.slice(256..268)).unwrap();
        add(&runtime, &xs, 7).unwrap();
        assert_eq!(seen(gpu, &own)[63..], [0, 7, 7, 7, 0]);
        let refusal = |made: Result<Resident<u32>, _>| {
            made.map(drop).map_err(|error: CallError| error.to_string()).unwrap_err()
        };
        let sealed = Resident::wrap(&runtime, &buffer(gpu, 16, Usage::VERTEX)).unwrap();
        assert!(add(&runtime, &sealed, 1).unwrap_err().to_string().contains("create it with that"));
        assert!(refusal(Resident::wrap_slice(&runtime, own.slice(2..))).contains("multiple of"));
    }
}

#[test]
fn parts_of_any_elements_are_read_and_written() {
    for runtime in tiers() {
        let bytes = Resident::new(&[0u8, 1, 2, 3, 4, 5, 6]);
        let doubles = Resident::new(&[2f64, 4.0, 6.0]);
        for _ in 0..2 {
            runtime.call(&PROGRAM, "bump").arg("xs", &bytes).run().unwrap();
            runtime.call(&PROGRAM, "halve").arg("xs", &doubles).run().unwrap();
            bytes.write_at(1, &[50, 60]).unwrap();
            doubles.write_at(2, &[0.25]).unwrap();
        }
        runtime.call(&PROGRAM, "bump").arg("xs", &bytes).run().unwrap();
        runtime.call(&PROGRAM, "halve").arg("xs", &doubles).run().unwrap();
        assert_eq!(bytes.read_range(2..=5).unwrap(), [61, 6, 7, 8]);
        assert_eq!(doubles.read_range(1..).unwrap(), [0.5, 0.125]);
        assert!(bytes.read_range(3..3).unwrap().is_empty());
        assert!(
            bytes
                .write_at(6, &[1, 2])
                .unwrap_err()
                .to_string()
                .contains("6..8 is not within the array's 7")
        );
    }
}

#[test]
fn a_readback_holds_what_was_there_when_it_was_asked_for() {
    for runtime in tiers() {
        let xs = Resident::new(&[1u32, 2, 3]);
        add(&runtime, &xs, 1).unwrap();
        let early = xs.read_later(1..).unwrap();
        add(&runtime, &xs, 1).unwrap();
        while !early.is_ready() {
            std::thread::yield_now();
        }
        assert_eq!((early.wait().unwrap(), xs.read().unwrap()), (vec![3, 4], vec![3, 4, 5]));
        let trapped =
            runtime.call(&PROGRAM, "gather").arg("xs", &xs).arg("from", &[0u32][..]).run();
        assert!(matches!(
            trapped.and_then(|_| xs.read_later(..)?.wait()),
            Err(CallError::Trap { .. })
        ));
    }
}

#[test]
fn an_indirect_dispatch_takes_counts_that_a_call_has_left() {
    for (counter, runtime) in tiers().iter().rev().zip(tiers()).chain(tiers().iter().zip(tiers())) {
        let (counts, marks) = (Resident::new(&[9u32, 2, 0, 0]), Resident::<u32>::zeroed(4));
        let mark = |workgroups| {
            runtime.call(&PROGRAM, "mark").arg("marks", &marks).workgroups(workgroups).run()
        };
        add(counter, &counts, 1).unwrap();
        mark(Workgroups::Indirect(&counts, 1)).unwrap();
        assert_eq!(marks.read().unwrap(), [3, 3, 3, 0]);
        assert!(mark(Workgroups::Indirect(&counts, 2)).is_err());
        add(counter, &counts, 1 << 31).unwrap();
        assert!(mark(Workgroups::from(&counts)).and_then(|_| marks.read()).is_err());
    }
}

#[test]
fn a_recorded_call_binds_the_hosts_uniform_and_a_buffer_that_is_never_copied() {
    for runtime in hosts() {
        let gpu = runtime.gpu().unwrap();
        let [step, own] = [Usage::UNIFORM | Usage::COPY_DST, Usage::STORAGE | Usage::COPY_SRC]
            .map(|usage| buffer(gpu, 8, usage));
        let [wrapped, xs] = [&step, &own].map(|it| Resident::<u32>::wrap(&runtime, it).unwrap());
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        runtime
            .record(&mut encoder, || {
                runtime.call(&PROGRAM, "stepped").arg("xs", &xs).arg("step", &wrapped).run()
            })
            .unwrap();
        gpu.queue().write_buffer(&step, 4, bytemuck::bytes_of(&6u32));
        gpu.queue().submit([encoder.finish()]);
        assert_eq!(seen(gpu, &own), [6, 6]);
    }
}

#[test]
fn slices_of_one_buffer_are_read_and_written_by_one_call_unless_they_overlap() {
    for runtime in hosts() {
        let gpu = runtime.gpu().unwrap();
        let arena = buffer(gpu, 512, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        let [from, xs, all] = [0..8, 256..260, 0..512]
            .map(|part| Resident::<u32>::wrap_slice(&runtime, arena.slice(part)).unwrap());
        from.write(&[7, 8]);
        let gather = |from| runtime.call(&PROGRAM, "gather").arg("xs", &xs).arg("from", from).run();
        gather(&from).unwrap();
        assert_eq!(seen(gpu, &arena)[64], 7);
        assert!(gather(&all).unwrap_err().to_string().contains("the same array"));
    }
}

#[test]
fn a_bound_from_a_uniform_is_the_one_that_the_gpu_has() {
    let Some(runtime) = gpu() else { return };
    let (xs, step) = (Resident::<u32>::zeroed(1 << 16), Resident::<u32>::zeroed(2));
    add(&runtime, &xs, 1).and(add(&runtime, &step, 2)).unwrap();
    runtime.call(&PROGRAM, "front").arg("xs", &xs).arg("step", &step).run().unwrap();
    assert_eq!(xs.read_range(..4).unwrap(), [6, 2, 2, 1]);
}

#[test]
fn what_cannot_be_recorded_happens_at_once_or_fails() {
    for runtime in hosts() {
        let (gpu, xs) = (runtime.gpu().unwrap(), Resident::new(&[0u32; 3]));
        add(&runtime, &xs, 1).unwrap();
        let mut dropped = gpu.device().create_command_encoder(&Default::default());
        runtime.record(&mut dropped, || xs.write_at(0, &[2])).unwrap();
        let marked = runtime.record(&mut dropped, || {
            runtime.call(&PROGRAM, "mark").arg("marks", &mut [0u32; 2][..]).workgroups(&xs).run()
        });
        assert!(matches!(marked, Err(CallError::Gpu(GpuError::Unsubmitted))));
        assert_eq!(seen(gpu, &xs.buffer(&runtime).unwrap()), [2, 1, 1]);
    }
}

#[test]
fn stores_between_loops_are_recorded_with_them() {
    for runtime in hosts() {
        let (gpu, xs) = (runtime.gpu().unwrap(), Resident::new(&[4u32, 5, 6]));
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        runtime
            .record(&mut encoder, || {
                runtime.call(&PROGRAM, "pinned").arg("xs", &xs).arg("k", 10u32).run()
            })
            .unwrap();
        gpu.queue().submit([encoder.finish()]);
        assert_eq!(xs.read().unwrap(), [0, 15, 14]);
    }
}

#[test]
fn a_sum_is_stored_and_bytes_are_written_without_leaving_the_encoder() {
    for runtime in hosts() {
        let (gpu, xs, out) =
            (runtime.gpu().unwrap(), Resident::new(&[4u32, 5, 6]), Resident::<u32>::zeroed(2));
        let bytes = Resident::new(&[0u8; 11]);
        bytes.buffer(&runtime).unwrap();
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let work = || {
            runtime.call(&PROGRAM, "kept").arg("xs", &xs).arg("out", &out).run()?;
            bytes
                .write_at(3, &[3, 4, 5, 6, 7, 8])
                .and(bytes.write_at(1, &[1]))
                .and(bytes.write_at(10, &[10]))
        };
        runtime.record(&mut encoder, work).unwrap();
        gpu.queue().submit([encoder.finish()]);
        assert_eq!(
            (out.read().unwrap(), bytes.read().unwrap()),
            (vec![0, 16], vec![0, 1, 0, 3, 4, 5, 6, 7, 8, 0, 10])
        );
    }
}

#[test]
fn recorded_calls_run_in_the_hosts_order_or_never() {
    for runtime in hosts() {
        let (gpu, xs) = (runtime.gpu().unwrap(), Resident::new(&[0u32, 1, 2]));
        let [mut first, mut second, mut dropped] =
            [(); 3].map(|()| gpu.device().create_command_encoder(&Default::default()));
        let gather = |from: [u32; 20]| {
            runtime.call(&PROGRAM, "gather").arg("xs", &xs).arg("from", &from[..]).run()
        };
        let late = runtime
            .record(&mut second, || {
                gather(std::array::from_fn(|at| 3 * at as u32)).and_then(|_| xs.read_later(..))
            })
            .unwrap();
        runtime.record(&mut dropped, || gather([0; 20])).unwrap();
        runtime
            .record(&mut first, || {
                add(&runtime, &xs, 5).and(xs.write_at(0, &[1])).and(add(&runtime, &xs, 2))
            })
            .unwrap();
        first.clear_buffer(&xs.buffer(&runtime).unwrap(), 8, None);
        runtime
            .record(&mut first, || {
                runtime
                    .call(&PROGRAM, "poke")
                    .arg("xs", &Resident::new(&[0u32]))
                    .arg("at", 0u32)
                    .run()
            })
            .unwrap();
        assert!(
            !late.is_ready() && matches!(xs.read(), Err(CallError::Gpu(GpuError::Unsubmitted)))
        );
        drop(dropped);
        gpu.queue().submit([first.finish(), second.finish()]);
        assert_eq!((late.wait().unwrap(), xs.read().unwrap()), (vec![9, 24, 0], vec![9, 24, 0]));

        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let waits =
            runtime.record(&mut encoder, || runtime.call(&PROGRAM, "total").arg("xs", &xs).run());
        assert!(matches!(waits, Err(CallError::Gpu(GpuError::Unsubmitted))));
        let alone = runtime.record(&mut encoder, || {
            runtime.call(&PROGRAM, "total").arg("xs", &[1u32, 2][..]).run()
        });
        assert_eq!(alone.unwrap().result(), Some(3u32));
        runtime.record(&mut encoder, || gather([0; 20])).unwrap();
        gpu.queue().submit([encoder.finish()]);
        assert!(matches!(xs.read(), Err(CallError::Trap { .. })));
    }
}

fn fade(
    runtime: &Runtime,
    before: &ResidentTexture,
    after: &ResidentTexture,
) -> Result<Output, CallError> {
    let hard = Sampler { filter: Filter::Nearest, ..Sampler::default() };
    runtime.call(&PROGRAM, "fade").arg("before", before).arg("after", after).arg("hard", hard).run()
}

fn pixels(first: u8) -> Texture {
    Texture::new(TextureFormat::Rgba8Unorm, [2, 1, 1], &[[first; 4], [64; 4]])
}

#[test]
fn resident_textures_feed_each_other_across_tiers() {
    for (one, other) in tiers().iter().zip(tiers().iter().rev()).chain(tiers().iter().zip(&tiers()))
    {
        let [ping, pong] = [200, 0].map(|first| ResidentTexture::new(pixels(first)));
        for (runtime, before, after) in
            [(one, &ping, &pong), (one, &pong, &ping), (other, &ping, &pong)]
        {
            fade(runtime, before, after).unwrap();
        }
        assert_eq!(pong.read().unwrap().bytes(), [[25; 4], [8; 4]].concat());
        let wide = ResidentTexture::new(pixels(0).to_format(TextureFormat::Rgba32Float));
        assert!(
            fade(one, &ping, &wide)
                .unwrap_err()
                .to_string()
                .contains("a resident texture of rgba32float")
        );
        assert!(wide.write(pixels(0)).is_err());
    }
}

#[test]
fn a_texture_is_shared_both_ways() {
    for runtime in hosts() {
        let (gpu, before) = (runtime.gpu().unwrap(), ResidentTexture::new(pixels(0)));
        let held = before.texture(&runtime).unwrap();
        let own = |usage| {
            gpu.device().create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: held.size(),
                mip_level_count: 1,
                sample_count: 1,
                dimension: held.dimension(),
                format: held.format(),
                usage,
                view_formats: &[],
                texture_binding_view_dimension: None,
            })
        };
        let target = own(held.usage());
        let [after, again] = [(); 2].map(|()| ResidentTexture::wrap(&runtime, &target).unwrap());
        gpu.queue().write_texture(
            held.as_image_copy(),
            pixels(80).bytes(),
            Default::default(),
            held.size(),
        );
        fade(&runtime, &before, &after).unwrap();
        assert_eq!(again.read().unwrap().bytes()[0], 40);
        before.write(pixels(20)).unwrap();
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        runtime.record(&mut encoder, || fade(&runtime, &before, &after)).unwrap();
        assert_eq!(again.read().unwrap().bytes()[0], 40);
        gpu.queue().submit([encoder.finish()]);
        assert_eq!(
            (again.read().unwrap().bytes()[0], before.texture(&runtime).unwrap()),
            (10, held.clone())
        );
        let sealed =
            ResidentTexture::wrap(&runtime, &own(wgpu::TextureUsages::TEXTURE_BINDING)).unwrap();
        assert!(
            fade(&runtime, &before, &sealed)
                .unwrap_err()
                .to_string()
                .contains("create it with that")
        );
    }
}
