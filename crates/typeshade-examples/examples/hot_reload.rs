//! Reloads a shader whenever it or an import changes, and keeps the last version that compiled.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Context;
use typeshade::{CompileError, Compiler, Disk, Options, Program};

fn change_times(files: &[PathBuf]) -> Vec<Option<SystemTime>> {
    files.iter().map(|file| file.metadata().and_then(|metadata| metadata.modified()).ok()).collect()
}

fn main() -> anyhow::Result<()> {
    let root = std::env::args().nth(1).context("usage: hot_reload FILE.shade.ts")?;
    let mut compiler = Compiler::with_host(Options::default(), Disk);
    let mut current: Option<Program> = None;
    loop {
        let start = Instant::now();
        let compiled = compiler.compile(&root);
        let files = compiled.as_ref().map_or_else(CompileError::files, Program::files).to_vec();
        let seen = change_times(&files);
        match compiled {
            Ok(program) if current.as_ref().is_some_and(|old| old.wgsl() == program.wgsl()) => {
                println!("the WGSL is the same, so the pipelines can stay");
            }
            Ok(program) => {
                println!(
                    "{} lines of new WGSL in {:.1?}",
                    program.wgsl().lines().count(),
                    start.elapsed()
                );
                current = Some(program);
            }
            Err(error) => eprintln!("{error}"),
        }
        while change_times(&files) == seen {
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}
