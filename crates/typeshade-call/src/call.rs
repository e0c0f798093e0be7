//! Collects the inputs of one call and starts it.

use typeshade_ir::{Scalar, Stage, Value};
use typeshade_runtime::Job;

use crate::device::{Counts, Unrecorded};
use crate::lent::Lent;
use crate::run::{Run, Stepper};
use crate::{
    Arg, CallError, Callable, CallableKind, Canvas, Draw, Image, InputKind, Output, Resident,
    Resume, Runnable, Runtime, Stop, TextureFormat,
};

/// What a stepper follows in a draw. With `None`, that is the first until a breakpoint stops another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Followed {
    /// A vertex, by its index and its instance.
    Vertex(Option<[u32; 2]>),
    /// Each fragment of a pixel, by its column and row.
    Pixel(Option<[u32; 2]>),
    /// Both stages, each as with `None`.
    Both,
}

/// How many workgroups a dispatch has along each axis.
#[derive(Clone, Copy, Debug)]
pub enum Workgroups<'a> {
    /// One, if the export is a compute entry.
    Unstated,
    /// So many.
    Counted([u32; 3]),
    /// As many as three elements of an array say, from the one at this index on. If a GPU has them,
    /// they stay there, and a count past its limit fails as a queued call's trap does.
    Indirect(&'a Resident<u32>, usize),
}

impl From<[u32; 3]> for Workgroups<'_> {
    fn from(counts: [u32; 3]) -> Self {
        Workgroups::Counted(counts)
    }
}

impl From<Option<[u32; 3]>> for Workgroups<'_> {
    fn from(counts: Option<[u32; 3]>) -> Self {
        counts.map_or(Workgroups::Unstated, Workgroups::Counted)
    }
}

impl<'a> From<&'a Resident<u32>> for Workgroups<'a> {
    fn from(counts: &'a Resident<u32>) -> Self {
        Workgroups::Indirect(counts, 0)
    }
}

/// A call that is being put together. A mistake on the way is reported when it is run.
#[must_use = "a call does nothing until it is run"]
#[derive(Debug)]
pub struct Call<'a> {
    runtime: &'a Runtime,
    callable: Result<Callable, CallError>,
    /// By position among the callable's inputs.
    args: Vec<Option<Arg<'a>>>,
    workgroups: Workgroups<'a>,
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
        Call {
            runtime,
            args: inputs.iter().map(|_| None).collect(),
            callable,
            workgroups: Workgroups::Unstated,
        }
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

    /// Sets the number of workgroups of a compute entry along each axis. The default is one. With a
    /// `&Resident<u32>` the dispatch is indirect.
    pub fn workgroups(self, workgroups: impl Into<Workgroups<'a>>) -> Self {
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
        let stepper = Stepper { invocation: invocation.into(), stage: None, on_stop: &mut on_stop };
        self.start(None, Some(stepper))
    }

    /// Draws a fragment entry over opaque black, with the defaults of [`Draw`], and gives the colours
    /// at location 0 as it returned them.
    pub fn draw(self, size: [u32; 2]) -> Result<(Image, Output), CallError> {
        let (mut canvas, channels) = widest_canvas(size, self.callable.as_ref().ok());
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
        let (mut canvas, channels) = widest_canvas(size, self.callable.as_ref().ok());
        let output = self.debug_draw_on(
            &mut canvas,
            &Draw::default(),
            Followed::Pixel(pixel.into()),
            on_stop,
        )?;
        Ok((Image::of(canvas, channels), output))
    }

    /// Draws as [`Call::draw_on`] does, but on the oracle, with a stepper. A stage that is not followed
    /// stops only at a trap.
    pub fn debug_draw_on(
        self,
        canvas: &mut Canvas,
        draw: &Draw,
        followed: Followed,
        mut on_stop: impl FnMut(&mut Stop<'_, '_, '_>) -> Resume,
    ) -> Result<Output, CallError> {
        let (stage, id) = match followed {
            Followed::Vertex(id) => (Some(Stage::Vertex), id),
            Followed::Pixel(id) => (Some(Stage::Fragment), id),
            Followed::Both => (None, None),
        };
        let stepper =
            Stepper { invocation: id.map(|[x, y]| [x, y, 0]), stage, on_stop: &mut on_stop };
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
        let stated = (!matches!(self.workgroups, Workgroups::Unstated)).then_some(());
        match (kind, &image, stated) {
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
        let counts = match self.workgroups {
            Workgroups::Unstated => Counts::Known([1; 3]),
            Workgroups::Counted(counts) => Counts::Known(counts),
            Workgroups::Indirect(array, first) => {
                let bytes = array.bytes_of(first..first.saturating_add(3))?;
                array.shared().lock().counts(self.runtime, bytes)?
            }
        };
        let mut args = self.args;
        for (arg, _) in
            args.iter_mut().zip(callable.inputs()).filter(|(_, it)| it.kind == InputKind::Indices)
        {
            let is_strip = image.as_ref().is_some_and(|(_, draw)| draw.topology.is_strip());
            arg.iter_mut().for_each(|arg| arg.widen_indices(is_strip));
        }
        let mut lent = Lent::new(self.runtime, &callable, args)?;
        let _at_once = (!lent.has_residents()
            && !matches!(self.workgroups, Workgroups::Indirect(..)))
        .then(Unrecorded::begin);
        lent.convert_written_textures(&callable);
        let mut run = Run::new(self.runtime, &callable.0, &mut lent.memories, stepper);
        let function = callable.0.function.id();
        let outcome = match (&callable.0.kernel, image) {
            (Some(kernel), _) => run.kernel(kernel, std::mem::take(&mut lent.values)),
            (_, Some((canvas, draw))) => run.draw(canvas, draw),
            _ if kind == CallableKind::Compute => run.dispatch(counts),
            _ => {
                let args: Vec<Value> = lent.values.drain(..).flatten().collect();
                run.whole(Job::Call { function, args: &args })
            }
        };
        let output = run.finish(outcome);
        let returned = lent.give_back();
        output.and_then(|output| returned.map(|()| output))
    }
}

pub(crate) fn unknown_input(name: &str, callables: &[Callable]) -> CallError {
    let inputs = callables.iter().flat_map(Callable::inputs);
    let known: Vec<String> = inputs.map(|input| format!("`{}`", input.name)).collect();
    let mut known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    if callables.iter().any(|it| it.kind() == CallableKind::Fragment && it.vertex_entry().is_none())
    {
        known += ". It covers the picture, unless the draw names a vertex entry";
    }
    CallError::input(
        name,
        format!("there is no such parameter, binding or override; the inputs are {known}"),
    )
}

/// A black canvas that keeps every bit of a fragment entry's first colour.
fn widest_canvas(size: [u32; 2], callable: Option<&Callable>) -> (Canvas, usize) {
    let first = callable.and_then(|it| it.colours().find(|(location, ..)| *location == 0));
    let (channels, scalar) = first.and_then(|(.., ty)| ty.lanes()).unwrap_or((0, Scalar::F32));
    let canvas =
        Canvas::new(size).with_target(0, TextureFormat::widest(scalar), [0.0, 0.0, 0.0, 1.0]);
    (canvas, channels.into())
}
