//! A function for each operation on `f64` that the library does not have as it stands.
//!
//! Vectors, matrices and compound builtins are expanded by the code that gives them their meaning
//! on the CPU, so the formulas are the same on every tier.

use std::sync::Arc;

use typeshade_ir::eval::{Lanes, Machine, Operators, Primitive, apply_builtin};
use typeshade_ir::*;

use super::types::{PAIR, Types};
use crate::compose::{Composer, Term};
use crate::instance::{Instance, Operation, forwarded};

impl Instance {
    /// The function to call, and its body unless it is one of the library's. The guard, if it is
    /// needed, follows the operands.
    pub(super) fn expand(&self, types: &mut Types) -> (Arc<Signature>, Option<Function>) {
        let result = types.lower(&self.result);
        let id = FuncId::generated(self);
        let code = Composer::over(Function::new(
            id,
            self.name(types.doubles.prefix()),
            result,
            Origin::GENERATED,
        ));
        let params = self.operands.iter().zip(["a", "b", "c", "d"]);
        let params: Vec<_> = params.map(|(ty, name)| code.param(name, types.lower(ty))).collect();
        let mut machine = Emulator { code: &code, guard: None, types };
        let value = self.value(&mut machine, &params);
        code.leave(Some(value));
        let function = code.finish();
        match forwarded(&function) {
            Some(routine) => (routine.clone(), None),
            None => (function.signature.clone(), Some(function)),
        }
    }

    fn value<'a>(&self, machine: &mut Emulator<'a, '_>, params: &[Term<'a>]) -> Term<'a> {
        match self.operation {
            Operation::Lane => return machine.lane_at(params[0], params[1]),
            Operation::Builtin(Builtin::Bitcast) => {
                return machine.call("words", &[(params[0], Scalar::F64)]);
            }
            _ => {}
        }
        let lanes = params.iter().zip(&self.operands);
        let lanes: Vec<_> = lanes.map(|(param, ty)| machine.lanes(*param, ty)).collect();
        let operands: Vec<_> = self.operands.iter().zip(lanes.iter().map(|l| &l[..])).collect();
        let first = lanes[0].iter().copied();
        let to = self.result.scalar().unwrap_or(Scalar::F64);
        let result: Lanes<_> = match self.operation {
            Operation::Unary(op) => first.map(|lane| machine.unary_lane(op, lane)).collect(),
            Operation::Binary(op) => machine.binary(op, operands[0], operands[1]),
            Operation::Builtin(builtin) => apply_builtin(machine, builtin, &operands, &self.result),
            Operation::Choose => {
                let operands = [operands[2], operands[1], operands[0]];
                apply_builtin(machine, Builtin::Select, &operands, &self.result)
            }
            Operation::Convert => first.map(|lane| machine.convert_lane(lane, to)).collect(),
            Operation::Swizzle(picked) => {
                picked.iter().map(|at| lanes[0][usize::from(*at) % lanes[0].len()]).collect()
            }
            Operation::Construct | Operation::Lane => lanes.iter().flatten().copied().collect(),
        };
        machine.compose(&self.result, &mut result.iter().copied().cycle())
    }
}

/// A lowered expression, with the type that it stands for.
type Lane<'a> = (Term<'a>, Scalar);

struct Emulator<'a, 't> {
    code: &'a Composer,
    guard: Option<Term<'a>>,
    types: &'t mut Types,
}

