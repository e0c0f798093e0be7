//! Array methods and folds (Rule 8.18; Rule 7.2, rows 29 to 31).

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Name, Type};

use super::inference::Inference;
use super::narrow::{is_narrow_integer, read_type};
use super::target::{Instantiated, Offer, TargetCode};
use crate::faults::{CallFault, Checked, DeclarationFault, Reported};
use crate::resolve::{Meaning, Symbol};
use crate::syntax::{self, Call, Code, DeclKind, ExprKind as Syntax};
use crate::typed::{ArrayCall, ArrayMethod, Demands, ExprId, ExprKind, FunctionKind, Lane};

/// The arguments of a method.
#[derive(Default)]
struct MethodArguments {
    /// The start of `reduce`, the value to search for or fill with, or the second array of `zip`.
    extra: Option<ExprId>,
    callback: Option<syntax::ExprId>,
}

/// Whether a body only declares variables and then returns a value.
fn is_formula(code: &Code) -> bool {
    match code {
        Code::Value(_) => true,
        Code::Block(statements) => statements.split_last().is_some_and(|(last, first)| {
            matches!(last.kind, syntax::StmtKind::Return(Some(_)))
                && first.iter().all(|statement| matches!(statement.kind, syntax::StmtKind::Let(..)))
        }),
        Code::Absent => false,
    }
}

impl<'db> Inference<'db> {
    pub fn array_call(
        &mut self,
        array: ExprId,
        name: &Name,
        call: &'db Call,
        hint: Option<&Type>,
        name_at: Origin,
        at: Origin,
    ) -> Checked<ExprId> {
        let ty = self.ty(array).clone();
        let Type::Array(list) = &ty else {
            return self.fail(name_at, CallFault::NoSuchMethod { ty, name: name.clone() });
        };
        match ArrayMethod::AFTER_A_DOT.into_iter().find(|method| method.name() == name) {
            Some(method) => self.array_method(method, array, &call.args, hint, at),
            None if name == "push" => self.push_call(array, &list.element, &call.args, at),
            None => {
                let known = ArrayMethod::AFTER_A_DOT.map(ArrayMethod::name).into();
                self.fail(name_at, CallFault::NoSuchArrayMethod { name: name.clone(), known })
            }
        }
    }

    /// The array that a fold such as `sum` takes.
    pub fn fold_operand(&mut self, list: syntax::ExprId) -> Checked<ExprId> {
        let list = self.typed(list)?;
        match self.ty(list) {
            Type::Array(_) => Ok(list),
            ty => self.fail(self.tree[list].origin, CallFault::FoldOfNoArray { ty: ty.clone() }),
        }
    }

    /// Whether an array is an unsized one that belongs to this kernel function.
    fn is_kernel_array(&self, array: ExprId) -> bool {
        self.function.is_kernel
            && self.ty(array).part_count().is_none()
            && matches!(self.tree[self.tree.unaliased(array)].kind, ExprKind::Variable(_))
    }

