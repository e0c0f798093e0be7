//! `typeshade debug`: a prompt over the oracle's stepper.

use std::collections::BTreeSet;
use std::io::{self, BufRead, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use typeshade::Program;
use typeshade::runtime::CallableKind::{Compute, Fragment, Function, Kernel};
use typeshade::runtime::{CallError, Reason, Resume, Runtime, Stop, Tier};

use crate::common::CompileArgs;
use crate::execute::{self, Subject};
use crate::report::Reporter;

const COMMANDS: &str = "Commands:
  step, s             go to the next line, into calls
  next, n             go to the next line, over calls
  out, o              go on until this function returns
  continue, c         go on to the next breakpoint
  break, b [FILE:]N   stop at line N
  delete, d [FILE:]N  forget that breakpoint
  stack, bt           show the calls in progress
  locals, l [FRAME]   show the variables of this call, or of a caller
  print, p NAME       show one variable
  quit, q             end the run";

/// Steps through a function, or one invocation of an entry, with commands from standard input.
#[derive(clap::Args)]
#[command(after_help = format!("{COMMANDS}

Example:
  typeshade debug blur.shade.ts --input image.json --workgroups 8,8 --invocation 3,5 --break 14"))]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// The number of workgroups of a compute entry [default: 1].
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = execute::axes::<1>)]
    workgroups: Option<[u32; 3]>,
    /// The size of the picture, for a fragment entry.
    #[arg(long, value_name = "WxH", value_parser = execute::size, conflicts_with = "workgroups")]
    size: Option<[u32; 2]>,
    /// The global invocation, the pixel, or the iteration of each kernel loop to follow.
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = execute::axes::<0>, default_value = "0")]
    invocation: [u32; 3],
    /// Runs on to this line instead of stopping at the first. May be repeated.
    #[arg(long = "break", value_name = "[FILE:]LINE")]
    breakpoints: Vec<String>,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let from_stdin = args.subject.input.as_ref().is_some_and(|path| path.as_os_str() == "-");
    ensure!(!from_stdin, "standard input carries the commands, so `--input` needs a file");
    let Some(program) = args.subject.compile(&args.compile, Tier::Oracle)? else {
        return Ok(ExitCode::FAILURE);
    };
    let callable = args.subject.callable(&program, &[Function, Kernel, Compute, Fragment])?;
    let mut inputs = args.subject.inputs(std::slice::from_ref(&callable))?;
    let mut prompt = Prompt {
        program: &program,
        breakpoints: BTreeSet::new(),
        running: !args.breakpoints.is_empty(),
        detached: false,
        events_shown: 0,
        stops: 0,
    };
    for breakpoint in &args.breakpoints {
        let place = prompt.place(breakpoint).map_err(anyhow::Error::msg)?;
        prompt.breakpoints.insert(place);
    }
    let runtime = Runtime::new(Tier::Oracle);
    let call = inputs.call(&callable, &runtime);
    let call =
        if let Some(workgroups) = args.workgroups { call.workgroups(workgroups) } else { call };
    let [x, y, _] = args.invocation;
    let outcome = match (callable.kind(), args.size) {
        (Fragment, Some(size)) => {
            call.debug_draw(size, [x, y], |stop| prompt.stop(stop)).map(|(_, output)| output)
        }
        (Fragment, None) => bail!("a fragment entry needs `--size`"),
        _ => call.debug(args.invocation, |stop| prompt.stop(stop)),
    };
    if matches!(outcome, Err(CallError::Cancelled)) {
        return Ok(ExitCode::SUCCESS);
    }
    if prompt.stops == 0 && outcome.is_ok() {
        eprintln!("note: invocation {:?} never came to a stop", args.invocation);
    }
    Reporter::new(args.compile.format).finish(&program, callable.name(), &inputs, &outcome)
}

struct Prompt<'p> {
    program: &'p Program,
    breakpoints: BTreeSet<(String, u32)>,
    /// Whether only a breakpoint or a trap ends the present step.
    running: bool,
    /// Whether the commands have run out.
    detached: bool,
    events_shown: usize,
    stops: usize,
}

