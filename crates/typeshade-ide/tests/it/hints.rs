use typeshade_ide::TextEdit;

use crate::editor::Editor;

/// The source has each expected hint between `«` and `»`.
fn has_hints(expected: &str) {
    let source: String = expected.split(['«', '»']).step_by(2).collect();
    let mut editor = Editor::new(&source);
    let insertion = |hint: typeshade_ide::Hint| TextEdit {
        span: typeshade_ide::Span { start: hint.offset, end: hint.offset },
        text: format!("«{}»", hint.label),
    };
    let hints: Vec<_> = editor.ide.hints(editor.path).into_iter().map(insertion).collect();
    assert_eq!(editor.edited(editor.path, &hints), expected);
}

#[test]
fn numbers_show_the_types_that_nobody_wrote() {
    has_hints(
        "const LIMIT = 4;
         class Tally { hits«: i32» = 0; constructor(public rate: number«→ f32») {} bump() { this.hits++; } }
         function next(n: number«→ i32»)«: i32» { return n + 1; }
         export function f(x: f32, v: vec2): f32 {
           let steps«: i32» = 0, sum«: f32» = 0.5;
           const w = v * 2, written: f32 = x, near = x < 1;
           while (steps < LIMIT) { sum += x; steps++; }
           sum += v[next(steps) & 1];
           return sum;
         }",
    );
}

#[test]
fn each_kernel_loop_says_whether_it_is_parallel_and_why_not() {
    has_hints(
        "export function f(a: f32[], b: f32[]) {
           for (let i: u32 = 0; i < a.length; i++) {«parallel» // doubles
             b[i] = 2 * a[i];
           }
           // typeshade: serial
           for (let i: u32 = 1; i < a.length; i++) {«serial: line 8 reads a part of `a` that another iteration may write»
             a[i] = sin(a[i - 1]);
           }
         }",
    );
}
