//! The facts of expressions, and the tags of their operands.

use smallvec::SmallVec;
use typeshade_ir::*;

use super::fact::{Fact, Spread, Symbol, whole_range};
use super::inference::{Inference, Target};
use super::state::{Info, Term};

/// An index whose value is known, and whose check is still to come.
pub(super) struct Unchecked {
    index: ExprId,
    value: Info,
    length: Length,
}

/// The length of what is indexed.
#[derive(Clone, Copy)]
enum Length {
    Fixed(u32),
    Measured(Symbol),
    Unknown,
}

pub(super) type Checks = SmallVec<[Unchecked; 2]>;

impl Inference<'_> {
    /// The tags that say more than the type does.
    fn tags(&self, id: ExprId, fact: &Fact) -> Known {
        let function = self.function;
        let Some((lanes, scalar)) =
            function[id].ty.lanes().filter(|_| function.as_literal(id).is_none())
        else {
            return Known::default();
        };
        let integer = scalar.is_integer();
        Known {
            range: fact.range.filter(|range| integer && *range != whole_range(scalar)),
            non_zero: integer && fact.is_non_zero(),
            finite: scalar.is_float() && fact.finite,
            uniform: fact.spread == Spread::Uniform,
            consecutive: integer && lanes == 1 && fact.spread == Spread::Consecutive,
            ..Known::default()
        }
    }

    fn attach(&mut self, id: ExprId, known: Known) {
        if known != Known::default() {
            self.tags.push((id, known));
        }
    }

    /// Evaluates an operand of a primitive operation, and tags it.
    pub(super) fn operand(&mut self, id: ExprId) -> Info {
        let info = self.expr(id);
        self.attach(id, self.tags(id, &info.fact));
        info
    }

    /// Evaluates the indices of a place or of a part of a value. The result is what a read gives.
    pub(super) fn place(&mut self, id: ExprId, checks: &mut Checks) -> Info {
        let function = self.function;
        let Some(base) = function.base(id) else { return self.expr(id) };
        let whole = with_stack(|| self.place(base, checks));
        let mut fact = match function[base].ty {
            Type::Vector(..) => Fact { ceilings: SmallVec::new(), ..whole.fact },
            _ => Fact::spread(whole.fact.spread),
        };
        let term = match function[id].kind {
            ExprKind::Field(_, position) => Term::Part(whole.symbol, position),
            ExprKind::Swizzle(_, [lane, ..]) => Term::Part(whole.symbol, lane.into()),
            ExprKind::Index(_, index) => {
                let value = self.expr(index);
                fact.spread = fact.spread.mixed(value.fact.spread);
                let term = Term::Element(whole.symbol, value.symbol);
                let length = match function[base].ty.part_count() {
                    Some(count) => Length::Fixed(count),
                    None => {
                        self.length(base).map_or(Length::Unknown, |it| Length::Measured(it.symbol))
                    }
                };
                if function.may_be_out_of_range(base, index) {
                    checks.push(Unchecked { index, value, length });
                }
                term
            }
            _ => unreachable!("only these have a base"),
        };
        self.state.value(term, fact)
    }

    /// The length of the unsized array at a place, which is a variable and perhaps some fields.
    fn length(&mut self, array: ExprId) -> Option<Info> {
        let function = self.function;
        let (owner, global) = match function.root(array)? {
            Root::Global(global) => {
                (self.state.value(Term::Global(global.id), Fact::default()).symbol, Some(global))
            }
            Root::Local(local) => (*self.references.get(&local)?, None),
        };
        let mut length = self.state.length(owner);
        if let Some(global) = global {
            length.fact.spread = Spread::Uniform;
            if matches!(global.ty, Type::Array(_)) {
                self.state.lengths.insert(length.symbol, global.clone());
            }
        }
        self.state.learn(&length);
        Some(length)
    }

    /// Tags the indices of a place at the moment of its use, and learns from their checks.
    pub(super) fn check(&mut self, checks: Checks) {
        for Unchecked { index, value, length } in checks {
            let Some(scalar) = self.function[index].ty.scalar() else { continue };
            let mut now = self.state.info(value.symbol);
            now.fact.include(&value.fact);
            let (least, greatest) = now.fact.range_as(scalar);
            let below = match length {
                Length::Fixed(count) => greatest < count.into(),
                Length::Measured(length) => {
                    now.fact.is_below(length)
                        || greatest < self.state.info(length).fact.range_as(Scalar::U32).0
                }
                Length::Unknown => false,
            };
            self.attach(
                index,
                Known { in_bounds: least >= 0 && below, ..self.tags(index, &value.fact) },
            );
            if self.target == Target::Trapping {
                let longest = match length {
                    Length::Fixed(count) => count.into(),
                    Length::Measured(_) | Length::Unknown => i64::from(i32::MAX),
                };
                now.fact.narrow((0, longest - 1));
                self.state.learn(&now);
                if let Length::Measured(length) = length {
                    self.state.order(scalar, now.symbol, length, 1);
                }
            }
        }
    }

    pub(super) fn expr(&mut self, id: ExprId) -> Info {
        with_stack(|| self.evaluate(id))
    }

    fn evaluate(&mut self, id: ExprId) -> Info {
        let function = self.function;
        let Expr { kind, ty, .. } = &function[id];
        if function.base(id).is_some() {
            let mut checks = Checks::new();
            let mut info = self.place(id, &mut checks);
            // An index may have written the variable after `place` looked at it.
            if checks
                .iter()
                .any(|check| function.any_expr(check.index, |expr| expr.kind.is_writing()))
            {
                info = self.state.opaque();
            }
            self.check(checks);
            return info;
        }
        if let Some(literal) = function.as_literal(id) {
            return self.state.value(Term::Literal(literal), Fact::of_literal(literal));
        }
        let (term, fact) = match kind {
            ExprKind::Local(local) => return self.state.read(*local),
            ExprKind::Global(global) => match global.kind {
                GlobalKind::Constant(_) | GlobalKind::Override(_) | GlobalKind::Uniform => {
                    (Term::Global(global.id), Fact::spread(Spread::Uniform))
                }
                // Another invocation may write it between two reads.
                _ => (Term::Opaque, Fact::default()),
            },
            ExprKind::Swizzle(base, _) => {
                (Term::Opaque, Fact { ceilings: SmallVec::new(), ..self.expr(*base).fact })
            }
            ExprKind::Unary(op, operand) => {
                let Info { symbol, fact } = self.operand(*operand);
                let zero = Fact::of_literal(Literal::I32(0));
                match (op, ty.scalar()) {
                    (UnaryOp::Negate, Some(Scalar::I32)) => {
                        (Term::Opaque, Fact::binary(BinaryOp::Subtract, Scalar::I32, &zero, &fact))
                    }
                    _ => {
                        let term =
                            if *op == UnaryOp::Not { Term::Not(symbol) } else { Term::Opaque };
                        (
                            term,
                            Fact {
                                finite: fact.finite,
                                ..Fact::spread(fact.spread.mixed(Spread::Uniform))
                            },
                        )
                    }
                }
            }
            ExprKind::Binary(op, left, right) if op.short_circuits() => {
                let left = self.expr(*left);
                let mut other = None;
                let runs = *op == BinaryOp::LogicalAnd;
                self.branch(Some(left.symbol), |this, holds| {
                    other = other.take().or_else(|| (holds == runs).then(|| this.expr(*right)));
                    true
                });
                let right = other.unwrap_or_else(|| self.state.opaque());
                let fact = Fact::spread(left.fact.spread.mixed(right.fact.spread));
                (Term::Binary(*op, Scalar::Bool, left.symbol, right.symbol), fact)
            }
            ExprKind::Binary(op, left, right) => {
                let operands = [self.operand(*left), self.operand(*right)];
                return self.binary(*op, &function[*left].ty, ty, operands);
            }
            &ExprKind::Conditional(condition, then, otherwise) => {
                let condition = self.expr(condition);
                // Arms that take derivatives may both be computed.
                let lazy = !function.signature.effects.flags.contains(Effect::DERIVATIVES);
                let mut arms = Vec::new();
                self.branch(lazy.then_some(condition.symbol), |this, holds| {
                    arms.push(this.expr(if holds { then } else { otherwise }).fact);
                    true
                });
                let spread = condition.fact.spread.mixed(arms[0].spread.mixed(arms[1].spread));
                (Term::Opaque, Fact { spread, ..arms[0].join(&arms[1]) })
            }
            ExprKind::Construct(args) => {
                let parts: Vec<_> = args.iter().map(|arg| self.expr(*arg).fact).collect();
                let spread = parts.iter().fold(Spread::Uniform, |all, part| all.mixed(part.spread));
                let lanes =
                    parts.into_iter().reduce(|a, b| a.join(&b)).filter(|_| ty.lanes().is_some());
                (
                    Term::Opaque,
                    Fact { spread, ceilings: SmallVec::new(), ..lanes.unwrap_or_default() },
                )
            }
            ExprKind::Convert(operand) => {
                let info = self.operand(*operand);
                let (Some(from), Some(to)) = (function[*operand].ty.scalar(), ty.scalar()) else {
                    return self.state.opaque();
                };
                let (least, greatest) = info.fact.range_as(from);
                let whole = whole_range(to);
                if from.is_integer() && to.is_integer() && least >= whole.0 && greatest <= whole.1 {
                    return info;
                }
                (Term::Convert(to, info.symbol), info.fact.converted(from, to))
            }
            ExprKind::Builtin(builtin, args) if builtin.is_pure() => {
                let operands: Vec<_> = args.iter().map(|arg| self.operand(*arg)).collect();
                let facts: Vec<_> = operands.iter().map(|info| &info.fact).collect();
                let scalar = ty.scalar().unwrap_or(Scalar::Bool);
                let symbols = operands.iter().map(|info| info.symbol).collect();
                // Only these give one number whatever the types of their operands.
                let numeric = matches!(builtin, Builtin::Min | Builtin::Max | Builtin::Clamp);
                let term =
                    if numeric { Term::Builtin(*builtin, scalar, symbols) } else { Term::Opaque };
                (term, Fact::builtin(*builtin, scalar, &facts))
            }
            ExprKind::Builtin(Builtin::ArrayLength, args) => {
                return self.length(args[0]).unwrap_or_else(|| self.state.opaque());
            }
            ExprKind::Builtin(builtin, args) => {
                self.arguments(id, args, |at| at == 0 && builtin.takes_place(), None);
                (Term::Opaque, Fact::default())
            }
            ExprKind::Call(callee, args) => {
                self.arguments(
                    id,
                    args,
                    |at| callee.params[at].passing != Passing::Value,
                    Some(callee),
                );
                (Term::Opaque, Fact::default())
            }
            ExprKind::Sequence(block, value) => {
                self.block(block);
                return self.expr(*value);
            }
            ExprKind::Bounded(index, length) => {
                self.expr(*index);
                self.expr(*length);
                (Term::Opaque, Fact::default())
            }
            ExprKind::Known(operand, _) => return self.expr(*operand),
            ExprKind::Literal(_) | ExprKind::Field(..) | ExprKind::Index(..) => {
                unreachable!("handled above")
            }
        };
        self.state.value(term, fact)
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left_ty: &Type,
        result: &Type,
        [left, right]: [Info; 2],
    ) -> Info {
        let scalar = left_ty.scalar().unwrap_or(Scalar::Bool);
        let mut fact = Fact::binary(op, scalar, &left.fact, &right.fact);
        if !matches!(result, Type::Scalar(_)) {
            fact.ceilings = SmallVec::new();
            fact.spread = fact.spread.mixed(Spread::Uniform);
            return self.state.value(Term::Opaque, fact);
        }
        if op.is_comparison() && scalar.is_integer() {
            // A branch on the result starts from these.
            self.state.learn(&left);
            self.state.learn(&right);
        }
        self.state.value(Term::Binary(op, scalar, left.symbol, right.symbol), fact)
    }

    fn arguments(
        &mut self,
        call: ExprId,
        args: &[ExprId],
        is_place: impl Fn(usize) -> bool,
        callee: Option<&Signature>,
    ) {
        let function = self.function;
        let mut checks = Checks::new();
        for (at, arg) in args.iter().enumerate() {
            if is_place(at) {
                self.place(*arg, &mut checks);
                continue;
            }
            let fact = self.expr(*arg).fact;
            let mut known = self.tags(*arg, &fact);
            if let (Some(callee), Some((0.., _))) = (
                callee,
                function[*arg].ty.scalar().filter(|s| s.is_integer()).map(|s| fact.range_as(s)),
            ) {
                let lengths = fact.ceilings.iter().filter(|(_, offset)| *offset < 0);
                let arrays = lengths.filter_map(|(length, _)| self.state.lengths.get(length));
                known.within = arrays
                    .filter(|array| callee.effects.uses.contains(array.id))
                    .cloned()
                    .collect();
            }
            self.attach(*arg, known);
        }
        self.check(checks);
        function.for_each_written_place(&function[call], |place| self.forget_root(place));
    }

    pub(super) fn forget_root(&mut self, place: ExprId) {
        if let Some(Root::Local(local)) = self.function.root(place) {
            self.state.forget(local);
        }
    }
}
