//! Refuses a call that could reach one variable in two ways, and writes it (Rule 8.8).

use typeshade_ir::{ExprKind, Function, Passing, Root};

use crate::faults::{CallFault, Found};
use crate::lower::{Notes, ReferenceCall, shares_global};

pub fn check(function: &Function, notes: &Notes, findings: &mut Vec<Found>) {
    findings
        .extend(notes.reference_calls.iter().filter_map(|call| first_alias(function, notes, call)));
}

fn first_alias(function: &Function, notes: &Notes, call: &ReferenceCall) -> Option<Found> {
    let ExprKind::Call(callee, args) = &function[call.call].kind else { return None };
    let is_written = |position: usize| callee.params[position].passing == Passing::Write;
    call.places.iter().enumerate().find_map(|(number, &position)| {
        let place = args[position];
        let root = function.root(place)?;
        let mut earlier = (0..call.implicit).chain(call.places[..number].iter().copied());
        let is_reached_twice =
            earlier.any(|other| {
                function.root(args[other]) == Some(root)
                    && (is_written(other) || is_written(position))
            }) || shares_global(function, callee, place, callee.params[position].passing);
        let name = match root {
            _ if !is_reached_twice => return None,
            Root::Local(local) => notes.author_name(function, local).into(),
            Root::Global(global) => global.source_name.clone(),
        };
        Some(Found::new(
            function[place].origin,
            CallFault::ReachedTwice { callee: callee.source_name.clone(), name },
        ))
    })
}
