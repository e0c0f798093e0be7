//! The passes that every back end shares.

use std::sync::Arc;

use typeshade_ir::{Function, Module};

use crate::stage::{Afresh, Ask, Stage};
use crate::summary::{Summarised, Summary, Work};
use crate::{composite_conditionals, evaluation_order, labelled_jumps, written_parameters};

/// A pass that needs nothing but the function, and leaves its signature as it is.
#[derive(Clone, Copy, Debug)]
pub struct FunctionPass {
    /// Its name, for people.
    pub name: &'static str,
    /// The number of the rule that it implements.
    pub rule: &'static str,
    /// A cheap test; if it is false, `run` would change nothing.
    pub needed: fn(&Function) -> bool,
    /// The pass.
    pub run: fn(&Function) -> Function,
}

macro_rules! function_passes {
    ($($stage:ident: $name:literal, $rule:literal, $work:expr, $run:path;)*) => {
        /// The target-independent passes, in the order in which they run.
        ///
        /// They keep results, events and traps, and the order of the last two. Afterwards the only
        /// sugar is `Log` and `Push` statements, whose operands hold no writing call.
        pub const FUNCTION_PASSES: &[FunctionPass] = &[$(FunctionPass {
            name: $name,
            rule: $rule,
            needed: |function| Summary::of(function).work.contains($work),
            run: $run,
        }),*];

        $(
            #[doc = concat!("The pass over ", $name, " (Rule ", $rule, ").")]
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct $stage;

            impl Stage for $stage {
                type Output = Arc<Function>;

                fn run(&self, function: &Arc<Function>) -> Arc<Function> {
                    Arc::new($run(function))
                }
            }
        )*

        /// Whoever runs the stages of [`FUNCTION_PASSES`].
        pub trait AskDesugaring: $(Ask<$stage> +)* {}

        impl<T: $(Ask<$stage> +)*> AskDesugaring for T {}

        /// Gives the summary of the function that it leaves.
        fn remove_sugar(function: &mut Arc<Function>, stages: &mut impl AskDesugaring) -> Summary {
            let mut summary = Summary::of(function);
            $(if summary.work.contains($work) {
                *function = stages.ask(&$stage, function);
                summary = Summary::of(function);
            })*
            summary
        }
    };
}

function_passes! {
    WrittenParameters:
        "written parameters", "8.8", Work::WRITTEN_PARAMETERS, written_parameters::run;
    CompositeConditionals:
        "composite conditionals", "7.2", Work::COMPOSITE_CONDITIONALS, composite_conditionals::run;
    EvaluationOrder: "evaluation order", "7.9", Work::EVALUATION_ORDER, evaluation_order::run;
    LabelledJumps: "labelled jumps", "7.5", Work::LABELLED_JUMPS, labelled_jumps::run;
}

impl FunctionPass {
    /// Runs the pass on every function that needs it. The others stay shared.
    pub fn apply(&self, module: &mut Module) {
        for function in module.functions.values_mut().filter(|function| (self.needed)(function)) {
            *function = Arc::new((self.run)(function));
        }
    }
}

/// A module before and after [`FUNCTION_PASSES`]. Both have their functions in the same order.
#[derive(Clone, Debug)]
pub struct Desugared {
    /// With its sugar.
    pub raw: Arc<Module>,
    /// Without.
    pub summarised: Arc<Summarised>,
}

impl Desugared {
    /// Runs the passes. A function that `earlier` also started from is not even looked at.
    pub fn new(
        raw: Arc<Module>,
        earlier: Option<&Desugared>,
        stages: &mut impl AskDesugaring,
    ) -> Desugared {
        let mut module = raw.clone();
        let mut summaries = Vec::with_capacity(raw.functions.len());
        for (position, (id, function)) in raw.functions.iter().enumerate() {
            let known = earlier.and_then(|earlier| {
                let (at, _, same) = earlier.raw.functions.get_full(id)?;
                Arc::ptr_eq(same, function).then_some((&earlier.summarised, at))
            });
            let mut fresh;
            let desugared = match known {
                Some((earlier, at)) => {
                    summaries.push(earlier.summaries()[at].clone());
                    &earlier.module().functions[at]
                }
                None => {
                    fresh = function.clone();
                    summaries.push(remove_sugar(&mut fresh, stages));
                    &fresh
                }
            };
            if !Arc::ptr_eq(desugared, function) {
                Arc::make_mut(&mut module).functions[position] = desugared.clone();
            }
        }
        Desugared { raw, summarised: Arc::new(Summarised::from_parts(module, summaries)) }
    }

    pub(crate) fn afresh(raw: &Module) -> Desugared {
        Desugared::new(Arc::new(raw.clone()), None, &mut Afresh)
    }
}

/// Runs all of [`FUNCTION_PASSES`].
pub fn desugar(module: &Module) -> Module {
    let mut desugared = module.clone();
    desugared.functions.values_mut().for_each(|function| _ = remove_sugar(function, &mut Afresh));
    desugared
}
