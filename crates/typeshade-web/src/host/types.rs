//! A shader's types as the TypeScript of its host.

use std::collections::HashMap;

use typeshade::console::Wrapper;
use typeshade::ir::{Scalar, StructId, StructType, Type};
use typeshade::runtime::foreign::{Class, innermost};

use super::names::{Scope, key};

/// The names that declarations use without declaring them.
const AMBIENT: [&str; 4] = ["shade", "ArrayLike", "DataView", "Promise"];

/// Which way a value goes. An argument may take more forms than a result has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    In,
    Out,
}

/// Spells types, and declares the structs among them.
pub struct Types {
    pub scope: Scope,
    /// The names of each struct as an argument and as a result.
    structs: HashMap<StructId, [String; 2]>,
    pub interfaces: String,
}

fn lane(scalar: Scalar) -> &'static str {
    if scalar == Scalar::Bool { "boolean" } else { "number" }
}

/// What holds the memory of an array of this element.
fn typed_array(element: &Type) -> String {
    // An app's library of types may lack it.
    let name = |class: Class| if class == Class::HALVES { "shade.HalfArray" } else { class.name };
    let mixed = innermost(element).is_none().then_some("DataView");
    Vec::from_iter(Class::holding(element).map(name).chain(mixed)).join(" | ")
}

fn list_of(element: &str) -> String {
    if element.contains(' ') { format!("({element})[]") } else { format!("{element}[]") }
}

/// A property of an object type.
pub fn member(name: &str, ty: &str, is_optional: bool) -> String {
    format!("{}{}: {ty}", key(name), if is_optional { "?" } else { "" })
}

impl Types {
    pub fn new() -> Types {
        Types {
            scope: Scope::reserving(&AMBIENT),
            structs: HashMap::new(),
            interfaces: String::new(),
        }
    }

    /// A whole argument, which as an array may also be resident.
    pub fn argument(&mut self, ty: &Type) -> String {
        match ty {
            Type::Array(array) => {
                let element = self.value(&array.element, Way::In);
                format!("shade.Elements<{element}, {}>", typed_array(&array.element))
            }
            _ => self.value(ty, Way::In),
        }
    }

    /// A whole result, which as an array of numbers is a typed one.
    pub fn result(&mut self, ty: &Type) -> String {
        match ty {
            Type::Array(array) if let Some(class) = Class::of_elements(&array.element) => {
                class.name.to_owned()
            }
            _ => self.value(ty, Way::Out),
        }
    }

    fn value(&mut self, ty: &Type, way: Way) -> String {
        let readonly = if way == Way::In { "readonly " } else { "" };
        match ty {
            Type::Void => "void".to_owned(),
            Type::Scalar(scalar) | Type::Atomic(scalar) => lane(*scalar).to_owned(),
            Type::Vector(_, scalar) | Type::Matrix(.., scalar) => match way {
                Way::In => format!("ArrayLike<{}>", lane(*scalar)),
                Way::Out => list_of(lane(*scalar)),
            },
            Type::Texture(_) => "shade.TextureInput".to_owned(),
            Type::Sampler { .. } => "shade.SamplerInput".to_owned(),
            Type::Array(array) => {
                let list = list_of(&self.value(&array.element, way));
                match way {
                    Way::In => format!("{} | readonly {list}", typed_array(&array.element)),
                    Way::Out => list,
                }
            }
            Type::Struct(def) => match (ty.wrapper(), ty.payload().or(ty.element())) {
                (Some(Wrapper::Optional), Some(payload)) => {
                    let null = if way == Way::In { " | null" } else { "" };
                    format!("{} | undefined{null}", self.value(payload, way))
                }
                (Some(Wrapper::Stack), Some(element)) => {
                    format!("{readonly}{}", list_of(&self.value(element, way)))
                }
                (Some(Wrapper::Tuple), _) => {
                    let parts = def.fields.iter().map(|field| self.value(&field.ty, way));
                    format!("{readonly}[{}]", Vec::from_iter(parts).join(", "))
                }
                _ => self.declare(def)[way as usize].clone(),
            },
        }
    }

    fn declare(&mut self, def: &StructType) -> &[String; 2] {
        if !self.structs.contains_key(&def.id) {
            let [given, got] = [Way::In, Way::Out].map(|way| self.fields(def, way));
            let name = self.interface(&def.name, &got);
            let input = if given == got {
                name.clone()
            } else {
                self.interface(&format!("{name}Input"), &given)
            };
            self.structs.insert(def.id, [input, name]);
        }
        &self.structs[&def.id]
    }

    fn fields(&mut self, def: &StructType, way: Way) -> String {
        let lines = def.fields.iter().map(|field| {
            let is_optional = way == Way::In && field.ty.payload().is_some();
            format!("  {};\n", member(&field.name, &self.value(&field.ty, way), is_optional))
        });
        lines.collect()
    }

    fn interface(&mut self, wanted: &str, fields: &str) -> String {
        let name = self.scope.fresh(wanted);
        self.interfaces += &format!("\nexport interface {name} {{\n{fields}}}\n");
        name
    }
}
