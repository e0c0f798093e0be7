//! Decorators, and the inputs and outputs of entries (Rules 6.6, 6.7, 8.2 and 8.7).

use typeshade_diagnostics::{Code, Finding, Origin};
use typeshade_ir::{
    self as ir, BuiltinValue, Entry, Extent, GlobalKind, Io, Literal, Name, Role, Scalar, Stage,
    StageValue, Type,
};

use super::{Frame, Infer, Operand};
use crate::context::{Checked, Reported};
use crate::syntax::{self, Decl, Decorator, ExprKind, TypeKind, TypeRef};
use crate::types::TypeScope;

/// The location of a value that has none written, until the linker numbers it.
pub const UNASSIGNED_LOCATION: u32 = u32::MAX;
const DEFAULT_WORKGROUP: u32 = 64;
const WORKGROUP_LIMITS: [u32; 3] = [256, 256, 64];
const INVOCATION_LIMIT: u64 = 256;

/// What is written about how one value is passed.
#[derive(Default)]
struct Attributes {
    builtin: Option<BuiltinValue>,
    location: Option<u32>,
    interpolate: Vec<Name>,
    invariant: bool,
    blend_src: Option<u32>,
}

impl<'db> Infer<'db> {
    pub(super) fn check_decorators(&mut self, decl: Decl<'db>) -> Checked<()> {
        let decorators = &decl.header(self.db).decorators;
        for (position, decorator) in decorators.iter().enumerate() {
            let (name, at) = (decorator.name.as_str(), self.at(decorator.node));
            let is_stage = |name: &str| matches!(name, "vertex" | "fragment" | "compute");
            let repeated = decorators[..position]
                .iter()
                .any(|earlier| earlier.name == name || is_stage(name) && is_stage(&earlier.name));
            let (fault, remedy) = match name {
                _ if repeated => ("repeats or contradicts an earlier decorator", "remove it"),
                "vertex" | "fragment" if decorator.args.is_some() => {
                    ("takes no brackets", "remove them")
                }
                "vertex" | "fragment" | "compute" => continue,
                "diagnostic" if decl.parent(self.db).is_some() => {
                    ("applies to the whole module", "move it to a top-level function")
                }
                "diagnostic" if diagnostic_filter(self.frame.body, decorator).is_some() => continue,
                "diagnostic" => (
                    "can only filter derivatives",
                    "write `@diagnostic(\"off\", \"derivative_uniformity\")`",
                ),
                "workgroup_size" if self.f.is_kernel() => {
                    let [Extent::Fixed(size), Extent::Fixed(1), Extent::Fixed(1)] =
                        self.workgroup_size(decorator)?
                    else {
                        return self.fail(
                            Code::WorkgroupArgument,
                            at,
                            "a kernel function has one constant extent",
                            "write `@workgroup_size([128])`",
                        );
                    };
                    self.f.role = Role::Kernel { workgroup_size: Some(size) };
                    continue;
                }
                "workgroup_size" => {
                    ("is only for kernel functions", "size an entry with `@compute([...])`")
                }
                _ => (
                    "does not apply to a function",
                    "an entry takes `@vertex`, `@fragment` or `@compute`",
                ),
            };
            self.cx.report(Code::Decorator, at, format!("`@{name}` {fault}"), remedy);
        }
        Ok(())
    }

    fn workgroup_size(&mut self, decorator: &Decorator) -> Checked<[Extent; 3]> {
        let at = self.at(decorator.node);
        let mut size = [DEFAULT_WORKGROUP, 1, 1].map(Extent::Fixed);
        let bad = |this: &mut Self| {
            this.cx.report(
                Code::WorkgroupArgument,
                at,
                "the workgroup size is not a list of one to three whole numbers",
                "write it as `[64]` or `[8, 8]`",
            )
        };
        let extents = match decorator.args.as_deref().unwrap_or_default() {
            [] => return Ok(size),
            [list] => match self.syntax(*list) {
                ExprKind::Array(extents) if (1..=3).contains(&extents.len()) => extents,
                _ => return Err(bad(self)),
            },
            _ => return Err(bad(self)),
        };
        for (extent, written) in size.iter_mut().zip(extents) {
            let operand = self.expr(*written, None)?;
            *extent = match operand {
                Operand::Typed(typed) => match &self.f[typed.id].kind {
                    ir::ExprKind::Global(global)
                        if matches!(global.kind, GlobalKind::Override(Literal::U32(_))) =>
                    {
                        Some(Extent::Override(global.clone()))
                    }
                    _ => self.small_number(operand).filter(|extent| *extent > 0).map(Extent::Fixed),
                },
                Operand::Number(_) => {
                    self.small_number(operand).filter(|extent| *extent > 0).map(Extent::Fixed)
                }
            }
            .ok_or_else(|| bad(self))?;
        }
        let fixed = size
            .each_ref()
            .map(|extent| if let Extent::Fixed(extent) = extent { *extent } else { 1 });
        let total: u64 = fixed.iter().map(|extent| u64::from(*extent)).product();
        let axis = fixed
            .iter()
            .zip(WORKGROUP_LIMITS)
            .zip(["x", "y", "z"])
            .find(|((extent, limit), _)| **extent > *limit);
        let excess = axis
            .map(|((_, limit), axis)| format!("{limit} along {axis}"))
            .or((total > INVOCATION_LIMIT).then(|| format!("{INVOCATION_LIMIT} invocations")));
        if let Some(limit) = excess {
            let message = format!("the workgroup passes WebGPU's default limit of {limit}");
            self.cx.findings.push(Finding::warning(
                Code::WorkgroupLimit,
                at,
                message,
                "make it smaller, or request a higher device limit",
            ));
        }
        Ok(size)
    }

