//! The form between the IR and the vector builder: one invocation's work on single lanes.
//!
//! Calls are inlined, composites are split into lanes, and variables are values. Control flow stays
//! structured, which is what lets it run under masks. A sequence of nodes never falls off its end.

use std::sync::Arc;

use la_arena::{Arena, Idx};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use typeshade_diagnostics::{Location, SourceMap};
use typeshade_ir::eval::Primitive;
use typeshade_ir::{
    Builtin, Field, FuncId, Global, GlobalId, Literal, Name, Origin, Scalar, Signature, StructId,
    StructType, Type, log_position,
};
use typeshade_runtime::LogSite;
use typeshade_runtime::stage::Difference;

pub(crate) type Val = Idx<Lane>;
pub(crate) type Label = Idx<Target>;
pub(crate) type Jump = Idx<Edge>;
/// The position of a buffer or handle in [`Tables::slots`].
pub(crate) type SlotId = u32;
/// The position of a site in [`Tables::sites`].
pub(crate) type SiteId = u32;

#[derive(Clone, Debug)]
pub(crate) struct Lane {
    pub(crate) def: Def,
    pub(crate) scalar: Scalar,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Def {
    Constant(Literal),
    /// It needs no node, and can be had anywhere.
    Input(Input),
    Op(Primitive, SmallVec<[Val; 3]>),
    /// An `f64` from its low and high words.
    Join([Val; 2]),
    /// The low or high word of an `f64`.
    Half(Val, u8),
    /// Whether a `bool` holds in all the lanes that are running. It may say no when they do.
    All(Val),
    /// A parameter of a label, by position.
    Param(Label, u32),
    /// A loop parameter that turned out never to change.
    Alias(Val),
    /// A node gives it.
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// The position of the batch's first lane.
    First,
    /// The number of a lane within its batch.
    Lane,
    /// A word of [`crate::context::Context::place`].
    Place(u32),
    /// The length of a buffer's unsized array.
    Length(SlotId),
    /// The words of a buffer.
    Size(SlotId),
    /// A word that a read-only buffer is sure to have.
    Word(SlotId, u32),
}

impl Def {
    pub(crate) fn operands(&self) -> &[Val] {
        match self {
            Def::Op(_, operands) => operands,
            Def::Join(halves) => halves,
            Def::Half(operand, _) | Def::All(operand) | Def::Alias(operand) => {
                std::slice::from_ref(operand)
            }
            _ => &[],
        }
    }
}

/// The end of a block, or the start of a loop.
#[derive(Debug, Default)]
pub(crate) struct Target {
    pub(crate) params: Vec<Val>,
    pub(crate) jumps: Vec<Jump>,
    /// Whether it is a loop that is sure to end too soon to need cancelling.
    pub(crate) is_brief: bool,
}

#[derive(Debug)]
pub(crate) struct Edge {
    pub(crate) label: Label,
    pub(crate) args: Vec<Val>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Memory {
    /// The invocation's own. The lanes of a batch are interleaved word by word.
    Private,
    Buffer(SlotId),
}

/// Some words near one address, with the 32-bit values that they give or take.
#[derive(Debug)]
pub(crate) struct Access {
    pub(crate) memory: Memory,
    /// In words, or for a narrow access in bytes.
    pub(crate) offset: Val,
    /// For one lane of a buffer that is less than a word, its bytes. Its value is then a `u32`.
    pub(crate) narrow: Option<u32>,
    /// Each word's rising distance from the offset.
    pub(crate) words: Vec<(u32, Val)>,
}

/// Traps unless `index < length`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Check {
    pub(crate) index: Val,
    pub(crate) length: Val,
    pub(crate) site: SiteId,
}

/// The claim that `index + beyond < length`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub(crate) index: Val,
    pub(crate) beyond: u32,
    pub(crate) length: Val,
}

#[derive(Debug)]
pub(crate) enum Node {
    Pure(Val),
    Load(Access),
    Store(Access),
    /// One word, whose value is the old one; then the builtin's other operands.
    Atomic(Access, Builtin, Vec<Val>),
    Check(Check),
    /// Hopeful code gives its batch up unless this holds.
    Hope(Range),
    /// Burns the fuel for so many trips of a loop that burns none itself.
    Spend(Val),
    /// A call of the host with 32-bit operands.
    Host(SiteId, Vec<Val>),
    /// An operand, then the result.
    Difference(Difference, Val, Val),
    Barrier(SiteId),
    Discard,
    /// Runs another unit, and says whether it may wait at a barrier.
    Call(usize, bool),
    If(Val, Vec<Node>),
    Block(Label, Vec<Node>),
    /// The jump that enters it, and its body, whose last node is the only other jump to it.
    Loop(Jump, Vec<Node>),
    Jump(Jump),
    Return,
}

