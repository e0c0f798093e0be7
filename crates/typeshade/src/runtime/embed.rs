//! What the modules that `typeshade-build` generates are made of. Other code has no need of it.

use std::io;
use std::path::{Path, PathBuf};

pub use typeshade_call::embed::*;

use crate::{Compiler, Host, Options, Program};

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

/// A folder in which nothing can be read.
struct NoFiles(&'static str);

impl Host for NoFiles {
    fn read(&self, _: &Path) -> io::Result<String> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn current_dir(&self) -> PathBuf {
        self.0.into()
    }
}

/// Compiles the first of the files that compiled, in `folder`, when the bindings were generated.
///
/// # Panics
///
/// If they no longer do, which means that `typeshade` and `typeshade-build` differ in version.
pub fn compile(folder: &'static str, files: &[(&str, &str)], options: Options) -> Program {
    let mut compiler = Compiler::with_host(options, NoFiles(folder));
    for (path, text) in files {
        compiler.set_file(path, *text);
    }
    compiler.compile(files[0].0).expect("`typeshade` has the version that `typeshade-build` had")
}
