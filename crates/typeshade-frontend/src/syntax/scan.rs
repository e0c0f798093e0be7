//! One quick look at the text before oxc sees it.
//!
//! oxc recurses without a bound, and refuses decorators on functions. So this finds how deep a
//! parse can go, and where such decorators stand. It skips strings and comments and counts
//! brackets; it parses nothing.

use std::ops::Range;

use super::lexing::{is_word_byte, skip_quoted, skip_template_text, skip_trivia, word_at};
use crate::limits;

/// The most tokens that may wait for an operand at once. oxc takes a few frames for each.
const PENDING_LIMIT: usize = 40_000;

#[derive(Default)]
pub struct Scan {
    /// A bound on how deep oxc will recurse.
    pub depth: usize,
    /// Decorators that TypeScript does not allow, each with the offset of the declaration after it.
    pub decorators: Vec<(Range<usize>, usize)>,
}

/// One open bracket.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The opening byte; a backquote for the `${` of a template.
    opener: u8,
    /// Tokens in it that may still be waiting for what follows them.
    pending: usize,
    /// Those of them that a comma does not end: `<`, and statement keywords.
    lasting: usize,
}

/// The offset of the declaration's keyword, if what starts at `at` is a declaration but no class.
fn declaration_at(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        let word = word_at(text, at);
        let next = skip_trivia(text, at + word.len());
        // A field may be called `type` or `function`, but then no name follows.
        let named = text
            .get(next)
            .is_some_and(|byte| is_word_byte(*byte) || matches!(byte, b'*' | b'{' | b'[' | b'@'));
        match word {
            b"export" | b"default" if named => at = next,
            b"async" | b"declare" if named => return declaration_at(text, next).map(|_| at),
            b"function" | b"const" | b"let" | b"var" | b"enum" | b"interface" | b"type"
            | b"namespace" => {
                return named.then_some(at);
            }
            _ => return None,
        }
    }
}

/// Scans a file, or gives the offset at which it nests too deeply.
pub fn scan(source: &str) -> Result<Scan, usize> {
    let text = source.as_bytes();
    let mut found = Scan::default();
    let mut outer: Vec<Level> = Vec::new();
    let mut level = Level::default();
    let mut outer_pending = 0;
    let mut after_operand = false;
    // The decorators read so far, and the start and bracket depth of one whose arguments are open.
    let mut run: Vec<Range<usize>> = Vec::new();
    let mut open_decorator: Option<(usize, usize)> = None;
    let mut at = if text.starts_with(b"#!") {
        text.iter().position(|byte| *byte == b'\n').unwrap_or(0)
    } else {
        0
    };
    loop {
        let Some(&byte) = text.get(at) else { return Ok(found) };
        if byte <= b' ' {
            at += 1;
            continue;
        }
        if let Some(next) =
            (byte == b'/' || byte >= 0x80).then(|| skip_trivia(text, at)).filter(|next| *next > at)
        {
            at = next;
            continue;
        }
        let start = at;
        if !run.is_empty()
            && open_decorator.is_none()
            && byte != b'@'
            && word_at(text, at) != b"export"
        {
            let target = declaration_at(text, at);
            found.decorators.extend(run.drain(..).filter_map(|span| Some((span, target?))));
        }
        at += 1;
        let mut opened = None;
        let was_operand = std::mem::replace(&mut after_operand, true);
        match byte {
            _ if is_word_byte(byte) => {
                let word = word_at(text, start);
                at = start + word.len();
                match word {
                    b"if" | b"else" | b"for" | b"while" | b"do" | b"with" => {
                        level.lasting += 1;
                        after_operand = false;
                    }
                    b"new" | b"typeof" | b"void" | b"delete" | b"await" | b"yield" | b"keyof"
                    | b"readonly" | b"unique" | b"infer" | b"extends" | b"return" | b"case"
                    | b"in" | b"of" | b"export" => {
                        level.pending += 1;
                        after_operand = false;
                    }
                    // A word after an operand starts a statement in a file without semicolons.
                    b"const" | b"let" | b"function" if was_operand => {
                        (level.pending, level.lasting) = (0, 0)
                    }
                    _ => {}
                }
            }
            b'"' | b'\'' => at = skip_quoted(text, start),
            b'/' if !was_operand => at = skip_quoted(text, start),
            b'(' | b'[' | b'{' => opened = Some(byte),
            b')' | b']' | b'}' | b'`' => {
                let in_template = byte == b'`' || level.opener == b'`';
                if byte != b'`' {
                    level = outer.pop().unwrap_or(level);
                    outer_pending -= (level.pending + level.lasting).min(outer_pending);
                }
                if in_template {
                    let (end, substitutes) = skip_template_text(text, at);
                    (at, opened) = (end, substitutes.then_some(b'`'));
                }
                if let Some((first, _)) = open_decorator.take_if(|(_, depth)| *depth == outer.len())
                {
                    run.push(first..at);
                }
            }
            b'@' if open_decorator.is_none() => {
                at += text[at..]
                    .iter()
                    .take_while(|byte| is_word_byte(**byte) || **byte == b'.')
                    .count();
                level.pending += 1;
                match text.get(skip_trivia(text, at)) {
                    Some(b'(') => open_decorator = Some((start, outer.len())),
                    _ => run.push(start..at),
                }
            }
            _ => {
                after_operand =
                    was_operand && matches!(text[start..], [b'+', b'+', ..] | [b'-', b'-', ..]);
                match byte {
                    b';' if word_at(text, skip_trivia(text, at)) != b"else" => {
                        (level.pending, level.lasting) = (0, 0)
                    }
                    b',' => level.pending = 0,
                    b'<' => level.lasting += 1,
                    b'.' if level.opener != 0 && level.opener != b'{' => {}
                    b'+' | b'-' if after_operand => at += 1,
                    // oxc reads a chain of left-associative operators in a loop.
                    b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' if was_operand => {}
                    _ => level.pending += 1,
                }
            }
        }
        if let Some(opener) = opened {
            outer_pending += level.pending + level.lasting;
            outer.push(std::mem::replace(&mut level, Level { opener, ..Level::default() }));
            after_operand = false;
        }
        let pending = outer_pending + level.pending + level.lasting;
        if outer.len() > limits::BRACKET_DEPTH || pending > PENDING_LIMIT {
            return Err(start);
        }
        found.depth = found.depth.max(pending + 2 * outer.len());
    }
}
