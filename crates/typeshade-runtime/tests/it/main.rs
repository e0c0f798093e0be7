//! What the tiers share, without any tier.

use std::sync::{Arc, Mutex};

use typeshade_console::{Event, Method, Value as HostValue};
use typeshade_diagnostics::Location;
use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_runtime::tree::{BLOCK, Tree};
use typeshade_runtime::*;

fn module(text: &str) -> Module {
    Module::parse("test.ir", text).unwrap()
}

fn report(options: &RunOptions) -> Report {
    Report::new(&module("fn f() { console.log(1u) }").functions[0], options)
}

/// Logs `number` in the turn of invocation `x`.
fn log(report: &mut Report, x: u32, number: u32) {
    let span = log_position(&Default::default(), Origin::GENERATED);
    let args = vec![HostValue::U32(number)];
    report.log(Turn::of([x, 0, 0]), || Event { method: Method::Log, args, span, invocation: None });
}

fn numbers(events: &[Event]) -> Vec<String> {
    events.iter().map(|event| event.args[0].to_string()).collect()
}

#[test]
fn events_come_in_turn_order_up_to_the_first_trap_and_the_limit() {
    let outcome = |event_limit| {
        let mut whole = report(&RunOptions { event_limit, ..RunOptions::default() });
        let mut forks = [whole.fork(), whole.fork()];
        for (fork, x, number) in [(0, 3, 30), (1, 2, 20), (0, 1, 10), (0, 1, 11), (1, 0, 0)] {
            log(&mut forks[fork], x, number);
        }
        for (fork, x) in forks.iter_mut().zip([3, 2]) {
            fork.trap(
                Turn::of([x, 0, 0]),
                Trap::out_of_range(x.into(), 1, Some([x, 0, 0]), Location::default()),
            );
        }
        forks.into_iter().for_each(|fork| whole.merge(fork));
        whole.finish(vec![Literal::U32(1).into()])
    };
    let all = outcome(100);
    assert_eq!(numbers(&all.events), ["0", "10", "11", "20"]);
    assert!(all.values.is_empty());
    let fault = "index 2 is out of range for length 1";
    assert_eq!(all.trap.as_ref().unwrap().message, format!("{fault}, in invocation [2, 0, 0]"));
    assert_eq!(all.without_invocations().trap.unwrap().message, fault);
    assert_eq!(numbers(&outcome(2).events), ["0", "10"]);
}

#[test]
fn a_sink_gets_an_event_once_no_thread_can_come_before_it() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let hearer = heard.clone();
    let sink = Some(Sink(Arc::new(move |event| hearer.lock().unwrap().push(event))));
    let whole = report(&RunOptions { sink, ..RunOptions::default() });
    let [mut slow, mut fast] = [whole.fork(), whole.fork()];
    fast.reach(|| Turn::of([5, 0, 0]));
    log(&mut fast, 5, 50);
    log(&mut slow, 0, 0);
    assert_eq!(numbers(&heard.lock().unwrap()), ["0"]);
    slow.reach(|| Turn::of([6, 0, 0]));
    assert_eq!(numbers(&heard.lock().unwrap()), ["0", "50"]);
}

#[test]
fn values_lie_where_each_layout_puts_them() {
    let module = module(
        "struct S { on: bool, at: vec3u, more: array<u32, 2> }\nconst s: S = [true, [2u, 3u, 4u], [5u, 6u]]",
    );
    let global = &module.globals[0].global;
    let value = global.constant().unwrap();
    let layouts = [
        (Rules::Storage, &[1, 0, 0, 0, 2, 3, 4, 5, 6, 0, 0, 0][..]),
        (Rules::Uniform, &[1, 0, 0, 0, 2, 3, 4, 0, 5, 0, 0, 0, 6, 0, 0, 0]),
    ];
    for (rules, words) in layouts {
        assert_eq!(encode::to_words(value, &global.ty, rules), words);
        assert_eq!(encode::read(bytemuck::cast_slice(words), &global.ty, rules), *value);
    }
}

/// Rule 8.22: the halves of a block pair up first, which rounds differently from a running sum.
#[test]
fn a_reduction_pairs_the_halves_of_each_block() {
    let sum = |terms: &[(usize, f32)]| {
        let reductions = [Reduction { combine: Combine::Add, identity: Literal::F32(-0.0).into() }];
        let mut trees = Tree::for_each_lane(&reductions);
        for position in 0..2 * BLOCK + 1 {
            let term = terms.iter().find(|(at, _)| *at == position);
            trees[0].push(0, Literal::F32(term.map_or(0.0, |(_, term)| *term)));
        }
        Tree::roots(&reductions, trees)[0].to_string()
    };
    assert_eq!(sum(&[(0, 1e8), (1, 1.0), (BLOCK / 2, -1e8), (2 * BLOCK, 2.0)]), "3.0f");
    assert_eq!(sum(&[(0, 1e8), (BLOCK / 2, 1.0), (1, -1e8), (2 * BLOCK, 2.0)]), "2.0f");
}

