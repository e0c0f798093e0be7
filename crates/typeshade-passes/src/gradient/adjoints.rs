//! The gradient of the result with respect to each variable, at one point on the way back.

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::*;

use super::copies::{Copier, is_unsized};
use crate::compose::{Composer, Term};

/// The gradient with respect to one value. Its term reads nothing that changes.
#[derive(Clone, Copy)]
pub(super) struct Seed<'a> {
    pub term: Term<'a>,
    /// Whether a zero may mean that the value went to an arm that was not taken.
    pub is_masked: bool,
}

/// One step from a value to a part of it.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Fixed(u32),
    At(Term<'a>),
}

pub(super) fn follow<'a>(whole: Term<'a>, path: &[Step<'a>]) -> Term<'a> {
    path.iter().fold(whole, |whole, step| match *step {
        Step::Fixed(position) => whole.part(position),
        Step::At(index) => whole.at(index),
    })
}

#[derive(Clone, Copy)]
enum Adjoint<'a> {
    /// Good only in the block that is being written.
    Value(Term<'a>),
    Place(Term<'a>),
}

/// The locals that a sweep made, by what they are.
#[derive(Default)]
pub(super) struct Made {
    /// Those that hold gradients, whose sums have no order that the author could know.
    pub gradients: FxHashSet<LocalId>,
    /// The constants that take a counter's values from the last to the first.
    pub mirrors: FxHashSet<LocalId>,
}

/// A variable that is not here has a gradient of zero.
pub(super) struct Adjoints<'a> {
    code: &'a Composer,
    known: FxHashMap<LocalId, Adjoint<'a>>,
    pub masked: FxHashSet<LocalId>,
    pub made: Made,
}

impl<'a> Adjoints<'a> {
    pub fn new(code: &'a Composer) -> Adjoints<'a> {
        Adjoints {
            code,
            known: FxHashMap::default(),
            masked: FxHashSet::default(),
            made: Made::default(),
        }
    }

    pub fn is_zero(&self, local: LocalId) -> bool {
        !self.known.contains_key(&local)
    }

    /// Keeps a variable's gradient in a place that holds zeros.
    pub fn keep_in(&mut self, local: LocalId, place: Term<'a>) {
        self.made.gradients.extend(place.as_local());
        self.known.insert(local, Adjoint::Place(place));
    }

    /// The place of a variable's gradient, which is declared here if it has none. Code in an inner
    /// block can add only to those that have one.
    pub fn place(&mut self, local: LocalId, copier: &Copier<'a>) -> Term<'a> {
        let code = self.code;
        let (name, ty) = (copier.name_after(local, "d"), code.local(local).ty());
        let place = match self.known.get(&local) {
            Some(Adjoint::Place(place)) => *place,
            Some(Adjoint::Value(value)) => code.variable(&name, *value),
            None if is_unsized(&ty) => {
                let array = code.edit(|function| function.temporary(name, ty, true));
                code.make_array(array, copier.length(local), None);
                code.local(array)
            }
            None => code.zeroed(&name, ty),
        };
        self.keep_in(local, place);
        place
    }

    pub fn add(&mut self, local: LocalId, path: &[Step<'a>], seed: Seed<'a>, copier: &Copier<'a>) {
        // The other fields of a struct may have been computed in vain.
        let is_field = !path.is_empty() && matches!(self.code.local(local).ty(), Type::Struct(_));
        self.masked.extend((seed.is_masked || is_field).then_some(local));
        let sum = match self.known.get(&local) {
            None if path.is_empty() => seed.term,
            Some(Adjoint::Value(sum)) if path.is_empty() && sum.ty().scalar().is_some() => {
                *sum + seed.term
            }
            _ => return add_to(self.code, follow(self.place(local, copier), path), seed.term),
        };
        let sum = self.code.steady(&copier.name_after(local, "d"), sum);
        self.known.insert(local, Adjoint::Value(sum));
    }

    /// The gradient with respect to a part of a variable.
    pub fn read(&self, local: LocalId, path: &[Step<'a>]) -> Option<Seed<'a>> {
        let (Adjoint::Value(whole) | Adjoint::Place(whole)) = *self.known.get(&local)?;
        let term = self.code.steady("d", follow(whole, path));
        Some(Seed { term, is_masked: self.masked.contains(&local) })
    }

    /// The same for a part that is overwritten, so that its old value had no effect.
    pub fn take(
        &mut self,
        local: LocalId,
        path: &[Step<'a>],
        copier: &Copier<'a>,
    ) -> Option<Seed<'a>> {
        let seed = self.read(local, path)?;
        if path.is_empty() && matches!(self.known[&local], Adjoint::Value(_)) {
            self.known.remove(&local);
        } else {
            follow(self.place(local, copier), path).set(self.code.construct(seed.term.ty(), []));
        }
        Some(seed)
    }

    /// Forgets a variable, at its declaration.
    pub fn end(&mut self, local: LocalId) {
        self.known.remove(&local);
        self.masked.remove(&local);
    }
}

/// Visits the parts of a struct or an array that hold floats, as steps to them.
pub(super) fn for_each_part<'a>(code: &'a Composer, ty: &Type, mut visit: impl FnMut(Step<'a>)) {
    /// The most elements that get a statement each.
    const SPELLED_OUT: u32 = 4;
    with_stack(|| match ty.part_count() {
        Some(count) if count > SPELLED_OUT && matches!(ty, Type::Array(_)) => {
            code.repeat("i", (0, count, 1), |at| visit(Step::At(at)))
        }
        _ => (0..)
            .zip(ty.parts())
            .filter(|(_, part)| part.has_floats())
            .for_each(|(at, _)| visit(Step::Fixed(at))),
    })
}

/// Adds the floats of a value to those of a place.
pub(super) fn add_to<'a>(code: &'a Composer, place: Term<'a>, value: Term<'a>) {
    let ty = value.ty();
    if ty.scalar().is_some() {
        return place.update(BinaryOp::Add, value);
    }
    let value = code.steady("d", value);
    for_each_part(code, &ty, |step| add_to(code, follow(place, &[step]), follow(value, &[step])));
}

/// Whether an optional or a stack lies anywhere in a type.
pub(super) fn has_shape(ty: &Type) -> bool {
    match ty {
        Type::Array(array) => has_shape(&array.element),
        Type::Struct(def) => {
            ty.payload().or(ty.stack_items()).is_some()
                || def.fields.iter().any(|it| has_shape(&it.ty))
        }
        _ => false,
    }
}

/// Gives a gradient the lengths of a value's stacks, and lets it be there where the value is.
pub(super) fn copy_shape<'a>(code: &'a Composer, gradient: Term<'a>, value: Term<'a>) {
    let ty = value.ty();
    if ty.payload().or(ty.stack_items()).is_some() {
        gradient.part(1).set(value.part(1));
    }
    if has_shape(&ty) {
        for_each_part(code, &ty, |step| {
            copy_shape(code, follow(gradient, &[step]), follow(value, &[step]))
        });
    }
}
