//! An error costs its own statement or declaration, and nothing else (Rule 12.4).

use crate::project::Project;

/// A function around one line, which is line 5.
fn around(line: &str) -> Project {
    Project::new(&format!(
        "
        function before(x: f32): f32 {{ return x * 2.; }}
        export function f(v: vec3): f32 {{
          const first = before(v.x);
          {line}
          const last = v * first;
          return after(last.y);
        }}
        function after(y: f32): f32 {{ return y + true; }}"
    ))
}

#[test]
fn a_broken_statement_leaves_the_rest_of_the_file_checked() {
    for line in [
        "const a = ;",
        "const a = v.;",
        "const a = (1. + ;",
        "let = 3;",
        "if (first > ) { return 1.; }",
        "before(1., ;",
        "const a = 'open;",
        "const a: f32 = v;",
        "const a = missing + 1.;",
        "v.w = 1.;",
    ] {
        let mut project = around(line);
        let errors = project.errors();
        let lines: Vec<_> = errors.iter().map(|error| error.split(':').next().unwrap()).collect();
        assert_eq!(lines, ["5", "9"], "{line}: {errors:?}");
        project.has_types(&[("const ^first", "f32"), ("const ^last", "vec3"), ("^y + ", "f32")]);
        project.has_definitions(&[("* ^first", "const ^first"), ("^after(last", "^after(y")]);
    }
}

#[test]
fn the_uses_of_a_broken_declaration_are_silent() {
    let mut project = Project::new(
        "
        function half(x: f32 f32 { return x / 2.; }
        const SCALE = ;
        export function f(x: f32): f32 {
          const lost = (x + ;
          const kept = x * 2.;
          return half(lost) * SCALE + kept;
        }",
    );
    let lines: Vec<_> = project.errors().iter().map(|error| error[..1].to_owned()).collect();
    assert_eq!(lines, ["2", "3", "5"]);
    project.has_types(&[("+ ^kept", "f32")]);
}

#[test]
fn the_sound_operands_of_a_mistyped_expression_keep_their_types() {
    let mut project = around("const a = missing(v.xy, first > 0.);");
    project.has_types(&[("v.^xy", "vec2"), ("first ^> 0.", "bool")]);
}

#[test]
fn every_prefix_of_a_program_has_tables() {
    let source = "
        class Ball { position = vec2(0.); move(by: vec2): void { this.position += by; } }
        export function f(xs: array<f32, 3>): f32 {
          const ball = new Ball();
          for (const x of xs) { if (x > 0.) ball.move(vec2(x, `${x}`.length)); }
          return xs.map((x) => x * ball.position.x)[0];
        }";
    let first_line = source.find("export").unwrap();
    let mut project = Project::new("");
    for end in first_line..=source.len() {
        project.edit(&source[..end]);
        project.has_types(&[("+= ^by", "vec2")]);
    }
}

#[test]
fn neighbouring_errors_are_each_reported() {
    let errors = around("const a = 1.0f;\nconst b = 3u;\nconst c = first + ;").errors();
    assert_eq!(errors, ["5: TS8030", "6: TS8030", "7: TS8030", "11: TS8003"]);
}

#[test]
fn an_open_brace_is_blamed_and_its_function_is_still_checked() {
    assert_eq!(
        around("if (first > 0.) {\n            v.w = 1.;").errors()[..2],
        ["5: TS8030", "6: TS8022"]
    );
    let flat =
        "\nfunction f(x: f32): f32 {\nconst a = x;\nreturn a;\n\nfunction g(): f32 { return 1; }";
    assert_eq!(Project::new(flat).errors(), ["2: TS8030"]);
}

#[test]
fn a_broken_member_leaves_the_rest_of_its_class() {
    let mut project = Project::new(
        "class P {
           x: f32 = ;
           y: f32 = 0.;
           sum(): f32 { return this.x + this.y; }
           wrong(): f32 { return missing; }
         }",
    );
    assert_eq!(project.errors(), ["2: TS8030", "5: TS8022"]);
}

#[test]
fn common_mistakes_are_named_once_at_their_own_line() {
    for (line, words) in [
        ("retrun first;", "`return`"),
        ("float a = first;", "let x: f32"),
        ("const a = 1.0f;", "remove the letter"),
        ("const a = v.", "name a member"),
        ("const { x, y };", "give it one"),
        ("const a;", "give it one"),
    ] {
        let found = around(line).diagnostics();
        let lines: Vec<_> = found.iter().map(|found| found.location.line).collect();
        assert_eq!(lines, [5, 9], "{line}");
        assert!(found[0].remedy.contains(words), "{line}: {}", found[0].remedy);
    }
}

#[test]
fn a_broken_function_leaves_the_rest_of_its_namespace() {
    let mut project = Project::new(
        "namespace N {
           export function f(): f32 { const a = ; return 1.; }
           export function g(): f32 { return missing; }
         }",
    );
    assert_eq!(project.errors(), ["2: TS8030", "3: TS8022"]);
}

#[test]
fn a_broken_file_hides_no_mistake_of_another() {
    let mut project =
        Project::new("import { g } from './lib.ts';\nexport function f(): f32 { return typo; }");
    project.add_file("lib.ts", "export function g(): void { const y = typo + ; }");
    assert_eq!(project.errors(), ["2: TS8022", "1: TS8030"]);
}

#[test]
fn functions_that_all_call_each_other_are_one_error() {
    let function = |name| format!("function {name}(): void {{ a(); b(); c(); }}");
    assert_eq!(Project::new(&["a", "b", "c"].map(function).concat()).errors(), ["1: TS8031"]);
}
