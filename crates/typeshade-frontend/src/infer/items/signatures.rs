//! The parameters that take functions (Rule 8.18).

use crate::infer::context::Context;
use crate::infer::type_scope::TypeScope;
use crate::syntax::{Param, Signature, TypeKind, TypeRef};
use crate::typed::Leaf;

/// A function type, with the scope that it is written in if that is an alias's.
pub struct FunctionType<'db> {
    pub alias: Option<TypeScope<'db>>,
    pub params: &'db [TypeRef],
    pub result: &'db TypeRef,
    /// The result as the parameter writes it, if an alias takes it as a type argument.
    pub argued_result: Option<&'db TypeRef>,
}

impl<'db> Context<'db> {
    /// The type of a parameter, if it takes a function.
    pub fn function_type(
        &mut self,
        scope: &TypeScope<'db>,
        param: &'db Param,
    ) -> Option<FunctionType<'db>> {
        let own = param.ty.as_ref()?;
        let (alias, written) =
            self.unalias(scope, own).map_or((None, own), |(alias, target)| (Some(alias), target));
        let TypeKind::Function(params, result) = &written.kind else { return None };
        let argued_result = match (&alias, &own.kind, &result.kind) {
            (Some(alias), TypeKind::Named(_, named, args), TypeKind::Named(_, name, _))
                if alias.decl.name(self.db) == named =>
            {
                let type_params = &alias.decl.header(self.db).signature.type_params;
                type_params
                    .iter()
                    .zip(args)
                    .find(|(param, _)| param.name == *name)
                    .map(|(_, arg)| arg)
            }
            _ => None,
        };
        Some(FunctionType { alias, params, result, argued_result })
    }

    /// What the scalars of a parameter mean. One with no type is a `number` if its default is.
    pub fn param_leaf(&mut self, scope: &TypeScope<'db>, param: &Param) -> Leaf {
        match (&param.ty, param.default) {
            (Some(written), _) => self.leaf(scope, written),
            (None, Some(default)) if scope.decl.body(self.db).is_written_number(default) => {
                Leaf::Number
            }
            (None, _) => Leaf::Declared,
        }
    }

    /// Whether a function can be compiled without a call that supplies types or callbacks.
    pub fn stands_alone(&mut self, scope: &TypeScope<'db>, signature: &'db Signature) -> bool {
        signature.type_params.is_empty()
            && signature.params.iter().all(|param| {
                let needs_size = param.ty.as_ref().is_some_and(TypeRef::is_nested_list)
                    && !scope.decl.header(self.db).exported;
                !needs_size && self.function_type(scope, param).is_none()
            })
    }
}
