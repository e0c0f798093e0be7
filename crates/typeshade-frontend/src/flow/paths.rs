//! Parts of variables, as far as the checks on copies can tell them apart.

use smallvec::SmallVec;
use typeshade_ir::{BinaryOp, ExprId, ExprKind, Function, GlobalId, LocalId, Passing, Root, Type};

use crate::lower::Notes;
use crate::typed::author_spelling;

/// The constants whose definitions are remembered, so that `1 - side` differs from `side`.
const DEFINITIONS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Variable {
    Local(LocalId),
    Global(GlobalId),
    /// The caller's side of a parameter.
    Argument(u32),
    Result,
    /// The one object that TypeScript's `fill` puts in every element.
    Filler,
    /// Objects that a call made, and put in several places of its result.
    Made(ExprId),
}

/// An index that depends on one local, by its values where that is 0, 1, 2 and 3.
#[derive(Clone, Copy, PartialEq)]
pub struct Index {
    pub local: LocalId,
    samples: [i8; 4],
}

impl Index {
    fn of(local: LocalId) -> Index {
        Index { local, samples: [0, 1, 2, 3] }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Fixed(u32),
    /// The element that an index names now.
    Current(Index),
    /// One that it named before its local last changed, which is taken to be another.
    Earlier(Index),
    /// Each element, even after one of them is written.
    Every,
    Unknown,
}

impl Step {
    fn may_meet(self, other: Step) -> bool {
        match (self, other) {
            (Step::Fixed(a), Step::Fixed(b)) => a == b,
            (Step::Current(a), Step::Current(b)) if a.local == b.local => {
                a.samples.iter().zip(b.samples).any(|(a, b)| *a == b)
            }
            (Step::Current(a), Step::Earlier(b)) | (Step::Earlier(a), Step::Current(b)) => a != b,
            _ => true,
        }
    }
}

pub type Steps = SmallVec<[Step; 3]>;

#[derive(PartialEq)]
pub struct Path(pub Variable, pub Steps);

/// Copies the steps at once, where the derived form would clone them one by one.
impl Clone for Path {
    fn clone(&self) -> Path {
        Path(self.0, SmallVec::from_slice(&self.1))
    }
}

impl Path {
    pub fn whole(variable: Variable) -> Path {
        Path(variable, Steps::new())
    }

    /// What `other` adds to this path, if this may be it or hold it.
    pub fn rest_of<'p>(&self, other: &'p Path) -> Option<&'p [Step]> {
        let meets = || self.1.iter().zip(&other.1).all(|(a, b)| a.may_meet(*b));
        other.1.get(self.1.len()..).filter(|_| self.0 == other.0 && meets())
    }

    /// Whether either path may be the other, or hold it.
    pub fn overlaps(&self, other: &Path) -> bool {
        self.rest_of(other).or(other.rest_of(self)).is_some()
    }

    pub fn then(&self, steps: &[Step]) -> Path {
        let mut longer = self.clone();
        steps.iter().for_each(|step| longer.1.push(*step));
        longer
    }

    /// If two paths are one place in different trips of a loop, that place in all of them.
    pub fn in_every_trip(&self, other: &Path) -> Option<Path> {
        let step = |(a, b): (&Step, &Step)| match (*a, *b) {
            (Step::Current(a), Step::Earlier(b)) if a == b => Some(Step::Every),
            _ => (a == b).then_some(*a),
        };
        let is_alike = self.0 == other.0 && self.1.len() == other.1.len() && self != other;
        let steps = self.1.iter().zip(&other.1).map(step);
        is_alike.then(|| Some(Path(self.0, steps.collect::<Option<_>>()?)))?
    }

    /// Whether the two index one array by different variables, as the two bodies of a pair do.
    pub fn is_paired_with(&self, other: &Path) -> bool {
        let mut steps = self.1.iter().zip(&other.1);
        steps.any(
            |steps| matches!(steps, (Step::Current(a), Step::Current(b)) if a.local != b.local),
        )
    }

    /// The path as a caller sees it, if it can.
    pub fn outside(&self) -> Option<Path> {
        let mut seen =
            (!matches!(self.0, Variable::Local(_) | Variable::Made(_))).then(|| self.clone())?;
        let varying =
            seen.1.iter_mut().filter(|step| !matches!(step, Step::Fixed(_) | Step::Every));
        varying.for_each(|step| *step = Step::Unknown);
        Some(seen)
    }

    /// The path as the author would write it, given the name and type of its variable.
    pub fn spelled(&self, function: &Function, name: &str, ty: &Type) -> String {
        let mut text = name.to_owned();
        let mut ty = ty.clone();
        for step in &self.1 {
            let position = if let Step::Fixed(position) = step { *position } else { 0 };
            text += &match (&ty, *step) {
                (Type::Struct(_), _) | (_, Step::Fixed(_)) => author_spelling(&ty, position),
                (_, Step::Current(index)) if index == Index::of(index.local) => {
                    let local = &function[index.local];
                    format!("[{}]", if local.generated { "i" } else { &local.name })
                }
                _ => "[...]".to_owned(),
            };
            ty = ty.part(position).unwrap_or(Type::Void);
        }
        text
    }
}

