//! Makes a shader for one job of the GPU tier: an entry as written, a call of a plain function, or
//! the iterations of a kernel loop.
//!
//! Nothing here knows a graphics API. A [`Shader`] is a module that is ready to print as WGSL, with
//! what a host must bind to it.

mod booleans;
mod entries;
mod faults;
mod interleave;
mod shape;
mod slabs;
mod tree;

use std::sync::Arc;

use typeshade_console::SiteTable;
use typeshade_ir::*;

pub use faults::{FAULT_WORDS, Fault, Faults, is_unchecked};
pub use shape::{Cost, cost_of, privatisable};

use crate::console_buffer::{self, record_calls};
use crate::{LowerOptions, desugar, edit, lower_for_wgsl};

/// The iterations that one leaf block of a reduction's tree holds (Rule 8.22).
pub const BLOCK: u32 = REDUCTION_BLOCK as u32;

/// Everything that decides a shader's text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    /// The entry, the function to call, or the function of one iteration or cell.
    pub function: FuncId,
    /// How it is run.
    pub form: Form,
    /// What an index out of range does, or `None` for WGSL's own rule.
    pub out_of_range: Option<OutOfRange>,
    /// The indexings of whole arrays in `function` that are known to be in range.
    pub in_range: Vec<(GlobalId, Origin)>,
    /// The buffers that are too short to bind as they are, with the elements added to each.
    pub spare: Vec<(GlobalId, u32)>,
    /// Whether `console` calls are recorded.
    pub record_console: bool,
    /// Whether to find out if the driver has cut a loop short, as lavapipe does.
    pub guard_loops: bool,
    /// Whether an entry leaves room for one more workgroup variable. Without that, its trap may be
    /// one that the CPU would not have reached, behind a barrier.
    pub has_workgroup_room: bool,
}

impl Request {
    /// A request for a shader that checks and records nothing.
    pub fn new(function: FuncId, form: Form) -> Request {
        Request {
            function,
            form,
            out_of_range: None,
            in_range: Vec::new(),
            spare: Vec::new(),
            record_console: false,
            guard_loops: false,
            has_workgroup_room: true,
        }
    }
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
        /// The iterations that an invocation runs in a row, a workgroup's width apart.
        unrolled: u32,
        /// How often it does that.
        rounds: u32,
        /// Scattered arrays that each workgroup first accumulates in so many elements of its own.
        private: Vec<(GlobalId, u32)>,
    },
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
    /// Once for each cell of a perfect nest, with the innermost loop along x.
    Grid {
        /// The invocations in a workgroup, along x and y.
        lanes: [u32; 2],
        /// The columns, a workgroup's width apart, and the adjacent rows of an invocation's cells.
        unrolled: [u32; 2],
    },
}

