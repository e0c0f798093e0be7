//! Calls kernel functions through their generated bindings, on slices and on resident arrays.
//!
//! `cargo run -p typeshade-examples --example kernel -- [oracle|cpu|gpu|auto]`

use typeshade::runtime::{Resident, Runtime, Tier};
use typeshade_examples::signal;

fn main() -> anyhow::Result<()> {
    let tier = std::env::args().nth(1).map_or(Ok(Tier::Auto), |name| name.parse());
    let runtime = Runtime::new(tier.map_err(anyhow::Error::msg)?);
    let spike = |at: usize| if at % 2500 == 1000 { 100.0 } else { (at % 7) as f32 / 7.0 };
    let samples: Vec<f32> = (0..10_000).map(spike).collect();

    let mut blurred = vec![0.0; samples.len()];
    signal::blur(&runtime, &samples, &mut blurred, 2.0)?;
    for signal::Peak { at, height } in signal::find_peaks(&runtime, &blurred, 5.0)? {
        println!("a peak of {height:.2} at {at}");
    }

    // On the GPU, nothing but the last number comes back from this chain.
    let even = Resident::new(&samples);
    let odd = Resident::zeroed(samples.len());
    for _ in 0..5 {
        signal::blur(&runtime, &even, &odd, 2.0)?;
        signal::blur(&runtime, &odd, &even, 2.0)?;
    }
    println!("energy after ten blurs: {:.1}", signal::energy(&runtime, &even)?);
    Ok(())
}
