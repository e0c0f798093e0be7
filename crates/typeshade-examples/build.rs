//! Generates the bindings of the shaders.

use typeshade_build::{Generator, Options};

fn main() {
    let names = [
        "awkward", "contrast", "droplets", "fluid", "ripples", "signal", "solver", "spirals",
        "triangle",
    ];
    typeshade_build::compile(names.map(|name| format!("shaders/{name}.shade.ts")));
    typeshade_build::compile(["../../goldens/examples/heat.shade.ts"]);
    Generator::new().glam().compile(["shaders/sparks.shade.ts", "shaders/scenery.shade.ts"]);
    let exact = Options { exact: true, ..Options::default() };
    Generator::new().options(exact).compile(["../../goldens/examples/pendulums.shade.ts"]);
}
