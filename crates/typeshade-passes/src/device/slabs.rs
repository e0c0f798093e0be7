//! Lets the cells of a workgroup share what their common inner loop loads.
//!
//! In a matrix product, one load depends on the row and the other on the column. So the workgroup
//! loads each value once, a slab of trips at a time, into its own memory, where every invocation
//! reads four at once. The next slab is loaded while this one is used. Each cell still sees the same values in the same order.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::facts::{Along, Facts};
use super::request::{WORKGROUP_BYTES, slab};
use crate::compose::{Composer, Term, past};
use crate::kernel::{Counted, Extractor, Variable};

/// The trips in a slab. With more, a driver keeps so many values that fewer workgroups fit.
const DEPTH: u32 = 4;

bitflags::bitflags! {
    /// What a value differs with.
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Varies: u8 {
        const COLUMN = 1;
        const ROW = 1 << 1;
        const TRIP = 1 << 2;
    }
}

/// The cells of one workgroup, all of which exist. Arrays are by x and then y.
#[derive(Clone, Copy)]
pub(super) struct Tile<'c> {
    pub lanes: [u32; 2],
    /// The columns and rows of one invocation.
    pub unrolled: [u32; 2],
    /// The workgroup's first cell.
    pub corner: [Term<'c>; 3],
    /// This invocation within the workgroup.
    pub lane: [Term<'c>; 2],
}

impl<'c> Tile<'c> {
    /// The column or row of a lane's cell. Columns lie a workgroup apart, so that neighbouring lanes
    /// touch neighbouring memory, and rows are adjacent.
    pub fn position(&self, axis: usize, lane: Term<'c>, cell: Term<'c>) -> Term<'c> {
        self.corner[axis]
            + if axis == 0 { lane + cell * self.lanes[0] } else { lane * self.unrolled[1] + cell }
    }

    /// The groups of four cells along an axis.
    fn quads(&self, axis: usize) -> u32 {
        self.lanes[axis] * self.unrolled[axis] / 4
    }

    /// The quads from one trip of a slab to the next. One more keeps the trips in different banks.
    fn pitch(&self, axis: usize) -> u32 {
        self.quads(axis) + 1
    }
}

/// A load that differs with the trip and along one axis.
struct Shared {
    load: ExprId,
    axis: usize,
    /// Whether its memory runs along the trips.
    is_along_trips: bool,
    /// Its values by trip and quad.
    slab: Arc<Global>,
}

/// How one loop of a cell's function is run.
pub(super) struct Slabs<'c> {
    function: &'c Function,
    tile: Tile<'c>,
    pub counted: Counted,
    /// The constants that the loads may name, in order.
    constants: Vec<Stmt>,
    shared: Vec<Shared>,
}

/// What an expression differs with, unless it depends on anything that changes.
fn varies(function: &Function, id: ExprId, locals: &FxHashMap<LocalId, Varies>) -> Option<Varies> {
    let mut all = Some(Varies::empty());
    function.walk_expr(id, &mut |_, expr| {
        let own = match &expr.kind {
            ExprKind::Local(local) => locals.get(local).copied(),
            ExprKind::Global(global) if function.signature.effects.writes.contains(global.id) => {
                None
            }
            kind if kind.is_writing() || matches!(kind, ExprKind::Call(..)) => None,
            _ => Some(Varies::empty()),
        };
        all = all.zip(own).map(|(all, own)| all | own);
    });
    all
}

