//! Cranelift: from a unit to machine code that can be kept, and from that to executable memory.

use std::sync::OnceLock;

use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module as _, ModuleReloc};
use typeshade_runtime::RunError;

use crate::compile::CodeMemory;
use crate::context::Code;
use crate::emit::{self, Layout, Symbols};
use crate::shape::Analysis;
use crate::ssa::{ROOT, Unit};

/// What a call needs of the stack besides its callee's frame: a return address, saved registers.
const CALL_BYTES: usize = 64;

/// The code of one machine function, before it is placed. It names other functions by the order in
/// which [`Assembler::new`] declares them, so it can be placed again beside other versions of them.
pub(crate) struct MachineCode {
    bytes: Vec<u8>,
    alignment: u64,
    relocations: Vec<ModuleReloc>,
    pub stack_bytes: usize,
}

impl MachineCode {
    pub fn size(&self) -> usize {
        self.bytes.len()
    }
}

fn unsupported(why: impl std::fmt::Display) -> RunError {
    RunError::Unsupported(format!("the `cpu` tier cannot generate code: {why}"))
}

/// How registers are allocated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Allocator {
    Backtracking,
    /// It gives worse code, in a time that stays linear.
    SinglePass,
}

fn host_isa(allocator: Allocator) -> Result<OwnedTargetIsa, RunError> {
    static ISAS: [OnceLock<Result<OwnedTargetIsa, RunError>>; 2] = [const { OnceLock::new() }; 2];
    let algorithm = match allocator {
        Allocator::Backtracking => "backtracking",
        Allocator::SinglePass => "single_pass",
    };
    let make = || {
        let mut flags = settings::builder();
        let chosen = [
            ("opt_level", "speed"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
            ("use_colocated_libcalls", "false"),
            ("regalloc_algorithm", algorithm),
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
    ISAS[allocator as usize].get_or_init(make).clone()
}

/// Places the machine functions of one job in executable memory.
pub(crate) struct Assembler {
    memory: CodeMemory,
    symbols: Symbols,
    hopeful: Option<FuncId>,
    context: cranelift_codegen::Context,
    builder: FunctionBuilderContext,
}

/// The code that a driver calls, and the memory that holds it.
pub(crate) struct Linked {
    pub code: Code,
    pub hopeful: Option<Code>,
    pub memory: CodeMemory,
}

/// One of the machine functions of a job.
#[derive(Clone, Copy)]
pub(crate) enum Symbol {
    Trampoline,
    /// The hopeful code of the root.
    Hopeful,
    Unit(usize),
}

impl Assembler {
    /// For a job whose units have numbers below `units`.
    pub fn new(allocator: Allocator, units: usize) -> Result<Assembler, RunError> {
        let names = cranelift_module::default_libcall_names();
        let module = JITModule::new(JITBuilder::with_isa(host_isa(allocator)?, names));
        let mut memory = CodeMemory::new(module);
        let module = memory.module();
        let signature = emit::host_signature(module, CallConv::PreserveAll);
        let trampoline = module.declare_anonymous_function(&signature).map_err(unsupported)?;
        let signature = emit::unit_signature(module);
        let mut declare = || module.declare_anonymous_function(&signature).map_err(unsupported);
        let hopeful = declare()?;
        let units = (0..units).map(|_| declare()).collect::<Result<_, _>>()?;
        Ok(Assembler {
            context: module.make_context(),
            memory,
            symbols: Symbols { trampoline, hopeful, units },
            hopeful: None,
            builder: FunctionBuilderContext::new(),
        })
    }

    fn define(&mut self, symbol: Symbol) -> FuncId {
        match symbol {
            Symbol::Trampoline => self.symbols.trampoline,
            Symbol::Hopeful => *self.hopeful.insert(self.symbols.hopeful),
            Symbol::Unit(number) => self.symbols.units[number],
        }
    }

    /// Places code that was generated for the same symbol before.
    pub fn place(&mut self, symbol: Symbol, code: &MachineCode) -> Result<(), RunError> {
        let id = self.define(symbol);
        let module = self.memory.module();
        let placed =
            module.define_function_bytes(id, code.alignment, &code.bytes, &code.relocations);
        placed.map_err(unsupported)
    }

    /// Generates and places the function through which units call the host.
    pub fn trampoline(&mut self) -> Result<MachineCode, RunError> {
        self.generate(Symbol::Trampoline, |builder, module, _| emit::trampoline(builder, module))
    }

    /// Generates and places a unit, or its hopeful code if the analysis is for that.
    pub fn unit(
        &mut self,
        layout: &mut Layout<'_>,
        unit: &Unit,
        analysis: &Analysis,
    ) -> Result<MachineCode, RunError> {
        let symbol =
            if analysis.is_hopeful() { Symbol::Hopeful } else { Symbol::Unit(unit.number) };
        self.generate(symbol, |builder, module, symbols| {
            emit::unit(builder, module, symbols, layout, unit, analysis);
        })
    }

    fn generate(
        &mut self,
        symbol: Symbol,
        write: impl FnOnce(FunctionBuilder<'_>, &mut JITModule, &Symbols),
    ) -> Result<MachineCode, RunError> {
        let id = self.define(symbol);
        let Assembler { memory, symbols, context, builder, .. } = self;
        let module = memory.module();
        module.clear_context(context);
        context.func.signature = module.declarations().get_function_decl(id).signature.clone();
        write(FunctionBuilder::new(&mut context.func, builder), module, symbols);
        module.define_function(id, context).map_err(|error| unsupported(format!("{error:?}")))?;
        let compiled = context.compiled_code().expect("it was just compiled");
        let relocations = compiled.buffer.relocs().iter();
        let frame = compiled.buffer.frame_layout().map_or(0, |frame| frame.frame_to_fp_offset);
        Ok(MachineCode {
            bytes: compiled.code_buffer().to_vec(),
            alignment: compiled.buffer.alignment.into(),
            relocations: relocations
                .map(|it| ModuleReloc::from_mach_reloc(it, &context.func, id))
                .collect(),
            stack_bytes: CALL_BYTES + frame as usize,
        })
    }

    /// Links what has been placed, which must include the root and all that it calls.
    pub fn finish(mut self) -> Result<Linked, RunError> {
        let module = self.memory.module();
        module.finalize_definitions().map_err(unsupported)?;
        // SAFETY: the root and its hopeful code are finalised, and have this signature.
        let code_of = |id: FuncId| unsafe {
            std::mem::transmute::<*const u8, Code>(module.get_finalized_function(id))
        };
        let code = code_of(self.symbols.units[ROOT]);
        let hopeful = self.hopeful.map(code_of);
        Ok(Linked { code, hopeful, memory: self.memory })
    }
}
