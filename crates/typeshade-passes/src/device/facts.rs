//! What can be told of an iteration's expressions without running it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use crate::kernel::{Counted, Survey, Variable};

/// A number that is the same in all the iterations of a call, and that the host knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Given {
    /// The lane of a uniform at this offset among the host's bytes.
    Lane(GlobalId, u32, Scalar),
    /// The length of an array.
    Length(GlobalId),
}

bitflags::bitflags! {
    /// What a value differs with.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Varies: u8 {
        const COLUMN = 1;
        const ROW = 1 << 1;
        const PLANE = 1 << 2;
        /// The trip of a loop at the top of the function.
        const TRIP = 1 << 3;
        /// The trip of a loop below that.
        const INNER = 1 << 4;
        /// Something that the iteration changes.
        const STATE = 1 << 5;
        const CELL = Self::COLUMN.bits() | Self::ROW.bits() | Self::PLANE.bits();
    }
}

/// The directions along which strides are measured.
#[derive(Clone, Copy)]
pub(super) enum Along {
    Column,
    Row,
    Trip,
}

const DIRECTIONS: [Varies; 3] = [Varies::COLUMN, Varies::ROW, Varies::TRIP];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fact {
    /// Expressions with one number have one value. Top loops over one range count as one loop.
    pub number: Option<u32>,
    pub value: Option<Literal>,
    pub varies: Varies,
    strides: [Option<i64>; 3],
    /// Whether the strides hold only for most steps, as they do through `clamp` or `%`.
    pub is_rough: bool,
    /// A bit for each of the givens that it depends on.
    givens: u64,
}

impl Fact {
    /// How much it grows with each step.
    pub fn stride(&self, along: Along) -> Option<i64> {
        let is_level = !self.varies.intersects(DIRECTIONS[along as usize] | Varies::STATE);
        if is_level { Some(0) } else { self.strides[along as usize] }
    }

    fn all_strides(&self) -> [Option<i64>; 3] {
        [Along::Column, Along::Row, Along::Trip].map(|along| self.stride(along))
    }

    fn whole(&self) -> Option<i64> {
        let number = self.value?.to_f64();
        (number.fract() == 0.0).then_some(number as i64)
    }
}

const CHANGING: Fact = Fact {
    number: None,
    value: None,
    varies: Varies::STATE,
    strides: [None; 3],
    is_rough: true,
    givens: 0,
};

/// A node without its operands.
#[derive(PartialEq, Eq, Hash)]
enum Head {
    Literal(Literal),
    Local(LocalId),
    Global(GlobalId),
    Field(u32),
    Index,
    Swizzle([u8; 4]),
    Unary(UnaryOp),
    Binary(BinaryOp),
    Conditional,
    Construct,
    Convert,
    Builtin(Builtin),
    Call(FuncId),
    Counter(i64, bool),
}

pub(super) struct Facts<'f> {
    pub function: &'f Function,
    exprs: FxHashMap<ExprId, Fact>,
    locals: FxHashMap<LocalId, Fact>,
    numbers: FxHashMap<(Head, Type, SmallVec<[u32; 4]>), u32>,
    /// The loops whose ends and counters are left alone, by their counters.
    steady: FxHashMap<LocalId, Counted>,
    known: &'f [(Given, Literal)],
    met: Vec<Given>,
    /// The integers that it would help a driver to know: loop ends, limits, strides and divisors.
    pub shaping: Vec<ExprId>,
}

