//! A Rust that can build WebAssembly.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};

use crate::tree;

pub const TARGET: &str = "wasm32-unknown-unknown";
/// Names the folder of a toolchain to use in place of the one on `PATH`.
const VARIABLE: &str = "TYPESHADE_WASM_RUST";

/// The folder of its programs; empty for those on `PATH`.
pub struct Toolchain(PathBuf);

impl Toolchain {
    pub fn find() -> Result<Toolchain> {
        let named = std::env::var_os(VARIABLE).map(std::path::absolute).transpose()?;
        let toolchain = Toolchain(named.map(|folder| folder.join("bin")).unwrap_or_default());
        if !toolchain.has_target() {
            bail!(
                "`{}` is missing, or lacks the target {TARGET}. Either run\n  \
                 rustup target add {TARGET}\n\
                 or install a second toolchain, and name its folder in {VARIABLE}:\n  \
                 micromamba create -p DIR -c conda-forge rust=1.96 rust-std-{TARGET}=1.96",
                toolchain.0.join("rustc").display()
            );
        }
        Ok(toolchain)
    }

    fn has_target(&self) -> bool {
        let mut rustc = Command::new(self.0.join("rustc"));
        let output = rustc.args(["--print", "target-libdir", "--target", TARGET]).output();
        output.is_ok_and(|it| Path::new(String::from_utf8_lossy(&it.stdout).trim_end()).is_dir())
    }

    pub fn cargo(&self) -> Result<Command> {
        let mut cargo = Command::new(self.0.join("cargo"));
        if self.0 != Path::new("") {
            let path = std::env::var_os("PATH").unwrap_or_default();
            let folders = std::iter::once(self.0.clone()).chain(std::env::split_paths(&path));
            cargo.env("PATH", std::env::join_paths(folders)?).env_remove("RUSTC");
        }
        // These would replace the flags in `.cargo/config.toml`, and are meant for this machine.
        cargo.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
        let flags = serde_json::to_string(&anonymous_paths())?;
        cargo.args(["--config", &format!("target.{TARGET}.rustflags={flags}")]);
        Ok(cargo)
    }
}

/// Flags that keep this machine's folders and registries out of the locations of panics. The last
/// that matches counts.
fn anonymous_paths() -> Vec<String> {
    let home = std::env::home_dir().unwrap_or_default();
    let cargo = std::env::var_os("CARGO_HOME").map_or_else(|| home.join(".cargo"), PathBuf::from);
    // Building this task has made them.
    let registries = std::fs::read_dir(cargo.join("registry/src")).into_iter().flatten().flatten();
    let mut registries = Vec::from_iter(registries.map(|entry| (entry.path(), "registry")));
    registries.sort();
    let folders = [(home, "home"), (tree::root().to_owned(), "."), (cargo, "cargo")];
    let flag = |(from, to): (PathBuf, &str)| format!("--remap-path-prefix={}={to}", from.display());
    folders.into_iter().chain(registries).map(flag).collect()
}
