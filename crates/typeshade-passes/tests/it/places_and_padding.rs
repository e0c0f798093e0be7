//! Rule 8.10: references that WGSL cannot pass. Rule 6.8: the layout of uniforms.

use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use crate::lowering::{compile, function, lowered};

const COUNTER: &str = "
    class Counter { n: u32 = 0; add(k: u32): u32 { this.n += k; return this.n; } }
    class Pair { low: Counter = new Counter(); high: Counter = new Counter();
      both(k: u32): u32 { return this.low.add(k) + this.high.add(2 * k); } }";

fn pointers(module: &Module) -> usize {
    let params = module.functions.values().flat_map(|function| &function.signature.params);
    params.filter(|param| param.passing != Passing::Value).count()
}

#[test]
fn a_place_in_a_buffer_becomes_its_indices() {
    let module = lowered(&compile(&format!(
        "{COUNTER} declare const pairs: storage<array<Pair>, \"read_write\">;
         let shared: workgroup<array<Counter, 4>>;
         let own: Counter;
         @compute([4]) export function main(@builtin(\"local_invocation_index\") i: u32) {{
           pairs[i].both(shared[i].add(i) + own.add(1));
           pairs[i + 4].both(3);
         }}"
    )));
    assert_eq!(pointers(&module), 0, "{module}");
    assert_eq!(function(&module, "Pair_both_pairs").signature.params.len(), 2);
}

#[test]
fn part_of_a_local_is_reached_through_the_whole() {
    let module = lowered(&compile(&format!(
        "{COUNTER} export function f(k: u32): u32 {{
           let all: array<Pair, 5> = [new Pair(), new Pair(), new Pair(), new Pair(), new Pair()];
           return all[k].both(k) + all[2].high.add(1) + all[k].low.n;
         }}"
    )));
    for function in module.functions.values() {
        function.walk_exprs(&function.body, &mut |_, expr| {
            function.for_each_written_place(expr, |place| {
                assert!(matches!(function[place].kind, ExprKind::Local(_)), "{function}");
            });
        });
    }
}

#[test]
fn an_unsized_parameter_is_bound_to_each_buffer_and_an_uncalled_one_is_dropped() {
    let module = lowered(&compile(
        "declare const a: storage<array<f32>>;
         declare const b: storage<array<f32>>;
         function last(xs: array<f32>): f32 { return xs[xs.length - 1]; }
         function unused(xs: array<f32>): f32 { return last(xs); }
         export function f(): f32 { return last(a) - last(b) * last(a); }",
    ));
    let names: Vec<_> =
        module.functions.values().map(|each| each.signature.name.as_str()).collect();
    assert_eq!(names, ["last_a", "last_b", "f"]);
}

#[test]
fn uniforms_get_std140_offsets_and_stay_usable_whole() {
    let source = compile(
        "interface Small { x: f32 }
         interface Fog { mode: u32; bands: array<u32, 3>; tint: Small; after: f32; grid: array<array<vec2, 2>, 2>; dots: array<Small, 2> }
         declare const fog: uniform<Fog>;
         declare const weights: uniform<array<f32, 5>>;
         declare const saved: storage<Fog, \"read_write\">;
         function total(xs: array<f32, 5>): f32 { return xs[0] + xs[4]; }
         export function f(i: u32): f32 {
           saved = fog;
           let copy = fog;
           copy.bands = saved.bands;
           const row = fog.grid[i % 2];
           return total(weights) + weights[fog.bands[i % 3]] + row[1].y + fog.dots[1].x + fog.after + f32(copy.bands[2]);
         }",
    );
    let module = lowered(&source);
    let offsets = |module: &Module, rules| -> Vec<_> {
        let ty = &module.globals[0].global.ty;
        (0..6).map(|field| ty.offset(field, rules)).collect()
    };
    assert_eq!(offsets(&module, Rules::Storage), [0, 16, 64, 80, 96, 160]);
    assert_eq!(offsets(&module, Rules::Storage), offsets(&source, Rules::Uniform));
    assert_eq!(module.globals[2], source.globals[2], "storage keeps its natural layout");
}
