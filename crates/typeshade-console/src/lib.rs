//! Console events of TypeShade programs, and the decoder of the GPU console buffer (Rule 11.9).
//!
//! This crate does not depend on the compiler. A host that ships WGSL built with `--console gpu`
//! keeps the serialised [`SiteTable`], binds a buffer at its slot, zeroes the first two words before
//! each dispatch or draw, and hands the words that it reads back to [`decode_console`].
//!
//! ```
//! use typeshade_console::{SiteTable, decode_console};
//!
//! let table: SiteTable = serde_json::from_str(
//!     r#"{ "group": 0, "binding": 1, "sites": [{
//!         "method": "log", "span": { "file": "a.shade.ts", "line": 7, "column": 3 },
//!         "args": [{ "label": "hits" }, { "value": "u32" }], "words": 5 }] }"#,
//! )?;
//! let decoded = decode_console(&table, &[5, 0, /* the record: */ 0, 2, 0, 0, 41])?;
//! assert_eq!(decoded.events[0].to_string(), "a.shade.ts:7 [2, 0, 0] hits 41");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod decode;
mod event;
mod json;
mod print;
mod site;

pub use decode::{DecodeError, Decoded, HEADER_WORDS, decode_console, join_double, split_double};
pub use event::{Event, Method, Position, Value, Wrapper};
pub use site::{RECORD_HEADER_WORDS, Shape, Site, SiteArg, SiteTable};