    fn small_number(&self, operand: Operand) -> Option<u32> {
        let whole = match operand {
            Operand::Number(number) => number.written.whole(),
            Operand::Typed(typed) => self.constant_integer(typed.id).filter(|_| typed.constant),
        };
        u16::try_from(whole?).ok().map(u32::from)
    }

    /// Reads the attributes of a parameter, field or result from its decorators and its type.
    fn attributes(
        &mut self,
        decorators: &[Decorator],
        written: Option<&'db TypeRef>,
    ) -> Checked<Attributes> {
        let mut found = Attributes::default();
        for decorator in decorators {
            let (at, args) =
                (self.at(decorator.node), decorator.args.as_deref().unwrap_or_default());
            let texts: Option<Vec<Name>> = args
                .iter()
                .map(|arg| {
                    if let ExprKind::Text(text) = self.syntax(*arg) {
                        Some(Name::new(text))
                    } else {
                        None
                    }
                })
                .collect();
            let number = match (args, &texts) {
                ([only], None) => {
                    self.expr(*only, None).map(|operand| self.small_number(operand))?
                }
                _ => None,
            };
            match (decorator.name.as_str(), texts.as_deref(), number) {
                ("builtin", Some([name]), _) => {
                    found.builtin = Some(self.cx.builtin_value(name, at)?)
                }
                ("location", _, Some(_)) => found.location = number,
                ("blend_src", _, Some(0 | 1)) => found.blend_src = number,
                ("interpolate", Some(words @ [_, ..]), _) => found.interpolate = words.to_vec(),
                ("invariant", Some([]), _) => found.invariant = true,
                (name, ..) => {
                    let remedy = "use `@builtin(\"name\")`, `@location(0)`, `@interpolate(\"flat\")`, `@invariant` or `@blend_src(0)`";
                    let code = if name == "align"
                        && self.frame.types.decl.kind(self.db) == syntax::DeclKind::Field
                    {
                        Code::StructShape
                    } else {
                        Code::Decorator
                    };
                    return self.fail(
                        code,
                        at,
                        format!("`@{name}` does not apply here, or has the wrong arguments"),
                        remedy,
                    );
                }
            }
        }
        let scope = self.frame.types.clone();
        let Some((scope, written)) =
            written.map(|written| self.cx.unalias(&scope, written).unwrap_or((scope, written)))
        else {
            return Ok(found);
        };
        let TypeKind::Named(_, wrapper, args) = &written.kind else { return Ok(found) };
        match (wrapper.as_str(), args.first().map(|first| &first.kind)) {
            ("builtin", Some(TypeKind::Text(name))) => {
                found.builtin = Some(self.cx.builtin_value(name, scope.decl.at(written.node))?)
            }
            ("location", Some(TypeKind::Number(number))) => {
                found.location = Some(number.value() as u32)
            }
            ("location", Some(_)) => found.location = Some(self.cx.array_length(&scope, &args[0])?),
            _ => return Ok(found),
        }
        let Some(TypeKind::Object(options)) = args.last().map(|last| &last.kind) else {
            return Ok(found);
        };
        for (name, value) in options {
            let word = |ty: &TypeRef| {
                if let TypeKind::Text(word) = &ty.kind { word.clone() } else { Name::default() }
            };
            match (name.as_str(), &value.kind) {
                ("interpolate", TypeKind::Tuple(words)) => {
                    found.interpolate = words.iter().map(word).collect()
                }
                ("interpolate", _) => found.interpolate = vec![word(value)],
                ("invariant", TypeKind::Bool(invariant)) => found.invariant = *invariant,
                ("blend_src", TypeKind::Number(half)) if half.value() <= 1.0 => {
                    found.blend_src = Some(half.value() as u32)
                }
                _ => {
                    return self.fail(
                        Code::Decorator,
                        scope.decl.at(value.node),
                        format!("`{name}` is no option here"),
                        "use `interpolate`, `invariant` or `blend_src`",
                    );
                }
            }
        }
        Ok(found)
    }

