//! Each stage behind the front end runs again for the function that was edited, and for no other.

use std::collections::BTreeMap;

use super::*;
use crate::queries::QUERIES;
use crate::runtime::{Runtime, Tier};

/// A compiler, and the queries that it has run.
struct Watched {
    compiler: Compiler,
    executed: Arc<Mutex<Vec<salsa::IngredientIndex>>>,
}

impl Watched {
    fn new(options: Options) -> Watched {
        let executed = Arc::new(Mutex::new(Vec::new()));
        let log = executed.clone();
        let observer = move |event: salsa::Event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap().push(database_key.ingredient_index());
            }
        };
        let workspace = Workspace::new(None, Some(Box::new(observer)));
        Watched { compiler: Compiler::over(workspace, options), executed }
    }

    fn compile(&mut self, source: &str) -> Program {
        self.compiler.set_file(DEFAULT_PATH, format!("'use typeshade';{source}"));
        self.compiler.compile(DEFAULT_PATH).unwrap_or_else(|error| panic!("{error}"))
    }

    /// How often each query behind the front end has run since this was last asked.
    fn take_counts(&self) -> BTreeMap<&'static str, usize> {
        let memory = self.compiler.memory();
        let mut counts = BTreeMap::new();
        for query in std::mem::take(&mut *self.executed.lock().unwrap()) {
            let name = memory.workspace.db().ingredient_debug_name(query);
            if let Some(name) = QUERIES.iter().find(|known| **known == name) {
                *counts.entry(*name).or_default() += 1;
            }
        }
        counts
    }
}

/// A program with two functions that give a stage work, and an edit to one of them.
struct Edit {
    source: &'static str,
    change: [&'static str; 2],
    product: fn(&Program) -> String,
    console: crate::Console,
}

impl Edit {
    fn of(source: &'static str) -> Edit {
        let product = |program: &Program| program.wgsl().to_owned();
        Edit { source, change: ["1.5", "2.5"], product, console: crate::Console::Cpu }
    }

