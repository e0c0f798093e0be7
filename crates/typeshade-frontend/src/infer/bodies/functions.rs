//! The start and the end of a function: its role and its written result (Rules 8.19 and 8.22).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Contents, TextureClass, Type};

use super::frame::{OpenFunction, ResultUse};
use super::inference::Inference;
use crate::faults::{CallFault, Checked, Reported};
use crate::resolve::is_gradient;
use crate::syntax::{self, Code, Decl, ExprKind as Syntax, Pattern, Signature};
use crate::typed::{
    Access, Block, Caller, Def, Function, FunctionId, FunctionKind, Instance, Lane, Leaf,
    NumberKind, NumberResult, Outcome, Owner, ResultChoice, Specialisation, VariableId,
    VariableKind, class_of,
};

/// Whether every `return` of a body, and there is one, is `return this`.
fn always_returns_this(body: &syntax::Body) -> bool {
    let mut seen = None;
    body.code.for_each_statement(|statement| {
        if let syntax::StmtKind::Return(value) = statement.kind {
            *seen.get_or_insert(true) &=
                value.is_some_and(|value| body.exprs[value].kind == Syntax::This);
        }
    });
    seen == Some(true)
}

fn is_unsized_array(ty: &Type) -> bool {
    matches!(ty, Type::Array(array) if array.length.is_none())
}

impl<'db> Inference<'db> {
    /// Reads an instance, and tells whether it has a signature.
    pub fn instance(&mut self, instance: Instance<'db>) -> bool {
        let db = self.db;
        let plain = Specialisation::default();
        let specialisation = instance.specialisation(db).as_deref().unwrap_or(&plain);
        self.begin_function(FunctionKind::Declared, self.frame.types.decl.origin());
        let (body, has_signature) =
            self.block(|this| match (instance.def(db), instance.owner(db)) {
                (Def::Function(decl), _) if is_gradient(db, decl) => this.gradient_function(decl),
                (Def::Function(decl), owner) => this.declared_function(decl, owner, specialisation),
                (def, owner) => {
                    this.constructor(owner.ok_or(Reported)?, def == Def::New, specialisation)
                }
            });
        self.function.failures += u32::from(has_signature.is_err());
        self.end_function(body) && has_signature.is_ok()
    }

    /// Gives a function its place in the tree, before those inside it.
    pub fn begin_function(&mut self, kind: FunctionKind, origin: Origin) -> FunctionId {
        self.tree.functions.push(Function {
            kind,
            origin,
            receiver: None,
            params: Default::default(),
            captures: Vec::new(),
            result: Type::Void,
            result_lane: Lane::Fixed,
            body: Block::default(),
            is_broken: true,
            is_wrong_callback: false,
        });
        FunctionId::at(self.tree.functions.len() - 1)
    }

    /// Completes the function that is being read, and tells whether its result is known.
    pub fn end_function(&mut self, body: Block) -> bool {
        let open = &mut self.function;
        let function = &mut self.tree[open.id];
        function.body = body;
        function.receiver = self.frame.this;
        function.params = std::mem::take(&mut open.params);
        function.result = open.result.clone().unwrap_or(Type::Void);
        function.result_lane = open.result_lane;
        function.is_broken = open.failures > 0;
        function.is_wrong_callback = open.result_use == ResultUse::Imposed && !open.has_return;
        open.result.is_some() || open.failures == 0
    }

    /// What a call of the instance gives, once the unknowns are solved.
    pub fn outcome(&mut self, number: Option<NumberResult>) -> Outcome {
        let main = &self.tree[FunctionId::MAIN];
        let is_written = self.frame.types.decl.header(self.db).signature.result.is_some();
        match number {
            // The use that decides it may be in a statement with an error.
            Some(_) if main.is_broken && !is_written => Outcome::Failed,
            Some(number) => Outcome::Number(number),
            _ => Outcome::Known(main.result.clone(), self.leaf_of(main.result_lane)),
        }
    }

