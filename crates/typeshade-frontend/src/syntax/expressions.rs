//! Converts expressions and the targets of assignments.

use oxc_ast::ast::{self, AssignmentTarget, Expression as E};
use oxc_span::GetSpan;
use typeshade_ir::{BinaryOp, Name};

use super::bodies::Builder;
use super::functions::FunctionText;
use super::tree::{Call, ExprId, ExprKind, Operator, Pattern, Prefix, Property, WrittenNumber};
use crate::faults::SourceFault;

pub(super) fn written_number(literal: &ast::NumericLiteral<'_>) -> WrittenNumber {
    let raw = literal.raw.as_ref().map_or("", |raw| raw.as_str());
    let float =
        literal.base.is_base_10() && raw.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
    WrittenNumber { bits: literal.value.to_bits(), float }
}

/// The name that a key spells, with its `#` if it is private.
pub(super) fn key_name(key: &ast::PropertyKey<'_>) -> Option<Name> {
    match key {
        ast::PropertyKey::StaticIdentifier(id) => Some(Name::new(id.name)),
        ast::PropertyKey::PrivateIdentifier(id) => Some(format!("#{}", id.name).into()),
        ast::PropertyKey::StringLiteral(text) => {
            let mut letters = text.value.chars();
            let is_word = letters.next().is_some_and(|first| first.is_alphabetic() || first == '_')
                && letters.all(|letter| letter.is_alphanumeric() || letter == '_');
            is_word.then(|| Name::new(text.value))
        }
        _ => None,
    }
}

fn operator(op: ast::BinaryOperator) -> Option<Operator> {
    use ast::BinaryOperator as Js;
    Some(Operator::Plain(match op {
        Js::Equality | Js::StrictEquality => BinaryOp::Equal,
        Js::Inequality | Js::StrictInequality => BinaryOp::NotEqual,
        Js::LessThan => BinaryOp::Less,
        Js::LessEqualThan => BinaryOp::LessEqual,
        Js::GreaterThan => BinaryOp::Greater,
        Js::GreaterEqualThan => BinaryOp::GreaterEqual,
        Js::Addition => BinaryOp::Add,
        Js::Subtraction => BinaryOp::Subtract,
        Js::Multiplication => BinaryOp::Multiply,
        Js::Division => BinaryOp::Divide,
        Js::Remainder => BinaryOp::Remainder,
        Js::ShiftLeft => BinaryOp::ShiftLeft,
        Js::ShiftRight => BinaryOp::ShiftRight,
        Js::BitwiseOR => BinaryOp::Or,
        Js::BitwiseXOR => BinaryOp::Xor,
        Js::BitwiseAnd => BinaryOp::And,
        Js::Exponential => return Some(Operator::Power),
        Js::ShiftRightZeroFill => return Some(Operator::UnsignedShift),
        Js::In | Js::Instanceof => return None,
    }))
}

fn logical(op: ast::LogicalOperator) -> Operator {
    match op {
        ast::LogicalOperator::And => Operator::Plain(BinaryOp::LogicalAnd),
        ast::LogicalOperator::Or => Operator::Plain(BinaryOp::LogicalOr),
        ast::LogicalOperator::Coalesce => Operator::Coalesce,
    }
}

impl<'a> Builder<'a> {
    pub fn expr(&mut self, expr: &E<'a>) -> ExprId {
        // The commonest kinds are built in place.
        let converted = match expr {
            E::NumericLiteral(literal) => {
                return self.add(ExprKind::Number(written_number(literal)), &**literal);
            }
            E::Identifier(id) => {
                return match self.resolve(id.name.as_str()) {
                    _ if self.is_stub(id) => self.add(ExprKind::Missing, &**id),
                    Some(local) => self.add(ExprKind::Local(local), &**id),
                    None if id.name == "undefined" => {
                        let absent = self.absent();
                        self.add(absent, &**id)
                    }
                    None => self.add(ExprKind::Name(Name::new(id.name)), &**id),
                };
            }
            _ => self.deeper(expr, |this| {
                let kind = this.expr_kind(expr);
                this.add(kind, expr)
            }),
        };
        converted.unwrap_or_else(|| self.add(ExprKind::Missing, expr))
    }

    fn unsupported(&mut self, at: &impl GetSpan, fault: SourceFault) -> ExprKind {
        self.refuse(at, fault);
        ExprKind::Missing
    }

    fn name(&mut self, name: &str) -> ExprKind {
        self.resolve(name).map_or_else(|| ExprKind::Name(name.into()), ExprKind::Local)
    }

    fn absent(&mut self) -> ExprKind {
        self.body.has_absent = true;
        ExprKind::Absent
    }

