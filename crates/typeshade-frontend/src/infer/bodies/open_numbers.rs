//! Numbers whose type nobody wrote: how they meet each other and declared types (Rule 5.1).
//!
//! No conversion is made here, since no type is known yet. Each use is noted, and the node then
//! shows what that use will get. [`Inference::solve`] converts where the two turn out to differ.

use typeshade_ir::{Scalar, Type};

use super::conversion_notes::{Conversion, Side};
use super::inference::Inference;
use crate::faults::{Checked, NumberFault};
use crate::infer::unknowns::Role;
use crate::typed::{
    Constancy, ExprId, ExprKind, Lane, Leaf, NumberKind, Traits, Unknown, Uses, leaf_lane,
    with_lane,
};

impl Inference<'_> {
    /// The lane type that a value has for certain.
    #[inline]
    pub fn lane_of(&self, id: ExprId) -> Option<Scalar> {
        self.fixed_type(id)?.scalar()
    }

    /// The type of a value, if it is a declared one.
    #[inline]
    pub fn fixed_type(&self, id: ExprId) -> Option<&Type> {
        (self.tree[id].lane == Lane::Fixed).then(|| self.ty(id))
    }

    pub fn unknown_of(&self, id: ExprId) -> Option<Unknown> {
        if let Lane::Open(unknown) = self.tree[id].lane { Some(unknown) } else { None }
    }

    /// The unknown of a single number.
    #[inline]
    pub fn open_number(&self, id: ExprId) -> Option<Unknown> {
        self.unknown_of(id).filter(|_| matches!(self.ty(id), Type::Scalar(_)))
    }

    /// Whether a value is a number without a written type.
    pub fn is_untyped(&self, id: ExprId) -> bool {
        self.tree[id].lane == Lane::Unplaced || self.open_number(id).is_some()
    }

    /// Whether a value is a single number of any type.
    pub fn is_number(&self, id: ExprId) -> bool {
        matches!(self.ty(id), Type::Scalar(lane) if *lane != Scalar::Bool)
            && !matches!(self.tree[id].lane, Lane::Choice(_))
    }

    /// What a number is known so far to be made from.
    pub fn traits(&mut self, id: ExprId) -> Traits {
        match (self.unplaced(id), self.unknown_of(id), self.ty(id).scalar()) {
            (Some(number), ..) => number.traits(),
            (_, Some(unknown), _) => self.unknowns.class(unknown).gives(),
            (.., lane) => lane.map_or(Traits::empty(), Traits::declared),
        }
    }

    /// The lane of a value whose type is settled.
    pub fn lane_for(&mut self, leaf: &Leaf, ty: &Type) -> Lane {
        match leaf {
            Leaf::Declared => Lane::Fixed,
            Leaf::Number => leaf_lane(ty)
                .map_or(Lane::Fixed, |lane| self.lane_of_kind(NumberKind::kept_in(lane))),
            Leaf::Word => {
                leaf_lane(ty).map_or(Lane::Fixed, |lane| self.lane_of_kind(NumberKind::Word(lane)))
            }
            Leaf::Choice(texts) => self.choice_lane(texts),
        }
    }

    pub fn lane_of_kind(&mut self, kind: NumberKind) -> Lane {
        Lane::Open(self.unknowns.of_kind(kind))
    }

    /// The element of a typed array, with its lane.
    pub fn typed_element(&mut self, lane: Scalar) -> (Type, Lane) {
        let element = Type::Scalar(lane);
        let lane = self.lane_for(&Leaf::of_typed_array(lane), &element);
        (element, lane)
    }

    pub fn is_word(&mut self, lane: Lane) -> bool {
        matches!(lane, Lane::Open(unknown) if matches!(self.unknowns.class(unknown).kind, Some(NumberKind::Word(_))))
    }

    pub fn leaf_of(&mut self, lane: Lane) -> Leaf {
        match lane {
            _ if self.is_word(lane) => Leaf::Word,
            Lane::Fixed => Leaf::Declared,
            Lane::Unplaced | Lane::Open(_) => Leaf::Number,
            Lane::Choice(choice) => Leaf::Choice(self.tree.choices[choice as usize].clone()),
        }
    }

    /// A type with the lane that its unknown shows now.
    pub fn shown(&mut self, ty: &Type, lane: Lane) -> Type {
        let Lane::Open(unknown) = lane else { return ty.clone() };
        let lane = self.unknowns.lane(unknown);
        if leaf_lane(ty) == Some(lane) { ty.clone() } else { with_lane(ty, lane) }
    }

    fn note_conversion(&mut self, id: ExprId, to: Side, shown: Scalar) {
        let node = &mut self.tree[id];
        let from = match node.lane {
            Lane::Open(unknown) => Side::Like(unknown),
            _ => Side::Declared(node.ty.scalar().unwrap_or(shown)),
        };
        node.constancy = node.constancy.max(Constancy::Unsolved);
        node.ty = Type::Scalar(shown);
        match to {
            Side::Like(unknown) => node.lane = Lane::Open(unknown),
            Side::Declared(_) => node.lane = Lane::Fixed,
            Side::Integer => {}
        }
        self.conversions.push(Conversion {
            node: id,
            made_at: ExprId::at(self.tree.exprs.len() - 1),
            from,
            to,
        });
    }

    /// The unknown that a number had before it became an operand.
    pub fn own_unknown(&self, id: ExprId) -> Option<Unknown> {
        let since = self.conversions.iter().rev().take_while(|conversion| conversion.made_at >= id);
        match since.filter(|conversion| conversion.node == id).last()?.from {
            Side::Like(unknown) => Some(unknown),
            _ => None,
        }
    }

    /// Makes a number an operand of an unknown.
    pub fn flow(&mut self, id: ExprId, result: Unknown) -> Checked<ExprId> {
        if !self.is_number(id) {
            return Err(self.mismatch(id, &Type::F32));
        }
        let shown = self.unknowns.lane(result);
        let role = self.unknowns.class(result).role;
        match (self.unplaced(id), self.unknown_of(id)) {
            (Some(number), _) if number.is_inexact_quotient() && !role.works_on_bits() => {
                // As a factor it is never truncated.
                let kind = if role == Role::Product { Traits::FRACTION } else { Traits::QUOTIENT };
                let quotient = self.unknowns.fresh(Role::Quotient, number.traits() | kind);
                self.open_literal(id, quotient);
                return self.flow(id, result);
            }
            (Some(number), _) => {
                let scrambles = number.scrambles()
                    && (role == Role::Product || role == Role::Sum && number.is_wide());
                self.unknowns.bring(
                    result,
                    number.traits() | if scrambles { Traits::MIXED } else { Traits::empty() },
                );
                if role.works_on_bits() {
                    self.tree[id].kind = ExprKind::Number(number.wrapped());
                }
                self.open_literal(id, result);
                return Ok(id);
            }
            (_, Some(operand)) => self.unknowns.link(operand, result),
            _ => {
                let traits = self.traits(id);
                self.unknowns.bring(result, traits);
                self.unknowns.class(result).is_float_source |=
                    role == Role::Rounded && traits.contains(Traits::FRACTION);
            }
        }
        self.note_conversion(id, Side::Like(result), shown);
        Ok(id)
    }

    fn open_literal(&mut self, id: ExprId, unknown: Unknown) {
        let ty = Type::Scalar(self.unknowns.lane(unknown));
        let node = &mut self.tree[id];
        node.ty = ty;
        node.lane = Lane::Open(unknown);
        node.constancy = Constancy::Unsolved;
    }

    /// Makes a number the only operand of a new unknown.
    pub fn flow_into_new(&mut self, id: ExprId, role: Role, traits: Traits) -> Checked<Unknown> {
        let result = self.unknowns.fresh(role, traits);
        self.flow(id, result).map(|_| result)
    }

    /// Uses an open number as a declared type.
    pub fn require(&mut self, id: ExprId, lane: Scalar) {
        if let Some(unknown) = self.open_number(id) {
            self.unknowns.class(unknown).uses |= Uses::declared(lane);
            self.note_conversion(id, Side::Declared(lane), lane);
        }
    }

    /// Asks that a value be some integer.
    pub fn integer(&mut self, id: ExprId) -> Checked<ExprId> {
        if let Some(unknown) = self.open_number(id) {
            self.unknowns.class(unknown).uses |= Uses::INTEGER | Uses::EXACT;
            self.note_conversion(id, Side::Integer, Scalar::I32);
        }
        self.unplaced(id).map_or(Ok(id), |number| self.place_number(id, number.integer_type()))
    }

    /// Gives a written number the type that it has where nothing decides.
    #[inline]
    pub fn concrete(&mut self, id: ExprId) -> Checked<ExprId> {
        self.unplaced(id).map_or(Ok(id), |number| self.place_number(id, number.default_type()))
    }

    /// Settles the type of an open value now, for a use that cannot wait. It stays a `number`.
    pub fn settle(&mut self, id: ExprId) -> Checked<ExprId> {
        if self.is_untyped(id) {
            self.flow_into_new(id, Role::Stored, Traits::empty())?;
        }
        if let Some(unknown) = self.unknown_of(id) {
            self.unknowns.settle(unknown);
            self.tree[id].ty = self.shown(&self.ty(id).clone(), self.tree[id].lane);
        }
        Ok(id)
    }

    /// Gives a number a declared type now, by what it is made from so far.
    pub fn declare_as_is(&mut self, id: ExprId) -> Checked<ExprId> {
        let traits = self.traits(id);
        let Some(unknown) = self.open_number(id) else {
            return self.concrete(id).and_then(|id| self.settle(id));
        };
        let class = *self.unknowns.class(unknown);
        let lane = match class.kind {
            Some(kind) => kind.lane(),
            None if traits.contains(Traits::DOUBLE) => Scalar::F64,
            None if traits.intersects(Traits::FLOATS | Traits::QUOTIENT)
                || !traits.contains(Traits::COUNTED) =>
            {
                Scalar::F32
            }
            None => class.role.sign(traits, class.uses),
        };
        self.rely_on(unknown);
        self.require(id, lane);
        Ok(id)
    }

    /// Makes a number a float, which is an `f64` if it or its uses are.
    pub fn as_float(&mut self, id: ExprId) -> Checked<ExprId> {
        self.flow_into_new(id, Role::Stored, Traits::FRACTION).map(|_| id)
    }

    /// Gives the operands of one operation one lane type: that of a declared peer (Rule 5.2), or
    /// else that of a new unknown. `hint` is what the position expects.
    pub fn combine(
        &mut self,
        operands: &mut [ExprId],
        role: Role,
        own: Traits,
        hint: Option<Scalar>,
    ) -> Checked<Lane> {
        let mut peer = None;
        let mut open: Option<Traits> = None;
        let mut is_stored = false;
        let mut all_numbers = true;
        for &operand in &*operands {
            all_numbers &= self.is_number(operand);
            let lane = self.lane_of(operand);
            peer = if lane == Some(Scalar::F64) { lane } else { peer.or(lane) };
            if let Some(unknown) = self.open_number(operand) {
                *open.get_or_insert_default() |= self.traits(operand);
                is_stored |=
                    self.storing == Some(unknown) && matches!(role, Role::Sum | Role::Product);
            }
        }
        let mut role = role;
        let mut own = own;
        let declared = match (peer, open) {
            (Some(Scalar::Bool), _) | (None, _) if !all_numbers => {
                return operands
                    .iter()
                    .try_for_each(|operand| self.concrete(*operand).map(drop))
                    .map(|()| Lane::Fixed);
            }
            (None, None) => hint.filter(|hint| hint.is_float() && own.contains(Traits::FRACTION)),
            (None, Some(_)) => None,
            (Some(_), Some(_)) if all_numbers && (is_stored || role == Role::Comparison) => None,
            (Some(Scalar::F32), Some(traits)) if traits.contains(Traits::DOUBLE) => {
                Some(Scalar::F64)
            }
            (Some(lane), Some(traits))
                if all_numbers && lane.is_integer() && traits.intersects(Traits::FLOATS) =>
            {
                None
            }
            // These see that a whole value is negative, where a `u32` would not.
            (Some(Scalar::U32), Some(traits))
                if all_numbers
                    && traits.intersects(Traits::SIGNED)
                    && (role.sees_order() || role == Role::Stored) =>
            {
                own = (own - Traits::QUOTIENT) | Traits::NEGATIVE;
                role = Role::Ordered;
                None
            }
            (peer, _) => peer,
        };
        if let Some(lane) = declared {
            return self.give_lane(operands, role, lane);
        }
        let result = self.unknowns.fresh(role, own);
        operands.iter().try_for_each(|operand| self.flow(*operand, result).map(drop))?;
        Ok(Lane::Open(result))
    }

    pub fn give_lane(
        &mut self,
        operands: &mut [ExprId],
        role: Role,
        lane: Scalar,
    ) -> Checked<Lane> {
        for position in 0..operands.len() {
            let operand = operands[position];
            match self.unplaced(operand) {
                Some(number)
                    if lane.is_integer()
                        && self.is_fraction_beside_integer(number, role, position) =>
                {
                    let fault =
                        NumberFault::FractionBesideInteger { integer: lane, value: number.value() };
                    let reported = self.cx.report(self.tree[operand].origin, fault);
                    operands.iter().for_each(|peer| self.offer_as_float(*peer, Scalar::F32));
                    return Err(reported);
                }
                Some(_) => _ = self.place_number(operand, lane)?,
                None if self.open_number(operand).is_some() => self.require(operand, lane),
                None => operands[position] = self.widened(operand, lane),
            }
        }
        Ok(Lane::Fixed)
    }

    fn is_fraction_beside_integer(
        &self,
        number: crate::typed::Number,
        role: Role,
        position: usize,
    ) -> bool {
        let scales = role == Role::Product || role == Role::Quotient && position == 1;
        !role.works_on_bits()
            && (number.float || number.whole().is_none() || scales && number.is_inexact_quotient())
    }

    /// An `f32` that faces an `f64` widens (Rule 4.4).
    pub fn widened(&mut self, id: ExprId, faces: Scalar) -> ExprId {
        let widens = faces == Scalar::F64 && matches!(self.ty(id).lanes(), Some((_, Scalar::F32)));
        if widens { self.convert(id, faces) } else { id }
    }
}
