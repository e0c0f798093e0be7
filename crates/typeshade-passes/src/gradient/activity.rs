//! Which variables need a gradient: those that depend on what varies, and that the result depends on.

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::*;

use super::builtins::{is_flat, moves_bits};
use super::flatten::Flat;
use super::mentions::{Mentions, root_local, target};
use super::poles::Poles;

bitflags::bitflags! {
    /// How a value depends on what varies.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Flow: u8 {
        /// Its floats do.
        const VALUE = 1;
        /// Its integers hold bits of such a float.
        const BITS = 2;
    }
}

/// The flow of each part of an expression that has any.
pub(super) type Flows = FxHashMap<ExprId, Flow>;

pub(super) struct Activity {
    variables: FxHashMap<LocalId, Flow>,
    stops: Vec<FuncId>,
    pub poles: Poles,
    /// The tapes of what inner loops gave. A store from one only spares running the loop again.
    pub results: FxHashSet<LocalId>,
    /// The place that each read of a tape stands for.
    pub taped: FxHashMap<ExprId, ExprId>,
}

impl Activity {
    pub fn new(function: &Function, flat: &Flat, varied: &[LocalId], stops: &[FuncId]) -> Activity {
        let variables = varied.iter().map(|local| (*local, Flow::VALUE)).collect();
        let mut stores = Vec::new();
        walk_statements(&flat.body, &mut |stmt| {
            if let StmtKind::Let(_, Some(value))
            | StmtKind::Assign(.., value)
            | StmtKind::Push(_, value) = stmt.kind
            {
                stores.extend(target(function, stmt).map(|local| (local, value)));
            }
        });
        let (stops, poles) = (stops.to_vec(), Poles::new(function, &stores));
        let mut activity = Activity {
            variables,
            stops,
            poles,
            results: FxHashSet::default(),
            taped: FxHashMap::default(),
        };
        let mut flows = Flows::default();
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for &(local, value) in &stores {
                let flow = activity.flow(function, value, &mut flows);
                let known = activity.variables.entry(local).or_default();
                is_settled &= known.contains(flow);
                *known |= flow;
            }
        }
        let mut values: FxHashMap<LocalId, Vec<ExprId>> = FxHashMap::default();
        stores.into_iter().for_each(|(local, value)| values.entry(local).or_default().push(value));
        let mut useful = FxHashSet::from_iter(varied.iter().copied().chain([flat.value]));
        let mut waiting: Vec<_> =
            useful.iter().filter_map(|it| values.remove(it)).flatten().collect();
        while let Some(id) = waiting.pop() {
            match &function[id].kind {
                _ if !flows.get(&id).is_some_and(|flow| flow.contains(Flow::VALUE)) => {}
                ExprKind::Local(local) => {
                    useful.insert(*local);
                    waiting.extend(values.remove(local).into_iter().flatten());
                }
                kind => kind.for_each_operand(|operand| waiting.push(*operand)),
            }
        }
        let useless = activity.variables.iter_mut().filter(|(local, _)| !useful.contains(local));
        useless.for_each(|(_, flow)| flow.remove(Flow::VALUE));
        activity
    }

    pub fn is_recalled(&self, function: &Function, value: ExprId) -> bool {
        root_local(function, value).is_some_and(|tape| self.results.contains(&tape))
    }

    pub fn is_active(&self, local: LocalId) -> bool {
        self.variables.get(&local).is_some_and(|flow| flow.contains(Flow::VALUE))
    }

    /// What a block names, with the places that its reads of tapes stand for.
    pub fn mentions(&self, function: &Function, block: &[Stmt]) -> Mentions {
        let mut mentions = Mentions::of_block(function, block);
        if !self.taped.is_empty() {
            function
                .walk_exprs(block, &mut |id, _| self.add_taped_read(function, id, &mut mentions));
            mentions.taped.retain(|array| !mentions.declared.contains(array));
        }
        mentions
    }

    fn add_taped_read(&self, function: &Function, id: ExprId, mentions: &mut Mentions) {
        let Some(&place) = self.taped.get(&id) else { return };
        mentions.taped.extend(root_local(function, place));
        for index in function.indices(place) {
            let read = Mentions::of_expr(function, index).read;
            mentions.read.extend(read.into_iter().filter(|it| !mentions.declared.contains(it)));
            function.walk_expr(index, &mut |id, _| self.add_taped_read(function, id, mentions));
        }
    }

    /// The flow of an expression. That of its parts goes into `flows`.
    pub fn flow(&self, function: &Function, id: ExprId, flows: &mut Flows) -> Flow {
        let Expr { kind, ty, .. } = &function[id];
        let mut of = |operand: ExprId| with_stack(|| self.flow(function, operand, flows));
        let mut flow = Flow::empty();
        match kind {
            _ if let Some(place) = self.taped.get(&id) => flow = of(*place),
            ExprKind::Local(local) => flow = self.variables.get(local).copied().unwrap_or_default(),
            ExprKind::Index(base, _) => flow = of(*base),
            ExprKind::Builtin(builtin, _) if is_flat(*builtin) => {}
            ExprKind::Call(callee, _) if self.stops.contains(&callee.id) => {}
            _ => kind.for_each_operand(|operand| flow |= of(*operand)),
        }
        let only_moves = function.base(id).is_some() || matches!(kind, ExprKind::Swizzle(..));
        flow = match ty.scalar() {
            _ if flow.is_empty() => flow,
            Some(Scalar::Bool) => Flow::empty(),
            Some(lane) if lane.is_float() && only_moves => flow & Flow::VALUE,
            Some(lane) if lane.is_float() => Flow::VALUE,
            _ if matches!(kind, ExprKind::Builtin(builtin, _) if moves_bits(*builtin)) => {
                Flow::BITS
            }
            _ if ty.has_floats() => flow,
            _ => flow & Flow::BITS,
        };
        if !flow.is_empty() {
            flows.insert(id, flow);
        }
        flow
    }
}
