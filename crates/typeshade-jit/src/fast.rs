//! The code for whole batches, which is made once a job has shown that it is worth it.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use typeshade_runtime::RunError;

use crate::backend::{Assembler, CodeMemory};
use crate::context::Code;
use crate::emit::{self, Habits, Layout};
use crate::mode::Mode;
use crate::options::JitOptions;
use crate::refine::{self, Facts, Telling, Unrolling};
use crate::shape::{Analysis, Version};
use crate::ssa::{ROOT, SlotId, Unit};
use crate::target::{Allocator, InstructionSet};
use crate::width::Estimate;

/// How much memory a job goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Bulk {
    Cached,
    /// Beyond a core's own caches.
    Large,
    /// Beyond all caches, so that whoever reads its output next will not find it there.
    Vast,
}

/// What the best code depends on.
#[derive(Clone, PartialEq)]
pub(crate) struct Situation {
    pub facts: Facts,
    /// The widest batch that the work can fill.
    pub widest: u32,
    pub bulk: Bulk,
}

/// The vectors that a batch may have for each value.
const VECTORS: [u32; 6] = [1, 2, 3, 4, 6, 8];

/// What fast code has not managed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trouble {
    pub gives_up: bool,
    /// Whether whole batches went to the thorough code.
    pub leaves_work: bool,
}

impl std::ops::BitOrAssign for Trouble {
    fn bitor_assign(&mut self, other: Trouble) {
        self.gives_up |= other.gives_up;
        self.leaves_work |= other.leaves_work;
    }
}

/// The choices that make one version of the fast code. None changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Recipe {
    pub width: u32,
    version: Version,
    unrolling: Unrolling,
    habits: Habits,
    /// Whether narrow code for the same facts takes the batches that it gives up or leaves.
    has_backup: bool,
}

impl Recipe {
    /// The one that a host has asked for.
    pub fn chosen(options: &JitOptions, mode: &Mode) -> Option<Recipe> {
        let width = (options.lanes? as u32).max(if mode.in_quads() { 4 } else { 1 });
        let habits = Habits { gathers_by_lane: true, prefetches: true, streams: true };
        Some(match options.second_choices && width > 1 {
            // Only hopeful code streams.
            true if width > 16 => Recipe {
                habits,
                unrolling: Unrolling::DEEP,
                has_backup: true,
                ..Recipe::hopeful(width)
            },
            true => Recipe {
                width,
                version: Version::Whole,
                unrolling: Unrolling::DEEP,
                habits,
                has_backup: false,
            },
            false => Recipe::hopeful(width),
        })
    }

    fn hopeful(width: u32) -> Recipe {
        Recipe {
            width,
            version: Version::Hopeful,
            unrolling: Unrolling::USUAL,
            habits: Habits::default(),
            has_backup: false,
        }
    }
}

/// Code that only runs whole batches, and perhaps only for some [`Facts`].
pub(crate) struct Fast {
    pub code: Code,
    pub recipe: Recipe,
    pub backup: Option<Arc<Fast>>,
    pub code_bytes: usize,
    pub stack_bytes: usize,
    _memory: CodeMemory,
}

impl Fast {
    /// Makes streamed stores as visible to other threads as any others are.
    pub fn settle_stores(&self) {
        #[cfg(target_arch = "x86_64")]
        if self.recipe.habits.streams {
            // SAFETY: every x86-64 processor has the instruction.
            unsafe { std::arch::x86_64::_mm_sfence() };
        }
    }
}

/// What the fast code of a job of one unit is made from.
pub(crate) struct Seed {
    /// The address at which code calls the host.
    pub serve: usize,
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
    backup: OnceLock<Result<Arc<Fast>, RunError>>,
}

impl Seed {
    pub fn specialise(&self, facts: &Facts) -> Specialised {
        let known = |(telling, fact): (&Telling, &Option<u32>)| Some((telling.input, (*fact)?));
        let known = Vec::from_iter(self.tellings.iter().zip(facts).filter_map(known));
        let unit = refine::specialise(&self.unit, &known);
        Specialised {
            estimate: Estimate::of(&unit, self.set.lanes(), self.private_words),
            unit,
            backup: OnceLock::new(),
        }
    }

