//! Rule 12.6: warns of WGSL that is past the limits which every implementation must support.
//!
//! They are warnings, because the CPU tiers have none of these limits, and wgpu has few.

use rustc_hash::FxHashMap;
use typeshade_diagnostics::Finding;
use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use crate::draft::Draft;
use crate::findings::limits::{Excess, Measure, Storage};
use crate::long_parameter_lists::PARAMETERS;
use crate::nesting::CONSTRUCTOR_LENGTH;
use crate::summary::Work;

// These are the figures of the WGSL specification's table of limits.
const FIELDS: u64 = 1023;
const TYPE_DEPTH: u64 = 15;
const CASE_LABELS: u64 = 1023;
/// For the variables of one function, and for the private variables of one entry.
const VARIABLE_BYTES: u64 = 8192;
const WORKGROUP_BYTES: u64 = 16384;
/// Chromium's limit on any one value, constants included.
const VALUE_BYTES: u64 = 65536;

#[derive(Default)]
struct Check {
    excesses: Vec<Excess>,
    /// The nesting depth of each array and struct that has been checked.
    depths: FxHashMap<Type, u64>,
}

fn bytes(ty: &Type) -> u64 {
    ty.layout(Rules::Storage).size.into()
}

/// The warnings for a module that is lowered for WGSL. One without an entry makes no pipeline, so
/// only what would keep a browser from reading its text counts.
pub(crate) fn check(draft: &Draft<'_>) -> Vec<Finding> {
    let module = &*draft.module;
    let large = draft.functions_with(Work::NEAR_LIMITS);
    let mut check = Check::default();
    for function in &large {
        let measure = || Measure::Parameters { function: function.signature.source_name.clone() };
        check.count(function.origin, function.params.len() as u64, PARAMETERS as u64, measure);
    }
    let entries: Vec<_> = module.entries().collect();
    if !entries.is_empty() {
        for Declared { global, .. } in module.globals.values() {
            check.shape(&global.ty, global.origin);
            if global.constant().is_some() {
                check.value(&global.source_name, &global.ty, global.origin);
            }
        }
        large.iter().for_each(|function| check.function(function));
        entries.iter().for_each(|(function, _)| check.entry(module, function));
    }
    check.excesses.iter().map(Excess::finding).collect()
}

impl Check {
    fn count(&mut self, origin: Origin, count: u64, limit: u64, measure: impl FnOnce() -> Measure) {
        if count > limit {
            self.excesses.push(Excess { origin, measure: measure(), count, limit });
        }
    }

    fn value(&mut self, name: &Name, ty: &Type, at: Origin) {
        self.count(at, bytes(ty), VALUE_BYTES, || Measure::ValueBytes { value: name.clone() });
    }

    /// Checks each type once, where it is first met. Gives WGSL's nesting depth.
    fn shape(&mut self, ty: &Type, at: Origin) -> u64 {
        let inner = match ty {
            Type::Vector(..) => return 1,
            Type::Matrix(..) => return 2,
            _ if ty.depth() == 0 => return 0,
            _ if let Some(depth) = self.depths.get(ty) => return *depth,
            Type::Array(array) => self.shape(&array.element, at),
            _ => ty.parts().map(|field| self.shape(&field, at)).max().unwrap_or(0),
        };
        // The types around one that is too deep are not reported again.
        if inner <= TYPE_DEPTH {
            self.count(at, inner + 1, TYPE_DEPTH, || Measure::Levels(ty.clone()));
        }
        if let Type::Struct(def) = ty {
            self.count(at, def.fields.len() as u64, FIELDS, || Measure::Fields(ty.clone()));
        }
        self.depths.insert(ty.clone(), inner + 1);
        inner + 1
    }

    fn function(&mut self, function: &Function) {
        let Signature { source_name, params, result, .. } = &*function.signature;
        let copies = params.iter().filter(|param| param.passing == Passing::Value);
        for (name, ty) in
            copies.map(|param| (&param.name, &param.ty)).chain([(source_name, result)])
        {
            self.shape(ty, function.origin);
            self.value(name, ty, function.origin);
        }
        let mut variables = Total::default();
        walk_statements(&function.body, &mut |stmt| match &stmt.kind {
            StmtKind::Let(local, value) => {
                let Local { name, ty, mutable, .. } = &function[*local];
                self.shape(ty, stmt.origin);
                if *mutable || value.is_none() {
                    variables.add(ty, stmt.origin);
                } else {
                    self.value(name, ty, stmt.origin);
                }
            }
            StmtKind::Switch(_, cases) => {
                // The text always has a default, which counts.
                let count = 1 + cases.iter().map(|case| case.labels.len()).sum::<usize>();
                self.count(stmt.origin, count as u64, CASE_LABELS, || Measure::CaseLabels);
            }
            _ => {}
        });
        // A list that is too long for a constructor is built in a variable.
        for Expr { kind, ty, origin } in function.exprs.values() {
            if matches!(kind, ExprKind::Construct(parts) if parts.len() > CONSTRUCTOR_LENGTH) {
                variables.add(ty, *origin);
            }
        }
        self.total(variables, Storage::Function, source_name, VARIABLE_BYTES);
    }

    fn entry(&mut self, module: &Module, entry: &Function) {
        let [mut private, mut workgroup] = [Total::default(); 2];
        for Declared { global, .. } in module.globals_reached(entry) {
            match global.kind {
                GlobalKind::Private(_) => private.add(&global.ty, global.origin),
                GlobalKind::Workgroup { .. } => workgroup.add(&global.ty, global.origin),
                _ => {}
            }
        }
        let name = &entry.signature.source_name;
        self.total(private, Storage::Module, name, VARIABLE_BYTES);
        self.total(workgroup, Storage::Workgroup, name, WORKGROUP_BYTES);
    }

    fn total(&mut self, total: Total, storage: Storage, function: &Name, limit: u64) {
        if let Some((_, at)) = total.largest {
            let measure = || Measure::VariableBytes { storage, function: function.clone() };
            self.count(at, total.bytes, limit, measure);
        }
    }
}

/// The size of some variables, and the size and place of the largest.
#[derive(Clone, Copy, Default)]
struct Total {
    bytes: u64,
    largest: Option<(u64, Origin)>,
}

impl Total {
    fn add(&mut self, ty: &Type, at: Origin) {
        let size = bytes(ty);
        self.bytes += size;
        if self.largest.is_none_or(|(most, _)| size > most) {
            self.largest = Some((size, at));
        }
    }
}
