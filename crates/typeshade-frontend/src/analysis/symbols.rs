//! What a file declares, as plain data.

use std::sync::Arc;

use typeshade_diagnostics::Span;
use typeshade_ir::{Global, Name, Type};

/// What sort of thing a name declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    /// A function, local or not, or a mixin.
    Function,
    /// A method.
    Method,
    /// A constructor.
    Constructor,
    /// A getter or a setter.
    Accessor,
    /// A field.
    Field,
    /// A class.
    Class,
    /// An interface, or an alias of an object type.
    Interface,
    /// An alias of any other type.
    Alias,
    /// An enum.
    Enum,
    /// A member of an enum.
    EnumMember,
    /// A namespace, or the `m` of `import * as m`.
    Namespace,
    /// A `const`, local or not.
    Constant,
    /// A `let`, local or not.
    Variable,
    /// A parameter.
    Parameter,
    /// A type parameter.
    TypeParameter,
    /// An imported name. Its uses lead to what it imports.
    Import,
}

/// Where a name is declared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    /// The file's path.
    pub path: Arc<str>,
    /// The declared name.
    pub span: Span,
    /// What it declares.
    pub kind: SymbolKind,
}

/// One declared name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Symbol {
    /// The name.
    pub name: Name,
    /// What it declares.
    pub kind: SymbolKind,
    /// Where the name stands.
    pub span: Span,
    /// The whole declaration, with its body. For a local variable that is its name.
    pub extent: Span,
    /// The position in [`crate::Tables::symbols`] of the declaration around it.
    pub parent: Option<usize>,
    /// Where the name alone means it, unless an inner one hides it. A class's members have none.
    pub scope: Option<Span>,
    /// Whether it is a parameter, or a variable or function inside a function.
    pub is_local: bool,
    /// Whether it is a static member.
    pub is_static: bool,
    /// Whether its file or namespace exports it.
    pub is_exported: bool,
    /// Whether it is a parameter that a call may leave out.
    pub is_optional: bool,
    /// Whether it is a constant number that each use gives a type (Rule 5.1).
    pub is_untyped: bool,
    /// Its annotation, or that of a function's result.
    pub annotation: Option<Span>,
    /// Its type, or a function's result, in each copy of its function that the program has.
    pub types: Vec<Type>,
    /// What it is to the program, if it is a value of the module.
    pub global: Option<Arc<Global>>,
    /// The members that it overrides or implements, the other half of an accessor, and the other
    /// blocks of a namespace.
    pub counterparts: Vec<Definition>,
}

impl Symbol {
    pub(super) fn new(name: &Name, kind: SymbolKind, span: Span) -> Symbol {
        Symbol {
            name: name.clone(),
            kind,
            span,
            extent: span,
            parent: None,
            scope: None,
            is_local: false,
            is_static: false,
            is_exported: false,
            is_optional: false,
            is_untyped: false,
            annotation: None,
            types: Vec::new(),
            global: None,
            counterparts: Vec::new(),
        }
    }
}
