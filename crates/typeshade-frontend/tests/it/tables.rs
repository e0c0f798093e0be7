//! The tables from node to type and from name to definition.

use crate::project::Project;

const SCENE: &str = "
    const GAIN = 2.5 * 2.;
    enum Kind { Solid, Glass }
    interface Hit { distance: f32; normal: vec3 }
    namespace Noise { export function hash(seed: u32): u32 { return seed * 7; } }
    class Shape {
      static made: i32 = 0;
      visits = 0;
      constructor(public size: f32) {}
      area(): f32 { return this.size * this.size; }
    }
    class Disc extends Shape { area(): f32 { return super.area() * 3.; } }
    function twice<T>(value: T): T { return value + value; }
    export function shade(ray: vec3, steps: u32): f32 {
      let count = 0;
      const disc = new Disc(GAIN);
      const hit: Hit = { distance: disc.area(), normal: ray.zyx };
      const { normal } = hit;
      for (let i = 0; i < steps; i++) count += Noise.hash(i);
      disc.visits = Shape.made + Kind.Glass;
      const scale = (by: f32) => by * hit.distance;
      return scale(twice(normal).x) + f32(count as u32);
    }";

#[test]
fn expressions_and_variables_have_their_solved_types() {
    let mut project = Project::new(SCENE);
    assert_eq!(project.errors(), [""; 0]);
    project.has_types(&[
        ("const ^GAIN", "f32"),
        ("2.5 ^* 2.", "f32"),
        ("^visits = 0", "i32"),
        ("^distance: f32", "f32"),
        ("(^ray: vec3", "vec3"),
        ("let ^count", "u32"),
        ("count = ^0", "u32"),
        ("i ^< steps", "bool"),
        ("const ^disc", "Disc"),
        ("^disc.area()", "Disc"),
        ("disc.^area()", "f32"),
        ("ray.^zyx", "vec3"),
        ("{ ^normal }", "vec3"),
        ("by ^* hit", "f32"),
        ("count ^as u32", "u32"),
        ("value ^+ value", "vec3"),
        ("function ^shade", ""),
    ]);
}

#[test]
fn names_lead_to_their_declarations() {
    Project::new(SCENE).has_definitions(&[
        ("(^GAIN)", "const ^GAIN"),
        ("new ^Disc", "class ^Disc"),
        ("extends ^Shape", "class ^Shape"),
        ("hit: ^Hit", "interface ^Hit"),
        ("{ ^distance: disc", "^distance: f32"),
        ("hit.^distance", "^distance: f32"),
        ("{ ^normal }", "^normal: vec3"),
        ("disc.^area", "^area(): f32 { return super"),
        ("super.^area", "^area(): f32 { return this"),
        ("this.^size;", "public ^size"),
        ("disc.^visits", "^visits = 0"),
        ("Shape.^made", "static ^made"),
        ("Kind.^Glass", ", ^Glass"),
        ("^Noise.hash", "namespace ^Noise"),
        ("Noise.^hash", "function ^hash"),
        ("< ^steps", "^steps: u32"),
        ("^count +=", "let ^count"),
        ("return ^scale", "const ^scale"),
        ("^twice(normal)", "function ^twice"),
    ]);
}

#[test]
fn every_use_of_a_value_has_the_type_of_its_declaration() {
    let mut project = Project::new(SCENE);
    let tables = project.tables();
    let exact = |span| tables.types.iter().find(|(known, _)| *known == span).map(|(_, ty)| ty);
    let mut compared = 0;
    for (name, definition) in &tables.definitions {
        if let (Some(used), Some(declared)) = (exact(*name), exact(definition.span)) {
            assert_eq!(used, declared, "`{}` at {}", project.text(*name), name.start);
            compared += 1;
        }
    }
    assert!(compared > 15, "{compared}");
}

#[test]
fn an_import_leads_into_its_file() {
    let mut project = Project::new(
        "import { half as halve } from './lib.shade.ts';
         export function f(x: vec2): vec2 { return halve(x); }",
    );
    let library = "export function half<T>(whole: T): T { return whole / 2.; }";
    project.add_file("lib.shade.ts", library);
    let at = |word| ("'use typeshade';".len() + library.find(word).unwrap()) as u32;
    for name in ["as ^halve", "^halve(x)"] {
        let found = project.tables().definition_at(project.offset(name)).cloned().unwrap();
        assert_eq!((&*found.path, found.span.start), ("lib.shade.ts", at("half")));
    }
    let snapshot = project.snapshot();
    let tables = snapshot.tables("lib.shade.ts").unwrap().unwrap();
    assert_eq!(tables.type_at(at("whole /")).unwrap().to_string(), "vec2");
    assert!(snapshot.tables("other.shade.ts").unwrap().is_none());
}

#[test]
fn a_generic_function_that_nothing_calls_still_has_its_names() {
    let mut project = Project::new("const K = 2.; function f<T>(a: T): T { return a * K; }");
    project.has_definitions(&[("return ^a", "(^a"), ("* ^K", "const ^K")]);
    project.has_types(&[("return ^a", "")]);
}

#[test]
fn recursion_has_tables_too() {
    let mut project = Project::new("function f(n: i32) { const less = n - 1; return f(less); }");
    project.has_types(&[("const ^less", "i32")]);
}