    fn declared_function(
        &mut self,
        decl: Decl<'db>,
        owner: Option<Owner<'db>>,
        specialisation: &Specialisation,
    ) -> Checked<()> {
        let header = decl.header(self.db);
        if let Some(owner) = owner {
            self.frame.types = self.cx.member_scope(decl, owner)?;
        }
        self.frame.types.args.extend_from_slice(&specialisation.type_args);
        if let Some(ty) = self.frame.types.this.clone() {
            self.declare_receiver(ty);
        }
        self.function.is_entry = !header.decorators.is_empty() && header.stage().is_some();
        let params = self.parameters(&header.signature, specialisation, &[]);
        let result = self.result_type(&header.signature, specialisation);
        if let Some(owner) = owner.filter(|owner| owner.level > 0) {
            self.inherit_result(decl, owner)?;
        }
        let role = self.choose_role(decl, specialisation, params.and(result).is_err());
        self.code(&self.frame.body.code, result.and(role));
        if !header.decorators.is_empty() && params.is_ok() && self.function.failures == 0 {
            self.function.failures += u32::from(self.derivative_rule(decl).is_err());
        }
        params.and(result).and(role)
    }

    /// An inherited member that returns `this`, or `new this()`, returns the heir (Rules 8.10 and 8.13).
    fn inherit_result(&mut self, decl: Decl<'db>, owner: Owner<'db>) -> Checked<()> {
        let db = self.db;
        let body = self.frame.body;
        let Some(written) = self.function.result.as_ref().and_then(class_of) else { return Ok(()) };
        let builds_this = |expr: &syntax::Expr| matches!(&expr.kind, Syntax::New(call) if body.exprs[call.callee].kind == Syntax::This);
        if self.cx.lineage(owner.class.decl(db))?.includes(written.decl(db))
            && (always_returns_this(body)
                || decl.header(db).is_static && body.exprs.values().any(builds_this))
        {
            self.function.result = None;
        }
        Ok(())
    }

    pub fn declare_receiver(&mut self, ty: Type) -> VariableId {
        let origin = self.frame.types.decl.origin();
        let receiver = self.add_variable(
            typeshade_ir::Local::RECEIVER.into(),
            ty,
            VariableKind::Receiver,
            Access::Fresh,
            origin,
        );
        *self.frame.this.insert(receiver)
    }

    pub fn result_type(
        &mut self,
        signature: &'db Signature,
        specialisation: &Specialisation,
    ) -> Checked<()> {
        if let Some(written) = signature.result.as_ref().filter(|written| !written.is_nested_list())
        {
            let ty = self.cx.resolve_type(&self.frame.types, written)?;
            let leaf = self.cx.leaf(&self.frame.types, written);
            let is_for_host = specialisation.number_result == ResultChoice::ForHost
                && self.function.id == FunctionId::MAIN
                && (self.function.is_entry
                    || self.frame.types.names.is_exported(self.db, self.frame.types.decl));
            let is_open = leaf == Leaf::Number && matches!(ty, Type::Scalar(_)) && !is_for_host;
            let lane = if is_open { self.open_result() } else { self.lane_for(&leaf, &ty) };
            if is_unsized_array(&ty) {
                self.function.result_list = Some((ty, lane));
            } else {
                self.function.result = Some(ty);
                self.function.result_lane = lane;
            }
        } else if let Some(imposed) = &specialisation.result {
            self.function.result = Some(imposed.clone());
            self.function.result_use =
                if *imposed == Type::Void { ResultUse::Dropped } else { ResultUse::Imposed };
        }
        if let ResultChoice::As(lane) = specialisation.number_result {
            self.function.result = Some(Type::Scalar(lane));
            self.function.result_lane = self.lane_of_kind(NumberKind::kept_in(lane));
        }
        Ok(())
    }

    /// An exported function over unsized arrays or storage textures is a kernel (Rule 8.22). A type
    /// with a fault may have been such an array.
    fn choose_role(
        &mut self,
        decl: Decl<'db>,
        specialisation: &Specialisation,
        has_faulty_type: bool,
    ) -> Checked<()> {
        let db = self.db;
        let is_parallel = |ty: &Type| {
            ty.contents().contains(Contents::UNSIZED)
                || matches!(ty, Type::Texture(texture) if matches!(texture.class, TextureClass::Storage(..)))
        };
        let params = || self.function.params.iter().map(|param| &self.tree[*param]);
        let result = self.function.result.as_ref();
        let has_parallel_data = has_faulty_type
            || params().any(|param| is_parallel(&param.ty))
            || !specialisation.sized_lists.is_empty();
        let is_kernel = self.frame.owner.is_none()
            && !self.function.is_entry
            && specialisation.type_args.is_empty()
            && specialisation.result.is_none()
            && specialisation.caller != Caller::Shader
            && params().all(|param| param.kind != VariableKind::Callback)
            && (has_parallel_data
                || result.is_none()
                    && self.frame.types.names.is_exported(db, decl)
                    && self.returns_made_array())
            && self.frame.types.names.is_exported(db, decl);
        if is_kernel {
            self.tree[FunctionId::MAIN].kind = FunctionKind::Kernel;
        }
        if is_kernel || specialisation.caller == Caller::Host {
            self.function.run_on_host();
        }
        self.check_result_type(decl.origin())
    }

