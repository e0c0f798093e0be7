//! `typeshade build`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueEnum;
use typeshade::{Compiler, Diagnostic, Program, TargetError};

use crate::files;
use crate::options::{CompileArgs, Format};
use crate::report::{FAILURE, SUCCESS, diagnostics_json, outcome, report};
use crate::shell::Shell;
use crate::watch::Watched;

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

/// Prints or writes one output.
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
        let needs_code = match self.target {
            Target::Wgsl | Target::Glsl | Target::Spirv | Target::Msl | Target::Hlsl => true,
            Target::Ir | Target::Rust => program.module().exports.is_empty(),
            // An empty list is an answer.
            Target::Reflect | Target::Kernels | Target::Determinism => false,
        };
        if needs_code {
            program.require_shader_code()?;
        }
        let text = match self.target {
            Target::Wgsl => program.wgsl().to_owned(),
            Target::Glsl => program.glsl(self.only_entry(program)?)?.text,
            Target::Reflect => serde_json::to_string_pretty(&program.reflect())? + "\n",
            Target::Ir => program.ir_text(),
            #[cfg(feature = "naga")]
            Target::Spirv => {
                return Ok(program
                    .spirv(self.entry.as_deref())?
                    .into_iter()
                    .flat_map(u32::to_le_bytes)
                    .collect());
            }
            #[cfg(feature = "naga")]
            Target::Msl => program.msl(self.entry.as_deref())?,
            #[cfg(feature = "naga")]
            Target::Hlsl => program.hlsl(self.entry.as_deref())?,
            #[cfg(not(feature = "naga"))]
            Target::Spirv | Target::Msl | Target::Hlsl => {
                bail!(
                    "only the native `typeshade` command has this target; install `typeshade-cli` with cargo"
                )
            }
            Target::Rust => typeshade_build::generate(program),
            Target::Kernels => serde_json::to_string_pretty(&program.kernel_plans())? + "\n",
            Target::Determinism => match &program.reflect().determinism[..] {
                [] => "Every operation is exact.\n".to_owned(),
                rows => rows.iter().map(|row| format!("{row}\n")).collect(),
            },
        };
        Ok(text.into_bytes())
    }

    fn report(&self, shell: &impl Shell, diagnostics: &[Diagnostic]) {
        match self.compile.format {
            Format::Json if !diagnostics.is_empty() => {
                shell.tell(diagnostics_json(diagnostics).trim_end())
            }
            _ => report(shell, diagnostics),
        }
    }

    fn deliver(
        &self,
        shell: &impl Shell,
        (program, diagnostics): (Option<Program>, Vec<Diagnostic>),
    ) -> Result<u8> {
        self.report(shell, &diagnostics);
        let Some(program) = program else { return Ok(FAILURE) };
        let product = match self.product(&program).map_err(anyhow::Error::downcast::<TargetError>) {
            Ok(product) => product,
            Err(Ok(TargetError::Unsupported(diagnostic))) => {
                self.report(shell, &[*diagnostic]);
                return Ok(FAILURE);
            }
            Err(Ok(unknown @ TargetError::UnknownEntry { .. })) => return Err(unknown.into()),
            Err(Ok(other)) => {
                shell.tell(&format!("error: {other}"));
                return Ok(FAILURE);
            }
            Err(Err(other)) => return Err(other),
        };
        match &self.output {
            Some(path) => {
                let sources = program.files().iter().chain([&self.file]).map(PathBuf::as_path);
                files::spare_inputs(shell, path, sources)?;
                files::write(shell, path, &product)?
            }
            None => shell.print(&product)?,
        }
        Ok(SUCCESS)
    }

    fn watch(&self, shell: &impl Shell) -> ! {
        let disk = Watched::new(shell.clone());
        let mut compiler = Compiler::with_host(self.compile.options(), disk.clone());
        loop {
            let compiled = outcome(compiler.compile(&self.file));
            let status = compiled.and_then(|compiled| self.deliver(shell, compiled));
            let status = status.inspect_err(|error| shell.tell(&format!("error: {error:#}")));
            let verdict = match status {
                Ok(SUCCESS) => "built",
                _ => "could not build",
            };
            shell.tell(&format!("{verdict} {}; watching for changes", self.file.display()));
            disk.wait_for_change();
        }
    }
}

/// Runs the command, and gives its exit status. The process should then end.
pub fn run(args: Args, shell: &impl Shell) -> Result<u8> {
    if args.watch {
        args.watch(shell)
    }
    let mut compiler = Compiler::with_host(args.compile.options(), shell.clone());
    let compiled = outcome(compiler.compile(&args.file));
    // The process is about to end, which frees the database faster than dropping it.
    std::mem::forget(compiler);
    args.deliver(shell, compiled?)
}