impl<'f> Facts<'f> {
    /// For the function of an iteration or a cell, with those numbers of a call that are known.
    pub fn new(function: &'f Function, known: &'f [(Given, Literal)]) -> Facts<'f> {
        let mut facts = Facts {
            function,
            exprs: FxHashMap::default(),
            locals: FxHashMap::default(),
            numbers: FxHashMap::default(),
            steady: FxHashMap::default(),
            known,
            met: Vec::new(),
            shaping: Vec::new(),
        };
        let params = function.params.iter().zip(&function.signature.params);
        let axes = params.filter(|(_, param)| param.passing == Passing::Value).rev();
        for ((local, _), varies) in axes.zip([Varies::COLUMN, Varies::ROW, Varies::PLANE]) {
            let number = facts.number(Head::Local(*local), &Type::U32, &[]);
            let fact = Fact { number, varies, strides: [Some(1); 3], ..Fact::default() };
            facts.locals.insert(*local, fact);
        }
        facts.block(&function.body, true);
        facts
    }

    pub fn of(&self, id: ExprId) -> Fact {
        self.exprs.get(&id).copied().unwrap_or(CHANGING)
    }

    /// The givens that the shaping integers depend on.
    pub fn wanted(&self) -> Vec<Given> {
        let bits = self.shaping.iter().fold(0, |bits, id| bits | self.of(*id).givens);
        (0..).zip(&self.met).filter(|(at, _)| bits >> at & 1 == 1).map(|(_, it)| *it).collect()
    }

    /// A loop's header, if neither its counter nor its ends change in it.
    pub fn steady(&self, repeat: &Loop) -> Option<Counted> {
        self.steady.get(&Counted::of(self.function, repeat)?.counter).copied()
    }

    /// The same, if all the iterations of a call run it alike.
    pub fn uniform(&self, repeat: &Loop) -> Option<Counted> {
        let is_uniform = |end| self.of(end).varies.is_empty();
        self.steady(repeat).filter(|it| is_uniform(it.start) && is_uniform(it.bound))
    }

    pub fn trips(&self, repeat: &Loop) -> Option<u32> {
        let Counted { start, bound, stepping, .. } = self.steady(repeat)?;
        let [start, bound] = [start, bound].map(|end| Some(self.of(end).value?.bits() as u32));
        Some(stepping.trips(start?, bound?)).filter(|trips| !trips.wraps).map(|trips| trips.count)
    }

    fn number(&mut self, head: Head, ty: &Type, operands: &[Fact]) -> Option<u32> {
        let operands = operands.iter().map(|fact| fact.number).collect::<Option<_>>()?;
        let next = self.numbers.len() as u32;
        Some(*self.numbers.entry((head, ty.clone(), operands)).or_insert(next))
    }

    fn block(&mut self, block: &[Stmt], is_top: bool) {
        for stmt in block {
            match &stmt.kind {
                StmtKind::Loop(repeat) => with_stack(|| self.repeat(repeat, is_top)),
                &StmtKind::Let(local, Some(value)) if !self.function[local].mutable => {
                    let fact = self.expr(value);
                    self.locals.insert(local, fact);
                }
                kind => {
                    kind.for_each_expr(|id| _ = self.expr(*id));
                    kind.for_each_block(|inner| with_stack(|| self.block(inner, false)));
                }
            }
        }
    }

    fn repeat(&mut self, repeat: &Loop, is_top: bool) {
        let function = self.function;
        self.block(&repeat.init, false);
        let counted = Counted::of(function, repeat).filter(|counted| {
            let written = Survey::of_block(function, &repeat.body).written;
            !written.contains(&Variable::Local(counted.counter))
        });
        if let Some(counted @ Counted { counter, stepping, .. }) = counted {
            let ends @ [start, bound] = [self.of(counted.start), self.expr(counted.bound)];
            self.shaping.extend([counted.start, counted.bound]);
            if !(start.varies | bound.varies).contains(Varies::STATE) {
                self.steady.insert(counter, counted);
            }
            let (head, own) = match is_top {
                true => (Head::Counter(stepping.step, stepping.inclusive), Varies::TRIP),
                false => (Head::Local(counter), Varies::INNER),
            };
            let mut strides = start.all_strides();
            if is_top {
                strides[Along::Trip as usize] = Some(stepping.step);
            }
            let number = self.number(head, &function[counter].ty, &ends);
            let fact = Fact { number, value: None, varies: start.varies | own, strides, ..start };
            self.locals.insert(counter, fact);
        }
        repeat.condition.iter().chain(&repeat.repeat_if).for_each(|id| _ = self.expr(*id));
        self.block(&repeat.body, false);
        self.block(&repeat.update, false);
    }

    fn expr(&mut self, id: ExprId) -> Fact {
        let mut operands = SmallVec::<[Fact; 4]>::new();
        let function = self.function;
        with_stack(|| function[id].kind.for_each_operand(|it| operands.push(self.expr(*it))));
        let fact = self.derive(id, &operands).unwrap_or(CHANGING);
        if let ExprKind::Binary(BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder, a, b) =
            function[id].kind
            && matches!(function[id].ty, Type::Scalar(Scalar::I32 | Scalar::U32))
            && !fact.varies.is_empty()
        {
            let uniform = [a, b].into_iter().zip(&operands).filter(|(_, it)| it.varies.is_empty());
            self.shaping.extend(uniform.map(|(operand, _)| operand));
        }
        if let Some((_, limit)) = count_and_limit(function, id)
            && self.of(limit).varies.is_empty()
        {
            self.shaping.push(limit);
        }
        self.exprs.insert(id, fact);
        fact
    }

    fn derive(&mut self, id: ExprId, operands: &[Fact]) -> Option<Fact> {
        let function = self.function;
        let effects = &function.signature.effects;
        let Expr { kind, ty, .. } = &function[id];
        let head = match kind {
            _ if kind.is_writing() => return None,
            _ if let Some(given) = given(function, id) => return Some(self.given(given, id)),
            ExprKind::Local(local) => return self.locals.get(local).copied(),
            ExprKind::Global(global) if effects.may_write(global) => return None,
            ExprKind::Call(callee, _)
                if callee.effects.uses.iter().any(|used| effects.writes.contains(used)) =>
            {
                return None;
            }
            ExprKind::Literal(literal) => Head::Literal(*literal),
            ExprKind::Global(global) => Head::Global(global.id),
            ExprKind::Field(_, position) => Head::Field(*position),
            ExprKind::Index(..) => Head::Index,
            ExprKind::Swizzle(_, lanes) => Head::Swizzle(*lanes),
            ExprKind::Unary(op, _) => Head::Unary(*op),
            ExprKind::Binary(op, ..) => Head::Binary(*op),
            ExprKind::Conditional(..) => Head::Conditional,
            ExprKind::Construct(_) => Head::Construct,
            ExprKind::Convert(_) => Head::Convert,
            ExprKind::Builtin(builtin, _) => Head::Builtin(*builtin),
            ExprKind::Call(callee, _) => Head::Call(callee.id),
            ExprKind::Sequence(..) | ExprKind::Bounded(..) | ExprKind::Known(..) => return None,
        };
        let (strides, is_rough) = strides(&head, operands);
        Some(Fact {
            value: function.as_literal(id).or_else(|| evaluate(&head, ty, operands)),
            varies: operands.iter().map(|fact| fact.varies).collect(),
            strides,
            is_rough: operands.iter().any(|fact| fact.is_rough && !fact.varies.is_empty())
                || is_rough
                || ty.scalar().is_none_or(Scalar::is_float),
            givens: operands.iter().fold(0, |bits, fact| bits | fact.givens),
            number: self.number(head, ty, operands),
        })
    }

    fn given(&mut self, given: Given, id: ExprId) -> Fact {
        let position = self.met.iter().position(|met| *met == given).unwrap_or_else(|| {
            self.met.push(given);
            self.met.len() - 1
        });
        if self.met.len() > u64::BITS as usize {
            self.met.pop();
        }
        let (global, offset) = match given {
            Given::Lane(global, offset, _) => (global, offset),
            Given::Length(global) => (global, u32::MAX),
        };
        let offset = Fact { number: Some(offset), ..Fact::default() };
        Fact {
            number: self.number(Head::Global(global), &self.function[id].ty, &[offset]),
            value: self.known.iter().find(|(known, _)| *known == given).map(|(_, value)| *value),
            givens: 1u64.checked_shl(position as u32).unwrap_or(0),
            ..Fact::default()
        }
    }
}

