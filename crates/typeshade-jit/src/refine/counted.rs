//! Recognises an innermost loop whose trips can be counted before it starts.

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::eval::Primitive;

use super::sum::{Sum, Sums};
use crate::shape::Analysis;
use crate::ssa::*;

/// A larger body gains little from anything that is done for its loop.
const MOST_NODES: usize = 1200;

const SLIGHT_NODES: usize = 16;

/// A walk whose trips lie this far apart has no neighbours to merge.
const QUAD: u32 = 4;

/// How a value changes from trip to trip.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Motion {
    Still,
    /// By the same amount each time, in wrapping arithmetic.
    Steady,
    Erratic,
}

pub(super) struct Counted<'a> {
    pub label: Label,
    pub body: &'a [Node],
    /// Its nodes, with those inside them.
    pub size: usize,
    /// The loads and checks before its test, which are the same on each trip.
    pub prefix: Vec<&'a Node>,
    /// The node that leaves when the count is reached, and its condition.
    pub exit: (&'a Node, Val),
    /// It goes on while the first is less than the second, or else not greater. One of them moves.
    pub ends: [Val; 2],
    /// That one.
    pub counter: Val,
    pub is_strict: bool,
    /// How much nearer they get on each trip.
    pub stride: u32,
    /// What each trip adds to each parameter that moves steadily.
    pub steps: FxHashMap<Val, Sum>,
    /// The checks that all of its trips can pass at once, and the loads that can then be done first.
    pub hoisted: Vec<&'a Node>,
    /// The accesses of every trip whose offsets move steadily.
    walks: Vec<&'a Access>,
    /// For each value that it defines.
    motions: FxHashMap<Val, Motion>,
}

/// The nodes that a trip runs unless it leaves the loop or traps, and the branches among them.
fn spine<'a>(nodes: &'a [Node], is_top: bool, found: &mut Vec<&'a Node>) {
    for node in nodes {
        match node {
            Node::Block(_, body) => typeshade_ir::with_stack(|| spine(body, false, found)),
            Node::If(..) if !is_top => return found.push(node),
            _ => found.push(node),
        }
    }
}

