//! What the text has declared so far, and the parts that declarations and bodies share.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_diagnostics::Span;

use super::cursor::{Cursor, Label, Parsed};
use super::spelling::leaf_type;
use crate::*;

/// Types, constants and templates are walked and dropped by plain recursion, so they stay shallow.
const DEPTH_LIMIT: u32 = 128;

/// Where a node comes from if the text does not say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DefaultOrigin {
    /// From its place in the IR text, so that errors point there.
    Text,
    /// From nowhere.
    Generated,
}

pub(super) struct Scope<'t> {
    pub cursor: Cursor<'t>,
    pub structs: FxHashMap<Label, Arc<StructType>>,
    pub globals: FxHashMap<Label, Arc<Global>>,
    pub functions: FxHashMap<Label, Arc<Signature>>,
    pub default_origin: DefaultOrigin,
    /// The nodes that come from the text, which make up [`Scope::TEXT_ITEM`].
    pub spans: Vec<Span>,
}

impl<'t> Scope<'t> {
    pub const TEXT_ITEM: u32 = 0;

    pub fn new(text: &'t str) -> Scope<'t> {
        Scope {
            cursor: Cursor::new(text),
            structs: FxHashMap::default(),
            globals: FxHashMap::default(),
            functions: FxHashMap::default(),
            default_origin: DefaultOrigin::Text,
            spans: Vec::new(),
        }
    }

    /// The origin of the node that began at `start` and has just been read.
    pub fn origin_since(&mut self, start: Cursor<'_>) -> Origin {
        if self.default_origin == DefaultOrigin::Generated {
            return Origin::GENERATED;
        }
        let read = &start.rest()[..(self.cursor.offset() - start.offset()) as usize];
        let end = start.offset() + read.trim_end().len() as u32;
        self.spans.push(Span { start: start.offset(), end });
        Origin { item: Self::TEXT_ITEM, node: self.spans.len() as u32 - 1 }
    }

    /// `@NUMBER`, if it comes next. Each such origin is an item of its own.
    pub fn numbered_origin(&mut self) -> Parsed<Option<Origin>> {
        if !self.cursor.eat("@") {
            return Ok(None);
        }
        let number: u32 = self.cursor.integer()?;
        Ok(Some(Origin { item: number.saturating_add(Self::TEXT_ITEM + 1), node: 0 }))
    }

    /// `@NUMBER:`, if it comes next.
    pub fn origin_prefix(&mut self) -> Parsed<Option<Origin>> {
        let origin = self.numbered_origin()?;
        origin.map_or(Ok(()), |_| self.cursor.expect(":")).map(|()| origin)
    }

    /// `as "NAME"` if it comes next, and else the first name again.
    pub fn alias(&mut self, name: &Name) -> Parsed<Name> {
        if self.cursor.eat_keyword("as") {
            self.cursor.quoted('"').map(Name::from)
        } else {
            Ok(name.clone())
        }
    }

    pub fn global(&mut self) -> Parsed<Arc<Global>> {
        look_up(&mut self.cursor, &self.globals, "global")
    }

    pub fn function(&mut self) -> Parsed<Arc<Signature>> {
        look_up(&mut self.cursor, &self.functions, "function")
    }

    /// The next level of a type, constant or template.
    pub fn deeper(&self, depth: u32) -> Parsed<u32> {
        match depth < DEPTH_LIMIT {
            true => Ok(depth + 1),
            false => Err(self.cursor.error(format!("this is nested more than {DEPTH_LIMIT} deep"))),
        }
    }

    pub fn ty(&mut self) -> Parsed<Type> {
        let ty = self.type_within(0)?;
        self.deeper(ty.depth()).map(|_| ty)
    }

    fn type_within(&mut self, depth: u32) -> Parsed<Type> {
        if self.cursor.eat_keyword("array") {
            self.cursor.expect("<")?;
            let element = self.type_within(self.deeper(depth)?)?;
            let length = self.cursor.eat(",").then(|| self.cursor.integer()).transpose()?;
            self.cursor.expect(">")?;
            return Ok(Type::array(element, length));
        }
        let word = self.cursor.peek_keyword();
        let rest = self.cursor.rest();
        let has_arguments = rest[word.len()..].starts_with('<');
        let end = has_arguments.then(|| rest.find(['>', '\n'])).flatten();
        let spelling = end.map_or(word, |end| &rest[..=end]);
        match leaf_type(spelling) {
            Some(ty) => self.cursor.expect(spelling).map(|()| ty.clone()),
            None if has_arguments => {
                Err(self.cursor.error(format!("there is no type `{}`", spelling.trim_end())))
            }
            None => look_up(&mut self.cursor, &self.structs, "type").map(Type::Struct),
        }
    }

    pub fn value(&mut self, depth: u32) -> Parsed<Value> {
        if !self.cursor.eat("[") {
            return self.cursor.literal().map(Value::Scalar);
        }
        let mut parts = Vec::new();
        while self.cursor.has_item(parts.len(), "]")? {
            parts.push(self.value(self.deeper(depth)?)?);
        }
        Ok(Value::Composite(parts))
    }

    /// `effects(...)`, if it comes next.
    pub fn effects(&mut self) -> Parsed<Option<Effects>> {
        if !self.cursor.eat_keyword("effects") {
            return Ok(None);
        }
        self.cursor.expect("(")?;
        let mut effects = Effects::default();
        let mut count = 0;
        while self.cursor.has_item(count, ")")? {
            count += 1;
            if self.cursor.eat_keyword("uses") {
                effects.uses.insert(self.global()?.id);
            } else if self.cursor.eat_keyword("writes") {
                effects.writes.insert(self.global()?.id);
            } else {
                effects.flags |= self
                    .cursor
                    .word_among("an effect", |word| Effect::from_name(&word.to_uppercase()))?;
            }
        }
        Ok(Some(effects))
    }
}

pub(super) fn look_up<T: Clone>(
    cursor: &mut Cursor<'_>,
    declared: &FxHashMap<Label, T>,
    what: &str,
) -> Parsed<T> {
    let start = *cursor;
    let label = cursor.label()?;
    let found = declared.get(&label).cloned();
    found.ok_or_else(|| start.error(format!("no {what} `{}` is declared before this", label.0)))
}
