//! Functions that the output declares for what WGSL cannot say in place.

use typeshade_emit::Page;
use typeshade_ir::Origin;

bitflags::bitflags! {
    /// The helpers that some text calls.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Helpers: u8 {
        const AT_RUN_TIME = 1;
    }
}

/// The identity on `u32`. Its result is no constant, so WGSL's rules for constants do not apply.
pub(crate) const AT_RUN_TIME: &str = "_at_run_time";

impl Helpers {
    pub(crate) fn is_name(name: &str) -> bool {
        name == AT_RUN_TIME || typeshade_passes::Helper::is_name(name)
    }

    pub(crate) fn declare(self, page: &mut Page<'_>) {
        if self.contains(Helpers::AT_RUN_TIME) {
            page.separate();
            let text = format!("fn {AT_RUN_TIME}(bits: u32) -> u32 {{\n  return bits;\n}}");
            page.lines(&text, Origin::GENERATED);
        }
    }
}