    /// Reads the attributes of a field, in the field's own declaration.
    fn field_attributes(&mut self, field: Decl<'db>) -> Checked<Attributes> {
        let header = field.header(self.db);
        let frame = Frame::new(self.db, TypeScope::of(self.db, field, Vec::new()), None);
        self.in_frame(frame, |this| {
            this.attributes(&header.decorators, header.signature.result.as_ref())
        })
    }

    fn builtin_io(
        &mut self,
        value: BuiltinValue,
        found: &Attributes,
        ty: &Type,
        stage: Stage,
        output: bool,
        at: Origin,
    ) -> Checked<Io> {
        let name = value.name();
        if !value.stages(output).contains(&stage) {
            let message = format!(
                "`{name}` is not an {} of a {} entry",
                if output { "output" } else { "input" },
                stage.name()
            );
            return self.fail(Code::BuiltinStage, at, message, "use a builtin value of this stage");
        }
        let fits = match value {
            BuiltinValue::ClipDistances => {
                matches!(ty, Type::Array(array) if array.element == Type::F32 && matches!(array.length, Some(1..=8)))
            }
            _ => *ty == value.ty(),
        };
        if !fits {
            let wanted = if value == BuiltinValue::ClipDistances {
                "array<f32, N>`, with N at most `8".to_owned()
            } else {
                value.ty().to_string()
            };
            return self.fail(
                Code::TypeMismatch,
                at,
                format!("`{name}` cannot be a `{ty}`"),
                format!("declare it as `{wanted}`"),
            );
        }
        if found.location.is_some()
            || !found.interpolate.is_empty()
            || found.blend_src.is_some()
            || found.invariant && value != BuiltinValue::Position
        {
            return self.fail(
                Code::Decorator,
                at,
                format!("`{name}` takes no further attribute"),
                "remove the others",
            );
        }
        Ok(Io::Builtin { value, invariant: found.invariant })
    }

    fn io(
        &mut self,
        mut found: Attributes,
        ty: &Type,
        stage: Stage,
        output: bool,
        at: Origin,
    ) -> Checked<Io> {
        if let Some(value) = found.builtin {
            return self.builtin_io(value, &found, ty, stage, output, at);
        }
        if stage == Stage::Compute {
            return self.fail(
                Code::MissingAttribute,
                at,
                "a compute entry takes only builtin values",
                "add `@builtin(\"...\")`, or pass the data in a binding",
            );
        }
        let is_varying = (stage == Stage::Vertex) == output;
        let lane = match ty.lanes() {
            Some((lanes, Scalar::F64)) if lanes > 1 || stage != Stage::Vertex || output => {
                return self.fail(
                    Code::DoubleStageValue,
                    at,
                    format!("`{ty}` cannot pass between stages"),
                    "narrow it with `f32(x)`, or read it from a binding",
                );
            }
            Some((_, lane)) if lane != Scalar::Bool => lane,
            _ => {
                return self.fail(
                    Code::TypeMismatch,
                    at,
                    format!("`{ty}` cannot be passed at a location"),
                    "pass numbers or vectors; use `u32` for a `bool`",
                );
            }
        };
        if is_varying && lane.is_integer() && found.interpolate.is_empty() {
            found.interpolate.push("flat".into());
        }
        let valid = match found.interpolate.iter().map(Name::as_str).collect::<Vec<_>>()[..] {
            [] | ["flat"] | ["flat", "first" | "either"] => true,
            ["perspective" | "linear"]
            | ["perspective" | "linear", "center" | "centroid" | "sample"] => !lane.is_integer(),
            _ => false,
        };
        if !valid
            || found.invariant
            || found.blend_src.is_some() && (stage != Stage::Fragment || !output)
        {
            let remedy = "integers are `flat`, `@invariant` is for the position, and `@blend_src` for a fragment's outputs";
            return self.fail(
                Code::Decorator,
                at,
                format!("these attributes do not suit this `{ty}`"),
                remedy,
            );
        }
        Ok(Io::Location {
            location: found.location.unwrap_or(UNASSIGNED_LOCATION),
            interpolate: found.interpolate,
            blend_src: found.blend_src,
        })
    }

