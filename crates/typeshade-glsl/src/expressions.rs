//! Expressions, with a guard wherever GLSL leaves open what WGSL defines (Rule 11.5). A guard is
//! left out where a constant or core type inference shows it needless (Rule 11.20).

use typeshade_emit::{Binding, Dialect, constant_value, folded, is_short_shift};
use typeshade_ir::*;

use crate::helpers::{self, Helper, Overload};
use crate::limits::spread_struct;
use crate::printer::Printer;
use crate::spelling::{WRAPPED, wraps};

/// Whether a function may need a guard that core type inference could remove.
pub(crate) fn has_guards(function: &Function) -> bool {
    let is_guarded = |op: BinaryOp, right: ExprId| {
        let divides = matches!(op, BinaryOp::Divide | BinaryOp::Remainder);
        let lane = function[right].ty.scalar();
        let is_settled = function.as_literal(right).is_some()
            && !(op == BinaryOp::Remainder && lane == Some(Scalar::I32));
        (divides || op.is_shift()) && lane.is_some_and(Scalar::is_integer) && !is_settled
    };
    let mut found = function
        .exprs
        .values()
        .any(|expr| matches!(expr.kind, ExprKind::Binary(op, _, right) if is_guarded(op, right)));
    walk_statements(&function.body, &mut |stmt| {
        found |= matches!(stmt.kind, StmtKind::Assign(_, Some(op), right) if is_guarded(op, right));
    });
    found
}

