//! What is past a limit that a browser may have (TS8110).

use typeshade_diagnostics::{Code, Finding};
use typeshade_ir::{Name, Origin, Type};

/// What is counted.
pub(crate) enum Measure {
    Parameters { function: Name },
    ValueBytes { value: Name },
    Levels(Type),
    Fields(Type),
    CaseLabels,
    VariableBytes { storage: Storage, function: Name },
}

/// Where variables live.
#[derive(Clone, Copy)]
pub(crate) enum Storage {
    Function,
    Module,
    Workgroup,
}

pub(crate) struct Excess {
    pub origin: Origin,
    pub measure: Measure,
    pub count: u64,
    pub limit: u64,
}

impl Excess {
    pub fn finding(&self) -> Finding {
        let Excess { origin, measure, count, limit } = self;
        let shrink = "make it smaller, or keep it in a storage buffer";
        let (fault, remedy) = match measure {
            Measure::Parameters { function } => (
                format!("`{function}` takes or captures {count} variables that it cannot copy"),
                "gather them into a struct or an array",
            ),
            Measure::ValueBytes { value } => (format!("`{value}` takes {count} bytes"), shrink),
            Measure::Levels(ty) => (
                format!("`{ty}` has {count} levels of arrays, structs and vectors"),
                "move some inner fields further out",
            ),
            Measure::Fields(ty) => {
                (format!("`{ty}` has {count} fields"), "gather some into arrays or inner structs")
            }
            Measure::CaseLabels => (
                format!("the `switch` has {count} labels with its default"),
                "split it, or look the value up in an array",
            ),
            Measure::VariableBytes { storage, function } => {
                let variables = match storage {
                    Storage::Function => "variables",
                    Storage::Module => "module variables",
                    Storage::Workgroup => "workgroup variables",
                };
                (format!("the {variables} of `{function}` take {count} bytes"), shrink)
            }
        };
        let message = format!("{fault}, and a browser may refuse more than {limit}");
        Finding::warning(Code::BrowserLimit, *origin, message, remedy)
    }
}
