//! What the vertex stage leaves.

use typeshade_ir::{Entry, VertexLayout};

use crate::RunError;

/// Primitives, with the outputs of the vertex stage for their corners.
#[derive(Clone, Copy, Debug)]
pub struct Mesh<'a> {
    /// The words of each vertex, instance by instance. A device is given them as a buffer instead.
    pub words: &'a [u32],
    /// What those words are.
    pub layout: VertexLayout,
    /// The vertices of one instance.
    pub vertices: u32,
    /// The number of instances.
    pub instances: u32,
    /// The vertices of one instance's primitives, as [`Topology::assemble`](super::Topology::assemble) gives them.
    pub indices: &'a [u32],
    /// How many of them each primitive has.
    pub corners: usize,
}

impl Mesh<'_> {
    /// The primitives of one instance.
    pub fn primitives_each(&self) -> u32 {
        (self.indices.len() / self.corners) as u32
    }

    /// The number of a primitive within its instance, and those of its vertices among all. A line
    /// or a point repeats its last.
    #[inline(always)]
    pub(super) fn primitive(&self, number: u32, each: u32) -> (u32, [usize; 3]) {
        let (instance, own) =
            if number < each { (0, number) } else { (number / each, number % each) };
        let first = instance as usize * self.vertices as usize;
        let indices = &self.indices[own as usize * self.corners..][..self.corners];
        let vertex = |corner: usize| first + indices[corner] as usize;
        (own, [vertex(0), vertex(self.corners / 2), vertex(self.corners - 1)])
    }

    #[inline(always)]
    pub(super) fn vertex(&self, number: usize) -> &[u32] {
        &self.words[number * self.layout.words()..][..self.layout.words()]
    }

    /// Fails unless the host has the words of every vertex.
    pub(super) fn check_words(&self) -> Result<(), RunError> {
        let words =
            u128::from(self.vertices) * u128::from(self.instances) * self.layout.words() as u128;
        let lack = || RunError::Unsupported("the mesh lacks the words of its vertices".to_owned());
        (self.words.len() as u128 == words).then_some(()).ok_or_else(lack)
    }

    pub(super) fn check(&self, fragment: &Entry) -> Result<(), String> {
        let fits = (1..=3).contains(&self.corners)
            && self.layout
                == VertexLayout::new(
                    fragment,
                    self.layout.clip_distances.min(VertexLayout::MOST_DISTANCES),
                )
            && self.indices.iter().fold(true, |all, index| all & (*index < self.vertices));
        if !fits {
            return Err("its vertices are not those that the entry and the indices need".to_owned());
        }
        let primitives = (self.indices.len() / self.corners) as u128 * u128::from(self.instances);
        match primitives < 1 << 30 {
            true => Ok(()),
            false => Err(format!(
                "it has {primitives} primitives, but a draw has under 2^30; draw it in parts"
            )),
        }
    }
}