/// What becomes one machine function.
#[derive(Debug, Default)]
pub(crate) struct Unit {
    pub(crate) lanes: Arena<Lane>,
    pub(crate) labels: Arena<Target>,
    pub(crate) edges: Arena<Edge>,
    pub(crate) body: Vec<Node>,
    /// What calls name it by. The driver calls [`ROOT`].
    pub(crate) number: usize,
    /// The functions whose bodies it holds.
    pub(crate) inlined: Vec<FuncId>,
    /// How many divisions and float comparisons keep a guard.
    pub(crate) guards: usize,
    /// The conditions of branches that are seldom taken.
    pub(crate) rare: FxHashSet<Val>,
    /// The most work that is done needlessly in order to save a branch.
    pub(crate) speculation: usize,
    /// Whether a store to a buffer may be dropped, as a helper invocation's is.
    pub(crate) drops_stores: bool,
}

/// The number of the unit that the driver calls.
pub(crate) const ROOT: usize = 0;

impl Unit {
    /// The numbers of the units that it calls.
    pub(crate) fn callees(&self) -> Vec<usize> {
        let mut callees = Vec::new();
        walk(&self.body, &mut |node| {
            if let Node::Call(number, _) = node {
                callees.push(*number);
            }
        });
        callees
    }

    pub(crate) fn constant(&self, val: Val) -> Option<Literal> {
        if let Def::Constant(literal) = self.lanes[val].def { Some(literal) } else { None }
    }

    /// The bits of a 32-bit constant.
    pub(crate) fn bits(&self, val: Val) -> Option<u32> {
        self.constant(val).map(|literal| literal.bits() as u32)
    }

    /// Visits the values that one is computed from, or gets from jumps.
    pub(crate) fn for_each_source(&self, val: Val, mut visit: impl FnMut(Val)) {
        match &self.lanes[val].def {
            Def::Param(label, at) => {
                let jumps = self.labels[*label].jumps.iter();
                jumps.for_each(|jump| visit(self.edges[*jump].args[*at as usize]));
            }
            def => def.operands().iter().copied().for_each(visit),
        }
    }

    pub(crate) fn unaliased(&self, mut val: Val) -> Val {
        while let Def::Alias(original) = self.lanes[val].def {
            val = original;
        }
        val
    }
}

impl Node {
    /// The nodes directly inside it.
    pub(crate) fn inner(&self) -> &[Node] {
        match self {
            Node::If(_, body) | Node::Block(_, body) | Node::Loop(_, body) => body,
            _ => &[],
        }
    }

    /// Whether the batch may stop here for the rest of its workgroup.
    pub(crate) fn suspends(&self) -> bool {
        matches!(self, Node::Barrier(_) | Node::Call(_, true))
    }

    /// Visits the values that it needs whether or not its own are used.
    pub(crate) fn for_each_operand(&self, mut visit: impl FnMut(Val)) {
        match self {
            Node::Load(access) => visit(access.offset),
            Node::Store(access) => {
                access.words.iter().map(|word| word.1).chain([access.offset]).for_each(visit);
            }
            Node::Atomic(access, _, operands) => {
                operands.iter().copied().chain([access.offset]).for_each(visit)
            }
            Node::Check(check) => [check.index, check.length].into_iter().for_each(visit),
            Node::Hope(range) => [range.index, range.length].into_iter().for_each(visit),
            Node::Host(_, operands) => operands.iter().copied().for_each(visit),
            Node::If(operand, _) | Node::Difference(_, operand, _) | Node::Spend(operand) => {
                visit(*operand)
            }
            _ => {}
        }
    }

    /// Visits the values that it gives to the nodes after it.
    pub(crate) fn for_each_result(&self, unit: &Unit, mut visit: impl FnMut(Val)) {
        match self {
            Node::Pure(val) | Node::Difference(_, _, val) => visit(*val),
            Node::Load(access) | Node::Atomic(access, ..) => {
                access.words.iter().for_each(|word| visit(word.1))
            }
            Node::Block(label, _) => unit.labels[*label].params.iter().copied().for_each(visit),
            _ => {}
        }
    }
}

