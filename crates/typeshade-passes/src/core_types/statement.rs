//! The facts that parameters start with, and that statements pass on.

use typeshade_ir::*;

use super::expression::Checks;
use super::fact::{Fact, Spread, Symbol, whole_range};
use super::inference::Inference;
use super::state::{Info, Term};

impl Inference<'_> {
    pub(super) fn parameters(&mut self, arguments: &[Known]) {
        let function = self.function;
        for (at, (local, param)) in
            function.params.iter().zip(&function.signature.params).enumerate()
        {
            let mut info = self.state.opaque();
            if param.passing != Passing::Value {
                self.references.insert(*local, info.symbol);
                continue;
            }
            if let Some(known) = arguments.get(at) {
                info.fact.range = known.range;
                info.fact.non_zero = known.non_zero;
                info.fact.finite = known.finite;
                for array in &known.within {
                    let owner = self.state.value(Term::Global(array.id), Fact::default());
                    info.fact.cap(&self.state.length(owner.symbol).fact, -1);
                }
            }
            self.state.bind(*local, &info);
        }
        if let Some(entry) = function.entry() {
            entry.inputs.iter().for_each(|input| self.input(entry, input));
        }
    }

    fn input(&mut self, entry: &Entry, input: &StageValue) {
        let Io::Builtin { value, .. } = input.io else { return };
        let mut symbol = self.state.read(self.function.params[input.param as usize]).symbol;
        if let Some(field) = input.field {
            symbol = self.state.value(Term::Part(symbol, field), Fact::default()).symbol;
        }
        let extents = entry.workgroup_size.each_ref().map(|extent| match extent {
            Extent::Fixed(size) => Some(i64::from(*size)),
            Extent::Override(_) => None,
        });
        let below = |count: Option<i64>| count.map(|count| (0, count - 1));
        if value == BuiltinValue::LocalInvocationIndex {
            let range = below(extents.into_iter().product());
            return self.state.learn(&Info { symbol, fact: Fact { range, ..Fact::default() } });
        }
        for (axis, extent) in (0..).zip(extents) {
            let (range, along_x) = match value {
                BuiltinValue::GlobalInvocationId => (None, Spread::Consecutive),
                BuiltinValue::LocalInvocationId => (below(extent), Spread::Varying),
                BuiltinValue::WorkgroupId => (None, Spread::Varying),
                BuiltinValue::NumWorkgroups => (None, Spread::Uniform),
                _ => return,
            };
            let spread = if axis == 0 { along_x } else { along_x.min(Spread::Row) };
            let lane =
                self.state.value(Term::Part(symbol, axis), Fact { range, ..Fact::spread(spread) });
            self.state.learn(&lane);
        }
    }

    /// Walks statements, and says whether their end can be reached.
    pub(super) fn block(&mut self, block: &[Stmt]) -> bool {
        with_stack(|| block.iter().all(|stmt| self.statement(stmt)))
    }

    fn statement(&mut self, stmt: &Stmt) -> bool {
        let function = self.function;
        match &stmt.kind {
            StmtKind::Let(local, value) => {
                let info = match (value, &function[*local].ty) {
                    (Some(value), _) => self.expr(*value),
                    (None, Type::Scalar(scalar)) => self
                        .state
                        .value(Term::Opaque, Fact::of_literal(Literal::from_bits(*scalar, 0))),
                    _ => self.state.opaque(),
                };
                self.state.bind(*local, &info);
            }
            StmtKind::Assign(place, op, value) => self.assign(*place, *op, *value),
            StmtKind::If(condition, then, otherwise) => {
                let condition = self.expr(*condition).symbol;
                return self.branch(Some(condition), |this, holds| {
                    this.block(if holds { then } else { otherwise })
                });
            }
            StmtKind::Switch(selector, cases) => {
                self.expr(*selector);
                for case in cases {
                    let mark = self.state.mark();
                    self.block(&case.body);
                    self.state.rewind(mark);
                }
                self.forget_written(stmt);
            }
            StmtKind::Loop(repeat) => self.repeat(repeat),
            StmtKind::Block(block) => return self.block(block),
            kind => {
                kind.for_each_expr(|value| _ = self.expr(*value));
                return !matches!(
                    kind,
                    StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Return(_)
                );
            }
        }
        true
    }

    fn assign(&mut self, place: ExprId, op: Option<BinaryOp>, value: ExprId) {
        let function = self.function;
        let mut checks = Checks::new();
        let old = self.place(place, &mut checks);
        let new = match op {
            Some(op) => {
                self.check(std::mem::take(&mut checks));
                let operands = [old, self.operand(value)];
                self.binary(op, &function[place].ty, &function[place].ty, operands)
            }
            None => self.expr(value),
        };
        self.check(checks);
        match function[place].kind {
            ExprKind::Local(local) if !self.references.contains_key(&local) => {
                self.state.bind(local, &new)
            }
            _ => self.forget_root(place),
        }
    }

    /// Walks the path on which a condition holds and the one on which it does not, and joins those
    /// whose end `arm` says can be reached.
    pub(super) fn branch(
        &mut self,
        condition: Option<Symbol>,
        mut arm: impl FnMut(&mut Self, bool) -> bool,
    ) -> bool {
        let paths = [true, false].map(|holds| {
            let mark = self.state.mark();
            condition.into_iter().for_each(|condition| self.state.assume(condition, holds));
            let goes_on = arm(self, holds);
            Some(self.state.rewind(mark)).filter(|_| goes_on)
        });
        match paths {
            [Some(first), Some(second)] => self.state.join(first, second),
            [Some(only), None] | [None, Some(only)] => self.state.redo(only),
            [None, None] => return false,
        }
        true
    }

    fn repeat(&mut self, repeat: &Loop) {
        let function = self.function;
        self.block(&repeat.init);
        let mut in_body = Vec::new();
        repeat.body.iter().for_each(|stmt| written_by(function, stmt, &mut in_body));
        let mut written = in_body.clone();
        repeat.update.iter().for_each(|stmt| written_by(function, stmt, &mut written));
        for test in repeat.condition.iter().chain(&repeat.repeat_if) {
            written_by(function, &StmtKind::Eval(*test).at(Origin::GENERATED), &mut written);
        }
        let counter = Counter::of(function, repeat, &written)
            .map(|counter| (self.state.read(counter.local), counter));
        written.iter().for_each(|local| self.state.forget(*local));

        let mark = self.state.mark();
        if let Some((start, counter)) = counter {
            self.count(&counter, &start.fact);
        }
        if let Some(condition) = repeat.condition {
            let condition = self.expr(condition).symbol;
            self.state.assume(condition, true);
        }
        let trip = self.state.mark();
        self.block(&repeat.body);
        self.state.rewind(trip);
        in_body.iter().for_each(|local| self.state.forget(*local));
        self.block(&repeat.update);
        repeat.repeat_if.into_iter().for_each(|test| _ = self.expr(test));
        self.state.rewind(mark);
        written.iter().for_each(|local| self.state.forget(*local));
    }

    /// Learns that a counter never passes its start, if its test keeps it from wrapping round.
    fn count(&mut self, counter: &Counter, start: &Fact) {
        if self.references.contains_key(&counter.local) {
            return;
        }
        let mark = self.state.mark();
        let tags = self.tags.len();
        let bound = self.expr(counter.bound).fact.range_as(counter.scalar);
        self.state.rewind(mark);
        self.tags.truncate(tags);

        let whole = whole_range(counter.scalar);
        let first = start.range_as(counter.scalar);
        let mut fact = Fact::spread(start.spread);
        match (counter.test, counter.step) {
            (BinaryOp::Less | BinaryOp::LessEqual, 1..) => {
                let last = bound.1 - i64::from(counter.test == BinaryOp::Less) + counter.step;
                fact.range = (last <= whole.1).then_some((first.0, last.max(first.1)));
            }
            (BinaryOp::Greater | BinaryOp::GreaterEqual, ..0) => {
                let last = bound.0 + i64::from(counter.test == BinaryOp::Greater) + counter.step;
                if last >= whole.0 {
                    fact.range = Some((last.min(first.0), first.1));
                    fact.cap(start, 0);
                }
            }
            _ => {}
        }
        let info = self.state.value(Term::Opaque, fact);
        self.state.bind(counter.local, &info);
    }

    fn forget_written(&mut self, stmt: &Stmt) {
        let mut written = Vec::new();
        written_by(self.function, stmt, &mut written);
        written.iter().for_each(|local| self.state.forget(*local));
    }
}

