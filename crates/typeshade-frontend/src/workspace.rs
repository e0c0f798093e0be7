//! The files in a database.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use salsa::{Durability, Setter};
use typeshade_ir::Name;

use crate::analysis::{Snapshot, Snapshots};
use crate::database::{Database, Observer};
use crate::first_round::FirstRound;
use crate::infer::{Assumptions, Facts};
use crate::link::{Knowledge, Linked, Round, link};
use crate::loader::{Host, Resolver, normalised};
use crate::syntax::{File, parse};
use crate::{Db, limits};

const PRELUDE: &str = include_str!("std/prelude.shade.ts");
const STANDARD_MODULES: [(&str, &str); 2] = [
    ("typeshade/algorithms", include_str!("std/algorithms.shade.ts")),
    ("typeshade/random", include_str!("std/random.shade.ts")),
];
/// Stack that salsa may take, for each function of the last program, to revalidate a call chain.
const STACK_PER_FUNCTION: usize = if cfg!(debug_assertions) { 8 << 10 } else { 2 << 10 };

/// The specifiers of the modules that come with the compiler.
pub fn standard_modules() -> impl Iterator<Item = &'static str> {
    STANDARD_MODULES.iter().map(|(specifier, _)| *specifier)
}

fn stack_for(functions: usize) -> usize {
    (128 << 10) + functions * STACK_PER_FUNCTION
}

/// Source files and everything computed from them, kept across edits.
pub struct Workspace {
    db: Database,
    assumptions: Assumptions,
    files: FxHashMap<PathBuf, File>,
    resolver: Resolver,
    /// The files whose imports are resolved against the files as they now are.
    resolved: FxHashSet<File>,
    /// The files that came from the host, which may change behind our back.
    from_host: FxHashSet<File>,
    /// The root whose facts are assumed, unless a file has changed since.
    settled_for: Option<File>,
    first_round: Option<FirstRound>,
    declarations: usize,
    snapshots: Snapshots,
}

impl Workspace {
    /// An empty workspace. Without a host, only files given to [`Self::set_file`] exist.
    pub fn new(host: Option<Arc<dyn Host>>, observer: Option<Observer>) -> Self {
        let db = Database::new(observer);
        let path = typeshade_diagnostics::SourceMap::PRELUDE.into();
        let prelude = File::builder(path, PRELUDE.into(), Vec::new());
        let prelude = prelude.durability(Durability::HIGH).new(&db);
        let assumptions = Assumptions::builder(prelude, Facts::default());
        let assumptions = assumptions.durability(Durability::HIGH).new(&db);
        Self {
            db,
            assumptions,
            files: FxHashMap::default(),
            resolver: Resolver::new(host),
            resolved: FxHashSet::default(),
            from_host: FxHashSet::default(),
            settled_for: None,
            first_round: None,
            declarations: 0,
            snapshots: Snapshots::default(),
        }
    }

    /// The database, for queries that build on the front end's.
    pub fn db(&self) -> &dyn Db {
        &self.db
    }

    /// The database, for setting inputs of such queries. It cancels every snapshot.
    pub fn db_mut(&mut self) -> &mut dyn Db {
        self.snapshots.cancel_all();
        &mut self.db
    }

    /// A file that is `durable` at first costs nothing when others are edited, and more at its own
    /// first edit, which ends that.
    fn store(&mut self, path: &Path, text: Arc<str>, durable: Durability) -> File {
        let Some(&file) = self.files.get(path) else {
            let file = File::builder(path.to_string_lossy().into(), text, Vec::new());
            let file = file.durability(Durability::HIGH).text_durability(durable).new(&self.db);
            self.files.insert(path.to_owned(), file);
            return file;
        };
        if *file.text(&self.db) != text {
            file.set_text(self.db_mut()).with_durability(Durability::LOW).to(text);
            self.resolved.remove(&file);
            self.settled_for = None;
        }
        file
    }

    /// Gives a file a text, in place of any that the host has for it.
    pub fn set_file(&mut self, path: &Path, text: Arc<str>) {
        let path = normalised(path);
        if self.resolver.set_overlay(&path, Some(text.clone())) || path.ends_with("package.json") {
            self.resolved.clear();
        }
        let file = self.store(&path, text, Durability::LOW);
        self.from_host.remove(&file);
    }

    /// Forgets the text given to [`Self::set_file`].
    pub fn remove_file(&mut self, path: &Path) {
        self.resolver.set_overlay(&normalised(path), None);
        self.resolved.clear();
    }

    fn load(&mut self, path: &Path, durable: Durability) -> std::io::Result<File> {
        let (text, from_host) = self.resolver.read(path)?;
        let file = self.store(path, text, durable);
        if from_host {
            self.from_host.insert(file);
        }
        Ok(file)
    }

