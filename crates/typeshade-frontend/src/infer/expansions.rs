//! Predeclared functions that are spelled with others: `Math`, powers, folds and `random` (Rule 9.4).

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{BinaryOp, Builtin, Name, Scalar, Type};

use super::arguments::Argument;
use super::calls::Target;
use super::{Access, ArrayMethod, Infer, Number, Operand, Typed, Written};
use crate::context::{Checked, Reported};
use crate::facts::Demands;
use crate::predeclared;
use crate::scope::file_scope;
use crate::syntax::{self, Call, Operator, Prefix};

/// The largest whole exponent that is computed by multiplying.
const MULTIPLIED_EXPONENT: f64 = 64.0;

fn number(value: f64, at: Origin) -> Operand {
    Operand::Number(Number::new(Written::new(value, true), at))
}

impl<'db> Infer<'db> {
    pub(super) fn predeclared_call(
        &mut self,
        name: &Name,
        call: &'db Call,
        hint: Option<&Type>,
        callee_at: Origin,
        at: Origin,
    ) -> Checked<Operand> {
        if let Some((ty, open)) = predeclared::numeric_type(name) {
            return self.construct_numeric(ty, open, call, at).map(Into::into);
        }
        match (name.as_str(), &call.args[..]) {
            ("array", _) => self.construct_array(call, hint, at).map(Into::into),
            ("any" | "all" | "none", [list, test]) => {
                let list = self.fold_operand(*list)?;
                let found = self.array_method(
                    if name == "all" { ArrayMethod::Every } else { ArrayMethod::Some },
                    list,
                    &[*test],
                    None,
                    at,
                )?;
                if name == "none" { self.prefix(Prefix::Not, found, at) } else { Ok(found) }
            }
            ("sum" | "zip", [list, rest @ ..]) => {
                let list = self.fold_operand(*list)?;
                self.array_method(
                    if name == "sum" { ArrayMethod::Sum } else { ArrayMethod::Zip },
                    list,
                    rest,
                    hint,
                    at,
                )
            }
            ("fill", [value]) => {
                let (element, length) = match (&call.type_args[..], hint) {
                    ([element, length], _) => {
                        (self.resolve(element)?, self.cx.array_length(&self.frame.types, length)?)
                    }
                    ([], Some(Type::Array(array))) if array.length.is_some() => {
                        (array.element.clone(), array.length.ok_or(Reported)?)
                    }
                    _ => {
                        return self.fail(
                            Code::UnknownType,
                            at,
                            "the array has no type",
                            "write `fill<f32, 4>(value)`",
                        );
                    }
                };
                let value = self.expr_as(*value, &element)?;
                self.repeated(value, length, at).map(Into::into)
            }
            ("random", args) => self.random(args, at),
            ("none" | "sum" | "zip" | "fill", args) => self
                .check_arity(name, if name == "none" { 2 } else { 1 }, args.len(), at)
                .and(Err(Reported)),
            // Rule 7.2, row 5.
            ("atan", args @ [_, _]) => {
                self.builtin_call(Builtin::Atan2, &[], args, hint, at).map(Into::into)
            }
            ("pow" | "hypot", args) => self.math_call(name, args, hint, at),
            ("discard", _) => self.fail(
                Code::UnknownFunction,
                callee_at,
                "`discard` is not a function",
                "write `discard;`",
            ),
            (_, args) => match Builtin::named(name) {
                Some(builtin) => {
                    self.builtin_call(builtin, &call.type_args, args, hint, at).map(Into::into)
                }
                None => Err(self.unknown(Code::UnknownFunction, name, callee_at)),
            },
        }
    }

    fn unary_builtin(
        &mut self,
        builtin: Builtin,
        operand: Operand,
        at: Origin,
    ) -> Checked<Operand> {
        self.builtin(builtin, &[operand], None, at).map(Into::into)
    }

    fn arithmetic(
        &mut self,
        op: BinaryOp,
        left: Operand,
        right: Operand,
        at: Origin,
    ) -> Checked<Operand> {
        self.binary(Operator::Plain(op), left, right, None, at)
    }

