//! What the tokens before a cursor say, whether or not they parse.

use typeshade::analysis::{Span, tokens};

pub type Token<'t> = (Span, &'t str);

fn is_word_character(character: char) -> bool {
    unicode_ident::is_xid_continue(character) || character == '$'
}

pub fn is_word(text: &str) -> bool {
    let starts_well = |first| unicode_ident::is_xid_start(first) || matches!(first, '_' | '$');
    text.starts_with(starts_well) && text.chars().all(is_word_character)
}

/// The name that a cursor touches, with any `#`. It is empty if there is none.
pub fn word_at(text: &str, offset: u32) -> Span {
    let (before, after) = text.split_at(text.floor_char_boundary(offset as usize));
    let before = before.trim_end_matches(is_word_character);
    let start = before.strip_suffix('#').unwrap_or(before).len();
    let end = text.len() - after.trim_start_matches(is_word_character).len();
    Span { start: start as u32, end: end as u32 }
}

/// The strings that a file starts with, and their semicolons.
pub fn directives(text: &str) -> impl Iterator<Item = Token<'_>> {
    tokens(text).take_while(|(_, token)| token.starts_with(['"', '\'']) || *token == ";")
}

/// The tokens of a text, with those of a template's substitutions in place of the template.
pub fn code_tokens(text: &str) -> Vec<Token<'_>> {
    let mut found = Vec::new();
    for (span, token) in tokens(text) {
        if !token.starts_with('`') {
            found.push((span, token));
            continue;
        }
        for (at, _) in token.match_indices("${") {
            let code = token[at..].split(['}', '`']).next().unwrap_or_default();
            found.extend(
                tokens(code).map(|(inner, it)| (inner.shifted(span.start + at as u32), it)),
            );
        }
    }
    found
}

/// The commas among the type arguments that some tokens end with.
fn commas_in_type_arguments(tokens: &[Token<'_>]) -> Option<u32> {
    let (mut depth, mut commas) = (0, 0);
    for (_, token) in tokens.iter().rev() {
        match *token {
            ">" => depth += 1,
            _ if depth == 0 => break,
            "<" if depth == 1 => return Some(commas),
            "<" => depth -= 1,
            "," => commas += 1,
            "(" | ")" | "=" | ";" | "{" | "}" | "&" | "?" => break,
            _ => {}
        }
    }
    None
}

/// A bracket that is still open.
#[derive(Clone, Copy)]
pub struct Opener {
    /// Its position among the tokens.
    pub at: usize,
    pub closer: char,
    /// Whether it is a brace that holds statements or members.
    pub is_block: bool,
    pub commas: u32,
    pub semicolons: u32,
}

/// The tokens up to a cursor, and the brackets that they leave open, the innermost last.
pub struct Before<'t> {
    pub tokens: Vec<Token<'t>>,
    pub open: Vec<Opener>,
    text: &'t str,
}

impl<'t> Before<'t> {
    pub fn of(text: &'t str, offset: u32) -> Before<'t> {
        let text = &text[..text.floor_char_boundary(offset as usize)];
        let tokens: Vec<_> = tokens(text).collect();
        let mut open: Vec<Opener> = Vec::new();
        let previous = |at: usize| at.checked_sub(1).map_or("", |at| tokens[at].1);
        for (at, (_, token)) in tokens.iter().enumerate() {
            let opener =
                |closer, is_block| Opener { at, closer, is_block, commas: 0, semicolons: 0 };
            match *token {
                "(" => {
                    if let (Some(outer), Some(commas)) =
                        (open.last_mut(), commas_in_type_arguments(&tokens[..at]))
                    {
                        outer.commas = outer.commas.saturating_sub(commas);
                    }
                    open.push(opener(')', false));
                }
                "[" => open.push(opener(']', false)),
                "{" => {
                    let is_label = |outer: &Opener| outer.is_block && previous(at) == ":";
                    let follows_operator = matches!(
                        previous(at),
                        "=" | "(" | "," | ":" | "[" | "?" | "return" | "const" | "let" | "import"
                    );
                    open.push(opener('}', !follows_operator || open.last().is_some_and(is_label)));
                }
                "}" => open.truncate(open.iter().rposition(|it| it.closer == '}').unwrap_or(0)),
                ")" | "]" => _ = open.pop_if(|it| it.closer != '}'),
                "," => open.last_mut().into_iter().for_each(|it| it.commas += 1),
                ";" => {
                    // It ends a statement that left brackets open.
                    while open.pop_if(|it| it.closer != '}' && previous(it.at) != "for").is_some() {
                    }
                    open.last_mut().into_iter().for_each(|it| it.semicolons += 1);
                }
                _ => {}
            }
        }
        Before { tokens, open, text }
    }

    /// The text of the token so many before a position.
    pub fn back(&self, from: usize, steps: usize) -> &'t str {
        from.checked_sub(steps).map_or("", |at| self.tokens[at].1)
    }

    /// The text of the last token, or of one so many before it.
    pub fn last(&self, skipped: usize) -> &'t str {
        self.back(self.tokens.len(), skipped + 1)
    }

    /// Whether the cursor is in a comment: a word that stood there would be no token.
    pub fn is_in_comment(&self) -> bool {
        let last = self.tokens.last().map_or(0, |(span, _)| span.start as usize);
        let count = usize::from(!self.tokens.is_empty());
        let with_word = format!("{} x", &self.text[last..]);
        self.open_string().is_none() && tokens(&with_word).count() == count
    }

    /// The offset of the first character of the string that the cursor is in.
    pub fn open_string(&self) -> Option<u32> {
        let (span, token) = self.tokens.last()?;
        let quote = token.chars().next().filter(|first| matches!(first, '"' | '\'' | '`'))?;
        let is_closed =
            token.len() > 1 && token.ends_with(quote) || quote != '`' && token.ends_with('\n');
        (!is_closed).then_some(span.start + 1)
    }

    /// The position of the bracket that the one at a position closes.
    pub fn opener_of(&self, closer: usize, [opening, closing]: [&str; 2]) -> Option<usize> {
        let mut depth = 0;
        (0..=closer).rev().find(|at| {
            depth += i32::from(self.tokens[*at].1 == closing);
            depth -= i32::from(self.tokens[*at].1 == opening);
            depth == 0
        })
    }

    /// Where the chain such as `a.b(c)[d].` starts that the tokens end with.
    pub fn chain_start(&self) -> Option<u32> {
        let mut at = self.tokens.len();
        loop {
            at = match self.back(at, 1) {
                "." | "!" | "#" => at - 1,
                "?" if self.tokens.get(at).is_some_and(|(_, next)| *next == ".") => at - 1,
                ")" => self.opener_of(at - 1, ["(", ")"])?,
                "]" => self.opener_of(at - 1, ["[", "]"])?,
                word if is_word(word) && !matches!(word, "return" | "if" | "while" | "else") => {
                    at -= 1;
                    if !matches!(self.back(at, 1), "." | "#") {
                        at -= usize::from(self.back(at, 1) == "new");
                        break;
                    }
                    at
                }
                _ => break,
            };
        }
        Some(self.tokens.get(at)?.0.start)
    }
}
