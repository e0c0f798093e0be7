//! Rule 6.8: naga finds each part of a uniform at std140's offset, however deep it lies.

use naga::{Handle, TypeInner};
use typeshade_ir::Type;
use typeshade_ir::layout::Rules;

use crate::wgsl;

/// A type's name. Its structs are added to `declarations`.
fn any_type(random: &mut fastrand::Rng, depth: u32, declarations: &mut Vec<String>) -> String {
    match random.u32(..6) {
        0..=2 if depth > 0 => {
            let field = |at| format!("f{at}: {};", any_type(random, depth - 1, declarations));
            let fields: String = (0..1 + depth % 3).map(field).collect();
            declarations.push(format!("interface S{} {{ {fields} }}", declarations.len()));
            format!("S{}", declarations.len() - 1)
        }
        3 if depth > 0 => format!("array<{}, 2>", any_type(random, depth - 1, declarations)),
        _ => ["f32", "f32", "u32", "vec2", "vec3"][random.usize(..5)].into(),
    }
}

fn our_offsets(ty: &Type, start: u32) -> Vec<u32> {
    let part = |(at, part)| our_offsets(&part, start + ty.offset(at, Rules::Uniform));
    if ty.depth() == 0 { vec![start] } else { (0..).zip(ty.parts()).flat_map(part).collect() }
}

fn nagas_offsets(module: &naga::Module, ty: Handle<naga::Type>, start: u32) -> Vec<u32> {
    let parts = match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => members.iter().map(|it| (it.ty, it.offset)).collect(),
        TypeInner::Array { base, stride, .. } => vec![(*base, 0), (*base, *stride)],
        _ => return vec![start],
    };
    parts.into_iter().flat_map(|(ty, offset)| nagas_offsets(module, ty, start + offset)).collect()
}

#[test]
fn nested_uniforms_have_the_same_offsets_in_naga() {
    for seed in 0..200 {
        let mut declarations = Vec::new();
        let ty = any_type(&mut fastrand::Rng::with_seed(seed), 5, &mut declarations);
        let source = format!("{} declare const it: uniform<{ty}>;", declarations.join("\n"));
        let ours = typeshade_frontend::compile_source(&format!("'use typeshade'; {source}"));
        let theirs = naga::front::wgsl::parse_str(&wgsl(&source)).unwrap();
        let (_, uniform) = theirs.global_variables.iter().next().unwrap();
        let expected = our_offsets(&ours.unwrap().globals[0].global.ty, 0);
        assert_eq!(nagas_offsets(&theirs, uniform.ty, 0), expected, "{source}");
    }
}
