//! What names mean outside functions: files, namespaces, imports and exports (Rule 3.9).

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::{Name, with_stack};

use crate::Db;
use crate::faults::{Checked, Found, NameFault, Reported};
use crate::syntax::{Decl, DeclKind, File, parse};

/// TypeScript keeps the names of values and of types apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Value,
    Type,
}

#[derive(Clone, Copy, PartialEq, Eq, salsa::SalsaValue)]
pub enum Symbol<'db> {
    Decl(Decl<'db>),
    /// The `m` of `import * as m`.
    Module(File),
}

/// `None` if nothing has the name; an error if what has it was refused.
pub type Lookup<'db> = Option<Checked<Symbol<'db>>>;

/// A name as the key of a table that salsa keeps.
#[derive(PartialEq, Eq, Hash, salsa::SalsaValue)]
pub struct Key(pub Name);

impl std::borrow::Borrow<str> for Key {
    fn borrow(&self) -> &str {
        &self.0
    }
}

/// The declarations of one name: as a value, and as a type.
type Table<'db> = FxHashMap<Key, [Option<Decl<'db>>; 2]>;

/// The names of one file.
#[derive(Default, PartialEq, salsa::SalsaValue)]
pub struct Scope<'db> {
    top: Table<'db>,
    /// What each namespace block or enum keeps to itself.
    private: FxHashMap<Decl<'db>, Table<'db>>,
    /// What all blocks of a namespace export, under the first of them.
    shared: FxHashMap<Decl<'db>, Table<'db>>,
    first_block: FxHashMap<Decl<'db>, Decl<'db>>,
    exports: Table<'db>,
    stars: Vec<Decl<'db>>,
    /// The place of each value and class in `decls`.
    positions: FxHashMap<Decl<'db>, usize>,
    /// The names that `export { name }` exports.
    listed: FxHashSet<Name>,
    /// Every declaration that is no member of a class or interface, in source order.
    pub decls: Vec<Decl<'db>>,
    /// Whether a type's name could be an alias, its own or an imported one.
    pub has_aliases: bool,
    pub failed: bool,
    pub findings: Vec<Found>,
}

fn spaces(kind: DeclKind) -> &'static [Space] {
    match kind {
        DeclKind::Interface | DeclKind::Alias => &[Space::Type],
        DeclKind::Function
        | DeclKind::Constant
        | DeclKind::Variable
        | DeclKind::Mixin
        | DeclKind::EnumMember => &[Space::Value],
        _ => &[Space::Value, Space::Type],
    }
}

/// Enters a declaration, and returns an earlier one that has its name.
fn enter<'db>(
    db: &'db dyn Db,
    table: &mut Table<'db>,
    decl: Decl<'db>,
    kind: DeclKind,
) -> Option<Decl<'db>> {
    let entry = table.entry(Key(decl.name(db).clone())).or_default();
    let earlier = spaces(kind).iter().find_map(|space| entry[*space as usize]);
    spaces(kind).iter().for_each(|space| _ = entry[*space as usize].get_or_insert(decl));
    earlier
}

/// A file's names. It reads only names and headers, so an edit to a body leaves it as it was.
#[salsa::tracked]
pub fn file_scope<'db>(db: &'db dyn Db, file: File) -> Scope<'db> {
    let parsed = parse(db, file);
    let mut scope = Scope { failed: parsed.failed, ..Scope::default() };
    scope.top.reserve(parsed.decls.len());
    for &decl in &parsed.decls {
        let kind = decl.kind(db);
        let parent = decl.parent(db);
        if parent.is_some_and(|parent| {
            matches!(parent.kind(db), DeclKind::Class | DeclKind::Mixin | DeclKind::Interface)
        }) {
            continue;
        }
        if matches!(
            kind,
            DeclKind::Constant | DeclKind::Variable | DeclKind::EnumMember | DeclKind::Class
        ) {
            scope.positions.insert(decl, scope.decls.len());
        }
        scope.decls.push(decl);
        scope.has_aliases |= matches!(kind, DeclKind::Alias | DeclKind::Import);
        let header = decl.header(db);
        let table = match (kind, parent) {
            (DeclKind::ExportAll, _) => {
                scope.stars.push(decl);
                continue;
            }
            (DeclKind::Export, _) => {
                let local = header.links.as_ref().filter(|links| links.specifier.is_none());
                scope.listed.extend(local.and_then(|links| links.original.clone()));
                &mut scope.exports
            }
            (_, None) => {
                if header.exported {
                    enter(db, &mut scope.exports, decl, kind);
                }
                &mut scope.top
            }
            (_, Some(parent)) if header.exported => {
                scope.shared.entry(*scope.first_block.get(&parent).unwrap_or(&parent)).or_default()
            }
            (_, Some(parent)) => scope.private.entry(parent).or_default(),
        };
        match enter(db, table, decl, kind) {
            Some(first) if kind == DeclKind::Namespace && first.kind(db) == kind => {
                _ = scope.first_block.insert(decl, first)
            }
            Some(first) if kind != DeclKind::Refused && first.kind(db) != DeclKind::Refused => {
                let imported = first.kind(db) == DeclKind::Import;
                let fault = NameFault::Redeclared { name: decl.name(db).clone(), imported };
                scope.findings.push(Found::new(decl.origin(), fault).caused_by(first.origin()));
            }
            _ => {}
        }
    }
    scope
}

