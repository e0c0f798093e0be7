//! The choices of one compilation.

use typeshade_call::Settings;
pub use typeshade_ir::OutOfRange;

/// How much work goes into speed. No level changes a result, an event or a trap (Rule 11.22).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Level {
    /// Only the lowerings.
    O0,
    /// Also core type inference, which removes checks that cannot fail.
    #[default]
    O1,
}

/// Where `console` calls are recorded (Rule 11.9).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Console {
    /// Only on the CPU; the WGSL has no trace of them.
    #[default]
    Cpu,
    /// Also in the WGSL, which gains a storage buffer for them (Rule 6.11).
    Gpu,
}

/// The choices of one compilation. Start from [`Options::default`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    /// The optimisation level.
    pub level: Level,
    /// Where `console` calls are recorded.
    pub console: Console,
    /// Whether [`Level::O1`] runs core type inference (Rule 11.20).
    pub core_type_inference: bool,
    /// What an index out of range does when the program is run (Rule 11.21).
    pub out_of_range: OutOfRange,
    /// Whether operations on `f32` give the CPU's bits on any GPU, in runs and in the text (Rule 11.24).
    pub exact: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            level: Level::O1,
            console: Console::Cpu,
            core_type_inference: true,
            out_of_range: OutOfRange::Trap,
            exact: false,
        }
    }
}

impl Options {
    pub(crate) fn lowering(&self) -> typeshade_passes::LowerOptions {
        typeshade_passes::LowerOptions {
            record_console: self.console == Console::Gpu,
            exact: self.exact.then(Default::default),
        }
    }

    /// Whether core type inference runs, by the level and its own switch.
    pub fn infers_core_types(&self) -> bool {
        self.level == Level::O1 && self.core_type_inference
    }

    pub(crate) fn settings(&self) -> Settings {
        Settings {
            core_type_inference: self.infers_core_types(),
            out_of_range: self.out_of_range,
            exact: self.exact,
        }
    }
}
