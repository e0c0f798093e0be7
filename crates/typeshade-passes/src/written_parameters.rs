//! Rule 8.8: a by-value parameter that the body writes is replaced by a mutable copy.

use typeshade_ir::*;

/// The positions of the parameters that need a copy.
pub(crate) fn written(function: &Function) -> impl Iterator<Item = usize> {
    let params = function.params.iter().zip(&function.signature.params).enumerate();
    params
        .filter(|(_, (local, param))| param.passing == Passing::Value && function[**local].mutable)
        .map(|(position, _)| position)
}

pub(crate) fn run(function: &Function) -> Function {
    let mut lowered = function.clone();
    let origin = function.origin;
    let copies = written(function).map(|position| {
        // The body keeps its local, so only the parameter is new.
        let copy = function.params[position];
        let param = lowered.locals.alloc(Local { mutable: false, ..function[copy].clone() });
        lowered.params[position] = param;
        StmtKind::Let(copy, Some(lowered.local(param, origin))).at(origin)
    });
    let copies: Block = copies.collect();
    lowered.body.splice(..0, copies);
    lowered
}
