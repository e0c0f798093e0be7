//! Loops and jumps (Rule 7.5).

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{self as ir, BinaryOp, ExprId, Literal, Name, Scalar, StmtKind, Type};

use super::open::OpenKey;
use super::{Access, Binding, Infer, Operand};
use crate::checks::flow::exits;
use crate::context::Checked;
use crate::facts::Demands;
use crate::syntax::{self, ExprKind, Operator, Pattern, Stmt};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breakable {
    Loop,
    Switch,
    /// A labelled statement, which only a labelled `break` leaves.
    Block,
    /// The loop around an inlined callback, whose `return` continues it.
    Callback,
}

pub struct JumpTarget {
    pub kind: Breakable,
    pub labels: Vec<Name>,
}

impl<'db> Infer<'db> {
    pub(super) fn inside<R>(
        &mut self,
        kind: Breakable,
        labels: Vec<Name>,
        read: impl FnOnce(&mut Self) -> R,
    ) -> R {
        self.jumps.push(JumpTarget { kind, labels });
        let outcome = self.conditionally(read);
        self.jumps.pop();
        outcome
    }

    /// A statement that `break` can leave, with the labels before it.
    pub(super) fn breakable(&mut self, statement: &'db Stmt, mut labels: Vec<Name>) -> Checked<()> {
        let at = self.at(statement.node);
        match &statement.kind {
            syntax::StmtKind::Loop(repeat) => {
                self.inside(Breakable::Loop, labels, |this| this.general_loop(repeat, at))
            }
            syntax::StmtKind::ForOf(pattern, list, body) => {
                self.for_of(pattern, *list, body, labels, at)
            }
            syntax::StmtKind::Switch(selector, clauses) => {
                self.inside(Breakable::Switch, labels, |this| this.switch(*selector, clauses, at))
            }
            syntax::StmtKind::Labelled(label, body) if body.len() == 1 => {
                labels.push(label.clone());
                self.breakable(&body[0], labels)
            }
            kind => {
                let statements = match kind {
                    syntax::StmtKind::Labelled(label, body) => {
                        labels.push(label.clone());
                        body
                    }
                    _ => std::slice::from_ref(statement),
                };
                let body = self.inside(Breakable::Block, labels, |this| this.scope(statements));
                let selector = self.f.literal(Literal::I32(0), at);
                self.push(
                    StmtKind::Switch(
                        selector,
                        vec![ir::Case { labels: Vec::new(), default: true, body }],
                    ),
                    at,
                );
                Ok(())
            }
        }
    }

    pub(super) fn jump(
        &mut self,
        label: Option<&Name>,
        continues: bool,
        at: Origin,
    ) -> Checked<()> {
        let own = self.jumps.iter().rev().take_while(|target| target.kind != Breakable::Callback);
        let mut counted = own.filter(|target| !continues || target.kind == Breakable::Loop);
        let found = counted.position(|target| {
            label.map_or(target.kind != Breakable::Block, |label| target.labels.contains(label))
        });
        let Some(skipped) = found else {
            let in_switch = continues
                && label.is_none()
                && self.jumps.iter().any(|target| target.kind == Breakable::Switch);
            let (code, word) = (
                if in_switch { Code::SwitchCase } else { Code::MisplacedJump },
                if continues { "continue" } else { "break" },
            );
            let target =
                label.map_or("loop".to_owned(), |label| format!("loop labelled `{label}`"));
            return self.fail(
                code,
                at,
                format!("`{word}` has no enclosing {target}"),
                "move it into one, or use `return`",
            );
        };
        self.push(
            if continues {
                StmtKind::Continue(skipped as u32)
            } else {
                StmtKind::Break(skipped as u32)
            },
            at,
        );
        Ok(())
    }

