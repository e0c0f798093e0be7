//! `grad(f)`, `stopGradient` and `@derivative` (Rule 8.25). A pass writes the gradient's body.

use typeshade_diagnostics::Origin;
use typeshade_ir::{Contents, Name, Scalar, Type, with_stack};

use super::frame::{Binding, Frame};
use super::inference::Inference;
use super::target::{
    Arguments, ExprIds, Instantiated, Offer, Operand, Target, TargetCode, mode_of,
};
use crate::faults::{CallFault, Checked, GradientFault, Reported};
use crate::infer::type_scope::TypeScope;
use crate::infer::unknowns::Role;
use crate::resolve::predeclared::Predeclared;
use crate::resolve::{Meaning, Symbol, is_gradient};
use crate::syntax::{self, Call, Decl, ExprKind as Syntax, Param, TypeRef};
use crate::typed::{
    Access, Callable, ExprId, ExprKind, FunctionId, FunctionKind, Gradient, Lane, Leaf, Mode,
    NumberKind, StmtKind, Traits, VariableId, VariableKind, Varied,
};

/// A function with the gradients that are taken of it, the innermost first.
pub struct Differentiated<'db> {
    function: Subject<'db>,
    steps: Vec<Step>,
}

/// The type that each parameter is passed.
type Passed = Vec<(Type, Lane)>;

enum Subject<'db> {
    Target(Box<Target<'db>>),
    /// Whatever the caller passes.
    Parameter(VariableId),
}

struct Step {
    /// None stands for the first parameter.
    names: Vec<Name>,
    /// Whether it fills an array for each.
    fills: bool,
    positions: Vec<usize>,
    origin: Origin,
}

impl Differentiated<'_> {
    /// The position of the parameter whose gradient each further array takes.
    fn filled(&self) -> Vec<usize> {
        let filling = self.steps.iter().filter(|step| step.fills);
        filling.flat_map(|step| step.positions.iter().copied()).collect()
    }

    fn varies(&self, position: usize) -> bool {
        self.steps.iter().any(|step| step.positions.contains(&position))
    }
}

