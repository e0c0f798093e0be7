//! Loops, `switch`, and the jumps that leave them (Rules 7.3 and 7.5).

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Name, Scalar, Type, with_stack};

use super::frame::{Binding, Breakable, JumpTarget};
use super::inference::Inference;
use crate::faults::{Checked, Reported, StatementFault};
use crate::syntax::{self, Pattern, Stmt};
use crate::typed::{
    Block, Clause, ExprId, ExprKind, Lane, Loop, StmtKind, Traits, Uses, VariableId, VariableKind,
};

/// What a `for...of` takes of each element.
#[derive(Clone, Copy)]
enum View {
    Values,
    Keys,
    Entries,
}

impl View {
    fn named(method: &str) -> Option<View> {
        let views = [("values", View::Values), ("keys", View::Keys), ("entries", View::Entries)];
        views.into_iter().find(|(name, _)| *name == method).map(|(_, view)| view)
    }
}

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
                self.over_elements(true, |this| this.for_of(pattern, *list, body, labels, at))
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
        let test = |this: &mut Self, comes_last: bool| {
            let condition = repeat.condition.filter(|_| repeat.tests_last == comes_last);
            condition.map(|condition| this.lenient_condition(condition))
        };
        let condition = test(self, false);
        let (update, stepped) =
            self.block(|this| repeat.update.map_or(Ok(()), |update| this.effect(update)));
        self.function.failures += u32::from(stepped.is_err());
        self.settle_counter(init, condition, update);
        let is_over_elements =
            repeat.update.is_some() && repeat.condition.is_some_and(|test| self.names_length(test));
        let body = self.over_elements(is_over_elements, |this| this.scope(&repeat.body));
        let condition = condition.or_else(|| test(self, true));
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

    fn names_length(&self, test: syntax::ExprId) -> bool {
        match *self.syntax(test) {
            syntax::ExprKind::Member(_, ref name, _) => name == "length",
            syntax::ExprKind::Binary(_, left, right) => {
                with_stack(|| self.names_length(left) || self.names_length(right))
            }
            _ => false,
        }
    }

    /// Reads the body of a loop. One over elements is meant to run in parallel, so its lists are stacks (Rule 8.24).
    fn over_elements<R>(&mut self, is_so: bool, read: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.function.is_host_flow;
        self.function.is_host_flow &= !is_so;
        let outcome = read(self);
        self.function.is_host_flow = outer;
        outcome
    }

    /// The unannotated counter of a counted `for` is an integer unless it is made from a float. It
    /// is a `u32` if its bound is one and it is never negative.
    fn settle_counter(
        &mut self,
        init: Block,
        condition: Option<ExprId>,
        update: Block,
    ) -> Option<()> {
        let header = self.tree.counted_header(init, condition?, update)?;
        let Lane::Open(counter) = self.tree[header.counter].lane else { return None };
        self.tree[header.counter].kind = VariableKind::Counter;
        // Halving a fraction would not reach zero.
        let halves = header.step_op == BinaryOp::Divide
            && self
                .tree
                .number(header.bound)
                .is_some_and(|bound| bound.whole() == Some(0) && !bound.float);
        self.unknowns.class(counter).uses |= Uses::WHOLE | Uses::EXACT;
        if halves && !self.unknowns.class(counter).traits.contains(Traits::FRACTION) {
            self.unknowns.class(counter).uses |= Uses::INTEGER;
        }
        let comparison = self.unknown_of(header.bound)?;
        let comparison = self.unknowns.class(comparison);
        comparison.uses |= Uses::WHOLE;
        let mut traits = Traits::COUNTED;
        traits.set(Traits::POSITION, comparison.traits.contains(Traits::UNSIGNED));
        traits.set(
            Traits::UNSIGNED,
            comparison.traits & (Traits::UNSIGNED | Traits::SIGNED) == Traits::UNSIGNED,
        );
        self.unknowns.bring(counter, traits);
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
        let (list, view) = match self.syntax(list) {
            syntax::ExprKind::Call(call)
                if call.args.is_empty()
                    && let syntax::ExprKind::Member(object, name, _) = self.syntax(call.callee)
                    && let Some(view) = View::named(name) =>
            {
                (*object, view)
            }
            _ => (list, View::Values),
        };
        let list = self.expr(list, None).and_then(|list| match self.ty(list) {
            ty if ty.element().is_some() => Ok(list),
            ty => {
                self.fail(self.tree[list].origin, StatementFault::ForOfNoArray { ty: ty.clone() })
            }
        });
        list.iter().for_each(|list| self.stop_waiting_for_type(*list));
        let list = list.unwrap_or_else(|_| self.broken(Type::array(Type::F32, Some(1)), at));
        let is_broken = self.tree[list].kind == ExprKind::Broken;
        let list = self.name_value("_list", list, VariableKind::Alias);
        let counter = self.position_counter(at);
        let (body, ()) = self.inside(Breakable::Loop, labels, |this| {
            this.block(|this| {
                if is_broken || this.bind_visited(pattern, view, list, counter, at).is_err() {
                    this.poison(pattern, None);
                    this.function.failures += 1;
                }
                this.statements(body);
            })
        });
        StmtKind::ForOf { list, counter, body }
    }

    fn bind_visited(
        &mut self,
        pattern: &'db Pattern,
        view: View,
        list: VariableId,
        counter: VariableId,
        at: Origin,
    ) -> Checked<()> {
        let position = self.read(counter, at);
        let element = self.element_at(list, counter, at);
        match (view, pattern) {
            (View::Values, _) => self.destructure(pattern, element, at),
            (View::Keys, _) => self.destructure(pattern, position, at),
            (View::Entries, Pattern::Array(parts, _)) if parts.len() <= 2 => parts
                .iter()
                .zip([position, element])
                .try_for_each(|(part, value)| self.destructure(part, value, at)),
            (View::Entries, _) => self
                .tuple_of(vec![position, element], at)
                .and_then(|pair| self.destructure(pattern, pair, at)),
        }
    }

    /// Whether a `switch` is on a `bool`, or compares a number without a written type with variables.
    fn has_computed_labels(&self, selector: ExprId, clauses: &[syntax::Clause]) -> bool {
        let is_local = |label| matches!(self.syntax(label), syntax::ExprKind::Local(_));
        *self.ty(selector) == Type::BOOL
            || self.is_untyped(selector)
                && clauses.iter().filter_map(|clause| clause.label).any(is_local)
    }

    /// The position of the first clause whose label equals a value, or -1.
    fn matching_clause(&mut self, value: ExprId, clauses: &[syntax::Clause]) -> Checked<ExprId> {
        let at = self.tree[value].origin;
        let value = self.concrete(value)?;
        self.sequence(at, |this| {
            let value = this.hold(value, VariableKind::Held);
            let mut tests = Vec::new();
            for (position, clause) in (0..).zip(clauses) {
                let Some(label) = clause.label else { continue };
                let label = this.expr(label, None)?;
                let value = this.read(value, at);
                tests.push((
                    position,
                    this.operate(BinaryOp::Equal, value, label, this.tree[label].origin)?,
                ));
            }
            let none = this.integer_literal(-1, Scalar::I32, at)?;
            let first = tests.into_iter().rev().try_fold(none, |later, (position, test)| {
                let position = this.integer_literal(position, Scalar::I32, at)?;
                this.choose(test, [position, later], None, at)
            });
            first.map(Some)
        })
    }

    fn selector(&mut self, selector: ExprId) -> Checked<ExprId> {
        let selector = self.integer(selector)?;
        match *self.ty(selector) {
            Type::I32 | Type::U32 => Ok(selector),
            _ => Err(self.mismatch(selector, &Type::I32)),
        }
    }

    /// The labels keep their own types; `check` sees that each value suits the selector.
    fn switch(&mut self, selector: syntax::ExprId, clauses: &'db [syntax::Clause]) -> StmtKind {
        let mut is_by_position = false;
        let selector = self
            .any_expr(selector, None)
            .and_then(|value| self.present(value))
            .and_then(|value| {
                is_by_position = self.has_computed_labels(value, clauses);
                if is_by_position {
                    self.matching_clause(value, clauses)
                } else {
                    self.selector(value)
                }
            })
            .unwrap_or_else(|Reported| self.broken(Type::I32, self.origin(selector)));
        let hint = self.ty(selector).clone();
        let choice = self.texts_of(selector).map(|_| self.tree[selector].lane);
        let read = |(position, clause): (i64, &'db syntax::Clause)| {
            let origin = self.at(clause.node);
            let label = clause.label.map(|label| {
                let label = match choice {
                    _ if is_by_position => self.integer_literal(position, Scalar::I32, origin),
                    Some(lane) => self.expr_for(label, &hint, lane),
                    None => self.expr(label, Some(&hint)),
                };
                label.unwrap_or_else(|_| self.broken(Type::I32, origin))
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
        StmtKind::Switch(selector, (0..).zip(clauses).map(read).collect())
    }
}
