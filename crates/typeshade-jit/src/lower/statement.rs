//! Statements.

use typeshade_ir::eval::{Machine, Operators, Primitive};
use typeshade_ir::*;
use typeshade_runtime::LogSite;

use super::place::Computed;
use super::state::{Home, Lowering, Place};
use crate::graph::{Structure, Var};
use crate::ssa::{Label, Node, Site};

impl Lowering<'_> {
    /// Lowers statements that share a scope.
    pub(super) fn statements(&mut self, function: &Function, block: &[Stmt]) {
        self.scope(|this| {
            with_stack(|| block.iter().for_each(|stmt| this.statement(function, stmt)))
        });
    }

    fn statement(&mut self, function: &Function, stmt: &Stmt) {
        if !self.graph.reachable {
            return;
        }
        match &stmt.kind {
            StmtKind::Let(local, value) => {
                let Local { ty, mutable, .. } = &function[*local];
                let value = match value {
                    Some(value) => self.expr(function, *value),
                    None => self.zero(ty),
                };
                let place = self.keep(value, ty, *mutable);
                self.frame.locals.insert(*local, place);
            }
            StmtKind::Assign(target, op, value) => {
                self.scope(|this| this.assign(function, *target, *op, *value))
            }
            StmtKind::Eval(value) => self.scope(|this| _ = this.expr(function, *value)),
            StmtKind::If(condition, then, otherwise) => {
                let condition = self.lane(function, *condition);
                self.block(|this, end| {
                    this.exit_if(condition, end, |this| this.statements(function, then));
                    this.statements(function, otherwise);
                });
            }
            StmtKind::Switch(selector, cases) => self.switch(function, *selector, cases),
            StmtKind::Loop(repeat) => self.scope(|this| this.any_loop(function, stmt, repeat)),
            StmtKind::Block(block) => self.statements(function, block),
            StmtKind::Break(skipped) => {
                let target = self.frame.targets.iter().nth_back(*skipped as usize);
                self.graph.jump(target.expect("a `break` has a target").0);
            }
            StmtKind::Continue(skipped) => {
                let mut updates = self.frame.targets.iter().filter_map(|target| target.1);
                self.graph
                    .jump(updates.nth_back(*skipped as usize).expect("a `continue` has a loop"));
            }
            StmtKind::Return(value) => {
                let (end, result) = self.frame.exit.clone().expect("a call has an end");
                if let Some(value) = value {
                    let computed = self.expr(function, *value);
                    self.write(&result, &function[*value].ty, computed);
                }
                self.graph.jump(end);
            }
            StmtKind::Discard => self.graph.push(Node::Discard),
            StmtKind::Log(method, args) => {
                let site = LogSite::new(function, *method, args, stmt.origin, &self.module.sources);
                self.scope(|this| this.log(function, stmt, site));
            }
            StmtKind::Push(..) => {
                self.refusal = Some("`push` runs only in a call of its kernel function".into())
            }
        }
    }

    fn assign(&mut self, function: &Function, target: ExprId, op: Option<BinaryOp>, value: ExprId) {
        let path = self.path(function, target);
        let ty = &function[target].ty;
        let Some(op) = op else {
            let value = self.expr(function, value);
            let place = self.resolve(function, path);
            return self.write(&place, ty, value);
        };
        let place = self.resolve(function, path);
        let old = self.load(&place, ty);
        let operand = self.lanes(function, value);
        let new = self.operator(function, op, (target, &old), (value, &operand));
        self.store(&place, ty, &new);
    }

    fn switch(&mut self, function: &Function, selector: ExprId, cases: &[Case]) {
        let selector = self.lane(function, selector);
        self.block(|this, end| {
            this.frame.targets.push((end, None));
            for case in cases.iter().filter(|case| !case.default) {
                let mut chosen = this.graph.constant(Literal::Bool(false));
                for label in &case.labels {
                    let label = this.lane(function, *label);
                    let equal = this.graph.apply(Primitive::Equal, &[selector, label]);
                    chosen = this.graph.apply(Primitive::Or, &[chosen, equal]);
                }
                this.exit_if(chosen, end, |this| this.statements(function, &case.body));
            }
            for case in cases.iter().filter(|case| case.default) {
                this.statements(function, &case.body);
            }
            this.frame.targets.pop();
        });
    }

    fn any_loop(&mut self, function: &Function, stmt: &Stmt, repeat: &Loop) {
        repeat.init.iter().for_each(|stmt| self.statement(function, stmt));
        let written = self.written_vars(function, stmt);
        self.block(|this, end| _ = this.repeat(&written, |this| this.trip(function, repeat, end)));
    }

    fn trip(&mut self, function: &Function, repeat: &Loop, end: Label) {
        repeat
            .condition
            .into_iter()
            .for_each(|condition| self.exit_unless(function, condition, end));
        self.block(|this, update| {
            this.frame.targets.push((end, Some(update)));
            this.statements(function, &repeat.body);
            this.frame.targets.pop();
        });
        self.statements(function, &repeat.update);
        repeat
            .repeat_if
            .into_iter()
            .for_each(|condition| self.exit_unless(function, condition, end));
    }

    /// Each side of `&&` gets an exit of its own, so that one which counts is plain to see.
    fn exit_unless(&mut self, function: &Function, condition: ExprId, end: Label) {
        match function[condition].kind {
            _ if !self.graph.reachable => {}
            ExprKind::Known(inner, _) => self.exit_unless(function, inner, end),
            ExprKind::Binary(BinaryOp::LogicalAnd, left, right) => [left, right]
                .into_iter()
                .for_each(|side| with_stack(|| self.exit_unless(function, side, end))),
            _ => {
                let holds = self.lane(function, condition);
                let fails = self.graph.unary_lane(UnaryOp::Not, holds);
                self.exit_if(fails, end, |_| {});
            }
        }
    }

    /// The variables that exist already and that a statement may write.
    fn written_vars(&self, function: &Function, stmt: &Stmt) -> Vec<Var> {
        let stmt = std::slice::from_ref(stmt);
        let mut vars = Vec::new();
        let mut locals = Vec::new();
        function.for_each_written_local(stmt, &mut |local| locals.push(local));
        locals.sort_unstable();
        locals.dedup();
        for local in locals {
            if let Some(Place::Vars(choices)) = self.frame.locals.get(local) {
                vars.extend(
                    choices
                        .iter()
                        .flat_map(|(_, first)| *first..first + function[local].ty.lane_count()),
                );
            }
        }
        for global in Effects::of_block(function, stmt).writes.iter() {
            if let Some(Home::Vars(first)) = self.homes.globals.get(&global) {
                vars.extend(*first..first + self.module.globals[&global].global.ty.lane_count());
            }
        }
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    fn log(&mut self, function: &Function, stmt: &Stmt, site: LogSite) {
        let mut operands = Vec::new();
        let mut homes = Vec::new();
        stmt.kind.for_each_expr(|value| match self.expr(function, *value) {
            Computed::Lanes(lanes) => {
                homes.push(None);
                operands.extend(lanes.into_iter().flat_map(|lane| self.split(lane)));
            }
            Computed::At(place) if function[*value].ty.has_narrow() => {
                let (memory, offset) = self.byte_offset(&place);
                homes.push(Some(memory));
                operands.push(offset);
            }
            Computed::At(Place::Memory(memory, offset, word)) => {
                homes.push(Some(memory));
                operands.push(self.graph.with_number(Primitive::Add, offset, word.into()));
            }
            Computed::At(_) => {}
        });
        let site = self.site(Site::Log { site, homes, operands: operands.len() }, stmt.origin);
        self.graph.push(Node::Host(site, operands));
    }
}
