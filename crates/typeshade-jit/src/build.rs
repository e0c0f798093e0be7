//! Makes the code of a job, and makes it again after an edit from the units that still hold.
//!
//! Units refer to slots, sites, private words and each other by number. After an edit those tables
//! only grow, so a unit whose functions are unchanged keeps its machine code. Once the tables have
//! grown too far, or a choice that all units share would change, the job is built anew.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::{FuncId, Function, GlobalKind, Signature};
use typeshade_runtime::{Pace, RunError, Verified};

use crate::backend::{Assembler, MachineCode};
use crate::compile::{Compiled, FRAME_LIMIT, too_much_memory};
use crate::emit::{self, Habits, Layout};
use crate::fast::{Recipe, Seed};
use crate::footprint::Footprint;
use crate::handles::Handles;
use crate::host::serve_address;
use crate::lower::{self, Cuts, Homes, Source};
use crate::mode::Mode;
use crate::options::{JitOptions, Statistics};
use crate::refine::{self, Telling, Unrolling};
use crate::shape::{Analysis, Version};
use crate::ssa::{Node, ROOT, Slot, SlotId, Tables, Unit, any_node, placed_params};
use crate::target::{Allocator, InstructionSet, Symbol};
use crate::thread::HAS_THREADS;
use crate::tuning::Tuner;
use crate::width::{self, Estimate, REFINED_BULK, VECTOR_BULK, WIDEST};

/// Frames start on cache lines.
const FRAME_ALIGNMENT: u64 = 64;
/// The private words that a job of several units leaves free for those that edits bring. All its
/// code has the size of private memory built in.
const SPARE_PRIVATE_WORDS: u64 = 256;
/// In a loop, the better register allocator takes a time that grows with the square of the jumps to
/// one place.
const MOST_JUMPS: usize = 1024;
/// How far edits may grow a job's tables beyond twice their first size.
const SPARE_ENTRIES: usize = 256;

/// Whether threads may add to atomics in copies of their own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Atomics {
    Shared,
    /// The buffers are small enough to copy.
    Tallied,
}

/// A job to make code for.
pub(crate) struct Task<'a> {
    pub module: &'a Arc<Verified>,
    pub options: JitOptions,
    pub function: &'a Function,
    pub mode: &'a Mode,
    pub atomics: Atomics,
    pub handles: &'a Handles,
}

impl Task<'_> {
    fn set(&self) -> InstructionSet {
        InstructionSet::at_most(self.options.instructions)
    }
}

/// What is built into the code of every unit of a job.
struct Choices {
    width: u32,
    allocator: Allocator,
    private_words: u64,
    tallies: FxHashSet<SlotId>,
}

struct BuiltUnit {
    code: MachineCode,
    /// Itself, if it is all of a job that is tuned.
    source: Option<Arc<Unit>>,
    has_loops: bool,
    inlined: Vec<FuncId>,
    callees: Vec<usize>,
    footprint: Footprint,
}

type BuiltUnits = FxHashMap<usize, BuiltUnit>;

/// The code of a job, in the form from which that of an edited job can start.
pub(crate) struct Build {
    module: Arc<Verified>,
    options: JitOptions,
    signature: Arc<Signature>,
    cuts: Cuts,
    choices: Choices,
    tables: Tables,
    homes: Homes,
    units: BuiltUnits,
    trampoline: MachineCode,
    frame_bytes: u64,
    /// The [`Build::entries`] at which it is no longer worth keeping.
    most_entries: usize,
}

/// The units that a job reaches, before any new code is generated.
struct Plan {
    width: u32,
    tables: Tables,
    homes: Homes,
    lowered: Vec<(Unit, Analysis)>,
    kept: BuiltUnits,
}

