//! Rule 8.22: decides which loops of a kernel function run in parallel. Whatever holds one of them
//! is control flow on the host.

use rustc_hash::FxHashMap;
use typeshade_diagnostics::Finding;
use typeshade_ir::*;

use super::arranger::Arranger;
use super::candidate::{self, Around, Candidate};
use super::counted::{Counted, compare_unsigned, counts_time, is_short};
use super::inline::{Inliner, MOST_EXPRESSIONS, Reach, names_memory, walk_deeply};
use super::liveness::exposed;
use super::sorting::KeyedSort;
use super::survey::Survey;
use crate::compose::{Composer, Term};
use crate::edit;
use crate::evaluation_order::sequence_statement;
use crate::findings::kernels::{Reason, Refusal, too_large};

/// A part of a kernel function.
pub(super) enum Node {
    /// A statement that holds no parallel loop and makes no array.
    Plain(Stmt),
    /// Marks that a loop which does not run in parallel comes next.
    SerialLoop(Origin),
    /// Makes an array of so many zeros, or an empty one.
    Make(LocalId, Option<ExprId>),
    Parallel(Box<Candidate>),
    /// A rewritten loop, which is the last of `tried`, with the loop as it is written to fall back on.
    Attempt {
        tried: Vec<Node>,
        after: Vec<Node>,
        written: Stmt,
    },
    /// Sorts an array by one of keys, as the statement does.
    Sort {
        keys: ExprId,
        list: ExprId,
        written: Stmt,
    },
    If(ExprId, Vec<Node>, Vec<Node>),
    /// What a `break` can leave.
    Breakable(Vec<Node>),
    Repeat(Box<HostLoop>),
}

/// A loop on the host. Only a jump ends it.
pub(super) struct HostLoop {
    pub body: Vec<Node>,
    pub update: Vec<Node>,
    /// The remaining trips with nothing in parallel, if that gives the same result.
    pub in_order: Option<Stmt>,
}

pub(super) struct Arranged {
    /// Its body holds all that the nodes do, in no structure that can be run.
    pub function: Function,
    pub nodes: Vec<Node>,
    pub findings: Vec<Finding>,
}

impl Node {
    /// Visits it and the nodes inside it.
    pub fn walk<'n>(&'n self, visit: &mut impl FnMut(&'n Node)) {
        visit(self);
        let inner: [&[Node]; 2] = match self {
            Node::If(_, then, otherwise) => [then, otherwise],
            Node::Attempt { tried, after, .. } => [tried, after],
            Node::Breakable(body) => [body, &[]],
            Node::Repeat(repeat) => [&repeat.body, &repeat.update],
            _ => return,
        };
        with_stack(|| inner.into_iter().flatten().for_each(|node| node.walk(visit)));
    }

    fn is_serial(&self) -> bool {
        matches!(self, Node::Plain(_) | Node::SerialLoop(_))
    }
}

pub(super) fn arrange(module: &Module, original: &Function) -> Arranged {
    let (code, body) = Composer::reopen(original);
    let mut arranger = Arranger {
        module,
        code: &code,
        inliner: Inliner::new(module, original),
        pushes: module.reachable([original.id()]).iter().any(|function| pushes(function)),
        above: FxHashMap::default(),
        ahead: Vec::new(),
        read_again: Vec::new(),
        is_generated: false,
        findings: Vec::new(),
    };
    let nodes = arranger.block(body, Level::Top);
    let mut findings = arranger.findings;
    nodes.iter().for_each(|node| node.walk(&mut |node| restate(&code, node)));
    let function = code.finish_keeping_all();
    if function.exprs.len() > MOST_EXPRESSIONS {
        findings = vec![too_large(function.origin, MOST_EXPRESSIONS)];
    }
    Arranged { function, nodes, findings }
}

fn pushes(function: &Function) -> bool {
    !Survey::of_block(function, &function.body).pushed.is_empty()
}

/// Adds what a node does itself to the body of the function.
fn restate(code: &Composer, node: &Node) {
    match node {
        Node::Plain(stmt)
        | Node::Sort { written: stmt, .. }
        | Node::Attempt { written: stmt, .. } => code.extend([stmt.clone()]),
        &Node::If(value, ..) | &Node::Make(_, Some(value)) => code.push(StmtKind::Eval(value)),
        Node::Parallel(candidate) => {
            let written = candidate
                .staging
                .as_ref()
                .filter(|staging| staging.stop.is_some())
                .map(|_| &candidate.written);
            let loops = written.into_iter().chain([&candidate.repeat]);
            loops.for_each(|repeat| code.push(StmtKind::Loop(Box::new(repeat.clone()))));
        }
        _ => {}
    }
}

