//! Which places may be written, and how a place or value is used more than once.

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{ExprId, ExprKind, GlobalKind, LocalId, Root, StmtKind, Type};

use super::{Access, Infer};
use crate::checks::paths::{Paths, author_name};
use crate::context::{Checked, Reported};
use crate::facts::Demands;
use crate::globals::declaration_of;
use crate::syntax::DeclKind;

/// How a place is about to be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Write {
    Assignment,
    /// As the receiver of a mutating method.
    Method,
    /// As the argument of `@inout` or `@out`.
    Reference,
    /// In part, by a builtin or through an array parameter.
    Contents,
    /// By a callee that has checked its own access to the variable.
    Capture,
}

impl Infer<'_> {
    /// Checks a write, and records it (Rules 6.2, 6.10, 8.8, 8.10 and 8.14).
    pub(super) fn write(&mut self, place: ExprId, how: Write) -> Checked<()> {
        let (db, at) = (self.db, self.f[place].origin);
        let whole =
            self.f.base(place).is_none() && matches!(how, Write::Assignment | Write::Reference);
        self.gathered.writes += 1;
        let (code, message, remedy) = match self.f.root(place) {
            Some(Root::Local(local)) => {
                let access = self.variable(local).access;
                let name = author_name(&self.f[local].name);
                match access {
                    Access::Shared | Access::Fresh | Access::List
                        if whole && how == Write::Assignment && self.f[local].ty.is_value() =>
                    {
                        (
                            Code::ImmutableWrite,
                            format!("`{name}` is a constant"),
                            "declare it with `let`".to_owned(),
                        )
                    }
                    Access::Shared if how != Write::Capture => {
                        let message = format!(
                            "`{name}` is a copy of a value that TypeScript might share, so writing it would differ"
                        );
                        (Code::ImmutableWrite, message, self.write_the_original(local, place))
                    }
                    Access::Parameter if how != Write::Capture => {
                        let remedy = self.write_the_original(local, place);
                        (
                            Code::AssignTarget,
                            format!(
                                "the parameter `{name}` is a copy, so the caller would not see the write"
                            ),
                            remedy,
                        )
                    }
                    Access::Readonly => (
                        Code::ImmutableWrite,
                        format!("`{name}` is `readonly`"),
                        "remove `readonly` from its type".to_owned(),
                    ),
                    _ => {
                        self.variable(local).writes += 1;
                        self.f[local].mutable = true;
                        return self.check_readonly(place, how);
                    }
                }
            }
            Some(Root::Global(global)) => {
                let (name, decl) = (global.source_name.clone(), declaration_of(global.id));
                match global.kind {
                    GlobalKind::Storage if self.cx.global(decl)?.writable == Some(false) => {
                        let remedy = format!(
                            "declare it as `storage<{}, \"read_write\">`",
                            self.cx.global(decl)?.global.ty
                        );
                        (Code::ImmutableWrite, format!("`{name}` is read-only storage"), remedy)
                    }
                    GlobalKind::Uniform => (
                        Code::ImmutableWrite,
                        format!("the uniform `{name}` is read-only"),
                        format!(
                            "change a separate value, such as `{{ ...{name} }}`, or declare it as storage"
                        ),
                    ),
                    GlobalKind::Handle if how != Write::Contents => (
                        Code::ImmutableWrite,
                        format!("`{name}` is a resource"),
                        "use a builtin on it".to_owned(),
                    ),
                    _ if decl.kind(db) == DeclKind::Field && whole && decl.header(db).readonly => (
                        Code::ImmutableWrite,
                        format!("`{name}` is `readonly`"),
                        "remove `readonly`".to_owned(),
                    ),
                    GlobalKind::Constant(_) if decl.kind(db) == DeclKind::Field => {
                        // The linker makes it a variable and goes round again (Rule 8.13).
                        self.open.learned.push((decl, Demands::WRITTEN));
                        return Err(Reported);
                    }
                    GlobalKind::Constant(_) | GlobalKind::Override(_) => (
                        Code::ImmutableWrite,
                        format!("`{name}` is a constant"),
                        "declare it with `let`".to_owned(),
                    ),
                    _ => return self.check_readonly(place, how),
                }
            }
            None => (
                Code::AssignTarget,
                "this is a temporary value, not a place that can be written".to_owned(),
                "write the variable that it came from; a new value can be kept in a `let`"
                    .to_owned(),
            ),
        };
        match how {
            Write::Method => self.fail(
                Code::ClassMember,
                at,
                format!("the method changes its object, but {message}"),
                remedy,
            ),
            Write::Reference => self.fail(
                Code::Reference,
                at,
                format!("the argument must be writable, but {message}"),
                remedy,
            ),
            _ => self.fail(code, at, message, remedy),
        }
    }

    /// The remedy for a write inside a copy. To make the copy writable would only lose the write.
    fn write_the_original(&self, copy: LocalId, place: ExprId) -> String {
        let known = self.known(copy);
        let initial = known.and_then(|known| known.initial);
        let original = match initial.and_then(|value| Paths::new(&self.f).spell_in(value, place)) {
            Some(original) => format!("write the original, as in `{original}`"),
            None if known.is_some_and(|known| known.access == Access::Parameter) => {
                "mark the parameter `@inout`, or in a callback write the element by its index"
                    .to_owned()
            }
            None => "write the variable that it came from".to_owned(),
        };
        let name = author_name(&self.f[copy].name);
        let separate = match self.f[copy].ty {
            Type::Struct(_) => format!("`{{ ...{name} }}`"),
            Type::Array(_) => format!("`[...{name}]`"),
            _ => "a `let`".to_owned(),
        };
        format!("{original}; to change a separate value, use {separate}")
    }

    /// `readonly` is shallow, and only the declaring class's constructor is exempt.
    fn check_readonly(&mut self, place: ExprId, how: Write) -> Checked<()> {
        let (ExprKind::Field(object, position), Write::Assignment | Write::Reference) =
            (&self.f[place].kind, how)
        else {
            return Ok(());
        };
        let (db, here, position) = (self.db, self.frame.types.decl, *position as usize);
        let Some(class) = self.cx.class_of(self.ty(*object)) else { return Ok(()) };
        let info = &self.cx.shape(class)?.fields[position];
        let field = info.decl;
        if !info.readonly
            || here.kind(db) == DeclKind::Constructor && here.parent(db) == field.parent(db)
        {
            return Ok(());
        }
        let message = format!("`{}` is `readonly`", field.name(db));
        self.fail(
            Code::ImmutableWrite,
            self.f[place].origin,
            message,
            "assign it in the constructor, or remove `readonly`",
        )
    }

    /// Whether two expressions are known to name one place.
    pub(super) fn same_place(&self, a: ExprId, b: ExprId) -> bool {
        match (&self.f[a].kind, &self.f[b].kind) {
            (ExprKind::Field(a, i), ExprKind::Field(b, j)) => i == j && self.same_place(*a, *b),
            (ExprKind::Index(a, i), ExprKind::Index(b, j)) => {
                self.f[*i].kind == self.f[*j].kind && self.same_place(*a, *b)
            }
            (a, b) => a == b,
        }
    }

    /// Whether reading an expression again, at any later time, gives the same value.
    pub(super) fn is_fixed(&self, id: ExprId) -> bool {
        match &self.f[id].kind {
            ExprKind::Literal(_) => true,
            ExprKind::Global(global) => global.constant().is_some(),
            ExprKind::Local(local) => self.known(*local).is_none_or(|known| {
                !matches!(known.access, Access::Variable | Access::Fresh | Access::List)
            }),
            _ => false,
        }
    }

    /// The expression itself if it is fixed, or else a local that holds its value from now on.
    pub(super) fn fixed(&mut self, name: &str, id: ExprId) -> ExprId {
        if self.is_fixed(id) || !self.ty(id).is_value() {
            id
        } else {
            self.keep(name, id, Access::Shared)
        }
    }

    /// Evaluates a place's indices now, so that copies of the expression name the same place.
    pub(super) fn stabilise(&mut self, place: ExprId) {
        let steps: Vec<_> = std::iter::successors(Some(place), |step| self.f.base(*step)).collect();
        for step in steps.into_iter().rev() {
            if let ExprKind::Index(base, index) = self.f[step].kind {
                self.f[step].kind = ExprKind::Index(base, self.fixed("_at", index));
            }
        }
    }

    /// A place for a value: its own if it has one, or else a new local.
    pub(super) fn placed(&mut self, name: &str, value: ExprId, access: Access) -> ExprId {
        if self.f.root(value).is_none() {
            return self.keep(name, value, access);
        }
        self.stabilise(value);
        value
    }

    /// For a value that one expression needs several times in a row: its first use, which must be
    /// evaluated first, and the expression to copy for the others.
    pub(super) fn shared(&mut self, value: ExprId) -> (ExprId, ExprId) {
        let mut steps = std::iter::successors(Some(value), |step| self.f.base(*step));
        let simple = steps.all(|step| match self.f[step].kind {
            ExprKind::Index(_, index) => {
                matches!(self.f[index].kind, ExprKind::Literal(_) | ExprKind::Local(_))
            }
            _ => true,
        });
        if simple && self.f.root(value).is_some() || self.is_fixed(value) {
            return (self.f.duplicate(value), value);
        }
        let (ty, at): (_, Origin) = (self.ty(value).clone(), self.f[value].origin);
        let local = self.f.temporary("_value", ty.clone(), false);
        let (first, again) = (self.f.local(local, at), self.f.local(local, at));
        (
            self.f.add(
                ExprKind::Sequence(vec![StmtKind::Let(local, Some(value)).at(at)], first),
                ty,
                at,
            ),
            again,
        )
    }
}
