//! Checks that the answers stored with `goldens/everyday` are Node's, and that enough of it compiles.

use anyhow::{Result, ensure};
use serde_json::Value;
use typeshade::{Compiler, Disk, Options};

use crate::fuzz::Node;
use crate::tree;

const LEAST_PERCENT_COMPILING: usize = 95;

fn stems() -> Result<Vec<String>> {
    let files = tree::files("goldens/everyday")?;
    let stems = files.iter().filter_map(|path| path.to_str()?.strip_suffix(".shade.ts"));
    Ok(stems.map(String::from).collect())
}

fn runs(stem: &str) -> Result<Vec<Value>> {
    let mut case: Value = serde_json::from_str(&tree::read(format!("{stem}.case.json"))?)?;
    Ok(serde_json::from_value(case["runs"].take())?)
}

#[test]
fn the_stored_answers_are_those_of_node() -> Result<()> {
    let Some(mut node) = Node::for_a_test() else { return Ok(()) };
    for stem in stems()? {
        let source = tree::read(format!("{stem}.shade.ts"))?;
        for run in runs(&stem)? {
            let answer = node.answer_as_written(&source, &run["input"])?;
            let mut outputs = run["input"].clone();
            for (name, changed) in run["outputs"].as_object().into_iter().flatten() {
                outputs[name] = changed.clone();
            }
            ensure!(
                answer["result"] == run["result"] && answer["outputs"] == outputs,
                "{stem}: Node answers {answer}"
            );
        }
    }
    Ok(())
}

/// A program that is refused keeps its answers, with an empty list of tiers.
#[test]
fn nearly_all_compile_and_all_that_do_are_run() -> Result<()> {
    let stems = stems()?;
    let mut compiling = 0;
    for stem in &stems {
        let source = tree::root().join(format!("{stem}.shade.ts"));
        let compiles = Compiler::with_host(Options::default(), Disk).compile(source).is_ok();
        let is_run = runs(stem)?.iter().all(|run| run.get("tiers").is_none());
        ensure!(compiles == is_run, "{stem}: it must name no tiers exactly if it compiles");
        compiling += usize::from(compiles);
    }
    ensure!(stems.len() >= 200, "there are only {} programs", stems.len());
    ensure!(compiling * 100 >= stems.len() * LEAST_PERCENT_COMPILING, "only {compiling} compile");
    Ok(())
}
