//! The rules that a class's members must keep among themselves (Rules 8.12 and 8.16).

use crate::faults::{Checked, ClassFault};
use crate::infer::{Context, TypeScope};
use crate::resolve::Space;
use crate::syntax::{Code, Decl, DeclKind, TypeKind, members};
use crate::typed::{Lineage, Member};

const FIELD_DECORATORS: [&str; 5] =
    ["builtin", "location", "interpolate", "invariant", "blend_src"];

fn is_accessor(kind: DeclKind) -> bool {
    matches!(kind, DeclKind::Getter | DeclKind::Setter)
}

pub fn check_class<'db>(cx: &mut Context<'db>, class: Decl<'db>) -> Checked<()> {
    let db = cx.db;
    let header = class.header(db);
    let lineage = cx.lineage(class)?;
    let scope = TypeScope::of(db, class, Vec::new());
    for contract in header.links.iter().flat_map(|links| &links.implements) {
        if let TypeKind::Named(path, name, _) = &contract.kind
            && cx.lookup_path(&scope, path, name, Space::Type).is_none()
        {
            _ = cx.unknown_type::<()>(&scope, name, class.at(contract.node));
        }
    }
    members(db, class).iter().for_each(|member| check_member(cx, class, *member, lineage));
    if !header.is_abstract && lineage.levels.len() > 1 {
        let mut nearest =
            lineage.names().into_iter().filter_map(|name| lineage.find(name, false, 0).next());
        if let Some(missing) = nearest
            .find(|member| member.level > 0 && member.kind != DeclKind::Field && member.is_abstract)
        {
            let name = missing.decl.name(db).clone();
            cx.report(
                class.origin(),
                ClassFault::Unimplemented { class: class.name(db).clone(), name },
            );
        }
    }
    if header.signature.type_params.is_empty() {
        cx.shape(cx.apply(class, Vec::new()))?;
    }
    Ok(())
}

fn check_member<'db>(
    cx: &mut Context<'db>,
    class: Decl<'db>,
    decl: Decl<'db>,
    lineage: &Lineage<'db>,
) {
    let db = cx.db;
    let header = decl.header(db);
    let name = decl.name(db);
    let kind = decl.kind(db);
    for decorator in header.decorators.iter().filter(|_| !header.is_static) {
        if !FIELD_DECORATORS.contains(&decorator.name.as_str()) {
            let fault = ClassFault::FieldDecorator {
                name: decorator.name.clone(),
                sets_layout: decorator.name == "align",
            };
            cx.report(decl.at(decorator.node), fault);
        }
    }
    let alike = lineage.find(name, header.is_static, 0);
    let mut earlier = alike.clone().take_while(|other| other.decl != decl);
    let overridden = alike.clone().find(|other| other.level > 0);
    let changes_kind = |base: Member<'db>| match (base.kind, kind) {
        (DeclKind::Method, DeclKind::Method) => {
            base.decl.header(db).function_field && !header.function_field
        }
        (from, DeclKind::Field) if is_accessor(from) => !base.is_abstract,
        (from, to) => from != to && !(is_accessor(from) && is_accessor(to)),
    };
    let clashes = |other: Member<'db>| {
        let is_other_half = is_accessor(kind) && is_accessor(other.kind) && other.kind != kind;
        // The struct has its own word for two fields of one name.
        let is_second_field = kind == DeclKind::Field && other.kind == kind && !header.is_static;
        !is_other_half && !is_second_field
    };
    let fault = if earlier.any(clashes) {
        ClassFault::DeclaredTwice { name: name.clone() }
    } else if overridden.is_some_and(changes_kind) {
        ClassFault::ChangesKind { name: name.clone() }
    } else if overridden.is_some() && name.starts_with('#') && kind != DeclKind::Field {
        ClassFault::RepeatsPrivate { name: name.clone() }
    } else if header.is_abstract
        && (decl.body(db).code != Code::Absent || !class.header(db).is_abstract)
    {
        ClassFault::MisusedAbstract { name: name.clone() }
    } else {
        return;
    };
    cx.report(decl.origin(), fault);
}
