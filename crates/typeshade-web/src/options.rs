//! The compiler's options, as JavaScript spells them.

use serde::Deserialize;
use typeshade::{Level, Options};
use typeshade_commands::{ConsoleChoice, RangeChoice};

use crate::entering::Refusal;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Written {
    optimize: Option<bool>,
    console: Option<ConsoleChoice>,
    out_of_range: Option<RangeChoice>,
    exact: Option<bool>,
}

pub fn parse(json: &str) -> Result<Options, Refusal> {
    // Through a value, so that the message has no position in a text that the user never saw.
    let written = serde_json::from_str(json).and_then(serde_json::from_value);
    let Written { optimize, console, out_of_range, exact } =
        written.map_err(|error| Refusal::of(format!("wrong TypeShade options: {error}")))?;
    let usual = Options::default();
    Ok(Options {
        level: optimize.map_or(usual.level, |is_on| if is_on { Level::O1 } else { Level::O0 }),
        console: console.map_or(usual.console, Into::into),
        out_of_range: out_of_range.map_or(usual.out_of_range, Into::into),
        exact: exact.unwrap_or(usual.exact),
        ..usual
    })
}
