//! What has been worked out about one function that a GPU may run.

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_gpu::{Doubles, Gpu};
use typeshade_ir::{Contents, FuncId, Function, Literal, Module};
use typeshade_passes::device::{Given, Machine, Occasion, Shape, Specialisation, Study};
use typeshade_passes::{DeterminismRow, Variation, console_buffer, exact_determinism};
use typeshade_runtime::encode;

use crate::auto::Record;
use crate::memory::Memory;
use crate::uses::Use;

/// The shaders that a function may have for the numbers of particular calls.
const VARIANTS: usize = 4;
/// The answers that are remembered.
const REMEMBERED: usize = 256;

pub(crate) type Numbers = Vec<(Given, Literal)>;

pub(crate) struct Known {
    study: Study,
    pub record: Record,
    pub is_compiled: bool,
    /// Whether the GPU records all that it logs, and gives the same bits if those were asked for.
    is_reproduced: bool,
    has_doubles: bool,
    operations: FxHashMap<Numbers, f64>,
    shapes: FxHashMap<(Occasion, Machine), Shape>,
    variants: FxHashSet<Specialisation>,
}

fn has_doubles(function: &Function) -> bool {
    let mut found = function.signature.result.contents().contains(Contents::F64);
    function.walk_exprs(&function.body, &mut |_, expr| {
        found |= expr.ty.contents().contains(Contents::F64);
    });
    found
}

fn make_room<K, V>(answers: &mut FxHashMap<K, V>) {
    if answers.len() >= REMEMBERED {
        answers.clear();
    }
}

impl Known {
    pub fn new(module: &Module, function: FuncId, exact: bool) -> Known {
        let module = &module.restricted_to([function]);
        // A subnormal is all that the report can foresee of every program, and a race is one on the CPU too.
        let is_harmless = |row: &DeterminismRow| {
            matches!(row.kind, Variation::Subnormal | Variation::Nan | Variation::Schedule)
        };
        Known {
            study: Study::new(module, function),
            record: Record::default(),
            is_compiled: false,
            is_reproduced: console_buffer(module).2.is_empty()
                && (!exact || exact_determinism(module).iter().all(is_harmless)),
            has_doubles: module.reachable([function]).into_iter().any(|callee| has_doubles(callee)),
            operations: FxHashMap::default(),
            shapes: FxHashMap::default(),
            variants: FxHashSet::default(),
        }
    }

    /// Whether a device would lose none of its events, and no bits or range of its doubles. One that
    /// is not yet open may well do.
    pub fn is_faithful_on(&self, gpu: Option<&Gpu>) -> bool {
        self.is_reproduced
            && !(self.has_doubles && gpu.is_some_and(|gpu| gpu.doubles() == Doubles::Pairs))
    }

    /// The numbers of a call that its study asks for.
    pub fn numbers(&self, uses: &[Use], memories: &[Memory<'_>]) -> Numbers {
        let value = |given: &Given| {
            let (Given::Lane(global, ..) | Given::Length(global)) = *given;
            let used = uses.iter().find(|used| used.global.id == global)?;
            let memory = &memories[used.memory];
            let Given::Lane(_, offset, scalar) = *given else {
                return Some((*given, Literal::U32(used.length(memories))));
            };
            let bytes = memory.host.bytes().filter(|_| memory.mirror.is_current_at(offset))?;
            Some((*given, encode::read_lane(bytes.get(offset as usize..)?, scalar)))
        };
        self.study.wanted.iter().filter_map(value).collect()
    }

    /// A guess at the operations of one call.
    pub fn operations(&mut self, module: &Module, numbers: Numbers) -> f64 {
        make_room(&mut self.operations);
        let entry = self.operations.entry(numbers);
        *entry.or_insert_with_key(|numbers| self.study.operations(module, numbers))
    }

    pub fn shape(&mut self, module: &Module, mut occasion: Occasion, machine: Machine) -> Shape {
        // Three leading bits are enough, and spare a loop that shrinks a new choice on each step.
        for trips in &mut occasion.extent {
            *trips &= u32::MAX << trips.checked_ilog2().unwrap_or(0).saturating_sub(2);
        }
        make_room(&mut self.shapes);
        let choose = |(occasion, machine): &(Occasion, Machine)| {
            let shape = self.study.shape(module, occasion, *machine, true);
            let variant = &shape.specialisation;
            if variant.fixes_numbers() && self.variants.len() < VARIANTS {
                self.variants.insert(variant.clone());
            }
            match !variant.fixes_numbers() || self.variants.contains(variant) {
                true => shape,
                false => self.study.shape(module, occasion, *machine, false),
            }
        };
        self.shapes.entry((occasion, machine)).or_insert_with_key(choose).clone()
    }
}
