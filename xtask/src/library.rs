//! Builds the IR of the routines that are written in TypeShade, so that the passes need no front end.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use typeshade::ir::*;
use typeshade::stages;

use crate::tree;

const SOURCE: &str = "crates/typeshade-passes/src/doubles/df64.shade.ts";
const BUILT: &str = "crates/typeshade-passes/src/doubles/df64.ir";

pub fn run() -> Result<()> {
    std::fs::write(tree::root().join(BUILT), build()?)?;
    println!("wrote {BUILT}");
    Ok(())
}

fn build() -> Result<String> {
    let module =
        stages::front_end(&tree::read(SOURCE)?).map_err(|errors| anyhow!("{}", errors[0]))?;
    let library = as_generated(&stages::passes::desugar(&module));
    Ok(format!(
        "// Built from df64.shade.ts by `cargo xtask library`. Change that file instead.\n\n{library}"
    ))
}

/// The module with ids that cannot be mistaken for a program's, and with no slot or export.
fn as_generated(module: &Module) -> Module {
    let mut library = Module::default();
    for Declared { global, .. } in module.globals.values() {
        let Global { name, ty, kind, .. } = Global::clone(global);
        library.declare(Global::generated(name, ty, kind), None, false);
    }
    for function in module.functions.values() {
        let mut function = Function::clone(function);
        function.signature_mut().id = FuncId::generated(&function.signature.name);
        for expr in function.exprs.values_mut() {
            match &mut expr.kind {
                ExprKind::Global(global) => {
                    *global =
                        Arc::clone(&library.globals[&GlobalId::generated(&global.name)].global);
                }
                ExprKind::Call(callee, _) => {
                    *callee =
                        Arc::clone(&library.function(FuncId::generated(&callee.name)).signature);
                }
                _ => {}
            }
        }
        function.refresh_effects();
        library.insert(function);
    }
    library
}

#[test]
fn the_built_library_is_current_and_valid() -> Result<()> {
    let built = tree::read(BUILT)?;
    anyhow::ensure!(built == build()?, "{BUILT} is out of date; run `cargo xtask library`");
    Ok(verify(&Module::parse(BUILT, &built)?, Sugar::Removed)?)
}
