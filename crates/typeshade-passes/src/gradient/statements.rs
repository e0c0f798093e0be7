//! Runs a flat block forwards, and then takes its gradient back through each statement.

use rustc_hash::FxHashSet;
use typeshade_ir::*;

use super::adjoints::{Made, Seed, Step, copy_shape, follow, has_shape};
use super::copies::{Saved, Sources, is_unsized};
use super::first_terms::store_first_terms;
use super::flatten::Flat;
use super::gather;
use super::last_loop::sum_on_the_way_back;
use super::loops::Ran;
use super::mentions::{Mentions, target};
use super::pass::Goal;
use super::prune::{prune, trapping};
use super::sweep::{Level, Sweep};
use super::trace::Traced;
use super::{aliases, rules};
use crate::compose::{Composer, Term};
use crate::findings::gradients::Obstacle;

/// What a statement leaves for the way back.
enum Undo<'a, 's> {
    Declare(LocalId, Option<Traced<'a>>),
    Store { variable: LocalId, path: Vec<Step<'a>>, op: Option<BinaryOp>, value: Traced<'a> },
    Branch { test: Term<'a>, arms: [&'s [Stmt]; 2], saved: Saved<'a>, mentions: Box<Mentions> },
    Loop(Box<Ran<'a>>),
}

/// A body that still keeps all that it might have needed.
pub(super) struct Derived {
    body: Block,
    /// The expressions whose traps the author's call would have.
    trapping: FxHashSet<ExprId>,
    sources: Sources,
    made: Made,
    /// The arrays without a size that take gradients.
    outputs: Vec<LocalId>,
}

impl Derived {
    pub fn tidied(mut self, code: &Composer, out_of_range: OutOfRange) -> Block {
        code.edit(|function| prune(function, &mut self.body, &self.trapping));
        aliases::read_originals(code, &self.body, &self.sources, out_of_range);
        code.edit(|function| prune(function, &mut self.body, &self.trapping));
        // These take each index to be in range.
        if out_of_range == OutOfRange::Trap && code.edit(|function| function.is_kernel()) {
            self.outputs
                .iter()
                .for_each(|array| _ = store_first_terms(code, &mut self.body, *array));
            self.body = gather::collect(code, self.body, &self.made);
            code.edit(|function| prune(function, &mut self.body, &self.trapping));
        }
        self.body
    }
}

impl<'a> Sweep<'a, '_, '_> {
    pub fn function(mut self, flat: &Flat, goal: &Goal<'a>) -> Derived {
        let code = self.code;
        let (origin, is_kernel, result) =
            code.edit(|it| (it.origin, it.is_kernel(), it.signature.result.clone()));
        let level = if is_kernel { Level::Host } else { Level::Shader };
        goal.varied.iter().for_each(|varied| self.refuse_half_floats(*varied, origin));
        let mut undos = Vec::new();
        let (mut given, mut lengths) = (Vec::new(), Vec::new());
        let mut body = code.block(|| {
            code.locate(origin);
            for (varied, output) in goal.varied.iter().zip(&goal.outputs) {
                let own = code.local(*varied);
                let length = code.bind(
                    "length",
                    if own.ty().is_value() {
                        length_of(code, own)
                    } else {
                        self.copier.length(*varied)
                    },
                );
                check_room(code, length, *output);
                lengths.push(length);
            }
            let shaped = goal.varied.iter().map(|varied| code.local(*varied));
            given.extend(shaped.map(|it| {
                (has_shape(&it.ty()) && it.ty().is_value()).then(|| code.steady("given", it))
            }));
            undos = self.forwards(&flat.body, level, true);
            let last = undos
                .iter_mut()
                .rev()
                .find_map(|(undo, _)| if let Undo::Loop(ran) = undo { Some(ran) } else { None });
            last.into_iter().for_each(|ran| ran.is_last = is_kernel);
        });
        let mut traps = code
            .edit(|it| trapping(it, if goal.is_call { &body } else { &[] }, &self.copier.keeping));
        let value = self.copier.variable(flat.value);
        self.copier.is_first_run = false;
        body.extend(code.block(|| {
            code.locate(origin);
            for (varied, output) in goal.varied.iter().zip(&goal.outputs) {
                clear(code, *output);
                let ty = code.local(*varied).ty();
                if is_unsized(&ty) || ty == output.ty() {
                    self.adjoints
                        .keep_in(*varied, if ty == output.ty() { *output } else { items(*output) });
                }
            }
            let seed = Seed { term: goal.seed, is_masked: false };
            self.adjoints.add(flat.value, &[], seed, &self.copier);
            self.backwards(undos, level);
            code.locate(origin);
            for ((varied, output), length) in goal.varied.iter().zip(&goal.outputs).zip(lengths) {
                let ty = code.local(*varied).ty();
                if ty.is_value() && ty != output.ty() {
                    let own = items(self.adjoints.place(*varied, &self.copier));
                    code.repeat("i", (0, length, 1), |at| items(*output).at(at).set(own.at(at)));
                }
            }
            let gradient = |(varied, given): (&LocalId, Option<Term<'a>>)| {
                if let Some(given) = given.filter(|_| goal.outputs.is_empty()) {
                    copy_shape(code, self.adjoints.place(*varied, &self.copier), given);
                }
                let ty = code.local(*varied).ty();
                let seed = goal.outputs.is_empty().then(|| self.adjoints.read(*varied, &[]))?;
                Some(seed.map_or_else(|| code.construct(ty, []), |seed| seed.term))
            };
            let gradients: Vec<_> = goal.varied.iter().zip(given).filter_map(gradient).collect();
            code.leave(Some(match gradients[..] {
                _ if !goal.outputs.is_empty() => value,
                [only] => only,
                _ => code.construct(result, gradients),
            }));
        }));
        if let Some(both) = sum_on_the_way_back(code, &mut body, &self.twins) {
            let added = self.copier.keeping.union(&self.adjoints.made.gradients).copied().collect();
            traps.extend(code.edit(|function| trapping(function, &[both], &added)));
        }
        let outputs = goal
            .outputs
            .iter()
            .filter(|it| is_unsized(&it.ty()))
            .filter_map(|it| it.as_local())
            .collect();
        Derived {
            body,
            outputs,
            trapping: traps,
            sources: self.copier.sources,
            made: self.adjoints.made,
        }
    }

    fn refuse_half_floats(&mut self, local: LocalId, origin: Origin) {
        fn has_half(ty: &Type) -> bool {
            match ty {
                Type::Array(array) => has_half(&array.element),
                Type::Struct(def) => {
                    ty.has_narrow() && def.fields.iter().any(|it| has_half(&it.ty))
                }
                _ => ty.scalar() == Some(Scalar::F16),
            }
        }
        let local = self.code.edit(|function| function[local].clone());
        if has_half(&local.ty) {
            self.refuse(Obstacle::HalfFloat(Some(local.source_name().into())), origin);
        }
    }

    /// Runs a block again, and takes the gradient back through it.
    pub fn again_and_back(&mut self, block: &[Stmt], level: Level) {
        self.run_and_back(block, level, false);
    }

    /// `is_wanted` says that what the block leaves is read afterwards.
    pub fn run_and_back(&mut self, block: &[Stmt], level: Level, is_wanted: bool) {
        with_stack(|| {
            let undos = self.forwards(block, level, is_wanted);
            self.backwards(undos, level);
        });
    }

    fn forwards<'s>(
        &mut self,
        block: &'s [Stmt],
        level: Level,
        is_wanted: bool,
    ) -> Vec<(Undo<'a, 's>, Origin)> {
        let mut undos = Vec::new();
        for (at, stmt) in block.iter().enumerate() {
            self.code.locate(stmt.origin);
            let is_last = at + 1 == block.len() && !is_wanted;
            match self.forward(stmt, level, is_last) {
                Some(undo) => undos.push((undo, stmt.origin)),
                None => self.copier.statement(stmt),
            }
        }
        undos
    }

    /// `None` if no gradient passes through the statement, which is then still to run.
    fn forward<'s>(&mut self, stmt: &'s Stmt, level: Level, is_last: bool) -> Option<Undo<'a, 's>> {
        let code = self.code;
        let variable =
            code.edit(|it| target(it, stmt)).filter(|local| self.activity.is_active(*local));
        match &stmt.kind {
            &StmtKind::Let(local, value) => {
                self.refuse_half_floats(variable?, stmt.origin);
                let Some(value) = value.filter(|value| code.term(*value).ty().is_value()) else {
                    self.copier.statement(stmt);
                    return Some(Undo::Declare(local, None));
                };
                let value = self.trace(value);
                code.locate(stmt.origin);
                self.copier.declare(local, Some(value.value));
                Some(Undo::Declare(local, Some(value)))
            }
            &StmtKind::Assign(place, op, value) => {
                let variable =
                    variable.filter(|_| !code.edit(|it| self.activity.is_recalled(it, value)))?;
                self.refuse_half_floats(variable, stmt.origin);
                code.term(place).ty().has_floats().then_some(())?;
                let (path, value) = (self.path(place), self.trace(value));
                code.locate(stmt.origin);
                let place = follow(self.copier.variable(variable), &path);
                code.push(StmtKind::Assign(place.copy(), op, value.value.copy()));
                Some(Undo::Store { variable, path, op, value })
            }
            StmtKind::Push(..) => {
                variable.inspect(|_| self.refuse(Obstacle::Push, stmt.origin));
                None
            }
            StmtKind::If(test, then, otherwise) => {
                let mentions = Box::new(self.mentions_if_active(stmt)?);
                // Nothing reads what the last statement leaves, so it need only run on the way back.
                let test = self.copier.term(*test);
                let test = if is_last { test } else { code.steady("test", test) };
                let saved = if is_last {
                    self.copier.current(&mentions)
                } else {
                    self.copier.save(&mentions)
                };
                if !is_last {
                    self.copier.statement(stmt);
                }
                Some(Undo::Branch { test, arms: [then, otherwise], saved, mentions })
            }
            StmtKind::Loop(repeat) => {
                let mentions = self.mentions_if_active(stmt)?;
                Some(Undo::Loop(Box::new(self.run_loop(repeat, mentions, stmt.origin, level))))
            }
            _ => None,
        }
    }

