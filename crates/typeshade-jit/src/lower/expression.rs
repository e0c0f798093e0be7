//! Expressions. This is where the tags of core type inference are spent (Rule 11.20).

use typeshade_diagnostics::Location;
use typeshade_ir::eval::{self, Lanes, Machine, Operators, Primitive};
use typeshade_ir::*;
use typeshade_runtime::stage::{Difference, computes_both_arms};

use super::place::{Computed, is_small, part};
use super::state::{Lowering, Place};
use super::tags::{known, range};
use crate::graph::Structure;
use crate::mode::Mode;
use crate::ssa::{Access, Node, Site, Val};

/// The value of an expression that only gathers literals.
fn spelled_value(function: &Function, id: ExprId) -> Option<Value> {
    match &function[id].kind {
        ExprKind::Construct(args) if !args.is_empty() => {
            let parts: Option<Vec<_>> =
                args.iter().map(|arg| spelled_value(function, *arg)).collect();
            Some(eval::construct(&function[id].ty, &parts?))
        }
        ExprKind::Builtin(..) | ExprKind::Known(..) => None,
        _ => function.as_literal(id).map(Value::Scalar),
    }
}

impl Lowering<'_> {
    /// The lanes of an expression whose type is small.
    pub(super) fn lanes(&mut self, function: &Function, id: ExprId) -> Lanes<Val> {
        match self.expr(function, id) {
            Computed::Lanes(lanes) => lanes,
            Computed::At(_) => unreachable!("an operand of a primitive is small"),
        }
    }

    pub(super) fn lane(&mut self, function: &Function, id: ExprId) -> Val {
        self.lanes(function, id)[0]
    }

    pub(super) fn zero(&mut self, ty: &Type) -> Computed {
        let place = self.temporary(ty);
        self.fill(&place, ty, None);
        self.read(&place, ty)
    }

    pub(super) fn expr(&mut self, function: &Function, id: ExprId) -> Computed {
        with_stack(|| self.evaluate(function, id))
    }

    fn evaluate(&mut self, function: &Function, id: ExprId) -> Computed {
        let Expr { kind, ty, origin } = &function[id];
        Computed::Lanes(match kind {
            ExprKind::Literal(literal) => Lanes::from_elem(self.graph.constant(*literal), 1),
            ExprKind::Swizzle(base, order) if ty.lane_count() > 1 => {
                let lanes = self.lanes(function, *base);
                order[..ty.lane_count()].iter().map(|at| lanes[usize::from(*at)]).collect()
            }
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Swizzle(..) => {
                let place = self.place(function, id);
                return self.read(&place, ty);
            }
            ExprKind::Unary(op, operand) => self
                .lanes(function, *operand)
                .iter()
                .map(|lane| self.graph.unary_lane(*op, *lane))
                .collect(),
            ExprKind::Binary(op, left, right) if op.short_circuits() => {
                let first = self.lane(function, *left);
                let rest = Some(*right);
                let arms = if *op == BinaryOp::LogicalAnd { [rest, None] } else { [None, rest] };
                return self.choose(function, first, arms, ty);
            }
            ExprKind::Binary(op, left, right) => {
                let lanes = [*left, *right].map(|operand| self.lanes(function, operand));
                self.operator(function, *op, (*left, &lanes[0]), (*right, &lanes[1]))
            }
            &ExprKind::Conditional(condition, then, otherwise) => {
                let condition = self.lane(function, condition);
                if !computes_both_arms(function, [then, otherwise]) {
                    return self.choose(function, condition, [Some(then), Some(otherwise)], ty);
                }
                let [then, otherwise] = [then, otherwise].map(|arm| self.lanes(function, arm));
                then.iter()
                    .zip(otherwise)
                    .map(|(a, b)| self.graph.apply(Primitive::Select, &[condition, *a, b]))
                    .collect()
            }
            ExprKind::Construct(args) if args.is_empty() => return self.zero(ty),
            ExprKind::Construct(args) if is_small(ty) => {
                let lanes: Lanes<_> =
                    args.iter().flat_map(|arg| self.lanes(function, *arg)).collect();
                lanes.iter().copied().cycle().take(ty.lane_count()).collect()
            }
            ExprKind::Construct(args) => {
                if let Some(value) = spelled_value(function, id) {
                    return self.constant(&value, ty);
                }
                let whole = self.temporary(ty);
                for (position, arg) in (0..).zip(args) {
                    let value = self.expr(function, *arg);
                    self.write(&part(&whole, ty, position), &function[*arg].ty, value);
                }
                return Computed::At(whole);
            }
            ExprKind::Convert(operand) => {
                let to = ty.scalar().expect("a conversion gives lanes");
                // Machines convert signed integers faster.
                let signed = to.is_float()
                    && range(function, *operand)
                        .is_some_and(|range| range.1 <= i64::from(i32::MAX));
                let convert = |this: &mut Self, lane| {
                    let lane =
                        if signed { this.graph.convert_lane(lane, Scalar::I32) } else { lane };
                    match to.narrow() {
                        Some(format) => eval::narrow::fit(&mut this.graph, lane, format),
                        None => this.graph.convert_lane(lane, to),
                    }
                };
                self.lanes(function, *operand).iter().map(|lane| convert(self, *lane)).collect()
            }
            ExprKind::Builtin(builtin, args) => {
                return self.builtin(function, *builtin, args, ty, *origin);
            }
            ExprKind::Call(callee, args) => return self.call(function, callee, args, *origin),
            ExprKind::Bounded(index, length) => {
                let [index, length] = [*index, *length].map(|id| self.lane(function, id));
                let valid = self.validate(index, length, *origin);
                Lanes::from_elem(self.graph.convert_lane(valid, Scalar::U32), 1)
            }
            ExprKind::Known(operand, _) => return self.expr(function, *operand),
            ExprKind::Sequence(..) => {
                self.refusal = Some("generated code needs a desugared module".into());
                return self.zero(ty);
            }
        })
    }

    /// Evaluates only the arm that a condition picks. A missing arm gives the condition's value.
    fn choose(
        &mut self,
        function: &Function,
        condition: Val,
        [then, otherwise]: [Option<ExprId>; 2],
        ty: &Type,
    ) -> Computed {
        let result = self.temporary(ty);
        let arm = |this: &mut Self, arm: Option<ExprId>, holds: bool| {
            let value = match arm {
                _ if !this.graph.reachable => return,
                Some(arm) => this.expr(function, arm),
                None => this.constant(&Literal::Bool(holds).into(), ty),
            };
            this.write(&result, ty, value);
        };
        self.block(|this, end| {
            this.exit_if(condition, end, |this| arm(this, then, true));
            arm(this, otherwise, false);
        });
        self.read(&result, ty)
    }

    pub(super) fn operator(
        &mut self,
        function: &Function,
        op: BinaryOp,
        (left_id, left): (ExprId, &[Val]),
        (right_id, right): (ExprId, &[Val]),
    ) -> Lanes<Val> {
        let left_ty = &function[left_id].ty;
        let right_ty = &function[right_id].ty;
        let scalar = self.graph.scalar(left[0]);
        if !(scalar.is_integer() && matches!(op, BinaryOp::Divide | BinaryOp::Remainder)) {
            return self.graph.binary(op, (left_ty, left), (right_ty, right));
        }
        let least = |id| {
            range(function, id)
                .map_or(if scalar == Scalar::U32 { 0 } else { i32::MIN.into() }, |range| range.0)
        };
        let non_zero =
            least(right_id) > 0 || known(function, right_id).is_some_and(|known| known.non_zero);
        let safe = non_zero && (least(right_id) >= 0 || least(left_id) > i64::from(i32::MIN));
        self.graph.unit.guards += usize::from(!safe);
        let cheapest =
            if least(left_id) >= 0 && least(right_id) >= 0 { Scalar::U32 } else { scalar };
        let graph = &mut self.graph;
        let lane = |at: usize| {
            let [dividend, divisor] =
                [left, right].map(|lanes| graph.convert_lane(lanes[at % lanes.len()], cheapest));
            let divisor = if safe { divisor } else { graph.safe_divisor(dividend, divisor) };
            let result = graph.divide(op, dividend, divisor);
            graph.convert_lane(result, scalar)
        };
        (0..left.len().max(right.len())).map(lane).collect()
    }

    fn builtin(
        &mut self,
        function: &Function,
        builtin: Builtin,
        args: &[ExprId],
        ty: &Type,
        origin: Origin,
    ) -> Computed {
        Computed::Lanes(match builtin.shape() {
            Shape::ArrayLength => {
                let place = self.place(function, args[0]);
                let length = self.length(&place, &function[args[0]].ty);
                Lanes::from_elem(
                    self.graph.convert_lane(length, ty.scalar().unwrap_or(Scalar::U32)),
                    1,
                )
            }
            Shape::Atomic(_) => self.atomic(function, builtin, args),
            Shape::Barrier => {
                self.barrier(origin);
                Lanes::new()
            }
            Shape::UniformLoad => {
                let path = self.path(function, args[0]);
                self.barrier(origin);
                let place = self.resolve(function, path);
                let value = self.read(&place, ty);
                let copy = self.keep(value, ty, true);
                self.barrier(origin);
                return self.read(&copy, ty);
            }
            Shape::Derivative => {
                let derivative = |this: &mut Self, lane| {
                    let differences: Lanes<_> =
                        Difference::of(builtin).map(|it| this.difference(it, lane)).collect();
                    Difference::finish(&mut this.graph, &differences)
                };
                self.lanes(function, args[0]).iter().map(|lane| derivative(self, *lane)).collect()
            }
            Shape::Texture => self.texture(function, builtin, args),
            _ => {
                let lanes: Vec<_> = args.iter().map(|arg| self.lanes(function, *arg)).collect();
                if matches!(builtin, Builtin::Min | Builtin::Max) {
                    let op = if builtin == Builtin::Min {
                        Primitive::Least
                    } else {
                        Primitive::Greatest
                    };
                    // The primitives differ from the builtins only if the second operand is NaN.
                    if known(function, args[1]).is_some_and(|known| known.finite) {
                        return Computed::Lanes(
                            lanes[0]
                                .iter()
                                .zip(&lanes[1])
                                .map(|(a, b)| self.graph.apply(op, &[*a, *b]))
                                .collect(),
                        );
                    }
                }
                let operands: Vec<_> = args
                    .iter()
                    .zip(&lanes)
                    .map(|(arg, lanes)| (&function[*arg].ty, &lanes[..]))
                    .collect();
                eval::apply_builtin(&mut self.graph, builtin, &operands, ty)
            }
        })
    }

    fn barrier(&mut self, origin: Origin) {
        if matches!(self.mode, Mode::Workgroups(_)) {
            let site = self.site(Site::Barrier(Location::default()), origin);
            self.graph.push(Node::Barrier(site));
            self.graph.forget_memory();
        }
    }

    pub(super) fn difference(&mut self, difference: Difference, lane: Val) -> Val {
        if !self.mode.in_quads() {
            return self.graph.number(lane, 0.0);
        }
        let result = self.graph.output(Scalar::F32);
        self.graph.push(Node::Difference(difference, lane, result));
        result
    }

    fn atomic(&mut self, function: &Function, builtin: Builtin, args: &[ExprId]) -> Lanes<Val> {
        let path = self.path(function, args[0]);
        let operands: Vec<_> = args[1..].iter().map(|arg| self.lane(function, *arg)).collect();
        let (Place::Memory(memory, offset, word), Type::Atomic(scalar)) =
            (self.resolve(function, path), &function[args[0]].ty)
        else {
            unreachable!("an atomic lies in a buffer or in workgroup memory")
        };
        let old = self.graph.output(*scalar);
        let expected = operands.first().copied();
        self.graph.push(Node::Atomic(
            Access { memory, offset, narrow: None, words: vec![(word, old)] },
            builtin,
            operands,
        ));
        match (builtin, expected) {
            (Builtin::AtomicStore, _) => Lanes::new(),
            (Builtin::AtomicCompareExchangeWeak, Some(expected)) => {
                Lanes::from_slice(&[old, self.graph.apply(Primitive::Equal, &[old, expected])])
            }
            _ => Lanes::from_elem(old, 1),
        }
    }
}