    /// The stage values of one parameter or of the result: itself, or each field of its struct.
    fn stage_values(
        &mut self,
        whole: StageValue,
        found: Attributes,
        stage: Stage,
        output: bool,
    ) -> Checked<Vec<StageValue>> {
        let (Type::Struct(def), None, None) = (&whole.ty, found.builtin, found.location) else {
            return Ok(vec![StageValue {
                io: self.io(found, &whole.ty, stage, output, whole.origin)?,
                ..whole
            }]);
        };
        let shape = self.cx.class_of(&whole.ty).map(|class| self.cx.shape(class)).transpose()?;
        let values = def.fields.iter().zip(0..).map(|(field, position)| {
            let decl = shape.map(|shape| shape.fields[position as usize].decl);
            let (found, origin) = (
                decl.map(|decl| self.field_attributes(decl)).transpose()?,
                decl.map_or(whole.origin, Decl::origin),
            );
            let io = self.io(found.unwrap_or_default(), &field.ty, stage, output, origin)?;
            Ok(StageValue {
                param: whole.param,
                field: Some(position),
                name: field.name.clone(),
                ty: field.ty.clone(),
                io,
                origin,
            })
        });
        values.collect::<Vec<_>>().into_iter().collect()
    }

    /// Gives an entry its stage data, once its result type is known.
    pub(super) fn describe_entry(&mut self, decl: Decl<'db>) -> Checked<()> {
        let header = decl.header(self.db);
        let Some((stage, decorator)) = header.stage() else { return Ok(()) };
        let workgroup_size = if stage == Stage::Compute {
            self.workgroup_size(decorator)?
        } else {
            [1, 1, 1].map(Extent::Fixed)
        };
        let bare = |param, name: &Name, ty: &Type, origin| StageValue {
            param,
            field: None,
            name: name.clone(),
            ty: ty.clone(),
            io: Io::Builtin { value: BuiltinValue::Position, invariant: false },
            origin,
        };
        let (mut inputs, mut whole) = (Vec::new(), Ok(()));
        for (position, param) in header.signature.params.iter().enumerate() {
            let value = bare(
                position as u32,
                &param.name,
                &self.f.signature.params[position].ty,
                self.at(param.node),
            );
            let values = self
                .attributes(&param.decorators, param.ty.as_ref())
                .and_then(|found| self.stage_values(value, found, stage, false));
            whole = whole.and(values.map(|values| inputs.extend(values)));
        }
        let (result, at) = (self.exit.result.clone().ok_or(Reported)?, decl.origin());
        let mut found = self.attributes(&[], header.signature.result.as_ref())?;
        if stage == Stage::Vertex
            && result == BuiltinValue::Position.ty()
            && found.location.is_none()
        {
            found.builtin.get_or_insert(BuiltinValue::Position);
        }
        let outputs = match (&result, stage) {
            (Type::Void, _) => Vec::new(),
            (_, Stage::Compute) => {
                return self.fail(
                    Code::ReturnShape,
                    at,
                    "a compute entry returns nothing",
                    "write its results to storage",
                );
            }
            _ => self.stage_values(bare(0, &Name::default(), &result, at), found, stage, true)?,
        };
        if stage == Stage::Vertex
            && !outputs.iter().any(|output| {
                matches!(output.io, Io::Builtin { value: BuiltinValue::Position, .. })
            })
        {
            return self.fail(
                Code::ReturnShape,
                at,
                "a vertex entry must return a position",
                "return a `vec4`, or a struct with a `@builtin(\"position\")` field",
            );
        }
        self.f.role = Role::Entry(Box::new(Entry { stage, workgroup_size, inputs, outputs }));
        whole
    }
}

/// The severity that `@diagnostic(severity, "derivative_uniformity")` sets (Rule 8.5).
pub fn diagnostic_filter(body: &syntax::Body, decorator: &Decorator) -> Option<Name> {
    let [severity, rule] = decorator.args.as_deref()? else { return None };
    let (ExprKind::Text(severity), ExprKind::Text(rule)) =
        (&body.exprs[*severity].kind, &body.exprs[*rule].kind)
    else {
        return None;
    };
    (&**rule == "derivative_uniformity"
        && ["off", "info", "warning", "error"].contains(&&**severity))
    .then(|| Name::new(severity))
}
