//! Function headers, and GLSL's forms of statement.

use rustc_hash::FxHashSet;
use typeshade_emit::{Binding, Body, Builtins, Dialect, Names, Output, print_within_limits};
use typeshade_ir::*;

use crate::lexicon::LEXICON;
use crate::limits::spread_struct;
use crate::printer::{Needs, Printer};
use crate::samplers::Samplers;

#[derive(Debug, Default)]
pub(crate) struct Printed {
    pub output: Output,
    pub needs: Needs,
}

pub(crate) fn print(
    function: &Function,
    names: &Names,
    samplers: &Samplers,
    builtins: Builtins,
) -> Printed {
    print_within_limits(function, names, &LEXICON, builtins, |body| {
        let mut printer = Printer { body, samplers, needs: Needs::default() };
        printer.header();
        printer.function_body();
        let nesting = printer.body.nesting();
        let needs = Needs { stand_ins: printer.body.helpers, ..printer.needs };
        (Printed { output: printer.body.page.output, needs }, nesting)
    })
}

impl Printer<'_> {
    fn header(&mut self) {
        let function = self.body.function;
        let names = self.body.page.names;
        self.reserve_inner_structs();
        self.spell().ty(&function.signature.result);
        self.body.page.put_all([" ", names.function(&function.signature), "("]);
        self.list(
            function.params.iter().zip(&function.signature.params),
            |this, (local, param)| {
                this.put(if param.passing == Passing::Write { "inout " } else { "" });
                this.body.declare(*local);
                this.variable(*local);
            },
        );
        self.put(")");
    }

    /// A zero is spelled field by field, so it names the structs inside its type.
    fn reserve_inner_structs(&mut self) {
        fn reserve<'a>(body: &mut Body<'a>, ty: &'a Type, seen: &mut FxHashSet<StructId>) {
            match ty {
                Type::Array(array) => reserve(body, &array.element, seen),
                Type::Struct(def) if seen.insert(def.id) => {
                    body.reserve(body.page.names.struct_type(def));
                    def.fields.iter().for_each(|field| reserve(body, &field.ty, seen));
                }
                _ => {}
            }
        }
        let function = self.body.function;
        let built = function.exprs.values().filter(|expr| match &expr.kind {
            ExprKind::Global(global) => spread_struct(global).is_some(),
            kind => matches!(kind, ExprKind::Construct(_)),
        });
        let types =
            function.locals.values().map(|local| &local.ty).chain(built.map(|expr| &expr.ty));
        let mut seen = FxHashSet::default();
        types.for_each(|ty| reserve(&mut self.body, ty, &mut seen));
    }

    fn variable(&mut self, local: LocalId) {
        let function = self.body.function;
        self.spell().ty(&function[local].ty);
        self.put(" ");
        self.body.local(local);
    }

    /// `if (!condition) break;`
    fn exit_unless(&mut self, condition: Option<ExprId>) {
        let Some(condition) = condition else { return };
        self.line(self.body.function[condition].origin, |this| {
            this.put("if (!");
            this.operand(condition, Binding::Postfix);
            this.put(") break;");
        });
    }
}

impl<'a> Dialect<'a> for Printer<'a> {
    const FALLS_THROUGH: bool = true;
    const ENDLESS_LOOP: &'static str = "while (true)";

    #[inline]
    fn body(&mut self) -> &mut Body<'a> {
        &mut self.body
    }

    #[inline]
    fn expression(&mut self, id: ExprId) {
        self.operand(id, Binding::Any);
    }

    #[inline]
    fn arguments(&mut self, args: &[ExprId]) {
        self.bracketed(true, |this| this.list(args, |this, arg| this.expression(*arg)));
    }

    fn condition(&mut self, id: ExprId) {
        self.bracketed(true, |this| this.expression(id));
    }

    fn declaration(&mut self, local: LocalId, value: Option<ExprId>) {
        self.variable(local);
        self.put(" = ");
        match value {
            Some(value) => self.expression(value),
            None => self.zero(&self.body.function[local].ty),
        }
    }

    fn assignment(&mut self, place: ExprId, op: Option<BinaryOp>, value: ExprId) {
        self.expression(place);
        match op {
            Some(op)
                if self.is_infix(op, place, value)
                    && self.body.function[place].ty != Type::BOOL =>
            {
                if !self.step(place, op, value) {
                    self.body.page.put_all([" ", op.symbol(), "= "]);
                    self.right_operand(op, value, Binding::Any);
                }
            }
            Some(op) => {
                self.put(" = ");
                self.binary(op, place, value, &self.body.function[place].ty, Binding::Any);
            }
            None => {
                self.put(" = ");
                self.expression(value);
            }
        }
    }

    fn evaluation(&mut self, id: ExprId) {
        self.expression(id);
    }

    fn zero(&mut self, ty: &Type) {
        self.spell().zero(ty);
    }

    fn labels(&mut self, labels: &[ExprId], default: bool) {
        for label in labels {
            self.put("case ");
            self.expression(*label);
            self.put(": ");
        }
        self.put(if default { "default:" } else { "" });
    }

    fn general_loop(&mut self, repeat: &'a Loop, origin: Origin) {
        if let (None, [], Some(condition)) =
            (repeat.condition, &repeat.update[..], repeat.repeat_if)
        {
            self.put("do");
            self.braces(origin, |this| this.statements(&repeat.body));
            self.put(" while ");
            self.condition(condition);
            return self.put(";");
        }
        // The update opens every trip but the first, so that `continue` reaches it.
        self.put("for (bool _later = false;; _later = true)");
        self.braces(origin, |this| {
            this.line(origin, |this| {
                this.put("if (_later)");
                this.braces(origin, |this| {
                    this.statements(&repeat.update);
                    this.exit_unless(repeat.repeat_if);
                });
            });
            this.exit_unless(repeat.condition);
            this.statements(&repeat.body);
        });
    }
}
