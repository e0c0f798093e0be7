//! Calls the shader like a function.

use typeshade::runtime::{CallError, Runtime, Tier};

mod heat {
    typeshade::include_shader!("heat");
}

fn main() -> Result<(), CallError> {
    let runtime = Runtime::new(Tier::Auto);
    let now = [20.0, 20.0, 100.0, 20.0, 20.0];
    let mut next = [0.0; 5];
    let hottest = heat::diffuse(&runtime, &now, &mut next, &heat::Rod::new(1.0, 2.0), 1.0)?;
    println!("{next:?}, at most {hottest}");
    Ok(())
}
