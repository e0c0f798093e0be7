//! The start and end of an instance: its parameters, its result and its summary.

use std::rc::Rc;
use std::sync::Arc;

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{self as ir, Contents, Name, Passing, Role, StmtKind, TextureClass, Type};

use super::loops::Breakable;
use super::open::{OpenId, OpenKey};
use super::{Access, Binding, Frame, Infer, Operand, Variable};
use crate::checks::{assigned, copies, flow};
use crate::classes::Owner;
use crate::context::{Checked, Context, Reported};
use crate::globals::declaration_of;
use crate::instance::{Callee, Def, Inferred, Instance, Special, Summary};
use crate::scope::{joined, qualified_name};
use crate::syntax::{self, Code as Text, Decl, DeclKind, ExprKind, Signature};
use crate::types::{TypeScope, mangle, shortened};
use crate::{Db, limits};

/// What is known of how the function ends (Rule 8.19).
#[derive(Default)]
pub struct Exit<'db> {
    /// `None` until an annotation or the first `return` gives it.
    pub result: Option<Type>,
    open: Option<OpenId>,
    /// Whether the caller wants no value, so that one which is returned is dropped.
    drops_value: bool,
    /// Whether the result type is that of the parameter which this callback is passed to.
    is_imposed: bool,
    /// `None` before the first `return`; then whether all so far returned `this`.
    returns_this: Option<bool>,
    /// Set in a constructor.
    pub construction: Option<super::construction::Construction<'db>>,
    /// Set once the parameters are typed.
    pub has_signature: bool,
    is_entry: bool,
    /// Whether it is an entry, or a function that says `export`.
    faces_host: bool,
}

/// Infers an instance outside salsa's cache.
pub fn instance<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Inferred<'db> {
    let outer = Context::new(db, instance.world(db));
    let home = match (instance.def(db), instance.owner(db)) {
        (Def::Function(decl) | Def::Closure(decl, _) | Def::Array(_, decl), _) => decl,
        (_, owner) => owner.expect("a constructor has a class").class.decl(db),
    };
    let frame = || Frame::new(db, TypeScope::of(db, home, Vec::new()), instance.owner(db));
    let (infer, outcome) =
        Infer::solve(&outer, frame, instance.func_id(), |infer| infer.walk_instance(instance));
    let text = (!matches!(instance.def(db), Def::Array(..))).then_some(infer.frame.types.decl);
    Inferred { text, ..infer.finish(outcome) }
}

/// Whether every `return` of a body, and there is one, is `return this`.
fn always_returns_this(body: &syntax::Body) -> bool {
    let mut seen = None;
    body.code.for_each_statement(|statement| {
        if let syntax::StmtKind::Return(value) = statement.kind {
            *seen.get_or_insert(true) &=
                value.is_some_and(|value| body.exprs[value].kind == ExprKind::This);
        }
    });
    seen == Some(true)
}

impl<'db> Infer<'db> {
    fn walk_instance(&mut self, instance: Instance<'db>) -> Checked<()> {
        let db = self.db;
        let plain = Special::default();
        let special = instance.special(db).as_deref().unwrap_or(&plain);
        self.depth = instance.depth(db);
        self.bind_slots(special);
        match (instance.def(db), instance.owner(db)) {
            (Def::Function(decl), owner) => self.declared_function(decl, owner, special),
            (Def::Closure(decl, closure), _) => {
                let closure = &decl.body(db).closures[closure];
                self.frame.types.args = special.type_args.clone();
                self.f.origin = self.at(closure.node);
                self.prefix = special
                    .name
                    .strip_suffix(closure.name.as_str())
                    .and_then(|prefix| prefix.strip_suffix('_'))
                    .map_or(special.name.clone(), Name::new);
                let own_args =
                    special.type_args.len().saturating_sub(closure.signature.type_params.len());
                let spelling =
                    if closure.name.is_empty() { "callback" } else { closure.name.as_str() };
                self.name(special.name.clone(), spelling.into(), special, own_args);
                self.parameters(&closure.signature, special)?;
                self.result_type(&closure.signature, special)?;
                self.code(&closure.code)
            }
            (Def::Array(method, _), _) => self.array_function(method, special),
            (def, owner) => {
                self.constructor(owner.ok_or(Reported)?, def == Def::Initialise, special)
            }
        }
    }

