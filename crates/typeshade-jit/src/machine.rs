//! From a function of the vector builder to machine code that can be kept, and from that to
//! executable memory.

use std::sync::OnceLock;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module as _, ModuleReloc};
use typeshade_runtime::RunError;

use crate::code_memory::CodeMemory;
use crate::context::Code;
use crate::ssa::ROOT;
use crate::symbols::Symbols;
use crate::target::{Allocator, InstructionSet, Symbol, unsupported};
use crate::vector::{Callee, Function};
use crate::{portable, x86};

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

fn host_isa(allocator: Allocator) -> Result<OwnedTargetIsa, RunError> {
    static ISAS: [OnceLock<Result<OwnedTargetIsa, RunError>>; 2] = [const { OnceLock::new() }; 2];
    let algorithm = match allocator {
        Allocator::Backtracking => "backtracking",
        Allocator::SinglePass => "single_pass",
    };
    let make = || {
        let mut flags = settings::builder();
        let chosen = [
            // The vector builder has done what the optimiser would.
            ("opt_level", "none"),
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
    set: InstructionSet,
    allocator: Allocator,
    memory: CodeMemory,
    symbols: Symbols,
}

impl Assembler {
    /// For a job whose units have numbers below `units`.
    pub fn new(
        set: InstructionSet,
        allocator: Allocator,
        units: usize,
    ) -> Result<Assembler, RunError> {
        let names = cranelift_module::default_libcall_names();
        let module = JITModule::new(JITBuilder::with_isa(host_isa(allocator)?, names));
        let mut memory = CodeMemory::new(module);
        let module = memory.module();
        let signature = portable::host_signature(CallConv::PreserveAll);
        let trampoline = module.declare_anonymous_function(&signature).map_err(unsupported)?;
        let signature = portable::unit_signature(module);
        let declare = |_| module.declare_anonymous_function(&signature).map_err(unsupported);
        let units = (0..units).map(declare).collect::<Result<_, _>>()?;
        Ok(Assembler { set, allocator, memory, symbols: Symbols { trampoline, units } })
    }

    /// Places code that was generated for the same symbol before.
    pub fn place(&mut self, symbol: Symbol, code: &MachineCode) -> Result<(), RunError> {
        let (module, id) = (self.memory.module(), self.symbols.id(symbol));
        module
            .define_function_bytes(id, code.alignment, &code.bytes, &code.relocations)
            .map_err(unsupported)
    }

    /// Generates and places the function through which units call the host, at an address.
    pub fn trampoline(&mut self, serve: usize) -> Result<MachineCode, RunError> {
        match self.set {
            InstructionSet::Portable => self
                .through_cranelift(Symbol::Trampoline, |out, module, _| {
                    portable::trampoline(out, module, serve)
                }),
            set => self.assembled(Symbol::Trampoline, x86::trampoline(set, serve)),
        }
    }

    /// Generates and places a unit.
    pub fn unit(&mut self, number: usize, function: &Function) -> Result<MachineCode, RunError> {
        let symbol = Symbol::Unit(number);
        match self.set {
            InstructionSet::Portable => self.through_cranelift(symbol, |out, module, symbols| {
                portable::translate(function, out, module, symbols)
            }),
            _ => self.assembled(symbol, x86::generate(function, self.allocator)),
        }
    }

    fn assembled(
        &mut self,
        symbol: Symbol,
        assembled: Result<x86::Assembled, String>,
    ) -> Result<MachineCode, RunError> {
        let x86::Assembled { bytes, calls, stack_bytes } = assembled.map_err(unsupported)?;
        let relocation = |(at, callee): (usize, Callee)| ModuleReloc {
            offset: at as u32,
            kind: Reloc::X86CallPCRel4,
            name: self.symbols.of(callee).into(),
            addend: -4,
        };
        let relocations = calls.into_iter().map(relocation).collect();
        let code = MachineCode {
            bytes,
            alignment: x86::ALIGNMENT as u64,
            relocations,
            stack_bytes: CALL_BYTES + stack_bytes,
        };
        self.place(symbol, &code).map(|()| code)
    }

    fn through_cranelift(
        &mut self,
        symbol: Symbol,
        write: impl FnOnce(&mut cranelift_codegen::ir::Function, &mut JITModule, &Symbols),
    ) -> Result<MachineCode, RunError> {
        let (module, id) = (self.memory.module(), self.symbols.id(symbol));
        let mut context = module.make_context();
        context.func.signature = module.declarations().get_function_decl(id).signature.clone();
        write(&mut context.func, module, &self.symbols);
        module
            .define_function(id, &mut context)
            .map_err(|error| unsupported(format!("{error:?}")))?;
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

    /// Links what has been placed, which must include the root and all that it calls. Gives the
    /// root, and the memory that holds it.
    pub fn finish(mut self) -> Result<(Code, CodeMemory), RunError> {
        let module = self.memory.module();
        module.finalize_definitions().map_err(unsupported)?;
        let root = module.get_finalized_function(self.symbols.units[ROOT]);
        // SAFETY: the root is finalised, and has this signature.
        Ok((unsafe { std::mem::transmute::<*const u8, Code>(root) }, self.memory))
    }
}
