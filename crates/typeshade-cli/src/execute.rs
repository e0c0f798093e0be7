//! What `run`, `render` and `debug` share: the inputs, the progress line and the report.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use typeshade::runtime::{
    CallError, Callable, CallableKind, Cancel, Event, JsonInputs, LoopReport, Output, Tier, Value,
};
use typeshade::{Compiler, Console, Diagnostic, Disk, Location, Program};

use crate::common::{self, CompileArgs, Format};
use crate::picture::Picture;

/// How long a run takes before its progress is shown, and how often that is drawn.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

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
}

fn named_path(text: &str) -> Result<(String, PathBuf), String> {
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
            Format::Human => common::report(&diagnostics),
        }
        Ok(program)
    }

    /// Every file that a run reads.
    pub fn files<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = &'a Path> {
        let pictures = self.texture.iter().map(|(_, path)| path);
        let given = [&self.file].into_iter().chain(&self.input).chain(pictures);
        given.chain(program.files()).map(PathBuf::as_path)
    }

    pub fn callable(&self, program: &Program, kinds: &[CallableKind]) -> Result<Callable> {
        Ok(match &self.entry {
            Some(name) => program.callable(name)?,
            None => {
                program.sole_callable(kinds).context("cannot tell what to run without `--entry`")?
            }
        })
    }

    pub fn inputs(&self, callables: &[Callable]) -> Result<JsonInputs> {
        let mut inputs = JsonInputs::default();
        if let Some(path) = &self.input {
            let shown = path.display();
            let text = if path.as_os_str() == "-" {
                io::read_to_string(io::stdin())
            } else {
                fs::read_to_string(path)
            };
            let text = text.with_context(|| format!("cannot read `{shown}`"))?;
            let json = serde_json::from_str(text.trim_start_matches('\u{feff}'));
            inputs = JsonInputs::parse(
                callables,
                &json.with_context(|| format!("the input `{shown}` is not JSON"))?,
            )?;
        }
        for (name, path) in &self.texture {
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

/// Does the work, and on a terminal shows how much of a long run is done.
pub fn with_progress<T>(
    name: &str,
    total: Option<u64>,
    cancel: &Cancel,
    work: impl FnOnce() -> T,
) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let start = cancel.progress().load(Ordering::Relaxed);
    let (working, finished) = mpsc::channel::<()>();
    let show = move || {
        if finished.recv_timeout(PATIENCE) != Err(RecvTimeoutError::Timeout) {
            return;
        }
        let style = |template| {
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
        };
        let bar = ProgressBar::new(total.unwrap_or(0))
            .with_elapsed(PATIENCE)
            .with_message(name.to_owned());
        while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            let done = cancel.progress().load(Ordering::Relaxed) - start;
            bar.set_style(style(match (total, done) {
                (_, 0) => "{spinner} {msg} {elapsed}",
                (Some(_), _) => "{spinner} {msg} {elapsed} [{bar:30}] {percent}%",
                (None, _) => "{spinner} {msg} {elapsed}, {human_pos} iterations",
            }));
            bar.set_position(done);
            bar.tick();
        }
        bar.finish_and_clear();
    };
    thread::scope(|scope| {
        scope.spawn(show);
        let _working = working;
        work()
    })
}

#[derive(Serialize)]
struct TrapReport<'a> {
    message: &'a str,
    #[serde(flatten)]
    location: &'a Location,
}

#[derive(Serialize)]
struct Json<'a> {
    tier: Tier,
    result: Option<Value>,
    outputs: &'a JsonInputs,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pushed: BTreeMap<&'a str, usize>,
    console: &'a [Event],
    dropped: u64,
    loops: &'a [LoopReport],
    diagnostics: &'a [Diagnostic],
    #[serde(skip_serializing_if = "Option::is_none")]
    trap: Option<TrapReport<'a>>,
}

/// Prints how a run went. A run that failed is status 1, and a wrong call is an error.
pub fn report(
    format: Format,
    program: &Program,
    name: &str,
    inputs: &JsonInputs,
    outcome: &Result<Output, CallError>,
) -> Result<ExitCode> {
    let (output, trap) = match outcome {
        Ok(output) => (output, None),
        Err(CallError::Trap { trap, output }) => (&**output, Some(trap)),
        Err(wrong @ (CallError::Input { .. } | CallError::NoSuchEntry { .. })) => bail!("{wrong}"),
        Err(failure) => {
            eprintln!("error: {failure}");
            return Ok(ExitCode::FAILURE);
        }
    };
    let mut out = Vec::new();
    if format == Format::Json {
        let trap = trap.map(|trap| TrapReport { message: &trap.message, location: &trap.location });
        let Output { tier, events: console, dropped, loops, .. } = output;
        let (result, diagnostics) = (output.value(), program.warnings());
        let report = Json {
            tier: *tier,
            result,
            outputs: inputs,
            pushed: inputs.lengths().collect(),
            console,
            dropped: *dropped,
            loops,
            diagnostics,
            trap,
        };
        serde_json::to_writer(&mut out, &report)?;
        out.push(b'\n');
    } else {
        output.write_events(name, &mut out)?;
        if trap.is_none() {
            write_results(&mut out, inputs, output)?;
        }
    }
    common::print(out)?;
    Ok(match trap {
        None => ExitCode::SUCCESS,
        Some(trap) => {
            eprintln!("error: the run trapped at {trap}");
            ExitCode::FAILURE
        }
    })
}

fn write_results(out: &mut impl Write, inputs: &JsonInputs, output: &Output) -> io::Result<()> {
    for LoopReport { line, parallel, tier } in &output.loops {
        writeln!(
            out,
            "loop on line {line}: {}, on the {tier} tier",
            if *parallel { "parallel" } else { "serial" }
        )?;
    }
    for (name, contents) in inputs.outputs() {
        write!(out, "{name} = ")?;
        serde_json::to_writer(&mut *out, &contents)?;
        writeln!(out)?;
    }
    inputs.lengths().try_for_each(|(name, length)| writeln!(out, "{name}.length = {length}"))?;
    output.value().map_or(Ok(()), |result| writeln!(out, "result = {result}"))
}
