//! A program as far as running it goes.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use rustc_hash::FxHashMap;
use typeshade_ir::{Entry, Function, Module, Name, Sugar};
use typeshade_passes::Desugared;
use typeshade_passes::probes::{self, Probe};
use typeshade_runtime::Verified;

use crate::geometry::Feeder;
use crate::kind::NotCallable;
use crate::prepared::{Parts, Prepared};
use crate::reuse::Reuse;
use crate::{CallError, Callable, CallableKind, InputKind, Settings};

/// A program's IR, with the code that has been compiled for its exports. Clones share that code.
#[derive(Clone, Debug)]
pub struct Runnable(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    module: Arc<Module>,
    desugared: Arc<Module>,
    settings: Settings,
    reuse: Weak<Reuse>,
    callables: Mutex<FxHashMap<Name, Callable>>,
    pipelines: Mutex<FxHashMap<(Name, Feeder), Callable>>,
}

impl Runnable {
    /// Takes a module with all its sugar, and the same module after the shared passes.
    pub fn new(module: Module, desugared: Module, settings: Settings) -> Runnable {
        Runnable::over(Arc::new(module), Arc::new(desugared), settings, Weak::new())
    }

    /// Reads and verifies what [`Module::to_stored`] gave.
    pub fn from_stored(
        text: &str,
        settings: Settings,
    ) -> Result<Runnable, Box<dyn std::error::Error>> {
        let module = Verified::new(Module::parse("", text)?, Sugar::Allowed)?.into_inner();
        let desugared = typeshade_passes::desugar(&module);
        Ok(Runnable::new(module, desugared, settings))
    }

    /// One version of a program that is being edited. While `reuse` lives, a first call redoes only
    /// what the edits have touched.
    pub fn reusing(desugared: &Desugared, settings: Settings, reuse: Weak<Reuse>) -> Runnable {
        Runnable::over(
            desugared.raw.clone(),
            desugared.summarised.module().clone(),
            settings,
            reuse,
        )
    }

    fn over(
        module: Arc<Module>,
        desugared: Arc<Module>,
        settings: Settings,
        reuse: Weak<Reuse>,
    ) -> Runnable {
        Runnable(Arc::new(Shared {
            module,
            desugared,
            settings,
            reuse,
            callables: Mutex::default(),
            pipelines: Mutex::default(),
        }))
    }

    /// The IR as the front end made it, with all its sugar.
    pub fn module(&self) -> &Module {
        &self.0.module
    }

    /// The IR after the passes that every back end shares.
    pub fn desugared(&self) -> &Module {
        &self.0.desugared
    }

    /// The names of the exports of the given kinds that a host can run.
    pub fn callable_names(&self, kinds: &[CallableKind]) -> Vec<String> {
        let module = self.module();
        let wanted =
            |id| CallableKind::of(module.function(id)).is_ok_and(|kind| kinds.contains(&kind));
        module
            .exports
            .iter()
            .filter(|(_, id)| wanted(**id))
            .map(|(name, _)| name.to_string())
            .collect()
    }

    /// The one export of the given kinds. Beside entries or kernel functions, plain ones are helpers
    /// and do not count, and a vertex entry counts only if there is nothing else.
    pub fn sole_callable(&self, kinds: &[CallableKind]) -> Result<Callable, CallError> {
        self.callable(&self.sole_name(kinds)?)
    }

    /// The name of [`Runnable::sole_callable`].
    pub fn sole_name(&self, kinds: &[CallableKind]) -> Result<String, CallError> {
        let mut main =
            Vec::from_iter(kinds.iter().copied().filter(|kind| *kind != CallableKind::Vertex));
        let candidates = Some(self.callable_names(&main)).filter(|names| !names.is_empty());
        let candidates = candidates.unwrap_or_else(|| self.callable_names(kinds));
        main.retain(|kind| *kind != CallableKind::Function);
        match (&candidates[..], &self.callable_names(&main)[..]) {
            ([name], _) | (_, [name]) => Ok(name.clone()),
            ([], _) => Err(CallError::NoSuchEntry {
                problem: "there is nothing to run".into(),
                candidates,
            }),
            _ => Err(CallError::NoSuchEntry {
                problem: "there are several entries".into(),
                candidates,
            }),
        }
    }

    /// A copy of an export that logs each value as it works it out, and what those logs stand for.
    pub fn traced(&self, name: &str) -> Result<(Callable, Vec<Probe>), CallError> {
        let Callable(plain) = self.callable(name)?;
        let (module, function) = (self.module(), &plain.function);
        let mut parts = Parts::new(module, self.desugared(), function, None);
        let probes = match &mut parts.kernel {
            Some(kernel) => {
                let probes = probes::add_to_kernel(kernel);
                parts.module = kernel.module.clone();
                probes
            }
            None => probes::add(&mut parts.module),
        };
        parts.reference = parts.module.clone();
        let prepared =
            Prepared::new(module, parts, self.0.settings, name, plain.kind, function, None);
        Ok((Callable(Arc::new(prepared)), probes))
    }

