//! `new`, constructors and `super(...)` (Rule 8.14).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Scalar, Type};

use super::coercion::hint_for;
use super::frame::{Binding, Constructing, Frame};
use super::generics::Evidence;
use super::inference::Inference;
use super::names::Named;
use super::target::{Operand, Target, TargetCode, arguments_of};
use crate::faults::{Checked, ClassFault, Reported};
use crate::infer::items::only_written_instance;
use crate::infer::type_scope::TypeScope;
use crate::resolve::Symbol;
use crate::syntax::{self, Call, Decl, DeclKind, ExprKind as Syntax, members};
use crate::typed::{
    Applied, Construction, Def, ExprId, FunctionId, FunctionKind, Member, Owner, Specialisation,
    StmtKind, class_of,
};

static NO_PARAMETERS: syntax::Signature = syntax::Signature {
    type_params: Vec::new(),
    params: Vec::new(),
    result: None,
    types_this: false,
};

impl<'db> Inference<'db> {
    fn constructor_of(&mut self, owner: Owner<'db>) -> Checked<Option<Member<'db>>> {
        Ok(self.cx.lineage(owner.class.decl(self.db))?.constructor(owner.level))
    }

    fn class_named(&mut self, callee: syntax::ExprId) -> Checked<Decl<'db>> {
        let db = self.db;
        let fault = match self.named(callee)? {
            Named::Symbol(Symbol::Decl(decl)) => match decl.kind(db) {
                DeclKind::Class if !decl.header(db).is_abstract => return Ok(decl),
                DeclKind::Class => ClassFault::NewAbstract,
                DeclKind::Enum => ClassFault::NewEnum,
                _ => ClassFault::NewOther,
            },
            Named::Predeclared(_) => ClassFault::NewBuiltin,
            _ => ClassFault::NewOther,
        };
        self.fail(self.origin(callee), fault)
    }

    /// The type of `new C<T>(...)`, found without reading the constructor, which may need the type
    /// whose field this initialises.
    pub fn constructed_type(&mut self, expr: syntax::ExprId) -> Option<Checked<Type>> {
        let Syntax::New(call) = self.syntax(expr) else { return None };
        (!self.is_list_constructor(call)).then(|| {
            let class =
                self.applied_class(call, &mut arguments_of(&call.args), None, self.origin(expr))?;
            Ok(self.cx.shape(class)?.ty.clone())
        })
    }

    fn applied_class(
        &mut self,
        call: &'db Call,
        args: &mut [Operand],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Applied<'db>> {
        let db = self.db;
        let class = self.class_named(call.callee)?;
        let mut types = None;
        if call.type_args.is_empty() && !class.header(db).signature.type_params.is_empty() {
            if let Some(expected) =
                hint.and_then(class_of).filter(|expected| expected.decl(db) == class)
            {
                return Ok(expected);
            }
            types = self.unwritten_class_arguments(class, args)?;
        }
        let types = types.map_or_else(
            || self.cx.type_arguments(&self.frame.types, class, &call.type_args, at),
            Ok,
        )?;
        class_of(&self.cx.declared_type(class, types, at)?).ok_or(Reported)
    }

