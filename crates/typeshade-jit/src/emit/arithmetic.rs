//! Pure operations, on scalars, on vectors and on lines.

use smallvec::{SmallVec, smallvec};
use typeshade_ir::Scalar;
use typeshade_ir::eval::{Machine, Primitive, Routine};
use typeshade_runtime::stage::Difference;

use super::calculator::{Calculator, Piece, type_of};
use super::emitter::{Emitter, Held};
use super::fuser;
use super::value::{Line, Vectors};
use crate::routines;
use crate::shape::{Reason, Shape, step_of};
use crate::ssa::{Def, Val};
use crate::vector::{Callee, Op, Order, Sign, Ty, Value};

type Tests = SmallVec<[Value; 6]>;

impl Emitter<'_, '_> {
    pub(super) fn pure(&mut self, val: Val) {
        let def = &self.unit.lanes[val].def;
        let all_uniform =
            def.operands().iter().all(|operand| self.shape(*operand) == Shape::Uniform);
        let held: Held = match (self.shape(val), def) {
            (_, Def::All(condition)) => smallvec![self.all_lanes(*condition)],
            (Shape::Uniform, _) if all_uniform => self.calculate(def, false),
            (Shape::Uniform | Shape::Linear(_), _) => {
                // Only hopeful code has anything to test here.
                let (first, tests) = self.on_lines(def);
                self.hope_for(&tests);
                smallvec![first]
            }
            (Shape::Likely(_), _) => {
                let (first, tests) = self.on_lines(def);
                let certain = self.code.constant(Ty::Bool, 1);
                let holds = tests
                    .into_iter()
                    .fold(certain, |all, test| self.code.op(Op::And, &[test, all]));
                [first, holds].into_iter().chain(self.calculate(def, true)).collect()
            }
            (Shape::Varying, _) => self.calculate(def, true),
        };
        self.define(val, &held);
    }

    fn all_lanes(&mut self, condition: Val) -> Value {
        if self.shape(condition) == Shape::Uniform {
            return self.first_lane(condition);
        }
        let args = [self.mask_of(condition), self.mask()];
        self.code.op(Op::Compare(Order::Equal), &args)
    }

    fn calculate(&mut self, def: &Def, is_vector: bool) -> Vectors {
        let operand = |val: &Val| {
            let values =
                if is_vector { self.vectors(*val) } else { smallvec![self.first_lane(*val)] };
            Self::pieces(&values, self.scalar_of(*val))
        };
        let inputs: SmallVec<[_; 3]> = def.operands().iter().map(operand).collect();
        if let Def::Op(Primitive::Routine(routine), _) = def {
            return self.routine(*routine, [&inputs[0], &inputs[inputs.len() - 1]], is_vector);
        }
        let mut calculator = Calculator { code: &mut self.code, is_vector };
        let piece = |at: usize| {
            let operands: SmallVec<[_; 3]> = inputs.iter().map(|pieces| pieces[at]).collect();
            match def {
                Def::Op(op, _) => calculator.apply(*op, &operands),
                Def::Half(_, half) => calculator.half(operands[0], *half),
                _ => calculator.join([operands[0], operands[1]]),
            }
        };
        let results: SmallVec<[_; 4]> = (0..inputs[0].len()).map(piece).collect();
        self.joined(&results)
    }

