//! Turns jumps into flags, so that a block runs backwards in the order of its statements.
//!
//! Two kinds of loop are left. One is [`Counted`], and its body changes neither counter nor bound.
//! The other has only a body, and a flag as its condition.

use typeshade_ir::*;

use super::mentions::Mentions;
use crate::compose::{Composer, Term};
use crate::kernel::{Counted, compare_unsigned};

pub(super) fn remove(code: &Composer, body: Block) -> Block {
    let mut remover = Remover { code, targets: Vec::new() };
    code.block(|| _ = remover.statements(body))
}

/// The most statements that may jump, in one part of a block.
const MOST_EXITS: usize = 8;

/// A loop or a `switch`.
struct Target<'a> {
    /// Whether the rest of this pass through its body is skipped.
    is_over: Term<'a>,
    /// For a loop, whether it goes on.
    goes_on: Option<Term<'a>>,
    is_broken: bool,
}

struct Remover<'a> {
    code: &'a Composer,
    targets: Vec<Target<'a>>,
}

/// The outermost target that some statements may jump to.
type Exit = Option<usize>;

fn outermost(one: Exit, other: Exit) -> Exit {
    one.into_iter().chain(other).min()
}

/// Whether the end of a block is out of reach, by the look of its last statement.
fn always_jumps(block: &[Stmt]) -> bool {
    with_stack(|| match block.last().map(|last| &last.kind) {
        Some(StmtKind::Break(_) | StmtKind::Continue(_)) => true,
        Some(StmtKind::If(_, then, otherwise)) => always_jumps(then) && always_jumps(otherwise),
        Some(StmtKind::Block(inner)) => always_jumps(inner),
        _ => false,
    })
}

/// Whether it is a branch with a jump in it, outside any loop.
fn may_leave(stmt: &Stmt) -> bool {
    let mut leaves = false;
    if matches!(stmt.kind, StmtKind::If(..) | StmtKind::Block(_)) {
        let is_jump = |it: &Stmt| matches!(it.kind, StmtKind::Break(_) | StmtKind::Continue(_));
        stmt.kind.for_each_block(|arm| {
            leaves |= arm.iter().any(|it| is_jump(it) || with_stack(|| may_leave(it)))
        });
    }
    leaves
}

impl<'a> Remover<'a> {
    fn block(&mut self, block: Block) -> (Block, Exit) {
        let mut exit = None;
        let code = self.code;
        (code.block(|| exit = with_stack(|| self.statements(block))), exit)
    }

