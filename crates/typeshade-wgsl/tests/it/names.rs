//! Rule 3.2: output keeps the author's names, and renames what WGSL forbids.

use crate::shows;

#[test]
fn reserved_and_predeclared_words_get_an_underscore() {
    shows(
        "interface Hit { filter: f32; length: f32 }
         declare const target: uniform<Hit>;
         function min(self: f32, self_: f32): f32 { return Math.min(self, self_); }
         export function f(): f32 { return min(target.filter, target.length); }",
        &[
            "filter_: f32",
            "target_.length",
            "fn min_(self_1: f32, self_: f32)",
            "return min(self_1, self_);",
        ],
    );
}

#[test]
fn characters_that_wgsl_lacks_are_replaced() {
    shows(
        "export function f($: f32, a$b: f32, __x: f32, größe: f32, 𠮷: f32): f32 { return $ + a$b + __x + größe + 𠮷; }",
        &["v_ + a_b_ + _x_ + größe + u20bb7_"],
    );
}

#[test]
fn clashes_are_numbered_and_an_entry_keeps_its_name() {
    shows(
        "class Ray { t: f32 = 0.0; at(): f32 { return this.t; } }
         let seen: f32 = 0.0;
         @compute([1]) export function Ray_at() { seen = new Ray().at(); }",
        &["fn Ray_at()", "fn Ray_at_1("],
    );
}

#[test]
fn a_local_is_renamed_only_if_it_would_hide_a_name_in_use() {
    shows(
        "let total: i32 = 0;
         export function f(n: i32): i32 {
           for (let i: i32 = 0; i < n; i++) { total += i; }
           for (let i: i32 = 0; i < n; i++) { const i: i32 = n; const total: i32 = i; n -= total; }
           return total;
         }
         export function g(total: i32): i32 { return total; }",
        &["total += i;", "let i_1 = n_1;", "let total_1 = i_1;", "fn g(total: i32)"],
    );
}
