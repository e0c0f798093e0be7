//! Runs an analysis along every path through a block.

use typeshade_ir::{Stmt, StmtKind, with_stack};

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
            let mut state = run_block(analysis, &repeat.init, Some(state), landings);
            let mut after = None;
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
