//! The statements and expressions of generated programs.
//!
//! Forms are text with holes: `@` for an `i32`, `?` for a `bool` and `$` for a place.

use super::generate::{Generator, Scope};

/// Forms that mean the same in TypeScript, given that no operand is large.
const PORTABLE: &[&str] = &[
    "((@ + @) % 1009)",
    "((@ - @) % 1009)",
    "((@ * @) % 1009)",
    "(@ & @)",
    "(@ | @)",
    "(@ ^ @)",
    "i32(@ / ((@ & 7) + 1))",
    "(@ % ((@ & 7) + 1))",
    "((@ << (@ & 7)) % 1009)",
    "(@ >> (@ & 3))",
    "(? ¿ @ : @)",
    "(? ¿ @ : @)",
    "i32(?)",
    "min(@, @)",
    "max(@, @)",
    "abs(@)",
    "(0 - @)",
    "(~@)",
    "($++ % 1009)",
    "(--$ % 1009)",
    "($ = @)",
    "(($ += @ % 9) % 1009)",
    "i32(f32(@ % 99) * f32(@ % 9) + 1.)",
    "i32(round(f32((@ & 3) + 1) ** f32(@ & 1)))",
    "i32(f32(@ % 9) ** 2)",
    "i32(atan(f32(@ | 1), f32(@ | 1)) > 0.)",
    "gap({ b: @, a: @ })",
    "gap(? ¿ { a: @, b: 1 } : { a: 2, b: @ })",
    "[@, @, @, @][@ & 3]",
];

/// Forms in which TypeShade has its own meaning: wrapping, unsigned numbers and vectors.
const NATIVE: &[&str] = &[
    "(@ * @ * 40503)",
    "(@ + 2147483000)",
    "(@ / (@ - b0))",
    "(@ % (@ - b0))",
    "(@ << (@ + b0))",
    "(@ >> (@ + b0))",
    "i32(u32(@) >> u32(@ & 31))",
    "i32(u32(@) / (u32(@) + u32(b0)))",
    "i32(u32(@) < u32(@))",
    "dot(vec2i(@, @), vec2i(@).yx)",
    "(? ¿ vec2i(@, 1) : vec2i(2, @)).y",
    "vec4i(@, @, 3, 4)[@ & 3]",
    "select(@, @, ?)",
    "clamp(@, -5, 90)",
    "countOneBits(@)",
    "firstLeadingBit(@)",
    "i32(@ >>> 27)",
];

const CONDITIONS: &[&str] =
    &["(@ < @)", "(@ >= @)", "((@ & 1) === 0)", "(@ !== @)", "(? && ?)", "(? || ?)", "(!?)"];

impl Generator {
    /// Fills a form's holes from left to right.
    pub fn fill(&mut self, form: &str, scope: &Scope, depth: u32) -> String {
        let mut text = String::new();
        for letter in form.chars() {
            match letter {
                '@' => text += &self.int(scope, depth),
                '?' => {
                    let forms = &CONDITIONS[..if depth == 0 { 4 } else { CONDITIONS.len() }];
                    let form = self.pick(forms).unwrap_or_default();
                    text += &self.fill(form, scope, depth.saturating_sub(1));
                }
                '$' => text += &self.place(scope, depth),
                '¿' => text.push('?'),
                _ => text.push(letter),
            }
        }
        text
    }

    fn place(&mut self, scope: &Scope, depth: u32) -> String {
        match (self.random.u8(..8), self.pick(&scope.arrays), self.pick(&scope.objects)) {
            (0 | 1, Some(list), _) if !self.portable && self.random.u8(..12) == 0 => {
                self.fill(&format!("{list}[@ % 5 + b0]"), scope, 0).replace("b0", &self.zero(scope))
            }
            (0 | 1, Some(list), _) => {
                self.fill(&format!("{list}[@ & 3]"), scope, depth.saturating_sub(1))
            }
            (2, _, Some(object)) if self.afford(scope, 2 * self.member_cost) => {
                format!("{object}.level")
            }
            _ => self.pick(&scope.places).unwrap_or_default(),
        }
    }

    /// An operand that is usually zero, but never a constant.
    fn zero(&mut self, scope: &Scope) -> String {
        // A static field that nothing writes is a constant.
        let place = self.pick(&scope.places).filter(|place| place != "Base.used");
        format!("i32({} === 3)", place.unwrap_or("ticks".into()))
    }

    /// A function from `i32` to `i32`, named or inline, that is called so many times.
    fn callback(&mut self, scope: &Scope, depth: u32, calls: u32, params: &[&str]) -> String {
        let mut inner = Scope { trips: scope.trips * calls, ..scope.clone() };
        if let Some((name, _)) = self.pick(&scope.callbacks).filter(|(_, cost)| {
            params.len() == 1 && self.random.bool() && self.afford(&inner, *cost)
        }) {
            return name;
        }
        let names: Vec<_> = params.iter().map(|stem| self.fresh(stem)).collect();
        inner.values.extend(names.iter().cloned());
        // An assignment as the whole body would give no value (Rule 7.2, row 25).
        format!("({}) => 0 + {}", names.join(", "), self.int(&inner, depth))
    }

