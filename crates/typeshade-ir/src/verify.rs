//! Checks the invariants of the IR. Tests run it after every pass, so a failure names its cause.

use rustc_hash::FxHashSet;

use crate::typing::builtin_result;
use crate::*;

/// Which forms a module may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sugar {
    /// All of them, as the front end leaves it.
    Allowed,
    /// No written parameter, sequence, nested writing call, composite `?:` or labelled jump.
    Removed,
}

/// A broken invariant: a fault of the compiler, never of the program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid IR in `{function}`: {fault}")]
pub struct VerifyError {
    /// The function that holds it.
    pub function: Name,
    /// What is wrong.
    pub fault: String,
    /// The statement or expression at fault.
    pub origin: Origin,
}

/// Checks every function's types, scopes, jumps, places and effects, and the order of functions.
pub fn verify(module: &Module, sugar: Sugar) -> Result<(), VerifyError> {
    verify_functions(module, 0..module.functions.len(), sugar)
}

/// [`verify`] for the functions at some positions of a module.
pub fn verify_functions(
    module: &Module,
    positions: impl IntoIterator<Item = usize>,
    sugar: Sugar,
) -> Result<(), VerifyError> {
    positions.into_iter().try_for_each(|position| {
        let function = &module.functions[position];
        let mut verifier = Verifier {
            module,
            position,
            function,
            sugar,
            used: FxHashSet::default(),
            declared: FxHashSet::default(),
            visible: Vec::new(),
            targets: Vec::new(),
            origin: function.origin,
        };
        verifier.whole().map_err(|fault| VerifyError {
            function: function.signature.name.clone(),
            fault,
            origin: verifier.origin,
        })
    })
}

type Checked = Result<(), String>;

macro_rules! ensure {
    ($holds:expr, $($fault:tt)*) => {
        if !$holds {
            return Err(format!($($fault)*));
        }
    };
}

struct Verifier<'a> {
    module: &'a Module,
    position: usize,
    function: &'a Function,
    sugar: Sugar,
    used: FxHashSet<ExprId>,
    /// The locals in `visible`.
    declared: FxHashSet<LocalId>,
    visible: Vec<LocalId>,
    /// For each statement that a jump could leave, whether it is a loop.
    targets: Vec<bool>,
    origin: Origin,
}

