//! Calls of the author's functions, methods and callbacks (Rules 8.6, 8.8, 8.10 and 8.18).

use smallvec::SmallVec;
use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{self as ir, ExprId, Name, Passing, Root, Scalar, StmtKind, Type};

use super::arguments::{Argument, Passed, PassedList};
use super::closures::{Bound, Environment};
use super::expressions::Meaning;
use super::members::{Holder, Receiver};
use super::open::OpenKey;
use super::places::Write;
use super::{Access, Binding, Infer, Operand, Typed};
use crate::classes::{Member, Owner};
use crate::context::{Checked, Reported};
use crate::facts::Demands;
use crate::instance::{CallSite, Callee, Def, Instance, Special, Summary, summary};
use crate::scope::Symbol;
use crate::syntax::{self, Call, Decl, DeclKind, ExprKind, Signature, TypeRef};
use crate::types::TypeScope;
use crate::{Db, limits};

/// Something to call, before its arguments are known.
pub struct Target<'db> {
    pub def: Def<'db>,
    /// The declaration that holds its signature.
    pub decl: Decl<'db>,
    pub signature: &'db Signature,
    pub owner: Option<Owner<'db>>,
    pub receiver: Option<ExprId>,
    pub env: Environment<'db>,
}

impl<'db> Target<'db> {
    pub fn member(db: &'db dyn Db, holder: &Holder<'db>, member: Member<'db>) -> Self {
        Self {
            owner: Some(holder.owner(member)),
            receiver: holder.object,
            ..Self::function(db, member.decl)
        }
    }

    pub fn function(db: &'db dyn Db, decl: Decl<'db>) -> Self {
        Self {
            def: Def::Function(decl),
            decl,
            signature: &decl.header(db).signature,
            owner: None,
            receiver: None,
            env: Environment::default(),
        }
    }
}

impl Passed<'_> {
    fn mark(&self) -> Option<&str> {
        self.param?
            .decorators
            .iter()
            .map(|decorator| decorator.name.as_str())
            .find(|name| matches!(*name, "inout" | "out"))
    }
}

pub fn syntax_arguments(args: &[syntax::ExprId]) -> SmallVec<[Argument; 4]> {
    args.iter().map(|arg| Argument::Syntax(*arg)).collect()
}

impl<'db> Infer<'db> {
    pub(super) fn call_expr(
        &mut self,
        expr: syntax::ExprId,
        call: &'db Call,
        hint: Option<&Type>,
    ) -> Checked<Operand> {
        let (at, callee_at) = (self.origin(expr), self.origin(call.callee));
        let meaning = match self.syntax(call.callee) {
            ExprKind::Member(object, name, node) => {
                return self.method_call(expr, call, *object, name, self.at(*node), hint);
            }
            ExprKind::Super => return self.super_call(call, at),
            ExprKind::Closure(closure) => {
                let target = self.closure_target(*closure, "inline", at)?;
                return self.call(target, &call.type_args, &syntax_arguments(&call.args), hint, at);
            }
            ExprKind::Local(local) => {
                match (self.frame.body.locals[*local].function, self.frame.binding(*local)) {
                    (Some(closure), _) => {
                        let target = self.closure_target(closure, "", at)?;
                        return self.call(
                            target,
                            &call.type_args,
                            &syntax_arguments(&call.args),
                            hint,
                            at,
                        );
                    }
                    (_, Binding::Callback(bound)) => {
                        return self.callback_call(&bound.clone(), &call.args, at);
                    }
                    _ => self.meaning(call.callee)?,
                }
            }
            _ => self.meaning(call.callee)?,
        };
        self.call_meaning(meaning, call, hint, callee_at, at)
    }