    fn binary(&mut self, op: Operator, left: &E<'a>, right: &E<'a>) -> ExprKind {
        let [left, right] = [left, right].map(|operand| self.expr(operand));
        if op == Operator::Coalesce || self.body.exprs[right].kind == ExprKind::Absent {
            self.note_test(left);
        }
        if matches!(op, Operator::Plain(BinaryOp::Equal | BinaryOp::NotEqual)) {
            [left, right].into_iter().for_each(|compared| self.note_test(compared));
        }
        ExprKind::Binary(op, left, right)
    }

    fn note_test(&mut self, tested: ExprId) {
        self.local_of(tested).into_iter().for_each(|local| local.may_be_absent = true);
    }

    fn receiver(&mut self, kind: ExprKind) -> ExprKind {
        self.functions.iter_mut().for_each(|function| function.uses_this = true);
        kind
    }

    /// An expression that means the same as another, such as `e!`.
    fn transparent(&mut self, inner: &E<'a>) -> ExprKind {
        self.deeper(inner, |this| this.expr_kind(inner)).unwrap_or(ExprKind::Missing)
    }

    fn claim(&mut self, operand: &E<'a>, ty: &ast::TSType<'a>) -> ExprKind {
        if ty.is_const_type_reference() {
            return self.transparent(operand);
        }
        ExprKind::Claim(self.expr(operand), Box::new(self.ty(ty)))
    }

    fn expr_kind(&mut self, expr: &E<'a>) -> ExprKind {
        if let Some(member) = expr.as_member_expression() {
            return self.member(member);
        }
        match expr {
            E::Identifier(id) => self.name(id.name.as_str()),
            E::NumericLiteral(literal) => ExprKind::Number(written_number(literal)),
            E::BooleanLiteral(literal) => ExprKind::Bool(literal.value),
            E::StringLiteral(text) => ExprKind::Text(text.value.as_str().into()),
            E::TemplateLiteral(template) => self.template(template),
            E::ThisExpression(_) => self.receiver(ExprKind::This),
            E::Super(_) => self.receiver(ExprKind::Super),
            E::BinaryExpression(binary) => match operator(binary.operator) {
                Some(op) => self.binary(op, &binary.left, &binary.right),
                None => self.unsupported(
                    expr,
                    SourceFault::TypeTest { operator: binary.operator.as_str() },
                ),
            },
            E::LogicalExpression(binary) => {
                self.binary(logical(binary.operator), &binary.left, &binary.right)
            }
            E::UnaryExpression(unary) => {
                let op = match unary.operator {
                    ast::UnaryOperator::UnaryPlus => Prefix::Plus,
                    ast::UnaryOperator::UnaryNegation => Prefix::Minus,
                    ast::UnaryOperator::LogicalNot => Prefix::Not,
                    ast::UnaryOperator::BitwiseNot => Prefix::Complement,
                    other => {
                        return self.unsupported(
                            expr,
                            SourceFault::HostOperator { operator: other.as_str() },
                        );
                    }
                };
                ExprKind::Unary(op, self.expr(&unary.argument))
            }
            E::ConditionalExpression(choice) => ExprKind::Conditional(
                self.expr(&choice.test),
                self.expr(&choice.consequent),
                self.expr(&choice.alternate),
            ),
            E::AssignmentExpression(assignment) => self.assignment(assignment),
            E::UpdateExpression(update) => {
                let op = if update.operator == ast::UpdateOperator::Increment {
                    BinaryOp::Add
                } else {
                    BinaryOp::Subtract
                };
                ExprKind::Update {
                    target: self.target(&update.argument),
                    op,
                    prefix: update.prefix,
                }
            }
            E::CallExpression(call) => ExprKind::Call(self.call(
                &call.callee,
                call.type_arguments.as_deref(),
                &call.arguments,
            )),
            E::NewExpression(call) => ExprKind::New(self.call(
                &call.callee,
                call.type_arguments.as_deref(),
                &call.arguments,
            )),
            E::SequenceExpression(list) => {
                ExprKind::Comma(list.expressions.iter().map(|item| self.expr(item)).collect())
            }
            E::ArrayExpression(list) => {
                ExprKind::Array(list.elements.iter().map(|item| self.element(item)).collect())
            }
            E::ObjectExpression(object) => self.object(object),
            E::ArrowFunctionExpression(_) | E::FunctionExpression(_) => {
                match FunctionText::of(expr) {
                    Some(text) => ExprKind::Closure(self.closure("", &text)),
                    None => ExprKind::Missing,
                }
            }
            E::TSAsExpression(claim) => self.claim(&claim.expression, &claim.type_annotation),
            E::TSSatisfiesExpression(claim) => {
                self.claim(&claim.expression, &claim.type_annotation)
            }
            E::TSTypeAssertion(claim) => self.claim(&claim.expression, &claim.type_annotation),
            E::TSNonNullExpression(inner) => ExprKind::Present(self.expr(&inner.expression)),
            E::ParenthesizedExpression(inner) => self.transparent(&inner.expression),
            E::NullLiteral(_) => self.absent(),
            E::ChainExpression(chain) => {
                let kind = match &chain.expression {
                    ast::ChainElement::CallExpression(call) => ExprKind::Call(self.call(
                        &call.callee,
                        call.type_arguments.as_deref(),
                        &call.arguments,
                    )),
                    ast::ChainElement::TSNonNullExpression(inner) => {
                        ExprKind::Present(self.expr(&inner.expression))
                    }
                    member => member
                        .as_member_expression()
                        .map_or(ExprKind::Missing, |member| self.member(member)),
                };
                ExprKind::Chain(self.add(kind, expr))
            }
            E::BigIntLiteral(_) => self.unsupported(expr, SourceFault::BigInt),
            E::AwaitExpression(_) => self.unsupported(expr, SourceFault::Await),
            E::YieldExpression(_) => self.unsupported(expr, SourceFault::Yield),
            E::TaggedTemplateExpression(_) => self.unsupported(expr, SourceFault::TaggedTemplate),
            E::ImportExpression(_) => self.unsupported(expr, SourceFault::DynamicImport),
            E::ClassExpression(_) => self.unsupported(expr, SourceFault::ClassAsValue),
            _ => self.unsupported(expr, SourceFault::OtherExpression),
        }
    }

