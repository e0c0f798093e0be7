//! Warns where a program can see that structs and arrays are copied (Rule 7.2, row 27).
//!
//! TypeScript would leave the two sides of a copy *linked* to one object. A write inside one side
//! then makes the same part of the other *stale*, and reading something stale is the difference.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use typeshade_diagnostics::{Code, Finding, Origin};
use typeshade_ir::{
    Builtin, ExprId, ExprKind, FuncId, Function, GlobalId, LocalId, Name, Passing, Root, Stmt,
    StmtKind, Type, walk_statements, with_stack,
};

use super::flow::{self, Forward};

/// The most links, stale parts or writes that are followed at once, which keeps the check linear.
const TRACKED: usize = 64;
/// The most statements that are run a second time, which bounds the cost of nested loops.
const REPEATED_STEPS: u32 = 20_000;

#[derive(Clone, Copy, PartialEq)]
enum Variable {
    Local(LocalId),
    Global(GlobalId),
    /// The caller's side of a parameter.
    Argument(u32),
    Result,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Fixed(u32),
    /// The element that a local names now.
    Current(LocalId),
    /// One that it named before it last changed, which is taken to be another.
    Earlier(LocalId),
    Unknown,
}

#[derive(PartialEq)]
struct Path(Variable, SmallVec<[Step; 3]>);

/// Copies the steps at once, where the derived form would clone them one by one.
impl Clone for Path {
    fn clone(&self) -> Path {
        Path(self.0, SmallVec::from_slice(&self.1))
    }
}

impl Path {
    /// What `other` adds to this path, if this may be it or hold it.
    fn rest_of<'p>(&self, other: &'p Path) -> Option<&'p [Step]> {
        let may_meet = |pair: (&Step, &Step)| match pair {
            (Step::Fixed(a), Step::Fixed(b)) => a == b,
            (Step::Current(a), Step::Earlier(b)) | (Step::Earlier(a), Step::Current(b)) => a != b,
            _ => true,
        };
        other
            .1
            .get(self.1.len()..)
            .filter(|_| self.0 == other.0 && self.1.iter().zip(&other.1).all(may_meet))
    }

    fn then(&self, steps: &[Step]) -> Path {
        let mut longer = self.clone();
        steps.iter().for_each(|step| longer.1.push(*step));
        longer
    }

    /// The path as a caller sees it, if it can.
    fn outside(&self) -> Option<Path> {
        let mut seen = (!matches!(self.0, Variable::Local(_))).then(|| self.clone())?;
        let varying = seen.1.iter_mut().filter(|step| !matches!(step, Step::Fixed(_)));
        varying.for_each(|step| *step = Step::Unknown);
        Some(seen)
    }
}

/// What a call does to the sharing of its arguments, its result and the globals.
#[derive(Default, PartialEq)]
pub struct Sharing {
    links: Vec<[Path; 2]>,
    stale: Vec<Path>,
    writes: Vec<Path>,
}

/// Each entry has the origin of the copy that led to it.
#[derive(Clone, Default)]
struct State {
    links: Vec<([Path; 2], Origin)>,
    stale: Vec<(Path, Origin)>,
}

fn note<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < TRACKED && !list.contains(&item) {
        list.push(item);
    }
}

impl State {
    fn sides(&self) -> impl Iterator<Item = (&Path, &Path, Origin)> {
        self.links.iter().flat_map(|([a, b], copy)| [(a, b, *copy), (b, a, *copy)])
    }

    /// The links that a copy from `source` to `target` makes, through those that exist.
    fn links_from(&self, target: &Path, source: &Path, at: Origin) -> Vec<([Path; 2], Origin)> {
        let inherited = self.sides().filter_map(|(near, far, _)| {
            match (near.rest_of(source), source.rest_of(near)) {
                (Some(rest), _) => Some([target.clone(), far.then(rest)]),
                (_, rest) => rest.map(|rest| [target.then(rest), far.clone()]),
            }
        });
        // Two elements of one array at unknown indices are taken to be moved, as in a sort.
        let distinct = |[a, b]: &[Path; 2]| a.rest_of(b).is_none() && b.rest_of(a).is_none();
        inherited
            .chain([[target.clone(), source.clone()]])
            .filter(distinct)
            .map(|link| (link, at))
            .collect()
    }

