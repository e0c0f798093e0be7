//! The JavaScript module that stands for a shader file. It holds the program as IR.

use std::hash::{DefaultHasher, Hash, Hasher};

use typeshade::Program;
use typeshade::runtime::{CallableKind, embed, foreign};

use super::declarations::declarations;
use super::names::key;
use crate::entering::json;

/// The text that the runtime loads.
pub fn stored(program: &Program) -> String {
    foreign::store(program, &embed::store(program))
}

/// A `hot` module takes an edit in place, as long as its declarations stay the same.
pub fn module(program: &Program, is_hot: bool) -> String {
    let stored = json(&stored(program));
    let mut code = if is_hot {
        let mut shape = DefaultHasher::new();
        declarations(program).hash(&mut shape);
        format!(
            "import {{ loadHot }} from \"typeshade-rs/hot\";\n\
             import.meta.hot?.accept();\n\
             const program = loadHot(import.meta.hot, \"{:x}\", {stored});\n",
            shape.finish()
        )
    } else {
        format!(
            "import {{ load }} from \"typeshade-rs/runtime\";\n\
             const program = /* @__PURE__ */ load({stored});\n"
        )
    };
    for (at, name) in program.callable_names(&CallableKind::ALL).iter().enumerate() {
        code += &format!(
            "const export{at} = /* @__PURE__ */ program.function({});\n\
             export {{ export{at} as {} }};\n",
            json(name),
            key(name)
        );
    }
    code
}
