//! Pure operations, on scalars, on vectors and on lines.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{AbiParam, InstBuilder, Value, types};
use cranelift_module::Module;
use smallvec::{SmallVec, smallvec};
use typeshade_ir::eval::{Machine, Primitive};
use typeshade_ir::{Literal, Scalar};
use typeshade_runtime::stage::Difference;

use super::emitter::Held;
use super::emitter::{Emitter, PLAIN};
use super::value::{Line, Vectors, scalar_type, vector_type};
use crate::routines;
use crate::shape::{Reason, Shape, step_of};
use crate::ssa::{Def, Val};

const SIGN: u32 = 1 << 31;

/// The machine of single lanes.
impl Machine for Emitter<'_, '_> {
    type Lane = (Value, Scalar);

    fn constant(&mut self, literal: Literal) -> Self::Lane {
        (self.literal(literal), literal.scalar())
    }

    fn scalar(&self, lane: Self::Lane) -> Scalar {
        lane.1
    }

    fn apply(&mut self, op: Primitive, operands: &[Self::Lane]) -> Self::Lane {
        let scalar = operands[usize::from(op == Primitive::Select)].1;
        let values: Vectors = operands.iter().map(|lane| lane.0).collect();
        (self.instruction(op, scalar, &values), op.result(scalar))
    }
}

impl Emitter<'_, '_> {
    pub(super) fn pure(&mut self, val: Val) {
        let def = &self.unit.lanes[val].def;
        let all_uniform =
            def.operands().iter().all(|operand| self.shape(*operand) == Shape::Uniform);
        let held: Held = match self.shape(val) {
            Shape::Uniform if all_uniform => smallvec![self.on_scalars(def)],
            Shape::Uniform | Shape::Linear(_) => {
                // Only hopeful code has anything to test here.
                let (first, tests) = self.on_lines(def);
                self.hope_for(&tests);
                smallvec![first]
            }
            Shape::Likely(_) => {
                let (first, tests) = self.on_lines(def);
                let holds =
                    tests.into_iter().reduce(|all, test| self.builder.ins().band(all, test));
                let holds = holds.unwrap_or_else(|| self.builder.ins().iconst(types::I8, 1));
                [first, holds].into_iter().chain(self.on_vectors(def)).collect()
            }
            Shape::Varying => self.on_vectors(def).into_iter().collect(),
        };
        self.define(val, &held);
    }

    /// The type that decides which instruction an operation is.
    fn operand_type(&self, op: Primitive, operands: &[Val]) -> Scalar {
        self.scalar_of(operands[usize::from(op == Primitive::Select)])
    }

    fn on_scalars(&mut self, def: &Def) -> Value {
        let values: Vectors = def.operands().iter().map(|val| self.first_lane(*val)).collect();
        match def {
            Def::Op(op @ Primitive::Routine(_), operands) => {
                let inputs: SmallVec<[_; 2]> =
                    values.iter().map(|value| smallvec![*value]).collect();
                self.routine(*op, self.operand_type(*op, operands), &inputs)[0]
            }
            Def::Op(op, operands) => {
                self.instruction(*op, self.operand_type(*op, operands), &values)
            }
            Def::Half(_, half) => {
                let bits = self.cast(values[0], types::I64);
                let lowered = self.builder.ins().ushr_imm_u(bits, 32 * i64::from(*half));
                self.builder.ins().ireduce(types::I32, lowered)
            }
            _ => {
                let [low, high] =
                    [0, 1].map(|half| self.builder.ins().uextend(types::I64, values[half]));
                let raised = self.builder.ins().ishl_imm_u(high, 32);
                let bits = self.builder.ins().bor(low, raised);
                self.cast(bits, types::F64)
            }
        }
    }