    fn mutate(&mut self, place: &Path) {
        if self.links.is_empty() || place.1.is_empty() {
            return;
        }
        for ([a, b], copy) in &self.links {
            for (near, far) in [(a, b), (b, a)] {
                if let Some(rest @ [_, ..]) = near.rest_of(place) {
                    note(&mut self.stale, (far.then(rest), *copy));
                }
            }
        }
    }

    fn replace(&mut self, place: &Path) {
        self.links.retain(|(sides, _)| sides.iter().all(|side| place.rest_of(side).is_none()));
        self.stale.retain(|(stale, _)| place.rest_of(stale).is_none());
        if let (Variable::Local(index), true) = (place.0, place.1.is_empty()) {
            let paths = self
                .links
                .iter_mut()
                .flat_map(|(sides, _)| sides)
                .chain(self.stale.iter_mut().map(|(stale, _)| stale));
            paths
                .flat_map(|path| &mut path.1)
                .filter(|step| **step == Step::Current(index))
                .for_each(|step| *step = Step::Earlier(index));
        }
    }
}

fn is_object(ty: &Type) -> bool {
    matches!(ty, Type::Struct(_) | Type::Array(_))
}

/// A part of a value, and the place that TypeScript would share it with.
type Source = (SmallVec<[Step; 3]>, Path);

struct Copies<'a> {
    function: &'a Function,
    callees: &'a FxHashMap<FuncId, Arc<Sharing>>,
    summary: Sharing,
    findings: Vec<Finding>,
    steps: u32,
    /// Whether evaluating an expression can change the state, other than by reading what is stale.
    shares_in_expressions: bool,
}

