//! JavaScript's ways to make a list of a given length (Rules 8.23 and 8.24).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Literal, Scalar, Type};

use super::inference::Inference;
use super::narrow::is_narrow_integer;
use super::target::Offer;
use crate::faults::{Checked, OperationFault, Reported};
use crate::resolve::predeclared::Predeclared;
use crate::syntax::{self, Call, ExprKind as Syntax, Property};
use crate::typed::{ArrayMethod, ExprId, ExprKind, Lane, Leaf, NumberKind, Uses, VariableKind};

/// The longest repetition of one constant that is spelled out instead of looped.
const SPELLED_OUT: u32 = 16;

/// The most elements of an array that a kernel function keeps as a value.
const LONGEST_SIZED: f64 = 4096.0;

impl<'db> Inference<'db> {
    /// Whether `new` names `Array` or a typed array.
    pub fn is_list_constructor(&mut self, call: &Call) -> bool {
        matches!(self.predeclared(call.callee), Some(Predeclared::List(_)))
    }

    /// The length in an expression such as `new Array(n).fill(v)` or `Array.from({ length: n }, f)`.
    pub fn written_length(&mut self, expr: syntax::ExprId) -> Option<syntax::ExprId> {
        let (Syntax::Call(call) | Syntax::New(call)) = self.syntax(expr) else { return None };
        match (self.syntax(call.callee), call.args.first().map(|first| self.syntax(*first))) {
            _ if self.is_list_constructor(call) => call.args.first().copied(),
            (Syntax::Member(_, name, _), Some(Syntax::Object(shape))) if name == "from" => {
                Some(shape.first()?.value)
            }
            (Syntax::Member(list, ..), _) => self.written_length(*list),
            _ => None,
        }
    }

    pub fn count_of(&mut self, length: ExprId) -> Checked<ExprId> {
        if self.unplaced(length).is_some() {
            self.overlook_point(length);
        }
        let count = self.integer(length)?;
        match *self.ty(count) {
            Type::I32 | Type::U32 => Ok(count),
            _ => Err(self.mismatch(count, &Type::U32)),
        }
    }

    fn constant_length(&mut self, count: ExprId) -> Checked<u32> {
        self.cx
            .checked_length(self.tree.literal(count).map(Literal::to_f64), self.tree[count].origin)
    }

    /// The capacity of a new list whose length is known at run time, if it is a stack.
    fn capacity_of_new(&self) -> Option<u32> {
        (!self.function.at_kernel_top && !self.function.is_entry)
            .then_some(crate::limits::STACK_CAPACITY)
    }

    /// Whether a length is part of an array's type. A long one that a kernel function names is not,
    /// so that the array stays where its loops run (Rule 8.23).
    fn is_size(&self, count: ExprId, hint: Option<&Type>, at: Origin) -> bool {
        let Some(length) = self.tree.literal(count).filter(|_| self.tree.is_constant(count)) else {
            return false;
        };
        let is_named = || {
            let mut constants = self.frame.body.locals.values().filter(|local| local.constant);
            constants.any(|local| local.first.is_some_and(|first| self.origin(first) == at))
        };
        let may_be_made = self.function.at_kernel_top && hint.and_then(Type::part_count).is_none();
        !(may_be_made && length.to_f64() > LONGEST_SIZED && is_named())
    }

