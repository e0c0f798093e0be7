//! What every check shares: the database, the assumed facts, and one way to report.

use typeshade_diagnostics::{Code, Finding, Origin};

use crate::Db;
use crate::facts::World;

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
}

impl<'db> Context<'db> {
    pub fn new(db: &'db dyn Db, world: World<'db>) -> Self {
        Self { db, world, findings: Vec::new() }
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
