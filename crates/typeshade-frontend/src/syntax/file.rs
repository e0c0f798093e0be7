//! The `parse` query: a file becomes its declarations.

use std::borrow::Cow;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::ast;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType};
use rustc_hash::FxHashMap;
use salsa::plumbing::AsId;
use typeshade_diagnostics::{Code, FileMap, Finding, Origin, SourceFile, Span};
use typeshade_ir::Name;

use super::bodies::Builder;
use super::scan::{Scan, scan};
use super::{Body, DeclKind, Header, NAME_NODE, Node};
use crate::{Db, limits};

/// Stack that oxc may take for each level that [`scan`] counts; unoptimised code takes far more.
const STACK_PER_LEVEL: usize = if cfg!(debug_assertions) { 12 << 10 } else { 2 << 10 };
const EXTENSIONS: [&str; 5] =
    ["clip_distances", "dual_source_blending", "f16", "primitive_index", "subgroups"];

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
    pub header: Header,
    #[tracked]
    pub body: Body,
}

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
    pub members: FxHashMap<Decl<'db>, Vec<Decl<'db>>>,
    /// The distinct specifiers of its imports and re-exports.
    pub specifiers: Vec<Name>,
    pub enables: Vec<Name>,
    /// Whether it has the directive (Rule 3.1).
    pub is_shader: bool,
    /// Whether it could not be read, so that nothing is known of its declarations.
    pub failed: bool,
    pub findings: Vec<Finding>,
    pub positions: Positions,
}

/// Builds a file's [`Parsed`].
pub(super) struct FileParser<'a, 'db> {
    pub db: &'db dyn Db,
    pub file: File,
    pub allocator: &'a Allocator,
    pub source: &'a str,
    /// Decorators that oxc has not seen, by the offset of their declaration.
    pub lifted: FxHashMap<u32, Vec<Span>>,
    pub builder: Builder<'a>,
    pub specifiers: Vec<Name>,
    decls: Vec<Decl<'db>>,
    members: FxHashMap<Decl<'db>, Vec<Decl<'db>>>,
    findings: Vec<Finding>,
    items: FxHashMap<u32, Vec<Span>>,
    enables: Vec<Name>,
    is_shader: bool,
}

/// Parses a file. It reruns on every edit; the declarations that it makes are what stays the same.
#[salsa::tracked(no_eq)]
pub fn parse<'db>(db: &'db dyn Db, file: File) -> Parsed<'db> {
    let text = file.text(db);
    let allocator = Allocator::default();
    let mut parser = FileParser {
        db,
        file,
        allocator: &allocator,
        source: text,
        lifted: FxHashMap::default(),
        builder: Builder::default(),
        specifiers: Vec::new(),
        decls: Vec::new(),
        members: FxHashMap::default(),
        findings: Vec::new(),
        items: FxHashMap::default(),
        enables: Vec::new(),
        is_shader: true,
    };
    let failed = parser.run().is_none();
    let FileParser { decls, members, specifiers, enables, is_shader, findings, items, .. } = parser;
    let positions = Positions(Arc::new(FileMap {
        source: SourceFile::new(file.path(db).clone(), text.clone()),
        items,
    }));
    Parsed { decls, members, specifiers, enables, is_shader, failed, findings, positions }
}

/// The members of a class, interface, enum or namespace. A query, so that edits stop here.
#[salsa::tracked(returns(deref))]
pub fn members<'db>(db: &'db dyn Db, decl: Decl<'db>) -> Vec<Decl<'db>> {
    parse(db, decl.file(db)).members.get(&decl).cloned().unwrap_or_default()
}

pub(super) fn oxc<'a>(allocator: &'a Allocator, text: &'a str) -> Parser<'a> {
    let options = ParseOptions {
        preserve_parens: false,
        enable_ident_hashes: false,
        ..ParseOptions::default()
    };
    Parser::new(allocator, text, SourceType::ts().with_module(true)).with_options(options)
}

