//! What only holds in WebAssembly.

use js_sys::WebAssembly::Table;
use typeshade_ir::Literal;
use wasm_bindgen::JsCast;

use crate::support::Case;

#[test]
fn dropped_code_gives_back_its_place_in_the_table() {
    let case = Case::new("export function twice(x: u32): u32 { return 2 * x; }");
    let length_after_calls = |calls: u32| {
        for x in 0..calls {
            let values = case.call("twice", &[Literal::U32(x)]).outcome.values;
            assert_eq!(values, [Literal::U32(2 * x).into()]);
        }
        wasm_bindgen::function_table().unchecked_into::<Table>().length()
    };
    assert_eq!(length_after_calls(1), length_after_calls(50));
}
