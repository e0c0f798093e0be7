//! Expressions outside any function: initializers, and the arguments of decorators.

use std::borrow::Cow;

use typeshade_ir::{Type, Value};

use super::coercion::is_numeric;
use super::frame::Frame;
use super::inference::Inference;
use crate::constants;
use crate::faults::{Checked, Reported};
use crate::infer::context::{Context, Purpose};
use crate::infer::type_scope::TypeScope;
use crate::syntax::{self, DeclKind};
use crate::typed::{ExprId, Lane, Leaf, Number, Owner, Traits, Tree};

/// What such an expression comes to.
pub struct Initial {
    pub ty: Type,
    pub value: Option<Value>,
    /// Set if it is a written number that nothing gave a type.
    pub number: Option<Number>,
    pub leaf: Leaf,
    /// What its numbers are made from, if nothing gave them a type.
    pub traits: Option<Traits>,
    pub tree: Tree,
    pub root: ExprId,
}

/// What is known of such an expression before its unknowns are solved.
pub struct Typed {
    root: ExprId,
    number: Option<Number>,
    leaf: Leaf,
    traits: Option<Traits>,
}

impl<'db> Inference<'db> {
    fn initial(&mut self, expr: syntax::ExprId, expected: Option<&Type>) -> Checked<Typed> {
        if let Some(earlier_fields) = self.frame.types.this.clone() {
            self.declare_receiver(earlier_fields);
        }
        if self.purpose == Some(Purpose::FieldType)
            && let Some(ty) = self.constructed_type(expr)
        {
            return Ok(Typed {
                root: self.construct(ty?, &[], self.origin(expr)),
                number: None,
                leaf: Leaf::Declared,
                traits: None,
            });
        }
        let written = self
            .frame
            .types
            .decl
            .header(self.db)
            .signature
            .result
            .as_ref()
            .filter(|_| self.purpose != Some(Purpose::Attribute));
        let leaf = written.map(|written| self.cx.leaf(&self.frame.types, written));
        let value = self.any_expr(expr, expected)?;
        if let Some(ty) = expected {
            let leaf = leaf.unwrap_or_default();
            let lane = if is_numeric(ty) && leaf == Leaf::Number {
                Lane::Fixed
            } else {
                self.lane_for(&leaf, ty)
            };
            return Ok(Typed {
                root: self.coerce_declared(value, ty, lane)?,
                number: None,
                leaf,
                traits: None,
            });
        }
        let number = self.unplaced(value);
        let leaf = self.leaf_of(self.tree[value].lane);
        let traits =
            (leaf == Leaf::Number && is_numeric(self.ty(value))).then(|| self.traits(value));
        let root = if number.is_some() { self.concrete(value)? } else { self.settle(value)? };
        Ok(Typed { root, number, leaf, traits })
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
    ) -> (Tree, Checked<Typed>) {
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
        let Typed { root, number, leaf, traits } = typed?;
        let value = (purpose != Purpose::FieldType)
            .then(|| tree.value(root))
            .flatten()
            .map(Cow::into_owned);
        Ok(Initial { ty: tree.ty(root).clone(), value, number, leaf, traits, tree, root })
    }
}
