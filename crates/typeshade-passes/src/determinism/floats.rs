//! What WGSL's rules for floating-point evaluation leave open.

use typeshade_ir::*;

use super::occurrence::{Found, Operation, Site, each_statement};
use super::row::Variation;
use crate::texel_ranges::GREATEST_HALF;
use crate::value_range::{Range, Ranges};

const EMULATED: &str = "about 48 significant bits and the range of f32 on the GPU";
const LEAST_NORMAL: f64 = f32::MIN_POSITIVE as f64;

struct Survey<'a> {
    function: &'a Function,
    ranges: Ranges<'a>,
    found: &'a mut Found,
}

pub(super) fn survey(function: &Function, found: &mut Found) {
    let mut survey = Survey { function, ranges: Ranges::new(function), found };
    each_statement(function, |stmt| {
        if let StmtKind::Assign(place, Some(op), value) = stmt.kind {
            survey.operator(stmt.origin, op, [place, value]);
        }
    });
    function.walk_exprs(&function.body, &mut |id, _| survey.expression(id));
}

impl Survey<'_> {
    fn expression(&mut self, id: ExprId) {
        let Expr { kind, ty, origin } = &self.function[id];
        if ty.contents().contains(Contents::F64) {
            let held = "a double that the GPU only holds or copies has no more bits or range";
            self.found.add((*origin, Operation::Any, Scalar::F64), Variation::Emulated, held);
        }
        match *kind {
            ExprKind::Binary(op, left, right) => self.operator(*origin, op, [left, right]),
            ExprKind::Unary(op, operand) => {
                let is_float =
                    self.single(*origin, Operation::Spelled(op.symbol()), &[operand]).is_some();
                if is_float && holds_zero(self.ranges.of(operand)) {
                    self.special_values(*origin, Scalar::F32);
                }
            }
            ExprKind::Convert(operand) => self.conversion(id, operand),
            ExprKind::Builtin(builtin, ref args) => self.builtin(id, builtin, args),
            _ => {}
        }
    }

    /// Notes what holds of any operation on these values. Gives its site if it works on `f32`, so
    /// that more may be said.
    fn single(&mut self, origin: Origin, op: Operation, values: &[ExprId]) -> Option<Site> {
        let lane = |id: &ExprId| self.function[*id].ty.scalar().filter(|lane| lane.is_float());
        let scalar = values.iter().filter_map(lane).max()?;
        let is_ordinary = |id: &ExprId| {
            let size = self.ranges.of(*id).magnitude();
            size.greatest <= f32::MAX.into() && (size.whole || size.least >= LEAST_NORMAL)
        };
        if !values.iter().filter(|id| lane(id).is_some()).all(is_ordinary) {
            self.special_values(origin, scalar);
        }
        if scalar == Scalar::F64 {
            self.found.add((origin, op, scalar), Variation::Emulated, EMULATED);
            return None;
        }
        Some((origin, op, scalar))
    }

    fn special_values(&mut self, origin: Origin, scalar: Scalar) {
        let general = (origin, Operation::Any, scalar);
        let flushed = "a subnormal operand or result may be zero, and a zero may change its sign";
        self.found.add(general, Variation::Subnormal, flushed);
        let any = "any value, if an operand or the result is infinite or NaN";
        self.found.add(general, Variation::Domain, any);
    }

    fn outside_domain(&mut self, site: Site, case: &str) {
        self.found.add(site, Variation::Domain, format!("any value {case}"));
    }

    fn bounded(&mut self, site: Site, bound: Bound) {
        let kind = match bound {
            Bound::Exact => return,
            Bound::Rounded => Variation::Target,
            Bound::Ulp(_) | Bound::Growing(..) | Bound::Power(..) => Variation::Ulp,
            Bound::Absolute(_) | Bound::Logarithm(..) => Variation::Absolute,
            Bound::Formula(_) => Variation::Inherited,
            Bound::Filtered => Variation::Filtered,
            Bound::Unbounded => Variation::Unbounded,
        };
        self.found.add(site, kind, bound.to_string());
    }

    fn operator(&mut self, origin: Origin, op: BinaryOp, operands: [ExprId; 2]) {
        let product = match (op, operands.map(|id| &self.function[id].ty)) {
            (BinaryOp::Multiply, [Type::Matrix(..), Type::Matrix(..)]) => Some("mat * mat"),
            (BinaryOp::Multiply, [Type::Matrix(..), Type::Vector(..)]) => Some("mat * vec"),
            (BinaryOp::Multiply, [Type::Vector(..), Type::Matrix(..)]) => Some("vec * mat"),
            _ => None,
        };
        let name = Operation::Spelled(product.unwrap_or(op.symbol()));
        let Some(site) = self.single(origin, name, &operands) else {
            return;
        };
        let [left, right] = operands.map(|id| self.ranges.of(id));
        let scales = matches!(op, BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder);
        let may_be_zero = op == BinaryOp::Remainder || holds_zero(left) || holds_zero(right);
        if scales && may_be_zero && left.least.min(right.least) < 0.0 {
            self.special_values(origin, Scalar::F32);
        }
        match op {
            _ if product.is_some() => self.bounded(site, Bound::of(Builtin::Dot)),
            BinaryOp::Divide | BinaryOp::Remainder => {
                if op == BinaryOp::Divide {
                    let bound = "2.5 ULP for a divisor up to 2^126, unless it is reordered";
                    self.found.add(site, Variation::Ulp, bound);
                }
                if right.magnitude().least < LEAST_NORMAL {
                    self.outside_domain(site, "for a divisor of zero");
                }
            }
            _ if op.is_arithmetic() && !never_rounds(op, left, right) => {
                let bound = "rounded up or down, and may be fused or reordered with its neighbours";
                self.found.add(site, Variation::Rounding, bound);
            }
            _ => {}
        }
    }

    fn conversion(&mut self, id: ExprId, operand: ExprId) {
        let Expr { ty, origin, .. } = &self.function[id];
        let (Some(from), Some(to)) = (self.function[operand].ty.scalar(), ty.scalar()) else {
            return;
        };
        let name = Operation::Spelled(match to {
            // These are worked out from bits (Rule 4.9).
            _ if from.narrow().is_some() => return,
            Scalar::Narrow(_) => return,
            Scalar::Bool => "bool()",
            Scalar::I32 => "i32()",
            Scalar::U32 => "u32()",
            Scalar::F32 => "f32()",
            Scalar::F64 => "f64()",
        });
        let is_single = self.single(*origin, name, &[operand, id]).is_some();
        if is_single && from.is_integer() && !self.ranges.of(operand).is_small_whole() {
            let bound = "rounded up or down, beyond 2^24";
            self.found.add((*origin, name, from), Variation::Target, bound);
        }
    }

    fn builtin(&mut self, id: ExprId, builtin: Builtin, args: &[ExprId]) {
        // These only move a value.
        if matches!(builtin, Builtin::Select | Builtin::WorkgroupUniformLoad) {
            return;
        }
        let values: Args = args.iter().copied().chain([id]).collect();
        let Some(site) =
            self.single(self.function[id].origin, Operation::Builtin(builtin), &values)
        else {
            return;
        };
        self.bounded(site, Bound::of(builtin));
        if let Some(case) = possible_domain_error(builtin, |at| self.ranges.of(args[at])) {
            self.outside_domain(site, case);
        }
    }
}

