//! Compiles TypeShade files in a build script and generates typed Rust bindings.
