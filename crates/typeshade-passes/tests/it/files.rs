//! Each pass on the small IR files of `tests/files`, with no front end.
//!
//! The folder names the pass, and `NAME.expected` holds what it gives for `NAME.ir`. With
//! `TYPESHADE_BLESS` set, those files are rewritten.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use typeshade_diagnostics::Finding;
use typeshade_ir::{Module, Sugar, verify};
use typeshade_passes::device::{self, Form, Request};
use typeshade_passes::*;

/// What a pass gives. An analysis gives no module.
#[derive(Default)]
struct Outcome {
    module: Option<Module>,
    findings: Vec<Finding>,
    notes: Vec<String>,
}

fn gives(module: Module) -> Outcome {
    Outcome { module: Some(module), ..Outcome::default() }
}

fn finds(findings: Vec<Finding>) -> Outcome {
    Outcome { findings, ..Outcome::default() }
}

fn run(pass: &str, mut module: Module) -> Outcome {
    let last = module.functions.last().expect("a test has a function").1.clone();
    match pass {
        "console_buffer" => {
            let (module, _, findings) = console_buffer(&module);
            return Outcome { findings, ..gives(module) };
        }
        "core_types" => module = with_core_types(&module, Target::Trapping),
        "determinism" => {
            let notes = determinism(&module).iter().map(ToString::to_string).collect();
            return Outcome { notes, ..Outcome::default() };
        }
        "device" => {
            let request = Request {
                out_of_range: Some(Default::default()),
                ..Request::new(last.id(), Form::Call)
            };
            return gives(Module::clone(&device::shader(&module, &request).module));
        }
        "doubles" => emulate_doubles(&mut module),
        "handles" => specialise_handles(&mut module),
        "kernel_proof" => return finds(kernel::analyse(&module)),
        "kernel_split" => return gives(Module::clone(&kernel::split(&module, &last).module)),
        // These have no entry point of their own, and their inputs give no other lowering any work.
        "long_parameter_lists" | "texel_ranges" | "unspellable" => {
            return gives(Module::clone(&lower_for_wgsl(&module, &LowerOptions::default()).module));
        }
        "wgsl_limits" => return finds(lower_for_wgsl(&module, &LowerOptions::default()).findings),
        "nesting" => module.insert(limit_nesting(&last)),
        "places" => specialise_places(&mut module),
        "uniform_padding" => pad_uniforms(&mut module),
        "uniformity" => return finds(uniformity(&module)),
        _ => {
            let shared = FUNCTION_PASSES.iter().find(|shared| folder_of(shared) == pass);
            shared.unwrap_or_else(|| panic!("there is no pass `{pass}`")).apply(&mut module);
        }
    }
    gives(module)
}

fn folder_of(pass: &FunctionPass) -> String {
    pass.name.replace(' ', "_")
}

fn result_of(pass: &str, path: &Path) -> String {
    let name = path.file_name().unwrap().to_string_lossy();
    let parsed = Module::parse(&name, &fs::read_to_string(path).unwrap());
    let input = parsed.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let check = |module: &Module, sugar| {
        verify(module, sugar)
            .unwrap_or_else(|error| panic!("{}: {error}\n{module}", path.display()));
    };
    check(&input, Sugar::Allowed);
    let Outcome { module, findings, notes } = run(pass, input.clone());
    let mut text = String::new();
    for finding in findings {
        let found = input.sources.diagnostic(&finding);
        writeln!(text, "// {}: {}: {}", found.location, found.code, found.message).unwrap();
    }
    notes.iter().for_each(|note| writeln!(text, "// {note}").unwrap());
    if let Some(module) = module {
        // An input holds only the sugar that its pass removes. One pass leaves a sequence instead.
        let leaves_sugar = pass == "composite_conditionals";
        check(&module, if leaves_sugar { Sugar::Allowed } else { Sugar::Removed });
        write!(text, "{module}").unwrap();
    }
    assert!(
        !text.is_empty() && text != input.to_string(),
        "{} gives its pass no work",
        path.display()
    );
    text
}

fn listing(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn each_file_gives_what_is_expected() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    for shared in FUNCTION_PASSES {
        assert!(root.join(folder_of(shared)).is_dir(), "`{}` has no file test", shared.name);
    }
    let mut differing = Vec::new();
    for folder in listing(&root) {
        let pass = folder.file_name().unwrap().to_string_lossy();
        for input in listing(&folder).iter().filter(|path| path.extension() == Some("ir".as_ref()))
        {
            let found = result_of(&pass, input);
            let expected = input.with_extension("expected");
            if std::env::var_os("TYPESHADE_BLESS").is_some() {
                fs::write(expected, found).unwrap();
            } else if fs::read_to_string(&expected).ok().as_ref() != Some(&found) {
                println!("{} now gives:\n{found}", input.display());
                differing.push(expected);
            }
        }
    }
    assert!(differing.is_empty(), "if the change is meant, set TYPESHADE_BLESS: {differing:#?}");
}
