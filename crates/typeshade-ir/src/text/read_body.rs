//! Reads parameters, statements and expressions, and works out each expression's type.

use std::collections::BTreeMap;
use std::sync::Arc;

use la_arena::Arena;

use super::cursor::{Cursor, Parsed};
use super::read_scope::Scope;
use super::spelling::{FLAGS, LANES, METHODS, is_reserved};
use crate::typing::builtin_result;
use crate::*;

/// More than the front end and the passes nest, and few enough that dropping the statements, which
/// recurses, fits a small stack.
const STATEMENT_DEPTH: u32 = 2048;
/// Expressions lie in an arena, so this only bounds the memory that reading them takes.
const EXPRESSION_DEPTH: u32 = 1 << 16;

pub(super) struct BodyReader<'s, 't> {
    pub scope: &'s mut Scope<'t>,
    pub function: Function,
    /// By their numbers in the text.
    locals: BTreeMap<u32, LocalId>,
    statement_depth: u32,
    expression_depth: u32,
}

impl<'s, 't> BodyReader<'s, 't> {
    pub fn new(scope: &'s mut Scope<'t>, function: Function) -> Self {
        BodyReader {
            scope,
            function,
            locals: BTreeMap::new(),
            statement_depth: 0,
            expression_depth: 0,
        }
    }

