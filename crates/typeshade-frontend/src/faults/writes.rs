//! Writes that are refused, and writes whose effect differs from TypeScript's (Rules 6.2, 6.10, 8.8
//! and 7.2, row 27).

use typeshade_diagnostics::{Code, Finding};
use typeshade_ir::{Name, Type};

use super::table::faults;

const LINE: &str = Finding::CAUSE_LINE;
const A_COPY: &str = "(Rule 7.2, row 27)";
const SEPARATE_VALUE: &str = "build a separate value with `{ ...object }` or `[...array]`";

/// How a place is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    Assignment,
    /// As the receiver of a method that changes its object.
    Method,
    /// As the argument of `@inout` or `@out`.
    Reference,
    /// In part, by a builtin or through an array parameter.
    Contents,
}

/// A copy, and the same place in what it was copied from, if the author can name that.
#[derive(Clone, Debug, PartialEq)]
pub struct Original {
    pub copy: Name,
    pub ty: Type,
    pub place: Option<String>,
}

impl Original {
    /// To make the copy writable would only lose the write, so no remedy offers that.
    fn remedy(&self, otherwise: &str) -> String {
        let Original { copy, ty, place } = self;
        let original = place
            .as_ref()
            .map_or(otherwise.into(), |place| format!("write the original, as in `{place}`"));
        let separate = match ty {
            Type::Struct(_) => format!("`{{ ...{copy} }}`"),
            Type::Array(_) => format!("`[...{copy}]`"),
            _ => "a `let`".to_owned(),
        };
        format!("{original}; to change a separate value, use {separate}")
    }
}

faults! {
    /// Why a place cannot be written.
    ReadOnly {
        Number => ImmutableWrite, "this is a constant", "declare it with `let`";
        Constant { name: Name } => ImmutableWrite, "`{name}` is a constant", "declare it with `let`";
        Shared { original: Original } => ImmutableWrite,
            "`{}` is a copy of a value that TypeScript might share, so writing it would differ" (original.copy),
            "{}" (original.remedy("write the variable that it came from"));
        Parameter { original: Original } => AssignTarget,
            "the parameter `{}` is a copy, so the caller would not see the write" (original.copy),
            "{}" (original.remedy("mark the parameter `@inout`, or in a callback write the element by its index"));
        List { name: Name } => ImmutableWrite, "`{name}` is `readonly`", "remove `readonly` from its type";
        Static { name: Name } => ImmutableWrite, "`{name}` is `readonly`", "remove `readonly`";
        Storage { name: Name, ty: Type } => ImmutableWrite,
            "`{name}` is read-only storage", "declare it as `storage<{ty}, \"read_write\">`";
        Uniform { name: Name } => ImmutableWrite,
            "the uniform `{name}` is read-only",
            "change a separate value, such as `{{ ...{name} }}`, or declare it as storage";
        Resource { name: Name } => ImmutableWrite, "`{name}` is a resource", "use a builtin on it";
        Temporary => AssignTarget,
            "this is a temporary value, not a place that can be written",
            "write the variable that it came from; a new value can be kept in a `let`";
    }
}

impl Write {
    /// The code and the opening words of a refusal, where the way of writing has its own.
    fn refusal(self) -> (Option<Code>, &'static str) {
        match self {
            Write::Method => (Some(Code::ClassMember), "the method changes its object, but "),
            Write::Reference => (Some(Code::Reference), "the argument must be writable, but "),
            Write::Assignment | Write::Contents => (None, ""),
        }
    }
}

faults! {
    /// A write that is refused.
    WriteFault {
        Refused { how: Write, why: ReadOnly } => how.refusal().0.unwrap_or(why.code()),
            "{}{}" (how.refusal().1, why.words().0), "{}" (why.words().1);
        ReadonlyField { name: Name } => ImmutableWrite,
            "`{name}` is `readonly`", "assign it in the constructor, or remove `readonly`";
        RepeatedLane => AssignTarget, "the target names a lane twice", "name each lane once";
        Atomic { ty: Type } => TypeMismatch, "a `{ty}` cannot be assigned", "use `atomicStore` or another atomic builtin";
        NoValue { ty: Type } => AssignTarget, "a `{ty}` cannot be assigned", "assign its elements or fields";
    }
}

faults! {
    /// A copy that a program can tell from the object that TypeScript would share.
    CopyFault {
        FilledWithOneObject { name: Name } => VisibleCopy,
            "each element gets a copy here {A_COPY}, but in TypeScript they are one object, so a write to one would show in all of `{name}` on line {LINE}",
            "give each element a value of its own first, as with `list[i] = {{ ... }}`";
        SeenStale { name: Name } => VisibleCopy,
            "this makes a copy {A_COPY}, so a later write does not show in `{name}` on line {LINE}, where TypeScript would show it",
            "assign the copy back after changing it, or {SEPARATE_VALUE}";
        ReadTooLate { written: Option<String> } => VisibleCopy,
            "the function gets a copy of its argument {A_COPY}, and reads that after it writes {}, where TypeScript would show the write"
                (written.as_ref().map_or("the original".into(), |place| format!("`{place}`"))),
            "read the original where the new value is meant, or read the argument into a `const` before the write";
        NeverStored { place: String } => VisibleCopy,
            "this makes a copy {A_COPY}, so the host does not get the write that TypeScript would make to `{place}`",
            "write `{place}` itself, or assign the copy back; if it should stay as it is, {SEPARATE_VALUE}";
        OnlyFeedsItself { name: Name, original: String } => VisibleCopy,
            "this write is lost: `{name}` is a copy, made on line {LINE}, and only writes to itself read it",
            "write the original, as in `{original}`";
        NeverRead { name: Name, original: String } => LostWrite,
            "this write is lost: `{name}` is a copy, made on line {LINE}, and nothing reads it afterwards",
            "write the original, as in `{original}`";
    }
}
