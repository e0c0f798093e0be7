//! A module with the code of its functions.

use std::sync::OnceLock;

use typeshade_ir::{Declared, Literal, Module};

use crate::code::{Code, Settings, lanes_of};
use crate::translate::translate;

/// A module and how to run it.
#[derive(Debug)]
pub(crate) struct Program {
    pub(crate) module: Module,
    pub(crate) settings: Settings,
    /// By position in the module, translated on first use.
    code: Vec<OnceLock<Code>>,
    /// The lanes of each global that is a constant.
    pub(crate) constants: Vec<Vec<Literal>>,
}

impl Program {
    pub(crate) fn new(module: Module, settings: Settings) -> Program {
        let code = module.functions.keys().map(|_| OnceLock::new()).collect();
        let lanes =
            |declared: &Declared| declared.global.constant().map(lanes_of).unwrap_or_default();
        let constants = module.globals.values().map(lanes).collect();
        Program { module, settings, code, constants }
    }

    pub(crate) fn code(&self, position: usize) -> &Code {
        self.code[position].get_or_init(|| {
            translate(&self.module, self.settings, &self.module.functions[position])
        })
    }
}
