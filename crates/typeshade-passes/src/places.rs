//! Rule 8.10: a function is compiled again for each place that WGSL cannot pass by pointer.
//!
//! naga has no pointer parameters into buffers or workgroup memory. A pointer to part of a variable
//! needs a language feature, and Tint refuses two pointers into one variable. So a copy of the
//! callee names the global itself, or takes one pointer to the whole variable, and gets the
//! place's indices as parameters. Only pointers to whole, distinct locals remain.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use typeshade_ir::*;

use crate::edit;

/// A place without the values of its indices.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Path {
    start: Start,
    steps: Vec<Step>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Start {
    Global(GlobalId),
    /// A local of the caller, named by the first parameter that reaches into it.
    Variable(usize, Type),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Step {
    Field(u32),
    Index(Type),
}

/// Which parameters a pass binds.
type Selects = fn(&Param) -> bool;

/// Whether a function can only exist as its specialisations.
fn is_template(signature: &Signature, selects: Selects) -> bool {
    signature.params.iter().any(|param| selects(param) && !param.ty.is_value())
}

fn is_awkward_call(function: &Function, expr: &Expr, selects: Selects) -> bool {
    let ExprKind::Call(callee, args) = &expr.kind else { return false };
    let selected = || {
        let args = callee.params.iter().zip(args);
        args.filter(|(param, _)| selects(param)).map(|(_, arg)| &function[*arg].kind)
    };
    selected().enumerate().any(|(position, kind)| {
        !matches!(kind, ExprKind::Local(_)) || selected().take(position).any(|other| other == kind)
    })
}

/// Leaves only the references that WGSL can pass. A function that is no longer called because of
/// it is dropped, unless it is exported and can stand alone.
pub fn specialise_places(module: &mut Module) {
    specialise(module, |param| param.passing != Passing::Value);
    // naga stores only to a texture that is named as a global.
    specialise(module, |param| param.ty.is_writable_texture());
}

/// Leaves no texture or sampler parameter, so that GLSL can merge each pair where it is used.
pub fn specialise_handles(module: &mut Module) {
    specialise(module, |param| matches!(param.ty, Type::Texture(_) | Type::Sampler { .. }));
}

fn specialise(module: &mut Module, selects: Selects) {
    let refers = |function: &Arc<Function>| function.signature.params.iter().any(selects);
    let needs_work = |function: &Arc<Function>| {
        is_template(&function.signature, selects)
            || function.exprs.values().any(|expr| is_awkward_call(function, expr, selects))
    };
    // Callers come after their callees.
    if !module.functions.values().skip_while(|function| !refers(function)).any(needs_work) {
        return;
    }
    let mut pass = Specialiser {
        module,
        selects,
        done: OrderedMap::default(),
        optional: FxHashSet::default(),
    };
    for function in module.functions.values().filter(|each| !is_template(&each.signature, selects))
    {
        let function = match needs_work(function) {
            true => Arc::new(pass.redirect_calls(Function::clone(function))),
            false => function.clone(),
        };
        pass.done.insert(function.id(), function);
    }
    let Specialiser { mut done, mut optional, .. } = pass;
    module.exports.retain(|_, id| done.contains_key(id));
    module.exports.values().for_each(|id| _ = optional.remove(id));
    for function in done.values().rev() {
        if !optional.contains(&function.id()) {
            for expr in function.exprs.values() {
                if let ExprKind::Call(callee, _) = &expr.kind {
                    optional.remove(&callee.id);
                }
            }
        }
    }
    done.retain(|id, _| !optional.contains(id));
    module.functions = done;
    // A store through a texture parameter now writes a global by name.
    crate::compose::relink(module);
}

struct Specialiser<'a> {
    module: &'a Module,
    selects: Selects,
    done: OrderedMap<FuncId, Arc<Function>>,
    /// The functions that are kept only if something calls them.
    optional: FxHashSet<FuncId>,
}

impl Specialiser<'_> {
    fn redirect_calls(&mut self, mut function: Function) -> Function {
        let mut calls = Vec::new();
        function.walk_exprs(&function.body, &mut |id, expr| {
            calls.extend(is_awkward_call(&function, expr, self.selects).then_some(id));
        });
        for id in calls {
            let ExprKind::Call(callee, args) = function[id].kind.clone() else { continue };
            let (mut paths, mut passed) = (Vec::new(), Args::new());
            for (position, (param, arg)) in callee.params.iter().zip(&args).enumerate() {
                if !(self.selects)(param) {
                    paths.push(None);
                    passed.push(*arg);
                    continue;
                }
                let (root, path) = path_of(&function, &callee, &args, *arg);
                if matches!(path.start, Start::Variable(first, _) if first == position) {
                    passed.push(root);
                }
                passed.extend(function.indices(*arg));
                paths.push(Some(path));
            }
            function[id].kind = ExprKind::Call(self.specialised(callee.id, &paths), passed);
        }
        function.refresh_effects();
        function
    }

    fn specialised(&mut self, callee: FuncId, paths: &[Option<Path>]) -> Arc<Signature> {
        let id = FuncId::generated((callee, paths));
        if !self.done.contains_key(&id) {
            let bound = self.bind_places(self.module.function(callee), id, paths);
            let function = with_stack(|| self.redirect_calls(bound));
            self.done.insert(id, Arc::new(function));
            self.optional.extend([id, callee]);
        }
        self.done[&id].signature.clone()
    }

    /// A copy of a function in which each reference parameter is replaced by its path.
    fn bind_places(&self, original: &Function, id: FuncId, paths: &[Option<Path>]) -> Function {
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
                    let global = &self.module.globals[global].global;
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
                original.exprs.iter().filter(|(_, e)| e.kind == ExprKind::Local(*local))
            {
                let copy = function.duplicate(place);
                edit::replace(&mut function, mention, copy);
            }
        }
        let signature = function.signature_mut();
        (signature.id, signature.name) = (id, name.into());
        function
    }
}

fn add_param(function: &mut Function, name: &str, ty: Type, passing: Passing) -> LocalId {
    let local = function.add_param(name, ty, passing);
    function[local].generated = true;
    local
}

/// The root expression and the path of one of a call's reference arguments.
fn path_of(function: &Function, callee: &Signature, args: &Args, place: ExprId) -> (ExprId, Path) {
    let (mut root, mut steps) = (place, Vec::new());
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
        ExprKind::Global(global) => Start::Global(global.id),
        _ => {
            let first = callee.params.iter().zip(args).position(|(param, arg)| {
                param.passing != Passing::Value && function.root(*arg) == function.root(root)
            });
            Start::Variable(first.unwrap_or(0), function[root].ty.clone())
        }
    };
    (root, Path { start, steps })
}
