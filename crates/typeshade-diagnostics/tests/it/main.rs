//! Positions, codes and rendering.

use std::sync::Arc;

use typeshade_diagnostics::*;

const FAULT: Origin = Origin { item: 7, node: 0 };
const CAUSE: Origin = Origin { item: 7, node: 1 };

/// A program of one file, in which the two origins are the first occurrences of these words.
fn sources(text: &str, words: [&str; 2]) -> SourceMap {
    let spans = words.map(|word| {
        let start = text.find(word).unwrap() as u32;
        Span { start, end: start + word.len() as u32 }
    });
    let source = SourceFile::new("main.ts".into(), text.into());
    let items = [(FAULT.item, (0, Arc::from(spans)))].into_iter().collect();
    SourceMap { files: vec![Arc::new(FileMap { source, items })] }
}

fn finding(origin: Origin) -> Finding {
    Finding::error(Code::UnknownFunction, origin, "`sine` is not declared", "write `sin`")
}

#[test]
fn lines_end_in_three_ways_and_columns_count_characters() {
    let text = "\u{feff}a\nb\r\nc\ré😀d";
    let file = SourceFile::new("main.ts".into(), text.into());
    let place = |letter| file.location(text.find(letter).unwrap() as u32).to_string();
    assert_eq!(
        ['a', 'b', 'c', 'd'].map(place),
        ["main.ts:1:1", "main.ts:2:1", "main.ts:3:1", "main.ts:4:3"]
    );
    assert_eq!(file.location(text.find('😀').unwrap() as u32 + 1).column, 2);
    assert_eq!(file.location(u32::MAX).to_string(), "main.ts:4:4");
}

#[test]
fn a_diagnostic_underlines_its_fault_and_gives_its_remedy() {
    let diagnostic =
        sources("let a;\nlet b = sine(a);\n", ["sine", "a;"]).diagnostic(&finding(FAULT));
    let expected = "\
error[TS8004]: `sine` is not declared
 --> main.ts:2:9
  |
2 | let b = sine(a);
  |         ^^^^
  |
  = help: write `sin`";
    assert_eq!(diagnostic.to_string(), expected);
    assert_eq!((diagnostic.end_line, diagnostic.end_column), (2, 13));
    assert!(diagnostic.render(true).contains('\u{1b}'));
}

#[test]
fn a_cause_gives_its_line_and_generated_code_points_at_the_top() {
    let sources = sources("\n\nfirst\nsecond", ["second", "first"]);
    let message = format!("written on line {}", Finding::CAUSE_LINE);
    let caused = Finding::warning(Code::LostWrite, FAULT, message, "").caused_by(CAUSE);
    assert_eq!(sources.diagnostic(&caused).message, "written on line 3");
    assert!(!sources.diagnostic(&caused).is_error());
    assert_eq!(sources.locate(Origin::GENERATED), None);
    assert_eq!(sources.diagnostic(&finding(Origin::GENERATED)).location.to_string(), "main.ts:1:1");
}

#[test]
fn a_long_line_is_cut_around_its_fault() {
    let text = format!("{0}sine{0}", "é".repeat(10_000));
    let diagnostic = sources(&text, ["sine", "é"]).diagnostic(&finding(FAULT));
    assert_eq!((diagnostic.location.column, &*diagnostic.excerpt[1]), (10_001, "sine"));
    assert!(diagnostic.excerpt.concat().chars().count() < 500);
}

#[test]
fn a_file_without_its_text_still_has_its_positions_and_quotes() {
    let excerpt = |start, line, text: &str| Excerpt { start, line, column: 5, text: text.into() };
    let excerpts =
        vec![(1, excerpt(90, 9, "")), (2, excerpt(40, 4, "n + 1")), (3, excerpt(40, 4, "n"))];
    let sources =
        SourceMap { files: vec![Arc::new(FileMap::of_excerpts("main.ts".into(), excerpts))] };
    let origins = [1, 2, 3].map(|item| Origin { item, node: 0 });
    assert_eq!(origins.map(|origin| sources.locate(origin).unwrap().line), [9, 4, 4]);
    assert_eq!(origins.map(|origin| sources.text(origin).unwrap()), ["", "n + 1", "n"]);
    assert!(sources.diagnostic(&finding(origins[0])).to_string().contains("--> main.ts:9:5"));
}

#[test]
fn codes_rise_and_are_read_back_from_their_spelling() {
    assert!(Code::ALL.is_sorted());
    for code in Code::ALL {
        assert_eq!(Code::try_from(code.to_string().to_lowercase()), Ok(*code));
    }
    assert!(Code::try_from("TS7999".to_owned()).is_err());
}
