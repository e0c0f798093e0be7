//! Stands in for the GPU tier when the `gpu` feature is off: everything stays on the host.

use std::marker::PhantomData;
use std::ops::Range;

use typeshade_ir::{Combine, FuncId, Literal, Type, Value};
use typeshade_passes::kernel::{ParallelLoop, Register, Routine};
use typeshade_runtime::{Job, Outcome, RunOptions};

use crate::driver::Driver;
use crate::host::Host;
use crate::iterations::Iterations;
use crate::memory::Memory;
use crate::prepared::Prepared;
use crate::resident::Kept;
use crate::run::Run;
use crate::sink::Numbering;
use crate::{CallError, Runtime, Tier};

#[derive(Debug, Default)]
pub(crate) struct Mirror;

impl Mirror {
    pub fn of_zeros() -> Mirror {
        Mirror
    }

    pub fn is_ahead(&self) -> bool {
        false
    }

    pub fn renew(&mut self) -> bool {
        true
    }

    pub fn outdate(&mut self) {}

    pub fn fetch(&mut self, _: &mut Host<'_>) -> Result<(), CallError> {
        Ok(())
    }

    pub fn wait(&mut self) -> Result<(), CallError> {
        Ok(())
    }

    pub fn fetch_later(&mut self, _: Range<usize>) -> Result<Option<Coming>, CallError> {
        Ok(None)
    }

    pub fn write_at(&mut self, _: usize, _: &[u8]) -> Result<bool, CallError> {
        Ok(false)
    }

    pub fn overlaps(&self, _: &Mirror) -> Option<bool> {
        None
    }

    pub fn duplicate(&self) -> Result<Option<Mirror>, CallError> {
        Ok(None)
    }

    pub fn rank(&mut self) -> Result<bool, CallError> {
        Ok(false)
    }

    pub fn scan(
        &mut self,
        _: Literal,
        _: Combine,
        _: &RunOptions,
    ) -> Result<Option<u32>, CallError> {
        Ok(None)
    }
}

#[derive(Debug)]
pub(crate) enum Coming {}

impl Coming {
    pub fn has_arrived(&self) -> bool {
        match *self {}
    }

    pub fn wait<T>(self, _: impl FnOnce(&[u8]) -> T) -> Result<T, CallError> {
        match self {}
    }
}

#[derive(Debug, Default)]
pub(crate) struct Home {}

impl Home {
    pub fn at_once_if_none(&self) -> Option<Unrecorded> {
        None
    }

    pub fn enter(&self, _: &mut Memory<'_>) {}

    pub fn leave(&self, _: &mut Memory<'_>) -> Result<(), CallError> {
        Ok(())
    }
}

pub(crate) struct Unrecorded;

impl Unrecorded {
    pub fn begin() -> Unrecorded {
        Unrecorded
    }
}

pub(crate) enum Counts {
    Known([u32; 3]),
}

impl Kept {
    pub fn prepare(&mut self, _: &Runtime, _: &Type) -> Result<(), CallError> {
        Ok(())
    }

    pub fn counts(&mut self, _: &Runtime, bytes: Range<usize>) -> Result<Counts, CallError> {
        Ok(Counts::Known(self.memory.counts_at(bytes)))
    }
}

impl Runtime {
    pub(crate) fn is_recording(&self) -> bool {
        false
    }
}

impl Run<'_, '_, '_> {
    pub fn dispatch(&mut self, Counts::Known(workgroups): Counts) -> Result<(), CallError> {
        self.whole(Job::Dispatch { entry: self.prepared.function.id(), workgroups })
    }
}

/// Without a device, all registers are the host's and no loops are fused.
impl Driver<'_, '_, '_, '_> {
    pub fn fetch(&mut self, _: impl Fn(Register) -> bool) -> Result<(), CallError> {
        Ok(())
    }

    pub fn fetch_for(&mut self, _: &ParallelLoop) -> Result<(), CallError> {
        Ok(())
    }

    pub fn prepare_routine(&mut self, _: &Routine) -> Result<(), CallError> {
        Ok(())
    }

    pub fn try_storing(&mut self, _: &Routine) -> Result<Option<Outcome>, CallError> {
        Ok(None)
    }

    pub fn patch(&mut self, _: usize, _: &[Register]) {}

    pub fn keeps(&self, _: usize, _: [Register; 1]) -> bool {
        false
    }

    pub fn kept_reductions(&self, _: &[&ParallelLoop], _: usize) -> Vec<(Register, Value)> {
        Vec::new()
    }

    pub fn try_fused(&mut self, _: usize) -> Result<Option<usize>, CallError> {
        Ok(None)
    }
}

pub(crate) struct Session<'r>(Tier, PhantomData<&'r Runtime>);

impl<'r> Session<'r> {
    pub fn new(_: &'r Runtime, _: &'r Prepared, tier: Tier, _: &mut [Memory<'_>]) -> Session<'r> {
        Session(tier, PhantomData)
    }

    pub fn require(&self) -> Result<(), CallError> {
        let why = "the `gpu` tier is not built in; enable the `gpu` feature of `typeshade`";
        if self.0 == Tier::Gpu { Err(CallError::Unsupported(why.to_owned())) } else { Ok(()) }
    }

    pub fn try_job(
        &mut self,
        _: &mut Job<'_>,
        _: &mut [Memory<'_>],
        _: &RunOptions,
        _: Option<Numbering>,
    ) -> Result<Option<Outcome>, CallError> {
        self.require().map(|()| None)
    }

    pub fn try_loop(
        &mut self,
        _: &Iterations<'_>,
        _: &mut [Memory<'_>],
        _: &RunOptions,
    ) -> Result<Option<Outcome>, CallError> {
        Ok(None)
    }

    pub fn try_routine(
        &mut self,
        _: FuncId,
        _: &[Value],
        _: &mut [Memory<'_>],
        _: &RunOptions,
    ) -> Result<Option<Outcome>, CallError> {
        Ok(None)
    }

    pub fn try_scan(
        &mut self,
        _: &Iterations<'_>,
        _: (Literal, Combine),
        _: &mut [Memory<'_>],
        _: &RunOptions,
    ) -> Result<Option<Outcome>, CallError> {
        Ok(None)
    }

    pub fn try_sort(
        &mut self,
        _: usize,
        _: usize,
        _: &mut [Memory<'_>],
    ) -> Result<bool, CallError> {
        Ok(false)
    }

    pub fn timing(&self, _: FuncId) -> impl FnOnce() + use<> {
        || {}
    }

    pub fn remember_savings(&self) {}

    pub fn flush(&self) -> Result<(), CallError> {
        Ok(())
    }

    pub fn leans_to_device(&self, _: FuncId, _: &[Memory<'_>]) -> bool {
        false
    }

    pub fn settle(&mut self, _: &RunOptions) -> Result<(), CallError> {
        Ok(())
    }

    pub fn hand_over(&mut self, _: &mut [Memory<'_>], _: &RunOptions) -> Result<(), CallError> {
        Ok(())
    }
}
