//! The helpers that text calls in place of builtins (Rule 9.20).

use std::sync::Arc;

use typeshade_ir::{Function, OrderedMap};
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

/// What the builtins in a function's text are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtins {
    /// The language's, within their stated bounds, through a helper wherever that needs one.
    Bounded,
    /// The target's own, as inside a helper.
    Native,
}
