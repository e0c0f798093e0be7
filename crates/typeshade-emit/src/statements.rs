//! The one walk over statements (Rule 11.1).

use smallvec::SmallVec;
use typeshade_ir::*;
use typeshade_passes::{EXPRESSION_DEPTH, Helper, Ranges, Spelling, limit_nesting};

use crate::helpers::{Builtins, HelperSet};
use crate::names::{Lexicon, Names};
use crate::page::Page;
use crate::scope::Scope;

/// The depth of statements above which chains are cut. A block counts 2 and an `else if` 1.
const STATEMENT_DEPTH: u32 = 96;

/// Tint's limit. It never counts more than we do.
const GREATEST_DEPTH: u32 = 127;

/// Room for the text of a function's header, and then for that of each expression.
const HEADER_BYTES: usize = 128;
const BYTES_PER_EXPRESSION: usize = 6;

/// How the function being printed stands with the limits on nesting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    /// It is as it was written, and within them so far.
    Fits,
    /// Printing gave up on a part of it.
    TooDeep,
    /// It has been through [`limit_nesting`].
    Limited,
}

/// The state of printing one function.
pub struct Body<'a> {
    /// The function.
    pub function: &'a Function,
    /// Its text so far.
    pub page: Page<'a>,
    /// How many loops enclose the statement being printed.
    pub loops: u32,
    /// The helpers that the text calls.
    pub helpers: HelperSet,
    /// What is known of the function's values.
    pub ranges: Ranges<'a>,
    builtins: Builtins,
    scope: Scope<'a>,
    statement_depth: u32,
    expression_depth: u32,
    nesting: Nesting,
    /// The parameters that refer to places, in the order of their ids.
    references: SmallVec<[LocalId; 4]>,
}

