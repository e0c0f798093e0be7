//! The `typeshade` command.

fn main() {}
