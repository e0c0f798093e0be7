//! Array literals, and JavaScript's ways to make a list (Rule 7.2, rows 8 and 9).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Literal, Scalar, Type};

use super::inference::Inference;
use crate::faults::{Checked, OperationFault, Reported};
use crate::resolve::predeclared::Predeclared;
use crate::syntax::{self, Call, ExprKind as Syntax, Property};
use crate::typed::{ArrayMethod, ExprId, ExprKind, Lane, Number};

/// The longest repetition of one constant that is spelled out instead of looped.
const SPELLED_OUT: u32 = 16;

fn element_of(hint: Option<&Type>) -> Option<Type> {
    hint.filter(|ty| matches!(ty, Type::Array(_)))?.part(0)
}

impl<'db> Inference<'db> {
    /// The parts of a struct or a sized array at the given positions, evaluating it once.
    pub fn parts_of(
        &mut self,
        whole: ExprId,
        positions: impl IntoIterator<Item = u32>,
    ) -> Vec<ExprId> {
        let at = self.tree[whole].origin;
        let mut shared = None;
        let part = |position| {
            let kind = shared.map_or(ExprKind::Share(whole), ExprKind::Again);
            let base = self.derive(kind, self.ty(whole).clone(), Lane::Fixed, at);
            shared.get_or_insert(base);
            self.part(base, position, at)
        };
        positions.into_iter().map(part).collect()
    }

    /// The elements of the operand of `...`.
    pub fn spread(&mut self, operand: syntax::ExprId) -> Checked<Vec<ExprId>> {
        let list = self.typed(operand)?;
        match self.ty(list).part_count().filter(|_| !matches!(self.ty(list), Type::Struct(_))) {
            Some(length) => Ok(self.parts_of(list, 0..length)),
            None => self.fail(self.origin(operand), OperationFault::SpreadOfNoArray),
        }
    }

    pub fn array_literal(
        &mut self,
        elements: &[syntax::ExprId],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let mut element = element_of(hint);
        let mut parts = Vec::with_capacity(elements.len());
        for &written in elements {
            let first_new = parts.len();
            match self.syntax(written) {
                Syntax::Spread(list) => parts.append(&mut self.spread(*list)?),
                _ => parts.push(self.expr(written, element.as_ref())?),
            }
            element = element.or_else(|| self.fixed_type(*parts.get(first_new)?).cloned());
        }
        match (hint, &element) {
            (Some(Type::Array(wanted)), Some(element))
                if wanted.length.is_none() && parts.is_empty() =>
            {
                let ty = self.made_list_type(element.clone(), at)?;
                let parts = self.tree.add_operands(&[]);
                return Ok(self.add(ExprKind::Construct(parts), ty, at));
            }
            (Some(Type::Array(wanted)), _)
                if let Some(wanted) =
                    wanted.length.filter(|length| *length as usize != parts.len()) =>
            {
                return self.fail(at, OperationFault::ListLength { given: parts.len(), wanted });
            }
            (_, None) if parts.is_empty() => return self.fail(at, OperationFault::EmptyList),
            _ => {}
        }
        let unknown =
            parts.iter().find_map(|part| self.unknown_of(*part)).filter(|_| element.is_none());
        for part in &mut parts {
            *part = match (&element, unknown) {
                (Some(ty), _) => self.coerce_declared(*part, ty)?,
                (None, Some(unknown)) => self.join(unknown, *part)?,
                (None, None) => self.coerce(*part, &Type::F32)?,
            };
        }
        let element = element.unwrap_or(Type::F32);
        if !element.is_value() {
            return self.fail(at, OperationFault::ListOfNoValues { element });
        }
        let ty = self.cx.array_type(element, Some(parts.len() as u32), at)?;
        let parts = self.tree.add_operands(&parts);
        Ok(self.derive(ExprKind::Construct(parts), ty, unknown.map_or(Lane::Fixed, Lane::Open), at))
    }

    /// The type of an unsized array that a kernel function makes and returns (Rule 8.23).
    fn made_list_type(&mut self, element: Type, at: Origin) -> Checked<Type> {
        if !self.function.at_kernel_top
            || self.initializer != Some(at)
            || self.function.has_made_list
        {
            return self.fail(at, OperationFault::LengthAtRunTime);
        }
        self.function.has_made_list = true;
        self.cx.array_type(element, None, at)
    }

    /// Whether `new` names `Array` or a typed array.
    pub fn is_list_constructor(&mut self, call: &Call) -> bool {
        matches!(self.predeclared(call.callee), Some(Predeclared::List(_)))
    }

