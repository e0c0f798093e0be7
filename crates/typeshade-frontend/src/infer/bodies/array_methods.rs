//! Array methods and folds (Rule 8.18; Rule 7.2, rows 29 to 31).

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Name, Type};

use super::coercion::hint_for;
use super::inference::Inference;
use super::list_methods::ListMethod;
use super::narrow::{is_narrow_integer, read_type};
use super::target::{Instantiated, Offer};
use crate::faults::{CallFault, Checked, DeclarationFault, Reported};
use crate::infer::unknowns::Role;
use crate::resolve::{Meaning, Symbol};
use crate::syntax::{self, Call, Code, DeclKind, ExprKind as Syntax};
use crate::typed::{
    ArrayCall, ArrayMethod, ExprId, ExprKind, FunctionKind, Lane, NumberKind, Traits,
};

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
        if ty.element().is_none() {
            return self.fail(name_at, CallFault::NoSuchMethod { ty, name: name.clone() });
        }
        if let Some(method) = ListMethod::NAMED.into_iter().find(|(known, _)| *known == name) {
            if matches!(method.1, ListMethod::At | ListMethod::Pop | ListMethod::Shift) {
                self.type_by_first_use(array, hint)?;
            }
            if method.1 != ListMethod::Push {
                self.stop_waiting_for_type(array);
            }
            return self.list_method(method, array, call, at);
        }
        match ArrayMethod::AFTER_A_DOT.into_iter().find(|method| method.name() == name) {
            Some(method) => self.array_method(method, array, &call.args, hint, at),
            None => {
                let others = ListMethod::NAMED.map(|(name, _)| name);
                let known = ArrayMethod::AFTER_A_DOT
                    .map(ArrayMethod::name)
                    .into_iter()
                    .chain(others)
                    .collect();
                self.fail(name_at, CallFault::NoSuchArrayMethod { name: name.clone(), known })
            }
        }
    }

    /// The array that a fold such as `sum` takes.
    pub fn fold_operand(&mut self, list: syntax::ExprId) -> Checked<ExprId> {
        let list = self.typed(list)?;
        match self.ty(list) {
            ty if ty.element().is_some() => Ok(list),
            ty => self.fail(self.tree[list].origin, CallFault::FoldOfNoArray { ty: ty.clone() }),
        }
    }

    /// Whether an array is an unsized one that belongs to this kernel function.
    pub fn is_kernel_array(&self, array: ExprId) -> bool {
        self.function.is_kernel
            && self.ty(array).part_count().is_none()
            && matches!(self.tree[self.tree.unaliased(array)].kind, ExprKind::Variable(_))
    }

    /// The first value of `reduce`. Unless the callback's first parameter has a type, the callback
    /// and the uses of the result decide that of a whole number.
    fn reduction_start(
        &mut self,
        callback: syntax::ExprId,
        first: syntax::ExprId,
        hint: Option<&Type>,
    ) -> Checked<ExprId> {
        let written = match *self.syntax(callback) {
            Syntax::Local(local) if let Some(parameter) = self.callback_parameter(local) => {
                self.offers.get(&parameter).and_then(|offer| offer.params.first().cloned())
            }
            _ => {
                let target = self.callback_target(callback, "f")?;
                let written = target.signature.params.first().and_then(|param| param.ty.as_ref());
                let written = written.map(|ty| self.offered_type(&target.scope, ty)).transpose()?;
                written.filter(|(ty, lane)| hint_for(ty, *lane).is_some())
            }
        };
        if let Some((ty, lane)) = written {
            return self.expr_for(first, &ty, lane);
        }
        let first = self.any_expr(first, hint)?;
        if self.is_untyped(first) {
            self.flow_into_new(first, Role::Stored, Traits::empty())?;
        }
        Ok(first)
    }

    fn method_arguments(
        &mut self,
        method: ArrayMethod,
        (array, lane): (&Type, Lane),
        args: &[syntax::ExprId],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<MethodArguments> {
        use ArrayMethod::{
            Every, Fill, FindIndex, FindLastIndex, ForEach, Includes, IndexOf, LastIndexOf, Map,
            Reduce, Sum, Zip,
        };
        let element = array.element().ok_or(Reported)?.clone();
        let element = if method == Fill { element } else { read_type(element) };
        let is_sized = matches!(array, Type::Array(sized) if sized.length.is_some());
        if !is_sized && method == Zip || !element.is_value() {
            return self
                .fail(at, CallFault::MethodOnBuffer { name: method.name(), ty: array.clone() });
        }
        let fault = match (method, args) {
            (Reduce, &[callback]) => {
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
                    extra: Some(self.expr_for(value, &element, lane)?),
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
        &mut self,
        method: ArrayMethod,
        array: ExprId,
        extra: Option<ExprId>,
        hint: Option<&Type>,
    ) -> Checked<Offer> {
        let ty = self.ty(array).clone();
        let mut params = self.element_offer(array)?;
        params.extend(self.fixed_length(array).map(|_| (ty.clone(), self.tree[array].lane)));
        let declared = |ty: Type| (ty, Lane::Fixed);
        let expected = hint.and_then(Type::element).cloned().map(declared);
        let result = match method {
            ArrayMethod::Reduce => {
                params.insert(
                    0,
                    extra.map_or(params[0].clone(), |first| {
                        (self.ty(first).clone(), self.tree[first].lane)
                    }),
                );
                Some(params[0].clone())
            }
            ArrayMethod::Zip => {
                params = vec![
                    params.swap_remove(0),
                    self.element_offer(extra.ok_or(Reported)?)?.swap_remove(0),
                ];
                expected
            }
            // A typed array maps to another of its kind.
            ArrayMethod::Map
                if let Some(narrow) = ty.element().filter(|ty| is_narrow_integer(ty)) =>
            {
                Some(declared(narrow.clone()))
            }
            ArrayMethod::Map if self.is_word(params[0].1) => Some(params[0].clone()),
            ArrayMethod::Map => expected,
            ArrayMethod::ForEach => Some(declared(Type::Void)),
            _ => Some(declared(Type::BOOL)),
        };
        Ok(Offer { params, result })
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
        self.stop_waiting_for_type(array);
        // Their totals have the type of the elements, which must not be one that wraps.
        let array = if method == Sum || method == Reduce && args.len() == 1 {
            self.settle(array)?
        } else {
            array
        };
        let ty = self.ty(array).clone();
        let MethodArguments { extra, callback } =
            self.method_arguments(method, (&ty, self.tree[array].lane), args, hint, at)?;
        let offer = self.method_offer(method, array, extra, hint)?;
        let in_kernel = self.function.at_kernel_top && self.is_kernel_array(array);
        let copy = callback
            .map(|callback| self.method_callback(method, callback, &ty, &offer, in_kernel, at))
            .transpose()?;
        let (result, lane) = match (method, &copy) {
            (Map | Zip, Some(Instantiated { result: Type::Void, .. })) => {
                return self.fail(at, CallFault::CallbackReturnsNothing);
            }
            (Map, Some(copy)) if self.fixed_length(array).is_none() => {
                return self.mapped(
                    array,
                    (copy.result.clone(), copy.lane),
                    at,
                    |this, element, position| this.call_callback(copy, element, position, at),
                );
            }
            (Map | Zip, copy) => {
                let copy = copy.as_ref().ok_or(Reported)?;
                let element = self.shown(&copy.result, copy.lane);
                (
                    self.cx.array_type(element, ty.part_count(), at)?,
                    offer.result.as_ref().map_or(copy.lane, |(_, lane)| *lane),
                )
            }
            (Reduce | Sum, _) => {
                (self.shown(&offer.params[0].0, offer.params[0].1), offer.params[0].1)
            }
            (ForEach | Fill, _) => (Type::Void, Lane::Fixed),
            (ArrayMethod::Some | Every | Includes, _) => (Type::BOOL, Lane::Fixed),
            (FindIndex | FindLastIndex | IndexOf | LastIndexOf, _) => {
                (Type::I32, self.lane_of_kind(NumberKind::Whole))
            }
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
            && !matches!(array, Type::Array(sized) if sized.length.is_some())
            && self.frame.body.closures[*closure].signature.params.len() == offer.params.len() + 1
        {
            return self.fail(at, CallFault::UnsizedToCallback);
        }
        match in_kernel.then(|| self.loop_body_code(method, callback)).flatten() {
            Some(code) => self.loop_body(callback, code, offer),
            None => self.callback(
                callback,
                if matches!(offer.result, Some((Type::BOOL, _))) { "p" } else { "f" },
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
                Meaning::Symbol(Symbol::Decl(decl))
                    if decl.kind(self.db) == DeclKind::Function && !self.cx.takes_numbers(decl) =>
                {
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
        target.specialisation.result = offer.result.clone().map(|(ty, _)| ty);
        let copy = self.read_nested(&target, FunctionKind::LoopBody, code, at)?;
        self.fit_result(copy, offer, at)
    }
}
