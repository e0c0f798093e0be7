//! The names by which a job's machine functions call each other.

use cranelift_module::FuncId;

use crate::target::Symbol;
use crate::vector::Callee;

/// What the linker calls each [`Symbol`].
pub(crate) struct Symbols {
    pub trampoline: FuncId,
    pub units: Vec<FuncId>,
}

impl Symbols {
    pub fn id(&self, symbol: Symbol) -> FuncId {
        match symbol {
            Symbol::Trampoline => self.trampoline,
            Symbol::Unit(number) => self.units[number],
        }
    }

    pub fn of(&self, callee: Callee) -> FuncId {
        self.id(if let Callee::Unit(number) = callee {
            Symbol::Unit(number)
        } else {
            Symbol::Trampoline
        })
    }
}