    fn import(&mut self, importer: File, specifier: &str) -> Result<File, String> {
        if let Some((name, text)) = STANDARD_MODULES.iter().find(|(name, _)| *name == specifier) {
            return Ok(self.store(Path::new(name), (*text).into(), Durability::HIGH));
        }
        let path = self.resolver.resolve(Path::new(&**importer.path(&self.db)), specifier)?;
        self.load(&path, Durability::HIGH).map_err(|error| format!("`{}`: {error}", path.display()))
    }

    /// Loads what a file imports. What came from the host is looked up and read again each time.
    fn resolve_imports(&mut self, file: File) {
        let settled = |target: &Result<File, String>| {
            target.as_ref().is_ok_and(|target| !self.from_host.contains(target))
        };
        if self.resolved.contains(&file)
            && file.imports(&self.db).iter().all(|(_, target)| settled(target))
        {
            return;
        }
        let specifiers = parse(&self.db, file).specifiers.clone();
        let imports: Vec<(Name, _)> = specifiers
            .into_iter()
            .map(|specifier| (specifier.clone(), self.import(file, &specifier)))
            .collect();
        if *file.imports(&self.db) != imports {
            file.set_imports(self.db_mut()).to(imports);
            self.settled_for = None;
        }
        self.resolved.insert(file);
    }

    fn assume(&mut self, facts: Facts) {
        if *self.assumptions.facts(&self.db) != facts {
            Assumptions::set_facts(self.assumptions, self.db_mut()).to(facts);
        }
    }

    /// Links under assumed facts until the program confirms them (Rules 5.1 and 8.13).
    fn link_until_settled(&mut self, files: &[File]) -> Linked {
        let mut knowledge = Knowledge::default();
        let mut rounds = 0..limits::INFERENCE_ROUNDS;
        // Most edits leave the facts as they were. Where those may only confirm themselves, the
        // program starts from none, as a fresh compiler would.
        if !self.assumptions.facts(&self.db).is_empty() {
            match link(&self.db, files, &mut knowledge, Round::Early) {
                Some(linked) if !knowledge.is_unreliable => return linked,
                _ => rounds.start += 1,
            }
            let first = self.first_round.get_or_insert_with(|| FirstRound::beside(&self.db));
            knowledge = first.knowledge(&self.db, files);
            self.assume(knowledge.facts(&self.db));
        }
        for _ in rounds {
            match link(&self.db, files, &mut knowledge, Round::Early) {
                Some(linked) => return linked,
                None => self.assume(knowledge.facts(&self.db)),
            }
        }
        link(&self.db, files, &mut knowledge, Round::Last).unwrap_or_default()
    }

    /// Loads the files of a program, the root first.
    fn load_program(&mut self, root: &Path) -> std::io::Result<Vec<File>> {
        self.resolver.start();
        let mut files = vec![self.load(&normalised(root), Durability::LOW)?];
        let mut seen = FxHashSet::from_iter([files[0]]);
        let mut next = 0;
        while let Some(&file) = files.get(next) {
            if files.len() > limits::FILES {
                return Err(std::io::Error::other(format!(
                    "it imports more than the limit of {} files",
                    limits::FILES
                )));
            }
            self.resolve_imports(file);
            files.extend(
                file.imports(&self.db)
                    .iter()
                    .filter_map(|(_, target)| target.clone().ok())
                    .filter(|target| seen.insert(*target)),
            );
            next += 1;
        }
        Ok(files)
    }

    fn link_files(&mut self, files: &[File]) -> Linked {
        self.settled_for = None;
        let stack = stack_for(self.declarations);
        let linked = stacker::maybe_grow(stack, 2 * stack, || self.link_until_settled(files));
        self.settled_for = Some(files[0]);
        self.declarations = self.declarations.max(linked.instances);
        linked
    }

    /// A view of the program that starts at a file, even if that has errors.
    pub fn snapshot(&mut self, root: &Path) -> std::io::Result<Snapshot> {
        let files = self.load_program(root)?;
        // The types of some fields depend on the whole program (Rule 5.1).
        if self.settled_for != Some(files[0]) {
            self.link_files(&files);
        }
        let declarations = files.iter().map(|file| parse(&self.db, *file).decls.len()).sum();
        Ok(self.snapshots.take(&self.db, &files, stack_for(declarations)))
    }

    /// Compiles the program that starts at a file, and lists the paths that were read or looked for.
    pub fn link(&mut self, root: &Path) -> std::io::Result<(Linked, Vec<PathBuf>)> {
        let files = self.load_program(root)?;
        let linked = self.link_files(&files);
        let paths = files
            .iter()
            .map(|file| &**file.path(&self.db))
            .filter(|path| !STANDARD_MODULES.iter().any(|(name, _)| name == path));
        Ok((linked, paths.map(PathBuf::from).chain(self.resolver.consulted()).collect()))
    }
}
