//! Fits values to their positions and to each other. Nothing converts unasked (Rules 5.2 and 5.3).

use typeshade_ir::{Scalar, Type};

use super::inference::Inference;
use super::narrow::is_narrow_integer;
use super::solve::with_lane;
use crate::faults::{Checked, OperationFault, Reported};
use crate::infer::unknowns::Accepts;
use crate::typed::{Constancy, Demands, ExprId, ExprKind, Lane, Number, Spelling, Unknown};

/// The type of a number, or of the numbers in arrays.
fn innermost_lane(ty: &Type) -> Option<Scalar> {
    match ty {
        Type::Array(array) => innermost_lane(&array.element),
        Type::Scalar(lane) if *lane != Scalar::Bool => Some(*lane),
        _ => None,
    }
}

/// What a number asks of an unknown that it meets.
fn demands_of(number: Number) -> Demands {
    let mut demands = Demands::empty();
    demands.set(
        Demands::FLOAT,
        number.float || number.stored().whole().is_none() && number.value().fract() != 0.0,
    );
    demands.set(Demands::INTEGER, number.bitwise);
    demands.set(Demands::LARGE, !number.float && number.integer_type() == Scalar::U32);
    demands
}

impl Inference<'_> {
    /// The lane type that a value has for certain.
    #[inline]
    pub fn lane_of(&self, id: ExprId) -> Option<Scalar> {
        self.fixed_type(id)?.scalar()
    }

    /// The type that a value has for certain.
    #[inline]
    pub fn fixed_type(&self, id: ExprId) -> Option<&Type> {
        (self.tree[id].lane == Lane::Fixed).then(|| self.ty(id))
    }

    pub fn unknown_of(&self, id: ExprId) -> Option<Unknown> {
        if let Lane::Open(unknown) = self.tree[id].lane { Some(unknown) } else { None }
    }

    /// Decides the type of a value now, if it is open.
    pub fn close(&mut self, id: ExprId) -> ExprId {
        if let Some(unknown) = self.unknown_of(id) {
            let lane = self.force(unknown, self.tree[id].origin);
            self.tree[id].ty = with_lane(self.ty(id), lane);
            self.tree[id].lane = Lane::Fixed;
        }
        id
    }

    /// Closes an array of open numbers, for a use that does not pass its unknown on.
    #[inline]
    pub fn close_array(&mut self, id: ExprId) -> ExprId {
        if matches!(self.tree[id].lane, Lane::Open(_)) && matches!(self.ty(id), Type::Array(_)) {
            self.close(id)
        } else {
            id
        }
    }

    /// Gives a number the type that it has where nothing decides.
    #[inline]
    pub fn concrete(&mut self, id: ExprId) -> Checked<ExprId> {
        self.unplaced(id).map_or(Ok(id), |number| self.place_number(id, number.default_type()))
    }

    /// Records a use of an open value. The node shows a type that suits it, until it is solved.
    pub fn require(&mut self, id: ExprId, accepts: Accepts) {
        if let Some(unknown) = self.unknown_of(id) {
            self.unknowns.require(unknown, accepts, self.tree[id].origin);
            self.tree[id].ty = with_lane(self.ty(id), accepts.example());
        }
    }

    /// Asks that a value be some integer.
    pub fn integer(&mut self, id: ExprId) -> Checked<ExprId> {
        self.require(id, Accepts::Integer);
        self.unplaced(id).map_or(Ok(id), |number| self.place_number(id, number.integer_type()))
    }

    /// Asks that the numbers of an open value have the type of those in `wanted`.
    pub fn require_lanes_of(&mut self, id: ExprId, wanted: &Type) {
        if let Some(lane) = self.unknown_of(id).and_then(|_| innermost_lane(wanted)) {
            self.require(id, Accepts::Exactly(lane));
        }
    }

    /// Gives a value the type that its position demands.
    pub fn coerce(&mut self, id: ExprId, wanted: &Type) -> Checked<ExprId> {
        match (self.tree[id].lane, wanted) {
            _ if is_narrow_integer(wanted) => return self.stored_as(id, wanted),
            (Lane::Fixed, _) => {}
            (Lane::Unplaced, Type::Scalar(lane)) => return self.place_number(id, *lane),
            (Lane::Unplaced, _) => _ = self.concrete(id)?,
            (Lane::Open(_), _) => self.require_lanes_of(id, wanted),
        }
        if self.ty(id) == wanted {
            return Ok(id);
        }
        self.upcast(id, wanted).unwrap_or_else(|| Err(self.mismatch(id, wanted)))
    }

    /// Whether a value is an array for which a type gives the elements but no length.
    pub fn is_list_for(&mut self, id: ExprId, wanted: &Type) -> bool {
        let Type::Array(open) = wanted else { return false };
        if open.length.is_some() {
            return false;
        }
        self.require_lanes_of(id, wanted);
        matches!(self.ty(id), Type::Array(given) if given.element == open.element)
    }

    /// As [`Self::coerce`], but a whole literal with a point may be an integer (Rule 5.5), and an
    /// annotation without a length takes the value's.
    pub fn coerce_declared(&mut self, id: ExprId, wanted: &Type) -> Checked<ExprId> {
        if self.is_list_for(id, wanted) {
            return Ok(id);
        }
        if let Some(number) = self.unplaced(id) {
            let is_flag =
                number.spelling == Spelling::Literal && matches!(number.whole(), Some(0 | 1));
            if *wanted == Type::BOOL && is_flag && self.wants_constant() {
                return Ok(self.boolean(number.whole() == Some(1), self.tree[id].origin));
            }
            self.overlook_point(id);
        }
        self.coerce(id, wanted)
    }

    pub fn mismatch(&mut self, id: ExprId, wanted: &Type) -> Reported {
        let found = match self.unknown_of(id) {
            Some(unknown) => with_lane(self.tree.ty(id), self.unknowns.solution(unknown)),
            None => self.ty(id).clone(),
        };
        self.cx.report(
            self.tree[id].origin,
            OperationFault::Mismatch { wanted: wanted.clone(), found },
        )
    }

    /// Gives a scalar the type of an unknown, whatever that will be.
    pub fn join(&mut self, unknown: Unknown, id: ExprId) -> Checked<ExprId> {
        let node = &mut self.tree[id];
        match (node.lane, &node.kind, &node.ty) {
            (Lane::Unplaced, ExprKind::Number(number), _) => {
                self.unknowns.demand(unknown, demands_of(*number));
                node.lane = Lane::Open(unknown);
                node.constancy = Constancy::Unsolved;
            }
            (Lane::Open(other), _, Type::Scalar(_)) => self.unknowns.unify(unknown, other),
            (_, _, Type::Scalar(lane)) if *lane != Scalar::Bool => {
                self.unknowns.require(unknown, Accepts::Exactly(*lane), node.origin);
            }
            _ => return Err(self.mismatch(id, &Type::F32)),
        }
        Ok(id)
    }

    /// Gives a value the type of a place, which may be open.
    pub fn coerce_to(&mut self, id: ExprId, ty: &Type, lane: Lane) -> Checked<ExprId> {
        match lane {
            Lane::Open(unknown) => self.join(unknown, id),
            _ => self.coerce(id, ty),
        }
    }

    /// Gives operands one lane type: that of their first typed peer (Rule 5.2). Without one they
    /// share an unknown, which is returned, unless they are all numbers and `hint` suits them.
    pub fn unify(
        &mut self,
        operands: &mut [ExprId],
        accepts: Accepts,
        hint: Option<Scalar>,
    ) -> Checked<Lane> {
        let mut peer = None;
        let mut unknown = None;
        let mut all_numbers = true;
        for &operand in &*operands {
            all_numbers &= self.tree[operand].lane == Lane::Unplaced;
            unknown = unknown.or(self.unknown_of(operand));
            let lane = self.lane_of(operand);
            peer = if lane == Some(Scalar::F64) { lane } else { peer.or(lane) };
        }
        let suits =
            |hint: &Scalar| all_numbers && (hint.is_integer() || accepts != Accepts::Integer);
        let lane = peer.or(hint.filter(suits)).filter(|lane| *lane != Scalar::Bool);
        match (lane, unknown) {
            (Some(Scalar::F32), Some(unknown))
                if self.unknowns.solution(unknown) == Scalar::F64 =>
            {
                self.rely_on(unknown);
                self.give_lane(operands, Scalar::F64)
            }
            (Some(lane), _) => self.give_lane(operands, lane),
            (None, None) if !all_numbers => operands
                .iter()
                .try_for_each(|operand| self.concrete(*operand).map(drop))
                .map(|()| Lane::Fixed),
            (None, _) => {
                let unknown = unknown.unwrap_or_else(|| self.unknowns.fresh());
                for &operand in &*operands {
                    self.join(unknown, operand)?;
                    self.tree[operand].ty = Type::Scalar(accepts.example());
                }
                self.unknowns.require(unknown, accepts, self.tree[operands[0]].origin);
                Ok(Lane::Open(unknown))
            }
        }
    }

    fn give_lane(&mut self, operands: &mut [ExprId], lane: Scalar) -> Checked<Lane> {
        for operand in operands {
            match self.tree[*operand].lane {
                Lane::Unplaced => _ = self.place_number(*operand, lane)?,
                Lane::Open(_) => self.require(*operand, Accepts::Exactly(lane)),
                Lane::Fixed => *operand = self.widened(*operand, lane),
            }
        }
        Ok(Lane::Fixed)
    }

    /// An `f32` that faces an `f64` widens (Rule 4.4).
    pub fn widened(&mut self, id: ExprId, faces: Scalar) -> ExprId {
        let widens = faces == Scalar::F64 && matches!(self.ty(id).lanes(), Some((_, Scalar::F32)));
        if widens { self.convert(id, faces) } else { id }
    }

    /// An `f32` that faces an open value takes that value's type, which may yet be `f64`.
    pub fn widened_to(&mut self, id: ExprId, unknown: Unknown) -> ExprId {
        let origin = self.tree[id].origin;
        self.unknowns.demand(unknown, Demands::F32);
        self.unknowns.expect(unknown, Accepts::Float, origin);
        self.derive(ExprKind::Convert(id), Type::F32, Lane::Open(unknown), origin)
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
