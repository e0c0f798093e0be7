//! Where values live, and how they are read, written and copied.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};
use typeshade_diagnostics::Location;
use typeshade_ir::eval::{Lanes, Machine, Operators, Primitive};
use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_runtime::{OutOfRange, encode};

use super::state::{Home, Lowering, Place};
use crate::graph::{Structure, Var};
use crate::ssa::{Access, Check, Def, Input, Memory, Site, Slot, Val, words_of};

/// The longest array that is kept as lanes, and the most lanes of any value that is.
const SMALL_ARRAY: u32 = 4;
const SMALL_LANES: usize = 64;

/// A place whose indices are evaluated, but not yet checked.
pub(super) struct Path {
    root: Place,
    /// Each step outward, with the value of its index.
    steps: SmallVec<[(ExprId, Option<Val>); 4]>,
}

/// What an expression gives: its lanes if its type is small, or else a place that holds it.
#[derive(Clone, Debug)]
pub(super) enum Computed {
    Lanes(Lanes<Val>),
    At(Place),
}

/// Whether values of a type are kept as lanes. A computed index then costs a select for each part.
pub(super) fn is_small(ty: &Type) -> bool {
    match ty {
        Type::Array(array) => {
            array.length.is_some_and(|length| length <= SMALL_ARRAY)
                && ty.lane_count() <= SMALL_LANES
                && is_small(&array.element)
        }
        Type::Struct(def) => {
            ty.lane_count() <= SMALL_LANES && def.fields.iter().all(|field| is_small(&field.ty))
        }
        Type::Texture(_) | Type::Sampler { .. } => false,
        _ => true,
    }
}

/// The byte and type of each lane of a type.
pub(super) fn lanes_of(ty: &Type) -> Vec<(u32, Scalar)> {
    let mut lanes = Vec::new();
    encode::for_each_lane(ty, (0, 0), Rules::Storage, &mut |at, scalar| {
        lanes.push((at as u32, scalar))
    });
    lanes
}

