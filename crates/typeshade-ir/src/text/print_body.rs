//! Prints statements and expressions.

use std::fmt::{self, Display, Formatter, Write};

use super::labels::{Labels, commas, literal};
use super::spelling::{self, LANES, METHODS, quoted};
use crate::*;

/// Deeper blocks are indented no further, so that the text grows in step with the function.
const DEEPEST_INDENT: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct BodyText<'a> {
    pub labels: &'a Labels<'a>,
    pub function: &'a Function,
    /// A local's number is its position here.
    pub locals: &'a [LocalId],
    pub depth: usize,
}

impl BodyText<'_> {
    fn local(self, id: LocalId) -> impl Display {
        let number = self.locals.partition_point(|earlier| *earlier < id);
        fmt::from_fn(move |f| write!(f, "{}.{number}", spelling::name(&self.function[id].name)))
    }

    pub fn declaration(self, id: LocalId) -> impl Display {
        fmt::from_fn(move |f| {
            let Local { ty, generated, .. } = &self.function[id];
            f.write_str(if *generated { "generated " } else { "" })?;
            write!(f, "{}: {}", self.local(id), self.labels.ty(ty))
        })
    }

    fn indent(self) -> String {
        "  ".repeat(self.depth.min(DEEPEST_INDENT))
    }

    pub fn block(self, block: &[Stmt]) -> impl Display {
        let inner = BodyText { depth: self.depth + 1, ..self };
        fmt::from_fn(move |f| {
            f.write_str("{\n")?;
            for stmt in block {
                f.write_str(&inner.indent())?;
                with_stack(|| inner.statement(stmt, f))?;
                f.write_char('\n')?;
            }
            write!(f, "{}}}", self.indent())
        })
    }

    fn statement(self, stmt: &Stmt, f: &mut Formatter<'_>) -> fmt::Result {
        self.labels.origin_prefix(stmt.origin).fmt(f)?;
        match &stmt.kind {
            StmtKind::Let(local, value) => {
                let word = if self.function[*local].mutable { "var" } else { "let" };
                write!(f, "{word} {}", self.declaration(*local))?;
                value.map_or(Ok(()), |value| write!(f, " = {}", self.expr(value)))
            }
            StmtKind::Assign(place, op, value) => {
                let op = op.map_or("", BinaryOp::symbol);
                write!(f, "{} {op}= {}", self.expr(*place), self.expr(*value))
            }
            StmtKind::Eval(value) => self.expr(*value).fmt(f),
            StmtKind::If(condition, then, otherwise) => {
                write!(f, "if {} {}", self.expr(*condition), self.block(then))?;
                match &otherwise[..] {
                    [] => Ok(()),
                    [chained @ Stmt { kind: StmtKind::If(..), .. }] => {
                        f.write_str(" else ")?;
                        with_stack(|| self.statement(chained, f))
                    }
                    _ => write!(f, " else {}", self.block(otherwise)),
                }
            }
            StmtKind::Switch(selector, cases) => {
                write!(f, "switch {}", self.expr(*selector))?;
                cases.iter().try_for_each(|case| {
                    let word = if case.default { "default" } else { "case" };
                    write!(f, " {word}({}) {}", self.list(&case.labels), self.block(&case.body))
                })
            }
            StmtKind::Loop(repeat) => {
                f.write_str("loop")?;
                if !repeat.init.is_empty() {
                    write!(f, " from {}", self.block(&repeat.init))?;
                }
                repeat.condition.map_or(Ok(()), |id| write!(f, " while {}", self.expr(id)))?;
                write!(f, " {}", self.block(&repeat.body))?;
                if !repeat.update.is_empty() {
                    write!(f, " update {}", self.block(&repeat.update))?;
                }
                repeat.repeat_if.map_or(Ok(()), |id| write!(f, " repeat if {}", self.expr(id)))
            }
            StmtKind::Block(block) => self.block(block).fmt(f),
            StmtKind::Break(0) => f.write_str("break"),
            StmtKind::Break(skipped) => write!(f, "break past {skipped}"),
            StmtKind::Continue(0) => f.write_str("continue"),
            StmtKind::Continue(skipped) => write!(f, "continue past {skipped}"),
            StmtKind::Return(None) => f.write_str("return"),
            StmtKind::Return(Some(value)) => write!(f, "return {}", self.expr(*value)),
            StmtKind::Discard => f.write_str("discard"),
            StmtKind::Log(method, args) => {
                let (_, method) = METHODS[*method as usize];
                write!(f, "console.{method}({})", commas(args, |arg, f| self.log_arg(arg, f)))
            }
            StmtKind::Push(array, value) => {
                write!(f, "push({}, {})", self.local(*array), self.expr(*value))
            }
        }
    }

    fn log_arg(self, arg: &LogArg, f: &mut Formatter<'_>) -> fmt::Result {
        match arg {
            LogArg::Label(label) => quoted('"', label).fmt(f),
            LogArg::Value(value) => self.expr(*value).fmt(f),
            LogArg::List(array, length) => write!(f, "list({})", self.list(&[*array, *length])),
            LogArg::Template(parts) => {
                write!(f, "template({})", commas(parts, |part, f| self.log_arg(part, f)))
            }
        }
    }

    fn list(self, args: &[ExprId]) -> impl Display {
        commas(args, move |arg, f| self.expr(*arg).fmt(f))
    }

    fn expr(self, id: ExprId) -> impl Display {
        fmt::from_fn(move |f| match self.labels.origin(self.function[id].origin) {
            Some(_) => self.operand(id).fmt(f),
            None => with_stack(|| self.node(id, f)),
        })
    }

    /// An expression that more may follow: an operator is in brackets, and then comes any origin.
    fn operand(self, id: ExprId) -> impl Display {
        use ExprKind::{Binary, Conditional, Unary};
        fmt::from_fn(move |f| {
            let Expr { kind, origin, .. } = &self.function[id];
            let origin = self.labels.origin(*origin);
            let is_operator = matches!(kind, Unary(..) | Binary(..) | Conditional(..));
            f.write_str(if is_operator { "(" } else { "" })?;
            with_stack(|| self.node(id, f))?;
            f.write_str(if is_operator { ")" } else { "" })?;
            origin.map_or(Ok(()), |number| write!(f, "@{number}"))
        })
    }

    fn node(self, id: ExprId, f: &mut Formatter<'_>) -> fmt::Result {
        let Expr { kind, ty, .. } = &self.function[id];
        let labels = self.labels;
        let operand = |id: &ExprId| self.operand(*id);
        match kind {
            ExprKind::Literal(lane) => literal(*lane).fmt(f),
            ExprKind::Local(local) => self.local(*local).fmt(f),
            ExprKind::Global(global) => labels.global(global).fmt(f),
            ExprKind::Field(base, position) => {
                match field_name(&self.function[*base].ty, *position as usize) {
                    Some(name) => write!(f, "{}.{}", operand(base), spelling::name(name)),
                    None => write!(f, "{}.#{position}", operand(base)),
                }
            }
            ExprKind::Index(base, index) => write!(f, "{}[{}]", operand(base), self.expr(*index)),
            ExprKind::Swizzle(base, lanes) => {
                write!(f, "{}.", operand(base))?;
                let mut lanes = lanes.iter().take(ty.lanes().map_or(0, |(count, _)| count.into()));
                lanes.try_for_each(|lane| f.write_char(LANES[usize::from(lane % 4)]))
            }
            // Without the brackets, a sign would belong to the number.
            ExprKind::Unary(op, value)
                if matches!(self.function[*value].kind, ExprKind::Literal(_)) =>
            {
                write!(f, "{}({})", op.symbol(), operand(value))
            }
            ExprKind::Unary(op, value) => write!(f, "{}{}", op.symbol(), operand(value)),
            ExprKind::Binary(op, left, right) => {
                write!(f, "{} {} {}", operand(left), op.symbol(), operand(right))
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                write!(f, "{} ? {} : {}", operand(condition), operand(then), operand(otherwise))
            }
            ExprKind::Construct(args) => write!(f, "{}({})", labels.ty(ty), self.list(args)),
            ExprKind::Convert(value) => write!(f, "convert<{ty}>({})", self.expr(*value)),
            ExprKind::Builtin(Builtin::Bitcast, args) => {
                write!(f, "bitcast<{ty}>({})", self.list(args))
            }
            ExprKind::Builtin(builtin, args) => {
                write!(f, "{}({})", builtin.name(), self.list(args))
            }
            ExprKind::Call(callee, args) => {
                write!(f, "call {}({})", labels.function(callee), self.list(args))?;
                let target = labels.module.and_then(|module| module.functions.get(&callee.id));
                target.map_or(Ok(()), |target| {
                    f.write_str(&labels.effects(&callee.effects, &target.signature.effects))
                })
            }
            ExprKind::Sequence(block, value) => {
                write!(f, "(do {} then {})", self.block(block), self.expr(*value))
            }
            ExprKind::Bounded(index, length) => {
                write!(f, "bounded({})", self.list(&[*index, *length]))
            }
            ExprKind::Known(value, known) => {
                write!(f, "known({}", self.expr(*value))?;
                labels.tags(known).iter().try_for_each(|tag| write!(f, ", {tag}"))?;
                f.write_char(')')
            }
        }
    }
}

/// The name of a field, unless an earlier one has it too.
fn field_name(ty: &Type, position: usize) -> Option<&Name> {
    let Type::Struct(def) = ty else { return None };
    let name = &def.fields.get(position)?.name;
    def.fields[..position].iter().all(|earlier| earlier.name != *name).then_some(name)
}
