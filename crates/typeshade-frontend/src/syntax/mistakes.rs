//! Names the common mistakes behind a syntax error, which oxc only knows by where it gave up.

use typeshade_diagnostics::Span;

use super::lexing::{indentation, is_word_byte, tokens};
use crate::faults::{SourceFault, Suggestion};

const KEYWORDS: [&str; 14] = [
    "break",
    "class",
    "const",
    "continue",
    "else",
    "enum",
    "export",
    "function",
    "import",
    "interface",
    "let",
    "return",
    "switch",
    "while",
];
/// What starts a declaration in GLSL, HLSL and WGSL.
const FOREIGN_WORDS: [&str; 14] = [
    "float", "int", "uint", "bool", "double", "void", "vec2", "vec3", "vec4", "mat2", "mat3",
    "mat4", "fn", "struct",
];

/// A `{` without its `}`.
pub struct OpenBrace {
    pub opener: usize,
    /// The last byte before the text that is indented as if the block had ended.
    pub closer: usize,
}

/// The brace of a declaration that is left open, going by indentation.
pub fn unclosed_brace(text: &[u8]) -> Option<OpenBrace> {
    let balance =
        tokens(text).map(|(_, token)| i32::from(token == b"{") - i32::from(token == b"}"));
    if balance.sum::<i32>() != 1 {
        return None;
    }
    let is_indented = tokens(text).any(|(at, _)| indentation(text, at) > Some(0));
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut line_indentation = 0;
    for (at, token) in tokens(text) {
        let starts_line = indentation(text, at);
        line_indentation = starts_line.unwrap_or(line_indentation);
        if let (Some(width), Some(&(opener, outer))) = (starts_line, open.last())
            && is_indented
            && (width < outer || width == outer && !matches!(token, b"}" | b"case" | b"default"))
        {
            return Some(OpenBrace { opener, closer: at - 1 });
        }
        match token {
            b"{" => open.push((at, line_indentation)),
            b"}" => _ = open.pop(),
            _ => {}
        }
    }
    open.first().map(|&(opener, _)| OpenBrace { opener, closer: text.len() - 1 })
}

/// A better account of a syntax error, if the text just before it shows a common mistake.
pub fn explained(text: &[u8], (fault, at): (SourceFault, Span)) -> (SourceFault, Span) {
    let before: Vec<_> = tokens(text).take_while(|(start, _)| *start < at.start as usize).collect();
    let span = |start: usize, token: &[u8]| Span {
        start: start as u32,
        end: (start + token.len()) as u32,
    };
    match before[..] {
        [.., (start, dot @ b"."), (next, _)] if indentation(text, next).is_some() => {
            (SourceFault::NothingAfterDot, span(start, dot))
        }
        [.., (start, token)] if is_word_byte(token[0]) => {
            let word = String::from_utf8_lossy(token);
            let has_suffix = token[0].is_ascii_digit() && word.ends_with(['f', 'u', 'i', 'h']);
            let suggestion = Suggestion::of(&word, KEYWORDS);
            let better = match &*word {
                _ if has_suffix => SourceFault::NumberSuffix,
                word if FOREIGN_WORDS.contains(&word) => {
                    SourceFault::ForeignDeclaration { word: word.into() }
                }
                word if word.len() > 3
                    && !KEYWORDS.contains(&word)
                    && matches!(suggestion, Suggestion::Similar(_))
                    && starts_statement(&before) =>
                {
                    SourceFault::MistypedKeyword { word: word.into(), suggestion }
                }
                _ => return (fault, at),
            };
            (better, span(start, token))
        }
        _ => (fault, at),
    }
}

/// Whether the last of some tokens stands where a keyword could.
fn starts_statement(tokens: &[(usize, &[u8])]) -> bool {
    matches!(tokens, [_] | [.., (_, b";" | b"{" | b"}" | b")" | b"export"), _])
}
