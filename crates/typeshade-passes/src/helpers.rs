//! Rule 9.20: functions that stand in for builtins where a driver's own would miss the stated bound.
//!
//! Each is written once, as IR. A text emitter asks [`Spelling::of`] as it prints, so the
//! author's functions are never rewritten, and their cached text stays valid.
//!
//! A helper relies only on what WGSL promises of the builtins inside it, which are the target's own.

mod angles;
mod choice;
mod exponentials;
mod formulas;
mod kind;
mod meanings;
mod powers;
mod remainders;
mod writer;

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use typeshade_ir::*;

pub use self::choice::Spelling;
pub use self::kind::Helper;
use self::kind::{Kind, helper_table};
use self::writer::Writer;
use crate::compose::Term;

macro_rules! bodies {
    ($($kind:ident $name:literal $params:tt $body:path,)*) => {
        impl Kind {
            /// Writes the statements, and gives the result.
            fn write<'a>(self, code: &'a Writer, params: &[Term<'a>]) -> Term<'a> {
                match self {
                    $(Kind::$kind => $body(code, std::array::from_fn(|at| params[at])),)*
                }
            }
        }
    };
}

helper_table!(bodies);

impl Helper {
    /// Its function, last, after all that it calls. They are made once for each process.
    pub fn functions(self) -> Arc<[Arc<Function>]> {
        type Made = FxHashMap<Helper, Arc<[Arc<Function>]>>;
        static MADE: LazyLock<Mutex<Made>> = LazyLock::new(Mutex::default);
        let made = || MADE.lock().unwrap_or_else(PoisonError::into_inner);
        let known = made().get(&self).cloned();
        known.unwrap_or_else(|| {
            let functions = self.write();
            made().entry(self).or_insert(functions).clone()
        })
    }

    fn write(self) -> Arc<[Arc<Function>]> {
        let code = Writer::new(self.name().concat());
        let params = self.kind.params().iter().zip(self.forms());
        let params: Vec<_> = params
            .map(|(&(name, scalar), form)| code.param(name, form.with_lanes_of(scalar)))
            .collect();
        let result = match self.width() {
            width if width == 1 || self.kind.takes_vectors() => self.kind.write(&code, &params),
            width => {
                let lanes = (0..width.into()).map(|lane| {
                    let operands = params.iter().zip(self.forms());
                    let operands: Vec<_> = operands
                        .map(|(param, form)| if form.rows == 1 { *param } else { param.part(lane) })
                        .collect();
                    code.helper(self.kind, &operands)
                });
                code.construct(Type::Vector(width, Scalar::F32), lanes)
            }
        };
        code.give(result);
        code.finish()
    }
}
