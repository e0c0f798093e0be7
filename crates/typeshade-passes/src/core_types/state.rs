//! The facts at one point of a function.
//!
//! Facts are about values, not variables, so a write kills none: it only gives the variable another
//! value. Changes are logged, so that a branch costs no more than what it changes.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use typeshade_ir::*;

use super::fact::{Fact, Spread, Symbol};

/// The most parts of a condition that are learned from. They may be shared, so there can be many.
const ASSUMED_PARTS: usize = 32;

/// How a value is computed from others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// It is equal to no other, as far as is known.
    Opaque,
    Literal(Literal),
    Global(GlobalId),
    Part(Symbol, u32),
    Element(Symbol, Symbol),
    Length(Symbol),
    Not(Symbol),
    /// With the lane type of its operands.
    Binary(BinaryOp, Scalar, Symbol, Symbol),
    Convert(Scalar, Symbol),
    Builtin(Builtin, Scalar, SmallVec<[Symbol; 3]>),
}

/// A value, with what is known of it.
#[derive(Clone, Debug)]
pub(super) struct Info {
    pub(super) symbol: Symbol,
    pub(super) fact: Fact,
}

enum Undo {
    Fact(Symbol, Option<Fact>),
    Local(LocalId, Option<Symbol>),
}

/// What one path through a branch has changed.
#[derive(Default)]
pub(super) struct Changes {
    facts: Vec<(Symbol, Fact)>,
    locals: Vec<(LocalId, Info)>,
}

#[derive(Default)]
pub(super) struct State {
    terms: Vec<Term>,
    symbols: FxHashMap<Term, Symbol>,
    facts: FxHashMap<Symbol, Fact>,
    locals: FxHashMap<LocalId, Symbol>,
    log: Vec<Undo>,
    /// The global arrays, by the symbols of their lengths.
    pub(super) lengths: FxHashMap<Symbol, Arc<Global>>,
}

impl State {
    /// The value of a term, with what the operation and the path so far say of it.
    pub(super) fn value(&mut self, term: Term, mut fact: Fact) -> Info {
        let next = Symbol(self.terms.len() as u32);
        let symbol = if term == Term::Opaque {
            next
        } else {
            *self.symbols.entry(term.clone()).or_insert(next)
        };
        if symbol == next {
            self.terms.push(term);
        }
        fact.include(&self.info(symbol).fact);
        Info { symbol, fact }
    }

    pub(super) fn opaque(&mut self) -> Info {
        self.value(Term::Opaque, Fact::default())
    }

    pub(super) fn info(&self, symbol: Symbol) -> Info {
        let itself = Fact { ceilings: SmallVec::from_slice(&[(symbol, 0)]), ..Fact::default() };
        let mut fact = self.facts.get(&symbol).cloned().unwrap_or_default();
        if let Term::Literal(literal) = self.terms[symbol.0 as usize] {
            fact.include(&Fact::of_literal(literal));
        }
        fact.cap(&itself, 0);
        Info { symbol, fact }
    }

    /// The length of an unsized array. No buffer has 2^31 elements.
    pub(super) fn length(&mut self, array: Symbol) -> Info {
        let fact = Fact { range: Some((0, i32::MAX.into())), ..Fact::default() };
        self.value(Term::Length(array), fact)
    }

    pub(super) fn learn(&mut self, info: &Info) {
        let mut fact = self.facts.get(&info.symbol).cloned().unwrap_or_default();
        fact.include(&info.fact);
        self.log.push(Undo::Fact(info.symbol, self.facts.insert(info.symbol, fact)));
    }

    pub(super) fn read(&mut self, local: LocalId) -> Info {
        match self.locals.get(&local) {
            Some(symbol) => self.info(*symbol),
            None => self.opaque(),
        }
    }

    pub(super) fn bind(&mut self, local: LocalId, info: &Info) {
        self.learn(info);
        self.log.push(Undo::Local(local, self.locals.insert(local, info.symbol)));
    }

    /// Gives a local a value of which nothing is known.
    pub(super) fn forget(&mut self, local: LocalId) {
        if self.locals.contains_key(&local) {
            let unknown = self.opaque();
            self.bind(local, &unknown);
        }
    }

