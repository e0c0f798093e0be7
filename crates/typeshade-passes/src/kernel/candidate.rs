//! Tries one loop: as it is written, and then with its callees in place and its variables rewritten.

use std::cell::LazyCell;

use typeshade_ir::*;

use super::arranger::Arranger;
use super::counted::Counted;
use super::inline::Reach;
use super::liveness::exposed;
use super::proof::{Powers, Proof, check_header, prove};
use super::rewrite::Rewrite;
use super::scope::Scope;
use super::skipping::Hazards;
use super::staging::Staging;
use crate::findings::kernels::{Reason, Refusal};

/// A loop that runs in parallel.
pub(super) struct Candidate {
    pub origin: Origin,
    /// The counter's start and its bound, as they are written.
    pub end_origins: [Origin; 2],
    pub repeat: Loop,
    pub proof: Proof,
    pub staging: Option<Staging>,
    /// The loop as it is written, from where the rewriting's header leaves off.
    pub written: Loop,
    /// The float sums and products that it takes in another order than TypeScript.
    pub reordered: Vec<(Combine, Scalar)>,
    /// Whether the author did not write it.
    pub is_generated: bool,
}

/// The statements around the parallel form of a loop: see [`Rewrite`].
#[derive(Default)]
pub(super) struct Around {
    pub header: Block,
    pub before: Block,
    pub after: Block,
}

/// The parallel form of a loop.
pub(super) fn judge(
    arranger: &mut Arranger<'_>,
    written: &Loop,
    origin: Origin,
) -> Result<(Candidate, Around), Refusal> {
    let code = arranger.code;
    let counted = code.edit(|function| Counted::of(function, written));
    let counted = counted.ok_or(Reason::Uncounted.at(origin))?;
    let attempt = |arranger: &Arranger<'_>, repeat: &Loop, powers| {
        code.edit(|function| {
            prove(
                Scope { module: arranger.module, function },
                repeat,
                origin,
                &arranger.above,
                powers,
            )
        })
    };
    let candidate = |arranger: &Arranger<'_>, repeat, proof: Proof| Candidate {
        reordered: code
            .edit(|function| proof.reordered(Scope { module: arranger.module, function })),
        origin,
        end_origins: code
            .edit(|function| [counted.start, counted.bound].map(|end| function[end].origin)),
        repeat,
        proof,
        staging: None,
        written: written.clone(),
        is_generated: false,
    };
    let first_refusal = match attempt(arranger, written, Powers::AsWritten) {
        Ok(proof) => {
            return Ok((candidate(arranger, written.clone(), proof), Around::default()));
        }
        Err(refusal) => refusal,
    };
    if first_refusal.reason.is_final() {
        return Err(first_refusal);
    }

    let mut body = arranger.copy(&written.body);
    arranger.inliner.block(code, &mut body, Reach::Accesses);
    let mut rewrite = Rewrite::new(code, origin, counted, Loop { body, ..written.clone() });
    rewrite.flatten();
    // The rewritings rename what the body writes, after which this could not be seen.
    let survey = rewrite.survey();
    code.edit(|function| {
        check_header(Scope { module: arranger.module, function }, counted, &survey)
    })?;
    let carried = code.edit(|function| exposed(function, &rewrite.repeat.body));
    let stop = rewrite.cut_exits();
    if stop.is_none() {
        rewrite.carry_prefixes();
        rewrite.separate_best();
        rewrite.separate_parts();
    }
    // What the last iteration leaves would have to be settled before an exit.
    rewrite.privatise_scratch(&carried, &LazyCell::new(|| arranger.live_locals()), stop.is_none());
    rewrite.header.iter().chain(&rewrite.before).for_each(|stmt| arranger.note_constant(stmt));
    let powers = if stop.is_some() { Powers::AsWritten } else { Powers::Staged };
    let mut proof = match attempt(arranger, &rewrite.repeat, powers) {
        Ok(proof) => proof,
        Err(Refusal { reason: Reason::Carried(_) | Reason::RunningTotal(_), .. })
            if stop.is_some() =>
        {
            return Err(first_refusal);
        }
        Err(Refusal { reason: Reason::ReadsOthers(_), .. })
            if stop.is_none() && rewrite.steps_counters() =>
        {
            rewrite.draw_tickets();
            rewrite.header.iter().for_each(|stmt| arranger.note_constant(stmt));
            attempt(arranger, &rewrite.repeat, powers)?
        }
        Err(refusal) => return Err(refusal),
    };
    for operand in &rewrite.guessed {
        code.edit(|function| {
            proof.hazards.include(Scope { module: arranger.module, function }, *operand)
        })?;
    }
    let guesses = !rewrite.guessed.is_empty() && proof.hazards != Hazards::default();
    let mut candidate = candidate(arranger, Loop::default(), proof);
    // These may end up running as they are written, on some tiers only, so they reorder no sum.
    if (stop.is_some() || guesses) && !candidate.reordered.is_empty() {
        return Err(first_refusal);
    }
    candidate.staging = rewrite.stage(arranger.module, &mut candidate.proof, stop)?;
    let Rewrite { header, before, repeat, after, .. } = rewrite;
    candidate.written.init.clone_from(&repeat.init);
    Ok((Candidate { repeat, ..candidate }, Around { header, before, after }))
}
