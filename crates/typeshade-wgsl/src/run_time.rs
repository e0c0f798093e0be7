//! Rule 6.4: keeps operations that could fail from being evaluated before the run.
//!
//! A shader compiler evaluates what it can when it makes a module or a pipeline, and there an
//! overflow, a zero divisor or an index out of range is an error, even in a branch that is never
//! taken. Such *early* values are constants, overrides and, for naga, a `let` of either. Passing an
//! operand through a function ends that, and a driver still inlines the call.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use typeshade_emit::{Page, constant_value};
use typeshade_ir::*;
use typeshade_passes::Ranges;

use crate::spelling::{self, AT_RUN_TIME};

/// The types whose identity some text calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Identities(Vec<Type>);

impl Identities {
    pub fn add(&mut self, ty: &Type) {
        if !self.0.contains(ty) {
            self.0.push(ty.clone());
        }
    }

    pub fn include(&mut self, other: &Identities) {
        other.0.iter().for_each(|ty| self.add(ty));
    }

    pub fn put_name(page: &mut Page<'_>, ty: &Type) {
        page.put(AT_RUN_TIME);
        if *ty != Type::U32 {
            _ = write!(page, "_{}", ty.to_string().replace(['<', '>'], ""));
        }
    }

    pub fn declare(&self, page: &mut Page<'_>) {
        for ty in &self.0 {
            page.separate();
            page.put("fn ");
            Identities::put_name(page, ty);
            for text in ["(value: ", ") -> "] {
                page.put(text);
                spelling::ty(page, ty);
            }
            page.lines(" {\n  return value;\n}", Origin::GENERATED);
        }
    }
}

/// What a shader compiler can see of a `let`.
#[derive(Clone, Copy)]
pub(crate) struct Alias {
    value: ExprId,
    /// Whether all of it is early, and not just some lanes.
    is_early: bool,
}

/// The `let`s that have been printed so far and of which a shader compiler can see anything.
pub(crate) type Aliases = FxHashMap<LocalId, Alias>;

/// Finds the operands to delay in one function, as its statements are printed in order.
pub(crate) struct Delays<'a> {
    pub function: &'a Function,
    pub ranges: &'a Ranges<'a>,
    pub aliases: &'a Aliases,
}

/// The override that gives the length of a workgroup array.
pub(crate) fn length_override(function: &Function, array: ExprId) -> Option<&Global> {
    let ExprKind::Global(global) = &function[array].kind else { return None };
    let GlobalKind::Workgroup { length } = &global.kind else { return None };
    length.as_deref()
}

