//! Resolves the predeclared types that take arguments: vectors, arrays, textures and the like.

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{
    BuiltinValue, Scalar, TexelAccess, TexelFormat, TextureClass, TextureType, Type,
};

use crate::context::{Checked, Context};
use crate::syntax::{TypeKind, TypeRef};
use crate::types::TypeScope;
use crate::{predeclared, suggest};

impl<'db> Context<'db> {
    pub fn predeclared_type(
        &mut self,
        scope: &TypeScope<'db>,
        name: &str,
        args: &[TypeRef],
        at: Origin,
    ) -> Checked<Type> {
        if let Some((ty, open)) = predeclared::numeric_type(name) {
            return self.with_lane_argument(scope, ty, open, args, at);
        }
        if let Some((texture, storage)) = predeclared::texture_type(name) {
            return self.texture_type(scope, texture, storage, args, at).map(Type::Texture);
        }
        match (name, args) {
            ("array" | "Array" | "ReadonlyArray", [element]) | ("array", [element, _]) => {
                let element = self.resolve_value_type(scope, element)?;
                let length =
                    args.get(1).map(|length| self.array_length(scope, length)).transpose()?;
                self.array_type(element, length, at)
            }
            ("Float32Array", []) => Ok(Type::array(Type::F32, None)),
            ("Int32Array", []) => Ok(Type::array(Type::I32, None)),
            ("Uint32Array", []) => Ok(Type::array(Type::U32, None)),
            ("atomic", [lane]) => match self.resolve_type(scope, lane)? {
                Type::Scalar(lane) if lane.is_integer() => Ok(Type::Atomic(lane)),
                other => self.fail(
                    Code::UnknownType,
                    at,
                    format!("`{other}` cannot be atomic"),
                    "use `atomic<u32>` or `atomic<i32>`",
                ),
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
                let message =
                    format!("`{name}<T>` can only type a declaration at the top of a file");
                self.fail(Code::UnknownType, at, message, "use the type `T` itself here")
            }
            ("array" | "Array" | "atomic" | "location" | "builtin", _) => {
                let remedy =
                    "write `array<T, N>`, `atomic<u32>`, `location<0, T>` or `builtin<\"name\">`";
                self.fail(
                    Code::UnknownType,
                    at,
                    format!("`{name}` has the wrong type arguments"),
                    remedy,
                )
            }
            _ => self.unknown_type(scope, name, at),
        }
    }

    pub fn builtin_value(&mut self, name: &str, at: Origin) -> Checked<BuiltinValue> {
        BuiltinValue::ALL.iter().copied().find(|value| value.name() == name).ok_or_else(|| {
            let remedy = suggest::remedy(
                name,
                BuiltinValue::ALL.iter().map(|value| value.name()),
                "use a WGSL name such as `position`",
            );
            self.report(
                Code::UnknownBuiltinValue,
                at,
                format!("`{name}` is not a builtin value"),
                remedy,
            )
        })
    }

    /// Applies the `T` of `vec3<T>` or `mat4<T>`.
    pub fn with_lane_argument(
        &mut self,
        scope: &TypeScope<'db>,
        ty: Type,
        open: bool,
        args: &[TypeRef],
        at: Origin,
    ) -> Checked<Type> {
        let Some(written) = args.first() else { return Ok(ty) };
        let lane = match self.resolve_type(scope, written)? {
            Type::Scalar(lane) if args.len() == 1 && (open || ty.scalar() == Some(lane)) => lane,
            other => {
                return self.fail(
                    Code::UnknownType,
                    at,
                    format!("`{ty}` cannot hold `{other}`"),
                    "remove the type argument",
                );
            }
        };
        match ty {
            Type::Matrix(columns, rows, _) if lane == Scalar::F64 && columns != rows => self.fail(
                Code::MatrixShape,
                at,
                "a matrix of `f64` must be square",
                "use a square matrix, or `f32`",
            ),
            Type::Matrix(..) if !lane.is_float() => {
                self.fail(Code::UnknownType, at, "a matrix holds floats", "use `f32` or `f64`")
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
                    let remedy = format!("the formats are {}", TexelFormat::NAMES.join(", "));
                    return self.fail(
                        Code::UnknownType,
                        at,
                        format!("`{}` is no storage texture format", words[0]),
                        remedy,
                    );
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
        let remedy = match storage {
            true => {
                "write a format and `\"write\"`, `\"read\"` or, for the `r32` formats, `\"read_write\"`"
            }
            false => "a colour texture takes `f32`, `i32` or `u32`, and a depth texture nothing",
        };
        let class = class.ok_or_else(|| {
            self.report(Code::UnknownType, at, "the texture has the wrong type arguments", remedy)
        })?;
        Ok(TextureType { class, ..texture })
    }
}
