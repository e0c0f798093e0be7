//! A module on its way through the passes.

use std::borrow::Cow;
use std::sync::Arc;

use typeshade_ir::*;

use crate::summary::{Summarised, Summary, Work};

/// It shares the module that it started from until a pass changes something.
pub(crate) struct Draft<'a> {
    pub module: Arc<Module>,
    pub start: &'a Summarised,
}

impl<'a> Draft<'a> {
    pub fn new(start: &'a Summarised) -> Draft<'a> {
        Draft { module: start.module().clone(), start }
    }

    /// Runs a pass on a module that has no summaries yet.
    pub fn apply<R>(module: &mut Module, pass: impl FnOnce(&mut Draft<'_>) -> R) -> R {
        let start = Summarised::new(module);
        let mut draft = Draft::new(&start);
        let result = pass(&mut draft);
        *module = Arc::unwrap_or_clone(draft.module);
        result
    }

    pub fn edit(&mut self) -> &mut Module {
        Arc::make_mut(&mut self.module)
    }

    /// Only a function that a pass has changed is looked at again.
    pub fn summary(&self, id: FuncId, function: &Arc<Function>) -> Cow<'a, Summary> {
        let known = self.start.summary(id, function);
        known.map_or_else(|| Cow::Owned(Summary::of(function)), Cow::Borrowed)
    }

    /// The functions that hold some of the given work, in order.
    pub fn functions_with(&self, work: Work) -> Vec<Arc<Function>> {
        let functions = &self.module.functions;
        if Arc::ptr_eq(&self.module, self.start.module()) {
            return self.start.positions_with(work).map(|at| functions[at].clone()).collect();
        }
        let busy = functions.iter().filter(|(id, it)| self.summary(**id, it).work.intersects(work));
        busy.map(|(_, function)| function.clone()).collect()
    }

    /// Puts a function in the place of the one with its id.
    pub fn replace(&mut self, function: &Arc<Function>) {
        let id = function.id();
        if !Arc::ptr_eq(self.module.function(id), function) {
            self.edit().functions[&id] = function.clone();
        }
    }

    /// Adds generated functions ahead of all others. Of several with one id, the first stays.
    pub fn prepend(&mut self, helpers: impl IntoIterator<Item = Arc<Function>>) {
        let mut functions = OrderedMap::default();
        for helper in helpers {
            functions.entry(helper.id()).or_insert(helper);
        }
        if !functions.is_empty() {
            let module = self.edit();
            functions.append(&mut module.functions);
            module.functions = functions;
        }
    }
}
