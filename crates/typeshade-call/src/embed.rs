//! What the modules that `typeshade-build` generates are made of. Other code has no need of it.

use std::io;
use std::sync::OnceLock;

pub use bytemuck;
use bytemuck::Pod;

use crate::{
    Arg, Call, CallError, Callable, List, Output, Resident, ResidentTexture, Runnable, Runtime,
    Texture,
};

/// An array of `T` that a call reads: a slice, a vector, a [`Resident`] or a [`List`].
pub trait Elements<'a, T>: Into<Arg<'a>> {}

/// An array of `T` that a call may write: a mutable slice or vector, a [`Resident`] or a [`List`].
pub trait ElementsMut<'a, T>: Elements<'a, T> {}

impl<'a, T: Pod> Elements<'a, T> for &'a [T] {}
impl<'a, T: Pod> Elements<'a, T> for &'a mut [T] {}
impl<'a, T: Pod> Elements<'a, T> for &'a Vec<T> {}
impl<'a, T: Pod + Send + Sync> Elements<'a, T> for &'a mut Vec<T> {}
impl<'a, T: Pod, const N: usize> Elements<'a, T> for &'a [T; N] {}
impl<'a, T: Pod, const N: usize> Elements<'a, T> for &'a mut [T; N] {}
impl<'a, T: Pod> Elements<'a, T> for &'a Resident<T> {}
impl<'a, T: Pod> ElementsMut<'a, T> for &'a mut [T] {}
impl<'a, T: Pod + Send + Sync> ElementsMut<'a, T> for &'a mut Vec<T> {}
impl<'a, T: Pod, const N: usize> ElementsMut<'a, T> for &'a mut [T; N] {}
impl<'a, T: Pod> ElementsMut<'a, T> for &'a Resident<T> {}
impl<'a, T, A: Elements<'a, T>> Elements<'a, T> for List<A> {}
impl<'a, T, A: ElementsMut<'a, T>> ElementsMut<'a, T> for List<A> {}

/// A texture that a call reads: a [`Texture`] or a [`ResidentTexture`].
pub trait Texels<'a>: Into<Arg<'a>> {}

/// A texture that a call may write: a mutable [`Texture`] or a [`ResidentTexture`].
pub trait TexelsMut<'a>: Texels<'a> {}

impl<'a> Texels<'a> for &'a Texture {}
impl<'a> Texels<'a> for &'a mut Texture {}
impl<'a> Texels<'a> for &'a ResidentTexture {}
impl<'a> TexelsMut<'a> for &'a mut Texture {}
impl<'a> TexelsMut<'a> for &'a ResidentTexture {}

/// Gives an embedded program, which it loads at its first call.
pub type Load = fn() -> Result<&'static Runnable, CallError>;

/// One export of an embedded program, which is prepared at its first call.
pub struct Export {
    program: Load,
    name: &'static str,
    /// The vertex entry that it is drawn through, if that must be said.
    vertex: Option<&'static str>,
    callable: OnceLock<Result<Callable, CallError>>,
    #[cfg(feature = "jit")]
    direct: OnceLock<Option<typeshade_jit::PreparedCall>>,
}

impl Export {
    /// The export of a name, with any vertex entry to draw it through.
    pub const fn new(program: Load, name: &'static str, vertex: Option<&'static str>) -> Export {
        Export {
            program,
            name,
            vertex,
            callable: OnceLock::new(),
            #[cfg(feature = "jit")]
            direct: OnceLock::new(),
        }
    }

    fn callable(&self) -> &Result<Callable, CallError> {
        self.callable.get_or_init(|| match self.vertex {
            None => (self.program)()?.callable(self.name),
            vertex => (self.program)()?.pipeline(vertex, self.name, &[]),
        })
    }

    /// Begins a call.
    pub fn call<'a>(&self, runtime: &'a Runtime) -> Call<'a> {
        Call::new(runtime, self.callable().clone())
    }

    /// Jumps straight to a plain function's machine code, with its arguments packed as a struct.
    /// Gives `None` if the tier is another, or if the call has more to tell than its result.
    #[cfg(feature = "jit")]
    #[inline]
    pub fn call_directly<R: Pod>(&self, runtime: &Runtime, args: &[u8]) -> Option<R> {
        if !matches!(runtime.tier, crate::Tier::Cpu | crate::Tier::Auto) || runtime.is_cancellable {
            return None;
        }
        let prepare = || {
            let prepared = &self.callable().as_ref().ok()?.0;
            prepared.jit().prepare(prepared.function.id()).ok()
        };
        let mut result = R::zeroed();
        self.direct
            .get_or_init(prepare)
            .as_ref()?
            .call(args, bytemuck::bytes_of_mut(&mut result))
            .then_some(result)
    }

    /// There is no machine code to jump to.
    #[cfg(not(feature = "jit"))]
    pub fn call_directly<R: Pod>(&self, _: &Runtime, _: &[u8]) -> Option<R> {
        None
    }

    /// Prints the events that no sink took, which a typed function has no way to return.
    pub fn print(&self, runtime: &Runtime, outcome: Result<&Output, &CallError>) {
        let output = match outcome {
            Ok(output) => output,
            Err(CallError::Trap { output, .. }) => output,
            Err(_) => return,
        };
        if runtime.sink.is_none() {
            // A closed standard error is no reason to fail the call.
            _ = output.write_events(self.name, &mut io::stderr().lock());
        }
    }

    /// Runs a call.
    pub fn run(&self, runtime: &Runtime, call: Call<'_>) -> Result<Output, CallError> {
        let outcome = call.run();
        self.print(runtime, outcome.as_ref());
        outcome
    }
}

/// Copies one argument to its offset among the packed ones.
#[inline]
pub fn pack<T: Pod>(args: &mut [u8], offset: usize, value: &T) {
    args[offset..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(value));
}

/// The result of a call, as the type that was generated for it.
pub fn result<R: Pod>(output: &Output) -> R {
    output.result().unwrap_or_else(R::zeroed)
}
