//! TypeScript declarations of everything that a shader file can name, for editors.

use std::collections::BTreeSet;
use std::fmt::Write;

use typeshade_ir::{
    Builtin, BuiltinValue, Collective, Dimension, Scalar, Shape, TexelAccess, TexelFormat,
    TextureClass, TextureOperand, TextureType,
};

/// What the builtin table does not describe.
const FIXED: &str = include_str!("declarations.d.ts");
const LANE_SUFFIXES: [(&str, &str); 8] = [
    ("", "f32"),
    ("f", "f32"),
    ("i", "i32"),
    ("u", "u32"),
    ("b", "bool"),
    ("h", "f16"),
    ("d", "f64"),
    ("f64", "f64"),
];

fn swizzles(width: usize, into: &mut String) {
    for letters in ["xyzw", "rgba"].map(|set| &set[..width]) {
        let mut names = vec![String::new()];
        for length in 1..=4 {
            names = names
                .iter()
                .flat_map(|name| letters.chars().map(move |letter| format!("{name}{letter}")))
                .collect();
            let ty = if length == 1 { "T".to_owned() } else { format!("vec{length}<T>") };
            _ = writeln!(
                into,
                "  {}",
                names.iter().map(|name| format!("{name}: {ty};")).collect::<Vec<_>>().join(" ")
            );
        }
    }
}

fn numeric_types(into: &mut String) {
    for width in 2..=4 {
        _ = writeln!(into, "interface Lanes{width}<T> {{\n  [lane: number]: T;");
        swizzles(width, into);
        // TypeScript allows arithmetic only on numbers, so a vector claims to be one.
        _ = writeln!(into, "}}\ntype vec{width}<T = f32> = number & Lanes{width}<T>;");
        for (suffix, lane) in LANE_SUFFIXES {
            if !suffix.is_empty() {
                _ = writeln!(into, "type vec{width}{suffix} = vec{width}<{lane}>;");
            }
            _ = writeln!(
                into,
                "declare function vec{width}{suffix}<T = {lane}>(...lanes: (number | bool)[]): vec{width}<T>;"
            );
        }
        for rows in 2..=4 {
            let square = (rows == width).then(|| format!("mat{width}"));
            for name in [format!("mat{width}x{rows}"), format!("mat{width}x{rows}f")]
                .into_iter()
                .chain(square)
            {
                _ = writeln!(
                    into,
                    "type {name}<T = f32> = number & {{ [column: number]: vec{rows}<T> }};"
                );
                _ = writeln!(
                    into,
                    "declare function {name}<T = f32>(...parts: number[]): {name}<T>;"
                );
            }
        }
    }
}

fn textures() -> impl Iterator<Item = TextureType> {
    let storage = TexelFormat::named("r32float")
        .map(|format| TextureClass::Storage(format, TexelAccess::ReadWrite));
    let classes =
        [TextureClass::Sampled(Scalar::F32), TextureClass::Depth].into_iter().chain(storage);
    let shapes = Dimension::NAMED
        .map(|(dimension, _)| (dimension, false))
        .into_iter()
        .chain([(Dimension::D2, true)]);
    let all = classes.flat_map(move |class| {
        shapes.clone().map(move |(dimension, multisampled)| TextureType {
            dimension,
            class,
            multisampled,
        })
    });
    all.filter(|texture| typeshade_frontend::is_predeclared_type(&texture_name(*texture)))
}

fn texture_name(texture: TextureType) -> String {
    texture.to_string().split('<').next().unwrap_or_default().to_owned()
}

