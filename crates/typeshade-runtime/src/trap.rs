//! The faults that stop a run, and their wording.

use std::fmt;

use serde::Serialize;
use typeshade_diagnostics::Location;

/// Why a run stopped early. It cannot be continued.
///
/// Two traps are equal if their messages and locations are.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Trap {
    /// The fault, with the index, length and invocation where they apply.
    pub message: String,
    /// The expression or statement at fault.
    pub location: Location,
    /// What else is known of it.
    pub scene: Box<Scene>,
}

/// What a trap was about, and how the run came to it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Scene {
    /// The array that was indexed, as that line names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub array: Option<String>,
    /// The iteration, in a kernel loop that runs in parallel as it is written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub iteration: Option<Iteration>,
    /// The calls that led there, the innermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Caller>,
    #[serde(skip)]
    pub(crate) sighting: Sighting,
}

/// What the tier that met a trap knows of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sighting {
    /// The message without its invocation.
    pub fault: String,
    /// The length, if an author's own index was out of range.
    pub length: Option<u32>,
    /// The invocation. An iteration's number is its x.
    pub id: [u32; 3],
    /// Some of the calls in progress, the innermost first.
    pub calls: Vec<Location>,
    pub is_explained: bool,
}

/// One iteration of a loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Iteration {
    /// Its number, from 0.
    pub number: u32,
    /// The line of the loop.
    pub line: u32,
    /// The name and the value of the counter, if the author wrote one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counter: Option<(String, i64)>,
}

/// A call in progress.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Caller {
    /// The function that was called.
    pub function: String,
    /// The call.
    #[serde(flatten)]
    pub location: Location,
}

impl PartialEq for Trap {
    fn eq(&self, other: &Trap) -> bool {
        (&self.message, &self.location) == (&other.message, &other.location)
    }
}

impl Eq for Trap {}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.sentence())?;
        let mut calls = self.scene.calls.iter();
        calls.try_for_each(|Caller { function, location }| {
            write!(f, "\n  in `{function}`, called at {location}")
        })
    }
}

fn in_invocation(fault: &str, id: [u32; 3]) -> String {
    format!("{fault}, in invocation {id:?}")
}

impl Trap {
    /// A fault, in the invocation that had it if the job has invocations.
    pub fn new(fault: String, invocation: Option<[u32; 3]>, location: Location) -> Trap {
        let message = invocation.map_or_else(|| fault.clone(), |id| in_invocation(&fault, id));
        let sighting = Sighting { fault, ..Sighting::default() };
        Trap { message, location, scene: Box::new(Scene { sighting, ..Scene::default() }) }
    }

    /// The message, with the array and the iteration.
    pub fn sentence(&self) -> String {
        let Scene { array, iteration, sighting, .. } = &*self.scene;
        let mut sentence = self.message.clone();
        if let Some(array) = array.as_ref().filter(|_| sentence.starts_with(&sighting.fault)) {
            sentence.insert_str(sighting.fault.len(), &format!(" of `{array}`"));
        }
        if let Some(Iteration { number, line, counter }) = iteration {
            sentence += &format!(", in iteration {number} of the loop on line {line}");
            sentence
                .extend(counter.as_ref().map(|(name, value)| format!(", where {name} = {value}")));
        }
        sentence
    }

    /// Notes the calls in progress that a tier knows of, the innermost first.
    #[must_use]
    pub fn called_from(mut self, calls: Vec<Location>) -> Trap {
        self.scene.sighting.calls = calls;
        self
    }

    /// Notes which invocation had it. An iteration's number is its x.
    #[must_use]
    pub fn met_by(mut self, id: [u32; 3]) -> Trap {
        self.scene.sighting.id = id;
        self
    }

    /// The same trap, with another id for its invocation.
    #[must_use]
    pub fn renumbered(self, renumber: impl FnOnce([u32; 3]) -> [u32; 3]) -> Trap {
        let id = renumber(self.scene.sighting.id);
        Trap { message: in_invocation(&self.scene.sighting.fault, id), ..self }.met_by(id)
    }

    pub(crate) fn without_invocation(self) -> Trap {
        Trap { message: self.scene.sighting.fault.clone(), ..self }
    }

    /// The trap of an index out of range (Rule 11.21).
    pub fn out_of_range(
        index: i64,
        length: u32,
        invocation: Option<[u32; 3]>,
        location: Location,
    ) -> Trap {
        let is_own =
            ![typeshade_ir::UNDEFINED_INDEX, typeshade_ir::FULL_INDEX, typeshade_ir::UNUSED_INDEX]
                .contains(&index);
        let mut trap = Trap::new(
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
        );
        trap.scene.sighting.length = is_own.then_some(length);
        trap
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
