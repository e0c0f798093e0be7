//! Structs, inheritance, members and constructors (Rules 6.9 and 8.9 to 8.16).

use typeshade_ir::{Name, Type};

use super::suggestion::Suggestion;
use super::table::faults;
use crate::limits::INHERITANCE_DEPTH;

const NEEDS_CLASS: &str = "`new` needs a class, but this is";

faults! {
    /// A fault in a class or an interface, or in a use of one.
    ClassFault {
        TooManyAncestors => LimitExceeded, "the class has more than {INHERITANCE_DEPTH} ancestors", "flatten the chain";
        BadBase { name: Name } => StructShape, "`{name}` is not a class or an interface", "extend a declared struct";
        NotAMixin => StructShape,
            "this is not a mixin", "apply a function whose whole body is `return class ... {{ ... }}`";
        MixinArity { name: Name, wanted: usize } => Arity,
            "the mixin `{name}` takes {wanted} base classes", "pass the class that it extends";

        InterfaceWithMethod { name: Name } => StructShape,
            "`{name}` has a method, so no value can have it as its type",
            "make the function generic, as in `<T extends {name}>`";
        OddMember => StructShape,
            "a struct cannot have a computed name, or a call or index signature",
            "write it as `name: type`";
        UnsizedNotLast { name: Name } => Layout,
            "in a buffer, `{name}` has no fixed size but is not the last field", "move it to the end, or give it a length";
        WholeBundle { ty: Type } => Unsupported,
            "`{ty}` holds arrays without a size, so it can only be passed on as a whole", "name its fields";
        TwoFields { name: Name } => StructShape, "the struct has two fields called `{name}`", "rename one";
        RetypedField { name: Name, inherited: Type } => StructShape,
            "`{name}` is inherited as `{inherited}` and cannot change its type", "keep the type, or use another name";
        UntypedField { name: Name } => StructShape, "`{name}` has no type", "annotate it";
        BadField { ty: Type } => StructShape, "a struct cannot hold `{ty}`", "declare it as a binding of its own";
        FieldTypedByMethod => StructShape,
            "the field's type cannot be worked out from a method of its own class", "annotate the field";
        FieldDecorator { name: Name, sets_layout: bool } => if *sets_layout { StructShape } else { Decorator },
            "`@{name}` does not apply to a field", "remove it; layout follows from the types";

        Unimplemented { class: Name, name: Name } => ClassMember,
            "`{class}` does not implement `{name}`", "give it a body, or make the class `abstract`";
        DeclaredTwice { name: Name } => ClassMember, "`{name}` is declared twice", "rename or remove one";
        ChangesKind { name: Name } => ClassMember,
            "`{name}` is a different kind of member in the base class",
            "override a method with a method, and an accessor with an accessor";
        RepeatsPrivate { name: Name } => ClassMember, "`{name}` is also a private member of the base class", "rename one";
        MisusedAbstract { name: Name } => ClassMember,
            "`{name}` is abstract, so it has no body and its class is abstract too", "remove `abstract`, or the body";

        ThisOutsideClass => ClassMember, "`this` is only available in a class member", "pass the value as a parameter";
        SuperOutsideClass => ClassMember, "`super` is only available in a class member", "remove it";
        SuperAsValue => ClassMember, "`super` is not a value", "call it, or name one of its methods";
        NoSuchMember { class: Name, name: Name, called: bool, suggestion: Suggestion } => if *called { ClassMember } else { UnknownName },
            "`{class}` has no member `{name}`", "{}" (suggestion.or("declare it"));
        NotInBase { class: Name, name: Name, suggestion: Suggestion } => ClassMember,
            "the base of `{class}` has no member `{name}`", "{}" (suggestion.or("declare it"));
        StaticOnObject { class: Name, name: Name } => ClassMember,
            "`{class}` has no member `{name}`", "it is static; write `{class}.{name}`";
        MemberOnClass { class: Name, name: Name } => ClassMember,
            "`{class}` has no member `{name}`", "it belongs to each object; use it on one";
        FieldThroughSuper { name: Name } => ClassMember,
            "`{name}` is a field, which `super` cannot reach", "write `this.{name}`";
        PrivateStaticOfBase { class: Name, name: Name } => ClassMember,
            "`{class}` does not inherit `{name}`", "name the class that declares it";
        Private { class: Name, name: Name } => ClassMember, "`{name}` is private in `{class}`", "use a public member";
        Protected { class: Name, name: Name } => ClassMember, "`{name}` is protected in `{class}`", "use a public member";
        AbstractCalled { name: Name } => ClassMember, "`{name}` is abstract here", "call a method that has a body";
        NotAMethod { name: Name } => ClassMember, "`{name}` is not a method", "call a method that has a body";
        NoGetter { name: Name } => ClassMember, "`{name}` has a setter but no getter", "add `get {name}()`";
        NoSetter { name: Name } => ClassMember, "`{name}` has a getter but no setter", "add `set {name}(value)`";
        InheritedStaticAssigned { name: Name, declared: Name, through_super: bool } => if *through_super { ClassMember } else { ImmutableWrite },
            "`{name}` is inherited, so TypeScript would give the heir its own", "assign `{declared}`";
        OverrideWouldBeLost { heir: Type, base: Type, name: Name } => TypeMismatch,
            "`{heir}` overrides `{name}`, which a `{base}` would not call",
            "keep its own type, as with `<T extends {base}>`";

        NewAbstract => ClassMember, "{NEEDS_CLASS} an abstract class", "build one of its heirs";
        NewEnum => ClassMember, "{NEEDS_CLASS} an enum", "name one of its members";
        NewBuiltin => ClassMember, "{NEEDS_CLASS} a builtin", "call it without `new`";
        NewType => ClassMember, "{NEEDS_CLASS} only a type", "write an object literal";
        NewOther => ClassMember, "{NEEDS_CLASS} not a class", "name a class";
        HiddenConstructor => ClassMember, "the constructor is not public", "use one of the class's static methods";
        OnlyInBuffer { ty: Type } => ClassMember, "a `{ty}` can only live in a buffer", "declare a binding of this type, or take one as a parameter of a kernel function";
        MissingSuperCall => ClassMember, "the constructor of an heir does not call `super`", "start it with `super(...)`";
        StraySuperCall => ClassMember,
            "`super(...)` has nothing to run here", "call it once, in the constructor of a class that extends another";
        ConstructorReturnsValue => ReturnShape, "a constructor returns nothing", "write `return;`";
    }
}
