//! From files to a [`Program`].

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use typeshade_call::{Reuse, Runnable};
use typeshade_diagnostics::{Code, Finding};
use typeshade_frontend::{DEFAULT_PATH, Host, Linked, Snapshot, Workspace, diagnostics};
use typeshade_ir::{Module, OutOfRange, Sugar};
use typeshade_passes::{Afresh, Desugared, differentiate, differentiate_and_check, kernel};
use typeshade_runtime::Verified;

use crate::error::CompileError;
use crate::options::Options;
use crate::product::Product;
use crate::program::{Compiled, Program};
use crate::runtime::GradientCheck;
use crate::session::{Latest, Memory, Recall, Session};
use crate::subjects::Subjects;

/// Compiles one source that imports nothing but the standard modules.
pub fn compile(source: &str, options: &Options) -> Result<Program, CompileError> {
    let mut compiler = Compiler::new(options.clone());
    compiler.set_file(DEFAULT_PATH, source);
    compiler.compile(DEFAULT_PATH)
}

type Pass = Box<dyn Fn(&mut Module) + Send + Sync>;

/// A long-lived compiler. After an edit it redoes only the work that the edit touches. So do its
/// programs, for as long as it lives, when they are first asked for GLSL, reflection or a result.
///
/// It can move between threads, and separate compilers run side by side.
pub struct Compiler {
    memory: Arc<Mutex<Memory>>,
    reuse: Arc<Reuse>,
    options: Options,
    passes: Vec<Pass>,
}

fn has_errors(findings: &[Finding]) -> bool {
    findings.iter().any(Finding::is_error)
}

impl Compiler {
    /// A compiler that knows only the files given to [`Self::set_file`].
    pub fn new(options: Options) -> Self {
        Self::over(Workspace::new(None, None), options)
    }

    /// A compiler that asks a host, such as [`crate::Disk`], for the other files. It asks again at
    /// each compilation, so it sees them change.
    pub fn with_host(options: Options, host: impl Host + 'static) -> Self {
        Self::over(Workspace::new(Some(Arc::new(host)), None), options)
    }

    fn over(workspace: Workspace, options: Options) -> Self {
        let memory = Memory { workspace, subjects: Subjects::default(), latest: Latest::default() };
        let memory = Arc::new(Mutex::new(memory));
        let recall = Recall(Arc::downgrade(&memory));
        let reuse = Reuse::new(move |module, function| {
            recall.make(Product::Kernel, |session| kernel::split_with(module, function, session))
        });
        Self { memory, reuse: Arc::new(reuse), options, passes: Vec::new() }
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sets the text of a file, in place of any that the host has.
    pub fn set_file(&mut self, path: impl AsRef<Path>, text: impl Into<Arc<str>>) {
        self.memory().workspace.set_file(path.as_ref(), text.into());
    }

    /// Forgets the text given to [`Self::set_file`].
    pub fn remove_file(&mut self, path: impl AsRef<Path>) {
        self.memory().workspace.remove_file(path.as_ref());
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

    /// A view of a file and all that it imports, even if they have errors. Other threads can ask it
    /// for types and definitions until an edit, or the work that follows from one, cancels it.
    pub fn snapshot(&mut self, path: impl AsRef<Path>) -> Result<Snapshot, CompileError> {
        let path = path.as_ref();
        let snapshot = self.memory().workspace.snapshot(path);
        snapshot.map_err(|source| CompileError::Unreadable { path: path.to_owned(), source })
    }

    /// Compiles a file and all that it imports.
    pub fn compile(&mut self, path: impl AsRef<Path>) -> Result<Program, CompileError> {
        let memory = &mut *self.memory();
        let (Linked { module, mut findings, .. }, files) =
            self.link(&mut memory.workspace, path.as_ref(), differentiate)?;
        let module = Arc::new(module);
        let refused = |findings: &[Finding], files| {
            Err(CompileError::Refused {
                diagnostics: diagnostics(findings, &module.sources),
                files,
            })
        };
        if has_errors(&findings) {
            return refused(&findings, files);
        }
        memory.subjects.sweep(&module);
        memory.subjects.reserve(module.functions.len());

        let earlier = memory.latest.desugared.take();
        let checks = &mut Session::new(Some(memory), Product::Checks);
        let desugared = Desugared::new(module.clone(), earlier.as_ref(), checks);
        findings.extend(desugared.kernel_findings(checks));
        findings.extend(desugared.summarised.uniformity(checks));
        memory.latest.desugared = Some(desugared.clone());
        if has_errors(&findings) {
            return refused(&findings, files);
        }

        let earlier = memory.latest.wgsl_names.take();
        let session = &mut Session::new(Some(memory), Product::Wgsl);
        let mut lowered = desugared.summarised.lower_for_wgsl(&self.options.lowering(), session);
        let naming = typeshade_wgsl::naming(lowered.module, earlier.as_ref());
        let wgsl = typeshade_wgsl::print(&naming.module, &naming.names, session);
        memory.latest.wgsl_names = Some(naming.clone());
        if let Some(refusal) = wgsl.refusal() {
            return refused(&[refusal], files);
        }
        findings.append(&mut lowered.findings);

        let settings = self.options.settings();
        let reuse = Arc::downgrade(&self.reuse);
        Ok(Program(Arc::new(Compiled {
            options: self.options.clone(),
            runnable: Runnable::reusing(&desugared, settings, reuse),
            desugared,
            naming,
            console: lowered.console,
            wgsl,
            glsl: OnceLock::new(),
            warnings: diagnostics(&findings, &module.sources),
            files,
            recall: Recall(Arc::downgrade(&self.memory)),
        })))
    }

    /// Compiles a file so that its gradients can be compared with finite differences.
    pub fn gradient_check(
        &mut self,
        path: impl AsRef<Path>,
    ) -> Result<GradientCheck, CompileError> {
        let (linked, files) =
            self.link(&mut self.memory().workspace, path.as_ref(), differentiate_and_check)?;
        if linked.has_errors() {
            let diagnostics = diagnostics(&linked.findings, &linked.module.sources);
            return Err(CompileError::Refused { diagnostics, files });
        }
        let desugared = Desugared::new(Arc::new(linked.module), None, &mut Afresh);
        Ok(GradientCheck(Runnable::reusing(&desugared, self.options.settings(), Weak::new())))
    }

    /// The front end's module, with its gradients and after the host's passes.
    fn link(
        &self,
        workspace: &mut Workspace,
        path: &Path,
        differentiate: fn(&mut Module, OutOfRange) -> Vec<Finding>,
    ) -> Result<(Linked, Vec<PathBuf>), CompileError> {
        let unreadable = |source| CompileError::Unreadable { path: path.to_owned(), source };
        let (mut linked, files) = workspace.link(path).map_err(unreadable)?;
        if !linked.has_errors() {
            linked.findings.extend(differentiate(&mut linked.module, self.options.out_of_range));
        }
        if !linked.has_errors() {
            linked.findings.extend(self.run_passes(&mut linked.module).err());
        }
        Ok((linked, files))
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
}

#[cfg(test)]
mod tests;
