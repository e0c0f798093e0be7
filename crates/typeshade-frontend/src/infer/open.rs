//! Values that take their type from their uses (Rule 5.1).
//!
//! Such a value is tried as `f32`. Its uses record demands, and values that meet share them. If a
//! demand needs another type, that type is fixed and the body is walked again, so the IR and the
//! findings of a walk with such demands are thrown away.

use rustc_hash::FxHashMap;
use typeshade_diagnostics::Origin;
use typeshade_ir::{Literal, Scalar, Type};

use super::{Infer, Number, Operand, Typed};
use crate::context::Checked;
use crate::facts::Demands;
use crate::syntax::Decl;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct OpenId(u32);

/// Names an open value from one walk to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum OpenKey<'db> {
    /// A local or an expression.
    Node(Origin),
    Slot(u16),
    Result,
    /// A field or module variable, which only the linker can fix.
    Decl(Decl<'db>),
}

struct Entry<'db> {
    key: OpenKey<'db>,
    leader: OpenId,
    demands: Demands,
}

#[derive(Default)]
pub struct OpenValues<'db> {
    decided: FxHashMap<OpenKey<'db>, Scalar>,
    ids: FxHashMap<OpenKey<'db>, OpenId>,
    entries: Vec<Entry<'db>>,
    /// What this walk found out about the whole program.
    pub learned: Vec<(Decl<'db>, Demands)>,
}

impl<'db> OpenValues<'db> {
    /// The value with a key, or the type that an earlier walk gave it.
    pub fn get(&mut self, key: OpenKey<'db>) -> Result<OpenId, Scalar> {
        if let Some(scalar) = self.decided.get(&key) {
            return Err(*scalar);
        }
        Ok(*self.ids.entry(key).or_insert_with(|| {
            let id = OpenId(self.entries.len() as u32);
            self.entries.push(Entry { key, leader: id, demands: Demands::empty() });
            id
        }))
    }

    fn leader(&mut self, mut id: OpenId) -> usize {
        loop {
            let next = self.entries[id.0 as usize].leader;
            if next == id {
                return id.0 as usize;
            }
            self.entries[id.0 as usize].leader = self.entries[next.0 as usize].leader;
            id = next;
        }
    }

    pub fn demand(&mut self, id: OpenId, demands: Demands) {
        let leader = self.leader(id);
        self.entries[leader].demands |= demands;
    }

    pub fn is_free(&mut self, id: OpenId) -> bool {
        let leader = self.leader(id);
        self.entries[leader].demands.is_empty()
    }

    pub fn link(&mut self, a: OpenId, b: OpenId) {
        let (a, b) = (self.leader(a), self.leader(b));
        let (first, second) = (a.min(b), a.max(b));
        self.entries[first].demands = self.entries[a].demands | self.entries[b].demands;
        self.entries[second].leader = OpenId(first as u32);
    }

    /// Fixes what the demands decide, and tells whether the walk must be repeated.
    pub fn decide(&mut self) -> bool {
        let before = self.decided.len();
        let mut loose = Vec::new();
        for position in 0..self.entries.len() {
            let leader = self.leader(OpenId(position as u32));
            let demands = self.entries[leader].demands;
            match (self.entries[position].key, demands.decision()) {
                (OpenKey::Decl(decl), _) if !demands.is_empty() => {
                    self.learned.push((decl, demands))
                }
                (key, Some(scalar)) if demands.is_loose() => loose.push((key, scalar)),
                (key, Some(scalar)) => _ = self.decided.insert(key, scalar),
                _ => {}
            }
        }
        if self.decided.len() == before {
            self.decided.extend(loose);
        }
        self.decided.len() > before
    }

    pub fn for_next_walk(self) -> Self {
        Self { decided: self.decided, ..Self::default() }
    }
}

impl<'db> Infer<'db> {
    /// Gives an open operand the type that a use needs. If that is news, the operand is only a
    /// stand-in, since the walk will be repeated.
    pub(super) fn settle(&mut self, typed: Typed, scalar: Scalar) -> Typed {
        let Some(open) = typed.open else { return typed };
        self.open.demand(open, Demands::exactly(scalar));
        Typed { open: None, ..self.stand_in(typed, scalar) }
    }

    pub(super) fn stand_in(&mut self, typed: Typed, scalar: Scalar) -> Typed {
        if *self.ty(typed.id) == Type::Scalar(scalar) || scalar == Scalar::Bool {
            return typed;
        }
        let id = self.f.literal(Literal::from_f64(scalar, 1.0), self.f[typed.id].origin);
        Typed { id, constant: false, ..typed }
    }

    /// Asks that an operand be some integer.
    pub(super) fn integer(&mut self, operand: Operand) -> Checked<Typed> {
        match operand {
            Operand::Number(number) => self.typed_number(number, number.written.integer_type()),
            Operand::Typed(typed @ Typed { open: Some(open), .. }) => {
                self.open.demand(open, Demands::INTEGER);
                Ok(self.stand_in(typed, Scalar::I32))
            }
            Operand::Typed(typed) => Ok(typed),
        }
    }

    /// Makes an operand part of the open value with a key, or gives it that value's decided type.
    pub(super) fn join_open(&mut self, key: OpenKey<'db>, operand: Operand) -> Checked<Typed> {
        let open = match self.open.get(key) {
            Ok(open) => open,
            Err(scalar) => {
                return Ok(Typed {
                    inferred: scalar.is_integer(),
                    ..self.coerce(operand, &Type::Scalar(scalar))?
                });
            }
        };
        self.meet_open(open, operand)
    }

    /// Records what an operand that is stored in an open value says of its type.
    pub(super) fn meet_open(&mut self, open: OpenId, operand: Operand) -> Checked<Typed> {
        let typed = match operand {
            Operand::Number(number) => {
                self.open.demand(open, number.written.demands());
                self.provisional(number)?
            }
            Operand::Typed(typed) => {
                match (typed.open, self.ty(typed.id).clone()) {
                    (Some(other), _) => self.open.link(open, other),
                    (None, Type::Scalar(scalar)) if scalar != Scalar::Bool => {
                        self.open.demand(open, Demands::exactly(scalar))
                    }
                    _ => return self.coerce(operand, &Type::F32),
                }
                self.stand_in(typed, Scalar::F32)
            }
        };
        Ok(Typed { open: Some(open), ..typed })
    }

    /// A number as an `f32` for now, whatever it will become.
    fn provisional(&mut self, mut number: Number) -> Checked<Typed> {
        number.written.bitwise = false;
        self.typed_number(number, Scalar::F32)
    }
}
