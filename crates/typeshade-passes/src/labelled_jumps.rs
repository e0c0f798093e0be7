//! Rule 7.5: a `break` or `continue` that skips inner statements sets a flag and leaves them one
//! at a time, because neither target has labels.

use typeshade_ir::*;

use crate::edit;

/// Whether a statement is a jump that skips others.
#[inline]
pub(crate) fn skips(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Break(1..) | StmtKind::Continue(1..))
}

pub(crate) fn run(function: &Function) -> Function {
    let mut lowered = function.clone();
    let mut body = std::mem::take(&mut lowered.body);
    Jumps { function: &mut lowered, frames: Vec::new() }.block(&mut body);
    lowered.body = body;
    lowered
}

/// An enclosing loop or `switch`.
struct Frame {
    is_loop: bool,
    /// The jumps that leave it on their way out.
    exits: Vec<Exit>,
}

#[derive(Clone, Copy, PartialEq)]
struct Exit {
    flag: LocalId,
    /// The outermost frame that is skipped. Just after it, a plain jump reaches the target.
    last: usize,
    jump: Jump,
}

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Break,
    Continue,
}

struct Jumps<'a> {
    function: &'a mut Function,
    frames: Vec<Frame>,
}

impl Jumps<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            match stmt.kind {
                StmtKind::Break(skipped @ 1..) => {
                    self.jump(
                        self.frames.len() - skipped as usize,
                        Jump::Break,
                        stmt.origin,
                        block,
                    );
                }
                StmtKind::Continue(skipped @ 1..) => {
                    let mut loops =
                        (0..self.frames.len()).rev().filter(|at| self.frames[*at].is_loop);
                    let last = loops.nth(skipped as usize - 1).unwrap_or(0);
                    self.jump(last, Jump::Continue, stmt.origin, block);
                }
                StmtKind::Loop(_) | StmtKind::Switch(..) => self.breakable(stmt, block),
                _ => {
                    with_stack(|| stmt.kind.for_each_block_mut(|inner| self.block(inner)));
                    block.push(stmt);
                }
            }
        }
    }

    fn jump(&mut self, last: usize, jump: Jump, origin: Origin, out: &mut Block) {
        let known =
            self.frames[last].exits.iter().find(|exit| exit.last == last && exit.jump == jump);
        let exit = known.copied().unwrap_or_else(|| {
            let name = match jump {
                Jump::Break => "break_outer",
                Jump::Continue => "continue_outer",
            };
            Exit { flag: self.function.temporary(name, Type::BOOL, true), last, jump }
        });
        for frame in &mut self.frames[last..] {
            if !frame.exits.contains(&exit) {
                frame.exits.push(exit);
            }
        }
        out.extend([edit::raise(self.function, exit.flag, origin), StmtKind::Break(0).at(origin)]);
    }

    fn breakable(&mut self, mut stmt: Stmt, out: &mut Block) {
        let depth = self.frames.len();
        let origin = stmt.origin;
        self.frames.push(Frame { is_loop: matches!(stmt.kind, StmtKind::Loop(_)), exits: vec![] });
        with_stack(|| stmt.kind.for_each_block_mut(|inner| self.block(inner)));
        let exits = self.frames.pop().map(|frame| frame.exits).unwrap_or_default();
        for exit in exits.iter().filter(|exit| exit.last == depth) {
            out.push(edit::declare_flag(self.function, exit.flag, origin));
        }
        out.push(stmt);
        for exit in exits {
            let arrived = exit.jump == Jump::Continue && exit.last == depth;
            let jump = if arrived { StmtKind::Continue(0) } else { StmtKind::Break(0) };
            out.push(edit::when(self.function, exit.flag, vec![jump.at(origin)], origin));
        }
    }
}
