//! Runs a function's last sum only once, on the way back, unless that needs its result first.

use typeshade_ir::*;

use super::mentions::{Locals, Mentions};
use crate::compose::{Composer, Term};

/// One sum of the last loop.
#[derive(Clone, Copy)]
pub(super) struct Twin<'a> {
    /// The constant that keeps its value from before the loop.
    pub before: Term<'a>,
    pub sum: Term<'a>,
    /// The same sum, as the way back adds it up again.
    pub again: Term<'a>,
}

/// Drops the loop that goes forwards, and gives the one that now does its work too.
pub(super) fn sum_on_the_way_back(
    code: &Composer,
    body: &mut Block,
    twins: &[Twin<'_>],
) -> Option<Stmt> {
    let Twin { before, sum, again } = *twins.first()?;
    let mentions = |stmt: &Stmt| code.edit(|function| Mentions::of_statement(function, stmt));
    let next_write = |after: usize, variable: Term<'_>| {
        let variable = variable.as_local()?;
        (after..body.len()).find(|at| mentions(&body[*at]).written.contains(&variable))
    };
    let forwards = next_write(next_write(0, before)? + 1, sum)?;
    let back = next_write(next_write(forwards, again)? + 1, again)?;
    let mut written: Locals = twins.iter().filter_map(|twin| twin.sum.as_local()).collect();
    let mut read = Locals::default();
    let (mut early, mut late) = (Block::new(), Block::new());
    for (at, stmt) in body.iter().enumerate().take(back + 1).skip(forwards + 1) {
        let own = mentions(stmt);
        let needs_sum =
            own.used().chain(own.measured.iter().copied()).any(|it| written.contains(&it));
        let must_wait = needs_sum || own.written.iter().any(|it| read.contains(it));
        if own.shows || must_wait && at == back {
            return None;
        }
        if must_wait {
            written.extend(own.written);
            read.extend(own.read);
        }
        if must_wait { &mut late } else { &mut early }.push(stmt.clone());
    }
    let both = early.last().cloned();
    early.extend(code.block(|| twins.iter().for_each(|twin| twin.sum.set(twin.again))));
    body.splice(forwards..=back, early.into_iter().chain(late));
    both
}
