//! What the steps of a kernel function allow a device to do without the host.

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::{ExprKind, FuncId, GlobalId, OutOfRange};
use typeshade_oracle::Oracle;
use typeshade_passes::device::Flow;
use typeshade_passes::kernel::*;

/// The steps that are looked through for a use of a reduction.
const HORIZON: usize = 16;

pub(crate) struct Forecast {
    /// For each serial step that a device could run.
    pub flows: FxHashMap<FuncId, Flow>,
    /// For each serial step whose outputs need nothing that a buffer holds.
    pub storeless: FxHashMap<FuncId, Storeless>,
    /// The registers that decide what the host does.
    decisive: FxHashSet<Register>,
    /// By step, each loop that can be fused, with what [`Kernel::fusible`] gives.
    pub fusible: FxHashMap<usize, Vec<GlobalId>>,
}

/// A serial step without its stores to buffers.
pub(crate) struct Storeless {
    pub oracle: Oracle,
    /// The inputs that it still needs.
    pub inputs: Vec<Register>,
}

impl Storeless {
    fn of(kernel: &Kernel, routine: &Routine, policy: OutOfRange) -> Option<Storeless> {
        let whole = Some(kernel.module.function(routine.function))
            .filter(|_| routine.is_brief && !routine.changes.is_empty())?;
        let left = without_stores(&kernel.module, whole)?;
        let mut inputs = Vec::new();
        left.walk_exprs(&left.body, &mut |_, expr| {
            let read = left
                .params
                .iter()
                .zip(&routine.inputs)
                .find(|(param, _)| expr.kind == ExprKind::Local(**param));
            inputs.extend(read.map(|(_, register)| *register));
        });
        let mut module = kernel.module.restricted_to([routine.function]);
        module.insert(left);
        Some(Storeless { oracle: Oracle::new(module, policy), inputs })
    }
}

impl Forecast {
    pub fn new(kernel: &Kernel, policy: OutOfRange) -> Forecast {
        let (mut flows, mut storeless) = (FxHashMap::default(), FxHashMap::default());
        let mut decisive = FxHashSet::from_iter([STATUS, RESULT]);
        let mut fusible = FxHashMap::default();
        for (number, step) in kernel.steps.iter().enumerate() {
            match step {
                Step::Serial(routine) => {
                    let function = routine.function;
                    storeless
                        .extend(Storeless::of(kernel, routine, policy).map(|it| (function, it)));
                    flows.extend(Flow::of(&kernel.module, function).map(|flow| (function, flow)))
                }
                Step::Make { length, .. } => decisive.extend(length),
                Step::JumpUnless(holds, _) => _ = decisive.insert(*holds),
                Step::Parallel(step) => {
                    decisive.extend(step.invariants.iter().flatten().chain(&step.ends));
                    fusible.extend(kernel.fusible(step).map(|mapped| (number, mapped)));
                }
                _ => {}
            }
        }
        Forecast { flows, storeless, decisive, fusible }
    }

    /// The positions of a routine's outputs that follow from some of its inputs, if the host can do
    /// without those.
    pub fn dependants(
        &self,
        routine: &Routine,
        is_remote: impl Fn(Register) -> bool,
    ) -> Option<Vec<usize>> {
        let outputs = &self.flows.get(&routine.function)?.outputs;
        let inputs = routine.inputs.iter().enumerate().filter(|(_, input)| is_remote(**input));
        let inputs = inputs.fold(0, |bits, (at, _)| bits | 1 << at);
        let found =
            Vec::from_iter((0..outputs.len()).filter(|at| outputs[*at].inputs & inputs != 0));
        found.iter().all(|at| !self.decisive.contains(&routine.outputs[*at])).then_some(found)
    }

    /// Whether another loop is likely to start, or the call to end, before the host needs the
    /// registers that a step has set.
    pub fn is_worth_keeping(
        &self,
        kernel: &Kernel,
        step: usize,
        mut remote: Vec<Register>,
    ) -> bool {
        let mut next = step + 1;
        for _ in 0..HORIZON {
            match kernel.steps.get(next) {
                _ if remote.iter().any(|register| self.decisive.contains(register)) => break,
                None => return true,
                Some(Step::Parallel(step)) => return step.is_direct(),
                Some(Step::Serial(routine))
                    if self.storeless.get(&routine.function).is_some_and(|it| {
                        !it.inputs.iter().any(|input| remote.contains(input))
                    }) => {}
                Some(Step::Serial(routine))
                    if routine.inputs.iter().any(|it| remote.contains(it)) =>
                {
                    let Some(found) = self.dependants(routine, |it| remote.contains(&it)) else {
                        break;
                    };
                    remote.extend(found.into_iter().map(|at| routine.outputs[at]));
                }
                Some(Step::Jump(label)) => {
                    next = kernel.labels[*label];
                    continue;
                }
                Some(Step::Attempt { .. }) => break,
                Some(_) => {}
            }
            next += 1;
        }
        false
    }
}
