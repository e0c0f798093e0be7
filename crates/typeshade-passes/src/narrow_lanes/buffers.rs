//! A buffer with narrow lanes, as an array of words.
//!
//! Neighbouring lanes share a word, and other invocations may be writing them. So if anything
//! writes the buffer its words are atomic, and a store changes only its own bits. Where it may, a
//! store waits for others to the same word, since a whole word needs only a plain store.

use std::sync::Arc;

use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use super::conversions::{Conversion, Helpers};
use crate::compose::{Composer, Term};
use crate::doubles::Doubles;
use crate::edit::type_word;

pub(super) struct Packed {
    /// The global that stands for it.
    pub words: Arc<Global>,
    /// The word that stores are waiting for: its position, their mask and their bits.
    pub waiting: Option<Arc<Global>>,
    rules: Rules,
    /// The elements that its binding has beyond its array's length.
    spare: u32,
}

impl Packed {
    pub fn new(global: &Global, is_written: bool, spare: u32, merges_stores: bool) -> Packed {
        let rules =
            if global.kind == GlobalKind::Uniform { Rules::Uniform } else { Rules::Storage };
        let size = global.ty.layout(rules).size;
        let ty = match rules {
            // A uniform's elements lie 16 bytes apart.
            Rules::Uniform => Type::array(Type::Vector(4, Scalar::U32), Some(size.div_ceil(16))),
            Rules::Storage => {
                let word = if is_written { Type::Atomic(Scalar::U32) } else { Type::U32 };
                Type::array(word, global.ty.is_value().then(|| size.div_ceil(4)))
            }
        };
        let waiting = (is_written && merges_stores).then(|| {
            let name = Name::from(format!("{}_waiting", global.name));
            let (id, ty) =
                (GlobalId::generated(("waiting", global.id)), Type::Vector(3, Scalar::U32));
            Arc::new(Global { id, name, ty, kind: GlobalKind::Private(None), ..global.clone() })
        });
        Packed { words: Arc::new(Global { ty, ..global.clone() }), waiting, rules, spare }
    }

    /// The fixed part of a place's offset, and each index with its stride, from the root outward.
    pub fn steps_to(&self, function: &Function, mut place: ExprId) -> (u32, Vec<(ExprId, u32)>) {
        let mut fixed = 0;
        let mut indices = Vec::new();
        while let Some(base) = function.base(place) {
            let whole = &function[base].ty;
            match function[place].kind {
                ExprKind::Index(_, index) => indices.push((index, whole.stride(self.rules))),
                ExprKind::Field(_, position) => fixed += whole.offset(position, self.rules),
                ExprKind::Swizzle(_, [lane, ..]) => fixed += whole.offset(lane.into(), self.rules),
                _ => unreachable!("only these are steps"),
            }
            place = base;
        }
        indices.reverse();
        (fixed, indices)
    }