    /// Each statement that may jump puts the rest one level deeper. So a long run of them is cut into
    /// parts that follow each other, with their variables declared ahead.
    fn statements(&mut self, block: Block) -> Exit {
        let code = self.code;
        let makes_array = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Let(it, _) if !code.local(it).ty().is_value());
        let is_long = block.iter().filter(|stmt| may_leave(stmt)).count() > MOST_EXITS;
        let Some(is_over) = self
            .targets
            .last()
            .map(|it| it.is_over)
            .filter(|_| is_long && !block.iter().any(makes_array))
        else {
            return self.nested(block);
        };
        let (mut parts, mut exits) = (Vec::<Block>::new(), 0);
        for mut stmt in block {
            if let StmtKind::Let(local, value) = stmt.kind {
                code.push(StmtKind::Let(local, None));
                code.local(local).make_mutable();
                let Some(value) = value else { continue };
                stmt.kind = StmtKind::Assign(code.local(local).copy(), None, value);
            }
            parts.resize(exits / MOST_EXITS + 1, Block::new());
            exits += usize::from(may_leave(&stmt));
            parts.last_mut().into_iter().for_each(|part| part.push(stmt.clone()));
        }
        let mut exit = None;
        parts
            .into_iter()
            .for_each(|part| code.when(!is_over, || exit = outermost(exit, self.nested(part))));
        exit
    }

    fn nested(&mut self, mut rest: Block) -> Exit {
        let code = self.code;
        rest.reverse();
        while let Some(Stmt { kind, origin }) = rest.pop() {
            code.locate(origin);
            let exit = match kind {
                StmtKind::Block(inner) => {
                    rest.extend(inner.into_iter().rev());
                    None
                }
                StmtKind::Break(_) | StmtKind::Continue(_) => return self.jump(&kind),
                StmtKind::If(test, mut then, mut otherwise) => {
                    match (always_jumps(&then), always_jumps(&otherwise)) {
                        (true, _) => otherwise.extend(rest.drain(..).rev()),
                        (_, true) => then.extend(rest.drain(..).rev()),
                        _ => {}
                    }
                    let [(then, one), (otherwise, other)] =
                        [then, otherwise].map(|arm| self.block(arm));
                    code.extend([StmtKind::If(test, then, otherwise).at(origin)]);
                    outermost(one, other)
                }
                StmtKind::Switch(selector, cases) => self.switch(selector, cases, origin),
                StmtKind::Loop(repeat) => self.repeat(*repeat, origin),
                plain => {
                    code.push(plain);
                    None
                }
            };
            if let (Some(_), Some(innermost), false) = (exit, self.targets.last(), rest.is_empty())
            {
                let is_reached = (!innermost.is_over).copy();
                rest.reverse();
                let (rest, later) = self.block(rest);
                code.extend([StmtKind::If(is_reached, rest, Block::new()).at(origin)]);
                return outermost(exit, later);
            } else if exit.is_some() {
                return exit;
            }
        }
        None
    }

    fn jump(&mut self, jump: &StmtKind) -> Exit {
        let (breaks, skipped) = match *jump {
            StmtKind::Break(skipped) => (true, skipped),
            StmtKind::Continue(skipped) => (false, skipped),
            _ => return None,
        };
        let reachable =
            (0..self.targets.len()).filter(|at| breaks || self.targets[*at].goes_on.is_some());
        let aim = reachable.rev().nth(skipped as usize)?;
        for (at, target) in self.targets.iter_mut().enumerate().skip(aim) {
            target.is_over.set(self.code.boolean(true));
            if let Some(goes_on) = target.goes_on.filter(|_| breaks || at > aim) {
                goes_on.set(self.code.boolean(false));
                target.is_broken = true;
            }
        }
        Some(aim)
    }

    /// Writes the body of a target. Gives where it may jump beyond that, and whether it may be left early.
    fn inside(&mut self, goes_on: Option<Term<'a>>, body: Block) -> (Exit, bool) {
        let is_over = self.code.variable("is_over", self.code.boolean(false));
        self.targets.push(Target { is_over, goes_on, is_broken: false });
        let exit = with_stack(|| self.statements(body));
        let is_broken = self.targets.pop().is_some_and(|target| target.is_broken);
        (exit.filter(|aim| *aim < self.targets.len()), is_broken)
    }

    fn switch(&mut self, selector: ExprId, mut cases: Vec<Case>, origin: Origin) -> Exit {
        let code = self.code;
        let selector = code.bind("selector", code.term(selector));
        cases.sort_by_key(|case| case.default);
        let chain = cases.into_iter().rev().fold(Block::new(), |otherwise, case| {
            let tests = case.labels.iter().map(|label| selector.equals(code.term(*label)));
            match tests.reduce(|one, other| one | other).filter(|_| !case.default) {
                Some(test) => vec![StmtKind::If(test.copy(), case.body, otherwise).at(origin)],
                None => case.body,
            }
        });
        self.inside(None, chain).0
    }

    fn repeat(&mut self, mut repeat: Loop, origin: Origin) -> Exit {
        let code = self.code;
        compare_unsigned(code, &mut repeat);
        let goes_on = code.variable("goes_on", code.boolean(true));
        let written = std::mem::take(&mut repeat.body);
        let mut ends = (None, false);
        repeat.body = code.block(|| ends = self.inside(Some(goes_on), written));
        let (exit, is_broken) = ends;
        code.locate(origin);
        if let Some(counted) =
            code.edit(|function| steady_count(function, &repeat)).filter(|_| !is_broken)
        {
            let is_counter =
                |stmt: &Stmt| matches!(stmt.kind, StmtKind::Let(it, _) if it == counted.counter);
            let (init, others) = repeat.init.into_iter().partition(is_counter);
            self.statements(others);
            code.extend([StmtKind::Loop(Box::new(Loop { init, ..repeat })).at(origin)]);
            return exit;
        }
        let Loop { init, condition, mut body, update, repeat_if } = repeat;
        self.statements(init);
        let mut update = self.block(update).0;
        code.locate(origin);
        update
            .extend(code.block(|| repeat_if.into_iter().for_each(|it| goes_on.set(code.term(it)))));
        match is_broken {
            true => body.push(StmtKind::If(goes_on.copy(), update, Block::new()).at(origin)),
            false => body.extend(update),
        }
        if let Some(condition) = condition {
            let end = code.block(|| goes_on.set(code.boolean(false)));
            body = vec![StmtKind::If(condition, body, end).at(origin)];
        }
        let flagged = Loop { condition: Some(goes_on.copy()), body, ..Loop::default() };
        code.push(StmtKind::Loop(Box::new(flagged)));
        exit
    }
}

/// The header of a loop that it alone decides the trips of.
fn steady_count(function: &Function, repeat: &Loop) -> Option<Counted> {
    let counted = Counted::of(function, repeat)?;
    let written = Mentions::of_block(function, &repeat.body);
    let bound = Mentions::of_expr(function, counted.bound);
    let moves = written.written.contains(&counted.counter)
        || bound.read.iter().any(|read| written.written.contains(read))
        || bound.measured.iter().any(|list| written.pushed.contains(list));
    let only_declares = repeat.init.iter().all(|stmt| matches!(stmt.kind, StmtKind::Let(..)));
    let wraps = counted.trips(function).is_some_and(|trips| trips.wraps);
    (!moves && !wraps && only_declares).then_some(counted)
}
