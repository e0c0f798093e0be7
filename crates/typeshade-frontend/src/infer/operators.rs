//! Unary, binary and conditional operators (Rules 5.2, 7.1 and 7.2).

use smallvec::SmallVec;
use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{BinaryOp, ExprKind, Literal, Scalar, Type, UnaryOp};

use super::open::OpenKey;
use super::{Infer, Operand, Typed};
use crate::context::{Checked, Reported};
use crate::facts::Demands;
use crate::syntax::{self, Operator, Prefix};

pub type Peers = SmallVec<[Typed; 4]>;

impl Infer<'_> {
    /// The lane type that an operand has for certain.
    pub(super) fn lane_of(&self, operand: Operand) -> Option<Scalar> {
        match operand {
            Operand::Typed(Typed { id, open: None, .. }) => self.ty(id).scalar(),
            _ => None,
        }
    }

    /// Gives numbers and open values the lane type of their first typed peer (Rule 5.2). Without
    /// one they share a type, on which `demands` are made, and which `hint` or their uses decide.
    pub(super) fn peers(
        &mut self,
        operands: &[Operand],
        demands: Demands,
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<Peers> {
        let lanes = || operands.iter().filter_map(|operand| self.lane_of(*operand));
        let lane = lanes()
            .find(|lane| *lane == Scalar::F64)
            .or(lanes().next())
            .filter(|lane| *lane != Scalar::Bool);
        let open = operands.iter().find_map(|operand| {
            if let Operand::Typed(typed) = operand { typed.open } else { None }
        });
        let all_numbers = operands.iter().all(|operand| matches!(operand, Operand::Number(_)));
        let lane = lane.or(hint.filter(|hint| {
            all_numbers
                && *hint != Scalar::Bool
                && (hint.is_integer() || !demands.contains(Demands::INTEGER))
        }));
        let mut peers = Peers::new();
        for &operand in operands {
            let typed = match (operand, lane, open) {
                (Operand::Number(number), Some(lane), _) => self.typed_number(number, lane)?,
                (Operand::Typed(typed @ Typed { open: None, .. }), lane, _) => {
                    self.widened(typed, lane)?
                }
                (Operand::Typed(typed), Some(lane), _) => self.settle(typed, lane),
                (_, None, Some(open)) => self.meet_open(open, operand)?,
                (_, None, None) if all_numbers => self.join_open(OpenKey::Node(at), operand)?,
                (_, None, None) => self.concrete(operand)?,
            };
            peers.push(match typed.open {
                Some(open) => {
                    self.open.demand(open, demands);
                    self.stand_in(
                        typed,
                        if demands.contains(Demands::INTEGER) { Scalar::I32 } else { Scalar::F32 },
                    )
                }
                None => typed,
            });
        }
        Ok(peers)
    }

    /// An `f32` that faces an `f64` widens (Rule 4.4).
    fn widened(&mut self, typed: Typed, lane: Option<Scalar>) -> Checked<Typed> {
        match lane == Some(Scalar::F64)
            && matches!(self.ty(typed.id).lanes(), Some((_, Scalar::F32)))
        {
            true => self.convert(typed, Scalar::F64),
            false => Ok(typed),
        }
    }

    pub(super) fn convert(&mut self, typed: Typed, scalar: Scalar) -> Checked<Typed> {
        let id = self.f.convert(typed.id, scalar);
        if typed.constant && id != typed.id {
            self.fold(id)
        } else {
            Ok(Typed { constant: typed.constant, ..Typed::plain(id) })
        }
    }

    /// Adds an operation, which is constant, open or inferred as its operands are.
    pub(super) fn operation(
        &mut self,
        kind: ExprKind,
        ty: Type,
        at: Origin,
        operands: &[Typed],
        written: &[Operand],
    ) -> Checked<Typed> {
        let numeric = matches!(ty, Type::Scalar(scalar) if scalar != Scalar::Bool);
        let id = self.f.add(kind, ty, at);
        let typed = if operands.iter().all(|operand| operand.constant) {
            self.fold(id)?
        } else {
            Typed::plain(id)
        };
        let open = operands.iter().find_map(|operand| operand.open).filter(|_| numeric);
        Ok(Typed { open, inferred: numeric && by_inference(operands, written), ..typed })
    }

    pub(super) fn prefix(&mut self, op: Prefix, operand: Operand, at: Origin) -> Checked<Operand> {
        let typed = match operand {
            Operand::Number(number) => return self.fold_prefix(op, number, at),
            _ if op == Prefix::Complement => self.integer(operand)?,
            Operand::Typed(typed) => typed,
        };
        let ty = self.ty(typed.id).clone();
        let (op, remedy) = match (op, ty.scalar()) {
            (Prefix::Plus, Some(lane)) if lane != Scalar::Bool => return Ok(typed.into()),
            (Prefix::Minus, Some(lane)) if matches!(ty, Type::Matrix(..)) => {
                let factor = self.literal(Literal::from_f64(lane, -1.0), at);
                return self.binary(
                    Operator::Plain(BinaryOp::Multiply),
                    typed.into(),
                    factor.into(),
                    None,
                    at,
                );
            }
            (Prefix::Minus, Some(Scalar::U32)) => {
                (None, "subtract it from zero, or convert it to a signed type")
            }
            (Prefix::Minus, Some(lane)) if lane != Scalar::Bool => (Some(UnaryOp::Negate), ""),
            (Prefix::Not, lane) => (
                (lane == Some(Scalar::Bool)).then_some(UnaryOp::Not),
                "compare it, as in `x === 0`",
            ),
            (Prefix::Complement, lane) => (
                lane.filter(|lane| lane.is_integer()).map(|_| UnaryOp::Complement),
                "use an integer",
            ),
            _ => (None, "use a number"),
        };
        let Some(op) = op else {
            return self.fail(
                Code::TypeMismatch,
                at,
                format!("the operator does not apply to `{ty}`"),
                remedy,
            );
        };
        self.operation(ExprKind::Unary(op, typed.id), ty, at, &[typed], &[operand]).map(Into::into)
    }

    pub(super) fn binary_expr(
        &mut self,
        op: Operator,
        left: syntax::ExprId,
        right: syntax::ExprId,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Operand> {
        let (compares, shifts, skips) = match op {
            Operator::Plain(op) => (op.is_comparison(), op.is_shift(), op.short_circuits()),
            _ => (false, op == Operator::UnsignedShift, false),
        };
        let hint = hint.and_then(Type::scalar).filter(|_| !compares);
        let first = self.expr(left, hint.map(Type::Scalar).as_ref())?;
        let peer = if shifts { None } else { self.lane_of(first).or(hint).map(Type::Scalar) };
        let second = match skips {
            true => self.conditionally(|this| this.expr(right, None))?,
            false => self.expr(right, peer.as_ref())?,
        };
        self.binary(op, first, second, hint, at)
    }

    /// Reads code that may not run, so that no array method in it becomes a kernel loop.
    pub(super) fn conditionally<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::take(&mut self.at_kernel_top);
        let outcome = read(self);
        self.at_kernel_top = outer;
        outcome
    }

    pub(super) fn binary(
        &mut self,
        op: Operator,
        left: Operand,
        right: Operand,
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<Operand> {
        if let (Operand::Number(left), Operand::Number(right)) = (left, right) {
            return self.fold_numbers(op, left, right, at);
        }
        let op = match op {
            Operator::Power => {
                return self.recoded(Code::BuiltinArgument, Code::TypeMismatch, |this| {
                    this.power(left, right, at)
                });
            }
            Operator::UnsignedShift => return self.unsigned_shift(left, right, hint, at),
            Operator::Plain(op) if op.is_shift() => {
                return self.shift(op, left, right, hint, at).map(Into::into);
            }
            Operator::Plain(op) => op,
        };
        let bitwise = matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor);
        let written = [left, right];
        let mut peers = self.peers(
            &written,
            if bitwise { Demands::INTEGER } else { Demands::empty() },
            None,
            at,
        )?;
        if !op.is_arithmetic() {
            // Only arithmetic mixes scalars and vectors, but a written number fits any width.
            for (number, other) in [(0, 1), (1, 0)] {
                if let (Operand::Number(_), ty @ Type::Vector(..)) =
                    (written[number], self.ty(peers[other].id).clone())
                {
                    peers[number] = self.splat(peers[number], &ty);
                }
            }
        }
        let (a, b) = (peers[0], peers[1]);
        let Some(ty) = op.result(self.ty(a.id), self.ty(b.id)) else {
            return Err(self.bad_operands(op, a, b, at));
        };
        if matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
            && self.has_lane(b, |lane| lane == 0.0)
        {
            return Err(self.zero_divisor(self.f[b.id].origin));
        }
        if op == BinaryOp::Divide
            && ty.scalar().is_some_and(Scalar::is_integer)
            && by_inference(&peers, &written)
        {
            let message = format!(
                "this would divide whole numbers, but only other uses made the operands `{ty}`"
            );
            return self.fail(
                Code::TypeMismatch,
                at,
                message,
                "annotate the declaration to truncate, or write `f32(n) / ...`",
            );
        }
        self.operation(ExprKind::Binary(op, a.id, b.id), ty, at, &peers, &written).map(Into::into)
    }

    pub(super) fn splat(&mut self, lane: Typed, ty: &Type) -> Typed {
        let id = self.f.add(
            ExprKind::Construct([lane.id].into_iter().collect()),
            ty.clone(),
            self.f[lane.id].origin,
        );
        Typed { constant: lane.constant, ..Typed::plain(id) }
    }

    fn bad_operands(&mut self, op: BinaryOp, left: Typed, right: Typed, at: Origin) -> Reported {
        let (a, b) = (self.ty(left.id), self.ty(right.id));
        let remedy = match (a.scalar(), b.scalar()) {
            (Some(Scalar::Bool), Some(Scalar::Bool)) => "combine masks with `&`, `|`, `!==`, `any`, `all` or `select`".to_owned(),
            _ if op.short_circuits() => "compare numbers to get a `bool`, as in `x !== 0`".to_owned(),
            (Some(x), Some(y)) if x != y && (left.inferred || right.inferred) => {
                "its uses ask for different types; annotate the declaration and convert where needed".to_owned()
            }
            (Some(x), Some(y)) if x != y => format!("convert one side, with `{}(...)` or `{}(...)`", b.with_scalar(x), a.with_scalar(y)),
            (Some(lane), _) if lane.is_float() && !op.is_arithmetic() && !op.is_comparison() => "convert them to integers".to_owned(),
            (Some(_), Some(_)) => "give both sides shapes that fit".to_owned(),
            _ => "apply it to their fields or elements".to_owned(),
        };
        self.cx.report(
            Code::TypeMismatch,
            at,
            format!("`{}` does not apply to `{a}` and `{b}`", op.symbol()),
            remedy,
        )
    }

    /// Rule 7.2, row 7.
    fn shift(
        &mut self,
        op: BinaryOp,
        left: Operand,
        right: Operand,
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<Typed> {
        let value = self.peers(&[left], Demands::INTEGER, hint, at)?[0];
        let ty = self.ty(value.id).clone();
        let mut count = self.integer(right)?;
        if self.has_lane(count, |lane| !(0.0..32.0).contains(&lane)) {
            return Err(self.bad_shift(self.f[count.id].origin));
        }
        if self.ty(count.id).scalar().is_some_and(Scalar::is_integer) {
            count = match right {
                Operand::Number(number) => self.typed_number(number, Scalar::U32)?,
                Operand::Typed(_) => self.convert(count, Scalar::U32)?,
            };
        }
        if matches!((right, &ty), (Operand::Number(_), Type::Vector(..))) {
            count = self.splat(count, &ty.with_scalar(Scalar::U32));
        }
        if op.result(&ty, self.ty(count.id)).is_none() {
            let message = format!("`{ty}` cannot be shifted by `{}`", self.ty(count.id));
            return self.fail(
                Code::TypeMismatch,
                at,
                message,
                "shift an integer by an integer, and a vector by a vector as wide",
            );
        }
        let shifted =
            self.operation(ExprKind::Binary(op, value.id, count.id), ty, at, &[value, count], &[])?;
        Ok(Typed { inferred: value.inferred, ..shifted })
    }

    /// `>>>` shifts the bits as a `u32`, which is also its type unless the position says `i32`.
    fn unsigned_shift(
        &mut self,
        left: Operand,
        right: Operand,
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<Operand> {
        let mut value = self.integer(left)?;
        let signed = self.ty(value.id).scalar() == Some(Scalar::I32);
        if signed {
            value = Typed { open: value.open, ..self.convert(value, Scalar::U32)? };
        }
        let shifted = self.shift(
            BinaryOp::ShiftRight,
            Typed { open: None, ..value }.into(),
            right,
            None,
            at,
        )?;
        Ok(if signed && hint == Some(Scalar::I32) {
            self.convert(shifted, Scalar::I32)?
        } else {
            shifted
        }
        .into())
    }

    pub(super) fn condition(&mut self, expr: syntax::ExprId) -> Checked<Typed> {
        let operand = self.expr(expr, None)?;
        self.coerce(operand, &Type::BOOL)
    }

    /// Rule 7.2, rows 2 and 3.
    pub(super) fn conditional(
        &mut self,
        [test, yes, no]: [syntax::ExprId; 3],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Operand> {
        let condition = self.condition(test)?;
        let written = self.conditionally(|this| {
            let first = this.expr(yes, hint)?;
            let peer = if let Operand::Typed(Typed { id, open: None, .. }) = first {
                Some(this.ty(id).clone())
            } else {
                None
            };
            Ok([first, this.expr(no, hint.or(peer.as_ref()))?])
        })?;
        let picked = self
            .replaceable(condition)
            .map(|test| usize::from(test == Literal::Bool(false).into()));
        if let (Some(arm), [Operand::Number(_), Operand::Number(_)]) = (picked, written) {
            return Ok(written[arm]);
        }
        let arms = self.peers(&written, Demands::empty(), hint.and_then(Type::scalar), at)?;
        let ty = match hint {
            Some(base @ Type::Struct(_)) if self.ty(arms[0].id) != self.ty(arms[1].id) => {
                base.clone()
            }
            _ => self.ty(arms[0].id).clone(),
        };
        let [a, b] = [arms[0], arms[1]]
            .map(|arm| if *self.ty(arm.id) == ty { Ok(arm) } else { self.coerce(arm.into(), &ty) });
        let arms = [a?, b?];
        if !ty.is_value() {
            return self.fail(
                Code::Unsupported,
                at,
                format!("`?:` cannot choose a `{ty}`"),
                "use an `if` around each use",
            );
        }
        if let Some(arm) = picked.filter(|_| arms.iter().all(|arm| arm.constant)) {
            return Ok(arms[arm].into());
        }
        let id = self.f.add(ExprKind::Conditional(condition.id, arms[0].id, arms[1].id), ty, at);
        Ok(Typed {
            id,
            constant: false,
            open: arms[0].open,
            inferred: by_inference(&arms, &written),
        }
        .into())
    }
}

/// Whether no operand's type is declared, and one is an integer only because of its uses.
fn by_inference(operands: &[Typed], written: &[Operand]) -> bool {
    let undeclared = |(typed, written): (&Typed, &Operand)| {
        typed.inferred || matches!(written, Operand::Number(_))
    };
    operands.iter().any(|typed| typed.inferred) && operands.iter().zip(written).all(undeclared)
}
