//! The decorators of a function, and the size of a workgroup (Rules 8.1, 8.5 and 8.7).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Extent, GlobalKind, Literal, Name, Role};

use crate::faults::{Checked, EntryFault};
use crate::infer::{Context, Initial, Purpose, TypeScope};
use crate::syntax::{self, Decl, DeclKind, Decorator, ExprKind as Syntax};
use crate::typed::{ExprKind, FunctionId, FunctionKind, Tree};

/// Two or more subgroups on most devices, and within every device's limit.
const DEFAULT_WORKGROUP: u32 = 64;
/// WebGPU's default limits, along each axis and in all.
const WORKGROUP_LIMITS: [(u32, char); 3] = [(256, 'x'), (256, 'y'), (64, 'z')];
const INVOCATION_LIMIT: u64 = 256;

/// The severity that `@diagnostic(severity, "derivative_uniformity")` sets (Rule 8.5).
pub fn diagnostic_filter(body: &syntax::Body, decorator: &Decorator) -> Option<Name> {
    let [severity, rule] = decorator.args.as_deref()? else { return None };
    let (Syntax::Text(severity), Syntax::Text(rule)) =
        (&body.exprs[*severity].kind, &body.exprs[*rule].kind)
    else {
        return None;
    };
    (&**rule == "derivative_uniformity"
        && ["off", "info", "warning", "error"].contains(&&**severity))
    .then(|| Name::new(severity))
}

/// Checks a function's decorators, and gives its role unless it is an entry.
pub fn role<'db>(cx: &mut Context<'db>, decl: Decl<'db>, tree: &Tree) -> Role {
    let db = cx.db;
    let is_kernel = tree[FunctionId::MAIN].kind == FunctionKind::Kernel;
    let mut workgroup_size = None;
    let decorators =
        if decl.kind(db) == DeclKind::Function { &decl.header(db).decorators[..] } else { &[] };
    for (position, decorator) in decorators.iter().enumerate() {
        let name = decorator.name.clone();
        let is_stage = |name: &str| matches!(name, "vertex" | "fragment" | "compute");
        let repeats = |earlier: &Decorator| {
            earlier.name == name || is_stage(&name) && is_stage(&earlier.name)
        };
        let fault = match name.as_str() {
            _ if decorators[..position].iter().any(repeats) => {
                EntryFault::RepeatedDecorator { name }
            }
            "vertex" | "fragment" if decorator.args.is_some() => {
                EntryFault::NeedlessBrackets { name }
            }
            "vertex" | "fragment" | "compute" | "derivative" => continue,
            "diagnostic" if decl.parent(db).is_some() => EntryFault::NestedDiagnostic,
            "diagnostic" if diagnostic_filter(decl.body(db), decorator).is_some() => continue,
            "diagnostic" => EntryFault::BadDiagnostic,
            "workgroup_size" if !is_kernel => EntryFault::SizeOfNoKernel,
            "workgroup_size" => match extents(cx, decl, decorator) {
                Ok([Extent::Fixed(size), Extent::Fixed(1), Extent::Fixed(1)]) => {
                    workgroup_size = Some(size);
                    continue;
                }
                Ok(_) => EntryFault::KernelExtents,
                Err(_) => continue,
            },
            _ => EntryFault::ForeignDecorator { name },
        };
        cx.report(decl.at(decorator.node), fault);
    }
    if is_kernel { Role::Kernel { workgroup_size } } else { Role::Plain }
}

/// The argument of a decorator.
pub fn attribute<'db>(
    cx: &mut Context<'db>,
    decl: Decl<'db>,
    expr: syntax::ExprId,
) -> Checked<Initial> {
    cx.initial_value(TypeScope::of(cx.db, decl, Vec::new()), expr, None, Purpose::Attribute)
}

/// A whole number from 0 to 65535.
pub fn small_number(argument: &Initial) -> Option<u32> {
    let whole = argument
        .number
        .map_or_else(|| argument.tree.integer(argument.root), |number| number.whole());
    u16::try_from(whole?).ok().map(u32::from)
}

/// The size of a workgroup, as a decorator gives it.
pub fn extents<'db>(
    cx: &mut Context<'db>,
    decl: Decl<'db>,
    decorator: &Decorator,
) -> Checked<[Extent; 3]> {
    let at = decl.at(decorator.node);
    let mut size = [DEFAULT_WORKGROUP, 1, 1].map(Extent::Fixed);
    let written = match decorator.args.as_deref().unwrap_or_default() {
        [] => return Ok(size),
        [list]
            if let Syntax::Array(written) = &decl.body(cx.db).exprs[*list].kind
                && (1..=3).contains(&written.len()) =>
        {
            written
        }
        _ => return cx.fail(at, EntryFault::BadWorkgroupSize),
    };
    for (extent, written) in size.iter_mut().zip(written) {
        let argument = attribute(cx, decl, *written)?;
        *extent = match (&argument.tree[argument.root].kind, small_number(&argument)) {
            (ExprKind::Global(global), _)
                if matches!(global.kind, GlobalKind::Override(Literal::U32(_))) =>
            {
                Extent::Override(global.clone())
            }
            (_, Some(fixed @ 1..)) => Extent::Fixed(fixed),
            _ => return cx.fail(at, EntryFault::BadWorkgroupSize),
        };
    }
    warn_past_limits(cx, &size, at);
    Ok(size)
}

fn warn_past_limits(cx: &mut Context<'_>, size: &[Extent; 3], at: Origin) {
    let fixed =
        size.each_ref().map(|extent| if let Extent::Fixed(extent) = extent { *extent } else { 1 });
    if let Some((_, (limit, axis))) =
        fixed.iter().zip(WORKGROUP_LIMITS).find(|(extent, (limit, _))| *extent > limit)
    {
        cx.report(at, EntryFault::WorkgroupTooWide { limit, axis });
    } else if fixed.iter().map(|extent| u64::from(*extent)).product::<u64>() > INVOCATION_LIMIT {
        cx.report(at, EntryFault::WorkgroupTooLarge { limit: INVOCATION_LIMIT });
    }
}
