//! The reference: the front end's IR, walked in TypeScript's order.
//!
//! The tiers all run a kernel function as the steps that one pass cut it into, so they would agree
//! on that pass's mistakes. This shares no pass, driver or memory layout with them, only the
//! meaning of operators and builtins. It knows what generated programs use.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value as Json, json};
use typeshade::ir::{self, *};
use typeshade::runtime::Trap;

/// The statements after which a program is taken never to end. Only shrinking makes such a one.
const MOST_STEPS: u32 = 5_000_000;

/// A variable by its number, and the positions that lead to a part of it.
#[derive(Clone)]
struct Place {
    variable: usize,
    steps: Vec<usize>,
}

/// A place whose indices are evaluated but not checked, each with where it is written.
struct Named {
    start: Place,
    steps: Vec<(i64, Origin)>,
}

/// Why statements did not reach their end.
enum Exit {
    Break(u32),
    Continue(u32),
    Return(Option<Value>),
    Trap(Trap),
    Endless,
}

type Flow<T = ()> = std::result::Result<T, Exit>;

/// The call of one function.
struct Frame<'a> {
    function: &'a Function,
    locals: HashMap<LocalId, Place>,
}

/// An array parameter that is pushed to.
struct List {
    name: Name,
    capacity: usize,
}

/// The first push that did not fit. The run goes on, silently, to see how much room it needs.
struct Overflow {
    variable: usize,
    origin: Origin,
}

struct Machine<'a> {
    module: &'a Module,
    variables: Vec<Value>,
    globals: HashMap<GlobalId, usize>,
    lists: HashMap<usize, List>,
    overflow: Option<Overflow>,
    events: Vec<Json>,
    steps: u32,
}

/// What a host can see of a call of `main`, in the form of [`super::observe`].
pub fn run(module: &Module, input: &Json) -> Result<Json> {
    let function = module.function(*module.exports.get("main").context("there is no `main`")?);
    let mut machine = Machine {
        module,
        variables: Vec::new(),
        globals: HashMap::new(),
        lists: HashMap::new(),
        overflow: None,
        events: Vec::new(),
        steps: 0,
    };
    let mut arguments = Vec::new();
    for (local, param) in function.params.iter().zip(&function.signature.params) {
        let mut value = from_json(&input[param.name.as_str()], &param.ty)
            .with_context(|| format!("the input `{}`", param.name))?;
        if is_pushed_to(function, *local) {
            let list = List { name: param.name.clone(), capacity: value.parts().len() };
            machine.lists.insert(machine.variables.len(), list);
            value = Value::Composite(Vec::new());
        }
        arguments.push(machine.declare(value));
    }
    let outcome = machine.call(function, arguments.clone());
    let trap = match (&outcome, &machine.overflow) {
        (Err(Exit::Endless), _) => bail!("it does not end"),
        (_, Some(Overflow { variable, origin })) => {
            let List { name, capacity } = &machine.lists[variable];
            let needed = outcome.is_ok().then(|| machine.variables[*variable].parts().len() as u32);
            Some(Trap::list_full(name, *capacity as u32, needed, machine.locate(*origin)))
        }
        (Err(Exit::Trap(trap)), _) => Some(trap.clone()),
        _ => None,
    };
    if let Some(trap) = trap {
        return Ok(
            json!({ "trap": format!("{}: {}", trap.location, trap.message), "events": machine.events }),
        );
    }
    let written = function.signature.params.iter().zip(&arguments);
    let outputs: Map<_, _> = written
        .filter(|(param, _)| param.passing == Passing::Write)
        .map(|(param, place)| (param.name.to_string(), to_json(machine.at(place), &param.ty)))
        .collect();
    let result = outcome.ok().flatten().map(|value| to_json(&value, &function.signature.result));
    Ok(json!({ "result": result, "events": machine.events, "outputs": outputs }))
}

fn is_pushed_to(function: &Function, array: LocalId) -> bool {
    let mut pushed = false;
    let mut look = |block: &[Stmt]| {
        walk_statements(block, &mut |stmt| {
            pushed |= matches!(stmt.kind, StmtKind::Push(to, _) if to == array);
        });
    };
    look(&function.body);
    function.walk_exprs(&function.body, &mut |_, expr| {
        if let ExprKind::Sequence(block, _) = &expr.kind {
            look(block);
        }
    });
    pushed
}