/// For a comparison of a converted integer variable with an `f32`, the conversion and that float.
pub(super) fn count_and_limit(function: &Function, id: ExprId) -> Option<(ExprId, ExprId)> {
    use BinaryOp::{Greater, GreaterEqual, Less, LessEqual};
    let ExprKind::Binary(Less | LessEqual | Greater | GreaterEqual, left, right) =
        function[id].kind
    else {
        return None;
    };
    let is_count = |(count, _): &(ExprId, ExprId)| {
        matches!(function[*count], Expr { kind: ExprKind::Convert(integer), ty: Type::F32, .. }
            if matches!(function[integer], Expr { kind: ExprKind::Local(local), ty: Type::I32 | Type::U32, .. }
                if function[local].mutable))
    };
    [(left, right), (right, left)].into_iter().find(is_count)
}

fn given(function: &Function, mut id: ExprId) -> Option<Given> {
    let Type::Scalar(scalar @ (Scalar::I32 | Scalar::U32 | Scalar::F32)) = function[id].ty else {
        return None;
    };
    if let ExprKind::Builtin(Builtin::ArrayLength, args) = &function[id].kind {
        let ExprKind::Global(array) = &function[args[0]].kind else { return None };
        return array.ty.part_count().is_none().then_some(Given::Length(array.id));
    }
    let mut offset = 0;
    loop {
        let (base, position) = match function[id].kind {
            ExprKind::Global(ref global) if global.kind == GlobalKind::Uniform => {
                return Some(Given::Lane(global.id, offset, scalar));
            }
            ExprKind::Field(base, position) => (base, position),
            ExprKind::Swizzle(_, [lane, ..]) => (function.base(id)?, lane.into()),
            _ => return None,
        };
        offset += function[base].ty.offset(position, Rules::Storage);
        id = base;
    }
}

