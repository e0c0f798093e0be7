//! Walks over statements and expressions.

use std::sync::Arc;

use crate::*;

/// The variable that a place starts from.
#[derive(Clone, Copy, Debug)]
pub enum Root<'a> {
    /// A parameter or local variable.
    Local(LocalId),
    /// A module constant, variable or resource.
    Global(&'a Arc<Global>),
}

impl PartialEq for Root<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Root::Local(a), Root::Local(b)) => a == b,
            (Root::Global(a), Root::Global(b)) => a.id == b.id,
            _ => false,
        }
    }
}

/// Writes each walk once for shared and once for mutable access.
macro_rules! walks {
    ($operands:ident, $values:ident, $exprs:ident, $blocks:ident, $walk:ident, $($mut:tt)?) => {
        impl ExprKind {
            /// Visits the direct operands in evaluation order, but not a sequence's statements.
            #[inline]
            pub fn $operands(&$($mut)? self, mut visit: impl FnMut(&$($mut)? ExprId)) {
                use ExprKind::*;
                match self {
                    Literal(_) | Local(_) | Global(_) => {}
                    Field(a, _) | Swizzle(a, _) | Unary(_, a) | Convert(a) | Sequence(_, a) | Known(a, _) => visit(a),
                    Index(a, b) | Binary(_, a, b) | Bounded(a, b) => [a, b].into_iter().for_each(visit),
                    Conditional(a, b, c) => [a, b, c].into_iter().for_each(visit),
                    Construct(args) | Builtin(_, args) | Call(_, args) => args.into_iter().for_each(visit),
                }
            }
        }

        impl LogArg {
            /// Visits the values in order.
            pub fn $values(&$($mut)? self, visit: &mut impl FnMut(&$($mut)? ExprId)) {
                match self {
                    LogArg::Label(_) => {}
                    LogArg::Value(value) => visit(value),
                    LogArg::List(array, length) => [array, length].into_iter().for_each(visit),
                    LogArg::Template(parts) => {
                        for part in parts {
                            part.$values(visit);
                        }
                    }
                }
            }
        }

        impl StmtKind {
            /// Visits the statement's own expressions, not those of its blocks.
            #[inline]
            pub fn $exprs(&$($mut)? self, mut visit: impl FnMut(&$($mut)? ExprId)) {
                use StmtKind::*;
                match self {
                    Let(_, value) | Return(value) => value.into_iter().for_each(visit),
                    Assign(place, _, value) => [place, value].into_iter().for_each(visit),
                    Eval(value) | If(value, ..) | Push(_, value) => visit(value),
                    Switch(selector, cases) => {
                        visit(selector);
                        cases.into_iter().flat_map(|case| &$($mut)? case.labels).for_each(visit);
                    }
                    Loop(repeat) => {
                        [&$($mut)? repeat.condition, &$($mut)? repeat.repeat_if].into_iter().flatten().for_each(visit)
                    }
                    Log(_, args) => args.into_iter().for_each(|arg| arg.$values(&mut visit)),
                    Block(_) | Break(_) | Continue(_) | Discard => {}
                }
            }

            /// Visits the blocks directly inside the statement.
            #[inline]
            pub fn $blocks(&$($mut)? self, mut visit: impl FnMut(&$($mut)? Block)) {
                match self {
                    StmtKind::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(visit),
                    StmtKind::Switch(_, cases) => cases.into_iter().for_each(|case| visit(&$($mut)? case.body)),
                    StmtKind::Loop(repeat) => {
                        [&$($mut)? repeat.init, &$($mut)? repeat.body, &$($mut)? repeat.update].into_iter().for_each(visit)
                    }
                    StmtKind::Block(block) => visit(block),
                    _ => {}
                }
            }
        }

        /// Visits each statement, then those inside it. It does not look into expressions.
        pub fn $walk(block: &$($mut)? [Stmt], visit: &mut impl FnMut(&$($mut)? Stmt)) {
            with_stack(|| {
                for stmt in block {
                    visit(stmt);
                    stmt.kind.$blocks(|inner| $walk(inner, visit));
                }
            });
        }
    };
}

walks!(for_each_operand, for_each_value, for_each_expr, for_each_block, walk_statements,);
walks!(
    for_each_operand_mut,
    for_each_value_mut,
    for_each_expr_mut,
    for_each_block_mut,
    walk_statements_mut,
    mut
);

impl Function {
    /// Visits an expression, then all that it holds, the statements of sequences included.
    pub fn walk_expr(&self, id: ExprId, visit: &mut impl FnMut(ExprId, &Expr)) {
        let expr = &self[id];
        visit(id, expr);
        with_stack(|| {
            if let ExprKind::Sequence(block, _) = &expr.kind {
                self.walk_exprs(block, visit);
            }
            expr.kind.for_each_operand(|operand| self.walk_expr(*operand, visit));
        });
    }