    fn push_call(
        &mut self,
        array: ExprId,
        element: &Type,
        args: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<ExprId> {
        if !self.is_kernel_array(array) {
            return self.fail(at, CallFault::CannotGrow);
        }
        let [value] = args else { return self.fail(at, CallFault::PushArity) };
        let value = self.expr_as(*value, element)?;
        Ok(self.add(ExprKind::Push(array, value), Type::Void, at))
    }

    /// The first value of `reduce`. Unless the callback's first parameter has a type, the callback
    /// and the uses of the result decide that of a whole number.
    fn reduction_start(
        &mut self,
        callback: syntax::ExprId,
        first: syntax::ExprId,
        hint: Option<&Type>,
    ) -> Checked<ExprId> {
        let mut is_closure = false;
        let written = match *self.syntax(callback) {
            Syntax::Local(local) if let Some(parameter) = self.callback_parameter(local) => {
                self.offers.get(&parameter).and_then(|offer| offer.params.first().cloned())
            }
            _ => {
                let target = self.callback_target(callback, "f")?;
                is_closure = matches!(target.code, TargetCode::Closure(_));
                let written = target.signature.params.first().and_then(|param| param.ty.as_ref());
                written.map(|ty| self.cx.resolve_value_type(&target.scope, ty)).transpose()?
            }
        };
        if let Some(ty) = written {
            return self.expr_as(first, &ty).map(|first| self.close(first));
        }
        let first = self.expr(first, hint)?;
        if self.unplaced(first).is_some_and(|number| !number.float) && is_closure {
            let unknown = self.unknowns.fresh();
            return self.join(unknown, first);
        }
        self.concrete(first).map(|first| if is_closure { first } else { self.close(first) })
    }

    fn method_arguments(
        &mut self,
        method: ArrayMethod,
        array: &Type,
        args: &[syntax::ExprId],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<MethodArguments> {
        use ArrayMethod::{
            Every, Fill, FindIndex, FindLastIndex, ForEach, Includes, IndexOf, LastIndexOf, Map,
            Reduce, Sum, Zip,
        };
        let element = array.part(0).ok_or(Reported)?;
        let element = if method == Fill { element } else { read_type(element) };
        let is_sized = array.part_count().is_some();
        if !is_sized && matches!(method, Map | Zip) || !element.is_value() {
            return self
                .fail(at, CallFault::MethodOnBuffer { name: method.name(), ty: array.clone() });
        }
        let fault = match (method, args) {
            (Reduce, &[callback]) if is_sized => {
                return Ok(MethodArguments { extra: None, callback: Some(callback) });
            }
            (Reduce, &[callback, first]) => {
                return Ok(MethodArguments {
                    extra: Some(self.reduction_start(callback, first, hint)?),
                    callback: Some(callback),
                });
            }
            (Reduce, _) => CallFault::ReduceArity,
            (IndexOf | LastIndexOf | Includes, [_]) if !matches!(element, Type::Scalar(_)) => {
                CallFault::SearchByIdentity { element }
            }
            (IndexOf | LastIndexOf | Includes | Fill, &[value]) => {
                return Ok(MethodArguments {
                    extra: Some(self.expr_as(value, &element)?),
                    callback: None,
                });
            }
            (
                Map | ForEach | ArrayMethod::Some | Every | FindIndex | FindLastIndex,
                &[callback],
            ) => {
                return Ok(MethodArguments { extra: None, callback: Some(callback) });
            }
            (Sum, []) if BinaryOp::Add.result(&element, &element).is_some() => {
                return Ok(MethodArguments::default());
            }
            (Sum, []) => CallFault::CannotSum { element },
            (Zip, &[other, callback]) => {
                let other = self.fold_operand(other)?;
                if self.ty(other).part_count() == array.part_count() {
                    return Ok(MethodArguments { extra: Some(other), callback: Some(callback) });
                }
                CallFault::ZipLengths
            }
            _ => CallFault::MethodArity { name: method.name() },
        };
        self.fail(at, fault)
    }

    /// What a method passes to its callback, and wants back.
    fn method_offer(
        &self,
        method: ArrayMethod,
        array: &Type,
        extra: Option<ExprId>,
        hint: Option<&Type>,
    ) -> Checked<Offer> {
        let element = array.part(0).map(read_type).ok_or(Reported)?;
        let mut params = vec![element.clone(), Type::I32];
        params.extend(array.part_count().map(|_| array.clone()));
        let mut accumulator = None;
        let result = match method {
            ArrayMethod::Reduce => {
                params.insert(0, extra.map_or(element, |first| self.ty(first).clone()));
                accumulator = extra.and_then(|first| self.unknown_of(first));
                Some(params[0].clone())
            }
            ArrayMethod::Zip => {
                params = vec![
                    element,
                    extra
                        .and_then(|other| self.ty(other).part(0))
                        .map(read_type)
                        .ok_or(Reported)?,
                ];
                hint.and_then(|ty| ty.part(0))
            }
            // A typed array maps to another of its kind.
            ArrayMethod::Map if let Some(narrow) = array.part(0).filter(is_narrow_integer) => {
                Some(narrow)
            }
            ArrayMethod::Map => {
                hint.filter(|ty| matches!(ty, Type::Array(_))).and_then(|ty| ty.part(0))
            }
            ArrayMethod::ForEach => Some(Type::Void),
            _ => Some(Type::BOOL),
        };
        Ok(Offer { params, result, accumulator })
    }

    pub fn array_method(
        &mut self,
        method: ArrayMethod,
        array: ExprId,
        args: &[syntax::ExprId],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        use ArrayMethod::{
            Every, Fill, FindIndex, FindLastIndex, ForEach, Includes, IndexOf, LastIndexOf, Map,
            Reduce, Sum, Zip,
        };
        if self.wants_constant() {
            return self.fail(at, DeclarationFault::CallAtCompileTime);
        }
        let ty = self.ty(array).clone();
        let MethodArguments { extra, callback } =
            self.method_arguments(method, &ty, args, hint, at)?;
        let offer = self.method_offer(method, &ty, extra, hint)?;
        // An accumulator that only has to be some integer is like the elements.
        if let (Some(accumulator), Some(Type::U32)) = (offer.accumulator, ty.part(0)) {
            self.unknowns.demand(accumulator, Demands::LARGE);
        }
        let in_kernel = self.function.at_kernel_top && self.is_kernel_array(array);
        let copy = callback
            .map(|callback| self.method_callback(method, callback, &ty, &offer, in_kernel, at))
            .transpose()?;
        let (result, lane) = match (method, &copy) {
            (Map | Zip, Some(Instantiated { result: Type::Void, .. })) => {
                return self.fail(at, CallFault::CallbackReturnsNothing);
            }
            (Map | Zip, copy) => {
                let copy = copy.as_ref().ok_or(Reported)?;
                let element = offer.result.clone().unwrap_or_else(|| self.closed_result(copy, at));
                (self.cx.array_type(element, ty.part_count(), at)?, Lane::Fixed)
            }
            (Reduce, _) => {
                (offer.params[0].clone(), offer.accumulator.map_or(Lane::Fixed, Lane::Open))
            }
            (Sum, _) => (offer.params[0].clone(), Lane::Fixed),
            (ForEach | Fill, _) => (Type::Void, Lane::Fixed),
            (ArrayMethod::Some | Every | Includes, _) => (Type::BOOL, Lane::Fixed),
            (FindIndex | FindLastIndex | IndexOf | LastIndexOf, _) => (Type::I32, Lane::Fixed),
        };
        let callback = copy.map(|copy| copy.callable);
        Ok(self.add_open(
            ExprKind::ArrayMethod(Box::new(ArrayCall {
                method,
                array,
                extra,
                callback,
                in_kernel,
            })),
            result,
            lane,
            at,
        ))
    }

    fn method_callback(
        &mut self,
        method: ArrayMethod,
        callback: syntax::ExprId,
        array: &Type,
        offer: &Offer,
        in_kernel: bool,
        at: Origin,
    ) -> Checked<Instantiated> {
        if let Syntax::Closure(closure) = self.syntax(callback)
            && array.part_count().is_none()
            && self.frame.body.closures[*closure].signature.params.len() == offer.params.len() + 1
        {
            return self.fail(at, CallFault::UnsizedToCallback);
        }
        match in_kernel.then(|| self.loop_body_code(method, callback)).flatten() {
            Some(code) => self.loop_body(callback, code, offer),
            None => self.callback(
                callback,
                if offer.result == Some(Type::BOOL) { "p" } else { "f" },
                offer,
            ),
        }
    }

    /// The code of a callback, if it can be the body of a kernel function's loop, where the kernel
    /// proof sees it (Rule 8.22).
    fn loop_body_code(
        &mut self,
        method: ArrayMethod,
        callback: syntax::ExprId,
    ) -> Option<&'db Code> {
        let body = self.frame.body;
        let code = match *self.syntax(callback) {
            Syntax::Closure(closure) => &body.closures[closure].code,
            Syntax::Local(local) => &body.closures[body.locals[local].function?].code,
            Syntax::Name(_) if method == ArrayMethod::Reduce => match self.meaning(callback)? {
                Meaning::Symbol(Symbol::Decl(decl)) if decl.kind(self.db) == DeclKind::Function => {
                    &decl.body(self.db).code
                }
                _ => return None,
            },
            _ => return None,
        };
        (method == ArrayMethod::ForEach || method == ArrayMethod::Reduce && is_formula(code))
            .then_some(code)
    }

    fn loop_body(
        &mut self,
        callback: syntax::ExprId,
        code: &'db Code,
        offer: &Offer,
    ) -> Checked<Instantiated> {
        let at = self.origin(callback);
        let mut target = self.callback_target(callback, "")?;
        self.fit_parameters(&mut target, offer, at)?;
        target.specialisation.result = offer.result.clone();
        let copy = self.read_nested(&target, FunctionKind::LoopBody, code, at)?;
        self.fit_result(copy, offer, at)
    }
}
