//! The answer of the `infer` query.

use typeshade_diagnostics::Origin;
use typeshade_ir::{Scalar, Type};

use super::classes::{Applied, Member};
use super::instance::{Budget, Instance};
use super::tree::Tree;
use crate::faults::Found;
use crate::syntax::Decl;

#[derive(Default, PartialEq, salsa::SalsaValue)]
pub struct Inferred<'db> {
    pub tree: Tree,
    /// The instances that the tree calls.
    pub callees: Vec<Instance<'db>>,
    pub outcome: Outcome<'db>,
    pub budget: Budget,
    /// The declaration whose code it is.
    pub text: Option<Decl<'db>>,
    /// The callees whose result could not be worked out. They say why themselves.
    pub failed_calls: Vec<FailedCall<'db>>,
    /// The uses of members that are not public.
    pub hidden_uses: Vec<HiddenUse<'db>>,
    pub learned: Vec<Learned<'db>>,
    pub constants: ConstantUses,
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
        !self.findings.is_empty()
            || !self.failed_calls.is_empty()
            || !self.learned.is_empty()
            || !self.constants.as_integer.is_empty()
            || !self.constants.divided.is_empty()
    }

    /// Whether all its code has a type.
    pub fn is_sound(&self) -> bool {
        self.findings.is_empty()
            && !self.tree.functions.is_empty()
            && !self.tree.functions.iter().any(|function| function.is_broken)
    }
}

/// What a call of an instance gives (Rule 8.19).
#[derive(Clone, Default, PartialEq, salsa::SalsaValue)]
pub enum Outcome<'db> {
    Known(Type),
    /// A whole number, whose type each call may choose.
    Chosen,
    /// A number with the type of a field or module variable whose uses decide it.
    Follows(Decl<'db>),
    /// Nothing, since only the host can call it.
    Kernel,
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
    /// Its uses here ask this of its type (Rule 5.1).
    Demands(Decl<'db>, Demands),
    /// The two have one type.
    Alike(Decl<'db>, Decl<'db>),
    /// It is a static field, and is written (Rule 8.13).
    Written(Decl<'db>),
    /// What is learned here depends on the types that were assumed.
    Unreliable,
}

bitflags::bitflags! {
    /// What the uses of a value ask of its type.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Demands: u16 {
        const I32 = 1;
        const U32 = 1 << 1;
        const F32 = 1 << 2;
        const F64 = 1 << 3;
        /// Some integer, as for an index.
        const INTEGER = 1 << 4;
        /// Some float, as beside a number written with a point.
        const FLOAT = 1 << 5;
        /// An integer unless something asks for a float, as for a loop counter.
        const PREFER_INTEGER = 1 << 6;
        /// A `u32` if it is some integer, as when it is known to exceed `i32`.
        const LARGE = 1 << 7;
        const F16 = 1 << 8;
    }
}

impl Demands {
    pub fn exactly(scalar: Scalar) -> Demands {
        match scalar {
            Scalar::I32 => Demands::I32,
            Scalar::U32 => Demands::U32,
            Scalar::F32 => Demands::F32,
            Scalar::F64 => Demands::F64,
            Scalar::F16 => Demands::F16,
            Scalar::Bool | Scalar::Narrow(_) => Demands::empty(),
        }
    }

    /// The type that they decide. Where they conflict one wins, and the others' uses are errors.
    pub fn decision(self) -> Scalar {
        let by_rank = [Scalar::U32, Scalar::I32, Scalar::F64, Scalar::F16, Scalar::F32];
        let exact = by_rank.into_iter().find(|scalar| self.contains(Demands::exactly(*scalar)));
        let is_integer = self.intersects(Demands::INTEGER | Demands::PREFER_INTEGER)
            && !self.contains(Demands::FLOAT);
        exact.unwrap_or(match is_integer {
            true if self.contains(Demands::LARGE) => Scalar::U32,
            true => Scalar::I32,
            false => Scalar::F32,
        })
    }
}

/// What a function does with untyped constants, each named by its declaration. A quotient with a
/// remainder is ambiguous if any read in the program makes its constant an integer (Rule 5.1).
#[derive(Clone, Default, PartialEq)]
pub struct ConstantUses {
    pub as_integer: Vec<Origin>,
    /// Each constant with the division that it is an operand of.
    pub divided: Vec<[Origin; 2]>,
}
