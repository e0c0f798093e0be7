//! Numbers the locations that the author left out, and checks that the stages agree (Rule 6.6).

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::{Function, Io, Module, Name, Role, Stage, StageValue, StructId, Type};

use crate::check::UNASSIGNED_LOCATION;
use crate::faults::{EntryFault, Found};

fn location(value: &StageValue) -> Option<u32> {
    if let Io::Location { location, .. } = value.io { Some(location) } else { None }
}

/// The interpolation of a varying, with its defaults filled in.
fn interpolation(value: &StageValue) -> [&str; 2] {
    let Io::Location { interpolate, .. } = &value.io else { return [""; 2] };
    let kind = interpolate.first().map_or("perspective", Name::as_str);
    [kind, interpolate.get(1).map_or(if kind == "flat" { "first" } else { "center" }, Name::as_str)]
}

#[derive(Default)]
struct Numbering {
    /// What each field of a struct was given, since its attributes are emitted once.
    fields: FxHashMap<(StructId, u32), Io>,
    /// The locations of the vertex results, by name.
    varyings: FxHashMap<Name, FxHashSet<u32>>,
    findings: Vec<Found>,
}

impl Numbering {
    fn refuse(&mut self, value: &StageValue, fault: EntryFault) {
        self.findings.push(Found::new(value.origin, fault));
    }

    fn number(
        &mut self,
        values: &mut [StageValue],
        holder: impl Fn(&StageValue) -> Type,
        by_name: bool,
    ) {
        let field = |value: &StageValue| {
            if let Type::Struct(def) = holder(value) { Some((def.id, value.field?)) } else { None }
        };
        for value in values.iter_mut().filter(|value| location(value) == Some(UNASSIGNED_LOCATION))
        {
            if let Some(io) = field(value).and_then(|field| self.fields.get(&field)) {
                value.io = io.clone();
            }
        }
        let mut taken: FxHashSet<_> = values.iter().filter_map(location).collect();
        let mut free = 0..;
        let mut seen = FxHashMap::default();
        for value in values.iter_mut() {
            let produced = self
                .varyings
                .get(&value.name)
                .filter(|found| found.len() == 1)
                .and_then(|found| found.iter().next().copied());
            if let Io::Location { location: number @ UNASSIGNED_LOCATION, .. } = &mut value.io {
                match if by_name { produced } else { free.find(|number| taken.insert(*number)) } {
                    Some(found) => *number = found,
                    None => {
                        self.refuse(value, EntryFault::NoSuchVarying { name: value.name.clone() });
                        continue;
                    }
                }
            }
            let key = match &value.io {
                Io::Builtin { value, .. } => (None, Some(*value as u32)),
                Io::Location { location, blend_src, .. } => (Some(*location), *blend_src),
            };
            if let Some(other) = seen.insert(key, value.name.clone()) {
                self.refuse(value, EntryFault::SamePlace { name: value.name.clone(), other });
            }
            match field(value)
                .map(|field| self.fields.entry(field).or_insert_with(|| value.io.clone()))
            {
                Some(Io::Builtin { .. }) | None => {}
                Some(io) if *io == value.io => {}
                Some(_) => {
                    self.refuse(value, EntryFault::PassedDifferently { name: value.name.clone() })
                }
            }
        }
        let halves =
            seen.keys().filter(|(location, half)| location.is_some() && half.is_some()).count();
        let paired = halves == 2
            && seen
                .keys()
                .filter(|(location, _)| location.is_some())
                .all(|(location, half)| *location == Some(0) && half.is_some());
        if halves > 0 && !paired {
            self.refuse(&values[0], EntryFault::UnpairedBlendSource);
        }
    }

    fn entry(&mut self, function: &mut Function) {
        let signature = function.signature.clone();
        let Role::Entry(entry) = &mut function.role else { return };
        self.number(&mut entry.outputs, |_| signature.result.clone(), false);
        self.number(
            &mut entry.inputs,
            |value| signature.params[value.param as usize].ty.clone(),
            entry.stage == Stage::Fragment,
        );
        for output in entry.outputs.iter().filter(|_| entry.stage == Stage::Vertex) {
            self.varyings.entry(output.name.clone()).or_default().extend(location(output));
        }
    }
}

pub fn assign(module: &mut Module, findings: &mut Vec<Found>) {
    let mut entries: Vec<_> =
        module.entries().map(|(function, entry)| (entry.stage, function.id())).collect();
    entries.sort_by_key(|(stage, _)| *stage != Stage::Vertex);
    let mut numbering = Numbering::default();
    for (_, id) in &entries {
        let mut numbered = Function::clone(module.function(*id));
        numbering.entry(&mut numbered);
        // An entry that is left as it was keeps its identity, and with that its cached text.
        if numbered.role != module.function(*id).role {
            module.functions.insert(*id, Arc::new(numbered));
        }
    }
    let only = |stage| {
        let mut matching = module.entries().filter(move |(_, entry)| entry.stage == stage);
        matching.next().filter(|_| matching.next().is_none())
    };
    if let (Some((_, vertex)), Some((function, fragment)), true) =
        (only(Stage::Vertex), only(Stage::Fragment), numbering.findings.is_empty())
    {
        let agrees = |input: &StageValue, output: &StageValue| {
            location(output) == location(input)
                && output.ty == input.ty
                && interpolation(output) == interpolation(input)
        };
        if let Some(input) = fragment.inputs.iter().find(|input| {
            location(input).is_some() && !vertex.outputs.iter().any(|output| agrees(input, output))
        }) {
            findings.push(Found::new(
                function.origin,
                EntryFault::StagesDisagree {
                    name: input.name.clone(),
                    taken: input.ty.clone(),
                    given: vertex
                        .outputs
                        .iter()
                        .find(|output| location(output) == location(input))
                        .map(|output| output.ty.clone()),
                },
            ));
        }
    }
    findings.append(&mut numbering.findings);
}
