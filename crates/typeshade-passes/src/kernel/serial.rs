//! The statements of a kernel function that run on the host, between its parallel loops.

use typeshade_ir::*;

use super::extract::Extractor;
use super::plan::*;
use super::split::{Held, Splitter};
use super::survey::{Survey, Use, Variable};
use crate::compose::{Composer, Term, struct_type};

impl Splitter<'_> {
    /// Adds a step that runs `statements`, then `scratch`, whose locals do not outlive it, and then
    /// puts each of `values` in a new register.
    pub fn serial(
        &mut self,
        statements: &[Stmt],
        scratch: &[Stmt],
        values: &[ExprId],
    ) -> Vec<Register> {
        let (routine, registers) = self.routine(statements, scratch, values);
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
        let imports = self.imports(&survey);
        let pushes = |array: &Variable| {
            survey
                .accesses
                .iter()
                .any(|access| access.variable == *array && access.kind == Use::Push)
        };
        let changed = imports.iter().copied().filter(|held| match held {
            Held::Value(variable) => survey.written.contains(variable),
            Held::Length(array) => pushes(array),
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
        self.import_as_parameters(&code, &mut extractor, &survey, &imports, &changed);
        let current = |extractor: &Extractor<'_>, held: &Held| match held {
            Held::Value(variable) => extractor.places[variable].take(),
            Held::Length(array) => extractor.lengths[array].take(),
        };
        let changed: Vec<_> =
            changed.iter().map(|held| code.term(current(&extractor, held))).collect();
        let exit = Exit { code: &code, changed };
        extractor.push = self.serial_push(&extractor, exit.clone());
        let returning = exit.clone();
        extractor.leave = Box::new(move |result| returning.leave(Status::Returned, result, vec![]));
        extractor.statements(statements);
        extractor.statements(scratch);
        let declared = kept[exit.changed.len()..].iter();
        let mut rest: Vec<_> = declared.map(|held| code.term(current(&extractor, held))).collect();
        rest.extend(values.iter().map(|id| extractor.term(*id)));
        exit.leave(Status::Finished, None, rest);
        drop(extractor);

        let function = code.finish();
        let registers: Vec<Register> = values.iter().map(|_| self.new_register()).collect();
        let mut outputs = vec![STATUS, RESULT];
        outputs.extend(kept.iter().map(|held| self.register(*held)));
        outputs.extend(&registers);
        let pushed = kept.iter().filter_map(|held| match held {
            Held::Length(array) => Some(self.memory(*array)?.0),
            Held::Value(_) => None,
        });
        let pushes = pushed.collect();
        let inputs = imports.iter().map(|held| self.register(*held)).collect();
        let routine = Routine { function: function.id(), inputs, outputs, pushes };
        self.kernel.module.insert(function);
        (routine, registers)
    }

    fn import_as_parameters<'c>(
        &self,
        code: &'c Composer,
        extractor: &mut Extractor<'c>,
        survey: &Survey,
        imports: &[Held],
        changed: &[Held],
    ) {
        for held in imports {
            let (name, ty) = self.describe(*held);
            let is_authors = matches!(held, Held::Value(Variable::Local(local)) if !self.scope.function[*local].generated);
            let param =
                if is_authors { code.param(&name, ty) } else { code.hidden_param(&name, ty) };
            if changed.contains(held) {
                param.make_mutable();
            }
            let place = match held {
                Held::Value(Variable::Global(id)) => {
                    let global = code.global(self.scope.global(*id));
                    global.set(param);
                    global
                }
                _ => param,
            };
            match *held {
                Held::Value(variable) => extractor.places.insert(variable, place),
                Held::Length(array) => extractor.lengths.insert(array, place),
            };
        }
        self.import_memories(code, extractor, survey);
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

    /// A push stores at the length and counts, even when the host's array is full.
    fn serial_push<'c>(
        &self,
        extractor: &Extractor<'c>,
        exit: Exit<'c>,
    ) -> super::extract::Push<'c> {
        let arrays = extractor.lengths.iter().filter_map(|(variable, length)| {
            let grows = self.kernel.memories[self.memory(*variable)?.0].source == Source::Made;
            Some((*variable, (*extractor.places.get(variable)?, *length, grows)))
        });
        let arrays: rustc_hash::FxHashMap<_, _> = arrays.collect();
        Box::new(move |variable, value| {
            let (array, length, grows) = arrays[&variable];
            let overflow = || {
                if grows {
                    exit.leave(Status::Full, None, vec![]);
                }
            };
            exit.code.either(length.less(array.length()), || array.at(length).set(value), overflow);
            length.update(BinaryOp::Add, 1);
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
        let given = [Some(code.uint(status as u32)), result].into_iter();
        let mut given = given.chain(self.changed.iter().copied().chain(rest).map(Some));
        let zero = |part| code.construct(part, []);
        let parts: Vec<_> =
            ty.parts().map(|part| given.next().flatten().unwrap_or_else(|| zero(part))).collect();
        code.leave(Some(code.construct(ty, parts)));
    }
}
