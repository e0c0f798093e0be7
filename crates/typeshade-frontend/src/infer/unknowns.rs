//! Inference variables: the lane types that uses decide (Rule 5.1).
//!
//! Values that meet share one class, and each use adds its demands to the class. Once a body has
//! been read, each class has its solution, and each use is checked against that.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use typeshade_diagnostics::Origin;
use typeshade_ir::{Builtin, Scalar};

use crate::syntax::Decl;
use crate::typed::{Demands, Learned, Unknown};

/// The lane types that one use can take.
#[derive(Clone, Copy, PartialEq)]
pub enum Accepts {
    Any,
    Exactly(Scalar),
    Integer,
    Float,
    /// All but `u32`.
    Signed,
    /// All but `f64`.
    Word,
}

impl Accepts {
    pub fn holds(self, lane: Scalar) -> bool {
        match self {
            Accepts::Any => true,
            Accepts::Exactly(only) => lane == only,
            Accepts::Integer => lane.is_integer(),
            Accepts::Float => lane.is_float(),
            Accepts::Signed => lane != Scalar::U32,
            Accepts::Word => lane != Scalar::F64,
        }
    }

    /// One of the types.
    pub fn example(self) -> Scalar {
        match self {
            Accepts::Exactly(only) => only,
            Accepts::Integer | Accepts::Signed => Scalar::I32,
            Accepts::Any | Accepts::Float | Accepts::Word => Scalar::F32,
        }
    }

    fn demands(self) -> Demands {
        match self {
            Accepts::Exactly(only) => Demands::exactly(only),
            Accepts::Integer => Demands::INTEGER,
            Accepts::Float => Demands::FLOAT,
            Accepts::Any | Accepts::Signed | Accepts::Word => Demands::empty(),
        }
    }
}

/// A use, which the solution must suit.
#[derive(Clone, Copy)]
pub struct Requirement {
    pub unknown: Unknown,
    pub accepts: Accepts,
    pub origin: Origin,
    /// The builtin that the value is an argument of.
    pub builtin: Option<Builtin>,
}

#[derive(Clone, Copy)]
struct Class<'db> {
    /// The first unknown of the class, or one on the way to it.
    leader: Unknown,
    demands: Demands,
    /// The solution, if something could not wait for it.
    pinned: Option<Scalar>,
    /// A field or module variable in the class, with the type that the whole program gives it.
    external: Option<(Decl<'db>, Scalar)>,
}

#[derive(Default)]
pub struct Unknowns<'db> {
    classes: SmallVec<[Class<'db>; 4]>,
    externals: FxHashMap<Decl<'db>, Unknown>,
    pub requirements: SmallVec<[Requirement; 4]>,
}

impl<'db> Unknowns<'db> {
    pub fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    /// The unknown that will be made next.
    pub fn next(&self) -> Unknown {
        Unknown::at(self.classes.len())
    }

    pub fn fresh(&mut self) -> Unknown {
        let leader = self.next();
        self.classes.push(Class {
            leader,
            demands: Demands::empty(),
            pinned: None,
            external: None,
        });
        leader
    }

    /// The unknown of a field or a module variable.
    pub fn external(&mut self, decl: Decl<'db>, assumed: impl FnOnce() -> Scalar) -> Unknown {
        if let Some(known) = self.externals.get(&decl) {
            return *known;
        }
        let unknown = self.fresh();
        self.class(unknown).external = Some((decl, assumed()));
        self.externals.insert(decl, unknown);
        unknown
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

    fn class(&mut self, unknown: Unknown) -> &mut Class<'db> {
        let leader = self.leader(unknown);
        &mut self.classes[leader.position()]
    }

    /// Gives two unknowns one solution.
    pub fn unify(&mut self, one: Unknown, other: Unknown) {
        let mut leaders = [self.leader(one), self.leader(other)];
        leaders.sort_unstable();
        let [first, second] = leaders;
        let merged = self.classes[second.position()];
        self.classes[second.position()].leader = first;
        let class = &mut self.classes[first.position()];
        class.demands |= merged.demands;
        class.pinned = class.pinned.or(merged.pinned);
        class.external = class.external.or(merged.external);
    }

    pub fn demand(&mut self, unknown: Unknown, demands: Demands) {
        self.class(unknown).demands |= demands;
    }

    pub fn demands(&mut self, unknown: Unknown) -> Demands {
        self.class(unknown).demands
    }

    /// Has the solution checked against a use, without swaying it.
    pub fn expect(&mut self, unknown: Unknown, accepts: Accepts, origin: Origin) {
        if accepts != Accepts::Any {
            self.requirements.push(Requirement { unknown, accepts, origin, builtin: None });
        }
    }

    /// Records a use, which both sways the solution and is checked against it.
    pub fn require(&mut self, unknown: Unknown, accepts: Accepts, origin: Origin) {
        self.demand(unknown, accepts.demands());
        self.expect(unknown, accepts, origin);
    }

    /// Decides an unknown now. Uses that come later can no longer sway it.
    pub fn pin(&mut self, unknown: Unknown, lane: Scalar, origin: Origin) {
        self.class(unknown).pinned.get_or_insert(lane);
        self.require(unknown, Accepts::Exactly(lane), origin);
    }

    /// The field or module variable whose type the unknown has, if any.
    pub fn follows(&mut self, unknown: Unknown) -> Option<Decl<'db>> {
        self.class(unknown).external.map(|(decl, _)| decl)
    }

    /// The solution, as far as the uses so far decide it.
    pub fn solution(&mut self, unknown: Unknown) -> Scalar {
        let class = self.class(unknown);
        class
            .external
            .map(|(_, assumed)| assumed)
            .or(class.pinned)
            .unwrap_or(class.demands.decision())
    }

    /// The first use in each class that its solution does not suit.
    pub fn violations(&mut self) -> Vec<Requirement> {
        let mut first_in_class = FxHashMap::default();
        for position in 0..self.requirements.len() {
            let requirement = self.requirements[position];
            if !requirement.accepts.holds(self.solution(requirement.unknown)) {
                first_in_class.entry(self.leader(requirement.unknown)).or_insert(position);
            }
        }
        let mut positions: Vec<_> = first_in_class.into_values().collect();
        positions.sort_unstable();
        positions.into_iter().map(|position| self.requirements[position]).collect()
    }

    /// The fields and module variables that have unknowns, in the order that they were met.
    pub fn externals(&self) -> Vec<(Decl<'db>, Unknown)> {
        let mut externals: Vec<_> =
            self.externals.iter().map(|(decl, unknown)| (*decl, *unknown)).collect();
        externals.sort_unstable_by_key(|(_, unknown)| *unknown);
        externals
    }

    /// Adds what the uses say of fields and module variables.
    pub fn teach(&mut self, learned: &mut Vec<Learned<'db>>) {
        for (decl, unknown) in self.externals() {
            match self.follows(unknown) {
                Some(first) if first != decl => learned.push(Learned::Alike(first, decl)),
                _ if self.demands(unknown).is_empty() => {}
                _ => learned.push(Learned::Demands(decl, self.demands(unknown))),
            }
        }
    }
}
