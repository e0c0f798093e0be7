//! A stored program, and the calls of its exports.

use serde_json::json;
use typeshade_call::foreign::{self, as_words};
use typeshade_call::{
    Callable, CallableKind, Input, InputKind, JsonInputs, Output, Resident, Runnable, Workgroups,
};
use typeshade_ir::Type;
use wasm_bindgen::prelude::*;

use crate::device::DeviceHandle;
use crate::drawing::{Frame, Surface};
use crate::failure::{Failure, Result};
use crate::inputs::Inputs;
use crate::resident::{Lent, ResidentHandle};
use crate::task::Task;
use crate::{js, reading, writing};

const KINDS: [(&str, CallableKind); 5] = [
    ("function", CallableKind::Function),
    ("kernel", CallableKind::Kernel),
    ("compute", CallableKind::Compute),
    ("fragment", CallableKind::Fragment),
    ("vertex", CallableKind::Vertex),
];

/// A program that has been read and verified.
#[wasm_bindgen]
pub struct ProgramHandle(Runnable);

#[wasm_bindgen]
impl ProgramHandle {
    /// Gives the handle of a stored program.
    pub fn load(stored: String) -> Task {
        Task::new(move || match foreign::load(&stored) {
            Ok(program) => Ok(ProgramHandle(program).into()),
            Err(error) => Err(Failure::unsupported(format!(
                "this program cannot be loaded ({error}); build it again with this version of \
                 `typeshade-rs`"
            ))),
        })
    }

    /// The names of its fragment entries.
    pub fn fragments(&self) -> Vec<String> {
        self.0.callable_names(&[CallableKind::Fragment])
    }

    /// Lists its exports in order, each with its kind and its inputs.
    pub fn describe(&self) -> Task {
        let program = self.0.clone();
        Task::new(move || {
            let kinds = KINDS.map(|(shown, kind)| (shown, program.callable_names(&[kind])));
            let export = |name: &String| {
                let kind = kinds.iter().find(|(_, names)| names.contains(name)).map(|it| it.0);
                // A fragment entry with a choice of vertex entries has no inputs of its own.
                let callable = program.callable(name).ok();
                let inputs = callable.iter().flat_map(Callable::inputs).map(describe_input);
                js::object([
                    ("name", name.into()),
                    ("kind", kind.into()),
                    ("inputs", js::list(inputs)),
                ])
            };
            Ok(js::list(program.callable_names(&CallableKind::ALL).iter().map(export)))
        })
    }

    /// Calls an export that is no fragment entry.
    pub fn call(&self, name: String, device: &DeviceHandle, args: Vec<JsValue>) -> Task {
        let program = self.0.clone();
        device.task(move |device| {
            let callable = program.callable(&name)?;
            let (grid, args) = match callable.kind() {
                CallableKind::Compute => {
                    let grid = Grid::read(&args.first().cloned().unwrap_or_default())?;
                    (Some(grid), &args[1..])
                }
                _ => (None, &args[..]),
            };
            let mut inputs = Inputs::read(&callable, args)?;
            let runtime = match callable.kind() {
                CallableKind::Function | CallableKind::Vertex if !inputs.has_residents() => {
                    &device.runtime_for_functions()
                }
                _ => &device.runtime,
            };
            let outcome = inputs.call(runtime).workgroups(workgroups(grid.as_ref())).run();
            result_of(&callable, &inputs.finish(device, outcome)?)
        })
    }

    /// Draws a fragment entry on an image. For a target with no `data` it gives a `GPUTexture`.
    pub fn draw(
        &self,
        name: String,
        device: &DeviceHandle,
        surface: &Surface,
        target: JsValue,
        inputs: JsValue,
        options: JsValue,
    ) -> Task {
        let (program, surface) = (self.0.clone(), surface.clone());
        device.task(move |device| {
            Frame { device, surface, target, inputs, options }.draw(&program, &name)
        })
    }

    /// Runs an export on inputs in the JSON form of the command line, and reports in that form.
    pub fn run(&self, name: String, device: &DeviceHandle, inputs: JsValue, grid: JsValue) -> Task {
        let program = self.0.clone();
        device.task(move |device| {
            let callable = program.callable(&name)?;
            let grid = (!grid.is_undefined()).then(|| Grid::read(&grid)).transpose()?;
            let json = reading::untyped("inputs", &inputs)?;
            let mut inputs = JsonInputs::parse(std::slice::from_ref(&callable), &json)?;
            let call =
                inputs.call(&callable, &device.runtime).workgroups(workgroups(grid.as_ref()));
            let output = device.report(&name, call.run())?;
            inputs.keep_lengths(&output);
            let lengths = inputs.lengths().map(|(name, length)| (name.to_owned(), length.into()));
            Ok(writing::json(&json!({
                "result": output.value(),
                "outputs": inputs,
                "lengths": serde_json::Map::from_iter(lengths),
                "tier": output.tier,
                "loops": output.loops,
            })))
        })
    }
}

fn describe_input(input: &Input) -> JsValue {
    let kind = match input.kind {
        InputKind::Parameter => "parameter",
        InputKind::Binding => "binding",
        InputKind::Override => "override",
        InputKind::Builtin => "builtin",
        InputKind::Attribute | InputKind::InstanceAttribute => "attribute",
        InputKind::Indices => "indices",
    };
    js::object([
        ("name", input.name.as_str().into()),
        ("type", input.ty.to_string().into()),
        ("kind", kind.into()),
        ("written", input.written.into()),
        ("pushed", input.pushed.into()),
    ])
}

/// The workgroups of a dispatch.
enum Grid {
    Counted([u32; 3]),
    Indirect(Resident<u32>),
}

impl Grid {
    fn read(given: &JsValue) -> Result<Grid> {
        let wanted = "a whole number, a list of up to three, or a resident array of three";
        let wrong = || Failure::expected("workgroups", wanted, given);
        if let Some(resident) = ResidentHandle::of(given)? {
            return match resident.lend("workgroups", &Type::array(Type::U32, None))? {
                Lent::Array(bytes) if bytes.len() >= 12 => Ok(Grid::Indirect(as_words(&bytes))),
                _ => Err(wrong()),
            };
        }
        let mut counts = [1; 3];
        match js::length(given) {
            Some(axes @ 1..=3) => {
                for (axis, count) in (0..axes).zip(&mut counts) {
                    *count =
                        js::whole(&js_sys::Reflect::get_u32(given, axis)?).ok_or_else(wrong)?;
                }
            }
            _ => counts[0] = js::whole(given).ok_or_else(wrong)?,
        }
        Ok(Grid::Counted(counts))
    }
}

fn workgroups(grid: Option<&Grid>) -> Workgroups<'_> {
    match grid {
        Some(Grid::Counted(counts)) => (*counts).into(),
        Some(Grid::Indirect(counts)) => counts.into(),
        None => Workgroups::Unstated,
    }
}

/// What a call resolves to. If it pushes to its inputs, their lengths come with its result.
fn result_of(callable: &Callable, output: &Output) -> Result<JsValue> {
    let result = match output.result_type() {
        Some(ty) => writing::result(output.result_bytes(), ty)?,
        None => JsValue::UNDEFINED,
    };
    let pushed = callable.inputs().iter().filter(|input| input.pushed).map(|it| it.name.as_str());
    let lengths =
        Vec::from_iter(pushed.map(|name| (name, output.pushed(name).unwrap_or(0).into())));
    if lengths.is_empty() {
        return Ok(result);
    }
    Ok(js::object([("result", result), ("lengths", js::object(lengths))]))
}