impl Prompt<'_> {
    /// The file and line that `[FILE:]LINE` names. A file may be given by the end of its path.
    fn place(&self, text: &str) -> Result<(String, u32), String> {
        let (file, line) = text.rsplit_once(':').unwrap_or(("", text));
        let line = line.parse().map_err(|_| format!("`{line}` is not a line number"))?;
        let mut paths = self.program.module().sources.files.iter().map(|known| &known.source.path);
        let path = paths
            .find(|path| path.ends_with(file))
            .ok_or(format!("the program has no file `{file}`"))?;
        Ok((path.to_string(), line))
    }

    fn source_line(&self, file: &str, line: u32) -> &str {
        let mut files = self.program.module().sources.files.iter();
        let text =
            files.find(|known| *known.source.path == *file).map_or("", |known| &known.source.text);
        text.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default().trim()
    }

    fn stop(&mut self, stop: &mut Stop<'_, '_, '_>) -> Resume {
        // Each step of a kernel function is a run of its own, which knows no breakpoints yet.
        let here = stop.location().clone();
        let lines =
            self.breakpoints.iter().map(|(file, line)| (file, stop.set_breakpoint(file, *line)));
        let hits =
            lines.filter(|(file, line)| **file == here.file && *line == Some(here.line)).count();
        if self.detached || (self.running && hits == 0 && stop.reason() == Reason::Step) {
            return Resume::Continue;
        }
        self.stops += 1;
        self.converse(stop, &mut io::stdout().lock()).unwrap_or(Resume::Quit)
    }

    fn converse(
        &mut self,
        stop: &mut Stop<'_, '_, '_>,
        out: &mut impl Write,
    ) -> io::Result<Resume> {
        stop.events().skip(self.events_shown).try_for_each(|event| writeln!(out, "{event}"))?;
        self.events_shown = stop.events().count();
        if let Reason::Trap(trap) = stop.reason() {
            writeln!(out, "trap: {}", trap.message)?;
        }
        let here = stop.location();
        writeln!(out, "{}:{}: {}", here.file, here.line, self.source_line(&here.file, here.line))?;
        loop {
            if io::stdin().is_terminal() {
                write!(out, "(typeshade) ")?;
                out.flush()?;
            }
            let Some(line) = io::stdin().lock().lines().next().transpose()? else {
                self.detached = true;
                return Ok(Resume::Continue);
            };
            let (command, operand) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
            let resume = match command {
                "step" | "s" => Resume::Into,
                "next" | "n" => Resume::Over,
                "out" | "o" | "finish" => Resume::Out,
                "continue" | "c" => Resume::Continue,
                "quit" | "q" => Resume::Quit,
                _ => {
                    let (Ok(answer) | Err(answer)) = self.answer(stop, command, operand.trim());
                    writeln!(out, "{answer}")?;
                    continue;
                }
            };
            self.running = resume == Resume::Continue;
            return Ok(resume);
        }
    }

    /// Carries out a command that leaves the invocation where it is.
    fn answer(
        &mut self,
        stop: &mut Stop<'_, '_, '_>,
        command: &str,
        operand: &str,
    ) -> Result<String, String> {
        let stack = stop.stack();
        let lines: Vec<String> = match command {
            "break" | "b" => {
                let (file, asked) = self.place(operand)?;
                let line = stop
                    .set_breakpoint(&file, asked)
                    .ok_or(format!("no statement runs on or after line {asked}"))?;
                self.breakpoints.insert((file.clone(), line));
                vec![format!("breakpoint at {file}:{line}")]
            }
            "delete" | "d" => {
                let (file, line) = self.place(operand)?;
                let known =
                    stop.clear_breakpoint(&file, line) | self.breakpoints.remove(&(file, line));
                vec![if known { "deleted" } else { "there is no breakpoint there" }.to_owned()]
            }
            "stack" | "bt" | "where" => {
                let frames = stack.iter().enumerate();
                frames
                    .map(|(depth, frame)| {
                        format!("#{depth} {} at {}", frame.function, frame.location)
                    })
                    .collect()
            }
            "locals" | "l" => {
                let depth = if operand.is_empty() { Some(0) } else { operand.parse().ok() };
                let frame = depth
                    .and_then(|depth: usize| stack.get(depth))
                    .ok_or("there is no such frame; see `stack`")?;
                frame.locals.iter().map(|(name, value)| format!("{name} = {value}")).collect()
            }
            "print" | "p" => {
                let found = stack
                    .first()
                    .and_then(|frame| frame.locals.iter().rfind(|(name, _)| name == operand));
                let (name, value) =
                    found.ok_or(format!("`{operand}` is not a variable here; see `locals`"))?;
                vec![format!("{name} = {value}")]
            }
            _ => vec![COMMANDS.to_owned()],
        };
        Ok(lines.join("\n"))
    }
}
