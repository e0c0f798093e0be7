//! How the results of a serial step follow from its inputs, for a step that a device could run to
//! the host's bits (Rule 11.24). That lets the root of a reduction reach a later loop with no trip to the host.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use crate::instance::Instance;

/// What one result depends on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dependence {
    /// A bit for each parameter.
    pub inputs: u64,
    /// The parameter that it is only a copy of.
    pub copy_of: Option<usize>,
}

/// The results of a function that has no loop, no effect and no operation on doubles.
#[derive(Clone, Debug)]
pub struct Flow {
    /// For each field of the struct that it returns.
    pub outputs: Vec<Dependence>,
}

impl Flow {
    /// Studies a function of a desugared module, if it is such a one.
    pub fn of(module: &Module, id: FuncId) -> Option<Flow> {
        let function = module.function(id);
        let Effects { flags, uses, .. } = &function.signature.effects;
        (flags.is_empty() && uses.iter().next().is_none() && function.params.len() <= 64)
            .then_some(())?;
        let mut is_plain = true;
        let has_doubles = |ty: &Type| ty.contents().contains(Contents::F64);
        for reached in module.reachable([id]) {
            walk_statements(&reached.body, &mut |stmt| match stmt.kind {
                StmtKind::Loop(_) | StmtKind::Break(_) => is_plain = false,
                StmtKind::Assign(place, Some(_), _) => is_plain &= !has_doubles(&reached[place].ty),
                _ => {}
            });
            reached.walk_exprs(&reached.body, &mut |id, expr| {
                is_plain &=
                    !expr.ty.has_narrow() && Instance::of(reached, id, has_doubles).is_none();
            });
        }
        is_plain.then_some(())?;
        let own = |(at, param): (usize, &LocalId)| {
            (*param, Dependence { inputs: 1 << at, copy_of: Some(at) })
        };
        let mut tracer = Tracer {
            function,
            locals: function.params.iter().enumerate().map(own).collect(),
            outputs: None,
        };
        tracer.block(&function.body, None)?;
        Some(Flow { outputs: tracer.outputs? })
    }
}

struct Tracer<'f> {
    function: &'f Function,
    locals: FxHashMap<LocalId, Dependence>,
    outputs: Option<Vec<Dependence>>,
}

impl Tracer<'_> {
    fn of(&self, id: ExprId) -> Dependence {
        let local = |expr: &Expr| match expr.kind {
            ExprKind::Local(local) => self.locals.get(&local).copied(),
            _ => None,
        };
        let mut inputs = 0;
        self.function.walk_expr(id, &mut |_, expr| inputs |= local(expr).map_or(0, |it| it.inputs));
        Dependence { inputs, copy_of: local(&self.function[id]).and_then(|it| it.copy_of) }
    }

    /// `control` has the inputs that decide whether the statements run, unless they always do.
    fn block(&mut self, block: &[Stmt], control: Option<u64>) -> Option<()> {
        block.iter().try_for_each(|stmt| with_stack(|| self.statement(stmt, control)))
    }

    fn statement(&mut self, stmt: &Stmt, control: Option<u64>) -> Option<()> {
        let function = self.function;
        let mut inputs = control.unwrap_or(0);
        stmt.kind.for_each_expr(|id| inputs |= self.of(*id).inputs);
        let mut written = Vec::new();
        function.for_each_written_local(std::slice::from_ref(stmt), &mut |it| written.push(it));
        match (&stmt.kind, &written[..]) {
            (&StmtKind::Let(local, Some(value)), []) => {
                _ = self.locals.insert(local, self.of(value))
            }
            (&StmtKind::Assign(place, None, value), &[local])
                if control.is_none() && function[place].kind == ExprKind::Local(local) =>
            {
                self.locals.insert(local, self.of(value));
            }
            (StmtKind::Block(block), _) => self.block(block, control)?,
            (&StmtKind::Return(Some(result)), []) => {
                let ExprKind::Construct(fields) = &function[result].kind else { return None };
                let mut outputs = Vec::from_iter(fields.iter().map(|field| self.of(*field)));
                if control.is_some() || self.outputs.is_some() {
                    let earlier = self.outputs.take().unwrap_or_else(|| outputs.clone());
                    for (output, earlier) in outputs.iter_mut().zip(earlier) {
                        let inputs = output.inputs | earlier.inputs | control.unwrap_or(0);
                        *output = Dependence { inputs, copy_of: None };
                    }
                }
                self.outputs = Some(outputs);
            }
            (kind, _) => {
                if let StmtKind::Let(local, _) = kind {
                    written.push(*local);
                }
                for local in written {
                    let before = self.locals.entry(local).or_default();
                    *before = Dependence { inputs: before.inputs | inputs, copy_of: None };
                }
                let mut traced = Some(());
                kind.for_each_block(|block| traced = traced.and(self.block(block, Some(inputs))));
                traced?;
            }
        }
        Some(())
    }
}
