//! Prints TypeShade IR as readable WGSL that both naga and Tint accept.
//!
//! The input is a module from `typeshade_passes::lower_for_wgsl`. [`module`] does everything at
//! once. An incremental caller uses [`naming`] and [`print()`], which asks for the [`WgslText`] of each
//! function.

mod declarations;
mod expressions;
mod functions;
mod lexicon;
mod printer;
mod run_time;
mod spelling;

use std::sync::Arc;

pub use declarations::{extensions_of, for_naga};
pub use functions::{FunctionText, WgslText};
pub use typeshade_emit::{Names, Naming, Output};
use typeshade_ir::Module;
use typeshade_passes::{Afresh, Ask};

/// Chooses the names of a module's declarations (Rule 3.2).
pub fn names(module: &Module) -> Names {
    Names::new(module, &lexicon::LEXICON)
}

/// [`names`], starting from those of an earlier version of the module.
pub fn naming(module: Arc<Module>, earlier: Option<&Naming>) -> Naming {
    Naming::new(module, &lexicon::LEXICON, earlier)
}

/// Prints a whole module.
pub fn module(module: &Module) -> Output {
    print(module, &Arc::new(names(module)), &mut Afresh)
}

/// Prints a module that has its names, one function at a time.
pub fn print(module: &Module, names: &Arc<Names>, stages: &mut impl Ask<WgslText>) -> Output {
    let stage = WgslText { names: names.clone() };
    let texts: Vec<_> =
        module.functions.iter().map(|(id, it)| stages.ask_about(&stage, *id, it)).collect();
    declarations::assemble(module, names, &texts)
}
