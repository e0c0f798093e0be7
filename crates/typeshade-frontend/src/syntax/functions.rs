//! Converts functions of every spelling, with their parameters and decorators.

use oxc_ast::ast::{self, Expression as E};
use oxc_span::{GetSpan, Span};
use typeshade_diagnostics::Code as FaultCode;
use typeshade_ir::Name;

use super::bodies::{Builder, OpenFunction};
use super::tree::{
    Closure, ClosureId, Code, Decorator, ExprKind, LocalId, Param, Signature, Stmt, StmtKind,
    TypeParam,
};
use crate::faults::SourceFault;

/// What a function declaration, a function expression and an arrow have in common.
pub(super) struct FunctionText<'t, 'a> {
    pub span: Span,
    /// Whether it is `async` or a generator.
    pub suspends: bool,
    pub type_params: Option<&'t ast::TSTypeParameterDeclaration<'a>>,
    pub types_this: bool,
    pub params: &'t ast::FormalParameters<'a>,
    pub result: Option<&'t ast::TSTypeAnnotation<'a>>,
    pub block: Option<&'t ast::FunctionBody<'a>>,
    pub value: Option<&'t E<'a>>,
    /// The type written on the `const` that holds it.
    pub annotation: Option<&'t ast::TSTypeAnnotation<'a>>,
}

impl<'t, 'a> From<&'t ast::Function<'a>> for FunctionText<'t, 'a> {
    fn from(function: &'t ast::Function<'a>) -> Self {
        Self {
            span: function.span,
            suspends: function.r#async || function.generator,
            type_params: function.type_parameters.as_deref(),
            types_this: function.this_param.is_some(),
            params: &function.params,
            result: function.return_type.as_deref(),
            block: function.body.as_deref(),
            value: None,
            annotation: None,
        }
    }
}

impl<'t, 'a> FunctionText<'t, 'a> {
    /// The function that an expression spells, if it is one.
    pub fn of(expr: &'t E<'a>) -> Option<Self> {
        match expr {
            E::FunctionExpression(function) => Some(Self::from(&**function)),
            E::ArrowFunctionExpression(arrow) => Some(Self {
                span: arrow.span,
                suspends: arrow.r#async,
                type_params: arrow.type_parameters.as_deref(),
                types_this: false,
                params: &arrow.params,
                result: arrow.return_type.as_deref(),
                block: if let ast::ArrowFunctionBody::FunctionBody(block) = &arrow.body {
                    Some(block)
                } else {
                    None
                },
                value: arrow.body.as_expression(),
                annotation: None,
            }),
            _ => None,
        }
    }
}