/// Reads the places of one function as paths.
pub struct Paths<'a> {
    function: &'a Function,
    definitions: Vec<(LocalId, Index)>,
}

impl<'a> Paths<'a> {
    pub fn new(function: &'a Function) -> Paths<'a> {
        Paths { function, definitions: Vec::new() }
    }

    /// Notes that a local is given a value.
    pub fn define(&mut self, local: LocalId, value: Option<ExprId>) {
        self.definitions.retain(|(defined, index)| *defined != local && index.local != local);
        let computed = value.filter(|value| {
            !self.function[local].mutable
                && matches!(self.function[*value].kind, ExprKind::Binary(..))
        });
        if let Some(index) = computed.and_then(|value| self.index(value, 3)) {
            self.definitions.truncate(DEFINITIONS - 1);
            self.definitions.insert(0, (local, index));
        }
    }

    /// An integer that so many operators make of one local and constants.
    fn index(&self, id: ExprId, operators: u32) -> Option<Index> {
        let function = self.function;
        let (op, left, right) = match function[id].kind {
            ExprKind::Local(local) if function[id].ty.scalar()?.is_integer() => {
                let known = self.definitions.iter().find(|(defined, _)| *defined == local);
                return Some(known.map_or(Index::of(local), |(_, index)| *index));
            }
            ExprKind::Binary(op, left, right) if operators > 0 => (op, left, right),
            _ => return None,
        };
        let constant = |id| i8::try_from(function.as_literal(id)?.as_integer()?).ok();
        let (varying, constant, is_left) = match (constant(left), constant(right)) {
            (_, Some(constant)) => (left, constant, true),
            (constant, None) => (right, constant?, false),
        };
        let mut index = self.index(varying, operators - 1)?;
        for sample in &mut index.samples {
            let (a, b) = if is_left { (*sample, constant) } else { (constant, *sample) };
            *sample = match op {
                BinaryOp::Add => a.checked_add(b)?,
                BinaryOp::Subtract => a.checked_sub(b)?,
                BinaryOp::Remainder => a.checked_rem(b)?,
                BinaryOp::And => a & b,
                BinaryOp::Xor => a ^ b,
                _ => return None,
            };
        }
        Some(index)
    }

    pub fn variable(&self, local: LocalId) -> Variable {
        let position = self.function.params.iter().position(|param| *param == local);
        let by_reference = position
            .filter(|position| self.function.signature.params[*position].passing != Passing::Value);
        by_reference.map_or(Variable::Local(local), |position| Variable::Argument(position as u32))
    }

    pub fn last_step(&self, id: ExprId) -> Step {
        match self.function[id].kind {
            ExprKind::Field(_, position) => Step::Fixed(position),
            ExprKind::Swizzle(_, [lane, ..]) => Step::Fixed(lane.into()),
            ExprKind::Index(_, index) => match self.function.as_literal(index) {
                Some(position) => Step::Fixed(position.bits() as u32),
                None => self.index(index, 3).map_or(Step::Unknown, Step::Current),
            },
            _ => Step::Unknown,
        }
    }

    pub fn of(&self, id: ExprId) -> Option<Path> {
        let root = match self.function.root(id)? {
            Root::Local(local) => self.variable(local),
            Root::Global(global) => Variable::Global(global.id),
        };
        let mut steps = Steps::new();
        let mut part = id;
        while let Some(base) = self.function.base(part) {
            steps.push(self.last_step(std::mem::replace(&mut part, base)));
        }
        steps.reverse();
        Some(Path(root, steps))
    }

    /// The part of `original` that `place` is of its own variable, as the author would write it.
    pub fn spell_in(&self, notes: &Notes, original: ExprId, place: ExprId) -> Option<String> {
        let (name, ty) = match self.function.root(original)? {
            Root::Local(local) if self.function[local].generated => return None,
            Root::Local(local) => {
                (notes.author_name(self.function, local), &self.function[local].ty)
            }
            Root::Global(global) => (global.source_name.as_str(), &global.ty),
        };
        Some(self.of(original)?.then(&self.of(place)?.1).spelled(self.function, name, ty))
    }
}