fn from_json(json: &Json, ty: &Type) -> Option<Value> {
    let parts = match ty {
        Type::Scalar(scalar) => return Some(Literal::from_f64(*scalar, json.as_f64()?).into()),
        Type::Struct(def) => {
            def.fields.iter().map(|field| from_json(&json[&*field.name], &field.ty)).collect()
        }
        _ => json.as_array()?.iter().map(|item| from_json(item, &ty.part(0)?)).collect(),
    };
    Option::map(parts, Value::Composite)
}

fn to_json(value: &Value, ty: &Type) -> Json {
    match (value, ty) {
        (Value::Scalar(Literal::Bool(flag)), _) => json!(flag),
        (Value::Scalar(lane), _) => lane.as_integer().map_or(json!(lane.to_f64()), Json::from),
        (Value::Composite(parts), Type::Struct(def)) => {
            let fields = def.fields.iter().zip(parts);
            fields.map(|(field, part)| (field.name.to_string(), to_json(part, &field.ty))).collect()
        }
        (Value::Composite(parts), _) => {
            let element = ty.part(0).unwrap_or(Type::Void);
            parts.iter().map(|part| to_json(part, &element)).collect()
        }
    }
}

fn integer(value: &Value) -> i64 {
    value.literal().and_then(Literal::as_integer).expect("an integer")
}

impl<'a> Machine<'a> {
    fn locate(&self, origin: Origin) -> typeshade::Location {
        self.module.sources.locate(origin).unwrap_or_default()
    }

    fn declare(&mut self, value: Value) -> Place {
        self.variables.push(value);
        Place { variable: self.variables.len() - 1, steps: Vec::new() }
    }

    fn at(&self, place: &Place) -> &Value {
        place.steps.iter().fold(&self.variables[place.variable], |whole, at| &whole.parts()[*at])
    }

    fn at_mut(&mut self, place: &Place) -> &mut Value {
        place.steps.iter().fold(&mut self.variables[place.variable], |whole, at| match whole {
            Value::Composite(parts) => &mut parts[*at],
            Value::Scalar(_) => unreachable!("a scalar has no parts"),
        })
    }

    fn call(&mut self, function: &'a Function, arguments: Vec<Place>) -> Flow<Option<Value>> {
        let locals = function.params.iter().copied().zip(arguments).collect();
        match self.block(&mut Frame { function, locals }, &function.body) {
            Ok(()) => Ok(None),
            Err(Exit::Return(result)) => Ok(result),
            Err(stop) => Err(stop),
        }
    }

    fn block(&mut self, frame: &mut Frame<'a>, block: &'a [Stmt]) -> Flow {
        block.iter().try_for_each(|stmt| self.statement(frame, stmt))
    }

    fn statement(&mut self, frame: &mut Frame<'a>, stmt: &'a Stmt) -> Flow {
        match &stmt.kind {
            StmtKind::Let(local, value) => {
                let value = match value {
                    Some(value) => self.value(frame, *value)?,
                    None => Value::zero(&frame.function[*local].ty),
                };
                frame.locals.insert(*local, self.declare(value));
            }
            StmtKind::Assign(target, None, value) => {
                let named = self.name(frame, *target)?;
                let value = self.value(frame, *value)?;
                let place = self.check(named)?;
                *self.at_mut(&place) = value;
            }
            StmtKind::Assign(target, Some(op), value) => {
                let place = self.place(frame, *target)?;
                let old = self.at(&place).clone();
                *self.at_mut(&place) = eval::binary(*op, &old, &self.value(frame, *value)?);
            }
            StmtKind::Eval(value) => _ = self.value(frame, *value)?,
            StmtKind::If(test, then, otherwise) => {
                let arm = if self.holds(frame, Some(*test))? { then } else { otherwise };
                self.block(frame, arm)?;
            }
            StmtKind::Switch(selector, cases) => self.switch(frame, *selector, cases)?,
            StmtKind::Loop(repeat) => self.repeat(frame, repeat)?,
            StmtKind::Block(block) => self.block(frame, block)?,
            StmtKind::Break(skipped) => return Err(Exit::Break(*skipped)),
            StmtKind::Continue(skipped) => return Err(Exit::Continue(*skipped)),
            StmtKind::Return(value) => {
                let result = value.map(|value| self.value(frame, value)).transpose()?;
                return Err(Exit::Return(result));
            }
            StmtKind::Log(_, args) => self.log(frame, args, stmt.origin)?,
            StmtKind::Push(array, value) => {
                let value = self.value(frame, *value)?;
                self.push(frame.locals[array].variable, value, stmt.origin);
            }
            StmtKind::Discard => unreachable!("only a fragment discards"),
        }
        Ok(())
    }

