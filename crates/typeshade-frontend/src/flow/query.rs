//! Runs every check of one unit's IR.

use super::copies::{self, Sharing, Surroundings};
use super::{aliases, assigned};
use crate::Db;
use crate::check::check_write;
use crate::faults::Found;
use crate::infer::{Context, infer};
use crate::lower::{Code, Unit, lower};
use crate::typed::{Learned, declaration_of};

#[derive(Default, PartialEq, salsa::SalsaValue)]
pub struct Flow<'db> {
    /// What its callers need to follow their own copies.
    sharing: Option<Box<Sharing>>,
    pub learned: Vec<Learned<'db>>,
    pub findings: Vec<Found>,
}

/// Checks a unit that has notes. Only callees with a signature are asked, so there is no cycle.
#[salsa::tracked]
pub fn check_flow<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Flow<'db> {
    let lowered = lower(db, unit);
    let mut flow = Flow::default();
    let (Some(function), Some(notes)) = (&lowered.function, &lowered.notes) else { return flow };
    let mut cx = Context::new(db);
    if let (Code::Typed(instance, _), [_, ..]) = (unit.code(db), &notes.written_by_calls[..]) {
        let tree = &infer(db, instance).tree;
        notes.written_by_calls.iter().for_each(|(place, how)| {
            _ = check_write(&mut cx, tree, *place, *how, &mut flow.learned)
        });
    }
    aliases::check(function, notes, &mut cx.findings);
    if lowered.is_sound && cx.findings.is_empty() {
        cx.findings = assigned::check(function, notes);
        let sharing_of = |id: &_| {
            Some((
                *id,
                typeshade_ir::with_stack(|| check_flow(db, Unit::of(*id)?).sharing.as_deref())?,
            ))
        };
        let around = Surroundings {
            callees: notes.sharing_callees.iter().filter_map(sharing_of).collect(),
            notes,
            global: &|id| Some(Context::new(db).global(declaration_of(id)).ok()?.global.clone()),
        };
        flow.sharing = copies::check(function, around, &mut cx.findings);
    }
    Flow { findings: cx.findings, ..flow }
}