    /// The type arguments that the values of a `new` give, or else the only ones that the file writes.
    fn unwritten_class_arguments(
        &mut self,
        class: Decl<'db>,
        args: &mut [Operand],
    ) -> Checked<Option<Vec<Type>>> {
        let db = self.db;
        let own = members(db, class).iter().find(|member| member.kind(db) == DeclKind::Constructor);
        let by = |this: &mut Self, args: &mut [Operand], evidence: &[Evidence]| {
            own.map_or(Ok(None), |own| this.class_arguments(class, *own, args, evidence))
        };
        if let Some(types) = by(self, args, &[Evidence::Typed])? {
            return Ok(Some(types));
        }
        let values = args
            .iter()
            .filter_map(|arg| if let Operand::Typed(value) = arg { Some(*value) } else { None });
        let numbers: Vec<_> = values.filter_map(|value| self.unplaced(value)).collect();
        // Written numbers decide last, and a fraction rules out an instance of integers.
        let has_float = numbers.iter().any(|number| number.float);
        let suits = |types: &&Vec<Type>| {
            !has_float || types.iter().any(|ty| ty.scalar().is_some_and(Scalar::is_float))
        };
        let written =
            only_written_instance(db, class, self.frame.types.decl.file(db), !numbers.is_empty());
        if let Some(types) = written.as_ref().filter(suits) {
            return Ok(Some(types.clone()));
        }
        let has_defaults =
            class.header(db).signature.type_params.iter().all(|param| param.default.is_some());
        match has_float || !has_defaults {
            true => by(self, args, &[Evidence::Typed, Evidence::Open, Evidence::WrittenNumbers]),
            false => Ok(None),
        }
    }

