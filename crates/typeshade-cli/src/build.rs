//! `typeshade build`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::ValueEnum;
use notify::Watcher;
use typeshade::{CompileError, Diagnostic, Program, TargetError};

use crate::common::{self, CompileArgs, Format};

/// How long a burst of file events must pause before the program is built again.
const SETTLE: Duration = Duration::from_millis(30);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Target {
    /// WGSL for every entry.
    Wgsl,
    /// GLSL ES 3.00 for one entry.
    Glsl,
    /// Entries, bindings and layouts, as JSON.
    Reflect,
    /// The compiler's intermediate form.
    Ir,
    /// A SPIR-V binary.
    Spirv,
    /// Metal Shading Language.
    Msl,
    /// HLSL.
    Hlsl,
    /// Typed Rust bindings, as `typeshade-build` generates them.
    Rust,
    /// The WGSL and dispatch plan of each kernel loop, as JSON.
    Kernels,
    /// The operations whose results may differ between tiers, for people.
    Determinism,
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  typeshade build blur.shade.ts -o blur.wgsl --watch\n  typeshade build scene.shade.ts --target glsl --entry paint"
)]
pub struct Args {
    /// The program's root file.
    file: PathBuf,
    /// What to produce.
    #[arg(long, value_enum, default_value = "wgsl")]
    target: Target,
    /// The entry, for a target that takes one.
    #[arg(long)]
    entry: Option<String>,
    /// The file to write instead of printing. A failed build leaves it as it was.
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Keep running, and build again whenever a source changes.
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    compile: CompileArgs,
}

impl Args {
    fn only_entry<'a>(&'a self, program: &'a Program) -> Result<&'a str> {
        match (&self.entry, &program.entry_names().collect::<Vec<_>>()[..]) {
            (Some(entry), _) => Ok(entry),
            (None, [only]) => Ok(only),
            (None, []) => bail!("this target needs an entry, and the program has none"),
            (None, several) => bail!(
                "this target takes one entry; add `--entry` with one of {}",
                several.join(", ")
            ),
        }
    }

    fn product(&self, program: &Program) -> Result<Vec<u8>> {
        let entry = self.entry.as_deref();
        let text = match self.target {
            Target::Wgsl => program.wgsl().to_owned(),
            Target::Glsl => program.glsl(self.only_entry(program)?)?.text,
            Target::Reflect => serde_json::to_string_pretty(&program.reflect())? + "\n",
            Target::Ir => program.ir_text(),
            Target::Spirv => {
                return Ok(program.spirv(entry)?.into_iter().flat_map(u32::to_le_bytes).collect());
            }
            Target::Msl => program.msl(entry)?,
            Target::Hlsl => program.hlsl(entry)?,
            Target::Rust => typeshade_build::generate(program),
            Target::Kernels => serde_json::to_string_pretty(&program.kernel_plans())? + "\n",
            Target::Determinism => match &program.reflect().determinism[..] {
                [] => "Every operation is exact.\n".to_owned(),
                rows => rows.iter().map(|row| format!("{row}\n")).collect(),
            },
        };
        Ok(text.into_bytes())
    }

    fn report(&self, diagnostics: &[Diagnostic]) {
        match self.compile.format {
            Format::Json if !diagnostics.is_empty() => {
                eprint!("{}", common::diagnostics_json(diagnostics))
            }
            _ => common::report(diagnostics),
        }
    }

    fn deliver(
        &self,
        (program, diagnostics): (Option<Program>, Vec<Diagnostic>),
    ) -> Result<ExitCode> {
        self.report(&diagnostics);
        let Some(program) = program else { return Ok(ExitCode::FAILURE) };
        let product = match self.product(&program).map_err(anyhow::Error::downcast::<TargetError>) {
            Ok(product) => product,
            Err(Ok(TargetError::Unsupported(diagnostic))) => {
                self.report(&[*diagnostic]);
                return Ok(ExitCode::FAILURE);
            }
            Err(Ok(unknown @ TargetError::UnknownEntry { .. })) => return Err(unknown.into()),
            Err(Ok(other)) => {
                eprintln!("error: {other}");
                return Ok(ExitCode::FAILURE);
            }
            Err(Err(other)) => return Err(other),
        };
        match &self.output {
            Some(path) => common::write_file(path, &product, &program)?,
            None => common::print(product)?,
        }
        Ok(ExitCode::SUCCESS)
    }

    fn watch(&self) -> Result<ExitCode> {
        let (sender, events) = std::sync::mpsc::channel();
        let mut watcher = notify::recommended_watcher(sender)?;
        let (mut compiler, mut folders) = (self.compile.compiler(), HashSet::new());
        loop {
            let compiled = compiler.compile(&self.file);
            let files = compiled.as_ref().map_or_else(CompileError::files, Program::files);
            let files: HashSet<_> = files.iter().filter_map(|file| resolved(file)).collect();
            // Editors save by replacing a file, so its folder is what is watched.
            let unwatched: Vec<_> = files
                .iter()
                .filter_map(|file| file.parent())
                .filter(|folder| folders.insert(folder.to_path_buf()))
                .collect();
            if !unwatched.is_empty() {
                unwatched.into_iter().try_for_each(|folder| {
                    watcher.watch(folder, notify::RecursiveMode::NonRecursive)
                })?;
                // A file may have changed before its watch began.
                continue;
            }
            match common::outcome(compiled).and_then(|compiled| self.deliver(compiled)) {
                Ok(status) => eprintln!(
                    "{} {}; watching for changes",
                    if status == ExitCode::SUCCESS { "built" } else { "could not build" },
                    self.file.display()
                ),
                Err(error) if files.is_empty() => return Err(error),
                Err(error) => eprintln!("error: {error:#}"),
            }
            events.iter().flatten().find(|event| {
                !event.kind.is_access() && event.paths.iter().any(|path| files.contains(path))
            });
            while events.recv_timeout(SETTLE).is_ok() {}
        }
    }
}

/// The path under which a watcher reports a file, which may not exist yet.
fn resolved(file: &Path) -> Option<PathBuf> {
    let in_folder = || {
        Some(std::path::absolute(file).ok()?.parent()?.canonicalize().ok()?.join(file.file_name()?))
    };
    file.canonicalize().ok().or_else(in_folder)
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.watch { args.watch() } else { args.deliver(args.compile.compile(&args.file)?) }
}
