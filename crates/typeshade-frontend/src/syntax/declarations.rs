//! Converts what a file or a namespace holds.

use oxc_ast::ast::{self, Declaration as D, Expression as E, Statement as S};
use oxc_span::GetSpan;
use rustc_hash::FxHashSet;
use typeshade_diagnostics::Code as Fault;
use typeshade_ir::{Name, with_stack};

use super::functions::FunctionText;
use super::part::{PartParser, oxc, span_of};
use super::{Code, DeclKind, Decorator, Header, Links, Signature};
use crate::limits;

const NAMED_FORM: &str = "use named imports and exports, as in `import { name } from \"./file\"`";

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

/// Whether a statement declares a type that has no code, so that it can stand in a function.
pub(super) fn declares_type(statement: &S<'_>) -> bool {
    matches!(
        statement,
        S::TSTypeAliasDeclaration(_) | S::TSInterfaceDeclaration(_) | S::TSEnumDeclaration(_)
    )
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
            match declaration {
                Some(D::FunctionDeclaration(function)) if function.body.is_none() => {
                    bodiless.extend(&function.id)
                }
                Some(declaration) => self.declaration(declaration, Site { parent, exported }),
                None => self.other_statement(statement, parent),
            }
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
            self.refused(
                id,
                site,
                Fault::FunctionShape,
                &format!("`{}` has no body", id.name),
                "give it one",
            );
        }
    }

    /// Reports a declaration, and keeps its name.
    fn refused(
        &mut self,
        id: &ast::BindingIdentifier<'a>,
        site: Site,
        code: Fault,
        message: &str,
        remedy: &str,
    ) {
        self.builder.begin(id);
        self.builder.refuse(code, id, message, remedy);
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
                self.refused(
                    &list.id,
                    site,
                    Fault::TopLevel,
                    "a `declare enum` has no values",
                    "remove `declare`",
                );
            }
            D::TSEnumDeclaration(list) => self.enumeration(list, site),
            D::TSNamespaceDeclaration(namespace) if namespace.declare => {
                self.refused(
                    &namespace.id,
                    site,
                    Fault::TopLevel,
                    "a `declare namespace` has no code",
                    "remove `declare`",
                );
            }
            D::TSNamespaceDeclaration(namespace) => self.namespace(namespace, site),
            D::TSImportEqualsDeclaration(import) => {
                self.refused(
                    &import.id,
                    site,
                    Fault::Import,
                    "`import ... =` cannot be used in a shader",
                    NAMED_FORM,
                );
            }
            D::TSExternalModuleDeclaration(_) | D::TSGlobalDeclaration(_) => {
                self.part.refuse(
                    Fault::TopLevel,
                    span_of(declaration),
                    "a shader cannot declare an outside module",
                    "remove it",
                );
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
            header.signature = self.builder.function(&bare, Fault::HostStatement).0;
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
                Err(_) => self.part.refuse(
                    Fault::Syntax,
                    span,
                    "the decorator is not an expression",
                    "write `@name(...)`",
                ),
            }
        }
        if let Some((name, call)) = wrapper {
            let sized = matches!(name, "compute" | "workgroup_size");
            if call.arguments.len() != 1 + usize::from(sized) {
                let remedy = if sized {
                    format!("write `{name}([64], f)`")
                } else {
                    format!("write `{name}(f)`")
                };
                self.builder.refuse(
                    Fault::Decorator,
                    call,
                    format!("`{name}` has the wrong number of arguments"),
                    remedy,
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
        self.builder.hoists_types = true;
        (header.signature, self.builder.body.code) =
            self.builder.function(text, Fault::HostStatement);
        self.builder.hoists_types = false;
        let parent = Some(self.finish(site.parent, DeclKind::Function, id.name.as_str(), header));
        let statements = text.block.iter().flat_map(|block| &block.statements);
        for local in
            statements.filter(|statement| declares_type(statement)).filter_map(S::as_declaration)
        {
            self.declaration(local, Site { parent, exported: false });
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
            let message = format!("`{}` cannot be used in a shader", list.kind.as_str());
            self.part.refuse(Fault::TopLevel, span_of(list), message, "use `let` or `const`");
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
                let kind = super::ExprKind::Member(
                    self.builder.expr(math),
                    Name::new(member),
                    self.builder.node(&field.key),
                );
                self.builder.body.code = Code::Value(self.builder.add(kind, field));
                self.finish(site.parent, DeclKind::Constant, id.name.as_str(), site.header());
            }
            return;
        }
        let code = if constant { Fault::TopLevel } else { Fault::ModuleVariable };
        self.part.refuse(
            code,
            span_of(&declarator.id),
            "only a function can destructure",
            "declare each name by itself",
        );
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
            let message = format!("namespaces are nested more than {} deep", limits::TYPE_DEPTH);
            return self.refused(
                &namespace.id,
                site,
                Fault::LimitExceeded,
                &message,
                "flatten them",
            );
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
                self.namespace(inner, Site { parent, exported: true });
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
            return self.part.refuse(
                Fault::Import,
                span_of(import),
                "the import names nothing",
                NAMED_FORM,
            );
        };
        for name in names {
            let original = match name {
                ast::ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    Some(named.imported.name().as_str())
                }
                ast::ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
                ast::ImportDeclarationSpecifier::ImportDefaultSpecifier(default) => {
                    let site = Site { parent: None, exported: false };
                    self.refused(
                        &default.local,
                        site,
                        Fault::Import,
                        "a shader file has no default export",
                        NAMED_FORM,
                    );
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
                let mut code = Fault::Import;
                if let ast::ExportDefaultDeclarationKind::FunctionDeclaration(function) =
                    &export.declaration
                {
                    code =
                        self.lifted.remove(&function.span.start).map_or(code, |_| Fault::Decorator);
                    self.keep_names(&function.id, Site { parent, exported: true });
                }
                self.part.refuse(
                    code,
                    span,
                    "a shader file cannot have a default export",
                    "remove `default`",
                );
            }
            S::TryStatement(_) | S::ThrowStatement(_) | S::ForInStatement(_) => {
                self.part.refuse(
                    Fault::HostStatement,
                    span,
                    "this statement cannot be used in a shader",
                    "remove it",
                );
            }
            _ => self.part.refuse(
                Fault::TopLevel,
                span,
                "only declarations can stand here",
                "move the statement into a function",
            ),
        }
    }
}
