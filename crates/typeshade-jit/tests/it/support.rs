//! Runs one job on every CPU tier and setting, and insists that they agree (Rule 11.22).

use std::collections::BTreeMap;

use rayon::prelude::*;
use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_jit::{InstructionSet, Jit, JitOptions, Lanes};
use typeshade_oracle::Oracle;
use typeshade_passes::{Target, desugar, with_core_types};
use typeshade_runtime::draw::{Canvas, Draw, Pass};
use typeshade_runtime::*;

/// The length of an unsized array that a test does not bind.
pub const LENGTH: usize = 200;

#[derive(Clone, Debug)]
pub enum Input {
    Words(Vec<u32>),
    Texture(Texture),
    Sampler(Sampler),
    Override(Literal),
}

pub struct Case {
    source: String,
    pub module: Module,
    inputs: BTreeMap<String, Input>,
    pub out_of_range: OutOfRange,
    pub options: RunOptions,
    pub widths: Vec<Option<Lanes>>,
}

/// What the oracle made of a job.
#[derive(Debug)]
pub struct Seen {
    pub outcome: Outcome,
    pub after: BTreeMap<String, Input>,
    pub pixels: Vec<[f32; 4]>,
}

impl Seen {
    pub fn buffer<T: bytemuck::Pod>(&self, name: &str) -> &[T] {
        let Input::Words(words) = &self.after[name] else { panic!("`{name}` is no buffer") };
        bytemuck::cast_slice(words)
    }

    pub fn trap(&self) -> (u32, &str) {
        let trap = self.outcome.trap.as_ref().expect("a trap");
        (trap.location.line, &trap.message)
    }

    /// The invocation and the arguments of each event.
    pub fn events(&self) -> Vec<String> {
        let line = |event: &typeshade_console::Event| {
            let args = event.args.iter().map(ToString::to_string);
            event
                .invocation
                .map(|id| format!("{id:?}"))
                .into_iter()
                .chain(args)
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.outcome.events.iter().map(line).collect()
    }
}

/// Small numbers of both signs for every lane of a buffer.
fn random_words(ty: &Type, rng: &mut fastrand::Rng) -> Vec<u32> {
    let tail = encode::unsized_tail(ty, Rules::Storage);
    let size = tail.map_or(ty.layout(Rules::Storage).size as usize, |(offset, stride)| {
        offset + stride * LENGTH
    });
    let mut words = vec![0; size / 4];
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
    encode::for_each_lane(ty, (0, size), Rules::Storage, &mut |at, scalar| {
        let number =
            if scalar == Scalar::U32 { rng.f64() * 100.0 } else { rng.f64() * 20.0 - 10.0 };
        encode::write_lane(&mut bytes[at..], Literal::from_f64(scalar, number));
    });
    words
}

impl Case {
    /// Compiles a program. Its first line is the one that the opening quote is on.
    pub fn new(body: &str) -> Case {
        #[cfg(target_arch = "wasm32")]
        crate::node::show_panics();
        let source = format!("\"use typeshade\";{body}");
        let module = typeshade_frontend::compile_source(&source)
            .unwrap_or_else(|errors| panic!("{errors:#?}\n{source}"));
        let mut rng = fastrand::Rng::with_seed(7);
        let globals = module.globals.values().map(|declared| &declared.global);
        let buffers = globals
            .filter(|global| matches!(global.kind, GlobalKind::Uniform | GlobalKind::Storage));
        let inputs = buffers
            .map(|global| {
                (global.source_name.to_string(), Input::Words(random_words(&global.ty, &mut rng)))
            })
            .collect();
        let widths = vec![None, Some(Lanes::One), Some(Lanes::Sixteen), Some(Lanes::SixtyFour)];
        Case {
            source,
            module,
            inputs,
            out_of_range: OutOfRange::Trap,
            options: RunOptions::default(),
            widths,
        }
    }

    pub fn with(mut self, name: &str, input: Input) -> Case {
        self.inputs.insert(name.to_owned(), input);
        self
    }

    pub fn bind<T: bytemuck::Pod>(self, name: &str, data: &[T]) -> Case {
        self.with(name, Input::Words(bytemuck::cast_slice(data).to_vec()))
    }

