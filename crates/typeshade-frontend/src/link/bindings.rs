//! Declares the globals of a module: their slots and access modes (Rules 6.1 and 6.2).

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::{Global, GlobalKind, GlobalSet, Module, Slot};

use crate::Db;
use crate::faults::{DeclarationFault, Found};
use crate::infer::Context;
use crate::typed::declaration_of;

pub fn declare<'g>(
    db: &dyn Db,
    globals: impl Iterator<Item = &'g Arc<Global>>,
    module: &mut Module,
    findings: &mut Vec<Found>,
) {
    globals.for_each(|global| module.declare(global.clone(), None, false));
    let mut written = GlobalSet::default();
    if module.globals.values().any(|declared| declared.global.kind == GlobalKind::Storage) {
        module
            .functions
            .values()
            .for_each(|function| written.extend(&function.signature.effects.writes));
    }
    let mut cx = Context::new(db);
    let mut by_name = FxHashMap::default();
    let mut resources = Vec::new();
    for (position, declared) in module.globals.values_mut().enumerate() {
        let global = &declared.global;
        if !global.is_resource() && !matches!(global.kind, GlobalKind::Override(_)) {
            continue;
        }
        if let Some(other) = by_name.insert(global.source_name.clone(), global.id) {
            findings.push(Found::new(
                global.origin,
                DeclarationFault::SameNameForHost {
                    name: global.source_name.clone(),
                    other_file: declaration_of(other).file(db).path(db).clone(),
                },
            ));
        }
        if let Some(defined) =
            global.is_resource().then(|| cx.global(declaration_of(global.id)).ok()).flatten()
        {
            declared.writable = global.kind == GlobalKind::Storage
                && defined.writable.unwrap_or(written.contains(global.id));
            resources.push((position, (defined.group, defined.binding)));
        }
    }
    // Written slots stand; the rest count up in declaration order.
    resources.sort_by_key(|(_, (_, binding))| binding.is_none());
    let mut taken = FxHashMap::default();
    let mut next = FxHashMap::default();
    for (position, (group, binding)) in resources {
        let group = group.unwrap_or(0);
        let declared = &mut module.globals[position];
        let counter: &mut u32 = next.entry(group).or_default();
        while binding.is_none() && taken.contains_key(&Slot { group, binding: *counter }) {
            *counter += 1;
        }
        let slot = Slot { group, binding: binding.unwrap_or(*counter) };
        if let Some(other) = taken.insert(slot, declared.global.source_name.clone()) {
            findings.push(Found::new(
                declared.global.origin,
                DeclarationFault::SameSlot {
                    name: declared.global.source_name.clone(),
                    other,
                    slot,
                },
            ));
        }
        declared.slot = Some(slot);
    }
}