#[test]
fn a_texel_is_clamped_rounded_and_reordered_by_its_format() {
    let texture = Texture::new(TextureFormat::Rgba32Float, [1; 3], &[2.0f32, 0.2, -1.0, 1.0])
        .to_format(TextureFormat::Bgra8Unorm);
    assert_eq!(texture.level(0), [0, 51, 255, 255]);
    assert!(texture.texels(0).eq([[1.0, 0.2, 0.0, 1.0].map(f32::to_bits)]));
}

#[test]
fn each_texture_format_has_the_name_of_its_variant() {
    for format in TextureFormat::ALL {
        assert_eq!(format!("{format:?}").to_lowercase(), format.name());
        assert_eq!(TextureFormat::from(format.layout()), format);
    }
}

#[test]
fn every_normalised_byte_is_its_exact_quotient() {
    for byte in 0..=u8::MAX {
        let unsigned = f32::from(byte) / 255.0;
        let signed = (f32::from(byte.cast_signed()) / 127.0).max(-1.0);
        let lanes = |format| Codec::of(format).decode(&[byte; 4]);
        assert_eq!(lanes(TextureFormat::Rgba8Unorm), [unsigned.to_bits(); 4], "{byte}");
        assert_eq!(lanes(TextureFormat::Rgba8Snorm), [signed.to_bits(); 4], "{byte}");
    }
}

#[test]
fn halves_are_widened_exactly_and_only_finite_floats_are_clamped_to_them() {
    use half::f16;
    let halves: Vec<u16> = (0..=u16::MAX).filter(|bits| !f16::from_bits(*bits).is_nan()).collect();
    let halves = &halves[..halves.len() / 4 * 4];
    let texture = Texture::new(TextureFormat::Rgba16Float, [halves.len() as u32 / 4, 1, 1], halves);
    let floats = halves.iter().map(|bits| f16::from_bits(*bits).to_f32().to_bits());
    assert!(texture.texels(0).flatten().eq(floats));
    let widened = texture.to_format(TextureFormat::Rgba32Float);
    assert!(widened.to_format(TextureFormat::Rgba16Float) == texture);

    let beyond =
        Texture::new(TextureFormat::Rgba32Float, [1; 3], &[1e9, -1e9, f32::INFINITY, f32::NAN]);
    let kept = beyond.to_format(TextureFormat::Rgba16Float).texels(0).next().unwrap();
    assert_eq!(format!("{:?}", kept.map(f32::from_bits)), "[65504.0, -65504.0, inf, NaN]");
}

#[test]
fn a_job_needs_its_buffers_and_needs_them_writable() {
    let module = module("storage read_write xs: array<u32>\nfn f() { xs[0u] = 1u }");
    let job = Job::Call { function: module.functions[0].id(), args: &[] };
    let id = module.globals[0].global.id;
    let mut words = [0u32; 2];
    let is_refused = |bindings: Bindings<'_>| matches!(job.validate(&module, &bindings), Err(RunError::Input { name, .. }) if name == "xs");
    assert!(is_refused(Vec::new()));
    assert!(is_refused(vec![(id, Resource::Bytes(bytemuck::cast_slice(&words)))]));
    assert!(
        job.validate(
            &module,
            &vec![(id, Resource::BytesMut(bytemuck::cast_slice_mut(&mut words)))]
        )
        .is_ok()
    );
}

#[test]
fn a_module_from_outside_loses_its_claims_or_is_refused() {
    let verified = |text| Verified::new(module(text), Sugar::Allowed);
    let claimed = "storage xs: array<u32>\n\nfn f(i.0: u32) -> u32 effects(uses xs) {\n  return xs[known(i.0, in_bounds)]\n}\n";
    let honest = "storage xs: array<u32>\n\nfn f(i.0: u32) -> u32 {\n  return xs[i.0]\n}\n";
    assert_eq!(verified(claimed).unwrap().to_string(), honest);
    for (text, fault) in [
        ("const c: vec2 = [1.0f]", "this kind of global cannot be `vec2`"),
        ("private p: array<vec4, 4000000000>", "`array<vec4, 4000000000>` has no layout"),
        ("struct S { x: f32 align(3) }\nuniform u: S", "`S` has no layout"),
        ("compute(0, 1, 1) fn f() {}", "its workgroup has no size"),
        ("storage xs: array<u32>\nfn f() { xs[0u] = 1u }", "`xs` is written but immutable"),
    ] {
        assert_eq!(verified(text).unwrap_err().fault, fault);
    }
}
