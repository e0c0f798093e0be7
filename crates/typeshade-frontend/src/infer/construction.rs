//! `new`, constructors and `super(...)` (Rule 8.14).

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{self as ir, StmtKind, Type};

use super::arguments::Argument;
use super::calls::{Target, syntax_arguments};
use super::expressions::Meaning;
use super::open::OpenKey;
use super::{Access, Binding, Frame, Infer, Operand};
use crate::classes::{Member, Owner, only_written_instance};
use crate::context::{Checked, Reported};
use crate::instance::{Def, Special};
use crate::scope::{Symbol, joined};
use crate::syntax::{self, Call, Decl, DeclKind, ExprKind, members};
use crate::types::Applied;

/// The state of a constructor's body.
#[derive(Clone, Copy)]
pub struct Construction<'db> {
    /// The class, and the lowest level that this instance initialises.
    lowest: Owner<'db>,
    /// The level whose constructor is being read.
    level: u16,
    /// Whether the object is this instance's own, to be returned.
    returns: bool,
    called_super: bool,
}

impl<'db> Infer<'db> {
    fn constructor_of(&mut self, owner: Owner<'db>) -> Checked<Option<Member<'db>>> {
        let mut found =
            self.cx.lineage(owner.class.decl(self.db))?.find("constructor", false, owner.level);
        Ok(found.find(|member| member.kind == DeclKind::Constructor))
    }

    fn class_named(&mut self, callee: syntax::ExprId) -> Checked<Decl<'db>> {
        let (db, at) = (self.db, self.origin(callee));
        let (what, remedy) = match self.meaning(callee)? {
            Meaning::Symbol(Symbol::Decl(class))
                if class.kind(db) == DeclKind::Class && !class.header(db).is_abstract =>
            {
                return Ok(class);
            }
            Meaning::Symbol(Symbol::Decl(class)) if class.kind(db) == DeclKind::Class => {
                ("an abstract class", "build one of its heirs")
            }
            Meaning::Symbol(Symbol::Decl(other)) if other.kind(db) == DeclKind::Enum => {
                ("an enum", "name one of its members")
            }
            Meaning::Free(name) if crate::predeclared::is_value(name) => {
                ("a builtin", "call it without `new`")
            }
            Meaning::Free(name) => match self.frame.types.names.lookup(
                db,
                self.frame.types.decl,
                name,
                crate::scope::Space::Type,
            ) {
                None if self.frame.types.arg(name).is_none() => {
                    return Err(self.unknown(Code::UnknownName, name, at));
                }
                _ => ("only a type", "write an object literal"),
            },
            _ => ("not a class", "name a class"),
        };
        self.fail(Code::ClassMember, at, format!("`new` needs a class, but this is {what}"), remedy)
    }

    /// The type of `new C<T>(...)`, found without reading the constructor, which may need the type
    /// whose field this initialises.
    pub(super) fn constructed_type(&mut self, expr: syntax::ExprId) -> Option<Checked<Type>> {
        let ExprKind::New(call) = self.syntax(expr) else { return None };
        self.list_kind(call).is_none().then(|| {
            let class = self.applied_class(
                call,
                &mut syntax_arguments(&call.args),
                None,
                self.origin(expr),
            )?;
            Ok(self.cx.shape(class)?.ty.clone())
        })
    }

    fn applied_class(
        &mut self,
        call: &'db Call,
        args: &mut [Argument],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Applied<'db>> {
        let (db, class) = (self.db, self.class_named(call.callee)?);
        let params = &class.header(db).signature.type_params;
        let mut types = None;
        if call.type_args.is_empty() && !params.is_empty() {
            if let Some(expected) = hint
                .and_then(|ty| self.cx.class_of(ty))
                .filter(|expected| expected.decl(db) == class)
            {
                return Ok(expected);
            }
            let own =
                members(db, class).iter().find(|member| member.kind(db) == DeclKind::Constructor);
            types = own
                .map(|own| self.class_arguments(class, *own, args, false))
                .transpose()?
                .flatten();
            // Written numbers decide last, and a fraction rules out an instance of integers.
            let has_float = args.iter().any(|arg| matches!(arg, Argument::Ready(Operand::Number(number)) if number.written.float));
            let has_number =
                args.iter().any(|arg| matches!(arg, Argument::Ready(Operand::Number(_))));
            let suits = |types: &Vec<Type>| {
                !has_float || types.iter().any(|ty| ty.scalar().is_some_and(ir::Scalar::is_float))
            };
            types = types.or_else(|| {
                only_written_instance(
                    db,
                    self.cx.apply(class, Vec::new()),
                    self.frame.types.decl.file(db),
                    has_number,
                )
                .clone()
                .filter(suits)
            });
            if types.is_none() && (has_float || params.iter().any(|param| param.default.is_none()))
            {
                types = own
                    .map(|own| self.class_arguments(class, *own, args, true))
                    .transpose()?
                    .flatten();
            }
        }
        let types = types.map_or_else(
            || self.cx.type_arguments(&self.frame.types, class, &call.type_args, at),
            Ok,
        )?;
        self.cx.declared_type(class, types.clone(), at)?;
        Ok(self.cx.apply(class, types))
    }