/// Builds a job. `earlier` must be for the same function id, mode, atomics and handles.
pub(crate) fn build(
    task: &Task<'_>,
    earlier: Option<Build>,
) -> Result<(Build, Compiled), RunError> {
    let cuts = Cuts::of(task.module, task.function);
    if let Some(mut earlier) = earlier.filter(|earlier| earlier.suits(task)) {
        let plan = earlier.replan(task, &cuts)?;
        let needed = plan.choices(task);
        let shared = &earlier.choices;
        if needed.tallies == shared.tallies
            && plan.tables.private_words <= shared.private_words
            && (needed.allocator == shared.allocator || shared.allocator == Allocator::SinglePass)
        {
            let Build { choices, trampoline, frame_bytes, most_entries, .. } = earlier;
            let (build, compiled) =
                plan.generate(task, cuts, choices, frame_bytes, Some(trampoline))?;
            return Ok((Build { most_entries, ..build }, compiled));
        }
    }
    let plan = Plan::anew(task, &cuts)?;
    let choices = plan.choices(task);
    let private_bytes = choices.private_words * u64::from(4 * choices.width);
    if private_bytes > FRAME_LIMIT {
        return Err(too_much_memory(task.function));
    }
    plan.generate(task, cuts, choices, private_bytes.next_multiple_of(FRAME_ALIGNMENT), None)
}

impl Build {
    pub fn module(&self) -> &Verified {
        &self.module
    }

    /// Roughly the words that its tables and its frame take, of which edits leave some unused.
    fn entries(&self) -> usize {
        let words = |slot: &Slot| if let Slot::Constant(words) = slot { words.len() } else { 1 };
        self.tables.slots.iter().map(words).sum::<usize>()
            + self.tables.sites.len()
            + self.homes.unit_count()
            + (self.frame_bytes / FRAME_ALIGNMENT) as usize
    }

    /// Whether a task binds, reads and writes the same memory, in the same way.
    fn suits(&self, task: &Task<'_>) -> bool {
        let is_unchanged = |id| self.module.globals.get(id) == task.module.globals.get(id);
        self.options == task.options
            && self.signature == task.function.signature
            && self.homes.globals().all(is_unchanged)
            && self.entries() < self.most_entries
    }

    /// Whether lowering a unit for a task would read nothing that has changed.
    fn holds(&self, number: usize, unit: &BuiltUnit, task: &Task<'_>, cuts: &Cuts) -> bool {
        let functions = &task.module.functions;
        let is_unchanged = |id: &FuncId| {
            functions.get(id) == self.module.functions.get(id)
                && cuts.outlined.contains(id) == self.cuts.outlined.contains(id)
        };
        let is_called_alike = |callee: &usize| {
            let signature = self.homes.signature(*callee);
            cuts.outlined.contains(&signature.id)
                && functions[&signature.id].signature == *signature
        };
        (number != ROOT || cuts.shared == self.cuts.shared)
            && unit.inlined.iter().all(is_unchanged)
            && unit.callees.iter().all(is_called_alike)
    }

    /// Gives up its tables and its units to a plan for a task that it suits.
    fn replan(&mut self, task: &Task<'_>, cuts: &Cuts) -> Result<Plan, RunError> {
        let mut units = std::mem::take(&mut self.units);
        units.retain(|number, unit| self.holds(*number, unit, task, cuts));
        let tables = std::mem::replace(&mut self.tables, Tables::new());
        let homes = std::mem::take(&mut self.homes);
        Plan::new(task, cuts, self.choices.width, tables, homes, units)
    }
}

impl Plan {
    /// Walks from the root, and lowers each unit that is not among `built`.
    fn new(
        task: &Task<'_>,
        cuts: &Cuts,
        width: u32,
        tables: Tables,
        homes: Homes,
        mut built: BuiltUnits,
    ) -> Result<Plan, RunError> {
        let &Task { module, ref options, function, mode, .. } = task;
        let source = Source { module, options, function, mode, handles: task.handles, cuts, width };
        let mut plan =
            Plan { width, tables, homes, lowered: Vec::new(), kept: BuiltUnits::default() };
        let mut reached = FxHashSet::from_iter([ROOT]);
        let mut pending = VecDeque::from([ROOT]);
        while let Some(number) = pending.pop_front() {
            let callees = match built.remove(&number) {
                Some(unit) => plan.kept.entry(number).or_insert(unit).callees.clone(),
                None => {
                    let unit = lower::unit(&source, number, &mut plan.tables, &mut plan.homes)?;
                    let callees = unit.callees();
                    let analysis = Analysis::new(&unit, width, Version::Thorough);
                    plan.lowered.push((unit, analysis));
                    callees
                }
            };
            pending.extend(callees.into_iter().filter(|callee| reached.insert(*callee)));
        }
        Ok(plan)
    }

