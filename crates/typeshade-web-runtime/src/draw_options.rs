//! Reads the options of a draw.

use typeshade_call::{
    Blend, Callable, Compare, Cull, DepthTest, Draw, Runnable, Topology, Winding,
};
use wasm_bindgen::JsValue;

use crate::failure::{Failure, Result};
use crate::js;

pub const BLACK: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
const OPTIONS: [&str; 12] = [
    "vertex",
    "perInstance",
    "vertices",
    "instances",
    "topology",
    "cull",
    "front",
    "depth",
    "depthWrite",
    "blend",
    "clear",
    "show",
];

/// The options of a draw.
pub struct Options<'o>(&'o JsValue);

impl<'o> Options<'o> {
    pub fn of(given: &'o JsValue) -> Result<Options<'o>> {
        let options = Options(given);
        options.check_keys()?;
        // Only the TypeScript acts on this one.
        options.flag("show")?;
        Ok(options)
    }

    fn check_keys(&self) -> Result<()> {
        if !self.0.is_undefined() && !js::is_record(self.0) {
            return Err(Failure::expected("options", "an object", self.0));
        }
        match js::keys(self.0).iter().find(|key| !OPTIONS.contains(&key.as_str())) {
            Some(stray) => {
                let problem = format!("there is no such option; they are {}", OPTIONS.join(", "));
                Err(Failure::input(&format!("options.{stray}"), problem))
            }
            None => Ok(()),
        }
    }

    fn get<T>(
        &self,
        key: &str,
        wanted: &str,
        read: impl FnOnce(&JsValue) -> Option<T>,
    ) -> Result<Option<T>> {
        let given = js::get(self.0, key)?;
        let wrong = || Failure::expected(&format!("options.{key}"), wanted, &given);
        (!given.is_undefined()).then(|| read(&given).ok_or_else(wrong)).transpose()
    }

    fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let names = Vec::from_iter(choices.iter().map(|(name, _)| *name)).join(", ");
        self.get(key, &format!("one of {names}"), |given| {
            choices.iter().find(|(name, _)| given == name).map(|(_, choice)| *choice)
        })
    }

    fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.get(key, "true or false", JsValue::as_bool)
    }

    fn count(&self, key: &str) -> Result<Option<u32>> {
        self.get(key, "a whole number", js::whole)
    }

    /// The colour that the frame starts with, unless the draw adds to the last.
    pub fn clear(&self) -> Result<Option<[f64; 4]>> {
        let colour = self.get("clear", "three or four numbers, or false", |given| {
            let lane = |lane: &JsValue| lane.as_f64().filter(|lane| lane.is_finite());
            match items(given, lane).as_deref() {
                Some(&[red, green, blue]) => Some(Some([red, green, blue, 1.0])),
                Some(&[red, green, blue, alpha]) => Some(Some([red, green, blue, alpha])),
                _ => (*given == false).then_some(None),
            }
        })?;
        Ok(colour.unwrap_or(Some(BLACK)))
    }

    pub fn callable(&self, program: &Runnable, name: &str, inputs: &JsValue) -> Result<Callable> {
        let vertex = self.get("vertex", "a vertex entry or its name", JsValue::as_string)?;
        let names = |given: &JsValue| items(given, JsValue::as_string);
        let per_instance = self.get("perInstance", "a list of names", names)?.unwrap_or_default();
        let per_instance = Vec::from_iter(per_instance.iter().map(String::as_str));
        let is_asked = self.count("vertices")?.or(self.count("instances")?).is_some()
            || self.choice("topology", &Topology::NAMED)?.is_some();
        let keys = js::keys(inputs);
        let is_given = |input: &str| {
            keys.iter().any(|key| input.split('.').next() == Some(key) || key == input)
        };
        Ok(program.drawable(vertex.as_deref(), name, &per_instance, is_asked, is_given)?)
    }

    pub fn draw(&self, callable: &Callable) -> Result<Draw> {
        let compare = match self.choice("depth", &Compare::NAMED) {
            _ if js::get(self.0, "depth")? == false => None,
            // A backdrop that left its depth of 0 would hide all that is drawn after it.
            Ok(None) => callable.vertex_entry().and(Draw::DEFAULT.depth).map(|test| test.compare),
            chosen => chosen?,
        };
        let writes = self.flag("depthWrite")?.unwrap_or(true);
        let mut draw = Draw {
            vertices: self.count("vertices")?,
            instances: self.count("instances")?,
            topology: self.choice("topology", &Topology::NAMED)?.unwrap_or_default(),
            front: self.choice("front", &Winding::NAMED)?.unwrap_or_default(),
            cull: self.choice("cull", &Cull::NAMED)?.flatten(),
            depth: compare.map(|compare| DepthTest { compare, writes }),
            ..Draw::DEFAULT
        };
        draw.blends[0] = self.choice("blend", &Blend::NAMED)?.flatten();
        Ok(draw)
    }
}

fn items<T>(list: &JsValue, read: impl Fn(&JsValue) -> Option<T>) -> Option<Vec<T>> {
    (0..js::length(list)?).map(|at| read(&js_sys::Reflect::get_u32(list, at).ok()?)).collect()
}
