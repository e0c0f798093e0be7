//! Rule 8.10: a function is compiled again for each place that WGSL cannot pass by pointer.
//!
//! naga has no pointer parameters into buffers or workgroup memory. A pointer to part of a variable
//! needs a language feature, and Tint refuses two pointers into one variable. So a copy of the
//! callee names the global itself, or takes one pointer to the whole variable, and gets the
//! place's indices as parameters. Only pointers to whole, distinct locals remain.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use typeshade_ir::*;

use crate::draft::Draft;
use crate::edit;
use crate::references::Unpassable;
use crate::relink::{self, Relink};
use crate::stage::{Afresh, Ask, Stage};
use crate::summary::Work;

/// A place without the values of its indices.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Path {
    start: Start,
    steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Start {
    Global(Arc<Global>),
    /// A local of the caller, named by the first parameter that reaches into it.
    Variable(usize, Type),
}

impl Hash for Start {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Start::Global(global) => global.id.hash(state),
            Start::Variable(first, ty) => (first, ty).hash(state),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Step {
    Field(u32),
    Index(Type),
}

/// The copy of a function that some call needs.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Specialisation {
    id: FuncId,
    original: FuncId,
    /// The place of each parameter that is bound.
    paths: Vec<Option<Path>>,
}

/// Sends a function's calls to the copies that they need (Rule 8.10).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Places {
    unpassable: Unpassable,
    /// The copy to make of the function first, if any.
    copy: Option<Specialisation>,
}

/// A function whose calls name copies that are still to be made, and then linked to it.
#[derive(Debug)]
pub struct Redirected {
    function: Arc<Function>,
    needs: Vec<Specialisation>,
}

impl Stage for Places {
    type Output = Arc<Redirected>;

    fn run(&self, function: &Arc<Function>) -> Arc<Redirected> {
        let mut function = match &self.copy {
            Some(copy) => bind_places(function, copy),
            None => Function::clone(function),
        };
        let needs = redirect_calls(&mut function, self.unpassable);
        function.refresh_effects();
        Arc::new(Redirected { function: Arc::new(function), needs })
    }
}

/// Leaves only the references that WGSL can pass. A function that is no longer called because of
/// it is dropped, unless it is exported and can stand alone.
pub fn specialise_places(module: &mut Module) {
    Draft::apply(module, |draft| run_for_wgsl(draft, &mut Afresh));
}

/// Leaves no texture or sampler parameter, so that GLSL can merge each pair where it is used.
pub fn specialise_handles(module: &mut Module) {
    Draft::apply(module, |draft| run_for_glsl(draft, &mut Afresh));
}

pub(crate) fn run_for_wgsl(draft: &mut Draft<'_>, stages: &mut (impl Ask<Places> + Ask<Relink>)) {
    specialise(draft, Unpassable::References, stages);
    specialise(draft, Unpassable::WritableTextures, stages);
}

pub(crate) fn run_for_glsl(draft: &mut Draft<'_>, stages: &mut (impl Ask<Places> + Ask<Relink>)) {
    specialise(draft, Unpassable::Handles, stages);
}

fn specialise(
    draft: &mut Draft<'_>,
    unpassable: Unpassable,
    stages: &mut (impl Ask<Places> + Ask<Relink>),
) {
    let work = if unpassable == Unpassable::References { Work::PLACES } else { Work::HANDLES };
    if !draft.start.work().contains(work) {
        return;
    }
    let has_work = |function: &Arc<Function>| {
        unpassable.is_template(&function.signature)
            || function.exprs.values().any(|expr| unpassable.is_awkward_call(function, expr))
    };
    let candidates = draft.functions_with(work).into_iter();
    let busy: FxHashSet<_> = candidates.filter(has_work).map(|function| function.id()).collect();
    if busy.is_empty() {
        return;
    }
    let module = &*draft.module;
    let mut pass =
        Specialiser { module, done: OrderedMap::default(), optional: FxHashSet::default() };
    for (id, function) in &module.functions {
        if !busy.contains(id) {
            pass.done.insert(*id, function.clone());
        } else if !unpassable.is_template(&function.signature) {
            pass.redirect(Places { unpassable, copy: None }, function, stages);
        }
    }
    let Specialiser { mut done, mut optional, .. } = pass;
    module.exports.values().for_each(|id| _ = optional.remove(id));
    for (id, function) in done.iter().rev() {
        if !optional.contains(id) {
            draft.summary(*id, function).callees.iter().for_each(|id| _ = optional.remove(id));
        }
    }
    done.retain(|id, _| !optional.contains(id));
    let module = draft.edit();
    module.exports.retain(|_, id| done.contains_key(id));
    module.functions = done;
    relink::run(draft, stages);
}

struct Specialiser<'a> {
    module: &'a Module,
    done: OrderedMap<FuncId, Arc<Function>>,
    /// The functions that are kept only if something calls them.
    optional: FxHashSet<FuncId>,
}

