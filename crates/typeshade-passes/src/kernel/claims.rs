//! Writes at indices that several iterations may share, with a result that no order changes (Rule 8.22).
//!
//! Of plain stores, the last iteration to claim an element makes it. A float sum is kept as a 96-bit
//! integer, in units that suit the largest term of its own element, and is rounded once.

use std::sync::{Arc, LazyLock};

use typeshade_ir::*;

use super::plan::Phase;
use super::proof::Claim;
use super::rewrite::Rewrite;
use super::survey::{Part, Survey};
use super::update::Update;
use crate::compose::{Composer, Term};

/// `cargo xtask library` builds it from `scatter.shade.ts`.
pub(super) static LIBRARY: LazyLock<Module> = LazyLock::new(|| {
    Module::parse("scatter.ir", include_str!("scatter.ir")).expect("a test reads the library")
});

/// The words of a float sum: the rank of its largest term, and its own three from the lowest.
const SUM_WORDS: u32 = 4;
/// The rank of an infinity or a NaN.
const NOT_FINITE: u32 = 256;

pub(super) fn routine(name: &str) -> &'static Arc<Signature> {
    &LIBRARY.function(FuncId::generated(Name::from(format!("scatter_{name}")))).signature
}

pub(super) fn extent<'a>(code: &'a Composer, whole: Term<'a>) -> Term<'a> {
    whole.ty().part_count().map_or_else(|| whole.length(), |count| code.uint(count))
}

/// The number of a place among those of its claim. Its indices have been checked, and are clamped
/// because the check may do no more than that.
pub(super) fn slot<'a>(code: &'a Composer, place: ExprId) -> Term<'a> {
    let mut slot = None;
    for [whole, part] in code.edit(|function| function.steps(place)).array_windows() {
        let whole = code.term(*whole);
        let position = match code.edit(|function| function[*part].kind.clone()) {
            ExprKind::Swizzle(_, [lane, ..]) => code.uint(lane.into()),
            ExprKind::Index(_, index) => {
                let index = code.term(index);
                let above_zero = index.apply(Builtin::Max, [code.construct(index.ty(), [])]);
                above_zero.convert(Scalar::U32).apply(Builtin::Min, [extent(code, whole) - 1])
            }
            _ => continue,
        };
        slot =
            Some(slot.map_or(position, |outer: Term<'a>| outer * extent(code, whole) + position));
    }
    code.bind("slot", slot.unwrap_or(code.uint(0)))
}

/// Writes code for each place of a claim, down to its lanes, with its slot.
fn for_each_place<'a>(
    code: &'a Composer,
    whole: Term<'a>,
    path: &[Part],
    slot: Term<'a>,
    visit: &dyn Fn(Term<'a>, Term<'a>),
) {
    match (path, whole.ty()) {
        ([Part::Field(field), rest @ ..], _) => {
            for_each_place(code, whole.part(*field), rest, slot, visit)
        }
        ([Part::Element, rest @ ..], _) => code.repeat("at", (0, extent(code, whole), 1), |at| {
            for_each_place(code, whole.at(at), rest, slot * extent(code, whole) + at, visit)
        }),
        ([], Type::Vector(count, _) | Type::Matrix(count, ..)) => {
            let count = u32::from(count);
            (0..count)
                .for_each(|at| for_each_place(code, whole.part(at), &[], slot * count + at, visit))
        }
        ([], _) => visit(whole, slot),
    }
}

impl<'a> Rewrite<'a> {
    /// Rewrites the writes of a claim, for a loop that is in some [`Phase`].
    pub fn claim(&mut self, claim: &Claim, phase: Term<'a>) {
        let code = self.code;
        let steps = code.edit(|function| function.steps(claim.place));
        let (_, slots) = self.written(|| {
            let wholes = steps.iter().map(|step| code.term(*step)).zip(&claim.path);
            let arrays = wholes.filter(|(_, part)| **part == Part::Element);
            let lanes =
                claim.combine.map_or(1, |_| code.term(steps[claim.path.len()]).ty().lane_count());
            arrays.fold(code.uint(lanes as u32), |count, (array, _)| count * extent(code, array))
        });
        // Too many words must stay too many, and not wrap.
        let most = code.uint(u32::MAX / SUM_WORDS);
        let words = if claim.combine == Some(Combine::Add) {
            slots.apply(Builtin::Min, [most]) * SUM_WORDS
        } else {
            slots
        };
        let name = self.name_at_root(claim.place);
        let claims = self.scratch(&format!("{name}_claims"), Type::Atomic(Scalar::U32), words);
        let turn = self.trips().number + 1;
        let [is_claiming, is_running] =
            [Phase::Claim, Phase::Run].map(|wanted| phase.equals(wanted as u32));
        let writer = Writer { code, claims, is_claiming, is_running };
        self.map_body(|stmt| {
            let update = code.edit(|function| Update::of(function, stmt));
            let place = match (&update, &stmt.kind) {
                (&Some(Update { place, .. }), _) | (_, &StmtKind::Assign(place, ..)) => place,
                _ => return false,
            };
            let bare = [StmtKind::Assign(place, None, code.uint(0).copy()).at(stmt.origin)];
            if !code
                .edit(|function| Survey::of_block(function, &bare))
                .accesses
                .iter()
                .any(|access| claim.covers(access))
            {
                return false;
            }
            let place = code.term(place).with_bound_indices();
            match (claim.combine, update, &stmt.kind) {
                (Some(_), Some(update), _) => writer.fold(place, update),
                (_, _, &StmtKind::Assign(_, _, value)) => {
                    writer.store(place, code.term(value), turn)
                }
                _ => {}
            }
            true
        });
        if let Some(combine) = claim.combine {
            let deliver = |place, slot| writer.deliver(combine, place, slot);
            self.add_after(|| {
                for_each_place(code, code.term(steps[0]), &claim.path, code.uint(0), &deliver)
            });
        }
    }
}

