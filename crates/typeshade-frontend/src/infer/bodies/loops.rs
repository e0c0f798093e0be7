//! Loops, `switch`, and the jumps that leave them (Rules 7.3 and 7.5).

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Name, Scalar, Type};

use super::frame::{Binding, Breakable, JumpTarget};
use super::inference::Inference;
use crate::faults::{Checked, Reported, StatementFault};
use crate::syntax::{self, Pattern, Stmt};
use crate::typed::{
    Access, Block, Clause, Demands, ExprId, ExprKind, Lane, Loop, StmtKind, VariableKind,
};

impl<'db> Inference<'db> {
    fn inside<R>(
        &mut self,
        kind: Breakable,
        labels: Vec<Name>,
        read: impl FnOnce(&mut Self) -> R,
    ) -> R {
        self.function.jumps.push(JumpTarget { kind, labels });
        let outcome = self.conditionally(read);
        self.function.jumps.pop();
        outcome
    }

    /// A statement that `break` can leave, with the labels before it.
    pub fn breakable(&mut self, statement: &'db Stmt, mut labels: Vec<Name>) {
        let at = self.at(statement.node);
        let kind = match &statement.kind {
            syntax::StmtKind::Loop(repeat) => {
                self.inside(Breakable::Loop, labels, |this| this.general_loop(repeat))
            }
            syntax::StmtKind::ForOf(pattern, list, body) => {
                self.for_of(pattern, *list, body, labels, at)
            }
            syntax::StmtKind::Switch(selector, clauses) => {
                self.inside(Breakable::Switch, labels, |this| this.switch(*selector, clauses))
            }
            syntax::StmtKind::Labelled(label, body) => {
                labels.push(label.clone());
                match &body[..] {
                    [only] => return self.breakable(only, labels),
                    _ => StmtKind::Labelled(
                        self.inside(Breakable::Block, labels, |this| this.scope(body)),
                    ),
                }
            }
            _ => {
                let body = std::slice::from_ref(statement);
                StmtKind::Labelled(self.inside(Breakable::Block, labels, |this| this.scope(body)))
            }
        };
        self.push(kind, at);
    }

    pub fn break_statement(&mut self, label: Option<&Name>, at: Origin) -> Checked<()> {
        let is_left = |target: &JumpTarget| {
            label.map_or(target.kind != Breakable::Block, |label| target.labels.contains(label))
        };
        let Some(skipped) = self.function.jumps.iter().rev().position(is_left) else {
            return self.fail(
                at,
                StatementFault::StrayJump {
                    keyword: "break",
                    label: label.cloned(),
                    in_switch: false,
                },
            );
        };
        self.push(StmtKind::Break(skipped as u32), at);
        Ok(())
    }

    pub fn continue_statement(&mut self, label: Option<&Name>, at: Origin) -> Checked<()> {
        let jumps = &self.function.jumps;
        let mut loops = jumps.iter().rev().filter(|target| target.kind == Breakable::Loop);
        let Some(skipped) =
            loops.position(|target| label.is_none_or(|label| target.labels.contains(label)))
        else {
            let in_switch =
                label.is_none() && jumps.iter().any(|target| target.kind == Breakable::Switch);
            return self.fail(
                at,
                StatementFault::StrayJump { keyword: "continue", label: label.cloned(), in_switch },
            );
        };
        self.push(StmtKind::Continue(skipped as u32), at);
        Ok(())
    }

    fn general_loop(&mut self, repeat: &'db syntax::Loop) -> StmtKind {
        let failures = self.function.failures;
        let (init, ()) =
            self.block(|this| repeat.init.iter().for_each(|statement| this.statement(statement)));
        let condition = repeat.condition.map(|condition| self.lenient_condition(condition));
        let (update, stepped) =
            self.block(|this| repeat.update.map_or(Ok(()), |update| this.effect(update)));
        self.function.failures += u32::from(stepped.is_err());
        self.settle_counter(init, condition, update);
        let body = self.scope(&repeat.body);
        let is_broken = self.function.failures != failures;
        StmtKind::Loop(Box::new(Loop {
            init,
            condition,
            update,
            body,
            tests_last: repeat.tests_last,
            is_broken,
        }))
    }

