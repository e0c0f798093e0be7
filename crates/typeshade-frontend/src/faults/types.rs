//! Written types that no GPU has (Rules 4.1 to 4.8).

use typeshade_ir::{Name, TexelFormat, Type};

use super::suggestion::Suggestion;
use super::table::faults;
use crate::limits::{TYPE_BYTES, TYPE_DEPTH, VALUE_BYTES};

/// A kind of TypeScript type that has no GPU form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostType {
    BigInt,
    String,
    Symbol,
    Absent,
    OptionalList,
    Function,
    Unannotated,
    ThisOutsideMethod,
    EmptyTuple,
    OpenTuple,
    MixedUnion,
    Intersection,
    ObjectWithMethods,
    TooDeep,
    Other,
}

impl HostType {
    /// What it is, and what to use instead.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            HostType::BigInt => ("`bigint`", "use `f32`, `i32` or `u32`"),
            HostType::String => ("`string`", "use a union of literals, or an enum"),
            HostType::Symbol => ("`symbol`", "use an enum"),
            HostType::Absent => ("`undefined` alone", "write `T | undefined`"),
            HostType::OptionalList => {
                ("an optional array without a size", "pass an empty array instead")
            }
            HostType::Function => {
                ("a function", "only a parameter can take one; call the function by name")
            }
            HostType::Unannotated => ("a name without a type", "annotate it"),
            HostType::ThisOutsideMethod => ("`this` outside a method", "name the class"),
            HostType::EmptyTuple => ("an empty tuple", "give it an element"),
            HostType::OpenTuple => {
                ("a tuple with an optional or rest element", "give it a fixed length")
            }
            HostType::MixedUnion => {
                ("a union of different types", "write one function for each type")
            }
            HostType::Intersection => {
                ("an intersection of data types", "declare an interface that extends both")
            }
            HostType::ObjectWithMethods => {
                ("an object type with more than plain fields", "declare a class")
            }
            HostType::TooDeep => ("a type that is nested this deeply", "flatten it"),
            HostType::Other => {
                ("this TypeScript type", "use a scalar, vector, matrix, array or struct type")
            }
        }
    }
}

faults! {
    /// A fault in a written type.
    TypeFault {
        Undeclared { name: Name, suggestion: Suggestion } => UnknownType,
            "the type `{name}` is not declared", "{}" (suggestion.or("declare or import it"));
        OfTheHost { kind: HostType } => UnknownType, "{} has no GPU type" (kind.words().0), "{}" (kind.words().1);
        VoidValue => UnknownType, "no value has the type `void`", "give it a value type";
        Namespace { name: Name } => UnknownType, "`{name}` is a namespace, not a type", "name a type in it";
        Ambiguous { name: Name, first: Name, second: Name } => UnknownType,
            "`{name}` could be `{first}` or `{second}`", "write the full name";

        BadElement { element: Type } => UnknownType, "an array cannot hold `{element}`", "use elements of a fixed size";
        UndeclaredLength { name: Name, suggestion: Suggestion } => UnknownType,
            "the length `{name}` is not declared", "{}" (suggestion.or("declare or import it"));
        BadLength => UnknownType,
            "an array's length must be a constant whole number above 0", "write a number such as `4`";
        LengthFromLocal => UnknownType,
            "a named type cannot take its length from a local", "move the constant to the top level";
        TooDeep => LimitExceeded,
            "the type is nested more than {TYPE_DEPTH} deep", "make it smaller, or use an unsized array in storage";
        TooLarge => LimitExceeded,
            "the type is larger than the limit of {} MiB" (TYPE_BYTES >> 20),
            "make it smaller, or use an unsized array in storage";
        ValueTooLarge { ty: Type } => LimitExceeded,
            "`{ty}` is larger than the limit of {} MiB for a value" (VALUE_BYTES >> 20), "keep it in storage";

        ArgumentCount { name: Name, wanted: usize, given: usize } => UnknownType,
            "`{name}` takes {wanted} type arguments, not {given}", "write one type for each type parameter";
        GenericDefault => UnknownType, "a default type must be a plain name", "name the default with a `type` alias";
        EverLarger { name: Name } => Recursion,
            "`{name}` is applied to ever larger types", "do not wrap a type parameter in the type that declares it";

        BadAtomic { ty: Type } => UnknownType, "`{ty}` cannot be atomic", "use `atomic<u32>` or `atomic<i32>`";
        MisplacedMemory { name: Name } => UnknownType,
            "`{name}<T>` can only type a declaration at the top of a file", "use the type `T` itself here";
        WrongArguments { name: Name } => UnknownType,
            "`{name}` has the wrong type arguments",
            "write `array<T, N>`, `atomic<u32>`, `location<0, T>` or `builtin<\"name\">`";
        NoSuchBuiltinValue { name: Name, suggestion: Suggestion } => UnknownBuiltinValue,
            "`{name}` is not a builtin value", "{}" (suggestion.or("use a WGSL name such as `position`"));
        BadLane { ty: Type, lane: Type } => UnknownType, "`{ty}` cannot hold `{lane}`", "remove the type argument";
        OblongDoubleMatrix => MatrixShape, "a matrix of `f64` must be square", "use a square matrix, or `f32`";
        MatrixOfNoFloats => UnknownType, "a matrix holds floats of 32 or 64 bits", "use `f32` or `f64`";
        NarrowOutsideArray { name: Name } => UnknownType,
            "only the elements of an array can be `{name}`", "use `i32`, as such an element is read, or `array<{name}, N>`";
        AtomicBesideNarrow => Layout,
            "one type cannot hold both an atomic and numbers of fewer than 32 bits", "give the atomics a binding of their own";
        NoSuchFormat { name: Name } => UnknownType,
            "`{name}` is no storage texture format", "the formats are {}" (TexelFormat::NAMES.join(", "));
        StorageTextureArguments => UnknownType,
            "the texture has the wrong type arguments",
            "write a format and `\"write\"`, `\"read\"` or, for the `r32` formats, `\"read_write\"`";
        TextureArguments => UnknownType,
            "the texture has the wrong type arguments",
            "a colour texture takes `f32`, `i32` or `u32`, and a depth texture nothing";
    }
}
