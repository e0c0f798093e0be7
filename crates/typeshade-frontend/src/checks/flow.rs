//! The ways in which control can leave a block.

use typeshade_ir::{Stmt, StmtKind, with_stack};

#[derive(Clone, Copy, Default)]
pub struct Exits {
    /// Its end can be reached.
    pub completes: bool,
    pub returns: bool,
    /// Bit `n` is set if a `break` leaves the `n`-th enclosing loop or `switch`.
    pub breaks: u128,
    /// Bit `n` is set if a `continue` goes to the `n`-th enclosing loop.
    pub continues: u128,
}

impl Exits {
    fn join(self, other: Exits) -> Exits {
        Exits {
            completes: self.completes || other.completes,
            returns: self.returns || other.returns,
            breaks: self.breaks | other.breaks,
            continues: self.continues | other.continues,
        }
    }

    /// Whether a loop with this body can be left from inside it.
    pub fn leaves_loop(self) -> bool {
        self.returns || self.breaks != 0 || self.continues > 1
    }
}

pub fn exits(block: &[Stmt]) -> Exits {
    let mut so_far = Exits { completes: true, ..Exits::default() };
    for stmt in block {
        let own = match &stmt.kind {
            StmtKind::Return(_) => Exits { returns: true, ..Exits::default() },
            StmtKind::Break(skipped) => {
                Exits { breaks: 1 << skipped.min(&127), ..Exits::default() }
            }
            StmtKind::Continue(skipped) => {
                Exits { continues: 1 << skipped.min(&127), ..Exits::default() }
            }
            StmtKind::If(_, then, otherwise) => with_stack(|| exits(then).join(exits(otherwise))),
            StmtKind::Block(inner) => exits(inner),
            StmtKind::Switch(_, cases) => {
                let unmatched =
                    Exits { completes: !cases.iter().any(|case| case.default), ..Exits::default() };
                let inner = cases.iter().map(|case| exits(&case.body)).fold(unmatched, Exits::join);
                Exits {
                    completes: inner.completes || inner.breaks & 1 != 0,
                    breaks: inner.breaks >> 1,
                    ..inner
                }
            }
            StmtKind::Loop(repeat) => {
                let inner = exits(&repeat.body);
                let tested = repeat.condition.is_some()
                    || repeat.repeat_if.is_some() && (inner.completes || inner.continues & 1 != 0);
                Exits {
                    completes: tested || inner.breaks & 1 != 0,
                    breaks: inner.breaks >> 1,
                    continues: inner.continues >> 1,
                    ..inner
                }
            }
            _ => continue,
        };
        so_far = Exits { completes: own.completes, ..so_far.join(own) };
        if !own.completes {
            break;
        }
    }
    so_far
}

/// A forward analysis whose state is `None` where code cannot be reached.
pub trait Forward {
    type State: Clone;

    fn join(into: &mut Self::State, other: Self::State);

    /// Evaluates one of a statement's own expressions.
    fn evaluate(&mut self, state: &mut Self::State, expr: typeshade_ir::ExprId);

    /// Runs a statement that holds no block and does not jump, or a `return`.
    fn step(&mut self, state: &mut Self::State, stmt: &Stmt);

    /// Whether a `switch` without a `default` is taken to match one of its labels.
    fn is_exhaustive(&self, _selector: typeshade_ir::ExprId) -> bool {
        false
    }
    /// Whether a loop must be run again from the state in which a trip ends.
    fn repeats(&mut self, state: &Self::State) -> bool;
}

/// The states that jumps carry to a loop or `switch`.
struct Landing<S> {
    is_loop: bool,
    broken: Option<S>,
    continued: Option<S>,
}

fn merge<A: Forward>(into: &mut Option<A::State>, other: Option<A::State>) {
    match (into.as_mut(), other) {
        (Some(state), Some(other)) => A::join(state, other),
        (None, other) => *into = other,
        _ => {}
    }
}

/// Runs an analysis over a block, and returns the state at its end.
pub fn run<A: Forward>(analysis: &mut A, block: &[Stmt], state: A::State) -> Option<A::State> {
    run_block(analysis, block, Some(state), &mut Vec::new())
}

fn run_block<A: Forward>(
    analysis: &mut A,
    block: &[Stmt],
    state: Option<A::State>,
    landings: &mut Vec<Landing<A::State>>,
) -> Option<A::State> {
    block.iter().try_fold(state?, |state, stmt| {
        with_stack(|| run_statement(analysis, stmt, state, landings))
    })
}

fn run_statement<A: Forward>(
    analysis: &mut A,
    stmt: &Stmt,
    mut state: A::State,
    landings: &mut Vec<Landing<A::State>>,
) -> Option<A::State> {
    match &stmt.kind {
        StmtKind::If(condition, then, otherwise) => {
            analysis.evaluate(&mut state, *condition);
            let mut after = run_block(analysis, then, Some(state.clone()), landings);
            merge::<A>(&mut after, run_block(analysis, otherwise, Some(state), landings));
            after
        }
        StmtKind::Block(inner) => run_block(analysis, inner, Some(state), landings),
        StmtKind::Switch(selector, cases) => {
            analysis.evaluate(&mut state, *selector);
            landings.push(Landing { is_loop: false, broken: None, continued: None });
            let matches =
                cases.iter().any(|case| case.default) || analysis.is_exhaustive(*selector);
            let mut after = (!matches).then(|| state.clone());
            cases.iter().for_each(|case| {
                merge::<A>(
                    &mut after,
                    run_block(analysis, &case.body, Some(state.clone()), landings),
                )
            });
            merge::<A>(&mut after, landings.pop()?.broken);
            after
        }
        StmtKind::Loop(repeat) => {
            let (mut state, mut after) =
                (run_block(analysis, &repeat.init, Some(state), landings), None);
            for trip in 0.. {
                let mut test = |analysis: &mut A,
                                state: &mut Option<A::State>,
                                test: Option<typeshade_ir::ExprId>| {
                    if let (Some(current), Some(test)) = (state.as_mut(), test) {
                        analysis.evaluate(current, test);
                        merge::<A>(&mut after, state.clone());
                    }
                };
                test(analysis, &mut state, repeat.condition);
                let repeats = |state: &A::State| analysis.repeats(state);
                if trip == 2 || trip == 1 && !state.as_ref().is_some_and(repeats) {
                    break;
                }
                landings.push(Landing { is_loop: true, broken: None, continued: None });
                state = run_block(analysis, &repeat.body, state, landings);
                let landing = landings.pop()?;
                merge::<A>(&mut state, landing.continued);
                state = run_block(analysis, &repeat.update, state, landings);
                test(analysis, &mut state, repeat.repeat_if);
                merge::<A>(&mut after, landing.broken);
            }
            after
        }
        StmtKind::Break(skipped) => {
            merge::<A>(&mut landings.iter_mut().nth_back(*skipped as usize)?.broken, Some(state));
            None
        }
        StmtKind::Continue(skipped) => {
            merge::<A>(
                &mut landings
                    .iter_mut()
                    .filter(|landing| landing.is_loop)
                    .nth_back(*skipped as usize)?
                    .continued,
                Some(state),
            );
            None
        }
        kind => {
            analysis.step(&mut state, stmt);
            (!matches!(kind, StmtKind::Return(_))).then_some(state)
        }
    }
}
