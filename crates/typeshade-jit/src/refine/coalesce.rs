//! Merges the accesses of a straight run whose offsets differ by constants, so that they share one
//! address and one transposition. Loads move up to the first, and stores down to the last.

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::eval::Primitive;
use typeshade_ir::{Literal, Scalar, with_stack};

use super::sum::{Sums, Terms};
use crate::shape::{Version, first_effect};
use crate::ssa::*;

/// The most words between two accesses that are merged.
const REACH: i64 = 1 << 24;

pub(super) fn coalesce(unit: &mut Unit, version: Version) {
    let commit = first_effect(unit).map(std::ptr::from_ref);
    let mut body = std::mem::take(&mut unit.body);
    let is_hopeful = version == Version::Hopeful;
    Coalescer { unit, sums: Sums::default(), commit, is_hopeful }.nodes(&mut body);
    unit.body = body;
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Kind {
    Loads(Memory),
    Stores(Memory),
    /// Against this length.
    Checks(Val),
}

/// Nodes of one kind whose offsets have the same terms.
struct Group {
    kind: Kind,
    /// The position of each, and the constant of its offset.
    members: Vec<(usize, i64)>,
    /// The words that are stored to since it began, from the constant 0.
    words: FxHashSet<i64>,
    /// Whether a load moves above a check.
    is_early: bool,
    has_check_after: bool,
}

struct Coalescer<'a> {
    unit: &'a mut Unit,
    sums: Sums,
    commit: Option<*const Node>,
    /// Whether the batch can still be given up.
    is_hopeful: bool,
}

