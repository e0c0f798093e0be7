//! A twin that runs in a process of its own. `driver.c` describes the orders that it takes.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::bench::kernels::argument::Argument;

const PAGE: usize = 4096;

/// A case's arguments, one to a file.
pub struct Files {
    folder: TempDir,
    /// Where each of our arrays starts within a page. A twin's start there too, so that both sides
    /// split the same cache lines.
    offsets: Vec<usize>,
}

impl Files {
    pub fn write(arguments: &[Argument]) -> Result<Files> {
        let mut files = Files { folder: tempfile::tempdir()?, offsets: Vec::new() };
        for (at, argument) in arguments.iter().enumerate() {
            let bytes = argument.bytes();
            files.offsets.push(bytes.as_ptr().addr() % PAGE);
            std::fs::write(files.path(at), bytes)?;
        }
        Ok(files)
    }

    fn path(&self, at: usize) -> PathBuf {
        self.folder.path().join(at.to_string())
    }
}

pub struct Twin<'a> {
    pub target: &'static str,
    files: &'a Files,
    process: Child,
    orders: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl<'a> Twin<'a> {
    pub fn start(program: &Path, target: &'static str, files: &'a Files) -> Result<Twin<'a>> {
        let mut command = Command::new(program);
        for (at, offset) in files.offsets.iter().enumerate() {
            command.arg(files.path(at)).arg(offset.to_string());
        }
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let orders = process.stdin.take().context("the input is piped")?;
        let replies = BufReader::new(process.stdout.take().context("the output is piped")?);
        Ok(Twin { target, files, process, orders, replies })
    }

    /// What one call leaves in the arguments at some positions.
    pub fn answer(&mut self, threads: usize, written: &[usize]) -> Result<Vec<Vec<u8>>> {
        self.order(format!("answer {threads} {}\n", bit_set(written)))?;
        let take = |at: &usize| {
            let path = self.files.path(*at).with_extension("answer");
            let bytes = std::fs::read(&path)?;
            // Otherwise the system might write it to disk during the race.
            std::fs::remove_file(path)?;
            Ok(bytes)
        };
        written.iter().map(take).collect()
    }

    pub fn best_within(
        &mut self,
        turn: Duration,
        threads: usize,
        restored: &[usize],
    ) -> Result<Duration> {
        let best =
            self.order(format!("time {threads} {} {}\n", bit_set(restored), turn.as_nanos()))?;
        Ok(Duration::from_nanos(best.trim().parse()?))
    }

    fn order(&mut self, order: String) -> Result<String> {
        self.orders.write_all(order.as_bytes())?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        ensure!(!reply.is_empty(), "the {} twin ended with {}", self.target, self.process.wait()?);
        Ok(reply)
    }
}

impl Drop for Twin<'_> {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn bit_set(positions: &[usize]) -> u32 {
    positions.iter().map(|at| 1 << at).sum()
}
