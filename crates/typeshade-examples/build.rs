//! Generates the bindings of the shaders.

fn main() {
    let names = ["awkward", "contrast", "droplets", "fluid", "signal", "solver", "triangle"];
    typeshade_build::compile(names.map(|name| format!("shaders/{name}.shade.ts")));
    typeshade_build::compile(["../../goldens/examples/heat.shade.ts"]);
}