    fn cursor(&mut self) -> &mut Cursor<'t> {
        &mut self.scope.cursor
    }

    /// The function with this body, and with its locals in the order of their numbers.
    pub fn finish(self, body: Block) -> Function {
        let mut function = Function { body, ..self.function };
        if self.locals.values().is_sorted() {
            return function;
        }
        let mut sorted = Arena::new();
        let moved: BTreeMap<_, _> =
            self.locals.values().map(|id| (*id, sorted.alloc(function[*id].clone()))).collect();
        let renumber = |block: &mut [Stmt]| {
            walk_statements_mut(block, &mut |stmt| {
                if let StmtKind::Let(local, _) | StmtKind::Push(local, _) = &mut stmt.kind {
                    *local = moved[local];
                }
            });
        };
        function.locals = sorted;
        function.params.iter_mut().for_each(|local| *local = moved[local]);
        renumber(&mut function.body);
        for expr in function.exprs.values_mut() {
            match &mut expr.kind {
                ExprKind::Local(local) => *local = moved[local],
                ExprKind::Sequence(block, _) => renumber(block),
                _ => {}
            }
        }
        function
    }

    pub fn parameters(&mut self) -> Parsed<()> {
        self.cursor().expect("(")?;
        while self.scope.cursor.has_item(self.function.params.len(), ")")? {
            let cursor = self.cursor();
            let passing = if cursor.eat_keyword("ref") {
                Passing::Read
            } else if cursor.eat_keyword("inout") {
                Passing::Write
            } else {
                Passing::Value
            };
            let mutable = cursor.eat_keyword("var")
                || (!cursor.eat_keyword("let") && passing == Passing::Write);
            let id = self.declaration(mutable)?;
            let name = self.scope.alias(&self.function[id].name)?;
            let ty = self.function[id].ty.clone();
            self.function.params.push(id);
            self.function.signature_mut().params.push(Param { name, ty, passing });
        }
        Ok(())
    }

    fn local_name(&mut self) -> Parsed<(Name, u32)> {
        let name = self.cursor().name()?;
        let number = self.cursor().local_number()?;
        Ok((name, number.ok_or_else(|| self.cursor().expected("`.` and the local's number"))?))
    }

    fn declaration(&mut self, mutable: bool) -> Parsed<LocalId> {
        let start = self.scope.cursor;
        let generated = self.cursor().eat_keyword("generated");
        let (name, number) = self.local_name()?;
        self.cursor().expect(":")?;
        let local = Local { name, ty: self.scope.ty()?, mutable, generated };
        // A pass that copies a block declares its locals again.
        let id =
            *self.locals.entry(number).or_insert_with(|| self.function.locals.alloc(local.clone()));
        if self.function[id] != local {
            return Err(
                start.error(format!("local {number} is already declared as something else"))
            );
        }
        Ok(id)
    }

    fn local(&mut self) -> Parsed<LocalId> {
        let start = self.scope.cursor;
        let (name, number) = self.local_name()?;
        let found = self.locals.get(&number).copied().filter(|id| self.function[*id].name == name);
        found.ok_or_else(|| start.error(format!("`{name}.{number}` is not declared before this")))
    }

    pub fn block(&mut self) -> Parsed<Block> {
        self.cursor().expect("{")?;
        self.cursor().skip_empty_lines();
        let mut block = Block::new();
        while !self.cursor().eat("}") {
            block.push(self.statement()?);
            if !self.cursor().is_at("}") {
                self.cursor().end_line()?;
            }
        }
        Ok(block)
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        let start = self.scope.cursor;
        if self.statement_depth == STATEMENT_DEPTH {
            return Err(
                start.error(format!("statements are nested more than {STATEMENT_DEPTH} deep"))
            );
        }
        let origin = self.scope.origin_prefix()?;
        self.statement_depth += 1;
        let kind = with_stack(|| self.statement_kind())?;
        self.statement_depth -= 1;
        Ok(kind.at(origin.unwrap_or_else(|| self.scope.origin_since(start))))
    }

    fn statement_kind(&mut self) -> Parsed<StmtKind> {
        let start = self.scope.cursor;
        Ok(match self.cursor().keyword() {
            word @ ("let" | "var") => {
                let local = self.declaration(word == "var")?;
                StmtKind::Let(local, self.cursor().eat("=").then(|| self.expr()).transpose()?)
            }
            "if" => {
                let condition = self.expr()?;
                let then = self.block()?;
                let otherwise = match self.cursor().eat_keyword("else") {
                    false => Block::new(),
                    true if self.cursor().is_at("{") => self.block()?,
                    true => vec![self.statement()?],
                };
                StmtKind::If(condition, then, otherwise)
            }
            "switch" => {
                let selector = self.expr()?;
                let mut cases = Vec::new();
                while matches!(self.cursor().peek_keyword(), "case" | "default") {
                    let default = self.cursor().keyword() == "default";
                    cases.push(Case {
                        labels: self.arguments()?.into_vec(),
                        default,
                        body: self.block()?,
                    });
                }
                StmtKind::Switch(selector, cases)
            }
            "loop" => StmtKind::Loop(Box::new(Loop {
                init: self.after("from", Self::block)?.unwrap_or_default(),
                condition: self.after("while", Self::expr)?,
                body: self.block()?,
                update: self.after("update", Self::block)?.unwrap_or_default(),
                repeat_if: self.after("repeat", |this| {
                    this.cursor().expect_keyword("if")?;
                    this.expr()
                })?,
            })),
            "break" => StmtKind::Break(self.skipped_targets()?),
            "continue" => StmtKind::Continue(self.skipped_targets()?),
            "return" if self.cursor().is_at_line_end() || self.cursor().is_at("}") => {
                StmtKind::Return(None)
            }
            "return" => StmtKind::Return(Some(self.expr()?)),
            "discard" => StmtKind::Discard,
            "console" => {
                self.cursor().expect(".")?;
                let named = |word: &str| METHODS.into_iter().find(|(_, name)| *name == word);
                let (method, _) = self.cursor().word_among("a method of `console`", named)?;
                StmtKind::Log(method, self.log_args(0)?)
            }
            "push" => {
                self.cursor().expect("(")?;
                let array = self.local()?;
                self.cursor().expect(",")?;
                let value = self.expr()?;
                self.cursor().expect(")")?;
                StmtKind::Push(array, value)
            }
            "" if start.is_at("{") => StmtKind::Block(self.block()?),
            _ => {
                self.scope.cursor = start;
                let first = self.expr()?;
                let op = eat_operator(self.cursor());
                match self.cursor().eat("=") {
                    true => StmtKind::Assign(first, op, self.expr()?),
                    false if op.is_none() => StmtKind::Eval(first),
                    false => return Err(start.error("an operator inside another needs brackets")),
                }
            }
        })
    }

    /// What follows a keyword, if that comes next.
    fn after<T>(
        &mut self,
        keyword: &str,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.cursor().eat_keyword(keyword).then(|| read(self)).transpose()
    }

    fn skipped_targets(&mut self) -> Parsed<u32> {
        Ok(self.after("past", |this| this.cursor().integer())?.unwrap_or(0))
    }

    fn log_args(&mut self, depth: u32) -> Parsed<Vec<LogArg>> {
        self.cursor().expect("(")?;
        let mut args = Vec::new();
        while self.cursor().has_item(args.len(), ")")? {
            args.push(if self.cursor().is_at("\"") {
                LogArg::Label(self.cursor().quoted('"')?.into())
            } else if self.cursor().eat_keyword("template") {
                LogArg::Template(self.log_args(self.scope.deeper(depth)?)?)
            } else if let Some([array, length]) = self.after("list", Self::exact_arguments)? {
                LogArg::List(array, length)
            } else {
                LogArg::Value(self.expr()?)
            });
        }
        Ok(args)
    }

    fn arguments(&mut self) -> Parsed<Args> {
        self.cursor().expect("(")?;
        let mut args = Args::new();
        while self.cursor().has_item(args.len(), ")")? {
            args.push(self.expr()?);
        }
        Ok(args)
    }

    fn exact_arguments<const COUNT: usize>(&mut self) -> Parsed<[ExprId; COUNT]> {
        let start = self.scope.cursor;
        let args = self.arguments()?;
        args[..].try_into().map_err(|_| {
            start.error(format!("expected {COUNT} operands, but found {}", args.len()))
        })
    }

    fn add(&mut self, kind: ExprKind, ty: Type, start: Cursor<'_>) -> ExprId {
        let origin = self.scope.origin_since(start);
        self.function.add(kind, ty, origin)
    }

    fn expr(&mut self) -> Parsed<ExprId> {
        if self.expression_depth == EXPRESSION_DEPTH {
            return Err(self
                .cursor()
                .error(format!("expressions are nested more than {EXPRESSION_DEPTH} deep")));
        }
        self.expression_depth += 1;
        let id = with_stack(|| self.operation())?;
        self.expression_depth -= 1;
        Ok(id)
    }

    /// An operand, or one operator over operands. There is no precedence.
    fn operation(&mut self) -> Parsed<ExprId> {
        let start = self.scope.cursor;
        let prefixes = [UnaryOp::Negate, UnaryOp::Not, UnaryOp::Complement];
        if let Some(op) =
            prefixes.into_iter().find(|op| !start.is_at_number() && self.cursor().eat(op.symbol()))
        {
            let operand = self.operand()?;
            return Ok(self.add(
                ExprKind::Unary(op, operand),
                self.function[operand].ty.clone(),
                start,
            ));
        }
        let first = self.operand()?;
        if self.cursor().eat("?") {
            let then = self.operand()?;
            self.cursor().expect(":")?;
            let kind = ExprKind::Conditional(first, then, self.operand()?);
            return Ok(self.add(kind, self.function[then].ty.clone(), start));
        }
        let mut ahead = self.scope.cursor;
        let Some(op) = eat_operator(&mut ahead).filter(|_| !ahead.is_at("=")) else {
            return Ok(first);
        };
        self.scope.cursor = ahead;
        let second = self.operand()?;
        let ty = op.result(&self.function[first].ty, &self.function[second].ty);
        let ty = ty.ok_or_else(|| start.error(self.misfit(op.symbol(), &[first, second])))?;
        Ok(self.add(ExprKind::Binary(op, first, second), ty, start))
    }

    fn misfit(&self, operation: &str, operands: &[ExprId]) -> String {
        let types: Vec<_> = operands.iter().map(|id| self.function[*id].ty.to_string()).collect();
        format!("`{operation}` does not take ({})", types.join(", "))
    }

    /// A primary expression, then its fields, lanes, indices and origins.
    fn operand(&mut self) -> Parsed<ExprId> {
        let start = self.scope.cursor;
        let mut id = if self.cursor().eat("(") {
            let inner = match self.after("do", Self::block)? {
                None => self.expr()?,
                Some(block) => {
                    self.cursor().expect_keyword("then")?;
                    let value = self.expr()?;
                    self.add(
                        ExprKind::Sequence(block, value),
                        self.function[value].ty.clone(),
                        start,
                    )
                }
            };
            self.cursor().expect(")").map(|()| inner)?
        } else {
            let (kind, ty) = self.primary()?;
            self.add(kind, ty, start)
        };
        loop {
            if let Some(origin) = self.scope.numbered_origin()? {
                self.function[id].origin = origin;
            }
            let (kind, ty) = if self.cursor().eat(".") {
                self.member(id)?
            } else if self.cursor().eat("[") {
                let index = self.expr()?;
                self.cursor().expect("]")?;
                let element = self.function[id].ty.part(0);
                (
                    ExprKind::Index(id, index),
                    element.ok_or_else(|| start.error(self.misfit("[]", &[id, index])))?,
                )
            } else {
                return Ok(id);
            };
            id = self.add(kind, ty, start);
        }
    }

    fn member(&mut self, base: ExprId) -> Parsed<(ExprKind, Type)> {
        let cursor = &mut self.scope.cursor;
        let start = *cursor;
        let ty = &self.function[base].ty;
        let field = |position: u32| Some((ExprKind::Field(base, position), ty.part(position)?));
        let found = match ty {
            Type::Struct(_) if cursor.eat("#") => field(cursor.integer()?),
            Type::Struct(def) => {
                let name = cursor.name()?;
                let position = def.fields.iter().position(|field| field.name == name);
                position.and_then(|position| field(position as u32))
            }
            Type::Vector(_, scalar) => {
                let letters = cursor.keyword();
                let ty = Type::with_lanes(letters.len() as u8, *scalar);
                swizzle(letters).map(|lanes| (ExprKind::Swizzle(base, lanes), ty))
            }
            _ => None,
        };
        found.ok_or_else(|| start.error(format!("`{ty}` has no such member")))
    }

    fn primary(&mut self) -> Parsed<(ExprKind, Type)> {
        let start = self.scope.cursor;
        if start.is_at_literal() {
            let lane = self.cursor().literal()?;
            return Ok((ExprKind::Literal(lane), Type::Scalar(lane.scalar())));
        }
        // The one builtin whose name is not a word.
        if self.cursor().eat(Builtin::RoundHalfUp.name()) {
            return self.builtin(Builtin::RoundHalfUp, start);
        }
        match self.cursor().keyword() {
            "call" => self.call(),
            "known" => self.known(),
            "convert" => {
                let ty = self.type_argument()?;
                let [operand] = self.exact_arguments()?;
                Ok((ExprKind::Convert(operand), ty))
            }
            "bounded" => {
                let [index, length] = self.exact_arguments()?;
                Ok((ExprKind::Bounded(index, length), Type::U32))
            }
            word if let Some(builtin) = Builtin::named(word) => self.builtin(builtin, start),
            word => {
                let has_type_arguments = self.cursor().is_at("<") && is_reserved(word);
                self.scope.cursor = start;
                let mut ahead = start;
                ahead.label().map_err(|_| start.expected("an expression"))?;
                if ahead.local_number()?.is_some() {
                    let local = self.local()?;
                    Ok((ExprKind::Local(local), self.function[local].ty.clone()))
                } else if has_type_arguments || ahead.is_at("(") {
                    let ty = self.scope.ty()?;
                    Ok((ExprKind::Construct(self.arguments()?), ty))
                } else {
                    let global = self.scope.global()?;
                    let ty = global.ty.clone();
                    Ok((ExprKind::Global(global), ty))
                }
            }
        }
    }

    fn type_argument(&mut self) -> Parsed<Type> {
        self.cursor().expect("<")?;
        let ty = self.scope.ty()?;
        self.cursor().expect(">").map(|()| ty)
    }

    fn builtin(&mut self, builtin: Builtin, start: Cursor<'_>) -> Parsed<(ExprKind, Type)> {
        let cast_to =
            if builtin == Builtin::Bitcast { self.type_argument()?.scalar() } else { None };
        let args = self.arguments()?;
        let types: Vec<_> = args.iter().map(|arg| &self.function[*arg].ty).collect();
        let ty = builtin_result(builtin, &types, cast_to);
        let ty = ty.ok_or_else(|| start.error(self.misfit(builtin.name(), &args)))?;
        Ok((ExprKind::Builtin(builtin, args), ty))
    }

    fn call(&mut self) -> Parsed<(ExprKind, Type)> {
        let mut callee = self.scope.function()?;
        let args = self.arguments()?;
        if let Some(effects) = self.scope.effects()? {
            Arc::make_mut(&mut callee).effects = effects;
        }
        let ty = callee.result.clone();
        Ok((ExprKind::Call(callee, args), ty))
    }

    fn known(&mut self) -> Parsed<(ExprKind, Type)> {
        self.cursor().expect("(")?;
        let value = self.expr()?;
        let mut known = Known::default();
        while self.cursor().has_item(1, ")")? {
            let cursor = self.cursor();
            if cursor.is_at_number() {
                let least = cursor.integer()?;
                cursor.expect("..=")?;
                known.range = Some((least, cursor.integer()?));
            } else if cursor.eat_keyword("within") {
                known.within.push(self.scope.global()?);
            } else {
                let (_, flag) = cursor
                    .word_among("a tag", |word| FLAGS.into_iter().find(|(tag, _)| *tag == word))?;
                *flag(&mut known) = true;
            }
        }
        Ok((ExprKind::Known(value, Box::new(known)), self.function[value].ty.clone()))
    }
}

/// The longest operator that comes next.
fn eat_operator(cursor: &mut Cursor<'_>) -> Option<BinaryOp> {
    let candidates = BinaryOp::ALL.into_iter().filter(|op| cursor.is_at(op.symbol()));
    let op = candidates.max_by_key(|op| op.symbol().len())?;
    cursor.eat(op.symbol()).then_some(op)
}

fn swizzle(letters: &str) -> Option<[u8; 4]> {
    let mut lanes = [0; 4];
    for (position, letter) in letters.chars().enumerate() {
        *lanes.get_mut(position)? = LANES.iter().position(|lane| *lane == letter)? as u8;
    }
    (!letters.is_empty()).then_some(lanes)
}
