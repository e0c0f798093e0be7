//! Refuses a call that could reach one variable in two ways, and writes it (Rule 8.8).

use typeshade_ir::{ExprId, ExprKind, Function, Passing, Root};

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
                    && !are_different_fields(function, args[other], place)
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

/// Whether two places in one variable part at a field, so that no index can make them meet.
fn are_different_fields(function: &Function, one: ExprId, other: ExprId) -> bool {
    let steps = |place| {
        let outwards: Vec<_> =
            std::iter::successors(Some(place), |part| function.base(*part)).collect();
        outwards.into_iter().rev().map(|part| &function[part])
    };
    steps(one).zip(steps(other)).any(|(one, other)| match (&one.kind, &other.kind) {
        (ExprKind::Field(_, one), ExprKind::Field(_, other)) => one != other,
        _ => false,
    })
}
