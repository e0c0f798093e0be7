//! `typeshade build`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::ValueEnum;
use typeshade::{Compiler, Diagnostic, Program, TargetError};

use crate::common::{self, CompileArgs, Format};
use crate::destination::Destination;
use crate::watch::WatchedDisk;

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
            Some(path) => {
                let sources = program.files().iter().chain([&self.file]).map(PathBuf::as_path);
                Destination::new(path, sources)?.write(&product)?
            }
            None => common::print(product)?,
        }
        Ok(ExitCode::SUCCESS)
    }

    fn watch(&self) -> ! {
        let disk = WatchedDisk::new();
        let mut compiler = Compiler::with_host(self.compile.options(), disk.clone());
        loop {
            let compiled = common::outcome(compiler.compile(&self.file));
            let status = compiled.and_then(|compiled| self.deliver(compiled));
            let status = status.inspect_err(|error| eprintln!("error: {error:#}"));
            let verdict = match status {
                Ok(status) if status == ExitCode::SUCCESS => "built",
                _ => "could not build",
            };
            eprintln!("{verdict} {}; watching for changes", self.file.display());
            disk.wait_for_change();
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.watch { args.watch() } else { args.deliver(args.compile.compile(&args.file)?) }
}
