//! The code for whole batches, which is made once a job has shown that it is worth it.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use typeshade_runtime::RunError;

use crate::compile::CodeMemory;
use crate::context::Code;
use crate::emit::{self, Layout};
use crate::machine::{Allocator, Assembler};
use crate::mode::Mode;
use crate::options::JitOptions;
use crate::refine::{self, Facts, Telling};
use crate::shape::{Analysis, Version};
use crate::ssa::{ROOT, SlotId, Unit};
use crate::target::InstructionSet;
use crate::width::Estimate;

/// How many trips of a loop along each lane's own row fill a quad, and a cache line.
pub(crate) const QUAD_TRIPS: u32 = 4;
const LINE_TRIPS: u32 = 16;

/// The choices that make one version of the fast code. None changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Recipe {
    pub width: u32,
    version: Version,
    row_trips: u32,
}

impl Recipe {
    /// The one that a host has asked for.
    pub fn chosen(options: &JitOptions, mode: &Mode) -> Option<Recipe> {
        let width = (options.lanes? as u32).max(if *mode == Mode::Quads { 4 } else { 1 });
        Some(match options.second_choices && width > 1 {
            true => Recipe { width, version: Version::Whole, row_trips: LINE_TRIPS },
            false => Recipe::hopeful(width),
        })
    }

    fn hopeful(width: u32) -> Recipe {
        Recipe { width, version: Version::Hopeful, row_trips: QUAD_TRIPS }
    }
}

/// Code that only runs whole batches, and perhaps only for some [`Facts`].
pub(crate) struct Fast {
    pub code: Code,
    pub recipe: Recipe,
    pub stack_bytes: usize,
    _memory: CodeMemory,
}

/// What the fast code of a job of one unit is made from.
pub(crate) struct Seed {
    pub unit: Arc<Unit>,
    pub tellings: Vec<Telling>,
    pub set: InstructionSet,
    pub mode: Mode,
    pub private_words: u64,
    pub written: FxHashSet<SlotId>,
    pub unshared: FxHashSet<SlotId>,
}

/// A job's unit, for some facts.
pub(crate) struct Specialised {
    unit: Unit,
    estimate: Estimate,
}

impl Seed {
    pub fn specialise(&self, facts: &Facts) -> Specialised {
        let known = |(telling, fact): (&Telling, &Option<u32>)| Some((telling.input, (*fact)?));
        let known = Vec::from_iter(self.tellings.iter().zip(facts).filter_map(known));
        let unit = refine::specialise(&self.unit, &known);
        Specialised { estimate: Estimate::of(&unit, self.set.lanes(), self.private_words), unit }
    }

    /// The recipe that is likely to be best, among those no wider than `limit`.
    pub fn first_recipe(&self, specialised: &Specialised, limit: u32) -> Recipe {
        Recipe::hopeful(specialised.estimate.best_width(&self.mode, limit))
    }

    /// The recipes that differ from one in one choice, the most promising first.
    pub fn neighbours(
        &self,
        specialised: &Specialised,
        limit: u32,
        recipe: Recipe,
        gives_up: bool,
    ) -> Vec<Recipe> {
        let Specialised { unit, estimate } = specialised;
        let lanes = self.set.lanes();
        let of_width = |width| Recipe { width, ..recipe };
        let mut recipes = Vec::new();
        recipes.extend(gives_up.then_some(Recipe { version: Version::Whole, ..recipe }));
        let widths =
            if recipe.width == 1 { [lanes, 0] } else { [2 * recipe.width, recipe.width / 2] };
        let suits = |width: &u32| (lanes..=limit).contains(width) && estimate.allows(*width);
        recipes.extend(widths.into_iter().filter(suits).map(of_width));
        if estimate.may_be_better_alone() && self.mode != Mode::Quads {
            recipes.push(Recipe::hopeful(1));
        }
        if recipe.width > 1 && refine::walks_rows(unit, recipe.width) {
            recipes
                .push(Recipe { row_trips: QUAD_TRIPS + LINE_TRIPS - recipe.row_trips, ..recipe });
        }
        recipes
    }

    pub fn compile(&self, specialised: &Specialised, recipe: Recipe) -> Result<Fast, RunError> {
        let Recipe { width, version, row_trips } = recipe;
        let unit = refine::tighten(&specialised.unit, width, version, row_trips);
        let set = self.set.for_width(width);
        let mut layout = Layout {
            set,
            private_words: self.private_words,
            mode: &self.mode,
            width,
            written: &self.written,
            unshared: &self.unshared,
            frame_bytes: 0,
        };
        let function = emit::unit(&mut layout, &unit, &Analysis::new(&unit, width, version));
        let mut assembler = Assembler::new(set, Allocator::Backtracking, 1)?;
        let stack_bytes =
            assembler.unit(ROOT, &function)?.stack_bytes + assembler.trampoline()?.stack_bytes;
        let (code, memory) = assembler.finish()?;
        Ok(Fast { code, recipe, stack_bytes, _memory: memory })
    }
}
