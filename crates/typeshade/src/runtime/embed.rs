//! What the modules that `typeshade-build` generates are made of. Other code has no need of it.

use std::sync::OnceLock;

pub use typeshade_call::embed::*;
use typeshade_call::{CallError, Runnable};

use super::plan::quoted_origins;
use crate::{Options, Program};

/// Includes the module that `typeshade_build` generated for `NAME.shade.ts`.
#[macro_export]
macro_rules! include_shader {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $name, ".shade.rs"));
    };
}

/// Keeps the items if the `gpu` feature is on.
#[cfg(feature = "gpu")]
#[doc(hidden)]
#[macro_export]
macro_rules! with_wgpu {
    ($($item:item)*) => { $($item)* };
}

/// Keeps the items if the `gpu` feature is on.
#[cfg(not(feature = "gpu"))]
#[doc(hidden)]
#[macro_export]
macro_rules! with_wgpu {
    ($($item:item)*) => {};
}

/// The text that [`Stored::new`] takes: a program's IR and positions, without its source.
pub fn store(program: &Program) -> String {
    program.module().to_stored(quoted_origins(program.module()))
}

/// A program in its stored form, which is read and verified when it is first used.
pub struct Stored {
    text: &'static str,
    options: Options,
    runnable: OnceLock<Result<Runnable, CallError>>,
    program: OnceLock<Program>,
}

impl Stored {
    /// Takes what [`store`] gave, and the options of that program.
    pub const fn new(text: &'static str, options: Options) -> Stored {
        Stored { text, options, runnable: OnceLock::new(), program: OnceLock::new() }
    }

    /// As much of the program as calls need.
    ///
    /// # Errors
    ///
    /// If the text is damaged, or another version stored it.
    pub fn runnable(&self) -> Result<&Runnable, CallError> {
        let load = || {
            Runnable::from_stored(self.text, self.options.settings()).map_err(|error| {
                CallError::Unsupported(format!(
                    "the program in these bindings cannot be loaded ({error}); generate them again \
                     with the `typeshade-build` of this version of `typeshade`"
                ))
            })
        };
        self.runnable.get_or_init(load).as_ref().map_err(CallError::clone)
    }

    /// The whole program, with its text outputs. It shares the code that calls have compiled.
    ///
    /// # Panics
    ///
    /// If [`Self::runnable`] fails.
    pub fn program(&self) -> &Program {
        self.program.get_or_init(|| match self.runnable() {
            Ok(runnable) => Program::of_runnable(runnable.clone(), self.options.clone()),
            Err(error) => panic!("{error}"),
        })
    }
}