    /// An operation on scalars, or on one vector of each operand.
    fn instruction(&mut self, op: Primitive, scalar: Scalar, operands: &[Value]) -> Value {
        let a = operands[0];
        let b = operands[operands.len() - 1];
        let is_vector = self.builder.func.dfg.value_type(a).is_vector();
        let result = if is_vector { vector_type } else { scalar_type }(op.result(scalar));
        let float = scalar.is_float();
        let signed = scalar == Scalar::I32;
        if let (Primitive::Least | Primitive::Greatest, true) = (op, float) {
            let picks = self.instruction(
                Primitive::Less,
                scalar,
                &if op == Primitive::Least { [a, b] } else { [b, a] },
            );
            let picks = if is_vector { self.cast(picks, result) } else { picks };
            return if is_vector {
                self.builder.ins().bitselect(picks, a, b)
            } else {
                self.builder.ins().select(picks, a, b)
            };
        }
        if let (Primitive::Abs | Primitive::Negate, Scalar::F32, true) = (op, scalar, is_vector) {
            // Cranelift would build these constants afresh at each use.
            let bits =
                self.vector_constant(result, [if op == Primitive::Abs { !SIGN } else { SIGN }; 4]);
            return if op == Primitive::Abs {
                self.builder.ins().band(a, bits)
            } else {
                self.builder.ins().bxor(a, bits)
            };
        }
        let order = |condition: IntCC| if signed { condition } else { condition.unsigned() };
        let ins = self.builder.ins();
        match op {
            Primitive::Add if float => ins.fadd(a, b),
            Primitive::Subtract if float => ins.fsub(a, b),
            Primitive::Multiply if float => ins.fmul(a, b),
            Primitive::Divide if float => ins.fdiv(a, b),
            Primitive::Negate if float => ins.fneg(a),
            Primitive::Abs if float => ins.fabs(a),
            Primitive::Equal if float => ins.fcmp(FloatCC::Equal, a, b),
            Primitive::NotEqual if float => ins.fcmp(FloatCC::NotEqual, a, b),
            Primitive::Less if float => ins.fcmp(FloatCC::LessThan, a, b),
            Primitive::LessEqual if float => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            Primitive::Sqrt => ins.sqrt(a),
            Primitive::Floor => ins.floor(a),
            Primitive::Ceil => ins.ceil(a),
            Primitive::Trunc => ins.trunc(a),
            Primitive::Round => ins.nearest(a),
            Primitive::Divide if signed => ins.sdiv(a, b),
            Primitive::ShiftRight if signed => ins.sshr(a, b),
            Primitive::Least if signed => ins.smin(a, b),
            Primitive::Greatest if signed => ins.smax(a, b),
            Primitive::Add => ins.iadd(a, b),
            Primitive::Subtract => ins.isub(a, b),
            Primitive::Multiply => ins.imul(a, b),
            Primitive::Divide => ins.udiv(a, b),
            Primitive::Negate => ins.ineg(a),
            Primitive::Abs => ins.iabs(a),
            Primitive::ShiftLeft => ins.ishl(a, b),
            Primitive::ShiftRight => ins.ushr(a, b),
            Primitive::Least => ins.umin(a, b),
            Primitive::Greatest => ins.umax(a, b),
            Primitive::And => ins.band(a, b),
            Primitive::Or => ins.bor(a, b),
            Primitive::Xor => ins.bxor(a, b),
            Primitive::Not if result == types::I8 => ins.icmp_imm_u(IntCC::Equal, a, 0),
            Primitive::Not => ins.bnot(a),
            Primitive::Equal => ins.icmp(IntCC::Equal, a, b),
            Primitive::NotEqual => ins.icmp(IntCC::NotEqual, a, b),
            Primitive::Less => ins.icmp(order(IntCC::SignedLessThan), a, b),
            Primitive::LessEqual => ins.icmp(order(IntCC::SignedLessThanOrEqual), a, b),
            Primitive::Select => ins.select(a, operands[1], b),
            Primitive::Convert(Scalar::I32) => ins.fcvt_to_sint_sat(result, a),
            Primitive::Convert(Scalar::U32) => ins.fcvt_to_uint_sat(result, a),
            Primitive::Convert(_) => match scalar {
                Scalar::F32 => ins.fpromote(result, a),
                Scalar::F64 => ins.fdemote(result, a),
                Scalar::I32 => ins.fcvt_from_sint(result, a),
                _ => ins.fcvt_from_uint(result, a),
            },
            Primitive::Bitcast(_) => self.cast(a, result),
            Primitive::Routine(_) => unreachable!("a routine is called"),
        }
    }

