//! How the results of a serial step follow from its inputs, for a step that a device could run to
//! the host's bits. That lets the root of a reduction reach a later loop with no trip to the host.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use crate::compose::Composer;

/// What one result depends on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dependence {
    /// A bit for each parameter.
    pub inputs: u64,
    /// The parameter that it is only a copy of.
    pub copy_of: Option<usize>,
}

/// The results of a function that has no loop, no effect and no operation with an error bound.
#[derive(Clone, Debug)]
pub struct Flow {
    /// For each field of the struct that it returns.
    pub outputs: Vec<Dependence>,
    /// Whether it rounds floats, which a device can do as the host does only with native doubles.
    pub rounds: bool,
}

impl Flow {
    /// Studies a function of a desugared module, if it is such a one.
    pub fn of(module: &Module, id: FuncId) -> Option<Flow> {
        let function = module.function(id);
        let Effects { flags, uses, .. } = &function.signature.effects;
        (flags.is_empty() && uses.iter().next().is_none() && function.params.len() <= 64)
            .then_some(())?;
        let mut is_plain = true;
        let mut rounds = false;
        for reached in module.reachable([id]) {
            walk_statements(&reached.body, &mut |stmt| match stmt.kind {
                StmtKind::Loop(_) | StmtKind::Break(_) => is_plain = false,
                StmtKind::Assign(place, Some(op), _) if is_float(&reached[place].ty) => {
                    is_plain &= is_lifted(op, &reached[place].ty);
                    rounds = true;
                }
                _ => {}
            });
            reached.walk_exprs(&reached.body, &mut |_, expr| {
                is_plain &= is_reproducible(reached, expr);
                rounds |= is_rounded(expr) || expr.ty.contents().contains(Contents::F64);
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
        Some(Flow { outputs: tracer.outputs?, rounds })
    }
}

fn is_float(ty: &Type) -> bool {
    ty.scalar().is_some_and(Scalar::is_float)
}

fn is_lifted(op: BinaryOp, ty: &Type) -> bool {
    op != BinaryOp::Remainder && ty.lanes().is_some()
}

fn is_rounded(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Binary(..) | ExprKind::Builtin(Builtin::Sqrt, _))
        && expr.ty.scalar() == Some(Scalar::F32)
}

fn is_reproducible(function: &Function, expr: &Expr) -> bool {
    use Builtin::{Abs, Ceil, Floor, Max, Min, Select, Sqrt, Trunc};
    let mut has_floats = is_float(&expr.ty);
    let mut has_matrix = false;
    expr.kind.for_each_operand(|operand| {
        has_floats |= is_float(&function[*operand].ty);
        has_matrix |= matches!(function[*operand].ty, Type::Matrix(..));
    });
    !expr.ty.has_narrow()
        && match expr.kind {
            ExprKind::Binary(op, ..) if has_floats => is_lifted(op, &expr.ty) && !has_matrix,
            ExprKind::Builtin(builtin, _) if has_floats => {
                matches!(builtin, Abs | Ceil | Floor | Max | Min | Select | Sqrt | Trunc)
            }
            _ => true,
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

/// Works out each `f32` operation in doubles. They have over twice the bits, so rounding twice
/// gives what rounding once does, and no driver can fuse two operations.
pub(super) fn round_as_host(module: &mut Module) {
    for function in module.functions.values_mut() {
        let (code, body) = Composer::reopen(function);
        let wide = |id: ExprId| code.term(id).convert(Scalar::F64);
        let lift = |id: ExprId| match code.edit(|function| function[id].clone()) {
            expr if !is_rounded(&expr) => {}
            Expr { kind: ExprKind::Binary(op, left, right), .. } => {
                wide(left).binary(op, wide(right)).convert(Scalar::F32).replace(id)
            }
            Expr { kind: ExprKind::Builtin(builtin, args), .. } => {
                wide(args[0]).apply(builtin, []).convert(Scalar::F32).replace(id)
            }
            _ => {}
        };
        code.rewrite(body, &mut |mut stmt| {
            if let StmtKind::Assign(place, op @ Some(_), value) = &mut stmt.kind
                && let Some(op) = op.take()
            {
                *value = code.term(*place).binary(op, code.term(*value)).copy();
            }
            let mut outermost_first = Vec::new();
            stmt.kind.for_each_expr(|id| outermost_first.push(*id));
            let mut next = 0;
            while let Some(&id) = outermost_first.get(next) {
                code.edit(|function| {
                    function[id].kind.for_each_operand(|it| outermost_first.push(*it))
                });
                next += 1;
            }
            outermost_first.into_iter().rev().for_each(lift);
            code.extend([stmt]);
        });
        *function = Arc::new(code.finish());
    }
}
