//! Fields, lanes, elements, accessors and statics (Rules 8.11 to 8.15).

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{self as ir, Builtin, ExprId, ExprKind, GlobalKind, Name, Scalar, Type};

use super::calls::Target;
use super::expressions::Meaning;
use super::open::OpenKey;
use super::{Access, Infer, Number, Operand, Typed, Written};
use crate::classes::{Lineage, Member, Owner};
use crate::context::{Checked, Reported};
use crate::scope::{Space, Symbol, member_of};
use crate::syntax::{self, Decl, DeclKind, Visibility};
use crate::types::Applied;
use crate::{predeclared, suggest};

/// The state of reading a chain of methods that return `this` (Rule 8.10).
#[derive(Default)]
pub struct Chain {
    /// The call that is a whole statement, initializer or result, or a link of such a chain.
    pub whole: Option<syntax::ExprId>,
    /// The last call that returned its receiver, and that receiver.
    pub last: Option<(ExprId, ExprId)>,
}

/// What stands before a dot.
#[derive(Clone)]
pub enum Receiver<'db> {
    Plain(Meaning<'db>),
    Super,
}

/// An object or a class, and where the search for its members starts.
#[derive(Clone, Copy)]
pub struct Holder<'db> {
    pub class: Applied<'db>,
    pub lineage: &'db Lineage<'db>,
    /// `None` for the class itself.
    pub object: Option<ExprId>,
    pub from_level: u16,
}

impl<'db> Holder<'db> {
    /// The nearest member with a name. For an accessor it is either half.
    pub fn nearest(&self, name: &str) -> Option<Member<'db>> {
        self.lineage.find(name, self.object.is_none(), self.from_level).next()
    }

    /// One half of the nearest accessor, which hides both inherited halves (Rule 8.11).
    pub fn half(&self, name: &str, kind: DeclKind) -> Option<Member<'db>> {
        let level = self.nearest(name)?.level;
        self.lineage
            .find(name, self.object.is_none(), level)
            .find(|member| member.level == level && member.kind == kind)
    }

    pub fn owner(&self, member: Member<'db>) -> Owner<'db> {
        Owner { class: self.class, level: member.level }
    }
}

/// The lanes that a swizzle names.
pub fn swizzle(name: &str, width: u8) -> Option<[u8; 4]> {
    let lanes = |letters: &str| {
        let mut lanes = [0; 4];
        for (slot, letter) in lanes.iter_mut().zip(name.chars()) {
            *slot = letters[..usize::from(width)].find(letter)? as u8;
        }
        Some(lanes)
    };
    lanes("xyzw").or_else(|| lanes("rgba")).filter(|_| name.len() <= 4)
}

