//! Random float expressions that stay finite and of moderate size.

use fastrand::Rng;

/// `A`, `B` and `C` are floats, and `U` and `W` vectors.
const FLOATS: &[&str] = &[
    "(A + B)",
    "(A - B)",
    "(A * B)",
    "(A * B)",
    "(-A)",
    "(A / (1.5 + sin(B)))",
    "sin(A)",
    "cos(A)",
    "tanh(A)",
    "atan(A)",
    "asinh(A)",
    "abs(A)",
    "min(A, B)",
    "max(A, B)",
    "clamp(A, -0.6, 1.1 + sin(B))",
    "mix(A, B, sin(C))",
    "exp(sin(A))",
    "exp2(cos(A))",
    "expm1(sin(A))",
    "sinh(sin(A))",
    "cosh(sin(A))",
    "tan(sin(A))",
    "log(1.2 + sin(A))",
    "log2(1.2 + sin(A))",
    "log10(1.2 + sin(A))",
    "log1p(0.8 * sin(A))",
    "sqrt(1.1 + sin(A))",
    "cbrt(1.1 + sin(A))",
    "asin(0.9 * sin(A))",
    "acos(0.9 * sin(A))",
    "atanh(0.9 * sin(A))",
    "acosh(2.2 + sin(A))",
    "atan2(A, 2 + sin(B))",
    "pow(1.3 + sin(A), sin(B))",
    "sin(A) ** 3",
    "Math.hypot(A, 1.5 + sin(B))",
    "fract(A + 0.013)",
    "(floor(A + 0.013) * 0.25)",
    "((A + 0.013) % (1.5 + 0.3 * sin(B)))",
    "(A > B + 0.013 ? C : A)",
    "(A > 0.313 ? sqrt(0.1 + abs(B)) : C)",
    "select(A, B, C > 0.013)",
    "dot(U, W)",
    "length(U + 0.37)",
    "distance(U, W + 0.37)",
    "U.y",
];
const VECTORS: &[&str] = &[
    "$V(A, B, C)",
    "$V(A)",
    "(U + W)",
    "(U * W)",
    "(U * A)",
    "(A - U)",
    "U.zxx",
    "$V(U.yx, A)",
    "sin(U)",
    "max(U, W)",
    "normalize(sin(U) + 1.2)",
    "mix(U, W, sin(A))",
    "($M(U, W, $V(A)) * sin(U))",
    "(sin(U) * transpose($M(W, U, W)))",
    "(A > 0.013 ? U : W)",
];

pub struct Text {
    pub random: Rng,
    /// What an expression may name.
    pub floats: Vec<String>,
    pub vectors: Vec<String>,
}

impl Text {
    pub fn new(random: Rng) -> Text {
        Text { random, floats: Vec::new(), vectors: Vec::new() }
    }

    pub fn pick<'t, T: ?Sized>(&mut self, choices: &[&'t T]) -> &'t T {
        choices[self.random.usize(..choices.len())]
    }

    /// A number that an `f32` holds exactly.
    pub fn number(&mut self) -> f64 {
        f64::from(self.random.i32(-40_000..40_000)) / 32_768.0
    }

    pub fn numbers(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.number()).collect()
    }

    fn filled(&mut self, pattern: &str, depth: u32) -> String {
        let mut text = String::new();
        for letter in pattern.chars() {
            match letter {
                'A' | 'B' | 'C' => text += &self.float(depth),
                'U' | 'W' => text += &self.vector(depth),
                _ => text.push(letter),
            }
        }
        text
    }

    pub fn float(&mut self, depth: u32) -> String {
        if depth == 0 || self.random.u32(..5) == 0 {
            return self.floats[self.random.usize(..self.floats.len())].clone();
        }
        let choices = if self.vectors.is_empty() { &FLOATS[..FLOATS.len() - 4] } else { FLOATS };
        let pattern = self.pick(choices);
        format!("({})", self.filled(pattern, depth - 1))
    }

    pub fn vector(&mut self, depth: u32) -> String {
        if depth == 0 || self.random.u32(..5) == 0 {
            return self.vectors[self.random.usize(..self.vectors.len())].clone();
        }
        let pattern = self.pick(VECTORS);
        self.filled(pattern, depth - 1)
    }

    /// A float that may also name some others, and that no number of steps makes large.
    pub fn tame(&mut self, more: &[&str]) -> String {
        let known = self.floats.len();
        self.floats.extend(more.iter().chain(more).map(|name| name.to_string()));
        let depth = self.random.u32(1..3);
        let float = self.float(depth);
        self.floats.truncate(known);
        format!("0.8 * {}({float})", self.pick(&["sin", "tanh", "atan"]))
    }

    /// A pattern with a tame float for each `#`, and one that may name some others for each `@`.
    pub fn statement(&mut self, pattern: &str, more: &[&str]) -> String {
        let mut text = String::new();
        for letter in pattern.chars() {
            match letter {
                '#' => text += &self.tame(&[]),
                '@' => text += &self.tame(more),
                _ => text.push(letter),
            }
        }
        text + "\n"
    }
}
