//! Converts type annotations.

use oxc_ast::ast::{self, TSType};
use oxc_span::GetSpan;
use typeshade_ir::Name;

use super::bodies::Builder;
use super::expressions::{key_name, written_number};
use super::tree::{TypeKind, TypeRef, WrittenNumber};
use crate::faults::HostType;
use crate::limits;

impl<'a> Builder<'a> {
    pub fn annotation(
        &mut self,
        annotation: Option<&ast::TSTypeAnnotation<'a>>,
    ) -> Option<TypeRef> {
        annotation.map(|annotation| self.ty(&annotation.type_annotation))
    }

    pub fn optional_annotation(
        &mut self,
        annotation: Option<&ast::TSTypeAnnotation<'a>>,
        is_optional: bool,
    ) -> Option<TypeRef> {
        self.annotation(annotation).map(|ty| if is_optional { ty.or_absent() } else { ty })
    }

    pub fn type_args(
        &mut self,
        args: Option<&ast::TSTypeParameterInstantiation<'a>>,
    ) -> Box<[TypeRef]> {
        args.map_or_else(Box::default, |args| self.types(&args.params, 0))
    }

    pub fn ty(&mut self, ty: &TSType<'a>) -> TypeRef {
        self.nested_type(ty, 0)
    }

    fn types(&mut self, types: &[TSType<'a>], depth: u32) -> Box<[TypeRef]> {
        types.iter().map(|ty| self.nested_type(ty, depth)).collect()
    }

    pub fn named_type(
        &mut self,
        name: &ast::TSTypeName<'a>,
        args: Option<&ast::TSTypeParameterInstantiation<'a>>,
    ) -> TypeRef {
        TypeRef { kind: self.named(name, args, 0), node: self.node(name) }
    }

    fn named(
        &mut self,
        mut name: &ast::TSTypeName<'a>,
        args: Option<&ast::TSTypeParameterInstantiation<'a>>,
        depth: u32,
    ) -> TypeKind {
        let mut path: Vec<Name> = Vec::new();
        let first = loop {
            match name {
                ast::TSTypeName::IdentifierReference(id) => break Name::new(id.name),
                ast::TSTypeName::ThisExpression(_) => return TypeKind::This,
                ast::TSTypeName::QualifiedName(qualified) => {
                    path.push(Name::new(qualified.right.name));
                    name = &qualified.left;
                }
            }
        };
        let args = args.map_or_else(Box::default, |args| self.types(&args.params, depth));
        if path.is_empty() {
            return TypeKind::Named(Box::default(), first, args);
        }
        path.push(first);
        let last = path.remove(0);
        TypeKind::Named(path.into_iter().rev().collect(), last, args)
    }

    fn nested_type(&mut self, ty: &TSType<'a>, depth: u32) -> TypeRef {
        let kind = match depth > 2 * limits::TYPE_DEPTH {
            true => TypeKind::Refused(HostType::TooDeep),
            false => typeshade_ir::with_stack(|| self.type_kind(ty, depth + 1)),
        };
        TypeRef { kind, node: self.node(ty) }
    }

    fn member_type(
        &mut self,
        ty: Option<&ast::TSTypeAnnotation<'a>>,
        owner: &impl GetSpan,
        depth: u32,
    ) -> TypeRef {
        match ty {
            Some(annotation) => self.nested_type(&annotation.type_annotation, depth),
            None => {
                TypeRef { kind: TypeKind::Refused(HostType::Unannotated), node: self.node(owner) }
            }
        }
    }

    fn type_kind(&mut self, ty: &TSType<'a>, depth: u32) -> TypeKind {
        match ty {
            TSType::TSTypeReference(named) => {
                self.named(&named.type_name, named.type_arguments.as_deref(), depth)
            }
            TSType::TSVoidKeyword(_) => TypeKind::Void,
            TSType::TSThisType(_) => TypeKind::This,
            TSType::TSParenthesizedType(inner) => {
                self.nested_type(&inner.type_annotation, depth).kind
            }
            TSType::TSArrayType(array) => {
                TypeKind::Unsized(Box::new(self.nested_type(&array.element_type, depth)))
            }
            TSType::TSTypeOperatorType(operator)
                if operator.operator == ast::TSTypeOperatorOperator::Readonly =>
            {
                TypeKind::Readonly(Box::new(self.nested_type(&operator.type_annotation, depth)))
            }
            TSType::TSUnionType(union) => TypeKind::Union(self.types(&union.types, depth)),
            TSType::TSIntersectionType(parts) => {
                TypeKind::Intersection(self.types(&parts.types, depth))
            }
            TSType::TSLiteralType(literal) => literal_type(&literal.literal),
            // `typeof N` is how TypeScript lets a constant give an array its size.
            TSType::TSTypeQuery(query) => match query.expr_name.as_ts_type_name() {
                Some(name) => self.named(name, None, depth),
                None => TypeKind::Refused(HostType::Other),
            },
            TSType::TSNamedTupleMember(member) => match member.element_type.as_ts_type() {
                Some(element) if !member.optional => self.nested_type(element, depth).kind,
                _ => TypeKind::Refused(HostType::OpenTuple),
            },
            TSType::TSTupleType(tuple) => {
                let elements = tuple
                    .element_types
                    .iter()
                    .map(|element| Some(self.nested_type(element.as_ts_type()?, depth)));
                let refused = TypeKind::Refused(HostType::OpenTuple);
                elements.collect::<Option<_>>().map_or(refused, TypeKind::Tuple)
            }
            TSType::TSFunctionType(function) if function.params.rest.is_none() => {
                let params = function.params.items.iter();
                let params = params
                    .map(|param| self.member_type(param.type_annotation.as_deref(), param, depth))
                    .collect();
                TypeKind::Function(
                    params,
                    Box::new(self.nested_type(&function.return_type.type_annotation, depth)),
                )
            }
            TSType::TSTypeLiteral(object) => {
                let fields = object.members.iter().map(|member| match member {
                    ast::TSSignature::TSPropertySignature(field) => {
                        // A computed key is a brand's symbol (Rule 4.3).
                        let name = key_name(&field.key).unwrap_or_else(|| "__brand".into());
                        let ty =
                            self.member_type(field.type_annotation.as_deref(), &**field, depth);
                        Some((name, if field.optional { ty.or_absent() } else { ty }))
                    }
                    _ => None,
                });
                let refused = TypeKind::Refused(HostType::ObjectWithMethods);
                fields.collect::<Option<_>>().map_or(refused, TypeKind::Object)
            }
            TSType::TSNumberKeyword(_) => TypeKind::AnyNumber,
            TSType::TSBigIntKeyword(_) => TypeKind::Refused(HostType::BigInt),
            TSType::TSBooleanKeyword(_) => TypeKind::Bool(true),
            TSType::TSStringKeyword(_) => TypeKind::Refused(HostType::String),
            TSType::TSNullKeyword(_) | TSType::TSUndefinedKeyword(_) => TypeKind::Absent,
            TSType::TSSymbolKeyword(_) => TypeKind::Refused(HostType::Symbol),
            _ => TypeKind::Refused(HostType::Other),
        }
    }
}

fn literal_type(literal: &ast::TSLiteral<'_>) -> TypeKind {
    match literal {
        ast::TSLiteral::BooleanLiteral(literal) => TypeKind::Bool(literal.value),
        ast::TSLiteral::NumericLiteral(literal) => TypeKind::Number(written_number(literal)),
        ast::TSLiteral::StringLiteral(literal) => TypeKind::Text(Name::new(literal.value)),
        ast::TSLiteral::UnaryExpression(negated) => match &negated.argument {
            ast::Expression::NumericLiteral(literal) => TypeKind::Number(WrittenNumber {
                bits: (-literal.value).to_bits(),
                ..written_number(literal)
            }),
            _ => TypeKind::Refused(HostType::BigInt),
        },
        _ => TypeKind::Refused(HostType::Other),
    }
}