/// Where a statement stands. At the top, every loop is a candidate.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Top,
    Nested,
}

impl<'a> Arranger<'a> {
    fn block(&mut self, mut block: Block, level: Level) -> Vec<Node> {
        let mut nodes = Vec::new();
        block.reverse();
        self.ahead.push(block);
        while let Some(stmt) = self.ahead.last_mut().and_then(Vec::pop) {
            with_stack(|| self.statement(stmt, level, &mut nodes));
        }
        self.ahead.pop();
        nodes
    }

    fn generated(&mut self, block: Block) -> Vec<Node> {
        let outer = std::mem::replace(&mut self.is_generated, true);
        let nodes = self.block(block, Level::Top);
        self.is_generated = outer;
        nodes
    }

    /// Whether statements make an array or hold a loop over one, in themselves or in a callee.
    fn matters(&self, block: &[Stmt]) -> bool {
        self.code.edit(|function| {
            let mut found = makes_array(function, block);
            function.walk_exprs(block, &mut |_, expr| {
                found |= self.inliner.replaces(expr, Reach::Loops)
            });
            walk_deeply(function, block, &mut |stmt| {
                found = found || is_over_memory(function, stmt)
            });
            found
        })
    }

    fn statement(&mut self, mut stmt: Stmt, level: Level, nodes: &mut Vec<Node>) {
        let code = self.code;
        let is_loop = matches!(stmt.kind, StmtKind::Loop(_));
        if !(is_loop && level == Level::Top || self.matters(std::slice::from_ref(&stmt))) {
            self.note_constant(&stmt);
            return nodes.push(Node::Plain(stmt));
        }
        let mut own = Block::new();
        if !is_loop {
            self.inliner.own_expressions(code, &mut stmt, Reach::Loops);
            stmt.kind.for_each_expr(|id| {
                let holds = |expr: &Expr| matches!(expr.kind, ExprKind::Sequence(..));
                own.extend(
                    code.edit(|function| function.any_expr(*id, holds))
                        .then(|| StmtKind::Eval(*id).at(stmt.origin)),
                );
            });
        }
        if self.matters(&own) {
            let statements = code.edit(|function| sequence_statement(function, stmt));
            return nodes.extend(self.block(statements, level));
        }
        let origin = stmt.origin;
        match stmt.kind {
            StmtKind::Loop(repeat) => self.repeat(*repeat, origin, level, nodes),
            StmtKind::Let(local, value) if code.edit(|function| !function[local].ty.is_value()) => {
                self.make(local, value, origin, nodes)
            }
            StmtKind::If(test, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|arm| self.block(arm, Level::Nested));
                if !then.iter().chain(&otherwise).all(Node::is_serial) {
                    return nodes.push(Node::If(test, then, otherwise));
                }
                let [then, otherwise] = [then, otherwise].map(|arm| rejoined(arm, nodes));
                nodes.push(Node::Plain(StmtKind::If(test, then, otherwise).at(origin)));
            }
            StmtKind::Switch(selector, cases) => {
                code.locate(origin);
                let body =
                    self.block(code.block(|| as_branches(code, selector, cases)), Level::Nested);
                if !body.iter().all(Node::is_serial) {
                    return nodes.push(Node::Breakable(body));
                }
                let only = Case { labels: Vec::new(), default: true, body: rejoined(body, nodes) };
                let selector = code.literal(Literal::I32(0)).copy();
                nodes.push(Node::Plain(StmtKind::Switch(selector, vec![only]).at(origin)));
            }
            StmtKind::Block(block) => nodes.extend(self.block(block, Level::Nested)),
            StmtKind::Eval(call) if let Some((sort, args)) = self.keyed_sort(call) => {
                code.locate(origin);
                let mut arrays = [call; 2];
                let before = code.block(|| arrays = sort.write_keys(code, &args).map(Term::copy));
                nodes.extend(self.generated(before));
                let [keys, list] = arrays;
                nodes.push(Node::Sort { keys, list, written: StmtKind::Eval(call).at(origin) });
            }
            kind => nodes.push(Node::Plain(kind.at(origin))),
        }
    }

    fn keyed_sort(&self, call: ExprId) -> Option<(KeyedSort<'a>, Args)> {
        let ExprKind::Call(callee, args) = self.code.edit(|function| function[call].kind.clone())
        else {
            return None;
        };
        Some((KeyedSort::of(self.module, self.module.functions.get(&callee.id)?)?, args))
    }

    /// An array starts as zeros. Any other value is stored by a loop, so on the device.
    fn make(
        &mut self,
        array: LocalId,
        value: Option<ExprId>,
        origin: Origin,
        nodes: &mut Vec<Node>,
    ) {
        let code = self.code;
        let operands = value.map(|value| code.edit(|function| function[value].kind.clone()));
        let Some(ExprKind::Construct(operands)) = operands else {
            return nodes.push(Node::Make(array, None));
        };
        let [length, fill] = operands[..] else { return nodes.push(Node::Make(array, None)) };
        if code.edit(|function| is_zero(function, fill)) {
            return nodes.push(Node::Make(array, Some(length)));
        }
        code.locate(origin);
        code.edit(|function| function[array].mutable = true);
        let bound =
            code.edit(|function| [length, fill].map(|operand| edit::bind(function, operand)));
        nodes.extend(bound.map(Node::Plain));
        nodes.push(Node::Make(array, Some(length)));
        let array = code.local(array);
        let store =
            || code.repeat("i", (0, array.length(), 1), |at| array.at(at).set(code.term(fill)));
        nodes.extend(self.generated(code.block(store)));
    }

    fn repeat(&mut self, repeat: Loop, origin: Origin, level: Level, nodes: &mut Vec<Node>) {
        let code = self.code;
        let mut whole = vec![StmtKind::Loop(Box::new(repeat)).at(origin)];
        self.inliner.block(code, &mut whole, Reach::Kernels);
        walk_statements_mut(&mut whole, &mut |stmt| {
            if let StmtKind::Loop(repeat) = &mut stmt.kind {
                compare_unsigned(code, repeat);
            }
        });
        let (mut makes, is_over_arrays) = code
            .edit(|function| (makes_array(function, &whole), is_over_memory(function, &whole[0])));
        // The only calls of kernel functions that are left are sorts, which make their keys.
        code.edit(|function| {
            function.walk_exprs(&whole, &mut |_, expr| {
                makes |= self.inliner.replaces(expr, Reach::Kernels)
            })
        });
        let Some(Stmt { kind: StmtKind::Loop(repeat), .. }) = whole.pop() else { return };
        let is_trifle =
            level == Level::Nested && code.edit(|function| is_trifle(function, &repeat));
        let refusal = match makes {
            true => Reason::MakesArray.at(origin),
            false if is_trifle || level == Level::Nested && !is_over_arrays => {
                Reason::Uncounted.at(origin)
            }
            false => match candidate::judge(self, &repeat, origin) {
                Ok((candidate, around)) => return self.parallel(candidate, around, nodes),
                Err(refusal) => refusal,
            },
        };
        let refusal = match code.edit(|function| is_for_gradient(function, &repeat)) {
            true => Reason::Gradient.at(origin),
            false => refusal,
        };
        let is_for = !repeat.update.is_empty();
        let warning = (is_for && is_over_arrays && !is_trifle).then_some(refusal);
        nodes.extend((!is_trifle).then_some(Node::SerialLoop(origin)));
        self.host_loop(*repeat, origin, warning, makes, nodes);
    }

    fn parallel(
        &mut self,
        mut candidate: Candidate,
        Around { header, before, after }: Around,
        nodes: &mut Vec<Node>,
    ) {
        candidate.is_generated = self.is_generated;
        let may_fail = !header.is_empty()
            && candidate.staging.as_ref().is_none_or(|staging| staging.stop.is_none());
        let written = StmtKind::Loop(Box::new(candidate.written.clone())).at(candidate.origin);
        nodes.extend(header.into_iter().map(Node::Plain));
        let mut tried = self.generated(before);
        tried.push(Node::Parallel(Box::new(candidate)));
        let after = self.generated(after);
        match may_fail {
            true => nodes.push(Node::Attempt { tried, after, written }),
            false => nodes.extend(tried.into_iter().chain(after)),
        }
    }

    /// Looks for parallel loops inside one that is not. `warning` stands unless it holds one.
    fn host_loop(
        &mut self,
        mut repeat: Loop,
        origin: Origin,
        warning: Option<Refusal>,
        makes: bool,
        nodes: &mut Vec<Node>,
    ) {
        let code = self.code;
        let counts_time = code.edit(|function| counts_time(function, &repeat));
        let init = std::mem::take(&mut repeat.init);
        let trips = [StmtKind::Loop(Box::new(repeat.clone())).at(origin)];
        let inside = code.block(|| {
            code.extend(repeat.body.iter().chain(&repeat.update).cloned());
            trips[0].kind.for_each_expr(|id| code.push(StmtKind::Eval(*id)));
        });
        let first_finding = self.findings.len();
        self.read_again.push(code.edit(|function| exposed(function, &trips)));
        nodes.extend(self.block(init, Level::Nested));
        if !self.matters(&inside) {
            self.read_again.pop();
            self.findings.extend(warning.map(|refusal| refusal.finding(origin)));
            return nodes.extend(trips.map(Node::Plain));
        }
        let in_order = (!makes).then(|| self.copy(&trips).remove(0));
        let Loop { condition, mut body, mut update, repeat_if, .. } = repeat;
        let leave_unless = |test: ExprId| {
            let ends = code.edit(|function| edit::negate(function, test));
            StmtKind::If(ends, vec![StmtKind::Break(0).at(origin)], Block::new()).at(origin)
        };
        body.splice(..0, condition.map(leave_unless));
        update.extend(repeat_if.map(leave_unless));
        let [body, update] = [body, update].map(|block| self.block(block, Level::Nested));
        self.read_again.pop();

        let mut holds_parallel = false;
        let mut keeps_order = true;
        body.iter().chain(&update).for_each(|node| {
            node.walk(&mut |node| {
                holds_parallel |= matches!(node, Node::Sort { .. });
                if let Node::Parallel(candidate) = node {
                    holds_parallel |= !candidate.is_generated;
                    keeps_order &= candidate.reordered.is_empty();
                }
            })
        });
        let is_explained = counts_time && self.findings.len() > first_finding;
        if let Some(refusal) = warning.filter(|_| !holds_parallel && !is_explained) {
            self.findings.truncate(first_finding);
            self.findings.push(refusal.finding(origin));
        }
        nodes.push(match in_order {
            Some(whole) if !holds_parallel => Node::Plain(whole),
            _ => Node::Repeat(Box::new(HostLoop {
                body,
                update,
                in_order: in_order.filter(|_| keeps_order),
            })),
        });
    }
}

