//! A kernel of the race, and where its sources are.

use anyhow::{Context, Result};

use super::case::Case;
use super::data::Random;
use crate::tree;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Size {
    /// The data fits a core's own cache.
    Small,
    /// The data is past 32 MB, unless a call would then take too long.
    Large,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Seen,
    /// Seen too, but the TypeShade is one of the examples.
    Example,
    Unseen,
}

pub struct Kernel {
    pub name: &'static str,
    pub origin: Origin,
    pub entry: &'static str,
    /// What `make_case` gets for each [`Size`].
    pub sizes: [usize; 2],
    /// What it gets on a GPU, which so much work fills.
    pub gpu_size: usize,
    /// How far each array that the twin writes may be from ours, as a share of its Euclidean length.
    pub tolerance: f64,
    pub make_case: fn(usize, &mut Random) -> Case,
}

impl Kernel {
    pub fn case(&self, size: Size) -> Case {
        self.case_of(self.sizes[size as usize])
    }

    pub fn case_of(&self, size: usize) -> Case {
        (self.make_case)(size, &mut Random::seeded())
    }

    pub fn source(&self) -> Result<String> {
        let folder = match self.origin {
            Origin::Example => "crates/typeshade-examples/shaders",
            _ => self.folder(),
        };
        let path = format!("{folder}/{}.shade.ts", self.name);
        tree::read(&path).context(path)
    }

    /// From the repository's root.
    pub fn twin_path(&self, extension: &str) -> String {
        format!("{}/{}.{extension}", self.folder(), self.name)
    }

    fn folder(&self) -> &'static str {
        match self.origin {
            Origin::Seen | Origin::Example => "xtask/kernels/seen",
            Origin::Unseen => "xtask/kernels/unseen",
        }
    }
}