    /// Lowers every unit, at the width that is asked for or else at the best.
    fn anew(task: &Task<'_>, cuts: &Cuts) -> Result<Plan, RunError> {
        let at_width = |width| {
            Plan::new(task, cuts, width, Tables::new(), Homes::default(), BuiltUnits::default())
        };
        let chosen = Recipe::chosen(&task.options, task.mode).map(|recipe| recipe.width);
        let is_serial = match task.mode {
            Mode::Call => true,
            Mode::Loop(_) if task.options.pace == Pace::InOrder => true,
            _ => chosen == Some(1) && !task.options.second_choices,
        };
        if is_serial {
            return at_width(1);
        }
        let lanes = task.set().lanes();
        let plan = at_width(lanes)?;
        let nothing = Estimate::new(lanes, plan.tables.private_words);
        let estimate =
            plan.lowered.iter().fold(nothing, |sum, (unit, analysis)| sum.with(unit, analysis));
        let width = match (task.mode, chosen) {
            // It is only for the batches that the fast code leaves.
            _ if plan.is_tuned(task) && !estimate.forbids_vectors() => lanes,
            (_, Some(width)) => 1 << width.ilog2(),
            (Mode::Workgroups(size), _) => {
                estimate.best_width(task.mode, size.iter().product::<u32>().next_power_of_two())
            }
            _ => estimate.best_width(task.mode, WIDEST),
        };
        if width == lanes { Ok(plan) } else { at_width(width) }
    }

    /// Whether the job is one new unit that can have fast code.
    fn is_tuned(&self, task: &Task<'_>) -> bool {
        let [(unit, analysis)] = &self.lowered[..] else { return false };
        self.kept.is_empty()
            // A backup takes the place of the thorough code, and is one vector wide.
            && self.width == task.set().lanes()
            && !matches!(task.mode, Mode::Workgroups(_))
            && width::bulk(analysis, &unit.body, 0) <= REFINED_BULK
    }

    fn footprint(&self) -> Footprint {
        let mut whole = Footprint::default();
        self.kept.values().for_each(|unit| whole.include(&unit.footprint));
        for (unit, analysis) in &self.lowered {
            whole.include(&Footprint::of(unit, analysis, &self.tables));
        }
        whole
    }

    fn choices(&self, task: &Task<'_>) -> Choices {
        let is_huge =
            |(unit, analysis): &(Unit, _)| width::bulk(analysis, &unit.body, 0) > VECTOR_BULK;
        let is_crowded = |(unit, _): &(Unit, _)| {
            unit.labels.values().any(|target| target.jumps.len() > MOST_JUMPS)
                && any_node(&unit.body, |node| matches!(node, Node::Loop(..)))
        };
        let is_slow = self.width > 1 && self.lowered.iter().any(is_huge)
            || self.lowered.iter().any(is_crowded);
        let spare = if self.homes.unit_count() > 1 { SPARE_PRIVATE_WORDS } else { 0 };
        Choices {
            width: self.width,
            allocator: if is_slow { Allocator::SinglePass } else { Allocator::Backtracking },
            private_words: self.tables.private_words + spare,
            tallies: match task.atomics {
                Atomics::Tallied => self.footprint().tallies(&self.tables.slots),
                Atomics::Shared => FxHashSet::default(),
            },
        }
    }

