//! Which places may be written (Rules 6.2, 6.10, 8.8, 8.10 and 8.14).

use typeshade_ir::{Global, GlobalKind, Type};

use crate::faults::{CallFault, Checked, Original, ReadOnly, Write, WriteFault};
use crate::infer::Context;
use crate::syntax::{DeclKind, members};
use crate::typed::{
    Access, Callable, ExprId, ExprKind, Learned, Mode, Root, Tree, VariableId, VariableKind,
    class_of, declaration_of,
};

pub fn check_assignment<'db>(
    cx: &mut Context<'db>,
    tree: &Tree,
    target: ExprId,
    learned: &mut Vec<Learned<'db>>,
) {
    let at = tree[target].origin;
    let fault = match (&tree[target].kind, tree.ty(target)) {
        (ExprKind::Accessor(_), _) => return,
        (ExprKind::Swizzle(vector, lanes), Type::Vector(count, _)) => {
            let named = &lanes[..usize::from(*count)];
            if (1..named.len()).all(|position| !named[..position].contains(&named[position])) {
                _ = check_write(cx, tree, *vector, Write::Contents, learned);
                return;
            }
            WriteFault::RepeatedLane
        }
        (_, ty)
            if check_write(cx, tree, target, Write::Assignment, learned).is_err()
                || ty.is_value() =>
        {
            return;
        }
        (_, ty @ Type::Atomic(_)) => WriteFault::Atomic { ty: ty.clone() },
        (_, ty) => WriteFault::NoValue { ty: ty.clone() },
    };
    cx.report(at, fault);
}

/// An argument that is a place. One without a mark is only written if the callee writes it.
pub fn check_reference<'db>(
    cx: &mut Context<'db>,
    tree: &Tree,
    place: ExprId,
    mode: Mode,
    learned: &mut Vec<Learned<'db>>,
) {
    if tree.base(place).is_some_and(|base| matches!(tree.ty(base), Type::Vector(..))) {
        cx.report(tree[place].origin, CallFault::LaneByReference);
    } else if mode.is_marked() && tree.ty(place).is_value() {
        _ = check_write(cx, tree, place, Write::Reference, learned);
    }
}

pub fn check_write<'db>(
    cx: &mut Context<'db>,
    tree: &Tree,
    place: ExprId,
    how: Write,
    learned: &mut Vec<Learned<'db>>,
) -> Checked<()> {
    let is_whole =
        tree.base(place).is_none() && matches!(how, Write::Assignment | Write::Reference);
    let refusal = match tree.root(place) {
        Root::Variable(variable) => {
            variable_refusal(tree, variable, place, is_whole && how == Write::Assignment)
        }
        Root::Global(global) => global_refusal(cx, global, how, is_whole, learned)?,
        Root::Temporary(value)
            if how == Write::Method
                && value == tree.unaliased(place)
                && is_new_object(tree, value) =>
        {
            None
        }
        Root::Temporary(value) if tree.number(value).is_some() && how == Write::Assignment => {
            Some(ReadOnly::Number)
        }
        Root::Temporary(_) => Some(ReadOnly::Temporary),
    };
    match refusal {
        Some(why) => cx.fail(tree[place].origin, WriteFault::Refused { how, why }),
        None => check_readonly_field(cx, tree, place, how),
    }
}

/// Whether a value is built where it stands, so that nothing else can see a method change it.
fn is_new_object(tree: &Tree, value: ExprId) -> bool {
    match tree[value].kind {
        ExprKind::Construct(_)
        | ExprKind::Object(_)
        | ExprKind::Call { callee: Callable::Constructor(_), .. } => true,
        ExprKind::Sequence(_, Some(value)) => is_new_object(tree, value),
        _ => false,
    }
}

fn variable_refusal(
    tree: &Tree,
    variable: VariableId,
    place: ExprId,
    is_replaced: bool,
) -> Option<ReadOnly> {
    let name = || tree.author_name(variable).into();
    let original = || Original {
        copy: name(),
        ty: tree[variable].ty.clone(),
        place: original_of(tree, variable, place),
    };
    match tree[variable].access {
        Access::Shared | Access::Fresh | Access::List
            if is_replaced && tree[variable].ty.is_value() =>
        {
            Some(ReadOnly::Constant { name: name() })
        }
        Access::Shared => Some(ReadOnly::Shared { original: original() }),
        Access::Parameter => Some(ReadOnly::Parameter { original: original() }),
        Access::Readonly => Some(ReadOnly::List { name: name() }),
        Access::Variable | Access::Fresh | Access::List => None,
    }
}

/// The same place in what a variable was copied from, as the author would write it.
fn original_of(tree: &Tree, copy: VariableId, place: ExprId) -> Option<String> {
    let source = tree[copy].initial?;
    let name = match tree.root(source) {
        Root::Variable(variable) if tree[variable].kind != VariableKind::Held => {
            tree.author_name(variable)
        }
        Root::Global(global) => &global.source_name,
        _ => return None,
    };
    Some([name, &tree.spelled_steps(source), &tree.spelled_steps(place)].concat())
}

fn global_refusal<'db>(
    cx: &mut Context<'db>,
    global: &Global,
    how: Write,
    is_whole: bool,
    learned: &mut Vec<Learned<'db>>,
) -> Checked<Option<ReadOnly>> {
    let name = global.source_name.clone();
    // It is a table's copy in another type.
    if global.id.is_generated() {
        return Ok(Some(ReadOnly::Constant { name }));
    }
    let decl = declaration_of(global.id);
    Ok(match global.kind {
        GlobalKind::Storage if cx.global(decl)?.writable == Some(false) => {
            Some(ReadOnly::Storage { name, ty: global.ty.clone() })
        }
        GlobalKind::Uniform => Some(ReadOnly::Uniform { name }),
        GlobalKind::Handle if how != Write::Contents => Some(ReadOnly::Resource { name }),
        GlobalKind::Storage | GlobalKind::Handle | GlobalKind::Workgroup { .. } => None,
        _ if decl.kind(cx.db) == DeclKind::Field && is_whole && decl.header(cx.db).readonly => {
            Some(ReadOnly::Static { name })
        }
        GlobalKind::Constant(_) | GlobalKind::Private(_) if decl.kind(cx.db) == DeclKind::Field => {
            // A static that something writes is a variable (Rule 8.13).
            learned.push(Learned::Written(decl));
            None
        }
        GlobalKind::Constant(_) | GlobalKind::Override(_) => Some(ReadOnly::Constant { name }),
        GlobalKind::Private(_) => None,
    })
}

/// `readonly` is shallow, and only the declaring class's constructor is exempt.
fn check_readonly_field(
    cx: &mut Context<'_>,
    tree: &Tree,
    place: ExprId,
    how: Write,
) -> Checked<()> {
    let db = cx.db;
    let (ExprKind::Part(object, position), Write::Assignment | Write::Reference) =
        (&tree[place].kind, how)
    else {
        return Ok(());
    };
    let Some(class) = class_of(tree.ty(*object)) else { return Ok(()) };
    let field = &cx.shape(class)?.fields[*position as usize];
    let at = tree[place].origin;
    let is_in_constructor = || {
        let mut siblings = field.decl.parent(db).into_iter().flat_map(|class| members(db, class));
        siblings.any(|member| {
            member.kind(db) == DeclKind::Constructor && member.origin().item == at.item
        })
    };
    if field.readonly && !is_in_constructor() {
        return cx.fail(at, WriteFault::ReadonlyField { name: field.decl.name(db).clone() });
    }
    Ok(())
}
