//! Writes programs as a JavaScript programmer types them, with types only in signatures.
//!
//! Numbers stay small and fractions are halves of halves, so that every step is exact in an `f32`.
//! Forms are text with holes: `W` for a whole number, `F` for any number, `B` for a condition,
//! `P` and `Q` for places that hold a `W` and an `F`, `L` for a list of whole numbers, which is the
//! same one throughout a form, and `#` for a number that keeps names apart.

use fastrand::Rng;
use serde_json::{Value, json};

const WHOLE: &[&str] = &[
    "(W + W)",
    "(W - W)",
    "(W - W)",
    "(W * W % 97)",
    "(W % 7)",
    "(W % (Math.abs(W) + 1))",
    "(-(W))",
    "Math.max(W, W)",
    "Math.min(W, W)",
    "Math.max(W - 1, 0, W)",
    "Math.abs(W)",
    "Math.sign(F)",
    "Math.floor(F)",
    "Math.ceil(F)",
    "Math.trunc(F)",
    "Math.round(F)",
    "Math.floor(W / 3)",
    "Math.ceil(W / 4)",
    "Math.trunc(W / 5)",
    "Math.round(W / 2)",
    "Math.floor(W / (Math.abs(W) + 1))",
    "(W / 2 | 0)",
    "(F | 0)",
    "(W & W)",
    "(W | W)",
    "(W ^ W)",
    "(~W)",
    "(W << (W & 3))",
    "(W >> (W & 3))",
    "(W >>> 28)",
    "(2 ** (W & 3))",
    "(B ? W : W)",
    "(B ? 1 : 0)",
    "clampTo(W, -9, W)",
    "(L.length - W)",
    "(L.length - 9)",
    "L[Math.min(Math.max(W, 0), L.length - 1)]",
    "L[(W % L.length + L.length) % L.length]",
    "L[Math.floor((L.length - 1) / 2)]",
    "L[W & 3]",
    "L.indexOf(W)",
    "total(L)",
];

const FRACTIONAL: &[&str] = &[
    "W",
    "(W / 2)",
    "(W / 4)",
    "(F / 2)",
    "(W / (1 << (W & 3)))",
    "(W * 0.5)",
    "(W * (3 / 2))",
    "(F + F)",
    "(F - W)",
    "(F * (W % 5))",
    "(F % 3)",
    "(W % 2.5)",
    "(-(F))",
    "Math.max(F, W)",
    "Math.min(W, F)",
    "Math.abs(F)",
    "(B ? W : F)",
    "clampTo(F, W, 20)",
    "middle(W, W)",
    "(L.length / 2)",
    "(total(L) / 4)",
];

const CONDITIONS: &[&str] = &[
    "(W < W)",
    "(W >= 0)",
    "(W === W)",
    "(W % 2 !== 0)",
    "(F > F)",
    "(F <= W)",
    "(W / 2 === W)",
    "(B && B)",
    "(B || B)",
    "(!B)",
    "(!W)",
    "isOdd(W)",
    "(W - 1 < L.length - 6)",
];

const STATEMENTS: &[&str] = &[
    "P = W;",
    "P += W % 50;",
    "P -= W % 50;",
    "P++;",
    "P--;",
    "P %= 5;",
    "P ^= W;",
    "P >>= 1;",
    "P = (P * 31 + W) % 101;",
    "P = Math.max(P, W);",
    "if (B) P++;",
    "if (W) P--;",
    "Q = F;",
    "Q += F % 50;",
    "Q -= W / 4;",
    "Q = Math.min(Q, F);",
    "L[W & 3] = W % 50;",
    "L[L.length - 1 - (W & 3)] -= W % 9;",
    "console.log(W, F);",
];

