//! Parses, resolves and checks TypeShade source, and lowers it to IR.