    pub(crate) fn settings(&self) -> Settings {
        self.0.settings
    }

    fn export(&self, name: &str) -> Result<(&Arc<Function>, CallableKind), CallError> {
        let module = self.module();
        let function = module.exports.get(name).map(|id| module.function(*id));
        let refuse = |why: NotCallable| CallError::NoSuchEntry {
            problem: format!("`{name}` {why}"),
            candidates: self.callable_names(&CallableKind::ALL),
        };
        let function = function.ok_or_else(|| refuse(NotCallable::NotExported))?;
        Ok((function, CallableKind::of(function).map_err(refuse)?))
    }

    /// An export, by its source name. A fragment entry that takes varyings comes with the vertex
    /// entry, as by [`Runnable::pipeline`].
    pub fn callable(&self, name: &str) -> Result<Callable, CallError> {
        let mut cache = self.0.callables.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache.get(name) {
            return Ok(known.clone());
        }
        let (module, (function, kind)) = (self.module(), self.export(name)?);
        if kind == CallableKind::Fragment
            && function.entry().is_some_and(Entry::has_varyings)
            && !self.callable_names(&[CallableKind::Vertex]).is_empty()
        {
            return self.pipeline(None, name, &[]);
        }
        let reuse = self.0.reuse.upgrade();
        let parts = Parts::new(module, self.desugared(), function, reuse.as_deref());
        let prepared =
            Prepared::new(module, parts, self.0.settings, name, kind, function, reuse.as_deref());
        let callable = Callable(Arc::new(prepared));
        cache.insert(name.into(), callable.clone());
        Ok(callable)
    }

    /// A fragment entry as a user would have it drawn. One without varyings covers the picture, unless
    /// vertices are asked for in any way, or an attribute or the indices are among what `is_given`.
    pub fn drawable(
        &self,
        vertex: Option<&str>,
        fragment: &str,
        per_instance: &[&str],
        asks_for_vertices: bool,
        is_given: impl Fn(&str) -> bool,
    ) -> Result<Callable, CallError> {
        let paired = self.pipeline(vertex, fragment, per_instance);
        let gives_vertices = |paired: &Callable| {
            paired.inputs().iter().any(|input| {
                matches!(input.kind, InputKind::Attribute | InputKind::Indices)
                    && is_given(&input.name)
            })
        };
        let is_asked = asks_for_vertices || vertex.is_some() || !per_instance.is_empty();
        if is_asked || paired.as_ref().is_ok_and(gives_vertices) {
            return paired;
        }
        self.callable(fragment)
    }

    /// A fragment entry that is drawn through a vertex entry, which need not be named if there is
    /// only one. Its inputs are the attributes, each an array under its source name, the bindings of
    /// both entries, and optionally `indices`. The attributes that `per_instance` names, alone or by their parameter, have an element for
    /// each instance, and the others for each vertex.
    pub fn pipeline<'v>(
        &self,
        vertex: impl Into<Option<&'v str>>,
        fragment: &str,
        per_instance: &[&str],
    ) -> Result<Callable, CallError> {
        let refuse = |problem: String, kind| CallError::NoSuchEntry {
            problem,
            candidates: self.callable_names(&[kind]),
        };
        let vertex: Name = match vertex.into() {
            Some(name) => name.into(),
            None => match &self.callable_names(&[CallableKind::Vertex])[..] {
                [only] => only.into(),
                [] => {
                    return Err(refuse(
                        format!("`{fragment}` has no vertex entry to be drawn through"),
                        CallableKind::Vertex,
                    ));
                }
                _ => {
                    return Err(refuse(
                        format!("`{fragment}` could be drawn through several vertex entries"),
                        CallableKind::Vertex,
                    ));
                }
            },
        };
        let key = (
            fragment.into(),
            Feeder { vertex, per_instance: per_instance.iter().copied().map(Name::from).collect() },
        );
        let mut cache = self.0.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache.get(&key) {
            return Ok(known.clone());
        }
        let entry = |name: &str, wanted, stage: &str| match self.export(name)? {
            (function, kind) if kind == wanted => Ok(function),
            _ => Err(refuse(format!("`{name}` is not a {stage} entry"), wanted)),
        };
        let vertex = entry(&key.1.vertex, CallableKind::Vertex, "vertex")?;
        let function = entry(fragment, CallableKind::Fragment, "fragment")?;
        let parts =
            Parts::of_pair(self.module(), self.desugared(), [vertex, function], key.1.clone())?;
        let prepared = Prepared::new(
            self.module(),
            parts,
            self.0.settings,
            fragment,
            CallableKind::Fragment,
            function,
            None,
        );
        Ok(cache.entry(key).or_insert(Callable(Arc::new(prepared))).clone())
    }
}
