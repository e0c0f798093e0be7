//! The thin salsa queries around the passes and the emitter, one call for each function.

use std::sync::Arc;

use typeshade_frontend::{Db, Instance};
use typeshade_ir::Function;
use typeshade_passes::FUNCTION_PASSES;
use typeshade_wgsl::{FunctionText, Names};

/// The output names that differ from the preferred ones. They rarely change.
#[salsa::input(singleton)]
pub struct OutputNames {
    pub names: Names,
}

/// A function after the passes before `end`. Only those with something to do become queries.
fn before_pass<'db>(
    db: &'db dyn Db,
    instance: Instance<'db>,
    end: usize,
) -> Option<&'db Arc<Function>> {
    let start = typeshade_frontend::function(db, instance);
    FUNCTION_PASSES[..end].iter().enumerate().try_fold(start?, |function, (position, pass)| {
        match (pass.needed)(function) {
            true => after_pass(db, instance, position).as_ref(),
            false => Some(function),
        }
    })
}

#[salsa::tracked]
fn after_pass<'db>(
    db: &'db dyn Db,
    instance: Instance<'db>,
    position: usize,
) -> Option<Arc<Function>> {
    before_pass(db, instance, position)
        .map(|function| Arc::new((FUNCTION_PASSES[position].run)(function)))
}

/// A function before and after the shared passes.
#[derive(PartialEq)]
pub struct Desugared {
    pub raw: Arc<Function>,
    pub function: Arc<Function>,
}

#[salsa::tracked(returns(as_ref))]
pub fn desugared<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Option<Desugared> {
    let raw = typeshade_frontend::function(db, instance)?.clone();
    Some(Desugared { raw, function: before_pass(db, instance, FUNCTION_PASSES.len())?.clone() })
}

#[salsa::tracked(returns(as_ref), no_eq)]
pub fn wgsl_text<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Option<FunctionText> {
    Some(typeshade_wgsl::function(
        &desugared(db, instance)?.function,
        OutputNames::get(db).names(db),
    ))
}
