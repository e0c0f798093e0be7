//! An operation with its types, for the passes that give each such a function.

use std::sync::Arc;

use typeshade_ir::*;

use crate::edit::type_word;

/// What an expression does to its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Builtin(Builtin),
    Convert,
    Construct,
    Swizzle([u8; 4]),
    /// A lane of a vector, at a computed position.
    Lane,
    /// `?:` on vectors.
    Choose,
}

/// An operation with its types from before lowering.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub operation: Operation,
    pub operands: Vec<Type>,
    pub result: Type,
}

impl Instance {
    /// The operation of an expression, if it does more than move whole values, and has a wanted type.
    pub fn of(function: &Function, id: ExprId, is_wanted: fn(&Type) -> bool) -> Option<Instance> {
        let Expr { kind, ty, .. } = &function[id];
        let is_vector = |ty: &Type| matches!(ty, Type::Vector(..));
        let operation = match *kind {
            ExprKind::Unary(op, _) => Operation::Unary(op),
            ExprKind::Binary(op, ..) => Operation::Binary(op),
            ExprKind::Builtin(builtin, _) if builtin.is_pure() => Operation::Builtin(builtin),
            ExprKind::Convert(_) => Operation::Convert,
            ExprKind::Construct(ref args) if ty.lanes().is_some() && !args.is_empty() => {
                Operation::Construct
            }
            ExprKind::Swizzle(_, lanes) => Operation::Swizzle(lanes),
            ExprKind::Index(base, _) if is_vector(&function[base].ty) => Operation::Lane,
            ExprKind::Conditional(..) if is_vector(ty) => Operation::Choose,
            _ => return None,
        };
        let mut operands = Vec::new();
        kind.for_each_operand(|operand| operands.push(function[*operand].ty.clone()));
        (is_wanted(ty) || operands.iter().any(is_wanted)).then(|| Instance {
            operation,
            operands,
            result: ty.clone(),
        })
    }

    pub fn name(&self, prefix: &str) -> String {
        let word = match self.operation {
            Operation::Unary(op) => format!("{op:?}"),
            Operation::Binary(op) => format!("{op:?}"),
            Operation::Builtin(builtin) => builtin.name().replace('.', "_"),
            Operation::Convert | Operation::Construct => {
                format!("{}_from", type_word(&self.result))
            }
            Operation::Swizzle(lanes) => {
                let lanes = &lanes[..self.result.lanes().map_or(1, |(count, _)| count.into())];
                lanes.iter().map(|lane| char::from(b"xyzw"[usize::from(*lane)])).collect()
            }
            other => format!("{other:?}"),
        };
        let mut types: Vec<_> = self.operands.iter().map(type_word).collect();
        types.dedup();
        format!("{prefix}_{}_{}", word.to_lowercase(), types.join("_"))
    }
}

/// The callee of a function that does nothing but hand its parameters on.
pub(crate) fn forwarded(function: &Function) -> Option<&Arc<Signature>> {
    let [Stmt { kind: StmtKind::Return(Some(value)), .. }] = function.body[..] else { return None };
    let ExprKind::Call(callee, args) = &function[value].kind else { return None };
    let params = function.params.iter().map(|param| ExprKind::Local(*param));
    args.iter().map(|arg| function[*arg].kind.clone()).eq(params).then_some(callee)
}
