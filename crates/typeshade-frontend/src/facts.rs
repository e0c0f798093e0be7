//! Facts that only the whole program decides: which statics are written, and what type its uses
//! give an unannotated field or module variable (Rule 5.1).
//!
//! Every query runs under a [`World`] of assumed facts. Each function reports what it learns; the
//! linker merges that and, if it is news, goes round again in the new world. Most programs settle
//! in the first.

use salsa::plumbing::AsId;
use typeshade_ir::Scalar;

use crate::Db;
use crate::syntax::{Decl, File};

bitflags::bitflags! {
    /// What the uses of a value ask of it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, salsa::SalsaValue)]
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
        /// It is known to exceed `i32`.
        const LARGE = 1 << 7;
        /// It is a static field, and something writes it (Rule 8.13).
        const WRITTEN = 1 << 8;
    }
}

impl Demands {
    pub fn exactly(scalar: Scalar) -> Demands {
        match scalar {
            Scalar::I32 => Demands::I32,
            Scalar::U32 => Demands::U32,
            Scalar::F32 => Demands::F32,
            Scalar::F64 => Demands::F64,
            Scalar::Bool => Demands::empty(),
        }
    }

    /// Whether they name no one type. Such a value is decided last, since a value that it meets in
    /// another function may still turn out to be a `u32`.
    pub fn is_loose(self) -> bool {
        !self.intersects(
            Demands::I32 | Demands::U32 | Demands::F32 | Demands::F64 | Demands::WRITTEN,
        )
    }

    /// The type that they decide; `None` while `f32` by default suits them all. Where they
    /// conflict one wins, and the others' uses then report a mismatch.
    pub fn decision(self) -> Option<Scalar> {
        if self
            .difference(Demands::F32 | Demands::FLOAT | Demands::LARGE | Demands::WRITTEN)
            .is_empty()
        {
            return None;
        }
        let exact = [Scalar::U32, Scalar::I32, Scalar::F64, Scalar::F32];
        let integer = if self.contains(Demands::LARGE) { Scalar::U32 } else { Scalar::I32 };
        let loose = if self.contains(Demands::FLOAT) { Scalar::F32 } else { integer };
        Some(
            exact
                .into_iter()
                .find(|scalar| self.contains(Demands::exactly(*scalar)))
                .unwrap_or(loose),
        )
    }
}

/// What is assumed of the whole program.
#[salsa::interned]
pub struct World<'db> {
    /// The file of the builtins that are written in TypeShade.
    #[returns(copy)]
    pub prelude: File,
    /// Sorted by id.
    facts: Vec<(Decl<'db>, Demands)>,
}

impl<'db> World<'db> {
    pub fn initial(db: &'db dyn Db, prelude: File) -> Self {
        World::new(db, prelude, Vec::new())
    }

    pub fn fact(self, db: &'db dyn Db, decl: Decl<'db>) -> Demands {
        let facts = self.facts(db);
        facts
            .binary_search_by_key(&decl.as_id(), |(known, _)| known.as_id())
            .map_or(Demands::empty(), |at| facts[at].1)
    }

    /// The world that also holds what was learned, or `None` if that changes nothing.
    pub fn learning(self, db: &'db dyn Db, learned: &[(Decl<'db>, Demands)]) -> Option<Self> {
        let mut facts = [self.facts(db), learned].concat();
        facts.sort_by_key(|(decl, _)| decl.as_id());
        facts.dedup_by(|later, first| {
            let same = later.0 == first.0;
            first.1 |= if same { later.1 } else { Demands::empty() };
            same
        });
        facts.retain(|(_, demands)| {
            demands.decision().is_some() || demands.contains(Demands::WRITTEN)
        });
        let is_news = |(decl, demands): &(Decl<'db>, Demands)| self.fact(db, *decl) != *demands;
        if facts.iter().any(|fact| is_news(fact) && !fact.1.is_loose()) {
            facts.retain(|fact| !(is_news(fact) && fact.1.is_loose()));
        }
        (facts != *self.facts(db)).then(|| World::new(db, self.prelude(db), facts))
    }
}
