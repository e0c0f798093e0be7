//! The text form of the IR, for people to read. Nothing parses it.
//!
//! Every local carries its number, every literal its type, and every nested operator its brackets.

use std::fmt::{self, Display, Formatter, Write};

use crate::*;

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Literal::Bool(value) => write!(f, "{value}"),
            Literal::I32(value) => write!(f, "{value}i"),
            Literal::U32(value) => write!(f, "{value}u"),
            Literal::F32(value) => write!(f, "{value:?}f"),
            Literal::F64(value) => write!(f, "{value:?}d"),
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Value::Scalar(literal) => literal.fmt(f),
            Value::Composite(parts) => write!(f, "[{}]", commas(parts, |part, f| part.fmt(f))),
        }
    }
}

impl Display for Declared {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Global { name, ty, kind, .. } = &*self.global;
        match kind {
            GlobalKind::Constant(value) => write!(f, "const {name}: {ty} = {value}"),
            GlobalKind::Override(value) => write!(f, "override {name}: {ty} = {value}"),
            GlobalKind::Private(Some(value)) => write!(f, "private {name}: {ty} = {value}"),
            GlobalKind::Private(None) => write!(f, "private {name}: {ty}"),
            GlobalKind::Workgroup { length: None } => write!(f, "workgroup {name}: {ty}"),
            GlobalKind::Workgroup { length: Some(length) } => {
                write!(f, "workgroup {name}: {ty} of length {}", length.name)
            }
            GlobalKind::Uniform => write!(f, "uniform {name}: {ty}"),
            GlobalKind::Storage if self.writable => write!(f, "storage read_write {name}: {ty}"),
            GlobalKind::Storage => write!(f, "storage {name}: {ty}"),
            GlobalKind::Handle => write!(f, "handle {name}: {ty}"),
        }?;
        self.slot.map_or(Ok(()), |slot| write!(f, " at {}.{}", slot.group, slot.binding))
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.globals.values().try_for_each(|declared| writeln!(f, "{declared}"))?;
        for (position, function) in self.functions.values().enumerate() {
            if position > 0 || !self.globals.is_empty() {
                f.write_char('\n')?;
            }
            function.fmt(f)?;
        }
        Ok(())
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let text = Text { function: self, depth: 0 };
        let params = commas(self.params.iter().zip(&self.signature.params), |(local, param), f| {
            let passing = match param.passing {
                Passing::Value if self[*local].mutable => "var ",
                Passing::Value => "",
                Passing::Read => "ref ",
                Passing::Write => "inout ",
            };
            write!(f, "{passing}{}: {}", text.local(*local), param.ty)
        });
        match &self.role {
            Role::Plain => Ok(()),
            Role::Entry(entry) => write!(f, "{} ", entry.stage.name()),
            Role::Kernel { .. } => f.write_str("kernel "),
        }?;
        write!(f, "fn {}({params})", self.signature.name)?;
        if self.signature.result != Type::Void {
            write!(f, " -> {}", self.signature.result)?;
        }
        writeln!(f, " {}", text.block(&self.body))
    }
}

fn commas<I: IntoIterator + Clone>(
    items: I,
    print: impl Fn(I::Item, &mut Formatter<'_>) -> fmt::Result,
) -> impl Display {
    fmt::from_fn(move |f| {
        items.clone().into_iter().enumerate().try_for_each(|(position, item)| {
            f.write_str(if position > 0 { ", " } else { "" })?;
            print(item, f)
        })
    })
}

#[derive(Clone, Copy)]
struct Text<'a> {
    function: &'a Function,
    depth: usize,
}

