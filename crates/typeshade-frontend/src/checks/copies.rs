//! x
use std::sync::Arc;
#[derive(PartialEq)]
pub struct Sharing;
pub fn check(_: &typeshade_ir::Function, _: &rustc_hash::FxHashMap<typeshade_ir::FuncId, Arc<Sharing>>, _: &mut Vec<typeshade_diagnostics::Finding>) -> Option<Arc<Sharing>> { None }
