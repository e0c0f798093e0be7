//! Moves large constants into a buffer. A driver copies a constant that is indexed into each
//! invocation's memory, and some take minutes to compile that.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use crate::compose::struct_type;
use crate::edit;

/// The most lanes in a constant that stays in the shader.
const SMALL: usize = 128;

const NAME: &str = "_tables";

pub(super) fn id() -> GlobalId {
    GlobalId::generated(Name::from(NAME))
}

fn is_large(ty: &Type) -> bool {
    ty.is_value() && ty.lane_count() > SMALL
}

/// The value of a module's constant, or of a constructor with nothing else in it.
fn value_of(function: &Function, id: ExprId) -> Option<Value> {
    let Expr { kind, ty, .. } = &function[id];
    match kind {
        ExprKind::Literal(literal) => Some((*literal).into()),
        ExprKind::Global(global) => global.constant().cloned(),
        ExprKind::Unary(op, operand) => Some(eval::unary(*op, &value_of(function, *operand)?)),
        ExprKind::Construct(args) if !args.is_empty() => {
            let parts = args.iter().map(|arg| with_stack(|| value_of(function, *arg)));
            Some(eval::construct(ty, &parts.collect::<Option<Vec<_>>>()?))
        }
        _ => None,
    }
}

#[derive(Default)]
struct Tables {
    found: Vec<(Type, Value)>,
    named: FxHashMap<GlobalId, u32>,
}

impl Tables {
    /// The position of the table that an expression is.
    fn position(&mut self, function: &Function, id: ExprId) -> Option<u32> {
        let Expr { kind, ty, .. } = Some(&function[id]).filter(|expr| is_large(&expr.ty))?;
        let name = match kind {
            ExprKind::Global(global) => Some(global.id),
            _ => None,
        };
        if let Some(known) = name.and_then(|name| self.named.get(&name)) {
            return Some(*known);
        }
        let position = self.found.len() as u32;
        self.found.push((ty.clone(), value_of(function, id)?));
        self.named.extend(name.map(|name| (name, position)));
        Some(position)
    }

    /// Each mention of a table. A local that only names one is dropped.
    fn mentions(&mut self, function: &mut Function) -> Vec<(ExprId, u32)> {
        let mut body = std::mem::take(&mut function.body);
        let mut written = Vec::new();
        function.for_each_written_local(&body, &mut |local| written.push(local));
        let mut locals = FxHashMap::default();
        let mut mentions = Vec::new();
        walk_statements_mut(&mut body, &mut |stmt| {
            if let StmtKind::Let(local, Some(value)) = stmt.kind
                && is_large(&function[local].ty)
                && !written.contains(&local)
                && let Some(position) = self.position(function, value)
            {
                locals.insert(local, position);
                stmt.kind = StmtKind::Block(Block::new());
            }
            let mut unseen = Vec::new();
            stmt.kind.for_each_expr(|id| unseen.push(*id));
            while let Some(id) = unseen.pop() {
                let position = match function[id].kind {
                    ExprKind::Local(local) => locals.get(&local).copied(),
                    _ => self.position(function, id),
                };
                match position {
                    Some(position) => mentions.push((id, position)),
                    None => function[id].kind.for_each_operand(|operand| unseen.push(*operand)),
                }
            }
        });
        function.body = body;
        mentions
    }
}

/// Gives the contents of the buffer, if the module has come to need one.
pub(super) fn move_to_storage(module: &mut Module) -> Option<Value> {
    let mut tables = Tables::default();
    let has_large =
        |function: &&mut Arc<Function>| function.exprs.values().any(|it| is_large(&it.ty));
    let users = module.functions.values_mut().filter(has_large).map(Arc::make_mut);
    let users = Vec::from_iter(users.map(|function| (tables.mentions(function), function)));
    let (types, values): (Vec<_>, Vec<_>) = tables.found.into_iter().unzip();
    types.first()?;
    let fields = types.into_iter().enumerate().map(|(at, ty)| Field::new(format!("table{at}"), ty));
    let global =
        Global::generated(NAME, struct_type("_Tables", fields.collect()), GlobalKind::Storage);
    for (mentions, function) in users {
        for (id, position) in mentions {
            function[id].kind =
                ExprKind::Field(function.global(&global, function[id].origin), position);
        }
        edit::blank_unreached(function);
        function.refresh_effects();
    }
    module.globals.retain(|id, _| !tables.named.contains_key(id));
    module.declare(global, Some(module.next_slot()), false);
    crate::relink::relink(module);
    Some(Value::Composite(values))
}
