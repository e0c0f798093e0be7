//! Unions of string literals, whose values are positions in the union (Rule 4.10).

use std::sync::Arc;

use typeshade_diagnostics::Origin;
use typeshade_ir::{Name, Scalar, Type};

use super::inference::Inference;
use crate::faults::{Checked, OperationFault, Reported};
use crate::syntax::ExprKind as Syntax;
use crate::typed::{ExprId, ExprKind, Lane};

fn distinct(texts: impl Iterator<Item = Name>) -> Arc<[Name]> {
    let mut seen = rustc_hash::FxHashSet::default();
    texts.filter(|text| seen.insert(text.clone())).collect()
}

impl Inference<'_> {
    pub fn choice_lane(&mut self, texts: &Arc<[Name]>) -> Lane {
        let next = self.tree.choices.len() as u32;
        let position = *self.choice_positions.entry(texts.clone()).or_insert(next);
        self.tree.choices.extend((position == next).then(|| texts.clone()));
        Lane::Choice(position)
    }

    pub fn texts_of(&self, id: ExprId) -> Option<&Arc<[Name]>> {
        let Lane::Choice(choice) = self.tree[id].lane else { return None };
        Some(&self.tree.choices[choice as usize])
    }

    pub fn choice(&mut self, position: usize, lane: Lane, at: Origin) -> Checked<ExprId> {
        let value = self.integer_literal(position as i64, Scalar::I32, at)?;
        self.tree[value].lane = lane;
        Ok(value)
    }

    /// A literal is the only member of a union of its own.
    pub fn text(&mut self, text: &str, at: Origin) -> Checked<ExprId> {
        let lane = self.choice_lane(&[text.into()].into());
        self.choice(0, lane, at)
    }

    /// The union of those that some values have, if any has one.
    pub fn united_choices(&mut self, values: &[ExprId]) -> Option<Lane> {
        values.iter().find_map(|value| self.texts_of(*value))?;
        let mut unions: Vec<_> = values.iter().filter_map(|value| self.texts_of(*value)).collect();
        // The largest keeps its positions.
        unions.sort_by_key(|texts| std::cmp::Reverse(texts.len()));
        let united = distinct(unions.into_iter().flat_map(|texts| texts.iter().cloned()));
        Some(self.choice_lane(&united))
    }

    /// Widens a literal to every string that the code spells, for a variable or a result.
    pub fn widened_choice(&mut self, value: ExprId) -> Checked<ExprId> {
        let own = self.texts_of(value).filter(|_| *self.ty(value) == Type::I32);
        let is_written =
            matches!(self.tree[value].kind, ExprKind::Number(_) | ExprKind::Conditional(..));
        let Some(own) = own.filter(|_| is_written) else { return Ok(value) };
        let spelled = self.frame.body.exprs.values().filter_map(|expr| match &expr.kind {
            Syntax::Text(text) => Some(Name::new(text)),
            _ => None,
        });
        let lane = self.choice_lane(&distinct(own.iter().cloned().chain(spelled)));
        self.coerce_to(value, &Type::I32, lane)
    }

    pub fn not_a_choice(&mut self, id: ExprId, choice: u32) -> Reported {
        self.cx.report(
            self.tree[id].origin,
            OperationFault::NotInUnion { texts: self.tree.choices[choice as usize].clone() },
        )
    }

    /// The same string as a member of another union. As in TypeScript, a test may have ruled out
    /// those that the other lacks.
    pub fn rechoose(&mut self, id: ExprId, choice: u32) -> Checked<ExprId> {
        let at = self.tree[id].origin;
        let lane = Lane::Choice(choice);
        let own = self.texts_of(id).ok_or(Reported)?.clone();
        let wanted = self.tree.choices[choice as usize].clone();
        let position = |text: &Name| wanted.iter().position(|known| known == text);
        if let Some(known) =
            self.tree.number(id).and_then(|number| own.get(number.value() as usize))
        {
            let position = position(known).ok_or_else(|| self.not_a_choice(id, choice))?;
            return self.choice(position, lane, at);
        }
        if wanted.starts_with(&own) {
            self.tree[id].lane = lane;
            return Ok(id);
        }
        if own.iter().all(|text| position(text).is_none()) {
            return Err(self.not_a_choice(id, choice));
        }
        let positions =
            own.iter().map(|text| self.choice(position(text).unwrap_or(wanted.len()), lane, at));
        let positions = positions.collect::<Checked<Vec<_>>>()?;
        let table = self.construct_open(
            Type::array(Type::I32, Some(own.len() as u32)),
            lane,
            &positions,
            at,
        );
        Ok(self.element(table, id, at))
    }
}
