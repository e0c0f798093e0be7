//! Hands the events of a call to JavaScript.

use js_sys::Function;
use typeshade_call::{Event, Output};
use wasm_bindgen::JsValue;

use crate::failure::Result;
use crate::{js, writing};

/// Calls `log` with each event, and then with a warning if any was dropped.
pub fn deliver(log: &Function, entry: &str, output: &Output) -> Result<()> {
    let tier = || ("tier", output.tier.name().into());
    for event @ Event { method, args, span, invocation } in &output.events {
        let mut entries = vec![
            ("method", writing::json(&serde_json::to_value(method).unwrap_or_default())),
            ("values", js::list(args.iter().map(|arg| writing::value_with(arg, as_written)))),
            ("text", event.to_string().into()),
            tier(),
        ];
        entries.extend(js::position(&span.file, span.line, span.column));
        entries.extend(invocation.map(|id| ("invocation", js::list(id.map(JsValue::from)))));
        log.call1(&JsValue::UNDEFINED, &js::object(entries))?;
    }
    if output.dropped > 0 {
        let text =
            JsValue::from(format!("{} console calls of `{entry}` were dropped", output.dropped));
        let values = js::list([text.clone()]);
        let entries = [("method", "warn".into()), ("values", values), ("text", text), tier()];
        log.call1(&JsValue::UNDEFINED, &js::object(entries))?;
    }
    Ok(())
}

/// The number with the fewest digits that rounds to a float, so that a console shows 0.1 as that.
fn as_written(float: f32) -> f64 {
    float.to_string().parse().unwrap_or(float.into())
}
