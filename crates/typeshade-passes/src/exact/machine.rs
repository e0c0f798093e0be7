//! Writes the function of one operation, by the code that gives it its meaning on the CPU.

use std::cell::{OnceCell, RefCell};
use std::sync::{Arc, LazyLock};

use typeshade_ir::eval::{Lanes, Machine, Operators, Primitive, Routine, apply_builtin, narrow};
use typeshade_ir::*;

use super::flatten::flattened;
use crate::compose::{Composer, Term};
use crate::instance::{Instance, Operation, forwarded};
use crate::speller::{Speller, assemble, lanes_of};

/// `cargo xtask library` builds it from `exact.shade.ts`.
pub(super) static LIBRARY: LazyLock<Module> = LazyLock::new(|| {
    let written = Module::parse("exact.ir", include_str!("exact.ir"));
    let mut library = Module::default();
    for function in written.expect("a test reads the library").functions.values() {
        library.insert(flattened(function, &library));
    }
    library
});

/// What holds a double.
const WIDE: Type = Type::Vector(4, Scalar::U32);

/// The functions that have been written, each after those that it calls.
pub(super) struct Expansions {
    fuses: bool,
    written: RefCell<OrderedMap<FuncId, Arc<Function>>>,
}

impl Expansions {
    pub fn new(fuses: bool) -> Expansions {
        Expansions { fuses, written: RefCell::default() }
    }

    pub fn finish(self) -> Vec<Arc<Function>> {
        self.written.into_inner().into_values().collect()
    }

    /// The function to call. The guard, if it is needed, follows the operands.
    pub fn of(&self, instance: &Instance) -> Arc<Signature> {
        self.function(
            instance.name("exact"),
            &instance.operands,
            &instance.result,
            |mut machine, params| {
                let machine = &mut machine;
                let lanes = Vec::from_iter(params.iter().map(|param| lanes_of(*param)));
                let operands =
                    Vec::from_iter(instance.operands.iter().zip(lanes.iter().map(|it| &it[..])));
                let first = lanes[0].iter().copied();
                let result: Lanes<_> = match instance.operation {
                    Operation::Unary(op) => {
                        first.map(|lane| machine.unary_lane(op, lane)).collect()
                    }
                    Operation::Binary(op) => machine.binary(op, operands[0], operands[1]),
                    Operation::Builtin(builtin) => {
                        apply_builtin(machine, builtin, &operands, &instance.result)
                    }
                    _ => {
                        let to = instance.result.scalar().unwrap_or(Scalar::F32);
                        first.map(|lane| machine.convert_lane(lane, to)).collect()
                    }
                };
                assemble(machine.code, instance.result.clone(), &mut result.iter().copied().cycle())
            },
        )
    }

    fn function(
        &self,
        name: String,
        operands: &[Type],
        result: &Type,
        write: impl for<'c> FnOnce(Exactly<'c>, &[Term<'c>]) -> Term<'c>,
    ) -> Arc<Signature> {
        let id = FuncId::generated((&name, operands));
        if let Some(known) = self.written.borrow().get(&id) {
            return known.signature.clone();
        }
        let code = Composer::over(Function::new(id, name, result.clone(), Origin::GENERATED));
        let params = operands.iter().zip(["a", "b", "c", "d"]);
        let params = Vec::from_iter(params.map(|(ty, name)| code.param(name, ty.clone())));
        let locals = &Locals::default();
        let value = write(Exactly { code: &code, locals, expansions: self }, &params).copy();
        code.leave(Some(code.term(value)));
        let function = code.finish();
        if let Some(callee) = forwarded(&function) {
            return callee.clone();
        }
        let function = Arc::new(flattened(&function, &LIBRARY));
        self.written.borrow_mut().entry(id).or_insert(function).signature.clone()
    }
}

/// What is known of the locals of the function that is being written.
#[derive(Default)]
struct Locals {
    guard: OnceCell<LocalId>,
    /// The results of the device's own `fma`.
    fused: RefCell<Vec<LocalId>>,
}

/// The machine whose operations on floats are calls of the library.
#[derive(Clone, Copy)]
pub(super) struct Exactly<'c> {
    pub code: &'c Composer,
    locals: &'c Locals,
    expansions: &'c Expansions,
}