    fn constructor_target(
        &mut self,
        def: Def<'db>,
        owner: Owner<'db>,
        receiver: Option<ExprId>,
    ) -> Checked<Target<'db>> {
        let db = self.db;
        let (signature, scope) = match self.constructor_of(owner)? {
            Some(written) => {
                let level = Owner { level: written.level, ..owner };
                (&written.decl.header(db).signature, self.cx.member_scope(written.decl, level)?)
            }
            None => (
                &NO_PARAMETERS,
                TypeScope::of(
                    db,
                    owner.class.decl(db),
                    self.cx.shape(owner.class)?.args[0].clone(),
                ),
            ),
        };
        let specialisation = Specialisation::default();
        Ok(Target {
            code: TargetCode::Declared(def),
            signature,
            scope,
            owner: Some(owner),
            receiver,
            specialisation,
        })
    }

    pub fn new_expr(
        &mut self,
        call: &'db Call,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        if self.is_list_constructor(call) {
            return self.new_list(call, None, hint, at);
        }
        let mut args = arguments_of(&call.args);
        let owner = Owner { class: self.applied_class(call, &mut args, hint, at)?, level: 0 };
        if let Some(constructor) = self.constructor_of(owner)? {
            self.note_use(constructor, owner.class, at);
        }
        let target = self.constructor_target(Def::New, owner, None)?;
        self.call(target, &[], &args, at)
    }

    /// Reads the building of an object, or the part of that which `super(...)` stands for.
    pub fn constructor(
        &mut self,
        owner: Owner<'db>,
        makes_object: bool,
        specialisation: &Specialisation,
    ) -> Checked<()> {
        let db = self.db;
        let class = owner.class.decl(db);
        let ty = self.cx.shape(owner.class)?.ty.clone();
        let levels = self.cx.lineage(class)?.levels.len() as u16;
        if makes_object && !ty.is_value() {
            return self.fail(class.origin(), ClassFault::OnlyInBuffer { ty });
        }
        let written = self.constructor_of(owner)?;
        let level = Owner { level: written.map_or(levels, |written| written.level), ..owner };
        if let Some(written) = written {
            self.frame = Frame::new(db, self.cx.member_scope(written.decl, level)?, Some(level));
            self.tree.reserve(self.frame.body.exprs.len());
            self.tree[FunctionId::MAIN].origin = written.decl.origin();
        }
        self.function.result = Some(if makes_object { ty.clone() } else { Type::Void });
        let signature =
            written.map_or(&NO_PARAMETERS, |written| &written.decl.header(db).signature);
        let params = self.parameters(signature, specialisation, &[]);
        self.declare_receiver(ty);
        let has_base = level.level + 1 < levels;
        self.function.constructing = Some(Constructing { level, called_super: !has_base });
        if written.is_some() {
            if !has_base {
                self.initialise_own_level();
            }
            self.code(&self.frame.body.code, Ok(()));
        }
        let (epilogue, ()) = self.block(|this| this.initialise_levels(owner, level.level));
        let lacks_super_call = self.function.constructing.is_some_and(|state| !state.called_super);
        self.tree[FunctionId::MAIN].kind =
            FunctionKind::Constructor(Construction { makes_object, epilogue, lacks_super_call });
        params
    }

    pub fn super_call(&mut self, call: &'db Call, at: Origin) -> Checked<ExprId> {
        let function = &mut self.function;
        let Some(state) = function
            .constructing
            .as_mut()
            .filter(|state| !state.called_super && function.jumps.is_empty())
        else {
            return self.fail(at, ClassFault::StraySuperCall);
        };
        state.called_super = true;
        let base = Owner { level: state.level.level + 1, ..state.level };
        self.sequence(at, |this| {
            if this.constructor_of(base)?.is_some() || !call.args.is_empty() {
                let receiver = this.frame.this.map(|object| this.read(object, at));
                let target = this.constructor_target(Def::Initialise, base, receiver)?;
                let call = this.call(target, &[], &arguments_of(&call.args), at)?;
                this.push(StmtKind::Eval(call), at);
            } else {
                let levels = this.cx.lineage(base.class.decl(this.db))?.levels.len() as u16;
                this.initialise_levels(base, levels);
            }
            this.initialise_own_level();
            Ok(None)
        })
    }

    /// Assigns the parameter properties of the constructor being read, then its class's initializers.
    fn initialise_own_level(&mut self) {
        let Some(owner) = self.frame.owner else { return };
        for param in self
            .frame
            .types
            .decl
            .header(self.db)
            .signature
            .params
            .iter()
            .filter(|param| param.property)
        {
            let at = self.at(param.node);
            self.set_field(owner.class, &param.name, at, |this, _| {
                match param.local.map(|local| this.frame.binding(local)) {
                    Some(Binding::Variable(variable)) => Ok(this.read(variable, at)),
                    _ => Err(Reported),
                }
            });
        }
        self.initialise_levels(owner, owner.level + 1);
    }

    /// Runs the initializers of the levels from below `end` down to that of `lowest`.
    fn initialise_levels(&mut self, lowest: Owner<'db>, end: u16) {
        let db = self.db;
        let Ok(lineage) = self.cx.lineage(lowest.class.decl(db)) else { return };
        for level in (lowest.level..end).rev() {
            let is_initialised = |member: &&Decl<'db>| {
                member.kind(db) == DeclKind::Field
                    && !member.header(db).is_static
                    && !member.header(db).from_parameter
            };
            for &field in
                members(db, lineage.levels[usize::from(level)].decl).iter().filter(is_initialised)
            {
                self.initialise_field(field, Owner { level, ..lowest });
            }
        }
    }

    fn initialise_field(&mut self, field: Decl<'db>, owner: Owner<'db>) {
        let db = self.db;
        let Some(value) = field.body(db).initializer() else { return };
        let Ok(scope) = self.cx.member_scope(field, owner) else { return };
        let mut frame = Frame::new(db, scope, Some(owner));
        frame.this = self.frame.this;
        self.in_frame(frame, |this| {
            this.set_field(owner.class, field.name(db), field.origin(), |this, hint| {
                this.any_expr(value, hint)
            });
        });
    }

    fn set_field(
        &mut self,
        class: Applied<'db>,
        name: &str,
        at: Origin,
        value: impl FnOnce(&mut Self, Option<&Type>) -> Checked<ExprId>,
    ) {
        let set = || {
            let object = self.read(self.frame.this.ok_or(Reported)?, at);
            let field = self.field(object, class, name, at)?;
            let ty = self.ty(field).clone();
            let lane = self.tree[field].lane;
            let value = value(self, hint_for(&ty, lane))?;
            let value = self.coerce_declared(value, &ty, lane)?;
            self.push(StmtKind::Initialise { field, value }, at);
            Ok(())
        };
        let outcome: Checked<()> = set();
        self.function.failures += u32::from(outcome.is_err());
    }
}