    fn mentions_if_active(&mut self, stmt: &Stmt) -> Option<Mentions> {
        let whole = std::slice::from_ref(stmt);
        let mentions = self.code.edit(|function| self.activity.mentions(function, whole));
        mentions.written.iter().find(|local| self.activity.is_active(**local))?;
        if !mentions.pushed.is_empty() {
            walk_statements(whole, &mut |inner| {
                if matches!(inner.kind, StmtKind::Push(..)) {
                    self.refuse(Obstacle::Push, inner.origin);
                }
            });
        }
        Some(mentions)
    }

    fn backwards(&mut self, undos: Vec<(Undo<'a, '_>, Origin)>, level: Level) {
        let code = self.code;
        for (undo, origin) in undos.into_iter().rev() {
            code.locate(origin);
            match undo {
                Undo::Declare(local, value) => {
                    let seed =
                        value.and_then(|value| Some((value, self.adjoints.read(local, &[])?)));
                    self.adjoints.end(local);
                    seed.into_iter().for_each(|(value, seed)| self.hand_down(value, seed));
                }
                Undo::Store { variable, path, op, value } => {
                    let seed = match op {
                        None => self.adjoints.take(variable, &path, &self.copier),
                        Some(_) => self.adjoints.read(variable, &path),
                    };
                    let Some(mut seed) = seed else { continue };
                    seed.term = rules::gathered(code, seed.term, &value.value.ty());
                    if op == Some(BinaryOp::Subtract) {
                        seed.term = rules::negated(code, seed.term);
                    }
                    self.hand_down(value, seed);
                }
                Undo::Branch { test, arms, saved, mentions } if self.has_effect(&mentions) => {
                    self.copier.restore(&saved);
                    self.enter_arms(&mentions);
                    let [then, otherwise] = arms.map(|arm| {
                        self.copier.restore(&saved);
                        code.block(|| self.again_and_back(arm, level))
                    });
                    code.extend([StmtKind::If(test.copy(), then, otherwise).at(origin)]);
                }
                Undo::Loop(ran) => self.loop_backwards(*ran),
                Undo::Branch { .. } => {}
            }
        }
    }
}

/// The array that a stack is kept in. Any other list is its own.
fn items(list: Term<'_>) -> Term<'_> {
    if list.ty().stack_items().is_some() { list.part(0) } else { list }
}

fn length_of<'a>(code: &'a Composer, list: Term<'a>) -> Term<'a> {
    match list.ty() {
        ty if ty.stack_items().is_some() => list.part(1),
        ty => ty.part_count().map_or_else(|| list.length(), |count| code.uint(count)),
    }
}

/// Traps if a list has fewer elements than a gradient, as the store of the last would.
fn check_room<'a>(code: &'a Composer, length: Term<'a>, output: Term<'a>) {
    let is_stack = output.ty().stack_items().is_some();
    let last = if is_stack {
        length.apply(Builtin::Max, [code.uint(UNUSED_INDEX as u32)])
    } else {
        length - 1
    };
    code.when(length.above(length_of(code, output)), || items(output).at(last).run());
}

fn clear<'a>(code: &'a Composer, output: Term<'a>) {
    let zero = code.construct(items(output).at(0).ty(), []);
    code.repeat("i", (0, length_of(code, output), 1), |at| items(output).at(at).set(zero));
}