impl<'db> Infer<'db> {
    /// Reads what stands before a dot. A declared value is read; a container stays a symbol.
    pub(super) fn receiver(&mut self, object: syntax::ExprId) -> Checked<Receiver<'db>> {
        if matches!(self.syntax(object), syntax::ExprKind::Super) {
            return Ok(Receiver::Super);
        }
        Ok(Receiver::Plain(match self.meaning(object)? {
            Meaning::Symbol(Symbol::Decl(decl))
                if !matches!(
                    decl.kind(self.db),
                    DeclKind::Class | DeclKind::Enum | DeclKind::Namespace
                ) =>
            {
                Meaning::Value(
                    self.value_of(Meaning::Symbol(Symbol::Decl(decl)), self.origin(object))?,
                )
            }
            Meaning::Free(name) if !matches!(name.as_str(), "Math" | "console" | "Array") => {
                Meaning::Value(self.value_of(Meaning::Free(name), self.origin(object))?)
            }
            meaning => meaning,
        }))
    }

    /// The class whose members a receiver has, if it is an object, a class or `super`.
    pub(super) fn holder(
        &mut self,
        receiver: &Receiver<'db>,
        at: Origin,
    ) -> Checked<Option<Holder<'db>>> {
        let (class, object, from_level) = match receiver {
            Receiver::Super => match self.frame.owner {
                Some(owner) => {
                    (owner.class, self.frame.this.map(|this| self.again(this, at)), owner.level + 1)
                }
                None => {
                    return self.fail(
                        Code::ClassMember,
                        at,
                        "`super` is only available in a class member",
                        "remove it",
                    );
                }
            },
            Receiver::Plain(Meaning::Symbol(Symbol::Decl(class)))
                if class.kind(self.db) == DeclKind::Class =>
            {
                (self.cx.apply(*class, Vec::new()), None, 0)
            }
            Receiver::Plain(Meaning::Value(Operand::Typed(object))) => {
                match self.cx.class_of(self.ty(object.id)) {
                    Some(class) => (class, Some(object.id), 0),
                    None => return Ok(None),
                }
            }
            Receiver::Plain(_) => return Ok(None),
        };
        Ok(Some(Holder {
            class,
            lineage: self.cx.lineage(class.decl(self.db))?,
            object,
            from_level,
        }))
    }

    /// Finds a member that the code here may use.
    pub(super) fn visible_member(
        &mut self,
        holder: &Holder<'db>,
        name: &Name,
        called: bool,
        at: Origin,
    ) -> Checked<Member<'db>> {
        let (db, class) = (self.db, holder.class.decl(self.db));
        let Some(member) = holder.nearest(name) else {
            let other_side = holder.lineage.find(name, holder.object.is_some(), 0).next().is_some();
            let (code, remedy) = match (other_side, holder.object) {
                (true, Some(_)) => {
                    (Code::ClassMember, format!("it is static; write `{}.{name}`", class.name(db)))
                }
                (true, None) => {
                    (Code::ClassMember, "it belongs to each object; use it on one".to_owned())
                }
                _ => {
                    let code = if called || holder.from_level > 0 {
                        Code::ClassMember
                    } else {
                        Code::UnknownName
                    };
                    (code, suggest::remedy(name, holder.lineage.names(), "declare it"))
                }
            };
            let whose = if holder.from_level > 0 { "the base of " } else { "" };
            return self.fail(
                code,
                at,
                format!("{whose}`{}` has no member `{name}`", class.name(db)),
                remedy,
            );
        };
        if holder.from_level > 0
            && holder.object.is_some()
            && (member.kind == DeclKind::Field || member.decl.header(db).function_field)
        {
            return self.fail(
                Code::ClassMember,
                at,
                format!("`{name}` is a field, which `super` cannot reach"),
                format!("write `this.{name}`"),
            );
        }
        if name.starts_with('#') && member.is_static && member.level > 0 {
            return self.fail(
                Code::ClassMember,
                at,
                format!("`{}` does not inherit `{name}`", class.name(db)),
                "name the class that declares it",
            );
        }
        if member.visibility != Visibility::Public && !self.can_see(member.decl, holder) {
            let how =
                if member.visibility == Visibility::Private { "private" } else { "protected" };
            return self.fail(
                Code::ClassMember,
                at,
                format!("`{name}` is {how} in `{}`", class.name(db)),
                "use a public member",
            );
        }
        Ok(member)
    }

    /// Rule 8.15. What counts is the class whose text holds the use.
    fn can_see(&mut self, member: Decl<'db>, holder: &Holder<'db>) -> bool {
        let db = self.db;
        let visibility = member.header(db).visibility;

        let Some(here) = self
            .frame
            .types
            .decl
            .parent(db)
            .filter(|here| matches!(here.kind(db), DeclKind::Class | DeclKind::Mixin))
        else {
            return false;
        };
        // An heir may override a protected member that this class declares.
        let related = holder.lineage.includes(here)
            || holder.object.is_none()
                && member.parent(db).is_some_and(|base| {
                    self.cx.lineage(here).is_ok_and(|ours| ours.includes(base))
                });
        let level =
            |class| holder.lineage.levels.iter().position(|level| Some(level.decl) == class);
        let inherited = holder.object.is_none()
            || holder
                .lineage
                .find(member.name(db), false, level(Some(here)).unwrap_or(0) as u16)
                .next()
                .is_some();
        Some(here) == member.parent(db)
            || visibility == Visibility::Protected && related && inherited
    }

    /// `receiver.name`, where `name_at` is the name and `at` the whole.
    pub(super) fn member(
        &mut self,
        receiver: Receiver<'db>,
        name: &'db Name,
        name_at: Origin,
        at: Origin,
    ) -> Checked<Meaning<'db>> {
        if let Some(holder) = self.holder(&receiver, at)? {
            let member = self.visible_member(&holder, name, false, name_at)?;
            return match (member.kind, holder.object) {
                (DeclKind::Field, Some(object)) => {
                    let constant = matches!(
                        receiver,
                        Receiver::Plain(Meaning::Value(Operand::Typed(Typed {
                            constant: true,
                            ..
                        })))
                    );
                    Ok(Meaning::Value(
                        self.field(
                            Typed { constant, ..Typed::plain(object) },
                            holder.class,
                            name,
                            at,
                        )?
                        .into(),
                    ))
                }
                (DeclKind::Field, None) => Ok(Meaning::Symbol(Symbol::Decl(member.decl))),
                (DeclKind::Method, _) => Err(self.function_as_value(at)),
                _ => self.get(&holder, name, at).map(Meaning::Value),
            };
        }
        match receiver {
            Receiver::Plain(Meaning::Symbol(container)) => {
                match member_of(self.db, container, name, Space::Value).transpose()? {
                    Some(symbol) => Ok(self.symbol(symbol)),
                    None => {
                        let (code, known) = match container {
                            Symbol::Decl(block) => (
                                Code::UnknownName,
                                syntax::members(self.db, block)
                                    .iter()
                                    .map(|member| member.name(self.db).clone())
                                    .collect(),
                            ),
                            Symbol::Module(file) => {
                                (Code::Import, crate::scope::exported_names(self.db, file))
                            }
                        };
                        let remedy = suggest::remedy(
                            name,
                            known.iter().map(Name::as_str),
                            "declare and export it there",
                        );
                        self.fail(code, name_at, format!("no member `{name}` is exported"), remedy)
                    }
                }
            }
            Receiver::Plain(Meaning::Free(object)) if object == "Math" => {
                match predeclared::constant(name, true) {
                    Some(value) => Ok(Meaning::Value(Operand::Number(Number::new(
                        Written::new(value, true),
                        at,
                    )))),
                    None if predeclared::MATH.contains(&name.as_str()) => {
                        Ok(Meaning::Math(name.clone()))
                    }
                    None => {
                        let otherwise = if Builtin::named(name).is_some() {
                            "call it without `Math.`"
                        } else {
                            "use a WGSL builtin"
                        };
                        self.fail(
                            Code::UnknownName,
                            name_at,
                            format!("`Math` has no `{name}`"),
                            suggest::remedy(name, predeclared::MATH, otherwise),
                        )
                    }
                }
            }
            Receiver::Plain(Meaning::Value(object)) => {
                let object = self.concrete(object)?;
                self.part_named(object, name, name_at, at).map(Meaning::Value)
            }
            _ => Err(self.function_as_value(at)),
        }
    }

    pub(super) fn get(
        &mut self,
        holder: &Holder<'db>,
        name: &Name,
        at: Origin,
    ) -> Checked<Operand> {
        let Some(getter) = holder.half(name, DeclKind::Getter) else {
            return self.fail(
                Code::ClassMember,
                at,
                format!("`{name}` has a setter but no getter"),
                format!("add `get {name}()`"),
            );
        };
        self.call(Target::member(self.db, holder, getter), &[], &[], None, at)
    }

    fn field(
        &mut self,
        object: Typed,
        class: Applied<'db>,
        name: &str,
        at: Origin,
    ) -> Checked<Typed> {
        let shape = self.cx.shape(class)?;
        let position = *shape.positions.get(name).ok_or(Reported)?;
        let info = &shape.fields[position as usize];
        let ty = shape.ty.part(position).ok_or(Reported)?;
        let inferred = info.inferred && ty.scalar().is_some_and(Scalar::is_integer);
        let id = self.f.add(ExprKind::Field(object.id, position), ty, at);
        let open = info.open.and_then(|decl| self.open.get(OpenKey::Decl(decl)).ok());
        Ok(Typed { id, constant: object.constant, open, inferred })
    }

    /// A member of something that is no class: lanes, a length, or a field of a builtin struct.
    fn part_named(
        &mut self,
        object: Typed,
        name: &str,
        name_at: Origin,
        at: Origin,
    ) -> Checked<Operand> {
        let ty = self.ty(object.id).clone();
        let (found, remedy) = match &ty {
            Type::Vector(width, scalar) => {
                let lanes = swizzle(name, *width).map(|lanes| {
                    (
                        ExprKind::Swizzle(object.id, lanes),
                        Type::with_lanes(name.len() as u8, *scalar),
                    )
                });
                (
                    lanes,
                    format!(
                        "use up to four of `{}`, or of `{}`",
                        &"xyzw"[..usize::from(*width)],
                        &"rgba"[..usize::from(*width)]
                    ),
                )
            }
            Type::Array(_) if name == "length" => return self.length(object, at),
            Type::Struct(def) => {
                let position =
                    def.fields.iter().position(|field| field.name == name.trim_start_matches('#'));
                let field = position.map(|position| {
                    (ExprKind::Field(object.id, position as u32), def.fields[position].ty.clone())
                });
                (
                    field,
                    suggest::remedy(
                        name,
                        def.fields.iter().map(|field| field.name.as_str()),
                        "use one of its fields",
                    ),
                )
            }
            _ => (None, "index it, or use a builtin function".to_owned()),
        };
        let Some((kind, part)) = found else {
            return self.fail(
                Code::UnknownName,
                name_at,
                format!("`{ty}` has no member `{name}`"),
                remedy,
            );
        };
        Ok(Typed { constant: object.constant, ..Typed::plain(self.f.add(kind, part, at)) }.into())
    }

    /// Whether an array is a parameter without a length, whatever this call passed for it.
    fn is_written_unsized(&self, array: ExprId) -> bool {
        let ExprKind::Local(list) = self.f[array].kind else { return false };
        self.known(list)
            .is_some_and(|known| matches!(known.access, Access::List | Access::Readonly))
    }

    /// The length of an array: an `i32` if it is sized, else a `u32`.
    pub(super) fn length(&mut self, array: Typed, at: Origin) -> Checked<Operand> {
        if let Some(length) = self.ty(array.id).part_count() {
            let may_trap =
                ir::Effects::of_expr(&self.f, array.id).flags.contains(ir::Effect::MAY_TRAP);
            let is_place = self.f.root(array.id).is_some();
            if may_trap && !is_place || self.f.any_expr(array.id, |expr| expr.kind.is_writing()) {
                self.keep("_list", array.id, Default::default());
            } else if may_trap {
                return Ok(self.checked_length(array.id, length, at).into());
            }
            let written_unsized = self.is_written_unsized(array.id);
            let length = if written_unsized {
                ir::Literal::U32(length)
            } else {
                ir::Literal::I32(length as i32)
            };
            // Code for any length must not be refused for what it would do with this one.
            return Ok(Typed { constant: !written_unsized, ..self.literal(length, at) }.into());
        }
        if let ExprKind::Global(global) = &self.f[array.id].kind
            && let GlobalKind::Workgroup { length: Some(length) } = global.kind.clone()
        {
            return Ok(self.mention(&length, at).into());
        }
        Ok(self
            .f
            .add(
                ExprKind::Builtin(Builtin::ArrayLength, [array.id].into_iter().collect()),
                Type::U32,
                at,
            )
            .into())
    }

    /// The constant length of a row whose index may be out of range (Rule 11.21).
    fn checked_length(&mut self, row: ExprId, length: u32, at: Origin) -> Typed {
        let kind = ExprKind::Builtin(Builtin::ArrayLength, [row].into_iter().collect());
        let id = self.f.add(kind, Type::I32, at);
        self.folded.insert(id, ir::Literal::I32(length as i32).into());
        self.gathered.has_checked_constant = true;
        Typed { constant: true, ..Typed::plain(id) }
    }

    pub(super) fn index(
        &mut self,
        base: syntax::ExprId,
        index: syntax::ExprId,
        at: Origin,
    ) -> Checked<Typed> {
        let base = self.typed(base)?;
        let ty = self.ty(base.id).clone();
        if !matches!(ty, Type::Array(_) | Type::Vector(..) | Type::Matrix(..)) {
            return self.fail(
                Code::TypeMismatch,
                at,
                format!("`{ty}` cannot be indexed"),
                "index an array, a vector or a matrix",
            );
        }
        let mut operand = self.expr(index, None)?;
        let constant = match &mut operand {
            Operand::Number(number) => {
                number.written.float &= !number.literal;
                Some(number.written.whole().map_or(number.written.value(), |whole| whole as f64))
            }
            Operand::Typed(typed) => self
                .constant_integer(typed.id)
                .filter(|_| typed.constant)
                .map(|position| position as f64),
        };
        let mut length = ty.part_count().map_or(f64::from(u32::MAX), f64::from);
        if constant.is_some_and(|position| position >= length) && self.is_written_unsized(base.id) {
            // The code may test the length first, so this is left to the run.
            let position = self.integer(operand)?.id;
            operand =
                self.sequence(at, |this| Ok(this.keep("_at", position, Access::Shared).into()))?;
            length = f64::INFINITY;
        }
        if let Some(position) =
            constant.filter(|position| position.fract() != 0.0 || !(0.0..length).contains(position))
        {
            let remedy = format!("use a whole number from 0 to {}", length - 1.0);
            return self.fail(
                Code::IndexOutOfRange,
                self.origin(index),
                format!("`{ty}` has no element {position}"),
                remedy,
            );
        }
        let position = self.integer(operand)?;
        if !matches!(*self.ty(position.id), Type::I32 | Type::U32) {
            return Err(self.mismatch(position, &Type::I32));
        }
        let id = self.f.element(base.id, position.id, at);
        Ok(Typed { constant: base.constant && position.constant, ..Typed::plain(id) })
    }

    /// An object of an heir where its base is expected: a copy of the base's fields. Refused where
    /// the heir would answer a call differently, since dispatch is static (Rule 8.9).
    pub(super) fn upcast(&mut self, object: Typed, wanted: &Type) -> Option<Checked<Typed>> {
        let (db, at) = (self.db, self.f[object.id].origin);
        let (heir, base) = (self.cx.class_of(self.ty(object.id))?, self.cx.class_of(wanted)?);
        let (lineage, inherited) =
            (self.cx.lineage(heir.decl(db)).ok()?, self.cx.lineage(base.decl(db)).ok()?);
        let (from, to) = (self.cx.shape(heir).ok()?, self.cx.shape(base).ok()?);
        let positions: Vec<u32> = to
            .fields
            .iter()
            .map(|field| from.positions.get(field.decl.name(db)).copied())
            .collect::<Option<_>>()?;
        if !lineage.includes(base.decl(db))
            || !positions.iter().zip(wanted.parts()).all(|(at, ty)| from.ty.part(*at) == Some(ty))
        {
            return None;
        }
        let nearest = |lineage: &Lineage<'db>, name| {
            lineage
                .find(name, false, 0)
                .find(|member| member.kind != DeclKind::Field)
                .map(|member| member.decl)
        };
        let overridden = inherited.names().into_iter().find(|name| {
            *name != "constructor" && nearest(lineage, name) != nearest(inherited, name)
        });
        if let Some(name) = overridden {
            let message =
                format!("`{}` overrides `{name}`, which a `{wanted}` would not call", from.ty);
            return Some(self.fail(
                Code::TypeMismatch,
                at,
                message,
                format!("keep its own type, as with `<T extends {wanted}>`"),
            ));
        }
        let parts = self.parts_of(object, positions);
        Some(Ok(self.construct(wanted.clone(), &parts, at)))
    }
}
