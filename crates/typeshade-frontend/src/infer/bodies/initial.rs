//! Expressions outside any function: initializers, and the arguments of decorators.

use std::borrow::Cow;

use typeshade_ir::{Type, Value};

use super::frame::Frame;
use super::inference::Inference;
use crate::constants;
use crate::faults::{Checked, Reported};
use crate::infer::context::{Context, Purpose};
use crate::infer::type_scope::TypeScope;
use crate::syntax::{self, DeclKind};
use crate::typed::{ExprId, Lane, Number, Owner, Tree};

/// What such an expression comes to.
pub struct Initial {
    pub ty: Type,
    pub value: Option<Value>,
    /// Set if it is a written number that nothing gave a type.
    pub number: Option<Number>,
    pub tree: Tree,
    pub root: ExprId,
}

impl Initial {
    /// Whether the uses of a variable that starts with it decide the variable's type (Rule 5.1).
    pub fn is_open(&self) -> bool {
        self.number.is_some_and(|number| !number.float && !number.bitwise)
    }
}

impl<'db> Inference<'db> {
    fn initial(
        &mut self,
        expr: syntax::ExprId,
        expected: Option<&Type>,
    ) -> Checked<(ExprId, Option<Number>)> {
        if let Some(earlier_fields) = self.frame.types.this.clone() {
            self.declare_receiver(earlier_fields);
        }
        if self.purpose == Some(Purpose::FieldType)
            && let Some(ty) = self.constructed_type(expr)
        {
            return Ok((self.construct(ty?, &[], self.origin(expr)), None));
        }
        let value = self.expr(expr, expected)?;
        let number = self.tree.number(value).filter(|_| self.tree[value].lane == Lane::Unplaced);
        match expected {
            Some(ty) => Ok((self.coerce_declared(value, ty)?, None)),
            None => Ok((self.concrete(value)?, number)),
        }
    }
}

impl<'db> Context<'db> {
    /// Types an expression outside any function, and gives its tree even if it has an error.
    pub fn initial_tree(
        &mut self,
        scope: TypeScope<'db>,
        expr: syntax::ExprId,
        expected: Option<&Type>,
        purpose: Purpose,
    ) -> (Tree, Checked<(ExprId, Option<Number>)>) {
        let db = self.db;
        let is_static = scope.decl.kind(db) == DeclKind::Field && purpose == Purpose::Constant;
        let class = scope.decl.parent(db).filter(|_| is_static);
        let owner = class.map(|class| Owner { class: self.apply(class, Vec::new()), level: 0 });
        let mut inference = Inference::new(db, Frame::new(db, scope, owner));
        inference.purpose = Some(purpose);
        let typed = inference.initial(expr, expected);
        inference.solve();
        constants::check(&inference.tree, &mut inference.cx.findings);
        let typed = if inference.cx.findings.is_empty() { typed } else { Err(Reported) };
        self.findings.append(&mut inference.cx.findings);
        (inference.tree, typed)
    }

    pub fn initial_value(
        &mut self,
        scope: TypeScope<'db>,
        expr: syntax::ExprId,
        expected: Option<&Type>,
        purpose: Purpose,
    ) -> Checked<Initial> {
        let (tree, typed) = self.initial_tree(scope, expr, expected, purpose);
        let (root, number) = typed?;
        let value = (purpose != Purpose::FieldType)
            .then(|| tree.value(root))
            .flatten()
            .map(Cow::into_owned);
        Ok(Initial { ty: tree.ty(root).clone(), value, number, tree, root })
    }
}
