//! Work that may wait for a GPU.
//!
//! An engine suspends only an export that it has called with no glue between. So such work is first
//! staged, then run by an export that takes and gives nothing, and its outcome is fetched after.

use std::cell::Cell;

use wasm_bindgen::prelude::*;

use crate::failure::Result;

type Work = Box<dyn FnOnce() -> Result<JsValue>>;

thread_local! {
    static STAGED: Cell<Option<Work>> = const { Cell::new(None) };
    static OUTCOME: Cell<Option<Result<JsValue>>> = const { Cell::new(None) };
}

/// Something that is yet to be done.
#[wasm_bindgen]
pub struct Task(Work);

impl Task {
    pub fn new(work: impl FnOnce() -> Result<JsValue> + 'static) -> Task {
        Task(Box::new(work))
    }
}

#[wasm_bindgen]
impl Task {
    /// Makes it the one that `perform` does.
    pub fn stage(self) {
        STAGED.set(Some(self.0));
    }
}

/// Does the staged task. Suspended tasks would share one stack, so the last must have ended.
#[wasm_bindgen]
pub fn perform() {
    // The end of the module's own stack is unknown, so on that each recursion would allocate another.
    OUTCOME.set(STAGED.take().map(typeshade_ir::with_stack));
}

/// Gives or throws what the last task came to.
#[wasm_bindgen]
pub fn outcome() -> Result<JsValue> {
    OUTCOME.take().unwrap_or(Ok(JsValue::UNDEFINED))
}
