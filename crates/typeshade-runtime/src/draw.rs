//! Draws by WebGPU's rules (Rule 11.27): what a draw is, and all of it that is no shader's work.
//!
//! The vertex stage is a dispatch that leaves a [`Mesh`]. A [`Raster`] clips its primitives and
//! sorts them into tiles, and a [`Tile`] lists their fragments. A tier then runs the fragment entry
//! between the two halves of a [`Shading`], which are written for any machine.

mod blend;
mod canvas;
mod clip;
mod mesh;
mod pass;
mod raster;
mod shading;
mod state;
mod tile;
mod triangle;

pub use blend::{Blend, Equation, Factor, Operation};
pub use canvas::Canvas;
pub use mesh::Mesh;
pub use pass::Pass;
pub use raster::{OnAllThreads, Raster};
pub use shading::{DrawMachine, Fragment, Shading};
pub use state::{Cull, DepthTest, Draw, MOST_TARGETS, Target, Topology, Winding};
pub use tile::{Fragments, Shade, Tile};
pub use triangle::TILE_PIXELS;
