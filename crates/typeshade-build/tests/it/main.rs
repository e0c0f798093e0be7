//! What a build script hears. The generated code itself is tested in `typeshade-examples`.

use std::fs;
use std::path::Path;

use typeshade_build::{Error, Generator};

/// Generates the module of `main.shade.ts`, and gives the lines for cargo.
fn generate(folder: &Path, files: &[(&str, &str)]) -> (Result<(), Error>, String) {
    for (name, source) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let directive = if name.ends_with(".ts") { "\"use typeshade\";\n" } else { "" };
        fs::write(path, format!("{directive}{source}")).unwrap();
    }
    let mut told = String::new();
    let generator = Generator::new().out_dir(folder).wgpu_path("::own_wgpu");
    (
        generator.write([folder.join("main.shade.ts")], &mut |line| told += &format!("{line}\n")),
        told,
    )
}

#[test]
fn cargo_hears_of_every_file_read_and_every_warning() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        (
            "main.shade.ts",
            "import { half } from \"maths\";\nexport function f(a: array<f32>): void { for (let i = 1; i < a.length; i++) a[i] = half(a[i - 1]); }",
        ),
        (
            "node_modules/maths/package.json",
            r#"{ "name": "maths", "exports": "./index.shade.ts" }"#,
        ),
        (
            "node_modules/maths/index.shade.ts",
            "export function half(x: f32): f32 { return x / 2.; }",
        ),
    ];
    let (written, told) = generate(folder.path(), &files);
    written.unwrap();
    let module = fs::read_to_string(folder.path().join("main.shade.rs")).unwrap();
    for path in files.map(|(name, _)| folder.path().join(name)) {
        assert!(told.contains(&format!("cargo::rerun-if-changed={}\n", path.display())), "{told}");
    }
    assert!(module.contains("fn half(") && !module.contains("export function"), "{module}");
    assert_eq!(told.matches("rerun-if-changed").count(), files.len());
    assert!(
        told.contains("cargo::warning=warning[TS8070]")
            && module.contains("::own_wgpu::BindGroupLayoutEntry")
    );
}

#[test]
fn an_error_is_shown_at_its_line_and_its_file_is_still_watched() {
    let folder = tempfile::tempdir().unwrap();
    let (written, told) = generate(
        folder.path(),
        &[("main.shade.ts", "export function f(): f32 { return nothing; }")],
    );
    let error = written.unwrap_err().to_string();
    assert!(error.contains("main.shade.ts:2:35") && error.contains("return nothing;"), "{error}");
    assert!(told.contains("rerun-if-changed") && !folder.path().join("main.shade.rs").exists());
}
