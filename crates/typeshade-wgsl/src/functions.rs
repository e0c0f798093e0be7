//! Function headers, and WGSL's forms of statement.

use std::sync::Arc;

use typeshade_emit::{
    Binding, Body, Builtins, Dialect, HelperSet, Names, Output, StructSet, print_within_limits,
};
use typeshade_ir::*;

use crate::lexicon::LEXICON;
use crate::printer::Printer;
use crate::run_time::Identities;
use crate::spelling;

/// The text of one function, with what the module must declare for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionText {
    pub(crate) output: Output,
    pub(crate) structs: StructSet,
    pub(crate) identities: Identities,
    pub(crate) helpers: HelperSet,
    pub(crate) is_entry: bool,
}

/// Prints one function as WGSL (Rule 11.1).
#[derive(Clone, Debug)]
pub struct WgslText {
    pub(crate) names: Arc<Names>,
}

/// Versions of a module share their names for as long as those are equal.
impl PartialEq for WgslText {
    fn eq(&self, other: &WgslText) -> bool {
        Arc::ptr_eq(&self.names, &other.names)
    }
}

impl typeshade_passes::Stage for WgslText {
    type Output = Arc<FunctionText>;

    fn run(&self, function: &Arc<Function>) -> Arc<FunctionText> {
        Arc::new(print(function, &self.names, Builtins::Bounded))
    }
}

pub(crate) fn print(function: &Function, names: &Names, builtins: Builtins) -> FunctionText {
    print_within_limits(function, names, &LEXICON, builtins, |body| {
        let mut printer = Printer::new(body);
        printer.header();
        printer.function_body();
        let Printer { body, identities, .. } = printer;
        let nesting = body.nesting();
        let text = FunctionText {
            output: body.page.output,
            structs: body.page.structs,
            identities,
            helpers: body.helpers,
            is_entry: function.entry().is_some(),
        };
        (text, nesting)
    })
}

impl Printer<'_> {
    fn header(&mut self) {
        let function = self.body.function;
        let names = self.body.page.names;
        for expr in function.exprs.values().filter(|_| !function.signature.effects.uses.is_empty())
        {
            if let ExprKind::Global(global) = &expr.kind
                && let GlobalKind::Workgroup { length: Some(length) } = &global.kind
            {
                self.body.reserve(names.global(length));
            }
        }
        let entry = function.entry();
        if let Some(entry) = entry {
            self.stage(entry);
        }
        self.body.page.put_all(["fn ", names.function(&function.signature), "("]);
        let params = (0..).zip(function.params.iter().zip(&function.signature.params));
        self.list(params, |this, (position, (local, param))| {
            this.attributes(entry.map(|entry| &entry.inputs), position);
            this.body.declare(*local);
            this.body.local(*local);
            let by_value = param.passing == Passing::Value;
            this.put(if by_value { ": " } else { ": ptr<function, " });
            this.ty(&param.ty);
            this.put(if by_value { "" } else { ">" });
        });
        self.put(")");
        if function.signature.result != Type::Void {
            self.put(" -> ");
            self.attributes(entry.map(|entry| &entry.outputs), 0);
            self.ty(&function.signature.result);
        }
    }

    fn stage(&mut self, entry: &Entry) {
        self.body.page.put_all(["@", entry.stage.name()]);
        if entry.stage == Stage::Compute {
            let size = &entry.workgroup_size;
            let last = size.iter().rposition(|extent| *extent != Extent::Fixed(1)).unwrap_or(0);
            self.put(" @workgroup_size(");
            self.list(&size[..=last], |this, extent| match extent {
                Extent::Fixed(count) => this.body.page.number(*count),
                Extent::Override(global) => this.put(this.body.page.names.global(global)),
            });
            self.put(")");
        }
        self.body.page.end_line(self.body.function.origin);
    }

    /// The attributes of a bare parameter or result. A struct has them on its fields.
    fn attributes(&mut self, values: Option<&Vec<StageValue>>, param: u32) {
        let mut values = values.into_iter().flatten();
        if let Some(value) = values.find(|value| value.param == param && value.field.is_none()) {
            spelling::io(&mut self.body.page, &value.io);
        }
    }

    /// `!condition`.
    fn negated(&mut self, condition: ExprId) {
        if let ExprKind::Unary(UnaryOp::Not, inner) = self.body.function[condition].kind {
            return self.expression(inner);
        }
        self.put("!");
        self.operand(condition, Binding::Postfix);
    }
}

