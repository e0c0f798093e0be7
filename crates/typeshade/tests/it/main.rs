//! The library, as a host uses it.

mod browser_limits;
mod incremental;
mod input;
mod language;
mod products;
mod reflect;
#[cfg(all(feature = "jit", feature = "gpu"))]
mod runtime;
#[cfg(all(feature = "spirv", feature = "msl", feature = "hlsl"))]
mod targets;

use std::sync::LazyLock;

use typeshade::Program;
use typeshade::ir::{Sugar, verify};
use typeshade::runtime::{Runtime, Tier};
use typeshade_runtime::Verified;

/// A runtime for each tier that this build and this machine have.
fn runtimes() -> &'static [Runtime] {
    static RUNTIMES: LazyLock<Vec<Runtime>> = LazyLock::new(|| {
        let mut runtimes = vec![Runtime::new(Tier::Oracle)];
        runtimes.extend(cfg!(feature = "jit").then(|| Runtime::new(Tier::Cpu)));
        #[cfg(feature = "gpu")]
        match typeshade::runtime::Gpu::open(Default::default()) {
            Ok(gpu) => runtimes.push(Runtime::new(Tier::Gpu).with_gpu(gpu)),
            Err(error) if std::env::var_os("CI").is_some() => panic!("{error}"),
            Err(error) => println!("skipped the GPU tier: {error}"),
        }
        runtimes
    });
    &RUNTIMES
}

/// What the IR verifier or naga finds wrong with a program.
fn fault_in(program: &Program) -> Option<String> {
    let validated = || -> Result<(), String> {
        verify(program.module(), Sugar::Allowed)
            .and(verify(program.lowered(), Sugar::Removed))
            .and(Verified::new(program.module().clone(), Sugar::Allowed))
            .and(Verified::new(program.desugared().clone(), Sugar::Removed))
            .map_err(|error| error.to_string())?;
        let text = typeshade::stages::wgsl::for_naga(program.wgsl());
        let module =
            naga::front::wgsl::parse_str(&text).map_err(|error| error.emit_to_string(&text))?;
        let mut validator = naga::valid::Validator::new(
            naga::valid::ValidationFlags::all(),
            naga::valid::Capabilities::all(),
        );
        validator.validate(&module).map(drop).map_err(|error| error.emit_to_string(&text))
    };
    validated().err()
}