/// Lists a local for each write in a statement.
fn written_by(function: &Function, stmt: &Stmt, written: &mut Vec<LocalId>) {
    function.for_each_written_local(std::slice::from_ref(stmt), &mut |local| written.push(local));
}

/// An integer that a loop tests first, and writes only by a constant step in its update.
struct Counter {
    local: LocalId,
    scalar: Scalar,
    test: BinaryOp,
    bound: ExprId,
    step: i64,
}

impl Counter {
    fn of(function: &Function, repeat: &Loop, written: &[LocalId]) -> Option<Counter> {
        let mut condition = repeat.condition?;
        while let ExprKind::Binary(BinaryOp::LogicalAnd, first, _) = function[condition].kind {
            condition = first;
        }
        let ExprKind::Binary(op, left, right) = function[condition].kind else { return None };
        [(op, left, right), (op.mirrored(), right, left)].into_iter().find_map(
            |(test, tested, bound)| {
                let ExprKind::Local(local) = function[tested].kind else { return None };
                let is_counter = |id: ExprId| function[id].kind == ExprKind::Local(local);
                let (op, amount) = repeat.update.iter().find_map(|stmt| match stmt.kind {
                    StmtKind::Assign(place, Some(op), amount) if is_counter(place) => {
                        Some((op, amount))
                    }
                    StmtKind::Assign(place, None, value) if is_counter(place) => match function
                        [value]
                        .kind
                    {
                        ExprKind::Binary(op, old, amount) if is_counter(old) => Some((op, amount)),
                        _ => None,
                    },
                    _ => None,
                })?;
                let amount = function.as_literal(amount)?;
                let step = match op {
                    BinaryOp::Add => amount.as_integer()?,
                    BinaryOp::Subtract => -amount.as_integer()?,
                    _ => return None,
                };
                let only_write = written.iter().filter(|other| **other == local).count() == 1;
                only_write.then_some(Counter { local, scalar: amount.scalar(), test, bound, step })
            },
        )
    }
}