impl Printer<'_> {
    /// Prints an expression, in brackets unless it binds at least as tightly as `least`.
    pub fn operand(&mut self, id: ExprId, least: Binding) {
        match self.body.function[id].kind {
            ExprKind::Local(local) => self.body.local(local),
            ExprKind::Literal(lane) => self.value(&lane.into(), &Type::Void, least),
            ExprKind::Known(inner, _) => self.operand(inner, least),
            _ if self.body.enter_expression() => {
                self.compound(id, least);
                self.body.leave_expression();
            }
            _ => {}
        }
    }

    fn compound(&mut self, id: ExprId, least: Binding) {
        use ExprKind::*;
        let function = self.body.function;
        let names = self.body.page.names;
        let Expr { kind, ty, .. } = &function[id];
        if let Some(value) = folded(function, id) {
            return self.value(&value, ty, least);
        }
        match kind {
            // A block is no value, so it is gathered into its struct.
            Global(global) if let Some(def) = spread_struct(global) => {
                self.spell().ty(ty);
                self.bracketed(true, |this| {
                    this.list(0..def.fields.len() as u32, |this, position| {
                        this.global(global);
                        this.body.page.put_all([".", names.field(def, position)]);
                    });
                });
            }
            Global(global) => self.global(global),
            Field(base, position) => {
                match &function[*base].kind {
                    Global(global) => self.global(global),
                    _ => self.operand(*base, Binding::Postfix),
                }
                if let Type::Struct(def) = &function[*base].ty {
                    self.body.page.put_all([".", names.field(def, *position)]);
                }
            }
            Index(base, index) => self.element(*base, *index),
            Swizzle(base, lanes) => {
                self.operand(*base, Binding::Postfix);
                self.body.page.swizzle(lanes, ty);
            }
            Unary(UnaryOp::Not, operand) if *ty != Type::BOOL => self.call("not", &[*operand]),
            Unary(op, operand) => self.bracketed(least > Binding::Prefix, |this| {
                this.put(op.symbol());
                this.operand(*operand, Binding::Postfix);
            }),
            Binary(op, left, right) => self.binary(*op, *left, *right, ty, least),
            Conditional(condition, then, otherwise) => {
                self.select([*otherwise, *then, *condition], ty, least);
            }
            Construct(args) if args.is_empty() => self.zero(ty),
            Construct(args) if wraps(ty) => {
                self.spell().ty(ty);
                self.bracketed(true, |this| {
                    this.list(args, |this, arg| {
                        this.spell().element(&function[*arg].ty);
                        this.arguments(&[*arg]);
                    });
                });
            }
            Construct(args) => self.construct(ty, args),
            Convert(operand) => match (function[*operand].ty.scalar(), ty.scalar()) {
                (Some(Scalar::F32), Some(Scalar::I32)) => {
                    self.helper(&helpers::TO_SIGNED, &[*operand], ty);
                }
                (Some(Scalar::F32), Some(Scalar::U32)) => {
                    self.helper(&helpers::TO_UNSIGNED, &[*operand], ty);
                }
                _ => self.construct(ty, &[*operand]),
            },
            Builtin(builtin, args) if self.stand_in(*builtin, args) => {}
            Builtin(builtin, args) => self.builtin(*builtin, args, ty, least),
            Call(callee, args) => self.call(names.function(callee), args),
            Sequence(_, inner) | Bounded(inner, _) => self.operand(*inner, least),
            Local(_) | Literal(_) | Known(..) => self.operand(id, least),
        }
    }

    fn global(&mut self, global: &Global) {
        self.needs.globals.insert(global.id);
        self.put(self.body.page.names.global(global));
    }

    #[inline]
    fn value(&mut self, value: &Value, ty: &Type, least: Binding) {
        let is_negative = |lane: Literal| lane.to_f64().is_sign_negative();
        let needed = least > Binding::Prefix && value.literal().is_some_and(is_negative);
        self.bracketed(needed, |this| this.spell().value(value, ty));
    }

    fn element(&mut self, base: ExprId, index: ExprId) {
        let function = self.body.function;
        let last = function[base].ty.part_count().map_or(0, |count| i64::from(count) - 1);
        let fixed = constant_value(function, index).and_then(|at| at.literal()?.as_integer());
        self.operand(base, Binding::Postfix);
        self.put("[");
        match fixed.filter(|at| !(0..=last).contains(at)) {
            // WebGL clamps a computed index in the same way, but refuses a constant one.
            Some(outside) => self.body.page.number(outside.clamp(0, last)),
            None => self.expression(index),
        }
        self.put("]");
        if wraps(&function[base].ty) {
            self.body.page.put_all([".", WRAPPED]);
        }
    }

    #[inline]
    pub fn call(&mut self, name: &str, args: &[ExprId]) {
        self.put(name);
        self.arguments(args);
    }

    pub fn construct(&mut self, ty: &Type, args: &[ExprId]) {
        self.spell().ty(ty);
        self.arguments(args);
    }

    pub fn helper(&mut self, helper: &'static Helper, args: &[ExprId], result: &Type) {
        let operands = args.iter().map(|arg| self.body.function[*arg].ty.clone()).collect();
        self.needs.helpers.add(Overload { helper, operands, result: result.clone() });
        self.call(helper.name, args);
    }

    pub fn select(
        &mut self,
        args @ [otherwise, then, mask]: [ExprId; 3],
        ty: &Type,
        least: Binding,
    ) {
        let function = self.body.function;
        let derives = |effects: &Effects| effects.flags.contains(Effect::DERIVATIVES);
        // `?:` would skip an arm, and a derivative needs all its neighbours.
        let is_eager = derives(&function.signature.effects)
            && [then, otherwise].iter().any(|arm| derives(&Effects::of_expr(function, *arm)));
        // ANGLE makes a branch of each `?:`, and SwiftShader cannot compile the hundreds in exact code.
        let is_flat = function.id().is_generated()
            && args.iter().all(|arg| Effects::of_expr(function, *arg).flags.is_empty());
        match (&function[mask].ty, ty.scalar()) {
            (Type::Scalar(_), Some(lane @ (Scalar::U32 | Scalar::I32))) if is_flat => {
                for (start, arm, sign) in [("(", then, "("), (" + ", otherwise, "(!")] {
                    self.put(start);
                    self.bracketed(true, |this| this.expression(arm));
                    self.put(" * ");
                    self.spell().ty(&Type::Scalar(lane));
                    self.put(sign);
                    self.bracketed(true, |this| this.expression(mask));
                    self.put(")");
                }
                self.put(")");
            }
            (Type::Scalar(_), _) if is_flat && *ty == Type::F32 => self.call("mix", &args),
            (Type::Scalar(_), _) if !is_eager => self.bracketed(least > Binding::Any, |this| {
                this.operand(mask, Binding::Logical);
                this.put(" ? ");
                this.operand(then, Binding::Logical);
                this.put(" : ");
                this.expression(otherwise);
            }),
            (Type::Vector(..), Some(Scalar::F32)) => self.call("mix", &args),
            _ => self.helper(&helpers::SELECT, &args, ty),
        }
    }

    /// The least and greatest value that any lane of an integer can have.
    fn range(&self, id: ExprId) -> (i64, i64) {
        let function = self.body.function;
        if let Some(value) = constant_value(function, id) {
            let mut range = (i64::MAX, i64::MIN);
            value.for_each_lane(&mut |lane| {
                let lane = lane.as_integer().unwrap_or(0);
                range = (range.0.min(lane), range.1.max(lane));
            });
            return range;
        }
        let signed = function[id].ty.scalar() == Some(Scalar::I32);
        let whole = if signed { (i32::MIN.into(), i32::MAX.into()) } else { (0, u32::MAX.into()) };
        match &function[id].kind {
            ExprKind::Known(_, known) => match known.range.unwrap_or(whole) {
                (0, greatest) if known.non_zero => (1, greatest),
                range => range,
            },
            _ => whole,
        }
    }

    /// The helper for an operator that GLSL lacks, or leaves open for these operands.
    fn helper_for(&self, op: BinaryOp, left: ExprId, right: ExprId) -> Option<&'static Helper> {
        use BinaryOp::*;
        let ty = &self.body.function[left].ty;
        let (helper, needless) = match (op, ty.scalar()?) {
            (Divide, Scalar::U32) => (&helpers::UNSIGNED_QUOTIENT, self.range(right).0 > 0),
            (Remainder, Scalar::U32) => (&helpers::UNSIGNED_REMAINDER, self.range(right).0 > 0),
            (Divide, Scalar::I32) => {
                let (least, greatest) = self.range(right);
                (&helpers::SIGNED_QUOTIENT, least > 0 || greatest < -1)
            }
            (Remainder, Scalar::I32) => {
                (&helpers::SIGNED_REMAINDER, self.range(right).0 > 0 && self.range(left).0 >= 0)
            }
            (And, Scalar::Bool) => (&helpers::BOTH, false),
            (Or, Scalar::Bool) => (&helpers::EITHER, false),
            _ => return None,
        };
        (!needless).then_some(helper)
    }

    /// Whether GLSL's own operator serves.
    pub fn is_infix(&self, op: BinaryOp, left: ExprId, right: ExprId) -> bool {
        self.helper_for(op, left, right).is_none()
            && self.body.helper_for(op, left, right).is_none()
    }

    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, ty: &Type, least: Binding) {
        if let Some(helper) = self.helper_for(op, left, right) {
            return self.helper(helper, &[left, right], ty);
        }
        if let Some(helper) = self.body.helper_for(op, left, right) {
            return self.call_helper(helper, &[left, right]);
        }
        if op.is_comparison() && *ty != Type::BOOL {
            let name = match op {
                BinaryOp::Equal => "equal",
                BinaryOp::NotEqual => "notEqual",
                BinaryOp::Less => "lessThan",
                BinaryOp::LessEqual => "lessThanEqual",
                BinaryOp::Greater => "greaterThan",
                _ => "greaterThanEqual",
            };
            return self.call(name, &[left, right]);
        }
        let [own, for_left, for_right] = Binding::of(self.body.function, op, left);
        self.bracketed(own < least, |this| {
            this.operand(left, for_left);
            this.body.page.put_all([" ", op.symbol(), " "]);
            this.right_operand(op, right, for_right);
        });
    }

    /// The right operand of an operator or of a compound assignment.
    #[inline]
    pub fn right_operand(&mut self, op: BinaryOp, id: ExprId, least: Binding) {
        if !op.is_shift() || self.range(id).1 < 32 || is_short_shift(self.body.function, id) {
            return self.operand(id, least);
        }
        self.bracketed(least > Binding::Logical, |this| {
            this.operand(id, Binding::Prefix);
            this.put(" & 31u");
        });
    }
}