    pub fn function(&self, name: &str) -> FuncId {
        let found =
            self.module.functions.values().find(|function| function.signature.source_name == name);
        found.unwrap_or_else(|| panic!("no function `{name}`")).id()
    }

    pub fn jit(&self, core_type_inference: bool, lanes: Option<Lanes>) -> Jit {
        self.jit_with(JitOptions { core_type_inference, lanes, ..JitOptions::default() })
    }

    fn jit_with(&self, options: JitOptions) -> Jit {
        Jit::new(desugar(&self.module), JitOptions { out_of_range: self.out_of_range, ..options })
    }

    /// The oracle before and after the passes, then generated code.
    pub fn tiers(&self) -> Vec<(String, Box<dyn Executor>)> {
        let target =
            if self.out_of_range == OutOfRange::Trap { Target::Trapping } else { Target::Lenient };
        let tagged = with_core_types(&desugar(&self.module), target);
        let mut tiers: Vec<(String, Box<dyn Executor>)> = vec![
            ("the oracle".into(), Box::new(Oracle::new(self.module.clone(), self.out_of_range))),
            (
                "the checking oracle".into(),
                Box::new(Oracle::new(tagged, self.out_of_range).checking_known()),
            ),
            ("-O0".into(), Box::new(self.jit(false, Some(Lanes::Eight)))),
        ];
        // The widths take turns at the second choices, which differ from case to case.
        let sets = InstructionSet::available().filter(|set| *set <= InstructionSet::widest());
        for (turn, instructions) in sets.enumerate() {
            for (turn, lanes) in (turn + self.source.len()..).zip(self.widths.iter().copied()) {
                let second_choices = turn % 2 == 1;
                let options =
                    JitOptions { instructions, lanes, second_choices, ..JitOptions::default() };
                tiers.push((format!("{options:?}"), Box::new(self.jit_with(options))));
            }
        }
        tiers
    }

