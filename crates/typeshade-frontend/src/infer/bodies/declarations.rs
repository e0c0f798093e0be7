//! Local variables, and the patterns that declare or assign several at once.

use typeshade_diagnostics::Origin;
use typeshade_ir::{Name, Scalar, Type, with_stack};

use super::frame::Binding;
use super::inference::Inference;
use super::members::Receiver;
use super::names::Named;
use super::target::Operand;
use crate::constants;
use crate::faults::{Checked, Reported, StatementFault};
use crate::resolve::predeclared::{self, Expansion, Predeclared};
use crate::syntax::{self, ExprKind as Syntax, LocalId, Node, Pattern, TypeRef};
use crate::typed::{
    Access, Constancy, ExprId, Lane, Number, StmtKind, VariableId, VariableKind, Yields,
};

/// Whether anything else can share a value that a `const` starts with (Rule 6.10).
#[derive(Clone, Copy, PartialEq)]
enum Freshness {
    Fresh,
    MayBeShared,
}

impl<'db> Inference<'db> {
    /// Keeps the names of a failed declaration, with their written type if there is one.
    pub fn poison(&mut self, pattern: &Pattern, written: Option<&TypeRef>) {
        pattern.for_each_local(&mut |local| self.frame.bind(local, Binding::Poisoned));
        if let (Pattern::Declare(local), Some(Ok(ty))) =
            (pattern, written.map(|written| self.resolve_type(written)))
            && ty.is_value()
        {
            self.bind_variable(*local, ty, VariableKind::Local, Access::Variable);
        }
    }

    pub fn bind_variable(
        &mut self,
        local: LocalId,
        ty: Type,
        kind: VariableKind,
        access: Access,
    ) -> VariableId {
        let source = &self.frame.body.locals[local];
        let variable =
            self.add_variable(source.name.clone(), ty, kind, access, self.at(source.node));
        self.frame.bind(local, Binding::Variable(variable));
        variable
    }

    fn builds_its_value(&mut self, expr: syntax::ExprId) -> bool {
        with_stack(|| match self.syntax(expr) {
            Syntax::New(_)
            | Syntax::Object(_)
            | Syntax::Array(_)
            | Syntax::Binary(..)
            | Syntax::Unary(..) => true,
            Syntax::Claim(inner, _) => self.builds_its_value(*inner),
            Syntax::Conditional(_, yes, no) => {
                self.builds_its_value(*yes) && self.builds_its_value(*no)
            }
            Syntax::Call(call) => match self.syntax(call.callee) {
                Syntax::Member(object, name, _) => {
                    name == "map"
                        || self.is_predeclared(*object, Predeclared::List(None))
                        || self.builds_its_value(*object)
                }
                _ => matches!(
                    self.predeclared(call.callee),
                    Some(
                        Predeclared::Numeric(_)
                            | Predeclared::Expansion(
                                Expansion::Array | Expansion::Fill | Expansion::Zip
                            )
                    )
                ),
            },
            _ => false,
        })
    }

    pub fn declaration(
        &mut self,
        pattern: &'db Pattern,
        written: Option<&TypeRef>,
        value: Option<syntax::ExprId>,
        at: Origin,
    ) -> Checked<()> {
        let ty = written.map(|written| self.resolve_type(written)).transpose()?;
        let Some(value) = value else { return self.declare_without_value(pattern, ty, at) };
        match (self.syntax(value), pattern) {
            (_, Pattern::Object(fields)) if self.is_predeclared(value, Predeclared::Math) => {
                return self.destructure_math(fields);
            }
            (Syntax::Member(..), Pattern::Declare(local))
                if let Some(Predeclared::MathFunction(function)) = self.predeclared(value) =>
            {
                self.frame.bind(*local, Binding::Math(function));
                return Ok(());
            }
            (Syntax::Array(values), Pattern::Array(targets, _))
                if ty.is_none()
                    && values.len() == targets.len()
                    && !matches!(targets.last(), Some(Pattern::Rest(_)))
                    && !values
                        .iter()
                        .any(|value| matches!(self.syntax(*value), Syntax::Spread(_))) =>
            {
                return self.pair_off(targets, values, at);
            }
            _ => {}
        }
        self.initializer = Some(self.origin(value));
        let typed = self.open_expr(value, ty.as_ref())?;
        let Pattern::Declare(local) = pattern else {
            let whole = ty.map_or(Ok(typed), |ty| self.coerce(typed, &ty))?;
            return self.destructure(pattern, whole, at);
        };
        let is_fresh = !matches!(self.ty(typed), Type::Scalar(_))
            && self.frame.body.locals[*local].constant
            && !written.is_some_and(TypeRef::is_readonly)
            && self.builds_its_value(value);
        self.declare(
            *local,
            typed,
            ty,
            if is_fresh { Freshness::Fresh } else { Freshness::MayBeShared },
            at,
        )
    }

