//! The WebAssembly engine that runs this very program, and compiles the code that it generates.
//!
//! A generated module imports the program's memory, and the functions that it calls back. Its entry
//! goes into the program's table of functions, whose indices are what Rust calls function pointers.

use std::cell::RefCell;
use std::sync::OnceLock;

use js_sys::WebAssembly::{Instance, Module, Table};
use js_sys::{Array, Function, Object, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_encoder::{CodeSection, ExportKind, ExportSection, FunctionSection, TypeSection, ValType};

#[cfg(target_feature = "atomics")]
compile_error!("threads do not share a table of functions, so build without the `atomics` feature");

/// The name of the module that everything is imported from. Each import is named by its position.
pub(crate) const IMPORTS: &str = "host";
/// The name of a module's one export.
pub(crate) const ENTRY: &str = "entry";

thread_local! {
    /// A table never shrinks, so its slots are used again.
    static FREE_SLOTS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

fn table() -> Table {
    wasm_bindgen::function_table().unchecked_into()
}

fn describe(error: JsValue) -> String {
    error.unchecked_into::<Object>().to_string().into()
}

fn instantiate(module: &[u8], imports: &Array) -> Result<Function, JsValue> {
    let module = Module::new(&Uint8Array::from(module))?;
    let modules = Object::new();
    Reflect::set(&modules, &IMPORTS.into(), imports)?;
    let exports = Instance::new(&module, &modules)?.exports();
    Ok(Reflect::get(&exports, &ENTRY.into())?.unchecked_into())
}

/// A slot of the table. Dropping it lets the engine collect the module whose entry it holds.
pub(crate) struct Slot(u32);

impl Slot {
    /// Compiles a module that imports the functions at some addresses, and then the memory.
    pub fn of_entry(module: &[u8], functions: &[usize]) -> Result<Slot, String> {
        let (table, imports) = (table(), Array::new());
        for address in functions {
            imports.push(&table.get_raw(*address as u32).map_err(describe)?);
        }
        imports.push(&wasm_bindgen::memory());
        let entry = instantiate(module, &imports).map_err(describe)?;
        let index = FREE_SLOTS.with_borrow_mut(Vec::pop).map_or_else(|| table.grow(1), Ok);
        let slot = Slot(index.map_err(
            |_| "the table of functions cannot grow; link with `-Clink-arg=--growable-table`",
        )?);
        table.set_raw(slot.0, &entry).map_err(describe)?;
        Ok(slot)
    }

    pub fn address(&self) -> usize {
        self.0 as usize
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if table().set_raw(self.0, &JsValue::NULL).is_ok() {
            FREE_SLOTS.with_borrow_mut(|slots| slots.push(self.0));
        }
    }
}

/// Whether the engine has relaxed SIMD, and rounds its `madd` only once. The standard leaves that to
/// the processor, but has it stay the same while a program runs.
pub(crate) fn fuses() -> bool {
    static FUSES: OnceLock<bool> = OnceLock::new();
    *FUSES.get_or_init(|| {
        // The square of `1 + small` has a last term that only a fused operation keeps.
        let small = f64::from(1 << 30).recip();
        let narrow = f64::from(1 << 13).recip();
        let Ok(probe) = instantiate(&probe(), &Array::new()) else { return false };
        let rest = probe.call2(&JsValue::NULL, &(1.0 + narrow).into(), &(1.0 + small).into());
        rest.ok().and_then(|rest| rest.as_f64()) == Some((narrow * small).powi(2))
    })
}

/// A module whose entry multiplies what rounding takes from the squares of an `f32` and an `f64`.
fn probe() -> Vec<u8> {
    let mut body = wasm_encoder::Function::new([]);
    let mut out = body.instructions();
    out.local_get(0).f32x4_splat().local_get(0).f32x4_splat();
    out.local_get(0).local_get(0).f32_mul().f32_neg().f32x4_splat();
    out.f32x4_relaxed_madd().f32x4_extract_lane(0).f64_promote_f32();
    out.local_get(1).f64x2_splat().local_get(1).f64x2_splat();
    out.local_get(1).local_get(1).f64_mul().f64_neg().f64x2_splat();
    out.f64x2_relaxed_madd().f64x2_extract_lane(0).f64_mul().end();
    let mut types = TypeSection::new();
    types.ty().function([ValType::F32, ValType::F64], [ValType::F64]);
    let mut module = wasm_encoder::Module::new();
    module
        .section(&types)
        .section(FunctionSection::new().function(0))
        .section(ExportSection::new().export(ENTRY, ExportKind::Func, 0))
        .section(CodeSection::new().function(&body));
    module.finish()
}
