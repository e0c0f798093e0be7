//! Blocks, declarations and branches.

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{self as ir, Local, Scalar, StmtKind, Type};

use super::expressions::Meaning;
use super::open::OpenKey;
use super::{Access, Binding, Infer, Operand, Typed};
use crate::context::{Checked, Reported};
use crate::scope::Space;
use crate::syntax::{self, ExprKind, Pattern, Stmt, TypeRef};

impl<'db> Infer<'db> {
    /// Reads statements as a block of their own.
    pub(super) fn scope(&mut self, statements: &'db [Stmt]) -> ir::Block {
        self.conditionally(|this| {
            this.nested(|this| {
                this.block.reserve_exact(statements.len());
                this.statements(statements);
            })
            .0
        })
    }

    pub(super) fn statements(&mut self, statements: &'db [Stmt]) {
        self.statements_then(statements, |_| ());
    }

    /// Lowers statements and then `last`, which is still in the scope of their declarations.
    pub(super) fn statements_then<R>(
        &mut self,
        statements: &'db [Stmt],
        last: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let (start, lengths) = (self.block.len(), self.frame.types.lengths.len());
        let mut reachable = None;
        ir::with_stack(|| {
            for statement in statements {
                if self.gathered.endless {
                    break;
                }
                self.gathered.failed |= self.statement(statement).is_err();
                let jumps = |last: &ir::Stmt| {
                    matches!(
                        last.kind,
                        StmtKind::Return(_) | StmtKind::Break(_) | StmtKind::Continue(_)
                    )
                };
                reachable = reachable.or(self.block[start..]
                    .last()
                    .filter(|last| jumps(last))
                    .map(|_| self.block.len()));
            }
        });
        let outcome = last(self);
        for statement in statements {
            if let syntax::StmtKind::Function(local) = statement.kind {
                self.check_if_uncalled(local);
            }
        }
        self.block.truncate(reachable.unwrap_or(usize::MAX));
        if self.frame.types.lengths.len() > lengths {
            self.frame.types.lengths.truncate(lengths);
            let mut own = self.block.split_off(start);
            own.retain(|stmt| !matches!(stmt.kind, StmtKind::Let(local, _) if self.known(local).is_some_and(|known| known.unused_name)));
            self.block.append(&mut own);
        }
        outcome
    }

    pub(super) fn statement(&mut self, statement: &'db Stmt) -> Checked<()> {
        let at = self.at(statement.node);
        match &statement.kind {
            syntax::StmtKind::Let(pattern, ty, value) => {
                let declared = self.declaration(pattern, ty.as_deref(), *value, at);
                if declared.is_err() {
                    self.poison(pattern, ty.as_deref());
                }
                declared
            }
            syntax::StmtKind::Expr(expr) => self.effect(*expr),
            syntax::StmtKind::Return(value) => self.return_statement(*value, at),
            syntax::StmtKind::If(arms, otherwise) => self.if_chain(arms, otherwise),
            syntax::StmtKind::Block(statements) => {
                let block = self.scope(statements);
                self.push(StmtKind::Block(block), at);
                Ok(())
            }
            syntax::StmtKind::Loop(_)
            | syntax::StmtKind::ForOf(..)
            | syntax::StmtKind::Switch(..)
            | syntax::StmtKind::Labelled(..) => self.breakable(statement, Vec::new()),
            syntax::StmtKind::Break(label) => self.jump(label.as_ref(), false, at),
            syntax::StmtKind::Continue(label) => self.jump(label.as_ref(), true, at),
            syntax::StmtKind::Function(_) => Ok(()),
        }
    }

    /// Keeps the names of a failed declaration, with their written type if there is one.
    pub(super) fn poison(&mut self, pattern: &Pattern, written: Option<&TypeRef>) {
        pattern.for_each_local(&mut |local| self.frame.bind(local, Binding::Poisoned));
        if let (Pattern::Declare(local), Some(Ok(ty))) =
            (pattern, written.map(|written| self.resolve(written)))
        {
            self.new_variable(*local, ty, Access::Variable);
        }
    }

    fn is_free(&self, expr: syntax::ExprId, wanted: &str) -> bool {
        let types = &self.frame.types;
        matches!(self.syntax(expr), ExprKind::Name(name) if name == wanted && types.names.lookup(self.db, types.decl, name, Space::Value).is_none())
    }