impl<'a, 'db> FileParser<'a, 'db> {
    fn run(&mut self) -> Option<()> {
        if self.source.len() > limits::FILE_BYTES {
            let message =
                format!("the file is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
            self.refuse(
                Code::LimitExceeded,
                Span::default(),
                message,
                "split it into files that import each other",
            );
            return None;
        }
        let found = scan(self.source).map_err(|at| {
            let span = Span { start: at as u32, end: at as u32 + 1 };
            let message = format!(
                "the code nests too deeply; the limits are {} brackets and {} operators",
                limits::BRACKET_DEPTH,
                limits::EXPRESSION_DEPTH
            );
            self.refuse(Code::LimitExceeded, span, message, "name the inner parts with `const`");
        });
        let found = found.ok()?;
        let stack = (128 << 10) + found.depth * STACK_PER_LEVEL;
        stacker::maybe_grow(stack, 2 * stack, || self.program(&found))
    }

    fn program(&mut self, found: &Scan) -> Option<()> {
        let mut text = Cow::Borrowed(self.source);
        for (range, target) in &found.decorators {
            text.to_mut().replace_range(range.clone(), &" ".repeat(range.len()));
            let span = Span { start: range.start as u32, end: range.end as u32 };
            self.lifted.entry(*target as u32).or_default().push(span);
        }
        let text = match text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.allocator.alloc_str(&text),
        };
        let parsed = oxc(self.allocator, text).parse();
        // Decorators on parameters are TypeShade, and oxc keeps them while it complains.
        let fault = parsed
            .diagnostics
            .errors()
            .find(|error| error.message != "Decorators are not valid here.");
        if let Some(fault) = fault {
            let label = fault.labels.iter().find(|label| label.primary()).or(fault.labels.first());
            let (start, length) =
                label.map_or((0, 0), |label| (label.offset() as u32, label.len() as u32));
            let remedy = fault.help.as_deref().unwrap_or("correct the TypeScript syntax here");
            self.refuse(Code::Syntax, Span { start, end: start + length }, &*fault.message, remedy);
            return None;
        }
        let program = self.allocator.alloc(parsed.program);
        self.directives(program)?;
        self.declarations(&program.body, None);
        let mut strays: Vec<_> = self.lifted.drain().flat_map(|(_, spans)| spans).collect();
        strays.sort_by_key(|span| span.start);
        for span in strays {
            self.refuse(
                Code::Decorator,
                span,
                "only entries, their parameters and fields take decorators",
                "remove it",
            );
        }
        Some(())
    }

    /// Rules 3.1 and 10.1.
    fn directives(&mut self, program: &ast::Program<'a>) -> Option<()> {
        let leading = program.directives.iter().map(|directive| &directive.expression);
        let later = program.body.iter().filter_map(|statement| match statement {
            ast::Statement::ExpressionStatement(statement) => match &statement.expression {
                ast::Expression::StringLiteral(text) => Some(&**text),
                _ => None,
            },
            _ => None,
        });
        let texts: Vec<_> = leading.chain(later).collect();
        let Some(at) = texts.iter().position(|text| text.value == "use typeshade") else {
            self.is_shader = false;
            let remedy = "start the file with `\"use typeshade\";`";
            self.refuse(
                Code::MissingDirective,
                Span::default(),
                "the file is not marked as shader code",
                remedy,
            );
            return None;
        };
        if at > 0 || program.directives.is_empty() {
            let message = "`\"use typeshade\"` is not the first statement";
            self.refuse(
                Code::MisplacedDirective,
                span_of(texts[at]),
                message,
                "move it to the top of the file",
            );
        }
        for text in texts {
            match text.value.strip_prefix("enable ").map(str::trim) {
                Some(name) if EXTENSIONS.contains(&name) => self.enables.push(name.into()),
                Some(name) => {
                    let remedy = format!("the extensions are {}", EXTENSIONS.join(", "));
                    self.refuse(
                        Code::UnknownExtension,
                        span_of(text),
                        format!("`{name}` is no extension"),
                        remedy,
                    );
                }
                None => {}
            }
        }
        Some(())
    }

    /// Reports an error that belongs to no declaration.
    pub fn refuse(
        &mut self,
        code: Code,
        span: Span,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) {
        let item = self.file.as_id().index();
        let spans = self.items.entry(item).or_default();
        self.findings.push(Finding::error(
            code,
            Origin { item, node: spans.len() as u32 },
            message,
            remedy,
        ));
        spans.push(span);
    }

    /// Makes a declaration from what the builder holds.
    pub fn finish(
        &mut self,
        parent: Option<Decl<'db>>,
        kind: DeclKind,
        name: &str,
        header: Header,
    ) -> Decl<'db> {
        let (body, spans, findings) = self.builder.finish();
        let decl = Decl::new(self.db, self.file, parent, kind, Name::new(name), header, body);
        self.items.insert(decl.origin().item, spans);
        self.findings.extend(
            findings
                .into_iter()
                .map(|found| Finding { origin: decl.at(found.origin.node), ..found }),
        );
        self.decls.push(decl);
        if let Some(parent) = parent {
            self.members.entry(parent).or_default().push(decl);
        }
        decl
    }
}

pub(super) fn span_of(node: &impl GetSpan) -> Span {
    let span = node.span();
    Span { start: span.start, end: span.end }
}
