//! Lowering and printing as GLSL, beside the same steps for WGSL.

use std::hint::black_box;

use anyhow::Result;
use typeshade::stages::passes::{LowerOptions, lower_for_wgsl};
use typeshade::stages::wgsl;

use super::timing::best_in_turns;
use crate::tree;

/// A fragment shader that calls so many functions.
fn generated(functions: usize) -> String {
    let function = |k| {
        format!(
            "function shade{k}(p: vec2, n: i32): vec3 {{
               let color = vec3(0.1, 0.2, {k}.0);
               for (let i: i32 = 0; i < n; i++) {{
                 const wave = sin(p.x * f32(i) + p.y) * 0.5 + 0.5;
                 color = wave > 0.5 ? mix(color, color.zxy, wave) : color * f32(i / 3);
               }}
               return clamp(color, vec3(0.0), vec3(1.0));
             }}\n"
        )
    };
    let declarations: String = (0..functions).map(function).collect();
    let calls: String = (0..functions).map(|k| format!("sum += shade{k}(at.xy, 4);\n")).collect();
    format!(
        "'use typeshade'; {declarations}
         @fragment export function fs(@builtin('position') at: vec4): vec4 {{
           let sum = vec3(0.0); {calls} return vec4(sum, 1.0);
         }}"
    )
}

pub fn run() -> Result<()> {
    let mut sources = Vec::from([100, 1000].map(|n| (format!("{n} functions"), generated(n))));
    for path in [tree::files("goldens/examples")?, tree::files("goldens/graphics")?].concat() {
        if let Some(name) = path.file_name().and_then(|n| n.to_str()?.strip_suffix(".shade.ts")) {
            sources.push((name.to_owned(), tree::read(&path)?));
        }
    }
    println!(
        "{:<42} {:>7} {:>10} {:>10} {:>7}",
        "program", "entries", "WGSL, us", "GLSL, us", "ratio"
    );
    for (name, source) in sources {
        let program = typeshade::compile(&source, &Default::default())?;
        let entries: Vec<_> =
            program.entry_names().filter(|name| program.glsl(name).is_ok()).collect();
        if entries.is_empty() {
            continue;
        }
        let times = best_in_turns(&mut [
            Box::new(|| {
                let lowered = lower_for_wgsl(program.desugared(), &LowerOptions::default());
                black_box(wgsl::module(&lowered.module));
                Ok(())
            }),
            Box::new(|| Ok(entries.iter().try_for_each(|entry| program.glsl(entry).map(drop))?)),
        ])?;
        let [wgsl, glsl] = [0, 1].map(|at| times[at].as_secs_f64() * 1e6);
        println!("{name:<42} {:>7} {wgsl:>10.1} {glsl:>10.1} {:>6.2}x", entries.len(), glsl / wgsl);
    }
    Ok(())
}
