//! How a place or a value is used more than once, or later than where it stands (Rule 7.9).

use typeshade_diagnostics::Origin;
use typeshade_ir::{ExprId, ExprKind, StmtKind};

use super::lowering::Lowering;

impl Lowering<'_, '_> {
    /// Makes the statements that `build` pushes part of its value.
    #[inline]
    pub fn sequence(&mut self, at: Origin, build: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let start = self.block.len();
        let value = build(self);
        if self.block.len() == start {
            return value;
        }
        self.writes += 1;
        let statements = self.block.split_off(start);
        self.output.add(ExprKind::Sequence(statements, value), self.ty(value).clone(), at)
    }

    /// Pushes a generated local with a value, and returns a read of it.
    pub fn keep(&mut self, name: &str, value: ExprId) -> ExprId {
        let value = self.flatten(value);
        let at = self.output[value].origin;
        let local = self.output.temporary(name, self.ty(value).clone(), false);
        self.push(StmtKind::Let(local, Some(value)), at);
        self.output.local(local, at)
    }

    /// A copy of a place that stands at another origin.
    pub fn again(&mut self, place: ExprId, at: Origin) -> ExprId {
        let copy = self.output.duplicate(place);
        self.output[copy].origin = at;
        copy
    }

    /// Whether two expressions are known to name one place.
    pub fn is_same_place(&self, one: ExprId, other: ExprId) -> bool {
        match (&self.output[one].kind, &self.output[other].kind) {
            (ExprKind::Field(one, field), ExprKind::Field(other, other_field)) => {
                field == other_field && self.is_same_place(*one, *other)
            }
            (ExprKind::Index(one, index), ExprKind::Index(other, other_index)) => {
                self.output[*index].kind == self.output[*other_index].kind
                    && self.is_same_place(*one, *other)
            }
            (one, other) => one == other,
        }
    }

    /// Whether reading an expression again, at any later time, gives the same value.
    fn is_fixed(&self, id: ExprId) -> bool {
        match &self.output[id].kind {
            ExprKind::Literal(_) => true,
            ExprKind::Global(global) => global.constant().is_some(),
            ExprKind::Local(local) => !self.state(*local).may_change,
            _ => false,
        }
    }

    /// The expression itself if it is fixed, or else a local that holds its value from now on.
    pub fn fixed(&mut self, name: &str, id: ExprId) -> ExprId {
        if self.is_fixed(id) || !self.ty(id).is_value() { id } else { self.keep(name, id) }
    }

    /// A place and the places that it is a part of, from the inside out.
    pub fn steps(&self, place: ExprId) -> impl Iterator<Item = ExprId> {
        std::iter::successors(Some(place), |step| self.output.base(*step))
    }

    /// Evaluates a place's indices now, so that copies of the expression name the same place.
    pub fn stabilise(&mut self, place: ExprId) {
        let steps: smallvec::SmallVec<[_; 4]> = self.steps(place).collect();
        for step in steps.into_iter().rev() {
            if let ExprKind::Index(base, index) = self.output[step].kind {
                self.output[step].kind = ExprKind::Index(base, self.fixed("_at", index));
            }
        }
    }

    /// A place for a value: its own if it has one, or else a new local.
    pub fn placed(&mut self, name: &str, value: ExprId) -> ExprId {
        if self.output.root(value).is_none() {
            return self.keep(name, value);
        }
        self.stabilise(value);
        value
    }

    /// As [`Self::placed`], for an object whose methods may change it.
    pub fn placed_object(&mut self, name: &str, value: ExprId) -> ExprId {
        let place = self.placed(name, value);
        if let (ExprKind::Local(local), true) = (&self.output[place].kind, place != value) {
            self.state_mut(*local).may_change = true;
        }
        place
    }

    /// For a value that one expression needs several times in a row: its first use, which must be
    /// evaluated first, and the expression to copy for the others.
    pub fn share(&mut self, value: ExprId) -> [ExprId; 2] {
        let has_plain_indices = self.steps(value).all(|step| match self.output[step].kind {
            ExprKind::Index(_, index) => {
                matches!(self.output[index].kind, ExprKind::Literal(_) | ExprKind::Local(_))
            }
            _ => true,
        });
        if has_plain_indices && self.output.root(value).is_some() || self.is_fixed(value) {
            return [self.output.duplicate(value), value];
        }
        let at = self.output[value].origin;
        let local = self.output.temporary("_value", self.ty(value).clone(), false);
        let first = self.sequence(at, |this| {
            this.push(StmtKind::Let(local, Some(value)), at);
            this.output.local(local, at)
        });
        [first, self.output.local(local, at)]
    }
}
