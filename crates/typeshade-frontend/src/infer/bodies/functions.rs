//! The start and the end of a function: its parameters and its result (Rules 8.8, 8.19 and 8.22).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Contents, TextureClass, Type};

use super::frame::{Binding, OpenFunction, ResultUse};
use super::inference::Inference;
use super::target::{Offer, Target, TargetCode, mode_of};
use crate::faults::{CallFault, Checked, ClassFault, Reported, StatementFault};
use crate::output_names::RECEIVER;
use crate::syntax::{self, Code, Decl, DeclKind, ExprKind as Syntax, Param, Pattern, Signature};
use crate::typed::{
    Access, Block, Def, ExprId, ExprKind, Function, FunctionId, FunctionKind, Instance, Lane, Mode,
    Outcome, Owner, Specialisation, StmtKind, VariableId, VariableKind, class_of,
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
    pub fn outcome(&mut self) -> Outcome<'db> {
        let main = &self.tree[FunctionId::MAIN];
        match (&main.kind, main.result_lane) {
            (FunctionKind::Kernel, _) => Outcome::Kernel,
            // The use that decides it may be in a statement with an error.
            (_, Lane::Open(_)) if main.is_broken => Outcome::Failed,
            (_, Lane::Open(unknown)) if let Some(decl) = self.unknowns.follows(unknown) => {
                Outcome::Follows(decl)
            }
            (_, Lane::Open(unknown)) if self.unknowns.demands(unknown).is_empty() => {
                Outcome::Chosen
            }
            _ => Outcome::Known(main.result.clone()),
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
        let params = self.parameters(&header.signature, specialisation, Lane::Fixed);
        let result = self.result_type(&header.signature, specialisation);
        if let Some(owner) = owner.filter(|owner| owner.level > 0) {
            self.inherit_result(decl, owner)?;
        }
        let role = self.choose_role(decl, specialisation, params.and(result).is_err());
        self.code(&self.frame.body.code, result.and(role));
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
        let receiver =
            self.add_variable(RECEIVER.into(), ty, VariableKind::Receiver, Access::Fresh, origin);
        *self.frame.this.insert(receiver)
    }

    /// Declares the parameters. One that has an error is poisoned, so that the body is still read.
    pub fn parameters(
        &mut self,
        signature: &'db Signature,
        specialisation: &Specialisation,
        first_lane: Lane,
    ) -> Checked<()> {
        let mut whole = Ok(());
        for (position, param) in signature.params.iter().enumerate() {
            let local = param.local.ok_or(Reported)?;
            match self.parameter(signature, position, local, specialisation) {
                Ok(variable) => {
                    self.tree[variable].lane = if position == 0 { first_lane } else { Lane::Fixed };
                    self.function.params.push(variable);
                }
                Err(reported) => {
                    self.frame.bind(local, Binding::Poisoned);
                    whole = Err(reported);
                }
            }
        }
        whole
    }

    fn parameter(
        &mut self,
        signature: &'db Signature,
        position: usize,
        local: syntax::LocalId,
        specialisation: &Specialisation,
    ) -> Checked<VariableId> {
        let param = &signature.params[position];
        if let Some(written) = self.cx.function_type(&self.frame.types, param) {
            // Neither the host nor an assignment can pass a function.
            let is_setter = self.function.id == FunctionId::MAIN
                && self.frame.types.decl.kind(self.db) == DeclKind::Setter;
            if self.function.is_entry || is_setter {
                return self.fail(self.at(param.node), CallFault::EntryTakesFunction);
            }
            let scope = written.alias.as_ref().unwrap_or(&self.frame.types);
            let params = written
                .params
                .iter()
                .map(|ty| self.cx.resolve_value_type(scope, ty))
                .collect::<Checked<_>>()?;
            let result = Some(self.cx.resolve_type(scope, written.result)?);
            let variable =
                self.bind_variable(local, Type::Void, VariableKind::Callback, Access::Parameter);
            self.offers.insert(variable, Offer { params, result, accumulator: None });
            return Ok(variable);
        }
        let written = match &param.ty {
            Some(written) => self.resolve_type(written)?,
            None => self.param_type(
                &self.own_target(signature),
                param,
                specialisation.param_types.get(position),
                &[],
            )?,
        };
        let mode = mode_of(param, &written);
        let sized = specialisation.sized_lists.iter().find(|(at, _)| *at as usize == position);
        let access = match written.is_value() {
            false if param.ty.as_ref().is_some_and(syntax::TypeRef::is_readonly) => {
                Access::Readonly
            }
            false if sized.is_some() => Access::List,
            false => Access::Fresh,
            true if mode != Mode::Copy || self.frame.body.locals[local].assigned => {
                Access::Variable
            }
            true => Access::Parameter,
        };
        self.read_plain_default(param, &written);
        let ty = sized.map_or(written, |(_, list)| list.clone());
        Ok(self.bind_variable(local, ty, VariableKind::Parameter(mode), access))
    }

    /// The function that is being read, as the target of a call from its own text.
    fn own_target(&self, signature: &'db Signature) -> Target<'db> {
        Target {
            code: TargetCode::Enclosing,
            signature,
            scope: self.frame.types.clone(),
            owner: self.frame.owner,
            receiver: None,
            specialisation: Specialisation::default(),
        }
    }

    /// Each call reads a default anew; a plain one is checked even if none does.
    fn read_plain_default(&mut self, param: &Param, ty: &Type) {
        let is_plain = |default: &_| {
            matches!(self.syntax(*default), Syntax::Number(_) | Syntax::Bool(_) | Syntax::Name(_))
        };
        if let Some(default) = param.default.filter(is_plain).filter(|_| ty.is_value()) {
            self.function.failures += u32::from(self.expr_as(default, ty).is_err());
        }
    }

    pub fn result_type(
        &mut self,
        signature: &'db Signature,
        specialisation: &Specialisation,
    ) -> Checked<()> {
        let function = &mut self.function;
        match (&signature.result, &specialisation.result) {
            (Some(written), _) => {
                function.result = Some(self.cx.resolve_type(&self.frame.types, written)?)
            }
            (None, Some(imposed)) => {
                function.result = Some(imposed.clone());
                function.result_use =
                    if *imposed == Type::Void { ResultUse::Dropped } else { ResultUse::Imposed };
            }
            (None, None) => {}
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
            is_unsized_array(ty)
                || matches!(ty, Type::Texture(texture) if matches!(texture.class, TextureClass::Storage(..)))
        };
        let params = || self.function.params.iter().map(|param| &self.tree[*param]);
        let result = self.function.result.as_ref();
        let has_parallel_data = has_faulty_type
            || params().any(|param| is_parallel(&param.ty))
            || result.is_some_and(is_unsized_array)
            || !specialisation.sized_lists.is_empty();
        let is_kernel = self.frame.owner.is_none()
            && !self.function.is_entry
            && specialisation.type_args.is_empty()
            && specialisation.result.is_none()
            && params().all(|param| param.kind != VariableKind::Callback)
            && (has_parallel_data
                || result.is_none() && decl.header(db).exported && self.returns_made_array())
            && self.frame.types.names.is_exported(db, decl);
        if is_kernel {
            self.tree[FunctionId::MAIN].kind = FunctionKind::Kernel;
            self.function.is_kernel = true;
            self.function.at_kernel_top = true;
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

    /// Whether the body ends by returning a list that it makes with a parameter in its length.
    fn returns_made_array(&mut self) -> bool {
        let Code::Block(statements) = &self.frame.body.code else { return false };
        let Some(syntax::StmtKind::Return(Some(result))) = statements.last().map(|last| &last.kind)
        else {
            return false;
        };
        let Syntax::Local(result) = *self.syntax(*result) else { return false };
        statements.iter().any(|statement| match statement.kind {
            syntax::StmtKind::Let(Pattern::Declare(local), _, Some(value)) if local == result => {
                self.new_list_call(value).is_some_and(|list| {
                    list.args.iter().any(|length| self.names_parameter(*length))
                })
            }
            _ => false,
        })
    }

    fn names_parameter(&self, expr: syntax::ExprId) -> bool {
        typeshade_ir::with_stack(|| match self.syntax(expr) {
            Syntax::Local(local) => matches!(self.frame.binding(*local), Binding::Variable(_)),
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
        let outcome = match *code {
            Code::Block(ref statements) => return self.statements(statements),
            Code::Value(value) => {
                let is_statement = matches!(
                    self.syntax(value),
                    Syntax::Assign(..) | Syntax::Update { .. } | Syntax::Destructure(..)
                );
                match &self.function.result {
                    None | Some(Type::Void) if is_statement => self.effect(value),
                    _ => self.return_statement(Some(value), self.origin(value)),
                }
            }
            Code::Absent => Err(Reported),
        };
        self.function.failures += u32::from(outcome.is_err());
    }

    pub fn return_statement(&mut self, value: Option<syntax::ExprId>, at: Origin) -> Checked<()> {
        let function = &self.function;
        let returned = match value {
            Some(value) if function.result_use == ResultUse::Faulty => {
                self.silently(|this| this.expr_or_nothing(value, None)).and(Err(Reported))
            }
            Some(value) if function.is_loop_body() && function.result_use == ResultUse::Dropped => {
                self.effect(value).map(|()| None)
            }
            Some(value)
                if function.constructing.is_some() && *self.syntax(value) != Syntax::This =>
            {
                self.expr(value, None)
                    .and_then(|_| self.fail(at, ClassFault::ConstructorReturnsValue))
            }
            _ if function.constructing.is_some() || function.result_use == ResultUse::Faulty => {
                Ok(None)
            }
            _ => self.returned_value(value, at),
        };
        self.function.has_return = true;
        // After an error the statement still ends its path, so that no more errors follow.
        self.push(StmtKind::Return(returned.unwrap_or(None)), at);
        returned.map(drop)
    }

    fn returned_value(
        &mut self,
        value: Option<syntax::ExprId>,
        at: Origin,
    ) -> Checked<Option<ExprId>> {
        let is_fixed = self.function.result_lane == Lane::Fixed;
        let hint = self.function.result.clone().filter(|ty| *ty != Type::Void && is_fixed);
        let value = value.map(|value| self.expr_or_nothing(value, hint.as_ref())).transpose()?;
        let is_dropped = |value: &ExprId| {
            *self.ty(*value) == Type::Void || self.function.result_use == ResultUse::Dropped
        };
        let Some(value) = value.filter(|value| !is_dropped(value)) else {
            // Rule 7.2, row 26.
            if let Some(dropped) = value.filter(|value| self.unplaced(*value).is_none()) {
                self.push(StmtKind::Eval(dropped), at);
            }
            let is_wrong_callback =
                self.function.result_use == ResultUse::Imposed && !self.function.has_return;
            return match self.function.result.get_or_insert(Type::Void).clone() {
                Type::Void => Ok(None),
                ty => self.fail(at, StatementFault::ReturnsNothing { ty, is_wrong_callback }),
            };
        };
        let value = match self.function.result.clone() {
            Some(Type::Void) => return self.fail(at, StatementFault::ReturnsValue),
            Some(ty) => self.coerce_to(value, &ty, self.function.result_lane)?,
            None if self.unplaced(value).is_some_and(|number| !number.float)
                && !self.function.is_entry =>
            {
                let unknown = self.unknowns.fresh();
                self.join(unknown, value)?
            }
            None => self.concrete(value).map(|value| self.close_array(value))?,
        };
        let ty = self.ty(value);
        let is_made = matches!(self.tree[value].kind, ExprKind::Variable(made) if self.tree[made].kind == VariableKind::Local);
        if !(ty.is_value() || is_made && self.function.at_kernel_top) {
            return self.fail(at, StatementFault::CannotReturn { ty: ty.clone() });
        }
        if self.function.result.is_none() {
            self.function.result = Some(ty.clone());
            self.function.result_lane = self.tree[value].lane;
        }
        Ok(Some(value))
    }

    /// Reads a function inside this one, and then goes on with this one.
    pub fn nested_function<R>(
        &mut self,
        function: OpenFunction<'db>,
        read: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = std::mem::replace(&mut self.function, function);
        let storing = self.storing.take();
        let initializer = self.initializer;
        let outcome = typeshade_ir::with_stack(|| read(self));
        self.function = outer;
        self.storing = storing;
        self.initializer = initializer;
        outcome
    }
}
