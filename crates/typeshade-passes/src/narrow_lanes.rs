//! Rules 4.7 and 4.9: no text target has lanes of fewer than 32 bits on every device.
//!
//! In a variable, such a lane becomes its wide type. A buffer that holds one keeps its bytes, but
//! becomes an array of words, which generated functions read and write.

mod buffers;
mod conversions;
mod types;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use self::buffers::Packed;
use self::conversions::{Conversion, Helpers};
use crate::compose::{Composer, Term};
use crate::doubles::Doubles;
use crate::draft::Draft;
use crate::summary::Work;
use crate::{desugar, edit, relink};

/// What a device's own shaders know of their buffers with narrow lanes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Packing<'a> {
    /// The elements that a binding has beyond its array's length.
    pub spare: &'a [(GlobalId, u32)],
    /// Whether a store may wait for the rest of its word. Each entry must then run to its end.
    pub merges_stores: bool,
}

/// Removes narrow lanes from a module whose doubles are lowered, and that passes no reference into a buffer.
pub(crate) fn run(draft: &mut Draft<'_>, Packing { spare, merges_stores }: Packing<'_>) {
    let declares = draft.module.globals.values().any(|declared| declared.global.ty.has_narrow());
    if !declares && !draft.start.work().contains(Work::NARROW) {
        return;
    }
    let functions = draft.functions_with(Work::NARROW);
    let mut pass = Widening::default();
    let mut has_native_doubles = false;
    for Declared { global, .. } in draft.edit().globals.values_mut() {
        if !global.ty.has_narrow() {
            continue;
        }
        *global = if global.is_resource() {
            has_native_doubles |= global.ty.contents().contains(Contents::F64);
            let writes =
                |function: &Arc<Function>| function.signature.effects.writes.contains(global.id);
            let spare =
                spare.iter().find(|(id, _)| *id == global.id).map_or(0, |(_, count)| *count);
            let packed = Packed::new(global, functions.iter().any(writes), spare, merges_stores);
            pass.buffers.entry(global.id).or_insert(Arc::new(packed)).words.clone()
        } else {
            let widened = Arc::new(pass.helpers.types.global(global));
            pass.variables.entry(global.id).or_insert(widened).clone()
        };
    }
    for function in &functions {
        draft.replace(&Arc::new(pass.function(function)));
    }
    pass.finish_stores(draft.edit());
    draft.prepend(pass.helpers.into_functions());
    if has_native_doubles {
        let called = ["words", "from_words"].map(|name| Doubles::Native.routine(name).id);
        draft.prepend(Doubles::Native.routines(called.into_iter()).into_iter().cloned());
    }
    let module = draft.edit();
    // The directive would ask the device for a feature that the text does not use.
    module.enables.retain(|extension| extension != "f16");
    relink::relink(module);
    // A load of atomic words counts as a writing call, which may not stand inside an expression.
    *module = desugar(module);
}

#[derive(Default)]
struct Widening {
    buffers: OrderedMap<GlobalId, Arc<Packed>>,
    /// The constants and variables, in their wide types.
    variables: FxHashMap<GlobalId, Arc<Global>>,
    helpers: Helpers,
}

impl Widening {
    fn function(&mut self, source: &Function) -> Function {
        let (code, body) = Composer::reopen(source);
        code.rewrite(body, &mut |stmt| self.statement(&code, stmt));
        let mut function = code.finish();
        let types = &mut self.helpers.types;
        function.locals.values_mut().for_each(|local| local.ty = types.wide(&local.ty));
        let Signature { params, result, .. } = function.signature_mut();
        let declared = params.iter_mut().map(|param| &mut param.ty).chain([result]);
        declared.for_each(|ty| *ty = types.wide(ty));
        function
    }

