//! Makes a failing program smaller while it fails in the same way.

use std::ops::Range;

/// Each line, or block of lines, that might be left out.
fn removable(source: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut open = Vec::new();
    let mut start = 0;
    for line in source.split_inclusive('\n') {
        match line.matches('{').count().cmp(&line.matches('}').count()) {
            std::cmp::Ordering::Greater => open.push(start),
            std::cmp::Ordering::Less => {
                spans.extend(open.pop().map(|first| first..start + line.len()))
            }
            std::cmp::Ordering::Equal => spans.push(start..start + line.len()),
        }
        start += line.len();
    }
    spans
}

/// Each bracketed expression, with any callee before it.
fn replaceable(source: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut open = Vec::new();
    for (at, byte) in source.bytes().enumerate() {
        match byte {
            b'(' => open.push(
                source[..at]
                    .trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '.')
                    .len(),
            ),
            b')' => spans.extend(open.pop().map(|first| first..at + 1)),
            _ => {}
        }
    }
    spans
}

pub fn shrink(mut source: String, mut still_fails: impl FnMut(&str) -> bool) -> String {
    loop {
        let before = source.len();
        let lines = removable(&source).into_iter().map(|span| (span, ""));
        let parts = replaceable(&source)
            .into_iter()
            .flat_map(|span| ["a", "true", "ticks"].map(|simpler| (span.clone(), simpler)));
        let mut edits: Vec<_> =
            lines.chain(parts).filter(|(span, simpler)| simpler.len() < span.len()).collect();
        // From the end, and the outer before the inner, so that an edit leaves the others' offsets alone.
        edits.sort_by_key(|(span, _)| (std::cmp::Reverse(span.end), span.start));
        let mut untouched = source.len();
        for (span, simpler) in edits {
            if span.end <= untouched {
                let candidate = [&source[..span.start], simpler, &source[span.end..]].concat();
                if still_fails(&candidate) {
                    (source, untouched) = (candidate, span.start);
                }
            }
        }
        if source.len() == before {
            return source;
        }
    }
}

#[test]
fn only_the_cause_is_left() {
    let source = "keep(one(1), cause(2));\nif (x) {\ndrop();\n}\n".to_owned();
    assert_eq!(
        shrink(source, |text| text.contains("keep(") && text.contains("cause(2)")),
        "keep(a, cause(2));\n"
    );
}
