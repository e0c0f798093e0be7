//! From clip space to triangles in the picture.

use smallvec::SmallVec;

use super::Mesh;
use super::triangle::{Corner, SUBPIXELS};

/// In pixels, how far from the picture's origin a corner may lie. All products of two coordinates
/// are then exact as doubles.
const GUARD: f32 = 32768.0;

/// The planes, by their bits: the picture's four sides, the guard band's, near and far, and then
/// the author's clip distances. Nothing is cut at the first four.
const SIDES: u32 = 4;
const OWN_PLANES: u32 = 10;
const NOT_FINITE: u32 = 1 << 31;

/// A vertex in the picture. Its place means nothing if it is outside a plane that cuts.
#[derive(Clone, Copy, Debug, Default, bytemuck::Zeroable)]
pub(super) struct Projected {
    /// In whole subpixels.
    place: [f32; 2],
    depth: f32,
    inverse_w: f32,
    outside: u32,
}

/// A point of a primitive in clip space, with the shares that its second and third vertex have in it.
#[derive(Clone, Copy)]
struct Point {
    clip: [f64; 4],
    weights: [f64; 2],
}

const WEIGHTS: [[f32; 2]; 3] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];

/// The mapping onto a picture of one size.
#[derive(Clone, Copy)]
pub(super) struct Viewport {
    /// Half the width and height, in subpixels.
    half: [f32; 2],
    /// The guard band, in multiples of w.
    band: [f32; 2],
}

fn position(vertex: &[u32]) -> [f32; 4] {
    [0, 1, 2, 3].map(|lane| f32::from_bits(vertex[lane]))
}

/// Rounds to the nearest, ties to even, without a call on processors that lack the instruction.
#[inline]
fn snap(subpixels: f32) -> f32 {
    const SHIFT: f64 = (3u64 << 51) as f64;
    ((f64::from(subpixels) + SHIFT) - SHIFT) as f32
}

impl Projected {
    #[inline]
    fn corner(self, weights: [f32; 2]) -> Corner {
        Corner { place: self.place, depth: self.depth, inverse_w: self.inverse_w, weights }
    }
}

impl Viewport {
    pub fn new(size: [u32; 2]) -> Viewport {
        Viewport {
            half: size.map(|side| side as f32 * SUBPIXELS as f32 / 2.0),
            band: size.map(|side| 2.0 * GUARD / side as f32 - 1.0),
        }
    }

    /// How far a point is inside each of our own planes.
    #[inline]
    fn distances(&self, [x, y, z, w]: [f64; 4]) -> [f64; OWN_PLANES as usize] {
        let [across, down] = self.band.map(|band| f64::from(band) * w);
        [w + x, w - x, w + y, w - y, across + x, across - x, down + y, down - y, z, w - z]
    }

    #[inline]
    fn place(&self, [x, y, z, w]: [f32; 4], outside: u32) -> Projected {
        let inverse_w = 1.0 / w;
        let [across, down] = self.half;
        let place = [x * inverse_w * across + across, down - y * inverse_w * down].map(snap);
        Projected { place, depth: z * inverse_w, inverse_w, outside }
    }

    #[inline]
    pub fn project(&self, mesh: &Mesh<'_>, number: usize) -> Projected {
        let vertex = mesh.vertex(number);
        let clip = position(vertex);
        let given =
            vertex[mesh.layout.distances()].iter().map(|bits| f64::from(f32::from_bits(*bits)));
        let mut outside = if clip.iter().all(|lane| lane.is_finite()) { 0 } else { NOT_FINITE };
        for (plane, distance) in self.distances(clip.map(f64::from)).into_iter().enumerate() {
            outside |= u32::from(distance < 0.0) << plane;
        }
        for (plane, distance) in (OWN_PLANES..).zip(given) {
            outside |= u32::from(distance < 0.0) << plane;
        }
        self.place(clip, outside)
    }

    /// Visits the triangles that cover what can be seen of a primitive.
    #[inline]
    pub fn triangles(
        &self,
        mesh: &Mesh<'_>,
        projected: &[Projected],
        vertices: [usize; 3],
        mut visit: impl FnMut([Corner; 3]),
    ) {
        let [a, b, c] = vertices.map(|number| projected[number]);
        let any = a.outside | b.outside | c.outside;
        if a.outside & b.outside & c.outside != 0 || any & NOT_FINITE != 0 {
            return;
        }
        let whole = [a.corner(WEIGHTS[0]), b.corner(WEIGHTS[1]), c.corner(WEIGHTS[2])];
        match (any >> SIDES, mesh.corners) {
            (0, 3) => visit(whole),
            (0, corners) => fill(&whole[..corners], corners, &mut visit),
            (_, corners) => fill(&self.cut(mesh, vertices, any), corners, &mut visit),
        }
    }

