//! How a product gets at the work that a compiler has done before.

use std::sync::{Arc, Mutex, TryLockError, Weak};

use typeshade_frontend::Workspace;
use typeshade_glsl::Glsl;
use typeshade_ir::{FuncId, Function};
use typeshade_passes::{Ask, Desugared};
use typeshade_wgsl::Naming;

use crate::product::Product;
use crate::queries::Query;
use crate::subjects::Subjects;

/// All that a compiler remembers.
pub(crate) struct Memory {
    pub workspace: Workspace,
    pub subjects: Subjects,
    pub latest: Latest,
}

/// The whole-program facts of the last program that had each, from which the next ones start.
#[derive(Default)]
pub(crate) struct Latest {
    pub desugared: Option<Desugared>,
    pub wgsl_names: Option<Naming>,
    pub glsl: Option<Arc<Glsl>>,
}

/// Answers the passes while one product is made: from salsa, or afresh if there is no memory.
pub(crate) struct Session<'a> {
    memory: Option<&'a mut Memory>,
    product: Product,
}

impl<'a> Session<'a> {
    pub fn new(mut memory: Option<&'a mut Memory>, product: Product) -> Session<'a> {
        if let Some(memory) = &mut memory {
            memory.subjects.next_round();
        }
        Session { memory, product }
    }

    /// Lowers a program for GLSL, given the last one that was.
    pub fn renew_glsl(
        &mut self,
        lower: impl FnOnce(Option<&Glsl>, &mut Self) -> Glsl,
    ) -> Arc<Glsl> {
        let earlier = self.memory.as_mut().and_then(|memory| memory.latest.glsl.take());
        let glsl = Arc::new(lower(earlier.as_deref(), self));
        if let Some(memory) = &mut self.memory {
            memory.latest.glsl = Some(glsl.clone());
        }
        glsl
    }
}

impl<S: Query> Ask<S> for Session<'_> {
    fn ask(&mut self, stage: &S, function: &Arc<Function>) -> S::Output {
        self.ask_about(stage, function.id(), function)
    }

    fn ask_about(&mut self, stage: &S, id: FuncId, function: &Arc<Function>) -> S::Output {
        let Some(Memory { workspace, subjects, .. }) = &mut self.memory else {
            return stage.run(function);
        };
        let subject = subjects.present(workspace, self.product, stage, id, function);
        S::fetch(workspace.db(), subject).clone()
    }
}

/// A program's way back to its compiler, for what is made only when it is asked for.
///
/// It neither keeps the compiler alive nor waits for it. If that is gone or busy, the same product
/// is made without it.
#[derive(Default)]
pub(crate) struct Recall(pub Weak<Mutex<Memory>>);

impl Recall {
    pub fn make<R>(&self, product: Product, make: impl FnOnce(&mut Session<'_>) -> R) -> R {
        let memory = self.0.upgrade();
        let mut guard = memory.as_ref().and_then(|memory| match memory.try_lock() {
            Ok(guard) => Some(guard),
            // A query that panics leaves no value behind.
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        });
        make(&mut Session::new(guard.as_deref_mut(), product))
    }
}
