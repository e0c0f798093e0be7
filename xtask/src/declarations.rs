//! Tests the output of `typeshade types` with TypeScript's own checker.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::tree;

const SHADER: &str = "class Varyings { @location(0) uv: vec2 = vec2(0); }
export function f(v: vec3): f32 { console.log(v.xy); return length(v) + new Float16Array(2).fill(1)[0]; }";

/// It also shows that the DOM's names keep their types, and so their errors.
const PAGE: &str = "export const place: string = location.href, frames: number = length;
console.groupEnd();
// @ts-expect-error
length(1);
export const lanes: vec2 = vec2(1, 2);";

#[test]
fn the_declarations_clash_with_no_library() {
    let folder = match tree::with_packages("xtask/typescript") {
        Ok(folder) => folder,
        Err(error) if std::env::var_os("CI").is_some() => panic!("{error:#}"),
        Err(error) => return eprintln!("skipped: {error:#}"),
    };
    let worker = "export const place: string = location.href;";
    for (libraries, source) in [
        (&["es2023"][..], SHADER),
        (&["esnext"], SHADER),
        (&["es2023", "dom"], PAGE),
        (&["esnext", "dom"], PAGE),
        (&["esnext", "webworker"], worker),
    ] {
        let project = tempfile::tempdir().unwrap();
        let options = json!({
            "lib": libraries, "types": [], "strict": true, "noEmit": true, "experimentalDecorators": true,
        });
        for (name, text) in [
            ("tsconfig.json", json!({ "compilerOptions": options }).to_string()),
            ("typeshade.d.ts", typeshade::type_declarations()),
            ("main.ts", source.to_owned()),
        ] {
            fs::write(project.path().join(name), text).unwrap();
        }
        let mut tsc = Command::new("node");
        tsc.arg(folder.join("node_modules/typescript/bin/tsc")).current_dir(&project);
        let done = tsc.output().unwrap();
        assert!(done.status.success(), "{libraries:?}: {}", String::from_utf8_lossy(&done.stdout));
    }
}
