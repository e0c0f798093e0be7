//! Blocks, declarations, branches and returns.

use typeshade_diagnostics::Origin;
use typeshade_ir::{self as ir, Builtin, ExprId, Literal, Type, with_stack};

use super::lowering::{Binding, Lowering};
use crate::typed::{
    self, Block, Clause, ExprKind, FunctionKind, Stmt, StmtKind, VariableId, VariableKind,
};

/// Drops a clause's final `break` (Rule 7.2, row 6).
fn drop_final_break(block: &mut ir::Block) {
    match block.last_mut().map(|last| &mut last.kind) {
        Some(ir::StmtKind::Break(0)) => _ = block.pop(),
        Some(ir::StmtKind::Block(inner)) => drop_final_break(inner),
        _ => {}
    }
}

impl<'t> Lowering<'_, 't> {
    /// Lowers statements as a block of their own.
    pub fn scope(&mut self, block: Block) -> ir::Block {
        let statements = &self.tree[block];
        if statements.is_empty() {
            return Vec::new();
        }
        self.nested(|this| {
            this.block.reserve_exact(statements.len());
            this.statements(statements, |_| ());
        })
    }

    /// Lowers statements and then `last`, which is still in the scope of their declarations. What
    /// follows a jump is left out, as are the names of constants that no use has kept.
    pub fn statements<R>(
        &mut self,
        statements: &'t [Stmt],
        last: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let start = self.block.len();
        let outer_has_names = std::mem::take(&mut self.has_unused_names);
        let mut reachable = None;
        with_stack(|| {
            for statement in statements {
                self.statement(statement);
                if matches!(
                    statement.kind,
                    StmtKind::Return(_) | StmtKind::Break(_) | StmtKind::Continue(_)
                ) {
                    reachable.get_or_insert(self.block.len());
                }
            }
        });
        let outcome = last(self);
        self.block.truncate(reachable.unwrap_or(usize::MAX));
        if std::mem::replace(&mut self.has_unused_names, outer_has_names) {
            let mut own = self.block.split_off(start);
            own.retain(|statement| !matches!(statement.kind, ir::StmtKind::Let(local, _) if self.state(local).is_unused_name));
            self.block.append(&mut own);
        }
        outcome
    }

    pub fn statement(&mut self, statement: &'t Stmt) {
        let at = statement.origin;
        let kind = match statement.kind {
            StmtKind::Let(variable) => return self.let_statement(variable, at),
            StmtKind::Declare { variable, asserted } => {
                let local = self.declare(variable);
                self.output[local].mutable = true;
                self.notes.unassigned.extend((!asserted).then_some(local));
                ir::StmtKind::Let(local, None)
            }
            StmtKind::Hold(variable) => return self.hold_variable(variable),
            StmtKind::Eval(value) => return self.effect(value, at),
            StmtKind::Initialise { field, value } => {
                let field = self.expr(field);
                let value = self.expr(value);
                self.mark_written(field);
                ir::StmtKind::Assign(field, None, value)
            }
            StmtKind::If(condition, then, otherwise) => {
                let condition = self.expr(condition);
                ir::StmtKind::If(self.flatten(condition), self.scope(then), self.scope(otherwise))
            }
            StmtKind::Loop(ref repeat) => self.general_loop(repeat),
            StmtKind::ForOf { list, counter, body } => self.for_of(list, counter, body, at),
            StmtKind::Switch(selector, ref clauses) => self.switch(selector, clauses),
            StmtKind::Block(block) => ir::StmtKind::Block(self.scope(block)),
            StmtKind::Labelled(block) => {
                let only = ir::Case { labels: Vec::new(), default: true, body: self.scope(block) };
                ir::StmtKind::Switch(self.output.literal(Literal::I32(0), at), vec![only])
            }
            StmtKind::Break(skipped) => ir::StmtKind::Break(skipped),
            StmtKind::Continue(skipped) => ir::StmtKind::Continue(skipped),
            StmtKind::Return(value) => self.exit(value, at),
            StmtKind::Discard => ir::StmtKind::Discard,
            StmtKind::Uncalled(function) => {
                let unit = self.closure(function).map(|closure| closure.unit);
                return self.uncalled.extend(unit);
            }
        };
        self.push(kind, at);
    }

    /// Lowers the whole of a statement's expression, in which a chain of calls can come apart.
    pub fn whole_expr(&mut self, value: typed::ExprId) -> ExprId {
        self.chain.whole = Some(self.tree.before_upcast(value));
        self.expr(value)
    }

    fn let_statement(&mut self, variable: VariableId, at: Origin) {
        let source = &self.tree[variable];
        let value =
            source.initial.map(|value| self.whole_expr(value)).map(|value| self.flatten(value));
        let local = self.declare(variable);
        let is_number = source.kind == VariableKind::Number;
        self.state_mut(local).is_unused_name = is_number;
        self.has_unused_names |= is_number;
        self.notes.copies_lanes |= matches!(source.ty, Type::Vector(..) | Type::Matrix(..))
            && source.access.may_change()
            && value.is_some_and(|value| self.output.base(value).is_some());
        self.push(ir::StmtKind::Let(local, value), at);
    }

    pub fn hold_variable(&mut self, variable: VariableId) {
        let source = &self.tree[variable];
        let Some(value) = source.initial.map(|value| self.whole_expr(value)) else { return };
        let held = if source.kind == VariableKind::Alias {
            self.placed(&source.name, value)
        } else {
            self.fixed(&source.name, value)
        };
        self.bind(variable, Binding::Place(held));
    }

    fn effect(&mut self, value: typed::ExprId, at: Origin) {
        if let ExprKind::Sequence(block, last) = self.tree[value].kind {
            self.tree[block].iter().for_each(|statement| self.statement(statement));
            last.filter(|last| !self.tree.is_place(*last))
                .into_iter()
                .for_each(|last| self.effect(last, at));
        } else if let ExprKind::Assign(assignment) = self.tree[value].kind {
            self.assignment(assignment, self.tree[value].origin);
        } else {
            let value = self.whole_expr(value);
            self.discard(value, at);
        }
    }

    /// Pushes an expression as a statement.
    pub fn discard(&mut self, value: ExprId, at: Origin) {
        let value = self.flatten(value);
        match &self.output[value].kind {
            ir::ExprKind::Builtin(Builtin::Select, _) => _ = self.fixed("_unused", value),
            ir::ExprKind::Call(..) | ir::ExprKind::Builtin(..) => {
                self.push(ir::StmtKind::Eval(value), at)
            }
            _ => _ = self.fixed("_unused", value),
        }
    }

    /// What a `return` becomes.
    pub fn exit(&mut self, value: Option<typed::ExprId>, at: Origin) -> ir::StmtKind {
        if let Some(inner_loops) = self.loops_in_callback {
            return ir::StmtKind::Continue(inner_loops);
        }
        if let FunctionKind::Constructor(construction) = self.tree[self.source].kind {
            self.tree[construction.epilogue].iter().for_each(|statement| self.statement(statement));
            return ir::StmtKind::Return(
                self.this.filter(|_| construction.makes_object).map(|this| self.again(this, at)),
            );
        }
        let value = value.map(|value| self.whole_expr(value)).map(|value| self.flatten(value));
        let is_this = value.zip(self.this).is_some_and(|(value, this)| {
            let returned = self
                .chain
                .last
                .filter(|(call, _)| *call == value)
                .map_or(value, |(_, receiver)| receiver.value);
            self.output.root(returned).is_some_and(|root| Some(root) == self.output.root(this))
                && self.ty(returned) == self.ty(this)
        });
        self.returns_this = Some(self.returns_this.unwrap_or(true) && is_this);
        ir::StmtKind::Return(value)
    }

    fn switch(&mut self, selector: typed::ExprId, clauses: &'t [Clause]) -> ir::StmtKind {
        let lane = self.tree.ty(selector).scalar().unwrap_or(ir::Scalar::I32);
        let selector = self.expr(selector);
        let selector = self.flatten(selector);
        let mut cases = Vec::with_capacity(clauses.len());
        let mut labels = Vec::new();
        let mut default = false;
        for (position, clause) in clauses.iter().enumerate() {
            labels.extend(clause.label.map(|label| self.label(label, lane)));
            default |= clause.label.is_none();
            if clause.body.is_some() || position + 1 == clauses.len() {
                let mut body = self.scope(clause.body.unwrap_or_default());
                drop_final_break(&mut body);
                cases.push(ir::Case {
                    labels: std::mem::take(&mut labels),
                    default: std::mem::take(&mut default),
                    body,
                });
            }
        }
        if self.tree.covers_enum(self.db, clauses) {
            self.notes.exhaustive.push(selector);
        }
        ir::StmtKind::Switch(selector, cases)
    }

    /// A label keeps the name of its constant if that has the selector's type.
    fn label(&mut self, label: typed::ExprId, lane: ir::Scalar) -> ExprId {
        let at = self.tree[label].origin;
        let Some(value) = self.tree.label_value(label, lane) else {
            return self.hole(Type::Scalar(lane), at);
        };
        let written = self.tree.number(label).is_none().then(|| self.expr(label));
        written
            .filter(|written| self.output.as_literal(*written) == Some(value))
            .unwrap_or_else(|| self.output.literal(value, at))
    }
}
