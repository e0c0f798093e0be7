//! The signature of a gradient, and what the pass that writes its body must know (Rule 8.25).

use std::sync::Arc;

use typeshade_ir::{self as ir, Passing, Role, StmtKind};

use super::captures::Target;
use super::lowered::{Differentiation, Lowered, Summary};
use super::lowering::Lowering;
use super::query::summary;
use super::unit::{Code, Environment, GradientCode, Unit};
use crate::resolve::joined;
use crate::typed::{Callable, Varied};

impl<'db> Lowering<'db, '_> {
    /// The code of a function that is called or passed, with the variables that it reaches.
    pub fn target_of(&mut self, callable: Callable) -> Option<Target<'db>> {
        match callable {
            Callable::Instance(position) | Callable::Constructor(position) => {
                Some(Target::of_instance(self.callees[position as usize]))
            }
            Callable::Local(function) => self.closure_target(function),
            Callable::Parameter(parameter) => {
                let callback = self.passed_callback(parameter)?;
                let (code, environment) =
                    (callback.unit.code(self.db), callback.unit.environment(self.db));
                Some(Target { code, environment, slots: callback.slots.clone() })
            }
            Callable::Gradient(position) => {
                let gradient = &self.tree.gradients[position as usize];
                let inner = self.target_of(gradient.of)?;
                let code = GradientCode { of: inner.code, varied: gradient.varied.clone() };
                Some(Target { code: Code::Gradient(Box::new(code)), ..inner })
            }
        }
    }

    /// A function that calls the one to differentiate, so that it has the effects of its gradient.
    pub fn gradient_function(
        mut self,
        GradientCode { of, varied }: &GradientCode<'db>,
        environment: &Environment<'db>,
    ) -> Lowered<'db> {
        let (db, at) = (self.db, self.output.origin);
        let inner = Unit::new(db, of, environment);
        let Some(signature) = self.callee(inner, at).map(|callee| &callee.signature) else {
            let failure = summary(db, inner).clone();
            let failure =
                if matches!(failure, Summary::Ready(_)) { Summary::Endless } else { failure };
            return Lowered { calls: self.calls, ..Lowered::without_code(failure) };
        };
        let output = &mut self.output;
        let own = &signature.params[environment.slots.len()..];
        let mut names = varied.names.clone();
        names.extend(own.first().filter(|_| names.is_empty()).map(|first| first.name.clone()));
        let varying = names.iter().filter_map(|name| own.iter().rfind(|param| param.name == *name));
        let varying: Vec<_> = varying.collect();
        let args = signature.params.iter().map(|param| {
            let local = output.add_param(param.name.clone(), param.ty.clone(), param.passing);
            output.local(local, at)
        });
        let args = args.collect();
        let call = output.call(signature, args, at);
        let fills = !varied.outputs.is_empty();
        let result =
            varying.first().filter(|_| !fills).map_or(&signature.result, |param| &param.ty).clone();
        for (param, ty) in varying.iter().zip(&varied.outputs) {
            let name = Varied::output_name(&param.name, |name| {
                output.signature.params.iter().any(|it| it.name == name)
            });
            output.add_param(name, ty.clone(), Passing::Write);
        }
        let zero = output.add(ir::ExprKind::Construct(ir::Args::new()), result.clone(), at);
        output.body = vec![StmtKind::Eval(call).at(at), StmtKind::Return(Some(zero)).at(at)];
        // Only the host can make the arrays in which such a gradient keeps what is overwritten.
        let is_written_memory =
            |param: &ir::Param| param.passing == Passing::Write && !param.ty.is_value();
        let varies_memory = varying.iter().any(|param| !param.ty.is_value());
        if signature.params.iter().any(is_written_memory) || varied.is_on_host && varies_memory {
            output.role = Role::Kernel { workgroup_size: None };
        }
        output.refresh_effects();
        let own = output.signature_mut();
        own.name = joined([&signature.name, "_gradient"]);
        own.source_name = joined(["grad(", &signature.source_name, ")"]);
        own.result = result;
        let gradient = ir::Gradient { of: signature.id, varied: names, fills };
        Lowered {
            differentiation: Some(Box::new(Differentiation::Gradient(gradient))),
            function: Some(Arc::new(self.output.clone())),
            is_sound: true,
            calls: self.calls.clone(),
            ..Lowered::without_code(self.summary())
        }
    }
}
