//! Warns where a program can see that structs and arrays are copied (Rule 7.2, row 27).
//!
//! TypeScript would leave the two sides of a copy *linked* to one object. A write inside one side
//! then makes the same part of the other *stale*, and reading something stale is the difference. The
//! host reads its arrays and bindings when the call ends.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use typeshade_diagnostics::Origin;
use typeshade_ir::{
    Builtin, Effect, ExprId, ExprKind, FuncId, Function, Global, GlobalId, LocalId, Passing, Root,
    Stmt, StmtKind, walk_statements, with_stack,
};

use super::forward::{self, Forward};
use super::links::{State, TRACKED, note};
use super::lost_writes::{self, CopyWrite};
use super::paths::{Path, Paths, Step, Steps, Variable};
use crate::faults::{CopyFault, Found};
use crate::lower::{Notes, is_object};

/// The most statements that are run a second time, which bounds the cost of nested loops.
const REPEATED_STEPS: u32 = 20_000;

/// What a call does to the sharing of its arguments, its result and the globals.
#[derive(Default, PartialEq)]
pub struct Sharing {
    links: Vec<[Path; 2]>,
    stale: Vec<Path>,
    writes: Vec<Path>,
    /// Something that it writes, and a part of a copied argument that it reads afterwards.
    late_reads: Vec<[Path; 2]>,
}

/// A part of a value, and the place that TypeScript would share it with.
type Source = (Steps, Path);

/// What the check needs besides a function's IR.
pub struct Surroundings<'a> {
    pub callees: FxHashMap<FuncId, &'a Sharing>,
    pub notes: &'a Notes,
    /// Finds a global, which perhaps only a callee names.
    pub global: &'a dyn Fn(GlobalId) -> Option<Arc<Global>>,
}

struct Copies<'a> {
    function: &'a Function,
    around: Surroundings<'a>,
    paths: Paths<'a>,
    summary: Sharing,
    copy_writes: Vec<CopyWrite>,
    findings: Vec<Found>,
    steps: u32,
    /// Whether evaluating an expression can change the state, other than by reading what is stale.
    shares_in_expressions: bool,
    has_copied_parameter: bool,
}

