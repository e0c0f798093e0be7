//! The comment above a function that holds the inputs of its run.

use typeshade::analysis::{Span, tokens};

use crate::lines::Lines;
use crate::view::Declared;

pub const INPUTS_MARK: &str = "// typeshade: run";

/// The blank lines, comments and decorators above a function, the nearest first, each with its offset.
pub fn preamble<'l>(lines: &'l Lines, function: &Declared) -> impl Iterator<Item = (u32, &'l str)> {
    let earlier = function.tables.symbols.iter().map(|symbol| symbol.extent.end);
    let floor = earlier.filter(|end| *end <= function.extent.start).max().unwrap_or(0);
    let above = (0..lines.position(function.extent.start).line).rev().map(|line| lines.line(line));
    above.take_while(move |(start, line)| {
        *start >= floor && line.trim_start().chars().next().is_none_or(|it| "/*@".contains(it))
    })
}

/// The JSON of that comment, with its offset.
pub fn written_inputs<'l>(lines: &'l Lines, function: &Declared) -> Option<(u32, &'l str)> {
    preamble(lines, function).find_map(|(start, line)| {
        let json = line.trim_start().strip_prefix(INPUTS_MARK)?;
        Some((start + (line.len() - json.len()) as u32, json))
    })
}

/// Where that comment names a parameter, without the quotes.
pub fn mention(parameter: &Declared) -> Option<Span> {
    let lines = Lines::new(parameter.tables.text.clone());
    let (start, json) = written_inputs(&lines, &parameter.parent()?)?;
    let mut depth = 0;
    let all: Vec<_> = tokens(json).collect();
    let key = all.windows(2).find(|pair| {
        depth += i32::from(pair[0].1 == "{") - i32::from(pair[0].1 == "}");
        depth == 1 && pair[0].1 == format!("\"{}\"", parameter.name) && pair[1].1 == ":"
    })?;
    Some(Span { start: key[0].0.start + 1, end: key[0].0.end - 1 }.shifted(start))
}
