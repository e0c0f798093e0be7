//! Expressions, with only the brackets that WGSL's grammar needs.
//!
//! WGSL evaluates a constant expression by stricter rules than a run: in abstract types, and with
//! an error for overflow, a zero divisor or an infinity. So an operation on constants is printed as
//! the value that the CPU computes (Rule 11.5).

use typeshade_emit::{Binding, Dialect, folded, is_short_shift};
use typeshade_ir::*;
use typeshade_passes::CONSTRUCTOR_LENGTH;

use crate::printer::Printer;
use crate::run_time::{Identities, length_override};
use crate::spelling;

impl Printer<'_> {
    /// Prints an expression, in brackets unless it binds at least as tightly as `least`.
    pub(crate) fn operand(&mut self, id: ExprId, least: Binding) {
        let function = self.body.function;
        match function[id].kind {
            _ if self.delayed.pop_if(|delayed| *delayed == id).is_some() => {
                self.identities.add(&function[id].ty);
                Identities::put_name(&mut self.body.page, &function[id].ty);
                self.arguments(&[id]);
            }
            ExprKind::Local(local) if self.body.is_reference(local) => {
                self.bracketed(least > Binding::Prefix, |this| {
                    this.put("*");
                    this.body.local(local);
                });
            }
            ExprKind::Local(local) => self.body.local(local),
            ExprKind::Literal(lane) => self.literal(lane, least),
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
        if let Builtin(builtin, args) = kind
            && self.stand_in(*builtin, args)
        {
            return;
        }
        if let Some(operand) = self.delays().operand_of(id) {
            self.delayed.push(operand);
        }
        match kind {
            Global(global) => match global.constant() {
                Some(value) if value.any_lane(|lane| !spelling::is_finite(lane)) => {
                    self.value(value, ty, least);
                }
                _ => self.put(names.global(global)),
            },
            Field(base, position) => {
                self.operand(*base, Binding::Postfix);
                if let Type::Struct(def) = &function[*base].ty {
                    self.body.page.put_all([".", names.field(def, *position)]);
                }
            }
            Index(base, index) => {
                self.operand(*base, Binding::Postfix);
                self.put("[");
                self.operand(*index, Binding::Any);
                self.put("]");
            }
            Swizzle(base, lanes) => {
                self.operand(*base, Binding::Postfix);
                self.body.page.swizzle(lanes, ty);
            }
            Unary(op, operand) => self.bracketed(least > Binding::Prefix, |this| {
                let doubled = matches!(function[*operand].kind, Unary(..));
                this.put(op.symbol());
                this.operand(*operand, if doubled { Binding::Postfix } else { Binding::Prefix });
            }),
            Binary(op, left, right) => self.binary(*op, *left, *right, least),
            Conditional(condition, then, otherwise) => {
                self.put("select");
                self.arguments(&[*otherwise, *then, *condition]);
            }
            Construct(args) if args.is_empty() => self.zero(ty),
            Construct(args) if args.len() > CONSTRUCTOR_LENGTH && self.body.gives_up() => {}
            Construct(args) => {
                self.ty(ty);
                self.arguments(args);
            }
            Convert(operand) => {
                self.ty(ty);
                self.arguments(&[*operand]);
            }
            Builtin(builtin, args) => self.builtin(*builtin, args, ty),
            Call(callee, args) => {
                self.put(names.function(callee));
                self.each_argument(args, |this, position, least| {
                    match callee.params[position].passing {
                        Passing::Value => this.operand(args[position], least),
                        _ => this.pointer(args[position]),
                    }
                });
            }
            Known(inner, _) | Sequence(_, inner) | Bounded(inner, _) => self.operand(*inner, least),
            Local(_) | Literal(_) => self.operand(id, least),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, least: Binding) {
        if let Some(helper) = self.body.helper_for(op, left, right) {
            return self.call_helper(helper, &[left, right]);
        }
        let [own, for_left, for_right] = Binding::of(self.body.function, op, left);
        // naga's SPIR-V makes `!=` false for a NaN, which would break the test `x !== x`.
        let negated = op == BinaryOp::NotEqual
            && self.body.function[left].ty.scalar().is_some_and(typeshade_ir::Scalar::is_float);
        let [open, symbol, close] = if negated { ["!(", "==", ")"] } else { ["", op.symbol(), ""] };
        self.bracketed(own < least, |this| {
            this.body.page.put_all([open]);
            this.operand(left, for_left);
            this.body.page.put_all([" ", symbol, " "]);
            this.right_operand(op, right, for_right);
            this.body.page.put_all([close]);
        });
    }

    /// The right operand of an operator or of a compound assignment.
    #[inline]
    pub(crate) fn right_operand(&mut self, op: BinaryOp, id: ExprId, least: Binding) {
        if !op.is_shift() || is_short_shift(self.body.function, id) {
            return self.operand(id, least);
        }
        // WGSL takes the count modulo 32, but naga leaves that to drivers, which need not.
        let ty = &self.body.function[id].ty;
        self.bracketed(least > Binding::Logical, |this| {
            this.operand(id, Binding::Prefix);
            this.put(" & ");
            this.value(&eval::construct(ty, &[Literal::U32(31).into()]), ty, Binding::Prefix);
        });
    }

    #[inline]
    fn literal(&mut self, lane: Literal, least: Binding) {
        if spelling::is_finite(lane) {
            let needed = least > Binding::Prefix && lane.to_f64().is_sign_negative();
            self.bracketed(needed, |this| this.body.page.literal(lane));
        } else {
            self.identities.add(&Type::U32);
            spelling::run_time_literal(&mut self.body.page, lane);
        }
    }

    fn value(&mut self, value: &Value, ty: &Type, least: Binding) {
        if let Some(lane) = value.literal() {
            return self.literal(lane, least);
        }
        spelling::value(&mut self.body.page, value, ty, &mut |page, lane| {
            if spelling::is_finite(lane) {
                return page.literal(lane);
            }
            self.identities.add(&Type::U32);
            spelling::run_time_literal(page, lane);
        });
    }

    fn pointer(&mut self, place: ExprId) {
        match self.body.function[place].kind {
            ExprKind::Local(local) if self.body.is_reference(local) => self.body.local(local),
            _ => {
                self.put("&");
                self.operand(place, Binding::Postfix);
            }
        }
    }

    /// Prints an argument list. `print` gets each position and the binding that it needs.
    #[inline]
    pub(crate) fn each_argument(
        &mut self,
        args: &[ExprId],
        mut print: impl FnMut(&mut Self, usize, Binding),
    ) {
        use BinaryOp::{Less, LogicalAnd, LogicalOr};
        let function = self.body.function;
        self.put("(");
        self.list(0..args.len(), |this, position| {
            // `a < b, c > d` would be read as the template list `<b, c>`.
            let opens_template = position + 1 < args.len()
                && matches!(
                    function[function.bare(args[position])].kind,
                    ExprKind::Binary(Less | LogicalAnd | LogicalOr, ..)
                );
            print(this, position, if opens_template { Binding::Sum } else { Binding::Any });
        });
        self.put(")");
    }

    fn builtin(&mut self, builtin: Builtin, args: &[ExprId], result: &Type) {
        let function = self.body.function;
        match builtin {
            Builtin::Bitcast => {
                self.put("bitcast<");
                self.ty(result);
                self.put(">");
            }
            Builtin::ArrayLength if let Some(length) = length_override(function, args[0]) => {
                return self.put(self.body.page.names.global(length));
            }
            // naga lacks it. The first invocation is the one with none before it.
            Builtin::SubgroupElect => return self.put("(subgroupExclusiveAdd(1u) == 0u)"),
            _ => self.put(builtin.name()),
        }
        self.each_argument(args, |this, position, least| match args[position] {
            place if position == 0 && builtin.takes_place() => this.pointer(place),
            arg => this.operand(arg, least),
        });
    }
}