    /// Spells a routine out if it can be, and calls it for a batch with a rare operand.
    fn routine(&mut self, routine: Routine, operands: [&[Piece]; 2], is_vector: bool) -> Vectors {
        let may_inline = operands[0][0].scalar != Scalar::F64;
        let inline = |(x, y): (&Piece, &Piece)| {
            fuser::inline(Calculator { code: &mut self.code, is_vector }, routine, [*x, *y])
        };
        let pairs = operands[0].iter().zip(operands[1]);
        let Some(inlined) =
            may_inline.then(|| pairs.map(inline).collect::<Option<Vec<_>>>()).flatten()
        else {
            return self.call_routine(routine, operands, is_vector);
        };
        let usual = Vec::from_iter(inlined.iter().map(|piece| piece.usual.value()));
        let rare = Vec::from_iter(inlined.iter().filter_map(|piece| Some(piece.is_rare?.value())));
        let any_rare = match rare[..] {
            [] => return usual.into(),
            [only] if !is_vector => only,
            _ => self.any_lane(&rare),
        };
        let is_usual = self.code.op(Op::Not, &[any_rare]);
        let called = |this: &mut Self| this.call_routine(routine, operands, is_vector).into_vec();
        self.usually(&[is_usual], |_| usual, called).into()
    }

    /// Calls compiled Rust, as often as the batch needs.
    fn call_routine(
        &mut self,
        routine: Routine,
        operands: [&[Piece]; 2],
        is_vector: bool,
    ) -> Vectors {
        let scalar = operands[0][0].scalar;
        let lanes = match self.width % routines::WIDEST {
            _ if !is_vector => 1,
            0 => routines::WIDEST,
            _ => routines::NARROWEST,
        };
        let address = routines::address(routine, scalar, lanes) as *const () as usize;
        let run = lanes * if scalar == Scalar::F64 { 8 } else { 4 };
        let count = (run as usize).div_ceil(self.vector_bytes());
        let operands = operands.map(|pieces| self.joined(pieces));
        let starts = (0..).step_by(2 * run as usize).take(operands[0].len().div_ceil(count));
        let scratch = self.scratch(2 * run * starts.clone().count() as u32);
        for (operand, values) in (0..=i32::from(routine.is_binary())).zip(&operands) {
            for (start, values) in starts.clone().zip(values.chunks(count)) {
                // A batch that is too narrow is repeated.
                let values = Vec::from_iter(values.iter().copied().cycle().take(count));
                self.write_row(scratch, start + operand * run as i32, &values);
            }
        }
        let batches = self.code.constant(Ty::ADDRESS, starts.clone().count() as u64);
        self.code.typed(Op::Call(Callee::Routine(address)), Ty::I32, &[scratch, batches]);
        let types = vec![type_of(scalar, is_vector); operands[0].len()];
        let runs = starts.zip(types.chunks(count));
        runs.flat_map(|(start, types)| self.read_row(scratch, start, types)).collect()
    }

