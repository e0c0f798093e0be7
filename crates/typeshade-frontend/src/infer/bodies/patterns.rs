//! The patterns that declare or assign several variables at once.

use typeshade_diagnostics::Origin;
use typeshade_ir::{Name, Type, with_stack};

use super::declarations::Freshness;
use super::frame::Binding;
use super::inference::Inference;
use super::members::Receiver;
use super::names::Named;
use super::target::Operand;
use crate::faults::{Checked, Reported, StatementFault};
use crate::resolve::predeclared::{self, Predeclared};
use crate::syntax::{self, ExprKind as Syntax, Node, Operator, Pattern};
use crate::typed::{ExprId, Number, StmtKind, VariableId, VariableKind, Yields, is_tuple};

impl<'db> Inference<'db> {
    pub fn destructuring_assignment(
        &mut self,
        pattern: &'db Pattern,
        value: syntax::ExprId,
        at: Origin,
    ) -> Checked<()> {
        match (pattern, self.syntax(value)) {
            (Pattern::Array(targets, _), Syntax::Array(values)) => {
                self.pair_off(targets, values, at)
            }
            (_, Syntax::Array(_)) => self.fail(at, StatementFault::FieldsOfList),
            _ => self.any_expr(value, None).and_then(|value| self.destructure(pattern, value, at)),
        }
    }

    /// `[a, b] = [b, a]`, whose values need not have one type.
    pub fn pair_off(
        &mut self,
        targets: &'db [Pattern],
        values: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<()> {
        if targets.len() != values.len() {
            return self.fail(
                at,
                StatementFault::TargetCount { values: values.len(), targets: targets.len() },
            );
        }
        let mut kept = Vec::with_capacity(values.len());
        for value in values {
            let value = self.any_expr(*value, None)?;
            kept.push(match self.unplaced(value) {
                Some(_) => value,
                None if !self.ty(value).is_value() => value,
                None => {
                    let held = self.hold(value, VariableKind::Held);
                    self.read(held, self.tree[value].origin)
                }
            });
        }
        targets.iter().zip(kept).try_for_each(|(target, value)| self.destructure(target, value, at))
    }

    /// Declares or assigns the parts of a value that a pattern names.
    pub fn destructure(&mut self, pattern: &'db Pattern, value: ExprId, at: Origin) -> Checked<()> {
        let is_refused = |part: &Pattern| matches!(part, Pattern::Assign(target) if *self.syntax(*target) == Syntax::Missing);
        match pattern {
            Pattern::Skip | Pattern::Rest(_) => Ok(()),
            Pattern::Declare(local) => {
                self.declare(*local, value, None, Freshness::MayBeShared, at)
            }
            Pattern::Default(inner, default) => {
                let value = self.fall_back(Operator::Coalesce, value, *default, None, at)?;
                self.destructure(inner, value, at)
            }
            Pattern::Assign(target) => {
                let assignment =
                    self.assign(*target, None, Operand::Typed(value), Yields::Nothing, at)?;
                self.push(StmtKind::Eval(assignment), at);
                Ok(())
            }
            Pattern::Array(parts, _) if parts.last().is_some_and(is_refused) => Err(Reported),
            Pattern::Array(parts, node) => {
                let whole = self.hold_for(pattern, value)?;
                with_stack(|| self.destructure_elements(parts, whole, self.at(*node), at))
            }
            Pattern::Object(fields) => {
                let whole = self.hold_for(pattern, value)?;
                fields.iter().try_for_each(|(name, node, part)| {
                    let at = self.at(*node);
                    let object = self.read(whole, self.tree[whole].origin);
                    if let Pattern::Rest(rest) = part {
                        let others = self.object_without(
                            object,
                            &|field| fields.iter().any(|(name, ..)| name == field),
                            at,
                        )?;
                        return self.destructure(rest, others, at);
                    }
                    let field =
                        match self.member(Receiver::Named(Named::Value(object)), name, at, at)? {
                            Named::Value(field) => field,
                            _ => return Err(Reported),
                        };
                    with_stack(|| self.destructure(part, field, at))
                })
            }
        }
    }

    /// An assignment may overwrite what it reads from, so that is copied first.
    fn hold_for(&mut self, pattern: &Pattern, value: ExprId) -> Checked<VariableId> {
        let mut declares = false;
        pattern.for_each_local(&mut |_| declares = true);
        let value = self.present(value).and_then(|value| self.concrete(value))?;
        Ok(self.hold(value, if declares { VariableKind::Alias } else { VariableKind::Held }))
    }

    fn destructure_elements(
        &mut self,
        parts: &'db [Pattern],
        whole: VariableId,
        pattern_at: Origin,
        at: Origin,
    ) -> Checked<()> {
        let ty = self.tree[whole].ty.clone();
        if ty.element().is_some()
            && (ty.part_count().is_none() || ty.stack_items().is_some())
            && !matches!(parts.last(), Some(Pattern::Rest(_)))
        {
            return parts.iter().zip(0..).try_for_each(|(part, position)| {
                let list = self.read(whole, self.tree[whole].origin);
                let position =
                    self.integer_literal(position, typeshade_ir::Scalar::I32, pattern_at)?;
                let element = self.element(list, position, pattern_at);
                self.destructure(part, element, at)
            });
        }
        let is_sequence = !matches!(ty, Type::Struct(_)) || is_tuple(self.db, &ty);
        let length =
            ty.part_count().filter(|length| is_sequence && *length as usize >= parts.len());
        let Some(length) = length else {
            return self
                .fail(pattern_at, StatementFault::TooFewElements { ty, wanted: parts.len() });
        };
        parts.iter().zip(0..).try_for_each(|(part, position)| {
            let list = self.read(whole, self.tree[whole].origin);
            let Pattern::Rest(rest) = part else {
                let element = self.part(list, position, self.tree[list].origin);
                return self.destructure(part, element, at);
            };
            let elements = self.parts_of(list, position..length);
            let tail = self.list_of(elements, at)?;
            self.destructure(rest, tail, at)
        })
    }

    /// `const { sqrt } = Math`.
    pub fn destructure_math(&mut self, fields: &'db [(Name, Node, Pattern)]) -> Checked<()> {
        for (name, node, part) in fields {
            let at = self.at(*node);
            match (Predeclared::in_math(name), part) {
                (Some(Predeclared::MathFunction(function)), Pattern::Declare(local)) => {
                    self.frame.bind(*local, Binding::Math(function));
                }
                (Some(Predeclared::Constant(value)), _) => {
                    let number = self.add_number(Number::new(value, true), at);
                    self.destructure(part, number, at)?;
                }
                _ => return self.fail(at, predeclared::not_in_math(name, false)),
            }
        }
        Ok(())
    }
}
