//! What a host chooses about generated code, and what it can learn of it.

use typeshade_runtime::{OutOfRange, Pace};

use crate::target::InstructionSet;

/// How many invocations run side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is named after its number")]
pub enum Lanes {
    One = 1,
    Four = 4,
    Eight = 8,
    Twelve = 12,
    Sixteen = 16,
    ThirtyTwo = 32,
    FortyEight = 48,
    SixtyFour = 64,
}

/// Choices that change the generated code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JitOptions {
    /// Whether checks and guards are dropped where they are proved needless (Rule 11.20).
    pub core_type_inference: bool,
    /// What an index out of range does (Rule 11.21).
    pub out_of_range: OutOfRange,
    /// The width of a batch, if it is not to be found by timing each job.
    pub lanes: Option<Lanes>,
    /// With `lanes`, whether the other choices are those that timing would only try later.
    pub second_choices: bool,
    /// The widest instructions that may be used, if the processor has them.
    pub instructions: InstructionSet,
    /// How the iterations of a loop run.
    pub pace: Pace,
}

impl Default for JitOptions {
    fn default() -> Self {
        Self {
            core_type_inference: true,
            out_of_range: OutOfRange::Trap,
            lanes: None,
            second_choices: false,
            instructions: InstructionSet::widest(),
            pace: Pace::SideBySide,
        }
    }
}

/// What the code of a job came out as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statistics {
    /// The invocations that run side by side, before any tuning.
    pub lanes: usize,
    /// The range checks that are left.
    pub checks: usize,
    /// The integer divisions that guard their divisor.
    pub guards: usize,
    /// The size of the machine code.
    pub code_bytes: usize,
    /// The machine functions that it is cut into.
    pub units: usize,
    /// Those of them that were kept from a [`History`](crate::History).
    pub kept_units: usize,
}
