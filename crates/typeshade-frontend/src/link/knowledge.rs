//! Puts together what the functions have learned of fields and module variables (Rules 5.1 and 8.13).

use rustc_hash::FxHashSet;
use salsa::plumbing::{AsId, FromId};
use typeshade_ir::Scalar;

use crate::infer::{Fact, Facts, Unknowns};
use crate::syntax::Decl;
use crate::typed::{Demands, Learned};

/// It names declarations by their ids, so that it can outlive a revision of the database.
#[derive(Default)]
pub struct Knowledge {
    demands: Vec<(salsa::Id, Demands)>,
    alike: Vec<[salsa::Id; 2]>,
    written: FxHashSet<salsa::Id>,
    /// Whether any of it depends on the facts that were assumed.
    pub is_unreliable: bool,
}

impl Knowledge {
    pub fn learn(&mut self, learned: &[Learned<'_>]) {
        for lesson in learned {
            match *lesson {
                Learned::Demands(decl, demands) => self.demands.push((decl.as_id(), demands)),
                Learned::Alike(one, other) => self.alike.push([one.as_id(), other.as_id()]),
                Learned::Written(decl) => _ = self.written.insert(decl.as_id()),
                Learned::Unreliable => self.is_unreliable = true,
            }
        }
    }

    /// The facts that follow. Declarations are solved as a function's own unknowns are.
    pub fn facts(&self) -> Facts {
        let mut unknowns = Unknowns::default();
        let unknown =
            |unknowns: &mut Unknowns<'_>, id| unknowns.external(Decl::from_id(id), || Scalar::F32);
        for &(id, demands) in &self.demands {
            let declared = unknown(&mut unknowns, id);
            unknowns.demand(declared, demands);
        }
        for pair in &self.alike {
            let [one, other] = pair.map(|id| unknown(&mut unknowns, id));
            unknowns.unify(one, other);
        }
        let mut facts: Facts = self
            .written
            .iter()
            .map(|id| (*id, Fact { is_written: true, ..Fact::default() }))
            .collect();
        for (decl, declared) in unknowns.externals() {
            let lane = unknowns.demands(declared).decision();
            if lane != Fact::default().lane {
                facts.entry(decl.as_id()).or_default().lane = lane;
            }
        }
        facts
    }
}