/// The statements of serial nodes. Their marks go to `outer`.
fn rejoined(serial: Vec<Node>, outer: &mut Vec<Node>) -> Block {
    let statement = |node| match node {
        Node::Plain(stmt) => Some(stmt),
        mark => {
            outer.push(mark);
            None
        }
    };
    serial.into_iter().filter_map(statement).collect()
}

/// Writes the clauses of a `switch` as branches, for a place that `break` can leave.
fn as_branches(code: &Composer, selector: ExprId, mut cases: Vec<Case>) {
    let selector = code.bind("selector", code.term(selector));
    cases.sort_by_key(|case| case.default);
    for Case { labels, default, mut body } in cases {
        let tests = labels.iter().map(|label| selector.equals(code.term(*label)));
        match tests.reduce(|one, other| one | other).filter(|_| !default) {
            Some(test) => {
                body.extend(code.block(|| code.push(StmtKind::Break(0))));
                code.when(test, || code.extend(body));
            }
            None => code.extend(body),
        }
    }
}

fn is_zero(function: &Function, id: ExprId) -> bool {
    match &function[id].kind {
        ExprKind::Construct(parts) => parts.iter().all(|part| is_zero(function, *part)),
        ExprKind::Convert(operand) => is_zero(function, *operand),
        ExprKind::Literal(lane) => lane.bits() == 0,
        _ => false,
    }
}