/// Each opens a block, and names the whole numbers that the block can read.
const BLOCKS: &[(&str, &[&str])] = &[
    ("if (B) {", &[]),
    ("for (let i# = 0; i# < 4; i#++) {", &["i#", "(i# - 2)"]),
    ("for (let i# = 3; i# >= -2; i#--) {", &["i#"]),
    ("for (let i# = -3; i# <= W % 4; i# += 2) {", &["i#"]),
    ("for (let i# = W % 6; i# > 0; i#--) {", &["i#"]),
    ("for (let i# = 1; i# < 9; i# *= 2) {", &["i#"]),
    ("let k# = W % 5;\nwhile (k#-- > 0) {", &["k#"]),
    ("for (let i# = 0; i# < L.length; i#++) {", &["i#", "(i# - 1)", "L[i#]"]),
    ("for (let i# = 0; i# < L.length; i#++) {", &["i#", "L[Math.max(i# - 1, 0)]"]),
    ("for (let i# = L.length - 1; i# >= 0; i#--) {", &["i#", "L[i#]"]),
    ("for (let i# = 0; i# < L.length - 6; i#++) {", &["i#", "L[i# + 6]"]),
    ("for (let i# = 0; i# < L.length / 2; i#++) {", &["i#", "L[L.length - 1 - i#]"]),
    ("for (const x# of L) {", &["x#"]),
];

const HELPERS: &str = "\"use typeshade\";
function clampTo(x: number, low: number, high: number): number { return Math.min(Math.max(x, low), high); }
function middle(x: number, y: number): number { return (x + y) / 2; }
function isOdd(n: number): boolean { return n % 2 !== 0; }
function total(v: number[]): number { let s = 0; for (let i = 0; i < v.length; i++) s += v[i]; return s; }";

/// What code at some point can name.
#[derive(Clone, Default)]
struct Scope {
    wholes: Vec<String>,
    fractions: Vec<String>,
    conditions: Vec<String>,
    whole_places: Vec<String>,
    fraction_places: Vec<String>,
    lists: Vec<String>,
    /// Functions of two numbers, whose result is whole if both are.
    helpers: Vec<String>,
}

struct Writer {
    random: Rng,
    text: String,
    names: u32,
}

impl Writer {
    fn pick(&mut self, choices: &[impl AsRef<str>]) -> String {
        choices[self.random.usize(..choices.len())].as_ref().to_owned()
    }

    /// Settles the list and the names, which all parts of a form share.
    fn instance(&mut self, scope: &Scope) -> impl Fn(&str) -> String + use<> {
        self.names += 1;
        let number = self.names.to_string();
        let list = self.random.choice(&scope.lists).cloned().unwrap_or_default();
        move |form| form.replace('#', &number).replace('L', &list)
    }

    fn one_of(&mut self, forms: &[&str], scope: &Scope, depth: u32) -> String {
        let usable = forms.iter().filter(|form| !(scope.lists.is_empty() && form.contains('L')));
        let form = self.pick(&usable.collect::<Vec<_>>());
        let form = self.instance(scope)(&form);
        self.fill(&form, scope, depth)
    }

    fn fill(&mut self, form: &str, scope: &Scope, depth: u32) -> String {
        let parts = form.chars().map(|letter| match letter {
            'W' | 'F' | 'B' => self.operand(letter, scope, depth),
            'P' => self.pick(&scope.whole_places),
            'Q' => self.pick(&scope.fraction_places),
            other => other.to_string(),
        });
        parts.collect()
    }

    fn operand(&mut self, hole: char, scope: &Scope, depth: u32) -> String {
        let is_leaf = depth == 0 || self.random.u8(..3) == 0;
        match (hole, is_leaf, self.random.u8(..8)) {
            ('W', true, 0..2) => self.random.u8(..10).to_string(),
            ('F', true, 0) => self.pick(&["0.5", "1.25", "2"]),
            ('W', true, _) => self.pick(&scope.wholes),
            ('F', true, _) => self.pick(&scope.fractions),
            ('B', true, 0..2) => self.pick(&scope.conditions),
            ('B', ..) => self.one_of(CONDITIONS, scope, depth.saturating_sub(1)),
            (_, _, 0) if !scope.helpers.is_empty() => {
                let call = format!("{}({hole}, W)", self.pick(&scope.helpers));
                self.fill(&call, scope, depth - 1)
            }
            ('W', ..) => self.one_of(WHOLE, scope, depth - 1),
            _ => self.one_of(FRACTIONAL, scope, depth - 1),
        }
    }