fn holds_zero(range: Range) -> bool {
    range.magnitude().least == 0.0
}

/// Whether a sum, difference or product is an `f32` as it stands.
fn never_rounds(op: BinaryOp, left: Range, right: Range) -> bool {
    let scales = |whole: Range, factor: Range| {
        op == BinaryOp::Multiply && whole.is_small_whole() && factor.is_power_of_two(-100, 100)
    };
    left.binary(op, right, Scalar::F32).is_some_and(Range::is_small_whole)
        || scales(left, right)
        || scales(right, left)
}

/// The finite operands that have no finite result, unless their ranges rule those out.
fn possible_domain_error(builtin: Builtin, arg: impl Fn(usize) -> Range) -> Option<&'static str> {
    use Builtin::*;
    let (is_ruled_out, case) = match builtin {
        Sqrt => (arg(0).least >= 0.0, "below 0"),
        InverseSqrt | Log | Log2 | Log10 => (arg(0).least >= LEAST_NORMAL, "at or below 0"),
        Log1p => (arg(0).least > -1.0, "at or below -1"),
        Asin | Acos => (arg(0).is_within(-1.0, 1.0), "beyond -1 and 1"),
        Atanh => (arg(0).magnitude().greatest < 1.0, "at or beyond -1 and 1"),
        Acosh => (arg(0).least >= 1.0, "below 1"),
        Pow => (
            arg(0).least >= LEAST_NORMAL || arg(0).least >= 0.0 && arg(1).least >= 0.0,
            "for a negative base with a fractional exponent, or 0 with a negative one",
        ),
        Mod => (arg(1).magnitude().least >= LEAST_NORMAL, "for a divisor of zero"),
        Normalize => (arg(0).magnitude().least >= LEAST_NORMAL, "for a vector of zeros"),
        Inverse => (false, "for a singular matrix"),
        Smoothstep => {
            (arg(0).greatest < arg(1).least || arg(1).greatest < arg(0).least, "for equal edges")
        }
        QuantizeToF16 | Pack2x16float => {
            (arg(0).magnitude().greatest <= GREATEST_HALF as f64, "beyond -65504 and 65504")
        }
        _ => return None,
    };
    (!is_ruled_out).then_some(case)
}
