//! Steps over words, comments and strings, for the code that looks at text before oxc does.

pub fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0u8;
        while byte < 0x80 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

pub fn word_at(text: &[u8], start: usize) -> &[u8] {
    let rest = &text[start.min(text.len())..];
    &rest[..rest.iter().position(|byte| !is_word_byte(*byte)).unwrap_or(rest.len())]
}

fn is_line_end(rest: &[u8]) -> bool {
    matches!(rest, [b'\n' | b'\r', ..] | [0xe2, 0x80, 0xa8 | 0xa9, ..])
}

/// The offset of the next byte that is neither white space nor in a comment.
pub fn skip_trivia(text: &[u8], mut at: usize) -> usize {
    loop {
        match text[at.min(text.len())..] {
            [b' ' | b'\t'..=b'\r', ..] => at += 1,
            [0xc2, 0xa0, ..] => at += 2,
            [0xef, 0xbb, 0xbf, ..] | [0xe2, 0x80, 0x80..=0x8b | 0xa8 | 0xa9, ..] => at += 3,
            [b'/', b'/', ..] => {
                at = (at..text.len()).find(|&end| is_line_end(&text[end..])).unwrap_or(text.len())
            }
            [b'/', b'*', ..] => {
                at = text[at + 2..]
                    .windows(2)
                    .position(|pair| pair == b"*/")
                    .map_or(text.len(), |end| at + end + 4);
            }
            _ => return at,
        }
    }
}

/// The offset past a string or regular expression that starts at `at`, or of its line's end.
pub fn skip_quoted(text: &[u8], mut at: usize) -> usize {
    let quote = text[at];
    at += 1;
    while at < text.len() && text[at] != quote && text[at] != b'\n' {
        at +=
            if text[at..].starts_with(b"\\\r\n") { 3 } else { 1 + usize::from(text[at] == b'\\') };
    }
    (at + 1).min(text.len())
}

/// The offset past a template's text, and whether a substitution opens there.
pub fn skip_template_text(text: &[u8], mut at: usize) -> (usize, bool) {
    loop {
        match text[at.min(text.len())..] {
            [] => return (text.len(), false),
            [b'`', ..] => return (at + 1, false),
            [b'$', b'{', ..] => return (at + 2, true),
            [b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}

/// The words and the other bytes of a text, without its comments and strings.
pub fn tokens(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = skip_trivia(text, at);
        at = match *text.get(start)? {
            b'"' | b'\'' => skip_quoted(text, start),
            b'`' => {
                let mut rest = (start + 1, true);
                while rest.1 {
                    rest = skip_template_text(text, rest.0);
                }
                rest.0
            }
            byte if is_word_byte(byte) => start + word_at(text, start).len(),
            _ => start + 1,
        };
        Some((start, &text[start..at]))
    })
}

pub fn nesting(token: &[u8]) -> isize {
    match token {
        b"(" | b"[" | b"{" => 1,
        b")" | b"]" | b"}" => -1,
        _ => 0,
    }
}

/// The width of the white space before a token, if the token starts its line.
pub fn indentation(text: &[u8], at: usize) -> Option<usize> {
    let width = text[..at].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    matches!(text[..at - width].last(), None | Some(b'\n' | b'\r')).then_some(width)
}
