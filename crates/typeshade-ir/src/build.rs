//! Shorthands for making IR.

use std::sync::Arc;

use crate::*;

impl StmtKind {
    /// The statement with this kind.
    pub fn at(self, origin: Origin) -> Stmt {
        Stmt { kind: self, origin }
    }
}

impl Function {
    /// A plain function without parameters or statements.
    pub fn new(id: FuncId, name: impl Into<Name>, result: Type, origin: Origin) -> Function {
        let name = name.into();
        let signature = Signature {
            id,
            source_name: name.clone(),
            name,
            params: Vec::new(),
            result,
            effects: Effects::default(),
        };
        Function {
            signature: Arc::new(signature),
            role: Role::Plain,
            origin,
            params: Vec::new(),
            locals: Default::default(),
            exprs: Default::default(),
            body: Vec::new(),
        }
    }

    /// The signature, for changing. Callers keep the old one until they are rewritten.
    pub fn signature_mut(&mut self) -> &mut Signature {
        Arc::make_mut(&mut self.signature)
    }

    /// Appends a parameter.
    pub fn add_param(&mut self, name: impl Into<Name>, ty: Type, passing: Passing) -> LocalId {
        let name = name.into();
        let mutable = passing == Passing::Write;
        let local = self.locals.alloc(Local {
            name: name.clone(),
            ty: ty.clone(),
            mutable,
            generated: false,
        });
        self.params.push(local);
        self.signature_mut().params.push(Param { name, ty, passing });
        local
    }

    /// Adds a local that the author did not write.
    pub fn temporary(&mut self, name: impl Into<Name>, ty: Type, mutable: bool) -> LocalId {
        self.locals.alloc(Local { name: name.into(), ty, mutable, generated: true })
    }

    /// Adds an expression.
    #[inline]
    pub fn add(&mut self, kind: ExprKind, ty: Type, origin: Origin) -> ExprId {
        self.exprs.alloc(Expr { kind, ty, origin })
    }

    /// Adds a literal.
    #[inline]
    pub fn literal(&mut self, literal: Literal, origin: Origin) -> ExprId {
        self.add(ExprKind::Literal(literal), Type::Scalar(literal.scalar()), origin)
    }

    /// Adds the expression that spells a value.
    pub fn constant(&mut self, value: &Value, ty: &Type, origin: Origin) -> ExprId {
        match value {
            Value::Scalar(literal) => self.literal(*literal, origin),
            Value::Composite(parts) => {
                let parts = parts
                    .iter()
                    .zip(ty.parts())
                    .map(|(part, ty)| self.constant(part, &ty, origin))
                    .collect();
                self.add(ExprKind::Construct(parts), ty.clone(), origin)
            }
        }
    }

    /// Adds a mention of a local.
    #[inline]
    pub fn local(&mut self, local: LocalId, origin: Origin) -> ExprId {
        self.add(ExprKind::Local(local), self[local].ty.clone(), origin)
    }

    /// Adds a mention of a global.
    pub fn global(&mut self, global: &Arc<Global>, origin: Origin) -> ExprId {
        self.add(ExprKind::Global(global.clone()), global.ty.clone(), origin)
    }

    /// Adds a field, lane, column or element at a fixed position.
    pub fn part(&mut self, base: ExprId, position: u32) -> ExprId {
        let Expr { ty, origin, .. } = &self[base];
        let part = ty.part(position).unwrap_or(Type::Void);
        let origin = *origin;
        let kind = match ty {
            Type::Struct(_) => ExprKind::Field(base, position),
            Type::Vector(..) => ExprKind::Swizzle(base, [position as u8, 0, 0, 0]),
            _ => ExprKind::Index(base, self.literal(Literal::I32(position as i32), origin)),
        };
        self.add(kind, part, origin)
    }

    /// Adds a lane, column or element at a computed position.
    pub fn element(&mut self, base: ExprId, index: ExprId, origin: Origin) -> ExprId {
        self.add(ExprKind::Index(base, index), self[base].ty.part(0).unwrap_or(Type::Void), origin)
    }

    /// Adds an operator over operands that suit it.
    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let ty = op.result(&self[left].ty, &self[right].ty).unwrap_or(Type::Void);
        self.add(ExprKind::Binary(op, left, right), ty, self[left].origin)
    }

    /// Converts a scalar or vector to another lane type, unless it has that already.
    pub fn convert(&mut self, operand: ExprId, scalar: Scalar) -> ExprId {
        let Expr { ty, origin, .. } = &self[operand];
        if ty.scalar() == Some(scalar) {
            return operand;
        }
        self.add(ExprKind::Convert(operand), ty.with_scalar(scalar), *origin)
    }

    /// Converts narrow lanes to the type that they are computed with. Anything else stays as it is.
    pub fn widen(&mut self, operand: ExprId) -> ExprId {
        self[operand].ty.scalar().map_or(operand, |scalar| self.convert(operand, scalar.wide()))
    }

    /// Adds a call.
    pub fn call(&mut self, callee: &Arc<Signature>, args: Args, origin: Origin) -> ExprId {
        self.add(ExprKind::Call(callee.clone(), args), callee.result.clone(), origin)
    }

    /// Adds a copy of an expression tree that holds no statements.
    pub fn duplicate(&mut self, id: ExprId) -> ExprId {
        let mut copy = self[id].clone();
        with_stack(|| {
            copy.kind.for_each_operand_mut(|operand| *operand = self.duplicate(*operand))
        });
        self.exprs.alloc(copy)
    }
}
