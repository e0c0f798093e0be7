use crate::editor::Editor;

const SCENE: &str = "class Ray { constructor(public from: vec3, public way: vec3) {} at(t: f32): vec3 { return this.from; } }
class Beam<T extends Ray> extends Ray {}
function pick<T>(xs: array<T, 2>, test: (x: T, i: i32) => bool, last: T): T { return last; }";

/// The first signature, with its active parameter in brackets.
fn help(code: &str) -> String {
    let mut editor = Editor::new(&format!("{SCENE}\nexport function f(ray: Ray) {{\n  {code}\n}}"));
    let Some(help) = editor.ide.signature_help(editor.path, editor.offset) else {
        return String::new();
    };
    let signature = &help.signatures[0];
    let mut label = signature.label.clone();
    if let Some(active) = signature.active.map(|active| signature.parameters[active as usize]) {
        label.insert(active.end as usize, '»');
        label.insert(active.start as usize, '«');
    }
    label
}

#[test]
fn the_call_around_the_cursor_shows_the_parameter_being_written() {
    for (code, expected) in [
        ("clamp(1, ‸", "clamp(x: T, «low: T», high: T): T"),
        ("const x = clamp(dot(a, b), [1, 2][0], ‸);", "clamp(x: T, low: T, «high: T»): T"),
        ("clamp(1, (2 + ‸", "clamp(x: T, «low: T», high: T): T"),
        ("if (length(ray.at(‸", "at(«t: f32»): vec3"),
        ("new Ray(vec3(0), ‸)", "Ray(from: vec3, «way: vec3»)"),
        ("new Beam(‸", "Beam(«from: vec3», way: vec3)"),
        (
            "pick<f32>([1, 2], (x, i) => true, ‸",
            "pick<T>(xs: array<T, 2>, test: (x: T, i: i32) => bool, «last: T»): T",
        ),
        ("clamp(array<f32, 2>(1, 2)[0], ‸", "clamp(x: T, «low: T», high: T): T"),
        ("Math.max(1, 2, ‸", "Math.max(«...values: T»): T"),
        ("sin(1, ‸", "sin(angle: T): T"),
        ("sin(1)‸", ""),
        ("if (‸", ""),
        ("function g(a: f32, ‸) {}", ""),
    ] {
        assert_eq!(help(code), expected, "{code}");
    }
}
