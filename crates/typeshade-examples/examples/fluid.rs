//! Lets a block of water collapse, and draws four moments of it: `cargo run --example fluid -- out.png`.

use std::fs::File;

use anyhow::Result;
use typeshade::runtime::{Resident, Runtime, Tier};
use typeshade_examples::fluid::{self, Particle};

const CELLS: i32 = 64;
const ACROSS: usize = 64;
const FRAMES: usize = 4;
const PIXELS: usize = 192;

fn main() -> Result<()> {
    let path = std::env::args().nth(1).unwrap_or_else(|| "fluid.png".to_owned());
    let block = (0..ACROSS * ACROSS).map(|at| {
        let [x, y] = [at % ACROSS, at / ACROSS].map(|step| step as f32 / ACROSS as f32);
        Particle::new([0.1 + 0.35 * x + 0.05 * y, 0.2 + 0.5 * y], [0.0; 2], [[0.0; 2]; 2], 1.0)
    });
    let particles = Resident::new(&Vec::from_iter(block));
    let runtime = Runtime::new(Tier::Auto);
    let mut picture = vec![[16, 20, 28]; FRAMES * PIXELS * PIXELS];
    for frame in 0..FRAMES {
        fluid::advance(&runtime, &particles, CELLS, 2e-4, 800)?;
        for Particle { position, velocity, .. } in particles.read()? {
            let [x, y] = position.map(|at| (at * PIXELS as f32) as usize);
            let foam = (60.0 * velocity[0].hypot(velocity[1])) as u8;
            picture[((PIXELS - 1 - y) * FRAMES + frame) * PIXELS + x] = [foam, 150 + foam / 3, 255];
        }
    }
    let mut encoder =
        png::Encoder::new(File::create(&path)?, (FRAMES * PIXELS) as u32, PIXELS as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(picture.as_flattened())?;
    println!("wrote {path}");
    Ok(())
}