impl Specialiser<'_> {
    /// Adds a function or a copy of it, after the copies that it calls.
    fn redirect(&mut self, stage: Places, function: &Arc<Function>, stages: &mut impl Ask<Places>) {
        let module = self.module;
        let redirected = stages.ask(&stage, function);
        for copy in &redirected.needs {
            if !self.done.contains_key(&copy.id) {
                let stage = Places { unpassable: stage.unpassable, copy: Some(copy.clone()) };
                with_stack(|| self.redirect(stage, module.function(copy.original), stages));
                self.optional.extend([copy.id, copy.original]);
            }
        }
        self.done.insert(redirected.function.id(), redirected.function.clone());
    }
}

/// Gives each awkward call the id and the arguments of a copy. Relinking gives it the rest of that
/// copy's signature, so a function does not depend on its callees' bodies here.
fn redirect_calls(function: &mut Function, unpassable: Unpassable) -> Vec<Specialisation> {
    let mut calls = Vec::new();
    function.walk_exprs(&function.body, &mut |id, expr| {
        calls.extend(unpassable.is_awkward_call(function, expr).then_some(id));
    });
    let mut needs = Vec::new();
    for call in calls {
        let ExprKind::Call(callee, args) = function[call].kind.clone() else { continue };
        let mut paths = Vec::new();
        let mut passed = Args::new();
        for (position, (param, arg)) in callee.params.iter().zip(&args).enumerate() {
            if !unpassable.includes(param) {
                paths.push(None);
                passed.push(*arg);
                continue;
            }
            let (root, path) = path_of(function, &callee, &args, *arg);
            if matches!(path.start, Start::Variable(first, _) if first == position) {
                passed.push(root);
            }
            passed.extend(function.indices(*arg));
            paths.push(Some(path));
        }
        let id = FuncId::generated((callee.id, &paths));
        let provisional = Signature { id, ..Signature::clone(&callee) };
        function[call].kind = ExprKind::Call(Arc::new(provisional), passed);
        needs.push(Specialisation { id, original: callee.id, paths });
    }
    needs
}

/// A copy of a function in which each reference parameter is replaced by its path.
fn bind_places(original: &Function, copy: &Specialisation) -> Function {
    let paths = &copy.paths;
    let mut function = original.clone();
    let mut name = original.signature.name.to_string();
    function.params.clear();
    function.signature_mut().params.clear();
    let mut pointers = vec![None; paths.len()];
    let params = original.params.iter().zip(&original.signature.params);
    for (position, ((local, param), path)) in params.zip(paths).enumerate() {
        let is_whole = |path: &&Path| {
            path.steps.is_empty()
                && matches!(path.start, Start::Variable(first, _) if first == position)
        };
        let Some(path) = path.as_ref().filter(|path| !is_whole(path)) else {
            pointers[position] = Some(*local);
            function.params.push(*local);
            function.signature_mut().params.push(param.clone());
            continue;
        };
        let (mut place, mut word) = match &path.start {
            Start::Global(global) => {
                (function.global(global, original.origin), Some(global.name.clone()))
            }
            Start::Variable(first, ty) => {
                let pointer = *pointers[*first].get_or_insert_with(|| {
                    add_param(&mut function, "owner", ty.clone(), Passing::Write)
                });
                (
                    function.local(pointer, original.origin),
                    (*first < position).then(|| "shared".into()),
                )
            }
        };
        for step in &path.steps {
            place = match step {
                Step::Field(field) => {
                    if let Type::Struct(def) = &function[place].ty {
                        word = Some(def.fields[*field as usize].name.clone());
                    }
                    function.part(place, *field)
                }
                Step::Index(ty) => {
                    word.get_or_insert_with(|| "element".into());
                    let index = add_param(&mut function, "index", ty.clone(), Passing::Value);
                    let index = function.local(index, original.origin);
                    function.element(place, index, original.origin)
                }
            };
        }
        name.extend(word.iter().flat_map(|word| ["_", word]));
        for (mention, _) in
            original.exprs.iter().filter(|(_, expr)| expr.kind == ExprKind::Local(*local))
        {
            let copy = function.duplicate(place);
            edit::replace(&mut function, mention, copy);
        }
    }
    let signature = function.signature_mut();
    signature.id = copy.id;
    signature.name = name.into();
    function
}

fn add_param(function: &mut Function, name: &str, ty: Type, passing: Passing) -> LocalId {
    let local = function.add_param(name, ty, passing);
    function[local].generated = true;
    local
}

/// The root expression and the path of one of a call's reference arguments.
fn path_of(function: &Function, callee: &Signature, args: &Args, place: ExprId) -> (ExprId, Path) {
    let mut root = place;
    let mut steps = Vec::new();
    while let Some(base) = function.base(root) {
        steps.push(match function[root].kind {
            ExprKind::Index(_, index) => Step::Index(function[index].ty.clone()),
            ExprKind::Field(_, field) => Step::Field(field),
            ExprKind::Swizzle(_, [lane, ..]) => Step::Field(lane.into()),
            _ => unreachable!("only these have a base"),
        });
        root = base;
    }
    steps.reverse();
    let start = match &function[root].kind {
        ExprKind::Global(global) => Start::Global(global.clone()),
        _ => {
            let first = callee.params.iter().zip(args).position(|(param, arg)| {
                param.passing != Passing::Value && function.root(*arg) == function.root(root)
            });
            Start::Variable(first.unwrap_or(0), function[root].ty.clone())
        }
    };
    (root, Path { start, steps })
}
