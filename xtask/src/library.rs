//! Builds the IR of the routines that are written in TypeShade, so that the passes need no front end.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use typeshade::ir::*;
use typeshade::stages;

use crate::tree;

/// Each has a source, `.shade.ts`, and what is built from it, `.ir`.
const LIBRARIES: [&str; 4] = [
    "crates/typeshade-passes/src/doubles/df64",
    "crates/typeshade-passes/src/doubles/f64",
    "crates/typeshade-passes/src/exact/exact",
    "crates/typeshade-passes/src/kernel/scatter",
];

pub fn run() -> Result<()> {
    for stem in LIBRARIES {
        std::fs::write(tree::root().join(format!("{stem}.ir")), build(stem)?)?;
        println!("wrote {stem}.ir");
    }
    Ok(())
}

fn build(stem: &str) -> Result<String> {
    let source = tree::read(format!("{stem}.shade.ts"))?;
    let module = stages::front_end(&source).map_err(|errors| anyhow!("{}", errors[0]))?;
    let library = as_generated(&stages::passes::desugar(&module));
    let name = stem.rsplit('/').next().unwrap_or(stem);
    Ok(format!(
        "// Built from {name}.shade.ts by `cargo xtask library`. Change that file instead.\n\n{library}"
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
fn the_built_libraries_are_current_and_valid() -> Result<()> {
    for stem in LIBRARIES {
        let built = tree::read(format!("{stem}.ir"))?;
        anyhow::ensure!(
            built == build(stem)?,
            "{stem}.ir is out of date; run `cargo xtask library`"
        );
        verify(&Module::parse(stem, &built)?, Sugar::Removed)?;
    }
    Ok(())
}
