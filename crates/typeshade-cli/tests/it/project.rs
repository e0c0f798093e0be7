//! Calls the command in a folder of its own.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

/// Only a command that has hung takes this long.
const DEADLINE: Duration = Duration::from_secs(120);

/// A folder with one program, `a.shade.ts`.
pub struct Project(pub tempfile::TempDir);

impl Project {
    pub fn new(source: &str) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        project.write("a.shade.ts", format!("\"use typeshade\";\n{source}"));
        project
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A command line, with all three streams piped.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_typeshade"));
        command.current_dir(&self.0).args(line.split(' '));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// The exit status, standard output and standard error of a command line.
    pub fn typeshade(&self, line: &str, input: &str) -> (i32, String, String) {
        let mut child = self.command(line).spawn().unwrap();
        // A command that refuses its arguments never reads this.
        _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let done = child.wait_with_output().unwrap();
        let [output, errors] =
            [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (done.status.code().unwrap(), output, errors)
    }
}

/// A command that does not end by itself, and one of its streams, piece by piece.
pub struct Running {
    pub child: Child,
    pieces: Receiver<String>,
}

impl Running {
    pub fn new<S: Read + Send + 'static>(
        mut command: Command,
        separator: u8,
        stream: impl FnOnce(&mut Child) -> Option<S>,
    ) -> Running {
        let mut child = command.spawn().unwrap();
        let reader = BufReader::new(stream(&mut child).unwrap());
        let (sender, pieces) = mpsc::channel();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        std::thread::spawn(move || {
            reader.split(separator).map_while(Result::ok).try_for_each(|it| sender.send(text(it)))
        });
        Running { child, pieces }
    }

    /// The next piece, unless the stream has ended.
    #[track_caller]
    pub fn piece(&self) -> Option<String> {
        let piece = self.pieces.recv_timeout(DEADLINE);
        assert_ne!(piece, Err(mpsc::RecvTimeoutError::Timeout), "the command has gone silent");
        piece.ok()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
