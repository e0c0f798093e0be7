//! What the invocations of a job share.

use typeshade_ir::Effect;
use typeshade_runtime::{Bindings, Cancel, Job, Report, RunError, RunOptions};

use crate::claims::Claims;
use crate::code::{Code, function_position};
use crate::memory::Memory;
use crate::program::Program;

pub(crate) struct Run<'a, 'b> {
    pub(crate) program: &'a Program,
    pub(crate) code: &'a Code,
    pub(crate) memory: Memory<'a, 'b>,
    pub(crate) report: Report,
    pub(crate) claims: Claims,
    pub(crate) cancel: &'a Cancel,
    /// Whether events and traps name their invocation.
    pub(crate) names_invocations: bool,
    /// Whether a discarded invocation must run on for the sake of its neighbours.
    pub(crate) in_quads: bool,
}

impl<'a, 'b> Run<'a, 'b> {
    pub(crate) fn new(
        program: &'a Program,
        job: &Job<'_>,
        bindings: &'a mut Bindings<'b>,
        options: &'a RunOptions,
    ) -> Result<Self, RunError> {
        let function = job.validate(&program.module, bindings)?;
        let differentiates = function.signature.effects.flags.contains(Effect::DERIVATIVES);
        Ok(Run {
            program,
            code: program.code(function_position(&program.module, function.id())),
            memory: Memory::new(program, function, bindings),
            report: Report::new(function, options).fork(),
            claims: Claims::default(),
            cancel: &options.cancel,
            names_invocations: matches!(job, Job::Dispatch { .. } | Job::Draw { .. }),
            in_quads: differentiates && matches!(job, Job::Draw { .. }),
        })
    }
}
