//! The language server of TypeShade: the queries of `typeshade-ide`, in the Language Server Protocol.
//!
//! One thread reads messages and another may run a function. All else happens on the caller's thread,
//! which checks programs whenever no message waits.

mod actions;
mod capabilities;
mod commands;
mod connection;
mod convert;
mod documents;
mod inbox;
mod notifications;
mod project;
mod publisher;
mod requests;
mod runner;
mod server;
mod session;
mod transport;

pub use server::{Ending, serve};
pub use transport::read_frame;
