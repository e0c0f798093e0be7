//! From clip space to triangles in the picture.

use smallvec::SmallVec;
use wide::f32x4;

use super::Mesh;
use super::triangle::{Corner, SUBPIXELS, Triangle};

/// In pixels, how far from the picture's centre a corner may lie.
const GUARD: f32 = 16000.0;

/// The planes, by their bits: the picture's four sides, the guard band's, near and far, and then
/// the author's clip distances. Nothing is cut at the first four.
const SIDES: u32 = 4;
const OWN_PLANES: u32 = 10;
/// No plane: it has the eye itself cut out, which is inside them all.
const NOT_AHEAD: u32 = 1 << 30;
const NOT_FINITE: u32 = 1 << 31;

/// A vertex in the picture. Its place means nothing if it is outside a plane that cuts.
#[derive(Clone, Copy, Debug, Default, bytemuck::Zeroable)]
pub(super) struct Projected {
    corner: Corner,
    outside: u32,
}

/// A point of a primitive in clip space, with the shares that its second and third vertex have in it.
#[derive(Clone, Copy)]
struct Point {
    clip: [f64; 4],
    weights: [f64; 2],
}

const WEIGHTS: [[f32; 2]; 3] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];

/// A corner, with the shares of the primitive's second and third vertex.
type Weighted = (Corner, [f32; 2]);

/// The mapping onto a picture of one size.
#[derive(Clone, Copy)]
pub(super) struct Viewport {
    /// Half the width and height, in subpixels.
    half: [f32; 2],
    /// The guard band, in multiples of w.
    band: [f32; 2],
}

#[inline(always)]
fn position(vertex: &[u32]) -> [f32; 4] {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&vertex[..4]))
}

impl Viewport {
    pub fn new(size: [u32; 2]) -> Viewport {
        Viewport {
            half: size.map(|side| side as f32 * SUBPIXELS as f32 / 2.0),
            band: size.map(|side| 2.0 * GUARD / side as f32),
        }
    }

    /// How far a point is inside each of our own planes.
    #[inline(always)]
    fn distances(&self, [x, y, z, w]: [f64; 4]) -> [f64; OWN_PLANES as usize] {
        let [across, down] = [f64::from(self.band[0]) * w, f64::from(self.band[1]) * w];
        [w + x, w - x, w + y, w - y, across + x, across - x, down + y, down - y, z, w - z]
    }

    /// Whatever the point is, its corner lies in the guard band.
    #[inline(always)]
    fn place(&self, [x, y, z, w]: [f32; 4]) -> Corner {
        let inverse_w = 1.0 / w;
        let [across, down] = self.half;
        let limit = f32x4::splat(GUARD * SUBPIXELS as f32);
        let from_centre =
            f32x4::from_array([x * inverse_w * across, -y * inverse_w * down, 0.0, 0.0])
                .max(-limit)
                .min(limit);
        let [x, y, ..] =
            (from_centre + f32x4::from_array([across, down, 0.0, 0.0])).fast_round_int().to_array();
        Corner { place: [x, y], depth: z * inverse_w, inverse_w }
    }

    #[inline(always)]
    pub fn project(&self, mesh: &Mesh<'_>, number: usize) -> Projected {
        let vertex = mesh.vertex(number);
        let clip @ [x, y, z, w] = position(vertex);
        let mut outside = if f32x4::from_array(clip).is_finite().all() { 0 } else { NOT_FINITE };
        outside |= if w > 0.0 { 0 } else { NOT_AHEAD };
        for (plane, distance) in
            self.distances([x.into(), y.into(), z.into(), w.into()]).iter().enumerate()
        {
            outside |= u32::from(*distance < 0.0) << plane;
        }
        for (plane, distance) in (OWN_PLANES..).zip(&vertex[mesh.layout.distances()]) {
            outside |= u32::from(f32::from_bits(*distance) < 0.0) << plane;
        }
        Projected { corner: self.place(clip), outside }
    }

