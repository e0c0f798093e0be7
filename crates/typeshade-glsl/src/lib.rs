//! Prints TypeShade IR as readable GLSL ES 3.00, one vertex or fragment entry at a time.
//!
//! GLSL defines nothing: where it leaves a result open, the text spells out WGSL's. What
//! it cannot express is refused by name, and never approximated (Rule 10.3).

mod builtins;
mod capabilities;
mod expressions;
mod functions;
mod helpers;
mod lexicon;
mod limits;
mod printer;
mod refusal;
mod samplers;
mod shader;
mod spelling;
mod stage;
mod text;

pub use shader::{Glsl, Guards, SamplerUniform, Shader, UniformBlock};
pub use text::{FunctionText, GlslText};
