//! Calls of `console` (Rule 11.9).

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, LogMethod, Name, Type, with_stack};

use super::inference::Inference;
use crate::faults::{Checked, OperationFault};
use crate::syntax::{self, ExprKind as Syntax, Operator};
use crate::typed::{Block, ExprId, ExprKind, LogArg, StmtKind, VariableKind};

/// The most forms that the optionals and strings in one call may give it.
const LOG_FORMS: usize = 256;

fn values(args: &mut [LogArg]) -> Vec<&mut LogArg> {
    let nested = args.iter_mut().flat_map(|arg| match arg {
        LogArg::Template(parts) => values(parts),
        LogArg::Value(_) => vec![arg],
        LogArg::Label(_) => Vec::new(),
    });
    nested.collect()
}

impl Inference<'_> {
    pub fn console_call(
        &mut self,
        name: &Name,
        args: &[syntax::ExprId],
        name_at: Origin,
        at: Origin,
    ) -> Checked<ExprId> {
        let method = match (name.as_str(), args) {
            ("log", _) => LogMethod::Log,
            ("info", _) => LogMethod::Info,
            ("debug", _) => LogMethod::Debug,
            ("warn", _) => LogMethod::Warn,
            ("error", _) => LogMethod::Error,
            ("table", _) => LogMethod::Table,
            ("assert", [test, args @ ..]) => return self.assertion(*test, args, at),
            _ => {
                return self
                    .fail(name_at, OperationFault::NoSuchConsoleMethod { name: name.clone() });
            }
        };
        let mut args = self.log_args(args)?;
        if values(&mut args).iter().all(|arg| self.forms_of(arg) == 0) {
            return Ok(self.add(ExprKind::Log(method, args.into()), Type::Void, at));
        }
        self.sequence(at, |this| {
            this.hold_logged(&mut args, at)?;
            this.log_each_form(method, args, at).map(|()| None)
        })
    }

    fn assertion(
        &mut self,
        test: syntax::ExprId,
        args: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<ExprId> {
        self.sequence(at, |this| {
            let holds = this.condition(test)?;
            let holds = this.hold(holds, VariableKind::Held);
            let mut args = this.log_args(args)?;
            this.hold_logged(&mut args, at)?;
            args.insert(
                0,
                LogArg::Label(
                    if args.is_empty() { "Assertion failed" } else { "Assertion failed:" }.into(),
                ),
            );
            let (report, logged) =
                this.block(|this| this.log_each_form(LogMethod::Error, args, at));
            let holds = this.read(holds, at);
            this.push(StmtKind::If(holds, Block::default(), report), at);
            logged.map(|()| None)
        })
    }

    /// In how many ways a value is shown, if that is not as a plain value.
    fn forms_of(&self, arg: &LogArg) -> usize {
        let &LogArg::Value(value) = arg else { return 0 };
        let is_single =
            matches!(self.ty(value).payload().unwrap_or(self.ty(value)), Type::Scalar(_));
        let texts = self.texts_of(value).filter(|_| is_single).map_or(0, |texts| texts.len());
        if self.ty(value).payload().is_some() { texts.max(1) + 1 } else { texts }
    }

    /// Evaluates the values now, so that each form of the call can read them.
    fn hold_logged(&mut self, args: &mut [LogArg], at: Origin) -> Checked<()> {
        let mut forms = 1usize;
        for arg in values(args) {
            forms = forms.saturating_mul(self.forms_of(arg).max(1));
            if let LogArg::Value(value) = arg {
                let held = self.hold(*value, VariableKind::Held);
                *value = self.read(held, at);
            }
        }
        if forms > LOG_FORMS { self.fail(at, OperationFault::TooManyLogForms) } else { Ok(()) }
    }

    /// A log has fixed labels, so there is one for each string and each `undefined` that it may show.
    fn log_each_form(
        &mut self,
        method: LogMethod,
        mut args: Vec<LogArg>,
        at: Origin,
    ) -> Checked<()> {
        let varying =
            values(&mut args).into_iter().enumerate().find(|(_, arg)| self.forms_of(arg) > 0);
        let Some((position, &mut LogArg::Value(value))) = varying else {
            let log = self.add(ExprKind::Log(method, args.into()), Type::Void, at);
            self.push(StmtKind::Eval(log), at);
            return Ok(());
        };
        let branch = |this: &mut Self, shown: LogArg| {
            let mut args = args.clone();
            *values(&mut args).swap_remove(position) = shown;
            let (block, logged) = this.block(|this| this.log_each_form(method, args, at));
            logged.map(|()| block)
        };
        if self.ty(value).payload().is_some() {
            let [payload, is_present] = [0, 1].map(|position| self.part(value, position, at));
            let kind = StmtKind::If(
                is_present,
                branch(self, LogArg::Value(payload))?,
                branch(self, LogArg::Label("undefined".into()))?,
            );
            self.push(kind, at);
            return Ok(());
        }
        for (number, text) in self.texts_of(value).cloned().unwrap_or_default().iter().enumerate() {
            let member = self.choice(number, self.tree[value].lane, at)?;
            let test = self.add(ExprKind::Binary(BinaryOp::Equal, value, member), Type::BOOL, at);
            let kind = StmtKind::If(
                test,
                branch(self, LogArg::Label(text.as_str().into()))?,
                Block::default(),
            );
            self.push(kind, at);
        }
        Ok(())
    }

    /// The pieces of a text that is put together with `+` or a template; `None` for anything else.
    fn pieces(&self, expr: syntax::ExprId) -> Option<Vec<syntax::ExprId>> {
        match *self.syntax(expr) {
            Syntax::Text(_) => Some(vec![expr]),
            Syntax::Template(ref parts) => Some(
                parts.iter().flat_map(|part| self.pieces(*part).unwrap_or(vec![*part])).collect(),
            ),
            Syntax::Binary(Operator::Plain(BinaryOp::Add), left, right) => {
                match with_stack(|| [left, right].map(|side| self.pieces(side))) {
                    [None, None] => None,
                    [first, second] => {
                        let mut pieces = first.unwrap_or(vec![left]);
                        pieces.extend(second.unwrap_or(vec![right]));
                        Some(pieces)
                    }
                }
            }
            _ => None,
        }
    }

    fn log_args(&mut self, args: &[syntax::ExprId]) -> Checked<Vec<LogArg>> {
        let convert = |arg: &syntax::ExprId| match (self.syntax(*arg), self.pieces(*arg)) {
            (Syntax::Text(text), _) => Ok(LogArg::Label(text.clone())),
            (_, Some(pieces)) => self.log_args(&pieces).map(LogArg::Template),
            _ => {
                self.any_expr(*arg, None).and_then(|value| self.concrete(value)).map(LogArg::Value)
            }
        };
        args.iter().map(convert).collect()
    }
}
