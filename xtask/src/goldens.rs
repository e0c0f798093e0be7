//! Compares what each golden source compiles to with the files stored beside it.
//!
//! `NAME.shade.ts` has `NAME.wgsl`, a `NAME.ENTRY.glsl` for each entry that GLSL can express, and
//! `NAME.diagnostics` if there are any. A block of `docs/` that follows `<!-- PATH -->` is kept
//! equal to that file in the same way.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use typeshade::ir::{Sugar, verify};
use typeshade::{Compiler, Console, Host, Options, Program, TargetError};

use crate::tree;

const OUTPUT_ENDINGS: [&str; 3] = ["wgsl", "glsl", "diagnostics"];

#[derive(clap::Args)]
pub struct Args {
    /// Rewrite the stored files instead of comparing with them.
    #[arg(long)]
    bless: bool,
}

/// Reads from the repository's root, so that diagnostics hold the same paths everywhere.
struct Repository;

impl Host for Repository {
    fn read(&self, path: &Path) -> std::io::Result<String> {
        tree::read(path)
    }
}

/// Parses and validates WGSL with naga.
pub fn validate(wgsl: &str) -> Result<(naga::Module, naga::valid::ModuleInfo)> {
    let wgsl = &*typeshade::stages::wgsl::for_naga(wgsl);
    let module =
        naga::front::wgsl::parse_str(wgsl).map_err(|error| anyhow!(error.emit_to_string(wgsl)))?;
    let mut validator = naga::valid::Validator::new(
        naga::valid::ValidationFlags::all(),
        naga::valid::Capabilities::all(),
    );
    let info = validator.validate(&module).map_err(|error| anyhow!(error.emit_to_string(wgsl)))?;
    Ok((module, info))
}

/// Runs the IR verifier on each stage of a program, and naga on its WGSL.
pub fn check(program: &Program) -> Result<()> {
    verify(program.module(), Sugar::Allowed).context("after the front end")?;
    verify(program.desugared(), Sugar::Removed).context("after the shared passes")?;
    verify(program.lowered(), Sugar::Removed).context("after the passes for WGSL")?;
    validate(program.wgsl()).map(drop)
}

fn outputs(source: &Path, stem: &str, into: &mut BTreeMap<PathBuf, String>) -> Result<()> {
    let case: serde_json::Value = tree::read(format!("{stem}.case.json"))
        .map_or(Ok(Default::default()), |text| serde_json::from_str(&text))?;
    let records =
        case["flags"].as_array().is_some_and(|flags| flags.iter().any(|flag| flag == "gpu"));
    let options = Options {
        console: if records { Console::Gpu } else { Console::Cpu },
        ..Options::default()
    };
    let compiled = Compiler::with_host(options, Repository).compile(source);
    let mut diagnostics =
        compiled.as_ref().map_or_else(|error| error.diagnostics(), Program::warnings).to_vec();
    if let Ok(program) = &compiled {
        check(program)?;
        into.insert(format!("{stem}.wgsl").into(), program.wgsl().to_owned());
        for (function, _) in program
            .module()
            .entries()
            .filter(|(_, entry)| entry.stage != typeshade::ir::Stage::Compute)
        {
            let name = &function.signature.source_name;
            match program.glsl(name) {
                Ok(shader) => _ = into.insert(format!("{stem}.{name}.glsl").into(), shader.text),
                Err(TargetError::Unsupported(reason)) => diagnostics.push(*reason),
                Err(other) => return Err(other.into()),
            }
        }
    }
    if !diagnostics.is_empty() {
        into.insert(
            format!("{stem}.diagnostics").into(),
            diagnostics.iter().map(|found| format!("{found}\n")).collect::<Vec<_>>().join("\n"),
        );
    }
    Ok(())
}

/// A page with each quoted block replaced by the file that the comment before it names.
fn with_quotes(page: &str, made: &BTreeMap<PathBuf, String>) -> Result<String> {
    let mut lines = page.lines();
    let mut filled = String::new();
    while let Some(line) = lines.next() {
        filled.extend([line, "\n"]);
        let Some(path) = line
            .strip_prefix("<!-- ")
            .and_then(|rest| rest.strip_suffix(" -->"))
            .filter(|path| path.contains('/'))
        else {
            continue;
        };
        let fence = lines
            .next()
            .filter(|fence| fence.starts_with("```"))
            .with_context(|| format!("no code block follows `{line}`"))?;
        lines.find(|line| *line == "```");
        let text = made
            .get(Path::new(path))
            .cloned()
            .map_or_else(|| tree::read(path), Ok)
            .with_context(|| format!("cannot quote `{path}`"))?;
        filled.extend([fence, "\n", text.trim_end(), "\n```\n"]);
    }
    Ok(filled)
}

pub fn run(args: Args) -> Result<()> {
    let files = tree::files("goldens")?;
    let mut expected = BTreeMap::new();
    let mut sources = 0;
    for source in &files {
        if let Some(stem) = source.to_str().and_then(|path| path.strip_suffix(".shade.ts")) {
            outputs(source, stem, &mut expected)
                .with_context(|| format!("in {}", source.display()))?;
            sources += 1;
        }
    }
    for page in tree::files("docs")?
        .into_iter()
        .chain(["README.md".into()])
        .filter(|page| page.extension().is_some_and(|ending| ending == "md"))
    {
        let filled = with_quotes(&tree::read(&page)?, &expected)
            .with_context(|| format!("in {}", page.display()))?;
        expected.insert(page, filled);
    }
    let is_output = |file: &&PathBuf| {
        file.extension().is_some_and(|ending| OUTPUT_ENDINGS.iter().any(|known| ending == *known))
    };
    let strays = files.iter().filter(is_output).filter(|file| !expected.contains_key(*file));
    let mut differences = 0;
    for (path, wanted) in expected
        .iter()
        .map(|(path, text)| (path, Some(text)))
        .chain(strays.map(|path| (path, None)))
    {
        let stored = tree::read(path).ok();
        match wanted {
            _ if stored.as_ref() == wanted => {}
            Some(text) if args.bless => std::fs::write(tree::root().join(path), text)?,
            None if args.bless => std::fs::remove_file(tree::root().join(path))?,
            _ => {
                differences += 1;
                let name = path.display().to_string();
                let stored = stored.unwrap_or_default();
                print!(
                    "{}",
                    similar::TextDiff::from_lines(
                        stored.as_str(),
                        wanted.map_or("", String::as_str)
                    )
                    .unified_diff()
                    .header(&name, &name)
                );
            }
        }
    }
    ensure!(
        differences == 0,
        "{differences} files differ; if the change is meant, run `cargo xtask goldens --bless`"
    );
    println!("{sources} golden sources match");
    Ok(())
}

#[test]
fn goldens_match() -> Result<()> {
    run(Args { bless: false })
}
