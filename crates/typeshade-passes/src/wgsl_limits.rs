//! Rule 12.6: warns of WGSL that is past the limits which every implementation must support.
//!
//! They are warnings, because the CPU tiers have none of these limits, and wgpu has few.

use rustc_hash::FxHashMap;
use typeshade_diagnostics::{Code, Finding};
use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use crate::{CONSTRUCTOR_LENGTH, PARAMETERS};

const FIELDS: usize = 1023;
const TYPE_DEPTH: u32 = 15;
const CASE_LABELS: usize = 1023;
/// For the variables of one function, and for the private variables of one entry.
const VARIABLE_BYTES: u64 = 8192;
const WORKGROUP_BYTES: u64 = 16384;
/// Chromium's limit on any one value, constants included.
const VALUE_BYTES: u64 = 65536;

const SHRINK: &str = "make it smaller, or keep it in a storage buffer";

#[derive(Default)]
struct Check {
    findings: Vec<Finding>,
    /// The nesting depth of each array and struct that has been checked.
    depths: FxHashMap<Type, u32>,
}

fn bytes(ty: &Type) -> u64 {
    ty.layout(Rules::Storage).size.into()
}

/// The warnings for a module that is lowered for WGSL. One without an entry makes no pipeline, so
/// only what would keep a browser from reading its text counts.
pub(crate) fn check(module: &Module) -> Vec<Finding> {
    let mut check = Check::default();
    for function in module.functions.values().filter(|function| function.params.len() > PARAMETERS)
    {
        let name = &function.signature.source_name;
        let count = function.params.len();
        let fault = format!("`{name}` takes or captures {count} variables that it cannot copy");
        check.warn(function.origin, fault, PARAMETERS, "gather them into a struct or an array");
    }
    if module.entries().next().is_none() {
        return check.findings;
    }
    for Declared { global, .. } in module.globals.values() {
        check.shape(&global.ty, global.origin);
        if global.constant().is_some() {
            check.value(&global.source_name, &global.ty, global.origin);
        }
    }
    for function in module.functions.values() {
        check.function(function);
        if function.entry().is_some() {
            check.entry(module, function);
        }
    }
    check.findings
}

impl Check {
    fn warn(&mut self, at: Origin, fault: String, limit: impl std::fmt::Display, remedy: &str) {
        let message = format!("{fault}, and a browser may refuse more than {limit}");
        self.findings.push(Finding::warning(Code::BrowserLimit, at, message, remedy));
    }

    fn value(&mut self, name: &str, ty: &Type, at: Origin) {
        if bytes(ty) > VALUE_BYTES {
            self.warn(at, format!("`{name}` takes {} bytes", bytes(ty)), VALUE_BYTES, SHRINK);
        }
    }

    /// Checks each type once, where it is first met. Gives WGSL's nesting depth.
    fn shape(&mut self, ty: &Type, at: Origin) -> u32 {
        let inner = match ty {
            Type::Vector(..) => return 1,
            Type::Matrix(..) => return 2,
            _ if ty.depth() == 0 => return 0,
            _ if let Some(depth) = self.depths.get(ty) => return *depth,
            Type::Array(array) => self.shape(&array.element, at),
            _ => ty.parts().map(|field| self.shape(&field, at)).max().unwrap_or(0),
        };
        if inner == TYPE_DEPTH {
            let fault = format!("`{ty}` has {} levels of arrays, structs and vectors", inner + 1);
            self.warn(at, fault, TYPE_DEPTH, "move some inner fields further out");
        }
        if let Type::Struct(def) = ty
            && def.fields.len() > FIELDS
        {
            let fault = format!("`{ty}` has {} fields", def.fields.len());
            self.warn(at, fault, FIELDS, "gather some into arrays or inner structs");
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
                if count > CASE_LABELS {
                    let fault = format!("the `switch` has {count} labels with its default");
                    self.warn(
                        stmt.origin,
                        fault,
                        CASE_LABELS,
                        "split it, or look the value up in an array",
                    );
                }
            }
            _ => {}
        });
        // A list that is too long for a constructor is built in a variable.
        for Expr { kind, ty, origin } in function.exprs.values() {
            if matches!(kind, ExprKind::Construct(parts) if parts.len() > CONSTRUCTOR_LENGTH) {
                variables.add(ty, *origin);
            }
        }
        self.total(variables, "variables", source_name, VARIABLE_BYTES);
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
        self.total(private, "module variables", name, VARIABLE_BYTES);
        self.total(workgroup, "workgroup variables", name, WORKGROUP_BYTES);
    }

    fn total(&mut self, total: Total, what: &str, owner: &str, limit: u64) {
        if let Some((_, at)) = total.largest.filter(|_| total.bytes > limit) {
            let fault = format!("the {what} of `{owner}` take {} bytes", total.bytes);
            self.warn(at, fault, limit, SHRINK);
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
