//! Statements that fold a value into a place with an operator whose order does not matter.

use typeshade_ir::*;

/// `place = place op term op term...`, in any of its spellings.
pub(super) struct Update {
    pub place: ExprId,
    pub combine: Combine,
    /// What is folded in, and whether it is subtracted.
    pub terms: Vec<(ExprId, bool)>,
    /// The terms that `&&` or `||` evaluates only for some values of the place.
    pub skippable: Args,
}

impl Update {
    fn new(place: ExprId, combine: Combine, terms: Vec<(ExprId, bool)>) -> Update {
        Update { place, combine, terms, skippable: Args::new() }
    }

    pub fn of(function: &Function, stmt: &Stmt) -> Option<Update> {
        let update = match &stmt.kind {
            &StmtKind::Assign(place, Some(op), value) => {
                let terms = vec![(value, op == BinaryOp::Subtract)];
                Update::new(place, combine_of(op)?, terms)
            }
            &StmtKind::Assign(place, None, value) if steady(function, place, value) => {
                assigned(function, place, value)?
            }
            StmtKind::If(test, then, otherwise) if otherwise.is_empty() => {
                let [Stmt { kind: StmtKind::Assign(place, None, value), .. }] = then[..] else {
                    return None;
                };
                extreme(function, place, *test, value)?
            }
            _ => return None,
        };
        let lanewise = |id: ExprId| function[id].ty.lanes().is_some();
        (lanewise(update.place) && update.terms.iter().all(|(term, _)| lanewise(*term)))
            .then_some(update)
    }
}

fn combine_of(op: BinaryOp) -> Option<Combine> {
    Some(match op {
        BinaryOp::Add | BinaryOp::Subtract => Combine::Add,
        BinaryOp::Multiply => Combine::Multiply,
        BinaryOp::And | BinaryOp::LogicalAnd => Combine::And,
        BinaryOp::Or | BinaryOp::LogicalOr => Combine::Or,
        BinaryOp::Xor => Combine::Xor,
        _ => return None,
    })
}

/// Whether a place names the same memory again when `value` mentions it.
fn steady(function: &Function, place: ExprId, value: ExprId) -> bool {
    let moves_indices = |expr: &Expr| {
        let mut writes = matches!(expr.kind, ExprKind::Sequence(..));
        function.for_each_written_place(expr, |_| writes = true);
        writes
    };
    function.base(place).is_none() || !function.any_expr(value, moves_indices)
}

fn assigned(function: &Function, place: ExprId, value: ExprId) -> Option<Update> {
    match function[value].kind {
        ExprKind::Literal(Literal::Bool(raised)) => {
            let combine = if raised { Combine::Or } else { Combine::And };
            Some(Update::new(place, combine, Vec::new()))
        }
        ExprKind::Conditional(test, then, otherwise) if same(function, otherwise, place) => {
            extreme(function, place, test, then)
        }
        // With the arms the other way round, a NaN would replace the value so far.
        ExprKind::Conditional(test, then, otherwise)
            if same(function, then, place) && function[place].ty.scalar()?.is_integer() =>
        {
            let kept = extreme(function, place, test, otherwise)?;
            let combine = if kept.combine == Combine::Min { Combine::Max } else { Combine::Min };
            Some(Update { combine, ..kept })
        }
        _ => {
            let (combine, ..) = operation(function, value)?;
            let mut update = Update::new(place, combine, Vec::new());
            absorb(function, value, &mut update).then_some(update)
        }
    }
}

/// The operator and operands of one link of a chain, and whether the right one is subtracted.
fn operation(function: &Function, id: ExprId) -> Option<(Combine, ExprId, ExprId, bool)> {
    match &function[id].kind {
        &ExprKind::Binary(op, left, right) => {
            Some((combine_of(op)?, left, right, op == BinaryOp::Subtract))
        }
        ExprKind::Builtin(Builtin::Min, args) => Some((Combine::Min, args[0], args[1], false)),
        ExprKind::Builtin(Builtin::Max, args) => Some((Combine::Max, args[0], args[1], false)),
        _ => None,
    }
}

/// Finds the place in a chain of one operator, and collects the other operands.
fn absorb(function: &Function, id: ExprId, update: &mut Update) -> bool {
    if same(function, id, update.place) {
        return true;
    }
    let link = operation(function, id).filter(|link| link.0 == update.combine);
    let Some((_, left, right, subtracts)) = link else { return false };
    let term = if with_stack(|| absorb(function, left, update)) {
        if matches!(function[id].kind, ExprKind::Binary(op, ..) if op.short_circuits()) {
            update.skippable.push(right);
        }
        (right, subtracts)
    } else if !subtracts && with_stack(|| absorb(function, right, update)) {
        (left, false)
    } else {
        return false;
    };
    update.terms.push(term);
    true
}

/// `if (value < place) place = value`, and its mirror images.
fn extreme(function: &Function, place: ExprId, test: ExprId, value: ExprId) -> Option<Update> {
    let ExprKind::Binary(op, left, right) = function[test].kind else { return None };
    let compares = |a, b| same(function, a, value) && same(function, b, place);
    let op = match (compares(left, right), compares(right, left)) {
        (true, _) => op,
        (_, true) => op.mirrored(),
        _ => return None,
    };
    let combine = match op {
        BinaryOp::Less | BinaryOp::LessEqual => Combine::Min,
        BinaryOp::Greater | BinaryOp::GreaterEqual => Combine::Max,
        _ => return None,
    };
    Some(Update::new(place, combine, vec![(value, false)]))
}

/// A node with its operands blanked, and those operands.
pub(super) fn outline(expr: &Expr) -> (ExprKind, Args) {
    let mut kind = expr.kind.clone();
    let mut operands = Args::new();
    let blank = ExprId::from_raw(0.into());
    kind.for_each_operand_mut(|operand| operands.push(std::mem::replace(operand, blank)));
    (kind, operands)
}

/// Whether two expressions are spelled alike and have no effect.
pub(crate) fn same(function: &Function, a: ExprId, b: ExprId) -> bool {
    let a = &function[a];
    let b = &function[b];
    if a.ty != b.ty || a.kind.is_writing() {
        return false;
    }
    let (a, lefts) = outline(a);
    let (b, rights) = outline(b);
    a == b && with_stack(|| lefts.iter().zip(&rights).all(|(a, b)| same(function, *a, *b)))
}

/// The operands of a chain of `&&`.
pub(super) fn conjuncts(function: &Function, test: ExprId) -> Vec<ExprId> {
    match function[test].kind {
        ExprKind::Binary(BinaryOp::LogicalAnd, left, right) => {
            with_stack(|| [conjuncts(function, left), conjuncts(function, right)].concat())
        }
        _ => vec![test],
    }
}

/// Whether a statement replaces the whole of an element, without reading its array.
pub(crate) fn overwrites(
    function: &Function,
    stmt: &Stmt,
    array: GlobalId,
    element: ExprId,
) -> bool {
    matches!(stmt.kind, StmtKind::Assign(place, None, value)
        if place == element && !Effects::of_expr(function, value).uses.contains(array))
}
