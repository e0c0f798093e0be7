//! The package's WebAssembly modules, and the JavaScript that binds them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

use super::toolchain::{TARGET, Toolchain};
use crate::tree;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Module {
    Compiler,
    Runtime,
}

impl Module {
    pub const ALL: [Module; 2] = [Module::Compiler, Module::Runtime];

    fn name(self) -> &'static str {
        match self {
            Module::Compiler => "compiler",
            Module::Runtime => "runtime",
        }
    }

    fn package(self) -> &'static str {
        match self {
            Module::Compiler => "typeshade-web",
            Module::Runtime => "typeshade-web-runtime",
        }
    }

    fn profile(self, is_dev: bool) -> &'static str {
        match self {
            _ if is_dev => "dev",
            Module::Compiler => "web-fast",
            Module::Runtime => "web-small",
        }
    }

    /// Builds it alone, so that it gets no feature that only the other one needs.
    pub fn build(self, toolchain: &Toolchain, is_dev: bool, into: &Path) -> Result<()> {
        // Another toolchain's build scripts would evict those in the usual folder.
        let folder = tree::root().join("target/wasm");
        let profile = self.profile(is_dev);
        let status = toolchain
            .cargo()?
            .args(["build", "--package", self.package(), "--target", TARGET, "--profile", profile])
            .env("CARGO_TARGET_DIR", &folder)
            .current_dir(tree::root())
            .status();
        ensure!(status.context("cannot run cargo")?.success(), "cannot build {}", self.package());

        let built = folder.join(TARGET).join(if is_dev { "debug" } else { profile });
        Bindgen::new()
            .input_path(built.join(self.package().replace('-', "_")).with_extension("wasm"))
            .out_name(self.name())
            .web(true)?
            .typescript(true)
            .omit_default_module_path(true)
            .reset_state_function(self == Module::Compiler)
            .demangle(is_dev)
            .remove_name_section(!is_dev)
            .remove_producers_section(true)
            .generate(into)
    }
}
