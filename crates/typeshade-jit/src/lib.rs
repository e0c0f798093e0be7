//! Runs TypeShade as generated SIMD machine code on all cores.
