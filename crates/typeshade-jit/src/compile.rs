//! From a function to machine code.

use std::sync::{Arc, Mutex, OnceLock};

use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module as _, ModuleError};
use rustc_hash::FxHashSet;
use typeshade_ir::{Builtin, Function, GlobalKind};
use typeshade_runtime::{RunError, Verified};

use crate::host::Context;
use crate::mode::Mode;
use crate::shape::Analysis;
use crate::ssa::{Memory, Node, Program, Site, Slot, SlotId, walk};
use crate::width::{self, WIDEST};
use crate::{JitOptions, Statistics, emit, lower};

/// The most bytes of private memory that one thread uses.
pub(crate) const FRAME_LIMIT: u64 = 1 << 30;

/// Runs batches until it ends, and gives 0; or until it waits at a barrier, and gives that site.
pub(crate) type Code = unsafe extern "C" fn(*mut Context, *mut u32) -> u32;

/// The machine code of one job, and what it takes to run it.
pub(crate) struct Compiled {
    pub(crate) code: Code,
    /// A faster version for whole batches, which may give one up before it has had any effect.
    pub(crate) hopeful: Option<Code>,
    pub(crate) mode: Mode,
    pub(crate) width: u32,
    pub(crate) slots: Vec<Slot>,
    pub(crate) sites: Vec<Site>,
    /// The buffers that some instruction stores to.
    pub(crate) written: FxHashSet<SlotId>,
    /// The buffers that each thread adds to in a copy of its own, for the driver to add up.
    pub(crate) tallies: FxHashSet<SlotId>,
    pub(crate) frame_bytes: usize,
    pub(crate) stack_bytes: usize,
    pub(crate) statistics: Statistics,
    _memory: CodeMemory,
}

/// Frees the code when it is dropped. The lock only makes it shareable.
struct CodeMemory(Mutex<Option<JITModule>>);

impl Drop for CodeMemory {
    fn drop(&mut self) {
        if let Ok(Some(module)) = self.0.get_mut().map(Option::take) {
            // SAFETY: the code is only called through the `Compiled` that owns this.
            unsafe { module.free_memory() };
        }
    }
}

fn unsupported(why: impl std::fmt::Display) -> RunError {
    RunError::Unsupported(format!("the `cpu` tier cannot generate code: {why}"))
}