    fn switch(&mut self, frame: &mut Frame<'a>, selector: ExprId, cases: &'a [Case]) -> Flow {
        let selector = self.value(frame, selector)?.literal();
        let is_label = |label: &ExprId| frame.function.as_literal(*label) == selector;
        let labelled = cases.iter().find(|case| case.labels.iter().any(is_label));
        let Some(case) = labelled.or(cases.iter().find(|case| case.default)) else { return Ok(()) };
        match self.block(frame, &case.body) {
            Err(Exit::Break(0)) => Ok(()),
            Err(Exit::Break(skipped)) => Err(Exit::Break(skipped - 1)),
            other => other,
        }
    }

    fn repeat(&mut self, frame: &mut Frame<'a>, repeat: &'a Loop) -> Flow {
        self.block(frame, &repeat.init)?;
        while self.holds(frame, repeat.condition)? {
            self.steps += 1;
            if self.steps > MOST_STEPS {
                return Err(Exit::Endless);
            }
            match self.block(frame, &repeat.body) {
                Ok(()) | Err(Exit::Continue(0)) => {}
                Err(Exit::Break(0)) => break,
                Err(Exit::Break(skipped)) => return Err(Exit::Break(skipped - 1)),
                Err(Exit::Continue(skipped)) => return Err(Exit::Continue(skipped - 1)),
                Err(stop) => return Err(stop),
            }
            self.block(frame, &repeat.update)?;
            if !self.holds(frame, repeat.repeat_if)? {
                break;
            }
        }
        Ok(())
    }

    fn log(&mut self, frame: &mut Frame<'a>, args: &[LogArg], origin: Origin) -> Flow {
        let mut logged = Vec::new();
        for arg in args {
            logged.push(match arg {
                LogArg::Label(text) => json!(&**text),
                LogArg::Value(id) => to_json(&self.value(frame, *id)?, &frame.function[*id].ty),
                _ => unreachable!("generated programs log only labels and values"),
            });
        }
        if self.overflow.is_none() {
            let line = self.locate(origin).line;
            self.events.push(json!({ "args": logged, "line": line, "invocation": null }));
        }
        Ok(())
    }

    fn push(&mut self, variable: usize, value: Value, origin: Origin) {
        let Value::Composite(elements) = &mut self.variables[variable] else {
            unreachable!("only an array is pushed to")
        };
        if self.lists.get(&variable).is_some_and(|list| list.capacity == elements.len()) {
            self.overflow.get_or_insert(Overflow { variable, origin });
        }
        elements.push(value);
    }

    fn holds(&mut self, frame: &mut Frame<'a>, test: Option<ExprId>) -> Flow<bool> {
        test.map_or(Ok(true), |test| Ok(self.value(frame, test)? == Literal::Bool(true).into()))
    }

    fn name(&mut self, frame: &mut Frame<'a>, id: ExprId) -> Flow<Named> {
        let Expr { kind, origin, .. } = &frame.function[id];
        let Some(base) = frame.function.base(id) else {
            let start = match kind {
                ExprKind::Local(local) => frame.locals[local].clone(),
                ExprKind::Global(global) => self.global(global),
                _ => {
                    let value = self.value(frame, id)?;
                    self.declare(value)
                }
            };
            return Ok(Named { start, steps: Vec::new() });
        };
        let mut named = self.name(frame, base)?;
        let position = match *kind {
            ExprKind::Field(_, position) => position.into(),
            ExprKind::Swizzle(_, [lane, ..]) => lane.into(),
            ExprKind::Index(_, index) => integer(&self.value(frame, index)?),
            _ => unreachable!("only these have a base"),
        };
        named.steps.push((position, *origin));
        Ok(named)
    }

