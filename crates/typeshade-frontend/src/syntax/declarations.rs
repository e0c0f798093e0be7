//! Converts what a file or a namespace holds.

use oxc_ast::ast::{self, Declaration as D, Expression as E, Statement as S};
use oxc_span::GetSpan;
use rustc_hash::FxHashSet;
use typeshade_diagnostics::Code as FaultCode;
use typeshade_ir::{Name, with_stack};

use super::bodies::span_of;
use super::functions::FunctionText;
use super::part::{PartParser, oxc};
use super::statements::{declares_type, inner_statements};
use super::tree::{Code, DeclKind, Decorator, Header, Links, Signature};
use crate::faults::SourceFault;
use crate::limits;

/// Where a declaration stands.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub parent: Option<usize>,
    pub exported: bool,
}

impl Site {
    pub fn header(self) -> Header {
        Header { exported: self.exported, ..Header::default() }
    }
}

/// The class that a mixin returns: a function whose whole body is `return class ...` (Rule 8.9).
fn mixin_class<'t, 'a>(text: &FunctionText<'t, 'a>) -> Option<&'t ast::Class<'a>> {
    let returned = match text.block.map(|block| &block.statements[..]) {
        Some([S::ReturnStatement(exit)]) => exit.argument.as_ref(),
        _ => text.value,
    };
    if let Some(E::ClassExpression(class)) = returned { Some(class) } else { None }
}

