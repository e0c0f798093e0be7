//! The WGSL of small programs: naga accepts it, and it reads as it should (Rule 11.1).

mod corners;
mod helpers;
mod names;
mod uniforms;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use typeshade_passes::{LowerOptions, desugar, lower_for_wgsl};

/// The WGSL of a program, which naga has validated.
fn wgsl(source: &str) -> String {
    let compiled = typeshade_frontend::compile_source(&format!("\"use typeshade\";{source}"));
    let module = compiled.unwrap_or_else(|errors| panic!("{}", errors[0]));
    let lowered = lower_for_wgsl(&desugar(&module), &LowerOptions::default());
    let output = typeshade_wgsl::module(&lowered.module);
    let text = output.text;
    assert_eq!(output.lines.len(), text.lines().count());
    // naga's frames are large in a debug build.
    let validate = || {
        let parsed = naga::front::wgsl::parse_str(&text).map_err(|e| e.emit_to_string(&text))?;
        let validated =
            Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&parsed);
        validated.map(drop).map_err(|error| error.emit_to_string(&text))
    };
    stacker::grow(32 << 20, validate).unwrap_or_else(|error| panic!("{error}\n{text}"));
    text
}

#[track_caller]
fn shows(source: &str, pieces: &[&str]) {
    let text = wgsl(source);
    for piece in pieces {
        assert!(text.contains(piece), "no `{piece}` in\n{text}");
    }
}
