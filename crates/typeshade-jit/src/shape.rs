//! How each value differs across the lanes of a batch, and where lanes may part ways.

use la_arena::ArenaMap;
use rustc_hash::FxHashSet;
use typeshade_ir::eval::Primitive;
use typeshade_ir::with_stack;

use crate::ssa::*;

/// The bytes that a batch spans at this step still fit an `i32`.
const LONGEST_STEP: u32 = 1 << 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// One scalar serves all lanes.
    Uniform,
    /// An integer that grows by this much from each lane to the next.
    Linear(i32),
    /// An integer or `bool` that usually does, which a scalar test tells. The step may be zero.
    Likely(i32),
    Varying,
}

impl Shape {
    pub(crate) fn step(self) -> Option<i32> {
        match self {
            Shape::Uniform => Some(0),
            Shape::Linear(step) | Shape::Likely(step) => Some(step),
            Shape::Varying => None,
        }
    }

    fn join(self, other: Shape) -> Shape {
        match self.step() {
            _ if self == other => self,
            Some(step) if other.step() == Some(step) => Shape::Likely(step),
            _ => Shape::Varying,
        }
    }
}

/// Why an operation's result has a step, and so what must be tested for that to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// It follows from the operands' steps.
    Algebra,
    /// It is monotonic in the operand at this position, so the lanes between two that agree, agree.
    Monotonic(usize),
    /// It compares two operands with one step, so all lanes agree unless one of them wraps.
    Abreast,
    /// No lane of the operand at this position meets the other operand.
    Apart(usize),
    /// It passes on the operand at this position unchanged, or only moved.
    Passes(usize),
    /// It selects the arm at this position.
    Picks(usize),
}

/// The step of an operation's result, if it has one.
pub(crate) fn step_of(
    unit: &Unit,
    width: u32,
    op: Primitive,
    operands: &[Val],
    steps: &[i32],
) -> Option<(i32, Reason)> {
    let constant = operands.get(1).and_then(|val| unit.bits(*val));
    // A batch would always straddle a shorter period.
    let long =
        |period: Option<u32>| period.is_none_or(|period| period >= width * steps[0].unsigned_abs());
    let moving = steps.iter().position(|step| *step != 0);
    let (step, reason) = match (op, steps) {
        (Primitive::Routine(_), _) => return None,
        (Primitive::Add, [a, b]) => (a + b, Reason::Algebra),
        (Primitive::Subtract, [a, b]) => (a - b, Reason::Algebra),
        _ if moving.is_none() => (0, Reason::Algebra),
        (Primitive::Bitcast(_), [a]) => (*a, Reason::Algebra),
        (Primitive::Negate | Primitive::Not, [a]) => (-a, Reason::Algebra),
        (Primitive::Multiply, [a, 0]) => (a.checked_mul(constant? as i32)?, Reason::Algebra),
        (Primitive::ShiftLeft, [a, 0]) => (a.checked_mul(1 << (constant? % 32))?, Reason::Algebra),
        (Primitive::Select, [_, a, b]) if a == b => (*a, Reason::Algebra),
        (Primitive::Select, [_, a, 0] | [_, 0, a]) => (*a, Reason::Picks(moving?)),
        (Primitive::Equal | Primitive::NotEqual, [a, b]) if a == b => (0, Reason::Algebra),
        (Primitive::Less | Primitive::LessEqual, [a, b]) if a == b => (0, Reason::Abreast),
        (Primitive::Less | Primitive::LessEqual, [_, 0] | [0, _]) => {
            (0, Reason::Monotonic(moving?))
        }
        (Primitive::Equal | Primitive::NotEqual, [_, 0] | [0, _]) => (0, Reason::Apart(moving?)),
        (Primitive::Least | Primitive::Greatest, [a, 0] | [0, a]) => (*a, Reason::Passes(moving?)),
        (Primitive::Divide, [_, 0]) if long(constant) => (0, Reason::Monotonic(0)),
        (Primitive::ShiftRight, [_, 0]) if long(constant.map(|count| 1 << (count % 32))) => {
            (0, Reason::Monotonic(0))
        }
        (Primitive::And, [a @ (1..), 0])
            if constant.is_none_or(|mask| mask & mask.wrapping_add(1) == 0)
                && long(constant.map(|mask| mask.saturating_add(1))) =>
        {
            (*a, Reason::Passes(0))
        }
        _ => return None,
    };
    (step.unsigned_abs() <= LONGEST_STEP).then_some((step, reason))
}

/// A kind of code for a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    /// It runs any batch.
    Thorough,
    /// It runs any whole batch.
    Whole,
    /// It takes whatever is likely to be so, and gives up a batch for which that is wrong.
    Hopeful,
}