    fn call_meaning(
        &mut self,
        meaning: Meaning<'db>,
        call: &'db Call,
        hint: Option<&Type>,
        callee_at: Origin,
        at: Origin,
    ) -> Checked<Operand> {
        match meaning {
            Meaning::Free(name) => self.predeclared_call(name, call, hint, callee_at, at),
            Meaning::Math(name) => self.math_call(&name, &call.args, hint, at),
            Meaning::Symbol(Symbol::Decl(decl)) if decl.kind(self.db) == DeclKind::Function => {
                let target = self.function_target(decl, at)?;
                self.call(target, &call.type_args, &syntax_arguments(&call.args), hint, at)
            }
            Meaning::Symbol(Symbol::Decl(decl)) if decl.kind(self.db) == DeclKind::Class => self
                .fail(
                    Code::ClassMember,
                    callee_at,
                    "a class cannot be called",
                    format!("write `new {}(...)`", decl.name(self.db)),
                ),
            Meaning::Symbol(Symbol::Decl(decl)) if decl.kind(self.db) == DeclKind::Mixin => self
                .fail(
                    Code::Unsupported,
                    callee_at,
                    "a mixin runs at compile time",
                    "apply it after `extends`",
                ),
            _ => self.fail(
                Code::UnknownFunction,
                callee_at,
                "this is not a function",
                "rename it if it hides the function that is meant",
            ),
        }
    }

