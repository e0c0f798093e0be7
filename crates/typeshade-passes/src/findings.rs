//! What the passes find, as data, and its wording: one file for each topic.

pub(crate) mod console;
pub(crate) mod gradients;
pub(crate) mod kernels;
pub(crate) mod limits;
pub(crate) mod uniformity;
