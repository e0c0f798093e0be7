//! What all typing shares: the database, and one way to report.

use typeshade_diagnostics::{Code, Origin};

use crate::Db;
use crate::faults::{Checked, Fault, Found, NameFault, Reported};
use crate::syntax::Decl;
use crate::typed::{Applied, Defined, Lineage, Shape};

/// How many answers of each query a context keeps.
const RECENT_ANSWERS: usize = 3;
/// How far back among its own findings a context looks for one that it is about to adopt again.
const RECENT_FINDINGS: usize = 8;

/// A query's answer with the faults that it found.
#[derive(PartialEq, salsa::SalsaValue)]
pub struct Answer<T> {
    pub value: Option<T>,
    pub findings: Vec<Found>,
}

impl<T> Answer<T> {
    /// The answer of a query that depends on itself.
    pub fn circular(found: Found) -> Self {
        Answer { value: None, findings: vec![found] }
    }
}

/// The fault of a declaration that depends on itself.
pub fn circular<'db>(db: &'db dyn Db, code: Code, decl: Decl<'db>) -> Found {
    Found::new(decl.origin(), NameFault::Circular { name: decl.name(db).clone(), code })
}

/// Why an expression outside any function is typed.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// For its value, which a module-level declaration starts with.
    Constant,
    /// For its value, which a decorator takes.
    Attribute,
    /// Only for its type, which a field takes.
    FieldType,
}

pub struct Context<'db> {
    pub db: &'db dyn Db,
    pub findings: Vec<Found>,
    pub(super) shapes: Recent<Applied<'db>, &'db Shape<'db>>,
    pub(super) lineages: Recent<Decl<'db>, &'db Lineage<'db>>,
    pub(super) globals: Recent<Decl<'db>, &'db Defined>,
}

/// The last few faultless answers of a query. Asking salsa again would only repeat a dependency.
pub(super) struct Recent<K, V>([Option<(K, V)>; RECENT_ANSWERS]);

impl<K: Copy + PartialEq, V: Copy> Recent<K, V> {
    const EMPTY: Self = Self([None; RECENT_ANSWERS]);

    fn get(&self, key: K) -> Option<V> {
        self.0.iter().flatten().find(|(known, _)| *known == key).map(|(_, value)| *value)
    }

    fn remember(&mut self, key: K, value: V) {
        self.0.rotate_right(1);
        self.0[0] = Some((key, value));
    }
}

impl<'db> Context<'db> {
    pub fn new(db: &'db dyn Db) -> Self {
        Self {
            db,
            findings: Vec::new(),
            shapes: Recent::EMPTY,
            lineages: Recent::EMPTY,
            globals: Recent::EMPTY,
        }
    }

    /// Adopts a query's answer, unless it is a recent one.
    pub(super) fn recall<K: Copy + PartialEq, T>(
        &mut self,
        recent: impl Fn(&mut Self) -> &mut Recent<K, &'db T>,
        key: K,
        ask: impl FnOnce(&Self) -> &'db Answer<T>,
    ) -> Checked<&'db T> {
        if let Some(value) = recent(self).get(key) {
            return Ok(value);
        }
        let answer = ask(self);
        let value = self.adopt(answer)?;
        if answer.findings.is_empty() {
            recent(self).remember(key, value);
        }
        Ok(value)
    }

    #[cold]
    pub fn report(&mut self, at: Origin, fault: impl Into<Fault>) -> Reported {
        self.findings.push(Found::new(at, fault));
        Reported
    }

    pub fn fail<T>(&mut self, at: Origin, fault: impl Into<Fault>) -> Checked<T> {
        Err(self.report(at, fault))
    }

    /// Uses another query's answer. Its faults come along, and the linker drops the repeats.
    pub(super) fn adopt<T>(&mut self, answer: &'db Answer<T>) -> Checked<&'db T> {
        for found in &answer.findings {
            let mut recent =
                self.findings.iter().rev().take(answer.findings.len() + RECENT_FINDINGS);
            if !recent.any(|known| known == found) {
                self.findings.push(found.clone());
            }
        }
        answer.value.as_ref().ok_or(Reported)
    }

    pub(super) fn answer<T>(self, value: Checked<T>) -> Answer<T> {
        Answer { value: value.ok(), findings: self.findings }
    }

    /// Runs a trial, whose faults are not the program's.
    pub fn silently<R>(&mut self, trial: impl FnOnce(&mut Self) -> R) -> R {
        let mark = self.findings.len();
        let outcome = trial(self);
        self.findings.truncate(mark);
        outcome
    }

    /// Changes one code of the findings from `mark` on.
    pub(super) fn recode(&mut self, mark: usize, from: Code, to: Code) {
        let matching = self.findings[mark..].iter_mut().filter(|found| found.code == from);
        matching.for_each(|found| found.code = to);
    }

    /// Changes one code of the findings inside a declaration.
    pub(super) fn recode_own(&mut self, decl: Decl<'db>, from: Code, to: Code) {
        let own = self.findings.iter_mut().filter(|found| found.origin.item == decl.origin().item);
        own.filter(|found| found.code == from).for_each(|found| found.code = to);
    }
}
