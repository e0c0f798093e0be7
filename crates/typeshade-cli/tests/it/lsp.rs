//! `typeshade lsp`, over its standard streams.

mod client;
mod diagnostics;
mod features;
mod neovim;
mod protocol;
