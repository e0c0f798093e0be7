//! Collects the inputs of one call and starts it.

use typeshade_ir::layout::Rules;
use typeshade_ir::{Type, Value};
use typeshade_runtime::{Job, encode};

use crate::aligned::Aligned;
use crate::argument::Data;
use crate::host::Host;
use crate::input::Target;
use crate::memory::Memory;
use crate::resident::{Loan, Shared};
use crate::run::{Run, Stepper};
use crate::{
    Arg, CallError, Callable, CallableKind, Canvas, Draw, Image, Input, InputKind, Output, Resume,
    Runnable, Runtime, Sampler, Stop,
};

/// What a stepper follows in a draw. With `None`, that is the first until a breakpoint stops another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Followed {
    /// A vertex, by its index and its instance.
    Vertex(Option<[u32; 2]>),
    /// Each fragment of a pixel, by its column and row.
    Pixel(Option<[u32; 2]>),
}

/// A call that is being put together. A mistake on the way is reported when it is run.
#[must_use = "a call does nothing until it is run"]
#[derive(Debug)]
pub struct Call<'a> {
    runtime: &'a Runtime,
    callable: Result<Callable, CallError>,
    /// By position among the callable's inputs.
    args: Vec<Option<Arg<'a>>>,
    workgroups: Option<[u32; 3]>,
}

impl Runtime {
    /// Begins a call of an exported function, kernel function or entry.
    pub fn call<'a>(&'a self, program: &Runnable, name: &str) -> Call<'a> {
        Call::new(self, program.callable(name))
    }
}

impl Callable {
    /// Begins a call.
    pub fn call<'a>(&self, runtime: &'a Runtime) -> Call<'a> {
        Call::new(runtime, Ok(self.clone()))
    }
}

