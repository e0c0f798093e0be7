//! Prints TypeShade IR as readable WGSL.
