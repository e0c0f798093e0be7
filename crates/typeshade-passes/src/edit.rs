//! Small edits that several passes make.

use typeshade_ir::*;

/// Moves an expression to a new id, so that the old id can stand for something else.
pub(crate) fn relocate(function: &mut Function, id: ExprId) -> ExprId {
    let Expr { kind, ty, origin } = &mut function[id];
    let kind = std::mem::replace(kind, ExprKind::Construct(Args::new()));
    let moved = Expr { kind, ty: ty.clone(), origin: *origin };
    function.exprs.alloc(moved)
}

/// Makes `id` compute what `replacement` does. The id `replacement` is spent.
pub(crate) fn replace(function: &mut Function, id: ExprId, replacement: ExprId) {
    function[id] = std::mem::replace(&mut function[replacement], blank());
}

/// Empties the expressions that no statement reaches, so that a scan of the arena finds no stale call.
pub(crate) fn blank_unreached(function: &mut Function) {
    let mut reached = vec![false; function.exprs.len()];
    function
        .walk_exprs(&function.body, &mut |id, _| reached[id.into_raw().into_u32() as usize] = true);
    for (expr, _) in function.exprs.values_mut().zip(reached).filter(|(_, reached)| !reached) {
        *expr = blank();
    }
}

fn blank() -> Expr {
    Expr { kind: ExprKind::Construct(Args::new()), ty: Type::Void, origin: Origin::GENERATED }
}

/// Makes `id` read a new constant, and returns the statement that gives it the old value.
pub(crate) fn bind(function: &mut Function, id: ExprId) -> Stmt {
    let local = function.temporary(name_hint(function, id), function[id].ty.clone(), false);
    let value = relocate(function, id);
    function[id].kind = ExprKind::Local(local);
    StmtKind::Let(local, Some(value)).at(function[id].origin)
}

/// For a store whose indices will be checked as they are evaluated: binds them and then the value,
/// because the check belongs after the value.
pub(crate) fn bind_before_store(function: &mut Function, place: ExprId, value: ExprId) -> Block {
    let mut operands = function.indices(place);
    operands.retain(|index| !matches!(function[*index].kind, ExprKind::Literal(_)));
    operands.push(value);
    operands.into_iter().map(|operand| bind(function, operand)).collect()
}

/// A name for a temporary that holds an expression's value.
fn name_hint(function: &Function, id: ExprId) -> Name {
    match &function[id].kind {
        ExprKind::Local(local) => function[*local].name.clone(),
        ExprKind::Global(global) => global.name.clone(),
        ExprKind::Field(base, position) => match &function[*base].ty {
            Type::Struct(def) => def.fields[*position as usize].name.clone(),
            _ => "field".into(),
        },
        ExprKind::Index(..) => "element".into(),
        ExprKind::Call(callee, _) => match callee.source_name.rsplit_once('.') {
            Some((_, member)) if member.chars().all(char::is_alphanumeric) => member.into(),
            _ => "result".into(),
        },
        _ => "value".into(),
    }
}

/// `local = value`.
pub(crate) fn assign(function: &mut Function, local: LocalId, value: ExprId) -> Stmt {
    let origin = function[value].origin;
    StmtKind::Assign(function.local(local, origin), None, value).at(origin)
}

/// `!condition`, without a double negation.
pub(crate) fn negate(function: &mut Function, condition: ExprId) -> ExprId {
    match function[condition] {
        Expr { kind: ExprKind::Unary(UnaryOp::Not, inner), .. } => inner,
        Expr { origin, .. } => {
            function.add(ExprKind::Unary(UnaryOp::Not, condition), Type::BOOL, origin)
        }
    }
}

/// `flag = true`.
pub(crate) fn raise(function: &mut Function, flag: LocalId, origin: Origin) -> Stmt {
    let raised = function.literal(Literal::Bool(true), origin);
    assign(function, flag, raised)
}

/// `var flag = false`.
pub(crate) fn declare_flag(function: &mut Function, flag: LocalId, origin: Origin) -> Stmt {
    StmtKind::Let(flag, Some(function.literal(Literal::Bool(false), origin))).at(origin)
}

/// `if (flag) { then }`.
pub(crate) fn when(function: &mut Function, flag: LocalId, then: Block, origin: Origin) -> Stmt {
    StmtKind::If(function.local(flag, origin), then, Block::new()).at(origin)
}

/// `for (var i = 0; i < count; i++)`, with a body made from the counter.
pub(crate) fn counted_loop(
    function: &mut Function,
    count: u32,
    body: impl FnOnce(&mut Function, LocalId) -> Block,
) -> Stmt {
    let origin = Origin::GENERATED;
    let counter = function.temporary("i", Type::I32, true);
    let [zero, one, count] =
        [0, 1, count as i32].map(|n| function.literal(Literal::I32(n), origin));
    let [tested, stepped] = [(); 2].map(|()| function.local(counter, origin));
    let repeat = Loop {
        init: vec![StmtKind::Let(counter, Some(zero)).at(origin)],
        condition: Some(function.binary(BinaryOp::Less, tested, count)),
        body: body(function, counter),
        update: vec![StmtKind::Assign(stepped, Some(BinaryOp::Add), one).at(origin)],
        repeat_if: None,
    };
    StmtKind::Loop(Box::new(repeat)).at(origin)
}

/// A type's name as part of an identifier, such as `array_f32_3`.
pub(crate) fn type_word(ty: &Type) -> String {
    match ty {
        Type::Struct(def) => def.name.to_string(),
        Type::Array(array) => {
            format!("array_{}_{}", type_word(&array.element), array.length.unwrap_or(0))
        }
        _ => ty.to_string().replace(['<', '>'], ""),
    }
}