    /// Lends a copy of the inputs to something, and gives what it leaves of them.
    pub fn lend<R>(
        &self,
        run: impl FnOnce(&mut Bindings<'_>) -> R,
    ) -> (R, BTreeMap<String, Input>) {
        let mut inputs = self.inputs.clone();
        let mut bindings = Bindings::new();
        for (name, input) in &mut inputs {
            let declared =
                self.module.globals.values().find(|declared| declared.global.source_name == *name);
            let resource = match input {
                Input::Words(words) => Resource::BytesMut(bytemuck::cast_slice_mut(words)),
                Input::Texture(texture) => Resource::TextureMut(texture),
                Input::Sampler(sampler) => Resource::Sampler(*sampler),
                Input::Override(value) => Resource::Override(*value),
            };
            bindings.push((
                declared.unwrap_or_else(|| panic!("no global `{name}`")).global.id,
                resource,
            ));
        }
        (run(&mut bindings), inputs)
    }

    /// All that a host can see, one item to a line. Any NaN prints as any other.
    fn describe(&self, seen: &Seen) -> Vec<String> {
        let Outcome { values, events, dropped, trap, .. } = &seen.outcome;
        let trap = trap.as_ref().map(ToString::to_string);
        let mut lines = vec![format!("{trap:?}"), format!("{values:?}")];
        lines.extend(events.iter().map(|event| format!("{event:?}")));
        if trap.is_none() {
            lines.push(format!("{dropped} dropped"));
            lines.extend(seen.pixels.iter().enumerate().map(|pixel| format!("pixel {pixel:?}")));
            for Declared { global, .. } in self.module.globals.values() {
                match seen.after.get(global.source_name.as_str()) {
                    Some(Input::Words(words)) => {
                        let bytes: &[u8] = bytemuck::cast_slice(words);
                        encode::for_each_lane(
                            &global.ty,
                            (0, bytes.len()),
                            Rules::Storage,
                            &mut |at, scalar| {
                                lines.push(format!(
                                    "{} word {}: {:?}",
                                    global.name,
                                    at / 4,
                                    encode::read_lane(&bytes[at..], scalar)
                                ));
                            },
                        );
                    }
                    other => lines.push(format!("{other:?}")),
                }
            }
        }
        lines
    }

    fn agree(
        &self,
        pixels: usize,
        run: impl Fn(&dyn Executor, &mut Bindings<'_>, &mut [[f32; 4]]) -> Result<Outcome, RunError>,
    ) -> Seen {
        let mut all = self.tiers().into_iter().map(|(name, tier)| {
            let mut pixels = vec![[-1.0; 4]; pixels];
            let (outcome, after) = self.lend(|bindings| run(&*tier, bindings, &mut pixels));
            let outcome =
                outcome.unwrap_or_else(|error| panic!("{name}: {error}\n{}", self.source));
            (name, Seen { outcome, after, pixels })
        });
        let (_, reference) = all.next().unwrap();
        let expected = self.describe(&reference);
        for (name, seen) in all {
            let lines = self.describe(&seen);
            let difference =
                (0..lines.len().max(expected.len())).find(|at| lines.get(*at) != expected.get(*at));
            if let Some(at) = difference {
                panic!(
                    "{}\n{name}: {:?}\nthe oracle: {:?}",
                    self.source,
                    lines.get(at),
                    expected.get(at)
                );
            }
        }
        reference
    }

    pub fn call(&self, name: &str, args: &[Literal]) -> Seen {
        let args: Vec<_> = args.iter().map(|arg| Value::Scalar(*arg)).collect();
        self.agree(0, |tier, bindings, _| {
            tier.run(
                Job::Call { function: self.function(name), args: &args },
                bindings,
                &self.options,
            )
        })
    }

    pub fn dispatch(&self, workgroups: [u32; 3]) -> Seen {
        self.agree(0, |tier, bindings, _| {
            tier.run(
                Job::Dispatch { entry: self.function("main"), workgroups },
                bindings,
                &self.options,
            )
        })
    }

    pub fn iterate(&self, count: u32, reductions: &[Reduction]) -> Seen {
        let iteration = self.function("iteration");
        self.agree(0, |tier, bindings, _| {
            tier.run(Job::Loop { iteration, count, reductions }, bindings, &self.options)
        })
    }

    pub fn draw(&self, size: [u32; 2]) -> Seen {
        self.agree((size[0] * size[1]) as usize, |tier, bindings, pixels| {
            let entry = self.function("main");
            let scalar =
                self.module.function(entry).entry().and_then(|it| it.colour(0)?.ty.scalar());
            let format = TextureFormat::widest(scalar.unwrap_or(Scalar::F32));
            let canvas = &mut Canvas::new(size)
                .with_texture(0, Texture::new(format, [size[0], size[1], 1], pixels));
            let pass = Pass { mesh: None, draw: &Draw::default(), canvas };
            let outcome = tier.run(Job::Draw { entry, pass }, bindings, &self.options);
            bytemuck::cast_slice_mut(pixels).copy_from_slice(canvas.target(0).unwrap().bytes());
            outcome
        })
    }
}

/// A compute entry over `id`, `local` and `lane`, with declarations before it.
pub fn compute(declarations: &str, size: &str, body: &str) -> Case {
    Case::new(&format!(
        "{declarations} @compute({size}) export function main(@builtin(\"global_invocation_id\") id: vec3u, \
         @builtin(\"local_invocation_id\") local: vec3u, @builtin(\"local_invocation_index\") lane: u32, \
         @builtin(\"workgroup_id\") group: vec3u) {{{body}}}"
    ))
}

/// The number in a variable of the environment, or else the usual one.
pub fn count_from(variable: &str, usual: u64) -> u64 {
    #[cfg(target_arch = "wasm32")]
    let text = crate::node::variable(variable);
    #[cfg(not(target_arch = "wasm32"))]
    let text = std::env::var(variable).ok();
    text.map_or(usual, |count| count.parse().unwrap())
}

/// Tries a generated program for each of some seeds, or for as many as `TYPESHADE_SEEDS` says. Most
/// must run to their end.
pub fn for_each_seed(usual: u64, runs_to_its_end: fn(u64) -> bool) {
    let seeds = count_from("TYPESHADE_SEEDS", usual);
    let finished = (0..seeds).into_par_iter().filter(|seed| runs_to_its_end(*seed)).count() as u64;
    assert!(finished * 2 > seeds, "only {finished} programs ran to their end");
}
