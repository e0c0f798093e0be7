//! An editor with some files open.

use std::path::Path;

use typeshade_ide::{FileEdits, Ide, Span, TextEdit};

pub const CURSOR: char = '‸';
const DIRECTIVE: &str = "'use typeshade';\n";

pub fn main_path() -> &'static Path {
    Path::new("/app/main.shade.ts")
}

pub struct Editor {
    pub ide: Ide,
    /// The file with the cursor.
    pub path: &'static Path,
    pub offset: u32,
}

impl Editor {
    pub fn new(source: &str) -> Editor {
        Editor::with_library(source, "")
    }

    /// The library is `./lib.shade.ts`. Either file may have the cursor.
    pub fn with_library(source: &str, library: &str) -> Editor {
        let mut editor = Editor { ide: Ide::new(Default::default()), path: main_path(), offset: 0 };
        for (path, text) in [(Path::new("/app/lib.shade.ts"), library), (main_path(), source)] {
            let text = format!("{DIRECTIVE}{text}");
            if let Some(offset) = text.find(CURSOR) {
                (editor.path, editor.offset) = (path, offset as u32);
            }
            editor.ide.set_file(path, text.replace(CURSOR, ""));
            editor.ide.check(path);
        }
        editor
    }

    pub fn text(&self, span: Span) -> String {
        self.ide.text(self.path).unwrap()[span.range()].to_owned()
    }

    /// A file without its directive, after some edits.
    pub fn edited(&self, path: &Path, edits: &[TextEdit]) -> String {
        TextEdit::apply(&self.ide.text(path).unwrap(), edits).replacen(DIRECTIVE, "", 1)
    }

    /// Each edited file, the library first.
    pub fn all_edited(&self, edits: &FileEdits) -> Vec<String> {
        edits.iter().map(|(path, edits)| self.edited(path, edits)).collect()
    }
}
