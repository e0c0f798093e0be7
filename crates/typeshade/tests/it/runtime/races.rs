//! Data races in compute entries (Rule 11.25).

use serde_json::{Value as Json, json};
use typeshade::Program;
use typeshade::runtime::{JsonInputs, Race, Runtime, Tier};

use super::cases::{expand, workgroups};
use super::compile;

fn races(program: &Program, entry: &str, input: &Json, workgroups: [u32; 3]) -> Vec<Race> {
    let callable = program.callable(entry).unwrap();
    let mut inputs = JsonInputs::parse(std::slice::from_ref(&callable), input).unwrap();
    let runtime = Runtime::new(Tier::Oracle).finding_races();
    inputs.call(&callable, &runtime).workgroups(workgroups).run().unwrap().races
}

/// The place, and each side's line, invocation and deed. The body starts on line 2.
fn planted(body: &str) -> Vec<String> {
    let program = compile(&format!(
        "declare const xs: storage<array<u32>, 'read_write'>; let tile: workgroup<array<vec2u, 4>>; let hits: workgroup<atomic<u32>>; \
         @compute([4]) export function main(@builtin('global_invocation_id') id: vec3u, @builtin('local_invocation_index') lane: u32) {{
         {body} }}"
    ));
    let found = races(&program, "main", &json!({ "xs": { "zeros": 8 } }), [2, 1, 1]);
    let told = found.into_iter().map(|race| {
        let [first, second] = [race.first, race.second].map(|it| {
            format!(
                "{}:{}{}",
                it.location.line,
                if it.writes { 'w' } else { 'r' },
                it.invocation[0]
            )
        });
        format!("{} {first} {second}", race.place)
    });
    told.collect()
}

#[test]
fn planted_races_are_found_with_both_lines_and_invocations() {
    let cases = [
        ("xs[0] = id.x;", "xs[0] 2:w0 2:w1"),
        ("tile[lane].x = lane;\n xs[id.x] = tile[(lane + 3) % 4].x;", "tile[0] 2:w0 3:r1"),
        (
            "xs[id.x] = 1; storageBarrier();\n const other = xs[id.x % 4]; console.log(other);",
            "xs[0] 2:w0 3:r4",
        ),
        ("xs[id.x] = 1; workgroupBarrier();\n console.log(xs[id.x ^ 1]);", "xs[1] 2:w1 3:r0"),
        ("if (lane < 2) tile[0][lane] = 1;", "tile[0] 2:w0 2:w1"),
        (
            "if (lane < 2) console.log(xs[0]);\n if (lane == 2) console.log(xs[0]);\n if (lane == 3) xs[0] = 1;",
            "xs[0] 3:r2 4:w3",
        ),
        ("\n tile.fill(vec2u(lane));", "tile[0] 3:w0 3:w1"),
    ];
    for (body, expected) in cases {
        let found = planted(body);
        assert!(found.iter().any(|race| race == expected), "{body}: {found:?}");
    }
}

#[test]
fn barriers_atomics_and_own_elements_are_no_races() {
    let bodies = [
        "xs[id.x] += 1; xs[id.x] *= 2;",
        "tile[lane].x = lane; workgroupBarrier(); xs[id.x] = tile[3 - lane].x;",
        "xs[id.x] = 1; storageBarrier(); console.log(xs[id.x ^ 1]);",
        "atomicAdd(hits, 1); workgroupBarrier(); xs[id.x] = atomicLoad(hits);",
    ];
    bodies.iter().for_each(|body| assert_eq!(planted(body), [""; 0], "{body}"));
}

#[test]
fn the_goldens_with_barriers_have_none_until_one_is_removed() {
    for name in ["workgroup-scan", "workgroup-fft", "tiled-matmul"] {
        let read = |ending| {
            let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../goldens/programs");
            std::fs::read_to_string(format!("{folder}/{name}.{ending}")).unwrap()
        };
        let mut case: Json = serde_json::from_str(&read("case.json")).unwrap();
        expand(&mut case);
        let count = |source: &str| -> usize {
            let program = typeshade::compile(source, &Default::default()).unwrap();
            let runs = case["runs"].as_array().unwrap().iter();
            runs.filter_map(|run| {
                Some(races(&program, run["entry"].as_str()?, &run["input"], workgroups(run)?).len())
            })
            .sum()
        };
        let source = read("shade.ts");
        assert_eq!(count(&source), 0, "{name}");
        assert!(count(&source.replacen("workgroupBarrier();", "", 1)) > 0, "{name}");
    }
}

#[test]
fn texels_race_as_elements_do() {
    let places = |body: &str| {
        let program = compile(&format!(
            "declare const t: texture_storage_2d<'r32uint', 'read_write'>;
             @compute([2]) export function main(@builtin('global_invocation_id') id: vec3u) {{ {body} }}"
        ));
        let input = json!({ "t": { "size": [2, 1], "texels": [[0, 0, 0, 0], [0, 0, 0, 0]] } });
        Vec::from_iter(races(&program, "main", &input, [1; 3]).into_iter().map(|race| race.place))
    };
    let [own, other] =
        ["textureStore(t, id.xy, vec4u(1));", "console.log(textureLoad(t, vec2u(1, 0)));"];
    assert_eq!(places(&format!("{own} {other}")), ["t[1, 0]"]);
    assert_eq!(places(&format!("{own} textureBarrier(); {other}")), [""; 0]);
    assert_eq!(places("textureStore(t, vec2u(2, 0), vec4u(id.x));"), [""; 0]);
}

#[test]
fn a_copy_races_only_on_the_fields_that_are_read() {
    let count = |field: &str| {
        let program = compile(&format!(
            "interface Body {{ at: f32; speed: f32; }}
             declare const bodies: storage<array<Body>, 'read_write'>;
             function pull(body: Body): f32 {{ return body.{field}; }}
             @compute([2]) export function main(@builtin('global_invocation_id') id: vec3u) {{
               let force = 0.;
               for (const body of bodies) force += body.at * pull(body);
               bodies[id.x].speed += force;
             }}"
        ));
        races(&program, "main", &json!({ "bodies": { "zeros": 2 } }), [1; 3]).len()
    };
    assert_eq!([count("at"), count("speed")], [0, 1]);
}
