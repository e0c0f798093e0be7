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
