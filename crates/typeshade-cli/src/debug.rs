//! `typeshade debug`: a prompt over the oracle's stepper.

use std::collections::BTreeMap;
use std::io::{self, BufRead, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use typeshade::Program;
use typeshade::runtime::CallableKind::{Compute, Fragment, Function, Kernel, Vertex};
use typeshade::runtime::{CallError, Canvas, Followed, Reason, Resume, Runtime, Stop, Tier};

use crate::common::CompileArgs;
use crate::drawing::Drawing;
use crate::execute::{self, Subject};
use crate::report::Reporter;

const COMMANDS: &str = "Commands:
  step, s             go to the next line, into calls
  next, n             go to the next line, over calls
  out, o              go on until this function returns
  continue, c         go on to the next breakpoint
  break, b [FILE:]N   stop at line N; add `if CONDITION` to stop only where that holds
  delete, d [FILE:]N  forget that breakpoint
  stack, bt           show the calls in progress
  locals, l [FRAME]   show the variables of this call, or of a caller
  print, p EXPRESSION show a variable or a part of one, such as p.x or acc[i + 1]
  quit, q             end the run";

/// Steps through a function, or one invocation of an entry, with commands from standard input.
#[derive(clap::Args)]
#[command(after_help = format!("{COMMANDS}

Example:
  typeshade debug blur.shade.ts --input image.json --workgroups 8,8 --invocation 3,5 --break 14
  typeshade debug sum.shade.ts --input values.json --break '9 if total > 100'"))]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// The number of workgroups of a compute entry [default: 1].
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = execute::axes::<1>)]
    workgroups: Option<[u32; 3]>,
    /// The size of the picture, for a fragment entry.
    #[arg(long, value_name = "WxH", value_parser = execute::size, conflicts_with = "workgroups")]
    size: Option<[u32; 2]>,
    /// The global invocation, the pixel, or the iteration of each kernel loop to follow. Without it, the
    /// first is followed until another traps or comes to a breakpoint.
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = execute::axes::<0>)]
    invocation: Option<[u32; 3]>,
    /// In a draw, follows a vertex and not a pixel. `--invocation` is then its index and its instance.
    #[arg(long, requires = "size")]
    follow_vertex: bool,
    /// Runs on to this line instead of stopping at the first. May be repeated.
    #[arg(long = "break", value_name = "[FILE:]LINE[ if CONDITION]")]
    breakpoints: Vec<String>,
    #[command(flatten)]
    compile: CompileArgs,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let from_stdin = args.subject.input.as_ref().is_some_and(|path| path.as_os_str() == "-");
    ensure!(!from_stdin, "standard input carries the commands, so `--input` needs a file");
    let Some(program) = args.subject.compile(&args.compile, Tier::Oracle)? else {
        return Ok(ExitCode::FAILURE);
    };
    let json = args.subject.json()?;
    let callable = match args.size {
        Some(_) => args.drawing.callable(&args.subject, &program, &json)?,
        None => args.subject.callable(&program, &[Function, Kernel, Compute, Fragment, Vertex])?,
    };
    let mut inputs = args.subject.inputs_from(std::slice::from_ref(&callable), json)?;
    let mut prompt = Prompt {
        program: &program,
        breakpoints: BTreeMap::new(),
        running: !args.breakpoints.is_empty(),
        detached: false,
        events_shown: 0,
        stops: 0,
        followed: args.invocation.unwrap_or_default(),
        is_kernel: callable.kind() == Kernel,
    };
    for breakpoint in &args.breakpoints {
        let (place, condition) = with_condition(breakpoint);
        let place = prompt.place(place).map_err(anyhow::Error::msg)?;
        prompt.breakpoints.insert(place, condition.map(str::to_owned));
    }
    let runtime = Runtime::new(Tier::Oracle);
    let call = inputs.call(&callable, &runtime).workgroups(args.workgroups);
    let id = args.invocation.map(|[x, y, _]| [x, y]);
    let outcome = match (callable.kind(), args.size) {
        (Fragment, Some(size)) => {
            let followed = match id {
                _ if args.follow_vertex => Followed::Vertex(id),
                None if !args.breakpoints.is_empty() => Followed::Both,
                _ => Followed::Pixel(id),
            };
            call.debug_draw_on(&mut Canvas::new(size), &args.drawing.draw(), followed, |stop| {
                prompt.stop(stop)
            })
        }
        (Fragment, None) => bail!("a fragment entry needs `--size`"),
        _ => call.debug(args.invocation, |stop| prompt.stop(stop)),
    };
    if matches!(outcome, Err(CallError::Cancelled)) {
        return Ok(ExitCode::SUCCESS);
    }
    if prompt.stops == 0 && outcome.is_ok() {
        eprintln!(
            "note: invocation {:?} never came to a stop",
            args.invocation.unwrap_or_default()
        );
    }
    Reporter::new(args.compile.format).finish(&program, callable.name(), &inputs, &outcome)
}

struct Prompt<'p> {
    program: &'p Program,
    breakpoints: BTreeMap<(String, u32), Option<String>>,
    /// Whether only a breakpoint or a trap ends the present step.
    running: bool,
    /// Whether the commands have run out.
    detached: bool,
    events_shown: usize,
    stops: usize,
    /// The invocation of the last stop.
    followed: [u32; 3],
    is_kernel: bool,
}

fn with_condition(breakpoint: &str) -> (&str, Option<&str>) {
    breakpoint
        .split_once(" if ")
        .map_or((breakpoint, None), |(place, condition)| (place.trim(), Some(condition)))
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
        for ((file, line), condition) in &self.breakpoints {
            stop.set_breakpoint_if(file, *line, condition.as_deref());
        }
        if self.detached
            || (self.running && !stop.is_at_breakpoint() && stop.reason() == Reason::Step)
        {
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
        if std::mem::replace(&mut self.followed, stop.invocation()) != stop.invocation() {
            match self.followed {
                // The steps between a kernel function's loops have that id too.
                [0, ..] if self.is_kernel => {}
                [number, ..] if self.is_kernel => writeln!(out, "now in iteration {number}")?,
                id => writeln!(out, "now in invocation {id:?}")?,
            }
        }
        if let Reason::Trap(trap) = stop.reason() {
            writeln!(
                out,
                "trap: {}",
                trap.clone().explained(self.program.module(), None).sentence()
            )?;
        }
        let here = stop.location();
        if let Some(Some(condition)) = self.breakpoints.get(&(here.file.clone(), here.line))
            && let Err(mistake) = stop.evaluate(condition)
        {
            writeln!(out, "the condition `{condition}` cannot be worked out: {mistake}")?;
        }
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
                let (place, condition) = with_condition(operand);
                let (file, asked) = self.place(place)?;
                let line = stop
                    .set_breakpoint_if(&file, asked, condition)
                    .ok_or(format!("no statement runs on or after line {asked}"))?;
                self.breakpoints.insert((file.clone(), line), condition.map(str::to_owned));
                vec![format!("breakpoint at {file}:{line}")]
            }
            "delete" | "d" => {
                let (file, line) = self.place(operand)?;
                let known = stop.clear_breakpoint(&file, line)
                    | self.breakpoints.remove(&(file, line)).is_some();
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
            "print" | "p" => vec![format!("{operand} = {}", stop.evaluate(operand)?)],
            _ => vec![COMMANDS.to_owned()],
        };
        Ok(lines.join("\n"))
    }
}