impl Form {
    /// The iterations that one workgroup covers along x and y.
    pub fn tile(&self) -> [u32; 2] {
        match *self {
            Form::Entry | Form::Call => [1, 1],
            Form::Rows { lanes, unrolled, rounds, .. }
            | Form::Tree { lanes, unrolled, rounds, .. } => [lanes * unrolled * rounds, 1],
            Form::Grid { lanes, unrolled } => [0, 1].map(|axis| lanes[axis] * unrolled[axis]),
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
    /// The result of a call.
    Result,
    /// What a dispatch covers: see [`launch`].
    Launch,
    /// The roots of a reduction's blocks, level after level.
    Partials,
    /// [`FAULT_WORDS`] zeroed words, for [`Faults::read`].
    Faults,
    /// The console buffer (Rule 6.11).
    Console,
    /// A 1x1 texture that holds 1.0 (Rule 4.4).
    DoubleGuard,
}

/// One binding of a shader. They are all in group 0, numbered by their position.
#[derive(Clone, Debug)]
pub struct Binding {
    /// The global, with its type from before doubles and `bool` were lowered.
    pub global: Arc<Global>,
    /// What it is for.
    pub purpose: Purpose,
    /// Whether a storage buffer is `read_write`.
    pub writable: bool,
}

/// A module for one job.
#[derive(Clone, Debug)]
pub struct Shader {
    /// The module, lowered for WGSL.
    pub module: Module,
    /// The entry that does the job.
    pub entry: FuncId,
    /// For [`Form::Tree`], the entry that folds one more level of partials.
    pub fold: Option<FuncId>,
    /// The iterations that one workgroup of `fold` covers.
    pub fold_tile: u32,
    /// What to bind.
    pub bindings: Vec<Binding>,
    /// The recorded `console` calls. In a loop, an event's x is its iteration.
    pub console: Option<SiteTable>,
    /// How to read the [`Purpose::Faults`] buffer.
    pub faults: Faults,
}

/// The value of the [`Purpose::Launch`] struct.
///
/// `extent` counts the iterations, or the cells along each axis; `base` is the first cell of this
/// dispatch; and `partials` is where a fold reads, and where any level writes its blocks' roots.
pub fn launch(extent: [u32; 3], base: [u32; 3], partials: [u32; 2], identities: &[Value]) -> Value {
    let word = |word: u32| Value::from(Literal::U32(word));
    let [extent, base] = [extent, base].map(|lanes| Value::Composite(lanes.map(word).into()));
    let fields = [extent, word(partials[0]), base, word(partials[1])];
    Value::Composite(fields.into_iter().chain(identities.iter().cloned()).collect())
}

/// Makes the shader for a job on a desugared module.
pub fn shader(module: &Module, request: &Request) -> Shader {
    let mut module = module.restricted_to([request.function]);
    module.exports.clear();
    let faults = faults::check_indices(&mut module, request);
    let generated = entries::generate(&mut module, request, &faults);
    let (entry, fold) = (generated.entry, generated.fold);
    let module = desugar(&module);
    // An entry records the calls that its own text would, whatever its faults need.
    let has_faults = generated.purposes.iter().any(|(_, purpose)| *purpose == Purpose::Faults);
    let storage_buffers = match request.form {
        Form::Entry => console_buffer::STORAGE_BUFFERS + usize::from(has_faults),
        _ => usize::MAX,
    };
    let (module, console, _) = match request.record_console {
        true => record_calls(&module, storage_buffers),
        false => (module, None, Vec::new()),
    };

    let mut lowered = lower_for_wgsl(&module, &LowerOptions::default()).module;
    booleans::store_as_words(&mut lowered);
    hide_spare_elements(&mut lowered, &request.spare);
    let mut effects = Effects::default();
    let mut reached = GlobalSet::default();
    for function in [entry].into_iter().chain(fold).map(|id| lowered.function(id)) {
        effects.include(&function.signature.effects);
        lowered.globals_reached(function).iter().for_each(|used| reached.insert(used.global.id));
    }
    let mut bindings = Vec::new();
    lowered
        .globals
        .retain(|id, declared| reached.contains(*id) || declared.global.constant().is_some());
    for (id, declared) in lowered.globals.iter_mut().filter(|(_, used)| used.global.is_resource()) {
        let original = module.globals.get(id).map(|original| &original.global);
        let purpose = match generated.purposes.iter().find(|(generated, _)| generated == id) {
            Some((_, purpose)) => *purpose,
            None if *id == console_buffer::BUFFER.id => Purpose::Console,
            None if original.is_none() => Purpose::DoubleGuard,
            None => Purpose::Resource,
        };
        let global = original.unwrap_or(&declared.global).clone();
        declared.slot = Some(Slot { group: 0, binding: bindings.len() as u32 });
        declared.writable = global.kind == GlobalKind::Storage
            && (effects.writes.contains(*id) || global.ty.contents().contains(Contents::ATOMIC));
        bindings.push(Binding { global, purpose, writable: declared.writable });
    }
    let slot = bindings.iter().position(|binding| binding.purpose == Purpose::Console);
    let console =
        console.zip(slot).map(|(table, slot)| SiteTable { binding: slot as u32, ..table });
    Shader {
        module: lowered,
        entry,
        fold,
        fold_tile: generated.fold_tile,
        bindings,
        console,
        faults,
    }
}

/// No device binds an empty array, so the length of one that stands in for it is too large.
fn hide_spare_elements(module: &mut Module, spare: &[(GlobalId, u32)]) {
    for function in module.functions.values_mut().filter(|_| !spare.is_empty()) {
        let mut lengths = Vec::new();
        function.walk_exprs(&function.body, &mut |id, expr| {
            if let ExprKind::Builtin(Builtin::ArrayLength, args) = &expr.kind
                && let Some(Root::Global(global)) = function.root(args[0])
                && let Some((_, added)) = spare.iter().find(|(buffer, _)| *buffer == global.id)
            {
                lengths.push((id, *added));
            }
        });
        for (id, added) in lengths {
            let function = Arc::make_mut(function);
            let length = edit::relocate(function, id);
            let added = function.literal(Literal::U32(added), Origin::GENERATED);
            function[id].kind = ExprKind::Binary(BinaryOp::Subtract, length, added);
        }
    }
}
