//! Builds a twin into a program that runs and times it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::bench::kernels::argument::Argument;
use crate::tree;

const SHARED: &str = "xtask/kernels/twins";
const ISPC_FLAGS: [&str; 4] = ["-O3", "--pic", "--wno-perf", "--opt=disable-assertions"];
const C_FLAGS: [&str; 2] = ["-O2", "-fopenmp"];

pub struct Ispc {
    version: String,
    /// Those that this processor runs.
    pub targets: Vec<&'static str>,
}

impl Ispc {
    pub fn find() -> Result<Ispc> {
        let version = output(Command::new("ispc").arg("--version"))
            .context("ISPC must be on the PATH; conda-forge's `ispc` package has it")?;
        let targets = targets();
        ensure!(!targets.is_empty(), "the twins need a processor with AVX2 or NEON");
        Ok(Ispc { version, targets })
    }

    /// The program is kept in the target folder, under a hash of all that went into it.
    pub fn build(&self, twin: &str, target: &str, arguments: &[Argument]) -> Result<PathBuf> {
        let driver = format!("{SHARED}/driver.c");
        let signature = signature(arguments);
        let mut key = DefaultHasher::new();
        (&self.version, target, &signature, ISPC_FLAGS, C_FLAGS).hash(&mut key);
        for path in [twin, &driver, &format!("{SHARED}/tasks.isph")] {
            tree::read(path).with_context(|| path.to_owned())?.hash(&mut key);
        }
        let cache = target_folder().join("twins");
        let program = cache.join(format!("{:016x}", key.finish()));
        if program.exists() {
            return Ok(program);
        }

        std::fs::create_dir_all(&cache)?;
        // An interrupted build must not leave half a program in the cache.
        let scratch = tempfile::tempdir_in(&cache)?;
        let object = scratch.path().join("twin.o");
        let linked = scratch.path().join("twin");
        let target = format!("--target={target}");
        compile(
            Command::new("ispc").args(ISPC_FLAGS).args([&target, "-I", SHARED, twin]),
            &object,
        )?;
        compile(Command::new("cc").args(C_FLAGS).args(signature).arg(driver).arg(object), &linked)?;
        std::fs::rename(linked, &program)?;
        Ok(program)
    }
}

#[cfg(target_arch = "x86_64")]
fn targets() -> Vec<&'static str> {
    let mut targets = Vec::new();
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        targets.extend(["avx2-i32x8", "avx2-i32x16"]);
    }
    if is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512bw") {
        targets.extend(["avx512skx-i32x8", "avx512skx-i32x16"]);
    }
    targets
}

#[cfg(not(target_arch = "x86_64"))]
fn targets() -> Vec<&'static str> {
    if cfg!(target_arch = "aarch64") { vec!["neon-i32x4", "neon-i32x8"] } else { Vec::new() }
}

/// The definitions that tell the driver how to call the twin.
fn signature(arguments: &[Argument]) -> [String; 2] {
    let in_c = |(at, argument): (usize, &Argument)| match argument.scalar_in_c() {
        Some(scalar) => (scalar, format!("*({scalar} *)arguments[{at}]")),
        None => ("void *", format!("arguments[{at}]")),
    };
    let (types, values): (Vec<_>, Vec<_>) = arguments.iter().enumerate().map(in_c).unzip();
    [format!("-DPARAMETERS={}", types.join(",")), format!("-DARGUMENTS={}", values.join(","))]
}

fn target_folder() -> PathBuf {
    tree::root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

fn compile(compiler: &mut Command, product: &Path) -> Result<()> {
    output(compiler.arg("-o").arg(product).current_dir(tree::root())).map(drop)
}

fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run `{name}`"))?;
    ensure!(
        output.status.success(),
        "`{name}` failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}
