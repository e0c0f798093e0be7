//! Prints the events in a console buffer, with no compiler linked in.
//!
//! ```sh
//! typeshade build probe.shade.ts --console gpu --target reflect -o probe.json
//! cargo run -p typeshade-console --example decode -- probe.json buffer.bin
//! ```
//!
//! `buffer.bin` is the `_console` buffer as the host read it back. Without arguments, the example
//! decodes a small table and buffer of its own.

use std::error::Error;
use std::fs;

use typeshade_console::{SiteTable, decode_console};

const REFLECTION: &str = r#"{ "console": { "group": 0, "binding": 1, "sites": [{
    "method": "log", "span": { "file": "probe.shade.ts", "line": 7, "column": 3 },
    "args": [{ "label": "hits" }, { "value": "u32" }], "words": 5 }] } }"#;

/// The cursor, the count of dropped calls, and a record each from invocations 1 and 0.
const BUFFER: [u32; 12] = [10, 0, 0, 1, 0, 0, 41, 0, 0, 0, 0, 40];

fn main() -> Result<(), Box<dyn Error>> {
    let (reflection, words) = match &std::env::args().collect::<Vec<_>>()[1..] {
        [] => (REFLECTION.to_owned(), BUFFER.to_vec()),
        [reflection, buffer] => {
            let bytes = fs::read(buffer)?;
            (
                fs::read_to_string(reflection)?,
                bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect(),
            )
        }
        _ => return Err("usage: decode [REFLECTION.json BUFFER.bin]".into()),
    };
    let mut reflection: serde_json::Value = serde_json::from_str(&reflection)?;
    let table: SiteTable = serde_json::from_value(reflection["console"].take())?;
    let decoded = decode_console(&table, &words)?;
    decoded.events.iter().for_each(|event| println!("{event}"));
    if decoded.dropped > 0 {
        println!("{} calls did not fit; bind a larger buffer", decoded.dropped);
    }
    Ok(())
}
