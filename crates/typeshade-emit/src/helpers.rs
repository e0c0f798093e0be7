//! The helpers that text calls in place of builtins (Rule 9.20).

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};
use typeshade_ir::{FuncId, Function, OrderedMap};
use typeshade_passes::Helper;

/// Some helpers, in the order of their first use.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HelperSet(Vec<Helper>);

impl HelperSet {
    pub(crate) fn add(&mut self, helper: Helper) {
        if !self.0.contains(&helper) {
            self.0.push(helper);
        }
    }

    /// Adds all of another set.
    pub fn include(&mut self, other: &HelperSet) {
        other.0.iter().for_each(|helper| self.add(*helper));
    }

    /// Their functions, each after those that it calls. Print them with [`crate::Builtins::Native`].
    pub fn functions(&self) -> impl Iterator<Item = Arc<Function>> + use<> {
        let mut functions = OrderedMap::default();
        for helper in &self.0 {
            let needed = helper.functions();
            functions.extend(needed.iter().map(|function| (function.id(), function.clone())));
        }
        functions.into_values()
    }
}

/// The text of each helper's function in one target. It names nothing of any program, so it is
/// printed once for each process.
#[derive(Debug)]
pub struct HelperTexts<T>(Mutex<FxHashMap<FuncId, Arc<T>>>);

impl<T> HelperTexts<T> {
    /// None yet.
    pub const fn empty() -> Self {
        HelperTexts(Mutex::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    /// The texts of [`HelperSet::functions`].
    pub fn of(&self, helpers: &HelperSet, print: impl Fn(&Function) -> T) -> Vec<Arc<T>> {
        let mut texts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let text = |function: Arc<Function>| {
            texts.entry(function.id()).or_insert_with(|| Arc::new(print(&function))).clone()
        };
        helpers.functions().map(text).collect()
    }
}

/// What the builtins in a function's text are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtins {
    /// The language's, within their stated bounds, through a helper wherever that needs one.
    Bounded,
    /// The target's own, as inside a helper.
    Native,
}
