//! Shows that no iteration writes an element that another one touches (Rule 8.22).

use typeshade_ir::*;

use super::indices::Indices;
use super::parity::alternates;
use super::polynomial::Linear;
use super::separation::{Separation, alike, separate};
use super::survey::Access;

/// How many rows away a neighbour is looked for.
const NEIGHBOURHOOD: i32 = 8;

/// Why accesses to one array keep apart. The call tests it with its numbers.
#[derive(Default)]
pub(super) struct Apart {
    pub rows: Vec<Separation>,
    /// The indices that a nest must also keep apart cell by cell.
    pub families: Vec<Vec<Linear>>,
    /// Indices whose whole ranges must not meet.
    pub disjoint: Vec<[Linear; 2]>,
}

impl Apart {
    pub fn extend(&mut self, other: Apart) {
        self.rows.extend(other.rows);
        self.families.extend(other.families);
        self.disjoint.extend(other.disjoint);
    }

    fn add_family(&mut self, indices: &Indices<'_>, forms: Vec<Linear>) -> Option<()> {
        self.rows.push(separate(&forms, &[0], &indices.ranges)?);
        self.families.push(forms);
        Some(())
    }
}

fn index_of(function: &Function, element: ExprId) -> Option<ExprId> {
    if let ExprKind::Index(_, index) = function[element].kind { Some(index) } else { None }
}

/// The index of an element, if it is linear in the counters.
pub(super) fn form(
    function: &Function,
    indices: &mut Indices<'_>,
    element: ExprId,
) -> Option<Linear> {
    indices.polynomial(index_of(function, element)?)?.linear()
}

pub(super) fn keep_apart(
    function: &Function,
    indices: &mut Indices<'_>,
    accesses: &[&Access],
) -> Option<Apart> {
    let mut apart = Apart::default();
    let forms: Option<Vec<_>> =
        accesses.iter().map(|access| form(function, indices, access.element?)).collect();
    let Some(forms) = forms else {
        let mut quotients =
            accesses.iter().map(|access| indices.quotient(index_of(function, access.element?)?));
        let first = quotients.next()??;
        let dividend =
            first.0.linear().filter(|_| quotients.all(|other| other.as_ref() == Some(&first)))?;
        return apart
            .add_family(indices, vec![dividend.shifted(first.1 - 1), dividend])
            .map(|()| apart);
    };
    if apart.add_family(indices, forms.clone()).is_some() {
        return Some(apart);
    }
    if let Some(columns) = own_columns(indices, &forms) {
        return Some(Apart { rows: vec![columns], families: vec![forms], ..apart });
    }
    let is_near = |one: &Linear, other: &Linear| {
        one.offset.clone().plus(&other.offset, -1).as_constant().is_some()
    };
    let (writes, reads): (Vec<_>, Vec<_>) =
        accesses.iter().zip(&forms).partition(|(access, _)| access.kind.writes());
    // Writes a constant apart form a group, such as the fields of a record. Groups are planes of the array.
    let mut groups: Vec<Vec<Linear>> = Vec::new();
    for (_, write) in &writes {
        match groups.iter_mut().find(|group| is_near(&group[0], write)) {
            Some(group) => group.push((*write).clone()),
            None => groups.push(vec![(*write).clone()]),
        }
    }
    for (position, group) in groups.iter().enumerate() {
        apart.add_family(indices, group.clone())?;
        groups[..position]
            .iter()
            .flatten()
            .try_for_each(|other| planes(indices, group, other, &mut apart))?;
    }
    for (read, form) in reads {
        for group in &groups {
            let is_other_colour = |apart: &mut Apart, indices: &mut Indices<'_>| {
                writes.iter().try_for_each(|(write, written)| {
                    other_colour(indices, [write, read], [written, form], apart)
                })
            };
            apart
                .add_family(indices, [&group[..], std::slice::from_ref(form)].concat())
                .or_else(|| is_other_colour(&mut apart, indices))
                .or_else(|| planes(indices, group, form, &mut apart))?;
        }
    }
    Some(apart)
}

