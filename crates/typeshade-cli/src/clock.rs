//! The input that steps from one frame of an animation to the next.

use anyhow::{Result, bail};
use serde_json::{Value as Json, json};
use typeshade::ir::layout::Rules;
use typeshade::ir::{Literal, Scalar, Type};
use typeshade::runtime::{Callable, JsonInputs};
use typeshade::stages::runtime::encode;

/// A number among the inputs.
pub struct Clock {
    /// The input's name, and then any fields.
    path: Vec<String>,
    offset: usize,
    scalar: Scalar,
    start: f64,
}

fn numbers(ty: &Type, path: Vec<String>, offset: usize, found: &mut Vec<Clock>) {
    match ty {
        Type::Scalar(scalar) if *scalar != Scalar::Bool => {
            found.push(Clock { path, offset, scalar: *scalar, start: 0.0 })
        }
        Type::Struct(def) if ty.wrapper().is_none() => {
            for (field, at) in def.fields.iter().zip(def.offsets(Rules::Storage)) {
                numbers(
                    &field.ty,
                    [&path[..], &[field.name.to_string()]].concat(),
                    offset + at as usize,
                    found,
                );
            }
        }
        _ => {}
    }
}

impl Clock {
    /// The one number with a name, or whose path ends in that. If the JSON lacks it, it starts at 0.
    pub fn find(callable: &Callable, name: &str, json: &mut Json) -> Result<Clock> {
        let mut all = Vec::new();
        callable
            .inputs()
            .iter()
            .for_each(|input| numbers(&input.ty, vec![input.name.to_string()], 0, &mut all));
        let wanted = Vec::from_iter(name.split('.').map(str::to_owned));
        let has_whole = all.iter().any(|clock| clock.path == wanted);
        let (mut named, others): (Vec<_>, Vec<_>) = all
            .into_iter()
            .partition(|it| if has_whole { it.path == wanted } else { it.path.ends_with(&wanted) });
        let list = |clocks: &[Clock]| {
            Vec::from_iter(clocks.iter().take(12).map(|it| it.path.join("."))).join("`, `")
        };
        let entry = callable.name();
        let clock = match named.len() {
            1 => named.remove(0),
            0 if others.is_empty() => bail!(
                "`{entry}` reads no number that `--frames` could step; declare one, as in `declare const time: uniform<f32>`"
            ),
            0 => bail!(
                "`{entry}` reads no `{name}` for `--frames` to step; give `--time` one of `{}`",
                list(&others)
            ),
            _ => bail!("`{name}` could be several inputs; give `--time` one of `{}`", list(&named)),
        };
        let given = clock.path.iter().try_fold(json, |json, key| {
            (json.is_object() || json.is_null()).then(|| &mut json[key])
        });
        given.filter(|given| given.is_null()).into_iter().for_each(|given| *given = json!(0));
        Ok(clock)
    }

    /// The same clock, at the value that the inputs hold.
    pub fn starting_from(self, inputs: &mut JsonInputs) -> Clock {
        let start = inputs
            .bytes_mut(&self.path[0])
            .map_or(0.0, |bytes| encode::read_lane(&bytes[self.offset..], self.scalar).to_f64());
        Clock { start, ..self }
    }

    /// A float counts seconds, and an integer frames. It gives the number's name and its new value.
    pub fn set(&self, inputs: &mut JsonInputs, frame: u32, per_second: u16) -> String {
        let passed =
            f64::from(frame) / if self.scalar.is_float() { per_second.into() } else { 1.0 };
        let now = Literal::from_f64(self.scalar, self.start + passed);
        inputs
            .bytes_mut(&self.path[0])
            .into_iter()
            .for_each(|bytes| encode::write_lane(&mut bytes[self.offset..], now));
        format!(
            "{} = {}",
            self.path.join("."),
            encode::to_host(&now.into(), &Type::Scalar(self.scalar))
        )
    }
}