    pub fn check_result_type(&mut self, at: Origin) -> Checked<()> {
        let is_kernel = self.function.at_kernel_top;
        let is_allowed =
            |ty: &&Type| **ty == Type::Void || ty.is_value() || is_kernel && is_unsized_array(ty);
        let Some(ty) = self.function.result.as_ref().filter(|ty| !is_allowed(ty)).cloned() else {
            return Ok(());
        };
        self.fail(
            at,
            CallFault::BadResult { is_unsized: ty.contents().contains(Contents::UNSIZED), ty },
        )
    }

    /// Whether the body ends by returning a list whose length only the run knows.
    fn returns_made_array(&mut self) -> bool {
        let Code::Block(statements) = &self.frame.body.code else { return false };
        let Some(&syntax::StmtKind::Return(Some(result))) =
            statements.last().map(|last| &last.kind)
        else {
            return false;
        };
        let Syntax::Local(local) = *self.syntax(result) else {
            return self.has_run_time_length(result);
        };
        statements.iter().any(|statement| match statement.kind {
            syntax::StmtKind::Let(Pattern::Declare(declared), _, Some(value))
                if declared == local =>
            {
                let local = &self.frame.body.locals[local];
                local.grows && !local.shrinks || self.has_run_time_length(value)
            }
            _ => false,
        })
    }

    fn has_run_time_length(&mut self, list: syntax::ExprId) -> bool {
        self.written_length(list).is_some_and(|length| self.names_parameter(length))
    }

    fn names_parameter(&self, expr: syntax::ExprId) -> bool {
        typeshade_ir::with_stack(|| match self.syntax(expr) {
            Syntax::Local(local) => {
                let mut first_value = None;
                self.frame.body.code.for_each_statement(|statement| match statement.kind {
                    syntax::StmtKind::Let(Pattern::Declare(declared), _, value)
                        if declared == *local =>
                    {
                        first_value = value
                    }
                    _ => {}
                });
                let is_earlier = |value: &syntax::ExprId| {
                    *value < expr && self.frame.body.locals[*local].constant
                };
                first_value.filter(is_earlier).is_none_or(|value| self.names_parameter(value))
            }
            Syntax::Binary(_, left, right) => {
                self.names_parameter(*left) || self.names_parameter(*right)
            }
            Syntax::Call(call) => call.args.iter().any(|arg| self.names_parameter(*arg)),
            _ => false,
        })
    }

    /// Reads a body. If its written result has a fault, its `return` statements are not judged.
    pub fn code(&mut self, code: &'db Code, written_result: Checked<()>) {
        if written_result.is_err() {
            self.function.result_use = ResultUse::Faulty;
            self.function.failures += 1;
        }
        if self.function.result.is_none() && self.frame.body.has_absent {
            code.for_each_statement(|statement| {
                self.function.may_return_absent |= matches!(statement.kind, syntax::StmtKind::Return(Some(value)) if *self.syntax(value) == Syntax::Absent)
            });
        }
        let outcome = match *code {
            Code::Block(ref statements) => return self.statements(statements),
            Code::Value(value) => {
                // `() => (state = next(state))` is a common way to write a generator.
                let is_statement = match self.syntax(value) {
                    Syntax::Assign(target, op, _) => {
                        self.function.result_use != ResultUse::Own
                            || !matches!(self.syntax(*target), Syntax::Local(_))
                            || op.is_some()
                    }
                    other => matches!(other, Syntax::Update { .. } | Syntax::Destructure(..)),
                };
                match &self.function.result {
                    None | Some(Type::Void) if is_statement => self.effect(value),
                    _ => self.return_statement(Some(value), self.origin(value)),
                }
            }
            Code::Absent => Err(Reported),
        };
        self.function.failures += u32::from(outcome.is_err());
    }

    /// Reads a function inside this one, and then goes on with this one.
    pub fn nested_function<R>(
        &mut self,
        function: OpenFunction<'db>,
        read: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = std::mem::replace(&mut self.function, function);
        let storing = self.storing.take();
        let outcome = typeshade_ir::with_stack(|| read(self));
        self.function = outer;
        self.storing = storing;
        outcome
    }
}