/// Visits each node, then those inside it.
pub(crate) fn walk<'a>(nodes: &'a [Node], visit: &mut impl FnMut(&'a Node)) {
    typeshade_ir::with_stack(|| {
        for node in nodes {
            visit(node);
            walk(node.inner(), visit);
        }
    });
}

/// Whether a node, or any inside one, passes a test.
pub(crate) fn any_node(nodes: &[Node], test: impl Fn(&Node) -> bool) -> bool {
    let mut found = false;
    walk(nodes, &mut |node| found |= test(node));
    found
}

/// What the driver binds to a slot.
#[derive(Clone, Debug)]
pub(crate) enum Slot {
    /// A resource, an override or a workgroup variable.
    Global(Arc<Global>),
    Constant(Vec<u32>),
    /// The sizes of a texture, whose texels are in the slot of its global.
    TextureSizes(GlobalId),
    /// The arguments of a call, laid out as a struct.
    Arguments,
    /// A call's result, a draw's pixels, or a span's contributions to its reductions.
    Output,
}

/// What the host does when generated code calls it.
#[derive(Clone, Debug)]
pub(crate) enum Site {
    /// Asks whether to go on.
    Poll,
    /// An index of this type is out of range.
    Trap(Scalar, Location, Vec<(Origin, Location)>),
    Barrier(Location),
    Log {
        site: LogSite,
        /// For each value: where it lies, if the operand is only its offset. That is in bytes if
        /// the value has narrow lanes.
        homes: Vec<Option<Memory>>,
        operands: usize,
    },
}

impl Site {
    /// Gives it the position that its source now has.
    fn locate(&mut self, origin: Origin, sources: &SourceMap) {
        match self {
            Site::Trap(_, location, calls) => {
                *location = sources.locate(origin).unwrap_or_default();
                calls
                    .iter_mut()
                    .for_each(|(call, at)| *at = sources.locate(*call).unwrap_or_default());
            }
            Site::Barrier(location) => {
                *location = sources.locate(origin).unwrap_or_default();
            }
            Site::Log { site, .. } => site.span = log_position(sources, origin),
            Site::Poll => {}
        }
    }

    /// The words of scratch memory that generated code fills before it calls the host. Each value
    /// has a row of `width` words.
    pub(crate) fn scratch_words(&self, width: usize) -> usize {
        match self {
            Site::Poll | Site::Barrier(_) => 0,
            // The indices, then the one length.
            Site::Trap(..) => width + 1,
            Site::Log { operands, .. } => operands * width,
        }
    }
}

/// The site that every program has.
pub(crate) const POLL: SiteId = 0;

/// What the units of one job refer to by number.
#[derive(Clone, Debug)]
pub(crate) struct Tables {
    pub(crate) slots: Vec<Slot>,
    /// Their positions are only filled in by [`Tables::located_sites`].
    pub(crate) sites: Vec<(Site, Origin)>,
    /// The words of [`Memory::Private`] that are given out, for one invocation.
    pub(crate) private_words: u64,
}

impl Tables {
    pub(crate) fn new() -> Tables {
        Tables { slots: Vec::new(), sites: vec![(Site::Poll, Origin::GENERATED)], private_words: 0 }
    }

    pub(crate) fn located_sites(&self, sources: &SourceMap) -> Vec<Site> {
        let located = |(site, origin): &(Site, Origin)| {
            let mut site = site.clone();
            site.locate(*origin, sources);
            site
        };
        self.sites.iter().map(located).collect()
    }
}

/// The size of a type in words.
pub(crate) fn words_of(ty: &Type) -> u32 {
    ty.layout(typeshade_ir::layout::Rules::Storage).size.div_ceil(4)
}

/// The struct whose fields are a function's parameters.
pub(crate) fn arguments_type(signature: &Signature) -> Type {
    let fields =
        signature.params.iter().map(|param| Field::new(param.name.clone(), param.ty.clone()));
    Type::Struct(StructType::new(
        StructId::generated("arguments"),
        Name::default(),
        Name::default(),
        fields.collect(),
    ))
}

/// The offset and type of each field of [`arguments_type`].
pub(crate) fn placed_params(signature: &Signature) -> Vec<(usize, Type)> {
    let Type::Struct(def) = arguments_type(signature) else { unreachable!("it is a struct") };
    let offsets = def.offsets(typeshade_ir::layout::Rules::Storage);
    offsets.zip(&def.fields).map(|(offset, field)| (offset as usize, field.ty.clone())).collect()
}