impl Verifier<'_> {
    fn whole(&mut self) -> Checked {
        let function = self.function;
        let signature = &function.signature;
        ensure!(!self.module.derivatives.wanted.contains_key(&signature.id), "it has no body yet");
        ensure!(function.params.len() == signature.params.len(), "parameter counts differ");
        for (local, param) in function.params.iter().zip(&signature.params) {
            ensure!(function[*local].ty == param.ty, "`{}` has two types", param.name);
            self.sugar(
                param.passing == Passing::Value && function[*local].mutable,
                "written parameter",
            )?;
            self.declare(*local)?;
        }
        self.block(&function.body)?;
        let mut effects = Effects::of_block(function, &function.body);
        // A pass may spell out a check that the place had anyway.
        effects.flags.remove(Effect::MAY_TRAP);
        effects.include(&signature.effects);
        ensure!(effects == signature.effects, "its signature lacks some of {effects:?}");
        Ok(())
    }

    fn sugar(&self, present: bool, name: &str) -> Checked {
        ensure!(!present || self.sugar == Sugar::Allowed, "a {name} remains");
        Ok(())
    }

    fn declare(&mut self, local: LocalId) -> Checked {
        ensure!(self.declared.insert(local), "`{}` is declared twice", self.function[local].name);
        self.visible.push(local);
        Ok(())
    }

    fn scope(&mut self, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        let mark = self.visible.len();
        with_stack(|| check(self))?;
        self.visible.drain(mark..).for_each(|local| _ = self.declared.remove(&local));
        Ok(())
    }

    fn block(&mut self, block: &[Stmt]) -> Checked {
        self.scope(|this| block.iter().try_for_each(|stmt| this.statement(stmt)))
    }

    /// Checks statements that no jump may leave, and keeps their locals visible.
    fn sealed(&mut self, block: &[Stmt]) -> Checked {
        let outer = std::mem::take(&mut self.targets);
        block.iter().try_for_each(|stmt| self.statement(stmt))?;
        self.targets = outer;
        Ok(())
    }

    fn target(&mut self, is_loop: bool, block: &[Stmt]) -> Checked {
        self.targets.push(is_loop);
        self.block(block)?;
        self.targets.pop();
        Ok(())
    }

    fn statement(&mut self, stmt: &Stmt) -> Checked {
        let function = self.function;
        self.origin = stmt.origin;
        match &stmt.kind {
            StmtKind::Let(local, value) => {
                value.map_or(Ok(()), |value| self.typed(value, &function[*local].ty, true))?;
                self.declare(*local)?;
            }
            StmtKind::Assign(place, op, value) => {
                self.expr(*place, false)?;
                self.expr(*value, op.is_none())?;
                self.place(*place, true)?;
                let old = &function[*place].ty;
                let new = &function[*value].ty;
                let stored = op.map_or(Some(new.clone()), |op| op.result(old, new));
                ensure!(op.is_none() || !old.has_narrow(), "`{old}` is computed with");
                ensure!(stored.as_ref() == Some(old), "`{old}` is assigned `{new}` by {op:?}");
            }
            StmtKind::Eval(value) => self.expr(*value, true)?,
            StmtKind::If(condition, then, otherwise) => {
                self.typed(*condition, &Type::BOOL, true)?;
                self.block(then)?;
                self.block(otherwise)?;
            }
            StmtKind::Switch(selector, cases) => self.switch(*selector, cases)?,
            StmtKind::Loop(repeat) => self.scope(|this| {
                this.sealed(&repeat.init)?;
                repeat.condition.map_or(Ok(()), |id| this.typed(id, &Type::BOOL, false))?;
                this.target(true, &repeat.body)?;
                this.scope(|this| this.sealed(&repeat.update))?;
                repeat.repeat_if.map_or(Ok(()), |id| this.typed(id, &Type::BOOL, false))
            })?,
            StmtKind::Block(block) => self.block(block)?,
            StmtKind::Break(skipped) | StmtKind::Continue(skipped) => {
                let breaks = matches!(stmt.kind, StmtKind::Break(_));
                let targets = self.targets.iter().filter(|is_loop| breaks || **is_loop).count();
                ensure!((*skipped as usize) < targets, "a jump has no target");
                self.sugar(*skipped > 0, "labelled jump")?;
            }
            StmtKind::Return(Some(value)) => {
                self.typed(*value, &function.signature.result, true)?
            }
            StmtKind::Return(None) => {
                ensure!(function.signature.result == Type::Void, "a `return` lacks its value");
            }
            StmtKind::Discard => {}
            StmtKind::Log(..) => {
                let mut values = Args::new();
                stmt.kind.for_each_expr(|value| values.push(*value));
                values.into_iter().try_for_each(|value| self.expr(value, false))?;
            }
            StmtKind::Push(array, value) => {
                let element = function[*array].ty.part(0).unwrap_or(Type::Void);
                self.typed(*value, &element, false)?;
            }
        }
        Ok(())
    }

    fn switch(&mut self, selector: ExprId, cases: &[Case]) -> Checked {
        self.expr(selector, true)?;
        let ty = &self.function[selector].ty;
        ensure!(is_integer(ty), "a `switch` selects by `{ty}`");
        ensure!(cases.iter().filter(|case| case.default).count() < 2, "there are two defaults");
        let mut labels = FxHashSet::default();
        for case in cases {
            ensure!(case.default || !case.labels.is_empty(), "a clause has no label");
            for label in &case.labels {
                self.typed(*label, ty, false)?;
                let value = self.function.as_literal(*label);
                ensure!(value.is_some() && labels.insert(value), "a label is no distinct constant");
            }
            self.target(false, &case.body)?;
        }
        Ok(())
    }

    fn place(&self, id: ExprId, written: bool) -> Checked {
        let (name, writable) = match self.function.root(id) {
            Some(Root::Local(local)) => (&self.function[local].name, self.function[local].mutable),
            Some(Root::Global(global)) => {
                let writable = match global.kind {
                    GlobalKind::Private(_) | GlobalKind::Workgroup { .. } => true,
                    GlobalKind::Storage => self.module.globals[&global.id].writable,
                    _ => false,
                };
                (&global.name, writable)
            }
            None => return Err("a value stands where a place must".into()),
        };
        ensure!(writable || !written, "`{name}` is written but immutable");
        Ok(())
    }

    fn typed(&mut self, id: ExprId, expected: &Type, whole: bool) -> Checked {
        self.expr(id, whole)?;
        let found = &self.function[id].ty;
        ensure!(found == expected, "`{found}` stands where `{expected}` must");
        Ok(())
    }

    /// `whole` says that the expression is all that its statement computes.
    fn expr(&mut self, id: ExprId, whole: bool) -> Checked {
        let function = self.function;
        let Expr { kind, ty, origin } = &function[id];
        ensure!(self.used.insert(id), "an expression has two parents");
        if let ExprKind::Sequence(block, _) = kind {
            self.sugar(true, "sequence")?;
            with_stack(|| self.sealed(block))?;
        }
        let mut operands = Args::new();
        kind.for_each_operand(|operand| operands.push(*operand));
        let whole_operand = whole && matches!(kind, ExprKind::Known(..));
        with_stack(|| operands.iter().try_for_each(|operand| self.expr(*operand, whole_operand)))?;
        self.origin = *origin;
        self.sugar(kind.is_writing() && !whole, "nested writing call")?;
        let types: Vec<&Type> = operands.iter().map(|operand| &function[*operand].ty).collect();
        let fits = match (kind, &types[..]) {
            _ if computes_narrow(kind, &types, ty) => false,
            (ExprKind::Literal(literal), _) => *ty == Type::Scalar(literal.scalar()),
            (ExprKind::Local(local), _) => {
                let Local { name, ty: declared, .. } = &function[*local];
                ensure!(self.declared.contains(local), "`{name}` is out of scope");
                declared == ty
            }
            (ExprKind::Global(global), _) => {
                let declared = self.module.globals.get(&global.id);
                ensure!(declared.is_some(), "`{}` is not declared", global.name);
                global.ty == *ty && declared.is_some_and(|declared| declared.global.ty == *ty)
            }
            (ExprKind::Field(_, at), [base @ Type::Struct(_)]) => {
                base.part(*at).as_ref() == Some(ty)
            }
            (ExprKind::Index(..), [base, index]) => {
                is_integer(index)
                    && !matches!(base, Type::Struct(_))
                    && base.part(0).as_ref() == Some(ty)
            }
            (ExprKind::Swizzle(_, lanes), [Type::Vector(width, lane)]) => {
                ty.lanes().is_some_and(|(count, scalar)| {
                    scalar == *lane && lanes[..count.into()].iter().all(|at| at < width)
                })
            }
            (ExprKind::Unary(op, _), [operand]) => {
                let allowed = |scalar: Scalar| match op {
                    UnaryOp::Negate => Domain::Signed.contains(scalar),
                    UnaryOp::Not => scalar == Scalar::Bool,
                    UnaryOp::Complement => scalar.is_integer(),
                };
                *operand == ty && ty.lanes().is_some_and(|(_, scalar)| allowed(scalar))
            }
            (ExprKind::Binary(op, ..), [left, right]) => {
                op.result(left, right).as_ref() == Some(ty)
            }
            (ExprKind::Conditional(..), [condition, then, otherwise]) => {
                self.sugar(ty.lanes().is_none(), "composite `?:`")?;
                **condition == Type::BOOL && *then == ty && *otherwise == ty
            }
            (ExprKind::Construct(_), [] | [Type::Scalar(Scalar::U32), _]) if matches!(ty, Type::Array(made) if made.length.is_none()) => {
                true
            }
            (ExprKind::Construct(_), parts) => constructs(ty, parts),
            (ExprKind::Convert(_), [from]) => {
                ty.lanes().is_some_and(|(_, scalar)| from.with_scalar(scalar) == *ty)
            }
            (ExprKind::Builtin(builtin, args), operands) => {
                if builtin.takes_place() && !args.is_empty() {
                    self.place(args[0], builtin.writes_first_operand())?;
                }
                builtin_result(*builtin, operands, ty.scalar()).as_ref() == Some(ty)
            }
            (ExprKind::Call(callee, args), operands) => {
                self.call(callee, args)?;
                callee.result == *ty
                    && callee.params.iter().map(|p| &p.ty).eq(operands.iter().copied())
            }
            (ExprKind::Bounded(..), [index, length]) => {
                is_integer(index) && **length == Type::U32 && *ty == Type::U32
            }
            (ExprKind::Sequence(..) | ExprKind::Known(..), [inner]) => *inner == ty,
            _ => false,
        };
        let spelled = || types.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        ensure!(fits, "{} over ({}) does not give `{ty}`", describe(kind), spelled());
        Ok(())
    }

    fn call(&self, callee: &Signature, args: &[ExprId]) -> Checked {
        let name = &callee.name;
        let found = self.module.functions.get_full(&callee.id);
        let Some((_, _, target)) = found.filter(|(at, ..)| *at < self.position) else {
            return Err(format!("`{name}` does not come before its caller"));
        };
        let is_callable =
            target.role == Role::Plain || target.is_kernel() && self.function.is_kernel();
        ensure!(is_callable, "`{name}` cannot be called");
        let Signature { params, result, .. } = &*target.signature;
        ensure!(
            *params == callee.params && *result == callee.result,
            "`{name}` has two signatures"
        );
        let references =
            params.iter().zip(args).filter(|(param, _)| param.passing != Passing::Value);
        { references }
            .try_for_each(|(param, arg)| self.place(*arg, param.passing == Passing::Write))
    }
}

