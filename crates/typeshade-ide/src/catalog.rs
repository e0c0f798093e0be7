//! The forms and the documentation of the names that need no declaration.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use typeshade::analysis::texture_overloads;
use typeshade::ir::{Bound, Builtin, Shape};

/// A row is its forms, then `|` and its text. `{a,b}` in a row makes one row for each.
const ROWS: &str = include_str!("catalog.txt");

/// The functions of `Math` that are the builtin of their name.
const SHARED_WITH_MATH: &str = "abs acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh exp \
    expm1 floor hypot log log10 log1p log2 pow sign sin sinh sqrt tan tanh trunc E LN10 LN2 LOG10E LOG2E PI";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Function,
    Constant,
    Type,
    Namespace,
    Decorator,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// Such as `dot`, `Math.min`, `array.push` or `@vertex`.
    pub name: String,
    pub role: Role,
    /// At least one.
    pub forms: Vec<String>,
    text: String,
    builtin: Option<Builtin>,
}

impl Entry {
    fn of_row(row: &str) -> Entry {
        let (forms, text) = row.rsplit_once(" | ").unwrap_or((row, ""));
        let (role, rest) = match forms.split_once(' ') {
            Some(("type", rest)) => (Role::Type, rest),
            Some(("const", rest)) => (Role::Constant, rest),
            Some(("namespace", rest)) => (Role::Namespace, rest),
            _ if forms.starts_with('@') => (Role::Decorator, forms),
            _ => (Role::Function, forms),
        };
        let name = rest.split(['(', '<', ':', ' ']).next().unwrap_or_default().to_owned();
        let builtin = Builtin::named(&name).filter(|_| role == Role::Function);
        let forms = match builtin.filter(|builtin| builtin.shape() == Shape::Texture) {
            Some(builtin) => {
                texture_overloads(builtin).iter().map(|form| name.clone() + form).collect()
            }
            None => forms.split(" ;; ").map(str::to_owned).collect(),
        };
        Entry { name, role, forms, text: text.to_owned(), builtin }
    }

    fn in_math(&self) -> Entry {
        let name = format!("Math.{}", self.name);
        let forms = vec![self.forms[0].replacen(&self.name, &name, 1)];
        Entry { name, forms, ..self.clone() }
    }

    pub fn is_type(&self) -> bool {
        self.role == Role::Type
    }

    /// Paragraphs of Markdown.
    pub fn notes(&self) -> Vec<String> {
        let bound = self.builtin.map(Bound::of).filter(|bound| *bound != Bound::Exact);
        let accuracy = bound.map(|bound| format!("Accuracy on a GPU: {bound} (Rule 9.20)."));
        [self.text.clone()].into_iter().chain(accuracy).collect()
    }
}

/// The rows that one stands for. Its lists of the same text go in step, and others multiply.
fn expanded(row: &str) -> Vec<String> {
    let list = row.match_indices('{').find_map(|(start, _)| {
        let list = &row[start..=start + row[start..].find('}')?];
        (!list.contains(' ')).then_some(list)
    });
    let Some(list) = list else { return vec![row.to_owned()] };
    let choices = list[1..list.len() - 1].split(',');
    choices.flat_map(|choice| expanded(&row.replace(list, choice))).collect()
}

pub fn entries() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let rows = ROWS.lines().filter(|row| !row.is_empty() && !row.starts_with('#'));
        let mut entries: Vec<_> = rows.flat_map(expanded).map(|row| Entry::of_row(&row)).collect();
        let is_shared = |entry: &&Entry| SHARED_WITH_MATH.split(' ').any(|name| name == entry.name);
        let in_math: Vec<_> = entries.iter().filter(is_shared).map(Entry::in_math).collect();
        entries.extend(in_math);
        entries
    });
    &ENTRIES
}

/// The entry of a name. One such as `vec3` has one as a function and one as a type.
pub fn find(name: &str, is_called: bool) -> Option<&'static Entry> {
    static NAMED: LazyLock<FxHashMap<&str, Vec<&Entry>>> = LazyLock::new(|| {
        let mut named = FxHashMap::<_, Vec<_>>::default();
        entries().iter().for_each(|entry| named.entry(&*entry.name).or_default().push(entry));
        named
    });
    let name = if name.ends_with("Array.from") { "Array.from" } else { name };
    let all = NAMED.get(name)?;
    all.iter().find(|entry| entry.is_type() != is_called).or(all.first()).copied()
}
