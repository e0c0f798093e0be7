//! How the invocations of each kind of job are laid across the lanes of a batch.

use std::sync::Arc;

use typeshade_ir::eval::{Machine, Operators};
use typeshade_ir::{BinaryOp, Literal};
use typeshade_runtime::draw::Shading;
use typeshade_runtime::stage::Ids;

/// The most iterations of a reducing loop that one call of its code runs.
pub(crate) const REDUCING_SPAN: u32 = 2048;

/// A call of the code runs the positions from `first` to `end`. What a position is, and what the
/// words of its `place` say, depends on the mode.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    /// One invocation.
    Call,
    /// Iterations, with the identity of each lane of each reduction. The place is the span's start.
    Loop(Vec<Literal>),
    /// Global x, for workgroups of this size that share nothing. The place is the span's start, y, z and the
    /// numbers of workgroups.
    Rows([u32; 3]),
    /// Local indices, one batch to a call. The place is the workgroup and the numbers of workgroups.
    Workgroups([u32; 3]),
    /// In tiles, positions in a list; the place is 0, the tile's top, 0 and its left. Otherwise pixel
    /// x, or the corners of the quads of two rows, four to a quad; the place is the span's start, y,
    /// 0, the width and the height.
    Draw(Arc<Shading>),
}

fn with_number<M: Machine>(machine: &mut M, op: BinaryOp, lane: M::Lane, number: u32) -> M::Lane {
    let number = machine.constant(Literal::U32(number));
    machine.binary_lane(op, lane, number)
}

impl Mode {
    pub(crate) fn names_invocations(&self) -> bool {
        !matches!(self, Mode::Call | Mode::Loop(_))
    }

    pub(crate) fn in_quads(&self) -> bool {
        matches!(self, Mode::Draw(shading) if shading.in_quads)
    }

    /// Whether its positions are those in a tile's list, which are in no order of pixels.
    pub(crate) fn is_tiled(&self) -> bool {
        matches!(self, Mode::Draw(shading) if shading.is_tiled)
    }

    /// How far apart the rows of two spans are.
    pub(crate) fn rows_at_once(&self) -> u32 {
        if self.in_quads() { 2 } else { 1 }
    }

    /// The ids of one lane of a batch. In a workgroup it has `width` lanes, and starts at a multiple of that.
    pub(crate) fn ids<M: Machine>(
        &self,
        machine: &mut M,
        width: u32,
        [first, lane]: [M::Lane; 2],
        place: [M::Lane; 6],
    ) -> Ids<M::Lane> {
        use BinaryOp::*;
        let [x, y, z, workgroups @ ..] = place;
        let zero = machine.constant(Literal::U32(0));
        let position = machine.binary_lane(Add, first, lane);
        let mut ids = Ids {
            global: [position, y, z],
            local: [zero; 3],
            local_index: zero,
            workgroup: [zero; 3],
            workgroups,
            invocations: match *self {
                Mode::Rows(size) | Mode::Workgroups(size) => {
                    machine.constant(Literal::U32(size.iter().product()))
                }
                _ => zero,
            },
        };
        // Where a batch cannot straddle a row, it is plain to see that the lanes share their row.
        let row_and_column = |machine: &mut M, row_length: u32| {
            let whole = matches!(self, Mode::Workgroups(_)) && row_length.is_multiple_of(width);
            let [row, column] = [Divide, Remainder].map(|op| {
                with_number(machine, op, if whole { first } else { position }, row_length)
            });
            (row, if whole { machine.binary_lane(Add, column, lane) } else { column })
        };
        match *self {
            Mode::Call | Mode::Loop(_) => {}
            Mode::Draw(_) if self.is_tiled() || !self.in_quads() => {}
            Mode::Rows([across, down, deep]) => {
                let (row, column) = row_and_column(machine, across);
                ids.workgroup = [
                    row,
                    with_number(machine, Divide, y, down),
                    with_number(machine, Divide, z, deep),
                ];
                ids.local = [
                    column,
                    with_number(machine, Remainder, y, down),
                    with_number(machine, Remainder, z, deep),
                ];
                let steps =
                    [across, across * down].map(|step| machine.constant(Literal::U32(step)));
                let row_start = machine.sum_of_products(
                    [(ids.local[1], steps[0]), (ids.local[2], steps[1])].into_iter(),
                );
                ids.local_index = machine.binary_lane(Add, row_start, column);
            }
            Mode::Workgroups(size @ [across, down, deep]) => {
                let (row, column) = if down * deep == 1 {
                    (zero, position)
                } else {
                    row_and_column(machine, across)
                };
                ids.local = match deep {
                    1 => [column, row, zero],
                    _ => [
                        column,
                        with_number(machine, Remainder, row, down),
                        with_number(machine, Divide, row, down),
                    ],
                };
                ids.local_index = position;
                ids.workgroup = [x, y, z];
                ids.global = [0, 1, 2].map(|axis| {
                    let start = with_number(machine, Multiply, ids.workgroup[axis], size[axis]);
                    machine.binary_lane(Add, start, ids.local[axis])
                });
            }
            Mode::Draw(_) => {
                let quad = with_number(machine, Divide, position, 4);
                let corner = with_number(machine, Remainder, lane, 4);
                let left = with_number(machine, Multiply, quad, 2);
                let column = with_number(machine, Remainder, corner, 2);
                let row = with_number(machine, Divide, corner, 2);
                ids.global =
                    [machine.binary_lane(Add, left, column), machine.binary_lane(Add, y, row), z];
            }
        }
        ids
    }
}
