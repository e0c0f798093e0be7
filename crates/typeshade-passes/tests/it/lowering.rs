//! What the tests of the lowerings share: a pass must keep the IR valid and the oracle's answers.

use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_oracle::Oracle;
use typeshade_passes::{FUNCTION_PASSES, Target, pad_uniforms, specialise_places, with_core_types};
use typeshade_runtime::{Executor, Job, OutOfRange, Outcome, Resource, RunOptions, encode};

pub fn compile(source: &str) -> Module {
    let compiled = typeshade_frontend::compile_source(&format!("\"use typeshade\";{source}"));
    compiled.unwrap_or_else(|errors| panic!("{}", errors[0]))
}

pub fn check(module: &Module, sugar: Sugar) {
    verify(module, sugar).unwrap_or_else(|error| panic!("{error}\n{module}"));
}

/// Small values, so that loops end and most indices are in range. An unsized array has eight parts.
fn sample(ty: &Type, random: &mut fastrand::Rng) -> Value {
    match ty {
        Type::Scalar(lane) | Type::Atomic(lane) => {
            let number = match lane {
                Scalar::Bool => random.u8(..2).into(),
                Scalar::I32 | Scalar::U32 => random.u8(..5).into(),
                Scalar::F32 | Scalar::F64 | Scalar::Narrow(_) => f64::from(random.i8(-8..24)) / 8.0,
            };
            Literal::from_f64(*lane, number).into()
        }
        _ => {
            let parts = (0..ty.part_count().unwrap_or(8)).filter_map(|at| ty.part(at));
            Value::Composite(parts.map(|part| sample(&part, random)).collect())
        }
    }
}

/// One run of an export: its result, events and trap, and the buffers afterwards.
#[derive(Debug, PartialEq)]
pub struct Observed {
    pub values: Vec<Value>,
    /// As text, so that a NaN equals itself.
    pub events: Vec<String>,
    pub trap: Option<String>,
    buffers: Vec<Vec<u32>>,
}

/// Runs each export that `source` and `module` share on the oracle, with a few seeded inputs.
pub fn observe(source: &Module, module: &Module, uniform_rules: Rules) -> Vec<Observed> {
    let oracle = Oracle::new(module.clone(), OutOfRange::Trap).checking_known();
    let mut all = Vec::new();
    for (id, seed) in source.exports.values().flat_map(|id| (0..4).map(move |seed| (*id, seed))) {
        let function = source.function(id);
        let reached = source.globals_reached(function);
        let by_value = |param: &Param| param.passing == Passing::Value && param.ty.is_value();
        let mut random = fastrand::Rng::with_seed(seed);
        let params = &function.signature.params;
        if !params.iter().all(by_value)
            || reached.iter().any(|d| d.global.kind == GlobalKind::Handle)
        {
            continue;
        }
        let args: Vec<_> = params.iter().map(|param| sample(&param.ty, &mut random)).collect();
        let job = match &function.role {
            Role::Plain
                if !function
                    .signature
                    .effects
                    .flags
                    .intersects(Effect::BARRIER | Effect::DERIVATIVES) =>
            {
                Job::Call { function: id, args: &args }
            }
            Role::Entry(entry) if entry.stage == Stage::Compute && seed == 0 => {
                Job::Dispatch { entry: id, workgroups: [1; 3] }
            }
            _ => continue,
        };
        let resources = reached.iter().map(|declared| &declared.global).filter(|g| g.is_resource());
        let mut buffers: Vec<_> = resources
            .clone()
            .map(|global| {
                let rules =
                    if global.kind == GlobalKind::Uniform { uniform_rules } else { Rules::Storage };
                encode::to_words(&sample(&global.ty, &mut random), &global.ty, rules)
            })
            .collect();
        let lent =
            buffers.iter_mut().map(|words| Resource::BytesMut(bytemuck::cast_slice_mut(words)));
        let mut bindings = resources.clone().map(|global| global.id).zip(lent).collect();
        let Outcome { values, events, trap, .. } =
            oracle.run(job, &mut bindings, &RunOptions::default()).unwrap();
        drop(bindings);
        let stored =
            resources.zip(buffers).filter(|(global, _)| global.kind == GlobalKind::Storage);
        all.push(Observed {
            values,
            events: events.iter().map(|event| format!("{event:?}")).collect(),
            buffers: stored.filter(|_| trap.is_none()).map(|(_, words)| words).collect(),
            trap: trap.map(|trap| trap.to_string()),
        });
    }
    all
}

