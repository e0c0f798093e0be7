//! The whole-module passes that come between desugaring and text.

use typeshade_console::SiteTable;
use typeshade_diagnostics::Finding;
use typeshade_ir::Module;

use crate::long_parameter_lists::bundle_parameters;
use crate::texel_ranges::{self, LevelCount};
use crate::{console_buffer, emulate_doubles, pad_uniforms, specialise_handles, specialise_places};
use crate::{unspellable, wgsl_limits};

/// What [`lower_for_wgsl`] may add.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LowerOptions {
    /// Whether `console` calls write to a buffer (Rule 6.11).
    pub record_console: bool,
}

/// A module that the WGSL emitter can print.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// The module. A function that no pass touched is shared with the input.
    pub module: Module,
    /// The calls that the console buffer records, if there is one.
    pub console: Option<SiteTable>,
    /// Warnings about calls that it cannot record, and about a browser's limits.
    pub findings: Vec<Finding>,
}

/// Lowers a desugared module to what WGSL can say. Kernel functions are left out (Rule 8.23).
pub fn lower_for_wgsl(desugared: &Module, options: &LowerOptions) -> Lowered {
    let module = without_kernels(desugared);
    let (mut module, console, mut findings) =
        if options.record_console { console_buffer(&module) } else { (module, None, Vec::new()) };
    texel_ranges::keep_in_range(&mut module, LevelCount::Queried);
    specialise_places(&mut module);
    emulate_doubles(&mut module);
    pad_uniforms(&mut module);
    unspellable::compute_at_run_time(&mut module);
    bundle_parameters(&mut module);
    findings.extend(wgsl_limits::check(&module));
    Lowered { module, console, findings }
}

/// Lowers a desugared module for GLSL, which has `inout` and `std140` of its own.
pub fn lower_for_glsl(desugared: &Module) -> Module {
    let mut module = without_kernels(desugared);
    texel_ranges::keep_in_range(&mut module, LevelCount::Given);
    specialise_handles(&mut module);
    emulate_doubles(&mut module);
    bundle_parameters(&mut module);
    module
}

fn without_kernels(module: &Module) -> Module {
    let mut module = module.clone();
    if module.functions.values().any(|function| function.is_kernel()) {
        module.functions.retain(|_, function| !function.is_kernel());
        module.exports.retain(|_, id| module.functions.contains_key(id));
    }
    module
}
