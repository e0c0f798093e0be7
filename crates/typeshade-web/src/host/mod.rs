//! What an app imports in place of a shader file: a JavaScript module, and its types.

mod declarations;
mod module;
mod names;
mod types;

pub use declarations::{HEADER, declarations};
pub use module::{module, stored};
