//! What every call from JavaScript starts with.

use wasm_bindgen::prelude::*;

/// Enough that few programs make the compiler allocate more.
const STACK_BYTES: usize = 8 << 20;

#[wasm_bindgen]
extern "C" {
    /// An error that is given back in good order, after which the instance can be used again.
    #[wasm_bindgen(js_name = Error)]
    pub type Refusal;
    #[wasm_bindgen(constructor, js_class = "Error")]
    fn new(message: &str) -> Refusal;
    #[wasm_bindgen(method, setter, js_class = "Error")]
    fn set_name(this: &Refusal, name: &str);
}

impl Refusal {
    /// `instance.ts` knows it by its name.
    pub fn of(reason: impl ToString) -> Refusal {
        let refusal = Refusal::new(&reason.to_string());
        refusal.set_name("TypeShadeError");
        refusal
    }
}

#[wasm_bindgen(start)]
fn throw_panics() {
    std::panic::set_hook(Box::new(|panic| {
        wasm_bindgen::throw_str(&format!("a bug in the TypeShade compiler: it {panic}"))
    }));
}

/// Runs `work` on a stack whose end is known. On the module's own, each recursive step of the
/// compiler would allocate another.
pub fn with_stack<R>(work: impl FnOnce() -> R) -> R {
    stacker::grow(STACK_BYTES, work)
}

pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("plain data has a JSON form")
}