    /// Makes each entry end with the stores that are still waiting.
    fn finish_stores(&mut self, module: &mut Module) {
        for buffer in self.buffers.values() {
            let Some(waiting) = &buffer.waiting else { continue };
            module.declare(waiting.clone(), None, false);
            let writes = |it: &&mut Arc<Function>| {
                it.entry().is_some() && it.signature.effects.writes.contains(buffer.words.id)
            };
            for entry in module.functions.values_mut().filter(writes) {
                let (code, body) = Composer::reopen(entry);
                code.extend(body);
                buffer.flush(&mut self.helpers, &code);
                *entry = Arc::new(code.finish());
            }
        }
    }

    fn buffer_of(&self, code: &Composer, place: ExprId) -> Option<Arc<Packed>> {
        code.edit(|function| match function.root(place)? {
            Root::Global(global) => self.buffers.get(&global.id).cloned(),
            Root::Local(_) => None,
        })
    }

    fn statement(&mut self, code: &Composer, stmt: Stmt) {
        match stmt.kind {
            StmtKind::Assign(place, op, value)
                if let Some(buffer) = self.buffer_of(code, place) =>
            {
                let ty = code.term(place).ty();
                let mut at = self.address(code, &buffer, place);
                self.expression(code, value);
                let mut value = code.term(value);
                if let Some(op) = op {
                    at = code.bind("at", at);
                    value = buffer.load(&mut self.helpers, code, at, &ty).binary(op, value);
                }
                buffer.store(&mut self.helpers, code, at, &ty, value);
            }
            // The calls that are recorded have become stores by now, and no text has the others.
            StmtKind::Log(..) => {}
            _ => {
                stmt.kind.for_each_expr(|id| self.expression(code, *id));
                code.extend([stmt]);
            }
        }
    }

    /// The offset in bytes of a place in a buffer.
    fn address<'c>(&mut self, code: &'c Composer, buffer: &Packed, place: ExprId) -> Term<'c> {
        let (fixed, indices) = code.edit(|function| buffer.steps_to(function, place));
        let distances = indices.into_iter().map(|(index, stride)| {
            self.expression(code, index);
            let index = code.term(index).convert(Scalar::U32);
            if stride == 1 { index } else { index * stride }
        });
        match distances.reduce(|sum, distance| sum + distance) {
            Some(sum) if fixed == 0 => sum,
            Some(sum) => sum + fixed,
            None => code.uint(fixed),
        }
    }

    fn expression(&mut self, code: &Composer, id: ExprId) {
        if let Some(replacement) = with_stack(|| self.replacement(code, id)) {
            let replacement = replacement.copy();
            code.edit(|function| edit::replace(function, id, replacement));
        }
    }

    /// What stands for an expression, unless it is enough to give that its wide type.
    fn replacement<'c>(&mut self, code: &'c Composer, id: ExprId) -> Option<Term<'c>> {
        let Expr { kind, ty, .. } = code.edit(|function| function[id].clone());
        if let Some(buffer) = self.buffer_of(code, id) {
            let at = self.address(code, &buffer, id);
            return Some(if ty.is_value() {
                buffer.load(&mut self.helpers, code, at, &ty)
            } else {
                at
            });
        }
        match &kind {
            ExprKind::Builtin(Builtin::ArrayLength, args)
                if let Some(buffer) = self.buffer_of(code, args[0]) =>
            {
                return Some(buffer.length(code, args[0]));
            }
            ExprKind::Literal(literal @ Literal::Narrow(..)) => {
                return Some(code.literal(literal.wide()));
            }
            ExprKind::Global(global) if let Some(widened) = self.variables.get(&global.id) => {
                return Some(code.global(widened));
            }
            _ => kind.for_each_operand(|operand| self.expression(code, *operand)),
        }
        let wide = self.helpers.types.wide(&ty);
        match (kind, ty.scalar().and_then(Scalar::narrow)) {
            (ExprKind::Convert(operand), Some(narrow)) => {
                Some(self.helpers.convert(code, Conversion::Fit, narrow, code.term(operand)))
            }
            (ExprKind::Convert(operand), None) if code.term(operand).ty() == wide => {
                Some(code.term(operand))
            }
            _ => {
                code.edit(|function| function[id].ty = wide);
                None
            }
        }
    }
}
