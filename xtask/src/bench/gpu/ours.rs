//! Our side of a race on a GPU, called through the public library.

use std::time::Duration;

use anyhow::Result;
use typeshade::Options;
use typeshade::runtime::{Callable, Resident, Runtime};

use super::queued;
use crate::bench::kernels::argument::Argument;
use crate::bench::kernels::case::Case;
use crate::bench::kernels::kernel::Kernel;
use crate::bench::timing::{TURN, best_within, timed};

const RESTORE: &str = "'use typeshade';
    export function restore(to: Uint32Array, from: Uint32Array) { to.set(from); }";

/// Where the arrays are between calls. Textures are always the host's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Resident,
    Host,
}

pub struct Ours {
    runtime: Runtime,
    callable: Callable,
    restore: Callable,
    case: Case,
    /// For each argument, which of the callable's inputs it is.
    inputs: Vec<Option<usize>>,
    residents: Vec<Option<Resident<u8>>>,
    /// The first contents of the arrays that the case restores, for either place.
    originals: Vec<(Argument, Resident<u8>)>,
    /// The least time that a call has taken to return.
    pub host_share: Duration,
}

impl Ours {
    pub fn new(kernel: &Kernel, case: Case, runtime: &Runtime, place: Place) -> Result<Ours> {
        Ours::with_options(kernel, case, runtime, place, &Options::default())
    }

    pub fn with_options(
        kernel: &Kernel,
        case: Case,
        runtime: &Runtime,
        place: Place,
        options: &Options,
    ) -> Result<Ours> {
        let compile = |source, entry| -> Result<_> {
            Ok(typeshade::compile(source, options)?.callable(entry)?)
        };
        let source = kernel.source()?;
        let callable = compile(&source, kernel.entry)?;
        let resident = |argument: &Argument| {
            let is_resident = place == Place::Resident && argument.is_array();
            is_resident.then(|| Resident::new(&argument.bytes()))
        };
        let originals = case.restored.iter().map(|at| &case.arguments[*at]);
        Ok(Ours {
            runtime: runtime.clone(),
            restore: compile(RESTORE, "restore")?,
            inputs: case.inputs_of(&callable),
            residents: case.arguments.iter().map(resident).collect(),
            originals: originals.map(|it| (it.clone(), Resident::new(&it.bytes()))).collect(),
            host_share: Duration::MAX,
            callable,
            case,
        })
    }

    /// The positions of the arguments that a call changes.
    pub fn written(&self) -> Vec<usize> {
        self.case.written_by(&self.callable)
    }

    pub fn call(&mut self) -> Result<()> {
        let mut call = self.callable.call(&self.runtime);
        let arguments = self.case.arguments.iter_mut().zip(&self.residents);
        for ((argument, resident), input) in arguments.zip(&self.inputs) {
            let Some(input) = input.map(|at| &self.callable.inputs()[at]) else { continue };
            call = match resident {
                Some(resident) => call.arg(&input.name, resident),
                None => call.arg(&input.name, argument.lend(&input.ty, input.written)),
            };
        }
        call = call.workgroups(self.case.workgroups);
        call.run()?;
        Ok(())
    }

    pub fn wait(&self) -> Result<()> {
        Ok(self.residents.iter().flatten().try_for_each(Resident::wait)?)
    }

    /// The bytes of each argument that a call changes.
    pub fn answer(&self) -> Result<Vec<Vec<u8>>> {
        let read = |at: usize| match &self.residents[at] {
            Some(resident) => Ok(resident.read()?),
            None => Ok(self.case.arguments[at].bytes().into_owned()),
        };
        self.written().into_iter().map(read).collect()
    }

    fn restore(&mut self) -> Result<()> {
        for (at, (original, from)) in self.case.restored.iter().zip(&self.originals) {
            match &self.residents[*at] {
                Some(to) => {
                    self.restore.call(&self.runtime).arg("to", to).arg("from", from).run()?;
                }
                None => self.case.arguments[*at].restore(original),
            }
        }
        self.wait()
    }

    /// The best time of one call.
    pub fn take_turn(&mut self) -> Result<Duration> {
        let calls = queued(&self.case);
        best_within(TURN, || {
            self.restore()?;
            let all = timed(|| {
                let queueing = timed(|| (0..calls).try_for_each(|_| self.call()))?;
                self.host_share = self.host_share.min(queueing / calls);
                self.wait()
            });
            Ok(all? / calls)
        })
    }
}
