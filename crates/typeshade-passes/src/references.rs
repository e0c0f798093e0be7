//! The arguments that a target cannot pass as they are (Rule 8.10).

use typeshade_ir::*;

/// The parameters that a copy of a function is made without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unpassable {
    References,
    /// naga stores only to a texture that is named as a global.
    WritableTextures,
    /// Textures and samplers.
    Handles,
}

impl Unpassable {
    #[inline]
    pub fn includes(self, param: &Param) -> bool {
        match self {
            Unpassable::References => param.passing != Passing::Value,
            Unpassable::WritableTextures => param.ty.is_writable_texture(),
            Unpassable::Handles => matches!(param.ty, Type::Texture(_) | Type::Sampler { .. }),
        }
    }

    /// Whether a function can only exist as its specialisations.
    pub fn is_template(self, signature: &Signature) -> bool {
        signature.params.iter().any(|param| self.includes(param) && !param.ty.is_value())
    }

    /// Whether an expression is a call that passes anything but whole, distinct locals for them.
    pub fn is_awkward_call(self, function: &Function, expr: &Expr) -> bool {
        let ExprKind::Call(callee, args) = &expr.kind else { return false };
        let passed = || {
            let args = callee.params.iter().zip(args);
            args.filter(|(param, _)| self.includes(param)).map(|(_, arg)| &function[*arg].kind)
        };
        passed().enumerate().any(|(position, kind)| {
            !matches!(kind, ExprKind::Local(_))
                || passed().take(position).any(|other| other == kind)
        })
    }
}
