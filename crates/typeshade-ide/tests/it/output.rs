use typeshade_ide::Language::{self, Glsl, Wgsl};

use crate::editor::Editor;

const SCENE: &str = "function shade(x: f32): f32 { A return x * 2; }
function unused(x: f32): f32 { B return x; }
@fragment
export function paint(@builtin('position') at: vec4): vec4 { C return vec4(shade(at.x)); }
export function double(xs: f32[]) { D for (let i = 0; i < xs.length; i++) xs[i] *= 2; }";

fn output(place: &str, language: Language) -> Result<String, String> {
    let source = SCENE.replace(place, "‸");
    let mut editor = Editor::new(&source.replace(['A', 'B', 'C', 'D'], ""));
    editor.ide.output(editor.path, editor.offset, language).map_err(|refusal| refusal.0)
}

#[test]
fn a_function_shows_only_its_own_text() {
    assert_eq!(output("A", Wgsl).unwrap(), "fn shade(x: f32) -> f32 {\n  return x * 2.0;\n}\n");
    assert_eq!(output("A", Glsl).unwrap(), "float shade(float x) {\n  return x * 2.0;\n}\n");
    assert!(output("C", Wgsl).unwrap().starts_with("@fragment"));
}

#[test]
fn an_entry_in_glsl_and_a_kernel_loop_are_whole_shaders() {
    assert!(output("C", Glsl).unwrap().starts_with("#version 300 es"));
    let kernel = output("D", Wgsl).unwrap();
    assert!(kernel.starts_with("// The loop on line 6") && kernel.contains("@compute"), "{kernel}");
}

#[test]
fn a_function_without_output_says_why() {
    assert!(output("B", Glsl).unwrap_err().contains("no vertex or fragment entry"));
}
