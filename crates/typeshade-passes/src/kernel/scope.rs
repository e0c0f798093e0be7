//! The variables that a kernel function can see.

use typeshade_ir::*;

use super::survey::Variable;

/// A kernel function in its module.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

impl<'a> Scope<'a> {
    pub fn global(self, id: GlobalId) -> &'a std::sync::Arc<Global> {
        &self.module.globals[&id].global
    }

    pub fn name(self, variable: Variable) -> Name {
        match variable {
            Variable::Local(local) => {
                match self.function.params.iter().position(|param| *param == local) {
                    Some(position) => self.function.signature.params[position].name.clone(),
                    None => self.function[local].name.clone(),
                }
            }
            Variable::Global(id) => self.global(id).source_name.clone(),
        }
    }

    /// Makes a part of the kernel function pass for the whole in messages and in a debugger.
    pub fn disguise(self, part: &mut Function) {
        part.origin = self.function.origin;
        part.signature_mut().source_name = self.function.signature.source_name.clone();
    }

    pub fn ty(self, variable: Variable) -> &'a Type {
        match variable {
            Variable::Local(local) => &self.function[local].ty,
            Variable::Global(id) => &self.global(id).ty,
        }
    }

    /// Whether a variable is a value of the function's own, and not memory that the host lends.
    pub fn is_own(self, variable: Variable) -> bool {
        match variable {
            Variable::Local(local) => is_own(self.function, local),
            Variable::Global(id) => matches!(self.global(id).kind, GlobalKind::Private(_)),
        }
    }
}

/// Whether a local is a value of the function's own.
pub(super) fn is_own(function: &Function, local: LocalId) -> bool {
    let mut params = function.params.iter().zip(&function.signature.params);
    function[local].ty.is_value()
        && !params.any(|(id, param)| *id == local && param.passing != Passing::Value)
}