    /// Visits every expression that a block reaches.
    pub fn walk_exprs(&self, block: &[Stmt], visit: &mut impl FnMut(ExprId, &Expr)) {
        // Erasing the type ends the chain of instantiations that sequences would start.
        let mut visit: &mut dyn FnMut(&ExprId) = &mut |id| self.walk_expr(*id, visit);
        walk_statements(block, &mut |stmt| stmt.kind.for_each_expr(&mut visit));
    }

    /// Visits every expression of a desugared body but the arguments of `console`, which no text has.
    pub fn walk_unlogged(&self, visit: &mut impl FnMut(ExprId, &Expr)) {
        walk_statements(&self.body, &mut |stmt| {
            if !matches!(stmt.kind, StmtKind::Log(..)) {
                stmt.kind.for_each_expr(|id| self.walk_expr(*id, visit));
            }
        });
    }

    /// The texture and any sampler among a builtin's operands, where globals name them.
    pub fn handles(&self, args: &[ExprId]) -> Option<(&Arc<Global>, Option<&Arc<Global>>)> {
        let mut handles = args.iter().filter_map(|arg| match &self[*arg].kind {
            ExprKind::Global(global) if global.kind == GlobalKind::Handle => Some(global),
            _ => None,
        });
        Some((handles.next()?, handles.next()))
    }

    /// Whether an expression, or anything that it holds, passes a test.
    pub fn any_expr(&self, id: ExprId, test: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk_expr(id, &mut |_, expr| found |= test(expr));
        found
    }

    /// The expression without any `Known` wrapper.
    pub fn bare(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Known(inner, _) = self[id].kind {
            id = inner;
        }
        id
    }

    /// The base of one step of a place: a field, an index or a single lane.
    #[inline]
    pub fn base(&self, id: ExprId) -> Option<ExprId> {
        match self[id].kind {
            ExprKind::Field(base, _) | ExprKind::Index(base, _) => Some(base),
            ExprKind::Swizzle(base, _) if matches!(self[id].ty, Type::Scalar(_)) => Some(base),
            _ => None,
        }
    }

    /// The places on the way from a variable to a place, the variable first.
    pub fn steps(&self, place: ExprId) -> Vec<ExprId> {
        let mut steps: Vec<_> =
            std::iter::successors(Some(place), |step| self.base(*step)).collect();
        steps.reverse();
        steps
    }

    /// The index operands of a place, from its variable outwards.
    pub fn indices(&self, mut place: ExprId) -> Args {
        let mut found = Args::new();
        while let Some(base) = self.base(place) {
            if let ExprKind::Index(_, index) = self[place].kind {
                found.push(index);
            }
            place = base;
        }
        found.reverse();
        found
    }

    /// The variable that a place starts from, or `None` if the expression is no place.
    pub fn root(&self, mut id: ExprId) -> Option<Root<'_>> {
        while let Some(base) = self.base(id) {
            id = base;
        }
        match &self[id].kind {
            ExprKind::Local(local) => Some(Root::Local(*local)),
            ExprKind::Global(global) => Some(Root::Global(global)),
            _ => None,
        }
    }

    /// The value of a literal, of a scalar module constant, or of the length of a sized array. The
    /// last may still trap.
    pub fn as_literal(&self, id: ExprId) -> Option<Literal> {
        match &self[self.bare(id)].kind {
            ExprKind::Literal(literal) => Some(*literal),
            ExprKind::Global(global) => global.constant()?.literal(),
            ExprKind::Builtin(Builtin::ArrayLength, args) => {
                Some(Literal::I32(self[args[0]].ty.part_count()? as i32))
            }
            _ => None,
        }
    }

    /// Visits the local at the root of each place that some statements may write.
    pub fn for_each_written_local(&self, block: &[Stmt], visit: &mut impl FnMut(LocalId)) {
        let mut write = |place: ExprId| {
            if let Some(Root::Local(local)) = self.root(place) {
                visit(local);
            }
        };
        let assigned = |block: &[Stmt], write: &mut dyn FnMut(ExprId)| {
            walk_statements(block, &mut |stmt| {
                if let StmtKind::Assign(place, ..) = stmt.kind {
                    write(place);
                }
            });
        };
        assigned(block, &mut write);
        self.walk_exprs(block, &mut |_, expr| match &expr.kind {
            ExprKind::Sequence(inner, _) => assigned(inner, &mut write),
            _ => self.for_each_written_place(expr, &mut write),
        });
    }

    /// Visits the places that evaluating this one node may write. Its operands and the globals that
    /// a callee writes by name are not counted.
    #[inline]
    pub fn for_each_written_place(&self, expr: &Expr, mut visit: impl FnMut(ExprId)) {
        match &expr.kind {
            ExprKind::Call(callee, args) => {
                let written = callee
                    .params
                    .iter()
                    .zip(args)
                    .filter(|(param, _)| param.passing == Passing::Write);
                written.for_each(|(_, place)| visit(*place));
            }
            ExprKind::Builtin(builtin, args) if builtin.writes_first_operand() => visit(args[0]),
            _ => {}
        }
    }
}
