//! What a host asks a shader to be.

use std::sync::Arc;

use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use crate::doubles::Doubles;
use crate::exact::Exact;

/// The bytes of workgroup memory that every WebGPU device has.
pub(super) const WORKGROUP_BYTES: u32 = 16384;

/// The iterations that one leaf block of a reduction's tree holds (Rule 8.22).
pub const BLOCK: u32 = REDUCTION_BLOCK as u32;

/// The iterations of one workgroup of [`Form::Scan`].
pub(super) const SCAN_TILE: u32 = 2048;

/// Everything that decides a shader's text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    /// The entry, the function to call, or the function of one iteration or cell.
    pub function: FuncId,
    /// How it is run.
    pub form: Form,
    /// For a fragment entry, what it is drawn on.
    pub attachments: Option<crate::draw::Attachments>,
    /// What changes in the function.
    pub specialisation: Specialisation,
    /// What an index out of range does, or `None` for WGSL's own rule.
    pub out_of_range: Option<OutOfRange>,
    /// The indexings of whole arrays in `function` that are known to be in range.
    pub in_range: Vec<(GlobalId, Origin)>,
    /// The buffers that are too short to bind as they are or end inside a word, with the elements added to each.
    pub spare: Vec<(GlobalId, u32)>,
    /// The arguments that are in buffers of their own. See [`Purpose::Remote`].
    pub remote: Vec<RemoteField>,
    /// Whether `console` calls are recorded.
    pub record_console: bool,
    /// Whether to find out if the driver has cut a loop short, as lavapipe does.
    pub guard_loops: bool,
    /// Whether operations on `f32` give the oracle's bits.
    pub exact: Option<Exact>,
    /// Whether the guard of that and of doubles is a [`Purpose::Zero`], not a texture.
    pub has_uniform_guard: bool,
    /// What the device has for an `f64`.
    pub doubles: Doubles,
    /// Whether there is room for one more workgroup variable and storage buffer. Without that, an
    /// entry's trap may be one that the CPU would not have reached, behind a barrier.
    pub has_room: bool,
}

impl Request {
    /// A request for a shader that checks and records nothing.
    pub fn new(function: FuncId, form: Form) -> Request {
        Request {
            function,
            form,
            attachments: None,
            specialisation: Specialisation::default(),
            out_of_range: None,
            in_range: Vec::new(),
            spare: Vec::new(),
            remote: Vec::new(),
            record_console: false,
            guard_loops: false,
            exact: None,
            has_uniform_guard: false,
            doubles: Doubles::Pairs,
            has_room: true,
        }
    }
}

/// A field of a struct of arguments, whose value an earlier job has left on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RemoteField {
    /// The struct, unless it is that of a [`Form::Call`].
    pub arguments: Option<GlobalId>,
    /// The field's position.
    pub field: u32,
    /// Where the value is in its buffer.
    pub offset: u32,
}

/// Changes to the function of an iteration. None of them changes a result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Specialisation {
    /// The whole numbers that become literals.
    pub(super) fixed: Vec<(ExprId, Literal)>,
    /// A store to each element that stays in a variable until the iteration ends.
    pub(super) held: Vec<ExprId>,
}

impl Specialisation {
    /// Whether it puts numbers of one call into the shader.
    pub fn fixes_numbers(&self) -> bool {
        !self.fixed.is_empty()
    }
}

/// The lanes that share an iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Team {
    /// The invocations in a workgroup.
    pub(super) lanes: u32,
    /// Those of one iteration.
    pub(super) width: u32,
    /// The trips of an inner loop that each takes at once.
    pub(super) unrolled: u32,
}

/// Workgroup memory through which lanes pass values. Only generated code indexes it, within range.
pub(super) fn slab(number: usize, element: Type, length: u32) -> Arc<Global> {
    let (name, ty) = (format!("_slab{number}"), Type::array(element, Some(length)));
    Global::generated(name, ty, GlobalKind::Workgroup { length: None })
}

pub(super) fn is_slab(global: &Global) -> bool {
    matches!(global.kind, GlobalKind::Workgroup { .. }) && global.id.is_generated()
}

