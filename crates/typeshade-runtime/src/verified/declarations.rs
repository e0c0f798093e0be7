//! Checks types, globals, signatures and entries, which [`verify`] takes as they are given.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use super::checked::{Checked, ensure};
use crate::encode::has_type;

/// No type, and no list of arguments, has as many bytes, so no size or offset saturates or wraps.
const SIZE_LIMIT: u64 = 1 << 31;
/// Far more than the front end allows, and little enough to recurse over.
const DEPTH_LIMIT: u32 = 128;

pub(super) struct Declarations<'m> {
    module: &'m Module,
    /// The structs that were found to be in order.
    structs: FxHashSet<*const StructType>,
}

impl<'m> Declarations<'m> {
    pub fn new(module: &'m Module) -> Self {
        Declarations { module, structs: FxHashSet::default() }
    }

    pub fn global(&mut self, id: GlobalId, global: &'m Global) -> Checked {
        let ty = &global.ty;
        self.ty(ty, 0)?;
        let holds = |what| ty.contents().intersects(what);
        let fits = match &global.kind {
            GlobalKind::Constant(value) | GlobalKind::Private(Some(value)) => {
                ty.is_value() && has_type(value, ty)
            }
            GlobalKind::Private(None) | GlobalKind::Uniform => ty.is_value(),
            GlobalKind::Override(default) => {
                *ty == Type::Scalar(default.scalar()) && !ty.has_narrow()
            }
            GlobalKind::Workgroup { length: None } => is_stored(ty) && !holds(Contents::UNSIZED),
            GlobalKind::Workgroup { length: Some(length) } => {
                matches!(ty, Type::Array(array) if array.length.is_none()) && self.is_count(length)
            }
            GlobalKind::Storage => is_stored(ty),
            GlobalKind::Handle => holds(Contents::HANDLE),
        };
        ensure(global.id == id, || "it is filed under another id".into())?;
        ensure(fits, || format!("this kind of global cannot be `{ty}`"))
    }

    pub fn function(&mut self, id: FuncId, function: &'m Function) -> Checked {
        let Signature { params, result, .. } = &*function.signature;
        let locals = function.locals.values().map(|local| &local.ty);
        let types = function.exprs.values().map(|expr| &expr.ty).chain(locals).chain([result]);
        types.chain(params.iter().map(|param| &param.ty)).try_for_each(|ty| self.ty(ty, 0))?;
        ensure(function.id() == id, || "it is filed under another id".into())?;
        for (param, local) in params.iter().zip(&function.params) {
            let is_written = param.passing == Passing::Read && function[*local].mutable;
            ensure(!is_written, || format!("`{}` is only read, but mutable", param.name))?;
        }
        // Each may be preceded by padding.
        let room = |param: &Param| {
            let layout = param.ty.layout(Rules::Storage);
            u64::from(layout.size) + u64::from(layout.align)
        };
        let copied = params.iter().filter(|param| param.passing == Passing::Value);
        ensure(copied.map(room).sum::<u64>() < SIZE_LIMIT, || {
            "its arguments are too large".into()
        })?;
        function.entry().map_or(Ok(()), |entry| self.entry(entry, &function.signature))
    }

