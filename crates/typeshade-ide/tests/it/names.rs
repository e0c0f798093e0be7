use typeshade_ide::{Item, Kind};

use crate::editor::{Editor, main_path};

const MAIN: &str = "import { half as halve, Cell } from './lib.shade.ts';
export function f(cell: Cell<f32>): f32 { return halve(cell.value) + hal‸ve(1.); }";
const LIBRARY: &str = "export function half(x: f32): f32 { return x / 2; }
export class Cell<T> { constructor(public value: T) {} }";

#[test]
fn a_name_leads_into_its_file_and_back_to_every_use() {
    let mut editor = Editor::with_library(MAIN, LIBRARY);
    let found = editor.ide.definitions(editor.path, editor.offset);
    let [place] = &found[..] else { panic!("{found:?}") };
    assert!(place.path.ends_with("lib.shade.ts"));
    assert!(
        editor.ide.text(&place.path).unwrap()[place.span.start as usize..].starts_with("half(x")
    );

    let references = editor.ide.references(&place.path, place.span.start, Vec::new);
    let words = references
        .iter()
        .map(|it| editor.ide.text(&it.place.path).unwrap()[it.place.span.range()].to_owned());
    assert_eq!(words.collect::<Vec<_>>(), ["half", "half", "halve", "halve", "halve"]);
    assert_eq!(references.iter().filter(|it| it.is_declaration).count(), 1);
    assert_eq!(editor.ide.references_in_file(editor.path, editor.offset).len(), 4);
}

#[test]
fn a_specifier_leads_to_its_file() {
    let mut editor = Editor::with_library("import { half } from './li‸b.shade.ts';", LIBRARY);
    assert!(editor.ide.definitions(editor.path, editor.offset)[0].path.ends_with("lib.shade.ts"));
}

#[test]
fn the_outline_nests_members_and_local_functions() {
    fn shown(items: &[Item]) -> String {
        let one =
            |item: &Item| format!("{}[{}]", item.name, shown(&item.children)).replace("[]", "");
        items.iter().map(one).collect::<Vec<_>>().join(" ")
    }
    let mut editor = Editor::with_library(
        "import { half } from './lib.shade.ts'; const A = 1, B = 2; enum E { X }
         namespace N { export class C { v = 1.; constructor(public w: f32) {} m() { const k = 1; const g = () => k; } } }",
        LIBRARY,
    );
    let outline = editor.ide.outline(editor.path);
    assert_eq!(shown(&outline), "A B E[X] N[C[v constructor w m[g]]]");
    assert_eq!(editor.text(outline[2].extent), "enum E { X }");
    let found = editor.ide.search("CL", Vec::new);
    assert_eq!(found.iter().map(|(_, item)| &*item.name).collect::<Vec<_>>(), ["Cell"]);
}

#[test]
fn every_name_is_coloured_by_what_it_means() {
    let mut editor =
        Editor::new("const K = 2; function length<T>(v: T): f32 { let n = sin(K); return n; }");
    let found = editor.ide.highlights(main_path());
    let shown: Vec<_> =
        found.iter().map(|it| (editor.text(it.span), it.kind, it.is_predeclared)).collect();
    let expected = [
        ("K", Kind::Constant, false),
        ("length", Kind::Function, false),
        ("T", Kind::TypeParameter, false),
        ("v", Kind::Parameter, false),
        ("T", Kind::TypeParameter, false),
        ("f32", Kind::Type, true),
        ("n", Kind::Variable, false),
        ("sin", Kind::Function, true),
        ("K", Kind::Constant, false),
        ("n", Kind::Variable, false),
    ];
    assert_eq!(shown, expected.map(|(name, kind, is)| (name.to_owned(), kind, is)));
}

#[test]
fn a_member_is_listed_whatever_its_name_starts_with() {
    let mut editor = Editor::new("class S { importance = 1.; import() {} }");
    assert_eq!(editor.ide.outline(editor.path)[0].children.len(), 2);
}
