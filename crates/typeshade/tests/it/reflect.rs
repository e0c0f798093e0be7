//! Reflection: Rule 6.8 (layouts), Rule 10.1 (extensions) and Rule 10.2 (required features).

use serde_json::{Value, json};
use typeshade::{Options, Program};

fn compile(source: &str) -> Program {
    let source = format!("\"use typeshade\";{source}");
    typeshade::compile(&source, &Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

fn reflect(source: &str) -> Value {
    serde_json::to_value(compile(source).reflect()).unwrap()
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

const FOG: &str = "
    interface Fog { mode: u32; bands: array<u32, 3>; tint: vec3; filter: f32; far: vec2f64 }
    declare const fog: uniform<Fog>;
    declare const saved: storage<array<Fog>, \"read_write\">;
    declare const unused: storage<array<f32>>;
    const target: override<u32> = 4;
    @compute([target, 2]) export function set() { saved[0] = fog; console.log(unused[0]); }";

#[test]
fn one_struct_has_both_layouts_and_both_spellings() {
    let reflection = reflect(FOG);
    let [fog, saved] = [0, 1].map(|at| &reflection["bindings"][at]);
    let (padded, natural) = (&fog["layout"]["fields"], &saved["layout"]["element"]["fields"]);
    assert_eq!(column(padded, "offset"), json!([0, 16, 64, 76, 80]));
    assert_eq!(column(natural, "offset"), json!([0, 4, 16, 28, 32]));
    assert_eq!([&padded[1]["stride"], &natural[1]["stride"]], [16, 4]);
    assert_eq!([&padded[3]["name"], &padded[3]["wgslName"]], ["filter", "filter_"]);
    assert_eq!([&fog["minBindingSize"], &saved["minBindingSize"]], [96, 48]);
}

#[test]
fn an_entry_lists_only_what_its_wgsl_uses() {
    let reflection = reflect(FOG);
    let entry = &reflection["entries"][0];
    assert_eq!([&entry["name"], &entry["wgslName"]], ["set", "set_"]);
    assert_eq!(entry["workgroupSize"], json!(["target", 2, 1]));
    assert_eq!(entry["bindings"], json!(["fog", "saved"]));
    let expected = json!({ "name": "target", "wgslName": "target_", "type": "u32", "default": 4 });
    assert_eq!(reflection["overrides"], json!([expected]));
}

#[test]
fn the_guard_of_doubles_takes_the_next_slot() {
    let reflection = reflect(
        "declare const xs: storage<array<f64>, \"read_write\">;
         @compute([1]) export function main() { xs[0] = xs[1] * xs[2]; }",
    );
    let guard = &reflection["bindings"][1];
    assert_eq!([&guard["name"], &guard["sampleType"]], ["_fp64", "unfilterable-float"]);
    assert_eq!((&guard["binding"], &guard["generated"]), (&json!(1), &json!(true)));
    let kinds = json!(["schedule", "emulated", "emulated", "subnormal", "domain"]);
    assert_eq!(column(&reflection["determinism"], "kind"), kinds);
}

#[test]
fn features_and_directives_follow_from_use() {
    let source = "
        declare const photo: texture_2d<f32>;
        declare const soft: sampler;
        declare const tally: texture_storage_2d<\"r32uint\", \"read_write\">;
        function look(t: texture_2d<f32>, at: vec2): vec4 { return textureGather(0, t, soft, at); }
        @vertex export function vs(): vec4 { return vec4(1.0); }
        @fragment export function fs(@builtin(\"primitive_index\") id: u32): vec4 {
          textureStore(tally, vec2u(id), vec4u(1));
          return look(photo, vec2(0.5));
        }";
    let directives = "enable primitive_index;\nrequires readonly_and_readwrite_storage_textures;\n";
    assert!(compile(source).wgsl().starts_with(directives));
    let reflection = reflect(source);
    let all = json!(["primitiveIndex", "storageTexture", "textureGather"]);
    assert_eq!(reflection["requiredFeatures"], all);
    assert_eq!(column(&reflection["entries"], "requiredFeatures"), json!([[], all]));
    assert_eq!(reflection["deviceFeatures"], json!(["primitive-index"]));
    assert_eq!(reflection["bindings"][0]["sampleType"], "float");
    assert_eq!(reflection["bindings"][2]["storageAccess"], "read-write");
    assert_eq!(reflection["bindings"][2]["visibility"], json!(["fragment"]));
}