impl Copies<'_> {
    fn variable(&self, local: LocalId) -> Variable {
        let position = self.function.params.iter().position(|param| *param == local);
        let by_reference = position
            .filter(|position| self.function.signature.params[*position].passing != Passing::Value);
        by_reference.map_or(Variable::Local(local), |position| Variable::Argument(position as u32))
    }

    fn last_step(&self, id: ExprId) -> Step {
        match self.function[id].kind {
            ExprKind::Field(_, position) => Step::Fixed(position),
            ExprKind::Swizzle(_, [lane, ..]) => Step::Fixed(lane.into()),
            ExprKind::Index(_, index) => {
                match (&self.function[index].kind, self.function.as_literal(index)) {
                    (_, Some(position)) => Step::Fixed(position.bits() as u32),
                    (ExprKind::Local(local), _) => Step::Current(*local),
                    _ => Step::Unknown,
                }
            }
            _ => Step::Unknown,
        }
    }

    fn path(&self, id: ExprId) -> Option<Path> {
        let root = match self.function.root(id)? {
            Root::Local(local) => self.variable(local),
            Root::Global(global) => Variable::Global(global.id),
        };
        let (mut steps, mut part) = (SmallVec::new(), id);
        while let Some(base) = self.function.base(part) {
            steps.push(self.last_step(std::mem::replace(&mut part, base)));
        }
        steps.reverse();
        Some(Path(root, steps))
    }

    /// A callee's path in this function's terms.
    fn through_call(&self, path: &Path, args: &[ExprId]) -> SmallVec<[Source; 1]> {
        let Variable::Argument(position) = path.0 else {
            return smallvec![(SmallVec::new(), path.clone())];
        };
        let narrow = |(part, source): Source| {
            let part = Path(path.0, part);
            part.rest_of(path)
                .map(|rest| (SmallVec::new(), source.then(rest)))
                .or_else(|| Some((path.rest_of(&part)?.into(), source)))
        };
        let argument = args[position as usize];
        match self.path(argument) {
            Some(place) => smallvec![(SmallVec::new(), place.then(&path.1))],
            None => self.sources(argument).into_iter().filter_map(narrow).collect(),
        }
    }

    fn sources(&self, id: ExprId) -> Vec<Source> {
        if !is_object(&self.function[id].ty) {
            return Vec::new();
        }
        let under = |prefix: &[Step], (part, source): Source| {
            (prefix.iter().chain(&part).copied().collect(), source)
        };
        let mut found = with_stack(|| match (&self.function[id].kind, self.path(id)) {
            (_, Some(place)) => vec![(SmallVec::new(), place)],
            (ExprKind::Conditional(_, yes, no), _) => {
                [self.sources(*yes), self.sources(*no)].concat()
            }
            (ExprKind::Sequence(_, value), _) => self.sources(*value),
            (ExprKind::Construct(parts), _) => parts
                .iter()
                .zip(0..)
                .flat_map(|(part, at)| {
                    self.sources(*part)
                        .into_iter()
                        .map(move |source| under(&[Step::Fixed(at)], source))
                })
                .collect(),
            (ExprKind::Call(callee, args), _) => {
                let links =
                    self.callees.get(&callee.id).into_iter().flat_map(|sharing| &sharing.links);
                let returned = links.filter(|[result, _]| result.0 == Variable::Result);
                returned
                    .flat_map(|[result, other]| {
                        self.through_call(other, args)
                            .into_iter()
                            .map(|source| under(&result.1, source))
                    })
                    .collect()
            }
            (ExprKind::Field(base, _) | ExprKind::Index(base, _), _) => {
                let step = [self.last_step(id)];
                let inside = |(part, source): Source| match part.first() {
                    None => Some((part, source.then(&step))),
                    Some(first) => (*first == step[0] || !matches!(step[0], Step::Fixed(_)))
                        .then(|| (part[1..].into(), source)),
                };
                self.sources(*base).into_iter().filter_map(inside).collect()
            }
            _ => Vec::new(),
        });
        found.truncate(TRACKED);
        found
    }

    fn warn(&mut self, name: &Name, copy: Origin, seen: Origin) {
        if self.findings.iter().all(|known| known.origin != copy) {
            let name = if name == "self_" { "this" } else { name };
            let message = format!(
                "this makes a copy (Rule 7.2, row 27), so a later write does not show in `{name}` on line {}, where TypeScript would show it",
                Finding::CAUSE_LINE
            );
            let remedy = "assign the copy back after changing it, or build a separate value with `{ ...value }`";
            self.findings
                .push(Finding::warning(Code::VisibleCopy, copy, message, remedy).caused_by(seen));
        }
    }

    /// Reports and forgets the stale parts that pass a test.
    fn observe(
        &mut self,
        state: &mut State,
        name: &Name,
        seen: Origin,
        test: impl Fn(&Path) -> bool,
    ) {
        for (_, copy) in state.stale.extract_if(.., |(stale, _)| test(stale)) {
            self.warn(name, copy, seen);
        }
    }

    fn indices(&mut self, state: &mut State, place: ExprId) {
        if let Some(base) = self.function.base(place) {
            self.indices(state, base);
        }
        if let ExprKind::Index(_, index) = self.function[place].kind {
            self.evaluate(state, index);
        }
    }

    fn written(&mut self, state: &mut State, place: &Path) {
        state.mutate(place);
        if !place.1.is_empty()
            && let Some(outside) = place.outside()
        {
            note(&mut self.summary.writes, outside);
        }
    }

    fn store(&mut self, state: &mut State, target: &Path, value: Option<ExprId>, at: Origin) {
        let Some(value) = value.filter(|value| is_object(&self.function[*value].ty)) else {
            self.written(state, target);
            return state.replace(target);
        };
        let sources = self.sources(value);
        let links: Vec<_> = sources
            .iter()
            .flat_map(|(part, source)| state.links_from(&target.then(part), source, at))
            .collect();
        // Storing a value back where it came from changes nothing that TypeScript could see.
        let same_object = |(_, source): &Source| {
            state.sides().any(|(near, far, _)| near == source && far == target)
        };
        if !sources.iter().any(same_object) {
            self.written(state, target);
        }
        state.replace(target);
        links.into_iter().for_each(|link| note(&mut state.links, link));
    }

    fn call(&mut self, state: &mut State, sharing: &Sharing, args: &[ExprId], at: Origin) {
        let places = |this: &Self, path: &Path| {
            this.through_call(path, args)
                .into_iter()
                .filter(|(part, _)| part.is_empty())
                .map(|(_, place)| place)
                .collect::<Vec<_>>()
        };
        for path in &sharing.writes {
            let sources = self.through_call(path, args);
            for (_, place) in sources.iter().filter(|(part, _)| part.is_empty()) {
                self.written(state, place);
            }
        }
        sharing
            .stale
            .iter()
            .flat_map(|path| places(self, path))
            .for_each(|place| note(&mut state.stale, (place, at)));
        for [a, b] in sharing.links.iter().filter(|[a, _]| a.0 != Variable::Result) {
            let pairs = places(self, a).into_iter().zip(places(self, b));
            pairs
                .flat_map(|(a, b)| state.links_from(&a, &b, at))
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|link| note(&mut state.links, link));
        }
    }

    /// At an exit, what the function writes anyway can be seen. The rest is up to its callers.
    fn leave(&mut self, state: &mut State, at: Origin) {
        let signature = &self.function.signature;
        for (param, position) in
            signature.params.iter().zip(0..).filter(|(param, _)| param.passing == Passing::Write)
        {
            self.observe(state, &param.name, at, |stale| stale.0 == Variable::Argument(position));
        }
        for expr in
            self.function.exprs.values().take(if state.stale.is_empty() { 0 } else { usize::MAX })
        {
            if let ExprKind::Global(global) = &expr.kind
                && signature.effects.writes.contains(global.id)
            {
                self.observe(state, &global.source_name, at, |stale| {
                    stale.0 == Variable::Global(global.id)
                });
            }
        }
        state
            .stale
            .iter()
            .filter_map(|(stale, _)| stale.outside())
            .for_each(|stale| note(&mut self.summary.stale, stale));
        state
            .links
            .iter()
            .filter_map(|([a, b], _)| Some([a.outside()?, b.outside()?]))
            .for_each(|link| note(&mut self.summary.links, link));
    }
}

