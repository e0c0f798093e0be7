//! Private and protected members (Rule 8.15). What counts is the class whose text holds the use.

use crate::faults::ClassFault;
use crate::infer::Context;
use crate::syntax::{Decl, DeclKind, Visibility};
use crate::typed::HiddenUse;

pub fn check<'db>(cx: &mut Context<'db>, used: &HiddenUse<'db>) {
    let db = cx.db;
    let member = used.member;
    let here = used
        .user
        .parent(db)
        .filter(|here| matches!(here.kind(db), DeclKind::Class | DeclKind::Mixin));
    let is_protected = member.visibility == Visibility::Protected;
    if here.is_some_and(|here| {
        Some(here) == member.decl.parent(db) || is_protected && is_in_family(cx, used, here)
    }) {
        return;
    }
    let class = used.class.decl(db).name(db).clone();
    let name = member.decl.name(db).clone();
    let fault = match member.kind {
        DeclKind::Constructor => ClassFault::HiddenConstructor,
        _ if is_protected => ClassFault::Protected { class, name },
        _ => ClassFault::Private { class, name },
    };
    cx.report(used.origin, fault);
}

/// Whether a class may use a protected member that it does not declare.
fn is_in_family<'db>(cx: &mut Context<'db>, used: &HiddenUse<'db>, here: Decl<'db>) -> bool {
    let db = cx.db;
    let member = used.member;
    let Ok(lineage) = cx.lineage(used.class.decl(db)) else { return true };
    let level = lineage.levels.iter().position(|level| level.decl == here);
    if member.kind == DeclKind::Constructor {
        return here.kind(db) == DeclKind::Class;
    }
    if member.is_static {
        let inherits = |base| cx.lineage(here).is_ok_and(|ours| ours.includes(base));
        return level.is_some() || member.decl.parent(db).is_some_and(inherits);
    }
    // An heir may override a protected member that this class declares or inherits.
    level.is_some_and(|level| {
        lineage.find(member.decl.name(db), false, level as u16).next().is_some()
    })
}
