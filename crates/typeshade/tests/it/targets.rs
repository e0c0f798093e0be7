//! The outputs that naga makes of every golden.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use rayon::prelude::*;
use typeshade::{Compiler, Disk, Options, Program, TargetError};

/// The goldens that compile and have an entry.
fn goldens() -> Vec<(PathBuf, Program)> {
    let inside = |path: PathBuf| path.read_dir().into_iter().flatten().map(|e| e.unwrap().path());
    let paths =
        inside(concat!(env!("CARGO_MANIFEST_DIR"), "/../../goldens").into()).flat_map(inside);
    let sources = paths.filter(|path| path.to_string_lossy().ends_with(".shade.ts"));
    let compile = |path: PathBuf| {
        let program = Compiler::with_host(Options::default(), Disk).compile(&path).ok()?;
        let has_entry = program.entry_names().next().is_some();
        has_entry.then_some((path, program))
    };
    let all: Vec<_> = sources.par_bridge().filter_map(compile).collect();
    assert!(all.len() > 20, "only {} goldens have an entry", all.len());
    all
}

fn spirv_val(words: &[u32]) -> std::io::Result<std::process::Output> {
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", "vulkan1.1", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    child.stdin.take().unwrap().write_all(bytemuck::cast_slice(words))?;
    child.wait_with_output()
}

#[test]
fn every_golden_has_msl_hlsl_and_valid_spirv() {
    let has_validator = Command::new("spirv-val").arg("--version").output().is_ok();
    if !has_validator {
        assert!(std::env::var_os("CI").is_none(), "spirv-val is not installed");
        println!("skipped spirv-val: it is not installed");
    }
    goldens().par_iter().for_each(|(path, program)| {
        let failed = |error: TargetError| panic!("{}: {error}", path.display());
        for text in [program.msl(None), program.hlsl(None)] {
            text.map(drop).unwrap_or_else(failed);
        }
        let validate = |words: Vec<u32>| {
            let verdict = has_validator.then(|| spirv_val(&words).unwrap());
            let refusal = verdict.filter(|verdict| !verdict.status.success());
            let refusal =
                refusal.map(|verdict| String::from_utf8_lossy(&verdict.stderr).into_owned());
            assert_eq!(refusal, None, "{}", path.display());
        };
        program.spirv(None).map(validate).unwrap_or_else(failed);
    });
}

/// Rule 12.6: Tint counts three levels for each `switch`, and stops at 127.
#[test]
fn nesting_that_a_browser_would_refuse_is_reported_here() {
    let nested = |depth: usize| {
        let (open, close) = ("switch (n) { default: ".repeat(depth), "}".repeat(depth));
        let source =
            format!("'use typeshade'; export function f(n: i32) {{ {open} n++; {close} }}");
        typeshade::compile(&source, &Options::default())
    };
    assert!(nested(30).is_ok());
    assert!(nested(45).unwrap_err().to_string().contains("TS8101"));
}

#[test]
fn one_entry_is_chosen_by_its_source_name() {
    let source = r#""use typeshade";
        const width: override<u32> = 24;
        declare const xs: storage<array<f32>, "read_write">;
        @compute([width]) export function filter() { xs[0] = 1.0; }
        @vertex export function corner(): vec4 { return vec4(1.0); }"#;
    let program = typeshade::compile(source, &Options::default()).unwrap();
    let hlsl = program.hlsl(Some("filter")).unwrap();
    assert!(hlsl.contains("[numthreads(24, 1, 1)]") && !hlsl.contains("corner"), "{hlsl}");
    assert!(program.msl(Some("filter")).unwrap().contains("xs [[buffer(0)]]"));
    assert_eq!(program.naga_module().unwrap().entry_points.len(), 2);
    let unknown = program.spirv(Some("main")).unwrap_err().to_string();
    assert_eq!(unknown, "there is no entry `main`; the entries are `filter`, `corner`");
    assert!(program.glsl("filter").unwrap_err().to_string().contains("TS8015"));
}
