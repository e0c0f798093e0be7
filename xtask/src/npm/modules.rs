//! The package's WebAssembly modules, and the JavaScript that binds them.

use std::fs;
use std::path::{Path, PathBuf};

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

    fn bind(self, is_dev: bool, into: &Path) -> Result<()> {
        let profile = if is_dev { "debug" } else { self.profile(is_dev) };
        let file = self.package().replace('-', "_") + ".wasm";
        Bindgen::new()
            .input_path(target_folder().join(TARGET).join(profile).join(file))
            .out_name(self.name())
            .web(true)?
            .typescript(true)
            .omit_default_module_path(true)
            .reset_state_function(true)
            .demangle(false)
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate(into)?;
        add_spare_instance(&into.join(self.name()))
    }
}

/// Lets a reset take an instance that was made ahead. On a page's own thread, Chromium refuses to
/// make one of a module over 8 MB synchronously.
fn add_spare_instance(stem: &Path) -> Result<()> {
    const AT_ONCE: &str = "new WebAssembly.Instance(wasmModule, __wbg_get_imports())";
    const SPARE: &str = "
const spares = [];
export async function prepareSpare() {
    if (spares.length === 0) spares.push(await WebAssembly.instantiate(wasmModule, __wbg_get_imports()));
}
";
    let (script, types) = (stem.with_extension("js"), stem.with_extension("d.ts"));
    let code = fs::read_to_string(&script)?;
    ensure!(code.contains(AT_ONCE), "wasm-bindgen now resets an instance in another way");
    fs::write(script, code.replace(AT_ONCE, &format!("spares.pop() ?? {AT_ONCE}")) + SPARE)?;
    let declared = fs::read_to_string(&types)?;
    Ok(fs::write(types, declared + "\nexport function prepareSpare(): Promise<void>;\n")?)
}

/// Another toolchain's build scripts would evict those in the usual folder.
fn target_folder() -> PathBuf {
    tree::root().join("target/wasm")
}

/// Modules with one profile are built together, so that what they share is built once.
pub fn build(modules: &[Module], toolchain: &Toolchain, is_dev: bool, into: &Path) -> Result<()> {
    for together in modules.chunk_by(|a, b| a.profile(is_dev) == b.profile(is_dev)) {
        let status = toolchain
            .cargo()?
            .args(["build", "--target", TARGET, "--profile", together[0].profile(is_dev)])
            .args(together.iter().flat_map(|module| ["--package", module.package()]))
            .env("CARGO_TARGET_DIR", target_folder())
            .current_dir(tree::root())
            .status();
        ensure!(status.context("cannot run cargo")?.success(), "cannot build the WebAssembly");
    }
    modules.iter().try_for_each(|module| module.bind(is_dev, into))
}
