//! The `resolve` query: what each name in a declaration's code stands for (Rules 2.1 and 3.9).

use typeshade_ir::{Builtin, Name, with_stack};

use super::predeclared::{self, MathFunction, Predeclared};
use super::scope::{Lookup, Space, Symbol, exported_names, file_scope, member_of};
use crate::Db;
use crate::faults::{ClassFault, Fault, Found, NameFault, Reported, Suggestion};
use crate::syntax::{Decl, DeclKind, ExprId, ExprKind, members};

/// The most locals that are compared with an unknown name, so that declarations get a turn too.
const SUGGESTED_LOCALS: usize = 200;

/// What a name stands for, or a name with dots that passes only through modules, namespaces, enums
/// and `Math`.
#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
pub enum Meaning<'db> {
    Symbol(Symbol<'db>),
    Predeclared(Predeclared),
    /// Nothing, which has been reported.
    Missing,
}

/// The names of one declaration.
#[derive(Default, PartialEq, salsa::SalsaValue)]
pub struct Names<'db> {
    /// In the order of their expressions.
    pub resolved: Vec<Resolved<'db>>,
    pub findings: Vec<Found>,
}

#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
pub struct Resolved<'db> {
    pub expr: ExprId,
    pub meaning: Meaning<'db>,
}

impl<'db> Names<'db> {
    /// `None` for an expression that is no such name.
    pub fn meaning(&self, expr: ExprId) -> Option<Meaning<'db>> {
        let position = self.resolved.binary_search_by_key(&expr, |name| name.expr).ok()?;
        Some(self.resolved[position].meaning)
    }
}

/// The names of a declaration. Many bodies have none, and need no query.
pub fn names_of<'db>(db: &'db dyn Db, decl: Decl<'db>) -> &'db Names<'db> {
    static NONE: Names<'static> = Names { resolved: Vec::new(), findings: Vec::new() };
    if decl.body(db).has_names { resolve(db, decl) } else { &NONE }
}

/// A query, so that all instances of a function share one table, and so that a new declaration in
/// the file only reaches the bodies that name it.
#[salsa::tracked]
fn resolve<'db>(db: &'db dyn Db, decl: Decl<'db>) -> Names<'db> {
    let body = decl.body(db);
    let scope = file_scope(db, decl.file(db));
    let mut names = Names::default();
    let mut unknown = Vec::new();
    let outer = std::iter::successors(decl.parent(db), |inner| inner.parent(db));
    let functions: Vec<_> = outer
        .filter(|outer| matches!(outer.kind(db), DeclKind::Function | DeclKind::Method))
        .collect();
    let is_outer_local = |name: &Name| {
        functions
            .iter()
            .any(|function| function.body(db).locals.values().any(|local| local.name == *name))
    };
    for (expr, node) in body.exprs.iter() {
        let found = match &node.kind {
            ExprKind::Name(name) if is_outer_local(name) => {
                names.findings.push(Found::new(
                    decl.at(node.node),
                    NameFault::LocalOfOuterFunction { name: name.clone() },
                ));
                Some(Meaning::Missing)
            }
            ExprKind::Name(name) => match scope.lookup(db, decl, name, Space::Value) {
                None => Predeclared::named(name).map(Meaning::Predeclared),
                found => declared(db, found),
            },
            ExprKind::Member(object, name, _) => match names.meaning(*object) {
                Some(Meaning::Symbol(container)) if is_container(db, container) => {
                    declared(db, member_of(db, container, name, Space::Value))
                }
                Some(Meaning::Predeclared(Predeclared::Math)) => {
                    Predeclared::in_math(name).map(Meaning::Predeclared)
                }
                Some(Meaning::Predeclared(Predeclared::Number)) => {
                    Predeclared::in_number(name).map(Meaning::Predeclared)
                }
                _ => continue,
            },
            _ => continue,
        };
        unknown.extend(found.is_none().then_some(expr));
        names.resolved.push(Resolved { expr, meaning: found.unwrap_or(Meaning::Missing) });
    }
    if !unknown.is_empty() {
        let found = report(db, decl, &names, &unknown);
        names.findings.extend(found);
    }
    names
}

fn is_container<'db>(db: &'db dyn Db, symbol: Symbol<'db>) -> bool {
    match symbol {
        Symbol::Module(_) => true,
        Symbol::Decl(decl) => matches!(decl.kind(db), DeclKind::Namespace | DeclKind::Enum),
    }
}

fn declared<'db>(db: &'db dyn Db, found: Lookup<'db>) -> Option<Meaning<'db>> {
    Some(match found? {
        Ok(Symbol::Decl(decl)) if let Some(function) = math_alias(db, decl) => {
            Meaning::Predeclared(Predeclared::MathFunction(function))
        }
        Ok(symbol) => Meaning::Symbol(symbol),
        Err(Reported) => Meaning::Missing,
    })
}

/// How the code uses a name, which decides the code and the remedy if it is unknown.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Value,
    Call,
    New,
}

