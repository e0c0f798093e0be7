//! Writes the iterations of neighbouring loops as one. Whether they may run so depends on the
//! numbers of a call: see [`Footprint`](super::Footprint).

use typeshade_ir::*;

use super::counted::is_short;
use super::extract::Extractor;
use super::plan::{Kernel, ParallelLoop, Source};
use super::survey::{Survey, Use, Variable};
use super::update::overwrites;
use crate::compose::Composer;

impl ParallelLoop {
    /// The function of a cell if it is a nest, or else of an iteration.
    pub fn innermost(&self) -> FuncId {
        self.grid.as_ref().map_or(self.iteration, |grid| grid.cell)
    }

    /// Whether its iterations run once, with nothing to find out before.
    pub fn is_direct(&self) -> bool {
        self.pushes.is_none()
            && self.guess.is_none()
            && self.rehearsal.is_none()
            && self.measure.is_none()
    }
}

impl Kernel {
    /// If a loop is light and plain enough to fuse, the arrays that it uses only at its index sites.
    pub fn fusible(&self, step: &ParallelLoop) -> Option<Vec<GlobalId>> {
        let function = self.module.function(step.innermost());
        let survey = Survey::of_block(function, &function.body);
        let is_argument =
            |memory: &usize| matches!(self.memories[*memory].source, Source::Arguments(_));
        // Each job starts the module's variables afresh.
        let is_bound = |global| self.bound.contains_key(&global);
        let mut is_plain = step.is_direct()
            && step.lent.iter().all(is_argument)
            && survey.exit.is_none()
            && function.signature.effects.writes.iter().all(is_bound);
        walk_statements(&function.body, &mut |stmt| {
            is_plain &=
                !matches!(&stmt.kind, StmtKind::Loop(repeat) if !is_short(function, repeat));
        });
        let is_mapped = |global: &GlobalId| {
            let accesses =
                survey.accesses.iter().filter(|it| it.variable == Variable::Global(*global));
            accesses.filter(|it| it.kind != Use::Measure).all(|access| {
                let is_its = |site: &super::IndexSite| {
                    Some(&site.memory) == self.bound.get(global)
                        && access.element.is_some_and(|it| {
                            function[it].origin == site.origin
                                && function.base(it).is_some_and(|array| {
                                    matches!(function[array].kind, ExprKind::Global(_))
                                })
                        })
                };
                step.geometry.index_sites().iter().any(is_its)
            })
        };
        is_plain.then(|| function.signature.effects.uses.iter().filter(is_mapped).collect())
    }

    /// A function that takes the trips and then all the shares, and runs each loop's iteration in turn.
    ///
    /// `scratch` has arrays that nothing else reads, and of which an iteration touches one element.
    /// Those that it starts by overwriting become variables.
    pub fn fuse(&self, loops: &[&ParallelLoop], scratch: &[GlobalId]) -> Function {
        let parts = Vec::from_iter(loops.iter().map(|step| self.module.function(step.innermost())));
        let id = FuncId::generated((Vec::from_iter(parts.iter().map(|part| part.id())), scratch));
        let name = format!("{}_and_{}_more_iteration", loops[0].name, loops.len() - 1);
        let mut function = Function::new(id, name, Type::Void, parts[0].origin);
        function.signature_mut().source_name = parts[0].signature.source_name.clone();
        let code = Composer::over(function);
        let axes = parts[0].params.len() - loops[0].reductions.len();
        let trips = Vec::from_iter((0..axes).map(|_| code.hidden_param("trip", Type::U32)));
        for part in parts {
            let shares =
                part.signature.params[axes..].iter().map(|Param { name, ty, .. }| {
                    code.local(code.edit(|function| {
                        function.add_param(name.clone(), ty.clone(), Passing::Write)
                    }))
                });
            let mut extractor = Extractor::copying(part, &code);
            let params = part.params.iter().map(|param| Variable::Local(*param));
            extractor.places.extend(params.zip(trips.iter().copied().chain(shares)));
            extractor.statements(&part.body);
        }
        scratch
            .iter()
            .fold(code.finish(), |function, array| without(&function, *array).unwrap_or(function))
    }
}

/// The function with a variable for its one element of an array, if it never reads the old value.
fn without(function: &Function, array: GlobalId) -> Option<Function> {
    let survey = Survey::of_block(function, &function.body);
    let accesses = survey.accesses.iter().filter(|it| it.variable == Variable::Global(array));
    let elements = accesses.map(|access| access.element.filter(|_| access.kind != Use::Measure));
    let elements: Vec<_> = elements.collect::<Option<_>>()?;
    let first = *elements.first()?;
    function.body.iter().any(|stmt| overwrites(function, stmt, array, first)).then_some(())?;
    let (code, body) = Composer::reopen(function);
    let variable = code.zeroed("element", function[first].ty.clone());
    elements.into_iter().for_each(|element| variable.replace(element));
    code.extend(body);
    Some(code.finish())
}
