//! One round of linking, under the facts that are assumed.

use typeshade_diagnostics::{Finding, Origin};
use typeshade_ir::{GlobalKind, Module};

use super::knowledge::Knowledge;
use super::reporting::{forgive_undeclared, worded};
use super::roots::file_roots;
use super::walk::Walk;
use super::{bindings, bundles, locations, stages};
use crate::Db;
use crate::check::{check_file, unknown_names};
use crate::faults::{DeclarationFault, Found};
use crate::infer::{Assumptions, Context};
use crate::syntax::{File, parse};

/// A program as the front end leaves it.
#[derive(Debug, Default)]
pub struct Linked {
    /// The IR, with all its sugar. If there is an error it holds only the sources.
    pub module: Module,
    /// The errors and warnings.
    pub findings: Vec<Finding>,
    /// The number of functions that were walked.
    pub instances: usize,
}

impl Linked {
    /// Whether the program is refused.
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }
}

/// Whether a round may be followed by another, if it learns something new.
#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    Early,
    Last,
}

/// Links the program whose files are given, the root first, and adds what it learns to `knowledge`.
/// `None` if that contradicts the assumed facts, so that they must be changed first.
pub fn link(
    db: &dyn Db,
    files: &[File],
    knowledge: &mut Knowledge,
    round: Round,
) -> Option<Linked> {
    let assumptions = Assumptions::get(db);
    let roots = file_roots(db, files[0]);
    let mut walk = Walk::from_roots(db, roots);
    knowledge.learn(&walk.learned);
    let exported =
        roots.exports.iter().filter_map(|(_, id)| Some(&walk.functions.get(id)?.signature));
    let signatures =
        exported.flat_map(|own| own.params.iter().map(|param| &param.ty).chain([&own.result]));
    let resources = roots
        .globals
        .iter()
        .chain(&walk.globals)
        .filter(|global| matches!(global.kind, GlobalKind::Uniform | GlobalKind::Storage));
    knowledge
        .show(&mut Context::new(db), signatures.chain(resources.map(|global| &global.ty)).cloned());
    let is_settled = knowledge.facts(db) == *assumptions.facts(db);
    if !is_settled && round == Round::Early {
        return None;
    }
    let mut module = Module::default();
    let mut faults = Vec::new();
    for (position, &file) in files.iter().enumerate() {
        let parsed = parse(db, file);
        module.sources.files.push(parsed.positions.0.clone());
        // An imported file that is no shader is reported at the import.
        if parsed.is_shader || position == 0 {
            faults.extend_from_slice(&parsed.findings);
        }
        for extension in &parsed.enables {
            if !module.enables.contains(extension) {
                module.enables.push(extension.clone());
            }
        }
        if !parsed.is_shader {
            continue;
        }
        let checks = check_file(db, file);
        faults.extend_from_slice(&checks.findings);
        for &decl in checks.functions.iter().filter(|decl| !walk.compiled.contains(decl)) {
            faults.extend_from_slice(unknown_names(db, decl));
        }
    }
    let prelude = assumptions.prelude(db);
    if walk.compiled.iter().any(|decl| decl.file(db) == prelude) {
        module.sources.files.push(parse(db, prelude).positions.0.clone());
    }
    faults.extend_from_slice(&roots.findings);
    faults.append(&mut walk.findings);
    files.iter().for_each(|file| forgive_undeclared(&mut faults, parse(db, *file)));
    if !is_settled {
        faults = vec![Found::new(
            walk.first_learned().unwrap_or(Origin::GENERATED),
            DeclarationFault::TypeNeverSettles,
        )];
    }
    if walk.has_unsound_unit && !faults.iter().any(Found::is_error) {
        faults.push(Found::new(Origin::GENERATED, DeclarationFault::Unexplained));
    }
    let instances = walk.units.len();
    // Such an error costs its statement, which might have contradicted those very facts.
    knowledge.is_unreliable |= faults.iter().any(Found::may_follow_from_facts);
    if !faults.iter().any(Found::is_error) {
        module.functions = walk.functions;
        module.derivatives = walk.derivatives;
        module.exports = roots.exports.iter().cloned().collect();
        module.derivative_uniformity = roots.derivative_uniformity.clone();
        bindings::declare(db, roots.globals.iter().chain(&walk.globals), &mut module, &mut faults);
        bundles::unbundle(&mut module, &mut faults);
        locations::assign(&mut module, &mut faults);
        stages::check(&module, &mut faults);
    }
    Some(Linked { findings: worded(&faults, &module.sources), module, instances })
}
