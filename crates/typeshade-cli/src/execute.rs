//! What `run`, `render` and `debug` share: the program and its inputs.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use serde_json::Value as Json;
use typeshade::runtime::{Callable, CallableKind, GradientCheck, JsonInputs, Tier};
use typeshade::{Compiler, Console, Diagnostic, Disk, Program};

use crate::common::{self, CompileArgs, Format};
use crate::picture::Picture;
use crate::{arrays, npy};

/// What to run, and on what.
#[derive(clap::Args)]
pub struct Subject {
    /// The program.
    file: PathBuf,
    /// The export to run. It may be left out if there is only one.
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// One JSON object with the parameters, bindings and overrides by name; `-` is standard input.
    #[arg(long, value_name = "JSON_FILE")]
    pub input: Option<PathBuf>,
    /// Binds a picture as a texture. May be repeated.
    #[arg(long, value_name = "NAME=PNG_FILE", value_parser = named_path)]
    texture: Vec<(String, PathBuf)>,
    /// Reads one input, such as a large array, from a NumPy file. May be repeated.
    #[arg(long, value_name = "NAME=NPY_FILE", value_parser = named_path)]
    array: Vec<(String, PathBuf)>,
}

pub fn named_path(text: &str) -> Result<(String, PathBuf), String> {
    let (name, path) = text.split_once('=').ok_or("expected NAME=FILE")?;
    Ok((name.to_owned(), path.into()))
}

/// Reads `X[,Y[,Z]]`, with `REST` for the axes that are left out.
pub fn axes<const REST: u32>(text: &str) -> Result<[u32; 3], String> {
    let mut axes = [REST; 3];
    for (axis, number) in text.split(',').enumerate() {
        let slot = axes.get_mut(axis).ok_or("there are at most three axes")?;
        *slot = number.trim().parse().map_err(|_| format!("`{number}` is not a whole number"))?;
    }
    Ok(axes)
}

/// Reads `WxH`.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let extent = |text: &str| text.parse().ok().filter(|extent| *extent > 0);
    let size = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some([extent(width)?, extent(height)?]));
    size.ok_or_else(|| "expected a width and a height, as in 640x480".to_owned())
}

/// The `gpu` tier logs in a vertex stage, which the program's own WGSL cannot.
pub fn of_a_run(diagnostics: &[Diagnostic]) -> Vec<Diagnostic> {
    diagnostics
        .iter()
        .filter(|it| it.remedy != typeshade::stages::passes::VERTEX_REMEDY)
        .cloned()
        .collect()
}

impl Subject {
    /// Compiles the program, and reports its diagnostics unless the run's JSON will.
    pub fn compile(&self, args: &CompileArgs, tier: Tier) -> Result<Option<Program>> {
        let mut options = args.options();
        if tier == Tier::Gpu {
            options.console = Console::Gpu;
        }
        let (program, diagnostics) =
            common::outcome(Compiler::with_host(options, Disk).compile(&self.file))?;
        match args.format {
            Format::Json if program.is_none() => {
                common::print(common::diagnostics_json(&diagnostics))?
            }
            Format::Json => {}
            Format::Human => common::report(&of_a_run(&diagnostics)),
        }
        Ok(program)
    }

    pub fn gradient_check(&self, args: &CompileArgs) -> Result<GradientCheck> {
        Ok(Compiler::with_host(args.options(), Disk).gradient_check(&self.file)?)
    }

    /// Every file that a run reads.
    pub fn files<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = &'a Path> {
        let pictures = self.texture.iter().chain(&self.array).map(|(_, path)| path);
        let given = [&self.file].into_iter().chain(&self.input).chain(pictures);
        given.chain(program.files()).map(PathBuf::as_path)
    }

    /// The name of the export to run.
    pub fn name(&self, program: &Program, kinds: &[CallableKind]) -> Result<String> {
        let sole = || program.sole_name(kinds).context("cannot tell what to run without `--entry`");
        self.entry.clone().map_or_else(sole, Ok)
    }

    pub fn callable(&self, program: &Program, kinds: &[CallableKind]) -> Result<Callable> {
        Ok(program.callable(&self.name(program, kinds)?)?)
    }

    /// What `--input` holds.
    pub fn json(&self) -> Result<Json> {
        let Some(path) = &self.input else { return Ok(Json::Object(Default::default())) };
        let shown = path.display();
        let text = if path.as_os_str() == "-" {
            io::read_to_string(io::stdin())
        } else {
            fs::read_to_string(path)
        };
        let text = text.with_context(|| format!("cannot read `{shown}`"))?;
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .with_context(|| format!("the input `{shown}` is not JSON"))
    }

    /// Whether that, or a file, gives an input.
    pub fn gives(&self, json: &Json, name: &str) -> bool {
        json.get(name).is_some() || self.array.iter().any(|(own, _)| own == name)
    }

    /// The inputs in that JSON, and those in files.
    pub fn inputs_from(&self, callables: &[Callable], json: Json) -> Result<JsonInputs> {
        let mut inputs = JsonInputs::parse(callables, &json)?;
        for (name, path) in &self.array {
            arrays::load(&mut inputs, callables, name, path)?;
        }
        for (name, path) in &self.texture {
            if npy::is_named(path) {
                arrays::load(&mut inputs, callables, name, path)?;
                continue;
            }
            let picture = Picture::read(path)?;
            inputs.insert_texture(callables, name, |ty| picture.texture(ty))?;
        }
        Ok(inputs)
    }
}

/// Starts this command again where the Vulkan loader also sees SwiftShader, which unlike lavapipe
/// runs loops of any length. A choice of drivers in the environment is respected.
pub fn offer_swiftshader(tier: Tier) {
    let chosen = ["VK_ADD_DRIVER_FILES", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"];
    if tier != Tier::Gpu || chosen.iter().any(|name| std::env::var_os(name).is_some()) {
        return;
    }
    #[cfg(unix)]
    if let (Some(manifest), Ok(this)) =
        (typeshade::runtime::swiftshader_manifest(), std::env::current_exe())
    {
        use std::os::unix::process::CommandExt;
        let mut again = std::process::Command::new(this);
        again.args(std::env::args_os().skip(1)).env(chosen[0], manifest);
        if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
            // Without a desktop, Mesa's layer for choosing a device only prints errors.
            again.env("NODEVICE_SELECT", "1");
        }
        // If that fails, the drivers that the loader finds by itself still do.
        _ = again.exec();
    }
}