/// Runs the shared passes one at a time, and checks the module after each.
pub fn desugared(source: &Module) -> Module {
    check(source, Sugar::Allowed);
    let expected = observe(source, source, Rules::Storage);
    let mut module = source.clone();
    for pass in FUNCTION_PASSES {
        if module.functions.values().any(|function| (pass.needed)(function)) {
            pass.apply(&mut module);
            check(&module, Sugar::Allowed);
            let found = observe(source, &module, Rules::Storage);
            assert_eq!(found, expected, "after {}:\n{module}", pass.name);
        }
    }
    check(&module, Sugar::Removed);
    // The oracle traps on a false tag (Rule 11.20).
    let tagged = with_core_types(&module, Target::Trapping);
    assert_eq!(observe(source, &tagged, Rules::Storage), expected, "with tags:\n{tagged}");
    module
}

/// Goes on through the passes for WGSL that keep every type's meaning. WGSL has no traps, so only
/// runs without one must agree.
pub fn lowered(source: &Module) -> Module {
    let mut module = desugared(source);
    let expected = observe(source, &module, Rules::Storage);
    module.functions.retain(|_, function| !function.is_kernel());
    module.exports.retain(|_, id| module.functions.contains_key(id));
    let places: (fn(&mut Module), _) = (specialise_places, Rules::Storage);
    for (pass, rules) in [places, (pad_uniforms, Rules::Uniform)] {
        let before = module.functions.clone();
        pass(&mut module);
        check(&module, Sugar::Removed);
        if module.functions != before {
            for (found, expected) in observe(source, &module, rules).iter().zip(&expected) {
                assert!(
                    expected.trap.is_some() || found == expected,
                    "{found:?}\n{expected:?}\n{module}"
                );
            }
        }
    }
    module
}

/// The result of calling the export `name` on the oracle.
pub fn call(module: &Module, name: &str, args: &[Value]) -> Outcome {
    let job = Job::Call { function: module.exports[name], args };
    let oracle = Oracle::new(module.clone(), OutOfRange::Trap);
    oracle.run(job, &mut Vec::new(), &RunOptions::default()).unwrap()
}

pub fn function<'a>(module: &'a Module, name: &str) -> &'a Function {
    let mut functions = module.functions.values();
    functions
        .find(|each| each.signature.name == name)
        .unwrap_or_else(|| panic!("no {name}:\n{module}"))
}

/// Rule 11.1: every golden means the same before and after each pass.
#[test]
fn every_pass_keeps_the_answers_of_every_golden() {
    let goldens = concat!(env!("CARGO_MANIFEST_DIR"), "/../../goldens");
    let entries = |path: std::path::PathBuf| {
        std::fs::read_dir(path).into_iter().flatten().map(|e| e.unwrap().path())
    };
    let mut checked = 0;
    for path in entries(goldens.into()).flat_map(entries) {
        let source = std::fs::read_to_string(&path).unwrap_or_default();
        if path.to_string_lossy().ends_with(".shade.ts")
            && let Ok(mut module) = typeshade_frontend::compile_source(&source)
        {
            println!("{}", path.display());
            assert_eq!(typeshade_passes::differentiate(&mut module, OutOfRange::Trap), []);
            lowered(&module);
            checked += 1;
        }
    }
    assert!(checked > 80, "only {checked} goldens compile");
}
