//! The editor's queries on one file, with offsets as JavaScript counts them.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use typeshade::Options;
use typeshade_ide::{Ide, Span};
use wasm_bindgen::prelude::*;

use crate::entering::with_stack;

const PATH: &str = "main.shade.ts";
/// The fields that hold a byte of the file, in every answer.
const OFFSET_FIELDS: [&str; 3] = ["start", "end", "offset"];

/// One open shader.
#[wasm_bindgen]
pub struct Editor {
    ide: Ide,
    /// For each UTF-16 code unit and for the end, the first byte of its character.
    bytes: Vec<u32>,
}

#[wasm_bindgen]
impl Editor {
    /// One with no text yet.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Editor {
        Editor { ide: Ide::new(Options::default()), bytes: vec![0] }
    }

    /// Replaces the text.
    #[wasm_bindgen(js_name = setText)]
    pub fn set_text(&mut self, text: &str) {
        let units =
            |(at, letter): (usize, char)| std::iter::repeat_n(at as u32, letter.len_utf16());
        self.bytes = text.char_indices().flat_map(units).chain([text.len() as u32]).collect();
        with_stack(|| self.ide.set_file(Path::new(PATH), text));
    }

    /// The errors and warnings, each with its fixes.
    pub fn problems(&mut self) -> String {
        self.answer(0, |ide, path, _| {
            let problems = ide.check(path).to_vec();
            let mut fixes = ide.fixes(path, Span { start: 0, end: u32::MAX }, Vec::new);
            let with_fixes = problems.iter().map(|problem| {
                let own = fixes.extract_if(.., |fix| fix.problem == *problem);
                let own = own.map(|fix| json!({ "title": fix.title, "edits": fix.edits }));
                let mut value = json!(problem);
                value["fixes"] = own.collect();
                value
            });
            Vec::from_iter(with_fixes)
        })
    }

    /// What each name is.
    pub fn highlights(&mut self) -> String {
        self.answer(0, |ide, path, _| ide.highlights(path))
    }

    /// Inferred types, and which loops run in parallel.
    pub fn hints(&mut self) -> String {
        self.answer(0, |ide, path, _| ide.hints(path))
    }

    /// For each export, samples of the inputs that it needs. Their fields are no offsets.
    pub fn samples(&mut self) -> String {
        json!(with_stack(|| self.ide.sample_inputs(Path::new(PATH)))).to_string()
    }

    /// Describes what is at a cursor.
    pub fn hover(&mut self, cursor: usize) -> String {
        self.answer(cursor, |ide, path, byte| ide.hover(path, byte))
    }

    /// What can be written at a cursor.
    pub fn completions(&mut self, cursor: usize) -> String {
        self.answer(cursor, |ide, path, byte| ide.completions(path, byte, Vec::new))
    }

    /// The signatures of the call around a cursor, each split around its active parameter.
    pub fn signatures(&mut self, cursor: usize) -> String {
        self.answer(cursor, |ide, path, byte| {
            let found = ide.signature_help(path, byte).map(|help| help.signatures);
            let split = found.into_iter().flatten().map(|signature| {
                let active = signature.active.and_then(|at| signature.parameters.get(at as usize));
                let Span { start, end } = active.copied().unwrap_or_default();
                let (label, start, end) = (signature.label, start as usize, end as usize);
                [&label[..start], &label[start..end], &label[end..]].map(str::to_owned)
            });
            Vec::from_iter(split)
        })
    }
}

impl Editor {
    fn answer<T: Serialize>(
        &mut self,
        cursor: usize,
        query: impl FnOnce(&mut Ide, &Path, u32) -> T,
    ) -> String {
        let byte = self.bytes[cursor.min(self.bytes.len() - 1)];
        let mut answer = json!(with_stack(|| query(&mut self.ide, Path::new(PATH), byte)));
        self.count_in_units(&mut answer);
        answer.to_string()
    }

    fn count_in_units(&self, value: &mut Value) {
        value.as_array_mut().into_iter().flatten().for_each(|item| self.count_in_units(item));
        for (name, field) in value.as_object_mut().into_iter().flatten() {
            match field.as_u64().filter(|_| OFFSET_FIELDS.contains(&name.as_str())) {
                Some(byte) => {
                    *field = self.bytes.partition_point(|at| u64::from(*at) < byte).into()
                }
                None => self.count_in_units(field),
            }
        }
    }
}