/// Only what every device computes as the host does.
fn evaluate(head: &Head, ty: &Type, operands: &[Fact]) -> Option<Literal> {
    let values = operands.iter().map(|fact| Some(Value::from(fact.value?)));
    let values: SmallVec<[Value; 4]> = values.collect::<Option<_>>()?;
    let is_integer = matches!(ty, Type::Scalar(Scalar::I32 | Scalar::U32));
    let value = match (head, &values[..]) {
        _ if !is_integer => return None,
        (Head::Convert, [operand]) if operands[0].whole().is_some_and(|it| it.abs() < 1 << 30) => {
            eval::convert(operand, ty)
        }
        (Head::Unary(op), [operand]) => eval::unary(*op, operand),
        (Head::Binary(op), [left, right]) => eval::binary(*op, left, right),
        (Head::Builtin(builtin @ (Builtin::Min | Builtin::Max | Builtin::Abs)), _) => {
            eval::builtin(*builtin, &values, ty)
        }
        _ => return None,
    };
    value.literal()
}

/// The strides of a node, and whether they are rough.
fn strides(head: &Head, operands: &[Fact]) -> ([Option<i64>; 3], bool) {
    let scaled = |fact: &Fact, by: Option<i64>| fact.all_strides().map(|it| it?.checked_mul(by?));
    let summed = |left: &Fact, right: [Option<i64>; 3]| {
        std::array::from_fn(|at| left.all_strides()[at]?.checked_add(right[at]?))
    };
    let exact = match (head, operands) {
        (Head::Convert, [operand]) => operand.all_strides(),
        (Head::Unary(UnaryOp::Negate), [operand]) => scaled(operand, Some(-1)),
        (Head::Binary(BinaryOp::Add), [left, right]) => summed(left, right.all_strides()),
        (Head::Binary(BinaryOp::Subtract), [left, right]) => summed(left, scaled(right, Some(-1))),
        (Head::Binary(BinaryOp::Multiply), [left, right]) if left.varies.is_empty() => {
            scaled(right, left.whole())
        }
        (Head::Binary(BinaryOp::Multiply), [left, right]) => scaled(left, right.whole()),
        (Head::Binary(BinaryOp::ShiftLeft), [left, right]) => {
            scaled(left, right.whole().map(|count| 1 << (count & 31)))
        }
        (Head::Binary(BinaryOp::Divide), [left, right]) => {
            return (left.all_strides().map(|it| it?.checked_div(right.whole()?)), true);
        }
        (
            Head::Binary(BinaryOp::Remainder | BinaryOp::And)
            | Head::Builtin(Builtin::Min | Builtin::Max | Builtin::Clamp),
            _,
        ) => {
            let moving = operands.iter().find(|fact| !fact.varies.is_empty());
            return (moving.map_or([None; 3], Fact::all_strides), true);
        }
        _ => [None; 3],
    };
    (exact, false)
}