    /// Checks that the edit runs the given queries and no others, where the first compile ran the
    /// first of them more often, and that the product is what a new compiler gives.
    #[track_caller]
    fn reruns(&self, expected: &[(&'static str, usize)]) {
        let options = Options { console: self.console, ..Options::default() };
        let edited = self.source.replacen(self.change[0], self.change[1], 1);
        assert_ne!(edited, self.source);
        let mut watched = Watched::new(options.clone());
        (self.product)(&watched.compile(self.source));
        let first = watched.take_counts();
        let product = (self.product)(&watched.compile(&edited));
        assert_eq!(watched.take_counts(), expected.iter().copied().collect());
        assert!(expected.iter().take(1).all(|(query, count)| first[query] > *count), "{first:?}");
        let cold = Watched::new(options).compile(&edited);
        assert_eq!(product, (self.product)(&cold));
    }
}

const WRITTEN: &str = "
    function leaf(x: f32): f32 { x += 1.5; return x; }
    function other(x: f32): f32 { x *= 2.; return x; }
    export function top(x: f32): f32 { return leaf(x) + other(x); }";

#[test]
fn written_parameters() {
    Edit::of(WRITTEN).reruns(&[("written_parameters", 1), ("wgsl_text", 1)]);
}

#[test]
fn a_comment_reruns_nothing() {
    Edit { change: ["{ x", "{ // why\n x"], ..Edit::of(WRITTEN) }.reruns(&[]);
}

#[test]
fn a_new_function_leaves_the_others_alone() {
    let change = ["export", "export function added(): f32 { return 1.; } export"];
    Edit { change, ..Edit::of(WRITTEN) }.reruns(&[("wgsl_text", 1)]);
}

#[test]
fn composite_conditionals() {
    let source = "
        export function one(c: bool, a: mat2): mat2 { return c ? a * 1.5 : a; }
        export function two(c: bool, a: mat2): mat2 { return c ? a : a * 3.; }";
    let expected = [("composite_conditionals", 1), ("evaluation_order", 1), ("wgsl_text", 1)];
    Edit::of(source).reruns(&expected);
}

#[test]
fn evaluation_order() {
    let source = "
        let n = 0.;
        function next(): f32 { n += 1.; return n; }
        export function one(): f32 { return n + next() * 1.5; }
        export function two(): f32 { return n - next(); }";
    Edit::of(source).reruns(&[("evaluation_order", 1), ("wgsl_text", 1)]);
}

#[test]
fn labelled_jumps() {
    let source = "
        export function one(x: f32) { a: while (x > 0.) { while (x > 1.5) { break a; } } }
        export function two(x: f32) { a: while (x > 0.) { while (x > 3.) { break a; } } }";
    Edit::of(source).reruns(&[("labelled_jumps", 1), ("wgsl_text", 1)]);
}

const KERNELS: &str = "
    export function one(v: array<f32>) { for (let i: u32 = 0; i < v.length; i++) v[i] *= 1.5; }
    export function two(v: array<f32>) { for (let i: u32 = 0; i < v.length; i++) v[i] += 3.; }";

#[test]
fn kernel_proof() {
    Edit::of(KERNELS).reruns(&[("kernel_proof", 1)]);
}

#[test]
fn kernel_split() {
    let product = |program: &Program| {
        let mut values = [2.0f32, 4.0];
        for name in ["one", "two"] {
            Runtime::new(Tier::Oracle).call(program, name).arg("v", &mut values[..]).run().unwrap();
        }
        format!("{values:?}")
    };
    Edit { product, ..Edit::of(KERNELS) }.reruns(&[("kernel_split", 1), ("kernel_proof", 1)]);
}

const SHADED: &str = "
    function leaf(x: f32, n: u32): f32 { return x * 1.5 + f32(9 / (n + 1)); }
    function slope(x: f32, n: u32): f32 { return dpdx(leaf(x, n)) + f32(7 % n); }
    @fragment export function paint(@builtin('position') at: vec4): vec4 {
      return vec4(slope(at.x, u32(at.y)));
    }";

#[test]
fn uniformity_reaches_a_caller_only_if_the_contract_changes() {
    Edit::of(SHADED).reruns(&[("uniformity", 1), ("wgsl_text", 1)]);
    // The result no longer depends on `x`. That of `slope` still does not, being a derivative.
    Edit { change: ["x * 1.5", "1.5"], ..Edit::of(SHADED) }
        .reruns(&[("uniformity", 2), ("wgsl_text", 1)]);
}

#[test]
fn glsl_text_and_core_types() {
    let product = |program: &Program| program.glsl("paint").unwrap().text;
    let expected = [("glsl_text", 1), ("core_types", 1), ("uniformity", 1), ("wgsl_text", 1)];
    Edit { product, ..Edit::of(SHADED) }.reruns(&expected);
}

#[test]
fn core_types() {
    let expected = [("core_types", 1), ("written_parameters", 1), ("wgsl_text", 1)];
    Edit { product: Program::ir_text, ..Edit::of(WRITTEN) }.reruns(&expected);
}

#[test]
fn determinism() {
    let product = |program: &Program| format!("{:?}", program.reflect().determinism);
    let edit = Edit { product, change: ["1.5", "\n sqrt(x)"], ..Edit::of(WRITTEN) };
    edit.reruns(&[("determinism", 1), ("written_parameters", 1), ("wgsl_text", 1)]);
}

#[test]
fn console_buffer() {
    let source = "
        function one(x: f32) { console.log(x * 1.5); }
        function two(x: f32) { console.log(x); }
        @compute([1]) export function main() { one(1.); two(2.); }";
    let edit = Edit { console: crate::Console::Gpu, ..Edit::of(source) };
    edit.reruns(&[("console_buffer", 1), ("evaluation_order", 1), ("wgsl_text", 1)]);
}

#[test]
fn texel_ranges() {
    let source = "
        declare const image: texture_2d<f32>;
        export function one(at: vec2i): vec4 { return textureLoad(image, at, 0) * 1.5; }
        export function two(at: vec2i): vec4 { return textureLoad(image, at, 0); }";
    Edit::of(source).reruns(&[("texel_ranges", 1), ("wgsl_text", 1)]);
}

#[test]
fn places_copy_an_edited_callee_again_but_not_its_callers() {
    let source = "
        declare const cells: storage<array<f32>, 'read_write'>;
        function grow(@inout x: f32) { x *= 1.5; }
        function clear(@inout x: f32) { x = 0.; }
        @compute([1]) export function main() { grow(cells[0]); clear(cells[1]); }";
    Edit::of(source).reruns(&[("places", 1), ("wgsl_text", 1)]);
}

#[test]
fn doubles_leave_the_callers_that_were_relinked() {
    let source = "
        function one(x: f32): f32 { return f32(f64(x) * 1.5); }
        function two(x: f32): f32 { return f32(f64(x) * 3.); }
        export function top(x: f32): f32 { return one(x) + two(x); }";
    Edit::of(source).reruns(&[("doubles", 1), ("wgsl_text", 1)]);
    let edit = Edit { change: [") + two", ") - two"], ..Edit::of(source) };
    edit.reruns(&[("wgsl_text", 1), ("relink", 1)]);
}

#[test]
fn uniform_padding() {
    let source = "
        declare const weights: uniform<array<f32, 4>>;
        export function one(i: u32): f32 { return weights[i] * 1.5; }
        export function two(i: u32): f32 { return weights[i]; }";
    Edit::of(source).reruns(&[("uniform_padding", 1), ("wgsl_text", 1)]);
}

#[test]
fn an_older_program_keeps_its_own_products() {
    let mut watched = Watched::new(Options::default());
    let edited = SHADED.replace("1.5", "2.5");
    let programs = [SHADED, &edited].map(|source| watched.compile(source));
    let glsl = |program: &Program| program.glsl("paint").unwrap().text;
    assert!(glsl(&programs[1]).contains("2.5"));
    let beside_its_compiler = glsl(&programs[0]);
    drop(watched);
    assert!(beside_its_compiler.contains("1.5"));
    assert_eq!(glsl(&programs[0]), beside_its_compiler);
}

#[test]
fn the_subjects_of_functions_that_are_gone_are_used_again() {
    let mut watched = Watched::new(Options::default());
    for edit in 0..600 {
        let source =
            format!("export function step{edit}(x: f32): f32 {{ x += {edit}.; return x; }}");
        assert!(watched.compile(&source).wgsl().contains(&format!("fn step{edit}(")));
    }
    assert!(watched.compiler.memory().subjects.count() < 200);
}
