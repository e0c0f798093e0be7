//! What every check shares: the database, the assumed facts, and one way to report.

use typeshade_diagnostics::{Code, Finding, Origin};

use crate::Db;
use crate::classes::{Lineage, Shape};
use crate::facts::World;
use crate::globals::Defined;
use crate::syntax::Decl;
use crate::types::Applied;

/// Proof that a fault has been reported, so that whatever depends on it stays silent (Rule 12.4).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reported;

pub type Checked<T> = Result<T, Reported>;

/// A query's answer with the faults that it found.
#[derive(PartialEq, salsa::SalsaValue)]
pub struct Answer<T> {
    pub value: Option<T>,
    pub findings: Vec<Finding>,
}

impl<T> Answer<T> {
    /// The answer of a query that depends on itself.
    pub fn circular(finding: Finding) -> Self {
        Answer { value: None, findings: vec![finding] }
    }
}

pub struct Context<'db> {
    pub db: &'db dyn Db,
    pub world: World<'db>,
    pub findings: Vec<Finding>,
    pub shapes: Recent<Applied<'db>, &'db Shape<'db>>,
    pub lineages: Recent<Decl<'db>, &'db Lineage<'db>>,
    pub globals: Recent<Decl<'db>, &'db Defined>,
}

/// The last few faultless answers of a query. Asking salsa again would only repeat a dependency.
pub struct Recent<K, V>([Option<(K, V)>; 3]);

impl<K: Copy + PartialEq, V: Copy> Recent<K, V> {
    const EMPTY: Self = Self([None; 3]);

    fn get(&self, key: K) -> Option<V> {
        self.0.iter().flatten().find(|(known, _)| *known == key).map(|(_, value)| *value)
    }
}

impl<'db> Context<'db> {
    /// Adopts a query's answer, unless it is a recent one.
    pub fn recall<K: Copy + PartialEq, T>(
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
            let [first, second, _] = recent(self).0;
            recent(self).0 = [Some((key, value)), first, second];
        }
        Ok(value)
    }

    pub fn new(db: &'db dyn Db, world: World<'db>) -> Self {
        Self {
            db,
            world,
            findings: Vec::new(),
            shapes: Recent::EMPTY,
            lineages: Recent::EMPTY,
            globals: Recent::EMPTY,
        }
    }

    #[cold]
    pub fn report(
        &mut self,
        code: Code,
        at: Origin,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Reported {
        self.findings.push(Finding::error(code, at, message, remedy));
        Reported
    }

    pub fn fail<T>(
        &mut self,
        code: Code,
        at: Origin,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Checked<T> {
        Err(self.report(code, at, message, remedy))
    }

    /// Uses another query's answer. Its faults come along, and the linker drops the repeats.
    pub fn adopt<T>(&mut self, answer: &'db Answer<T>) -> Checked<&'db T> {
        for finding in &answer.findings {
            if !self
                .findings
                .iter()
                .rev()
                .take(answer.findings.len() + 8)
                .any(|known| known == finding)
            {
                self.findings.push(finding.clone());
            }
        }
        answer.value.as_ref().ok_or(Reported)
    }

    pub fn answer<T>(self, value: Checked<T>) -> Answer<T> {
        Answer { value: value.ok(), findings: self.findings }
    }
}

impl Context<'_> {
    /// Changes one code of the findings from `mark` on.
    pub fn recode(&mut self, mark: usize, from: Code, to: Code) {
        let found = self.findings[mark..].iter_mut().filter(|finding| finding.code == from);
        found.for_each(|finding| finding.code = to);
    }
}
