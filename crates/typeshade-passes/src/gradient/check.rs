//! Makes each gradient log what it gives beside values of its function in doubles, for a host to
//! take finite differences of.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_console::Value as Logged;
use typeshade_ir::*;

use super::adjoints::{follow, for_each_part};
use super::copies::is_unsized;
use super::flatten::{Calls, flatten};
use super::mentions::Mentions;
use super::pass::{Pass, Wanted, compact};
use super::rules::{apply, number};
use super::widen::{fitted, wide, widen};
use crate::compose::{Composer, Term};

/// The most floats of one parameter that are moved one at a time.
const SINGLES: u32 = 16;
/// The calls of one gradient that each invocation checks.
const CALLS: u32 = 4;
/// Stands for all the floats of a parameter, each moved by a weight of its own.
const TOGETHER: u32 = u32::MAX;
/// Each step, as a share of the float that moves and as an amount.
const STEPS: [(f64, f64); 3] = [(1e-5, 0.0), (1e-8, 0.0), (0.0, 1e-6)];
/// The first label of a sample's event.
const MARK: &str = "\0gradient";

/// What a gradient gave along one direction, and its function's values on either side.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// The gradient, as in `grad(loss)`.
    pub gradient: String,
    /// The parameter that moved.
    pub parameter: String,
    /// How many floats it holds.
    pub floats: u32,
    /// Which of them moved, or `None` if all did.
    pub float: Option<u32>,
    /// The gradient along that direction.
    pub slope: f64,
    /// The size of what went into that: the gradient's largest lane, or the sum of the terms' sizes.
    pub scale: f64,
    /// The function's value, or `None` if it stops a gradient, and so is meant to differ.
    pub value: Option<f64>,
    /// Each step, with the values that far before and after.
    pub sides: Vec<[f64; 3]>,
}

impl Sample {
    /// The sample that the arguments of an event hold, if they do.
    pub fn of(args: &[Logged]) -> Option<Sample> {
        use Logged::{Bool, F64, List, Text, U32};
        let [
            Text(mark),
            Text(gradient),
            Text(parameter),
            U32(floats),
            U32(float),
            F64(slope),
            F64(scale),
            Bool(stops),
            F64(value),
            List(sides),
        ] = args
        else {
            return None;
        };
        let side = |side: &Logged| match side {
            List(side) if let [F64(step), F64(before), F64(after)] = side[..] => {
                Some([step, before, after])
            }
            _ => None,
        };
        (&**mark == MARK).then(|| Sample {
            gradient: gradient.to_string(),
            parameter: parameter.to_string(),
            floats: *floats,
            float: Some(*float).filter(|float| *float != TOGETHER),
            slope: *slope,
            scale: *scale,
            value: (!stops).then_some(*value),
            sides: sides.iter().filter_map(side).collect(),
        })
    }
}

/// Visits each float in a place, with its number.
fn for_each_float<'a>(
    code: &'a Composer,
    place: Term<'a>,
    visit: impl Fn(Term<'a>, Term<'a>),
) -> Term<'a> {
    fn walk<'a>(code: &'a Composer, place: Term<'a>, visit: &dyn Fn(Term<'a>)) {
        match place.ty() {
            Type::Scalar(_) => visit(place),
            ty if is_unsized(&ty) => {
                code.repeat("i", (0, place.length(), 1), |at| walk(code, place.at(at), visit))
            }
            ty => for_each_part(code, &ty, |step| walk(code, follow(place, &[step]), visit)),
        }
    }
    let count = code.variable("count", code.uint(0));
    walk(code, place, &|float| {
        visit(float, count);
        count.update(BinaryOp::Add, 1);
    });
    count
}

/// How far the float with a number moves in a direction.
fn weight<'a>(code: &'a Composer, direction: Term<'a>, float: Term<'a>) -> Term<'a> {
    let n = |value| number(code, &Type::F64, value);
    // Multiples of the golden ratio never fall into a pattern.
    let scattered =
        apply(code, Builtin::Fract, [(float + 1).convert(Scalar::F64) * n(0.618_033_988_75)])
            - n(0.5);
    direction.equals(TOGETHER).pick(scattered, direction.equals(float).convert(Scalar::F64))
}

