//! Writes kernel functions: loops that the proof accepts and refuses, and the code between them.
//!
//! Forms have the holes of [`super::code`], and `#` for a number that keeps their names apart.

use fastrand::Rng;
use serde_json::{Value, json};

use super::generate::{Generator, Scope};

/// The statements that one iteration may run.
const ITERATION_BUDGET: u32 = 75;
/// What `marked` ends at. The elements after it make `countdown` spin.
const LAST_MARK: i32 = 49;

const HELPERS: &str = "interface Cell { hits: i32; most: i32 }
function size(v: i32[]): i32 { return i32(v.length); }
function pick(v: i32[], k: i32): i32 { return v[k]; }
function newest(v: i32[]): i32 { return size(v) > 0 ? pick(v, size(v) - 1) : -1; }
function totalOf(v: i32[]): i32 { let s: i32 = 0; for (const x of v) s = (s + x) % 1009; return s; }
function raise(v: i32[], k: i32): void { if (k < size(v)) v[k] += 1; }
function show(v: i32[]): void { if (size(v) < 9) console.log(\"list\", v); }
function deposit(v: f32[], k: i32, w: i32): void { v[k & 7] += f32(w); }
function cellAt(y: i32, x: i32, w: i32): i32 { return y * w + x; }
function shiftAll(to: i32[], from: i32[], k: i32): void { for (let i: i32 = 0; i < size(to); i++) to[i] = (to[i] + from[i] + k) % 1009; }
function firstAbove(v: i32[], k: i32): i32 { for (let i: i32 = 0; i < size(v); i++) if (v[i] > k) return i; return -1; }
function addUp(v: i32[]): i32 { let s: i32 = 0; for (const x of v) s += x % 64; return s; }
function noisy(x: i32): bool { console.log(\"tested\", x); return x > -45; }
function countdown(x: i32): i32 { let n: i32 = x; let k: i32 = 0; while (n !== 0) { if (n > 0) n--; k = (k + 1) % 1009; } return k; }";

const PARAMETERS: &str = "a: i32, b: i32, xs: array<i32>, few: array<i32>, marked: array<i32>, \
    rows: array<array<i32, 4>>, out: array<i32>, bins: array<i32>, cells: array<Cell>, kept: array<i32>";

const VARIABLES: &str = "let total = 0.;
let most: i32 = a;
let carried: i32 = 0;
let all = a > -40;
let any = b > 40;
let found: i32 = -2;
let run: i32 = b;
let last: i32 = 0;
let least: i32 = 40;
let leastAt: i32 = -1;
const tally = { sum: 0.5, top: a };
const weights: array<f32, 4> = [0, 1, 2, 3];
const mass = new Array<f32>(few.length).fill(0);
const small: array<i32, 4> = [1, 2, 3, b];
const grid: array<array<i32, 2>, 3> = [[1, 2], [3, a], [5, 6]];";

const SUMMARY: &str = "console.log(\"end\", total, most, carried, all, any, found, small);
console.log(\"parts\", run, last, least, leastAt, tally.sum, tally.top, weights, mass[0], mass[3], mass[7]);";

/// Each opens a loop in which `i` is an `i32` index of `xs`, and closes it.
const HEADERS: &[[&str; 2]] = &[
    ["for (let i: i32 = 0; i < i32(xs.length); i++) {", "}"],
    ["for (let i: i32 = 0; i < i32(xs.length); i++) {", "}"],
    ["for (let i = i32(xs.length) - 1; i >= 0; i -= 2) {", "}"],
    ["for (let u: u32 = 1; u < xs.length; u++) {\nconst i = i32(u);", "}"],
    ["for (let u: u32 = 0; u <= xs.length - 7; u++) {\nconst i = i32(u);", "}"],
    ["xs.forEach((x, i) => {", "});"],
];

const STORES: &[&str] = &[
    "out[i] = @;",
    "out[i] = (out[i] + @) % 1009;",
    "out[i32(out.length) - 1 - i] = @;",
    "if (?) out[i] += 1;",
    "if ((i & 15) === 0) console.log(\"at\", i, @);",
    "out[i] = rows[(@ + a) % 3].length + max(grid[xs[i] & 3].length, 1);",
    "if (?) continue;",
];

const REDUCTIONS: &[&str] = &[
    "total += f32(@ % 16);",
    "total = total - f32(@ % 16) + 1;",
    "most = max(most, @);",
    "if (xs[i] > most) most = xs[i];",
    "for (let j#: i32 = 0; j# < (@ & 3); j#++) total += f32(j#);",
];

const SCATTERS: &[&str] = &[
    "bins[@ & 3] += @ % 64;",
    "bins[@ & 3] += 1;",
    "bins[(@ + a) % 5] += few[@ & 7];",
    "small[@ & 3] += 1;",
    "cells[@ & 3].hits++;",
    "const k#: i32 = xs[i] & 3;\ncells[k#].most = max(cells[k#].most, @);",
    "const k#: i32 = (xs[i] + @) & 3;\nif (?) bins[k#]++; else cells[k#].hits -= 2;",
    "const k#: i32 = xs[i] & 3;\nif (?) bins[k#]++;\nout[i] = k#;",
    "let k#: i32 = xs[i] & 1;\nfor (let j#: i32 = 0; j# < 3; j#++) { bins[k#]++; k#++; }",
    "let k#: i32 = xs[i] & 1;\nwhile (k# < 4) { bins[k#] += i & 3; k# += 1; }",
    "let k#: i32 = xs[i] & 1;\nbins[k#] += 2;\nk# += 2;\nbins[k#] += k#;",
    "for (let j#: i32 = 0; j# < (xs[i] & 3); j#++) bins[j#]++;",
];

/// Logical reductions, whose right sides TypeScript may skip.
const SHORT_CIRCUITS: &[&str] = &[
    "all = all && (? || xs[i] > -45);",
    "any = any || (? && xs[i] > 45);",
    "all = all && few[i] > -30;",
    "any = any || few[i] > 20;",
    "all = i < 4 && all && pick(few, i) < 99;",
    "all = all && noisy(xs[i]);",
    "any = any || !noisy(@);",
    "all = all && (out[i] = xs[i]) > -45;",
    "all = noisy(xs[i]) && all;",
    "any ||= few[i] > 20;",
    "for (let j#: i32 = 0; j# < 2; j#++) all = all && few[i + j#] > -30;",
    "if (?) all = false;",
];

/// Forms that are rewritten, or rehearsed, before their iterations are independent.
const STAGED: &[&str] = &[
    "run += xs[i] % 8;\nout[i] = run;",
    "out[i] = run + @ % 8;\nif (?) run -= i & 3;",
    "run = max(run, @ % 1009);\nif (xs[i] > 0) out[i] = run;",
    "run ^= xs[i];\nmost = max(most, run);",
    "const c#: i32 = out[i] % 8;\nout[i] = run;\nrun += c#;",
    "if (xs[i] > 0) out[last++ % 5] = i;",
    "last = @ % 1009;\nout[i] = last + 1;",
    "if (?) last = i;",
    "if (xs[i] < least) { least = xs[i]; leastAt = i; }",
    "const d#: i32 = @ % 16;\nif (? && d# <= least) { least = d#; leastAt = i; last = xs[i]; }",
    "if (xs[i] < least && few[i] > -30) { least = xs[i]; leastAt = i; }",
    "if (xs[i] < least) { least = xs[i]; last = few[i]; }",
    "if (xs[i] < least) { least = xs[i]; small[i & 3] = i; }",
    "if (xs[i] > xs[last & 3]) last = i;",
    "out[@ & 3] = @;",
    "cells[xs[i] & 3].most = i;",
    "if (?) small[@ & 3] = i;",
    "for (let j#: i32 = 0; j# < (xs[i] & 3); j#++) bins[(xs[i] + j#) & 3] = j# + i;",
    "mass[@ & 7] += f32(@ % 16);",
    "deposit(mass, xs[i], @ % 16);",
    "mass[xs[i] & 7] = max(mass[xs[i] & 7], f32(@ % 16));",
    "weights[@ & 3] -= f32(xs[i]);",
    "weights[1] += f32(xs[i]);\ntally.sum += 1;\ntally.top = max(tally.top, @);",
    "out[i] = bins[xs[i] & 3]++;",
    "const k#: i32 = @ & 3;\nif (?) out[(--bins[k#] & 1023) % 5] = i;",
    "if (xs[i] > 40 && ?) break;",
    "if (xs[i] < -44) { found = i; break; }",
];

/// Loops in loops, in branches and in callees, and the methods that reorder.
const COMPOSED: &[&str] = &[
    "for (let t#: i32 = 0; t# < (a & 3); t#++) shiftAll(out, xs, t#);",
    "if (?) shiftAll(out, xs, @); else carried = addUp(out);",
    "while (last < 3 && addUp(out) > -99) { shiftAll(out, xs, last); last++; }",
    "found = firstAbove(xs, @ % 60);",
    "for (let y#: i32 = 0; y# < 2; y#++) for (let x#: i32 = 0; x# < (a & 3); x#++) out[cellAt(y#, x#, b & 3)] += x# + 1;",
    "for (let y#: i32 = 1; y# < size(out) >> 2; y#++) for (let x#: i32 = 0; x# < (b & 3) + 1; x#++) out[y# * 4 + x#] = (out[y# * 4 + x# - 4] + x#) % 1009;",
    "for (let c#: i32 = 0; c# < 2; c#++) for (let j#: i32 = 1 + c#; j# < size(out) - 1; j# += 2) out[j#] = (out[j# - 1] + out[j# + 1]) % 1009;",
    "for (let j#: i32 = 1; j# < size(out) - 1; j#++) if (j# % 2 === (a & 1)) out[j#] = out[j# - 1] - out[j# + (b & 1) + 1 - (b & 1)];",
    "for (let y#: i32 = 1; y# < Math.trunc(size(out) / 5) - 1; y#++) for (let x#: i32 = 1; x# < 4; x#++) if ((x# + y#) % 2 === 0) out[y# * 5 + x#] = out[y# * 5 + x# - 5] - out[y# * 5 + x# + 1];",
    "for (let j#: i32 = 1; j# < size(out); j#++) out[j#] = out[j# - 1] + xs[j#];",
    "for (let j#: i32 = size(out) - 2; j# >= 0; j#--) out[j#] = min(out[j#], out[j# + 1]);",
    "for (let j#: i32 = 0; j# < (a & 7); j#++) { const kept# = out[j#]; out[j#] = out[size(out) - 1 - j#]; out[size(out) - 1 - j#] = kept#; }",
    "out.sort((p#, q#) => (q# & 7) - (p# & 7));",
    "out.sort((p#, q#) => (p# & 3) - (q# & 3) || (q# & 12) - (p# & 12));",
    "cells.sort((p#, q#) => (p#.most < q#.most ¿ -1 : 0));",
    "made.sort((p#, q#) => few[p# & 7] - few[q# & 7]);",
    "out.reverse();",
    "for (let j#: i32 = 0; j# < size(few); j#++) carried = (carried * 3 + xs.indexOf(xs[j# & 3]) + xs.lastIndexOf(j#)) % 1009;",
    "for (let j#: i32 = 0; j# < min(tally.top, size(xs)); j#++) tally.top = max(tally.top, xs[j#]);",
    "for (let j#: i32 = 0; j# < min(least, size(xs)); j#++) if (xs[j#] + 9 < least) { least = xs[j#] + 9; leastAt = j#; }",
    "for (let x#: i32 = 0; x# < (a & 3) + 1; x#++) for (let y#: i32 = 1; y# < size(out) >> 2; y#++) out[y# * (b & 3) + x#] = (out[(y# - 1) * (b & 3) + x#] + y#) % 1009;",
    "for (let y#: i32 = 0; y# < (size(out) >> 2) - 2; y# += 2) for (let x#: i32 = 0; x# < 4; x#++) if ((x# + y#) % 2 === 0) out[y# * 4 + x#] = out[(y# + 1) * 4 + x# + 2] + 1;",
];

/// Each opens control flow on the host.
const AROUND: &[&str] = &[
    "for (let t#: i32 = 0; t# < (a & 3); t#++) {",
    "for (let t#: i32 = 0; t# < 3; t#++) {\nif (t# === (a & 3)) continue;\nif (t# === (b & 3)) break;",
    "if (?) {",
];

/// Forms that make the proof refuse their loop.
const DEPENDENT: &[&str] = &[
    "carried = (carried * 3 + @) % 1009;",
    "out[@ & 3] = out[i] % 9 + 1;",
    "carried = (carried + size(kept) + newest(kept)) % 1009;",
];

const PUSHES: &[&str] = &[
    "if (xs[i] > 10) kept.push(@);",
    "if (? && xs[i] < 0) kept.push(i);",
    "for (let j#: i32 = 0; j# < (xs[i] & 3) - 1; j#++) kept.push(j#);",
    "if (xs[i] > 30) made.push(@);",
    "made.push(xs[i]);",
    "all && kept.push(i);",
];

const LIST_READS: &[&str] = &[
    "out[i] = size(kept) + newest(kept);",
    "out[i] = i < i32(made.length) ¿ made[i] : 0;",
    "if (i === 2) most = max(most, kept[i]);",
    "if (i < 3) total += f32(kept.reduce((s: i32, x) => (s + x) % 16, 0));",
];

/// Statements between the loops.
const BETWEEN: &[&str] = &[
    "kept.push(@);",
    "made.push(@);",
    "kept.push(size(kept));\nshow(kept);",
    "made.push(newest(made));\nconsole.log(\"made\", size(made), totalOf(made));",
    "made.push(1);\ncarried = made[@ & 7];",
    "kept.push(2);\ncarried = pick(kept, @ & 3);",
    "raise(kept, @ & 7);",
    "const count# = () => i32(kept.length);\nkept.push(count#());\ncarried += count#();",
    "if (?) carried += kept.findIndex((x) => x === 0);",
    "if (made.length < 9) console.log(\"made\", made);",
    "for (let j#: i32 = 0; j# < i32(kept.length); j#++) kept[j#] += j#;",
    "for (const x# of made) total += f32(x# % 16);",
    "for (let head#: i32 = 0; head# < size(made) && head# < 9; head#++) if (made[head#] > 0) made.push(made[head#] - 20);",
    "kept.forEach((x#) => { if (x# > 30) kept.push(x#); });",
    "found = xs.findIndex((x#, k#) => x# > few[k#]);",
    "found = xs.findLastIndex((x#) => x# > 45 || ?);",
    "found = xs.findIndex((x#) => !noisy(x#));",
    "found = xs.indexOf(@ % 9) + xs.lastIndexOf(@ % 9);",
    "found = made.indexOf(0);",
    "any = xs.some((x#, k#) => x# > few[k#]);",
    "all = xs.every((x#, k#) => few[k#] > -30);",
    "all = xs.every((x#) => noisy(x#));",
    "any = xs.some((x#) => (carried += 1) > 3 && x# > 0);",
    "any = kept.includes(0);",
    "carried = (out[0] = @) + out.reduce((s#: i32, x#) => s# + x#, 0);",
    "carried = out[0] + (xs.some((x#, k#) => (out[k#] = x#) > 30) ¿ 1 : 0);",
    "carried += xs.reduce((s#: i32, x#) => s# + (carried & 1), @);",
    "console.log(\"before\", noisy(a), xs.findIndex((x#) => !noisy(x#)));",
    "out.fill(@);",
    "carried += rows[(@ + a) % 3].length;",
    "for (let c#: i32 = grid[a & 3].length; c# > 0; c#--) bins[c#] += 1;",
    "for (let r#: i32 = 0; r# < (a & 3); r#++) for (let c#: i32 = 0; c# < rows[r#].length; c#++) bins[c#] += r#;",
    "for (let r#: i32 = 0; r# < 3; r#++) for (let c#: i32 = 0; c# < rows[r#].length; c#++) bins[c#] += rows[r#][c#];",
    "found = small.map((x#): i32 => { carried += x#; return x#; }).map((x#): i32 => x# + carried)[1];",
];

/// Statements whose skipped operands would never end. Running them takes long, so they are rare.
const SPINNING: &[&str] = &[
    "found = marked.findIndex((x#) => countdown(x#) === 49);",
    "any = marked.some((x#) => countdown(x#) === 49);",
    "for (const x# of marked) all = all && countdown(x#) < 49;",
];

/// The arguments of a generated kernel function.
pub fn input(random: &mut Rng) -> Value {
    let length = [5, 9, 70, 300][random.usize(..4)];
    let capacity = [3, length, 4 * length + 9, 4 * length + 9][random.usize(..4)];
    let marked = [random.i32(0..LAST_MARK), 3, LAST_MARK, -1, 2];
    let mut list = |length| (0..length).map(|_| random.i32(-50..50)).collect::<Vec<_>>();
    let cells: Vec<_> = list(4).iter().map(|most| json!({ "hits": 0, "most": most })).collect();
    json!({
        "a": list(1)[0], "b": list(1)[0], "xs": list(length), "few": list(8), "marked": marked,
        "rows": [list(4), list(4)], "out": list(length), "bins": list(4), "cells": cells,
        "kept": list(capacity),
    })
}

impl Generator {
    pub fn kernel(&mut self, globals: Scope) {
        let returns_list = self.random.bool();
        self.line(HELPERS);
        let result = if returns_list { "array<i32>" } else { "f32" };
        self.line(format!("export function main({PARAMETERS}): {result} {{"));
        self.line("const made: i32[] = [];");
        self.line(VARIABLES);
        let between = Scope { values: vec!["a".into(), "b".into()], trips: 1, ..Scope::default() };
        for _ in 0..self.random.u32(1..4) {
            match self.random.u8(..100) {
                0 => self.one_of(SPINNING, &between),
                1..25 => self.one_of(BETWEEN, &between),
                25..40 => self.one_of(COMPOSED, &between),
                40..55 => {
                    self.one_of(AROUND, &between);
                    self.kernel_loop(&globals);
                    let after = if self.random.bool() { BETWEEN } else { COMPOSED };
                    self.one_of(after, &between);
                    self.line("}");
                }
                _ => self.kernel_loop(&globals),
            }
            if self.random.u8(..3) == 0 {
                self.one_of(BETWEEN, &between);
            }
        }
        self.line(SUMMARY);
        self.line(if returns_list { "return made;\n}" } else { "return total;\n}" });
    }

    fn kernel_loop(&mut self, globals: &Scope) {
        // A loop that names module state is refused, and runs serially.
        let mut scope = if self.random.u8(..8) == 0 { globals.clone() } else { Scope::default() };
        scope.values.extend(["a", "b", "i", "xs[i]", "xs[(i * 7) % 5]"].map(String::from));
        scope.trips = 1;
        let [open, close] = self.pick(HEADERS).unwrap_or_default();
        let is_callback = close != "}";
        self.limit_to(ITERATION_BUDGET);
        self.line(open);
        for _ in 0..self.random.u32(1..4) {
            if self.random.u8(..3) == 0 {
                self.statements(&mut scope, 1, 1);
            }
            let forms = match self.random.u8(..30) {
                0..4 => STORES,
                4..7 => REDUCTIONS,
                7..11 => SCATTERS,
                11..15 => SHORT_CIRCUITS,
                15..18 => PUSHES,
                18 => LIST_READS,
                19 => DEPENDENT,
                _ => STAGED,
            };
            let jumps = |form: &&str| form.ends_with("continue;") || form.contains("break;");
            let forms: Vec<_> =
                forms.iter().copied().filter(|form| !(is_callback && jumps(form))).collect();
            self.one_of(&forms, &scope);
        }
        self.line(close);
    }

    fn one_of(&mut self, forms: &[&str], scope: &Scope) {
        let form = self.pick(forms).unwrap_or_default().replace('#', &self.fresh(""));
        let statement = self.fill(&form, scope, 1);
        self.line(statement);
    }
}
