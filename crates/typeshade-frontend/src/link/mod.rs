//! Walks from the root file's declarations to all that they reach, and assembles the module.

mod bindings;
mod locations;
mod roots;
mod stages;
mod walk;

use rustc_hash::FxHashSet;
use typeshade_diagnostics::{Code, Diagnostic, Finding, SourceMap};
use typeshade_ir::Module;

use self::roots::{file_checks, file_roots};
use self::walk::Walk;
use crate::facts::World;
use crate::syntax::{File, parse};
use crate::types::CIRCULAR_REMEDY;
use crate::{Db, limits};

/// A program as the front end leaves it.
#[derive(Debug, Default)]
pub struct Linked {
    /// The IR, with all its sugar. If there is an error it holds only the sources.
    pub module: Module,
    /// The errors and warnings.
    pub findings: Vec<Finding>,
    /// The number of function instances that were walked.
    pub instances: usize,
}

impl Linked {
    /// Whether the program is refused.
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }
}

/// Gives findings their positions, in source order and each fault once (Rule 12.4).
pub fn diagnostics(findings: &[Finding], sources: &SourceMap) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let distinct = findings.iter().filter(|finding| seen.insert((finding.code, finding.origin)));
    let mut placed: Vec<_> = distinct.map(|finding| sources.diagnostic(finding)).collect();
    let file_order: rustc_hash::FxHashMap<_, _> =
        sources.files.iter().enumerate().map(|(at, file)| (&*file.source.path, at)).collect();
    placed.sort_by_key(|found| {
        (
            file_order.get(found.location.file.as_str()).copied(),
            found.location.line,
            found.location.column,
            found.code,
        )
    });
    placed.dedup_by(|a, b| a.code == b.code && a.location == b.location);
    // Every member of a cycle finds it, but it is one fault.
    let mut cycles = FxHashSet::default();
    // An undeclared type is one fault however often a file names it.
    let mut undeclared = FxHashSet::default();
    placed.retain(|found| {
        found.code != Code::UnknownType
            || !found.message.ends_with(crate::types::UNDECLARED)
            || undeclared.insert((found.location.file.clone(), found.message.clone()))
    });
    placed.retain(|found| {
        found.remedy != CIRCULAR_REMEDY || cycles.insert(found.location.file.clone())
    });
    placed
}

/// Links the program whose files are given, the root first.
pub fn link(db: &dyn Db, prelude: File, files: &[File]) -> Linked {
    let mut linked = Linked::default();
    for (position, &file) in files.iter().enumerate() {
        let parsed = parse(db, file);
        linked.module.sources.files.push(parsed.positions.0.clone());
        // An imported file that is no shader is reported at the import.
        if parsed.is_shader || position == 0 {
            linked.findings.extend_from_slice(&parsed.findings);
        }
        for extension in &parsed.enables {
            if !linked.module.enables.contains(extension) {
                linked.module.enables.push(extension.clone());
            }
        }
    }
    let (mut world, mut rounds) = (World::initial(db, prelude), 0);
    let (roots, mut walk) = loop {
        let roots = file_roots(db, world, files[0]);
        let walk = Walk::from_roots(db, roots);
        match world.learning(db, &walk.learned) {
            Some(_) if rounds == limits::INFERENCE_ROUNDS => {
                let undecided =
                    walk.learned.iter().find(|(decl, _)| world.fact(db, *decl).is_empty());
                let at = undecided.unwrap_or(&walk.learned[0]).0.origin();
                let message = format!("its type depends on a chain of more than {rounds} others");
                linked.findings.push(Finding::error(
                    Code::LimitExceeded,
                    at,
                    message,
                    "annotate it",
                ));
                return linked;
            }
            Some(wiser) => (world, rounds) = (wiser, rounds + 1),
            None => break (roots, walk),
        }
    };
    linked.instances = walk.open.len();
    if walk.compiled.iter().any(|decl| decl.file(db) == prelude) {
        linked.module.sources.files.push(parse(db, prelude).positions.0.clone());
    }
    for &file in files {
        let checks = file_checks(db, world, file);
        linked.findings.extend_from_slice(&checks.findings);
        for &decl in checks.functions.iter().filter(|decl| !walk.compiled.contains(decl)) {
            linked.findings.extend_from_slice(roots::unknown_names(db, world, decl));
        }
    }
    linked.findings.extend_from_slice(&roots.findings);
    linked.findings.append(&mut walk.findings);
    if walk.failed && !linked.has_errors() {
        let message = "the program could not be compiled, and the compiler did not find out why";
        linked.findings.push(Finding::error(
            Code::Unsupported,
            typeshade_ir::Origin::GENERATED,
            message,
            "please report it",
        ));
    }
    if !linked.has_errors() {
        let module = &mut linked.module;
        module.functions = walk.functions;
        module.exports = roots.exports.iter().cloned().collect();
        module.derivative_uniformity = roots.derivative_uniformity.clone();
        bindings::declare(
            db,
            world,
            roots.globals.iter().chain(&walk.globals),
            module,
            &mut linked.findings,
        );
        locations::assign(module, &mut linked.findings);
        stages::check(module, &mut linked.findings);
    }
    linked
}
