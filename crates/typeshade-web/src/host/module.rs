//! The JavaScript module that stands for a shader file. It holds the program as IR.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::json;
use typeshade::runtime::{CallableKind, embed};
use typeshade::{OutOfRange, Program};

use super::declarations::declarations;
use super::names::key;
use crate::entering::json;

/// A `hot` module takes an edit in place, as long as its declarations stay the same.
pub fn module(program: &Program, is_hot: bool) -> String {
    let stored = json(&embed::store(program));
    let options = program.options();
    let settings = json!({
        "coreTypeInference": options.infers_core_types(),
        "outOfRange": if options.out_of_range == OutOfRange::Trap { "trap" } else { "clamp" },
        "exact": options.exact,
    });
    let mut code = if is_hot {
        let mut shape = DefaultHasher::new();
        declarations(program).hash(&mut shape);
        format!(
            "import {{ loadHot }} from \"typeshade-rs/hot\";\n\
             import.meta.hot?.accept();\n\
             const program = loadHot(import.meta.hot, \"{:x}\", {stored}, {settings});\n",
            shape.finish()
        )
    } else {
        format!(
            "import {{ load }} from \"typeshade-rs/runtime\";\n\
             const program = /* @__PURE__ */ load({stored}, {settings});\n"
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
