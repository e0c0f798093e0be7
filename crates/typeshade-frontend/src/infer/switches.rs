//! `switch`, without fall-through (Rule 7.3).

use rustc_hash::FxHashSet;
use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{self as ir, ExprId, Literal, Scalar, StmtKind, Type};

use super::{Infer, Operand};
use crate::checks::flow::exits;
use crate::context::{Checked, Reported};
use crate::syntax;

/// Drops a clause's final `break` (Rule 7.2, row 6).
fn drop_final_break(block: &mut ir::Block) {
    match block.last_mut().map(|last| &mut last.kind) {
        Some(StmtKind::Break(0)) => _ = block.pop(),
        Some(StmtKind::Block(inner)) => drop_final_break(inner),
        _ => {}
    }
}

impl<'db> Infer<'db> {
    pub(super) fn switch(
        &mut self,
        selector: syntax::ExprId,
        clauses: &'db [syntax::Clause],
        at: Origin,
    ) -> Checked<()> {
        let selector = self
            .expr(selector, None)
            .and_then(|operand| self.integer(operand))
            .and_then(|selector| match *self.ty(selector.id) {
                Type::Scalar(scalar) if scalar.is_integer() => {
                    Ok((self.flatten(selector.id), scalar))
                }
                _ => Err(self.mismatch(selector, &Type::I32)),
            });
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        let mut case = ir::Case { labels: Vec::new(), default: false, body: Vec::new() };
        let last_body = clauses.iter().rposition(|clause| !clause.body.is_empty());
        let mut whole = selector.map(drop);
        for (position, clause) in clauses.iter().enumerate() {
            let (here, is_last) = (self.at(clause.node), position + 1 == clauses.len());
            match (clause.label, selector) {
                (Some(label), Ok((_, scalar))) => {
                    whole = whole.and(
                        self.label(label, scalar, &mut seen).map(|label| case.labels.push(label)),
                    )
                }
                (label, _) => case.default |= label.is_none(),
            }
            if clause.body.is_empty() && !is_last {
                if clause.label.is_none() {
                    whole = self.fail(
                        Code::SwitchCase,
                        here,
                        "the empty `default` falls through to the next clause",
                        "move it below the labels that share its body",
                    );
                }
                continue;
            }
            if clause.body.is_empty() && !case.default {
                whole = self.fail(
                    Code::SwitchCase,
                    here,
                    "the last `case` has no body",
                    "give it one, or remove it",
                );
            }
            let failed = std::mem::replace(&mut self.gathered.failed, false);
            case.body = self.scope(&clause.body);
            // The clauses share one scope, but nothing falls through to where its locals are set.
            for statement in &clause.body {
                if let syntax::StmtKind::Let(pattern, ..) = &statement.kind {
                    pattern
                        .for_each_local(&mut |local| self.frame.bind(local, super::Binding::Unset));
                }
            }
            if last_body.is_some_and(|last| position < last)
                && !self.gathered.failed
                && exits(&case.body).completes
            {
                whole = self.fail(
                    Code::SwitchCase,
                    here,
                    "the clause falls through to the next",
                    "end it with `break`, and repeat any shared code",
                );
            }
            self.gathered.failed |= failed;
            drop_final_break(&mut case.body);
            cases.push(std::mem::replace(
                &mut case,
                ir::Case { labels: Vec::new(), default: false, body: Vec::new() },
            ));
        }
        if clauses.iter().filter(|clause| clause.label.is_none()).count() > 1 {
            whole = self.fail(
                Code::SwitchCase,
                at,
                "the `switch` has two `default` clauses",
                "remove one",
            );
        }
        let (selector, _) = selector?;
        if self.covers_enum(&cases) {
            self.gathered.roles.exhaustive.push(selector);
        }
        self.push(StmtKind::Switch(selector, cases), at);
        whole
    }

    fn label(
        &mut self,
        label: syntax::ExprId,
        scalar: Scalar,
        seen: &mut FxHashSet<i64>,
    ) -> Checked<ExprId> {
        let at = self.origin(label);
        let (value, written) = match self.expr(label, Some(&Type::Scalar(scalar)))? {
            Operand::Number(number) => {
                (number.written.whole().filter(|_| !number.written.float), None)
            }
            Operand::Typed(typed) => {
                let value = self.replaceable(typed).and_then(|value| value.literal()?.as_integer());
                (value, Some(typed.id))
            }
        };
        let literal = value
            .map(|value| Literal::from_f64(scalar, value as f64))
            .filter(|literal| literal.as_integer() == value);
        let Some(literal) = literal else {
            let message = format!("a label must be a constant that fits `{}`", scalar.name());
            return self.fail(
                Code::SwitchCase,
                at,
                message,
                "use a whole number or an enum member, or an `if`",
            );
        };
        if !seen.insert(value.ok_or(Reported)?) {
            return self.fail(
                Code::SwitchCase,
                at,
                format!("two labels are {}", literal.to_f64()),
                "remove one",
            );
        }
        Ok(written
            .filter(|id| self.f.as_literal(*id) == Some(literal))
            .unwrap_or_else(|| self.f.literal(literal, at)))
    }

    /// Whether the labels name every member of an enum, which TypeScript takes as complete.
    fn covers_enum(&self, cases: &[ir::Case]) -> bool {
        let labels = || cases.iter().flat_map(|case| &case.labels);
        let list = labels().find_map(|label| match &self.f[*label].kind {
            ir::ExprKind::Global(member) => {
                crate::globals::declaration_of(member.id).parent(self.db)
            }
            _ => None,
        });
        list.is_some_and(|list| {
            list.kind(self.db) == syntax::DeclKind::Enum
                && syntax::members(self.db, list).len() <= labels().count()
        })
    }

    /// Whether a block can only reach its end by missing every label of such a `switch`.
    pub(super) fn ends_in_exhaustive_switch(&self, block: &[ir::Stmt]) -> bool {
        let never_ends =
            |block: &[ir::Stmt]| !exits(block).completes || self.ends_in_exhaustive_switch(block);
        ir::with_stack(|| match block.last().map(|last| &last.kind) {
            Some(StmtKind::Switch(_, cases)) => {
                (cases.iter().any(|case| case.default) || self.covers_enum(cases))
                    && cases
                        .iter()
                        .all(|case| never_ends(&case.body) && exits(&case.body).breaks == 0)
            }
            Some(StmtKind::If(_, then, otherwise)) => never_ends(then) && never_ends(otherwise),
            Some(StmtKind::Block(inner)) => never_ends(inner),
            _ => false,
        })
    }
}
