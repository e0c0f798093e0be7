//! The ways in which control can leave a block.

use typeshade_ir::with_stack;

use super::globals::declaration_of;
use super::ids::Block;
use super::nodes::{Clause, ExprKind, Lane, StmtKind};
use super::tree::Tree;
use crate::Db;
use crate::syntax::{DeclKind, members};

#[derive(Clone, Copy, Default)]
pub struct Exits {
    /// Its end can be reached.
    pub completes: bool,
    returns: bool,
    /// Bit `n` is set if a `break` leaves the `n`-th enclosing loop or `switch`.
    breaks: u128,
    /// Bit `n` is set if a `continue` goes to the `n`-th enclosing loop.
    continues: u128,
}

impl Exits {
    const COMPLETES: Exits = Exits { completes: true, returns: false, breaks: 0, continues: 0 };

    fn join(self, other: Exits) -> Exits {
        Exits {
            completes: self.completes || other.completes,
            returns: self.returns || other.returns,
            breaks: self.breaks | other.breaks,
            continues: self.continues | other.continues,
        }
    }

    /// As seen from outside a statement that `break` leaves.
    fn after_breakable(self) -> Exits {
        Exits {
            completes: self.completes || self.breaks & 1 != 0,
            breaks: self.breaks >> 1,
            ..self
        }
    }

    /// Whether a loop with this body can be left from inside it.
    pub fn leaves_loop(self) -> bool {
        self.returns || self.breaks != 0 || self.continues > 1
    }
}

/// The blocks of a `switch`. A last clause without statements has an empty one.
fn bodies(clauses: &[Clause]) -> impl Iterator<Item = Block> {
    let trailing = clauses.last().filter(|last| last.body.is_none()).map(|_| Block::default());
    clauses.iter().filter_map(|clause| clause.body).chain(trailing)
}

fn has_default(clauses: &[Clause]) -> bool {
    clauses.iter().any(|clause| clause.label.is_none())
}

impl Tree {
    pub fn exits(&self, block: Block) -> Exits {
        let bit = |skipped: u32| 1 << skipped.min(u128::BITS - 1);
        let mut so_far = Exits::COMPLETES;
        for statement in &self[block] {
            let own = match &statement.kind {
                StmtKind::Return(_) => Exits { returns: true, ..Exits::default() },
                StmtKind::Break(skipped) => Exits { breaks: bit(*skipped), ..Exits::default() },
                StmtKind::Continue(skipped) => {
                    Exits { continues: bit(*skipped), ..Exits::default() }
                }
                StmtKind::If(_, then, otherwise) => {
                    with_stack(|| self.exits(*then).join(self.exits(*otherwise)))
                }
                StmtKind::Block(inner) => self.exits(*inner),
                StmtKind::Labelled(inner) => self.exits(*inner).after_breakable(),
                StmtKind::Switch(_, clauses) => {
                    let unmatched = Exits { completes: !has_default(clauses), ..Exits::default() };
                    bodies(clauses)
                        .map(|body| self.exits(body))
                        .fold(unmatched, Exits::join)
                        .after_breakable()
                }
                StmtKind::ForOf { body, .. } => {
                    let trip = self.exits(*body);
                    Exits { completes: true, continues: trip.continues >> 1, ..trip }
                        .after_breakable()
                }
                StmtKind::Loop(repeat) => {
                    let trip = self.exits(repeat.body);
                    let reaches_test =
                        !repeat.tests_last || trip.completes || trip.continues & 1 != 0;
                    let completes = reaches_test && !self.always_holds(repeat.condition);
                    Exits { completes, continues: trip.continues >> 1, ..trip }.after_breakable()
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

    /// Whether the end of a function's body can be reached. Most end in a `return`.
    pub fn completes(&self, body: Block) -> bool {
        !matches!(self.last_statement(body), Some(StmtKind::Return(_)))
            && self.exits(body).completes
    }

    pub fn last_statement(&self, block: Block) -> Option<&StmtKind> {
        self[block]
            .iter()
            .rev()
            .map(|last| &last.kind)
            .find(|kind| !matches!(kind, StmtKind::Uncalled(_)))
    }

    /// Whether the labels name every member of an enum or a union of strings, which TypeScript takes as complete.
    pub fn covers_enum(&self, db: &dyn Db, clauses: &[Clause]) -> bool {
        let labels = || clauses.iter().filter_map(|clause| clause.label);
        if let Some(Lane::Choice(choice)) = labels().next().map(|label| self[label].lane) {
            return self.choices[choice as usize].len() <= labels().count();
        }
        let list = labels().find_map(|label| match &self[label].kind {
            ExprKind::Global(member) => declaration_of(member.id).parent(db),
            _ => None,
        });
        list.is_some_and(|list| {
            list.kind(db) == DeclKind::Enum && members(db, list).len() <= labels().count()
        })
    }

    /// Whether a block can only reach its end by missing every label of such a `switch`.
    pub fn ends_in_exhaustive_switch(&self, db: &dyn Db, block: Block) -> bool {
        let never_ends = |block: Block| {
            !self.exits(block).completes || self.ends_in_exhaustive_switch(db, block)
        };
        with_stack(|| match self.last_statement(block) {
            Some(StmtKind::Switch(_, clauses)) => {
                (has_default(clauses) || self.covers_enum(db, clauses))
                    && bodies(clauses).all(|body| never_ends(body) && self.exits(body).breaks == 0)
            }
            Some(StmtKind::If(_, then, otherwise)) => never_ends(*then) && never_ends(*otherwise),
            Some(StmtKind::Block(inner) | StmtKind::Labelled(inner)) => {
                never_ends(*inner) && self.exits(*inner).breaks == 0
            }
            _ => false,
        })
    }
}
