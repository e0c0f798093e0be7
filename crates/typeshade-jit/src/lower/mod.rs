//! From desugared IR to [`Unit`]s.

mod call;
mod cuts;
mod expression;
mod fragment;
mod narrow;
mod place;
mod root;
mod state;
mod statement;
mod tags;
mod texture;

use rustc_hash::FxHashMap;
use typeshade_ir::Function;
use typeshade_runtime::{RunError, Verified};

pub(crate) use self::cuts::Cuts;
pub(crate) use self::state::Homes;
use self::state::{Frame, Lowering};
use crate::graph::Graph;
use crate::handles::Handles;
use crate::mode::Mode;
use crate::options::JitOptions;
use crate::ssa::{Node, ROOT, Tables, Unit};

/// The operations that may run needlessly to save a branch. A select costs a lone invocation more
/// than the branch that it saves, and a batch much less.
const SPECULATION_ALONE: usize = 4;
const SPECULATION_IN_BATCHES: usize = 24;

/// What all the units of a job are lowered from.
pub(crate) struct Source<'a> {
    pub module: &'a Verified,
    pub options: &'a JitOptions,
    /// The job's function.
    pub function: &'a Function,
    pub mode: &'a Mode,
    pub handles: &'a Handles,
    pub cuts: &'a Cuts,
    /// The lanes of a batch.
    pub width: u32,
}

/// Lowers the root, or a unit that one lowered before calls. It only ever adds to the tables and
/// the homes, so units that were lowered earlier stay valid.
pub(crate) fn unit(
    source: &Source<'_>,
    number: usize,
    tables: &mut Tables,
    homes: &mut Homes,
) -> Result<Unit, RunError> {
    let &Source { module, options, function, mode, handles, cuts, width } = source;
    let mut lowering = Lowering {
        module,
        options,
        mode,
        handles,
        width,
        cuts,
        written: &function.signature.effects.writes,
        tables,
        homes,
        graph: Graph::new(
            if width == 1 { SPECULATION_ALONE } else { SPECULATION_IN_BATCHES },
            mode.in_quads(),
        ),
        frame: Frame::default(),
        temporaries: Vec::new(),
        calls: Vec::new(),
        spare: FxHashMap::default(),
        refusal: None,
    };
    match number {
        ROOT => lowering.root(function),
        _ => lowering.outlined_body(&lowering.homes.outlined[number - 1].clone()),
    }
    lowering.graph.push(Node::Return);
    match lowering.refusal {
        Some(reason) => Err(RunError::Unsupported(reason)),
        None => Ok(Unit { number, ..lowering.graph.unit }),
    }
}
