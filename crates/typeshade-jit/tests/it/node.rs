//! What the tests need of Node when they are WebAssembly.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn error(text: &str);

    #[wasm_bindgen(thread_local_v2, js_namespace = process, js_name = env)]
    static ENVIRONMENT: JsValue;
}

pub fn variable(name: &str) -> Option<String> {
    ENVIRONMENT.with(|all| js_sys::Reflect::get(all, &name.into())).ok()?.as_string()
}

pub fn show_panics() {
    std::panic::set_hook(Box::new(|panic| error(&panic.to_string())));
}
