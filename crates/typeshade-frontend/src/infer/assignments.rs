//! Assignments, increments and destructuring.

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{self as ir, BinaryOp, ExprId, Name, Scalar, StmtKind, Type};

use super::arguments::Argument;
use super::calls::Target;
use super::expressions::Meaning;
use super::members::{Holder, Receiver};
use super::places::Write;
use super::{Access, Binding, Infer, Number, Operand, Typed, Written};
use crate::context::{Checked, Reported};
use crate::syntax::{self, DeclKind, ExprKind, Operator, Pattern};

/// What the left side of an assignment names.
enum Destination<'db> {
    Place(Typed),
    /// Several lanes of a vector, as a swizzle of its place.
    Lanes(ExprId, ExprId, [u8; 4]),
    Accessor(Holder<'db>, &'db Name),
}

/// The right side.
#[derive(Clone, Copy)]
enum Source {
    Syntax(syntax::ExprId),
    Ready(Operand),
}

impl<'db> Infer<'db> {
    fn destination(&mut self, target: syntax::ExprId) -> Checked<Destination<'db>> {
        let at = self.origin(target);
        let operand = match self.syntax(target) {
            ExprKind::Member(object, name, node) => {
                let receiver = self.receiver(*object)?;
                if let Some(holder) = self.holder(&receiver, at)? {
                    let member = self.visible_member(&holder, name, false, self.at(*node))?;
                    match member.kind {
                        DeclKind::Getter | DeclKind::Setter => {
                            return Ok(Destination::Accessor(holder, name));
                        }
                        DeclKind::Field if member.is_static && member.level > 0 => {
                            let code = if holder.from_level > 0 {
                                Code::ClassMember
                            } else {
                                Code::ImmutableWrite
                            };
                            let remedy = format!(
                                "assign `{}`",
                                crate::scope::qualified_name(self.db, member.decl, '.')
                            );
                            return self.fail(code, at, format!("`{name}` is inherited, so TypeScript would give the heir its own"), remedy);
                        }
                        _ => {}
                    }
                }
                let meaning = self.member(receiver, name, self.at(*node), at)?;
                self.value_of(meaning, at)?
            }
            _ => self.expr(target, None)?,
        };
        let place = match operand {
            Operand::Number(Number { name: Some(name), .. }) => Typed::plain(name),
            Operand::Number(_) => {
                return self.fail(
                    Code::ImmutableWrite,
                    at,
                    "this is a constant",
                    "declare it with `let`",
                );
            }
            Operand::Typed(typed)
                if self.is_fixed(typed.id)
                    && matches!(self.syntax(target), ExprKind::Local(_))
                    && self.f.root(typed.id).is_none() =>
            {
                return self.fail(
                    Code::ImmutableWrite,
                    at,
                    "this is a constant",
                    "declare it with `let`",
                );
            }
            Operand::Typed(typed) => Typed { constant: false, ..typed },
        };
        let ty = self.ty(place.id).clone();
        if let (ir::ExprKind::Swizzle(vector, lanes), Type::Vector(count, _)) =
            (self.f[place.id].kind.clone(), &ty)
        {
            let named = &lanes[..usize::from(*count)];
            if (1..named.len()).any(|at| named[..at].contains(&named[at])) {
                return self.fail(
                    Code::AssignTarget,
                    at,
                    "the target names a lane twice",
                    "name each lane once",
                );
            }
            self.write(vector, Write::Contents)?;
            return Ok(Destination::Lanes(place.id, vector, lanes));
        }
        self.write(place.id, Write::Assignment)?;
        if !ty.is_value() {
            let (code, remedy) = match ty {
                Type::Atomic(_) => {
                    (Code::TypeMismatch, "use `atomicStore` or another atomic builtin")
                }
                _ => (Code::AssignTarget, "assign its elements or fields"),
            };
            return self.fail(code, at, format!("a `{ty}` cannot be assigned"), remedy);
        }
        Ok(Destination::Place(place))
    }

    /// `=`, a compound assignment, `++` or `--`. Its value is only made if it is `used`.
    pub(super) fn assignment(&mut self, expr: syntax::ExprId, used: bool) -> Checked<Operand> {
        let at = self.origin(expr);
        match *self.syntax(expr) {
            ExprKind::Assign(target, op, value) => {
                self.assign(target, op, Source::Syntax(value), used.then_some(true), at)
            }
            ExprKind::Update { target, op, prefix } => {
                let one = Operand::Number(Number::new(Written::new(1.0, false), at));
                self.assign(
                    target,
                    Some(Operator::Plain(op)),
                    Source::Ready(one),
                    used.then_some(prefix),
                    at,
                )
            }
            _ => Err(Reported),
        }
    }

    fn source(&mut self, source: Source, hint: Option<&Type>) -> Checked<Operand> {
        match source {
            Source::Syntax(value) => self.expr(value, hint),
            Source::Ready(operand) => Ok(operand),
        }
    }

    /// The old value combined with the right side.
    fn combined(
        &mut self,
        old: Operand,
        op: Operator,
        source: Source,
        at: Origin,
    ) -> Checked<Operand> {
        let lane = self.lane_of(old);
        if let (Source::Ready(_), Operand::Typed(old)) = (source, old)
            && !matches!(self.ty(old.id).lanes(), Some((_, lane)) if lane != Scalar::Bool)
        {
            return self.fail(
                Code::AssignTarget,
                at,
                format!("`{}` cannot be stepped by one", self.ty(old.id)),
                "write the assignment out",
            );
        }
        let peer = lane.filter(|_| {
            !matches!(
                op,
                Operator::UnsignedShift
                    | Operator::Plain(BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
            )
        });
        let right = self.source(source, peer.map(Type::Scalar).as_ref())?;
        self.binary(op, old, right, lane, at)
    }

    /// `wanted` says whether the result is the new value, the old one, or unused.
    fn assign(
        &mut self,
        target: syntax::ExprId,
        op: Option<Operator>,
        source: Source,
        wanted: Option<bool>,
        at: Origin,
    ) -> Checked<Operand> {
        let destination = self.destination(target)?;
        if let Some(Operator::Plain(op)) =
            op.filter(|op| matches!(op, Operator::Plain(op) if op.short_circuits()))
        {
            return self.logical_assignment(destination, op, source, at);
        }
        let in_place = matches!(op, None | Some(Operator::Plain(_))) && wanted.is_none();
        if let (Destination::Place(place), true) = (&destination, in_place) {
            self.store(*place, op, source, at)?;
            return Ok(self.nothing(at));
        }
        let destination = self.stabilised(destination);
        let mut result = None;
        let mut value = match op {
            Some(op) => {
                let mut old = self.read_destination(&destination, at)?;
                if wanted == Some(false) {
                    old = self.kept_operand("_old", old)?;
                    result = Some(self.copied(old));
                }
                self.combined(old, op, source, at)?
            }
            None => {
                let hint = self.destination_type(&destination, at)?;
                let value = self.source(source, Some(&hint))?;
                if matches!(destination, Destination::Place(Typed { open: Some(_), .. })) {
                    value
                } else {
                    self.coerce(value, &hint)?.into()
                }
            }
        };
        if wanted == Some(true) {
            value = self.kept_operand("_new", value)?;
            result = Some(self.copied(value));
        }
        let first = self.block.len();
        self.write_destination(destination, value, at)?;
        for stmt in self.block[first..].iter().filter(|_| wanted.is_some()) {
            let valued = &mut self.gathered.roles.valued;
            match stmt.kind {
                StmtKind::Assign(place, ..) => valued.push(place),
                StmtKind::Eval(call) => {
                    self.f.for_each_written_place(&self.f[call], |place| valued.push(place))
                }
                _ => {}
            }
        }
        Ok(result.unwrap_or_else(|| self.nothing(at)))
    }

    fn kept_operand(&mut self, name: &str, operand: Operand) -> Checked<Operand> {
        let Operand::Typed(typed) = operand else { return Ok(operand) };
        Ok(Typed { id: self.fixed(name, typed.id), ..typed }.into())
    }

    fn copied(&mut self, operand: Operand) -> Operand {
        let Operand::Typed(typed) = operand else { return operand };
        Typed { id: self.f.duplicate(typed.id), ..typed }.into()
    }

    fn stabilised(&mut self, destination: Destination<'db>) -> Destination<'db> {
        match destination {
            Destination::Place(Typed { id: place, .. }) | Destination::Lanes(_, place, _) => {
                self.stabilise(place)
            }
            Destination::Accessor(holder, name) => {
                let object =
                    holder.object.map(|object| self.placed("_object", object, Access::Shared));
                return Destination::Accessor(Holder { object, ..holder }, name);
            }
        }
        destination
    }

    fn destination_type(&mut self, destination: &Destination<'db>, at: Origin) -> Checked<Type> {
        match destination {
            Destination::Place(Typed { id, .. }) | Destination::Lanes(id, ..) => {
                Ok(self.ty(*id).clone())
            }
            Destination::Accessor(holder, name) => {
                let setter = self.setter(holder, name, at)?;
                let scope = self.cx.member_scope(setter.decl, setter.owner.ok_or(Reported)?)?;
                self.param_type(
                    &scope,
                    setter.owner,
                    setter.signature.params.first().ok_or(Reported)?,
                    None,
                    None,
                )
            }
        }
    }

    fn setter(&mut self, holder: &Holder<'db>, name: &Name, at: Origin) -> Checked<Target<'db>> {
        match holder.half(name, DeclKind::Setter) {
            Some(setter) => Ok(Target::member(self.db, holder, setter)),
            None => self.fail(
                Code::ClassMember,
                at,
                format!("`{name}` has a getter but no setter"),
                format!("add `set {name}(value)`"),
            ),
        }
    }

    fn read_destination(&mut self, destination: &Destination<'db>, at: Origin) -> Checked<Operand> {
        match destination {
            Destination::Place(place) => Ok(self.copied((*place).into())),
            Destination::Lanes(lanes, ..) => Ok(self.f.duplicate(*lanes).into()),
            Destination::Accessor(holder, name) => {
                let holder = Holder {
                    object: holder.object.map(|object| self.f.duplicate(object)),
                    ..*holder
                };
                self.sequence(at, |this| this.get(&holder, name, at))
            }
        }
    }

    fn write_destination(
        &mut self,
        destination: Destination<'db>,
        value: Operand,
        at: Origin,
    ) -> Checked<()> {
        match destination {
            Destination::Place(place) => self.store(place, None, Source::Ready(value), at),
            Destination::Lanes(swizzle, vector, lanes) => {
                let ty = self.ty(swizzle).clone();
                let value = self.coerce(value, &ty)?.id;
                let value = self.keep("_lanes", value, Access::Shared);
                for (position, lane) in (0..ty.part_count().unwrap_or(0)).zip(lanes) {
                    let (vector, value) = (self.f.duplicate(vector), self.f.duplicate(value));
                    let kind = StmtKind::Assign(
                        self.f.part(vector, lane.into()),
                        None,
                        self.f.part(value, position),
                    );
                    self.push(kind, at);
                }
                Ok(())
            }
            Destination::Accessor(holder, name) => {
                let setter = self.setter(&holder, name, at)?;
                let call = self.call(setter, &[], &[Argument::Ready(value)], None, at)?;
                self.discard(call, at)
            }
        }
    }

    fn store(
        &mut self,
        place: Typed,
        op: Option<Operator>,
        source: Source,
        at: Origin,
    ) -> Checked<()> {
        let ty = self.ty(place.id).clone();
        let value = match op {
            Some(op) => self.combined(place.into(), op, source, at)?,
            None => self.source(source, Some(&ty).filter(|_| place.open.is_none()))?,
        };
        let value = match place.open {
            Some(open) => self.meet_open(open, value)?,
            None => self.coerce(value, &ty)?,
        };
        let kind = match self.f[value.id].kind {
            ir::ExprKind::Binary(op, left, right) if left == place.id => {
                StmtKind::Assign(place.id, Some(op), right)
            }
            _ => StmtKind::Assign(place.id, None, value.id),
        };
        self.push(kind, at);
        Ok(())
    }

    /// `a &&= b` and `a ||= b` assign only where `b` is evaluated.
    fn logical_assignment(
        &mut self,
        destination: Destination<'db>,
        op: BinaryOp,
        source: Source,
        at: Origin,
    ) -> Checked<Operand> {
        let destination = self.stabilised(destination);
        let old = self.read_destination(&destination, at)?;
        let old = self.coerce(old, &Type::BOOL)?.id;
        let (arm, assigned) = self.nested(|this| {
            let value = this.conditionally(|this| this.source(source, None))?;
            this.write_destination(destination, value, at)
        });
        let (yes, no) =
            if op == BinaryOp::LogicalAnd { (arm, Vec::new()) } else { (Vec::new(), arm) };
        self.push(StmtKind::If(old, yes, no), at);
        assigned.map(|()| self.nothing(at))
    }

    /// Declares or assigns the parts of a value that a pattern names.
    pub(super) fn destructure(
        &mut self,
        pattern: &'db Pattern,
        value: Operand,
        at: Origin,
    ) -> Checked<()> {
        let whole = match pattern {
            Pattern::Skip => return Ok(()),
            Pattern::Declare(local) => return self.declare(*local, value, None, false, at),
            Pattern::Assign(target) => return self.assign(*target, None, Source::Ready(value), None, at).map(drop),
            Pattern::Array(parts, _) if parts.last().is_some_and(|last| matches!(last, Pattern::Assign(part) if *self.syntax(*part) == ExprKind::Missing)) => {
                return Err(Reported);
            }
            _ => self.concrete(value)?,
        };
        // An assignment may overwrite what it reads from, so that is copied first.
        let mut declares = false;
        pattern.for_each_local(&mut |_| declares = true);
        let whole = Typed {
            id: if declares {
                self.placed("_d", whole.id, Access::Shared)
            } else {
                self.fixed("_d", whole.id)
            },
            ..whole
        };
        ir::with_stack(|| match pattern {
            Pattern::Object(fields) => fields.iter().try_for_each(|(name, node, part)| {
                let (at, object) = (self.at(*node), self.copied(whole.into()));
                let field = self.sequence(at, |this| {
                    let meaning =
                        this.member(Receiver::Plain(Meaning::Value(object)), name, at, at)?;
                    this.value_of(meaning, at)
                })?;
                self.destructure(part, field, at)
            }),
            Pattern::Array(parts, node) => {
                let ty = self.ty(whole.id).clone();
                if matches!(ty, Type::Struct(_))
                    || ty.part_count().is_none_or(|length| (length as usize) < parts.len())
                {
                    let code = if matches!(ty, Type::Array(_)) {
                        Code::IndexOutOfRange
                    } else {
                        Code::TypeMismatch
                    };
                    return self.fail(
                        code,
                        self.at(*node),
                        format!("`{ty}` does not have {} elements", parts.len()),
                        "match a sized array",
                    );
                }
                parts.iter().zip(0..).try_for_each(|(part, position)| {
                    if let Pattern::Rest(rest) = part {
                        let list = Typed { id: self.f.duplicate(whole.id), ..whole };
                        let elements =
                            self.parts_of(list, position..ty.part_count().ok_or(Reported)?);
                        let ty =
                            Type::array(ty.part(0).ok_or(Reported)?, Some(elements.len() as u32));
                        let list = self.construct(ty, &elements, at);
                        return self.destructure(rest, list.into(), at);
                    }
                    let list = self.f.duplicate(whole.id);
                    let element = Typed {
                        constant: whole.constant,
                        ..Typed::plain(self.f.part(list, position))
                    };
                    self.destructure(part, element.into(), at)
                })
            }
            _ => Ok(()),
        })
    }

    /// `const { sqrt } = Math`.
    pub(super) fn destructure_math(
        &mut self,
        pattern: &'db Pattern,
        math: &'db Name,
    ) -> Checked<()> {
        let Pattern::Object(fields) = pattern else { return Ok(()) };
        for (name, node, part) in fields {
            let at = self.at(*node);
            match (self.member(Receiver::Plain(Meaning::Free(math)), name, at, at)?, part) {
                (Meaning::Math(function), Pattern::Declare(local)) => {
                    self.frame.bind(*local, Binding::Math(function))
                }
                (meaning, _) => {
                    let value = self.value_of(meaning, at)?;
                    self.destructure(part, value, at)?;
                }
            }
        }
        Ok(())
    }
}