/// A `hurried` one gives worse code, in a time that stays linear.
fn host_isa(hurried: bool) -> Result<OwnedTargetIsa, RunError> {
    static ISAS: [OnceLock<Result<OwnedTargetIsa, RunError>>; 2] = [const { OnceLock::new() }; 2];
    let make = || {
        let mut flags = settings::builder();
        let chosen = [
            ("opt_level", "speed"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
            ("use_colocated_libcalls", "false"),
            ("regalloc_algorithm", if hurried { "single_pass" } else { "backtracking" }),
            ("is_pic", "false"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("unwind_info", "false"),
        ];
        chosen
            .into_iter()
            .try_for_each(|(name, value)| flags.set(name, value))
            .map_err(unsupported)?;
        cranelift_native::builder()
            .map_err(unsupported)?
            .finish(settings::Flags::new(flags))
            .map_err(unsupported)
    };
    ISAS[usize::from(hurried)].get_or_init(make).clone()
}

/// Compiles a job. With `may_tally`, its buffers of atomics are small enough to copy.
pub(crate) fn compile(
    module: &Verified,
    options: &JitOptions,
    function: &Arc<Function>,
    mode: Mode,
    may_tally: bool,
) -> Result<Compiled, RunError> {
    let lowered = |width| {
        let program =
            lower::lower(module, options, function, &mode, width).map_err(RunError::Unsupported)?;
        let analyses: Vec<_> =
            program.units.iter().map(|unit| Analysis::new(unit, width, false)).collect();
        Ok((width, program, analyses))
    };
    let (width, program, mut analyses) = match (&mode, options.lanes) {
        (Mode::Call, _) => lowered(1)?,
        (Mode::Quads, Some(lanes)) => lowered((lanes as u32).max(4))?,
        (_, Some(lanes)) => lowered(lanes as u32)?,
        _ => {
            let widest = lowered(WIDEST)?;
            let width = width::choose(&widest.1, &widest.2, &mode);
            if width == WIDEST { widest } else { lowered(width)? }
        }
    };
    let private_bytes = (program.private_words * u64::from(4 * width)).next_multiple_of(64);
    if private_bytes > FRAME_LIMIT {
        return Err(too_much_memory(function));
    }
    let tallies = if may_tally { tallies(&program, &analyses) } else { FxHashSet::default() };
    let is_workgroup = |slot: &Slot| matches!(slot, Slot::Global(global) if matches!(global.kind, GlobalKind::Workgroup { .. }));
    let workgroup =
        (0..).zip(&program.slots).filter(|(_, slot)| is_workgroup(slot)).map(|(number, _)| number);
    let unshared = workgroup.chain(tallies.iter().copied()).collect();

    let root = &program.units[0];
    let bulks: Vec<_> = program
        .units
        .iter()
        .zip(&analyses)
        .map(|(unit, it)| width::bulk(it, &unit.body, 0))
        .collect();
    let hurried = width > 1 && bulks.iter().any(|bulk| *bulk > width::HUGE);
    if width > 1 && !matches!(mode, Mode::Workgroups(_)) && bulks[0] <= width::SLIM {
        analyses.push(Analysis::new(root, width, true));
    }

    let jit = JITModule::new(JITBuilder::with_isa(
        host_isa(hurried)?,
        cranelift_module::default_libcall_names(),
    ));
    let mut memory = CodeMemory(Mutex::new(Some(jit)));
    let Ok(Some(jit)) = memory.0.get_mut() else { unreachable!("it was just filled") };
    let mut layout = emit::Layout {
        program: &program,
        mode: &mode,
        width,
        unshared: &unshared,
        units: Vec::new(),
        trampoline: jit
            .declare_anonymous_function(&emit::host_signature(jit, CallConv::PreserveAll))
            .map_err(unsupported)?,
        frame_bytes: private_bytes,
    };
    let Sizes { code_bytes, stack_bytes } =
        define(jit, &mut layout, &analyses).map_err(|error| unsupported(format!("{error:?}")))?;
    // SAFETY: every unit is finalised, and has this signature.
    let code_of = |id: &FuncId| unsafe {
        std::mem::transmute::<*const u8, Code>(jit.get_finalized_function(*id))
    };
    let (code, hopeful) =
        (code_of(&layout.units[0]), layout.units.get(program.units.len()).map(code_of));
    let frame_bytes = layout.frame_bytes.next_multiple_of(64) as usize;

    let mut checks = 0;
    let mut written = FxHashSet::default();
    for unit in &program.units {
        walk(&unit.body, &mut |node| match node {
            Node::Check(_) => checks += 1,
            Node::Atomic(_, Builtin::AtomicLoad, _) => {}
            Node::Store(access) | Node::Atomic(access, ..) => {
                if let Memory::Buffer(slot) = access.memory {
                    written.insert(slot);
                }
            }
            _ => {}
        });
    }
    let statistics =
        Statistics { lanes: width as usize, checks, guards: program.guards, code_bytes };
    let Program { slots, sites, .. } = program;
    Ok(Compiled {
        code,
        hopeful,
        mode,
        width,
        slots,
        sites,
        written,
        tallies,
        frame_bytes,
        stack_bytes,
        statistics,
        _memory: memory,
    })
}

pub(crate) fn too_much_memory(function: &Function) -> RunError {
    let name = &function.signature.source_name;
    RunError::Unsupported(format!(
        "the local variables of `{name}` need over 1 GiB; keep large arrays in storage buffers"
    ))
}

#[derive(Default)]
struct Sizes {
    code_bytes: usize,
    /// Of all machine frames together. Nothing recurses, so no call needs more.
    stack_bytes: usize,
}

fn define(
    jit: &mut JITModule,
    layout: &mut emit::Layout<'_>,
    analyses: &[Analysis],
) -> Result<Sizes, Box<ModuleError>> {
    let signature = emit::unit_signature(jit);
    layout.units = analyses
        .iter()
        .map(|_| jit.declare_anonymous_function(&signature).map_err(Box::new))
        .collect::<Result<_, _>>()?;
    let trampoline = layout.trampoline;

    let (mut context, mut builder, mut sizes) =
        (jit.make_context(), FunctionBuilderContext::new(), Sizes::default());
    for (number, id) in layout.units.clone().into_iter().chain([trampoline]).enumerate() {
        jit.clear_context(&mut context);
        context.func.signature = jit.declarations().get_function_decl(id).signature.clone();
        let b = FunctionBuilder::new(&mut context.func, &mut builder);
        match analyses.get(number) {
            Some(analysis) if analysis.is_hopeful() => emit::unit(b, jit, layout, 0, analysis),
            Some(analysis) => emit::unit(b, jit, layout, number, analysis),
            None => emit::trampoline(b, jit),
        }
        jit.define_function(id, &mut context)?;
        if let Some(compiled) = context.compiled_code() {
            sizes.code_bytes += compiled.code_buffer().len();
            sizes.stack_bytes += 64
                + compiled
                    .buffer
                    .frame_layout()
                    .map_or(0, |frame| frame.frame_to_fp_offset as usize);
        }
    }
    jit.finalize_definitions()?;
    Ok(sizes)
}

/// The storage buffers that a program only adds to, without looking at the old values. Sums wrap,
/// so the order of additions cannot be seen.
fn tallies(program: &Program, analyses: &[Analysis]) -> FxHashSet<SlotId> {
    let (mut added, mut seen) = (FxHashSet::default(), FxHashSet::default());
    for (unit, analysis) in program.units.iter().zip(analyses) {
        walk(&unit.body, &mut |node| match node {
            Node::Atomic(access, Builtin::AtomicAdd | Builtin::AtomicSub, _)
                if !analysis.is_live(access.words[0].1) =>
            {
                _ = added.insert(access.memory)
            }
            Node::Atomic(access, ..) | Node::Load(access) | Node::Store(access) => {
                _ = seen.insert(access.memory)
            }
            _ => {}
        });
    }
    for site in &program.sites {
        if let Site::Log { homes, .. } = site {
            seen.extend(homes.iter().flatten());
        }
    }
    let storage = |memory: &Memory| match *memory {
        Memory::Buffer(slot) if matches!(&program.slots[slot as usize], Slot::Global(global) if global.kind == GlobalKind::Storage) => {
            Some(slot)
        }
        _ => None,
    };
    added.difference(&seen).filter_map(storage).collect()
}
