//! `typeshade render`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use typeshade::Program;
use typeshade::ir::Scalar;
use typeshade::runtime::{
    Blend, CallError, Callable, CallableKind, Canvas, Draw, JsonInputs, Output, Tier,
};

use crate::clock::Clock;
use crate::common::{CompileArgs, Format};
use crate::destination::Destination;
use crate::drawing::{Drawing, one_of};
use crate::execute::{self, Subject};
use crate::film::{self, Film, Pace};
use crate::live::{Live, Unheard};

/// Draws a fragment entry, through the vertex entry if it takes varyings, into a PNG or .npy file.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  typeshade render sky.shade.ts --size 800x600 -o sky.png
  typeshade render cube.shade.ts --input cube.json --texture skin=crate.png --cull back --size 512x512 -o cube.png
  typeshade render boids.shade.ts --array boids=flock.npy --instances 5000 --size 512x512 -o boids.png
  typeshade render waves.shade.ts --frames 60 --size 320x240 -o waves.png
  typeshade render scene.shade.ts --size 640x480 -o colour.png --target normal=normals.npy --target depth=depth.npy")]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// The picture's width and height.
    #[arg(long, value_name = "WxH", value_parser = execute::size)]
    size: [u32; 2],
    /// The file for the colours at location 0. A .npy file keeps every bit; any other is a PNG file.
    #[arg(short, long, value_name = "PATH", required_unless_present = "target")]
    output: Option<PathBuf>,
    /// Saves another output, by its name or location, or the depths as `depth`. May be repeated.
    #[arg(long, value_name = "NAME=PATH", value_parser = execute::named_path)]
    target: Vec<(String, PathBuf)>,
    /// How a colour of floats joins the one that is there.
    #[arg(long, default_value = "none", value_parser = one_of(&Blend::NAMED))]
    blend: std::option::Option<Blend>,
    /// The colour that each target starts with.
    #[arg(long, value_name = "R,G,B[,A]", default_value = "0,0,0,1", value_parser = colour, allow_hyphen_values = true)]
    clear: [f64; 4],
    /// Draws so many frames into an animated PNG file, or along the first axis of a .npy file.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// The input or field that steps with the frames: a float by seconds, an integer by one.
    #[arg(long, value_name = "NAME", default_value = "time", requires = "frames")]
    time: String,
    /// The frames of one second.
    #[arg(long, value_name = "N", default_value = "30", requires = "frames", value_parser = clap::value_parser!(u16).range(1..))]
    fps: u16,
    /// Where it runs: oracle, cpu, gpu or auto.
    #[arg(long, default_value = "auto")]
    tier: Tier,
    #[command(flatten)]
    compile: CompileArgs,
    #[command(flatten)]
    drawing: Drawing,
}

fn colour(text: &str) -> Result<[f64; 4], &'static str> {
    match text
        .split(',')
        .map(|lane| lane.trim().parse())
        .collect::<Result<Vec<f64>, _>>()
        .as_deref()
    {
        Ok(&[red, green, blue]) => Ok([red, green, blue, 1.0]),
        Ok(&[red, green, blue, alpha]) => Ok([red, green, blue, alpha]),
        _ => Err("expected three or four numbers, as in 0.1,0.2,0.4"),
    }
}

/// A file, with the location and the lanes of the colours that go there. Without those it takes the depths.
type Saved<'a> = (Film<'a>, Option<(u32, Scalar)>);