    /// Declares the counter of a counted `for` that has no annotation. It is an `i32`, or a `u32`
    /// if it starts at a non-negative literal and its bound is one.
    fn counter(&mut self, repeat: &'db syntax::Loop) -> Option<Checked<()>> {
        use BinaryOp::{Add, Divide, Multiply, Subtract};
        let [
            Stmt {
                kind: syntax::StmtKind::Let(Pattern::Declare(counter), None, Some(start)),
                node,
            },
        ] = &repeat.init[..]
        else {
            return None;
        };
        let is_counter = |expr| *self.syntax(expr) == ExprKind::Local(*counter);
        let bound = match *self.syntax(repeat.condition?) {
            ExprKind::Binary(Operator::Plain(op), left, right)
                if op.is_comparison() && is_counter(left) != is_counter(right) =>
            {
                if is_counter(left) { right } else { left }
            }
            _ => return None,
        };
        let step = match *self.syntax(repeat.update?) {
            ExprKind::Update { target, .. } if is_counter(target) => None,
            ExprKind::Assign(
                target,
                Some(Operator::Plain(Add | Subtract | Multiply | Divide)),
                step,
            ) if is_counter(target) => Some(step),
            ExprKind::Assign(target, None, next) if is_counter(target) => {
                match *self.syntax(next) {
                    ExprKind::Binary(Operator::Plain(Add | Subtract), left, right)
                        if is_counter(left) != is_counter(right) =>
                    {
                        Some(if is_counter(left) { right } else { left })
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        let Some(Operand::Number(first)) =
            self.peek(*start).filter(|_| !self.frame.body.locals[*counter].constant)
        else {
            return None;
        };
        let is_whole = |operand: Option<Operand>| matches!(operand, Some(Operand::Number(number)) if number.written.value().fract() == 0.0);
        let constant_step = step.is_none_or(|step| is_whole(self.peek(step)));
        if first.written.float || first.written.whole().is_none() {
            return None;
        }
        let limit = self.peek(bound);
        let scalar = match limit.and_then(|limit| self.lane_of(limit)) {
            Some(Scalar::U32) if constant_step && first.written.value() >= 0.0 => Some(Scalar::U32),
            Some(Scalar::I32 | Scalar::U32) if constant_step => Some(Scalar::I32),
            _ => match limit {
                Some(Operand::Number(limit)) if constant_step && !limit.written.float => {
                    Some(Scalar::I32)
                }
                _ => None,
            },
        };
        let (at, key) =
            (self.at(*node), OpenKey::Node(self.at(self.frame.body.locals[*counter].node)));
        let scalar = scalar.or_else(|| {
            self.open.get(key).map(|open| self.open.demand(open, Demands::PREFER_INTEGER)).err()
        });
        Some(self.declare(*counter, Operand::Number(first), scalar.map(Type::Scalar), false, at))
    }

    /// Types an expression only to look at it.
    fn peek(&mut self, expr: syntax::ExprId) -> Option<Operand> {
        let mark = self.cx.findings.len();
        let operand = self.expr(expr, None).ok();
        self.cx.findings.truncate(mark);
        operand
    }

    fn general_loop(&mut self, repeat: &'db syntax::Loop, at: Origin) -> Checked<()> {
        let failed_before = std::mem::take(&mut self.gathered.failed);
        let (init, ()) = self.nested(|this| match this.counter(repeat) {
            Some(declared) => this.gathered.failed |= declared.is_err(),
            None => repeat
                .init
                .iter()
                .for_each(|statement| this.gathered.failed |= this.statement(statement).is_err()),
        });
        let test = repeat.condition.map(|condition| self.condition(condition));
        let always = test.is_none_or(|test| {
            test.is_ok_and(|test| self.replaceable(test) == Some(Literal::Bool(true).into()))
        });
        let test = test
            .filter(|_| !always)
            .map(|test| test.map_or_else(|_| self.failed_condition(), |test| test.id));
        let (update, stepped) =
            self.nested(|this| repeat.update.map_or(Ok(()), |update| this.effect(update)));
        let body = self.scope(&repeat.body);
        let (condition, repeat_if) = if repeat.tests_last { (None, test) } else { (test, None) };
        let built = ir::Loop { init, condition, body, update, repeat_if };
        let endless =
            if always { Some(Code::EndlessLoop) } else { self.constant_header_fault(&built) };
        let fault = endless.filter(|_| {
            stepped.is_ok() && !self.gathered.failed && !exits(&built.body).leaves_loop()
        });
        self.gathered.failed |= failed_before;
        self.push(StmtKind::Loop(Box::new(built)), at);
        match fault {
            Some(Code::LoopBound) => self.fail(
                Code::LoopBound,
                at,
                "the counter overflows before the loop ends",
                "change the bound, or the counter's type",
            ),
            Some(code) => self.fail(
                code,
                at,
                "the loop never ends",
                "step towards the bound, or leave it with `break` or `return`",
            ),
            None => stepped,
        }
    }

    /// Whether a loop with a constant start, bound and step overflows or never ends.
    fn constant_header_fault(&self, repeat: &ir::Loop) -> Option<Code> {
        let (
            [ir::Stmt { kind: StmtKind::Let(counter, Some(start)), .. }],
            [ir::Stmt { kind: StmtKind::Assign(target, op, step), .. }],
        ) = (&repeat.init[..], &repeat.update[..])
        else {
            return None;
        };
        let is_counter = |id: ExprId| self.f[id].kind == ir::ExprKind::Local(*counter);
        let (test, bound) = match self.f[repeat.condition?].kind {
            ir::ExprKind::Binary(op, left, right) if is_counter(left) => (op, right),
            ir::ExprKind::Binary(op, left, right) if is_counter(right) => (op.mirrored(), left),
            _ => return None,
        };
        let (op, step) = match (op, &self.f[*step].kind) {
            (Some(op), _) => (*op, *step),
            (None, ir::ExprKind::Binary(op, left, right)) if is_counter(*left) => (*op, *right),
            _ => return None,
        };
        let (bound, start, step) = (
            self.constant_integer(bound)?,
            self.constant_integer(*start)?,
            self.constant_integer(step)?,
        );
        if !is_counter(*target) || self.known(*counter)?.writes != 1 {
            return None;
        }
        let range = if self.f[*counter].ty == Type::U32 {
            0..=i64::from(u32::MAX)
        } else {
            i64::from(i32::MIN)..=i64::from(i32::MAX)
        };
        header_fault(start, test, bound, op, step, range)
    }

    /// `for (var i = 0; i < count; i++) { ... }`, where `body` builds a trip from the counter.
    pub(super) fn counted_loop(
        &mut self,
        name: &str,
        first: Literal,
        count: ExprId,
        at: Origin,
        body: impl FnOnce(&mut Self, ir::LocalId) -> Checked<()>,
    ) -> Checked<()> {
        let counter = self.f.temporary(name, Type::Scalar(first.scalar()), true);
        self.variable(counter).access = Access::Variable;
        let (start, one) =
            (self.f.literal(first, at), self.f.literal(Literal::from_f64(first.scalar(), 1.0), at));
        let (tested, stepped) = (self.f.local(counter, at), self.f.local(counter, at));
        let count = match self.f[count].kind {
            ir::ExprKind::Literal(count) => {
                self.f.literal(Literal::from_f64(first.scalar(), count.to_f64()), at)
            }
            _ => self.f.convert(count, first.scalar()),
        };
        let condition = Some(self.f.binary(BinaryOp::Less, tested, count));
        let (body, built) = self.nested(|this| body(this, counter));
        let (init, update) = (
            vec![StmtKind::Let(counter, Some(start)).at(at)],
            vec![StmtKind::Assign(stepped, Some(BinaryOp::Add), one).at(at)],
        );
        self.push(
            StmtKind::Loop(Box::new(ir::Loop { init, condition, body, update, repeat_if: None })),
            at,
        );
        built
    }

    /// The length of the array at a place.
    pub(super) fn count_of(&mut self, array: ExprId, at: Origin) -> Checked<ExprId> {
        // The first element that is loaded checks the indices of a sized array.
        if let (Some(length), Some(_)) = (self.ty(array).part_count(), self.f.base(array)) {
            return Ok(self.f.literal(Literal::I32(length as i32), at));
        }
        let array = super::Typed::plain(self.f.duplicate(array));
        let length = self.length(array, at)?;
        Ok(self.concrete(length)?.id)
    }

    /// Rule 7.2, row 28.
    fn for_of(
        &mut self,
        pattern: &'db Pattern,
        list: syntax::ExprId,
        body: &'db [Stmt],
        labels: Vec<Name>,
        at: Origin,
    ) -> Checked<()> {
        let list = self.typed(list).and_then(|list| match self.ty(list.id) {
            Type::Array(_) => Ok(self.placed("_list", list.id, Access::Shared)),
            ty => {
                let message = format!("`for...of` needs an array, not `{ty}`");
                self.fail(
                    Code::TypeMismatch,
                    self.f[list.id].origin,
                    message,
                    "use a counted `for`",
                )
            }
        });
        self.inside(Breakable::Loop, labels, |this| {
            let Ok(list) = list else {
                pattern.for_each_local(&mut |local| this.frame.bind(local, Binding::Poisoned));
                this.scope(body);
                return list.map(drop);
            };
            let (count, mut load) = (this.count_of(list, at)?, list);
            let built = this.counted_loop("_i", Literal::U32(0), count, at, |this, counter| {
                load = this.f.duplicate(list);
                let position = this.f.local(counter, at);
                let element = this.f.element(load, position, at);
                let declared = this.destructure(pattern, element.into(), at);
                if declared.is_err() {
                    this.poison(pattern, None);
                }
                this.statements(body);
                declared
            });
            this.detach_if_replaced(load);
            built
        })
    }

    /// TypeScript goes on with the array that a `for...of` began with, so a loop whose body
    /// replaces that array reads a copy. `load` is the array in the loop that was pushed last.
    fn detach_if_replaced(&mut self, load: ExprId) {
        let Some(repeat) = self.block.pop() else { return };
        let holders: Vec<_> =
            std::iter::successors(Some(load), |part| self.f.base(*part)).collect();
        let mut replaced = false;
        ir::walk_statements(std::slice::from_ref(&repeat), &mut |stmt| {
            if let StmtKind::Assign(target, ..) = stmt.kind {
                replaced |= holders.iter().any(|holder| self.same_place(target, *holder));
            }
        });
        if replaced {
            let list = self.f.duplicate(load);
            let copy = self.keep("_list", list, Access::Shared);
            self.f[load].kind = self.f[copy].kind.clone();
        }
        self.block.push(repeat);
    }
}

fn header_fault(
    start: i64,
    test: BinaryOp,
    bound: i64,
    op: BinaryOp,
    step: i64,
    range: std::ops::RangeInclusive<i64>,
) -> Option<Code> {
    let holds = |value: i64| match test {
        BinaryOp::Less => value < bound,
        BinaryOp::LessEqual => value <= bound,
        BinaryOp::Greater => value > bound,
        BinaryOp::GreaterEqual => value >= bound,
        BinaryOp::NotEqual => value != bound,
        _ => value == bound,
    };
    let stride = match op {
        _ if !holds(start) => return None,
        BinaryOp::Add => step,
        BinaryOp::Subtract => -step,
        _ => {
            // Scaling reaches a fixed value or the end of the range within 64 steps.
            let mut value = start;
            for _ in 0..64 {
                value = match op {
                    BinaryOp::Multiply => value.saturating_mul(step),
                    BinaryOp::Divide => value.checked_div(step)?,
                    BinaryOp::ShiftRight => value >> step,
                    _ => return None,
                };
                match (range.contains(&value), holds(value)) {
                    (false, _) => return Some(Code::LoopBound),
                    (_, false) => return None,
                    _ => {}
                }
            }
            return Some(Code::EndlessLoop);
        }
    };
    if stride == 0 {
        return Some(Code::EndlessLoop);
    }
    // The trip that ends the loop is the last one before the bound, or the next.
    let near = start + (bound - start) / stride * stride;
    let last = [near, near + stride]
        .into_iter()
        .find(|value| (value - start).signum() == stride.signum() && !holds(*value));
    match last {
        Some(last) => (!range.contains(&last)).then_some(Code::LoopBound),
        None => (test != BinaryOp::Equal).then_some(Code::EndlessLoop),
    }
}
