//! What only the oracle does. Its results are tested beside those of generated code.

mod instruments;
mod stepper;

use typeshade_ir::Module;

fn compile(body: &str) -> Module {
    typeshade_frontend::compile_source(&format!("\"use typeshade\";{body}")).unwrap()
}
