//! The generated functions, and those among them that spell out [`eval::narrow`].

use std::sync::Arc;

use typeshade_ir::*;

use super::types::Types;
use crate::compose::{Composer, Term};
use crate::speller::Speller;

#[derive(Clone, Copy)]
pub(super) enum Conversion {
    Fit,
    ToBits,
    FromBits,
}

#[derive(Default)]
pub(super) struct Helpers {
    pub types: Types,
    /// Each after those that it calls.
    functions: OrderedMap<FuncId, Arc<Function>>,
}

impl Helpers {
    pub fn into_functions(self) -> impl Iterator<Item = Arc<Function>> {
        self.functions.into_values()
    }

    /// The function with an id. If it is new, `write` adds its body, and gives any result.
    pub fn function(
        &mut self,
        id: FuncId,
        name: String,
        write: impl for<'c> FnOnce(&mut Helpers, &'c Composer) -> Option<Term<'c>>,
    ) -> Arc<Signature> {
        if let Some(known) = self.functions.get(&id) {
            return known.signature.clone();
        }
        let code = Composer::over(Function::new(id, name, Type::Void, Origin::GENERATED));
        if let Some(result) = write(self, &code) {
            let ty = result.ty();
            code.edit(|function| function.signature_mut().result = ty);
            code.leave(Some(result));
        }
        self.functions.entry(id).or_insert(Arc::new(code.finish())).signature.clone()
    }

    /// Converts a scalar, or a vector lane by lane.
    pub fn convert<'c>(
        &mut self,
        code: &'c Composer,
        conversion: Conversion,
        narrow: Narrow,
        operand: Term<'c>,
    ) -> Term<'c> {
        let ty = operand.ty();
        let name = match conversion {
            Conversion::Fit => format!("{ty}_to_{}", narrow.name()),
            Conversion::ToBits if narrow != Narrow::F16 => return operand.convert(Scalar::U32),
            Conversion::ToBits => format!("{}_to_bits", narrow.name()),
            Conversion::FromBits => format!("{}_from_bits", narrow.name()),
        };
        let callee = self.function(FuncId::generated(("narrow", &name)), name, |helpers, code| {
            let x = code.param("x", ty.clone());
            if let Some(count) = ty.part_count() {
                let lanes =
                    (0..count).map(|lane| helpers.convert(code, conversion, narrow, x.part(lane)));
                return Some(code.construct(ty.with_scalar(narrow.wide()), lanes));
            }
            let machine = &mut Speller(code);
            Some(match conversion {
                Conversion::Fit => eval::narrow::fit(machine, x, narrow),
                Conversion::ToBits => eval::narrow::to_bits(machine, x, narrow),
                Conversion::FromBits => eval::narrow::from_bits(machine, x, narrow),
            })
        });
        code.call(&callee, [operand])
    }
}
