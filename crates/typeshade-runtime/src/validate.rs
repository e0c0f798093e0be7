//! Checks a job against its program before anything runs.

use std::sync::Arc;

use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use crate::{Bindings, Job, Resource, RunError, encode};

/// The most invocations in a workgroup on the CPU. GPUs allow at most 1,024.
pub const WORKGROUP_INVOCATION_LIMIT: u32 = 1 << 16;
/// The most bytes in a workgroup array whose length is an override.
pub const WORKGROUP_ARRAY_LIMIT: u64 = 1 << 28;
/// The most reduction variables of one loop.
const REDUCTION_LIMIT: usize = 1 << 16;

fn input(name: &str, problem: impl Into<String>) -> RunError {
    RunError::Input { name: name.to_owned(), problem: problem.into() }
}

/// The position of what the host lent for a global.
pub fn position_of(bindings: &Bindings<'_>, id: GlobalId) -> Option<usize> {
    bindings.iter().position(|(bound, _)| *bound == id)
}

/// The value of an override: the host's, or else its default.
pub fn override_value(global: &Global, bindings: &Bindings<'_>) -> Literal {
    match (position_of(bindings, global.id).map(|at| &bindings[at].1), &global.kind) {
        (Some(Resource::Override(value)), _) | (_, GlobalKind::Override(value)) => *value,
        _ => Literal::U32(0),
    }
}

/// The extents of a function's workgroup; all 1 if it has none.
pub fn workgroup_size(function: &Function, bindings: &Bindings<'_>) -> [u32; 3] {
    function.entry().map_or([1; 3], |entry| {
        entry.workgroup_size.each_ref().map(|extent| match extent {
            Extent::Fixed(size) => *size,
            Extent::Override(global) => override_value(global, bindings).bits() as u32,
        })
    })
}

/// The type of a workgroup variable, with any length that an override gives it.
pub fn workgroup_type(global: &Global, bindings: &Bindings<'_>) -> Type {
    match (&global.kind, global.ty.part(0)) {
        (GlobalKind::Workgroup { length: Some(length) }, Some(element)) => {
            Type::array(element, Some(override_value(length, bindings).bits() as u32))
        }
        _ => global.ty.clone(),
    }
}

/// Whether a function can be the subject of a [`Job::Call`].
pub fn is_callable(function: &Function) -> bool {
    let by_value = |param: &Param| param.passing == Passing::Value && param.ty.is_value();
    function.role == Role::Plain && function.signature.params.iter().all(by_value)
}

impl Job<'_> {
    /// The function that it runs.
    pub fn function(&self) -> FuncId {
        match *self {
            Job::Call { function, .. } => function,
            Job::Dispatch { entry, .. } | Job::Draw { entry, .. } => entry,
            Job::Loop { iteration, .. } => iteration,
        }
    }

    /// Its function, if the job suits it and the bindings hold all that it reaches.
    pub fn validate<'m>(
        &self,
        module: &'m Module,
        bindings: &Bindings<'_>,
    ) -> Result<&'m Arc<Function>, RunError> {
        let function = module.functions.get(&self.function()).ok_or_else(|| {
            RunError::Unsupported("the function is not part of this program".to_owned())
        })?;
        for Declared { global, .. } in module.globals_reached(function) {
            let written = function.signature.effects.may_write(global);
            check_global(global, written, bindings)
                .map_err(|why| input(&global.source_name, why))?;
        }
        self.check_shape(function, bindings)?;
        Ok(function)
    }

    fn check_shape(&self, function: &Function, bindings: &Bindings<'_>) -> Result<(), RunError> {
        let Signature { source_name: name, params, .. } = &*function.signature;
        let require = |holds: bool, problem: &str| {
            if holds { Ok(()) } else { Err(RunError::Unsupported(format!("`{name}` {problem}"))) }
        };
        let stage = function.entry().map(|entry| entry.stage);
        match self {
            Job::Call { args, .. } => {
                require(stage.is_none(), "is an entry, so it cannot be called")?;
                require(
                    is_callable(function),
                    "takes a reference or a handle, so a host cannot call it",
                )?;
                if args.len() != params.len() {
                    let counts = format!("takes {} arguments, not {}", params.len(), args.len());
                    return Err(input(name, counts));
                }
                match params
                    .iter()
                    .zip(*args)
                    .find(|(param, arg)| !encode::has_type(arg, &param.ty))
                {
                    Some((param, _)) => Err(input(&param.name, format!("expected {}", param.ty))),
                    None => Ok(()),
                }
            }
            Job::Dispatch { workgroups, .. } => {
                require(stage == Some(Stage::Compute), "is not a compute entry")?;
                let size = workgroup_size(function, bindings);
                let count: u128 = size.iter().map(|extent| u128::from(*extent)).product();
                let limit = WORKGROUP_INVOCATION_LIMIT;
                if !(1..=limit.into()).contains(&count) {
                    let why = format!("a workgroup has {count} invocations; use 1 to {limit}");
                    return Err(input(name, why));
                }
                let fits = size.iter().zip(workgroups).all(|(a, b)| a.checked_mul(*b).is_some());
                require(fits, "would have invocation ids beyond `u32`; dispatch fewer workgroups")
            }
            Job::Loop { reductions, .. } => {
                let is_number =
                    |param: &Param| param.ty == Type::U32 && param.passing == Passing::Value;
                let numbered =
                    function.role == Role::Plain && params.first().is_some_and(is_number);
                require(reductions.len() <= REDUCTION_LIMIT, "has too many reductions")?;
                let reduces = params.len() == 1 + reductions.len()
                    && params[1..].iter().zip(*reductions).all(|(param, reduction)| {
                        param.passing == Passing::Write
                            && param
                                .ty
                                .lanes()
                                .is_some_and(|(_, lane)| reduction.combine.suits(lane))
                            && encode::has_type(&reduction.identity, &param.ty)
                    });
                require(numbered && reduces, "is not the body of a loop with these reductions")
            }
            Job::Draw { pass, .. } => pass.check(function),
        }
    }
}

