//! Writes Rust text.

pub(crate) const RUNTIME: &str = "::typeshade::runtime";
pub(crate) const EMBED: &str = "::typeshade::runtime::embed";

/// Indented Rust text.
#[derive(Default)]
pub(crate) struct Code {
    pub text: String,
    depth: usize,
}

impl Code {
    pub fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        self.text.extend(std::iter::repeat_n("    ", if line.is_empty() { 0 } else { self.depth }));
        self.text.extend([line, "\n"]);
    }

    pub fn block(&mut self, head: impl AsRef<str>, body: impl FnOnce(&mut Code)) {
        self.line(format!("{} {{", head.as_ref()));
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line("}");
    }

    /// Items in terms of the host's own wgpu, or else of that of `typeshade` if it has one.
    pub fn with_wgpu(&mut self, own: Option<&str>, body: impl FnOnce(&mut Code, &str)) {
        match own {
            Some(path) => body(self, path),
            None => self
                .block("::typeshade::with_wgpu!", |code| body(code, &format!("{RUNTIME}::wgpu"))),
        }
    }

    /// A string literal with one line of code for each line of text, between two other pieces.
    pub fn string(&mut self, before: &str, text: &str, after: &str) {
        self.line(format!("{before}concat!("));
        text.split_inclusive('\n').for_each(|line| self.line(format!("    {line:?},")));
        self.line(format!("){after}"));
    }

    pub fn append(&mut self, other: &Code) {
        other.text.lines().for_each(|line| self.line(line));
    }
}
