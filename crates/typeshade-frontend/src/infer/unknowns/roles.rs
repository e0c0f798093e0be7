//! What each kind of operation passes on, and which type it takes.

use typeshade_ir::Scalar;

use crate::typed::{Traits, Uses};

/// How an unknown comes from those that are linked to it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It is one of them: a variable, the elements of an array, a result or a `?:`.
    Stored,
    /// A `number` parameter that arrives as a float.
    Parameter,
    Sum,
    Product,
    /// `min`, `max`, `abs` and the like, which see the sign.
    Ordered,
    Comparison,
    Remainder,
    /// `%` by a large constant, as in a hash.
    Modulus,
    Quotient,
    /// `Math.floor` and the like, which are whole where that is wanted.
    Rounded,
    Bits,
    /// `>>>` or `| 0`, whose sign nothing sways.
    Reinterpreted,
    /// A call of a function that leaves the type of its result to the caller.
    Call,
}

/// What a role makes of the choice between an integer and a float.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Float,
    /// An integer, even if it is computed from floats.
    Integer,
    /// An integer, unless it is computed from a float.
    LikeOperands,
    /// That if it is a whole value, and else a float.
    ByWholeness,
}

impl Role {
    pub fn works_on_bits(self) -> bool {
        matches!(self, Role::Bits | Role::Reinterpreted)
    }

    /// Whether a `u32` that becomes an `i32` here must keep its order instead of its bits.
    pub fn sees_order(self) -> bool {
        matches!(self, Role::Ordered | Role::Comparison | Role::Remainder | Role::Quotient)
    }

    /// The traits that it gains from an operand's.
    pub(super) fn admits(self, operand: Traits) -> Traits {
        let mut computed = operand - Traits::BITS;
        computed.set(Traits::FROM_BITS, operand.intersects(Traits::BITS | Traits::FROM_BITS));
        match self {
            Role::Stored | Role::Parameter => operand,
            Role::Reinterpreted => Traits::empty(),
            Role::Bits if operand.contains(Traits::DECLARED) => {
                operand & (Traits::MIXED | Traits::POSITION | Traits::DECLARED | Traits::TOP_BIT)
            }
            Role::Bits => operand & (Traits::MIXED | Traits::POSITION),
            Role::Modulus => computed - Traits::LOOSE - Traits::QUOTIENT - Traits::GROWS,
            Role::Rounded if operand.intersects(Traits::FLOATS) => {
                (computed - Traits::FLOATS - Traits::QUOTIENT) | Traits::NEGATIVE
            }
            Role::Rounded => computed - Traits::QUOTIENT,
            Role::Call => computed & (Traits::FLOATS | Traits::DOUBLE),
            _ => computed,
        }
    }

    /// The traits that its result shows, given all that it has.
    pub(super) fn gives(self, own: Traits) -> Traits {
        let mut given = own;
        if self.sees_order() && own.contains(Traits::DIFFERENCE) {
            given |= Traits::NEGATIVE;
        }
        if matches!(self, Role::Remainder | Role::Modulus) && !own.contains(Traits::DECLARED) {
            given -= Traits::TOP_BIT | Traits::LARGE | Traits::MIXED;
        }
        given
    }

    /// What it uses its operands as.
    pub(super) fn asks(self, traits: Traits, uses: Uses) -> Uses {
        let mut width = uses & Uses::F64;
        width.set(Uses::F64, !width.is_empty() || traits.contains(Traits::DOUBLE));
        let when = |holds: bool, then: Uses| if holds { then } else { Uses::empty() };
        let whole = when(uses.intersects(Uses::ANY_INTEGER), Uses::WHOLE);
        match self {
            _ if traits.intersects(Traits::FRACTION | Traits::UNBOUNDED) => Uses::FLOAT | width,
            Role::Stored | Role::Parameter | Role::Sum | Role::Product => uses | width,
            Role::Ordered => (uses - Uses::U32) | width,
            Role::Remainder => (uses - Uses::U32 - Uses::BITS) | Uses::WHOLE | Uses::EXACT | width,
            Role::Comparison => {
                let is_unsigned =
                    traits.contains(Traits::UNSIGNED) && self.sign(traits, uses) == Scalar::U32;
                Uses::EXACT | (uses & Uses::WHOLE) | width | when(is_unsigned, Uses::U32)
            }
            Role::Quotient => {
                let is_fraction = uses.intersects(Uses::FLOAT | Uses::DIVIDED);
                when(uses.contains(Uses::INTEGER), Uses::INTEGER | Uses::EXACT)
                    | when(is_fraction, Uses::DIVIDED)
                    | width
            }
            Role::Rounded => Uses::DIVIDED | Uses::EXACT | whole | width,
            Role::Bits => Uses::BITS | Uses::HASH | Uses::EXACT | (uses & Uses::U32),
            Role::Modulus | Role::Reinterpreted => Uses::BITS | Uses::HASH | Uses::EXACT,
            Role::Call => whole | width,
        }
    }

