//! From desugared IR to a [`Program`].

mod call;
mod expression;
mod place;
mod root;
mod statement;

use std::sync::Arc;

use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_diagnostics::Location;
use typeshade_ir::*;
use typeshade_runtime::Verified;

use self::call::Outlined;
use self::place::Place;
use crate::JitOptions;
use crate::graph::{Graph, Structure};
use crate::mode::Mode;
use crate::ssa::{Label, Node, Program, Site, SiteId, Slot, SlotId};

/// Lowers a job's function for batches of `width` lanes.
pub(crate) fn lower(
    module: &Verified,
    options: &JitOptions,
    function: &Arc<Function>,
    mode: &Mode,
    width: u32,
) -> Result<Program, String> {
    // A select costs a lone invocation more than the branch that it saves.
    let speculation = if width == 1 { 4 } else { 24 };
    let mut lowering = Lowering {
        module,
        options,
        mode,
        width,
        too_large: call::too_large_to_inline(module, function),
        written: &function.signature.effects.writes,
        program: Program { sites: vec![Site::Poll], ..Program::default() },
        graph: Graph::new(speculation),
        frame: Frame::default(),
        globals: FxHashMap::default(),
        outlined: Vec::new(),
        temporaries: Vec::new(),
        spare: FxHashMap::default(),
        refusal: None,
    };
    lowering.root(function);
    loop {
        lowering.graph.push(Node::Return);
        let graph = std::mem::replace(&mut lowering.graph, Graph::new(speculation));
        lowering.program.units.push(graph.unit);
        // A unit's temporaries are in use while it calls another.
        lowering.spare.clear();
        lowering.temporaries.clear();
        match lowering.outlined.get(lowering.program.units.len() - 1).cloned() {
            Some(next) => lowering.outlined_body(&next),
            None => return lowering.refusal.map_or(Ok(lowering.program), Err),
        }
    }
}

struct Lowering<'a> {
    module: &'a Module,
    options: &'a JitOptions,
    mode: &'a Mode,
    width: u32,
    too_large: FxHashSet<FuncId>,
    /// The globals that the job may write.
    written: &'a GlobalSet,
    program: Program,
    /// The unit being built.
    graph: Graph,
    frame: Frame,
    globals: FxHashMap<GlobalId, place::Home>,
    /// The units after the first, built or still to be.
    outlined: Vec<Arc<Outlined>>,
    /// The start and size of the private memory that the open scopes use.
    temporaries: Vec<(u32, u32)>,
    /// Private memory that is free again, by size.
    spare: FxHashMap<u32, Vec<u32>>,
    refusal: Option<String>,
}

/// The call being lowered.
#[derive(Default)]
struct Frame {
    locals: ArenaMap<LocalId, Place>,
    /// For each enclosing loop or `switch`: its end, and a loop's update.
    targets: Vec<(Label, Option<Label>)>,
    /// The function's end, and where its result goes.
    exit: Option<(Label, Place)>,
}

impl Structure for Lowering<'_> {
    fn graph(&mut self) -> &mut Graph {
        &mut self.graph
    }
}

impl Lowering<'_> {
    fn site(&mut self, site: Site) -> SiteId {
        self.program.sites.push(site);
        self.program.sites.len() as SiteId - 1
    }

    fn slot(&mut self, slot: Slot) -> SlotId {
        self.program.slots.push(slot);
        self.program.slots.len() as SlotId - 1
    }

    fn locate(&self, origin: Origin) -> Location {
        self.module.sources.locate(origin).unwrap_or_default()
    }
}
