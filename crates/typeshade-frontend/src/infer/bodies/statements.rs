//! Blocks, branches, and expressions that stand as statements.

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Builtin, Type, with_stack};

use super::inference::Inference;
use crate::faults::{Checked, StatementFault};
use crate::resolve::predeclared::{Expansion, Predeclared};
use crate::syntax::{self, ExprKind as Syntax, Operator, Stmt};
use crate::typed::{Block, ExprId, StmtKind, Yields};

impl<'db> Inference<'db> {
    /// Reads statements as a block of their own.
    pub fn scope(&mut self, statements: &'db [Stmt]) -> Block {
        if statements.is_empty() {
            return Block::default();
        }
        self.conditionally(|this| {
            this.function.at_kernel_top = this.function.is_host_flow;
            this.block(|this| this.statements(statements)).0
        })
    }

    pub fn statements(&mut self, statements: &'db [Stmt]) {
        let outer_constants = self.frame.types.lengths.len();
        with_stack(|| statements.iter().for_each(|statement| self.statement(statement)));
        if !self.frame.body.closures.is_empty() {
            for statement in statements {
                if let syntax::StmtKind::Function(local) = statement.kind {
                    self.read_if_uncalled(local, self.at(statement.node));
                }
            }
        }
        self.frame.types.lengths.truncate(outer_constants);
    }

    /// Reads a statement. An error costs only that statement.
    pub fn statement(&mut self, statement: &'db Stmt) {
        self.last_failed = None;
        self.function.waiting_operands.clear();
        if self.answer.budget.is_endless || self.try_statement(statement).is_err() {
            self.function.failures += 1;
        }
    }

    fn try_statement(&mut self, statement: &'db Stmt) -> Checked<()> {
        use syntax::StmtKind::*;
        let at = self.at(statement.node);
        match &statement.kind {
            Let(pattern, ty, value) => {
                return self
                    .declaration(pattern, ty.as_deref(), *value, at)
                    .inspect_err(|_| self.poison(pattern, ty.as_deref()));
            }
            Expr(expr) => return self.effect(*expr),
            Return(value) => return self.return_statement(*value, at),
            Break(label) => return self.break_statement(label.as_ref(), at),
            Continue(label) => return self.continue_statement(label.as_ref(), at),
            If(arms, otherwise) => self.if_chain(arms, otherwise),
            Block(statements) => {
                let block = self.scope(statements);
                self.push(StmtKind::Block(block), at);
            }
            Loop(_) | ForOf(..) | Switch(..) | Labelled(..) => {
                self.breakable(statement, Vec::new())
            }
            Function(_) => {}
        }
        Ok(())
    }

    /// A condition, or a stand-in for one with an error, so that the rest is still read.
    pub fn lenient_condition(&mut self, expr: syntax::ExprId) -> ExprId {
        self.condition(expr).unwrap_or_else(|_| self.broken(Type::BOOL, self.origin(expr)))
    }

    fn if_chain(&mut self, arms: &'db [syntax::Arm], otherwise: &'db [Stmt]) {
        let Some((arm, later)) = arms.split_first() else { return };
        let condition = self.lenient_condition(arm.condition);
        let then = self.scope(&arm.body);
        let otherwise = match later {
            [] => self.scope(otherwise),
            _ => self.conditionally(|this| {
                this.block(|this| with_stack(|| this.if_chain(later, otherwise))).0
            }),
        };
        self.push(StmtKind::If(condition, then, otherwise), self.at(arm.node));
    }

    /// Reads an expression whose value is not used.
    pub fn effect(&mut self, expr: syntax::ExprId) -> Checked<()> {
        let at = self.origin(expr);
        let value = match self.syntax(expr) {
            Syntax::Assign(target, None, value)
                if self.is_predeclared(*target, Predeclared::Sink) =>
            {
                return self.effect(*value);
            }
            Syntax::Assign(..) | Syntax::Update { .. } => {
                self.tabulated(expr, |this| this.assignment(expr, Yields::Nothing))?
            }
            Syntax::Call(call) if !self.only_builds_a_value(call) => {
                self.expr_or_nothing(expr, None)?
            }
            Syntax::New(_) | Syntax::Chain(_) => self.expr_or_nothing(expr, None)?,
            Syntax::Comma(parts) => {
                return parts.iter().try_for_each(|part| with_stack(|| self.effect(*part)));
            }
            Syntax::Destructure(pattern, value) => {
                return self.destructuring_assignment(pattern, *value, at);
            }
            Syntax::Conditional(test, yes, no) => {
                return self.branch_on(*test, [Some(*yes), Some(*no)], at);
            }
            Syntax::Binary(Operator::Plain(BinaryOp::LogicalAnd), test, yes) => {
                return self.branch_on(*test, [Some(*yes), None], at);
            }
            Syntax::Binary(Operator::Plain(BinaryOp::LogicalOr), test, no) => {
                return self.branch_on(*test, [None, Some(*no)], at);
            }
            _ if self.is_predeclared(expr, Predeclared::Discard) => {
                self.push(StmtKind::Discard, at);
                return Ok(());
            }
            _ => {
                return self
                    .expr_or_nothing(expr, None)
                    .and_then(|_| self.fail(at, StatementFault::UnusedValue));
            }
        };
        let value = self.concrete(value)?;
        self.push(StmtKind::Eval(value), at);
        Ok(())
    }

    pub fn is_predeclared(&mut self, expr: syntax::ExprId, wanted: Predeclared) -> bool {
        matches!(self.syntax(expr), Syntax::Name(_)) && self.predeclared(expr) == Some(wanted)
    }

    /// `c ? f() : g()`, `c && f()` or `c || g()` as a statement.
    fn branch_on(
        &mut self,
        test: syntax::ExprId,
        arms: [Option<syntax::ExprId>; 2],
        at: Origin,
    ) -> Checked<()> {
        let condition = self.condition(test)?;
        let read = |this: &mut Self, arm: Option<_>| {
            arm.map_or(Ok(()), |arm| with_stack(|| this.effect(arm)))
        };
        let [(yes, first), (no, second)] =
            arms.map(|arm| self.conditionally(|this| this.block(|this| read(this, arm))));
        self.push(StmtKind::If(condition, yes, no), at);
        first.and(second)
    }

    /// Whether a call is of a constructor, `select` or a fold, none of which is a statement.
    fn only_builds_a_value(&mut self, call: &syntax::Call) -> bool {
        match self.predeclared(call.callee) {
            Some(Predeclared::Expansion(expansion)) => expansion != Expansion::Random,
            Some(
                Predeclared::Numeric(_)
                | Predeclared::Builtin(Builtin::Select | Builtin::Any | Builtin::All),
            ) => true,
            _ => false,
        }
    }
}