impl Copies<'_> {
    fn path(&self, id: ExprId) -> Option<Path> {
        self.paths.of(id)
    }

    /// A path as the author would write it, if the author can.
    fn spelled(&self, path: &Path) -> Option<String> {
        let function = self.function;
        let local = match path.0 {
            Variable::Global(id) => {
                let global = (self.around.global)(id)?;
                return Some(path.spelled(function, &global.source_name, &global.ty));
            }
            Variable::Local(local) => local,
            Variable::Argument(position) => function.params[position as usize],
            Variable::Result | Variable::Filler | Variable::Made(_) => return None,
        };
        let name = self.around.notes.author_name(function, local);
        (!function[local].generated).then(|| path.spelled(function, name, &function[local].ty))
    }

    /// Notes a statement that does nothing but write `written`, at or inside `place`, if that lies
    /// in a copy.
    fn note_copy_write(&mut self, state: &State, place: ExprId, written: &Path) {
        let is_authors =
            matches!(written.0, Variable::Local(local) if !self.function[local].generated);
        if !is_authors || self.copy_writes.iter().any(|known| known.place == place) {
            return;
        }
        let found = state.links.iter().find_map(|([copy, original], made)| {
            let rest = copy.rest_of(written).filter(|rest| !rest.is_empty())?;
            Some(CopyWrite { place, copy: *made, original: self.spelled(&original.then(rest))? })
        });
        self.copy_writes.extend(found.filter(|_| self.copy_writes.len() < TRACKED));
    }

    /// The same for a call whose only effect is to write one of its arguments.
    fn note_mutating_call(&mut self, state: &State, call: ExprId) {
        let ExprKind::Call(callee, args) = &self.function[call].kind else { return };
        let mut written =
            callee.params.iter().zip(args).filter(|(it, _)| it.passing == Passing::Write);
        let (Some((_, &place)), None) = (written.next(), written.next()) else { return };
        let is_quiet =
            callee.effects.writes.is_empty() && Effect::MAY_TRAP.contains(callee.effects.flags);
        let Some(sharing) = self.around.callees.get(&callee.id).copied().filter(|_| is_quiet)
        else {
            return;
        };
        for path in &sharing.writes {
            for (_, written) in self.through_call(path, args) {
                if self.path(place).is_some_and(|whole| whole.0 == written.0) {
                    self.note_copy_write(state, place, &written);
                }
            }
        }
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

    /// The places of this function that a callee's path is, as a whole.
    fn places_in_call(&self, path: &Path, args: &[ExprId]) -> SmallVec<[Path; 1]> {
        let sources = self.through_call(path, args).into_iter();
        sources.filter(|(part, _)| part.is_empty()).map(|(_, place)| place).collect()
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
                let links = self
                    .around
                    .callees
                    .get(&callee.id)
                    .into_iter()
                    .flat_map(|sharing| &sharing.links);
                let returned = links.filter(|[result, _]| result.0 == Variable::Result);
                let sources = |([result, other], number): (&[Path; 2], u32)| {
                    if other.0 != Variable::Result {
                        let sources = self.through_call(other, args).into_iter();
                        return sources.map(|source| under(&result.1, source)).collect();
                    }
                    let made = Path(Variable::Made(id), smallvec![Step::Fixed(number)]);
                    vec![(result.1.clone(), made.clone()), (other.1.clone(), made)]
                };
                returned.zip(0..).flat_map(sources).collect()
            }
            (ExprKind::Field(base, _) | ExprKind::Index(base, _), _) => {
                let step = [self.paths.last_step(id)];
                let inside = |(part, source): Source| match part.first() {
                    None => Some((part, source.then(&step))),
                    Some(first) => (*first == step[0] || !matches!(step[0], Step::Fixed(_)))
                        .then(|| (part[1..].into(), source)),
                };
                self.sources(*base).into_iter().filter_map(inside).collect()
            }
            _ => Vec::new(),
        });
        if self.around.notes.filled.contains(&id) {
            found.push((smallvec![Step::Every], Path::whole(Variable::Filler)));
        }
        found.truncate(TRACKED);
        found
    }

    fn warn(&mut self, copy: Origin, finding: impl FnOnce(&Self) -> Found) {
        if self.findings.iter().all(|known| known.origin != copy) {
            self.findings.push(finding(self));
        }
    }

    /// Reports and forgets the stale parts that pass a test.
    fn observe(
        &mut self,
        state: &mut State,
        name: &str,
        seen: Origin,
        test: impl Fn(&Path) -> bool,
    ) {
        for (stale, copy) in state.stale.extract_if(.., |(stale, _)| test(stale)) {
            let name = name.into();
            let fault = if stale.1.contains(&Step::Every) {
                CopyFault::FilledWithOneObject { name }
            } else {
                CopyFault::SeenStale { name }
            };
            self.warn(copy, |_| Found::new(copy, fault).caused_by(seen));
        }
    }

    /// Reports the stale parts of the host's memory.
    fn show_host(&mut self, state: &mut State) {
        let params = &self.function.signature.params;
        let is_hosts = |variable| match variable {
            Variable::Argument(position) => !params[position as usize].ty.is_value(),
            Variable::Global(id) => {
                (self.around.global)(id).is_some_and(|global| global.is_resource())
            }
            _ => false,
        };
        let stale: Vec<_> = state.stale.extract_if(.., |(stale, _)| is_hosts(stale.0)).collect();
        for (stale, copy) in stale {
            self.warn(copy, |this| {
                Found::new(
                    copy,
                    CopyFault::NeverStored { place: this.spelled(&stale).unwrap_or_default() },
                )
            });
        }
    }

    fn indices(&mut self, state: &mut State, place: ExprId) {
        self.function.indices(place).into_iter().for_each(|index| self.evaluate(state, index));
    }

    fn written(&mut self, state: &mut State, place: &Path) {
        state.mutate(place);
        if !place.1.is_empty()
            && let Some(outside) = place.outside()
        {
            if self.has_copied_parameter {
                note(&mut state.written, outside.clone());
            }
            note(&mut self.summary.writes, outside);
        }
    }

    fn store(&mut self, state: &mut State, target: &Path, value: Option<ExprId>, at: Origin) {
        let Some(value) = value.filter(|value| is_object(&self.function[*value].ty)) else {
            self.written(state, target);
            return state.replace(target);
        };
        let sources = self.sources(value);
        let mut links: Vec<_> = sources
            .iter()
            .flat_map(|(part, source)| state.links_from(&target.then(part), source, at))
            // The parts of the target's old value are moved, as in `pair = [pair[1], pair[0]]`.
            .filter(|([_, original], _)| {
                target.rest_of(original).is_none()
                    || original
                        .1
                        .get(..target.1.len())
                        .is_some_and(|steps| steps.contains(&Step::Every))
            })
            .collect();
        for (position, (part, source)) in sources.iter().enumerate() {
            let place = target.then(part);
            links.extend(state.links_inside(&place, source));
            // One object that the value holds twice, as `[row, row]` does.
            let is_twin = |(other, same): &&Source| {
                same == source
                    && !source.1.contains(&Step::Unknown)
                    && (other != part || part.contains(&Step::Every))
            };
            let twins = sources[..position].iter().filter(is_twin);
            links.extend(twins.map(|(other, _)| ([place.clone(), target.then(other)], at)));
        }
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

    /// The same part of the argument, if a path lies in a parameter that is a copy.
    fn in_argument(&self, path: &Path) -> Option<Path> {
        let is_root = |param: &LocalId| path.0 == Variable::Local(*param);
        let position = self.function.params.iter().position(is_root)?;
        Path(Variable::Argument(position as u32), path.1.clone()).outside()
    }

    /// Warns if a callee reads its copy of an argument after it has written the original.
    fn read_after_write(&mut self, written: &Path, read: &Path, args: &[ExprId], at: Origin) {
        let [writes, reads, wholes] =
            [written, read, &Path::whole(read.0)].map(|path| self.places_in_call(path, args));
        for (written, read) in writes.iter().flat_map(|it| reads.iter().map(move |read| (it, read)))
        {
            let is_inside =
                |whole: &Path| whole.rest_of(written).is_some_and(|rest| !rest.is_empty());
            let shows = written.overlaps(read)
                && wholes.iter().any(is_inside)
                && !written.is_paired_with(read);
            // The loop of an array method has no line of its own, so it leaves this to its caller.
            if shows && at != self.function.origin {
                self.warn(at, |this| {
                    Found::new(at, CopyFault::ReadTooLate { written: this.spelled(written) })
                });
                continue;
            }
            let read = if shows { read.outside() } else { self.in_argument(read) };
            if let Some(pair) = written.outside().zip(read) {
                note(&mut self.summary.late_reads, pair.into());
            }
        }
    }

    fn call(&mut self, state: &mut State, sharing: &Sharing, args: &[ExprId], at: Origin) {
        for [written, read] in &sharing.late_reads {
            self.read_after_write(written, read, args, at);
        }
        for path in &sharing.writes {
            self.places_in_call(path, args).iter().for_each(|place| self.written(state, place));
        }
        for place in sharing.stale.iter().flat_map(|path| self.places_in_call(path, args)) {
            note(&mut state.stale, (place, at));
        }
        for [a, b] in sharing.links.iter().filter(|[a, _]| a.0 != Variable::Result) {
            let pairs = self.places_in_call(a, args).into_iter().zip(self.places_in_call(b, args));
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
        if self.around.notes.faces_host {
            self.show_host(state);
        }
        for (_, position) in
            signature.params.iter().zip(0..).filter(|(param, _)| param.passing == Passing::Write)
        {
            let name = self
                .around
                .notes
                .author_name(self.function, self.function.params[position as usize]);
            self.observe(state, name, at, |stale| stale.0 == Variable::Argument(position));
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
        // A loop that replaces the elements of a filled array is taken to run.
        let is_filling = |([_, far], _): &([Path; 2], Origin)| far.0 == Variable::Filler;
        into.links.retain(|link| !is_filling(link) || other.links.contains(link));
        let links = other.links.into_iter().filter(|link| !is_filling(link));
        links.for_each(|link| note(&mut into.links, link));
        other.stale.into_iter().for_each(|stale| note(&mut into.stale, stale));
        other.written.into_iter().for_each(|written| note(&mut into.written, written));
    }

    fn evaluate(&mut self, state: &mut State, id: ExprId) {
        if let Some((_, array)) = self.around.notes.filling.iter().find(|(test, _)| *test == id)
            && let Some(array) = self.path(*array)
        {
            let link = [array.then(&[Step::Every]), Path::whole(Variable::Filler)];
            note(&mut state.links, (link, self.function[id].origin));
        }
        let is_watched = !(state.stale.is_empty() && state.written.is_empty());
        if !is_watched && !self.shares_in_expressions {
            return;
        }
        let function = self.function;
        let expr = &function[id];
        match expr.kind {
            ExprKind::Literal(_) | ExprKind::Builtin(Builtin::ArrayLength, _) => return,
            ExprKind::Local(_) if !is_object(&expr.ty) => return,
            _ => {}
        }
        with_stack(|| match (&expr.kind, function.root(id)) {
            (_, Some(root)) => {
                self.indices(state, id);
                if let Some(read) = is_watched.then(|| self.path(id)).flatten() {
                    if let Some(copied) = self.in_argument(&read) {
                        for written in &state.written {
                            note(&mut self.summary.late_reads, [written.clone(), copied.clone()]);
                        }
                    }
                    let name = match root {
                        Root::Local(local) => self.around.notes.author_name(function, local),
                        Root::Global(global) => &global.source_name,
                    };
                    self.observe(state, name, expr.origin, |stale| read.overlaps(stale));
                }
            }
            (ExprKind::Sequence(block, value), _) => {
                *state = forward::run(self, block, std::mem::take(state)).unwrap_or_default();
                self.evaluate(state, *value);
            }
            (ExprKind::Call(callee, args), _) => {
                args.iter().for_each(|arg| self.evaluate(state, *arg));
                let is_used = |stale: &Path| matches!(stale.0, Variable::Global(id) if callee.effects.uses.contains(id));
                self.observe(state, &callee.source_name, expr.origin, is_used);
                if let Some(&sharing) = self.around.callees.get(&callee.id) {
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
            StmtKind::Eval(call) => {
                self.note_mutating_call(state, call);
                self.evaluate(state, call);
            }
            _ => stmt.kind.for_each_expr(|expr| self.evaluate(state, *expr)),
        }
        match stmt.kind {
            StmtKind::Let(local, value) => {
                self.store(state, &Path::whole(Variable::Local(local)), value, stmt.origin);
                self.paths.define(local, value);
            }
            StmtKind::Assign(place, op, value) => {
                let Some(target) = self.path(place) else { return };
                if !target.1.is_empty() {
                    self.note_copy_write(state, place, &target);
                }
                self.store(state, &target, Some(value).filter(|_| op.is_none()), stmt.origin);
                if let ExprKind::Local(local) = self.function[place].kind {
                    self.paths.define(local, None);
                }
            }
            StmtKind::Push(list, value) => {
                let last = Path::whole(self.paths.variable(list)).then(&[Step::Unknown]);
                for (part, source) in self.sources(value) {
                    let links = state.links_from(&last.then(&part), &source, stmt.origin);
                    links.into_iter().for_each(|link| note(&mut state.links, link));
                }
            }
            StmtKind::Return(value) => {
                self.store(state, &Path::whole(Variable::Result), value, stmt.origin);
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

/// Adds a function's findings to `findings`, and returns what its callers need to find theirs.
pub fn check(
    function: &Function,
    around: Surroundings<'_>,
    findings: &mut Vec<Found>,
) -> Option<Box<Sharing>> {
    let valued = &around.notes.valued;
    let mut copy_writes = lost_writes::writes_to_copied_lanes(function, around.notes);
    let mut analysis = follow(function, around);
    copy_writes.extend(analysis.iter_mut().flat_map(|analysis| analysis.copy_writes.drain(..)));
    let lost = lost_writes::check(function, copy_writes, valued);
    let is_refused = |warning: &Found| lost.iter().any(|error| error.cause == Some(warning.origin));
    let warnings = analysis.iter_mut().flat_map(|analysis| analysis.findings.drain(..));
    findings.extend(warnings.filter(|warning| !is_refused(warning)));
    findings.extend(lost);
    analysis
        .map(|analysis| analysis.summary)
        .filter(|summary| *summary != Sharing::default())
        .map(Box::new)
}

/// Runs the analysis, unless the function plainly shares nothing.
fn follow<'a>(function: &'a Function, around: Surroundings<'a>) -> Option<Copies<'a>> {
    let callees = &around.callees;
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
    let copied = function
        .params
        .iter()
        .zip(&function.signature.params)
        .zip(0..)
        .filter(|((_, param), _)| param.passing == Passing::Value && is_object(&param.ty));
    let mut analysis = Copies {
        function,
        around,
        paths: Paths::new(function),
        summary: Sharing::default(),
        copy_writes: Vec::new(),
        findings: Vec::new(),
        steps: 0,
        shares_in_expressions,
        has_copied_parameter: copied.clone().next().is_some(),
    };
    let link = |((local, _), position): ((&LocalId, _), u32)| {
        ([Variable::Local(*local), Variable::Argument(position)].map(Path::whole), function.origin)
    };
    let start = State { links: copied.map(link).take(TRACKED).collect(), ..State::default() };
    if let Some(mut state) = forward::run(&mut analysis, &function.body, start) {
        analysis.leave(&mut state, function.origin);
    }
    Some(analysis)
}
