//! Moves large constants into a buffer. A driver copies a constant that is indexed into each
//! invocation's memory, and some take minutes to compile that.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use crate::compose::struct_type;
use crate::edit;

/// The most lanes in a constant that stays in the shader.
const SMALL: usize = 128;
/// The most copies of functions for the tables that they are given.
const COPIES: usize = 256;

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

    /// Each mention of a table.
    fn mentions(&mut self, function: &Function) -> Vec<(ExprId, u32)> {
        let (mut mentions, mut unseen) = (Vec::new(), Vec::new());
        walk_statements(&function.body, &mut |stmt| stmt.kind.for_each_expr(|id| unseen.push(*id)));
        while let Some(id) = unseen.pop() {
            match self.position(function, id) {
                Some(position) => mentions.push((id, position)),
                None => function[id].kind.for_each_operand(|operand| unseen.push(*operand)),
            }
        }
        mentions
    }
}

/// The buffer, and the fields that lead from it to a large part, if an expression is only that.
fn path_of(function: &Function, mut at: ExprId) -> Option<(Arc<Global>, Vec<u32>)> {
    is_large(&function[at].ty).then_some(())?;
    let mut path = Vec::new();
    while let ExprKind::Field(base, position) = function[at].kind {
        path.insert(0, position);
        at = base;
    }
    let ExprKind::Global(global) = &function[at].kind else { return None };
    (global.id == id()).then(|| (global.clone(), path))
}

/// Makes a local that nothing writes stand for a table. Gives whether it could.
fn stand_in(
    function: &mut Function,
    local: LocalId,
    (buffer, path): &(Arc<Global>, Vec<u32>),
) -> bool {
    let mut is_written = false;
    function.for_each_written_local(&function.body, &mut |it| is_written |= it == local);
    let mut mentions = Vec::new();
    function.walk_exprs(&function.body, &mut |id, expr| {
        mentions.extend((expr.kind == ExprKind::Local(local)).then_some(id))
    });
    for mention in mentions.into_iter().filter(|_| !is_written) {
        let whole = function.global(buffer, function[mention].origin);
        let table = path.iter().fold(whole, |base, field| function.part(base, *field));
        edit::replace(function, mention, table);
    }
    !is_written
}

/// Lets the locals and the parameters that only name a table read it where it is.
fn avoid_copies(module: &mut Module) {
    let mut unseen = Vec::from_iter(module.functions.keys().copied());
    let most = module.functions.len() + COPIES;
    while let Some(caller) = unseen.pop() {
        let mut function = Function::clone(module.function(caller));
        let mut declared = Vec::new();
        walk_statements(&function.body, &mut |stmt| {
            if let StmtKind::Let(local, Some(value)) = stmt.kind {
                declared.push((local, value));
            }
        });
        declared.retain(|(local, value)| {
            path_of(&function, *value).is_some_and(|table| stand_in(&mut function, *local, &table))
        });
        walk_statements_mut(&mut function.body, &mut |stmt| {
            if matches!(stmt.kind, StmtKind::Let(local, _) if declared.iter().any(|(it, _)| *it == local))
            {
                stmt.kind = StmtKind::Block(Block::new());
            }
        });
        let mut calls = Vec::new();
        function.walk_exprs(&function.body, &mut |id, expr| {
            calls.extend(matches!(expr.kind, ExprKind::Call(..)).then_some(id))
        });
        for call in calls {
            let ExprKind::Call(mut callee, mut args) = function[call].kind.clone() else {
                continue;
            };
            for at in (0..args.len()).rev() {
                let Some(table) =
                    path_of(&function, args[at]).filter(|_| module.functions.len() < most)
                else {
                    continue;
                };
                let mut copy = Function::clone(module.function(callee.id));
                let param = copy.params.remove(at);
                copy.signature_mut().params.remove(at);
                copy.signature_mut().id = FuncId::generated((callee.id, at, &table.1));
                if stand_in(&mut copy, param, &table) {
                    copy.refresh_effects();
                    args.remove(at);
                    callee = copy.signature.clone();
                    if !module.functions.contains_key(&callee.id) {
                        unseen.push(callee.id);
                        module.insert(copy);
                    }
                }
            }
            function[call].kind = ExprKind::Call(callee, args);
        }
        edit::blank_unreached(&mut function);
        function.refresh_effects();
        module.insert(function);
    }
}

/// Gives the contents of the buffer, if the module has come to need one.
pub(super) fn move_to_storage(module: &mut Module, root: FuncId) -> Option<Value> {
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
    avoid_copies(module);
    // This also puts each copy ahead of its callers.
    module.functions =
        module.reachable([root]).into_iter().map(|it| (it.id(), it.clone())).collect();
    crate::relink::relink(module);
    Some(Value::Composite(values))
}