#[cold]
fn report<'db>(
    db: &'db dyn Db,
    decl: Decl<'db>,
    names: &Names<'db>,
    unknown: &[ExprId],
) -> Vec<Found> {
    let body = decl.body(db);
    let mut uses = vec![Use::Value; unknown.len()];
    for expr in body.exprs.values() {
        let (callee, how) = match &expr.kind {
            ExprKind::Call(call) => (call.callee, Use::Call),
            ExprKind::New(call) => (call.callee, Use::New),
            _ => continue,
        };
        if let Ok(position) = unknown.binary_search(&callee) {
            uses[position] = how;
        }
    }
    let found = |(expr, how): (&ExprId, Use)| match &body.exprs[*expr].kind {
        ExprKind::Name(name) => {
            Some(Found::new(decl.at(body.exprs[*expr].node), unknown_name(db, decl, name, how)))
        }
        ExprKind::Member(object, name, node) => Some(Found::new(
            decl.at(*node),
            unknown_member(db, names.meaning(*object)?, name, how == Use::Call),
        )),
        _ => None,
    };
    unknown.iter().zip(uses).filter_map(found).collect()
}

/// Whether a declaration, its class or one of its local functions has a type parameter of a name.
pub fn is_type_parameter<'db>(db: &'db dyn Db, decl: Decl<'db>, name: &Name) -> bool {
    let outer =
        [Some(decl), decl.parent(db)].into_iter().flatten().map(|decl| &decl.header(db).signature);
    let signatures = outer.chain(decl.body(db).closures.values().map(|closure| &closure.signature));
    signatures.flat_map(|signature| &signature.type_params).any(|param| param.name == *name)
}

fn unknown_name<'db>(db: &'db dyn Db, decl: Decl<'db>, name: &Name, how: Use) -> Fault {
    let body = decl.body(db);
    let scope = file_scope(db, decl.file(db));
    let called = how == Use::Call;
    if scope.lookup(db, decl, name, Space::Type).is_some() || is_type_parameter(db, decl, name) {
        return match how {
            Use::New => ClassFault::NewType.into(),
            _ => NameFault::TypeAsValue { name: name.clone(), called }.into(),
        };
    }
    if name == "require" {
        return NameFault::Require.into();
    }
    let builtins =
        Builtin::predeclared().map(Builtin::name).chain(predeclared::TYPE_NAMES).filter(|_| called);
    let builtins = builtins.map(|name| -> &str { name });
    let locals = body.locals.values().take(SUGGESTED_LOCALS).map(|local| local.name.as_str());
    let known = builtins.chain(locals).chain(scope.decls.iter().map(|decl| decl.name(db).as_str()));
    NameFault::Undeclared { name: name.clone(), called, suggestion: Suggestion::of(name, known) }
        .into()
}

fn unknown_member<'db>(
    db: &'db dyn Db,
    container: Meaning<'db>,
    name: &Name,
    called: bool,
) -> NameFault {
    match container {
        Meaning::Symbol(Symbol::Decl(block)) => {
            let known = members(db, block).iter().map(|member| member.name(db).as_str());
            NameFault::NotInNamespace {
                name: name.clone(),
                called,
                suggestion: Suggestion::of(name, known),
            }
        }
        Meaning::Symbol(Symbol::Module(file)) => {
            let suggestion =
                Suggestion::of(name, exported_names(db, file).iter().map(Name::as_str));
            NameFault::NotInModule { name: name.clone(), suggestion }
        }
        Meaning::Predeclared(Predeclared::Number) => NameFault::NotInNamespace {
            name: name.clone(),
            called,
            suggestion: Suggestion::Nothing,
        },
        Meaning::Predeclared(_) | Meaning::Missing => predeclared::not_in_math(name, called),
    }
}

/// The function that a constant such as `const { sqrt } = Math` stands for.
pub fn math_alias<'db>(db: &'db dyn Db, decl: Decl<'db>) -> Option<MathFunction> {
    if decl.kind(db) != DeclKind::Constant {
        return None;
    }
    let body = decl.body(db);
    let ExprKind::Member(object, name, _) = &body.exprs[body.initializer()?].kind else {
        return None;
    };
    let is_math = matches!(&body.exprs[*object].kind, ExprKind::Name(object) if object == "Math");
    MathFunction::named(name).filter(|_| is_math)
}

/// The declaration that a name, with or without dots, stands for where a class is expected.
pub fn declaration_named<'db>(
    db: &'db dyn Db,
    from: Decl<'db>,
    expr: ExprId,
    space: Space,
) -> Lookup<'db> {
    match &from.body(db).exprs[expr].kind {
        ExprKind::Name(name) => file_scope(db, from.file(db)).lookup(db, from, name, space),
        ExprKind::Member(container, name, _) => {
            match with_stack(|| declaration_named(db, from, *container, Space::Type))? {
                Ok(container) => member_of(db, container, name, space),
                Err(reported) => Some(Err(reported)),
            }
        }
        ExprKind::Missing => Some(Err(Reported)),
        _ => None,
    }
}

/// Whether a constant only names the application of a mixin.
pub fn applies_mixin<'db>(db: &'db dyn Db, constant: Decl<'db>) -> bool {
    let body = constant.body(db);
    let Some(ExprKind::Call(call)) = body.initializer().map(|value| &body.exprs[value].kind) else {
        return false;
    };
    let callee = declaration_named(db, constant, call.callee, Space::Value);
    matches!(callee, Some(Ok(Symbol::Decl(callee))) if callee.kind(db) == DeclKind::Mixin)
}

/// Whether a constant only names a gradient (Rule 8.25).
pub fn is_gradient<'db>(db: &'db dyn Db, constant: Decl<'db>) -> bool {
    if constant.kind(db) != DeclKind::Constant {
        return false;
    }
    let body = constant.body(db);
    let Some(ExprKind::Call(call)) = body.initializer().map(|value| &body.exprs[value].kind) else {
        return false;
    };
    names_of(db, constant).meaning(call.callee) == Some(Meaning::Predeclared(Predeclared::Grad))
}