impl<'db> Inference<'db> {
    /// The call of `grad` that an expression is.
    pub fn grad_call(&mut self, expr: syntax::ExprId) -> Option<&'db Call> {
        let Syntax::Call(call) = self.syntax(expr) else { return None };
        (self.predeclared(call.callee) == Some(Predeclared::Grad)).then_some(call)
    }

    /// The gradient that an expression spells or names, if it does.
    pub fn gradient(&mut self, expr: syntax::ExprId) -> Checked<Option<Differentiated<'db>>> {
        match *self.syntax(expr) {
            Syntax::Call(_) if let Some(call) = self.grad_call(expr) => {
                with_stack(|| self.differentiate(call, self.origin(expr))).map(Some)
            }
            Syntax::Local(local) if let Binding::Gradient(value) = self.frame.binding(local) => {
                self.gradient(value)
            }
            Syntax::Name(_) | Syntax::Member(..)
                if let Some(Meaning::Symbol(Symbol::Decl(decl))) = self.meaning(expr)
                    && is_gradient(self.db, decl) =>
            {
                self.declared_gradient(decl).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn declared_gradient(&mut self, decl: Decl<'db>) -> Checked<Differentiated<'db>> {
        if self.defaults.contains(&decl.origin()) {
            return self.fail(decl.origin(), GradientFault::OfItself);
        }
        let frame = Frame::new(self.db, TypeScope::of(self.db, decl, Vec::new()), None);
        let value = frame.body.initializer().ok_or(Reported)?;
        self.defaults.push(decl.origin());
        let gradient = self.in_frame(frame, |this| this.gradient(value));
        self.defaults.pop();
        gradient?.ok_or(Reported)
    }

    pub fn differentiate(&mut self, call: &'db Call, at: Origin) -> Checked<Differentiated<'db>> {
        let Some((&function, names)) = call.args.split_first() else {
            return self.fail(at, GradientFault::NoFunction);
        };
        let mut whole = match (self.gradient(function)?, self.syntax(function)) {
            (Some(inner), _) => inner,
            (None, Syntax::Local(local)) if let Some(own) = self.callback_parameter(*local) => {
                Differentiated { function: Subject::Parameter(own), steps: Vec::new() }
            }
            (None, _) => {
                let target = Box::new(self.function_to_differentiate(function)?);
                Differentiated { function: Subject::Target(target), steps: Vec::new() }
            }
        };
        whole.steps.push(match &whole.function {
            Subject::Target(target) => self.step(target, names, at)?,
            Subject::Parameter(_) if !names.is_empty() => {
                return self.fail(at, GradientFault::NamelessParameters);
            }
            Subject::Parameter(own) => {
                let first = self.offers.get(own).ok_or(Reported)?.params.first();
                let Some(fills) = first.map(|(ty, _)| !ty.is_value()) else {
                    return self.fail(at, GradientFault::NoParameter);
                };
                Step { names: Vec::new(), fills, positions: vec![0], origin: at }
            }
        });
        Ok(whole)
    }

    fn function_to_differentiate(&mut self, function: syntax::ExprId) -> Checked<Target<'db>> {
        let is_method =
            matches!(self.syntax(function), Syntax::Member(..)) && self.meaning(function).is_none();
        if is_method && self.silently(|this| this.callback_target(function, "inline")).is_err() {
            return self.fail(self.origin(function), GradientFault::OfMethod);
        }
        self.callback_target(function, "inline")
    }

    /// The parameters of a function that one `grad` names.
    fn step(
        &mut self,
        target: &Target<'db>,
        names: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<Step> {
        let params = &target.signature.params;
        let values: Vec<_> = (0..params.len())
            .filter(|position| self.cx.function_type(&target.scope, &params[*position]).is_none())
            .collect();
        let Some(&first) = values.first() else { return self.fail(at, GradientFault::NoParameter) };
        let mut positions = Vec::from_iter(names.is_empty().then_some(first));
        for &written in names {
            let at = self.origin(written);
            let Syntax::Text(text) = self.syntax(written) else {
                return self.fail(at, GradientFault::NameNotText);
            };
            let name = Name::new(text);
            match values.iter().find(|position| params[**position].name == name) {
                Some(position) if positions.contains(position) => {
                    return self.fail(at, GradientFault::NamedTwice { name });
                }
                Some(position) => positions.push(*position),
                None => {
                    let names = values.iter().map(|it| params[*it].name.clone()).collect();
                    return self.fail(at, GradientFault::UnknownParameter { name, names });
                }
            }
        }
        let value = positions.iter().find(|it| !self.is_unsized_param(target, &params[**it]));
        if let Some(&value) = value.filter(|_| positions.len() > 1) {
            return self
                .fail(at, GradientFault::SeveralValues { name: params[value].name.clone() });
        }
        let names = positions.iter().map(|position| params[*position].name.clone()).collect();
        Ok(Step { names, fills: value.is_none(), positions, origin: at })
    }

    /// Whether a parameter is written as an array without a size, whatever a call passes for it.
    fn is_unsized_param(&mut self, target: &Target<'db>, param: &Param) -> bool {
        let Some(written) = &param.ty else { return false };
        let mut scope = target.scope.clone();
        let open = target.signature.type_params.iter();
        scope.args.extend(open.map(|open| (open.name.clone(), Type::F32)));
        written.is_nested_list()
            || matches!(self.silently(|this| this.cx.resolve_type(&scope, written)),
                Ok(Type::Array(array)) if array.length.is_none())
    }

    /// A number that varies is a float, however it is written.
    fn make_fraction(&mut self, lane: Lane) {
        if let Lane::Open(unknown) = lane {
            self.unknowns.bring(unknown, Traits::FRACTION);
            self.unknowns.settle(unknown);
        }
    }

    /// Wraps a copy of the function in each gradient. `params` has the types that it is passed.
    fn gradient_copy(
        &mut self,
        steps: Vec<Step>,
        mut copy: Instantiated,
        params: &[(Type, Lane)],
        mut outputs: &[ExprId],
    ) -> Checked<Instantiated> {
        for Step { names, fills, positions, origin } in steps {
            let mut varied =
                Varied { names, outputs: Vec::new(), is_on_host: self.function.is_kernel };
            self.make_fraction(copy.lane);
            copy.result = self.shown(&copy.result, copy.lane);
            if !matches!(copy.result, Type::F32 | Type::F64) {
                return self.fail(origin, GradientFault::NotAFloat { ty: copy.result });
            }
            for (number, position) in positions.into_iter().enumerate() {
                let (ty, lane) = params.get(position).ok_or(Reported)?;
                self.make_fraction(*lane);
                let ty = self.shown(ty, *lane);
                let name = varied.names.get(number).cloned().unwrap_or("the parameter".into());
                if !ty.has_floats() {
                    return self.fail(origin, GradientFault::NothingVaries { name, ty });
                }
                if !fills && ty.contents().contains(Contents::UNSIZED) {
                    return self.fail(origin, GradientFault::HoldsArrays { name });
                }
                match fills.then(|| outputs.split_off_first()).flatten() {
                    Some(list) => varied.outputs.push(self.output_type(*list, &ty)?),
                    None => (copy.result, copy.lane) = (ty, *lane),
                }
            }
            self.tree.gradients.push(Gradient { of: copy.callable, varied });
            copy.callable = Callable::Gradient(self.tree.gradients.len() as u32 - 1);
        }
        Ok(Instantiated { number: None, ..copy })
    }

    /// The type of a list that can take the gradient for another.
    fn output_type(&mut self, list: ExprId, varied: &Type) -> Checked<Type> {
        self.make_fraction(self.tree[list].lane);
        let ty = self.shown(&self.ty(list).clone(), self.tree[list].lane);
        if ty.element() != varied.element() {
            return Err(self.mismatch(list, varied));
        }
        Ok(ty)
    }

    pub fn gradient_call(
        &mut self,
        mut gradient: Differentiated<'db>,
        type_args: &[TypeRef],
        args: &[Operand],
        at: Origin,
    ) -> Checked<ExprId> {
        let filled = gradient.filled();
        let names = self.param_names(&gradient);
        if !filled.is_empty() && args.len() != names.len() {
            let (given, required) = (args.len(), names.len());
            return self.fail(at, CallFault::ArgumentCount { given, required, names });
        }
        let (own, outputs) = args.split_at(args.len() - filled.len());
        let varies = Vec::from_iter((0..names.len()).map(|position| gradient.varies(position)));
        let (copy, mut operands, params) = match &mut gradient.function {
            Subject::Target(target) => self.varied_copy(target, &varies, type_args, own, at)?,
            Subject::Parameter(parameter) => {
                let (operands, Offer { params, result }) = self.offered(*parameter, own, at)?;
                let (ty, lane) = result.unwrap_or((Type::Void, Lane::Fixed));
                (Instantiated::new(Callable::Parameter(*parameter), ty, lane), operands, params)
            }
        };
        let list = |output: &Operand| match *output {
            Operand::Syntax(list) => self.any_expr(list, None),
            Operand::Typed(list) => Ok(list),
        };
        let outputs = outputs.iter().map(list).collect::<Checked<ExprIds>>()?;
        let copy = self.gradient_copy(gradient.steps, copy, &params, &outputs)?;
        operands.extend(outputs.into_iter().map(|list| self.passed(list, Mode::InPlace)));
        let operands = self.tree.add_operands(&operands);
        let kind = ExprKind::Call { callee: copy.callable, has_receiver: false, operands };
        Ok(self.add_open(kind, copy.result, copy.lane, at))
    }

    /// The names of a gradient's parameters.
    fn param_names(&self, gradient: &Differentiated<'db>) -> Vec<Name> {
        let mut names: Vec<Name> = match &gradient.function {
            Subject::Target(target) => {
                target.signature.params.iter().map(|param| param.name.clone()).collect()
            }
            Subject::Parameter(own) => {
                let count = self.offers.get(own).map_or(0, |offer| offer.params.len());
                (1..=count).map(|number| format!("argument{number}").into()).collect()
            }
        };
        for position in gradient.filled() {
            names.push(Varied::output_name(&names[position], |name| {
                names.iter().any(|it| it == name)
            }));
        }
        names
    }

    /// The copy of a function for some arguments, their operands and their types. Unlike another
    /// call it settles them at once, because the gradient has the type of one.
    fn varied_copy(
        &mut self,
        target: &mut Target<'db>,
        varies: &[bool],
        type_args: &[TypeRef],
        args: &[Operand],
        at: Origin,
    ) -> Checked<(Instantiated, ExprIds, Passed)> {
        let mut args = Arguments::from_slice(args);
        let written = target.signature.params.iter().zip(varies);
        for (arg, (param, _)) in args.iter_mut().zip(written).filter(|(_, (_, varies))| **varies) {
            if let Operand::Syntax(list) = *arg
                && self.cx.param_leaf(&target.scope, param) == Leaf::Number
                && self.is_unsized_param(target, param)
            {
                let list = self.any_expr(list, Some(&Type::array(Type::F32, None)))?;
                self.make_fraction(self.tree[list].lane);
                *arg = Operand::Typed(list);
            }
        }
        let mut operands = ExprIds::new();
        for (name, unknown) in self.arguments(target, type_args, &args, &mut operands, at)?.0 {
            self.make_fraction(Lane::Open(unknown));
            self.give_type_arg(target, &name, unknown);
        }
        target.specialisation.caller = self.caller_of(target, &operands);
        let mut params: Vec<_> =
            operands.iter().map(|it| (self.ty(*it).clone(), self.tree[*it].lane)).collect();
        let is_declared = matches!(target.code, TargetCode::Declared(_));
        for (position, kind) in &mut target.specialisation.numbers {
            let position = *position as usize;
            if is_declared {
                let traits = if varies[position] { Traits::FRACTION } else { Traits::empty() };
                let unknown = self.flow_into_new(operands[position], Role::Stored, traits)?;
                *kind = match self.unknowns.settle(unknown) {
                    // The callee could take a loose number for a whole one, and truncate it.
                    NumberKind::Loose if varies[position] => NumberKind::Declared(Scalar::F32),
                    kind => kind,
                };
                params[position] = (Type::Scalar(kind.lane()), Lane::Open(unknown));
            } else if varies[position] {
                *kind = NumberKind::Declared(Scalar::F32);
            }
        }
        let copy = self.float_copy(target, at)?;
        for (position, _) in target.specialisation.numbers.iter().filter(|_| !is_declared) {
            let position = *position as usize;
            self.coerce_to(operands[position], &Type::F32, copy.params[position])?;
            params[position] = (Type::F32, copy.params[position]);
        }
        Ok((copy, operands, params))
    }

    /// The copy of a function in which a result that is just a `number` is a float.
    fn float_copy(&mut self, target: &mut Target<'db>, at: Origin) -> Checked<Instantiated> {
        let number = self.instantiate(target, at)?.number;
        let lane = number.filter(|number| !number.lane.is_float()).map(|_| Scalar::F32);
        self.copy_giving(target, lane, at)
    }

    /// A gradient that is passed as an argument.
    pub fn gradient_callback(
        &mut self,
        gradient: Differentiated<'db>,
        offer: &Offer,
        at: Origin,
    ) -> Checked<Instantiated> {
        if !gradient.filled().is_empty() {
            return self.fail(at, GradientFault::FillingCallback);
        }
        let varied = offer.params.iter().enumerate().filter(|(at, _)| gradient.varies(*at));
        varied.for_each(|(_, (_, lane))| self.make_fraction(*lane));
        let any_result = Offer { params: offer.params.clone(), result: None };
        let copy = match gradient.function {
            Subject::Parameter(own) => self.handed_on(own, &any_result, at)?,
            Subject::Target(mut target) => {
                self.fit_parameters(&mut target, &any_result, at)?;
                let mut copy = self.float_copy(&mut target, at)?;
                copy.params.resize(target.signature.params.len(), Lane::Fixed);
                copy
            }
        };
        let copy = self.gradient_copy(gradient.steps, copy, &offer.params, &[])?;
        self.fit_result(copy, offer, at)
    }

    /// Reads `const slope = grad(f)` as the function that a host calls.
    pub fn gradient_function(&mut self, decl: Decl<'db>) -> Checked<()> {
        let at = decl.origin();
        let gradient = self.declared_gradient(decl)?;
        let Subject::Target(target) = &gradient.function else { return Err(Reported) };
        let is_exported = self.frame.types.names.is_exported(self.db, decl);
        if !self.cx.stands_alone(&target.scope, target.signature) {
            return if is_exported { self.fail(at, GradientFault::NotForHost) } else { Ok(()) };
        }
        let mut params = Vec::new();
        for param in &target.signature.params {
            let ty = self.param_type(target, param, None, &[])?;
            let leaf = self.cx.param_leaf(&target.scope, param);
            let is_number = leaf == Leaf::Number && matches!(ty, Type::Scalar(_));
            let lane = if is_number { Lane::Fixed } else { self.lane_for(&leaf, &ty) };
            params.push((mode_of(param, &ty), ty, lane));
        }
        for position in gradient.filled() {
            params.push(params[position].clone());
        }
        let mut args = Arguments::new();
        for (name, (mode, ty, lane)) in self.param_names(&gradient).into_iter().zip(params) {
            if !ty.is_value() && !ty.contents().contains(Contents::HANDLE) {
                self.tree[FunctionId::MAIN].kind = FunctionKind::Kernel;
                self.function.run_on_host();
            }
            let access = if mode == Mode::Copy { Access::Parameter } else { Access::Fresh };
            let variable = self.add_variable(name, ty, VariableKind::Parameter(mode), access, at);
            self.tree[variable].lane = lane;
            self.function.params.push(variable);
            args.push(Operand::Typed(self.read(variable, at)));
        }
        let call = self.gradient_call(gradient, &[], &args, at)?;
        self.function.result = Some(self.ty(call).clone());
        self.function.result_lane = self.tree[call].lane;
        self.function.has_return = true;
        self.push(StmtKind::Return(Some(call)), at);
        Ok(())
    }

    /// Reads the `@derivative` of the function whose body has just been read.
    pub fn derivative_rule(&mut self, decl: Decl<'db>) -> Checked<()> {
        let Some(decorator) = decl.header(self.db).decorator("derivative") else { return Ok(()) };
        let result = self.function.result.clone().ok_or(Reported)?;
        let own = self.function.params.iter().map(|param| &self.tree[*param]);
        let (mut offered, mut types): (Vec<_>, Vec<_>) =
            own.map(|param| (param.name.clone(), (param.ty.clone(), param.lane))).unzip();
        offered.push("d".into());
        types.push((result, self.function.result_lane));
        // The pass converts a `number`, whose type the body may not have settled.
        let as_float = |(ty, lane): (Type, Lane)| match (ty, lane) {
            (Type::Scalar(own), Lane::Open(_)) if own != Scalar::F64 => (Type::F32, Lane::Fixed),
            (ty, _) => (ty, Lane::Fixed),
        };
        let offer = Offer { params: types.into_iter().map(as_float).collect(), result: None };
        if let Some([rule]) = decorator.args.as_deref() {
            let copy = self.callback(*rule, "derivative", &offer)?;
            self.make_fraction(copy.lane);
            if copy.params.len() == offered.len() {
                self.tree.derivative = Some(copy.callable);
                return Ok(());
            }
        }
        self.fail(decl.at(decorator.node), GradientFault::BadRule { offered })
    }

    /// `stopGradient(x)`.
    pub fn stop_gradient(&mut self, args: &[syntax::ExprId], at: Origin) -> Checked<ExprId> {
        self.check_arity(Gradient::STOP, 1, args.len(), at)?;
        let value = self.typed(args[0])?;
        self.prelude_call(Gradient::STOP, &[value], at)
    }
}
