//! The types and operations of the vector builder.

/// The type of a machine value. A vector is made of *quads* of four words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ty {
    /// 0 or 1.
    Bool,
    I32,
    /// Also the bits of a batch's mask.
    I64,
    F32,
    F64,
    /// One quad, on its way to or from memory.
    Quad,
    Words,
    Floats,
    /// It has half as many lanes as the others.
    Doubles,
    /// A truth for each lane of [`Ty::Words`].
    Mask,
    /// A truth for each lane of [`Ty::Doubles`].
    HalfMask,
}

impl Ty {
    /// An address, or a `usize`.
    pub const ADDRESS: Ty = if cfg!(target_pointer_width = "32") { Ty::I32 } else { Ty::I64 };

    pub fn is_integer_scalar(self) -> bool {
        matches!(self, Ty::Bool | Ty::I32 | Ty::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::F32 | Ty::F64 | Ty::Floats | Ty::Doubles)
    }

    pub fn is_mask(self) -> bool {
        matches!(self, Ty::Mask | Ty::HalfMask)
    }

    pub fn is_vector(self) -> bool {
        !self.is_integer_scalar() && !matches!(self, Ty::F32 | Ty::F64)
    }

    /// A lane with all its bits set.
    pub fn ones(self) -> u64 {
        match self {
            Ty::Bool => 1,
            Ty::I64 | Ty::F64 | Ty::Doubles | Ty::HalfMask => u64::MAX,
            _ => u32::MAX.into(),
        }
    }

    /// The type of a comparison of such values.
    pub fn truth(self) -> Ty {
        match self {
            Ty::Doubles => Ty::HalfMask,
            _ if self.is_vector() => Ty::Mask,
            _ => Ty::Bool,
        }
    }
}

/// How integers are read. Floats ignore it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Order {
    Equal,
    /// The only one that a NaN passes.
    NotEqual,
    Less(Sign),
    LessEqual(Sign),
}

/// In the order of x86's rounding controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rounding {
    Nearest,
    Down,
    Up,
    TowardZero,
}

/// What a load or store moves. Its operands are the address, a store's value, then those named here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Whole,
    /// One or two bytes for each lane, side by side.
    Narrow(u8),
    /// A word or a pair of a quad. A load into any but the first takes the quad so far.
    Part {
        words: u8,
        index: u8,
    },
    /// The lanes of a mask. A load gives zero in the others.
    Masked,
    /// A load of the words at some offsets, in the lanes of a mask.
    Gathered,
    /// A store of an aligned quad that need not go through the caches.
    Streamed,
}

/// How far a load may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stability {
    /// Anywhere: its memory is always there, and always the same.
    Fixed,
    /// Down, as nothing writes its memory.
    ReadOnly,
    /// Not past a store.
    Mutable,
}

/// Each takes an address and a word, and gives the old word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Atomic {
    Add,
    Swap,
    /// The expected word comes before the new one.
    CompareSwap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    /// It takes the context and the frame, and gives a status.
    Unit(usize),
    /// [`crate::host::serve`], by way of a function that leaves every register as it was.
    Host,
    /// A [`crate::routines::InPlace`] at this address.
    Routine(usize),
}

/// An operation. It works lane by lane on operands of its own type, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Param,
    /// The bits of every lane.
    Constant(u64),
    /// One of [`super::Function::patterns`].
    Pattern(usize),
    /// The address of one of [`super::Function::stack`].
    Stack(usize),
    /// A [`Ty::HalfMask`] is added as 64-bit integers.
    Add,
    Subtract,
    Multiply,
    /// On floats, or on unsigned scalars with a divisor that is not zero.
    Divide,
    /// `a * b + c`, rounded once, if the instruction set fuses them.
    MultiplyAdd,
    /// The high word of an unsigned product.
    MultiplyHigh,
    And,
    Or,
    Xor,
    /// On truths.
    Not,
    /// By a count below the lane's bits.
    ShiftLeft,
    ShiftRight(Sign),
    /// `a < b ? a : b`.
    Least(Sign),
    /// `a > b ? a : b`.
    Greatest(Sign),
    Sqrt,
    Round(Rounding),
    /// Of an `I64` that is not zero.
    TrailingZeros,
    Compare(Order),
    /// A truth, then the two choices.
    Select,
    /// The same bits. Between a quad and a vector, that is the first quad, and the rest is junk.
    Cast,
    /// From `I32` to `I64` with zeros, or back.
    Resize,
    /// Between scalar floats, or between signed integers and floats. A float is cut toward zero,
    /// and to the least integer. One that is too great or NaN gives junk.
    Convert,
    /// Fills a vector with a scalar.
    Splat,
    /// The `I64` whose low bits are a mask's lanes.
    MaskBits,
    /// The reverse, from the bits that start here.
    BitsMask(u8),
    /// Half the lanes of floats or signed words as doubles, or of a mask as a half mask.
    Widen(u8),
    /// Two vectors of doubles as floats, or two half masks as a mask.
    Narrow,
    /// The words of one half of two vectors, by turns.
    Interleave(u8),
    /// The even or odd words of two vectors.
    Deinterleave(u8),
    /// In each quad, the words of one half of two vectors, by turns.
    Unpack(u8),
    /// In each quad, two words of one vector, then two of another.
    Shuffle([u8; 4]),
    QuadOf(u8),
    /// A vector with one of its later quads replaced.
    WithQuad(u8),
    /// With a displacement in bytes.
    Load(Form, i32, Stability),
    Store(Form, i32),
    /// A hint that an address will be needed. Any address will do.
    Prefetch(i32),
    Atomic(Atomic),
    Call(Callee),
    /// Unless a `Bool` holds, the function returns 1 at once.
    Require,
}

impl Op {
    /// Whether it belongs to no block, and is made wherever it is used.
    pub fn floats(self) -> bool {
        matches!(self, Op::Constant(_) | Op::Pattern(_) | Op::Stack(_))
    }

    pub fn writes(self) -> bool {
        matches!(self, Op::Store(..) | Op::Atomic(_) | Op::Call(_))
    }

    /// Whether it is needed even if its value is not.
    pub fn has_effect(self) -> bool {
        self.writes() || matches!(self, Op::Require | Op::Prefetch(_))
    }

    /// Whether it may run anywhere that its operands are there.
    pub fn is_pure(self) -> bool {
        match self {
            Op::Load(_, _, stability) => stability == Stability::Fixed,
            _ => !self.has_effect() && self != Op::Param,
        }
    }

    pub fn commutes(self) -> bool {
        matches!(
            self,
            Op::Add
                | Op::Multiply
                | Op::MultiplyHigh
                | Op::And
                | Op::Or
                | Op::Xor
                | Op::Compare(Order::Equal | Order::NotEqual)
        )
    }
}
