//! The faults that stop a run, and their wording.

use typeshade_diagnostics::Location;

/// Why a run stopped early. It cannot be continued.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{location}: {message}")]
pub struct Trap {
    /// The fault, with the index, length and invocation where they apply.
    pub message: String,
    /// The expression or statement at fault.
    pub location: Location,
    /// The message without its invocation.
    fault: String,
}

impl Trap {
    /// A fault, in the invocation that had it if the job has invocations.
    pub fn new(fault: String, invocation: Option<[u32; 3]>, location: Location) -> Trap {
        let message = match invocation {
            Some(id) => format!("{fault}, in invocation {id:?}"),
            None => fault.clone(),
        };
        Trap { message, location, fault }
    }

    pub(crate) fn without_invocation(self) -> Trap {
        Trap::new(self.fault, None, self.location)
    }

    /// The trap of an index out of range (Rule 11.21).
    pub fn out_of_range(
        index: i64,
        length: u32,
        invocation: Option<[u32; 3]>,
        location: Location,
    ) -> Trap {
        Trap::new(
            match index {
                typeshade_ir::UNDEFINED_INDEX if length == 1 => {
                    "the value is `undefined`".to_owned()
                }
                typeshade_ir::FULL_INDEX => format!(
                    "the list needs more than its capacity of {length}; state a larger one, as in `const list: array<T, N> = []`, or make it at the top of a kernel function"
                ),
                typeshade_ir::UNUSED_INDEX => "the index is past the end of the list".to_owned(),
                _ => format!("index {index} is out of range for length {length}"),
            },
            invocation,
            location,
        )
    }

    /// The trap of a push past a list's fixed capacity (Rule 8.23). `needed` is the length that
    /// the call would have left it with, unless the call would have failed anyway.
    pub fn list_full(name: &str, capacity: u32, needed: Option<u32>, location: Location) -> Trap {
        let needed = needed.map_or("more".to_owned(), |needed| format!("a capacity of {needed}"));
        let fault = format!("`{name}` has a capacity of {capacity}, but this call needs {needed}");
        Trap::new(fault, None, location)
    }

    /// The trap of the first invocation to wait at a barrier that others of its workgroup miss.
    pub fn diverging_barrier(invocation: [u32; 3], location: Location) -> Trap {
        let fault = "not every invocation of the workgroup reaches this barrier".to_owned();
        Trap::new(fault, Some(invocation), location)
    }
}