    fn declare_without_value(
        &mut self,
        pattern: &Pattern,
        ty: Option<Type>,
        at: Origin,
    ) -> Checked<()> {
        let Pattern::Declare(local) = *pattern else { return Err(Reported) };
        let Some(ty) = ty else { return self.fail(at, StatementFault::NeitherTypeNorValue) };
        if !ty.is_value() {
            return self.fail(at, StatementFault::CannotCopy { ty });
        }
        let variable = self.bind_variable(local, ty, VariableKind::Local, Access::Variable);
        self.push(
            StmtKind::Declare { variable, asserted: self.frame.body.locals[local].asserted },
            at,
        );
        Ok(())
    }

    /// Gives the first value of a local its type, and tells what kind of variable that makes.
    fn first_value(
        &mut self,
        value: ExprId,
        written: Option<&Type>,
        is_const: bool,
    ) -> Checked<VariableKind> {
        match self.unplaced(value).filter(|_| written.is_none()) {
            Some(number) if is_const => {
                let fits = (number.value() as f32).is_finite();
                self.place_number(value, if fits { number.default_type() } else { Scalar::F64 })?;
                return Ok(VariableKind::Number);
            }
            Some(number) if !number.float => {
                let unknown = self.unknowns.fresh();
                self.join(unknown, value)?
            }
            _ => self.concrete(value)?,
        };
        Ok(VariableKind::Local)
    }

    fn declare(
        &mut self,
        local: LocalId,
        value: ExprId,
        written: Option<Type>,
        freshness: Freshness,
        at: Origin,
    ) -> Checked<()> {
        let source = &self.frame.body.locals[local];
        let value = written.as_ref().map_or(Ok(value), |ty| self.coerce_declared(value, ty))?;
        let mut kind = self.first_value(value, written.as_ref(), source.constant)?;
        let ty = self.ty(value).clone();
        if !ty.is_value() {
            match ty {
                Type::Atomic(_) => return self.fail(at, StatementFault::AtomicRead),
                _ if source.constant && self.tree.is_place(value) => kind = VariableKind::Alias,
                _ if source.constant && self.tree[value].kind.makes_array() => {}
                _ => return self.fail(at, StatementFault::CannotCopy { ty }),
            }
        }
        let access = match (source.constant, freshness) {
            (false, _) => Access::Variable,
            (true, Freshness::Fresh) => Access::Fresh,
            (true, Freshness::MayBeShared) => Access::Shared,
        };
        let variable = self.bind_variable(local, ty, kind, access);
        self.tree[variable].initial = Some(value);
        self.tree[variable].lane =
            if written.is_some() { Lane::Fixed } else { self.tree[value].lane };
        if access == Access::Shared && self.tree.is_constant(value) {
            self.remember_constant(variable, value);
        }
        self.push(
            if kind == VariableKind::Alias {
                StmtKind::Hold(variable)
            } else {
                StmtKind::Let(variable)
            },
            at,
        );
        Ok(())
    }

    /// Makes a variable a constant, which a type may then name as a length.
    fn remember_constant(&mut self, variable: VariableId, value: ExprId) {
        let constancy = self.tree[value].constancy;
        self.tree[variable].constancy = constancy;
        let untyped =
            self.tree.number(value).filter(|_| self.tree[variable].kind == VariableKind::Number);
        if constancy == Constancy::Constant
            && untyped.is_none()
            && !self.tree[value].kind.computes()
        {
            constants::evaluate(&mut self.tree, value);
        }
        self.evaluate_now(value);
        let length =
            untyped.map(Number::value).or_else(|| Some(self.tree.literal(value)?.to_f64()));
        self.frame
            .types
            .lengths
            .extend(length.map(|length| (self.tree[variable].name.clone(), length)));
    }

    /// Evaluates a value now, and gives a way to read it later.
    fn hold(&mut self, value: ExprId, kind: VariableKind) -> VariableId {
        let held = self.name_value("_d", value, kind);
        self.push(StmtKind::Hold(held), self.tree[value].origin);
        held
    }

    pub fn destructuring_assignment(
        &mut self,
        pattern: &'db Pattern,
        value: syntax::ExprId,
        at: Origin,
    ) -> Checked<()> {
        match (pattern, self.syntax(value)) {
            (Pattern::Array(targets, _), Syntax::Array(values)) => {
                self.pair_off(targets, values, at)
            }
            (_, Syntax::Array(_)) => self.fail(at, StatementFault::FieldsOfList),
            _ => self.open_expr(value, None).and_then(|value| self.destructure(pattern, value, at)),
        }
    }

