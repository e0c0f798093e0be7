//! PyTorch and CUDA, in a process of their own. `peers/gpu.py` describes the orders that it takes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::bench::kernels::case::Case;
use crate::bench::kernels::kernel::Kernel;
use crate::bench::timing::TURN;
use crate::tree;

pub struct Peer {
    process: Child,
    orders: Option<ChildStdin>,
    replies: BufReader<ChildStdout>,
}

/// The label of one way to write a twin, and what it leaves in each written argument.
pub type Variant = (String, Vec<Vec<u8>>);

impl Peer {
    pub fn start() -> Result<Peer> {
        let mut python = Command::new("python3");
        python.args(["-B", "xtask/peers/gpu.py"]).current_dir(tree::root());
        let mut process =
            python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("python3")?;
        let replies = BufReader::new(process.stdout.take().context("the output is piped")?);
        Ok(Peer { orders: process.stdin.take(), process, replies })
    }

    /// Makes a kernel's twins the ones that take turns, and runs each of them once.
    pub fn load(
        &mut self,
        kernel: &Kernel,
        case: &Case,
        written: &[usize],
    ) -> Result<Vec<Variant>> {
        let folder = tempfile::tempdir()?;
        let mut arguments = Vec::new();
        for (at, argument) in case.arguments.iter().enumerate() {
            std::fs::write(folder.path().join(at.to_string()), argument.bytes())?;
            let form = match argument.scalar_in_c() {
                Some(_) => "scalar",
                None if argument.is_array() => "array",
                None => "picture",
            };
            arguments.push(json!({
                "name": case.names[at],
                "type": argument.number_type(),
                "form": form,
                "written": written.contains(&at),
                "restored": case.restored.contains(&at),
            }));
        }
        let twin = kernel.twin_path("py");
        let labels: Vec<String> =
            self.order(json!({ "load": twin, "folder": folder.path(), "arguments": arguments }))?;
        let variant = |(number, label)| {
            let read = |at| std::fs::read(folder.path().join(format!("{at}.{number}")));
            Ok((label, written.iter().map(read).collect::<Result<_, _>>()?))
        };
        labels.into_iter().enumerate().map(variant).collect()
    }

    /// The best time of one call, of so many between two waits.
    pub fn take_turn(&mut self, variant: usize, calls: u32) -> Result<Duration> {
        let order = json!({ "time": variant, "calls": calls, "seconds": TURN.as_secs_f64() });
        self.order(order).map(Duration::from_secs_f64)
    }

    fn order<T: DeserializeOwned>(&mut self, order: serde_json::Value) -> Result<T> {
        writeln!(self.orders.as_ref().context("the input is piped")?, "{order}")?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        match serde_json::from_str::<Result<T, String>>(&reply) {
            Ok(Ok(reply)) => Ok(reply),
            Ok(Err(error)) => bail!("the peer failed: {error}"),
            Err(_) => bail!("the peer gave no answer; without PyTorch and CuPy, pass --alone"),
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // It ends with its input.
        self.orders = None;
        let _ = self.process.wait();
    }
}
