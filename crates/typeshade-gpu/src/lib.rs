//! Runs TypeShade functions, kernels and entries through wgpu.