    /// The unannotated counter of a counted `for` is an integer unless something asks for a float.
    /// With a constant step and a whole bound, its header alone decides: it is an `i32`, or has the
    /// type of the bound.
    fn settle_counter(
        &mut self,
        init: Block,
        condition: Option<ExprId>,
        update: Block,
    ) -> Option<()> {
        use BinaryOp::{Add, Divide, Multiply, Subtract};
        let tree = &self.tree;
        let header = tree.counted_header(init, condition?, update)?;
        let Lane::Open(unknown) = tree[header.counter].lane else { return None };
        tree.number(header.start)?.whole()?;
        if !matches!(header.step_op, Add | Subtract | Multiply | Divide) {
            return None;
        }
        let has_constant_step =
            tree.number(header.step).is_some_and(|step| step.value().fract() == 0.0);
        let decided = match (self.lane_of(header.bound), tree.number(header.bound)) {
            (Some(lane), _) => Some(lane).filter(|lane| lane.is_integer()),
            (None, Some(bound)) if !bound.float => Some(Scalar::I32),
            _ => None,
        };
        self.unknowns.demand(unknown, Demands::PREFER_INTEGER);
        let counter = &mut self.tree[header.counter];
        if has_constant_step {
            counter.kind = VariableKind::Counter;
            counter.ty = Type::Scalar(decided?);
            counter.lane = Lane::Fixed;
            self.unknowns.pin(unknown, decided?, counter.origin);
        }
        Some(())
    }

    /// Rule 7.2, row 28.
    fn for_of(
        &mut self,
        pattern: &'db Pattern,
        list: syntax::ExprId,
        body: &'db [Stmt],
        labels: Vec<Name>,
        at: Origin,
    ) -> StmtKind {
        let list = self.open_expr(list, None).and_then(|list| match self.ty(list) {
            Type::Array(_) => Ok(list),
            ty => {
                self.fail(self.tree[list].origin, StatementFault::ForOfNoArray { ty: ty.clone() })
            }
        });
        let list = list.unwrap_or_else(|_| self.broken(Type::array(Type::F32, Some(1)), at));
        let is_broken = self.tree[list].kind == ExprKind::Broken;
        let list = self.name_value("_list", list, VariableKind::Alias);
        let counter =
            self.add_variable("i".into(), Type::U32, VariableKind::Held, Access::Shared, at);
        let (body, ()) = self.inside(Breakable::Loop, labels, |this| {
            this.block(|this| {
                let array = this.read(list, this.tree[list].origin);
                let position = this.read(counter, at);
                let element = this.element(array, position, at);
                if is_broken || this.destructure(pattern, element, at).is_err() {
                    this.poison(pattern, None);
                    this.function.failures += 1;
                }
                this.statements(body);
            })
        });
        StmtKind::ForOf { list, counter, body }
    }

    fn selector(&mut self, expr: syntax::ExprId) -> Checked<ExprId> {
        let selector = self.expr(expr, None)?;
        let selector = self.integer(selector)?;
        match *self.ty(selector) {
            Type::I32 | Type::U32 => Ok(selector),
            _ => Err(self.mismatch(selector, &Type::I32)),
        }
    }

    /// The labels keep their own types; `check` sees that each value suits the selector.
    fn switch(&mut self, selector: syntax::ExprId, clauses: &'db [syntax::Clause]) -> StmtKind {
        let selector = self
            .selector(selector)
            .unwrap_or_else(|Reported| self.broken(Type::I32, self.origin(selector)));
        let hint = self.ty(selector).clone();
        let read = |clause: &'db syntax::Clause| {
            let origin = self.at(clause.node);
            let label = clause.label.map(|label| {
                self.expr(label, Some(&hint)).unwrap_or_else(|_| self.broken(Type::I32, origin))
            });
            let failures = self.function.failures;
            let body = (!clause.body.is_empty()).then(|| self.scope(&clause.body));
            // The clauses share one scope, but nothing falls through to where its locals are set.
            for statement in &clause.body {
                if let syntax::StmtKind::Let(pattern, ..) = &statement.kind {
                    pattern.for_each_local(&mut |local| self.frame.bind(local, Binding::Unset));
                }
            }
            Clause { label, body, is_broken: self.function.failures != failures, origin }
        };
        StmtKind::Switch(selector, clauses.iter().map(read).collect())
    }
}
