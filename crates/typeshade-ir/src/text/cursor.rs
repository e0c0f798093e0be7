//! Reads the words, numbers and signs of IR text.

use std::str::FromStr;

use typeshade_diagnostics::SourceFile;

use super::spelling::is_word_character;
use crate::{Literal, Name, Narrow, Scalar};

/// Why text is not a module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct ParseError {
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
    /// What is wrong there.
    pub message: String,
}

pub(super) type Parsed<T> = Result<T, ParseError>;

/// A name, and which of the things with that name is meant, from 1.
pub(super) type Label = (Name, u32);

/// A place in the text, which is never at a blank or a comment. Line ends are not blanks.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    text: &'t str,
    rest: &'t str,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str) -> Cursor<'t> {
        let mut cursor = Cursor { text, rest: text };
        cursor.advance(0);
        cursor
    }

    pub fn offset(self) -> u32 {
        (self.text.len() - self.rest.len()) as u32
    }

    pub fn rest(self) -> &'t str {
        self.rest
    }

    /// Gives so many bytes, and moves past them and any blanks and comment.
    fn advance(&mut self, length: usize) -> &'t str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start_matches([' ', '\t', '\r']);
        if self.rest.starts_with("//") {
            self.rest = self.rest.trim_start_matches(|character| character != '\n');
        }
        taken
    }

    pub fn error(self, message: impl Into<String>) -> ParseError {
        let location = SourceFile::new("".into(), self.text.into()).location(self.offset());
        ParseError { line: location.line, column: location.column, message: message.into() }
    }

    pub fn expected(self, what: &str) -> ParseError {
        self.error(match (self.peek_word(), self.rest.chars().next()) {
            (_, None | Some('\n')) => format!("expected {what}, but the line ends"),
            ("", Some(found)) => format!("expected {what}, but found `{}`", found.escape_debug()),
            (found, _) => format!("expected {what}, but found `{found}`"),
        })
    }

    pub fn is_at(self, sign: &str) -> bool {
        self.rest.starts_with(sign)
    }

    pub fn is_at_number(self) -> bool {
        starts_with_digit(self.rest.strip_prefix('-').unwrap_or(self.rest))
    }

    pub fn is_at_line_end(self) -> bool {
        self.rest.is_empty() || self.is_at("\n")
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        let is_there = self.is_at(sign);
        if is_there {
            self.advance(sign.len());
        }
        is_there
    }

    pub fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    pub fn skip_empty_lines(&mut self) {
        while self.eat("\n") {}
    }

    pub fn end_line(&mut self) -> Parsed<()> {
        if !self.is_at_line_end() {
            return Err(self.expected("the end of the line"));
        }
        self.skip_empty_lines();
        Ok(())
    }

    fn peek_word(self) -> &'t str {
        let length = self.rest.find(|character| !is_word_character(character));
        &self.rest[..length.unwrap_or(self.rest.len())]
    }

    /// The word that comes next, or nothing if it is the name of a local.
    pub fn peek_keyword(self) -> &'t str {
        let word = self.peek_word();
        if is_local_number(&self.rest[word.len()..]) { "" } else { word }
    }

    pub fn keyword(&mut self) -> &'t str {
        self.advance(self.peek_keyword().len())
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.is_at(keyword) && self.peek_keyword() == keyword && self.eat(keyword)
    }

    pub fn expect_keyword(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.expected(&format!("`{keyword}`"))) }
    }

    /// The next word, as `find` knows it.
    pub fn word_among<T>(&mut self, what: &str, find: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        let found = find(self.peek_keyword()).ok_or_else(|| self.expected(what))?;
        self.keyword();
        Ok(found)
    }

    pub fn name(&mut self) -> Parsed<Name> {
        match self.peek_word() {
            "" if self.is_at("`") => self.quoted('`').map(Name::from),
            word if word.is_empty() || starts_with_digit(word) => Err(self.expected("a name")),
            word => Ok(self.advance(word.len()).into()),
        }
    }

    pub fn label(&mut self) -> Parsed<Label> {
        let name = self.name()?;
        Ok((name, if self.eat("'") { self.integer()? } else { 1 }))
    }

    /// The number after a name, if that is a local's.
    pub fn local_number(&mut self) -> Parsed<Option<u32>> {
        (is_local_number(self.rest) && self.eat(".")).then(|| self.integer()).transpose()
    }

    pub fn quoted(&mut self, quote: char) -> Parsed<String> {
        let inside = self.rest.strip_prefix(quote).ok_or_else(|| self.expected("quoted text"))?;
        let length = inside.find([quote, '\n']).filter(|end| inside[*end..].starts_with(quote));
        let length = length.ok_or_else(|| self.error("the quote is not closed on its line"))?;
        let mut pieces = inside[..length].split('\\');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let escape = piece.strip_prefix("u{").and_then(|piece| {
                let (digits, rest) = piece.split_once('}')?;
                Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))
            });
            let (character, rest) = escape.ok_or_else(|| self.error("an escape is `\\u{HEX}`"))?;
            text.push(character);
            text.push_str(rest);
        }
        self.advance(length + 2 * quote.len_utf8());
        Ok(text)
    }

    pub fn integer<T: FromStr>(&mut self) -> Parsed<T> {
        let unsigned = self.rest.strip_prefix('-').unwrap_or(self.rest);
        let after = unsigned.trim_start_matches(|character: char| character.is_ascii_digit());
        let digits = &self.rest[..self.rest.len() - after.len()];
        let number = digits.parse().map_err(|_| self.expected("a whole number in range"))?;
        self.advance(digits.len());
        Ok(number)
    }

    /// `(NUMBER)` after a keyword, if that comes next.
    pub fn number_attribute(&mut self, keyword: &str) -> Parsed<Option<u32>> {
        self.eat_keyword(keyword).then(|| self.bracketed(Cursor::integer)).transpose()
    }

    pub fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let inside = read(self)?;
        self.expect(")").map(|()| inside)
    }

    /// Steps to the next item of a list that has so many already. At its end, it reads `close`.
    pub fn has_item(&mut self, count: usize, close: &str) -> Parsed<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if count > 0 && !self.eat(",") {
            return Err(self.expected(&format!("`,` or `{close}`")));
        }
        Ok(true)
    }

    pub fn is_at_literal(self) -> bool {
        self.is_at_number() || matches!(self.peek_keyword(), "true" | "false" | "bits")
    }

    pub fn literal(&mut self) -> Parsed<Literal> {
        if self.is_at_number() {
            return self.number();
        }
        if !self.eat_keyword("bits") {
            return self.word_among("a literal", |word| word.parse().ok().map(Literal::Bool));
        }
        self.expect("<")?;
        let scalar = self.word_among("a float or a narrow type", |word| {
            let mut types =
                Narrow::ALL.map(Scalar::Narrow).into_iter().chain([Scalar::F32, Scalar::F64]);
            types.find(|scalar| scalar.name() == word)
        })?;
        self.expect(">")?;
        self.bracketed(|cursor| {
            cursor.word_among("its bits, as `0xHEX`", |word| {
                let bits = u64::from_str_radix(word.strip_prefix("0x")?, 16).ok()?;
                Some(Literal::from_bits(scalar, bits)).filter(|lane| lane.bits() == bits)
            })
        })
    }

    fn number(&mut self) -> Parsed<Literal> {
        let suffixed = self
            .rest
            .trim_start_matches(|character| matches!(character, '0'..='9' | '.' | 'e' | '-'));
        let digits = &self.rest[..self.rest.len() - suffixed.len()];
        let lane = match suffixed.chars().next() {
            Some('i') => digits.parse().ok().map(Literal::I32),
            Some('u') => digits.parse().ok().map(Literal::U32),
            Some('f') => digits.parse().ok().map(Literal::F32),
            Some('d') => digits.parse().ok().map(Literal::F64),
            _ => return Err(self.error("a number ends in its type: `i`, `u`, `f` or `d`")),
        };
        let lane =
            lane.ok_or_else(|| self.error(format!("`{digits}` is no number of its type")))?;
        self.advance(digits.len() + 1);
        Ok(lane)
    }
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|character: char| character.is_ascii_digit())
}

fn is_local_number(text: &str) -> bool {
    text.strip_prefix('.').is_some_and(starts_with_digit)
}