    /// The length of the array at a place.
    pub fn length<'c>(&self, code: &'c Composer, array: ExprId) -> Term<'c> {
        let ty = code.term(array).ty();
        if let Some(length) = ty.part_count() {
            return code.literal(Literal::I32(length as i32));
        }
        let (start, _) = code.edit(|function| self.steps_to(function, array));
        let less = |term: Term<'c>, amount: u32| if amount == 0 { term } else { term - amount };
        let bytes = less(code.global(&self.words).length() * 4, start);
        let stride = ty.stride(self.rules);
        less(if stride == 1 { bytes } else { bytes / stride }, self.spare)
    }

    /// The place of the word that holds a byte.
    fn word<'c>(&self, code: &'c Composer, at: Term<'c>) -> Term<'c> {
        let words = code.global(&self.words);
        match self.rules {
            Rules::Uniform => words.at(at / 16).at(at / 4 % 4),
            Rules::Storage => words.at(at / 4),
        }
    }

    /// Visits the offset of each part of the value at an offset. `visit` also gets the part itself.
    fn for_each_part<'c>(
        &self,
        code: &'c Composer,
        (at, ty): (Term<'c>, &Type),
        whole: Term<'c>,
        mut visit: impl FnMut(Term<'c>, &Type, Term<'c>),
    ) {
        if let Type::Array(array) = ty {
            return code.repeat("i", (0, array.length.unwrap_or(0), 1), |i| {
                visit(at + i * ty.stride(self.rules), &array.element, whole.at(i));
            });
        }
        for (position, part) in (0..).zip(ty.parts()) {
            let offset = ty.offset(position, self.rules);
            visit(if offset == 0 { at } else { at + offset }, &part, whole.part(position));
        }
    }

    fn helper(&self, verb: &str, ty: &Type) -> (FuncId, String) {
        let name = format!("{}_{verb}_{}", self.words.name, type_word(ty));
        (FuncId::generated((self.words.id, verb, ty)), name)
    }

    /// The value of a type at an offset, with wide lanes.
    pub fn load<'c>(
        &self,
        helpers: &mut Helpers,
        code: &'c Composer,
        at: Term<'c>,
        ty: &Type,
    ) -> Term<'c> {
        let (id, name) = self.helper("load", ty);
        let callee = helpers.function(id, name, |helpers, code| {
            let at = code.param("at", Type::U32);
            if let Type::Scalar(scalar) = ty {
                return Some(self.load_lane(helpers, code, at, *scalar));
            }
            let value = code.zeroed("value", helpers.types.wide(ty));
            self.for_each_part(code, (at, ty), value, |at, ty, part| {
                part.set(self.load(helpers, code, at, ty));
            });
            Some(value)
        });
        code.call(&callee, [at])
    }

    fn load_lane<'c>(
        &self,
        helpers: &mut Helpers,
        code: &'c Composer,
        at: Term<'c>,
        scalar: Scalar,
    ) -> Term<'c> {
        if scalar == Scalar::F64 {
            let words = [at, at + 4].map(|at| self.load_lane(helpers, code, at, Scalar::U32));
            return code.call(Doubles::Native.routine("from_words"), words);
        }
        let place = self.word(code, at);
        let is_atomic = place.ty() != Type::U32;
        let mut word = code
            .bind("word", if is_atomic { place.atomic(Builtin::AtomicLoad, []) } else { place });
        if let Some([position, mask, bits]) = self.waiting(code) {
            word =
                word.apply(Builtin::Select, [overlaid(word, mask, bits), position.equals(at / 4)]);
        }
        match scalar {
            Scalar::Narrow(narrow) => {
                let bits = word.binary(BinaryOp::ShiftRight, at % 4 * 8);
                helpers.convert(code, Conversion::FromBits, narrow, bits)
            }
            Scalar::F32 => code.builtin(Builtin::Bitcast, Type::F32, [word]),
            _ => word.convert(scalar),
        }
    }

    /// Writes the statement that stores a value with wide lanes as a type, at an offset.
    pub fn store<'c>(
        &self,
        helpers: &mut Helpers,
        code: &'c Composer,
        at: Term<'c>,
        ty: &Type,
        value: Term<'c>,
    ) {
        let (id, name) = self.helper("store", ty);
        let callee = helpers.function(id, name, |helpers, code| {
            let at = code.param("at", Type::U32);
            let value = code.param("value", helpers.types.wide(ty));
            match *ty {
                Type::Scalar(Scalar::Narrow(narrow)) => {
                    let bits = low_bits(helpers, code, narrow, value);
                    self.store_bits(helpers, code, at, narrow, bits);
                }
                Type::Scalar(Scalar::F32) => {
                    self.store_word(code, at, code.builtin(Builtin::Bitcast, Type::U32, [value]));
                }
                Type::F64 => {
                    let words =
                        code.bind("words", code.call(Doubles::Native.routine("words"), [value]));
                    (0..2).for_each(|half| self.store_word(code, at + 4 * half, words.part(half)));
                }
                Type::Scalar(_) => self.store_word(code, at, value.convert(Scalar::U32)),
                // These fill whole words, which nothing else shares.
                Type::Vector(lanes @ (2 | 4), Scalar::F16) => {
                    self.flush(helpers, code);
                    for lane in (0..u32::from(lanes)).step_by(2) {
                        let [low, high] = [lane, lane + 1]
                            .map(|lane| low_bits(helpers, code, Narrow::F16, value.part(lane)));
                        let word = low.binary(BinaryOp::Or, high.binary(BinaryOp::ShiftLeft, 16));
                        self.store_word(code, if lane == 0 { at } else { at + 2 * lane }, word);
                    }
                }
                _ => self.for_each_part(code, (at, ty), value, |at, ty, part| {
                    self.store(helpers, code, at, ty, part);
                }),
            }
            None
        });
        code.call(&callee, [at, value]).run();
    }

    fn store_word<'c>(&self, code: &'c Composer, at: Term<'c>, word: Term<'c>) {
        self.word(code, at).atomic(Builtin::AtomicStore, [word]).run();
    }

    fn waiting<'c>(&self, code: &'c Composer) -> Option<[Term<'c>; 3]> {
        self.waiting.as_ref().map(|waiting| [0, 1, 2].map(|lane| code.global(waiting).part(lane)))
    }

    fn store_bits<'c>(
        &self,
        helpers: &mut Helpers,
        code: &'c Composer,
        at: Term<'c>,
        narrow: Narrow,
        bits: Term<'c>,
    ) {
        let shift = code.bind("shift", at % 4 * 8);
        let ones = code.bind("ones", bits.binary(BinaryOp::ShiftLeft, shift));
        let mask = code.uint(narrow.mask()).binary(BinaryOp::ShiftLeft, shift);
        let Some([position, all_masks, all_ones]) = self.waiting(code) else {
            return merge(self.word(code, at), mask, ones);
        };
        code.when(position.binary(BinaryOp::NotEqual, at / 4), || self.flush(helpers, code));
        position.set(at / 4);
        all_masks.update(BinaryOp::Or, mask);
        all_ones.set(overlaid(all_ones, mask, ones));
    }

    /// Writes the statement that carries out the stores that are waiting.
    pub fn flush(&self, helpers: &mut Helpers, code: &Composer) {
        let Some(waiting) = &self.waiting else { return };
        let (id, name) = self.helper("flush", &Type::U32);
        let callee = helpers.function(id, name, |_, code| {
            let [position, mask, ones] = self.waiting(code)?;
            let word = code.global(&self.words).at(position);
            code.either(
                mask.equals(u32::MAX),
                || word.atomic(Builtin::AtomicStore, [ones]).run(),
                || code.when(mask.above(0), || merge(word, mask, ones)),
            );
            code.global(waiting).set(code.construct(waiting.ty.clone(), []));
            None
        });
        code.call(&callee, []).run();
    }
}

fn overlaid<'c>(word: Term<'c>, mask: Term<'c>, ones: Term<'c>) -> Term<'c> {
    word.binary(BinaryOp::And, !mask).binary(BinaryOp::Or, ones)
}

/// Clears only the bits that end up clear, so invocations that store one value never disturb each
/// other, or whoever reads it.
fn merge<'c>(word: Term<'c>, mask: Term<'c>, ones: Term<'c>) {
    word.atomic(Builtin::AtomicAnd, [ones.binary(BinaryOp::Or, !mask)]).run();
    word.atomic(Builtin::AtomicOr, [ones]).run();
}

/// The bits of a narrow lane, and no others.
fn low_bits<'c>(
    helpers: &mut Helpers,
    code: &'c Composer,
    narrow: Narrow,
    lane: Term<'c>,
) -> Term<'c> {
    helpers.convert(code, Conversion::ToBits, narrow, lane).binary(BinaryOp::And, narrow.mask())
}
