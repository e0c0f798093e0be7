//! The `parse` query: a file becomes its declarations.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use salsa::plumbing::AsId;
use typeshade_diagnostics::{FileMap, Origin, SourceFile, Span};
use typeshade_ir::Name;

use super::part::{Declaration, Part, Parts};
use super::recovery::recover;
use super::tree::{Body, DeclKind, Header, NAME_NODE, Node};
use crate::faults::{Found, SourceFault};
use crate::{Db, limits};

const EXTENSIONS: [&str; 5] =
    ["clip_distances", "dual_source_blending", "f16", "primitive_index", "subgroups"];
/// A file of this many bytes is parsed in parts, so that an edit reparses only one of them.
const LARGE_FILE: usize = 48 << 10;
/// About one declaration in so many starts a part.
const DECLARATIONS_PER_PART: u64 = 32;

/// A source file.
#[salsa::input]
pub struct File {
    pub path: Arc<str>,
    pub text: Arc<str>,
    /// What each specifier in it leads to, or why it leads nowhere.
    pub imports: Vec<(Name, Result<File, String>)>,
}

/// A declaration, identified by its parent, kind and name. Its header and body change apart.
#[salsa::tracked]
pub struct Decl<'db> {
    #[returns(copy)]
    pub file: File,
    #[returns(copy)]
    pub parent: Option<Decl<'db>>,
    #[returns(copy)]
    pub kind: DeclKind,
    pub name: Name,
    #[tracked]
    #[returns(deref)]
    pub header: HeaderOf,
    #[tracked]
    #[returns(deref)]
    pub body: BodyOf,
}

/// A view of one field of a shared [`Declaration`], which changes only when that field does.
macro_rules! field_view {
    ($view:ident, $field:ident: $ty:ty) => {
        pub struct $view(Arc<Declaration>);

        impl std::ops::Deref for $view {
            type Target = $ty;

            fn deref(&self) -> &$ty {
                &self.0.$field
            }
        }

        impl PartialEq for $view {
            fn eq(&self, other: &Self) -> bool {
                Arc::ptr_eq(&self.0, &other.0) || self.0.$field == other.0.$field
            }
        }
    };
}

field_view!(HeaderOf, header: Header);
field_view!(BodyOf, body: Body);

impl Decl<'_> {
    /// The origin of one of its nodes.
    pub fn at(self, node: Node) -> Origin {
        Origin { item: self.as_id().index(), node }
    }

    /// The origin of its name.
    pub fn origin(self) -> Origin {
        self.at(NAME_NODE)
    }
}

/// A map of positions, which never counts as unchanged.
pub struct Positions(pub Arc<FileMap>);

#[derive(salsa::SalsaValue)]
pub struct Parsed<'db> {
    /// Every declaration, each before its members.
    pub decls: Vec<Decl<'db>>,
    /// The whole text of each of those.
    pub extents: Vec<Span>,
    pub members: FxHashMap<Decl<'db>, Vec<Decl<'db>>>,
    /// The distinct specifiers of its imports and re-exports.
    pub specifiers: Vec<Name>,
    pub enables: Vec<Name>,
    /// Whether it has the directive (Rule 3.1).
    pub is_shader: bool,
    /// Whether it could not be read, so that nothing is known of its declarations.
    pub failed: bool,
    /// The words of the text that had syntax errors.
    pub unread_words: Vec<Name>,
    pub findings: Vec<Found>,
    pub positions: Positions,
}

#[salsa::interned]
struct PartText<'db> {
    #[returns(deref)]
    text: String,
}

#[salsa::tracked(no_eq)]
fn parse_part<'db>(db: &'db dyn Db, text: PartText<'db>) -> Arc<Part> {
    Arc::new(Part::of(text.text(db)))
}

fn remembered_part(db: &dyn Db, text: &str) -> Arc<Part> {
    parse_part(db, PartText::new(db, text)).clone()
}

/// The parts of a large file, with their offsets.
///
/// A part may end after a line that is only `}`. The text that follows decides whether it does, so
/// an edit moves no other boundary. A cut in the wrong place makes a part faulty, and a file with
/// any fault is read whole.
fn parts(db: &dyn Db, text: &str) -> Option<Parts> {
    let is_boundary = |&at: &usize| {
        let ahead = &text.as_bytes()[at..text.len().min(at + 48)];
        matches!(ahead.first(), Some(b'\n' | b'\r'))
            && FxBuildHasher.hash_one(ahead).is_multiple_of(DECLARATIONS_PER_PART)
    };
    let closers =
        text.match_indices('}').map(|(at, _)| at + 1).filter(|&end| text[..end].ends_with("\n}"));
    let mut start = 0;
    let parse = |end: usize| {
        let offset = std::mem::replace(&mut start, end);
        let part = remembered_part(db, &text[offset..end]);
        (part.is_faultless() && (offset == 0 || part.directives.is_empty()))
            .then_some((offset as u32, part))
    };
    closers.filter(is_boundary).chain([text.len()]).map(parse).collect()
}