impl<'a> Dialect<'a> for Printer<'a> {
    const FALLS_THROUGH: bool = false;
    const ENDLESS_LOOP: &'static str = "loop";

    #[inline]
    fn body(&mut self) -> &mut Body<'a> {
        &mut self.body
    }

    #[inline]
    fn expression(&mut self, id: ExprId) {
        self.operand(id, Binding::Any);
    }

    fn arguments(&mut self, args: &[ExprId]) {
        self.each_argument(args, |this, position, least| this.operand(args[position], least));
    }

    fn condition(&mut self, id: ExprId) {
        self.expression(id);
    }

    fn declaration(&mut self, local: LocalId, value: Option<ExprId>) {
        let Local { ty, mutable, .. } = &self.body.function[local];
        self.put(if *mutable || value.is_none() { "var " } else { "let " });
        self.body.local(local);
        match value {
            Some(value) => {
                if !mutable && let Some(alias) = self.delays().alias_of(value) {
                    self.aliases.insert(local, alias);
                }
                self.put(" = ");
                self.expression(value);
            }
            // Some versions of naga zero a variable once for each call, not for each trip.
            None if self.body.loops > 0 => {
                self.put(" = ");
                self.zero(ty);
            }
            None => {
                self.put(": ");
                self.ty(ty);
            }
        }
    }

    fn assignment(&mut self, place: ExprId, op: Option<BinaryOp>, value: ExprId) {
        self.expression(place);
        let Some(op) = op else {
            self.put(" = ");
            return self.expression(value);
        };
        if let Some(helper) = self.body.helper_for(op, place, value) {
            self.put(" = ");
            self.call_helper(helper, &[place, value]);
        } else if !self.step(place, op, value) {
            self.body.page.put_all([" ", op.symbol(), "= "]);
            self.delayed.extend(self.delays().right_operand(op, value));
            self.right_operand(op, value, Binding::Any);
        }
    }

    fn evaluation(&mut self, id: ExprId) {
        let expr = &self.body.function[id];
        if expr.ty != Type::Void && !matches!(expr.kind, ExprKind::Call(..)) {
            self.put("_ = ");
        }
        self.expression(id);
    }

    fn zero(&mut self, ty: &Type) {
        if let Type::Scalar(scalar) = ty {
            return self.body.page.literal(Literal::from_bits(*scalar, 0));
        }
        self.ty(ty);
        self.put("()");
    }

    fn labels(&mut self, labels: &[ExprId], default: bool) {
        if labels.is_empty() {
            return self.put("default:");
        }
        self.put("case ");
        self.list(labels, |this, label| this.expression(*label));
        self.put(if default { ", default:" } else { ":" });
    }

    fn general_loop(&mut self, repeat: &'a Loop, origin: Origin) {
        self.put("loop");
        self.body.loops += 1;
        self.braces(origin, |this| {
            if let Some(condition) = repeat.condition {
                this.line(origin, |this| {
                    this.put("if ");
                    this.negated(condition);
                    this.put(" { break; }");
                });
            }
            this.statements(&repeat.body);
            this.line(origin, |this| {
                this.put("continuing");
                this.braces(origin, |this| {
                    this.statements(&repeat.update);
                    if let Some(condition) = repeat.repeat_if {
                        this.line(this.body.function[condition].origin, |this| {
                            this.put("break if ");
                            this.negated(condition);
                            this.put(";");
                        });
                    }
                });
            });
        });
        self.body.loops -= 1;
    }
}