    fn line(&mut self, form: &str, scope: &Scope) {
        let line = self.fill(form, scope, 2);
        self.text.extend([&line, "\n"]);
    }

    /// Declares a variable that holds what a hole stands for.
    fn declare(&mut self, hole: char, value: &str, scope: &mut Scope) {
        let name = self.instance(scope)("v#");
        self.line(&format!("let {name} = {value};"), scope);
        let (values, places) = match hole {
            'W' => (&mut scope.wholes, &mut scope.whole_places),
            _ => (&mut scope.fractions, &mut scope.fraction_places),
        };
        values.push(name.clone());
        places.push(name);
    }

    fn statements(&mut self, scope: &mut Scope, most: u32, nesting: u32) {
        for _ in 0..self.random.u32(1..=most) {
            match self.random.u8(..10) {
                0 => self.declare('W', "W", scope),
                1 => self.declare('F', "F", scope),
                2..6 if nesting > 0 => self.block(scope, nesting - 1),
                _ => {
                    let statement = self.one_of(STATEMENTS, scope, 2);
                    self.text.extend([&statement, "\n"]);
                }
            }
        }
    }

    fn block(&mut self, outer: &Scope, nesting: u32) {
        let (head, names) = BLOCKS[self.random.usize(..BLOCKS.len())];
        let instance = self.instance(outer);
        self.line(&instance(head), outer);
        let mut scope = outer.clone();
        // Twice, so that they are picked more often than the outer names.
        scope.wholes.extend(names.iter().chain(names).map(|name| instance(name)));
        self.statements(&mut scope, 3, nesting);
        self.line("}", outer);
    }

    /// The accumulators with which a function starts.
    fn open_function(&mut self, head: &str, scope: &mut Scope) {
        self.line(head, scope);
        self.declare('W', "0", scope);
        self.declare('F', "0", scope);
    }

    fn helper(&mut self, helpers: &[String]) -> String {
        let mut scope = Scope {
            wholes: vec!["x".into(), "y".into()],
            conditions: vec!["(x < y)".into()],
            helpers: helpers.to_vec(),
            ..Scope::default()
        };
        let name = self.instance(&scope)("helper#");
        self.open_function(
            &format!("function {name}(x: number, y: number): number {{"),
            &mut scope,
        );
        self.statements(&mut scope, 2, 0);
        self.line("return W % 100;\n}", &scope);
        name
    }

    fn main(&mut self, takes_list: bool, helpers: Vec<String>) {
        let mut scope = Scope {
            wholes: vec!["a".into()],
            fractions: vec!["b".into()],
            conditions: vec!["flag".into()],
            helpers,
            ..Scope::default()
        };
        let list = if takes_list { ", xs: number[]" } else { "" };
        let head =
            format!("export function main(a: number, b: number, flag: boolean{list}): number {{");
        self.open_function(&head, &mut scope);
        self.line("const table = [3, -1, 4, W, -5];", &scope);
        scope.lists.push("table".into());
        scope.lists.extend(takes_list.then(|| "xs".into()));
        self.statements(&mut scope, 6, 2);
        for place in scope.whole_places.iter().chain(&scope.fraction_places) {
            self.line(&format!("console.log({place});"), &scope);
        }
        self.line("console.log(table);\nreturn F;\n}", &scope);
    }
}

/// The program of a seed, and the arguments of its `main`.
pub fn program(seed: u64) -> (String, Value) {
    let mut writer =
        Writer { random: Rng::with_seed(seed), text: format!("{HELPERS}\n"), names: 0 };
    let random = &mut writer.random;
    let (a, b) = (random.i32(-20..20), f64::from(random.i32(-40..40)) / 4.0);
    let mut input = json!({ "a": a, "b": b, "flag": random.bool() });
    let takes_list = random.bool();
    if takes_list {
        input["xs"] = (0..random.u8(4..10)).map(|_| random.i32(-20..20)).collect();
    }
    let mut helpers = Vec::new();
    for _ in 0..writer.random.u8(..3) {
        helpers.push(writer.helper(&helpers));
    }
    writer.main(takes_list, helpers);
    (writer.text, input)
}
