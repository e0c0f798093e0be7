//! Works out the effects of statements and expressions.

use crate::*;

impl Effects {
    /// The effects of statements of a function.
    pub fn of_block(function: &Function, block: &[Stmt]) -> Effects {
        let mut effects = Effects::default();
        effects.add_block(function, block);
        effects
    }

    /// The effects of an expression of a function.
    pub fn of_expr(function: &Function, id: ExprId) -> Effects {
        let mut effects = Effects::default();
        effects.add_expr(function, id);
        effects
    }

    fn add_block(&mut self, function: &Function, block: &[Stmt]) {
        walk_statements(block, &mut |stmt| {
            match stmt.kind {
                StmtKind::Assign(place, ..) => self.add_write(function, place),
                StmtKind::Log(..) => self.flags |= Effect::LOGS,
                StmtKind::Discard => self.flags |= Effect::DISCARDS,
                _ => {}
            }
            stmt.kind.for_each_expr(|id| self.add_expr(function, *id));
        });
    }

    fn add_expr(&mut self, function: &Function, id: ExprId) {
        let expr = &function[id];
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Local(_) => return,
            ExprKind::Global(global) if global.constant().is_none() => self.uses.insert(global.id),
            ExprKind::Index(base, index) if function.may_be_out_of_range(*base, *index) => {
                self.flags |= Effect::MAY_TRAP;
            }
            ExprKind::Bounded(..) => self.flags |= Effect::MAY_TRAP,
            ExprKind::Builtin(builtin, _) => self.flags |= builtin.effect(),
            ExprKind::Call(callee, _) => self.include(&callee.effects),
            ExprKind::Sequence(block, _) => self.add_block(function, block),
            _ => {}
        }
        function.for_each_written_place(expr, |place| self.add_write(function, place));
        with_stack(|| expr.kind.for_each_operand(|operand| self.add_expr(function, *operand)));
    }

    fn add_write(&mut self, function: &Function, place: ExprId) {
        if let Some(Root::Global(global)) = function.root(place) {
            self.writes.insert(global.id);
        }
    }
}

impl Signature {
    /// Whether the moment and number of its calls can be seen: it is a *writing call* (Rule 7.9).
    pub fn is_writing(&self) -> bool {
        let seen = Effect::LOGS
            | Effect::DISCARDS
            | Effect::BARRIER
            | Effect::ATOMICS
            | Effect::STORES_TEXEL
            | Effect::SUBGROUP;
        self.effects.flags.intersects(seen)
            || !self.effects.writes.is_empty()
            || self.params.iter().any(|param| param.passing == Passing::Write)
    }
}

impl ExprKind {
    /// Whether this one node is a writing call or holds statements (Rule 7.9).
    #[inline]
    pub fn is_writing(&self) -> bool {
        match self {
            ExprKind::Call(callee, _) => callee.is_writing(),
            ExprKind::Builtin(builtin, _) => {
                !builtin.effect().difference(Effect::DERIVATIVES).is_empty()
            }
            ExprKind::Sequence(..) => true,
            _ => false,
        }
    }
}

impl Function {
    /// Whether indexing needs a check: all but a constant index into a base of fixed length do.
    pub fn may_be_out_of_range(&self, base: ExprId, index: ExprId) -> bool {
        let position = self.as_literal(index).and_then(Literal::as_integer);
        !position
            .zip(self[base].ty.part_count())
            .is_some_and(|(at, length)| (0..length.into()).contains(&at))
    }

    /// Works out the signature's effects again, after the body has changed.
    pub fn refresh_effects(&mut self) {
        let effects = Effects::of_block(self, &self.body);
        if effects != self.signature.effects {
            self.signature_mut().effects = effects;
        }
    }
}
