//! Makes the events of one `console` call.

use std::sync::Arc;

use typeshade_console::{Event, Method, Position, Value as HostValue};
use typeshade_diagnostics::SourceMap;
use typeshade_ir::{Function, LogArg, LogMethod, Origin, Type, Value, log_position};

use crate::encode;

#[derive(Clone, Debug)]
enum Part {
    Text(Arc<str>),
    Value(Type),
    /// An array, then the number of its elements that count.
    List(Type),
    Template(Vec<Part>),
}

/// A `console` call, ready to make events.
#[derive(Clone, Debug)]
pub struct LogSite {
    /// The method called.
    pub method: Method,
    /// The call.
    pub span: Position,
    parts: Vec<Part>,
}

impl LogSite {
    /// The site of a [`typeshade_ir::StmtKind::Log`].
    pub fn new(
        function: &Function,
        method: LogMethod,
        args: &[LogArg],
        origin: Origin,
        sources: &SourceMap,
    ) -> LogSite {
        fn part(function: &Function, arg: &LogArg) -> Part {
            match arg {
                LogArg::Label(text) => Part::Text(text.clone()),
                LogArg::Value(value) => match &function[*value].ty {
                    handle @ (Type::Texture(_) | Type::Sampler { .. }) => {
                        Part::Text(handle.to_string().into())
                    }
                    ty => Part::Value(ty.clone()),
                },
                LogArg::List(array, _) => Part::List(function[*array].ty.clone()),
                LogArg::Template(args) => {
                    Part::Template(args.iter().map(|arg| part(function, arg)).collect())
                }
            }
        }
        let span = log_position(sources, origin);
        LogSite { method, span, parts: args.iter().map(|arg| part(function, arg)).collect() }
    }

    /// Makes an event. `next` gives each argument in turn that is neither a label nor a handle.
    pub fn event(
        &self,
        invocation: Option<[u32; 3]>,
        next: &mut dyn FnMut(&Type) -> Value,
    ) -> Event {
        let args = self.parts.iter().map(|part| self.argument(part, next)).collect();
        Event { method: self.method, args, span: self.span.clone(), invocation }
    }

    fn argument(&self, part: &Part, next: &mut dyn FnMut(&Type) -> Value) -> HostValue {
        match part {
            Part::Text(text) => HostValue::Text(text.clone()),
            Part::Template(parts) => {
                HostValue::template(parts.iter().map(|part| self.argument(part, next)))
            }
            Part::List(ty) => {
                let all = next(ty);
                let length = next(&Type::U32).literal().map_or(0, |length| length.bits() as usize);
                let shown = all.parts().iter().take(length).cloned().collect();
                encode::to_host(&Value::Composite(shown), ty)
            }
            Part::Value(ty) => match (self.method, ty) {
                (Method::Table, Type::Matrix(_, rows, scalar)) => {
                    encode::to_host(&next(ty), &Type::array(Type::Vector(*rows, *scalar), None))
                }
                _ => encode::to_host(&next(ty), ty),
            },
        }
    }
}
