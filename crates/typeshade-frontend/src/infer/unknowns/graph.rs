//! The unknowns of one body, and the links between them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use typeshade_ir::Scalar;

use super::roles::Role;
use crate::syntax::Decl;
use crate::typed::{NumberKind, Traits, Unknown, Uses};

#[derive(Clone, Copy)]
pub struct Class {
    /// Itself, or an unknown that it must equal because the two are one array.
    pub(super) leader: Unknown,
    pub role: Role,
    /// Until the unknowns are solved, only those that it had when its links were made.
    pub traits: Traits,
    pub uses: Uses,
    /// Set if its type is settled. What is stored in it is then converted.
    pub kind: Option<NumberKind>,
    /// Whether a float that may be whole enters here.
    pub is_float_source: bool,
    /// Whether it is a quotient under a written cast.
    pub is_cast: bool,
    is_external: bool,
    /// Whether it is a float for more reason than that nothing asks for an integer.
    pub(super) must_be_float: bool,
    pub(super) lane: Scalar,
}

impl Class {
    /// The traits that a value of it has.
    pub fn gives(&self) -> Traits {
        self.kind.map_or_else(|| self.role.gives(self.traits), NumberKind::traits)
    }
}

#[derive(Default)]
pub struct Unknowns<'db> {
    pub(super) classes: SmallVec<[Class; 8]>,
    /// From an operand to a result.
    pub(super) links: SmallVec<[[Unknown; 2]; 8]>,
    settled: SmallVec<[(NumberKind, Unknown); 4]>,
    externals: FxHashMap<Decl<'db>, Unknown>,
}

impl<'db> Unknowns<'db> {
    pub fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    pub fn fresh(&mut self, role: Role, traits: Traits) -> Unknown {
        let leader = Unknown::at(self.classes.len());
        self.classes.push(Class {
            leader,
            role,
            traits,
            uses: Uses::empty(),
            kind: None,
            is_float_source: false,
            is_cast: false,
            is_external: false,
            must_be_float: false,
            lane: if role.works_on_bits() { Scalar::I32 } else { Scalar::F32 },
        });
        leader
    }

    pub fn stored(&mut self) -> Unknown {
        self.fresh(Role::Stored, Traits::empty())
    }

    /// The unknown of all numbers of one kind.
    pub fn of_kind(&mut self, kind: NumberKind) -> Unknown {
        if let Some((_, known)) = self.settled.iter().find(|(known, _)| *known == kind) {
            return *known;
        }
        let unknown = self.stored();
        self.class(unknown).kind = Some(kind);
        self.settled.push((kind, unknown));
        unknown
    }

    /// The unknown of a field or a module variable, which the whole program settles.
    pub fn external(
        &mut self,
        decl: Decl<'db>,
        assumed: impl FnOnce() -> Option<NumberKind>,
    ) -> Unknown {
        if let Some(known) = self.externals.get(&decl) {
            return *known;
        }
        let unknown = self.stored();
        self.class(unknown).kind = assumed();
        self.class(unknown).is_external = true;
        self.externals.insert(decl, unknown);
        unknown
    }

    pub fn is_external(&mut self, unknown: Unknown) -> bool {
        self.class(unknown).is_external
    }

    /// The fields and module variables that have unknowns, in the order that they were met.
    pub fn externals(&self) -> Vec<(Decl<'db>, Unknown)> {
        let mut externals: Vec<_> =
            self.externals.iter().map(|(decl, unknown)| (*decl, *unknown)).collect();
        externals.sort_unstable_by_key(|(_, unknown)| *unknown);
        externals
    }

    pub fn leader(&mut self, mut unknown: Unknown) -> Unknown {
        loop {
            let next = self.classes[unknown.position()].leader;
            if next == unknown {
                return unknown;
            }
            self.classes[unknown.position()].leader = self.classes[next.position()].leader;
            unknown = next;
        }
    }

    pub fn class(&mut self, unknown: Unknown) -> &mut Class {
        let leader = self.leader(unknown);
        &mut self.classes[leader.position()]
    }

    /// Gives two arrays one lane type. `false` if each has already settled on its own.
    pub fn unify(&mut self, one: Unknown, other: Unknown) -> bool {
        if let (Some(first), Some(second)) = (self.class(one).kind, self.class(other).kind) {
            return first.lane() == second.lane();
        }
        let merged = *self.class(other);
        self.class(other).leader = self.leader(one);
        let class = self.class(one);
        class.traits |= merged.traits;
        class.uses |= merged.uses;
        class.kind = class.kind.or(merged.kind);
        class.is_float_source |= merged.is_float_source;
        true
    }

    /// Adds what an operand without an unknown brings.
    pub fn bring(&mut self, result: Unknown, traits: Traits) {
        let class = self.class(result);
        class.traits |= class.role.admits(traits);
    }

    pub fn link(&mut self, operand: Unknown, result: Unknown) {
        // A number that is stepped is stored in itself, and is still whole.
        if operand != result {
            let traits = self.class(operand).gives();
            self.bring(result, traits);
            self.links.push([operand, result]);
        }
    }

    /// Settles an unknown by what it is made from so far: as a float, unless that would lose bits.
    pub fn settle(&mut self, unknown: Unknown) -> NumberKind {
        let class = self.class(unknown);
        let traits = class.traits;
        let needs_bits = traits.intersects(Traits::BITS | Traits::LARGE | Traits::DECLARED)
            && !traits.intersects(Traits::FRACTION | Traits::UNBOUNDED | Traits::QUOTIENT);
        *class.kind.get_or_insert(match needs_bits {
            true => NumberKind::kept_in(class.role.sign(traits, class.uses)),
            false if traits.contains(Traits::DOUBLE) => NumberKind::Double,
            false => NumberKind::Loose,
        })
    }

    /// The type of a number. Before the unknowns are solved, one that has not settled shows a stand-in.
    pub fn lane(&mut self, unknown: Unknown) -> Scalar {
        let class = self.class(unknown);
        class.kind.map_or(class.lane, NumberKind::lane)
    }

    /// How a solved number is handed to another function.
    pub fn kind(&mut self, unknown: Unknown) -> NumberKind {
        let class = *self.class(unknown);
        class.kind.unwrap_or(match class.lane {
            Scalar::U32
                if class
                    .gives()
                    .intersects(Traits::TOP_BIT | Traits::LARGE | Traits::BITS | Traits::MIXED) =>
            {
                NumberKind::UnsignedBits
            }
            Scalar::I32 if class.traits.intersects(Traits::BITS | Traits::FROM_BITS) => {
                NumberKind::SignedBits
            }
            Scalar::U32 => NumberKind::Count,
            Scalar::I32 => NumberKind::Whole,
            float => NumberKind::kept_in(float),
        })
    }
}
