//! Array methods and folds, each a generated loop (Rule 8.18; Rule 7.2, rows 29 to 31).
//!
//! The loop gets a function of its own. On an array of a kernel function it instead stays in
//! place, where it is a candidate for running in parallel (Rule 8.22).

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{self as ir, BinaryOp, ExprId, Name, Passing, Root, StmtKind, Type};

use super::arguments::Passed;
use super::array_loops::{Visitor, Walk, final_value};
use super::calls::Target;
use super::closures::Environment;
use super::places::Write;
use super::{Access, Frame, Infer, Operand, Typed};
use crate::context::{Checked, Reported};
use crate::instance::{Def, Special};
use crate::scope::{Space, Symbol};
use crate::syntax::{self, Call, ClosureId, ExprKind};
use crate::types::TypeScope;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayMethod {
    Map,
    ForEach,
    Some,
    Every,
    Reduce,
    FindIndex,
    FindLastIndex,
    IndexOf,
    LastIndexOf,
    Includes,
    Fill,
    Sum,
    Zip,
}

const NAMES: [(ArrayMethod, &str); 13] = [
    (ArrayMethod::Map, "map"),
    (ArrayMethod::ForEach, "forEach"),
    (ArrayMethod::Some, "some"),
    (ArrayMethod::Every, "every"),
    (ArrayMethod::Reduce, "reduce"),
    (ArrayMethod::FindIndex, "findIndex"),
    (ArrayMethod::FindLastIndex, "findLastIndex"),
    (ArrayMethod::IndexOf, "indexOf"),
    (ArrayMethod::LastIndexOf, "lastIndexOf"),
    (ArrayMethod::Includes, "includes"),
    (ArrayMethod::Fill, "fill"),
    // The folds are free functions.
    (ArrayMethod::Sum, "sum"),
    (ArrayMethod::Zip, "zip"),
];
const METHODS: usize = 11;

impl<'db> Infer<'db> {
    pub(super) fn array_call(
        &mut self,
        array: Typed,
        name: &Name,
        call: &'db Call,
        hint: Option<&Type>,
        name_at: Origin,
        at: Origin,
    ) -> Checked<Operand> {
        let ty = self.ty(array.id).clone();
        let method =
            NAMES[..METHODS].iter().find(|(_, known)| known == name).map(|(method, _)| *method);
        match (method, &ty) {
            (Some(method), Type::Array(_)) => {
                self.array_method(method, array, &call.args, hint, at)
            }
            (None, Type::Array(list)) if name == "push" => {
                self.push_call(array.id, &list.element, &call.args, at)
            }
            (None, Type::Array(_)) => {
                let names: Vec<_> = NAMES[..METHODS].iter().map(|(_, name)| *name).collect();
                self.fail(
                    Code::Unsupported,
                    name_at,
                    format!("arrays have no method `{name}` in a shader"),
                    format!("use `for...of`, or one of {}", names.join(", ")),
                )
            }
            _ => self.fail(
                Code::TypeMismatch,
                name_at,
                format!("`{ty}` has no method `{name}`"),
                format!("if it is a builtin, write `{name}(value)`"),
            ),
        }
    }

    /// The local of an unsized array that belongs to this kernel function.
    fn kernel_array(&self, array: ExprId) -> Option<ir::LocalId> {
        let ir::ExprKind::Local(local) = self.f[array].kind else { return None };
        (self.f.is_kernel() && self.ty(array).part_count().is_none()).then_some(local)
    }