    fn on_vectors(&mut self, def: &Def) -> Vectors {
        let mut inputs: SmallVec<[_; 3]> =
            def.operands().iter().map(|val| self.vectors(*val)).collect();
        let (op, operands) = match def {
            Def::Op(op, operands) => (*op, operands),
            Def::Half(_, half) => {
                return self.narrow(&inputs[0], [0, 2, 4, 6].map(|word| word + half), Scalar::U32);
            }
            _ => {
                let pairs = inputs[0].iter().zip(&inputs[1]);
                let both = |(low, high): (&Value, &Value)| {
                    [[0, 4, 1, 5], [2, 6, 3, 7]]
                        .map(|order| self.shuffle([*low, *high], order, types::F64X2))
                };
                return pairs.flat_map(both).collect();
            }
        };
        let scalar = self.operand_type(op, operands);
        match (op, scalar) {
            (Primitive::Select, _) => return self.blend(&inputs[0], &inputs[1], &inputs[2]),
            (Primitive::ShiftLeft | Primitive::ShiftRight, _)
                if self.shape(operands[1]) == Shape::Uniform =>
            {
                inputs[1] = smallvec![self.first_lane(operands[1]); inputs[0].len()];
            }
            (Primitive::Convert(Scalar::F32), Scalar::F64) => {
                let halves: Vectors =
                    inputs[0].iter().map(|pair| self.builder.ins().fvdemote(*pair)).collect();
                return self.narrow(&halves, [0, 1, 4, 5], Scalar::F32);
            }
            (Primitive::Convert(Scalar::F64), Scalar::F32) => {
                let both = |vector: &Value| {
                    let high = self.shuffle([*vector; 2], [2, 3, 2, 3], types::F32X4);
                    [*vector, high].map(|half| self.builder.ins().fvpromote_low(half))
                };
                return inputs[0].iter().flat_map(both).collect();
            }
            _ if routines::address(op, scalar, self.width).is_some() => {
                return self.routine(op, scalar, &inputs);
            }
            _ => {}
        }
        let vector = |at: usize| {
            let operands: Vectors = inputs.iter().map(|vectors| vectors[at]).collect();
            self.instruction(op, scalar, &operands)
        };
        let results: Vectors = (0..inputs[0].len()).map(vector).collect();
        match (scalar, op.result(scalar)) {
            (Scalar::F64, Scalar::Bool) => self.narrow(&results, [0, 2, 4, 6], Scalar::Bool),
            _ => results,
        }
    }

    /// Makes one vector of each two.
    fn narrow(&mut self, vectors: &[Value], words: [u8; 4], to: Scalar) -> Vectors {
        vectors
            .chunks(2)
            .map(|pair| self.shuffle([pair[0], pair[1]], words, vector_type(to)))
            .collect()
    }

    /// Calls compiled Rust, on scalars or on vectors.
    fn routine(&mut self, op: Primitive, scalar: Scalar, operands: &[Vectors]) -> Vectors {
        let ty = self.builder.func.dfg.value_type(operands[0][0]);
        let result = op.result(scalar);
        let lanes = if ty.is_vector() { self.width.max(routines::NARROWEST) } else { 1 };
        let run = lanes * scalar_type(scalar).bytes();
        let scratch = self.scratch(2 * lanes * 8);
        for (start, vectors) in (0..).step_by(run as usize).zip(operands) {
            // A batch that is too narrow is repeated.
            for (at, vector) in (start..start + run as i32).step_by(16).zip(vectors.iter().cycle())
            {
                self.builder.ins().store(PLAIN, *vector, scratch, at);
            }
        }
        let address = routines::address(op, scalar, lanes).expect("the operation has a routine");
        let signature = *self.routine_signature.get_or_insert_with(|| {
            let mut signature = self.module.make_signature();
            signature.params.push(AbiParam::new(self.pointer));
            self.builder.import_signature(signature)
        });
        let callee = self.builder.ins().iconst(self.pointer, address as *const () as i64);
        self.builder.ins().call_indirect(signature, callee, &[scratch]);
        let (ty, count) = if lanes == 1 {
            (scalar_type(result), 1)
        } else {
            (vector_type(result), self.vector_count(result))
        };
        (0..count).map(|at| self.builder.ins().load(ty, PLAIN, scratch, 16 * at as i32)).collect()
    }

