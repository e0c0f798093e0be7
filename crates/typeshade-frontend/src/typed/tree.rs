//! The tables of one typed tree.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use typeshade_diagnostics::Origin;
use typeshade_ir::{Literal, Name, Scalar, Type, Value, eval, with_stack};

use super::ids::{Block, ExprId, FunctionId, Operands, VariableId};
use super::nodes::{
    Access, Callable, Constancy, Expr, ExprKind, Function, Gradient, Lane, Stmt, Variable,
};
use super::number::Number;
use crate::limits;

/// About how many expressions a statement has, in short ones.
const EXPRS_PER_STATEMENT: usize = 5;

/// The typed code of an instance, with that of its local functions and callbacks.
///
/// It also holds nodes that no statement reaches, such as the sound parts of a broken one.
#[derive(Debug, Default, PartialEq)]
pub struct Tree {
    pub exprs: Vec<Expr>,
    pub variables: Vec<Variable>,
    pub functions: SmallVec<[Function; 1]>,
    operands: Vec<ExprId>,
    statements: Vec<Stmt>,
    /// The values of constant operations.
    pub values: FxHashMap<ExprId, Value>,
    /// The strings of each [`Lane::Choice`].
    pub choices: Vec<Arc<[Name]>>,
    /// Syntax nodes that only pass on another's value, as `x as f32` does.
    pub synonyms: Vec<(Origin, ExprId)>,
    pub gradients: Vec<Gradient>,
    /// What `@derivative` names.
    pub derivative: Option<Callable>,
}

macro_rules! tables {
    ($($id:ty => $table:ident: $item:ty,)*) => {$(
        impl Index<$id> for Tree {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.position()]
            }
        }

        impl IndexMut<$id> for Tree {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.position()]
            }
        }
    )*};
}

tables! {
    ExprId => exprs: Expr,
    VariableId => variables: Variable,
    FunctionId => functions: Function,
}

impl Index<Operands> for Tree {
    type Output = [ExprId];

    fn index(&self, operands: Operands) -> &[ExprId] {
        &self.operands[operands.range()]
    }
}

impl Index<Block> for Tree {
    type Output = [Stmt];

    fn index(&self, block: Block) -> &[Stmt] {
        &self.statements[block.range()]
    }
}

