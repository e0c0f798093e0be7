//! Writes well-typed programs that use every mapping of Rule 7.2, with effects in awkward places.
//!
//! Each statement is one line, or opens or closes a block, so that a program shrinks by lines.
//! Floats are only ever small whole numbers, on which every tier is exact.

use fastrand::Rng;

/// The most statements that one call may run, which keeps nested calls and loops quick.
const BUDGET: u32 = 600;

/// How a program is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Function,
    Entry,
    Kernel,
    /// A function or a kernel function of [`super::plain`].
    Plain,
}

impl Start {
    /// How the program of a seed is started.
    pub fn of(seed: u64) -> Start {
        [Start::Function, Start::Function, Start::Entry, Start::Kernel][(seed % 4) as usize]
    }
}

/// What code at some point can name.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub values: Vec<String>,
    pub places: Vec<String>,
    pub arrays: Vec<String>,
    pub pairs: Vec<String>,
    /// Objects of the classes, all of whose members can be used.
    pub objects: Vec<String>,
    /// Calls that give an `i32`, with `@` for each `i32` operand, and their costs.
    pub calls: Vec<(String, u32)>,
    /// Functions from `i32` to `i32`, by name.
    pub callbacks: Vec<(String, u32)>,
    pub labels: Vec<String>,
    pub in_loop: bool,
    /// What a `return` gives, with `@` for an operand; `None` where none may stand.
    pub returns: Option<&'static str>,
    /// How often the code runs in one call.
    pub trips: u32,
}

pub(super) struct Generator {
    pub random: Rng,
    /// Whether the program must mean the same in TypeScript: no overflow, no copies, no vectors.
    pub portable: bool,
    pub text: String,
    pub names: u32,
    /// The statements that the function being written runs so far.
    pub cost: u32,
    /// The cost of the costliest member of the classes.
    pub member_cost: u32,
    pub has_classes: bool,
}