impl<'c> Slabs<'c> {
    /// Plans a loop at the top of `function` that all cells run alike, and whose indices are in range.
    pub fn plan(function: &'c Function, repeat: &Loop, tile: Tile<'c>) -> Option<Slabs<'c>> {
        let counted = Counted::of(function, repeat)?;
        let by_param = [Varies::COLUMN, Varies::ROW, Varies::empty()];
        let mut locals: FxHashMap<_, _> =
            function.params.iter().rev().copied().zip(by_param).collect();
        locals.insert(counted.counter, Varies::TRIP);
        let mut constants = Vec::new();
        for stmt in function.body.iter().chain(&repeat.body) {
            if let StmtKind::Let(local, Some(value)) = stmt.kind
                && !function[local].mutable
                && let Some(with) = varies(function, value, &locals)
            {
                locals.insert(local, with);
                constants.push(stmt.clone());
            }
        }
        let mut shared = Vec::new();
        function.walk_exprs(&repeat.body, &mut |load, expr| {
            let (ExprKind::Index(..), Type::Scalar(Scalar::F32 | Scalar::I32 | Scalar::U32)) =
                (&expr.kind, &expr.ty)
            else {
                return;
            };
            let with = varies(function, load, &locals);
            let axis = [Varies::COLUMN, Varies::ROW]
                .iter()
                .position(|axis| with == Some(*axis | Varies::TRIP));
            shared.extend(axis.map(|axis| (load, axis)));
        });
        let bytes = shared.iter().map(|(_, axis)| 16 * tile.pitch(*axis)).sum();
        let fits = WORKGROUP_BYTES.checked_div(bytes)? >= DEPTH;
        let facts = Facts::new(function, &[]);
        let suits = counted.stepping.step == 1
            && !counted.stepping.inclusive
            && tile.unrolled.iter().all(|cells| cells % 4 == 0);
        let shared = shared.into_iter().enumerate().map(|(number, (load, axis))| {
            let quad = Type::Vector(4, function[load].ty.scalar().unwrap_or(Scalar::F32));
            let stride = match function[load].kind {
                ExprKind::Index(_, index) => facts.of(index).stride(Along::Trip),
                _ => None,
            };
            let is_along_trips = stride.is_some_and(|stride| stride.abs() == 1);
            Shared {
                load,
                axis,
                is_along_trips,
                slab: slab(number, quad, DEPTH * tile.pitch(axis)),
            }
        });
        (suits && fits).then(|| Slabs {
            function,
            tile,
            counted,
            constants,
            shared: shared.collect(),
        })
    }

    pub fn globals(&self) -> impl Iterator<Item = Arc<Global>> {
        self.shared.iter().map(|shared| shared.slab.clone())
    }

    /// Writes the loop. For each trip, `body` gets the counter and what each load gives each cell,
    /// row by row.
    pub fn write(
        &self,
        code: &'c Composer,
        [start, bound]: [Term<'c>; 2],
        body: impl FnOnce(Term<'c>, Vec<Vec<(ExprId, Term<'c>)>>),
    ) {
        let Tile { lanes, unrolled: [columns, rows], lane, .. } = self.tile;
        let is_even =
            self.counted.trips(self.function).is_some_and(|trips| trips.count % DEPTH == 0);
        let start = code.bind("start", start);
        let scalar = start.ty().scalar().unwrap_or(Scalar::U32);
        let trips =
            code.bind("trips", (bound.apply(Builtin::Max, [start]) - start).convert(Scalar::U32));
        let turns = Vec::from_iter(self.shared.iter().flat_map(|shared| self.turns(code, shared)));
        let load_from = |done: Term<'c>| {
            for turn in &turns {
                let trip = code.bind("trip", done + turn.trip);
                let is_there = turn.trip.less(DEPTH) & trip.less(trips);
                code.when(is_there, || self.load(code, turn, start + trip.convert(scalar)));
            }
        };
        load_from(code.uint(0));
        let slabs = trips / DEPTH + (trips % DEPTH).above(0).convert(Scalar::U32);
        code.repeat("slab", (0, slabs, 1), |slab| {
            let done = code.bind("done", slab * DEPTH);
            let left = match is_even {
                true => code.uint(DEPTH),
                false => code.bind("left", (trips - done).apply(Builtin::Min, [code.uint(DEPTH)])),
            };
            let counter = |trip: Term<'c>| start + (done + trip).convert(scalar);
            for Turn { shared, trip, quad, values } in &turns {
                let place =
                    code.global(&shared.slab).at(*trip * self.tile.pitch(shared.axis) + *quad);
                code.when(trip.less(DEPTH), || place.set(*values));
            }
            code.barrier();
            load_from(done + DEPTH);
            code.repeat("trip", (0, left, 1), |trip| {
                let quads = self.shared.iter().map(|Shared { axis, slab, .. }| {
                    let first = code.bind("first", trip * self.tile.pitch(*axis) + lane[*axis]);
                    let quad =
                        |quad| code.bind("quad", code.global(slab).at(first + quad * lanes[*axis]));
                    (0..self.tile.unrolled[*axis] / 4).map(quad).collect::<Vec<_>>()
                });
                let quads: Vec<_> = quads.collect();
                let loads = |cell: u32| {
                    let loads = self.shared.iter().zip(&quads).map(|(shared, quads)| {
                        let at = [cell % columns, cell / columns][shared.axis];
                        (shared.load, quads[at as usize / 4].part(at % 4))
                    });
                    loads.collect()
                };
                body(code.bind("k", counter(trip)), (0..columns * rows).map(loads).collect());
            });
            code.barrier();
        });
    }

    /// This invocation's part in filling a slab. Neighbours load neighbouring memory.
    fn turns<'s>(&self, code: &'c Composer, shared: &'s Shared) -> Vec<Turn<'c, 's>> {
        let Tile { lanes, lane, .. } = self.tile;
        let quads = self.tile.quads(shared.axis);
        let turn = |first: u32| {
            let slot = past(lane[1] * lanes[0] + lane[0], first);
            let (trip, quad) = match shared.is_along_trips {
                true => (slot % DEPTH + slot / (DEPTH * quads) * DEPTH, slot / DEPTH),
                false => (slot / quads, slot % quads),
            };
            let values = code.zeroed("values", shared.slab.ty.part(0).unwrap_or(Type::Void));
            Turn { shared, trip: code.bind("trip", trip), quad: code.bind("quad", quad), values }
        };
        (0..DEPTH * quads).step_by((lanes[0] * lanes[1]) as usize).map(turn).collect()
    }

    fn load(&self, code: &'c Composer, turn: &Turn<'c, '_>, counter: Term<'c>) {
        let &Turn { shared: &Shared { load, axis, .. }, quad, values, .. } = turn;
        let tile = &self.tile;
        let parts = (0..4).map(|part| {
            let mut cell = tile.corner;
            cell[axis] =
                tile.position(axis, quad % tile.lanes[axis], quad / tile.lanes[axis] * 4 + part);
            let mut extractor = Extractor::new(self.function, code);
            let params = self.function.params.iter().rev().copied().zip(cell);
            let known = params.chain([(self.counted.counter, counter)]);
            extractor.places.extend(known.map(|(local, value)| (Variable::Local(local), value)));
            extractor.statements(&self.constants);
            extractor.term(load)
        });
        values.set(code.construct(values.ty(), parts.collect::<Vec<_>>()));
    }
}

/// A quad of a slab that one invocation fills. There is none if its trip is past the slab's depth.
struct Turn<'c, 's> {
    shared: &'s Shared,
    trip: Term<'c>,
    quad: Term<'c>,
    /// The variable that holds the next slab's values.
    values: Term<'c>,
}