impl<'a> Call<'a> {
    pub(crate) fn new(runtime: &'a Runtime, callable: Result<Callable, CallError>) -> Call<'a> {
        let inputs = callable.as_ref().map_or(&[][..], Callable::inputs);
        Call { runtime, args: inputs.iter().map(|_| None).collect(), callable, workgroups: None }
    }

    /// Passes a parameter, binding or override by its source name. One that the program declares
    /// but the call does not reach is ignored.
    pub fn arg(mut self, name: &str, arg: impl Into<Arg<'a>>) -> Self {
        let Ok(callable) = &self.callable else { return self };
        let inputs = callable.inputs();
        // A binding that a parameter hides takes the second argument of that name.
        let named = || (0..inputs.len()).filter(|at| inputs[*at].name == name);
        match named().find(|at| self.args[*at].is_none()) {
            Some(position) => self.args[position] = Some(arg.into()),
            None if named().next().is_some() => {
                self.callable = Err(CallError::input(name, "it is given twice"));
            }
            None if callable.declares(name) => {}
            None => self.callable = Err(unknown_input(name, std::slice::from_ref(callable))),
        }
        self
    }

    /// Sets the number of workgroups of a compute entry along each axis. The default is one.
    pub fn workgroups(self, workgroups: impl Into<Option<[u32; 3]>>) -> Self {
        Call { workgroups: workgroups.into(), ..self }
    }

    /// Runs a function, a kernel function, a compute entry, or a vertex entry for one vertex.
    pub fn run(self) -> Result<Output, CallError> {
        self.start(None, None)
    }

    /// Runs it on the oracle, stopping at the first statement of one invocation and then wherever
    /// `on_stop` asks. In a kernel function, each serial step and iteration `invocation[0]` of each
    /// parallel loop begins with such a stop.
    ///
    /// Any invocation stops at a trap. With `None`, the first is followed until a breakpoint stops
    /// another.
    pub fn debug(
        self,
        invocation: impl Into<Option<[u32; 3]>>,
        mut on_stop: impl FnMut(&mut Stop<'_, '_, '_>) -> Resume,
    ) -> Result<Output, CallError> {
        let stepper =
            Stepper { invocation: invocation.into(), follows_vertex: false, on_stop: &mut on_stop };
        self.start(None, Some(stepper))
    }

    /// Draws a fragment entry over opaque black, with the defaults of [`Draw`], and gives the colours
    /// at location 0 as it returned them.
    pub fn draw(self, size: [u32; 2]) -> Result<(Image, Output), CallError> {
        let (mut canvas, channels) = Image::canvas(size, self.callable.as_ref().ok());
        let output = self.draw_on(&mut canvas, &Draw::default())?;
        Ok((Image::of(canvas, channels), output))
    }

    /// Draws a fragment entry on a canvas (Rule 11.27). After a trap, what that holds is unspecified.
    pub fn draw_on(self, canvas: &mut Canvas, draw: &Draw) -> Result<Output, CallError> {
        self.start(Some((canvas, draw)), None)
    }

    /// Draws as [`Call::draw`] does, but on the oracle, stepping through one pixel as [`Call::debug`] does.
    pub fn debug_draw(
        self,
        size: [u32; 2],
        pixel: impl Into<Option<[u32; 2]>>,
        on_stop: impl FnMut(&mut Stop<'_, '_, '_>) -> Resume,
    ) -> Result<(Image, Output), CallError> {
        let (mut canvas, channels) = Image::canvas(size, self.callable.as_ref().ok());
        let output = self.debug_draw_on(
            &mut canvas,
            &Draw::default(),
            Followed::Pixel(pixel.into()),
            on_stop,
        )?;
        Ok((Image::of(canvas, channels), output))
    }

    /// Draws as [`Call::draw_on`] does, but on the oracle, stepping through one stage. The other
    /// stops only at a trap.
    pub fn debug_draw_on(
        self,
        canvas: &mut Canvas,
        draw: &Draw,
        followed: Followed,
        mut on_stop: impl FnMut(&mut Stop<'_, '_, '_>) -> Resume,
    ) -> Result<Output, CallError> {
        let (Followed::Vertex(id) | Followed::Pixel(id)) = followed;
        let follows_vertex = matches!(followed, Followed::Vertex(_));
        let stepper = Stepper {
            invocation: id.map(|[x, y]| [x, y, 0]),
            follows_vertex,
            on_stop: &mut on_stop,
        };
        self.start(Some((canvas, draw)), Some(stepper))
    }

    fn start(
        self,
        image: Option<(&mut Canvas, &Draw)>,
        stepper: Option<Stepper<'_>>,
    ) -> Result<Output, CallError> {
        let callable = self.callable?;
        let name = callable.name();
        let kind = callable.kind();
        let refuse = |why: &str| Err(CallError::Unsupported(format!("`{name}` {why}")));
        match (kind, &image, self.workgroups) {
            (CallableKind::Fragment, None, _) => {
                return refuse("is a fragment entry, so it is drawn, not run");
            }
            (CallableKind::Fragment, _, None)
            | (CallableKind::Compute, None, _)
            | (_, None, None) => {}
            (_, Some(_), None) | (CallableKind::Compute, Some(_), _) => {
                return refuse("is not a fragment entry, so it cannot be drawn");
            }
            _ => return refuse("is not a compute entry, so it has no workgroups"),
        }
        let mut lent = Lent::new(&callable, self.args)?;
        lent.convert_written_textures(&callable);
        let mut run = Run::new(self.runtime, &callable.0, &mut lent.memories, stepper);
        let function = callable.0.function.id();
        let outcome = match (&callable.0.kernel, image) {
            (Some(kernel), _) => run.kernel(kernel, std::mem::take(&mut lent.values)),
            (_, Some((canvas, draw))) => run.draw(canvas, draw),
            _ if kind == CallableKind::Compute => {
                let workgroups = self.workgroups.unwrap_or([1; 3]);
                run.whole(Job::Dispatch { entry: function, workgroups })
            }
            _ => {
                let args: Vec<Value> = lent.values.drain(..).flatten().collect();
                run.whole(Job::Call { function, args: &args })
            }
        };
        run.finish(outcome)
    }
}

pub(crate) fn unknown_input(name: &str, callables: &[Callable]) -> CallError {
    let inputs = callables.iter().flat_map(Callable::inputs);
    let known: Vec<String> = inputs.map(|input| format!("`{}`", input.name)).collect();
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    CallError::input(
        name,
        format!("there is no such parameter, binding or override; the inputs are {known}"),
    )
}

/// The checked inputs of a call. Dropping it gives the resident arrays their contents back.
struct Lent<'a> {
    /// A function's arguments, or a kernel function's registers.
    values: Vec<Option<Value>>,
    memories: Vec<Memory<'a>>,
    loans: Vec<Loan<'a>>,
}

impl<'a> Lent<'a> {
    fn new(callable: &Callable, args: Vec<Option<Arg<'a>>>) -> Result<Lent<'a>, CallError> {
        let values = match &callable.0.kernel {
            Some(kernel) => kernel.registers.clone(),
            None => vec![None; args.len()],
        };
        let memories = (0..callable.0.memory_count).map(|_| Memory::default()).collect();
        let mut lent = Lent { values, memories, loans: Vec::new() };
        let mut residents = Vec::new();
        let mut lists = Vec::new();
        for (input, arg) in callable.inputs().iter().zip(args) {
            let ty = &input.ty;
            let arg = match arg {
                Some(arg) => arg,
                None if matches!(input.kind, InputKind::Override | InputKind::Indices) => continue,
                None if matches!(ty, Type::Sampler { .. }) => Sampler::default().into(),
                None if ty.payload().is_some() || input.kind == InputKind::Builtin => {
                    let absent = Aligned::zeroed(ty.layout(Rules::Storage).size as usize);
                    Arg::untyped(Data::Host(Host::Owned(absent)))
                }
                None => {
                    return Err(CallError::input(
                        &input.name,
                        format!("it is missing; expected {ty}"),
                    ));
                }
            };
            arg.check(input).map_err(|problem| CallError::input(&input.name, problem))?;
            if let (Target::Memory(position), Some(length)) = (input.target, arg.length) {
                lists.push((position, length * ty.stride(Rules::Storage) as usize));
            }
            let value = |data: Data<'_>| match data {
                Data::Value(value) => Some(value),
                Data::Host(host) => Some(encode::read(host.bytes()?, ty, Rules::Storage)),
                Data::Resident(_) => None,
            };
            match (input.target, arg.data) {
                (Target::Value(position), data) => lent.values[position] = value(data),
                (Target::Memory(position), data) if input.kind == InputKind::Override => {
                    let lane = value(data).and_then(|value| value.literal());
                    lent.memories[position].host = lane.map_or(Host::Absent, Host::Override);
                }
                (Target::Memory(position), Data::Host(host)) => lent.memories[position].host = host,
                (Target::Memory(position), Data::Value(value)) => {
                    lent.memories[position].host = Host::Owned(Aligned::of(&value, ty));
                }
                (Target::Memory(position), Data::Resident(shared)) => {
                    residents.push((shared, position, input))
                }
            }
        }
        // Locking in one order keeps two threads from waiting for each other.
        residents.sort_by_key(|(shared, ..)| std::ptr::from_ref(*shared));
        let is_shared = |[a, b]: &&[(&Shared, usize, &Input); 2]| {
            std::ptr::eq(a.0, b.0) && (a.2.written || b.2.written)
        };
        if let Some([(.., first), (.., second)]) = residents.array_windows().find(is_shared) {
            let problem = format!(
                "it is the same array as `{}`, and one of them is written; pass a copy",
                first.name
            );
            return Err(CallError::input(&second.name, problem));
        }
        for same in residents.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
            let (shared, position, _) = same[0];
            lent.loans.push(Loan::take(shared, position, &mut lent.memories));
            for (_, other, _) in &same[1..] {
                lent.memories[*other] = lent.memories[position].duplicate()?;
            }
        }
        for (position, size) in lists {
            lent.memories[position].in_use = Some(size);
        }
        Ok(lent)
    }

    /// The texels that no shader stores come back in their format too (Rule 11.23).
    fn convert_written_textures(&mut self, callable: &Callable) {
        for input in callable.inputs().iter().filter(|input| input.written) {
            if let (Type::Texture(ty), Target::Memory(position)) = (&input.ty, input.target)
                && let Host::TextureMut(texture) = &mut self.memories[position].host
                && let Some(format) = ty.format()
            {
                texture.convert_to(format.into());
            }
        }
    }
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        self.loans.drain(..).for_each(|loan| loan.give_back(&mut self.memories));
    }
}