    /// The recipe that is likely to be best, among those no wider than `limit`.
    pub fn first_recipe(&self, specialised: &Specialised, limit: u32) -> Recipe {
        Recipe::hopeful(specialised.estimate.best_width(&self.mode, limit))
    }

    /// The recipes that differ from one in one choice, the most promising first.
    pub fn neighbours(
        &self,
        specialised: &Specialised,
        situation: &Situation,
        recipe: Recipe,
        trouble: Trouble,
    ) -> Vec<Recipe> {
        let Specialised { unit, estimate, .. } = specialised;
        let Recipe { width, habits, .. } = recipe;
        let lanes = self.set.lanes();
        let suits =
            |width: u32| (lanes..=situation.widest).contains(&width) && estimate.allows(width);
        let widths = VECTORS.map(|vectors| vectors * lanes);
        let wider = widths.into_iter().filter(|other| *other > width);
        let [wider, widest] = [0, 1].map(|steps| wider.clone().nth(steps).unwrap_or(0));
        let narrower = widths.into_iter().rfind(|other| *other < width).unwrap_or(0);
        let is_x86 = width > 1 && self.set.masks_memory();
        let with = |habits| Recipe { habits, ..recipe };
        let deep = Recipe { unrolling: Unrolling::DEEP, ..recipe };
        let is_close_alone = estimate.may_be_better_alone() && !self.mode.in_quads();
        let can_unroll = refine::can_unroll(unit, width);
        let choices = [
            (trouble.leaves_work && width > 1, Recipe { has_backup: true, ..recipe }),
            (trouble.gives_up, Recipe { version: Version::Whole, ..recipe }),
            (is_x86 && situation.bulk == Bulk::Vast, with(Habits { streams: true, ..habits })),
            (
                is_x86 && situation.bulk >= Bulk::Large,
                Recipe {
                    habits: Habits { prefetches: true, ..habits },
                    ..if can_unroll { deep } else { recipe }
                },
            ),
            (suits(widest), Recipe { width: widest, ..recipe }),
            (suits(wider), Recipe { width: wider, ..recipe }),
            (suits(narrower), Recipe { width: narrower, ..recipe }),
            (is_close_alone, Recipe::hopeful(1)),
            (is_x86 && estimate.gathers, with(Habits { gathers_by_lane: true, ..habits })),
            (can_unroll, deep),
            (
                is_close_alone && refine::has_loop(&unit.body),
                Recipe { unrolling: Unrolling::NONE, ..Recipe::hopeful(1) },
            ),
        ];
        choices.into_iter().filter_map(|(applies, other)| applies.then_some(other)).collect()
    }

    pub fn compile(&self, specialised: &Specialised, recipe: Recipe) -> Result<Fast, RunError> {
        let Recipe { width, version, unrolling, habits, has_backup } = recipe;
        let narrow = Recipe { version: Version::Whole, ..Recipe::hopeful(self.set.lanes()) };
        let backup = || {
            specialised
                .backup
                .get_or_init(|| self.compile(specialised, narrow).map(Arc::new))
                .clone()
        };
        let backup = has_backup.then(backup).transpose()?;
        let unit = refine::tighten(&specialised.unit, width, version, unrolling);
        let set = self.set.for_width(width);
        let mut layout = Layout {
            set,
            private_words: self.private_words,
            mode: &self.mode,
            width,
            written: &self.written,
            unshared: &self.unshared,
            habits,
            frame_bytes: 0,
        };
        let function = emit::unit(&mut layout, &unit, &Analysis::new(&unit, width, version));
        let mut assembler = Assembler::new(set, Allocator::Backtracking, 1)?;
        let root = assembler.unit(ROOT, &function)?;
        let stack_bytes = root.stack_bytes + assembler.trampoline(self.serve)?.stack_bytes;
        let (code, memory) = assembler.finish()?;
        let stack_bytes = stack_bytes + backup.as_ref().map_or(0, |backup| backup.stack_bytes);
        Ok(Fast { code, recipe, backup, code_bytes: root.size(), stack_bytes, _memory: memory })
    }
}