impl<'a> Counted<'a> {
    pub fn find(
        unit: &Unit,
        analysis: &Analysis,
        sums: &mut Sums,
        label: Label,
        body: &'a [Node],
    ) -> Option<Counted<'a>> {
        let back = &unit.edges[*unit.labels[label].jumps.get(1)?];
        let exit_at = body.iter().position(|node| matches!(node, Node::If(..)))?;
        let Node::If(condition, arm) = &body[exit_at] else { return None };
        let Def::Op(op @ (Primitive::Less | Primitive::LessEqual), operands) =
            &unit.lanes[*condition].def
        else {
            return None;
        };
        let is_complex =
            |node: &Node| matches!(node, Node::Loop(..) | Node::Barrier(_) | Node::Call(..));
        let is_plain =
            matches!(arm[..], [Node::Jump(_)]) && unit.lanes[operands[0]].scalar.is_integer();
        if !is_plain || any_node(body, is_complex) {
            return None;
        }
        let params = analysis.params(unit, label);
        let mut counted = Counted {
            label,
            body,
            size: 0,
            prefix: Vec::new(),
            exit: (&body[exit_at], *condition),
            ends: [operands[1], operands[0]],
            counter: operands[1],
            is_strict: *op == Primitive::LessEqual,
            stride: 0,
            steps: FxHashMap::default(),
            hoisted: Vec::new(),
            walks: Vec::new(),
            motions: params.iter().map(|(_, param)| (*param, Motion::Erratic)).collect(),
        };
        let mut stored = FxHashSet::default();
        walk(body, &mut |node| {
            counted.size += 1;
            node.for_each_result(unit, |val| _ = counted.motions.insert(val, Motion::Erratic));
            if let Node::Store(access) | Node::Atomic(access, ..) = node {
                stored.insert(access.memory);
            }
        });
        if counted.size > MOST_NODES {
            return None;
        }
        for node in body[..exit_at].iter().filter(|node| analysis.is_needed(node)) {
            match node {
                Node::Pure(val) => counted.classify(unit, *val),
                _ if counted.is_still(unit, node, &stored) => counted.prefix.push(node),
                _ => return None,
            }
        }
        // The steps may be computed anywhere, but from no load that must wait for the test.
        walk(body, &mut |node| {
            if let Node::Pure(val) = node {
                counted.classify(unit, *val);
            }
        });
        for (at, param) in params {
            let step = sums.of(unit, back.args[at]).plus(&sums.of(unit, param), -1);
            let is_still = |term: &(Val, i32)| counted.motion(unit, term.0) == Motion::Still;
            if unit.lanes[param].scalar.is_integer() && step.terms.iter().all(is_still) {
                counted.steps.insert(param, step);
                counted.motions.insert(param, Motion::Steady);
            }
        }
        let slopes = counted.ends.map(|end| counted.slope(unit, sums, end));
        (counted.counter, counted.stride) = match slopes {
            [Some(rise @ 1..), Some(0)] => (counted.ends[0], rise.unsigned_abs()),
            [Some(0), Some(fall @ ..0)] => (counted.ends[1], fall.unsigned_abs()),
            _ => return None,
        };
        counted.survey(unit, analysis, &stored);
        Some(counted)
    }

    pub fn defines(&self, val: Val) -> bool {
        self.motions.contains_key(&val)
    }

    pub fn motion(&self, unit: &Unit, val: Val) -> Motion {
        self.motions.get(&unit.unaliased(val)).copied().unwrap_or(Motion::Still)
    }

    /// How much a value grows on each trip, if that is a constant.
    pub fn slope(&self, unit: &Unit, sums: &mut Sums, val: Val) -> Option<i32> {
        sums.of(unit, val).terms.iter().try_fold(0i32, |slope, &(term, factor)| {
            let step = match self.steps.get(&term) {
                Some(step) => step.terms.is_empty().then_some(step.constant)?,
                None => (self.motion(unit, term) == Motion::Still).then_some(0)?,
            };
            Some(slope.wrapping_add(step.wrapping_mul(factor)))
        })
    }

    /// Whether each lane walks along a row of its own.
    pub fn walks_rows(&self, unit: &Unit, analysis: &Analysis, sums: &mut Sums) -> bool {
        self.walks.iter().any(|access| {
            let is_apart =
                !matches!(analysis.shape(unit.unaliased(access.offset)).step(), Some(0 | 1));
            let is_words = access.memory != Memory::Private && access.narrow.is_none();
            is_apart
                && is_words
                && self.slope(unit, sums, access.offset).is_some_and(|it| it.unsigned_abs() < QUAD)
        })
    }

    /// Whether its own counting is a good part of a trip's work.
    pub fn is_slight(&self) -> bool {
        self.size <= SLIGHT_NODES
    }

    fn classify(&mut self, unit: &Unit, val: Val) {
        use Motion::*;
        use Primitive::*;
        let Lane { def, scalar } = &unit.lanes[val];
        let motions: smallvec::SmallVec<[_; 3]> =
            def.operands().iter().map(|it| self.motion(unit, *it)).collect();
        let motion = match (def, &motions[..]) {
            _ if motions.iter().all(|motion| *motion == Still) => Still,
            _ if motions.contains(&Erratic) || !scalar.is_integer() => Erratic,
            (Def::Op(Add | Subtract | Negate | Bitcast(_), _), _)
            | (Def::Op(Multiply | ShiftLeft, _), [_, Still])
            | (Def::Op(Multiply, _), [Still, _]) => Steady,
            _ => Erratic,
        };
        self.motions.insert(val, motion);
    }

    /// Whether a node is a check or a load that is the same on each trip. Its values then count as still.
    fn is_still(&mut self, unit: &Unit, node: &Node, stored: &FxHashSet<Memory>) -> bool {
        let mut is_still = match node {
            Node::Load(access) => !stored.contains(&access.memory),
            _ => matches!(node, Node::Check(_)),
        };
        node.for_each_operand(|val| is_still &= self.motion(unit, val) == Motion::Still);
        if is_still {
            node.for_each_result(unit, |val| _ = self.motions.insert(val, Motion::Still));
        }
        is_still
    }

    fn survey(&mut self, unit: &Unit, analysis: &Analysis, stored: &FxHashSet<Memory>) {
        let mut nodes = Vec::new();
        spine(self.body, true, &mut nodes);
        // A load may have been proved safe by any test that comes before it.
        let mut is_untested = false;
        let mut has_started = false;
        for node in nodes.into_iter().filter(|node| analysis.is_needed(node)) {
            match node {
                Node::Pure(val) => self.classify(unit, *val),
                _ if !has_started => has_started = std::ptr::eq(node, self.exit.0),
                Node::Check(check)
                    if self.motion(unit, check.index) != Motion::Erratic
                        && self.motion(unit, check.length) == Motion::Still =>
                {
                    self.hoisted.push(node)
                }
                Node::Load(_) if !is_untested && self.is_still(unit, node, stored) => {
                    self.hoisted.push(node)
                }
                Node::Load(access) | Node::Store(access) => {
                    let is_steady = self.motion(unit, access.offset) == Motion::Steady;
                    self.walks.extend(is_steady.then_some(access));
                }
                _ => is_untested = true,
            }
        }
    }
}
