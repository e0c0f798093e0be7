//! The GLSL of small programs. `cargo xtask browser` compiles and draws that of the goldens.

use typeshade_diagnostics::Finding;
use typeshade_glsl::{Glsl, Guards, Shader};
use typeshade_passes::{Afresh, desugar};

fn glsl(source: &str, entry: &str, guards: Guards) -> Result<Shader, Finding> {
    let compiled = typeshade_frontend::compile_source(&format!("\"use typeshade\";{source}"));
    let module = desugar(&compiled.unwrap_or_else(|errors| panic!("{}", errors[0])));
    let shader = Glsl::new(&module).entry(module.exports[entry], guards, &mut Afresh)?;
    assert_eq!(shader.lines.len(), shader.text.lines().count());
    Ok(shader)
}

fn fragment(declarations: &str, body: &str) -> String {
    format!(
        "{declarations} @fragment export function fs(@builtin(\"position\") p: vec4): vec4 {{
           let color = vec4(0.0); {body} return color; }}"
    )
}

#[track_caller]
fn shows(shader: &Shader, pieces: &[&str]) {
    for piece in pieces {
        assert!(shader.text.contains(piece), "no `{piece}` in\n{}", shader.text);
    }
}

/// Rule 11.5 holds in GLSL too, and Rule 11.20 removes the guards that it proves needless.
#[test]
fn guards_stay_unless_they_are_proved_needless() {
    let source = fragment(
        "",
        "const n = u32(p.x); const low = n & 7;
         color.x = f32(n / (low + 1) + (n >> low) + n / low + n % 3 + (low << n));",
    );
    let kept = ["_udiv(n, low)", "n % 3u", "low << (n & 31u)", "_uint(p.x)"];
    let plain = glsl(&source, "fs", Guards::All).unwrap();
    shows(&plain, &kept);
    shows(&plain, &["_udiv(n, low + 1u)", "n >> (low & 31u)"]);
    let inferred = glsl(&source, "fs", Guards::Unproved).unwrap();
    shows(&inferred, &kept);
    shows(&inferred, &["n / (low + 1u)", "(n >> low)"]);
}

/// Rule 10.3 and Rule 10.5: a missing capability is named, and costs only the entries that use it.
#[test]
fn a_missing_capability_is_refused_for_its_entry_alone() {
    let source = fragment(
        "declare const data: storage<array<f32>>;
         declare const line: texture_1d<f32>;
         @vertex export function vs(): vec4 { return vec4(1.0); }",
        "color = textureLoad(line, 0, 0) * data[0];",
    );
    let refusal = glsl(&source, "fs", Guards::Unproved).unwrap_err();
    assert_eq!(refusal.code.to_string(), "TS8015");
    assert!(refusal.message.ends_with("1D textures, storage buffers."), "{}", refusal.message);
    assert!(!glsl(&source, "vs", Guards::Unproved).unwrap().text.contains("data"));
}

/// Rule 12.6.
#[test]
fn what_is_too_large_for_webgl_is_refused_with_its_size() {
    let refusal = |declarations: &str, body: &str| {
        let shader = glsl(&fragment(declarations, body), "fs", Guards::Unproved);
        shader.err().map(|refusal| refusal.message.to_string()).unwrap_or_default()
    };
    let local =
        |length| refusal("", &format!("const xs = array<f32, {length}>(); color.x = xs[1];"));
    assert_eq!([local(16383), local(16384)], ["", "`xs` takes 65536 bytes, which WebGL2 refuses."]);
    assert!(refusal("let all: array<vec4, 5000>;", "color = all[1];").contains("80000 bytes"));

    let chain = |length: u32| {
        let link = |n| format!("function f{n}(x: f32): f32 {{ return f{}(x); }}", n - 1);
        let links: String = (2..=length).map(link).collect();
        let body = format!("color.x = f{length}(p.x);");
        refusal(&format!("function f1(x: f32): f32 {{ return x; }} {links}"), &body)
    };
    assert!(chain(249).is_empty() && chain(250).contains("more than 250 calls"));

    let deep = "type A = { x: f32 }; type B = { a: A }; type C = { b: B }; type D = { c: C };
        declare const ds: uniform<array<D, 2>>;";
    assert!(refusal(deep, "color.x = ds[0].c.b.a.x;").contains("nest four deep"));
}

/// Rule 11.9: nothing is recorded, but the arguments still run.
#[test]
fn a_console_call_leaves_only_the_effects_of_its_arguments() {
    let source = fragment(
        "let calls: f32 = 0.0; function tick(): f32 { calls += 1.0; return calls; }",
        "console.log(\"secret\", tick()); color.x = calls;",
    );
    let shader = glsl(&source, "fs", Guards::Unproved).unwrap();
    shows(&shader, &["= tick();"]);
    assert!(!shader.text.contains("secret") && !shader.text.contains("console"));
}

#[test]
fn each_texture_is_merged_with_each_sampler_that_reads_it() {
    let source = fragment(
        "declare const photo: texture_2d<f32>; declare const soft: sampler; declare const hard: sampler;
         function look(t: texture_2d<f32>, s: sampler, at: vec2): vec4 { return textureSample(t, s, at); }",
        "color = look(photo, soft, p.xy) + look(photo, hard, p.xy) + textureLoad(photo, vec2u(p.xy), 0);",
    );
    let samplers = glsl(&source, "fs", Guards::Unproved).unwrap().samplers;
    let merged: Vec<_> =
        samplers.iter().map(|s| (&*s.name, &*s.texture, s.sampler.as_deref())).collect();
    assert_eq!(
        merged,
        [("photo", "photo", Some("soft")), ("_sampler1_photo", "photo", Some("hard"))]
    );
}

/// Rule 3.2.
#[test]
fn names_that_glsl_forbids_are_renamed() {
    let source = fragment(
        "interface Light { input: f32 } declare const gl_light: uniform<Light>;",
        "const half = gl_light.input; const a__b = half; const é = a__b; color.x = é;",
    );
    let shader = glsl(&source, "fs", Guards::Unproved).unwrap();
    shows(&shader, &["float half_ = vgl_light_.input_;", "float u00e9_ = a_b_;"]);
    assert_eq!(shader.uniform_blocks[0].binding, "gl_light");

    let long = "n".repeat(1100);
    let shader = glsl(
        &fragment("", &format!("const {long} = p.x; color.x = {long};")),
        "fs",
        Guards::Unproved,
    );
    assert!(shader.unwrap().text.lines().all(|line| line.len() < 200));
}

/// Rule 11.23: only a level other than 0 needs the host's count of levels.
#[test]
fn a_load_is_clamped() {
    let load = |level: &str| {
        let body = format!("color = textureLoad(photo, vec2i(p.xy), {level});");
        glsl(&fragment("declare const photo: texture_2d<f32>;", &body), "fs", Guards::Unproved)
            .unwrap()
    };
    let first = load("0");
    shows(&first, &["texelFetch(photo, ivec2(min(uvec2(max(at, ", "textureSize(photo, 0)) - 1u"]);
    assert_eq!(first.samplers[0].levels, None);
    let any = load("i32(p.z)");
    shows(&any, &["uniform highp int _levels_photo;", "uint(_levels_photo) - 1u"]);
    assert_eq!(any.samplers[0].levels.as_deref(), Some("_levels_photo"));
}
