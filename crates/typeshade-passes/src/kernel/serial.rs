//! The statements of a kernel function that run on the host, between its parallel loops.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::extract::{Extractor, Pusher};
use super::lists::Lengths;
use super::plan::*;
use super::skipping::Hazards;
use super::split::{Held, Splitter};
use super::survey::{Survey, Use, Variable};
use crate::compose::{Composer, Term, struct_type};

impl Splitter<'_> {
    /// Adds a step that runs the pending statements, then `scratch`, whose locals do not outlive it,
    /// and then puts each of `values` in a new register.
    pub fn serial(&mut self, scratch: &[Stmt], values: &[ExprId]) -> Vec<Register> {
        let statements = std::mem::take(&mut self.pending);
        let (routine, registers) = self.routine(&statements, scratch, values);
        self.kernel.steps.push(Step::Serial(routine));
        registers
    }

    /// The routine of [`Self::serial`], without the step.
    pub fn routine(
        &mut self,
        statements: &[Stmt],
        scratch: &[Stmt],
        values: &[ExprId],
    ) -> (Routine, Vec<Register>) {
        let source = self.scope.function;
        let evaluated = values.iter().map(|id| StmtKind::Eval(*id).at(source[*id].origin));
        let all: Block = statements.iter().chain(scratch).cloned().chain(evaluated).collect();
        let survey = Survey::of_block(source, &all);
        let mut imports = self.imports(&survey);
        let lists =
            imports.iter().map(|held| held.variable()).filter(|at| survey.pushed.contains(at));
        let lengths: Lengths = lists.map(|list| (list, self.length_variable(list))).collect();
        imports.extend(lengths.iter().map(|(list, _)| Held::Capacity(*list)));
        let changed = imports.iter().copied().filter(|held| match held {
            Held::Value(variable) => survey.written.contains(variable),
            Held::Length(array) => survey.pushed.contains(array),
            Held::Capacity(_) => false,
        });
        let changed: Vec<Held> = changed.collect();
        let declared = statements.iter().filter_map(|stmt| match stmt.kind {
            StmtKind::Let(local, _) => Some(Held::Value(Variable::Local(local))),
            _ => None,
        });
        let kept: Vec<Held> = changed.iter().copied().chain(declared).collect();

        let result = Some(source.signature.result.clone()).filter(Type::is_value);
        let mut types = vec![Type::U32, result.unwrap_or(Type::U32)];
        types.extend(kept.iter().map(|held| self.describe(*held).1));
        types.extend(values.iter().map(|id| source[*id].ty.clone()));
        let name = format!("{}_step{}", source.signature.name, self.kernel.module.functions.len());
        let fields =
            types.iter().enumerate().map(|(at, ty)| Field::new(format!("r{at}"), ty.clone()));
        let code = Composer::new(&name, struct_type(format!("{name}_Registers"), fields.collect()));
        code.edit(|function| self.scope.disguise(function));

        let mut extractor = Extractor::new(source, &code);
        let mut terms = self.import_as_parameters(&code, &imports, &changed, &lengths);
        for (held, term) in &terms {
            match *held {
                Held::Value(variable) => _ = extractor.places.insert(variable, *term),
                Held::Length(array) => _ = extractor.lengths.insert(array, *term),
                Held::Capacity(_) => {}
            }
        }
        self.import_memories(&code, &mut extractor, &survey);
        let exit = Exit { code: &code, changed: changed.iter().map(|held| terms[held]).collect() };
        let pushes = self.accessed(&survey, |kind| kind == Use::Push);
        let pushes: Vec<_> = pushes.map(|(memory, origin)| Push { memory, origin }).collect();
        terms.extend(lengths.iter().map(|(list, _)| (Held::Value(*list), extractor.places[list])));
        extractor.push = Some(Self::serial_push(terms, pushes.clone(), exit.clone()));
        let returning = exit.clone();
        extractor.leave =
            Box::new(move |result, _| returning.leave(Status::Returned, result, vec![]));
        let (jumping, targets) = (exit.clone(), self.targets.clone());
        extractor.jump = Box::new(move |_, jump| {
            let mut outwards = targets.iter().rev();
            let label = match jump {
                StmtKind::Break(skipped) => outwards.nth(skipped as usize).map(|target| target.end),
                StmtKind::Continue(skipped) => {
                    outwards.filter_map(|target| target.update).nth(skipped as usize)
                }
                _ => None,
            };
            jumping.leave(Status::Jumped(label.expect("a jump has a target")), None, vec![]);
        });
        extractor.statements(statements);
        extractor.statements(scratch);
        let declared = kept[exit.changed.len()..].iter();
        let mut rest: Vec<_> = declared.map(|held| extractor.places[&held.variable()]).collect();
        rest.extend(values.iter().map(|id| extractor.term(*id)));
        exit.leave(Status::Finished, None, rest);
        drop(extractor);

        let function = code.finish();
        let registers: Vec<Register> = values.iter().map(|_| self.new_register()).collect();
        let mut outputs = vec![STATUS, RESULT];
        outputs.extend(kept.iter().map(|held| self.register(*held)));
        outputs.extend(&registers);
        let changes = self.accessed(&survey, |kind| kind.writes() && kind != Use::Push);
        let changes: IndexSet<_> = changes.map(|(memory, _)| memory).collect();
        let inputs = imports.iter().map(|held| self.register(*held)).collect();
        let changes = changes.into_iter().collect();
        let is_brief = pushes.is_empty()
            && !function.signature.effects.flags.contains(Effect::LOGS)
            && !Hazards::of_body(self.scope, &all).spin;
        let routine =
            Routine { function: function.id(), inputs, outputs, pushes, changes, is_brief };
        if !lengths.is_empty() {
            let view = |list| self.memory(list).map(|(_, view)| Variable::Global(view.id));
            let by_view =
                lengths.into_iter().filter_map(|(list, length)| Some((view(list)?, length)));
            let by_view = by_view.collect();
            self.pushing.push((function.id(), by_view));
        }
        self.kernel.module.insert(function);
        (routine, registers)
    }

    /// The memory and the place in the source of each access of some kinds.
    fn accessed(
        &self,
        survey: &Survey,
        wanted: fn(Use) -> bool,
    ) -> impl Iterator<Item = (usize, Origin)> {
        let accesses = survey.accesses.iter().filter(move |access| wanted(access.kind));
        accesses.filter_map(|access| Some((self.memory(access.variable)?.0, access.origin)))
    }

    /// The module variable in which a routine that pushes to a list keeps its length.
    fn length_variable(&mut self, list: Variable) -> Arc<Global> {
        let name = format!("_length_{}", self.register(Held::Length(list)));
        let length = Global::generated(name, Type::U32, GlobalKind::Private(None));
        self.kernel.module.declare(length.clone(), None, false);
        length
    }

    /// Adds a parameter for each register, and gives the place that holds it from then on.
    fn import_as_parameters<'c>(
        &self,
        code: &'c Composer,
        imports: &[Held],
        changed: &[Held],
        lengths: &Lengths,
    ) -> FxHashMap<Held, Term<'c>> {
        let import = |held: &Held| {
            let (name, ty) = self.describe(*held);
            let is_authors = matches!(held, Held::Value(Variable::Local(local)) if !self.scope.function[*local].generated);
            let param =
                if is_authors { code.param(&name, ty) } else { code.hidden_param(&name, ty) };
            let home = match *held {
                Held::Value(Variable::Global(id)) => Some(self.scope.global(id)),
                Held::Length(array) => {
                    lengths.iter().find(|(list, _)| *list == array).map(|(_, at)| at)
                }
                _ => None,
            };
            match home.map(|home| code.global(home)) {
                Some(home) => {
                    home.set(param);
                    return (*held, home);
                }
                None if changed.contains(held) => param.make_mutable(),
                None => {}
            }
            (*held, param)
        };
        imports.iter().map(import).collect()
    }

    /// Lets the global of each memory stand for its variable.
    pub fn import_memories<'c>(
        &self,
        code: &'c Composer,
        extractor: &mut Extractor<'c>,
        survey: &Survey,
    ) {
        for access in &survey.accesses {
            if let Some((_, global)) = self.memory(access.variable) {
                extractor.places.entry(access.variable).or_insert_with(|| code.global(global));
            }
        }
    }

    /// A push lengthens its list and stores, or ends the routine if the list is full.
    fn serial_push<'c>(
        terms: FxHashMap<Held, Term<'c>>,
        pushes: Vec<Push>,
        exit: Exit<'c>,
    ) -> Pusher<'c> {
        Box::new(move |list, value, origin| {
            let [array, length, capacity] =
                [Held::Value, Held::Length, Held::Capacity].map(|held| terms[&held(list)]);
            let number = pushes.iter().position(|push| push.origin == origin).unwrap_or_default();
            let code = exit.code;
            code.when(length.at_least(capacity), || exit.leave(Status::Full(number), None, vec![]));
            length.update(BinaryOp::Add, 1);
            array.at(length - 1).set(value);
        })
    }
}

/// Ends a routine.
#[derive(Clone)]
struct Exit<'c> {
    code: &'c Composer,
    /// The imported registers that the routine changes.
    changed: Vec<Term<'c>>,
}

impl<'c> Exit<'c> {
    /// Returns the registers. Those that are not given are zero.
    fn leave(&self, status: Status, result: Option<Term<'c>>, rest: Vec<Term<'c>>) {
        let code = self.code;
        let ty = code.edit(|function| function.signature.result.clone());
        let given = [Some(code.uint(status.word())), result].into_iter();
        let mut given = given.chain(self.changed.iter().copied().chain(rest).map(Some));
        let zero = |part| code.construct(part, []);
        let parts: Vec<_> =
            ty.parts().map(|part| given.next().flatten().unwrap_or_else(|| zero(part))).collect();
        code.leave(Some(code.construct(ty, parts)));
    }
}
