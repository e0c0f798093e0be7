//! Text that is not TypeScript, or is TypeScript that no shader can hold.

use typeshade_ir::Name;

use super::suggestion::Suggestion;
use super::table::faults;
use crate::limits::{
    BRACKET_DEPTH, ELSE_IF_ARMS, EXPRESSION_DEPTH, FILE_BYTES, STATEMENT_DEPTH, TYPE_DEPTH,
};

const NAMED_FORM: &str = "use named imports and exports, as in `import { name } from \"./file\"`";
const LAYOUT_IS_FIXED: &str = "remove it; layout follows from the fields";

faults! {
    /// A fault that `parse` finds.
    SourceFault {
        Grammar { complaint: String, help: Option<String> } => Syntax,
            "{complaint}", "{}" (help.as_deref().unwrap_or("correct the TypeScript syntax here"));
        UnclosedBrace => Syntax, "this `{{` is never closed", "end its block with `}}`";
        NothingAfterDot => Syntax, "nothing follows the dot on its line", "name a member, or remove the dot";
        NumberSuffix => Syntax,
            "a number cannot have a suffix", "remove the letter; a number takes the type of its position";
        ForeignDeclaration { word: Name } => Syntax,
            "`{word}` does not start a declaration in TypeScript",
            "write `let x: f32 = ...`, `function f(x: f32): f32` or `interface`";
        MistypedKeyword { word: Name, suggestion: Suggestion } => Syntax,
            "`{word}` is no keyword", "{}" (suggestion.or("correct it"));
        NotMarked => MissingDirective,
            "the file is not marked as shader code", "start the file with `\"use typeshade\";`";
        LateDirective => MisplacedDirective,
            "`\"use typeshade\"` is not the first statement", "move it to the top of the file";
        NoSuchExtension { name: Name, known: &'static [&'static str] } => UnknownExtension,
            "`{name}` is no extension", "the extensions are {}" (known.join(", "));

        FileTooLarge => LimitExceeded,
            "the file is larger than the limit of {} MiB" (FILE_BYTES >> 20),
            "split it into files that import each other";
        CodeTooDeep => LimitExceeded,
            "the code nests too deeply; the limits are {BRACKET_DEPTH} brackets and {EXPRESSION_DEPTH} operators",
            "name the inner parts with `const`";
        ExpressionTooDeep => LimitExceeded,
            "the expression is nested or chained more than {EXPRESSION_DEPTH} deep", "name its parts with `const`";
        StatementsTooDeep => LimitExceeded,
            "statements are nested more than {STATEMENT_DEPTH} deep", "move the inner ones into a function";
        TooManyArms => LimitExceeded,
            "the `else if` chain has more than {ELSE_IF_ARMS} arms", "use a `switch` or a table";
        NamespacesTooDeep => LimitExceeded, "namespaces are nested more than {TYPE_DEPTH} deep", "flatten them";

        DuplicateLocal { name: Name } => DuplicateName, "`{name}` is declared twice in this scope", "rename one";
        Reserved { name: Name } => ReservedName, "a module cannot declare `{name}`", "rename it";
        ConstantWithoutValue => Syntax, "the constant has no value", "give it one, or use `let`";
        LocalKeyword { keyword: &'static str } => HostStatement,
            "`{keyword}` cannot be used in a shader", "use `let` or `const`";
        VarUnlikeLet { name: Name } => HostStatement,
            "`var {name}` does not mean what `let` would here", "declare it once with `let`, in a block that holds all its uses";
        ModuleKeyword { keyword: &'static str } => TopLevel,
            "`{keyword}` cannot be used in a shader", "use `let` or `const`";

        Throw => HostStatement,
            "`throw` cannot be used in a shader function", "return a value that tells of the failure";
        Try => HostStatement, "`try` cannot be used in a shader function", "nothing throws; keep only its block";
        ForIn => HostStatement,
            "`for...in` cannot be used in a shader function", "use `for...of` or a counted `for`";
        OtherStatement => HostStatement, "this statement cannot be used in a shader function", "remove it";
        LocalDeclaration => Unsupported,
            "this declaration cannot be used in a shader function", "move it to the top level of the file";
        HostStatementInModule => HostStatement, "this statement cannot be used in a shader", "remove it";
        StatementInModule => TopLevel, "only declarations can stand here", "move the statement into a function";

        TypeTest { operator: &'static str } => Unsupported,
            "`{operator}` cannot be used in a shader", "types are fixed; keep a field that tells the kind";
        HostOperator { operator: &'static str } => Unsupported, "`{operator}` cannot be used in a shader", "remove it";
        BigInt => Unsupported, "a `bigint` cannot be used in a shader", "drop the `n`";
        Await => HostStatement, "`await` cannot be used in a shader", "remove it";
        Yield => HostStatement, "`yield` cannot be used in a shader", "return an array";
        TaggedTemplate => HostStatement, "a tagged template cannot be used in a shader", "remove it";
        DynamicImport => Import,
            "`import()` cannot be used in a shader", "write `import {{ name }} from \"...\"` at the top";
        ClassAsValue => Unsupported,
            "a class as a value cannot be used in a shader", "declare the class at the top level";
        OtherExpression => Unsupported,
            "this expression cannot be used in a shader", "compute with numbers, arrays and structs";
        Hole => Unsupported, "a hole in a list cannot be used in a shader", "write the element";
        ComputedProperty => StructShape,
            "a computed key or a method in an object literal cannot be used in a shader", "write `name: value`";
        PatternPart => Unsupported,
            "this part of a pattern cannot be used in a shader", "name each part that is needed";

        FunctionTypedVariable => UnknownType,
            "a variable cannot have a function type", "annotate the function's own parameters";
        Suspends { code: typeshade_diagnostics::Code } => *code,
            "a shader function cannot be `async` or a generator", "remove `async` or `*`, and return the value itself";
        NoBody { name: Name } => FunctionShape, "`{name}` has no body", "give it one";

        StrayDecorator => Decorator, "only entries, their parameters and fields take decorators", "remove it";
        ForeignDecorator => Decorator, "this is not a TypeShade decorator", "write `@name` or `@name(...)`";
        MalformedDecorator => Syntax, "the decorator is not an expression", "write `@name(...)`";
        WrapperArguments { name: Name, takes_size: bool } => Decorator,
            "`{name}` has the wrong number of arguments",
            "write `{name}({})`" (if *takes_size { "[64], f" } else { "f" });
        DecoratedClass { sets_layout: bool } => if *sets_layout { StructShape } else { Decorator },
            "a class takes no decorator", "{LAYOUT_IS_FIXED}";
        DecoratedMethod { could_be_entry: bool } => if *could_be_entry { ClassMember } else { Decorator },
            "a method takes no decorator", "remove it; an entry, or a function with a `@derivative`, is a top-level function";

        OtherMember => ClassMember,
            "a shader class has only fields, methods, accessors and a constructor", "write it as a field or a method";
        ComputedMember => StructShape, "a member needs a plain name", "name it with an identifier";
        StaticFunctionField => ClassMember, "a static field cannot hold a function", "write it as a static method";

        AmbientEnum => TopLevel, "a `declare enum` has no values", "remove `declare`";
        AmbientNamespace => TopLevel, "a `declare namespace` has no code", "remove `declare`";
        AmbientModule => TopLevel, "a shader cannot declare an outside module", "remove it";
        ModulePattern { constant: bool } => if *constant { TopLevel } else { ModuleVariable },
            "only a function can destructure", "declare each name by itself";
        ImportEquals => Import, "`import ... =` cannot be used in a shader", "{NAMED_FORM}";
        EmptyImport => Import, "the import names nothing", "{NAMED_FORM}";
        DefaultImport => Import, "a shader file has no default export", "{NAMED_FORM}";
        DefaultExport { decorated: bool } => if *decorated { Decorator } else { Import },
            "a shader file cannot have a default export", "remove `default`";
    }
}