    /// Names the function after its type arguments and callbacks (Rule 8.9).
    pub(super) fn name(
        &mut self,
        base: Name,
        source_name: Name,
        special: &Special<'db>,
        own_args: usize,
    ) {
        let mut name = base;
        if special.type_args.len() > own_args || !special.callbacks.is_empty() {
            let types = special.type_args[own_args..].iter().map(|(_, ty)| mangle(ty));
            let callbacks = special.callbacks.iter().filter_map(|callback| {
                self.summary_of(callback.instance).map(|callee| callee.signature.name.to_string())
            });
            name = shortened(
                &[name.to_string()]
                    .into_iter()
                    .chain(types)
                    .chain(callbacks)
                    .collect::<Vec<_>>()
                    .join("_"),
            );
        }
        let signature = self.f.signature_mut();
        (signature.name, signature.source_name) = (name, source_name);
    }

    pub(super) fn summary_of(&self, instance: Instance<'db>) -> Option<&'db Callee> {
        if let Summary::Ready(callee) = crate::instance::summary(self.db, instance) {
            Some(callee)
        } else {
            None
        }
    }

    /// The output and source names of a member, as compiled for its owner.
    fn member_names(&mut self, decl: Decl<'db>, owner: Owner<'db>) -> Checked<(Name, Name)> {
        let (db, class) = (self.db, owner.class.decl(self.db));
        let (is_static, name) = (decl.header(db).is_static, decl.name(db));
        let prefix = match &self.frame.types.this {
            Some(Type::Struct(def)) => def.name.clone(),
            _ => qualified_name(db, class, '_'),
        };
        let is_hidden = owner.level > 0
            && self
                .cx
                .lineage(class)?
                .find(name, is_static, 0)
                .any(|nearer| nearer.level < owner.level);
        let base = decl
            .parent(db)
            .filter(|_| is_hidden)
            .map(|base| format!("super_{}_", base.name(db)))
            .unwrap_or_default();
        let half = match decl.kind(db) {
            DeclKind::Getter => "get_",
            DeclKind::Setter => "set_",
            _ => "",
        };
        Ok((
            joined([&prefix, "_", &base, half, name.trim_start_matches('#')]),
            qualified_name(db, decl, '.'),
        ))
    }

    fn declared_function(
        &mut self,
        decl: Decl<'db>,
        owner: Option<Owner<'db>>,
        special: &Special<'db>,
    ) -> Checked<()> {
        let (db, header) = (self.db, decl.header(self.db));
        let (mut name, source_name) = match owner {
            Some(owner) => {
                self.frame.types = self.cx.member_scope(decl, owner)?;
                self.member_names(decl, owner)?
            }
            None => (qualified_name(db, decl, '_'), qualified_name(db, decl, '.')),
        };
        if let Some(result) = &special.result {
            name = format!("{name}_{result}").into();
        }
        self.frame.types.args.extend_from_slice(&special.type_args);
        self.name(name, source_name, special, 0);
        self.prefix = self.f.signature.name.clone();
        if let Some(ty) = self.frame.types.this.clone() {
            self.bind_receiver(ty);
        }
        self.exit.is_entry = header.stage().is_some();
        self.parameters(&header.signature, special)?;
        self.result_type(&header.signature, special)?;
        if let Some(owner) = owner.filter(|owner| owner.level > 0) {
            self.inherited_result(decl, owner)?;
        }
        self.choose_role(decl, special)?;
        self.exit.faces_host =
            self.exit.is_entry || self.f.is_kernel() || header.exported && owner.is_none();
        self.code(&self.frame.body.code)?;
        self.describe_entry(decl)
    }

    /// An inherited member that returns `this`, or `new this()`, returns the heir (Rules 8.10, 8.13).
    fn inherited_result(&mut self, decl: Decl<'db>, owner: Owner<'db>) -> Checked<()> {
        let (db, body) = (self.db, self.frame.body);
        let Some(written) = self.exit.result.as_ref().and_then(|ty| self.cx.class_of(ty)) else {
            return Ok(());
        };
        let builds_this = |expr: &syntax::Expr| matches!(&expr.kind, ExprKind::New(call) if body.exprs[call.callee].kind == ExprKind::This);
        if self.cx.lineage(owner.class.decl(db))?.includes(written.decl(db))
            && (always_returns_this(body)
                || decl.header(db).is_static && body.exprs.values().any(builds_this))
        {
            self.exit.result = None;
        }
        Ok(())
    }

    pub(super) fn bind_receiver(&mut self, ty: Type) {
        if self.frame.this.is_none() {
            let local = self.f.add_param("self_", ty, Passing::Value);
            self.variable(local).access = Access::Fresh;
            self.gathered.roles.references.push(local);
            self.frame.this = Some(self.f.local(local, self.f.origin));
        }
    }

    pub(super) fn parameters(
        &mut self,
        signature: &'db Signature,
        special: &Special<'db>,
    ) -> Checked<()> {
        let (scope, mut callbacks) = (self.frame.types.clone(), special.callbacks.iter());
        self.f.params.reserve(signature.params.len());
        let mut whole = Ok(());
        self.f.signature_mut().params.reserve(signature.params.len());
        for (position, param) in signature.params.iter().enumerate() {
            let (local, at) = (param.local.ok_or(Reported)?, self.at(param.node));
            if param.name == "self_" && self.frame.this.is_some() {
                whole = self.fail(
                    Code::ClassMember,
                    at,
                    "`self_` is the name of the receiver in the output",
                    "rename the parameter",
                );
            }
            if self.function_type(&scope, param).is_some() {
                let Some(callback) = callbacks.next() else {
                    return self.fail(
                        Code::FunctionShape,
                        at,
                        "this parameter cannot take a function",
                        "call the function by name in the body",
                    );
                };
                self.frame.bind(local, Binding::Callback(Rc::new(callback.bound(&self.f.params))));
                continue;
            }
            let offered = special.param_types.get(position);
            let sized = special.sized_lists.iter().find(|(at, _)| *at as usize == position);
            let bound = match sized {
                Some((_, list)) => self.parameter(param, local, list.clone(), true),
                None => self
                    .param_type(&scope, self.frame.owner, param, offered, None)
                    .and_then(|ty| self.parameter(param, local, ty, false)),
            };
            whole = whole.and(bound);
        }
        whole
    }

    /// `as_list` says that `ty` is a sized array which stands for the unsized one that is written.
    fn parameter(
        &mut self,
        param: &'db syntax::Param,
        local: syntax::LocalId,
        ty: Type,
        as_list: bool,
    ) -> Checked<()> {
        let at = self.at(param.node);
        let marks: Vec<_> = param
            .decorators
            .iter()
            .filter(|decorator| decorator.name == "inout" || decorator.name == "out")
            .collect();
        if !marks.is_empty()
            && (marks.len() > 1 || param.default.is_some() || self.exit.is_entry || param.property)
        {
            return self.fail(
                Code::Reference,
                at,
                "this parameter cannot be a reference",
                "use one of `@inout` and `@out`, without a default, and not on an entry",
            );
        }
        if let Some(stray) = param
            .decorators
            .iter()
            .find(|decorator| !self.exit.is_entry && !marks.contains(decorator))
        {
            let message =
                format!("`@{}` means nothing on a parameter of this function", stray.name);
            self.cx.report(
                if param.property { Code::ClassMember } else { Code::Decorator },
                self.at(stray.node),
                message,
                "remove it, or mark the function as an entry",
            );
        }
        if matches!(ty, Type::Atomic(_)) && marks.is_empty() {
            return self.fail(
                Code::Unsupported,
                at,
                "an atomic cannot be copied into a parameter",
                "mark it `@inout`, or pass its index",
            );
        }
        let in_place = as_list || !ty.is_value() && !ty.contents().contains(Contents::HANDLE);
        if ty.is_value() {
            self.cx.check_value_size(&ty, at)?;
        }
        let access = match ty.is_value() && !as_list {
            false if param.ty.as_ref().is_some_and(syntax::TypeRef::is_readonly) => {
                Access::Readonly
            }
            false if as_list => Access::List,
            false => Access::Fresh,
            true if !marks.is_empty() || self.frame.body.locals[local].assigned => Access::Variable,
            true => Access::Parameter,
        };
        // Each call reads a default anew; a plain one is checked even if none does.
        if let Some(default) = param.default.filter(|default| {
            matches!(
                self.syntax(*default),
                ExprKind::Number(_) | ExprKind::Bool(_) | ExprKind::Name(_)
            )
        }) && ty.is_value()
        {
            _ = self.expr_as(default, &ty);
        }
        let variable = self.f.add_param(param.name.clone(), ty, Passing::Value);
        *self.variable(variable) = Variable { access, ..Variable::default() };
        self.frame.bind(local, Binding::Variable(variable));
        if in_place || !marks.is_empty() {
            self.gathered.roles.references.push(variable);
        }
        if marks.first().is_some_and(|mark| mark.name == "out") && self.f[variable].ty.is_value() {
            self.gathered.roles.outputs.push(variable);
        }
        Ok(())
    }

    fn result_type(&mut self, signature: &'db Signature, special: &Special<'db>) -> Checked<()> {
        self.exit.result = match &signature.result {
            Some(written) => Some(self.cx.resolve_type(&self.frame.types, written)?),
            None => special.result.clone(),
        };
        self.exit.is_imposed = signature.result.is_none() && special.result.is_some();
        self.exit.drops_value = self.exit.is_imposed && special.result == Some(Type::Void);
        self.exit.has_signature = true;
        Ok(())
    }

    /// An exported function over unsized arrays or storage textures is a kernel (Rule 8.22).
    fn choose_role(&mut self, decl: Decl<'db>, special: &Special<'db>) -> Checked<()> {
        let over_arrays = |ty: &Type| matches!(ty, Type::Array(array) if array.length.is_none());
        let over_texels = |ty: &Type| matches!(ty, Type::Texture(texture) if matches!(texture.class, TextureClass::Storage(..)));
        let result = self.exit.result.clone().unwrap_or(Type::Void);
        let parallel = self
            .f
            .signature
            .params
            .iter()
            .any(|param| over_arrays(&param.ty) || over_texels(&param.ty))
            || over_arrays(&result)
            || !special.sized_lists.is_empty()
            || self.exit.result.is_none()
                && decl.header(self.db).exported
                && self.returns_made_array();
        let is_kernel = parallel
            && !self.exit.is_entry
            && self.frame.owner.is_none()
            && self.frame.types.names.is_exported(self.db, decl)
            && self.f.signature.name == qualified_name(self.db, decl, '_');
        if is_kernel {
            self.f.role = Role::Kernel { workgroup_size: None };
            self.at_kernel_top = true;
        }
        if !(result == Type::Void || result.is_value() || is_kernel && over_arrays(&result)) {
            self.exit.has_signature = false;
            let code = if result.contents().contains(Contents::UNSIZED) {
                Code::FunctionShape
            } else {
                Code::Unsupported
            };
            return self.fail(
                code,
                decl.origin(),
                format!("a function cannot return `{result}`"),
                "return a value of a fixed size",
            );
        }
        self.check_decorators(decl)
    }

    /// Whether the body ends by returning a list that it makes with a parameter in its length.
    fn returns_made_array(&self) -> bool {
        let body = self.frame.body;
        let Text::Block(statements) = &body.code else { return false };
        let Some(syntax::StmtKind::Return(Some(result))) = statements.last().map(|last| &last.kind)
        else {
            return false;
        };
        let ExprKind::Local(result) = *self.syntax(*result) else { return false };
        statements.iter().any(|statement| match statement.kind {
            syntax::StmtKind::Let(syntax::Pattern::Declare(local), _, Some(value))
                if local == result =>
            {
                self.new_list_call(value).is_some_and(|list| {
                    list.args.iter().any(|length| self.names_parameter(*length))
                })
            }
            _ => false,
        })
    }

    fn names_parameter(&self, expr: syntax::ExprId) -> bool {
        ir::with_stack(|| match self.syntax(expr) {
            ExprKind::Local(local) => matches!(self.frame.binding(*local), Binding::Variable(_)),
            ExprKind::Binary(_, left, right) => {
                self.names_parameter(*left) || self.names_parameter(*right)
            }
            ExprKind::Call(call) => call.args.iter().any(|arg| self.names_parameter(*arg)),
            _ => false,
        })
    }

    /// Reads a body and settles the result.
    pub(super) fn code(&mut self, code: &'db Text) -> Checked<()> {
        match code {
            Text::Block(statements) => {
                self.block.reserve(statements.len());
                self.statements(statements);
            }
            Text::Value(value) => {
                let is_statement = matches!(
                    self.syntax(*value),
                    ExprKind::Assign(..) | ExprKind::Update { .. } | ExprKind::Destructure(..)
                );
                match &self.exit.result {
                    None | Some(Type::Void) if is_statement => self.effect(*value)?,
                    _ => self.return_statement(Some(*value), self.origin(*value))?,
                }
            }
            Text::Absent => return Err(Reported),
        }
        if self.gathered.failed {
            return Err(Reported);
        }
        let result = self.exit.result.get_or_insert(Type::Void).clone();
        if result == Type::Void {
            self.block.pop_if(|last| last.kind == StmtKind::Return(None));
        } else if flow::exits(&self.block).completes {
            let at = self.f.origin;
            if !self.ends_in_exhaustive_switch(&self.block)
                && self.block.last().is_none_or(|last| last.kind != StmtKind::Discard)
            {
                return self.fail(
                    self.missing_value_code(),
                    at,
                    format!("the function can end without returning a `{result}`"),
                    "add a `return` to every path",
                );
            }
            let zero = self.f.constant(&ir::Value::zero(&result), &result, at);
            self.push(StmtKind::Return(Some(zero)), at);
        }
        Ok(())
    }

    /// A callback that returns no value at all has the wrong type; other functions lack a `return`.
    fn missing_value_code(&self) -> Code {
        if self.exit.is_imposed && self.exit.returns_this.is_none() {
            Code::TypeMismatch
        } else {
            Code::ReturnShape
        }
    }

    pub(super) fn return_statement(
        &mut self,
        value: Option<syntax::ExprId>,
        at: Origin,
    ) -> Checked<()> {
        if self.jumps.first().is_some_and(|target| target.kind == Breakable::Callback) {
            let evaluated = value.map_or(Ok(()), |value| self.effect(value));
            let inner_loops =
                self.jumps.iter().filter(|target| target.kind == Breakable::Loop).count();
            self.push(StmtKind::Continue(inner_loops as u32), at);
            return evaluated;
        }
        if self.exit.construction.is_some() {
            return match value.filter(|value| *self.syntax(*value) != ExprKind::This) {
                Some(value) => self.expr(value, None).and_then(|_| {
                    self.fail(
                        Code::ReturnShape,
                        at,
                        "a constructor returns nothing",
                        "write `return;`",
                    )
                }),
                None => self.finish_construction(at),
            };
        }
        let returned = self.returned_value(value, at);
        // After an error the statement still ends its path, so that no more errors follow.
        self.push(StmtKind::Return(returned.unwrap_or(None)), at);
        returned.map(drop)
    }

    fn returned_value(
        &mut self,
        value: Option<syntax::ExprId>,
        at: Origin,
    ) -> Checked<Option<ir::ExprId>> {
        self.chain.whole = value;
        let hint =
            self.exit.result.clone().filter(|ty| *ty != Type::Void && self.exit.open.is_none());
        let operand = value.map(|value| self.expr_or_nothing(value, hint.as_ref())).transpose()?;
        let is_void =
            matches!(operand, Some(Operand::Typed(typed)) if *self.ty(typed.id) == Type::Void);
        let Some(operand) = operand.filter(|_| !is_void && !self.exit.drops_value) else {
            if let Some(Operand::Typed(typed)) = operand {
                // Rule 7.2, row 26.
                self.discard(typed.into(), at)?;
            }
            let code = self.missing_value_code();
            self.exit.returns_this = Some(false);
            return match self.exit.result.get_or_insert(Type::Void).clone() {
                Type::Void => Ok(None),
                ty => self.fail(
                    code,
                    at,
                    format!("this returns nothing, but the function returns `{ty}`"),
                    "return a value here too",
                ),
            };
        };
        let typed = match (self.exit.result.clone(), self.exit.open, operand) {
            (Some(Type::Void), ..) => {
                return self.fail(
                    Code::ReturnShape,
                    at,
                    "this returns a value, but the function returns none",
                    "drop the value, or declare a result type",
                );
            }
            (_, Some(open), _) => self.meet_open(open, operand)?,
            (Some(ty), None, _) => self.coerce(operand, &ty)?,
            (None, _, Operand::Number(number)) if !number.written.float && !self.exit.is_entry => {
                self.join_open(OpenKey::Result, operand)?
            }
            (None, ..) => self.concrete(operand)?,
        };
        let ty = self.ty(typed.id).clone();
        let is_made = matches!(self.f[typed.id].kind, ir::ExprKind::Local(made) if !self.f.params.contains(&made));
        if !(ty.is_value() || is_made && self.at_kernel_top) {
            let remedy = "return a value of a fixed size, or declare a result such as `f32[]` and return an array that the function made";
            return self.fail(
                Code::FunctionShape,
                at,
                format!("this `{ty}` cannot be returned"),
                remedy,
            );
        }
        if self.exit.result.is_none() {
            (self.exit.result, self.exit.open) = (Some(ty), typed.open);
        }
        let id = self.flatten(typed.id);
        let returned =
            self.chain.last.filter(|(call, _)| *call == id).map_or(id, |(_, receiver)| receiver);
        let is_this = self.frame.this.is_some_and(|this| {
            self.f.root(returned).is_some()
                && self.f.root(returned) == self.f.root(this)
                && self.ty(returned) == self.ty(this)
        });
        self.exit.returns_this = Some(self.exit.returns_this.unwrap_or(true) && is_this);
        Ok(Some(id))
    }

    fn finish(mut self, outcome: Checked<()>) -> Inferred<'db> {
        self.f.body = std::mem::take(&mut self.block);
        let references = std::mem::take(&mut self.gathered.roles.references);
        let passing = |local: &ir::LocalId| match &self.f[*local] {
            local if local.ty.contents().contains(Contents::HANDLE) => Passing::Value,
            _ if !references.contains(local) => Passing::Value,
            local if local.mutable => Passing::Write,
            local if local.ty.is_value() => Passing::Value,
            _ => Passing::Read,
        };
        let passings: smallvec::SmallVec<[_; 8]> = self.f.params.iter().map(passing).collect();
        for local in self
            .f
            .locals
            .values_mut()
            .filter(|local| local.ty.contents().contains(Contents::HANDLE))
        {
            local.mutable = false;
        }
        let sound = outcome.is_ok()
            && !self.gathered.failed
            && !self.cx.findings.iter().any(typeshade_diagnostics::Finding::is_error);
        let effects = ir::Effects::of_block(&self.f, &self.f.body);
        let signature = self.f.signature_mut();
        signature
            .params
            .iter_mut()
            .zip(passings)
            .for_each(|(param, passing)| param.passing = passing);
        signature.effects = effects;
        signature.result = self.exit.result.clone().unwrap_or(Type::Void);
        let mut sharing = None;
        if sound {
            self.cx.findings.extend(assigned::check(&self.f, &self.gathered.roles));
            let (db, world) = (self.db, self.cx.world);
            let around = copies::Surroundings {
                callees: &self.gathered.sharing,
                roles: &self.gathered.roles,
                faces_host: self.exit.faces_host,
                global: &|id| {
                    Some(Context::new(db, world).global(declaration_of(id)).ok()?.global.clone())
                },
            };
            sharing = copies::check(&self.f, around, &mut self.cx.findings);
        }
        let open_result = self.exit.open.is_some_and(|open| self.open.is_free(open));
        let summary = match self.exit.result {
            _ if self.gathered.endless || self.gathered.weight > limits::SPECIALISATIONS => {
                Summary::Endless
            }
            Some(_) if self.exit.has_signature => Summary::Ready(Callee {
                signature: self.f.signature.clone(),
                is_kernel: self.f.is_kernel(),
                open_result,
                chainable: self.exit.returns_this == Some(true),
                weight: self.gathered.weight,
                sharing,
            }),
            _ => Summary::Failed,
        };
        if summary == Summary::Endless && !self.gathered.endless {
            let message = format!(
                "the function needs more than {} specialised copies of others",
                limits::SPECIALISATIONS
            );
            self.cx.report(
                Code::LimitExceeded,
                self.f.origin,
                message,
                "pass fewer distinct types or callbacks",
            );
        }
        let (calls, uncalled, globals) =
            (self.gathered.calls, self.gathered.uncalled, self.gathered.globals);
        Inferred {
            summary,
            function: sound.then(|| Arc::new(self.f)),
            text: None,
            calls,
            uncalled,
            globals,
            learned: self.open.learned,
            constants: self.gathered.constants,
            findings: self.cx.findings,
        }
    }
}