    /// `new Float32Array(n)`, or `new Array(n).fill(v)`.
    pub fn new_list(
        &mut self,
        list: &'db Call,
        fill: Option<&'db Call>,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let Some(Predeclared::List(lane)) = self.predeclared(list.callee) else {
            return Err(Reported);
        };
        let written = list.type_args.first().map(|ty| self.written_type(ty)).transpose()?;
        let argument = match (&list.args[..], lane) {
            ([only], Some(lane))
                if matches!(self.syntax(*only), Syntax::Array(_)) && fill.is_none() =>
            {
                let list = self.expr(*only, Some(&Type::array(Type::Scalar(lane), None)))?;
                self.tree[list].lane = self.typed_element(lane).1;
                return Ok(list);
            }
            ([only], _) => self.expr(*only, None)?,
            _ => return self.fail(at, OperationFault::ListWithoutLength),
        };
        if let (Some(lane), Some(_), None) = (lane, self.ty(argument).element(), fill) {
            return self.converted_list(argument, lane, at);
        }
        let count = self.count_of(argument)?;
        let is_sized = self.is_size(count, hint, at);
        // An array that is sized at run time is likely made to be returned.
        let returned =
            self.function.result_list.clone().filter(|(_, lane)| !is_sized && *lane == Lane::Fixed);
        let expected =
            hint.or(returned.as_ref().map(|(list, _)| list)).and_then(Type::element).cloned();
        let written = written.map(|(ty, lane)| match lane {
            Lane::Open(_) if !self.is_word(lane) => (ty, Lane::Open(self.unknowns.stored())),
            _ => (ty, lane),
        });
        let element = lane.map(|lane| self.typed_element(lane)).or(written);
        let value = match fill.map(|fill| &fill.args[..]) {
            Some([value]) => {
                self.any_expr(*value, element.as_ref().map(|(ty, _)| ty).or(expected.as_ref()))?
            }
            None if let Some(ty) =
                element.as_ref().map(|(ty, _)| ty).or(expected.as_ref()).filter(|ty| {
                    ty.is_value() && !matches!(ty, Type::Scalar(lane) if *lane != Scalar::Bool)
                }) =>
            {
                self.construct(ty.clone(), &[], at)
            }
            None => self.whole_number(0, at),
            _ => return self.fail(at, OperationFault::ListWithoutValue),
        };
        let suits = |ty: &Type| {
            self.is_number(value) == super::coercion::is_numeric(ty)
                && self.texts_of(value).is_none()
        };
        let value = match element.or(expected.filter(suits).map(|ty| (ty, Lane::Fixed))) {
            Some((ty, lane)) => self.coerce_to(value, &ty, lane)?,
            None if self.is_untyped(value) => self
                .flow_into_new(value, crate::infer::unknowns::Role::Stored, Default::default())
                .map(|_| value)?,
            None => self.widened_choice(value)?,
        };
        if is_sized {
            let length = self.constant_length(count)?;
            return self.repeated(value, length, Some(count), at);
        }
        if let Some(capacity) = self.capacity_of_new() {
            let element = (self.ty(value).clone(), self.tree[value].lane);
            return self.sequence(at, |this| {
                let value = this.hold(value, VariableKind::Held);
                this.generated(count, Some(capacity), element, at, |this, _| {
                    Ok(this.read(value, at))
                })
                .map(Some)
            });
        }
        let made = self.made_array(value, Some(count), at)?;
        Ok(self.read(made, at))
    }

    /// `new Float32Array(xs)`.
    fn converted_list(&mut self, source: ExprId, lane: Scalar, at: Origin) -> Checked<ExprId> {
        let element = self.typed_element(lane);
        self.mapped(source, element, at, |this, element, _| {
            Ok(if matches!(lane, Scalar::F16 | Scalar::F32 | Scalar::F64) {
                this.convert(element, lane)
            } else {
                element
            })
        })
    }

    /// `[...xs]` or `Array.from(xs)`, whose elements are numbers even if those of `xs` are not.
    pub fn plain_copy(&mut self, source: ExprId, at: Origin) -> Checked<ExprId> {
        let element = self.plain_element(source)?;
        self.mapped(source, element, at, |_, element, _| Ok(element))
    }

    /// The element of a plain array that holds those of a list.
    pub fn plain_element(&mut self, list: ExprId) -> Checked<(Type, Lane)> {
        Ok(match self.element_type(list)? {
            (ty, _) if is_narrow_integer(&ty) => (Type::F32, self.lane_of_kind(NumberKind::Loose)),
            (ty, lane) if self.is_word(lane) => (ty.clone(), self.lane_for(&Leaf::Number, &ty)),
            plain => plain,
        })
    }

    /// `map`, into a typed array if `lane` names one.
    fn typed_map(
        &mut self,
        source: ExprId,
        make: &[syntax::ExprId],
        lane: Option<Scalar>,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        match lane.filter(|lane| Leaf::of_typed_array(*lane) == Leaf::Word) {
            Some(lane) => {
                let numbers = self.array_method(ArrayMethod::Map, source, make, None, at)?;
                if let Some(unknown) = self.unknown_of(numbers) {
                    self.unknowns.class(unknown).uses |= Uses::BITS | Uses::EXACT;
                }
                self.converted_list(numbers, lane, at)
            }
            None => self.array_method(ArrayMethod::Map, source, make, hint, at),
        }
    }

    /// A sized array of one value. It is a constant if it can be written without a loop.
    fn repeated(
        &mut self,
        value: ExprId,
        length: u32,
        count: Option<ExprId>,
        at: Origin,
    ) -> Checked<ExprId> {
        let ty = self.cx.array_type(self.ty(value).clone(), Some(length), at)?;
        self.cx.check_value_size(&ty, at)?;
        let is_short = length <= SPELLED_OUT || self.wants_constant();
        let kind = ExprKind::Repeat { value, count };
        let lane = self.tree[value].lane;
        Ok(match self.tree.is_plain_constant(value) && (is_short || self.tree.is_zero(value)) {
            true => self.derive(kind, ty, lane, at),
            false => self.add_open(kind, ty, lane, at),
        })
    }

    /// `fill<T, N>(value)`.
    pub fn fill_call(
        &mut self,
        call: &'db Call,
        value: syntax::ExprId,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let (element, length) = match (&call.type_args[..], hint) {
            ([element, length], _) => {
                (self.resolve_type(element)?, self.cx.array_length(&self.frame.types, length)?)
            }
            ([], Some(Type::Array(array))) if let Some(length) = array.length => {
                (array.element.clone(), length)
            }
            _ => return self.fail(at, OperationFault::FillWithoutType),
        };
        let value = self.expr_as(value, &element)?;
        self.repeated(value, length, None, at)
    }

    /// `Array.from({ length: N }, (_, i) => ...)`, or of a list. `lane` is that of a typed array.
    pub fn array_from(
        &mut self,
        call: &'db Call,
        lane: Option<Scalar>,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let typed = lane.map(|lane| Type::array(Type::Scalar(lane), None));
        let hint = typed.as_ref().or(hint);
        let (Some(&source), make @ ([] | [_])) =
            (call.args.first(), call.args.get(1..).unwrap_or_default())
        else {
            return self.fail(at, OperationFault::ArrayFromForm);
        };
        let Syntax::Object(shape) = self.syntax(source) else {
            let source = self.fold_operand(source)?;
            return match (make, lane) {
                ([], Some(lane)) => self.converted_list(source, lane, at),
                ([], None) => self.plain_copy(source, at),
                _ => {
                    let is_plain = self.plain_element(source)? == self.element_type(source)?;
                    let source = if is_plain { source } else { self.plain_copy(source, at)? };
                    self.typed_map(source, make, lane, hint, at)
                }
            };
        };
        let ([Property { name: Some(_), value: length, .. }], &[make]) = (&shape[..], make) else {
            return self.fail(at, OperationFault::ArrayFromLength);
        };
        let count = self.expr(*length, None).and_then(|length| self.count_of(length))?;
        let zero = self.integer_literal(0, Scalar::I32, at)?;
        if self.is_size(count, hint, at) {
            let length = self.constant_length(count)?;
            let zeros = self.repeated(zero, length, Some(count), at)?;
            return self.typed_map(zeros, &[make], lane, hint, at);
        }
        let params =
            vec![(Type::I32, Lane::Fixed), (Type::I32, self.lane_of_kind(NumberKind::Index))];
        let hinted = hint.and_then(Type::element).map(|ty| (ty.clone(), Lane::Fixed));
        let result = lane.map(|lane| self.typed_element(lane)).or(hinted);
        let copy = self.callback(make, "f", &Offer { params, result })?;
        let capacity = self.capacity_of_new();
        let build = |this: &mut Self| {
            this.generated(
                count,
                capacity,
                (copy.result.clone(), copy.lane),
                at,
                |this, counter| {
                    let position = this.read(counter, at);
                    this.call_callback(&copy, zero, position, at)
                },
            )
        };
        match capacity {
            Some(_) => self.sequence(at, |this| build(this).map(Some)),
            None => build(self),
        }
    }
}
