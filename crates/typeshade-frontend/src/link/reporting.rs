//! Gives each fault once (Rule 12.4).

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_diagnostics::{Diagnostic, Finding, SourceMap};
use typeshade_ir::Name;

use crate::faults::{ClassFault, Fault, Found, NameFault, OperationFault, TypeFault};
use crate::syntax::Parsed;

/// A mistake that a file may show in many places.
#[derive(PartialEq, Eq, Hash)]
enum Recurring<'f> {
    /// Every member of a cycle finds it.
    Cycle,
    UndeclaredType(&'f Name),
}

fn recurring(found: &Found) -> Option<Recurring<'_>> {
    match &*found.fault {
        Fault::Name(NameFault::Circular { .. }) => Some(Recurring::Cycle),
        Fault::Type(TypeFault::Undeclared { name, .. }) => Some(Recurring::UndeclaredType(name)),
        _ => None,
    }
}

/// Drops the complaints about names that a file's text with syntax errors may have declared.
pub fn forgive_undeclared(faults: &mut Vec<Found>, parsed: &Parsed<'_>) {
    if parsed.unread_words.is_empty() {
        return;
    }
    let unread: FxHashSet<_> = parsed.unread_words.iter().collect();
    faults.retain(|found| match &*found.fault {
        Fault::Name(NameFault::Undeclared { name, .. } | NameFault::ExportOfNothing { name })
        | Fault::Type(TypeFault::Undeclared { name, .. }) => {
            !unread.contains(name) || parsed.positions.0.span(found.origin).is_none()
        }
        Fault::Name(
            NameFault::NotInNamespace { name, .. }
            | NameFault::NotInModule { name, .. }
            | NameFault::NotExported { name, .. },
        )
        | Fault::Class(ClassFault::NoSuchMember { name, .. })
        | Fault::Operation(OperationFault::ExtraField { name, .. }) => !unread.contains(name),
        Fault::Name(NameFault::KeptPrivate { .. }) => false,
        _ => true,
    });
}

/// Words the faults. Of those that recur in a file, only the first in the text is kept.
pub fn worded<'f>(faults: &'f [Found], sources: &SourceMap) -> Vec<Finding> {
    let mistake = |found: &'f Found| {
        let (file, span) = sources.span(found.origin)?;
        Some(((&file.path, recurring(found)?), span.start))
    };
    let mut first = FxHashMap::default();
    for (mistake, start) in
        faults.iter().filter(|found| recurring(found).is_some()).filter_map(mistake)
    {
        let earliest = first.entry(mistake).or_insert(start);
        *earliest = start.min(*earliest);
    }
    let mut seen = FxHashSet::default();
    let is_first = |found| {
        recurring(found)
            .and_then(|_| mistake(found))
            .is_none_or(|(mistake, start)| first[&mistake] == start)
    };
    faults
        .iter()
        .filter(|found| is_first(found) && seen.insert((found.code, found.origin)))
        .map(Found::worded)
        .collect()
}

/// Gives findings their positions, in source order, and one of each code at a position.
pub fn diagnostics(findings: &[Finding], sources: &SourceMap) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let distinct = findings.iter().filter(|finding| seen.insert((finding.code, finding.origin)));
    let mut placed: Vec<_> = distinct.map(|finding| sources.diagnostic(finding)).collect();
    if placed.len() > 1 {
        let file_order: FxHashMap<_, _> =
            sources.files.iter().enumerate().map(|(at, file)| (&*file.source.path, at)).collect();
        let file_of = |found: &Diagnostic| file_order.get(found.location.file.as_str()).copied();
        placed.sort_by_key(|found| {
            (file_of(found), found.location.line, found.location.column, found.code)
        });
        placed
            .dedup_by(|later, first| later.code == first.code && later.location == first.location);
    }
    placed
}