/// What the emitter needs to know of a unit.
pub(crate) struct Analysis {
    pub(crate) version: Version,
    shapes: ArenaMap<Val, Shape>,
    live: ArenaMap<Val, ()>,
    /// The labels at which lanes may wait for others.
    pub(crate) divergent: FxHashSet<Label>,
    /// The low and high words of each double that is joined.
    pub(crate) doubles: FxHashSet<[Val; 2]>,
    /// The address of the node from which a batch can no longer start again, if there is one.
    /// Until there, hopeful code takes whatever is likely to be so.
    commit: Option<usize>,
}

/// The first node that does something that cannot be done twice, or the outermost loop around it.
/// A store can, if the unit never looks at its buffer.
pub(crate) fn first_effect(unit: &Unit) -> Option<&Node> {
    fn find<'a>(nodes: &'a [Node], is_effect: &impl Fn(&Node) -> bool) -> Option<&'a Node> {
        nodes.iter().find_map(|node| match node {
            _ if is_effect(node) => Some(node),
            Node::Loop(_, body) => any_node(body, is_effect).then_some(node),
            _ => with_stack(|| find(node.inner(), is_effect)),
        })
    }
    let mut seen = FxHashSet::default();
    let mut sees_all = false;
    walk(&unit.body, &mut |node| match node {
        Node::Load(access) | Node::Atomic(access, ..) => _ = seen.insert(access.memory),
        _ => sees_all |= matches!(node, Node::Host(..) | Node::Call(..)),
    });
    find(&unit.body, &|node| match node {
        Node::Store(Access { memory, .. }) => {
            *memory != Memory::Private && (sees_all || seen.contains(memory))
        }
        _ => matches!(node, Node::Host(..) | Node::Atomic(..) | Node::Barrier(_) | Node::Call(..)),
    })
}

impl Analysis {
    pub(crate) fn new(unit: &Unit, width: u32, version: Version) -> Analysis {
        let mut analysis = Analysis {
            version,
            shapes: ArenaMap::default(),
            live: ArenaMap::default(),
            divergent: FxHashSet::default(),
            doubles: FxHashSet::default(),
            commit: first_effect(unit).map(|node| std::ptr::from_ref(node).addr()),
        };
        analysis.find_live(unit);
        let mut solver = Solver {
            unit,
            width,
            analysis,
            hopeful: false,
            depths: ArenaMap::default(),
            changed: true,
        };
        for (val, lane) in unit.lanes.iter() {
            match lane.def {
                Def::Input(Input::Lane) if width > 1 => solver.raise(val, Shape::Linear(1)),
                Def::Constant(_) | Def::Input(_) => solver.raise(val, Shape::Uniform),
                Def::Join(words) => _ = solver.analysis.doubles.insert(words),
                _ => {}
            }
        }
        while std::mem::take(&mut solver.changed) && width > 1 {
            solver.hopeful = version == Version::Hopeful;
            solver.visit(&unit.body, 1, 0);
        }
        solver.analysis
    }

    /// Whether a position may be run twice.
    pub(crate) fn is_repeatable(&self) -> bool {
        self.commit.is_none()
    }

    pub(crate) fn commits_at(&self, node: &Node) -> bool {
        self.commit == Some(std::ptr::from_ref(node).addr())
    }

    pub(crate) fn shape(&self, val: Val) -> Shape {
        self.shapes.get(val).copied().unwrap_or(Shape::Uniform)
    }

    pub(crate) fn is_live(&self, val: Val) -> bool {
        self.live.contains_idx(val)
    }

    /// Whether a node does anything that matters.
    pub(crate) fn is_needed(&self, node: &Node) -> bool {
        match node {
            Node::Pure(val) | Node::Difference(_, _, val) => self.is_live(*val),
            Node::Load(access) => access.words.iter().any(|word| self.is_live(word.1)),
            _ => true,
        }
    }

    /// The parameters of a label that are needed, each with its position.
    pub(crate) fn params(&self, unit: &Unit, label: Label) -> Vec<(usize, Val)> {
        let needed =
            |(_, param): &(usize, Val)| self.is_live(*param) && unit.unaliased(*param) == *param;
        unit.labels[label].params.iter().copied().enumerate().filter(needed).collect()
    }

