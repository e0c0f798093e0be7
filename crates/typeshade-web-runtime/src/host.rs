//! What the TypeScript around the module does for it.

use js_sys::Promise;
use typeshade_call::foreign::pause_with;
use typeshade_call::wgpu;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../dist/runtime/host.js")]
extern "C" {
    /// A `ShaderError` with these properties.
    #[wasm_bindgen(js_name = errorOf)]
    pub fn error_of(details: &JsValue) -> JsValue;

    /// The `ImageData` of an image, a video or a canvas, and otherwise `undefined`.
    #[wasm_bindgen(catch, js_name = pixelsOf)]
    pub fn pixels_of(source: &JsValue) -> Result<JsValue, JsValue>;

    /// A new handle to a resident, and otherwise `undefined`.
    #[wasm_bindgen(catch, js_name = handleOf)]
    pub fn handle_of(value: &JsValue) -> Result<JsValue, JsValue>;

    /// A deep copy.
    pub fn snapshot(value: &JsValue) -> JsValue;

    /// A deep copy with zeros for its numbers.
    #[wasm_bindgen(js_name = zerosLike)]
    pub fn zeros_like(value: &JsValue) -> JsValue;

    #[wasm_bindgen(js_name = notePanic)]
    fn note_panic(message: &str);

    #[wasm_bindgen(js_name = waitFor)]
    fn wait_for(promise: &Promise);

    /// Sets the running task aside until that promise settles. It takes and gives nothing, so that
    /// no glue stands between: an engine cannot suspend a frame of JavaScript.
    fn suspend();
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| note_panic(&panic.to_string())));
    pause_with(pause);
}

fn pause(queue: &wgpu::Queue) {
    if let Some(queue) = queue.as_webgpu() {
        wait_for(queue.on_submitted_work_done().unchecked_ref());
        suspend();
    }
}
