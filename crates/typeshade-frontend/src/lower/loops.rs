//! Loops (Rule 7.5).

use typeshade_diagnostics::Origin;
use typeshade_ir::{
    self as ir, BinaryOp, Builtin, ExprId, Literal, LocalId, Scalar, StmtKind, Type,
};

use super::lowering::{Binding, Lowering};
use crate::typed::{self, Block, ExprKind, Loop, VariableId, VariableKind};

impl<'t> Lowering<'_, 't> {
    /// Lowers the parts of a loop that the author wrote.
    fn inside_loop<R>(&mut self, build: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.loops_in_callback;
        self.loops_in_callback = outer.map(|loops| loops + 1);
        let built = build(self);
        self.loops_in_callback = outer;
        built
    }

    fn header_part(&mut self, block: Block) -> ir::Block {
        self.nested(|this| {
            this.block.reserve_exact(this.tree[block].len());
            this.tree[block].iter().for_each(|statement| this.statement(statement));
        })
    }

    /// A whole counter meets a float bound as an integer, so that the loop is a counted one.
    fn loop_test(&mut self, test: typed::ExprId) -> ExprId {
        use BinaryOp::{Greater, GreaterEqual, Less, LessEqual};
        let tree = self.tree;
        if let ExprKind::Binary(op @ (Less | LessEqual | Greater | GreaterEqual), left, bound) =
            tree[test].kind
            && let ExprKind::Convert(counter) = tree[left].kind
            && matches!(tree[counter].kind, ExprKind::Variable(variable) if tree[variable].kind == VariableKind::Counter)
            && (*tree.ty(counter) == Type::I32 || *tree.ty(counter) == Type::U32 && op == Less)
            && tree.ty(bound).scalar().is_some_and(Scalar::is_float)
            && !tree.is_constant(bound)
        {
            let [position, limit] = [counter, bound].map(|operand| self.expr(operand));
            let rounding =
                if matches!(op, Less | GreaterEqual) { Builtin::Ceil } else { Builtin::Floor };
            let rounded = self.output.add(
                ir::ExprKind::Builtin(rounding, [limit].into_iter().collect()),
                tree.ty(bound).clone(),
                tree[bound].origin,
            );
            let limit =
                self.output.convert(rounded, tree.ty(counter).scalar().unwrap_or(Scalar::I32));
            return self.output.binary(op, position, limit);
        }
        self.expr(test)
    }

    pub fn general_loop(&mut self, repeat: &'t Loop) -> StmtKind {
        let init = self.header_part(repeat.init);
        let test = repeat
            .condition
            .filter(|_| !self.tree.always_holds(repeat.condition))
            .map(|test| self.loop_test(test));
        let update = self.header_part(repeat.update);
        let body = self.inside_loop(|this| this.scope(repeat.body));
        let condition = test.filter(|_| !repeat.tests_last);
        let repeat_if = test.filter(|_| repeat.tests_last);
        StmtKind::Loop(Box::new(ir::Loop { init, condition, body, update, repeat_if }))
    }

    /// `for (var i = first; i < count; i++) { ... }`, where `body` builds a trip from the counter.
    pub fn counted_loop(
        &mut self,
        name: &str,
        first: Literal,
        count: ExprId,
        at: Origin,
        body: impl FnOnce(&mut Self, LocalId),
    ) -> Box<ir::Loop> {
        let lane = first.scalar();
        let counter = self.output.temporary(name, Type::Scalar(lane), true);
        self.state_mut(counter).may_change = true;
        let start = self.output.literal(first, at);
        let one = self.output.literal(Literal::from_f64(lane, 1.0), at);
        let [tested, stepped] = [counter; 2].map(|counter| self.output.local(counter, at));
        let count = match self.output[count].kind {
            ir::ExprKind::Literal(count) => {
                self.output.literal(Literal::from_f64(lane, count.to_f64()), at)
            }
            _ => self.output.convert(count, lane),
        };
        Box::new(ir::Loop {
            init: vec![StmtKind::Let(counter, Some(start)).at(at)],
            condition: Some(self.output.binary(BinaryOp::Less, tested, count)),
            body: self.nested(|this| body(this, counter)),
            update: vec![StmtKind::Assign(stepped, Some(BinaryOp::Add), one).at(at)],
            repeat_if: None,
        })
    }

    /// The length of the array at a place. The first element that is loaded checks its indices.
    pub fn count_of(&mut self, array: ExprId, at: Origin) -> ExprId {
        if self.ty(array).stack_items().is_some() {
            let stack = self.output.duplicate(array);
            return self.output.part(stack, 1);
        }
        if let Some(length) = self.ty(array).part_count() {
            return self.output.literal(Literal::I32(length as i32), at);
        }
        let array = self.output.duplicate(array);
        self.unsized_length(array, at)
    }

    /// Rule 7.2, row 28.
    pub fn for_of(
        &mut self,
        list: VariableId,
        counter: VariableId,
        body: Block,
        at: Origin,
    ) -> StmtKind {
        self.hold_variable(list);
        let array = self.read(list, self.tree[list].origin);
        let count = self.count_of(array, at);
        let first_in_body = self.output.exprs.len();
        let repeat = self.counted_loop("_i", Literal::U32(0), count, at, |this, position| {
            this.bind(counter, Binding::Local(position));
            this.block.reserve_exact(this.tree[body].len());
            this.inside_loop(|this| this.statements(&this.tree[body], |_| ()));
        });
        if self.replaces(&repeat.body, array) {
            self.read_from_copy(array, first_in_body);
        }
        StmtKind::Loop(repeat)
    }

    /// Whether statements assign an array, or something that holds it.
    fn replaces(&self, block: &[ir::Stmt], array: ExprId) -> bool {
        let mut replaced = false;
        ir::walk_statements(block, &mut |statement| {
            if let StmtKind::Assign(target, ..) = statement.kind {
                replaced |= self.steps(array).any(|holder| self.is_same_place(target, holder));
            }
        });
        replaced
    }

    /// TypeScript goes on with the array that a `for...of` began with, so a loop whose body
    /// replaces that array takes its elements from a copy. Those reads stand where the list does.
    fn read_from_copy(&mut self, array: ExprId, first_in_body: usize) {
        let origin = self.output[array].origin;
        let is_load = |(id, expr): &(ExprId, &ir::Expr)| {
            expr.origin == origin && self.is_same_place(*id, array)
        };
        let loads: Vec<_> = self
            .output
            .exprs
            .iter()
            .skip(first_in_body)
            .filter(is_load)
            .map(|(id, _)| id)
            .collect();
        let copy = self.keep("_list", array);
        for load in loads {
            self.output[load].kind = self.output[copy].kind.clone();
        }
    }
}
