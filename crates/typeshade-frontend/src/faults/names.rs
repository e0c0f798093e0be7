//! Names that mean nothing, or not what their place needs (Rules 2.1 and 3.9).

use std::sync::Arc;

use typeshade_diagnostics::Finding;
use typeshade_ir::{Name, Type};

use super::suggestion::Suggestion;
use super::table::faults;

faults! {
    /// A fault in a name or an import.
    NameFault {
        Undeclared { name: Name, called: bool, suggestion: Suggestion } => if *called { UnknownFunction } else { UnknownName },
            "`{name}` is not declared", "{}" (suggestion.or("declare or import it"));
        LocalOfOuterFunction { name: Name } => UnknownName,
            "a class or a type cannot use `{name}`, a local of the function around it", "pass it to the constructor, or move it to the top level";
        NotInPlainFile { name: Name, path: Arc<str> } => Import,
            "`{name}` is no constant or type, and `{path}` is not a shader file", "start that file with `\"use typeshade\"`";
        Require => Import, "`require` is not declared", "write `import {{ name }} from \"...\"` at the top";
        TypeAsValue { name: Name, called: bool } => if *called { UnknownFunction } else { UnknownName },
            "`{name}` is a type, not a value", "build a value of it with a literal";
        UsedTooEarly { name: Name } => UnknownName, "`{name}` is used before its declaration", "declare it first";
        CapturedTooEarly { name: Name } => UnknownName,
            "the function uses `{name}`, which is not declared yet", "move the call below the declaration";
        Redeclared { name: Name, imported: bool } => DuplicateName,
            "`{name}` is already {} on line {}" (if *imported { "imported" } else { "declared" }, Finding::CAUSE_LINE),
            "rename or remove one of the two";
        Circular { name: Name, code: typeshade_diagnostics::Code } => *code,
            "`{name}` is defined in terms of itself",
            "break the cycle; to link values of one type, store an index into an array";

        ModuleAsValue => Import, "a module is not a value", "name one of its exports, as in `m.name`";
        AppliedMixinAsValue { name: Name } => UnknownName, "the class `{name}` is not a value", "extend it";
        OwnClassAsValue { name: Name } => ClassMember,
            "the class `{name}` is not a value", "name one of its statics, or build an object with `new`";
        ClassAsValue { name: Name } => UnknownName, "the class `{name}` is not a value", "build an object with `new`";
        EnumAsValue { name: Name } => UnknownName, "the enum `{name}` is not a value", "name one of its members";
        NamespaceAsValue { name: Name } => UnknownName,
            "the namespace `{name}` is not a value", "name one of its members";
        PredeclaredAsValue { name: Name } => UnknownName,
            "`{name}` is not a value", "call it, or name one of its members";
        FunctionAsValue => Unsupported,
            "a function cannot be stored, returned or chosen at run time",
            "call it, or pass it straight to a parameter that takes a function";

        NotInNamespace { name: Name, called: bool, suggestion: Suggestion } => if *called { UnknownFunction } else { UnknownName },
            "no member `{name}` is exported", "{}" (suggestion.or("declare and export it there"));
        NotInModule { name: Name, suggestion: Suggestion } => Import,
            "no member `{name}` is exported", "{}" (suggestion.or("declare and export it there"));
        NotInMath { name: Name, called: bool, is_builtin: bool, suggestion: Suggestion } => if *called { UnknownFunction } else { UnknownName },
            "`Math` has no `{name}`",
            "{}" (suggestion.or(if *is_builtin { "call it without `Math.`" } else { "use a WGSL builtin" }));
        NoSuchLanes { ty: Type, name: Name, width: usize } => UnknownName,
            "`{ty}` has no member `{name}`", "use up to four of `{}`, or of `{}`" (&"xyzw"[..*width], &"rgba"[..*width]);
        NoSuchField { ty: Type, name: Name, suggestion: Suggestion } => UnknownName,
            "`{ty}` has no member `{name}`", "{}" (suggestion.or("use one of its fields"));
        NoMembers { ty: Type, name: Name } => UnknownName,
            "`{ty}` has no member `{name}`", "index it, or use a builtin function";

        ExportOfNothing { name: Name } => UnknownName, "`{name}` is not declared", "export a name that this file declares";
        NotAShader { path: Arc<str> } => Import,
            "`{path}` is not a shader file",
            "start it with `\"use typeshade\"`; a package names its shader files under the `typeshade` condition";
        NotImportable { specifier: Name, reason: String } => Import,
            "`{specifier}` cannot be imported: {reason}", "name a shader file by a relative path or a package name";
        KeptPrivate { specifier: Name, name: Name } => Import, "`{specifier}` does not export `{name}`", "export it there";
        NotExported { specifier: Name, name: Name, suggestion: Suggestion } => Import,
            "`{specifier}` does not export `{name}`", "{}" (suggestion.or("declare and export it there"));
    }
}