    /// Visits the triangles that cover what can be seen of a primitive.
    #[inline(always)]
    pub fn triangles(
        &self,
        mesh: &Mesh<'_>,
        projected: &[Projected],
        vertices: [usize; 3],
        mut visit: impl FnMut(&Triangle),
    ) {
        let [a, b, c] = [&projected[vertices[0]], &projected[vertices[1]], &projected[vertices[2]]];
        let any = a.outside | b.outside | c.outside;
        if a.outside & b.outside & c.outside != 0 || any & NOT_FINITE != 0 {
            return;
        }
        if any >> SIDES == 0 && mesh.corners == 3 {
            // Nearly all go this way, and stay in registers if it has its own copy of the visitor.
            return visit(&Triangle { corners: [a.corner, b.corner, c.corner], weights: WEIGHTS });
        }
        for part in &self.parts(mesh, [a, b, c], vertices, any) {
            visit(part);
        }
    }

    /// The triangles of a primitive that some planes cut, or that is a line or a point.
    #[inline(never)]
    fn parts(
        &self,
        mesh: &Mesh<'_>,
        projected: [&Projected; 3],
        vertices: [usize; 3],
        planes: u32,
    ) -> SmallVec<[Triangle; 2]> {
        let outline = match planes >> SIDES {
            0 => projected.iter().map(|it| it.corner).zip(WEIGHTS).take(mesh.corners).collect(),
            _ => self.cut(mesh, vertices, planes),
        };
        let outline = if mesh.corners == 3 { outline } else { widened(&outline, mesh.corners) };
        let fan = outline.get(1..).unwrap_or_default().array_windows();
        fan.map(|[b, c]| Triangle {
            corners: [outline[0].0, b.0, c.0],
            weights: [outline[0].1, b.1, c.1],
        })
        .collect()
    }

    /// The corners of what is left of a primitive inside some planes.
    fn cut(&self, mesh: &Mesh<'_>, vertices: [usize; 3], planes: u32) -> SmallVec<[Weighted; 8]> {
        let vertices = vertices.map(|number| mesh.vertex(number));
        let point = |corner: usize| Point {
            clip: position(vertices[corner]).map(f64::from),
            weights: WEIGHTS[corner].map(f64::from),
        };
        let mut outline: SmallVec<[Point; 8]> = (0..mesh.corners).map(point).collect();
        for plane in (SIDES..NOT_AHEAD.ilog2()).filter(|plane| planes >> plane & 1 == 1) {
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
            (
                self.place(point.clip.map(|lane| lane as f32)),
                point.weights.map(|weight| weight as f32),
            )
        };
        outline.iter().filter(|point| point.clip[3] > 0.0).map(corner).collect()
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

/// The outline of a line or a point that is one pixel wide.
fn widened(ends: &[Weighted], corners: usize) -> SmallVec<[Weighted; 8]> {
    const HALF: i32 = SUBPIXELS / 2;
    let moved = |(corner, weights): Weighted, [x, y]: [i32; 2]| {
        (Corner { place: [corner.place[0] + x, corner.place[1] + y], ..corner }, weights)
    };
    SmallVec::from_slice(&match (corners, ends) {
        (1, &[point]) => {
            [[-HALF, -HALF], [HALF, -HALF], [HALF, HALF], [-HALF, HALF]].map(|by| moved(point, by))
        }
        (2, &[from, to]) => {
            let [x, y] = [0, 1].map(|axis| (to.0.place[axis] - from.0.place[axis]) as f32);
            let scale = HALF as f32 / (x * x + y * y).sqrt().max(1.0);
            let [x, y, ..] =
                (f32x4::from_array([-y, x, 0.0, 0.0]) * scale).fast_round_int().to_array();
            [moved(from, [x, y]), moved(to, [x, y]), moved(to, [-x, -y]), moved(from, [-x, -y])]
        }
        _ => return SmallVec::new(),
    })
}
