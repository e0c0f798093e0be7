//! A compiler from TypeShade, TypeScript that runs as a shader, to WGSL, GLSL and CPU code.