fn part(whole: Cow<'_, Value>, position: usize) -> Option<Cow<'_, Value>> {
    match whole {
        Cow::Borrowed(whole) => whole.parts().get(position).map(Cow::Borrowed),
        Cow::Owned(whole) => whole.parts().get(position).cloned().map(Cow::Owned),
    }
}

impl Tree {
    /// A tree with room for the code of so many syntax nodes.
    pub fn with_capacity(exprs: usize, locals: usize) -> Tree {
        let mut tree = Tree { variables: Vec::with_capacity(locals + 1), ..Tree::default() };
        tree.reserve(exprs);
        tree
    }

    pub fn reserve(&mut self, exprs: usize) {
        self.exprs.reserve_exact(exprs + 2);
    }

    /// A guess at the number of statements, which spares their tables from growing.
    pub fn statement_capacity(&self) -> usize {
        self.exprs.capacity() / EXPRS_PER_STATEMENT + 2
    }

    pub fn add_operands(&mut self, operands: &[ExprId]) -> Operands {
        let start = self.operands.len();
        if self.operands.capacity() == 0 {
            self.operands.reserve(self.exprs.capacity() / 2);
        }
        self.operands.extend_from_slice(operands);
        Operands::new(start..self.operands.len())
    }

    pub fn add_block(&mut self, statements: impl Iterator<Item = Stmt>) -> Block {
        if self.statements.capacity() == 0 {
            self.statements.reserve_exact(self.statement_capacity());
        }
        let start = self.statements.len();
        self.statements.extend(statements);
        Block::new(start..self.statements.len())
    }

    /// Every statement, in no useful order.
    pub fn statements(&self) -> &[Stmt] {
        &self.statements
    }

    pub fn expr_ids(&self) -> impl Iterator<Item = ExprId> + use<> {
        (0..self.exprs.len()).map(ExprId::at)
    }

    #[inline]
    pub fn ty(&self, id: ExprId) -> &Type {
        &self[id].ty
    }

    #[inline]
    pub fn is_constant(&self, id: ExprId) -> bool {
        self[id].constancy != Constancy::Varying
    }

    pub fn number(&self, id: ExprId) -> Option<Number> {
        if let ExprKind::Number(number) = self[id].kind { Some(number) } else { None }
    }

    /// Whether the caller decides what a call runs.
    pub fn is_passed_in(&self, callable: Callable) -> bool {
        match callable {
            Callable::Gradient(position) => self.is_passed_in(self.gradients[position as usize].of),
            _ => matches!(callable, Callable::Parameter(_)),
        }
    }

    /// Whether an array is a parameter without a length, whatever this call passed for it.
    pub fn is_written_unsized(&self, array: ExprId) -> bool {
        matches!(self[array].kind, ExprKind::Variable(list) if matches!(self[list].access, Access::List | Access::Readonly))
    }

    /// Visits the operands of a node that can be constant.
    pub fn for_each_constant_operand(&self, id: ExprId, mut visit: impl FnMut(ExprId)) {
        use ExprKind::*;
        match self[id].kind {
            Part(operand, _)
            | Swizzle(operand, _)
            | Unary(_, operand)
            | Power(operand, _)
            | Convert(operand)
            | Share(operand)
            | Again(operand) => visit(operand),
            Index(left, right) | Binary(_, left, right) => {
                [left, right].into_iter().for_each(visit)
            }
            Repeat { value, count } => count.into_iter().chain([value]).for_each(visit),
            Builtin(_, operands) | Construct(operands) => {
                self[operands].iter().copied().for_each(visit)
            }
            Object(ref entries) => entries.iter().for_each(|(_, value)| visit(*value)),
            _ => {}
        }
    }

    /// The value of a constant, unless working it out met a fault.
    pub fn value(&self, id: ExprId) -> Option<Cow<'_, Value>> {
        let expr = &self[id];
        let lane = |literal: Literal| Some(Cow::Owned(literal.into()));
        match &expr.kind {
            _ if expr.constancy == Constancy::Varying => None,
            ExprKind::Number(number) => lane(number.literal(expr.ty.scalar()?).ok()?),
            ExprKind::Bool(value) => lane(Literal::Bool(*value)),
            ExprKind::Global(global) => global.constant().map(Cow::Borrowed),
            ExprKind::Length(array) => lane(Literal::I32(self.ty(*array).part_count()? as i32)),
            _ => self
                .values
                .get(&id)
                .map(Cow::Borrowed)
                .or_else(|| with_stack(|| self.assembled_value(expr))),
        }
    }

    /// The value of a constant that is only put together from others, or taken out of one.
    fn assembled_value<'t>(&'t self, expr: &'t Expr) -> Option<Cow<'t, Value>> {
        let owned = |id: ExprId| self.value(id).map(Cow::into_owned);
        let made = match expr.kind {
            ExprKind::Variable(variable) => return self.value(self[variable].initial?),
            ExprKind::Share(whole) | ExprKind::Again(whole) => return self.value(whole),
            ExprKind::Part(base, position) => return part(self.value(base)?, position as usize),
            ExprKind::Index(base, _) if self.ty(base).stack_items().is_some() => return None,
            ExprKind::Index(base, index) => {
                return part(self.value(base)?, self.integer(index)?.try_into().ok()?);
            }
            ExprKind::Swizzle(base, lanes) => {
                let whole = self.value(base)?;
                let mut picked = lanes.iter().map(|lane| whole.parts()[usize::from(*lane)].clone());
                match expr.ty.part_count() {
                    Some(count) => Value::Composite(picked.take(count as usize).collect()),
                    None => picked.next()?,
                }
            }
            _ if !expr.ty.is_value() || !limits::fits(&expr.ty) => return None,
            ExprKind::Absent => Value::zero(&expr.ty),
            ExprKind::Construct(parts) => eval::construct(&expr.ty, &self.values_of(&self[parts])?),
            ExprKind::Repeat { value, .. } => {
                Value::Composite(vec![owned(value)?; expr.ty.part_count()? as usize])
            }
            ExprKind::Object(ref entries) => {
                let last = |position| entries.iter().rev().find(|(field, _)| *field == position);
                let fields = (0..expr.ty.part_count()?).map(|position| owned(last(position)?.1));
                Value::Composite(fields.collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Some(Cow::Owned(made))
    }

    pub fn values_of(&self, ids: &[ExprId]) -> Option<Vec<Value>> {
        ids.iter().map(|id| self.value(*id).map(Cow::into_owned)).collect()
    }

    pub fn literal(&self, id: ExprId) -> Option<Literal> {
        matches!(self.ty(id), Type::Scalar(_)).then(|| self.value(id)?.literal())?
    }

    pub fn integer(&self, id: ExprId) -> Option<i64> {
        self.literal(id)?.as_integer()
    }

    /// Whether a constant has no bit set.
    pub fn is_zero(&self, id: ExprId) -> bool {
        self.value(id).is_some_and(|value| !value.any_lane(|lane| lane.bits() != 0))
    }

    /// Whether an expression is a constant whose evaluation does nothing else. `rows[i].length` is
    /// a constant too, but checks its index (Rule 11.21).
    pub fn is_plain_constant(&self, id: ExprId) -> bool {
        let mut is_plain = self.is_constant(id);
        match self[id].kind {
            ExprKind::Length(array) if is_plain => return self.is_fixed_place(array),
            _ if is_plain => with_stack(|| {
                self.for_each_constant_operand(id, |operand| {
                    is_plain = is_plain && self.is_plain_constant(operand)
                });
            }),
            _ => {}
        }
        is_plain
    }

    fn is_fixed_place(&self, id: ExprId) -> bool {
        with_stack(|| match self[id].kind {
            ExprKind::Variable(_) | ExprKind::Global(_) => true,
            ExprKind::Part(base, _) => self.is_fixed_place(base),
            ExprKind::Index(base, index) => {
                self.ty(base).part_count().is_some()
                    && self.is_plain_constant(index)
                    && self.is_fixed_place(base)
            }
            _ => self.is_plain_constant(id),
        })
    }

    /// The value of a `case` label, if it is a constant that the selector's type holds.
    pub fn label_value(&self, label: ExprId, selector: Scalar) -> Option<Literal> {
        let whole = match self.number(label).filter(|_| self[label].lane == Lane::Unplaced) {
            Some(number) => number.whole().filter(|_| !number.float),
            None => self.is_plain_constant(label).then(|| self.integer(label))?,
        };
        Some(Literal::from_f64(selector, whole? as f64))
            .filter(|literal| literal.as_integer() == whole)
    }

    /// The object whose fields a node copies into one of its base class, or else the node itself.
    pub fn before_upcast(&self, id: ExprId) -> ExprId {
        if let ExprKind::Construct(parts) = self[id].kind
            && let Some(&ExprKind::Part(shared, _)) =
                self[parts].first().map(|first| &self[*first].kind)
            && let ExprKind::Share(object) = self[shared].kind
        {
            return object;
        }
        id
    }

    /// Whether a loop's condition lets it run for ever.
    pub fn always_holds(&self, condition: Option<ExprId>) -> bool {
        condition.is_none_or(|test| {
            self.is_plain_constant(test) && self.literal(test) == Some(Literal::Bool(true))
        })
    }
}
