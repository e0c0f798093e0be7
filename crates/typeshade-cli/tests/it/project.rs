//! Calls the command in a folder of its own.

use std::fs;
use std::io::Write;
use std::process::{Child, Command, Stdio};

/// A folder with one program, `a.shade.ts`.
pub struct Project(pub tempfile::TempDir);

impl Project {
    pub fn new(source: &str) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        project.write("a.shade.ts", format!("\"use typeshade\";\n{source}"));
        project
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn start(&self, line: &str) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_typeshade"));
        command.current_dir(&self.0).args(line.split(' '));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// The exit status, standard output and standard error of a command line.
    pub fn typeshade(&self, line: &str, input: &str) -> (i32, String, String) {
        let mut child = self.start(line);
        // A command that refuses its arguments never reads this.
        _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let done = child.wait_with_output().unwrap();
        let [output, errors] =
            [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (done.status.code().unwrap(), output, errors)
    }
}