impl Args {
    fn saved(&self, program: &Program, callable: &Callable) -> Result<Vec<Saved<'_>>> {
        let others = self.target.iter().map(|(name, path)| (Some(name.as_str()), path));
        let named: Vec<(_, &Path)> = self
            .output
            .iter()
            .map(|path| (None, path))
            .chain(others)
            .map(|(name, path)| (name, &**path))
            .collect();
        film::check_apart(named.iter().map(|(_, path)| *path))?;
        let mut saved: Vec<Saved<'_>> = Vec::new();
        for (name, path) in named {
            let wanted = name.unwrap_or("0");
            let colour = callable
                .colours()
                .find(|(location, own, _)| *own == wanted || wanted.parse() == Ok(*location));
            let (channels, source) = match (
                colour.and_then(|(location, _, ty)| Some((location, ty.lanes()?))),
                name,
            ) {
                (Some((location, (channels, scalar))), _) => (channels, Some((location, scalar))),
                (_, None) => (4, Some((0, Scalar::F32))),
                (_, Some("depth")) => (1, None),
                _ => {
                    let known = callable.colours().map(|(at, name, _)| {
                        if name.is_empty() { format!("`{at}`, ") } else { format!("`{name}`, ") }
                    });
                    bail!(
                        "`{}` has no output `{wanted}` at the locations 0 to 7 of a draw; choose one of {}`depth`",
                        callable.name(),
                        known.collect::<String>()
                    );
                }
            };
            ensure!(
                source.is_none() || saved.iter().all(|(_, other)| *other != source),
                "the output `{wanted}` is saved twice; name it once"
            );
            if path.extension().is_some_and(|it| {
                ["gif", "jpg", "jpeg", "webp", "mp4", "exr"]
                    .iter()
                    .any(|other| it.eq_ignore_ascii_case(other))
            }) {
                eprintln!(
                    "note: `{}` will be a PNG file; the other format is .npy",
                    path.display()
                );
            }
            let destination = Destination::new(path, self.subject.files(program))?;
            let pace = self.frames.map(|frames| Pace { frames, per_second: self.fps });
            // A blend reads an alpha.
            let is_blended =
                self.blend.is_some() && source.is_some_and(|(_, scalar)| scalar.is_float());
            saved.push((
                Film::new(path, destination, (2, if is_blended { 4 } else { channels }), pace),
                source,
            ));
        }
        Ok(saved)
    }

    fn canvas(&self, saved: &[Saved<'_>]) -> (Canvas, Draw) {
        let (mut canvas, mut draw) = (Canvas::new(self.size), self.drawing.draw());
        for (film, (location, scalar)) in
            saved.iter().filter_map(|(film, source)| Some((film, (*source)?)))
        {
            canvas = canvas.with_target(location, film.format(scalar), self.clear);
            draw.blends[location as usize] = self.blend.filter(|_| scalar.is_float());
        }
        if saved.iter().any(|(_, source)| source.is_none()) || self.drawing.farthest() != 1.0 {
            canvas = canvas.with_depth(self.drawing.farthest());
        }
        (canvas, draw)
    }

    /// The inner error is the run's, and the outer that of a file.
    fn draw_frames(
        &self,
        (live, callable): (&Live, &Callable),
        (inputs, clock): (&mut JsonInputs, Option<Clock>),
        saved: &mut [Saved<'_>],
    ) -> Result<Result<Output, CallError>> {
        let (mut all, (mut canvas, draw)) = (Output::default(), self.canvas(saved));
        for frame in 0..self.frames.unwrap_or(1) {
            let now = clock.as_ref().map(|clock| clock.set(inputs, frame, self.fps));
            if frame > 0 {
                canvas.clear(self.clear, self.drawing.farthest());
            }
            let dropped = all.dropped;
            all = match inputs.call(callable, &live.runtime).draw_on(&mut canvas, &draw) {
                Ok(output) => output,
                failed => {
                    let trapped = now.filter(|_| matches!(failed, Err(CallError::Trap { .. })));
                    trapped.inspect(|now| eprintln!("note: this is frame {frame}, where {now}"));
                    return Ok(failed);
                }
            };
            all.dropped += dropped;
            for (film, source) in &mut *saved {
                let texture =
                    source.map_or(canvas.depth(), |(location, _)| canvas.target(location));
                texture.map_or(Ok(()), |texture| film.add(texture))?;
            }
            live.set_progress(u64::from(frame + 1) * u64::from(self.size[1]));
        }
        Ok(Ok(all))
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    execute::offer_swiftshader(args.tier);
    let Some(program) = args.subject.compile(&args.compile, args.tier)? else {
        return Ok(ExitCode::FAILURE);
    };
    let mut json = args.subject.json()?;
    let callable = args.drawing.callable(&args.subject, &program, &json)?;
    let name = callable.name();
    ensure!(
        callable.kind() == CallableKind::Fragment,
        "`{name}` is not a fragment entry; use `typeshade run`"
    );
    if let (None, Format::Human, [vertex]) = (
        callable.vertex_entry(),
        args.compile.format,
        &program.callable_names(&[CallableKind::Vertex])[..],
    ) {
        eprintln!(
            "note: `{name}` takes no varyings, so it covers the picture; `--vertex {vertex}` draws it through that entry"
        );
    }
    let mut saved = args.saved(&program, &callable)?;
    let clock = args.frames.map(|_| Clock::find(&callable, &args.time, &mut json)).transpose()?;
    let mut inputs = args.subject.inputs_from(std::slice::from_ref(&callable), json)?;
    let clock = clock.map(|clock| clock.starting_from(&mut inputs));
    let live = Live::new(args.tier, args.compile.format, Unheard::GoesOn);
    let rows = u64::from(args.size[1]) * u64::from(args.frames.unwrap_or(1));
    let drawn = live.attend(name, Some(rows), || {
        args.draw_frames((&live, &callable), (&mut inputs, clock), &mut saved)
    });
    let outcome = match drawn {
        Ok(outcome) => outcome,
        Err(error) if error.is::<film::Unfit>() => {
            Err(CallError::Unsupported(error.root_cause().to_string()))
        }
        Err(error) => return Err(error),
    };
    if outcome.is_ok() {
        saved.into_iter().try_for_each(|(film, _)| film.finish())?;
    }
    live.reporter.finish(&program, name, &inputs, &outcome)
}