impl Delays<'_> {
    /// What a shader compiler can see of a `let` with this value.
    pub fn alias_of(&self, value: ExprId) -> Option<Alias> {
        let is_early = self.is_early(value);
        let is_integer = self.function[value].ty.scalar().is_some_and(Scalar::is_integer);
        let shows = is_early || is_integer && self.may_show(value, &|_, _| true);
        shows.then_some(Alias { value, is_early })
    }

    /// The operand of an expression that must become a run-time value, if any.
    #[inline]
    pub fn operand_of(&self, id: ExprId) -> Option<ExprId> {
        let function = self.function;
        let restricted = match function[id].kind {
            ExprKind::Binary(op, _, right) => self.right_operand(op, right),
            ExprKind::Index(base, index) => return self.index(base, index),
            ExprKind::Builtin(builtin, ref args)
                if builtin.shape() == Shape::Subgroup(Collective::Exchange) =>
            {
                let is_outside = |_, greatest| greatest >= f64::from(Collective::GREATEST_SIZE);
                self.may_show(args[1], &is_outside).then_some(args[1])
            }
            ExprKind::Builtin(builtin, ref args) => self.bit_field(builtin, args),
            ExprKind::Unary(..) | ExprKind::Convert(_) => None,
            _ => return None,
        };
        restricted.or_else(|| {
            if !self.has_early_operands(id) || !self.may_fail(id) {
                return None;
            }
            let mut operands = Args::new();
            function[id].kind.for_each_operand(|operand| operands.push(*operand));
            operands.into_iter().min_by_key(|operand| constant_value(function, *operand).is_some())
        })
    }

    /// The right operand of an operator or compound assignment, if it must be delayed whatever the
    /// left one is. A shift's count is masked already.
    #[inline]
    pub fn right_operand(&self, op: BinaryOp, right: ExprId) -> Option<ExprId> {
        let divides = matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
            && self.function[right].ty.scalar().is_some_and(Scalar::is_integer);
        let holds_zero = |least, greatest| least <= 0.0 && greatest >= 0.0;
        (divides && self.may_show(right, &holds_zero)).then_some(right)
    }

    fn index(&self, base: ExprId, index: ExprId) -> Option<ExprId> {
        let length = match length_override(self.function, base) {
            Some(_) => 1.0,
            None => self.function[base].ty.part_count().map_or(f64::INFINITY, f64::from),
        };
        self.may_show(index, &|least, greatest| least < 0.0 || greatest >= length).then_some(index)
    }

    fn bit_field(&self, builtin: Builtin, args: &[ExprId]) -> Option<ExprId> {
        let (Shape::BitField(_), &[.., offset, count]) = (builtin.shape(), args) else {
            return None;
        };
        let reach = self.ranges.bounds(offset).1 + self.ranges.bounds(count).1;
        (reach > 32.0 && self.is_early(offset) && self.is_early(count)).then_some(count)
    }

    /// Whether an early lane may be one that a test on its bounds refuses. naga also looks into the
    /// constructor of a vector whose other lanes are not early.
    fn may_show(&self, id: ExprId, refuses: &impl Fn(f64, f64) -> bool) -> bool {
        match &self.function[id].kind {
            ExprKind::Local(local) => (self.aliases.get(local))
                .is_some_and(|alias| with_stack(|| self.may_show(alias.value, refuses))),
            ExprKind::Construct(args) if !args.is_empty() => {
                args.iter().any(|arg| self.may_show(*arg, refuses))
            }
            _ if !self.is_early(id) => false,
            _ if let Some(value) = constant_value(self.function, id) => {
                value.any_lane(|lane| refuses(lane.to_f64(), lane.to_f64()))
            }
            _ => {
                let (least, greatest) = self.ranges.bounds(id);
                refuses(least, greatest)
            }
        }
    }

    /// Whether the text of an expression, with its own delays, may be evaluated before the run.
    #[inline]
    fn is_early(&self, id: ExprId) -> bool {
        let function = self.function;
        match &function[id].kind {
            ExprKind::Literal(_) => true,
            ExprKind::Local(local) => self.aliases.get(local).is_some_and(|alias| alias.is_early),
            ExprKind::Global(global) => {
                matches!(global.kind, GlobalKind::Constant(_) | GlobalKind::Override(_))
            }
            ExprKind::Builtin(Builtin::ArrayLength, args) => {
                length_override(function, args[0]).is_some()
            }
            ExprKind::Call(..) => false,
            _ => with_stack(|| {
                self.has_early_operands(id)
                    && (!self.may_fail(id) || constant_value(function, id).is_some())
            }),
        }
    }

    fn has_early_operands(&self, id: ExprId) -> bool {
        match self.function[id].kind {
            // Chains lean left, so the right side settles it sooner.
            ExprKind::Binary(_, left, right) => self.is_early(right) && self.is_early(left),
            ExprKind::Builtin(builtin, _) if !builtin.is_pure() => false,
            ref kind => {
                let mut all = true;
                kind.for_each_operand(|operand| all = all && self.is_early(*operand));
                all
            }
        }
    }

    /// Whether evaluating an operation early could be an error. Integer sums and products wrap.
    fn may_fail(&self, id: ExprId) -> bool {
        use Builtin::*;
        let Expr { kind, ty, .. } = &self.function[id];
        let is_float = |ty: &Type| ty.scalar().is_some_and(Scalar::is_float);
        let is_total = match *kind {
            ExprKind::Binary(BinaryOp::ShiftLeft, ..) => false,
            ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, right) if !is_float(ty) => {
                let (least, greatest) = self.ranges.bounds(right);
                return least <= 0.0 && greatest >= -1.0;
            }
            ExprKind::Binary(..) => !is_float(ty),
            ExprKind::Convert(operand) => !is_float(&self.function[operand].ty),
            ExprKind::Builtin(builtin, _) => {
                return !matches!(builtin, Min | Max | Clamp | Select | Any | All);
            }
            _ => true,
        };
        !is_total && !self.ranges.fits(id)
    }
}