fn check_global(global: &Global, written: bool, bindings: &Bindings<'_>) -> Result<(), String> {
    let ty = &global.ty;
    let lent = position_of(bindings, global.id).map(|at| &bindings[at].1);
    let bytes = match (&global.kind, lent, ty) {
        (GlobalKind::Workgroup { length: Some(_) }, ..) => {
            let size = workgroup_type(global, bindings).layout(Rules::Storage).size;
            return match u64::from(size) {
                1..=WORKGROUP_ARRAY_LIMIT => Ok(()),
                _ => Err("its override must give it from one element to 256 MiB".to_owned()),
            };
        }
        (GlobalKind::Override(default), Some(Resource::Override(value)), _)
            if value.scalar() == default.scalar() =>
        {
            return Ok(());
        }
        (GlobalKind::Override(_), Some(_), _) => return Err(format!("expected {ty}")),
        _ if !global.is_resource() => return Ok(()),
        (_, None, _) => return Err(format!("is not bound; expected {ty}")),
        (_, Some(Resource::Bytes(_) | Resource::Texture(_)), _) if written => {
            return Err("is written, so it must be lent mutably".to_owned());
        }
        (_, Some(Resource::Sampler(_)), Type::Sampler { .. }) => return Ok(()),
        (_, Some(Resource::Texture(texture)), Type::Texture(ty)) => return texture.check(*ty),
        (_, Some(Resource::TextureMut(texture)), Type::Texture(ty)) => {
            texture.check(*ty)?;
            return match ty.format().filter(|it| written && *it != texture.format().layout()) {
                Some(format) => Err(format!("is written, so its format must be {}", format.name())),
                None => Ok(()),
            };
        }
        (GlobalKind::Handle, ..) => None,
        (_, Some(resource), _) => resource.bytes(),
    };
    let bytes = bytes.ok_or_else(|| format!("expected {ty}"))?;
    let least = encode::unsized_tail(ty, Rules::Storage)
        .map_or_else(|| ty.layout(Rules::Storage).size as usize, |(offset, _)| offset);
    if bytes.len() < least {
        Err(format!("has {} bytes, but {ty} needs {least}", bytes.len()))
    } else if bytes.len() / 4 > i32::MAX as usize {
        Err("must be smaller than 8 GiB".to_owned())
    } else if ty.has_narrow() && bytes.len() > i32::MAX as usize {
        Err("must be smaller than 2 GiB".to_owned())
    } else if !encode::is_aligned(bytes, ty) {
        Err("its bytes must be aligned to 4".to_owned())
    } else {
        Ok(())
    }
}