impl Forward for Copies<'_> {
    type State = State;

    fn join(into: &mut State, other: State) {
        other.links.into_iter().for_each(|link| note(&mut into.links, link));
        other.stale.into_iter().for_each(|stale| note(&mut into.stale, stale));
    }

    fn evaluate(&mut self, state: &mut State, id: ExprId) {
        if state.stale.is_empty() && !self.shares_in_expressions {
            return;
        }
        let (function, expr) = (self.function, &self.function[id]);
        match expr.kind {
            ExprKind::Literal(_) | ExprKind::Builtin(Builtin::ArrayLength, _) => return,
            ExprKind::Local(_) if !is_object(&expr.ty) => return,
            _ => {}
        }
        with_stack(|| match (&expr.kind, function.root(id)) {
            (_, Some(root)) => {
                self.indices(state, id);
                if let Some(read) = (!state.stale.is_empty()).then(|| self.path(id)).flatten() {
                    let name = match root {
                        Root::Local(local) => &function[local].name,
                        Root::Global(global) => &global.source_name,
                    };
                    self.observe(state, name, expr.origin, |stale| {
                        read.rest_of(stale).or(stale.rest_of(&read)).is_some()
                    });
                }
            }
            (ExprKind::Sequence(block, value), _) => {
                *state = flow::run(self, block, std::mem::take(state)).unwrap_or_default();
                self.evaluate(state, *value);
            }
            (ExprKind::Call(callee, args), _) => {
                args.iter().for_each(|arg| self.evaluate(state, *arg));
                self.observe(state, &callee.source_name, expr.origin, |stale| matches!(stale.0, Variable::Global(id) if callee.effects.uses.contains(id)));
                if let Some(sharing) = self.callees.get(&callee.id) {
                    self.call(state, sharing, args, expr.origin);
                }
            }
            (kind, _) => kind.for_each_operand(|operand| self.evaluate(state, *operand)),
        });
    }

    fn step(&mut self, state: &mut State, stmt: &Stmt) {
        self.steps += 1;
        match stmt.kind {
            StmtKind::Assign(place, None, value) => {
                self.indices(state, place);
                self.evaluate(state, value);
            }
            _ => stmt.kind.for_each_expr(|expr| self.evaluate(state, *expr)),
        }
        match stmt.kind {
            StmtKind::Let(local, value) => self.store(
                state,
                &Path(Variable::Local(local), SmallVec::new()),
                value,
                stmt.origin,
            ),
            StmtKind::Assign(place, op, value) => {
                self.path(place).into_iter().for_each(|target| {
                    self.store(state, &target, Some(value).filter(|_| op.is_none()), stmt.origin)
                });
            }
            StmtKind::Return(value) => {
                self.store(state, &Path(Variable::Result, SmallVec::new()), value, stmt.origin);
                self.leave(state, stmt.origin);
            }
            _ => {}
        }
    }

    fn repeats(&mut self, state: &State) -> bool {
        self.steps += 1;
        self.steps < REPEATED_STEPS && !(state.links.is_empty() && state.stale.is_empty())
    }
}

