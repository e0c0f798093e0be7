//! Fits a pond's start through 500 steps, and draws its start, middle and end:
//! `cargo run --release --example ripples -- out.png`.

use std::fs::File;

use anyhow::Result;
use typeshade::runtime::{Runtime, Tier};
use typeshade_examples::learning::fit_ripples;
use typeshade_examples::ripples;

const SIDE: usize = 192;
const STEPS: i32 = 500;
const ROUNDS: usize = 60;

fn main() -> Result<()> {
    let path = std::env::args().nth(1).unwrap_or_else(|| "ripples.png".to_owned());
    let runtime = Runtime::new(Tier::Auto);
    let (start, misses) = fit_ripples(&runtime, SIDE, STEPS, ROUNDS)?;
    println!("the miss fell from {:.1} to {:.1} in {ROUNDS} rounds", misses[0], misses[ROUNDS - 1]);
    let mut picture = vec![[0; 3]; 3 * SIDE * SIDE];
    for (frame, steps) in [0, STEPS / 2, STEPS].into_iter().enumerate() {
        let mut heights = start.clone();
        ripples::ripple(&runtime, &mut heights[..], SIDE as i32, steps)?;
        for (at, height) in heights.into_iter().enumerate() {
            let colour = [(40.0, 190.0), (90.0, 150.0), (150.0, 105.0)]
                .map(|(calm, gain)| (calm + gain * height) as u8);
            picture[(at / SIDE * 3 + frame) * SIDE + at % SIDE] = colour;
        }
    }
    let mut encoder = png::Encoder::new(File::create(&path)?, 3 * SIDE as u32, SIDE as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(picture.as_flattened())?;
    println!("wrote {path}");
    Ok(())
}
