//! Reads the integer expressions of a kernel loop as polynomials in its counters.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::counted::{Counted, Stepping};
use super::polynomial::{Polynomial, Symbol};
use super::survey::{Survey, Use, Variable};
use super::update::outline;

/// Where the value of an invariant comes from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Invariant {
    /// The kernel loop's counter before the first iteration.
    Start,
    /// An expression, which may name constants that the loop declares.
    Expr { id: ExprId, may_trap: bool },
}

/// The values of one counter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub stepping: Stepping,
    /// The start and the bound, if neither depends on another counter.
    pub ends: Option<[Polynomial; 2]>,
    /// The furthest that the counter can move from its start.
    pub reach: Option<Polynomial>,
}

impl Range {
    pub fn polynomials(&self) -> impl Iterator<Item = &Polynomial> {
        self.ends.iter().flatten().chain(&self.reach)
    }
}

pub(super) struct Indices<'a> {
    function: &'a Function,
    survey: &'a Survey,
    /// The constants above the loop whose initialisers would still give the same value.
    above: &'a FxHashMap<LocalId, ExprId>,
    pub invariants: Vec<Invariant>,
    /// By counter number.
    pub ranges: Vec<Range>,
    counter_numbers: FxHashMap<LocalId, usize>,
    /// The outline of each invariant expression, with its operands' numbers.
    outlines: Vec<(ExprKind, Type, Vec<usize>)>,
    numbers: FxHashMap<ExprId, Option<usize>>,
    locals: FxHashMap<LocalId, Option<Polynomial>>,
    counter: LocalId,
}

