//! The instruction sets that code is generated for.

use std::sync::OnceLock;

use typeshade_runtime::RunError;

/// A family of machine instructions. No result, event or trap depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InstructionSet {
    /// 128-bit vectors on any processor, through Cranelift or as WebAssembly SIMD.
    Portable,
    /// 256-bit vectors on x86-64.
    Avx2,
    /// 512-bit vectors and mask registers on x86-64.
    Avx512,
}

impl InstructionSet {
    /// Those that this processor has, narrowest first.
    pub fn available() -> impl Iterator<Item = InstructionSet> {
        [Self::Portable, Self::Avx2, Self::Avx512].into_iter().filter(|set| set.is_available())
    }

    /// The widest that this processor has, and that `TYPESHADE_INSTRUCTIONS` allows.
    pub fn widest() -> InstructionSet {
        static WIDEST: OnceLock<InstructionSet> = OnceLock::new();
        *WIDEST.get_or_init(|| {
            Self::at_most(match std::env::var("TYPESHADE_INSTRUCTIONS").as_deref() {
                Ok("portable") => Self::Portable,
                Ok("avx2") => Self::Avx2,
                _ => Self::Avx512,
            })
        })
    }

    pub(crate) fn at_most(limit: InstructionSet) -> InstructionSet {
        Self::available().filter(|set| *set <= limit).last().unwrap_or(Self::Portable)
    }

    /// The x86-64 code follows the System V calling convention.
    fn is_available(self) -> bool {
        #[cfg(all(target_arch = "x86_64", unix))]
        {
            use std::arch::is_x86_feature_detected as has;
            let avx2 = has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt");
            match self {
                Self::Portable => true,
                Self::Avx2 => avx2,
                Self::Avx512 => {
                    avx2 && has!("avx512f")
                        && has!("avx512vl")
                        && has!("avx512dq")
                        && has!("avx512bw")
                }
            }
        }
        #[cfg(not(all(target_arch = "x86_64", unix)))]
        (self == Self::Portable)
    }

    /// The 32-bit lanes of a vector.
    pub(crate) fn lanes(self) -> u32 {
        4 << self as u32
    }

    /// What a batch of so many lanes is made of, if this is the widest that may be used.
    pub(crate) fn for_width(self, width: u32) -> InstructionSet {
        self.min(match width {
            4 | 12 => Self::Portable,
            1 | 8 => Self::Avx2,
            _ => Self::Avx512,
        })
    }

    /// Whether it loads, stores and gathers under a mask.
    pub(crate) fn masks_memory(self) -> bool {
        self != Self::Portable
    }

    /// Whether a fused multiplication and addition is one instruction.
    pub(crate) fn fuses(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        return std::arch::is_x86_feature_detected!("fma");
        #[cfg(target_arch = "wasm32")]
        return crate::engine::fuses();
        #[cfg(not(any(target_arch = "x86_64", target_arch = "wasm32")))]
        true
    }
}

/// One of the machine functions of a job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Symbol {
    /// Calls the host, and leaves every register as it was.
    Trampoline,
    Unit(usize),
}

pub(crate) fn unsupported(why: impl std::fmt::Display) -> RunError {
    RunError::Unsupported(format!("the `cpu` tier cannot generate code: {why}"))
}

/// How registers are allocated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Allocator {
    Backtracking,
    /// It gives worse code, in a time that stays linear.
    SinglePass,
}
