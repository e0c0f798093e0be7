//! The program that starts at one file.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use typeshade::analysis::Snapshot;
use typeshade::{Code, CompileError, Compiler, Options, Program};

use crate::files::Files;
use crate::problems::{Problem, problems};

/// Why a query has no answer, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl From<&str> for Refusal {
    fn from(reason: &str) -> Refusal {
        Refusal(reason.to_owned())
    }
}

pub struct Checked {
    pub program: Option<Program>,
    pub problems: Vec<Problem>,
}

/// Each root has a compiler of its own, since the facts that one assumes hold for one program.
pub struct Root {
    path: PathBuf,
    files: Files,
    options: Options,
    compiler: Compiler,
    pub checked: Option<Checked>,
    /// The paths that the last check read or looked for.
    pub reach: Vec<PathBuf>,
}

impl Root {
    pub fn new(path: &Path, files: &Files, options: &Options) -> Root {
        let compiler = Compiler::with_host(options.clone(), files.clone());
        let (path, files, options) = (path.to_owned(), files.clone(), options.clone());
        Root { reach: vec![path.clone()], path, files, options, compiler, checked: None }
    }

    /// A panic becomes a problem of this program alone, and costs only what was cached for it.
    pub fn check(&mut self) -> &Checked {
        let checked = self.checked.take().unwrap_or_else(|| {
            catch_unwind(AssertUnwindSafe(|| self.compile())).unwrap_or_else(|_| {
                self.compiler = Compiler::with_host(self.options.clone(), self.files.clone());
                let message = "TypeShade met a fault of its own in this program".to_owned();
                self.failed(Code::InternalFault, message, "report it, with the server's log")
            })
        });
        self.checked.insert(checked)
    }

    fn compile(&mut self) -> Checked {
        let outcome = self.compiler.compile(&self.path);
        let (reach, diagnostics) = match &outcome {
            Ok(program) => (program.files(), program.warnings()),
            Err(error @ CompileError::Unreadable { .. }) => {
                return self.failed(Code::LimitExceeded, error.to_string(), "import fewer files");
            }
            Err(error) => (error.files(), error.diagnostics()),
        };
        self.reach = reach.to_vec();
        let problems = problems(&self.files, &self.path, diagnostics);
        Checked { program: outcome.ok(), problems }
    }

    fn failed(&self, code: Code, message: String, remedy: &str) -> Checked {
        let problem = Problem::of_file(&self.path, code, message, remedy);
        Checked { program: None, problems: vec![problem] }
    }

    pub fn program(&mut self) -> Result<Program, Refusal> {
        self.check().program.clone().ok_or("the program has errors; mend those first".into())
    }

    /// It lasts until the root is next used.
    pub fn snapshot(&mut self) -> Option<Snapshot> {
        self.compiler.snapshot(&self.path).ok()
    }

    /// Asks about the program as it would be if one file had another text.
    pub fn supposing<R>(
        &mut self,
        path: &Path,
        text: &str,
        ask: impl FnOnce(&mut Compiler, &Path) -> R,
    ) -> R {
        self.compiler.set_file(path, text);
        let answer = ask(&mut self.compiler, &self.path);
        self.compiler.remove_file(path);
        answer
    }
}