/// Checks the directives, and tells whether the file is a shader (Rules 3.1 and 10.1).
fn check_directives(first: &Part, faults: &mut Part, enables: &mut Vec<Name>) -> bool {
    let Some(at) = first.directives.iter().position(|(text, _)| text == "use typeshade") else {
        faults.refuse(Span::default(), SourceFault::NotMarked);
        return false;
    };
    if at > 0 || !first.starts_with_directive {
        faults.refuse(first.directives[at].1, SourceFault::LateDirective);
    }
    for (text, span) in &first.directives {
        match text.strip_prefix("enable ").map(str::trim) {
            Some(name) if EXTENSIONS.contains(&name) => enables.push(name.into()),
            Some(name) => {
                faults.refuse(
                    *span,
                    SourceFault::NoSuchExtension { name: name.into(), known: &EXTENSIONS },
                );
            }
            None => {}
        }
    }
    true
}

fn whole(db: &dyn Db, text: &str) -> Parts {
    if text.len() <= limits::FILE_BYTES {
        let part = Part::of(text);
        let recovered =
            part.syntax_error().and_then(|_| recover(text, |it| remembered_part(db, it)));
        return recovered.unwrap_or_else(|| vec![(0, Arc::new(part))]);
    }
    let mut refused = Part { failed: true, ..Part::default() };
    refused.refuse(Span::default(), SourceFault::FileTooLarge);
    vec![(0, Arc::new(refused))]
}

/// Parses a file. It reruns on every edit; the declarations that it makes are what stays the same.
#[salsa::tracked(no_eq)]
pub fn parse<'db>(db: &'db dyn Db, file: File) -> Parsed<'db> {
    let text = file.text(db);
    let is_large = (LARGE_FILE..=limits::FILE_BYTES).contains(&text.len());
    let split = is_large.then(|| parts(db, text)).flatten();
    let parts = split.unwrap_or_else(|| whole(db, text));
    let first = &*parts[0].1;
    let mut own = Part::default();
    let mut enables = Vec::new();
    // The directive may be in the text that could not be read.
    let is_damaged = first.failed || first.syntax_error().is_some() && first.directives.is_empty();
    let is_shader = is_damaged || check_directives(first, &mut own, &mut enables);

    let count = parts.iter().map(|(_, part)| part.declarations.len()).sum();
    let mut decls = Vec::with_capacity(count);
    let mut extents = Vec::with_capacity(count);
    let mut members = FxHashMap::<_, Vec<_>>::default();
    let mut findings = Vec::new();
    let mut items = FxHashMap::with_capacity_and_hasher(count + 1, FxBuildHasher);
    let mut specifiers = Vec::new();
    own.faults.extend(first.faults.iter().filter(|_| is_shader).cloned());
    for &(offset, ref part) in &parts {
        // Of a plain file only constants and types are used, so its packages are never read.
        specifiers.extend(
            part.specifiers.iter().filter(|path| is_shader || path.starts_with('.')).cloned(),
        );
        let base = decls.len();
        extents.extend(part.extents.iter().map(|extent| extent.shifted(offset)));
        for declared in &part.declarations {
            let parent = declared.parent.map(|parent| decls[base + parent]);
            let header = HeaderOf(declared.clone());
            let body = BodyOf(declared.clone());
            let is_data = matches!(
                declared.kind,
                DeclKind::Constant
                    | DeclKind::Enum
                    | DeclKind::EnumMember
                    | DeclKind::Alias
                    | DeclKind::Interface
                    | DeclKind::Field
                    | DeclKind::Import
                    | DeclKind::Export
                    | DeclKind::ExportAll
            );
            let kind = if is_shader || is_data && declared.findings.is_empty() {
                declared.kind
            } else {
                DeclKind::Refused
            };
            let decl = Decl::new(db, file, parent, kind, declared.name.clone(), header, body);
            items.insert(decl.origin().item, (offset, declared.spans.clone()));
            let placed =
                |found: &Found| Found { origin: decl.at(found.origin.node), ..found.clone() };
            findings.extend(declared.findings.iter().filter(|_| is_shader).map(placed));
            parent.into_iter().for_each(|parent| members.entry(parent).or_default().push(decl));
            decls.push(decl);
        }
    }
    let mut seen = FxHashSet::default();
    specifiers.retain(|specifier| seen.insert(specifier.clone()));
    let item = file.as_id().index();
    items.insert(item, (0, own.faults.iter().map(|(_, span)| *span).collect()));
    let faults = own.faults.into_iter().zip(0..);
    findings.extend(faults.map(|((fault, _), node)| Found::new(Origin { item, node }, fault)));
    let source = SourceFile::new(file.path(db).clone(), text.clone());
    let positions = Positions(Arc::new(FileMap { source, items }));
    let failed = first.failed;
    let unread_words = first.unread_words.clone();
    Parsed {
        unread_words,
        decls,
        extents,
        members,
        specifiers,
        enables,
        is_shader,
        failed,
        findings,
        positions,
    }
}

/// The members of a class, interface, enum or namespace. A query, so that edits stop here.
#[salsa::tracked(returns(deref))]
pub fn members<'db>(db: &'db dyn Db, decl: Decl<'db>) -> Vec<Decl<'db>> {
    parse(db, decl.file(db)).members.get(&decl).cloned().unwrap_or_default()
}

/// Whether a file has the directive. A query, so that edits stop here.
#[salsa::tracked(returns(copy))]
pub fn is_shader(db: &dyn Db, file: File) -> bool {
    parse(db, file).is_shader
}
