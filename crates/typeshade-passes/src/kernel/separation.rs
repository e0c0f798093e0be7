//! Shows that different iterations touch different elements.
//!
//! A set of indices is read as a number with one digit for each counter. Iterations are apart if,
//! from the digit of a parallel counter upward, each digit's step is larger than all that the lower
//! digits can add. That is shown once in symbols, which decides the verdict. The call then repeats
//! it in numbers, because a width may turn out to be zero or an index may wrap.

use typeshade_ir::*;

use super::indices::{Indices, Range};
use super::polynomial::{Linear, Polynomial, Symbol};

/// The most counters in one index.
const DIGITS: usize = 5;

/// One counter's share of an index.
#[derive(Clone, Debug)]
pub(super) struct Digit {
    pub counter: usize,
    pub factor: Polynomial,
    /// Whether its step must be larger than all that the lower digits add.
    pub is_strict: bool,
}

/// Indices that differ only by small constants and by which of several like loops they are in.
#[derive(Clone, Debug)]
pub(super) struct Separation {
    /// From the lowest upward.
    pub digits: Vec<Digit>,
    /// The largest constant minus the smallest.
    pub spread: i32,
    /// Whether indices reach other values of the highest digit than its counter takes.
    pub overreaches: bool,
}

/// Shows that the indices keep apart any two iterations that differ in one of `parallel`.
pub(super) fn separate(
    forms: &[Linear],
    parallel: &[usize],
    ranges: &[Range],
) -> Option<Separation> {
    let first = forms.first()?;
    let mut constants = Vec::new();
    for form in forms {
        constants.push(form.offset.clone().plus(&first.offset, -1).as_constant()?);
        if !alike(first, form, parallel, ranges) {
            return None;
        }
    }
    let spread = constants.iter().max()?.checked_sub(*constants.iter().min()?)?;
    let complete = parallel.iter().all(|counter| first.factors.contains_key(counter));
    let digit = |(counter, factor): (&usize, &Polynomial)| Digit {
        counter: *counter,
        factor: factor.magnitude(),
        is_strict: false,
    };
    let mut digits: Vec<Digit> = first.factors.iter().map(digit).collect();
    let covered = Polynomial::constant(spread);
    let arranges = |trusts_strides| {
        Order { parallel, ranges, trusts_strides }.arrange(&mut digits, &covered, false)
    };
    (complete && first.factors.len() <= DIGITS && [false, true].into_iter().any(arranges))
        .then_some(Separation { digits, spread, overreaches: false })
}

/// Whether two indices have the same factors on the parallel counters, and on like serial ones.
pub(super) fn alike(a: &Linear, b: &Linear, parallel: &[usize], ranges: &[Range]) -> bool {
    let mut unmatched: Vec<_> = b.factors.iter().collect();
    let matched = a.factors.iter().all(|(counter, factor)| {
        let twin = unmatched.iter().position(|(other, other_factor)| {
            let serial = !parallel.contains(counter) && !parallel.contains(other);
            factor == *other_factor
                && (counter == *other || (serial && ranges[*counter] == ranges[**other]))
        });
        twin.map(|at| unmatched.swap_remove(at)).is_some()
    });
    matched && unmatched.is_empty()
}

struct Order<'a> {
    parallel: &'a [usize],
    ranges: &'a [Range],
    /// Whether a stride that only the call knows is taken to be wide enough, until the call tests it.
    trusts_strides: bool,
}

impl Order<'_> {
    /// Searches for an order of the digits above those that add up to `covered`.
    fn arrange(&self, digits: &mut [Digit], covered: &Polynomial, strict: bool) -> bool {
        for pick in 0..digits.len() {
            digits.swap(0, pick);
            let (digit, higher) = digits.split_at_mut(1);
            let Digit { counter, factor, is_strict } = &mut digit[0];
            let range = &self.ranges[*counter];
            let strict = strict || self.parallel.contains(counter);
            *is_strict = strict;
            let step = factor.scaled(range.stepping.step.unsigned_abs() as i32);
            let room = step.clone().plus(covered, -1).plus_constant(-1);
            let apart = covered.as_constant() == Some(0)
                || room.is_non_negative()
                || self.trusts_strides
                    && step.degree() >= covered.degree().max(1)
                    && !room.scaled(-1).is_non_negative();
            let span = range.reach.as_ref().and_then(|reach| factor.times(reach));
            // The call knows the range of the kernel loop's own counter even if the proof does not.
            let completes = match span {
                Some(span) => {
                    higher.is_empty() || self.arrange(higher, &span.plus(covered, 1), strict)
                }
                None => higher.is_empty() && *counter == 0,
            };
            if (apart || !strict) && completes {
                return true;
            }
            digits.swap(0, pick);
        }
        false
    }
}

/// Whether texel coordinates keep apart any two iterations that differ in one of `parallel`.
pub(super) fn texels_apart(
    function: &Function,
    indices: &mut Indices<'_>,
    coordinates: &[ExprId],
    parallel: &[usize],
) -> bool {
    let lanes = |id: &ExprId| match &function[indices.resolve(*id)].kind {
        ExprKind::Construct(args) if args.len() == 2 => Some([args[0], args[1]]),
        _ => None,
    };
    let Some(texels) = coordinates.iter().map(lanes).collect::<Option<Vec<_>>>() else {
        return false;
    };
    // Each view is an integer that a texel determines; it must be the same one for all accesses.
    let views = [0, 1, 2].map(|view| {
        let mut values = texels.iter().map(|texel| match view {
            2 => unwrapped(function, indices, *texel),
            lane => Some((indices.polynomial(texel[lane])?, None)),
        });
        let first = values.next()??;
        values.all(|value| value.as_ref() == Some(&first)).then_some(first.0)
    });
    parallel.iter().all(|counter| {
        let alone = Polynomial::symbol(Symbol::Counter(*counter));
        let follows = |view: &Polynomial| {
            [1, -1].iter().any(|sign| view.clone().plus(&alone, *sign).is_invariant())
        };
        views.iter().flatten().any(follows)
    })
}

/// The `n` of the texel `(n % W, n / W)`, with the width and the type that divides.
fn unwrapped(
    function: &Function,
    indices: &mut Indices<'_>,
    [x, y]: [ExprId; 2],
) -> Option<(Polynomial, Option<(Polynomial, Type)>)> {
    let mut operands = |id: ExprId, wanted: BinaryOp| match &function[indices.resolve(id)] {
        &Expr { kind: ExprKind::Binary(op, n, width), ref ty, .. } if op == wanted => {
            let width = indices.polynomial(width).filter(Polynomial::is_invariant)?;
            Some((indices.polynomial(n)?, Some((width, ty.clone()))))
        }
        _ => None,
    };
    let column = operands(x, BinaryOp::Remainder)?;
    (column == operands(y, BinaryOp::Divide)?).then_some(column)
}
