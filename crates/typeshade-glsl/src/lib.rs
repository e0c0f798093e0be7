//! Prints TypeShade IR as readable GLSL ES 3.00.