impl<'a> Emulator<'a, '_> {
    fn lanes(&self, value: Term<'a>, ty: &Type) -> Lanes<Lane<'a>> {
        match *ty {
            Type::Scalar(scalar) => Lanes::from_elem((value, scalar), 1),
            Type::Vector(count, Scalar::F64) if !self.types.is_native() => (0..count.into())
                .map(|lane| self.code.construct(PAIR, [0, 1].map(|at| value.part(at).part(lane))))
                .map(|pair| (pair, Scalar::F64))
                .collect(),
            _ => {
                (0..).zip(ty.parts()).flat_map(|(at, ty)| self.lanes(value.part(at), &ty)).collect()
            }
        }
    }

    fn compose(&mut self, ty: &Type, lanes: &mut dyn Iterator<Item = Lane<'a>>) -> Term<'a> {
        let code = self.code;
        let lowered = self.types.lower(ty);
        if let Type::Scalar(_) = ty {
            return lanes.next().expect("the lanes repeat").0;
        }
        let parts: Vec<_> = ty.parts().map(|part| self.compose(&part, lanes)).collect();
        let (&Type::Vector(count, Scalar::F64), false) = (ty, self.types.is_native()) else {
            return code.construct(lowered, parts);
        };
        let names = ["x", "y", "z", "w"];
        let pairs: Vec<_> =
            parts.iter().zip(names).map(|(pair, name)| code.bind(name, *pair)).collect();
        let plane =
            |at| code.construct(Type::Vector(count, Scalar::F32), pairs.iter().map(|p| p.part(at)));
        code.construct(lowered, [plane(0), plane(1)])
    }

    fn lane_at(&self, vector: Term<'a>, index: Term<'a>) -> Term<'a> {
        if !self.types.is_native() {
            return self.code.construct(PAIR, [0, 1].map(|at| vector.part(at).at(index)));
        }
        (1..vector.ty().part_count().unwrap_or(0)).fold(vector.part(0), |before, lane| {
            before.apply(
                Builtin::Select,
                [vector.part(lane), index.convert(Scalar::U32).at_least(lane)],
            )
        })
    }

    fn call(&mut self, name: &str, operands: &[Lane<'a>]) -> Term<'a> {
        let callee = self.types.doubles.routine(name);
        let code = self.code;
        let guard = (callee.params.len() > operands.len())
            .then(|| *self.guard.get_or_insert_with(|| code.param("guard", Type::U32)));
        code.call(callee, operands.iter().map(|(term, _)| *term).chain(guard))
    }
}

impl<'a> Machine for Emulator<'a, '_> {
    type Lane = Lane<'a>;

    fn double_max_exp(&self) -> i32 {
        if self.types.is_native() { f64::MAX_EXP } else { f32::MAX_EXP }
    }

    fn constant(&mut self, literal: Literal) -> Lane<'a> {
        let ty = Type::Scalar(literal.scalar());
        let value = self.types.value(&literal.into(), &ty);
        let ty = self.types.lower(&ty);
        let id = self.code.edit(|function| function.constant(&value, &ty, Origin::GENERATED));
        (self.code.term(id), literal.scalar())
    }

    fn scalar(&self, (_, scalar): Lane<'a>) -> Scalar {
        scalar
    }

    fn apply(&mut self, op: Primitive, operands: &[Lane<'a>]) -> Lane<'a> {
        use Primitive::*;
        if self.types.is_native()
            && let Some(term) = instruction(op, operands)
        {
            return (term, term.ty().scalar().unwrap_or(Scalar::F64));
        }
        let (name, result) = match (op, operands) {
            (Select, &[condition, then, otherwise]) => {
                return (otherwise.0.apply(Builtin::Select, [then.0, condition.0]), then.1);
            }
            (Convert(Scalar::F64), &[(_, from)]) => (format!("from_{}", from.name()), Scalar::F64),
            (Convert(to), _) => (format!("to_{}", to.name()), to),
            (Equal, _) => ("equal".into(), Scalar::Bool),
            (NotEqual, _) => ("not_equal".into(), Scalar::Bool),
            (Less, _) => ("less".into(), Scalar::Bool),
            (LessEqual, _) => ("less_equal".into(), Scalar::Bool),
            (Routine(routine), _) => (format!("{routine:?}").to_lowercase(), Scalar::F64),
            _ => (format!("{op:?}").to_lowercase(), Scalar::F64),
        };
        (self.call(&name, operands), result)
    }

    fn named(&mut self, name: &str, (term, scalar): Lane<'a>) -> Lane<'a> {
        (self.code.bind(name, term), scalar)
    }
}

/// The operation, if that of a device with doubles will do.
fn instruction<'a>(op: Primitive, operands: &[Lane<'a>]) -> Option<Term<'a>> {
    use Primitive::*;
    let [(a, _), (b, _)] = [*operands.first()?, *operands.last()?];
    Some(match op {
        Multiply => a * b,
        Divide => a / b,
        Negate => -a,
        Equal => a.equals(b),
        NotEqual => a.binary(BinaryOp::NotEqual, b),
        Less => a.less(b),
        LessEqual => a.binary(BinaryOp::LessEqual, b),
        Least => b.apply(Builtin::Select, [a, a.less(b)]),
        Greatest => b.apply(Builtin::Select, [a, a.above(b)]),
        Abs => a.apply(Builtin::Abs, []),
        Sqrt => a.apply(Builtin::Sqrt, []),
        Floor => a.apply(Builtin::Floor, []),
        Ceil => a.apply(Builtin::Ceil, []),
        Convert(to @ (Scalar::F32 | Scalar::F64)) => a.convert(to),
        _ => return None,
    })
}