    pub(super) fn function_target(&mut self, decl: Decl<'db>, at: Origin) -> Checked<Target<'db>> {
        let header = decl.header(self.db);
        if !header.decorators.is_empty() && header.stage().is_some() {
            let message =
                format!("`{}` is an entry, which only the host can start", decl.name(self.db));
            return self.fail(
                Code::Unsupported,
                at,
                message,
                "move the shared code into a plain function",
            );
        }
        Ok(Target::function(self.db, decl))
    }

    fn method_call(
        &mut self,
        expr: syntax::ExprId,
        call: &'db Call,
        object: syntax::ExprId,
        name: &'db Name,
        name_at: Origin,
        hint: Option<&Type>,
    ) -> Checked<Operand> {
        let at = self.origin(expr);
        let in_chain = self.chain.whole == Some(expr);
        let receiver = match self.syntax(object) {
            ExprKind::New(list) if name == "fill" && self.list_kind(list).is_some() => {
                return self.new_list(list, Some(call), hint, at);
            }
            ExprKind::Call(inner) if in_chain => {
                Receiver::Plain(Meaning::Value(self.chain_link(object, inner)?))
            }
            _ => self.receiver(object)?,
        };
        if let Some(holder) = self.holder(&receiver, at)? {
            let member = self.visible_member(&holder, name, true, name_at)?;
            if member.kind != DeclKind::Method || member.is_abstract {
                let what =
                    if member.kind == DeclKind::Method { "abstract here" } else { "not a method" };
                return self.fail(
                    Code::ClassMember,
                    name_at,
                    format!("`{name}` is {what}"),
                    "call a method that has a body",
                );
            }
            self.chain.whole = in_chain.then_some(expr);
            return self.call(
                Target::member(self.db, &holder, member),
                &call.type_args,
                &syntax_arguments(&call.args),
                hint,
                at,
            );
        }
        match receiver {
            Receiver::Plain(Meaning::Free(library)) if library == "console" => {
                self.console_call(name, &call.args, name_at, at)
            }
            Receiver::Plain(Meaning::Free(library)) if library == "Array" && name == "from" => {
                self.array_from(call, hint, at)
            }
            Receiver::Plain(Meaning::Value(_)) if *self.syntax(object) == ExprKind::This => self
                .fail(
                    Code::StructShape,
                    at,
                    "the field's type cannot be worked out from a method of its own class",
                    "annotate the field",
                ),
            Receiver::Plain(Meaning::Value(value)) => {
                let value = self.concrete(value)?;
                self.array_call(value, name, call, hint, name_at, at)
            }
            _ => {
                let meaning = self.recoded(Code::UnknownName, Code::UnknownFunction, |this| {
                    this.member(receiver, name, name_at, at)
                });
                self.call_meaning(meaning?, call, hint, name_at, at)
            }
        }
    }

    /// A call before the dot of another. If it returns `this`, it becomes a statement and the chain
    /// goes on with its receiver (Rule 7.2, row 15).
    fn chain_link(&mut self, expr: syntax::ExprId, call: &'db Call) -> Checked<Operand> {
        self.chain.whole = Some(expr);
        let value = ir::with_stack(|| self.call_expr(expr, call, None))?;
        match (value, self.chain.last) {
            (Operand::Typed(typed), Some((last, receiver))) if typed.id == last => {
                self.push(StmtKind::Eval(last), self.origin(expr));
                Ok(self.f.duplicate(receiver).into())
            }
            _ => Ok(value),
        }
    }

    /// Where the types of a target's signature are written.
    pub(super) fn target_scope(&mut self, target: &Target<'db>) -> Checked<TypeScope<'db>> {
        match (target.def, target.owner) {
            (Def::Closure(..), _) => Ok(self.frame.types.clone()),
            (Def::Function(decl), Some(owner)) => self.cx.member_scope(decl, owner),
            (Def::New | Def::Initialise, Some(owner)) => {
                let level = self
                    .cx
                    .lineage(owner.class.decl(self.db))?
                    .find("constructor", false, owner.level)
                    .next()
                    .map_or(0, |found| found.level);
                self.cx.member_scope(target.decl, Owner { level, ..owner })
            }
            _ if target.decl.file(self.db) == self.frame.types.decl.file(self.db) => {
                Ok(TypeScope {
                    decl: target.decl,
                    names: self.frame.types.names,
                    args: Vec::new(),
                    this: None,
                    lengths: Vec::new(),
                })
            }
            _ => Ok(TypeScope::of(self.db, target.decl, Vec::new())),
        }
    }

    pub(super) fn instance_of(&self, target: &Target<'db>) -> Instance<'db> {
        let special = (target.env.special != Special::default())
            .then(|| Box::new(target.env.special.clone()));
        Instance::new(self.db, self.cx.world, target.def, target.owner, special)
    }

    /// Looks up what an instance offers, and records the call.
    pub(super) fn callee(&mut self, instance: Instance<'db>, at: Origin) -> Checked<&'db Callee> {
        if self.constant_only {
            let code = if self.frame.types.decl.kind(self.db) == DeclKind::Variable {
                Code::ModuleVariable
            } else {
                Code::TypeMismatch
            };
            return self.fail(
                code,
                at,
                "functions and constructors do not run at compile time",
                "build the value in the function that reads it",
            );
        }
        let depth = instance.depth(self.db);
        if depth >= limits::TYPE_DEPTH {
            self.gathered.endless = true;
            return self.fail(
                Code::Recursion,
                at,
                "each call here needs a new copy of the function, without end",
                "rewrite the recursion as a loop",
            );
        }
        let is_new =
            depth > self.depth && !self.gathered.calls.iter().any(|known| known.0 == instance);
        self.gathered.calls.push(CallSite(instance, at));
        match summary(self.db, instance) {
            Summary::Ready(callee) if callee.is_kernel => {
                let message = format!(
                    "`{}` is a kernel function, which only the host can call",
                    callee.signature.source_name
                );
                self.fail(
                    Code::Unsupported,
                    at,
                    message,
                    "move the shared code into a function that is not exported",
                )
            }
            Summary::Ready(callee) => {
                self.gathered.weight =
                    self.gathered.weight.saturating_add(if is_new { callee.weight + 1 } else { 0 });
                self.gathered
                    .sharing
                    .extend(callee.sharing.clone().map(|sharing| (callee.signature.id, sharing)));
                Ok(callee)
            }
            other => {
                self.gathered.endless |= *other == Summary::Endless;
                Err(Reported)
            }
        }
    }

    pub(super) fn call(
        &mut self,
        mut target: Target<'db>,
        type_args: &[TypeRef],
        args: &[Argument],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Operand> {
        let (in_chain, writes) =
            (self.chain.whole.is_some_and(|whole| self.origin_is(whole, at)), self.gathered.writes);
        let passed = self.arguments(&mut target, type_args, args, at)?;
        // The count misses an argument that was typed earlier, such as the value for a setter.
        let wrote_earlier = |arg: &Argument| match arg {
            Argument::Ready(Operand::Typed(value)) => {
                self.f.any_expr(value.id, |expr| expr.kind.is_writing())
            }
            _ => false,
        };
        let unordered = self.gathered.writes != writes || args.iter().any(wrote_earlier);
        self.finish_call(target, passed, in_chain, unordered, hint, at)
    }

    fn origin_is(&self, expr: syntax::ExprId, at: Origin) -> bool {
        (expr.into_raw().into_u32() as usize) < self.frame.body.exprs.len()
            && self.origin(expr) == at
    }

    /// What a method may do to a receiver that is no place: `new C()` is fresh.
    pub(super) fn temporary_access(&self, value: ExprId) -> Access {
        match &self.f[value].kind {
            ir::ExprKind::Construct(_) => Access::Fresh,
            ir::ExprKind::Call(callee, _) if callee.source_name.starts_with("new ") => {
                Access::Fresh
            }
            ir::ExprKind::Sequence(_, value) => self.temporary_access(*value),
            _ => Access::Shared,
        }
    }

    /// Makes the call. `unordered` says that an argument has a writing call.
    pub(super) fn finish_call(
        &mut self,
        mut target: Target<'db>,
        mut passed: PassedList<'db>,
        in_chain: bool,
        unordered: bool,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Operand> {
        let reached = |this: &Self, receiver| matches!(this.f.root(receiver), Some(Root::Local(root)) if target.env.slots.contains(&root));
        let mut routed = target.receiver.filter(|receiver| reached(self, *receiver));
        let (mut callee, mut receiver) = loop {
            if let Some(place) = routed {
                self.stabilise(place);
                target.env.special.this = Some(self.route(&mut target.env, place)?);
            }
            let callee = self.callee(self.instance_of(&target), at)?;
            let own = target.receiver.filter(|_| routed.is_none());
            // A callee that also names the receiver's variable works on that variable itself.
            match own.filter(|receiver| {
                self.names_global(
                    callee,
                    *receiver,
                    callee.signature.params[target.env.slots.len()].passing,
                )
            }) {
                Some(place) => routed = self.gathered.calls.pop().and(Some(place)),
                None => break (callee, own),
            }
        };
        let mut open = None;
        if callee.open_result {
            let hinted = hint.and_then(Type::scalar).filter(|scalar| *scalar != Scalar::Bool);
            match hinted.map_or_else(|| self.open.get(OpenKey::Node(at)), Err) {
                Ok(id) => open = Some(id),
                Err(Scalar::F32) => {}
                Err(scalar) => {
                    self.gathered.calls.pop();
                    target.env.special.result = Some(Type::Scalar(scalar));
                    callee = self.callee(self.instance_of(&target), at)?;
                }
            }
        }
        let chains = in_chain && callee.chainable;
        // A capture is read during the call, so after all that the receiver writes.
        let writes = |object: ExprId| self.f.any_expr(object, |expr| expr.kind.is_writing());
        let unordered = unordered || !target.env.slots.is_empty() && receiver.is_some_and(writes);
        if let Some(object) = receiver {
            let written = callee.signature.params[target.env.slots.len()].passing == Passing::Write;
            let access = self.temporary_access(object);
            if chains || unordered || written && access == Access::Fresh {
                let is_place = self.f.root(object).is_some();
                if written && !is_place && access != Access::Fresh {
                    self.write(object, Write::Method)?;
                }
                receiver = Some(self.placed("_chain", object, access));
            }
        }
        // A receiver or a capture is read during the call, after the arguments have had their effects.
        if unordered && (target.receiver.is_some() || !target.env.slots.is_empty()) {
            (0..passed.len())
                .for_each(|position| passed[position].value = self.hold(passed[position]));
        }
        let id = self.assemble(callee, &target.env.slots, receiver, &passed, at)?;
        self.chain.last = receiver.or(routed).filter(|_| chains).map(|place| (id, place));
        Ok(Typed { open, ..Typed::plain(id) }.into())
    }

    /// Evaluates an argument now: the value of a copy, or the indices of a reference.
    pub(super) fn hold(&mut self, passed: Passed<'db>) -> ExprId {
        if passed.mark().is_none()
            && !(passed.is_list && self.f.root(passed.value).is_some())
            && self.ty(passed.value).is_value()
        {
            return self.fixed("_arg", passed.value);
        }
        self.stabilise(passed.value);
        passed.value
    }

    /// Whether a place lies in a global that the callee names too, and one of the two writes it.
    fn names_global(&self, callee: &Callee, place: ExprId, passing: Passing) -> bool {
        let effects = &callee.signature.effects;
        matches!(self.f.root(place), Some(Root::Global(global)) if effects.writes.contains(global.id) || passing == Passing::Write && effects.uses.contains(global.id))
    }

    /// Puts the operands in order, and checks those that are references.
    fn assemble(
        &mut self,
        callee: &'db Callee,
        slots: &[ir::LocalId],
        receiver: Option<ExprId>,
        passed: &[Passed<'db>],
        at: Origin,
    ) -> Checked<ExprId> {
        let signature = &callee.signature;
        let mut args = ir::Args::new();
        let mut references: SmallVec<[(ExprId, Passing); 4]> = SmallVec::new();
        for (&slot, param) in slots.iter().zip(&signature.params) {
            let variable = self.read_variable(slot, at);
            if let (Some(open), Some(scalar)) =
                (variable.open, param.ty.scalar().filter(|scalar| *scalar != Scalar::F32))
            {
                self.open.demand(
                    open,
                    if scalar == Scalar::I32 { Demands::INTEGER } else { Demands::exactly(scalar) },
                );
            }
            if param.passing == Passing::Write {
                self.write(variable.id, Write::Capture)?;
            }
            self.gathered.roles.captured.push(variable.id);
            references.push((variable.id, param.passing));
            args.push(variable.id);
        }
        if let Some(object) = receiver {
            let passing = signature.params[args.len()].passing;
            if passing == Passing::Write {
                self.write(object, Write::Method)?;
            }
            references.push((object, passing));
            args.push(object);
        }
        for (argument, param) in passed.iter().zip(&signature.params[args.len()..]) {
            let (place, mark) = (argument.value, argument.mark());
            args.push(place);
            let in_place = mark.is_some() || argument.is_list && self.f.root(place).is_some();
            if !in_place && param.passing == Passing::Value {
                continue;
            }
            let here = self.f[place].origin;
            if self.f.base(place).is_some_and(|base| matches!(self.ty(base), Type::Vector(..))) {
                return self.fail(
                    Code::Reference,
                    here,
                    "a lane of a vector cannot be passed by reference",
                    "copy it into a `let`, and assign it back",
                );
            }
            match mark.filter(|_| param.ty.is_value()) {
                Some(_) => self.write(place, Write::Reference)?,
                None if param.passing == Passing::Write => self.write(place, Write::Contents)?,
                None => {}
            }
            self.gathered.roles.assigned.extend((mark == Some("out")).then_some(place));
            let shares_root = |(other, passing): &(ExprId, Passing)| {
                self.f.root(*other) == self.f.root(place)
                    && (*passing == Passing::Write || param.passing == Passing::Write)
            };
            if references.iter().any(shares_root) || self.names_global(callee, place, param.passing)
            {
                let name = match self.f.root(place) {
                    Some(Root::Local(local)) => self.f[local].name.clone(),
                    Some(Root::Global(global)) => global.source_name.clone(),
                    None => return Err(Reported),
                };
                let message = format!(
                    "`{}` can reach `{name}` in two ways, and writes it",
                    signature.source_name
                );
                return self.fail(
                    Code::ReferenceAlias,
                    here,
                    message,
                    "let it reach the variable one way only; if one side should keep the old value, pass it a separate copy",
                );
            }
            references.push((place, param.passing));
        }
        self.gathered.writes += u32::from(signature.is_writing());
        Ok(self.f.call(signature, args, at))
    }

    fn callback_call(
        &mut self,
        bound: &Bound<'db>,
        args: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<Operand> {
        if args.len() != bound.offered.len() {
            let message = format!(
                "the call has {} arguments, but the function takes {}",
                args.len(),
                bound.offered.len()
            );
            return self.fail(Code::Arity, at, message, "pass one for each parameter of its type");
        }
        let writes = self.gathered.writes;
        let values = args
            .iter()
            .zip(&bound.offered)
            .map(|(arg, ty)| Ok(self.expr_as(*arg, ty)?.id))
            .collect::<Checked<ir::Args>>()?;
        self.invoke(bound, &values, self.gathered.writes != writes, at).map(Into::into)
    }

    /// Calls a callback with as many of the offered values as it takes.
    pub(super) fn invoke(
        &mut self,
        bound: &Bound<'db>,
        values: &[ExprId],
        unordered: bool,
        at: Origin,
    ) -> Checked<ExprId> {
        let callee = self.callee(bound.instance, at)?;
        let mut passed: PassedList<'db> =
            values.iter().map(|&value| Passed { value, param: None, is_list: false }).collect();
        let dropped = &values[callee.signature.params.len() - bound.slots.len()..];
        let may_trap = |value: &ExprId| {
            ir::Effects::of_expr(&self.f, *value).flags.contains(ir::Effect::MAY_TRAP)
        };
        if unordered
            || self.f.signature.source_name != "array method" && dropped.iter().any(may_trap)
        {
            (0..passed.len())
                .for_each(|position| passed[position].value = self.hold(passed[position]));
        }
        self.assemble(callee, &bound.slots, None, &passed, at)
    }
}