/// Indices that differ by whole rows of an inner loop, where each iteration has columns of its own.
fn own_columns(indices: &Indices<'_>, forms: &[Linear]) -> Option<Separation> {
    let first = forms.first()?;
    first
        .factors
        .keys()
        .filter(|down| **down != 0 && indices.ranges[**down].stepping.step.abs() == 1)
        .find_map(|down| {
            let in_row = |form: &Linear| {
                let (_, across) =
                    displacement(first, form, *down).filter(|_| form.factors == first.factors)?;
                Some(first.shifted(across))
            };
            let columns = separate(
                &forms.iter().map(in_row).collect::<Option<Vec<_>>>()?,
                &[0],
                &indices.ranges,
            )?;
            (columns.digits.last()?.counter == *down)
                .then_some(Separation { overreaches: true, ..columns })
        })
}

/// The whole steps of a counter, and the constant, that lead from one index to another.
fn displacement(from: &Linear, to: &Linear, counter: usize) -> Option<(i32, i32)> {
    let difference = to.offset.clone().plus(&from.offset, -1);
    let factor = from.factors.get(&counter)?;
    let mut steps = (0..=NEIGHBOURHOOD).flat_map(|steps| [steps, -steps]);
    steps.find_map(|steps| Some((steps, difference.clone().plus(factor, -steps).as_constant()?)))
}

/// An index that moves as a group does, or towards it, at a distance that only the call knows. A neighbour would
/// never pass the call's test, so it is refused here.
fn planes(
    indices: &Indices<'_>,
    group: &[Linear],
    other: &Linear,
    apart: &mut Apart,
) -> Option<()> {
    let is_plane = |form: &Linear| {
        let is_mirror = form.factors.len() == 1
            && other.factors.len() == 1
            && form
                .factors
                .get(&0)
                .is_some_and(|factor| other.factors.get(&0) == Some(&factor.scaled(-1)));
        is_mirror
            || alike(form, other, &[0], &indices.ranges)
                && form.factors.keys().all(|counter| displacement(form, other, *counter).is_none())
    };
    group
        .iter()
        .all(is_plane)
        .then(|| apart.disjoint.extend(group.iter().map(|form| [form.clone(), other.clone()])))
}

/// A read an odd number of cells away from a write, where only cells of one parity are visited.
fn other_colour(
    indices: &mut Indices<'_>,
    [write, read]: [&Access; 2],
    [written, form]: [&Linear; 2],
    apart: &mut Apart,
) -> Option<()> {
    let guard = write
        .guard
        .filter(|guard| read.guard == Some(*guard) && indices.invariant(guard.colour).is_some());
    let staggered =
        || written.factors.keys().find_map(|counter| indices.evens.get(counter)).cloned();
    let integer = staggered().or_else(|| indices.polynomial(guard?.integer))?.linear()?;
    if written.factors != form.factors || !alternates(&integer, written) {
        return None;
    }
    let (along, rows, offset) = match written.factors.keys().copied().collect::<Vec<_>>()[..] {
        [only] => (only, 0, displacement(written, form, only).filter(|(steps, _)| *steps == 0)?.1),
        [outer, inner] => {
            [[outer, inner], [inner, outer]].into_iter().find_map(|[down, along]| {
                written.factors[&along].as_constant()?;
                // The test of the rows holds only between those that the loop visits.
                (indices.ranges[down].stepping.step.abs() == 1).then_some(())?;
                let (rows, offset) = displacement(written, form, down)?;
                let row = separate(
                    &[written.clone(), written.shifted(offset)],
                    &[down],
                    &indices.ranges,
                )?;
                apart.rows.push(Separation { overreaches: true, ..row });
                Some((along, rows, offset))
            })?
        }
        _ => return None,
    };
    let factor = written.factors[&along].as_constant()?;
    (offset.checked_rem(factor)? == 0 && (rows + offset / factor) % 2 != 0).then_some(())
}
