//! Tests that the IR's text and stored forms lose nothing of any golden, and survive damage.

use anyhow::Result;
use typeshade::ir::{Module, Sugar, verify};
use typeshade::runtime::CallableKind;
use typeshade::runtime::embed::{Stored, store};
use typeshade::stages::passes::{self, FUNCTION_PASSES, Target};
use typeshade::stages::wgsl;
use typeshade::{Compiler, Console, Disk, Options, Program};

use crate::tree;

fn goldens(console: Console) -> Result<Vec<Program>> {
    let mut compiler = Compiler::with_host(Options { console, ..Options::default() }, Disk);
    let mut sources = tree::files("goldens")?;
    sources.retain(|path| path.to_string_lossy().ends_with(".shade.ts"));
    let compiled = sources.iter().map(|path| compiler.compile(tree::root().join(path)));
    let programs: Vec<_> = compiled.filter_map(Result::ok).collect();
    assert!(programs.len() > 100, "only {} goldens compile", programs.len());
    Ok(programs)
}

/// The module as it comes back from its stored form, once both forms have printed the same again.
fn read_back(module: &Module) -> Module {
    let parse =
        |text: &str| Module::parse("", text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let text = module.to_string();
    assert_eq!(parse(&text).to_string(), text);
    let stored = module.to_stored([]);
    let read = parse(&stored);
    assert_eq!(read.to_stored([]), stored);
    assert_eq!(read.to_string(), text);
    verify(&read, Sugar::Allowed).unwrap_or_else(|error| panic!("{error}\n{text}"));
    read
}

#[test]
fn every_stage_of_every_golden_reads_back() -> Result<()> {
    for program in goldens(Console::Gpu)? {
        println!("{program:?}");
        let mut module = program.module().clone();
        read_back(&module);
        for pass in FUNCTION_PASSES {
            pass.apply(&mut module);
            read_back(&module);
        }
        read_back(&passes::with_core_types(&module, Target::Trapping));
        read_back(&passes::Summarised::new(&module).lower_for_glsl(None, &mut passes::Afresh));
        for kernel in program.module().functions.values().filter(|function| function.is_kernel()) {
            read_back(&passes::kernel::split(program.module(), kernel).module);
        }
        assert_eq!(wgsl::module(&read_back(program.lowered())).text, program.wgsl());
    }
    Ok(())
}

#[test]
fn a_stored_golden_gives_every_output_of_its_source() -> Result<()> {
    for program in [goldens(Console::Cpu)?, goldens(Console::Gpu)?].concat() {
        println!("{program:?}");
        let stored = Stored::new(store(&program).leak(), program.options().clone());
        let loaded = stored.program();
        assert_eq!(loaded.wgsl(), program.wgsl());
        assert_eq!(loaded.reflect(), program.reflect());
        let plans = |program: &Program| serde_json::to_string(&program.kernel_plans());
        assert_eq!(plans(loaded)?, plans(&program)?);
        for line in (1..).take(program.wgsl().lines().count()) {
            assert_eq!(loaded.wgsl_source(line), program.wgsl_source(line));
        }
        for entry in program.entry_names() {
            let glsl = |program: &Program| program.glsl(entry).ok().map(|shader| shader.text);
            assert_eq!(glsl(loaded), glsl(&program));
        }
    }
    Ok(())
}

/// Swaps, drops and repeats words. What still loads has passed the verifier.
#[test]
fn damaged_stored_text_is_refused_or_valid() -> Result<()> {
    let rounds = std::env::var("TYPESHADE_MUTATIONS").map_or(Ok(10), |count| count.parse())?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    let mut loaded = 0;
    for program in goldens(Console::Cpu)? {
        let text = store(&program);
        let words: Vec<_> =
            text.split_inclusive(|letter: char| !letter.is_alphanumeric()).collect();
        for _ in 0..rounds {
            let mut damaged = words.clone();
            let [target, other] = [(); 2].map(|()| random.usize(..words.len()));
            match random.u8(..4) {
                0 => damaged.truncate(target),
                1 => damaged[target] = "",
                2 => damaged.insert(target, words[other]),
                _ => damaged[target] = words[other],
            }
            match Stored::new(damaged.concat().leak(), Options::default()).runnable() {
                Ok(runnable) => {
                    verify(runnable.desugared(), Sugar::Removed)?;
                    for name in runnable.callable_names(&CallableKind::ALL) {
                        runnable.callable(&name)?;
                    }
                    loaded += 1;
                }
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > loaded && loaded > 0, "{refused} were refused and {loaded} loaded");
    Ok(())
}
