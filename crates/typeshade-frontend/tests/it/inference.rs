//! Unknowns are solved once, by all their uses (Rule 5.1).

use crate::project::Project;

#[track_caller]
fn type_of_a(statements: &str, expected: &str) {
    let mut project = Project::new(&format!(
        "function same<T>(x: T): T {{ return x; }}
         export function f(i: i32, u: u32, d: f64, xs: array<f32, 4>): void {{
           let a = 0; {statements}
         }}"
    ));
    assert_eq!(project.errors(), [""; 0], "{statements}");
    project.has_types(&[("let ^a", expected)]);
}

#[test]
fn a_later_use_decides() {
    type_of_a("a += 1;", "f32");
    type_of_a("a += 1; a += u;", "u32");
    type_of_a("const b = a * 2; const c = xs[b];", "i32");
    type_of_a("let b = 0; b = a; let c = 0; c = b; c = d;", "f64");
}

#[test]
fn it_decides_through_closures_arrays_and_generic_calls() {
    type_of_a("const add = () => { a += i; }; add();", "i32");
    type_of_a("const pair = [a, a]; const sum = pair[0] + u;", "u32");
    type_of_a("const b = same(a) + u;", "u32");
}

#[test]
fn a_declared_integer_beside_another_is_one_error() {
    let mut project = Project::new(
        "export function f(i: i32, u: u32): void {
           let a = 0;
           a += u;
           a += i + u;
         }",
    );
    assert_eq!(project.errors(), ["4: TS8003"]);
}

#[test]
fn a_long_chain_of_module_variables_is_solved_at_once() {
    let link = |n| format!("let g{0} = 0; function h{n}() {{ g{0} = g{n}; }}", n + 1);
    let chain: String = (0..100).map(link).collect();
    let mut project =
        Project::new(&format!("let g0 = 0; function f(k: u32) {{ g0 = k; }} {chain}"));
    assert_eq!(project.errors(), [""; 0]);
    project.has_types(&[("let ^g100 ", "u32")]);
}