    /// `[a, b] = [b, a]`, whose values need not have one type.
    fn pair_off(
        &mut self,
        targets: &'db [Pattern],
        values: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<()> {
        if targets.len() != values.len() {
            return self.fail(
                at,
                StatementFault::TargetCount { values: values.len(), targets: targets.len() },
            );
        }
        let mut kept = Vec::with_capacity(values.len());
        for value in values {
            let value = self.open_expr(*value, None)?;
            kept.push(match self.unplaced(value) {
                Some(_) => value,
                None if !self.ty(value).is_value() => value,
                None => {
                    let held = self.hold(value, VariableKind::Held);
                    self.read(held, self.tree[value].origin)
                }
            });
        }
        targets.iter().zip(kept).try_for_each(|(target, value)| self.destructure(target, value, at))
    }

    /// Declares or assigns the parts of a value that a pattern names.
    pub fn destructure(&mut self, pattern: &'db Pattern, value: ExprId, at: Origin) -> Checked<()> {
        let is_refused = |part: &Pattern| matches!(part, Pattern::Assign(target) if *self.syntax(*target) == Syntax::Missing);
        match pattern {
            Pattern::Skip | Pattern::Rest(_) => Ok(()),
            Pattern::Declare(local) => {
                self.declare(*local, value, None, Freshness::MayBeShared, at)
            }
            Pattern::Assign(target) => {
                let value = self.close_array(value);
                let assignment =
                    self.assign(*target, None, Operand::Typed(value), Yields::Nothing, at)?;
                self.push(StmtKind::Eval(assignment), at);
                Ok(())
            }
            Pattern::Array(parts, _) if parts.last().is_some_and(is_refused) => Err(Reported),
            Pattern::Array(parts, node) => {
                let whole = self.hold_for(pattern, value)?;
                with_stack(|| self.destructure_elements(parts, whole, self.at(*node), at))
            }
            Pattern::Object(fields) => {
                let whole = self.hold_for(pattern, value)?;
                fields.iter().try_for_each(|(name, node, part)| {
                    let at = self.at(*node);
                    let object = self.read(whole, self.tree[whole].origin);
                    let field =
                        match self.member(Receiver::Named(Named::Value(object)), name, at, at)? {
                            Named::Value(field) => field,
                            _ => return Err(Reported),
                        };
                    with_stack(|| self.destructure(part, field, at))
                })
            }
        }
    }

    /// An assignment may overwrite what it reads from, so that is copied first.
    fn hold_for(&mut self, pattern: &Pattern, value: ExprId) -> Checked<VariableId> {
        let mut declares = false;
        pattern.for_each_local(&mut |_| declares = true);
        let value = self.concrete(value)?;
        Ok(self.hold(value, if declares { VariableKind::Alias } else { VariableKind::Held }))
    }

    fn destructure_elements(
        &mut self,
        parts: &'db [Pattern],
        whole: VariableId,
        pattern_at: Origin,
        at: Origin,
    ) -> Checked<()> {
        let ty = self.tree[whole].ty.clone();
        let length = ty
            .part_count()
            .filter(|length| !matches!(ty, Type::Struct(_)) && *length as usize >= parts.len());
        let Some(length) = length else {
            return self
                .fail(pattern_at, StatementFault::TooFewElements { ty, wanted: parts.len() });
        };
        parts.iter().zip(0..).try_for_each(|(part, position)| {
            let list = self.read(whole, self.tree[whole].origin);
            let Pattern::Rest(rest) = part else {
                let element = self.part(list, position, self.tree[list].origin);
                return self.destructure(part, element, at);
            };
            let list = self.close_array(list);
            let elements = self.parts_of(list, position..length);
            let element = self.ty(list).part(0).map(super::narrow::read_type).ok_or(Reported)?;
            let tail = self.construct(Type::array(element, Some(length - position)), &elements, at);
            self.destructure(rest, tail, at)
        })
    }

    /// `const { sqrt } = Math`.
    fn destructure_math(&mut self, fields: &'db [(Name, Node, Pattern)]) -> Checked<()> {
        for (name, node, part) in fields {
            let at = self.at(*node);
            match (Predeclared::in_math(name), part) {
                (Some(Predeclared::MathFunction(function)), Pattern::Declare(local)) => {
                    self.frame.bind(*local, Binding::Math(function));
                }
                (Some(Predeclared::Constant(value)), _) => {
                    let number = self.add_number(Number::new(value, true), at);
                    self.destructure(part, number, at)?;
                }
                _ => return self.fail(at, predeclared::not_in_math(name, false)),
            }
        }
        Ok(())
    }
}
