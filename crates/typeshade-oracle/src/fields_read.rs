//! Which fields of a copied struct are ever read. A race on another changes nothing (Rule 11.25).

use rustc_hash::FxHashMap;
use typeshade_ir::*;

/// A bit for each field. Those from the 64th on share one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fields(u64);

impl Fields {
    pub const ALL: Fields = Fields(u64::MAX);

    fn only(position: u32) -> Fields {
        Fields(1 << position.min(63))
    }

    pub fn contains(self, position: u32) -> bool {
        self.0 & Fields::only(position).0 != 0
    }
}

/// By the place in the source of each struct.
pub(crate) fn fields_read(module: &Module) -> FxHashMap<Origin, Fields> {
    let mut found = FxHashMap::<Origin, Fields>::default();
    let mut of_params = FxHashMap::<(FuncId, usize), Fields>::default();
    for function in module.functions.values() {
        let mut of_exprs = FxHashMap::<ExprId, Fields>::default();
        function.walk_exprs(&function.body, &mut |_, expr| match &expr.kind {
            ExprKind::Field(base, position) => _ = of_exprs.insert(*base, Fields::only(*position)),
            ExprKind::Call(callee, args) => of_exprs.extend(
                (0..args.len())
                    .filter_map(|at| Some((args[at], *of_params.get(&(callee.id, at))?))),
            ),
            _ => {}
        });
        let mut of_locals = FxHashMap::<LocalId, Fields>::default();
        function.walk_exprs(&function.body, &mut |id, expr| {
            if let ExprKind::Local(local) = expr.kind {
                of_locals.entry(local).or_default().0 |=
                    of_exprs.get(&id).unwrap_or(&Fields::ALL).0;
            }
        });
        let of_local = |local| of_locals.get(&local).copied().unwrap_or_default();
        let params = function.params.iter().enumerate();
        of_params.extend(params.map(|(at, param)| ((function.id(), at), of_local(*param))));
        walk_statements(&function.body, &mut |stmt| {
            if let StmtKind::Let(local, Some(value)) = stmt.kind {
                of_exprs.insert(value, of_local(local));
            }
        });
        function.walk_exprs(&function.body, &mut |id, expr| {
            if matches!(expr.ty, Type::Struct(_)) {
                found.entry(expr.origin).or_default().0 |=
                    of_exprs.get(&id).unwrap_or(&Fields::ALL).0;
            }
        });
    }
    found
}