    /// Reads an expression whose value is not used.
    pub(super) fn effect(&mut self, expr: syntax::ExprId) -> Checked<()> {
        let at = self.origin(expr);
        match self.syntax(expr) {
            ExprKind::Assign(target, None, value) if self.is_free(*target, "_") => {
                self.effect(*value)
            }
            ExprKind::Assign(..) | ExprKind::Update { .. } => {
                self.assignment(expr, false).map(drop)
            }
            ExprKind::Call(_) | ExprKind::New(_) => {
                self.chain.whole = Some(expr);
                let value = self.expr_or_nothing(expr, None)?;
                if self.only_builds_a_value(expr) {
                    return Err(self.unused(at));
                }
                self.discard(value, at)
            }
            ExprKind::Comma(parts) => {
                parts.iter().try_for_each(|part| ir::with_stack(|| self.effect(*part)))
            }
            ExprKind::Destructure(pattern, value) => {
                let value = match self.syntax(*value) {
                    ExprKind::Array(values) => return self.swap(pattern, values, at),
                    _ => self.expr(*value, None)?,
                };
                self.destructure(pattern, value, at)
            }
            ExprKind::Conditional(test, yes, no) => {
                self.branch_on(*test, Some(*yes), Some(*no), at)
            }
            ExprKind::Binary(syntax::Operator::Plain(ir::BinaryOp::LogicalAnd), test, yes) => {
                self.branch_on(*test, Some(*yes), None, at)
            }
            ExprKind::Binary(syntax::Operator::Plain(ir::BinaryOp::LogicalOr), test, no) => {
                self.branch_on(*test, None, Some(*no), at)
            }
            _ if self.is_free(expr, "discard") => {
                self.push(StmtKind::Discard, at);
                Ok(())
            }
            _ => self.expr_or_nothing(expr, None).and_then(|_| Err(self.unused(at))),
        }
    }

