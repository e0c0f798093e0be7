//! From a name or an import to where it leads.

use std::path::{Path, PathBuf};

use typeshade::analysis::{Span, SymbolKind};

use crate::files::FileSpan;
use crate::ide::Ide;

impl Ide {
    /// Where the name at a cursor is declared, or the file that a specifier names. What comes with
    /// the compiler has no file, and so no answer.
    pub fn definitions(&mut self, path: &Path, offset: u32) -> Vec<FileSpan> {
        let Some(view) = self.view(path) else { return Vec::new() };
        let modules = view.tables.modules.iter().filter(|(span, _)| span.touches(offset));
        let mut found: Vec<_> = modules.map(|(_, path)| (path.clone(), Span::default())).collect();
        if let Some((span, meanings)) = view.meanings(offset) {
            // In `const { x } = a`, the way on is to the field.
            let is_here =
                |it: &typeshade::analysis::Definition| it.span == span && it.path == view.path;
            let leads_on = meanings.iter().any(|it| !is_here(it) && it.kind != SymbolKind::Import);
            let wanted = meanings.into_iter().filter(|it| !leads_on || !is_here(it));
            found.extend(wanted.map(|definition| (definition.path, definition.span)));
        }
        found.dedup();
        let found =
            found.into_iter().map(|(path, span)| FileSpan { path: PathBuf::from(&*path), span });
        found.filter(|place| self.files.text(&place.path).is_some()).collect()
    }
}
