//! Converts classes and interfaces, each member as a declaration of its own.

use oxc_ast::ast::{self, ClassElement};
use oxc_span::GetSpan;
use typeshade_diagnostics::Code as FaultCode;

use super::bodies::span_of;
use super::expressions::key_name;
use super::functions::FunctionText;
use super::part::PartParser;
use super::tree::{Code, DeclKind, Header, Links, TypeKind, TypeRef, Visibility};
use crate::faults::SourceFault;

fn visibility(written: Option<ast::TSAccessibility>, name: &str) -> Visibility {
    match written {
        _ if name.starts_with('#') => Visibility::Private,
        Some(ast::TSAccessibility::Private) => Visibility::Private,
        Some(ast::TSAccessibility::Protected) => Visibility::Protected,
        _ => Visibility::Public,
    }
}

impl<'a> PartParser<'a> {
    /// Converts a class or a mixin, whose declaration has begun.
    pub fn class(
        &mut self,
        class: &'a ast::Class<'a>,
        name: &str,
        kind: DeclKind,
        mut header: Header,
        parent: Option<usize>,
    ) {
        for decorator in &class.decorators {
            let named = if let ast::Expression::CallExpression(call) = &decorator.expression {
                &call.callee
            } else {
                &decorator.expression
            };
            let sets_layout = ["std140", "align"].iter().any(|name| named.is_specific_id(name));
            self.builder.refuse(decorator, SourceFault::DecoratedClass { sets_layout });
        }
        header.is_abstract = class.r#abstract;
        header.signature.type_params = self.builder.type_params(class.type_parameters.as_deref());
        let base = class.heritage.as_ref().map(|base| {
            (
                self.builder.expr(&base.expression),
                self.builder.type_args(base.type_arguments.as_deref()).into(),
            )
        });
        let contracts = class.implements.iter();
        let implements = contracts.map(|named| {
            self.builder.named_type(&named.expression, named.type_arguments.as_deref())
        });
        header.links =
            Some(Box::new(Links { base, implements: implements.collect(), ..Links::default() }));
        let decl = self.finish(parent, kind, name, header);
        for element in &class.body.body {
            self.covering(span_of(element), Some(decl), |this| match element {
                ClassElement::MethodDefinition(method) => this.method(method, decl),
                ClassElement::PropertyDefinition(field) => this.field(field, decl),
                _ => this.part.refuse(span_of(element), SourceFault::OtherMember),
            });
        }
    }

    fn begin_member(
        &mut self,
        key: &ast::PropertyKey<'a>,
        computed: bool,
    ) -> Option<typeshade_ir::Name> {
        let name = key_name(key).filter(|_| !computed);
        match name {
            Some(_) => self.builder.begin(key),
            None => self.part.refuse(span_of(key), SourceFault::ComputedMember),
        }
        name
    }

    fn method(&mut self, method: &'a ast::MethodDefinition<'a>, class: usize) {
        let is_abstract = method.r#type == ast::MethodDefinitionType::TSAbstractMethodDefinition;
        if method.value.body.is_none() && !is_abstract {
            // An overload signature.
            return;
        }
        let kind = match method.kind {
            ast::MethodDefinitionKind::Constructor => DeclKind::Constructor,
            ast::MethodDefinitionKind::Method => DeclKind::Method,
            ast::MethodDefinitionKind::Get => DeclKind::Getter,
            ast::MethodDefinitionKind::Set => DeclKind::Setter,
        };
        method
            .value
            .params
            .items
            .iter()
            .filter(|param| param.has_modifier())
            .for_each(|param| self.property(param, class));
        let Some(name) = self.begin_member(&method.key, method.computed) else { return };
        if let Some(decorator) = method.decorators.first() {
            let could_be_entry = kind != DeclKind::Constructor && !is_abstract;
            self.builder.refuse(decorator, SourceFault::DecoratedMethod { could_be_entry });
        }
        let visibility = visibility(method.accessibility, &name);
        let header =
            Header { is_static: method.r#static, is_abstract, visibility, ..Header::default() };
        self.function_with_types(
            &FunctionText::from(&*method.value),
            FaultCode::ClassMember,
            Some(class),
            kind,
            &name,
            header,
        );
    }

    /// The field that a constructor parameter declares (Rule 8.14).
    fn property(&mut self, param: &ast::FormalParameter<'a>, class: usize) {
        let Some(id) = param.pattern.get_binding_identifier() else { return };
        self.builder.begin(id);
        let visibility = visibility(param.accessibility, "");
        let mut header = Header {
            from_parameter: true,
            readonly: param.readonly,
            visibility,
            ..Header::default()
        };
        header.signature.result =
            self.builder.optional_annotation(param.type_annotation.as_deref(), param.optional);
        if let (None, Some(default)) = (&header.signature.result, &param.initializer) {
            self.builder.body.code = Code::Value(self.builder.expr(default));
        }
        self.finish(Some(class), DeclKind::Field, id.name.as_str(), header);
    }

    fn field(&mut self, field: &ast::PropertyDefinition<'a>, class: usize) {
        let Some(name) = self.begin_member(&field.key, field.computed) else { return };
        let mut header = Header {
            is_static: field.r#static,
            is_abstract: field.r#type == ast::PropertyDefinitionType::TSAbstractPropertyDefinition,
            readonly: field.readonly,
            visibility: visibility(field.accessibility, &name),
            decorators: self.builder.decorators(&field.decorators),
            ..Header::default()
        };
        if let Some(text) = field.value.as_ref().and_then(FunctionText::of) {
            if field.r#static {
                self.builder.refuse(&field.key, SourceFault::StaticFunctionField);
            }
            header.function_field = true;
            (header.signature, self.builder.body.code) =
                self.builder.function(&text, FaultCode::ClassMember);
            self.finish(Some(class), DeclKind::Method, &name, header);
            return;
        }
        header.signature.result =
            self.builder.optional_annotation(field.type_annotation.as_deref(), field.optional);
        self.builder.body.code = field
            .value
            .as_ref()
            .map_or(Code::Absent, |value| Code::Value(self.builder.expr(value)));
        self.finish(Some(class), DeclKind::Field, &name, header);
    }

    /// An interface is only checked once it types a value (Rule 6.9), so nothing is reported here.
    pub fn interface_members(&mut self, members: &[ast::TSSignature<'a>], interface: usize) {
        for member in members {
            self.builder.begin(&member.span());
            let mut header = Header::default();
            let (kind, name) = match member {
                ast::TSSignature::TSPropertySignature(field) => {
                    header.readonly = field.readonly;
                    header.signature.result = self
                        .builder
                        .optional_annotation(field.type_annotation.as_deref(), field.optional);
                    let name = key_name(&field.key).filter(|_| !field.computed);
                    let holds_function = matches!(
                        header.signature.result,
                        Some(TypeRef { kind: TypeKind::Function(..), .. })
                    );
                    (if holds_function { DeclKind::Method } else { DeclKind::Field }, name)
                }
                ast::TSSignature::TSMethodSignature(method) => {
                    (DeclKind::Method, key_name(&method.key))
                }
                _ => (DeclKind::Refused, None),
            };
            header.is_abstract = kind == DeclKind::Method;
            let kind = if name.is_some() { kind } else { DeclKind::Refused };
            self.finish(Some(interface), kind, &name.unwrap_or_default(), header);
        }
    }
}