    /// The `new` of an expression such as `new Float32Array(n)` or `new Array(n).fill(v)`.
    pub fn new_list_call(&mut self, expr: syntax::ExprId) -> Option<&'db Call> {
        let list = match self.syntax(expr) {
            Syntax::Call(fill) => match self.syntax(fill.callee) {
                Syntax::Member(list, ..) => self.syntax(*list),
                _ => return None,
            },
            list => list,
        };
        let Syntax::New(list) = list else { return None };
        self.is_list_constructor(list).then_some(list)
    }

    fn length_argument(&mut self, length: syntax::ExprId) -> Checked<ExprId> {
        let count = self.expr(length, Some(&Type::U32))?;
        let count = self.integer(count)?;
        match *self.ty(count) {
            Type::I32 | Type::U32 => Ok(count),
            _ => Err(self.mismatch(count, &Type::U32)),
        }
    }

    fn constant_length(&mut self, count: ExprId) -> Checked<u32> {
        self.evaluate_now(count);
        self.cx
            .checked_length(self.tree.literal(count).map(Literal::to_f64), self.tree[count].origin)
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
        let written = list.type_args.first().map(|ty| self.resolve_type(ty)).transpose()?;
        let count = match (&list.args[..], lane) {
            ([only], Some(lane))
                if matches!(self.syntax(*only), Syntax::Array(_)) && fill.is_none() =>
            {
                return self.expr(*only, Some(&Type::array(Type::Scalar(lane), None)));
            }
            ([only], _) => self.length_argument(*only)?,
            _ => return self.fail(at, OperationFault::ListWithoutLength),
        };
        let is_sized = self.tree.is_constant(count);
        // An array that is sized at run time is made to be returned.
        let returned = element_of(self.function.result.as_ref().filter(|_| !is_sized));
        let element = lane.map(Type::Scalar).or(written).or(element_of(hint)).or(returned);
        let value = match (fill.map(|fill| &fill.args[..]), &element, lane) {
            (Some([value]), Some(ty), _) => self.expr_as(*value, ty)?,
            (Some([value]), None, _) => self.typed(*value).map(|value| self.close(value))?,
            (None, _, Some(lane)) => self.zero(lane, at)?,
            _ => return self.fail(at, OperationFault::ListWithoutValue),
        };
        if is_sized {
            let length = self.constant_length(count)?;
            return self.repeated(value, length, Some(count), at);
        }
        let count = Some(self.convert(count, Scalar::U32));
        let ty = self.made_list_type(self.ty(value).clone(), at)?;
        Ok(self.add(ExprKind::Repeat { value, count }, ty, at))
    }

    fn zero(&mut self, lane: Scalar, at: Origin) -> Checked<ExprId> {
        let zero = self.add_number(Number::new(0.0, false), at);
        self.place_number(zero, lane)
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
        self.evaluate_now(value);
        let is_short = length <= SPELLED_OUT || self.wants_constant();
        let kind = ExprKind::Repeat { value, count };
        Ok(match self.tree.is_plain_constant(value) && (is_short || self.tree.is_zero(value)) {
            true => self.derive(kind, ty, Lane::Fixed, at),
            false => self.add(kind, ty, at),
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

    /// `Array.from({ length: N }, (_, i) => ...)`.
    pub fn array_from(
        &mut self,
        call: &'db Call,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let shape = call.args.first().map(|first| self.syntax(*first));
        let (Some(Syntax::Object(shape)), [_, make]) = (shape, &call.args[..]) else {
            return self.fail(at, OperationFault::ArrayFromForm);
        };
        let [Property { name: Some(_), value: length, .. }] = &shape[..] else {
            return self.fail(at, OperationFault::ArrayFromLength);
        };
        let count = self.length_argument(*length)?;
        let length = self.constant_length(count)?;
        let zero = self.zero(Scalar::I32, at)?;
        let zeros = self.repeated(zero, length, Some(count), at)?;
        self.array_method(ArrayMethod::Map, zeros, &[*make], hint, at)
    }

    /// `array<T, N>(...)` and `array(...)`.
    pub fn construct_array(
        &mut self,
        call: &'db Call,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let ty = match &call.type_args[..] {
            [] => hint.filter(|ty| matches!(ty, Type::Array(_))).cloned(),
            [element, length @ ..] => {
                let element = self.cx.resolve_element_type(&self.frame.types, element)?;
                let length = length
                    .first()
                    .map(|length| self.cx.array_length(&self.frame.types, length))
                    .transpose()?;
                Some(self.cx.array_type(element, length, at)?)
            }
        };
        match ty {
            Some(ty) if call.args.is_empty() && ty.is_value() => {
                self.cx.check_value_size(&ty, at)?;
                Ok(self.construct(ty, &[], at))
            }
            _ if call.args.is_empty() => self.fail(at, OperationFault::ArrayWithoutSize),
            _ => self.array_literal(&call.args, ty.as_ref(), at),
        }
    }
}