impl<'a> PartParser<'a> {
    pub fn declarations(&mut self, statements: &'a [S<'a>], parent: Option<usize>) {
        let mut bodiless = Vec::new();
        for statement in statements {
            let (declaration, exported) = match statement {
                S::ExportDeclaration(export) => (Some(&export.declaration), true),
                _ => (statement.as_declaration(), false),
            };
            self.covering(span_of(statement), parent, |this| match declaration {
                Some(D::FunctionDeclaration(function)) if function.body.is_none() => {
                    bodiless.extend(&function.id)
                }
                Some(declaration) => this.declaration(declaration, Site { parent, exported }),
                None => this.other_statement(statement, parent),
            });
        }
        if !bodiless.is_empty() {
            self.check_overloads(statements, bodiless, parent);
        }
    }

    /// An overload signature is skipped, provided that its function has a body somewhere.
    fn check_overloads(
        &mut self,
        statements: &[S<'a>],
        ids: Vec<&ast::BindingIdentifier<'a>>,
        parent: Option<usize>,
    ) {
        let declarations = statements.iter().filter_map(|statement| match statement {
            S::ExportDeclaration(export) => Some(&export.declaration),
            _ => statement.as_declaration(),
        });
        let bodied = declarations.filter_map(|declaration| match declaration {
            D::FunctionDeclaration(function) if function.body.is_some() => function.id.as_ref(),
            _ => None,
        });
        let mut settled: FxHashSet<_> = bodied.map(|id| id.name.as_str()).collect();
        for id in ids.into_iter().filter(|id| settled.insert(id.name.as_str())) {
            let site = Site { parent, exported: true };
            self.refused(id, site, SourceFault::NoBody { name: Name::new(id.name) });
        }
    }

    /// Reports a declaration, and keeps its name.
    fn refused(&mut self, id: &ast::BindingIdentifier<'a>, site: Site, fault: SourceFault) {
        self.builder.begin(id);
        self.builder.refuse(id, fault);
        self.finish(site.parent, DeclKind::Refused, id.name.as_str(), site.header());
    }

    fn declaration(&mut self, declaration: &'a D<'a>, site: Site) {
        match declaration {
            D::FunctionDeclaration(function) => {
                if let Some(id) = &function.id {
                    self.function(id, &FunctionText::from(&**function), None, site);
                }
            }
            D::VariableDeclaration(variables) => {
                variables
                    .declarations
                    .iter()
                    .for_each(|declarator| self.variable(variables, declarator, site));
            }
            D::ClassDeclaration(class) => {
                if let Some(id) = &class.id {
                    self.builder.begin(id);
                    self.class(
                        class,
                        id.name.as_str(),
                        DeclKind::Class,
                        site.header(),
                        site.parent,
                    );
                }
            }
            D::TSInterfaceDeclaration(interface) => {
                let mut header =
                    self.generic_header(&interface.id, interface.type_parameters.as_deref(), site);
                let bases = interface.extends.iter();
                let extends = bases.map(|base| {
                    self.builder.named_type(&base.type_name, base.type_arguments.as_deref())
                });
                header.links =
                    Some(Box::new(Links { extends: extends.collect(), ..Links::default() }));
                let decl = self.finish(
                    site.parent,
                    DeclKind::Interface,
                    interface.id.name.as_str(),
                    header,
                );
                self.interface_members(&interface.body.body, decl);
            }
            D::TSTypeAliasDeclaration(alias) => {
                let mut header =
                    self.generic_header(&alias.id, alias.type_parameters.as_deref(), site);
                if let ast::TSType::TSTypeLiteral(object) = &alias.type_annotation {
                    let decl = self.finish(
                        site.parent,
                        DeclKind::Interface,
                        alias.id.name.as_str(),
                        header,
                    );
                    return self.interface_members(&object.members, decl);
                }
                header.signature.result = Some(self.builder.ty(&alias.type_annotation));
                self.finish(site.parent, DeclKind::Alias, alias.id.name.as_str(), header);
            }
            D::TSEnumDeclaration(list) if list.declare => {
                self.refused(&list.id, site, SourceFault::AmbientEnum);
            }
            D::TSEnumDeclaration(list) => self.enumeration(list, site),
            D::TSNamespaceDeclaration(namespace) if namespace.declare => {
                self.refused(&namespace.id, site, SourceFault::AmbientNamespace);
            }
            D::TSNamespaceDeclaration(namespace) => self.namespace(namespace, site),
            D::TSImportEqualsDeclaration(import) => {
                self.refused(&import.id, site, SourceFault::ImportEquals);
            }
            D::TSExternalModuleDeclaration(_) | D::TSGlobalDeclaration(_) => {
                self.part.refuse(span_of(declaration), SourceFault::AmbientModule);
            }
        }
    }

    fn generic_header(
        &mut self,
        id: &ast::BindingIdentifier<'a>,
        params: Option<&ast::TSTypeParameterDeclaration<'a>>,
        site: Site,
    ) -> Header {
        self.builder.begin(id);
        Header {
            signature: Signature {
                type_params: self.builder.type_params(params),
                ..Signature::default()
            },
            ..site.header()
        }
    }

    /// Converts a function; `wrapper` is a call such as `compute([64], ...)` that it stands in.
    fn function(
        &mut self,
        id: &ast::BindingIdentifier<'a>,
        text: &FunctionText<'a, 'a>,
        wrapper: Option<(&str, &'a ast::CallExpression<'a>)>,
        site: Site,
    ) {
        self.builder.begin(id);
        self.builder.check_name(id);
        let mut header = site.header();
        if let Some(class) = mixin_class(text) {
            let bare =
                FunctionText { block: None, value: None, result: None, type_params: None, ..*text };
            header.signature = self.builder.function(&bare, FaultCode::HostStatement).0;
            return self.class(class, id.name.as_str(), DeclKind::Mixin, header, site.parent);
        }
        for span in self.lifted.remove(&text.span.start).unwrap_or_default() {
            let written = &self.source[span.start as usize + 1..span.end as usize];
            match oxc(self.allocator, written).parse_expression() {
                Ok(decorator) => {
                    self.builder.offset = span.start + 1;
                    header.decorators.extend(self.builder.decorator(&decorator));
                    self.builder.offset = 0;
                }
                Err(_) => self.part.refuse(span, SourceFault::MalformedDecorator),
            }
        }
        if let Some((name, call)) = wrapper {
            let sized = matches!(name, "compute" | "workgroup_size");
            if call.arguments.len() != 1 + usize::from(sized) {
                self.builder.refuse(
                    call,
                    SourceFault::WrapperArguments { name: name.into(), takes_size: sized },
                );
            }
            let args = (sized && call.arguments.len() > 1)
                .then(|| vec![self.builder.argument(&call.arguments[0])]);
            header.decorators.push(Decorator {
                name: name.into(),
                args,
                node: self.builder.node(&call.callee),
            });
        }
        self.function_with_types(
            text,
            FaultCode::HostStatement,
            site.parent,
            DeclKind::Function,
            id.name.as_str(),
            header,
        );
    }

    /// Finishes a function or a method. The classes and types in it become its members.
    pub fn function_with_types(
        &mut self,
        text: &FunctionText<'a, 'a>,
        suspension: FaultCode,
        parent: Option<usize>,
        kind: DeclKind,
        name: &str,
        mut header: Header,
    ) {
        self.builder.hoists_types = true;
        (header.signature, self.builder.body.code) = self.builder.function(text, suspension);
        self.builder.hoists_types = false;
        let has_types = std::mem::take(&mut self.builder.has_local_types);
        let parent = Some(self.finish(parent, kind, name, header));
        let mut waiting: Vec<_> = text
            .block
            .iter()
            .filter(|_| has_types)
            .flat_map(|block| block.statements.iter().rev())
            .collect();
        while let Some(statement) = waiting.pop() {
            match statement.as_declaration().filter(|_| declares_type(statement)) {
                Some(local) => self.covering(span_of(local), parent, |this| {
                    with_stack(|| this.declaration(local, Site { parent, exported: false }))
                }),
                None => waiting.extend(inner_statements(statement).into_iter().rev()),
            }
        }
    }

    fn variable(
        &mut self,
        list: &ast::VariableDeclaration<'a>,
        declarator: &'a ast::VariableDeclarator<'a>,
        site: Site,
    ) {
        let constant = list.kind.is_const();
        let ast::BindingPattern::BindingIdentifier(id) = &declarator.id else {
            return self.destructured(declarator, constant, site);
        };
        if !constant && list.kind != ast::VariableDeclarationKind::Let {
            self.part
                .refuse(span_of(list), SourceFault::ModuleKeyword { keyword: list.kind.as_str() });
        }
        let annotation = declarator.type_annotation.as_deref();
        if let Some(ast::TSType::TSTypeOperatorType(operator)) =
            annotation.map(|written| &written.type_annotation)
            && operator.operator == ast::TSTypeOperatorOperator::Unique
        {
            // The key of a brand declares nothing (Rule 4.3).
            return;
        }
        if let Some(value) = declarator.init.as_ref().filter(|_| constant) {
            if let Some(text) = FunctionText::of(value) {
                return self.function(id, &FunctionText { annotation, ..text }, None, site);
            }
            if let E::CallExpression(call) = value
                && let E::Identifier(callee) = &call.callee
                && let name @ ("vertex" | "fragment" | "compute" | "workgroup_size") =
                    callee.name.as_str()
                && let Some(text) =
                    call.arguments.iter().find_map(|arg| FunctionText::of(arg.as_expression()?))
            {
                return self.function(id, &text, Some((name, call)), site);
            }
        }
        self.builder.begin(&**id);
        self.builder.check_name(id);
        let mut header = Header { declared: list.declare, ..site.header() };
        header.signature.result = self.builder.annotation(annotation);
        self.builder.body.code = declarator
            .init
            .as_ref()
            .map_or(Code::Absent, |value| Code::Value(self.builder.expr(value)));
        self.finish(
            site.parent,
            if constant { DeclKind::Constant } else { DeclKind::Variable },
            id.name.as_str(),
            header,
        );
    }

    /// `const { sqrt } = Math` makes each name a constant that stands for the member.
    fn destructured(
        &mut self,
        declarator: &ast::VariableDeclarator<'a>,
        constant: bool,
        site: Site,
    ) {
        if let (ast::BindingPattern::ObjectPattern(object), Some(math), true) =
            (&declarator.id, &declarator.init, constant)
            && math.is_specific_id("Math")
            && object.rest.is_none()
            && object
                .properties
                .iter()
                .all(|field| field.value.is_binding_identifier() && !field.computed)
        {
            for field in &object.properties {
                let (Some(id), Some(member)) =
                    (field.value.get_binding_identifier(), field.key.static_name())
                else {
                    continue;
                };
                self.builder.begin(id);
                let kind = super::tree::ExprKind::Member(
                    self.builder.expr(math),
                    Name::new(member),
                    self.builder.node(&field.key),
                );
                self.builder.body.code = Code::Value(self.builder.add(kind, field));
                self.finish(site.parent, DeclKind::Constant, id.name.as_str(), site.header());
            }
            return;
        }
        self.part.refuse(span_of(&declarator.id), SourceFault::ModulePattern { constant });
        self.keep_names(declarator.id.get_binding_identifiers(), site);
    }

    fn keep_names<'t>(
        &mut self,
        ids: impl IntoIterator<Item = &'t ast::BindingIdentifier<'a>>,
        site: Site,
    ) where
        'a: 't,
    {
        for id in ids {
            self.builder.begin(id);
            self.finish(site.parent, DeclKind::Refused, id.name.as_str(), site.header());
        }
    }

    fn enumeration(&mut self, list: &ast::TSEnumDeclaration<'a>, site: Site) {
        self.builder.begin(&list.id);
        let decl = self.finish(site.parent, DeclKind::Enum, list.id.name.as_str(), site.header());
        for member in &list.body.members {
            self.builder.begin(&member.id);
            self.builder.body.code = member
                .initializer
                .as_ref()
                .map_or(Code::Absent, |value| Code::Value(self.builder.expr(value)));
            let header = Header { exported: true, ..Header::default() };
            self.finish(Some(decl), DeclKind::EnumMember, member.id.static_name().as_str(), header);
        }
    }

    fn namespace(&mut self, namespace: &'a ast::TSNamespaceDeclaration<'a>, site: Site) {
        if std::iter::successors(site.parent, |outer| self.part.declarations[*outer].parent).count()
            >= limits::TYPE_DEPTH as usize
        {
            return self.refused(&namespace.id, site, SourceFault::NamespacesTooDeep);
        }
        self.builder.begin(&namespace.id);
        let parent = Some(self.finish(
            site.parent,
            DeclKind::Namespace,
            namespace.id.name.as_str(),
            site.header(),
        ));
        with_stack(|| match &namespace.body {
            ast::TSNamespaceDeclarationBody::TSModuleBlock(block) => {
                self.declarations(&block.body, parent)
            }
            ast::TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                self.covering(span_of(&**inner), parent, |this| {
                    this.namespace(inner, Site { parent, exported: true });
                });
            }
        });
    }

    /// Declares an import or export (Rule 3.9).
    fn link(
        &mut self,
        kind: DeclKind,
        at: &impl GetSpan,
        name: &str,
        original: Option<&str>,
        from: Option<&ast::StringLiteral<'a>>,
    ) {
        self.builder.begin(at);
        let specifier = from.map(|from| (Name::new(from.value), self.builder.node(from)));
        self.part.specifiers.extend(specifier.iter().map(|(specifier, _)| specifier.clone()));
        let links = Links { specifier, original: original.map(Name::new), ..Links::default() };
        self.finish(None, kind, name, Header { links: Some(Box::new(links)), ..Header::default() });
    }

    fn exports(
        &mut self,
        list: &[ast::ExportSpecifier<'a>],
        from: Option<&ast::StringLiteral<'a>>,
    ) {
        for export in list {
            self.link(
                DeclKind::Export,
                export,
                export.exported.name().as_str(),
                Some(export.local.name().as_str()),
                from,
            );
        }
    }

    fn import(&mut self, import: &ast::ImportDeclaration<'a>) {
        let Some(names) = import.specifiers.as_ref().filter(|names| !names.is_empty()) else {
            return self.part.refuse(span_of(import), SourceFault::EmptyImport);
        };
        for name in names {
            let original = match name {
                ast::ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    Some(named.imported.name().as_str())
                }
                ast::ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
                ast::ImportDeclarationSpecifier::ImportDefaultSpecifier(default) => {
                    let site = Site { parent: None, exported: false };
                    self.refused(&default.local, site, SourceFault::DefaultImport);
                    continue;
                }
            };
            self.link(
                DeclKind::Import,
                name,
                name.local().name.as_str(),
                original,
                Some(&import.source),
            );
        }
    }

    fn other_statement(&mut self, statement: &'a S<'a>, parent: Option<usize>) {
        let span = span_of(statement);
        match statement {
            S::EmptyStatement(_) => {}
            S::ExpressionStatement(text)
                if parent.is_none() && text.expression.is_string_literal() => {}
            S::ImportDeclaration(import) if parent.is_none() => self.import(import),
            S::ExportNamedDeclaration(export) if parent.is_none() => {
                self.exports(&export.specifiers, None)
            }
            S::ExportFromDeclaration(export) if parent.is_none() => {
                self.exports(&export.specifiers, Some(&export.source))
            }
            S::ExportAllDeclaration(export) if parent.is_none() => match &export.exported {
                Some(name) => self.link(
                    DeclKind::Export,
                    name,
                    name.name().as_str(),
                    None,
                    Some(&export.source),
                ),
                None => self.link(DeclKind::ExportAll, statement, "", None, Some(&export.source)),
            },
            S::ExportDefaultDeclaration(export) => {
                let mut decorated = false;
                if let ast::ExportDefaultDeclarationKind::FunctionDeclaration(function) =
                    &export.declaration
                {
                    decorated = self.lifted.remove(&function.span.start).is_some();
                    self.keep_names(&function.id, Site { parent, exported: true });
                }
                self.part.refuse(span, SourceFault::DefaultExport { decorated });
            }
            S::TryStatement(_) | S::ThrowStatement(_) | S::ForInStatement(_) => {
                self.part.refuse(span, SourceFault::HostStatementInModule);
            }
            _ => self.part.refuse(span, SourceFault::StatementInModule),
        }
    }
}
