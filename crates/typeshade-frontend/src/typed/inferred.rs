//! The answer of the `infer` query.

use typeshade_diagnostics::Origin;
use typeshade_ir::Type;

use super::classes::{Applied, Member};
use super::instance::{Budget, Instance};
use super::traits::{Leaf, NumberResult, Traits, Uses};
use super::tree::Tree;
use crate::faults::Found;
use crate::syntax::Decl;

#[derive(Default, PartialEq, salsa::SalsaValue)]
pub struct Inferred<'db> {
    pub tree: Tree,
    /// The instances that the tree calls.
    pub callees: Vec<Instance<'db>>,
    pub outcome: Outcome,
    pub budget: Budget,
    /// The declaration whose code it is.
    pub text: Option<Decl<'db>>,
    /// The callees whose result could not be worked out. They say why themselves.
    pub failed_calls: Vec<FailedCall<'db>>,
    /// The uses of members that are not public.
    pub hidden_uses: Vec<HiddenUse<'db>>,
    pub learned: Vec<Learned<'db>>,
    pub findings: Vec<Found>,
}

#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
pub struct FailedCall<'db> {
    pub callee: Instance<'db>,
    pub origin: Origin,
}

impl Inferred<'_> {
    /// Whether the linker must hear of anything in it.
    pub fn has_news(&self) -> bool {
        !self.findings.is_empty() || !self.failed_calls.is_empty() || !self.learned.is_empty()
    }

    /// Whether all its code has a type.
    pub fn is_sound(&self) -> bool {
        !self.findings.iter().any(Found::is_error)
            && !self.tree.functions.is_empty()
            && !self.tree.functions.iter().any(|function| function.is_broken)
    }
}

/// What a call of an instance gives (Rule 8.19).
#[derive(Clone, Default, PartialEq, salsa::SalsaValue)]
pub enum Outcome {
    Known(Type, Leaf),
    /// A number whose type each call may choose.
    Number(NumberResult),
    /// It has a fault, which it reports itself.
    Failed,
    /// Its result depends on itself.
    #[default]
    Recursive,
}

/// A use of a private or protected member (Rule 8.15).
#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
pub struct HiddenUse<'db> {
    pub member: Member<'db>,
    /// The class that it was looked up in.
    pub class: Applied<'db>,
    /// The declaration whose text holds the use.
    pub user: Decl<'db>,
    pub origin: Origin,
}

/// What one function finds out about a field or a module variable.
#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
pub enum Learned<'db> {
    /// What is stored in it here, and what it is used as (Rule 5.1).
    Number(Decl<'db>, Traits, Uses),
    /// Something that is computed from the first is stored in the second.
    Flows(Decl<'db>, Decl<'db>),
    /// It is a static field, and is written (Rule 8.13).
    Written(Decl<'db>),
    /// What is learned here depends on the types that were assumed.
    Unreliable,
}
