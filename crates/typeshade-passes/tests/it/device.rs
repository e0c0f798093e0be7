//! Rule 11.21 in the shaders that the runtime makes.

use typeshade_passes::desugar;
use typeshade_passes::device::{Form, Purpose, Request, shader};
use typeshade_runtime::OutOfRange;

use crate::lowering::compile;

#[test]
fn an_entry_checks_only_the_indices_that_may_be_out_of_range() {
    let is_checked = |guard: &str| {
        let module = desugar(&compile(&format!(
            "declare const xs: storage<array<u32>, 'read_write'>;
             @compute([64]) export function main(@builtin('global_invocation_id') id: vec3u) {{
               if (id.x {guard} xs.length) xs[id.x] = 1;
             }}"
        )));
        let unchecked = Request::new(module.exports["main"], Form::Entry);
        let request = Request { out_of_range: Some(OutOfRange::Trap), ..unchecked };
        shader(&module, &request).bindings.iter().any(|binding| binding.purpose == Purpose::Faults)
    };
    assert_eq!(["<", "<="].map(is_checked), [false, true]);
}