impl<'c> Exactly<'c> {
    fn call(self, callee: &Arc<Signature>, operands: &[Term<'c>]) -> Term<'c> {
        let add =
            || self.code.edit(|function| function.add_param("guard", Type::U32, Passing::Value));
        let guard = (callee.params.len() > operands.len())
            .then(|| self.code.local(*self.locals.guard.get_or_init(add)));
        self.code.bind("step", self.code.call(callee, operands.iter().copied().chain(guard)))
    }

    /// Calls the library's routine for an `f32`, or for a double, by the rest of its name.
    pub fn routine(self, name: &str, operands: &[Term<'c>]) -> Term<'c> {
        let wide = if operands[0].ty() == WIDE { "wide_" } else { "" };
        let id = FuncId::generated(Name::from(format!("exact_{wide}{name}")));
        self.call(&LIBRARY.function(id).signature, operands)
    }

    /// The device's own `fma`. A driver can simplify nothing with the result of another, nor with a
    /// constant that is no power of two, so those are not hidden.
    fn fused(self, operands: &[Term<'c>]) -> Term<'c> {
        let fused = &self.locals.fused;
        let [a, b, c] = [operands[0], operands[1], operands[2]].map(|operand| {
            let is_safe = operand.as_local().is_some_and(|local| fused.borrow().contains(&local))
                || operand.as_literal().is_some_and(|number| number.bits() & 0x7f_ffff != 0);
            if is_safe { operand } else { self.routine("hidden", &[operand]) }
        });
        let result = self.code.bind("step", a.apply(Builtin::Fma, [b, c]));
        fused.borrow_mut().extend(result.as_local());
        result
    }

    /// A loop that takes a step for each row of a table.
    pub fn fold_rows<const N: usize>(
        mut self,
        first: Term<'c>,
        rows: &[[f64; N]],
        mut step: impl FnMut(Term<'c>, [Term<'c>; N]) -> Term<'c>,
    ) -> Term<'c> {
        let code = self.code;
        let terms =
            Vec::from_iter(rows.as_flattened().iter().map(|term| self.number(first, *term)));
        let terms = code.variable(
            "terms",
            code.construct(Type::array(first.ty(), Some(terms.len() as u32)), terms),
        );
        let sum = code.variable("sum", first);
        code.repeat("row", (0, rows.len() as u32, 1), |row| {
            sum.set(step(sum, std::array::from_fn(|at| terms.at(row * N as u32 + at as u32))));
        });
        sum
    }

    fn long_routine(mut self, routine: Routine, operands: &[Term<'c>]) -> Term<'c> {
        let name = format!("{routine:?}").to_lowercase();
        match routine {
            Routine::Remainder | Routine::Ldexp | Routine::Fraction | Routine::Exponent => {
                self.routine(&name, operands)
            }
            Routine::ToHalf => {
                let half = narrow::fit(&mut self, operands[0], Narrow::F16);
                let bits = narrow::to_bits(&mut self, half, Narrow::F16);
                self.apply(Primitive::Bitcast(Scalar::F32), &[bits])
            }
            Routine::FromHalf => {
                let bits = self.apply(Primitive::Bitcast(Scalar::U32), operands);
                let value = narrow::from_bits(&mut self, bits, Narrow::F16);
                self.apply(Primitive::Bitcast(self.scalar(operands[0])), &[value])
            }
            _ => {
                let types = vec![Type::F32; operands.len()];
                let callee = self.expansions.function(
                    format!("exact_{name}"),
                    &types,
                    &Type::F32,
                    |mut machine, params| {
                        let operands = [params[0], params[params.len() - 1]];
                        let result = routine.in_full(&mut machine, operands, |machine, x| {
                            machine.in_doubles(routine, x)
                        });
                        result.expect("any other routine on floats has that form")
                    },
                );
                self.call(&callee, operands)
            }
        }
    }
}

impl<'c> Machine for Exactly<'c> {
    type Lane = Term<'c>;

    fn constant(&mut self, literal: Literal) -> Term<'c> {
        let Literal::F64(double) = literal else { return self.code.literal(literal) };
        let bits = double.to_bits();
        let digits = 1 << 63 | bits << 11;
        let words = match double.is_normal() {
            true => [
                digits as u32,
                (digits >> 32) as u32,
                ((bits >> 52 & 0x7ff) as u32).wrapping_sub(1023),
                (double.signum() as f32).to_bits(),
            ],
            false => [0, 0, 0, (double as f32).to_bits()],
        };
        self.code.construct(WIDE, words.map(|word| self.code.uint(word)))
    }

    fn scalar(&self, lane: Term<'c>) -> Scalar {
        if lane.ty() == WIDE { Scalar::F64 } else { Speller(self.code).scalar(lane) }
    }

    fn apply(&mut self, op: Primitive, operands: &[Term<'c>]) -> Term<'c> {
        use Primitive::*;
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let from = self.scalar(first);
        let fuses = self.expansions.fuses && from == Scalar::F32;
        let name = match op {
            Routine(routine) => return self.long_routine(routine, operands),
            Bitcast(to) | Convert(to) if to == from => return first,
            Convert(Scalar::F64) => "wide_from_f32".to_owned(),
            Convert(to) if from.is_float() => format!("to_{}", to.name()),
            Convert(_) => format!("from_{}", from.name()),
            _ if !from.is_float() || matches!(op, Bitcast(_)) => {
                return self.code.bind("step", Speller(self.code).apply(op, operands));
            }
            Least | Greatest => {
                let is_first =
                    self.apply(Less, &if op == Least { [first, last] } else { [last, first] });
                return self.apply(Select, &[is_first, first, last]);
            }
            NotEqual => return !self.apply(Equal, operands),
            LessEqual => "less_equal".to_owned(),
            MultiplyAdd if fuses => return self.fused(operands),
            Divide | Sqrt if fuses => format!("fused_{op:?}").to_lowercase(),
            MultiplyAdd => "multiply_add".to_owned(),
            _ => format!("{op:?}").to_lowercase(),
        };
        self.routine(&name, operands)
    }

    fn fold_terms(
        &mut self,
        first: Term<'c>,
        terms: &[f64],
        mut step: impl FnMut(&mut Self, Term<'c>, Term<'c>) -> Term<'c>,
    ) -> Term<'c> {
        if self.expansions.fuses && first.ty() == Type::F32 {
            return terms.iter().fold(first, |sum, term| {
                let term = self.number(first, *term);
                step(self, sum, term)
            });
        }
        self.fold_rows(first, terms.as_chunks().0, |sum, [term]| step(self, sum, term))
    }

    fn seldom<const N: usize>(
        &mut self,
        condition: Term<'c>,
        lanes: [Term<'c>; N],
        replacements: impl FnOnce(&mut Self) -> [Term<'c>; N],
    ) -> [Term<'c>; N] {
        let code = self.code;
        let variables = lanes.map(|lane| code.variable("either", lane));
        code.when(condition, || {
            variables.iter().zip(replacements(self)).for_each(|(it, value)| it.set(value))
        });
        variables
    }
}