fn find<'db>(table: Option<&Table<'db>>, name: &str, space: Space) -> Option<Decl<'db>> {
    table?.get(name)?[space as usize]
}

impl<'db> Scope<'db> {
    /// What a name means inside a declaration of this file.
    pub fn lookup(
        &self,
        db: &'db dyn Db,
        from: Decl<'db>,
        name: &str,
        space: Space,
    ) -> Lookup<'db> {
        let mut enclosing = std::iter::successors(Some(from), |inner| inner.parent(db));
        let inner = match self.private.is_empty() && self.shared.is_empty() {
            true => None,
            false => enclosing.find_map(|block| {
                find(self.private.get(&block), name, space).or(self.member(block, name, space))
            }),
        };
        let decl = inner.or_else(|| find(Some(&self.top), name, space))?;
        match decl.kind(db) {
            DeclKind::Import | DeclKind::Refused => followed(db, decl, space),
            _ => Some(Ok(Symbol::Decl(decl))),
        }
    }

    fn member(&self, block: Decl<'db>, name: &str, space: Space) -> Option<Decl<'db>> {
        find(self.shared.get(self.first_block.get(&block).unwrap_or(&block)), name, space)
    }

    /// Whether the file exports one of its own declarations.
    pub fn is_exported(&self, db: &'db dyn Db, decl: Decl<'db>) -> bool {
        decl.header(db).exported
            || (decl.parent(db).is_none() && self.listed.contains(decl.name(db)))
    }

    /// Whether one value of this file is initialised before another. A static goes with its class.
    pub fn precedes(&self, db: &'db dyn Db, first: Decl<'db>, second: Decl<'db>) -> bool {
        let position = |decl: Decl<'db>| {
            self.positions.get(&decl).or_else(|| self.positions.get(&decl.parent(db)?))
        };
        position(first).zip(position(second)).is_some_and(|(first, second)| first < second)
    }

    pub fn has_namespaces(&self) -> bool {
        !self.shared.is_empty()
    }

    /// The classes in this file's namespaces that have a name.
    pub fn nested_classes(&self, db: &'db dyn Db, name: &str) -> Vec<Decl<'db>> {
        let nested = self.shared.values().filter_map(|table| find(Some(table), name, Space::Type));
        let mut classes: Vec<_> = nested.filter(|decl| decl.kind(db) == DeclKind::Class).collect();
        classes.sort_by_key(|class| self.positions.get(class));
        classes
    }

    /// Whether the top level declares a name.
    pub fn declares(&self, name: &str) -> bool {
        self.top.contains_key(name)
    }
}

/// The file that an import or re-export names; `None` if it has no specifier.
pub fn imported_file<'db>(db: &'db dyn Db, link: Decl<'db>) -> Option<Result<File, &'db str>> {
    let (specifier, _) = link.header(db).links.as_ref()?.specifier.as_ref()?;
    let resolved = link.file(db).imports(db).iter().find(|(known, _)| known == specifier);
    Some(resolved.map_or(Err("it was not loaded"), |(_, file)| {
        file.as_ref().copied().map_err(String::as_str)
    }))
}

type Visited = FxHashSet<(File, Name)>;