impl Pass<'_> {
    /// Puts a function that checks each gradient in its place.
    pub(super) fn check(&mut self, gradients: &Wanted) {
        // These hold other gradients, as those were before they checked anything.
        let moved: Vec<_> =
            gradients.iter().map(|(id, gradient)| self.in_doubles(*id, gradient)).collect();
        for ((id, gradient), moved) in gradients.iter().zip(moved) {
            moved.inspect(|moved| self.wrap(*id, gradient, moved));
        }
    }

    fn wrap(&mut self, id: FuncId, gradient: &Gradient, moved: &Arc<Signature>) {
        let mut real = Function::clone(self.module.function(id));
        let (code, _) = Composer::reopen(&real);
        real.signature_mut().id = FuncId::generated(("unchecked", id));
        let of = self.module.function(gradient.of).signature.clone();
        let reached = self.module.reachable([of.id]);
        let stops = reached.iter().any(|function| self.derivatives.stops.contains(&function.id()));
        let varied = gradient.positions(&of);
        let calls =
            Global::generated(format!("checked_{}", id.0), Type::U32, GlobalKind::Private(None));
        self.module.declare(calls.clone(), None, false);

        code.locate(real.origin);
        let params: Vec<_> = real.params.iter().map(|param| code.local(*param)).collect();
        let call_real = || code.call(&real.signature, params.clone());
        code.when(code.global(&calls).at_least(CALLS), || code.leave(Some(call_real())));
        code.global(&calls).update(BinaryOp::Add, 1);
        let n = |value| number(&code, &Type::F64, value);
        let value_at = |which: usize, direction, step| {
            let more = [code.uint(which as u32), direction, step];
            code.call(moved, params[..of.params.len()].iter().copied().chain(more))
        };
        let value = code.bind("value", value_at(0, code.uint(0), n(0.0)));
        let sides = Type::array(Type::Vector(3, Scalar::F64), Some(STEPS.len() as u32));
        // The gradient may write what the function reads, so the function's values come first.
        let measured = varied.iter().enumerate().map(|(which, position)| {
            let floats = for_each_float(&code, params[*position], |_, _| ());
            let seen = code.zeroed("seen", Type::array(sides.clone(), Some(SINGLES + 1)));
            each_direction(&code, floats, |slot, direction| {
                let size = code.variable("size", n(0.0));
                for_each_float(&code, params[*position], |float, at| {
                    let own = fitted(&code, float, &Type::F64) * weight(&code, direction, at);
                    size.set(apply(&code, Builtin::Max, [size, apply(&code, Builtin::Abs, [own])]));
                });
                let steps = STEPS.map(|(share, amount)| {
                    size.equals(n(0.0)).pick(n(1.0), size) * n(share) + n(amount)
                });
                let steps = code.variable(
                    "steps",
                    code.construct(Type::array(Type::F64, Some(steps.len() as u32)), steps),
                );
                code.repeat("step", (0, STEPS.len() as u32, 1), |at| {
                    let side = seen.at(slot).at(at);
                    side.part(0).set(steps.at(at));
                    code.repeat("side", (1, 3, 1), |lane| {
                        let step = lane.equals(1).pick(-steps.at(at), steps.at(at));
                        side.at(lane).set(code.bind("moved", value_at(which, direction, step)));
                    });
                });
            });
            (floats, seen)
        });
        let measured: Vec<_> = measured.collect();
        let result = code.bind("result", call_real());
        for (which, (floats, seen)) in measured.into_iter().enumerate() {
            let given = if gradient.fills { params[of.params.len() + which] } else { result };
            each_direction(&code, floats, |slot, direction| {
                let [slope, sum, largest] =
                    ["slope", "sum", "largest"].map(|name| code.variable(name, n(0.0)));
                for_each_float(&code, given, |float, at| {
                    let (float, weight) =
                        (fitted(&code, float, &Type::F64), weight(&code, direction, at));
                    largest.set(apply(
                        &code,
                        Builtin::Max,
                        [largest, apply(&code, Builtin::Abs, [float])],
                    ));
                    code.when(!weight.equals(n(0.0)), || {
                        slope.update(BinaryOp::Add, float * weight);
                        sum.update(BinaryOp::Add, apply(&code, Builtin::Abs, [float * weight]));
                    });
                });
                let labels = [MARK, &real.signature.source_name, &gradient.varied[which]];
                let scale = direction.equals(TOGETHER).pick(sum, largest);
                let values =
                    [floats, direction, slope, scale, code.boolean(stops), value, seen.at(slot)];
                let values = values.map(|value| LogArg::Value(value.copy()));
                let args =
                    labels.map(|label| LogArg::Label(label.into())).into_iter().chain(values);
                code.push(StmtKind::Log(LogMethod::Debug, args.collect()));
            });
        }
        code.leave(Some(result));
        drop(params);
        self.module.insert(code.finish());
        self.module.insert(real);
    }

    /// The function in doubles. It takes which parameter moves, the direction and the step, and writes nothing.
    fn in_doubles(&mut self, id: FuncId, gradient: &Gradient) -> Option<Arc<Signature>> {
        let of = self.module.function(gradient.of).signature.clone();
        let (varied, gradient) = (gradient.positions(&of), self.module.function(id).clone());
        let id = FuncId::generated(("in doubles", gradient.id()));
        let mut function =
            Function::new(id, format!("{}_in_doubles", of.name), Type::F64, gradient.origin);
        function.role = gradient.role.clone();
        for Param { name, ty, passing } in &of.params {
            let is_memory = *passing != Passing::Value && !ty.is_value();
            function.add_param(
                name.clone(),
                ty.clone(),
                if is_memory { Passing::Read } else { Passing::Value },
            );
        }
        let params = function.params.clone();
        let code = Composer::over(function);
        code.locate(gradient.origin);
        let [which, direction] = ["which", "direction"].map(|name| code.param(name, Type::U32));
        let step = code.param("step", Type::F64);
        let flat = flatten(self, &code, of.id, Calls::AllReplaced)?;
        let Mentions { written, pushed, .. } =
            code.edit(|function| Mentions::of_block(function, &flat.body));
        let body = code.block(|| {
            let mut copies = FxHashMap::default();
            for (position, param) in params.into_iter().enumerate() {
                let (given, ty) = (code.local(param), wide(&of.params[position].ty));
                let moves = varied.iter().position(|varied| *varied == position);
                let copy = match ty.element() {
                    _ if ty.is_value() => code.variable("copy", fitted(&code, given, &ty)),
                    Some(element) if moves.is_some() || written.contains(&param) => {
                        let local =
                            code.edit(|function| function.temporary("copy", ty.clone(), true));
                        let is_list = pushed.contains(&param);
                        match is_list {
                            true => code.push(StmtKind::Let(
                                local,
                                Some(code.construct(ty.clone(), []).copy()),
                            )),
                            false => code.make_array(local, given.length(), None),
                        }
                        code.repeat("i", (0, given.length(), 1), |at| {
                            match fitted(&code, given.at(at), element) {
                                value if is_list => code.push(StmtKind::Push(local, value.copy())),
                                value => code.local(local).at(at).set(value),
                            }
                        });
                        code.local(local)
                    }
                    _ => continue,
                };
                if let Some(own) = moves {
                    let by = code.bind(
                        "by",
                        which.equals(own as u32).pick(step, number(&code, &Type::F64, 0.0)),
                    );
                    for_each_float(&code, copy, |float, at| {
                        float.update(BinaryOp::Add, by * weight(&code, direction, at))
                    });
                }
                copies.insert(param, copy);
            }
            widen(&code, copies, flat.body);
            code.leave(Some(code.local(flat.value)));
        });
        self.module.insert(compact(code, &body));
        Some(self.module.function(id).signature.clone())
    }
}

/// Visits some floats that are spread over all, and then the direction that moves them together.
fn each_direction<'a>(
    code: &'a Composer,
    floats: Term<'a>,
    visit: impl FnOnce(Term<'a>, Term<'a>),
) {
    let singles = code.bind("singles", floats.apply(Builtin::Min, [code.uint(SINGLES)]));
    let count = code.bind("count", singles + floats.above(SINGLES).convert(Scalar::U32));
    code.repeat("slot", (0, count, 1), |slot| {
        let share = slot.convert(Scalar::F64)
            / (singles - 1).apply(Builtin::Max, [code.uint(1)]).convert(Scalar::F64);
        let spread = apply(code, Builtin::Round, [share * (floats - 1).convert(Scalar::F64)])
            .convert(Scalar::U32);
        visit(slot, code.bind("direction", slot.less(singles).pick(spread, code.uint(TOGETHER))));
    });
}
