//! The state of printing one function.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use typeshade_emit::{Body, HelperSet};
use typeshade_ir::GlobalId;

use crate::helpers::Helpers;
use crate::samplers::Samplers;
use crate::spelling::{Aggregates, Speller};

/// What a shader must declare for some text.
#[derive(Debug, Default)]
pub(crate) struct Needs {
    pub aggregates: Aggregates,
    pub helpers: Helpers,
    pub stand_ins: HelperSet,
    pub globals: FxHashSet<GlobalId>,
    pub samplers: BTreeSet<usize>,
    /// The samplers whose number of mip levels the host gives.
    pub level_counts: BTreeSet<usize>,
}

impl Needs {
    pub fn include(&mut self, other: &Needs) {
        other.aggregates.iter().for_each(|ty| _ = self.aggregates.insert(ty.clone()));
        self.helpers.include(&other.helpers);
        self.stand_ins.include(&other.stand_ins);
        other.globals.iter().for_each(|id| _ = self.globals.insert(*id));
        self.samplers.extend(&other.samplers);
        self.level_counts.extend(&other.level_counts);
    }
}

pub(crate) struct Printer<'a> {
    pub body: Body<'a>,
    pub samplers: &'a Samplers,
    pub needs: Needs,
}

impl<'a> Printer<'a> {
    #[inline]
    pub fn spell(&mut self) -> Speller<'_, 'a> {
        Speller { page: &mut self.body.page, aggregates: &mut self.needs.aggregates }
    }
}