    /// `[a, b] = [b, a]`, whose values need not have one type.
    fn swap(
        &mut self,
        pattern: &'db Pattern,
        values: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<()> {
        let Pattern::Array(targets, _) = pattern else {
            return self.fail(
                Code::TypeMismatch,
                at,
                "a list has no fields",
                "match it with `[...]`",
            );
        };
        if targets.len() != values.len() {
            return self.fail(
                Code::Arity,
                at,
                format!("{} values are assigned to {} targets", values.len(), targets.len()),
                "give one value for each",
            );
        }
        let kept = values.iter().map(|value| {
            Ok(match self.expr(*value, None)? {
                Operand::Typed(typed) => Typed { id: self.fixed("_d", typed.id), ..typed }.into(),
                number => number,
            })
        });
        let kept: Vec<_> = kept.collect::<Checked<_>>()?;
        targets.iter().zip(kept).try_for_each(|(target, value)| self.destructure(target, value, at))
    }

    /// `c ? f() : g()`, `c && f()` or `c || g()` as a statement.
    fn branch_on(
        &mut self,
        test: syntax::ExprId,
        yes: Option<syntax::ExprId>,
        no: Option<syntax::ExprId>,
        at: Origin,
    ) -> Checked<()> {
        let condition = self.condition(test)?;
        let [(yes, first), (no, second)] = [yes, no].map(|arm| {
            self.conditionally(|this| {
                this.nested(|this| arm.map_or(Ok(()), |arm| ir::with_stack(|| this.effect(arm))))
            })
        });
        self.push(StmtKind::If(condition.id, yes, no), at);
        first.and(second)
    }

    /// Whether a call is of a constructor, `select` or a fold, none of which is a statement.
    fn only_builds_a_value(&self, expr: syntax::ExprId) -> bool {
        let ExprKind::Call(call) = self.syntax(expr) else { return false };
        let ExprKind::Name(name) = self.syntax(call.callee) else { return false };
        let builds = crate::predeclared::numeric_type(name).is_some()
            || matches!(
                name.as_str(),
                "array" | "fill" | "select" | "sum" | "zip" | "any" | "all" | "none"
            );
        builds && self.is_free(call.callee, name)
    }

    fn unused(&mut self, at: Origin) -> Reported {
        self.cx.report(
            Code::Unsupported,
            at,
            "the value is computed and then dropped",
            "assign it, or delete the statement",
        )
    }

    /// Pushes a call as a statement.
    pub(super) fn discard(&mut self, value: Operand, at: Origin) -> Checked<()> {
        let typed = self.concrete(value)?;
        let id = self.flatten(typed.id);
        match &self.f[id].kind {
            ir::ExprKind::Call(..) => self.push(StmtKind::Eval(id), at),
            ir::ExprKind::Builtin(builtin, _) if *builtin != ir::Builtin::Select => {
                self.push(StmtKind::Eval(id), at)
            }
            _ if *self.ty(id) == Type::Void => {}
            _ => _ = self.fixed("_unused", id),
        }
        Ok(())
    }

    /// Whether an initializer builds a value that nothing else can share (Rule 6.10).
    fn is_fresh(&self, expr: syntax::ExprId) -> bool {
        match self.syntax(expr) {
            ExprKind::New(_)
            | ExprKind::Object(_)
            | ExprKind::Array(_)
            | ExprKind::Binary(..)
            | ExprKind::Unary(..) => true,
            ExprKind::Claim(inner, _) => ir::with_stack(|| self.is_fresh(*inner)),
            ExprKind::Conditional(_, yes, no) => {
                ir::with_stack(|| self.is_fresh(*yes) && self.is_fresh(*no))
            }
            ExprKind::Call(call) => match self.syntax(call.callee) {
                ExprKind::Name(name) => {
                    let builds = crate::predeclared::numeric_type(name).is_some()
                        || matches!(name.as_str(), "array" | "fill" | "zip");
                    builds && self.is_free(call.callee, name)
                }
                ExprKind::Member(object, name, _) => {
                    name == "map"
                        || self.is_free(*object, "Array")
                        || ir::with_stack(|| self.is_fresh(*object))
                }
                _ => false,
            },
            _ => false,
        }
    }

    fn declaration(
        &mut self,
        pattern: &'db Pattern,
        written: Option<&TypeRef>,
        value: Option<syntax::ExprId>,
        at: Origin,
    ) -> Checked<()> {
        let ty = written.map(|written| self.resolve(written)).transpose()?;
        let Some(value) = value else {
            let Pattern::Declare(local) = pattern else { return Err(Reported) };
            let Some(ty) = ty else {
                return self.fail(
                    Code::UnknownType,
                    at,
                    "the variable has neither a type nor a value",
                    "annotate it, as in `let x: f32`",
                );
            };
            self.check_local_type(&ty, at)?;
            let variable = self.new_variable(*local, ty, Access::Variable);
            self.f[variable].mutable = true;
            self.gathered
                .roles
                .unassigned
                .extend((!self.frame.body.locals[*local].asserted).then_some(variable));
            self.push(StmtKind::Let(variable, None), at);
            return Ok(());
        };
        match (self.syntax(value), pattern) {
            (ExprKind::Name(math), Pattern::Object(_)) if self.is_free(value, "Math") => {
                return self.destructure_math(pattern, math);
            }
            (ExprKind::Member(object, ..), Pattern::Declare(local))
                if self.is_free(*object, "Math") =>
            {
                if let Meaning::Math(function) = self.meaning(value)? {
                    self.frame.bind(*local, Binding::Math(function));
                    return Ok(());
                }
            }
            (ExprKind::Array(values), Pattern::Array(targets, _))
                if ty.is_none()
                    && values.len() == targets.len()
                    && !matches!(targets.last(), Some(Pattern::Rest(_)))
                    && !values
                        .iter()
                        .any(|value| matches!(self.syntax(*value), ExprKind::Spread(_))) =>
            {
                return self.swap(pattern, values, at);
            }
            _ => {}
        }
        (self.chain.whole, self.initializer) = (Some(value), Some(self.origin(value)));
        let operand = self.expr(value, ty.as_ref())?;
        match (pattern, &ty) {
            (Pattern::Declare(local), _) => {
                let fresh = self.is_fresh(value) && !written.is_some_and(TypeRef::is_readonly);
                self.declare(*local, operand, ty, fresh, at)
            }
            (_, Some(ty)) => self
                .coerce(operand, ty)
                .and_then(|whole| self.destructure(pattern, whole.into(), at)),
            (_, None) => self.destructure(pattern, operand, at),
        }
    }

    fn check_local_type(&mut self, ty: &Type, at: Origin) -> Checked<()> {
        if !ty.is_value() {
            return self.fail(
                Code::Unsupported,
                at,
                format!("a variable cannot hold a copy of `{ty}`"),
                "use the binding itself, or name it with `const`",
            );
        }
        self.cx.check_value_size(ty, at)
    }

    pub(super) fn new_variable(
        &mut self,
        local: syntax::LocalId,
        ty: Type,
        access: Access,
    ) -> ir::LocalId {
        let name = self.frame.body.locals[local].name.clone();
        let variable = self.f.locals.alloc(Local { name, ty, mutable: false, generated: false });
        self.variable(variable).access = access;
        self.frame.bind(local, Binding::Variable(variable));
        variable
    }

    /// Declares a local with a value.
    pub(super) fn declare(
        &mut self,
        local: syntax::LocalId,
        value: Operand,
        ty: Option<Type>,
        fresh: bool,
        at: Origin,
    ) -> Checked<()> {
        let source = &self.frame.body.locals[local];
        let mut untyped = None;
        let value = match (value, &ty) {
            (_, Some(ty)) => Typed { inferred: false, ..self.coerce_declared(value, ty)? },
            (Operand::Number(number), None) if source.constant => {
                untyped = Some(number.written.named());
                let fits = (number.written.value() as f32).is_finite();
                if fits { self.concrete(value)? } else { self.typed_number(number, Scalar::F64)? }
            }
            (Operand::Number(number), None) if !number.written.float => {
                self.join_open(OpenKey::Node(self.at(source.node)), value)?
            }
            (_, None) => self.concrete(value)?,
        };
        let ty = self.ty(value.id).clone();
        let made_here =
            !ty.is_value() && matches!(self.f[value.id].kind, ir::ExprKind::Construct(_));
        if source.constant
            && !ty.is_value()
            && self.f.root(value.id).is_some()
            && !matches!(ty, Type::Atomic(_))
        {
            self.stabilise(value.id);
            self.frame.bind(local, Binding::Place(value.id));
            return Ok(());
        }
        if matches!(ty, Type::Atomic(_)) {
            return self.fail(
                Code::TypeMismatch,
                at,
                "an atomic cannot be read directly",
                "use `atomicLoad`",
            );
        }
        if !(made_here && source.constant) {
            self.check_local_type(&ty, at)?;
        }
        let access = match source.constant {
            false => Access::Variable,
            true if fresh && !matches!(ty, Type::Scalar(_)) => Access::Fresh,
            true => Access::Shared,
        };
        let known = (value.constant && access == Access::Shared)
            .then(|| self.constant(value.id))
            .flatten()
            .map(std::borrow::Cow::into_owned);
        let id = self.flatten(value.id);
        let variable = self.new_variable(local, ty, access);
        if let Some(number) = untyped
            .map(|written| written.value())
            .or(known.as_ref().and_then(|known| Some(known.literal()?.to_f64())))
        {
            self.frame.types.lengths.push((source.name.clone(), number));
        }
        *self.variable(variable) = super::Variable {
            access,
            open: value.open,
            inferred: value.inferred,
            writes: 0,
            unused_name: untyped.is_some(),
            value: known,
            initial: Some(id),
        };
        if let Some(written) = untyped {
            self.frame.bind(local, Binding::Number(written, Some(variable)));
        }
        self.push(StmtKind::Let(variable, Some(id)), at);
        Ok(())
    }

    fn if_chain(&mut self, arms: &'db [syntax::Arm], otherwise: &'db [Stmt]) -> Checked<()> {
        let mut read = smallvec::SmallVec::<[_; 1]>::new();
        for arm in arms {
            let condition = match read.is_empty() {
                true => self.condition(arm.condition).map(|condition| self.flatten(condition.id)),
                false => self
                    .conditionally(|this| this.condition(arm.condition))
                    .map(|condition| condition.id),
            };
            let condition = condition.unwrap_or_else(|_| self.failed_condition());
            read.push((condition, self.scope(&arm.body), self.at(arm.node)));
        }
        let mut rest = self.scope(otherwise);
        while let Some((condition, body, at)) = read.pop() {
            let statement = StmtKind::If(condition, body, std::mem::take(&mut rest)).at(at);
            if read.is_empty() { &mut self.block } else { &mut rest }.push(statement);
        }
        Ok(())
    }

    /// Stands for a condition with an error, so that the rest is still checked.
    pub(super) fn failed_condition(&mut self) -> ir::ExprId {
        self.gathered.failed = true;
        self.f.literal(ir::Literal::Bool(false), self.f.origin)
    }
}