    fn call(&mut self, scope: &Scope, depth: u32) -> Option<String> {
        let list = self.pick(&scope.arrays);
        let object = self.pick(&scope.objects);
        let object = object.filter(|_| self.afford(scope, 2 * self.member_cost));
        Some(match self.random.u8(..12) {
            0 => format!(
                "probe({}, {})",
                self.callback(scope, depth, 2, &["x"]),
                self.int(scope, depth)
            ),
            1 => format!("{}.visit({})", object?, self.callback(scope, depth, 2, &["x"])),
            2 | 3 => {
                let member = self.pick(&["roll()", "peek(@)", "fade(@)", "level", "go(@).n"])?;
                self.fill(&format!("{}.{member}", object?), scope, depth)
            }
            4 => format!(
                "{}.reduce({}, {})",
                list?,
                self.callback(scope, depth, 4, &["s", "x", "k"]),
                self.int(scope, depth)
            ),
            5 => {
                let mut chain = list?;
                for _ in 0..self.random.u32(1..3) {
                    chain += &format!(".map({})", self.callback(scope, depth, 4, &["x"]));
                }
                chain + "[2]"
            }
            6 => format!(
                "i32({}.{}({} > 4))",
                list?,
                self.pick(&["some", "every"])?,
                self.callback(scope, depth, 4, &["x", "k"])
            ),
            _ => {
                let (form, _) =
                    self.pick(&scope.calls).filter(|(_, cost)| self.afford(scope, *cost))?;
                self.fill(&form, scope, depth)
            }
        })
    }

    pub fn int(&mut self, scope: &Scope, depth: u32) -> String {
        let roll = self.random.u8(..20);
        if depth > 0 && roll >= 4 {
            if let Some(call) = (roll < 10).then(|| self.call(scope, depth - 1)).flatten() {
                return call;
            }
            let forms = if self.portable || roll < 17 { PORTABLE } else { NATIVE };
            if let Some(form) =
                self.pick(forms).filter(|form| !form.contains('$') || !scope.places.is_empty())
            {
                let zero = self.zero(scope);
                return self.fill(&form.replace("b0", &zero), scope, depth - 1);
            }
        }
        match (self.random.u8(..8), self.pick(&scope.values)) {
            (0, _) => format!("i32({})", self.random.i32(-9..40)),
            (1..=3, Some(value)) => value,
            (_, value) if scope.places.is_empty() => value.unwrap_or("i32(1)".into()),
            _ => self.place(scope, 0),
        }
    }

    fn write(&mut self, form: &str, scope: &Scope) {
        let line = self.fill(form, scope, 2);
        self.line(line);
    }

    pub fn declare_objects(&mut self, scope: &mut Scope) {
        let list = self.fresh("list");
        self.write(&format!("const {list}: array<i32, 4> = [@, 2, 3, @];"), scope);
        scope.arrays.push(list);
        if self.has_classes {
            let object = self.fresh("object");
            let class = self.pick(&["Base", "Heir"]).unwrap_or_default();
            self.write(&format!("const {object} = new {class}(@);"), scope);
            scope.places.push(format!("{object}.n"));
            scope.arrays.push(format!("{object}.cells"));
            scope.objects.push(object);
        }
    }

    fn declaration(&mut self, scope: &mut Scope) {
        let name = self.fresh("v");
        match (self.random.u8(..8), self.pick(&scope.pairs), self.pick(&scope.arrays)) {
            (0, ..) => {
                self.write(
                    &format!(
                        "const {name}: i32 = @ + i32({} > 2000);",
                        scope.places.first().map_or("a", String::as_str)
                    ),
                    scope,
                );
                scope.values.push(name);
            }
            (1 | 2, other, _) => {
                let value = match other {
                    Some(other) if self.portable => format!("{{ ...{other}, b: @ }}"),
                    Some(other) => self
                        .pick(&[other.clone(), format!("? ¿ {other} : {{ a: @, b: 1 }}")])
                        .unwrap_or_default(),
                    None => "{ b: @, a: @ }".to_owned(),
                };
                self.write(&format!("let {name}: Pair = {value};"), scope);
                scope.places.extend([format!("{name}.a"), format!("{name}.b")]);
                scope.pairs.push(name);
            }
            (3, _, Some(list)) => {
                let value = if self.portable || self.random.bool() {
                    format!("{list}.map({})", self.callback(scope, 1, 4, &["x", "k"]))
                } else {
                    list
                };
                self.line(format!("let {name} = {value};"));
                scope.arrays.push(name);
            }
            (4, ..) if !scope.places.is_empty() => {
                let inner = Scope { trips: 1, ..scope.clone() };
                let before = self.cost;
                self.write(&format!("const {name} = () => $ = @;"), &inner);
                scope.calls.push((format!("({name}(), @)"), self.cost - before + 1));
            }
            (5, ..) => {
                let param = self.fresh("p");
                let cost = self.function(
                    &format!("const {name} = ({param}: i32): i32 =>"),
                    scope,
                    &[&param],
                    "@",
                    ";",
                );
                scope.calls.push((format!("{name}(@)"), cost));
                scope.callbacks.push((name, cost));
            }
            _ => {
                self.write(&format!("let {name}: i32 = @;"), scope);
                scope.places.push(name);
            }
        }
    }