/// Prints a function, and again after [`limit_nesting`] if it turned out too deep. `print` returns
/// its [`Body::nesting`] with its result.
pub fn print_within_limits<R>(
    function: &Function,
    names: &Names,
    lexicon: &'static Lexicon,
    builtins: Builtins,
    print: impl Fn(Body<'_>) -> (R, Nesting),
) -> R {
    let attempt = |function: &Function, nesting| {
        with_stack(|| print(Body::new(function, names, lexicon, builtins, nesting)))
    };
    match attempt(function, Nesting::Fits) {
        (_, Nesting::TooDeep) => attempt(&limit_nesting(function), Nesting::Limited).0,
        (text, _) => text,
    }
}

impl<'a> Body<'a> {
    fn new(
        function: &'a Function,
        names: &'a Names,
        lexicon: &'static Lexicon,
        builtins: Builtins,
        nesting: Nesting,
    ) -> Self {
        let params = function.params.iter().zip(&function.signature.params);
        let references = params.filter(|(_, param)| param.passing != Passing::Value);
        let mut references: SmallVec<_> = references.map(|(local, _)| *local).collect();
        references.sort_unstable();
        Body {
            function,
            page: Page::new(names, HEADER_BYTES + BYTES_PER_EXPRESSION * function.exprs.len()),
            loops: 0,
            helpers: HelperSet::default(),
            ranges: Ranges::new(function),
            builtins,
            scope: Scope::new(function, names, lexicon),
            statement_depth: 0,
            expression_depth: 0,
            nesting,
            references,
        }
    }

    /// Whether the text so far is within the limits on nesting.
    pub fn nesting(&self) -> Nesting {
        self.nesting
    }

    /// Asks for the function to go through [`limit_nesting`], unless it has. Returns whether it will.
    pub fn gives_up(&mut self) -> bool {
        if self.nesting == Nesting::Fits {
            self.nesting = Nesting::TooDeep;
        }
        self.nesting == Nesting::TooDeep
    }

    /// Call before printing an expression, and skip it if the answer is false.
    #[inline]
    pub fn enter_expression(&mut self) -> bool {
        if self.expression_depth > EXPRESSION_DEPTH && self.gives_up() {
            return false;
        }
        self.expression_depth += 1;
        true
    }

    /// Call after printing an expression.
    #[inline]
    pub fn leave_expression(&mut self) {
        self.expression_depth -= 1;
    }

    /// The helper for an operator, if it needs one.
    #[inline]
    pub fn helper_for(&self, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Helper> {
        Helper::for_operator(&self.ranges, op, [left, right])
    }

    /// Keeps locals from hiding a name that the text uses although the IR does not.
    pub fn reserve(&mut self, name: &'a str) {
        self.scope.reserve(name);
    }

    /// Chooses the name of a local, which is visible until the end of the current block.
    pub fn declare(&mut self, local: LocalId) {
        self.scope.declare(local);
    }

    /// Appends the name of a local.
    #[inline]
    pub fn local(&mut self, local: LocalId) {
        self.page.put(self.scope.name(local));
    }

    /// Whether a local is a parameter that refers to a place.
    #[inline]
    pub fn is_reference(&self, local: LocalId) -> bool {
        self.references.binary_search(&local).is_ok()
    }
}

/// The syntax of a target. The provided methods are the walk that the targets share.
///
/// Each required method continues the current line. Statements end without their `;`.
pub trait Dialect<'a>: Sized {
    /// The shared state.
    fn body(&mut self) -> &mut Body<'a>;

    /// An expression that needs no brackets.
    fn expression(&mut self, id: ExprId);

    /// The operand of `if`, `while` or `switch`.
    fn condition(&mut self, id: ExprId);

    /// The declaration of a local that has been named.
    fn declaration(&mut self, local: LocalId, value: Option<ExprId>);

    /// An assignment.
    fn assignment(&mut self, place: ExprId, op: Option<BinaryOp>, value: ExprId);

    /// An expression as a statement.
    fn evaluation(&mut self, id: ExprId);

    /// The zero of a type.
    fn zero(&mut self, ty: &Type);

    /// The labels of a clause, with their colon.
    fn labels(&mut self, labels: &[ExprId], default: bool);

    /// A loop that is neither `for` nor `while`, whose `init` has been printed, up to its last `}`.
    fn general_loop(&mut self, repeat: &'a Loop, origin: Origin);

    /// Whether a clause without `break` would fall through.
    const FALLS_THROUGH: bool;

    /// The head of a loop without clauses.
    const ENDLESS_LOOP: &'static str;

    /// Appends text.
    #[inline]
    fn put(&mut self, text: &str) {
        self.body().page.put(text);
    }

    /// Prints each item, with commas between.
    #[inline]
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.put(", ");
            }
            print(self, item);
        }
    }

    /// Prints something, in brackets if they are needed.
    #[inline]
    fn bracketed(&mut self, needed: bool, print: impl FnOnce(&mut Self)) {
        if needed {
            self.put("(");
        }
        print(self);
        if needed {
            self.put(")");
        }
    }

    /// Prints the bracketed operands of a call.
    fn arguments(&mut self, args: &[ExprId]);

    /// Prints a call of a helper.
    fn call_helper(&mut self, helper: Helper, args: &[ExprId]) {
        self.body().helpers.add(helper);
        self.body().page.put_all(helper.name());
        self.arguments(args);
    }

    /// Prints what stands in for a builtin, unless the target's own will do. Says whether it did.
    fn stand_in(&mut self, builtin: Builtin, args: &[ExprId]) -> bool {
        let body = self.body();
        if body.builtins == Builtins::Native {
            return false;
        }
        match Spelling::of(&body.ranges, builtin, args) {
            Spelling::Native => return false,
            Spelling::Helper(helper) => self.call_helper(helper, args),
            Spelling::MinOfMax => {
                self.put("min(max");
                self.arguments(&args[..2]);
                self.put(", ");
                self.expression(args[2]);
                self.put(")");
            }
        }
        true
    }

    /// Prints `++` or `--` if that is all that a compound assignment does, and says whether it did.
    fn step(&mut self, place: ExprId, op: BinaryOp, value: ExprId) -> bool {
        let function = self.body().function;
        let by = &function[function.bare(value)].kind;
        let steps = matches!(by, ExprKind::Literal(Literal::I32(1) | Literal::U32(1)))
            && matches!(op, BinaryOp::Add | BinaryOp::Subtract)
            && matches!(function[place].ty, Type::Scalar(_));
        if steps {
            self.body().page.put_all([op.symbol(), op.symbol()]);
        }
        steps
    }

    /// Prints one whole line.
    #[inline]
    fn line(&mut self, origin: Origin, print: impl FnOnce(&mut Self)) {
        self.body().page.start_line();
        print(self);
        self.body().page.end_line(origin);
    }

    /// Ends the line with ` {`, prints the inside as a scope, and starts a line with `}`.
    fn braces<R>(&mut self, origin: Origin, inside: impl FnOnce(&mut Self) -> R) -> R {
        let body = self.body();
        body.page.put(if body.page.output.text.ends_with(' ') { "{" } else { " {" });
        body.page.end_line(origin);
        body.page.indent += 1;
        body.statement_depth += 2;
        if body.statement_depth > GREATEST_DEPTH {
            body.page.output.too_deep.get_or_insert(origin);
        }
        let mark = body.scope.mark();
        let empty = body.page.output.text.len();
        let result = with_stack(|| inside(self));
        let body = self.body();
        body.scope.release(mark);
        body.statement_depth -= 2;
        body.page.indent -= 1;
        if body.page.output.text.len() == empty {
            body.page.output.text.pop();
            body.page.output.lines.pop();
        } else {
            body.page.start_line();
        }
        body.page.put("}");
        result
    }

    /// Prints a function's body after its header.
    fn function_body(&mut self) {
        let function = self.body().function;
        self.braces(function.origin, |this| {
            // The front end knows that no path gets here, but a target's analysis may not.
            if this.statements(&function.body) && function.signature.result != Type::Void {
                this.line(function.origin, |this| {
                    this.put("return ");
                    this.zero(&function.signature.result);
                    this.put(";");
                });
            }
        });
        self.body().page.end_line(function.origin);
    }

    /// Prints statements up to the first that jumps. Returns whether their end may be reached.
    fn statements(&mut self, block: &'a [Stmt]) -> bool {
        let body = self.body();
        if body.statement_depth > STATEMENT_DEPTH && body.gives_up() {
            return true;
        }
        block.iter().all(|stmt| self.statement(stmt))
    }

    /// Prints a statement. Returns whether the next one may be reached.
    fn statement(&mut self, stmt: &'a Stmt) -> bool {
        if is_silent(self.body().function, stmt) {
            return true;
        }
        let origin = stmt.origin;
        self.body().page.start_line();
        let continues = match &stmt.kind {
            StmtKind::If(condition, then, otherwise) => {
                self.if_chain(*condition, then, otherwise, origin)
            }
            StmtKind::Switch(selector, cases) => self.switch(*selector, cases, origin),
            StmtKind::Loop(repeat) => {
                self.repeat(repeat, origin);
                true
            }
            StmtKind::Block(block) => self.braces(origin, |this| this.statements(block)),
            simple => {
                self.simple(simple);
                self.put(";");
                !matches!(simple, StmtKind::Return(_) | StmtKind::Break(_) | StmtKind::Continue(_))
            }
        };
        self.body().page.end_line(origin);
        continues
    }

    /// Prints a statement without blocks, and without its `;`.
    fn simple(&mut self, kind: &StmtKind) {
        match *kind {
            StmtKind::Let(local, value) => {
                self.body().declare(local);
                self.declaration(local, value);
            }
            StmtKind::Assign(place, op, value) => self.assignment(place, op, value),
            StmtKind::Eval(value) => self.evaluation(value),
            StmtKind::Return(Some(value)) => {
                self.put("return ");
                self.expression(value);
            }
            StmtKind::Return(None) => self.put("return"),
            StmtKind::Break(_) => self.put("break"),
            StmtKind::Continue(_) => self.put("continue"),
            StmtKind::Discard => self.put("discard"),
            _ => {}
        }
    }

    /// Prints an `if` with its `else if` arms.
    fn if_chain(
        &mut self,
        mut condition: ExprId,
        mut then: &'a [Stmt],
        mut otherwise: &'a [Stmt],
        mut origin: Origin,
    ) -> bool {
        let depth = self.body().statement_depth;
        let mut continues = false;
        loop {
            self.put("if ");
            self.condition(condition);
            continues |= self.braces(origin, |this| this.statements(then));
            let [next @ Stmt { kind: StmtKind::If(test, first, second), .. }] = otherwise else {
                break;
            };
            condition = *test;
            then = first;
            otherwise = second;
            origin = next.origin;
            self.put(" else ");
            self.body().statement_depth += 1;
        }
        if otherwise.is_empty() {
            continues = true;
        } else {
            self.put(" else");
            continues |= self.braces(origin, |this| this.statements(otherwise));
        }
        self.body().statement_depth = depth;
        continues
    }

    /// Prints a `switch`, which always gets a default.
    fn switch(&mut self, selector: ExprId, cases: &'a [Case], origin: Origin) -> bool {
        self.put("switch ");
        self.condition(selector);
        self.braces(origin, |this| {
            let mut continues = false;
            for case in cases {
                continues |= this.clause(&case.labels, case.default, &case.body, origin);
            }
            if !cases.iter().any(|case| case.default) {
                continues |= this.clause(&[], true, &[], origin);
            }
            continues
        })
    }

    /// Prints one clause. Returns whether the statement after the `switch` may be reached from it.
    fn clause(&mut self, labels: &[ExprId], default: bool, body: &'a [Stmt], at: Origin) -> bool {
        let end = body.iter().position(|stmt| matches!(stmt.kind, StmtKind::Break(_)));
        let at = labels.first().map_or(at, |label| self.body().function[*label].origin);
        self.body().page.start_line();
        self.labels(labels, default);
        let continues = self.braces(at, |this| {
            let continues = this.statements(&body[..end.unwrap_or(body.len())]);
            if continues && Self::FALLS_THROUGH {
                this.body().page.lines("break;", at);
            }
            continues
        });
        self.body().page.end_line(at);
        continues || breaks(body)
    }

    /// Prints a loop in the plainest form that holds it.
    fn repeat(&mut self, repeat: &'a Loop, origin: Origin) {
        let function = self.body().function;
        let fits = |block: &[Stmt]| fits_header(function, block);
        let is_for = repeat.repeat_if.is_none() && fits(&repeat.update);
        let mark = self.body().scope.mark();
        if is_for && fits(&repeat.init) {
            self.for_loop(&repeat.init, repeat, origin);
        } else if repeat.init.is_empty() {
            self.general_loop(repeat, origin);
        } else {
            self.braces(origin, |this| {
                this.statements(&repeat.init);
                this.line(origin, |this| match is_for {
                    true => this.for_loop(&[], repeat, origin),
                    false => this.general_loop(repeat, origin),
                });
            });
        }
        self.body().scope.release(mark);
    }

    /// Prints a `for` or a `while`.
    fn for_loop(&mut self, init: &[Stmt], repeat: &'a Loop, origin: Origin) {
        let function = self.body().function;
        let always = |id: &ExprId| function.as_literal(*id) == Some(Literal::Bool(true));
        let condition = repeat.condition.filter(|id| !always(id));
        match (init, condition, &repeat.update[..]) {
            ([], None, []) => self.put(Self::ENDLESS_LOOP),
            ([], Some(condition), []) => {
                self.put("while ");
                self.condition(condition);
            }
            (init, condition, update) => {
                self.put("for (");
                init.iter().for_each(|stmt| self.simple(&stmt.kind));
                self.put(";");
                if let Some(condition) = condition {
                    self.put(" ");
                    self.expression(condition);
                }
                self.put(";");
                for stmt in update {
                    self.put(" ");
                    self.simple(&stmt.kind);
                }
                self.put(")");
            }
        }
        self.body().loops += 1;
        self.braces(origin, |this| this.statements(&repeat.body));
        self.body().loops -= 1;
    }
}

/// Whether a statement leaves no trace in text. A `console` call's operands have no effects left.
#[inline]
fn is_silent(function: &Function, stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Log(..) | StmtKind::Push(..) => true,
        StmtKind::Block(block) => block.is_empty(),
        StmtKind::Eval(value) => {
            !matches!(function[*value].kind, ExprKind::Call(..) | ExprKind::Builtin(..))
        }
        _ => false,
    }
}

/// Whether statements can stand in one clause of a `for`.
fn fits_header(function: &Function, block: &[Stmt]) -> bool {
    use StmtKind::{Assign, Eval, Let};
    match block {
        [] => true,
        [stmt] => matches!(stmt.kind, Let(..) | Assign(..) | Eval(_)) && !is_silent(function, stmt),
        _ => false,
    }
}

/// Whether a block holds a `break` that leaves it.
fn breaks(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match &stmt.kind {
        StmtKind::Break(_) => true,
        StmtKind::If(_, then, otherwise) => with_stack(|| breaks(then) || breaks(otherwise)),
        StmtKind::Block(inner) => with_stack(|| breaks(inner)),
        _ => false,
    })
}