    fn constructor_target(
        &mut self,
        def: Def<'db>,
        owner: Owner<'db>,
        receiver: Option<ir::ExprId>,
    ) -> Checked<Target<'db>> {
        static NO_PARAMETERS: syntax::Signature = syntax::Signature {
            type_params: Vec::new(),
            params: Vec::new(),
            result: None,
            types_this: false,
        };
        let class = Target {
            signature: &NO_PARAMETERS,
            ..Target::function(self.db, owner.class.decl(self.db))
        };
        let target = self
            .constructor_of(owner)?
            .map_or(class, |constructor| Target::function(self.db, constructor.decl));
        Ok(Target { def, owner: Some(owner), receiver, ..target })
    }

    pub(super) fn new_expr(
        &mut self,
        call: &'db Call,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Operand> {
        if self.list_kind(call).is_some() {
            return self.new_list(call, None, hint, at);
        }
        let mut args = syntax_arguments(&call.args);
        let class = self.applied_class(call, &mut args, hint, at)?;
        let target = self.constructor_target(Def::New, Owner { class, level: 0 }, None)?;
        let (db, here) = (self.db, self.frame.types.decl.parent(self.db));
        let may_build = match target.decl.header(db).visibility {
            syntax::Visibility::Public => true,
            syntax::Visibility::Private => here == target.decl.parent(db),
            syntax::Visibility::Protected => {
                here.is_some_and(|here| here.kind(db) == DeclKind::Class)
            }
        };
        if !may_build {
            return self.fail(
                Code::ClassMember,
                at,
                "the constructor is not public",
                "use one of the class's static methods",
            );
        }
        self.call(target, &[], &args, None, at)
    }

    /// Builds an object, or runs the part of that which `super(...)` stands for.
    pub(super) fn constructor(
        &mut self,
        owner: Owner<'db>,
        on_existing: bool,
        special: &Special<'db>,
    ) -> Checked<()> {
        let (db, at) = (self.db, self.f.origin);
        let (ty, levels) = (
            self.cx.shape(owner.class)?.ty.clone(),
            &self.cx.lineage(owner.class.decl(db))?.levels,
        );
        let Type::Struct(def) = &ty else { return Err(Reported) };
        let base = if on_existing {
            format!("super_{}_", levels[usize::from(owner.level)].decl.name(db))
        } else {
            String::new()
        };
        self.name(
            joined([&def.name, "_", &base, "new"]),
            joined(["new ", &def.source_name]),
            special,
            0,
        );
        self.prefix = self.f.signature.name.clone();
        if on_existing {
            self.bind_receiver(ty.clone());
        } else if !ty.is_value() {
            return self.fail(
                Code::ClassMember,
                at,
                format!("a `{ty}` can only live in a buffer"),
                "declare a binding of this type",
            );
        }
        let written = self.constructor_of(owner)?;
        if let Some(written) = written {
            let level = Owner { level: written.level, ..owner };
            self.frame = Frame {
                this: self.frame.this,
                ..Frame::new(db, self.cx.member_scope(written.decl, level)?, Some(level))
            };
            self.f.origin = written.decl.origin();
            self.parameters(&written.decl.header(db).signature, special)?;
        }
        (self.exit.result, self.exit.has_signature) =
            (Some(if on_existing { Type::Void } else { ty.clone() }), true);
        if !on_existing {
            self.cx.check_value_size(&ty, at)?;
            let object = self.f.locals.alloc(ir::Local {
                name: "self_".into(),
                ty,
                mutable: false,
                generated: false,
            });
            self.variable(object).access = Access::Fresh;
            self.push(StmtKind::Let(object, None), self.f.origin);
            self.frame.this = Some(self.f.local(object, self.f.origin));
        }
        let level = written.map_or(levels.len() as u16, |written| written.level);
        let has_base = levels.get(usize::from(level) + 1).is_some();
        self.exit.construction = Some(Construction {
            lowest: owner,
            level,
            returns: !on_existing,
            called_super: !has_base,
        });
        if let syntax::Code::Block(statements) =
            written.map_or(&syntax::Code::Absent, |_| &self.frame.body.code)
        {
            if !has_base {
                self.initialise_own_level()?;
            }
            self.statements(statements);
            if self.exit.construction.is_some_and(|state| !state.called_super)
                && !self.gathered.failed
            {
                return self.fail(
                    Code::ClassMember,
                    self.f.origin,
                    "the constructor of an heir does not call `super`",
                    "start it with `super(...)`",
                );
            }
        }
        if crate::checks::flow::exits(&self.block).completes {
            self.finish_construction(self.f.origin)?;
        }
        self.block.pop_if(|last| last.kind == StmtKind::Return(None));
        Ok(())
    }

    /// Runs the initializers of heirs that have no constructor, and returns.
    pub(super) fn finish_construction(&mut self, at: Origin) -> Checked<()> {
        let state = self.exit.construction.ok_or(Reported)?;
        let done = (state.lowest.level..state.level)
            .rev()
            .try_for_each(|level| self.initialise(Owner { level, ..state.lowest }));
        let object = self.frame.this.filter(|_| state.returns).map(|this| self.again(this, at));
        self.push(StmtKind::Return(object), at);
        done
    }

    pub(super) fn super_call(&mut self, call: &'db Call, at: Origin) -> Checked<Operand> {
        let Some(state) =
            self.exit.construction.filter(|state| !state.called_super && self.jumps.is_empty())
        else {
            return self.fail(
                Code::ClassMember,
                at,
                "`super(...)` has nothing to run here",
                "call it once, in the constructor of a class that extends another",
            );
        };
        self.exit.construction = Some(Construction { called_super: true, ..state });
        let base = Owner { level: state.level + 1, ..state.lowest };
        if self.constructor_of(base)?.is_some() || !call.args.is_empty() {
            let receiver = self.frame.this.map(|this| self.again(this, at));
            let target = self.constructor_target(Def::Initialise, base, receiver)?;
            let call = self.call(target, &[], &syntax_arguments(&call.args), None, at)?;
            self.discard(call, at)?;
        } else {
            let levels = self.cx.lineage(base.class.decl(self.db))?.levels.len() as u16;
            (base.level..levels)
                .rev()
                .try_for_each(|level| self.initialise(Owner { level, ..base }))?;
        }
        self.initialise_own_level()?;
        Ok(self.nothing(at))
    }

    /// Assigns the parameter properties of the constructor being read, then its class's initializers.
    fn initialise_own_level(&mut self) -> Checked<()> {
        let owner = self.frame.owner.ok_or(Reported)?;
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
            let Binding::Variable(local) = *self.frame.binding(param.local.ok_or(Reported)?) else {
                return Err(Reported);
            };
            self.set_field(owner.class, &param.name, at, |this, _| {
                Ok(this.f.local(local, at).into())
            })?;
        }
        self.initialise(owner)
    }

    fn initialise(&mut self, owner: Owner<'db>) -> Checked<()> {
        let db = self.db;
        let class = self.cx.lineage(owner.class.decl(db))?.levels[usize::from(owner.level)].decl;
        let fields = members(db, class).iter().filter(|member| member.kind(db) == DeclKind::Field);
        let mut whole = Ok(());
        for &field in
            fields.filter(|field| !field.header(db).is_static && !field.header(db).from_parameter)
        {
            let Some(value) = field.body(db).initializer() else { continue };
            let frame = Frame {
                this: self.frame.this,
                ..Frame::new(db, self.cx.member_scope(field, owner)?, Some(owner))
            };
            let set = self.in_frame(frame, |this| {
                this.set_field(owner.class, field.name(db), field.origin(), |this, ty| {
                    this.expr(value, Some(ty))
                })
            });
            whole = whole.and(set);
        }
        whole
    }

    fn set_field(
        &mut self,
        class: Applied<'db>,
        name: &str,
        at: Origin,
        value: impl FnOnce(&mut Self, &Type) -> Checked<Operand>,
    ) -> Checked<()> {
        let shape = self.cx.shape(class)?;
        let position = *shape.positions.get(name).ok_or(Reported)?;
        let object = self.again(self.frame.this.ok_or(Reported)?, at);
        let place = self.f.part(object, position);
        let ty = self.ty(place).clone();
        let value = value(self, &ty)?;
        let value = self.field_value(shape.fields[position as usize].open, value, &ty, true)?;
        self.write(object, super::places::Write::Capture)?;
        self.push(StmtKind::Assign(place, None, value.id), at);
        Ok(())
    }

    /// A value for a field, whose type its uses may still be deciding.
    pub(super) fn field_value(
        &mut self,
        open: Option<Decl<'db>>,
        value: Operand,
        ty: &Type,
        declared: bool,
    ) -> Checked<super::Typed> {
        match open {
            Some(field) => self.join_open(OpenKey::Decl(field), value),
            None if declared => self.coerce_declared(value, ty),
            None => self.coerce(value, ty),
        }
    }
}