    /// The corners of what is left of a primitive inside some planes.
    #[cold]
    fn cut(&self, mesh: &Mesh<'_>, vertices: [usize; 3], planes: u32) -> SmallVec<[Corner; 8]> {
        let vertices = vertices.map(|number| mesh.vertex(number));
        let point = |corner: usize| Point {
            clip: position(vertices[corner]).map(f64::from),
            weights: WEIGHTS[corner].map(f64::from),
        };
        let mut outline: SmallVec<[Point; 8]> = (0..mesh.corners).map(point).collect();
        for plane in (SIDES..31).filter(|plane| planes >> plane & 1 == 1) {
            let distance = |point: &Point| match plane.checked_sub(OWN_PLANES) {
                None => self.distances(point.clip)[plane as usize],
                Some(given) => {
                    let word = mesh.layout.distances().start + given as usize;
                    let [a, b, c] = vertices.map(|vertex| f64::from(f32::from_bits(vertex[word])));
                    a + point.weights[0] * (b - a) + point.weights[1] * (c - a)
                }
            };
            outline = inside(&outline, mesh.corners == 3, distance);
        }
        let corner = |point: &Point| {
            let mut projected = self.place(point.clip.map(|lane| lane as f32), 0);
            projected.place = projected
                .place
                .map(|lane| lane.clamp(-GUARD * SUBPIXELS as f32, GUARD * SUBPIXELS as f32));
            projected.corner(point.weights.map(|weight| weight as f32))
        };
        outline.iter().map(corner).collect()
    }
}

/// The part of a polygon, or of a line, where a distance is not negative.
fn inside(
    outline: &[Point],
    is_closed: bool,
    distance: impl Fn(&Point) -> f64,
) -> SmallVec<[Point; 8]> {
    let mut kept = SmallVec::new();
    for (number, point) in outline.iter().enumerate() {
        let here = (point, distance(point));
        kept.extend((here.1 >= 0.0).then_some(*point));
        let Some(next) = outline.get(number + 1).or(outline.first().filter(|_| is_closed)) else {
            break;
        };
        let there = (next, distance(next));
        // From the inside out, so that two triangles cut the edge that they share at one point.
        let ((from, depth), (to, beyond)) =
            if here.1 >= 0.0 { (here, there) } else { (there, here) };
        if depth >= 0.0 && beyond < 0.0 {
            let mix = |a: f64, b: f64| a + (b - a) * (depth / (depth - beyond));
            kept.push(Point {
                clip: std::array::from_fn(|lane| mix(from.clip[lane], to.clip[lane])),
                weights: std::array::from_fn(|lane| mix(from.weights[lane], to.weights[lane])),
            });
        }
    }
    kept
}

/// Covers a polygon, or a line or a point that is one pixel wide, with triangles.
#[inline(never)]
fn fill(outline: &[Corner], corners: usize, visit: &mut dyn FnMut([Corner; 3])) {
    const HALF: f32 = SUBPIXELS as f32 / 2.0;
    let moved = |corner: Corner, [x, y]: [f32; 2]| Corner {
        place: [corner.place[0] + x, corner.place[1] + y],
        ..corner
    };
    let widened = match (corners, outline) {
        (1, &[point]) => {
            [[-HALF, -HALF], [HALF, -HALF], [HALF, HALF], [-HALF, HALF]].map(|by| moved(point, by))
        }
        (2, &[from, to]) => {
            let [x, y] = [0, 1].map(|axis| to.place[axis] - from.place[axis]);
            let [x, y] = [-y, x].map(|lane| snap(lane * HALF / (x * x + y * y).sqrt()));
            [moved(from, [x, y]), moved(to, [x, y]), moved(to, [-x, -y]), moved(from, [-x, -y])]
        }
        (3, [first, rest @ ..]) => {
            return rest.array_windows().for_each(|[b, c]| visit([*first, *b, *c]));
        }
        _ => return,
    };
    fill(&widened, 3, visit);
}
