//! Removes the parameters and values that nothing needs, and moves values into rare paths.

use super::{Block, Exit, Function, Op, Value, number};

pub(super) fn tidy(function: &mut Function) {
    remove_unreached(function);
    let mut sources = vec![Vec::new(); function.insts.len()];
    for block in &function.order {
        for edge in function.blocks[*block].edges() {
            let params = &function.blocks[edge.to].params;
            params.iter().zip(&edge.args).for_each(|(to, from)| sources[number(*to)].push(*from));
        }
    }
    bypass_steady_params(function, &mut sources);
    remove_unused(function, &sources);
    sink_into_cold_blocks(function);
}

/// Only a loop that is not sealed can turn out to have no way in.
fn remove_unreached(function: &mut Function) {
    let mut reached = vec![false; function.blocks.len()];
    let mut pending = vec![function.order[0]];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut reached[number(block)], true) {
            pending.extend(function.blocks[block].edges().iter().map(|edge| edge.to));
        }
    }
    function.order.retain(|block| reached[number(*block)]);
}

/// Replaces each parameter that only ever gets one value.
fn bypass_steady_params(function: &mut Function, sources: &mut [Vec<Value>]) {
    let mut stand_ins = Vec::from_iter(function.insts.iter().map(|(value, _)| value));
    let resolve = |stand_ins: &[Value], mut value: Value| {
        while stand_ins[number(value)] != value {
            value = stand_ins[number(value)];
        }
        value
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for param in function.order.iter().flat_map(|block| &function.blocks[*block].params) {
            let given = sources[number(*param)].iter().map(|from| resolve(&stand_ins, *from));
            let mut others = given.filter(|from| from != param);
            if let Some(only) = others.next().filter(|first| others.all(|other| other == *first)) {
                changed |= std::mem::replace(&mut stand_ins[number(*param)], only) == *param;
            }
        }
    }
    let replace = |value: &mut Value| *value = resolve(&stand_ins, *value);
    sources.iter_mut().flatten().for_each(replace);
    function.insts.values_mut().flat_map(|inst| &mut inst.args).for_each(replace);
    for block in function.blocks.values_mut() {
        block.edges_mut().iter_mut().flat_map(|edge| &mut edge.args).for_each(replace);
        if let Some(Exit::Branch(value, _) | Exit::Return(value)) = &mut block.exit {
            replace(value);
        }
    }
}

fn remove_unused(function: &mut Function, sources: &[Vec<Value>]) {
    let Function { insts, blocks, order, .. } = function;
    let mut pending = blocks[order[0]].params.clone();
    for block in order.iter().map(|block| &blocks[*block]) {
        pending.extend(block.insts.iter().filter(|inst| insts[**inst].op.has_effect()));
        pending.extend(block.exit_operand());
    }
    let mut used = vec![false; insts.len()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut used[number(value)], true) {
            pending.extend(insts[value].args.iter().chain(&sources[number(value)]));
        }
    }
    for block in order.iter() {
        for edge in 0..blocks[*block].edges().len() {
            let edge_data = &blocks[*block].edges()[edge];
            let pairs = blocks[edge_data.to].params.iter().zip(&edge_data.args);
            let kept = pairs.filter(|(param, _)| used[number(**param)]).map(|(_, arg)| *arg);
            blocks[*block].edges_mut()[edge].args = kept.collect();
        }
    }
    for block in blocks.values_mut() {
        block.params.retain(|param| used[number(*param)]);
        block.insts.retain(|inst| used[number(*inst)]);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Users {
    None,
    In(Block),
    Scattered,
}

fn sink_into_cold_blocks(function: &mut Function) {
    let Function { insts, blocks, order, .. } = function;
    let mut users = vec![Users::None; insts.len()];
    let note = |users: &mut [Users], value: Value, block: Block| {
        let users = &mut users[number(value)];
        let is_alone = [Users::None, Users::In(block)].contains(users);
        *users = if is_alone { Users::In(block) } else { Users::Scattered };
    };
    let mut arrivals = vec![Vec::new(); blocks.len()];
    for &block in order.iter().rev() {
        blocks[block].exit_uses().for_each(|value| note(&mut users, value, block));
        let mut staying = Vec::new();
        for inst in std::mem::take(&mut blocks[block].insts).into_iter().rev() {
            // A comparison that is only branched on is best made right there, too.
            let op = insts[inst].op;
            let home = match users[number(inst)] {
                Users::In(user) if op.is_pure() && blocks[user].is_cold => user,
                Users::In(user)
                    if matches!(op, Op::Compare(_))
                        && blocks[user].loop_depth == blocks[block].loop_depth
                        && blocks[user].exit_operand() == Some(inst) =>
                {
                    user
                }
                _ => block,
            };
            if home == block {
                staying.push(inst)
            } else {
                arrivals[number(home)].push(inst)
            }
            insts[inst].args.iter().for_each(|arg| note(&mut users, *arg, home));
        }
        staying.reverse();
        blocks[block].insts = staying;
    }
    for block in order.iter() {
        blocks[*block].insts.splice(..0, arrivals[number(*block)].drain(..).rev());
    }
}
