//! Rewrites flat code to compute with doubles wherever it had an `f32`.

use std::f64::consts::PI;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::rules::{apply, number};
use crate::compose::{Composer, Term, struct_type};

pub(super) fn wide(ty: &Type) -> Type {
    match ty {
        _ if !ty.has_floats() => ty.clone(),
        Type::Array(array) => Type::array(wide(&array.element), array.length),
        Type::Struct(def) => {
            let fields =
                def.fields.iter().map(|field| Field::new(field.name.clone(), wide(&field.ty)));
            struct_type(def.name.clone(), fields.collect())
        }
        _ if ty.scalar() == Some(Scalar::F32) => ty.with_scalar(Scalar::F64),
        _ => ty.clone(),
    }
}

/// A value as one of a type with the same shape.
pub(super) fn fitted<'a>(code: &'a Composer, value: Term<'a>, ty: &Type) -> Term<'a> {
    match ty.lanes() {
        _ if value.ty() == *ty || !ty.is_value() => value,
        Some((_, lane)) => value.convert(lane),
        None => {
            let parts = (0..).zip(ty.parts()).map(|(at, part)| fitted(code, value.part(at), &part));
            code.construct(ty.clone(), parts.collect::<Vec<_>>())
        }
    }
}

/// `copies` stand for parameters. Stores to module variables are left out, as are logs.
pub(super) fn widen<'a>(code: &'a Composer, copies: FxHashMap<LocalId, Term<'a>>, body: Block) {
    let widener = Widener { code, copies };
    walk_statements(&body, &mut |stmt| {
        if let StmtKind::Let(local, _) = stmt.kind {
            code.edit(|function| function[local].ty = wide(&function[local].ty));
        }
    });
    code.rewrite(body, &mut |mut stmt| {
        match &mut stmt.kind {
            StmtKind::Log(..) => return,
            StmtKind::Assign(place, ..)
                if code.edit(|it| matches!(it.root(*place), Some(Root::Global(_)))) =>
            {
                return;
            }
            StmtKind::Push(list, _) => {
                *list = widener.copies.get(list).and_then(|it| it.as_local()).unwrap_or(*list)
            }
            _ => {}
        }
        stmt.kind.for_each_expr_mut(|id| *id = widener.value(*id).copy());
        code.extend([stmt]);
    });
}

struct Widener<'a> {
    code: &'a Composer,
    copies: FxHashMap<LocalId, Term<'a>>,
}

impl<'a> Widener<'a> {
    fn value(&self, id: ExprId) -> Term<'a> {
        fitted(self.code, with_stack(|| self.expr(id)), &wide(&self.code.term(id).ty()))
    }

    /// It is narrow if it lies in memory that was not copied, or only an `f32` can give it.
    fn expr(&self, id: ExprId) -> Term<'a> {
        let code = self.code;
        let Expr { mut kind, ty, origin } = code.edit(|function| function[id].clone());
        let node = |kind, ty| code.term(code.edit(|function| function.add(kind, ty, origin)));
        let is_narrow = |ty: &Type| ty.scalar().and_then(Scalar::narrow).is_some();
        let stays_narrow = match &kind {
            ExprKind::Local(local) => {
                return self.copies.get(local).copied().unwrap_or_else(|| code.local(*local));
            }
            &ExprKind::Field(base, field) => return self.expr(base).part(field),
            &ExprKind::Index(base, index) => return self.expr(base).at(self.value(index)),
            ExprKind::Builtin(Builtin::ArrayLength, args) => {
                return code.builtin(Builtin::ArrayLength, ty, [self.expr(args[0])]);
            }
            ExprKind::Builtin(builtin, args) => {
                let args: Vec<_> = args.iter().map(|arg| self.value(*arg)).collect();
                let types: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
                return match builtin.result(&types.iter().collect::<Vec<_>>()) {
                    Some(result) => code.builtin(*builtin, result, args),
                    None => self.formula(*builtin, &args).unwrap_or_else(|| {
                        let mut args = args.into_iter();
                        kind.for_each_operand_mut(|operand| {
                            let own = code.term(*operand).ty();
                            *operand =
                                args.next().map_or(*operand, |arg| fitted(code, arg, &own).id());
                        });
                        node(kind, ty)
                    }),
                };
            }
            ExprKind::Convert(operand) => is_narrow(&ty) || is_narrow(&code.term(*operand).ty()),
            kind => matches!(kind, ExprKind::Literal(_) | ExprKind::Global(_)),
        };
        kind.for_each_operand_mut(|operand| {
            let value = self.value(*operand);
            *operand =
                if stays_narrow { fitted(code, value, &code.term(*operand).ty()) } else { value }
                    .id();
        });
        node(kind, if stays_narrow { ty } else { wide(&ty) })
    }

    /// WGSL's definition of a builtin that takes no doubles.
    fn formula(&self, builtin: Builtin, args: &[Term<'a>]) -> Option<Term<'a>> {
        use Builtin::*;
        let code = self.code;
        let x = *args.first()?;
        let n = |value: f64| number(code, &x.ty(), value);
        let lane = |value: f64| number(code, &Type::F64, value);
        let unit = |value: Term<'a>| apply(code, Clamp, [value, n(0.0), n(1.0)]);
        let dot = |one, other| apply(code, Dot, [one, other]);
        Some(match (builtin, args) {
            (Degrees, _) => x * n(180.0 / PI),
            (Radians, _) => x * n(PI / 180.0),
            (InverseSqrt, _) => n(1.0) / apply(code, Sqrt, [x]),
            (QuantizeToF16, _) => x,
            (Saturate, _) => unit(x),
            (Step, &[edge, value]) => value.less(edge).pick(n(0.0), n(1.0)),
            (Fma, &[a, b, c]) => a * b + c,
            (Ldexp, &[_, power]) => x * apply(code, Exp2, [power.convert(Scalar::F64)]),
            (Smoothstep, &[low, high, value]) => {
                let t = unit((value - low) / (high - low));
                t * t * (n(3.0) - t - t)
            }
            (Cross, &[a, b]) => {
                let minor = |at: u32| {
                    a.part(at % 3) * b.part((at + 1) % 3) - a.part((at + 1) % 3) * b.part(at % 3)
                };
                code.construct(x.ty(), [1, 2, 3].map(minor))
            }
            (OuterProduct, &[_, row]) => {
                let (rows, columns) = (x.ty().part_count()?, row.ty().part_count()?);
                let ty = Type::Matrix(columns as u8, rows as u8, Scalar::F64);
                code.construct(ty, (0..columns).map(|at| x * row.part(at)))
            }
            (Reflect, &[_, normal]) => x - lane(2.0) * dot(normal, x) * normal,
            (FaceForward, &[_, ray, normal]) => dot(ray, normal).less(lane(0.0)).pick(x, -x),
            (Refract, &[_, normal, ratio]) => {
                let cosine = dot(normal, x);
                let k = lane(1.0) - ratio * ratio * (lane(1.0) - cosine * cosine);
                k.less(lane(0.0))
                    .pick(n(0.0), ratio * x - (ratio * cosine + apply(code, Sqrt, [k])) * normal)
            }
            _ => return None,
        })
    }
}