    fn find_live(&mut self, unit: &Unit) {
        let mut pending = Vec::new();
        let mut sources = ArenaMap::<Val, &Node>::default();
        walk(&unit.body, &mut |node| match node {
            Node::Load(access) => {
                access.words.iter().for_each(|word| _ = sources.insert(word.1, node))
            }
            Node::Difference(_, _, result) => _ = sources.insert(*result, node),
            _ => node.for_each_operand(|val| pending.push(val)),
        });
        while let Some(val) = pending.pop() {
            if self.live.insert(val, ()).is_some() {
                continue;
            }
            unit.for_each_source(val, |source| pending.push(source));
            sources
                .get(val)
                .into_iter()
                .for_each(|node| node.for_each_operand(|val| pending.push(val)));
        }
    }
}

/// Raises shapes from `Uniform` until they are consistent.
struct Solver<'a> {
    unit: &'a Unit,
    width: u32,
    analysis: Analysis,
    /// How deep each block's body lies.
    depths: ArenaMap<Label, usize>,
    /// Whether the node being visited comes before the commit.
    hopeful: bool,
    changed: bool,
}

impl Solver<'_> {
    fn raise(&mut self, val: Val, shape: Shape) {
        let old = self.analysis.shapes.get(val).copied();
        let new = match old.map_or(shape, |old| old.join(shape)) {
            Shape::Linear(_) | Shape::Likely(_) if self.unit.lanes[val].scalar.is_float() => {
                Shape::Varying
            }
            new => new,
        };
        self.analysis.shapes.insert(val, new);
        self.changed |= old.is_some_and(|old| old != new);
    }

    fn of_def(&self, def: &Def) -> Shape {
        let shapes = || def.operands().iter().map(|val| self.analysis.shape(*val));
        if matches!(def, Def::All(_)) || shapes().all(|shape| shape == Shape::Uniform) {
            return Shape::Uniform;
        }
        let Def::Op(op, operands) = def else { return Shape::Varying };
        let steps: Option<smallvec::SmallVec<[_; 3]>> = shapes().map(Shape::step).collect();
        match steps.and_then(|steps| step_of(self.unit, self.width, *op, operands, &steps)) {
            Some((step, Reason::Algebra))
                if !shapes().any(|shape| matches!(shape, Shape::Likely(_))) =>
            {
                if step == 0 {
                    Shape::Uniform
                } else {
                    Shape::Linear(step)
                }
            }
            Some((step, _)) => Shape::Likely(step),
            None => Shape::Varying,
        }
    }

    /// `parted` is the depth of the innermost body that only some lanes may be running.
    fn visit(&mut self, nodes: &[Node], depth: usize, parted: usize) {
        let unit = self.unit;
        for node in nodes {
            self.hopeful &= !self.analysis.commits_at(node);
            match node {
                Node::Pure(val) => match self.of_def(&unit.lanes[*val].def) {
                    Shape::Likely(0) if self.hopeful => self.raise(*val, Shape::Uniform),
                    Shape::Likely(step) if self.hopeful => self.raise(*val, Shape::Linear(step)),
                    shape => self.raise(*val, shape),
                },
                Node::Load(access) => {
                    let shared = access.memory != Memory::Private
                        && self.analysis.shape(access.offset) == Shape::Uniform;
                    access.words.iter().for_each(|word| {
                        self.raise(word.1, if shared { Shape::Uniform } else { Shape::Varying })
                    });
                }
                Node::Atomic(access, ..) => self.raise(access.words[0].1, Shape::Varying),
                Node::Difference(_, _, result) => self.raise(*result, Shape::Varying),
                Node::If(condition, body) => {
                    let parts = self.analysis.shape(*condition) != Shape::Uniform;
                    with_stack(|| {
                        self.visit(body, depth + 1, if parts { depth + 1 } else { parted })
                    });
                }
                Node::Block(label, body) => {
                    self.depths.insert(*label, depth + 1);
                    let parts = self.analysis.divergent.contains(label);
                    with_stack(|| {
                        self.visit(body, depth + 1, if parts { depth + 1 } else { parted })
                    });
                }
                Node::Loop(entry, body) => {
                    self.arrive(*entry);
                    with_stack(|| self.visit(body, depth + 1, parted));
                }
                Node::Jump(jump) => {
                    let label = unit.edges[*jump].label;
                    if self.depths.get(label).is_some_and(|own| *own < parted) {
                        self.changed |= self.analysis.divergent.insert(label);
                    }
                    self.arrive(*jump);
                }
                _ => {}
            }
        }
    }

    fn arrive(&mut self, jump: Jump) {
        let Edge { label, args } = &self.unit.edges[jump];
        let divergent = self.analysis.divergent.contains(label);
        for (param, arg) in self.unit.labels[*label].params.iter().zip(args) {
            self.raise(*param, if divergent { Shape::Varying } else { self.analysis.shape(*arg) });
        }
    }
}
