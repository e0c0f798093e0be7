//! Inputs for a function whose author has given none.

use serde_json::{Map, Value as Json, json};
use typeshade::analysis::SymbolKind;
use typeshade::ir::{Scalar, Type, Wrapper};
use typeshade::runtime::{Callable, InputKind};

use crate::description::{enum_value, own};
use crate::view::{Declared, View};

/// The elements of an array that has no length.
const ELEMENTS: u32 = 8;
/// A longer array is all zeros.
const MOST_LANES: usize = 256;

/// `position` is that in the array or vector around it. Whole numbers stay valid indices.
fn sample(ty: &Type, position: Option<u32>) -> Option<Json> {
    let list = |count: u32| {
        (0..count).map(|at| sample(&ty.part(at)?, Some(at))).collect::<Option<Vec<_>>>()
    };
    Some(match ty {
        Type::Scalar(Scalar::Bool) => json!(position.is_none_or(|at| at % 2 == 0)),
        Type::Scalar(lane) if lane.is_float() => json!(position.map_or(2, |at| at + 1)),
        Type::Scalar(_) | Type::Atomic(_) => json!(position.map_or(2, |at| at % ELEMENTS)),
        Type::Vector(lanes, _) => Json::Array(list(u32::from(*lanes))?),
        Type::Matrix(columns, rows, _) => {
            (0..columns * rows).map(|cell| json!(u8::from(cell / rows == cell % rows))).collect()
        }
        Type::Array(array) => {
            let length = array.length.unwrap_or(ELEMENTS);
            match array.element.lane_count().saturating_mul(length as usize) > MOST_LANES {
                true => json!({ "zeros": length }),
                false => Json::Array(list(length)?),
            }
        }
        Type::Struct(def) => match ty.wrapper() {
            Some(Wrapper::Optional) => sample(ty.payload()?, position)?,
            Some(Wrapper::Stack) => json!([]),
            Some(Wrapper::Tuple) => Json::Array(list(def.fields.len() as u32)?),
            None => {
                let fields = def.fields.iter();
                let fields =
                    fields.map(|it| Some((it.name.to_string(), sample(&it.ty, position)?)));
                Json::Object(fields.collect::<Option<_>>()?)
            }
        },
        Type::Void | Type::Texture(_) | Type::Sampler { .. } => return None,
    })
}

/// What a parameter's declaration says better than its type: its default, or the first choice of an
/// enum or a union of strings.
fn written_sample(view: &View, parameter: &Declared) -> Option<Json> {
    let text = &parameter.tables.text;
    let after = &text[parameter.annotation.unwrap_or(parameter.span).end as usize..];
    let default = after.trim_start().strip_prefix('=').and_then(|it| it.split([',', ')']).next());
    let default = default.and_then(|it| serde_json::from_str::<Json>(it).ok());
    if let Some(default) = default.filter(|it| it.is_number() || it.is_boolean()) {
        return Some(default);
    }
    let is_of_strings = |written: &str| written.contains(['"', '\'']);
    let annotation = parameter.annotation?;
    let is_choice = match view.declared_at(annotation.end).map(|(_, named)| named) {
        _ if !matches!(parameter.types.first()?, Type::Scalar(_)) => false,
        Some(named) if named.kind == SymbolKind::Enum => {
            return Some(json!(enum_value(&*named.children().next()?)? as i64));
        }
        Some(alias) => is_of_strings(alias.text(alias.extent)),
        None => is_of_strings(parameter.text(annotation)),
    };
    is_choice.then(|| json!(0))
}

/// Adds a sample for each input of a function that is needed and not given.
pub fn complete(
    view: &View,
    function: &Declared,
    callable: &Callable,
    given: &mut Map<String, Json>,
) {
    for input in callable.inputs() {
        let owner = input.name.split('.').next().unwrap_or_default();
        let is_needed = matches!(input.kind, InputKind::Parameter | InputKind::Binding);
        if is_needed && !given.contains_key(owner) && !given.contains_key(input.name.as_str()) {
            let parameter =
                own(function, SymbolKind::Parameter).find(|it| it.name == input.name.as_str());
            let written = parameter.and_then(|parameter| written_sample(view, &parameter));
            let sample = written.or_else(|| sample(&input.ty, None));
            given.extend(sample.map(|sample| (input.name.to_string(), sample)));
        }
    }
}