    fn member(&mut self, member: &ast::MemberExpression<'a>) -> ExprKind {
        let mut object = self.expr(member.object());
        if member.optional() {
            self.note_test(object);
            object = self.add(ExprKind::IfPresent(object), member.object());
        }
        match member {
            ast::MemberExpression::ComputedMemberExpression(index) => {
                ExprKind::Index(object, self.expr(&index.expression))
            }
            ast::MemberExpression::StaticMemberExpression(field) => {
                ExprKind::Member(object, Name::new(field.property.name), self.node(&field.property))
            }
            ast::MemberExpression::PrivateFieldExpression(private) => ExprKind::Member(
                object,
                format!("#{}", private.field.name).into(),
                self.node(&private.field),
            ),
        }
    }

    fn template(&mut self, template: &ast::TemplateLiteral<'a>) -> ExprKind {
        let text = |part: &ast::TemplateElement<'a>| {
            ExprKind::Text(part.value.cooked.unwrap_or(part.value.raw).as_str().into())
        };
        if let [only] = &template.quasis[..] {
            return text(only);
        }
        let mut parts = Vec::new();
        for (at, part) in template.quasis.iter().enumerate() {
            if !part.value.raw.is_empty() {
                parts.push(self.add(text(part), part));
            }
            parts.extend(template.expressions.get(at).map(|value| self.expr(value)));
        }
        ExprKind::Template(parts.into())
    }

    fn call(
        &mut self,
        callee: &E<'a>,
        type_args: Option<&ast::TSTypeParameterInstantiation<'a>>,
        args: &[ast::Argument<'a>],
    ) -> Call {
        let callee = self.expr(callee);
        if let ExprKind::Member(list, name, _) = &self.body.exprs[callee].kind {
            let shrinks = matches!(name.as_str(), "pop" | "shift" | "splice");
            if let (true, Some(local)) = (shrinks || name == "push", self.local_of(*list)) {
                local.grows = true;
                local.shrinks |= shrinks;
            }
        }
        let type_args = self.type_args(type_args);
        Call { callee, type_args, args: args.iter().map(|arg| self.argument(arg)).collect() }
    }

    fn spread(&mut self, spread: &ast::SpreadElement<'a>) -> ExprId {
        let operand = self.expr(&spread.argument);
        self.add(ExprKind::Spread(operand), spread)
    }

    pub fn argument(&mut self, arg: &ast::Argument<'a>) -> ExprId {
        match arg {
            ast::Argument::SpreadElement(spread) => self.spread(spread),
            _ => self.expr(arg.to_expression()),
        }
    }

    fn element(&mut self, element: &ast::ArrayExpressionElement<'a>) -> ExprId {
        match element {
            ast::ArrayExpressionElement::SpreadElement(spread) => self.spread(spread),
            ast::ArrayExpressionElement::Elision(_) => {
                let kind = self.unsupported(element, SourceFault::Hole);
                self.add(kind, element)
            }
            _ => self.expr(element.to_expression()),
        }
    }

    fn object(&mut self, object: &ast::ObjectExpression<'a>) -> ExprKind {
        let mut properties = Vec::with_capacity(object.properties.len());
        for property in &object.properties {
            let (name, value, node) = match property {
                ast::ObjectPropertyKind::SpreadProperty(spread) => {
                    (None, &spread.argument, self.node(property))
                }
                ast::ObjectPropertyKind::ObjectProperty(field) => match key_name(&field.key) {
                    Some(name) if field.kind == ast::PropertyKind::Init && !field.method => {
                        (Some(name), &field.value, self.node(&field.key))
                    }
                    _ => {
                        return self.unsupported(property, SourceFault::ComputedProperty);
                    }
                },
            };
            properties.push(Property { name, value: self.expr(value), node });
        }
        ExprKind::Object(properties.into())
    }

    fn assignment(&mut self, assignment: &ast::AssignmentExpression<'a>) -> ExprKind {
        let Some(target) = assignment.left.as_simple_assignment_target() else {
            return ExprKind::Destructure(
                Box::new(self.target_pattern(&assignment.left)),
                self.expr(&assignment.right),
            );
        };
        let written = assignment.operator;
        let op = written
            .to_binary_operator()
            .and_then(operator)
            .or(written.to_logical_operator().map(logical));
        let target = self.target(target);
        if op == Some(Operator::Coalesce) {
            self.note_test(target);
        }
        ExprKind::Assign(target, op, self.expr(&assignment.right))
    }

    fn assigned_name(&mut self, id: &ast::IdentifierReference<'a>) -> ExprId {
        let kind = self.name(id.name.as_str());
        if let ExprKind::Local(local) = kind {
            self.body.locals[local].assigned = true;
        }
        self.add(kind, id)
    }

    fn target(&mut self, target: &ast::SimpleAssignmentTarget<'a>) -> ExprId {
        let kind = match (target, target.as_member_expression(), target.get_expression()) {
            (ast::SimpleAssignmentTarget::AssignmentTargetIdentifier(id), ..) => {
                return self.assigned_name(id);
            }
            (_, Some(member), _) => self.member(member),
            (.., Some(E::Identifier(id))) => return self.assigned_name(id),
            (.., Some(inner)) => self.transparent(inner),
            _ => ExprKind::Missing,
        };
        self.add(kind, target)
    }

    pub fn refuse_pattern(&mut self, at: &impl GetSpan) -> Pattern {
        self.unsupported(at, SourceFault::PatternPart);
        Pattern::Skip
    }

    pub fn target_pattern(&mut self, target: &AssignmentTarget<'a>) -> Pattern {
        use ast::AssignmentTargetProperty as Field;
        let part = |this: &mut Self, part: &ast::AssignmentTargetMaybeDefault<'a>| match part
            .as_assignment_target()
        {
            Some(target) => typeshade_ir::with_stack(|| this.target_pattern(target)),
            None if let ast::AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(
                defaulted,
            ) = part =>
            {
                Pattern::Default(
                    Box::new(this.target_pattern(&defaulted.binding)),
                    this.expr(&defaulted.init),
                )
            }
            None => this.refuse_pattern(part),
        };
        match target {
            AssignmentTarget::ArrayAssignmentTarget(list) => {
                let parts = list
                    .elements
                    .iter()
                    .map(|item| item.as_ref().map_or(Pattern::Skip, |item| part(self, item)));
                let mut parts: Vec<_> = parts.collect();
                parts.extend(
                    list.rest
                        .as_ref()
                        .map(|rest| Pattern::Rest(Box::new(self.target_pattern(&rest.target)))),
                );
                Pattern::Array(parts, self.node(target))
            }
            AssignmentTarget::ObjectAssignmentTarget(object) if object.rest.is_none() => {
                let fields = object.properties.iter().map(|field| match field {
                    Field::AssignmentTargetPropertyIdentifier(short) if short.init.is_none() => {
                        let target = Pattern::Assign(self.assigned_name(&short.binding));
                        Some((Name::new(short.binding.name), self.node(field), target))
                    }
                    Field::AssignmentTargetPropertyProperty(long) => {
                        Some((key_name(&long.name)?, self.node(field), part(self, &long.binding)))
                    }
                    Field::AssignmentTargetPropertyIdentifier(_) => None,
                });
                fields
                    .collect::<Option<_>>()
                    .map_or_else(|| self.refuse_pattern(target), Pattern::Object)
            }
            _ => match target.as_simple_assignment_target() {
                Some(simple) => Pattern::Assign(self.target(simple)),
                None => self.refuse_pattern(target),
            },
        }
    }
}