impl<'a> Indices<'a> {
    pub fn new(
        function: &'a Function,
        survey: &'a Survey,
        above: &'a FxHashMap<LocalId, ExprId>,
        counted: Counted,
    ) -> Indices<'a> {
        let mut indices = Indices {
            function,
            survey,
            above,
            invariants: vec![Invariant::Start],
            ranges: Vec::new(),
            counter_numbers: FxHashMap::default(),
            outlines: vec![(ExprKind::Local(counted.counter), Type::Void, Vec::new())],
            numbers: FxHashMap::default(),
            locals: FxHashMap::default(),
            counter: counted.counter,
        };
        // A start that can trap was already computed, so it is not computed again.
        let start = indices.polynomial(counted.start).filter(|start| !indices.may_trap(start));
        let start = start.unwrap_or_else(|| Polynomial::symbol(Symbol::Invariant(0)));
        let bound = indices.polynomial(counted.bound);
        let value = indices.add_counter(counted, start, bound);
        indices.locals.insert(counted.counter, Some(value));
        indices
    }

    fn add_counter(
        &mut self,
        counted: Counted,
        start: Polynomial,
        bound: Option<Polynomial>,
    ) -> Polynomial {
        let Stepping { step, inclusive, .. } = counted.stepping;
        let sign = step.signum() as i32;
        let fixed = bound.clone().filter(|bound| bound.is_invariant() && start.is_invariant());
        // Between ends that move, only this header is sure not to wrap its counter.
        let reach = bound.filter(|_| fixed.is_some() || (step.abs() == 1 && !inclusive));
        let reach = reach.map(|bound| {
            bound.plus(&start, -1).scaled(sign).plus_constant(i32::from(inclusive) - 1)
        });
        let number = self.ranges.len();
        self.counter_numbers.insert(counted.counter, number);
        self.ranges.push(Range {
            stepping: counted.stepping,
            ends: fixed.map(|bound| [start.clone(), bound]),
            reach: reach.filter(Polynomial::is_invariant),
        });
        start.plus(&Polynomial::symbol(Symbol::Counter(number)), sign)
    }

    /// The number of a counter whose range is known.
    pub fn counter_number(&mut self, counter: LocalId) -> Option<usize> {
        self.local(counter)?;
        self.counter_numbers.get(&counter).copied()
    }

    pub fn may_trap(&self, polynomial: &Polynomial) -> bool {
        polynomial.symbols().any(|symbol| match symbol {
            Symbol::Invariant(number) => self.traps(number),
            Symbol::Counter(_) => false,
        })
    }

    fn traps(&self, number: usize) -> bool {
        matches!(self.invariants[number], Invariant::Expr { may_trap: true, .. })
    }

    /// The initialiser of a constant that can stand for it.
    pub fn definition(&self, local: LocalId) -> Option<ExprId> {
        self.survey.definitions.get(&local).or_else(|| self.above.get(&local)).copied()
    }

    /// The expression without integer casts and constants around it.
    pub fn resolve(&self, mut id: ExprId) -> ExprId {
        let function = self.function;
        loop {
            id = match function[id].kind {
                ExprKind::Convert(inner)
                    if is_integer(function, id) && is_integer(function, inner) =>
                {
                    inner
                }
                ExprKind::Local(local) => match self.definition(local) {
                    Some(value) => value,
                    None => return id,
                },
                _ => return id,
            };
        }
    }

    /// A constant that an index is sure to lie between zero and.
    pub fn ceiling(&self, id: ExprId) -> Option<i32> {
        let function = self.function;
        let expr = &function[self.resolve(id)];
        let constant = |id: ExprId| {
            let value = function.as_literal(self.resolve(id))?.as_integer()?;
            i32::try_from(value).ok().filter(|value| *value >= 0)
        };
        match (&expr.kind, expr.ty == Type::U32) {
            (&ExprKind::Binary(BinaryOp::And, left, right), _) => {
                constant(right).or(constant(left))
            }
            (&ExprKind::Binary(BinaryOp::Remainder, _, right), true) => {
                Some((constant(right)? - 1).max(0))
            }
            (&ExprKind::Binary(BinaryOp::ShiftRight, _, right), true) => {
                i32::try_from(u32::MAX.wrapping_shr(constant(right)? as u32)).ok()
            }
            (ExprKind::Builtin(Builtin::Min, args), true) => {
                constant(args[1]).or(constant(args[0]))
            }
            (ExprKind::Builtin(Builtin::Clamp, args), _) if expr.ty.scalar()?.is_integer() => {
                Some(constant(args[1])?.max(constant(args[2])?))
            }
            _ => None,
        }
    }

    /// The value of an integer, if it depends only on counters and invariants.
    pub fn polynomial(&mut self, id: ExprId) -> Option<Polynomial> {
        with_stack(|| self.expand(id)).or_else(|| {
            let number = self.invariant(id)?;
            Some(Polynomial::symbol(Symbol::Invariant(number)))
        })
    }

    fn expand(&mut self, id: ExprId) -> Option<Polynomial> {
        let function = self.function;
        if let Some(literal) = function.as_literal(id) {
            return Some(Polynomial::constant(literal.bits() as i32));
        }
        match function[id].kind {
            ExprKind::Local(local) => self.local(local),
            ExprKind::Convert(inner) if is_integer(function, inner) => self.polynomial(inner),
            ExprKind::Unary(UnaryOp::Negate, inner) => Some(self.polynomial(inner)?.scaled(-1)),
            ExprKind::Binary(op, left, right) => {
                let left = self.polynomial(left)?;
                let right = self.polynomial(right)?;
                match op {
                    BinaryOp::Add => Some(left.plus(&right, 1)),
                    BinaryOp::Subtract => Some(left.plus(&right, -1)),
                    BinaryOp::Multiply => left.times(&right),
                    BinaryOp::ShiftLeft => {
                        Some(left.scaled(1i32.wrapping_shl(right.as_constant()? as u32)))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn local(&mut self, local: LocalId) -> Option<Polynomial> {
        if let Some(known) = self.locals.get(&local) {
            return known.clone();
        }
        let value = match self.survey.counted.get(&local) {
            Some(&counted) => self.polynomial(counted.start).map(|start| {
                let bound = self.polynomial(counted.bound);
                self.add_counter(counted, start, bound)
            }),
            None => self.definition(local).and_then(|value| self.polynomial(value)),
        };
        self.locals.insert(local, value.clone());
        value
    }

    /// The number of an expression that has one value throughout the loop. Expressions that are
    /// spelled alike share a number.
    pub fn invariant(&mut self, id: ExprId) -> Option<usize> {
        if let Some(known) = self.numbers.get(&id) {
            return *known;
        }
        let number = with_stack(|| self.number(id));
        self.numbers.insert(id, number);
        number
    }

    fn number(&mut self, id: ExprId) -> Option<usize> {
        let function = self.function;
        let survey = self.survey;
        let expr = &function[id];
        let changes = |variable| survey.written.contains(&variable);
        let (kind, mut operands) = outline(expr);
        let mut may_trap = false;
        let mut kind = match kind {
            _ if expr.kind.is_writing() => return None,
            ExprKind::Local(local) => match self.definition(local) {
                Some(value) => return self.invariant(value),
                None if local == self.counter || survey.declared.contains(&local) => return None,
                None if changes(Variable::Local(local)) => return None,
                None => kind,
            },
            ExprKind::Global(ref global) if changes(Variable::Global(global.id)) => return None,
            ExprKind::Call(ref callee, _) => {
                if callee.effects.uses.iter().map(Variable::Global).any(changes) {
                    return None;
                }
                // A call that the loop guards might also never end.
                may_trap = true;
                kind
            }
            ExprKind::Index(..) => {
                may_trap = function.may_be_out_of_range(operands[0], operands[1]);
                kind
            }
            kind => kind,
        };
        if let Some(measured) = self.measured(expr) {
            // Writing an array does not change its length, so the array's name is all that counts.
            kind = measured;
            operands = Args::new();
        }
        let operands: Vec<usize> =
            operands.into_iter().map(|operand| self.invariant(operand)).collect::<Option<_>>()?;
        may_trap |= operands.iter().any(|operand| self.traps(*operand));
        let key = (kind, expr.ty.clone(), operands);
        Some(self.outlines.iter().position(|known| *known == key).unwrap_or_else(|| {
            self.outlines.push(key);
            self.invariants.push(Invariant::Expr { id, may_trap });
            self.outlines.len() - 1
        }))
    }

    /// The variable whose size an expression asks for, unless the loop pushes to it.
    fn measured(&self, expr: &Expr) -> Option<ExprKind> {
        let ExprKind::Builtin(Builtin::ArrayLength | Builtin::TextureDimensions, args) = &expr.kind
        else {
            return None;
        };
        let [place] = args[..] else { return None };
        if self.function[place].ty.part_count().is_some() {
            return None;
        }
        let variable = Variable::at_root(self.function, place)?;
        let mut accesses = self.survey.accesses.iter();
        if accesses.any(|access| access.variable == variable && access.kind == Use::Push) {
            return None;
        }
        Some(match self.function.root(place)? {
            Root::Local(local) => ExprKind::Local(local),
            Root::Global(global) => ExprKind::Global(global.clone()),
        })
    }
}

fn is_integer(function: &Function, id: ExprId) -> bool {
    function[id].ty.scalar().is_some_and(Scalar::is_integer)
}
