//! Declarations, loops, switches and returns (Rules 7.3, 7.5, 7.6 and 8.19).

use typeshade_ir::{Name, Scalar, Type};

use super::table::faults;

faults! {
    /// A fault in a statement.
    StatementFault {
        NeitherTypeNorValue => UnknownType,
            "the variable has neither a type nor a value", "annotate it, as in `let x: f32`";
        CannotCopy { ty: Type } => Unsupported,
            "a variable cannot hold a copy of `{ty}`", "use the binding itself, or name it with `const`";
        AtomicRead => TypeMismatch, "an atomic cannot be read directly", "use `atomicLoad`";
        UnusedValue => Unsupported, "the value is computed and then dropped", "assign it, or delete the statement";
        FieldsOfList => TypeMismatch, "a list has no fields", "match it with `[...]`";
        TargetCount { values: usize, targets: usize } => Arity,
            "{values} values are assigned to {targets} targets", "give one value for each";
        TooFewElements { ty: Type, wanted: usize } => if matches!(ty, Type::Array(_)) { IndexOutOfRange } else { TypeMismatch },
            "`{ty}` does not have {wanted} elements", "match a sized array";
        ReadBeforeAssigned { name: Name, ty: Type } => UnassignedRead,
            "`{name}` may be read before it is assigned",
            "assign the whole of it first on every path, as with `{name} = {ty}(...)`";
        OutputUnassigned { name: Name, ty: Type } => UnassignedRead,
            "`{name}` is `@out` but may be left unassigned",
            "assign the whole of it first on every path, as with `{name} = {ty}(...)`";

        StrayJump { keyword: &'static str, label: Option<Name>, in_switch: bool } => if *in_switch { SwitchCase } else { MisplacedJump },
            "`{keyword}` has no enclosing loop{}" (label.as_ref().map_or(String::new(), |label| format!(" labelled `{label}`"))),
            "move it into one, or use `return`";
        CounterOverflows => LoopBound,
            "the counter overflows before the loop ends", "change the bound, or the counter's type";
        NeverEnds => EndlessLoop, "the loop never ends", "step towards the bound, or leave it with `break` or `return`";
        ForOfNoArray { ty: Type } => TypeMismatch, "`for...of` needs an array, not `{ty}`", "use a counted `for`";

        EmptyDefault => SwitchCase,
            "the empty `default` falls through to the next clause", "move it below the labels that share its body";
        EmptyLastCase => SwitchCase, "the last `case` has no body", "give it one, or remove it";
        FallsThrough => SwitchCase,
            "the clause falls through to the next", "end it with `break`, and repeat any shared code";
        TwoDefaults => SwitchCase, "the `switch` has two `default` clauses", "remove one";
        BadLabel { selector: Scalar } => SwitchCase,
            "a label must be a constant that fits `{}`" (selector.name()), "use a whole number or an enum member, or an `if`";
        RepeatedLabel { value: i64 } => SwitchCase, "two labels are {value}", "remove one";

        MissingReturn { ty: Type, is_wrong_callback: bool } => if *is_wrong_callback { TypeMismatch } else { ReturnShape },
            "the function can end without returning a `{ty}`", "add a `return` to every path";
        ReturnsNothing { ty: Type, is_wrong_callback: bool } => if *is_wrong_callback { TypeMismatch } else { ReturnShape },
            "this returns nothing, but the function returns `{ty}`", "return a value here too";
        ReturnsValue => ReturnShape,
            "this returns a value, but the function returns none", "drop the value, or declare a result type";
        ReturnsTwoLists => FunctionShape,
            "a kernel function returns one and the same array on every path", "fill one array, and return that";
        NeverNegative => EndlessLoop,
            "the loop never ends, since a `u32` is never below 0", "leave the counter's type out; if it starts from a `u32`, write `i32(...)` around that";
        CannotReturn { ty: Type } => FunctionShape,
            "this `{ty}` cannot be returned",
            "return a value of a fixed size, or declare a result such as `f32[]` and return an array that the function made";
    }
}