/// Adds a function's warnings to `findings`, and returns what its callers need to find theirs.
pub fn check(
    function: &Function,
    callees: &FxHashMap<FuncId, Arc<Sharing>>,
    findings: &mut Vec<Finding>,
) -> Option<Arc<Sharing>> {
    let has_object = function.locals.values().any(|local| is_object(&local.ty));
    let writes_object = !function.signature.effects.writes.is_empty()
        && function.exprs.values().any(|expr| is_object(&expr.ty));
    if !has_object && !writes_object && !is_object(&function.signature.result) && callees.is_empty()
    {
        return None;
    }
    // A function that assigns nothing, and hands no object on, shares nothing.
    let mut assigns = false;
    walk_statements(&function.body, &mut |stmt| {
        assigns |= matches!(stmt.kind, StmtKind::Assign(..))
    });
    let is_inert = || !function.exprs.values().any(|expr| expr.kind.is_writing());
    if !assigns && callees.is_empty() && !is_object(&function.signature.result) && is_inert() {
        return None;
    }
    let shares_in_expressions = !callees.is_empty()
        || function.exprs.values().any(|expr| matches!(expr.kind, ExprKind::Sequence(..)));
    let mut analysis = Copies {
        function,
        callees,
        summary: Sharing::default(),
        findings: Vec::new(),
        steps: 0,
        shares_in_expressions,
    };
    let copied = function
        .params
        .iter()
        .zip(&function.signature.params)
        .zip(0..)
        .filter(|((_, param), _)| param.passing == Passing::Value && is_object(&param.ty));
    let link = |((local, _), position): ((&LocalId, _), u32)| {
        (
            [Variable::Local(*local), Variable::Argument(position)]
                .map(|side| Path(side, SmallVec::new())),
            function.origin,
        )
    };
    let start = State { links: copied.map(link).take(TRACKED).collect(), stale: Vec::new() };
    if let Some(mut state) = flow::run(&mut analysis, &function.body, start) {
        analysis.leave(&mut state, function.origin);
    }
    findings.append(&mut analysis.findings);
    (analysis.summary != Sharing::default()).then(|| Arc::new(analysis.summary))
}