impl Coalescer<'_> {
    fn nodes(&mut self, nodes: &mut Vec<Node>) {
        let mut groups = Vec::<Group>::new();
        let mut open = FxHashMap::<(Kind, Terms), usize>::default();
        for (at, node) in nodes.iter_mut().enumerate() {
            self.is_hopeful &= self.commit != Some(std::ptr::from_ref(node));
            let (kind, offset, words) = match &*node {
                Node::Pure(_) | Node::Difference(..) => continue,
                Node::Load(access) | Node::Store(access) if access.memory == Memory::Private => {
                    continue;
                }
                Node::Load(access) if access.narrow.is_some() => continue,
                Node::Store(access) if access.narrow.is_some() => continue,
                Node::Load(access) => {
                    (Kind::Loads(access.memory), access.offset, &access.words[..])
                }
                Node::Store(access) => {
                    (Kind::Stores(access.memory), access.offset, &access.words[..])
                }
                Node::Check(check) if self.is_hopeful => {
                    (Kind::Checks(check.length), check.index, &[][..])
                }
                Node::Check(_) => {
                    open.retain(|(kind, _), _| matches!(kind, Kind::Stores(_)));
                    continue;
                }
                _ => {
                    open.clear();
                    if let Node::If(_, body) | Node::Block(_, body) | Node::Loop(_, body) = node {
                        with_stack(|| self.nodes(body));
                    }
                    continue;
                }
            };
            let sum = self.sums.of(self.unit, offset);
            let constant = i64::from(sum.constant);
            let words = Vec::from_iter(words.iter().map(|word| constant + i64::from(word.0)));
            open.retain(|(other, terms), group| {
                let may_overlap = *terms != sum.terms;
                match (other, &kind) {
                    (Kind::Stores(a), Kind::Loads(b)) if a == b => {
                        !may_overlap
                            && !words.iter().any(|word| groups[*group].words.contains(word))
                    }
                    (Kind::Loads(a) | Kind::Stores(a), Kind::Stores(b)) if a == b => !may_overlap,
                    (Kind::Loads(_), Kind::Checks(_)) => {
                        groups[*group].has_check_after = true;
                        true
                    }
                    _ => true,
                }
            });
            let key = (kind.clone(), sum.terms);
            let loads = match kind {
                Kind::Stores(memory) => open.get(&(Kind::Loads(memory), key.1.clone())).copied(),
                _ => None,
            };
            let admits = |group: &usize| {
                let group = &groups[*group];
                let is_stale = matches!(kind, Kind::Loads(_))
                    && words.iter().any(|it| group.words.contains(it));
                (constant - group.members[0].1).abs() < REACH && !is_stale
            };
            let group = open.get(&key).copied().filter(admits).unwrap_or_else(|| {
                let (members, words) = (Vec::new(), FxHashSet::default());
                groups.push(Group {
                    kind: kind.clone(),
                    members,
                    words,
                    is_early: false,
                    has_check_after: false,
                });
                open.insert(key, groups.len() - 1);
                groups.len() - 1
            });
            let group = &mut groups[group];
            group.members.push((at, constant));
            group.is_early |= group.has_check_after;
            if matches!(kind, Kind::Stores(_)) {
                group.words.extend(words);
                // All these stores may end up here, and no load can go above a store of its word.
                let stored = group.words.clone();
                loads.into_iter().for_each(|loads| groups[loads].words.extend(&stored));
            }
        }
        let mut runs = Vec::from_iter(nodes.drain(..).map(|node| vec![node]));
        groups
            .iter()
            .filter(|group| group.members.len() > 1)
            .for_each(|group| self.merge(group, &mut runs));
        nodes.extend(runs.into_iter().flatten());
    }

    fn lane(&mut self, def: Def, scalar: Scalar) -> Val {
        self.unit.lanes.alloc(Lane { def, scalar })
    }

    /// Replaces the nodes of a group. Their lowest offset is a real one, so the rest lie just after it.
    fn merge(&mut self, group: &Group, runs: &mut [Vec<Node>]) {
        let lowest = group.members.iter().map(|member| member.1).min().unwrap_or(0);
        let is_stores = matches!(group.kind, Kind::Stores(_));
        let (home, home_constant) =
            group.members[if is_stores { group.members.len() - 1 } else { 0 }];
        let mut offset = match &runs[home][0] {
            Node::Load(access) | Node::Store(access) => access.offset,
            Node::Check(check) => check.index,
            _ => unreachable!("only these are merged"),
        };
        let mut merged = Vec::new();
        if lowest != home_constant {
            let distance = self
                .lane(Def::Constant(Literal::U32((lowest - home_constant) as u32)), Scalar::U32);
            offset = self.lane(Def::Op(Primitive::Add, [offset, distance][..].into()), Scalar::U32);
            merged.push(Node::Pure(offset));
        }
        let mut words = std::collections::BTreeMap::new();
        let mut beyond = 0;
        for &(at, constant) in &group.members {
            let distance = (constant - lowest) as u32;
            beyond = distance.max(beyond);
            let Some(Node::Load(access) | Node::Store(access)) = runs[at].pop() else { continue };
            for (word, val) in access.words {
                match words.get(&(distance + word)) {
                    Some(earlier) if !is_stores => {
                        let lane = &mut self.unit.lanes[val];
                        lane.def = Def::Op(Primitive::Bitcast(lane.scalar), [*earlier][..].into());
                        runs[at].push(Node::Pure(val));
                    }
                    _ => _ = words.insert(distance + word, val),
                }
            }
        }
        let access = |memory| Access {
            memory,
            offset,
            narrow: None,
            words: words.clone().into_iter().collect(),
        };
        match group.kind {
            Kind::Checks(length) => {
                merged.push(Node::Hope(Range { index: offset, beyond, length }))
            }
            Kind::Stores(memory) => merged.push(Node::Store(access(memory))),
            Kind::Loads(memory) => {
                if let (true, Memory::Buffer(slot)) = (group.is_early, memory) {
                    let length = self.lane(Def::Input(Input::Size(slot)), Scalar::U32);
                    let beyond = words.last_key_value().map_or(0, |(word, _)| *word);
                    merged.push(Node::Hope(Range { index: offset, beyond, length }));
                }
                merged.push(Node::Load(access(memory)));
            }
        }
        runs[home].splice(..0, merged);
    }
}
