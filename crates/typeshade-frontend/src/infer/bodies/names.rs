//! The values that names stand for.

use typeshade_diagnostics::Origin;
use typeshade_ir::{Name, Type, with_stack};

use super::frame::Binding;
use super::inference::Inference;
use crate::faults::{Checked, ClassFault, NameFault, Reported};
use crate::infer::context::Purpose;
use crate::infer::facts::fact;
use crate::infer::unknowns::Role;
use crate::resolve::predeclared::Predeclared;
use crate::resolve::{Meaning, Symbol, applies_mixin, is_gradient, names_of};
use crate::syntax::{self, Decl, DeclKind, ExprKind as Syntax};
use crate::typed::{
    Constancy, Expr, ExprId, ExprKind, Lane, Number, NumberKind, Spelling, Unknown, VariableId,
    VariableKind,
};

/// What a name, with or without dots, stands for.
#[derive(Clone, Copy)]
pub enum Named<'db> {
    Value(ExprId),
    Symbol(Symbol<'db>),
    Predeclared(Predeclared),
}

impl<'db> Inference<'db> {
    /// What `resolve` made of an expression, if it is a name that needs no type to be understood.
    #[inline]
    pub fn meaning(&mut self, expr: syntax::ExprId) -> Option<Meaning<'db>> {
        let frame = &mut self.frame;
        frame.names.get_or_insert_with(|| names_of(self.db, frame.types.decl)).meaning(expr)
    }

    pub fn predeclared(&mut self, expr: syntax::ExprId) -> Option<Predeclared> {
        match self.meaning(expr)? {
            Meaning::Predeclared(predeclared) => Some(predeclared),
            _ => None,
        }
    }

    /// A use of a variable. A function knows the values of the outer scalars that it captures, but
    /// is handed the other constants like any variable.
    #[inline]
    pub fn read(&mut self, id: VariableId, origin: Origin) -> ExprId {
        let variable = &self.tree[id];
        let is_known =
            matches!(variable.ty, Type::Scalar(_)) && variable.constancy == Constancy::Constant;
        let is_handed = variable.function != self.function.home && !is_known;
        let constancy = if is_handed { Constancy::Varying } else { variable.constancy };
        let lane = variable.lane;
        let mut ty = variable.ty.clone();
        if lane != Lane::Fixed {
            ty = self.shown(&ty, lane);
        }
        self.add_node(Expr { kind: ExprKind::Variable(id), ty, origin, lane, constancy })
    }

    /// The number that an untyped constant stands for, under its name.
    fn number_named(&mut self, name: ExprId, number: Number) -> ExprId {
        // A named quotient still truncates as an index (Rule 7.2, row 35).
        let stored = if number.is_inexact_quotient()
            && matches!(self.tree[name].kind, ExprKind::Variable(_))
        {
            number
        } else {
            number.stored()
        };
        let number = Number { spelling: Spelling::Name, constant: Some(name), ..stored };
        self.add_number(number, self.tree[name].origin)
    }

    pub fn local(&mut self, local: syntax::LocalId, at: Origin) -> Checked<ExprId> {
        match self.frame.binding(local) {
            Binding::Variable(variable) => match self.tree[variable].kind {
                VariableKind::Callback => self.fail(at, NameFault::FunctionAsValue),
                VariableKind::Number => {
                    let number =
                        self.tree[variable].initial.and_then(|initial| self.tree.number(initial));
                    let name = self.read(variable, at);
                    Ok(self.number_named(name, number.ok_or(Reported)?))
                }
                _ => Ok(self.read(variable, at)),
            },
            Binding::Poisoned => Err(Reported),
            Binding::Unset if self.frame.body.locals[local].function.is_none() => self.fail(
                at,
                NameFault::UsedTooEarly { name: self.frame.body.locals[local].name.clone() },
            ),
            Binding::Unset | Binding::Math(_) | Binding::Gradient(_) => {
                self.fail(at, NameFault::FunctionAsValue)
            }
        }
    }

    /// What an expression stands for. Unless it is a name, that is its value.
    pub fn named(&mut self, expr: syntax::ExprId) -> Checked<Named<'db>> {
        let at = self.origin(expr);
        match self.syntax(expr) {
            kind @ (Syntax::Name(_) | Syntax::Member(..)) => match (self.meaning(expr), kind) {
                (Some(Meaning::Symbol(symbol)), _) => Ok(Named::Symbol(symbol)),
                (Some(Meaning::Predeclared(predeclared)), _) => Ok(Named::Predeclared(predeclared)),
                (None, Syntax::Member(object, name, node)) => with_stack(|| {
                    let receiver = self.receiver(*object)?;
                    self.member(receiver, name, self.at(*node), at)
                }),
                _ => Err(Reported),
            },
            Syntax::This => match (self.frame.this, self.frame.owner) {
                (Some(this), _) => Ok(Named::Value(self.read(this, at))),
                (None, Some(owner)) => Ok(Named::Symbol(Symbol::Decl(owner.class.decl(self.db)))),
                (None, None) => self.fail(at, ClassFault::ThisOutsideClass),
            },
            Syntax::Local(local) => match self.frame.binding(*local) {
                Binding::Math(function) => {
                    Ok(Named::Predeclared(Predeclared::MathFunction(function)))
                }
                _ => self.local(*local, at).map(Named::Value),
            },
            _ => self.any_expr(expr, None).map(Named::Value),
        }
    }

    /// The value of what an expression names.
    pub fn value_of(&mut self, named: Named<'db>, expr: syntax::ExprId) -> Checked<ExprId> {
        let at = self.origin(expr);
        match named {
            Named::Value(value) => Ok(value),
            Named::Symbol(Symbol::Decl(decl)) => self.declared_value(decl, at),
            Named::Symbol(Symbol::Module(_)) => self.fail(at, NameFault::ModuleAsValue),
            Named::Predeclared(Predeclared::Constant(value)) => {
                Ok(self.add_number(Number::new(value, true), at))
            }
            Named::Predeclared(Predeclared::Builtin(_) | Predeclared::MathFunction(_)) => {
                self.fail(at, NameFault::FunctionAsValue)
            }
            Named::Predeclared(_) => {
                let name = if let Syntax::Name(name) = self.syntax(expr) {
                    name.clone()
                } else {
                    Name::default()
                };
                self.fail(at, NameFault::PredeclaredAsValue { name })
            }
        }
    }

    pub fn declared_value(&mut self, decl: Decl<'db>, at: Origin) -> Checked<ExprId> {
        let db = self.db;
        let name = || decl.name(db).clone();
        let is_own_class = || {
            self.frame.this.is_none()
                && self.frame.owner.is_some_and(|owner| owner.class.decl(db) == decl)
        };
        let fault = match decl.kind(db) {
            DeclKind::Constant if applies_mixin(db, decl) => {
                NameFault::AppliedMixinAsValue { name: name() }
            }
            DeclKind::Constant if is_gradient(db, decl) => NameFault::FunctionAsValue,
            DeclKind::Constant | DeclKind::Variable | DeclKind::EnumMember | DeclKind::Field => {
                return self.global_value(decl, at);
            }
            DeclKind::Class if is_own_class() => NameFault::OwnClassAsValue { name: name() },
            DeclKind::Class => NameFault::ClassAsValue { name: name() },
            DeclKind::Enum => NameFault::EnumAsValue { name: name() },
            DeclKind::Namespace => NameFault::NamespaceAsValue { name: name() },
            _ => NameFault::FunctionAsValue,
        };
        self.fail(at, fault)
    }

    fn global_value(&mut self, decl: Decl<'db>, at: Origin) -> Checked<ExprId> {
        let types = &self.frame.types;
        if self.purpose == Some(Purpose::Constant)
            && types.names.precedes(self.db, types.decl, decl)
        {
            return self.fail(at, NameFault::UsedTooEarly { name: decl.name(self.db).clone() });
        }
        let defined = self.cx.global(decl)?;
        let kind = ExprKind::Global(defined.global.clone());
        let ty = defined.global.ty.clone();
        if defined.global.constant().is_none() {
            let lane = match defined.open {
                Some(traits) => {
                    let unknown = self.unknown_of_declared(decl);
                    self.unknowns.bring(unknown, traits);
                    Lane::Open(unknown)
                }
                None => self.lane_for(&defined.leaf, &ty),
            };
            return Ok(self.add_open(kind, ty, lane, at));
        }
        if let Some(number) = defined.untyped {
            let name = self.add_constant(kind, ty, at);
            return Ok(self.number_named(name, number));
        }
        let lane = match &defined.table {
            Some(table) => Lane::Open(self.unknowns.fresh(Role::Stored, table.traits)),
            None => self.lane_for(&defined.leaf, &ty),
        };
        let ty = self.shown(&ty, lane);
        Ok(self.derive(kind, ty, lane, at))
    }

    /// The unknown of a field or a module variable whose uses decide its type.
    pub fn unknown_of_declared(&mut self, decl: Decl<'db>) -> Unknown {
        self.unknowns.external(decl, || {
            Some(match fact(self.db, decl).kind {
                NumberKind::Undecided if decl.header(self.db).signature.result.is_some() => {
                    NumberKind::Loose
                }
                kind => kind,
            })
        })
    }
}
