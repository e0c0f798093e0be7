//! Structs whose fields are written out of order, and arrays of one value.

use typeshade_ir::{self as ir, ExprId, Literal, StmtKind, Type};

use super::lowering::Lowering;
use crate::typed;

/// Whether TypeScript would share a value of the type.
pub fn is_object(ty: &Type) -> bool {
    matches!(ty.payload().unwrap_or(ty), Type::Struct(_) | Type::Array(_))
}

impl Lowering<'_, '_> {
    /// The fields in memory order. If the order of evaluation could show, each is kept first.
    pub fn object(&mut self, entries: &[(u32, typed::ExprId)], ty: &Type) -> ir::Args {
        let Type::Struct(def) = ty else { return ir::Args::new() };
        let values: Vec<_> = entries.iter().map(|(_, value)| self.expr(*value)).collect();
        let must_order = values.iter().any(|value| self.is_writing(*value));
        let mut fields = vec![None; def.fields.len()];
        for ((position, _), value) in entries.iter().zip(values) {
            let position = *position as usize;
            fields[position] = Some(if must_order {
                self.fixed(&def.fields[position].name, value)
            } else {
                value
            });
        }
        fields.into_iter().flatten().collect()
    }

    pub fn repeat(
        &mut self,
        id: typed::ExprId,
        element: typed::ExprId,
        count: Option<typed::ExprId>,
    ) -> ExprId {
        let typed::Expr { ty, origin: at, .. } = &self.tree[id];
        let count = count.map(|count| self.expr(count));
        let value = self.expr(element);
        if let Some(count) = count.filter(|count| ty.part_count().is_some() && self.acts(*count)) {
            self.push(StmtKind::Eval(count), self.output[count].origin);
        }
        let construct = |this: &mut Self, parts| {
            this.output.add(ir::ExprKind::Construct(parts), ty.clone(), *at)
        };
        let list = match ty.part_count() {
            None => construct(self, count.into_iter().chain([value]).collect()),
            Some(length) if !self.tree.is_constant(id) => {
                self.filled_by_loop(value, ty, length, *at)
            }
            Some(_) if self.tree.is_zero(element) => construct(self, ir::Args::new()),
            Some(length) => {
                let parts = (0..length).map(|_| self.output.duplicate(value)).collect();
                construct(self, parts)
            }
        };
        self.notes
            .filled
            .extend((count.is_some() && is_object(self.tree.ty(element))).then_some(list));
        list
    }

    fn filled_by_loop(&mut self, value: ExprId, ty: &Type, length: u32, at: ir::Origin) -> ExprId {
        let value = self.fixed("_value", value);
        let list = self.output.temporary("_list", ty.clone(), true);
        self.push(StmtKind::Let(list, None), at);
        let place = self.output.local(list, at);
        let count = self.output.literal(Literal::U32(length), at);
        let repeat = self.counted_loop("_i", Literal::U32(0), count, at, |this, counter| {
            let position = this.output.local(counter, at);
            let element = this.output.element(place, position, at);
            this.push(StmtKind::Assign(element, None, value), at);
        });
        self.push(StmtKind::Loop(repeat), at);
        self.output.local(list, at)
    }
}
