//! Keeps salsa's inputs in step with the functions that the passes ask about.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use salsa::{Durability, Setter};
use typeshade_frontend::Workspace;
use typeshade_ir::{FuncId, Function, Module};

use crate::product::Product;
use crate::queries::{Kind, Query, Subject};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    function: FuncId,
    product: Product,
    query: Kind,
    /// Counts the times that one round asks the same of a function, as for each of its copies.
    repeat: u32,
}

struct Record {
    subject: Subject,
    /// Equal to the subject's function, and the copy that is likeliest to be asked about next.
    function: Arc<Function>,
    /// The last round that asked.
    round: u64,
    repeats: u32,
}

/// A generated function is in no program's module, so it is kept by how lately it was asked about.
const KEPT_ROUNDS: u64 = 32;
/// The records that may be added between two sweeps, besides a quarter of those that there are.
const SWEEP_SLACK: usize = 64;

/// The subjects of all queries. Salsa never frees an input, so those of functions that are gone are
/// used again.
#[derive(Default)]
pub(crate) struct Subjects {
    records: FxHashMap<Key, Record>,
    spare: Vec<Subject>,
    round: u64,
    next_sweep: usize,
}

impl Subjects {
    /// Begins the making of one product.
    pub fn next_round(&mut self) {
        self.round += 1;
    }

    pub fn reserve(&mut self, functions: usize) {
        self.records.reserve(functions.saturating_sub(self.records.len()));
    }

    /// The subject for a stage and a function, set to them unless it holds their equals.
    pub fn present<S: Query>(
        &mut self,
        workspace: &mut Workspace,
        product: Product,
        stage: &S,
        id: FuncId,
        function: &Arc<Function>,
    ) -> Subject {
        let key = Key { function: id, product, query: S::KIND, repeat: 0 };
        let mut entry = self.records.entry(key);
        if let Entry::Occupied(first) = &mut entry
            && first.get().round == self.round
        {
            first.get_mut().repeats += 1;
            let repeat = first.get().repeats;
            entry = self.records.entry(Key { repeat, ..key });
        }
        let record = match entry {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(vacant) => {
                let subject = match self.spare.pop() {
                    Some(spare) => {
                        set_function(workspace, spare, function);
                        set_stage(workspace, spare, stage);
                        spare
                    }
                    // Most functions are never edited. While they are more durable than those that
                    // are, salsa need not look at their inputs to know that their values hold.
                    None => Subject::builder(function.clone(), Box::new(stage.clone()))
                        .durability(Durability::MEDIUM)
                        .new(workspace.db()),
                };
                let function = function.clone();
                vacant.insert(Record { subject, function, round: self.round, repeats: 0 });
                return subject;
            }
        };
        record.round = self.round;
        record.repeats = 0;
        if !Arc::ptr_eq(&record.function, function) {
            if record.function != *function {
                set_function(workspace, record.subject, function);
            }
            record.function = function.clone();
        }
        if record.subject.stage(workspace.db()).downcast_ref() != Some(stage) {
            set_stage(workspace, record.subject, stage);
        }
        record.subject
    }

    /// Gives up the subjects of functions that are gone, once there may be many.
    pub fn sweep(&mut self, module: &Module) {
        if self.records.len() < self.next_sweep {
            return;
        }
        if self.round > KEPT_ROUNDS {
            let is_gone = |key: &Key, record: &mut Record| {
                record.round + KEPT_ROUNDS < self.round
                    && !module.functions.contains_key(&key.function)
            };
            self.spare.extend(self.records.extract_if(is_gone).map(|(_, record)| record.subject));
        }
        self.next_sweep = self.records.len() + self.records.len() / 4 + SWEEP_SLACK;
    }

    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.records.len() + self.spare.len()
    }
}

fn set_function(workspace: &mut Workspace, subject: Subject, function: &Arc<Function>) {
    subject.set_function(workspace.db_mut()).with_durability(Durability::LOW).to(function.clone());
}

fn set_stage(workspace: &mut Workspace, subject: Subject, stage: &impl Query) {
    subject
        .set_stage(workspace.db_mut())
        .with_durability(Durability::LOW)
        .to(Box::new(stage.clone()));
}