struct Writer<'a> {
    code: &'a Composer,
    claims: Term<'a>,
    is_claiming: Term<'a>,
    is_running: Term<'a>,
}

impl<'a> Writer<'a> {
    /// Looking first spares the atomic at an element that many iterations share.
    fn raise(&self, word: Term<'a>, value: Term<'a>) {
        let seen = self.code.bind("seen", word.atomic(Builtin::AtomicLoad, []));
        self.code.when(seen.less(value), || word.atomic(Builtin::AtomicMax, [value]).run());
    }

    fn store(&self, place: Term<'a>, value: Term<'a>, turn: Term<'a>) {
        let code = self.code;
        let value = code.bind("value", value);
        place.run();
        let word = self.claims.at(slot(code, place.copy()));
        code.when(self.is_claiming, || self.raise(word, turn));
        code.when(self.is_running, || {
            let last = code.bind("last", word.atomic(Builtin::AtomicLoad, []));
            code.when(last.equals(turn), || place.set(value));
        });
    }

    fn fold(&self, place: Term<'a>, Update { combine, terms, .. }: Update) {
        let code = self.code;
        place.run();
        let first = slot(code, place.copy());
        let lanes = place.ty().lane_count() as u32;
        for (term, is_subtracted) in terms {
            let term =
                code.bind("term", if is_subtracted { -code.term(term) } else { code.term(term) });
            let lane = |at| {
                (first * lanes + at, if term.ty() == Type::F32 { term } else { term.part(at) })
            };
            let lanes = || (0..lanes).map(lane);
            if combine == Combine::Add {
                let rank = |(slot, term): (Term<'a>, _)| {
                    self.raise(
                        self.claims.at(slot * SUM_WORDS),
                        code.bind("rank", code.call(routine("rank"), [term])),
                    )
                };
                code.when(self.is_claiming, || lanes().for_each(rank));
                code.when(self.is_running, || {
                    lanes().for_each(|(slot, term)| self.add(slot, term))
                });
            } else {
                let offer = |(slot, term): (_, Term<'a>)| {
                    let key = code
                        .call(routine("key"), [if combine == Combine::Min { -term } else { term }]);
                    self.raise(self.claims.at(slot), code.bind("key", key));
                };
                code.when(self.is_running, || lanes().for_each(offer));
            }
        }
    }

    fn sum_words(&self, slot: Term<'a>) -> [Term<'a>; SUM_WORDS as usize] {
        let first = self.code.bind("first", slot * SUM_WORDS);
        [0, 1, 2, 3].map(|word| self.claims.at(first + word))
    }

    fn add(&self, slot: Term<'a>, term: Term<'a>) {
        let code = self.code;
        let [rank, low, middle, high] = self.sum_words(slot);
        let rank = code.bind("rank", rank.atomic(Builtin::AtomicLoad, []));
        let finite = || {
            let share = code.bind("share", code.call(routine("share"), [term, rank]));
            // Adds to a word, and tells whether that carries.
            let add = |word: Term<'a>, part: Term<'a>| {
                let before = code.bind("before", word.atomic(Builtin::AtomicAdd, [part]));
                (before + part).less(before).convert(Scalar::U32)
            };
            let upper = code.variable("upper", share.part(1));
            code.when(share.part(0).above(0), || {
                upper.update(BinaryOp::Add, add(low, share.part(0)))
            });
            let carry =
                code.bind("carry", add(middle, upper) - upper.binary(BinaryOp::ShiftRight, 31));
            code.when(carry.above(0), || high.atomic(Builtin::AtomicAdd, [carry]).run());
        };
        let infinite =
            || low.atomic(Builtin::AtomicOr, [code.call(routine("oddity"), [term])]).run();
        code.either(rank.less(NOT_FINITE), finite, infinite);
    }

    fn deliver(&self, combine: Combine, place: Term<'a>, slot: Term<'a>) {
        let code = self.code;
        let load = |word: Term<'a>| code.bind("word", word.atomic(Builtin::AtomicLoad, []));
        if combine == Combine::Add {
            let words = self.sum_words(slot).map(load);
            return code.when(words[0].above(0), || {
                place.update(BinaryOp::Add, code.call(routine("total"), words))
            });
        }
        let key = load(self.claims.at(slot));
        let value = code.call(routine("value"), [key]);
        let (better, value) =
            if combine == Combine::Min { (Builtin::Min, -value) } else { (Builtin::Max, value) };
        code.when(key.above(0), || place.set(place.apply(better, [value])));
    }
}