    /// Learns that a condition has a value.
    pub(super) fn assume(&mut self, condition: Symbol, holds: bool) {
        use BinaryOp::*;
        let mut pending = vec![(condition, holds)];
        for _ in 0..ASSUMED_PARTS {
            let Some((condition, holds)) = pending.pop() else { return };
            match (self.terms[condition.0 as usize].clone(), holds) {
                (Term::Not(inner), _) => pending.push((inner, !holds)),
                (Term::Binary(LogicalAnd | And, Scalar::Bool, a, b), true)
                | (Term::Binary(LogicalOr | Or, Scalar::Bool, a, b), false) => {
                    pending.extend([(b, holds), (a, holds)])
                }
                (Term::Binary(op, scalar, a, b), _) if scalar.is_integer() => match (op, holds) {
                    (Less, true) | (GreaterEqual, false) => self.order(scalar, a, b, 1),
                    (LessEqual, true) | (Greater, false) => self.order(scalar, a, b, 0),
                    (Greater, true) | (LessEqual, false) => self.order(scalar, b, a, 1),
                    (GreaterEqual, true) | (Less, false) => self.order(scalar, b, a, 0),
                    (Equal, true) | (NotEqual, false) => {
                        [(a, b), (b, a)].into_iter().for_each(|(a, b)| self.order(scalar, a, b, 0))
                    }
                    (NotEqual, true) | (Equal, false) => {
                        [(a, b), (b, a)].into_iter().for_each(|(a, b)| self.exclude(scalar, a, b))
                    }
                    _ => {}
                },
                _ => {}
            }
        }
    }

    /// Learns that `low + gap <= high`.
    pub(super) fn order(&mut self, scalar: Scalar, low: Symbol, high: Symbol, gap: i64) {
        let mut low = self.info(low);
        let mut high = self.info(high);
        let least = low.fact.range_as(scalar).0;
        let greatest = high.fact.range_as(scalar).1;
        low.fact.narrow((least, greatest - gap));
        low.fact.cap(&high.fact, -gap);
        high.fact.narrow((least + gap, greatest));
        self.learn(&low);
        self.learn(&high);
        // What bounds a sum that does not wrap also bounds its first term.
        if let Term::Binary(BinaryOp::Add, scalar, term, added) = self.terms[low.symbol.0 as usize]
        {
            let mut term = self.info(term);
            let added = self.info(added).fact;
            if Fact::binary(BinaryOp::Add, scalar, &term.fact, &added).range.is_some() {
                term.fact.cap(&low.fact, -added.range_as(scalar).0);
                self.learn(&term);
            }
        }
    }

    /// Learns that a value differs from another, which helps if that is a constant.
    fn exclude(&mut self, scalar: Scalar, value: Symbol, other: Symbol) {
        let Some((constant, _)) = self.info(other).fact.range.filter(|range| range.0 == range.1)
        else {
            return;
        };
        let mut info = self.info(value);
        let (least, greatest) = info.fact.range_as(scalar);
        info.fact.narrow((
            least + i64::from(least == constant),
            greatest - i64::from(greatest == constant),
        ));
        info.fact.non_zero |= constant == 0;
        self.learn(&info);
    }

    pub(super) fn mark(&self) -> usize {
        self.log.len()
    }

    /// Goes back to a mark, and gives what had changed since.
    pub(super) fn rewind(&mut self, mark: usize) -> Changes {
        let mut changes = Changes::default();
        let mut seen_facts = FxHashSet::default();
        let mut seen_locals = FxHashSet::default();
        for undo in &self.log[mark..] {
            match *undo {
                Undo::Fact(symbol, _) if seen_facts.insert(symbol) => {
                    changes.facts.push((symbol, self.facts[&symbol].clone()))
                }
                // A local that is declared inside ends there.
                Undo::Local(local, old) if seen_locals.insert(local) && old.is_some() => {
                    changes.locals.push((local, self.info(self.locals[&local])));
                }
                _ => {}
            }
        }
        for undo in self.log.drain(mark..).rev() {
            match undo {
                Undo::Fact(symbol, Some(fact)) => _ = self.facts.insert(symbol, fact),
                Undo::Fact(symbol, None) => _ = self.facts.remove(&symbol),
                Undo::Local(local, Some(symbol)) => _ = self.locals.insert(local, symbol),
                Undo::Local(local, None) => _ = self.locals.remove(&local),
            }
        }
        changes
    }

    /// Goes on from the end of two paths, with what they share.
    pub(super) fn join(&mut self, first: Changes, second: Changes) {
        let second_facts: FxHashMap<_, _> = second.facts.into_iter().collect();
        let mut second_locals: OrderedMap<_, _> = second.locals.into_iter().collect();
        let mut pairs = Vec::new();
        for (local, one) in first.locals {
            let other = second_locals.swap_remove(&local).unwrap_or_else(|| self.read(local));
            pairs.push((local, one.fact.join(&other.fact)));
        }
        for (local, other) in second_locals {
            pairs.push((local, self.read(local).fact.join(&other.fact)));
        }
        for (symbol, fact) in first.facts {
            if let Some(other) = second_facts.get(&symbol) {
                self.learn(&Info {
                    symbol,
                    fact: Fact { spread: Spread::Varying, ..fact.join(other) },
                });
            }
        }
        for (local, fact) in pairs {
            let joined = self.value(Term::Opaque, fact);
            self.bind(local, &joined);
        }
    }

    /// Goes on from the end of the one path that does not jump away.
    pub(super) fn redo(&mut self, changes: Changes) {
        changes.facts.into_iter().for_each(|(symbol, fact)| self.learn(&Info { symbol, fact }));
        changes.locals.iter().for_each(|(local, info)| self.bind(*local, info));
    }
}