fn makes_array(function: &Function, block: &[Stmt]) -> bool {
    let mut found = false;
    walk_deeply(function, block, &mut |stmt| {
        found |= matches!(stmt.kind, StmtKind::Let(local, _) if function[local].ty.contents().contains(Contents::UNSIZED));
    });
    found
}

fn is_for_gradient(function: &Function, repeat: &Loop) -> bool {
    let counter = Counted::of(function, repeat).map(|counted| &function[counted.counter]);
    counter.is_some_and(|counter| counter.generated && counter.name == crate::gradient::COUNTER)
}

fn is_over_memory(function: &Function, stmt: &Stmt) -> bool {
    let mut found = false;
    if matches!(stmt.kind, StmtKind::Loop(_)) {
        let whole = std::slice::from_ref(stmt);
        function.walk_exprs(whole, &mut |_, expr| found |= names_memory(expr));
        walk_deeply(function, whole, &mut |stmt| found |= matches!(stmt.kind, StmtKind::Push(..)));
    }
    found
}

/// Whether a loop is over sooner than its iterations could be handed out.
fn is_trifle(function: &Function, repeat: &Loop) -> bool {
    const MOST_TRIPS: u32 = 32;
    let mut is_flat = true;
    walk_deeply(function, &repeat.body, &mut |stmt| {
        is_flat &= !matches!(stmt.kind, StmtKind::Loop(_))
    });
    let trips = Counted::of(function, repeat).and_then(|counted| counted.trips(function));
    is_flat && is_short(function, repeat) && trips.is_some_and(|trips| trips.count <= MOST_TRIPS)
}
