//! Generated bindings compile, and pass each kind of value with its layout.

mod algorithms;
mod awkward {
    typeshade::include_shader!("awkward");
}
mod learning;
mod renderer;
mod window;
mod pendulums {
    typeshade::include_shader!("pendulums");
}

use typeshade::runtime::{
    CallError, Resident, Runtime, Sampler, Texture, TextureFormat, Tier, f16,
};
use typeshade_examples::signal;

/// The CPU takes the direct path for plain functions, and the oracle the general one.
fn runtimes() -> [Runtime; 2] {
    [Tier::Oracle, Tier::Cpu].map(|tier| Runtime::new(tier).with_sink(|_| ()))
}

fn gpu() -> Option<Runtime> {
    let gpu = Runtime::new(Tier::Gpu);
    if let Err(error) = gpu.gpu() {
        assert!(std::env::var_os("CI").is_none(), "{error}");
        eprintln!("skipped the gpu tier: {error}");
        return None;
    }
    Some(gpu)
}

#[test]
fn kernels_take_slices_and_resident_arrays_and_return_made_ones() {
    for runtime in &runtimes() {
        let mut blurred = [0.0; 5];
        signal::blur(runtime, &[0.0, 0.0, 8.0, 0.0, 0.0], &mut blurred, 0.5).unwrap();
        let peaks = signal::find_peaks(runtime, &Resident::new(&blurred), 1.0).unwrap();
        assert_eq!(peaks, [signal::Peak::new(2, blurred[2])]);
        assert!(blurred[1] == blurred[3] && (blurred.iter().sum::<f32>() - 8.0).abs() < 1e-4);
        assert_eq!(signal::energy(runtime, &vec![3.0, 4.0]).unwrap(), 25.0);
        assert_eq!(signal::lerp(runtime, 1.0, 5.0, 0.25).unwrap(), 2.0);
    }
}

#[test]
fn padded_structs_and_booleans_go_in_and_come_out() {
    let option = awkward::Option::new(
        [1.0; 3],
        2,
        0.1,
        [[3.0, 4.0, 5.0, 0.0]; 2],
        [[6.0, 7.0, 8.0, 0.0]; 3],
        [9.0, 10.0],
    );
    for runtime in &runtimes() {
        let changed =
            awkward::match_(runtime, true, [4.0, 5.0, 6.0], &awkward::Flags::new(1), &option);
        assert_eq!(changed.unwrap(), awkward::Option { type_: [4.0, 5.0, 6.0], ..option });
        let mut kept = Vec::new();
        assert_eq!(
            awkward::odds(runtime, &[1, 2, 3], &mut kept, &option, Some(3.0)).unwrap(),
            (30.0, 2)
        );
        assert_eq!(kept, [1, 3]);
        awkward::program2(runtime).unwrap();
    }
    assert_eq!((size_of::<awkward::Option>(), size_of::<awkward::OptionUniform>()), (128, 144));
}

#[test]
fn a_typed_call_still_logs_and_traps() {
    let (sender, heard) = std::sync::mpsc::channel();
    let runtime = Runtime::new(Tier::Cpu)
        .with_sink(move |event| sender.send(event.args[1].to_string()).unwrap());
    assert!(awkward::pick(&runtime, &[0, 1], 1).unwrap());
    let Err(CallError::Trap { trap, .. }) = awkward::pick(&runtime, &[0, 1], 2) else {
        panic!("no trap")
    };
    assert_eq!((&*trap.location.file, trap.location.line), ("shaders/awkward.shade.ts", 38));
    assert!(heard.try_iter().eq(["1", "2"]));
}

#[test]
fn entries_are_dispatched_drawn_and_described() {
    for runtime in &runtimes() {
        let mut queue = [0u32; 6];
        awkward::enqueue(runtime, [1, 1, 1], bytemuck::cast_slice_mut(&mut queue), None).unwrap();
        assert_eq!((queue[0], queue[4], queue[5]), (2, 1f32.to_bits(), 2f32.to_bits()));
        let picture = Texture::new(TextureFormat::Rgba32Float, [1; 3], &[0.5f32; 4]);
        let image =
            awkward::shade(runtime, [1, 1], &picture, &mut picture.clone(), Sampler::default());
        assert_eq!(image.unwrap().pixels, [[0.5; 4]]);
    }
    let [[queue]] = awkward::entries::enqueue::BIND_GROUP_LAYOUTS else { panic!("one binding") };
    assert_eq!(
        (queue.binding, queue.visibility),
        (awkward::bindings::QUEUE.1, wgpu::ShaderStages::COMPUTE)
    );
    assert_eq!(awkward::WGSL, awkward::program().wgsl());
}

#[test]
fn narrow_arrays_and_halves_go_in_and_come_out() {
    let half = f16::from_f32;
    let tint = |by: f32| {
        awkward::Tint::new(half(by), [1.0, 2.0, 3.0].map(|lane| half(lane * by)), [-1, 2, 3])
    };
    for runtime in &runtimes() {
        let mut pixels = [10u8, 20, 30];
        let halves = awkward::levels(runtime, &[-100, 5, 2049], &mut pixels).unwrap();
        assert_eq!(pixels, [0, 25, 255]);
        assert_eq!(halves, [-100.0, 5.0, 2048.0].map(half));
        assert_eq!(awkward::tinted(runtime, &tint(1.0), half(1.5)).unwrap(), tint(1.5));
    }
}

#[test]
fn exact_bindings_give_the_same_bits_on_a_gpu() {
    let Some(gpu) = gpu() else { return };
    let swing = |runtime: &Runtime| {
        let mut angles = [[0.0; 2]; 4];
        pendulums::swing(runtime, &mut angles, 100).unwrap();
        angles
    };
    assert_eq!(swing(&gpu), swing(&Runtime::new(Tier::Cpu)));
}
