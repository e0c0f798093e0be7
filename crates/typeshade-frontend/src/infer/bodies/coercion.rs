//! Fits values to their positions. No declared type converts unasked (Rules 5.2 and 5.3).

use typeshade_ir::{Scalar, Type};

use super::inference::Inference;
use super::narrow::is_narrow_integer;
use crate::faults::{Checked, OperationFault, Reported};
use crate::infer::unknowns::Role;
use crate::typed::{
    ExprId, ExprKind, Lane, NumberKind, Spelling, Traits, anonymous_of, is_tuple, leaf_lane,
    with_lane,
};

/// The longest array that is converted element by element.
const CONVERTED_ELEMENTS: u32 = 64;

pub use crate::typed::is_numeric;

/// What a position tells an expression to expect. An open one leaves numbers to their uses.
pub fn hint_for(ty: &Type, lane: Lane) -> Option<&Type> {
    (lane == Lane::Fixed || !is_numeric(ty)).then_some(ty)
}

impl Inference<'_> {
    /// Gives a value the declared type that its position demands.
    #[inline]
    pub fn coerce(&mut self, id: ExprId, wanted: &Type) -> Checked<ExprId> {
        self.coerce_to(id, wanted, Lane::Fixed)
    }

    /// Gives a value the type of a place, which may be open.
    pub fn coerce_to(&mut self, id: ExprId, wanted: &Type, lane: Lane) -> Checked<ExprId> {
        if lane == Lane::Fixed && self.fixed_type(id) == Some(wanted) {
            return Ok(id);
        }
        if is_narrow_integer(wanted) {
            return self.present(id).and_then(|id| self.stored_as(id, wanted));
        }
        if wanted.payload().is_some() {
            return self.as_optional(id, wanted, lane);
        }
        let id = self.present(id)?;
        match (self.tree[id].lane, lane, wanted) {
            (Lane::Choice(_), Lane::Choice(choice), Type::Scalar(_)) => {
                return self.rechoose(id, choice);
            }
            (_, Lane::Choice(choice), Type::Scalar(_)) => return Err(self.not_a_choice(id, choice)),
            (_, Lane::Open(unknown), Type::Scalar(_)) => return self.flow(id, unknown),
            (Lane::Unplaced, _, Type::Scalar(scalar)) => return self.place_number(id, *scalar),
            (Lane::Open(_), _, Type::Scalar(scalar))
                if self.is_number(id) && *scalar != Scalar::Bool =>
            {
                self.require(id, *scalar);
                return Ok(id);
            }
            _ => _ = self.concrete(id)?,
        }
        if self.shares_type(id, wanted, lane) {
            return Ok(id);
        }
        let converted = self.upcast(id, wanted).or_else(|| self.rebuilt(id, wanted, lane));
        converted.unwrap_or_else(|| Err(self.mismatch(id, wanted)))
    }

    /// Makes a value have a type without being converted, as a reference must, if it can.
    pub fn shares_type(&mut self, id: ExprId, wanted: &Type, lane: Lane) -> bool {
        let found = self.ty(id).clone();
        let is_shared = self.agree((&found, self.tree[id].lane), (wanted, lane));
        self.tree[id].ty = self.shown(&found, self.tree[id].lane);
        is_shared
    }

    /// Makes two types one, if only their unknowns tell them apart.
    pub fn agree(&mut self, one: (&Type, Lane), other: (&Type, Lane)) -> bool {
        match (one, other) {
            ((_, Lane::Choice(_)), _) | (_, (_, Lane::Choice(_))) => one == other,
            ((_, Lane::Fixed), (_, Lane::Fixed)) => one == other,
            _ if !is_numeric(one.0) || !is_numeric(other.0) => one.0 == other.0,
            _ if with_lane(one.0, Scalar::F32) != with_lane(other.0, Scalar::F32) => false,
            ((_, Lane::Open(first)), (_, Lane::Open(second))) => self.unknowns.unify(first, second),
            ((_, Lane::Open(unknown)), (declared, _))
            | ((declared, _), (_, Lane::Open(unknown))) => {
                let lane = leaf_lane(declared).unwrap_or(Scalar::F32);
                self.unknowns.class(unknown).uses |= crate::typed::Uses::declared(lane);
                self.unknowns.class(unknown).kind.get_or_insert(NumberKind::Declared(lane)).lane()
                    == lane
            }
            _ => false,
        }
    }

    /// A copy with another type that has the same parts, as TypeScript's structural types allow.
    fn rebuilt(&mut self, id: ExprId, wanted: &Type, lane: Lane) -> Option<Checked<ExprId>> {
        let found = self.ty(id).clone();
        let is_sequence = |ty: &Type| matches!(ty, Type::Array(_)) || is_tuple(self.db, ty);
        let count = wanted.part_count()?;
        let positions: Vec<Option<u32>> = match (&found, wanted) {
            (Type::Array(_), Type::Array(_))
                if is_numeric(&found) && lane == Lane::Fixed && self.tree[id].lane == lane =>
            {
                return None;
            }
            _ if is_sequence(&found) && is_sequence(wanted) => (found.part_count() == Some(count)
                && count <= CONVERTED_ELEMENTS)
                .then(|| (0..count).map(Some).collect())?,
            (Type::Struct(from), Type::Struct(to))
                if anonymous_of(&found).or(anonymous_of(wanted)).is_some() =>
            {
                let position = |name| {
                    from.fields.iter().position(|field| field.name == name).map(|at| at as u32)
                };
                let source = |field: &typeshade_ir::Field| {
                    position(field.name.clone()).map(Some).or(field.ty.payload().map(|_| None))
                };
                to.fields.iter().map(source).collect::<Option<_>>()?
            }
            _ => return None,
        };
        let at = self.tree[id].origin;
        let mut parts = self.parts_of(id, positions.iter().flatten().copied()).into_iter();
        let convert = |(source, position): (&Option<u32>, u32)| {
            let part = source.and_then(|_| parts.next()).unwrap_or_else(|| self.absent(at));
            let (ty, lane) = self.part_type(wanted, lane, position);
            self.coerce_to(part, &ty, lane)
        };
        let parts = positions.iter().zip(0..).map(convert).collect::<Checked<Vec<_>>>();
        Some(parts.map(|parts| self.construct_open(wanted.clone(), lane, &parts, at)))
    }

    /// Whether a value is an array or a stack for which a type gives the elements but no length.
    pub fn is_list_for(&mut self, id: ExprId, wanted: &Type, lane: Lane) -> bool {
        let found = self.ty(id).clone();
        let (Type::Array(open), Some(element)) = (wanted, found.element()) else { return false };
        let is_list = open.length.is_none()
            && self.agree((element, self.tree[id].lane), (&open.element, lane));
        self.tree[id].ty = self.shown(&found, self.tree[id].lane);
        is_list
    }

    /// As [`Self::coerce_to`], but a whole literal with a point may be an integer (Rule 5.5), and an
    /// annotation without a length takes the value's.
    pub fn coerce_declared(&mut self, id: ExprId, wanted: &Type, lane: Lane) -> Checked<ExprId> {
        if self.is_list_for(id, wanted, lane) {
            return Ok(id);
        }
        if let (Lane::Choice(_), Type::Array(open), Some(length)) =
            (lane, wanted, self.fixed_length(id))
            && open.length.is_none()
        {
            return self.coerce_to(id, &Type::array(open.element.clone(), Some(length)), lane);
        }
        if let Some(number) = self.unplaced(id).filter(|_| lane == Lane::Fixed) {
            let is_flag =
                number.spelling == Spelling::Literal && matches!(number.whole(), Some(0 | 1));
            if *wanted == Type::BOOL && is_flag && self.wants_constant() {
                return Ok(self.boolean(number.whole() == Some(1), self.tree[id].origin));
            }
            self.overlook_point(id);
        }
        self.coerce_to(id, wanted, lane)
    }

    /// Gives values that may stand for each other one type, as the arms of `?:` or the elements of a list.
    pub fn common_type(
        &mut self,
        values: &mut [ExprId],
        hint: Option<Scalar>,
    ) -> Checked<(Type, Lane)> {
        if values.iter().all(|value| self.is_number(*value)) {
            let has_point =
                values.iter().any(|value| self.unplaced(*value).is_some_and(|number| number.float));
            let hint = hint.filter(|_| {
                has_point && values.iter().all(|value| self.unplaced(*value).is_some())
            });
            let own =
                if hint.is_some_and(Scalar::is_float) { Traits::FRACTION } else { Traits::empty() };
            let lane = self.combine(values, Role::Stored, own, hint)?;
            let ty = self.ty(values[0]).clone();
            if lane == Lane::Fixed {
                values.iter().try_for_each(|value| self.coerce(*value, &ty).map(drop))?;
            }
            return Ok((ty, lane));
        }
        let has_type = |value: &&ExprId| self.tree[**value].kind != ExprKind::Absent;
        let first = *values.iter().find(has_type).unwrap_or(&values[0]);
        let is_optional = values.iter().any(|value| self.ty(*value).payload().is_some());
        if is_optional || self.unplaced(first).is_some() {
            self.settle(first)?;
        }
        let mut ty = self.ty(first).clone();
        if is_optional && ty.payload().is_none() {
            ty = Type::optional(ty);
        }
        let lane = self.united_choices(values).unwrap_or(self.tree[first].lane);
        for value in values {
            *value = self.coerce_to(*value, &ty, lane)?;
        }
        Ok((self.shown(&ty, lane), lane))
    }

    pub fn mismatch(&mut self, id: ExprId, wanted: &Type) -> Reported {
        let at = self.tree[id].origin;
        if matches!(self.tree[id].lane, Lane::Choice(_)) {
            return self.cx.report(at, OperationFault::Text);
        }
        let found = self.ty(id).clone();
        let fault = OperationFault::Mismatch {
            wanted: wanted.clone(),
            found,
            divides: self.divides_integers(id),
        };
        let reported = self.cx.report(at, fault);
        self.offer_conversion(id, wanted);
        reported
    }

    /// Converts a scalar or a vector to another lane type, unless it is sure to have that.
    pub fn convert(&mut self, id: ExprId, lane: Scalar) -> ExprId {
        if self.lane_of(id) == Some(lane) {
            return id;
        }
        self.derive(
            ExprKind::Convert(id),
            self.ty(id).with_scalar(lane),
            Lane::Fixed,
            self.tree[id].origin,
        )
    }

    pub fn splat(&mut self, lane: ExprId, ty: &Type) -> ExprId {
        self.construct(ty.clone(), &[lane], self.tree[lane].origin)
    }
}
