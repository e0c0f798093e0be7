//! Converts statements, and gives their locals TypeScript's block scopes.

use oxc_ast::ast::{self, BindingPattern, Statement as S};
use oxc_span::GetSpan;
use typeshade_ir::{Name, with_stack};

use super::bodies::Builder;
use super::expressions::key_name;
use super::functions::FunctionText;
use super::tree::{Arm, Clause, ExprKind, Loop, Pattern, Stmt, StmtKind};
use crate::faults::SourceFault;
use crate::limits;

impl<'a> Builder<'a> {
    /// Converts statements in the current scope.
    pub fn statements(&mut self, statements: &[S<'a>]) -> Vec<Stmt> {
        statements.iter().for_each(|statement| self.hoist(statement));
        self.hoisted_statements(statements)
    }

    fn hoisted_statements(&mut self, statements: &[S<'a>]) -> Vec<Stmt> {
        let mut converted = Vec::with_capacity(statements.len());
        if self.statement_depth > limits::STATEMENT_DEPTH {
            if let Some(first) = statements.first() {
                self.refuse_depth(first, SourceFault::StatementsTooDeep);
                converted.push(self.missing_return(first));
            }
            return converted;
        }
        self.statement_depth += 1;
        with_stack(|| {
            statements.iter().for_each(|statement| self.statement(statement, &mut converted))
        });
        self.statement_depth -= 1;
        converted
    }

    /// Stands for refused code, which may have returned.
    fn missing_return(&mut self, at: &impl GetSpan) -> Stmt {
        Stmt { kind: StmtKind::Return(Some(self.add(ExprKind::Missing, at))), node: self.node(at) }
    }

    /// Declares a statement's names at the top of its block, as TypeScript does.
    fn hoist(&mut self, statement: &S<'a>) {
        match statement {
            S::VariableDeclaration(declaration) => self.hoist_variables(declaration, false),
            S::FunctionDeclaration(function) if function.body.is_some() => {
                function.id.iter().for_each(|id| _ = self.declare(id, true));
            }
            _ => {}
        }
    }

    /// `is_set` says that a loop gives them their values.
    fn hoist_variables(&mut self, declaration: &ast::VariableDeclaration<'a>, is_set: bool) {
        for declarator in &declaration.declarations {
            let constant = declaration.kind.is_const();
            if let (BindingPattern::BindingIdentifier(id), false) =
                (&declarator.id, declaration.kind.is_var())
            {
                self.declare(id, constant);
                continue;
            }
            for id in declarator.id.get_binding_identifiers() {
                match declaration.kind.is_var() {
                    true => self.declare_var(
                        id,
                        is_set || declarator.init.is_some() || self.statement_depth == 0,
                    ),
                    false => _ = self.declare(id, constant),
                }
            }
        }
    }

    /// The body of a branch or loop, as a scope of its own.
    fn nested(&mut self, statement: &S<'a>) -> Vec<Stmt> {
        self.scoped(|this| match statement {
            S::BlockStatement(block) => this.statements(&block.body),
            _ => this.statements(std::slice::from_ref(statement)),
        })
    }

    fn statement(&mut self, statement: &S<'a>, into: &mut Vec<Stmt>) {
        let label = |label: &Option<ast::LabelIdentifier<'a>>| {
            label.as_ref().map(|label| Name::new(label.name))
        };
        let kind = match statement {
            S::VariableDeclaration(declaration) => return self.variables(declaration, into),
            S::ExpressionStatement(statement) => StmtKind::Expr(self.expr(&statement.expression)),
            S::ReturnStatement(exit) => {
                StmtKind::Return(exit.argument.as_ref().map(|value| self.expr(value)))
            }
            S::IfStatement(first) => self.if_chain(first),
            S::BlockStatement(_) => StmtKind::Block(self.nested(statement)),
            S::BreakStatement(jump) => StmtKind::Break(label(&jump.label)),
            S::ContinueStatement(jump) => StmtKind::Continue(label(&jump.label)),
            S::LabeledStatement(labelled) => {
                StmtKind::Labelled(Name::new(labelled.label.name), self.nested(&labelled.body))
            }
            S::WhileStatement(repeat) => self.plain_loop(&repeat.test, &repeat.body, false),
            S::DoWhileStatement(repeat) => self.plain_loop(&repeat.test, &repeat.body, true),
            S::ForStatement(repeat) => self.scoped(|this| this.for_loop(repeat)),
            S::ForOfStatement(repeat) if !repeat.r#await => self.for_of(repeat),
            S::SwitchStatement(switch) => self.switch(switch),
            S::FunctionDeclaration(function) => match (&function.id, &function.body) {
                (Some(id), Some(_)) => {
                    return self.local_function(id, &FunctionText::from(&**function), into);
                }
                _ => return,
            },
            S::EmptyStatement(_) | S::DebuggerStatement(_) => return,
            _ if self.hoists_types && self.functions.is_empty() && declares_type(statement) => {
                self.has_local_types = true;
                return;
            }
            _ => {
                let fault = match statement {
                    S::ThrowStatement(_) => SourceFault::Throw,
                    S::TryStatement(_) => SourceFault::Try,
                    S::ForInStatement(_) => SourceFault::ForIn,
                    S::ForOfStatement(_) | S::WithStatement(_) => SourceFault::OtherStatement,
                    _ => SourceFault::LocalDeclaration,
                };
                self.refuse(statement, fault);
                if matches!(statement, S::ThrowStatement(_) | S::TryStatement(_)) {
                    into.push(self.missing_return(statement));
                }
                return;
            }
        };
        into.push(Stmt { kind, node: self.node(statement) });
    }

    fn local_function(
        &mut self,
        id: &ast::BindingIdentifier<'a>,
        text: &FunctionText<'_, 'a>,
        into: &mut Vec<Stmt>,
    ) {
        let Some(local) = self.resolve(id.name.as_str()) else { return };
        self.body.locals[local].function = Some(self.closure(id.name.as_str(), text));
        into.push(Stmt { kind: StmtKind::Function(local), node: self.node(id) });
    }

    fn variables(&mut self, declaration: &ast::VariableDeclaration<'a>, into: &mut Vec<Stmt>) {
        if declaration.kind.is_using() {
            self.refuse(
                declaration,
                SourceFault::LocalKeyword { keyword: declaration.kind.as_str() },
            );
        }
        for declarator in &declaration.declarations {
            if let (BindingPattern::BindingIdentifier(id), Some(text)) =
                (&declarator.id, declarator.init.as_ref().and_then(FunctionText::of))
                && declaration.kind.is_const()
            {
                let text =
                    FunctionText { annotation: declarator.type_annotation.as_deref(), ..text };
                self.local_function(id, &text, into);
                continue;
            }
            let pattern = self.pattern(&declarator.id);
            let needs_value =
                declaration.kind.is_const() || !matches!(pattern, Pattern::Declare(_));
            let missing = (declarator.init.is_none() && needs_value).then(|| {
                self.refuse(declarator, SourceFault::ConstantWithoutValue);
                self.add(ExprKind::Missing, declarator)
            });
            if declarator.definite {
                pattern.for_each_local(&mut |local| self.body.locals[local].asserted = true);
            }
            let ty = self.annotation(declarator.type_annotation.as_deref()).map(Box::new);
            let value = declarator.init.as_ref().map(|value| self.expr(value)).or(missing);
            if let Pattern::Declare(local) = pattern {
                self.body.locals[local].array_name = ty.as_ref().and_then(|ty| ty.array_name());
                self.body.locals[local].first = value;
            }
            into.push(Stmt {
                kind: StmtKind::Let(pattern, ty, value),
                node: self.node(declarator),
            });
        }
    }

    pub fn pattern(&mut self, pattern: &BindingPattern<'a>) -> Pattern {
        let converted = with_stack(|| match pattern {
            BindingPattern::BindingIdentifier(id) => {
                self.resolve(id.name.as_str()).map(Pattern::Declare)
            }
            BindingPattern::ObjectPattern(object) => {
                let fields = object.properties.iter();
                let fields = fields.map(|field| {
                    Some((key_name(&field.key)?, self.node(&field.key), self.pattern(&field.value)))
                });
                let mut fields: Vec<_> = fields.collect::<Option<_>>()?;
                if let Some(rest) = &object.rest {
                    fields.push((
                        Name::default(),
                        self.node(&**rest),
                        Pattern::Rest(Box::new(self.pattern(&rest.argument))),
                    ));
                }
                Some(Pattern::Object(fields))
            }
            BindingPattern::AssignmentPattern(defaulted) => Some(Pattern::Default(
                Box::new(self.pattern(&defaulted.left)),
                self.expr(&defaulted.right),
            )),
            BindingPattern::ArrayPattern(list) => {
                let mut parts: Vec<_> = list
                    .elements
                    .iter()
                    .map(|part| part.as_ref().map_or(Pattern::Skip, |part| self.pattern(part)))
                    .collect();
                parts.extend(
                    list.rest
                        .as_ref()
                        .map(|rest| Pattern::Rest(Box::new(self.pattern(&rest.argument)))),
                );
                Some(Pattern::Array(parts, self.node(pattern)))
            }
        });
        converted.unwrap_or_else(|| {
            self.refuse_pattern(pattern);
            // Its names still count as declared, so that their uses stay silent.
            let names = pattern
                .get_binding_identifiers()
                .into_iter()
                .filter_map(|id| self.resolve(id.name.as_str()));
            let mut parts: Vec<_> = names.map(Pattern::Declare).collect();
            parts.push(Pattern::Assign(self.add(ExprKind::Missing, pattern)));
            Pattern::Array(parts, self.node(pattern))
        })
    }

    fn if_chain(&mut self, mut link: &ast::IfStatement<'a>) -> StmtKind {
        let mut arms = Vec::with_capacity(1);
        loop {
            let condition = self.expr(&link.test);
            arms.push(Arm {
                condition,
                body: self.nested(&link.consequent),
                node: self.node(link),
            });
            match &link.alternate {
                Some(S::IfStatement(next)) if arms.len() < limits::ELSE_IF_ARMS => link = next,
                Some(S::IfStatement(next)) => {
                    self.refuse_depth(&next.test, SourceFault::TooManyArms);
                    return StmtKind::If(arms, vec![self.missing_return(&next.test)]);
                }
                Some(otherwise) => return StmtKind::If(arms, self.nested(otherwise)),
                None => return StmtKind::If(arms, Vec::new()),
            }
        }
    }

    fn plain_loop(
        &mut self,
        test: &ast::Expression<'a>,
        body: &S<'a>,
        tests_last: bool,
    ) -> StmtKind {
        let condition = Some(self.expr(test));
        StmtKind::Loop(Box::new(Loop {
            condition,
            body: self.nested(body),
            tests_last,
            ..Loop::default()
        }))
    }

    fn for_loop(&mut self, repeat: &ast::ForStatement<'a>) -> StmtKind {
        let mut init = Vec::with_capacity(1);
        match &repeat.init {
            Some(ast::ForStatementInit::VariableDeclaration(declaration)) => {
                self.hoist_variables(declaration, false);
                self.variables(declaration, &mut init);
            }
            Some(first) => init.push(Stmt {
                kind: StmtKind::Expr(self.expr(first.to_expression())),
                node: self.node(first),
            }),
            None => {}
        }
        let condition = repeat.test.as_ref().map(|test| self.expr(test));
        let update = repeat.update.as_ref().map(|update| self.expr(update));
        StmtKind::Loop(Box::new(Loop {
            init,
            condition,
            update,
            body: self.nested(&repeat.body),
            tests_last: false,
        }))
    }

    fn for_of(&mut self, repeat: &ast::ForOfStatement<'a>) -> StmtKind {
        let operand = self.expr(&repeat.right);
        self.scoped(|this| {
            let pattern = match &repeat.left {
                ast::ForStatementLeft::VariableDeclaration(declaration) => {
                    this.hoist_variables(declaration, true);
                    declaration
                        .declarations
                        .first()
                        .map_or(Pattern::Skip, |only| this.pattern(&only.id))
                }
                target => this.target_pattern(target.to_assignment_target()),
            };
            StmtKind::ForOf(pattern, operand, this.nested(&repeat.body))
        })
    }

    fn switch(&mut self, switch: &ast::SwitchStatement<'a>) -> StmtKind {
        let selector = self.expr(&switch.discriminant);
        self.scoped(|this| {
            switch
                .cases
                .iter()
                .flat_map(|case| &case.consequent)
                .for_each(|statement| this.hoist(statement));
            let clauses = switch.cases.iter().map(|case| Clause {
                label: case.test.as_ref().map(|label| this.expr(label)),
                body: match &case.consequent[..] {
                    [block @ S::BlockStatement(_)] => this.nested(block),
                    statements => this.hoisted_statements(statements),
                },
                node: this.node(case),
            });
            StmtKind::Switch(selector, clauses.collect())
        })
    }
}

/// Whether a statement declares a class or a type.
pub(super) fn declares_type(statement: &S<'_>) -> bool {
    matches!(
        statement,
        S::ClassDeclaration(_)
            | S::TSTypeAliasDeclaration(_)
            | S::TSInterfaceDeclaration(_)
            | S::TSEnumDeclaration(_)
    )
}

/// The statements directly inside one, but not those of functions.
pub(super) fn inner_statements<'t, 'a>(statement: &'t S<'a>) -> Vec<&'t S<'a>> {
    match statement {
        S::BlockStatement(block) => block.body.iter().collect(),
        S::IfStatement(branch) => {
            [&branch.consequent].into_iter().chain(&branch.alternate).collect()
        }
        S::ForStatement(repeat) => vec![&repeat.body],
        S::ForOfStatement(repeat) => vec![&repeat.body],
        S::WhileStatement(repeat) => vec![&repeat.body],
        S::DoWhileStatement(repeat) => vec![&repeat.body],
        S::LabeledStatement(labelled) => vec![&labelled.body],
        S::SwitchStatement(switch) => {
            switch.cases.iter().flat_map(|case| &case.consequent).collect()
        }
        _ => Vec::new(),
    }
}