/// The overloads of a builtin, each from its type parameters to its result.
fn overloads(builtin: Builtin) -> BTreeSet<String> {
    let alike = |count: u8| {
        ["a", "b", "c"][..count.into()]
            .iter()
            .map(|name| format!("{name}: {}", if *name == "a" { "T" } else { "T | number" }))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let vector = |lanes, lane| typeshade_ir::Type::Vector(lanes, lane);
    let form = match builtin.shape() {
        Shape::Lanewise(count, _) | Shape::Geometric(count, _) => {
            format!("<T extends number>({}): Widened<T>", alike(count))
        }
        Shape::Derivative => "<T extends number>(value: T): T".to_owned(),
        Shape::BitField(count) => {
            format!("<T extends number>({}, offset: u32, count: u32): Widened<T>", alike(count))
        }
        Shape::Ldexp => "<T extends number>(value: T, exponent: number): Widened<T>".to_owned(),
        Shape::Measure(count, _) => format!("<T extends number>({}): number", alike(count)),
        Shape::Refract => "<T extends number>(incident: T, normal: T, ratio: f32): T".to_owned(),
        Shape::Matrix if builtin == Builtin::Determinant => "(matrix: number): number".to_owned(),
        Shape::Matrix if builtin == Builtin::Inverse => {
            "<T extends number>(matrix: T): T".to_owned()
        }
        Shape::OuterProduct => "(column: number, row: number): any".to_owned(),
        Shape::Split if builtin == Builtin::Frexp => {
            "<T extends number>(value: T): { fract: Widened<T>; exp: Widened<T> }".to_owned()
        }
        Shape::Split => {
            "<T extends number>(value: T): { fract: Widened<T>; whole: Widened<T> }".to_owned()
        }
        Shape::Matrix => "(matrix: number): any".to_owned(),
        Shape::Mask => {
            "<T>(values: bool | number | T[], test?: (value: T) => bool): bool".to_owned()
        }
        Shape::Select => "<T>(ifFalse: T, ifTrue: T, condition: bool | number): T".to_owned(),
        Shape::Bitcast => "<T>(value: number): T".to_owned(),
        Shape::Pack(lanes, lane) => format!("(value: {}): u32", vector(lanes, lane)),
        Shape::Unpack(lanes, lane) => format!("(word: u32): {}", vector(lanes, lane)),
        Shape::PackedDot(lane) => format!("(a: u32, b: u32): {}", lane.name()),
        Shape::ArrayLength => "<T>(list: readonly T[]): u32".to_owned(),
        Shape::Atomic(0) => "<T>(place: atomic<T>): T".to_owned(),
        Shape::Atomic(1) => format!(
            "<T>(place: atomic<T>, value: T): {}",
            if builtin == Builtin::AtomicStore { "void" } else { "T" }
        ),
        Shape::Atomic(_) => {
            "<T>(place: atomic<T>, expected: T, value: T): { old_value: T; exchanged: bool }"
                .to_owned()
        }
        Shape::Subgroup(collective) => match collective {
            Collective::Values(_) => "<T extends number>(value: T): Widened<T>",
            Collective::Exchange => "<T extends number>(value: T, invocation: number): Widened<T>",
            Collective::Vote => "(condition: bool): bool",
            Collective::Ballot => "(condition: bool): vec4u",
            Collective::Elect => "(): bool",
        }
        .to_owned(),
        Shape::Barrier => "(): void".to_owned(),
        Shape::UniformLoad => "<T>(place: T): T".to_owned(),
        Shape::Texture => return texture_overloads(builtin),
    };
    BTreeSet::from([form])
}

/// The parameters and the result of a builtin, as text, for each kind of texture that it takes.
pub fn texture_overloads(builtin: Builtin) -> BTreeSet<String> {
    textures().filter_map(|texture| texture_overload(builtin, texture)).collect()
}

fn texture_overload(builtin: Builtin, texture: TextureType) -> Option<String> {
    let (operands, result) = texture.signature(builtin)?;
    let params = operands.iter().map(|operand| match operand {
        TextureOperand::Texture => format!("texture: {}", texture_name(texture)),
        TextureOperand::Sampler if operands.contains(&TextureOperand::Reference) => {
            "sampler: sampler_comparison".to_owned()
        }
        TextureOperand::Sampler => "sampler: sampler".to_owned(),
        other => {
            let mark = if other.is_optional(builtin) { "?" } else { "" };
            format!("{}{mark}: number", format!("{other:?}").to_lowercase())
        }
    });
    Some(format!("({}): {result}", params.collect::<Vec<_>>().join(", ")))
}

/// The text of a `.d.ts` file that declares every type and builtin, so that an editor can complete
/// them in shader files. It is for completion; only the compiler checks a shader.
pub fn type_declarations() -> String {
    let mut text = FIXED.to_owned();
    let quoted = |names: &mut dyn Iterator<Item = &str>| {
        names.map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(" | ")
    };
    _ = writeln!(text, "type StorageFormat = {};", quoted(&mut TexelFormat::NAMES.into_iter()));
    _ = writeln!(
        text,
        "type StorageAccess = {};",
        quoted(&mut TexelAccess::NAMED.iter().map(|(_, name)| *name))
    );
    let values =
        BuiltinValue::ALL.iter().map(|value| format!("  {}: {};\n", value.name(), value.ty()));
    _ = writeln!(text, "interface BuiltinValues {{\n{}}}", values.collect::<String>());
    numeric_types(&mut text);
    for texture in textures() {
        let params = match texture.class {
            TextureClass::Sampled(_) => "<T = f32>",
            TextureClass::Depth => "",
            TextureClass::Storage(..) => {
                "<F extends StorageFormat = StorageFormat, A extends StorageAccess = StorageAccess>"
            }
        };
        _ = writeln!(
            text,
            "interface {name}{params} {{ readonly {name}: never }}",
            name = texture_name(texture)
        );
    }
    // The DOM has a `length` too, so the fixed text declares that.
    for builtin in Builtin::predeclared().filter(|builtin| *builtin != Builtin::Length) {
        overloads(builtin)
            .iter()
            .for_each(|form| _ = writeln!(text, "declare function {}{form};", builtin.name()));
    }
    text
}
