//! The structs that stand for TypeScript's optional values and growing arrays (Rules 4.12 and 8.24).
//!
//! They are plain structs to every pass and target. Only what is shown to people tells them apart.

use typeshade_console::Wrapper;

use crate::{Field, StructId, StructType, Type};

/// The index with which the use of a missing value traps, in an array of one element.
pub const UNDEFINED_INDEX: i64 = -i32::MAX as i64;

/// The index with which an element past the end of a stack traps.
pub const UNUSED_INDEX: i64 = u32::MAX as i64 - 0xfee;

/// The index with which a stack that has no more room traps.
pub const FULL_INDEX: i64 = UNUSED_INDEX - 1;

/// Set in the id of a tuple's struct (Rule 4.11).
pub const TUPLE_BIT: u64 = 1 << 61;

const OPTIONAL: [&str; 3] = ["Optional", "value", "present"];
const STACK: [&str; 3] = ["Stack", "items", "count"];

fn wrapper([name, first, second]: [&str; 3], spelling: String, types: [Type; 2]) -> Type {
    let id = StructId::generated((name, &types[0]));
    let words = types[0].to_string().replace(|letter: char| !letter.is_alphanumeric(), " ");
    let name =
        words.split_whitespace().take(3).fold(name.to_owned(), |name, word| name + "_" + word);
    let fields = [first, second].into_iter().zip(types).map(|(name, ty)| Field::new(name, ty));
    Type::Struct(StructType::new(id, name.into(), spelling.into(), fields.collect()))
}

/// How the IR's text marks each kind of wrapper.
pub(crate) const WRAPPER_WORDS: [(&str, Wrapper); 3] =
    [("optional", Wrapper::Optional), ("stack", Wrapper::Stack), ("tuple", Wrapper::Tuple)];

/// The id that makes a struct a wrapper, if it has the fields of one. A tuple's is made from `own`.
pub(crate) fn wrapper_id(wrapper: Wrapper, fields: &[Field], own: StructId) -> Option<StructId> {
    let ([name, first, second], last) = match wrapper {
        Wrapper::Optional => (OPTIONAL, Type::BOOL),
        Wrapper::Stack => (STACK, Type::U32),
        Wrapper::Tuple => return (!own.is_generated()).then_some(StructId(own.0 | TUPLE_BIT)),
    };
    let [inner, mark] = fields else { return None };
    (inner.name == first && mark.name == second && mark.ty == last)
        .then(|| StructId::generated((name, &inner.ty)))
}

impl Type {
    /// `T | undefined`: the value, and a `bool` that says whether it is there.
    pub fn optional(payload: Type) -> Type {
        wrapper(OPTIONAL, format!("{payload} | undefined"), [payload, Type::BOOL])
    }

    /// An array that grows up to a capacity: its elements, and the `u32` number in use.
    pub fn stack(element: Type, capacity: u32) -> Type {
        let spelling = format!("{element}[]");
        wrapper(STACK, spelling, [Type::array(element, Some(capacity)), Type::U32])
    }

    fn wrapped(&self, [name, first, _]: [&str; 3]) -> Option<&Type> {
        let Type::Struct(def) = self else { return None };
        let [inner, _] = &def.fields[..] else { return None };
        (def.id.is_generated()
            && inner.name == first
            && def.id == StructId::generated((name, &inner.ty)))
        .then_some(&inner.ty)
    }

    /// What a struct stands for, unless it is just a struct.
    pub fn wrapper(&self) -> Option<Wrapper> {
        match self {
            Type::Struct(def) if !def.id.is_generated() => {
                (def.id.0 & TUPLE_BIT != 0).then_some(Wrapper::Tuple)
            }
            _ if self.payload().is_some() => Some(Wrapper::Optional),
            _ => self.stack_items().map(|_| Wrapper::Stack),
        }
    }

    /// The `T` of an [optional](Self::optional).
    #[inline]
    pub fn payload(&self) -> Option<&Type> {
        self.wrapped(OPTIONAL)
    }

    /// The sized array inside a [stack](Self::stack).
    #[inline]
    pub fn stack_items(&self) -> Option<&Type> {
        self.wrapped(STACK)
    }

    /// The element of an array or a stack.
    pub fn element(&self) -> Option<&Type> {
        match self.stack_items().unwrap_or(self) {
            Type::Array(array) => Some(&array.element),
            _ => None,
        }
    }
}