    fn block(&mut self, scope: &Scope, depth: u32, close: &str) {
        let count = self.random.u32(1..4);
        self.statements(&mut scope.clone(), count, depth - 1);
        self.line(close);
    }

    fn repeat(&mut self, scope: &Scope, depth: u32) {
        let counter = self.fresh("n");
        let label = self.fresh("loop");
        let mut inner = Scope { in_loop: true, trips: scope.trips * 4, ..scope.clone() };
        inner.labels.push(label.clone());
        let list = self.pick(&scope.arrays).unwrap_or("[i32(3), 1]".into());
        let (open, close) = match self.random.u8(..5) {
            0 => (format!("{label}: for (const {counter} of {list}) {{"), "}".to_owned()),
            1 => (
                format!("let {counter}: i32 = 0; {label}: while ({counter}++ < 3 && ?) {{"),
                "}".to_owned(),
            ),
            2 => (
                format!("let {counter}: i32 = 0; {label}: do {{"),
                format!("}} while (? && ++{counter} < 3);"),
            ),
            3 => (
                format!(
                    "{label}: for (let {counter}: i32 = 0; {counter} < 4; {counter} += 1 + (@ & 1)) {{"
                ),
                "}".to_owned(),
            ),
            _ => (
                format!("{label}: for (let {counter} = 0; {counter} < (@ & 3); {counter}++) {{"),
                "}".to_owned(),
            ),
        };
        self.write(&open, &inner);
        let close = self.fill(&close, &inner, 1);
        inner.values.push(counter);
        // Chance alone would seldom put a jump to an outer loop where its effect shows.
        if let Some(outer) = self.pick(&scope.labels).filter(|_| self.random.bool()) {
            let jump = self.pick(&["break", "continue"]).unwrap_or_default();
            self.write(&format!("if (?) {jump} {outer};"), &inner);
        } else if scope.labels.is_empty() && self.random.u8(..3) == 0 {
            self.repeat(&inner, 1);
            self.write("console.log(\"trip\", @);", &inner);
        }
        self.block(&inner, depth, &close);
    }

    fn compound(&mut self, scope: &Scope, depth: u32) {
        match self.random.u8(..6) {
            0 | 1 => self.repeat(scope, depth),
            2 => {
                self.write("switch (@ & 3) {", scope);
                for labels in ["case 0: {", "case 1: case 2: {", "default: {"] {
                    self.line(labels);
                    self.block(scope, depth, "break; }");
                }
                self.line("}");
            }
            roll => {
                self.write("if (?) {", scope);
                if roll == 3 {
                    let next = self.fill("} else if (?) {", scope, 2);
                    self.block(scope, depth, &next);
                    self.block(scope, depth, "} else {");
                }
                self.block(scope, depth, "}");
            }
        }
    }

    fn simple(&mut self, scope: &Scope) -> Option<String> {
        let writes = !scope.places.is_empty();
        Some(match self.random.u8(..14) {
            0 => "console.log(\"seen\", @, ?, @);".to_owned(),
            1 if scope.in_loop => format!(
                "if (?) {} {};",
                self.pick(&["break", "continue"])?,
                self.pick(&[&scope.labels[..], &[String::new()]].concat())?
            ),
            2 => format!("if (? && ?) return {};", scope.returns?),
            3 => format!(
                "{}.go(@).go(@);",
                self.pick(&scope.objects).filter(|_| self.afford(scope, 2 * self.member_cost))?
            ),
            4 if writes => {
                let list = self.pick(&scope.arrays)?;
                let item = self.fresh("x");
                let mut inner = Scope { trips: scope.trips * 4, ..scope.clone() };
                inner.values.push(item.clone());
                self.write(&format!("{list}.forEach(({item}) => {{ $ = @; }});"), &inner);
                return None;
            }
            5 if scope.places.iter().any(|place| place == "ticks") => "settle(@);".to_owned(),
            6 if !self.portable => format!(
                "{} = ? ¿ {} : {{ a: @, b: @ }};",
                self.pick(&scope.pairs)?,
                self.pick(&scope.pairs)?
            ),
            _ if writes => self
                .pick(&[
                    "$ = @;",
                    "$ = @;",
                    "$ += @ % 9;",
                    "$ ^= @;",
                    "$++;",
                    "$ >>= @ & 1;",
                    "$ = $ = @;",
                ])?
                .to_owned(),
            _ => return None,
        })
    }

    pub fn statements(&mut self, scope: &mut Scope, count: u32, depth: u32) {
        for _ in 0..count {
            match self.random.u8(..10) {
                _ if !self.afford(scope, 1) => return,
                0..=2 => self.declaration(scope),
                3..=5 if depth > 0 => self.compound(scope, depth),
                _ => self.simple(scope).into_iter().for_each(|form| self.write(&form, scope)),
            }
        }
    }
}
