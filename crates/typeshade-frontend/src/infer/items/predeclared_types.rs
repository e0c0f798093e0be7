//! Resolves the predeclared types that take arguments: vectors, arrays, textures and the like.

use typeshade_diagnostics::Origin;
use typeshade_ir::{
    BuiltinValue, Scalar, TexelAccess, TexelFormat, TextureClass, TextureType, Type,
};

use crate::faults::{Checked, Suggestion, TypeFault};
use crate::infer::context::Context;
use crate::infer::type_scope::TypeScope;
use crate::resolve::Space;
use crate::resolve::predeclared::{self, Numeric};
use crate::syntax::{TypeKind, TypeRef};

impl<'db> Context<'db> {
    pub fn predeclared_type(
        &mut self,
        scope: &TypeScope<'db>,
        name: &str,
        args: &[TypeRef],
        at: Origin,
    ) -> Checked<Type> {
        if let Some(numeric) = Numeric::named(name) {
            return self.with_lane_argument(scope, numeric, args, at);
        }
        if let Some((texture, storage)) = predeclared::texture_type(name) {
            return self.texture_type(scope, texture, storage, args, at).map(Type::Texture);
        }
        match (name, args) {
            ("array" | "Array" | "ReadonlyArray", [element]) | ("array", [element, _]) => {
                let element = self.resolve_element_type(scope, element)?;
                let length =
                    args.get(1).map(|length| self.array_length(scope, length)).transpose()?;
                self.array_type(element, length, at)
            }
            (_, []) if let Some(lane) = predeclared::typed_array(name) => {
                Ok(Type::array(Type::Scalar(lane), None))
            }
            _ if predeclared::narrow_integer(name).is_some() => {
                self.fail(at, TypeFault::NarrowOutsideArray { name: name.into() })
            }
            ("atomic", [lane]) => match self.resolve_type(scope, lane)? {
                Type::Scalar(lane) if lane.is_integer() => Ok(Type::Atomic(lane)),
                other => self.fail(at, TypeFault::BadAtomic { ty: other }),
            },
            ("sampler" | "sampler_comparison", []) => {
                Ok(Type::Sampler { comparison: name != "sampler" })
            }
            ("location", [_, ty] | [_, ty, _]) | ("inout" | "out" | "Readonly", [ty]) => {
                self.resolve_value_type(scope, ty)
            }
            ("builtin", [TypeRef { kind: TypeKind::Text(value), .. }, rest @ ..]) => {
                match rest.first() {
                    Some(ty) if !matches!(ty.kind, TypeKind::Object(_)) => {
                        self.resolve_value_type(scope, ty)
                    }
                    _ => self.builtin_value(value, at).map(BuiltinValue::ty),
                }
            }
            ("uniform" | "storage" | "workgroup" | "override", _) => {
                self.fail(at, TypeFault::MisplacedMemory { name: name.into() })
            }
            ("array" | "Array" | "ReadonlyArray" | "atomic" | "location" | "builtin", _) => {
                self.fail(at, TypeFault::WrongArguments { name: name.into() })
            }
            _ => self.unknown_type(scope, name, at),
        }
    }

    /// Resolves the type of an array's elements, which alone may be a narrow integer (Rule 4.9).
    pub fn resolve_element_type(
        &mut self,
        scope: &TypeScope<'db>,
        written: &TypeRef,
    ) -> Checked<Type> {
        if let TypeKind::Named(path, name, args) = &written.kind
            && let Some(narrow) = predeclared::narrow_integer(name)
            && path.is_empty()
            && args.is_empty()
            && scope.arg(name).is_none()
            && self.lookup_path(scope, path, name, Space::Type).is_none()
        {
            return Ok(Type::Scalar(Scalar::Narrow(narrow)));
        }
        self.resolve_value_type(scope, written)
    }

    pub fn builtin_value(&mut self, name: &str, at: Origin) -> Checked<BuiltinValue> {
        BuiltinValue::ALL.iter().copied().find(|value| value.name() == name).ok_or_else(|| {
            let suggestion =
                Suggestion::of(name, BuiltinValue::ALL.iter().map(|value| value.name()));
            self.report(at, TypeFault::NoSuchBuiltinValue { name: name.into(), suggestion })
        })
    }

    /// Applies the `T` of `vec3<T>` or `mat4<T>`.
    pub fn with_lane_argument(
        &mut self,
        scope: &TypeScope<'db>,
        numeric: Numeric,
        args: &[TypeRef],
        at: Origin,
    ) -> Checked<Type> {
        let ty = numeric.ty();
        let Some(written) = args.first() else { return Ok(ty) };
        let lane = match self.resolve_type(scope, written)? {
            Type::Scalar(lane)
                if args.len() == 1 && (numeric.takes_lane || ty.scalar() == Some(lane)) =>
            {
                lane
            }
            other => {
                return self.fail(at, TypeFault::BadLane { ty, lane: other });
            }
        };
        match ty {
            Type::Matrix(columns, rows, _) if lane == Scalar::F64 && columns != rows => {
                self.fail(at, TypeFault::OblongDoubleMatrix)
            }
            Type::Matrix(..) if !matches!(lane, Scalar::F32 | Scalar::F64) => {
                self.fail(at, TypeFault::MatrixOfNoFloats)
            }
            _ => Ok(ty.with_scalar(lane)),
        }
    }

    fn texture_type(
        &mut self,
        scope: &TypeScope<'db>,
        texture: TextureType,
        storage: bool,
        args: &[TypeRef],
        at: Origin,
    ) -> Checked<TextureType> {
        let words: Vec<_> = args
            .iter()
            .map(|arg| if let TypeKind::Text(word) = &arg.kind { word.as_str() } else { "" })
            .collect();
        let class = match (storage, texture.class, args) {
            (true, _, [_, _]) => {
                let Some(format) = TexelFormat::named(words[0]) else {
                    return self.fail(at, TypeFault::NoSuchFormat { name: words[0].into() });
                };
                let allowed = |access| match access {
                    TexelAccess::ReadWrite => words[0].starts_with("r32"),
                    TexelAccess::Read => words[0] != "bgra8unorm",
                    TexelAccess::Write => true,
                };
                let named = TexelAccess::NAMED
                    .iter()
                    .find(|(access, word)| *word == words[1] && allowed(*access));
                named.map(|(access, _)| TextureClass::Storage(format, *access))
            }
            (false, class, []) => Some(class),
            (false, TextureClass::Sampled(_), [lane]) => match self.resolve_type(scope, lane)? {
                Type::Scalar(lane @ (Scalar::F32 | Scalar::I32 | Scalar::U32)) => {
                    Some(TextureClass::Sampled(lane))
                }
                _ => None,
            },
            _ => None,
        };
        let fault =
            if storage { TypeFault::StorageTextureArguments } else { TypeFault::TextureArguments };
        let class = class.ok_or_else(|| self.report(at, fault))?;
        Ok(TextureType { class, ..texture })
    }
}