impl Lowering<'_> {
    pub(super) fn in_vars(&mut self, lanes: &[Val]) -> Place {
        let first = self.graph.declare(lanes);
        self.at_var(first)
    }

    pub(super) fn at_var(&mut self, first: Var) -> Place {
        Place::Vars(smallvec![(self.graph.constant(Literal::Bool(true)), first)])
    }

    pub(super) fn at_word(&mut self, memory: Memory, word: u32) -> Place {
        Place::Memory(memory, self.graph.word(0), word)
    }

    pub(super) fn zero_lanes(&mut self, ty: &Type) -> Lanes<Val> {
        lanes_of(ty)
            .iter()
            .map(|(_, scalar)| self.graph.constant(Literal::from_bits(*scalar, 0)))
            .collect()
    }

    /// Private words that nothing else ever uses. A job that needs too many is refused later.
    pub(super) fn reserve(&mut self, words: u32) -> u32 {
        self.tables.private_words += u64::from(words);
        (self.tables.private_words - u64::from(words)).min(1 << 30) as u32
    }

    /// A place for a value until the current scope ends. Only a small one is zeroed.
    pub(super) fn temporary(&mut self, ty: &Type) -> Place {
        if is_small(ty) {
            let zero = self.zero_lanes(ty);
            return self.in_vars(&zero);
        }
        let words = words_of(ty);
        let start =
            self.spare.get_mut(&words).and_then(Vec::pop).unwrap_or_else(|| self.reserve(words));
        self.temporaries.push((start, words));
        self.at_word(Memory::Private, start)
    }

    /// Lowers something whose temporaries end with it.
    pub(super) fn scope(&mut self, lower: impl FnOnce(&mut Self)) {
        let outer = self.temporaries.len();
        lower(self);
        for (start, words) in self.temporaries.drain(outer..) {
            self.spare.entry(words).or_default().push(start);
        }
    }

    pub(super) fn constant(&mut self, value: &Value, ty: &Type) -> Computed {
        if is_small(ty) {
            let mut lanes = Lanes::new();
            value.for_each_lane(&mut |lane| lanes.push(self.graph.constant(lane)));
            return Computed::Lanes(lanes);
        }
        let slot = self.slot(Slot::Constant(encode::to_words(value, ty, Rules::Storage)));
        Computed::At(self.at_word(Memory::Buffer(slot), 0))
    }

    pub(super) fn global(&mut self, global: &Arc<Global>) -> Place {
        let home = match (self.homes.globals.get(&global.id), global.constant()) {
            (Some(home), _) => *home,
            (None, Some(value)) if is_small(&global.ty) => {
                let lanes = self.constant(value, &global.ty);
                return self.hold(lanes);
            }
            (None, value) => {
                let words = value.map(|value| encode::to_words(value, &global.ty, Rules::Storage));
                let home = Home::Slot(
                    self.slot(words.map_or(Slot::Global(global.clone()), Slot::Constant)),
                );
                *self.homes.globals.entry(global.id).or_insert(home)
            }
        };
        match home {
            Home::Vars(first) => self.at_var(first),
            Home::Private(start) => self.at_word(Memory::Private, start),
            Home::Slot(slot) if global.kind == GlobalKind::Handle => Place::Handle(slot),
            Home::Slot(slot) => self.at_word(Memory::Buffer(slot), 0),
        }
    }

    /// A place that holds a value for now.
    pub(super) fn hold(&mut self, value: Computed) -> Place {
        match value {
            Computed::Lanes(lanes) => self.in_vars(&lanes),
            Computed::At(place) => place,
        }
    }

    /// A place that holds a value until the scope ends, whatever else is written.
    pub(super) fn keep(&mut self, value: Computed, ty: &Type, mutable: bool) -> Place {
        match value {
            Computed::At(ref place)
                if place
                    .memory()
                    .is_some_and(|memory| mutable || self.read_only_words(memory).is_none()) =>
            {
                let copy = self.temporary(ty);
                self.write(&copy, ty, value);
                copy
            }
            _ => self.hold(value),
        }
    }

    /// Whether another invocation can write a place between two reads of it.
    pub(super) fn may_race(&self, place: &Place) -> bool {
        matches!(place.memory(), Some(memory @ Memory::Buffer(_)) if self.read_only_words(memory).is_none())
    }

    /// If nothing writes a memory during the job, how many words it is sure to have.
    fn read_only_words(&self, memory: Memory) -> Option<u32> {
        let Memory::Buffer(slot) = memory else { return None };
        match &self.tables.slots[slot as usize] {
            Slot::Constant(_) | Slot::Arguments | Slot::TextureSizes(_) => Some(u32::MAX),
            Slot::Output => None,
            Slot::Global(global) => {
                let written = matches!(global.kind, GlobalKind::Workgroup { .. })
                    || self.written.contains(global.id);
                let tail = encode::unsized_tail(&global.ty, Rules::Storage);
                (!written)
                    .then(|| tail.map_or(words_of(&global.ty), |(offset, _)| offset as u32 / 4))
            }
        }
    }

    /// Evaluates the indices of a place. Any other value is first given a place.
    pub(super) fn path(&mut self, function: &Function, id: ExprId) -> Path {
        let Some(base) = function.base(id) else {
            let root = match &function[id].kind {
                ExprKind::Local(local) => self.frame.locals[*local].clone(),
                ExprKind::Global(global) => self.global(global),
                _ => {
                    let value = self.expr(function, id);
                    self.hold(value)
                }
            };
            return Path { root, steps: SmallVec::new() };
        };
        let mut path = with_stack(|| self.path(function, base));
        let index = match function[id].kind {
            ExprKind::Index(_, index) => Some(self.lane(function, index)),
            _ => None,
        };
        path.steps.push((id, index));
        path
    }

    /// Checks the indices of a path (Rule 11.21).
    pub(super) fn resolve(&mut self, function: &Function, path: Path) -> Place {
        path.steps.into_iter().fold(path.root, |place, (id, index)| {
            match (&function[id].kind, index) {
                (&ExprKind::Field(base, position), _) => part(&place, &function[base].ty, position),
                (&ExprKind::Swizzle(base, [lane, ..]), _) => {
                    part(&place, &function[base].ty, lane.into())
                }
                (&ExprKind::Index(base, tagged), Some(mut index)) => {
                    let ty = &function[base].ty;
                    if !super::tags::known(function, tagged).is_some_and(|known| known.in_bounds) {
                        let length = self.length(&place, ty);
                        index = self.validate(index, length, function[id].origin);
                    }
                    self.element(&place, ty, index)
                }
                _ => unreachable!("only these are steps"),
            }
        })
    }

    pub(super) fn place(&mut self, function: &Function, id: ExprId) -> Place {
        let path = self.path(function, id);
        self.resolve(function, path)
    }

    pub(super) fn length(&mut self, place: &Place, ty: &Type) -> Val {
        match (ty.part_count(), place.memory()) {
            (None, Some(Memory::Buffer(slot))) => self.graph.input(Input::Length(slot)),
            (length, _) => self.graph.word(length.unwrap_or(0)),
        }
    }

    /// An index that is in range if the invocation goes on.
    pub(super) fn validate(&mut self, index: Val, length: Val, origin: Origin) -> Val {
        let graph = &mut self.graph;
        let scalar = graph.scalar(index);
        let fixed = graph.unit.bits(length);
        if graph.unit.bits(index).zip(fixed).is_some_and(|(index, length)| index < length) {
            return index;
        }
        let mut valid = index;
        if self.options.out_of_range == OutOfRange::Clamp {
            let raised = graph.with_number(Primitive::Greatest, index, 0.0);
            let unsigned = graph.convert_lane(raised, Scalar::U32);
            // An empty array has no nearest element, and its check fails below.
            let last = graph.with_number(Primitive::Subtract, length, 1.0);
            valid = graph.apply(Primitive::Least, &[unsigned, last]);
            if fixed.is_some() {
                return valid;
            }
            let empty = graph.with_number(Primitive::Equal, length, 0.0);
            let reported = graph.convert_lane(index, Scalar::U32);
            valid = graph.apply(Primitive::Select, &[empty, reported, valid]);
        }
        let index = self.graph.convert_lane(valid, Scalar::U32);
        let calls = self.calls.iter().rev().map(|call| (*call, Location::default())).collect();
        let site = self.site(Site::Trap(scalar, Location::default(), calls), origin);
        self.graph.check(Check { index, length, site });
        index
    }

    fn element(&mut self, place: &Place, ty: &Type, index: Val) -> Place {
        let graph = &mut self.graph;
        let index = graph.convert_lane(index, Scalar::U32);
        match (place, graph.unit.bits(index).zip(ty.part_count())) {
            // One out of range has trapped, or lies where control never gets.
            (_, Some((position, length))) => {
                part(place, ty, position.min(length.saturating_sub(1)))
            }
            (Place::Vars(outer), _) => {
                let mut choices = SmallVec::new();
                for position in 0..ty.part_count().unwrap_or(0) {
                    let chosen = graph.with_number(Primitive::Equal, index, position.into());
                    for (condition, first) in outer {
                        choices.push((
                            graph.apply(Primitive::And, &[*condition, chosen]),
                            first + ty.lane_offset(position),
                        ));
                    }
                }
                Place::Vars(choices)
            }
            (&Place::Memory(memory, offset, word), _)
                if ty.stride(Rules::Storage).is_multiple_of(4) =>
            {
                let distance = graph.with_number(
                    Primitive::Multiply,
                    index,
                    (ty.stride(Rules::Storage) / 4).into(),
                );
                Place::Memory(memory, graph.apply(Primitive::Add, &[offset, distance]), word)
            }
            (Place::Memory(..) | Place::Bytes { .. }, _) => {
                let stride = ty.stride(Rules::Storage);
                let distance = graph.with_number(Primitive::Multiply, index, stride.into());
                let (memory, start) = self.byte_offset(place);
                let offset = self.graph.apply(Primitive::Add, &[start, distance]);
                Place::Bytes { memory, offset, unit: 1, byte: 0 }
            }
            (Place::Handle(_), _) => unreachable!("a handle has no parts"),
        }
    }

    pub(super) fn read(&mut self, place: &Place, ty: &Type) -> Computed {
        if is_small(ty) {
            Computed::Lanes(self.load(place, ty))
        } else {
            Computed::At(place.clone())
        }
    }

    pub(super) fn load(&mut self, place: &Place, ty: &Type) -> Lanes<Val> {
        if ty.has_narrow() && place.memory().is_some() {
            let lane = |(byte, scalar): (u32, Scalar)| match scalar.narrow() {
                Some(format) => self.load_narrow(&place.advanced(byte), format),
                None => self.load(&place.advanced(byte), &Type::Scalar(scalar))[0],
            };
            return lanes_of(ty).into_iter().map(lane).collect();
        }
        let graph = &mut self.graph;
        let &Place::Memory(memory, offset, start) = place else {
            let Place::Vars(choices) = place else { unreachable!("a handle is not read") };
            let lane = |lane: usize| {
                choices[1..].iter().fold(
                    graph.get(choices[0].1 + lane),
                    |rest, (condition, first)| {
                        graph.apply(Primitive::Select, &[*condition, graph.get(first + lane), rest])
                    },
                )
            };
            return (0..ty.lane_count()).map(lane).collect();
        };
        let lanes = lanes_of(ty);
        let as_words = |&(byte, scalar): &(u32, Scalar)| -> SmallVec<[_; 2]> {
            let word = byte / 4;
            match scalar {
                Scalar::F64 => {
                    smallvec![(start + word, Scalar::U32), (start + word + 1, Scalar::U32)]
                }
                Scalar::Bool => smallvec![(start + word, Scalar::U32)],
                _ => smallvec![(start + word, scalar)],
            }
        };
        let words: Vec<_> = lanes.iter().flat_map(as_words).collect();
        let mut words = self.load_words(memory, offset, &words).into_iter();
        let mut next = || words.next().expect("a word for each lane");
        let lane = |(_, scalar): &(u32, Scalar)| match scalar {
            Scalar::F64 => self.graph.pure(Def::Join([next(), next()]), Scalar::F64),
            _ => self.graph.convert_lane(next(), *scalar),
        };
        lanes.iter().map(lane).collect()
    }

    fn load_words(&mut self, memory: Memory, offset: Val, words: &[(u32, Scalar)]) -> Vec<Val> {
        let sure = self.read_only_words(memory).filter(|_| self.graph.unit.bits(offset) == Some(0));
        let (Memory::Buffer(slot), true) =
            (memory, words.iter().all(|(word, _)| sure.is_some_and(|sure| *word < sure)))
        else {
            return self.graph.load(memory, offset, words);
        };
        let fixed = |&(word, scalar): &(u32, Scalar)| match &self.tables.slots[slot as usize] {
            Slot::Constant(data) => {
                self.graph.constant(Literal::from_bits(scalar, data[word as usize].into()))
            }
            _ => self.graph.pure(Def::Input(Input::Word(slot, word)), scalar),
        };
        words.iter().map(fixed).collect()
    }

    /// The 32-bit values that a lane is stored as.
    pub(super) fn split(&mut self, lane: Val) -> SmallVec<[Val; 2]> {
        match self.graph.scalar(lane) {
            Scalar::F64 => {
                [0, 1].map(|half| self.graph.pure(Def::Half(lane, half), Scalar::U32)).into()
            }
            Scalar::Bool => smallvec![self.graph.convert_lane(lane, Scalar::U32)],
            _ => smallvec![lane],
        }
    }

    pub(super) fn store(&mut self, place: &Place, ty: &Type, lanes: &[Val]) {
        match place {
            Place::Vars(choices) => {
                for (condition, first) in choices {
                    for (var, lane) in (*first..).zip(lanes) {
                        let new = self
                            .graph
                            .apply(Primitive::Select, &[*condition, *lane, self.graph.get(var)]);
                        self.graph.set(var, new);
                    }
                }
            }
            &Place::Memory(memory, offset, start) if !ty.has_narrow() => {
                let mut words = Vec::new();
                for ((byte, _), lane) in lanes_of(ty).into_iter().zip(lanes) {
                    words.extend((start + byte / 4..).zip(self.split(*lane)));
                }
                if !words.is_empty() {
                    self.graph.store(Access { memory, offset, narrow: None, words });
                }
            }
            Place::Memory(..) | Place::Bytes { .. } => {
                for ((byte, scalar), lane) in lanes_of(ty).into_iter().zip(lanes) {
                    match scalar.narrow() {
                        Some(format) => self.store_narrow(&place.advanced(byte), format, *lane),
                        None => self.store(&place.advanced(byte), &Type::Scalar(scalar), &[*lane]),
                    }
                }
            }
            Place::Handle(_) => unreachable!("a handle is not written"),
        }
    }

    pub(super) fn write(&mut self, place: &Place, ty: &Type, value: Computed) {
        match value {
            Computed::Lanes(lanes) => self.store(place, ty, &lanes),
            Computed::At(source) => self.fill(place, ty, Some(&source)),
        }
    }

    /// Copies a value of any size, or else zeroes it. Padding is left alone.
    pub(super) fn fill(&mut self, place: &Place, ty: &Type, source: Option<&Place>) {
        if ty.lane_count() <= 16 || is_small(ty) {
            let lanes = match source {
                Some(source) => self.load(source, ty),
                None => self.zero_lanes(ty),
            };
            return self.store(place, ty, &lanes);
        }
        let Type::Array(array) = ty else {
            for (position, field) in (0..).zip(ty.parts()) {
                let source = source.map(|source| part(source, ty, position));
                self.fill(&part(place, ty, position), &field, source.as_ref());
            }
            return;
        };
        let zero = self.graph.word(0);
        let counter = self.graph.declare(&[zero]);
        self.block(|this, end| {
            this.repeat(&[counter], |this| {
                let index = this.graph.get(counter);
                let source = source.map(|source| this.element(source, ty, index));
                let element = this.element(place, ty, index);
                this.fill(&element, &array.element, source.as_ref());
                let next = this.graph.with_number(Primitive::Add, index, 1.0);
                this.graph.set(counter, next);
                let done = this.graph.with_number(
                    Primitive::Equal,
                    next,
                    array.length.unwrap_or(1).into(),
                );
                this.exit_if(done, end, |_| {});
            });
        });
    }
}

/// The part of a place at a fixed position.
pub(super) fn part(place: &Place, ty: &Type, position: u32) -> Place {
    match place {
        Place::Vars(choices) => {
            let lanes = ty.lane_offset(position);
            Place::Vars(
                choices.iter().map(|(condition, first)| (*condition, first + lanes)).collect(),
            )
        }
        Place::Memory(..) | Place::Bytes { .. } => {
            place.advanced(ty.offset(position, Rules::Storage))
        }
        Place::Handle(_) => unreachable!("a handle has no parts"),
    }
}
