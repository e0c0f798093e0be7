//! From files to a [`Program`].

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use salsa::Setter;
use typeshade_call::Runnable;
use typeshade_diagnostics::{Code, Finding};
use typeshade_frontend::{DEFAULT_PATH, Db, Instance, Linked, Workspace, diagnostics};
use typeshade_ir::{Function, Module, Sugar};
use typeshade_passes::{
    FUNCTION_PASSES, LowerOptions, Lowered, kernel, lower_for_wgsl, uniformity,
};
use typeshade_runtime::Verified;
use typeshade_wgsl::Names;

use crate::program::Compiled;
use crate::queries::{self, OutputNames};
use crate::{CompileError, Console, Host, Options, Program};

/// Compiles one source that imports nothing but the standard modules.
pub fn compile(source: &str, options: &Options) -> Result<Program, CompileError> {
    let mut compiler = Compiler::new(options.clone());
    compiler.set_file(DEFAULT_PATH, source);
    compiler.compile(DEFAULT_PATH)
}

type Pass = Box<dyn Fn(&mut Module) + Send + Sync>;

/// A long-lived compiler. After an edit it redoes only the work that the edit touches.
///
/// It can move between threads, and separate compilers run side by side.
pub struct Compiler {
    workspace: Workspace,
    options: Options,
    passes: Vec<Pass>,
}

/// A program on its way from IR to text.
struct Staged {
    module: Module,
    desugared: Module,
    lowered: Lowered,
    findings: Vec<Finding>,
    files: Vec<PathBuf>,
}

impl Compiler {
    /// A compiler that knows only the files given to [`Self::set_file`].
    pub fn new(options: Options) -> Self {
        Self { workspace: Workspace::new(None, None), options, passes: Vec::new() }
    }

    /// A compiler that asks a host, such as [`crate::Disk`], for the other files. It asks again at
    /// each compilation, so it sees them change.
    pub fn with_host(options: Options, host: impl Host + 'static) -> Self {
        Self { workspace: Workspace::new(Some(Arc::new(host)), None), options, passes: Vec::new() }
    }

    /// Sets the text of a file, in place of any that the host has.
    pub fn set_file(&mut self, path: impl AsRef<Path>, text: impl Into<Arc<str>>) {
        self.workspace.set_file(path.as_ref(), text.into());
    }

    /// Forgets the text given to [`Self::set_file`].
    pub fn remove_file(&mut self, path: impl AsRef<Path>) {
        self.workspace.remove_file(path.as_ref());
    }

    /// Changes the options of later compilations. Nothing that was computed is lost.
    pub fn set_options(&mut self, options: Options) {
        self.options = options;
    }

    /// Adds a pass that runs on the front end's IR, so that every target and tier sees its work.
    /// If it leaves IR that is not valid, compiling fails with TS8121.
    pub fn add_pass(&mut self, pass: impl Fn(&mut Module) + Send + Sync + 'static) {
        self.passes.push(Box::new(pass));
    }

    /// Compiles a file and all that it imports.
    pub fn compile(&mut self, path: impl AsRef<Path>) -> Result<Program, CompileError> {
        let (staged, names) = loop {
            let staged = self.stage(path.as_ref())?;
            let names = typeshade_wgsl::names(&staged.lowered.module);
            // Setting an input starts a new revision, in which the functions are asked for anew.
            match OutputNames::try_get(self.workspace.db()) {
                Some(known) if *known.names(self.workspace.db()) != names => {
                    _ = known.set_names(self.workspace.db_mut()).to(names)
                }
                Some(_) => break (staged, names),
                None => {
                    _ = OutputNames::new(self.workspace.db(), names.clone());
                    break (staged, names);
                }
            }
        };
        let wgsl = emit(self.workspace.db(), &staged.lowered.module, &names);
        let Staged { module, desugared, lowered, findings, files } = staged;
        if let Some(refusal) = wgsl.refusal() {
            let diagnostics = diagnostics(&[refusal], &module.sources);
            return Err(CompileError::Refused { diagnostics, files });
        }
        let (options, warnings) = (self.options.clone(), diagnostics(&findings, &module.sources));
        Ok(Program(Arc::new(Compiled {
            runnable: Runnable::new(module, desugared, options.settings()),
            options,
            lowered,
            wgsl,
            warnings,
            files,
        })))
    }

    /// No later stage is handed what a pass has broken, or believes what it claims.
    fn run_passes(&self, module: &mut Module) -> Result<(), Finding> {
        for (number, pass) in (1..).zip(&self.passes) {
            let mut changed = module.clone();
            pass(&mut changed);
            let verified = Verified::new(changed, Sugar::Allowed).map_err(|error| {
                let message = format!("pass {number} of the host left {error}");
                Finding::error(Code::BrokenPass, error.origin, message, "mend the pass")
            })?;
            *module = verified.into_inner();
        }
        Ok(())
    }

