//! Matches the arguments of a JavaScript call with the inputs of an export.

use typeshade_call::{Call, CallError, Callable, Input, Output, Runtime};
use wasm_bindgen::JsValue;

use crate::argument::{Argument, Given};
use crate::device::DeviceHandle;
use crate::failure::{Failure, Result};
use crate::filling::{Shared, has_objects};
use crate::js;

/// All that one call is given.
pub struct Inputs<'c> {
    callable: &'c Callable,
    arguments: Vec<Argument<'c>>,
    /// The names that were given and match no input.
    strays: Vec<String>,
}

/// Follows the fields after the first name of a path such as `matrix.values`.
fn descend(mut given: Given, input: &Input) -> Result<Given> {
    for key in input.name.split('.').skip(1).filter(|_| input.owner().is_some()) {
        given = Given::property(&given.value, key)?;
    }
    Ok(given)
}

impl<'c> Inputs<'c> {
    /// `args` are the parameters in order, and then perhaps an object with the other inputs by name.
    pub fn read(callable: &'c Callable, args: &[JsValue]) -> Result<Inputs<'c>> {
        let whole = |input: &'c Input| input.owner().unwrap_or(&input.name);
        let mut parameters =
            Vec::from_iter(callable.inputs().iter().filter(|it| it.is_positional()).map(whole));
        parameters.dedup();
        let named = args.get(parameters.len()).cloned().unwrap_or_default();
        if args.len() > parameters.len() + 1 || !named.is_undefined() && !js::is_record(&named) {
            let (name, parameters) = (callable.name(), parameters.join(", "));
            let wanted = match parameters.is_empty() {
                true => format!("at most an object with the inputs of `{name}` by name"),
                false => format!("at most an object of bindings after `{name}({parameters})`"),
            };
            return Err(Failure::expected("arguments", wanted, &args[args.len() - 1]));
        }
        let keys = js::keys(&named);
        let (mut arguments, mut strays) = (Vec::new(), keys.clone());
        for input in callable.inputs() {
            let is_key = |name: &str| keys.iter().any(|key| key == name);
            let given = if input.is_positional() {
                let position = parameters.iter().position(|name| *name == whole(input));
                let value = position.and_then(|at| args.get(at)).cloned().unwrap_or_default();
                descend(Given { value, property: None }, input)?
            } else if is_key(&input.name) {
                strays.retain(|key| *key != input.name);
                Given::property(&named, &input.name)?
            } else if is_key(whole(input)) {
                strays.retain(|key| key != whole(input));
                descend(Given::property(&named, whole(input))?, input)?
            } else {
                continue;
            };
            // The call knows which inputs may be left out. A parameter keeps its place, lest it take
            // the argument of a binding of its name.
            if !given.value.is_undefined() || input.ty.payload().is_some() {
                arguments.push(Argument::read(input, given)?);
            }
        }
        check_apart(&arguments)?;
        Ok(Inputs { callable, arguments, strays })
    }

    pub fn has_residents(&self) -> bool {
        self.arguments.iter().any(Argument::is_resident)
    }

    /// Begins the call.
    pub fn call<'a>(&'a mut self, runtime: &'a Runtime) -> Call<'a> {
        let mut call = self.callable.call(runtime);
        for name in &self.strays {
            // This is an error unless the program declares that name.
            call = call.arg(name, false);
        }
        for argument in &mut self.arguments {
            let name = &argument.input.name;
            call = call.arg(name, argument.lend());
        }
        call
    }

    /// Gives back what the call wrote, and delivers its logs.
    pub fn finish(
        self,
        device: &DeviceHandle,
        outcome: std::result::Result<Output, CallError>,
    ) -> Result<Output> {
        if let Ok(output) = &outcome {
            let values = self.arguments.iter().filter_map(Argument::plain_value);
            let mut written = self.arguments.iter().filter(|argument| argument.input.written);
            let fills_objects =
                written.any(|it| it.plain_value().is_some_and(|(_, ty)| has_objects(ty)));
            let shared = Shared::among(values.filter(|_| fills_objects))?;
            self.arguments.iter().try_for_each(|argument| argument.give_back(output, &shared))?;
        }
        device.report(self.callable.name(), outcome)
    }
}

fn check_apart(arguments: &[Argument<'_>]) -> Result<()> {
    for (at, second) in arguments.iter().enumerate() {
        let clashes = |first: &&Argument<'_>| {
            (first.input.written || second.input.written) && first.shares_memory_with(second)
        };
        if let Some(first) = arguments[..at].iter().find(clashes) {
            return Err(CallError::aliased(first.input, second.input).into());
        }
    }
    Ok(())
}
