//! The stated limits of size and nesting (Rule 12.8). Input past one is TS8101.

/// Bytes in one source file.
pub const FILE_BYTES: usize = 16 << 20;
/// Files in one program.
pub const FILES: usize = 10_000;
/// Brackets of any kind that are open at once.
pub const BRACKET_DEPTH: usize = 256;
/// Operators, calls and member accesses on the path from a statement to one of its operands.
pub const EXPRESSION_DEPTH: u32 = 2_500;
/// Statements inside each other. Browsers refuse little more than this.
pub const STATEMENT_DEPTH: u32 = 60;
/// Arms of one `if ... else if` chain.
pub const ELSE_IF_ARMS: usize = 1_000;
/// Arrays and structs inside each other, and callbacks handed down through callbacks.
pub const TYPE_DEPTH: u32 = 32;
/// Classes, interfaces and mixins in one inheritance chain.
pub const INHERITANCE_DEPTH: usize = 256;
/// Bytes in a value of one type.
pub const TYPE_BYTES: u32 = 1 << 28;
/// Bytes in a local, a parameter, a constant or a private variable.
pub const VALUE_BYTES: u32 = 1 << 20;
/// Elements of a list that starts as `[]`, unless its type states another number (Rule 8.24).
pub const STACK_CAPACITY: u32 = 256;
/// Specialisations that one generic or higher-order function may set off.
pub const SPECIALISATIONS: u32 = 20_000;
/// Module variables that take their types from each other through a chain of generic calls (Rule 5.1).
pub const INFERENCE_ROUNDS: usize = 32;

/// Whether a variable may have this type.
pub(crate) fn fits(ty: &typeshade_ir::Type) -> bool {
    ty.depth() == 0 || ty.layout(typeshade_ir::layout::Rules::Storage).size <= VALUE_BYTES
}