impl Text<'_> {
    fn local(self, id: LocalId) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{}.{}", self.function[id].name, id.into_raw()))
    }

    fn indent(self) -> String {
        "  ".repeat(self.depth)
    }

    fn inner(self) -> Self {
        Text { depth: self.depth + 1, ..self }
    }

    fn block(self, block: &[Stmt]) -> impl Display {
        fmt::from_fn(move |f| {
            f.write_str("{\n")?;
            for stmt in block {
                f.write_str(&self.inner().indent())?;
                with_stack(|| self.inner().statement(&stmt.kind, f))?;
                f.write_char('\n')?;
            }
            write!(f, "{}}}", self.indent())
        })
    }

    fn statement(self, kind: &StmtKind, f: &mut Formatter<'_>) -> fmt::Result {
        match kind {
            StmtKind::Let(local, value) => {
                let Local { ty, mutable, .. } = &self.function[*local];
                write!(f, "{} {}: {ty}", if *mutable { "var" } else { "let" }, self.local(*local))?;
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
                    [Stmt { kind: chained @ StmtKind::If(..), .. }] => {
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
                let method = format!("{method:?}").to_lowercase();
                write!(f, "console.{method}({})", commas(args, |arg, f| self.log_arg(arg, f)))
            }
            StmtKind::Push(array, value) => {
                write!(f, "push({}, {})", self.local(*array), self.expr(*value))
            }
        }
    }

    fn log_arg(self, arg: &LogArg, f: &mut Formatter<'_>) -> fmt::Result {
        match arg {
            LogArg::Label(label) => write!(f, "{label:?}"),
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
        fmt::from_fn(move |f| with_stack(|| self.node(id, f)))
    }

    fn operand(self, id: ExprId) -> impl Display {
        use ExprKind::{Binary, Conditional, Unary};
        fmt::from_fn(move |f| match self.function[id].kind {
            Unary(..) | Binary(..) | Conditional(..) => write!(f, "({})", self.expr(id)),
            _ => self.expr(id).fmt(f),
        })
    }

    fn node(self, id: ExprId, f: &mut Formatter<'_>) -> fmt::Result {
        let Expr { kind, ty, .. } = &self.function[id];
        let operand = |id: &ExprId| self.operand(*id);
        match kind {
            ExprKind::Literal(literal) => literal.fmt(f),
            ExprKind::Local(local) => self.local(*local).fmt(f),
            ExprKind::Global(global) => f.write_str(&global.name),
            ExprKind::Field(base, position) => match &self.function[*base].ty {
                Type::Struct(def) if let Some(field) = def.fields.get(*position as usize) => {
                    write!(f, "{}.{}", operand(base), field.name)
                }
                _ => write!(f, "{}.#{position}", operand(base)),
            },
            ExprKind::Index(base, index) => write!(f, "{}[{}]", operand(base), self.expr(*index)),
            ExprKind::Swizzle(base, lanes) => {
                write!(f, "{}.", operand(base))?;
                let mut lanes = lanes.iter().take(ty.lanes().map_or(0, |(count, _)| count.into()));
                lanes.try_for_each(|lane| f.write_char(b"xyzw"[usize::from(lane % 4)].into()))
            }
            ExprKind::Unary(op, value) => write!(f, "{}{}", op.symbol(), operand(value)),
            ExprKind::Binary(op, left, right) => {
                write!(f, "{} {} {}", operand(left), op.symbol(), operand(right))
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                write!(f, "{} ? {} : {}", operand(condition), operand(then), operand(otherwise))
            }
            ExprKind::Construct(args) => write!(f, "{ty}({})", self.list(args)),
            ExprKind::Convert(value) => write!(f, "convert<{ty}>({})", self.expr(*value)),
            ExprKind::Builtin(Builtin::Bitcast, args) => {
                write!(f, "bitcast<{ty}>({})", self.list(args))
            }
            ExprKind::Builtin(builtin, args) => {
                write!(f, "{}({})", builtin.name(), self.list(args))
            }
            ExprKind::Call(callee, args) => write!(f, "call {}({})", callee.name, self.list(args)),
            ExprKind::Sequence(block, value) => {
                write!(f, "(do {} then {})", self.block(block), self.expr(*value))
            }
            ExprKind::Bounded(index, length) => {
                write!(f, "bounded({})", self.list(&[*index, *length]))
            }
            ExprKind::Known(value, tags) => write!(f, "known({}, {tags})", self.expr(*value)),
        }
    }
}
