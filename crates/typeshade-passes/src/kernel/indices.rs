//! Reads the integer expressions of a kernel loop as polynomials in its counters.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::counted::{Counted, Stepping};
use super::parity::last_bit_of;
use super::polynomial::{Linear, Polynomial, Symbol};
use super::survey::{Part, Survey, Use, Variable};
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
    /// For each counter that takes every other value of its range, an integer that is always even.
    pub evens: FxHashMap<usize, Polynomial>,
    /// What must not be negative for those ranges to hold.
    pub non_negative: Vec<Polynomial>,
    /// Whether an index may be a float, which holds only if the call finds `exact` to be so.
    pub reads_floats: bool,
    /// The floats that must be whole and below 2^24, so that their arithmetic is that of integers.
    pub exact: Vec<Linear>,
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
            evens: FxHashMap::default(),
            non_negative: Vec::new(),
            reads_floats: true,
            exact: Vec::new(),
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
        self.counter_numbers
            .get(&counter)
            .copied()
            .filter(|number| !self.evens.contains_key(number))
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
            ExprKind::Convert(inner)
                if self.reads_floats
                    && function[id].ty == Type::I32
                    && self.invariant(id).is_none() =>
            {
                let known = self.exact.len();
                self.whole_float(inner).or_else(|| {
                    self.exact.truncate(known);
                    None
                })
            }
            ExprKind::Unary(UnaryOp::Negate, inner) => Some(self.polynomial(inner)?.scaled(-1)),
            ExprKind::Binary(op, left, right) => {
                combined(op, self.polynomial(left)?, &self.polynomial(right)?)
            }
            _ => None,
        }
    }

    /// The value of an index whose width or counters are `number`s that a host or a callback has made floats.
    fn whole_float(&mut self, id: ExprId) -> Option<Polynomial> {
        const MOST_PARTS: usize = 4096;
        let function = self.function;
        (function[id].ty == Type::F32 && self.exact.len() < MOST_PARTS).then_some(())?;
        let value = with_stack(|| match function[id].kind {
            ExprKind::Literal(Literal::F32(value)) => {
                (value.fract() == 0.0).then(|| Polynomial::constant(value as i32))
            }
            ExprKind::Local(local) if let Some(value) = self.definition(local) => {
                self.whole_float(value)
            }
            ExprKind::Convert(inner) if is_integer(function, inner) => {
                let value = self.polynomial(inner)?;
                self.non_negative.extend((function[inner].ty == Type::U32).then(|| value.clone()));
                Some(value)
            }
            _ if let Some(number) = self.invariant(id) => {
                Some(Polynomial::symbol(Symbol::Invariant(number)))
            }
            ExprKind::Binary(op, left, right) => {
                combined(op, self.whole_float(left)?, &self.whole_float(right)?)
            }
            _ => None,
        })?;
        self.exact.push(value.linear()?);
        Some(value)
    }

    fn local(&mut self, local: LocalId) -> Option<Polynomial> {
        if let Some(known) = self.locals.get(&local) {
            return known.clone();
        }
        let value = match self.survey.counted.get(&local) {
            Some(&counted) => match self.polynomial(counted.start) {
                Some(start) => {
                    let bound = self.polynomial(counted.bound);
                    Some(self.add_counter(counted, start, bound))
                }
                None => self.staggered_counter(counted),
            },
            None => self.definition(local).and_then(|value| self.polynomial(value)),
        };
        self.locals.insert(local, value.clone());
        value
    }

    /// A counter that starts at `first + n % 2` and goes in twos, as one that goes in ones from `first`.
    fn staggered_counter(&mut self, counted: Counted) -> Option<Polynomial> {
        let function = self.function;
        let start = self.resolve(counted.start);
        let splits = match function[start].kind {
            ExprKind::Binary(BinaryOp::Add, left, right) => {
                vec![(Some(left), right), (Some(right), left)]
            }
            _ => vec![(None, start)],
        };
        let split = |(first, bit)| Some((first, last_bit_of(function, self.resolve(bit))?));
        let (first, (integer, is_signed)) =
            splits.into_iter().find_map(split).filter(|_| counted.stepping.step == 2)?;
        let first = first.map_or(Some(Polynomial::default()), |first| self.polynomial(first))?;
        let integer = self.polynomial(integer).filter(|integer| integer.linear().is_some())?;
        let bound = self.polynomial(counted.bound);
        let number = self.ranges.len();
        self.evens
            .insert(number, integer.clone().plus(&Polynomial::symbol(Symbol::Counter(number)), 1));
        self.non_negative.extend(is_signed.then_some(integer));
        let stepping = Stepping { step: 1, ..counted.stepping };
        Some(self.add_counter(Counted { stepping, ..counted }, first, bound))
    }

    /// The dividend and the divisor of an index such as `i / 4`, which is never negative.
    pub fn quotient(&mut self, id: ExprId) -> Option<(Polynomial, i32)> {
        let function = self.function;
        let ExprKind::Binary(op, left, right) = function[self.resolve(id)].kind else {
            return None;
        };
        let divisor = match (op, self.polynomial(right)?.as_constant()?) {
            (BinaryOp::Divide, divisor @ 1..) => divisor,
            (BinaryOp::ShiftRight, count @ 0..31) => 1 << count,
            _ => return None,
        };
        let dividend = self.polynomial(left).filter(|_| is_integer(function, left))?;
        let has_only_counters =
            dividend.symbols().all(|symbol| matches!(symbol, Symbol::Counter(_)));
        (has_only_counters && dividend.is_non_negative()).then_some((dividend, divisor))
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
        if let ExprKind::Field(whole, field) = expr.kind
            && self.keeps_field(whole, field)
        {
            // The field and its variable are all that counts, as they are for a length.
            let key = (outline(&function[whole]).0, Type::Void, vec![field as usize]);
            return Some(self.numbered(key, Invariant::Expr { id, may_trap }));
        }
        if let Some(measured) = self.measured(expr) {
            // Writing an array does not change its length, so the array's name is all that counts.
            kind = measured;
            operands = Args::new();
        }
        let operands: Vec<usize> =
            operands.into_iter().map(|operand| self.invariant(operand)).collect::<Option<_>>()?;
        may_trap |= operands.iter().any(|operand| self.traps(*operand));
        Some(self.numbered((kind, expr.ty.clone(), operands), Invariant::Expr { id, may_trap }))
    }

    fn numbered(&mut self, key: (ExprKind, Type, Vec<usize>), invariant: Invariant) -> usize {
        self.outlines.iter().position(|known| *known == key).unwrap_or_else(|| {
            self.outlines.push(key);
            self.invariants.push(invariant);
            self.outlines.len() - 1
        })
    }

    /// Whether the loop writes a variable, but not this one of its fields.
    fn keeps_field(&self, whole: ExprId, field: u32) -> bool {
        let variable =
            Variable::at_root(self.function, whole).filter(|_| self.function.base(whole).is_none());
        variable.filter(|variable| self.survey.written.contains(variable)).is_some_and(|variable| {
            let mut writes = self
                .survey
                .accesses
                .iter()
                .filter(|access| access.variable == variable && access.kind.writes());
            writes.all(|write| write.path.first().is_some_and(|part| *part != Part::Field(field)))
        })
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

fn combined(op: BinaryOp, left: Polynomial, right: &Polynomial) -> Option<Polynomial> {
    match op {
        BinaryOp::Add => Some(left.plus(right, 1)),
        BinaryOp::Subtract => Some(left.plus(right, -1)),
        BinaryOp::Multiply => left.times(right),
        BinaryOp::ShiftLeft => Some(left.scaled(1i32.wrapping_shl(right.as_constant()? as u32))),
        _ => None,
    }
}
