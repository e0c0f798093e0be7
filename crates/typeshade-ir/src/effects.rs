//! What a function does besides giving its result.

use smallvec::SmallVec;

use crate::*;

bitflags::bitflags! {
    /// Things that a function, or anything that it calls, may do.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Effect: u16 {
        /// Calls `console`.
        const LOGS = 1;
        /// Runs `discard`.
        const DISCARDS = 1 << 1;
        /// Takes a derivative, or samples at an implicit level.
        const DERIVATIVES = 1 << 2;
        /// Waits at a barrier.
        const BARRIER = 1 << 3;
        /// Uses an atomic.
        const ATOMICS = 1 << 4;
        /// Indexes with a value that may be out of range.
        const MAY_TRAP = 1 << 5;
        /// Stores to a texture.
        const STORES_TEXEL = 1 << 6;
    }
}

/// A set of globals. Its order means nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GlobalSet(SmallVec<[GlobalId; 2]>);

impl GlobalSet {
    /// Adds a global.
    pub fn insert(&mut self, id: GlobalId) {
        if let Err(at) = self.0.binary_search(&id) {
            self.0.insert(at, id);
        }
    }

    /// Adds every global of another set.
    pub fn extend(&mut self, other: &GlobalSet) {
        other.iter().for_each(|id| self.insert(id));
    }

    /// Whether it holds a global.
    pub fn contains(&self, id: GlobalId) -> bool {
        self.0.binary_search(&id).is_ok()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Its globals.
    pub fn iter(&self) -> impl Iterator<Item = GlobalId> {
        self.0.iter().copied()
    }
}

/// The effects of a function and all its callees. Writes through parameters show in [`Passing`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// What it may do.
    pub flags: Effect,
    /// The variables, resources and overrides that it names. Constants are left out.
    pub uses: GlobalSet,
    /// Those of them that it may write.
    pub writes: GlobalSet,
}

impl Effects {
    /// Adds what a callee does.
    pub fn include(&mut self, other: &Effects) {
        self.flags |= other.flags;
        self.uses.extend(&other.uses);
        self.writes.extend(&other.writes);
    }

    /// Whether a global that is used may be changed. A callee that takes a storage texture as a
    /// parameter stores to it without naming the global.
    pub fn may_write(&self, global: &Global) -> bool {
        self.writes.contains(global.id) || global.ty.is_writable_texture()
    }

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
            | Effect::STORES_TEXEL;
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
