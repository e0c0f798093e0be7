//! The names of one version of a module, kept from the version before wherever that is possible.

use std::sync::Arc;

use typeshade_ir::{Function, Module};

use crate::names::{Lexicon, Names};
use crate::structs::StructSet;

/// A module with its output names.
#[derive(Clone, Debug)]
pub struct Naming {
    /// The module.
    pub module: Arc<Module>,
    /// Its names. Every function's text depends on them, so equal ones are shared between versions
    /// and can be told by their address.
    pub names: Arc<Names>,
}

impl Naming {
    /// Names a module. `earlier` must have been made with the same lexicon.
    pub fn new(module: Arc<Module>, lexicon: &Lexicon, earlier: Option<&Naming>) -> Naming {
        let names = match earlier {
            Some(earlier) if declare_alike(&earlier.module, &module) => earlier.names.clone(),
            _ => {
                let names = Names::new(&module, lexicon);
                let equal = earlier.filter(|earlier| *earlier.names == names);
                equal.map_or_else(|| Arc::new(names), |earlier| earlier.names.clone())
            }
        };
        Naming { module, names }
    }
}

/// Whether two modules have the same things to name, in the same order.
fn declare_alike(one: &Module, other: &Module) -> bool {
    let structs = |function: &Function| {
        let mut structs = StructSet::default();
        structs.add_function(function);
        structs
    };
    let are_alike = |(one, other): (&Arc<Function>, &Arc<Function>)| {
        Arc::ptr_eq(one, other)
            || one.id() == other.id()
                && one.signature.name == other.signature.name
                && structs(one).iter().eq(structs(other).iter())
    };
    one.functions.len() == other.functions.len()
        && one.globals.iter().eq(&other.globals)
        && one.exports.iter().eq(&other.exports)
        && one.functions.values().zip(other.functions.values()).all(are_alike)
}