/// How a function is run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// As the compute or fragment entry that it is.
    Entry,
    /// Once, by one invocation.
    Call,
    /// Once for each iteration of a loop that reduces nothing.
    Rows {
        /// The invocations in a workgroup.
        lanes: u32,
        /// The iterations that an invocation runs in a row.
        unrolled: u32,
        /// Whether those are neighbours, and not a workgroup's width apart.
        is_adjacent: bool,
        /// How often it does that.
        rounds: u32,
        /// Scattered arrays that each workgroup first accumulates in so many elements of its own.
        private: Vec<(GlobalId, u32)>,
    },
    /// Once for each iteration or cell, by several lanes that take its inner loops' trips in turn.
    /// Its shares of any reductions are the first partials.
    Shared(Team, Vec<Combine>),
    /// Once for each iteration of a loop with reductions.
    Tree {
        /// The invocations in a workgroup, a multiple of `BLOCK / unrolled`.
        lanes: u32,
        /// The iterations that an invocation folds by itself: 1, 2, 4, 8 or 16.
        unrolled: u32,
        /// The blocks that it does that for.
        rounds: u32,
        /// The operator of each reduction.
        combines: Vec<Combine>,
    },
    /// For the fused iteration of a loop with one running total. The entry stores the total of each
    /// workgroup as a partial. Once those are scanned, the fold entry runs the iterations.
    Scan(Combine),
    /// Once for each cell of a perfect nest, with the innermost loop along x.
    Grid {
        /// The invocations in a workgroup, along x and y.
        lanes: [u32; 2],
        /// The columns and the adjacent rows of an invocation's cells.
        unrolled: [u32; 2],
        /// Whether the columns are neighbours, and not a workgroup's width apart.
        is_adjacent: bool,
    },
}

impl Form {
    /// The iterations that one workgroup covers along x and y.
    pub fn tile(&self) -> [u32; 2] {
        match *self {
            Form::Entry | Form::Call => [1, 1],
            Form::Scan(_) => [SCAN_TILE, 1],
            Form::Shared(team, _) => [team.lanes / team.width, 1],
            Form::Rows { lanes, unrolled, rounds, .. }
            | Form::Tree { lanes, unrolled, rounds, .. } => [lanes * unrolled * rounds, 1],
            Form::Grid { lanes, unrolled, .. } => [0, 1].map(|axis| lanes[axis] * unrolled[axis]),
        }
    }
}

/// What a host binds at a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// A resource of the module that the shader was made from.
    Resource,
    /// For each iteration, the count of its pushes, and after a prefix sum where they go.
    Offsets,
    /// A struct of a call's arguments, or of the variables that a loop reads.
    Arguments,
    /// The buffer of this one of [`Request::remote`].
    Remote(usize),
    /// The result of a call.
    Result,
    /// What a dispatch covers: see [`launch`](super::launch).
    Launch,
    /// The roots of a reduction's blocks, level after level.
    Partials,
    /// [`FAULT_WORDS`](super::FAULT_WORDS) zeroed words, for [`Faults::read`](super::Faults::read).
    Faults,
    /// The console buffer (Rule 6.11).
    Console,
    /// [`Shader::tables`](super::Shader::tables).
    Tables,
    /// A 1x1 texture that holds 1.0 (Rule 4.4).
    DoubleGuard,
    /// A uniform `u32` that holds 0, in its place.
    Zero,
}

/// How a workgroup divides its leaves: see [`Form::Tree`].
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub lanes: u32,
    pub unrolled: u32,
    pub rounds: u32,
}

/// The bytes of workgroup memory that a lane needs for one value of each reduction.
pub(super) fn room_for<'a>(types: impl Iterator<Item = &'a Type>) -> u32 {
    let sizes = types.map(|ty| ty.layout(Rules::Storage));
    // Half the memory is for the later levels, and a little of each half is padding.
    3 * sizes.map(|layout| layout.size + 2 * (layout.align - 4)).sum::<u32>()
}

/// The most lanes, if each needs so many bytes.
pub(super) fn lanes_for(room: u32) -> u32 {
    1 << (WORKGROUP_BYTES / room).clamp(16, BLOCK).ilog2()
}
