//! Calls of `console` (Rule 11.9).

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{LogArg, LogMethod, StmtKind};

use super::{Infer, Operand};
use crate::context::Checked;
use crate::syntax::{self, ExprKind};

impl Infer<'_> {
    pub(super) fn console_call(
        &mut self,
        name: &str,
        args: &[syntax::ExprId],
        name_at: Origin,
        at: Origin,
    ) -> Checked<Operand> {
        let method = match name {
            "log" => LogMethod::Log,
            "info" => LogMethod::Info,
            "debug" => LogMethod::Debug,
            "warn" => LogMethod::Warn,
            "error" => LogMethod::Error,
            "table" => LogMethod::Table,
            _ => {
                return self.fail(
                    Code::Unsupported,
                    name_at,
                    format!("a shader has no `console.{name}`"),
                    "use log, info, debug, warn, error or table",
                );
            }
        };
        let args = self.log_args(args)?;
        if method == LogMethod::Table && !matches!(args[..], [LogArg::Value(_)]) {
            return self.fail(
                Code::Unsupported,
                at,
                "`console.table` takes exactly one value",
                "put text and further values in a `console.log` beside it",
            );
        }
        self.gathered.writes += 1;
        self.push(StmtKind::Log(method, args), at);
        Ok(self.nothing(at))
    }

    fn log_args(&mut self, args: &[syntax::ExprId]) -> Checked<Vec<LogArg>> {
        let convert = |arg: &syntax::ExprId| match self.syntax(*arg) {
            ExprKind::Text(text) => Ok(LogArg::Label(text.clone())),
            ExprKind::Template(parts) => {
                let flattened =
                    |part| if let LogArg::Template(inner) = part { inner } else { vec![part] };
                Ok(LogArg::Template(
                    self.log_args(parts)?.into_iter().flat_map(flattened).collect(),
                ))
            }
            _ => Ok(LogArg::Value(self.typed(*arg)?.id)),
        };
        args.iter().map(convert).collect()
    }
}
