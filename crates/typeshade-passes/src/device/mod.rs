//! Makes a shader for one job of the GPU tier: an entry as written, a call of a plain function, or
//! the iterations of a kernel loop.
//!
//! Nothing here knows a graphics API. A [`Shader`] is a module that is ready to print as WGSL, with
//! what a host must bind to it.

mod booleans;
mod call_paths;
mod cost;
mod division;
mod entries;
mod facts;
mod faults;
mod flow;
mod interleave;
mod occasion;
mod request;
mod scan;
mod shape;
mod sharing;
mod slabs;
mod specialise;
mod tables;
mod teams;
mod tree;
mod trust;

use std::sync::Arc;

use typeshade_console::SiteTable;
use typeshade_ir::*;

pub use crate::doubles::Doubles;
pub use facts::Given;
pub use faults::{FAULT_WORDS, Fault, Faults, is_unchecked};
pub use flow::{Dependence, Flow};
pub use occasion::{Machine, Occasion};
pub use request::{BLOCK, Form, Purpose, RemoteField, Request, Specialisation, Team};
pub use shape::{Shape, Study};

use crate::compose::Composer;
use crate::console_buffer::{self, record_calls};
use crate::narrow_lanes::Packing;
use crate::{Afresh, LowerOptions, Summarised, Work, desugar, edit};

/// One binding of a shader. They are all in group 0, numbered by their position.
#[derive(Clone, Debug)]
pub struct Binding {
    /// The global, with its type from before doubles, narrow lanes and `bool` were lowered.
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
    /// For [`Form::Tree`], the entry that folds one more level of partials. See also [`Form::Scan`].
    pub fold: Option<FuncId>,
    /// The iterations that one workgroup of `fold` covers.
    pub fold_tile: u32,
    /// What to bind.
    pub bindings: Vec<Binding>,
    /// The recorded `console` calls. In a loop, an event's x is its iteration.
    pub console: Option<SiteTable>,
    /// The large constants, which it reads from a buffer.
    pub tables: Option<Value>,
    /// How to read the [`Purpose::Faults`] buffer.
    pub faults: Faults,
    /// Whether every index that may be out of range is into a storage buffer.
    pub indexes_only_storage: bool,
}

impl Shader {
    /// Makes sure that every loop ends, so that nothing after this has to.
    pub fn bound_loops(&mut self) {
        trust::bound_loops(&mut self.module);
    }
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
    // The entries that would need these run as plain functions.
    module.enables.retain(|name| {
        !["clip_distances", "dual_source_blending", "primitive_index"].contains(&name.as_str())
    });
    if let Some(attachments) = &request.attachments {
        crate::draw::fit_fragment(&mut module, request.function, attachments);
    }
    if request.specialisation != Specialisation::default() {
        module.insert(request.specialisation.apply(module.function(request.function)));
    }
    if let Form::Shared(team, _) = request.form {
        sharing::share(&mut module, request.function, team, &request.in_range);
    }
    let tables =
        request.has_room.then(|| tables::move_to_storage(&mut module, request.function)).flatten();
    // What is added from here on stays in range, except a scatter that moves to workgroup memory.
    let indexes_only_storage = trust::indexes_only_storage(&module)
        && !matches!(&request.form, Form::Rows { private, .. } if !private.is_empty());
    let faults = faults::check_indices(&mut module, request);
    let generated = entries::generate(&mut module, request, &faults);
    let entry = generated.entry;
    let fold = generated.fold;
    let mut module = desugar(&module);
    // An entry records the calls that its own text would, whatever its faults need.
    let has_faults = generated.purposes.iter().any(|(_, purpose)| *purpose == Purpose::Faults);
    let storage_buffers = match request.form {
        Form::Entry => {
            console_buffer::STORAGE_BUFFERS
                + usize::from(has_faults)
                + usize::from(tables.is_some())
        }
        _ => usize::MAX,
    };
    let console = match request.record_console {
        true => record_calls(&mut module, storage_buffers, request.doubles).table,
        false => None,
    };

    let is_packed = |(id, _): &(GlobalId, u32)| {
        module.globals.get(id).is_some_and(|it| it.global.ty.has_narrow())
    };
    let (packed, plain): (Vec<_>, Vec<_>) = request.spare.iter().copied().partition(is_packed);
    // Nothing sees the writes of an iteration before its loop ends, unless lanes share it.
    let merges_stores =
        matches!(request.form, Form::Rows { .. } | Form::Grid { .. } | Form::Tree { .. });
    let packing = Packing { spare: &packed, merges_stores };
    let lowered = Summarised::new(&module).lower_for_device(
        &LowerOptions { exact: request.exact, ..LowerOptions::default() },
        request.doubles,
        packing,
        &mut Afresh,
    );
    let mut lowered = Arc::unwrap_or_clone(lowered.module);
    booleans::store_as_words(&mut lowered);
    if request.doubles == Doubles::Native {
        lowered.enables.push("wgpu_f64".into());
    }
    hide_spare_elements(&mut lowered, &plain);
    if request.has_uniform_guard {
        guard_by_uniform(&mut lowered);
    }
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
            None if *id == tables::id() => Purpose::Tables,
            None if original.is_none() && request.has_uniform_guard => Purpose::Zero,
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
    // The routines of doubles work out indices into tables of their own.
    let has_doubles = Summarised::new(&module).work().contains(Work::DOUBLES);
    Shader {
        indexes_only_storage: indexes_only_storage && !has_doubles,
        module: lowered,
        entry,
        fold,
        fold_tile: generated.fold_tile,
        bindings,
        console,
        tables,
        faults,
    }
}

/// A job that binds only buffers can share its submission.
fn guard_by_uniform(module: &mut Module) {
    let guard = crate::doubles::guard();
    let Some(function) = module.functions.get_mut(&guard.id) else { return };
    let zero = Global::generated("_zero", Type::U32, GlobalKind::Uniform);
    let code =
        Composer::over(Function::new(guard.id, guard.name.clone(), Type::U32, Origin::GENERATED));
    code.leave(Some(code.global(&zero)));
    *function = Arc::new(code.finish());
    module.declare(zero, Some(module.next_slot()), false);
    crate::relink::relink(module);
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
