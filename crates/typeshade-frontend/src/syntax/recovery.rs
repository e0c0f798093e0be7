//! Reads what it can of a file with syntax errors (Rule 12.4).
//!
//! oxc gives up at the first error. So the text is cut into its top-level declarations, and each
//! is parsed alone. A statement with an error is overwritten by a *stub* that declares the same
//! names and fails silently. If that does not help, the declaration is blanked and keeps only its
//! name. No byte moves, so positions hold for the original text.

use std::ops::Range;
use std::sync::Arc;

use typeshade_diagnostics::Span;
use typeshade_ir::Name;

use super::lexing::{indentation, is_word_byte, nesting, skip_trivia, tokens, word_at};
use super::mistakes::{explained, unclosed_brace};
use super::part::{Declaration, Part, Parts};
use super::tree::{Body, DeclKind, Header};
use crate::faults::SourceFault;

/// The places on each side of an error that are tried as the ends of its statement.
const BOUNDARIES_TRIED: usize = 4;
/// The bytes that may be parsed to try stubs, so that a ruined file is still refused quickly.
const TRIAL_BYTES: usize = 4 << 20;
/// What one trial counts for at least, since a parse has a fixed cost.
const LEAST_TRIAL_BYTES: usize = 1 << 10;

const DECLARING_WORDS: [&[u8]; 12] = [
    b"abstract",
    b"async",
    b"class",
    b"const",
    b"declare",
    b"enum",
    b"export",
    b"function",
    b"import",
    b"interface",
    b"let",
    b"namespace",
];

/// The words that can go on with a statement after a `}`.
const CONTINUING_WORDS: [&[u8]; 8] =
    [b"as", b"catch", b"else", b"extends", b"finally", b"from", b"satisfies", b"while"];

fn is_declaring(word: &[u8]) -> bool {
    DECLARING_WORDS.contains(&word) || word == b"type"
}