    /// The first lane of a result that is likely to have a step, and the tests that it does.
    fn on_lines(&mut self, def: &Def) -> (Value, SmallVec<[Value; 6]>) {
        let Def::Op(op, operands) = def else { unreachable!("only operations have steps") };
        let op = *op;
        let scalar = self.operand_type(op, operands);
        let lines: SmallVec<[Line; 3]> =
            operands.iter().filter_map(|val| self.line(*val)).collect();
        let steps: SmallVec<[_; 3]> = lines.iter().map(|line| line.step).collect();
        let (_, reason) =
            step_of(self.unit, self.width, op, operands, &steps).expect("the shape has a step");
        let mut tests: SmallVec<[Value; 6]> = lines.iter().filter_map(|line| line.holds).collect();
        let mut firsts: Vectors = lines.iter().map(|line| line.first).collect();
        if op == Primitive::Divide {
            // A divisor is only sure to be safe in lanes that are running, and when its step holds.
            let one = self.word(1);
            let positive = self.instruction(Primitive::Greatest, scalar, &[firsts[1], one]);
            tests.push(self.builder.ins().icmp(IntCC::Equal, positive, firsts[1]));
            firsts[1] = positive;
        }
        let first = self.instruction(op, scalar, &firsts);
        match reason {
            Reason::Algebra => {}
            Reason::Picks(1) => tests.push(firsts[0]),
            Reason::Picks(_) => {
                tests.push(self.instruction(Primitive::Not, Scalar::Bool, &firsts[..1]))
            }
            Reason::Apart(at) => {
                let low = if steps[at] > 0 { firsts[at] } else { self.last_lane(lines[at]) };
                let distance = self.builder.ins().isub(firsts[1 - at], low);
                let span = steps[at].unsigned_abs() * (self.width - 1);
                tests.push(self.builder.ins().icmp_imm_u(
                    IntCC::UnsignedGreaterThan,
                    distance,
                    i64::from(span),
                ));
            }
            Reason::Monotonic(at) | Reason::Passes(at) => {
                let mut lasts = firsts.clone();
                lasts[at] = self.last_lane(lines[at]);
                let last = self.instruction(op, scalar, &lasts);
                let mut agreeing: SmallVec<[_; 2]> = match reason {
                    Reason::Monotonic(_) => smallvec![(first, last)],
                    _ if op == Primitive::And => {
                        smallvec![(self.last_lane(Line { first, ..lines[at] }), last)]
                    }
                    _ => smallvec![(first, firsts[at]), (last, lasts[at])],
                };
                if op == Primitive::And {
                    let above = self.builder.ins().iadd_imm_u(firsts[1], 1);
                    agreeing.push((self.builder.ins().band(above, firsts[1]), self.word(0)));
                }
                tests.extend(
                    agreeing.into_iter().map(|(a, b)| self.builder.ins().icmp(IntCC::Equal, a, b)),
                );
                let rising =
                    if steps[at] > 0 { [firsts[at], lasts[at]] } else { [lasts[at], firsts[at]] };
                tests.push(self.instruction(Primitive::Less, scalar, &rising));
            }
        }
        (first, tests)
    }

    /// Each vector is one quad. Its differences are zero unless all of it is running.
    pub(super) fn difference(&mut self, difference: Difference, operand: Val, result: Val) {
        let vectors = self.vectors(operand);
        let mask = self.mask();
        let running = (!self.is_whole(mask)).then(|| self.expand(mask));
        let quad = |(number, vector): (usize, Value)| {
            let ends =
                [0, 1].map(|end| [0, 1, 2, 3].map(|corner| difference.between(corner)[end] as u8));
            let [to, from] = ends.map(|end| self.shuffle([vector; 2], end, types::F32X4));
            let change = self.builder.ins().fsub(to, from);
            let Some(running) = &running else { return change };
            ends.into_iter().fold(change, |change, end| {
                let is_there = self.shuffle([running[number]; 2], end, types::F32X4);
                self.builder.ins().band(change, is_there)
            })
        };
        let held: Vectors = vectors.into_iter().enumerate().map(quad).collect();
        self.define(result, &held);
    }
}
