//! What a gradient cannot pass through (TS8104).

use typeshade_diagnostics::{Code, Finding};
use typeshade_ir::{Builtin, Name, Origin, Type};

/// Why a gradient is refused.
pub(crate) enum Obstacle {
    NoDerivative(Builtin),
    Bits,
    /// A variable, or else a value.
    HalfFloat(Option<Name>),
    /// A builtin that reaches other invocations or a texture, or else `discard`.
    Effect(Option<Builtin>),
    WritesResource(Name),
    Push,
    MixedArray(Name),
    ArrayReturnedEarly,
    RuleOfWriter(Name),
    RuleLacks {
        function: Name,
        param: Name,
    },
    RuleGives {
        function: Name,
        param: Name,
        wanted: Type,
        found: Type,
    },
    RuleNeedsItself(Name),
    TooLarge(usize),
}

impl Obstacle {
    pub fn at(self, origin: Origin) -> Finding {
        let constant = "pass `stopGradient(x)` if it is meant as a constant, or give the function \
                        around it a `@derivative`";
        let outside = "do that outside the function that `grad` is given";
        let code = match self {
            Obstacle::TooLarge(_) => Code::LimitExceeded,
            Obstacle::RuleNeedsItself(_) => Code::Recursion,
            _ => Code::Gradient,
        };
        let (message, remedy) = match self {
            Obstacle::NoDerivative(builtin) => (
                format!("`{}` has no derivative, and its operand varies", builtin.name()),
                constant,
            ),
            Obstacle::Bits => (
                "this float is made from the bits of one that varies, so it has no derivative"
                    .into(),
                constant,
            ),
            Obstacle::HalfFloat(name) => {
                let what = name.map_or("this value".into(), |name| format!("`{name}`"));
                (
                    format!("{what} varies and holds an `f16`, which is too coarse for a gradient"),
                    "keep it in `f32`",
                )
            }
            Obstacle::Effect(builtin) => {
                let name = builtin.map_or("discard", Builtin::name);
                (format!("a gradient cannot run `{name}` backwards"), outside)
            }
            Obstacle::WritesResource(name) => (
                format!("a gradient cannot undo a write to `{name}`, which others can see"),
                "write a local or an array parameter instead",
            ),
            Obstacle::Push => (
                "a gradient cannot pass through a list that grows, or a statement that grows one"
                    .into(),
                "make the array at its full length and store into it, or push in a loop of its own what does not vary",
            ),
            Obstacle::MixedArray(name) => (
                format!("`{name}` holds an array without a size, and is written under `grad`"),
                "pass that array as a parameter of its own",
            ),
            Obstacle::ArrayReturnedEarly => (
                "under `grad`, a function that makes an array must return it in its last statement"
                    .into(),
                "leave one `return`, at the end",
            ),
            Obstacle::RuleOfWriter(name) => (
                format!(
                    "`{name}` has a `@derivative`, so it may only compute a result from values"
                ),
                "take no array without a size, write and log nothing, and read no variable that changes",
            ),
            Obstacle::RuleLacks { function, param } => (
                format!("`{param}` varies, but the derivative of `{function}` has nothing for it"),
                "return a tuple with a gradient for each parameter",
            ),
            Obstacle::RuleGives { function, param, wanted, found } => (
                format!(
                    "the derivative of `{function}` gives `{found}` for `{param}`, which is `{wanted}`"
                ),
                "return the first parameter's gradient, or a tuple with one for each parameter",
            ),
            Obstacle::RuleNeedsItself(name) => (
                format!("`{name}` needs itself through a `@derivative`"),
                "write the derivative without `grad` of its own function",
            ),
            Obstacle::TooLarge(most) => (
                format!("with its callees in place, the gradient has more than {most} expressions"),
                "let large helpers return their results instead of writing them",
            ),
        };
        Finding::error(code, origin, message, remedy)
    }
}
