//! The state of converting one declaration: its nodes, its scopes and its faults.

use oxc_ast::ast;
use oxc_span::GetSpan;
use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_diagnostics::{Origin, Span};
use typeshade_ir::{Name, with_stack};

use super::tree::{Body, Expr, ExprId, ExprKind, Local, LocalId, Node};
use crate::faults::{Found, SourceFault};
use crate::limits;

#[derive(Default)]
pub(super) struct Builder<'a> {
    pub body: Body,
    /// Added to every span, while a decorator that was parsed apart is converted.
    pub offset: u32,
    pub statement_depth: u32,
    /// Whether the classes and types in this body become declarations of their own.
    pub hoists_types: bool,
    pub has_local_types: bool,
    pub functions: Vec<OpenFunction>,
    /// The statements that were rewritten so that the rest could be parsed, in order.
    pub stubs: &'a [Span],
    spans: Vec<Span>,
    findings: Vec<Found>,
    depth: u32,
    too_deep: bool,
    visible: FxHashMap<&'a str, LocalId>,
    /// What each declaration hid, to be restored when its scope ends.
    hidden: Vec<(&'a str, Option<LocalId>)>,
    /// The number of locals that were declared before the current scope.
    scope_start: usize,
    vars: FxHashMap<Name, LocalId>,
}

/// A local function whose text is being converted.
#[derive(Default)]
pub(super) struct OpenFunction {
    pub name: Name,
    /// Locals from this number on are its own.
    pub first_local: usize,
    pub captures: Vec<LocalId>,
    pub captured: FxHashSet<LocalId>,
    pub uses_this: bool,
}

fn position(local: LocalId) -> usize {
    local.into_raw().into_u32() as usize
}

impl<'a> Builder<'a> {
    /// Starts a declaration at its name.
    pub fn begin(&mut self, name: &impl GetSpan) {
        self.node(name);
    }

    pub fn finish(&mut self) -> (Body, std::sync::Arc<[Span]>, Vec<Found>) {
        self.too_deep = false;
        self.check_reach_of_vars();
        // Copying out leaves the working buffers their room for the next declaration.
        let exprs = self.body.exprs.values_mut().map(|expr| Expr {
            kind: std::mem::replace(&mut expr.kind, ExprKind::Missing),
            node: expr.node,
        });
        let body = Body {
            exprs: exprs.collect(),
            locals: std::mem::take(&mut self.body.locals),
            closures: std::mem::take(&mut self.body.closures),
            code: std::mem::take(&mut self.body.code),
            has_absent: std::mem::take(&mut self.body.has_absent),
            has_names: std::mem::take(&mut self.body.has_names),
        };
        self.body.exprs.clear();
        let spans = self.spans[..].into();
        self.spans.clear();
        (body, spans, std::mem::take(&mut self.findings))
    }

    #[inline]
    pub fn node(&mut self, node: &impl GetSpan) -> Node {
        let span = span_of(node);
        self.spans.push(Span { start: span.start + self.offset, end: span.end + self.offset });
        self.spans.len() as Node - 1
    }

    #[inline(always)]
    pub fn add(&mut self, kind: ExprKind, at: &impl GetSpan) -> ExprId {
        let node = self.node(at);
        self.body.exprs.alloc(Expr { kind, node })
    }

    pub fn refuse(&mut self, at: &impl GetSpan, fault: SourceFault) {
        let node = self.node(at);
        self.findings.push(Found::new(Origin { item: 0, node }, fault));
    }

    /// Reports input past a limit, once for the declaration.
    pub fn refuse_depth(&mut self, at: &impl GetSpan, fault: SourceFault) {
        if !std::mem::replace(&mut self.too_deep, true) {
            self.refuse(at, fault);
        }
    }

    /// Whether a name only stands for text that had a syntax error.
    pub fn is_stub(&self, id: &ast::IdentifierReference<'a>) -> bool {
        let begun = self.stubs.partition_point(|stub| stub.start <= id.span.start);
        self.stubs[..begun].last().is_some_and(|stub| id.span.start < stub.end)
    }

