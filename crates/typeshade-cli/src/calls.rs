//! The calls that `run` and `compare` make.

use anyhow::{Result, ensure};
use typeshade::Program;
use typeshade::runtime::CallableKind::{Compute, Fragment, Function, Kernel, Vertex};
use typeshade::runtime::{Callable, JsonInputs};

use crate::execute::{self, Subject};

/// An export, and its workgroups if it is given any.
pub type Planned = (Callable, Option<[u32; 3]>);

#[derive(clap::Args)]
pub struct Calls {
    #[command(flatten)]
    pub subject: Subject,
    /// The number of workgroups of a compute entry [default: 1].
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = execute::axes::<1>)]
    workgroups: Option<[u32; 3]>,
    /// Runs another export afterwards, on the same inputs. May be repeated.
    #[arg(long, value_name = "NAME[:X,Y,Z]", value_parser = later_call)]
    then: Vec<(String, Option<[u32; 3]>)>,
}

pub fn callables(calls: &[Planned]) -> Vec<Callable> {
    calls.iter().map(|(callable, _)| callable.clone()).collect()
}

fn later_call(text: &str) -> Result<(String, Option<[u32; 3]>), String> {
    Ok(match text.split_once(':') {
        Some((name, workgroups)) => (name.to_owned(), Some(execute::axes::<1>(workgroups)?)),
        None => (text.to_owned(), None),
    })
}

impl Calls {
    /// The calls in order, and the inputs that they share.
    pub fn plan(&self, program: &Program) -> Result<(Vec<Planned>, JsonInputs)> {
        let first = self.subject.callable(program, &[Function, Kernel, Compute, Vertex])?;
        let mut calls = vec![(first, self.workgroups)];
        for (name, workgroups) in &self.then {
            calls.push((program.callable(name)?, *workgroups));
        }
        for (callable, grid) in &calls {
            let (name, kind) = (callable.name(), callable.kind());
            ensure!(kind != Fragment, "`{name}` is a fragment entry; use `typeshade render`");
            ensure!(
                grid.is_none() || kind == Compute,
                "`{name}` is not a compute entry, so it has no workgroups"
            );
        }
        let inputs = self.subject.inputs_from(&callables(&calls), self.subject.json()?)?;
        Ok((calls, inputs))
    }
}
