//! `grad`, and derivatives of the author's own (Rule 8.25).

use typeshade_ir::{Name, Type};

use super::table::faults;

faults! {
    /// A fault in the use of `grad` or `@derivative`.
    GradientFault {
        AsValue => Gradient,
            "a gradient is a function, not a value", "call it, as in `grad(f)(x)`, or bind it to a `const`";
        NoFunction => Gradient, "`grad` needs a function", "write `grad(f)` or `grad(f, \"name\")`";
        OfMethod => Gradient,
            "this is no function, or is a method of an object", "wrap the call in an arrow, as in `grad((x: f32) => object.method(x))`";
        NoParameter => Gradient, "the function has no parameter to vary", "give it one that holds a float";
        NameNotText => Gradient, "expected the name of a parameter, in quotes", "write `grad(f, \"name\")`";
        UnknownParameter { name: Name, names: Vec<Name> } => Gradient,
            "the function has no parameter `{name}`", "name one of `{}`" (names.join(", "));
        NamedTwice { name: Name } => Gradient, "`{name}` is named twice", "name it once";
        NamelessParameters => Gradient,
            "a function that was passed in has no names for its parameters",
            "take the gradient of an arrow that calls it";
        SeveralValues { name: Name } => Gradient,
            "only arrays without a size can be named together, and `{name}` is none",
            "take its gradient apart, or gather the values into one struct or array";
        NotAFloat { ty: Type } => Gradient,
            "the function returns `{ty}`, but a gradient needs one `f32` or `f64`",
            "take the gradient of an arrow that returns one lane, or a sum";
        NothingVaries { name: Name, ty: Type } => Gradient,
            "`{name}` is `{ty}`, which holds no float to vary", "declare it with `f32`, or name another parameter";
        HoldsArrays { name: Name } => Gradient,
            "`{name}` holds an array without a size, so its gradient is no value",
            "make each such array a parameter of its own, and name those";
        OfItself => Recursion, "this is the gradient of itself", "name a function";
        NotForHost => Gradient,
            "a host cannot call this gradient, because its function is generic or takes a function",
            "export a function that calls it";
        FillingCallback => Gradient, "a gradient that fills arrays cannot be passed", "wrap the call in an arrow";
        BadRule { offered: Vec<Name> } => Gradient,
            "`@derivative` needs one function, which takes `{}`" (offered.join(", ")),
            "give it this function's parameters and then `d`, the gradient of its result";
    }
}
