//! A typed function for each export that a host can run.

use typeshade::ir::layout::Rules;
use typeshade::ir::{Contents, Type};
use typeshade::runtime::{Callable, CallableKind, Input, InputKind};

use crate::code::{Code, EMBED, RUNTIME};
use crate::names::{Names, quoted};
use crate::types::{Types, scalar_name};

/// The most bytes of arguments that a function packs on its stack for a direct call.
const PACKED_LIMIT: u32 = 1 << 16;
const RESULT: &str = "::core::result::Result";

/// One input, as a parameter of the Rust function.
struct Parameter {
    name: String,
    ty: String,
    /// The statement that passes it.
    passing: String,
}

fn parameter(input: &Input, names: &mut Names, types: &mut Types) -> Parameter {
    let name = names.value(&input.name);
    let (mutably, marked) = if input.written { ("mut ", "_mut") } else { ("", "") };
    let (ty, arg) = match &input.ty {
        Type::Sampler { .. } => (format!("{RUNTIME}::Sampler"), name.clone()),
        Type::Texture(_) => (
            format!("impl {EMBED}::Texels{}<'a>", if input.written { "Mut" } else { "" }),
            name.clone(),
        ),
        _ if input.kind == InputKind::Indices => ("&'a [u32]".to_owned(), name.clone()),
        Type::Array(array) if matches!(input.kind, InputKind::Attribute) => {
            let lanes = array
                .element
                .part_count()
                .zip(array.element.part(0).and_then(|lane| lane.scalar()));
            let element = lanes
                .map_or(array.element.clone(), |(lanes, scalar)| Type::Vector(lanes as u8, scalar));
            (
                format!("impl {EMBED}::Elements<'a, {}>", types.name(&element, Rules::Storage)),
                name.clone(),
            )
        }
        Type::Array(array) if array.length.is_none() => {
            let elements = if input.written { "ElementsMut" } else { "Elements" };
            (
                format!(
                    "impl {EMBED}::{elements}<'a, {}>",
                    types.element(&input.ty, Rules::Storage)
                ),
                name.clone(),
            )
        }
        ty if ty.contents().contains(Contents::UNSIZED) => {
            types.name(ty, Rules::Storage);
            (format!("&'a {mutably}[u8]"), name.clone())
        }
        &Type::Scalar(scalar) if !input.written => (scalar_name(scalar), name.clone()),
        ty @ Type::Vector(..) if !input.written => {
            (types.name(ty, Rules::Storage), format!("{RUNTIME}::Arg::of(&{name})"))
        }
        ty => (
            format!("&'a {mutably}{}", types.name(ty, Rules::Storage)),
            format!("{RUNTIME}::Arg::of{marked}({name})"),
        ),
    };
    // Converting first lets the call borrow for less than `'a`, as it does from a local.
    let arg = if ty.starts_with("impl") {
        format!("::core::convert::Into::<{RUNTIME}::Arg<'a>>::into({arg})")
    } else {
        arg
    };
    let pass = format!("call.arg({:?}, {arg})", input.name.as_str());
    if !matches!(input.kind, InputKind::Override | InputKind::Indices) {
        return Parameter { name, ty, passing: format!("let call = {pass};") };
    }
    let passing = format!(
        "let call = match {name} {{ ::core::option::Option::Some({name}) => {pass}, _ => call }};"
    );
    Parameter { name, ty: format!("::core::option::Option<{ty}>"), passing }
}