/// What a declaration stands for, through imports and exports.
pub fn followed<'db>(db: &'db dyn Db, decl: Decl<'db>, space: Space) -> Lookup<'db> {
    follow(db, decl, space, &mut Visited::default())
}

fn follow<'db>(
    db: &'db dyn Db,
    decl: Decl<'db>,
    space: Space,
    visited: &mut Visited,
) -> Lookup<'db> {
    match decl.kind(db) {
        DeclKind::Refused => return Some(Err(Reported)),
        DeclKind::Import | DeclKind::Export => {}
        _ => return Some(Ok(Symbol::Decl(decl))),
    }
    let original = decl.header(db).links.as_ref().and_then(|links| links.original.as_ref());
    let in_space = |space, visited: &mut Visited| match (imported_file(db, decl), original) {
        (Some(Ok(file)), Some(name)) => export(db, file, name, space, visited),
        (Some(Ok(file)), None) => Some(Ok(Symbol::Module(file))),
        (None, Some(name)) => {
            follow(db, find(Some(&file_scope(db, decl.file(db)).top), name, space)?, space, visited)
        }
        _ => Some(Err(Reported)),
    };
    let direct = visited.is_empty();
    with_stack(|| in_space(space, visited)).or_else(|| {
        // A name that is in neither space is reported at its import.
        let other = if space == Space::Value { Space::Type } else { Space::Value };
        (direct
            && decl.kind(db) == DeclKind::Import
            && in_space(other, &mut Visited::default()).is_none())
        .then_some(Err(Reported))
    })
}

fn export<'db>(
    db: &'db dyn Db,
    file: File,
    name: &Name,
    space: Space,
    visited: &mut Visited,
) -> Lookup<'db> {
    let scope = file_scope(db, file);
    if scope.failed {
        return Some(Err(Reported));
    }
    if !visited.insert((file, name.clone())) {
        return None;
    }
    if let Some(decl) = find(Some(&scope.exports), name, space) {
        return follow(db, decl, space, visited);
    }
    let mut stars = scope.stars.iter().filter_map(|star| imported_file(db, *star));
    let found = stars
        .clone()
        .flatten()
        .find_map(|file| with_stack(|| export(db, file, name, space, visited)));
    found.or_else(|| stars.any(|file| file.is_err()).then_some(Err(Reported)))
}

/// What a module, namespace or enum exports under a name.
pub fn member_of<'db>(
    db: &'db dyn Db,
    container: Symbol<'db>,
    name: &Name,
    space: Space,
) -> Lookup<'db> {
    let visited = &mut Visited::default();
    match container {
        Symbol::Module(file) => export(db, file, name, space, visited),
        Symbol::Decl(block) => {
            follow(db, file_scope(db, block.file(db)).member(block, name, space)?, space, visited)
        }
    }
}

/// The names that a file exports, its own first.
pub fn exported_names(db: &dyn Db, root: File) -> Vec<Name> {
    let mut files = vec![root];
    let mut seen = FxHashSet::from_iter([root]);
    let mut names = Vec::new();
    let mut next = 0;
    while let Some(&file) = files.get(next) {
        let scope = file_scope(db, file);
        if !scope.exports.is_empty() {
            let listed = |decl: &&Decl<'_>| {
                scope
                    .exports
                    .get(decl.name(db).as_str())
                    .is_some_and(|entry| entry.contains(&Some(**decl)))
            };
            names.extend(scope.decls.iter().filter(listed).map(|decl| decl.name(db).clone()));
        }
        files.extend(
            scope
                .stars
                .iter()
                .filter_map(|star| imported_file(db, *star)?.ok())
                .filter(|file| seen.insert(*file)),
        );
        next += 1;
    }
    names
}

/// Parts as one name, which needs no allocation if it is short.
pub fn joined<const N: usize>(parts: [&str; N]) -> Name {
    parts.into_iter().collect()
}

/// A declaration's name after those of its namespaces and class, without any `#`.
pub fn qualified_name<'db>(db: &'db dyn Db, decl: Decl<'db>, separator: char) -> Name {
    match decl.parent(db) {
        None => decl.name(db).clone(),
        Some(parent) => {
            let name = decl.name(db);
            let name = if separator == '_' { name.trim_start_matches('#') } else { name };
            joined([
                &qualified_name(db, parent, separator),
                separator.encode_utf8(&mut [0; 4]),
                name,
            ])
        }
    }
}