    /// The first lane of a result that is likely to have a step, and the tests that it does.
    fn on_lines(&mut self, def: &Def) -> (Value, Tests) {
        let Def::Op(op, operands) = def else { unreachable!("only operations have steps") };
        let op = *op;
        let lines: SmallVec<[Line; 3]> =
            operands.iter().filter_map(|val| self.line(*val)).collect();
        let steps: SmallVec<[_; 3]> = lines.iter().map(|line| line.step).collect();
        let (_, reason) =
            step_of(self.unit, self.width, op, operands, &steps).expect("the shape has a step");
        let mut tests: Tests = lines.iter().filter_map(|line| line.holds).collect();
        let piece = |(line, val): (&Line, &Val)| Piece::of(line.first, self.scalar_of(*val));
        let firsts: SmallVec<[_; 3]> = lines.iter().zip(operands).map(piece).collect();
        let mut first = self.on_scalars().apply(op, &firsts).value();
        let scalar = firsts[0].scalar;
        match reason {
            Reason::Algebra => {}
            Reason::Picks(at) => {
                let picks = lines[0].first;
                tests.push(if at == 1 { picks } else { self.code.op(Op::Not, &[picks]) });
                first = lines[at].first;
            }
            Reason::Abreast => tests.extend([0, 1].map(|at| self.does_not_wrap(lines[at], scalar))),
            Reason::Apart(at) => tests.push(self.avoids(lines[at], lines[1 - at].first, 0)),
            Reason::Passes(at) if op != Primitive::And => {
                let [low, high] = self.ends(lines[at]).map(|end| Piece::of(end, scalar));
                let limit = firsts[1 - at];
                let ordered = if op == Primitive::Least { [high, limit] } else { [limit, low] };
                tests.push(self.on_scalars().apply(Primitive::LessEqual, &ordered).value());
                tests.push(self.does_not_wrap(lines[at], scalar));
                first = lines[at].first;
            }
            Reason::Passes(_) => {
                // The mask has no gaps, and the lanes stay below its top.
                let mask = lines[1].first;
                let above = self.code.with(Op::Add, mask, 1);
                let gaps = self.code.op(Op::And, &[above, mask]);
                tests.push(self.code.with(Op::Compare(Order::Equal), gaps, 0));
                tests.push(self.within(Line { first, ..lines[0] }, 0, above));
            }
            Reason::Monotonic(at) if matches!(op, Primitive::Less | Primitive::LessEqual) => {
                // The answer changes between the other operand and the number above it, or below.
                let changes_above = (op == Primitive::LessEqual) == (at == 0);
                let border = self.code.with(Op::Add, lines[1 - at].first, changes_above.into());
                tests.push(self.avoids(lines[at], border, 1));
                tests.push(self.does_not_wrap(lines[at], scalar));
            }
            Reason::Monotonic(_) => {
                let lasts = [Piece::of(self.last_lane(lines[0]), scalar), firsts[1]];
                let last = self.on_scalars().apply(op, &lasts).value();
                tests.push(self.code.op(Op::Compare(Order::Equal), &[first, last]));
                tests.push(self.does_not_wrap(lines[0], scalar));
                if op == Primitive::Divide && scalar == Scalar::I32 {
                    // The least integer over -1 wraps.
                    tests.push(self.code.with(Op::Compare(Order::NotEqual), lines[1].first, !0));
                }
            }
        }
        (first, tests)
    }

    /// The test that a number is not among those from so far above a line's lowest to its highest.
    fn avoids(&mut self, line: Line, number: Value, above: u32) -> Value {
        let [low, _] = self.ends(line);
        let start = self.code.with(Op::Subtract, number, above.into());
        let distance = self.code.op(Op::Subtract, &[start, low]);
        let span = self.word(self.span(line) - above);
        self.code.op(Op::Compare(Order::Less(Sign::Unsigned)), &[span, distance])
    }

    fn does_not_wrap(&mut self, line: Line, scalar: Scalar) -> Value {
        let (sign, greatest) = if scalar == Scalar::I32 {
            (Sign::Signed, u32::MAX / 2)
        } else {
            (Sign::Unsigned, u32::MAX)
        };
        let [low, _] = self.ends(line);
        self.code.with(
            Op::Compare(Order::LessEqual(sign)),
            low,
            (greatest - self.span(line)).into(),
        )
    }

    /// The differences within a quad are zero unless both their pixels are running.
    pub(super) fn difference(&mut self, difference: Difference, operand: Val, result: Val) {
        let ends =
            [0, 1].map(|end| [0, 1, 2, 3].map(|corner| difference.between(corner)[end] as u8));
        let vectors = self.vectors(operand);
        let mask = self.mask();
        let running = self.expand(mask);
        let is_whole = self.is_whole();
        let [all, none] = [!0, 0].map(|bits| self.code.constant(Ty::Floats, bits));
        let vector = |(vector, running): (Value, Value)| {
            let pair = ends.map(|end| self.code.op(Op::Shuffle(end), &[vector; 2]));
            let change = self.code.op(Op::Subtract, &pair);
            let running = self.code.op(Op::Select, &[running, all, none]);
            ends.into_iter().filter(|_| !is_whole).fold(change, |change, end| {
                let is_there = self.code.op(Op::Shuffle(end), &[running; 2]);
                self.code.op(Op::And, &[change, is_there])
            })
        };
        let held: Vectors = vectors.into_iter().zip(running).map(vector).collect();
        self.define(result, &held);
    }
}
