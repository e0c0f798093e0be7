//! Links the functions of one job into a module, and hands that to the engine.

use std::sync::Arc;

use typeshade_runtime::RunError;
use wasm_encoder::ValType::{I32, I64};
use wasm_encoder::{
    BranchHints, CodeSection, EntityType, ExportKind, ExportSection, FunctionSection,
    ImportSection, MemoryType, Module, TypeSection, ValType,
};

use super::translate::translate;
use super::writer::{INDEX_BYTES, Link, MachineCode};
use crate::context::Code;
use crate::engine::{ENTRY, IMPORTS, Slot};
use crate::ssa::ROOT;
use crate::target::{Allocator, InstructionSet, Symbol, unsupported};
use crate::vector::Function;

/// The parameters and results of a unit, of the host and of a routine.
const SIGNATURES: [(&[ValType], &[ValType]); 3] =
    [(&[I32, I32], &[I32]), (&[I32, I32, I64, I32], &[]), (&[I32, I32], &[])];

impl Link {
    /// Its position in [`SIGNATURES`].
    fn signature(self) -> u32 {
        match self {
            Link::Symbol(Symbol::Unit(_)) => 0,
            Link::Symbol(Symbol::Trampoline) | Link::Host(_) => 1,
            Link::Routine(_) => 2,
        }
    }

    fn address(self) -> Option<usize> {
        match self {
            Link::Symbol(_) => None,
            Link::Host(address) | Link::Routine(address) => Some(address),
        }
    }
}

/// Frees the code when it is dropped.
pub(crate) struct CodeMemory {
    _entry: Slot,
    _constants: Vec<Arc<[u128]>>,
}

/// Gathers the functions of one job.
pub(crate) struct Assembler {
    placed: Vec<(Symbol, MachineCode)>,
}

impl Assembler {
    /// For a job whose units have numbers below `units`. The engine selects the instructions and
    /// the registers.
    pub fn new(_: InstructionSet, _: Allocator, units: usize) -> Result<Assembler, RunError> {
        Ok(Assembler { placed: Vec::with_capacity(units + 1) })
    }

    /// Places code that was generated for the same symbol before.
    pub fn place(&mut self, symbol: Symbol, code: &MachineCode) -> Result<(), RunError> {
        self.placed.push((symbol, code.clone()));
        Ok(())
    }

    /// Generates and places the function through which units call the host, at an address.
    pub fn trampoline(&mut self, serve: usize) -> Result<MachineCode, RunError> {
        let mut code = MachineCode::new(wasm_encoder::Function::new([]));
        code.out().local_get(0).local_get(1).local_get(2).local_get(3);
        code.call(Link::Host(serve));
        code.out().end();
        self.place(Symbol::Trampoline, &code).map(|()| code)
    }

    /// Generates and places a unit.
    pub fn unit(&mut self, number: usize, function: &Function) -> Result<MachineCode, RunError> {
        let code = translate(function);
        self.place(Symbol::Unit(number), &code).map(|()| code)
    }

    /// Links what has been placed, which must include the root and all that it calls. Gives the
    /// root, and the memory that holds it.
    pub fn finish(mut self) -> Result<(Code, CodeMemory), RunError> {
        let mut links = Vec::new();
        for (_, link) in self.placed.iter().flat_map(|(_, code)| &code.calls) {
            if link.address().is_some() && !links.contains(link) {
                links.push(*link);
            }
        }
        let addresses = Vec::from_iter(links.iter().filter_map(|link| link.address()));
        links.extend(self.placed.iter().map(|(symbol, _)| Link::Symbol(*symbol)));
        let entry = Slot::of_entry(&self.module(&links), &addresses).map_err(unsupported)?;
        // SAFETY: a pointer to a function is its index in the table. The root has this signature.
        let root = unsafe { std::mem::transmute::<usize, Code>(entry.address()) };
        let constants = self.placed.into_iter().map(|(_, code)| code.constants).collect();
        Ok((root, CodeMemory { _entry: entry, _constants: constants }))
    }

    /// The module whose functions are some imports, and then those that are placed.
    fn module(&mut self, links: &[Link]) -> Vec<u8> {
        let index_of = |link: Link| {
            links.iter().position(|known| *known == link).expect("each callee is placed") as u32
        };
        let mut types = TypeSection::new();
        for (params, results) in SIGNATURES {
            types.ty().function(params.iter().copied(), results.iter().copied());
        }
        let (mut functions, mut hints, mut bodies) =
            (FunctionSection::new(), BranchHints::new(), CodeSection::new());
        for (symbol, code) in &mut self.placed {
            for (at, callee) in &code.calls {
                code.bytes[*at..][..INDEX_BYTES].copy_from_slice(&padded(index_of(*callee)));
            }
            let link = Link::Symbol(*symbol);
            functions.function(link.signature());
            hints.function_hints(index_of(link), code.hints.iter().copied());
            bodies.raw(&code.bytes);
        }
        let root = index_of(Link::Symbol(Symbol::Unit(ROOT)));
        let mut module = Module::new();
        module
            .section(&types)
            .section(&imports(&links[..links.len() - self.placed.len()]))
            .section(&functions)
            .section(ExportSection::new().export(ENTRY, ExportKind::Func, root))
            .section(&hints)
            .section(&bodies);
        module.finish()
    }
}

/// Some functions, and then the memory.
fn imports(functions: &[Link]) -> ImportSection {
    let memory = MemoryType {
        minimum: 0,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    };
    let types = functions.iter().map(|link| EntityType::Function(link.signature()));
    let mut imports = ImportSection::new();
    for (position, ty) in types.chain([memory.into()]).enumerate() {
        imports.import(IMPORTS, &position.to_string(), ty);
    }
    imports
}

/// An index in LEB128: seven bits to a byte, with the top bit set in all but the last.
fn padded(index: u32) -> [u8; INDEX_BYTES] {
    std::array::from_fn(|at| (index >> (7 * at)) as u8 & 0x7f | u8::from(at + 1 < INDEX_BYTES) << 7)
}