    /// Converts one level further down, unless that is past the limit.
    #[inline(always)]
    pub fn deeper<T>(
        &mut self,
        at: &impl GetSpan,
        convert: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if self.depth >= limits::EXPRESSION_DEPTH {
            self.refuse_depth(at, SourceFault::ExpressionTooDeep);
            return None;
        }
        self.depth += 1;
        let converted =
            if self.depth.is_multiple_of(8) { with_stack(|| convert(self)) } else { convert(self) };
        self.depth -= 1;
        Some(converted)
    }

    pub fn scoped<T>(&mut self, convert: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.hidden.len();
        let outer_start = std::mem::replace(&mut self.scope_start, self.body.locals.len());
        let converted = convert(self);
        self.scope_start = outer_start;
        for (name, hidden) in self.hidden.drain(mark..).rev() {
            match hidden {
                Some(local) => self.visible.insert(name, local),
                None => self.visible.remove(name),
            };
        }
        converted
    }

    /// Adds a local that no name leads to yet.
    pub fn add_local(&mut self, name: &str, at: &impl GetSpan, constant: bool) -> LocalId {
        let node = self.node(at);
        self.body.locals.alloc(Local {
            name: name.into(),
            constant,
            assigned: false,
            asserted: false,
            grows: false,
            shrinks: false,
            may_be_absent: false,
            function: None,
            array_name: None,
            first: None,
            node,
        })
    }

    /// The local that an expression names.
    pub fn local_of(&mut self, expr: ExprId) -> Option<&mut Local> {
        let ExprKind::Local(local) = self.body.exprs[expr].kind else { return None };
        Some(&mut self.body.locals[local])
    }

    pub fn declare(&mut self, id: &ast::BindingIdentifier<'a>, constant: bool) -> LocalId {
        let name = id.name.as_str();
        self.check_name(id);
        let local = self.add_local(name, id, constant);
        let hidden = self.visible.insert(name, local);
        if hidden.is_some_and(|other| position(other) >= self.scope_start) {
            self.refuse(id, SourceFault::DuplicateLocal { name: name.into() });
        }
        self.hidden.push((name, hidden));
        local
    }

    /// A `var` is read as a `let`, and refused where that could differ (Rule 12.2). `starts_afresh`
    /// says that it cannot keep a value from an earlier turn of a loop.
    pub fn declare_var(&mut self, id: &ast::BindingIdentifier<'a>, starts_afresh: bool) {
        let is_repeated = self.visible.contains_key(id.name.as_str());
        if is_repeated || !starts_afresh {
            self.refuse(id, SourceFault::VarUnlikeLet { name: Name::new(id.name) });
        }
        if !is_repeated {
            let local = self.declare(id, false);
            self.vars.insert(Name::new(id.name), local);
        }
    }

    /// A `var` also reaches outside its block.
    fn check_reach_of_vars(&mut self) {
        if self.vars.is_empty() {
            return;
        }
        for expr in self.body.exprs.values_mut() {
            let ExprKind::Name(name) = &expr.kind else { continue };
            let Some(local) = self.vars.get(name) else { continue };
            let at = Origin { item: 0, node: self.body.locals[*local].node };
            let found = Found::new(at, SourceFault::VarUnlikeLet { name: name.clone() });
            self.findings.push(found);
            expr.kind = ExprKind::Missing;
        }
        self.vars.clear();
    }

    pub fn check_name(&mut self, id: &ast::BindingIdentifier<'a>) {
        if matches!(id.name.as_str(), "eval" | "arguments") {
            self.refuse(id, SourceFault::Reserved { name: Name::new(id.name) });
        }
    }

    /// The local that a name means here, which every function in between then captures.
    pub fn resolve(&mut self, name: &str) -> Option<LocalId> {
        let local = self.visible.get(name).copied();
        self.body.has_names |= local.is_none();
        let local = local?;
        for function in
            self.functions.iter_mut().rev().take_while(|open| open.first_local > position(local))
        {
            if function.captured.insert(local) {
                function.captures.push(local);
            }
        }
        Some(local)
    }
}

pub(super) fn span_of(node: &impl GetSpan) -> Span {
    let span = node.span();
    Span { start: span.start, end: span.end }
}
