//! A compiled program.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use typeshade_call::Runnable;
use typeshade_console::SiteTable;
use typeshade_diagnostics::{Diagnostic, Location};
use typeshade_glsl::Glsl;
use typeshade_ir::Module;
use typeshade_passes::kernel::JudgedLoop;
use typeshade_passes::stages::CoreTypes;
use typeshade_passes::{Afresh, Desugared, Summarised, Target};
use typeshade_wgsl::Naming;

use crate::options::{Options, OutOfRange};
use crate::product::Product;
use crate::session::Recall;

/// A program without errors. It is cheap to clone, and can be shared between threads.
#[derive(Clone)]
pub struct Program(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub options: Options,
    pub runnable: Runnable,
    pub desugared: Desugared,
    /// The module that is lowered for WGSL, with its names.
    pub naming: Naming,
    pub console: Option<SiteTable>,
    pub wgsl: typeshade_wgsl::Output,
    pub glsl: OnceLock<Arc<Glsl>>,
    pub warnings: Vec<Diagnostic>,
    pub files: Vec<PathBuf>,
    pub recall: Recall,
}

impl Program {
    /// Lowers and prints a program that is already IR. Its warnings were given when it was compiled.
    pub(crate) fn of_runnable(runnable: Runnable, options: Options) -> Program {
        let summarised = Arc::new(Summarised::new(runnable.desugared()));
        let lowered = summarised.lower_for_wgsl(&options.lowering(), &mut Afresh);
        let naming = typeshade_wgsl::naming(lowered.module, None);
        let wgsl = typeshade_wgsl::print(&naming.module, &naming.names, &mut Afresh);
        let sources = runnable.module().sources.files.iter();
        let files = sources.map(|file| PathBuf::from(&*file.source.path)).collect();
        Program(Arc::new(Compiled {
            options,
            desugared: Desugared { raw: Arc::new(runnable.module().clone()), summarised },
            runnable,
            naming,
            console: lowered.console,
            glsl: OnceLock::new(),
            recall: Recall::default(),
            wgsl,
            warnings: Vec::new(),
            files,
        }))
    }

    /// The WGSL of every entry and function but the kernel functions.
    pub fn wgsl(&self) -> &str {
        &self.0.wgsl.text
    }

    /// The source of a line of [`Self::wgsl`], counting from 1; `None` for a generated line.
    pub fn wgsl_source(&self, line: u32) -> Option<Location> {
        self.module().sources.locate(*self.0.wgsl.lines.get(line.checked_sub(1)? as usize)?)
    }

    /// The warnings, in source order. The program of generated bindings has none.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The loops that are candidates for running in parallel, with the proof's verdicts (Rule 8.22).
    pub fn loops(&self) -> Vec<JudgedLoop> {
        self.0.recall.make(Product::Checks, |session| self.0.desugared.judged_loops(session))
    }

    /// The options that it was compiled with.
    pub fn options(&self) -> &Options {
        &self.0.options
    }

    /// Every file that was read, the root first.
    pub fn files(&self) -> &[PathBuf] {
        &self.0.files
    }

    /// What decodes the WGSL's console buffer, if it has one (Rule 6.11).
    pub fn console_sites(&self) -> Option<&SiteTable> {
        self.0.console.as_ref()
    }

    /// The IR that the WGSL was printed from.
    pub fn lowered(&self) -> &Module {
        &self.0.naming.module
    }

    /// The text of the IR that the CPU compiles, with what core type inference knows of it.
    pub fn ir_text(&self) -> String {
        if !self.options().infers_core_types() {
            return self.desugared().to_string();
        }
        let traps = self.options().out_of_range == OutOfRange::Trap;
        let target = if traps { Target::Trapping } else { Target::Lenient };
        let tagged = self
            .0
            .recall
            .make(Product::IrText, |session| CoreTypes(target).apply(self.desugared(), session));
        tagged.to_string()
    }
}

/// A program has the methods of its [`Runnable`]: its IR, and its exports by name.
impl std::ops::Deref for Program {
    type Target = Runnable;

    fn deref(&self) -> &Runnable {
        &self.0.runnable
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program")
            .field("files", &self.files())
            .field("options", self.options())
            .finish_non_exhaustive()
    }
}
