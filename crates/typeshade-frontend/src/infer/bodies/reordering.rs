//! `sort`, `reverse` and their copying forms, as calls of the prelude.

use typeshade_diagnostics::{Edit, Origin};
use typeshade_ir::{Scalar, Type};

use super::inference::Inference;
use super::list_methods::{ListMethod, capacity};
use super::narrow::is_narrow_integer;
use super::target::Operand;
use crate::faults::{CallFault, Checked};
use crate::resolve::predeclared::typed_array;
use crate::syntax::{self, ExprKind as Syntax};
use crate::typed::{ExprId, StmtKind, VariableKind};

/// The longest array that is sorted by insertion alone.
const SHORT_LIST: u32 = 32;
/// The methods that give an array of the kind that they are called on.
const KEEP_KIND: [&str; 9] =
    ["from", "slice", "map", "filter", "fill", "sort", "reverse", "toSorted", "toReversed"];

#[derive(Clone, Copy)]
enum Order {
    Reversed,
    Rising,
    By(syntax::ExprId),
}

impl Inference<'_> {
    pub fn reorder_call(
        &mut self,
        method: ListMethod,
        mut list: ExprId,
        call: &syntax::Call,
        at: Origin,
    ) -> Checked<ExprId> {
        let order = match call.args.first() {
            Some(compare) => Order::By(*compare),
            None if matches!(method, ListMethod::Reverse | ListMethod::ToReversed) => {
                Order::Reversed
            }
            None if self.is_of_typed_array(call.callee) => Order::Rising,
            None => {
                let reported = self.cx.report(at, CallFault::SortsAsText);
                self.cx.findings.last_mut().into_iter().for_each(|found| {
                    found.edits.push(Edit::as_last_argument(at, "(a, b) => a - b"))
                });
                return Err(reported);
            }
        };
        if matches!(method, ListMethod::ToReversed | ListMethod::ToSorted) {
            list = self.slice(list, &[], at)?;
        }
        self.reorder(list, order, at)
    }

    /// Whether the text shows a method to be called on a typed array, which sorts as numbers.
    fn is_of_typed_array(&self, mut id: syntax::ExprId) -> bool {
        loop {
            id = match *self.syntax(id) {
                Syntax::Name(ref name) => return typed_array(name).is_some(),
                Syntax::Member(list, ref name, _) if KEEP_KIND.contains(&name.as_str()) => list,
                Syntax::Call(ref call) | Syntax::New(ref call) => call.callee,
                Syntax::Local(local) => match &self.frame.body.locals[local] {
                    syntax::Local { array_name: Some(name), .. } => {
                        return typed_array(name).is_some();
                    }
                    // A first value that names its own variable is an error, and must not be a hang.
                    &syntax::Local { first: Some(first), .. }
                        if first.into_raw() < id.into_raw() =>
                    {
                        first
                    }
                    _ => return false,
                },
                _ => return false,
            };
        }
    }

    /// Reorders a list in place, and gives it.
    fn reorder(&mut self, list: ExprId, order: Order, at: Origin) -> Checked<ExprId> {
        let list = self.settle(list)?;
        let (element, _) = self.element_type(list)?;
        let is_short = capacity(self.ty(list)).is_some_and(|capacity| capacity <= SHORT_LIST);
        let routine = match order {
            Order::Reversed => "reverse",
            Order::Rising if element == Type::F32 => "sort_floats",
            Order::Rising if element.scalar().is_some_and(Scalar::is_integer) => "sort_integers",
            Order::Rising => "sort_numbers",
            Order::By(_) if self.function.at_kernel_top && !self.ty(list).is_value() => {
                "prelude_sort_unsized"
            }
            Order::By(_) if is_short => "sort_short",
            Order::By(_) => "sort_long",
        };
        self.staged(list, at, |this| {
            let held = if this.tree.is_place(list) {
                this.hold(list, VariableKind::Alias)
            } else {
                this.scratch("_list", list)
            };
            let whole = this.read(held, at);
            if is_narrow_integer(&element) {
                let wide =
                    this.plain_copy(whole, at).and_then(|copy| this.reorder(copy, order, at))?;
                let wide = this.hold(wide, VariableKind::Alias);
                this.for_each(wide, at, |this, counter| {
                    let [target, value] =
                        [held, wide].map(|list| this.element_at(list, counter, at));
                    this.store(target, value, at)
                })?;
                return Ok(this.read(held, at));
            }
            let mut args = vec![Operand::Typed(whole)];
            if let Order::By(compare) = order {
                args.push(Operand::Syntax(compare));
            }
            let target = this.prelude_target(routine, at)?;
            let call = this.call(target, &[], &args, at)?;
            this.push(StmtKind::Eval(call), at);
            Ok(this.read(held, at))
        })
    }
}