    /// `is_source` says that a float enters here, and not along a link.
    pub(super) fn verdict(self, traits: Traits, uses: Uses, is_source: bool) -> Verdict {
        // A `number` on its way into a typed array keeps its fraction until the store.
        let may_truncate = !traits.contains(Traits::LOOSE)
            || uses.contains(Uses::HASH)
            || traits.contains(Traits::MIXED);
        let is_hashed =
            uses.contains(Uses::BITS) && !traits.contains(Traits::QUOTIENT) && may_truncate;
        let has_top_bit = traits.intersects(Traits::TOP_BIT | Traits::LARGE);
        match self {
            _ if traits.intersects(Traits::FRACTION | Traits::UNBOUNDED) => Verdict::Float,
            Role::Bits | Role::Reinterpreted | Role::Modulus => Verdict::Integer,
            Role::Rounded if uses.intersects(Uses::INTEGER | Uses::BITS) => Verdict::Integer,
            // An `f32` would lose the low bits of a hash.
            Role::Stored | Role::Parameter | Role::Call
                if is_hashed && traits.intersects(Traits::BITS | Traits::MIXED | Traits::LARGE) =>
            {
                Verdict::Integer
            }
            Role::Sum | Role::Product
                if is_hashed && traits.intersects(Traits::FROM_BITS | Traits::MIXED) =>
            {
                Verdict::Integer
            }
            Role::Parameter if uses.contains(Uses::INTEGER) && !uses.contains(Uses::FLOAT) => {
                Verdict::Integer
            }
            Role::Parameter => Verdict::Float,
            Role::Quotient if !uses.contains(Uses::INTEGER) => Verdict::Float,
            _ if is_source => Verdict::Float,
            Role::Comparison | Role::Remainder => Verdict::LikeOperands,
            _ if uses.intersects(Uses::ANY_INTEGER) || traits.contains(Traits::DECLARED) => {
                Verdict::LikeOperands
            }
            // Where only a float is wanted, these are better rounded than wrapped.
            Role::Product | Role::Call
                if !uses.contains(Uses::EXACT) && !traits.contains(Traits::BITS) =>
            {
                Verdict::Float
            }
            Role::Sum if has_top_bit && traits.contains(Traits::DIFFERENCE) => Verdict::Float,
            _ => Verdict::ByWholeness,
        }
    }

    /// Its type, if it is an integer.
    pub fn sign(self, traits: Traits, uses: Uses) -> Scalar {
        let is_unsigned = match self {
            Role::Reinterpreted => traits.contains(Traits::UNSIGNED),
            Role::Modulus if traits.contains(Traits::LARGE) => true,
            _ if traits.contains(Traits::MIXED | Traits::POSITION) => true,
            _ if traits.contains(Traits::NEGATIVE) => false,
            _ if traits.contains(Traits::DIFFERENCE) && self.sees_order() => false,
            _ if traits.contains(Traits::DECLARED | Traits::TOP_BIT) => true,
            _ if traits.contains(Traits::DIFFERENCE) => {
                uses.contains(Uses::U32) && traits.intersects(Traits::BITS | Traits::FROM_BITS)
            }
            // A `number` that arrived as a float may be negative.
            _ if traits.contains(Traits::LOOSE)
                && !traits.intersects(Traits::TOP_BIT | Traits::LARGE) =>
            {
                false
            }
            _ if traits.contains(Traits::TOP_BIT) || uses.contains(Uses::U32) => true,
            _ => {
                traits.intersects(Traits::LARGE | Traits::UNSIGNED)
                    && !traits.contains(Traits::SIGNED_BITS)
            }
        };
        if is_unsigned { Scalar::U32 } else { Scalar::I32 }
    }
}