    fn entry(&self, entry: &Entry, signature: &Signature) -> Checked {
        let is_extent = |extent: &Extent| match (extent, entry.stage) {
            (Extent::Fixed(size), Stage::Compute) => *size > 0,
            (Extent::Override(global), Stage::Compute) => self.is_count(global),
            _ => *extent == Extent::Fixed(1),
        };
        ensure(entry.workgroup_size.iter().all(is_extent), || "its workgroup has no size".into())?;
        let params = (0..).zip(&signature.params);
        let by_value = signature.params.iter().all(|param| param.passing == Passing::Value);
        let inputs = params.flat_map(|(position, param)| stage_values(position, &param.ty));
        let outputs = stage_values(0, &signature.result);
        let matches = |values: &[StageValue], expected: Vec<_>| {
            values.iter().map(|value| (value.param, value.field, &value.ty)).eq(expected)
        };
        ensure(
            by_value
                && matches(&entry.inputs, inputs.collect())
                && matches(&entry.outputs, outputs),
            || "its inputs and outputs are not those of its signature".into(),
        )?;
        for (values, are_outputs) in [(&entry.inputs, false), (&entry.outputs, true)] {
            for StageValue { name, ty, io, .. } in values {
                let fits = match io {
                    Io::Location { .. } => {
                        entry.stage != Stage::Compute && ty.lanes().is_some() && !ty.has_narrow()
                    }
                    Io::Builtin { value, .. } => {
                        value.stages(are_outputs).contains(&entry.stage)
                            && (*ty == value.ty() || *value == BuiltinValue::ClipDistances)
                    }
                };
                ensure(fits, || format!("`{name}` cannot pass between stages in that way"))?;
            }
        }
        Ok(())
    }

    /// Whether it is one of the module's integer overrides.
    fn is_count(&self, global: &Global) -> bool {
        let declared = self.module.globals.get(&global.id);
        matches!(global.kind, GlobalKind::Override(default) if default.scalar().is_integer())
            && declared.is_some_and(|declared| declared.global.kind == global.kind)
    }

    fn ty(&mut self, ty: &'m Type, depth: u32) -> Checked {
        ensure(depth < DEPTH_LIMIT, || "a type is nested too deeply".into())?;
        let is_side = |side: &u8| (2..=4).contains(side);
        let is_sized = |ty: &Type| is_stored(ty) && !ty.contents().contains(Contents::UNSIZED);
        let is_small = || u64::from(ty.layout(Rules::Storage).size) < SIZE_LIMIT;
        let fits = match ty {
            Type::Void | Type::Scalar(_) | Type::Texture(_) | Type::Sampler { .. } => true,
            Type::Vector(lanes, lane) => is_side(lanes) && (lane.is_float() || !ty.has_narrow()),
            Type::Matrix(columns, rows, lane) => {
                is_side(columns) && is_side(rows) && lane.is_float() && !ty.has_narrow()
            }
            Type::Atomic(lane) => lane.is_integer(),
            Type::Array(array) => {
                self.ty(&array.element, depth + 1)?;
                array.length != Some(0) && is_sized(&array.element) && is_small()
            }
            Type::Struct(def) if !self.structs.insert(Arc::as_ptr(def)) => true,
            Type::Struct(def) => {
                def.fields.iter().try_for_each(|field| self.ty(&field.ty, depth + 1))?;
                let is_placed = |(from_end, field): (usize, &Field)| {
                    (is_sized(&field.ty) || (from_end == 0 && is_stored(&field.ty)))
                        && field.align.is_none_or(u32::is_power_of_two)
                        && field.size.is_none_or(|size| size.is_multiple_of(4))
                };
                // Its fields can be changed after its layout was worked out.
                let StructType { id, name, source_name, fields, .. } = &**def;
                let anew =
                    || StructType::new(*id, name.clone(), source_name.clone(), fields.clone());
                fields.iter().rev().enumerate().all(is_placed) && anew() == *def && is_small()
            }
        };
        let is_mixed = ty.contents().contains(Contents::ATOMIC | Contents::NARROW);
        ensure(fits && !is_mixed, || format!("`{ty}` has no layout"))
    }
}

/// Whether memory can hold it.
fn is_stored(ty: &Type) -> bool {
    *ty != Type::Void && !ty.contents().contains(Contents::HANDLE)
}

/// The parameter, field and type of each value that a parameter or result passes between stages.
fn stage_values(param: u32, ty: &Type) -> Vec<(u32, Option<u32>, &Type)> {
    match ty {
        Type::Void => Vec::new(),
        Type::Struct(def) => {
            (0..).zip(&def.fields).map(|(at, field)| (param, Some(at), &field.ty)).collect()
        }
        _ => vec![(param, None, ty)],
    }
}