    fn global(&mut self, global: &Global) -> Place {
        let variable = *self.globals.entry(global.id).or_insert_with(|| {
            self.variables.push(match &global.kind {
                GlobalKind::Constant(value) | GlobalKind::Private(Some(value)) => value.clone(),
                _ => Value::zero(&global.ty),
            });
            self.variables.len() - 1
        });
        Place { variable, steps: Vec::new() }
    }

    fn check(&self, Named { start: mut place, steps }: Named) -> Flow<Place> {
        for (index, origin) in steps {
            let length = self.at(&place).parts().len() as u32;
            if !(0..length.into()).contains(&index) {
                let trap = Trap::out_of_range(index, length, None, self.locate(origin));
                return Err(Exit::Trap(trap));
            }
            place.steps.push(index as usize);
        }
        Ok(place)
    }

    fn place(&mut self, frame: &mut Frame<'a>, id: ExprId) -> Flow<Place> {
        let named = self.name(frame, id)?;
        self.check(named)
    }

    fn values(&mut self, frame: &mut Frame<'a>, ids: &[ExprId]) -> Flow<Vec<Value>> {
        ids.iter().map(|id| self.value(frame, *id)).collect()
    }

    fn value(&mut self, frame: &mut Frame<'a>, id: ExprId) -> Flow<Value> {
        let Expr { kind, ty, .. } = &frame.function[id];
        Ok(match kind {
            ExprKind::Literal(literal) => (*literal).into(),
            ExprKind::Swizzle(base, lanes) if ty.lane_count() > 1 => {
                let whole = self.value(frame, *base)?;
                let lane = |at: &u8| whole.parts()[usize::from(*at)].clone();
                Value::Composite(lanes[..ty.lane_count()].iter().map(lane).collect())
            }
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Swizzle(..) => {
                let place = self.place(frame, id)?;
                self.at(&place).clone()
            }
            ExprKind::Unary(op, operand) => eval::unary(*op, &self.value(frame, *operand)?),
            ExprKind::Binary(op, left, right) => {
                let left = self.value(frame, *left)?;
                let deciding = Literal::Bool(*op == BinaryOp::LogicalOr).into();
                match op.short_circuits() {
                    true if left == deciding => left,
                    true => self.value(frame, *right)?,
                    false => eval::binary(*op, &left, &self.value(frame, *right)?),
                }
            }
            ExprKind::Conditional(test, then, otherwise) => {
                let arm = if self.holds(frame, Some(*test))? { then } else { otherwise };
                self.value(frame, *arm)?
            }
            ExprKind::Construct(args) => match &self.values(frame, args)?[..] {
                parts if ty.is_value() => eval::construct(ty, parts),
                [length, element] => {
                    Value::Composite(vec![element.clone(); integer(length) as usize])
                }
                _ => Value::Composite(Vec::new()),
            },
            ExprKind::Convert(operand) => eval::convert(&self.value(frame, *operand)?, ty),
            ExprKind::Builtin(ir::Builtin::ArrayLength, args) => {
                let array = self.place(frame, args[0])?;
                eval::convert(&Literal::U32(self.at(&array).parts().len() as u32).into(), ty)
            }
            ExprKind::Builtin(builtin, args) => {
                eval::builtin(*builtin, &self.values(frame, args)?, ty)
            }
            ExprKind::Call(callee, args) => self.invoke(frame, callee, args)?,
            ExprKind::Sequence(block, value) => {
                self.block(frame, block)?;
                self.value(frame, *value)?
            }
            _ => unreachable!("only passes make these"),
        })
    }

    fn invoke(
        &mut self,
        frame: &mut Frame<'a>,
        callee: &Signature,
        args: &[ExprId],
    ) -> Flow<Value> {
        let mut named = Vec::new();
        for (param, arg) in callee.params.iter().zip(args) {
            named.push(match param.passing {
                Passing::Value => {
                    let value = self.value(frame, *arg)?;
                    Named { start: self.declare(value), steps: Vec::new() }
                }
                Passing::Read | Passing::Write => self.name(frame, *arg)?,
            });
        }
        let arguments = named.into_iter().map(|named| self.check(named)).collect::<Flow<_>>()?;
        let result = self.call(self.module.function(callee.id), arguments)?;
        Ok(result.unwrap_or(Value::Composite(Vec::new())))
    }
}