    fn push_call(
        &mut self,
        array: ExprId,
        element: &Type,
        args: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<Operand> {
        let Some(local) = self.kernel_array(array) else {
            return self.fail(
                Code::Unsupported,
                at,
                "this array cannot grow",
                "push onto an array parameter, in the body of its kernel function",
            );
        };
        let [value] = args else {
            return self.fail(Code::Arity, at, "`push` takes one value", "push them one at a time");
        };
        let value = self.expr_as(*value, element)?.id;
        self.write(array, Write::Contents)?;
        self.gathered.pushed.push(local);
        self.push(StmtKind::Push(local, value), at);
        Ok(self.nothing(at))
    }

    /// The type that the first parameter of a callback is annotated with.
    fn first_annotation(&mut self, callback: syntax::ExprId) -> Checked<Option<Type>> {
        let closure = match self.syntax(callback) {
            ExprKind::Closure(closure) => Some(*closure),
            ExprKind::Local(local) => match self.frame.binding(*local) {
                super::Binding::Callback(bound) => return Ok(bound.offered.first().cloned()),
                _ => self.frame.body.locals[*local].function,
            },
            _ => None,
        };
        let (scope, signature) = match closure {
            Some(closure) => {
                (self.frame.types.clone(), &self.frame.body.closures[closure].signature)
            }
            None => {
                let target = self.named_callback(callback, self.origin(callback))?;
                (self.target_scope(&target)?, target.signature)
            }
        };
        signature
            .params
            .first()
            .and_then(|param| param.ty.as_ref())
            .map(|ty| self.cx.resolve_value_type(&scope, ty))
            .transpose()
    }

    /// The type of a `reduce` that starts at a whole number: the first that its callback accepts.
    fn accumulator_lane(
        &mut self,
        callback: syntax::ExprId,
        array: &Type,
        hint: Option<&Type>,
    ) -> ir::Scalar {
        use ir::Scalar::{Bool, F32, I32, U32};
        let element = array.part(0);
        let likely = [hint, element.as_ref()]
            .map(|ty| if let Some(Type::Scalar(lane)) = ty { Some(*lane) } else { None });
        let mut lanes = [likely[0], Some(F32), likely[1], Some(I32), Some(U32)]
            .into_iter()
            .flatten()
            .filter(|lane| *lane != Bool);
        let marks = (self.cx.findings.len(), self.gathered.calls.len());
        let fitting = lanes.find(|lane| {
            let total = Type::Scalar(*lane);
            let whole = array.part_count().map(|_| array.clone());
            let offered: Vec<_> = [Some(total.clone()), element.clone(), Some(Type::I32), whole]
                .into_iter()
                .flatten()
                .collect();
            self.callback(callback, "f", &offered, Some(&total)).is_ok_and(|bound| {
                crate::instance::infer(self.db, bound.instance).function.is_some()
            })
        });
        self.cx.findings.truncate(marks.0);
        self.gathered.calls.truncate(marks.1);
        fitting.or(likely[1].filter(|lane| *lane != Bool)).unwrap_or(F32)
    }

    /// The operand besides the callback, and the callback's text.
    fn method_operands(
        &mut self,
        method: ArrayMethod,
        array: &Type,
        args: &[syntax::ExprId],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<(Option<ExprId>, Option<syntax::ExprId>)> {
        use ArrayMethod::*;
        let (element, name) = (array.part(0).ok_or(Reported)?, NAMES[method as usize].1);
        if array.part_count().is_none() && matches!(method, Map | Zip) || !element.is_value() {
            return self.fail(
                Code::Unsupported,
                at,
                format!("`{name}` cannot be used on `{array}`"),
                "use a loop that stores into a storage array",
            );
        }
        Ok(match (method, args) {
            (Reduce, [callback]) if array.part_count().is_some() => (None, Option::Some(*callback)),
            (Reduce, [callback, first]) => {
                let first = match self.first_annotation(*callback)? {
                    Option::Some(ty) => self.expr_as(*first, &ty)?,
                    None => match self.expr(*first, hint)? {
                        Operand::Number(number) if !number.written.float => {
                            let lane = self.accumulator_lane(*callback, array, hint);
                            self.typed_number(number, lane)?
                        }
                        operand => self.concrete(operand)?,
                    },
                };
                (Option::Some(first.id), Option::Some(*callback))
            }
            (IndexOf | LastIndexOf | Includes, [_]) if !matches!(element, Type::Scalar(_)) => {
                return self.fail(
                    Code::TypeMismatch,
                    at,
                    format!("TypeScript compares `{element}` by identity, which copies lack"),
                    "use `findIndex` with a test",
                );
            }
            (IndexOf | LastIndexOf | Includes | Fill, [value]) => {
                (Option::Some(self.expr_as(*value, &element)?.id), None)
            }
            (Map | ForEach | Some | Every | FindIndex | FindLastIndex, [callback]) => {
                (None, Option::Some(*callback))
            }
            (Sum, []) if BinaryOp::Add.result(&element, &element).is_some() => (None, None),
            (Sum, []) => {
                return self.fail(
                    Code::TypeMismatch,
                    at,
                    format!("`{element}` cannot be added up"),
                    "use `reduce`",
                );
            }
            (Zip, [other, callback]) => {
                let other = self.fold_operand(*other)?;
                if self.ty(other.id).part_count() != array.part_count() {
                    return self.fail(
                        Code::TypeMismatch,
                        at,
                        "the two arrays differ in length",
                        "zip arrays of one length",
                    );
                }
                (Option::Some(other.id), Option::Some(*callback))
            }
            (Reduce, _) => {
                return self.fail(
                    Code::Arity,
                    at,
                    "`reduce` needs a callback and, if the array may be empty, a start",
                    "write `reduce(f, start)`",
                );
            }
            _ => {
                return self.fail(
                    Code::Arity,
                    at,
                    format!("`{name}` has the wrong number of arguments"),
                    "pass only the callback or value; an arrow already sees `this`",
                );
            }
        })
    }

    pub(super) fn array_method(
        &mut self,
        method: ArrayMethod,
        array: Typed,
        args: &[syntax::ExprId],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Operand> {
        use ArrayMethod::*;
        let (ty, writes) = (self.ty(array.id).clone(), self.gathered.writes);
        let (extra, callback) = self.method_operands(method, &ty, args, hint, at)?;
        let element = ty.part(0).ok_or(Reported)?;
        let mut offered = vec![element.clone(), Type::I32];
        offered.extend(ty.part_count().map(|_| ty.clone()));
        let result = match method {
            Reduce => {
                offered.insert(0, extra.map_or(element, |first| self.ty(first).clone()));
                Option::Some(offered[0].clone())
            }
            Zip => {
                offered =
                    vec![element, extra.and_then(|other| self.ty(other).part(0)).ok_or(Reported)?];
                hint.and_then(|ty| ty.part(0))
            }
            Map => hint.filter(|ty| matches!(ty, Type::Array(_))).and_then(|ty| ty.part(0)),
            ForEach => Option::Some(Type::Void),
            _ => Option::Some(Type::BOOL),
        };
        if let Option::Some(ExprKind::Closure(closure)) =
            callback.map(|callback| self.syntax(callback))
            && ty.part_count().is_none()
            && self.frame.body.closures[*closure].signature.params.len() == offered.len() + 1
        {
            return self.fail(
                Code::Unsupported,
                at,
                "a callback cannot receive an unsized array",
                "use the array's own name in the callback",
            );
        }
        let in_kernel = self.at_kernel_top && self.kernel_array(array.id).is_some();
        let inlined = callback
            .filter(|_| in_kernel)
            .and_then(|callback| self.inlined(callback, method, &offered));
        let visitor = match (inlined, callback) {
            (Option::Some(inlined), _) => inlined,
            (_, None) => Visitor::Nothing,
            (_, Option::Some(callback)) => Visitor::Call(self.callback(
                callback,
                if result == Option::Some(Type::BOOL) { "p" } else { "f" },
                &offered,
                result.as_ref(),
            )?),
        };
        if let (Visitor::Call(bound), Map | Zip) = (&visitor, method)
            && self.callee(bound.instance, at)?.signature.result == Type::Void
        {
            return self.fail(
                Code::TypeMismatch,
                at,
                "the callback returns nothing",
                "return a value, or use `forEach`",
            );
        }
        if method == Fill {
            self.write(array.id, Write::Contents)?;
        }
        if in_kernel {
            return self.walk_in_place(method, array.id, visitor, extra, at);
        }
        let mut env = Environment::default();
        let mut home = self.frame.types.names.decls[0];
        if let Visitor::Call(bound) = &visitor {
            let callback = self.pass_callback(&mut env, bound);
            env.special.callbacks.push(callback);
            if let Def::Function(decl) | Def::Closure(decl, _) = bound.instance.def(self.db) {
                home = decl;
            }
        }
        let mut receiver = Option::Some(array.id);
        if matches!(self.f.root(array.id), Option::Some(Root::Global(_))) {
            self.stabilise(array.id);
            env.special.this = Option::Some(self.route(&mut env, array.id)?);
            receiver = None;
        }
        env.special.param_types =
            [ty].into_iter().chain(extra.map(|extra| self.ty(extra).clone())).collect();
        let target = Target {
            def: Def::Array(method, home),
            receiver,
            env,
            ..Target::function(self.db, self.frame.types.decl)
        };
        let passed =
            extra.map(|value| Passed { value, param: None, is_list: false }).into_iter().collect();
        self.finish_call(target, passed, false, self.gathered.writes != writes, None, at)
    }

    fn inlined(
        &mut self,
        callback: syntax::ExprId,
        method: ArrayMethod,
        offered: &[Type],
    ) -> Option<Visitor<'db>> {
        let (db, body) = (self.db, self.frame.body);
        let local = |closure: ClosureId| {
            (&body.closures[closure].signature, &body.closures[closure].code, None)
        };
        let (signature, code, frame) = match self.syntax(callback) {
            ExprKind::Closure(closure) => local(*closure),
            ExprKind::Local(name) => local(body.locals[*name].function?),
            ExprKind::Name(name) if method == ArrayMethod::Reduce => {
                let types = &self.frame.types;
                let Ok(Symbol::Decl(decl)) =
                    types.names.lookup(db, types.decl, name, Space::Value)?
                else {
                    return None;
                };
                let frame = Frame::new(db, TypeScope::of(db, decl, Vec::new()), None);
                (decl.kind(db) == syntax::DeclKind::Function).then_some((
                    &decl.header(db).signature,
                    &frame.body.code,
                    Some(Box::new(frame)),
                ))?
            }
            _ => return None,
        };
        let fits = signature.params.len() <= offered.len()
            && signature.type_params.is_empty()
            && signature.params.iter().all(|param| param.decorators.is_empty());
        let is_simple = method == ArrayMethod::ForEach
            || method == ArrayMethod::Reduce && final_value(code).is_some();
        (fits && is_simple).then_some(Visitor::Inline(signature, code, frame))
    }

    fn walk_in_place(
        &mut self,
        method: ArrayMethod,
        array: ExprId,
        visitor: Visitor<'db>,
        extra: Option<ExprId>,
        at: Origin,
    ) -> Checked<Operand> {
        let result = self.conditionally(|this| {
            let extra = extra.map(|extra| this.fixed("_value", extra));
            this.walk(&Walk { method, array, visitor, extra, at })
        });
        Ok(result?.map_or_else(|| self.nothing(at), Into::into))
    }

    /// The body of a generated loop function.
    pub(super) fn array_function(
        &mut self,
        method: ArrayMethod,
        special: &Special<'db>,
    ) -> Checked<()> {
        let slots = self.f.params.clone();
        self.name(
            format!("array_{}", NAMES[method as usize].1).into(),
            "array method".into(),
            special,
            0,
        );
        let array = self.frame.this.unwrap_or_else(|| {
            let list = self.f.add_param("list", special.param_types[0].clone(), Passing::Value);
            self.variable(list).access = Access::Fresh;
            self.gathered.roles.references.push(list);
            self.f.local(list, self.f.origin)
        });
        let at = self.f.origin;
        let extra = special.param_types.get(1).map(|ty| {
            let extra = self.f.add_param(
                if method == ArrayMethod::Reduce { "init" } else { "value" },
                ty.clone(),
                Passing::Value,
            );
            self.f.local(extra, at)
        });
        let visitor = special
            .callbacks
            .first()
            .map_or(Visitor::Nothing, |callback| Visitor::Call(callback.bound(&slots)));
        let result = self.walk(&Walk { method, array, visitor, extra, at })?;
        (self.exit.result, self.exit.has_signature) =
            (Some(result.map_or(Type::Void, |result| self.ty(result).clone())), true);
        result.iter().for_each(|_| self.push(StmtKind::Return(result), at));
        Ok(())
    }
}
