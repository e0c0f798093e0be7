//! What the printer calls each struct, global, function and origin, and how it writes types.

use std::cell::RefCell;
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::spelling::{self, FLAGS, is_reserved, quoted};
use crate::*;

/// Without a module, everything goes by its bare name.
#[derive(Default)]
pub(super) struct Labels<'m> {
    pub module: Option<&'m Module>,
    /// Each after those that it holds.
    pub structs: OrderedMap<Arc<StructType>, String>,
    globals: FxHashMap<GlobalId, String>,
    functions: FxHashMap<FuncId, String>,
    /// The origins so far, by their numbers, if the text has positions.
    origins: Option<RefCell<IndexSet<Origin, FxBuildHasher>>>,
}

/// Tells things of one name apart, as `f`, `f'2`, `f'3`.
#[derive(Default)]
struct Namespace(FxHashMap<Name, u32>);

impl Namespace {
    fn label(&mut self, name: &Name) -> String {
        let count = self.0.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 { bare_label(name) } else { format!("{}'{count}", bare_label(name)) }
    }
}

fn bare_label(name: &str) -> String {
    if is_reserved(name) { quoted('`', name).to_string() } else { spelling::name(name).to_string() }
}

impl<'m> Labels<'m> {
    pub fn of(module: &'m Module) -> Labels<'m> {
        let mut labels = Labels { module: Some(module), ..Labels::default() };
        let mut structs = Namespace::default();
        let mut globals = Namespace::default();
        let mut functions = Namespace::default();
        for Declared { global, .. } in module.globals.values() {
            labels.globals.insert(global.id, globals.label(&global.name));
            labels.add_structs(&global.ty, &mut structs);
        }
        for function in module.functions.values() {
            labels.functions.insert(function.id(), functions.label(&function.signature.name));
            let mut add = |ty: &Type| labels.add_structs(ty, &mut structs);
            add(&function.signature.result);
            mentioned_locals(function).iter().for_each(|local| add(&function[*local].ty));
            function.walk_exprs(&function.body, &mut |_, expr| add(&expr.ty));
        }
        labels
    }

    pub fn with_origins(module: &'m Module) -> Labels<'m> {
        Labels { origins: Some(RefCell::default()), ..Labels::of(module) }
    }

    /// The origins that have been printed, in the order of their numbers.
    pub fn numbered_origins(&self) -> Vec<Origin> {
        self.origins.iter().flat_map(|origins| origins.borrow().clone()).collect()
    }

    fn add_structs(&mut self, ty: &Type, names: &mut Namespace) {
        match ty {
            Type::Array(array) => self.add_structs(&array.element, names),
            Type::Struct(def) if !self.structs.contains_key(def) => {
                def.fields.iter().for_each(|field| self.add_structs(&field.ty, names));
                self.structs.insert(def.clone(), names.label(&def.name));
            }
            _ => {}
        }
    }

    pub fn global(&self, global: &Global) -> impl Display {
        label_or(self.globals.get(&global.id), &global.name)
    }

    pub fn function(&self, signature: &Signature) -> impl Display {
        label_or(self.functions.get(&signature.id), &signature.name)
    }

    pub fn ty(&self, ty: &Type) -> impl Display {
        fmt::from_fn(move |f| self.write_type(ty, f))
    }

    fn write_type(&self, ty: &Type, f: &mut Formatter<'_>) -> fmt::Result {
        match ty {
            Type::Struct(def) => label_or(self.structs.get(def), &def.name).fmt(f),
            Type::Array(array) => {
                f.write_str("array<")?;
                self.write_type(&array.element, f)?;
                array.length.map_or(Ok(()), |length| write!(f, ", {length}"))?;
                f.write_str(">")
            }
            _ => ty.fmt(f),
        }
    }

    /// The number of an origin, if the text has positions and the compiler did not make it up.
    pub fn origin(&self, origin: Origin) -> Option<usize> {
        let origins = self.origins.as_ref().filter(|_| origin != Origin::GENERATED)?;
        Some(origins.borrow_mut().insert_full(origin).0)
    }

    /// What a statement or declaration starts with to give its origin.
    pub fn origin_prefix(&self, origin: Origin) -> impl Display {
        fmt::from_fn(move |f| self.origin(origin).map_or(Ok(()), |number| write!(f, "@{number}: ")))
    }

    /// ` effects(...)`, unless they are those that the reader would assume.
    pub fn effects(&self, effects: &Effects, assumed: &Effects) -> String {
        let Some(module) = self.module.filter(|_| effects != assumed) else { return String::new() };
        let spell = |effects: &Effects| {
            let flags = effects.flags.iter_names().map(|(name, _)| name.to_lowercase());
            let mut words: Vec<_> = flags.collect();
            for (verb, set) in [("uses", &effects.uses), ("writes", &effects.writes)] {
                let named = module.globals.iter().filter(|(id, _)| set.contains(**id));
                words.extend(
                    named.map(|(_, named)| format!("{verb} {}", self.global(&named.global))),
                );
            }
            format!(" effects({})", words.join(", "))
        };
        // They may differ only in globals that a pass has removed.
        Some(spell(effects)).filter(|text| *text != spell(assumed)).unwrap_or_default()
    }

    pub fn tags(&self, known: &Known) -> Vec<String> {
        let mut probe = known.clone();
        let range = known.range.map(|(least, greatest)| format!("{least}..={greatest}"));
        let flags =
            FLAGS.iter().filter(|(_, flag)| *flag(&mut probe)).map(|(tag, _)| tag.to_string());
        let within = known.within.iter().map(|array| format!("within {}", self.global(array)));
        range.into_iter().chain(flags).chain(within).collect()
    }
}

fn label_or(label: Option<&String>, name: &str) -> impl Display {
    fmt::from_fn(move |f| match label {
        Some(label) => f.write_str(label),
        None => f.write_str(&bare_label(name)),
    })
}

/// The locals that a function's text names, in the order of its arena.
pub(super) fn mentioned_locals(function: &Function) -> Vec<LocalId> {
    let mut locals = function.params.clone();
    let add_declared = |block: &[Stmt], locals: &mut Vec<LocalId>| {
        walk_statements(block, &mut |stmt| {
            if let StmtKind::Let(local, _) | StmtKind::Push(local, _) = stmt.kind {
                locals.push(local);
            }
        });
    };
    add_declared(&function.body, &mut locals);
    function.walk_exprs(&function.body, &mut |_, expr| match &expr.kind {
        ExprKind::Local(local) => locals.push(*local),
        ExprKind::Sequence(block, _) => add_declared(block, &mut locals),
        _ => {}
    });
    locals.sort_unstable();
    locals.dedup();
    locals
}

pub(super) fn commas<I: IntoIterator + Clone>(
    items: I,
    print: impl Fn(I::Item, &mut Formatter<'_>) -> fmt::Result,
) -> impl Display {
    fmt::from_fn(move |f| {
        items.clone().into_iter().enumerate().try_for_each(|(position, item)| {
            f.write_str(if position > 0 { ", " } else { "" })?;
            print(item, f)
        })
    })
}

/// A lane. One that is infinite or NaN goes by its bits, which keep its sign and payload.
pub(super) fn literal(lane: Literal) -> impl Display {
    fmt::from_fn(move |f| match lane.to_f64().is_finite() {
        true => lane.fmt(f),
        false => write!(f, "bits<{}>({:#x})", lane.scalar().name(), lane.bits()),
    })
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Value::Scalar(lane) => literal(*lane).fmt(f),
            Value::Composite(parts) => write!(f, "[{}]", commas(parts, |part, f| part.fmt(f))),
        }
    }
}

/// The tags, separated by commas.
impl Display for Known {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&Labels::default().tags(self).join(", "))
    }
}
