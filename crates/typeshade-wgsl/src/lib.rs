//! Prints TypeShade IR as readable WGSL that both naga and Tint accept.
//!
//! The input is a module from `typeshade_passes::lower_for_wgsl`. [`module`] does everything at
//! once. An incremental caller takes the three steps itself: a function's text depends only on the
//! function and the [`Names`], so it can be kept for as long as both stay equal.

mod declarations;
mod expressions;
mod functions;
mod lexicon;
mod run_time;
mod spelling;

pub use declarations::{assemble, extensions_of};
pub use functions::{FunctionText, function};
pub use typeshade_emit::{Names, Output};
use typeshade_ir::Module;

/// Chooses the names of a module's declarations (Rule 3.2).
pub fn names(module: &Module) -> Names {
    Names::new(module, &lexicon::LEXICON)
}

/// Prints a whole module.
pub fn module(module: &Module) -> Output {
    let names = names(module);
    let texts: Vec<_> = module.functions.values().map(|each| function(each, &names)).collect();
    assemble(module, &names, &texts)
}
