//! Why a task failed, and the `Error` that says so.

use typeshade_call::{CallError, GpuError};
use wasm_bindgen::JsValue;

use crate::{host, js};

pub type Result<T> = std::result::Result<T, Failure>;

pub enum Failure {
    Call(CallError),
    /// What the application's own code threw, such as a getter.
    Thrown(JsValue),
}

impl Failure {
    pub fn input(name: &str, problem: impl Into<String>) -> Failure {
        Failure::Call(CallError::Input { name: name.to_owned(), problem: problem.into() })
    }

    pub fn expected(name: &str, wanted: impl std::fmt::Display, found: &JsValue) -> Failure {
        Failure::input(name, format!("expected {wanted}, but found {}", js::describe(found)))
    }

    pub fn unsupported(problem: impl Into<String>) -> Failure {
        Failure::Call(CallError::Unsupported(problem.into()))
    }
}

/// Fails if the module's memory cannot take so many more bytes. Running out would end the module.
pub fn make_room(name: &str, bytes: u64) -> Result<usize> {
    make_room_for::<1>(name, bytes)
}

/// The same for bytes that pass through a second copy.
pub fn make_room_twice(name: &str, bytes: u64) -> Result<usize> {
    make_room_for::<2>(name, bytes)
}

fn make_room_for<const COPIES: usize>(name: &str, bytes: u64) -> Result<usize> {
    const ALWAYS_THERE: usize = 1 << 16;
    const REMEDY: &str = "use parts, or `destroy()` the residents that are no longer needed";
    let can_reserve = |size: usize| {
        let mut copies = [const { Vec::<u8>::new() }; COPIES];
        let is_reserved = copies.iter_mut().all(|copy| copy.try_reserve_exact(size).is_ok());
        // An optimiser may take an allocation that is never used to succeed.
        std::hint::black_box(&copies);
        is_reserved
    };
    let fits = |size: &usize| *size < ALWAYS_THERE || can_reserve(*size);
    usize::try_from(bytes).ok().filter(fits).ok_or_else(|| {
        Failure::input(
            name,
            format!("WebAssembly's memory has no room for its {bytes} bytes; {REMEDY}"),
        )
    })
}

impl From<CallError> for Failure {
    fn from(error: CallError) -> Failure {
        Failure::Call(error)
    }
}

impl From<GpuError> for Failure {
    fn from(error: GpuError) -> Failure {
        Failure::Call(error.into())
    }
}

impl From<JsValue> for Failure {
    fn from(thrown: JsValue) -> Failure {
        Failure::Thrown(thrown)
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> JsValue {
        let error = match failure {
            Failure::Call(error) => error,
            Failure::Thrown(thrown) => return thrown,
        };
        let kind = match error {
            CallError::NoSuchEntry { .. } => "entry",
            CallError::Input { .. } => "input",
            CallError::Trap { .. } => "trap",
            CallError::Gpu(GpuError::Lost(_)) => "lost",
            CallError::Gpu(_) => "gpu",
            _ => "unsupported",
        };
        let mut details = vec![("kind", kind.into()), ("message", error.to_string().into())];
        if let CallError::Trap { trap, .. } = error {
            let at = trap.location;
            details.extend(js::position(&at.file, at.line, at.column));
        }
        host::error_of(&js::object(details))
    }
}