impl Generator {
    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.random.choice(choices).cloned()
    }

    /// Takes the cost of a call from the budget, if it is there.
    pub fn afford(&mut self, scope: &Scope, cost: u32) -> bool {
        let total = self.cost + scope.trips * cost;
        self.cost = if total <= BUDGET { total } else { self.cost };
        total <= BUDGET
    }

    /// Leaves only so much of the budget.
    pub fn limit_to(&mut self, statements: u32) {
        self.cost = BUDGET - statements;
    }

    /// Writes `head { ... }` for a function with `i32` parameters, and returns its cost.
    pub fn function(
        &mut self,
        head: &str,
        outer: &Scope,
        params: &[&str],
        returns: &'static str,
        tail: &str,
    ) -> u32 {
        let mut scope = Scope {
            labels: Vec::new(),
            in_loop: false,
            returns: Some(returns),
            trips: 1,
            ..outer.clone()
        };
        scope.places.extend(params.iter().map(ToString::to_string));
        let outer_cost = std::mem::replace(&mut self.cost, BUDGET * 3 / 4);
        self.line(format!("{head} {{"));
        let count = self.random.u32(0..3);
        self.statements(&mut scope, count, 1);
        let value = self.fill(returns, &scope, 2);
        self.line(format!("return {value};"));
        self.line(format!("}}{tail}"));
        std::mem::replace(&mut self.cost, outer_cost) + 1 - BUDGET * 3 / 4
    }

    fn classes(&mut self, globals: &mut Scope) {
        self.line("class Base {\nstatic used: i32 = 1;\nstatic readonly K: i32 = 2;");
        self.line("static make(n: i32): i32 { return (this.K * n + Base.used) % 1009; }");
        self.line("#hidden: i32 = 3;\ncells: array<i32, 4> = [1, 2, 3, 4];\nconstructor(public n: i32) {}");
        globals.places.push("Base.used".into());
        let mut this = globals.clone();
        this.places.extend(["this.n".into(), "this.#hidden".into()]);
        this.arrays.push("this.cells".into());
        let peek = self.function("peek(x: i32): i32", &this, &["x"], "@", "");
        let mut costs = vec![peek, self.function("get level(): i32", &this, &[], "@", "")];
        costs.push(self.function("set level(v: i32)", &this, &["v"], "", ""));
        this.calls.push(("this.peek(@)".into(), 2 * peek + 10));
        costs.push(self.function("go(x: i32): Base", &this, &["x"], "this", ""));
        costs.push(self.function("fade = (x: i32): i32 =>", &this, &["x"], "@", ";"));
        self.line("roll() { this.n = (this.n * 5 + 1) % 1009; return this.n; }");
        self.line("visit(f: (x: i32) => i32): i32 { const first = f(this.n); return (first + this.n + f(this.cells[1])) % 1009; }\n}");
        self.line("class Heir extends Base {\nstatic readonly K: i32 = 5;\npeek(x: i32): i32 { return (super.peek(x) + ++this.n) % 1009; }\n}");
        self.member_cost = costs.into_iter().max().unwrap_or(0) + 2;
        globals.calls.extend(["Base.make(@)", "Heir.make(@)"].map(|call| (call.to_owned(), 1)));
    }

    fn helpers(&mut self) -> Scope {
        let mut globals = Scope { places: vec!["ticks".into()], trips: 1, ..Scope::default() };
        self.line("\"use typeshade\";\ninterface Pair { a: i32; b: i32 }\nlet ticks: i32 = 7;");
        self.line("function tick(): i32 { ticks = (ticks + 1) % 1009; return ticks; }\nfunction flush(): void { ticks = 0; }");
        self.line("function settle(x: i32): void { if (x > 0) return flush(); ticks += 2; }");
        self.line(
            "function probe(f: (x: i32) => i32, t: i32): i32 { return (f(t) - f(t + 1)) % 1009; }",
        );
        self.line("function gap(p: Pair): i32 { return (p.a - 2 * p.b) % 1009; }");
        globals.calls.push(("tick()".into(), 1));
        if self.has_classes {
            self.classes(&mut globals);
        }
        for _ in 0..self.random.u32(0..3) {
            let name = self.fresh("helper");
            let cost =
                self.function(&format!("function {name}(x: i32): i32"), &globals, &["x"], "@", "");
            globals.calls.push((format!("{name}(@)"), cost));
            globals.callbacks.push((name, cost));
        }
        globals
    }

    /// The body of the outermost function, which ends by returning all that it can see.
    fn main(&mut self, head: &str, mut scope: Scope) {
        self.line(format!("{head}(a: i32, b: i32): array<i32, 4> {{"));
        scope.places.extend(["a".into(), "b".into()]);
        scope.returns = Some("[@, ticks, 0, 0]");
        self.declare_objects(&mut scope);
        let count = self.random.u32(2..7);
        self.statements(&mut scope, count, 2);
        let elements =
            scope.arrays.iter().flat_map(|list| (0..4).map(move |at| format!("{list}[{at}]")));
        let all: Vec<_> =
            scope.places.iter().chain(&scope.values).cloned().chain(elements).collect();
        let sums = [0, 1, 2]
            .map(|lane| all.iter().skip(lane).step_by(3).cloned().collect::<Vec<_>>().join(" + "));
        let last = self.int(&scope, 3);
        self.line(format!("return [{}, {last}];\n}}", sums.join(", ")));
    }
}

/// The program of a seed, and how it is started. `main` is what a host runs.
pub fn program(seed: u64) -> (String, Start, bool) {
    let mut random = Rng::with_seed(seed);
    let start = Start::of(seed);
    let portable = start != Start::Entry && seed % 8 < 4;
    let has_classes = random.bool();
    let mut generator = Generator {
        random,
        portable,
        text: String::new(),
        names: 0,
        cost: 0,
        member_cost: 0,
        has_classes,
    };
    let globals = generator.helpers();
    match start {
        Start::Function | Start::Plain => generator.main("export function main", globals),
        Start::Kernel => generator.kernel(globals),
        Start::Entry => {
            generator.main("function work", globals);
            generator
                .line("declare const a: uniform<i32>;\ndeclare const out: storage<array<i32>>;");
            generator.line("@compute([6]) export function main(@builtin(\"global_invocation_id\") id: vec3u) {");
            generator.line("const got = work(a + i32(id.x), i32(id.x & 3));");
            if generator.random.bool() {
                generator.line("workgroupBarrier();\nconsole.log(\"met\", got[(a & 3) + i32((got[0] + i32(id.x)) % 7 === 0)]);");
            }
            generator.line("out[id.x] = got[0] ^ got[1] * 3 ^ got[2] * 5 ^ got[3] * 7;\n}");
        }
    }
    (generator.text, start, portable)
}
