//! Functions that the output declares for what WGSL cannot say in place.

use typeshade_emit::Page;
use typeshade_ir::Origin;

bitflags::bitflags! {
    /// The helpers that some text calls.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Helpers: u8 {
        const AT_RUN_TIME = 1;
        const MOD = 1 << 1;
        const MOD2 = 1 << 2;
        const MOD3 = 1 << 3;
        const MOD4 = 1 << 4;
    }
}

/// The identity on `u32`. Its result is no constant, so WGSL's rules for constants do not apply.
pub(crate) const AT_RUN_TIME: &str = "_at_run_time";

/// The floored remainder and its type, by lane count.
const MODS: [(&str, &str); 4] =
    [("_mod", "f32"), ("_mod2", "vec2f"), ("_mod3", "vec3f"), ("_mod4", "vec4f")];

impl Helpers {
    pub(crate) fn is_name(name: &str) -> bool {
        name.starts_with('_') && (name == AT_RUN_TIME || MODS.iter().any(|(own, _)| *own == name))
    }

    fn of_mod(lanes: u8) -> Helpers {
        Helpers::from_bits_truncate(Helpers::MOD.bits() << (lanes - 1))
    }

    /// Asks for the floored remainder of a width, and gives its name.
    pub(crate) fn floored_remainder(&mut self, lanes: u8) -> &'static str {
        *self |= Helpers::of_mod(lanes);
        MODS[usize::from(lanes - 1)].0
    }

    pub(crate) fn declare(self, page: &mut Page<'_>) {
        let mut declare = |name: &str, params: &str, result: &str, value: &str| {
            page.separate();
            let text = format!("fn {name}({params}) -> {result} {{\n  return {value};\n}}");
            page.lines(&text, Origin::GENERATED);
        };
        if self.contains(Helpers::AT_RUN_TIME) {
            declare(AT_RUN_TIME, "bits: u32", "u32", "bits");
        }
        for (lanes, (name, ty)) in (1..).zip(MODS) {
            if self.contains(Helpers::of_mod(lanes)) {
                declare(name, &format!("x: {ty}, y: {ty}"), ty, "x - y * floor(x / y)");
            }
        }
    }
}