    /// An operand that can be used any number of times.
    fn reusable(&mut self, typed: Typed) -> impl Fn(&mut Self) -> Operand + use<'db> {
        let simple = typed.constant
            || std::iter::successors(Some(typed.id), |step| self.f.base(*step)).all(|step| {
                matches!(
                    self.f[step].kind,
                    typeshade_ir::ExprKind::Local(_)
                        | typeshade_ir::ExprKind::Field(..)
                        | typeshade_ir::ExprKind::Swizzle(..)
                )
            }) && self.f.root(typed.id).is_some();
        let id = match self.replaceable(typed) {
            Some(value) => {
                self.f.constant(&value, &self.ty(typed.id).clone(), self.f[typed.id].origin)
            }
            None if simple => typed.id,
            None => self.keep("_base", typed.id, Access::Shared),
        };
        move |this| Typed { id: this.f.duplicate(id), ..typed }.into()
    }

    pub(super) fn math_call(
        &mut self,
        name: &str,
        args: &[syntax::ExprId],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Operand> {
        let operands = match name {
            "random" => {
                return self.fail(
                    Code::Arity,
                    at,
                    "`Math.random()` has no seed, and a shader keeps no state",
                    "use `random(seed)`, or import \"typeshade/random\"",
                );
            }
            "fround" if args.len() == 1 => {
                return self.cast(args[0], Scalar::F32, at).map(Into::into);
            }
            _ => self.operands(args)?,
        };
        let wanted = match name {
            "min" | "max" => operands.len().max(2),
            "hypot" => operands.len().clamp(2, 4),
            "pow" | "atan2" | "imul" => 2,
            _ => 1,
        };
        self.check_arity(name, wanted, operands.len(), at)?;
        let (x, hint) = (operands[0], hint.and_then(Type::scalar));
        match name {
            "pow" => self.power(x, operands[1], at),
            "imul" => {
                let factors = self.peers(&operands, Demands::INTEGER, hint, at)?;
                self.arithmetic(BinaryOp::Multiply, factors[0].into(), factors[1].into(), at)
            }
            "clz32" => self.unary_builtin(Builtin::CountLeadingZeros, x, at),
            // Rule 9.4: unlike WGSL's `round`, it takes halves up.
            "round" => self.builtin(Builtin::RoundHalfUp, &operands, hint, at).map(Into::into),
            "hypot" => {
                let sides = self.peers(&operands, Demands::FLOAT, Some(Scalar::F32), at)?;
                let lane = self
                    .ty(sides[0].id)
                    .scalar()
                    .filter(|lane| lane.is_float())
                    .unwrap_or(Scalar::F32);
                let sides: Vec<_> = sides
                    .into_iter()
                    .map(|side| self.coerce(side.into(), &Type::Scalar(lane)))
                    .collect::<Checked<_>>()?;
                let vector = self.construct(Type::Vector(sides.len() as u8, lane), &sides, at);
                self.unary_builtin(Builtin::Length, vector.into(), at)
            }
            "min" | "max" => {
                let (builtin, lane) = (
                    Builtin::named(name).ok_or(Reported)?,
                    operands.iter().find_map(|operand| self.lane_of(*operand)),
                );
                operands[1..].iter().try_fold(x, |best, next| {
                    self.builtin(builtin, &[best, *next], lane.or(hint), at).map(Into::into)
                })
            }
            _ => self
                .builtin(Builtin::named(name).ok_or(Reported)?, &operands, hint, at)
                .map(Into::into),
        }
    }

    /// Rule 7.2, row 4. A small constant whole exponent multiplies.
    pub(super) fn power(
        &mut self,
        base: Operand,
        exponent: Operand,
        at: Origin,
    ) -> Checked<Operand> {
        let whole = match exponent {
            Operand::Number(number) => Some(number.written.value()),
            Operand::Typed(typed) => self
                .replaceable(typed)
                .and_then(|value| value.literal())
                .filter(|literal| literal.scalar().is_float())
                .map(|literal| literal.to_f64()),
        };
        let is_even = whole.is_some_and(|whole| whole % 2.0 == 0.0);
        let whole =
            whole.filter(|whole| whole.fract() == 0.0 && whole.abs() <= MULTIPLIED_EXPONENT);
        let mut both = self.peers(&[base, exponent], Demands::FLOAT, Some(Scalar::F32), at)?;
        let ty = self.ty(both[0].id).clone();
        if matches!((exponent, &ty), (Operand::Number(_), Type::Vector(..))) {
            both[1] = self.splat(both[1], &ty);
        }
        let Some(whole) = whole.filter(|_| ty.lanes().is_some_and(|(_, lane)| lane.is_float()))
        else {
            // The CPU's routine is slower for a negative base.
            let base = both[0].into();
            let base = if is_even { self.unary_builtin(Builtin::Abs, base, at)? } else { base };
            return self.builtin(Builtin::Pow, &[base, both[1].into()], None, at).map(Into::into);
        };
        let product = self.multiplied(both[0], whole.abs() as u32, at)?;
        if whole < 0.0 {
            self.arithmetic(BinaryOp::Divide, number(1.0, at), product, at)
        } else {
            Ok(product)
        }
    }

    /// A whole power by squaring.
    fn multiplied(&mut self, base: Typed, exponent: u32, at: Origin) -> Checked<Operand> {
        if exponent == 1 {
            return Ok(base.into());
        }
        let ty = self.ty(base.id).clone();
        let base = self.reusable(base);
        if exponent == 0 {
            return Ok(self.filled(&ty, 1.0, at).into());
        }
        let (a, b, c) = (base(self), base(self), base(self));
        let square = self
            .arithmetic(BinaryOp::Multiply, a, b, at)
            .and_then(|square| self.concrete(square))?;
        let even = self.multiplied(square, exponent / 2, at)?;
        if exponent % 2 == 1 { self.arithmetic(BinaryOp::Multiply, even, c, at) } else { Ok(even) }
    }

    /// Calls the hash that the prelude has for the seed's type.
    fn random(&mut self, args: &[syntax::ExprId], at: Origin) -> Checked<Operand> {
        self.check_arity("random", 1, args.len(), at)?;
        let seed = self.typed(args[0])?;
        let Some((lanes @ 1..=3, Scalar::F32)) = self.ty(seed.id).lanes() else {
            return self.fail(
                Code::TypeMismatch,
                at,
                format!("`{}` is no seed for `random`", self.ty(seed.id)),
                "pass an `f32`, a `vec2` or a `vec3`",
            );
        };
        let name = format!("random{lanes}");
        let hash = file_scope(self.db, self.cx.world.prelude(self.db))
            .decls
            .iter()
            .find(|decl| *decl.name(self.db) == name);
        self.call(
            Target::function(self.db, *hash.ok_or(Reported)?),
            &[],
            &[Argument::Ready(seed.into())],
            None,
            at,
        )
    }
}