    fn stage(&mut self, path: &Path) -> Result<Staged, CompileError> {
        let (linked, files) = self
            .workspace
            .link(path)
            .map_err(|source| CompileError::Unreadable { path: path.to_owned(), source })?;
        let Linked { mut module, mut findings, .. } = linked;
        let has_errors = |findings: &[Finding]| findings.iter().any(Finding::is_error);
        if !has_errors(&findings) {
            findings.extend(self.run_passes(&mut module).err());
        }
        if !has_errors(&findings) {
            let mut desugared = module.clone();
            desugared
                .functions
                .values_mut()
                .for_each(|function| desugar(self.workspace.db(), function));
            findings.extend(kernel::analyse(&module));
            findings.extend(uniformity(&desugared));
            if !has_errors(&findings) {
                let mut lowered = lower_for_wgsl(
                    &desugared,
                    &LowerOptions { record_console: self.options.console == Console::Gpu },
                );
                findings.append(&mut lowered.findings);
                return Ok(Staged { module, desugared, lowered, findings, files });
            }
        }
        Err(CompileError::Refused { diagnostics: diagnostics(&findings, &module.sources), files })
    }
}

/// The cached passes of a function, if the front end made it.
fn cached<'db>(
    db: &'db dyn Db,
    function: &Function,
) -> Option<(Instance<'db>, &'db queries::Desugared)> {
    let instance = Instance::of(function.id())?;
    Some((instance, queries::desugared(db, instance)?))
}

/// Salsa may hold an equal function from an earlier revision, so identity is only the quick test.
fn desugar(db: &dyn Db, function: &mut Arc<Function>) {
    match cached(db, function).filter(|(_, known)| known.raw == *function) {
        Some((_, known)) => *function = known.function.clone(),
        None => {
            for pass in FUNCTION_PASSES {
                if (pass.needed)(function) {
                    *function = Arc::new((pass.run)(function));
                }
            }
        }
    }
}

/// Assembles the cached text of each function that no whole-module pass has changed.
fn emit(db: &dyn Db, module: &Module, names: &Names) -> typeshade_wgsl::Output {
    let text = |function: &Arc<Function>| {
        let unchanged =
            cached(db, function).filter(|(_, known)| Arc::ptr_eq(&known.function, function));
        let known = unchanged.and_then(|(instance, _)| queries::wgsl_text(db, instance));
        known.map_or_else(|| Cow::Owned(typeshade_wgsl::function(function, names)), Cow::Borrowed)
    };
    let texts: Vec<_> = module.functions.values().map(text).collect();
    typeshade_wgsl::assemble(module, names, texts.iter().map(|text| &**text))
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    const SOURCE: &str = "'use typeshade';
        function leaf(x: f32): f32 { x += 1.; return x; }
        function other(x: f32): f32 { x *= 2.; return x; }
        export function top(x: f32): f32 { return leaf(x) + other(x); }";

    /// The queries that run when the source is replaced, with the number of times that each does.
    fn rerun_after(edited: &str) -> Vec<(String, usize)> {
        let executed = Arc::new(Mutex::new(Vec::new()));
        let log = executed.clone();
        let observer = move |event: salsa::Event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap().push(database_key.ingredient_index());
            }
        };
        let mut compiler = Compiler {
            workspace: Workspace::new(None, Some(Box::new(observer))),
            ..Compiler::new(Options::default())
        };
        for source in [SOURCE, edited] {
            executed.lock().unwrap().clear();
            compiler.set_file(DEFAULT_PATH, source);
            assert_eq!(
                compiler.compile(DEFAULT_PATH).unwrap().wgsl(),
                compile(source, &Options::default()).unwrap().wgsl()
            );
        }
        let mut counts = std::collections::BTreeMap::new();
        for query in executed.lock().unwrap().iter() {
            *counts
                .entry(compiler.workspace.db().ingredient_debug_name(*query).into_owned())
                .or_default() += 1;
        }
        counts.into_iter().collect()
    }

    fn once_each<const N: usize>(queries: [&str; N]) -> Vec<(String, usize)> {
        queries.map(|query| (query.to_owned(), 1)).into()
    }

    #[test]
    fn editing_a_body_reruns_that_function_alone() {
        let expected = once_each([
            "after_pass",
            "desugared",
            "file_scope",
            "infer",
            "parse",
            "summary",
            "wgsl_text",
        ]);
        assert_eq!(rerun_after(&SOURCE.replace("x += 1.", "x += 3. * x")), expected);
    }

    #[test]
    fn editing_a_comment_reruns_no_function() {
        assert_eq!(
            rerun_after(&SOURCE.replace("{ x", "{ // why\n x")),
            once_each(["file_scope", "parse"])
        );
    }
}