pub(crate) fn write(code: &mut Code, name: &str, callable: &Callable, types: &mut Types) {
    let mut names = Names::reserving(&[
        "runtime",
        "call",
        "output",
        "args",
        "result",
        "workgroups",
        "size",
        "canvas",
        "draw",
    ]);
    let inputs = callable.inputs();
    let parameters: Vec<_> =
        inputs.iter().map(|input| parameter(input, &mut names, types)).collect();
    let (result, from_output) = results(callable, types);
    let is_mesh = callable.vertex_entry().is_some();
    let (what, extra) = match callable.kind() {
        _ if is_mesh => (
            "Draws, through its vertex entry, the fragment entry",
            Some(format!("canvas: &mut {RUNTIME}::Canvas, draw: &{RUNTIME}::Draw")),
        ),
        CallableKind::Function | CallableKind::Vertex => ("Calls the function", None),
        CallableKind::Kernel => ("Calls the kernel function", None),
        CallableKind::Compute => (
            "Dispatches the compute entry",
            Some(format!("workgroups: impl ::core::convert::Into<{RUNTIME}::Workgroups<'a>>")),
        ),
        CallableKind::Fragment => {
            ("Draws the full-screen fragment entry", Some("size: [u32; 2]".to_owned()))
        }
    };
    code.line(format!("/// {what} {}.", quoted(callable.name())));
    if inputs.iter().any(|input| input.pushed) {
        code.line(
            "/// After any result of its own come the lengths of the arrays that it pushes to.",
        );
    }
    code.line(format!("pub fn {name}<'a>("));
    code.line(format!("    runtime: &'a {RUNTIME}::Runtime,"));
    let declared = parameters.iter().map(|Parameter { name, ty, .. }| format!("{name}: {ty}"));
    extra.into_iter().chain(declared).for_each(|param| code.line(format!("    {param},")));
    code.block(format!(") -> {RESULT}<{result}, {RUNTIME}::CallError>"), |code| {
        code.line(format!(
            "static EXPORT: {EMBED}::Export = {EMBED}::Export::new(|| PROGRAM.runnable(), {:?}, {});",
            callable.name(),
            callable.vertex_entry().map_or("::core::option::Option::None".to_owned(), |vertex| format!("::core::option::Option::Some({vertex:?})"))
        ));
        call_directly(code, callable, &parameters, types);
        code.line("let call = EXPORT.call(runtime);");
        parameters.iter().for_each(|parameter| code.line(&parameter.passing));
        match callable.kind() {
            _ if is_mesh => {
                code.line("let output = call.draw_on(canvas, draw);");
                code.line("EXPORT.print(runtime, output.as_ref());");
                return code.line("output.map(|_| ())");
            }
            CallableKind::Fragment => {
                code.line("let output = call.draw(size);");
                code.line("EXPORT.print(runtime, output.as_ref().map(|(_, output)| output));");
                return code.line("output.map(|(image, _)| image)");
            }
            CallableKind::Compute => code.line("let call = call.workgroups(workgroups.into());"),
            _ => {}
        }
        let output = if gives_nothing(callable) { "_" } else { "output" };
        code.line(format!("EXPORT.run(runtime, call).map(|{output}| {from_output})"));
    });
    code.line("");
}

fn gives_nothing(callable: &Callable) -> bool {
    *callable.result_type() == Type::Void && !callable.inputs().iter().any(|input| input.pushed)
}

/// The Rust function's result type, and the expression that takes it from `output`.
fn results(callable: &Callable, types: &mut Types) -> (String, String) {
    let ty = callable.result_type();
    let own = match ty {
        _ if callable.kind() == CallableKind::Fragment && callable.vertex_entry().is_none() => {
            Some((format!("{RUNTIME}::Image"), String::new()))
        }
        Type::Void => None,
        &Type::BOOL => Some(("bool".to_owned(), format!("{EMBED}::result::<u32>(&output) != 0"))),
        _ if ty.is_value() => {
            Some((types.name(ty, Rules::Storage), format!("{EMBED}::result(&output)")))
        }
        _ => Some((
            format!("::std::vec::Vec<{}>", types.element(ty, Rules::Storage)),
            "output.result_vec().unwrap_or_default()".to_owned(),
        )),
    };
    let pushed = callable.inputs().iter().filter(|input| input.pushed);
    let counts = pushed.map(|input| {
        ("u32".to_owned(), format!("output.pushed({:?}).unwrap_or(0)", input.name.as_str()))
    });
    let (types, values): (Vec<_>, Vec<_>) = own.into_iter().chain(counts).unzip();
    let tuple = |parts: Vec<String>| {
        if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) }
    };
    (tuple(types), tuple(values))
}

/// For a function of its parameters alone, the path that goes straight to its machine code.
fn call_directly(
    code: &mut Code,
    callable: &Callable,
    parameters: &[Parameter],
    types: &mut Types,
) {
    let inputs = callable.inputs();
    if callable.kind() != CallableKind::Function
        || inputs.iter().any(|input| input.kind != InputKind::Parameter)
    {
        return;
    }
    let mut size = 0u32;
    let mut packs = Vec::new();
    for (Input { ty, .. }, Parameter { name, .. }) in inputs.iter().zip(parameters) {
        let layout = ty.layout(Rules::Storage);
        let offset = size.next_multiple_of(layout.align);
        let value = match ty {
            &Type::BOOL => format!("&u32::from({name})"),
            Type::Scalar(_) | Type::Vector(..) => format!("&{name}"),
            _ => name.clone(),
        };
        packs.push(format!("{EMBED}::pack(&mut args, {offset}, {value});"));
        size = offset.saturating_add(layout.size);
        if size > PACKED_LIMIT {
            return;
        }
    }
    code.line(format!("let {}args = [0u8; {size}];", if packs.is_empty() { "" } else { "mut " }));
    packs.iter().for_each(|pack| code.line(pack));
    let ty = callable.result_type();
    let call =
        format!("EXPORT.call_directly::<{}>(runtime, &args)", types.name(ty, Rules::Storage));
    code.block(format!("if let ::core::option::Option::Some(result) = {call}"), |code| {
        code.line(format!(
            "return {RESULT}::Ok(result{});",
            if *ty == Type::BOOL { " != 0" } else { "" }
        ));
    });
}
