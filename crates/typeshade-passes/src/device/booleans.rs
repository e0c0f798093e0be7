//! WGSL keeps no `bool` in a buffer, but a kernel's arrays and a call's arguments may hold one. It
//! is stored as a `u32`, which has the same layout.
//!
//! This runs last, when no reference into a buffer is passed any more.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use crate::compose::{Composer, Term, struct_type};
use crate::edit;

pub(super) fn store_as_words(module: &mut Module) {
    let mut words = Words::default();
    for Declared { global, .. } in module.globals.values_mut() {
        if global.is_resource() && has_bool(&global.ty) {
            Arc::make_mut(global).ty = twin(&global.ty);
            words.globals.insert(global.id, global.clone());
        }
    }
    if words.globals.is_empty() {
        return;
    }
    for function in module.functions.values_mut().map(Arc::make_mut) {
        let mut body = std::mem::take(&mut function.body);
        walk_statements_mut(&mut body, &mut |stmt| words.statement(function, &mut stmt.kind));
        function.body = body;
    }
    let helpers = words.helpers.into_values().map(|helper| (helper.id(), Arc::new(helper)));
    module.functions = helpers.chain(std::mem::take(&mut module.functions)).collect();
}

fn has_bool(ty: &Type) -> bool {
    ty.contents().contains(Contents::BOOL)
}

/// The type with `u32` for `bool`.
fn twin(ty: &Type) -> Type {
    match ty {
        _ if !has_bool(ty) => ty.clone(),
        Type::Array(array) => Type::array(twin(&array.element), array.length),
        Type::Struct(def) => {
            let fields =
                def.fields.iter().map(|field| Field { ty: twin(&field.ty), ..field.clone() });
            struct_type(format!("{}_Stored", def.name), fields.collect())
        }
        _ => ty.with_scalar(Scalar::U32),
    }
}

#[derive(Default)]
struct Words {
    globals: FxHashMap<GlobalId, Arc<Global>>,
    /// The function that converts each array or struct to another, after those that it calls.
    helpers: OrderedMap<(Type, Type), Function>,
}

impl Words {
    fn is_stored(&self, function: &Function, id: ExprId) -> bool {
        matches!(function.root(id), Some(Root::Global(global)) if self.globals.contains_key(&global.id))
    }

    fn statement(&mut self, function: &mut Function, kind: &mut StmtKind) {
        match kind {
            StmtKind::Assign(place, op, value) if self.is_stored(function, *place) => {
                if let Some(op) = op.take_if(|_| has_bool(&function[*place].ty)) {
                    let old = function.duplicate(*place);
                    *value = function.binary(op, old, *value);
                }
                self.expression(function, *value);
                self.place(function, *place);
                if op.is_none() {
                    self.convert(function, *value, function[*place].ty.clone());
                }
            }
            _ => kind.for_each_expr(|id| self.expression(function, *id)),
        }
    }

    fn expression(&mut self, function: &mut Function, id: ExprId) {
        let ty = function[id].ty.clone();
        if !self.is_stored(function, id) {
            let kind = function[id].kind.clone();
            return with_stack(|| {
                kind.for_each_operand(|operand| self.expression(function, *operand))
            });
        }
        self.place(function, id);
        if ty.is_value() {
            self.convert(function, id, ty);
        }
    }

    /// Gives a place in a buffer its stored types.
    fn place(&mut self, function: &mut Function, id: ExprId) {
        match &mut function[id].kind {
            ExprKind::Global(global) => *global = self.globals[&global.id].clone(),
            &mut ExprKind::Index(_, index) => self.expression(function, index),
            _ => {}
        }
        function[id].ty = twin(&function[id].ty);
        if let Some(base) = function.base(id) {
            self.place(function, base);
        }
    }

    /// Makes an expression give its value in another type of the same shape.
    fn convert(&mut self, function: &mut Function, id: ExprId, to: Type) {
        let from = function[id].ty.clone();
        if from != to {
            let value = edit::relocate(function, id);
            function[id].kind = match to.lanes() {
                Some(_) => ExprKind::Convert(value),
                None => {
                    ExprKind::Call(self.helper(from, to.clone()), [value].into_iter().collect())
                }
            };
            function[id].ty = to;
        }
    }

    fn converted<'c>(&mut self, code: &'c Composer, value: Term<'c>, to: Type) -> Term<'c> {
        let id = value.copy();
        code.edit(|function| self.convert(function, id, to));
        code.term(id)
    }

    fn helper(&mut self, from: Type, to: Type) -> Arc<Signature> {
        let key = (from.clone(), to.clone());
        if let Some(known) = self.helpers.get(&key) {
            return known.signature.clone();
        }
        let name = if has_bool(&to) { "_load" } else { "_store" };
        let code = Composer::over(Function::new(
            FuncId::generated(&key),
            name,
            to.clone(),
            Origin::GENERATED,
        ));
        let value = code.param("value", from);
        let result = match &to {
            Type::Array(array) => {
                let result = code.zeroed("result", to.clone());
                code.repeat("i", (0, array.length.unwrap_or(0), 1), |i| {
                    result.at(i).set(self.converted(&code, value.at(i), array.element.clone()));
                });
                result
            }
            _ => {
                let parts: Vec<_> = (0..)
                    .zip(to.parts())
                    .map(|(at, ty)| self.converted(&code, value.part(at), ty))
                    .collect();
                code.construct(to, parts)
            }
        };
        code.leave(Some(result));
        self.helpers.entry(key).or_insert(code.finish()).signature.clone()
    }
}
