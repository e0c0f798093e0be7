//! The open files, and the program that each starts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use typeshade::analysis::normalised;
use typeshade::{Host, Options};

use crate::files::{Files, is_shader};
use crate::lines::Lines;
use crate::problems::Problem;
use crate::project::Project;
use crate::root::Root;
use crate::view::View;

/// The files that are open in an editor, and all that is known of them.
///
/// Each open shader is checked as a program of its own. Its types are those that it has in the
/// largest open program that imports it.
pub struct Ide {
    pub(crate) files: Files,
    pub(crate) options: Options,
    /// The one that was edited last comes last.
    roots: IndexMap<PathBuf, Root>,
}

impl Ide {
    /// One that knows only the files given to [`Self::set_file`].
    pub fn new(options: Options) -> Ide {
        Ide { files: Files::default(), options, roots: IndexMap::new() }
    }

    /// One that asks a host, such as [`typeshade::Disk`], for the files that are not open.
    pub fn with_host(options: Options, host: impl Host + 'static) -> Ide {
        Ide { files: Files::over(Arc::new(host)), ..Ide::new(options) }
    }

    /// Opens a file, or changes its text.
    pub fn set_file(&mut self, path: &Path, text: impl Into<Arc<str>>) {
        let (path, text) = (normalised(path), text.into());
        let known = self.roots.shift_remove(&path);
        if is_shader(&path, &text) {
            let root = known.unwrap_or_else(|| Root::new(&path, &self.files, &self.options));
            self.roots.insert(path.clone(), root);
        }
        self.files.open().insert(path.clone(), text);
        self.file_changed(&path);
    }

    /// Closes a file. From then on its text is the host's.
    pub fn close_file(&mut self, path: &Path) {
        let path = normalised(path);
        self.roots.shift_remove(&path);
        self.files.open().remove(&path);
        self.file_changed(&path);
    }

    /// Says that the host has another text for a file, or that it has made or removed one. A folder
    /// stands for all that is under it, and the empty path for every file.
    pub fn file_changed(&mut self, path: &Path) {
        let path = normalised(path);
        // A package that was missing has no path yet.
        let may_be_package = path.ends_with("package.json");
        for root in self.roots.values_mut() {
            if may_be_package || root.reach.iter().any(|known| known.starts_with(&path)) {
                root.checked = None;
            }
        }
    }

    /// Forgets all that was worked out, and keeps the open files. Call it after a panic.
    pub fn reset(&mut self) {
        for (path, root) in &mut self.roots {
            *root = Root::new(path, &self.files, &self.options);
        }
    }

    /// The text of a file: the editor's if it is open, and else the host's.
    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        self.files.text(&normalised(path))
    }

    /// The text of a file, with its lines.
    pub fn lines(&self, path: &Path) -> Option<Lines> {
        self.files.lines(&normalised(path))
    }

    /// The problems of the program that starts at an open shader, in all its files.
    pub fn check(&mut self, path: &Path) -> &[Problem] {
        self.roots.get_mut(&normalised(path)).map_or(&[], |root| &root.check().problems)
    }

    /// The paths that the last check of an open shader read or looked for, its own included.
    pub fn reach(&self, path: &Path) -> &[PathBuf] {
        self.roots.get(&normalised(path)).map_or(&[], |root| &root.reach)
    }

    /// Whether a file is in the reach of any open shader.
    pub fn is_reached(&self, path: &Path) -> bool {
        let path = normalised(path);
        self.roots.values().any(|root| root.reach.contains(&path))
    }

    /// The open shaders that a change has reached since their last check, the last edited first.
    pub fn unchecked(&self) -> impl Iterator<Item = &Path> {
        let roots = self.roots.iter().rev();
        roots.filter(|(_, root)| root.checked.is_none()).map(|(path, _)| path.as_path())
    }

    /// The problems of all the programs that are checked, by file and position, and each once.
    pub fn problems(&self) -> Vec<&Problem> {
        let checked = self.roots.values().filter_map(|root| root.checked.as_ref());
        let mut problems: Vec<_> = checked.flat_map(|checked| &checked.problems).collect();
        problems.sort_by_key(|it| (&it.path, it.span, it.code, &it.message));
        problems.dedup();
        problems
    }

    /// The open shaders and those of a project, each once.
    pub(crate) fn shaders(&self, project: &impl Project) -> BTreeSet<PathBuf> {
        self.roots.keys().chain(&project.shaders()).map(|path| normalised(path)).collect()
    }

    /// The program that starts at a file.
    pub(crate) fn own_root(&mut self, path: &Path) -> Option<&mut Root> {
        self.roots.get_mut(&normalised(path))
    }

    /// The largest open program that holds a file.
    pub(crate) fn widest_root(&mut self, path: &Path) -> Option<&mut Root> {
        let path = normalised(path);
        let holding = self.roots.iter_mut().filter(|(_, root)| root.reach.contains(&path));
        let widest = holding.max_by_key(|(own, root)| (root.reach.len(), **own == path, *own));
        widest.map(|(_, root)| root)
    }

    pub(crate) fn view(&mut self, path: &Path) -> Option<View> {
        let path = &normalised(path);
        let widest = self.widest_root(path)?.snapshot().and_then(|it| View::of(it, path));
        widest.or_else(|| View::of(self.own_root(path)?.snapshot()?, path))
    }
}
