//! Runs oxc on a file, or on a part of one, and keeps what it found as plain data.

use std::borrow::Cow;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::ast;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;
use rustc_hash::FxHashMap;
use typeshade_diagnostics::{Code, Span};
use typeshade_ir::Name;

use super::bodies::{Builder, span_of};
use super::scan::{Scan, scan};
use super::tree::{Body, DeclKind, Header};
use crate::faults::{Found, SourceFault};

/// Stack that oxc may take for each level that [`scan`] counts; unoptimised code takes far more.
const STACK_PER_LEVEL: usize = if cfg!(debug_assertions) { 12 << 10 } else { 2 << 10 };

/// Complaints of oxc about syntax that it keeps, and that TypeShade allows or has a code for.
const JUDGED_LATER: [&str; 5] = [
    "Decorators are not valid here",
    "because it is marked abstract",
    "only allowed within async functions",
    "Missing initializer in const",
    "Missing initializer in destructuring",
];

/// The syntax of one declaration.
pub struct Declaration {
    /// The position of its parent in the same part.
    pub parent: Option<usize>,
    pub kind: DeclKind,
    pub name: Name,
    pub header: Header,
    pub body: Body,
    pub spans: Arc<[Span]>,
    /// Its faults, whose origins still lack their item.
    pub findings: Vec<Found>,
}

/// What a run of top-level statements holds. Its spans count from its own start.
#[derive(Default)]
pub struct Part {
    /// Each before its members.
    pub declarations: Vec<Arc<Declaration>>,
    /// The whole text of each declaration, by its position.
    pub extents: Vec<Span>,
    pub specifiers: Vec<Name>,
    /// The statements that are only a string.
    pub directives: Vec<(String, Span)>,
    pub starts_with_directive: bool,
    /// The faults that belong to no declaration.
    pub faults: Vec<(SourceFault, Span)>,
    /// The words of the text that had syntax errors, any of which that text may have declared.
    pub unread_words: Vec<Name>,
    /// Whether it could not be read at all.
    pub failed: bool,
}

/// The parts of a file, each with its offset. Only the faults and directives of the first count.
pub type Parts = Vec<(u32, Arc<Part>)>;

impl Part {
    pub fn of(source: &str) -> Part {
        Part::with_stubs(source, &[])
    }

    /// Parses text in which some statements only stand for others that had a syntax error.
    pub fn with_stubs(source: &str, stubs: &[Span]) -> Part {
        let allocator = Allocator::default();
        let mut parser = PartParser {
            allocator: &allocator,
            source,
            lifted: FxHashMap::default(),
            builder: Builder::default(),
            part: Part::default(),
        };
        parser.builder.stubs = stubs;
        let failed = parser.run().is_none();
        Part { failed, ..parser.part }
    }

    pub fn refuse(&mut self, span: Span, fault: SourceFault) {
        self.faults.push((fault, span));
    }

    /// The syntax error that stopped the parse.
    pub fn syntax_error(&self) -> Option<&(SourceFault, Span)> {
        self.faults.first().filter(|(fault, _)| fault.code() == Code::Syntax)
    }

    pub fn is_faultless(&self) -> bool {
        self.faults.is_empty()
            && self.declarations.iter().all(|declared| declared.findings.is_empty())
    }
}

pub(super) struct PartParser<'a> {
    pub allocator: &'a Allocator,
    pub source: &'a str,
    /// Decorators that oxc has not seen, by the offset of their declaration.
    pub lifted: FxHashMap<u32, Vec<Span>>,
    pub builder: Builder<'a>,
    pub part: Part,
}

pub(super) fn oxc<'a>(allocator: &'a Allocator, text: &'a str) -> Parser<'a> {
    let options = ParseOptions {
        preserve_parens: false,
        enable_ident_hashes: false,
        ..ParseOptions::default()
    };
    Parser::new(allocator, text, SourceType::ts().with_module(true)).with_options(options)
}

impl<'a> PartParser<'a> {
    fn run(&mut self) -> Option<()> {
        let found = scan(self.source).map_err(|at| {
            let span = Span { start: at as u32, end: at as u32 + 1 };
            self.part.refuse(span, SourceFault::CodeTooDeep);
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
        let fault = parsed
            .diagnostics
            .errors()
            .find(|error| !JUDGED_LATER.iter().any(|text| error.message.contains(text)));
        if let Some(fault) = fault {
            let label = fault.labels.iter().find(|label| label.primary()).or(fault.labels.first());
            let (start, length) = label.map_or((0, 0), |label| (label.offset(), label.len()));
            self.part.refuse(
                Span { start, end: start + length },
                SourceFault::Grammar {
                    complaint: fault.message.to_string(),
                    help: fault.help.as_deref().map(str::to_owned),
                },
            );
            return None;
        }
        let program = self.allocator.alloc(parsed.program);
        self.directives(program);
        self.declarations(&program.body, None);
        let mut strays: Vec<_> = self.lifted.drain().flat_map(|(_, spans)| spans).collect();
        strays.sort_by_key(|span| span.start);
        for span in strays {
            self.part.refuse(span, SourceFault::StrayDecorator);
        }
        Some(())
    }

    fn directives(&mut self, program: &ast::Program<'a>) {
        let leading = program.directives.iter().map(|directive| &directive.expression);
        let later = program.body.iter().filter_map(|statement| match statement {
            ast::Statement::ExpressionStatement(statement) => match &statement.expression {
                ast::Expression::StringLiteral(text) => Some(&**text),
                _ => None,
            },
            _ => None,
        });
        self.part.directives =
            leading.chain(later).map(|text| (text.value.to_string(), span_of(text))).collect();
        self.part.starts_with_directive = !program.directives.is_empty();
    }

    /// Converts a statement or a member, which is the extent of what it declares under `parent`.
    pub fn covering(&mut self, text: Span, parent: Option<usize>, convert: impl FnOnce(&mut Self)) {
        let first = self.part.declarations.len();
        convert(self);
        let made = self.part.declarations[first..].iter().zip(&mut self.part.extents[first..]);
        made.filter(|(declared, _)| declared.parent == parent && !declared.header.from_parameter)
            .for_each(|(_, extent)| *extent = text);
    }

    /// Makes a declaration from what the builder holds, and returns its position.
    pub fn finish(
        &mut self,
        parent: Option<usize>,
        kind: DeclKind,
        name: &str,
        header: Header,
    ) -> usize {
        let (body, spans, findings) = self.builder.finish();
        let name = Name::new(name);
        self.part.extents.push(spans[0]);
        self.part.declarations.push(Arc::new(Declaration {
            parent,
            kind,
            name,
            header,
            body,
            spans,
            findings,
        }));
        self.part.declarations.len() - 1
    }
}