    /// Generates the code of the lowered units, and links it with that of the kept ones. What they
    /// keep across barriers goes into the frame from `frame_bytes` on.
    fn generate(
        self,
        task: &Task<'_>,
        cuts: Cuts,
        choices: Choices,
        frame_bytes: u64,
        trampoline: Option<MachineCode>,
    ) -> Result<(Build, Compiled), RunError> {
        let is_tuned = self.is_tuned(task);
        // With several units, an edit may make any of them store to more.
        let written = (self.homes.unit_count() == 1).then(|| self.footprint().written);
        let Plan { width, tables, homes, lowered, kept: mut units } = self;
        let kept_units = units.len();
        let set = task.set().for_width(width);
        let mut assembler = Assembler::new(set, choices.allocator, homes.unit_count())?;
        units
            .iter()
            .try_for_each(|(number, unit)| assembler.place(Symbol::Unit(*number), &unit.code))?;
        let is_alone = !HAS_THREADS
            || task.options.pace != Pace::SideBySide && matches!(task.mode, Mode::Loop(_));
        let all_slots = || 0..tables.slots.len() as SlotId;
        let unshared = workgroup_slots(&tables.slots)
            .chain(choices.tallies.iter().copied())
            .chain(all_slots().filter(|_| is_alone))
            .collect();
        let may_be_written = written.unwrap_or_else(|| all_slots().collect());
        let mut layout = Layout {
            set,
            private_words: choices.private_words,
            mode: task.mode,
            width,
            written: &may_be_written,
            unshared: &unshared,
            habits: Habits::default(),
            frame_bytes,
        };
        for (mut unit, analysis) in lowered {
            let has_loops = refine::has_loop(&unit.body);
            let is_refined =
                !is_tuned && has_loops && width::bulk(&analysis, &unit.body, 0) <= REFINED_BULK;
            let function = if is_refined {
                let unrolling =
                    if *task.mode == Mode::Call { Unrolling::DEEP } else { Unrolling::USUAL };
                let refined = refine::tighten(
                    &refine::specialise(&unit, &[]),
                    width,
                    Version::Thorough,
                    unrolling,
                );
                emit::unit(
                    &mut layout,
                    &refined,
                    &Analysis::new(&refined, width, Version::Thorough),
                )
            } else {
                emit::unit(&mut layout, &unit, &analysis)
            };
            let number = unit.number;
            let built = BuiltUnit {
                code: assembler.unit(number, &function)?,
                footprint: Footprint::of(&unit, &analysis, &tables),
                callees: unit.callees(),
                has_loops,
                inlined: std::mem::take(&mut unit.inlined),
                source: is_tuned.then(|| Arc::new(unit)),
            };
            units.insert(number, built);
        }
        let trampoline = match trampoline {
            Some(code) => assembler.place(Symbol::Trampoline, &code).map(|()| code)?,
            None => assembler.trampoline(serve_address())?,
        };
        let mut build = Build {
            module: task.module.clone(),
            options: task.options,
            signature: task.function.signature.clone(),
            cuts,
            choices,
            frame_bytes: layout.frame_bytes,
            tables,
            homes,
            units,
            trampoline,
            most_entries: 0,
        };
        build.most_entries = 2 * build.entries() + SPARE_ENTRIES;
        let compiled = link(&build, assembler, task, unshared, kept_units)?;
        Ok((build, compiled))
    }
}

fn workgroup_slots(slots: &[Slot]) -> impl Iterator<Item = SlotId> {
    let is_workgroup = |slot: &Slot| matches!(slot, Slot::Global(global) if matches!(global.kind, GlobalKind::Workgroup { .. }));
    (0..).zip(slots).filter(move |(_, slot)| is_workgroup(slot)).map(|(number, _)| number)
}

fn link(
    build: &Build,
    assembler: Assembler,
    task: &Task<'_>,
    unshared: FxHashSet<SlotId>,
    kept_units: usize,
) -> Result<Compiled, RunError> {
    let (code, memory) = assembler.finish()?;
    let mut footprint = Footprint::default();
    build.units.values().for_each(|unit| footprint.include(&unit.footprint));
    let functions = build.units.values().map(|unit| &unit.code).chain([&build.trampoline]);
    let Choices { width, private_words, .. } = build.choices;
    let seed = build.units[&ROOT].source.as_ref().map(|unit| Seed {
        serve: serve_address(),
        unit: unit.clone(),
        tellings: Telling::all(unit),
        set: task.set(),
        mode: task.mode.clone(),
        private_words,
        written: footprint.written.clone(),
        unshared,
    });
    Ok(Compiled {
        code,
        tuner: Tuner::new(seed, Recipe::chosen(&task.options, task.mode)),
        has_loops: build.units.values().any(|unit| unit.has_loops),
        private_words,
        params: if *task.mode == Mode::Call { placed_params(&build.signature) } else { Vec::new() },
        mode: task.mode.clone(),
        width,
        slots: build.tables.slots.clone(),
        sites: build.tables.located_sites(&build.module.sources),
        tallies: build.choices.tallies.clone(),
        frame_bytes: build.frame_bytes.next_multiple_of(FRAME_ALIGNMENT) as usize,
        // Nothing recurses, so no call needs more than all frames together.
        stack_bytes: functions.clone().map(|code| code.stack_bytes).sum(),
        statistics: Statistics {
            lanes: width as usize,
            checks: footprint.checks,
            guards: footprint.guards,
            code_bytes: functions.map(MachineCode::size).sum(),
            units: build.units.len(),
            kept_units,
        },
        written: footprint.written,
        _memory: memory,
    })
}
