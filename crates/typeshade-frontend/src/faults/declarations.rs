//! Module constants, variables, overrides and resources (Rules 6.1 to 6.5 and 6.8).

use std::sync::Arc;

use typeshade_diagnostics::Code;
use typeshade_ir::{Name, Slot, Type};

use super::table::faults;
use crate::limits::INFERENCE_ROUNDS;

/// A part of a type that a buffer cannot hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unshareable {
    Bool,
    Handle,
    Unsized,
    Atomic,
    TwoRowMatrix,
}

impl Unshareable {
    fn words(self) -> (Code, &'static str, &'static str) {
        match self {
            Unshareable::Bool => (Code::Layout, "a `bool`, which has no layout", "use `u32`"),
            Unshareable::Handle => {
                (Code::ModuleVariable, "a texture or sampler", "declare that without a wrapper")
            }
            Unshareable::Unsized => {
                (Code::Layout, "an unsized array", "give it a length, or use `storage`")
            }
            Unshareable::Atomic => (Code::Unsupported, "an atomic", "use `storage`"),
            Unshareable::TwoRowMatrix => (
                Code::Layout,
                "a two-row matrix, which targets lay out differently",
                "use four rows, or `vec2` fields",
            ),
        }
    }
}

faults! {
    /// A fault in a module-level value.
    DeclarationFault {
        DecoratedStatic => Decorator, "a static field takes no decorator", "remove it";
        DeclaredButNoResource { name: Name } => Unsupported,
            "`{name}` is declared but is no resource",
            "wrap its type in `uniform<...>` or `storage<...>`, or remove `declare` and give it a value";
        EnumMemberTooLarge => TypeMismatch, "the member's value is too large for `i32`", "give it a value";
        NotConstant { name: Name } => TypeMismatch,
            "the value of `{name}` is not known at compile time",
            "use literals, constants and builtins, or build it in the function that reads it";
        CallAtCompileTime => TypeMismatch,
            "functions and constructors do not run at compile time", "build the value in the function that reads it";
        NoValueType { name: Name, ty: Type } => ModuleVariable,
            "a module variable cannot hold `{ty}`",
            "declare it as `declare const {name}: storage<{ty}, \"read_write\">`";
        ConstantWithoutValue => Syntax, "the constant has no value", "give it one";
        NeitherTypeNorValue { name: Name } => ModuleVariable, "`{name}` has neither a type nor a value", "annotate it";
        TypeNeverSettles => LimitExceeded,
            "its type depends on a chain of more than {INFERENCE_ROUNDS} others", "annotate it";

        ResourceWithValue { name: Name, ty: String } => ModuleVariable,
            "the host supplies the resource `{name}`", "write `declare const {name}: {ty}`";
        ResourceWithLet { name: Name, ty: String } => Unsupported,
            "a resource cannot be declared with `let`", "write `declare const {name}: {ty}`";
        MisusedWrapper { name: Name, bare: bool } => if *bare { UnknownType } else { ModuleVariable },
            "`{name}` cannot be used like this", "write `uniform<T>`, `storage<T>` or just `T`";
        NoSuchAccessMode => UnknownType,
            "this is no access mode", "only `storage` takes a mode, which is `\"read\"` or `\"read_write\"`";
        NoSuchResourceOption => Unsupported,
            "a resource has no such option",
            "give `group` and `binding` here, and the access mode as a second type argument";
        TooManySlotNumbers => Arity, "a resource takes at most two numbers", "pass a group and a binding";
        BadSlot => TypeMismatch, "a slot must be a constant below 65536", "write a small number";
        NoLayout { path: String, uniform: bool, part: Unshareable } => part.words().0,
            "`{path}` is in {} and is {}" (if *uniform { "a uniform" } else { "storage" }, part.words().1),
            "{}" (part.words().2);
        SameNameForHost { name: Name, other_file: Arc<str> } => DuplicateName,
            "`{other_file}` also declares `{name}`, and the host sets it by name", "rename one, or import it from one file";
        SameSlot { name: Name, other: Name, slot: Slot } => DuplicateName,
            "`{name}` and `{other}` are both at group {}, binding {}" (slot.group, slot.binding),
            "give one of them another slot";

        WorkgroupForm { name: Name } => ModuleVariable,
            "workgroup memory is a `let` without a value", "write `let {name}: workgroup<...>;`, which starts as zeros";
        WorkgroupType { ty: Type } => ModuleVariable, "workgroup memory cannot hold `{ty}`", "give it a fixed size";
        OverrideVariable => TopLevel, "an override cannot be a variable", "declare it with `const`";
        OverrideType { ty: Type } => UnknownType, "an override cannot be `{ty}`", "use `f32`, `i32`, `u32` or `bool`";
        OverrideNumberForBool => TypeMismatch, "expected `bool`, found a number", "write `true` or `false`";

        Unexplained => Unsupported,
            "the program could not be compiled, and the compiler did not find out why", "please report it";
    }
}
