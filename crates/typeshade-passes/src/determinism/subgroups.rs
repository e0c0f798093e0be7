//! Values that depend on how a device forms its subgroups (Rule 9.21).

use typeshade_ir::*;

use super::occurrence::{Found, Operation};
use super::row::Variation;

const GROUPED: &str = "a subgroup is one invocation on the CPU and in GLSL, and up to 128 on a GPU";

pub(super) fn survey(function: &Function, found: &mut Found) {
    for input in function.entry().iter().flat_map(|entry| &entry.inputs) {
        if let Some(value) = input.subgroup_value() {
            let site = (input.origin, Operation::Spelled(value.name()), Scalar::U32);
            found.add(site, Variation::Subgroup, GROUPED);
        }
    }
    if !function.signature.effects.flags.contains(Effect::SUBGROUP) {
        return;
    }
    function.walk_exprs(&function.body, &mut |_, expr| {
        use Builtin::*;
        let (&ExprKind::Builtin(builtin, _), Some(scalar)) = (&expr.kind, expr.ty.scalar()) else {
            return;
        };
        let Shape::Subgroup(collective) = builtin.shape() else { return };
        let site = (expr.origin, Operation::Builtin(builtin), scalar);
        found.add(site, Variation::Subgroup, GROUPED);
        match builtin {
            _ if collective == Collective::Exchange => {
                found.add(
                    site,
                    Variation::Domain,
                    "any value from an invocation that the subgroup lacks",
                );
            }
            SubgroupAdd | SubgroupExclusiveAdd | SubgroupInclusiveAdd | SubgroupMul
            | SubgroupExclusiveMul | SubgroupInclusiveMul
                if scalar.is_float() =>
            {
                found.add(site, Variation::Rounding, "rounded at each step, in the device's order");
            }
            _ => {}
        }
    });
}