/// The top-level declarations. Where brackets do not pair up, indentation tells where one starts.
fn declarations(text: &[u8]) -> Vec<Range<usize>> {
    let is_balanced = tokens(text).map(|(_, token)| nesting(token)).sum::<isize>() == 0;
    let is_indented = tokens(text).any(|(at, _)| indentation(text, at) > Some(0));
    let mut starts = vec![0];
    let mut depth = 0;
    let mut top_indentation = 0;
    let mut follows_decorator = false;
    let mut previous: &[u8] = b";";
    for (at, token) in tokens(text) {
        let declares = token == b"@" || is_declaring(token);
        let follows_statement =
            previous == b";" || previous == b"}" && indentation(text, at).is_some();
        if declares
            || follows_statement && is_word_byte(token[0]) && !CONTINUING_WORDS.contains(&token)
        {
            let indented = indentation(text, at);
            let is_outside = depth <= 0 && (indented.is_some() || matches!(previous, b";" | b"}"));
            let may_be_local = !is_indented && matches!(token, b"const" | b"let");
            let looks_outside = declares
                && !is_balanced
                && !may_be_local
                && indented.is_some_and(|width| width <= top_indentation);
            if is_outside && (declares || is_balanced) || looks_outside {
                starts.extend((!follows_decorator).then_some(at));
                follows_decorator = token == b"@";
                top_indentation = indented.unwrap_or(top_indentation);
                depth = 0;
            }
        }
        depth += nesting(token);
        previous = token;
    }
    starts.push(text.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// The names that the text declares, if it starts with the keywords of a declaration.
fn declared_names(text: &[u8]) -> Vec<&str> {
    let mut rest =
        tokens(text).map(|(_, token)| token).skip_while(|token| is_declaring(token)).peekable();
    let is_list = matches!(rest.peek(), Some(&(b"{" | b"[" | b"*")));
    let names = rest.take(if is_list { usize::MAX } else { 1 });
    let names = names.take_while(|token| !matches!(*token, b"=" | b";" | b"from" | b"of"));
    let is_name =
        |token: &&[u8]| is_word_byte(token[0]) && !token[0].is_ascii_digit() && *token != b"as";
    names.filter(is_name).filter_map(|name| str::from_utf8(name).ok()).collect()
}

/// A statement that binds the same names as a broken one, and leaves a function if that did.
/// No class, interface or object literal can hold one.
fn stub(broken: &[u8], opens_block: bool) -> String {
    let mut words = tokens(broken).skip_while(|(_, token)| matches!(*token, b"for" | b"("));
    let declaration = words.next().filter(|(_, token)| matches!(*token, b"const" | b"let"));
    let names = declaration.map_or(Vec::new(), |(at, _)| declared_names(&broken[at..]));
    let bindings =
        if names.is_empty() { String::new() } else { format!("let {}=$", names.join("=$,")) };
    match word_at(broken, 0) {
        b"else" if opens_block => "else if(~$)".into(),
        b"while" if opens_block => "while(~$)".into(),
        b"switch" if opens_block => "switch(~$)".into(),
        b"for" if opens_block => format!("for({bindings};$;)"),
        _ if !names.is_empty() => bindings,
        _ if opens_block => "if(~$)".into(),
        _ if tokens(broken).any(|(_, token)| token == b"return") => "return $".into(),
        _ => "~$".into(),
    }
}

/// Whether a text ends in the block that it starts in, and never leaves that.
fn stays_in_block(text: &[u8]) -> bool {
    let mut braces = tokens(text).filter(|(_, token)| matches!(*token, b"{" | b"}"));
    braces.try_fold(0, |depth, (_, token)| Some(depth + nesting(token)).filter(|depth| *depth >= 0))
        == Some(0)
}

/// Whether a stretch is all of a line but its `;`, with its brackets in pairs.
fn is_plain_statement(text: &[u8], range: &Range<usize>) -> bool {
    let statement = &text[range.clone()];
    indentation(text, range.start).is_some()
        && text.get(range.end) == Some(&b';')
        && tokens(&text[..range.start])
            .last()
            .is_some_and(|(_, token)| matches!(token, b";" | b"{" | b"}"))
        && !matches!(word_at(statement, 0), b"if" | b"else")
        && tokens(statement).map(|(_, token)| nesting(token)).sum::<isize>() == 0
}

/// The stretches around an error that may be its statement, the shortest first.
fn suspects(text: &[u8], error: usize) -> Vec<Range<usize>> {
    let Some(body) = text.iter().position(|byte| *byte == b'{').filter(|body| *body < error) else {
        return Vec::new();
    };
    let is_boundary = |at: &usize| matches!(text[*at], b';' | b'{' | b'}' | b'\n');
    let before = (body..error.min(text.len())).rev().filter(is_boundary);
    let mut starts: Vec<_> =
        before.clone().take(2 * BOUNDARIES_TRIED).map(|at| skip_trivia(text, at + 1)).collect();
    starts.dedup();
    let ends = before.take(1).chain((error..text.len()).filter(is_boundary).take(BOUNDARIES_TRIED));
    let pairs =
        ends.flat_map(|end| starts.iter().take(BOUNDARIES_TRIED).map(move |start| *start..end));
    let mut suspects: Vec<_> =
        pairs.filter(|range| !range.is_empty() && stays_in_block(&text[range.clone()])).collect();
    suspects.sort_by_key(Range::len);
    suspects
}

fn span(range: &Range<usize>, offset: usize) -> Span {
    Span { start: (offset + range.start) as u32, end: (offset + range.end) as u32 }
}

/// Replaces a stretch by a text that is no longer, and spaces.
fn overwrite(text: &mut String, range: Range<usize>, replacement: &str) {
    let padding = " ".repeat(range.len() - replacement.len());
    text.replace_range(range, &(replacement.to_owned() + &padding));
}

/// A declaration with one more stub.
struct Trial {
    text: String,
    stub: Range<usize>,
    next_error: Option<(SourceFault, Span)>,
}

struct Recovery {
    trial_bytes_left: usize,
    errors: Vec<(SourceFault, Span)>,
    stubs: Vec<Span>,
    /// The declarations that were blanked.
    lost: Vec<Span>,
}

impl Recovery {
    /// The stub of the one plain statement around the error, or else that which lets the parse go furthest.
    fn best_trial(
        &mut self,
        text: &str,
        error: usize,
        stub: fn(&[u8], bool) -> String,
    ) -> Option<Trial> {
        let mut best = None;
        let mut furthest = error;
        for range in suspects(text.as_bytes(), error) {
            let replacement =
                stub(text[range.clone()].as_bytes(), text[range.end..].starts_with('{'));
            if replacement.len() > range.len() {
                continue;
            }
            self.trial_bytes_left =
                self.trial_bytes_left.checked_sub(text.len().max(LEAST_TRIAL_BYTES))?;
            let is_plain = is_plain_statement(text.as_bytes(), &range);
            let mut text = text.to_owned();
            overwrite(&mut text, range.clone(), &replacement);
            let next_error = Part::of(&text).syntax_error().cloned();
            let reached = next_error.as_ref().map_or(usize::MAX, |(_, span)| span.start as usize);
            if reached > furthest.max(range.end + 1) {
                furthest = reached;
                let is_whole_fault = is_plain && (range.start..=range.end).contains(&error);
                best = Some(Trial { text, stub: range, next_error });
                if is_whole_fault || furthest == usize::MAX {
                    break;
                }
            }
        }
        best
    }

    /// A declaration with all its errors stubbed out. A later error may come from a wrong guess, so
    /// it is only recorded if each stub before it took the place of one plain statement.
    fn mended(&mut self, text: &str, offset: usize, first: (SourceFault, Span)) -> Option<String> {
        let placed = |error: (SourceFault, Span)| {
            let (fault, at) = explained(text.as_bytes(), error);
            (fault, span(&(at.start as usize..at.end as usize), offset))
        };
        let mut error = first.1.start as usize;
        let brace = unclosed_brace(text.as_bytes());
        self.errors.push(match brace.as_ref().filter(|brace| brace.closer <= error + 1) {
            Some(brace) => {
                (SourceFault::UnclosedBrace, span(&(brace.opener..brace.opener + 1), offset))
            }
            None => placed(first),
        });
        let mut heading = tokens(text.as_bytes()).take_while(|(_, word)| is_declaring(word));
        let has_members = heading.any(|(_, word)| matches!(word, b"class" | b"interface"));
        let mut text = text.to_owned();
        let mut later_errors = Vec::new();
        let mut is_sure = brace.is_none();
        if let Some(brace) = brace {
            let has_room = text.as_bytes()[brace.closer].is_ascii_whitespace();
            has_room.then(|| overwrite(&mut text, brace.closer..brace.closer + 1, "}"))?;
            let closed = Part::of(&text);
            let Some((_, next)) = closed.syntax_error() else { return Some(text) };
            error = next.start as usize;
        }
        loop {
            // No stub can stand for a member, so that is only blanked.
            let trial = self.best_trial(&text, error, stub).or_else(|| {
                has_members.then(|| self.best_trial(&text, error, |_, _| String::new()))?
            })?;
            is_sure &= is_plain_statement(text.as_bytes(), &trial.stub);
            self.stubs.push(span(&trial.stub, offset));
            text = trial.text;
            let Some(next) = trial.next_error else { break };
            error = next.1.start as usize;
            later_errors.extend(is_sure.then(|| placed(next)));
        }
        self.errors.append(&mut later_errors);
        Some(text)
    }
}

/// Declarations that keep the names of a blanked one, so that their uses stay silent.
fn placeholders(text: &[u8], at: Span) -> impl Iterator<Item = Arc<Declaration>> {
    let start =
        tokens(text).find(|(_, token)| is_declaring(token)).map_or(text.len(), |(start, _)| start);
    let exported = word_at(text, start) == b"export";
    declared_names(&text[start..]).into_iter().map(move |name| {
        Arc::new(Declaration {
            parent: None,
            kind: DeclKind::Refused,
            name: name.into(),
            header: Header { exported, ..Header::default() },
            body: Body::default(),
            spans: [at].into(),
            findings: Vec::new(),
        })
    })
}

/// What a file holds apart from its syntax errors. The first part has all faults and directives, with
/// the syntax errors first. `parse` may remember its results, so that an edit costs one declaration.
pub fn recover(source: &str, parse: impl Fn(&str) -> Arc<Part>) -> Option<Parts> {
    let mut recovery = Recovery {
        trial_bytes_left: TRIAL_BYTES,
        errors: Vec::new(),
        stubs: Vec::new(),
        lost: Vec::new(),
    };
    let mut parts = Parts::new();
    for range in declarations(source.as_bytes()).into_iter().filter(|range| !range.is_empty()) {
        let (text, offset) = (&source[range.clone()], range.start as u32);
        let mut part = parse(text);
        if let Some(error) = part.syntax_error().cloned() {
            let earlier = recovery.stubs.len();
            let Some(mended) = recovery.mended(text, range.start, error) else {
                recovery.lost.push(span(&range, 0));
                continue;
            };
            let inside = |stub: &Span| Span { start: stub.start - offset, end: stub.end - offset };
            let mut stubs: Vec<_> = recovery.stubs[earlier..].iter().map(inside).collect();
            stubs.sort_by_key(|stub| stub.start);
            part = Arc::new(Part::with_stubs(&mended, &stubs));
        }
        parts.push((offset, part));
    }
    if recovery.errors.is_empty() || parts.iter().any(|(_, part)| part.failed) {
        return None;
    }
    let mut head = Part { faults: recovery.errors, ..Part::default() };
    head.starts_with_directive = parts.first().is_some_and(|(_, it)| it.starts_with_directive);
    for (offset, part) in &parts {
        head.faults.extend(part.faults.iter().map(|(it, at)| (it.clone(), at.shifted(*offset))));
        let directives = part.directives.iter().map(|(it, at)| (it.clone(), at.shifted(*offset)));
        head.directives.extend(directives);
    }
    let text_of = |span: &Span| &source.as_bytes()[span.range()];
    let unread = recovery.lost.iter().chain(&recovery.stubs).flat_map(|span| tokens(text_of(span)));
    head.unread_words =
        unread.filter_map(|(_, word)| str::from_utf8(word).ok()).map(Name::new).collect();
    let lost = recovery.lost.iter().flat_map(|span| placeholders(text_of(span), *span));
    let mut tail = Part { declarations: lost.collect(), ..Part::default() };
    tail.extents.resize(tail.declarations.len(), Span::default());
    Some([(0, Arc::new(head))].into_iter().chain(parts).chain([(0, Arc::new(tail))]).collect())
}