fn describe(kind: &ExprKind) -> String {
    match kind {
        ExprKind::Call(callee, _) => format!("`{}`", callee.name),
        ExprKind::Global(global) => format!("`{}`", global.name),
        ExprKind::Sequence(..) => "a sequence".into(),
        _ => format!("{kind:?}"),
    }
}

/// Whether an expression does more with narrow lanes than move them, or convert them from and to
/// 32 bits (Rule 4.9).
fn computes_narrow(kind: &ExprKind, operands: &[&Type], result: &Type) -> bool {
    let is_narrow = |ty: &Type| ty.scalar().and_then(Scalar::narrow).is_some();
    match kind {
        ExprKind::Convert(_) => match (operands[0].scalar(), result.scalar()) {
            (Some(Scalar::Narrow(from)), to) => to != Some(from.wide()),
            (from, Some(Scalar::F16)) => from != Some(Scalar::F32),
            (from, Some(Scalar::Narrow(_))) => {
                !matches!(from, Some(Scalar::I32 | Scalar::U32 | Scalar::F32))
            }
            _ => false,
        },
        ExprKind::Builtin(builtin, _) if builtin.takes_place() => false,
        ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Builtin(..) => {
            is_narrow(result) || operands.iter().any(|ty| is_narrow(ty))
        }
        _ => false,
    }
}

fn is_integer(ty: &Type) -> bool {
    matches!(ty, Type::Scalar(scalar) if scalar.is_integer())
}

fn constructs(ty: &Type, parts: &[&Type]) -> bool {
    match (ty, parts) {
        (_, []) => ty.is_value(),
        // A kernel function makes an array from its length.
        (Type::Array(array), [length]) if array.length.is_none() => is_integer(length),
        (Type::Vector(width, lane), _) => {
            let lanes = parts.iter().map(|part| part.lanes().filter(|(_, scalar)| scalar == lane));
            let count: Option<u32> = lanes.map(|lanes| Some(u32::from(lanes?.0))).sum();
            count == Some(1) || count == Some((*width).into())
        }
        _ => ty.parts().eq(parts.iter().map(|part| (*part).clone())),
    }
}
