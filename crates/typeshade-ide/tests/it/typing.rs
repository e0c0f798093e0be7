//! Types each golden from its first character to its last.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use typeshade::{Compiler, Disk, Options};
use typeshade_ide::{Ide, Language, Span};

/// One keystroke in so many is checked, and of those one in so many gets every query.
/// `TYPESHADE_KEYSTROKES=1` makes both 1.
const STRIDES: [u32; 2] = [61, 8];

fn goldens() -> Vec<PathBuf> {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../goldens").canonicalize().unwrap();
    let files = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(|it| it.unwrap().into_path());
    files.filter(|path| path.to_string_lossy().ends_with(".shade.ts")).collect()
}

fn ask_everything(ide: &mut Ide, path: &Path, text: &str, offset: u32) {
    let mut spans = vec![ide.completions(path, offset, Vec::new).span];
    spans.extend(ide.hover(path, offset).map(|hover| hover.span));
    spans.extend(ide.hints(path).iter().map(|hint| Span { start: hint.offset, end: hint.offset }));
    spans.extend(ide.highlights(path).iter().map(|highlight| highlight.span));
    spans.extend(ide.outline(path).iter().flat_map(|item| [item.span, item.extent]));
    spans.extend(ide.references_in_file(path, offset).iter().map(|it| it.place.span));
    let fixes = ide.fixes(path, Span { start: offset, end: offset }, Vec::new);
    spans.extend(fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span));
    ide.signature_help(path, offset);
    ide.definitions(path, offset);
    _ = ide.output(path, offset, Language::Wgsl);
    for span in spans {
        assert!(text.get(span.range()).is_some(), "{span:?} is not in {}:\n{text}", path.display());
    }
}

fn has_the_diagnostics_of_check(ide: &mut Ide, path: &Path, text: &str) {
    let mut compiler = Compiler::with_host(Options::default(), Disk);
    compiler.set_file(path, text);
    let fresh = compiler.compile(path);
    let expected = fresh.as_ref().map_or_else(|error| error.diagnostics(), |it| it.warnings());
    let expected: Vec<_> =
        expected.iter().map(|it| (it.code, it.location.line, it.message.clone())).collect();
    let problems = ide.check(path).to_vec().into_iter();
    let line = |path: &Path, span: Span| ide.lines(path).unwrap().position(span.start).line + 1;
    let found: Vec<_> = problems.map(|it| (it.code, line(&it.path, it.span), it.message)).collect();
    assert_eq!(found, expected, "{}:\n{text}", path.display());
}

#[test]
fn typing_a_golden_never_panics_and_ends_with_the_diagnostics_of_check() {
    let strides =
        std::env::var("TYPESHADE_KEYSTROKES").map_or(STRIDES, |it| [it.parse().unwrap(); 2]);
    let goldens = goldens();
    assert!(goldens.len() > 300);
    goldens.par_iter().enumerate().for_each(|(seed, path)| {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let source = std::fs::read_to_string(path).unwrap();
        let mut ide = Ide::with_host(Options::default(), Disk);
        for (end, _) in source.char_indices() {
            if random.u32(..strides[0]) == 0 {
                ide.set_file(path, &source[..end]);
                ide.check(path);
                if random.u32(..strides[1]) == 0 {
                    ask_everything(&mut ide, path, &source[..end], end as u32);
                    has_the_diagnostics_of_check(&mut ide, path, &source[..end]);
                }
            }
        }
        ide.set_file(path, &*source);
        ask_everything(
            &mut ide,
            path,
            &source,
            source.floor_char_boundary(random.usize(..source.len())) as u32,
        );
        has_the_diagnostics_of_check(&mut ide, path, &source);
    });
}
