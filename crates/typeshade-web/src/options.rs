//! The compiler's options, as JavaScript spells them.

use serde::Deserialize;
use typeshade::{Console, Level, Options, OutOfRange};
use wasm_bindgen::JsError;

#[derive(Deserialize)]
#[serde(remote = "Console", rename_all = "lowercase")]
enum WrittenConsole {
    Cpu,
    Gpu,
}

#[derive(Deserialize)]
#[serde(remote = "OutOfRange", rename_all = "lowercase")]
enum WrittenOutOfRange {
    Trap,
    Clamp,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Written {
    optimize: bool,
    #[serde(with = "WrittenConsole")]
    console: Console,
    #[serde(with = "WrittenOutOfRange")]
    out_of_range: OutOfRange,
    exact: bool,
}

impl Default for Written {
    fn default() -> Self {
        let Options { level, console, out_of_range, exact, .. } = Options::default();
        Written { optimize: level == Level::O1, console, out_of_range, exact }
    }
}

pub fn parse(json: &str) -> Result<Options, JsError> {
    // Through a value, so that the message has no position in a text that the user never saw.
    let written = serde_json::from_str(json).and_then(serde_json::from_value);
    let Written { optimize, console, out_of_range, exact } =
        written.map_err(|error| JsError::new(&format!("wrong TypeShade options: {error}")))?;
    let level = if optimize { Level::O1 } else { Level::O0 };
    Ok(Options { level, console, out_of_range, exact, ..Options::default() })
}
