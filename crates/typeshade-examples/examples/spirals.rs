//! Trains a small network by its gradient: `cargo run --release --example spirals`.

use typeshade::runtime::{CallError, Runtime, Tier};
use typeshade_examples::learning::learn_spirals;

fn main() -> Result<(), CallError> {
    let [loss, accuracy] = learn_spirals(&Runtime::new(Tier::Auto), 400)?;
    println!("after 400 steps: loss {loss:.4}, {:.1}% of new points right", 100.0 * accuracy);
    Ok(())
}