impl<'a> Builder<'a> {
    pub fn type_params(
        &mut self,
        params: Option<&ast::TSTypeParameterDeclaration<'a>>,
    ) -> Vec<TypeParam> {
        let params = params.iter().flat_map(|list| &list.params);
        let convert = |param: &ast::TSTypeParameter<'a>| TypeParam {
            name: Name::new(param.name.name),
            default: param.default.as_ref().map(|ty| self.ty(ty)),
        };
        params.map(convert).collect()
    }

    /// Converts a function. `suspension` is the code for one that is `async` or a generator.
    pub fn function(
        &mut self,
        text: &FunctionText<'_, 'a>,
        suspension: FaultCode,
    ) -> (Signature, Code) {
        self.scoped(|this| {
            let mut unpacking = Vec::new();
            let mut signature = Signature {
                type_params: this.type_params(text.type_params),
                params: text
                    .params
                    .items
                    .iter()
                    .map(|param| this.param(param, &mut unpacking))
                    .collect(),
                result: this.annotation(text.result),
                types_this: text.types_this,
            };
            for param in &signature.params {
                if let (Some(local), Some(ty)) = (param.local, &param.ty) {
                    this.body.locals[local].array_name = ty.array_name();
                }
            }
            if let Some(rest) = &text.params.rest {
                let local = this.bound_param(&rest.rest.argument, &mut unpacking);
                let ty = this.annotation(rest.type_annotation.as_deref());
                signature.params.push(Param {
                    ty,
                    is_rest: true,
                    ..this.plain_param(Some(local), &**rest)
                });
            }
            if let Some(annotation) = text.annotation {
                this.refuse(annotation, SourceFault::FunctionTypedVariable);
                signature.params = vec![this.plain_param(None, &text.span)];
            } else if text.suspends {
                this.refuse(&text.span, SourceFault::Suspends { code: suspension });
                signature.params.push(this.plain_param(None, &text.span));
            }
            let code = match (text.block, text.value) {
                _ if signature.params.iter().any(|param| param.local.is_none()) => Code::Absent,
                (Some(block), _) if unpacking.is_empty() => {
                    Code::Block(this.statements(&block.statements))
                }
                (Some(block), _) => Code::Block(
                    unpacking.into_iter().chain(this.statements(&block.statements)).collect(),
                ),
                (_, Some(value)) if !unpacking.is_empty() => {
                    let is_statement =
                        matches!(value, E::AssignmentExpression(_) | E::UpdateExpression(_));
                    let converted = this.expr(value);
                    let kind = if is_statement {
                        StmtKind::Expr(converted)
                    } else {
                        StmtKind::Return(Some(converted))
                    };
                    unpacking.push(Stmt { kind, node: this.node(value) });
                    Code::Block(unpacking)
                }
                (_, Some(value)) => Code::Value(this.expr(value)),
                _ => Code::Absent,
            };
            (signature, code)
        })
    }

    /// A parameter with nothing but a name. Without a local it makes its function fail silently.
    fn plain_param(&mut self, local: Option<LocalId>, at: &impl GetSpan) -> Param {
        let name = local.map_or_else(Name::default, |local| self.body.locals[local].name.clone());
        Param {
            name,
            local,
            ty: None,
            default: None,
            decorators: Vec::new(),
            property: false,
            is_rest: false,
            node: self.node(at),
        }
    }

    /// The local of a parameter. A pattern gets one of its own, and a statement that takes it apart.
    fn bound_param(
        &mut self,
        pattern: &ast::BindingPattern<'a>,
        unpacking: &mut Vec<Stmt>,
    ) -> LocalId {
        if let ast::BindingPattern::BindingIdentifier(id) = pattern {
            return self.declare(id, false);
        }
        let whole = self.add_local(&format!("argument{}", unpacking.len()), pattern, false);
        pattern.get_binding_identifiers().into_iter().for_each(|id| _ = self.declare(id, false));
        let value = self.add(ExprKind::Local(whole), pattern);
        unpacking.push(Stmt {
            kind: StmtKind::Let(self.pattern(pattern), None, Some(value)),
            node: self.node(pattern),
        });
        whole
    }

    fn param(&mut self, param: &ast::FormalParameter<'a>, unpacking: &mut Vec<Stmt>) -> Param {
        let written = param.initializer.as_ref().map(|default| self.expr(default));
        let default = written.or_else(|| param.optional.then(|| self.add(ExprKind::Absent, param)));
        let local = self.bound_param(&param.pattern, unpacking);
        Param {
            ty: self.optional_annotation(param.type_annotation.as_deref(), param.optional),
            default,
            decorators: self.decorators(&param.decorators),
            property: param.has_modifier(),
            ..self.plain_param(Some(local), &param.pattern)
        }
    }

    pub fn decorators(&mut self, decorators: &[ast::Decorator<'a>]) -> Vec<Decorator> {
        decorators.iter().filter_map(|decorator| self.decorator(&decorator.expression)).collect()
    }

    pub fn decorator(&mut self, expr: &E<'a>) -> Option<Decorator> {
        let (callee, args) = match expr {
            E::CallExpression(call) => (&call.callee, Some(&call.arguments)),
            _ => (expr, None),
        };
        let E::Identifier(id) = callee else {
            self.refuse(expr, SourceFault::ForeignDecorator);
            return None;
        };
        let args = args.map(|args| args.iter().map(|arg| self.argument(arg)).collect());
        Some(Decorator { name: Name::new(id.name), args, node: self.node(expr) })
    }

    /// Converts a local function, or an inline callback if `name` is empty (Rule 8.17).
    pub fn closure(&mut self, name: &str, text: &FunctionText<'_, 'a>) -> ClosureId {
        let name = match self.functions.last() {
            Some(outer) if !outer.name.is_empty() && !name.is_empty() => {
                format!("{}_{name}", outer.name).into()
            }
            _ => Name::new(name),
        };
        self.functions.push(OpenFunction {
            name,
            first_local: self.body.locals.len(),
            ..OpenFunction::default()
        });
        let (signature, code) = self.function(text, FaultCode::FunctionShape);
        let OpenFunction { name, captures, uses_this, .. } =
            self.functions.pop().unwrap_or_default();
        let node = self.node(&text.span);
        self.body.closures.alloc(Closure { name, signature, code, captures, uses_this, node })
    }
}
