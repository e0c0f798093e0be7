//! The examples that take gradients reach what the manual says (Rule 8.25).

use typeshade::runtime::{Runtime, Tier};
use typeshade_examples::learning::{fit_ripples, learn_spirals};

#[test]
fn the_network_tells_the_spirals_apart() {
    let [loss, accuracy] = learn_spirals(&Runtime::new(Tier::Cpu), 400).unwrap();
    assert!(accuracy >= 0.99 && loss < 0.05, "{accuracy} with a loss of {loss}");
}

#[test]
fn the_ripples_meet_in_a_ring_after_500_steps() {
    let (_, misses) = fit_ripples(&Runtime::new(Tier::Cpu), 32, 500, 12).unwrap();
    assert!(misses[11] < 0.3 * misses[0], "{misses:?}");
}
