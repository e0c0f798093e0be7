//! Parameters, results, calls, callbacks and array methods (Rules 8.4 to 8.9 and 8.17 to 8.23).

use typeshade_ir::{Name, Type};

use super::table::faults;
use crate::limits::SPECIALISATIONS;

fn commas(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}

faults! {
    /// A fault in a function's signature or in a call.
    CallFault {
        UntypedParameter { name: Name } => UnknownType,
            "the parameter `{name}` has no type", "annotate it, as in `{name}: f32`";
        ReceiverName => ClassMember, "`self_` is the name of the receiver in the output", "rename the parameter";
        EntryTakesFunction => FunctionShape,
            "this parameter cannot take a function", "call the function by name in the body";
        BadReference => Reference,
            "this parameter cannot be a reference",
            "use one of `@inout` and `@out`, without a default, and not on an entry";
        StrayDecorator { name: Name, on_property: bool } => if *on_property { ClassMember } else { Decorator },
            "`@{name}` means nothing on a parameter of this function", "remove it, or mark the function as an entry";
        CopiedAtomic => Unsupported, "an atomic cannot be copied into a parameter", "mark it `@inout`, or pass its index";
        BadResult { ty: Type, is_unsized: bool } => if *is_unsized { FunctionShape } else { Unsupported },
            "a function cannot return `{ty}`", "return a value of a fixed size";

        ClassCalled { name: Name } => ClassMember, "a class cannot be called", "write `new {name}(...)`";
        MixinCalled => Unsupported, "a mixin runs at compile time", "apply it after `extends`";
        DiscardCalled => UnknownFunction, "`discard` is not a function", "write `discard;`";
        NotAFunction => UnknownFunction, "this is not a function", "rename it if it hides the function that is meant";
        EntryCalled { name: Name } => Unsupported,
            "`{name}` is an entry, which only the host can start", "move the shared code into a plain function";
        KernelCalled { name: Name } => Unsupported,
            "`{name}` is a kernel function or calls one, so only the host or another kernel function can call it",
            "move the shared code into a function that is not exported";
        ArgumentCount { given: usize, required: usize, names: Vec<Name> } => Arity,
            "the call has {given} arguments, but the function takes {}"
                (if *required == names.len() { required.to_string() } else { format!("{required} to {}", names.len()) }),
            "pass {}" (if names.is_empty() { "none".into() } else { format!("`{}`", names.join(", ")) });
        TooManyTypeArguments { wanted: usize } => Arity, "the function takes {wanted} type arguments", "remove the rest";
        UndecidedTypeArgument { name: Name } => UnknownType,
            "nothing in the call decides the type `{name}`", "write it, as in `f<f32>(...)`";
        LaneByReference => Reference,
            "a lane of a vector cannot be passed by reference", "copy it into a `let`, and assign it back";
        ReachedTwice { callee: Name, name: Name } => ReferenceAlias,
            "`{callee}` can reach `{name}` in two ways, and writes it",
            "let it reach the variable one way only; if one side should keep the old value, pass it a separate copy";

        Cycle { names: Vec<Name> } => Recursion,
            "the call closes a cycle, {}, but a GPU has no call stack" (names.join(" → ")),
            "rewrite the recursion as a loop";
        EndlessSpecialisation => Recursion,
            "each call here needs a new copy of the function, without end", "rewrite the recursion as a loop";
        TooManySpecialisations => LimitExceeded,
            "the function needs more than {SPECIALISATIONS} specialised copies of others",
            "pass fewer distinct types or callbacks";
        DefaultNeedsItself => Recursion, "the default needs itself", "pass this argument in the call inside it";
        DefaultsTooLarge => LimitExceeded, "the defaults expand to too much code", "compute the value in the body";

        MissingCallback { name: Name } => FunctionShape,
            "`{name}` needs a function in the call", "pass a function's name or an arrow";
        NotACallback => TypeMismatch, "expected a function", "pass a function's name or an arrow";
        GenericCallback => TypeMismatch,
            "a generic or higher-order function cannot be passed by name", "wrap the call in an arrow";
        BuiltinCallback => TypeMismatch, "a builtin cannot be passed by name", "wrap the call in an arrow";
        WrongCallback { offered: Vec<Type>, result: Option<Type> } => TypeMismatch,
            "the function does not fit this parameter",
            "pass one of type `({}) => {}`" (commas(offered), result.as_ref().map_or("...".into(), Type::to_string));
        CallbackArgumentCount { given: usize, wanted: usize } => Arity,
            "the call has {given} arguments, but the function takes {wanted}", "pass one for each parameter of its type";

        NoSuchMethod { ty: Type, name: Name } => TypeMismatch,
            "`{ty}` has no method `{name}`", "if it is a builtin, write `{name}(value)`";
        NoSuchArrayMethod { name: Name, known: Vec<&'static str> } => Unsupported,
            "arrays have no method `{name}` in a shader", "use `for...of`, or one of {}" (known.join(", "));
        FoldOfNoArray { ty: Type } => TypeMismatch, "expected an array, found `{ty}`", "pass an array";
        CannotGrow => Unsupported,
            "this array cannot grow", "declare it as `const list = []` where it is pushed to, or push onto a parameter of a kernel function";
        CannotShrink => Unsupported, "this array cannot shrink", "keep a count beside it, or use a list that starts as `[]`";
        SortsAsText => Unsupported,
            "a comparator is needed, since JavaScript sorts the numbers of a plain array as text", "pass `(a, b) => a - b`";
        MethodOnBuffer { name: &'static str, ty: Type } => Unsupported,
            "`{name}` cannot be used on `{ty}`", "use a loop that stores into a storage array";
        SearchByIdentity { element: Type } => TypeMismatch,
            "TypeScript compares `{element}` by identity, which copies lack", "use `findIndex` with a test";
        CannotSum { element: Type } => TypeMismatch, "`{element}` cannot be added up", "use `reduce`";
        ZipLengths => TypeMismatch, "the two arrays differ in length", "zip arrays of one length";
        ReduceArity => Arity,
            "`reduce` needs a callback and, if the array may be empty, a start", "write `reduce(f, start)`";
        MethodArity { name: &'static str } => Arity,
            "`{name}` has the wrong number of arguments", "pass only the callback or value; an arrow already sees `this`";
        UnsizedToCallback => Unsupported,
            "a callback cannot receive an unsized array", "use the array's own name in the callback";
        CallbackReturnsNothing => TypeMismatch, "the callback returns nothing", "return a value, or use `forEach`";
    }
}
